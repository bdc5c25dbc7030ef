/* How blobs are stored: what is chosen, that it comes back, and that damage is refused. */
#include "support/support.h"

#include "blob/texels.h"
#include "pack/codec.h"
#include "pixels/format.h"

enum { MIB = 1 << 20 };

typedef struct encoded {
    blob_codec codec;
    byte_span stored;
} encoded;

static byte_span copy_of(byte_span span)
{
    return (byte_span){memcpy(test_bytes(span.size), span.bytes, span.size), span.size};
}

static encoded encode_on(thread_pool *pool, const char *type, byte_span blob)
{
    codec_contexts *contexts = larder_codec_create(NULL);
    encoded out;
    assert_true(larder_codec_encode(contexts, pool, type, blob, &out.codec, &out.stored, NULL));
    larder_codec_destroy(contexts);
    if (out.codec != CODEC_PLAIN) {
        const uint8_t *owned = out.stored.bytes;
        out.stored = copy_of(out.stored);
        larder_free(NULL, owned);
    }
    return out;
}

/* Works in allocations of the exact size, for the sanitizers. `expected` may be NULL. */
static larder_error_code decode(uint32_t codec, byte_span stored, size_t size, const void *expected)
{
    codec_contexts *contexts = larder_codec_create(NULL);
    uint8_t *input = memcpy(larder_allocate(NULL, stored.size), stored.bytes, stored.size);
    uint8_t *blob = larder_allocate(NULL, size);
    larder_error error = {LARDER_OK, ""};
    if (larder_codec_decode(contexts, codec, (byte_span){input, stored.size}, blob, size, &error) &&
        expected) {
        assert_memory_equal(blob, expected, size);
    }
    larder_free(NULL, blob);
    larder_free(NULL, input);
    larder_codec_destroy(contexts);
    return error.code;
}

static encoded round_trip(const char *type, byte_span blob)
{
    encoded out = encode_on(NULL, type, blob);
    assert_true(larder_codec_check(out.codec, out.stored, blob.size, NULL));
    assert_int_equal(decode(out.codec, out.stored, blob.size, blob.bytes), LARDER_OK);
    return out;
}

static byte_span letters(size_t size)
{
    uint8_t *bytes = random_bytes(1, size);
    for (size_t at = 0; at < size; at++) {
        bytes[at] = (uint8_t)('a' + bytes[at] % 8);
    }
    return (byte_span){bytes, size};
}

/* Each byte is a small step from the one `distance` before it; the first ones are noise. */
static byte_span wandering_texture(larder_format format, uint32_t width, uint32_t height,
                                   uint32_t layer_count, uint32_t level_count, size_t distance)
{
    larder_texture_data texture = {.width = width,
                                   .height = height,
                                   .layer_count = layer_count,
                                   .level_count = level_count,
                                   .format = format};
    size_t size = TEXELS_HEADER_SIZE + larder_texture_size(&texture);
    uint8_t *blob = random_bytes(2, size);
    larder_texels_write_header(&texture, blob);
    for (size_t at = TEXELS_HEADER_SIZE + distance; at < size; at++) {
        blob[at] = (uint8_t)(blob[at - distance] + blob[at] % 2);
    }
    return (byte_span){blob, size};
}

TEST(tiny_blobs_stay_plain)
{
    assert_int_equal(round_trip("Text", (byte_span){test_bytes(1), 0}).codec, CODEC_PLAIN);
    assert_int_equal(round_trip("Text", (byte_span){test_bytes(511), 511}).codec, CODEC_PLAIN);
    assert_int_equal(round_trip("Text", (byte_span){test_bytes(512), 512}).codec, CODEC_ZSTD);
}

TEST(a_blob_stays_plain_unless_an_eighth_is_saved)
{
    uint8_t *bytes = random_bytes(3, 20000);
    memset(bytes, 0, 2000);
    assert_int_equal(round_trip("Bytes", (byte_span){bytes, 20000}).codec, CODEC_PLAIN);
    memset(bytes, 0, 3000);
    assert_int_equal(round_trip("Bytes", (byte_span){bytes, 20000}).codec, CODEC_ZSTD);
}

TEST(large_noise_stays_plain_without_a_second_copy)
{
    counting_allocator counter;
    counting_allocator_init(&counter, 0);
    codec_contexts *contexts = larder_codec_create(&counter.allocator);
    byte_span noise = {random_bytes(4, 16 * MIB), 16 * MIB};
    encoded out;
    assert_true(larder_codec_encode(contexts, NULL, "Bytes", noise, &out.codec, &out.stored, NULL));
    assert_int_equal(out.codec, CODEC_PLAIN);
    assert_true(counter.calls < 16 && counter.largest < 2 * MIB);
    larder_codec_destroy(contexts);
}

TEST(noise_that_repeats_or_lies_beside_text_is_compressed)
{
    uint8_t *bytes = random_bytes(5, 3 * MIB);
    memcpy(bytes + MIB, letters(MIB).bytes, MIB);
    assert_int_equal(round_trip("Level", (byte_span){bytes, 3 * MIB}).codec, CODEC_ZSTD);

    for (size_t at = 50001; at < MIB; at++) {
        bytes[at] = bytes[at - 50001];
    }
    assert_in_range(round_trip("Bytes", (byte_span){bytes, MIB}).stored.size, 50001, MIB / 4);
}

TEST(sizes_around_a_pieces_edge_come_back)
{
    for (size_t size = MIB - 1; size <= MIB + 1; size++) {
        assert_int_equal(round_trip("Text", letters(size)).codec, CODEC_ZSTD);
    }
    assert_int_equal(round_trip("Bytes", (byte_span){test_bytes(2 * MIB), 2 * MIB}).codec,
                     CODEC_ZSTD);
}

TEST(the_filter_follows_the_way_that_the_picture_runs)
{
    /* One bit of news in each byte, which only the right neighbour reveals. */
    for (uint32_t side = 60; side <= 300; side += 240) {
        size_t distances[] = {4, 4 * side};
        for (size_t i = 0; i < COUNT_OF(distances); i++) {
            byte_span blob = wandering_texture(LARDER_FORMAT_RGBA8, side, side, 1, 1, distances[i]);
            encoded out = round_trip("Image", blob);
            assert_int_equal(out.codec, CODEC_PIXELS);
            assert_true(out.stored.size < blob.size * 3 / 10);
        }
    }
}

TEST(every_format_and_shape_of_texture_comes_back)
{
    static const uint32_t shapes[][4] = {
        {130, 250, 1, 8}, {33, 17, 5, 3}, {1, 2000, 1, 11}, {16384, 5, 1, 1}, {1, 1, 2048, 1}};
    for (uint32_t format = 1; larder_format_info(format); format++) {
        for (size_t i = 0; i < COUNT_OF(shapes); i++) {
            const uint32_t *shape = shapes[i];
            byte_span blob = wandering_texture((larder_format)format, shape[0], shape[1], shape[2],
                                               shape[3], larder_format_info(format)->block_size);
            memset((uint8_t *)blob.bytes + blob.size / 2, 0, blob.size / 2);
            assert_int_equal(round_trip("Texture", blob).codec, CODEC_PIXELS);
        }
    }
}

TEST(a_texture_that_does_not_open_is_stored_as_bytes)
{
    assert_int_equal(round_trip("Texture", letters(5000)).codec, CODEC_ZSTD);
}

TEST(threads_change_no_byte)
{
    byte_span blobs[] = {letters(3 * MIB),
                         wandering_texture(LARDER_FORMAT_RGBA8, 1000, 700, 1, 10, 4)};
    thread_pool *pool = larder_pool_create(NULL, 3, NULL);
    for (size_t i = 0; i < COUNT_OF(blobs); i++) {
        byte_span alone = round_trip("Texture", blobs[i]).stored;
        byte_span shared = encode_on(pool, "Texture", blobs[i]).stored;
        assert_int_equal(alone.size, shared.size);
        assert_memory_equal(alone.bytes, shared.bytes, alone.size);
    }
    larder_pool_destroy(pool);
}

/* A zstd frame that states `size` bytes and holds one block: a run of `size` times `value`. */
#define RUN_FRAME(size, value) 0x28, 0xB5, 0x2F, 0xFD, 0x20, size, (size) << 3 | 3, 0, 0, value

TEST(a_piece_written_from_the_documentation_decodes)
{
    static const uint8_t piece[] = {
        15, 4, 2, 0, RUN_FRAME(3, 1), RUN_FRAME(3, 10), RUN_FRAME(3, 0), RUN_FRAME(3, 100)};
    static const uint8_t pixels[] = {11, 10, 10, 100, 22, 20, 20, 200, 44, 40, 40, 144};
    assert_int_equal(decode(CODEC_PIXELS, (byte_span){piece, sizeof piece}, 12, pixels), LARDER_OK);
}

TEST(planes_must_be_equal_and_elements_whole)
{
    static const uint8_t uneven[] = {
        8, 4, 1, 0, RUN_FRAME(3, 0), RUN_FRAME(3, 0), RUN_FRAME(2, 0), RUN_FRAME(4, 0)};
    static const uint8_t partial[] = {0, 8, 1, 0, RUN_FRAME(12, 0)};
    assert_false(larder_codec_check(CODEC_PIXELS, (byte_span){uneven, sizeof uneven}, 12, NULL));
    assert_false(larder_codec_check(CODEC_PIXELS, (byte_span){partial, sizeof partial}, 12, NULL));
}

TEST(a_small_input_cannot_claim_a_huge_size)
{
    encoded out = round_trip("Text", letters(1000));
    assert_false(larder_codec_check(out.codec, out.stored, UINT64_C(4) << 30, NULL));
    assert_false(larder_codec_check(CODEC_PLAIN, out.stored, UINT64_C(4) << 30, NULL));

    /* The frame's own header makes the claim: 1 MiB, then 1 GiB. */
    uint8_t frame[] = {0x28, 0xB5, 0x2F, 0xFD, 0xA0, 0, 0, 0x10, 0, 0x0B, 0, 0, 7};
    assert_false(larder_codec_check(CODEC_ZSTD, (byte_span){frame, sizeof frame}, MIB, NULL));
    frame[7] = 0;
    frame[8] = 0x40;
    assert_false(larder_codec_check(CODEC_ZSTD, (byte_span){frame, sizeof frame}, 1 << 30, NULL));
}

TEST(an_unknown_codec_is_unsupported)
{
    assert_int_equal(decode(3, letters(10), 10, NULL), LARDER_ERROR_UNSUPPORTED);
}

TEST(cut_or_altered_bytes_never_go_out_of_bounds)
{
    byte_span texture = wandering_texture(LARDER_FORMAT_RGBA8, 100, 90, 1, 7, 4);
    memset((uint8_t *)texture.bytes + 1000, 9, texture.size - 1100);
    byte_span blobs[] = {letters(600), texture};
    for (size_t i = 0; i < COUNT_OF(blobs); i++) {
        encoded out = round_trip("Texture", blobs[i]);
        size_t size = blobs[i].size;
        assert_int_equal(decode(out.codec, out.stored, size - 4, NULL), LARDER_ERROR_DAMAGED);
        assert_int_equal(decode(out.codec, out.stored, size + 4, NULL), LARDER_ERROR_DAMAGED);

        uint8_t *bytes = (uint8_t *)out.stored.bytes;
        for (size_t at = 0; at < out.stored.size; at++) {
            assert_int_equal(decode(out.codec, (byte_span){bytes, at}, size, NULL),
                             LARDER_ERROR_DAMAGED);
            for (int bit = 0; bit < 8; bit++) {
                bytes[at] ^= (uint8_t)(1 << bit);
                larder_error_code code = decode(out.codec, out.stored, size, NULL);
                assert_true(code == LARDER_OK || code == LARDER_ERROR_DAMAGED);
                bytes[at] ^= (uint8_t)(1 << bit);
            }
        }
    }
}

/* After a failure, the same contexts must still work. */
static bool round_trip_failing_at(byte_span blob, uint32_t fail_at)
{
    counting_allocator counter;
    counting_allocator_init(&counter, fail_at);
    codec_contexts *contexts = larder_codec_create(&counter.allocator);
    uint8_t *back = test_bytes(blob.size);
    bool done = false;
    for (int attempt = 0; contexts && !done; attempt++) {
        encoded out;
        larder_error error;
        if (larder_codec_encode(contexts, NULL, "Texture", blob, &out.codec, &out.stored, &error)) {
            done = larder_codec_decode(contexts, out.codec, out.stored, back, blob.size, &error);
            larder_free(&counter.allocator, out.stored.bytes);
        }
        assert_true(done ? memcmp(back, blob.bytes, blob.size) == 0
                         : attempt == 0 && error.code == LARDER_ERROR_OUT_OF_MEMORY);
    }
    larder_codec_destroy(contexts);
    assert_int_equal(counter.live, 0);
    return counter.calls >= fail_at;
}

TEST(any_allocation_may_fail)
{
    byte_span blobs[] = {letters(50000), wandering_texture(LARDER_FORMAT_RGBA8, 100, 90, 1, 7, 4)};
    for (size_t i = 0; i < COUNT_OF(blobs); i++) {
        uint32_t fail_at = 1;
        while (round_trip_failing_at(blobs[i], fail_at)) {
            fail_at++;
        }
        assert_true(fail_at > 5);
    }
}
