/* Image files in, pixels out. Importers open no files and print nothing. */
#pragma once

#include "base/memory.h"
#include "base/reader.h"
#include "base/simd.h"

#include <larder/image.h>

typedef struct source_image {
    const char *format_name; /* "PNG" */

    /* The pixels at the file's own precision, with no gamma, profile or EXIF turn applied: RGBA8
     * for up to 8 bits a sample, RGBA16 for more, a float format for floats, and a DDS or KTX2's
     * own blocks, mips and layers. `srgb` and `premultiplied` are what the file says; one that says
     * nothing is sRGB if it holds integer colour. `filter` and `wrap` are zero. */
    larder_texture_data texels;

    bool is_cube; /* each six layers are a cube's faces: +x, -x, +y, -y, +z, -z */
} source_image;

/* Whether files with this extension, in any letter case, are images that can be imported. */
bool larder_is_image_extension(const char *extension);

/* Knows the format by the file's first bytes, so a JPEG that is named .png works; the extension
 * decides only for formats with no signature, and words the error. The result lives in the arena,
 * and may point into `file`. */
LARDER_NODISCARD bool larder_import_image(memory_arena *arena, byte_span file,
                                          const char *extension, simd_level simd, source_image *out,
                                          larder_error *error);
