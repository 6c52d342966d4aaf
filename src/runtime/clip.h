/* The insides of a clip. A plain one holds whole rows of a pose at each frame; a compressed one holds coded tracks.
 * Either way the frames are joined by lines and by slerp. */
#ifndef SN_RUNTIME_CLIP_H
#define SN_RUNTIME_CLIP_H

#include <sinew/clip.h>

#include "runtime/coded/coded.h"
#include "runtime/skeleton.h"

/* The rows of a pose that share a timeline. A frame holds four rows for each rotation slot, then one for each other
 * slot. Each rotation lies on the side of the frame before. Rows that never move have one frame and a stride of 0. */
typedef struct sn_clip_rows {
    sn_timeline timeline;
    int rotation_count, line_count;
    int *slots; /* Where they go among a pose's floats. */
    size_t frame_stride;
    float *frames;
} sn_clip_rows;

struct sinew_clip {
    /* What sampling reads comes first, to share its lines of the cache. */
    const sinew_skeleton *skeleton;
    sn_coded_clip coded; /* Instead of the rows, where it has bytes. */
    sn_clip_rows *rows;
    int rows_count;
    float duration;
    float sync_phase; /* Where its cycle starts, as a share of the duration. */
    int event_count;
    sinew_event *events;
    bool *moving_joints; /* With the rows: whether each has keys that differ. */
    char *name;
    sn_pool pool;
};

static inline bool clip_is_coded(const sinew_clip *clip) { return clip->coded.bytes != NULL; }

/* A clip with the name, events and duration of `desc`, and no motion yet. */
sinew_status sn_clip_begin(const sinew_skeleton *skeleton, const sinew_clip_desc *desc, sinew_clip **clip,
                           sinew_report *report);
/* The same, with these tracks. */
sinew_status sn_clip_create_coded(const sinew_skeleton *skeleton, const sinew_clip_desc *desc,
                                  const sn_coded_tracks *tracks, sinew_clip **clip, sinew_report *report);
/* Fills the rows from checked tracks. */
sinew_status sn_clip_build_rows(sinew_clip *clip, const sinew_track *tracks, int track_count, float tolerance,
                                sinew_report *report);

/* A time at which a frame is needed; two frames, where some track jumps. */
typedef struct sn_cut {
    float time;
    bool jumps;
} sn_cut;

/* Sorts the cuts and merges those of one time. Returns how many are left. */
size_t sn_cuts_merge(sn_cut *cuts, size_t count);

#endif
