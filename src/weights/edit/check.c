/* Finding the faults of a model's weights. */
#include <sinew/weights_edit.h>

#include "base/random.h"
#include "base/sized.h"
#include "weights/edit/shape_faults.h"
#include "weights/edit/skinned.h"

enum { POSES = 8 };
#define NOTICEABLE 0.05f /* Of a vertex's weight. */

typedef struct audit {
    sn_skinned s;
    /* An entry a node. */
    bool *weighted;
    vec3 *tails;  /* The mean of the skin that it carries: a bone's far end, whatever the file's joints below it. */
    float *depth; /* Along the skeleton from the topmost weighted joint above it. */
    int *top;     /* That joint. */
    int *strays;
    affine *moves;
} audit;

static vec3 head_of(const audit *a, int node) { return affine_origin(&a->s.frame.worlds[node]); }

static void measure_bones(audit *a, float *totals, sinew_weight_check *check) {
    const sn_skinned *s = &a->s;
    for (int v = 0; v < s->surface.vertex_count; v++) {
        sn_blend blend = {0};
        sn_skinned_add_vertex(s, v, 1, &blend);
        check->unweighted_count += blend.count == 0;
        for (int i = 0; i < blend.count; i++) {
            int node = blend.nodes[i];
            totals[node] += blend.weights[i];
            a->tails[node] = v3_lerp(a->tails[node], s->surface.positions[v], blend.weights[i] / totals[node]);
            a->weighted[node] |= blend.weights[i] > NOTICEABLE;
        }
    }
    for (int i = 0; i < s->node_count; i++) {
        int node = s->frame.order[i], parent = s->parents[node];
        bool hangs = parent >= 0 && a->top[parent] >= 0;
        a->top[node] = hangs ? a->top[parent] : a->weighted[node] ? node : -1;
        a->depth[node] = hangs ? a->depth[parent] + v3_distance(head_of(a, node), head_of(a, parent)) : 0;
    }
}

/* The length of skeleton between two bones, not counting either. 0 where no weighted joint links them, as with a foot
 * that hangs from the root. */
static float distance_along_skeleton(const audit *a, int first, int second) {
    int ends[2] = {first, second}, below[2] = {-1, -1};
    if (a->top[first] < 0 || a->top[first] != a->top[second])
        return 0;
    while (ends[0] != ends[1]) {
        /* Along a path, depth never falls; between equals, climb from the one that is not the other's ancestor. */
        int deeper = a->depth[ends[1]] > a->depth[ends[0]];
        for (int node = ends[1]; a->depth[ends[0]] == a->depth[ends[1]] && node >= 0; node = a->s.parents[node])
            deeper |= node == ends[0];
        below[deeper] = ends[deeper];
        ends[deeper] = a->s.parents[ends[deeper]];
    }
    return (below[0] < 0 ? 0 : a->depth[first] - a->depth[below[0]]) +
           (below[1] < 0 ? 0 : a->depth[second] - a->depth[below[1]]);
}

static float distance_to_bone(const audit *a, int node, vec3 point) {
    vec3 head = head_of(a, node);
    return v3_distance(point, segment_nearest(point, head, v3_lerp(head, a->tails[node], 2)));
}

/* An influence strays where its bone is far along the skeleton from the vertex's main one, or much further from the
 * vertex than another is. A hand hangs beside the thigh, so less is allowed between bones that are not near kin. */
static bool is_stray(const audit *a, vec3 point, int node, int main_node) {
    float size = a->s.size, distance = distance_to_bone(a, node, point), least = distance;
    int nearest = node;
    for (int other = 0; distance > 0.08f * size && other < a->s.node_count; other++)
        if (a->weighted[other] && distance_to_bone(a, other, point) < least)
            least = distance_to_bone(a, nearest = other, point);
    float allowance = distance_along_skeleton(a, nearest, node) > 0.4f * size ? 0.08f : 0.25f;
    return distance > 2 * least + allowance * size || distance_along_skeleton(a, main_node, node) > 0.4f * size;
}

static void find_strays(audit *a, sinew_weight_check *check) {
    const sn_skinned *s = &a->s;
    for (int v = 0; v < s->surface.vertex_count; v++) {
        sn_blend blend = {0};
        sn_skinned_add_vertex(s, v, 1, &blend);
        sn_blend_fit(&blend, SN_BLEND_CAPACITY, 1);
        for (int i = 0; i < blend.count && blend.weights[i] > NOTICEABLE; i++) {
            if (is_stray(a, s->surface.positions[v], blend.nodes[i], blend.nodes[0])) {
                a->strays[blend.nodes[i]]++;
                check->distant_count++;
                break;
            }
        }
    }
    for (int node = 0, most = 0; node < s->node_count; node++)
        if (a->strays[node] > most) {
            most = a->strays[node];
            check->distant_joint = node;
        }
}

static void draw_pose(audit *a, uint64_t *seed) {
    for (int i = 0; i < a->s.node_count; i++) {
        int node = a->s.frame.order[i], parent = a->s.parents[node];
        transform turn = transform_identity();
        if (a->weighted[node] && a->top[node] != node) {
            vec3 axis, pivot = head_of(a, node);
            axis.x = random_between(seed, -1, 1);
            axis.y = random_between(seed, -1, 1);
            axis.z = random_between(seed, -1, 1);
            turn.rotation = quat_from_rotvec(v3_scale(v3_unit(axis), random_between(seed, 0, radiansf(40))));
            turn.translation = v3_sub(pivot, quat_rotate(turn.rotation, pivot));
        }
        affine local = affine_from_transform(turn);
        a->moves[node] = parent < 0 ? local : affine_mul(&a->moves[parent], &local);
    }
}

/* `torn` has a flag a vertex, and `stretched` one for each entry of the adjacency. */
static void try_poses(audit *a, vec3 *posed, bool *torn, bool *stretched, sinew_weight_check *check) {
    const sn_skinned *s = &a->s;
    double change = 0, length = 0;
    uint64_t seed = 1;
    for (int pose = 0; pose < POSES; pose++) {
        draw_pose(a, &seed);
        for (int v = 0; v < s->surface.vertex_count; v++) {
            posed[v] = sn_skinned_pose_vertex(s, v, a->moves);
            float gap = v3_distance(posed[v], posed[s->first_twin[s->points.remap[v]]]) / s->size;
            check->widest_tear = maxf(check->widest_tear, gap);
            check->torn_count += gap > 1e-3f && !torn[v];
            torn[v] |= gap > 1e-3f;
        }
        for (int p = 0; p < s->adjacency.vertex_count; p++)
            for (int i = s->adjacency.starts[p]; i < s->adjacency.starts[p + 1] && s->adjacency.neighbors[i] < p; i++) {
                int v = s->first_twin[p], w = s->first_twin[s->adjacency.neighbors[i]];
                float before = v3_distance(s->surface.positions[v], s->surface.positions[w]);
                float after = v3_distance(posed[v], posed[w]);
                bool ripped = after > 5 * before && after - before > 0.02f * s->size;
                change += fabsf(after - before);
                length += before;
                check->stretched_count += ripped && !stretched[i];
                stretched[i] |= ripped;
            }
    }
    check->stretch = length > 0 ? (float)(change / length) : 0;
}

static sinew_status audit_model(const sinew_model *model, sn_pool *pool, sinew_weight_check *check,
                                sinew_report *report) {
    audit a;
    SN_TRY(sn_skinned_make(model, pool, &a.s, report));
    int nodes = model->node_count, vertices = a.s.surface.vertex_count;
    a.weighted = SN_NEW(pool, bool, nodes);
    a.tails = SN_NEW(pool, vec3, nodes);
    a.depth = SN_NEW(pool, float, nodes);
    a.top = SN_NEW(pool, int, nodes);
    a.strays = SN_NEW(pool, int, nodes);
    a.moves = SN_NEW(pool, affine, nodes);
    float *totals = SN_NEW(pool, float, nodes);
    vec3 *posed = SN_NEW(pool, vec3, vertices);
    bool *torn = SN_NEW(pool, bool, vertices);
    bool *stretched = SN_NEW(pool, bool, a.s.adjacency.starts[a.s.adjacency.vertex_count]);
    if (pool->failed)
        return SN_NO_MEMORY(report);
    check->vertex_count = vertices;
    check->most_influences = a.s.most_influences;
    measure_bones(&a, totals, check);
    find_strays(&a, check);
    try_poses(&a, posed, torn, stretched, check);
    return sn_find_shape_faults(model, &a.s, pool, check, report) ? SINEW_OK : SN_NO_MEMORY(report);
}

sinew_status sinew_check_weights(const sinew_model *model, sinew_weight_check *check, sinew_report *report) {
    if (!model || !check)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a check needs a model and a place for its result");
    sinew_weight_check found = SINEW_WEIGHT_CHECK_INIT;
    sn_pool pool = sn_model_scratch(model);
    sinew_status status = audit_model(model, &pool, &found, report);
    sn_pool_release(&pool);
    if (status == SINEW_OK)
        sized_copy(check, &found);
    return status;
}
