/* Takes. Every curve is linear, as several importers read no other kind, and rotations are Euler angles. So a channel
 * keeps its own keys, and gets more between them wherever a straight run would stray from glTF's interpolation. */
#include <assert.h>

#include "io/fbx/track.h"
#include "io/fbx/writer.h"
#include "model/timing.h"

/* What a straight run may miss by: in radians, or as a share of the channel's range. */
#define TOLERANCE 3e-4
/* Degrees between keys. Blender blends quaternions by components, which strays by TOLERANCE over a turn of 24. */
#define WIDEST_TURN 20
/* Seconds. No keys are added closer than this, since Blender merges those within a hundredth of a frame. */
#define LEAST_GAP 1e-3
/* Seconds. A key this near to a frame is put on it, as glTF's times are rounded to floats. */
#define SAME_TIME 2e-5
/* Radians, metres or a scale. A change below this is the rounding of a pose that was saved twice. */
#define STILL 1e-4f

enum {
    MOST_HALVINGS = 10,
    FRAME_GRID = 600, /* A second. The frames of 24, 25, 30, 50, 60, 100 and 120 all lie on it. */
    KEY_CONSTANT = 0x2,
    KEY_LINEAR = 0x4,
    DEFAULT_TANGENT_WEIGHTS = 0x0d050d05 /* Twice 3333, which is a third. */
};

/* One channel's keys, in the file's terms. */
typedef struct baker {
    fbx_writer *w;
    sn_pool *pool;
    const sn_channel *channel;
    double frame_rate, tolerance;
    size_t width; /* Numbers a key. */
    int64_t *ticks;
    double *values; /* With room for one key more, where the next is tried. */
    size_t count;
    float *sample, *column;
} baker;

static int64_t ticks_of(double seconds) {
    double frame = round(seconds * FRAME_GRID);
    return fabs(seconds - frame / FRAME_GRID) < SAME_TIME ? (int64_t)frame * (int64_t)(FBX_TICKS / FRAME_GRID)
                                                          : llround(seconds * FBX_TICKS);
}

int64_t sn_fbx_clip_ticks(const sn_animation *clip) { return ticks_of(sn_clip_duration(clip)); }

/* Puts the channel's value into the place of the next key. */
static double *evaluate(baker *b, double time) {
    const sn_channel *channel = b->channel;
    if (!SN_RESERVE(b->pool, b->ticks, b->count + 1) || !SN_RESERVE(b->pool, b->values, (b->count + 1) * b->width))
        return NULL;
    double *value = b->values + b->count * b->width;
    sn_channel_sample(channel, (float)time, b->sample);
    if (channel->property == SINEW_MORPH_WEIGHTS) {
        for (size_t i = 0; i < b->width; i++)
            value[i] = 100.0 * b->sample[i];
    } else {
        dvec3 last = b->count > 0 ? d3_load(value - 3) : d3(0, 0, 0);
        d3_store(value, sn_fbx_local_value(b->w, channel->node, channel->property, b->sample, last));
    }
    return value;
}

static void add_key(baker *b, double time, int64_t ticks) {
    if ((b->count == 0 || ticks > b->ticks[b->count - 1]) && evaluate(b, time))
        b->ticks[b->count++] = ticks;
}

/* Whether the straight run from the last key to `end` passes the channel's own value at `time`. */
static bool runs_through(baker *b, const double *end, double share, double time) {
    const sn_channel *channel = b->channel;
    const double *start = end - b->width;
    sn_channel_sample(channel, (float)time, b->sample);
    if (channel->property == SINEW_MORPH_WEIGHTS) {
        for (size_t i = 0; i < b->width; i++)
            if (fabs(start[i] + (end[i] - start[i]) * share - 100.0 * b->sample[i]) > 100 * TOLERANCE)
                return false;
        return true;
    }
    dvec3 straight = d3_madd(d3_load(start), d3_sub(d3_load(end), d3_load(start)), share);
    dvec3 own = sn_fbx_local_value(b->w, channel->node, channel->property, b->sample, straight);
    if (channel->property != SINEW_ROTATION)
        return !(d3_length(d3_sub(own, straight)) > b->tolerance);
    if (d3_length(d3_sub(d3_load(end), d3_load(start))) > WIDEST_TURN)
        return false;
    dquat miss =
        dquat_mul(dquat_conjugate(sn_fbx_rotation(own, FBX_ORDER_XYZ)), sn_fbx_rotation(straight, FBX_ORDER_XYZ));
    return !(2 * d3_length(dquat_xyz(miss)) > TOLERANCE);
}

/* Adds the key at `to`, and those that are needed between it and the last one, which is at `from`. */
static void add_run(baker *b, double from, double to, int halvings) {
    /* Off centre, so that a symmetric curve does not pass for straight. */
    static const double probes[] = {0.45, 0.2, 0.8};
    bool may_stray = b->channel->property == SINEW_ROTATION || b->channel->interpolation == SINEW_CUBIC;
    bool divisible = may_stray && b->count > 0 && halvings < MOST_HALVINGS && to - from > 2 * LEAST_GAP;
    const double *end = divisible ? evaluate(b, to) : NULL;
    for (int i = 0; end && i < SN_COUNT(probes); i++) {
        if (runs_through(b, end, probes[i], from + (to - from) * probes[i]))
            continue;
        double middle = (from + to) / 2;
        double frame = round(middle * b->frame_rate) / b->frame_rate;
        middle = frame > from + LEAST_GAP && frame < to - LEAST_GAP ? frame : middle;
        add_run(b, from, middle, halvings + 1);
        add_run(b, middle, to, halvings + 1);
        return;
    }
    add_key(b, to, ticks_of(to));
}

/* An importer that takes the curve for linear follows it too, as the old value is keyed again just before a step. The
 * step itself is not moved to a frame, which could change that frame's value. */
static void add_step(baker *b, int key) {
    const sn_channel *channel = b->channel;
    double time = channel->times[key];
    const float *value = channel->values + (size_t)key * channel->width;
    if (key > 0 && memcmp(value, value - channel->width, channel->width * sizeof *value) == 0)
        return;
    if (key > 0)
        add_key(b, channel->times[key - 1], llround((time - LEAST_GAP) * FBX_TICKS));
    add_key(b, time, llround(time * FBX_TICKS));
}

static double range_of(const baker *b) {
    const sn_channel *channel = b->channel;
    if (channel->property != SINEW_TRANSLATION && channel->property != SINEW_SCALE)
        return 0;
    float largest = 0;
    for (size_t k = 0; channel->interpolation == SINEW_CUBIC && k < (size_t)channel->key_count; k++)
        largest = maxf(largest, v3_length(v3_load(channel->values + 9 * k + 3)));
    return d3_length(sn_fbx_local_value(b->w, channel->node, channel->property, (float[]){largest, 0, 0}, d3(0, 0, 0)));
}

/* Some importers take a clip's span from its curves, so each covers all of it. */
static void bake(baker *b, float duration) {
    const sn_channel *channel = b->channel;
    b->tolerance = TOLERANCE * range_of(b);
    add_key(b, 0, 0);
    for (int k = 0; k < channel->key_count; k++) {
        if (channel->interpolation == SINEW_STEP)
            add_step(b, k);
        else
            add_run(b, channel->times[maxi(k - 1, 0)], channel->times[k], 0);
    }
    add_key(b, duration, ticks_of(duration));
}

/* A curve that never changes keeps its first key and its last. */
static void write_curve(baker *b, size_t component, int64_t curve_node, const char *property) {
    fbx_encoder *out = b->w->out;
    assert(b->count > 0 && component < b->width);
    bool idle = true;
    for (size_t k = 0; k < b->count; k++) {
        b->column[k] = (float)b->values[k * b->width + component];
        idle &= b->column[k] == b->column[0];
    }
    /* three.js reads the three curves of a rotation key by key. */
    for (size_t i = 3; b->channel->property == SINEW_ROTATION && i < 3 * b->count; i++)
        idle &= (float)b->values[i] == (float)b->values[i - 3];
    size_t count = idle && b->count > 2 ? 2 : b->count;
    int32_t flags = b->channel->interpolation == SINEW_STEP ? KEY_CONSTANT : KEY_LINEAR;
    int64_t curve = sn_fbx_open_object(b->w, FBX_CURVE, "", "AnimCurve", "");
    sn_fbx_put(out, "Default", "D", (double)b->column[0]);
    sn_fbx_put(out, "KeyVer", "I", 4008);
    sn_fbx_put_array(out, "KeyTime", 'l', idle ? (const int64_t[]){0, b->ticks[b->count - 1]} : b->ticks, count);
    sn_fbx_put_array(out, "KeyValueFloat", 'f', b->column, count);
    sn_fbx_put_array(out, "KeyAttrFlags", 'i', &flags, 1);
    float attributes[4] = {0};
    memcpy(&attributes[2], &(uint32_t){DEFAULT_TANGENT_WEIGHTS}, sizeof(float));
    sn_fbx_put_array(out, "KeyAttrDataFloat", 'f', attributes, 4);
    sn_fbx_put_array(out, "KeyAttrRefCount", 'i', &(int32_t){(int32_t)count}, 1);
    sn_fbx_close(out);
    sn_fbx_connect(b->w, curve, curve_node, property);
}

/* A curve node ties one property of an object to the curves of its parts: `parts` names them, and ends in NULL. */
static void write_property(baker *b, int64_t layer, int64_t object, const char *property, const char *label,
                           const char *const *parts, size_t first) {
    fbx_writer *w = b->w;
    int64_t curve_node = sn_fbx_open_object(w, FBX_CURVE_NODE, label, "AnimCurveNode", "");
    sn_fbx_open(w->out, "Properties70", "");
    for (size_t i = 0; parts[i]; i++)
        sn_fbx_put_number(w, parts[i], b->values[first + i]);
    sn_fbx_close(w->out);
    sn_fbx_close(w->out);
    sn_fbx_connect(w, curve_node, layer, NULL);
    sn_fbx_connect(w, curve_node, object, property);
    for (size_t i = 0; parts[i]; i++)
        write_curve(b, first + i, curve_node, parts[i]);
}

/* Whether every channel keeps its node in the default pose, as a clip named "T-pose" does. */
static bool holds_default_pose(const sinew_model *model, const sn_animation *clip) {
    for (int i = 0; i < clip->channel_count; i++) {
        const sn_channel *channel = &clip->channels[i];
        if (channel->property > SINEW_SCALE)
            return false;
        transform rest = model->nodes[channel->node].local;
        for (int k = 0; k < channel->key_count; k++) {
            float v[4];
            sn_channel_sample(channel, channel->times[k], v);
            float change =
                channel->property == SINEW_ROTATION
                    ? quat_angle(quat_mul(quat_conjugate(rest.rotation), (quat){v[0], v[1], v[2], v[3]}))
                    : v3_distance(v3_load(v), channel->property == SINEW_SCALE ? rest.scale : rest.translation);
            if (change > STILL)
                return false;
        }
    }
    return true;
}

/* FBX2glTF, through which Godot imported FBX up to 4.2, drops a take in which nothing leaves the default pose by
 * 0.00001. So one curve of such a take is moved a little further than that: too little to be seen. */
static void nudge(baker *b) {
    static const double offsets[] = {[SINEW_TRANSLATION] = 1e-4, [SINEW_ROTATION] = 5e-3, [SINEW_SCALE] = 3e-5};
    for (size_t k = 0; k < b->count; k++)
        b->values[3 * k] += offsets[b->channel->property];
}

/* Clears `*still` once it has nudged a curve. */
static void write_channel(baker *b, int64_t layer, float duration, bool *still) {
    static const char *const axes[] = {"d|X", "d|Y", "d|Z", NULL};
    static const char *const percent[] = {"d|DeformPercent", NULL};
    static const char *const labels[] = {[SINEW_TRANSLATION] = "T", [SINEW_ROTATION] = "R", [SINEW_SCALE] = "S"};
    const sn_channel *channel = b->channel;
    const fbx_place *place = &b->w->places[channel->node];
    bool morphs = channel->property == SINEW_MORPH_WEIGHTS;
    if (morphs ? !place->morph_ids : !place->written)
        return;
    b->width = morphs ? (size_t)channel->width : 3;
    if (!(b->sample = SN_NEW(b->pool, float, channel->width)))
        return;
    bake(b, duration);
    b->column = SN_NEW(b->pool, float, b->count);
    if (b->pool->failed)
        return;
    if (*still)
        nudge(b);
    *still = false;
    for (size_t t = 0; morphs && t < b->width; t++)
        write_property(b, layer, place->morph_ids[t], "DeformPercent", "DeformPercent", percent, t);
    if (!morphs)
        write_property(b, layer, place->id, sn_fbx_local_name(channel->property), labels[channel->property], axes, 0);
}

static void write_clip(fbx_writer *w, const sn_animation *clip, const char *name) {
    int64_t stack = sn_fbx_open_object(w, FBX_STACK, name, "AnimStack", "");
    sn_fbx_open(w->out, "Properties70", "");
    sn_fbx_put_time(w, "LocalStart", 0);
    sn_fbx_put_time(w, "LocalStop", sn_fbx_clip_ticks(clip));
    sn_fbx_put_time(w, "ReferenceStart", 0);
    sn_fbx_put_time(w, "ReferenceStop", sn_fbx_clip_ticks(clip));
    sn_fbx_close(w->out);
    sn_fbx_close(w->out);
    int64_t layer = sn_fbx_open_object(w, FBX_LAYER, name, "AnimLayer", "");
    sn_fbx_close(w->out);
    sn_fbx_connect(w, layer, stack, NULL);

    double frame_rate = sn_clip_frame_rate(clip);
    float duration = sn_clip_duration(clip);
    bool still = holds_default_pose(w->model, clip);
    for (int i = 0; i < clip->channel_count && !w->pool->failed && w->out->status == SINEW_OK; i++) {
        sn_pool pool = sn_model_scratch(w->model);
        baker b = {.w = w, .pool = &pool, .channel = &clip->channels[i], .frame_rate = frame_rate};
        if (b.channel->property == SINEW_OTHER_PROPERTY)
            FBX_LOSS(w, "the animation of materials and extensions, which is left out");
        else if (b.channel->key_count > 0)
            write_channel(&b, layer, duration, &still);
        w->pool->failed |= pool.failed;
        sn_pool_release(&pool);
    }
}

bool sn_fbx_name_clips(fbx_writer *w) {
    json_t *taken = json_object();
    w->clip_names = SN_NEW(w->pool, const char *, w->model->clip_count);
    for (int i = 0; w->clip_names && i < w->model->clip_count; i++)
        w->clip_names[i] = sn_fbx_unique_name(w, taken, w->model->clips[i].name, "Take", i);
    json_decref(taken);
    return !w->pool->failed;
}

void sn_fbx_write_clips(fbx_writer *w) {
    for (int i = 0; i < w->model->clip_count; i++)
        write_clip(w, &w->model->clips[i], w->clip_names[i]);
}

/* The older list of the same clips, from which Unity takes their spans. */
void sn_fbx_write_takes(fbx_writer *w) {
    fbx_encoder *out = w->out;
    sn_fbx_open(out, "Takes", "");
    sn_fbx_put(out, "Current", "S", w->model->clip_count > 0 ? w->clip_names[0] : "");
    for (int i = 0; i < w->model->clip_count; i++) {
        const char *file = sn_format(w->pool, "%s.tak", w->clip_names[i]);
        int64_t stop = sn_fbx_clip_ticks(&w->model->clips[i]);
        sn_fbx_open(out, "Take", "S", w->clip_names[i]);
        sn_fbx_put(out, "FileName", "S", file ? file : "");
        sn_fbx_put(out, "LocalTime", "LL", (int64_t)0, stop);
        sn_fbx_put(out, "ReferenceTime", "LL", (int64_t)0, stop);
        sn_fbx_close(out);
    }
    sn_fbx_close(out);
}
