/* Writing a cube: whole, one face, or the six side by side. */
#include "cli/command.h"

#include "base/error.h"
#include "base/path.h"
#include "blob/cubemap.h"
#include "pixels/format.h"

static bool copy_face(const larder_texture_data *face, uint32_t level, uint8_t *decoded,
                      uint8_t *out, size_t row_size, larder_error *error)
{
    if (decoded && !larder_texture_decode(face, level, 0, decoded, error)) {
        return false;
    }
    const uint8_t *rows = decoded ? decoded : face->levels[level].bytes;
    for (size_t y = 0; y < face->levels[level].height; y++) {
        memcpy(out + y * row_size * CUBE_FACES, rows + y * row_size, row_size);
    }
    return true;
}

/* Makes one level of `strip`, with any blocks decoded. */
static bool make_strip(memory_arena *arena, const larder_texture_data *cube, uint32_t level,
                       larder_texture_data *strip, larder_error *error)
{
    uint32_t side = cube->levels[level].width;
    bool is_blocks = is_block_format(cube->format);
    strip->format = is_blocks ? LARDER_FORMAT_RGBA8 : cube->format;
    size_t row_size = (size_t)larder_format_size(strip->format, side, 1);
    uint64_t face_size = (uint64_t)row_size * side;
    uint8_t *pixels = larder_allocate(&arena->allocator, face_size * (CUBE_FACES + is_blocks));
    if (!pixels) {
        return larder_fail_memory(error);
    }

    size_t size = (size_t)face_size * CUBE_FACES;
    strip->levels[level] = (larder_texture_level){side * CUBE_FACES, side, pixels, size};
    for (uint32_t index = 0; index < CUBE_FACES; index++) {
        larder_texture_data face = larder_texture_layer(cube, index);
        if (!copy_face(&face, level, is_blocks ? pixels + size : NULL, pixels + index * row_size,
                       row_size, error)) {
            return false;
        }
    }
    return true;
}

static exit_status write_strip(command_call *call, const char *input, const char *output,
                               const larder_texture_data *cube, uint32_t level)
{
    memory_arena arena;
    larder_arena_init(&arena, NULL);
    larder_texture_data strip = larder_texture_layer(cube, 0);
    larder_error error;
    exit_status status =
        level >= cube->level_count || make_strip(&arena, cube, level, &strip, &error)
            ? larder_write_image(call, input, output, &strip, level, false)
            : larder_report_error(call, input, &error);
    larder_arena_free(&arena);
    return status;
}

exit_status larder_write_texels(command_call *call, const char *input, const char *output,
                                const larder_texture_data *texels, layer_meaning layers)
{
    uint32_t level = call->numbers[OPTION_LEVEL];
    const char *wanted = call->texts[OPTION_FACE];
    if (!wanted) {
        bool is_dds = larder_equals_caseless(larder_path_extension(output), "dds");
        return layers == LAYERS_CUBEMAP && !is_dds
                   ? write_strip(call, input, output, texels, level)
                   : larder_write_image(call, input, output, texels, level, layers != LAYERS_PLAIN);
    }

    for (uint32_t index = 0; index < CUBE_FACES; index++) {
        if (!larder_equals_caseless(wanted, larder_face_name(index))) {
            continue;
        }
        if (layers == LAYERS_PLAIN) {
            larder_error error;
            larder_set_error(&error, LARDER_ERROR_NOT_FOUND,
                             "the image is not a cube and has no faces; leave out --face");
            return larder_report_error(call, input, &error);
        }
        larder_texture_data face = larder_texture_layer(texels, index);
        return larder_write_image(call, input, output, &face, level, false);
    }
    return larder_wrong_call(call->name, "--face takes px, nx, py, ny, pz or nz, not %s", wanted);
}
