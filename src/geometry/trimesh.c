#include "geometry/trimesh.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

float sn_points_extent(const vec3 *points, int count, vec3 *low, vec3 *high) {
    vec3 least = count ? points[0] : v3(0, 0, 0), most = least;
    for (int i = 1; i < count; i++) {
        least = v3_min(least, points[i]);
        most = v3_max(most, points[i]);
    }
    if (low)
        *low = least;
    if (high)
        *high = most;
    return v3_largest(v3_sub(most, least));
}

static int compare_ints(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static void sort_ints(int *items, int count) {
    if (count > 48) {
        qsort(items, (size_t)count, sizeof *items, compare_ints);
        return;
    }
    for (int i = 1; i < count; i++) {
        int item = items[i], at = i;
        for (; at > 0 && items[at - 1] > item; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

bool sn_adjacency_make(int vertex_count, const uint32_t *cells, int cell_count, int corner_count, sn_pool *pool,
                       sn_adjacency *adjacency) {
    size_t corner_total = (size_t)cell_count * (size_t)corner_count, total = corner_total * (size_t)(corner_count - 1);
    if (total > INT_MAX)
        return false;
    int *starts = SN_NEW(pool, int, vertex_count + 2), *listed = SN_RAW(pool, int, total);
    int *last_seen = SN_NEW(pool, int, vertex_count);
    if (!starts || !listed || !last_seen)
        return false;

    /* List each corner's fellows, with repeats. Filling moves each start up to its place. */
    for (size_t i = 0; i < corner_total; i++)
        starts[cells[i] + 2] += corner_count - 1;
    for (int v = 0; v < vertex_count; v++)
        starts[v + 2] += starts[v + 1];
    for (const uint32_t *cell = cells; cell < cells + corner_total; cell += corner_count)
        for (int a = 0; a < corner_count; a++)
            for (int b = 0; b < corner_count; b++)
                if (a != b)
                    listed[starts[cell[a] + 1]++] = (int)cell[b];

    int kept = 0;
    for (int v = 0, next = 0; v < vertex_count; v++) {
        last_seen[v] = v + 1;
        for (; next < starts[v + 1]; next++)
            if (last_seen[listed[next]] != v + 1) {
                last_seen[listed[next]] = v + 1;
                listed[kept++] = listed[next];
            }
        sort_ints(listed + starts[v], kept - starts[v]);
        starts[v + 1] = kept;
    }
    *adjacency = (sn_adjacency){vertex_count, starts, SN_COPY(pool, listed, kept)};
    sn_pool_free(pool, listed);
    sn_pool_free(pool, last_seen);
    return adjacency->neighbors != NULL;
}

int sn_adjacency_find(const sn_adjacency *adjacency, int from, int to) {
    int low = adjacency->starts[from], high = adjacency->starts[from + 1];
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (adjacency->neighbors[middle] < to)
            low = middle + 1;
        else
            high = middle;
    }
    return low < adjacency->starts[from + 1] && adjacency->neighbors[low] == to ? low : -1;
}

int *sn_sets_make(int count, sn_pool *pool) {
    int *parents = SN_RAW(pool, int, count);
    for (int i = 0; parents && i < count; i++)
        parents[i] = i;
    return parents;
}

int sn_sets_number(int *parents, int count) {
    int set_count = 0;
    for (int i = 0; i < count; i++) /* A parent comes before its child, so it has its number already. */
        parents[i] = parents[i] == i ? set_count++ : parents[parents[i]];
    return set_count;
}

int *sn_trimesh_parts(const sn_trimesh *mesh, sn_pool *pool, int *part_count) {
    int *parts = sn_sets_make(mesh->vertex_count, pool);
    if (!parts)
        return NULL;
    for (int t = 0; t < mesh->triangle_count; t++)
        for (int c = 1; c < 3; c++)
            set_join(parts, (int)mesh->triangles[t][0], (int)mesh->triangles[t][c]);
    *part_count = sn_sets_number(parts, mesh->vertex_count);
    return parts;
}
