/* Holds the manifest against the disk. A path that is in both keeps its UID whatever it holds, so a
 * copy never takes its original's. What is left over on the two sides is paired by content. */
#include "project/database/session.h"

#include "base/file.h"
#include "declare/selection.h"
#include "project/inputs.h"

/* A file with no UID, or the lines of a path with no file. */
typedef struct loose_end {
    const char *path;
    file_sighting seen; /* zeroed if the content is not known */
    const manifest_line *lines;
    size_t line_count;
    bool is_spare;
    bool is_backup; /* it may be the old copy that a program keeps while it saves */
    bool is_paired;
    bool leads;             /* it is the first with its traits */
    digest traits;          /* in the present round */
    struct loose_end *twin; /* the next with those traits */
} loose_end;

typedef ARRAY(loose_end) loose_ends;

typedef struct scanner {
    database_session *session;
    checker *check;
    file_tree tree;
    file_search search;
    file_sighting *seen;   /* for each file found */
    ARRAY(uint32_t) stale; /* the files that must be read */
    shared_u32 lacks_memory;
    loose_ends gone;
    loose_ends fresh;
    asset_manifest next;
} scanner;

enum { BY_PATH = 1, BY_CONTENT = 2, BY_NAME = 4, BY_INODE = 8, BY_FOLDER = 16 };

/* What a file must share with a lost one to be taken for it, surest first. A name alone serves only
 * where just one file on each side has it. */
static const uint32_t rounds[] = {
    BY_PATH,
    BY_CONTENT | BY_NAME | BY_INODE,
    BY_CONTENT | BY_NAME,
    BY_CONTENT | BY_INODE,
    BY_NAME | BY_INODE,
    BY_CONTENT | BY_FOLDER,
    BY_CONTENT,
    BY_NAME,
};

static bool find_files(scanner *scan)
{
    if (!larder_session_list(scan->session, &scan->tree)) {
        return false;
    }
    scan->search = (file_search){.tree = &scan->tree, .arena = scan->check->scratch};
    const glob *everything = larder_glob_compile(scan->check->scratch, &(path_pattern){0}, true);
    if (checker_has_memory(scan->check, everything != NULL)) {
        larder_search_glob(&scan->search, &scan->tree.root, everything);
        larder_sort_found(&scan->search, ORDER_BY_BYTES);
    }
    if (scan->search.has_too_many_links) {
        larder_set_error(&scan->session->fault, LARDER_ERROR_LIMIT,
                         "symbolic links to folders give the same files too many paths; delete "
                         "links that lead to folders of more links");
        return larder_session_stop(scan->session, ".");
    }
    return session_is_sound(scan->session);
}

/* A file that cannot be read still gets a UID. */
static void read_file(void *user, size_t index)
{
    scanner *scan = user;
    const larder_allocator *allocator = scan->session->kitchen.allocator;
    const found_file *file = &scan->search.found.items[scan->stale.items[index]];
    file_sighting *seen = &scan->seen[scan->stale.items[index]];
    char *path = larder_print_text(allocator, "%s/%s/%s", scan->session->plan.root,
                                   file->node->parent->disk_path, file->node->disk_name);
    int64_t start = larder_wall_time();
    byte_span content;
    file_stamp stamp;
    larder_error error = {.code = LARDER_ERROR_OUT_OF_MEMORY};
    if (path && larder_file_read(allocator, path, &content, &stamp, &error)) {
        *seen = larder_sighting_of(file->path, &stamp, larder_is_settled(&stamp, start), content,
                                   larder_digest(content.bytes, content.size));
        larder_free(allocator, content.bytes);
    } else if (error.code == LARDER_ERROR_OUT_OF_MEMORY) {
        shared_store(&scan->lacks_memory, 1);
    }
    larder_free(allocator, path);
}

static bool learn_contents(scanner *scan)
{
    project_kitchen *kitchen = &scan->session->kitchen;
    size_t count = scan->search.found.count;
    scan->seen = larder_checker_allocate(scan->check, count, sizeof *scan->seen);
    for (size_t i = 0; i < count && !scan->check->has_stopped; i++) {
        const found_file *file = &scan->search.found.items[i];
        larder_sightings_find(&kitchen->cache.sightings, file->path, &scan->seen[i]);
        if (scan->seen[i].stamp != sighting_stamp(&file->node->stamp)) {
            checker_push(scan->check, &scan->stale, (uint32_t)i);
        }
    }
    larder_parallel_for(kitchen->pool, scan->stale.count, read_file, scan);
    checker_has_memory(scan->check, !shared_load(&scan->lacks_memory));
    return !scan->check->has_stopped;
}

static void add_line(scanner *scan, const char *path, larder_uid uid)
{
    checker_push(scan->check, &scan->next, ((manifest_line){.path = path, .uid = uid}));
}

static void add_gone(scanner *scan, const manifest_line *line, bool is_spare)
{
    if (scan->gone.count > 0) {
        loose_end *last = &scan->gone.items[scan->gone.count - 1];
        if (last->lines + last->line_count == line && strcmp(last->path, line->path) == 0) {
            last->line_count++;
            return;
        }
    }
    loose_end end = {.path = line->path, .lines = line, .line_count = 1, .is_spare = is_spare};
    larder_sightings_find(&scan->session->kitchen.cache.sightings, line->path, &end.seen);
    checker_push(scan->check, &scan->gone, end);
}

/* The search passes over hidden files, which a declaration may still name. */
static void add_unfound(scanner *scan, const manifest_line *line)
{
    obstacle in_the_way;
    const tree_node *node = larder_search_path(&scan->search, line->path, &in_the_way);
    if (node && node->kind != FILE_FOLDER) {
        add_line(scan, line->path, line->uid);
    } else {
        add_gone(scan, line, false);
    }
}

static void add_fresh(scanner *scan, const char *path, file_sighting seen)
{
    static const char *const backup_extensions[] = {"bak", "backup", "old", "orig", "tmp"};
    loose_end end = {.path = path, .seen = seen};
    for (size_t i = 0; scan->session->is_watching && i < COUNT_OF(backup_extensions); i++) {
        end.is_backup |= larder_equals_caseless(larder_path_extension(path), backup_extensions[i]);
    }
    checker_push(scan->check, &scan->fresh, end);
}

/* Walks the two sorted lists together. */
static void find_loose_ends(scanner *scan)
{
    const asset_manifest *old = &scan->session->plan.manifest;
    size_t line = 0;
    checker_has_memory(scan->check,
                       array_reserve(scan->check->scratch, &scan->next, scan->search.found.count));
    for (size_t i = 0; i < scan->search.found.count; i++) {
        const char *path = scan->search.found.items[i].path;
        bool is_listed = false;
        for (int order; line < old->count && (order = strcmp(old->items[line].path, path)) <= 0;
             line++) {
            is_listed = order == 0;
            if (is_listed) {
                add_line(scan, path, old->items[line].uid);
            } else {
                add_unfound(scan, &old->items[line]);
            }
        }
        if (!is_listed && !scan->seen[i].is_output) {
            add_fresh(scan, path, scan->seen[i]);
        }
    }
    for (; line < old->count; line++) {
        add_unfound(scan, &old->items[line]);
    }
}

static void add_spares(scanner *scan, const asset_manifest *spares)
{
    const asset_manifest *old = &scan->session->plan.manifest;
    hash_map taken = {0};
    for (size_t i = 0; i < old->count + spares->count && !scan->check->has_stopped; i++) {
        const manifest_line *line =
            i < old->count ? &old->items[i] : &spares->items[i - old->count];
        const uint32_t *first = larder_map_insert(scan->check->scratch, &taken, &line->uid,
                                                  sizeof line->uid, (uint32_t)i);
        if (checker_has_memory(scan->check, first != NULL) && i >= old->count && *first == i) {
            add_gone(scan, line, true);
        }
    }
}

/* Sets its traits, or gives false if it sits this round out. All empty files are alike, so their
 * content says nothing. A backup leaves its original's UID for the save that is on its way. */
static bool takes_part(loose_end *end, uint32_t round)
{
    bool is_known = !digest_is_zero(end->seen.content);
    if (end->is_paired || ((round & (BY_CONTENT | BY_INODE)) && !is_known) ||
        ((round & BY_CONTENT) && end->seen.size == 0 && !(round & (BY_NAME | BY_INODE))) ||
        (end->is_backup && !(round & (BY_NAME | BY_PATH)))) {
        return false;
    }

    const char *text = round & BY_NAME ? larder_path_name(end->path) : end->path;
    size_t size = round & (BY_NAME | BY_PATH) ? strlen(text)
                  : round & BY_FOLDER         ? larder_path_folder_size(text)
                                              : 0;
    end->traits = round & BY_CONTENT ? end->seen.content : (digest){0};
    end->traits.low ^= round & BY_INODE ? end->seen.inode : 0;
    end->traits = larder_digest_add(end->traits, text, size);
    return true;
}

/* Chains those with equal traits in order, and gives the place of each chain's first. */
static hash_map chain_twins(checker *check, loose_ends *ends, uint32_t round)
{
    hash_map firsts = {0};
    for (size_t i = ends->count; i-- > 0 && !check->has_stopped;) {
        loose_end *end = &ends->items[i];
        end->leads = false;
        if (takes_part(end, round)) {
            uint32_t *first = larder_map_insert(check->scratch, &firsts, &end->traits,
                                                sizeof end->traits, (uint32_t)i);
            if (checker_has_memory(check, first != NULL)) {
                end->twin = *first == i ? NULL : &ends->items[*first];
                ends->items[*first].leads = false;
                end->leads = true;
                *first = (uint32_t)i;
            }
        }
    }
    return firsts;
}

static void note_change(scanner *scan, const char *from, const char *to, larder_uid uid)
{
    checker_push(scan->check, &scan->session->changes, ((uid_change){from, to, uid}));
    if (to) {
        add_line(scan, to, uid);
    }
}

static void pair_up(scanner *scan, uint32_t round)
{
    hash_map lost = chain_twins(scan->check, &scan->gone, round);
    if (lost.count == 0) {
        return;
    }
    chain_twins(scan->check, &scan->fresh, round);
    for (size_t i = 0; i < scan->fresh.count && !scan->check->has_stopped; i++) {
        loose_end *file = &scan->fresh.items[i];
        const uint32_t *first =
            file->leads ? larder_map_find(&lost, &file->traits, sizeof file->traits) : NULL;
        loose_end *old = first ? &scan->gone.items[*first] : NULL;
        if (old && round == BY_NAME && (old->twin || file->twin)) {
            continue;
        }
        for (; old && file; old = old->twin, file = file->twin) {
            old->is_paired = true;
            file->is_paired = true;
            for (size_t line = 0; line < old->line_count; line++) {
                note_change(scan, old->is_spare ? NULL : old->path, file->path,
                            old->lines[line].uid);
            }
        }
    }
}

static void settle_the_rest(scanner *scan)
{
    for (size_t i = 0; i < scan->fresh.count && !scan->check->has_stopped; i++) {
        larder_uid uid;
        if (scan->fresh.items[i].is_paired) {
            continue;
        }
        if (larder_os_random(&uid, sizeof uid, &scan->session->fault)) {
            note_change(scan, NULL, scan->fresh.items[i].path, uid);
        } else {
            larder_session_stop(scan->session, MANIFEST_NAME);
        }
    }
    for (size_t i = 0; i < scan->gone.count; i++) {
        const loose_end *old = &scan->gone.items[i];
        for (size_t line = 0; !old->is_paired && !old->is_spare && line < old->line_count; line++) {
            note_change(scan, old->path, NULL, old->lines[line].uid);
        }
    }
}

/* All are saved together, so that the next scan meets them in its own order. */
static void remember_contents(scanner *scan)
{
    cook_cache *cache = &scan->session->kitchen.cache;
    for (size_t i = 0; scan->stale.count > 0 && i < scan->search.found.count; i++) {
        if (scan->seen[i].path) {
            larder_sightings_add(&cache->sightings, scan->seen[i]);
        }
    }
    larder_cache_save_memo(cache, false);
    if (cache->fault.code != LARDER_OK) {
        larder_diagnose(&scan->session->diagnostics, LARDER_SEVERITY_WARNING, "cache",
                        &(source_place){.file = MANIFEST_NAME},
                        "moves cannot be followed without the cache: %s", cache->fault.message);
    }
}

bool larder_session_scan(database_session *session, const asset_manifest *spares)
{
    scanner scan = {.session = session, .check = &session->check};
    if (!find_files(&scan) || !learn_contents(&scan)) {
        return false;
    }
    find_loose_ends(&scan);
    if (spares && spares->count > 0 && scan.fresh.count > 0) {
        add_spares(&scan, spares);
    }
    checker_has_memory(scan.check, !session->kitchen.cache.sightings.lacks_memory);

    for (size_t i = 0; i < COUNT_OF(rounds) && scan.fresh.count > 0; i++) {
        pair_up(&scan, rounds[i]);
    }
    settle_the_rest(&scan);
    if (!session_is_sound(session)) {
        return false;
    }
    remember_contents(&scan);
    larder_manifest_sort(&scan.next);
    session->plan.manifest = scan.next;
    return true;
}
