#include "weights/edit/adopt.h"

#include <string.h>

/* glTF ignores the transform of a skinned mesh's node, so it goes into the vertices. */
static bool bake_meshes(sinew_model *model, sn_pool *pool) {
    sn_frame frame;
    const bool *shown = sn_model_shown_nodes(model, pool);
    int *users = sn_model_mesh_users(model, pool);
    if (!shown || !users || !sn_frame_make(model, pool, &frame))
        return false;
    for (int i = 0; i < model->node_count; i++) {
        sn_node *node = &model->nodes[i];
        if (node->mesh < 0 || !shown[i])
            continue;
        if (sn_node_own_mesh(model, i, users) < 0)
            return false;
        sn_mesh_transform(&model->meshes[node->mesh], &frame.worlds[i]);
        node->skin = model->skin_count;
    }
    return true;
}

static bool copy_joints(sinew_model *model, const sinew_model *source, const sn_frame *bind, int *copies,
                        sn_pool *pool) {
    enum { ANCESTOR = 1, JOINT = 2 };
    uint8_t *roles = SN_NEW(pool, uint8_t, source->node_count);
    int joint_count = 0;
    for (int s = 0; roles && s < source->skin_count; s++)
        for (int j = 0; j < source->skins[s].joint_count; j++) {
            int node = source->skins[s].joints[j];
            joint_count += roles[node] != JOINT;
            roles[node] = JOINT;
            while ((node = source->nodes[node].parent) >= 0 && !roles[node])
                roles[node] = ANCESTOR;
        }
    sn_skin *skin = roles ? sn_model_new_skin(model, source->skins[0].name, joint_count) : NULL;
    for (int i = 0, j = 0; skin && i < source->node_count; i++) {
        int node = bind->order[i];
        const sn_node *original = &source->nodes[node];
        copies[node] = roles[node] ? model->node_count : -1;
        if (!roles[node])
            continue;
        sn_node *copy = sn_model_new_node(model, original->name, original->parent < 0 ? -1 : copies[original->parent]);
        if (!copy)
            return false;
        copy->local = original->local;
        if (roles[node] == JOINT) {
            skin->joints[j] = copies[node];
            sn_affine_invert(&bind->worlds[node], &skin->inverse_binds[j++]);
        }
    }
    return skin != NULL;
}

static bool copy_clip(sinew_model *model, const sn_animation *original, const int *copies) {
    sn_animation *clip = NULL;
    for (const sn_channel *from = original->channels; from != SN_PAST(original->channels, original->channel_count);
         from++) {
        if (from->property > SINEW_SCALE || copies[from->node] < 0)
            continue;
        if (!clip && !(clip = sn_model_new_clip(model, original->name)))
            return false;
        sn_channel *to =
            sn_clip_new_channel(model, clip, copies[from->node], from->property, from->interpolation, from->key_count);
        if (!to)
            return false;
        memcpy(to->times, from->times, sizeof(float) * from->key_count);
        memcpy(to->values, from->values, sizeof(float) * sn_channel_value_count(from) * from->width);
    }
    return true;
}

sinew_status sn_adopt_skeleton(sinew_model *model, const sinew_model *source, const sn_frame *source_bind, int *copies,
                               sn_pool *pool, sinew_report *report) {
    bool done = bake_meshes(model, pool) && copy_joints(model, source, source_bind, copies, pool);
    for (int c = 0; done && c < source->clip_count; c++)
        done = copy_clip(model, &source->clips[c], copies);
    return done ? SINEW_OK : SN_NO_MEMORY(report);
}
