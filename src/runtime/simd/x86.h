/* What the AVX2 and AVX-512 paths share. Each first defines the operations that these use. */
#ifndef SN_RUNTIME_SIMD_X86_H
#define SN_RUNTIME_SIMD_X86_H

/* Transposes four rows within each 128-bit quarter: quarter q of `columns[k]` is lane 4q + k of the rows. */
SN_INLINE void transpose_quarters(vf a, vf b, vf c, vf d, vf columns[4]) {
    vf ab_low = v_low_pairs(a, b), ab_high = v_high_pairs(a, b), cd_low = v_low_pairs(c, d),
       cd_high = v_high_pairs(c, d);
    columns[0] = v_shuffle(ab_low, cd_low, 0x44);
    columns[1] = v_shuffle(ab_low, cd_low, 0xEE);
    columns[2] = v_shuffle(ab_high, cd_high, 0x44);
    columns[3] = v_shuffle(ab_high, cd_high, 0xEE);
}

SN_INLINE void v_get_matrices(vf m[12], const affine *from) {
    EACH (r, 3)
        transpose_quarters(v_load_quarters(from, r), v_load_quarters(from + 1, r), v_load_quarters(from + 2, r),
                           v_load_quarters(from + 3, r), m + 4 * r);
}

/* Three floats, and not a byte more: the rest of a vertex is the caller's. */
SN_INLINE void put_xyz(char *to, __m128 v) {
    _mm_storeu_si64(to, _mm_castps_si128(v));
    int z = _mm_extract_ps(v, 2);
    memcpy(to + 2 * sizeof(float), &z, sizeof z);
}

/* Loads and stores are of the same pieces, so that a child reads its parent straight from the store queue. */
SN_INLINE void matrix_product(affine *result, const affine *a, const affine *b) {
    __m256 top = _mm256_loadu_ps((const float *)a);
    __m128 bottom = _mm_loadu_ps(a->m[2]);
    __m256 new_top = _mm256_blend_ps(_mm256_setzero_ps(), top, 0x88);
    __m128 new_bottom = _mm_blend_ps(_mm_setzero_ps(), bottom, 0x8);
#define ADD_ROW(k)                                                                                         \
    do {                                                                                                   \
        __m256 row = _mm256_broadcast_ps((const __m128 *)b->m[k]);                                         \
        new_top = _mm256_fmadd_ps(_mm256_permute_ps(top, 0x55 * (k)), row, new_top);                       \
        new_bottom = _mm_fmadd_ps(_mm_broadcast_ss(&a->m[2][k]), _mm256_castps256_ps128(row), new_bottom); \
    } while (0)
    ADD_ROW(0);
    ADD_ROW(1);
    ADD_ROW(2);
#undef ADD_ROW
    _mm256_storeu_ps((float *)result, new_top);
    _mm_storeu_ps(result->m[2], new_bottom);
}

#endif
