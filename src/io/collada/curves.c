/* A <channel> joins a <sampler>'s keys to a target, such as "Hips/rotateX.ANGLE", "Hips/transform" or "weights(2)". */
#include <float.h>
#include <stdlib.h>

#include "io/collada/reader.h"

typedef struct sampler {
    const sn_xml *element;
    const dae_source *times, *values;
    const dae_source *kinds, *tangents[2]; /* On leaving a key, and on reaching one. These may be NULL. */
} sampler;

/* The weights of the morph that holds a source or an array of this id. */
static dae_values *find_weights(const dae_document *d, const char *id) {
    const sn_xml *holder = sn_dae_find(d, "source", id);
    holder = holder ? holder : sn_dae_find(d, "float_array", id);
    while (holder && !sn_same_word(holder->text, "morph") && !sn_same_word(holder->text, "animation"))
        holder = holder->parent;
    return holder && sn_same_word(holder->text, "morph") ? holder->made : NULL;
}

/* The first of the target's numbers that a member such as ".X", "(3)" or "(3)(1)" picks; -1 for one that is not there.
 * Of two indices, exporters give the column first. */
static int pick_member(const char *member, int count) {
    static const char *const names[] = {"", ".X", ".Y", ".Z", ".ANGLE"};
    for (int i = 0; i < SN_COUNT(names); i++)
        if (sn_same_word(member, names[i]))
            return i <= count ? maxi(i - 1, 0) : -1;
    char *end;
    long index = *member == '(' ? strtol(member + 1, &end, 10) : -1;
    long row = index >= 0 && !strncmp(end, ")(", 2) ? strtol(end + 2, NULL, 10) : 0;
    return index >= 0 && index < count && row >= 0 && row < 4 && index + 4 * row < count ? (int)(index + 4 * row) : -1;
}

/* Ids and sids may hold dots themselves, so each of the node's sids is tried. */
static sinew_status find_target(dae_document *d, const sn_xml *channel, dae_values **values, const char **member) {
    SN_TRY(sn_dae_spend(d, channel, 4.0 * (double)sn_xml_tag_size(channel)));
    const char *target = sn_xml_attribute(channel, "target"), *slash = target ? strrchr(target, '/') : NULL;
    const char *end = !target ? NULL : slash ? slash : target + strcspn(target, "(");
    char *id = end ? sn_span_copy(d->pool, (sn_span){target, end}) : NULL;
    *values = NULL;
    *member = end;
    if (!id)
        return end ? SN_NO_MEMORY(d->report) : SINEW_OK;
    const sn_xml *node = slash ? sn_dae_find(d, "node", id) : NULL;
    *values = slash ? NULL : find_weights(d, id);
    sn_pool_free(d->pool, id);
    for (dae_values *own = node ? node->made : NULL; own && !*values; own = own->next) {
        const char *sid = sn_xml_attribute(own->element, "sid");
        size_t size = sid ? strlen(sid) : 0;
        SN_TRY(sn_dae_spend(d, channel, (double)(sn_xml_tag_size(own->element) + sizeof(void *))));
        if (sid && !strncmp(slash + 1, sid, size) && strchr(".(", slash[1 + size])) {
            *values = own;
            *member = slash + 1 + size;
        }
    }
    return SINEW_OK;
}

static sinew_status read_sampler(dae_document *d, const sn_xml *channel, sampler *s) {
    static const char *const optional[] = {"INTERPOLATION", "OUT_TANGENT", "IN_TANGENT"};
    const dae_source **sources[] = {&s->kinds, &s->tangents[0], &s->tangents[1]};
    sn_xml *element;
    SN_TRY(sn_dae_follow(d, channel, "source", "sampler", &element));
    SN_TRY(sn_dae_visit(d, s->element = element));
    SN_TRY(sn_dae_needed_source(d, element, "INPUT", 1, &s->times));
    SN_TRY(sn_dae_needed_source(d, element, "OUTPUT", 1, &s->values));
    if (s->values->count < s->times->count)
        return DAE_BAD(d, element, "it has %d times and %d values", s->times->count, s->values->count);
    for (int i = 0; i < SN_COUNT(optional); i++) {
        SN_TRY(sn_dae_optional_source(d, element, optional[i], i > 0, sources[i]));
        if (*sources[i] && (*sources[i])->count < s->times->count)
            *sources[i] = NULL;
    }
    return SINEW_OK;
}

/* A Bezier's handle is a point in time and value, or in old files a value a third of the way along. A Hermite's is the
 * derivative over the segment. */
static void set_handle(const sampler *s, int component, int index, int side, bool hermite, sn_spline_key *key) {
    const dae_source *tangents = s->tangents[side];
    bool timed = tangents->stride >= 2 * s->values->stride;
    const float *handle =
        tangents->numbers + (size_t)(index + side) * tangents->stride + (timed ? 2 * component : component);
    double span = key[1].time - key->time, sign = side ? -1 : 1;
    double rise = hermite ? handle[timed] / 3.0 : sign * ((double)handle[timed] - key[side].value);
    double run = !timed ? span / 3 : hermite ? handle[0] / 3.0 : sign * (handle[0] - key[side].time);
    double slope = rise / run;
    key->weights[side] = (float)clampd(run / span, 0, 1);
    key->slopes[side] = run > 0 && fabs(slope) <= FLT_MAX ? (float)slope : 0;
}

static void set_segment(const sampler *s, int component, int index, sn_spline_key *key) {
    const char *kind = s->kinds ? s->kinds->names[(size_t)index * s->kinds->stride] : "";
    bool hermite = sn_same_word(kind, "HERMITE"), has_handles = true;
    for (int side = 0; side < 2; side++)
        has_handles &= s->tangents[side] && s->tangents[side]->stride >= s->values->stride;
    key->segment = sn_same_word(kind, "STEP")                                 ? SN_SEGMENT_HOLD
                   : has_handles && (hermite || sn_same_word(kind, "BEZIER")) ? SN_SEGMENT_CUBIC
                                                                              : SN_SEGMENT_LINEAR;
    for (int side = 0; side < 2 && key->segment == SN_SEGMENT_CUBIC; side++)
        set_handle(s, component, index, side, hermite, key);
}

/* Of two keys at one time, the later counts. */
static sinew_status read_curve(dae_document *d, const sampler *s, int component, sn_pool *pool, sn_spline **made) {
    /* Seconds; past this a float cannot tell frames apart. */
    const double most_time = 1e9;
    SN_TRY(sn_dae_spend(d, s->element, (double)s->times->count * sizeof(sn_spline_key) + sizeof(sn_spline)));
    sn_spline *curve = *made = SN_NEW(pool, sn_spline, 1);
    if (!curve || !(curve->keys = SN_NEW(pool, sn_spline_key, s->times->count)))
        return SN_NO_MEMORY(d->report);
    curve->before.type = curve->after.type = 'C';
    for (int i = 0; i < s->times->count; i++) {
        sn_spline_key key = {.time = s->times->numbers[(size_t)i * s->times->stride],
                             .value = s->values->numbers[(size_t)i * s->values->stride + component]};
        double last = i > 0 ? curve->keys[curve->key_count - 1].time : -HUGE_VAL;
        if (!(fabs(key.time) < most_time) || !isfinite(key.value) || key.time < last)
            return DAE_BAD(d, s->element, "key %d is not finite, or comes before the one ahead of it", i + 1);
        curve->key_count -= key.time == last;
        curve->keys[curve->key_count++] = key;
        if (key.time > last && i > 0)
            set_segment(s, component, i - 1, &curve->keys[curve->key_count - 2]);
    }
    return SINEW_OK;
}

static sinew_status note_unread(dae_document *d, const sampler *s) {
    SN_TRY(sn_dae_spend(d, s->element, s->kinds ? s->times->count : 0));
    for (int i = 0; s->kinds && i < s->times->count; i++) {
        const char *kind = s->kinds->names[(size_t)i * s->kinds->stride];
        if (sn_same_word(kind, "BSPLINE") || sn_same_word(kind, "CARDINAL"))
            sn_dropped_add(&d->dropped, "%s interpolation (read as linear)", kind);
    }
    static const char *const ends[] = {"pre_behavior", "post_behavior"};
    for (int i = 0; i < SN_COUNT(ends); i++)
        sn_dropped_add_if(&d->dropped,
                          sn_xml_attribute(s->element, ends[i]) && !sn_dae_says(s->element, ends[i], "CONSTANT") &&
                              !sn_dae_says(s->element, ends[i], "UNDEFINED"),
                          ends[i]);
    return SINEW_OK;
}

sinew_status sn_dae_channel_drives(dae_document *d, const sn_xml *channel, bool *drives) {
    dae_values *values;
    const char *member;
    SN_TRY(find_target(d, channel, &values, &member));
    *drives = values && pick_member(member, values->count) >= 0;
    return SINEW_OK;
}

sinew_status sn_dae_bind_channel(dae_reader *r, const sn_xml *channel, sn_pool *pool, double *span) {
    dae_document *d = &r->document;
    dae_values *values;
    const char *member;
    SN_TRY(find_target(d, channel, &values, &member));
    int first = values ? pick_member(member, values->count) : -1;
    if (first < 0) {
        DAE_WARN(d, "channels of other things than the transforms and morph weights in the scene are dropped");
        return SINEW_OK;
    }
    sampler s = {0};
    SN_TRY(read_sampler(d, channel, &s));
    SN_TRY(note_unread(d, &s));
    if (s.times->count == 0)
        return SINEW_OK;
    if (!dae_is_driven(r, values)) {
        SN_TRY(sn_dae_spend(d, channel, (double)values->count * sizeof(sn_spline *)));
        if (!(values->curves = sn_pool_new(pool, (size_t)values->count, sizeof(sn_spline *))))
            return SN_NO_MEMORY(d->report);
        values->clip = r->clip;
    }
    /* One number for a whole <rotate> is its angle. */
    first = !*member && s.values->stride == 1 && sn_same_word(values->element->text, "rotate") ? 3 : first;
    for (int c = 0; c < mini(*member ? 1 : s.values->stride, values->count - first); c++)
        SN_TRY(read_curve(d, &s, c, pool, &values->curves[first + c]));
    span[0] = mind(span[0], s.times->numbers[0]);
    span[1] = maxd(span[1], s.times->numbers[(size_t)(s.times->count - 1) * s.times->stride]);
    return SINEW_OK;
}
