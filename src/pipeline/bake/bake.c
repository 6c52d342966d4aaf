/* Baking: play the model, key what can be keyed, fit the rest, then play both and compare. Long footage is
 * fitted on an even sample of its frames, and then played again to key every frame. */
#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "base/sized.h"
#include "fit/basis.h"
#include "fit/morphs.h"
#include "fit/refit.h"
#include "fit/shapes.h"
#include "model/secondary.h"
#include "model/timing.h"
#include "pipeline/bake/player.h"
#include "runtime/secondary/springs.h"

/* More frames than this hardly change the weights or the targets. A target needs several frames to itself. */
enum { MOST_SAMPLES = 512, SAMPLES_A_TARGET = 6 };
/* A sample is fitted a little better than the other frames, so its goal is this share of the user's. */
static const float SAMPLE_MARGIN = 0.92f;

typedef struct baker {
    sinew_model *draft;
    const sinew_bake_options *options;
    sn_pool pool;
    sn_player player; /* Of the model as it was. */
    sn_take *takes;
    int frame_count;
    /* Where there is something to fit: shapes for bones, or offsets before the skin for morphs. */
    int sample_count, recorded_count, *sample_frames;
    vec3 **samples;
    double *squares;
    double world_squares; /* The offsets' sum of squares, as they are seen. */
    sinew_fit_result result;
} baker;

static sinew_status make_takes(baker *b, sinew_report *report) {
    const sinew_model *model = b->draft;
    if (model->clip_count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: it has no clip to bake", sn_model_label(model));
    if (!(b->takes = SN_NEW(&b->pool, sn_take, model->clip_count)))
        return SN_NO_MEMORY(report);
    for (int clip = 0, count; clip < model->clip_count; clip++) {
        float fps = b->options->fps > 0 ? b->options->fps : (float)sn_clip_frame_rate(&model->clips[clip]);
        SN_TRY(sn_clip_frame_count(model, clip, fps, &count, report));
        /* Stretched a little, so that the last key falls on the clip's end. */
        float duration = sn_clip_duration(&model->clips[clip]);
        if (!sn_take_make(clip, count, count > 1 ? (float)(count - 1) / duration : 1, &b->pool, &b->takes[clip]))
            return SN_NO_MEMORY(report);
        b->takes[clip].times[count - 1] = duration;
        if ((b->frame_count += count) > SN_MOST_SHAPES)
            return SN_FAIL(report, SINEW_ERROR_LIMIT, "%s: its clips have over %d frames", sn_model_label(model),
                           SN_MOST_SHAPES);
    }
    return SINEW_OK;
}

/* One frame by lot from each of as many equal stretches, so that no cycle keeps step with them. */
static bool choose_samples(baker *b) {
    int wanted =
        b->options->form == SINEW_BAKE_MORPHS ? MOST_SAMPLES + SAMPLES_A_TARGET * b->options->count : MOST_SAMPLES;
    int room = maxi(SN_MOST_SHAPE_POSITIONS / maxi(b->player.surface.vertex_count, 1), 1);
    b->sample_count = mini(b->frame_count, mini(wanted, room));
    b->sample_frames = SN_RAW(&b->pool, int, b->sample_count);
    b->samples = SN_NEW(&b->pool, vec3 *, b->sample_count);
    b->squares = SN_NEW(&b->pool, double, b->sample_count);
    uint64_t random = 1;
    for (int i = 0; b->sample_frames && i < b->sample_count; i++) {
        int first = (int)((int64_t)i * b->frame_count / b->sample_count);
        int end = (int)((int64_t)(i + 1) * b->frame_count / b->sample_count);
        b->sample_frames[i] = first + random_below(&random, end - first);
    }
    return !b->pool.failed;
}

static bool is_sampled(const baker *b) { return b->sample_count < b->frame_count; }
static float sample_goal(const baker *b) { return b->options->error * (is_sampled(b) ? SAMPLE_MARGIN : 1); }

/* Replaces a node's morph channel in a take by linear keys, which start as the old channel's values. */
static float *key_morphs(sinew_model *model, const sn_take *take, int node, sn_frame *frame, sn_pool *pool) {
    size_t width = (size_t)sn_node_target_count(model, node), count = (size_t)take->frame_count;
    float *values = SN_RAW(pool, float, width *count);
    for (size_t f = 0; values && f < count; f++) {
        sn_frame_sample(model, take->clip, take->times[f], frame);
        memcpy(values + f * width, frame->morph_weights[node], width * sizeof *values);
    }
    sn_animation *clip = &model->clips[take->clip];
    sn_channel *channel =
        values ? sn_clip_new_channel(model, clip, node, SINEW_MORPH_WEIGHTS, SINEW_LINEAR, take->frame_count) : NULL;
    if (!channel)
        return NULL;
    memcpy(channel->times, take->times, count * sizeof *values);
    memcpy(channel->values, values, width * count * sizeof *values);
    sn_pool_free(pool, values);
    return channel->values;
}

/* What the fit is to reproduce in the frame that was just played. */
static bool find_shape(baker *b, vec3 *shape) {
    sn_player *p = &b->player;
    for (int v = 0; v < p->surface.vertex_count; v++)
        shape[v] = v3_sub(p->positions[v], p->surface.positions[v]);
    if (b->options->form == SINEW_BAKE_MORPHS)
        return sn_unskin_offsets(p->model, &p->frame, &p->surface, shape);
    /* Morph targets go on playing, so the bones must not imitate them too. */
    for (int node = 0; node < p->model->node_count; node++)
        for (int t = 0; t < sn_node_target_count(p->model, node); t++)
            p->frame.morph_weights[node][t] = 0;
    if (sinew_skeleton_morph_count(p->skeleton) > 0 && !sn_surface_update(p->model, &p->frame, &p->surface))
        return false;
    for (int v = 0; v < p->surface.vertex_count; v++)
        shape[v] = v3_add(shape[v], p->surface.positions[v]);
    return true;
}

static bool record_sample(baker *b) {
    const sn_player *p = &b->player;
    int index = b->recorded_count++;
    for (int v = 0; v < p->surface.vertex_count; v++)
        b->world_squares += v3_distance2(p->positions[v], p->surface.positions[v]);
    vec3 *shape = b->samples[index] = SN_RAW(&b->pool, vec3, p->surface.vertex_count);
    if (!shape || !find_shape(b, shape))
        return false;
    for (int v = 0; v < p->surface.vertex_count; v++)
        b->squares[index] += v3_length2(shape[v]);
    return true;
}

static sinew_status play_shape(void *context, const sn_take *take, int index, vec3 *shape, sinew_report *report) {
    baker *b = context;
    SN_TRY(sn_player_step(&b->player, take, index, report));
    return find_shape(b, shape) ? SINEW_OK : SN_NO_MEMORY(report);
}

static sinew_status record_take(baker *b, const sn_take *take, int first, sn_pool *pool, sinew_report *report) {
    sn_player *p = &b->player;
    int spring_count = p->springs ? p->springs->spring_count : 0;
    size_t count = (size_t)take->frame_count;
    transform *swings = SN_RAW(pool, transform, (size_t)spring_count * count);
    float **keys = SN_NEW(pool, float *, p->model->node_count);
    for (int node = 0; keys && node < p->model->node_count; node++)
        if (sn_node_target_count(p->model, node) > 0 &&
            sn_mesh_has_drivers(&p->model->meshes[p->model->nodes[node].mesh]) &&
            !(keys[node] = key_morphs(b->draft, take, node, &p->frame, pool)))
            return SN_NO_MEMORY(report);
    if (!swings || !keys)
        return SN_NO_MEMORY(report);
    for (int f = 0; f < take->frame_count; f++) {
        SN_TRY(sn_progress(b->options->job, "playing", (float)(first + f) / (float)b->frame_count, report));
        bool is_sample = b->recorded_count < b->sample_count && b->sample_frames[b->recorded_count] == first + f;
        if (is_sample)
            SN_TRY(sn_player_step(p, take, f, report));
        else
            sn_player_skip(p, take, f);
        for (int k = 0; k < spring_count; k++)
            swings[(size_t)k * count + (size_t)f] = p->frame.locals[p->springs->springs[k].joint];
        for (int node = 0; node < p->model->node_count; node++)
            for (int t = 0; keys[node] && t < sn_node_target_count(p->model, node); t++)
                *keys[node]++ = p->frame.morph_weights[node][t];
        if (is_sample && !record_sample(b))
            return SN_NO_MEMORY(report);
    }
    for (int k = 0; k < spring_count; k++)
        if (!sn_take_store(b->draft, take, p->springs->springs[k].joint, SINEW_ROTATION, swings + (size_t)k * count))
            return SN_NO_MEMORY(report);
    return SINEW_OK;
}

static sinew_status fit_bones(baker *b, sinew_report *report) {
    sinew_decompose_options options = SINEW_DECOMPOSE_OPTIONS_INIT;
    options.bone_count = b->options->count;
    options.error = sample_goal(b);
    options.max_influences = b->options->max_influences;
    options.job = b->options->job;
    sn_footage footage = {.takes = b->takes,
                          .take_count = b->draft->clip_count,
                          .sample_count = b->sample_count,
                          .shapes = (const vec3 *const *)b->samples,
                          .sample_frames = is_sampled(b) ? b->sample_frames : NULL,
                          .play = play_shape,
                          .context = b};
    return sn_refit(b->draft, &footage, true, &options, &b->result, report);
}

static double sum_of(const double *values, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

/* Every node that is offset at all gets every target, so that one set of amounts serves all. */
static bool key_targets(baker *b, const bool *offset_nodes, const float *amounts) {
    sn_frame frame;
    int added = b->result.target_count;
    if (!sn_frame_make(b->draft, &b->pool, &frame))
        return false;
    for (int node = 0; added > 0 && node < b->draft->node_count; node++)
        for (int clip = 0, first = 0; offset_nodes[node] && clip < b->draft->clip_count;
             first += b->takes[clip++].frame_count) {
            float *keys = key_morphs(b->draft, &b->takes[clip], node, &frame, &b->pool);
            if (!keys)
                return false;
            for (int f = 0; f < b->takes[clip].frame_count; f++) {
                keys += sn_node_target_count(b->draft, node);
                for (int t = 0; t < added; t++)
                    keys[t - added] = amounts[(size_t)t * (size_t)b->frame_count + (size_t)(first + f)];
            }
        }
    return true;
}

/* Each target's amount in every frame, not only in the samples. */
static sinew_status follow_targets(baker *b, vec3 *const *directions, float *amounts, sinew_report *report) {
    vec3 *shape = b->samples[0];
    for (int clip = 0, frame = 0; clip < b->draft->clip_count; clip++)
        for (int f = 0; f < b->takes[clip].frame_count; f++, frame++) {
            SN_TRY(sn_progress(b->options->job, "keying morph targets", (float)frame / (float)b->frame_count, report));
            SN_TRY(play_shape(b, &b->takes[clip], f, shape, report));
            for (int t = 0; t < b->result.target_count; t++)
                amounts[(size_t)t * (size_t)b->frame_count + (size_t)frame] =
                    sn_take_along(shape, directions[t], b->player.surface.vertex_count);
        }
    return SINEW_OK;
}

static sinew_status fit_morphs(baker *b, sinew_report *report) {
    const sn_surface *surface = &b->player.surface;
    vec3 **directions = SN_NEW(&b->pool, vec3 *, b->options->count);
    float *amounts = SN_RAW(&b->pool, float, (size_t)b->options->count *(size_t)b->frame_count);
    bool *offset_nodes = SN_NEW(&b->pool, bool, b->draft->node_count);
    if (b->pool.failed)
        return SN_NO_MEMORY(report);
    for (const sn_part *part = surface->parts; part != SN_PAST(surface->parts, surface->part_count); part++)
        for (int f = 0; f < b->sample_count && !offset_nodes[part->node]; f++)
            offset_nodes[part->node] = sn_node_is_offset(surface, part->node, b->samples[f]);

    /* The skin scales the offsets, so what is left of them is judged as a share of what they were. */
    double allowed =
        squaref(maxf(0.95f * sample_goal(b), 1e-7f) * b->result.diagonal) * surface->vertex_count * b->sample_count;
    double enough = sum_of(b->squares, b->sample_count) * allowed / fmax(b->world_squares, allowed);
    for (int t = 0; t < b->options->count && sum_of(b->squares, b->sample_count) > enough; t++) {
        SN_TRY(sn_progress(b->options->job, "finding morph targets", (float)t / (float)b->options->count, report));
        if (!(directions[t] = SN_RAW(&b->pool, vec3, surface->vertex_count)))
            return SN_NO_MEMORY(report);
        if (!sn_take_component(b->samples, b->sample_count, surface->vertex_count, b->options->job, b->squares,
                               directions[t], amounts + (size_t)t * (size_t)b->frame_count))
            break;
        char name[32];
        snprintf(name, sizeof name, "baked%d", b->result.target_count++);
        for (int node = 0; node < b->draft->node_count; node++)
            if (offset_nodes[node] && !sn_add_target(b->draft, surface, node, name, directions[t]))
                return SN_NO_MEMORY(report);
    }
    if (is_sampled(b) && b->result.target_count > 0)
        SN_TRY(follow_targets(b, directions, amounts, report));
    return key_targets(b, offset_nodes, amounts) ? SINEW_OK : SN_NO_MEMORY(report);
}

static sinew_status compare(baker *b, sinew_report *report) {
    sn_frame frame;
    sn_surface baked;
    if (!sn_frame_make(b->draft, &b->pool, &frame))
        return SN_NO_MEMORY(report);
    SN_TRY(sn_surface_gather(b->draft, &frame, SN_SURFACE_SCENE, &b->pool, &baked, report));
    double sum = 0;
    float worst = 0;
    for (int clip = 0; clip < b->draft->clip_count; clip++)
        for (int f = 0; f < b->takes[clip].frame_count; f++) {
            SN_TRY(sn_progress(b->options->job, "checking", (float)clip / (float)b->draft->clip_count, report));
            SN_TRY(sn_player_step(&b->player, &b->takes[clip], f, report));
            sn_frame_sample(b->draft, clip, b->takes[clip].times[f], &frame);
            if (!sn_surface_update(b->draft, &frame, &baked))
                return SN_NO_MEMORY(report);
            for (int v = 0; v < baked.vertex_count; v++) {
                float square = v3_distance2(baked.positions[v], b->player.positions[v]);
                sum += square;
                worst = maxf(worst, square);
            }
        }
    b->result.rms_error = (float)sqrt(sum / b->frame_count / maxi(baked.vertex_count, 1));
    b->result.max_error = sqrtf(worst);
    b->result.reached = b->options->error == 0 || b->result.rms_error <= b->options->error * b->result.diagonal;
    return SINEW_OK;
}

static sinew_status bake(baker *b, const sinew_model *model, sinew_report *report) {
    sn_player *p = &b->player;
    SN_TRY(sn_player_open(model, b->options, p, report));
    if (!p->springs && !p->tissue && !sn_scene_has_correctives(p->scene) && b->options->deformer == SINEW_DEFORM_LINEAR)
        sn_warn(report,
                "%s: there is nothing to bake: it has no springs, soft tissue or correctives, and the deformer "
                "is linear",
                sn_model_label(model));
    b->result.diagonal = v3_distance(p->surface.low, p->surface.high);
    SN_TRY(make_takes(b, report));
    if ((p->tissue || b->options->deformer != SINEW_DEFORM_LINEAR) && !choose_samples(b))
        return SN_NO_MEMORY(report);
    for (int clip = 0, first = 0; clip < model->clip_count; first += b->takes[clip++].frame_count) {
        sn_pool pool = sn_model_scratch(model);
        sinew_status status = record_take(b, &b->takes[clip], first, &pool, report);
        sn_pool_release(&pool);
        SN_TRY(status);
    }
    if (b->samples)
        SN_TRY(b->options->form == SINEW_BAKE_BONES ? fit_bones(b, report) : fit_morphs(b, report));
    sn_model_drop_springs(b->draft);
    sn_model_drop_tissue(b->draft);
    return compare(b, report);
}

sinew_status sinew_bake(sinew_model *model, const sinew_bake_options *options, sinew_fit_result *result,
                        sinew_report *report) {
    sinew_bake_options o = SINEW_BAKE_OPTIONS_INIT;
    sized_copy(&o, options);
    if (!model || (unsigned)o.form > SINEW_BAKE_MORPHS || (unsigned)o.deformer > SINEW_DEFORM_CENTRES)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model, a known form and a known deformer are needed");
    if (o.count < 0 || o.count > 1000 || o.max_influences < 1 || o.max_influences > FIT_MAX_INFLUENCES ||
        !(o.error >= 0 && o.error <= 1) || !(o.fps >= 0 && o.fps <= 10000) ||
        !(o.linear_share >= 0 && o.linear_share <= 1))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "the count, influences, error, frame rate or share is out of range");
    baker b = {.options = &o, .pool = sn_model_scratch(model), .result = SINEW_FIT_RESULT_INIT};
    SN_TRY(sinew_model_clone(model, &b.draft, report));
    sinew_status status = bake(&b, model, report);
    sn_player_close(&b.player);
    sn_pool_release(&b.pool);
    if (status == SINEW_OK)
        sized_copy(result, &b.result);
    return sn_model_commit(model, b.draft, status);
}
