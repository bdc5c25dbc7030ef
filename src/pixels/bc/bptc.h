/* What BC6H and BC7, together called BPTC, have in common: a block of 128 bits that splits its
 * texels into subsets, each with a ramp of its own. */
#pragma once

#include "pixels/bc/decode.h"

#include <string.h>

enum { BPTC_PARTITIONS = 64, MAX_SUBSETS = 3, FULL_WEIGHT = 64 };

typedef struct bptc_partition {
    uint16_t members[MAX_SUBSETS]; /* a bit for each texel */
    uint8_t anchors[MAX_SUBSETS];  /* the texel whose index is stored without its top bit, a 0 */
} bptc_partition;

/* The 64 ways to make two or three subsets, or the only way to make one. */
const bptc_partition *larder_bptc_partitions(int subset_count);

static inline int subset_of(const bptc_partition *partition, int texel)
{
    return (partition->members[1] >> texel & 1) + 2 * (partition->members[2] >> texel & 1);
}

static inline bool is_anchor(const bptc_partition *partition, int texel)
{
    return texel == 0 || texel == partition->anchors[1] || texel == partition->anchors[2];
}

static inline uint8_t index_weight(uint32_t index, int index_bits)
{
    static const uint8_t weights[3][16] = {
        {0, 21, 43, 64},
        {0, 9, 18, 27, 37, 46, 55, 64},
        {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64},
    };
    return weights[index_bits - 2][index];
}

/* Halves round up, for negative values too. */
static inline int32_t mix_ends(int32_t from, int32_t to, int32_t weight)
{
    return (from * (FULL_WEIGHT - weight) + to * weight + FULL_WEIGHT / 2) >> 6;
}

/* The bits of a block that have not been read. Fields run from the lowest bit up. */
typedef struct block_bits {
    uint64_t low;
    uint64_t high;
} block_bits;

static inline block_bits load_bits(const uint8_t *block)
{
    block_bits bits;
    memcpy(&bits, block, sizeof bits);
    return bits;
}

/* `count` is from 0 to 31. */
static inline uint32_t take_bits(block_bits *bits, int count)
{
    uint32_t value = (uint32_t)bits->low & ((1U << count) - 1);
    bits->low = bits->low >> count | bits->high << 1 << (63 - count);
    bits->high >>= count;
    return value;
}

static inline void read_weights(block_bits *bits, const bptc_partition *partition, int index_bits,
                                uint8_t weights[BLOCK_TEXELS])
{
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        weights[i] =
            index_weight(take_bits(bits, index_bits - is_anchor(partition, i)), index_bits);
    }
}
