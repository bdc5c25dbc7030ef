/* The wavefront on four rows. */
#include "import/image/png/png.h"

#if CPU_X86
#include <immintrin.h>

typedef __m128i vector;
enum { LANES = 4 };
#define TARGET TARGET_SSE41
#define V(operation) _mm_##operation
#define V_BITS(operation) _mm_##operation##_si128

TARGET ALWAYS_INLINE vector spread(__m128i block)
{
    return block;
}

TARGET ALWAYS_INLINE vector join_rows(const __m128i *blocks, size_t row)
{
    return blocks[row];
}

TARGET ALWAYS_INLINE void split_rows(vector joined, __m128i *blocks, size_t row)
{
    blocks[row] = joined;
}

/* Each lane takes the one before it, and the first takes `first`. */
TARGET ALWAYS_INLINE vector shift_lanes(vector lanes, int first)
{
    return _mm_alignr_epi8(lanes, _mm_set1_epi32(first), 12);
}

#include "import/image/png/wavefront.h"

TARGET void larder_png_unfilter_sse41(const png_rows *rows, const png_layout *layout)
{
    unfilter_wavefront(rows, layout);
}
#endif
