/* What a model can do: which nodes are joints, of what kind, how far they go, and which are feet. */
#ifndef SN_MOTION_POSING_ANATOMY_H
#define SN_MOTION_POSING_ANATOMY_H

#include <sinew/motion.h>

#include "model/robot.h"

enum { SN_MOST_FEET = 8, SN_MOST_EFFECTORS = 16, SN_ENDS = 5 };

/* The arrays have an entry a node. */
typedef struct sn_poser_body {
    int node_count;
    bool is_robot;
    sinew_roles *roles;
    /* A link's parent is the node that carries it in the body, which is not always its node's parent: rigs made for
     * another tool's IK hang their feet on the root. */
    sinew_link *links;
    int *parents, *order; /* The nodes' own parents, and an order with those first. */
    rigid *standing;      /* In the world, in the pose that the body was measured in. */
    double size;          /* Of the box round its joints. */

    int hips; /* What travels while the feet are planted; -1 for a model that is fixed to its base. */
    int feet[SN_MOST_FEET], foot_count;
    int effectors[SN_MOST_EFFECTORS], effector_count;
    int ends[SN_ENDS]; /* The nodes of the roles that sn_end_role names; -1 for none. */
    int knees[4];      /* And elbows; -1 for none. */

    /* A point of the node `trunk` that stands for the centre of mass, or -1; and the way up in the world. */
    int trunk;
    dvec3 centre, up;
} sn_poser_body;

/* Memory comes from `pool`, but `roles` is the caller's to destroy, also after a failure. */
sinew_status sn_anatomy_find(const sinew_model *model, bool limits, sn_pool *pool, sn_poser_body *anatomy,
                             sinew_report *report);

/* Gives a humanoid's balls their frames, limits and stiffness. False when out of memory. */
bool sn_anatomy_humanise(sn_poser_body *anatomy, bool limits, sn_pool *pool);

/* The head, the hands and the feet. */
int sn_end_role(int index);

/* Through the links' parents; true for the link itself too. */
bool sn_anatomy_is_under(const sn_poser_body *anatomy, int link, int ancestor);

/* A node as a rigid link in the world, from its local and world transforms and its parent's link; see scale_turn. */
static inline rigid node_as_link(const rigid *parent, transform local, const affine *world) {
    dquat turn = dquat_mul(dquat_unit(dquat_from(local.rotation)), scale_turn(local.scale));
    return (rigid){d3_from(affine_origin(world)), parent ? dquat_unit(dquat_mul(parent->q, turn)) : turn};
}

#endif
