/* Plain formats to bytes and floats, half floats, and the choice of level and layer. */
#include "support/support.h"

#include "pixels/convert.h"

#include <math.h>

static larder_texture_data texture_of(larder_format format, uint32_t width, uint32_t height,
                                      const void *bytes)
{
    larder_texture_data texture = {
        .width = width, .height = height, .layer_count = 1, .level_count = 1, .format = format};
    larder_texture_place(&texture, bytes);
    return texture;
}

TEST(sixteen_bit_samples_round_to_the_nearest_byte_directly_and_by_way_of_floats)
{
    enum { COUNT = 65536 };
    uint16_t *samples = test_bytes(COUNT * sizeof *samples);
    for (uint32_t i = 0; i < COUNT; i++) {
        samples[i] = (uint16_t)i;
    }
    uint8_t *direct = test_bytes(COUNT);
    uint8_t *indirect = test_bytes(COUNT);
    float *floats = test_bytes(COUNT * sizeof *floats);
    larder_texture_data wide = texture_of(LARDER_FORMAT_RGBA16, 128, 128, samples);
    larder_texture_data real = texture_of(LARDER_FORMAT_RGBA32F, 128, 128, floats);
    assert_true(larder_texture_decode(&wide, 0, 0, direct, NULL));
    assert_true(larder_texture_decode_floats(&wide, 0, 0, floats, NULL));
    assert_true(larder_texture_decode(&real, 0, 0, indirect, NULL));

    assert_true(floats[0] == 0 && floats[COUNT - 1] == 1);
    for (uint32_t i = 0; i < COUNT; i++) {
        assert_int_equal(direct[i], lround(i / 257.0));
    }
    assert_memory_equal(direct, indirect, COUNT);
}

TEST(floats_are_clamped_and_scaled_with_no_curve)
{
    const float floats[8] = {0, 0.5F, 1, 0.2F, -3, 7, NAN, INFINITY};
    const uint16_t halves[8] = {0, 0x3800, 0x3C00, 0x3266, 0xC200, 0x4700, 0x7E00, 0x7C00};
    const uint8_t expected[8] = {0, 128, 255, 51, 0, 255, 0, 255};
    const larder_texture_data textures[] = {texture_of(LARDER_FORMAT_RGBA32F, 2, 1, floats),
                                            texture_of(LARDER_FORMAT_RGBA16F, 2, 1, halves)};
    for (size_t i = 0; i < COUNT_OF(textures); i++) {
        uint8_t bytes[8];
        float kept[8];
        assert_true(larder_texture_decode(&textures[i], 0, 0, bytes, NULL));
        assert_memory_equal(bytes, expected, sizeof bytes);
        assert_true(larder_texture_decode_floats(&textures[i], 0, 0, kept, NULL));
        assert_true(kept[4] == -3 && kept[5] == 7);
    }
}

TEST(every_finite_half_has_its_ieee_value_and_comes_back)
{
    for (uint16_t half = 0; half < 0x7C00; half++) {
        int exponent = half >> 10;
        float fraction = (float)(half & 1023);
        float value = exponent ? ldexpf(1024 + fraction, exponent - 25) : ldexpf(fraction, -24);
        assert_true(larder_half_to_float(half) == value);
        assert_true(larder_half_to_float(half | 0x8000) == -value);
        assert_int_equal(larder_float_to_half(value), half);
        assert_int_equal(larder_float_to_half(-value), half | 0x8000);
    }
}

TEST(a_float_rounds_to_the_nearest_half_and_ties_to_even)
{
    for (uint16_t half = 0; half < 0x7BFF; half++) {
        float middle = (larder_half_to_float(half) + larder_half_to_float(half + 1)) / 2;
        assert_int_equal(larder_float_to_half(nextafterf(middle, 0)), half);
        assert_int_equal(larder_float_to_half(middle), half + half % 2);
        assert_int_equal(larder_float_to_half(nextafterf(middle, INFINITY)), half + 1);
    }
    assert_int_equal(larder_float_to_half(65519), 0x7BFF);
    assert_int_equal(larder_float_to_half(65520), 0x7C00);
    assert_int_equal(larder_float_to_half(-1e30F), 0xFC00);
    assert_int_equal(larder_float_to_half(1e-30F), 0);
    assert_true(isnan(larder_half_to_float(larder_float_to_half(NAN))));
    assert_true(larder_half_to_float(0x7C00) == INFINITY);
}

TEST(a_level_and_layer_are_found_or_refused)
{
    larder_texture_data texture = {
        .width = 4, .height = 2, .layer_count = 2, .level_count = 2, .format = LARDER_FORMAT_RGBA8};
    const uint8_t *bytes = random_bytes(1, 2 * 32 + 2 * 8);
    larder_texture_place(&texture, bytes);
    uint8_t pixels[8];
    assert_true(larder_texture_decode(&texture, 1, 1, pixels, NULL));
    assert_memory_equal(pixels, bytes + 2 * 32 + 8, sizeof pixels);

    larder_error error;
    assert_false(larder_texture_decode(&texture, 2, 0, pixels, &error));
    assert_int_equal(error.code, LARDER_ERROR_INVALID);
    assert_contains(error.message, "no level 2 of layer 0");
    assert_false(larder_texture_decode(&texture, 1, 2, pixels, NULL));

    texture.levels[1].size--;
    assert_false(larder_texture_decode(&texture, 1, 1, pixels, &error));
    assert_contains(error.message, "do not agree");
    texture.format = LARDER_FORMAT_NONE;
    assert_false(larder_texture_decode(&texture, 1, 0, pixels, NULL));
}
