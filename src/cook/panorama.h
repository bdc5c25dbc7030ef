/* An equirectangular panorama to the six faces of a cube. */
#pragma once

#include "base/parallel.h"
#include "pixels/format.h"

/* Fills the first level of `cube`: six square layers, +x, -x, +y, -y, +z, -z, whose bytes must be
 * writable. The panorama's middle is +z, with +x to its right, and its top row is +y.
 *
 * Of `panorama` only the first level's first layer is read. Either both are RGBA8, or it is RGBA32F
 * and the cube is RGBA16, RGBA16F or RGBA32F. Colour is averaged in linear light, and weighted by
 * alpha if `by_alpha`. `pool` may be NULL and changes no byte. */
void larder_project_panorama(thread_pool *pool, const larder_texture_data *panorama, bool by_alpha,
                             const larder_texture_data *cube);
