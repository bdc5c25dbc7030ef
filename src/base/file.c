/* Reads and replaces whole files, over os.h. */
#include "base/file.h"

#include "base/buffer.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/size_text.h"
#include "base/thread.h"

#include <larder/file.h>

#include <inttypes.h>

enum { READ_ATTEMPTS = 4 };

static bool read_open_file(const larder_allocator *allocator, os_file file, uint64_t limit,
                           byte_span *out, file_stamp *stamp, larder_error *error)
{
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        *stamp = larder_os_stamp(file);
        if (stamp->size > MAX_FILE_SIZE) {
            return larder_fail(error, LARDER_ERROR_LIMIT,
                               "the file is past the limit of 4 GiB; split it");
        }
        if (stamp->size > limit) {
            return larder_fail(error, LARDER_ERROR_LIMIT,
                               "the file is past the limit of %s; use a smaller one",
                               larder_size_text(limit).text);
        }
        uint8_t *bytes = larder_allocate(allocator, stamp->size + 1);
        if (!bytes) {
            return larder_fail_memory(error);
        }

        size_t size = (size_t)stamp->size;
        bool ok = larder_os_read(file, 0, bytes, size, error);
        file_stamp after = larder_os_stamp(file);
        bool held_still = stamp_equals(stamp, &after);
        if (ok && held_still) {
            bytes[size] = 0;
            *out = (byte_span){bytes, size};
            return true;
        }

        larder_free(allocator, bytes);
        if (held_still) {
            return false;
        }
    }
    return larder_fail(error, LARDER_ERROR_IO,
                       "the file keeps changing while it is read; try again once it is saved");
}

static bool read_within(const larder_allocator *allocator, const char *path, uint64_t limit,
                        byte_span *out, file_stamp *stamp, larder_error *error)
{
    os_file file;
    if (!larder_os_open(path, &file, error)) {
        return false;
    }
    file_stamp unwanted;
    bool ok = read_open_file(allocator, file, limit, out, stamp ? stamp : &unwanted, error);
    larder_os_close(file);
    return ok;
}

bool larder_file_read(const larder_allocator *allocator, const char *path, byte_span *out,
                      file_stamp *stamp, larder_error *error)
{
    return read_within(allocator, path, MAX_FILE_SIZE, out, stamp, error);
}

bool larder_whole_file_read(const char *path, uint64_t max_file_size,
                            const larder_allocator *allocator, larder_whole_file *file,
                            larder_error *error)
{
    if (!path || !path[0]) {
        return larder_fail(error, LARDER_ERROR_INVALID, "the path is empty; name a file");
    }
    byte_span content;
    if (!read_within(allocator, path, max_file_size ? max_file_size : MAX_FILE_SIZE, &content, NULL,
                     error)) {
        return larder_fail_in(error, path);
    }
    *file = (larder_whole_file){content.bytes, content.size,
                                allocator ? *allocator : (larder_allocator){0}};
    return true;
}

void larder_whole_file_free(larder_whole_file *file)
{
    larder_free(&file->allocator, file->bytes);
    *file = (larder_whole_file){0};
}

bool larder_make_folders_above(char *path, larder_error *error)
{
    bool ok = true;
    for (char *slash = strchr(path + larder_os_root_size(path), '/'); ok && slash;
         slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        ok = larder_os_make_folder(path, error);
        *slash = '/';
    }
    return ok;
}

static char *copy_path(const larder_allocator *allocator, const char *path, larder_error *error)
{
    char *copy = larder_copy_text(allocator, path, strlen(path));
    if (!copy) {
        larder_set_memory_error(error);
        return NULL;
    }
    larder_os_forward_slashes(copy);
    return copy;
}

/* Renaming over a link or a device would destroy it, so a link is followed and a device refused. */
static char *choose_target(const larder_allocator *allocator, const char *path, larder_error *error)
{
    file_kind kind = larder_os_examine_link(path).kind;
    bool is_link = kind == FILE_LINK;
    kind = is_link ? larder_os_examine(path).kind : kind;
    if (is_link && (larder_path_within("/dev", path) || larder_path_within("/proc", path))) {
        kind = FILE_SPECIAL; /* /dev/stdout leads to whatever the shell opened */
    }
    if ((kind != FILE_MISSING && kind != FILE_REGULAR) || !larder_path_name(path)[0]) {
        larder_set_error(error, LARDER_ERROR_IO,
                         "cannot write it: it is not an ordinary file; name a file to write");
        return NULL;
    }
    return is_link ? larder_os_real_path(allocator, path, error)
                   : copy_path(allocator, path, error);
}

static bool create_draft(file_draft *draft, size_t folder_size, larder_error *error)
{
    /* Cut after the dot that starts the name, the path is the folder's. */
    char *cut = &draft->path[folder_size + 1];
    char kept = *cut;
    *cut = '\0';
    draft->has_name = !larder_os_create_unnamed(draft->path, &draft->file);
    *cut = kept;
    return !draft->has_name || larder_os_create(draft->path, &draft->file, error);
}

static bool open_draft(file_draft *draft, larder_error *error)
{
    const char *name = larder_path_name(draft->target + larder_os_root_size(draft->target));
    draft->path = larder_print_text(draft->allocator, "%.*s" DRAFT_PREFIX "%016" PRIx64,
                                    (int)(name - draft->target), draft->target,
                                    larder_hash(name, strlen(name)));
    if (!draft->path) {
        return larder_fail_memory(error);
    }
    size_t folder_size = (size_t)(name - draft->target);
    return create_draft(draft, folder_size, NULL) ||
           (larder_make_folders_above(draft->path, error) &&
            create_draft(draft, folder_size, error));
}

static void free_draft(file_draft *draft)
{
    larder_free(draft->allocator, draft->path);
    larder_free(draft->allocator, draft->target);
}

bool larder_draft_begin(const larder_allocator *allocator, const char *target, file_draft *out,
                        larder_error *error)
{
    *out = (file_draft){.allocator = allocator, .target = choose_target(allocator, target, error)};
    if (!out->target || !open_draft(out, error)) {
        free_draft(out);
        return false;
    }
    return true;
}

bool larder_draft_prepare(const larder_allocator *allocator, const char *target, byte_span content,
                          file_draft *out, larder_error *error)
{
    if (!larder_draft_begin(allocator, target, out, error)) {
        return false;
    }
    larder_os_copy_permissions(target, out->file);
    if (!larder_os_write(out->file, 0, content.bytes, content.size, error) ||
        !larder_os_sync(out->file, error)) {
        larder_draft_abandon(out);
        return false;
    }
    return true;
}

bool larder_draft_commit(file_draft *draft, file_stamp *stamp, larder_error *error)
{
    uint32_t held = larder_interrupts_hold();
    draft->has_name = draft->has_name || larder_os_give_name(draft->file, draft->path, error);
    bool ok = draft->has_name && larder_os_rename(draft->path, draft->target, error);
    if (!ok) {
        larder_draft_abandon(draft);
    }
    larder_interrupts_allow(held);
    if (!ok) {
        return false;
    }

    if (stamp) {
        *stamp = larder_os_stamp(draft->file);
    }
    larder_os_close(draft->file);
    free_draft(draft);
    return true;
}

void larder_draft_abandon(file_draft *draft)
{
    if (draft->has_name) {
        larder_os_remove(draft->path);
    }
    larder_os_close(draft->file);
    free_draft(draft);
}

bool larder_file_write(const larder_allocator *allocator, const char *path, const byte_span *parts,
                       size_t part_count, larder_error *error)
{
    file_draft draft;
    if (!larder_draft_begin(allocator, path, &draft, error)) {
        return false;
    }

    uint64_t offset = 0;
    for (size_t i = 0; i < part_count; i++) {
        if (!larder_os_write(draft.file, offset, parts[i].bytes, parts[i].size, error)) {
            larder_draft_abandon(&draft);
            return false;
        }
        offset += parts[i].size;
    }
    if (!larder_os_check_writes(draft.file, error)) {
        larder_draft_abandon(&draft);
        return false;
    }
    return larder_draft_commit(&draft, NULL, error);
}

bool larder_file_save(const larder_allocator *allocator, const char *path, byte_span content,
                      larder_error *error)
{
    file_draft draft;
    return larder_draft_prepare(allocator, path, content, &draft, error) &&
           larder_draft_commit(&draft, NULL, error);
}

bool larder_file_update(const larder_allocator *allocator, const char *path, byte_span content,
                        larder_error *error)
{
    byte_span old = {0};
    bool is_current = larder_file_read(allocator, path, &old, NULL, NULL) &&
                      old.size == content.size &&
                      (old.size == 0 || memcmp(old.bytes, content.bytes, old.size) == 0);
    larder_free(allocator, old.bytes);
    return is_current || larder_file_write(allocator, path, &content, 1, error);
}

/* The real path of the longest start of `path` that exists, whose size goes in `size`. */
static char *find_existing(const larder_allocator *allocator, char *path, size_t *size,
                           larder_error *error)
{
    size_t root_size = larder_os_root_size(path);
    for (*size = strlen(path);;) {
        char cut = path[*size];
        path[*size] = '\0';
        bool is_found = *size <= root_size || larder_os_examine(path).kind != FILE_MISSING;
        char *real = is_found ? larder_os_real_path(allocator, *size ? path : ".", error) : NULL;
        size_t shorter = max_size(larder_path_folder_size(path), root_size);
        path[*size] = cut;
        if (is_found) {
            return real;
        }
        *size = shorter;
    }
}

char *larder_file_locate(const larder_allocator *allocator, const char *path, larder_error *error)
{
    char *copy = copy_path(allocator, path, error);
    size_t size = 0;
    char *real = copy ? find_existing(allocator, copy, &size, error) : NULL;
    size_t root_size = real ? larder_os_root_size(real) : 0;

    asset_path whole;
    char *located = NULL;
    if (real && larder_path_resolve(real + root_size, copy + size + strspn(copy + size, "/"),
                                    &whole, error)) {
        root_size -= real[root_size - 1] == '/';
        located = larder_print_text(allocator, "%.*s/%s", (int)root_size, real, whole.text);
        if (!located) {
            larder_set_memory_error(error);
        }
    }
    larder_free(allocator, real);
    larder_free(allocator, copy);
    return located;
}
