/* A Cubemap's blob: texels with six square layers. */
#pragma once

#include "blob/texels.h"

enum { CUBE_FACES = 6 };

/* It must not be moved. */
typedef struct cubemap_view {
    larder_cubemap_data data;
    larder_texture_data exact[CUBE_FACES];
} cubemap_view;

/* "px", "nx", "py", "ny", "pz" or "nz". */
const char *larder_face_name(size_t face);

/* One layer of a texture as a texture of its own, with no `exact`. */
larder_texture_data larder_texture_layer(const larder_texture_data *texture, uint32_t layer);

/* `view` is a cubemap_view. */
LARDER_NODISCARD bool larder_cubemap_open(byte_span blob, void *view, larder_error *error);
