/* Central paths through a solid, and the tree of what sticks out of it. The tree is grown tip by tip, each the voxel
 * farthest from the inscribed spheres along the paths so far, after Sato et al., "TEASAR: Tree-structure Extraction
 * Algorithm for Accurate and Robust Skeletons", 2000 (doi.org/10.1109/PCCGA.2000.883951). */
#include "rig/body.h"

#include <assert.h>

typedef enum metric {
    GEODESIC, /* The length within the solid. */
    CENTRAL   /* The same, times the voxels' step costs. */
} metric;

static float step_cost(const sn_body *body, const sn_voxel *voxel, metric by) {
    static const float SKIN_DEPTH = 0.5f; /* In cells. Only a cell that a triangle touches is shallower. */
    static const float SKIN_COST = 3;     /* It makes two fingers that touch far apart. */
    if (by == CENTRAL)
        return voxel->step_cost;
    return body->inner_skin && voxel->depth < SKIN_DEPTH * body->volume.cell ? SKIN_COST : 1;
}

/* Dijkstra's search, from what the heap holds. `parents` may be NULL. */
static void search(sn_body *body, float *costs, int *parents, metric by) {
    assert(body->heap.keys == costs);
    sn_neighbourhood around = sn_volume_neighbourhood(&body->volume);
    float lengths[SN_NEIGHBOURHOOD];
    for (int d = 0; d < SN_NEIGHBOURHOOD; d++)
        lengths[d] = around.distances[d] * body->volume.cell;
    while (body->heap.count) {
        int from = sn_heap_pop(&body->heap);
        const sn_voxel *voxel = &body->voxels[from];
        float rate = step_cost(body, voxel, by);
        for (int d = 0; d < SN_NEIGHBOURHOOD; d++) {
            int to = body->ids[voxel->cell + around.steps[d]];
            float cost = costs[from] + rate * lengths[d];
            if (to < 0 || cost >= costs[to])
                continue;
            costs[to] = cost;
            if (parents)
                parents[to] = from;
            sn_heap_push(&body->heap, to);
        }
    }
}

void sn_body_find_paths(sn_body *body, vec3 root) {
    for (int v = 0; v < body->voxel_count; v++) {
        body->costs[v] = INFINITY;
        body->parents[v] = -1;
    }
    body->heap.keys = body->costs;
    int start = sn_body_nearest(body, root);
    body->costs[start] = 0;
    sn_heap_push(&body->heap, start);
    search(body, body->costs, body->parents, CENTRAL);
}

sn_curve sn_body_path(const sn_body *body, vec3 from) {
    enum { SMOOTHINGS = 3 };
    int count = 0;
    for (int v = sn_body_nearest(body, from); v >= 0; v = body->parents[v]) {
        assert(count < body->voxel_count); /* The parents form a tree. */
        body->trail[count++] = body->voxels[v].position;
    }
    /* Smoothed first, as a staircase of cells is longer than the line that it follows. */
    for (int round = 0; round < SMOOTHINGS; round++) {
        for (int i = 1; i + 1 < count; i++)
            body->trail[i] = v3_lerp(body->trail[i], v3_lerp(body->trail[i - 1], body->trail[i + 1], 0.5f), 0.5f);
    }
    return sn_curve_through(body->trail, count);
}

sn_curve sn_body_longest_path(sn_body *body, vec3 root) {
    sn_body_find_paths(body, root);
    return sn_body_path(body, body->voxels[argmaxf(body->costs, body->voxel_count)].position);
}

/* Adds the inscribed spheres along the path from `tip` to what is covered. `distances` has each voxel's distance from
 * that, which is negative inside. */
static void cover_path(sn_body *body, float *distances, int tip) {
    static const float GRID_DETOUR = 1.15f; /* Steps between cells overstate a distance by up to this factor. */
    body->heap.keys = distances;
    for (int v = tip; v >= 0; v = body->parents[v]) {
        float radius = GRID_DETOUR * body->voxels[v].depth;
        if (-radius < distances[v]) {
            distances[v] = -radius;
            sn_heap_push(&body->heap, v);
        }
    }
    search(body, distances, NULL, GEODESIC);
}

bool sn_body_find_branches(sn_body *body, vec3 root, float least_prominence, sn_pool *pool) {
    float *distances = SN_RAW(pool, float, body->voxel_count);
    body->branches = SN_NEW(pool, sn_branch, SN_MOST_BRANCHES);
    if (pool->failed)
        return false;
    sn_body_find_paths(body, root);
    for (int v = 0; v < body->voxel_count; v++)
        distances[v] = INFINITY;
    cover_path(body, distances, sn_body_nearest(body, root));
    for (body->branch_count = 0; body->branch_count < SN_MOST_BRANCHES; body->branch_count++) {
        int tip = argmaxf(distances, body->voxel_count);
        assert(isfinite(distances[tip])); /* The solid is connected. */
        if (distances[tip] < least_prominence && body->branch_count > 0)
            break;
        body->branches[body->branch_count] =
            (sn_branch){sn_body_path(body, body->voxels[tip].position), distances[tip]};
        cover_path(body, distances, tip);
    }
    sn_pool_free(pool, distances);
    return true;
}

const vec3 *sn_body_tip_near(const sn_body *body, vec3 point, float reach) {
    const vec3 *nearest = NULL;
    for (int b = 0; b < body->branch_count; b++) {
        const vec3 *tip = &body->branches[b].path.points[0];
        if (v3_distance(*tip, point) < reach) {
            reach = v3_distance(*tip, point);
            nearest = tip;
        }
    }
    return nearest;
}
