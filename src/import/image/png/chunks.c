/* Walks a PNG's chunks. Those that bear on the pixels must be sound; the rest are passed over. */
#include "import/image/png/png.h"

#include <libdeflate.h>

enum { HEADER_SIZE = 13, CHUNK_OVERHEAD = 12, MAX_PALETTE = 256 };

typedef struct png_chunk {
    const uint8_t *type; /* four letters */
    byte_span body;
    uint32_t sum;
} png_chunk;

static bool read_chunk(reader *in, png_chunk *out)
{
    out->body.size = read_u32be(in);
    out->type = read_bytes(in, 4);
    out->body.bytes = read_bytes(in, out->body.size);
    out->sum = read_u32be(in);
    return !in->overran;
}

static bool has_type(const png_chunk *chunk, const char *type)
{
    return memcmp(chunk->type, type, 4) == 0;
}

static bool sums_as(const png_chunk *chunk, const void *type)
{
    uint32_t sum = libdeflate_crc32(0, type, 4);
    return libdeflate_crc32(sum, chunk->body.bytes, chunk->body.size) == chunk->sum;
}

static bool check_sum(const image_import *import, const png_chunk *chunk, const char *what)
{
    return sums_as(chunk, chunk->type) ||
           fail_damaged(import, "the checksum of its %s is wrong", what);
}

/* 0 for a pair that the format does not allow. */
static uint32_t channel_count(uint32_t colour_type, uint32_t depth)
{
    static const struct {
        uint8_t channels;
        uint8_t depths;
    } types[] = {
        [PNG_GREY] = {1, 1 | 2 | 4 | 8 | 16},
        [PNG_RGB] = {3, 8 | 16},
        [PNG_PALETTE] = {1, 1 | 2 | 4 | 8},
        [PNG_GREY_ALPHA] = {2, 8 | 16},
        [PNG_RGBA] = {4, 8 | 16},
    };
    bool allowed = colour_type < COUNT_OF(types) && (depth & (depth - 1)) == 0 &&
                   (depth & types[colour_type].depths) != 0;
    return allowed ? types[colour_type].channels : 0;
}

static bool read_header(const image_import *import, reader *in, png_file *out)
{
    const uint8_t *signature = read_bytes(in, 8);
    if (signature && memcmp(signature, "\x89PNG\r\n\x1A\n", 8) != 0) {
        return larder_fail(import->error, LARDER_ERROR_DAMAGED,
                           "this PNG is damaged: its line ends were changed as if it were text; "
                           "restore it, and mark *.png as binary in .gitattributes");
    }

    png_chunk chunk;
    if (!read_chunk(in, &chunk)) {
        return fail_cut_short(import);
    }
    if (has_type(&chunk, "CgBI")) {
        return larder_fail(import->error, LARDER_ERROR_UNSUPPORTED,
                           "this PNG was rewritten by Xcode for iOS (CgBI); use the original, or "
                           "run `pngcrush -revert-iphone-optimizations` on it");
    }
    if (!has_type(&chunk, "IHDR") || chunk.body.size != HEADER_SIZE) {
        return fail_damaged(import, "its header is missing");
    }
    if (!check_sum(import, &chunk, "header")) {
        return false;
    }

    reader header = reader_over(chunk.body);
    out->width = read_u32be(&header);
    out->height = read_u32be(&header);
    out->depth = read_u8(&header);
    out->colour_type = read_u8(&header);
    uint32_t methods = read_u16be(&header); /* of compression and filtering */
    uint32_t interlace = read_u8(&header);
    out->interlaced = interlace == 1;
    out->channels = channel_count(out->colour_type, out->depth);

    if (out->channels == 0) {
        return fail_damaged(import, "there is no colour type %u with a depth of %u",
                            out->colour_type, out->depth);
    }
    if (methods != 0 || interlace > 1) {
        return fail_damaged(import, "its header names an unknown way of storing pixels");
    }
    return larder_check_image_size(out->width, out->height, import->error);
}

static bool take_data(const image_import *import, const png_chunk *chunk, png_file *out)
{
    if (!out->data_chunks.bytes) {
        out->data_chunks.bytes = chunk->type - 4;
    }
    const uint8_t *end = chunk->type - 4 + CHUNK_OVERHEAD + chunk->body.size;
    out->data_chunks.size = (size_t)(end - out->data_chunks.bytes);
    out->data_size += chunk->body.size;
    return check_sum(import, chunk, "pixel data");
}

static bool take_palette(const image_import *import, const png_chunk *chunk, png_file *out)
{
    if (out->colour_type != PNG_PALETTE) {
        return true; /* only a suggestion for displays with few colours */
    }
    if (out->palette.bytes) {
        return fail_damaged(import, "it has two palettes");
    }
    if (chunk->body.size % 3 != 0 || chunk->body.size > 3 * MAX_PALETTE) {
        return fail_damaged(import, "its palette has an impossible size");
    }
    out->palette = chunk->body;
    return check_sum(import, chunk, "palette");
}

static bool take_transparency(const image_import *import, const png_chunk *chunk, png_file *out)
{
    bool has_alpha = out->colour_type == PNG_GREY_ALPHA || out->colour_type == PNG_RGBA;
    if (has_alpha || out->transparency.bytes) {
        return true;
    }
    if (out->colour_type == PNG_PALETTE || chunk->body.size == 2 * out->channels) {
        out->transparency = chunk->body;
    }
    return check_sum(import, chunk, "transparency");
}

/* Any other chunk that comes before the pixels. */
static bool pass_over(const image_import *import, const png_chunk *chunk)
{
    /* Passing over a tRNS whose name is damaged would silently make the image opaque. */
    if (chunk->body.size <= MAX_PALETTE && sums_as(chunk, "tRNS")) {
        return fail_damaged(import, "the checksum of its transparency is wrong");
    }

    bool ancillary = (chunk->type[0] & 0x20) != 0;
    if (ancillary) {
        return true;
    }
    return check_sum(import, chunk, "contents") &&
           larder_fail(import->error, LARDER_ERROR_UNSUPPORTED,
                       "this PNG depends on a chunk that is not part of the standard; export it "
                       "again as a plain PNG");
}

static bool take_chunk(const image_import *import, const png_chunk *chunk, png_file *out)
{
    if (has_type(chunk, "IDAT")) {
        return take_data(import, chunk, out);
    }
    if (out->data_chunks.bytes) {
        return true; /* nothing after the pixels may change them */
    }
    if (has_type(chunk, "PLTE")) {
        return take_palette(import, chunk, out);
    }
    if (has_type(chunk, "tRNS")) {
        return take_transparency(import, chunk, out);
    }
    return pass_over(import, chunk);
}

bool larder_png_read_chunks(const image_import *import, png_file *out)
{
    *out = (png_file){0};
    reader in = reader_over(import->file);
    if (!read_header(import, &in, out)) {
        return false;
    }

    png_chunk chunk;
    while (read_chunk(&in, &chunk) && !has_type(&chunk, "IEND")) {
        if (!take_chunk(import, &chunk, out)) {
            return false;
        }
    }

    /* A file that breaks off after its pixels is still read: the zlib stream's own sum will tell
     * whether they are all there. */
    out->lacks_end = in.overran;
    if (out->lacks_end && (out->data_size == 0 || (chunk.type && has_type(&chunk, "IDAT")))) {
        return fail_cut_short(import);
    }
    if (out->data_size == 0) {
        return fail_damaged(import, "it has no pixel data");
    }
    if (out->colour_type == PNG_PALETTE && out->palette.size == 0) {
        return fail_damaged(import, "its palette is missing");
    }
    return true;
}

bool larder_png_join_data(const png_file *png, memory_arena *scratch, byte_span *out,
                          larder_error *error)
{
    if (png->data_chunks.size == png->data_size + CHUNK_OVERHEAD) {
        *out = (byte_span){png->data_chunks.bytes + 8, png->data_size};
        return true;
    }

    uint8_t *joined = larder_allocate(&scratch->allocator, png->data_size);
    if (!joined) {
        return larder_fail_memory(error);
    }
    *out = (byte_span){joined, png->data_size};

    reader in = reader_over(png->data_chunks);
    png_chunk chunk;
    while (read_chunk(&in, &chunk)) {
        if (has_type(&chunk, "IDAT")) {
            memcpy(joined, chunk.body.bytes, chunk.body.size);
            joined += chunk.body.size;
        }
    }
    return true;
}
