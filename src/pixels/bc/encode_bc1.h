/* The BC1 encoder, which also makes BC3's colour. It lowers the plain squared error in RGB.
 *
 * The fit (ramp.h) starts from the span of the block's principal axis, and takes one round with
 * exact ends and two with ends of 5:6:5 bits. A faint block, whose span is shorter than the gap
 * between two such ends, starts instead with its mean a third of the way along the ramp, where a
 * colour can be placed three times as finely. That is worth over a decibel in skies. */
#pragma once

#include "pixels/bc/ramp.h"

enum { BC1_FAINT_SPAN = 8, BC1_ROUNDS = 2 };

static const ramp_format bc1_format = {.bits = {5, 6, 5}, .last_step = 3, .denominator = 3};

LANE_INLINE segment start_bc1(const texel_cloud *cloud)
{
    segment span = span_cloud(3, cloud);
    segment mean = {0};
    lanes extent[3];
    for (int c = 0; c < 3; c++) {
        extent[c] = sub(span.to[c], span.from[c]);
        mean.from[c] = mean.to[c] = cloud->mean[c];
    }
    lane_mask is_faint = less(dot(3, extent, extent), splat(BC1_FAINT_SPAN * BC1_FAINT_SPAN));

    error_form at_a_third = {.from = splat(4.01F), .cross = splat(2), .to = splat(1.01F)};
    segment faint = round_ends(3, &bc1_format, &at_a_third, &mean);
    error_form unused;
    segment ends = solve_ends(3, cloud, &bc1_format, &span, &unused);
    for (int c = 0; c < 3; c++) {
        ends.from[c] = choose(is_faint, faint.from[c], ends.from[c]);
        ends.to[c] = choose(is_faint, faint.to[c], ends.to[c]);
    }
    return ends;
}

LANE_INLINE lane_integers pack_565(const lanes *end)
{
    lanes red = whole_part(scale(end[0], 1.0F / 8));
    lanes green = whole_part(scale(end[1], 1.0F / 4));
    lanes blue = whole_part(scale(end[2], 1.0F / 8));
    return integers_of(add(add(scale(red, 2048), scale(green, 32)), blue));
}

LANE_FUNCTION void encode_bc1(const block_queue *queue)
{
    for (size_t start = 0; start < queue->count; start += LANE_COUNT) {
        plane planes[3];
        texel_cloud cloud;
        load_queued(queue, start, 3, planes);
        gather_cloud(3, planes, NULL, &cloud);

        plane steps;
        segment ends = start_bc1(&cloud);
        for (int round = 0; round < BC1_ROUNDS; round++) {
            ends = refine_ends(3, &cloud, &bc1_format, &ends);
        }
        find_steps(3, &cloud, &bc1_format, &ends, &steps);

        lane_integers from = pack_565(ends.from);
        lane_integers to = pack_565(ends.to);
        lane_integers top = join_digits(steps.at, 4);
        lane_integers bottom = join_digits(steps.at + 8, 4);
        for (size_t lane = 0; lane < min_size(LANE_COUNT, queue->count - start); lane++) {
            uint32_t joined = (uint32_t)bottom.of[lane] << 16 | (uint32_t)top.of[lane];
            write_bc1((uint32_t)from.of[lane], (uint32_t)to.of[lane], joined,
                      queue->parts[start + lane]);
        }
    }
}
