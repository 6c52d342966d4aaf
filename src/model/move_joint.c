/* Moving one joint of a rigged model, without moving its skin or the other joints. */
#include <sinew/rig.h>

#include "model/frame.h"

static void shift_node(sinew_model *model, int node, vec3 offset) {
    model->nodes[node].local.translation = v3_add(model->nodes[node].local.translation, offset);
    for (int c = 0; c < model->clip_count; c++) {
        for (int i = 0; i < model->clips[c].channel_count; i++) {
            const sn_channel *channel = &model->clips[c].channels[i];
            bool cubic = channel->interpolation == SINEW_CUBIC;
            for (int k = 0; channel->node == node && channel->property == SINEW_TRANSLATION && k < channel->key_count;
                 k++) {
                float *value = channel->values + (cubic ? 9 * k + 3 : 3 * k);
                v3_store(value, v3_add(v3_load(value), offset));
            }
        }
    }
}

/* The joint's frame slides along itself, and all that is measured in that frame slides back. */
static sinew_status move_joint(sinew_model *model, int node, vec3 position, sn_pool *pool, sinew_report *report) {
    sn_frame frame;
    affine inverse, back = affine_identity();
    if (!sn_frame_bind(model, pool, &frame))
        return SN_NO_MEMORY(report);
    if (!sn_affine_invert(&frame.worlds[node], &inverse))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: node %d has a scale of zero", sn_model_label(model), node);
    vec3 slide = affine_point(&inverse, position);
    back.m[0][3] = -slide.x;
    back.m[1][3] = -slide.y;
    back.m[2][3] = -slide.z;
    if (model->nodes[node].mesh >= 0 && model->nodes[node].skin < 0) {
        int mesh = sn_node_own_mesh(model, node, NULL);
        if (mesh < 0)
            return SN_NO_MEMORY(report);
        sn_mesh_transform(&model->meshes[mesh], &back);
    }
    shift_node(model, node, quat_rotate(frame.locals[node].rotation, v3_mul(frame.locals[node].scale, slide)));
    for (int i = 0; i < model->node_count; i++) {
        if (model->nodes[i].parent == node)
            shift_node(model, i, v3_neg(slide));
    }
    for (int s = 0; s < model->skin_count; s++) {
        for (int j = 0; j < model->skins[s].joint_count; j++) {
            if (model->skins[s].joints[j] == node)
                model->skins[s].inverse_binds[j] = affine_mul(&back, &model->skins[s].inverse_binds[j]);
        }
    }
    return SINEW_OK;
}

sinew_status sinew_model_move_joint(sinew_model *model, int node, sinew_vec3 position, sinew_report *report) {
    if (!model || node < 0 || node >= model->node_count || !v3_is_finite(position))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model, one of its nodes and a finite position are needed");
    sn_pool pool = sn_model_scratch(model);
    sinew_status status = move_joint(model, node, position, &pool, report);
    sn_pool_release(&pool);
    return status;
}
