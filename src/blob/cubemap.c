/* The view of a Cubemap, whose faces point into the layers of its blob. */
#include "blob/cubemap.h"

#include "base/error.h"

const char *larder_face_name(size_t face)
{
    static const char names[CUBE_FACES][3] = {"px", "nx", "py", "ny", "pz", "nz"};
    assert(face < CUBE_FACES);
    return names[face];
}

larder_texture_data larder_texture_layer(const larder_texture_data *texture, uint32_t layer)
{
    larder_texture_data one = *texture;
    one.layer_count = 1;
    one.exact = NULL;
    for (uint32_t index = 0; index < one.level_count; index++) {
        larder_texture_level *level = &one.levels[index];
        level->size /= texture->layer_count;
        level->bytes = (const uint8_t *)level->bytes + layer * level->size;
    }
    return one;
}

bool larder_cubemap_open(byte_span blob, void *view, larder_error *error)
{
    texels_view texels;
    const larder_texture_data *all = &texels.texture;
    if (!larder_texels_open_view(blob, &texels, error)) {
        return false;
    }
    if (all->layer_count != CUBE_FACES || all->width != all->height) {
        return larder_fail(error, LARDER_ERROR_DAMAGED,
                           "the stored Cubemap is not six square faces; build the pack again");
    }

    cubemap_view *cube = view;
    cube->data.side = all->width;
    for (uint32_t face = 0; face < CUBE_FACES; face++) {
        cube->data.faces[face] = larder_texture_layer(all, face);
        if (all->exact) {
            cube->exact[face] = larder_texture_layer(all->exact, face);
            cube->data.faces[face].exact = &cube->exact[face];
        }
    }
    return true;
}
