/* Each vertex of the polyline is rounded by a parabola that takes half of its shorter chord from each side. The result
 * has a continuous tangent, and stays within the polyline's hull and so within the limits. */
#include "runtime/collision/collision.h"
#include "runtime/trajectory/planner.h"

static const double NO_CHORD = 1e-9;  /* Radians. The direction of a shorter chord is rounding. */
static const double NO_PIECE = 1e-12; /* Radians. A shorter rest of a chord, between two parabolas, is left out. */

typedef struct cutter {
    sn_planner *p;
    sinew_trajectory *t;
    const double *vertex; /* The latest. */
    double *slope;        /* Of the chord that leads to it, */
    double chord, uncut;  /* with its length, and how much of that is in no piece yet. Both are 0 after a stop. */
    int waypoint;
} cutter;

/* A piece that starts `back` before the latest vertex, and turns to `last_slope`. */
static sinew_status add_piece(const cutter *c, double back, double length, const double *last_slope) {
    sinew_trajectory *t = c->t;
    assert(length >= 0);
    int index = t->piece_count;
    if (!SN_RESERVE(&t->pool, t->pieces, index + 1) ||
        !SN_RESERVE(&t->pool, t->rows, row_at(SN_PIECE_ROWS * (index + 1), c->p->width)))
        return SN_NO_MEMORY(c->p->report);
    t->pieces[t->piece_count++] = (sn_piece){.length = length, .most_rate2 = HUGE_VAL, .waypoint = c->waypoint};
    for (int v = 0; v < c->p->width; v++)
        piece_row(t, index, SN_PIECE_START)[v] = c->vertex[v] - back * c->slope[v];
    copy_posture(c->p, piece_row(t, index, SN_PIECE_FIRST_SLOPE), c->slope);
    copy_posture(c->p, piece_row(t, index, SN_PIECE_LAST_SLOPE), last_slope);
    return SINEW_OK;
}

static sinew_status add_chord(cutter *c, const double *next) {
    double chord = sn_posture_distance(c->p, c->vertex, next);
    if (chord < NO_CHORD)
        return SINEW_OK;
    double *slope = c->p->work[1];
    for (int v = 0; v < c->p->width; v++)
        slope[v] = (next[v] - c->vertex[v]) / chord;
    double rounded = mind(c->chord, chord) / 2;
    if (c->uncut - rounded > NO_PIECE)
        SN_TRY(add_piece(c, c->uncut, c->uncut - rounded, c->slope));
    if (rounded > 0)
        SN_TRY(add_piece(c, rounded, 2 * rounded, slope));
    copy_posture(c->p, c->slope, slope);
    c->vertex = next;
    c->chord = chord;
    c->uncut = chord - rounded;
    return SINEW_OK;
}

/* The rest of the chord makes two pieces, because one piece cannot both start and end at rest. */
static sinew_status add_stop(cutter *c) {
    for (int half = 2; half > 0 && c->uncut > 0; half--)
        SN_TRY(add_piece(c, c->uncut * half / 2, c->uncut / 2, c->slope));
    c->chord = 0;
    c->uncut = 0;
    SN_TRY(add_piece(c, 0, 0, c->slope));
    c->t->pieces[c->t->piece_count - 1].wait = c->p->waypoints[c->waypoint].wait;
    return SINEW_OK;
}

/* The metres that the tool goes for each unit of the path's length, where the path has that slope. */
static double tool_rate(const sn_planner *p, const double *posture, const double *slope) {
    const sn_task *tool = p->ik->tasks;
    sn_mechanism_jacobian(p->mechanism, posture, &tool->base, &tool->tip, sn_tool_place(p, posture),
                          &(sn_jacobian){p->jacobian, p->width, NULL});
    double velocity[3] = {0};
    for (int k = 0; k < 3; k++)
        for (int v = 0; v < p->width; v++)
            velocity[k] += p->jacobian[row_at(k, p->width) + (size_t)v] * slope[v];
    return d3_length(d3_load(velocity));
}

/* Over so short a piece the tool's velocity changes nearly evenly, so its speed is greatest at one of the ends. */
static void limit_tool_speed(const sn_planner *p, const sinew_trajectory *t, int index) {
    sn_piece *piece = &t->pieces[index];
    double speed = p->waypoints[piece->waypoint].tool_speed;
    if (speed == 0)
        return;
    double first = tool_rate(p, piece_row(t, index, SN_PIECE_START), piece_row(t, index, SN_PIECE_FIRST_SLOPE));
    double last = tool_rate(p, piece_row(t, index + 1, SN_PIECE_START), piece_row(t, index, SN_PIECE_LAST_SLOPE));
    if (maxd(first, last) > 0)
        piece->most_rate2 = pow(speed / maxd(first, last), 2);
}

/* The polyline was checked as it was laid, but the parabolas and the blends of joint moves leave it. */
static void check_piece(sn_planner *p, const sinew_trajectory *t, int index) {
    const sn_piece *piece = &t->pieces[index];
    const double *from = piece_row(t, index, SN_PIECE_START);
    /* A parabola is farthest from its chord in the middle, by an eighth of its length times its change of slope. */
    double *swerved = p->work[1];
    for (int v = 0; v < p->width; v++) {
        double bend = piece_row(t, index, SN_PIECE_LAST_SLOPE)[v] - piece_row(t, index, SN_PIECE_FIRST_SLOPE)[v];
        swerved[v] = from[v] - bend * piece->length / 8;
    }
    sn_fault fault = {.waypoint = piece->waypoint, .cause = SN_COLLIDES_ON_WAY};
    if (!sn_collision_is_clear(p->ik_options.collision, from, piece_row(t, index + 1, SN_PIECE_START), swerved,
                               fault.names))
        p->fault = fault;
}

sinew_status sn_cut_pieces(sn_planner *p, sinew_trajectory *t) {
    cutter c = {.p = p, .t = t, .vertex = p->path.postures, .slope = p->work[0]};
    memset(c.slope, 0, (size_t)p->width * sizeof *c.slope);
    t->piece_count = 0;
    for (int i = 0; i < p->path.count; i++) {
        c.waypoint = p->path.waypoints[i];
        SN_TRY(add_chord(&c, polyline_at(p, &p->path, i)));
        if (i + 1 < p->path.count && p->path.waypoints[i + 1] == c.waypoint)
            continue;
        bool stops = p->waypoints[c.waypoint].blend == 0;
        if (stops)
            SN_TRY(add_stop(&c));
        t->arrivals[c.waypoint] = t->piece_count - stops;
    }
    for (int i = 0; i < t->piece_count && p->fault.waypoint < 0; i++) {
        if (t->pieces[i].length == 0)
            continue;
        limit_tool_speed(p, t, i);
        if (p->ik_options.collision)
            check_piece(p, t, i);
    }
    return SINEW_OK;
}
