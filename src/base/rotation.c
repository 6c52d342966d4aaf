/* Polar decomposition by Newton's iteration: Higham, "Computing the Polar Decomposition - with Applications", 1986
 * (doi.org/10.1137/0907079). */
#include "base/rotation.h"

enum { MOST_STEPS = 16 };
static const float ROUNDING = 4e-5f;    /* Of a squared length: what a long chain of joints gathers. */
static const float LEAST_AREA = 1e-12f; /* Of the cofactors, squared. Below it the columns lie on one line. */
static const float LEAST_SIZE = 1e-18f; /* Below it, a column's square is no normal float. */

static float sum_of_squares(const vec3 c[3]) { return v3_length2(c[0]) + v3_length2(c[1]) + v3_length2(c[2]); }

/* Whether the columns are at right angles, of one length and right-handed. */
static bool is_similarity(const vec3 c[3]) {
    float size = v3_length2(c[0]);
    float skew = fabsf(v3_dot(c[0], c[1])) + fabsf(v3_dot(c[1], c[2])) + fabsf(v3_dot(c[2], c[0])) +
                 fabsf(v3_length2(c[1]) - size) + fabsf(v3_length2(c[2]) - size);
    return skew < ROUNDING * size && v3_dot(v3_cross(c[0], c[1]), c[2]) > 0;
}

/* Many rotations are equally near a matrix that maps space onto a line. This is the least of them. */
static quat rotation_onto_line(const vec3 c[3]) {
    int longest = 0;
    for (int i = 1; i < 3; i++)
        longest = v3_length2(c[i]) > v3_length2(c[longest]) ? i : longest;
    vec3 from = v3(v3_dot(c[0], c[longest]), v3_dot(c[1], c[longest]), v3_dot(c[2], c[longest]));
    return v3_length2(from) > LEAST_AREA ? quat_between(from, c[longest]) : quat_identity();
}

quat sn_nearest_rotation(const vec3 columns[3]) {
    float size = sqrtf(sum_of_squares(columns) / 3);
    if (!(size > LEAST_SIZE) || !isfinite(size))
        return quat_identity();
    vec3 c[3];
    for (int i = 0; i < 3; i++)
        c[i] = v3_scale(columns[i], 1 / size);
    for (int step = 0; step < MOST_STEPS && !is_similarity(c); step++) {
        /* The mean of the matrix and its cofactors, each brought to the size of a rotation. */
        vec3 cofactors[3] = {v3_cross(c[1], c[2]), v3_cross(c[2], c[0]), v3_cross(c[0], c[1])};
        float own = sum_of_squares(c);
        float other = sum_of_squares(cofactors);
        if (!(other > LEAST_AREA))
            return rotation_onto_line(c);
        for (int i = 0; i < 3; i++)
            c[i] = v3_madd(v3_scale(c[i], sqrtf(0.75f / own)), cofactors[i], sqrtf(0.75f / other));
    }
    return sn_quat_from_axes(c[0], c[1], c[2]);
}
