/* Roles by number. A body's roles are an array of SN_ROLE_COUNT joints, with -1 for a role that none plays. */
#ifndef SN_ANATOMY_ROLE_H
#define SN_ANATOMY_ROLE_H

#include <sinew/retargeter.h>

#include "base/vec.h"

enum { SN_ROOT, SN_HIPS, SN_SPINE, SN_CHEST, SN_UPPER_CHEST, SN_NECK, SN_HEAD, SN_TAIL, SN_TRUNK_ROLES };
enum { SN_LEFT, SN_RIGHT };
/* A limb's side is its number's low bit. */
enum { SN_LEGS = 0, SN_ARMS = 2, SN_LIMBS = 4 };
enum { SN_UPPER, SN_LOWER, SN_END, SN_TOES, SN_LIMB_JOINTS };
enum { SN_THUMB, SN_INDEX, SN_MIDDLE, SN_RING, SN_LITTLE, SN_FINGERS };
enum {
    SN_FINGER_JOINTS = 3,
    SN_SIDE_ROLES = 1 + 2 * SN_LIMB_JOINTS + SN_FINGERS * SN_FINGER_JOINTS,
    SN_ROLE_COUNT = SN_TRUNK_ROLES + 2 * SN_SIDE_ROLES
};

static inline int role_shoulder(int side) { return SN_TRUNK_ROLES + side * SN_SIDE_ROLES; }
static inline int role_limb(int limb, int joint) {
    return role_shoulder(limb & 1) + 1 + (limb < SN_ARMS ? SN_LIMB_JOINTS : 0) + joint;
}
static inline int role_finger(int side, int finger, int joint) {
    return role_shoulder(side) + 1 + 2 * SN_LIMB_JOINTS + finger * SN_FINGER_JOINTS + joint;
}
/* SN_LEFT or SN_RIGHT for a finger's role; -1 for any other, and for none. */
static inline int role_finger_side(int role) {
    for (int side = SN_LEFT; side <= SN_RIGHT; side++)
        if (role >= role_finger(side, SN_THUMB, 0) && role <= role_finger(side, SN_LITTLE, SN_FINGER_JOINTS - 1))
            return side;
    return -1;
}
/* The same role on the other side. */
static inline int role_mirror(int role) {
    return role < SN_TRUNK_ROLES ? role
                                 : SN_TRUNK_ROLES + (role - SN_TRUNK_ROLES + SN_SIDE_ROLES) % (2 * SN_SIDE_ROLES);
}
/* A body cannot move without these. */
bool sn_role_is_needed(int role);

const char *sn_role_name(int role);
/* In any case; -1 for no role. */
int sn_role_find(const char *name);
/* The same for a bone of a VRM's table. */
int sn_role_find_vrm(const char *bone, bool version_0);
/* Our name for a bone of a VRM's table: a role's, or that of the jaw or an eye, which play none. NULL for any other. */
const char *sn_joint_name_from_vrm(const char *bone, bool version_0);

/* How far from square to the legs the line from feet to hands is; infinite where the trunk runs along them. */
float sn_four_legged_tilt(vec3 hips, vec3 feet, vec3 chest, vec3 hands);
/* Whether a body whose joints lie at `places` stands on four limbs. It needs no up axis. */
bool sn_stands_on_all_fours(const int *roles, const vec3 *places);
/* The signed coordinate axis nearest to a direction. */
vec3 sn_nearest_axis(vec3 direction);
/* That axis if it is within `degrees`, and otherwise the direction at unit length. */
vec3 sn_snap_to_axis(vec3 direction, float degrees);

#endif
