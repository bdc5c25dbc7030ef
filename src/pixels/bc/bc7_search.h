/* Picks the partition or rotation under which a block's texels lie nearest to straight lines,
 * without fitting any line.
 *
 * What a line leaves unexplained is the trace of the scatter matrix less its largest eigenvalue.
 * Wherever a line fits well, the matrix's Frobenius norm is very near that eigenvalue. The matrix
 * follows from sums over the texels, and those are tabled for every subset of every row of the
 * block, so a subset's sums are four look-ups. */
#pragma once

#include "pixels/bc/bptc.h"
#include "pixels/bc/cloud.h"

#include <float.h>

enum { MAX_MOMENTS = 4 + 10, ROW_SUBSETS = 1 << BLOCK_SIDE };

/* The share of the variance along a line that a ramp's few steps can follow. */
#define RAMP_REACH 0.99F

/* The sum of each channel, and then of each product of two. */
typedef struct moments {
    lanes at[MAX_MOMENTS];
} moments;

typedef struct moment_table {
    moments rows[BLOCK_SIDE][ROW_SUBSETS];
} moment_table;

LANE_INLINE int moment_count(int channels)
{
    return channels + channels * (channels + 1) / 2;
}

/* Every sum is a whole number below 2^24, and so exact. */
LANE_INLINE void table_moments(int channels, const plane *planes, moment_table *table)
{
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        moments *row = table->rows[i / BLOCK_SIDE];
        int bit = 1 << i % BLOCK_SIDE;
        moments texel;
        for (int a = 0, next = channels; a < channels; a++) {
            texel.at[a] = planes[a].at[i];
            for (int b = 0; b <= a; b++) {
                texel.at[next++] = mul(planes[a].at[i], planes[b].at[i]);
            }
        }
        for (int m = 0; bit == 1 && m < moment_count(channels); m++) {
            row[0].at[m] = splat(0);
        }
        for (int others = 0; others < bit; others++) {
            for (int m = 0; m < moment_count(channels); m++) {
                row[bit + others].at[m] = add(row[others].at[m], texel.at[m]);
            }
        }
    }
}

/* The squared error that the best ramp through those texels is likely to leave. */
LANE_INLINE lanes estimate_error(int channels, const moment_table *table, uint32_t members)
{
    static const uint8_t sizes[ROW_SUBSETS] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    const moments *rows[BLOCK_SIDE];
    int count = 0;
    for (int row = 0; row < BLOCK_SIDE; row++, members /= ROW_SUBSETS) {
        rows[row] = &table->rows[row][members % ROW_SUBSETS];
        count += sizes[members % ROW_SUBSETS];
    }
    moments sums;
    for (int m = 0; m < moment_count(channels); m++) {
        sums.at[m] = add(add(rows[0]->at[m], rows[1]->at[m]), add(rows[2]->at[m], rows[3]->at[m]));
    }

    lanes trace = splat(0);
    lanes on_diagonal = splat(0);
    lanes off_diagonal = splat(0);
    for (int a = 0, next = channels; a < channels; a++) {
        lanes mean = scale(sums.at[a], 1.0F / (float)count);
        for (int b = 0; b < a; b++) {
            off_diagonal = add(off_diagonal, square(sub(sums.at[next++], mul(mean, sums.at[b]))));
        }
        lanes variance = sub(sums.at[next++], mul(mean, sums.at[a]));
        trace = add(trace, variance);
        on_diagonal = add(on_diagonal, square(variance));
    }
    return sub(trace, scale(root(add(on_diagonal, add(off_diagonal, off_diagonal))), RAMP_REACH));
}

/* The best of the first `count` partitions into that many subsets. */
LANE_INLINE lanes pick_partition(int channels, const plane *planes, int subset_count, int count)
{
    moment_table table;
    table_moments(channels, planes, &table);

    const bptc_partition *partitions = larder_bptc_partitions(subset_count);
    lanes best = splat(0);
    lanes best_error = splat(FLT_MAX);
    for (int i = 0; i < count; i++) {
        lanes error = splat(0);
        for (int subset = 0; subset < subset_count; subset++) {
            error = add(error, estimate_error(channels, &table, partitions[i].members[subset]));
        }
        best = choose(less(error, best_error), splat((float)i), best);
        best_error = least(error, best_error);
    }
    return best;
}

/* The colour channel, counted from 1, without which the other three lie nearest to a line. */
LANE_INLINE lanes pick_rotation(const plane *planes)
{
    texel_cloud cloud;
    scatter_matrix scatter;
    gather_cloud(4, planes, NULL, &cloud);
    find_scatter(4, &cloud, &scatter);

    lanes best = splat(1);
    lanes best_error = splat(FLT_MAX);
    for (int apart = 0; apart < 3; apart++) {
        lanes trace = splat(0);
        lanes squares = splat(0);
        for (int a = (apart + 1) % 4; a != apart; a = (a + 1) % 4) {
            trace = add(trace, scatter.at[a][a]);
            squares = add(squares,
                          sub(dot(4, scatter.at[a], scatter.at[a]), square(scatter.at[a][apart])));
        }
        lanes error = sub(trace, scale(root(most(squares, splat(0))), RAMP_REACH));
        best = choose(less(error, best_error), splat((float)apart + 1), best);
        best_error = least(error, best_error);
    }
    return best;
}
