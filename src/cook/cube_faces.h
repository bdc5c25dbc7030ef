/* A Cubemap's faces, from a file for each. */
#pragma once

#include "cook/cook.h"

#include <larder/image.h>

/* The face that a file's name ends with, or CUBE_FACES. */
size_t larder_face_of(const char *path);

/* Finds, imports and checks the six faces among the job's inputs, blaming every file at fault, and
 * makes them the layers of one texture in `arena`. `is_prepared` is as in larder_cook_texels. */
LARDER_NODISCARD bool larder_stack_faces(const cook_job *job, memory_arena *arena,
                                         larder_texture_data *out, bool *is_prepared,
                                         larder_error *error);
