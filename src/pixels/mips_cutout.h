/* The working form of a mip level, and the step that keeps a cutout's coverage. */
#pragma once

#include "pixels/mips.h"

enum { ALPHA = 3 };

/* 16 bits a channel, linear, with straight alpha. */
typedef struct wide_texel {
    uint16_t channels[4];
} wide_texel;

typedef struct wide_level {
    uint32_t width;
    uint32_t height;
    wide_texel *texels;
} wide_level;

/* Bends the level's alphas, keeping their order, so that `wanted` of them pass the cutout. */
void larder_keep_coverage(const wide_level *level, size_t wanted, mip_options options);
