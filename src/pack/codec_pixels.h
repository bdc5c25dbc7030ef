/* One piece of CODEC_PIXELS, and choosing its filter. */
#pragma once

#include "pack/codec_zstd.h"
#include "pixels/predict.h"

/* A piece starts with its pixel_filter, as it lies in memory. */
enum { FILTER_SIZE = 4 };
static_assert(sizeof(pixel_filter) == FILTER_SIZE, "a filter has no hidden padding");

/* Filters and compresses up to CODEC_PIECE_SIZE bytes. `stored` is in the worker's scratch memory.
 * False when out of memory. */
LARDER_NODISCARD bool larder_pixels_encode(codec_worker *worker, pixel_filter filter,
                                           byte_span elements, byte_span *stored);

/* Sets `filter->steps` to those that compress a sample of the elements best. False when out of
 * memory. */
LARDER_NODISCARD bool larder_pixels_choose(codec_worker *worker, byte_span elements,
                                           bool are_blocks, pixel_filter *filter);
