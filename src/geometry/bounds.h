/* Axis-aligned bounding boxes, by value. */
#ifndef SN_GEOMETRY_BOUNDS_H
#define SN_GEOMETRY_BOUNDS_H

#include "base/vec.h"

typedef struct sn_bounds {
    vec3 low, high;
} sn_bounds;

/* Inside out, so that it contains nothing and the first point that is added replaces it. */
static inline sn_bounds bounds_empty(void) {
    return (sn_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}
static inline sn_bounds bounds_join(sn_bounds a, sn_bounds b) {
    return (sn_bounds){v3_min(a.low, b.low), v3_max(a.high, b.high)};
}
static inline sn_bounds bounds_add(sn_bounds a, vec3 point) { return bounds_join(a, (sn_bounds){point, point}); }
static inline vec3 bounds_size(sn_bounds a) { return v3_sub(a.high, a.low); }
static inline vec3 bounds_middle(sn_bounds a) { return v3_lerp(a.low, a.high, 0.5f); }
static inline bool bounds_contain(sn_bounds a, vec3 p) {
    return p.x >= a.low.x && p.y >= a.low.y && p.z >= a.low.z && p.x <= a.high.x && p.y <= a.high.y && p.z <= a.high.z;
}

#endif
