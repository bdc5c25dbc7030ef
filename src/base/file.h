/* Whole files: read in one piece, and replaced all at once or not at all. As in os.h, an error's
 * message does not name the file. */
#pragma once

#include "base/os.h"
#include "base/reader.h"

/* Reads a file of up to MAX_FILE_SIZE as it stood at one moment. The caller frees `out->bytes`,
 * which a zero follows. `stamp` may be NULL. */
LARDER_NODISCARD bool larder_file_read(const larder_allocator *allocator, const char *path,
                                       byte_span *out, file_stamp *stamp, larder_error *error);

/* Makes each folder that a slash follows. It cuts the path meanwhile. */
LARDER_NODISCARD bool larder_make_folders_above(char *path, larder_error *error);

#define DRAFT_PREFIX ".larder-draft-"

/* A file being written beside its target. The draft's name is fixed and hidden, so no glob sees
 * it, and the next writer takes over whatever a killed one left. Where it can, it has no name until
 * it is committed, and so nothing is left. */
typedef struct file_draft {
    const larder_allocator *allocator;
    os_file file;
    char *path;
    char *target;
    bool has_name;
} file_draft;

/* Makes any missing folders above the target. End with commit or abandon. */
LARDER_NODISCARD bool larder_draft_begin(const larder_allocator *allocator, const char *target,
                                         file_draft *out, larder_error *error);

/* Begins a draft with the target's permissions, and has `content` reach the disk in it. */
LARDER_NODISCARD bool larder_draft_prepare(const larder_allocator *allocator, const char *target,
                                           byte_span content, file_draft *out, larder_error *error);

/* Renames the draft over its target, or abandons it. `stamp` may be NULL. */
LARDER_NODISCARD bool larder_draft_commit(file_draft *draft, file_stamp *stamp,
                                          larder_error *error);
void larder_draft_abandon(file_draft *draft);

/* Replaces the file with the parts, one after another. */
LARDER_NODISCARD bool larder_file_write(const larder_allocator *allocator, const char *path,
                                        const byte_span *parts, size_t part_count,
                                        larder_error *error);

/* The same with one part, for a file that cannot be made again: it keeps its permissions, and a
 * power cut leaves the old bytes or the new. */
LARDER_NODISCARD bool larder_file_save(const larder_allocator *allocator, const char *path,
                                       byte_span content, larder_error *error);

/* larder_file_write with one part, but a file that already holds those bytes is not touched. */
LARDER_NODISCARD bool larder_file_update(const larder_allocator *allocator, const char *path,
                                         byte_span content, larder_error *error);

/* Like larder_os_real_path, for a path whose last parts need not exist yet. */
LARDER_NODISCARD char *larder_file_locate(const larder_allocator *allocator, const char *path,
                                          larder_error *error);
