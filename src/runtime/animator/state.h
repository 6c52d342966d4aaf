/* The inside of an animator. A layer is a stack of motions. Each new one fades in over all that are under it, and
 * removes them once it is whole. */
#ifndef SN_RUNTIME_ANIMATOR_STATE_H
#define SN_RUNTIME_ANIMATOR_STATE_H

#include <assert.h>
#include <string.h>

#include "base/dvec.h"
#include "runtime/blend_space.h"
#include "runtime/inertia.h"
#include "runtime/mix.h"

enum { MOST_MOTIONS = 4, MOST_EVENTS = 64 };

/* A clip, a blend space, or nothing. */
typedef struct motion {
    const sinew_clip *clip;
    const sinew_blend_space *space;
    int clip_count;
    sinew_repeat repeat;
    bool in_step; /* With the motion under it. */
    float speed;
    float presence, fade; /* From 0 to 1, over `fade` seconds. */
    double phase;         /* Of the first clip, from 0 to 1; to 2 where it plays there and back. */
    float factors[SINEW_BLEND_SPACE_MAX_CLIPS];
} motion;

typedef struct layer {
    sinew_layer_options options;
    int motion_count;
    motion motions[MOST_MOTIONS];
} layer;

struct sinew_animator {
    const sinew_skeleton *skeleton;
    int layer_count, event_count;
    layer *layers;
    int root_joint;
    sn_root *root; /* NULL with no root joint. */
    sn_stride stride;
    float requested; /* The seconds of an inertialization that waits for its changes; or 0. */
    sn_inertia inertia;
    /* Scratch. The first three are also used as poses of a level of detail, and the factors as a mask of one. */
    sinew_pose sampled, mixed, references, whole;
    float *factors;
    sn_pool pool;
    sinew_fired_event events[MOST_EVENTS];
};

static inline const sinew_clip *clip_of(const motion *m, int index) {
    return m->space ? m->space->clips[index] : m->clip;
}
static inline double wrapped(double phase, double period) {
    return phase >= 0 && phase < period ? phase : phase - floor(phase / period) * period;
}

static inline double settled(const motion *m, double phase) {
    return m->repeat == SINEW_ONCE ? clampd(phase, 0, 1) : wrapped(phase, m->repeat == SINEW_LOOP ? 1 : 2);
}

/* A clip's own phase. Looping clips are shifted so that their "sync" events fall together. */
static inline double phase_of(const motion *m, int index) {
    double shift = (double)clip_of(m, index)->sync_phase - clip_of(m, 0)->sync_phase;
    return m->repeat == SINEW_LOOP ? wrapped(m->phase + shift, 1) : m->phase;
}

static inline double folded(double phase) { return phase > 1 ? 2 - phase : phase; }

/* Cycles a second. */
static inline double pace(const motion *m) {
    const double pose_seconds = 1.0 / 30; /* A clip with no length ends after one usual frame. */
    double duration = 0;
    for (int c = 0; c < m->clip_count; c++)
        duration += m->factors[c] * (double)clip_of(m, c)->duration;
    return m->speed / (duration > 0 ? duration : pose_seconds);
}

static inline void remove_motions(layer *l, int first, int count) {
    assert(first >= 0 && count > 0 && first + count <= l->motion_count);
    l->motion_count -= count;
    memmove(l->motions + first, l->motions + first + count, (l->motion_count - first) * sizeof(motion));
}

static inline void remove_covered(layer *l) {
    int whole = l->motion_count - 1;
    while (whole > 0 && l->motions[whole].presence < 1)
        whole--;
    if (whole > 0)
        remove_motions(l, 0, whole);
}

/* Each motion's share of its layer, `ahead` seconds from now. */
static inline void weigh(const layer *l, float ahead, float weights[MOST_MOTIONS]) {
    float left = 1;
    for (int i = l->motion_count - 1; i >= 0; i--) {
        const motion *m = &l->motions[i];
        float presence = m->presence < 1 && ahead > 0 ? minf(m->presence + ahead / m->fade, 1) : m->presence;
        weights[i] = left * presence;
        left *= 1 - presence;
    }
}

/* evaluate.c. Starts the inertialization that was requested, now that the changes are made. */
void sn_animator_start_inertia(sinew_animator *animator);

#endif
