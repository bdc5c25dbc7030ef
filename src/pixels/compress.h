/* Block compression of whole images. */
#pragma once

#include "base/parallel.h"
#include "base/simd.h"
#include "pixels/format.h"

/* Encodes RGBA8 pixels of any size into larder_format_size(format, width, height) bytes. The bytes
 * are the same for every SIMD level and pool; `pool` may be NULL. BC1 ignores alpha. */
void larder_compress_blocks(larder_format format, const uint8_t *pixels, uint32_t width,
                            uint32_t height, simd_level simd, thread_pool *pool, uint8_t *blocks);
