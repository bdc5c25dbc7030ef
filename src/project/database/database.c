/* The public database. Queries read a snapshot that never changes; each scan or move is a session
 * of its own, which ends by putting a new snapshot in its place. */
#include "project/database/database.h"

#include "declare/finder.h"
#include "project/database/move.h"
#include "server/source.h"

#include <larder/server.h>

#include <stdio.h>

enum { MOST_SPARES = 100000 };

static_assert(sizeof(larder_path) == MAX_PATH_SIZE + 1, "it holds any path");

typedef struct snapshot {
    shared_u32 references;
    memory_arena arena;
    asset_manifest manifest;
    hash_map by_uid;
    asset_manifest spares; /* what a watched database dropped, or an unsaved one lost */
    file_stamp stamp;      /* of the manifest's file that it grew from */
    bool is_saved;
} snapshot;

/* What changing the root replaces. */
typedef struct database_place {
    larder_database *database;
    char *root; /* absolute, as is the cache */
    char *cache;
    folder_watcher *watcher;
    snapshot *current; /* written under both of the database's locks */
} database_place;

struct larder_database {
    larder_database_desc desc; /* with its own copy of `cache`, and no root */
    os_mutex work;             /* held for a whole session */
    os_mutex mutex;            /* held for an instant, inside that */
    database_place *place;     /* written under both */
    shared_u32 revision;
    shared_u32 scan_count;
};

typedef struct database_job {
    bool scans;
    bool saves;
    const char *from; /* or NULL */
    const char *to;
} database_job;

static void release(larder_database *database, snapshot *held)
{
    if (held && shared_decrement(&held->references) == 0) {
        larder_arena_free(&held->arena);
        larder_free(&database->desc.allocator, held);
    }
}

static snapshot *retain(larder_database *database)
{
    larder_mutex_lock(&database->mutex);
    snapshot *held = database->place->current;
    (void)shared_increment(&held->references);
    larder_mutex_unlock(&database->mutex);
    return held;
}

static bool copy_line(snapshot *into, asset_manifest *lines, const char *path, larder_uid uid)
{
    const larder_allocator *arena = &into->arena.allocator;
    manifest_line line = {.path = larder_copy_text(arena, path, strlen(path)), .uid = uid};
    return line.path && array_push(arena, lines, line);
}

/* A save by deleting and writing, or a move from another disk, may straddle a watched scan. */
static bool keep_spares(snapshot *made, const database_session *session, const snapshot *before)
{
    bool ok = true;
    for (size_t i = 0; ok && i < session->changes.count; i++) {
        const uid_change *change = &session->changes.items[i];
        ok = change->to || copy_line(made, &made->spares, change->from, change->uid);
    }
    for (size_t i = 0; ok && before && i < min_size(before->spares.count, MOST_SPARES); i++) {
        const manifest_line *line = &before->spares.items[i];
        ok = larder_map_find(&made->by_uid, &line->uid, sizeof line->uid) ||
             copy_line(made, &made->spares, line->path, line->uid);
    }
    return ok;
}

static bool differs(const asset_manifest *a, const asset_manifest *b)
{
    for (size_t i = 0; a->count == b->count && i < a->count; i++) {
        if (!larder_uid_is_same(a->items[i].uid, b->items[i].uid) ||
            strcmp(a->items[i].path, b->items[i].path) != 0) {
            return true;
        }
    }
    return a->count != b->count;
}

/* The caller releases the snapshot that this replaces. */
static bool publish(database_place *place, database_session *session, bool is_saved)
{
    larder_database *database = place->database;
    snapshot *made = larder_allocate_zeroed(&database->desc.allocator, 1, sizeof *made);
    if (!made) {
        return checker_has_memory(&session->check, false);
    }
    made->references = 1;
    made->stamp = session->stamp;
    made->is_saved = is_saved;
    larder_arena_init(&made->arena, &database->desc.allocator);

    const larder_allocator *arena = &made->arena.allocator;
    const asset_manifest *lines = &session->plan.manifest;
    bool ok = array_reserve(arena, &made->manifest, lines->count) &&
              larder_map_reserve(arena, &made->by_uid, lines->count);
    for (size_t i = 0; ok && i < lines->count; i++) {
        ok = copy_line(made, &made->manifest, lines->items[i].path, lines->items[i].uid) &&
             larder_map_insert(arena, &made->by_uid, &made->manifest.items[i].uid,
                               sizeof(larder_uid), (uint32_t)i);
    }
    snapshot *before = place->current;
    if (!ok || (database->desc.watch && !keep_spares(made, session, before))) {
        release(database, made);
        return checker_has_memory(&session->check, false);
    }

    larder_mutex_lock(&database->mutex);
    place->current = made;
    larder_mutex_unlock(&database->mutex);
    if (before && differs(&before->manifest, lines)) {
        (void)shared_increment(&database->revision);
    }
    return true;
}

/* Every line that the database knows. A checkout or a deletion may have taken any of them from the
 * manifest while its file stays. */
static asset_manifest known_lines(checker *check, const snapshot *known)
{
    asset_manifest all = {0};
    for (size_t i = 0; i < known->manifest.count; i++) {
        checker_push(check, &all, known->manifest.items[i]);
    }
    for (size_t i = 0; i < known->spares.count; i++) {
        checker_push(check, &all, known->spares.items[i]);
    }
    return all;
}

/* What is not saved yet stands in for the file, unless another program has written that since. */
static bool do_job(database_place *place, database_session *session, database_job job)
{
    if (!larder_session_read(session)) {
        return false;
    }
    const snapshot *before = place->current;
    asset_manifest spares = before ? before->spares : (asset_manifest){0};
    if (before && !stamp_equals(&before->stamp, &session->stamp)) {
        spares = known_lines(&session->check, before);
        job.scans |= !before->is_saved || session->stamp.inode == 0;
    } else if (before && !before->is_saved) {
        session->plan.manifest = before->manifest;
    }

    if (job.scans && !larder_session_scan(session, &spares)) {
        return false;
    }
    return job.from ? larder_session_move(session, job.from, job.to, true)
                    : !job.saves || larder_session_save(session);
}

/* Logs all that the session has to say, and gives its first error. */
static void pass_on(const larder_log *log, database_session *session, bool ok, larder_error *error)
{
    if (!ok) {
        larder_set_memory_error(error);
    }
    byte_buffer line = {.allocator = session->kitchen.allocator};
    larder_diagnostics_sort(&session->diagnostics);
    bool has_error = false;
    for (size_t i = 0; i < session->diagnostics.kept.count; i++) {
        const diagnostic *item = &session->diagnostics.kept.items[i];
        larder_buffer_truncate(&line, 0);
        larder_diagnostic_print(item, session->label, &line);
        larder_log_write(log, item->severity, "%s", buffer_text(&line));
        if (item->severity == LARDER_SEVERITY_ERROR && !has_error && !line.failed) {
            larder_set_error(error, LARDER_ERROR_INVALID, "%s", buffer_text(&line));
            has_error = true;
        }
    }
    if (!ok && session->check.has_stopped) {
        larder_log_write(log, LARDER_SEVERITY_ERROR, "%s", session->fault.message);
        larder_set_error(error, session->fault.code, "%s", session->fault.message);
    }
    for (size_t i = 0; ok && log->write && i < session->changes.count; i++) {
        larder_buffer_truncate(&line, 0);
        larder_change_print(&session->changes.items[i], &line);
        larder_log_write(log, LARDER_SEVERITY_NOTE, "%s", buffer_text(&line));
    }
    larder_buffer_free(&line);
}

/* With a NULL place, it works on the present one. */
static bool work(larder_database *database, database_place *place, database_job job,
                 larder_error *error)
{
    larder_mutex_lock(&database->work);
    place = place ? place : database->place;
    database_session session;
    bool ok =
        larder_session_open(&database->desc.allocator, place->root, place->cache, &session, error);
    if (ok) {
        session.is_watching = database->desc.watch;
        snapshot *before = place->current; /* the session may borrow its paths */
        ok = do_job(place, &session, job) && publish(place, &session, job.saves || !job.scans);
        pass_on(&database->desc.log, &session, ok, error);
        larder_session_close(&session);
        release(database, ok ? before : NULL);
    } else {
        larder_log_write(&database->desc.log, LARDER_SEVERITY_ERROR,
                         "%s: the project cannot be opened; restore it, or change the root",
                         place->root);
    }
    if (job.scans || job.from) {
        (void)shared_increment(&database->scan_count);
    }
    larder_mutex_unlock(&database->work);
    return ok;
}

/* Its own save comes back as one report, which finds nothing to write. */
static void take_report(void *user, const watch_report *report)
{
    (void)report;
    database_place *place = user;
    larder_watcher_begin_survey(place->watcher);
    work(place->database, place, (database_job){.scans = true, .saves = true}, NULL);
    larder_watcher_end_survey(place->watcher);
}

static void close_place(database_place *place)
{
    if (place) {
        const larder_allocator *allocator = &place->database->desc.allocator;
        larder_watcher_destroy(place->watcher);
        release(place->database, place->current);
        larder_free(allocator, place->root);
        larder_free(allocator, place->cache);
        larder_free(allocator, place);
    }
}

static bool locate(database_place *place, const char *root, larder_error *error)
{
    const larder_database_desc *desc = &place->database->desc;
    database_session session;
    if (!larder_session_open(&desc->allocator, root ? root : ".", desc->cache, &session, error)) {
        return false;
    }
    place->root = larder_print_text(&desc->allocator, "%s", session.kitchen.root);
    place->cache = larder_print_text(&desc->allocator, "%s", session.kitchen.cache.folder);
    larder_session_close(&session);
    if (!place->root || !place->cache) {
        return larder_fail_memory(error);
    }

    watch_desc wanted = {.root = place->root,
                         .excluded = (const char *const *)&place->cache,
                         .excluded_count = 1,
                         .poll_interval = desc->poll_interval,
                         .report = take_report,
                         .user = place};
    place->watcher = desc->watch ? larder_watcher_create(&desc->allocator, &wanted, error) : NULL;
    return place->watcher || !desc->watch;
}

bool larder_database_set_root(larder_database *database, const char *root, larder_error *error)
{
    database_place *place = larder_allocate_zeroed(&database->desc.allocator, 1, sizeof *place);
    if (!place) {
        return larder_fail_memory(error);
    }
    place->database = database;
    bool watch = database->desc.watch;
    bool ok = locate(place, root, error) &&
              work(database, place, (database_job){.scans = watch, .saves = watch}, error) &&
              (!watch || larder_watcher_start(place->watcher, error));
    if (ok) {
        larder_mutex_lock(&database->work);
        larder_mutex_lock(&database->mutex);
        database_place *old = database->place;
        database->place = place;
        place = old;
        larder_mutex_unlock(&database->mutex);
        larder_mutex_unlock(&database->work);
        (void)shared_increment(&database->revision);
        (void)shared_increment(&database->scan_count);
    }
    close_place(place);
    return ok;
}

larder_database *larder_database_open_sized(const larder_database_desc *given, size_t given_size,
                                            larder_error *error)
{
    larder_database_desc desc;
    copy_descriptor(&desc, sizeof desc, given, given_size);
    size_t cache_size = desc.cache ? strlen(desc.cache) + 1 : 0;
    larder_database *database =
        larder_allocate_zeroed(&desc.allocator, 1, sizeof *database + cache_size);
    if (!database) {
        larder_set_memory_error(error);
        return NULL;
    }
    database->desc = desc;
    database->desc.root = NULL;
    database->desc.cache = desc.cache ? memcpy(database + 1, desc.cache, cache_size) : NULL;
    larder_mutex_init(&database->work);
    larder_mutex_init(&database->mutex);
    if (!larder_database_set_root(database, desc.root, error)) {
        larder_database_close(database);
        return NULL;
    }
    return database;
}

void larder_database_close(larder_database *database)
{
    if (database) {
        larder_allocator allocator = database->desc.allocator;
        close_place(database->place);
        larder_mutex_destroy(&database->work);
        larder_mutex_destroy(&database->mutex);
        larder_free(&allocator, database);
    }
}

bool larder_database_scan(larder_database *database, larder_error *error)
{
    return work(database, NULL, (database_job){.scans = true}, error);
}

bool larder_database_save(larder_database *database, larder_error *error)
{
    return work(database, NULL, (database_job){.saves = true}, error);
}

bool larder_database_move(larder_database *database, const char *from, const char *to,
                          larder_error *error)
{
    return work(database, NULL, (database_job){.saves = true, .from = from, .to = to}, error);
}

uint32_t larder_database_revision(larder_database *database)
{
    return shared_load(&database->revision);
}

uint32_t larder_database_scan_count(larder_database *database)
{
    return shared_load(&database->scan_count);
}

bool larder_database_folders(larder_database *database, const larder_allocator *arena,
                             const char **root, const char **cache)
{
    larder_mutex_lock(&database->mutex);
    *root = larder_print_text(arena, "%s", database->place->root);
    *cache = larder_print_text(arena, "%s", database->place->cache);
    larder_mutex_unlock(&database->mutex);
    return *root && *cache;
}

larder_uid larder_database_uid(larder_database *database, const char *path)
{
    memory_arena arena;
    larder_arena_init(&arena, &database->desc.allocator);
    asset_path clean;
    bool is_path =
        larder_resolve_named(&(checker){.scratch = &arena.allocator}, "", path, &clean, NULL);
    larder_arena_free(&arena);

    snapshot *held = retain(database);
    larder_uid uid = is_path ? larder_manifest_uid(&held->manifest, clean.text) : (larder_uid){0};
    release(database, held);
    return uid;
}

bool larder_database_path(larder_database *database, larder_uid uid, larder_path *out)
{
    snapshot *held = retain(database);
    const uint32_t *place = larder_map_find(&held->by_uid, &uid, sizeof uid);
    const char *path = place ? held->manifest.items[*place].path : "";
    memcpy(out->chars, path, strlen(path) + 1);
    release(database, held);
    return out->chars[0] != '\0';
}

size_t larder_database_list(larder_database *database, larder_kind kind, larder_visit_file *visit,
                            void *user)
{
    snapshot *held = retain(database);
    const manifest_line *lines = held->manifest.items;
    size_t count = 0;
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < held->manifest.count; i++) {
        larder_kind own = larder_kind_of(lines[i].path);
        if ((kind == LARDER_KIND_ANY || kind == own) &&
            (i == 0 || strcmp(lines[i - 1].path, lines[i].path) != 0)) {
            count++;
            goes_on = !visit || visit(user, lines[i].path, lines[i].uid, own);
        }
    }
    release(database, held);
    return count;
}

larder_handle larder_database_load(larder_database *database, larder_server *server,
                                   const char *type, larder_uid uid)
{
    larder_path path;
    if (!larder_database_path(database, uid, &path)) {
        return larder_load_uid(server, type, uid);
    }
    char forced[sizeof path.chars + 2];
    (void)snprintf(forced, sizeof forced, "./%s", path.chars);
    return larder_load(server, type, forced);
}
