/* Decoders of single blocks. Each writes 16 texels in row order, and every bit pattern is valid. */
#pragma once

#include "base/compiler.h"

enum { BLOCK_SIDE = 4, BLOCK_TEXELS = 16 };

/* These write RGBA8. */
void larder_bc1_decode(const uint8_t *block, uint8_t *texels);
void larder_bc2_decode(const uint8_t *block, uint8_t *texels);
void larder_bc3_decode(const uint8_t *block, uint8_t *texels);
void larder_bc4_decode(const uint8_t *block, uint8_t *texels);
void larder_bc4_signed_decode(const uint8_t *block, uint8_t *texels);
void larder_bc5_decode(const uint8_t *block, uint8_t *texels);
void larder_bc5_signed_decode(const uint8_t *block, uint8_t *texels);
void larder_bc7_decode(const uint8_t *block, uint8_t *texels);

/* These write RGBA16F. */
void larder_bc6h_decode(const uint8_t *block, uint8_t *texels);
void larder_bc6h_signed_decode(const uint8_t *block, uint8_t *texels);
