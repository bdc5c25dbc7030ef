/* One lane, in plain C. This is the definition that the other instruction sets match. Included by
 * lanes.h. */
#pragma once

#include <math.h>

#define LANE_TARGET

enum { LANE_COUNT = 1 };

typedef float lanes;
typedef bool lane_mask;
typedef uint32_t lane_words;

LANE_INLINE lanes splat(float value)
{
    return value;
}

LANE_INLINE lanes add(lanes a, lanes b)
{
    return a + b;
}

LANE_INLINE lanes sub(lanes a, lanes b)
{
    return a - b;
}

LANE_INLINE lanes mul(lanes a, lanes b)
{
    return a * b;
}

LANE_INLINE lanes divide(lanes a, lanes b)
{
    return a / b;
}

LANE_INLINE lanes root(lanes value)
{
    return sqrtf(value);
}

LANE_INLINE lanes least(lanes a, lanes b)
{
    return a < b ? a : b;
}

LANE_INLINE lanes most(lanes a, lanes b)
{
    return a > b ? a : b;
}

/* Rounds a value within 2^22 of zero to a whole number, ties to even. The sum has no fraction bits.
 */
LANE_INLINE lanes nearest(lanes value)
{
    return add(value, 0x1.8p23F) - 0x1.8p23F;
}

LANE_INLINE lanes whole_part(lanes value)
{
    return (float)(int32_t)value;
}

LANE_INLINE lane_mask less(lanes a, lanes b)
{
    return a < b;
}

LANE_INLINE lanes choose(lane_mask mask, lanes yes, lanes no)
{
    return mask ? yes : no;
}

LANE_INLINE lanes only_where(lane_mask mask, lanes value)
{
    return mask ? value : 0;
}

LANE_INLINE lanes byte_of(lane_words words, int index)
{
    return (float)(words >> (8 * index) & 255);
}

LANE_INLINE lane_mask has_bit(lane_words words, int index)
{
    return words >> index & 1;
}

LANE_INLINE lane_words load_words(const uint32_t words[LANE_COUNT])
{
    return words[0];
}

LANE_INLINE void store_integers(int32_t integers[LANE_COUNT], lanes value)
{
    integers[0] = (int32_t)value;
}

/* Gives four texels, from `first` on, of each lane's block. */
LANE_INLINE void load_row(const uint32_t *const blocks[LANE_COUNT], int first, lane_words texels[4])
{
    for (int i = 0; i < 4; i++) {
        texels[i] = blocks[0][first + i];
    }
}
