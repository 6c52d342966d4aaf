/* Gilbert, Johnson and Keerthi, "A Fast Procedure for Computing the Distance Between Complex Objects in
 * Three-Dimensional Space", 1988, doi:10.1109/56.2083.
 *
 * A simplex in the difference of two shapes closes in on the origin.
 *
 * Both bounds hold whatever the rounding has done to the search: the upper is a point that is a true mean of points of
 * the difference, and the lower is a plane that has all of the difference behind it. */
#include "runtime/collision/convex.h"

#include <assert.h>

enum { MOST_ITERATIONS = 64 };               /* After these the bounds still hold, but may be wider than PRECISION. */
enum { FEW_POINTS = 32 };                    /* A hull of no more is kept as it is. */
static const double PRECISION = 1e-6;        /* Metres between the two bounds, at which the search ends. */
static const double HULL_TOLERANCE = 1e-3;   /* Of the diagonal. It leaves a robot's link some 100 points. */
static const double COARSE_TOLERANCE = 0.03; /* This leaves some 20, which settle most pairs. */

typedef struct simplex {
    dvec3 corners[4];
    int count;
} simplex;

typedef struct bounds {
    double lower, upper;
    dvec3 nearest; /* From `b` to `a`, of length `upper`. */
} bounds;

static int farthest_point(const dvec3 *points, int count, dvec3 direction) {
    int best = 0;
    double most = -HUGE_VAL;
    for (int i = 0; i < count; i++) {
        double along = d3_dot(points[i], direction);
        if (along > most) {
            most = along;
            best = i;
        }
    }
    return best;
}

/* The support point: the farthest in a direction, without the ball. */
static dvec3 support(const sn_convex *convex, dvec3 direction) {
    assert(convex->point_count > 0);
    dvec3 point = convex->points[farthest_point(convex->points, convex->point_count, direction)];
    return convex->disc > 0 ? d3_madd(point, d3_unit(d3(direction.x, direction.y, 0)), convex->disc) : point;
}

static dvec3 placed_support(const sn_convex *convex, rigid place, dvec3 direction) {
    return rigid_point(place, support(convex, dquat_rotate(dquat_conjugate(place.q), direction)));
}

/* The point of a simplex's span that is nearest to the origin. False where that lies outside the simplex. */
static bool project_origin(const simplex *s, dvec3 *nearest) {
    dvec3 from = s->corners[0];
    dvec3 edges[3] = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    for (int k = 1; k < s->count; k++)
        edges[k - 1] = d3_sub(s->corners[k], from);
    double shares[3] = {0};
    if (s->count == 2) {
        shares[0] = -d3_dot(from, edges[0]) / d3_dot(edges[0], edges[0]);
    } else if (s->count > 2) {
        /* Cramer's rule. A triangle's normal stands in for its third edge. */
        dvec3 normal = d3_cross(edges[0], edges[1]);
        dvec3 third = s->count == 4 ? edges[2] : normal;
        double volume = d3_dot(normal, third);
        shares[0] = -d3_dot(from, d3_cross(edges[1], third)) / volume;
        shares[1] = -d3_dot(from, d3_cross(third, edges[0])) / volume;
        shares[2] = s->count == 4 ? -d3_dot(from, normal) / volume : 0;
    }
    *nearest = d3_madd(d3_madd(d3_madd(from, edges[0], shares[0]), edges[1], shares[1]), edges[2], shares[2]);
    return shares[0] >= 0 && shares[1] >= 0 && shares[2] >= 0 && shares[0] + shares[1] + shares[2] <= 1;
}

/* Adds a corner, and keeps the face with it that is nearest to the origin. */
static dvec3 add_corner(simplex *s, dvec3 corner) {
    assert(s->count < SN_COUNT(s->corners));
    simplex best = {{corner}, 1};
    dvec3 nearest = corner;
    for (int chosen = 1; chosen < 1 << s->count; chosen++) {
        simplex face = {{corner}, 1};
        for (int k = 0; k < s->count; k++)
            if (chosen >> k & 1)
                face.corners[face.count++] = s->corners[k];
        dvec3 point;
        if (project_origin(&face, &point) && d3_dot(point, point) < d3_dot(nearest, nearest)) {
            nearest = point;
            best = face;
        }
    }
    *s = best;
    return nearest;
}

/* Without the balls. It stops once the distance is known to be at most `near` or over `far`. */
static bounds bound_distance(const sn_convex *a, const sn_convex *b, rigid place, double near, double far) {
    bounds found = {0, HUGE_VAL, d3_sub(rigid_point(place, a->centre), b->centre)};
    simplex s = {.count = 0};
    for (int i = 0; i < MOST_ITERATIONS && s.count < 4; i++) {
        dvec3 axis = d3_unit(found.nearest);
        dvec3 corner = d3_sub(placed_support(a, place, d3_scale(axis, -1)), support(b, axis));
        found.lower = maxd(found.lower, d3_dot(corner, axis));
        if (found.lower > far || found.upper - found.lower < PRECISION)
            break;
        found.nearest = add_corner(&s, corner);
        found.upper = d3_length(found.nearest);
        if (found.upper <= near)
            break;
    }
    return found;
}

double sn_convex_gap(const sn_convex *a, const sn_convex *b, rigid place, double enough) {
    if ((a->coarse || b->coarse) && is_finite(enough)) {
        double rough = sn_convex_gap(a->coarse ? a->coarse : a, b->coarse ? b->coarse : b, place, enough);
        if (rough > enough)
            return rough;
    }
    if (b->point_count == 0)
        return placed_support(a, place, d3(0, 0, -1)).z - a->ball;
    double balls = a->ball + b->ball;
    return bound_distance(a, b, place, balls, enough + balls).lower - balls;
}

void sn_convex_enclose(sn_convex *convex) {
    double middle[3];
    for (int k = 0; k < 3; k++) {
        dvec3 axis = d3(k == 0, k == 1, k == 2);
        middle[k] = d3_dot(d3_add(support(convex, axis), support(convex, d3_scale(axis, -1))), axis) / 2;
    }
    convex->centre = d3_load(middle);
    convex->bound = 0;
    for (int i = 0; i < convex->point_count; i++)
        convex->bound = maxd(convex->bound, d3_length(d3_sub(convex->points[i], convex->centre)));
    convex->bound += convex->disc + convex->ball;
}

/* While a point lies outside the hull so far, the point that is farthest in its direction joins the hull. */
static bool wrap(sn_pool *pool, const dvec3 *points, int count, double share, sn_convex *convex) {
    *convex = (sn_convex){.points = points, .point_count = count};
    sn_convex_enclose(convex);
    if (count <= FEW_POINTS)
        return (convex->points = SN_COPY(pool, points, count));
    double tolerance = maxd(share * 2 * convex->bound, 2 * PRECISION);
    dvec3 *kept = NULL;
    convex->point_count = 0;
    for (int i = 0; i < count; i++) {
        sn_convex point = {.points = &points[i], .point_count = 1, .centre = points[i]};
        for (int added = -1; added != i;) {
            added = i;
            if (kept) {
                bounds found = bound_distance(&point, convex, rigid_identity(), tolerance, HUGE_VAL);
                if (found.upper <= tolerance)
                    break;
                /* Only a search that converged tells a direction in which the hull is certain to grow. */
                if (found.upper - found.lower < PRECISION)
                    added = farthest_point(points, count, found.nearest);
            }
            if (!SN_RESERVE(pool, kept, convex->point_count + 1))
                return false;
            kept[convex->point_count++] = points[added];
            convex->points = kept;
            /* A point is listed once, so this ends even where rounding keeps the hull from growing. */
            if (convex->point_count > count)
                return (convex->points = SN_COPY(pool, points, convex->point_count = count));
        }
    }
    convex->ball = tolerance;
    sn_convex_enclose(convex);
    return true;
}

bool sn_convex_wrap(sn_pool *pool, const dvec3 *points, int count, sn_convex *convex) {
    if (!wrap(pool, points, count, HULL_TOLERANCE, convex))
        return false;
    if (convex->point_count <= FEW_POINTS)
        return true;
    sn_convex *coarse = SN_NEW(pool, sn_convex, 1);
    if (!coarse || !wrap(pool, convex->points, convex->point_count, COARSE_TOLERANCE, coarse))
        return false;
    coarse->ball += convex->ball;
    convex->coarse = coarse;
    return true;
}
