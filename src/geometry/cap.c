/* The loop is halved where it is narrowest for its length, with new vertices along the chord, until triangles are left.
 * The new vertices are then relaxed. */
#include "geometry/cap.h"

#include <assert.h>
#include <string.h>

enum { MOST_CHORD_ENDS = 96 }; /* Corners that are tried at each end of a chord, which bounds a quadratic search. */
enum { RELAXATIONS = 12 };     /* Rounds of Laplacian smoothing. */

/* The loops that wait lie one after another in `corners`. */
typedef struct capping {
    sn_trimesh *cap;
    sn_pool *pool;
    float spacing;
    int *corners, *starts;
    int loop_count;
    float *arcs; /* Scratch: the length of a loop up to each corner. */
} capping;

typedef struct chord {
    int from, to; /* Places in a loop, rising. */
} chord;

static chord narrowest_chord(const capping *c, const int *loop, int count) {
    const vec3 *points = c->cap->positions;
    c->arcs[0] = 0;
    for (int i = 0; i < count; i++)
        c->arcs[i + 1] = c->arcs[i] + v3_distance(points[loop[i]], points[loop[(i + 1) % count]]);
    chord best = {0, count / 2};
    float least = INFINITY;
    int stride = 1 + count / MOST_CHORD_ENDS;
    for (int from = 0; from < count; from += stride)
        for (int to = from + 2; to < count - (from == 0); to += stride) {
            float arc = c->arcs[to] - c->arcs[from];
            float ratio = v3_distance2(points[loop[from]], points[loop[to]]) /
                          (squaref(minf(arc, c->arcs[count] - arc)) + 1e-30f);
            if (ratio < least) {
                least = ratio;
                best = (chord){from, to};
            }
        }
    return best;
}

/* Replaces the last loop by its halves, each of which has fewer corners. */
static bool halve(capping *c, int start, int count) {
    sn_trimesh *cap = c->cap;
    chord across = narrowest_chord(c, c->corners + start, count);
    int span = across.to - across.from, first = cap->vertex_count;
    vec3 from = cap->positions[c->corners[start + across.from]], to = cap->positions[c->corners[start + across.to]];
    int added = (int)clampf(v3_distance(from, to) / c->spacing - 0.5f, 0, (float)(mini(span, count - span) - 2));
    int total = count + 2 + 2 * added;
    if (!SN_RESERVE(c->pool, cap->positions, first + added) || !SN_RESERVE(c->pool, c->starts, c->loop_count + 2) ||
        !SN_RESERVE(c->pool, c->corners, start + count + total))
        return false;
    for (int i = 1; i <= added; i++)
        cap->positions[cap->vertex_count++] = v3_lerp(from, to, (float)i / (float)(added + 1));

    int *loop = c->corners + start, *next = loop + count;
    for (int i = across.from; i <= across.to; i++)
        *next++ = loop[i];
    for (int i = added - 1; i >= 0; i--)
        *next++ = first + i;
    for (int i = across.to; i <= across.from + count; i++)
        *next++ = loop[i % count];
    for (int i = 0; i < added; i++)
        *next++ = first + i;
    memmove(loop, loop + count, (size_t)total * sizeof *loop);
    c->starts[c->loop_count++] = start + span + 1 + added;
    c->starts[c->loop_count] = start + total;
    return true;
}

static bool relax(sn_trimesh *cap, int fixed_count, sn_pool *pool) {
    sn_adjacency graph;
    if (!trimesh_adjacency(cap, pool, &graph))
        return false;
    for (int round = 0; round < RELAXATIONS; round++)
        for (int v = fixed_count; v < cap->vertex_count; v++) {
            vec3 sum = v3(0, 0, 0);
            for (int i = graph.starts[v]; i < graph.starts[v + 1]; i++)
                sum = v3_add(sum, cap->positions[graph.neighbors[i]]);
            cap->positions[v] = v3_scale(sum, 1 / (float)(graph.starts[v + 1] - graph.starts[v]));
        }
    return true;
}

bool sn_cap_make(const vec3 *loop, int count, float spacing, sn_pool *pool, sn_trimesh *cap) {
    *cap = (sn_trimesh){.vertex_count = count, .positions = SN_COPY(pool, loop, count)};
    capping c = {cap, pool, spacing, SN_RAW(pool, int, count), SN_NEW(pool, int, 2), 1, SN_RAW(pool, float, count + 1)};
    if (pool->failed)
        return false;
    for (int i = 0; i < count; i++)
        c.corners[i] = i;
    c.starts[1] = count;
    while (c.loop_count > 0) {
        int start = c.starts[c.loop_count - 1], length = c.starts[c.loop_count] - start;
        if (length > 3) {
            if (!halve(&c, start, length))
                return false;
            continue;
        }
        assert(length == 3);
        if (!SN_RESERVE(pool, cap->triangles, cap->triangle_count + 1))
            return false;
        for (int k = 0; k < 3; k++)
            cap->triangles[cap->triangle_count][k] = (uint32_t)c.corners[start + k];
        cap->triangle_count++;
        c.loop_count--;
    }
    return relax(cap, count, pool);
}
