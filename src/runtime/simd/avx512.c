/* Sixteen lanes, with AVX-512F. The tests also build this file on SIMDe, for processors without it. */
#include "runtime/simd/common.h"

#if defined(__GNUC__) && defined(__AVX2__) && defined(__FMA__) && (defined(__AVX512F__) || defined(SN_EMULATE_AVX512))
#ifndef SN_EMULATE_AVX512
#include <immintrin.h>
#endif

#define LANES 16
typedef float vf __attribute__((vector_size(64)));

/* One row of every fourth matrix. */
SN_INLINE vf v_load_quarters(const affine *from, int row) {
    vf all = _mm512_broadcast_f32x4(_mm_loadu_ps(from[0].m[row]));
    all = _mm512_insertf32x4(all, _mm_loadu_ps(from[4].m[row]), 1);
    all = _mm512_insertf32x4(all, _mm_loadu_ps(from[8].m[row]), 2);
    return _mm512_insertf32x4(all, _mm_loadu_ps(from[12].m[row]), 3);
}

#define v_low_pairs _mm512_unpacklo_ps
#define v_high_pairs _mm512_unpackhi_ps
#define v_shuffle _mm512_shuffle_ps
#define v_store _mm512_storeu_ps
#include "runtime/simd/x86.h"

SN_INLINE vf v_splat(float x) { return _mm512_set1_ps(x); }
SN_INLINE vf v_load(const float *from) { return _mm512_loadu_ps(from); }
SN_INLINE vf v_madd(vf a, vf b, vf c) { return _mm512_fmadd_ps(a, b, c); }
SN_INLINE vf v_nmadd(vf a, vf b, vf c) { return _mm512_fnmadd_ps(a, b, c); }
SN_INLINE vf v_max(vf a, vf b) { return _mm512_max_ps(a, b); }
SN_INLINE vf v_sqrt(vf a) { return _mm512_sqrt_ps(a); }

SN_INLINE vf v_flip(vf a, vf by) {
    __m512i sign = _mm512_and_si512(_mm512_castps_si512(by), _mm512_set1_epi32(INT32_MIN));
    return _mm512_castsi512_ps(_mm512_xor_si512(_mm512_castps_si512(a), sign));
}

SN_INLINE vf v_load_weights(const uint16_t *from) {
    return _mm512_cvtepi32_ps(_mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)from)));
}

#define EACH_QUARTER(put) put(0), put(1), put(2), put(3)

SN_INLINE void v_put_packed(float *to, const vf v[3]) {
    /* Float i of the result is of vertex i / 3; 16 more picks y rather than x, and the mask picks z. */
    static const int32_t sources[3][16] = {{0, 16, 0, 1, 17, 1, 2, 18, 2, 3, 19, 3, 4, 20, 4, 5},
                                           {21, 5, 6, 22, 6, 7, 23, 7, 8, 24, 8, 9, 25, 9, 10, 26},
                                           {10, 11, 27, 11, 12, 28, 12, 13, 29, 13, 14, 30, 14, 15, 31, 15}};
    static const __mmask16 is_z[3] = {0x4924, 0x2492, 0x9249};
    vf packed[3];
    EACH (i, 3) {
        __m512i source = _mm512_loadu_si512(sources[i]);
        packed[i] = _mm512_mask_permutexvar_ps(_mm512_permutex2var_ps(v[0], source, v[1]), is_z[i], source, v[2]);
    }
    EACH (i, 3)
        v_store(to + i * LANES, packed[i]);
}

SN_INLINE void v_put3(char *to, size_t stride, const vf v[3]) {
    vf vertices[4];
    transpose_quarters(v[0], v[1], v[2], v[2], vertices);
#define PUT_XYZ(q) put_xyz(to + (4 * (q) + k) * stride, _mm512_extractf32x4_ps(vertices[k], q))
    EACH (k, 4)
        EACH_QUARTER(PUT_XYZ);
}

SN_INLINE void v_put4(char *to, size_t stride, const vf v[4]) {
    vf vertices[4];
    transpose_quarters(v[0], v[1], v[2], v[3], vertices);
#define PUT_XYZW(q) _mm_storeu_ps((float *)(to + (4 * (q) + k) * stride), _mm512_extractf32x4_ps(vertices[k], q))
    EACH (k, 4)
        EACH_QUARTER(PUT_XYZW);
}

SN_INLINE void v_put_matrices(affine *to, const vf m[12]) {
    vf rows[3][4];
    EACH (r, 3)
        transpose_quarters(m[4 * r], m[4 * r + 1], m[4 * r + 2], m[4 * r + 3], rows[r]);
    /* Each quarter now holds the twelve rows of four matrices; transpose the quarters to store four rows at a time. */
    EACH (i, 3) {
        vf row[4];
        EACH (k, 4)
            row[k] = rows[(4 * i + k) % 3][(4 * i + k) / 3];
        vf low01 = _mm512_shuffle_f32x4(row[0], row[1], 0x44), high01 = _mm512_shuffle_f32x4(row[0], row[1], 0xEE);
        vf low23 = _mm512_shuffle_f32x4(row[2], row[3], 0x44), high23 = _mm512_shuffle_f32x4(row[2], row[3], 0xEE);
        v_store((float *)to + 16 * i, _mm512_shuffle_f32x4(low01, low23, 0x88));
        v_store((float *)(to + 4) + 16 * i, _mm512_shuffle_f32x4(low01, low23, 0xDD));
        v_store((float *)(to + 8) + 16 * i, _mm512_shuffle_f32x4(high01, high23, 0x88));
        v_store((float *)(to + 12) + 16 * i, _mm512_shuffle_f32x4(high01, high23, 0xDD));
    }
}

/* A compressed clip's groups have eight lanes. */
static void sample_coded(const sinew_clip *clip, float time, float *pose) {
    sn_kernels_avx2.sample_coded(clip, time, pose);
}

#include "runtime/simd/table.h"

const sn_kernels sn_kernels_avx512 = KERNEL_TABLE("avx512");
#else
const sn_kernels sn_kernels_avx512 = {0};
#endif
