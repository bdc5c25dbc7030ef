/* An area filter for any ratio. It never rings, which matters beside a sun in an HDR sky, and never
 * reads past an edge, so a tile still repeats. It uses only arithmetic that IEEE 754 fixes. */
#include "pixels/resample.h"

#include "pixels/convert.h"
#include "pixels/srgb.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { BLUE = 2, ALPHA = 3, PIXELS_A_TURN = 1 << 14 };

#define LARGEST_HALF 65504.0

typedef struct real_pixel {
    double channels[4];
} real_pixel;

typedef struct resampling {
    pixel_plane source;
    pixel_plane target;
    resample_options options;
    srgb_tables srgb;
    double from_byte[2][256]; /* as it is, and as colour */
    uint32_t rows_a_turn;
} resampling;

static double clamp(double value, double low, double high)
{
    if (isnan(value)) {
        return 0;
    }
    return value < low ? low : value > high ? high : value;
}

/* For more than 8 bits, the curve is taken as straight between the table's entries. */
static double remove_curve(const srgb_tables *tables, double value)
{
    double place = clamp(value, 0, 1) * 255;
    size_t below = min_size((size_t)place, 254);
    const uint16_t *light = tables->to_linear + below;
    return (light[0] + (place - (double)below) * (light[1] - light[0])) / UINT16_MAX;
}

static double apply_curve(const srgb_tables *tables, double value)
{
    double scaled = clamp(value, 0, 1) * UINT16_MAX;
    size_t nearest = srgb_from_linear(tables, (uint16_t)scaled);
    size_t below = min_size(nearest - (scaled < tables->to_linear[nearest]), 254);
    const uint16_t *light = tables->to_linear + below;
    return ((double)below + (scaled - light[0]) / (light[1] - light[0])) / 255;
}

static double read_wide_sample(const pixel_plane *plane, size_t index)
{
    const uint8_t *bytes = plane->bytes;
    if (plane->format == LARDER_FORMAT_RGBA32F) {
        float value;
        memcpy(&value, bytes + index * sizeof value, sizeof value);
        return value;
    }
    uint16_t value;
    memcpy(&value, bytes + index * sizeof value, sizeof value);
    return plane->format == LARDER_FORMAT_RGBA16F ? (double)larder_half_to_float(value)
                                                  : (double)value / UINT16_MAX;
}

ALWAYS_INLINE real_pixel read_pixel(const resampling *job, size_t index)
{
    real_pixel pixel;
    double *channels = pixel.channels;
    if (job->source.format == LARDER_FORMAT_RGBA8) {
        const uint8_t *bytes = (const uint8_t *)job->source.bytes + index * 4;
        for (int c = 0; c < 4; c++) {
            channels[c] = job->from_byte[c != ALPHA][bytes[c]];
        }
    } else {
        for (size_t c = 0; c < 4; c++) {
            double value = read_wide_sample(&job->source, index * 4 + c);
            channels[c] = job->options.srgb && c != ALPHA ? remove_curve(&job->srgb, value) : value;
        }
    }

    if (job->options.lacks_z) {
        double x = 2 * channels[0] - 1;
        double y = 2 * channels[1] - 1;
        channels[BLUE] = (sqrt(clamp(1 - x * x - y * y, 0, 1)) + 1) / 2;
    }
    return pixel;
}

static uint32_t nearest_step(double value, uint32_t step_count)
{
    return ((uint32_t)(clamp(value, 0, 1) * 2 * step_count) + 1) / 2;
}

static void write_sample(const pixel_plane *plane, size_t index, double value)
{
    uint8_t *bytes = (uint8_t *)plane->bytes;
    if (plane->format == LARDER_FORMAT_RGBA8) {
        bytes[index] = (uint8_t)nearest_step(value, UINT8_MAX);
    } else if (plane->format == LARDER_FORMAT_RGBA32F) {
        float single = (float)value;
        memcpy(bytes + index * sizeof single, &single, sizeof single);
    } else {
        uint16_t sample =
            plane->format == LARDER_FORMAT_RGBA16F
                ? larder_float_to_half((float)clamp(value, -LARGEST_HALF, LARGEST_HALF))
                : (uint16_t)nearest_step(value, UINT16_MAX);
        memcpy(bytes + index * sizeof sample, &sample, sizeof sample);
    }
}

/* Vectors that have cancelled out leave only rounding errors, so the result is then flat. */
static void normalise(double *channels)
{
    const double least_length = 2.0 / UINT8_MAX;
    double vector[3];
    double squares = 0;
    for (int c = 0; c < 3; c++) {
        vector[c] = 2 * clamp(channels[c], 0, 1) - 1;
        squares += vector[c] * vector[c];
    }
    double length = sqrt(squares);
    for (int c = 0; c < 3; c++) {
        channels[c] = ((length > least_length ? vector[c] / length : c == BLUE) + 1) / 2;
    }
}

static void write_pixel(const resampling *job, size_t index, real_pixel pixel)
{
    double *channels = pixel.channels;
    if (job->options.normalise) {
        normalise(channels);
    }
    for (int c = 0; c < ALPHA; c++) {
        if (job->options.premultiply) {
            channels[c] = clamp(channels[c], -FLT_MAX, FLT_MAX) * clamp(channels[ALPHA], 0, 1);
        }
        if (job->options.srgb) {
            channels[c] = apply_curve(&job->srgb, channels[c]);
        }
    }
    for (size_t c = 0; c < 4; c++) {
        write_sample(&job->target, index * 4 + c, channels[c]);
    }
}

/* Along one axis, in units that make a source pixel `step` long, what a target pixel covers. */
typedef struct covered_span {
    size_t start;
    size_t end;
    size_t step;
} covered_span;

static covered_span span_of(size_t index, size_t source_side, size_t target_side)
{
    return (covered_span){index * source_side, (index + 1) * source_side, target_side};
}

static size_t overlap(covered_span span, size_t index)
{
    return min_size(span.end, (index + 1) * span.step) - max_size(span.start, index * span.step);
}

static real_pixel mean_under(const resampling *job, covered_span across, covered_span down)
{
    real_pixel plain = {0};
    real_pixel by_alpha = {0};
    size_t left = across.start / across.step;
    for (size_t y = down.start / down.step; y * down.step < down.end; y++) {
        for (size_t x = left; x * across.step < across.end; x++) {
            real_pixel pixel = read_pixel(job, y * job->source.width + x);
            double weight = (double)(overlap(across, x) * overlap(down, y));
            double cover = weight * clamp(pixel.channels[ALPHA], 0, 1);
            for (int c = 0; c < 4; c++) {
                /* One infinity or NaN would spoil every smaller level. */
                double value = pixel.channels[c];
                value = isfinite(value) ? value : clamp(value, -LARGEST_HALF, LARGEST_HALF);
                plain.channels[c] += weight * value;
                by_alpha.channels[c] += c == ALPHA ? cover : cover * value;
            }
        }
    }

    double area = (double)job->source.width * job->source.height;
    double cover = job->options.by_alpha ? by_alpha.channels[ALPHA] : 0;
    for (int c = 0; c < 4; c++) {
        plain.channels[c] =
            cover > 0 && c != ALPHA ? by_alpha.channels[c] / cover : plain.channels[c] / area;
    }
    return plain;
}

static bool keeps_size(const resampling *job)
{
    return job->source.width == job->target.width && job->source.height == job->target.height;
}

static void resample_rows(void *user, size_t turn)
{
    const resampling *job = user;
    size_t width = job->target.width;
    size_t end = min_size((turn + 1) * job->rows_a_turn, job->target.height);
    bool copies = keeps_size(job);
    for (size_t y = turn * job->rows_a_turn; y < end; y++) {
        covered_span down = span_of(y, job->source.height, job->target.height);
        for (size_t x = 0; x < width; x++) {
            write_pixel(job, y * width + x,
                        copies ? read_pixel(job, y * width + x)
                               : mean_under(job, span_of(x, job->source.width, width), down));
        }
    }
}

void larder_resample(thread_pool *pool, pixel_plane source, resample_options options,
                     pixel_plane target)
{
    assert(!is_block_format(source.format) && !is_block_format(target.format));
    assert(target.width <= source.width && target.height <= source.height);

    resampling job = {.source = source, .target = target, .options = options};
    job.options.srgb &= !keeps_size(&job) || options.premultiply;
    larder_srgb_tables_init(&job.srgb);
    for (size_t value = 0; value < 256; value++) {
        job.from_byte[0][value] = (double)value / UINT8_MAX;
        job.from_byte[1][value] = job.options.srgb ? (double)job.srgb.to_linear[value] / UINT16_MAX
                                                   : job.from_byte[0][value];
    }

    job.rows_a_turn = PIXELS_A_TURN / source.width + 1;
    larder_parallel_for(pool, (target.height - 1) / job.rows_a_turn + 1, resample_rows, &job);
}
