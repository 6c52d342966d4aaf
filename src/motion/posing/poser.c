/* Posing a model by IK. A clip may move any node in any way, so each solve builds its mechanism from the pose in hand.
 */
#include <limits.h>

#include <sinew/poser.h>

#include "anatomy/role.h"
#include "base/sized.h"
#include "model/helper.h"
#include "motion/posing/anatomy.h"
#include "runtime/skeleton.h"

enum { MOST_TARGETS = 64, MOST_PASSES = 4 };

/* The arrays have an entry a node. */
struct sinew_poser {
    sn_pool pool;
    sinew_poser_options options;
    sn_poser_body anatomy;
    sinew_mechanism *mechanism;
    sn_helper *helpers; /* With a source of -1 for a node that is no helper bone. */
    affine *matrices;
    rigid *worlds; /* Of the pose in hand. */
    sinew_link *links;
    sinew_rigid *solved;
    double *start, *values; /* Six a node. */
    sinew_ik_target targets[MOST_TARGETS + SN_MOST_FEET + 1];
    int target_count, given_count; /* The caller's come first, then the feet, then the balance. */
    int required_count;            /* All but the balance. */
};

/* The links under their nodes' own parents. One that the body carries elsewhere is free there. */
static sinew_status make_mechanism(const sinew_model *model, const sn_poser_body *a, sn_pool *pool,
                                   sinew_mechanism **mechanism, sinew_report *report) {
    sinew_link *links;
    SN_TRY(sn_model_links(model, pool, &links, report));
    for (int node = 0; node < a->node_count; node++) {
        if (a->links[node].parent == a->parents[node]) {
            links[node] = a->links[node];
            continue;
        }
        links[node].type = SINEW_JOINT_FLOATING;
        for (int k = 0; k < 6; k++) {
            links[node].lower[k] = -HUGE_VAL;
            links[node].upper[k] = HUGE_VAL;
        }
    }
    sinew_status status = sinew_mechanism_create(links, a->node_count, &pool->allocator, mechanism, report);
    if (status != SINEW_OK)
        sn_report_prefix(report, "%s", sn_model_label(model));
    return status;
}

sinew_status sinew_model_to_mechanism(const sinew_model *model, sinew_mechanism **mechanism, sinew_report *report) {
    if (!model || !mechanism)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a mechanism needs a model and a place for it");
    *mechanism = NULL;
    if (sinew_model_is_robot(model))
        return sn_model_mechanism(model, mechanism, report);
    sn_pool scratch = sn_model_scratch(model);
    sn_poser_body anatomy;
    sinew_status status = sn_anatomy_find(model, true, &scratch, &anatomy, report);
    if (status == SINEW_OK)
        status = make_mechanism(model, &anatomy, &scratch, mechanism, report);
    sinew_roles_destroy(anatomy.roles);
    sn_pool_release(&scratch);
    return status;
}

static sinew_status prepare(sinew_poser *p, const sinew_model *model, sinew_report *report) {
    int count = model->node_count;
    SN_TRY(sn_anatomy_find(model, p->options.limits, &p->pool, &p->anatomy, report));
    SN_TRY(make_mechanism(model, &p->anatomy, &p->pool, &p->mechanism, report));
    for (int node = 0; node < count; node++)
        p->anatomy.links[node].name = p->anatomy.links[node].joint_name = NULL; /* They pointed into the model. */
    p->matrices = SN_NEW(&p->pool, affine, count);
    p->worlds = SN_NEW(&p->pool, rigid, count);
    p->links = SN_NEW(&p->pool, sinew_link, count);
    p->solved = SN_NEW(&p->pool, sinew_rigid, count);
    p->start = SN_NEW(&p->pool, double, 6 * count);
    p->values = SN_NEW(&p->pool, double, 6 * count);
    p->helpers = SN_NEW(&p->pool, sn_helper, count);
    if (p->pool.failed)
        return SN_NO_MEMORY(report);
    for (int node = 0; node < count; node++) {
        p->helpers[node].source = -1;
        if (sn_node_is_helper(model, node))
            SN_TRY(sn_node_get_helper(model, node, &p->helpers[node], report));
    }
    return SINEW_OK;
}

sinew_status sinew_poser_create(const sinew_model *model, const sinew_poser_options *options, sinew_poser **poser,
                                sinew_report *report) {
    if (!model || !poser)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a poser needs a model and a place for it");
    sn_pool pool = sn_model_scratch(model);
    sinew_poser *p = *poser = SN_NEW(&pool, sinew_poser, 1);
    if (!p)
        return SN_NO_MEMORY(report);
    p->pool = pool;
    p->options = (sinew_poser_options)SINEW_POSER_OPTIONS_INIT;
    sized_copy(&p->options, options);
    sinew_status status = prepare(p, model, report);
    if (status != SINEW_OK) {
        sinew_poser_destroy(p);
        *poser = NULL;
    }
    return status;
}

void sinew_poser_destroy(sinew_poser *poser) {
    if (!poser)
        return;
    sinew_mechanism_destroy(poser->mechanism);
    sinew_roles_destroy(poser->anatomy.roles);
    sn_pool_release(&poser->pool);
}

const sinew_mechanism *sinew_poser_mechanism(const sinew_poser *poser) { return poser->mechanism; }
bool sinew_poser_is_robot(const sinew_poser *poser) { return poser->anatomy.is_robot; }

int sinew_poser_find(const sinew_poser *poser, const char *name) {
    int named = name && *name ? sinew_mechanism_find(poser->mechanism, name) : -1;
    int played = name ? sinew_roles_joint(poser->anatomy.roles, name) : -1;
    for (int i = 0; name && i < SN_ENDS; i++)
        if (poser->anatomy.ends[i] >= 0 && strcmp(name, sn_role_name(sn_end_role(i))) == 0)
            played = poser->anatomy.ends[i];
    /* A mesh is often named "Head" too. */
    bool moves = named >= 0 && poser->mechanism->mounts[named].joint >= 0;
    return moves || played < 0 ? named : played;
}

int sinew_poser_effector(const sinew_poser *poser, int index) {
    return index >= 0 && index < poser->anatomy.effector_count ? poser->anatomy.effectors[index] : -1;
}

static void read_worlds(sinew_poser *p, const sinew_pose *pose) {
    const sn_poser_body *a = &p->anatomy;
    sinew_pose_to_matrices(pose, p->matrices);
    for (int n = 0; n < a->node_count; n++) {
        int node = a->order[n], parent = a->parents[node];
        p->worlds[node] =
            node_as_link(parent < 0 ? NULL : &p->worlds[parent], sinew_pose_get(pose, node), &p->matrices[node]);
    }
}

/* Fits a link to the pose, and reads its values. */
static void fit_link(const sinew_poser *p, int node, sinew_link *link, double *values) {
    const sn_poser_body *a = &p->anatomy;
    rigid local = link->parent < 0 ? p->worlds[node] : rigid_relative(p->worlds[link->parent], p->worlds[node]);
    if (node == a->hips)
        link->type = p->options.plant_feet ? SINEW_JOINT_FLOATING : SINEW_JOINT_FIXED;
    bool unlimited = link->type == SINEW_JOINT_BALL && isinf(link->lower[0]);
    if (link->type == SINEW_JOINT_FIXED || node == a->hips || unlimited) {
        link->origin = rigid_store(local);
        link->offset = (sinew_rigid)SINEW_RIGID_IDENTITY;
        for (int k = 0; k < 6; k++) {
            link->lower[k] = -HUGE_VAL;
            link->upper[k] = HUGE_VAL;
        }
    } else if (link->type == SINEW_JOINT_BALL) {
        d3_store(link->origin.position, local.p);
    }
    if (link->type == SINEW_JOINT_FIXED || link->mimic >= 0)
        return;
    sn_link_read(link, local, values);
    for (int k = 0; !a->is_robot && k < joint_value_count(link->type); k++) {
        bool locked = link->lower[k] == link->upper[k];
        link->lower[k] = locked ? values[k] : mind(link->lower[k], values[k]);
        link->upper[k] = locked ? values[k] : maxd(link->upper[k], values[k]);
    }
}

static sinew_status fit_mechanism(sinew_poser *p, sinew_mechanism **mechanism, sinew_report *report) {
    int count = 0;
    for (int node = 0; node < p->anatomy.node_count; node++) {
        sinew_link *link = &p->links[node];
        *link = p->anatomy.links[node];
        fit_link(p, node, link, p->start + count);
        count += link->mimic < 0 ? joint_value_count(link->type) : 0;
    }
    sinew_status status =
        sinew_mechanism_create(p->links, p->anatomy.node_count, &p->pool.allocator, mechanism, report);
    if (status != SINEW_OK)
        sn_report_prefix(report, "the pose");
    return status;
}

static sinew_ik_target *hold(sinew_poser *p, int node, int priority) {
    sinew_ik_target *target = &p->targets[p->target_count++];
    *target = (sinew_ik_target)SINEW_IK_TARGET_INIT;
    target->link = node;
    target->place = rigid_store(p->worlds[node]);
    target->priority = priority;
    return target;
}

static bool is_targeted(const sinew_poser *p, int node, bool or_below) {
    for (int t = 0; t < p->given_count; t++)
        if (or_below ? sn_anatomy_is_under(&p->anatomy, p->targets[t].link, node) : p->targets[t].link == node)
            return true;
    return false;
}

static void add_own_targets(sinew_poser *p) {
    const sn_poser_body *a = &p->anatomy;
    bool planted = p->options.plant_feet && a->hips >= 0;
    for (int f = 0; planted && f < a->foot_count; f++)
        if (!is_targeted(p, a->feet[f], true))
            hold(p, a->feet[f], INT_MAX)->orientation_weight = a->is_robot && a->foot_count > 2 ? 0 : 1;
    p->required_count = p->target_count;
    if (p->target_count == p->given_count || !p->options.balance || a->trunk < 0 || is_targeted(p, a->hips, false))
        return;
    sinew_ik_target *balance = hold(p, a->trunk, INT_MIN);
    d3_store(balance->point, a->centre);
    d3_store(balance->place.position, rigid_point(p->worlds[a->trunk], a->centre));
    d3_store(balance->slide, a->up);
    balance->orientation_weight = 0;
}

/* A straight knee cannot tell that bending would help, so the search starts from bent ones. The preferred posture
 * straightens those that were not needed. */
static void bend_knees(sinew_poser *p, const sinew_mechanism *m) {
    memcpy(p->values, p->start, (size_t)m->value_count * sizeof(double));
    const sn_poser_body *a = &p->anatomy;
    for (int node = 0; node < a->node_count; node++) {
        const sinew_link *link = &m->links[node];
        bool may_be_knee = a->is_robot && a->hips >= 0;
        for (int i = 0; i < SN_COUNT(a->knees); i++)
            may_be_knee |= a->knees[i] == node;
        for (int k = 0; may_be_knee && k < link->value_count; k++) {
            double *value = &p->values[link->first_value + k], margin = 0.15 * (link->upper[k] - link->lower[k]);
            if (isfinite(margin))
                *value = clampd(*value, link->lower[k] + margin, link->upper[k] - margin);
        }
    }
}

/* Only what has moved is written, so that the rest keeps its very bits. */
static void write_pose(sinew_poser *p, const sinew_mechanism *m, sinew_pose *pose) {
    const sn_poser_body *a = &p->anatomy;
    sinew_mechanism_locate_all(m, p->values, p->solved);
    for (int n = 0; n < a->node_count; n++) {
        int node = a->order[n], parent = a->parents[node];
        const sinew_link *link = &m->links[node];
        bool rehung = link->parent != parent, moved = rehung || link->mimic >= 0;
        for (int v = link->first_value; v < link->first_value + link->value_count; v++)
            moved |= p->values[v] != p->start[v];
        if (!moved)
            continue;
        rigid world = rigid_load(&p->solved[node]);
        rigid local = parent < 0 ? world : rigid_relative(rigid_load(&p->solved[parent]), world);
        transform joint = sinew_pose_get(pose, node);
        dquat rotation = dquat_unit(dquat_mul(local.q, dquat_conjugate(scale_turn(joint.scale))));
        joint.rotation = quat_align(dquat_to(rotation), joint.rotation);
        affine inward = affine_identity();
        bool travels = rehung || link->type == SINEW_JOINT_PRISMATIC || link->type == SINEW_JOINT_FLOATING;
        if (travels && (parent < 0 || sn_affine_invert(&p->matrices[parent], &inward)))
            joint.translation =
                affine_vector(&inward, d3_to(parent < 0 ? local.p : dquat_rotate(p->worlds[parent].q, local.p)));
        sinew_pose_set(pose, node, &joint);
    }
}

static void drive_helpers(const sinew_poser *p, sinew_pose *pose) {
    for (int node = 0; node < p->anatomy.node_count; node++) {
        if (p->helpers[node].source < 0)
            continue;
        transform local = sn_helper_pose(&p->helpers[node], sinew_pose_get(pose, p->helpers[node].source));
        sinew_pose_set(pose, node, &local);
    }
}

static void gather_result(const sinew_poser *p, const sinew_ik *ik, sinew_ik_result *all) {
    *all = (sinew_ik_result){sizeof *all, true, 0, 0, all->iterations, 0, false};
    sinew_ik_result one = SINEW_IK_RESULT_INIT;
    for (int t = 0; t < p->required_count && sinew_ik_target_result(ik, t, &one); t++) {
        all->reached &= one.reached;
        all->position_error = maxd(all->position_error, one.position_error);
        all->orientation_error = maxd(all->orientation_error, one.orientation_error);
    }
    all->iterations += one.iterations;
    all->restarts = one.restarts;
}

static sinew_status solve_pass(sinew_poser *p, const sinew_mechanism *m, sinew_ik_result *result,
                               sinew_report *report) {
    sinew_ik *ik;
    SN_TRY(sinew_ik_create(m, maxi(p->target_count, 1), &ik, report));
    sinew_ik_options options = SINEW_IK_OPTIONS_INIT;
    if (!p->anatomy.is_robot) {
        options.position_tolerance = 1e-5 * p->anatomy.size;
        options.orientation_tolerance = 1e-4;
    }
    options.max_restarts = 0;
    options.max_iterations = 1000;
    options.posture = p->start;
    bend_knees(p, m);
    sinew_status status = sinew_ik_solve(ik, p->targets, p->target_count, &options, p->values, NULL, report);
    gather_result(p, ik, result);
    /* Without the balance, which is only a wish and must not be the cause of a restart. */
    if (status == SINEW_OK && !result->reached && p->options.max_restarts > 0) {
        options.max_restarts = p->options.max_restarts;
        options.max_iterations = 200 * mini(p->options.max_restarts, 1000000);
        status = sinew_ik_solve(ik, p->targets, p->required_count, &options, p->values, NULL, report);
        gather_result(p, ik, result);
    }
    sinew_ik_destroy(ik);
    return status;
}

/* Uneven scales make a skeleton less than rigid. Returns how far the pose has come out from what was solved. */
static double discrepancy(const sinew_poser *p) {
    double largest = 0;
    for (int t = 0; t < p->required_count; t++) {
        int node = p->targets[t].link;
        largest = maxd(largest, d3_length(d3_sub(p->worlds[node].p, d3_load(p->solved[node].position))));
    }
    return largest;
}

sinew_status sinew_poser_solve(sinew_poser *poser, const sinew_ik_target *targets, int target_count, sinew_pose *pose,
                               sinew_ik_result *result, sinew_report *report) {
    sinew_poser *p = poser;
    if (!p || !pose || !targets || target_count < 1 || target_count > MOST_TARGETS)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "posing needs a poser, a pose and 1 to %d targets", MOST_TARGETS);
    if (pose->skeleton->joint_count != p->anatomy.node_count)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "the pose is not of this model's skeleton");
    for (int t = 0; t < target_count; t++) {
        p->targets[t] = (sinew_ik_target)SINEW_IK_TARGET_INIT;
        sized_copy(&p->targets[t], (const char *)targets + (size_t)t * targets->size);
        if (p->targets[t].link < 0 || p->targets[t].link >= p->anatomy.node_count)
            return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "target %d: there is no node %d", t, p->targets[t].link);
    }
    p->target_count = p->given_count = target_count;
    read_worlds(p, pose);
    add_own_targets(p);

    sinew_ik_result all = SINEW_IK_RESULT_INIT;
    double off = HUGE_VAL, allowed = 2e-5 * p->anatomy.size;
    for (int pass = 0; pass < MOST_PASSES && off > allowed; pass++) {
        sinew_mechanism *mechanism;
        SN_TRY(fit_mechanism(p, &mechanism, report));
        sinew_status status = solve_pass(p, mechanism, &all, report);
        if (status == SINEW_OK)
            write_pose(p, mechanism, pose);
        sinew_mechanism_destroy(mechanism);
        SN_TRY(status);
        read_worlds(p, pose);
        off = discrepancy(p);
    }
    drive_helpers(p, pose);
    if (off > allowed) {
        all.reached = false;
        all.position_error += off;
    }
    sized_copy(result, &all);
    return SINEW_OK;
}
