/* A compressed clip as plain integers. Compression, packs and levels of detail work on this form; coded.h has the form
 * that plays.
 *
 * The frames are cut into segments of one length, but for a shorter last one. A segment's ends are key frames, where
 * a component's integer is its value, in steps. At any other frame, the integer is the residual from the line between
 * the two keys. A rotation has three components, a stereographic projection p that stands for the quaternion
 * (2p, 1 - p.p) / (1 + p.p). Any other track is one float of a pose. */
#ifndef SN_RUNTIME_CODED_TRACKS_H
#define SN_RUNTIME_CODED_TRACKS_H

#include "base/pool.h"
#include "runtime/timeline.h"

enum {
    SN_MAX_SEGMENT = 32, /* Intervals between frames. */
    SN_MAX_WIDTH = 25,   /* Bits of an integer. With the 7 that may come before it in a byte, it fits one word. */
    /* Of a value from zero. A residual is up to twice that, and must fit the width after rounding. */
    SN_MAX_STEPS = (1 << (SN_MAX_WIDTH - 2)) - 4,
    SN_MAX_NUMBERS = 1 << 27 /* Integers of one clip, which then take 512 MB while it is built. */
};

typedef struct sn_coded_tracks {
    sn_timeline timeline; /* Of one frame where nothing moves. */
    int segment_length;
    /* Each array has the rotations, then the other tracks that move, then the still floats that are not at rest. */
    int rotation_count, line_count, still_count;
    uint16_t *slots;  /* Among a pose's floats. A rotation's is that of its x. */
    float *steps;     /* A still float's is its value. */
    int32_t *numbers; /* One component at every frame, then the next. */
} sn_coded_tracks;

static inline int segment_count(int frames, int length) { return (frames + length - 2) / length; }
static inline int segment_intervals(int frames, int length, int segment) {
    return mini(length, frames - 1 - segment * length);
}
/* Key k starts segment k, and ends the one before. */
static inline int key_frame(int frames, int length, int key) { return mini(key * length, frames - 1); }

static inline int coded_track_count(const sn_coded_tracks *tracks) {
    return tracks->rotation_count + tracks->line_count + tracks->still_count;
}
static inline int coded_component_count(const sn_coded_tracks *tracks) {
    return 3 * tracks->rotation_count + tracks->line_count;
}
/* Of the first component of a track that moves. */
static inline int32_t *coded_numbers(const sn_coded_tracks *tracks, int track) {
    return tracks->numbers + (size_t)(track + 2 * mini(track, tracks->rotation_count)) * tracks->timeline.count;
}

static inline quat unprojected(vec3 projection) {
    float scale = 2 / (1 + v3_length2(projection));
    return (quat){projection.x * scale, projection.y * scale, projection.z * scale, scale - 1};
}

/* Makes the three arrays for the counts that are set. False when out of memory. */
bool sn_coded_tracks_allocate(sn_coded_tracks *tracks, sn_pool *pool);
/* Turns quaternions into projections, in place. Both lie one component at every frame, then the next. */
void sn_project_rotations(float *values, size_t frames);
/* One component's integers, which leave every frame within half a step. No value may exceed SN_MAX_STEPS. */
void sn_quantise(const float *values, float step, int frames, int length, int32_t *numbers);
/* The fewest bits of two's complement that hold one component's keys, or the residuals of one of its segments. */
int sn_key_width(const int32_t *numbers, int frames, int length);
int sn_residual_width(const int32_t *numbers, int frames, int length, int segment);

/* An integer of `width` bits, lowest bit first, that starts `bit` bits into `bytes`. Both touch four bytes. */
static inline int32_t get_number(const uint8_t *bytes, size_t bit, int width) {
    const uint8_t *at = bytes + bit / 8;
    uint32_t word = at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
    uint32_t range = 1u << width, value = word >> bit % 8 & (range - 1);
    return (int32_t)(value ^ range / 2) - (int32_t)(range / 2);
}
/* Its bits must be zero before. */
static inline void put_number(uint8_t *bytes, size_t bit, int width, int32_t number) {
    uint32_t word = ((uint32_t)number & ((1u << width) - 1)) << bit % 8;
    for (size_t i = 0; i < sizeof word; i++)
        bytes[bit / 8 + i] |= (uint8_t)(word >> 8 * i);
}

#endif
