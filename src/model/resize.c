#include "model/resize.h"

#include "model/reframe.h"
#include "model/robot.h"

static void scale_lengths(sinew_model *model, float scale) {
    affine map = affine_even_scale(scale);
    for (int node = 0; node < model->node_count; node++)
        model->nodes[node].local.translation = v3_scale(model->nodes[node].local.translation, scale);
    for (int mesh = 0; mesh < model->mesh_count; mesh++)
        sn_mesh_transform(&model->meshes[mesh], &map);
    for (const sn_skin *skin = model->skins; skin != SN_PAST(model->skins, model->skin_count); skin++)
        for (int j = 0; j < skin->joint_count; j++)
            for (int row = 0; row < 3; row++)
                skin->inverse_binds[j].m[row][3] *= scale;
    for (const sn_animation *clip = model->clips; clip != SN_PAST(model->clips, model->clip_count); clip++)
        for (const sn_channel *c = clip->channels; c != SN_PAST(clip->channels, clip->channel_count); c++)
            for (size_t k = 0; c->property == SINEW_TRANSLATION && k < 3 * sn_channel_value_count(c); k++)
                c->values[k] *= scale;
}

/* Its joints have limits in metres. */
static bool is_robot(const sinew_model *model) {
    for (int node = 0; node < model->node_count; node++)
        if (sn_node_is_link(model, node))
            return true;
    return false;
}

sinew_status sn_model_resize(sinew_model *draft, float height, sn_pool *pool, sinew_report *report) {
    if (is_robot(draft))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: a robot cannot be given a height", sn_model_label(draft));
    sn_frame bind;
    sn_surface surface;
    affine *maps = SN_RAW(pool, affine, draft->node_count);
    if (!maps || !sn_frame_bind(draft, pool, &bind))
        return SN_NO_MEMORY(report);
    SN_TRY(sn_surface_gather(draft, &bind, SN_SURFACE_SCENE, pool, &surface, report));
    float scale = surface.vertex_count > 0 ? height / (surface.high.y - surface.low.y) : 0;
    if (!isnormal(scale))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: it is flat or has no mesh, and cannot be given a height",
                       sn_model_label(draft));
    scale_lengths(draft, scale);
    for (int node = 0; node < draft->node_count; node++)
        maps[node] = affine_even_scale(scale);
    return sn_extensions_reframe(draft, maps) ? SINEW_OK : SN_NO_MEMORY(report);
}
