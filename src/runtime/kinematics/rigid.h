/* Rigid transforms in doubles. */
#ifndef SN_RUNTIME_KINEMATICS_RIGID_H
#define SN_RUNTIME_KINEMATICS_RIGID_H

#include <sinew/mechanism.h>

#include "base/dvec.h"

#define SN_TURN (2 * SN_PI)

/* MinGW's isfinite warns of a conversion when it is given a double. */
static inline bool is_finite(double x) { return fabs(x) < HUGE_VAL; }

/* Metres, radians or seconds. A caller's numbers are refused from here on, so that products of four stay finite. */
#define SN_LARGEST_AMOUNT 1e9
static inline bool is_amount(double x) { return x >= 0 && x < SN_LARGEST_AMOUNT; }

/* For a divisor that may be 0. */
static inline double above_zero(double x) { return maxd(x, 1e-300); }

typedef struct rigid {
    dvec3 p;
    dquat q;
} rigid;

static inline rigid rigid_identity(void) { return (rigid){{0, 0, 0}, {0, 0, 0, 1}}; }
static inline rigid rigid_turn(dquat q) { return (rigid){{0, 0, 0}, q}; }
static inline rigid rigid_load(const sinew_rigid *r) {
    return (rigid){d3_load(r->position), {r->rotation[0], r->rotation[1], r->rotation[2], r->rotation[3]}};
}
static inline sinew_rigid rigid_store(rigid r) {
    return (sinew_rigid){{r.p.x, r.p.y, r.p.z}, {r.q.x, r.q.y, r.q.z, r.q.w}};
}
static inline rigid rigid_unit(rigid r) { return (rigid){r.p, dquat_unit(r.q)}; }
static inline dvec3 rigid_point(rigid r, dvec3 point) { return d3_add(r.p, dquat_rotate(r.q, point)); }
/* Applies `b`, then `a`. */
static inline rigid rigid_mul(rigid a, rigid b) { return (rigid){rigid_point(a, b.p), dquat_mul(a.q, b.q)}; }
static inline rigid rigid_invert(rigid r) {
    dquat back = dquat_conjugate(r.q);
    return (rigid){dquat_rotate(back, d3_scale(r.p, -1)), back};
}
/* `r` in the space of `base`. */
static inline rigid rigid_relative(rigid base, rigid r) { return rigid_mul(rigid_invert(base), r); }

/* Finite, with a rotation that can be brought to unit length. */
static inline bool rigid_is_valid(rigid r) {
    double length2 = d3_dot(dquat_xyz(r.q), dquat_xyz(r.q)) + r.q.w * r.q.w;
    return is_finite(d3_dot(r.p, r.p) + length2) && length2 > 0;
}

static inline dquat dquat_from_rotvec(dvec3 v) { return dquat_axis_angle(d3_unit(v), d3_length(v)); }
/* The shorter way round. */
static inline dvec3 dquat_to_rotvec(dquat q) {
    double sine = d3_length(dquat_xyz(q));
    return d3_scale(dquat_xyz(q), sine > 0 ? copysign(2 * atan2(sine, fabs(q.w)) / sine, q.w) : 0);
}
static inline dvec3 d3_perpendicular(dvec3 a) {
    return d3_unit(fabs(a.x) > fabs(a.z) ? d3(-a.y, a.x, 0) : d3(0, -a.z, a.y));
}
/* The least turn from one unit vector to another, as a rotation vector. */
static inline dvec3 d3_turn_between(dvec3 from, dvec3 to) {
    dvec3 normal = d3_cross(from, to);
    double sine = d3_length(normal), angle = atan2(sine, d3_dot(from, to));
    if (sine == 0)
        return d3_scale(d3_perpendicular(from), angle);
    return d3_scale(d3_unit(d3_madd(normal, from, -d3_dot(normal, from))), angle);
}
static inline dquat dquat_between(dvec3 from, dvec3 to) {
    return dquat_from_rotvec(d3_turn_between(d3_unit(from), d3_unit(to)));
}
/* Where `q` takes +Z. */
static inline dvec3 dquat_z_axis(dquat q) {
    return d3(2 * (q.x * q.z + q.w * q.y), 2 * (q.y * q.z - q.w * q.x), 1 - 2 * (q.x * q.x + q.y * q.y));
}

/* The quaternion (0, 0, z, w) of a turn about +Z. */
typedef struct z_turn {
    double z, w;
} z_turn;

static inline bool is_tame(double angle) { return fabs(angle) < 64; }

/* Up to the quaternion's sign. As that is free, whole turns come off with no test of the quadrant, and the Taylor
 * series of a quarter of the rest are doubled. With libm's sine, forward kinematics would spend most of its time there.
 */
static inline z_turn z_turn_of_tame(double angle) {
    double turns = (int)(angle * (1 / SN_TURN) + 16.5) - 16;
    double x = 0.25 * ((angle - turns * SN_TURN) - turns * 2.4492935982947064e-16);
    double x2 = x * x, x4 = x2 * x2, x8 = x4 * x4;
    double s =
        x * (((1 - x2 * (1.0 / 6)) + x4 * (1.0 / 120 - x2 * (1.0 / 5040))) +
             x8 * ((1.0 / 362880 - x2 * (1.0 / 39916800)) + x4 * (1.0 / 6227020800 - x2 * (1.0 / 1307674368000))));
    double c = ((1 - x2 * 0.5) + x4 * (1.0 / 24 - x2 * (1.0 / 720))) +
               x8 * ((1.0 / 40320 - x2 * (1.0 / 3628800)) +
                     x4 * ((1.0 / 479001600 - x2 * (1.0 / 87178291200)) + x4 * (1.0 / 20922789888000)));
    return (z_turn){2 * s * c, 1 - 2 * s * s};
}

static inline z_turn z_turn_of(double angle) {
    return is_tame(angle) ? z_turn_of_tame(angle) : (z_turn){sin(angle / 2), cos(angle / 2)};
}

/* Turns about +Z, then by `q`. */
static inline dquat dquat_mul_z(dquat q, z_turn t) {
    return (dquat){q.x * t.w + q.y * t.z, q.y * t.w - q.x * t.z, q.z * t.w + q.w * t.z, q.w * t.w - q.z * t.z};
}

#endif
