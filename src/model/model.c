/* A model's life: making, copying and releasing it. */
#include "model/model.h"

#include <string.h>

#include "model/json.h"

/* Copying shares nothing with the source, and leaves behind the blocks that nothing in the source points to. */
static sn_attribute *copy_attributes(sn_pool *pool, const sn_attribute *from, int count, size_t vertex_count) {
    sn_attribute *to = SN_COPY(pool, from, count);
    for (int i = 0; to && i < count; i++) {
        to[i].name = sn_pool_string(pool, from[i].name);
        to[i].values = SN_COPY(pool, from[i].values, vertex_count * from[i].width);
    }
    return to;
}

static void copy_primitive(sn_pool *pool, sn_primitive *p, int target_count) {
    size_t count = p->vertex_count;
    p->indices = SN_COPY(pool, p->indices, p->index_count);
    p->positions = SN_COPY(pool, p->positions, count);
    p->normals = SN_COPY(pool, p->normals, count);
    p->tangents = SN_COPY(pool, p->tangents, count);
    p->attributes = copy_attributes(pool, p->attributes, p->attribute_count, count);
    p->joints = SN_COPY(pool, p->joints, count * p->influence_count);
    p->weights = SN_COPY(pool, p->weights, count * p->influence_count);
    p->carried = sn_carried_copy(p->carried, pool);
    p->targets = SN_COPY(pool, p->targets, target_count);
    for (int i = 0; p->targets && i < target_count; i++) {
        sn_target *t = &p->targets[i];
        t->positions = SN_COPY(pool, t->positions, count);
        t->normals = SN_COPY(pool, t->normals, count);
        t->tangents = SN_COPY(pool, t->tangents, count);
        t->attributes = copy_attributes(pool, t->attributes, t->attribute_count, count);
    }
}

/* Each of these turns a shallow copy into a deep one. A table that could not be copied is NULL. */
static void copy_mesh(sn_pool *pool, sn_mesh *mesh) {
    mesh->name = sn_pool_string(pool, mesh->name);
    mesh->carried = sn_carried_copy(mesh->carried, pool);
    mesh->target_weights = SN_COPY(pool, mesh->target_weights, mesh->target_count);
    mesh->target_names = SN_COPY(pool, mesh->target_names, mesh->target_count);
    for (int i = 0; mesh->target_names && i < mesh->target_count; i++)
        mesh->target_names[i] = sn_pool_string(pool, mesh->target_names[i]);
    mesh->primitives = SN_COPY(pool, mesh->primitives, mesh->primitive_count);
    for (int i = 0; mesh->primitives && i < mesh->primitive_count; i++)
        copy_primitive(pool, &mesh->primitives[i], mesh->target_count);
}

static void copy_clip(sn_pool *pool, sn_animation *clip) {
    clip->name = sn_pool_string(pool, clip->name);
    clip->carried = sn_carried_copy(clip->carried, pool);
    clip->channels = SN_COPY(pool, clip->channels, clip->channel_count);
    for (int i = 0; clip->channels && i < clip->channel_count; i++) {
        sn_channel *channel = &clip->channels[i];
        channel->times = SN_COPY(pool, channel->times, channel->key_count);
        channel->values = SN_COPY(pool, channel->values, sn_channel_value_count(channel) * channel->width);
        channel->carried = sn_carried_copy(channel->carried, pool);
    }
}

static void copy_tables(const sinew_model *from, sinew_model *to) {
    sn_pool *pool = &to->pool;
    to->origin = sn_pool_string(pool, from->origin);
    to->carried = sn_carried_copy(from->carried, pool);
    to->nodes = SN_COPY(pool, from->nodes, from->node_count);
    for (int i = 0; to->nodes && i < to->node_count; i++) {
        sn_node *node = &to->nodes[i];
        node->name = sn_pool_string(pool, node->name);
        node->morph_weights = SN_COPY(pool, node->morph_weights, sn_node_target_count(from, i));
        node->carried = sn_carried_copy(node->carried, pool);
    }
    to->meshes = SN_COPY(pool, from->meshes, from->mesh_count);
    for (int i = 0; to->meshes && i < to->mesh_count; i++)
        copy_mesh(pool, &to->meshes[i]);
    to->skins = SN_COPY(pool, from->skins, from->skin_count);
    for (int i = 0; to->skins && i < to->skin_count; i++) {
        sn_skin *skin = &to->skins[i];
        skin->name = sn_pool_string(pool, skin->name);
        skin->joints = SN_COPY(pool, skin->joints, skin->joint_count);
        skin->inverse_binds = SN_COPY(pool, skin->inverse_binds, skin->joint_count);
        skin->carried = sn_carried_copy(skin->carried, pool);
    }
    to->clips = SN_COPY(pool, from->clips, from->clip_count);
    for (int i = 0; to->clips && i < to->clip_count; i++)
        copy_clip(pool, &to->clips[i]);
    to->images = SN_COPY(pool, from->images, from->image_count);
    for (int i = 0; to->images && i < to->image_count; i++) {
        sn_image *image = &to->images[i];
        image->name = sn_pool_string(pool, image->name);
        image->mime_type = sn_pool_string(pool, image->mime_type);
        image->bytes = SN_COPY(pool, image->bytes, image->byte_count);
        image->carried = sn_carried_copy(image->carried, pool);
    }
    to->blobs = SN_COPY(pool, from->blobs, from->blob_count);
    for (int i = 0; to->blobs && i < to->blob_count; i++) {
        to->blobs[i].bytes = SN_COPY(pool, to->blobs[i].bytes, to->blobs[i].byte_count);
        to->blobs[i].carried = sn_carried_copy(to->blobs[i].carried, pool);
    }
}

static void release_mesh_json(sn_mesh *mesh) {
    carried_release(mesh->carried);
    for (int i = 0; mesh->primitives && i < mesh->primitive_count; i++)
        carried_release(mesh->primitives[i].carried);
}

static void release_clip_json(sn_animation *clip) {
    carried_release(clip->carried);
    for (int i = 0; clip->channels && i < clip->channel_count; i++)
        carried_release(clip->channels[i].carried);
}

sinew_status sinew_model_create(const sinew_allocator *allocator, sinew_model **model, sinew_report *report) {
    if (!model)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "no place was given for the model");
    sn_pool pool = sn_pool_make(allocator);
    sinew_model *made = SN_NEW(&pool, sinew_model, 1);
    *model = NULL;
    if (!made || !(made->carried = carried_from(json_object()))) {
        sn_pool_release(&pool);
        return SN_NO_MEMORY(report);
    }
    made->pool = pool;
    *model = made;
    return SINEW_OK;
}

sinew_status sinew_model_clone(const sinew_model *model, sinew_model **copy, sinew_report *report) {
    if (!model || !copy)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "cloning needs a model and a place for the copy");
    sn_pool pool = sn_model_scratch(model);
    sinew_model *made = SN_COPY(&pool, model, 1);
    *copy = NULL;
    if (!made)
        return SN_NO_MEMORY(report);
    made->pool = pool;
    copy_tables(model, made);
    if (made->pool.failed) {
        sinew_model_destroy(made);
        return SN_NO_MEMORY(report);
    }
    *copy = made;
    return SINEW_OK;
}

void sinew_model_destroy(sinew_model *model) {
    if (!model)
        return;
    carried_release(model->carried);
    for (int i = 0; model->nodes && i < model->node_count; i++)
        carried_release(model->nodes[i].carried);
    for (int i = 0; model->meshes && i < model->mesh_count; i++)
        release_mesh_json(&model->meshes[i]);
    for (int i = 0; model->skins && i < model->skin_count; i++)
        carried_release(model->skins[i].carried);
    for (int i = 0; model->clips && i < model->clip_count; i++)
        release_clip_json(&model->clips[i]);
    for (int i = 0; model->images && i < model->image_count; i++)
        carried_release(model->images[i].carried);
    for (int i = 0; model->blobs && i < model->blob_count; i++)
        carried_release(model->blobs[i].carried);
    sn_pool_release(&model->pool);
}

sinew_status sn_model_commit(sinew_model *model, sinew_model *draft, sinew_status status) {
    if (status == SINEW_OK) {
        /* Each handle is a block of its own pool, and must end up in the pool that it then holds. */
        sinew_model old = *model;
        *model = *draft;
        *draft = old;
        sn_pool_move(&draft->pool, &model->pool, model);
        sn_pool_move(&model->pool, &draft->pool, draft);
    }
    sinew_model_destroy(draft);
    return status;
}

int sn_model_copy_mesh(sinew_model *model, int mesh) { return sn_model_add_mesh_copy(model, model->meshes[mesh]); }

int sn_model_add_mesh_copy(sinew_model *model, sn_mesh copy) {
    sn_pool *pool = &model->pool;
    if (!SN_RESERVE(pool, model->meshes, model->mesh_count + 1))
        return -1;
    pool->failed = false;
    copy_mesh(pool, &copy);
    if (pool->failed) {
        release_mesh_json(&copy);
        return -1;
    }
    model->meshes[model->mesh_count] = copy;
    return model->mesh_count++;
}

sinew_status sinew_model_remove_clip(sinew_model *model, int index, sinew_report *report) {
    if (index < 0 || index >= sinew_model_clip_count(model))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "there is no clip %d", index);
    sn_animation *clip = &model->clips[index];
    release_clip_json(clip);
    for (int i = 0; i < clip->channel_count; i++) {
        sn_pool_free(&model->pool, clip->channels[i].times);
        sn_pool_free(&model->pool, clip->channels[i].values);
    }
    sn_pool_free(&model->pool, clip->channels);
    sn_pool_free(&model->pool, clip->name);
    memmove(clip, clip + 1, (size_t)(--model->clip_count - index) * sizeof *clip);
    return SINEW_OK;
}
