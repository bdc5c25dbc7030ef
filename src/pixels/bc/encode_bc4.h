/* The BC4 encoder, which also makes BC3's alpha and both halves of BC5.
 *
 * A block has either a ramp of eight steps, or one of six with 0 and 255 beside it. Both are fitted
 * (ramp.h), the second to the texels that are not near those extremes, and the better is kept.
 * Either way, 0 and 255 come out exact. */
#pragma once

#include "pixels/bc/ramp.h"

/* A sample this near to 0 or 255 may be given that value. */
#define BC4_EXTREME_REACH 3.5F

static const ramp_format bc4_eight_steps = {.bits = {8}, .last_step = 7, .denominator = 7};
static const ramp_format bc4_six_steps = {.bits = {8}, .last_step = 5, .denominator = 5};

/* Indices 0 and 1 are the first and last steps, and the steps between them follow. */
LANE_INLINE lanes bc4_index(lanes step, float last_step)
{
    lanes index = choose(less(step, splat(last_step)), add(step, splat(1)), splat(1));
    return only_where(less(splat(0), step), index);
}

/* These give the ends in the order that they are stored, and indices in place of steps. The order
 * tells a decoder the kind of ramp: descending ends have eight steps. */
LANE_INLINE void fit_bc4_eight(const plane *samples, ramp_fit *fit)
{
    fit_channel(samples, NULL, &bc4_eight_steps, fit);
    lanes low = fit->ends.from[0];
    fit->ends.from[0] = fit->ends.to[0];
    fit->ends.to[0] = low;
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        fit->steps.at[i] = bc4_index(sub(splat(7), fit->steps.at[i]), 7);
    }
}

LANE_INLINE void fit_bc4_six(const plane *samples, ramp_fit *fit)
{
    texel_set inner;
    plane to_extreme;
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        to_extreme.at[i] = least(samples->at[i], sub(splat(255), samples->at[i]));
        inner.has[i] = less(splat(BC4_EXTREME_REACH), to_extreme.at[i]);
    }

    fit_channel(samples, &inner, &bc4_six_steps, fit);
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        lanes extreme = choose(less(samples->at[i], splat(128)), splat(6), splat(7));
        fit->steps.at[i] = choose(inner.has[i], bc4_index(fit->steps.at[i], 5), extreme);
        fit->error = add(fit->error, choose(inner.has[i], splat(0), square(to_extreme.at[i])));
    }
}

LANE_FUNCTION void encode_bc4(const block_queue *queue)
{
    for (size_t start = 0; start < queue->count; start += LANE_COUNT) {
        plane samples;
        ramp_fit fit;
        ramp_fit other;
        load_queued(queue, start, 1, &samples);
        fit_bc4_eight(&samples, &fit);
        fit_bc4_six(&samples, &other);
        keep_better_fit(1, &other, &fit);

        lane_integers ends = integers_of(add(fit.ends.from[0], scale(fit.ends.to[0], 256)));
        lane_integers top = join_digits(fit.steps.at, 8);
        lane_integers bottom = join_digits(fit.steps.at + 8, 8);
        for (size_t lane = 0; lane < min_size(LANE_COUNT, queue->count - start); lane++) {
            uint64_t bits = (uint64_t)bottom.of[lane] << 40 | (uint64_t)top.of[lane] << 16 |
                            (uint64_t)ends.of[lane];
            memcpy(queue->parts[start + lane], &bits, sizeof bits);
        }
    }
}
