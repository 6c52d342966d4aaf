/* Reads one joint's translation and rotation out of a clip, at a small part of the cost of a whole pose. */
#ifndef SN_RUNTIME_JOINT_TRACK_H
#define SN_RUNTIME_JOINT_TRACK_H

#include "runtime/clip.h"

/* A translation and then a rotation, which are the first rows of a pose's block. */
enum { SN_TRACK_FLOATS = 7, SN_TRACK_COMPONENTS = 6 };

typedef struct sn_joint_track {
    const sinew_clip *clip;
    const sn_timeline *timeline; /* NULL where the joint never moves. */
    float still[SN_TRACK_FLOATS];
    /* In a plain clip: each float in the first frame, or NULL where it is still. */
    const float *columns[SN_TRACK_FLOATS];
    size_t stride;
    /* In a compressed clip: X, Y, Z and the rotation's three components. A column of -1 is still. */
    struct {
        int column;
        float step;
        sn_field key;
    } components[SN_TRACK_COMPONENTS];
} sn_joint_track;

bool sn_clip_moves_joint(const sinew_clip *clip, int joint);
/* `pose` is any sample of the clip. False where the joint's tracks share no timeline; sample whole poses then. */
bool sn_joint_track_open(sn_joint_track *track, const sinew_clip *clip, int joint, const sinew_pose *pose);
/* Reads a frame of the timeline, the next, and any others that cost little more. Returns how many, from *first on. */
int sn_joint_track_read(const sn_joint_track *track, int frame, int *first,
                        float values[SN_MAX_SEGMENT + 1][SN_TRACK_FLOATS]);

#endif
