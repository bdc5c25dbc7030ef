/* Tries one BC7 mode on a batch of blocks, and keeps the result for each block that it improves. */
#pragma once

#include "pixels/bc/bc7.h"
#include "pixels/bc/ramp.h"

typedef struct bc7_entry {
    const uint32_t *texels;
    bool is_opaque;
    int32_t error; /* of the best block so far */
    bc7_block best;
} bc7_entry;

/* Blocks in lanes, split and rotated in the way that is being tried. */
typedef struct bc7_batch {
    bc7_entry *entries[LANE_COUNT]; /* spare lanes repeat the last */
    size_t count;
    lane_integers partition;
    lane_integers rotation;
    plane planes[4];
    texel_set members[MAX_SUBSETS];
    texel_cloud clouds[MAX_SUBSETS];
    segment spans[MAX_SUBSETS];
} bc7_batch;

/* Prepares for the modes that have that many subsets and channels on a ramp. */
LANE_FUNCTION void split_batch(bc7_batch *batch, int channels, int subset_count, lanes partition)
{
    const bptc_partition *partitions = larder_bptc_partitions(subset_count);
    batch->partition = integers_of(partition);
    for (int subset = 0; subset < subset_count; subset++) {
        uint32_t masks[LANE_COUNT];
        for (int lane = 0; lane < LANE_COUNT; lane++) {
            masks[lane] = partitions[batch->partition.of[lane]].members[subset];
        }
        lane_words words = load_words(masks);
        texel_set *members = &batch->members[subset];
        for (int i = 0; i < BLOCK_TEXELS; i++) {
            members->has[i] = has_bit(words, i);
        }

        texel_cloud *cloud = &batch->clouds[subset];
        if (channels == 3) {
            gather_cloud(3, batch->planes, members, cloud);
            batch->spans[subset] = span_cloud(3, cloud);
        } else {
            gather_cloud(4, batch->planes, members, cloud);
            batch->spans[subset] = span_cloud(4, cloud);
        }
    }
}

LANE_INLINE void rotate_batch(bc7_batch *batch, lanes rotation)
{
    batch->rotation = integers_of(rotation);
    for (int c = 0; c < 3; c++) {
        lane_mask swaps = less(square(sub(rotation, splat((float)c + 1))), splat(1));
        for (int i = 0; i < BLOCK_TEXELS; i++) {
            lanes colour = batch->planes[c].at[i];
            batch->planes[c].at[i] = choose(swaps, batch->planes[3].at[i], colour);
            batch->planes[3].at[i] = choose(swaps, colour, batch->planes[3].at[i]);
        }
    }
}

LANE_INLINE ramp_format bc7_format(const bc7_mode *mode, int selector, int ramp)
{
    static const low_bit_rule rules[] = {LOW_BIT_FREE, LOW_BIT_PER_RAMP, LOW_BIT_PER_END};
    int bits = (ramp == 0 ? mode->colour_bits : mode->alpha_bits) + (mode->low_bits > 0);
    return (ramp_format){
        .bits = {bits, bits, bits, bits},
        .low_bit = rules[mode->low_bits],
        .last_step = (float)((1 << bc7_step_bits(mode, selector, ramp)) - 1),
        .denominator = FULL_WEIGHT,
    };
}

LANE_INLINE void fit_subset(int channels, const bc7_batch *batch, int subset,
                            const ramp_format *format, ramp_fit *fit)
{
    const texel_cloud *cloud = &batch->clouds[subset];
    fit->ends = refine_ends(channels, cloud, format, &batch->spans[subset]);
    finish_fit(channels, batch->planes, cloud, format, fit);
}

/* A mode's result, in the order of a bc7_block. */
typedef struct bc7_trial {
    lane_integers ends[MAX_SUBSETS][2][4];
    lane_integers steps[2][BLOCK_TEXELS];
    lane_integers error;
} bc7_trial;

LANE_INLINE void fit_mode(const bc7_batch *batch, const bc7_mode *mode, int selector,
                          bc7_trial *trial)
{
    ramp_format format = bc7_format(mode, selector, 0);
    ramp_fit fit;
    plane steps = {0};
    lanes error = splat(0);
    for (int subset = 0; subset < mode->subset_count; subset++) {
        if (mode->alpha_bits && !mode->second_index_bits) {
            fit_subset(4, batch, subset, &format, &fit);
        } else {
            fit_subset(3, batch, subset, &format, &fit);
            fit.ends.from[3] = fit.ends.to[3] = splat(255);
        }
        for (int c = 0; c < 4; c++) {
            trial->ends[subset][0][c] = integers_of(fit.ends.from[c]);
            trial->ends[subset][1][c] = integers_of(fit.ends.to[c]);
        }
        for (int i = 0; i < BLOCK_TEXELS; i++) {
            steps.at[i] = choose(batch->members[subset].has[i], fit.steps.at[i], steps.at[i]);
        }
        error = add(error, fit.error);
    }

    if (mode->second_index_bits) {
        format = bc7_format(mode, selector, 1);
        fit_channel(&batch->planes[3], NULL, &format, &fit);
        trial->ends[0][0][3] = integers_of(fit.ends.from[0]);
        trial->ends[0][1][3] = integers_of(fit.ends.to[0]);
        error = add(error, fit.error);
    }
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        trial->steps[0][i] = integers_of(steps.at[i]);
        trial->steps[1][i] = integers_of(fit.steps.at[i]);
    }
    trial->error = integers_of(error);
}

LANE_INLINE void take_lane(const bc7_trial *trial, size_t lane, bc7_block *block)
{
    const bc7_mode *mode = bc7_mode_of(block->mode);
    for (int subset = 0; subset < mode->subset_count; subset++) {
        for (int c = 0; c < 4; c++) {
            block->ends[subset][0][c] = (uint8_t)trial->ends[subset][0][c].of[lane];
            block->ends[subset][1][c] = (uint8_t)trial->ends[subset][1][c].of[lane];
        }
    }
    for (int ramp = 0; ramp < (mode->second_index_bits ? 2 : 1); ramp++) {
        for (int i = 0; i < BLOCK_TEXELS; i++) {
            block->steps[ramp][i] = (uint8_t)trial->steps[ramp][i].of[lane];
        }
    }
}

/* Whether every alpha of 0 or 255 would be decoded as just that. */
LANE_INLINE bool keeps_alpha_extremes(const bc7_block *block, const uint32_t *texels)
{
    const bc7_mode *mode = bc7_mode_of(block->mode);
    const bptc_partition *partition = larder_bptc_partitions(mode->subset_count) + block->partition;
    int channel = (block->rotation + 3) % 4;
    int ramp = mode->second_index_bits && block->rotation == 0;
    int step_bits = bc7_step_bits(mode, block->selector, ramp);
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        int32_t alpha = (int32_t)(texels[i] >> 24);
        const uint8_t(*ends)[4] = block->ends[subset_of(partition, i)];
        uint8_t weight = index_weight(block->steps[ramp][i], step_bits);
        if (alpha % 255 == 0 && mix_ends(ends[0][channel], ends[1][channel], weight) != alpha) {
            return false;
        }
    }
    return true;
}

LANE_FUNCTION void try_mode(const bc7_batch *batch, uint8_t number, uint8_t selector)
{
    bc7_trial trial;
    fit_mode(batch, bc7_mode_of(number), selector, &trial);
    for (size_t lane = 0; lane < batch->count; lane++) {
        bc7_entry *entry = batch->entries[lane];
        if (trial.error.of[lane] >= entry->error) {
            continue;
        }
        bc7_block block = {
            .mode = number,
            .partition = (uint8_t)batch->partition.of[lane],
            .rotation = (uint8_t)batch->rotation.of[lane],
            .selector = selector,
        };
        take_lane(&trial, lane, &block);
        if (entry->is_opaque || keeps_alpha_extremes(&block, entry->texels)) {
            entry->best = block;
            entry->error = trial.error.of[lane];
        }
    }
}
