/* Step, linear and cubic keys as glTF 2.0 defines them. Smooth rotations are squad: Shoemake, "Quaternion Calculus and
 * Fast Animation", 1987, with tangents weighted by time, so that unevenly spaced keys keep a continuous velocity. */
#include "runtime/track.h"

#include <stdlib.h>

enum { MOST_HALVINGS = 10 };

static bool turns(sn_track_curve curve) { return curve.track->property == SINEW_ROTATION; }

static quat stored(sn_track_curve curve, size_t index) {
    const float *at = curve.track->values + index * track_width(curve.track);
    return turns(curve) ? (quat){at[0], at[1], at[2], at[3]} : (quat){at[curve.component], 0, 0, 0};
}

static quat key_value(sn_track_curve curve, int key) {
    quat value = stored(curve, curve.track->interpolation == SINEW_CUBIC ? 3 * (size_t)key + 1 : (size_t)key);
    return turns(curve) ? quat_unit(value) : value;
}

static quat hermite(quat from, quat leaving, quat to, quat arriving, float span, float t) {
    float rise = t * t * (3 - 2 * t);
    quat ends = quat_add(quat_scale(from, 1 - rise), quat_scale(to, rise));
    return quat_add(ends, quat_add(quat_scale(leaving, span * t * (t - 1) * (t - 1)),
                                   quat_scale(arriving, span * t * t * (t - 1))));
}

/* From a key to the next: a rotation vector in the joint's own space, or a difference in x. */
static vec3 change(sn_track_curve curve, int key) {
    quat a = key_value(curve, key), b = key_value(curve, key + 1);
    return turns(curve) ? quat_to_rotvec(quat_mul(quat_conjugate(a), b)) : v3(b.x - a.x, 0, 0);
}

/* Catmull-Rom's velocity at a key. It is one-sided at an end or a jump. */
static vec3 velocity(sn_track_curve curve, int key) {
    const float *times = curve.track->times;
    vec3 sum = v3(0, 0, 0);
    float span = 0;
    for (int k = maxi(key - 1, 0); k <= key && k + 1 < curve.track->key_count; k++)
        if (times[k + 1] > times[k]) {
            sum = v3_add(sum, change(curve, k));
            span += times[k + 1] - times[k];
        }
    return v3_scale(sum, 1 / maxf(span, 1e-20f));
}

static quat smooth_between(sn_track_curve curve, int key, float span, float t) {
    quat from = key_value(curve, key), to = key_value(curve, key + 1);
    vec3 leaving = velocity(curve, key), arriving = velocity(curve, key + 1), chord = change(curve, key);
    if (!turns(curve))
        return hermite(from, (quat){leaving.x, 0, 0, 0}, to, (quat){arriving.x, 0, 0, 0}, span, t);
    quat after = quat_mul(from, quat_from_rotvec(v3_scale(v3_sub(v3_scale(leaving, span), chord), 0.5f)));
    quat before = quat_mul(to, quat_from_rotvec(v3_scale(v3_sub(chord, v3_scale(arriving, span)), 0.5f)));
    /* The inner arc must go the same way round as the outer, even where that is the longer. */
    quat inner = quat_mul(quat_conjugate(after), before), outer = quat_mul(quat_conjugate(from), to);
    inner = quat_scale(inner, copysignf(1, outer.w));
    float angle = 2 * atan2f(v3_length(quat_xyz(inner)), inner.w);
    inner = quat_mul(after, quat_axis_angle(v3_unit(quat_xyz(inner)), angle * t));
    return quat_slerp(quat_slerp(from, to, t), inner, 2 * t * (1 - t));
}

static quat between(sn_track_curve curve, int key, float time) {
    const sinew_track *track = curve.track;
    float span = track->times[key + 1] - track->times[key], t = (time - track->times[key]) / span;
    if (track->interpolation == SINEW_STEP || t <= 0)
        return key_value(curve, key);
    if (t >= 1)
        return key_value(curve, key + 1);
    if (track->interpolation == SINEW_CUBIC) {
        size_t at = 3 * (size_t)key;
        quat value = hermite(stored(curve, at + 1), stored(curve, at + 2), stored(curve, at + 4), stored(curve, at + 3),
                             span, t);
        return turns(curve) ? quat_unit(value) : value;
    }
    if (track->smooth)
        return smooth_between(curve, key, span, t);
    quat from = key_value(curve, key), to = key_value(curve, key + 1);
    return turns(curve) ? quat_slerp(from, to, t) : (quat){lerpf(from.x, to.x, t), 0, 0, 0};
}

quat sn_curve_at(sn_track_curve curve, float time, bool just_before, int *key) {
    const float *times = curve.track->times;
    int last = curve.track->key_count - 1;
    while (*key < last && (just_before ? times[*key + 1] < time : times[*key + 1] <= time))
        ++*key;
    return *key == last || time <= times[*key] ? key_value(curve, *key) : between(curve, *key, time);
}

static bool differ(quat a, quat b) { return a.x != b.x || a.y != b.y || a.z != b.z || a.w != b.w; }

bool sn_curve_moves(sn_track_curve curve) {
    if (!curve.track || curve.track->key_count < 2)
        return false;
    bool cubic = curve.track->interpolation == SINEW_CUBIC;
    quat first = stored(curve, cubic ? 1 : 0), zero = {0, 0, 0, 0};
    for (size_t i = 0; i < (size_t)curve.track->key_count * (cubic ? 3 : 1); i++)
        if (differ(stored(curve, i), cubic && i % 3 != 1 ? zero : first))
            return true;
    return false;
}

typedef struct cutter {
    sn_track_curve curve;
    int key;
    float tolerance;
    sn_pool *pool;
    sn_cut_list *list;
} cutter;

static void append(cutter *c, float time, bool jumps) {
    if (!c->pool->failed && SN_RESERVE(c->pool, c->list->cuts, c->list->count + 1))
        c->list->cuts[c->list->count++] = (sn_cut){time, jumps};
}

static bool is_straight(const cutter *c, float start, float end) {
    quat from = between(c->curve, c->key, start), to = between(c->curve, c->key, end);
    for (int quarter = 1; quarter < 4; quarter++) {
        float time = lerpf(start, end, (float)quarter / 4), t = (time - start) / (end - start);
        quat wanted = between(c->curve, c->key, time);
        float error = turns(c->curve) ? quat_angle(quat_mul(quat_conjugate(wanted), quat_slerp(from, to, t)))
                                      : fabsf(wanted.x - lerpf(from.x, to.x, t));
        /* The worst error of a cubic may lie a little off the quarters. */
        if (error > 0.9f * c->tolerance)
            return false;
    }
    return true;
}

/* By halves, so that tracks with the same keys ask for the same times. */
static void halve(cutter *c, float start, float end, int depth) {
    float middle = start + (end - start) / 2;
    if (depth == MOST_HALVINGS || middle <= start || middle >= end || c->pool->failed || is_straight(c, start, end))
        return;
    halve(c, start, middle, depth + 1);
    append(c, middle, false);
    halve(c, middle, end, depth + 1);
}

static float largest_value(sn_track_curve curve) {
    const sinew_track *track = curve.track;
    bool cubic = track->interpolation == SINEW_CUBIC;
    float largest = 0;
    /* A vector's components share one size; each morph weight has its own. */
    for (int c = 0; c < (track->property == SINEW_MORPH_WEIGHTS ? 1 : 3); c++) {
        sn_track_curve other = {track, track->property == SINEW_MORPH_WEIGHTS ? curve.component : c};
        for (int k = 0; k < track->key_count; k++) {
            largest = maxf(largest, fabsf(key_value(other, k).x));
            if (cubic && k + 1 < track->key_count)
                largest = maxf(largest, fabsf(between(other, k, (track->times[k] + track->times[k + 1]) / 2).x));
        }
    }
    return largest;
}

bool sn_curve_cuts(sn_track_curve curve, float tolerance, sn_pool *pool, sn_cut_list *list) {
    const sinew_track *track = curve.track;
    bool steps = track->interpolation == SINEW_STEP,
         bends = track->interpolation == SINEW_CUBIC || (track->smooth && !steps);
    cutter c = {curve, 0, bends && !turns(curve) ? tolerance * largest_value(curve) : tolerance, pool, list};
    for (; c.key < track->key_count; c.key++) {
        float time = track->times[c.key];
        bool sudden = c.key > 0 && (steps || track->times[c.key - 1] == time);
        append(&c, time, sudden && differ(key_value(curve, c.key - 1), key_value(curve, c.key)));
        if (bends && c.key + 1 < track->key_count)
            halve(&c, time, track->times[c.key + 1], 0);
    }
    return !pool->failed;
}

static int by_time(const void *left, const void *right) {
    const sn_cut *a = left, *b = right;
    return (a->time > b->time) - (a->time < b->time);
}

size_t sn_cuts_merge(sn_cut *cuts, size_t count) {
    if (count == 0)
        return 0;
    qsort(cuts, count, sizeof *cuts, by_time);
    size_t last = 0;
    for (size_t i = 1; i < count; i++) {
        if (cuts[i].time == cuts[last].time)
            cuts[last].jumps |= cuts[i].jumps;
        else
            cuts[++last] = cuts[i];
    }
    return last + 1;
}
