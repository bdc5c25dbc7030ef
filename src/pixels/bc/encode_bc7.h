/* The BC7 encoder. It uses all eight modes and lowers the plain squared error in RGBA.
 *
 * Blocks pass through the stages in the table below, each keeping its best result so far. A stage
 * picks one partition or rotation for each block by estimate (bc7_search.h), fits the ramps of the
 * modes that can use it (ramp.h), and measures their true error (bc7_trial.h). Before each stage
 * the blocks that are good enough drop out and the rest close ranks, so the costly stages run with
 * full lanes, and only on the few blocks that hold most of an image's error.
 *
 * A result that would change an alpha of 0 or 255 is passed over. The first mode that a block tries
 * never does. */
#pragma once

#include "pixels/bc/bc7_search.h"
#include "pixels/bc/bc7_trial.h"

typedef enum bc7_blocks { BLOCKS_OPAQUE = 1, BLOCKS_WITH_ALPHA = 2, BLOCKS_ALL = 3 } bc7_blocks;

LANE_FUNCTION void try_own_alpha_ramp(bc7_batch *batch)
{
    split_batch(batch, 3, 1, splat(0));
    try_mode(batch, 5, 0);
    try_mode(batch, 4, 0);
    try_mode(batch, 4, 1);
}

LANE_FUNCTION void try_one_ramp(bc7_batch *batch)
{
    split_batch(batch, 4, 1, splat(0));
    try_mode(batch, 6, 0);
}

LANE_FUNCTION void try_two_subsets(bc7_batch *batch)
{
    split_batch(batch, 3, 2, pick_partition(3, batch->planes, 2, BPTC_PARTITIONS));
    try_mode(batch, 1, 0);
    try_mode(batch, 3, 0);
}

LANE_FUNCTION void try_two_subsets_with_alpha(bc7_batch *batch)
{
    split_batch(batch, 4, 2, pick_partition(4, batch->planes, 2, BPTC_PARTITIONS));
    try_mode(batch, 7, 0);
}

LANE_FUNCTION void try_rotation(bc7_batch *batch)
{
    rotate_batch(batch, pick_rotation(batch->planes));
    try_own_alpha_ramp(batch);
}

LANE_FUNCTION void try_three_fine_subsets(bc7_batch *batch)
{
    split_batch(batch, 3, 3,
                pick_partition(3, batch->planes, 3, 1 << bc7_mode_of(0)->partition_bits));
    try_mode(batch, 0, 0);
}

LANE_FUNCTION void try_three_subsets(bc7_batch *batch)
{
    split_batch(batch, 3, 3, pick_partition(3, batch->planes, 3, BPTC_PARTITIONS));
    try_mode(batch, 2, 0);
}

typedef struct bc7_stage {
    void (*run)(bc7_batch *batch);
    bc7_blocks blocks;
    int32_t good_enough; /* a block whose summed squared error is no more than this skips it */
} bc7_stage;

static const bc7_stage bc7_stages[] = {
    {try_own_alpha_ramp, BLOCKS_WITH_ALPHA, 0},
    {try_one_ramp, BLOCKS_ALL, 0},
    {try_two_subsets, BLOCKS_OPAQUE, 12},
    {try_two_subsets_with_alpha, BLOCKS_WITH_ALPHA, 24},
    {try_rotation, BLOCKS_ALL, 24},
    {try_three_fine_subsets, BLOCKS_OPAQUE, 200},
    {try_three_subsets, BLOCKS_OPAQUE, 400},
};

LANE_FUNCTION void run_bc7_stage(const bc7_stage *stage, bc7_entry *entries, size_t count)
{
    bc7_entry *waiting[QUEUE_CAPACITY];
    size_t waiting_count = 0;
    for (size_t i = 0; i < count; i++) {
        bc7_blocks kind = entries[i].is_opaque ? BLOCKS_OPAQUE : BLOCKS_WITH_ALPHA;
        if (stage->blocks & kind && entries[i].error > stage->good_enough) {
            waiting[waiting_count++] = &entries[i];
        }
    }

    for (size_t start = 0; start < waiting_count; start += LANE_COUNT) {
        bc7_batch batch;
        const uint32_t *blocks[LANE_COUNT];
        for (size_t lane = 0; lane < LANE_COUNT; lane++) {
            batch.entries[lane] = waiting[min_size(start + lane, waiting_count - 1)];
            blocks[lane] = batch.entries[lane]->texels;
        }
        batch.count = min_size(LANE_COUNT, waiting_count - start);
        batch.rotation = integers_of(splat(0));
        load_planes(blocks, 0, 4, batch.planes);
        stage->run(&batch);
    }
}

LANE_FUNCTION void encode_bc7(const block_queue *queue)
{
    bc7_entry entries[QUEUE_CAPACITY];
    for (size_t i = 0; i < queue->count; i++) {
        uint32_t common_bits = UINT32_MAX;
        for (int texel = 0; texel < BLOCK_TEXELS; texel++) {
            common_bits &= queue->texels[i][texel];
        }
        entries[i] = (bc7_entry){queue->texels[i], common_bits >> 24 == 255, INT32_MAX, {0}};
    }
    for (size_t i = 0; i < COUNT_OF(bc7_stages); i++) {
        run_bc7_stage(&bc7_stages[i], entries, queue->count);
    }
    for (size_t i = 0; i < queue->count; i++) {
        larder_bc7_write(&entries[i].best, queue->parts[i]);
    }
}
