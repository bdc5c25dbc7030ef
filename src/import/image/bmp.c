/* Windows and OS/2 bitmaps: every header, 1 to 32 bits a pixel, channel masks and run lengths. */
#include "import/image/formats.h"
#include "import/image/packing.h"

enum { FILE_HEADER_SIZE = 14 };
enum {
    HEADER_CORE = 12,
    HEADER_OS2_SHORT = 16,
    HEADER_INFO = 40,
    HEADER_V2 = 52,
    HEADER_V3 = 56,
    HEADER_OS2 = 64,
    HEADER_V4 = 108,
    HEADER_V5 = 124
};
enum { CODING_PLAIN, CODING_RLE8, CODING_RLE4, CODING_MASKS, CODING_ALPHA_MASKS = 6 };
enum { ESCAPE_END_ROW, ESCAPE_END_IMAGE, ESCAPE_MOVE };

/* Run-length codes can skip any number of pixels, so a small file gets this many on trust. */
enum { TRUSTED_PIXELS = 1 << 22, MAX_RUN = 255 };

typedef struct bmp_file {
    uint32_t header_start; /* 0 in a DIB, which is a BMP without the file header */
    uint32_t header_size;
    uint32_t data_offset;
    uint32_t width;
    uint32_t height;
    bool from_top;
    uint32_t depth;
    uint32_t coding;
    uint32_t colour_count;
    uint8_t colours[256 * 4];
    pixel_packing packing;
} bmp_file;

static bool is_known_kind(const bmp_file *bmp)
{
    uint32_t depth = bmp->depth;
    switch (bmp->coding) {
    case CODING_PLAIN:
        return depth == 24 || (depth > 0 && depth <= 32 && (depth & (depth - 1)) == 0);
    case CODING_RLE8:
        return depth == 8;
    case CODING_RLE4:
        return depth == 4;
    case CODING_MASKS:
    case CODING_ALPHA_MASKS:
        return depth == 16 || depth == 24 || depth == 32;
    default:
        return false;
    }
}

static bool read_header(const image_import *import, reader *in, bmp_file *out)
{
    if (import->file.bytes[0] == 'B') {
        out->header_start = FILE_HEADER_SIZE;
        reader_seek(in, FILE_HEADER_SIZE - 4);
        out->data_offset = read_u32le(in);
    }
    uint32_t size = out->header_size = read_u32le(in);
    int64_t width = size == HEADER_CORE ? read_u16le(in) : (int32_t)read_u32le(in);
    int64_t height = size == HEADER_CORE ? read_u16le(in) : (int32_t)read_u32le(in);
    read_u16le(in); /* planes */
    out->depth = read_u16le(in);
    if (size >= HEADER_INFO) {
        out->coding = read_u32le(in);
        read_bytes(in, 12); /* the data's size, and the resolution */
        out->colour_count = read_u32le(in);
        read_u32le(in); /* how many colours matter */
    }
    if (in->overran) {
        return fail_cut_short(import);
    }

    bool known_header = size == HEADER_CORE || size == HEADER_OS2_SHORT || size == HEADER_INFO ||
                        size == HEADER_V2 || size == HEADER_V3 || size == HEADER_OS2 ||
                        size == HEADER_V4 || size == HEADER_V5;
    if (!known_header || width < 0) {
        return fail_damaged(import, "its header makes no sense");
    }
    if (!is_known_kind(out)) {
        return larder_fail(import->error, LARDER_ERROR_UNSUPPORTED,
                           "this BMP has a rare depth or compression (%u bits, method %u); export "
                           "it as a 24 or 32-bit BMP, or as a PNG",
                           out->depth, out->coding);
    }

    out->from_top = height < 0;
    out->width = (uint32_t)width;
    out->height = (uint32_t)(height < 0 ? -height : height);
    return larder_check_image_size(out->width, out->height, import->error);
}

/* With no file header to say where, the pixels follow the masks and the palette. */
static uint32_t dib_data_offset(const bmp_file *bmp)
{
    uint64_t masks = bmp->coding == CODING_MASKS ? 12 : bmp->coding == CODING_ALPHA_MASKS ? 16 : 0;
    uint64_t colours = bmp->colour_count || bmp->depth > 8 ? bmp->colour_count : 1U << bmp->depth;
    uint64_t offset = bmp->header_size + (bmp->header_size == HEADER_INFO ? masks : 0) +
                      colours * (bmp->header_size == HEADER_CORE ? 3 : 4);
    return offset < UINT32_MAX ? (uint32_t)offset : UINT32_MAX;
}

/* The masks follow the header's first 40 bytes, whether or not its size counts them. */
static bool read_masks(const image_import *import, reader *in, bmp_file *bmp)
{
    uint32_t masks[4] = {0xFF0000, 0xFF00, 0xFF, bmp->depth == 32 ? 0xFF000000 : 0};
    if (bmp->coding != CODING_PLAIN) {
        bool has_alpha = bmp->coding == CODING_ALPHA_MASKS || bmp->header_size >= HEADER_V3;
        for (size_t i = 0; i < 4; i++) {
            masks[i] = i < 3 || has_alpha ? read_u32le(in) : 0;
        }
        masks[3] &= UINT32_MAX >> (32 - bmp->depth); /* some writers always give 32-bit alpha */
    } else if (bmp->depth == 16) {
        memcpy(masks, (const uint32_t[]){0x7C00, 0x03E0, 0x001F, 0}, sizeof masks);
    }

    if (in->overran) {
        return fail_cut_short(import);
    }
    if ((masks[0] | masks[1] | masks[2]) == 0 ||
        !larder_packing_from_masks(bmp->depth / 8, masks, &bmp->packing)) {
        return fail_damaged(import, "its colour masks make no sense");
    }
    return true;
}

static bool read_palette(const image_import *import, reader *in, bmp_file *bmp)
{
    pixel_packing packing = {
        .size = bmp->header_size == HEADER_CORE ? 3 : 4,
        .fields = {{8, 16}, {8, 8}, {8, 0}, FIELD_ONE},
    };
    size_t start = (size_t)bmp->header_start + bmp->header_size;
    size_t room = (max_size(bmp->data_offset, start) - start) / packing.size;
    size_t count = min_size(room, (size_t)1 << bmp->depth);
    bmp->colour_count = (uint32_t)(bmp->colour_count ? min_size(bmp->colour_count, count) : count);

    reader_seek(in, start);
    const uint8_t *entries = read_bytes(in, (size_t)bmp->colour_count * packing.size);
    if (!entries) {
        return fail_cut_short(import);
    }
    larder_unpack_pixels(&packing, entries, bmp->colour_count, bmp->colours);
    return true;
}

/* Paints `count` pixels from packed indices, which start again after `period` of them. */
static bool paint(const image_import *import, const bmp_file *bmp, const uint8_t *indices,
                  size_t period, size_t count, uint8_t *pixels)
{
    uint32_t depth = bmp->depth;
    for (size_t x = 0, next = 0; x < count; x++, next = next + 1 < period ? next + 1 : 0) {
        size_t bit = next * depth;
        size_t index = (size_t)indices[bit / 8] >> (8 - depth - bit % 8) & ((1U << depth) - 1);
        if (index >= bmp->colour_count) {
            return fail_damaged(import, "a pixel uses colour %zu of a palette of %u", index,
                                bmp->colour_count);
        }
        memcpy(pixels + 4 * x, bmp->colours + 4 * index, 4);
    }
    return true;
}

static size_t row_stride(const bmp_file *bmp)
{
    return (size_t)align_up((uint64_t)bmp->width * bmp->depth, 32) / 8;
}

static uint8_t *pixel_at(const image_import *import, const bmp_file *bmp, size_t x, size_t row)
{
    size_t y = bmp->from_top ? row : bmp->height - 1 - row;
    return image_row(import->out, 0, 0, y) + 4 * x;
}

static bool read_rows(const image_import *import, reader *in, const bmp_file *bmp)
{
    /* The last row's padding may be missing. */
    size_t stride = row_stride(bmp);
    const uint8_t *rows =
        read_bytes(in, (bmp->height - 1) * stride + (bmp->width * bmp->depth + 7) / 8);
    if (!rows) {
        return fail_cut_short(import);
    }

    larder_format format =
        bmp->depth > 8 ? larder_unpacked_format(&bmp->packing) : LARDER_FORMAT_RGBA8;
    uint8_t *pixels = larder_new_image(import, format, bmp->width, bmp->height);
    if (!pixels) {
        return false;
    }
    for (size_t row = 0; row < bmp->height; row++) {
        uint8_t *to = pixel_at(import, bmp, 0, row);
        if (bmp->depth > 8) {
            larder_unpack_pixels(&bmp->packing, rows + row * stride, bmp->width, to);
        } else if (!paint(import, bmp, rows + row * stride, bmp->width, bmp->width, to)) {
            return false;
        }
    }

    /* Without masks the fourth byte is officially unused, yet many tools keep alpha in it. */
    if (bmp->depth == 32 && bmp->coding == CODING_PLAIN) {
        larder_fill_unused_alpha(pixels, (size_t)bmp->width * bmp->height);
    }
    return true;
}

static bool expand_runs(const image_import *import, reader *in, const bmp_file *bmp)
{
    size_t padded_width = row_stride(bmp) * 8 / bmp->depth; /* some writers code the padding too */
    size_t x = 0;
    size_t row = 0;
    while (row < bmp->height && (row + 1 < bmp->height || x < bmp->width)) {
        const uint8_t *code = read_bytes(in, 2);
        if (!code) {
            return fail_cut_short(import);
        }

        bool is_run = code[0] > 0;
        if (!is_run && code[1] == ESCAPE_END_IMAGE) {
            break;
        }
        if (!is_run && code[1] <= ESCAPE_MOVE) {
            x = code[1] == ESCAPE_MOVE ? x + read_u8(in) : 0;
            row += code[1] == ESCAPE_MOVE ? read_u8(in) : 1;
            continue;
        }

        size_t count = is_run ? code[0] : code[1];
        const uint8_t *indices =
            is_run ? code + 1 : read_bytes(in, align_up(count * bmp->depth, 16) / 8);
        if (!indices) {
            return fail_cut_short(import);
        }
        if (x + count > padded_width) {
            return fail_damaged(import, "a run of pixels passes the end of its row");
        }
        if (x < bmp->width &&
            !paint(import, bmp, indices, is_run ? 8 / bmp->depth : count,
                   min_size(count, bmp->width - x), pixel_at(import, bmp, x, row))) {
            return false;
        }
        x += count;
    }
    return !in->overran || fail_cut_short(import);
}

static bool read_runs(const image_import *import, reader *in, const bmp_file *bmp)
{
    size_t count = (size_t)bmp->width * bmp->height;
    if (count > TRUSTED_PIXELS && count / MAX_RUN > reader_left(in) / 2) {
        return fail_too_small(import, bmp->width, bmp->height);
    }

    uint8_t *pixels = larder_new_image(import, LARDER_FORMAT_RGBA8, bmp->width, bmp->height);
    if (!pixels) {
        return false;
    }
    memset(pixels, 0, 4 * count); /* skipped pixels are clear */
    return expand_runs(import, in, bmp);
}

bool larder_import_bmp(const image_import *import)
{
    reader in = reader_over(import->file);
    bmp_file bmp = {0};
    if (!read_header(import, &in, &bmp)) {
        return false;
    }
    bmp.data_offset = bmp.header_start ? bmp.data_offset : dib_data_offset(&bmp);
    if (!(bmp.depth > 8 ? read_masks(import, &in, &bmp) : read_palette(import, &in, &bmp))) {
        return false;
    }
    if (bmp.data_offset < bmp.header_start + bmp.header_size) {
        return fail_damaged(import, "its pixels start inside its header");
    }

    reader_seek(&in, bmp.data_offset);
    bool has_runs = bmp.coding == CODING_RLE8 || bmp.coding == CODING_RLE4;
    return has_runs ? read_runs(import, &in, &bmp) : read_rows(import, &in, &bmp);
}
