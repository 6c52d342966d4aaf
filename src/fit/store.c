#include "fit/store.h"

#include <stdio.h>
#include <string.h>

#include "base/sized.h"

bool sn_take_make(int clip, int frame_count, float fps, sn_pool *pool, sn_take *take) {
    *take = (sn_take){clip, frame_count, SN_RAW(pool, float, frame_count)};
    for (int i = 0; take->times && i < frame_count; i++)
        take->times[i] = (float)i / fps;
    return take->times != NULL;
}

bool sn_take_store(sinew_model *model, const sn_take *take, int node, sinew_property property,
                   const transform *locals) {
    sn_channel *channel =
        sn_clip_new_channel(model, &model->clips[take->clip], node, property, SINEW_LINEAR, take->frame_count);
    if (!channel)
        return false;
    memcpy(channel->times, take->times, (size_t)take->frame_count * sizeof(float));
    quat turn = quat_identity();
    for (int i = 0; i < take->frame_count; i++) {
        float *value = channel->values + (size_t)i * (size_t)channel->width;
        turn = quat_align(quat_unit(locals[i].rotation), turn);
        if (property == SINEW_ROTATION)
            memcpy(value, &turn, sizeof turn);
        else
            v3_store(value, property == SINEW_SCALE ? locals[i].scale : locals[i].translation);
    }
    return true;
}

bool sn_store_weights(sinew_model *model, const sn_part *part, const sn_carriers *skin, const int *slots) {
    sn_primitive *primitive = &model->meshes[model->nodes[part->node].mesh].primitives[part->primitive];
    int width = 1;
    for (int v = 0; v < part->vertex_count; v++)
        width = maxi(width, skin[v].count);
    uint16_t *joints = SN_NEW(&model->pool, uint16_t, (size_t)part->vertex_count * (size_t)width);
    float *weights = SN_NEW(&model->pool, float, (size_t)part->vertex_count *(size_t)width);
    if (!joints || !weights)
        return false;
    sn_pool_free(&model->pool, primitive->joints);
    sn_pool_free(&model->pool, primitive->weights);
    primitive->influence_count = width;
    primitive->joints = joints;
    primitive->weights = weights;
    for (int v = 0; v < part->vertex_count; v++, joints += width, weights += width)
        for (int i = 0; i < skin[v].count; i++) {
            int at = i; /* Heaviest first. */
            for (; at > 0 && weights[at - 1] < skin[v].weights[i]; at--) {
                weights[at] = weights[at - 1];
                joints[at] = joints[at - 1];
            }
            weights[at] = skin[v].weights[i];
            joints[at] = (uint16_t)(slots ? slots[skin[v].bones[i]] : skin[v].bones[i]);
        }
    return true;
}

sn_node *sn_new_numbered_node(sinew_model *model, const char *stem, int *number, int parent) {
    char name[64];
    do
        snprintf(name, sizeof name, "%s%d", stem, (*number)++);
    while (sinew_model_find_node(model, name) >= 0);
    return sn_model_new_node(model, name, parent);
}

bool sn_add_joint(sinew_model *model, const char *stem, int *number, int parent, const affine *parent_bind, vec3 place,
                  affine *bind) {
    sn_node *added = sn_new_numbered_node(model, stem, number, parent);
    if (!added)
        return false;
    affine back;
    sn_affine_invert(parent_bind, &back);
    added->local.translation = affine_point(&back, place);
    affine local = affine_from_transform(added->local);
    *bind = affine_mul(parent_bind, &local);
    return true;
}

/* The bone's place in a skin, which it joins if need be; -1 when out of memory. */
static int join_skin(sinew_model *model, int index, const sn_bone_list *bones, int bone) {
    sn_skin *skin = &model->skins[index];
    int slot = 0;
    while (slot < skin->joint_count && skin->joints[slot] != bones->nodes[bone])
        slot++;
    if (!SN_RESERVE(&model->pool, skin->joints, slot + 1) || !SN_RESERVE(&model->pool, skin->inverse_binds, slot + 1))
        return -1;
    skin->joint_count = maxi(skin->joint_count, slot + 1);
    skin->joints[slot] = bones->nodes[bone];
    /* Also for a joint that was there: one that carried nothing may have had a placeholder. */
    affine back;
    sn_affine_invert(&bones->binds[bone], &back);
    skin->inverse_binds[slot] = affine_mul(&back, &bones->placements[index]);
    return slot;
}

bool sn_store_skins(sinew_model *model, const sn_surface *surface, const sn_carriers *skin, const sn_bone_list *bones,
                    sn_pool *pool) {
    int *slots = SN_RAW(pool, int, bones->count);
    for (const sn_part *part = surface->parts; slots && part != SN_PAST(surface->parts, surface->part_count); part++) {
        memset(slots, -1, (size_t)bones->count * sizeof *slots);
        for (int v = part->first_vertex; v < part->first_vertex + part->vertex_count; v++)
            for (int i = 0; i < skin[v].count; i++) {
                int bone = skin[v].bones[i];
                if (slots[bone] < 0 && (slots[bone] = join_skin(model, model->nodes[part->node].skin, bones, bone)) < 0)
                    return false;
            }
        if (sn_node_own_mesh(model, part->node, NULL) < 0 ||
            !sn_store_weights(model, part, skin + part->first_vertex, slots))
            return false;
    }
    return slots != NULL;
}

void sn_flag_weighted_joints(const sinew_model *model, const sn_part *part, int *flags) {
    const sn_primitive *primitive = &model->meshes[part->mesh].primitives[part->primitive];
    const sn_skin *skin = &model->skins[model->nodes[part->node].skin];
    for (size_t k = 0; k < (size_t)primitive->vertex_count * (size_t)primitive->influence_count; k++)
        if (primitive->weights[k] > 0 && primitive->joints[k] < skin->joint_count)
            flags[skin->joints[primitive->joints[k]]] = 1;
}

sn_carriers sn_read_carriers(const sinew_model *model, const sn_part *part, int vertex, const int *bones) {
    const sn_primitive *primitive = &model->meshes[part->mesh].primitives[part->primitive];
    const sn_skin *skin = &model->skins[model->nodes[part->node].skin];
    sn_carriers read = {0};
    float total = 0;
    for (int k = 0; k < primitive->influence_count && read.count < FIT_MAX_INFLUENCES; k++) {
        size_t at = (size_t)vertex * (size_t)primitive->influence_count + (size_t)k;
        if (!(primitive->weights[at] > 0) || primitive->joints[at] >= skin->joint_count)
            continue;
        int bone = bones[skin->joints[primitive->joints[at]]], slot = carriers_find(&read, bone);
        slot = slot < 0 ? read.count++ : slot;
        read.bones[slot] = (uint16_t)bone;
        read.weights[slot] += primitive->weights[at];
        total += primitive->weights[at];
    }
    for (int i = 0; i < read.count; i++)
        read.weights[i] /= total;
    return read;
}

void sn_fit_result_fill(const sn_solution *solution, int added, float goal, sinew_fit_result *result) {
    sinew_fit_result filled = SINEW_FIT_RESULT_INIT;
    filled.bone_count = added;
    filled.diagonal = (float)solution->size;
    filled.rms_error = (float)solution->rms_error;
    filled.max_error = (float)solution->max_error;
    filled.reached = goal == 0 || solution->rms_error <= goal * solution->size;
    sized_copy(result, &filled);
}
