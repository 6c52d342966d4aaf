/* Thiery and Eisemann, "ARAPLBS: robust and efficient elasticity-based optimization of weights and skeleton joints for
 * linear blend skinning with parametrized bones", Computer Graphics Forum 37(1), 2018.
 *
 * Lowers the sum, over sampled poses and the volume's edges, of c |(p_i - p_k) - R_i (x_i - x_k)|^2, where p is the
 * skinned position. From biharmonic weights, it alternates between the rotations R, the weights, and the joints. */
#include <string.h>

#include "base/rotation.h"
#include "weights/domain.h"
#include "weights/posing.h"

#define LOYALTY 0.01f /* The pull toward the first weights, which settles what the poses leave open. */
#define DAMPING 0.8f  /* All nodes move at once, and would overshoot. */

enum { SUPPORT = 6, ROUNDS = 24 };

typedef struct node {
    int count, bones[SUPPORT];
    float weights[SUPPORT], first[SUPPORT];
    vec3 posed[SN_POSES];
    quat turns[SN_POSES];
    vec3 pulls[SN_POSES]; /* From `posed` to where its edges would have it. */
    float stiffness;      /* The sum of its edges' c. */
} node;

typedef struct optimising {
    const sn_binding *binding;
    sn_domain domain;
    sn_posing posing;
    node *nodes;
} optimising;

static float edge_stiffness(const sn_sparse *graph, int entry) { return maxf((float)-graph->values[entry], 0); }

/* The bones that are strongest on the node and round it, so that a bone's reach can grow. */
static void choose_support(const optimising *o, int i, float *row) {
    const sn_binding *b = o->binding;
    const sn_sparse *graph = &o->domain.laplacian.matrix;
    const float *own = binding_row(b, o->domain.weights, i);
    node *n = &o->nodes[i];
    memcpy(row, own, (size_t)b->bone_count * sizeof *row);
    for (int k = graph->starts[i]; o->domain.handles[i] < 0 && k < graph->starts[i + 1]; k++)
        for (int j = 0; j < b->bone_count; j++)
            row[j] += 0.05f * binding_row(b, o->domain.weights, graph->columns[k])[j];
    while (n->count < SUPPORT) {
        int best = 0;
        for (int j = 1; j < b->bone_count; j++)
            best = row[j] > row[best] ? j : best;
        if (row[best] < 1e-4f && n->count > 0)
            break;
        n->bones[n->count] = best;
        n->first[n->count++] = own[best];
        row[best] = 0;
    }
    sn_row_normalize(n->first, n->count);
    memcpy(n->weights, n->first, sizeof n->first);
    for (int pose = 0; pose < SN_POSES; pose++)
        n->turns[pose] = sn_affine_to_transform(&o->posing.frames[n->bones[0] * SN_POSES + pose]).rotation;
}

static vec3 carried_by(const optimising *o, int bone, int pose, int i) {
    return affine_point(&o->posing.matrices[bone * SN_POSES + pose], o->domain.positions[i]);
}

static void skin_nodes(void *context, int begin, int end, int worker) {
    (void)worker;
    const optimising *o = context;
    for (int i = begin; i < end; i++)
        for (int pose = 0; pose < SN_POSES; pose++) {
            node *n = &o->nodes[i];
            n->posed[pose] = v3(0, 0, 0);
            for (int k = 0; k < n->count; k++)
                n->posed[pose] = v3_madd(n->posed[pose], carried_by(o, n->bones[k], pose, i), n->weights[k]);
        }
}

static void fit_turns(void *context, int begin, int end, int worker) {
    (void)worker;
    const optimising *o = context;
    const sn_sparse *graph = &o->domain.laplacian.matrix;
    for (int i = begin; i < end; i++) {
        node *n = &o->nodes[i];
        vec3 columns[SN_POSES][3] = {{{0, 0, 0}}};
        for (int k = graph->starts[i]; k < graph->starts[i + 1]; k++) {
            const node *other = &o->nodes[graph->columns[k]];
            vec3 rest = v3_scale(v3_sub(o->domain.positions[i], o->domain.positions[graph->columns[k]]),
                                 edge_stiffness(graph, k));
            for (int pose = 0; pose < SN_POSES; pose++) {
                vec3 edge = v3_sub(n->posed[pose], other->posed[pose]), *sums = columns[pose];
                sums[0] = v3_madd(sums[0], edge, rest.x);
                sums[1] = v3_madd(sums[1], edge, rest.y);
                sums[2] = v3_madd(sums[2], edge, rest.z);
            }
        }
        for (int pose = 0; pose < SN_POSES; pose++)
            n->turns[pose] = rotation_step(rotation_step(n->turns[pose], columns[pose]), columns[pose]);
    }
}

static void find_pulls(void *context, int begin, int end, int worker) {
    (void)worker;
    const optimising *o = context;
    const sn_sparse *graph = &o->domain.laplacian.matrix;
    for (int i = begin; i < end; i++) {
        node *n = &o->nodes[i];
        vec3 all = v3(0, 0, 0);
        memset(n->pulls, 0, sizeof n->pulls);
        n->stiffness = 1e-30f;
        for (int k = graph->starts[i]; n->count > 1 && k < graph->starts[i + 1]; k++) {
            const node *other = &o->nodes[graph->columns[k]];
            vec3 half = v3_scale(v3_sub(o->domain.positions[i], o->domain.positions[graph->columns[k]]), 0.5f);
            float c = edge_stiffness(graph, k);
            n->stiffness += c;
            all = v3_madd(all, half, c);
            for (int pose = 0; pose < SN_POSES; pose++)
                n->pulls[pose] = v3_madd(
                    n->pulls[pose],
                    v3_add(v3_sub(other->posed[pose], n->posed[pose]), quat_rotate(other->turns[pose], half)), c);
        }
        for (int pose = 0; pose < SN_POSES; pose++)
            n->pulls[pose] = v3_scale(v3_add(n->pulls[pose], quat_rotate(n->turns[pose], all)), 1 / n->stiffness);
    }
}

/* Least squares on the simplex, by moving weight between two bones at a time. */
static void fit_node(const optimising *o, int i) {
    node *n = &o->nodes[i];
    float gram[SUPPORT][SUPPORT] = {{0}}, slopes[SUPPORT] = {0};
    for (int pose = 0; pose < SN_POSES; pose++) {
        vec3 offsets[SUPPORT];
        for (int a = 0; a < n->count; a++) {
            offsets[a] = v3_sub(carried_by(o, n->bones[a], pose, i), n->posed[pose]);
            slopes[a] -= DAMPING * v3_dot(offsets[a], n->pulls[pose]);
            for (int c = 0; c <= a; c++)
                gram[c][a] = gram[a][c] += v3_dot(offsets[a], offsets[c]);
        }
    }
    float scale = LOYALTY * (gram[0][0] + gram[1][1] - 2 * gram[0][1]) + 1e-12f;
    for (int a = 0; a < n->count; a++) {
        gram[a][a] += scale;
        slopes[a] += scale * (n->weights[a] - n->first[a]);
    }
    for (int sweep = 0; sweep < 4; sweep++)
        for (int a = 1; a < n->count; a++)
            for (int c = 0; c < a; c++) {
                float curvature = maxf(gram[a][a] + gram[c][c] - 2 * gram[a][c], scale);
                float moved = clampf((slopes[c] - slopes[a]) / curvature, -n->weights[a], n->weights[c]);
                n->weights[a] += moved;
                n->weights[c] -= moved;
                for (int k = 0; k < n->count; k++)
                    slopes[k] += moved * (gram[k][a] - gram[k][c]);
            }
}

static void fit_weights(void *context, int begin, int end, int worker) {
    (void)worker;
    const optimising *o = context;
    for (int i = begin; i < end; i++)
        if (o->nodes[i].count > 1)
            fit_node(o, i);
}

static float weight_under(const node *n, const bool *under) {
    float sum = 0;
    for (int k = 0; k < n->count; k++)
        sum += under[n->bones[k]] ? n->weights[k] : 0;
    return sum;
}

/* Moving a joint by d moves a node by (R_parent - R_joint) d, times its weight on the joint and all below it. */
static vec3 joint_step(const optimising *o, int joint, const bool *under) {
    const sn_sparse *graph = &o->domain.laplacian.matrix;
    vec3 misfits[SN_POSES] = {{0, 0, 0}};
    double spread = 0;
    for (int i = 0; i < o->domain.count; i++) {
        const node *n = &o->nodes[i];
        float own = weight_under(n, under);
        for (int k = graph->starts[i]; own > 0 && own < 0.999f && k < graph->starts[i + 1]; k++) {
            const node *other = &o->nodes[graph->columns[k]];
            float change = own - weight_under(other, under), c = edge_stiffness(graph, k);
            vec3 rest = v3_sub(o->domain.positions[i], o->domain.positions[graph->columns[k]]);
            spread += c * change * change;
            for (int pose = 0; pose < SN_POSES; pose++)
                misfits[pose] = v3_madd(
                    misfits[pose],
                    v3_sub(v3_sub(n->posed[pose], other->posed[pose]), quat_rotate(n->turns[pose], rest)), c * change);
        }
    }
    affine normal = {{{0}}}, inverse;
    vec3 side = v3(0, 0, 0);
    for (int pose = 0; pose < SN_POSES; pose++) {
        const affine *own = &o->posing.frames[joint * SN_POSES + pose];
        const affine *above = &o->posing.frames[o->binding->bones[joint].parent * SN_POSES + pose];
        for (int r = 0; r < 3; r++) {
            vec3 column = v3_sub(affine_column(above, r), affine_column(own, r));
            side = v3_madd(side, v3_axis(r), -v3_dot(column, misfits[pose]));
            for (int c = 0; c < 3; c++)
                normal.m[r][c] +=
                    v3_dot(column, v3_sub(affine_column(above, c), affine_column(own, c))) + (r == c ? 0.01f : 0);
        }
    }
    sn_affine_invert(&normal, &inverse);
    return spread > 1e-12 ? v3_scale(affine_vector(&inverse, side), (float)(DAMPING / spread)) : v3(0, 0, 0);
}

static void fit_joints(const optimising *o, bool *under) {
    const sn_binding *b = o->binding;
    for (int joint = 0; joint < b->bone_count; joint++) {
        if (!o->posing.movable[joint])
            continue;
        for (int j = 0; j < b->bone_count; j++)
            under[j] = j == joint || (j > joint && b->bones[j].parent >= 0 && under[b->bones[j].parent]);
        /* It stays within reach of where it was, or the weights round it would no longer be its own. */
        const sn_bone *bone = &b->bones[joint];
        vec3 away = v3_sub(v3_add(o->posing.heads[joint], joint_step(o, joint, under)), bone->head);
        float reach = 0.4f * v3_distance(bone->head, bone->tail);
        o->posing.heads[joint] = v3_madd(bone->head, away, reach / maxf(v3_length(away), reach + 1e-20f));
    }
    sn_posing_update(&o->posing);
}

sinew_status sn_bind_arap(sn_binding *b) {
    const sinew_job *job = b->options->job;
    optimising o = {.binding = b};
    SN_TRY(sn_posing_make(b, &o.posing));
    SN_TRY(sn_domain_make(b, false, &o.domain));
    SN_TRY(sn_biharmonic_solve(b, &o.domain));
    int count = o.domain.count;
    o.nodes = SN_NEW(b->pool, node, count);
    float *row = SN_RAW(b->pool, float, b->bone_count);
    bool *under = SN_RAW(b->pool, bool, b->bone_count);
    if (b->pool->failed)
        return SN_NO_MEMORY(b->report);
    for (int i = 0; i < count; i++)
        choose_support(&o, i, row);

    for (int round = 0; round < ROUNDS; round++) {
        SN_TRY(sn_progress(job, "making poses rigid", (float)round / ROUNDS, b->report));
        sn_parallel_for(job, count, 256, skin_nodes, &o);
        sn_parallel_for(job, count, 256, fit_turns, &o);
        if (b->options->move_joints && round % 2 == 0) {
            fit_joints(&o, under);
            sn_parallel_for(job, count, 256, skin_nodes, &o);
        }
        sn_parallel_for(job, count, 256, find_pulls, &o);
        sn_parallel_for(job, count, 256, fit_weights, &o);
    }
    memset(o.domain.weights, 0, (size_t)count * (size_t)b->bone_count * sizeof *o.domain.weights);
    for (int i = 0; i < count; i++)
        for (int k = 0; k < o.nodes[i].count; k++)
            binding_row(b, o.domain.weights, i)[o.nodes[i].bones[k]] = o.nodes[i].weights[k];
    b->moved_heads = o.posing.heads;
    return sn_domain_finish(b, &o.domain);
}
