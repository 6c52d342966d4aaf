#include "fit/weighted.h"

#include "fit/store.h"
#include "geometry/weld.h"

enum { MOST_BONES = 512 };

static void list_bones(const sinew_model *model, sn_weighted *w) {
    for (const sn_part *part = w->surface.parts; part != SN_PAST(w->surface.parts, w->surface.part_count); part++)
        sn_flag_weighted_joints(model, part, w->carriers);
    for (int i = 0; i < model->node_count; i++) {
        int node = w->bind.order[i], parent = model->nodes[node].parent;
        if (w->carriers[node]) {
            w->nodes[w->bone_count] = node;
            w->carriers[node] = w->bone_count++;
        } else {
            w->carriers[node] = parent < 0 ? -1 : w->carriers[parent];
        }
    }
}

sinew_status sn_weighted_make(const sinew_model *model, sn_pool *pool, sn_weighted *weighted, sinew_report *report) {
    sn_weighted *w = weighted;
    *w = (sn_weighted){.nodes = SN_NEW(pool, int, model->node_count), .carriers = SN_NEW(pool, int, model->node_count)};
    if (pool->failed || !sn_frame_bind(model, pool, &w->bind))
        return SN_NO_MEMORY(report);
    SN_TRY(sn_surface_gather(model, &w->bind, SN_SURFACE_SKINNED, pool, &w->surface, report));
    list_bones(model, w);
    w->size = v3_largest(v3_sub(w->surface.high, w->surface.low));
    if (w->bone_count == 0 || w->surface.triangle_count == 0 || !(w->size > 1e-12f && w->size < 1e12f))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: it has no skinned mesh with weights", sn_model_label(model));
    if (w->bone_count > MOST_BONES)
        return SN_FAIL(report, SINEW_ERROR_LIMIT, "%s: it has over %d weighted joints", sn_model_label(model),
                       MOST_BONES);

    float scale = 1 / w->size;
    vec3 centre = v3_lerp(w->surface.low, w->surface.high, 0.5f);
    w->to_unit = affine_from_transform((transform){v3_scale(centre, -scale), quat_identity(), v3(scale, scale, scale)});
    sn_trimesh all = {w->surface.vertex_count, w->surface.triangle_count, w->surface.positions, w->surface.triangles};
    sn_weld weld;
    if (!sn_weld_make(&all, SN_WELD_TOLERANCE * w->size, pool, &weld) ||
        !(w->skin = SN_NEW(pool, sn_carriers, weld.mesh.vertex_count)))
        return SN_NO_MEMORY(report);
    w->mesh = weld.mesh;
    w->remap = weld.remap;
    for (int v = 0; v < w->mesh.vertex_count; v++)
        w->mesh.positions[v] = affine_point(&w->to_unit, w->mesh.positions[v]);
    for (const sn_part *part = w->surface.parts; part != SN_PAST(w->surface.parts, w->surface.part_count); part++)
        for (int v = 0; v < part->vertex_count; v++) {
            sn_carriers *skin = &w->skin[w->remap[part->first_vertex + v]];
            if (skin->count == 0)
                *skin = sn_read_carriers(model, part, v, w->carriers);
        }
    return SINEW_OK;
}
