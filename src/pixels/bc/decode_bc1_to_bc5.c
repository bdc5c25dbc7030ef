/* Decodes BC1 to BC5, which are all made of two kinds of 8-byte part: a colour part and a part for
 * one channel. Each holds two ends and an index for each texel into a ramp between them. The
 * formats leave rounding open; here it is to the nearest byte. */
#include "pixels/bc/decode.h"

#include "base/reader.h"

enum { PART_SIZE = 8 };

static uint64_t read_part(const uint8_t *part)
{
    reader in = reader_over((byte_span){part, PART_SIZE});
    return read_u64le(&in);
}

static void expand_565(uint32_t packed, uint8_t colour[4])
{
    uint32_t red = packed >> 11;
    uint32_t green = packed >> 5 & 63;
    uint32_t blue = packed & 31;
    colour[0] = (uint8_t)(red << 3 | red >> 2);
    colour[1] = (uint8_t)(green << 2 | green >> 4);
    colour[2] = (uint8_t)(blue << 3 | blue >> 2);
    colour[3] = 255;
}

/* In BC1 alone, ends that do not descend ask for three colours and a clear black. */
static void decode_colour(const uint8_t *part, bool is_bc1, uint8_t *texels)
{
    uint64_t bits = read_part(part);
    uint32_t first = bits & 0xFFFF;
    uint32_t second = bits >> 16 & 0xFFFF;
    uint8_t ramp[4][4];
    expand_565(first, ramp[0]);
    expand_565(second, ramp[1]);

    bool has_clear = is_bc1 && first <= second;
    for (int channel = 0; channel < 4; channel++) {
        int a = ramp[0][channel];
        int b = ramp[1][channel];
        ramp[2][channel] = (uint8_t)(has_clear ? (a + b + 1) / 2 : (2 * a + b + 1) / 3);
        ramp[3][channel] = (uint8_t)(has_clear ? 0 : (a + 2 * b + 1) / 3);
    }
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        memcpy(texels + 4 * i, ramp[bits >> (32 + 2 * i) & 3], 4);
    }
}

/* Moves a signed end, where -128 and -127 both mean -1, to lie from 0 to 254. */
static uint32_t lift_signed(uint32_t end)
{
    uint32_t lifted = end ^ 0x80;
    return lifted > 0 ? lifted - 1 : 0;
}

/* Writes every fourth byte. Ends that do not descend ask for six steps and both extremes. */
static inline void decode_channel(const uint8_t *part, bool is_signed, uint8_t *samples)
{
    bool descends = is_signed ? (part[0] ^ 0x80) > (part[1] ^ 0x80) : part[0] > part[1];
    uint32_t first = is_signed ? lift_signed(part[0]) : part[0];
    uint32_t second = is_signed ? lift_signed(part[1]) : part[1];
    uint32_t steps = descends ? 7 : 5;
    uint32_t full = is_signed ? 254 : 255;

    uint8_t ramp[8] = {[6] = 0, [7] = 255};
    for (uint32_t index = 0; index <= steps; index++) {
        uint32_t step = index == 0 ? 0 : index == 1 ? steps : index - 1;
        uint32_t sum = (steps - step) * first + step * second;
        ramp[index] = (uint8_t)((sum * 255 + steps * full / 2) / (steps * full));
    }

    uint64_t indices = read_part(part) >> 16;
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        samples[4 * i] = ramp[indices >> (3 * i) & 7];
    }
}

static void decode_channels(const uint8_t *block, int count, bool is_signed, uint8_t *texels)
{
    static const uint8_t black[4] = {0, 0, 0, 255};
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        memcpy(texels + 4 * i, black, sizeof black);
    }
    for (int channel = 0; channel < count; channel++) {
        decode_channel(block + channel * PART_SIZE, is_signed, texels + channel);
    }
}

void larder_bc1_decode(const uint8_t *block, uint8_t *texels)
{
    decode_colour(block, true, texels);
}

void larder_bc2_decode(const uint8_t *block, uint8_t *texels)
{
    decode_colour(block + PART_SIZE, false, texels);
    uint64_t alphas = read_part(block);
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        texels[4 * i + 3] = (uint8_t)((alphas >> (4 * i) & 15) * 17);
    }
}

void larder_bc3_decode(const uint8_t *block, uint8_t *texels)
{
    decode_colour(block + PART_SIZE, false, texels);
    decode_channel(block, false, texels + 3);
}

void larder_bc4_decode(const uint8_t *block, uint8_t *texels)
{
    decode_channels(block, 1, false, texels);
}

void larder_bc4_signed_decode(const uint8_t *block, uint8_t *texels)
{
    decode_channels(block, 1, true, texels);
}

void larder_bc5_decode(const uint8_t *block, uint8_t *texels)
{
    decode_channels(block, 2, false, texels);
}

void larder_bc5_signed_decode(const uint8_t *block, uint8_t *texels)
{
    decode_channels(block, 2, true, texels);
}
