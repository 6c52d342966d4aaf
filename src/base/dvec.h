/* Double-precision vectors and quaternions, for kinematics and for sums that floats would blur. */
#ifndef SN_BASE_DVEC_H
#define SN_BASE_DVEC_H

#include "base/vec.h"

typedef struct dvec3 {
    double x, y, z;
} dvec3;

typedef struct dquat {
    double x, y, z, w;
} dquat;

static inline double mind(double a, double b) { return a < b ? a : b; }
static inline double maxd(double a, double b) { return a > b ? a : b; }
static inline double clampd(double x, double low, double high) { return mind(maxd(x, low), high); }

static inline dvec3 d3(double x, double y, double z) { return (dvec3){x, y, z}; }
static inline dvec3 d3_from(vec3 a) { return d3(a.x, a.y, a.z); }
static inline vec3 d3_to(dvec3 a) { return v3((float)a.x, (float)a.y, (float)a.z); }
static inline dvec3 d3_load(const double *p) { return d3(p[0], p[1], p[2]); }
static inline void d3_store(double *p, dvec3 a) {
    p[0] = a.x;
    p[1] = a.y;
    p[2] = a.z;
}
static inline dvec3 d3_add(dvec3 a, dvec3 b) { return d3(a.x + b.x, a.y + b.y, a.z + b.z); }
static inline dvec3 d3_sub(dvec3 a, dvec3 b) { return d3(a.x - b.x, a.y - b.y, a.z - b.z); }
static inline dvec3 d3_mul(dvec3 a, dvec3 b) { return d3(a.x * b.x, a.y * b.y, a.z * b.z); }
static inline dvec3 d3_scale(dvec3 a, double s) { return d3(a.x * s, a.y * s, a.z * s); }
/* a + b * s */
static inline dvec3 d3_madd(dvec3 a, dvec3 b, double s) { return d3_add(a, d3_scale(b, s)); }
static inline double d3_dot(dvec3 a, dvec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline dvec3 d3_cross(dvec3 a, dvec3 b) {
    return d3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
static inline double d3_length(dvec3 a) { return sqrt(d3_dot(a, a)); }
/* Zero stays zero. */
static inline dvec3 d3_unit(dvec3 a) {
    double length = d3_length(a);
    return length > 0 ? d3_scale(a, 1 / length) : a;
}

static inline dquat dquat_identity(void) { return (dquat){0, 0, 0, 1}; }
static inline dquat dquat_from(quat q) { return (dquat){q.x, q.y, q.z, q.w}; }
static inline quat dquat_to(dquat q) { return (quat){(float)q.x, (float)q.y, (float)q.z, (float)q.w}; }
static inline dvec3 dquat_xyz(dquat q) { return d3(q.x, q.y, q.z); }
static inline dquat dquat_conjugate(dquat q) { return (dquat){-q.x, -q.y, -q.z, q.w}; }
/* Zero becomes the identity. */
static inline dquat dquat_unit(dquat q) {
    double length = sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    return length > 0 ? (dquat){q.x / length, q.y / length, q.z / length, q.w / length} : dquat_identity();
}
/* Turns by `b`, then by `a`. */
static inline dquat dquat_mul(dquat a, dquat b) {
    dvec3 v = d3_madd(d3_madd(d3_cross(dquat_xyz(a), dquat_xyz(b)), dquat_xyz(b), a.w), dquat_xyz(a), b.w);
    return (dquat){v.x, v.y, v.z, a.w * b.w - d3_dot(dquat_xyz(a), dquat_xyz(b))};
}
static inline dvec3 dquat_rotate(dquat q, dvec3 v) {
    dvec3 twice = d3_scale(d3_cross(dquat_xyz(q), v), 2);
    return d3_add(d3_madd(v, twice, q.w), d3_cross(dquat_xyz(q), twice));
}
static inline dquat dquat_axis_angle(dvec3 unit_axis, double angle) {
    dvec3 v = d3_scale(unit_axis, sin(angle / 2));
    return (dquat){v.x, v.y, v.z, cos(angle / 2)};
}

#endif
