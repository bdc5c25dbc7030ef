/* Usage: example-painter FOLDER. Paints the art into FOLDER, FOLDER/mouse and FOLDER/things. */
#include "painter.h"

#include <png.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { OUTLINE_COLOUR = 0x24141f };

canvas new_canvas(int width, int height)
{
    canvas picture = {width, height, calloc((size_t)width * (size_t)height, 4)};
    if (!picture.pixels) {
        (void)fputs("painter: out of memory\n", stderr);
        exit(1);
    }
    return picture;
}

static bool holds(const canvas *picture, int x, int y)
{
    return x >= 0 && y >= 0 && x < picture->width && y < picture->height;
}

void plot(canvas *picture, int x, int y, uint32_t colour)
{
    if (holds(picture, x, y)) {
        uint8_t *pixel = &picture->pixels[(y * picture->width + x) * 4];
        pixel[0] = (uint8_t)(colour >> 16);
        pixel[1] = (uint8_t)(colour >> 8);
        pixel[2] = (uint8_t)colour;
        pixel[3] = 255;
    }
}

static bool is_painted(const canvas *picture, int x, int y)
{
    if (!holds(picture, x, y)) {
        return false;
    }
    const uint8_t *pixel = &picture->pixels[(y * picture->width + x) * 4];
    return pixel[3] && (pixel[0] << 16 | pixel[1] << 8 | pixel[2]) != OUTLINE_COLOUR;
}

void outline(canvas *picture)
{
    for (int y = 0; y < picture->height; y++) {
        for (int x = 0; x < picture->width; x++) {
            bool beside = is_painted(picture, x - 1, y) || is_painted(picture, x + 1, y) ||
                          is_painted(picture, x, y - 1) || is_painted(picture, x, y + 1);
            if (beside && !is_painted(picture, x, y)) {
                plot(picture, x, y, OUTLINE_COLOUR);
            }
        }
    }
}

void save(canvas *picture, const char *folder, const char *name)
{
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/%s.png", folder, name);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)picture->width,
                       .height = (png_uint_32)picture->height,
                       .format = PNG_FORMAT_RGBA};
    if (!png_image_write_to_file(&image, path, 0, picture->pixels, 0, NULL)) {
        (void)fprintf(stderr, "%s: %s\n", path, image.message);
        exit(1);
    }
    free(picture->pixels);
}

int main(int argument_count, char **arguments)
{
    if (argument_count != 2) {
        (void)fputs("usage: example-painter FOLDER\n", stderr);
        return 2;
    }
    paint_font(arguments[1]);
    paint_mouse(arguments[1]);
    paint_room(arguments[1]);
    paint_things(arguments[1]);
    return 0;
}
