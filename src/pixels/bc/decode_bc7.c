/* Decodes BC7: RGBA in up to three subsets. The specification fixes every bit of the result. */
#include "pixels/bc/bc7.h"

/* Gives both ends of each subset in turn, as bytes. */
static void read_ends(block_bits *bits, const bc7_mode *mode, uint8_t ends[2 * MAX_SUBSETS][4])
{
    int end_count = 2 * mode->subset_count;
    for (int c = 0; c < 4; c++) {
        for (int end = 0; end < end_count; end++) {
            ends[end][c] = (uint8_t)take_bits(bits, c < 3 ? mode->colour_bits : mode->alpha_bits);
        }
    }

    int extra = mode->low_bits > 0;
    uint32_t low_bit = 0;
    for (int end = 0; end < end_count; end++) {
        if (end % 2 < mode->low_bits) {
            low_bit = take_bits(bits, 1);
        }
        for (int c = 0; c < 4; c++) {
            int stored = c < 3 ? mode->colour_bits : mode->alpha_bits;
            uint32_t value = (uint32_t)ends[end][c] << extra | low_bit;
            ends[end][c] = stored ? widen_to_byte(value, stored + extra) : 255;
        }
    }
}

void larder_bc7_decode(const uint8_t *block, uint8_t *texels)
{
    /* The reserved mode reads as clear black. */
    if (block[0] == 0) {
        memset(texels, 0, 4 * BLOCK_TEXELS);
        return;
    }

    block_bits bits = load_bits(block);
    int number = lowest_bit(block[0]);
    const bc7_mode *mode = bc7_mode_of(number);
    take_bits(&bits, number + 1);
    const bptc_partition *partition =
        larder_bptc_partitions(mode->subset_count) + take_bits(&bits, mode->partition_bits);
    uint32_t rotation = take_bits(&bits, mode->rotation_bits);
    uint32_t selector = take_bits(&bits, mode->selector_bits);

    uint8_t ends[2 * MAX_SUBSETS][4];
    uint8_t weights[2][BLOCK_TEXELS];
    read_ends(&bits, mode, ends);
    read_weights(&bits, partition, mode->index_bits, weights[0]);
    if (mode->second_index_bits) {
        read_weights(&bits, partition, mode->second_index_bits, weights[1]);
    }
    const uint8_t *colour_weights = weights[selector];
    const uint8_t *alpha_weights = weights[mode->second_index_bits && !selector];

    uint32_t alpha_place = (rotation + 3) % 4;
    for (int i = 0; i < BLOCK_TEXELS; i++, texels += 4) {
        const uint8_t *from = ends[2 * subset_of(partition, i)];
        const uint8_t *to = ends[2 * subset_of(partition, i) + 1];
        for (uint32_t c = 0; c < 3; c++) {
            texels[c == alpha_place ? 3 : c] = (uint8_t)mix_ends(from[c], to[c], colour_weights[i]);
        }
        texels[alpha_place] = (uint8_t)mix_ends(from[3], to[3], alpha_weights[i]);
    }
}
