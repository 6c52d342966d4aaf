/* Polylines of evenly spaced points, by value: the centre lines of limbs. Places on one are arc lengths. */
#ifndef SN_RIG_CURVE_H
#define SN_RIG_CURVE_H

#include "base/vec.h"

enum { SN_CURVE_POINTS = 48, SN_MOST_DIVISIONS = 24 };

typedef struct sn_curve {
    vec3 points[SN_CURVE_POINTS];
    float length;
} sn_curve;

/* Resamples a polyline of one point or more. */
sn_curve sn_curve_through(const vec3 *points, int count);
sn_curve sn_curve_line(vec3 from, vec3 to);
/* From one place to another; `to` may come first, which reverses it. */
sn_curve sn_curve_part(const sn_curve *curve, float from, float to);
sn_curve sn_curve_reverse(const sn_curve *curve);
/* With a straight piece added at its end. */
sn_curve sn_curve_extend(const sn_curve *curve, vec3 end);
sn_curve sn_curve_mirror(const sn_curve *curve);
/* Evens out wiggles; the ends stay. */
void sn_curve_smooth(sn_curve *curve, int rounds);

/* Clamped to the ends. */
vec3 sn_curve_point(const sn_curve *curve, float place);
/* The unit chord over `reach` to either side. */
vec3 sn_curve_direction(const sn_curve *curve, float place, float reach);
float sn_curve_nearest(const sn_curve *curve, vec3 point);
/* Gives `count` + 1 rising places, from end to end: first at the corners that stand out of a limb of this radius, then
 * in the longest gaps. `count` is from 1 to SN_MOST_DIVISIONS. */
void sn_curve_divide(const sn_curve *curve, float radius, int count, float *places);

static inline float curve_place(const sn_curve *curve, int index) {
    return curve->length * (float)index / (SN_CURVE_POINTS - 1);
}
static inline vec3 curve_end(const sn_curve *curve) { return curve->points[SN_CURVE_POINTS - 1]; }
static inline float curve_distance(const sn_curve *curve, vec3 point) {
    return v3_distance(point, sn_curve_point(curve, sn_curve_nearest(curve, point)));
}

/* The plane of symmetry is x = 0. */
static inline vec3 mirrored(vec3 p) { return v3(-p.x, p.y, p.z); }
static inline vec3 on_midplane(vec3 p) { return v3(0, p.y, p.z); }

#endif
