/* Recovering the bind pose.
 *
 * A joint's world matrix times its inverse bind matrix is its "placement": where it would put the mesh. In the bind
 * pose all placements agree. A file saved mid-stride has to be stood up again from the inverse bind matrices alone. */
#include <string.h>

#include "model/frame.h"

#define AGREEMENT 1e-3f /* Of the scale, and of the skeleton's size. */

typedef struct recovery {
    const sinew_model *model;
    sn_frame *frame;
    bool *weighted; /* A flag a node. */
    bool *settled;  /* A flag a node: `binds` holds its world matrix. */
    affine *binds;
    bool moved;
} recovery;

static void mark_weighted(const sinew_model *model, bool *weighted) {
    for (int i = 0; i < model->node_count; i++) {
        const sn_node *node = &model->nodes[i];
        for (int p = 0; node->mesh >= 0 && node->skin >= 0 && p < model->meshes[node->mesh].primitive_count; p++) {
            const sn_primitive *primitive = &model->meshes[node->mesh].primitives[p];
            const sn_skin *skin = &model->skins[node->skin];
            for (size_t k = 0; k < (size_t)primitive->vertex_count * primitive->influence_count; k++)
                if (primitive->weights[k] > 0 && primitive->joints[k] < skin->joint_count)
                    weighted[skin->joints[primitive->joints[k]]] = true;
        }
    }
}

static bool agree(const affine *a, const affine *b, float scale, float size) {
    for (int c = 0; c < 4; c++)
        if (v3_distance(affine_column(a, c), affine_column(b, c)) > AGREEMENT * (c < 3 ? scale : size))
            return false;
    return true;
}

bool sn_is_placeholder(const affine *inverse_bind) {
    affine identity = affine_identity();
    return agree(inverse_bind, &identity, 1e-3f, 1e-3f);
}

void sn_mend_inverse_bind(sinew_model *model, const sn_frame *bind, int skin, int joint, float size) {
    const affine *world = &bind->worlds[model->skins[skin].joints[joint]];
    const affine *placement = &bind->placements[skin];
    affine *given = &model->skins[skin].inverse_binds[joint];
    affine placed = affine_mul(world, given);
    affine inverse;
    /* Twice what recovery allows, so that a matrix which it accepted is left as it is. */
    bool sound =
        sn_affine_is_finite(&placed) && agree(&placed, placement, 2 * v3_length(affine_column(placement, 0)), 2 * size);
    if (!sound && sn_affine_invert(world, &inverse))
        *given = affine_mul(&inverse, placement);
}

static bool is_trusted(const recovery *r, const sn_skin *skin, int j) {
    affine inverse;
    return sn_affine_invert(&skin->inverse_binds[j], &inverse) &&
           (r->weighted[skin->joints[j]] || !sn_is_placeholder(&skin->inverse_binds[j]));
}

static affine placement_of(const affine *worlds, const sn_skin *skin, int j) {
    return affine_mul(&worlds[skin->joints[j]], &skin->inverse_binds[j]);
}

/* The turn by right angles that is nearest to a sum of rotations. */
static affine nearest_quarter_turn(const vec3 sums[3]) {
    affine best = affine_identity();
    float best_fit = -INFINITY;
    for (int i = 0; i < 36; i++) {
        vec3 x = v3_scale(v3_axis(i % 3), i % 6 < 3 ? 1 : -1), y = v3_scale(v3_axis(i / 6 % 3), i < 18 ? 1 : -1);
        vec3 z = v3_cross(x, y);
        float fit = v3_dot(x, sums[0]) + v3_dot(y, sums[1]) + v3_dot(z, sums[2]);
        if (v3_dot(x, y) == 0 && fit > best_fit) {
            best_fit = fit;
            best = affine_from_columns(x, y, z, v3(0, 0, 0));
        }
    }
    return best;
}

/* Upright on the axes that the posed figure mostly keeps to, at the origin of the node that holds its skeleton. */
static affine standing_placement(const recovery *r, const sn_skin *skin, int first, vec3 scale) {
    vec3 sums[3] = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    int top = skin->joints[first];
    for (int j = 0; j < skin->joint_count; j++) {
        affine placement = placement_of(r->frame->worlds, skin, j);
        for (int c = 0; c < 3 && is_trusted(r, skin, j); c++)
            sums[c] = v3_madd(sums[c], v3_unit(affine_column(&placement, c)), c == 0 && scale.x < 0 ? -1 : 1);
        if (sn_node_is_under(r->model, top, skin->joints[j]))
            top = skin->joints[j];
    }
    int holder = r->model->nodes[top].parent;
    float even = cbrtf(fabsf(scale.x)) * cbrtf(scale.y) * cbrtf(scale.z);
    affine turn = nearest_quarter_turn(sums);
    return affine_from_columns(v3_scale(affine_column(&turn, 0), copysignf(even, scale.x)),
                               v3_scale(affine_column(&turn, 1), even), v3_scale(affine_column(&turn, 2), even),
                               holder < 0 ? v3(0, 0, 0) : affine_origin(&r->frame->worlds[holder]));
}

static bool stands_in_bind_pose(const recovery *r, const sn_skin *skin, int first) {
    const affine *worlds = r->frame->worlds;
    affine placement = placement_of(worlds, skin, first);
    float scale = v3_length(affine_column(&placement, 0)), size = 0;
    int weighted_count = 0;
    for (int j = 0; j < skin->joint_count; j++) {
        size = maxf(size, v3_distance(affine_origin(&worlds[skin->joints[j]]), affine_origin(&placement)));
        weighted_count += r->weighted[skin->joints[j]];
    }
    /* The weighted joints decide, where there are enough of them to disagree. */
    for (int j = 0; j < skin->joint_count; j++) {
        affine other = placement_of(worlds, skin, j);
        if (is_trusted(r, skin, j) && (weighted_count < 2 || r->weighted[skin->joints[j]]) &&
            !agree(&placement, &other, scale, size))
            return false;
    }
    return true;
}

static affine recover_skin(recovery *r, const sn_skin *skin) {
    /* Measure from a joint that an earlier skin settled, or else from a weighted one. */
    int first = -1, best_rank = -1;
    for (int j = 0; j < skin->joint_count; j++) {
        int rank = 2 * r->settled[skin->joints[j]] + r->weighted[skin->joints[j]];
        if (rank > best_rank && is_trusted(r, skin, j)) {
            first = j;
            best_rank = rank;
        }
    }
    if (first < 0)
        return skin->joint_count > 0 ? r->frame->worlds[skin->joints[0]] : affine_identity();

    bool shared = r->settled[skin->joints[first]];
    affine placement = placement_of(shared ? r->binds : r->frame->worlds, skin, first);
    bool as_saved = stands_in_bind_pose(r, skin, first) && !(shared && r->moved);
    if (!as_saved && !shared)
        placement = standing_placement(r, skin, first, sn_affine_to_transform(&placement).scale);
    for (int j = 0; j < skin->joint_count; j++) {
        int node = skin->joints[j];
        affine bind;
        if (r->settled[node] || !is_trusted(r, skin, j))
            continue;
        sn_affine_invert(&skin->inverse_binds[j], &bind);
        r->binds[node] = as_saved ? r->frame->worlds[node] : affine_mul(&placement, &bind);
        r->settled[node] = true;
    }
    r->moved |= !as_saved;
    return placement;
}

bool sn_frame_bind(const sinew_model *model, sn_pool *pool, sn_frame *frame) {
    int count = model->node_count;
    recovery r = {model, frame, SN_NEW(pool, bool, count), SN_NEW(pool, bool, count), SN_NEW(pool, affine, count),
                  false};
    if (!r.weighted || !r.settled || !r.binds || !sn_frame_make(model, pool, frame) ||
        !(frame->placements = SN_NEW(pool, affine, model->skin_count)))
        return false;
    mark_weighted(model, r.weighted);
    for (int s = 0; s < model->skin_count; s++)
        frame->placements[s] = recover_skin(&r, &model->skins[s]);

    for (int i = 0; r.moved && i < count; i++) {
        int node = frame->order[i], parent = model->nodes[node].parent;
        affine above = parent < 0 ? affine_identity() : frame->worlds[parent], local;
        if (r.settled[node]) {
            sn_affine_invert(&above, &local);
            local = affine_mul(&local, &r.binds[node]);
            frame->locals[node] = sn_affine_to_transform(&local);
            frame->worlds[node] = r.binds[node];
        } else {
            local = affine_from_transform(frame->locals[node]);
            frame->worlds[node] = affine_mul(&above, &local);
        }
    }
    return true;
}

sinew_status sinew_model_bind_pose(const sinew_model *model, sinew_matrix *worlds, sinew_report *report) {
    if (!model || !worlds)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model and an array for its nodes are needed");
    sn_pool pool = sn_model_scratch(model);
    sn_frame frame;
    bool made = sn_frame_bind(model, &pool, &frame);
    if (made)
        memcpy(worlds, frame.worlds, (size_t)model->node_count * sizeof *worlds);
    sn_pool_release(&pool);
    return made ? SINEW_OK : SN_NO_MEMORY(report);
}
