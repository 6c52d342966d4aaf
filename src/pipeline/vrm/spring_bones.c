/* Sinew's springs as VRMC_springBone.
 *
 * VRM's reference steps each bone's tail by Verlet integration: a frame of dt seconds keeps 1 - dragForce of the last
 * step, and adds stiffness * dt towards the rest direction. A bone of length L then swings at w^2 = stiffness / (L dt).
 * A chain of n such bones is slower than one, by about the root of n, so L is taken as the whole chain's length. */
#include <assert.h>
#include <sinew/simulate.h>

#include "io/file.h"
#include "model/frame.h"
#include "pipeline/vrm/vrm.h"

#define FRAME (1.0 / 60) /* Seconds. VRM's springs depend on the frame rate. */
#define AT_TAIL 0.02f    /* Of a bone's length. A child this near to its tail serves as the tail. */

enum { NO_SPRING = -1, FOREIGN = -2 }; /* The second: in a chain that the VRM had. */

typedef struct converter {
    sinew_model *model;
    sinew_spring *springs; /* Parents first. */
    int count;
    int *spring_of; /* A node each; or NO_SPRING, or FOREIGN. */
    int *next;      /* A spring each: the one that goes on with its chain, or -1. */
    bool *follows;  /* A spring each: it is another's next, or belongs to a chain that the VRM had. */
    sn_frame rest;
    int node_count;              /* Before any tail is added. */
    sn_vrm_spring_joint *joints; /* Those of all the chains, one chain after another. */
    sn_vrm_spring_chain *chains;
    int joint_count, chain_count;
    sn_pool *pool;
} converter;

/* A joint may be in one chain only, so the VRM's own chains keep theirs. */
static void leave_foreign_joints(converter *c, const bool *foreign, const char *path, sinew_report *report) {
    for (int node = 0; node < c->node_count; node++) {
        if (!foreign[node])
            continue;
        if (c->spring_of[node] >= 0) {
            c->follows[c->spring_of[node]] = true;
            sn_warn_dropped(report, "%s: joints that are VRM spring bones already keep the VRM's settings", path);
        }
        c->spring_of[node] = FOREIGN;
    }
}

static float miss(const converter *c, const sinew_spring *spring, int child) {
    return v3_distance(c->model->nodes[child].local.translation, spring->tail);
}

/* Where a chain forks, it goes on with the branch that is nearest to the tail, and the others start chains. */
static void link_chains(converter *c) {
    for (int s = 0; s < c->count; s++) {
        int node = c->springs[s].joint;
        int parent = c->model->nodes[node].parent;
        int above = parent < 0 || c->spring_of[node] < 0 ? -1 : c->spring_of[parent];
        if (above < 0 || v3_length2(c->model->nodes[node].local.translation) == 0)
            continue;
        const sinew_spring *spring = &c->springs[above];
        if (c->next[above] < 0 || miss(c, spring, node) < miss(c, spring, c->springs[c->next[above]].joint))
            c->next[above] = s;
    }
    for (int s = 0; s < c->count; s++)
        if (c->next[s] >= 0)
            c->follows[c->next[s]] = true;
}

/* A VRM chain ends in a node that only marks the last bone's tail. Returns it, or -1 when out of memory. */
static int tail_node(converter *c, const sinew_spring *spring) {
    for (int node = 0; node < c->node_count; node++)
        if (c->model->nodes[node].parent == spring->joint && c->spring_of[node] == NO_SPRING &&
            miss(c, spring, node) <= AT_TAIL * v3_length(spring->tail))
            return node;
    const char *name = c->model->nodes[spring->joint].name;
    sn_node *node = sn_model_new_node(c->model, sn_format(c->pool, "%s_end", name ? name : "spring"), spring->joint);
    if (!node)
        return -1;
    node->local.translation = spring->tail;
    return c->model->node_count - 1;
}

static bool add_chain(converter *c, int first) {
    sn_vrm_spring_chain *chain = &c->chains[c->chain_count++];
    *chain = (sn_vrm_spring_chain){.joints = c->joints + c->joint_count};
    double length = 0;
    int last = first;
    for (int s = first; s >= 0; s = c->next[s]) {
        length += v3_length(affine_vector(&c->rest.worlds[c->springs[s].joint], c->springs[s].tail));
        chain->joint_count++;
        last = s;
    }
    assert(c->joint_count + chain->joint_count <= c->count); /* No spring is in two chains. */
    for (int s = first; s >= 0; s = c->next[s]) {
        const sinew_spring *spring = &c->springs[s];
        double omega = 2 * SN_PI * spring->frequency;
        double stiffness = omega * omega * length * FRAME;
        double drag = 1 - exp(-2 * spring->damping * omega * sqrt(chain->joint_count) * FRAME);
        /* Each bone sags by gravity / stiffness radians from its parent, and the tip by the sum of those arcs. */
        double gravity = fabs(spring->sag * stiffness * 2 / (chain->joint_count + 1));
        c->joints[c->joint_count++] =
            (sn_vrm_spring_joint){spring->joint, spring->radius, stiffness, drag, gravity, spring->sag < 0};
    }
    chain->tail = tail_node(c, &c->springs[last]);
    return chain->tail >= 0;
}

static sinew_status convert(converter *c, const sinew_springs *springs, const char *path, sinew_report *report) {
    c->springs = SN_NEW(c->pool, sinew_spring, c->node_count);
    c->spring_of = SN_RAW(c->pool, int, c->node_count);
    c->next = SN_RAW(c->pool, int, c->node_count);
    c->follows = SN_NEW(c->pool, bool, c->node_count);
    c->joints = SN_RAW(c->pool, sn_vrm_spring_joint, c->node_count);
    c->chains = SN_RAW(c->pool, sn_vrm_spring_chain, c->node_count);
    bool *foreign = SN_NEW(c->pool, bool, c->node_count);
    if (c->pool->failed || !sn_frame_make(c->model, c->pool, &c->rest))
        return SN_NO_MEMORY(report);
    for (int node = 0; node < c->node_count; node++) {
        c->spring_of[node] = NO_SPRING;
        c->next[node] = -1;
    }
    for (; c->count < c->node_count && sinew_springs_get(springs, c->count, &c->springs[c->count]); c->count++)
        c->spring_of[c->springs[c->count].joint] = c->count;

    sn_spring_set stored;
    SN_TRY(sn_springs_read(c->model, 0, c->pool, &stored, report));
    sn_vrm_flag_foreign_springs(c->model, foreign);
    leave_foreign_joints(c, foreign, path, report);
    link_chains(c);
    for (int s = 0; s < c->count; s++)
        if (!c->follows[s] && !add_chain(c, s))
            return SN_NO_MEMORY(report);
    if (c->pool->failed ||
        !sn_vrm_set_springs(c->model, c->chains, c->chain_count, stored.colliders, stored.collider_count))
        return SN_NO_MEMORY(report);
    return SINEW_OK;
}

sinew_status sn_vrm_add_spring_bones(sinew_model *draft, const char *path, sn_pool *pool, sinew_report *report) {
    sinew_springs *springs;
    SN_TRY(sinew_springs_from_model(draft, &springs, report));
    converter c = {.model = draft, .node_count = draft->node_count, .pool = pool};
    sinew_status status = springs ? convert(&c, springs, path, report) : SINEW_OK;
    sinew_springs_destroy(springs);
    return status;
}
