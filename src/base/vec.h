/* Single-precision vectors, quaternions and affine maps, by value. */
#ifndef SN_BASE_VEC_H
#define SN_BASE_VEC_H

#include <math.h>

#include <sinew/base.h>

typedef sinew_vec3 vec3;
typedef sinew_quat quat;
typedef sinew_transform transform;
typedef sinew_matrix affine;

#define SN_PI 3.14159265358979323846
#define SN_PIF 3.14159265358979323846f
#define SN_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
/* Just past the last item of an array that may be NULL while it is empty: C leaves NULL + 0 undefined. */
#define SN_PAST(items, count) ((count) ? (items) + (count) : (items))

/* Unlike fminf and fmaxf, these compile to one instruction; a NaN in `a` gives `b`. */
static inline float minf(float a, float b) { return a < b ? a : b; }
static inline float maxf(float a, float b) { return a > b ? a : b; }
static inline float clampf(float x, float low, float high) { return minf(maxf(x, low), high); }
static inline float lerpf(float a, float b, float t) { return a + (b - a) * t; }
static inline float squaref(float x) { return x * x; }
static inline float radiansf(float degrees) { return degrees * (SN_PIF / 180); }
static inline int mini(int a, int b) { return a < b ? a : b; }
static inline int maxi(int a, int b) { return a > b ? a : b; }
static inline int clampi(int x, int low, int high) { return mini(maxi(x, low), high); }
/* The index of the greatest value: the first of equals, and 0 where there is none. */
static inline int argmaxf(const float *values, int count) {
    int best = 0;
    for (int i = 1; i < count; i++)
        best = values[i] > values[best] ? i : best;
    return best;
}
static inline float smoothstepf(float low, float high, float x) {
    float t = clampf((x - low) / (high - low), 0, 1);
    return t * t * (3 - 2 * t);
}

static inline vec3 v3(float x, float y, float z) { return (vec3){x, y, z}; }
static inline vec3 v3_load(const float *p) { return v3(p[0], p[1], p[2]); }
static inline void v3_store(float *p, vec3 a) {
    p[0] = a.x;
    p[1] = a.y;
    p[2] = a.z;
}
static inline float v3_at(vec3 a, int axis) { return axis == 0 ? a.x : axis == 1 ? a.y : a.z; }
static inline vec3 v3_axis(int axis) { return v3((float)(axis == 0), (float)(axis == 1), (float)(axis == 2)); }
static inline vec3 v3_add(vec3 a, vec3 b) { return v3(a.x + b.x, a.y + b.y, a.z + b.z); }
static inline vec3 v3_sub(vec3 a, vec3 b) { return v3(a.x - b.x, a.y - b.y, a.z - b.z); }
static inline vec3 v3_mul(vec3 a, vec3 b) { return v3(a.x * b.x, a.y * b.y, a.z * b.z); }
static inline vec3 v3_neg(vec3 a) { return v3(-a.x, -a.y, -a.z); }
static inline vec3 v3_scale(vec3 a, float s) { return v3(a.x * s, a.y * s, a.z * s); }
/* a + b * s */
static inline vec3 v3_madd(vec3 a, vec3 b, float s) { return v3_add(a, v3_scale(b, s)); }
static inline vec3 v3_lerp(vec3 a, vec3 b, float t) { return v3_madd(a, v3_sub(b, a), t); }
static inline vec3 v3_min(vec3 a, vec3 b) { return v3(minf(a.x, b.x), minf(a.y, b.y), minf(a.z, b.z)); }
static inline vec3 v3_max(vec3 a, vec3 b) { return v3(maxf(a.x, b.x), maxf(a.y, b.y), maxf(a.z, b.z)); }
static inline float v3_largest(vec3 a) { return maxf(a.x, maxf(a.y, a.z)); }
static inline float v3_dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline vec3 v3_cross(vec3 a, vec3 b) {
    return v3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
static inline float v3_length2(vec3 a) { return v3_dot(a, a); }
static inline float v3_length(vec3 a) { return sqrtf(v3_dot(a, a)); }
static inline float v3_distance2(vec3 a, vec3 b) { return v3_length2(v3_sub(a, b)); }
static inline float v3_distance(vec3 a, vec3 b) { return v3_length(v3_sub(a, b)); }
static inline bool v3_is_finite(vec3 a) { return isfinite(a.x) && isfinite(a.y) && isfinite(a.z); }
static inline vec3 v3_unit_or(vec3 a, vec3 fallback) {
    float length2 = v3_length2(a);
    return length2 > 1e-36f ? v3_scale(a, 1 / sqrtf(length2)) : fallback;
}
/* Zero stays zero. */
static inline vec3 v3_unit(vec3 a) { return v3_unit_or(a, v3(0, 0, 0)); }
/* The part of `a` across the unit vector `axis`. */
static inline vec3 v3_reject(vec3 a, vec3 axis) { return v3_madd(a, axis, -v3_dot(a, axis)); }
static inline float v3_angle(vec3 a, vec3 b) { return atan2f(v3_length(v3_cross(a, b)), v3_dot(a, b)); }
/* Some unit vector at a right angle to `a`. */
static inline vec3 v3_perpendicular(vec3 a) {
    return v3_unit_or(fabsf(a.x) > fabsf(a.z) ? v3(-a.y, a.x, 0) : v3(0, -a.z, a.y), v3(1, 0, 0));
}
/* Where the segment from `a` (0) to `b` (1) comes nearest to `p`. */
static inline float segment_parameter(vec3 p, vec3 a, vec3 b) {
    vec3 along = v3_sub(b, a);
    float length2 = v3_length2(along);
    return length2 > 0 ? clampf(v3_dot(v3_sub(p, a), along) / length2, 0, 1) : 0;
}
static inline vec3 segment_nearest(vec3 p, vec3 a, vec3 b) { return v3_lerp(a, b, segment_parameter(p, a, b)); }

static inline quat quat_identity(void) { return (quat){0, 0, 0, 1}; }
static inline vec3 quat_xyz(quat q) { return v3(q.x, q.y, q.z); }
static inline quat quat_conjugate(quat q) { return (quat){-q.x, -q.y, -q.z, q.w}; }
static inline quat quat_add(quat a, quat b) { return (quat){a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
static inline quat quat_scale(quat q, float s) { return (quat){q.x * s, q.y * s, q.z * s, q.w * s}; }
static inline float quat_dot(quat a, quat b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
/* Zero becomes the identity. */
static inline quat quat_unit(quat q) {
    float length2 = quat_dot(q, q);
    return length2 > 1e-36f ? quat_scale(q, 1 / sqrtf(length2)) : quat_identity();
}
/* The same rotation as `q`, in the hemisphere of `reference`. */
static inline quat quat_align(quat q, quat reference) { return quat_dot(q, reference) < 0 ? quat_scale(q, -1) : q; }
/* Turns by `b`, then by `a`. */
static inline quat quat_mul(quat a, quat b) {
    return (quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                  a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}
static inline vec3 quat_rotate(quat q, vec3 v) {
    vec3 twice = v3_scale(v3_cross(quat_xyz(q), v), 2);
    return v3_add(v3_madd(v, twice, q.w), v3_cross(quat_xyz(q), twice));
}
static inline vec3 quat_unrotate(quat q, vec3 v) { return quat_rotate(quat_conjugate(q), v); }
static inline quat quat_axis_angle(vec3 unit_axis, float angle) {
    vec3 v = v3_scale(unit_axis, sinf(angle / 2));
    return (quat){v.x, v.y, v.z, cosf(angle / 2)};
}
/* From a rotation vector: the axis times the angle. */
static inline quat quat_from_rotvec(vec3 v) { return quat_axis_angle(v3_unit(v), v3_length(v)); }
/* The angle of the shorter way round, in [0, pi]. */
static inline float quat_angle(quat q) { return 2 * atan2f(v3_length(quat_xyz(q)), fabsf(q.w)); }
static inline vec3 quat_to_rotvec(quat q) { return v3_scale(v3_unit(quat_xyz(q)), copysignf(quat_angle(q), q.w)); }
static inline quat quat_nlerp(quat a, quat b, float t) {
    return quat_unit(quat_add(quat_scale(a, 1 - t), quat_scale(quat_align(b, a), t)));
}
static inline quat quat_slerp(quat a, quat b, float t) {
    return quat_unit(quat_mul(a, quat_from_rotvec(v3_scale(quat_to_rotvec(quat_mul(quat_conjugate(a), b)), t))));
}
/* The least turn from one direction to another; neither need be of unit length. */
static inline quat quat_between(vec3 from, vec3 to) {
    vec3 a = v3_unit(from), b = v3_unit(to), axis = v3_cross(a, b);
    if (v3_dot(a, b) < -0.999999f)
        return quat_axis_angle(v3_perpendicular(a), SN_PIF);
    return quat_unit((quat){axis.x, axis.y, axis.z, 1 + v3_dot(a, b)});
}
/* The twist about a unit axis, where q = swing * twist. */
static inline quat quat_twist(quat q, vec3 axis) {
    vec3 v = v3_scale(axis, v3_dot(quat_xyz(q), axis));
    return quat_unit((quat){v.x, v.y, v.z, q.w});
}
/* The rotation that takes +X, +Y and +Z to these orthonormal axes. */
quat sn_quat_from_axes(vec3 x, vec3 y, vec3 z);

static inline transform transform_identity(void) { return (transform)SINEW_TRANSFORM_IDENTITY; }
static inline vec3 transform_point(transform t, vec3 p) {
    return v3_add(t.translation, quat_rotate(t.rotation, v3_mul(t.scale, p)));
}

static inline affine affine_from_columns(vec3 x, vec3 y, vec3 z, vec3 origin) {
    return (affine){{{x.x, y.x, z.x, origin.x}, {x.y, y.y, z.y, origin.y}, {x.z, y.z, z.z, origin.z}}};
}
static inline affine affine_identity(void) { return (affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}}; }
static inline affine affine_even_scale(float s) { return (affine){{{s, 0, 0, 0}, {0, s, 0, 0}, {0, 0, s, 0}}}; }
static inline vec3 affine_column(const affine *a, int c) { return v3(a->m[0][c], a->m[1][c], a->m[2][c]); }
static inline vec3 affine_origin(const affine *a) { return affine_column(a, 3); }
static inline vec3 affine_vector(const affine *a, vec3 v) {
    return v3(v3_dot(v3_load(a->m[0]), v), v3_dot(v3_load(a->m[1]), v), v3_dot(v3_load(a->m[2]), v));
}
static inline vec3 affine_point(const affine *a, vec3 p) { return v3_add(affine_vector(a, p), affine_origin(a)); }
static inline float affine_determinant(const affine *a) {
    return v3_dot(affine_column(a, 0), v3_cross(affine_column(a, 1), affine_column(a, 2)));
}
/* Applies `b`, then `a`. */
static inline affine affine_mul(const affine *a, const affine *b) {
    return affine_from_columns(affine_vector(a, affine_column(b, 0)), affine_vector(a, affine_column(b, 1)),
                               affine_vector(a, affine_column(b, 2)), affine_point(a, affine_origin(b)));
}
static inline affine affine_from_transform(transform t) {
    return affine_from_columns(quat_rotate(t.rotation, v3(t.scale.x, 0, 0)),
                               quat_rotate(t.rotation, v3(0, t.scale.y, 0)),
                               quat_rotate(t.rotation, v3(0, 0, t.scale.z)), t.translation);
}
/* Returns false, and the identity, for a singular map. */
bool sn_affine_invert(const affine *a, affine *inverse);
/* Carries a normal by the inverse transpose, and returns it at unit length. */
vec3 sn_affine_normal(const affine *a, vec3 normal);
/* Shear is lost; a mirror shows as a negative scale on X. */
transform sn_affine_to_transform(const affine *a);
bool sn_affine_is_finite(const affine *a);

#endif
