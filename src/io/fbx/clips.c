/* A channel for each thing that a clip moves, with a key wherever one of its curves has one. */
#include "io/fbx/reader.h"
#include "io/resample.h"

/* Scales whose axes differ by less count as even. Exporters' rounding leaves as much. */
static const double EVENNESS = 1e-3;

typedef enum quantity { TRANSLATION, ROTATION, SCALE, UNSCALER_SCALE, WEIGHTS } quantity;

/* Those of every curve that a channel depends on. */
typedef struct fbx_moments {
    fbx_reader *r;
    const fbx_clip *clip;
    sn_moments list;
    int drive_count; /* Of the tracks added. */
} fbx_moments;

typedef struct baker {
    fbx_moments moments;
    sn_resampler resampler;

    /* The channel in hand. */
    const fbx_node *node;
    quantity what;
} baker;

static void evaluate(const void *context, double time, float *value) {
    const baker *b = context;
    if (b->what == WEIGHTS)
        sn_fbx_morph_weights(b->node->geometry, time, value);
    else if (b->what == ROTATION)
        memcpy(value, (quat[]){dquat_to(sn_fbx_node_rotation(b->moments.r, b->node, time))}, sizeof(quat));
    else
        v3_store(value, d3_to(b->what == TRANSLATION ? sn_fbx_node_translation(b->moments.r, b->node, time)
                              : b->what == SCALE     ? sn_fbx_node_scale(b->moments.r, b->node, time)
                                                     : sn_fbx_unscaler_scale(b->node, time)));
}

static fbx_moments make_moments(fbx_reader *r, const fbx_clip *clip, sn_pool *pool) {
    return (fbx_moments){
        r, clip, {pool, &r->file.allowance, clip->start, clip->stop, r->frames_a_second, NULL, 0, 0}, 0};
}

static sinew_status add_drive(fbx_moments *m, const fbx_drive *drive) {
    sinew_status status = SINEW_OK;
    for (int axis = 0; drive && axis < 3 && status == SINEW_OK; axis++)
        status = sn_moments_add(&m->list, drive->curves[axis], m->r->file.report);
    return status == SINEW_OK ? status : sn_fbx_place_error(&m->r->file, m->clip->record, status);
}

static sinew_status add_track(fbx_moments *moments, const fbx_track *track) {
    for (const fbx_drive *drive = track->first; drive; drive = drive->next, moments->drive_count++) {
        SN_TRY(sn_fbx_spend(&moments->r->file, moments->clip->record, sizeof(double)));
        SN_TRY(add_drive(moments, drive));
        SN_TRY(add_drive(moments, drive->layer->is_base ? NULL : drive->layer->weight.first));
    }
    return SINEW_OK;
}

static sinew_status add_tracks(fbx_moments *moments, const fbx_node *node, int first, int last) {
    for (int track = first; track <= last; track++)
        SN_TRY(add_track(moments, &node->tracks[track]));
    return SINEW_OK;
}

/* Its own scale, and those that it carries. `length` counts the nodes on the way. */
static sinew_status add_scales(fbx_moments *moments, const fbx_node *node, int *length) {
    for (; node; node = node->carries ? node->parent : NULL, ++*length)
        SN_TRY(add_tracks(moments, node, FBX_SCALING, FBX_SCALING));
    return SINEW_OK;
}

static sinew_status gather_moments(baker *b) {
    enum { NODE_BYTES = 24 };
    fbx_moments *m = &b->moments;
    const fbx_node *node = b->node;
    int length = 0;
    m->list.count = 0;
    m->list.cost = 0;
    m->drive_count = 0;
    if (b->what == TRANSLATION)
        SN_TRY(add_tracks(m, node, FBX_TRANSLATION, sn_fbx_has_lever(node) ? FBX_SCALING : FBX_ROTATION_OFFSET));
    if (b->what == ROTATION)
        SN_TRY(add_tracks(m, node, FBX_PRE_ROTATION, FBX_POST_ROTATION));
    if (b->what == SCALE)
        SN_TRY(add_scales(m, node, &length));
    if (b->what == UNSCALER_SCALE || (b->what == SCALE && node->inheritance != FBX_INHERIT_WHOLE && node->unscaler < 0))
        SN_TRY(add_scales(m, node->parent, &length));
    for (const fbx_morph *morph = b->what == WEIGHTS ? node->geometry->morphs : NULL; morph; morph = morph->next)
        SN_TRY(add_track(m, &morph->percent));
    m->list.cost += m->drive_count + (double)NODE_BYTES * (length + 1);
    return sn_fbx_spend(&b->moments.r->file, m->clip->record, length);
}

static sinew_status bake(baker *b, const fbx_node *node, quantity what) {
    static const sinew_property properties[] = {SINEW_TRANSLATION, SINEW_ROTATION, SINEW_SCALE, SINEW_SCALE,
                                                SINEW_MORPH_WEIGHTS};
    int index = node->unscaler >= 0 && (what == TRANSLATION || what == UNSCALER_SCALE) ? node->unscaler : node->index;
    int width = sn_property_width(b->moments.r->model, index, properties[what]);
    b->node = node;
    b->what = what;
    if (width == 0)
        return SINEW_OK;
    SN_TRY(gather_moments(b));
    if (b->moments.drive_count == 0)
        return SINEW_OK;
    sinew_status status = sn_resample(&b->resampler, index, properties[what], &b->moments.list);
    return status == SINEW_OK ? status : sn_fbx_place_error(&b->moments.r->file, node->object->record, status);
}

static void note_first_key(const fbx_track *track, double *first) {
    for (const fbx_drive *drive = track->first; drive; drive = drive->next)
        for (int axis = 0; axis < 3; axis++)
            *first = drive->curves[axis] ? mind(*first, drive->curves[axis]->keys->time) : *first;
}

/* Infinite where the clip has no key at all. */
static double first_key(const fbx_reader *r) {
    double first = HUGE_VAL;
    for (const fbx_node *node = r->nodes; node < r->nodes + r->node_count; node++) {
        for (int track = 0; track < FBX_TRACK_COUNT; track++)
            note_first_key(&node->tracks[track], &first);
        bool owns_morphs = node->geometry && node->geometry->builder == node;
        for (const fbx_morph *morph = owns_morphs ? node->geometry->morphs : NULL; morph; morph = morph->next)
            note_first_key(&morph->percent, &first);
    }
    return first;
}

static sinew_status add_clip(fbx_reader *r, const fbx_clip *clip, sn_pool *pool) {
    double first = first_key(r);
    if (first == HUGE_VAL)
        return SINEW_OK;
    const char *name = sn_fbx_string(&r->file, clip->name);
    baker b = {.moments = make_moments(r, clip, pool)};
    b.resampler = (sn_resampler){r->model,
                                 name ? sn_model_new_clip(r->model, *name ? name : NULL) : NULL,
                                 clip->stop > clip->start ? clip->start : mind(first, 0),
                                 evaluate,
                                 &b,
                                 r->file.report};
    if (!b.resampler.clip)
        return SN_NO_MEMORY(r->file.report);
    for (const fbx_node *node = r->nodes; node < r->nodes + r->node_count; node++)
        for (quantity what = TRANSLATION; what <= WEIGHTS; what++)
            if (what != UNSCALER_SCALE || node->unscaler >= 0)
                SN_TRY(bake(&b, node, what));
    return SINEW_OK;
}

static sinew_status with_each_clip(fbx_reader *r,
                                   sinew_status (*use)(fbx_reader *r, const fbx_clip *clip, sn_pool *pool)) {
    for (int i = 0; i < r->clip_count; i++) {
        sn_pool pool = sn_model_scratch(r->model);
        sinew_status status = sn_fbx_bind_clip(r, &r->clips[i], &pool);
        status = status == SINEW_OK ? use(r, &r->clips[i], &pool) : status;
        sn_pool_release(&pool);
        SN_TRY(status);
    }
    return sn_fbx_bind_clip(r, NULL, NULL);
}

sinew_status sn_fbx_add_clips(fbx_reader *r) { return with_each_clip(r, add_clip); }

static bool is_uneven(dvec3 scale) {
    return fabs(scale.x - scale.y) + fabs(scale.x - scale.z) > EVENNESS * fabs(scale.x);
}

static sinew_status mark_uneven_scales(fbx_reader *r, const fbx_clip *clip, sn_pool *pool) {
    fbx_moments moments = make_moments(r, clip, pool);
    for (fbx_node *node = r->nodes; node < r->nodes + r->node_count; node++) {
        const fbx_track *scaling = &node->tracks[FBX_SCALING];
        moments.list.count = 0;
        SN_TRY(add_track(&moments, scaling));
        node->uneven |= is_uneven(sn_fbx_scale_at(scaling, clip->start));
        SN_TRY(sn_fbx_spend(&r->file, clip->record, (double)moments.list.count * moments.drive_count * sizeof(double)));
        for (size_t i = 0; i < moments.list.count && !node->uneven; i++)
            node->uneven = is_uneven(sn_fbx_scale_at(scaling, moments.list.times[i]));
        moments.drive_count = 0;
    }
    return SINEW_OK;
}

sinew_status sn_fbx_find_uneven_scales(fbx_reader *r) {
    bool matters = false;
    for (fbx_node *node = r->nodes; node < r->nodes + r->node_count; node++) {
        node->uneven = is_uneven(node->tracks[FBX_SCALING].rest);
        matters |= node->inheritance != FBX_INHERIT_WHOLE;
    }
    return matters ? with_each_clip(r, mark_uneven_scales) : SINEW_OK;
}
