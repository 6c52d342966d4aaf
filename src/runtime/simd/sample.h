/* The kernel that samples plain clips. clip.h has the layout. */
#ifndef SN_RUNTIME_SIMD_SAMPLE_H
#define SN_RUNTIME_SIMD_SAMPLE_H

#include "runtime/simd/slerp.h"

static void copy_rows(const sn_clip_rows *rows, float *pose) {
    const float *from = rows->frames;
    for (int i = 0, count = rows->rotation_count + rows->line_count; i < count; i++) {
        float *to = pose + rows->slots[i];
        for (int left = i < rows->rotation_count ? 4 : 1; left > 0; left--, from += SN_ROW, to += SN_ROW)
            EACH (k, SN_ROW / LANES)
                v_store(to + k * LANES, v_load(from + k * LANES));
    }
}

static void sample_rows(const sn_clip_rows *rows, sn_moment moment, float *pose) {
    if (rows->frame_stride == 0) {
        copy_rows(rows, pose);
        return;
    }
    const float *from = rows->frames + moment.frame * rows->frame_stride, *to = from + rows->frame_stride;
    const int *slot = rows->slots;
    slerp_terms terms;
    make_slerp_terms(moment.fraction, &terms);
    for (int left = rows->rotation_count; left > 0; left--, slot++, from += 4 * SN_ROW, to += 4 * SN_ROW)
        for (int lane = 0; lane < SN_ROW; lane += LANES) {
            vf a[4], b[4], weights[2];
            lanes_load(a, from + lane, 4, SN_ROW);
            lanes_load(b, to + lane, 4, SN_ROW);
            slerp_weights(&terms, v_splat(1) - lanes_dot(a, b, 4), weights);
            EACH (c, 4)
                v_store(pose + *slot + c * SN_ROW + lane, v_madd(a[c], weights[0], b[c] * weights[1]));
        }
    for (int left = rows->line_count; left > 0; left--, slot++, from += SN_ROW, to += SN_ROW) {
        float *row = pose + *slot;
        EACH (i, SN_ROW / LANES)
            v_store(row + i * LANES,
                    lanes_lerp(v_load(from + i * LANES), v_load(to + i * LANES), v_splat(moment.fraction)));
    }
}

#endif
