/* An IK solve from end to end: checking the call, choosing the columns, and restarting while a target is unreached. */
#include "base/random.h"
#include "base/report.h"
#include "base/sized.h"
#include "runtime/collision/collision.h"
#include "runtime/kinematics/solver.h"

enum { MAX_TARGETS = 256 };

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
                      .wanted = {wanted.p, dquat_unit(wanted.q)},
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
        double largest = 1e-300;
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
    ik->length = ik->length > 1e-9 ? ik->length : 1;
    ik->width = row_width(ik->column_count);
    sn_ik_bound_columns(ik, ik->start, HUGE_VAL);
}

double sn_ik_draw(sinew_ik *ik, int value, double lower, double upper, double start) {
    double span = ik->mechanism->ranges[value].sliding ? 4 * ik->length : ik->mechanism->ranges[value].sweep;
    if (upper - lower > 16 * span) {
        lower = maxd(lower, start - span / 2);
        upper = mind(upper, start + span / 2);
    }
    return lower + (upper - lower) * random_unit(&ik->random);
}

/* Far out of reach, a few restarts find the nearest posture and a thousand only take time. */
static bool is_hopeless(const sinew_ik *ik) {
    for (const sn_task *task = ik->tasks; !ik->slides && task < ik->tasks + ik->task_count; task++) {
        if (task->position_scale == 0 || task->base.joint >= 0 || task->tip.joint < 0 || d3_length(task->slide) > 0)
            continue;
        int first = task->tip.joint;
        while (ik->mechanism->joints[first].parent >= 0)
            first = ik->mechanism->joints[first].parent;
        dvec3 wanted = rigid_point(task->base.place, task->wanted.p);
        if (d3_length(d3_sub(wanted, ik->mechanism->joints[first].origin.p)) >
            ik->length + ik->options.position_tolerance)
            return true;
    }
    return false;
}

/* Keeps `values` if its first level that differs clearly is the better. A draw keeps the one nearer to the start. */
static void keep_if_better(sinew_ik *ik, const double *values, bool first) {
    bool better = first;
    for (int level = 0; level < ik->level_count && !better; level++) {
        if (ik->costs[level] > 1.02 * ik->best_costs[level])
            return;
        better = ik->costs[level] < 0.98 * ik->best_costs[level];
    }
    if (better) {
        memcpy(ik->best, values, (size_t)ik->mechanism->value_count * sizeof(double));
        memcpy(ik->best_costs, ik->costs, (size_t)ik->level_count * sizeof(double));
    }
}

/* A straight limb with its target along it is on a saddle, where no step gains. Every joint bends a little, toward the
 * middle of its range where that tells a side. */
static void nudge(sinew_ik *ik, double *values) {
    for (int c = 0; c < ik->column_count; c++) {
        int v = ik->value_of[c];
        const sn_range *range = &ik->mechanism->ranges[v];
        double span = range->upper - range->lower, inward = (range->lower + range->upper) / 2 - values[v];
        double side = fabs(inward) > 0.25 * span ? copysign(1, inward) : random_unit(&ik->random) - 0.5;
        if (!range->sliding)
            values[v] = clampd(values[v] + side * mind(0.2, span / 10), ik->lower[c], ik->upper[c]);
    }
}

static void descend_with_restarts(sinew_ik *ik, double *values) {
    if (sn_ik_descend(ik, values, ik->options.max_restarts > ik->restarts ? SN_HASTY : SN_THOROUGH))
        return;
    keep_if_better(ik, values, true);
    /* The last tenth of the iterations is kept for finishing the best answer. */
    int searching = ik->options.max_iterations - ik->options.max_iterations / 10;
    for (bool near = true; ik->iterations < searching; near = false) {
        if (near) {
            nudge(ik, values);
        } else {
            if (ik->restarts >= ik->options.max_restarts)
                break;
            ik->restarts++;
            for (int c = 0; c < ik->column_count; c++)
                values[ik->value_of[c]] = ik_random_column(ik, c);
        }
        if (sn_ik_descend(ik, values, SN_HASTY))
            return;
        keep_if_better(ik, values, false);
    }
    memcpy(values, ik->best, (size_t)ik->mechanism->value_count * sizeof(double));
    sn_ik_descend(ik, values, SN_THOROUGH);
}

bool sn_ik_unwind(const sinew_ik *ik, double *values) {
    const double *toward = ik->start;
    bool moved = false;
    for (int c = 0; c < ik->column_count; c++) {
        int v = ik->value_of[c];
        double period = ik->mechanism->ranges[v].period;
        if (period == 0 || fabs(values[v] - toward[v]) <= period / 2)
            continue;
        double turns = clampd(floor((toward[v] - values[v]) / period + 0.5), ceil((ik->lower[c] - values[v]) / period),
                              floor((ik->upper[c] - values[v]) / period));
        values[v] = clampd(values[v] + turns * period, ik->lower[c], ik->upper[c]);
        moved |= turns != 0;
    }
    return moved;
}

static bool measure_tasks(sinew_ik *ik, const double *values) {
    bool reached = true;
    for (int t = 0; t < ik->task_count; t++) {
        sn_task_measure(ik, &ik->tasks[t], values);
        reached &= ik->tasks[t].reached;
    }
    return reached;
}

void sn_ik_polish(sinew_ik *ik, double *values) {
    enum { PATIENCE = 3, MOST_STEPS = 50 };
    static const double EXACT = 1e-11; /* Metres and radians. */
    size_t bytes = (size_t)ik->mechanism->value_count * sizeof *values;
    sinew_ik_options options = ik->options;
    memcpy(ik->postures[SN_SPARE_POSTURE], values, bytes);
    ik->options.position_tolerance = mind(options.position_tolerance, EXACT);
    ik->options.orientation_tolerance = mind(options.orientation_tolerance, EXACT);
    ik->options.max_iterations = ik->iterations + mini(options.max_iterations - ik->iterations, MOST_STEPS);
    bool exact = sn_ik_run(ik, values, PATIENCE);
    ik->options = options;
    if (!exact && !measure_tasks(ik, values))
        memcpy(values, ik->postures[SN_SPARE_POSTURE], bytes);
}

/* A value that moves no target is free to take its preferred place. */
static void prefer_posture(sinew_ik *ik, double *values) {
    double change = ik->options.max_change > 0 ? ik->options.max_change : HUGE_VAL;
    for (int v = 0; v < ik->mechanism->value_count; v++) {
        const sn_range *range = &ik->mechanism->ranges[v];
        double wanted = clampd(ik->options.posture[v], range->lower, range->upper);
        if (ik->column_of[v] < 0)
            values[v] = clampd(wanted, values[v] - change, values[v] + change);
    }
    sn_ik_slide(ik, values, ik->options.posture);
}

static void find_answer(sinew_ik *ik, double *values) {
    const sinew_ik_options *o = &ik->options;
    int allowed = o->max_restarts;
    bool reached = false;
    if (o->max_restarts > 32 && is_hopeless(ik))
        ik->options.max_restarts = 32;
    if (o->max_restarts > 0 && sn_chain_suits(ik)) {
        reached = sn_chain_search(ik, values, o->max_iterations - o->max_iterations / 10);
        ik->options.max_restarts = ik->restarts;
    }
    if (!reached)
        descend_with_restarts(ik, values);
    if (reached || ik->restarts > 0)
        sn_ik_unwind(ik, values);
    ik->options.max_restarts = allowed;
}

void sn_ik_judge(sinew_ik *ik, const double *values, const double *before) {
    measure_tasks(ik, values);
    ik->collides = ik->options.collision && !sinew_collision_is_clear(ik->options.collision, values, before, NULL);
}

int sn_ik_solve(sinew_ik *ik, double *values) {
    find_answer(ik, values);
    int count = 0;
    if ((ik->options.nearest || !ik_is_clear(ik, values)) && measure_tasks(ik, values))
        count = sn_ik_find_branches(ik, values);
    if (count > 0)
        memcpy(values, ik->room, (size_t)ik->mechanism->value_count * sizeof *values);
    if (ik->options.posture && !ik->options.nearest)
        prefer_posture(ik, values);
    sn_ik_judge(ik, values, NULL);
    return count;
}

static void summarise(const sinew_ik *ik, int first, int count, sinew_ik_result *result) {
    sinew_ik_result all = {sizeof all, !ik->collides, 0, 0, ik->iterations, ik->restarts, ik->collides};
    for (const sn_task *task = ik->tasks + first; task < ik->tasks + first + count; task++) {
        all.reached &= task->reached;
        all.position_error = maxd(all.position_error, d3_length(task->shift));
        all.orientation_error = maxd(all.orientation_error, d3_length(task->turn));
    }
    sized_copy(result, &all);
}

void sn_ik_store_result(const sinew_ik *ik, sinew_ik_result *results, int index) {
    if (!results)
        return;
    sinew_ik_result *result = (sinew_ik_result *)((char *)results + (size_t)index * results->size);
    result->size = results->size;
    summarise(ik, 0, ik->task_count, result);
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

sinew_status sinew_ik_solve(sinew_ik *ik, const sinew_ik_target *targets, int target_count,
                            const sinew_ik_options *options, double *values, sinew_ik_result *result,
                            sinew_report *report) {
    SN_TRY(sn_ik_prepare(ik, targets, target_count, options, values, report));
    sn_ik_solve(ik, values);
    sn_ik_store_result(ik, result, 0);
    return SINEW_OK;
}

bool sinew_ik_target_result(const sinew_ik *ik, int index, sinew_ik_result *result) {
    if (index < 0 || index >= ik->task_count)
        return false;
    summarise(ik, index, 1, result);
    return true;
}
