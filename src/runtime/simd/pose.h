/* Kernels on poses: mixing, forward kinematics and the palette. */
#ifndef SN_RUNTIME_SIMD_POSE_H
#define SN_RUNTIME_SIMD_POSE_H

#include "runtime/simd/math.h"

SN_INLINE vf masked(const float *mask, int at, vf weight) { return mask ? weight * v_load(mask + at) : weight; }

static void blend(const sn_mixing *mixing) {
    const sn_mixing m = *mixing;
    int joint_count = m.skeleton->joint_count, morph_count = m.skeleton->morph_count;
    for (int j = 0; j < joint_count; j += LANES) {
        const float *from = m.base + joint_slot(j), *to = m.pose + joint_slot(j);
        float *result = m.result + joint_slot(j);
        vf weight = masked(m.mask, j, v_splat(m.weight)), rest = v_splat(1) - weight, a[4], b[4];
        lanes_load(a, from + SN_ROTATION_AT, 4, SN_ROW);
        lanes_load(b, to + SN_ROTATION_AT, 4, SN_ROW);
        vf signed_weight = v_flip(weight, lanes_dot(a, b, 4));
        EACH (c, 4)
            a[c] = v_madd(b[c], signed_weight, a[c] * rest);
        lanes_normalise(a, 4);
        EACH (c, 6) {
            int row = c < 3 ? c * SN_ROW : SN_SCALE_AT + (c - 3) * SN_ROW;
            v_store(result + row, lanes_lerp(v_load(from + row), v_load(to + row), weight));
        }
        lanes_store(result + SN_ROTATION_AT, a, 4, SN_ROW);
    }
    for (int i = 0; i < morph_count; i += LANES) {
        int at = m.skeleton->morphs_at + i;
        vf weight = masked(m.mask, whole_rows(joint_count) * SN_ROW + i, v_splat(m.weight));
        v_store(m.result + at, lanes_lerp(v_load(m.base + at), v_load(m.pose + at), weight));
    }
}

static void add(const sn_mixing *mixing) {
    const sn_mixing m = *mixing;
    int joint_count = m.skeleton->joint_count, morph_count = m.skeleton->morph_count;
    for (int j = 0; j < joint_count; j += LANES) {
        int at = joint_slot(j);
        vf weight = masked(m.mask, j, v_splat(m.weight)), base[10], pose[10], reference[10], turn[4], turned[4];
        lanes_load(base, m.base + at, 10, SN_ROW);
        lanes_load(pose, m.pose + at, 10, SN_ROW);
        lanes_load(reference, m.reference + at, 10, SN_ROW);
        EACH (c, 3)
            base[c] = v_madd(pose[c] - reference[c], weight, base[c]);

        /* A share of the turn from the reference to the pose, the shorter way. */
        EACH (c, 3)
            reference[3 + c] = -reference[3 + c];
        lanes_quat_mul(turn, reference + 3, pose + 3);
        vf signed_weight = v_flip(weight, turn[3]);
        EACH (c, 4)
            turn[c] = turn[c] * signed_weight;
        turn[3] = turn[3] + (v_splat(1) - weight);
        lanes_quat_mul(turned, base + 3, turn);
        lanes_normalise(turned, 4);
        EACH (c, 4)
            base[3 + c] = turned[c];

        /* Scales multiply by their ratio, which is one where the reference is zero. */
        EACH (c, 3) {
            vf from = reference[7 + c], growth = (pose[7 + c] - from) * from / v_max(from * from, v_splat(1e-30f));
            base[7 + c] = v_madd(base[7 + c], growth * weight, base[7 + c]);
        }
        lanes_store(m.result + at, base, 10, SN_ROW);
    }
    for (int i = 0; i < morph_count; i += LANES) {
        int at = m.skeleton->morphs_at + i;
        vf weight = masked(m.mask, whole_rows(joint_count) * SN_ROW + i, v_splat(m.weight));
        v_store(m.result + at, v_madd(v_load(m.pose + at) - v_load(m.reference + at), weight, v_load(m.base + at)));
    }
}

static void to_matrices(const sinew_skeleton *skeleton, const float *pose, affine *matrices) {
    /* Every joint's own matrix, a vector of joints at a time. */
    int count = skeleton->joint_count;
    affine last[LANES];
    for (int j = 0; j < count; j += LANES) {
        const float *at = pose + joint_slot(j);
        vf q[4], m[12];
        lanes_load(q, at + SN_ROTATION_AT, 4, SN_ROW);
        lanes_rotation(m, q, v_splat(2));
        EACH (i, 12)
            m[i] = i % 4 < 3 ? m[i] * v_load(at + SN_SCALE_AT + i % 4 * SN_ROW) : v_load(at + i / 4 * SN_ROW);
        v_put_matrices(j + LANES <= count ? matrices + j : last, m);
    }
    /* Unrolled, since a loop here becomes a string copy, which is slow to start. */
    EACH (k, LANES - 1)
        if (k < count % LANES)
            matrices[count - count % LANES + k] = last[k];

    /* Then down the tree, in place. */
    char *base = (char *)matrices;
    for (const sn_joint_link *link = skeleton->links, *end = link + skeleton->link_count; link < end; link++)
        matrix_product((affine *)(base + link->joint), (affine *)(base + link->parent), (affine *)(base + link->joint));
}

static void make_palette(const sinew_skin *skin, const affine *matrices, affine *palette) {
    const int *joints = skin->joints;
    const affine *inverse_binds = skin->inverse_binds;
    for (int j = 0, count = skin->joint_count; j < count; j++)
        matrix_product(&palette[j], &matrices[joints[j]], &inverse_binds[j]);
}

/* How far a matrix is from a rotation: the squared errors of two rows' lengths and angle, and of the third from their
 * cross product. */
SN_INLINE vf squared_stretch(const vf m[12]) {
    vf errors[6] = {lanes_dot(m, m, 3) - v_splat(1),
                    lanes_dot(m + 4, m + 4, 3) - v_splat(1),
                    lanes_dot(m, m + 4, 3),
                    m[8],
                    m[9],
                    m[10]};
    lanes_add_cross(errors + 3, m + 4, m);
    return lanes_dot(errors, errors, 6);
}

/* Each row of this symmetric matrix is the quaternion times four of one of its components. Adding them all, each on
 * the side of the sum so far, needs no branch on which is the largest. */
SN_INLINE void rotation_to_quat(vf q[4], const vf m[12]) {
    vf more = v_splat(1) + m[0], less = v_splat(1) - m[0], sum = m[5] + m[10], difference = m[5] - m[10];
    vf xy = m[1] + m[4], xz = m[2] + m[8], yz = m[6] + m[9], xw = m[9] - m[6], yw = m[2] - m[8], zw = m[4] - m[1];
    const vf rows[3][4] = {{more - sum, xy, xz, xw}, {xy, less + difference, yz, yw}, {xz, yz, less - difference, zw}};
    q[0] = xw;
    q[1] = yw;
    q[2] = zw;
    q[3] = more + sum;
    EACH (r, 3) {
        vf sign = v_flip(v_splat(1), q[r]);
        EACH (c, 4)
            q[c] = v_madd(rows[r][c], sign, q[c]);
    }
    lanes_normalise(q, 4);
}

static bool rigid_dual_quats(const affine *palette, int count, sinew_dual_quat *dual_quats) {
    vf worst = v_splat(0);
    affine last[LANES];
    sinew_dual_quat last_results[LANES];
    for (int k = 0; count % LANES && k < LANES; k++)
        last[k] = palette[mini(count - count % LANES + k, count - 1)];
    for (int j = 0; j < count; j += LANES) {
        bool whole = j + LANES <= count;
        vf m[12], real[4], dual[4];
        v_get_matrices(m, whole ? palette + j : last);
        worst = v_max(worst, squared_stretch(m));
        rotation_to_quat(real, m);
        const vf half[4] = {m[3] * v_splat(0.5f), m[7] * v_splat(0.5f), m[11] * v_splat(0.5f), v_splat(0)};
        lanes_quat_mul(dual, half, real);
        char *to = (char *)(whole ? dual_quats + j : last_results);
        v_put4(to, sizeof *dual_quats, real);
        v_put4(to + sizeof(quat), sizeof *dual_quats, dual);
    }
    for (int k = 0; k < count % LANES; k++)
        dual_quats[count - count % LANES + k] = last_results[k];
    float stretches[LANES];
    v_store(stretches, worst);
    bool rigid = true;
    for (int k = 0; k < LANES; k++)
        rigid &= stretches[k] < 1e-9f;
    return rigid;
}

#endif
