/* Planning from end to end. A motion that fails at some waypoint is planned again without that one and those after it,
 * so that what is returned always ends at rest and is safe to run. */
#include <stdio.h>

#include "base/sized.h"
#include "runtime/trajectory/planner.h"

static const double UNKNOWN_LIMIT = 1; /* Radians or metres, a second or a second squared. Gentle for any arm. */
static const double ROUNDING = 1e-5;   /* Radians. A posture that was printed at a limit may lie this far past it. */

/* Takes a copy that rounding has not put past a limit. */
static sinew_status keep_posture(const sn_planner *p, const double **posture) {
    double *copy = SN_COPY(p->pool, *posture, p->width);
    if (!copy)
        return SN_NO_MEMORY(p->report);
    for (int v = 0; v < p->width; v++) {
        if (!is_amount(fabs(copy[v])))
            return SN_FAIL(p->report, SINEW_ERROR_ARGUMENT, "a posture is not finite, or is far too large");
        double inside = clampd(copy[v], p->mechanism->ranges[v].lower, p->mechanism->ranges[v].upper);
        copy[v] = fabs(inside - copy[v]) < ROUNDING ? inside : copy[v];
    }
    *posture = copy;
    return SINEW_OK;
}

static sinew_status add_waypoint(sn_planner *p, const void *given, int number) {
    sinew_waypoint *w = &p->waypoints[p->count++];
    *w = (sinew_waypoint)SINEW_WAYPOINT_INIT;
    sized_copy(w, given);
    rigid place = w->posture ? rigid_identity() : rigid_load(&w->place);
    if (!rigid_is_valid(place) || !is_amount(d3_length(place.p)))
        return SN_FAIL(p->report, SINEW_ERROR_ARGUMENT, "waypoint %d: it is too far, or has a zero quaternion", number);
    if (!is_amount(w->blend) || !is_amount(w->tool_speed) || !is_amount(w->wait))
        return SN_FAIL(p->report, SINEW_ERROR_ARGUMENT,
                       "waypoint %d: its blend, speed or wait is negative or far too large", number);
    w->place = rigid_store(rigid_unit(place));
    w->blend = w->wait > 0 ? 0 : w->blend;
    w->joint_move |= w->posture != NULL;
    return w->posture ? keep_posture(p, &w->posture) : SINEW_OK;
}

static sinew_status open_planner(sn_planner *p, const sinew_waypoint *waypoints, int count,
                                 const sinew_trajectory_options *options) {
    p->waypoints = SN_NEW(p->pool, sinew_waypoint, (size_t)count + 1);
    double *posture = SN_NEW(p->pool, double, p->width);
    for (int i = 0; i < SN_COUNT(p->work); i++)
        p->work[i] = SN_NEW(p->pool, double, p->width);
    p->jacobian = SN_NEW(p->pool, double, row_at(6, p->width));
    if (p->pool->failed)
        return SN_NO_MEMORY(p->report);
    for (int v = 0; v < p->width; v++)
        if ((options->max_speeds && !(options->max_speeds[v] >= 0)) ||
            (options->max_accelerations && !(options->max_accelerations[v] >= 0)))
            return SN_FAIL(p->report, SINEW_ERROR_ARGUMENT, "joint \"%s\": its speed or acceleration is negative",
                           sn_value_name(p->mechanism, v));
    sinew_waypoint start = SINEW_WAYPOINT_INIT;
    start.posture = options->start;
    if (options->start)
        SN_TRY(add_waypoint(p, &start, 0));
    for (int i = 0; i < count; i++)
        SN_TRY(add_waypoint(p, (const char *)waypoints + (size_t)i * waypoints->size, i + 1));
    p->waypoints[0].blend = 0;

    sinew_mechanism_middle(p->mechanism, posture);
    if (options->posture)
        copy_posture(p, posture, options->posture);
    p->posture = posture;
    p->ik_options.collision = options->collision;
    p->ik_options.seed = options->seed;
    p->tool.place = (sinew_rigid)SINEW_RIGID_IDENTITY;
    SN_TRY(sinew_ik_create(p->mechanism, 1, &p->ik, p->report));
    return sn_ik_prepare(p->ik, &p->tool, 1, &p->ik_options, posture, p->report);
}

static void describe(const sn_fault *fault, char *text, size_t size) {
    int used = fault->share > 0 ? snprintf(text, size, "at %.0f%% of the straight line, ", 100 * fault->share) : 0;
    text += used;
    size -= (size_t)used;
    if (fault->cause == SN_OUT_OF_REACH)
        snprintf(text, size, "no posture within the limits gives that pose");
    else if (fault->cause == SN_AT_LIMIT)
        snprintf(text, size, "joint \"%s\" would pass its limit", fault->names[0]);
    else if (fault->cause == SN_LINE_ENDS)
        snprintf(text, size, "the tool leaves the robot's reach or meets a singularity, which a joint move may avoid");
    else
        snprintf(text, size, "\"%s\" would touch \"%s\"%s", fault->names[0], fault->names[1],
                 fault->cause == SN_COLLIDES_ON_WAY && fault->share == 0 ? " on the way" : "");
}

/* `skipped` is 1 where the planner's first waypoint is the start, and else 0. */
static sinew_status lay_pieces(sn_planner *p, sinew_trajectory *t, int skipped) {
    char cause[512] = "";
    for (;; p->count = p->fault.waypoint) {
        p->fault.waypoint = -1;
        p->waypoints[p->count - 1].blend = 0;
        SN_TRY(sn_lay_route(p));
        if (p->fault.waypoint < 0) {
            SN_TRY(sn_blend_joint_moves(p));
            SN_TRY(sn_cut_pieces(p, t));
        }
        if (p->fault.waypoint < 0)
            break;
        describe(&p->fault, cause, sizeof cause);
        if (p->fault.waypoint < skipped)
            return SN_FAIL(p->report, SINEW_ERROR_INPUT, "the robot cannot stand at the start: %s", cause);
        /* A fault before a blended waypoint may lie in its blend, so the next plan stops at that waypoint. */
        p->fault.waypoint += p->waypoints[p->fault.waypoint].blend > 0;
        assert(p->fault.waypoint < p->count); /* The last has no blend, so each plan is shorter. */
        if (p->fault.waypoint == skipped)
            return SN_FAIL(p->report, SINEW_ERROR_INPUT, "waypoint 1 is not reached: %s", cause);
    }
    t->arrivals += skipped;
    t->arrival_count = p->count - skipped;
    if (*cause)
        sn_warn(p->report, "waypoint %d is not reached, so the motion ends before it: %s", t->arrival_count + 1, cause);
    return SINEW_OK;
}

static bool moves(const sinew_trajectory *t, int value) {
    for (int i = 0; i < t->piece_count; i++)
        if (piece_row(t, i, SN_PIECE_FIRST_SLOPE)[value] != 0)
            return true;
    return false;
}

static void choose_limits(const sn_planner *p, const sinew_trajectory *t, const double *given, bool of_speed,
                          double *limits) {
    int unknown = 0;
    const char *first = NULL;
    for (int v = 0; v < p->width; v++) {
        const sn_range *range = &p->mechanism->ranges[v];
        limits[v] =
            mind(of_speed ? range->max_speed : range->max_acceleration, given && given[v] > 0 ? given[v] : HUGE_VAL);
        if (is_finite(limits[v]))
            continue;
        limits[v] = UNKNOWN_LIMIT;
        if (moves(t, v) && unknown++ == 0)
            first = sn_value_name(p->mechanism, v);
    }
    if (unknown > 0)
        sn_warn_doubtful(p->report, "joints with no limit of %s are kept to %g rad/%s or m/%s: %d, such as \"%s\"",
                         of_speed ? "speed" : "acceleration", UNKNOWN_LIMIT, of_speed ? "s" : "s^2",
                         of_speed ? "s" : "s^2", unknown, first);
}

static sinew_status plan(sn_planner *p, const sinew_waypoint *waypoints, int count,
                         const sinew_trajectory_options *options, sinew_trajectory *t) {
    SN_TRY(open_planner(p, waypoints, count, options));
    t->arrivals = SN_NEW(&t->pool, int, p->count);
    if (!t->arrivals)
        return SN_NO_MEMORY(p->report);
    SN_TRY(lay_pieces(p, t, p->count - count));
    choose_limits(p, t, options->max_speeds, true, p->work[0]);
    choose_limits(p, t, options->max_accelerations, false, p->work[1]);
    return sn_time_pieces(t, p->work[0], p->work[1], p->pool, p->report);
}

sinew_status sinew_trajectory_create(const sinew_mechanism *mechanism, const sinew_ik_target *tool,
                                     const sinew_waypoint *waypoints, int waypoint_count,
                                     const sinew_trajectory_options *options, sinew_trajectory **trajectory,
                                     sinew_report *report) {
    if (trajectory)
        *trajectory = NULL;
    if (!mechanism || !tool || !waypoints || waypoint_count < 1 || !trajectory)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a trajectory needs a mechanism, a tool and a waypoint or more");
    if (mechanism->value_count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "no joint of the robot moves");
    sn_pool pool = sn_pool_make(&mechanism->pool.allocator);
    sinew_trajectory *t = SN_NEW(&pool, sinew_trajectory, 1);
    if (!t)
        return SN_NO_MEMORY(report);
    *t = (sinew_trajectory){.pool = pool, .mechanism = mechanism};

    sinew_trajectory_options given = SINEW_TRAJECTORY_OPTIONS_INIT;
    sn_pool scratch = sn_pool_make(&mechanism->pool.allocator);
    sn_planner p = {.pool = &scratch,
                    .report = report,
                    .mechanism = mechanism,
                    .width = mechanism->value_count,
                    .tool = SINEW_IK_TARGET_INIT,
                    .ik_options = SINEW_IK_OPTIONS_INIT};
    sized_copy(&given, options);
    sized_copy(&p.tool, tool);
    sinew_status status = plan(&p, waypoints, waypoint_count, &given, t);
    sinew_ik_destroy(p.ik);
    sn_pool_release(&scratch);
    if (status == SINEW_OK)
        *trajectory = t;
    else
        sinew_trajectory_destroy(t);
    return status;
}

void sinew_trajectory_destroy(sinew_trajectory *trajectory) {
    if (trajectory)
        sn_pool_release(&trajectory->pool);
}
