/* One entry, from its source file to its stored blob, through the cache. */
#include "project/kitchen.h"

#include "base/error.h"
#include "base/file.h"
#include "base/path.h"
#include "blob/blob.h"

#include <zstd.h>

enum { MAX_EXTENSION_SIZE = 15 };

/* A second write within one tick of the disk's clock would leave the stamp as it is, so a stamp is
 * only believed once it is older than this. A disk that gives whole seconds may give only even
 * ones.
 */
#define FINE_TICK INT64_C(20000000)
#define COARSE_TICK INT64_C(2500000000)

typedef struct source_file {
    byte_span content;
    digest hash;
} source_file;

static bool exclude_outputs(project_kitchen *kitchen, const kitchen_desc *desc, larder_error *error)
{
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
        if (larder_is_project_file(larder_path_name(located)) || strcmp(located, before) == 0) {
            return larder_fail(error, LARDER_ERROR_INVALID,
                               "%s: this output would replace a file of the project, or another "
                               "output; choose another name",
                               output);
        }
    }
    return true;
}

bool larder_kitchen_open(const larder_allocator *allocator, const kitchen_desc *desc,
                         project_kitchen *out, larder_error *error)
{
    *out = (project_kitchen){.allocator = allocator, .simd = larder_simd_best()};
    if (larder_os_examine(desc->root).kind != FILE_FOLDER) {
        return larder_fail(error, LARDER_ERROR_NOT_FOUND,
                           "%s: there is no such folder; give the folder that holds the project",
                           desc->root);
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

bool larder_kitchen_plan(const project_kitchen *kitchen, project_plan *out,
                         diagnostic_list *diagnostics, larder_error *error)
{
    plan_desc desc = {kitchen->root, kitchen->excluded, kitchen->excluded_count};
    return larder_plan_project(kitchen->allocator, &desc, out, diagnostics, error);
}

char *larder_kitchen_path(const project_kitchen *kitchen, const plan_file *file)
{
    return larder_print_text(kitchen->allocator, "%s/%s", kitchen->root, file->disk_path);
}

/* In lower case, and zero-filled. No format has one that is too long for this. */
static void copy_extension(const plan_entry *entry, char out[MAX_EXTENSION_SIZE + 1])
{
    const char *extension = larder_path_extension(entry->file->path);
    size_t size = strlen(extension);
    memset(out, 0, MAX_EXTENSION_SIZE + 1);
    for (size_t i = 0; size <= MAX_EXTENSION_SIZE && i < size; i++) {
        out[i] = (char)(extension[i] | (extension[i] >= 'A' && extension[i] <= 'Z' ? 0x20 : 0));
    }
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
        uint32_t versions[7];
        uint32_t uncompressed;
        cook_options options;
        char extension[MAX_EXTENSION_SIZE + 1];
    } recipe = {
        .versions = {LARDER_VERSION_MAJOR, LARDER_VERSION_MINOR, LARDER_VERSION_PATCH,
                     entry->cooker->cook_version, layout_version(entry), CODEC_ENCODER_VERSION,
                     ZSTD_versionNumber()},
        .uncompressed = order->settings->uncompressed,
        .options = entry->options,
    };
    copy_extension(entry, recipe.extension);

    const char *type = entry->cooker->name;
    return larder_digest_add(larder_digest_add(source, type, strlen(type)), &recipe, sizeof recipe);
}

static digest memo_key(const plan_file *file, const file_stamp *stamp)
{
    digest path = larder_digest(file->disk_path, strlen(file->disk_path));
    return larder_digest_add(path, stamp, sizeof *stamp);
}

bool larder_kitchen_recall(project_kitchen *kitchen, const kitchen_order *order, digest *key)
{
    digest source;
    if (!larder_memo_find(&kitchen->cache.memo, memo_key(order->entry->file, &order->stamp),
                          &source)) {
        return false;
    }
    *key = key_for(order, source);
    return true;
}

/* The bytes that are hashed are the ones that are cooked, so a key never names another's blob. */
static bool read_source(project_kitchen *kitchen, const plan_file *file, source_file *out,
                        larder_error *error)
{
    char *path = larder_kitchen_path(kitchen, file);
    if (!path) {
        return larder_fail_memory(error);
    }
    int64_t start = larder_wall_time();
    file_stamp stamp;
    bool ok = larder_file_read(kitchen->allocator, path, &out->content, &stamp, error);
    larder_free(kitchen->allocator, path);
    if (!ok) {
        return false;
    }

    out->hash = larder_digest(out->content.bytes, out->content.size);
    if (stamp.changed < start - (stamp.changed % 1000000000 ? FINE_TICK : COARSE_TICK)) {
        larder_memo_add(&kitchen->cache.memo, memo_key(file, &stamp), out->hash);
    }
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

static bool cook(project_kitchen *kitchen, const kitchen_order *order, const source_file *source,
                 served_entry *out, larder_error *error)
{
    char extension[MAX_EXTENSION_SIZE + 1];
    copy_extension(order->entry, extension);
    memory_arena arena;
    larder_arena_init(&arena, kitchen->allocator);
    cook_job job = {
        .arena = &arena,
        .pool = kitchen->pool,
        .simd = kitchen->simd,
        .source = source->content,
        .extension = extension,
        .options = order->entry->options,
        .check_only = order->kind == ORDER_CHECK,
    };

    byte_span blob;
    out->record = (cache_record){0};
    bool ok = order->entry->cooker->cook(&job, &blob, error);
    if (ok && !job.check_only) {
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

bool larder_kitchen_serve(project_kitchen *kitchen, const kitchen_order *order, served_entry *out,
                          larder_error *error)
{
    *out = (served_entry){0};
    bool ready = larder_kitchen_recall(kitchen, order, &out->key) && is_ready(kitchen, order, out);
    if (ready && !lacks_source(order, out)) {
        return true;
    }

    source_file source;
    if (!read_source(kitchen, order->entry->file, &source, error)) {
        return false;
    }
    digest key = key_for(order, source.hash);
    ready &= digest_equals(key, out->key);
    out->key = key;

    bool ok = ready || is_ready(kitchen, order, out) || cook(kitchen, order, &source, out, error);
    if (ok && lacks_source(order, out)) {
        out->record.stored = (pack_blob){source.content, (void *)source.content.bytes};
    } else {
        larder_free(kitchen->allocator, source.content.bytes);
    }
    return ok;
}
