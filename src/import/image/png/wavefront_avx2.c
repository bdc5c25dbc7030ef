/* The wavefront on eight rows. A vector's halves hold rows 0 to 3 and 4 to 7. */
#include "import/image/png/png.h"

#if CPU_X86
#include <immintrin.h>

typedef __m256i vector;
enum { LANES = 8 };
#define TARGET TARGET_AVX2
#define V(operation) _mm256_##operation
#define V_BITS(operation) _mm256_##operation##_si256

TARGET ALWAYS_INLINE vector spread(__m128i block)
{
    return _mm256_broadcastsi128_si256(block);
}

TARGET ALWAYS_INLINE vector join_rows(const __m128i *blocks, size_t row)
{
    return _mm256_inserti128_si256(_mm256_castsi128_si256(blocks[row]), blocks[row + 4], 1);
}

TARGET ALWAYS_INLINE void split_rows(vector joined, __m128i *blocks, size_t row)
{
    blocks[row] = _mm256_castsi256_si128(joined);
    blocks[row + 4] = _mm256_extracti128_si256(joined, 1);
}

/* Each lane takes the one before it, and the first takes `first`. */
TARGET ALWAYS_INLINE vector shift_lanes(vector lanes, int first)
{
    vector before =
        _mm256_inserti128_si256(_mm256_set1_epi32(first), _mm256_castsi256_si128(lanes), 1);
    return _mm256_alignr_epi8(lanes, before, 12);
}

#include "import/image/png/wavefront.h"

TARGET void larder_png_unfilter_avx2(const png_rows *rows, const png_layout *layout)
{
    unfilter_wavefront(rows, layout);
}
#endif
