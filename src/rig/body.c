/* Makes the solid: connected voxels, each with its depth and the cost of a step through it. */
#include "rig/body.h"

#include <assert.h>
#include <string.h>

#include "rig/connect.h"

/* For each voxel, the neighbour towards which the depth rises most steeply; itself on a ridge of the depth. */
static void find_ascents(const sn_body *body, int *uphill) {
    static const float RIDGE_SLOPE = 0.4f; /* Depth for a unit of length. Off a ridge it rises by up to 1. */
    const sn_volume *volume = &body->volume;
    sn_neighbourhood around = sn_volume_neighbourhood(volume);
    float inverse_lengths[SN_NEIGHBOURHOOD];
    for (int d = 0; d < SN_NEIGHBOURHOOD; d++)
        inverse_lengths[d] = d == SN_OWN_CELL ? 0 : 1 / (around.distances[d] * volume->cell);
    for (int v = 0; v < body->voxel_count; v++) {
        float steepest = RIDGE_SLOPE;
        uphill[v] = v;
        for (int d = 0; d < SN_NEIGHBOURHOOD; d++) {
            int cell = body->voxels[v].cell + around.steps[d];
            float slope = (volume->depth[cell] - body->voxels[v].depth) * inverse_lengths[d];
            if (slope > steepest) {
                steepest = slope;
                uphill[v] = body->ids[cell];
            }
        }
        assert(uphill[v] >= 0); /* Only a solid cell has any depth. */
    }
}

/* A voxel's depth is compared with that of the ridge above it, so a thin arm is as cheap to follow as the trunk. */
static void set_step_costs(sn_body *body) {
    static const float SKIN_COST = 6;    /* What a step on the skin costs more than one on the ridge. */
    static const float THIN_COST = 0.8f; /* What a step costs more at a depth of one cell, so that paths avoid films. */
    int *uphill = body->parents;
    find_ascents(body, uphill);
    for (int v = 0; v < body->voxel_count; v++) {
        int ridge = v;
        while (uphill[ridge] != ridge)
            ridge = uphill[ridge];
        uphill[v] = ridge;
        sn_voxel *voxel = &body->voxels[v];
        assert(voxel->depth > 0);
        float off_centre = 1 - voxel->depth / body->voxels[ridge].depth;
        voxel->step_cost = 1 + SKIN_COST * off_centre + THIN_COST * body->volume.cell / voxel->depth;
    }
}

void sn_body_count_inner_skin(sn_body *body) {
    static const float SURFACE_DEPTH = 0.25f; /* In cells: what sn_volume_measure gives the outermost cells. */
    sn_volume *volume = &body->volume;
    for (int i = 0; i < volume->count; i++)
        volume->depth[i] = volume->cells[i] == SN_CELL_INSIDE ? SN_VOLUME_FAR : 0;
    sn_volume_spread(volume, volume->depth);
    for (sn_voxel *voxel = body->voxels; voxel < body->voxels + body->voxel_count; voxel++) {
        voxel->depth = (sqrtf(volume->depth[voxel->cell]) + SURFACE_DEPTH) * volume->cell;
        volume->depth[voxel->cell] = voxel->depth;
    }
    body->inner_skin = true;
    set_step_costs(body);
}

static bool list_voxels(sn_body *body, sn_pool *pool) {
    sn_volume *volume = &body->volume;
    if (!sn_volume_measure(volume, pool))
        return false;
    int count = 0;
    for (int i = 0; i < volume->count; i++)
        count += volume->cells[i] != SN_CELL_OUTSIDE;
    assert(count > 0);
    body->ids = SN_RAW(pool, int, volume->count);
    body->voxels = SN_RAW(pool, sn_voxel, count);
    body->costs = SN_RAW(pool, float, count);
    body->parents = SN_RAW(pool, int, count);
    body->heap = sn_heap_make(body->costs, count, pool);
    body->trail = SN_RAW(pool, vec3, count);
    if (pool->failed)
        return false;
    for (int i = 0; i < volume->count; i++) {
        body->ids[i] = volume->cells[i] ? body->voxel_count++ : -1;
        if (volume->cells[i]) {
            body->voxels[body->ids[i]] = (sn_voxel){volume_centre(volume, i), i, volume->depth[i], 1};
            body->centroid = v3_madd(body->centroid, body->voxels[body->ids[i]].position, 1 / (float)count);
        }
    }
    set_step_costs(body);
    return true;
}

/* Starts an empty body, and returns the shape's positions in its frame. NULL when out of memory. */
static vec3 *enter_frame(const sn_shape *shape, const affine *to_shape, sn_pool *pool, sn_body *body) {
    *body = (sn_body){.shape = shape, .to_shape = *to_shape};
    sn_affine_invert(to_shape, &body->from_shape);
    vec3 *positions = SN_RAW(pool, vec3, shape->vertex_count);
    for (int v = 0; positions && v < shape->vertex_count; v++)
        positions[v] = affine_point(&body->from_shape, shape->positions[v]);
    return positions;
}

/* Cells along the box's longest side. A thin figure gets finer cells than a stout one, so both cost about the same. */
static int choose_resolution(const sn_shape *shape, vec3 box) {
    static const float WANTED_VOXELS = 30000, MOST_CELLS = 1.2e6f; /* Solid ones, and all in the box. */
    static const float FINEST_CELL = 1 / 170.0f, COARSEST_CELL = 1 / 80.0f;
    float cell = maxf(cbrtf(shape->bulk / WANTED_VOXELS), cbrtf(box.x * box.y * box.z / MOST_CELLS));
    return (int)(v3_largest(box) / clampf(cell, FINEST_CELL, COARSEST_CELL));
}

bool sn_body_make(const sn_shape *shape, const affine *to_shape, sn_pool *pool, sn_body *body) {
    vec3 *positions = enter_frame(shape, to_shape, pool, body);
    if (!positions)
        return false;
    sn_volume_input input = sn_shape_voxel_input(shape, positions);
    /* The box is symmetric about x = 0, so that a symmetric shape gets symmetric voxels. */
    sn_bounds box = sn_triangle_bounds(&input);
    box.high.x = maxf(box.high.x, -box.low.x);
    box.low.x = -box.high.x;
    input.low = box.low;
    input.high = box.high;
    input.resolution = choose_resolution(shape, bounds_size(box));
    bool made = sn_volume_make(&input, pool, &body->volume);
    sn_pool_free(pool, positions);
    return made && sn_connect_to_largest(&body->volume, pool) && list_voxels(body, pool);
}

bool sn_body_make_piece(const sn_shape *shape, const affine *to_shape, sn_bounds box, int resolution, sn_pool *pool,
                        sn_body *body) {
    enum { CAP_ROWS = 2 };
    vec3 *positions = enter_frame(shape, to_shape, pool, body);
    if (!positions)
        return false;
    /* All that lies below the box is pressed flat, which caps the cut while the solid is filled. The cap then goes. */
    for (int v = 0; v < shape->vertex_count; v++)
        positions[v].y = maxf(positions[v].y, box.low.y);
    sn_volume_input input = sn_shape_voxel_input(shape, positions);
    input.low = box.low;
    input.high = box.high;
    input.resolution = resolution;
    sn_volume *volume = &body->volume;
    if (!sn_volume_make(&input, pool, volume))
        return false;
    assert(volume->size[1] >= SN_VOLUME_MARGIN + CAP_ROWS);
    for (int z = 0; z < volume->size[2]; z++)
        memset(volume->cells + volume_index(volume, 0, 0, z), SN_CELL_OUTSIDE,
               (size_t)volume->size[0] * (SN_VOLUME_MARGIN + CAP_ROWS));
    return sn_connect_to_origin(volume, pool) && list_voxels(body, pool);
}

int sn_body_nearest(const sn_body *body, vec3 point) {
    int best = body->ids[volume_cell_at(&body->volume, point)];
    if (best >= 0)
        return best;
    best = 0;
    for (int v = 1; v < body->voxel_count; v++) {
        if (v3_distance2(body->voxels[v].position, point) < v3_distance2(body->voxels[best].position, point))
            best = v;
    }
    return best;
}

vec3 sn_body_core(const sn_body *body, bool on_plane) {
    static const float CENTROID_PULL = 0.25f; /* The depth that a unit of distance from the centroid is worth. */
    vec3 core = body->centroid;
    float most = -INFINITY;
    for (int v = 0; v < body->voxel_count; v++) {
        const sn_voxel *voxel = &body->voxels[v];
        float merit = voxel->depth - CENTROID_PULL * v3_distance(voxel->position, body->centroid) -
                      (on_plane ? fabsf(voxel->position.x) : 0);
        if (merit > most) {
            most = merit;
            core = voxel->position;
        }
    }
    return core;
}

float sn_body_greatest_depth(const sn_body *body) {
    float depth = 0;
    for (int v = 0; v < body->voxel_count; v++)
        depth = maxf(depth, body->voxels[v].depth);
    return depth;
}
