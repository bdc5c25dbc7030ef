/* Gives an encoded BC1 block clear texels, by moving it to the ramp of three colours and a clear
 * black. Its ends stay, and each visible texel takes the nearest colour of that ramp. */
#include "pixels/bc/encode.h"

enum { CLEAR_INDEX = 3 };

static uint32_t nearest_index(const uint8_t *ramp, uint32_t texel)
{
    uint32_t nearest = 0;
    int least = INT32_MAX;
    for (uint32_t index = 0; index < CLEAR_INDEX; index++) {
        int distance = 0;
        for (uint32_t channel = 0; channel < 3; channel++) {
            int difference = ramp[4 * index + channel] - (int)(texel >> 8 * channel & 0xFF);
            distance += difference * difference;
        }
        if (distance < least) {
            least = distance;
            nearest = index;
        }
    }
    return nearest;
}

void larder_bc1_punch(const uint32_t *texels, uint8_t *block)
{
    /* Ends that do not descend ask for that ramp, which the indices 0, 1, 2 and 3 then show. */
    const uint8_t ascending[8] = {block[2], block[3], block[0], block[1], 0xE4};
    uint8_t ramp[4 * BLOCK_TEXELS];
    larder_bc1_decode(ascending, ramp);

    uint32_t indices = 0;
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        indices |= (texels[i] >> 24 ? nearest_index(ramp, texels[i]) : CLEAR_INDEX) << 2 * i;
    }
    memcpy(block, ascending, 4);
    memcpy(block + 4, &indices, sizeof indices);
}
