/* Each <animation_clip> is a clip. In a file without any, the <animation>s play together, and a new clip starts only
 * where one drives again what another has driven. */
#include "io/collada/reader.h"
#include "io/resample.h"

/* COLLADA names no frame rate. */
static const double FRAMES_A_SECOND = 30;

typedef struct baker {
    dae_reader *r;
    sn_moments moments;
    sn_resampler resampler;

    /* The channel in hand. */
    int node;
    sinew_property property;
    const dae_values *weights;
} baker;

static void evaluate(const void *context, double time, float *value) {
    const baker *b = context;
    if (b->property == SINEW_MORPH_WEIGHTS) {
        sn_dae_values_at(b->r, b->weights, time, value);
        return;
    }
    transform local = sn_dae_node_transform(b->r, b->node, time);
    if (b->property == SINEW_ROTATION)
        memcpy(value, &local.rotation, sizeof local.rotation);
    else
        v3_store(value, b->property == SINEW_SCALE ? local.scale : local.translation);
}

/* A matrix's keys get none between them: glTF turns from one to the next, where the numbers would cut the corner. */
static sinew_status gather_moments(baker *b, const dae_values *first) {
    b->moments.count = 0;
    b->moments.frames_a_second = FRAMES_A_SECOND;
    b->moments.cost = 0;
    for (const dae_values *values = first; values; values = values->next) {
        b->moments.cost += 8 + values->count / 2.0;
        if (!dae_is_driven(b->r, values))
            continue;
        for (int i = 0; i < values->count; i++)
            SN_TRY(sn_moments_add(&b->moments, values->curves[i], b->r->document.report));
        if (sn_same_word(values->element->text, "matrix"))
            b->moments.frames_a_second = 0;
    }
    return sn_spend(&b->r->document.allowance, b->moments.cost / 4, b->r->document.report);
}

static sinew_status bake(baker *b) {
    const dae_reader *r = b->r;
    for (b->node = 0; b->node < r->node_count; b->node++) {
        SN_TRY(gather_moments(b, r->nodes[b->node].element->made));
        for (b->property = SINEW_TRANSLATION; b->moments.count > 0 && b->property <= SINEW_SCALE; b->property++)
            SN_TRY(sn_resample(&b->resampler, b->node, b->property, &b->moments));
    }
    b->property = SINEW_MORPH_WEIGHTS;
    for (int i = 0; i < r->morphed_count; i++) {
        SN_TRY(gather_moments(b, b->weights = r->morphed[i].weights));
        if (b->moments.count > 0)
            SN_TRY(sn_resample(&b->resampler, r->morphed[i].node, b->property, &b->moments));
    }
    return SINEW_OK;
}

static sinew_status bind_animation(dae_reader *r, const sn_xml *animation, sn_pool *pool, double *span) {
    for (const sn_xml *at = animation; at; at = sn_xml_walk(at, animation)) {
        SN_TRY(sn_dae_spend(&r->document, animation, sizeof(void *)));
        if (sn_same_word(at->text, "channel"))
            SN_TRY(sn_dae_bind_channel(r, at, pool, span));
    }
    return SINEW_OK;
}

/* Of `count` animations; or with none, of those that the <animation_clip> `named` lists. */
static sinew_status fill_clip(dae_reader *r, const sn_xml *named, const sn_xml *const *animations, int count,
                              sn_pool *pool) {
    dae_document *d = &r->document;
    const sn_xml *listed = count == 0 ? named : NULL;
    double span[2] = {HUGE_VAL, -HUGE_VAL}, start = sn_dae_number(listed, "start", 0);
    r->clip++;
    for (int i = 0; i < count; i++)
        SN_TRY(bind_animation(r, animations[i], pool, span));
    DAE_EACH (instance, listed, "instance_animation") {
        const sn_xml *animation = sn_dae_find(d, "animation", sn_xml_attribute(instance, "url"));
        if (!animation)
            DAE_WARN(d, "an instance of an animation that is not in the file is dropped");
        SN_TRY(bind_animation(r, animation, pool, span));
    }
    if (span[0] == HUGE_VAL)
        return SINEW_OK;
    double stop = sn_dae_number(listed, "end", start != 0 ? span[1] : 0);
    if (!(fabs(start) + fabs(stop) < 1e9))
        return DAE_BAD(d, named, "its start or its end is past all reason");
    SN_TRY(sn_dae_spend(d, named, (double)r->node_count * sizeof(void *)));
    baker b = {.r = r, .moments = {pool, &d->allowance, start, stop, 0, NULL, 0, 0}};
    b.resampler = (sn_resampler){r->model,
                                 sn_model_new_clip(r->model, count > 1 ? "animation" : sn_dae_name(named)),
                                 stop > start ? start : mind(span[0], 0),
                                 evaluate,
                                 &b,
                                 d->report};
    return b.resampler.clip ? sn_dae_placed(d, named, bake(&b)) : SN_NO_MEMORY(d->report);
}

static sinew_status add_clip(dae_reader *r, const sn_xml *named, const sn_xml *const *animations, int count) {
    sn_pool pool = sn_model_scratch(r->model);
    sinew_status status = fill_clip(r, named, animations, count, &pool);
    sn_pool_release(&pool);
    return status;
}

/* The animations that will make the next clip, and the targets that they drive. */
typedef struct group {
    const sn_xml **animations;
    int count;
    json_t *driven;
} group;

/* Enters the animation's targets in `driven`. *again is set where one is there already. */
static sinew_status note_targets(dae_document *d, const sn_xml *animation, json_t *driven, bool *again) {
    *again = false;
    for (const sn_xml *at = animation; at; at = sn_xml_walk(at, animation)) {
        bool drives = false;
        SN_TRY(sn_dae_spend(d, animation, sizeof(void *)));
        if (sn_same_word(at->text, "channel"))
            SN_TRY(sn_dae_channel_drives(d, at, &drives));
        const char *target = drives ? sn_xml_attribute(at, "target") : NULL;
        *again |= target && json_object_get(driven, target);
        if (target && json_object_set_new_nocheck(driven, target, json_true()) != 0)
            return SN_NO_MEMORY(d->report);
    }
    return SINEW_OK;
}

static sinew_status finish_group(dae_reader *r, group *g) {
    int count = g->count;
    g->count = 0;
    json_object_clear(g->driven);
    return count > 0 ? add_clip(r, g->animations[0], g->animations, count) : SINEW_OK;
}

/* An animation that only holds others, and drives a thing twice through them, is a list of takes. */
static sinew_status group_children(dae_reader *r, const sn_xml *parent, group *g) {
    dae_document *d = &r->document;
    DAE_EACH (animation, parent, "animation") {
        bool again;
        SN_TRY(note_targets(d, animation, g->driven, &again));
        if (again) {
            SN_TRY(finish_group(r, g));
            SN_TRY(note_targets(d, animation, g->driven, &again));
        }
        if (again && !sn_xml_child(animation, "channel")) {
            json_object_clear(g->driven);
            SN_TRY(group_children(r, animation, g));
            continue;
        }
        if (!sn_pool_reserve(d->pool, &g->animations, (size_t)g->count + 1, sizeof(sn_xml *)))
            return SN_NO_MEMORY(d->report);
        g->animations[g->count++] = animation;
    }
    return SINEW_OK;
}

static sinew_status group_animations(dae_reader *r, json_t *driven) {
    group g = {.driven = driven};
    DAE_EACH (library, r->document.root, "library_animations")
        SN_TRY(group_children(r, library, &g));
    return finish_group(r, &g);
}

sinew_status sn_dae_add_clips(dae_reader *r) {
    DAE_EACH (library, r->document.root, "library_animation_clips")
        DAE_EACH (clip, library, "animation_clip")
            SN_TRY(add_clip(r, clip, NULL, 0));
    if (r->model->clip_count > 0)
        return SINEW_OK;
    json_t *driven = json_object();
    sinew_status status = driven ? group_animations(r, driven) : SN_NO_MEMORY(r->document.report);
    json_decref(driven);
    return status;
}
