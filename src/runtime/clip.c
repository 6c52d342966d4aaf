#include "runtime/clip.h"

#include <stdlib.h>

#include "base/report.h"
#include "base/sized.h"
#include "runtime/kernels.h"
#include "runtime/track.h"

static sinew_status check_track(const sinew_skeleton *skeleton, const sinew_track *track, sinew_report *report) {
    if ((unsigned)track->property > SINEW_MORPH_WEIGHTS || (unsigned)track->interpolation > SINEW_CUBIC)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "its property or interpolation is unknown");
    if (track->key_count < 1 || !track->times || !track->values)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "it has no keys");
    if (track->property == SINEW_MORPH_WEIGHTS) {
        if (track->index < 0 || track->morph_count < 1 || track->morph_count > skeleton->morph_count - track->index)
            return SN_FAIL(report, SINEW_ERROR_INPUT, "its %d morph weights from %d on are not among the skeleton's %d",
                           track->morph_count, track->index, skeleton->morph_count);
    } else if (track->index < 0 || track->index >= skeleton->joint_count) {
        return SN_FAIL(report, SINEW_ERROR_INPUT, "joint %d is not among the skeleton's %d", track->index,
                       skeleton->joint_count);
    }
    for (int k = 0; k < track->key_count; k++)
        if (!isfinite(track->times[k]) || track->times[k] < (k ? track->times[k - 1] : 0))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "key %d: its time is negative, falling or not finite", k);
    if (!sn_floats_are_finite(track->values, track_value_count(track)))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "a value is not finite");
    return SINEW_OK;
}

static int by_time(const void *left, const void *right) {
    const sinew_event *a = left, *b = right;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time) : strcmp(a->name, b->name);
}

static sinew_status copy_events(sinew_clip *clip, const sinew_clip_desc *desc, sinew_report *report) {
    clip->events = SN_NEW(&clip->pool, sinew_event, desc->event_count);
    clip->name = sn_pool_string(&clip->pool, desc->name ? desc->name : "");
    for (int e = 0; e < desc->event_count && !clip->pool.failed; e++) {
        const sinew_event *event = &desc->events[e];
        if (!isfinite(event->time) || event->time < 0)
            return SN_FAIL(report, SINEW_ERROR_INPUT, "event %d: its time is negative or not finite", e);
        clip->events[e] = (sinew_event){event->time, sn_pool_string(&clip->pool, event->name ? event->name : "")};
        if (desc->duration == 0)
            clip->duration = maxf(clip->duration, event->time);
    }
    if (clip->pool.failed)
        return SN_NO_MEMORY(report);
    clip->event_count = desc->event_count;
    qsort(clip->events, (size_t)clip->event_count, sizeof *clip->events, by_time);
    return SINEW_OK;
}

static void set_duration(sinew_clip *clip, float duration) {
    clip->duration = duration;
    for (int e = clip->event_count - 1; e >= 0 && duration > 0; e--)
        if (strcmp(clip->events[e].name, "sync") == 0)
            clip->sync_phase = minf(clip->events[e].time / duration, 1);
}

/* `more_bytes` are zero, and follow the clip in its own block. */
static sinew_status begin(const sinew_skeleton *skeleton, const sinew_clip_desc *desc, size_t more_bytes,
                          sinew_clip **clip, sinew_report *report) {
    if (desc->event_count < 0 || (desc->event_count && !desc->events) || !isfinite(desc->duration) ||
        desc->duration < 0)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "its events are missing, or its duration is negative or not finite");
    sn_pool pool = sn_pool_make(&skeleton->pool.allocator);
    sinew_clip *made = sn_pool_new(&pool, 1, sizeof *made + more_bytes);
    if (!made)
        return SN_NO_MEMORY(report);
    *made = (sinew_clip){.pool = pool, .skeleton = skeleton, .duration = desc->duration};
    sinew_status status = copy_events(made, desc, report);
    if (status != SINEW_OK) {
        sinew_clip_destroy(made);
        return status;
    }
    set_duration(made, made->duration);
    *clip = made;
    return SINEW_OK;
}

sinew_status sn_clip_begin(const sinew_skeleton *skeleton, const sinew_clip_desc *desc, sinew_clip **clip,
                           sinew_report *report) {
    return begin(skeleton, desc, 0, clip, report);
}

sinew_status sn_clip_create_coded(const sinew_skeleton *skeleton, const sinew_clip_desc *desc,
                                  const sn_coded_tracks *tracks, sinew_clip **clip, sinew_report *report) {
    /* In one block, a clip that is not in the cache seldom needs a second page's address to be looked up. */
    SN_TRY(begin(skeleton, desc, sn_coded_byte_count(tracks), clip, report));
    sn_coded_build(tracks, (uint8_t *)(*clip + 1), &(*clip)->coded);
    return SINEW_OK;
}

static sinew_status add_motion(sinew_clip *clip, const sinew_clip_desc *desc, sn_pool *scratch, sinew_report *report) {
    if (desc->track_count < 0 || (desc->track_count && (!desc->tracks || desc->tracks->size < sizeof(size_t))))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "its tracks are missing, or do not start from SINEW_TRACK_INIT");
    if (!(desc->tolerance > 0))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "its tolerance is not positive");
    sinew_track *tracks = SN_RAW(scratch, sinew_track, desc->track_count);
    if (!tracks)
        return SN_NO_MEMORY(report);
    float duration = clip->duration;
    for (int t = 0; t < desc->track_count; t++) {
        /* The caller's tracks may be of another release's size. */
        tracks[t] = (sinew_track)SINEW_TRACK_INIT;
        sized_copy(&tracks[t], (const char *)desc->tracks + t * desc->tracks->size);
        sinew_status status = check_track(clip->skeleton, &tracks[t], report);
        if (status != SINEW_OK) {
            sn_report_prefix(report, "track %d", t);
            return status;
        }
        duration = maxf(duration, tracks[t].times[tracks[t].key_count - 1]);
    }
    if (desc->duration == 0)
        set_duration(clip, duration);
    return sn_clip_build_rows(clip, tracks, desc->track_count, desc->tolerance, report);
}

sinew_status sinew_clip_create(const sinew_skeleton *skeleton, const sinew_clip_desc *given, sinew_clip **clip,
                               sinew_report *report) {
    if (!skeleton || !given || !clip)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "sinew_clip_create: an argument is NULL");
    *clip = NULL;
    sinew_clip_desc desc = SINEW_CLIP_DESC_INIT;
    sized_copy(&desc, given);
    sn_pool scratch = sn_pool_make(&skeleton->pool.allocator);
    sinew_status status = sn_clip_begin(skeleton, &desc, clip, report);
    if (status == SINEW_OK)
        status = add_motion(*clip, &desc, &scratch, report);
    sn_pool_release(&scratch);
    if (status != SINEW_OK) {
        sn_report_prefix(report, "clip \"%s\"", desc.name ? desc.name : "");
        sinew_clip_destroy(*clip);
        *clip = NULL;
    }
    return status;
}

void sinew_clip_destroy(sinew_clip *clip) {
    if (clip)
        sn_pool_release(&clip->pool);
}

const char *sinew_clip_name(const sinew_clip *clip) { return clip->name; }
float sinew_clip_duration(const sinew_clip *clip) { return clip->duration; }
int sinew_clip_event_count(const sinew_clip *clip) { return clip->event_count; }

const sinew_event *sinew_clip_event(const sinew_clip *clip, int index) {
    return index >= 0 && index < clip->event_count ? &clip->events[index] : NULL;
}

size_t sinew_clip_byte_count(const sinew_clip *clip) {
    if (clip_is_coded(clip))
        return sizeof clip->coded + clip->coded.byte_count;
    size_t bytes = 0;
    for (const sn_clip_rows *rows = clip->rows; rows < clip->rows + clip->rows_count; rows++)
        bytes += sizeof *rows + sn_timeline_bytes(&rows->timeline) +
                 (rows->rotation_count + rows->line_count) * sizeof(int) +
                 (size_t)rows->timeline.count * (4 * rows->rotation_count + rows->line_count) * SN_ROW * sizeof(float);
    return bytes;
}

void sinew_clip_sample(const sinew_clip *clip, float time, sinew_pose *pose) {
    const sinew_skeleton *skeleton = clip->skeleton;
    if (!skeletons_match(skeleton, pose->skeleton))
        return;
    if (clip_is_coded(clip)) {
        skeleton->kernels->sample_coded(clip, time, pose->floats);
        return;
    }
    for (int i = 0; i < clip->rows_count; i++)
        skeleton->kernels->sample_rows(&clip->rows[i], sn_timeline_locate(&clip->rows[i].timeline, time), pose->floats);
}
