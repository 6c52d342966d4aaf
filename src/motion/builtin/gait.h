/* One foot's way through a cycle of any gait. It stands still while it rolls from heel to ball, and then swings. */
#ifndef SN_MOTION_BUILTIN_GAIT_H
#define SN_MOTION_BUILTIN_GAIT_H

#include "model/move.h"

/* Each takes any phase. */
float sn_gait_pitch(const sn_gait *gait, float phase);
/* The foot's joint from its own place, where the body has gone `stride * phase` ahead. */
vec3 sn_gait_foot(const sn_gait *gait, float phase);
/* Rises smoothly from 0 as the foot leaves to 1 early in the swing, and is 0 again when it lands. */
float sn_gait_swing(const sn_gait *gait, float phase);
/* How a foot's joint moves when the foot pitches by these degrees, and keeps its heel or its ball on the floor. */
vec3 sn_gait_roll(const sn_gait *gait, float pitch);

#endif
