/* WebP. Files are written by libwebp's encoder. */
#include "support/image_files.h"

#include <stdlib.h>
#include <webp/encode.h>

enum { WIDTH = 11, HEIGHT = 7, PIXELS_SIZE = 4 * WIDTH * HEIGHT };

static byte_span webp_of(const uint8_t *pixels, bool lossless)
{
    uint8_t *bytes = NULL;
    size_t size = lossless ? WebPEncodeLosslessRGBA(pixels, WIDTH, HEIGHT, 4 * WIDTH, &bytes)
                           : WebPEncodeRGBA(pixels, WIDTH, HEIGHT, 4 * WIDTH, 95, &bytes);
    assert_true(size > 0);
    byte_buffer file = new_file();
    larder_buffer_append(&file, bytes, size);
    WebPFree(bytes);
    return span_of(file);
}

static uint8_t *noise(void)
{
    uint8_t *pixels = random_bytes(1, PIXELS_SIZE);
    for (size_t i = 3; i < PIXELS_SIZE; i += 4) {
        pixels[i] |= 1; /* the encoder drops the colour of clear pixels */
    }
    return pixels;
}

TEST(lossless_pixels_are_exact)
{
    source_image image = imported(webp_of(noise(), true), "webp");
    assert_int_equal(image.texels.width, WIDTH);
    assert_level(image, 0, (byte_span){noise(), PIXELS_SIZE});
}

TEST(lossy_pixels_are_close_and_their_alpha_is_straight)
{
    uint8_t *pixels = noise();
    for (size_t i = 0; i < PIXELS_SIZE; i += 4) {
        memcpy(pixels + i, (const uint8_t[]){200, 100, 50}, 3);
    }
    const uint8_t *got = imported(webp_of(pixels, false), "webp").texels.levels[0].bytes;
    for (size_t i = 0; i < PIXELS_SIZE; i++) {
        assert_in_range(abs(got[i] - pixels[i]), 0, i % 4 == 3 ? 0 : 4);
    }
}

TEST(an_animation_is_refused)
{
    enum { FLAGS_OFFSET = 20, ANIMATED = 2 };
    byte_span file = patched(webp_of(noise(), false), FLAGS_OFFSET, BYTES(ANIMATED));
    assert_contains(refusal(file, "webp", LARDER_ERROR_UNSUPPORTED), "animated");
}

TEST(a_truncated_file_is_refused)
{
    byte_span file = webp_of(noise(), true);
    assert_contains(refusal(cut_to(file, file.size / 2), "webp", LARDER_ERROR_DAMAGED),
                    "cut short");
}

/* Sets a lossless file's two 14-bit sides. */
static byte_span with_sides(byte_span file, uint32_t width, uint32_t height)
{
    byte_buffer sides = new_file();
    put_le(&sides, (width - 1) | (height - 1) << 14, 4);
    return patched(file, 21, span_of(sides));
}

TEST(a_large_flat_image_may_be_a_tiny_file)
{
    /* No transforms, and five codes of one symbol each, so that a pixel costs no bits. */
    byte_span black = BYTES('R', 'I', 'F', 'F', 20, 0, 0, 0, 'W', 'E', 'B', 'P', 'V', 'P', '8', 'L',
                            8, 0, 0, 0, 0x2F, 0, 0, 0, 0, 0x88, 0x88, 0x08);
    larder_texture_data texels = imported(with_sides(black, 2049, 2048), "webp").texels;
    assert_int_equal(texels.width, 2049);
    assert_int_equal(texels.height, 2048);
}

TEST(x2_a_small_file_that_claims_a_huge_image_is_refused_cheaply)
{
    assert_refused_cheaply(with_sides(webp_of(noise(), true), 16383, 16383), "webp");
}

TEST(sweeps)
{
    sweep_image(webp_of(noise(), true), "webp");
    sweep_image(webp_of(noise(), false), "webp");
}
