/* Radiance HDR: pixels of three fractions and a shared exponent, flat or in either run-length
 * coding, in any of the eight orientations. */
#include "import/image/formats.h"

#include <math.h>

enum { EXPONENT_BIAS = 128 + 8, RUN_FLAG = 128 };

typedef struct hdr_axis {
    uint8_t name;  /* X or Y */
    bool reversed; /* runs leftward or upward */
    uint32_t size;
} hdr_axis;

typedef struct hdr_file {
    hdr_axis lines;  /* from one scanline to the next */
    hdr_axis pixels; /* along a scanline */
} hdr_file;

/* Without its line end, which may be CRLF. */
static byte_span read_line(reader *in)
{
    const uint8_t *start = in->bytes + in->position;
    const uint8_t *end = memchr(start, '\n', reader_left(in));
    size_t size = end ? (size_t)(end - start) : reader_left(in);
    read_bytes(in, (uint64_t)size + 1);
    return (byte_span){start, size > 0 && start[size - 1] == '\r' ? size - 1 : size};
}

static bool skip_text(reader *in, const char *text)
{
    size_t size = strlen(text);
    bool found = reader_left(in) >= size && memcmp(in->bytes + in->position, text, size) == 0;
    in->position += found ? size : 0;
    return found;
}

static void skip_spaces(reader *in)
{
    while (skip_text(in, " ")) {
    }
}

/* As in "-Y 512". The file's Y points up. */
static bool read_axis(reader *in, hdr_axis *out)
{
    skip_spaces(in);
    uint8_t sign = read_u8(in);
    out->name = read_u8(in);
    out->reversed = (sign == '-') == (out->name == 'X');
    skip_spaces(in);

    uint64_t size = 0;
    while (reader_left(in) > 0 && in->bytes[in->position] >= '0' &&
           in->bytes[in->position] <= '9' && size <= UINT32_MAX) {
        size = size * 10 + read_u8(in) - '0';
    }
    out->size = (uint32_t)size;
    return (sign == '-' || sign == '+') && (out->name == 'X' || out->name == 'Y') &&
           size <= UINT32_MAX;
}

static bool read_header(const image_import *import, reader *in, hdr_file *out)
{
    for (byte_span line = read_line(in); line.size > 0 && !in->overran; line = read_line(in)) {
        reader setting = reader_over(line);
        if (!skip_text(&setting, "FORMAT=")) {
            continue;
        }
        skip_spaces(&setting);
        if (!skip_text(&setting, "32-bit_rle_rgbe")) {
            return larder_fail(import->error, LARDER_ERROR_UNSUPPORTED,
                               "this Radiance HDR holds XYZ or other values, not RGB; export it "
                               "again as RGBE");
        }
    }

    reader sizes = reader_over(read_line(in));
    if (in->overran) {
        return fail_cut_short(import);
    }
    if (!read_axis(&sizes, &out->lines) || !read_axis(&sizes, &out->pixels) ||
        out->lines.name == out->pixels.name) {
        return fail_damaged(import, "its size is missing from its header");
    }
    return true;
}

/* The usual coding: each of the four bytes in turn, as runs and literals. */
static bool read_planes(reader *in, size_t count, uint8_t *line)
{
    for (size_t plane = 0; plane < 4; plane++) {
        for (size_t x = 0; x < count;) {
            size_t code = read_u8(in);
            bool is_run = code > RUN_FLAG;
            size_t length = is_run ? code - RUN_FLAG : code;
            const uint8_t *bytes = read_bytes(in, is_run ? 1 : length);
            if (!bytes || length == 0 || length > count - x) {
                return false;
            }
            for (size_t i = 0; i < length; i++, x++) {
                line[4 * x + plane] = bytes[is_run ? 0 : i];
            }
        }
    }
    return true;
}

/* Whole pixels, where 1 1 1 N repeats the last one, and a further such code is a higher digit. */
static bool read_flat(reader *in, size_t count, uint8_t *line)
{
    uint32_t shift = 0;
    for (size_t x = 0; x < count;) {
        const uint8_t *pixel = read_bytes(in, 4);
        if (!pixel) {
            return false;
        }
        if (x == 0 || memcmp(pixel, "\1\1\1", 3) != 0) {
            memcpy(line + 4 * x++, pixel, 4);
            shift = 0;
            continue;
        }

        size_t length = (size_t)pixel[3] << shift;
        if (shift > 8 || length > count - x) {
            return false;
        }
        uint8_t last[4];
        memcpy(last, line + 4 * (x - 1), 4);
        for (size_t end = x + length; x < end; x++) {
            memcpy(line + 4 * x, last, 4);
        }
        shift += 8;
    }
    return true;
}

static bool read_scanline(const image_import *import, reader *in, size_t count, uint8_t *line)
{
    reader ahead = *in;
    bool has_marker = read_u16be(&ahead) == 0x0202;
    size_t marked_count = read_u16be(&ahead);

    /* Lines of under 8 pixels should be flat, but not every writer knows it. */
    bool ok;
    if (has_marker && (count < 8 ? marked_count == count : marked_count <= INT16_MAX)) {
        *in = ahead;
        ok = marked_count == count && read_planes(in, count, line);
    } else {
        ok = read_flat(in, count, line);
    }
    if (in->overran) {
        return fail_cut_short(import);
    }
    return ok || fail_damaged(import, "a row of pixels has the wrong length");
}

static size_t place_on(hdr_axis axis, size_t index, size_t width)
{
    return (axis.reversed ? axis.size - 1 - index : index) * (axis.name == 'X' ? 1 : width);
}

/* With NULL for `pixels`, only checks. */
static bool read_scanlines(const image_import *import, reader in, const hdr_file *hdr,
                           uint8_t *line, float *pixels)
{
    float scales[256] = {0};
    for (int exponent = 1; exponent < 256; exponent++) {
        scales[exponent] = ldexpf(1, exponent - EXPONENT_BIAS);
    }

    size_t width = import->out->texels.width;
    for (size_t y = 0; y < hdr->lines.size; y++) {
        if (!read_scanline(import, &in, hdr->pixels.size, line)) {
            return false;
        }
        for (size_t x = 0; pixels && x < hdr->pixels.size; x++) {
            float *to =
                pixels + 4 * (place_on(hdr->lines, y, width) + place_on(hdr->pixels, x, width));
            for (size_t i = 0; i < 3; i++) {
                to[i] = (float)line[4 * x + i] * scales[line[4 * x + 3]];
            }
            to[3] = 1;
        }
    }
    return true;
}

bool larder_import_hdr(const image_import *import)
{
    reader in = reader_over(import->file);
    hdr_file hdr;
    if (!read_header(import, &in, &hdr)) {
        return false;
    }
    uint32_t width = hdr.pixels.name == 'X' ? hdr.pixels.size : hdr.lines.size;
    uint32_t height = hdr.pixels.name == 'X' ? hdr.lines.size : hdr.pixels.size;
    if (!larder_check_image_size(width, height, import->error)) {
        return false;
    }

    uint8_t *line = larder_allocate(&import->scratch->allocator, 4 * (size_t)hdr.pixels.size);
    if (!line) {
        return larder_fail_memory(import->error);
    }

    /* A few bytes can fill a line, so only reading them all shows that the size is true. */
    if (!read_scanlines(import, in, &hdr, line, NULL)) {
        return false;
    }
    float *pixels = larder_new_image(import, LARDER_FORMAT_RGBA32F, width, height);
    return pixels && read_scanlines(import, in, &hdr, line, pixels);
}
