/* Decomposition of a model: new bones, or new weights and helpers for its own skeleton. */
#include <stdlib.h>
#include <string.h>

#include "base/sized.h"
#include "fit/refit.h"
#include "fit/shapes.h"
#include "fit/store.h"
#include "model/drivers.h"
#include "model/strip.h"

static sinew_status check_options(const sinew_decompose_options *options, sinew_report *report) {
    int least = options->skeleton_clip < 0;
    if (options->bone_count < least || options->bone_count > 1000)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "the bone count must be from %d to 1000", least);
    if (options->max_influences < 1 || options->max_influences > FIT_MAX_INFLUENCES)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a vertex may have from 1 to %d influences", FIT_MAX_INFLUENCES);
    if (!(options->error >= 0 && options->error <= 1) || !(options->smoothing >= 0 && options->smoothing <= 100) ||
        !(options->effort >= 0.1f && options->effort <= 100) || !(options->fps > 0 && options->fps <= 10000))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "the error, smoothing, effort or frame rate is out of range");
    if (options->hierarchy && options->skeleton_clip >= 0)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a hierarchy cannot be found for a skeleton that is given");
    return SINEW_OK;
}

static void drop_targets(sinew_model *model, int index) {
    sn_mesh *mesh = &model->meshes[index];
    for (int p = 0; p < mesh->primitive_count; p++)
        mesh->primitives[p].targets = NULL;
    mesh->target_count = 0;
    mesh->target_weights = NULL;
    mesh->target_names = NULL;
    sn_mesh_drop_drivers(mesh);
    for (int node = 0; node < model->node_count; node++)
        if (model->nodes[node].mesh == index)
            model->nodes[node].morph_weights = NULL;
}

/* The old clips and skins would fight the new bones, which also do the work of the targets that those drove. */
static sinew_status clear_motion(sinew_model *model, sinew_report *report) {
    int targets = 0, clips = model->clip_count, skins = model->skin_count;
    for (int mesh = 0; mesh < model->mesh_count; mesh++)
        if (sn_mesh_has_drivers(&model->meshes[mesh])) {
            targets += model->meshes[mesh].target_count;
            drop_targets(model, mesh);
        }
    for (int clip = 0; clip < model->clip_count; clip++)
        for (int c = 0; c < model->clips[clip].channel_count; c++) {
            const sn_channel *channel = &model->clips[clip].channels[c];
            if (channel->property == SINEW_MORPH_WEIGHTS && model->nodes[channel->node].mesh >= 0) {
                targets += sn_node_target_count(model, channel->node);
                drop_targets(model, model->nodes[channel->node].mesh);
            }
        }
    while (model->clip_count > 0)
        SN_TRY(sinew_model_remove_clip(model, model->clip_count - 1, report));
    sn_model_drop_setups(model, report);
    sn_model_drop_skins(model);
    if (clips || skins)
        sn_warn_dropped(report, "%s: the new bones take the place of %d clips, %d skins and %d morph targets",
                        sn_model_label(model), clips, skins, targets);
    return SINEW_OK;
}

/* A skinned mesh ignores its node's transform, so the vertices take that on. */
static bool move_meshes_to_world(sinew_model *model, const sn_frame *bind, const sn_surface *surface) {
    for (int i = 0; i < surface->part_count; i++) {
        int node = surface->parts[i].node, skin = model->nodes[node].skin;
        if (surface->parts[i].primitive > 0)
            continue;
        int mesh = sn_node_own_mesh(model, node, NULL);
        if (mesh < 0)
            return false;
        affine identity = affine_identity(), map = skin < 0 ? bind->worlds[node] : bind->placements[skin];
        bool moves = false;
        for (int c = 0; c < 4; c++)
            moves |= v3_distance2(affine_column(&map, c), affine_column(&identity, c)) > 0;
        if (moves)
            sn_mesh_transform(&model->meshes[mesh], &map);
    }
    return true;
}

/* Bone b's local transform in a frame. At rest each stands at its pivot, unturned. */
static transform local_in_frame(const sn_solution *solution, int frame, int b) {
    const affine *maps = solution->bones + (size_t)frame * (size_t)solution->bone_count;
    sn_link link = solution->links[b];
    transform local = {affine_point(&maps[b], link.pivot), sn_affine_to_transform(&maps[b]).rotation, {1, 1, 1}};
    if (link.parent >= 0) {
        quat above = sn_affine_to_transform(&maps[link.parent]).rotation;
        vec3 origin = affine_point(&maps[link.parent], solution->links[link.parent].pivot);
        local.translation = quat_unrotate(above, v3_sub(local.translation, origin));
        local.rotation = quat_mul(quat_conjugate(above), local.rotation);
    }
    return local;
}

static bool store_bones(sinew_model *model, const sn_solution *solution, int frame_count, float fps, sn_pool *pool) {
    sn_take take;
    int root = model->node_count, number = 0;
    transform *locals = SN_RAW(pool, transform, frame_count);
    sn_skin *skin = sn_model_new_skin(model, "Bones", solution->bone_count);
    if (!locals || !skin || !sn_take_make(model->clip_count, frame_count, fps, pool, &take) ||
        !sn_model_new_clip(model, "Shapes") ||
        !sn_model_new_node(model, sinew_model_find_node(model, "Root") < 0 ? "Root" : "BonesRoot", -1))
        return false;
    for (int b = 0; b < solution->bone_count; b++) {
        sn_link link = solution->links[b];
        sn_node *node = sn_new_numbered_node(model, "Bone", &number, root + 1 + link.parent);
        if (!node)
            return false;
        node->local.translation = link.parent < 0 ? link.pivot : v3_sub(link.pivot, solution->links[link.parent].pivot);
        skin->joints[b] = root + 1 + b;
        skin->inverse_binds[b] = affine_from_columns(v3_axis(0), v3_axis(1), v3_axis(2), v3_neg(link.pivot));
        for (int f = 0; f < frame_count; f++)
            locals[f] = local_in_frame(solution, f, b);
        if (!sn_take_store(model, &take, skin->joints[b], SINEW_ROTATION, locals) ||
            (!solution->pinned[b] && !sn_take_store(model, &take, skin->joints[b], SINEW_TRANSLATION, locals)))
            return false;
    }
    return true;
}

static sinew_status decompose(sinew_model *model, const sinew_shapes *shapes, const sinew_decompose_options *options,
                              sn_pool *pool, sinew_fit_result *result, sinew_report *report) {
    sn_frame bind;
    sn_surface surface;
    if (!sn_frame_bind(model, pool, &bind))
        return SN_NO_MEMORY(report);
    SN_TRY(sn_surface_gather(model, &bind, SN_SURFACE_SCENE, pool, &surface, report));
    SN_TRY(sn_shapes_check(shapes, model, &surface, report));
    const vec3 *const *frames = (const vec3 *const *)shapes->shapes;
    if (options->skeleton_clip >= 0) {
        sn_take take;
        int count;
        SN_TRY(sn_clip_frame_count(model, options->skeleton_clip, options->fps, &count, report));
        if (abs(count - shapes->count) > 1)
            sn_warn_doubtful(report, "%s: clip %d has %d frames at this frame rate, but there are %d shapes",
                             sn_model_label(model), options->skeleton_clip, count, shapes->count);
        if (!sn_take_make(options->skeleton_clip, shapes->count, options->fps, pool, &take))
            return SN_NO_MEMORY(report);
        sn_footage footage = {.takes = &take, .take_count = 1, .sample_count = shapes->count, .shapes = frames};
        return sn_refit(model, &footage, false, options, result, report);
    }

    sn_problem problem = {.rest = {surface.vertex_count, surface.triangle_count, surface.positions, surface.triangles},
                          .frame_count = shapes->count,
                          .frames = frames,
                          .options = *options};
    sn_solution solution;
    SN_TRY(sn_solve(&problem, pool, &solution, report));
    if (!move_meshes_to_world(model, &bind, &surface))
        return SN_NO_MEMORY(report);
    SN_TRY(clear_motion(model, report));
    if (!store_bones(model, &solution, shapes->count, options->fps, pool))
        return SN_NO_MEMORY(report);
    for (int i = 0; i < surface.part_count; i++) {
        const sn_part *part = &surface.parts[i];
        model->nodes[part->node].skin = 0;
        if (!sn_store_weights(model, part, solution.skin + part->first_vertex, NULL))
            return SN_NO_MEMORY(report);
    }
    sn_fit_result_fill(&solution, solution.bone_count, options->error, result);
    return SINEW_OK;
}

sinew_status sinew_decompose(sinew_model *model, const sinew_shapes *shapes, const sinew_decompose_options *options,
                             sinew_fit_result *result, sinew_report *report) {
    sinew_decompose_options chosen = SINEW_DECOMPOSE_OPTIONS_INIT;
    sized_copy(&chosen, options);
    if (!model || !shapes)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model and its shapes are needed");
    SN_TRY(check_options(&chosen, report));
    sinew_model *draft;
    SN_TRY(sinew_model_clone(model, &draft, report));
    sn_pool pool = sn_model_scratch(model);
    sinew_status status = decompose(draft, shapes, &chosen, &pool, result, report);
    sn_pool_release(&pool);
    return sn_model_commit(model, draft, status);
}
