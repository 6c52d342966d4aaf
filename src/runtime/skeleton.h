/* The insides of a skeleton and a pose. */
#ifndef SN_RUNTIME_SKELETON_H
#define SN_RUNTIME_SKELETON_H

#include <sinew/skeleton.h>

#include "base/pool.h"
#include "base/vec.h"

/* A pose is a run of blocks of 16 joints, then the morph weights. A block is ten rows of 16 floats, one for each
 * component of a transform, so that every vector path reads the same layout. Spare lanes hold the identity. */
enum {
    SN_ROW = 16,
    SN_TRANSLATION_AT = 0,
    SN_ROTATION_AT = 3 * SN_ROW,
    SN_SCALE_AT = 7 * SN_ROW,
    SN_BLOCK = 10 * SN_ROW
};
enum { SN_MAX_JOINTS = 1 << 20, SN_MAX_MORPHS = 1 << 20 };

/* A joint that has a parent, as byte offsets into an array of matrices. */
typedef struct sn_joint_link {
    uint32_t joint, parent;
} sn_joint_link;

struct sinew_skeleton {
    sn_pool pool;
    const struct sn_kernels *kernels;
    int joint_count, morph_count;
    int morphs_at, float_count; /* In a pose's floats. */
    int *parents;
    int *order;           /* By depth, so parents come first and neighbours seldom wait for each other. */
    sn_joint_link *links; /* In that order. */
    int link_count;
    char **names;
    float *rest;                 /* As a pose's floats. */
    uint64_t signature;          /* A hash of the names and parents. */
    const struct sinew_lod *lod; /* The level of detail whose skeleton this is; or NULL. */
};

struct sinew_pose {
    float *floats;
    const sinew_skeleton *skeleton;
    sn_pool pool;
};

static inline int whole_rows(int count) { return (count + SN_ROW - 1) / SN_ROW; }
/* Where a joint's first component lies in a pose's floats. The others follow a row apart. */
static inline int joint_slot(int joint) {
    return (int)((unsigned)joint / SN_ROW * SN_BLOCK + (unsigned)joint % SN_ROW);
}

/* Their poses have one layout. */
static inline bool skeletons_match(const sinew_skeleton *a, const sinew_skeleton *b) {
    return a == b || (a->joint_count == b->joint_count && a->morph_count == b->morph_count);
}

/* Their joints also mean the same, so a clip of one plays on the other. */
static inline bool skeletons_are_alike(const sinew_skeleton *a, const sinew_skeleton *b) {
    return skeletons_match(a, b) && a->signature == b->signature;
}
/* True for the joint itself too. */
bool sn_joint_is_under(const sinew_skeleton *skeleton, int joint, int ancestor);

static inline vec3 rows_get_vec3(const float *at) { return v3(at[0], at[SN_ROW], at[2 * SN_ROW]); }
static inline quat rows_get_quat(const float *at) { return (quat){at[0], at[SN_ROW], at[2 * SN_ROW], at[3 * SN_ROW]}; }
static inline void rows_set_vec3(float *at, vec3 v) {
    at[0] = v.x;
    at[SN_ROW] = v.y;
    at[2 * SN_ROW] = v.z;
}
static inline void rows_set_quat(float *at, quat q) {
    rows_set_vec3(at, quat_xyz(q));
    at[3 * SN_ROW] = q.w;
}

static inline transform rows_get_joint(const float *floats, int joint) {
    const float *at = floats + joint_slot(joint);
    return (transform){rows_get_vec3(at), rows_get_quat(at + SN_ROTATION_AT), rows_get_vec3(at + SN_SCALE_AT)};
}

static inline void rows_set_joint(float *floats, int joint, const transform *local) {
    float *at = floats + joint_slot(joint);
    rows_set_vec3(at, local->translation);
    rows_set_quat(at + SN_ROTATION_AT, local->rotation);
    rows_set_vec3(at + SN_SCALE_AT, local->scale);
}

/* Makes a pose whose memory belongs to `pool`. False when out of memory. */
bool sn_pose_init(sinew_pose *pose, const sinew_skeleton *skeleton, sn_pool *pool);
bool sn_floats_are_finite(const float *values, size_t count);

#endif
