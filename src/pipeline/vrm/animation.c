/* A clip as a VRM animation: the humanoid's bones in a T pose, their rotations, and the translation of the hips. */
#include <string.h>

#include "model/events.h"
#include "pipeline/engines/conform.h"
#include "pipeline/vrm/vrm.h"

/* Metres, or a share of the scale. A bone that slides or grows by less is not worth a warning. */
#define STILL_BONE 1e-3f

static bool moves(const sn_channel *channel, const sn_node *node) {
    if (channel->property > SINEW_SCALE)
        return true;
    vec3 rest = channel->property == SINEW_SCALE ? node->local.scale : node->local.translation;
    for (size_t k = 0; k < sn_channel_value_count(channel); k++)
        if (v3_distance(v3_load(channel->values + 3 * k), rest) > STILL_BONE)
            return true;
    return false;
}

static bool copy_channel(sinew_model *to, const sn_channel *channel, int node) {
    sn_channel *copy =
        sn_clip_append_channel(to, to->clips, node, channel->property, channel->interpolation, channel->key_count);
    if (!copy)
        return false;
    memcpy(copy->times, channel->times, (size_t)channel->key_count * sizeof(float));
    memcpy(copy->values, channel->values, sn_channel_value_count(channel) * channel->width * sizeof(float));
    return true;
}

/* `numbers` gets each node's new index, or -1. The eyes belong to the gaze, and are no bones here. */
static bool copy_bones(sinew_model *to, const sinew_model *from, const sn_slots *slots, int *numbers) {
    for (int node = 0; node < from->node_count; node++)
        numbers[node] = -1;
    if (!sn_vrm_start(to, SN_VRM_ANIMATION))
        return false;
    for (const sn_slot *slot = slots->items; slot < slots->items + slots->count; slot++) {
        const sn_node *old = &from->nodes[slot->node];
        bool is_eye = slot->kind == SN_SLOT_FACE && slot->side != SN_NO_SIDE;
        if (slot->kind == SN_SLOT_TIP || is_eye)
            continue;
        numbers[slot->node] = to->node_count;
        sn_node *node = sn_model_new_node(to, old->name, old->parent < 0 ? -1 : numbers[old->parent]);
        if (!node || !sn_vrm_set_bone(to, old->name, numbers[slot->node]))
            return false;
        node->local = old->local;
    }
    return true;
}

static sinew_status extract(sinew_model *to, const sinew_model *from, const sn_slots *slots, const char *path,
                            sinew_report *report) {
    enum { HIPS = 0 };
    int *numbers = SN_RAW(&to->pool, int, from->node_count);
    const sn_animation *clip = from->clips;
    if (!numbers || !copy_bones(to, from, slots, numbers) || !sn_model_new_clip(to, clip->name))
        return SN_NO_MEMORY(report);
    for (const sn_channel *channel = clip->channels; channel != SN_PAST(clip->channels, clip->channel_count);
         channel++) {
        int node = channel->node < 0 ? -1 : numbers[channel->node];
        bool held = node >= 0 &&
                    (channel->property == SINEW_ROTATION || (channel->property == SINEW_TRANSLATION && node == HIPS));
        if (held && !copy_channel(to, channel, node))
            return SN_NO_MEMORY(report);
        if (!held && node >= 0 && moves(channel, &from->nodes[channel->node]))
            sn_warn_dropped(report, "%s: a VRM animation's bones only turn, so their sliding and scaling is left out",
                            path);
        else if (!held && node < 0)
            sn_warn_dropped(
                report, "%s: the motion of morph targets, and of joints that VRM's humanoid lacks, is left out", path);
    }
    if (to->clips->channel_count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: the clip moves no bone of the humanoid", sn_model_label(from));
    sinew_event event;
    for (size_t cursor = 0; sn_clip_next_event(clip, &cursor, &event);)
        if (!sn_clip_add_event(to->clips, event.time, event.name))
            return SN_NO_MEMORY(report);
    return SINEW_OK;
}

sinew_status sn_vrm_make_animation(sinew_model *draft, const char *path, int clip, sinew_report *report) {
    if (draft->clip_count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: it has no clip to save as a VRM animation",
                       sn_model_label(draft));
    if (clip < 0 || clip >= draft->clip_count)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "%s: there is no clip %d", sn_model_label(draft), clip);
    if (draft->clip_count > 1)
        sn_warn_dropped(report, "%s: programs play one clip of a VRM animation, so the other %d are left out", path,
                        draft->clip_count - 1);
    for (int other = draft->clip_count - 1; other >= 0; other--)
        if (other != clip)
            SN_TRY(sinew_model_remove_clip(draft, other, report));
    if (sn_vrm_kind_of(draft) == SN_VRM_ANIMATION && draft->mesh_count == 0)
        return SINEW_OK;

    /* With no root, the hips carry its motion. */
    sn_convention convention = sn_convention_of(SINEW_FOR_VRM);
    convention.label = "the skeleton of a VRM animation";
    convention.has_root = false;
    sn_slots slots;
    sinew_model *animation;
    SN_TRY(sn_conform(draft, &convention, NULL, 0, &slots, report));
    SN_TRY(sinew_model_create(&draft->pool.allocator, &animation, report));
    return sn_model_commit(draft, animation, extract(animation, draft, &slots, path, report));
}
