#include "scene/scene.h"

#include "scene/memory.h"

static const uint16_t *joints_of(const sinew_model_primitive *source, int vertex) {
    return strided_item(source->joints, (size_t)vertex, sizeof(uint16_t) * (size_t)source->influence_count);
}

static const float *weights_of(const sinew_model_primitive *source, int vertex) {
    return strided_item(source->weights, (size_t)vertex, sizeof(float) * (size_t)source->influence_count);
}

static void measure_extents(view_binding *binding, const sinew_model_primitive *source) {
    int influences = binding->joints ? source->influence_count : 0;
    for (int v = 0; v < source->vertex_count; v++) {
        int joint = 0;
        float heaviest = 0;
        for (int k = 0; k < influences; k++) {
            if (weights_of(source, v)[k] > heaviest && joints_of(source, v)[k] < binding->joint_count) {
                heaviest = weights_of(source, v)[k];
                joint = joints_of(source, v)[k];
            }
        }
        const vec3 *position = strided_item(source->positions, (size_t)v, sizeof(vec3));
        binding->extents[joint] = box_with(binding->extents[joint], *position);
    }
}

static void add_binding(view_scene *scene, const sinew_scene_part *part) {
    sinew_model_node node = SINEW_MODEL_NODE_INIT;
    sinew_model_mesh mesh = SINEW_MODEL_MESH_INIT;
    sinew_model_skin skin = SINEW_MODEL_SKIN_INIT;
    sinew_model_get_node(scene->model, part->node, &node);
    sinew_model_get_mesh(scene->model, node.mesh, &mesh);
    sinew_model_get_skin(scene->model, node.skin, &skin);
    view_box *extents = allocate((size_t)part->joint_count, sizeof *extents);
    for (int j = 0; j < part->joint_count; j++)
        extents[j] = box_empty();
    scene->bindings[scene->binding_count++] =
        (view_binding){.node = part->node,
                       .joint_count = part->joint_count,
                       .first_morph = part->first_morph,
                       .morph_count = mesh.target_count,
                       .joints = part->joint_count == skin.joint_count ? skin.joints : NULL,
                       .palette = part->palette,
                       .stretches = part->stretches,
                       .dual_quats = part->dual_quats,
                       .extents = extents};
}

static void add_parts(view_scene *scene) {
    while (sinew_scene_get_part(scene->posed, scene->part_count, NULL))
        scene->part_count++;
    scene->bindings = allocate((size_t)scene->node_count, sizeof(view_binding));
    scene->parts = allocate((size_t)scene->part_count, sizeof(view_part));
    sinew_scene_part shown = SINEW_SCENE_PART_INIT;
    for (int p = 0; sinew_scene_get_part(scene->posed, p, &shown); p++) {
        if (shown.primitive == 0)
            add_binding(scene, &shown);
        view_binding *binding = &scene->bindings[scene->binding_count - 1];
        view_part *part = &scene->parts[p];
        *part = (view_part){
            .binding = binding, .mesh = shown.mesh, .index = shown.primitive, .source = SINEW_MODEL_PRIMITIVE_INIT};
        sinew_model_get_primitive(scene->model, shown.mesh, shown.primitive, &part->source);
        measure_extents(binding, &part->source);
        scene->vertex_count += shown.vertex_count;
        if (part->source.normals.data)
            part->normals = allocate((size_t)shown.vertex_count, sizeof(vec3));
    }
    vec3 *next = scene->positions = allocate((size_t)scene->vertex_count, sizeof(vec3));
    for (int p = 0; p < scene->part_count; p++) {
        scene->parts[p].positions = next;
        next += scene->parts[p].source.vertex_count;
    }
}

sinew_status scene_create(const sinew_model *model, view_scene **made, sinew_report *report) {
    static _Atomic unsigned serials;
    view_scene *scene = allocate(1, sizeof *scene);
    scene->model = model;
    scene->serial = ++serials;
    scene->node_count = sinew_model_node_count(model);
    scene->clip_count = sinew_model_clip_count(model);
    scene->worlds = allocate((size_t)scene->node_count, sizeof(sinew_matrix));
    scene->clips = allocate((size_t)scene->clip_count, sizeof(sinew_clip *));
    scene->shown = allocate((size_t)scene->node_count, sizeof(bool));
    sinew_status status = sinew_model_shown_nodes(model, scene->shown, report);
    if (status == SINEW_OK)
        status = sinew_model_to_skeleton(model, &scene->skeleton, report);
    if (status == SINEW_OK)
        status = sinew_pose_create(scene->skeleton, &scene->pose, report);
    if (status == SINEW_OK)
        status = sinew_scene_create(model, &scene->posed, report);
    if (status != SINEW_OK) {
        scene_destroy(scene);
        return status;
    }
    add_parts(scene);
    scene_update(scene);
    scene_find_bones(scene);
    view_box bounds = scene_bounds(scene);
    scene->lowest = bounds.low.y;
    scene->size = box_diagonal(bounds);
    const sinew_clip *clip = NULL;
    if (scene->part_count == 0 && scene->clip_count > 0 && scene_clip(scene, 0, &clip, NULL) == SINEW_OK) {
        /* A capture's rest pose may be a heap of bones, with no size to go by. */
        sinew_clip_sample(clip, sinew_clip_duration(clip) / 2, scene->pose);
        scene_update(scene);
        scene->size = fmaxf(scene->size, box_diagonal(scene_bounds(scene)));
        sinew_pose_reset(scene->pose);
        scene_update(scene);
    }
    if (!(scene->size > 0) || !isfinite(scene->size))
        scene->size = 1;
    *made = scene;
    return SINEW_OK;
}

void scene_destroy(view_scene *scene) {
    if (!scene)
        return;
    for (view_part *part = scene->parts; part && part < scene->parts + scene->part_count; part++) {
        free(part->normals);
        free(part->morphed);
        free(part->morphed_normals);
    }
    for (int b = 0; b < scene->binding_count; b++)
        free(scene->bindings[b].extents);
    for (int c = 0; c < scene->clip_count; c++)
        sinew_clip_destroy(scene->clips[c]);
    sinew_scene_destroy(scene->posed);
    sinew_pose_destroy(scene->pose);
    sinew_skeleton_destroy(scene->skeleton);
    free(scene->worlds);
    free(scene->shown);
    free(scene->clips);
    free(scene->bindings);
    free(scene->parts);
    free(scene->bones);
    free(scene->positions);
    free(scene);
}

sinew_status scene_clip(view_scene *scene, int index, const sinew_clip **clip, sinew_report *report) {
    sinew_status status = SINEW_OK;
    if (!scene->clips[index])
        status = sinew_model_to_clip(scene->model, index, scene->skeleton, &scene->clips[index], report);
    *clip = scene->clips[index];
    return status;
}

sinew_status scene_set_deformer(view_scene *scene, sinew_deformer deformer, sinew_report *report) {
    sinew_status status = sinew_scene_set_deformer(scene->posed, deformer, 0, report);
    if (status != SINEW_OK)
        return status;
    sinew_scene_part shown = SINEW_SCENE_PART_INIT;
    for (int p = 0; sinew_scene_get_part(scene->posed, p, &shown); p++) {
        scene->parts[p].weights_version += scene->parts[p].centres != shown.centres;
        scene->parts[p].centres = shown.centres;
    }
    scene->deformer = deformer;
    scene_update(scene);
    return SINEW_OK;
}

void scene_take_weights(view_scene *scene) {
    scene->deformed_version = 0;
    sinew_scene_reload_weights(scene->posed);
    for (view_part *part = scene->parts; part < scene->parts + scene->part_count; part++) {
        sinew_model_get_primitive(scene->model, part->mesh, part->index, &part->source);
        part->centres = NULL;
        part->weights_version++;
    }
}

void scene_update(view_scene *scene) {
    scene->pose_version++;
    sinew_scene_set_pose(scene->posed, scene->pose, scene->worlds, NULL);
}

void scene_update_palettes(view_scene *scene) {
    scene->pose_version++;
    sinew_scene_set_matrices(scene->posed, scene->worlds);
}

void scene_deform(view_scene *scene) {
    if (scene->deformed_version == scene->pose_version)
        return;
    scene->deformed_version = scene->pose_version;
    sinew_scene_output output = SINEW_SCENE_OUTPUT_INIT;
    output.tissue = scene->tissue;
    for (int p = 0; p < scene->part_count; p++) {
        output.positions.data = scene->parts[p].positions;
        output.normals.data = scene->parts[p].normals;
        sinew_scene_deform(scene->posed, p, &output, NULL);
    }
}

void scene_morph(view_scene *scene, view_part *part) {
    const float *weights = sinew_pose_morphs(scene->pose) + part->binding->first_morph;
    bool in_use = part->morphed;
    for (int i = 0; i < part->binding->morph_count; i++)
        in_use |= weights[i] != 0;
    if (!in_use || part->morphed_version == scene->pose_version)
        return;
    part->morphed_version = scene->pose_version;
    if (!part->morphed) {
        part->morphed = allocate((size_t)part->source.vertex_count, sizeof(vec3));
        part->morphed_normals = part->normals ? allocate((size_t)part->source.vertex_count, sizeof(vec3)) : NULL;
    }
    sinew_scene_output output = SINEW_SCENE_OUTPUT_INIT;
    output.positions.data = part->morphed;
    output.normals.data = part->morphed_normals;
    output.unskinned = true;
    sinew_scene_deform(scene->posed, (int)(part - scene->parts), &output, NULL);
}

view_box scene_bounds(const view_scene *scene) {
    view_box bounds = box_empty();
    for (const view_binding *binding = scene->bindings; binding < scene->bindings + scene->binding_count; binding++) {
        for (int j = 0; j < binding->joint_count; j++) {
            view_box extent = binding->extents[j];
            for (int c = 0; c < 8 && !box_is_empty(extent); c++) {
                vec3 corner = {c & 1 ? extent.high.x : extent.low.x, c & 2 ? extent.high.y : extent.low.y,
                               c & 4 ? extent.high.z : extent.low.z};
                bounds = box_with(bounds, affine_point(&binding->palette[j], corner));
            }
        }
    }
    for (int b = 0; b < scene->bone_count; b++)
        if (scene->part_count == 0 && !scene->bones[b].control)
            bounds = box_with(bounds, affine_origin(&scene->worlds[scene->bones[b].node]));
    return box_is_empty(bounds) ? (view_box){{0, 0, 0}, {0, 0, 0}} : bounds;
}

float scene_floor(const view_scene *scene, float lowest) {
    bool stands = fabsf(scene->lowest) < 0.04f * scene->size && scene->part_count > 0;
    return stands || fabsf(lowest) < 0.06f * scene->size ? 0 : lowest;
}

float scene_grid(const view_scene *scene) {
    float decade = powf(10, floorf(log10f(scene->size / 6)));
    float steps = scene->size / 6 / decade;
    return decade * (steps >= 5 ? 5 : steps >= 2.5f ? 2.5f : 1);
}

vec3 *scene_outline(view_scene *scene, int most, int *count) {
    scene_deform(scene);
    int step = scene->vertex_count / most + 1;
    int lowest = 0;
    vec3 *points = allocate((size_t)(most + 2) + (size_t)scene->bone_count, sizeof *points);
    *count = 0;
    for (int v = 0; v < scene->vertex_count; v++) {
        if (v % step == 0)
            points[(*count)++] = scene->positions[v];
        if (scene->positions[v].y < scene->positions[lowest].y)
            lowest = v;
    }
    if (scene->vertex_count)
        points[(*count)++] = scene->positions[lowest];
    for (int b = 0; b < scene->bone_count && scene->vertex_count == 0; b++)
        if (!scene->bones[b].control)
            points[(*count)++] = affine_origin(&scene->worlds[scene->bones[b].node]);
    return points;
}

void part_weights_on(const view_part *part, int node, float *weights) {
    const view_binding *binding = part->binding;
    const sinew_model_primitive *source = &part->source;
    for (int v = 0; v < source->vertex_count; v++) {
        weights[v] = !binding->joints && binding->node == node;
        for (int k = 0; binding->joints && k < source->influence_count; k++) {
            int joint = joints_of(source, v)[k];
            if (joint < binding->joint_count && binding->joints[joint] == node)
                weights[v] += weights_of(source, v)[k];
        }
    }
}
