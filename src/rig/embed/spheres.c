/* The discretisation of Baran and Popović, "Automatic Rigging and Animation of 3D Characters", 2007, section 3.1
 * (doi.org/10.1145/1276377.1276467). Points of the medial surface are taken deepest first, and each that no sphere
 * holds yet becomes a sphere. Two spheres are joined where they meet, or where they are neighbours in the Gabriel graph
 * and the line between them keeps well inside. */
#include "rig/embed/spheres.h"

#include <assert.h>
#include <stdlib.h>

/* A voxel is medial where the depth rises by less than this in every direction; elsewhere it rises by up to 1. It is
 * measured over one cell and over two, as the cells of the skin are all about equally deep. */
static const float MEDIAL_SLOPE = 0.4f;
static const float LEAST_SPACING = 0.018f; /* Keeps a membrane or a wire from taking all the spheres. */
static const float SPACING_GROWTH = 1.25f; /* A factor on the spacing, each time that the spheres are too many. */
static const float LONGEST_EDGE = 0.2f;    /* Between spheres that do not meet. */
static const float BRIDGE_FACTOR = 1.5f;   /* An edge that leaves the solid counts as this many times its length. */

static int compare_spheres(const void *a, const void *b) {
    const sn_sphere *p = a, *q = b;
    for (int key = 0; key < 4; key++) {
        float first = key ? v3_at(p->centre, key - 1) : q->radius, second = key ? v3_at(q->centre, key - 1) : p->radius;
        if (first != second)
            return first < second ? -1 : 1;
    }
    return 0;
}

static bool is_medial(const sn_volume *volume, const sn_neighbourhood *around, const sn_voxel *voxel) {
    static_assert(SN_VOLUME_MARGIN >= 2, "a solid cell has two more cells on every side");
    for (int d = 0; d < SN_NEIGHBOURHOOD; d++) {
        float rise = MEDIAL_SLOPE * volume->cell * around->distances[d];
        if (volume->depth[voxel->cell + around->steps[d]] > voxel->depth + rise ||
            volume->depth[voxel->cell + 2 * around->steps[d]] > voxel->depth + 2 * rise)
            return false;
    }
    return true;
}

static int list_medial_points(const sn_body *body, sn_sphere *points) {
    sn_neighbourhood around = sn_volume_neighbourhood(&body->volume);
    int count = 0;
    for (const sn_voxel *voxel = body->voxels; voxel < body->voxels + body->voxel_count; voxel++) {
        if (is_medial(&body->volume, &around, voxel))
            points[count++] = (sn_sphere){voxel->position, voxel->depth};
    }
    assert(count > 0); /* The deepest voxel is medial. */
    qsort(points, (size_t)count, sizeof *points, compare_spheres);
    return count;
}

/* False where there is no room for all the spheres. */
static bool pack(const sn_sphere *points, int count, float spacing, sn_sphere_graph *graph) {
    graph->count = 0;
    for (const sn_sphere *point = points; point < points + count; point++) {
        int s = 0;
        while (s < graph->count &&
               v3_distance2(graph->spheres[s].centre, point->centre) > squaref(maxf(graph->spheres[s].radius, spacing)))
            s++;
        if (s == SN_MOST_SPHERES)
            return false;
        if (s == graph->count)
            graph->spheres[graph->count++] = *point;
    }
    return true;
}

static bool should_join(const sn_body *body, const sn_sphere_graph *graph, int first, int second) {
    static const float LEAST_DEPTH = 0.4f;   /* Along the edge, as a share of the smaller radius. */
    static const float EMPTY_RADIUS = 0.49f; /* Of the edge's length: just under Gabriel's half, so that ties join. */
    sn_sphere a = graph->spheres[first], b = graph->spheres[second];
    float length = v3_distance(a.centre, b.centre);
    if (length < a.radius + b.radius)
        return true;
    if (length > LONGEST_EDGE)
        return false;
    int steps = 2 + (int)(length / body->volume.cell);
    for (int k = 1; k < steps; k++) {
        if (body_depth(body, v3_lerp(a.centre, b.centre, (float)k / (float)steps)) <
            LEAST_DEPTH * minf(a.radius, b.radius))
            return false;
    }
    vec3 middle = v3_lerp(a.centre, b.centre, 0.5f);
    for (int s = 0; s < graph->count; s++) {
        if (s != first && s != second &&
            v3_distance2(graph->spheres[s].centre, middle) < squaref(EMPTY_RADIUS * length))
            return false;
    }
    return true;
}

static void join(sn_sphere_graph *graph, int a, int b, float length) {
    graph->distances[a][b] = graph->distances[b][a] = length;
    graph->next[a][b] = (int16_t)b;
    graph->next[b][a] = (int16_t)a;
}

/* Grows a least spanning tree by Prim's method, and adds those of its edges that the graph lacks. */
static void bridge_gaps(sn_sphere_graph *graph) {
    float gaps[SN_MOST_SPHERES];
    int partners[SN_MOST_SPHERES] = {0};
    bool reached[SN_MOST_SPHERES] = {false};
    for (int s = 0; s < graph->count; s++)
        gaps[s] = INFINITY;
    for (int latest = 0; latest >= 0;) {
        reached[latest] = true;
        int nearest = -1;
        for (int s = 0; s < graph->count; s++) {
            if (reached[s])
                continue;
            sn_sphere a = graph->spheres[latest], b = graph->spheres[s];
            float gap = v3_distance(a.centre, b.centre) - a.radius - b.radius;
            if (isfinite(graph->distances[latest][s]))
                gap = -1; /* An edge that exists comes before any bridge. */
            if (gap < gaps[s]) {
                gaps[s] = gap;
                partners[s] = latest;
            }
            nearest = nearest < 0 || gaps[s] < gaps[nearest] ? s : nearest;
        }
        if (nearest >= 0 && !isfinite(graph->distances[nearest][partners[nearest]]))
            join(graph, nearest, partners[nearest],
                 BRIDGE_FACTOR * v3_distance(graph->spheres[nearest].centre, graph->spheres[partners[nearest]].centre));
        latest = nearest;
    }
}

/* Dijkstra's search from each sphere, over lists of neighbours. */
static bool find_shortest_paths(sn_sphere_graph *graph, sn_pool *pool) {
    int count = graph->count, starts[SN_MOST_SPHERES + 1] = {0}, edge_count = 0, most_edges = count * count;
    int16_t *neighbours = SN_RAW(pool, int16_t, most_edges);
    float *lengths = SN_RAW(pool, float, most_edges);
    if (pool->failed)
        return false;
    for (int a = 0; a < count; a++) {
        for (int b = 0; b < count; b++) {
            if (a != b && isfinite(graph->distances[a][b])) {
                neighbours[edge_count] = (int16_t)b;
                lengths[edge_count] = graph->distances[a][b];
                edge_count++;
            }
        }
        starts[a + 1] = edge_count;
    }
    for (int goal = 0; goal < count; goal++) {
        float *distances = graph->distances[goal];
        int open[SN_MOST_SPHERES] = {goal}, open_count = 1;
        for (int s = 0; s < count; s++)
            distances[s] = s == goal ? 0 : INFINITY;
        while (open_count) {
            int slot = 0;
            for (int k = 1; k < open_count; k++)
                slot = distances[open[k]] < distances[open[slot]] ? k : slot;
            int from = open[slot];
            open[slot] = open[--open_count];
            for (int e = starts[from]; e < starts[from + 1]; e++) {
                int to = neighbours[e];
                if (isinf(distances[to]))
                    open[open_count++] = to;
                if (distances[from] + lengths[e] < distances[to]) {
                    distances[to] = distances[from] + lengths[e];
                    graph->next[to][goal] = (int16_t)from;
                }
            }
        }
    }
    sn_pool_free(pool, neighbours);
    sn_pool_free(pool, lengths);
    return true;
}

sn_sphere_graph *sn_pack_spheres(const sn_body *body, sn_pool *pool) {
    sn_sphere_graph *graph = SN_RAW(pool, sn_sphere_graph, 1);
    sn_sphere *points = SN_RAW(pool, sn_sphere, body->voxel_count);
    if (pool->failed)
        return NULL;
    int count = list_medial_points(body, points);
    float spacing = LEAST_SPACING;
    while (!pack(points, count, spacing, graph))
        spacing *= SPACING_GROWTH;
    sn_pool_free(pool, points);
    graph->floor = INFINITY;
    for (int a = 0; a < graph->count; a++) {
        graph->floor = minf(graph->floor, graph->spheres[a].centre.y - graph->spheres[a].radius);
        join(graph, a, a, 0);
        for (int b = 0; b < a; b++)
            join(graph, a, b,
                 should_join(body, graph, a, b) ? v3_distance(graph->spheres[a].centre, graph->spheres[b].centre)
                                                : INFINITY);
    }
    bridge_gaps(graph);
    return find_shortest_paths(graph, pool) ? graph : NULL;
}

vec3 sn_tip_by_sphere(const sn_body *body, sn_sphere sphere) {
    const vec3 *tip = sn_body_tip_near(body, sphere.centre, 2 * sphere.radius + 2 * LEAST_SPACING);
    return tip ? *tip : sphere.centre;
}
