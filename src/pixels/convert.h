/* Any pixel format to the two that everything else works in. */
#pragma once

#include "pixels/format.h"

/* larder_texture_decode, in larder/image.h, gives RGBA8. This gives four floats a pixel, with
 * integer formats scaled to lie from 0 to 1 and no transfer curve applied. */
LARDER_NODISCARD bool larder_texture_decode_floats(const larder_texture_data *texture,
                                                   uint32_t level, uint32_t layer, float *pixels,
                                                   larder_error *error);
