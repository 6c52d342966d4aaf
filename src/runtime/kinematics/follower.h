/* The state of one sinew_ik_follow, shared by follow.c and beam.c. */
#ifndef SN_RUNTIME_KINEMATICS_FOLLOWER_H
#define SN_RUNTIME_KINEMATICS_FOLLOWER_H

#include "runtime/kinematics/solver.h"

typedef struct sn_follower {
    sinew_ik *ik;
    const sinew_rigid *places;
    int count;
    size_t width;        /* Of a posture. */
    double *values;      /* The answers: a posture a place. */
    double *work, *last; /* The posture being solved, and the one before it. */
    double max_change;
    bool spare;    /* Some joint is. */
    bool avoiding; /* A collision counts as a miss. */
    /* Of beam.c. */
    size_t trace_size; /* In doubles. */
    int beam_width, parent_count, child_count;
} sn_follower;

static inline double *follower_answer_at(const sn_follower *p, int index) {
    return p->values + (size_t)index * p->width;
}

static inline rigid follower_place_at(const sn_follower *p, int index) {
    assert(index >= 0 && index < p->count);
    return rigid_unit(rigid_load(&p->places[index]));
}

static inline void follower_aim(const sn_follower *p, int index) {
    p->ik->tasks->wanted = follower_place_at(p, index);
    p->ik->iterations = 0;
}

/* How far the tip goes to reach a place from the last, in lengths of the chain and radians. */
static inline double follower_tip_move(const sn_follower *p, int index) {
    if (index < 1)
        return 0;
    dvec3 shift;
    dvec3 turn;
    sn_task_difference(p->ik->tasks, follower_place_at(p, index - 1), follower_place_at(p, index), &shift, &turn);
    double way = d3_length(shift) / p->ik->length + d3_length(turn);
    return is_finite(way) ? way : 0;
}

/* The most that a joint may move while the tip goes `way`. */
static inline double follower_longest_step(const sn_follower *p, double way) {
    static const double FREE_STEP = 0.2; /* Radians, which are allowed however little the tip moves. */
    /* Away from singularities, joints move a few times as far as the tip does. This many times as far is a jump. */
    static const double JUMP_RATIO = 10;
    return p->max_change > 0 ? p->max_change
                             : (FREE_STEP + JUMP_RATIO * way) * (p->ik->slides ? maxd(p->ik->length, 1) : 1);
}

/* Fills the answers with the best way that it finds. The solver's first posture holds its answer to the first place.
 * With `from_start`, other branches are tried only where that one misses a place or jumps. */
void sn_beam_search(sn_follower *p, bool first_reached, bool from_start);

#endif
