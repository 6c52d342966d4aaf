/* Four lanes, with 64-bit Arm's NEON. */
#include "runtime/simd/common.h"

#if defined(__GNUC__) && defined(__aarch64__) && defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)
#include <arm_neon.h>

#define LANES 4
typedef float32x4_t vf;

SN_INLINE vf v_splat(float x) { return vdupq_n_f32(x); }
SN_INLINE vf v_load(const float *from) { return vld1q_f32(from); }
SN_INLINE void v_store(float *to, vf a) { vst1q_f32(to, a); }
SN_INLINE vf v_madd(vf a, vf b, vf c) { return vfmaq_f32(c, a, b); }
SN_INLINE vf v_nmadd(vf a, vf b, vf c) { return vfmsq_f32(c, a, b); }
SN_INLINE vf v_max(vf a, vf b) { return vmaxnmq_f32(a, b); }
SN_INLINE vf v_sqrt(vf a) { return vsqrtq_f32(a); }
SN_INLINE vf v_load_weights(const uint16_t *from) { return vcvtq_f32_u32(vmovl_u16(vld1_u16(from))); }

SN_INLINE vf v_flip(vf a, vf by) {
    uint32x4_t sign = vandq_u32(vreinterpretq_u32_f32(by), vdupq_n_u32(0x80000000u));
    return vreinterpretq_f32_u32(veorq_u32(vreinterpretq_u32_f32(a), sign));
}

/* As in avx2.c. A shift is by the signed low byte of its count, and to the right where that is negative. */
typedef struct v_columns {
    uint8x16_t shuffle;
    int32x4_t up, down;
} v_columns;

SN_INLINE v_columns v_columns_at(const uint8_t *marks, int lane) {
    uint8x16_t all = vld1q_u8(marks + lane - 1);
    uint8x16_t own = vqtbl1q_u8(all, (uint8x16_t){1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4});
    uint8x16_t before = vqtbl1q_u8(all, (uint8x16_t){0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3});
    before = vandq_u8(before, vreinterpretq_u8_u32((uint32x4_t){7, SN_MARK_BIT, SN_MARK_BIT, SN_MARK_BIT}));
    uint8x16_t last_bit = vandq_u8(own, vdupq_n_u8(SN_MARK_BIT));
    uint8x16_t down = vsubq_u8(vsubq_u8(last_bit, before), vdupq_n_u8(32));
    return (v_columns){vsubq_u8(vshrq_n_u8(last_bit, 3), vreinterpretq_u8_u32(vdupq_n_u32(0x00010203))),
                       vreinterpretq_s32_u8(
                           vbslq_u8(vcltzq_s8(vreinterpretq_s8_u8(own)), vbicq_u8(vdupq_n_u8(7), own), vdupq_n_u8(32))),
                       vreinterpretq_s32_u8(down)};
}

SN_INLINE vf v_unpack(const uint8_t *window, const uint8_t *next, const v_columns *columns) {
    (void)next;
    int32x4_t bits = vreinterpretq_s32_u8(vqtbl1q_u8(vld1q_u8(window), columns->shuffle));
    return vcvtq_f32_s32(vshlq_s32(vshlq_s32(bits, columns->up), columns->down));
}

SN_INLINE void v_put_packed(float *to, const vf v[3]) { vst3q_f32(to, ((float32x4x3_t){{v[0], v[1], v[2]}})); }

SN_INLINE void v_put3(char *to, size_t stride, const vf v[3]) {
    float32x4x3_t all = {{v[0], v[1], v[2]}};
    vst3q_lane_f32((float *)to, all, 0);
    vst3q_lane_f32((float *)(to + stride), all, 1);
    vst3q_lane_f32((float *)(to + 2 * stride), all, 2);
    vst3q_lane_f32((float *)(to + 3 * stride), all, 3);
}

SN_INLINE void v_put4(char *to, size_t stride, const vf v[4]) {
    vf xz_low = vzip1q_f32(v[0], v[2]), xz_high = vzip2q_f32(v[0], v[2]);
    vf yw_low = vzip1q_f32(v[1], v[3]), yw_high = vzip2q_f32(v[1], v[3]);
    v_store((float *)to, vzip1q_f32(xz_low, yw_low));
    v_store((float *)(to + stride), vzip2q_f32(xz_low, yw_low));
    v_store((float *)(to + 2 * stride), vzip1q_f32(xz_high, yw_high));
    v_store((float *)(to + 3 * stride), vzip2q_f32(xz_high, yw_high));
}

SN_INLINE void v_put_matrices(affine *to, const vf m[12]) {
    EACH (r, 3)
        v_put4((char *)to + r * sizeof to->m[0], sizeof *to, m + 4 * r);
}

SN_INLINE void v_get_matrices(vf m[12], const affine *from) {
    EACH (r, 3) {
        const vf rows[4] = {v_load(from[0].m[r]), v_load(from[1].m[r]), v_load(from[2].m[r]), v_load(from[3].m[r])};
        v_put4((char *)(m + 4 * r), sizeof(vf), rows);
    }
}

SN_INLINE void matrix_product(affine *result, const affine *a, const affine *b) {
    vf b0 = v_load(b->m[0]), b1 = v_load(b->m[1]), b2 = v_load(b->m[2]);
    EACH (r, 3) {
        vf row = v_load(a->m[r]), sum = vcopyq_laneq_f32(v_splat(0), 3, row, 3);
        v_store(result->m[r],
                vfmaq_laneq_f32(vfmaq_laneq_f32(vfmaq_laneq_f32(sum, b0, row, 0), b1, row, 1), b2, row, 2));
    }
}

#include "runtime/simd/table.h"

const sn_kernels sn_kernels_neon = KERNEL_TABLE("neon");
#else
const sn_kernels sn_kernels_neon = {0};
#endif
