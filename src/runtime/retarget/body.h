/* A skeleton, measured as a body.
 *
 * Body space has +Y up, +Z forward and +X to the left. Its origin is on the floor under the hips, and its unit is the
 * length of a leg, so that one body's motion there fits another. A "turn" is a rotation in that space, away from the
 * neutral stance. */
#ifndef SN_RUNTIME_RETARGET_BODY_H
#define SN_RUNTIME_RETARGET_BODY_H

#include "anatomy/role.h"
#include "base/report.h"
#include "runtime/model_space.h"

#define SN_LEFTWARD v3(1, 0, 0)
#define SN_UPWARD v3(0, 1, 0)
#define SN_FORWARD v3(0, 0, 1)

enum { SN_LONGEST_CHAIN = 32 };

/* A transform of even scale. A mirror is a negative scale. */
typedef struct sn_placed {
    quat rotation;
    vec3 position;
    float scale;
} sn_placed;

static inline sn_placed placed_identity(void) { return (sn_placed){{0, 0, 0, 1}, {0, 0, 0}, 1}; }
static inline vec3 placed_point(const sn_placed *a, vec3 p) {
    return v3_madd(a->position, quat_rotate(a->rotation, p), a->scale);
}
/* Applies `b`, then `a`. */
static inline sn_placed placed_mul(const sn_placed *a, const sn_placed *b) {
    return (sn_placed){quat_mul(a->rotation, b->rotation), placed_point(a, b->position), a->scale * b->scale};
}
static inline sn_placed placed_inverse(const sn_placed *a) {
    quat back = quat_conjugate(a->rotation);
    return (sn_placed){back, v3_scale(quat_rotate(back, a->position), -1 / a->scale), 1 / a->scale};
}
static inline sn_placed placed_from(transform t) {
    vec3 s = t.scale;
    if (s.x > 0 && s.y > 0 && s.z > 0)
        return (sn_placed){t.rotation, t.translation, (s.x + s.y + s.z) * (1 / 3.0f)};
    return (sn_placed){quat_mul(t.rotation, scale_flip(s)), t.translation,
                       copysignf((fabsf(s.x) + fabsf(s.y) + fabsf(s.z)) / 3, s.x * s.y * s.z)};
}

/* The frame whose +X runs along a bone and whose +Y is nearest to `hinge`. */
static inline quat bone_frame(vec3 unit_along, vec3 hinge) {
    vec3 across = v3_reject(hinge, unit_along);
    across = v3_length2(across) > 1e-12f ? v3_unit(across) : v3_perpendicular(unit_along);
    return sn_quat_from_axes(unit_along, across, v3_cross(unit_along, across));
}
/* The frame whose +Y is `up` and whose +X is nearest to `left`. */
static inline quat upright_frame(vec3 up, vec3 left) {
    up = v3_unit_or(up, SN_UPWARD);
    left = v3_unit_or(v3_reject(left, up), v3_perpendicular(up));
    return sn_quat_from_axes(left, up, v3_cross(left, up));
}

/* Joints from the trunk outward, each with its share of the way, from 0 to 1. */
typedef struct sn_chain {
    int count, joints[SN_LONGEST_CHAIN];
    float shares[SN_LONGEST_CHAIN];
} sn_chain;

/* Each starts with the joint that it grows from: the pelvis, the chest and the pelvis. */
enum { SN_SPINE_CHAIN, SN_NECK_CHAIN, SN_TAIL_CHAIN, SN_CHAINS };

typedef struct sn_body_limb {
    int joints[SN_LIMB_JOINTS];
    int bone_count; /* Down to the foot or hand: 2, or 3 in a leg that stands on its toes. */
    float lengths[3], length;
    int hinge_joint; /* The hinge is fixed in this joint's space. The lower bone bends counter-clockwise about it. */
    vec3 hinge;
    vec3 forearm;    /* In the lower joint's space, for an arm without a hand. */
    quat hand_frame; /* In the hand's space: +X along the fingers, -Z to the thumb's side. */
    vec3 heel, ball; /* On the sole, from the foot's joint, with the foot flat and pointing forward. */
} sn_body_limb;

typedef struct sn_character {
    const sinew_skeleton *skeleton;
    int roles[SN_ROLE_COUNT];
    bool quadruped, rest_is_pose;
    int foot_count;              /* The first limbs stand on the floor. */
    float leg;                   /* Body space's unit, in the skeleton's. */
    sn_placed space, rest_space; /* From the skeleton's world to body space, in motion and at rest. */
    sn_placed *rest;             /* A joint each, in body space. */
    quat *neutral;               /* A joint each: its turn is its rotation times this. */
    int *moving, moving_count;   /* The joints that the roles depend on, parents first. */
    int placed_count; /* Of those. The rest are fingers, whose rotations alone are read once it is measured. */
    sn_chain chains[SN_CHAINS];
    sn_body_limb limbs[SN_LIMBS];
} sn_character;

/* What is known of a body beside its skeleton. */
typedef struct sn_body_desc {
    const sinew_skeleton *skeleton;
    const int *roles;
    const char *label; /* For messages. */
    const sinew_pose *const *samples;
    int sample_count;
    bool stands;         /* The rest pose stands flat on the floor that the motion keeps to, as a bind pose does. */
    bool displaced;      /* But it stands elsewhere than the motion, whose floor is at the origin. */
    const vec3 *surface; /* Its vertices at rest, which tell the floor and the soles; or NULL. */
    int surface_count;
    const bool *weighted; /* A flag a joint: whether it moves any of them; or NULL. */
} sn_body_desc;

sinew_status sn_body_measure(const sn_body_desc *desc, sn_pool *pool, sn_character *body, sinew_report *report);
/* Fills the entries of the moving joints, through `space`. */
void sn_body_place(const sn_character *body, const sn_placed *space, const float *pose_floats, sn_placed *joints);

static inline int limb_foot(const sn_body_limb *limb) { return limb->joints[limb->bone_count]; }
static inline int body_chest(const sn_character *body) { return body->chains[SN_NECK_CHAIN].joints[0]; }
static inline int body_pelvis(const sn_character *body) { return body->chains[SN_SPINE_CHAIN].joints[0]; }
static inline quat body_turn(const sn_character *body, const sn_placed *joints, int joint) {
    return quat_mul(joints[joint].rotation, body->neutral[joint]);
}
/* Halfway between the tops of a pair of limbs, and the way from its right to its left. */
static inline vec3 body_centre(const sn_character *body, const sn_placed *joints, int pair) {
    return v3_lerp(joints[body->limbs[pair].joints[0]].position, joints[body->limbs[pair + 1].joints[0]].position,
                   0.5f);
}
static inline vec3 body_across(const sn_character *body, const sn_placed *joints, int pair) {
    return v3_unit(
        v3_sub(joints[body->limbs[pair].joints[0]].position, joints[body->limbs[pair + 1].joints[0]].position));
}
static inline vec3 limb_direction(const sn_body_limb *limb, const sn_placed *joints, int bone) {
    if (limb->joints[bone + 1] < 0)
        return quat_rotate(joints[limb->joints[bone]].rotation, limb->forearm);
    return v3_unit_or(v3_sub(joints[limb->joints[bone + 1]].position, joints[limb->joints[bone]].position),
                      v3(0, -1, 0));
}
/* How far the foot's joint is above the lowest point of its sole. */
static inline float sole_lift(const sn_body_limb *limb, quat turn) {
    return -minf(quat_rotate(turn, limb->heel).y, quat_rotate(turn, limb->ball).y);
}

/* The child that lies furthest from a joint at rest, or -1. */
int sn_body_furthest_child(const sn_character *body, int joint);

/* Poses in body space, one after the other, with an entry for every joint. */
typedef struct sn_poses {
    const sn_placed *joints;
    int count, stride;
} sn_poses;

static inline const sn_placed *poses_at(sn_poses poses, int index) {
    return poses.joints + (size_t)index * (size_t)poses.stride;
}

/* The steps of sn_body_measure that learn from poses. `scratch` has a float for each sample. */
void sn_calibrate_trunk(sn_character *body, sn_poses samples);
void sn_calibrate_limbs(sn_character *body, sn_poses samples, bool stands, float *scratch);
void sn_calibrate_floor(sn_character *body, const sn_body_desc *desc, sn_poses samples, float *scratch);

#endif
