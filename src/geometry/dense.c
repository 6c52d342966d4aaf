#include "geometry/dense.h"

#include <assert.h>

#include "base/cpu.h"
#include "base/vec.h"

/* Four lanes are what SSE2, NEON and WebAssembly all have. */
#if defined(__GNUC__) && !defined(SN_PLAIN_C)
enum { LANES = 4 };
typedef float lanes __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
#define KERNEL __attribute__((always_inline)) static inline
#else
enum { LANES = 1 };
typedef float lanes;
#define KERNEL static inline
#endif

KERNEL lanes multiply_add(float factor, lanes in, lanes sum, bool fused) {
    (void)fused;
    return sum + factor * in;
}

#include "geometry/dense_tiles.h"

void sn_dense_add_product(sn_strided a, const float *b, int columns, float *sums, sn_rounding rounding) {
    assert(columns % SN_DENSE_COLUMNS == 0);
#ifdef SN_AVX2
    if (sn_cpu_has_avx2()) {
        sn_dense_add_product_avx2(a, b, columns, sums, rounding);
        return;
    }
#endif
    add_tiles(a, b, columns, sums, rounding == SN_ROUND_FUSED);
}

/* It is taken off every logit, so that no power overflows. */
static float greatest(const float *logits, int count) {
    float most = -INFINITY;
    for (int i = 0; i < count; i++)
        most = maxf(logits[i], most);
    return most;
}

void sn_softmax(const float *logits, int count, float *chances) {
    static const float LEAST_POWER = -30; /* Products of lesser chances would be subnormal floats, which are slow. */
    float most = greatest(logits, count), total = 0;
    for (int i = 0; i < count; i++) {
        chances[i] = expf(maxf(logits[i] - most, LEAST_POWER));
        total += chances[i];
    }
    for (int i = 0; i < count; i++)
        chances[i] /= total;
}

void sn_log_softmax(float *logits, int count) {
    float most = greatest(logits, count), total = 0;
    for (int i = 0; i < count; i++)
        total += expf(logits[i] - most);
    float shift = most + logf(total);
    for (int i = 0; i < count; i++)
        logits[i] -= shift;
}
