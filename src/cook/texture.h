/* The cooks of Image and Texture. */
#pragma once

#include "cook/cook.h"

LARDER_NODISCARD bool larder_cook_image(const cook_job *job, byte_span *blob, larder_error *error);
LARDER_NODISCARD bool larder_cook_texture(const cook_job *job, byte_span *blob,
                                          larder_error *error);
