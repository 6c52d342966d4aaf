/* Compressing a clip: reach.c finds where the skin is, frames.c lists the tracks, compress.c chooses each one's
 * precision, and encode.c makes the integers that runtime/coded/tracks.h describes. */
#ifndef SN_MOTION_COMPRESS_H
#define SN_MOTION_COMPRESS_H

#include <sinew/packing.h>

#include "base/report.h"
#include "runtime/clip.h"

/* A box about all that a joint moves directly, in its own space. Under linear blending a vertex strays no farther than
 * the corners of its joints' boxes do. */
typedef struct sn_reach {
    vec3 *centres, *halves; /* A joint each. */
    float *morphs;          /* How far each morph weight moves a vertex at 1, in the model's space. */
} sn_reach;

/* `model` may be NULL. False when out of memory. */
bool sn_reach_make(const sinew_skeleton *skeleton, const sinew_model *model, float skin_distance, sn_pool *pool,
                   sn_reach *reach);

/* A rotation, or one other float, that is not at rest throughout. */
typedef struct sn_signal {
    int joint; /* Or the morph weight. */
    sinew_property property;
    int slot;                           /* Among a pose's floats. A rotation's is that of its x. */
    float *values;                      /* One component at every frame, then the next. */
    float first[4];                     /* What the pose holds at the first frame. */
    float off_first, off_rest, largest; /* The most that a component is from its first value, from rest, and from 0. */
    float gain; /* Of a rotation: the most radians that it turns for a unit of its projection. */
    float step;
} sn_signal;

typedef struct sn_signals {
    sn_timeline timeline; /* With its times, even where `even` is set. */
    bool even;
    int count;
    sn_signal *items;
} sn_signals;

static inline int slot_count(const sn_signal *signal) { return signal->property == SINEW_ROTATION ? 4 : 1; }
static inline int signal_width(const sn_signal *signal) { return signal->property == SINEW_ROTATION ? 3 : 1; }
/* The time to sample a frame at: just before, for the first of the two frames of a jump. */
float sn_frame_time(const sn_timeline *timeline, int frame);
sinew_status sn_signals_make(const sinew_clip *clip, sn_pool *pool, sn_signals *signals, sinew_report *report);

/* Quantises the signals at their steps. A segment length of 0 is set to the best, which takes
 * some twenty times as long. False when out of memory. */
bool sn_signals_encode(const sn_signals *signals, int *segment_length, sn_pool *pool, sn_coded_tracks *tracks);

sinew_status sn_clip_compress(const sinew_clip *clip, const sn_reach *reach, float tolerance, sinew_clip **compressed,
                              float *error, sinew_report *report);

#endif
