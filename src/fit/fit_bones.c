/* The bones' step of a decomposition. With the weights held, the error is quadratic in the transforms: one pass over
 * the vertices gives its gradient and moments, and the sweeps that follow cost nothing a vertex. */
#include "fit/fit.h"

#include <string.h>

enum { BLOCKS_A_TASK = 4 };

static double *moments_of(const sn_fit *fit, int a, int b) {
    return fit->moments[(size_t)mini(a, b) * (size_t)fit->bone_count + (size_t)maxi(a, b)];
}

static inline void add_moment(const sn_fit *fit, int a, int b, const double products[10], double amount) {
    double *restrict sums = moments_of(fit, a, b);
    for (int k = 0; k < 10; k++)
        sums[k] += amount * products[k];
}

static inline void exact_products(vec3 point, double products[10]) {
    double x = point.x, y = point.y, z = point.z;
    memcpy(products, (double[]){x * x, x * y, x * z, x, y * y, y * z, y, z * z, z, 1}, 10 * sizeof *products);
}

/* For each pair of bones, the sum of both weights times (p, 1)(p, 1)^T. */
static inline void gather_moments(void *context, int begin, int end, int worker) {
    const sn_fit *fit = context;
    (void)worker;
    double products[10];
    memset(fit->moments, 0, (size_t)fit->bone_count * (size_t)fit->bone_count * sizeof *fit->moments);
    for (int v = begin; v < end; v++) {
        const sn_carriers *skin = &fit->skin[v];
        exact_products(fit->examples->rest[v], products);
        for (int i = 0; i < skin->count; i++) {
            double mass = (double)fit->examples->masses[v] * skin->weights[i], blended = mass * (1 - fit->locality);
            add_moment(fit, skin->bones[i], skin->bones[i], products,
                       blended * skin->weights[i] + mass * fit->locality);
            for (int j = 0; j < i; j++)
                add_moment(fit, skin->bones[i], skin->bones[j], products, blended * skin->weights[j]);
        }
    }
    for (int b = 0; fit->links && b < fit->bone_count; b++) {
        int parent = fit->links[b].parent;
        if (parent < 0)
            continue;
        exact_products(fit->links[b].pivot, products);
        add_moment(fit, b, b, products, fit->link_mass);
        add_moment(fit, parent, parent, products, fit->link_mass);
        add_moment(fit, b, parent, products, -fit->link_mass);
    }
}
LANE_KERNEL(moments_kernel, gather_moments)

static inline lane_affine *gradient_of(const sn_fit *fit, int bone) {
    return fit->gradients + (size_t)bone * (size_t)fit->examples->blocks;
}

/* For each bone, the sum of its weight times residual * (p, 1)^T. */
static inline void gather_gradients(const sn_fit *fit, int begin, int end) {
    for (int b = 0; b < fit->bone_count; b++)
        memset(gradient_of(fit, b) + begin, 0, (size_t)(end - begin) * sizeof(lane_affine));
    for (int v = 0; v < fit->examples->vertex_count; v++) {
        const sn_carriers *skin = &fit->skin[v];
        vec3 p = fit->examples->rest[v];
        for (int block = begin; block < end; block++) {
            lane_vec alone[FIT_MAX_INFLUENCES], residual = examples_shape(fit->examples, v)[block];
            for (int i = 0; i < skin->count; i++) {
                alone[i] = la_point(fit_bone(fit, skin->bones[i]) + block, p);
                residual = lv_madd(residual, alone[i], (fit->locality - 1) * skin->weights[i]);
            }
            for (int i = 0; i < skin->count; i++) {
                lane_vec pull = lv_madd(residual, alone[i], -fit->locality);
                la_add_outer(gradient_of(fit, skin->bones[i]) + block,
                             lv_scale(pull, fit->examples->masses[v] * skin->weights[i]), p);
            }
        }
    }
    for (int b = 0; fit->links && b < fit->bone_count; b++) {
        sn_link link = fit->links[b];
        for (int block = begin; link.parent >= 0 && block < end; block++) {
            lane_vec gap = lv_sub(la_point(fit_bone(fit, link.parent) + block, link.pivot),
                                  la_point(fit_bone(fit, b) + block, link.pivot));
            la_add_outer(gradient_of(fit, b) + block, lv_scale(gap, fit->link_mass), link.pivot);
            la_add_outer(gradient_of(fit, link.parent) + block, lv_scale(gap, -fit->link_mass), link.pivot);
        }
    }
}

/* A bone's vertices as a rigid body. */
typedef struct body {
    float mass;
    vec3 centre;
    float xx, xy, xz, yy, yz, zz; /* The inertia about the centre, over the mass. */
} body;

static inline body body_from_moments(const double m[10]) {
    double x = m[3] / m[9], y = m[6] / m[9], z = m[8] / m[9];
    double xx = m[0] / m[9] - x * x, yy = m[4] / m[9] - y * y, zz = m[7] / m[9] - z * z;
    double floor = 1e-4 * (xx + yy + zz) + 1e-8; /* A line or a point leaves some turns free: keep them still. */
    return (body){(float)m[9],
                  v3((float)x, (float)y, (float)z),
                  (float)(yy + zz + floor),
                  (float)(x * y - m[1] / m[9]),
                  (float)(x * z - m[2] / m[9]),
                  (float)(xx + zz + floor),
                  (float)(y * z - m[5] / m[9]),
                  (float)(xx + yy + floor)};
}

/* One damped Newton step on a bone's rotation, and the exact step on its translation. Returns the change. */
static inline lane_affine rigid_step(const lane_affine *bone, const lane_affine *gradient, const body *b, float gain) {
    /* The pull on each axis about the centre, in the bone's own space. */
    lane_vec pull[3], shift = lv_scale(gradient->c[3], 1 / b->mass);
    for (int k = 0; k < 3; k++) {
        lane_vec g = lv_madd(lv_scale(gradient->c[k], 1 / b->mass), shift, -v3_at(b->centre, k));
        pull[k] = (lane_vec){lv_dot(bone->c[0], g), lv_dot(bone->c[1], g), lv_dot(bone->c[2], g)};
    }
    lane_vec torque = {pull[1].z - pull[2].y, pull[2].x - pull[0].z, pull[0].y - pull[1].x};

    /* The residuals curve the error too. A bound on that, for each axis, keeps the step from overshooting. */
    lanes xy = lanes_abs(pull[0].y + pull[1].x) * 0.5f, xz = lanes_abs(pull[0].z + pull[2].x) * 0.5f;
    lanes yz = lanes_abs(pull[1].z + pull[2].y) * 0.5f;
    lanes xx = b->xx + lanes_abs(pull[1].y + pull[2].z) + xy + xz + lanes_abs(torque.x) * 0.5f;
    lanes yy = b->yy + lanes_abs(pull[0].x + pull[2].z) + xy + yz + lanes_abs(torque.y) * 0.5f;
    lanes zz = b->zz + lanes_abs(pull[0].x + pull[1].y) + xz + yz + lanes_abs(torque.z) * 0.5f;
    lanes zero = {0};
    lane_vec row0 = {xx, zero + b->xy, zero + b->xz}, row1 = {zero + b->xy, yy, zero + b->yz};
    lane_vec row2 = {zero + b->xz, zero + b->yz, zz}, across = lv_cross(row1, row2);
    lane_vec half = {lv_dot(across, torque), lv_dot(lv_cross(row2, row0), torque),
                     lv_dot(lv_cross(row0, row1), torque)};
    half = lv_times(half, 0.5f * gain / lanes_max(lv_dot(row0, across), zero + 1e-30f));

    /* Cayley's map turns half the rotation vector into a rotation without trigonometry. */
    lane_vec axis = la_vector(bone, half);
    lanes scale = 2 / (1 + lv_dot(half, half));
    lane_affine change;
    change.c[3] = lv_scale(shift, gain);
    for (int k = 0; k < 3; k++) {
        lane_vec once = lv_cross(axis, bone->c[k]);
        change.c[k] = lv_times(lv_add(once, lv_cross(axis, once)), scale);
        change.c[3] = lv_madd(change.c[3], change.c[k], -v3_at(b->centre, k));
    }
    return change;
}

static inline lane_vec less_row(lane_vec from, const lane_affine *change, float x, float y, float z, float w) {
    return lv_madd(lv_madd(lv_madd(lv_madd(from, change->c[0], -x), change->c[1], -y), change->c[2], -z), change->c[3],
                   -w);
}

static inline void move_bone(const sn_fit *fit, int bone, int begin, int end, float gain) {
    if (moments_of(fit, bone, bone)[9] < 1e-9)
        return;
    body b = body_from_moments(moments_of(fit, bone, bone));
    lane_affine changes[BLOCKS_A_TASK];
    for (int block = begin; block < end; block++) {
        lane_affine *map = fit_bone(fit, bone) + block, *change = &changes[block - begin];
        *change = rigid_step(map, gradient_of(fit, bone) + block, &b, gain);
        for (int k = 0; k < 4; k++)
            map->c[k] = lv_add(map->c[k], change->c[k]);
    }
    for (int other = fit->fixed_count; other < fit->bone_count; other++) {
        const double *exact = moments_of(fit, bone, other);
        if (exact[9] == 0)
            continue;
        float m[10];
        for (int k = 0; k < 10; k++)
            m[k] = (float)exact[k];
        for (int block = begin; block < end; block++) {
            lane_vec *g = gradient_of(fit, other)[block].c;
            const lane_affine *change = &changes[block - begin];
            g[0] = less_row(g[0], change, m[0], m[1], m[2], m[3]);
            g[1] = less_row(g[1], change, m[1], m[4], m[5], m[6]);
            g[2] = less_row(g[2], change, m[2], m[5], m[7], m[8]);
            g[3] = less_row(g[3], change, m[3], m[6], m[8], m[9]);
        }
    }
}

typedef struct bones_task {
    const sn_fit *fit;
    int sweeps;
    float momentum;
} bones_task;

static inline void solve_blocks(void *context, int begin, int end, int worker) {
    const bones_task *task = context;
    const sn_fit *fit = task->fit;
    (void)worker;
    gather_gradients(fit, begin, end);
    /* Over-relaxation carries a change through overlapping bones in fewer sweeps. */
    float gain = fit->links ? 1.7f : 1.3f;
    for (int first = begin; first < end; first += BLOCKS_A_TASK)
        for (int sweep = 0; sweep < task->sweeps; sweep++)
            for (int bone = fit->fixed_count; bone < fit->bone_count; bone++)
                move_bone(fit, bone, first, mini(first + BLOCKS_A_TASK, end), sweep + 1 < task->sweeps ? gain : 1);
}
LANE_KERNEL(bones_kernel, solve_blocks)

void sn_fit_bones(sn_fit *fit, int sweeps) {
    if (fit->fixed_count == fit->bone_count)
        return;
    bones_task task = {fit, sweeps, 0};
    int blocks = fit->examples->blocks;
    moments_kernel(fit, 0, fit->examples->vertex_count, 0);
    sn_parallel_for(fit->job, blocks, mini(sn_fit_grain(fit, blocks, BLOCKS_A_TASK), blocks), bones_kernel, &task);
}

/* One step of Newton and Schulz's iteration toward the nearest rotation. */
static inline void square_up(lane_affine *map) {
    lane_vec axes[3];
    for (int k = 0; k < 3; k++) {
        lane_vec dots = {lv_dot(map->c[0], map->c[k]), lv_dot(map->c[1], map->c[k]), lv_dot(map->c[2], map->c[k])};
        axes[k] = lv_madd(lv_scale(map->c[k], 1.5f), la_vector(map, dots), -0.5f);
    }
    memcpy(map->c, axes, sizeof axes);
}

/* A helper that was split from a scaled joint keeps that scale, which square_up would take away or blow up. */
static inline lane_mask is_stretched(const lane_affine *map) {
    const float rounding = 0.01f; /* In the sum of six dot products. A rigid bone's steps leave far less. */
    lanes departure = {0};
    for (int k = 0; k < 3; k++)
        departure += lanes_abs(lv_dot(map->c[k], map->c[k]) - 1) + lanes_abs(lv_dot(map->c[k], map->c[(k + 1) % 3]));
    return departure > rounding;
}

static inline void extrapolate_bones(void *context, int begin, int end, int worker) {
    const bones_task *task = context;
    const sn_fit *fit = task->fit;
    (void)worker;
    for (int bone = begin; bone < end; bone++) {
        const double *moments = moments_of(fit, bone, bone);
        vec3 centre = moments[9] > 1e-9 ? body_from_moments(moments).centre : v3(0, 0, 0);
        for (int block = 0; block < fit->examples->blocks; block++) {
            lane_affine *map = fit_bone(fit, bone) + block, *earlier = fit->earlier_bones + (map - fit->bones), move;
            for (int k = 0; k < 4; k++)
                move.c[k] = lv_sub(map->c[k], earlier->c[k]);
            *earlier = *map;
            /* A frame that has just turned far is not on its way anywhere, and would leave the rotations. */
            lanes turn = lv_dot(move.c[0], move.c[0]) + lv_dot(move.c[1], move.c[1]) + lv_dot(move.c[2], move.c[2]);
            lanes zero = {0}, momentum = lanes_pick(turn < 0.2f, zero + task->momentum, zero);
            for (int k = 0; k < 4; k++)
                map->c[k] = lv_add(map->c[k], lv_times(move.c[k], momentum));
            lane_vec anchor = la_point(map, centre);
            for (int round = 0; round < 3; round++)
                square_up(map);
            map->c[3] = lv_add(map->c[3], lv_sub(anchor, la_point(map, centre)));
            lane_mask stretched = is_stretched(earlier);
            for (int k = 0; k < 4; k++)
                map->c[k] = (lane_vec){lanes_pick(stretched, earlier->c[k].x, map->c[k].x),
                                       lanes_pick(stretched, earlier->c[k].y, map->c[k].y),
                                       lanes_pick(stretched, earlier->c[k].z, map->c[k].z)};
        }
    }
}
LANE_KERNEL(extrapolate_kernel, extrapolate_bones)

void sn_fit_extrapolate(sn_fit *fit, float momentum) {
    bones_task task = {fit, 0, momentum};
    extrapolate_kernel(&task, fit->fixed_count, fit->bone_count, 0);
}
