/* One pose, from a source body to a target, in two steps that keep no history. Reading gives the stance that the
 * source asks for. The caller decides where the feet go, by looking back or ahead, and writing bends the legs to that.
 *
 * The target is solved as an anatomical tree of links, whatever its file's tree: a foot hangs from its shin even where
 * it is parented to the root. */
#ifndef SN_RUNTIME_RETARGET_TRANSFER_H
#define SN_RUNTIME_RETARGET_TRANSFER_H

#include "runtime/retarget/body.h"

/* A joint of the target that is driven. */
typedef struct sn_driven_link {
    int joint;  /* -1 for the world. */
    int anchor; /* The link that it hangs from. */
    vec3 rest;  /* Its place at rest. */
    quat turn;
    vec3 position;
} sn_driven_link;

/* Where a link takes a point of the rest pose. */
static inline vec3 link_carry(const sn_driven_link *link, vec3 rest) {
    return v3_add(link->position, quat_rotate(link->turn, v3_sub(rest, link->rest)));
}

/* A link that turns as the source does between two joints. */
typedef struct sn_turn_blend {
    int link, from, to;
    float share;
} sn_turn_blend;

/* A link that points as a joint of the source does. */
typedef struct sn_pointer {
    int link, source;
    vec3 source_axis, rest_axis;
} sn_pointer;

/* A joint whose local transform is written. */
typedef struct sn_write {
    int joint, link, parent_link; /* The links that it and its parent move with. */
    bool turns, slides;           /* Otherwise its rest values hold. */

    sn_placed into_parent; /* From body space, at rest. */
} sn_write;

enum { SN_LANES = 4 };

/* Quaternions side by side, for loops that compilers turn into vector code. */
typedef struct sn_quat_lanes {
    float x[SN_LANES], y[SN_LANES], z[SN_LANES], w[SN_LANES];
} sn_quat_lanes;

/* For as many writes. A local rotation is before * inverse(parent) * turn * after. */
typedef struct sn_write_lanes {
    sn_quat_lanes before, parent, turn, after;
} sn_write_lanes;

static inline quat lane_get(const sn_quat_lanes *q, int i) { return (quat){q->x[i], q->y[i], q->z[i], q->w[i]}; }
static inline void lane_set(sn_quat_lanes *to, int i, quat q) {
    to->x[i] = q.x;
    to->y[i] = q.y;
    to->z[i] = q.z;
    to->w[i] = q.w;
}

enum { SN_WORLD_LINK, SN_ROOT_LINK, SN_HIPS_LINK };
enum { SN_MOST_TWISTS = 4 };

typedef struct sn_target_limb {
    int links[SN_LIMB_JOINTS]; /* -1 where there is none. */
    quat unrest[3];            /* The inverse frames of the upper bone, the lower and the hand, at rest. */
    vec3 hinge;                /* At rest. */
    float rest_twist, forearm_share;
    int twists[SN_MOST_TWISTS], twist_count;
    float twist_shares[SN_MOST_TWISTS];
    int first_pointer, pointer_count;
} sn_target_limb;

typedef struct sn_transfer {
    sn_character source, target;
    sinew_root_motion root_motion;
    float arm_space;
    float girth,
        most_clearing; /* The sine at which a hanging arm clears the body, and the most radians added for that. */
    sn_driven_link *links;
    sn_turn_blend *blends;
    sn_pointer *pointers;
    sn_write *writes;
    sn_write_lanes *lanes;
    int link_count, blend_count, pointer_count, write_count;
    bool fingers_slide; /* Some finger's joint hangs from another in the file than in the body. */
    int chest_link, tail_link, tail_length;
    float own_lean; /* The tangent by which the target's trunk may lean further forward than the source's. */
    sn_target_limb limbs[SN_LIMBS];
} sn_transfer;

enum { SN_ANKLE, SN_HEEL, SN_BALL, SN_MARKS };

/* What the source asks of one foot. */
typedef struct sn_footing {
    vec3 hip, ankle;
    quat turn;
    float lift;           /* The ankle's height when the sole touches the floor. */
    float reach;          /* How far from the hip the ankle may go, before the knee would snap straight. */
    float clearance;      /* Of the source's sole. */
    vec3 marks[SN_MARKS]; /* On the source's foot. */
} sn_footing;

typedef struct sn_pose_goal {
    vec3 centre, across; /* Of the hips. */
    sn_footing feet[SN_LIMBS];
} sn_pose_goal;

/* How a pose is to be read. */
typedef struct sn_bias {
    float ground; /* The height of the source's floor. */
    float swivel; /* Radians about +Y that are added to the pelvis alone. */
} sn_bias;

/* What the caller makes of a stance. */
typedef struct sn_placement {
    vec3 ankles[SN_LIMBS];
    quat turns[SN_LIMBS]; /* Of the feet. */
    vec3 shift;           /* Of the hips. */
    vec3 travel;          /* Where the root stands, and its turn about +Y. */
    float heading;
} sn_placement;

/* With `root_motion` and `arm_space` set, measures both bodies and pairs their joints. */
sinew_status sn_transfer_prepare(sn_transfer *transfer, const sn_body_desc *source, const sn_body_desc *target,
                                 sn_pool *pool, sinew_report *report);
/* `source` is in body space. */
void sn_transfer_read(sn_transfer *transfer, const sn_placed *source, sn_bias bias, sn_pose_goal *stance);
/* Follows a read of the same pose. Leaves in the placement where the ankles came to be. */
void sn_transfer_write(sn_transfer *transfer, const sn_placed *source, const sn_pose_goal *stance,
                       sn_placement *placement, float *pose_floats);
/* The last step of a write, for a caller that has moved the links since. */
void sn_transfer_store(sn_transfer *transfer, float *pose_floats);

/* How far over the floor the ankle goes when a foot rolls from one turn to another without slipping. */
vec3 sn_foot_roll(const sn_body_limb *limb, quat from, quat to);
/* How far the hips must come down for a leg to reach `ankle`, with some slack to spare. */
float sn_needed_drop(const sn_footing *foot, vec3 ankle, float slack);

/* How much wider the pelvis is than a person's, from 0 toward 1. Its every turn then drags the legs about. */
float sn_excess_width(const sn_character *body);

static inline float heading_of(vec3 across) { return atan2f(-across.z, across.x); }
static inline vec3 level(vec3 v) { return v3(v.x, 0, v.z); }
/* The turn of the pelvis about +Y that would best follow the feet's strays from where the stance has them. */
static inline float swivel_toward(const sn_pose_goal *stance, vec3 left_stray, vec3 right_stray) {
    vec3 across = level(v3_sub(stance->feet[0].hip, stance->feet[1].hip));
    return v3_cross(across, v3_sub(left_stray, right_stray)).y / (v3_length2(across) + 0.1f);
}

#endif
