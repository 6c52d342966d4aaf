/* The route through the waypoints. A joint move may end on any branch, so it takes the nearest whose way is clear and
 * from which the straight lines that follow can be gone. */
#include "runtime/trajectory/planner.h"

enum { MOST_CANDIDATES = 16 };    /* Branches tried at a waypoint. An arm of six hinges has no more. */
enum { MOST_NUMBERS = 10000000 }; /* In the polyline. It bounds the memory of a plan. */
enum { LEAST_WIDTH = 8 }; /* What a vertex counts for at least, as its pieces take memory however few the joints are. */

double sn_posture_distance(const sn_planner *p, const double *a, const double *b) {
    double sum = 0;
    for (int v = 0; v < p->width; v++)
        sum += (a[v] - b[v]) * (a[v] - b[v]);
    return sqrt(sum);
}

rigid sn_tool_place(const sn_planner *p, const double *posture) {
    return sn_mechanism_locate(p->mechanism, posture, &p->ik->tasks->base, &p->ik->tasks->tip);
}

double sn_tool_way(const sn_planner *p, rigid from, rigid to, dvec3 *shift, dvec3 *turn) {
    sn_task_difference(p->ik->tasks, from, to, shift, turn);
    return hypot(d3_length(*shift), SN_RADIAN * p->ik->length * d3_length(*turn));
}

sinew_status sn_path_add(sn_planner *p, const double *posture, int waypoint) {
    sn_polyline *path = &p->path;
    assert(path->count == 0 || waypoint >= path->waypoints[path->count - 1]);
    if (row_at(path->count + 1, maxi(p->width, LEAST_WIDTH)) > MOST_NUMBERS)
        return SN_FAIL(p->report, SINEW_ERROR_LIMIT, "the motion is too long: its path takes over %d numbers",
                       MOST_NUMBERS);
    if (!SN_RESERVE(p->pool, path->postures, row_at(path->count + 1, p->width)) ||
        !SN_RESERVE(p->pool, path->waypoints, path->count + 1))
        return SN_NO_MEMORY(p->report);
    path->waypoints[path->count++] = waypoint;
    copy_posture(p, path_end(p), posture);
    return SINEW_OK;
}

const char *sn_value_name(const sinew_mechanism *mechanism, int value) {
    assert(value >= 0 && value < mechanism->value_count);
    const sinew_link *link = mechanism->links;
    while (value >= link->first_value + link->value_count)
        link++;
    return link->joint_name;
}

/* Fills the fault where the robot cannot stand at `posture`, or cannot get there from the end of the path. */
static bool can_arrive(sn_planner *p, const double *posture, int waypoint) {
    sinew_collision *collision = p->ik_options.collision;
    sn_fault fault = {.waypoint = waypoint, .cause = SN_AT_LIMIT};
    for (int v = 0; v < p->width && !fault.names[0]; v++)
        if (posture[v] < p->mechanism->ranges[v].lower || posture[v] > p->mechanism->ranges[v].upper)
            fault.names[0] = sn_value_name(p->mechanism, v);
    if (!fault.names[0] && collision && !sinew_collision_is_clear(collision, posture, NULL, fault.names))
        fault.cause = SN_COLLIDES;
    if (!fault.names[0] && collision && waypoint > 0 &&
        !sinew_collision_is_clear(collision, path_end(p), posture, fault.names))
        fault.cause = SN_COLLIDES_ON_WAY;
    if (fault.names[0])
        p->fault = fault;
    return !fault.names[0];
}

/* A joint move to `posture`, and the lines that follow it. */
static sinew_status lay_from(sn_planner *p, const double *posture, int waypoint, bool look_ahead) {
    if (!can_arrive(p, posture, waypoint))
        return SINEW_OK;
    if (waypoint > 0) {
        double *from = p->work[0];
        double *between = p->work[1];
        copy_posture(p, from, path_end(p));
        int steps = (int)clampd(ceil(sn_posture_distance(p, from, posture) / SN_JOINT_STEP), SN_FEWEST_STEPS,
                                SN_LARGEST_AMOUNT);
        for (int step = 1; step < steps; step++) {
            for (int v = 0; v < p->width; v++)
                between[v] = from[v] + (posture[v] - from[v]) * step / steps;
            SN_TRY(sn_path_add(p, between, waypoint));
        }
    }
    SN_TRY(sn_path_add(p, posture, waypoint));
    return is_line(p, waypoint + 1) ? sn_lay_lines(p, waypoint, look_ahead) : SINEW_OK;
}

/* Lists the branches at a waypoint's place. Where there is none, it fills the fault. */
static sinew_status find_candidates(sn_planner *p, int waypoint, const double *near_to, double *candidates,
                                    int *count) {
    sinew_ik_target target = p->tool;
    sinew_ik_result results[MOST_CANDIDATES] = {SINEW_IK_RESULT_INIT};
    target.place = p->waypoints[waypoint].place;
    SN_TRY(sinew_ik_solve_all(p->ik, &target, 1, &p->ik_options, near_to, candidates, results, MOST_CANDIDATES, count,
                              p->report));
    if (*count == 0 && (!p->ik->tasks->reached || can_arrive(p, candidates, waypoint)))
        p->fault = (sn_fault){.waypoint = waypoint, .cause = SN_OUT_OF_REACH};
    return SINEW_OK;
}

static bool is_farther(const sn_fault *a, const sn_fault *b) {
    return a->waypoint != b->waypoint ? a->waypoint > b->waypoint : a->share > b->share;
}

/* Where every branch fails, the fault is that of the one that came farthest. */
static sinew_status lay_best_branch(sn_planner *p, int waypoint, double *near_to, double *candidates) {
    int count;
    int kept = p->path.count;
    copy_posture(p, near_to, waypoint > 0 ? path_end(p) : p->posture);
    SN_TRY(find_candidates(p, waypoint, near_to, candidates, &count));
    sn_fault farthest = p->fault;
    for (int i = 0; count > 0 && i <= count; i++) {
        double *candidate = candidates + row_at(i, p->width);
        bool found = i < count;
        /* The lines may need a joint to start a whole turn away, or a spare joint to start far from its nearest. */
        if (!found && is_line(p, waypoint + 1))
            SN_TRY(sn_suggest_line_start(p, waypoint, near_to, candidate, &found));
        if (!found)
            break;
        p->fault.waypoint = -1;
        p->path.count = kept;
        /* Looking ahead is slow. The suggested start has looked ahead from every branch at once. */
        SN_TRY(lay_from(p, candidate, waypoint, i == 0 || i == count));
        if (p->fault.waypoint < 0 || p->fault.hopeless)
            return SINEW_OK;
        if (is_farther(&p->fault, &farthest))
            farthest = p->fault;
    }
    p->fault = farthest;
    return SINEW_OK;
}

sinew_status sn_lay_route(sn_planner *p) {
    double *near_to = SN_NEW(p->pool, double, row_at(MOST_CANDIDATES + 2, p->width));
    if (!near_to)
        return SN_NO_MEMORY(p->report);
    p->path.count = 0;
    for (int w = 0; w < p->count && p->fault.waypoint < 0; w++) {
        if (p->waypoints[w].posture)
            SN_TRY(lay_from(p, p->waypoints[w].posture, w, true));
        else if (!is_line(p, w))
            SN_TRY(lay_best_branch(p, w, near_to, near_to + p->width));
    }
    sn_pool_free(p->pool, near_to);
    return SINEW_OK;
}
