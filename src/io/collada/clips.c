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
    double cost; /* Of one evaluation, in bytes of the allowance. */
} baker;

static sinew_status evaluate(void *context, double time, float *value) {
    const baker *b = context;
    SN_TRY(sn_spend(&b->r->document.allowance, b->cost, b->r->document.report));
    if (b->property == SINEW_MORPH_WEIGHTS) {
        sn_dae_values_at(b->r, b->weights, time, value);
        return SINEW_OK;
    }
    transform local = sn_dae_node_transform(b->r, b->node, time);
    if (b->property == SINEW_ROTATION)
        memcpy(value, &local.rotation, sizeof local.rotation);
    else
        v3_store(value, b->property == SINEW_SCALE ? local.scale : local.translation);
    return SINEW_OK;
}

/* A matrix's keys get none between them: glTF turns from one to the next, where the numbers would cut the corner. */
static sinew_status gather_moments(baker *b, const dae_values *first) {
    b->moments.count = 0, b->moments.frames_a_second = FRAMES_A_SECOND, b->cost = 0;
    for (const dae_values *values = first; values; values = values->next) {
        b->cost += (double)sizeof(float) * (values->count + 4);
        if (!dae_is_driven(b->r, values))
            continue;
        for (int i = 0; i < values->count; i++)
            SN_TRY(sn_moments_add(&b->moments, values->curves[i], b->r->document.report));
        if (sn_same_word(values->element->text, "matrix"))
            b->moments.frames_a_second = 0;
    }
    return sn_spend(&b->r->document.allowance, b->cost / 8, b->r->document.report);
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

static sinew_status bind_animation(dae_reader *r, const sn_xml *animation, sn_pool *pool, double *first_time) {
    for (const sn_xml *at = animation; at; at = sn_xml_walk(at, animation)) {
        SN_TRY(sn_dae_spend(&r->document, animation, sizeof(void *)));
        if (sn_same_word(at->text, "channel"))
            SN_TRY(sn_dae_bind_channel(r, at, pool, first_time));
    }
    return SINEW_OK;
}

/* Of `count` animations; or with none, of those that the <animation_clip> `named` lists. */
static sinew_status fill_clip(dae_reader *r, const sn_xml *named, const sn_xml *const *animations, int count,
                              sn_pool *pool) {
    dae_document *d = &r->document;
    const sn_xml *listed = count == 0 ? named : NULL;
    double first = HUGE_VAL, start = sn_dae_number(listed, "start", 0), stop = sn_dae_number(listed, "end", 0);
    r->clip++;
    for (int i = 0; i < count; i++)
        SN_TRY(bind_animation(r, animations[i], pool, &first));
    DAE_EACH (instance, listed, "instance_animation") {
        sn_xml *animation;
        SN_TRY(sn_dae_follow(d, instance, "url", "animation", &animation));
        SN_TRY(bind_animation(r, animation, pool, &first));
    }
    if (first == HUGE_VAL)
        return SINEW_OK;
    if (!(fabs(start) + fabs(stop) < 1e9))
        return DAE_BAD(d, named, "its start or its end is past all reason");
    SN_TRY(sn_dae_spend(d, named, (double)r->node_count * sizeof(void *)));
    baker b = {.r = r, .moments = {pool, &d->allowance, start, stop, 0, NULL, 0}};
    b.resampler = (sn_resampler){r->model,
                                 sn_model_new_clip(r->model, count > 1 ? "animation" : sn_dae_name(named)),
                                 stop > start ? start : mind(first, 0),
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

/* Enters the animation's targets in `driven`. False when out of memory. */
static bool note_targets(const sn_xml *animation, json_t *driven, bool *again) {
    for (const sn_xml *at = animation; at; at = sn_xml_walk(at, animation)) {
        const char *target = sn_same_word(at->text, "channel") ? sn_xml_attribute(at, "target") : NULL;
        const json_t *by = target ? json_object_get(driven, target) : NULL;
        *again |= by && json_integer_value(by) != (json_int_t)(intptr_t)animation;
        if (target && json_object_set_new_nocheck(driven, target, json_integer((json_int_t)(intptr_t)animation)) != 0)
            return false;
    }
    return true;
}

static sinew_status group_animations(dae_reader *r, json_t *driven) {
    dae_document *d = &r->document;
    const sn_xml **group = NULL;
    int count = 0;
    DAE_EACH (library, d->root, "library_animations") {
        DAE_EACH (animation, library, "animation") {
            bool again = false;
            if (!sn_pool_reserve(d->pool, &group, (size_t)count + 1, sizeof(sn_xml *)) ||
                !note_targets(animation, driven, &again))
                return SN_NO_MEMORY(d->report);
            if (again && count > 0) {
                SN_TRY(add_clip(r, group[0], group, count));
                count = 0;
                if (json_object_clear(driven) != 0 || !note_targets(animation, driven, &again))
                    return SN_NO_MEMORY(d->report);
            }
            group[count++] = animation;
        }
    }
    return count > 0 ? add_clip(r, group[0], group, count) : SINEW_OK;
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
