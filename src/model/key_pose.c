/* Writing a pose into a clip as one key. */
#include <sinew/to_runtime.h>
#include <string.h>

#include "model/helper.h"
#include "runtime/skeleton.h"

static const float SAME_MOMENT = 1e-4f; /* Seconds. */

typedef struct keying {
    sinew_model *model;
    sn_animation *clip;
    float time;
    float neighbours[2]; /* The clip's nearest keys before and after `time`. */
    int neighbour_count;
} keying;

static void find_neighbours(keying *keys) {
    float before = -INFINITY, after = INFINITY;
    for (int c = 0; c < keys->clip->channel_count; c++) {
        const sn_channel *channel = &keys->clip->channels[c];
        for (int k = 0; k < channel->key_count; k++) {
            if (channel->times[k] < keys->time - SAME_MOMENT)
                before = maxf(before, channel->times[k]);
            else if (channel->times[k] > keys->time + SAME_MOMENT)
                after = minf(after, channel->times[k]);
        }
    }
    if (isfinite(before))
        keys->neighbours[keys->neighbour_count++] = before;
    if (isfinite(after))
        keys->neighbours[keys->neighbour_count++] = after;
}

/* A new cubic key has flat tangents. */
static bool insert_key(sinew_model *model, sn_channel *channel, float time, const float *value) {
    size_t width = (size_t)channel->width, stride = width * (channel->interpolation == SINEW_CUBIC ? 3 : 1);
    size_t count = (size_t)channel->key_count, key = 0;
    while (key < count && channel->times[key] < time - SAME_MOMENT)
        key++;
    if (key == count || channel->times[key] > time + SAME_MOMENT) {
        if (!SN_RESERVE(&model->pool, channel->times, count + 1) ||
            !SN_RESERVE(&model->pool, channel->values, (count + 1) * stride))
            return false;
        float *values = channel->values + key * stride;
        memmove(channel->times + key + 1, channel->times + key, (count - key) * sizeof(float));
        memmove(values + stride, values, (count - key) * stride * sizeof(float));
        memset(values, 0, stride * sizeof(float));
        channel->times[key] = time;
        channel->key_count++;
    }
    float *slot = channel->values + key * stride + (stride > width ? width : 0);
    const float *beside = key > 0 ? slot - stride : channel->key_count > 1 ? slot + stride : value;
    float agreement = 0;
    for (size_t i = 0; i < width && channel->property == SINEW_ROTATION; i++)
        agreement += beside[i] * value[i];
    for (size_t i = 0; i < width; i++)
        slot[i] = agreement < 0 ? -value[i] : value[i];
    return true;
}

static bool is_at_rest(const float *value, const float *rest, int width) {
    for (int i = 0; i < width; i++)
        if (fabsf(value[i] - (rest ? rest[i] : 0)) > 1e-6f * (1 + fabsf(value[i])))
            return false;
    return true;
}

/* `rest` may be NULL for zeros. */
static bool key_property(keying *keys, int node, sinew_property property, const float *value, const float *rest,
                         bool even_at_rest) {
    sn_animation *clip = keys->clip;
    for (sn_channel *channel = clip->channels; channel != SN_PAST(clip->channels, clip->channel_count); channel++)
        if (channel->node == node && channel->property == property)
            return insert_key(keys->model, channel, keys->time, value);
    int width = sn_property_width(keys->model, node, property);
    if (!even_at_rest && is_at_rest(value, rest, width))
        return true;
    /* The keys on either side showed this property at rest, and must go on doing so. */
    sn_channel *channel = sn_clip_new_channel(keys->model, clip, node, property, SINEW_LINEAR, keys->neighbour_count);
    for (int k = 0; channel && k < keys->neighbour_count; k++) {
        channel->times[k] = keys->neighbours[k];
        if (rest)
            memcpy(channel->values + (size_t)k * (size_t)width, rest, (size_t)width * sizeof *rest);
    }
    return channel && insert_key(keys->model, channel, keys->time, value);
}

static sinew_status key_pose(keying *keys, const sinew_pose *pose, sinew_report *report) {
    sinew_model *model = keys->model;
    const float *morphs = sinew_pose_morphs((sinew_pose *)pose);
    find_neighbours(keys);
    for (int i = 0; i < model->node_count; i++) {
        const sn_node *node = &model->nodes[i];
        transform local = sinew_pose_get(pose, i);
        local.rotation = quat_align(quat_unit(local.rotation), node->local.rotation);
        float values[2][10];
        memcpy(values[0], &local, sizeof values[0]);
        memcpy(values[1], &node->local, sizeof values[1]);
        int targets = sn_node_target_count(model, i);
        for (int k = 0; k < 10 + targets; k++)
            if (!isfinite(k < 10 ? values[0][k] : morphs[k - 10]))
                return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "the pose of node %d is not finite", i);
        const float *defaults =
            node->morph_weights || !targets ? node->morph_weights : model->meshes[node->mesh].target_weights;
        /* A key of the rest pose needs one channel to mark its time. */
        bool is_only_chance = i == model->node_count - 1 && keys->clip->channel_count == 0;
        if (!key_property(keys, i, SINEW_TRANSLATION, values[0], values[1], false) ||
            !key_property(keys, i, SINEW_SCALE, values[0] + 7, values[1] + 7, false) ||
            (targets && !key_property(keys, i, SINEW_MORPH_WEIGHTS, morphs, defaults, false)) ||
            !key_property(keys, i, SINEW_ROTATION, values[0] + 3, values[1] + 3, is_only_chance))
            return SN_NO_MEMORY(report);
        morphs = targets ? morphs + targets : morphs;
    }
    return sn_helpers_drive(model, (int)(keys->clip - model->clips), report);
}

sinew_status sinew_model_key_pose(sinew_model *model, int clip, float time, const sinew_pose *pose,
                                  sinew_report *report) {
    if (!model || !pose || clip < 0 || clip >= model->clip_count)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a key needs a model, a pose, and one of the model's clips");
    if (!(time >= 0) || !isfinite(time))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a key's time must be 0 or later, not %g", time);
    int morph_count = 0;
    for (int i = 0; i < model->node_count; i++)
        morph_count += sn_node_target_count(model, i);
    if (sinew_skeleton_joint_count(pose->skeleton) != model->node_count ||
        sinew_skeleton_morph_count(pose->skeleton) != morph_count)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "%s: the pose is not of this model's skeleton",
                       sn_model_label(model));
    sinew_model *draft;
    SN_TRY(sinew_model_clone(model, &draft, report));
    keying keys = {.model = draft, .clip = &draft->clips[clip], .time = time};
    return sn_model_commit(model, draft, key_pose(&keys, pose, report));
}
