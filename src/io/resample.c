#include "io/resample.h"

#include <stdlib.h>

#include "base/dvec.h"

/* Seconds. A step becomes a ramp this long, as glTF has one interpolation for a whole channel. */
static const double STEP_RAMP = 5e-5;
/* What a straight run may miss by: in radians, or as a share of how far the run goes. */
static const float TOLERANCE = 2e-4f;

static void add_time(sn_moments *m, double time) {
    m->times[m->count++] = m->stop > m->start ? clampd(time, m->start, m->stop) : time;
}

/* The curves of a property mostly have the same times, which spares the sort. */
static void drop_repeat(sn_moments *m, size_t first_new) {
    size_t i = 0;
    while (m->count == 2 * first_new && i < first_new && m->times[i] == m->times[first_new + i])
        i++;
    m->count = first_new > 0 && i == first_new ? first_new : m->count;
}

sinew_status sn_moments_add(sn_moments *m, const sn_spline *curve, sinew_report *report) {
    if (!curve)
        return SINEW_OK;
    double rate = m->frames_a_second;
    bool goes_on = curve->key_count > 1 && (curve->before.type != 'C' || curve->after.type != 'C');
    double frames = goes_on && m->stop > m->start ? ceil((m->stop - m->start) * rate) + 1 : 0;
    SN_TRY(sn_spend(m->allowance, (4 * frames + curve->key_count) * sizeof(double), report));
    if (!SN_RESERVE(m->pool, m->times, m->count + 2 * (size_t)curve->key_count + (size_t)frames))
        return SN_NO_MEMORY(report);
    bool idle = curve->key_count <= 2 && curve->keys->value == curve->keys[curve->key_count - 1].value &&
                curve->keys->slopes[0] == 0;
    m->cost += idle ? 2 : 16;
    size_t first_new = m->count;
    for (const sn_spline_key *key = curve->keys, *last = key + curve->key_count - 1; key <= last; key++) {
        add_time(m, key->time);
        /* Steps a frame apart are a baked curve's samples. */
        bool steps = key < last && key->segment >= SN_SEGMENT_HOLD && key->value != key[1].value;
        if (steps && (key[1].time - key->time) * maxd(rate, 24) > 1.5)
            add_time(m, key->segment == SN_SEGMENT_HOLD ? key[1].time - STEP_RAMP : key->time + STEP_RAMP);
    }
    for (size_t frame = 0; frame < (size_t)frames; frame++)
        add_time(m, m->start + (double)frame / rate);
    drop_repeat(m, first_new);
    return SINEW_OK;
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void settle(sn_moments *m) {
    size_t sorted = 1, kept = 0;
    while (sorted < m->count && m->times[sorted - 1] <= m->times[sorted])
        sorted++;
    if (sorted < m->count)
        qsort(m->times, m->count, sizeof *m->times, compare_times);
    for (size_t i = 0; i < m->count; i++)
        if (kept == 0 || m->times[i] > m->times[kept - 1] + STEP_RAMP / 4)
            m->times[kept++] = m->times[i];
    m->count = kept;
}

typedef struct baker {
    const sn_resampler *r;
    const sn_moments *moments;
    sn_channel
        channel; /* Its arrays are the moments' pool's, with room for two values more in which a run is tested. */
} baker;

static sinew_status evaluate(const baker *b, double time, float *value) {
    SN_TRY(sn_spend(b->moments->allowance, b->moments->cost + b->channel.width, b->r->report));
    b->r->evaluate(b->r->context, time, value);
    const char *name = b->r->model->nodes[b->channel.node].name;
    for (int c = 0; c < b->channel.width; c++)
        if (!isfinite(value[c]))
            return SN_FAIL(b->r->report, SINEW_ERROR_INPUT, "at %g s, the motion of \"%s\" is not finite", time,
                           name ? name : "");
    return SINEW_OK;
}

static quat quat_of(const float *value) { return (quat){value[0], value[1], value[2], value[3]}; }

static bool lies_between(const sn_channel *channel, const float *from, const float *to, float share,
                         const float *value) {
    if (channel->property == SINEW_ROTATION)
        return quat_angle(quat_mul(quat_conjugate(quat_slerp(quat_of(from), quat_of(to), share)), quat_of(value))) <=
               TOLERANCE;
    float miss = 0, run = 0, size = 0;
    for (int c = 0; c < channel->width; c++) {
        miss = maxf(miss, fabsf(lerpf(from[c], to[c], share) - value[c]));
        run = maxf(run, fabsf(to[c] - from[c]));
        size = maxf(size, fabsf(value[c]));
    }
    return miss <= TOLERANCE * run + 1e-6f * size;
}

/* Adds the key at `to`, and those that are needed between it and the last, which is at `from`. */
static sinew_status add_run(baker *b, double from, double to) {
    /* Off centre, so that neither a symmetric curve nor whole turns pass for straight. */
    static const float probes[] = {0.46f, 0.19f, 0.83f};
    sn_channel *c = &b->channel;
    size_t width = (size_t)c->width;
    if (!SN_RESERVE(b->moments->pool, c->times, c->key_count + 1) ||
        !SN_RESERVE(b->moments->pool, c->values, (c->key_count + 2) * width))
        return SN_NO_MEMORY(b->r->report);
    float *value = c->values + c->key_count * width, *probe = value + width;
    SN_TRY(evaluate(b, to, value));
    double rate = b->moments->frames_a_second, frames = round((to - from) * rate);
    for (int i = 0; frames > 1 && i < SN_COUNT(probes); i++) {
        SN_TRY(evaluate(b, from + (to - from) * probes[i], probe));
        if (lies_between(c, value - width, value, probes[i], probe))
            continue;
        /* A run that ends in a step's ramp is not quite whole frames long; its start is what lies on a frame. */
        double middle = from + floor(frames / 2) / rate;
        SN_TRY(add_run(b, from, middle));
        return add_run(b, middle, to);
    }
    /* Twice in an array that doubles, and once in the model. */
    SN_TRY(sn_spend(b->moments->allowance, 3.0 * sizeof(float) * (c->width + 1), b->r->report));
    float time = (float)(to - b->r->origin), last = c->key_count ? c->times[c->key_count - 1] : -1;
    if (c->property == SINEW_ROTATION && c->key_count > 0)
        memcpy(value, (quat[]){quat_align(quat_of(value), quat_of(value - width))}, sizeof(quat));
    c->times[c->key_count++] = time > last ? time : nextafterf(last, INFINITY);
    return SINEW_OK;
}

/* One that never changes keeps its first key and its last. */
static void drop_idle_keys(sn_channel *c) {
    for (size_t i = (size_t)c->width; i < (size_t)c->key_count * c->width; i++)
        if (c->values[i] != c->values[i - c->width])
            return;
    c->times[c->key_count > 1] = c->times[c->key_count - 1];
    c->key_count = mini(c->key_count, 2);
}

sinew_status sn_resample(const sn_resampler *r, int node, sinew_property property, sn_moments *moments) {
    baker b = {r, moments, {node, property, SINEW_LINEAR, .width = sn_property_width(r->model, node, property)}};
    settle(moments);
    double first = moments->count ? moments->times[0] : r->origin;
    SN_TRY(add_run(&b, first, first));
    for (size_t i = 1; i < moments->count; i++)
        SN_TRY(add_run(&b, moments->times[i - 1], moments->times[i]));
    drop_idle_keys(&b.channel);

    sn_pool *pool = &r->model->pool;
    sn_channel kept = b.channel;
    kept.times = SN_COPY(pool, kept.times, kept.key_count);
    kept.values = SN_COPY(pool, kept.values, (size_t)kept.key_count * kept.width);
    sn_pool_free(moments->pool, b.channel.times);
    sn_pool_free(moments->pool, b.channel.values);
    if (!kept.times || !kept.values || !SN_RESERVE(pool, r->clip->channels, r->clip->channel_count + 1))
        return SN_NO_MEMORY(r->report);
    r->clip->channels[r->clip->channel_count++] = kept;
    return SINEW_OK;
}
