/* Eight lanes in AVX2. Included by lanes.h. */
#pragma once

#include <immintrin.h>

#define LANE_TARGET TARGET_AVX2

enum { LANE_COUNT = 8 };

typedef __m256 lanes;
typedef __m256 lane_mask;
typedef __m256i lane_words;

LANE_INLINE lanes splat(float value)
{
    return _mm256_set1_ps(value);
}

LANE_INLINE lanes add(lanes a, lanes b)
{
    return _mm256_add_ps(a, b);
}

LANE_INLINE lanes sub(lanes a, lanes b)
{
    return _mm256_sub_ps(a, b);
}

LANE_INLINE lanes mul(lanes a, lanes b)
{
    return _mm256_mul_ps(a, b);
}

LANE_INLINE lanes divide(lanes a, lanes b)
{
    return _mm256_div_ps(a, b);
}

LANE_INLINE lanes root(lanes value)
{
    return _mm256_sqrt_ps(value);
}

LANE_INLINE lanes least(lanes a, lanes b)
{
    return _mm256_min_ps(a, b);
}

LANE_INLINE lanes most(lanes a, lanes b)
{
    return _mm256_max_ps(a, b);
}

LANE_INLINE lanes nearest(lanes value)
{
    return _mm256_round_ps(value, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

LANE_INLINE lanes whole_part(lanes value)
{
    return _mm256_round_ps(value, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}

LANE_INLINE lane_mask less(lanes a, lanes b)
{
    return _mm256_cmp_ps(a, b, _CMP_LT_OQ);
}

LANE_INLINE lanes choose(lane_mask mask, lanes yes, lanes no)
{
    return _mm256_blendv_ps(no, yes, mask);
}

LANE_INLINE lanes only_where(lane_mask mask, lanes value)
{
    return _mm256_and_ps(mask, value);
}

LANE_INLINE lanes byte_of(lane_words words, int index)
{
    return _mm256_cvtepi32_ps(
        _mm256_and_si256(_mm256_srli_epi32(words, 8 * index), _mm256_set1_epi32(255)));
}

LANE_INLINE lane_mask has_bit(lane_words words, int index)
{
    return _mm256_castsi256_ps(_mm256_srai_epi32(_mm256_slli_epi32(words, 31 - index), 31));
}

LANE_INLINE lane_words load_words(const uint32_t words[LANE_COUNT])
{
    return _mm256_loadu_si256((const __m256i *)words);
}

LANE_INLINE void store_integers(int32_t integers[LANE_COUNT], lanes value)
{
    _mm256_storeu_si256((__m256i *)integers, _mm256_cvttps_epi32(value));
}

LANE_INLINE void load_row(const uint32_t *const blocks[LANE_COUNT], int first, lane_words texels[4])
{
    lane_words rows[4];
    for (int i = 0; i < 4; i++) {
        rows[i] = _mm256_loadu2_m128i((const __m128i *)(blocks[i + 4] + first),
                                      (const __m128i *)(blocks[i] + first));
    }
    lane_words low_01 = _mm256_unpacklo_epi32(rows[0], rows[1]);
    lane_words low_23 = _mm256_unpacklo_epi32(rows[2], rows[3]);
    lane_words high_01 = _mm256_unpackhi_epi32(rows[0], rows[1]);
    lane_words high_23 = _mm256_unpackhi_epi32(rows[2], rows[3]);
    texels[0] = _mm256_unpacklo_epi64(low_01, low_23);
    texels[1] = _mm256_unpackhi_epi64(low_01, low_23);
    texels[2] = _mm256_unpacklo_epi64(high_01, high_23);
    texels[3] = _mm256_unpackhi_epi64(high_01, high_23);
}
