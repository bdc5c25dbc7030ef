/* Every encoder, for the file of each SIMD level to include. */
#pragma once

#include "pixels/bc/encode_bc1.h"
#include "pixels/bc/encode_bc4.h"
#include "pixels/bc/encode_bc7.h"

LANE_INLINE void encode_queue(part_kind kind, const block_queue *queue)
{
    if (kind == PART_BC1) {
        encode_bc1(queue);
    } else if (kind == PART_BC4) {
        encode_bc4(queue);
    } else {
        encode_bc7(queue);
    }
}
