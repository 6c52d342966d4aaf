/* Laying a user's own skeleton roughly over a body, in each way that it could stand. */
#ifndef SN_RIG_OVERLAY_H
#define SN_RIG_OVERLAY_H

#include "rig/sketch.h"

enum { SN_MOST_LIMB_ENDS = 32, SN_BEST_OVERLAYS = 3 };

/* The skeleton upright, facing +Z, and in a box whose longest side is one. Each array has an entry a joint. */
typedef struct sn_unit_skeleton {
    const sinew_armature *armature;
    quat upright; /* The turn that stood it up. */
    float size;   /* That longest side, in the skeleton's own units. */
    vec3 *points;
    vec3 *ends;       /* The same, but for a leaf that deforms, where its bone is taken to end. */
    float *reaches;   /* The longest path down from the joint's parent, through the joint. */
    int *limb_counts; /* How many of its children reach far enough to be limbs. */
    int leaves[SN_MOST_LIMB_ENDS], leaf_count; /* The joints at which limbs end. */
} sn_unit_skeleton;

/* Takes a point of the unit skeleton to the body's frame. */
typedef struct sn_overlay {
    quat turn;
    vec3 from, to, scales;
    float cost; /* About the mean distance from a limb's end to a branch's tip. INFINITY for no overlay. */
} sn_overlay;

/* False when out of memory. */
bool sn_unit_skeleton_make(const sinew_armature *armature, sn_pool *pool, sn_unit_skeleton *skeleton);
/* The cheapest overlays that the options' axes allow, with the best first. */
void sn_find_overlays(const sn_unit_skeleton *skeleton, const sn_sketch *sketch, sn_overlay best[SN_BEST_OVERLAYS]);

static inline vec3 overlay_point(const sn_overlay *overlay, vec3 point) {
    return v3_add(overlay->to, quat_rotate(overlay->turn, v3_mul(v3_sub(point, overlay->from), overlay->scales)));
}

#endif
