#include "model/rekey.h"

#include "model/json.h"
#include "model/property.h"
#include "model/timing.h"

/* Radians, or a share of a scale or of a bone's length. Products of a skeleton's matrices leave a tenth of it. */
#define SAME_VALUE 5e-5f
#define SAME_PLACE 1e-5f /* In the model's unit, for a bone of no length. */
#define MOST_KEYS 2.5e7  /* Frames times nodes: a gigabyte of transforms. */
#define SPARE_FRAME 0.05 /* Of a frame: a clip that is longer by less is only rounded. */

typedef struct key_table {
    int frame_count, node_count;
    float *times;
    transform *locals; /* Frame by frame. */
} key_table;

static bool same_value(const transform *a, const transform *b, sinew_property property) {
    return property_agrees(a, b, property, SAME_VALUE, SAME_PLACE);
}

static bool is_constant(const key_table *keys, int column, sinew_property property) {
    for (size_t frame = 1; frame < (size_t)keys->frame_count; frame++)
        if (!same_value(&keys->locals[column], &keys->locals[frame * keys->node_count + column], property))
            return false;
    return true;
}

static bool add_channel(sinew_model *model, sn_animation *clip, const key_table *keys, int column, int node,
                        sinew_property property) {
    int stride = is_constant(keys, column, property) ? maxi(keys->frame_count - 1, 1) : 1;
    int count = (keys->frame_count - 1) / stride + 1;
    sn_channel *channel = sn_clip_append_channel(model, clip, node, property, SINEW_LINEAR, count);
    quat rotation = model->nodes[node].local.rotation;
    for (size_t k = 0; channel && k < (size_t)count; k++) {
        transform local = keys->locals[k * stride * keys->node_count + column];
        channel->times[k] = keys->times[k * stride];
        rotation = quat_align(local.rotation, rotation);
        local.rotation = rotation;
        channel_set_value(channel, k, &local);
    }
    return channel != NULL;
}

static void drop_motion(sinew_model *model, sn_animation *clip, const bool *listed) {
    int kept = 0;
    for (int i = 0; i < clip->channel_count; i++) {
        sn_channel channel = clip->channels[i];
        if (channel.property > SINEW_SCALE || !listed[channel.node]) {
            clip->channels[kept++] = channel;
            continue;
        }
        carried_release(channel.carried);
        sn_pool_free(&model->pool, channel.times);
        sn_pool_free(&model->pool, channel.values);
    }
    clip->channel_count = kept;
}

static bool store(sinew_model *model, sn_animation *clip, const key_table *keys, const int *nodes) {
    for (int column = 0; column < keys->node_count; column++) {
        for (sinew_property property = SINEW_TRANSLATION; property <= SINEW_SCALE; property++) {
            bool at_default = same_value(&model->nodes[nodes[column]].local, &keys->locals[column], property) &&
                              is_constant(keys, column, property);
            if (!at_default && !add_channel(model, clip, keys, column, nodes[column], property))
                return false;
        }
    }
    /* Every new channel lasts to the end, so a clip that is now short has none, and this one is no duplicate. */
    bool cut_short = clip->channel_count == 0 || sn_clip_duration(clip) < keys->times[keys->frame_count - 1];
    return !cut_short || add_channel(model, clip, keys, 0, nodes[0], SINEW_ROTATION);
}

static sinew_status rekey(sinew_model *model, int clip, const sn_rekeying *r, sn_pool *pool, sinew_report *report) {
    float duration = sn_clip_duration(&r->source->clips[clip]);
    double rate = sn_clip_frame_rate(&r->source->clips[clip]);
    double steps = duration > 0 ? fmax(ceil(duration * rate - SPARE_FRAME), 1) : 0;
    if (!((steps + 1) * fmax(r->node_count, 2) <= MOST_KEYS))
        return SN_FAIL(report, SINEW_ERROR_LIMIT, "%s: clip %d is too long to be sampled frame by frame",
                       sn_model_label(model), clip);
    key_table keys = {.frame_count = (int)steps + 1, .node_count = r->node_count};
    keys.times = SN_RAW(pool, float, keys.frame_count);
    keys.locals = SN_RAW(pool, transform, (size_t)keys.frame_count * r->node_count);
    bool *listed = SN_NEW(pool, bool, model->node_count);
    sn_frame frame;
    if (pool->failed || !sn_frame_make(r->source, pool, &frame))
        return SN_NO_MEMORY(report);
    for (int f = 0; f < keys.frame_count; f++) {
        keys.times[f] = f == keys.frame_count - 1 ? duration : (float)(f / rate);
        sn_frame_sample(r->source, clip, keys.times[f], &frame);
        r->compute(r->context, &frame, keys.locals + (size_t)f * r->node_count);
    }
    for (int i = 0; i < r->node_count; i++)
        listed[r->nodes[i]] = true;
    drop_motion(model, &model->clips[clip], listed);
    return store(model, &model->clips[clip], &keys, r->nodes) ? SINEW_OK : SN_NO_MEMORY(report);
}

sinew_status sn_clip_rekey(sinew_model *model, int clip, const sn_rekeying *rekeying, sinew_report *report) {
    if (rekeying->node_count == 0 || rekeying->source->clips[clip].channel_count == 0)
        return SINEW_OK;
    sn_pool pool = sn_model_scratch(model);
    sinew_status status = rekey(model, clip, rekeying, &pool, report);
    sn_pool_release(&pool);
    return status;
}
