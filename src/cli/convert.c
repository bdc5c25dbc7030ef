/* larder convert. */
#include "cli/source.h"

#include "base/file.h"
#include "base/path.h"

bool larder_import_operand(command_call *call, memory_arena *arena, source_image *out)
{
    const char *path = call->operands[0];
    byte_span file;
    larder_error error;
    if (!larder_file_read(&arena->allocator, path, &file, NULL, &error) ||
        !larder_import_image(arena, file, larder_path_extension(path), larder_simd_best(), out,
                             &error)) {
        larder_report_error(call, path, &error);
        return false;
    }
    return true;
}

exit_status larder_command_convert(command_call *call)
{
    memory_arena arena;
    larder_arena_init(&arena, NULL);
    source_image image;
    exit_status status =
        larder_import_operand(call, &arena, &image)
            ? larder_write_texels(call, call->operands[0], call->operands[1], &image.texels,
                                  image.is_cube ? LAYERS_CUBES : LAYERS_PLAIN)
            : EXIT_BAD_INPUT;
    larder_arena_free(&arena);
    return status;
}
