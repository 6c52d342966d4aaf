/* The sets of built-in moves, which the files in moves/ hold, and sampling a move. */
#ifndef SN_MOTION_BUILTIN_MOVE_H
#define SN_MOTION_BUILTIN_MOVE_H

#include "motion/builtin/gait.h"

typedef enum sn_move_set {
    SN_MOVES_HUMANOID,
    SN_MOVES_QUADRUPED,
    SN_MOVES_BIPED,
    SN_MOVES_BIRD,
    SN_MOVES_ARTHROPOD,
    SN_MOVES_FISH,
    SN_MOVES_SERPENT,
    SN_MOVES_WINGS,        /* What wings add to a body with legs. */
    SN_MOVES_INSECT_WINGS, /* The same for an arthropod. */
    SN_MOVES_LEGLESS_BIRD,
    SN_MOVE_SETS
} sn_move_set;

/* The moves of a set in turn; NULL past the last. `loops` may be NULL. */
const char *sn_move_name(sn_move_set set, int index, bool *loops);
/* The set must have a move of that name. False when out of memory. */
bool sn_move_load(sn_move_set set, const char *name, sn_move *move);
/* Makes it this many times as fast: a gait takes longer steps as well as quicker ones. */
void sn_move_hasten(sn_move *move, float speed);
/* At any phase: a loop repeats, and another move holds its ends. The side is not read for a control without one. */
sn_control_value sn_move_read(const sn_move *move, sn_control control, int side, float phase);
/* The phase at which a foot lands. `pair` counts from the front in a body with many, and is otherwise 0. */
float sn_move_landing(const sn_move *move, bool foreleg, int side, int pair, int pair_count);

/* From a pitch, a yaw and a roll. Positive ones nod forward, turn to the left and lean to the right. */
quat sn_turn_from_degrees(vec3 angles);
static inline vec3 control_vector(sn_control_value value) { return v3_load(value.at); }
static inline quat sided(quat q, int side) { return side == SN_LEFT ? q : (quat){q.x, -q.y, -q.z, q.w}; }
static inline vec3 sided_point(vec3 p, int side) { return side == SN_LEFT ? p : v3(-p.x, p.y, p.z); }

#endif
