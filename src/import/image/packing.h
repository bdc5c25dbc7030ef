/* Uncompressed pixels described by where each channel's bits lie, as BMP, TGA, DDS and KTX2 have
 * them, and their conversion to the nearest RGBA format that loses nothing. */
#pragma once

#include "base/compiler.h"

#include <larder/image.h>

typedef enum sample_kind {
    SAMPLE_UNSIGNED,
    SAMPLE_SIGNED, /* -1 to 1 becomes 0 to 1, as signed blocks do when decoded */
    SAMPLE_HALF,   /* 16 bits, or 10 or 11 that lack the sign and the fraction's end */
    SAMPLE_FLOAT,
    SAMPLE_SHARED_EXPONENT /* 9-bit fractions under the pixel's top 5 bits */
} sample_kind;

typedef struct bit_field {
    uint8_t bits;  /* 0 for a channel that is not stored */
    uint8_t shift; /* from the little-endian pixel's low end; if not stored, the value: 0 or 1 */
} bit_field;

#define FIELD_ZERO ((bit_field){0, 0})
#define FIELD_ONE ((bit_field){0, 1})

typedef struct pixel_packing {
    uint32_t size; /* bytes */
    sample_kind kind;
    bit_field fields[4]; /* red, green, blue, alpha */
} pixel_packing;

/* False if a mask has gaps or reaches past the pixel. With no alpha mask, alpha is 1. */
LARDER_NODISCARD bool larder_packing_from_masks(uint32_t size, const uint32_t masks[4],
                                                pixel_packing *out);

larder_format larder_unpacked_format(const pixel_packing *packing);

/* Converts a row. `out` holds `count` pixels of larder_unpacked_format. */
void larder_unpack_pixels(const pixel_packing *packing, const uint8_t *in, size_t count, void *out);

/* For RGBA8 whose fourth byte may be only padding: if it is 0 throughout, makes it 255. */
void larder_fill_unused_alpha(uint8_t *pixels, size_t count);

/* Turns one layer of plain pixels over, in place. */
void larder_flip_pixels(void *pixels, larder_format format, uint32_t width, uint32_t height,
                        bool across, bool down);
