/* Moving an animator's time on, with the events and the root motion of the step. */
#include "runtime/animator/state.h"

enum { MOST_LAPS = 64 }; /* Of a clip in one advance, so that a huge step takes a bounded time. */

/* One clip's way through one advance. */
typedef struct passage {
    sinew_animator *animator;
    sinew_fired_event source;
    bool fires, strides;
    sn_stride stride;
} passage;

/* Passes from one phase up to another, without turning or wrapping. An event at `to` waits unless `closed`. */
static void pass(passage *p, double from, double to, bool closed) {
    sinew_animator *animator = p->animator;
    const sinew_clip *clip = p->source.clip;
    double direction = to > from ? 1 : -1;
    for (int i = 0; p->fires && i < clip->event_count && animator->event_count < MOST_EVENTS; i++) {
        p->source.event = &clip->events[to > from ? i : clip->event_count - 1 - i];
        double at = clip->duration > 0 ? p->source.event->time / (double)clip->duration : 0;
        if ((at - from) * direction >= 0 && ((to - at) * direction > 0 || (closed && at == to)))
            animator->events[animator->event_count++] = p->source;
    }
    if (p->strides)
        sn_root_stride(animator->root, clip, (float)(from * clip->duration), (float)(to * clip->duration), &p->stride);
}

static void travel(passage *p, sinew_repeat repeat, double phase, double change) {
    double end = phase + change;
    if (change > 0 && end < 1) {
        pass(p, phase, end, false);
        return;
    }
    if (repeat == SINEW_ONCE)
        end = clampd(end, 0, 1);
    for (int laps = 0; phase != end && laps < MOST_LAPS; laps++) {
        double lap = change > 0 ? floor(phase) : ceil(phase) - 1;
        double edge = change > 0 ? lap + 1 : lap, stop = change > 0 ? mind(end, edge) : maxd(end, edge);
        if (repeat == SINEW_PING_PONG && fmod(lap, 2) != 0)
            pass(p, lap + 1 - phase, lap + 1 - stop, false);
        else
            pass(p, phase - lap, stop - lap, stop == edge && repeat != SINEW_PING_PONG);
        phase = stop;
    }
}

/* Advances the motions [first, end), which are in step, and adds their strides to `sum` by weight. */
static void advance_together(sinew_animator *animator, int index, int first, int end, const float *weights,
                             float seconds, sn_stride *sum) {
    layer *l = &animator->layers[index];
    double total = 0, paces = 0;
    float heaviest = -1;
    const float *leader = NULL;
    for (int i = first; i < end; i++) {
        const motion *m = &l->motions[i];
        total += weights[i];
        paces += weights[i] * pace(m);
        for (int c = 0; c < m->clip_count; c++)
            if (m->factors[c] > 0 && weights[i] * m->factors[c] >= heaviest) {
                heaviest = weights[i] * m->factors[c];
                leader = &m->factors[c];
            }
    }
    double change = seconds * (total > 0 ? paces / total : pace(&l->motions[end - 1]));
    for (int i = first; i < end; i++) {
        motion *m = &l->motions[i];
        for (int c = 0; c < m->clip_count; c++) {
            float weight = weights[i] * m->factors[c];
            passage p = {animator,
                         {NULL, clip_of(m, c), index, weight},
                         &m->factors[c] == leader && l->options.weight != 0,
                         weight > 0 && animator->root && !l->options.additive,
                         {0, 0, 0}};
            if ((p.fires && p.source.clip->event_count) || p.strides)
                travel(&p, m->repeat, phase_of(m, c), change);
            if (p.strides)
                stride_mix(sum, 1, &p.stride, weight);
        }
        m->phase = settled(m, m->phase + change);
    }
}

static void advance_layer(sinew_animator *animator, int index, float seconds) {
    layer *l = &animator->layers[index];
    float before[MOST_MOTIONS], weights[MOST_MOTIONS], covered = 0;
    weigh(l, 0, before);
    for (motion *m = l->motions; m < l->motions + l->motion_count; m++)
        m->presence = m->presence < 1 ? minf(m->presence + fabsf(seconds) / m->fade, 1) : 1;
    /* The mean weight over the step makes travel through a fade the same at any frame rate. */
    weigh(l, 0, weights);
    for (int i = 0; i < l->motion_count; i++) {
        weights[i] = (weights[i] + before[i]) / 2;
        covered += l->motions[i].clip_count ? weights[i] : 0;
    }
    sn_stride sum = {0, 0, 0};
    for (int first = 0, end = 1; first < l->motion_count; first = end++) {
        while (end < l->motion_count && l->motions[end].in_step)
            end++;
        advance_together(animator, index, first, end, weights, seconds, &sum);
    }
    remove_covered(l);
    if (!animator->root || l->options.additive)
        return;
    float share = l->options.weight * (l->options.mask ? l->options.mask->factors[animator->root_joint] : 1);
    stride_mix(&animator->stride, 1 - share * covered, &sum, share);
}

void sinew_animator_advance(sinew_animator *animator, float seconds) {
    animator->event_count = 0;
    animator->stride = (sn_stride){0, 0, 0};
    if (!isfinite(seconds))
        return;
    if (animator->requested > 0)
        sn_animator_start_inertia(animator);
    for (int i = 0; i < animator->layer_count; i++)
        advance_layer(animator, i, seconds);
    sn_inertia_advance(&animator->inertia, seconds, &animator->stride);
}

const sinew_fired_event *sinew_animator_event(const sinew_animator *animator, int index) {
    return index >= 0 && index < animator->event_count ? &animator->events[index] : NULL;
}

sinew_transform sinew_animator_root_motion(const sinew_animator *animator) {
    return sn_stride_to_transform(&animator->stride);
}
