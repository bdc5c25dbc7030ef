/* The block encoders: what stays exact, floors on quality, and the same bytes everywhere. */
#include "support/support.h"

#include "base/hash.h"
#include "pixels/bc/bc7.h"
#include "pixels/compress.h"

#include <math.h>
#include <stdlib.h>

enum { RED = 1, GREEN = 2, BLUE = 4, ALPHA = 8, COLOUR = RED | GREEN | BLUE };

static const larder_format formats[] = {LARDER_FORMAT_BC1, LARDER_FORMAT_BC3, LARDER_FORMAT_BC4,
                                        LARDER_FORMAT_BC5, LARDER_FORMAT_BC7};
static const larder_format alpha_formats[] = {LARDER_FORMAT_BC3, LARDER_FORMAT_BC7};

typedef struct picture {
    uint32_t width;
    uint32_t height;
    size_t size;
    uint8_t *pixels;
} picture;

static picture noise(uint64_t seed, uint32_t width, uint32_t height)
{
    size_t size = 4 * (size_t)width * height;
    return (picture){width, height, size, random_bytes(seed, size)};
}

static uint32_t wave(uint32_t phase)
{
    return phase % 400 < 200 ? phase % 400 : 400 - phase % 400;
}

/* Slanted patches of shaded colour with hard edges and some grain. Some patches are flat. With
 * alpha, patches are clear, opaque or fading. */
static picture painting(uint32_t width, uint32_t height, bool has_alpha)
{
    picture art = noise(7, width, height);
    for (uint32_t i = 0; i < width * height; i++) {
        uint32_t x = i % width;
        uint32_t y = i / width;
        uint32_t patch = (3 * x + y) / 61 * 7 + (x + 4 * y) / 83 * 3;
        uint8_t *pixel = art.pixels + 4 * (size_t)i;
        uint32_t shade = patch % 5 ? wave(2 * x + 3 * y) / 2 + pixel[3] % 16U : 0;
        for (uint32_t c = 0; c < 3; c++) {
            pixel[c] =
                (uint8_t)(wave(patch * (37 + 46 * c)) / 2 + shade + (shade ? pixel[c] % 3U : 0));
        }
        pixel[3] = (uint8_t)(!has_alpha || patch % 3 == 0 ? 255
                             : patch % 3 == 1             ? 0
                                                          : wave(9 * x + y));
    }
    return art;
}

static byte_span encoded(larder_format format, picture art, simd_level simd, thread_pool *pool)
{
    size_t size = (size_t)larder_format_size(format, art.width, art.height);
    uint8_t *blocks = test_bytes(size);
    larder_compress_blocks(format, art.pixels, art.width, art.height, simd, pool, blocks);
    return (byte_span){blocks, size};
}

static const uint8_t *decoded(larder_format format, picture art, const uint8_t *blocks)
{
    larder_texture_data texture = {.width = art.width,
                                   .height = art.height,
                                   .layer_count = 1,
                                   .level_count = 1,
                                   .format = format};
    larder_texture_place(&texture, blocks);
    uint8_t *pixels = test_bytes(art.size);
    assert_true(larder_texture_decode(&texture, 0, 0, pixels, NULL));
    return pixels;
}

static const uint8_t *round_trip(larder_format format, picture art)
{
    return decoded(format, art, encoded(format, art, larder_simd_best(), NULL).bytes);
}

/* Over those channels, leaving out colour under alpha 0. */
static double psnr(larder_format format, picture art, int channels)
{
    const uint8_t *result = round_trip(format, art);
    double squares = 0;
    double count = 0;
    for (size_t i = 0; i < art.size; i++) {
        if (channels >> i % 4 & 1 && (i % 4 == 3 || art.pixels[i | 3] != 0)) {
            squares += (result[i] - art.pixels[i]) * (result[i] - art.pixels[i]);
            count++;
        }
    }
    return 10 * log10(255 * 255 * count / squares);
}

TEST(every_simd_level_and_thread_count_gives_the_same_bytes)
{
    thread_pool *pool = larder_pool_create(NULL, 3, NULL);
    assert_non_null(pool);
    const picture arts[] = {painting(261, 135, false), painting(261, 135, true), noise(1, 64, 40)};
    for (size_t i = 0; i < COUNT_OF(formats) * COUNT_OF(arts); i++) {
        larder_format format = formats[i / COUNT_OF(arts)];
        picture art = arts[i % COUNT_OF(arts)];
        byte_span expected = encoded(format, art, SIMD_SCALAR, NULL);
        for (simd_level simd = SIMD_SCALAR; simd <= larder_simd_best(); simd++) {
            assert_memory_equal(encoded(format, art, simd, pool).bytes, expected.bytes,
                                expected.size);
        }
    }
    larder_pool_destroy(pool);
}

TEST(an_odd_size_encodes_as_if_its_edges_repeated)
{
    for (uint32_t i = 0; i < 9 * 9 * COUNT_OF(formats); i++) {
        larder_format format = formats[i / 81];
        picture art = noise(i, 1 + i % 9, 1 + i / 9 % 9);
        picture padded = noise(0, (art.width + 3) / 4 * 4, (art.height + 3) / 4 * 4);
        for (size_t at = 0; at < padded.size / 4; at++) {
            size_t x = min_size(at % padded.width, art.width - 1);
            size_t y = min_size(at / padded.width, art.height - 1);
            memcpy(padded.pixels + 4 * at, art.pixels + 4 * (y * art.width + x), 4);
        }
        byte_span expected = encoded(format, padded, larder_simd_best(), NULL);

        /* Blocks of their own, so that a sanitizer sees any access past their ends. */
        uint8_t *pixels = larder_allocate(NULL, art.size);
        uint8_t *blocks = larder_allocate(NULL, expected.size);
        memcpy(pixels, art.pixels, art.size);
        larder_compress_blocks(format, pixels, art.width, art.height, larder_simd_best(), NULL,
                               blocks);
        assert_memory_equal(blocks, expected.bytes, expected.size);
        larder_free(NULL, pixels);
        larder_free(NULL, blocks);
    }
}

/* One block for each byte value, in every channel. */
static picture solid_blocks(void)
{
    picture art = noise(0, 4, 4 * 256);
    for (size_t i = 0; i < art.size; i++) {
        art.pixels[i] = (uint8_t)(i / 64 * (1 + i % 4 * 54));
    }
    return art;
}

/* How near two ends of that many bits, at most 33 apart, can mix to a value. */
static int least_miss(int bits, int value)
{
    int least = 255;
    for (int pair = 0; pair < 1 << 2 * bits; pair++) {
        int a = pair >> bits << (8 - bits);
        int b = pair % (1 << bits) << (8 - bits);
        a |= a >> bits;
        b |= b >> bits;
        int miss = abs((2 * a + b + 1) / 3 - value);
        least = abs(a - b) <= 33 && miss < least ? miss : least;
    }
    return least;
}

TEST(a_solid_block_is_as_near_as_the_format_allows)
{
    picture art = solid_blocks();
    const uint8_t *bc1 = round_trip(LARDER_FORMAT_BC1, art);
    const uint8_t *bc3 = round_trip(LARDER_FORMAT_BC3, art);
    const uint8_t *bc5 = round_trip(LARDER_FORMAT_BC5, art);
    for (size_t at = 60; at < art.size; at += 64) {
        for (size_t c = 0; c < 3; c++) {
            int value = art.pixels[at + c];
            assert_int_equal(abs(bc1[at + c] - value), least_miss(c == 1 ? 6 : 5, value));
            assert_in_range(abs(bc1[at + c] - value), 0, 1);
        }
        assert_memory_equal(bc3 + at, bc1 + at, 3);
        assert_int_equal(bc3[at + 3], art.pixels[at + 3]);
        assert_memory_equal(bc5 + at, art.pixels + at, 2);
    }
    assert_memory_equal(round_trip(LARDER_FORMAT_BC7, art), art.pixels, art.size);
}

TEST(two_colours_that_bc1_can_hold_are_exact_whichever_way_they_differ)
{
    picture art = noise(5, 4, 4 * 64);
    for (size_t i = 0; i < art.size / 4; i++) {
        size_t corner = i / 16 >> (art.pixels[4 * i + 3] & 1) * 3;
        for (size_t c = 0; c < 4; c++) {
            art.pixels[4 * i + c] = c == 3 || corner >> c & 1 ? 255 : 0;
        }
    }
    assert_memory_equal(round_trip(LARDER_FORMAT_BC1, art), art.pixels, art.size);
}

TEST(a_channel_with_a_narrow_range_is_exact)
{
    picture art = noise(6, 4, 4 * 249);
    for (size_t i = 0; i < art.size; i++) {
        art.pixels[i] = (uint8_t)(i / 64 + art.pixels[i] % 8U);
    }
    assert_true(isinf(psnr(LARDER_FORMAT_BC5, art, RED | GREEN)));
}

TEST(bc1_is_always_opaque)
{
    picture faint = noise(2, 128, 128);
    for (size_t i = 0; i < faint.size; i++) {
        faint.pixels[i] = (uint8_t)(i / 2048 * 8 + (faint.pixels[i] < 20));
    }
    const picture arts[] = {faint, noise(1, 64, 64), painting(64, 64, true), solid_blocks()};
    for (size_t i = 0; i < COUNT_OF(arts); i++) {
        const uint8_t *result = round_trip(LARDER_FORMAT_BC1, arts[i]);
        for (size_t at = 3; at < arts[i].size; at += 4) {
            assert_int_equal(result[at], 255);
        }
    }
}

TEST(alpha_0_and_255_stay_exact)
{
    picture harsh = noise(3, 128, 128);
    for (size_t at = 3; at < harsh.size; at += 4) {
        /* From row to row, more of the values are at or near an extreme. */
        int stretched = 128 + (harsh.pixels[at] - 128) * (int)(16 + at / 2048) / 16;
        harsh.pixels[at] = (uint8_t)(stretched < 0 ? 0 : stretched > 255 ? 255 : stretched);
    }
    const picture arts[] = {harsh, painting(128, 128, true), painting(128, 128, false)};
    for (size_t i = 0; i < COUNT_OF(alpha_formats) * COUNT_OF(arts); i++) {
        picture art = arts[i % COUNT_OF(arts)];
        const uint8_t *result = round_trip(alpha_formats[i / COUNT_OF(arts)], art);
        for (size_t at = 3; at < art.size; at += 4) {
            if (art.pixels[at] % 255 == 0) {
                assert_int_equal(result[at], art.pixels[at]);
            }
        }
    }
}

/* Every block has visible texels of one colour, and clear texels with colours from the seed. */
static picture cutout(uint64_t seed)
{
    picture art = noise(seed, 4, 4 * 64);
    const uint8_t *shapes = random_bytes(9, art.size / 4);
    for (size_t i = 0; i < art.size / 4; i++) {
        art.pixels[4 * i + 3] = 0;
        if (i % 16 == i / 16 % 16 || shapes[i] < i / 16 * 4) {
            memcpy(art.pixels + 4 * i, (const uint8_t[]){255, 130, 0, 255}, 4);
        }
    }
    return art;
}

TEST(colour_under_alpha_0_gives_way_to_visible_colour)
{
    picture art = cutout(1);
    for (size_t i = 0; i < COUNT_OF(alpha_formats); i++) {
        const uint8_t *result = round_trip(alpha_formats[i], art);
        for (size_t at = 0; at < art.size; at += 4) {
            assert_int_equal(result[at] << 16 | result[at + 1] << 8 | result[at + 2], 0xFF8200);
            assert_int_equal(result[at + 3], art.pixels[at + 3]);
        }
    }
}

TEST(as_data_the_colour_under_alpha_0_is_kept)
{
    picture art = cutout(1);
    for (size_t i = 0; i < art.size; i++) {
        art.pixels[i] = art.pixels[i | 3] ? 255 : 0;
    }
    uint8_t *blocks = test_bytes(art.size / 4);
    for (size_t i = 0; i < COUNT_OF(alpha_formats); i++) {
        larder_compress_data_blocks(alpha_formats[i], art.pixels, art.width, art.height,
                                    larder_simd_best(), NULL, blocks);
        assert_memory_equal(decoded(alpha_formats[i], art, blocks), art.pixels, art.size);
    }
}

TEST(quality_keeps_its_floors)
{
    picture opaque = painting(256, 256, false);
    picture sprite = painting(256, 256, true);
    assert_true(psnr(LARDER_FORMAT_BC1, opaque, COLOUR) > 36.9);
    assert_true(psnr(LARDER_FORMAT_BC3, sprite, COLOUR) > 38.1);
    assert_true(psnr(LARDER_FORMAT_BC3, sprite, ALPHA) > 51.3);
    assert_true(psnr(LARDER_FORMAT_BC4, opaque, RED) > 45.1);
    assert_true(psnr(LARDER_FORMAT_BC5, opaque, GREEN) > 44.9);
    assert_true(psnr(LARDER_FORMAT_BC7, opaque, COLOUR) > 46.1);
    assert_true(psnr(LARDER_FORMAT_BC7, sprite, COLOUR) > 42.2);
    assert_true(psnr(LARDER_FORMAT_BC7, sprite, ALPHA) > 45.2);
}

TEST(bc7_uses_every_mode)
{
    uint32_t modes_seen = 0;
    for (int has_alpha = 0; has_alpha < 2; has_alpha++) {
        picture art = painting(256, 256, has_alpha);
        byte_span blocks = encoded(LARDER_FORMAT_BC7, art, larder_simd_best(), NULL);
        for (size_t at = 0; at < blocks.size; at += 16) {
            modes_seen |= 1U << lowest_bit(blocks.bytes[at] | 0x100U);
        }
    }
    assert_int_equal(modes_seen, 0xFF);
}

static bc7_block random_bc7_block(uint64_t *seed)
{
    bc7_block block = {.mode = (uint8_t)(next_random(seed) % BC7_MODES)};
    const bc7_mode *mode = bc7_mode_of(block.mode);
    block.partition = (uint8_t)(next_random(seed) % (1U << mode->partition_bits));
    block.rotation = (uint8_t)(next_random(seed) % (1U << mode->rotation_bits));
    block.selector = (uint8_t)(next_random(seed) % (1U << mode->selector_bits));

    uint32_t low_bit = 0;
    int extra = mode->low_bits > 0;
    for (int end = 0; end < 2 * MAX_SUBSETS; end++) {
        low_bit = end % 2 < mode->low_bits ? next_random(seed) % 2 : low_bit;
        for (int c = 0; c < 4; c++) {
            int bits = c < 3 ? mode->colour_bits : mode->alpha_bits;
            uint32_t value = next_random(seed) % (1U << bits) << extra | low_bit;
            block.ends[end / 2][end % 2][c] = bits ? widen_to_byte(value, bits + extra) : 255;
        }
    }
    for (int i = 0; i < 2 * BLOCK_TEXELS; i++) {
        uint32_t step_count = 1U << bc7_step_bits(mode, block.selector, i % 2);
        block.steps[i % 2][i / 2] = (uint8_t)(next_random(seed) % step_count);
    }
    return block;
}

/* A rare mode or partition that was packed wrongly would hardly move a PSNR. */
TEST(any_bc7_block_decodes_to_what_the_encoder_meant)
{
    uint64_t seed = 4;
    for (int turn = 0; turn < 10000; turn++) {
        bc7_block block = random_bc7_block(&seed);
        uint8_t bytes[16];
        uint8_t texels[64];
        larder_bc7_write(&block, bytes);
        larder_bc7_decode(bytes, texels);

        const bc7_mode *mode = bc7_mode_of(block.mode);
        for (int i = 0; i < 64; i++) {
            int c = i % 4;
            int ramp = c == 3 && mode->second_index_bits;
            int subset =
                subset_of(larder_bptc_partitions(mode->subset_count) + block.partition, i / 4);
            int weight =
                index_weight(block.steps[ramp][i / 4], bc7_step_bits(mode, block.selector, ramp));
            int place = c == 3 ? (block.rotation + 3) % 4 : c + 1 == block.rotation ? 3 : c;
            assert_int_equal(texels[i - c + place],
                             mix_ends(block.ends[subset][0][c], block.ends[subset][1][c], weight));
        }
    }
}

/* Where this fails on a new compiler or processor, packs would differ between machines. Where it
 * fails after a change to an encoder, cached textures are stale: raise the importer's version. */
TEST(the_bytes_are_the_same_on_every_machine)
{
    digest all = {0};
    for (size_t i = 0; i < 2 * COUNT_OF(formats); i++) {
        byte_span blocks =
            encoded(formats[i / 2], painting(128, 128, i % 2), larder_simd_best(), NULL);
        all = larder_digest_add(all, blocks.bytes, blocks.size);
    }
    assert_int_equal(all.low, 0x70FF9AF80D80C893);
}
