/* Rays and closest points against triangles, through a bounding volume hierarchy.
 * Any number of threads may query at once. */
#ifndef SN_GEOMETRY_RAYS_H
#define SN_GEOMETRY_RAYS_H

#include "geometry/box_tree.h"

typedef struct sn_rays {
    sn_pool pool;
    sn_box_tree tree;
    sn_trimesh mesh; /* The caller's arrays, which must outlive this. */
} sn_rays;

typedef struct sn_hit {
    int triangle;
    float distance;   /* For a ray, in lengths of its direction. */
    float corners[3]; /* The point's barycentric coordinates. */
    vec3 point;
} sn_hit;

/* Whether a triangle counts for a query. A NULL filter takes all. */
typedef bool sn_triangle_filter(const void *context, int triangle);

/* On failure there is nothing to release. */
sinew_status sn_rays_make(const sn_trimesh *mesh, const sinew_allocator *allocator, sn_rays *rays,
                          sinew_report *report);
/* Takes one that is zeroed. */
void sn_rays_release(sn_rays *rays);

/* The first triangle that origin + t * direction meets from either side, for t from `near` to `far`. */
bool sn_rays_cast(const sn_rays *rays, vec3 origin, vec3 direction, float near, float far, sn_triangle_filter *filter,
                  const void *context, sn_hit *hit);
/* Whether there is any such triangle, which is quicker. */
bool sn_rays_blocked(const sn_rays *rays, vec3 origin, vec3 direction, float near, float far,
                     sn_triangle_filter *filter, const void *context);
/* The nearest point of any triangle within `radius`, which may be INFINITY. Of equals, the first triangle wins. */
bool sn_rays_closest(const sn_rays *rays, vec3 point, float radius, sn_triangle_filter *filter, const void *context,
                     sn_hit *hit);
/* The same in bounded time: among thousands of overlapping triangles, as in hair, it settles for a near one. */
bool sn_rays_close(const sn_rays *rays, vec3 point, float radius, sn_hit *hit);

/* The point of a triangle, which may be degenerate, that is nearest to `point`, and its barycentric coordinates. */
vec3 sn_triangle_closest(vec3 point, vec3 a, vec3 b, vec3 c, float corners[3]);

#endif
