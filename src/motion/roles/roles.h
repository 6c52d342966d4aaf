/* The roles that were found in a skeleton. */
#ifndef SN_MOTION_ROLES_ROLES_H
#define SN_MOTION_ROLES_ROLES_H

#include <sinew/motion.h>

#include "anatomy/role.h"
#include "base/pool.h"
#include "motion/roles/layout.h"

struct sinew_roles {
    sn_pool pool;
    sinew_body body;
    bool simple;    /* An upright figure with too few joints for a humanoid. */
    bool corrected; /* The caller gave some of them. */
    int joints[SN_ROLE_COUNT];
    sinew_role *list;
    int count, joint_count;
    sn_layout *layout;
    bool *weighted; /* A flag a joint: whether it moves some skin. */
};

/* The joint that plays a role, or -1. Unlike `joints`, it also knows the head and the limbs of a bird or a dragon. */
int sn_roles_joint(const sinew_roles *roles, int role);

#endif
