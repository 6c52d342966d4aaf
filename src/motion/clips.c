/* Editing a model's own clips. */
#include "motion/clips.h"

#include <sinew/motion.h>
#include <string.h>

#include "model/events.h"
#include "model/frame.h"

#define SAME_MOMENT 1e-5f /* Seconds. A key this near to a cut is the cut's own. */

/* The slope of a cubic channel, from the side on which the kept part lies. Zero beyond its keys. */
static void cubic_slope(const sn_channel *c, float time, bool after, float *slope) {
    int key = -1;
    while (key + 1 < c->key_count && c->times[key + 1] < time + (after ? SAME_MOMENT : -SAME_MOMENT))
        key++;
    if (key < 0 || key == c->key_count - 1)
        return;
    float span = c->times[key + 1] - c->times[key];
    float t = (time - c->times[key]) / span;
    const float *a = c->values + (3 * (size_t)key + 1) * (size_t)c->width;
    const float *b = a + 3 * (size_t)c->width;
    for (int i = 0; i < c->width; i++)
        slope[i] = 6 * t * (1 - t) * (b[i] - a[i]) / span + (1 - t) * (1 - 3 * t) * a[c->width + i] +
                   t * (3 * t - 2) * b[i - c->width];
}

static bool trim_channel(sinew_model *model, sn_channel *c, float start, float end) {
    bool cubic = c->interpolation == SINEW_CUBIC;
    size_t width = (size_t)c->width;
    size_t floats = width * (cubic ? 3 : 1);
    int first = 0;
    while (first < c->key_count && c->times[first] <= start + SAME_MOMENT)
        first++;
    int past = first;
    while (past < c->key_count && c->times[past] < end - SAME_MOMENT)
        past++;
    int count = past - first + 2;
    float *times = SN_NEW(&model->pool, float, count);
    float *values = SN_NEW(&model->pool, float, (size_t)count *floats);
    if (!times || !values)
        return false;
    for (int k = first; k < past; k++)
        times[k - first + 1] = c->times[k] - start;
    times[count - 1] = end - start;
    memcpy(values + floats, c->values + (size_t)first * floats, (size_t)(past - first) * floats * sizeof *values);
    float *last = values + (size_t)(count - 1) * floats;
    sn_channel_sample(c, start, values + (cubic ? width : 0));
    sn_channel_sample(c, end, last + (cubic ? width : 0));
    if (cubic) {
        cubic_slope(c, start, true, values + 2 * width);
        cubic_slope(c, end, false, last);
        /* Beyond its own keys a channel was level, whatever tangents its end keys have. */
        if (first == 0 && count > 2)
            memset(values + floats, 0, width * sizeof *values);
        if (past == c->key_count && count > 2)
            memset(last - width, 0, width * sizeof *values);
    }
    sn_pool_free(&model->pool, c->times);
    sn_pool_free(&model->pool, c->values);
    c->times = times;
    c->values = values;
    c->key_count = count;
    return true;
}

bool sn_clip_trim(sinew_model *model, sn_animation *clip, float start, float end) {
    for (int i = 0; i < clip->channel_count; i++)
        if (clip->channels[i].key_count > 0 && !trim_channel(model, &clip->channels[i], start, end))
            return false;
    return sn_clip_retime_events(clip, start, end, 1);
}

bool sn_clip_stretch(sn_animation *clip, float factor) {
    for (sn_channel *c = clip->channels; c != SN_PAST(clip->channels, clip->channel_count); c++) {
        for (int k = 0; k < c->key_count; k++)
            c->times[k] *= factor;
        size_t floats = sn_channel_value_count(c) * (size_t)c->width;
        for (size_t i = 0; c->interpolation == SINEW_CUBIC && i < floats; i++)
            c->values[i] /= i / (size_t)c->width % 3 == 1 ? 1 : factor;
    }
    return sn_clip_retime_events(clip, 0, INFINITY, factor);
}

static sinew_status check_clip(const sinew_model *model, int clip, sinew_report *report) {
    if (clip < 0 || clip >= sinew_model_clip_count(model))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "there is no clip %d", clip);
    return SINEW_OK;
}

sinew_status sinew_model_rename_clip(sinew_model *model, int clip, const char *name, sinew_report *report) {
    SN_TRY(check_clip(model, clip, report));
    if (!name || !*name)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a clip needs a name");
    int other = sinew_model_find_clip(model, name);
    if (other >= 0 && other != clip)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "%s: clip %d is called \"%s\" already", sn_model_label(model),
                       other, name);
    char *copy = sn_model_name(model, name);
    if (!copy)
        return SN_NO_MEMORY(report);
    sn_pool_free(&model->pool, model->clips[clip].name);
    model->clips[clip].name = copy;
    return SINEW_OK;
}

sinew_status sinew_model_trim_clip(sinew_model *model, int clip, float start, float end, sinew_report *report) {
    SN_TRY(check_clip(model, clip, report));
    if (!(start >= 0) || !(end > start))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "trimming takes a start of 0 or more and a later end");
    float duration = sn_clip_duration(&model->clips[clip]);
    if (start + SAME_MOMENT >= minf(end, duration))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: the clip lasts %.3g s, so nothing is left from %.3g s on",
                       sn_model_label(model), duration, start);
    sinew_model *draft;
    SN_TRY(sinew_model_clone(model, &draft, report));
    bool trimmed = sn_clip_trim(draft, &draft->clips[clip], start, minf(end, duration));
    return sn_model_commit(model, draft, trimmed ? SINEW_OK : SN_NO_MEMORY(report));
}

sinew_status sinew_model_add_event(sinew_model *model, int clip, float time, const char *name, sinew_report *report) {
    SN_TRY(check_clip(model, clip, report));
    float duration = sn_clip_duration(&model->clips[clip]);
    if (!name || !*name || !sn_is_utf8(name))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "an event needs a name, in UTF-8");
    if (!(time >= 0 && time <= duration + SAME_MOMENT))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: the clip lasts %.4g s, so there can be no event at %.4g s",
                       sn_model_label(model), duration, time);
    if (!sn_clip_takes_events(&model->clips[clip]))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: the clip's extras hold other data in the place of its events",
                       sn_model_label(model));
    return sn_clip_add_event(&model->clips[clip], time, name) ? SINEW_OK : SN_NO_MEMORY(report);
}

bool sinew_model_get_event(const sinew_model *model, int clip, int index, sinew_event *event) {
    if (!event || check_clip(model, clip, NULL) != SINEW_OK)
        return false;
    for (size_t cursor = 0; sn_clip_next_event(&model->clips[clip], &cursor, event);)
        if (index-- == 0)
            return true;
    return false;
}
