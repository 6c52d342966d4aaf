#include "rig/curve.h"

#include <assert.h>
#include <string.h>

enum { LAST = SN_CURVE_POINTS - 1 };

sn_curve sn_curve_through(const vec3 *points, int count) {
    assert(count >= 1);
    sn_curve curve = {.length = 0};
    for (int i = 1; i < count; i++)
        curve.length += v3_distance(points[i - 1], points[i]);
    float passed = 0;
    for (int k = 0, i = 0; k < LAST; k++) {
        float wanted = curve_place(&curve, k), step = 0;
        for (; i + 1 < count; i++) {
            step = v3_distance(points[i], points[i + 1]);
            if (passed + step > wanted)
                break;
            passed += step;
        }
        curve.points[k] = i + 1 < count ? v3_lerp(points[i], points[i + 1], (wanted - passed) / step) : points[i];
    }
    curve.points[LAST] = points[count - 1];
    return curve;
}

sn_curve sn_curve_line(vec3 from, vec3 to) { return sn_curve_through((vec3[]){from, to}, 2); }

sn_curve sn_curve_part(const sn_curve *curve, float from, float to) {
    vec3 points[SN_CURVE_POINTS];
    for (int k = 0; k <= LAST; k++)
        points[k] = sn_curve_point(curve, lerpf(from, to, (float)k / LAST));
    return sn_curve_through(points, SN_CURVE_POINTS);
}

sn_curve sn_curve_reverse(const sn_curve *curve) { return sn_curve_part(curve, curve->length, 0); }

sn_curve sn_curve_extend(const sn_curve *curve, vec3 end) {
    vec3 points[SN_CURVE_POINTS + 1];
    for (int k = 0; k <= LAST; k++)
        points[k] = curve->points[k];
    points[SN_CURVE_POINTS] = end;
    return sn_curve_through(points, SN_CURVE_POINTS + 1);
}

sn_curve sn_curve_mirror(const sn_curve *curve) {
    sn_curve mirror = *curve;
    for (int k = 0; k <= LAST; k++)
        mirror.points[k] = mirrored(curve->points[k]);
    return mirror;
}

void sn_curve_smooth(sn_curve *curve, int rounds) {
    for (int round = 0; round < rounds; round++) {
        vec3 before = curve->points[0];
        for (int k = 1; k < LAST; k++) {
            vec3 here = curve->points[k];
            curve->points[k] = v3_lerp(here, v3_lerp(before, curve->points[k + 1], 0.5f), 0.5f);
            before = here;
        }
    }
    *curve = sn_curve_through(curve->points, SN_CURVE_POINTS);
}

vec3 sn_curve_point(const sn_curve *curve, float place) {
    float at = curve->length > 0 ? clampf(place / curve->length, 0, 1) * LAST : 0;
    int k = mini((int)at, LAST - 1);
    return v3_lerp(curve->points[k], curve->points[k + 1], at - (float)k);
}

vec3 sn_curve_direction(const sn_curve *curve, float place, float reach) {
    return v3_unit_or(v3_sub(sn_curve_point(curve, place + reach), sn_curve_point(curve, place - reach)), v3(0, 1, 0));
}

float sn_curve_nearest(const sn_curve *curve, vec3 point) {
    float least = INFINITY, place = 0;
    for (int k = 0; k < LAST; k++) {
        float t = segment_parameter(point, curve->points[k], curve->points[k + 1]);
        float distance = v3_distance2(point, v3_lerp(curve->points[k], curve->points[k + 1], t));
        if (distance < least) {
            least = distance;
            place = curve->length * ((float)k + t) / LAST;
        }
    }
    return place;
}

/* The place between `first` and `last` that is farthest from the chord from `a` to `b`. */
static float find_corner(const sn_curve *curve, float first, float last, vec3 a, vec3 b) {
    float most = -1, place = first;
    for (int k = 0; k <= LAST; k++) {
        float at = lerpf(first, last, (float)k / LAST);
        vec3 p = sn_curve_point(curve, at);
        float distance = v3_distance2(p, segment_nearest(p, a, b));
        if (distance > most) {
            most = distance;
            place = at;
        }
    }
    return place;
}

/* Splits at the farthest point from a chord, again and again: Douglas and Peucker, "Algorithms for the Reduction of the
 * Number of Points Required to Represent a Digitized Line or its Caricature", 1973
 * (doi.org/10.3138/FM57-6770-U75U-7727). `ends` takes the places that bound the straight runs. Returns the number of
 * runs. */
static int split_at_corners(const sn_curve *curve, float radius, int most_runs, float *ends) {
    /* A corner is farther from its chord than this many radii, and this length more: the chord then leaves the limb. */
    static const float CORNER_RADII = 1.2f, CORNER_MARGIN = 0.01f;
    static const float SHORTEST_RUN = 0.2f; /* Of the run that is split. */
    ends[0] = 0;
    ends[1] = curve->length;
    int runs = 1;
    for (; runs < most_runs; runs++) {
        float most = CORNER_RADII * radius + CORNER_MARGIN, corner = 0;
        int split = -1;
        for (int k = 0; k < runs; k++) {
            vec3 a = sn_curve_point(curve, ends[k]), b = sn_curve_point(curve, ends[k + 1]);
            float margin = SHORTEST_RUN * (ends[k + 1] - ends[k]);
            float place = find_corner(curve, ends[k] + margin, ends[k + 1] - margin, a, b);
            vec3 p = sn_curve_point(curve, place);
            float distance = v3_distance(p, segment_nearest(p, a, b));
            if (distance > most) {
                most = distance;
                corner = place;
                split = k;
            }
        }
        if (split < 0)
            break;
        memmove(ends + split + 2, ends + split + 1, (size_t)(runs - split) * sizeof *ends);
        ends[split + 1] = corner;
    }
    return runs;
}

void sn_curve_divide(const sn_curve *curve, float radius, int count, float *places) {
    assert(count >= 1 && count <= SN_MOST_DIVISIONS);
    float ends[SN_MOST_DIVISIONS + 1];
    int runs = split_at_corners(curve, radius, count, ends);
    /* Each of the other places goes to the run whose pieces are then the longest. */
    int cuts[SN_MOST_DIVISIONS] = {0};
    for (int left = count - runs; left > 0; left--) {
        int longest = 0;
        for (int k = 1; k < runs; k++) {
            if ((ends[k + 1] - ends[k]) * (float)(cuts[longest] + 1) >
                (ends[longest + 1] - ends[longest]) * (float)(cuts[k] + 1))
                longest = k;
        }
        cuts[longest]++;
    }
    for (int k = 0, n = 0; k < runs; k++) {
        for (int i = 0; i <= cuts[k]; i++)
            places[n++] = lerpf(ends[k], ends[k + 1], (float)i / (float)(cuts[k] + 1));
    }
    places[count] = curve->length;
}
