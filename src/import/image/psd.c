/* The composite picture that Photoshop saves after a document's layers. The layers themselves are
 * not read. */
#include "import/image/formats.h"

enum { VERSION_PSD = 1, VERSION_PSB = 2, MAX_CHANNELS = 56 };
enum { MODE_GREY = 1, MODE_RGB = 3 };
enum { CODING_RAW, CODING_RLE, CODING_ZIP, CODING_ZIP_PREDICTED };
enum {
    RESOURCE_CHANNEL_NAMES = 1006,
    RESOURCE_WIDE_CHANNEL_NAMES = 1045,
    RESOURCE_VERSION_INFO = 1057
};
enum { MAX_RUN = 128 };

typedef struct psd_file {
    uint32_t width;
    uint32_t height;
    uint32_t channel_count;
    uint32_t colour_count; /* of those channels: 1 or 3 */
    size_t sample_size;
    size_t row_size;       /* bytes of one channel */
    bool has_transparency; /* otherwise the channel after the colours is a saved selection */
} psd_file;

static bool refuse_mode(const image_import *import, uint32_t mode)
{
    static const char *const names[] = {
        [0] = "Bitmap",       [2] = "Indexed Color", [4] = "CMYK",
        [7] = "Multichannel", [8] = "Duotone",       [9] = "Lab",
    };
    return larder_fail(import->error, LARDER_ERROR_UNSUPPORTED,
                       "this PSD is in %s mode; choose Image > Mode > RGB Color and save it again",
                       mode < COUNT_OF(names) && names[mode] ? names[mode] : "an unknown");
}

static bool read_header(const image_import *import, reader *in, psd_file *out)
{
    read_bytes(in, 4); /* the signature */
    uint32_t version = read_u16be(in);
    read_bytes(in, 6);
    out->channel_count = read_u16be(in);
    out->height = read_u32be(in);
    out->width = read_u32be(in);
    uint32_t depth = read_u16be(in);
    uint32_t mode = read_u16be(in);
    if (in->overran) {
        return fail_cut_short(import);
    }

    if (version == VERSION_PSB) {
        return larder_fail(import->error, LARDER_ERROR_UNSUPPORTED,
                           "this is a large document (PSB); save it as a PSD");
    }
    if (mode != MODE_RGB && mode != MODE_GREY) {
        return refuse_mode(import, mode);
    }
    if (depth == 32) {
        return larder_fail(import->error, LARDER_ERROR_UNSUPPORTED,
                           "this PSD has 32-bit channels; choose Image > Mode > 16 Bits/Channel, "
                           "or save it as a Radiance HDR");
    }

    out->colour_count = mode == MODE_RGB ? 3 : 1;
    out->sample_size = depth / 8;
    out->row_size = out->width * out->sample_size;
    if (version != VERSION_PSD || (depth != 8 && depth != 16) ||
        out->channel_count < out->colour_count || out->channel_count > MAX_CHANNELS) {
        return fail_damaged(import, "its header makes no sense");
    }
    return larder_check_image_size(out->width, out->height, import->error);
}

/* A length and that many bytes. Empty if they are not all there. */
static reader read_section(reader *in)
{
    uint32_t size = read_u32be(in);
    const uint8_t *bytes = read_bytes(in, size);
    return reader_over((byte_span){bytes ? bytes : in->bytes, bytes ? size : 0});
}

/* Empty if there is none. */
static reader find_resource(reader resources, uint32_t wanted)
{
    while (reader_left(&resources) > 0 && !resources.overran) {
        read_bytes(&resources, 4); /* a signature */
        uint32_t id = read_u16be(&resources);
        read_bytes(&resources, read_u8(&resources) | 1U); /* a name, padded to an even size */
        reader body = read_section(&resources);
        read_bytes(&resources, body.size % 2);

        if (id == wanted) {
            return body;
        }
    }
    return reader_over((byte_span){resources.bytes, 0});
}

static bool is_placeholder(reader resources)
{
    reader body = find_resource(resources, RESOURCE_VERSION_INFO);
    read_u32be(&body);
    bool has_real_composite = read_u8(&body) != 0;
    return !has_real_composite && !body.overran;
}

/* A simple writer gives no layers, and so has no way to declare transparency. Photoshop would have
 * named a saved selection. */
static bool is_bare_picture(reader resources, reader layers)
{
    return layers.size == 0 && find_resource(resources, RESOURCE_CHANNEL_NAMES).size == 0 &&
           find_resource(resources, RESOURCE_WIDE_CHANNEL_NAMES).size == 0;
}

static bool has_negative_layer_count(reader layers)
{
    return read_u16be(&layers) > INT16_MAX;
}

/* A negative layer count says that the composite has transparency. A 16-bit document keeps its
 * layers in a tagged block instead, and has a tag for transparency too. */
static bool declares_transparency(reader section)
{
    if (has_negative_layer_count(read_section(&section))) {
        return true;
    }

    read_section(&section); /* the global mask */
    while (reader_left(&section) > 0 && !section.overran) {
        if (read_u8(&section) == 0) {
            continue; /* padding, of which writers use different amounts */
        }
        char tag[7]; /* the rest of "8BIM", and a key */
        read_into(&section, tag, sizeof tag);
        const char *key = tag + 3;
        reader body = read_section(&section);
        if (memcmp(key, "Mtrn", 4) == 0 || memcmp(key, "Mt16", 4) == 0 ||
            (memcmp(key, "Lr16", 4) == 0 && has_negative_layer_count(body))) {
            return true;
        }
    }
    return false;
}

/* PackBits. */
static bool expand_row(reader in, uint8_t *row, size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t code = read_u8(&in);
        if (code == MAX_RUN) {
            continue;
        }
        size_t length = code < MAX_RUN ? code + 1 : 257 - code;
        const uint8_t *bytes = read_bytes(&in, code < MAX_RUN ? length : 1);
        if (!bytes || length > size - done) {
            return false;
        }
        if (code < MAX_RUN) {
            memcpy(row + done, bytes, length);
        } else {
            memset(row + done, bytes[0], length);
        }
        done += length;
    }
    return true;
}

static bool read_rle(const image_import *import, reader *in, const psd_file *psd,
                     const uint8_t **out)
{
    size_t row_count = (size_t)(psd->colour_count + psd->has_transparency) * psd->height;
    reader sizes = *in;
    read_bytes(in, 2 * (size_t)psd->channel_count * psd->height);
    if (in->overran || (uint64_t)row_count * psd->row_size / MAX_RUN > reader_left(in) / 2) {
        return fail_cut_short(import);
    }

    uint8_t *planes =
        larder_allocate(&import->scratch->allocator, (uint64_t)row_count * psd->row_size);
    if (!planes) {
        return larder_fail_memory(import->error);
    }
    for (size_t row = 0; row < row_count; row++) {
        size_t size = read_u16be(&sizes);
        const uint8_t *bytes = read_bytes(in, size);
        if (!bytes) {
            return fail_cut_short(import);
        }
        if (!expand_row(reader_over((byte_span){bytes, size}), planes + row * psd->row_size,
                        psd->row_size)) {
            return fail_damaged(import, "a row of pixels has the wrong length");
        }
    }
    *out = planes;
    return true;
}

/* Each sample is stored as its difference from the one to its left. */
static void undo_prediction(const psd_file *psd, uint8_t *row)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < psd->row_size; i += psd->sample_size) {
        if (psd->sample_size == 2) {
            sum += 256U * row[i] + row[i + 1];
            row[i] = (uint8_t)(sum >> 8);
        } else {
            sum += row[i];
        }
        row[i + psd->sample_size - 1] = (uint8_t)sum;
    }
}

static bool read_zip(const image_import *import, const reader *in, const psd_file *psd,
                     bool predicted, const uint8_t **out)
{
    byte_span stream = {in->bytes + in->position, reader_left(in)};
    uint64_t size = (uint64_t)psd->channel_count * psd->height * psd->row_size;
    if (size / DEFLATE_MAX_RATIO >= stream.size) {
        return fail_too_small(import, psd->width, psd->height);
    }
    uint8_t *planes = larder_allocate(&import->scratch->allocator, size);
    if (!planes) {
        return larder_fail_memory(import->error);
    }
    if (!larder_inflate_exactly(import, stream, planes, (size_t)size)) {
        return false;
    }

    for (size_t start = 0; predicted && start < size; start += psd->row_size) {
        undo_prediction(psd, planes + start);
    }
    *out = planes;
    return true;
}

/* Gives the channels one after another, as big-endian samples. */
static bool read_planes(const image_import *import, reader *in, const psd_file *psd,
                        const uint8_t **out)
{
    uint32_t coding = read_u16be(in);
    switch (coding) {
    case CODING_RAW:
        *out = read_bytes(in, (uint64_t)psd->channel_count * psd->height * psd->row_size);
        return *out || fail_cut_short(import);
    case CODING_RLE:
        return read_rle(import, in, psd, out);
    case CODING_ZIP:
    case CODING_ZIP_PREDICTED:
        return read_zip(import, in, psd, coding == CODING_ZIP_PREDICTED, out);
    default:
        return fail_damaged(import, "its picture has an unknown compression");
    }
}

static uint32_t remove_white(uint32_t blended, uint32_t alpha, uint32_t white)
{
    if (alpha == 0 || alpha == white) {
        return blended;
    }
    return blended + alpha <= white ? 0 : ((blended + alpha - white) * white + alpha / 2) / alpha;
}

ALWAYS_INLINE uint32_t sample_at(const uint8_t *planes, size_t index, size_t size)
{
    return size == 1 ? planes[index] : 256U * planes[2 * index] + planes[2 * index + 1];
}

/* Photoshop stores a transparent composite blended over white, and some other writers store it as
 * it is. Theirs shows by partly clear pixels that are darker than any such blend could be. */
ALWAYS_INLINE bool has_white_matte(psd_file psd, const uint8_t *planes, size_t size, uint32_t white)
{
    size_t count = (size_t)psd.width * psd.height;
    size_t partly_clear = 0;
    size_t too_dark = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t alpha = sample_at(planes, psd.colour_count * count + i, size);
        if (alpha == 0 || alpha == white) {
            continue;
        }
        uint32_t darkest = white;
        for (size_t channel = 0; channel < psd.colour_count; channel++) {
            darkest = (uint32_t)min_size(darkest, sample_at(planes, channel * count + i, size));
        }
        partly_clear++;
        too_dark += darkest + alpha + white / 32 < white;
    }
    return too_dark <= partly_clear / 8;
}

ALWAYS_INLINE void interleave(psd_file psd, const uint8_t *planes, size_t size, uint8_t *pixels)
{
    size_t count = (size_t)psd.width * psd.height;
    size_t colour_step = psd.colour_count == 3 ? count : 0;
    uint32_t white = size == 1 ? UINT8_MAX : UINT16_MAX;
    bool matted = psd.has_transparency && has_white_matte(psd, planes, size, white);

    for (size_t i = 0; i < count; i++) {
        uint32_t alpha =
            psd.has_transparency ? sample_at(planes, psd.colour_count * count + i, size) : white;
        for (size_t channel = 0; channel < 3; channel++) {
            uint32_t colour = sample_at(planes, channel * colour_step + i, size);
            colour = matted ? remove_white(colour, alpha, white) : colour;
            memcpy(pixels + (4 * i + channel) * size, &colour, size);
        }
        memcpy(pixels + (4 * i + 3) * size, &alpha, size);
    }
}

bool larder_import_psd(const image_import *import)
{
    reader in = reader_over(import->file);
    psd_file psd = {0};
    if (!read_header(import, &in, &psd)) {
        return false;
    }

    read_section(&in); /* a palette, in other modes */
    reader resources = read_section(&in);
    reader layers = read_section(&in);
    if (in.overran) {
        return fail_cut_short(import);
    }
    if (is_placeholder(resources) || reader_left(&in) == 0) {
        return larder_fail(import->error, LARDER_ERROR_UNSUPPORTED,
                           "this PSD holds layers but no composite picture; save it again with "
                           "Maximize Compatibility on (Preferences > File Handling)");
    }
    psd.has_transparency = psd.channel_count > psd.colour_count &&
                           (declares_transparency(layers) || is_bare_picture(resources, layers));

    const uint8_t *planes;
    if (!read_planes(import, &in, &psd, &planes)) {
        return false;
    }
    larder_format format = psd.sample_size == 1 ? LARDER_FORMAT_RGBA8 : LARDER_FORMAT_RGBA16;
    uint8_t *pixels = larder_new_image(import, format, psd.width, psd.height);
    if (!pixels) {
        return false;
    }
    if (psd.sample_size == 1) {
        interleave(psd, planes, 1, pixels);
    } else {
        interleave(psd, planes, 2, pixels);
    }
    return true;
}
