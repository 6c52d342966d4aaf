/* Following a path: beam.c looks ahead over all of it for a way, which is then smoothed and judged. */
#include <string.h>

#include "base/report.h"
#include "base/sized.h"
#include "runtime/kinematics/follower.h"

/* Gauss-Seidel sweeps over the answers. The last few are without over-relaxation. */
enum { SWEEPS = 60, PLAIN_SWEEPS = 6 };
enum { SMOOTHING_BUDGET = 1000000 };       /* Places solved in all sweeps. A long path gets fewer sweeps. */
static const double OVER_RELAXATION = 1.7; /* Speeds the smoothing up; it converges below 2. */

/* Aims at a place, with each joint kept within a step of the answers before and after it. */
static void aim_between(const sn_follower *p, int index) {
    sinew_ik *ik = p->ik;
    follower_aim(p, index);
    sn_ik_bound_columns(ik, ik->start, HUGE_VAL);
    for (int other = index - 1; other <= index + 1; other += 2) {
        if (other < 0 || other >= p->count)
            continue;
        double longest = follower_longest_step(p, follower_tip_move(p, maxi(index, other)));
        for (int c = 0; c < ik->column_count; c++) {
            double own = follower_answer_at(p, index)[ik->value_of[c]];
            ik->lower[c] = mind(maxd(ik->lower[c], follower_answer_at(p, other)[ik->value_of[c]] - longest), own);
            ik->upper[c] = maxd(mind(ik->upper[c], follower_answer_at(p, other)[ik->value_of[c]] + longest), own);
        }
    }
}

/* Moves an answer toward the middle of its neighbours, as far as its place allows and as that shortens the steps. */
static void smooth_answer(const sn_follower *p, int index, double relaxation) {
    sinew_ik *ik = p->ik;
    double *own = follower_answer_at(p, index);
    const double *before = follower_answer_at(p, index - 1);
    const double *after = index + 1 < p->count ? follower_answer_at(p, index + 1) : before;
    aim_between(p, index);
    for (int c = 0; c < ik->column_count; c++) {
        int v = ik->value_of[c];
        p->work[v] = clampd(own[v] + relaxation * ((before[v] + after[v]) / 2 - own[v]), ik->lower[c], ik->upper[c]);
    }
    if (!sn_ik_run(ik, p->work, SN_PATH_PATIENCE))
        return;
    double gain = 0;
    for (int c = 0; c < ik->column_count; c++) {
        int v = ik->value_of[c];
        double was = (own[v] - (before[v] + after[v]) / 2) / ik_column_unit(ik, c);
        double is = (p->work[v] - (before[v] + after[v]) / 2) / ik_column_unit(ik, c);
        gain += was * was - is * is;
    }
    if (gain > 0 && (!p->avoiding || (sinew_collision_is_clear(ik->options.collision, before, p->work, NULL) &&
                                      sinew_collision_is_clear(ik->options.collision, p->work, after, NULL))))
        memcpy(own, p->work, p->width * sizeof *own);
}

/* A path round an obstacle gets few sweeps: more would pull it tight against the obstacle. */
static void smooth(const sn_follower *p) {
    int sweeps = p->avoiding ? PLAIN_SWEEPS : clampi(SMOOTHING_BUDGET / p->count, PLAIN_SWEEPS, SWEEPS);
    for (; sweeps > 0; sweeps--)
        for (int n = 1; n < p->count; n++)
            smooth_answer(p, sweeps % 2 ? n : p->count - n, sweeps > PLAIN_SWEEPS ? OVER_RELAXATION : 1);
}

/* Brings each answer that misses as near as it can come, and fills the results. Returns whether any collides. */
static bool finish(const sn_follower *p, sinew_ik_result *results) {
    sinew_ik *ik = p->ik;
    bool collides = false;
    for (int index = 0; index < p->count; index++) {
        aim_between(p, index);
        sn_ik_descend(ik, follower_answer_at(p, index), SN_THOROUGH);
        sn_ik_judge(ik, follower_answer_at(p, index), index > 0 ? follower_answer_at(p, index - 1) : NULL);
        sn_ik_store_result(ik, results, index);
        collides |= ik->collides;
    }
    sn_ik_thaw(ik);
    return collides;
}

/* Whether joints are spare along the path, and not only at a singular first place. */
static bool has_spare(const sn_follower *p) {
    for (int c = 0; c < p->ik->column_count; c++)
        p->work[p->ik->value_of[c]] = ik_random_column(p->ik, c);
    return sn_ik_has_spare(p->ik, p->work);
}

static void follow(sn_follower *p, bool from_start, sinew_ik_result *results) {
    sinew_ik *ik = p->ik;
    double *first = ik->postures[SN_FIRST_POSTURE];
    sn_ik_solve(ik, first);
    bool reached = ik->tasks->reached;
    memcpy(p->work, first, p->width * sizeof *first);
    memcpy(p->last, first, p->width * sizeof *first);
    sn_ik_begin_runs(ik, first);
    p->spare = has_spare(p);
    /* Collisions are dear to check, so they steer a narrower search, and only if the best path has one. */
    for (;; p->avoiding = true) {
        sn_beam_search(p, reached, from_start);
        if (p->spare && !ik->options.posture)
            smooth(p);
        if (!finish(p, results) || p->avoiding)
            return;
    }
}

sinew_status sinew_ik_follow(sinew_ik *ik, const sinew_ik_target *target, const sinew_rigid *places, int count,
                             const sinew_ik_options *options, const double *start, double *values,
                             sinew_ik_result *results, sinew_report *report) {
    if (!ik || !target || !places || count < 1 || !values)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a path needs a solver, a target, and a place or more");
    for (int i = 0; i < count; i++)
        if (!rigid_is_valid(rigid_load(&places[i])))
            return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "place %d: it is not finite, or has a zero quaternion", i);
    sn_follower p = {.ik = ik,
                     .places = places,
                     .count = count,
                     .width = (size_t)ik->mechanism->value_count,
                     .values = values,
                     .work = ik->postures[SN_WORK_POSTURE],
                     .last = ik->postures[SN_LAST_POSTURE]};
    double *first = ik->postures[SN_FIRST_POSTURE];
    if (start)
        memcpy(first, start, p.width * sizeof *first);
    else
        sinew_mechanism_middle(ik->mechanism, first);
    sinew_ik_target at_first = SINEW_IK_TARGET_INIT;
    sized_copy(&at_first, target);
    at_first.place = places[0];
    SN_TRY(sn_ik_prepare(ik, &at_first, 1, options, first, report));
    p.max_change = ik->options.max_change;
    ik->options.max_change = 0;
    sn_ik_bound_columns(ik, ik->start, HUGE_VAL);
    follow(&p, start || ik->options.posture, results);
    return SINEW_OK;
}
