/* Which curves drive which tracks in a clip. FBX 7 connects an AnimationStack to layers, those to curve nodes, and each
 * of those to a property and to its curves. FBX 6 has Takes, which hold a tree of Channels for each Model. */
#include "io/fbx/reader.h"

typedef struct binder {
    fbx_reader *r;
    sn_pool *pool;
} binder;

static sinew_status add_clip(fbx_reader *r, fbx_clip clip) {
    if (r->clip_count == SN_MOST_ELEMENTS)
        return FBX_FAIL(&r->file, SINEW_ERROR_LIMIT, clip.record->place, "there are more clips than the limit of %d",
                        SN_MOST_ELEMENTS);
    if (!SN_RESERVE(r->file.pool, r->clips, r->clip_count + 1))
        return SN_NO_MEMORY(r->file.report);
    bool bounded = fabs(clip.start) < 0x1p64 && fabs(clip.stop) < 0x1p64;
    clip.start = bounded ? clip.start / r->ticks_a_second : 0;
    clip.stop = bounded ? clip.stop / r->ticks_a_second : 0;
    r->clips[r->clip_count++] = clip;
    return SINEW_OK;
}

sinew_status sn_fbx_list_clips(fbx_reader *r) {
    const fbx_file *file = &r->file;
    for (const fbx_object *stack = r->scene.objects; stack < r->scene.objects + r->scene.count; stack++)
        if (sn_fbx_is(stack, "AnimationStack", NULL))
            SN_TRY(
                add_clip(r, (fbx_clip){stack->name, stack, stack->record, sn_fbx_scalar(file, stack, "LocalStart", 0),
                                       sn_fbx_scalar(file, stack, "LocalStop", 0)}));
    const fbx_record *takes = r->clip_count == 0 ? sn_fbx_child(&file->root, "Takes") : NULL;
    for (const fbx_record *take = sn_fbx_child(takes, "Take"); take; take = sn_fbx_find(take->next, "Take")) {
        const fbx_record *span = sn_fbx_child(take, "LocalTime");
        SN_TRY(add_clip(r, (fbx_clip){sn_fbx_value(file, take, 0).text, NULL, take, sn_fbx_value(file, span, 0).number,
                                      sn_fbx_value(file, span, 1).number}));
    }
    return SINEW_OK;
}

/* Until the file says otherwise, an axis that the layer leaves unkeyed adds nothing, or is at rest. */
static sinew_status add_drive(const binder *b, const fbx_layer *layer, fbx_track *track, bool scales,
                              fbx_drive **drive) {
    if (!(*drive = SN_NEW(b->pool, fbx_drive, 1)))
        return SN_NO_MEMORY(b->r->file.report);
    double neutral = scales && layer->multiplies_scales;
    (*drive)->layer = layer;
    d3_store((*drive)->still,
             layer->adds && !layer->is_base && track != &layer->weight ? d3(neutral, neutral, neutral) : track->rest);
    track->last = *(track->first ? &track->last->next : &track->first) = *drive;
    return SINEW_OK;
}

/* "d|X" or "X" gives 0. So does the one curve of a plain number. */
static int axis_of(sn_span name) {
    if (sn_span_size(name) > 2 && name.at[1] == '|')
        name.at += 2;
    return sn_span_is(name, "Y") ? 1 : sn_span_is(name, "Z") ? 2 : 0;
}

static sinew_status bind_curves(const binder *b, const fbx_object *curve_node, fbx_drive *drive) {
    static const char *const defaults[] = {"d|X", "d|Y", "d|Z", "d|Weight", "d|DeformPercent"};
    fbx_file *file = &b->r->file;
    for (int i = 0; i < SN_COUNT(defaults); i++)
        sn_fbx_property(file, curve_node, defaults[i], &drive->still[i < 3 ? i : 0], 1);
    FBX_EACH (link, curve_node->sources, "AnimationCurve", NULL) {
        sn_spline *curve = link->object->made;
        if (!curve) {
            SN_TRY(sn_fbx_spend(file, link->object->record, sn_fbx_search_bytes(link->object)));
            SN_TRY(sn_fbx_read_curve(file, link->object->record, b->r->ticks_a_second, &curve));
        }
        if ((link->object->made = curve))
            drive->curves[axis_of(link->property)] = curve;
    }
    return SINEW_OK;
}

static fbx_track *morph_named(const fbx_node *node, sn_span name) {
    for (fbx_morph *morph = node->geometry ? node->geometry->morphs : NULL; morph; morph = morph->next)
        if (sn_spans_match(morph->name, name))
            return &morph->percent;
    return NULL;
}

static sinew_status bind_curve_node(const binder *b, const fbx_object *layer_object, fbx_layer *layer,
                                    const fbx_object *curve_node) {
    for (const fbx_link *link = curve_node->targets; link; link = link->next) {
        const fbx_object *target = link->object;
        int own = target->made && sn_fbx_is(target, "Model", NULL) ? sn_fbx_node_track(link->property) : -1;
        bool morphs =
            target->made && sn_fbx_is(target, "Deformer", NULL) && sn_span_is(link->property, "DeformPercent");
        bool weighs = target == layer_object && sn_span_is(link->property, "Weight");
        fbx_track *track = own >= 0 ? &((fbx_node *)target->made)->tracks[own]
                           : morphs ? &((fbx_morph *)target->made)->percent
                           : weighs ? &layer->weight
                                    : NULL;
        SN_TRY(sn_fbx_spend(&b->r->file, curve_node->record,
                            sizeof(fbx_link) + (track ? sizeof(fbx_drive) + sn_fbx_search_bytes(curve_node) : 0)));
        if (!track) {
            bool is_shown = target->made && sn_span_size(link->property) > 0;
            FBX_EACH (curve, is_shown ? curve_node->sources : NULL, "AnimationCurve", NULL) {
                SN_TRY(sn_fbx_spend(&b->r->file, curve_node->record, sn_fbx_search_bytes(curve->object)));
                SN_TRY(sn_fbx_pass_over_curve(b->r, curve->object->record, link->property));
            }
            continue;
        }
        fbx_drive *drive;
        SN_TRY(add_drive(b, layer, track, own == FBX_SCALING, &drive));
        SN_TRY(bind_curves(b, curve_node, drive));
    }
    return SINEW_OK;
}

static sinew_status bind_stack(const binder *b, const fbx_object *stack) {
    fbx_file *file = &b->r->file;
    const fbx_link *base = sn_fbx_seek(stack->sources, "AnimationLayer", NULL);
    FBX_EACH (link, base, "AnimationLayer", NULL) {
        const fbx_object *object = link->object;
        SN_TRY(sn_fbx_spend(file, object->record, sizeof(fbx_layer) + sn_fbx_search_bytes(object)));
        if (sn_fbx_scalar(file, object, "Mute", 0) != 0)
            continue;
        fbx_layer *layer = SN_NEW(b->pool, fbx_layer, 1);
        if (!layer)
            return SN_NO_MEMORY(file->report);
        layer->weight.rest.x = sn_fbx_scalar(file, object, "Weight", 100);
        layer->is_base = link == base;
        layer->adds = sn_fbx_scalar(file, object, "BlendMode", 0) == 0;
        layer->composes_rotations = sn_fbx_scalar(file, object, "RotationAccumulationMode", 0) == 0;
        layer->multiplies_scales = sn_fbx_scalar(file, object, "ScaleAccumulationMode", 0) == 0;
        FBX_EACH (member, object->sources, "AnimationCurveNode", NULL)
            SN_TRY(bind_curve_node(b, object, layer, member->object));
    }
    return SINEW_OK;
}

/* The channel has the keys itself, or a channel for each axis. */
static sinew_status bind_channel(const binder *b, const fbx_record *channel, fbx_track *track) {
    static const fbx_layer base = {.is_base = true};
    fbx_file *file = &b->r->file;
    const fbx_record *first = sn_fbx_child(channel, "Channel");
    fbx_drive *drive;
    SN_TRY(add_drive(b, &base, track, false, &drive));
    for (const fbx_record *part = first ? first : channel; part;
         part = first ? sn_fbx_find(part->next, "Channel") : NULL) {
        int axis = first ? axis_of(sn_fbx_value(file, part, 0).text) : 0;
        drive->still[axis] = sn_fbx_number(file, part, "Default", drive->still[axis]);
        if (sn_fbx_child(part, "Key"))
            SN_TRY(sn_fbx_read_curve(file, part, b->r->ticks_a_second, &drive->curves[axis]));
    }
    return SINEW_OK;
}

static sinew_status bind_channels(const binder *b, const fbx_record *holder, fbx_node *node) {
    for (const fbx_record *channel = sn_fbx_child(holder, "Channel"); channel;
         channel = sn_fbx_find(channel->next, "Channel")) {
        sn_span name = sn_fbx_value(&b->r->file, channel, 0).text;
        bool transforms = sn_span_is(holder->name, "Channel");
        int own = !transforms             ? sn_fbx_node_track(name)
                  : sn_span_is(name, "T") ? FBX_TRANSLATION
                  : sn_span_is(name, "R") ? FBX_ROTATION
                  : sn_span_is(name, "S") ? FBX_SCALING
                                          : -1;
        SN_TRY(
            sn_fbx_spend(&b->r->file, channel, sizeof(fbx_drive) + (node->geometry ? node->geometry->shape_count : 0)));
        fbx_track *track = own >= 0 ? &node->tracks[own] : morph_named(node, name);
        if (track)
            SN_TRY(bind_channel(b, channel, track));
        else if (sn_span_is(name, "Transform"))
            SN_TRY(bind_channels(b, channel, node));
        else if (sn_fbx_child(channel, "Key"))
            SN_TRY(sn_fbx_pass_over_curve(b->r, channel, name));
    }
    return SINEW_OK;
}

static sinew_status bind_take(const binder *b, const fbx_record *take) {
    for (const fbx_record *model = sn_fbx_child(take, "Model"); model; model = sn_fbx_find(model->next, "Model")) {
        const fbx_object *object = sn_fbx_find_object(&b->r->scene, sn_fbx_value(&b->r->file, model, 0));
        if (object && object->made && sn_fbx_is(object, "Model", NULL))
            SN_TRY(bind_channels(b, model, object->made));
    }
    return SINEW_OK;
}

sinew_status sn_fbx_bind_clip(fbx_reader *r, const fbx_clip *clip, sn_pool *pool) {
    enum { NODE_BYTES = 32 };
    double work = 0;
    for (fbx_node *node = r->nodes; node < r->nodes + r->node_count; node++, work += NODE_BYTES) {
        for (int track = 0; track < FBX_TRACK_COUNT; track++)
            node->tracks[track].first = NULL;
        for (fbx_morph *morph = node->geometry ? node->geometry->morphs : NULL; morph; morph = morph->next) {
            morph->percent.first = NULL;
            work += NODE_BYTES / 4.0;
        }
    }
    if (!clip)
        return SINEW_OK;
    SN_TRY(sn_fbx_spend(&r->file, clip->record, work));
    binder b = {r, pool};
    return clip->stack ? bind_stack(&b, clip->stack) : bind_take(&b, clip->record);
}
