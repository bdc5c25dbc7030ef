/* Inflates a PNG's rows and lays them out: in place for a plain image, pass by pass for Adam7. */
#include "import/image/png/png.h"

/* Some writers leave data after the last row. This much, or as much as the image, is put up with.
 */
enum { SURPLUS_ALLOWANCE = 16 << 20 };

typedef struct adam7_pass {
    uint8_t x;
    uint8_t y;
    uint8_t x_step;
    uint8_t y_step;
} adam7_pass;

static const adam7_pass adam7[] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                   {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};

static larder_format pixel_format(const png_file *png)
{
    return png->depth == 16 ? LARDER_FORMAT_RGBA16 : LARDER_FORMAT_RGBA8;
}

static size_t pixel_size(const png_file *png)
{
    return png->depth == 16 ? 8 : 4;
}

static png_rows measure_rows(const png_file *png, uint32_t width, uint32_t height)
{
    return (png_rows){
        .width = width,
        .height = width ? height : 0,
        .source_stride = 1 + ((size_t)width * png->channels * png->depth + 7) / 8,
        .pixel_stride = width * pixel_size(png),
    };
}

static png_rows measure_pass(const png_file *png, adam7_pass pass)
{
    return measure_rows(png, (png->width + pass.x_step - 1 - pass.x) / pass.x_step,
                        (png->height + pass.y_step - 1 - pass.y) / pass.y_step);
}

static bool inflate_with_surplus(const image_import *import, byte_span stream, uint8_t *out,
                                 size_t size)
{
    uint64_t capacity = (uint64_t)size + max_size(size, SURPLUS_ALLOWANCE);
    if (capacity > (uint64_t)stream.size * DEFLATE_MAX_RATIO) {
        capacity = (uint64_t)stream.size * DEFLATE_MAX_RATIO;
    }
    uint8_t *all = larder_allocate(&import->scratch->allocator, capacity);
    if (!all) {
        return larder_fail_memory(import->error);
    }

    inflate_result result = larder_inflate_image(import, stream, all, size, (size_t)capacity);
    if (result == INFLATE_TOO_LONG) {
        return fail_damaged(import, "it holds far more pixels than its size calls for");
    }
    if (result == INFLATE_OK) {
        memcpy(out, all, size);
    }
    return result == INFLATE_OK;
}

/* Makes a block in `arena` that has `size` bytes of filtered rows at `offset`. */
static bool inflate_rows(const image_import *import, const png_file *png, memory_arena *arena,
                         size_t offset, size_t size, uint8_t **out)
{
    if (size / DEFLATE_MAX_RATIO >= png->data_size) {
        return fail_too_small(import, png->width, png->height);
    }
    *out = larder_allocate(&arena->allocator, (uint64_t)offset + size + PNG_OVERREAD);
    if (!*out) {
        return larder_fail_memory(import->error);
    }

    byte_span stream;
    if (!larder_png_join_data(png, import->scratch, &stream, import->error)) {
        return false;
    }
    inflate_result result = larder_inflate_image(import, stream, *out + offset, size, size);
    if (result == INFLATE_DAMAGED && png->lacks_end) {
        return fail_cut_short(import);
    }
    return result == INFLATE_TOO_LONG ? inflate_with_surplus(import, stream, *out + offset, size)
                                      : result == INFLATE_OK;
}

/* The filtered rows are inflated into the far end of the result, and the pixels catch up with them
 * from the near end. That touches half the memory that two buffers would. */
static bool decode_plain(const image_import *import, const png_file *png)
{
    png_rows rows = measure_rows(png, png->width, png->height);
    size_t growth = max_size(rows.pixel_stride, rows.source_stride) - rows.source_stride;
    size_t lead = min_size(rows.height, PNG_BAND_ROWS) * rows.pixel_stride + rows.height * growth;

    if (!inflate_rows(import, png, import->arena, lead, rows.height * rows.source_stride,
                      &rows.pixels)) {
        return false;
    }
    rows.source = rows.pixels + lead;
    larder_set_image(import, pixel_format(png), png->width, png->height, rows.pixels);
    return larder_png_decode_rows(import, png, &rows);
}

ALWAYS_INLINE void scatter(const png_rows *rows, adam7_pass pass, size_t size, uint8_t *image,
                           size_t image_width)
{
    for (size_t y = 0; y < rows->height; y++) {
        const uint8_t *from = rows->pixels + y * rows->pixel_stride;
        uint8_t *to = image + ((pass.y + y * pass.y_step) * image_width + pass.x) * size;
        for (size_t x = 0, width = rows->width; x < width; x++) {
            memcpy(to + x * pass.x_step * size, from + x * size, size);
        }
    }
}

static bool decode_interlaced(const image_import *import, const png_file *png)
{
    size_t source_size = 0;
    size_t largest_pass = 0;
    for (size_t i = 0; i < COUNT_OF(adam7); i++) {
        png_rows rows = measure_pass(png, adam7[i]);
        source_size += rows.height * rows.source_stride;
        largest_pass = max_size(largest_pass, rows.height * rows.pixel_stride);
    }

    uint8_t *block;
    if (!inflate_rows(import, png, import->scratch, largest_pass, source_size, &block)) {
        return false;
    }
    uint8_t *image = larder_new_image(import, pixel_format(png), png->width, png->height);
    if (!image) {
        return false;
    }

    uint8_t *source = block + largest_pass;
    for (size_t i = 0; i < COUNT_OF(adam7); i++) {
        png_rows rows = measure_pass(png, adam7[i]);
        rows.source = source;
        rows.pixels = block;
        source += rows.height * rows.source_stride;
        if (!larder_png_decode_rows(import, png, &rows)) {
            return false;
        }
        if (pixel_size(png) == 4) {
            scatter(&rows, adam7[i], 4, image, png->width);
        } else {
            scatter(&rows, adam7[i], 8, image, png->width);
        }
    }
    return true;
}

bool larder_import_png(const image_import *import)
{
    png_file png;
    if (!larder_png_read_chunks(import, &png)) {
        return false;
    }
    return png.interlaced ? decode_interlaced(import, &png) : decode_plain(import, &png);
}
