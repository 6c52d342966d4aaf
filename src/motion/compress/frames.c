/* Samples a clip at all of its frames, as signals that suit quantising. */
#include "motion/compress/compress.h"

enum { MOST_EVEN_FRAMES = 4096 }; /* Past this, a float rounds a frame's number by more than the slack. */
/* How far from its place a frame may be, in frames, and count as evenly spaced. */
static const double EVEN_SLACK = 3e-4;

static const sn_timeline *timeline_of(const sinew_clip *clip, int index) {
    return clip_is_coded(clip) ? &clip->coded.timeline : &clip->rows[index].timeline;
}

static float time_at(const sn_timeline *timeline, int frame) {
    return timeline->times ? timeline->times[frame] : timeline->first + (frame ? (float)frame / timeline->rate : 0);
}

static bool find_timeline(const sinew_clip *clip, sn_pool *pool, sn_signals *signals) {
    sn_cut *cuts = SN_NEW(pool, sn_cut, 1);
    size_t count = 0;
    for (int i = 0; cuts && i < (clip_is_coded(clip) ? 1 : clip->rows_count); i++) {
        const sn_timeline *timeline = timeline_of(clip, i);
        if (!SN_RESERVE(pool, cuts, count + timeline->count))
            return false;
        for (int f = 0; timeline->count > 1 && f < timeline->count; f++)
            cuts[count++] = (sn_cut){time_at(timeline, f), f > 0 && time_at(timeline, f - 1) == time_at(timeline, f)};
    }
    float *times = cuts ? SN_NEW(pool, float, count + 1) : NULL;
    if (!times)
        return false;
    int frames = 0;
    count = sn_cuts_merge(cuts, count);
    for (size_t i = 0; i < count; i++)
        for (int copy = 0; copy <= cuts[i].jumps; copy++)
            times[frames++] = cuts[i].time;
    signals->timeline = sn_timeline_make(times, maxi(frames, 1));
    signals->even = frames <= MOST_EVEN_FRAMES;
    for (int f = 0; f < frames; f++)
        signals->even &= fabs((times[f] - times[0]) * (double)signals->timeline.rate - f) < EVEN_SLACK;
    return true;
}

float sn_frame_time(const sn_timeline *timeline, int frame) {
    float time = timeline->times[frame];
    return frame + 1 < timeline->count && timeline->times[frame + 1] == time ? nextafterf(time, -1) : time;
}

static sn_signal signal_at(const sinew_skeleton *skeleton, int slot) {
    sn_signal signal = {.joint = slot - skeleton->morphs_at, .property = SINEW_MORPH_WEIGHTS, .slot = slot};
    if (slot >= skeleton->morphs_at)
        return signal;
    int within = slot % SN_BLOCK;
    signal.joint = slot / SN_BLOCK * SN_ROW + slot % SN_ROW;
    signal.property = within < SN_ROTATION_AT ? SINEW_TRANSLATION : within < SN_SCALE_AT ? SINEW_ROTATION : SINEW_SCALE;
    if (signal.property == SINEW_ROTATION)
        signal.slot = joint_slot(signal.joint) + SN_ROTATION_AT;
    return signal;
}

/* Lists the signals that ever leave rest. */
static bool list_signals(const sinew_clip *clip, sinew_pose *pose, sn_pool *pool, sn_signals *signals) {
    const sinew_skeleton *skeleton = clip->skeleton;
    bool *leaves = SN_NEW(pool, bool, skeleton->float_count);
    signals->items = SN_NEW(pool, sn_signal, skeleton->float_count);
    if (pool->failed)
        return false;
    for (int f = 0; f < signals->timeline.count; f++) {
        sinew_clip_sample(clip, sn_frame_time(&signals->timeline, f), pose);
        for (int slot = 0; slot < skeleton->float_count; slot++)
            leaves[slot] |= pose->floats[slot] != skeleton->rest[slot];
    }
    for (int slot = 0; slot < skeleton->float_count; slot++) {
        if (!leaves[slot])
            continue;
        sn_signal signal = signal_at(skeleton, slot);
        for (int c = 0; c < slot_count(&signal); c++)
            leaves[signal.slot + c * SN_ROW] = false;
        signals->items[signals->count++] = signal;
    }
    return true;
}

/* Sets how far a rotation is from rest, and how far a step turns it, from its projections. */
static void measure_rotation(sn_signal *signal, size_t frames, const float *rest_pose) {
    quat rest = rows_get_quat(rest_pose + signal->slot);
    float nearest = INFINITY;
    for (size_t f = 0; f < frames; f++) {
        vec3 projection = v3(signal->values[f], signal->values[frames + f], signal->values[2 * frames + f]);
        quat rotation = unprojected(projection);
        quat change = quat_add(rotation, quat_scale(quat_align(rest, rotation), -1));
        nearest = minf(nearest, v3_length2(projection));
        signal->off_rest = maxf(signal->off_rest, 2 * sqrtf(quat_dot(change, change)));
    }
    signal->gain = 4 / (1 + nearest);
    signal->off_rest /= signal->gain;
}

static void measure(sn_signal *signal, size_t frames, const float *rest_pose) {
    bool turns = signal->property == SINEW_ROTATION;
    if (turns)
        measure_rotation(signal, frames, rest_pose);
    for (int c = 0; c < signal_width(signal); c++)
        for (const float *start = signal->values + c * frames, *value = start; value < start + frames; value++) {
            signal->off_first = maxf(signal->off_first, fabsf(*value - *start));
            signal->largest = maxf(signal->largest, fabsf(*value));
            if (!turns)
                signal->off_rest = maxf(signal->off_rest, fabsf(*value - rest_pose[signal->slot]));
        }
}

sinew_status sn_signals_make(const sinew_clip *clip, sn_pool *pool, sn_signals *signals, sinew_report *report) {
    *signals = (sn_signals){0};
    if (clip->skeleton->float_count > UINT16_MAX + 1)
        return SN_FAIL(report, SINEW_ERROR_LIMIT,
                       "a compressed clip has at most 6,544 joints, less a tenth of its morph weights");
    sinew_pose pose;
    if (!sn_pose_init(&pose, clip->skeleton, pool) || !find_timeline(clip, pool, signals))
        return SN_NO_MEMORY(report);
    size_t frames = (size_t)signals->timeline.count;
    if ((double)frames * clip->skeleton->float_count > SN_MAX_NUMBERS)
        return SN_FAIL(report, SINEW_ERROR_LIMIT, "it has too many frames to compress: %zu", frames);
    if (!list_signals(clip, &pose, pool, signals))
        return SN_NO_MEMORY(report);
    sn_signal *end = signals->items + signals->count;
    size_t width = 0;
    for (sn_signal *signal = signals->items; signal < end; signal++)
        width += slot_count(signal);
    float *values = SN_RAW(pool, float, width *frames);
    if (!values)
        return SN_NO_MEMORY(report);
    for (sn_signal *signal = signals->items; signal < end; values += slot_count(signal++) * frames)
        signal->values = values;
    for (size_t f = 0; f < frames; f++) {
        sinew_clip_sample(clip, sn_frame_time(&signals->timeline, (int)f), &pose);
        for (sn_signal *signal = signals->items; signal < end; signal++)
            for (int c = 0; c < slot_count(signal); c++)
                signal->values[c * frames + f] = pose.floats[signal->slot + c * SN_ROW];
    }
    for (sn_signal *signal = signals->items; signal < end; signal++) {
        if (!sn_floats_are_finite(signal->values, slot_count(signal) * frames))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "its values overflow between their keys");
        for (int c = 0; c < slot_count(signal); c++)
            signal->first[c] = signal->values[c * frames];
        if (signal->property == SINEW_ROTATION)
            sn_project_rotations(signal->values, frames);
        measure(signal, frames, clip->skeleton->rest);
    }
    return SINEW_OK;
}
