/* A mechanism as it is computed with: fixed joints are folded away, and every axis is turned to +Z. */
#ifndef SN_RUNTIME_KINEMATICS_MECHANISM_H
#define SN_RUNTIME_KINEMATICS_MECHANISM_H

#include <assert.h>

#include "base/pool.h"
#include "runtime/kinematics/rigid.h"

enum { SN_MAX_LINKS = 1 << 20 };

/* A joint that moves. Its "frame" is the one after its motion. */
typedef struct sn_link_joint {
    rigid origin;             /* In the frame of the joint above. */
    double multiplier, shift; /* Its angle or distance is multiplier * value + shift. */
    sinew_joint_type type;    /* Never fixed; a continuous joint is revolute here. */
    int parent;               /* The moving joint above, which has a lower index, or -1. */
    int value;                /* The first that drives it. */
} sn_link_joint;

typedef struct sn_mount {
    rigid place; /* Of a link, in its joint's frame. */
    int joint;   /* The nearest at or above the link that moves, or -1. */
} sn_mount;

typedef struct sn_range {
    double lower, upper, stiffness;
    double max_speed, max_acceleration; /* With those of its mimics worked in. Infinite where none is known. */
    double period; /* The whole turns after which it and its mimics all stand as before; 0 where they never do. */
    double sweep;  /* Of an angle: how wide a search must look to see all that it does. */
    bool sliding;  /* In metres. */
} sn_range;

struct sinew_mechanism {
    sn_pool pool;
    int link_count, joint_count, value_count;
    sinew_link *links; /* As given, with unit rotations and axes. */
    int *order;        /* Links, parents first. */
    sn_mount *mounts;  /* A link each. */
    sn_link_joint *joints;
    sn_range *ranges; /* A value each. */
};

static inline int joint_value_count(sinew_joint_type type) {
    return type == SINEW_JOINT_FIXED ? 0 : type == SINEW_JOINT_BALL ? 3 : type == SINEW_JOINT_FLOATING ? 6 : 1;
}

/* Whether a joint's value `k` is a length, and not an angle. */
static inline bool joint_value_slides(sinew_joint_type type, int k) {
    return type == SINEW_JOINT_PRISMATIC || (type == SINEW_JOINT_FLOATING && k < 3);
}

/* The whole periods that are nearest to `amount`. The range must have a period. */
static inline double range_whole_periods(const sn_range *range, double amount) {
    assert(range->period > 0);
    return range->period * floor(amount / range->period + 0.5);
}

/* How far apart two values are, where whole periods do not count. */
static inline double range_distance(const sn_range *range, double a, double b) {
    double apart = fabs(a - b);
    return range->period > 0 && apart > range->period / 2 ? fabs(apart - range_whole_periods(range, apart)) : apart;
}

/* The world's, for a link out of range. */
static inline sn_mount mechanism_mount(const sinew_mechanism *mechanism, int link) {
    return link >= 0 && link < mechanism->link_count ? mechanism->mounts[link] : (sn_mount){rigid_identity(), -1};
}

/* The lowest joint that carries both, or -1. */
static inline int mechanism_common_joint(const sinew_mechanism *mechanism, int a, int b) {
    while (a != b && a >= 0 && b >= 0) {
        if (a > b)
            a = mechanism->joints[a].parent;
        else
            b = mechanism->joints[b].parent;
    }
    return a == b ? a : -1;
}

/* Where `tip` stands in the space of `base`. */
rigid sn_mechanism_locate(const sinew_mechanism *mechanism, const double *values, const sn_mount *base,
                          const sn_mount *tip);

/* Each joint's frame in the world. */
void sn_mechanism_frames(const sinew_mechanism *mechanism, const double *values, rigid *frames);

typedef struct sn_jacobian {
    double *rows; /* Six, of `width` doubles. */
    int width;
    const int *columns; /* A value's column, or -1 to leave it out. NULL: the value's own index. */
} sn_jacobian;

/* `place` is what sn_mechanism_locate gives for the same arguments. */
void sn_mechanism_jacobian(const sinew_mechanism *mechanism, const double *values, const sn_mount *base,
                           const sn_mount *tip, rigid place, const sn_jacobian *jacobian);

/* Where a link stands in its parent's space. */
rigid sn_link_local(const sinew_mechanism *mechanism, int link, const double *values);
/* The inverse, for a link with values of its own: writes those that bring it nearest to `local`. */
void sn_link_read(const sinew_link *link, rigid local, double *own_values);

/* A scale as a signed size times a half turn or none. The size commutes with rotations, so a tree with even scales and
 * mirrors is still a tree of rigid links. */
static inline double scale_size(vec3 scale) { return cbrt((double)scale.x * scale.y * scale.z); }
static inline dquat scale_turn(vec3 scale) {
    bool x = scale.x < 0, y = scale.y < 0, z = scale.z < 0;
    return (dquat){x != y && y == z, y != z && z == x, z != x && x == y, x == y && y == z};
}

#endif
