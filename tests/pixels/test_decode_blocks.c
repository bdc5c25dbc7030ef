/* The block decoders, against blocks worked out by hand from the formats' specifications. */
#include "support/support.h"

#include "base/hash.h"
#include "pixels/convert.h"

static larder_texture_data texture_of(larder_format format, uint32_t width, uint32_t height,
                                      const void *blocks)
{
    larder_texture_data texture = {
        .width = width, .height = height, .layer_count = 1, .level_count = 1, .format = format};
    larder_texture_place(&texture, blocks);
    return texture;
}

static const uint8_t *decoded(larder_format format, const uint8_t *block)
{
    larder_texture_data texture = texture_of(format, 4, 4, block);
    uint8_t *texels = test_bytes(64);
    assert_true(larder_texture_decode(&texture, 0, 0, texels, NULL));
    return texels;
}

/* As 0xRRGGBBAA. */
static uint32_t texel_at(const uint8_t *texels, size_t index)
{
    reader in = reader_over((byte_span){texels + 4 * index, 4});
    return read_u32be(&in);
}

#define assert_texels(texels, ...)                                                                 \
    do {                                                                                           \
        const uint32_t expected[] = {__VA_ARGS__};                                                 \
        for (size_t at = 0; at < COUNT_OF(expected); at++) {                                       \
            assert_int_equal(texel_at(texels, at), expected[at]);                                  \
        }                                                                                          \
    } while (0)

/* The ends (31, 32, 0) and (0, 1, 16), which widen to (255, 130, 0) and (0, 4, 132). */
#define ORANGE 0x00, 0xFC
#define NAVY 0x30, 0x00
#define COLOURS_0123_THEN_3 0xE4, 0xFF, 0xFF, 0xFF
#define SAMPLES_0_TO_7_TWICE 0x88, 0xC6, 0xFA, 0x88, 0xC6, 0xFA

TEST(bc1_with_descending_ends_has_four_opaque_colours)
{
    const uint8_t block[] = {ORANGE, NAVY, COLOURS_0123_THEN_3};
    assert_texels(decoded(LARDER_FORMAT_BC1, block), 0xFF8200FF, 0x000484FF, 0xAA582CFF, 0x552E58FF,
                  0x552E58FF);
}

TEST(bc1_with_ascending_or_equal_ends_has_three_colours_and_clear_black)
{
    const uint8_t ascending[] = {NAVY, ORANGE, COLOURS_0123_THEN_3};
    const uint8_t equal[] = {NAVY, NAVY, COLOURS_0123_THEN_3};
    assert_texels(decoded(LARDER_FORMAT_BC1, ascending), 0x000484FF, 0xFF8200FF, 0x804342FF, 0);
    assert_texels(decoded(LARDER_FORMAT_BC1, equal), 0x000484FF, 0x000484FF, 0x000484FF, 0);
}

TEST(bc2_and_bc3_have_four_colours_in_either_order_of_ends)
{
    const uint8_t bc2[] = {0x10, 0xF8, 0, 0, 0, 0, 0, 0, NAVY, ORANGE, COLOURS_0123_THEN_3};
    const uint8_t bc3[] = {0x80, 0x10, SAMPLES_0_TO_7_TWICE, NAVY, ORANGE, COLOURS_0123_THEN_3};
    assert_texels(decoded(LARDER_FORMAT_BC2, bc2), 0x00048400, 0xFF820011, 0x552E5888, 0xAA582CFF);
    assert_texels(decoded(LARDER_FORMAT_BC3, bc3), 0x00048480, 0xFF820010, 0x552E5870, 0xAA582C60);
}

static void expect_channel(const uint8_t *texels, size_t channel, const uint8_t ramp[8])
{
    for (size_t i = 0; i < 16; i++) {
        assert_int_equal(texels[4 * i + channel], ramp[i % 8]);
    }
}

TEST(bc4_and_bc5_have_eight_steps_or_six_and_the_extremes)
{
    const uint8_t block[] = {200, 100, SAMPLES_0_TO_7_TWICE, 100, 201, SAMPLES_0_TO_7_TWICE};
    const uint8_t eight[] = {200, 100, 186, 171, 157, 143, 129, 114};
    const uint8_t six[] = {100, 201, 120, 140, 161, 181, 0, 255};
    expect_channel(decoded(LARDER_FORMAT_BC4, block), 0, eight);
    expect_channel(decoded(LARDER_FORMAT_BC5, block), 0, eight);
    expect_channel(decoded(LARDER_FORMAT_BC5, block), 1, six);
    assert_texels(decoded(LARDER_FORMAT_BC4, block), 0xC80000FF);
    assert_texels(decoded(LARDER_FORMAT_BC5, block), 0xC86400FF);
}

TEST(signed_ends_are_ordered_as_signed_and_span_the_bytes)
{
    /* 1 to -1, stored as -128; then -127 to 0. */
    const uint8_t block[] = {0x7F, 0x80, SAMPLES_0_TO_7_TWICE, 0x81, 0, SAMPLES_0_TO_7_TWICE};
    const uint8_t eight[] = {255, 0, 219, 182, 146, 109, 73, 36};
    const uint8_t six[] = {0, 128, 26, 51, 77, 102, 0, 255};
    expect_channel(decoded(LARDER_FORMAT_BC4_SIGNED, block), 0, eight);
    expect_channel(decoded(LARDER_FORMAT_BC5_SIGNED, block), 0, eight);
    expect_channel(decoded(LARDER_FORMAT_BC5_SIGNED, block), 1, six);
}

TEST(an_image_of_any_size_is_the_top_left_of_its_blocks)
{
    const uint8_t *blocks = random_bytes(3, 4 * 8);
    for (uint32_t side = 5; side <= 8; side++) {
        larder_texture_data texture = texture_of(LARDER_FORMAT_BC1, side, 13 - side, blocks);
        size_t count = (size_t)texture.width * texture.height;
        uint8_t *bytes = test_malloc(4 * count);
        float *floats = test_malloc(4 * count * sizeof *floats);
        assert_true(larder_texture_decode(&texture, 0, 0, bytes, NULL));
        assert_true(larder_texture_decode_floats(&texture, 0, 0, floats, NULL));
        for (size_t i = 0; i < count; i++) {
            size_t x = i % side;
            size_t y = i / side;
            const uint8_t *whole = decoded(LARDER_FORMAT_BC1, blocks + 8 * (y / 4 * 2 + x / 4));
            assert_int_equal(texel_at(bytes, i), texel_at(whole, y % 4 * 4 + x % 4));
            assert_true(floats[4 * i + 1] == (float)bytes[4 * i + 1] / 255);
        }
        test_free(bytes);
        test_free(floats);
    }
}

/* Lays out pairs of a value and its bit count from the lowest bit up. The rest is 0. */
#define block_of(...)                                                                              \
    pack_fields((const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__})))

static const uint8_t *pack_fields(const uint32_t *pairs, size_t count)
{
    uint8_t *block = memset(test_bytes(16), 0, 16);
    size_t position = 0;
    for (size_t i = 0; i < count; i += 2) {
        for (uint32_t bit = 0; bit < pairs[i + 1]; bit++, position++) {
            block[position / 8] |= (uint8_t)((pairs[i] >> bit & 1) << position % 8);
        }
    }
    return block;
}

TEST(bc7_mode_6_mixes_rgba_with_a_low_bit_for_each_end)
{
    /* From (0, 200, 20, 254) to (255, 101, 21, 1), with weights of 0, 64 and 34 in 64. */
    const uint8_t *block = block_of(64, 7, 0, 7, 127, 7, 100, 7, 50, 7, 10, 7, 10, 7, 127, 7, 0, 7,
                                    0, 1, 1, 1, 0, 3, 15, 4, 8, 4);
    assert_texels(decoded(LARDER_FORMAT_BC7, block), 0x00C814FE, 0xFF651501, 0x87931578);
}

TEST(bc7_rotation_gives_a_colour_channel_the_ramp_of_alpha)
{
    /* Mode 5, rotating green. Texel 1 has the last colour, and texel 2 the last alpha. */
    const uint8_t *block = block_of(32, 6, 2, 2, 0, 7, 127, 7, 64, 7, 1, 7, 0, 14, 0x11, 8, 0x99, 8,
                                    3 << 1, 31, 3 << 3, 31);
    assert_texels(decoded(LARDER_FORMAT_BC7, block), 0x00110081, 0xFF110002, 0x00990081);
}

static const float *decoded_floats(larder_format format, uint32_t side, const uint8_t *blocks)
{
    larder_texture_data texture = texture_of(format, side, side, blocks);
    float *floats = test_bytes(4 * sizeof *floats * side * side);
    assert_true(larder_texture_decode_floats(&texture, 0, 0, floats, NULL));
    return floats;
}

TEST(bc6h_reaches_the_largest_half_and_reads_the_same_bits_as_signed)
{
    /* Mode 3, whose ends have 10 bits. Unsigned, 495 widens to 31,712, and 31/64 of that is the
     * half 0x3C00. Signed, 511 and 513 are the extremes, and 1,023 is -1, which gives -93. */
    const uint8_t *block =
        block_of(3, 5, 1023, 10, 495, 10, 0, 10, 511, 10, 513, 10, 0, 10, 0, 3, 15, 4);
    const float *plain = decoded_floats(LARDER_FORMAT_BC6H, 4, block);
    const float *with_sign = decoded_floats(LARDER_FORMAT_BC6H_SIGNED, 4, block);
    assert_true(plain[0] == 65504 && plain[1] == 1 && plain[2] == 0 && plain[3] == 1);
    assert_true(with_sign[0] == -93 * 0x1p-24F && with_sign[4] == 65504 && with_sign[5] == -65504);
    assert_texels(decoded(LARDER_FORMAT_BC6H, block), 0xFFFF00FF);
}

TEST(reserved_modes_are_black)
{
    assert_texels(decoded(LARDER_FORMAT_BC7, block_of(0, 8, 0xFFFFFF, 24)), 0);
    assert_texels(decoded(LARDER_FORMAT_BC6H, block_of(19, 5, 0xFFFFFF, 24)), 0x000000FF);
}

/* The hashes are of what glGetTexImage gave for these blocks in Mesa 22.3. */
TEST(random_bc6h_and_bc7_blocks_of_every_mode_decode_as_in_mesa)
{
    enum { SIDE = 256, SAMPLES = 4 * SIDE * SIDE, BLOCKS = SIDE * SIDE / 16 };
    uint8_t *blocks = random_bytes(11, 16 * BLOCKS);
    const float *plain = decoded_floats(LARDER_FORMAT_BC6H, SIDE, blocks);
    const float *with_sign = decoded_floats(LARDER_FORMAT_BC6H_SIGNED, SIDE, blocks);
    assert_int_equal(larder_hash(plain, SAMPLES * sizeof(float)), 0x04C9680A133C3756);
    assert_int_equal(larder_hash(with_sign, SAMPLES * sizeof(float)), 0x6B38DEB7491BCE6E);

    for (size_t i = 0; i < BLOCKS; i++) {
        blocks[16 * i] = (uint8_t)((blocks[16 * i] | 1) << i % 9);
    }
    larder_texture_data texture = texture_of(LARDER_FORMAT_BC7, SIDE, SIDE, blocks);
    uint8_t *pixels = test_bytes(SAMPLES);
    assert_true(larder_texture_decode(&texture, 0, 0, pixels, NULL));
    assert_int_equal(larder_hash(pixels, SAMPLES), 0x927E6BD7CA99A229);
}
