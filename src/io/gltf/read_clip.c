/* glTF animations. A channel's carried JSON also holds what is left of its "target" and of its sampler, as "sampler".
 */
#include "io/gltf/reader.h"
#include "io/text.h"

static sinew_property property_named(const char *path) {
    sinew_property property = SINEW_TRANSLATION;
    while (property < SINEW_OTHER_PROPERTY && strcmp(path, sn_gltf_path_name(property)) != 0)
        property++;
    return property;
}

/* A KHR_animation_pointer to a node's own property is an ordinary channel by another name. */
static void follow_pointer(const gltf_reader *r, json_t *target, sn_channel *channel) {
    const char *pointer = gltf_text(sn_json_extension(target, "KHR_animation_pointer"), "pointer");
    int64_t node;
    if (!pointer || strncmp(pointer, "/nodes/", 7) != 0)
        return;
    const char *rest = sn_parse_integer(pointer + 7, pointer + strlen(pointer), &node);
    if (!rest || *rest != '/' || node < 0 || node >= gltf_count(r, "nodes"))
        return;
    channel->property = property_named(rest + 1);
    channel->node = (int)node;
    if (channel->property != SINEW_OTHER_PROPERTY)
        sn_json_drop_extension(target, "KHR_animation_pointer");
}

static sinew_status read_target(gltf_reader *r, json_t *target, sn_channel *channel) {
    const char *path = gltf_text(target, "path");
    if (!path)
        return GLTF_BAD(r, "its target has no \"path\"");
    SN_TRY(sn_gltf_index(r, json_object_get(target, "node"), "nodes", &channel->node));
    channel->property = channel->node < 0 ? SINEW_OTHER_PROPERTY : property_named(path);
    if (sn_json_extension(target, "KHR_animation_pointer")) {
        channel->property = SINEW_OTHER_PROPERTY;
        json_object_del(target, "node");
        if (json_object_set_new(target, "path", json_string("pointer")) != 0)
            return SN_NO_MEMORY(r->report);
        follow_pointer(r, target, channel);
    }
    if (channel->property == SINEW_OTHER_PROPERTY)
        channel->node = -1;
    else
        json_decref(sn_gltf_remainder(target, "node path"));
    return SINEW_OK;
}

static sinew_status read_times(gltf_reader *r, const json_t *sampler, sn_channel *channel) {
    gltf_accessor a;
    SN_TRY(sn_gltf_open(r, json_object_get(sampler, "input"), 1, 0, &a));
    SN_TRY(sn_gltf_floats(r, &a, &r->model->pool, &channel->times));
    channel->key_count = a.count;
    for (int k = 1; k < a.count; k++)
        if (channel->times[k] < channel->times[k - 1])
            return GLTF_BAD(r, "accessor %d: key %d comes before key %d in time", a.index, k, k - 1);
    return a.count == 0 ? GLTF_BAD(r, "accessor %d has no keys", a.index) : SINEW_OK;
}

static sinew_status normalise_rotations(gltf_reader *r, sn_channel *channel) {
    bool cubic = channel->interpolation == SINEW_CUBIC;
    for (int k = 0; k < channel->key_count; k++) {
        quat *q = (quat *)channel->values + (cubic ? 3 * (size_t)k + 1 : (size_t)k);
        float length2 = quat_dot(*q, *q);
        if (!(length2 > 1e-12f && length2 < 1e30f))
            return GLTF_BAD(r, "key %d is no unit quaternion, and cannot be made one", k);
        if (fabsf(length2 - 1) > 0.05f)
            sn_warn_repaired(r->report, "%s: rotation keys were not unit quaternions, and are normalised",
                             r->source->path);
        if (fabsf(length2 - 1) > 1e-6f)
            *q = quat_unit(*q);
    }
    return SINEW_OK;
}

static sinew_status read_values(gltf_reader *r, const json_t *sampler, sn_channel *channel, gltf_accessor *a) {
    size_t values = sn_channel_value_count(channel);
    int width = sn_property_width(r->model, channel->node, channel->property);
    SN_TRY(sn_gltf_open(r, json_object_get(sampler, "output"), channel->property == SINEW_MORPH_WEIGHTS ? 1 : width, 0,
                        a));
    size_t total = (size_t)a->count * a->width;
    channel->width = width ? width : (int)(a->count / values * a->width);
    if (total == 0 || total != values * channel->width)
        return GLTF_BAD(r, "accessor %d has %d elements, which does not fit %d keys", a->index, a->count,
                        channel->key_count);
    SN_TRY(sn_gltf_floats(r, a, &r->model->pool, &channel->values));
    return channel->property == SINEW_ROTATION ? normalise_rotations(r, channel) : SINEW_OK;
}

static sinew_status read_interpolation(gltf_reader *r, const json_t *sampler, sinew_interpolation *interpolation) {
    const char *name = gltf_text(sampler, "interpolation");
    for (*interpolation = SINEW_LINEAR; *interpolation <= SINEW_CUBIC; ++*interpolation)
        if (!name || strcmp(name, sn_gltf_interpolation_name(*interpolation)) == 0)
            return SINEW_OK;
    return GLTF_BAD(r, "the interpolation \"%s\" is unknown", name);
}

/* An extension's channel also remembers how its values were stored. */
static bool carry(json_t *object, json_t *sampler, const gltf_accessor *output, sn_channel *channel) {
    json_t *rest = json_copy(sampler);
    json_decref(sn_gltf_remainder(rest, "input output interpolation name"));
    bool whole = rest != NULL;
    if (channel->property == SINEW_OTHER_PROPERTY)
        whole &= json_object_set_new(rest, "output",
                                     json_pack("{s:i,s:i,s:b}", "width", output->width, "componentType",
                                               output->component, "normalized", output->normalized)) == 0;
    json_object_del(object, "sampler");
    if (json_object_size(rest) > 0)
        whole &= json_object_set(object, "sampler", rest) == 0;
    json_decref(rest);
    channel->carried =
        carried_from(sn_gltf_remainder(object, json_object_size(json_object_get(object, "target")) ? "" : "target"));
    return whole;
}

/* `taken` has a bit for each property of each node. */
static sinew_status read_channel(gltf_reader *r, json_t *object, const json_t *samplers, sn_animation *clip,
                                 uint8_t *taken) {
    sn_channel made = {0};
    int index;
    SN_TRY(read_target(r, json_object_get(object, "target"), &made));
    SN_TRY(sn_gltf_integer(r, object, "sampler", GLTF_REQUIRED, &index));
    json_t *sampler = json_array_get(samplers, (size_t)index);
    if (!sampler)
        return GLTF_BAD(r, "index %d is out of range: there are %zu samplers", index, json_array_size(samplers));
    if (made.property == SINEW_OTHER_PROPERTY && !json_object_get(json_object_get(object, "target"), "extensions")) {
        sn_warn_dropped(r->report, "%s: channels without a node, or with an unknown path, are dropped",
                        r->source->path);
        return SINEW_OK;
    }
    if (made.property == SINEW_MORPH_WEIGHTS && sn_node_target_count(r->model, made.node) == 0) {
        sn_warn_dropped(r->report, "%s: channels of morph weights for a node without morph targets are dropped",
                        r->source->path);
        return SINEW_OK;
    }
    if (made.node >= 0 && taken[made.node] & 1 << made.property) {
        sn_warn_dropped(r->report, "%s: where a clip has two channels for one property, the first is dropped",
                        r->source->path);
        return SINEW_OK;
    }
    gltf_accessor output;
    SN_TRY(read_interpolation(r, sampler, &made.interpolation));
    GLTF_AT(r, read_times(r, sampler, &made), "input");
    GLTF_AT(r, read_values(r, sampler, &made, &output), "output");
    if (!SN_RESERVE(&r->model->pool, clip->channels, clip->channel_count + 1))
        return SN_NO_MEMORY(r->report);
    if (made.node >= 0)
        taken[made.node] |= 1 << made.property;
    clip->channels[clip->channel_count++] = made;
    return carry(object, sampler, &output, &clip->channels[clip->channel_count - 1]) ? SINEW_OK
                                                                                     : SN_NO_MEMORY(r->report);
}

static sinew_status make_times_rise(gltf_reader *r, sn_animation *clip) {
    float start = 0;
    for (int i = 0; i < clip->channel_count; i++)
        start = minf(start, clip->channels[i].times[0]);
    if (start < -1e-4f)
        sn_warn_repaired(r->report, "%s: clip %d started before time 0, and is moved to start there", r->source->path,
                         r->model->clip_count - 1);
    for (int i = 0; i < clip->channel_count; i++) {
        float *times = clip->channels[i].times;
        for (int k = 0; k < clip->channels[i].key_count; k++) {
            times[k] -= start;
            if (k > 0 && times[k] <= times[k - 1]) {
                times[k] = maxf(nextafterf(times[k - 1], INFINITY), 1e-9f);
                sn_warn_repaired(r->report, "%s: keys that shared a time are moved apart by the least step",
                                 r->source->path);
            }
            if (isinf(times[k]))
                return GLTF_BAD(r, "its times run past the range of a float");
        }
    }
    return SINEW_OK;
}

sinew_status sn_gltf_read_clip(gltf_reader *r, json_t *object) {
    SN_TRY(sn_gltf_check_table(r, object, "channels"));
    SN_TRY(sn_gltf_check_table(r, object, "samplers"));
    SN_TRY(sn_gltf_spend(r, (size_t)r->model->node_count));
    sn_animation *clip = sn_model_new_clip(r->model, gltf_text(object, "name"));
    uint8_t *taken = SN_NEW(r->source->scratch, uint8_t, r->model->node_count);
    if (!clip || !taken)
        return SN_NO_MEMORY(r->report);

    /* Backwards, as the last channel for a property is the one that players show. */
    const json_t *channels = json_object_get(object, "channels"), *samplers = json_object_get(object, "samplers");
    for (size_t i = json_array_size(channels); i-- > 0;)
        GLTF_AT(r, read_channel(r, json_array_get(channels, i), samplers, clip, taken), "channel %zu", i);
    for (int low = 0, high = clip->channel_count - 1; low < high; low++, high--) {
        sn_channel held = clip->channels[low];
        clip->channels[low] = clip->channels[high];
        clip->channels[high] = held;
    }
    sn_pool_free(r->source->scratch, taken);
    clip->carried = carried_from(sn_gltf_remainder(object, "name channels samplers"));
    return make_times_rise(r, clip);
}
