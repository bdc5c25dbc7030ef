/* Encoding filtered pixels, and the trials that choose their filter. */
#include "pack/codec_pixels.h"

enum {
    LEAST_FOR_PLANES = 32768, /* below this, a frame for each plane costs more than it saves */
    SAMPLE_SHARE = 48,        /* a sample is one part in this many, within the next two sizes */
    LEAST_SAMPLE = 2048,
    MOST_SAMPLE = 1 << 17,
    PATCH_WIDTH = 128, /* a sample is made of patches, so that zstd sees rows repeat */
    PATCH_HEIGHT = 4
};

/* The start of the scratch memory has room for `size` residuals; the piece is written after. */
static uint8_t *scratch_for(codec_worker *worker, pixel_filter filter, size_t size)
{
    size_t planes = plane_count_of(filter);
    return larder_codec_scratch(worker,
                                size + FILTER_SIZE + planes * larder_frame_bound(size / planes));
}

static bool write_piece(codec_worker *worker, pixel_filter filter, uint8_t *residuals, size_t size,
                        byte_span *stored)
{
    uint8_t *piece = memcpy(residuals + size, &filter, FILTER_SIZE);
    *stored = (byte_span){piece, FILTER_SIZE};
    size_t plane_size = size / plane_count_of(filter);
    for (size_t at = 0; at < size; at += plane_size) {
        size_t frame_size = larder_frame_encode(worker, (byte_span){residuals + at, plane_size},
                                                FRAME_RESIDUALS, piece + stored->size);
        if (frame_size == 0) {
            return false;
        }
        stored->size += frame_size;
    }
    return true;
}

bool larder_pixels_encode(codec_worker *worker, pixel_filter filter, byte_span elements,
                          byte_span *stored)
{
    uint8_t *residuals = scratch_for(worker, filter, elements.size);
    if (!residuals) {
        return false;
    }
    size_t count = elements.size / filter.element_size;
    larder_predict(filter, elements.bytes, 0, count, residuals, count);
    return write_piece(worker, filter, residuals, elements.size, stored);
}

typedef struct filter_search {
    codec_worker *worker;
    byte_span elements;
    pixel_filter best;
    size_t best_size;
    uint32_t tried; /* a bit for each value of `steps` */
    bool failed;
} filter_search;

/* Compresses patches from evenly spaced rows, at columns that the golden ratio scatters. */
static bool encode_sample(const filter_search *search, pixel_filter filter, byte_span *stored)
{
    size_t element_size = filter.element_size;
    size_t row_count = search->elements.size / element_size / filter.row_length;
    size_t width = min_size(PATCH_WIDTH, filter.row_length);
    size_t height = min_size(PATCH_HEIGHT, row_count);
    size_t wanted =
        min_size(max_size(search->elements.size / SAMPLE_SHARE, LEAST_SAMPLE), MOST_SAMPLE);
    size_t patches =
        (min_size(wanted, search->elements.size) - 1) / (width * height * element_size) + 1;
    size_t count = patches * width * height;

    uint8_t *residuals = scratch_for(search->worker, filter, count * element_size);
    if (!residuals) {
        return false;
    }
    uint8_t *next = residuals;
    for (size_t patch = 0; patch < patches; patch++) {
        uint32_t across = (uint32_t)patch * 0x9E3779B9U + 0x80000000U;
        size_t x = (size_t)((uint64_t)across * (filter.row_length - width + 1) >> 32);
        size_t top = (size_t)((uint64_t)(row_count - height) * (2 * patch + 1) / (2 * patches));
        for (size_t y = top; y < top + height; y++) {
            larder_predict(filter, search->elements.bytes, y * filter.row_length + x, width, next,
                           count);
            next += width * element_size / plane_count_of(filter);
        }
    }
    return write_piece(search->worker, filter, residuals, count * element_size, stored);
}

static void try_steps(filter_search *search, uint32_t steps)
{
    pixel_filter filter = search->best;
    filter.steps = (uint8_t)steps;
    if (search->failed || search->tried >> steps & 1) {
        return;
    }
    search->tried |= 1U << steps;

    byte_span stored;
    if (!encode_sample(search, filter, &stored)) {
        search->failed = true;
    } else if (stored.size < search->best_size) {
        search->best = filter;
        search->best_size = stored.size;
    }
}

bool larder_pixels_choose(codec_worker *worker, byte_span elements, bool are_blocks,
                          pixel_filter *filter)
{
    filter_search search = {worker, elements, *filter, SIZE_MAX, 0, false};
    uint32_t planes = elements.size >= LEAST_FOR_PLANES ? PREDICT_PLANES : 0;
    uint32_t green = filter->element_size == 4 ? PREDICT_GREEN : 0;

    if (are_blocks) {
        try_steps(&search, 0);
        try_steps(&search, planes);
    } else {
        try_steps(&search, planes | green | PREDICT_LEFT);
        try_steps(&search, planes | green | PREDICT_UP);
        try_steps(&search, green);
    }
    if (planes && !are_blocks) {
        try_steps(&search, planes | green | PREDICT_LEFT | PREDICT_UP);
        try_steps(&search, search.best.steps ^ green);
        try_steps(&search, search.best.steps ^ planes);
    }
    *filter = search.best;
    return !search.failed;
}
