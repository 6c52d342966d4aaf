/* The distinct answers to one solve. Short runs set out from random postures until many in a row bring nothing new.
 * Where joints are spare the answers form curves or surfaces, and each is slid along its own to where that is nearest
 * to the start; those places are the branches. */
#include <string.h>

#include "base/report.h"
#include "runtime/kinematics/solver.h"

/* The search ends after this many runs in a row have found known answers, and this many more for each one known.
 * A run that has to slide costs, and so counts, more. */
enum { REPEATS = 60, REPEATS_EACH = 12, SLIDE_WEIGHT = 3 };
enum { MOST_BRANCHES = 64 };
/* Radians between two slid answers that count as one. They stop only near their best place. */
static const double SAME_SLID = 0.1;
static const double SLIDE_STEP = 0.05;   /* Radians between checks for collisions. */
static const double SLIDE_ENDED = 0.005; /* Radians. A step that is no longer is the last. */
enum { MOST_SLIDE_STEPS = 100 };

/* Postures in the solver's room, the nearest to the start first. */
typedef struct branches {
    sinew_ik *ik;
    size_t width;
    int count, capacity;
} branches;

static double *branch_at(const branches *b, int index) { return b->ik->room + (size_t)index * b->width; }

static double squared_distance(const sinew_ik *ik, const double *values) {
    double sum = 0;
    for (int c = 0; c < ik->column_count; c++) {
        double away = (values[ik->value_of[c]] - ik->start[ik->value_of[c]]) / ik_column_unit(ik, c);
        sum += away * away;
    }
    return sum;
}

static int find_branch(const branches *b, const double *values, double tolerance) {
    const sinew_ik *ik = b->ik;
    for (int i = 0; i < b->count; i++) {
        int c = 0;
        for (; c < ik->column_count; c++) {
            int v = ik->value_of[c];
            double apart = range_distance(&ik->mechanism->ranges[v], values[v], branch_at(b, i)[v]);
            if (apart > tolerance * ik_column_unit(ik, c))
                break;
        }
        if (c == ik->column_count)
            return i;
    }
    return -1;
}

/* Puts an answer in the place of entry `index`, unless that is nearer, and restores the order. */
static bool replace_branch(branches *b, int index, const double *values) {
    assert(index >= 0 && index <= b->count && index < b->capacity);
    double distance = squared_distance(b->ik, values);
    if (index < b->count && !(distance < squared_distance(b->ik, branch_at(b, index))))
        return false;
    b->count = maxi(b->count, index + 1);
    for (; index > 0 && distance < squared_distance(b->ik, branch_at(b, index - 1)); index--)
        memcpy(branch_at(b, index), branch_at(b, index - 1), b->width * sizeof *values);
    memcpy(branch_at(b, index), values, b->width * sizeof *values);
    return true;
}

void sn_ik_slide(sinew_ik *ik, double *values, const double *toward) {
    size_t bytes = (size_t)ik->mechanism->value_count * sizeof *values;
    const double *preferred = ik->options.posture;
    double *last = ik->postures[SN_SPARE_POSTURE];
    ik->options.posture = toward;
    memcpy(last, values, bytes);
    sn_ik_relax(ik, values);
    if (!ik_is_clear(ik, values)) {
        /* Again, in short steps, as far as the way is clear. */
        memcpy(values, last, bytes);
        for (int n = 0; n < MOST_SLIDE_STEPS && ik_is_clear(ik, values); n++) {
            memcpy(last, values, bytes);
            sn_ik_bound_columns(ik, last, SLIDE_STEP);
            sn_ik_relax(ik, values);
            double moved = 0;
            for (int c = 0; c < ik->column_count; c++)
                moved = maxd(moved, fabs(values[ik->value_of[c]] - last[ik->value_of[c]]));
            if (moved < SLIDE_ENDED)
                break;
        }
        memcpy(values, last, bytes);
        sn_ik_bound_columns(ik, ik->start, HUGE_VAL);
    }
    ik->options.posture = preferred;
    sn_ik_thaw(ik);
}

/* Returns how much the answer counts toward the end of the search: 0 for one that is new. */
static int offer(branches *b, double *values) {
    sinew_ik *ik = b->ik;
    if (find_branch(b, values, SN_SAME_POSTURE) >= 0)
        return 1;
    sn_ik_polish(ik, values);
    sn_ik_unwind(ik, values);
    bool spare = sn_ik_has_spare(ik, values);
    /* A slide may pass half a turn from the start, after which the other way round is the shorter. */
    for (int round = 0; spare && round < 2; round++) {
        sn_ik_slide(ik, values, ik->start);
        if (!sn_ik_unwind(ik, values))
            break;
    }
    if (spare)
        sn_ik_polish(ik, values);
    /* Along a curve, answers that collide say little of the next. */
    if (!ik_is_clear(ik, values))
        return !spare;
    int known = find_branch(b, values, spare ? SAME_SLID : SN_SAME_POSTURE);
    bool placed = replace_branch(b, known >= 0 ? known : mini(b->count, b->capacity - 1), values);
    return placed && known < 0 ? 0 : spare ? SLIDE_WEIGHT : 1;
}

int sn_ik_find_branches(sinew_ik *ik, const double *first) {
    branches b = {ik, (size_t)ik->mechanism->value_count, 0, 0};
    b.capacity = (int)mind(MOST_BRANCHES, (double)ik->room_size / (double)(b.width + 1));
    double *values = ik->postures[SN_WORK_POSTURE];
    memcpy(values, first, b.width * sizeof *values);
    sn_ik_begin_runs(ik, values);
    offer(&b, values);
    for (int repeats = 0; repeats < REPEATS + REPEATS_EACH * b.count && ik->column_count > 0; ik->restarts++) {
        if (ik->restarts >= ik->options.max_restarts || ik->iterations >= ik->options.max_iterations)
            break;
        for (int c = 0; c < ik->column_count; c++)
            values[ik->value_of[c]] = ik_random_column(ik, c);
        if (!sn_ik_run(ik, values, ik_search_patience(ik)))
            continue;
        int weight = offer(&b, values);
        repeats = weight > 0 ? repeats + weight : 0;
    }
    return b.count;
}

sinew_status sinew_ik_solve_all(sinew_ik *ik, const sinew_ik_target *targets, int target_count,
                                const sinew_ik_options *options, const double *start, double *values,
                                sinew_ik_result *results, int capacity, int *count, sinew_report *report) {
    if (!ik || !start || !values || !count || capacity < 1)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "IK needs a solver, a start, and room for an answer or more");
    size_t width = (size_t)ik->mechanism->value_count;
    double *first = ik->postures[SN_FIRST_POSTURE];
    memcpy(first, start, width * sizeof *first);
    SN_TRY(sn_ik_prepare(ik, targets, target_count, options, first, report));
    ik->options.nearest = true;
    *count = mini(sn_ik_solve(ik, first), capacity);
    for (int i = 0; i < maxi(*count, 1); i++) {
        double *answer = values + (size_t)i * width;
        memcpy(answer, *count > 0 ? ik->room + (size_t)i * width : first, width * sizeof *answer);
        sn_ik_judge(ik, answer, NULL);
        sn_ik_store_result(ik, results, i);
    }
    return SINEW_OK;
}
