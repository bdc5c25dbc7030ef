/* Fits a ramp to a cloud of texels, which is the heart of every BC encoder. A ramp is two ends of a
 * few bits each and evenly spaced steps between them.
 *
 * The fit alternates two moves. With the ends fixed, each texel takes the step nearest to its
 * projection. With the steps fixed, least squares gives ideal ends, and the error of any other ends
 * is a quadratic form in their distance from those. That makes it cheap to round well: one end is
 * rounded, and the other is moved to make up for it before it is rounded in turn. */
#pragma once

#include "pixels/bc/cloud.h"

#include <float.h>

/* In BC7 an end's channels may all share their lowest bit, or both ends may. */
typedef enum low_bit_rule { LOW_BIT_FREE, LOW_BIT_PER_END, LOW_BIT_PER_RAMP } low_bit_rule;

typedef struct ramp_format {
    int bits[MAX_CHANNELS]; /* of an end, with any shared bit */
    low_bit_rule low_bit;
    float last_step;
    float denominator; /* a step's share of the way is rounded to a fraction over this */
} ramp_format;

typedef struct ramp_fit {
    segment ends; /* as a decoder widens them to bytes */
    plane steps;
    lanes error; /* summed squares over the members, after a decoder's rounding */
} ramp_fit;

/* The values that one channel of an end can take. */
typedef struct end_grid {
    lanes per_byte;
    lanes last;
    lanes stride; /* 2 where the lowest bit is shared */
    lanes widen;  /* multiplying by this repeats a number's bits */
} end_grid;

LANE_INLINE end_grid grid_of(const ramp_format *format, int channel)
{
    int count = 1 << format->bits[channel];
    int stride = format->low_bit == LOW_BIT_FREE ? 1 : 2;
    float gap = (float)(256 >> format->bits[channel]);
    return (end_grid){
        .per_byte = splat((float)(count - 1) * (stride == 1 ? 1.0F / 255 : 0.5F / 255)),
        .last = splat((float)((count >> (stride - 1)) - 1)),
        .stride = splat((float)stride),
        .widen = splat(gap + gap * gap / 256),
    };
}

/* Which of the grid's values, counted from 0, would equal this one. */
LANE_INLINE lanes grid_place(const end_grid *grid, lanes low_bit, lanes value)
{
    return sub(mul(value, grid->per_byte), scale(low_bit, 0.5F));
}

LANE_INLINE lanes grid_value(const end_grid *grid, lanes low_bit, lanes place)
{
    lanes number = nearest(clamp(place, splat(0), grid->last));
    return whole_part(mul(add_product(low_bit, number, grid->stride), grid->widen));
}

LANE_INLINE lanes snap(const end_grid *grid, lanes low_bit, lanes value)
{
    return grid_value(grid, low_bit, grid_place(grid, low_bit, value));
}

/* How much nearer an end comes to its ideal with a low bit of 1 than with 0. An alpha of about 255
 * or 0 settles the matter, as only one of the two can reach it. */
LANE_INLINE lanes gain_from_low_bit(int channels, const ramp_format *format, const lanes *end)
{
    lanes gain = splat(0);
    for (int c = 0; c < channels; c++) {
        end_grid grid = grid_of(format, c);
        gain = add(gain, sub(square(sub(snap(&grid, splat(0), end[c]), end[c])),
                             square(sub(snap(&grid, splat(1), end[c]), end[c]))));
    }
    if (channels == 4) {
        gain = choose(less(splat(254), end[3]), splat(1), gain);
        gain = choose(less(end[3], splat(1)), splat(-1), gain);
    }
    return gain;
}

/* With the steps fixed, ends that miss their ideals by f and t add this to the error:
 * from * f^2 + 2 * cross * f * t + to * t^2. */
typedef struct error_form {
    lanes from;
    lanes cross;
    lanes to;
} error_form;

typedef struct end_choice {
    lanes from;
    lanes to;
    lanes cost;
} end_choice;

LANE_INLINE void consider_ends(const error_form *form, const segment *ideal, int channel,
                               lanes from, lanes to, end_choice *best)
{
    lanes f = sub(from, ideal->from[channel]);
    lanes t = sub(to, ideal->to[channel]);
    lanes cost = add_product(mul(form->to, square(t)), f,
                             add_product(mul(form->from, f), add(form->cross, form->cross), t));
    lane_mask is_better = less(cost, best->cost);
    best->from = choose(is_better, from, best->from);
    best->to = choose(is_better, to, best->to);
    best->cost = least(cost, best->cost);
}

/* In each channel, tries the values on both sides of the first ideal end. */
LANE_INLINE segment round_ends(int channels, const ramp_format *format, const error_form *form,
                               const segment *ideal)
{
    lanes from_bit = splat(0);
    lanes to_bit = splat(0);
    if (format->low_bit != LOW_BIT_FREE) {
        lanes from_gain = gain_from_low_bit(channels, format, ideal->from);
        lanes to_gain = gain_from_low_bit(channels, format, ideal->to);
        if (format->low_bit == LOW_BIT_PER_RAMP) {
            from_gain = to_gain = add(from_gain, to_gain);
        }
        from_bit = only_where(less(splat(0), from_gain), splat(1));
        to_bit = only_where(less(splat(0), to_gain), splat(1));
    }

    segment ends = {0};
    lanes to_follows = divide(form->cross, form->to);
    for (int c = 0; c < channels; c++) {
        end_grid grid = grid_of(format, c);
        lanes from_place = grid_place(&grid, from_bit, ideal->from[c]);
        end_choice best = {splat(0), splat(0), splat(FLT_MAX)};
        for (int side = 0; side < 2; side++) {
            lanes nudge = splat(side ? 0.499F : -0.499F);
            lanes from = grid_value(&grid, from_bit, add(from_place, nudge));
            lanes to = add_product(ideal->to[c], sub(ideal->from[c], from), to_follows);
            consider_ends(form, ideal, c, from, snap(&grid, to_bit, to), &best);
        }
        ends.from[c] = best.from;
        ends.to[c] = best.to;
    }
    return ends;
}

LANE_INLINE void find_steps(int channels, const texel_cloud *cloud, const ramp_format *format,
                            const segment *ends, plane *steps)
{
    lanes axis[MAX_CHANNELS];
    lanes to_mean[MAX_CHANNELS];
    for (int c = 0; c < channels; c++) {
        axis[c] = sub(ends->to[c], ends->from[c]);
        to_mean[c] = sub(cloud->mean[c], ends->from[c]);
    }
    lanes last = splat(format->last_step);
    lanes stretch = divide(last, most(dot(channels, axis, axis), splat(TINY)));
    for (int c = 0; c < channels; c++) {
        axis[c] = mul(axis[c], stretch);
    }

    lanes mean_step = dot(channels, to_mean, axis);
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        lanes step = add(mean_step, project(channels, cloud, i, axis));
        steps->at[i] = nearest(clamp(step, splat(0), last));
    }
}

/* How far along the ramp a step lies, as the numerator over the format's denominator. */
LANE_INLINE lanes weight_of(const ramp_format *format, lanes step)
{
    if (format->denominator == format->last_step) {
        return step;
    }
    return nearest(scale(step, format->denominator / format->last_step));
}

/* Gives each texel its step between `ends`, and returns the ideal ends for those steps. */
LANE_INLINE segment solve_ends(int channels, const texel_cloud *cloud, const ramp_format *format,
                               const segment *ends, error_form *form)
{
    plane weights;
    lanes sum = splat(0);
    find_steps(channels, cloud, format, ends, &weights);
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        weights.at[i] = if_member(cloud->members, i, weight_of(format, weights.at[i]));
        sum = add(sum, weights.at[i]);
    }
    lanes squares = sum_of_products(&weights, &weights);

    /* Weights are whole numbers, so their variation is 0 or at least a half. At 0 all texels have
     * one step, and both ideal ends are the mean. */
    segment ideal = {0};
    lanes full = splat(format->denominator);
    lanes mean_weight = divide(sum, cloud->count);
    lanes variation = sub(squares, mul(sum, mean_weight));
    lanes inverse = divide(splat(1), most(variation, splat(0.25F)));
    for (int c = 0; c < channels; c++) {
        lanes slope = mul(sum_of_products(&weights, &cloud->offsets[c]), inverse);
        ideal.from[c] = sub(cloud->mean[c], mul(slope, mean_weight));
        ideal.to[c] = add_product(ideal.from[c], slope, full);
    }

    /* The small addition keeps an end that no texel uses near its ideal. */
    form->cross = sub(mul(sum, full), squares);
    form->from = add(sub(mul(sub(mul(cloud->count, full), sum), full), form->cross), splat(0.01F));
    form->to = add(squares, splat(0.01F));
    return ideal;
}

/* One round of both moves, giving ends that the format can hold. */
LANE_INLINE segment refine_ends(int channels, const texel_cloud *cloud, const ramp_format *format,
                                const segment *ends)
{
    error_form form;
    segment ideal = solve_ends(channels, cloud, format, ends, &form);
    return round_ends(channels, format, &form, &ideal);
}

/* Finds the steps and the error that go with the fit's ends. */
LANE_INLINE void finish_fit(int channels, const plane *planes, const texel_cloud *cloud,
                            const ramp_format *format, ramp_fit *fit)
{
    segment ends = fit->ends;

    /* Decoders round halves up, and the lift is too small to move anything else. */
    lanes start[MAX_CHANNELS];
    lanes slope[MAX_CHANNELS];
    for (int c = 0; c < channels; c++) {
        start[c] = add(ends.from[c], splat(1.0F / 256));
        slope[c] = scale(sub(ends.to[c], ends.from[c]), 1 / format->denominator);
    }

    lanes error = splat(0);
    find_steps(channels, cloud, format, &ends, &fit->steps);
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        lanes weight = weight_of(format, fit->steps.at[i]);
        lanes misses[MAX_CHANNELS];
        for (int c = 0; c < channels; c++) {
            misses[c] = sub(nearest(add_product(start[c], slope[c], weight)), planes[c].at[i]);
        }
        error = add(error, if_member(cloud->members, i, dot(channels, misses, misses)));
    }
    fit->error = error;
}

LANE_INLINE void keep_better_fit(int channels, const ramp_fit *other, ramp_fit *best)
{
    lane_mask is_better = less(other->error, best->error);
    for (int c = 0; c < channels; c++) {
        best->ends.from[c] = choose(is_better, other->ends.from[c], best->ends.from[c]);
        best->ends.to[c] = choose(is_better, other->ends.to[c], best->ends.to[c]);
    }
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        best->steps.at[i] = choose(is_better, other->steps.at[i], best->steps.at[i]);
    }
    best->error = least(other->error, best->error);
}

/* Fits a ramp to one channel, with both 0 and 255 kept exact. The plain span is tried beside the
 * refined one. A narrow span is first stretched until its steps are whole numbers, which makes it
 * exact however a decoder rounds. */
LANE_INLINE void fit_channel(const plane *samples, const texel_set *members,
                             const ramp_format *format, ramp_fit *fit)
{
    texel_cloud cloud;
    gather_cloud(1, samples, members, &cloud);
    segment span = span_cloud(1, &cloud);
    end_grid grid = grid_of(format, 0);
    lanes start = least(span.from[0], splat(255 - format->last_step));
    fit->ends.from[0] = snap(&grid, splat(0), start);
    fit->ends.to[0] = snap(&grid, splat(0), most(span.to[0], add(start, splat(format->last_step))));
    finish_fit(1, samples, &cloud, format, fit);

    ramp_fit refined;
    segment ends = refine_ends(1, &cloud, format, &span);
    lanes low = least(ends.from[0], ends.to[0]);
    lanes high = most(ends.from[0], ends.to[0]);
    refined.ends.from[0] = choose(less(span.from[0], splat(0.5F)), splat(0), low);
    refined.ends.to[0] = choose(less(splat(254.5F), span.to[0]), splat(255), high);
    finish_fit(1, samples, &cloud, format, &refined);
    keep_better_fit(1, &refined, fit);
}
