/* The matrix product for AVX2. */
#include "base/cpu.h"
#include "geometry/dense.h"

#ifdef SN_AVX2
#include <immintrin.h>

enum { LANES = 8 };
typedef float lanes __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
#define KERNEL SN_AVX2 __attribute__((always_inline)) static inline

KERNEL lanes multiply_add(float factor, lanes in, lanes sum, bool fused) {
    if (fused)
        return _mm256_fmadd_ps(_mm256_set1_ps(factor), in, sum);
    return sum + factor * in;
}

#include "geometry/dense_tiles.h"

SN_AVX2 void sn_dense_add_product_avx2(sn_strided a, const float *b, int columns, float *sums, sn_rounding rounding) {
    if (rounding == SN_ROUND_FUSED)
        add_tiles(a, b, columns, sums, true);
    else
        add_tiles(a, b, columns, sums, false);
}
#endif
