/* A stretch of a source's clip as evenly spaced poses in body space, and what looking ahead makes of it. */
#ifndef SN_MOTION_TAKE_H
#define SN_MOTION_TAKE_H

#include "runtime/retarget/live.h"

typedef struct sn_source_take {
    const sn_character *body;
    sn_placed *joints; /* A pose after a pose, with an entry for every joint. */
    int count;
    float step;      /* Seconds from one pose to the next. */
    bool repeats;    /* The last pose is the first, moved by `cycle`. */
    sn_placed cycle; /* A turn about +Y and a shift over the floor. */
} sn_source_take;

static inline sn_placed *take_at(const sn_source_take *take, int frame) {
    return take->joints + (size_t)frame * (size_t)take->body->skeleton->joint_count;
}

/* Sets `repeats` and `cycle` by whether the ends already meet. */
void sn_take_find_cycle(sn_source_take *take);
/* Cuts the take to the frames that best repeat, and returns how many it lost at the start. */
int sn_take_cut_to_loop(sn_source_take *take);
/* Spreads over the take what its ends still differ by. */
void sn_take_close(sn_source_take *take);

/* The frames, first to last, in which a foot is planted. */
typedef struct sn_contact {
    int foot, first, last;
} sn_contact;

/* Each array has an entry a frame. */
typedef struct sn_footwork {
    const sn_character *target;
    int count;
    float step;
    bool exact;        /* The source is a built-in clip, whose planted feet do not tremble. */
    vec3 floor_motion; /* How far the floor moves in a frame, under a clip that walks on the spot. */
    sn_pose_goal *stances;
    sn_placement *placements;
    float *grounds, *swivels; /* The bias to read each with. */
    sn_contact *contacts;     /* By foot, then in time. */
    int contact_count;
} sn_footwork;

/* Each returns false when out of memory. The contacts, from the stances as they were last read; */
bool sn_footwork_contacts(sn_footwork *plan, sn_pool *pool);
/* the floor's motion, and its height that puts them on it, where a capture's is trusted less than an artist's; */
bool sn_footwork_ground(sn_footwork *plan, bool captured, sn_pool *pool);
/* a step toward the swivels that keep a wide pelvis over its feet; */
bool sn_footwork_swivel(sn_footwork *plan, sn_pool *pool);
/* and, from stances read with those, the ankles and the hips' drop. */
bool sn_footwork_feet(sn_footwork *plan, bool free_feet, sn_pool *pool);
/* How far the planted feet slide between those frames, on average, and how many contacts that is. */
float sn_footwork_drift(const sn_footwork *plan, int first, int last, int *contact_count);

#define SN_RESTING_SPEED 0.28f /* Legs a second: a foot this slow is planted, even on a step or held up. */

/* Of a mark on the source's foot, over the moving floor, in legs a second. */
float sn_footwork_speed(const sn_footwork *plan, int foot, int frame, int mark);
/* The mean height of the source's sole. */
float sn_footwork_clearance(const sn_footwork *plan, const sn_contact *c);

static inline int plan_frames(const sn_footwork *plan, float seconds) {
    return maxi((int)lroundf(seconds / plan->step), 1);
}

#endif
