/* An IK solve from end to end, with restarts while a target is unreached. */
#include "base/random.h"
#include "base/report.h"
#include "base/sized.h"
#include "runtime/kinematics/solver.h"

double sn_ik_draw(sinew_ik *ik, int value, double lower, double upper, double start) {
    enum { SLIDE_SPAN = 4 }; /* Lengths of the chain. */
    enum { ENDLESS = 16 };   /* Spans. A wider range stands for no limit. */
    double span = ik->mechanism->ranges[value].sliding ? SLIDE_SPAN * ik->length : ik->mechanism->ranges[value].sweep;
    if (upper - lower > ENDLESS * span) {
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
    static const double WORSE = 1.02;  /* Of the best cost. Between this */
    static const double BETTER = 0.98; /* and this, it is a draw. */
    bool better = first;
    for (int level = 0; level < ik->level_count && !better; level++) {
        if (ik->costs[level] > WORSE * ik->best_costs[level])
            return;
        better = ik->costs[level] < BETTER * ik->best_costs[level];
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

/* The last tenth of the iterations is kept for finishing the best answer. */
static int search_iterations(const sinew_ik *ik) {
    return ik->options.max_iterations - ik->options.max_iterations / 10;
}

static void descend_with_restarts(sinew_ik *ik, double *values) {
    if (sn_ik_descend(ik, values, ik->options.max_restarts > ik->restarts ? SN_HASTY : SN_THOROUGH))
        return;
    keep_if_better(ik, values, true);
    for (bool near = true; ik->iterations < search_iterations(ik); near = false) {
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
    enum { HOPELESS_RESTARTS = 32 };
    const sinew_ik_options *o = &ik->options;
    int allowed = o->max_restarts;
    bool reached = false;
    if (o->max_restarts > HOPELESS_RESTARTS && is_hopeless(ik))
        ik->options.max_restarts = HOPELESS_RESTARTS;
    if (o->max_restarts > 0 && sn_chain_suits(ik)) {
        reached = sn_chain_search(ik, values, search_iterations(ik));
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
    assert(index >= 0);
    sinew_ik_result *result = (sinew_ik_result *)((char *)results + (size_t)index * results->size);
    result->size = results->size;
    summarise(ik, 0, ik->task_count, result);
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
