/* Copies the kept joints' tracks of a clip. Compressed tracks keep their integers, and only close ranks. */
#include <assert.h>
#include <string.h>

#include "base/report.h"
#include "runtime/lod/lod.h"
#include "runtime/track.h"

/* One lane of `width` rows, as linear keys. */
static const sinew_track *column_track(const sn_clip_rows *rows, const float *column, int width, sn_pool *scratch) {
    sinew_track *track = SN_NEW(scratch, sinew_track, 1);
    float *values = SN_RAW(scratch, float, (size_t)rows->timeline.count *(size_t)width);
    if (!track || !values)
        return NULL;
    *track = (sinew_track){.property = width == 4 ? SINEW_ROTATION : SINEW_MORPH_WEIGHTS,
                           .morph_count = 1,
                           .key_count = rows->timeline.count,
                           .times = rows->timeline.times,
                           .values = values};
    for (int f = 0; f < rows->timeline.count; f++, column += rows->frame_stride)
        for (int c = 0; c < width; c++)
            *values++ = column[c * SN_ROW];
    return track;
}

static sinew_status reduce_rows(const sinew_lod *lod, const sinew_clip *full, const sinew_clip_desc *desc,
                                sinew_clip **reduced, sn_pool *scratch, sinew_report *report) {
    SN_TRY(sn_clip_begin(lod->skeleton, desc, reduced, report));
    sn_track_curve *curves = SN_NEW(scratch, sn_track_curve, lod->skeleton->float_count);
    for (const sn_clip_rows *rows = full->rows; curves && rows != SN_PAST(full->rows, full->rows_count); rows++) {
        const float *at = rows->frames;
        for (int i = 0; i < rows->rotation_count + rows->line_count; i++) {
            int width = i < rows->rotation_count ? 4 : 1;
            for (int lane = 0; lane < SN_ROW; lane++)
                if (lod->slots[rows->slots[i] + lane] >= 0)
                    curves[lod->slots[rows->slots[i] + lane]].track = column_track(rows, at + lane, width, scratch);
            at += width * SN_ROW;
        }
    }
    return scratch->failed ? SN_NO_MEMORY(report) : sn_clip_build_curves(*reduced, curves, report);
}

static sinew_status reduce_coded(const sinew_lod *lod, const sn_coded_clip *full, const sinew_clip_desc *desc,
                                 sinew_clip **reduced, sn_pool *scratch, sinew_report *report) {
    sn_coded_tracks all;
    if (!sn_coded_expand(full, scratch, &all))
        return SN_NO_MEMORY(report);
    sn_coded_tracks kept = all;
    kept.rotation_count = kept.line_count = kept.still_count = 0;
    for (int t = 0; t < coded_track_count(&all); t++) {
        int slot = lod->slots[all.slots[t]], place = coded_track_count(&kept);
        if (slot < 0)
            continue;
        bool turns = t < all.rotation_count, moves = t < all.rotation_count + all.line_count;
        kept.rotation_count += turns;
        kept.line_count += moves && !turns;
        kept.still_count += !moves;
        /* The kept tracks overwrite the full ones, in place. */
        assert(place <= t && slot <= all.slots[t]);
        kept.slots[place] = (uint16_t)slot;
        kept.steps[place] = all.steps[t];
        if (moves)
            memmove(coded_numbers(&kept, place), coded_numbers(&all, t),
                    (turns ? 3 : 1) * sizeof(int32_t) * (size_t)all.timeline.count);
    }
    if (coded_component_count(&kept) == 0)
        kept.timeline = (sn_timeline){.count = 1};
    return sn_clip_create_coded(lod->skeleton, desc, &kept, reduced, report);
}

sinew_status sn_lod_reduce(const sinew_lod *lod, const sinew_clip *full, sinew_clip **reduced, sinew_report *report) {
    sinew_clip_desc desc = SINEW_CLIP_DESC_INIT;
    desc.name = full->name;
    desc.duration = full->duration;
    desc.event_count = full->event_count;
    desc.events = full->events;
    sn_pool scratch = sn_pool_make(&lod->pool.allocator);
    sinew_status status = clip_is_coded(full) ? reduce_coded(lod, &full->coded, &desc, reduced, &scratch, report)
                                              : reduce_rows(lod, full, &desc, reduced, &scratch, report);
    sn_pool_release(&scratch);
    return status;
}
