/* Several floats at once. Decomposition keeps a frame in each lane, so its kernels read as those for one frame.
 * GCC and Clang get eight lanes in a vector type. Any other compiler gets one lane in a plain float, which
 * SN_PLAIN_C asks for on any compiler. */
#ifndef SN_FIT_LANES_H
#define SN_FIT_LANES_H

#include "base/cpu.h"
#include "base/vec.h"

#if defined(__GNUC__) && !defined(SN_PLAIN_C)
enum { LANES = 8 };
typedef float lanes __attribute__((vector_size(32), aligned(32)));
typedef int lane_mask __attribute__((vector_size(32), aligned(32)));

/* Float `index` of a run of lanes. */
static inline float lanes_get(const lanes *run, int index) { return run[index / LANES][index % LANES]; }
static inline void lanes_set(lanes *run, int index, float value) { run[index / LANES][index % LANES] = value; }
static inline float lanes_sum(lanes a) {
    a += __builtin_shufflevector(a, a, 4, 5, 6, 7, 0, 1, 2, 3);
    a += __builtin_shufflevector(a, a, 2, 3, 0, 1, 6, 7, 4, 5);
    return a[0] + a[1];
}
static inline lanes lanes_pick(lane_mask choice, lanes a, lanes b) {
    return (lanes)((choice & (lane_mask)a) | (~choice & (lane_mask)b));
}
static inline lanes lanes_abs(lanes a) { return (lanes)((lane_mask)a & 0x7fffffff); }
#else
enum { LANES = 1 };
typedef float lanes;
typedef bool lane_mask;

static inline float lanes_get(const lanes *run, int index) { return run[index]; }
static inline void lanes_set(lanes *run, int index, float value) { run[index] = value; }
static inline float lanes_sum(lanes a) { return a; }
static inline lanes lanes_pick(lane_mask choice, lanes a, lanes b) { return choice ? a : b; }
static inline lanes lanes_abs(lanes a) { return fabsf(a); }
#endif

typedef struct lane_vec {
    lanes x, y, z;
} lane_vec;

/* Three axes and an origin, by column. */
typedef struct lane_affine {
    lane_vec c[4];
} lane_affine;

/* Defines the sn_range_fn `name`, which runs `body` compiled for the widest vectors that the processor has. */
#if defined(__GNUC__) && !defined(SN_PLAIN_C) && defined(__x86_64__) && defined(__OPTIMIZE__)
#define LANE_KERNEL(name, body)                                                                             \
    __attribute__((target("avx2,fma"), flatten)) static void name##_avx2(void *context, int begin, int end, \
                                                                         int worker) {                      \
        body(context, begin, end, worker);                                                                  \
    }                                                                                                       \
    static void name(void *context, int begin, int end, int worker) {                                       \
        (sn_cpu_has_avx2() ? name##_avx2 : (body))(context, begin, end, worker);                            \
    }
#else
#define LANE_KERNEL(name, body) \
    static void name(void *context, int begin, int end, int worker) { body(context, begin, end, worker); }
#endif

static inline int lane_blocks(int count) { return (count + LANES - 1) / LANES; }
static inline lanes lanes_min(lanes a, lanes b) { return lanes_pick(a < b, a, b); }
static inline lanes lanes_max(lanes a, lanes b) { return lanes_pick(a > b, a, b); }

static inline lane_vec lv_add(lane_vec a, lane_vec b) { return (lane_vec){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline lane_vec lv_sub(lane_vec a, lane_vec b) { return (lane_vec){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline lane_vec lv_scale(lane_vec a, float s) { return (lane_vec){a.x * s, a.y * s, a.z * s}; }
static inline lane_vec lv_times(lane_vec a, lanes s) { return (lane_vec){a.x * s, a.y * s, a.z * s}; }
/* a + b * s */
static inline lane_vec lv_madd(lane_vec a, lane_vec b, float s) {
    return (lane_vec){a.x + b.x * s, a.y + b.y * s, a.z + b.z * s};
}
static inline lanes lv_dot(lane_vec a, lane_vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline lane_vec lv_cross(lane_vec a, lane_vec b) {
    return (lane_vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static inline vec3 lv_get(const lane_vec *a, int lane) {
    return v3(lanes_get(&a->x, lane), lanes_get(&a->y, lane), lanes_get(&a->z, lane));
}
static inline void lv_set(lane_vec *a, int lane, vec3 v) {
    lanes_set(&a->x, lane, v.x);
    lanes_set(&a->y, lane, v.y);
    lanes_set(&a->z, lane, v.z);
}

static inline lane_vec la_point(const lane_affine *m, vec3 p) {
    return lv_madd(lv_madd(lv_madd(m->c[3], m->c[0], p.x), m->c[1], p.y), m->c[2], p.z);
}
static inline lane_vec la_vector(const lane_affine *m, lane_vec v) {
    return lv_add(lv_add(lv_times(m->c[0], v.x), lv_times(m->c[1], v.y)), lv_times(m->c[2], v.z));
}
/* sum += v * (p, 1)^T */
static inline void la_add_outer(lane_affine *sum, lane_vec v, vec3 p) {
    sum->c[0] = lv_madd(sum->c[0], v, p.x);
    sum->c[1] = lv_madd(sum->c[1], v, p.y);
    sum->c[2] = lv_madd(sum->c[2], v, p.z);
    sum->c[3] = lv_add(sum->c[3], v);
}
/* Frame `frame` of a run of blocks. */
static inline affine la_get(const lane_affine *blocks, int frame) {
    const lane_vec *c = blocks[frame / LANES].c;
    int lane = frame % LANES;
    return affine_from_columns(lv_get(&c[0], lane), lv_get(&c[1], lane), lv_get(&c[2], lane), lv_get(&c[3], lane));
}
static inline void la_set(lane_affine *blocks, int frame, const affine *map) {
    for (int c = 0; c < 4; c++)
        lv_set(&blocks[frame / LANES].c[c], frame % LANES, affine_column(map, c));
}

#endif
