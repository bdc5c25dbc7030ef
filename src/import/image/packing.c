/* Converts pixels of any packing to RGBA, a channel at a time. */
#include "import/image/packing.h"

#include "pixels/convert.h"

#include <math.h>
#include <string.h>

enum { HALF_ONE = 0x3C00, FLOAT_ONE = 0x3F800000 };

bool larder_packing_from_masks(uint32_t size, const uint32_t masks[4], pixel_packing *out)
{
    *out = (pixel_packing){.size = size, .kind = SAMPLE_UNSIGNED};
    out->fields[3] = FIELD_ONE;

    for (size_t i = 0; i < 4; i++) {
        uint32_t mask = masks[i];
        if (mask == 0) {
            continue;
        }
        bit_field field = {0};
        for (; !(mask & 1); mask >>= 1) {
            field.shift++;
        }
        for (; mask & 1; mask >>= 1) {
            field.bits++;
        }
        if (mask != 0 || field.shift + field.bits > 8 * size) {
            return false;
        }
        out->fields[i] = field;
    }
    return true;
}

larder_format larder_unpacked_format(const pixel_packing *packing)
{
    if (packing->kind == SAMPLE_FLOAT) {
        return LARDER_FORMAT_RGBA32F;
    }
    if (packing->kind == SAMPLE_HALF || packing->kind == SAMPLE_SHARED_EXPONENT) {
        return LARDER_FORMAT_RGBA16F;
    }
    for (size_t i = 0; i < 4; i++) {
        if (packing->fields[i].bits > 8) {
            return LARDER_FORMAT_RGBA16;
        }
    }
    return LARDER_FORMAT_RGBA8;
}

static uint32_t read_field(const uint8_t *pixel, bit_field field)
{
    uint64_t bits = 0;
    for (uint32_t i = (field.shift + field.bits + 7U) / 8; i > field.shift / 8U; i--) {
        bits = bits << 8 | pixel[i - 1];
    }
    return (uint32_t)(bits >> field.shift % 8 & ((UINT64_C(1) << field.bits) - 1));
}

static uint32_t rescale(uint64_t value, uint64_t from, uint64_t to)
{
    return (uint32_t)((value * to + from / 2) / from);
}

/* `one` is the bits of 1 in the result's format. */
static uint32_t convert_sample(sample_kind kind, bit_field field, const uint8_t *pixel,
                               uint32_t one)
{
    if (field.bits == 0) {
        return field.shift * one;
    }

    uint32_t value = read_field(pixel, field);
    uint64_t highest = (UINT64_C(1) << field.bits) - 1;
    switch (kind) {
    case SAMPLE_UNSIGNED:
        return rescale(value, highest, one);
    case SAMPLE_SIGNED: {
        /* The two lowest values both mean -1. */
        uint32_t biased = value ^ 1U << (field.bits - 1);
        return biased <= 1 ? 0 : rescale(biased - 1, highest - 1, one);
    }
    case SAMPLE_HALF:
        return field.bits == 16 ? value : value << (15 - field.bits);
    case SAMPLE_SHARED_EXPONENT:
        return larder_float_to_half(ldexpf((float)value, (pixel[3] >> 3) - 24));
    default:
        return value;
    }
}

/* The usual case, where each channel is a byte or a constant. */
static bool unpack_bytes(const pixel_packing *packing, const uint8_t *in, size_t count,
                         uint8_t *out)
{
    size_t offsets[4];
    uint8_t kept[4];
    uint8_t constants[4];
    for (size_t i = 0; i < 4; i++) {
        bit_field field = packing->fields[i];
        if (field.bits != 0 && (field.bits != 8 || field.shift % 8 != 0)) {
            return false;
        }
        offsets[i] = field.shift / 8U;
        kept[i] = field.bits ? 255 : 0;
        constants[i] = field.bits == 0 && field.shift ? 255 : 0;
    }

    for (size_t x = 0, size = packing->size; x < count; x++) {
        for (size_t i = 0; i < 4; i++) {
            out[4 * x + i] = (in[x * size + offsets[i]] & kept[i]) | constants[i];
        }
    }
    return true;
}

ALWAYS_INLINE void unpack_samples(const pixel_packing *packing, const uint8_t *in, size_t count,
                                  uint32_t one, size_t sample_size, uint8_t *out)
{
    for (size_t i = 0; i < 4; i++) {
        bit_field field = packing->fields[i];
        for (size_t x = 0; x < count; x++) {
            uint32_t sample = convert_sample(packing->kind, field, in + x * packing->size, one);
            memcpy(out + (4 * x + i) * sample_size, &sample, sample_size);
        }
    }
}

void larder_unpack_pixels(const pixel_packing *packing, const uint8_t *in, size_t count, void *out)
{
    switch (larder_unpacked_format(packing)) {
    case LARDER_FORMAT_RGBA8:
        if (packing->kind != SAMPLE_UNSIGNED || !unpack_bytes(packing, in, count, out)) {
            unpack_samples(packing, in, count, UINT8_MAX, 1, out);
        }
        break;
    case LARDER_FORMAT_RGBA16:
        unpack_samples(packing, in, count, UINT16_MAX, 2, out);
        break;
    case LARDER_FORMAT_RGBA16F:
        unpack_samples(packing, in, count, HALF_ONE, 2, out);
        break;
    default:
        unpack_samples(packing, in, count, FLOAT_ONE, 4, out);
    }
}

void larder_fill_unused_alpha(uint8_t *pixels, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (pixels[4 * i + 3] != 0) {
            return;
        }
    }
    for (size_t i = 0; i < count; i++) {
        pixels[4 * i + 3] = 255;
    }
}

static void reverse(uint8_t *items, size_t count, size_t size)
{
    for (size_t i = 0; i < count / 2; i++) {
        uint8_t *first = items + i * size;
        uint8_t *last = items + (count - 1 - i) * size;
        for (size_t byte = 0; byte < size; byte++) {
            uint8_t held = first[byte];
            first[byte] = last[byte];
            last[byte] = held;
        }
    }
}

void larder_flip_pixels(void *pixels, larder_format format, uint32_t width, uint32_t height,
                        bool across, bool down)
{
    size_t size = (size_t)larder_format_size(format, 1, 1);
    for (size_t y = 0; across && y < height; y++) {
        reverse((uint8_t *)pixels + y * width * size, width, size);
    }
    if (down) {
        reverse(pixels, height, width * size);
    }
}
