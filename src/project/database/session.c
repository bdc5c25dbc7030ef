/* Opens a session, and reads and saves its manifest. */
#include "project/database/session.h"

#include "base/file.h"
#include "declare/finder.h"
#include "project/database/journal.h"

bool larder_session_open(const larder_allocator *allocator, const char *root, const char *cache,
                         database_session *out, larder_error *error)
{
    *out = (database_session){.label = root};
    kitchen_desc desc = {.root = root, .cache = cache, .is_offline = true, .skips_memo = true};
    if (!larder_kitchen_open(allocator, &desc, &out->kitchen, error)) {
        return false;
    }
    larder_arena_init(&out->plan.arena, allocator);
    larder_diagnostics_init(&out->diagnostics, allocator);
    out->plan.root = out->kitchen.root;
    out->check = (checker){.plan = &out->plan,
                           .diagnostics = &out->diagnostics,
                           .lasting = &out->plan.arena.allocator,
                           .scratch = &out->plan.arena.allocator,
                           .error = &out->fault};
    return true;
}

void larder_session_close(database_session *session)
{
    larder_diagnostics_free(&session->diagnostics);
    larder_plan_free(&session->plan);
    larder_kitchen_close(&session->kitchen);
}

bool larder_session_stop(database_session *session, const char *path)
{
    checker *check = &session->check;
    check->has_stopped = true;
    if (check->lacks_memory) {
        larder_set_memory_error(&session->fault); /* any later fault only followed from that */
    }
    bool is_here = strcmp(session->label, ".") == 0 || path[0] == '/';
    return larder_fail_in(
        &session->fault,
        is_here ? path
                : larder_checker_print(check, check->scratch, "%s/%s", session->label, path));
}

const char *larder_session_full_path(database_session *session, const char *path)
{
    return larder_checker_print(&session->check, session->check.scratch, "%s/%s",
                                session->plan.root, path);
}

const char *larder_session_path(database_session *session, const char *path)
{
    checker *check = &session->check;
    asset_path clean;
    if (!larder_resolve_named(check, "", path, &clean, &session->fault)) {
        larder_session_stop(session, path);
        return NULL;
    }
    const char *kept = larder_checker_keep_text(check, clean.text);
    return check->has_stopped ? NULL : kept;
}

bool larder_session_read(database_session *session)
{
    if (larder_journal_recover(session)) {
        larder_manifest_read(&session->check, &session->plan.manifest, &session->stamp);
    }
    return session_is_sound(session);
}

bool larder_session_list(database_session *session, file_tree *out)
{
    const project_kitchen *kitchen = &session->kitchen;
    plan_desc desc = {.excluded = kitchen->excluded, .excluded_count = kitchen->excluded_count};
    return larder_tree_open(&session->check, &desc, out) || larder_session_stop(session, ".");
}

void larder_change_print(const uid_change *change, byte_buffer *out)
{
    if (change->from && change->to) {
        larder_buffer_print(out, "moved %s to %s", change->from, change->to);
    } else if (change->to) {
        larder_buffer_print(out, "added %s", change->to);
    } else {
        larder_buffer_print(out, "dropped %s (%s)", change->from,
                            larder_uid_to_text(change->uid).chars);
    }
}

/* Lines that two branches add at one place conflict, unless git is told to keep both. A file that
 * is there already is the user's own. */
static void offer_merge_rule(database_session *session)
{
    static const char rule[] = MANIFEST_NAME " merge=union\n";
    const larder_allocator *scratch = session->check.scratch;
    const char *path = larder_session_full_path(session, ".gitattributes");
    byte_span text = {(const uint8_t *)rule, sizeof rule - 1};
    session->lacks_merge_rule = larder_os_examine_link(path).kind == FILE_MISSING
                                    ? !larder_file_write(scratch, path, &text, 1, NULL)
                                    : !larder_file_read(scratch, path, &text, NULL, NULL) ||
                                          !strstr((const char *)text.bytes, MANIFEST_NAME);
}

/* Whether the file has the text, or what a checkout with CRLF makes of it. */
static bool holds_text(const char *path, const byte_buffer *text)
{
    byte_span file;
    if (!larder_file_read(text->allocator, path, &file, NULL, NULL)) {
        return false;
    }
    const char *at = (const char *)file.bytes;
    const char *wanted = buffer_text(text);
    bool is_same = strcmp(at, wanted) == 0;
    for (; !is_same && *wanted; wanted++, at++) {
        at += *at == '\r';
        if (*at != *wanted) {
            break;
        }
    }
    is_same |= !*wanted && !*at;
    larder_free(text->allocator, file.bytes);
    return is_same;
}

static bool is_as_read(database_session *session, const char *path)
{
    file_stamp now = larder_os_examine(path).stamp;
    return stamp_equals(&now, &session->stamp) ||
           larder_fail(&session->fault, LARDER_ERROR_IO,
                       "another program changed it meanwhile; try again");
}

/* A checkout or another scan may have come between reading the manifest and writing it. That is
 * looked for only after the sync, which is the slow part. */
static bool write_text(database_session *session, const char *path, const byte_buffer *text)
{
    larder_error *fault = &session->fault;
    file_draft draft;
    if (!larder_draft_prepare(text->allocator, path, (byte_span){text->bytes, text->size}, &draft,
                              fault)) {
        return false;
    }
    if (!is_as_read(session, path)) {
        larder_draft_abandon(&draft);
        return false;
    }
    return larder_draft_commit(&draft, NULL, fault);
}

bool larder_session_save(database_session *session)
{
    const char *path = larder_session_full_path(session, MANIFEST_NAME);
    bool is_new = larder_os_examine_link(path).kind == FILE_MISSING;
    byte_buffer text = {.allocator = session->kitchen.allocator};
    larder_manifest_print(&session->plan.manifest, &text);
    checker_has_memory(&session->check, !text.failed);
    bool ok = !session->check.has_stopped &&
              (holds_text(path, &text) || write_text(session, path, &text) ||
               larder_session_stop(session, MANIFEST_NAME));
    larder_buffer_free(&text);
    if (ok) {
        session->stamp = larder_os_examine(path).stamp;
    }
    if (ok && is_new) {
        offer_merge_rule(session);
    }
    return ok;
}
