/* What the block compression benchmarks share: images, and a race against stb_dxt's best BC1. */
#pragma once

#include "support/bench.h"

#include <larder/image.h>

typedef struct bench_image {
    uint32_t width;
    uint32_t height;
    uint8_t *pixels;
} bench_image;

typedef ARRAY(bench_image) bench_images;

/* Adds the files of that extension below `folder`/`below` that `wanted` accepts; NULL takes all.
 * Each is cropped to whole blocks, since stb_dxt has no rule for the rest. */
void bench_add_images(memory_arena *arena, const char *folder, const char *below,
                      const char *extension, bool (*wanted)(const bench_image *image),
                      bench_images *images);

bool bench_is_opaque(const bench_image *image);

/* Encodes the images on one thread, as `format` with Larder and as `peer_format` (BC1 or BC3) with
 * stb_dxt at HIGHQUAL, and prints a line with both speeds and both PSNRs. A PSNR pools the squared
 * error of all the images: over RGB beside BC1, and beside BC3 over alpha and visible RGB. */
void bench_race_blocks(const char *title, const bench_images *images, larder_format format,
                       larder_format peer_format);
