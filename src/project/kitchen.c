/* One entry, from its source files to its stored blob, through the cache. */
#include "project/kitchen.h"

#include "base/error.h"
#include "base/file.h"
#include "base/path.h"
#include "blob/blob.h"
#include "project/header.h"
#include "project/inputs.h"

#include <zstd.h>

/* How often to cook again because one of several files changed meanwhile. */
enum { GATHER_ATTEMPTS = 4 };

/* By its first bytes or its extension, a file that a build might have written. */
typedef struct output_kind {
    const char *name;
    const char *signature;
    const char *extensions[5];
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

static bool exclude_outputs(project_kitchen *kitchen, const kitchen_desc *desc, larder_error *error)
{
    static const output_kind kinds[] = {
        {"pack", PACK_MAGIC, {"pack", "pak"}},
        {"header", HEADER_SIGNATURE, {"h", "hh", "hpp", "hxx", "inc"}},
    };

    kitchen->excluded[kitchen->excluded_count++] = kitchen->cache.folder;
    for (size_t i = 0; i < COUNT_OF(desc->outputs); i++) {
        const char *output = desc->outputs[i];
        if (!output) {
            continue;
        }
        const char *located = larder_file_locate(kitchen->allocator, output, error);
        if (!located) {
            return larder_fail_in(error, output);
        }

        const char *before = kitchen->excluded[kitchen->excluded_count - 1];
        kitchen->excluded[kitchen->excluded_count++] = located;
        if (strcmp(located, before) == 0 || larder_is_project_file(larder_path_name(located)) ||
            !is_replaceable(located, &kinds[i])) {
            return larder_fail(error, LARDER_ERROR_INVALID,
                               "%s: writing the %s here would replace another kind of file; choose "
                               "another name, or delete it",
                               output, kinds[i].name);
        }
    }
    return true;
}

bool larder_kitchen_open(const larder_allocator *allocator, const kitchen_desc *desc,
                         project_kitchen *out, larder_error *error)
{
    *out = (project_kitchen){.allocator = allocator, .simd = larder_simd_best()};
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

    if (larder_cache_open(allocator, out->root, desc->cache, &out->cache, error) &&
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
    return true;
}

void larder_kitchen_close(project_kitchen *kitchen)
{
    larder_pool_destroy(kitchen->pool);
    larder_codec_destroy(kitchen->codec);
    for (size_t i = 1; i < kitchen->excluded_count; i++) {
        larder_free(kitchen->allocator, kitchen->excluded[i]);
    }
    larder_cache_close(&kitchen->cache);
    larder_free(kitchen->allocator, kitchen->root);
}

static void want_named_files(folder_watcher *watcher, const project_plan *plan)
{
    for (size_t i = 0; i < plan->assets.count; i++) {
        larder_watcher_want(watcher, plan->assets.items[i].pattern);
    }
    for (size_t i = 0; i < plan->entries.count; i++) {
        const plan_entry *entry = &plan->entries.items[i];
        for (size_t input = 0; input < entry->input_count; input++) {
            larder_watcher_want(watcher, entry->inputs[input].file->disk_path);
        }
    }
}

bool larder_kitchen_plan(const project_kitchen *kitchen, project_plan *out,
                         diagnostic_list *diagnostics, larder_error *error)
{
    if (kitchen->watcher) {
        larder_watcher_begin_survey(kitchen->watcher);
    }
    plan_desc desc = {kitchen->root, kitchen->excluded, kitchen->excluded_count};
    bool ok = larder_plan_project(kitchen->allocator, &desc, out, diagnostics, error);
    if (ok && kitchen->watcher) {
        want_named_files(kitchen->watcher, out);
    }
    if (kitchen->watcher) {
        larder_watcher_end_survey(kitchen->watcher);
    }
    return ok;
}

static uint32_t layout_version(const plan_entry *entry)
{
    const blob_type *type = larder_blob_type(entry->cooker->name);
    return type ? type->version : 0;
}

static digest key_for(const kitchen_order *order, digest source)
{
    const plan_entry *entry = order->entry;
    struct {
        uint32_t versions[8];
        uint32_t uncompressed;
        cook_options options;
        char extension[MAX_EXTENSION_SIZE + 1];
    } recipe = {
        .versions = {LARDER_VERSION_MAJOR, LARDER_VERSION_MINOR, LARDER_VERSION_PATCH,
                     entry->cooker->cook_version, entry->cooker->pixels_version,
                     layout_version(entry), CODEC_ENCODER_VERSION, ZSTD_versionNumber()},
        .uncompressed = order->settings->uncompressed,
        .options = entry->options,
    };
    larder_source_extension(entry->inputs[0].file, recipe.extension);

    const char *type = entry->cooker->name;
    return larder_digest_add(larder_digest_add(source, type, strlen(type)), &recipe, sizeof recipe);
}

bool larder_kitchen_recall(project_kitchen *kitchen, const kitchen_order *order, digest *key)
{
    digest source;
    if (!larder_sources_recall(kitchen, order, &source)) {
        return false;
    }
    *key = key_for(order, source);
    return true;
}

/* Compresses a blob into `record`, which may then point into the blob. */
static bool store_blob(project_kitchen *kitchen, const kitchen_order *order,
                       const source_file *source, byte_span blob, cache_record *record,
                       larder_error *error)
{
    blob_codec codec = CODEC_PLAIN;
    byte_span stored = blob;
    if (!order->settings->uncompressed &&
        !larder_codec_encode(kitchen->codec, kitchen->pool, order->entry->cooker->name, blob,
                             &codec, &stored, error)) {
        return false;
    }

    bool is_verbatim = blob.bytes == source->content.bytes && blob.size == source->content.size;
    stored = codec == CODEC_PLAIN ? blob : stored;
    *record = (cache_record){
        .facts = {.codec = codec,
                  .version = layout_version(order->entry),
                  .size = blob.size,
                  .stored_size = stored.size,
                  .stored_hash = larder_hash(stored.bytes, stored.size),
                  .content = is_verbatim ? source->hash : larder_digest(blob.bytes, blob.size)},
        .is_source = is_verbatim && codec == CODEC_PLAIN,
        .stored = {.content = stored, .owned = codec == CODEC_PLAIN ? NULL : (void *)stored.bytes},
    };
    record->run_count =
        larder_blob_runs(larder_blob_type(order->entry->cooker->name), blob, record->runs);
    return true;
}

/* Leaves the record owning its bytes if the order wants them, and with none otherwise. */
static bool hand_over(project_kitchen *kitchen, const kitchen_order *order, cache_record *record,
                      larder_error *error)
{
    pack_blob *stored = &record->stored;
    if (order->kind != ORDER_BYTES || record->is_source) {
        larder_free(kitchen->allocator, stored->owned);
        *stored = (pack_blob){0};
    } else if (!stored->owned) {
        stored->owned = larder_copy_text(kitchen->allocator, (const char *)stored->content.bytes,
                                         stored->content.size);
        stored->content.bytes = stored->owned;
        return stored->owned || larder_fail_memory(error);
    }
    return true;
}

/* From `source`, or from `inputs` if the type gathers. Succeeds with no blob if one of those turns
 * out to have changed. */
static bool cook(project_kitchen *kitchen, const kitchen_order *order, const source_file *source,
                 gathered_inputs *inputs, served_entry *out, larder_error *error)
{
    char extension[MAX_EXTENSION_SIZE + 1];
    larder_source_extension(order->entry->inputs[0].file, extension);
    memory_arena arena;
    larder_arena_init(&arena, kitchen->allocator);
    cook_job job = {
        .arena = &arena,
        .pool = kitchen->pool,
        .simd = kitchen->simd,
        .source = source->content,
        .extension = extension,
        .inputs = inputs ? &inputs->offered : NULL,
        .options = order->entry->options,
        .check_only = order->kind == ORDER_CHECK,
    };

    byte_span blob;
    out->record = (cache_record){0};
    bool ok = order->entry->cooker->cook(&job, &blob, error);
    if (ok && !job.check_only && !(inputs && inputs->changed)) {
        ok = store_blob(kitchen, order, source, blob, &out->record, error);
        if (ok) {
            out->was_cooked = true;
            larder_cache_put(&kitchen->cache, out->key, &out->record);
            ok = hand_over(kitchen, order, &out->record, error);
        }
    }
    larder_arena_free(&arena);
    return ok;
}

/* Whether the asker or the cache has the blob of `out->key`. */
static bool is_ready(const project_kitchen *kitchen, const kitchen_order *order, served_entry *out)
{
    out->record = (cache_record){0};
    return digest_equals(out->key, order->known) ||
           larder_cache_get(&kitchen->cache, out->key, order->kind == ORDER_BYTES, &out->record);
}

static bool lacks_source(const kitchen_order *order, const served_entry *served)
{
    return order->kind == ORDER_BYTES && served->record.is_source;
}

static bool cook_gathered(gathered_inputs *inputs, served_entry *out, larder_error *error)
{
    for (int attempt = 0; attempt < GATHER_ATTEMPTS; attempt++) {
        out->key = key_for(inputs->order, larder_inputs_begin(inputs));
        bool ok = is_ready(inputs->kitchen, inputs->order, out) ||
                  cook(inputs->kitchen, inputs->order, &(source_file){0}, inputs, out, error);
        if (!inputs->changed) {
            return ok;
        }
    }
    out->culprit = inputs->changed->path;
    return larder_fail(error, LARDER_ERROR_IO,
                       "the file keeps changing while it is cooked; try again once it is saved");
}

static bool serve_gathered(project_kitchen *kitchen, const kitchen_order *order, served_entry *out,
                           larder_error *error)
{
    gathered_inputs inputs;
    bool ok =
        larder_inputs_open(kitchen, order, &inputs, error) && cook_gathered(&inputs, out, error);
    if (!ok) {
        larder_inputs_report(&inputs, out, error);
    }
    larder_inputs_close(&inputs);
    return ok;
}

bool larder_kitchen_serve(project_kitchen *kitchen, const kitchen_order *order, served_entry *out,
                          larder_error *error)
{
    *out = (served_entry){.culprit = plan_entry_label(order->entry)};
    if (order->entry->cooker->gathers) {
        return serve_gathered(kitchen, order, out, error);
    }

    bool ready = larder_kitchen_recall(kitchen, order, &out->key) && is_ready(kitchen, order, out);
    if (ready && !lacks_source(order, out)) {
        return true;
    }

    source_file source;
    if (!larder_source_read(kitchen, order->entry->file, &source, error)) {
        return false;
    }
    digest key = key_for(order, source.hash);
    ready &= digest_equals(key, out->key);
    out->key = key;

    bool ok =
        ready || is_ready(kitchen, order, out) || cook(kitchen, order, &source, NULL, out, error);
    if (ok && lacks_source(order, out)) {
        out->record.stored = (pack_blob){source.content, (void *)source.content.bytes};
    } else {
        larder_free(kitchen->allocator, source.content.bytes);
    }
    return ok;
}
