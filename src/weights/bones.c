#include "weights/bones.h"

#include "model/helper.h"

enum { MOST_BONES = 4096 }; /* Finding the tails takes time in the square of the count. */

static bool is_listed(const int *nodes, int count, int node) {
    for (int i = 0; i < count; i++)
        if (nodes[i] == node)
            return true;
    return false;
}

static bool list_bones(sn_binding *b) {
    const sinew_model *model = b->model;
    int *above = SN_RAW(b->pool, int, b->node_count); /* The nearest bone at or above each node. */
    bool *listed = SN_NEW(b->pool, bool, b->node_count);
    b->node_bones = SN_RAW(b->pool, int, b->node_count);
    if (b->pool->failed)
        return false;
    for (int s = 0; s < model->skin_count; s++)
        for (int j = 0; b->skins[s] && j < model->skins[s].joint_count; j++)
            listed[model->skins[s].joints[j]] = true;

    for (int i = 0; i < b->node_count; i++) {
        int node = b->frame->order[i], parent = model->nodes[node].parent;
        above[node] = parent < 0 ? -1 : above[parent];
        b->node_bones[node] = listed[node] ? b->bone_count : -1;
        if (!listed[node])
            continue;
        if (!SN_RESERVE(b->pool, b->bones, b->bone_count + 1))
            return false;
        vec3 head = binding_point(b, affine_origin(&b->frame->worlds[node]));
        bool locked = is_listed(b->options->locked_joints, b->options->locked_joint_count, node);
        bool excluded = is_listed(b->options->excluded_joints, b->options->excluded_joint_count, node);
        sn_helper driven;
        bool helper = sn_node_is_helper(model, node) &&
                      (sn_node_get_helper(model, node, &driven, NULL) != SINEW_OK || driven.kind != SN_HELPER_TWIST);
        b->bones[b->bone_count] = (sn_bone){.node = node,
                                            .parent = above[node],
                                            .head = head,
                                            .tail = head,
                                            .active = !locked && !excluded && !helper,
                                            .control = helper,
                                            .helper = helper,
                                            .locked = locked,
                                            .excluded = excluded};
        above[node] = b->bone_count++;
    }
    return true;
}

sinew_status sn_bones_list(sn_binding *b) {
    if (!list_bones(b))
        return SN_NO_MEMORY(b->report);
    if (b->bone_count > MOST_BONES)
        return SN_FAIL(b->report, SINEW_ERROR_LIMIT, "a character has %d joints, and at most %d can be bound",
                       b->bone_count, MOST_BONES);
    bool any = false;
    for (int j = 0; j < b->bone_count; j++) {
        if (!v3_is_finite(b->bones[j].head) || v3_length(b->bones[j].head) > 1e12f)
            return SN_FAIL(b->report, SINEW_ERROR_INPUT, "node %d: the joint is not at a finite distance from its mesh",
                           b->bones[j].node);
        any |= b->bones[j].active;
    }
    if (b->bone_count == 0)
        return SN_FAIL(b->report, SINEW_ERROR_INPUT, "a mesh's skin has no joints");
    if (!any)
        return SN_FAIL(b->report, SINEW_ERROR_ARGUMENT, "every joint of a skin is locked or excluded");
    return sn_tails_from_skeleton(b) ? SINEW_OK : SN_NO_MEMORY(b->report);
}

sinew_status sn_bones_settle(sn_binding *b) {
    if (b->proxy.mesh.triangle_count == 0)
        return SINEW_OK;
    sn_find_controls(b);
    int left = 0;
    for (int j = 0; j < b->bone_count; j++)
        left += b->bones[j].active && !b->bones[j].control;
    for (int j = 0; j < b->bone_count; j++) {
        b->bones[j].control &= left > 0;
        b->bones[j].active &= b->options->weight_controls || !b->bones[j].control;
    }
    return sn_tails_from_skeleton(b) && sn_tails_from_shape(b) ? SINEW_OK : SN_NO_MEMORY(b->report);
}

int sn_bone_before(const sn_binding *b, int bone) {
    do
        bone = b->bones[bone].parent;
    while (bone >= 0 && !b->bones[bone].active);
    return bone;
}

int sn_bone_after(const sn_binding *b, int bone) {
    int best = -1;
    float least = 0.75f * v3_distance(b->bones[bone].head, b->bones[bone].tail);
    for (int j = bone + 1; j < b->bone_count; j++) {
        if (b->bones[j].parent != bone || !b->bones[j].active)
            continue;
        float distance = v3_distance(b->bones[j].head, b->bones[bone].tail);
        if (distance < least) {
            least = distance;
            best = j;
        }
    }
    return best;
}
