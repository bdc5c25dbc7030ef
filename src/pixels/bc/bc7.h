/* BC7's eight modes, for its decoder and its encoder. A block's fields come in the order of this
 * table's columns, after a 1 bit whose position is the mode's number. */
#pragma once

#include "pixels/bc/bptc.h"

typedef struct bc7_mode {
    uint8_t subset_count;
    uint8_t partition_bits;
    uint8_t rotation_bits; /* which colour channel, counted from 1, changes places with alpha */
    uint8_t selector_bits; /* whether colour takes the second indices, and alpha the first */
    uint8_t colour_bits;
    uint8_t alpha_bits;
    uint8_t low_bits; /* for each subset: 1 that both ends share, or 2 for one each */
    uint8_t index_bits;
    uint8_t second_index_bits; /* where alpha has a ramp of its own */
} bc7_mode;

enum { BC7_MODES = 8 };

static inline const bc7_mode *bc7_mode_of(int number)
{
    static const bc7_mode modes[BC7_MODES] = {
        {3, 4, 0, 0, 4, 0, 2, 3, 0}, /* 0 */
        {2, 6, 0, 0, 6, 0, 1, 3, 0}, /* 1 */
        {3, 6, 0, 0, 5, 0, 0, 2, 0}, /* 2 */
        {2, 6, 0, 0, 7, 0, 2, 2, 0}, /* 3 */
        {1, 0, 2, 1, 5, 6, 0, 2, 3}, /* 4 */
        {1, 0, 2, 0, 7, 8, 0, 2, 2}, /* 5 */
        {1, 0, 0, 0, 7, 7, 2, 4, 0}, /* 6 */
        {2, 6, 0, 0, 5, 5, 2, 2, 0}, /* 7 */
    };
    return &modes[number];
}

/* Makes a byte from a number of 4 to 8 bits by repeating its top bits. */
static inline uint8_t widen_to_byte(uint32_t value, int bit_count)
{
    return (uint8_t)(value << (8 - bit_count) | value >> (2 * bit_count - 8));
}

/* A block as the encoder settles it, before its fields are packed. */
typedef struct bc7_block {
    uint8_t mode;
    uint8_t partition;
    uint8_t rotation;
    uint8_t selector;
    uint8_t ends[MAX_SUBSETS][2][4]; /* widened to bytes */
    uint8_t steps[2][BLOCK_TEXELS];  /* of colour, then of alpha where it has its own ramp */
} bc7_block;

/* The bits of a step on the colour ramp (0) or the alpha ramp (1); 0 if there is no such ramp. */
static inline int bc7_step_bits(const bc7_mode *mode, int selector, int ramp)
{
    return ramp == selector ? mode->index_bits : mode->second_index_bits;
}

void larder_bc7_write(const bc7_block *block, uint8_t *bytes);
