/* Rigid links joined in a tree, with limits: a robot, or a character as IK sees it. Only _create allocates.
 *
 * A posture is an array of doubles, the "values", in the order of the links. Radians and metres. */
#ifndef SINEW_MECHANISM_H
#define SINEW_MECHANISM_H

#include "pack.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Immutable, so any number of solvers and threads may share one. */
typedef struct sinew_mechanism sinew_mechanism;

/* Rotates, then translates. */
typedef struct sinew_rigid {
    double position[3];
    double rotation[4]; /* xyzw. */
} sinew_rigid;
/* clang-format off */
#define SINEW_RIGID_IDENTITY {{0, 0, 0}, {0, 0, 0, 1}}
/* clang-format on */

typedef enum sinew_joint_type {
    SINEW_JOINT_FIXED = 0,
    SINEW_JOINT_REVOLUTE = 1,   /* 1 value: the angle about the axis. */
    SINEW_JOINT_CONTINUOUS = 2, /* The same, without limits. */
    SINEW_JOINT_PRISMATIC = 3,  /* 1 value: the distance along the axis. */
    SINEW_JOINT_BALL = 4,       /* 3 values: a rotation vector (axis times angle) in the joint's frame. */
    SINEW_JOINT_FLOATING = 5    /* 6 values: a translation in the joint's frame, then a rotation vector. */
} sinew_joint_type;

/* A link and the joint that carries it. In its parent's space the link stands at origin * motion * offset. */
typedef struct sinew_link {
    size_t size;
    const char *name, *joint_name; /* A NULL joint name means the link's. */
    int parent;                    /* -1 for a root. Any order: a parent may follow its children. */
    sinew_joint_type type;
    sinew_rigid origin, offset;
    double axis[3];            /* In the joint's frame; of any length but 0. */
    double lower[6], upper[6]; /* A pair a value; infinite for none. Equal limits lock the value. */
    double stiffness;          /* How dear IK finds this joint's motion beside the others'. Positive, default 1. */
    /* -1, or the link whose value drives this one's as multiplier * value + shift. Both have joints of one value.
     * A mimic joint has no value of its own. Its master's range counts, and the speeds of both. */
    int mimic;
    double multiplier, shift;
    int first_value, value_count;       /* Read only: its place in a posture. */
    double max_speed, max_acceleration; /* Of each value, per second and per second squared. Default 0: not known. */
} sinew_link;
/* The limits start at 0, which locks the joint: set them. */
/* clang-format off */
#define SINEW_LINK_INIT \
    {sizeof(sinew_link), NULL, NULL, -1, SINEW_JOINT_FIXED, SINEW_RIGID_IDENTITY, SINEW_RIGID_IDENTITY, {0, 0, 1}, \
     {0}, {0}, 1, -1, 1, 0, 0, 0, 0, 0}
/* clang-format on */

SINEW_API sinew_status sinew_mechanism_create(const sinew_link *links, int link_count, const sinew_allocator *allocator,
                                              sinew_mechanism **mechanism, sinew_report *report);
SINEW_API void sinew_mechanism_destroy(sinew_mechanism *mechanism);
/* The pack's own: a robot's joints, or a humanoid's or quadruped's; otherwise NULL. Link i is the skeleton's joint i.
 */
SINEW_API const sinew_mechanism *sinew_pack_mechanism(const sinew_pack *pack);

SINEW_API int sinew_mechanism_link_count(const sinew_mechanism *mechanism);
SINEW_API int sinew_mechanism_value_count(const sinew_mechanism *mechanism);
/* The names point into the mechanism. False for an index out of range. */
SINEW_API bool sinew_mechanism_get_link(const sinew_mechanism *mechanism, int index, sinew_link *link);
/* The first link of that name, else the first whose joint has it, else -1. */
SINEW_API int sinew_mechanism_find(const sinew_mechanism *mechanism, const char *name);

/* The middle of each range, or 0 for one that is endless: the best start for IK when nothing else is known. */
SINEW_API void sinew_mechanism_middle(const sinew_mechanism *mechanism, double *values);

/* Forward kinematics: where `link` stands in the space of `base`, which is any other link, or -1 for the world.
 * Limits are not applied. A link out of range counts as the world. */
SINEW_API void sinew_mechanism_locate(const sinew_mechanism *mechanism, const double *values, int base, int link,
                                      sinew_rigid *place);
/* The same for all links at once, in the world: one place a link. */
SINEW_API void sinew_mechanism_locate_all(const sinew_mechanism *mechanism, const double *values, sinew_rigid *places);
/* Six rows of value_count doubles: the velocity of the link's origin, then its angular velocity, in `base`'s space. */
SINEW_API void sinew_mechanism_jacobian(const sinew_mechanism *mechanism, const double *values, int base, int link,
                                        double *jacobian);

/* Whether `count` postures, at these times in seconds, keep to every speed and acceleration that is known. Each joint
 * that does not gets a warning with its worst row, counted from 1. A row that is no later than the last is skipped
 * where the joint stands still; a joint that moves in no time is over its limit. */
SINEW_API bool sinew_mechanism_check_speeds(const sinew_mechanism *mechanism, const double *times, const double *values,
                                            int count, sinew_report *report);

/* Between a posture and a pose of a skeleton whose joint i is link i, as those made from one model are.
 * Reading takes the nearest values, which may lie outside the limits. Writing changes only the joints that move. */
SINEW_API void sinew_mechanism_read_pose(const sinew_mechanism *mechanism, const sinew_pose *pose, double *values);
SINEW_API void sinew_mechanism_write_pose(const sinew_mechanism *mechanism, const double *values, sinew_pose *pose);

#ifdef __cplusplus
}
#endif
#endif
