/* Measuring a solid from within: rays to the skin, and the sections that fans of them outline. */
#include "rig/body.h"

enum { FAN = 16 }; /* Rays round a section. */

/* Sphere tracing: each step is as long as the depth allows. */
float sn_body_ray(const sn_body *body, vec3 from, vec3 direction) {
    static const float SKIN_DEPTH = 0.15f; /* In cells: under the quarter that the outermost voxels have. */
    static const float LEAST_STEP = 0.3f;  /* In cells. It ends a ray that grazes the skin in good time. */
    static const float LONGEST = 2;        /* Twice a shape's diameter, and the width of a hand's box. */
    float cell = body->volume.cell, length = 0;
    while (length < LONGEST) {
        float depth = body_depth(body, v3_madd(from, direction, length));
        if (depth < SKIN_DEPTH * cell)
            return length;
        length += maxf(depth, LEAST_STEP * cell);
    }
    return LONGEST;
}

sn_section sn_body_section(const sn_body *body, vec3 point, vec3 axis) {
    static const float LEAST_AREA = 1e-12f; /* Less has no centroid: the probe is outside. */
    vec3 u = v3_unit_or(v3_reject(v3(1, 0, 0), axis), v3(0, 1, 0)), v = v3_cross(axis, u), rim[FAN];
    float lengths[FAN], area = 0;
    sn_section section = {.narrow = INFINITY};
    for (int k = 0; k < FAN; k++) {
        float angle = 2 * SN_PIF * (float)k / FAN;
        vec3 direction = v3_madd(v3_scale(u, cosf(angle)), v, sinf(angle));
        lengths[k] = sn_body_ray(body, point, direction);
        rim[k] = v3_scale(direction, lengths[k]);
        section.longest = maxf(section.longest, lengths[k]);
    }
    vec3 moment = v3(0, 0, 0);
    for (int k = 0; k < FAN; k++) {
        float wedge = lengths[k] * lengths[(k + 1) % FAN] * sinf(2 * SN_PIF / FAN) / 2;
        moment = v3_madd(moment, v3_add(rim[k], rim[(k + 1) % FAN]), wedge / 3);
        area += wedge;
        section.narrow = minf(section.narrow, (lengths[k] + lengths[(k + FAN / 2) % FAN]) / 2);
        section.wide = maxf(section.wide, (lengths[k] + lengths[(k + FAN / 2) % FAN]) / 2);
    }
    float least = 0.5f * body->volume.cell;
    section.centre = area > LEAST_AREA ? v3_madd(point, moment, 1 / area) : point;
    section.radius = maxf(sqrtf(area / SN_PIF), least);
    section.narrow = maxf(section.narrow, least);
    section.wide = maxf(section.wide, least);
    return section;
}

sn_section sn_body_section_at(const sn_body *body, const sn_curve *curve, float place) {
    /* The direction is taken over this many cells or radii to each side, which evens out the grid's steps. */
    static const float REACH_CELLS = 3, REACH_RADII = 1.5f;
    vec3 point = sn_curve_point(curve, place);
    float reach = maxf(REACH_CELLS * body->volume.cell, REACH_RADII * body_depth(body, point));
    return sn_body_section(body, point, sn_curve_direction(curve, place, reach));
}

float sn_section_trust(sn_section section) {
    static const float OWN = 2, MERGED = 3.2f; /* The longest ray, over half of the least width. */
    return 1 - smoothstepf(OWN, MERGED, section.longest / section.narrow);
}

float sn_body_mean_depth(const sn_body *body, const sn_curve *curve, float from, float to) {
    enum { SAMPLES = 16 };
    float sum = 0;
    for (int k = 0; k < SAMPLES; k++)
        sum += body_depth(body, sn_curve_point(curve, lerpf(from, to, ((float)k + 0.5f) / SAMPLES) * curve->length));
    return maxf(sum / SAMPLES, 0.5f * body->volume.cell);
}

void sn_body_centre_curve(const sn_body *body, sn_curve *curve) {
    enum { ROUNDS = 2, SMOOTHINGS = 3 };
    for (int round = 0; round < ROUNDS; round++) {
        sn_curve centred = *curve;
        for (int k = 1; k < SN_CURVE_POINTS; k++) {
            sn_section section = sn_body_section_at(body, curve, curve_place(curve, k));
            centred.points[k] = v3_lerp(curve->points[k], section.centre, sn_section_trust(section));
        }
        sn_curve_smooth(&centred, SMOOTHINGS);
        *curve = centred;
    }
}

/* The stretch from the corner to the axis is cut off, and the rest goes straight on to the skin. */
sn_curve sn_body_centre_tip(const sn_body *body, const sn_curve *path) {
    /* That stretch is their sum, and a third of the path at most. */
    static const float CUT_RADII = 2.2f, CUT_CELLS = 3;
    static const float AXIS_RADII = 2, AXIS_CELLS = 2; /* The axis is the direction over the sum of these. */
    static const float LEAST_REGAINED = 0.25f;         /* Of the cut. Less means that the tip is bent, not blunt. */
    float cell = body->volume.cell, radius = 0, cut = 0;
    for (int k = 0; k < SN_CURVE_POINTS / 3; k++) {
        cut = curve_place(path, k);
        if (cut >= CUT_RADII * radius + CUT_CELLS * cell)
            break;
        radius = maxf(radius, body_depth(body, path->points[k]));
    }
    sn_curve rest = sn_curve_part(path, path->length, cut);
    vec3 axis = sn_curve_direction(&rest, rest.length, AXIS_RADII * radius + AXIS_CELLS * cell);
    float reach = sn_body_ray(body, curve_end(&rest), axis) - 0.5f * cell;
    if (reach < LEAST_REGAINED * cut)
        return *path;
    rest = sn_curve_extend(&rest, v3_madd(curve_end(&rest), axis, reach));
    return sn_curve_reverse(&rest);
}
