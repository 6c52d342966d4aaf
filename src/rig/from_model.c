/* The skeleton that a model has, read as an armature. */
#include "model/frame.h"
#include "model/helper.h"
#include "rig/armature.h"

#include <stdio.h>

enum { DEFORMS = 1, ABOVE = 2, UNDER_JOINT = 4, HAS_CHILD = 8 };

/* A model without a skin, such as a BVH file, is all joints but for its leaves. */
static void mark_nodes(const sinew_model *model, const int *order, uint8_t *marks) {
    for (int i = 0; i < model->node_count; i++) {
        if (model->nodes[i].parent >= 0)
            marks[model->nodes[i].parent] |= HAS_CHILD | (model->skin_count || model->mesh_count ? 0 : DEFORMS);
    }
    for (int s = 0; s < model->skin_count; s++) {
        for (int j = 0; j < model->skins[s].joint_count; j++)
            marks[model->skins[s].joints[j]] |= DEFORMS;
    }
    for (int i = 0; i < model->node_count; i++) {
        int parent = model->nodes[order[i]].parent;
        if (parent >= 0 && marks[parent] & (DEFORMS | UNDER_JOINT))
            marks[order[i]] |= UNDER_JOINT;
    }
    for (int i = model->node_count - 1; i >= 0; i--) {
        int parent = model->nodes[order[i]].parent;
        if (parent >= 0 && marks[order[i]] & (DEFORMS | ABOVE))
            marks[parent] |= ABOVE;
    }
}

static sinew_status read_model(const sinew_model *model, sn_pool *pool, sinew_armature *armature,
                               sinew_report *report) {
    sn_frame frame;
    uint8_t *marks = SN_NEW(pool, uint8_t, model->node_count);
    int *joints = SN_NEW(pool, int, model->node_count);
    if (pool->failed || !sn_frame_bind(model, pool, &frame))
        return SN_NO_MEMORY(report);
    mark_nodes(model, frame.order, marks);
    for (int i = 0; i < model->node_count; i++) {
        int index = frame.order[i], mark = marks[index];
        const sn_node *node = &model->nodes[index];
        bool tip = !(mark & HAS_CHILD) && node->mesh < 0 && node->parent >= 0 && marks[node->parent] & DEFORMS;
        joints[index] = -1;
        if (!(mark & DEFORMS) && !tip && !(mark & ABOVE && mark & UNDER_JOINT))
            continue;
        if (armature->joint_count == SN_MOST_ARMATURE_JOINTS || !sn_affine_is_finite(&frame.worlds[index]))
            return SN_FAIL(report, SINEW_ERROR_LIMIT,
                           "%s: the skeleton has over %d joints, or one past the range of a float",
                           sn_model_label(model), SN_MOST_ARMATURE_JOINTS);
        char unique[32];
        const char *name = node->name;
        for (int k = index; !name || !name[0] || sinew_armature_find(armature, name) >= 0; k++) {
            snprintf(unique, sizeof unique, "node%d", k);
            name = unique;
        }
        joints[index] = sn_armature_append(armature, name, node->parent < 0 ? -1 : joints[node->parent],
                                           affine_origin(&frame.worlds[index]), mark & DEFORMS);
        if (armature->pool.failed)
            return SN_NO_MEMORY(report);
        armature->joints[joints[index]].rotation = sn_affine_to_transform(&frame.worlds[index]).rotation;
        armature->joints[joints[index]].oriented = true;
        sn_helper helper;
        armature->joints[joints[index]].twists = sn_node_is_helper(model, index) &&
                                                 sn_node_get_helper(model, index, &helper, NULL) == SINEW_OK &&
                                                 helper.kind == SN_HELPER_TWIST;
    }
    if (!armature->joint_count)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: it has no skeleton", sn_model_label(model));
    return SINEW_OK;
}

sinew_status sinew_armature_from_model(const sinew_model *model, sinew_armature **armature, sinew_report *report) {
    if (!model || !armature)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model and a place for the armature are needed");
    SN_TRY(sinew_armature_create(&model->pool.allocator, armature, report));
    sn_pool pool = sn_model_scratch(model);
    sinew_status status = read_model(model, &pool, *armature, report);
    sn_pool_release(&pool);
    if (status != SINEW_OK) {
        sinew_armature_destroy(*armature);
        *armature = NULL;
    }
    return status;
}
