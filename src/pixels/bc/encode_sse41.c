/* The encoders, compiled for SSE4.1, four blocks at a time. */
#include "pixels/bc/encode.h"

#if CPU_X86
#define LANES_SSE41
#include "pixels/bc/encode_queue.h"

LANE_TARGET void larder_encode_queue_sse41(part_kind kind, const block_queue *queue)
{
    encode_queue(kind, queue);
}
#endif
