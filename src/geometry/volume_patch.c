/* Closes the small holes of a mesh before it is voxelised. In a coarse mesh one missing face is as wide as a limb, and
 * no vote of directions could tell it from the gap between two limbs. */
#include "geometry/volume.h"
#include "geometry/weld.h"

#include <string.h>

enum { LONGEST_RIM = 16 };   /* Edges round a hole that is closed. */
enum { SEARCH_STEPS = 200 }; /* Vertices that the search for one loop may visit, which bounds the work on a soup. */

/* Neighbour lists: those of vertex v are items[starts[v]] up to items[starts[v + 1]]. A used item is -1. */
typedef struct lists {
    int *starts, *items;
} lists;

/* For each vertex, the first that coincides with it. NULL when out of memory. */
static int *find_twins(const sn_volume_input *input, sn_pool *pool) {
    sn_weld weld;
    vec3 low;
    float tolerance = SN_WELD_TOLERANCE * sn_points_extent(input->positions, input->vertex_count, &low, NULL);
    sn_trimesh points = {input->vertex_count, 0, (vec3 *)input->positions, NULL};
    int *firsts = SN_RAW(pool, int, input->vertex_count);
    if (!firsts || !sn_weld_make(&points, tolerance, pool, &weld))
        return NULL;
    for (int v = input->vertex_count - 1; v >= 0; v--)
        firsts[weld.remap[v]] = v;
    for (int v = 0; v < input->vertex_count; v++)
        weld.remap[v] = firsts[weld.remap[v]];
    return weld.remap;
}

/* Lists each edge of each triangle at its lower vertex. */
static lists list_edges(const sn_volume_input *input, const int *twins, sn_pool *pool) {
    lists edges = {SN_NEW(pool, int, (size_t)input->vertex_count + 2),
                   SN_RAW(pool, int, 3 * (size_t)input->triangle_count)};
    for (int pass = 0; pass < 2 && !pool->failed; pass++) {
        for (int t = 0; t < input->triangle_count; t++) {
            int v[4] = {twins[input->triangles[t][0]], twins[input->triangles[t][1]], twins[input->triangles[t][2]]};
            v[3] = v[0];
            for (int k = 0; k < 3 && v[0] != v[1] && v[1] != v[2] && v[2] != v[0]; k++) {
                if (pass == 0)
                    edges.starts[mini(v[k], v[k + 1]) + 2]++;
                else
                    edges.items[edges.starts[mini(v[k], v[k + 1]) + 1]++] = maxi(v[k], v[k + 1]);
            }
        }
        for (int v = 0; pass == 0 && v < input->vertex_count; v++)
            edges.starts[v + 2] += edges.starts[v + 1];
    }
    return edges;
}

/* The edges that one triangle alone has, listed at both ends. */
static lists list_rims(lists edges, int vertex_count, sn_pool *pool) {
    int *uses = SN_NEW(pool, int, vertex_count);
    lists rims = {SN_NEW(pool, int, (size_t)vertex_count + 2), NULL};
    for (int pass = 0; pass < 2 && !pool->failed; pass++) {
        for (int v = 0; v < vertex_count; v++) {
            for (int i = edges.starts[v]; i < edges.starts[v + 1]; i++)
                uses[edges.items[i]]++;
            for (int i = edges.starts[v]; i < edges.starts[v + 1]; i++) {
                int other = edges.items[i];
                if (uses[other] == 1 && pass == 0) {
                    rims.starts[v + 2]++;
                    rims.starts[other + 2]++;
                } else if (uses[other] == 1 && rims.items) {
                    rims.items[rims.starts[v + 1]++] = other;
                    rims.items[rims.starts[other + 1]++] = v;
                }
                uses[other] = 0;
            }
        }
        for (int v = 0; pass == 0 && v < vertex_count; v++)
            rims.starts[v + 2] += rims.starts[v + 1];
        if (pass == 0)
            rims.items = SN_RAW(pool, int, rims.starts[vertex_count + 1]);
    }
    return rims;
}

/* The shortest way along unused rims from `from` back to `to`, other than their own edge. Returns its vertex count. */
static int find_loop(lists rims, int from, int to, int longest, int *loop) {
    struct {
        int vertex, previous, length;
    } seen[SEARCH_STEPS] = {{from, -1, 1}};
    for (int head = 0, count = 1; head < count && seen[head].length < longest; head++) {
        int v = seen[head].vertex, end = mini(rims.starts[v + 1], rims.starts[v] + SEARCH_STEPS);
        for (int i = rims.starts[v]; i < end && count < SEARCH_STEPS; i++) {
            int next = rims.items[i], k = 0;
            if (next == to && head > 0) {
                loop[k++] = to;
                for (int at = head; at >= 0; at = seen[at].previous)
                    loop[k++] = seen[at].vertex;
                return k;
            }
            while (k < count && seen[k].vertex != next)
                k++;
            if (next >= 0 && next != to && k == count) {
                seen[count].vertex = next;
                seen[count].previous = head;
                seen[count++].length = seen[head].length + 1;
            }
        }
    }
    return 0;
}

static void use_rim(lists rims, int a, int b) {
    for (int i = rims.starts[a]; i < mini(rims.starts[a + 1], rims.starts[a] + SEARCH_STEPS); i++)
        rims.items[i] = rims.items[i] == b ? -1 : rims.items[i];
}

/* Cuts off the ear with the shortest chord, again and again, which keeps the patch close to the missing faces. */
static int triangulate(const vec3 *positions, int *loop, int length, uint32_t (*triangles)[3]) {
    int count = 0;
    for (; length >= 3; length--, count++) {
        int best = 0;
        float shortest = INFINITY;
        for (int i = 0; i < length; i++) {
            float chord = v3_distance2(positions[loop[(i + length - 1) % length]], positions[loop[(i + 1) % length]]);
            if (chord < shortest) {
                shortest = chord;
                best = i;
            }
        }
        for (int k = 0; k < 3; k++)
            triangles[count][k] = (uint32_t)loop[(best + length - 1 + k) % length];
        memmove(loop + best, loop + best + 1, (size_t)(length - best - 1) * sizeof *loop);
    }
    return count;
}

/* Short loops go first, so that two holes that touch at corners are not taken for one. */
static int close_loops(const sn_volume_input *input, lists rims, uint32_t (*triangles)[3]) {
    const int longest[] = {3, 5, input->longest_rim ? mini(input->longest_rim, LONGEST_RIM) : LONGEST_RIM};
    int count = 0, loop[LONGEST_RIM + 1];
    for (int round = 0; round < SN_COUNT(longest); round++) {
        for (int v = 0; v < input->vertex_count; v++) {
            for (int i = rims.starts[v]; i < mini(rims.starts[v + 1], rims.starts[v] + SEARCH_STEPS); i++) {
                int length = rims.items[i] > v ? find_loop(rims, rims.items[i], v, longest[round], loop) : 0;
                for (int k = 0; k < length; k++) {
                    use_rim(rims, loop[k], loop[(k + 1) % length]);
                    use_rim(rims, loop[(k + 1) % length], loop[k]);
                }
                if (count + length <= rims.starts[input->vertex_count])
                    count += triangulate(input->positions, loop, length, triangles + count);
            }
        }
    }
    return count;
}

uint32_t (*sn_patch_holes(const sn_volume_input *input, sn_pool *pool, int *triangle_count))[3] {
    sn_pool scratch = sn_pool_make(&pool->allocator);
    const int *twins = find_twins(input, &scratch);
    lists rims = list_rims(list_edges(input, twins, &scratch), input->vertex_count, &scratch);
    uint32_t(*triangles)[3] = NULL;
    if (!scratch.failed) {
        size_t most = (size_t)input->triangle_count + (size_t)rims.starts[input->vertex_count];
        triangles = sn_pool_raw(pool, most, sizeof *triangles);
    }
    if (triangles) {
        if (input->triangle_count)
            memcpy(triangles, input->triangles, (size_t)input->triangle_count * sizeof *triangles);
        *triangle_count = input->triangle_count + close_loops(input, rims, triangles + input->triangle_count);
    }
    sn_pool_release(&scratch);
    pool->failed |= !triangles;
    return triangles;
}
