/* The reference: one lane, in plain C. */
#include "runtime/simd/common.h"

#define LANES 1
typedef float vf;

SN_INLINE vf v_splat(float x) { return x; }
SN_INLINE vf v_load(const float *from) { return *from; }
SN_INLINE void v_store(float *to, vf a) { *to = a; }
SN_INLINE vf v_madd(vf a, vf b, vf c) { return a * b + c; }
SN_INLINE vf v_nmadd(vf a, vf b, vf c) { return c - a * b; }
SN_INLINE vf v_max(vf a, vf b) { return maxf(a, b); }
SN_INLINE vf v_sqrt(vf a) { return sqrtf(a); }
SN_INLINE vf v_flip(vf a, vf by) { return a * copysignf(1, by); }
SN_INLINE vf v_load_weights(const uint16_t *from) { return *from; }

typedef sn_field v_columns;

SN_INLINE v_columns v_columns_at(const uint8_t *marks, int lane) {
    return window_field(marks + lane - lane % SN_WINDOW, lane % SN_WINDOW);
}

SN_INLINE vf v_unpack(const uint8_t *window, const uint8_t *next, const v_columns *columns) {
    (void)next;
    return (float)get_number(window, columns->bit, columns->width);
}

SN_INLINE void v_put3(char *to, size_t stride, const vf v[3]) {
    (void)stride;
    EACH (c, 3)
        memcpy(to + c * sizeof(float), &v[c], sizeof(float));
}

SN_INLINE void v_put_packed(float *to, const vf v[3]) { v_put3((char *)to, 0, v); }

SN_INLINE void v_put4(char *to, size_t stride, const vf v[4]) {
    (void)stride;
    EACH (c, 4)
        memcpy(to + c * sizeof(float), &v[c], sizeof(float));
}

SN_INLINE void v_put_matrices(affine *to, const vf m[12]) {
    EACH (i, 12)
        to->m[i / 4][i % 4] = m[i];
}

SN_INLINE void v_get_matrices(vf m[12], const affine *from) {
    EACH (i, 12)
        m[i] = from->m[i / 4][i % 4];
}

SN_INLINE void matrix_product(affine *result, const affine *a, const affine *b) { *result = affine_mul(a, b); }

#include "runtime/simd/table.h"

const sn_kernels sn_kernels_scalar = KERNEL_TABLE("scalar");
