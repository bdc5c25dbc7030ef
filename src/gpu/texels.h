/* Reading a rectangle of any texture in the format that a device takes. */
#pragma once

#include "gpu/state.h"
#include "pixels/format.h"

/* A rectangle, in pixels, of one layer of one level. */
typedef struct texel_rows {
    const larder_texture_data *source;
    uint32_t layer;
    uint32_t level;
    uint32_t x;
    uint32_t y;
    uint32_t width;
    uint32_t height;
} texel_rows;

typedef struct texel_scratch {
    float decoded[LARDER_MAX_SIDE * 4 * 4]; /* one row of blocks */
    uint8_t strip[GPU_MAX_WRITE];
} texel_scratch;

/* The whole of one of the levels that a layer's source has. */
static inline texel_rows level_rows(const gpu_shape *shape, const plan_layer *layer, uint32_t level)
{
    return (texel_rows){
        .source = layer->source,
        .layer = layer->layer,
        .level = level,
        .x = layer->x >> level,
        .y = layer->y >> level,
        .width = level_side(shape->width, level),
        .height = level_side(shape->height, level),
    };
}

/* Whether these BC1 blocks would give the same colours as halves of BC3 blocks. */
bool larder_gpu_can_widen(const texel_rows *rows);

/* The rows' bytes where they lie, if they are already in that format with no gaps; else NULL. */
const void *larder_gpu_rows_in_place(const texel_rows *rows, larder_format format);

/* Writes the rows in a format that larder_gpu_choose_shape chose for them. Of `scratch`, it uses
 * only `decoded`. */
void larder_gpu_convert_rows(const texel_rows *rows, larder_format format, texel_scratch *scratch,
                             uint8_t *out);
