#include "simulate/setup.h"

#include <assert.h>

sinew_status sn_skinned_body_make(const sinew_model *model, sn_pool *pool, sn_skinned_body *body,
                                  sinew_report *report) {
    body->model = model;
    if (!(body->is_joint = SN_NEW(pool, bool, model->node_count)) || !sn_frame_bind(model, pool, &body->bind))
        return SN_NO_MEMORY(report);
    SN_TRY(sn_surface_gather(model, &body->bind, SN_SURFACE_SKINNED, pool, &body->surface, report));
    for (int s = 0; s < model->skin_count; s++)
        for (int j = 0; j < model->skins[s].joint_count; j++)
            body->is_joint[model->skins[s].joints[j]] = true;
    return SINEW_OK;
}

float sn_skinned_body_weight(const sn_skinned_body *body, const sn_part *part, int vertex, int slot, int *node) {
    assert(vertex >= 0 && vertex < part->vertex_count && slot >= 0 && slot < skinned_body_slots(body, part));
    const sn_primitive *primitive = &body->model->meshes[part->mesh].primitives[part->primitive];
    const sn_skin *skin = &body->model->skins[body->model->nodes[part->node].skin];
    size_t at = (size_t)vertex * (size_t)primitive->influence_count + (size_t)slot;
    bool valid = primitive->joints[at] < skin->joint_count;
    *node = valid ? skin->joints[primitive->joints[at]] : 0;
    return valid ? primitive->weights[at] : 0;
}
