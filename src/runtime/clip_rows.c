/* Turns tracks into frames of whole pose rows, at every time at which one of the tracks has a key or bends. Cutting a
 * line or a slerp does not change it, so nothing is lost to resampling. */
#include <string.h>

#include "base/report.h"
#include "runtime/track.h"

#define MOST_FRAME_BYTES ((size_t)1 << 29)

/* Sixteen rotations, or sixteen floats, that lie side by side in a pose. */
typedef struct strip {
    int slot;
    bool turns;
    sn_track_curve curves[SN_ROW];
    sn_cut_list needs; /* Empty where nothing moves. */
} strip;

typedef struct builder {
    sinew_clip *clip;
    sn_pool scratch;
    strip *strips; /* One for each row of a pose; those of a rotation's y, z and w are idle. */
    int strip_count;
    size_t bytes;
    const sn_track_curve *curves; /* Instead of tracks; or NULL. */
} builder;

static int row_count(const strip *s) { return s->turns ? 4 : 1; }

static void place_track(builder *b, const sinew_track *track) {
    bool morphs = track->property == SINEW_MORPH_WEIGHTS, turns = track->property == SINEW_ROTATION;
    int first = morphs ? b->clip->skeleton->morphs_at + track->index
                       : joint_slot(track->index) + (turns                            ? SN_ROTATION_AT
                                                     : track->property == SINEW_SCALE ? SN_SCALE_AT
                                                                                      : 0);
    for (int c = 0; c < (turns ? 1 : track_width(track)); c++) {
        int slot = first + c * (morphs ? 1 : SN_ROW);
        b->strips[slot / SN_ROW].curves[slot % SN_ROW] = (sn_track_curve){track, c};
    }
}

static bool same_cuts(const sn_cut *a, const sn_cut *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (a[i].time != b[i].time || a[i].jumps != b[i].jumps)
            return false;
    return true;
}

/* Most tracks ask for the same times, which spares the sort. `first_new` is where the latest request starts. */
static void absorb(sn_cut_list *list, size_t first_new) {
    if (first_new > 0 && list->count == 2 * first_new && same_cuts(list->cuts, list->cuts + first_new, first_new))
        list->count = first_new;
}

static size_t frames_of(sn_cut_list list) {
    size_t count = list.count;
    for (size_t i = 0; i < list.count; i++)
        count += list.cuts[i].jumps;
    return count;
}

static void fill_lane(const builder *b, const strip *s, int lane, const sn_clip_rows *rows, float *at) {
    const float *rest = b->clip->skeleton->rest + s->slot + lane, *times = rows->timeline.times;
    quat value = s->turns ? rows_get_quat(rest) : (quat){*rest, 0, 0, 0};
    for (int f = 0, key = 0, count = rows->timeline.count; f < count; f++, at += rows->frame_stride) {
        if (s->curves[lane].track) {
            quat next = sn_curve_at(s->curves[lane], times[f], f + 1 < count && times[f + 1] == times[f], &key);
            value = s->turns && f > 0 ? quat_align(next, value) : next;
        }
        if (s->turns)
            rows_set_quat(at, value);
        else
            *at = value.x;
    }
}

/* Appends the rows of `count` strips on the timeline of `cuts`. */
static sinew_status add_rows(builder *b, strip *const *strips, int count, sn_cut_list cuts, sinew_report *report) {
    sn_pool *pool = &b->clip->pool;
    sn_clip_rows *rows = &b->clip->rows[b->clip->rows_count++];
    size_t frame_count = frames_of(cuts), width = 0;
    for (int i = 0; i < count; i++) {
        width += row_count(strips[i]) * SN_ROW;
        ++*(strips[i]->turns ? &rows->rotation_count : &rows->line_count);
    }
    if ((uint64_t)frame_count * width * sizeof(float) > MOST_FRAME_BYTES - b->bytes)
        return SN_FAIL(report, SINEW_ERROR_LIMIT, "its frames would take more than 512 MB");
    b->bytes += frame_count * width * sizeof(float);
    float *times = SN_RAW(pool, float, frame_count);
    rows->slots = SN_RAW(pool, int, count);
    rows->frames = SN_RAW(pool, float, frame_count *width);
    if (pool->failed)
        return SN_NO_MEMORY(report);
    for (size_t i = 0, f = 0; i < cuts.count; i++)
        for (int copy = 0; copy <= cuts.cuts[i].jumps; copy++)
            times[f++] = cuts.cuts[i].time;
    rows->timeline = sn_timeline_make(times, (int)frame_count);
    rows->frame_stride = frame_count > 1 ? width : 0;

    float *at = rows->frames;
    for (int pass = 0, placed = 0; pass < 2; pass++)
        for (int i = 0; i < count; i++) {
            if (strips[i]->turns != (pass == 0))
                continue;
            rows->slots[placed++] = strips[i]->slot;
            for (int lane = 0; lane < SN_ROW; lane++)
                fill_lane(b, strips[i], lane, rows, at + lane);
            at += row_count(strips[i]) * SN_ROW;
        }
    return SINEW_OK;
}

static sinew_status find_needs(builder *b, strip *s, float tolerance, sinew_report *report) {
    for (int lane = 0; lane < SN_ROW; lane++) {
        size_t before = s->needs.count;
        if (!sn_curve_moves(s->curves[lane]))
            continue;
        if (!sn_curve_cuts(s->curves[lane], tolerance, &b->scratch, &s->needs))
            return SN_NO_MEMORY(report);
        if (s->slot < b->clip->skeleton->morphs_at)
            b->clip->moving_joints[s->slot / SN_BLOCK * SN_ROW + lane] = true;
        absorb(&s->needs, before);
    }
    s->needs.count = sn_cuts_merge(s->needs.cuts, s->needs.count);
    return SINEW_OK;
}

/* One timeline for all is the fastest to sample; but where tracks have keys at different times it can be huge. */
static sinew_status add_moving(builder *b, strip *const *moving, int count, sinew_report *report) {
    sn_cut_list all = {NULL, 0};
    double apart = 0, rows = 0;
    for (int i = 0; i < count; i++) {
        sn_cut_list needs = moving[i]->needs;
        if (!SN_RESERVE(&b->scratch, all.cuts, all.count + needs.count))
            return SN_NO_MEMORY(report);
        memcpy(all.cuts + all.count, needs.cuts, needs.count * sizeof(sn_cut));
        all.count += needs.count;
        absorb(&all, all.count - needs.count);
        rows += row_count(moving[i]);
        apart += (double)frames_of(needs) * row_count(moving[i]);
    }
    all.count = sn_cuts_merge(all.cuts, all.count);
    if ((double)frames_of(all) * rows <= 3 * apart + 4096)
        return add_rows(b, moving, count, all, report);
    for (int i = 0; i < count; i++)
        SN_TRY(add_rows(b, moving + i, 1, moving[i]->needs, report));
    return SINEW_OK;
}

static sinew_status build(builder *b, const sinew_track *tracks, int track_count, float tolerance,
                          sinew_report *report) {
    const sinew_skeleton *skeleton = b->clip->skeleton;
    b->strip_count = skeleton->float_count / SN_ROW;
    b->strips = SN_NEW(&b->scratch, strip, b->strip_count);
    strip **moving = SN_RAW(&b->scratch, strip *, b->strip_count),
          **still = SN_RAW(&b->scratch, strip *, b->strip_count);
    b->clip->moving_joints = SN_NEW(&b->clip->pool, bool, skeleton->joint_count);
    if (b->scratch.failed || !b->clip->moving_joints)
        return SN_NO_MEMORY(report);
    for (int i = 0; b->curves && i < b->strip_count; i++)
        memcpy(b->strips[i].curves, b->curves + i * SN_ROW, sizeof b->strips[i].curves);
    for (int t = 0; t < track_count; t++)
        place_track(b, &tracks[t]);

    int moving_count = 0, still_count = 0;
    size_t cut_count = 0;
    for (int i = 0; i < b->strip_count; i += row_count(&b->strips[i])) {
        strip *s = &b->strips[i];
        s->slot = i * SN_ROW;
        s->turns = s->slot < skeleton->morphs_at && s->slot % SN_BLOCK == SN_ROTATION_AT;
        SN_TRY(find_needs(b, s, tolerance, report));
        if ((cut_count += s->needs.count) > MOST_FRAME_BYTES / (SN_ROW * sizeof(float)))
            return SN_FAIL(report, SINEW_ERROR_LIMIT, "its frames would take more than 512 MB");
        if (s->needs.count)
            moving[moving_count++] = s;
        else
            still[still_count++] = s;
    }
    b->clip->rows = SN_NEW(&b->clip->pool, sn_clip_rows, moving_count + 1);
    if (!b->clip->rows)
        return SN_NO_MEMORY(report);
    sn_cut start = {0, false};
    if (still_count)
        SN_TRY(add_rows(b, still, still_count, (sn_cut_list){&start, 1}, report));
    return moving_count ? add_moving(b, moving, moving_count, report) : SINEW_OK;
}

sinew_status sn_clip_build_rows(sinew_clip *clip, const sinew_track *tracks, int track_count, float tolerance,
                                sinew_report *report) {
    builder b = {.clip = clip, .scratch = sn_pool_make(&clip->pool.allocator)};
    sinew_status status = build(&b, tracks, track_count, tolerance, report);
    sn_pool_release(&b.scratch);
    return status;
}

sinew_status sn_clip_build_curves(sinew_clip *clip, const sn_track_curve *curves, sinew_report *report) {
    builder b = {.clip = clip, .scratch = sn_pool_make(&clip->pool.allocator), .curves = curves};
    sinew_status status = build(&b, NULL, 0, 0, report);
    sn_pool_release(&b.scratch);
    return status;
}
