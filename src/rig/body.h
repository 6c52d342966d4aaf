/* A shape as one connected solid, in a frame where any plane of symmetry is x = 0, and paths through its middle. */
#ifndef SN_RIG_BODY_H
#define SN_RIG_BODY_H

#include "base/heap.h"
#include "rig/curve.h"
#include "rig/shape.h"

enum { SN_MOST_BRANCHES = 40 };

/* A solid cell. */
typedef struct sn_voxel {
    vec3 position;
    int cell;
    float depth;     /* The distance to the skin. It is positive. */
    float step_cost; /* For a unit of length: least on a limb's centre line, and more towards the skin. */
} sn_voxel;

/* Something that sticks out. */
typedef struct sn_branch {
    sn_curve path;    /* From its tip, through the middle, to the body's root. */
    float prominence; /* How far the tip is from the inscribed spheres along the earlier branches. */
} sn_branch;

typedef struct sn_body {
    const sn_shape *shape;
    affine to_shape, from_shape; /* Rigid, but that a piece may be evenly scaled. */
    sn_volume volume;
    bool inner_skin; /* Triangles inside the solid count as skin. */
    int *ids;        /* A voxel for each cell, or -1. */
    sn_voxel *voxels;
    int voxel_count; /* At least one. */
    vec3 centroid;
    sn_branch *branches; /* The most prominent first. */
    int branch_count;
    /* The tree of shortest paths from the latest sn_body_find_paths: each voxel's cost, and its parent or -1. */
    float *costs;
    int *parents;
    /* Scratch. */
    sn_heap heap;
    vec3 *trail;
} sn_body;

/* body.c: making the solid. Each that returns a bool is false when out of memory. */

/* The whole shape. Parts that lie near are joined to the largest, and the rest is left out. */
bool sn_body_make(const sn_shape *shape, const affine *to_shape, sn_pool *pool, sn_body *body);
/* The piece about the origin of `to_shape`, within a box in that frame; it is cut off at the low end of Y. */
bool sn_body_make_piece(const sn_shape *shape, const affine *to_shape, sn_bounds box, int resolution, sn_pool *pool,
                        sn_body *body);
/* Measures depth from the nearest triangle, not from the outside, so that two fingers stay two where no cell fits
 * between them. The paths are lost. */
void sn_body_count_inner_skin(sn_body *body);

/* The voxel nearest to a point. */
int sn_body_nearest(const sn_body *body, vec3 point);
/* The deep point near the centroid that stands for the trunk. */
vec3 sn_body_core(const sn_body *body, bool on_plane);
float sn_body_greatest_depth(const sn_body *body);

/* 0 outside the solid. */
static inline float body_depth(const sn_body *body, vec3 point) {
    return sn_volume_sample(&body->volume, body->volume.depth, point);
}

/* A point of the model in the body's frame, and back. */
static inline vec3 body_point(const sn_body *body, vec3 point) {
    return affine_point(&body->from_shape, sn_shape_point(body->shape, point));
}
static inline vec3 model_point(const sn_body *body, vec3 point) {
    return v3_madd(body->shape->centre, affine_point(&body->to_shape, point), body->shape->size);
}

/* branches.c: central paths. */

/* Finds what sticks out by more than `least_prominence`, and one branch in any case, with paths that lead to `root`.
 * False when out of memory. */
bool sn_body_find_branches(sn_body *body, vec3 root, float least_prominence, sn_pool *pool);
/* The nearest tip of a branch within `reach` of a point, or NULL. */
const vec3 *sn_body_tip_near(const sn_body *body, vec3 point, float reach);
/* Finds the central path from every voxel to `root`. */
void sn_body_find_paths(sn_body *body, vec3 root);
/* That path, from a point. */
sn_curve sn_body_path(const sn_body *body, vec3 from);
/* Finds the paths anew, and returns the one from the voxel that is farthest from `root`. */
sn_curve sn_body_longest_path(sn_body *body, vec3 root);

/* probe.c: measuring from within. */

/* The outline of the solid in a plane. Its radius and half widths are half a cell at least. */
typedef struct sn_section {
    vec3 centre;
    float radius;       /* Of a disc of the same area. */
    float narrow, wide; /* Half of the least and of the greatest width. */
    float longest;      /* The farthest that the skin is from the probe. */
} sn_section;

/* How far the solid goes on from a point, along a unit direction. */
float sn_body_ray(const sn_body *body, vec3 from, vec3 direction);
sn_section sn_body_section(const sn_body *body, vec3 point, vec3 axis);
/* The section across a curve. */
sn_section sn_body_section_at(const sn_body *body, const sn_curve *curve, float place);
/* From 1 for a section that is one limb's own, to 0 for one that has run into the trunk or along a foot. */
float sn_section_trust(sn_section section);
/* Between two shares of a curve's length. It is half a cell at least. */
float sn_body_mean_depth(const sn_body *body, const sn_curve *curve, float from, float to);
/* Moves a limb's curve to the middle of its sections, wherever they are the limb's own. */
void sn_body_centre_curve(const sn_body *body, sn_curve *curve);
/* A path from a blunt tip starts at a corner. This one starts on the axis instead, just under the skin. */
sn_curve sn_body_centre_tip(const sn_body *body, const sn_curve *path);

#endif
