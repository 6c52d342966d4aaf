/* The solid that a heap of triangles encloses, as voxels.
 *
 * The triangles may be unwelded, cracked, doubled, turned over, in parts that cross, and have holes: neither their
 * orientation nor the parity of a ray is used. */
#ifndef SN_GEOMETRY_VOLUME_H
#define SN_GEOMETRY_VOLUME_H

#include "base/pool.h"
#include "geometry/bounds.h"

enum { SN_CELL_OUTSIDE = 0, SN_CELL_SURFACE = 1, SN_CELL_INSIDE = 2 }; /* A cell that is not zero is solid. */
enum { SN_VOLUME_MARGIN = 2 }; /* Outside cells on every side, so that a solid cell's neighbours always exist. */

typedef struct sn_volume {
    int size[3], count; /* Cells along each axis, and in all. X runs fastest. */
    vec3 origin;        /* The centre of cell (0, 0, 0). */
    float cell;         /* The length of a cell's edge. */
    uint8_t *cells;     /* Every cell that a triangle touches is SN_CELL_SURFACE. */
    float *depth;       /* Set by sn_volume_measure: the distance to the outside, in the mesh's units; 0 outside. */
} sn_volume;

typedef struct sn_volume_input {
    const vec3 *positions; /* Finite. */
    const uint32_t (*triangles)[3];
    int vertex_count, triangle_count;
    int resolution; /* Cells along the longest side of the triangles' box, 4 to 512. */
    /* Where `cropped`, the grid spans this box instead, and what lies beyond it is cut off. */
    bool cropped;
    vec3 low, high;
    bool no_patches; /* Skips closing small holes, for triangles that have been through sn_patch_holes. */
    int longest_rim; /* The most edges round a hole that is closed, from 5. Default 0: 16, which is also the limit. */
} sn_volume_input;

/* The box round the triangles, without the vertices that none of them uses. */
sn_bounds sn_triangle_bounds(const sn_volume_input *input);

/* The arrays are blocks of `pool`. Each is false when out of memory. */
bool sn_volume_make(const sn_volume_input *input, sn_pool *pool, sn_volume *volume);
bool sn_volume_measure(sn_volume *volume, sn_pool *pool);

/* Replaces each value by the least, over all cells, of that cell's value plus its squared distance in cells. With 0 at
 * the sources and SN_VOLUME_FAR elsewhere, that is the squared distance to the nearest source. */
#define SN_VOLUME_FAR 1e9f
void sn_volume_spread(const sn_volume *volume, float *squares);

/* The input's triangles followed by those that close its small holes, or NULL when out of memory. */
uint32_t (*sn_patch_holes(const sn_volume_input *input, sn_pool *pool, int *triangle_count))[3];

/* A field of a float a cell, interpolated. Beyond the grid it has the value at the border. */
float sn_volume_sample(const sn_volume *volume, const float *field, vec3 point);

/* A cell and the 26 that touch it, with X running fastest. */
enum { SN_NEIGHBOURHOOD = 27, SN_OWN_CELL = 13 };
typedef struct sn_neighbourhood {
    int steps[SN_NEIGHBOURHOOD];       /* To add to the cell's index. */
    float distances[SN_NEIGHBOURHOOD]; /* In cells. */
} sn_neighbourhood;
sn_neighbourhood sn_volume_neighbourhood(const sn_volume *volume);

/* The cube of cells within `reach` of one cell along each axis: how many there are, and the offset of each in cells. */
static inline int cube_cells(int reach) { return (2 * reach + 1) * (2 * reach + 1) * (2 * reach + 1); }
static inline vec3 cube_offset(int reach, int index) {
    int side = 2 * reach + 1;
    int x = index % side - reach, y = index / side % side - reach, z = index / (side * side) - reach;
    return v3((float)x, (float)y, (float)z);
}

static inline int volume_index(const sn_volume *volume, int x, int y, int z) {
    return (z * volume->size[1] + y) * volume->size[0] + x;
}
/* The cell that holds the point; for one beyond the grid, the nearest, which is outside. */
static inline int volume_cell_at(const sn_volume *volume, vec3 point) {
    vec3 p = v3_scale(v3_sub(point, volume->origin), 1 / volume->cell);
    return volume_index(volume, (int)clampf(p.x + 0.5f, 0, (float)volume->size[0] - 1),
                        (int)clampf(p.y + 0.5f, 0, (float)volume->size[1] - 1),
                        (int)clampf(p.z + 0.5f, 0, (float)volume->size[2] - 1));
}
static inline vec3 volume_centre(const sn_volume *volume, int index) {
    int row = index / volume->size[0], z = row / volume->size[1];
    vec3 p = v3((float)(index - row * volume->size[0]), (float)(row - z * volume->size[1]), (float)z);
    return v3_madd(volume->origin, p, volume->cell);
}

#endif
