/* PNG files as pixels, through libpng. */
#pragma once

#include "support/support.h"

#include <png.h>

typedef struct picture {
    uint32_t width;
    uint32_t height;
    const uint8_t *pixels;
} picture;

static inline picture read_picture(const char *path)
{
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&image, path));
    image.format = PNG_FORMAT_RGBA;
    uint8_t *pixels = test_bytes((size_t)image.width * image.height * 4);
    assert_true(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    return (picture){image.width, image.height, pixels};
}

static inline bool are_same(picture a, picture b)
{
    return a.width == b.width && a.height == b.height &&
           memcmp(a.pixels, b.pixels, (size_t)a.width * a.height * 4) == 0;
}
