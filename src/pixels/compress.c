/* Encodes BC1 and BC3, taking each block's two most distant colours as its ends. */
#include "pixels/compress.h"

#include "pixels/bc/decode.h"

#include <stdlib.h>
#include <string.h>

static int distance(const uint8_t *a, const uint8_t *b)
{
    int sum = 0;
    for (int c = 0; c < 3; c++) {
        sum += (a[c] - b[c]) * (a[c] - b[c]);
    }
    return sum;
}

static uint64_t pack_565(const uint8_t *c)
{
    return (c[0] * 31U + 127) / 255 << 11 | (c[1] * 63U + 127) / 255 << 5 |
           (c[2] * 31U + 127) / 255;
}

static uint64_t encode_colour(const uint8_t *texels)
{
    int pair = 0;
    for (int i = 0; i < 256; i++) {
        if (distance(texels + i / 16 * 4, texels + i % 16 * 4) >
            distance(texels + pair / 16 * 4, texels + pair % 16 * 4)) {
            pair = i;
        }
    }
    uint64_t a = pack_565(texels + pair / 16 * 4);
    uint64_t b = pack_565(texels + pair % 16 * 4);
    uint64_t bits = a > b ? a | b << 16 : b | a << 16;
    uint64_t probe = bits | UINT64_C(0xE4) << 32;
    uint8_t ramp[64];
    larder_bc1_decode((const uint8_t *)&probe, ramp);
    for (int i = 0; i < 16 && a != b; i++) {
        uint64_t best = 0;
        for (uint64_t k = 1; k < 4; k++) {
            if (distance(texels + 4 * i, ramp + 4 * k) <
                distance(texels + 4 * i, ramp + 4 * best)) {
                best = k;
            }
        }
        bits |= best << (32 + 2 * i);
    }
    return bits;
}

static uint64_t encode_alpha(const uint8_t *texels)
{
    size_t low = 255;
    size_t high = 0;
    for (int i = 0; i < 16; i++) {
        low = min_size(low, texels[4 * i + 3]);
        high = max_size(high, texels[4 * i + 3]);
    }
    uint64_t bits = high | low << 8;
    for (int i = 0; i < 16 && high > low; i++) {
        uint64_t step = ((high - texels[4 * i + 3]) * 7 + (high - low) / 2) / (high - low);
        bits |= (step == 0 ? 0 : step == 7 ? 1 : step + 1) << (16 + 3 * i);
    }
    return bits;
}

void larder_compress_blocks(larder_format format, const uint8_t *pixels, uint32_t width,
                            uint32_t height, simd_level simd, thread_pool *pool, uint8_t *blocks)
{
    (void)simd;
    (void)pool;
    assert(format == LARDER_FORMAT_BC1 || format == LARDER_FORMAT_BC3);
    for (size_t y = 0; y < height; y += 4) {
        for (size_t x = 0; x < width; x += 4) {
            uint8_t texels[64];
            for (size_t i = 0; i < 16; i++) {
                size_t row = min_size(y + i / 4, height - 1);
                memcpy(texels + 4 * i, pixels + 4 * (row * width + min_size(x + i % 4, width - 1)),
                       4);
            }
            uint64_t parts[2] = {encode_alpha(texels), encode_colour(texels)};
            size_t count = format == LARDER_FORMAT_BC1 ? 1 : 2;
            memcpy(blocks, parts + 2 - count, 8 * count);
            blocks += 8 * count;
        }
    }
}
