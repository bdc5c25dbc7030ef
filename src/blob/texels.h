/* The blobs of Image and Texture: one header, then every level in turn. docs/blob-formats.md gives
 * the layout. */
#pragma once

#include "base/memory.h"
#include "base/reader.h"

#include <larder/image.h>

enum { TEXELS_HEADER_SIZE = 16 };

/* A texture, with room for its `exact` to point to. It must not be moved. */
typedef struct texels_view {
    larder_texture_data texture;
    larder_texture_data exact;
} texels_view;

/* Gives a block-compressed `view->texture` an exact copy: the same shape, in RGBA8. */
void larder_texels_add_exact(texels_view *view);

/* Points the levels of both into a blob that has the right size. */
void larder_texels_place(texels_view *view, const uint8_t *blob);

/* The size of the blob for a texture whose `levels` need not be filled in. */
uint64_t larder_texels_size(const larder_texture_data *texture);

/* The same, failing with LIMIT when that is more than a blob may hold. */
LARDER_NODISCARD bool larder_texels_blob_size(const larder_texture_data *texture, uint64_t *size,
                                              larder_error *error);

/* Writes TEXELS_HEADER_SIZE bytes. */
void larder_texels_write_header(const larder_texture_data *texture, uint8_t *blob);

/* Validates an untrusted blob and points `out` into it. An Image reads as a linear texture of one
 * layer and one level. */
LARDER_NODISCARD bool larder_texels_open_view(byte_span blob, texels_view *out,
                                              larder_error *error);

/* The same, but `exact` is always NULL. */
LARDER_NODISCARD bool larder_texels_open(byte_span blob, larder_texture_data *out,
                                         larder_error *error);
