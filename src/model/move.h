/* A move: a clip for any body of one plan, as key poses, waves over them, and a pattern of footfalls.
 * src/motion/builtin/moves/README.md describes the JSON that holds moves. */
#ifndef SN_MODEL_MOVE_H
#define SN_MODEL_MOVE_H

#include "anatomy/role.h"

enum { SN_MOST_PITCH_KEYS = 8 };

/* Phases are shares of the cycle, from the moment that the foot lands. */
typedef struct sn_gait {
    float stride, stance; /* The length of a cycle, and the phase at which the foot leaves the floor. */
    float ahead;          /* Of its own place, when it lands. */
    float lift, lift_at;  /* The swing's extra height, and its share of the swing. */
    vec3 way;             /* The direction of travel. */
    float toe_out;        /* Radians about +Y. */
    vec3 heel, ball;      /* What it rolls over, from its joint. */
    float curl;           /* Degrees by which a foreleg's wrist folds in the swing. */
    float landings[SN_LIMBS];
    int pitch_count;
    float pitch_phases[SN_MOST_PITCH_KEYS], pitches[SN_MOST_PITCH_KEYS]; /* Degrees, toes down, from phase 0 to 1. */
} sn_gait;

typedef enum sn_control {
    SN_CONTROL_HIPS,
    SN_CONTROL_BODY,
    SN_CONTROL_CHEST,
    SN_CONTROL_NECK,
    SN_CONTROL_HEAD,
    SN_CONTROL_TAIL,
    SN_CONTROL_JAW,
    SN_CONTROL_REST,
    SN_CONTROL_GRAZE,
    SN_CONTROL_LEVEL,
    SN_CONTROL_UNDULATE,
    SN_CONTROL_FOOT, /* From here on there is one a side, and each is given as for the left. */
    SN_CONTROL_FOREFOOT,
    SN_CONTROL_ARM,
    SN_CONTROL_WING,
    SN_CONTROLS
} sn_control;

/* What the numbers of the controls mean. Angles are in degrees. */
enum { SN_HIPS_FORE_RISE = 3 };
enum { SN_FOOT_PITCH = 3, SN_FOOT_YAW, SN_FOOT_CARRIED };
enum {
    SN_ARM_FORWARD,
    SN_ARM_OUTWARD,
    SN_ARM_TWIST,
    SN_ARM_ELBOW,
    SN_ARM_PALM,
    SN_ARM_WRIST,
    SN_ARM_GRIP,
    SN_ARM_SHRUG
};
enum { SN_WING_SPREAD, SN_WING_FLAP, SN_WING_SWEEP, SN_WING_TWIST, SN_WING_CURL };
enum { SN_UNDULATE_ANGLE, SN_UNDULATE_WAVES, SN_UNDULATE_HEAD_SHARE, SN_UNDULATE_PHASE };

enum { SN_CONTROL_WIDTH = 8, SN_MOST_MOVE_KEYS = 40, SN_MOST_MOVE_WAVES = 4 };

typedef struct sn_control_value {
    float at[SN_CONTROL_WIDTH];
} sn_control_value;

typedef struct sn_control_curve {
    int key_count, wave_count;
    float phases[SN_MOST_MOVE_KEYS]; /* From 0 to 1. */
    sn_control_value keys[SN_MOST_MOVE_KEYS];
    struct sn_move_wave {
        float cycles, peak;
        sn_control_value amplitude;
    } waves[SN_MOST_MOVE_WAVES];
} sn_control_curve;

typedef struct sn_move {
    float seconds;
    bool loops;
    bool alternates; /* The right side is half a cycle behind the left. */
    bool mirrored;
    bool airborne; /* It flies or swims: the whole clip keeps clear of the floor, at one height. */
    bool beats;    /* Its pace follows the wings' span. */
    float travel;  /* Ahead in one cycle, where there is no gait: in lengths of the body, or metres for a person. */
    bool has_gait;
    sn_gait gait;
    sn_control_curve curves[SN_CONTROLS][2];
} sn_move;

/* Reads one move of a file. The files are Sinew's own, so a fault in one is an assert. False when out of memory. */
bool sn_move_parse(const char *text, size_t size, const char *name, bool loops, sn_move *move);

#endif
