/* Finding the fingers in a finely voxelised hand.
 *
 * All is in the hand's frame: the wrist is the origin, +Y runs to the tips, and +Z is as near forward as can be.
 * `length` is the distance from the wrist to the tips. */
#ifndef SN_RIG_FINGERS_H
#define SN_RIG_FINGERS_H

#include "anatomy/role.h"
#include "rig/body.h"

enum { SN_FINGER_POINTS = SN_FINGER_JOINTS + 1 }; /* The last is the tip. */

typedef struct sn_finger {
    sn_curve line;     /* From the tip to the wrist. */
    float free_length; /* From the tip, as far as it stands apart from every other finger. INFINITY for a lone one. */
    int digit;         /* From SN_THUMB to SN_LITTLE. */
    vec3 joints[SN_FINGER_POINTS];
} sn_finger;

typedef struct sn_hand {
    sn_finger fingers[SN_FINGERS];
    int count;
} sn_hand;

/* These are the stages, in order. */

/* Sets the count, and each finger's line and free length, from the branches of `piece`. */
void sn_find_fingers(const sn_body *piece, float length, sn_hand *hand);
/* Sorts them from the thumb's side, and sets their digits. */
void sn_name_fingers(float length, sn_hand *hand);
/* Sets their joints. */
void sn_place_finger_joints(const sn_body *piece, sn_hand *hand);

#endif
