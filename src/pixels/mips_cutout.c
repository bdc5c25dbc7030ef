/* Averaging blurs thin shapes until they fail an alpha test, so foliage would thin out with
 * distance. This finds the alpha that the right share of a level reaches, and moves it to the
 * test's threshold. */
#include "pixels/mips_cutout.h"

enum {
    BIN_BITS = 4,
    BIN_COUNT = 65536 >> BIN_BITS,
    LAST_BIN = BIN_COUNT - 1,
    TOLERANCE = 32 /* coverage within one part in this many is near enough */
};

/* Texels above `bin` pass, as do `passing_ties` of the `ties` that are in it. */
typedef struct alpha_cut {
    uint32_t bin;
    size_t ties;
    size_t passing_ties;
} alpha_cut;

static bool is_near(size_t count, size_t wanted)
{
    return max_size(count, wanted) - min_size(count, wanted) <= wanted / TOLERANCE;
}

static alpha_cut find_cut(const uint32_t *histogram, size_t wanted, uint32_t cutout)
{
    uint32_t natural = (cutout * 257 - 128) >> BIN_BITS;
    size_t passing = 0;
    for (uint32_t bin = natural; bin < BIN_COUNT; bin++) {
        passing += histogram[bin];
    }
    if (is_near(passing, wanted)) {
        return (alpha_cut){natural, histogram[natural], histogram[natural]};
    }

    /* Bin 0 is clear, and never passes. */
    uint32_t bin = LAST_BIN;
    size_t above = 0;
    while (bin > 1 && above + histogram[bin] < max_size(wanted, 1)) {
        above += histogram[bin--];
    }

    size_t ties = histogram[bin];
    if (is_near(above + ties, wanted)) {
        return (alpha_cut){bin, ties, ties};
    }
    return (alpha_cut){bin, ties, is_near(above, wanted) ? 0 : min_size(wanted - above, ties)};
}

/* The point `step / steps` of the way from `low` to `high`, as a 16-bit alpha. */
static uint16_t between(uint32_t low, uint32_t high, uint32_t step, uint32_t steps)
{
    uint32_t alpha = steps ? low + ((high - low) * step + steps / 2) / steps : high;
    return (uint16_t)(alpha * 257);
}

void larder_keep_coverage(const wide_level *level, size_t wanted, mip_options options)
{
    size_t count = (size_t)level->width * level->height;
    uint32_t histogram[BIN_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        histogram[level->texels[i].channels[ALPHA] >> BIN_BITS]++;
    }
    alpha_cut cut = find_cut(histogram, wanted, options.cutout);

    uint32_t least_passing = (uint32_t)min_size(options.cutout + options.cutout_margin, 255);
    uint32_t most_failing =
        options.cutout > options.cutout_margin ? options.cutout - options.cutout_margin - 1 : 0;

    /* A regular pattern blurs to one alpha, which only a dither can split. The golden ratio's
     * multiples spread evenly and fall into step with no row length. */
    const uint32_t golden_step = 0x9E3779B9;
    uint64_t passing_share = cut.ties ? ((uint64_t)cut.passing_ties << 32) / cut.ties : 0;
    uint32_t dither = 0;

    for (size_t i = 0; i < count; i++) {
        uint16_t *alpha = &level->texels[i].channels[ALPHA];
        uint32_t bin = *alpha >> BIN_BITS;
        bool passes = bin > cut.bin;
        if (bin == cut.bin) {
            passes = dither < passing_share;
            dither += golden_step;
        }
        *alpha = passes ? between(least_passing, 255, bin - cut.bin, LAST_BIN - cut.bin)
                        : between(0, most_failing, bin, cut.bin);
    }
}
