/* Opens a kitchen, and plans its project. */
#include "project/kitchen.h"

#include "base/error.h"
#include "base/file.h"
#include "base/path.h"

#include "project/downloads.h"
#include "project/embed.h"
#include "project/header.h"
#include "project/page.h"
#include "project/remote/remote.h"

/* By its first bytes or its extension, a file that a build might have written. */
typedef struct output_kind {
    const char *name;
    const char *signature;
    const char *extensions[2];
} output_kind;

static bool is_replaceable(const char *path, const output_kind *kind)
{
    for (size_t i = 0; i < COUNT_OF(kind->extensions) && kind->extensions[i]; i++) {
        if (larder_equals_caseless(larder_path_extension(path), kind->extensions[i])) {
            return true;
        }
    }

    os_file file;
    if (!larder_os_open(path, &file, NULL)) {
        return true;
    }
    char start[32];
    size_t size = strlen(kind->signature);
    uint64_t file_size = larder_os_stamp(file).size;
    size = file_size < size ? (size_t)file_size : size;
    bool ok = larder_os_read(file, 0, start, size, NULL) && !memcmp(start, kind->signature, size);
    larder_os_close(file);
    return ok;
}

char *larder_further_pack_path(const larder_allocator *allocator, const char *main,
                               const char *name)
{
    const char *extension = larder_path_extension(main);
    size_t stem_size = strlen(main) - (*extension ? strlen(extension) + 1 : 0);
    return larder_print_text(allocator, "%.*s.%s%s", (int)stem_size, main, name, main + stem_size);
}

static const output_kind output_kinds[] = {
    {"pack", PACK_MAGIC, {"pack", "pak"}},
    {"header", HEADER_SIGNATURE, {NULL}}, /* the game's own code has the same extensions as these */
    {"array", EMBED_SIGNATURE, {NULL}},
    {"page", PAGE_SIGNATURE, {NULL}},
};

static const output_kind trace_kind = {"trace", TRACE_SIGNATURE, {"trace"}};

static bool fail_replacing(const char *path, const output_kind *kind, larder_error *error)
{
    return larder_fail(error, LARDER_ERROR_INVALID,
                       "%s: writing the %s here would replace another kind of file; choose another "
                       "name, or delete it",
                       path, kind->name);
}

bool larder_may_replace_pack(const char *path, larder_error *error)
{
    return is_replaceable(path, &output_kinds[0]) || fail_replacing(path, &output_kinds[0], error);
}

/* Further packs are named before their names are known. */
static bool exclude_further_packs(project_kitchen *kitchen, const char *main, larder_error *error)
{
    const char *further = larder_further_pack_path(kitchen->allocator, main, "\n");
    kitchen->excluded[kitchen->excluded_count] = further;
    kitchen->excluded_count += further != NULL;
    return further || larder_fail_memory(error);
}

static bool exclude_base(project_kitchen *kitchen, const char *base, larder_error *error)
{
    const char *located = larder_file_locate(kitchen->allocator, base, error);
    if (!located) {
        return larder_fail_in(error, base);
    }
    kitchen->excluded[kitchen->excluded_count++] = located;
    return exclude_further_packs(kitchen, located, error);
}

/* Named after the last output, so that builds that share a cache keep apart. */
static bool stage_pack(project_kitchen *kitchen, larder_error *error)
{
    const char *holder = kitchen->excluded[kitchen->excluded_count - 1];
    digest name = larder_digest(holder, strlen(holder));
    kitchen->staged_pack =
        larder_cache_path(kitchen->allocator, kitchen->cache.folder, CACHE_PACK, name);
    larder_uses_add(&kitchen->cache.uses, CACHE_PACK, name);
    return kitchen->staged_pack || larder_fail_memory(error);
}

static bool exclude_output(project_kitchen *kitchen, const char *output, const output_kind *kind,
                           larder_error *error)
{
    const char *located = larder_file_locate(kitchen->allocator, output, error);
    if (!located) {
        return larder_fail_in(error, output);
    }

    bool is_taken = false;
    for (size_t i = 0; i < kitchen->excluded_count; i++) {
        is_taken |= strcmp(located, kitchen->excluded[i]) == 0;
    }
    kitchen->excluded[kitchen->excluded_count++] = located;

    /* The next build would take it for an asset that the cache hides. */
    const char *cache = kitchen->cache.folder;
    if (larder_path_within(kitchen->root, cache) && larder_path_within(cache, located)) {
        return larder_fail(error, LARDER_ERROR_INVALID,
                           "%s: it is inside the cache; give the cache a folder of its own",
                           output);
    }
    return (!is_taken && !larder_is_project_file(larder_path_name(located)) &&
            is_replaceable(located, kind)) ||
           fail_replacing(output, kind, error);
}

static bool exclude_products(project_kitchen *kitchen, const char *folder, larder_error *error)
{
    file_kind kind = larder_os_examine(folder).kind;
    if (kind != FILE_FOLDER && kind != FILE_MISSING) {
        return larder_fail(error, LARDER_ERROR_INVALID,
                           "%s: it is a file; give the folder that holds the build's products",
                           folder);
    }
    return larder_kitchen_exclude(kitchen, folder, error);
}

static bool exclude_outputs(project_kitchen *kitchen, const kitchen_desc *desc, larder_error *error)
{
    kitchen->excluded[kitchen->excluded_count++] = kitchen->cache.folder;
    for (size_t i = 0; i < COUNT_OF(desc->outputs); i++) {
        if (desc->outputs[i] &&
            !exclude_output(kitchen, desc->outputs[i], &output_kinds[i], error)) {
            return false;
        }
    }

    bool is_staged = !desc->outputs[0] && (desc->outputs[2] || desc->outputs[3]);
    return (!is_staged || stage_pack(kitchen, error)) &&
           (!desc->outputs[0] || exclude_further_packs(kitchen, kitchen->excluded[1], error)) &&
           (!desc->base || exclude_base(kitchen, desc->base, error)) &&
           (!desc->trace || exclude_output(kitchen, desc->trace, &trace_kind, error)) &&
           (!desc->products || exclude_products(kitchen, desc->products, error));
}

bool larder_kitchen_set_importers(project_kitchen *kitchen, const importer_list *importers,
                                  larder_error *error)
{
    bool ok = larder_importer_types(&kitchen->arena, importers, &kitchen->importers, error);
    kitchen->importer_count = ok ? importers->count : 0;
    return ok;
}

bool larder_kitchen_open(const larder_allocator *allocator, const kitchen_desc *desc,
                         project_kitchen *out, larder_error *error)
{
    *out = (project_kitchen){
        .allocator = allocator, .simd = larder_simd_best(), .finds_unused = desc->finds_unused};
    file_kind kind = larder_os_examine(desc->root).kind;
    if (kind != FILE_FOLDER) {
        return larder_fail(error, LARDER_ERROR_NOT_FOUND,
                           "%s: %s; give the folder that holds the project", desc->root,
                           kind == FILE_MISSING ? "there is no such folder" : "it is a file");
    }
    out->root = larder_os_real_path(allocator, desc->root, error);
    if (!out->root) {
        return larder_fail_in(error, desc->root);
    }

    out->runs_commands = desc->runs_commands;
    out->command_remedy = desc->command_remedy ? desc->command_remedy : "run `larder check`";
    out->opened_at = larder_wall_time();
    larder_arena_init(&out->arena, allocator);
    out->is_offline = desc->is_offline;
    out->asked = &out->own_asked;
    larder_memo_init(out->asked, allocator);
    if (larder_cache_open(allocator, out->root, desc->cache, &out->cache, error) &&
        larder_kitchen_set_importers(out, &desc->importers, error) &&
        exclude_outputs(out, desc, error)) {
        out->codec = larder_codec_create(allocator);
        if (!out->codec) {
            larder_set_memory_error(error);
        }
    }
    out->pool = out->codec ? larder_pool_create(allocator, desc->thread_count, error) : NULL;
    if (!out->pool) {
        larder_kitchen_close(out);
        return false;
    }
    if (!desc->skips_memo) {
        larder_memo_load(&out->cache.memo, out->cache.memo_path);
    }
    return true;
}

void larder_kitchen_close(project_kitchen *kitchen)
{
    larder_pool_destroy(kitchen->pool);
    larder_codec_destroy(kitchen->codec);
    for (size_t i = 1; i < kitchen->excluded_count; i++) {
        larder_free(kitchen->allocator, kitchen->excluded[i]);
    }
    larder_free(kitchen->allocator, kitchen->staged_pack);
    larder_memo_free(&kitchen->own_asked);
    larder_cache_close(&kitchen->cache);
    larder_arena_free(&kitchen->arena);
    larder_free(kitchen->allocator, kitchen->root);
}

bool larder_kitchen_exclude(project_kitchen *kitchen, const char *path, larder_error *error)
{
    assert(kitchen->excluded_count < COUNT_OF(kitchen->excluded));
    const char *located = larder_file_locate(kitchen->allocator, path, error);
    kitchen->excluded[kitchen->excluded_count] = located;
    kitchen->excluded_count += located != NULL;
    return located || larder_fail_in(error, path);
}

static void want_named_files(folder_watcher *watcher, const project_plan *plan)
{
    for (size_t i = 0; i < plan->assets.count; i++) {
        larder_watcher_want(watcher, plan->assets.items[i].pattern);
    }
    for (size_t i = 0; i < plan->entries.count; i++) {
        const plan_entry *entry = &plan->entries.items[i];
        for (size_t input = 0; input < entry->input_count && !entry->inputs[input].file->download;
             input++) {
            larder_watcher_want(watcher, entry->inputs[input].file->disk_path);
        }
    }
}

typedef struct survey_job {
    project_kitchen *kitchen;
    const project_plan *plan;
    const plan_entry *const *entries;
    byte_buffer *results;
} survey_job;

static void encode_findings(void *user, const cook_findings *findings)
{
    larder_findings_encode(findings, user);
}

static kitchen_order survey_order(void *user, size_t index)
{
    const survey_job *job = user;
    return (kitchen_order){ORDER_SURVEY, job->entries[index], job->plan, .stamps = STAMPS_PLANNED};
}

static void survey_entry(void *user, size_t index)
{
    const survey_job *job = user;
    kitchen_order order = survey_order(user, index);
    order.take_findings = encode_findings;
    order.user = &job->results[index];
    served_entry served;
    larder_error fault;
    if (!larder_kitchen_serve(job->kitchen, &order, &served, &fault)) {
        job->results[index].failed = fault.code == LARDER_ERROR_OUT_OF_MEMORY;
    }
}

static void survey_entries(void *user, const project_plan *plan, const plan_entry *const *entries,
                           size_t count, byte_buffer *results)
{
    survey_job job = {user, plan, entries, results};
    larder_remote_prefetch(job.kitchen->remote, &(order_list){count, survey_order, .user = &job});
    larder_parallel_for(job.kitchen->pool, count, survey_entry, &job);
}

bool larder_kitchen_recall_content(void *user, const char *path, uint64_t *size, digest *content)
{
    project_kitchen *kitchen = user;
    file_sighting seen;
    bool is_known = larder_sightings_find(&kitchen->cache.sightings, path, &seen);
    *size = seen.size;
    *content = seen.content;
    return is_known;
}

bool larder_kitchen_plan(project_kitchen *kitchen, project_plan *out, diagnostic_list *diagnostics,
                         larder_error *error)
{
    plan_desc desc = {kitchen->root,
                      kitchen->excluded,
                      kitchen->excluded_count,
                      survey_entries,
                      kitchen,
                      kitchen->finds_unused,
                      larder_kitchen_recall_content,
                      kitchen->importers,
                      kitchen->importer_count,
                      .fetch = larder_fetch_downloads,
                      .pool = kitchen->pool};
    desc.keeps_tree |= kitchen->depfile != NULL;
    return larder_kitchen_plan_as(kitchen, &desc, out, diagnostics, error);
}

bool larder_kitchen_plan_as(project_kitchen *kitchen, const plan_desc *desc, project_plan *out,
                            diagnostic_list *diagnostics, larder_error *error)
{
    if (kitchen->watcher) {
        larder_watcher_begin_survey(kitchen->watcher);
    }
    larder_store_look_again(kitchen->cache.store);
    int64_t start = trace_begin(kitchen->trace);
    bool ok = larder_plan_project(kitchen->allocator, desc, out, diagnostics, error);
    trace_end(kitchen->trace, start, "stage", "Planning", NULL);
    if (ok && kitchen->watcher) {
        want_named_files(kitchen->watcher, out);
    }
    if (kitchen->watcher) {
        larder_watcher_end_survey(kitchen->watcher);
    }
    return ok;
}

bool larder_kitchen_unpack(project_kitchen *kitchen, const served_entry *served, pack_blob *out,
                           larder_error *error)
{
    const cache_record *record = &served->record;
    if (record->facts.codec == CODEC_PLAIN) {
        *out = record->stored;
        return true;
    }
    bool ok = larder_blob_decode(kitchen->allocator, kitchen->codec, &record->facts,
                                 record->stored.content, out, error);
    larder_free(kitchen->allocator, record->stored.owned);
    return ok;
}
