/* The reversible filter that makes pixels easier to compress. It sees a flat run of equal-sized
 * elements (pixels or blocks), and all its arithmetic is on single bytes, modulo 256. */
#pragma once

#include "base/compiler.h"

/* The values are stored in packs. */
enum {
    PREDICT_LEFT = 1,   /* subtract the element before */
    PREDICT_UP = 2,     /* subtract the element one row before */
    PREDICT_GREEN = 4,  /* subtract green from red and blue; only for elements of 4 bytes */
    PREDICT_PLANES = 8, /* store every element's first byte, then every second byte, and so on */
    PREDICT_ALL = 15
};

typedef struct pixel_filter {
    uint8_t steps;
    uint8_t element_size; /* 4, 8 or 16 */
    uint16_t row_length;  /* in elements */
} pixel_filter;

static inline bool is_valid_filter(pixel_filter filter)
{
    bool is_wide = filter.element_size == 8 || filter.element_size == 16;
    return filter.steps <= PREDICT_ALL && filter.row_length > 0 &&
           (filter.element_size == 4 || (is_wide && !(filter.steps & PREDICT_GREEN)));
}

static inline size_t plane_count_of(pixel_filter filter)
{
    return filter.steps & PREDICT_PLANES ? filter.element_size : 1;
}

/* Filters elements `first` to `first + count` of a run; those before the run's start count as
 * zero. With PREDICT_PLANES, the planes in `residuals` start `plane_size` bytes apart. */
void larder_predict(pixel_filter filter, const uint8_t *elements, size_t first, size_t count,
                    uint8_t *residuals, size_t plane_size);

/* Restores a whole run, spoiling `residuals`. Writes `elements` once, in order, and never reads
 * it, so it may be a GPU's write-combined memory. */
void larder_unpredict(pixel_filter filter, uint8_t *residuals, size_t count, uint8_t *elements);
