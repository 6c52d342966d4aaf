/* Animations, with a sampler for each channel. */
#include "io/gltf/writer.h"

static bool is_writable(const gltf_writer *w, const sn_channel *channel) {
    if (channel->key_count == 0 || channel->width == 0)
        return false;
    if (channel->property != SINEW_MORPH_WEIGHTS)
        return true;
    return sn_node_target_count(w->model, channel->node) == channel->width &&
           w->mesh_indices[w->model->nodes[channel->node].mesh] >= 0;
}

static const float *rising_times(gltf_writer *w, const sn_channel *channel) {
    float *times = channel->times;
    for (int k = 0; k < channel->key_count; k++) {
        if (k == 0 ? times[0] >= 0 : times[k] > times[k - 1])
            continue;
        if (times == channel->times && !(times = SN_COPY(w->pool, times, channel->key_count)))
            return NULL;
        times[k] = k == 0 ? 0 : maxf(nextafterf(times[k - 1], INFINITY), 1e-9f);
    }
    return times;
}

static const float *unit_rotations(gltf_writer *w, const float *values, int key_count, bool cubic) {
    quat *keys = SN_COPY(w->pool, (const quat *)values, (size_t)key_count * (cubic ? 3 : 1));
    for (size_t k = 0; keys && k < (size_t)key_count; k++) {
        quat *key = &keys[cubic ? 3 * k + 1 : k];
        if (fabsf(quat_dot(*key, *key) - 1) > 1e-6f)
            *key = quat_unit(*key);
    }
    return (const float *)keys;
}

static void write_sampler(gltf_writer *w, json_t *sampler, const sn_channel *channel) {
    /* glTF has no spline of one key. */
    bool lone = channel->interpolation == SINEW_CUBIC && channel->key_count == 1;
    sinew_interpolation interpolation = lone ? SINEW_STEP : channel->interpolation;
    size_t total = (lone ? 1 : sn_channel_value_count(channel)) * channel->width;
    gltf_array values = {.data = channel->values + (lone ? channel->width : 0), .component = GLTF_FLOAT};
    values.width = channel->property == SINEW_MORPH_WEIGHTS ? 1 : channel->width;

    const json_t *stored = json_object_get(sampler, "output");
    if (stored) {
        values.width = (int)json_integer_value(json_object_get(stored, "width"));
        values.component = (int)json_integer_value(json_object_get(stored, "componentType"));
        values.normalized = json_is_true(json_object_get(stored, "normalized"));
    }
    values.count = (int)(total / values.width);
    if (channel->property == SINEW_ROTATION)
        values.data = unit_rotations(w, values.data, channel->key_count, interpolation == SINEW_CUBIC);

    gltf_array times = {rising_times(w, channel), channel->key_count, 1, GLTF_FLOAT, .bounded = true};
    gltf_set_integer(w, sampler, "input", sn_gltf_add_array(w, times));
    gltf_set_integer(w, sampler, "output", sn_gltf_add_floats(w, values));
    gltf_set(w, sampler, "interpolation", json_string(sn_gltf_interpolation_name(interpolation)));
}

void sn_gltf_write_clip(gltf_writer *w, const sn_animation *clip) {
    json_t *object = NULL;
    for (int i = 0, written = 0; i < clip->channel_count; i++) {
        const sn_channel *channel = &clip->channels[i];
        if (!is_writable(w, channel))
            continue;
        object = written ? object : sn_gltf_element(w, w->root, "animations", clip->name, clip->carried);
        json_t *made = sn_gltf_element(w, object, "channels", NULL, channel->carried);
        write_sampler(w, sn_gltf_element(w, object, "samplers", NULL, carried_from(json_object_get(made, "sampler"))),
                      channel);
        gltf_set_integer(w, made, "sampler", written++);
        if (channel->property != SINEW_OTHER_PROPERTY) {
            json_t *target = sn_gltf_member(w, made, "target");
            gltf_set_integer(w, target, "node", channel->node);
            gltf_set(w, target, "path", json_string(sn_gltf_path_name(channel->property)));
        }
    }
    if (!object)
        sn_warn_dropped(w->report, "%s: the clip \"%s\" moves nothing, and is left out", w->path,
                        clip->name ? clip->name : "");
}
