#include "model/helper.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/ik_bones.h"
#include "model/json.h"
#include "model/property.h"

static const char EXTENSION[] = "SINEW_helper";
static const char *const KINDS[] = {
    [SN_HELPER_BLEND] = "blend", [SN_HELPER_CURVE] = "curve", [SN_HELPER_TWIST] = "twist"};

enum { VERSION = 1, MOST_STEPS = 8 };

bool sn_node_is_helper(const sinew_model *model, int node) {
    return sn_extension_get(model->nodes[node].carried, EXTENSION) != NULL;
}

sinew_status sn_node_get_helper(const sinew_model *model, int node, sn_helper *helper, sinew_report *report) {
    json_t *object = sn_extension_get(model->nodes[node].carried, EXTENSION);
    if (json_number_value(json_object_get(object, "version")) > VERSION)
        return SN_FAIL(report, SINEW_ERROR_UNSUPPORTED, "node %d: its %s is of a version newer than %d", node,
                       EXTENSION, VERSION);
    const char *kind = json_string_value(json_object_get(object, "kind"));
    json_t *source = json_object_get(object, "source"), *rest = json_object_get(object, "rest");
    double index = json_is_number(source) ? json_number_value(source) : -1, turn[4];
    double share = json_number_value(json_object_get(object, "share"));
    int known = 0;
    while (kind && known < SN_COUNT(KINDS) && strcmp(kind, KINDS[known]) != 0)
        known++;
    bool sound = kind && known < SN_COUNT(KINDS) && share > 0 && share < 1 && index >= 0 && index < model->node_count &&
                 json_array_size(rest) == 4;
    for (size_t i = 0; i < 4; i++)
        sound &= fabs(turn[i] = json_number_value(json_array_get(rest, i))) < 2;
    if (!sound)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "node %d: its %s needs a source, a kind, a share and a rest", node,
                       EXTENSION);
    *helper = (sn_helper){(int)index, (sn_helper_kind)known, (float)share,
                          quat_unit((quat){(float)turn[0], (float)turn[1], (float)turn[2], (float)turn[3]})};
    return SINEW_OK;
}

int sn_model_add_helper(sinew_model *model, const sn_helper *helper) {
    sn_node source = model->nodes[helper->source];
    char name[256];
    int percent = (int)(100 * helper->share + 0.5f);
    if (source.name && strlen(source.name) < 200)
        snprintf(name, sizeof name, "%s_%s%d", source.name, KINDS[helper->kind], percent);
    else
        snprintf(name, sizeof name, "node%d_%s%d", helper->source, KINDS[helper->kind], percent);
    sn_node *node = sn_model_new_node(model, name, source.parent);
    if (!node)
        return -1;
    node->local = sn_helper_pose(helper, source.local);
    return sn_node_set_helper(model, model->node_count - 1, helper) ? model->node_count - 1 : -1;
}

bool sn_node_set_helper(sinew_model *model, int node, const sn_helper *helper) {
    quat q = helper->rest;
    json_t *object = json_pack("{s:i, s:i, s:s, s:f, s:[f,f,f,f]}", "version", VERSION, "source", helper->source,
                               "kind", KINDS[helper->kind], "share", helper->share, "rest", q.x, q.y, q.z, q.w);
    return sn_extension_set(&model->nodes[node].carried, EXTENSION, object);
}

void sn_node_drop_helper(sinew_model *model, int node) { sn_extension_drop(model->nodes[node].carried, EXTENSION); }

transform sn_helper_pose(const sn_helper *helper, transform source) {
    float t = helper->share;
    if (helper->kind == SN_HELPER_BLEND)
        return (transform){source.translation, quat_slerp(helper->rest, source.rotation, t), source.scale};
    /* A Hermite curve that leaves the parent along the bone, and so keeps both joints where they were. */
    quat turn = quat_mul(source.rotation, quat_conjugate(helper->rest));
    vec3 chord = source.translation, bend = v3_sub(quat_rotate(turn, chord), chord);
    quat twist = quat_slerp(quat_identity(), quat_twist(turn, v3_unit(chord)), t);
    if (helper->kind == SN_HELPER_TWIST)
        return (transform){v3_scale(chord, t), twist, v3(1, 1, 1)};
    return (transform){v3_madd(v3_scale(chord, t), bend, t * t * (t - 1)),
                       quat_mul(quat_between(chord, v3_madd(chord, bend, t * (3 * t - 2))), twist), v3(1, 1, 1)};
}

static int compare_times(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The times of all the channels' keys, and enough between them that blending the helper's own keys follows suit. */
static float *merge_times(const sn_channel *sources, bool stepped, sn_pool *pool, int *count) {
    size_t total = 0;
    for (int p = 0; p < 3; p++)
        total += (size_t)sources[p].key_count;
    float *keys = SN_RAW(pool, float, total), *times = SN_RAW(pool, float, total *MOST_STEPS);
    if (!keys || !times)
        return NULL;
    for (int p = 0, at = 0; p < 3; p++)
        for (int k = 0; k < sources[p].key_count; k++)
            keys[at++] = sources[p].times[k];
    qsort(keys, total, sizeof *keys, compare_times);
    *count = 0;
    for (size_t k = 0; k < total; k++) {
        float span = k + 1 < total && !stepped ? keys[k + 1] - keys[k] : 0;
        int steps = (int)clampf(span * 30 + 0.5f, 1, MOST_STEPS);
        for (int step = 0; step < steps; step++) {
            float time = keys[k] + span * (float)step / (float)steps;
            if (*count == 0 || time > times[*count - 1])
                times[(*count)++] = time;
        }
    }
    return times;
}

static transform sample_source(const sn_channel *sources, transform local, float time) {
    float value[4];
    for (int p = 0; p < 3; p++) {
        if (sources[p].key_count == 0)
            continue;
        sn_channel_sample(&sources[p], time, value);
        if (p == SINEW_ROTATION)
            local.rotation = quat_unit((quat){value[0], value[1], value[2], value[3]});
        else
            *(p == SINEW_TRANSLATION ? &local.translation : &local.scale) = v3_load(value);
    }
    return local;
}

static bool drive(sinew_model *model, sn_animation *clip, int node, const sn_helper *helper, sn_pool *pool) {
    sn_channel sources[3] = {{0}}; /* Copies, since adding a channel moves the others. */
    bool stepped = true, moves = false;
    for (const sn_channel *channel = clip->channels; channel != SN_PAST(clip->channels, clip->channel_count); channel++)
        if (channel->node == helper->source && channel->property <= SINEW_SCALE) {
            sources[channel->property] = *channel;
            moves = true;
            stepped &= channel->interpolation == SINEW_STEP;
        }
    int count = 0;
    float *times = moves ? merge_times(sources, stepped, pool, &count) : NULL;
    for (int p = 0; times && p < 3; p++) {
        if (helper->kind == SN_HELPER_CURVE ? p == SINEW_SCALE : sources[p].key_count == 0)
            continue;
        sn_channel *channel =
            sn_clip_new_channel(model, clip, node, (sinew_property)p, stepped ? SINEW_STEP : SINEW_LINEAR, count);
        if (!channel)
            return false;
        quat last = quat_identity();
        for (int k = 0; k < count; k++) {
            transform pose =
                sn_helper_pose(helper, sample_source(sources, model->nodes[helper->source].local, times[k]));
            channel->times[k] = times[k];
            last = quat_align(pose.rotation, last);
            pose.rotation = last;
            channel_set_value(channel, (size_t)k, &pose);
        }
    }
    return !pool->failed;
}

sinew_status sn_helpers_key(sinew_model *model, int clip, sinew_report *report) {
    for (int node = 0; node < model->node_count; node++) {
        sn_helper helper;
        if (!sn_node_is_helper(model, node))
            continue;
        SN_TRY(sn_node_get_helper(model, node, &helper, report));
        /* A twist bone is bound as any joint, so it may have helpers of its own, which come after it. */
        sn_helper source = {.kind = SN_HELPER_TWIST};
        bool follows_helper = sn_node_is_helper(model, helper.source);
        if (follows_helper)
            SN_TRY(sn_node_get_helper(model, helper.source, &source, report));
        if (follows_helper &&
            (source.kind != SN_HELPER_TWIST || helper.kind == SN_HELPER_TWIST || helper.source > node))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "node %d: a helper bone cannot follow a helper", node);
        sn_pool pool = sn_model_scratch(model);
        bool driven = drive(model, &model->clips[clip], node, &helper, &pool);
        sn_pool_release(&pool);
        if (!driven)
            return SN_NO_MEMORY(report);
    }
    return SINEW_OK;
}

sinew_status sn_helpers_drive(sinew_model *model, int clip, sinew_report *report) {
    SN_TRY(sn_helpers_key(model, clip, report));
    return sn_ik_bones_drive(model, clip, report);
}
