/* A model's meshes as one surface in world space. */
#include <string.h>

#include "model/frame.h"

/* Instancing lets a small file describe a vast scene. */
enum { MOST_ELEMENTS = 100 * 1000 * 1000 };

static bool is_skinned(const sinew_model *model, const sn_frame *frame, const sn_part *part) {
    return model->nodes[part->node].skin >= 0 &&
           (frame->placements || sn_part_primitive(model, part)->influence_count > 0);
}

/* The one map that places a part; for a posed skin, its first joint's. */
static affine part_map(const sinew_model *model, const sn_frame *frame, const sn_part *part) {
    if (!is_skinned(model, frame, part))
        return frame->worlds[part->node];
    int index = model->nodes[part->node].skin;
    const sn_skin *skin = &model->skins[index];
    if (frame->placements)
        return frame->placements[index];
    return skin->joint_count ? affine_mul(&frame->worlds[skin->joints[0]], skin->inverse_binds) : affine_identity();
}

static void morph(const sn_primitive *primitive, const float *weights, int target_count, vec3 *positions) {
    for (int t = 0; t < target_count; t++) {
        const vec3 *offsets = primitive->targets[t].positions;
        for (int v = 0; offsets && weights[t] != 0 && v < primitive->vertex_count; v++)
            positions[v] = v3_madd(positions[v], offsets[v], weights[t]);
    }
}

static void skin_linearly(const sn_primitive *primitive, const affine *palette, int joint_count, vec3 *positions) {
    for (size_t v = 0, slot = 0; v < (size_t)primitive->vertex_count; v++) {
        vec3 sum = v3(0, 0, 0);
        float total = 0;
        for (int k = 0; k < primitive->influence_count; k++, slot++) {
            float weight = primitive->weights[slot];
            if (weight != 0 && primitive->joints[slot] < joint_count) {
                sum = v3_madd(sum, affine_point(&palette[primitive->joints[slot]], positions[v]), weight);
                total += weight;
            }
        }
        /* A vertex without weights follows the first joint, as viewers show it. */
        positions[v] = total > 0 ? v3_scale(sum, 1 / total) : affine_point(palette, positions[v]);
    }
}

static void place_part(const sinew_model *model, const sn_frame *frame, const sn_part *part, affine *palette,
                       vec3 *positions) {
    const sn_primitive *primitive = sn_part_primitive(model, part);
    memcpy(positions, primitive->positions, (size_t)part->vertex_count * sizeof *positions);
    if (!frame->placements)
        morph(primitive, frame->morph_weights[part->node], model->meshes[part->mesh].target_count, positions);
    if (!frame->placements && is_skinned(model, frame, part)) {
        const sn_skin *skin = &model->skins[model->nodes[part->node].skin];
        for (int j = 0; j < skin->joint_count; j++)
            palette[j] = affine_mul(&frame->worlds[skin->joints[j]], &skin->inverse_binds[j]);
        skin_linearly(primitive, palette, skin->joint_count, positions);
        return;
    }
    affine map = part_map(model, frame, part);
    for (int v = 0; v < part->vertex_count; v++)
        positions[v] = affine_point(&map, positions[v]);
}

bool sn_surface_update(const sinew_model *model, const sn_frame *frame, sn_surface *surface) {
    int most_joints = 1;
    for (int s = 0; s < model->skin_count; s++)
        most_joints = maxi(most_joints, model->skins[s].joint_count);
    sn_pool pool = sn_model_scratch(model);
    affine *palette = SN_NEW(&pool, affine, most_joints);
    if (!palette)
        return false;
    for (int i = 0; i < surface->part_count; i++)
        place_part(model, frame, &surface->parts[i], palette, surface->positions + surface->parts[i].first_vertex);
    sn_pool_release(&pool);

    surface->low = surface->high = surface->vertex_count ? surface->positions[0] : v3(0, 0, 0);
    for (int v = 1; v < surface->vertex_count; v++) {
        surface->low = v3_min(surface->low, surface->positions[v]);
        surface->high = v3_max(surface->high, surface->positions[v]);
    }
    return true;
}

static sinew_status list_parts(const sinew_model *model, sn_surface_scope scope, sn_pool *pool, sn_surface *surface,
                               sinew_report *report) {
    const bool *shown = sn_model_shown_nodes(model, pool);
    if (!shown)
        return SN_NO_MEMORY(report);
    for (int i = 0; i < model->node_count; i++) {
        const sn_node *node = &model->nodes[i];
        if (node->mesh < 0 || !(scope == SN_SURFACE_SCENE ? shown[i] : node->skin >= 0))
            continue;
        for (int p = 0; p < model->meshes[node->mesh].primitive_count; p++) {
            const sn_primitive *primitive = &model->meshes[node->mesh].primitives[p];
            int triangles = primitive->topology == SINEW_TRIANGLES ? primitive->index_count / 3 : 0;
            if (primitive->vertex_count > MOST_ELEMENTS - surface->vertex_count ||
                triangles > MOST_ELEMENTS - surface->triangle_count || surface->part_count >= MOST_ELEMENTS / 10)
                return SN_FAIL(report, SINEW_ERROR_LIMIT, "%s: the scene has over %d vertices or triangles",
                               sn_model_label(model), MOST_ELEMENTS);
            if (!SN_RESERVE(pool, surface->parts, surface->part_count + 1))
                return SN_NO_MEMORY(report);
            surface->parts[surface->part_count++] = (sn_part){
                i, node->mesh, p, surface->vertex_count, primitive->vertex_count, surface->triangle_count, triangles};
            surface->vertex_count += primitive->vertex_count;
            surface->triangle_count += triangles;
        }
    }
    return SINEW_OK;
}

sinew_status sn_surface_gather(const sinew_model *model, const sn_frame *frame, sn_surface_scope scope, sn_pool *pool,
                               sn_surface *surface, sinew_report *report) {
    *surface = (sn_surface){0};
    SN_TRY(list_parts(model, scope, pool, surface, report));
    surface->positions = SN_RAW(pool, vec3, surface->vertex_count);
    surface->triangles = sn_pool_raw(pool, surface->triangle_count, sizeof *surface->triangles);
    if (!surface->positions || !surface->triangles || !sn_surface_update(model, frame, surface))
        return SN_NO_MEMORY(report);
    for (int v = 0; v < surface->vertex_count; v++)
        if (!v3_is_finite(surface->positions[v]))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: vertex %d: its transforms take it past the range of a float",
                           sn_model_label(model), v);

    for (int i = 0; i < surface->part_count; i++) {
        const sn_part *part = &surface->parts[i];
        const uint32_t *corner = sn_part_primitive(model, part)->indices;
        affine map = part_map(model, frame, part);
        int turned = sn_affine_to_transform(&map).scale.x < 0;
        for (int t = 0; t < part->triangle_count; t++, corner += 3) {
            uint32_t *triangle = surface->triangles[part->first_triangle + t];
            triangle[0] = part->first_vertex + corner[0];
            triangle[1] = part->first_vertex + corner[1 + turned];
            triangle[2] = part->first_vertex + corner[2 - turned];
        }
    }
    return SINEW_OK;
}

sinew_status sinew_model_bounds(const sinew_model *model, sinew_vec3 *low, sinew_vec3 *high, sinew_report *report) {
    if (!model || !low || !high)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model and two corners are needed");
    sn_pool pool = sn_model_scratch(model);
    sn_frame frame;
    sn_surface surface = {0};
    sinew_status status = sn_frame_make(model, &pool, &frame)
                              ? sn_surface_gather(model, &frame, SN_SURFACE_SCENE, &pool, &surface, report)
                              : SN_NO_MEMORY(report);
    *low = surface.low;
    *high = surface.high;
    sn_pool_release(&pool);
    return status;
}
