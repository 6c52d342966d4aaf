/* Changes to a clip's timing. A failure may leave the clip half changed. */
#ifndef SN_MOTION_CLIPS_H
#define SN_MOTION_CLIPS_H

#include "model/model.h"

/* Keeps these seconds, with their events, and starts them at 0. The curves between are unchanged. False when out of
 * memory. */
bool sn_clip_trim(sinew_model *model, sn_animation *clip, float start, float end);
/* Multiplies every time by `factor`. False when out of memory. */
bool sn_clip_stretch(sn_animation *clip, float factor);

#endif
