/* Eight lanes, with AVX2 and FMA. */
#include "runtime/simd/common.h"

#if defined(__GNUC__) && defined(__AVX2__) && defined(__FMA__)
#include <immintrin.h>

#define LANES 8
typedef float vf __attribute__((vector_size(32)));

/* One row of every fourth matrix. */
SN_INLINE vf v_load_quarters(const affine *from, int row) { return _mm256_loadu2_m128(from[4].m[row], from[0].m[row]); }

#define v_low_pairs _mm256_unpacklo_ps
#define v_high_pairs _mm256_unpackhi_ps
#define v_shuffle _mm256_shuffle_ps
#define v_store _mm256_storeu_ps
#include "runtime/simd/x86.h"

SN_INLINE vf v_splat(float x) { return _mm256_set1_ps(x); }
SN_INLINE vf v_load(const float *from) { return _mm256_loadu_ps(from); }
SN_INLINE vf v_madd(vf a, vf b, vf c) { return _mm256_fmadd_ps(a, b, c); }
SN_INLINE vf v_nmadd(vf a, vf b, vf c) { return _mm256_fnmadd_ps(a, b, c); }
SN_INLINE vf v_max(vf a, vf b) { return _mm256_max_ps(a, b); }
SN_INLINE vf v_sqrt(vf a) { return _mm256_sqrt_ps(a); }
SN_INLINE vf v_flip(vf a, vf by) { return _mm256_xor_ps(a, _mm256_and_ps(by, v_splat(-0.0f))); }

SN_INLINE vf v_load_weights(const uint16_t *from) {
    return _mm256_cvtepi32_ps(_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)from)));
}

/* Each lane takes the four bytes that end with its column's last bit. It shifts that bit up to the top, and then the
 * column down with its sign. A mark that is not filled shifts all bits out. */
typedef struct v_columns {
    __m256i shuffle, up, down;
} v_columns;

SN_INLINE v_columns v_columns_at(const uint8_t *marks, int lane) {
    const int byte = 0x01010101;
    __m256i all = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)(marks + lane - 1)));
    __m256i own = _mm256_shuffle_epi8(
        all, _mm256_setr_epi32(byte, 2 * byte, 3 * byte, 4 * byte, 5 * byte, 6 * byte, 7 * byte, 8 * byte));
    __m256i before = _mm256_shuffle_epi8(all, _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    before = _mm256_and_si256(before, _mm256_setr_epi32(7, -1, -1, -1, 7, -1, -1, -1));
    __m256i last_byte = _mm256_and_si256(_mm256_srli_epi32(own, 3), _mm256_set1_epi32(15 * byte));
    return (v_columns){_mm256_sub_epi8(last_byte, _mm256_set1_epi32(0x00010203)),
                       _mm256_andnot_si256(own, _mm256_set1_epi32(SN_MARK_FILLED | 7)),
                       _mm256_and_si256(_mm256_sub_epi32(before, own), _mm256_set1_epi32(31))};
}

SN_INLINE vf v_unpack(const uint8_t *window, const uint8_t *next, const v_columns *columns) {
    __m256i bits = _mm256_loadu2_m128i((const __m128i *)next, (const __m128i *)window);
    bits = _mm256_sllv_epi32(_mm256_shuffle_epi8(bits, columns->shuffle), columns->up);
    return _mm256_cvtepi32_ps(_mm256_srav_epi32(bits, columns->down));
}

SN_INLINE void v_put_packed(float *to, const vf v[3]) {
    /* Each half becomes x0 y0 z0 x1, y1 z1 x2 y2, z2 x3 y3 z3. */
    vf xy = v_shuffle(v[0], v[1], 0x88), yz = v_shuffle(v[1], v[2], 0xDD), zx = v_shuffle(v[2], v[0], 0xD8);
    vf a = v_shuffle(xy, zx, 0x88), b = v_shuffle(yz, xy, 0xD8), c = v_shuffle(zx, yz, 0xDD);
    vf packed[3] = {_mm256_insertf128_ps(a, _mm256_castps256_ps128(b), 1), _mm256_blend_ps(c, a, 0xF0),
                    _mm256_permute2f128_ps(b, c, 0x31)};
    EACH (i, 3)
        v_store(to + i * LANES, packed[i]);
}

SN_INLINE void v_put3(char *to, size_t stride, const vf v[3]) {
    vf vertices[4];
    transpose_quarters(v[0], v[1], v[2], v[2], vertices);
    EACH (k, 4)
        put_xyz(to + k * stride, _mm256_castps256_ps128(vertices[k]));
    EACH (k, 4)
        put_xyz(to + (4 + k) * stride, _mm256_extractf128_ps(vertices[k], 1));
}

SN_INLINE void v_put4(char *to, size_t stride, const vf v[4]) {
    vf vertices[4];
    transpose_quarters(v[0], v[1], v[2], v[3], vertices);
    EACH (k, 4)
        _mm_storeu_ps((float *)(to + k * stride), _mm256_castps256_ps128(vertices[k]));
    EACH (k, 4)
        _mm_storeu_ps((float *)(to + (4 + k) * stride), _mm256_extractf128_ps(vertices[k], 1));
}

SN_INLINE void v_put_matrices(affine *to, const vf m[12]) {
    vf rows[3][4];
    EACH (r, 3)
        transpose_quarters(m[4 * r], m[4 * r + 1], m[4 * r + 2], m[4 * r + 3], rows[r]);
    /* Each half now holds the twelve rows of four matrices; store them two rows at a time. */
    EACH (i, 6) {
        vf a = rows[2 * i % 3][2 * i / 3], b = rows[(2 * i + 1) % 3][(2 * i + 1) / 3];
        v_store((float *)to + 8 * i, _mm256_insertf128_ps(a, _mm256_castps256_ps128(b), 1));
        v_store((float *)(to + 4) + 8 * i, _mm256_permute2f128_ps(a, b, 0x31));
    }
}

#include "runtime/simd/table.h"

const sn_kernels sn_kernels_avx2 = KERNEL_TABLE("avx2");
#else
const sn_kernels sn_kernels_avx2 = {0};
#endif
