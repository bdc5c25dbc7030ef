/* The table of pixel formats, and sizes that follow from it. */
#include "pixels/format.h"

#include "base/error.h"

#include <inttypes.h>

static const format_info formats[] = {
    [LARDER_FORMAT_RGBA8] = {"RGBA8", 1, 4},
    [LARDER_FORMAT_RGBA16] = {"RGBA16", 1, 8},
    [LARDER_FORMAT_RGBA16F] = {"RGBA16F", 1, 8},
    [LARDER_FORMAT_RGBA32F] = {"RGBA32F", 1, 16},
    [LARDER_FORMAT_BC1] = {"BC1", 4, 8},
    [LARDER_FORMAT_BC2] = {"BC2", 4, 16},
    [LARDER_FORMAT_BC3] = {"BC3", 4, 16},
    [LARDER_FORMAT_BC4] = {"BC4", 4, 8},
    [LARDER_FORMAT_BC4_SIGNED] = {"BC4 signed", 4, 8},
    [LARDER_FORMAT_BC5] = {"BC5", 4, 16},
    [LARDER_FORMAT_BC5_SIGNED] = {"BC5 signed", 4, 16},
    [LARDER_FORMAT_BC6H] = {"BC6H", 4, 16},
    [LARDER_FORMAT_BC6H_SIGNED] = {"BC6H signed", 4, 16},
    [LARDER_FORMAT_BC7] = {"BC7", 4, 16},
};

const format_info *larder_format_info(uint32_t format)
{
    return format < COUNT_OF(formats) && formats[format].name ? &formats[format] : NULL;
}

uint64_t larder_format_size(larder_format format, uint32_t width, uint32_t height)
{
    const format_info *info = larder_format_info(format);
    if (!info) {
        return 0;
    }
    uint64_t across = align_up(width, info->block_side) / info->block_side;
    uint64_t down = align_up(height, info->block_side) / info->block_side;
    return across * down * info->block_size;
}

uint32_t larder_full_level_count(uint32_t width, uint32_t height)
{
    uint32_t count = 1;
    for (uint32_t side = width > height ? width : height; side > 1; side >>= 1) {
        count++;
    }
    return count;
}

bool larder_check_image_size(uint64_t width, uint64_t height, larder_error *error)
{
    if (width == 0 || height == 0) {
        return larder_fail(error, LARDER_ERROR_DAMAGED,
                           "the image has no width or no height; export it again");
    }
    if (width > LARDER_MAX_SIDE || height > LARDER_MAX_SIDE) {
        return larder_fail(error, LARDER_ERROR_LIMIT,
                           "the image is %" PRIu64 " by %" PRIu64
                           ", past the limit of 16,384 pixels a side; scale it down or split it",
                           width, height);
    }
    return true;
}

static uint64_t level_size(const larder_texture_data *texture, uint32_t level)
{
    return texture->layer_count * larder_format_size(texture->format,
                                                     level_side(texture->width, level),
                                                     level_side(texture->height, level));
}

uint64_t larder_texture_size(const larder_texture_data *texture)
{
    uint64_t size = 0;
    for (uint32_t level = 0; level < texture->level_count; level++) {
        size += level_size(texture, level);
    }
    return size;
}

void larder_texture_place(larder_texture_data *texture, const void *bytes)
{
    const uint8_t *next = bytes;
    for (uint32_t level = 0; level < texture->level_count; level++) {
        texture->levels[level] = (larder_texture_level){
            .width = level_side(texture->width, level),
            .height = level_side(texture->height, level),
            .bytes = next,
            .size = (size_t)level_size(texture, level),
        };
        next += texture->levels[level].size;
    }
}
