/* The project mount. Each plan of the project is a source whose tables are those of its pack, and
 * whose blobs are cooked when they are read. */
#include <larder/project.h>

#include "base/error.h"
#include "base/path.h"
#include "project/contents.h"
#include "project/kitchen.h"
#include "project/watcher.h"
#include "server/source.h"

/* What all the sources of one mount share. */
typedef struct mounted_project {
    shared_u32 references;
    larder_server *server;
    const server_services *services;
    larder_mount mount;
    project_kitchen kitchen;
    bool needs_plan; /* the last try at one failed; only the watcher's thread uses this */
    char label[];    /* the root, as the game gave it */
} mounted_project;

typedef struct project_source {
    asset_source base;
    mounted_project *project;
    project_plan plan;
    byte_buffer table_bytes;
    pack_tables tables;
    ARRAY(source_fault) faults;
} project_source;

static void release_project(mounted_project *project)
{
    if (shared_decrement(&project->references) == 0) {
        larder_watcher_destroy(project->kitchen.watcher);
        larder_kitchen_close(&project->kitchen);
        larder_free(&project->services->allocator, project);
    }
}

static bool cook_entry(project_source *source, const plan_entry *entry, digest known,
                       source_blob *out, larder_error *error)
{
    project_kitchen *kitchen = &source->project->kitchen;
    kitchen_order order = {ORDER_BYTES, entry, &source->plan.settings, STAMPS_CURRENT,
                           .known = known};
    served_entry served;
    if (!larder_kitchen_serve(kitchen, &order, &served, error)) {
        return larder_fail_in(error, served.culprit);
    }
    out->stamp = served.key;
    const cache_record *record = &served.record;
    if (record->facts.codec == CODEC_PLAIN) {
        out->whole = record->stored;
        return true;
    }
    bool ok = larder_blob_decode(kitchen->allocator, kitchen->codec, &record->facts,
                                 record->stored.content, &out->whole, error);
    larder_free(kitchen->allocator, record->stored.owned);
    return ok || larder_fail_in(error, plan_entry_label(entry));
}

static bool is_being_saved(folder_watcher *watcher, const plan_entry *entry)
{
    for (size_t i = 0; i < entry->input_count; i++) {
        if (larder_watcher_is_busy(watcher, entry->inputs[i].file->disk_path)) {
            return true;
        }
    }
    return false;
}

static bool read_entry(asset_source *base, const source_request *request, source_blob *out,
                       larder_error *error)
{
    project_source *source = (project_source *)base;
    uint32_t index = request->entry->index - first_plan_entry(&source->plan, &source->tables);
    const plan_entry *entry = &source->plan.entries.items[index];
    bool ok = cook_entry(source, entry, request->known, out, error);

    /* What was read may be half of a save. The watcher will say when it is whole. */
    folder_watcher *watcher = source->project->kitchen.watcher;
    if (watcher && !digest_is_zero(request->known) && is_being_saved(watcher, entry)) {
        out->is_unchanged = true;
        return true;
    }
    return ok;
}

static asset_source *reopen(asset_source *base, larder_error *error);

static void destroy(asset_source *base)
{
    project_source *source = (project_source *)base;
    mounted_project *project = source->project;
    larder_buffer_free(&source->table_bytes);
    larder_plan_free(&source->plan);
    larder_free(&project->services->allocator, source);
    release_project(project);
}

static const source_class project_class = {
    .read = read_entry, .reopen = reopen, .destroy = destroy, .is_survey = true};

/* Logs them all, and fails with the first error if the declarations were not understood. */
static bool pass_on_diagnostics(const project_source *source, diagnostic_list *diagnostics,
                                larder_error *error)
{
    const mounted_project *project = source->project;
    byte_buffer line = {.allocator = &project->services->allocator};
    larder_error first = {0};
    larder_diagnostics_sort(diagnostics);
    for (size_t i = 0; i < diagnostics->kept.count && !line.failed; i++) {
        const diagnostic *item = &diagnostics->kept.items[i];
        larder_buffer_truncate(&line, 0);
        larder_diagnostic_print(item, project->label, &line);
        larder_log_write(&project->services->log, item->severity, "%s", buffer_text(&line));
        if (item->severity == LARDER_SEVERITY_ERROR && !first.code && !line.failed) {
            larder_set_error(&first, LARDER_ERROR_INVALID, "%s", buffer_text(&line));
        }
    }
    larder_buffer_free(&line);

    if (source->plan.is_understood) {
        return true;
    }
    if (!first.code) {
        return larder_fail_memory(error);
    }
    return diagnostics->error_count == 1
               ? larder_fail(error, first.code, "%s", first.message)
               : larder_fail(error, first.code, "%s (`larder check` lists all %zu errors)",
                             first.message, diagnostics->error_count);
}

static bool list_faults(project_source *source, larder_error *error)
{
    for (size_t i = 0; i < source->plan.assets.count; i++) {
        const plan_asset *asset = &source->plan.assets.items[i];
        source_fault fault = {asset->name, asset->fault};
        if (fault.message && !array_push(&source->plan.arena.allocator, &source->faults, fault)) {
            return larder_fail_memory(error);
        }
    }
    source->base.faults = source->faults.items;
    source->base.fault_count = source->faults.count;
    return true;
}

static project_source *open_source(mounted_project *project, larder_error *error)
{
    const larder_allocator *allocator = &project->services->allocator;
    project_source *source = larder_allocate_zeroed(allocator, 1, sizeof *source);
    if (!source) {
        larder_set_memory_error(error);
        return NULL;
    }
    source->base =
        (asset_source){.kind = &project_class, .tables = &source->tables, .references = 1};
    source->project = project;
    source->table_bytes.allocator = allocator;
    (void)shared_increment(&project->references);

    diagnostic_list diagnostics;
    larder_diagnostics_init(&diagnostics, allocator);
    bool ok = (larder_kitchen_plan(&project->kitchen, &source->plan, &diagnostics, error) ||
               larder_fail_in(error, project->label)) &&
              pass_on_diagnostics(source, &diagnostics, error) && list_faults(source, error) &&
              larder_plan_tables(&source->plan, NULL, &source->table_bytes, &source->tables, error);
    larder_diagnostics_free(&diagnostics);
    if (!ok) {
        destroy(&source->base);
        return NULL;
    }
    return source;
}

static asset_source *reopen(asset_source *base, larder_error *error)
{
    return (asset_source *)open_source(((project_source *)base)->project, error);
}

static bool has_saved_input(const plan_entry *entry, const hash_map *saved)
{
    for (size_t i = 0; i < entry->input_count; i++) {
        const char *path = entry->inputs[i].file->disk_path;
        if (larder_map_find(saved, path, strlen(path))) {
            return true;
        }
    }
    return false;
}

/* The server knows a gathered entry by its name. A link, or a name that is not in NFC, gives a file
 * a path other than the disk's. */
static void post_other_paths(mounted_project *project, const watch_report *report)
{
    const larder_allocator *allocator = &project->services->allocator;
    hash_map saved = {0};
    bool is_complete = true;
    for (size_t i = 0; i < report->count; i++) {
        const char *path = report->paths[i];
        is_complete &= larder_map_insert(allocator, &saved, path, strlen(path), 0) != NULL;
    }

    project_source *source =
        (project_source *)larder_private_source(project->server, project->mount);
    for (size_t i = 0; source && i < source->plan.entries.count; i++) {
        const plan_entry *entry = &source->plan.entries.items[i];
        const plan_file *file = entry->file;
        bool is_posted =
            file && (file->path == file->disk_path || strcmp(file->path, file->disk_path) == 0);
        if (!is_posted && (!is_complete || has_saved_input(entry, &saved))) {
            larder_private_post_path(project->server, file ? file->path : entry->name);
        }
    }
    source_release((asset_source *)source);
    larder_map_free(allocator, &saved);
}

static void take_report(void *user, const watch_report *report)
{
    mounted_project *project = user;
    project->needs_plan |= report->is_structural;
    for (size_t i = 0; i < report->count; i++) {
        project->needs_plan |= larder_is_project_file(report->paths[i]);
    }

    if (project->needs_plan) {
        larder_error fault;
        project_source *source = open_source(project, &fault);
        project->needs_plan = !source && fault.code != LARDER_ERROR_INVALID;
        if (source) {
            /* Every live asset is checked against a new source, so the paths add nothing. */
            larder_private_post_source(project->server, project->mount, &source->base);
            return;
        }
        larder_private_post_fault(project->server, project->mount, &fault);
    }

    for (size_t i = 0; i < report->count; i++) {
        larder_private_post_path(project->server, report->paths[i]);
    }
    post_other_paths(project, report);
}

static void stop_watching(void *user)
{
    mounted_project *project = user;
    larder_watcher_stop(project->kitchen.watcher);
    release_project(project);
}

static bool create_watcher(mounted_project *project, const larder_project_desc *desc,
                           larder_error *error)
{
    watch_desc wanted = {
        .root = project->kitchen.root,
        .excluded = project->kitchen.excluded,
        .excluded_count = project->kitchen.excluded_count,
        .poll_interval = desc->poll_interval,
        .report = take_report,
        .user = project,
    };
    project->kitchen.watcher = larder_watcher_create(&project->services->allocator, &wanted, error);
    return project->kitchen.watcher != NULL;
}

static bool start_watcher(mounted_project *project, larder_error *error)
{
    if (!larder_private_attach_watcher(project->server, project->mount, stop_watching, project,
                                       error)) {
        return false;
    }
    (void)shared_increment(&project->references);
    return larder_watcher_start(project->kitchen.watcher, error);
}

static larder_mount mount_project(mounted_project *project, const larder_project_desc *desc,
                                  larder_error *error)
{
    /* The watcher looks before the plan does, so that nothing can change unseen between them. */
    if (desc->watch && !create_watcher(project, desc, error)) {
        return 0;
    }
    project_source *source = open_source(project, error);
    project->mount = source ? larder_private_mount(project->server, &source->base, error) : 0;
    if (project->mount && desc->watch && !start_watcher(project, error)) {
        larder_unmount(project->server, project->mount, NULL);
        return 0;
    }
    return project->mount;
}

larder_mount larder_mount_project_sized(larder_server *server, const larder_project_desc *given,
                                        size_t given_size, larder_error *error)
{
    larder_project_desc desc;
    copy_descriptor(&desc, sizeof desc, given, given_size);
    const char *root = desc.root ? desc.root : ".";
    const server_services *services = larder_private_services(server);
    size_t root_size = strlen(root) + 1;
    mounted_project *project =
        larder_allocate_zeroed(&services->allocator, 1, sizeof *project + root_size);
    if (!project) {
        larder_set_memory_error(error);
        return 0;
    }

    kitchen_desc wanted = {.root = root, .cache = desc.cache};
    if (!larder_kitchen_open(&services->allocator, &wanted, &project->kitchen, error)) {
        larder_free(&services->allocator, project);
        return 0;
    }
    project->references = 1;
    project->server = server;
    project->services = services;
    memcpy(project->label, root, root_size);

    larder_mount mount = mount_project(project, &desc, error);
    release_project(project);
    return mount;
}
