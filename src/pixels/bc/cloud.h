/* Texels as a cloud of points in colour space, and the line that it lies along. Here and in ramp.h,
 * `channels` is a constant at each call, so that its loops unroll. */
#pragma once

#include "pixels/bc/lanes.h"

enum { MAX_CHANNELS = 4, POWER_ITERATIONS = 3 };

/* Added to divisors that can be zero. */
#define TINY 1e-6F

/* Which of a block's texels are meant. Where a pointer to one is NULL, all are. */
typedef struct texel_set {
    lane_mask has[BLOCK_TEXELS];
} texel_set;

typedef struct texel_cloud {
    const texel_set *members;
    lanes count;
    lanes mean[MAX_CHANNELS];
    plane offsets[MAX_CHANNELS]; /* from the mean; 0 for a texel that is no member */
} texel_cloud;

/* A stretch of a line, with channels from 0 to 255. */
typedef struct segment {
    lanes from[MAX_CHANNELS];
    lanes to[MAX_CHANNELS];
} segment;

LANE_INLINE lanes if_member(const texel_set *members, int texel, lanes value)
{
    return members ? only_where(members->has[texel], value) : value;
}

/* Two running sums halve the chain of additions that wait on each other. */
LANE_INLINE lanes sum_of_products(const plane *a, const plane *b)
{
    lanes even = mul(a->at[0], b->at[0]);
    lanes odd = mul(a->at[1], b->at[1]);
    for (int i = 2; i < BLOCK_TEXELS; i += 2) {
        even = add_product(even, a->at[i], b->at[i]);
        odd = add_product(odd, a->at[i + 1], b->at[i + 1]);
    }
    return add(even, odd);
}

LANE_INLINE lanes dot(int channels, const lanes *a, const lanes *b)
{
    lanes sum = mul(a[0], b[0]);
    for (int c = 1; c < channels; c++) {
        sum = add_product(sum, a[c], b[c]);
    }
    return sum;
}

LANE_INLINE lanes project(int channels, const texel_cloud *cloud, int texel, const lanes *axis)
{
    lanes sum = mul(cloud->offsets[0].at[texel], axis[0]);
    for (int c = 1; c < channels; c++) {
        sum = add_product(sum, cloud->offsets[c].at[texel], axis[c]);
    }
    return sum;
}

LANE_INLINE void gather_cloud(int channels, const plane *planes, const texel_set *members,
                              texel_cloud *cloud)
{
    lanes count = splat(0);
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        count = add(count, if_member(members, i, splat(1)));
    }
    cloud->members = members;
    cloud->count = most(count, splat(1));

    for (int c = 0; c < channels; c++) {
        lanes sum = splat(0);
        for (int i = 0; i < BLOCK_TEXELS; i++) {
            sum = add(sum, if_member(members, i, planes[c].at[i]));
        }
        lanes mean = divide(sum, cloud->count);
        for (int i = 0; i < BLOCK_TEXELS; i++) {
            cloud->offsets[c].at[i] = if_member(members, i, sub(planes[c].at[i], mean));
        }
        cloud->mean[c] = mean;
    }
}

/* Sums of the products of offsets: the covariance matrix, times the count. */
typedef struct scatter_matrix {
    lanes at[MAX_CHANNELS][MAX_CHANNELS];
} scatter_matrix;

LANE_INLINE void find_scatter(int channels, const texel_cloud *cloud, scatter_matrix *scatter)
{
    for (int a = 0; a < channels; a++) {
        for (int b = 0; b <= a; b++) {
            scatter->at[a][b] = sum_of_products(&cloud->offsets[a], &cloud->offsets[b]);
            scatter->at[b][a] = scatter->at[a][b];
        }
    }
}

/* The direction of greatest variance, by power iteration. It starts from the row of the channel
 * that varies most, since a fixed start can be at right angles to the answer. */
LANE_INLINE void find_axis(int channels, const texel_cloud *cloud, lanes *axis)
{
    scatter_matrix scatter;
    find_scatter(channels, cloud, &scatter);

    lanes widest = splat(TINY);
    for (int c = 0; c < channels; c++) {
        axis[c] = splat(0);
    }
    for (int row = 0; row < channels; row++) {
        lane_mask is_wider = less(widest, scatter.at[row][row]);
        widest = most(widest, scatter.at[row][row]);
        for (int c = 0; c < channels; c++) {
            axis[c] = choose(is_wider, scatter.at[row][c], axis[c]);
        }
    }

    lanes shrink = divide(splat(1), widest);
    for (int iteration = 0; iteration < POWER_ITERATIONS; iteration++) {
        lanes next[MAX_CHANNELS];
        for (int c = 0; c < channels; c++) {
            next[c] = mul(dot(channels, scatter.at[c], axis), shrink);
        }
        for (int c = 0; c < channels; c++) {
            axis[c] = next[c];
        }
    }
}

/* The stretch of the principal axis that the cloud covers. With one channel it runs upward. */
LANE_INLINE segment span_cloud(int channels, const texel_cloud *cloud)
{
    lanes axis[MAX_CHANNELS] = {splat(1)};
    if (channels > 1) {
        find_axis(channels, cloud, axis);
    }

    lanes low = splat(0);
    lanes high = splat(0);
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        lanes position = project(channels, cloud, i, axis);
        low = least(low, position);
        high = most(high, position);
    }

    segment span = {0};
    lanes shrink = divide(splat(1), most(dot(channels, axis, axis), splat(TINY)));
    for (int c = 0; c < channels; c++) {
        span.from[c] = add_product(cloud->mean[c], axis[c], mul(low, shrink));
        span.to[c] = add_product(cloud->mean[c], axis[c], mul(high, shrink));
    }
    return span;
}
