#include <sinew/snapshot.h>
#include <sinew/to_runtime.h>

#include "base/sized.h"
#include "model/frame.h"
#include "runtime/skeleton.h"

static sinew_status check_pose(const sinew_model *model, const sinew_pose *pose, sinew_report *report) {
    if (!model || !pose)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model and a pose are needed");
    int morph_count = 0;
    for (int i = 0; i < model->node_count; i++)
        morph_count += sn_node_target_count(model, i);
    if (sinew_skeleton_joint_count(pose->skeleton) != model->node_count ||
        sinew_skeleton_morph_count(pose->skeleton) != morph_count)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "the pose is not of this model's skeleton");
    return SINEW_OK;
}

sinew_status sinew_model_sample(const sinew_model *model, int clip, float time, sinew_pose *pose,
                                sinew_report *report) {
    SN_TRY(check_pose(model, pose, report));
    if (clip < -1 || clip >= model->clip_count || !isfinite(time))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "there is no clip %d, or the time is not finite", clip);
    sn_pool pool = sn_model_scratch(model);
    sn_frame frame;
    bool made = sn_frame_make(model, &pool, &frame);
    if (made)
        sn_frame_sample(model, clip, time, &frame);
    float *morphs = sinew_pose_morphs(pose);
    for (int i = 0; made && i < model->node_count; i++) {
        sinew_pose_set(pose, i, &frame.locals[i]);
        for (int t = 0; t < sn_node_target_count(model, i); t++)
            *morphs++ = frame.morph_weights[i][t];
    }
    sn_pool_release(&pool);
    return made ? SINEW_OK : SN_NO_MEMORY(report);
}

/* A model with the materials and images of another, and nothing else. */
static sinew_status copy_materials(const sinew_model *model, sinew_model *still, sinew_report *report) {
    static const char *const tables[] = {"asset", "materials", "textures", "samplers", "extensionsUsed"};
    for (int i = 0; i < SN_COUNT(tables); i++) {
        const json_t *table = json_object_get(model->carried, tables[i]);
        if (table && json_object_set_new(still->carried, tables[i], json_deep_copy(table)) != 0)
            return SN_NO_MEMORY(report);
    }
    for (const sn_image *image = model->images; image != SN_PAST(model->images, model->image_count); image++) {
        sn_image *copy = sn_model_new_image(still, image->name);
        if (!copy)
            return SN_NO_MEMORY(report);
        *copy = (sn_image){copy->name, sn_pool_string(&still->pool, image->mime_type),
                           SN_COPY(&still->pool, image->bytes, image->byte_count), image->byte_count,
                           json_deep_copy(image->carried)};
    }
    return still->pool.failed ? SN_NO_MEMORY(report) : SINEW_OK;
}

static sn_primitive *copy_shape(sinew_model *still, sn_mesh *mesh, const sn_primitive *from, bool mirrored) {
    sn_pool *pool = &still->pool;
    sn_primitive *to = sn_mesh_new_primitive(still, mesh);
    if (!to)
        return NULL;
    to->topology = from->topology, to->material = from->material;
    to->vertex_count = from->vertex_count, to->index_count = from->index_count;
    to->indices = SN_COPY(pool, from->indices, from->index_count);
    to->positions = SN_COPY(pool, from->positions, from->vertex_count);
    to->normals = SN_COPY(pool, from->normals, from->vertex_count);
    to->tangents = SN_COPY(pool, from->tangents, from->vertex_count);
    for (const sn_attribute *a = from->attributes; a != SN_PAST(from->attributes, from->attribute_count); a++) {
        sn_attribute *copy = sn_primitive_new_attribute(still, to, a->name, a->width);
        if (copy) {
            copy->component_type = a->component_type, copy->normalized = a->normalized;
            memcpy(copy->values, a->values, sizeof(float) * a->width * from->vertex_count);
        }
    }
    if (mirrored && !pool->failed)
        sn_primitive_turn_over(to);
    return pool->failed ? NULL : to;
}

static sinew_status deform_primitives(const sinew_model *model, int node, sinew_deform_desc desc, sinew_model *still,
                                      sinew_report *report) {
    const sn_mesh *source = &model->meshes[model->nodes[node].mesh];
    sn_node *holder = sn_model_new_node(still, model->nodes[node].name, -1);
    sn_mesh *mesh = holder ? sn_model_new_mesh(still, source->name) : NULL;
    if (!mesh)
        return SN_NO_MEMORY(report);
    holder->mesh = still->mesh_count - 1;
    for (int p = 0; p < source->primitive_count; p++) {
        sn_primitive *shape = copy_shape(still, mesh, &source->primitives[p], affine_determinant(desc.palette) < 0);
        if (!shape)
            return SN_NO_MEMORY(report);
        sinew_mesh *prepared;
        SN_TRY(sinew_model_to_mesh(model, node, p, desc.deformer == SINEW_DEFORM_CENTRES, &prepared, report));
        desc.positions.data = shape->positions, desc.normals.data = shape->normals,
        desc.tangents.data = shape->tangents;
        sinew_status status = sinew_mesh_deform(prepared, &desc, report);
        sinew_mesh_destroy(prepared);
        SN_TRY(status);
        for (int v = 0; v < shape->vertex_count; v++) {
            if (!v3_is_finite(shape->positions[v]))
                return SN_FAIL(report, SINEW_ERROR_INPUT,
                               "%s: node %d: the pose takes its mesh past the range of a float", sn_model_label(model),
                               node);
            if (shape->tangents && affine_determinant(desc.palette) < 0)
                shape->tangents[v][3] *= -1;
        }
    }
    return SINEW_OK;
}

static sinew_status deform_node(const sinew_model *model, int node, const affine *worlds, sinew_deform_desc desc,
                                sinew_model *still, sinew_report *report) {
    sinew_skin *skin;
    SN_TRY(sinew_model_to_skin(model, node, &skin, report));
    sn_pool pool = sn_model_scratch(model);
    desc.joint_count = sinew_skin_joint_count(skin);
    affine *palette = SN_NEW(&pool, affine, desc.joint_count), *stretches = SN_NEW(&pool, affine, desc.joint_count);
    sinew_dual_quat *dual_quats = SN_NEW(&pool, sinew_dual_quat, desc.joint_count);
    if (!pool.failed) {
        sinew_skin_palette(skin, worlds, palette);
        desc.palette = palette, desc.dual_quats = dual_quats;
        desc.stretches = sinew_skin_dual_quats(skin, palette, dual_quats, stretches) ? stretches : NULL;
    }
    sinew_status status = pool.failed ? SN_NO_MEMORY(report) : deform_primitives(model, node, desc, still, report);
    sn_pool_release(&pool);
    sinew_skin_destroy(skin);
    return status;
}

static sinew_status take_snapshot(const sinew_model *model, const sinew_pose *pose, const affine *matrices,
                                  sinew_deform_desc desc, sinew_model *still, sn_pool *pool, sinew_report *report) {
    affine *worlds = SN_NEW(pool, affine, model->node_count);
    const bool *shown = sn_model_shown_nodes(model, pool);
    if (!worlds || !shown)
        return SN_NO_MEMORY(report);
    if (matrices)
        memcpy(worlds, matrices, (size_t)model->node_count * sizeof *worlds);
    else
        sinew_pose_to_matrices(pose, worlds);
    if (model->origin && !(still->origin = sn_pool_string(&still->pool, model->origin)))
        return SN_NO_MEMORY(report);
    SN_TRY(copy_materials(model, still, report));
    desc.morph_weights = sinew_pose_morphs((sinew_pose *)pose);
    for (int i = 0; i < model->node_count; i++) {
        if (shown[i] && model->nodes[i].mesh >= 0)
            SN_TRY(deform_node(model, i, worlds, desc, still, report));
        desc.morph_weights += sn_node_target_count(model, i);
    }
    if (still->mesh_count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: its scene shows no mesh", sn_model_label(model));
    return SINEW_OK;
}

sinew_status sinew_model_snapshot(const sinew_model *model, const sinew_pose *pose,
                                  const sinew_snapshot_options *options, sinew_model **snapshot, sinew_report *report) {
    sinew_snapshot_options chosen = SINEW_SNAPSHOT_OPTIONS_INIT;
    sized_copy(&chosen, options);
    SN_TRY(check_pose(model, pose, report));
    SN_TRY(sinew_model_create(&model->pool.allocator, snapshot, report));
    sinew_deform_desc desc = SINEW_DEFORM_DESC_INIT;
    desc.deformer = chosen.deformer, desc.linear_share = chosen.linear_share;
    sn_pool pool = sn_model_scratch(model);
    sinew_status status = take_snapshot(model, pose, chosen.matrices, desc, *snapshot, &pool, report);
    sn_pool_release(&pool);
    if (status != SINEW_OK) {
        sinew_model_destroy(*snapshot);
        *snapshot = NULL;
    }
    return status;
}
