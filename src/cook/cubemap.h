/* The cook of Cubemap. */
#pragma once

#include "cook/cook.h"

LARDER_NODISCARD bool larder_cook_cubemap(const cook_job *job, byte_span *blob,
                                          larder_error *error);
