/* Shrinking plain pixels to any size, and the conversions that go with it. */
#pragma once

#include "base/parallel.h"
#include "pixels/format.h"

/* One layer of one level in RGBA8, RGBA16, RGBA16F or RGBA32F. It need not be aligned. */
typedef struct pixel_plane {
    larder_format format;
    uint32_t width;
    uint32_t height;
    const void *bytes;
} pixel_plane;

typedef struct resample_options {
    bool srgb;        /* colour has the sRGB curve, before and after, whatever its format */
    bool by_alpha;    /* alpha weights the colour */
    bool premultiply; /* multiply the result's colour by its alpha, in linear light */
    bool lacks_z;     /* the source holds only the x and y of unit vectors, from 0 to 1 */
    bool normalise;   /* make the result's colour a unit vector, from 0 to 1 */
} resample_options;

/* Fills `target`, whose bytes must be writable and whose sides are at most the source's. Each pixel
 * is the mean, in linear light, of the area that it covers. Values are clamped to what the target's
 * format holds; for halves that is the largest finite one, and NaN gives 0. `pool` may be NULL and
 * changes no byte. */
void larder_resample(thread_pool *pool, pixel_plane source, resample_options options,
                     pixel_plane target);
