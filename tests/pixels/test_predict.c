/* The reversible pixel filter, against the steps as docs/blob-formats.md words them. */
#include "support/support.h"

#include "pixels/predict.h"

static void subtract_earlier(uint8_t *bytes, size_t size, size_t distance)
{
    for (size_t at = size; at-- > distance;) {
        bytes[at] -= bytes[at - distance];
    }
}

static uint8_t *filtered_step_by_step(pixel_filter filter, const uint8_t *elements, size_t count)
{
    size_t size = count * filter.element_size;
    uint8_t *bytes = memcpy(test_bytes(size), elements, size);
    for (size_t at = 0; (filter.steps & 4) && at < size; at += 4) {
        bytes[at] -= bytes[at + 1];
        bytes[at + 2] -= bytes[at + 1];
    }
    if (filter.steps & 1) {
        subtract_earlier(bytes, size, filter.element_size);
    }
    if (filter.steps & 2) {
        subtract_earlier(bytes, size, (size_t)filter.element_size * filter.row_length);
    }
    if (!(filter.steps & 8)) {
        return bytes;
    }

    uint8_t *planes = test_bytes(size);
    for (size_t at = 0; at < size; at++) {
        planes[at % filter.element_size * count + at / filter.element_size] = bytes[at];
    }
    return planes;
}

static void expect_both_ways(pixel_filter filter, size_t count)
{
    size_t size = count * filter.element_size;
    const uint8_t *elements = random_bytes(count, size);
    uint8_t *expected = filtered_step_by_step(filter, elements, count);

    /* In two parts, and in allocations of the exact size, for the sanitizers. */
    uint8_t *residuals = larder_allocate(NULL, size);
    size_t half = count / 2;
    larder_predict(filter, elements, 0, half, residuals, count);
    larder_predict(filter, elements, half, count - half,
                   residuals + half * filter.element_size / plane_count_of(filter), count);
    assert_memory_equal(residuals, expected, size);

    uint8_t *restored = larder_allocate(NULL, size);
    larder_unpredict(filter, residuals, count, restored);
    assert_memory_equal(restored, elements, size);
    larder_free(NULL, residuals);
    larder_free(NULL, restored);
}

TEST(every_filter_matches_its_definition_and_is_undone)
{
    static const uint16_t row_lengths[] = {1, 3, 16, 37, 65535};
    static const size_t counts[] = {1, 15, 16, 17, 64, 203};
    int valid_count = 0;
    for (uint8_t size = 0; size <= 32; size++) {
        for (uint8_t steps = 0; steps < 32; steps++) {
            if (!is_valid_filter((pixel_filter){steps, size, 1})) {
                continue;
            }
            valid_count++;
            for (size_t i = 0; i < COUNT_OF(row_lengths) * COUNT_OF(counts); i++) {
                expect_both_ways((pixel_filter){steps, size, row_lengths[i / COUNT_OF(counts)]},
                                 counts[i % COUNT_OF(counts)]);
            }
        }
    }
    assert_int_equal(valid_count, 16 + 8 + 8);
}

TEST(a_row_cannot_be_empty)
{
    assert_false(is_valid_filter((pixel_filter){PREDICT_UP, 4, 0}));
}
