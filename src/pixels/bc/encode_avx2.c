/* The encoders, compiled for AVX2, eight blocks at a time. */
#include "pixels/bc/encode.h"

#if CPU_X86
#define LANES_AVX2
#include "pixels/bc/encode_queue.h"

LANE_TARGET void larder_encode_queue_avx2(part_kind kind, const block_queue *queue)
{
    encode_queue(kind, queue);
}
#endif
