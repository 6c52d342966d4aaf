/* Making a solver, and setting it up for a call: the options, the tasks and the columns. */
#include "base/report.h"
#include "base/sized.h"
#include "runtime/collision/collision.h"
#include "runtime/kinematics/solver.h"

enum { MAX_TARGETS = 256 };
static const double NO_LENGTH = 1e-9; /* Metres. A shorter chain only turns, and is scaled as one of a metre. */

static void make_stack(sn_pool *pool, sn_stack *stack, int max_targets, int width) {
    int rows = row_width(6 * max_targets);
    stack->tasks = SN_NEW(pool, int, max_targets);
    stack->jacobian = SN_NEW(pool, double, row_at(rows, width));
    stack->errors = SN_NEW(pool, double, rows);
    stack->svd.right = SN_NEW(pool, double, row_at(rows, width));
    stack->svd.left = SN_NEW(pool, double, row_at(rows, rows));
    stack->svd.squares = SN_NEW(pool, double, rows);
}

sinew_status sinew_ik_create(const sinew_mechanism *mechanism, int max_targets, sinew_ik **ik, sinew_report *report) {
    if (ik)
        *ik = NULL;
    if (!mechanism || !ik || max_targets < 1 || max_targets > MAX_TARGETS)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a solver needs a mechanism and 1 to %d targets", MAX_TARGETS);
    sn_pool pool = sn_pool_make(&mechanism->pool.allocator);
    sinew_ik *made = SN_NEW(&pool, sinew_ik, 1);
    if (!made)
        return SN_NO_MEMORY(report);
    int width = row_width(mechanism->value_count + 1);
    double **rows[] = {&made->lower,   &made->upper,     &made->mobility, &made->moving, &made->step,
                       &made->allowed, &made->direction, &made->start,    &made->trial,  &made->best};
    for (int i = 0; i < SN_COUNT(rows); i++)
        *rows[i] = SN_NEW(&pool, double, width);
    made->tasks = SN_NEW(&pool, sn_task, max_targets);
    made->column_of = SN_NEW(&pool, int, width);
    made->value_of = SN_NEW(&pool, int, width);
    made->costs = SN_NEW(&pool, double, max_targets);
    made->best_costs = SN_NEW(&pool, double, max_targets);
    make_stack(&pool, &made->held, max_targets, width);
    make_stack(&pool, &made->goal, max_targets, width);
    made->matrix = SN_NEW(&pool, double, row_at(6 * max_targets, width));
    made->task_rows = SN_NEW(&pool, double, row_at(6, width));
    made->chain.joints = SN_NEW(&pool, sn_chain_joint, mechanism->joint_count);
    made->chain.columns = sn_pool_new(&pool, (size_t)width, sizeof *made->chain.columns);
    for (int i = 0; i < SN_POSTURE_COUNT; i++)
        made->postures[i] = SN_NEW(&pool, double, width);
    made->room_size = sn_ik_room_size(mechanism->value_count);
    made->room = SN_RAW(&pool, double, made->room_size);
    if (pool.failed) {
        sn_pool_release(&pool);
        return SN_NO_MEMORY(report);
    }
    made->pool = pool;
    made->mechanism = mechanism;
    made->max_targets = max_targets;
    *ik = made;
    return SINEW_OK;
}

void sinew_ik_destroy(sinew_ik *ik) {
    if (ik)
        sn_pool_release(&ik->pool);
}

static bool all_finite(const double *values, int count) {
    for (int i = 0; i < count; i++)
        if (!is_finite(values[i]))
            return false;
    return true;
}

static sinew_status read_options(sinew_ik *ik, const sinew_ik_options *options, const double *values,
                                 sinew_report *report) {
    sinew_ik_options *o = &ik->options;
    *o = (sinew_ik_options)SINEW_IK_OPTIONS_INIT;
    sized_copy(o, options);
    if (!(o->position_tolerance > 0 && o->orientation_tolerance > 0 && o->max_change >= 0) || o->max_iterations < 0 ||
        o->max_restarts < 0)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "IK needs positive tolerances, and bounds that are not negative");
    if (o->collision && o->collision->mechanism != ik->mechanism)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "the collision shapes belong to another mechanism");
    int count = ik->mechanism->value_count;
    if (!all_finite(values, count) || (o->posture && !all_finite(o->posture, count)))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "the start or the preferred posture is not finite");
    return SINEW_OK;
}

static sn_mount tool_mount(const sinew_mechanism *mechanism, const sinew_ik_target *target) {
    const double *q = target->tool_rotation;
    sn_mount mount = mechanism_mount(mechanism, target->link);
    mount.place.p = rigid_point(mount.place, d3_load(target->point));
    if (q[0] != 0 || q[1] != 0 || q[2] != 0 || q[3] != 0)
        mount.place.q = dquat_mul(mount.place.q, dquat_unit((dquat){q[0], q[1], q[2], q[3]}));
    return mount;
}

void sinew_ik_locate(const sinew_mechanism *mechanism, const sinew_ik_target *target, const double *values,
                     sinew_rigid *place) {
    sinew_ik_target given = SINEW_IK_TARGET_INIT;
    sized_copy(&given, target);
    sn_mount base = mechanism_mount(mechanism, given.base);
    sn_mount tip = tool_mount(mechanism, &given);
    *place = rigid_store(sn_mechanism_locate(mechanism, values, &base, &tip));
}

/* The scales hold the weights for now. */
static sinew_status read_target(sinew_ik *ik, int index, const void *given, sinew_report *report) {
    sinew_ik_target target = SINEW_IK_TARGET_INIT;
    sized_copy(&target, given);
    int link_count = ik->mechanism->link_count;
    if (target.link < 0 || target.link >= link_count || target.base < -1 || target.base >= link_count)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "target %d: its link or its base does not exist", index);
    rigid wanted = rigid_load(&target.place);
    dvec3 point = d3_load(target.point), slide = d3_load(target.slide), spin = d3_load(target.spin);
    if (!rigid_is_valid(wanted) || !all_finite(target.tool_rotation, 4) ||
        !is_finite(d3_dot(point, point) + d3_dot(slide, slide) + d3_dot(spin, spin)))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "target %d: it is not finite, or has a zero quaternion", index);
    if (!(target.position_weight >= 0 && target.orientation_weight >= 0) ||
        !is_finite(target.position_weight + target.orientation_weight))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "target %d: a weight is negative or not finite", index);
    sn_task *task = &ik->tasks[index];
    *task = (sn_task){.base = mechanism_mount(ik->mechanism, target.base),
                      .tip = tool_mount(ik->mechanism, &target),
                      .wanted = rigid_unit(wanted),
                      .slide = d3_unit(slide),
                      .spin = d3_unit(spin),
                      .position_scale = target.position_weight,
                      .orientation_scale = target.orientation_weight,
                      .priority = target.priority,
                      .level = -1};
    return SINEW_OK;
}

/* Numbers the priorities from the highest, and scales each level so that its largest weight is 1. */
static void rank_tasks(sinew_ik *ik) {
    ik->level_count = 0;
    for (int left = ik->task_count; left > 0; ik->level_count++) {
        const sn_task *highest = NULL;
        for (sn_task *task = ik->tasks; task < ik->tasks + ik->task_count; task++)
            if (task->level < 0 && (!highest || task->priority > highest->priority))
                highest = task;
        double largest = above_zero(0);
        for (sn_task *task = ik->tasks; highest && task < ik->tasks + ik->task_count; task++)
            if (task->priority == highest->priority) {
                task->level = ik->level_count;
                left--;
                largest = maxd(largest, maxd(task->position_scale, task->orientation_scale));
            }
        for (sn_task *task = ik->tasks; task < ik->tasks + ik->task_count; task++)
            if (task->level == ik->level_count) {
                task->position_scale = sqrt(task->position_scale / largest) / ik->length;
                task->orientation_scale = sqrt(task->orientation_scale / largest) * SN_RADIAN;
            }
    }
}

void sn_ik_bound_columns(sinew_ik *ik, const double *middle, double change) {
    double most = ik->options.max_change > 0 ? ik->options.max_change : HUGE_VAL;
    for (int c = 0; c < ik->column_count; c++) {
        int v = ik->value_of[c];
        ik->lower[c] = maxd(maxd(ik->mechanism->ranges[v].lower, ik->start[v] - most), middle[v] - change);
        ik->upper[c] = mind(mind(ik->mechanism->ranges[v].upper, ik->start[v] + most), middle[v] + change);
    }
}

static void add_columns(sinew_ik *ik, const sn_link_joint *joint) {
    for (int v = joint->value; v < joint->value + joint_value_count(joint->type); v++) {
        const sn_range *range = &ik->mechanism->ranges[v];
        if (ik->column_of[v] >= 0 || range->lower == range->upper)
            continue;
        int c = ik->column_of[v] = ik->column_count++;
        ik->value_of[c] = v;
    }
}

/* Adds the columns between a link and `top`, and returns the length from the link to the last joint below `top`. */
static double add_side(sinew_ik *ik, const sn_mount *from, int top) {
    const sn_link_joint *joints = ik->mechanism->joints;
    double length = 0;
    dvec3 arm = from->place.p;
    for (int j = from->joint; j != top; j = joints[j].parent) {
        add_columns(ik, &joints[j]);
        const sn_range *range = &ik->mechanism->ranges[joints[j].value];
        length += d3_length(arm);
        arm = joints[j].origin.p;
        ik->slides |= range->sliding || joints[j].type == SINEW_JOINT_PRISMATIC;
        /* A long rail, or a limit that stands for none, says nothing of the size of the arm on it. */
        if (joints[j].type == SINEW_JOINT_PRISMATIC)
            length += mind((range->upper - range->lower) / 2, length > 0 ? length : 1);
    }
    return length;
}

static void choose_columns(sinew_ik *ik, double *values) {
    for (int v = 0; v < ik->mechanism->value_count; v++) {
        const sn_range *range = &ik->mechanism->ranges[v];
        ik->start[v] = values[v] = clampd(values[v], range->lower, range->upper);
        ik->column_of[v] = -1;
    }
    ik->column_count = 0;
    ik->length = 0;
    ik->slides = false;
    for (const sn_task *task = ik->tasks; task < ik->tasks + ik->task_count; task++) {
        int top = mechanism_common_joint(ik->mechanism, task->base.joint, task->tip.joint);
        double tip_side = add_side(ik, &task->tip, top);
        ik->length = maxd(ik->length, tip_side + add_side(ik, &task->base, top));
    }
    ik->length = ik->length > NO_LENGTH ? ik->length : 1;
    ik->width = row_width(ik->column_count);
    sn_ik_bound_columns(ik, ik->start, HUGE_VAL);
}

sinew_status sn_ik_prepare(sinew_ik *ik, const sinew_ik_target *targets, int target_count,
                           const sinew_ik_options *options, double *values, sinew_report *report) {
    if (!ik || !values || target_count < 0 || target_count > ik->max_targets || (target_count > 0 && !targets))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "IK needs a solver, values, and no more targets than it was made for");
    ik->task_count = 0;
    SN_TRY(read_options(ik, options, values, report));
    for (int t = 0; t < target_count; t++)
        SN_TRY(read_target(ik, t, (const char *)targets + (size_t)t * targets->size, report));
    ik->task_count = target_count;
    ik->iterations = ik->restarts = 0;
    ik->random = ik->options.seed;
    choose_columns(ik, values);
    rank_tasks(ik);
    /* A caller may prefer the start by passing the same array, which is about to change. */
    if (ik->options.posture == values)
        ik->options.posture = ik->start;
    return SINEW_OK;
}
