/* Any pixel format to the two that everything else works in.
 *
 * Channels that a format lacks come out as a GPU samples them: 0, and alpha 1. Signed BC4 and BC5
 * are mapped from -1..1 to 0..1. Floats become bytes by clamping and scaling, with no transfer
 * curve, and NaN gives 0. */
#pragma once

#include "pixels/format.h"

/* larder_texture_decode, in larder/image.h, gives RGBA8. This gives four floats a pixel, with
 * integer formats scaled to lie from 0 to 1 and no transfer curve applied. */
LARDER_NODISCARD bool larder_texture_decode_floats(const larder_texture_data *texture,
                                                   uint32_t level, uint32_t layer, float *pixels,
                                                   larder_error *error);

/* Whether each of `count` RGBA8 pixels has an alpha of 255. */
bool larder_are_opaque(const uint8_t *pixels, size_t count);

/* Exact, for subnormals and infinities too. */
float larder_half_to_float(uint16_t half);

/* Rounds to the nearest half, ties to even. As in IEEE 754, 65,520 and more become infinity. */
uint16_t larder_float_to_half(float value);
