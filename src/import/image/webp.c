/* WebP stills, lossy and lossless, through libwebp. */
#include "import/image/formats.h"

#include <webp/decode.h>

/* A flat image of any size fits in a few bytes, so a claim past both of these is tried, not
 * refused. */
enum { TRUSTED_PIXELS = 1 << 22, TRUSTED_PIXELS_PER_BYTE = 64 };

static bool check_status(const image_import *import, VP8StatusCode status)
{
    switch (status) {
    case VP8_STATUS_OK:
        return true;
    case VP8_STATUS_OUT_OF_MEMORY:
        return larder_fail_memory(import->error);
    case VP8_STATUS_NOT_ENOUGH_DATA:
    case VP8_STATUS_SUSPENDED:
        return fail_cut_short(import);
    default:
        return fail_damaged(import, "its compressed pixels are corrupt");
    }
}

static bool decode(const image_import *import, WebPDecoderConfig config, int width, int height,
                   uint8_t *pixels)
{
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = 1;
    config.output.u.RGBA.rgba = pixels;
    config.output.u.RGBA.stride = 4 * width;
    config.output.u.RGBA.size = 4 * (size_t)width * (size_t)height;
    return check_status(import, WebPDecode(import->file.bytes, import->file.size, &config));
}

/* Decodes down to the last row and keeps one pixel, which shows that the data is all there. */
static bool reaches_last_row(const image_import *import, WebPDecoderConfig config)
{
    config.options.use_cropping = 1;
    config.options.crop_top = config.input.height - 1;
    config.options.crop_width = 1;
    config.options.crop_height = 1;
    uint8_t pixel[4];
    return decode(import, config, 1, 1, pixel);
}

bool larder_import_webp(const image_import *import)
{
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config)) {
        return larder_fail(import->error, LARDER_ERROR_UNSUPPORTED,
                           "the installed libwebp is not the version that Larder was built with; "
                           "build Larder again");
    }
    if (!check_status(import,
                      WebPGetFeatures(import->file.bytes, import->file.size, &config.input))) {
        return false;
    }
    if (config.input.has_animation) {
        return larder_fail(import->error, LARDER_ERROR_UNSUPPORTED,
                           "this WebP is animated; export each frame as an image of its own");
    }

    uint32_t width = (uint32_t)config.input.width;
    uint32_t height = (uint32_t)config.input.height;
    if (!larder_check_image_size(width, height, import->error)) {
        return false;
    }
    size_t count = (size_t)width * height;
    bool doubtful = count > TRUSTED_PIXELS && count / TRUSTED_PIXELS_PER_BYTE > import->file.size;
    if (doubtful && !reaches_last_row(import, config)) {
        return false;
    }

    uint8_t *pixels = larder_new_image(import, LARDER_FORMAT_RGBA8, width, height);
    return pixels && decode(import, config, config.input.width, config.input.height, pixels);
}
