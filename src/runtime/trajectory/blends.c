/* A corner beside a joint move is cut out of the polyline, and a cubic Bezier curve in the space of the joints takes
 * its place. The curve meets the path at a tangent on both sides; between two joint moves it is a parabola. */
#include "runtime/trajectory/planner.h"

static const double NEGLIGIBLE = 1e-5; /* Radians. A smaller blend is a stop. */

typedef struct blender {
    sn_planner *p;
    sn_polyline old;
    double *controls[4];
} blender;

/* Goes from the corner along a move of `chords`, forward or back, until the tool has gone the blend's length or half of
 * the move is used. Returns the chords gone. */
static double find_cut(const blender *b, int corner, int direction, int chords) {
    const sn_planner *p = b->p;
    double left = p->waypoints[b->old.waypoints[corner]].blend;
    rigid place = sn_tool_place(p, polyline_at(p, &b->old, corner));
    for (int gone = 0; 2 * gone < chords; gone++) {
        rigid next = sn_tool_place(p, polyline_at(p, &b->old, corner + direction * (gone + 1)));
        dvec3 shift;
        dvec3 turn;
        double way = sn_tool_way(p, place, next, &shift, &turn);
        if (way >= left)
            return mind(gone + left / way, chords / 2.0);
        left -= way;
        place = next;
    }
    return chords / 2.0;
}

/* Fills one end of the curve and the control point beside it. Returns the end's distance from the corner. */
static double place_end(const blender *b, int corner, int direction, double cut, double *end, double *control) {
    const sn_planner *p = b->p;
    const double *inner = polyline_at(p, &b->old, corner + direction * (int)cut);
    const double *outer = polyline_at(p, &b->old, corner + direction * ((int)cut + 1));
    for (int v = 0; v < p->width; v++)
        end[v] = inner[v] + (outer[v] - inner[v]) * (cut - floor(cut));
    double distance = sn_posture_distance(p, end, polyline_at(p, &b->old, corner));
    /* A parabola, written as a cubic, has its control points two thirds of the way to the corner. */
    double reach = 2.0 / 3 * distance / above_zero(sn_posture_distance(p, inner, outer));
    /* The curve lies within the hull of its control points, and so within the limits. */
    for (int v = 0; v < p->width; v++)
        control[v] = clampd(end[v] + (inner[v] - outer[v]) * reach, p->mechanism->ranges[v].lower,
                            p->mechanism->ranges[v].upper);
    return distance;
}

static sinew_status add_curve(const blender *b, int waypoint, double length) {
    sn_planner *p = b->p;
    double *const *c = b->controls;
    int half = maxi((int)ceil(length / SN_JOINT_STEP / 2), SN_FEWEST_STEPS);
    for (int step = 0; step <= 2 * half; step++) {
        double u = step / (2.0 * half);
        double rest = 1 - u;
        /* Written from the first point, so that a joint that stands still stays exactly so. */
        for (int v = 0; v < p->width; v++)
            p->work[0][v] = c[0][v] + 3 * u * rest * (rest * (c[1][v] - c[0][v]) + u * (c[2][v] - c[0][v])) +
                            u * u * u * (c[3][v] - c[0][v]);
        SN_TRY(sn_path_add(p, p->work[0], waypoint + (step > half)));
    }
    return SINEW_OK;
}

static sinew_status copy_vertices(const blender *b, int first, int end) {
    for (int i = first; i < end; i++)
        SN_TRY(sn_path_add(b->p, polyline_at(b->p, &b->old, i), b->old.waypoints[i]));
    return SINEW_OK;
}

static int find_arrival(const sn_polyline *line, int first) {
    while (first + 1 < line->count && line->waypoints[first + 1] == line->waypoints[first])
        first++;
    return first;
}

sinew_status sn_blend_joint_moves(sn_planner *p) {
    blender b = {p, p->path, {NULL}};
    double *room = SN_NEW(p->pool, double, row_at(4, p->width));
    if (!room)
        return SN_NO_MEMORY(p->report);
    for (int k = 0; k < 4; k++)
        b.controls[k] = room + row_at(k, p->width);
    p->path = (sn_polyline){NULL, NULL, 0};
    int copied = 0;
    for (int w = 1, corner = 0; w + 1 < p->count; w++) {
        int before = corner;
        corner = find_arrival(&b.old, corner + 1);
        if (p->waypoints[w].blend == 0 || (is_line(p, w) && is_line(p, w + 1)))
            continue;
        int after = find_arrival(&b.old, corner + 1);
        double cut_in = find_cut(&b, corner, -1, corner - before);
        double cut_out = find_cut(&b, corner, 1, after - corner);
        double in = place_end(&b, corner, -1, cut_in, b.controls[0], b.controls[1]);
        double out = place_end(&b, corner, 1, cut_out, b.controls[3], b.controls[2]);
        if (mind(in, out) < NEGLIGIBLE) {
            p->waypoints[w].blend = 0;
            continue;
        }
        /* A vertex within half a chord of a cut goes too: so short a chord would make a sharp corner. */
        SN_TRY(copy_vertices(&b, copied, maxi(corner - (int)(cut_in + 0.5), before + 1)));
        SN_TRY(add_curve(&b, w, in + out));
        copied = mini(corner + (int)(cut_out + 0.5) + 1, after);
    }
    SN_TRY(copy_vertices(&b, copied, b.old.count));
    sn_pool_free(p->pool, b.old.postures);
    sn_pool_free(p->pool, b.old.waypoints);
    sn_pool_free(p->pool, room);
    return SINEW_OK;
}
