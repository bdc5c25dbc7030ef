/* Choosing a blob's codec, and decoding each. */
#include "pack/codec.h"

#include "base/error.h"
#include "pack/codec_zstd.h"

enum { SMALLEST_COMPRESSED = 256, LEVEL = 3 };

bool larder_codec_encode(codec_contexts *contexts, thread_pool *pool, const char *type,
                         byte_span blob, blob_codec *codec, byte_span *stored, larder_error *error)
{
    (void)pool;
    (void)type;
    *codec = CODEC_PLAIN;
    *stored = blob;
    if (blob.size < SMALLEST_COMPRESSED) {
        return true;
    }

    codec_worker *worker = larder_codec_borrow(contexts);
    if (!worker) {
        return larder_fail_memory(error);
    }
    const larder_allocator *allocator = larder_codec_allocator(contexts);
    uint8_t *bytes = larder_allocate(allocator, larder_frame_bound(blob.size) + blob.size / 1024);
    bool done = bytes != NULL;
    size_t size = 0;
    for (size_t at = 0; done && at < blob.size; at += CODEC_PIECE_SIZE) {
        byte_span piece = {blob.bytes + at, min_size(CODEC_PIECE_SIZE, blob.size - at)};
        size_t frame_size = larder_frame_encode(worker, piece, LEVEL, bytes + size);
        size += frame_size;
        done = frame_size > 0;
    }
    larder_codec_return(worker);

    if (!done || size > blob.size - blob.size / 8) {
        larder_free(allocator, bytes);
        return done || larder_fail_memory(error);
    }
    *codec = CODEC_ZSTD;
    *stored = (byte_span){bytes, size};
    return true;
}

bool larder_codec_check(uint32_t codec, byte_span stored, uint64_t size, larder_error *error)
{
    if (codec == CODEC_PLAIN) {
        return stored.size == size || fail_damaged_stream(error);
    }
    if (codec != CODEC_ZSTD) {
        return larder_fail(error, LARDER_ERROR_UNSUPPORTED,
                           "the asset is compressed in a way that this Larder does not know; "
                           "update Larder or build the pack again");
    }

    reader in = reader_over(stored);
    uint64_t total = 0;
    for (codec_frame frame; larder_frame_read(&in, &frame);) {
        total += frame.content_size;
    }
    return (total == size && reader_left(&in) == 0) || fail_damaged_stream(error);
}

bool larder_codec_decode(codec_contexts *contexts, uint32_t codec, byte_span stored, uint8_t *blob,
                         size_t size, larder_error *error)
{
    if (!larder_codec_check(codec, stored, size, error)) {
        return false;
    }
    if (codec == CODEC_PLAIN) {
        if (size > 0) {
            memcpy(blob, stored.bytes, size);
        }
        return true;
    }

    codec_worker *worker = larder_codec_borrow(contexts);
    if (!worker) {
        return larder_fail_memory(error);
    }
    reader in = reader_over(stored);
    bool done = true;
    for (codec_frame frame; done && larder_frame_read(&in, &frame); blob += frame.content_size) {
        done = larder_frame_decode(worker, &frame, blob, error);
    }
    larder_codec_return(worker);
    return done;
}
