/* Facts on pixel formats, and the layout that every larder_texture_data shares. */
#pragma once

#include "base/memory.h"

#include <larder/image.h>

typedef struct format_info {
    const char *name;
    uint32_t block_side; /* 1 for plain pixels, 4 for BC */
    uint32_t block_size; /* bytes */
} format_info;

/* NULL for NONE and for a value that is no format. */
const format_info *larder_format_info(uint32_t format);

static inline bool is_block_format(uint32_t format)
{
    return format >= LARDER_FORMAT_BC1 && format <= LARDER_FORMAT_BC7;
}

static inline bool is_float_format(larder_format format)
{
    return format == LARDER_FORMAT_RGBA16F || format == LARDER_FORMAT_RGBA32F ||
           format == LARDER_FORMAT_BC6H || format == LARDER_FORMAT_BC6H_SIGNED;
}

static inline uint32_t level_side(uint32_t side, uint32_t level)
{
    return side >> level ? side >> level : 1;
}

/* How many levels reach from that size down to one pixel. */
uint32_t larder_full_level_count(uint32_t width, uint32_t height);

/* Fails with DAMAGED on an empty size and with LIMIT past LARDER_MAX_SIDE. */
LARDER_NODISCARD bool larder_check_image_size(uint64_t width, uint64_t height, larder_error *error);

/* Given a valid format, size, layer count and level count, the bytes of all levels together. */
uint64_t larder_texture_size(const larder_texture_data *texture);

/* Given the same, fills in `levels` to lie one after another from `bytes`. */
void larder_texture_place(larder_texture_data *texture, const void *bytes);
