/* Which vector instructions this processor has. Every level gives the same bytes, so code that has
 * variants takes the level as an argument and tests compare them. */
#pragma once

#include "base/compiler.h"

typedef enum simd_level { SIMD_SCALAR, SIMD_SSE41, SIMD_AVX2 } simd_level;

simd_level larder_simd_best(void);
