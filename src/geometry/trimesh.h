/* Plain triangles, and how their vertices connect. Functions that return bool give false when out of memory. */
#ifndef SN_GEOMETRY_TRIMESH_H
#define SN_GEOMETRY_TRIMESH_H

#include "base/pool.h"
#include "base/vec.h"

/* A view: it owns nothing. Positions are finite; a vertex need not be in a triangle. */
typedef struct sn_trimesh {
    int vertex_count, triangle_count;
    vec3 *positions;
    uint32_t (*triangles)[3];
} sn_trimesh;

/* Vertex v's neighbours are neighbors[starts[v]] to neighbors[starts[v + 1] - 1], rising, each once. */
typedef struct sn_adjacency {
    int vertex_count;
    int *starts, *neighbors;
} sn_adjacency;

/* Across the triangle, outwards, and twice its area long. */
static inline vec3 trimesh_cross(const sn_trimesh *mesh, int triangle) {
    const uint32_t *corners = mesh->triangles[triangle];
    vec3 origin = mesh->positions[corners[0]];
    return v3_cross(v3_sub(mesh->positions[corners[1]], origin), v3_sub(mesh->positions[corners[2]], origin));
}

/* The box of the points, and its longest side. No points give zeros. `low` and `high` may be NULL. */
float sn_points_extent(const vec3 *points, int count, vec3 *low, vec3 *high);

/* From cells of `corner_count` vertices that all touch each other: 2 for edges, 3 for triangles, 4 for tetrahedra. */
bool sn_adjacency_make(int vertex_count, const uint32_t *cells, int cell_count, int corner_count, sn_pool *pool,
                       sn_adjacency *adjacency);
static inline bool trimesh_adjacency(const sn_trimesh *mesh, sn_pool *pool, sn_adjacency *adjacency) {
    return sn_adjacency_make(mesh->vertex_count, (const uint32_t *)mesh->triangles, mesh->triangle_count, 3, pool,
                             adjacency);
}
/* Where `to` stands in `neighbors` among those of `from`, or -1. */
int sn_adjacency_find(const sn_adjacency *adjacency, int from, int to);

/* Each vertex's connected part, numbered in the order of their first vertices, or NULL when out of memory. */
int *sn_trimesh_parts(const sn_trimesh *mesh, sn_pool *pool, int *part_count);

/* Disjoint sets over `parents`, which starts as 0, 1, 2... A set's least member stands for it. */
static inline int set_find(int *parents, int item) {
    while (parents[item] != item)
        item = parents[item] = parents[parents[item]];
    return item;
}
static inline void set_join(int *parents, int a, int b) {
    a = set_find(parents, a);
    b = set_find(parents, b);
    parents[maxi(a, b)] = mini(a, b);
}
/* `count` sets of one, or NULL when out of memory. */
int *sn_sets_make(int count, sn_pool *pool);
/* Replaces each entry by its set's number, counted in the order of first members, and returns how many there are. */
int sn_sets_number(int *parents, int count);

#endif
