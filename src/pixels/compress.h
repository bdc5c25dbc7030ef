/* Block compression of whole images. */
#pragma once

#include "base/parallel.h"
#include "base/simd.h"
#include "pixels/format.h"

/* Encodes RGBA8 pixels of any size into larder_format_size(format, width, height) bytes. The bytes
 * are the same for every SIMD level and pool; `pool` may be NULL.
 *
 * The format is BC1 (opaque: it ignores alpha), BC3, BC4 (red), BC5 (red and green) or BC7. In BC3
 * and BC7 an alpha of 0 or 255 stays exact. Alpha is taken to be straight coverage, so where a
 * block has visible texels, those with alpha 0 take on the colour of a visible neighbour. */
void larder_compress_blocks(larder_format format, const uint8_t *pixels, uint32_t width,
                            uint32_t height, simd_level simd, thread_pool *pool, uint8_t *blocks);

/* The same, but the colour under alpha 0 counts like any other: for premultiplied colour, where it
 * has to stay dark, and for data, where alpha is only a fourth channel. */
void larder_compress_data_blocks(larder_format format, const uint8_t *pixels, uint32_t width,
                                 uint32_t height, simd_level simd, thread_pool *pool,
                                 uint8_t *blocks);

/* BC1 with one bit of alpha: a texel whose alpha is below `least_alpha` becomes a clear black, and
 * the rest opaque. A block with no such texel is the one that larder_compress_blocks gives. */
void larder_compress_bc1_cutout(const uint8_t *pixels, uint32_t width, uint32_t height,
                                uint32_t least_alpha, simd_level simd, thread_pool *pool,
                                uint8_t *blocks);
