/* Straight lines of the tool, with parabolic blends between them.
 *
 * The joints follow by continuation: a step along the line is solved from the posture before it, and is halved until
 * the joints move little and the tool stays on the line halfway too. So the steps crowd near a singularity, and the
 * branch never changes. Where that ends at a limit or an obstacle and joints are spare, sinew_ik_follow looks ahead for
 * a better use of them, and the continuation runs again with that as its guide. */
#include "runtime/trajectory/planner.h"

/* In lengths of the chain, where a radian counts as SN_RADIAN. */
static const double TOOL_STEP = 3e-3;      /* The longest between two vertices. */
static const double GUIDE_STEP = 1e-2;     /* Between two postures of the guide. */
static const double MOST_DEVIATION = 5e-5; /* The most that the tool leaves its line between two vertices. */
static const double SHORTEST_STEP = 1e-9;  /* A line that needs shorter steps cannot be followed. */
static const double NEGLIGIBLE = 1e-5;     /* A smaller blend is a stop. */
/* From one step to the next. Steps of uneven length make corners in the path sharper than they are. */
static const double GROWTH = 1.2;
/* Radians or metres, in the space of the joints. */
static const double WANTED_JOINT_STEP = 2 * SN_JOINT_STEP;  /* What the steps along a line are adapted to. */
static const double LONGEST_JOINT_STEP = 4 * SN_JOINT_STEP; /* Of one joint. A step that needs more is halved. */
static const double AT_LIMIT = SN_JOINT_STEP / 100;         /* A joint this near to its limit is named as the cause. */
enum { MOST_GUIDE_PLACES = 20000 };

/* The line to one waypoint. Lengths are those of sn_tool_way. */
typedef struct leg {
    rigid end;
    dvec3 shift, turn; /* For each unit of length. */
    double length;
    double arrival; /* The length of all lines up to its end. */
    double blend;   /* The length before its end, and after it, that is rounded. */
} leg;

typedef struct lines {
    sn_planner *p;
    int from;  /* The waypoint of legs[0], which is only a place to start from. */
    leg *legs; /* One more than `count`. */
    int count;
    double *guide; /* NULL, or postures at even lengths. */
    int guide_count;
} lines;

static rigid along(rigid place, const leg *line, double length) {
    return (rigid){d3_madd(place.p, line->shift, length),
                   dquat_mul(dquat_from_rotvec(d3_scale(line->turn, length)), place.q)};
}

/* In a blend, one line slows to rest while the next gathers speed, and the tool does both. */
static rigid place_at(const leg *line, double length) {
    const leg *in = length < line[-1].arrival + line[-1].blend ? line - 1 : line;
    double past = length - in->arrival;
    if (in->blend == 0 || past <= -in->blend)
        return along(in->end, in, past);
    double share = (past + in->blend) / (2 * in->blend);
    return along(along(in->end, in, -in->blend * (1 - share) * (1 - share)), in + 1, in->blend * share * share);
}

static sinew_status measure_lines(lines *l, sn_planner *p, int from, rigid start) {
    *l = (lines){.p = p, .from = from};
    while (is_line(p, from + l->count + 1))
        l->count++;
    assert(l->count > 0);
    l->legs = SN_NEW(p->pool, leg, l->count + 1);
    if (!l->legs)
        return SN_NO_MEMORY(p->report);
    l->legs[0].end = start;
    for (int i = 1; i <= l->count; i++) {
        leg *line = &l->legs[i];
        dvec3 shift;
        dvec3 turn;
        line->length = sn_tool_way(p, line[-1].end, rigid_load(&p->waypoints[from + i].place), &shift, &turn);
        line->shift = d3_scale(shift, line->length > 0 ? 1 / line->length : 0);
        line->turn = d3_scale(turn, line->length > 0 ? 1 / line->length : 0);
        line->end = along(line[-1].end, line, line->length);
        line->arrival = line[-1].arrival + line->length;
    }
    for (int i = 1; i < l->count; i++) {
        double *wanted = &p->waypoints[from + i].blend;
        double blend = mind(*wanted, mind(l->legs[i].length, l->legs[i + 1].length) / 2);
        if (blend < NEGLIGIBLE * p->ik->length)
            blend = *wanted = 0;
        l->legs[i].blend = blend;
    }
    return SINEW_OK;
}

/* Steps shorten gradually toward a small blend. */
static double longest_step(const lines *l, const leg *line, double length) {
    double step = mind(TOOL_STEP * l->p->ik->length, line->length / SN_FEWEST_STEPS);
    for (const leg *in = line - 1; in <= line; in++) {
        double outside = maxd(fabs(length - in->arrival) - in->blend, 0);
        if (in->blend > 0)
            step = mind(step, in->blend / SN_FEWEST_STEPS + (1 - 1 / GROWTH) * outside);
    }
    return step;
}

/* A quadratic B-spline, so that the guide has no corners. It begins and ends at its first and last postures. */
static double guide_value(const lines *l, double length, int v) {
    assert(l->guide && l->guide_count >= 3);
    int last = l->guide_count - 1;
    double at = length / l->legs[l->count].arrival * last;
    int middle = clampi((int)(at + 0.5), 1, last - 1);
    double offset = at - middle;
    double inner = clampd(offset, -0.5, 0.5);
    const double *value = l->guide + row_at(middle, l->p->width) + v;
    double before = *value - value[-l->p->width];
    double after = value[l->p->width] - *value;
    double rounded = *value + (after * (inner + 0.5) * (inner + 0.5) - before * (inner - 0.5) * (inner - 0.5)) / 2;
    return rounded + (offset - inner) * (offset < 0 ? before : after);
}

/* Solves the place at `length` + `step` into `next`, from the end of the path. */
static bool take_step(const lines *l, const leg *line, double length, double step, double *next) {
    const sn_planner *p = l->p;
    sinew_ik *ik = p->ik;
    const double *now = path_end(p);
    sn_ik_bound_columns(ik, now, LONGEST_JOINT_STEP);
    copy_posture(p, next, now);
    for (int c = 0; l->guide && c < ik->column_count; c++)
        next[ik->value_of[c]] = clampd(guide_value(l, length + step, ik->value_of[c]), ik->lower[c], ik->upper[c]);
    ik->iterations = 0;
    ik->tasks->wanted = place_at(line, length + step);
    if (!sn_ik_run(ik, next, SN_PATH_PATIENCE))
        return false;
    sn_ik_polish(ik, next);

    double *middle = p->work[1];
    dvec3 shift;
    dvec3 turn;
    for (int v = 0; v < p->width; v++)
        middle[v] = (now[v] + next[v]) / 2;
    double deviation = sn_tool_way(p, sn_tool_place(p, middle), place_at(line, length + step / 2), &shift, &turn);
    return deviation <= MOST_DEVIATION * ik->length + 2 * ik->options.position_tolerance;
}

/* Why no step can be taken from the end of the path. */
static sn_fault dead_end(const sn_planner *p) {
    const double *now = path_end(p);
    for (int c = 0; c < p->ik->column_count; c++) {
        int v = p->ik->value_of[c];
        const sn_range *range = &p->mechanism->ranges[v];
        if (mind(now[v] - range->lower, range->upper - now[v]) < AT_LIMIT)
            return (sn_fault){.cause = SN_AT_LIMIT, .names = {sn_value_name(p->mechanism, v)}};
    }
    return (sn_fault){.cause = SN_LINE_ENDS};
}

static sinew_status trace_leg(const lines *l, int index, double *step) {
    sn_planner *p = l->p;
    const leg *line = &l->legs[index];
    sinew_collision *collision = p->ik_options.collision;
    double *next = p->work[0];
    double shortest = SHORTEST_STEP * p->ik->length;
    if (line->length < SN_FEWEST_STEPS * shortest) {
        copy_posture(p, next, path_end(p));
        return sn_path_add(p, next, l->from + index);
    }
    for (double left = line->length; left > 0;) {
        double length = line->arrival - left;
        *step = left / ceil(left / mind(*step, longest_step(l, line, length)));
        bool taken = take_step(l, line, length, *step, next);
        if (!taken && *step > shortest) {
            *step /= 2;
            continue;
        }
        sn_fault fault = taken ? (sn_fault){.cause = SN_COLLIDES_ON_WAY} : dead_end(p);
        if (!taken || (collision && !sinew_collision_is_clear(collision, path_end(p), next, fault.names))) {
            fault.waypoint = l->from + index;
            fault.share = 1 - left / line->length;
            p->fault = fault;
            break;
        }
        left -= *step;
        double moved = sn_posture_distance(p, path_end(p), next);
        *step = maxd(*step * clampd(WANTED_JOINT_STEP / above_zero(moved), 1 / GROWTH, GROWTH), shortest);
        SN_TRY(sn_path_add(p, next, l->from + index));
    }
    return SINEW_OK;
}

static sinew_status trace(const lines *l) {
    sn_planner *p = l->p;
    SN_TRY(sn_ik_prepare(p->ik, &p->tool, 1, &p->ik_options, path_end(p), p->report));
    sn_ik_begin_runs(p->ik, path_end(p));
    double step = HUGE_VAL;
    for (int i = 1; i <= l->count && p->fault.waypoint < 0; i++)
        SN_TRY(trace_leg(l, i, &step));
    return SINEW_OK;
}

/* Fills the guide, which may miss places. With no restarts it begins at `start`. */
static sinew_status find_guide(lines *l, const double *start, int restarts) {
    sn_planner *p = l->p;
    double total = l->legs[l->count].arrival;
    l->guide_count = (int)clampd(total / (GUIDE_STEP * p->ik->length), SN_FEWEST_STEPS, MOST_GUIDE_PLACES);
    l->guide = SN_RAW(p->pool, double, row_at(l->guide_count, p->width));
    sinew_rigid *places = SN_RAW(p->pool, sinew_rigid, l->guide_count);
    if (!l->guide || !places)
        return SN_NO_MEMORY(p->report);
    const leg *line = l->legs + 1;
    for (int i = 0; i < l->guide_count; i++) {
        double length = total * i / (l->guide_count - 1);
        while (length > line->arrival && line < l->legs + l->count)
            line++;
        places[i] = rigid_store(place_at(line, length));
    }
    sinew_ik_options options = p->ik_options;
    options.max_restarts = restarts;
    sinew_status status =
        sinew_ik_follow(p->ik, &p->tool, places, l->guide_count, &options, start, l->guide, NULL, p->report);
    sn_pool_free(p->pool, places);
    return status;
}

static void release_lines(const lines *l) {
    sn_pool_free(l->p->pool, l->legs);
    sn_pool_free(l->p->pool, l->guide);
}

/* Marks the fault as hopeless where no posture at all gives the missed waypoint. */
static sinew_status judge_fault(sn_planner *p) {
    const sinew_waypoint *missed = &p->waypoints[p->fault.waypoint];
    sinew_ik_target target = p->tool;
    sinew_ik_result result = SINEW_IK_RESULT_INIT;
    target.place = missed->place;
    copy_posture(p, p->work[0], path_end(p));
    SN_TRY(sinew_ik_solve(p->ik, &target, 1, NULL, p->work[0], &result, p->report));
    /* A blend need not reach its waypoint. */
    p->fault.hopeless = !result.reached && missed->blend == 0;
    return SINEW_OK;
}

sinew_status sn_lay_lines(sn_planner *p, int from, bool look_ahead) {
    lines l;
    int kept = p->path.count;
    SN_TRY(measure_lines(&l, p, from, sn_tool_place(p, path_end(p))));
    SN_TRY(trace(&l));
    if (p->fault.waypoint >= 0)
        SN_TRY(judge_fault(p));
    if (p->fault.waypoint >= 0 && !p->fault.hopeless && look_ahead && sn_ik_has_spare(p->ik, path_end(p))) {
        sn_fault unguided = p->fault;
        p->fault.waypoint = -1;
        p->path.count = kept;
        SN_TRY(find_guide(&l, path_end(p), 0));
        SN_TRY(trace(&l));
        if (p->fault.waypoint >= 0 && p->fault.waypoint <= unguided.waypoint)
            p->fault = unguided;
    }
    release_lines(&l);
    return SINEW_OK;
}

sinew_status sn_suggest_line_start(sn_planner *p, int from, const double *near_to, double *posture, bool *found) {
    lines l;
    SN_TRY(measure_lines(&l, p, from, rigid_load(&p->waypoints[from].place)));
    SN_TRY(find_guide(&l, near_to, p->ik_options.max_restarts));
    copy_posture(p, posture, l.guide);
    release_lines(&l);
    sinew_ik_target target = p->tool;
    target.place = p->waypoints[from].place;
    SN_TRY(sn_ik_prepare(p->ik, &target, 1, &p->ik_options, posture, p->report));
    sn_ik_begin_runs(p->ik, posture);
    *found = sn_ik_run(p->ik, posture, SN_PATH_PATIENCE);
    if (*found)
        sn_ik_polish(p->ik, posture);
    return SINEW_OK;
}
