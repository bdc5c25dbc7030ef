/* Decodes BC6H: half-float RGB in one or two subsets, with ends that are mostly stored as small
 * differences from the first. */
#include "pixels/bc/bptc.h"

enum { HALF_ONE = 0x3C00, HALF_SIGN = 0x8000, PARTITION_BITS = 5 };

/* A channel of one of the four ends. */
enum { R0, G0, B0, R1, G1, B1, R2, G2, B2, R3, G3, B3, FIELD_COUNT };

/* Bits of a field that lie together, as the specification writes them: R0[9:0] is {R0, 9, 0}, and
 * bit `first` comes first in the block. */
typedef struct bit_run {
    uint8_t field;
    uint8_t last;
    uint8_t first;
} bit_run;

typedef struct bc6h_mode {
    uint8_t number;
    uint8_t subset_count;
    uint8_t end_bits;
    uint8_t stored_bits[3]; /* for ends after the first; if below end_bits, they are differences */
    uint8_t run_count;
    bit_run runs[23];
} bc6h_mode;

/* clang-format off */
static const bc6h_mode modes[] = {
    {0, 2, 10, {5, 5, 5}, 19, {
        {G2, 4, 4}, {B2, 4, 4}, {B3, 4, 4}, {R0, 9, 0}, {G0, 9, 0}, {B0, 9, 0}, {R1, 4, 0},
        {G3, 4, 4}, {G2, 3, 0}, {G1, 4, 0}, {B3, 0, 0}, {G3, 3, 0}, {B1, 4, 0}, {B3, 1, 1},
        {B2, 3, 0}, {R2, 4, 0}, {B3, 2, 2}, {R3, 4, 0}, {B3, 3, 3}}},
    {1, 2, 7, {6, 6, 6}, 23, {
        {G2, 5, 5}, {G3, 4, 4}, {G3, 5, 5}, {R0, 6, 0}, {B3, 0, 0}, {B3, 1, 1}, {B2, 4, 4},
        {G0, 6, 0}, {B2, 5, 5}, {B3, 2, 2}, {G2, 4, 4}, {B0, 6, 0}, {B3, 3, 3}, {B3, 5, 5},
        {B3, 4, 4}, {R1, 5, 0}, {G2, 3, 0}, {G1, 5, 0}, {G3, 3, 0}, {B1, 5, 0}, {B2, 3, 0},
        {R2, 5, 0}, {R3, 5, 0}}},
    {2, 2, 11, {5, 4, 4}, 18, {
        {R0, 9, 0}, {G0, 9, 0}, {B0, 9, 0}, {R1, 4, 0}, {R0, 10, 10}, {G2, 3, 0}, {G1, 3, 0},
        {G0, 10, 10}, {B3, 0, 0}, {G3, 3, 0}, {B1, 3, 0}, {B0, 10, 10}, {B3, 1, 1}, {B2, 3, 0},
        {R2, 4, 0}, {B3, 2, 2}, {R3, 4, 0}, {B3, 3, 3}}},
    {6, 2, 11, {4, 5, 4}, 20, {
        {R0, 9, 0}, {G0, 9, 0}, {B0, 9, 0}, {R1, 3, 0}, {R0, 10, 10}, {G3, 4, 4}, {G2, 3, 0},
        {G1, 4, 0}, {G0, 10, 10}, {G3, 3, 0}, {B1, 3, 0}, {B0, 10, 10}, {B3, 1, 1}, {B2, 3, 0},
        {R2, 3, 0}, {B3, 0, 0}, {B3, 2, 2}, {R3, 3, 0}, {G2, 4, 4}, {B3, 3, 3}}},
    {10, 2, 11, {4, 4, 5}, 20, {
        {R0, 9, 0}, {G0, 9, 0}, {B0, 9, 0}, {R1, 3, 0}, {R0, 10, 10}, {B2, 4, 4}, {G2, 3, 0},
        {G1, 3, 0}, {G0, 10, 10}, {B3, 0, 0}, {G3, 3, 0}, {B1, 4, 0}, {B0, 10, 10}, {B2, 3, 0},
        {R2, 3, 0}, {B3, 1, 1}, {B3, 2, 2}, {R3, 3, 0}, {B3, 4, 4}, {B3, 3, 3}}},
    {14, 2, 9, {5, 5, 5}, 19, {
        {R0, 8, 0}, {B2, 4, 4}, {G0, 8, 0}, {G2, 4, 4}, {B0, 8, 0}, {B3, 4, 4}, {R1, 4, 0},
        {G3, 4, 4}, {G2, 3, 0}, {G1, 4, 0}, {B3, 0, 0}, {G3, 3, 0}, {B1, 4, 0}, {B3, 1, 1},
        {B2, 3, 0}, {R2, 4, 0}, {B3, 2, 2}, {R3, 4, 0}, {B3, 3, 3}}},
    {18, 2, 8, {6, 5, 5}, 19, {
        {R0, 7, 0}, {G3, 4, 4}, {B2, 4, 4}, {G0, 7, 0}, {B3, 2, 2}, {G2, 4, 4}, {B0, 7, 0},
        {B3, 3, 3}, {B3, 4, 4}, {R1, 5, 0}, {G2, 3, 0}, {G1, 4, 0}, {B3, 0, 0}, {G3, 3, 0},
        {B1, 4, 0}, {B3, 1, 1}, {B2, 3, 0}, {R2, 5, 0}, {R3, 5, 0}}},
    {22, 2, 8, {5, 6, 5}, 21, {
        {R0, 7, 0}, {B3, 0, 0}, {B2, 4, 4}, {G0, 7, 0}, {G2, 5, 5}, {G2, 4, 4}, {B0, 7, 0},
        {G3, 5, 5}, {B3, 4, 4}, {R1, 4, 0}, {G3, 4, 4}, {G2, 3, 0}, {G1, 5, 0}, {G3, 3, 0},
        {B1, 4, 0}, {B3, 1, 1}, {B2, 3, 0}, {R2, 4, 0}, {B3, 2, 2}, {R3, 4, 0}, {B3, 3, 3}}},
    {26, 2, 8, {5, 5, 6}, 21, {
        {R0, 7, 0}, {B3, 1, 1}, {B2, 4, 4}, {G0, 7, 0}, {B2, 5, 5}, {G2, 4, 4}, {B0, 7, 0},
        {B3, 5, 5}, {B3, 4, 4}, {R1, 4, 0}, {G3, 4, 4}, {G2, 3, 0}, {G1, 4, 0}, {B3, 0, 0},
        {G3, 3, 0}, {B1, 5, 0}, {B2, 3, 0}, {R2, 4, 0}, {B3, 2, 2}, {R3, 4, 0}, {B3, 3, 3}}},
    {30, 2, 6, {6, 6, 6}, 23, {
        {R0, 5, 0}, {G3, 4, 4}, {B3, 0, 0}, {B3, 1, 1}, {B2, 4, 4}, {G0, 5, 0}, {G2, 5, 5},
        {B2, 5, 5}, {B3, 2, 2}, {G2, 4, 4}, {B0, 5, 0}, {G3, 5, 5}, {B3, 3, 3}, {B3, 5, 5},
        {B3, 4, 4}, {R1, 5, 0}, {G2, 3, 0}, {G1, 5, 0}, {G3, 3, 0}, {B1, 5, 0}, {B2, 3, 0},
        {R2, 5, 0}, {R3, 5, 0}}},
    {3, 1, 10, {10, 10, 10}, 6, {
        {R0, 9, 0}, {G0, 9, 0}, {B0, 9, 0}, {R1, 9, 0}, {G1, 9, 0}, {B1, 9, 0}}},
    {7, 1, 11, {9, 9, 9}, 9, {
        {R0, 9, 0}, {G0, 9, 0}, {B0, 9, 0}, {R1, 8, 0}, {R0, 10, 10}, {G1, 8, 0}, {G0, 10, 10},
        {B1, 8, 0}, {B0, 10, 10}}},
    {11, 1, 12, {8, 8, 8}, 9, {
        {R0, 9, 0}, {G0, 9, 0}, {B0, 9, 0}, {R1, 7, 0}, {R0, 10, 11}, {G1, 7, 0}, {G0, 10, 11},
        {B1, 7, 0}, {B0, 10, 11}}},
    {15, 1, 16, {4, 4, 4}, 9, {
        {R0, 9, 0}, {G0, 9, 0}, {B0, 9, 0}, {R1, 3, 0}, {R0, 10, 15}, {G1, 3, 0}, {G0, 10, 15},
        {B1, 3, 0}, {B0, 10, 15}}},
};
/* clang-format on */

/* NULL for a reserved mode. */
static const bc6h_mode *read_mode(block_bits *bits)
{
    uint32_t number = take_bits(bits, 2);
    if (number >= 2) {
        number |= take_bits(bits, 3) << 2;
    }
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (modes[i].number == number) {
            return &modes[i];
        }
    }
    return NULL;
}

static uint32_t read_run(block_bits *bits, bit_run run)
{
    if (run.last >= run.first) {
        return take_bits(bits, run.last - run.first + 1) << run.first;
    }
    uint32_t value = 0;
    for (int bit = run.first; bit >= run.last; bit--) {
        value |= take_bits(bits, 1) << bit;
    }
    return value;
}

static int32_t extend_sign(uint32_t value, int bit_count)
{
    uint32_t sign = 1U << (bit_count - 1);
    return (int32_t)(value ^ sign) - (int32_t)sign;
}

/* Spreads an end over 16 bits, or over 15 and a sign. */
static int32_t widen_end(uint32_t stored, int bit_count, bool is_signed)
{
    int32_t value = is_signed ? extend_sign(stored, bit_count) : (int32_t)stored;
    if (value == 0 || bit_count == 16) {
        return value;
    }
    int32_t magnitude = value < 0 ? -value : value;
    if (magnitude >= (1 << (bit_count - is_signed)) - 1) {
        magnitude = 0xFFFF >> is_signed;
    } else {
        magnitude = ((magnitude << 15) + 0x4000) >> (bit_count - 1);
    }
    return value < 0 ? -magnitude : magnitude;
}

static void read_ends(block_bits *bits, const bc6h_mode *mode, bool is_signed,
                      int32_t ends[FIELD_COUNT])
{
    uint32_t fields[FIELD_COUNT] = {0};
    for (int i = 0; i < mode->run_count; i++) {
        fields[mode->runs[i].field] |= read_run(bits, mode->runs[i]);
    }
    for (int i = 0; i < FIELD_COUNT; i++) {
        uint32_t value = fields[i];
        if (i >= R1 && mode->stored_bits[i % 3] < mode->end_bits) {
            value = fields[i % 3] + (uint32_t)extend_sign(value, mode->stored_bits[i % 3]);
            value &= (1U << mode->end_bits) - 1;
        }
        ends[i] = widen_end(value, mode->end_bits, is_signed);
    }
}

/* Scales a mixed value so that its largest is the largest finite half. */
static uint16_t half_of(int32_t value, bool is_signed)
{
    if (!is_signed) {
        return (uint16_t)(value * 31 / 64);
    }
    return (uint16_t)(value < 0 ? HALF_SIGN | -value * 31 / 32 : value * 31 / 32);
}

static void decode(const uint8_t *block, bool is_signed, uint8_t *texels)
{
    uint16_t halves[BLOCK_TEXELS][4] = {{0}};
    block_bits bits = load_bits(block);
    const bc6h_mode *mode = read_mode(&bits);
    if (mode) {
        int32_t ends[FIELD_COUNT];
        read_ends(&bits, mode, is_signed, ends);

        bool is_split = mode->subset_count == 2;
        const bptc_partition *partition = larder_bptc_partitions(mode->subset_count) +
                                          take_bits(&bits, is_split ? PARTITION_BITS : 0);
        uint8_t weights[BLOCK_TEXELS];
        read_weights(&bits, partition, is_split ? 3 : 4, weights);
        for (int i = 0; i < BLOCK_TEXELS; i++) {
            const int32_t *end = ends + R2 * subset_of(partition, i);
            for (int c = 0; c < 3; c++) {
                halves[i][c] = half_of(mix_ends(end[R0 + c], end[R1 + c], weights[i]), is_signed);
            }
        }
    }

    for (int i = 0; i < BLOCK_TEXELS; i++) {
        halves[i][3] = HALF_ONE;
    }
    memcpy(texels, halves, sizeof halves);
}

void larder_bc6h_decode(const uint8_t *block, uint8_t *texels)
{
    decode(block, false, texels);
}

void larder_bc6h_signed_decode(const uint8_t *block, uint8_t *texels)
{
    decode(block, true, texels);
}
