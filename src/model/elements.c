/* Appending empty elements to a model, for readers and tools to fill. */
#include <string.h>

#include "model/json.h"
#include "model/model.h"

/* The length of the well-formed UTF-8 sequence at `text`, or 0. */
static int utf8_length(const unsigned char *text) {
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80)
        return 1;
    int length = text[0] >= 0xF8 ? 0 : text[0] >= 0xF0 ? 4 : text[0] >= 0xE0 ? 3 : text[0] >= 0xC0 ? 2 : 0;
    unsigned code = text[0] & (0x7Fu >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3F);
    }
    return code >= least[length] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

bool sn_is_utf8(const char *text) {
    for (int length; *text; text += length)
        if (!(length = utf8_length((const unsigned char *)text)))
            return false;
    return true;
}

char *sn_model_name(sinew_model *model, const char *text) {
    char *name = text ? SN_NEW(&model->pool, char, 2 * strlen(text) + 1) : NULL, *to = name;
    for (const unsigned char *from = (const unsigned char *)text; name && *from;) {
        int length = utf8_length(from);
        if (length == 0) {
            *to++ = (char)(0xC0 | *from >> 6);
            *to++ = (char)(0x80 | (*from++ & 0x3F));
        }
        while (length-- > 0)
            *to++ = (char)*from++;
    }
    return name;
}

static bool set_name(sinew_model *model, char **name, const char *text) {
    *name = sn_model_name(model, text);
    return *name || !text;
}

/* Grows a table by `element`, and gives its place or NULL. */
#define APPEND(model, table, count, element) \
    (SN_RESERVE(&(model)->pool, table, (count) + 1) ? ((table)[count] = (element), &(table)[(count)++]) : NULL)

sn_node *sn_model_new_node(sinew_model *model, const char *name, int parent) {
    sn_node node = {.parent = parent, .mesh = -1, .skin = -1, .local = SINEW_TRANSFORM_IDENTITY};
    return set_name(model, &node.name, name) ? APPEND(model, model->nodes, model->node_count, node) : NULL;
}

sn_mesh *sn_model_new_mesh(sinew_model *model, const char *name) {
    sn_mesh mesh = {0};
    return set_name(model, &mesh.name, name) ? APPEND(model, model->meshes, model->mesh_count, mesh) : NULL;
}

sn_primitive *sn_mesh_new_primitive(sinew_model *model, sn_mesh *mesh) {
    sn_primitive primitive = {.material = -1, .targets = SN_NEW(&model->pool, sn_target, mesh->target_count)};
    return primitive.targets ? APPEND(model, mesh->primitives, mesh->primitive_count, primitive) : NULL;
}

sn_attribute *sn_primitive_new_attribute(sinew_model *model, sn_primitive *primitive, const char *name, int width) {
    sn_attribute attribute = {.width = width};
    attribute.values = SN_NEW(&model->pool, float, (size_t)primitive->vertex_count *width);
    if (!attribute.values || !set_name(model, &attribute.name, name))
        return NULL;
    return APPEND(model, primitive->attributes, primitive->attribute_count, attribute);
}

sn_skin *sn_model_new_skin(sinew_model *model, const char *name, int joint_count) {
    sn_skin skin = {.joint_count = joint_count,
                    .joints = SN_NEW(&model->pool, int, joint_count),
                    .inverse_binds = SN_RAW(&model->pool, affine, joint_count)};
    if (!skin.joints || !skin.inverse_binds || !set_name(model, &skin.name, name))
        return NULL;
    for (int j = 0; j < joint_count; j++)
        skin.inverse_binds[j] = affine_identity();
    return APPEND(model, model->skins, model->skin_count, skin);
}

sn_animation *sn_model_new_clip(sinew_model *model, const char *name) {
    sn_animation clip = {0};
    return set_name(model, &clip.name, name) ? APPEND(model, model->clips, model->clip_count, clip) : NULL;
}

sn_image *sn_model_new_image(sinew_model *model, const char *name) {
    sn_image image = {0};
    return set_name(model, &image.name, name) ? APPEND(model, model->images, model->image_count, image) : NULL;
}

/* Its times or its values are NULL when out of memory. */
static sn_channel make_channel(sinew_model *model, int node, sinew_property property, sinew_interpolation interpolation,
                               int key_count) {
    sn_channel channel = {.node = node, .property = property, .interpolation = interpolation, .key_count = key_count};
    channel.width = sn_property_width(model, node, property);
    channel.times = SN_NEW(&model->pool, float, key_count);
    channel.values = SN_NEW(&model->pool, float, sn_channel_value_count(&channel) * channel.width);
    return channel;
}

sn_channel *sn_clip_append_channel(sinew_model *model, sn_animation *clip, int node, sinew_property property,
                                   sinew_interpolation interpolation, int key_count) {
    sn_channel channel = make_channel(model, node, property, interpolation, key_count);
    return channel.times && channel.values ? APPEND(model, clip->channels, clip->channel_count, channel) : NULL;
}

sn_channel *sn_clip_new_channel(sinew_model *model, sn_animation *clip, int node, sinew_property property,
                                sinew_interpolation interpolation, int key_count) {
    sn_channel channel = make_channel(model, node, property, interpolation, key_count);
    if (!channel.times || !channel.values)
        return NULL;
    for (int i = 0; property != SINEW_OTHER_PROPERTY && i < clip->channel_count; i++) {
        sn_channel *old = &clip->channels[i];
        if (old->node == node && old->property == property) {
            channel.carried = old->carried;
            *old = channel;
            return old;
        }
    }
    return APPEND(model, clip->channels, clip->channel_count, channel);
}

/* Adds a zero to the end of each value. */
static bool widen_channel(sn_pool *pool, sn_channel *channel) {
    size_t count = sn_channel_value_count(channel), width = channel->width;
    float *values = SN_NEW(pool, float, count *(width + 1));
    if (!values)
        return false;
    for (size_t i = 0; i < count; i++)
        memcpy(values + i * (width + 1), channel->values + i * width, width * sizeof *values);
    sn_pool_free(pool, channel->values);
    channel->values = values;
    channel->width++;
    return true;
}

bool sn_mesh_new_target(sinew_model *model, int index, const char *name) {
    sn_pool *pool = &model->pool;
    sn_mesh *mesh = &model->meshes[index];
    int last = mesh->target_count;
    if (!SN_RESERVE(pool, mesh->target_weights, last + 1) || !SN_RESERVE(pool, mesh->target_names, last + 1) ||
        !set_name(model, &mesh->target_names[last], name))
        return false;
    mesh->target_weights[last] = 0;
    for (int i = 0; i < mesh->primitive_count; i++) {
        if (!SN_RESERVE(pool, mesh->primitives[i].targets, last + 1))
            return false;
        mesh->primitives[i].targets[last] = (sn_target){0};
    }
    for (int i = 0; i < model->node_count; i++) {
        sn_node *node = &model->nodes[i];
        if (node->mesh == index && node->morph_weights && !SN_RESERVE(pool, node->morph_weights, last + 1))
            return false;
    }
    for (int c = 0; c < model->clip_count; c++)
        for (int i = 0; i < model->clips[c].channel_count; i++) {
            sn_channel *channel = &model->clips[c].channels[i];
            if (channel->property == SINEW_MORPH_WEIGHTS && model->nodes[channel->node].mesh == index &&
                !widen_channel(pool, channel))
                return false;
        }
    mesh->target_count++;
    return true;
}

bool sn_skin_add_root(sinew_model *model, sn_skin *skin, int node, const affine *inverse_bind) {
    if (!SN_RESERVE(&model->pool, skin->joints, skin->joint_count + 1) ||
        !SN_RESERVE(&model->pool, skin->inverse_binds, skin->joint_count + 1))
        return false;
    skin->joints[skin->joint_count] = node;
    skin->inverse_binds[skin->joint_count++] = *inverse_bind;
    json_object_del(carried_json(skin->carried), "skeleton"); /* It names the former root. */
    return true;
}

void sn_mesh_drop_empty_primitives(sn_mesh *mesh) {
    int kept = 0;
    for (int p = 0; p < mesh->primitive_count; p++) {
        if (mesh->primitives[p].vertex_count > 0)
            mesh->primitives[kept++] = mesh->primitives[p];
        else
            carried_release(mesh->primitives[p].carried);
    }
    mesh->primitive_count = kept;
}

void sn_mesh_drop_weights(sn_mesh *mesh) {
    for (int p = 0; p < mesh->primitive_count; p++) {
        mesh->primitives[p].influence_count = 0;
        mesh->primitives[p].joints = NULL;
        mesh->primitives[p].weights = NULL;
    }
}

bool sn_node_has_camera_or_light(const sn_node *node) {
    return carried_member(node->carried, "camera") || sn_extension_get(node->carried, "KHR_lights_punctual");
}
