/* Chooses how finely each signal is quantised, so that the skin stays within the tolerance in the fewest bits.
 *
 * A joint's error is the sum of those above it, each times its lever. Minimising the bits under one bound a joint gives
 * step = 1 / sqrt(sum of price * lever^2), over the joints that a signal moves, where each price is the Lagrange
 * multiplier of a joint's bound. The prices are found by trial: encode, play the result beside the original, raise the
 * price of each joint that strays too far and lower the rest. Only a result that was measured is returned. */
#include "motion/compress/compress.h"

#include <float.h>

#include "base/sized.h"
#include "model/to_runtime.h"

enum {
    SETTLED_TRIAL = 3, /* The steps are then near their last, so the segments' length is chosen again. */
    FREE_TRIALS = 7,
    MOST_TRIALS = 24
};
/* The error is measured at frames and halfway between them. The search aims at this share of the tolerance, which
 * covers the rest of the way; and at less, down to the second share, where floats round by more than that leaves. */
#define MARGIN 0.97f
#define LEAST_MARGIN 0.6f
/* How much further a joint may stray at other times, in roundings of its distance from the origin. */
#define ROUNDINGS 1.5f
/* Of the tolerance, for morph weights where any moves. */
#define MORPH_SHARE 0.25f

/* A joint's greatest sizes over the clip, in the model's space, and its part in the search. */
typedef struct joint_state {
    float length, radius, scale; /* From its parent, to the corner of its box, and of its axes. */
    float error;
    double price;
    double mass, moment, inertia; /* The sums of price * lever^0, ^1 and ^2 over its branch. */
} joint_state;

typedef struct search {
    const sinew_clip *clip;
    const sn_reach *reach;
    sn_pool pool;
    sn_signals signals;
    float farthest;                /* Of any joint from the origin. */
    float bound;                   /* The error that the search aims at. */
    float tolerance, morph_budget; /* The joints' part of that, and each moving weight's. */
    joint_state *joints;
    sinew_pose poses[2];
    affine *matrices[2];
} search;

static void place(search *s, int which, const sinew_clip *clip, float time) {
    sinew_clip_sample(clip, time, &s->poses[which]);
    sinew_pose_to_matrices(&s->poses[which], s->matrices[which]);
}

static void measure_sizes(search *s) {
    const sinew_skeleton *skeleton = s->clip->skeleton;
    for (int f = 0, frames = s->signals.timeline.count; f < frames; f += 1 + frames / 32) {
        place(s, 0, s->clip, sn_frame_time(&s->signals.timeline, f));
        for (int j = 0; j < skeleton->joint_count; j++) {
            const affine *m = &s->matrices[0][j];
            joint_state *joint = &s->joints[j];
            if (skeleton->parents[j] >= 0)
                joint->length = maxf(
                    joint->length, v3_distance(affine_origin(m), affine_origin(&s->matrices[0][skeleton->parents[j]])));
            joint->radius = maxf(joint->radius, v3_length(affine_vector(m, s->reach->centres[j])) +
                                                    v3_length(affine_vector(m, s->reach->halves[j])));
            for (int c = 0; c < 3; c++)
                joint->scale = maxf(joint->scale, v3_length(affine_column(m, c)));
            joint->price = 1;
            s->farthest = maxf(s->farthest, v3_length(affine_origin(m)));
        }
    }
}

static void choose_steps(search *s) {
    const sinew_skeleton *skeleton = s->clip->skeleton;
    for (joint_state *joint = s->joints; joint < s->joints + skeleton->joint_count; joint++) {
        joint->mass = joint->price;
        joint->moment = joint->price * joint->radius;
        joint->inertia = joint->moment * joint->radius;
    }
    for (int i = skeleton->joint_count - 1; i >= 0; i--) {
        const joint_state *child = &s->joints[skeleton->order[i]];
        int parent = skeleton->parents[skeleton->order[i]];
        if (parent < 0)
            continue;
        s->joints[parent].mass += child->mass;
        s->joints[parent].moment += child->moment + child->length * child->mass;
        s->joints[parent].inertia += child->inertia + child->length * (2 * child->moment + child->length * child->mass);
    }
    for (sn_signal *signal = s->signals.items; signal != SN_PAST(s->signals.items, s->signals.count); signal++) {
        double step;
        if (signal->property == SINEW_MORPH_WEIGHTS) {
            step = 2 * s->morph_budget / maxf(s->reach->morphs[signal->joint], 1e-12f);
        } else {
            const joint_state *joint = &s->joints[signal->joint];
            int parent = skeleton->parents[signal->joint];
            double lever = signal->property == SINEW_ROTATION ? signal->gain * sqrt(joint->inertia)
                           : signal->property == SINEW_SCALE
                               ? sqrt(joint->inertia) / maxf(signal->largest, 1e-6f)
                               : sqrt(joint->mass) * (parent < 0 ? 1 : s->joints[parent].scale);
            step = s->tolerance / fmax(lever, 1e-30);
        }
        /* No finer than a float resolves; and no coarser than keeps what moves no skin, such as a hidden part, sane. */
        float size = signal->property == SINEW_ROTATION ? 1 : maxf(signal->largest, 1e-6f);
        float coarsest = signal->property == SINEW_TRANSLATION ? maxf(size, s->tolerance) : size / 64;
        signal->step = maxf((float)fmin(step, coarsest), maxf(signal->largest, size) / SN_MAX_STEPS);
    }
}

/* The farthest that a corner of a box is carried apart by two matrices, or `least` if that is more. */
static float box_error(const affine *a, const affine *b, vec3 centre, vec3 half, float least) {
    affine change;
    for (int i = 0; i < 12; i++)
        change.m[i / 4][i % 4] = a->m[i / 4][i % 4] - b->m[i / 4][i % 4];
    vec3 middle = affine_point(&change, centre), bound = v3_max(middle, v3_neg(middle)), axes[3];
    for (int c = 0; c < 3; c++) {
        axes[c] = v3_scale(affine_column(&change, c), v3_at(half, c));
        bound = v3_add(bound, v3_max(axes[c], v3_neg(axes[c])));
    }
    float worst = least * least;
    if (v3_length2(bound) <= worst)
        return least;
    for (int corner = 0; corner < 8; corner++) {
        vec3 p = v3_madd(v3_madd(v3_madd(middle, axes[0], corner & 1 ? 1 : -1), axes[1], corner & 2 ? 1 : -1), axes[2],
                         corner & 4 ? 1 : -1);
        worst = maxf(worst, v3_length2(p));
    }
    return isfinite(worst) ? sqrtf(worst) : INFINITY;
}

/* Sets each joint's error, and returns the worst. */
static float measure_errors(search *s, const sinew_clip *trial) {
    const sinew_skeleton *skeleton = s->clip->skeleton;
    const sn_timeline *timeline = &s->signals.timeline;
    float worst = 0, morph_error = 0;
    for (int j = 0; j < skeleton->joint_count; j++)
        s->joints[j].error = 0;
    for (int half = 0; half < 2 * timeline->count - 1; half++) {
        float time = half % 2 ? (timeline->times[half / 2] + timeline->times[half / 2 + 1]) / 2
                              : sn_frame_time(timeline, half / 2);
        place(s, 0, s->clip, time);
        place(s, 1, trial, time);
        for (int j = 0; j < skeleton->joint_count; j++)
            s->joints[j].error = box_error(&s->matrices[0][j], &s->matrices[1][j], s->reach->centres[j],
                                           s->reach->halves[j], s->joints[j].error);
        float sum = 0;
        for (int i = 0; i < skeleton->morph_count; i++)
            sum += fabsf(sinew_pose_morphs(&s->poses[0])[i] - sinew_pose_morphs(&s->poses[1])[i]) * s->reach->morphs[i];
        morph_error = maxf(morph_error, sum);
    }
    for (int j = 0; j < skeleton->joint_count; j++)
        worst = maxf(worst, s->joints[j].error);
    return worst + morph_error;
}

/* At first prices move both ways, toward a little under the bound. Later they only rise, so that the search ends. */
static void change_prices(search *s, int trial) {
    for (joint_state *joint = s->joints; joint < s->joints + s->clip->skeleton->joint_count; joint++) {
        double excess = clampf(joint->error / s->tolerance, 0.5f, 3);
        if (trial < FREE_TRIALS)
            joint->price *= pow(excess / 0.95, 3);
        else if (excess > 1)
            joint->price *= pow(excess, 3) * (1.3 + 0.2 * (trial - FREE_TRIALS));
    }
}

static bool allocate(search *s) {
    const sinew_skeleton *skeleton = s->clip->skeleton;
    s->joints = SN_NEW(&s->pool, joint_state, skeleton->joint_count);
    for (int i = 0; i < 2; i++) {
        s->matrices[i] = SN_RAW(&s->pool, affine, skeleton->joint_count);
        sn_pose_init(&s->poses[i], skeleton, &s->pool);
    }
    return !s->pool.failed;
}

static void share_tolerance(search *s, float tolerance) {
    int morphs = 0;
    for (int i = 0; i < s->signals.count; i++)
        morphs += s->signals.items[i].property == SINEW_MORPH_WEIGHTS;
    float morph_share = morphs == 0 ? 0 : morphs == s->signals.count ? 0.9f : MORPH_SHARE;
    s->bound = tolerance * clampf(1 - ROUNDINGS * FLT_EPSILON * s->farthest / tolerance, LEAST_MARGIN, MARGIN);
    s->tolerance = s->bound * (1 - morph_share);
    s->morph_budget = s->bound * morph_share / (float)maxi(morphs, 1);
}

static sinew_status make_trial(const search *s, int *segment_length, sinew_clip **trial, sinew_report *report) {
    const sinew_clip *clip = s->clip;
    sinew_clip_desc desc = {sizeof desc, clip->name, 0, NULL, clip->event_count, clip->events, clip->duration, 0};
    sn_pool scratch = sn_pool_make(&clip->pool.allocator);
    sn_coded_tracks tracks;
    sinew_status status = sn_signals_encode(&s->signals, segment_length, &scratch, &tracks)
                              ? sn_clip_create_coded(clip->skeleton, &desc, &tracks, trial, report)
                              : SN_NO_MEMORY(report);
    sn_pool_release(&scratch);
    return status;
}

static sinew_status run_trials(search *s, float tolerance, sinew_clip **best, float *best_error, sinew_report *report) {
    const sinew_clip *clip = s->clip;
    SN_TRY(sn_signals_make(clip, &s->pool, &s->signals, report));
    if (!allocate(s))
        return SN_NO_MEMORY(report);
    measure_sizes(s);
    share_tolerance(s, tolerance);
    float bound = s->bound;
    int segment_length = 0;
    for (int t = 0; t < MOST_TRIALS && (t <= FREE_TRIALS || !(*best_error <= bound)); t++) {
        /* By now, what is left may be the rounding of evenly spaced times. */
        s->signals.even &= t < FREE_TRIALS + 5;
        choose_steps(s);
        if (t == SETTLED_TRIAL)
            segment_length = 0;
        sinew_clip *trial;
        SN_TRY(make_trial(s, &segment_length, &trial, report));
        float error = measure_errors(s, trial);
        bool better = !*best || (*best_error <= bound
                                     ? error <= bound && sinew_clip_byte_count(trial) < sinew_clip_byte_count(*best)
                                     : error < *best_error);
        sinew_clip_destroy(better ? *best : trial);
        if (better) {
            *best = trial;
            *best_error = error;
        }
        change_prices(s, t);
    }
    return SINEW_OK;
}

sinew_status sn_clip_compress(const sinew_clip *clip, const sn_reach *reach, float tolerance, sinew_clip **compressed,
                              float *error, sinew_report *report) {
    search s = {.clip = clip, .reach = reach, .pool = sn_pool_make(&clip->pool.allocator)};
    *compressed = NULL;
    *error = INFINITY;
    sinew_status status = run_trials(&s, tolerance, compressed, error, report);
    sn_pool_release(&s.pool);
    if (status != SINEW_OK) {
        sn_report_prefix(report, "clip \"%s\"", clip->name);
        sinew_clip_destroy(*compressed);
        *compressed = NULL;
    }
    return status;
}

sinew_status sinew_clip_compress(const sinew_clip *clip, const sinew_compress_options *given, sinew_clip **compressed,
                                 float *error, sinew_report *report) {
    if (!clip || !compressed)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "sinew_clip_compress: an argument is NULL");
    *compressed = NULL;
    sinew_compress_options options = SINEW_COMPRESS_OPTIONS_INIT;
    sized_copy(&options, given);
    if (!(options.tolerance > 0 && options.skin_distance > 0 && isfinite(options.tolerance + options.skin_distance)))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "sinew_clip_compress: the tolerance and the skin's distance must be positive");
    const sinew_model *model = options.model;
    if (model && (model->node_count != clip->skeleton->joint_count ||
                  sinew_model_first_morph(model, model->node_count) != clip->skeleton->morph_count))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "sinew_clip_compress: the clip's skeleton is not this model's");
    sn_pool pool = sn_pool_make(&clip->pool.allocator);
    sn_reach reach;
    float found = 0;
    sinew_status status = sn_reach_make(clip->skeleton, model, options.skin_distance, &pool, &reach)
                              ? sn_clip_compress(clip, &reach, options.tolerance, compressed, &found, report)
                              : SN_NO_MEMORY(report);
    sn_pool_release(&pool);
    if (error)
        *error = found;
    return status;
}
