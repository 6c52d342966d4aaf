/* Helper bones, for the methods that add them. Those that a model has from an earlier binding are used again. */
#include "weights/helpers.h"

static sinew_status find_helper(const sn_binding *b, const sn_helper *wanted, int *bone) {
    for (*bone = b->bone_count - 1; *bone >= 0; --*bone) {
        sn_helper helper;
        if (!b->bones[*bone].helper || b->bones[*bone].node >= b->node_count)
            continue;
        SN_TRY(sn_node_get_helper(b->model, b->bones[*bone].node, &helper, b->report));
        if (helper.source == wanted->source && helper.kind == wanted->kind &&
            fabsf(helper.share - wanted->share) < 1e-3f)
            break;
    }
    return SINEW_OK;
}

sinew_status sn_join_skins(const sn_binding *b, int node, const affine *world, int beside) {
    sinew_model *model = b->model;
    affine inverse;
    sn_affine_invert(world, &inverse);
    for (int s = 0; s < model->skin_count; s++) {
        sn_skin *skin = &model->skins[s];
        int count = skin->joint_count, j = 0;
        while (j < count && skin->joints[j] != beside)
            j++;
        if (j == count)
            continue;
        if (count >= UINT16_MAX)
            return SN_FAIL(b->report, SINEW_ERROR_LIMIT, "the added bones would give a skin more than %d joints",
                           UINT16_MAX);
        if (!SN_RESERVE(&model->pool, skin->joints, count + 1) ||
            !SN_RESERVE(&model->pool, skin->inverse_binds, count + 1))
            return SN_NO_MEMORY(b->report);
        skin->joints[count] = node;
        skin->inverse_binds[count] = affine_mul(&inverse, &b->frame->placements[s]);
        skin->joint_count++;
    }
    return SINEW_OK;
}

sinew_status sn_binding_add_helper(sn_binding *b, int source, sn_helper_kind kind, float share, int *bone) {
    sn_bone like = b->bones[source];
    sn_helper helper = {like.node, kind, share, b->frame->locals[like.node].rotation};
    SN_TRY(find_helper(b, &helper, bone));
    if (*bone >= 0)
        return SINEW_OK;
    int node = sn_model_add_helper(b->model, &helper);
    if (node < 0 || !SN_RESERVE(b->pool, b->bones, b->bone_count + 1))
        return SN_NO_MEMORY(b->report);
    b->bones[ *bone = b->bone_count++] =
        (sn_bone){.node = node, .parent = like.parent, .head = like.head, .tail = like.head, .helper = true};
    int parent = b->model->nodes[node].parent;
    affine world = affine_from_transform(sn_helper_pose(&helper, b->frame->locals[helper.source]));
    world = parent < 0 ? world : affine_mul(&b->frame->worlds[parent], &world);
    return sn_join_skins(b, node, &world, helper.source);
}
