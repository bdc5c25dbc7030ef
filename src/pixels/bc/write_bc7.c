/* Packs a BC7 block's fields into its 128 bits. */
#include "pixels/bc/bc7.h"

/* Fields enter at the top, so the first reaches the lowest bit when the block is full. */
static void put_bits(block_bits *bits, uint64_t value, int count)
{
    bits->low = bits->low >> count | bits->high << 1 << (63 - count);
    bits->high = bits->high >> count | value << 1 << (63 - count);
}

/* An anchor's index must have a top bit of 0, so a ramp is turned round where it would not. */
static void orient_ramp(bc7_block *block, const bptc_partition *partition, int subset, int ramp)
{
    const bc7_mode *mode = bc7_mode_of(block->mode);
    int step_bits = bc7_step_bits(mode, block->selector, ramp);
    if (step_bits == 0 || !(block->steps[ramp][partition->anchors[subset]] >> (step_bits - 1))) {
        return;
    }

    int end_channel = ramp == 0 && mode->second_index_bits ? 3 : 4;
    for (int c = ramp == 0 ? 0 : 3; c < end_channel; c++) {
        uint8_t from = block->ends[subset][0][c];
        block->ends[subset][0][c] = block->ends[subset][1][c];
        block->ends[subset][1][c] = from;
    }
    for (uint32_t left = partition->members[subset]; left != 0; left &= left - 1) {
        block->steps[ramp][lowest_bit(left)] ^= (uint8_t)((1 << step_bits) - 1);
    }
}

static void put_ends(block_bits *bits, const bc7_block *block)
{
    const bc7_mode *mode = bc7_mode_of(block->mode);
    for (int c = 0; c < (mode->alpha_bits ? 4 : 3); c++) {
        int count = c < 3 ? mode->colour_bits : mode->alpha_bits;
        for (int subset = 0; subset < mode->subset_count; subset++) {
            uint32_t from = (uint32_t)block->ends[subset][0][c] >> (8 - count);
            uint32_t to = (uint32_t)block->ends[subset][1][c] >> (8 - count);
            put_bits(bits, from | to << count, 2 * count);
        }
    }
    for (int subset = 0; subset < mode->subset_count; subset++) {
        for (int end = 0; end < mode->low_bits; end++) {
            put_bits(bits, block->ends[subset][end][0] >> (7 - mode->colour_bits) & 1, 1);
        }
    }
}

static void put_steps(block_bits *bits, const bptc_partition *partition, const uint8_t *steps,
                      int step_bits)
{
    uint64_t indices = 0;
    int count = 0;
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        indices |= (uint64_t)steps[i] << count;
        count += step_bits - is_anchor(partition, i);
    }
    put_bits(bits, indices, count);
}

void larder_bc7_write(const bc7_block *block, uint8_t *bytes)
{
    const bc7_mode *mode = bc7_mode_of(block->mode);
    const bptc_partition *partition = larder_bptc_partitions(mode->subset_count) + block->partition;
    bc7_block oriented = *block;
    for (int subset = 0; subset < mode->subset_count; subset++) {
        orient_ramp(&oriented, partition, subset, 0);
    }
    orient_ramp(&oriented, partition, 0, 1);

    block_bits bits = {0};
    put_bits(&bits, 1U << block->mode, block->mode + 1);
    put_bits(&bits, block->partition, mode->partition_bits);
    put_bits(&bits, block->rotation, mode->rotation_bits);
    put_bits(&bits, block->selector, mode->selector_bits);
    put_ends(&bits, &oriented);
    put_steps(&bits, partition, oriented.steps[block->selector], mode->index_bits);
    if (mode->second_index_bits) {
        put_steps(&bits, partition, oriented.steps[!block->selector], mode->second_index_bits);
    }
    memcpy(bytes, &bits, sizeof bits);
}
