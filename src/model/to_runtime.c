#include "model/to_runtime.h"

#include "model/events.h"
#include <string.h>

#include "runtime/mesh.h"

static int morphs_of(const sinew_model *model, int node) {
    return model->nodes[node].mesh < 0 ? 0 : model->meshes[model->nodes[node].mesh].target_count;
}

int *sn_model_morph_starts(const sinew_model *model, sn_pool *pool) {
    int *starts = SN_NEW(pool, int, model->node_count + 1);
    for (int n = 0; starts && n < model->node_count; n++)
        starts[n + 1] = starts[n] + mini(morphs_of(model, n), INT32_MAX - starts[n]);
    return starts;
}

int sinew_model_first_morph(const sinew_model *model, int node) {
    int first = 0;
    for (int n = 0; n < mini(node, model->node_count); n++)
        first += mini(morphs_of(model, n), INT32_MAX - first);
    return first;
}

/* Ends a public call. */
static sinew_status finish(const sinew_model *model, sn_pool *pool, sinew_status status, sinew_report *report) {
    sn_pool_release(pool);
    if (status != SINEW_OK && status != SINEW_ERROR_MEMORY)
        sn_report_prefix(report, "%s", sn_model_label(model));
    return status;
}

static sinew_status make_skeleton(const sinew_model *model, sn_pool *pool, sinew_skeleton **skeleton,
                                  sinew_report *report) {
    int count = model->node_count, *parents = SN_RAW(pool, int, count), *starts = sn_model_morph_starts(model, pool);
    transform *rest = SN_RAW(pool, transform, count);
    const char **names = SN_RAW(pool, const char *, count);
    float *morphs = starts ? SN_NEW(pool, float, starts[count]) : NULL;
    if (pool->failed || !morphs)
        return SN_NO_MEMORY(report);
    for (int n = 0; n < count; n++) {
        const sn_node *node = &model->nodes[n];
        parents[n] = node->parent;
        rest[n] = node->local;
        names[n] = node->name;
        const float *weights =
            node->morph_weights || node->mesh < 0 ? node->morph_weights : model->meshes[node->mesh].target_weights;
        if (weights)
            memcpy(morphs + starts[n], weights, (starts[n + 1] - starts[n]) * sizeof(float));
    }
    sinew_skeleton_desc desc = {sizeof desc,   count, parents, rest, names, &model->pool.allocator,
                                starts[count], morphs};
    return sinew_skeleton_create(&desc, skeleton, report);
}

sinew_status sinew_model_to_skeleton(const sinew_model *model, sinew_skeleton **skeleton, sinew_report *report) {
    if (!model || !skeleton)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "sinew_model_to_skeleton: an argument is NULL");
    *skeleton = NULL;
    sn_pool pool = sn_model_scratch(model);
    return finish(model, &pool, make_skeleton(model, &pool, skeleton, report), report);
}

bool sn_model_clip_desc(const sinew_model *model, int index, sn_pool *pool, sinew_clip_desc *desc) {
    const sn_animation *clip = &model->clips[index];
    sinew_track *tracks = SN_RAW(pool, sinew_track, clip->channel_count);
    sinew_event *events = SN_RAW(pool, sinew_event, sn_clip_event_count(clip));
    int *starts = sn_model_morph_starts(model, pool);
    if (!tracks || !events || !starts)
        return false;
    *desc = (sinew_clip_desc)SINEW_CLIP_DESC_INIT;
    desc->name = clip->name;
    desc->tracks = tracks;
    desc->events = events;
    desc->duration = sn_clip_duration(clip);
    for (const sn_channel *channel = clip->channels; channel != SN_PAST(clip->channels, clip->channel_count);
         channel++) {
        bool morphs = channel->property == SINEW_MORPH_WEIGHTS;
        if (channel->property == SINEW_OTHER_PROPERTY || channel->key_count == 0 ||
            (morphs && (channel->width == 0 || channel->width != morphs_of(model, channel->node))))
            continue;
        tracks[desc->track_count++] = (sinew_track){
            sizeof(sinew_track),         channel->property,      morphs ? starts[channel->node] : channel->node,
            morphs ? channel->width : 1, channel->interpolation, false,
            channel->key_count,          channel->times,         channel->values};
    }

    sn_pool_free(pool, starts);

    sinew_event event;
    for (size_t cursor = 0; sn_clip_next_event(clip, &cursor, &event);)
        events[desc->event_count++] = event;
    return true;
}

sinew_status sinew_model_to_clip(const sinew_model *model, int index, const sinew_skeleton *skeleton, sinew_clip **clip,
                                 sinew_report *report) {
    if (!model || !skeleton || !clip || index < 0 || index >= model->clip_count)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "sinew_model_to_clip: an argument is NULL, or there is no clip %d",
                       index);
    *clip = NULL;
    sn_pool pool = sn_model_scratch(model);
    sinew_clip_desc desc;
    bool described = sn_model_clip_desc(model, index, &pool, &desc);
    return finish(model, &pool, described ? sinew_clip_create(skeleton, &desc, clip, report) : SN_NO_MEMORY(report),
                  report);
}

static int weighted_primitives(const sn_mesh *mesh) {
    int count = 0;
    for (int p = 0; p < mesh->primitive_count; p++)
        count += mesh->primitives[p].influence_count > 0;
    return count;
}

static bool is_skinned(const sinew_model *model, int index) {
    const sn_node *node = &model->nodes[index];
    return node->skin >= 0 && model->skins[node->skin].joint_count > 0 &&
           (node->mesh < 0 || weighted_primitives(&model->meshes[node->mesh]) > 0);
}

bool sn_model_skin_desc(const sinew_model *model, int index, sn_pool *pool, sinew_skin_desc *desc) {
    const sn_node *node = &model->nodes[index];
    const sn_skin *skin = is_skinned(model, index) ? &model->skins[node->skin] : NULL;
    int count = skin ? skin->joint_count : 0;
    *desc = (sinew_skin_desc){sizeof *desc, count, skin ? skin->joints : NULL, skin ? skin->inverse_binds : NULL,
                              &model->pool.allocator};
    if (skin && (node->mesh < 0 ||
                 weighted_primitives(&model->meshes[node->mesh]) == model->meshes[node->mesh].primitive_count))
        return true;

    /* A primitive without weights follows the node itself. */
    int *joints = SN_RAW(pool, int, count + 1);
    affine *inverse_binds = SN_RAW(pool, affine, count + 1);
    if (!joints || !inverse_binds)
        return false;
    for (int j = 0; j < count; j++) {
        joints[j] = skin->joints[j];
        inverse_binds[j] = skin->inverse_binds[j];
    }
    joints[count] = index;
    inverse_binds[count] = affine_identity();
    desc->joint_count++;
    desc->joints = joints;
    desc->inverse_binds = inverse_binds;
    return true;
}

sinew_status sinew_model_to_skin(const sinew_model *model, int node, sinew_skin **skin, sinew_report *report) {
    if (!model || !skin || node < 0 || node >= model->node_count)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "sinew_model_to_skin: an argument is NULL, or there is no node %d",
                       node);
    *skin = NULL;
    sn_pool pool = sn_model_scratch(model);
    sinew_skin_desc desc;
    bool described = sn_model_skin_desc(model, node, &pool, &desc);
    return finish(model, &pool, described ? sinew_skin_create(&desc, skin, report) : SN_NO_MEMORY(report), report);
}

/* The weights that the runtime takes: in their order, without joints that the skin lacks, and the heaviest if many. */
static bool copy_weights(const sn_primitive *primitive, int joint_count, sn_pool *pool, sinew_mesh_desc *desc) {
    int given = primitive->influence_count, slots = clampi(given, 1, SINEW_MESH_MAX_INFLUENCES);
    uint16_t *joints = SN_NEW(pool, uint16_t, (size_t)primitive->vertex_count * slots);
    float *weights = SN_NEW(pool, float, (size_t)primitive->vertex_count *slots);
    if (!joints || !weights)
        return false;
    desc->influence_count = slots;
    desc->joints.data = joints;
    desc->weights.data = weights;
    for (size_t v = 0, from = 0; v < (size_t)primitive->vertex_count; v++, joints += slots, weights += slots) {
        if (given == 0) {
            joints[0] = (uint16_t)joint_count;
            weights[0] = 1;
        }
        for (int k = 0; k < given; k++, from++) {
            int to = k < slots ? k : 0;
            for (int i = 1; k >= slots && i < slots; i++)
                to = weights[i] < weights[to] ? i : to;
            if (primitive->joints[from] < joint_count && primitive->weights[from] > weights[to]) {
                joints[to] = primitive->joints[from];
                weights[to] = primitive->weights[from];
            }
        }
    }
    return true;
}

bool sn_model_mesh_desc(const sinew_model *model, int node, int index, sn_pool *pool, sinew_mesh_desc *desc) {
    const sn_mesh *mesh = &model->meshes[model->nodes[node].mesh];
    const sn_primitive *primitive = &mesh->primitives[index];
    sinew_morph_target *targets = SN_RAW(pool, sinew_morph_target, mesh->target_count);
    if (!targets)
        return false;
    for (int t = 0; t < mesh->target_count; t++) {
        const sn_target *target = &primitive->targets[t];
        targets[t] = (sinew_morph_target){sizeof *targets,      0, NULL, {target->positions, 0}, {target->normals, 0},
                                          {target->tangents, 0}};
    }
    *desc = (sinew_mesh_desc)SINEW_MESH_DESC_INIT;
    desc->vertex_count = primitive->vertex_count;
    desc->positions.data = primitive->positions;
    desc->normals.data = primitive->normals;
    desc->tangents.data = primitive->tangents;
    desc->target_count = mesh->target_count;
    desc->targets = targets;
    desc->allocator = &model->pool.allocator;
    return !is_skinned(model, node) ||
           copy_weights(primitive, model->skins[model->nodes[node].skin].joint_count, pool, desc);
}

static sinew_status find_centres(const sinew_model *model, int node, int primitive, sn_pool *pool, vec3 *centres,
                                 sinew_report *report) {
    sn_skin_patch *patches = NULL;
    int count = 0, wanted = 0;
    bool skinned = is_skinned(model, node);
    for (int n = 0; n < model->node_count; n++) {
        const sn_node *other = &model->nodes[n];
        if (n != node && !(skinned && other->mesh >= 0 && other->skin == model->nodes[node].skin))
            continue;
        for (int p = 0; p < model->meshes[other->mesh].primitive_count; p++, count++) {
            const sn_primitive *source = &model->meshes[other->mesh].primitives[p];
            if (!SN_RESERVE(pool, patches, count + 1) || !sn_model_mesh_desc(model, n, p, pool, &patches[count].mesh))
                return SN_NO_MEMORY(report);
            SN_TRY(sn_mesh_check(&patches[count].mesh, report));
            patches[count].indices = source->indices;
            patches[count].triangle_count = source->topology == SINEW_TRIANGLES ? source->index_count / 3 : 0;
            wanted = n == node && p == primitive ? count : wanted;
        }
    }
    return sn_find_centres(patches, count, wanted, pool, centres) ? SINEW_OK : SN_NO_MEMORY(report);
}

static bool has_primitive(const sinew_model *model, int node, int primitive) {
    return model && node >= 0 && node < model->node_count && model->nodes[node].mesh >= 0 && primitive >= 0 &&
           primitive < model->meshes[model->nodes[node].mesh].primitive_count;
}

sinew_status sinew_model_find_centres(const sinew_model *model, int node, int primitive, sinew_vec3 *centres,
                                      sinew_report *report) {
    if (!centres || !has_primitive(model, node, primitive))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "sinew_model_find_centres: an argument is NULL, or node %d has no primitive %d", node,
                       primitive);
    sn_pool pool = sn_model_scratch(model);
    return finish(model, &pool, find_centres(model, node, primitive, &pool, centres, report), report);
}

static sinew_status make_mesh(const sinew_model *model, int node, int primitive, bool with_centres, sn_pool *pool,
                              sinew_mesh **mesh, sinew_report *report) {
    sinew_mesh_desc desc;
    if (!sn_model_mesh_desc(model, node, primitive, pool, &desc))
        return SN_NO_MEMORY(report);
    if (with_centres) {
        vec3 *centres = SN_RAW(pool, vec3, desc.vertex_count);
        if (!centres)
            return SN_NO_MEMORY(report);
        SN_TRY(find_centres(model, node, primitive, pool, centres, report));
        desc.centres.data = centres;
    }
    return sinew_mesh_create(&desc, mesh, report);
}

sinew_status sinew_model_to_mesh(const sinew_model *model, int node, int primitive, bool with_centres,
                                 sinew_mesh **mesh, sinew_report *report) {
    if (!mesh || !has_primitive(model, node, primitive))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "sinew_model_to_mesh: an argument is NULL, or node %d has no primitive %d", node, primitive);
    *mesh = NULL;
    sn_pool pool = sn_model_scratch(model);
    return finish(model, &pool, make_mesh(model, node, primitive, with_centres, &pool, mesh, report), report);
}
