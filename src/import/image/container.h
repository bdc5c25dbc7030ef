/* What DDS and KTX2 share: the GPU formats that they name, and textures of many levels and
 * layers. */
#pragma once

#include "import/image/formats.h"
#include "import/image/packing.h"

/* How a container stores texels: as blocks, or else packed. */
typedef struct texel_storage {
    larder_format blocks;
    pixel_packing packing;
} texel_storage;

/* The ways in which a file can name a format. */
typedef enum format_naming {
    NAMING_VULKAN,
    NAMING_VULKAN_SRGB,
    NAMING_DXGI,
    NAMING_DXGI_SRGB,
    NAMING_DXGI_TYPELESS,
    NAMING_FOURCC, /* four letters, or Direct3D 9's number */
    NAMING_FOURCC_OTHER,
    NAMING_COUNT
} format_naming;

#define FOURCC(a, b, c, d)                                                                         \
    ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

/* False if that naming has no such code among the formats that are read. */
LARDER_NODISCARD bool larder_find_storage(format_naming naming, uint32_t code, texel_storage *out);

/* The format that holds such texels once they are imported. */
larder_format larder_imported_format(const texel_storage *storage);

/* The bytes of one layer of one level, with rows padded to `row_alignment`. */
uint64_t larder_stored_size(const texel_storage *storage, const larder_texture_data *shape,
                            uint32_t level, uint32_t row_alignment);

typedef struct container_shape {
    uint32_t width;
    uint32_t height;
    uint32_t depth;
    uint32_t element_count; /* of an array; a cube is one */
    uint32_t level_count;
    bool is_cube;
} container_shape;

/* Checks what a file claims, taking a count of 0 as 1, and gives the result that shape. */
LARDER_NODISCARD bool larder_set_shape(const image_import *import, container_shape shape);

/* Fails with LIMIT if the result's shape, in that format, would not fit a blob. */
LARDER_NODISCARD bool larder_check_texels_size(const image_import *import, larder_format format);

/* Gives the result room for texels of that format in its shape. */
LARDER_NODISCARD bool larder_allocate_texels(const image_import *import, larder_format format);

/* Fills one layer of one level of the result. */
void larder_store_layer(const image_import *import, const texel_storage *storage, uint32_t level,
                        uint32_t layer, const uint8_t *stored, uint32_t row_alignment);
