/* Brings a mesh to unit size, samples its surface, and makes a coarse distance field of it. */
#include "rig/shape.h"

#include <assert.h>

#include "base/dvec.h"
#include "base/random.h"

enum { COARSE_RESOLUTION = 56 }; /* Cells along the longest side of the distance field. */
/* A length round the samples, so that a mirror image that misses is measured. */
static const float GRID_MARGIN = 0.04f;
static const float FARTHEST = 4; /* A length from the centre, along an axis, at which points are stopped. */
/* In the model's units. A float holds each, and its inverse. */
static const double LEAST_SIZE = 1e-30, MOST_SIZE = 1e30;
static const double LEAST_AREA = 1e-12; /* Less is what rounding leaves of a line. */

static vec3 farthest_corner(const sn_volume_input *mesh, dvec3 from) {
    vec3 farthest = mesh->positions[mesh->triangles[0][0]];
    double most = 0;
    for (int t = 0; t < mesh->triangle_count; t++) {
        for (int k = 0; k < 3; k++) {
            dvec3 away = d3_sub(d3_from(mesh->positions[mesh->triangles[t][k]]), from);
            if (d3_dot(away, away) > most) {
                most = d3_dot(away, away);
                farthest = mesh->positions[mesh->triangles[t][k]];
            }
        }
    }
    return farthest;
}

vec3 sn_shape_point(const sn_shape *shape, vec3 point) {
    vec3 p = v3_scale(v3_sub(point, shape->centre), 1 / shape->size);
    return v3_max(v3(-FARTHEST, -FARTHEST, -FARTHEST), v3_min(p, v3(FARTHEST, FARTHEST, FARTHEST)));
}

/* The diameter, unlike the box, is the same however the model is turned. */
static void normalise(const sn_volume_input *mesh, sn_shape *shape) {
    dvec3 a = d3_from(farthest_corner(mesh, d3_from(mesh->positions[mesh->triangles[0][0]])));
    dvec3 b = d3_from(farthest_corner(mesh, a));
    double size = d3_length(d3_sub(a, b));
    if (!(size > LEAST_SIZE && size < MOST_SIZE))
        return;
    shape->size = (float)size;
    shape->centre = d3_to(d3_scale(d3_add(a, b), 0.5));
    for (int v = 0; v < mesh->vertex_count; v++)
        shape->positions[v] = sn_shape_point(shape, mesh->positions[v]);
}

static vec3 area_normal(const sn_shape *shape, int triangle) {
    const uint32_t *t = shape->triangles[triangle];
    vec3 a = shape->positions[t[0]];
    return v3_scale(v3_cross(v3_sub(shape->positions[t[1]], a), v3_sub(shape->positions[t[2]], a)), 0.5f);
}

static void sample_surface(sn_shape *shape) {
    double total = 0, passed = 0;
    for (int t = 0; t < shape->triangle_count; t++)
        total += v3_length(area_normal(shape, t));
    shape->area = total > LEAST_AREA ? (float)total : 0;
    uint64_t random = 1;
    for (int t = 0, count = 0; t < shape->triangle_count && shape->area > 0; t++) {
        vec3 normal = area_normal(shape, t);
        passed += v3_length(normal);
        for (; count < SN_SHAPE_SAMPLES && (count + 0.5) * total < passed * SN_SHAPE_SAMPLES; count++) {
            float u = sqrtf((float)random_unit(&random)), v = (float)random_unit(&random);
            const uint32_t *c = shape->triangles[t];
            int slot = random_below(&random, count + 1); /* Shuffles as it goes. */
            shape->samples[count] = shape->samples[slot];
            shape->normals[count] = shape->normals[slot];
            shape->samples[slot] =
                v3_lerp(shape->positions[c[0]], v3_lerp(shape->positions[c[1]], shape->positions[c[2]], v), u);
            shape->normals[slot] = v3_unit(normal);
        }
    }
}

/* Near the surface the distance is to the samples' tangent discs, which is finer than the cells. */
static void measure_nearness(sn_shape *shape) {
    /* In cells. The surface is somewhere in its cell, so a distance between centres is made a little longer. */
    static const float SURFACE_SQUARE = 0.1f, CENTRE_BIAS = 0.3f, DISC_RADIUS = 0.7f;
    static const float FULLNESS[] = {[SN_CELL_OUTSIDE] = 0, [SN_CELL_SURFACE] = 0.5f, [SN_CELL_INSIDE] = 1};
    const sn_volume *grid = &shape->grid;
    float *field = shape->nearness;
    for (int i = 0; i < grid->count; i++) {
        field[i] = grid->cells[i] == SN_CELL_SURFACE ? SURFACE_SQUARE : SN_VOLUME_FAR;
        shape->bulk += FULLNESS[grid->cells[i]] * powf(grid->cell, 3);
    }
    sn_volume_spread(grid, field);
    for (int i = 0; i < grid->count; i++)
        field[i] = (sqrtf(field[i]) + CENTRE_BIAS) * grid->cell;
    sn_neighbourhood around = sn_volume_neighbourhood(grid);
    for (int s = 0; s < SN_SHAPE_SAMPLES; s++) {
        int middle = volume_cell_at(grid, shape->samples[s]);
        vec3 offset = v3_sub(volume_centre(grid, middle), shape->samples[s]);
        for (int d = 0; d < SN_NEIGHBOURHOOD; d++) {
            int i = middle + around.steps[d];
            assert(i >= 0 && i < grid->count);
            vec3 away = v3_madd(offset, cube_offset(1, d), grid->cell);
            float distance = maxf(fabsf(v3_dot(away, shape->normals[s])), v3_length(away) - DISC_RADIUS * grid->cell);
            field[i] = minf(field[i], distance);
        }
    }
}

sn_volume_input sn_shape_voxel_input(const sn_shape *shape, const vec3 *positions) {
    return (sn_volume_input){.positions = positions,
                             .triangles = (const uint32_t(*)[3])shape->triangles,
                             .vertex_count = shape->vertex_count,
                             .triangle_count = shape->triangle_count,
                             .cropped = true,
                             .no_patches = true};
}

bool sn_shape_sample(const sn_volume_input *mesh, sn_pool *pool, sn_shape *shape) {
    *shape = (sn_shape){.vertex_count = mesh->vertex_count};
    shape->positions = SN_NEW(pool, vec3, mesh->vertex_count);
    shape->samples = SN_NEW(pool, vec3, SN_SHAPE_SAMPLES);
    shape->normals = SN_NEW(pool, vec3, SN_SHAPE_SAMPLES);
    if (pool->failed || !mesh->triangle_count)
        return !pool->failed;
    normalise(mesh, shape);
    shape->triangles = sn_patch_holes(mesh, pool, &shape->triangle_count);
    if (!shape->triangles)
        return false;
    sample_surface(shape);
    if (shape->area == 0)
        return true;

    sn_volume_input input = sn_shape_voxel_input(shape, shape->positions);
    sn_bounds bounds = bounds_empty();
    for (int s = 0; s < SN_SHAPE_SAMPLES; s++)
        bounds = bounds_add(bounds, shape->samples[s]);
    input.resolution = COARSE_RESOLUTION;
    input.low = v3_sub(bounds.low, v3(GRID_MARGIN, GRID_MARGIN, GRID_MARGIN));
    input.high = v3_add(bounds.high, v3(GRID_MARGIN, GRID_MARGIN, GRID_MARGIN));
    if (!sn_volume_make(&input, pool, &shape->grid))
        return false;
    shape->nearness = SN_RAW(pool, float, shape->grid.count);
    if (!shape->nearness)
        return false;
    measure_nearness(shape);
    for (int s = 0; s < SN_SHAPE_SAMPLES; s++)
        shape->centroid = v3_madd(shape->centroid, shape->samples[s], 1.0f / SN_SHAPE_SAMPLES);
    return true;
}

/* Power iteration on the covariance. It starts from a direction that is no likely axis. */
vec3 sn_shape_long_axis(const sn_shape *shape, vec3 across) {
    enum { ITERATIONS = 200 };
    vec3 rows[3] = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    for (int s = 0; s < SN_SHAPE_SAMPLES; s++) {
        vec3 p = v3_reject(v3_sub(shape->samples[s], shape->centroid), across);
        for (int k = 0; k < 3; k++)
            rows[k] = v3_madd(rows[k], p, v3_at(p, k));
    }
    vec3 fallback = v3_perpendicular(across), axis = v3(0.53f, 0.71f, 0.46f);
    for (int round = 0; round < ITERATIONS; round++)
        axis = v3_unit_or(v3(v3_dot(rows[0], axis), v3_dot(rows[1], axis), v3_dot(rows[2], axis)), fallback);
    return v3_unit_or(v3_reject(axis, across), fallback);
}
