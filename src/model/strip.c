#include "model/strip.h"

#include <assert.h>
#include <string.h>

#include "model/drivers.h"
#include "model/helper.h"
#include "model/json.h"
#include "model/secondary.h"

/* Khronos's extensions for lights, materials and metadata are known to name no node. */
static bool may_name_nodes(const sn_carried *carried) {
    const char *name;
    json_t *value;
    json_object_foreach (carried_member(carried, "extensions"), name, value) {
        if (strcmp(name, "KHR_lights_punctual") != 0 && strcmp(name, "KHR_materials_variants") != 0 &&
            strcmp(name, "KHR_xmp_json_ld") != 0)
            return true;
    }
    return false;
}

/* Nodes can be renumbered only where no extension may refer to one by its index. */
static bool can_remove_nodes(const sinew_model *model, const bool *old) {
    bool can = !may_name_nodes(model->carried);
    for (int i = 0; i < model->node_count; i++)
        can &= old[i] || !may_name_nodes(model->nodes[i].carried);
    for (int c = 0; c < model->clip_count; c++) {
        for (int i = 0; i < model->clips[c].channel_count; i++)
            can &= model->clips[c].channels[i].property != SINEW_OTHER_PROPERTY;
    }
    return can;
}

/* The joints, and the empty nodes below them. */
static void mark_old_joints(sinew_model *model, const int *order, const bool *stilled, bool *old) {
    for (int s = 0; s < model->skin_count; s++) {
        for (int j = 0; j < model->skins[s].joint_count; j++)
            old[model->skins[s].joints[j]] = true;
    }
    for (int i = 0; i < model->node_count; i++) {
        int parent = model->nodes[order[i]].parent;
        old[order[i]] |= parent >= 0 && old[parent];
    }
    /* A prop that hung from a joint moves out from under it. Every node above it is an identity by now. */
    for (int i = 0; i < model->node_count; i++) {
        sn_node *node = &model->nodes[i];
        while (stilled[i] && node->mesh >= 0 && node->parent >= 0 && old[node->parent] &&
               model->nodes[node->parent].parent >= 0)
            node->parent = model->nodes[node->parent].parent;
    }
    for (int i = model->node_count - 1; i >= 0; i--) {
        const sn_node *node = &model->nodes[order[i]];
        old[order[i]] &= node->mesh < 0 && !sn_node_has_camera_or_light(node);
        if (!old[order[i]] && node->parent >= 0)
            old[node->parent] = false;
    }
}

static void drop_channels(sinew_model *model, const bool *old) {
    for (int c = model->clip_count - 1; c >= 0; c--) {
        sn_animation *clip = &model->clips[c];
        int kept = 0;
        for (int i = 0; i < clip->channel_count; i++) {
            sn_channel channel = clip->channels[i];
            if (channel.node < 0 || !old[channel.node] || channel.property == SINEW_MORPH_WEIGHTS)
                clip->channels[kept++] = channel;
            else
                carried_release(channel.carried);
        }
        bool emptied = kept == 0 && clip->channel_count > 0;
        clip->channel_count = kept;
        if (emptied)
            sinew_model_remove_clip(model, c, NULL);
    }
}

/* Only whole subtrees go, so no node that stays loses its parent. */
static void remove_nodes(sinew_model *model, const bool *old, int *numbers) {
    int count = 0;
    int read_count = 0;
    int before = model->node_count;
    for (int i = 0; i < before; i++) {
        numbers[i] = old[i] ? -1 : count++;
        read_count += !old[i] && i < model->read_node_count;
    }
    for (int i = 0; i < before; i++) {
        sn_node node = model->nodes[i];
        node.parent = node.parent < 0 ? -1 : numbers[node.parent];
        if (old[i])
            carried_release(node.carried);
        else
            model->nodes[numbers[i]] = node;
    }
    memset(model->nodes + count, 0, (size_t)(before - count) * sizeof *model->nodes);
    model->node_count = count;
    model->read_node_count = read_count;
    for (int c = 0; c < model->clip_count; c++) {
        for (int i = 0; i < model->clips[c].channel_count; i++)
            model->clips[c].channels[i].node = numbers[model->clips[c].channels[i].node];
    }
    const json_t *scenes = carried_member(model->carried, "scenes");
    for (size_t s = 0; s < json_array_size(scenes); s++) {
        json_t *listed = json_object_get(json_array_get(scenes, s), "nodes");
        for (size_t i = json_array_size(listed); i-- > 0;) {
            json_int_t node = json_integer_value(json_array_get(listed, i));
            if (node < 0 || node >= before || old[node])
                json_array_remove(listed, i);
            else
                json_integer_set(json_array_get(listed, i), numbers[node]);
        }
    }
}

void sn_model_drop_skins(sinew_model *model) {
    for (int i = 0; i < model->node_count; i++)
        model->nodes[i].skin = -1;
    for (; model->skin_count > 0; model->skin_count--) {
        carried_release(model->skins[model->skin_count - 1].carried);
        model->skins[model->skin_count - 1] = (sn_skin){0};
    }
}

void sn_model_drop_setups(sinew_model *model, sinew_report *report) {
    bool correctives = false;
    for (int i = 0; i < model->mesh_count; i++)
        correctives |= sn_mesh_drop_drivers(&model->meshes[i]);
    for (int i = 0; i < model->node_count; i++)
        sn_node_drop_helper(model, i);
    if (correctives)
        sn_warn_dropped(report, "%s: the old skeleton's correctives become plain morph targets", sn_model_label(model));
    if (sn_model_drop_springs(model))
        sn_warn_dropped(report, "%s: the old skeleton's springs are dropped with it", sn_model_label(model));
    if (sn_model_drop_tissue(model))
        sn_warn_dropped(report, "%s: the old skeleton's soft tissue is dropped with it", sn_model_label(model));
}

void sn_model_drop_meshes(sinew_model *model) {
    assert(model->image_count == 0);
    sn_model_drop_skins(model);
    for (int i = 0; i < model->node_count; i++)
        model->nodes[i].mesh = -1;
    for (; model->mesh_count > 0; model->mesh_count--) {
        sn_mesh *mesh = &model->meshes[model->mesh_count - 1];
        assert(mesh->target_count == 0);
        carried_release(mesh->carried);
        for (int p = 0; p < mesh->primitive_count; p++)
            carried_release(mesh->primitives[p].carried);
        *mesh = (sn_mesh){0};
    }
    json_object_del(carried_json(model->carried), "materials");
}

bool sn_model_strip_rig(sinew_model *model, const bool *stilled, sn_pool *scratch) {
    bool *old = SN_NEW(scratch, bool, model->node_count);
    int *order = sn_model_node_order(model, scratch, NULL);
    if (!old || !order)
        return false;
    mark_old_joints(model, order, stilled, old);
    drop_channels(model, stilled);
    drop_channels(model, old);
    for (int m = 0; m < model->mesh_count; m++) {
        for (int p = 0; p < model->meshes[m].primitive_count; p++) {
            sn_primitive *primitive = &model->meshes[m].primitives[p];
            sn_pool_free(&model->pool, primitive->joints);
            sn_pool_free(&model->pool, primitive->weights);
        }
        sn_mesh_drop_weights(&model->meshes[m]);
    }
    bool had_skin = model->skin_count > 0;
    sn_model_drop_skins(model);
    if (had_skin && can_remove_nodes(model, old))
        remove_nodes(model, old, order);
    return true;
}
