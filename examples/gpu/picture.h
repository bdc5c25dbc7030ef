/* The picture that each GPU example draws, in place of a window. */
#pragma once

#include <larder/base.h>

#include <stdio.h>

enum { SIDE = 256, PICTURE_SIZE = SIDE * SIDE * 4 };

/* Writes RGBA pixels as a PPM file. */
static inline bool save_picture(const char *path, const uint8_t *pixels, larder_error *error)
{
    FILE *file = fopen(path, "wb");
    bool ok = file && fprintf(file, "P6 %d %d 255\n", SIDE, SIDE) > 0;
    for (size_t at = 0; ok && at < PICTURE_SIZE; at += 4) {
        ok = fwrite(pixels + at, 3, 1, file) == 1;
    }
    if (!file || fclose(file) != 0 || !ok) {
        larder_set_error(error, LARDER_ERROR_IO, "%s: it cannot be written; check the path", path);
        return false;
    }
    return true;
}
