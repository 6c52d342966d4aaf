/* The triangles that a skeleton is fitted to, and their plane of symmetry. */
#ifndef SN_RIG_SHAPE_H
#define SN_RIG_SHAPE_H

#include "geometry/volume.h"

enum { SN_SHAPE_SAMPLES = 6000 };

/* Centred and scaled to a diameter of one, along the file's axes. Every length in src/rig is in these units. */
typedef struct sn_shape {
    vec3 centre; /* A point of the model is centre + size * point. */
    float size;
    vec3 *positions;
    uint32_t (*triangles)[3]; /* With small holes closed. */
    int vertex_count, triangle_count;
    float area, bulk;        /* Of the surface, and of the solid. */
    vec3 *samples, *normals; /* Evenly by area, and so is any run of them from the start. A normal has either sign. */
    vec3 centroid;           /* Of the samples. */
    sn_volume grid;          /* Coarse, for `nearness`. */
    float *nearness;         /* The distance to the surface. */
} sn_shape;

typedef struct sn_plane {
    vec3 normal;
    float offset;   /* normal . point, on the plane. */
    float symmetry; /* The share of the surface that it mirrors onto the surface. */
} sn_plane;

/* False when out of memory. Triangles without area give a shape whose `area` is 0 and that has nothing else. */
bool sn_shape_sample(const sn_volume_input *mesh, sn_pool *pool, sn_shape *shape);

/* The shape's triangles over these positions, for a cropped volume whose box and resolution are yet to be set. */
sn_volume_input sn_shape_voxel_input(const sn_shape *shape, const vec3 *positions);

/* A point of the model, in the shape's space. A far one, as a hint or an unused vertex may be, is clamped. */
vec3 sn_shape_point(const sn_shape *shape, vec3 point);

/* The best plane of symmetry among those that contain `up` and `forward`, where they are not zero. */
sn_plane sn_shape_plane(const sn_shape *shape, vec3 up, vec3 forward);

/* Whether a plane contains one of the file's axes, to within 3 degrees. */
static inline bool plane_contains_axis(sn_plane plane, int axis) { return fabsf(v3_at(plane.normal, axis)) < 0.05f; }

/* The direction in which the samples spread most, across the unit vector `across` or any for zero. */
vec3 sn_shape_long_axis(const sn_shape *shape, vec3 across);

#endif
