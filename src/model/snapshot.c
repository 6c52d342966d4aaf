#include <sinew/snapshot.h>

#include "base/sized.h"
#include "model/drivers.h"
#include "model/merge.h"
#include "model/scene.h"
#include "runtime/skeleton.h"

sinew_status sinew_model_sample(const sinew_model *model, int clip, float time, sinew_pose *pose,
                                sinew_report *report) {
    SN_TRY(sn_check_pose(model, pose, report));
    if (clip < -1 || clip >= model->clip_count || !isfinite(time))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "there is no clip %d, or the time is not finite", clip);
    sn_pool pool = sn_model_scratch(model);
    sn_frame frame;
    bool made = sn_frame_make(model, &pool, &frame);
    if (made) {
        sn_frame_sample(model, clip, time, &frame);
        sn_frame_to_pose(model, &frame, pose);
    }
    sn_pool_release(&pool);
    return made ? SINEW_OK : SN_NO_MEMORY(report);
}

static sn_primitive *copy_shape(sinew_model *still, sn_mesh *mesh, const sn_primitive *from, bool mirrored) {
    sn_pool *pool = &still->pool;
    sn_primitive *to = sn_mesh_new_primitive(still, mesh);
    if (!to)
        return NULL;
    to->topology = from->topology;
    to->material = from->material;
    to->vertex_count = from->vertex_count;
    to->index_count = from->index_count;
    to->indices = SN_COPY(pool, from->indices, from->index_count);
    to->positions = SN_COPY(pool, from->positions, from->vertex_count);
    to->normals = SN_COPY(pool, from->normals, from->vertex_count);
    to->tangents = SN_COPY(pool, from->tangents, from->vertex_count);
    for (const sn_attribute *a = from->attributes; a != SN_PAST(from->attributes, from->attribute_count); a++) {
        sn_attribute *copy = sn_primitive_new_attribute(still, to, a->name, a->width);
        if (copy) {
            copy->component_type = a->component_type;
            copy->normalized = a->normalized;
            memcpy(copy->values, a->values, sizeof(float) * a->width * from->vertex_count);
        }
    }
    if (mirrored && !pool->failed)
        sn_primitive_turn_over(to);
    return pool->failed ? NULL : to;
}

static sinew_status add_part(const sinew_model *model, sinew_scene *scene, int index, sinew_model *still,
                             sinew_report *report) {
    sinew_scene_part part = SINEW_SCENE_PART_INIT;
    sinew_scene_get_part(scene, index, &part);
    const sn_mesh *source = &model->meshes[part.mesh];
    if (part.primitive == 0) {
        sn_node *holder = sn_model_new_node(still, model->nodes[part.node].name, -1);
        if (!holder || !sn_model_new_mesh(still, source->name))
            return SN_NO_MEMORY(report);
        holder->mesh = still->mesh_count - 1;
    }
    bool mirrored = affine_determinant(part.palette) < 0;
    sn_primitive *shape =
        copy_shape(still, &still->meshes[still->mesh_count - 1], &source->primitives[part.primitive], mirrored);
    if (!shape)
        return SN_NO_MEMORY(report);
    sinew_scene_output output = SINEW_SCENE_OUTPUT_INIT;
    output.positions.data = shape->positions;
    output.normals.data = shape->normals;
    output.tangents.data = shape->tangents;
    SN_TRY(sinew_scene_deform(scene, index, &output, report));
    for (int v = 0; v < shape->vertex_count; v++) {
        if (!v3_is_finite(shape->positions[v]))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: node %d: the pose takes its mesh past the range of a float",
                           sn_model_label(model), part.node);
        if (shape->tangents && mirrored)
            shape->tangents[v][3] *= -1;
    }
    return SINEW_OK;
}

static sinew_status take_snapshot(const sinew_model *model, const sinew_pose *pose,
                                  const sinew_snapshot_options *options, sinew_scene *scene, sinew_model *still,
                                  sn_pool *pool, sinew_report *report) {
    sinew_pose driven;
    affine *worlds = SN_NEW(pool, affine, model->node_count);
    still->origin = sn_pool_string(&still->pool, model->origin);
    if (!worlds || still->pool.failed || !sn_pose_init(&driven, pose->skeleton, pool))
        return SN_NO_MEMORY(report);
    sinew_pose_copy(&driven, pose);
    SN_TRY(sinew_scene_set_deformer(scene, options->deformer, options->linear_share, report));
    SN_TRY(sinew_scene_set_pose(scene, &driven, worlds, report));
    sinew_scene_set_matrices(scene, options->matrices);
    if (!sn_model_copy_materials(still, model))
        return SN_NO_MEMORY(report);
    for (int i = 0; sinew_scene_get_part(scene, i, NULL); i++)
        SN_TRY(add_part(model, scene, i, still, report));
    if (still->mesh_count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: its scene shows no mesh", sn_model_label(model));
    return SINEW_OK;
}

sinew_status sinew_model_snapshot(const sinew_model *model, const sinew_pose *pose,
                                  const sinew_snapshot_options *options, sinew_model **snapshot, sinew_report *report) {
    sinew_snapshot_options chosen = SINEW_SNAPSHOT_OPTIONS_INIT;
    sized_copy(&chosen, options);
    SN_TRY(sn_check_pose(model, pose, report));
    SN_TRY(sinew_model_create(&model->pool.allocator, snapshot, report));
    sinew_scene *scene;
    sn_pool pool = sn_model_scratch(model);
    sinew_status status = sn_scene_create(model, chosen.correctives, &scene, report);
    if (status == SINEW_OK)
        status = take_snapshot(model, pose, &chosen, scene, *snapshot, &pool, report);
    sinew_scene_destroy(scene);
    sn_pool_release(&pool);
    if (status != SINEW_OK) {
        sinew_model_destroy(*snapshot);
        *snapshot = NULL;
    }
    return status;
}
