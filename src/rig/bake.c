#include "rig/bake.h"

typedef struct baking {
    sinew_model *model;
    const sn_frame *frame;
    affine placement;
    const bool *shown; /* A flag a node. */
    bool *flattened;   /* A flag a node: a shown mesh is at it or below it. */
    sn_pool *pool;
    sinew_report *report;
} baking;

static bool is_identity(const affine *map) {
    affine identity = affine_identity();
    for (int c = 0; c < 4; c++) {
        if (v3_distance2(affine_column(map, c), affine_column(&identity, c)) != 0)
            return false;
    }
    return true;
}

static sinew_status bake_meshes(const baking *b) {
    sinew_model *model = b->model;
    int *users = sn_model_mesh_users(model, b->pool);
    if (!users)
        return SN_NO_MEMORY(b->report);
    for (int i = 0; i < model->node_count; i++) {
        sn_node *node = &model->nodes[i];
        if (node->mesh < 0 || !b->shown[i])
            continue;
        if (sn_node_own_mesh(model, i, users) < 0)
            return SN_NO_MEMORY(b->report);
        affine map =
            affine_mul(&b->placement, node->skin >= 0 ? &b->frame->placements[node->skin] : &b->frame->worlds[i]);
        if (!sn_affine_is_finite(&map))
            return SN_FAIL(b->report, SINEW_ERROR_INPUT, "%s: node %d is past the range of a float",
                           sn_model_label(model), i);
        if (!is_identity(&map))
            sn_mesh_transform(&model->meshes[node->mesh], &map);
        for (int above = i; above >= 0 && !b->flattened[above]; above = model->nodes[above].parent)
            b->flattened[above] = true;
    }
    return SINEW_OK;
}

static void carry_channel(const sn_channel *channel, transform by) {
    bool cubic = channel->interpolation == SINEW_CUBIC;
    for (int k = 0; k < channel->key_count * (cubic ? 3 : 1); k++) {
        float *value = channel->values + k * channel->width;
        if (channel->property == SINEW_ROTATION) {
            quat q = quat_mul(by.rotation, (quat){value[0], value[1], value[2], value[3]});
            v3_store(value, quat_xyz(q));
            value[3] = q.w;
        } else if (channel->property == SINEW_SCALE) {
            v3_store(value, v3_mul(by.scale, v3_load(value)));
        } else if (channel->property == SINEW_TRANSLATION) {
            vec3 p = transform_point(by, v3_load(value));
            v3_store(value, cubic && k % 3 != 1 ? v3_sub(p, by.translation) : p);
        }
    }
}

/* Cameras, lights and empties keep their place beside the meshes, and their motion. */
static void flatten_nodes(const baking *b) {
    sinew_model *model = b->model;
    int dropped = 0;
    for (int c = 0; c < model->clip_count; c++) {
        for (int i = 0; i < model->clips[c].channel_count; i++) {
            const sn_channel *channel = &model->clips[c].channels[i];
            if (channel->node < 0 || !b->shown[channel->node] || channel->property > SINEW_SCALE)
                continue;
            int parent = model->nodes[channel->node].parent;
            affine above = parent < 0 ? b->placement : affine_mul(&b->placement, &b->frame->worlds[parent]);
            dropped += b->flattened[channel->node];
            if (!b->flattened[channel->node] && (parent < 0 || b->flattened[parent]) && !is_identity(&above))
                carry_channel(channel, sn_affine_to_transform(&above));
        }
    }
    for (int i = 0; i < model->node_count; i++) {
        sn_node *node = &model->nodes[i];
        affine world = affine_mul(&b->placement, &b->frame->worlds[i]);
        if (b->flattened[i])
            node->local = transform_identity();
        else if (b->shown[i] && (node->parent < 0 || b->flattened[node->parent]))
            node->local = sn_affine_to_transform(&world);
    }
    if (model->skin_count && model->clip_count)
        sn_warn_dropped(b->report, "%s: the old skeleton's motion is dropped with it", sn_model_label(model));
    else if (dropped)
        sn_warn_dropped(b->report,
                        "%s: %d channels that moved the meshes' nodes are dropped, as a skinned mesh follows its "
                        "joints alone",
                        sn_model_label(model), dropped);
}

sinew_status sn_bake_transforms(sinew_model *model, const sn_frame *frame, transform placement, sn_pool *pool,
                                bool *flattened, sinew_report *report) {
    baking b = {model, frame, affine_from_transform(placement), sn_model_shown_nodes(model, pool), flattened,
                pool,  report};
    if (!b.shown)
        return SN_NO_MEMORY(report);
    SN_TRY(bake_meshes(&b));
    flatten_nodes(&b);
    return SINEW_OK;
}
