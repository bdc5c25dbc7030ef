/* One piece of work on a project's manifest: reading it, scanning, moving and saving. All that it
 * points to ends with it. For one thread. */
#pragma once

#include "declare/tree.h"
#include "project/kitchen.h"

/* A file that was added has no `from`, and one that was dropped has no `to`. */
typedef struct uid_change {
    const char *from;
    const char *to;
    larder_uid uid;
} uid_change;

/* Appends a line for people, with no line end. */
void larder_change_print(const uid_change *change, byte_buffer *out);

/* Must not be moved. */
typedef struct database_session {
    const char *label; /* the root as the caller gave it */
    project_kitchen kitchen;
    project_plan plan; /* only its root, arena and manifest */
    diagnostic_list diagnostics;
    checker check;
    larder_error fault;

    bool is_watching; /* its scan may fall in the midst of another program's save */
    file_stamp stamp; /* the manifest's when it was read or saved; zero if there is none */
    ARRAY(uid_change) changes;
    const char *target;            /* where a move ended up */
    ARRAY(const char *) rewritten; /* the files whose text it changed */
    bool lacks_merge_rule;         /* it made the manifest, and git has no rule to merge that by */
} database_session;

/* `root` must outlive it. Its errors name the folder. On failure there is nothing to close. */
LARDER_NODISCARD bool larder_session_open(const larder_allocator *allocator, const char *root,
                                          const char *cache, database_session *out,
                                          larder_error *error);
void larder_session_close(database_session *session);

/* These give false, with errors among the diagnostics or with `check.has_stopped` and a `fault`
 * that names its file. Reading first finishes any move that was cut short. */
LARDER_NODISCARD bool larder_session_read(database_session *session);
LARDER_NODISCARD bool larder_session_list(database_session *session, file_tree *out);
LARDER_NODISCARD bool larder_session_save(database_session *session);

/* Brings the manifest, in memory, up to date with the disk. `spares` are lines that it once had,
 * whose UIDs go back to their files if those turn up. */
LARDER_NODISCARD bool larder_session_scan(database_session *session, const asset_manifest *spares);

static inline bool session_is_sound(const database_session *session)
{
    return !session->check.has_stopped && session->diagnostics.error_count == 0;
}

/* Stops the session with the fault that is set, which is about a project-relative path. */
bool larder_session_stop(database_session *session, const char *path);

/* The absolute form of a path as the disk spells it. */
const char *larder_session_full_path(database_session *session, const char *path);

/* A project-relative path without `.` or `..`, in NFC. NULL, with the session stopped, if it is not
 * one. */
const char *larder_session_path(database_session *session, const char *path);
