/* The encoders, compiled without SIMD, one block at a time. */
#include "pixels/bc/encode.h"

#include "pixels/bc/encode_queue.h"

LANE_TARGET void larder_encode_queue_scalar(part_kind kind, const block_queue *queue)
{
    encode_queue(kind, queue);
}
