/* Asks the processor, through the compiler's runtime, which vector instructions it has. */
#include "base/simd.h"

simd_level larder_simd_best(void)
{
#if CPU_X86 && defined(__GNUC__)
    if (__builtin_cpu_supports("avx2")) {
        return SIMD_AVX2;
    }
    if (__builtin_cpu_supports("sse4.1")) {
        return SIMD_SSE41;
    }
#endif
    return SIMD_SCALAR;
}
