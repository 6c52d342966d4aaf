/* Taking a joint's travel over the floor out of a clip. */
#ifndef SN_RUNTIME_ROOT_MOTION_H
#define SN_RUNTIME_ROOT_MOTION_H

#include "runtime/clip.h"

/* Turns about +Y by `turn` radians, then moves over the floor. */
typedef struct sn_stride {
    float x, z, turn;
} sn_stride;

/* kept * *stride + share * *other, in place. */
static inline void stride_mix(sn_stride *stride, float kept, const sn_stride *other, float share) {
    stride->x = stride->x * kept + other->x * share;
    stride->z = stride->z * kept + other->z * share;
    stride->turn = stride->turn * kept + other->turn * share;
}

/* The joint, and what is remembered of it in the clips that played last. */
typedef struct sn_root sn_root;

/* NULL when out of memory. */
sn_root *sn_root_make(const sinew_skeleton *skeleton, int joint, bool turns, sn_pool *pool);
/* Call it before a clip plays anew, since another clip may have had its address. */
void sn_root_forget(sn_root *root, const sinew_clip *clip);

transform sn_stride_to_transform(const sn_stride *stride);
/* Goes on from where `stride` ended, as the clip moves the character between two times. */
void sn_root_stride(sn_root *root, const sinew_clip *clip, float from, float to, sn_stride *stride);
/* Brings the joint of a pose, sampled from `clip`, back to its place and heading at the clip's start. The pose may be
 * of a level of detail, so `joint` is its own number for the joint. */
void sn_root_hold(sn_root *root, const sinew_clip *clip, float time, sinew_pose *pose, int joint);
/* Gives the whole held pose, where a stride had to sample it already. False otherwise. */
bool sn_root_recall(sn_root *root, const sinew_clip *clip, float time, sinew_pose *pose);

#endif
