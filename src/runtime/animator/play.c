/* Making an animator, and telling it what to play. */
#include "base/report.h"
#include "base/sized.h"
#include "runtime/animator/state.h"

enum { MOST_LAYERS = 256 };

static bool make_scratch(sinew_animator *animator, const sinew_skeleton *skeleton,
                         const sinew_animator_options *options, sn_pool *pool) {
    sinew_pose *poses[] = {&animator->sampled, &animator->mixed, &animator->references, &animator->whole};
    for (int i = 0; i < SN_COUNT(poses); i++)
        sn_pose_init(poses[i], skeleton, pool);
    animator->factors =
        SN_NEW(pool, float, (whole_rows(skeleton->joint_count) + whole_rows(skeleton->morph_count)) * SN_ROW);
    if (options->root_joint >= 0)
        animator->root = sn_root_make(skeleton, options->root_joint, options->root_turns, pool);
    return sn_inertia_init(&animator->inertia, skeleton, pool);
}

sinew_status sinew_animator_create(const sinew_skeleton *skeleton, const sinew_animator_options *given,
                                   sinew_animator **animator, sinew_report *report) {
    if (!skeleton || !animator)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "sinew_animator_create: an argument is NULL");
    *animator = NULL;
    sinew_animator_options options = SINEW_ANIMATOR_OPTIONS_INIT;
    sized_copy(&options, given);
    if (options.layer_count < 1 || options.layer_count > MOST_LAYERS)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "animator: it must have 1 to %d layers", MOST_LAYERS);
    if (options.root_joint < -1 || options.root_joint >= skeleton->joint_count)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "animator: the root joint %d does not exist", options.root_joint);
    sn_pool pool = sn_pool_make(&skeleton->pool.allocator);
    sinew_animator *made = SN_NEW(&pool, sinew_animator, 1);
    layer *layers = SN_NEW(&pool, layer, options.layer_count);
    if (!made || !layers || !make_scratch(made, skeleton, &options, &pool)) {
        sn_pool_release(&pool);
        return SN_NO_MEMORY(report);
    }
    for (int i = 0; i < options.layer_count; i++)
        layers[i].options = (sinew_layer_options)SINEW_LAYER_OPTIONS_INIT;
    made->pool = pool;
    made->skeleton = skeleton;
    made->layers = layers;
    made->layer_count = options.layer_count;
    made->root_joint = options.root_joint;
    *animator = made;
    return SINEW_OK;
}

void sinew_animator_destroy(sinew_animator *animator) {
    if (animator)
        sn_pool_release(&animator->pool);
}

static layer *layer_at(const sinew_animator *animator, int index) {
    return index >= 0 && index < animator->layer_count ? &animator->layers[index] : NULL;
}

/* NULL where the layer plays nothing. */
static motion *latest(const sinew_animator *animator, int index) {
    layer *l = layer_at(animator, index);
    return l && l->motion_count && l->motions[l->motion_count - 1].clip_count ? &l->motions[l->motion_count - 1] : NULL;
}

static void remove_faintest(layer *l) {
    float weights[MOST_MOTIONS];
    weigh(l, 0, weights);
    int faintest = 0;
    for (int i = 1; i < l->motion_count; i++)
        faintest = weights[i] < weights[faintest] ? i : faintest;
    if (faintest + 1 < l->motion_count) {
        motion *next = &l->motions[faintest + 1];
        next->presence = 1 - (1 - next->presence) * (1 - l->motions[faintest].presence);
        next->in_step = next->in_step && l->motions[faintest].in_step;
    }
    remove_motions(l, faintest, 1);
}

/* What the faintest motion gave to the pose dies away while the new one fades in. */
static void make_room(sinew_animator *animator, layer *l, float fade) {
    bool hides = fade > 0 && animator->requested == 0;
    if (hides)
        sinew_animator_inertialize(animator, maxf(fade, animator->inertia.duration - animator->inertia.elapsed));
    remove_faintest(l);
    if (hides)
        sn_animator_start_inertia(animator);
}

static bool fits(const sinew_animator *animator, const motion *m) {
    for (int c = 0; c < m->clip_count; c++)
        if (!skeletons_are_alike(clip_of(m, c)->skeleton, animator->skeleton))
            return false;
    return true;
}

bool sinew_animator_set_layer(sinew_animator *animator, int index, const sinew_layer_options *given) {
    sinew_layer_options options = SINEW_LAYER_OPTIONS_INIT;
    sized_copy(&options, given);
    if (!layer_at(animator, index) || !isfinite(options.weight) ||
        (options.mask && !skeletons_are_alike(options.mask->skeleton, animator->skeleton)) ||
        (options.reference && !skeletons_are_alike(options.reference->skeleton, animator->skeleton)))
        return false;
    options.weight = options.additive ? options.weight : clampf(options.weight, 0, 1);
    animator->layers[index].options = options;
    return true;
}

bool sinew_animator_play(sinew_animator *animator, int index, const sinew_play_options *given) {
    sinew_play_options options = SINEW_PLAY_OPTIONS_INIT;
    sized_copy(&options, given);
    layer *l = layer_at(animator, index);
    motion m = {.clip = options.clip,
                .space = options.space,
                .clip_count = options.space ? options.space->clip_count : options.clip != NULL,
                .repeat = options.repeat,
                .speed = options.speed,
                .presence = options.fade > 0 ? 0 : 1,
                .fade = options.fade,
                .factors = {1}};
    if (!l || (options.clip && options.space) || (unsigned)options.repeat > SINEW_PING_PONG ||
        !isfinite(options.fade) || !isfinite(options.speed) || !isfinite(options.phase) || !fits(animator, &m))
        return false;
    const motion *before = latest(animator, index);
    m.in_step = options.in_step && before && m.clip_count;
    double phase = options.phase == 0 && options.speed < 0 ? 1 : options.phase;
    if (m.in_step) {
        phase = m.repeat == SINEW_PING_PONG ? before->phase : folded(before->phase);
        if (m.repeat == SINEW_LOOP)
            phase += (double)clip_of(&m, 0)->sync_phase - clip_of(before, 0)->sync_phase;
    }
    m.phase = settled(&m, phase);
    if (l->motion_count == MOST_MOTIONS)
        make_room(animator, l, options.fade);
    for (int c = 0; animator->root && c < m.clip_count; c++)
        sn_root_forget(animator->root, clip_of(&m, c));
    assert(l->motion_count < MOST_MOTIONS);
    l->motions[l->motion_count++] = m;
    remove_covered(l);
    return true;
}

bool sinew_animator_set_speed(sinew_animator *animator, int index, float speed) {
    motion *m = latest(animator, index);
    if (!m || !isfinite(speed))
        return false;
    m->speed = speed;
    return true;
}

bool sinew_animator_set_phase(sinew_animator *animator, int index, float phase) {
    motion *m = latest(animator, index);
    if (!m || !isfinite(phase))
        return false;
    m->phase = settled(m, phase);
    return true;
}

bool sinew_animator_set_point(sinew_animator *animator, int index, float x, float y) {
    motion *m = latest(animator, index);
    if (!m || !m->space || !isfinite(x) || !isfinite(y))
        return false;
    sinew_blend_space_factors(m->space, x, y, m->factors);
    return true;
}

bool sinew_animator_set_factors(sinew_animator *animator, int index, const float *factors) {
    motion *m = latest(animator, index);
    if (!m || !factors || !sn_floats_are_finite(factors, (size_t)m->clip_count))
        return false;
    double sum = 0;
    for (int c = 0; c < m->clip_count; c++)
        sum += maxf(factors[c], 0);
    for (int c = 0; sum > 0 && c < m->clip_count; c++)
        m->factors[c] = (float)(maxf(factors[c], 0) / sum);
    return sum > 0;
}

float sinew_animator_phase(const sinew_animator *animator, int index) {
    const motion *m = latest(animator, index);
    return m ? (float)folded(m->phase) : 0;
}
