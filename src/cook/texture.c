/* An image file to an Image or Texture blob: which format it gets, and filling in its levels. */
#include "cook/texture.h"

#include "base/error.h"
#include "blob/texels.h"
#include "import/image/image.h"
#include "pixels/compress.h"
#include "pixels/convert.h"
#include "pixels/mips.h"

enum {
    SMALLEST_COMPRESSED_SIDE = 128,
    BC3_ALPHA_ERROR = 19 /* half the widest step between a block's eight alphas */
};

typedef struct texels_cook {
    const cook_job *job;
    memory_arena scratch;       /* freed before the blob goes on to be compressed */
    larder_texture_data source; /* one level of one layer */
    larder_texture_data target;
    uint8_t *out; /* where the target's levels go */
} texels_cook;

static bool has_more_than_8_bits(larder_format format)
{
    return format == LARDER_FORMAT_RGBA16 || format == LARDER_FORMAT_RGBA16F ||
           format == LARDER_FORMAT_RGBA32F;
}

static larder_texture_data one_level_like(const larder_texture_data *source, larder_format format)
{
    return (larder_texture_data){.width = source->width,
                                 .height = source->height,
                                 .layer_count = 1,
                                 .level_count = 1,
                                 .format = format};
}

static bool plan_image(texels_cook *cook, larder_error *error)
{
    (void)error;
    bool deep = has_more_than_8_bits(cook->source.format);
    cook->target =
        one_level_like(&cook->source, deep ? LARDER_FORMAT_RGBA32F : LARDER_FORMAT_RGBA8);
    return true;
}

static bool fill_image(texels_cook *cook, larder_error *error)
{
    if (cook->target.format == LARDER_FORMAT_RGBA32F) {
        return larder_texture_decode_floats(&cook->source, 0, 0, (float *)(void *)cook->out, error);
    }
    return larder_texture_decode(&cook->source, 0, 0, cook->out, error);
}

static bool narrow_source(texels_cook *cook, larder_error *error)
{
    if (cook->source.format == LARDER_FORMAT_RGBA8) {
        return true;
    }

    larder_texture_data narrow = one_level_like(&cook->source, LARDER_FORMAT_RGBA8);
    uint8_t *pixels = larder_allocate(&cook->scratch.allocator, larder_texture_size(&narrow));
    if (!pixels) {
        return larder_fail_memory(error);
    }
    if (!larder_texture_decode(&cook->source, 0, 0, pixels, error)) {
        return false;
    }
    larder_texture_place(&narrow, pixels);
    cook->source = narrow;
    return true;
}

static bool is_opaque(const larder_texture_level *level)
{
    const uint8_t *row = level->bytes;
    for (uint32_t y = 0; y < level->height; y++, row += (size_t)level->width * 4) {
        uint32_t common_bits = UINT32_MAX;
        for (size_t x = 0; x < level->width; x++) {
            uint32_t pixel;
            memcpy(&pixel, row + x * 4, sizeof pixel);
            common_bits &= pixel;
        }
        if (common_bits >> 24 != UINT8_MAX) {
            return false;
        }
    }
    return true;
}

static bool suits_blocks(uint32_t side)
{
    return side >= SMALLEST_COMPRESSED_SIDE && (side & (side - 1)) == 0;
}

static bool plan_texture(texels_cook *cook, larder_error *error)
{
    const cook_options *options = &cook->job->options;
    bool keeps_16_bits = options->raw && cook->source.format == LARDER_FORMAT_RGBA16;
    if (!keeps_16_bits && !narrow_source(cook, error)) {
        return false;
    }

    larder_texture_data *target = &cook->target;
    *target = one_level_like(&cook->source, cook->source.format);
    target->filter = (larder_filter)options->filter;
    target->wrap = (larder_wrap)options->wrap;
    target->srgb = !options->raw;

    bool compressed = !options->raw && !options->lossless && suits_blocks(target->width) &&
                      suits_blocks(target->height);
    if (compressed) {
        target->format = is_opaque(&cook->source.levels[0]) ? LARDER_FORMAT_BC1 : LARDER_FORMAT_BC3;
    }
    if (compressed || options->mips || target->filter == LARDER_FILTER_TRILINEAR) {
        target->level_count = larder_full_level_count(target->width, target->height);
    }
    return true;
}

/* `plain` is the target as it is before compression, with only its first level made. */
static bool fill_blocks(texels_cook *cook, const larder_texture_data *plain, larder_error *error)
{
    const cook_job *job = cook->job;
    uint8_t *mips = larder_allocate(&cook->scratch.allocator,
                                    larder_texture_size(plain) - plain->levels[0].size);
    if (!mips) {
        return larder_fail_memory(error);
    }
    mip_options options = {.cutout = job->options.cutout, .cutout_margin = BC3_ALPHA_ERROR};
    if (!larder_make_mips(job->arena->backing, job->pool, plain, options, mips, error)) {
        return false;
    }

    const uint8_t *pixels = plain->levels[0].bytes;
    uint8_t *blocks = cook->out;
    for (uint32_t index = 0; index < plain->level_count; index++) {
        const larder_texture_level *level = &cook->target.levels[index];
        larder_compress_blocks(cook->target.format, pixels, level->width, level->height, job->simd,
                               job->pool, blocks);
        blocks += level->size;
        pixels = index == 0 ? mips : pixels + (size_t)level->width * level->height * 4;
    }
    return true;
}

static bool fill_texture(texels_cook *cook, larder_error *error)
{
    larder_texture_data plain = cook->source;
    plain.level_count = cook->target.level_count;
    plain.srgb = cook->target.srgb;
    if (cook->target.format != plain.format) {
        return fill_blocks(cook, &plain, error);
    }

    const cook_job *job = cook->job;
    memcpy(cook->out, plain.levels[0].bytes, plain.levels[0].size);
    return larder_make_mips(job->arena->backing, job->pool, &plain,
                            (mip_options){.cutout = job->options.cutout},
                            cook->out + plain.levels[0].size, error);
}

typedef bool cook_step(texels_cook *cook, larder_error *error);

static bool import_and_cook(texels_cook *cook, cook_step *plan, cook_step *fill, byte_span *blob,
                            larder_error *error)
{
    const cook_job *job = cook->job;
    source_image image;
    if (!larder_import_image(&cook->scratch, job->source, job->extension, job->simd, &image,
                             error)) {
        return false;
    }
    cook->source = image.texels;

    uint64_t size;
    if (!plan(cook, error) || !larder_texels_blob_size(&cook->target, &size, error)) {
        return false;
    }
    if (job->check_only) {
        *blob = (byte_span){0};
        return true;
    }

    uint8_t *bytes = larder_allocate(&job->arena->allocator, size + 1);
    if (!bytes) {
        return larder_fail_memory(error);
    }
    bytes[size] = 0;
    *blob = (byte_span){bytes, (size_t)size};

    larder_texels_write_header(&cook->target, bytes);
    cook->out = bytes + TEXELS_HEADER_SIZE;
    larder_texture_place(&cook->target, cook->out);
    return fill(cook, error);
}

static bool cook_texels(const cook_job *job, cook_step *plan, cook_step *fill, byte_span *blob,
                        larder_error *error)
{
    texels_cook cook = {.job = job};
    larder_arena_init(&cook.scratch, job->arena->backing);
    bool cooked = import_and_cook(&cook, plan, fill, blob, error);
    larder_arena_free(&cook.scratch);
    return cooked;
}

bool larder_cook_image(const cook_job *job, byte_span *blob, larder_error *error)
{
    return cook_texels(job, plan_image, fill_image, blob, error);
}

bool larder_cook_texture(const cook_job *job, byte_span *blob, larder_error *error)
{
    return cook_texels(job, plan_texture, fill_texture, blob, error);
}
