/* What the recogniser names: one set of landmarks that serves every body plan.
 * train/rigger/figure.py has the same orders. */
#ifndef SN_RIG_RECOGNISE_LANDMARKS_H
#define SN_RIG_RECOGNISE_LANDMARKS_H

#include <stdbool.h>

/* A bone runs from each landmark of a chain to the next, and the last one is a tip. */
enum {
    SN_MARK_PELVIS, /* Between the hips. */
    SN_MARK_WAIST,
    SN_MARK_CHEST, /* Between the shoulders. */
    SN_MARK_NECK,
    SN_MARK_HEAD,     /* The base of the skull. */
    SN_MARK_HEAD_TIP, /* A person's crown, or an animal's nose. */
    SN_MARK_TAIL = 6,
    SN_MARK_JAW = 10,
    SN_MARK_DORSAL_FIN = 12,
    SN_MARK_ARM = 14,        /* The left shoulder, elbow, wrist, knuckles and fingertip. A foreleg is an arm. */
    SN_MARK_LEG = 19,        /* The left hip, knee, ankle, ball and toe. */
    SN_MARK_WING = 24,       /* The left wing, or the left pectoral fin. */
    SN_MARK_RIGHT_SIDE = 14, /* Added to a left landmark. */
    SN_MARKS = 42
};

/* Places along an arm or a leg. */
enum { SN_LIMB_ROOT, SN_LIMB_MIDDLE, SN_LIMB_END, SN_LIMB_BALL, SN_LIMB_TIP };

typedef enum sn_mark_chain_id {
    SN_MARKS_TRUNK,
    SN_MARKS_TAIL,
    SN_MARKS_JAW,
    SN_MARKS_DORSAL_FIN,
    SN_MARKS_ARM,
    SN_MARKS_LEG,
    SN_MARKS_WING,
    SN_MARK_CHAINS
} sn_mark_chain_id;

typedef struct sn_mark_chain {
    int first, count;
    int parent; /* The landmark that it hangs from, or -1. */
    int sides;  /* 2 for a pair. */
} sn_mark_chain;

static inline sn_mark_chain mark_chain(int id) {
    static const sn_mark_chain chains[SN_MARK_CHAINS] = {
        {SN_MARK_PELVIS, 6, -1, 1},         {SN_MARK_TAIL, 4, SN_MARK_PELVIS, 1},
        {SN_MARK_JAW, 2, SN_MARK_HEAD, 1},  {SN_MARK_DORSAL_FIN, 2, SN_MARK_WAIST, 1},
        {SN_MARK_ARM, 5, SN_MARK_CHEST, 2}, {SN_MARK_LEG, 5, SN_MARK_PELVIS, 2},
        {SN_MARK_WING, 4, SN_MARK_CHEST, 2}};
    return chains[id];
}

static inline int mark_chain_of(int mark) {
    int left = mark >= SN_MARK_ARM + SN_MARK_RIGHT_SIDE ? mark - SN_MARK_RIGHT_SIDE : mark, id = SN_MARK_CHAINS - 1;
    while (mark_chain(id).first > left)
        id--;
    return id;
}

/* 0 on the left and in the middle, 1 on the right. */
static inline int mark_side(int mark) { return mark >= SN_MARK_ARM + SN_MARK_RIGHT_SIDE; }
static inline int mark_on_side(int left_mark, int side) { return left_mark + side * SN_MARK_RIGHT_SIDE; }
/* Its place in its chain. */
static inline int mark_index(int mark) {
    return mark - mark_on_side(mark_chain(mark_chain_of(mark)).first, mark_side(mark));
}
static inline int mark_parent(int mark) { return mark_index(mark) ? mark - 1 : mark_chain(mark_chain_of(mark)).parent; }
static inline bool mark_is_tip(int mark) { return mark_index(mark) == mark_chain(mark_chain_of(mark)).count - 1; }
/* The same landmark on the other side; itself in the middle. */
static inline int mark_twin(int mark) {
    return mark < SN_MARK_ARM ? mark : mark_side(mark) ? mark - SN_MARK_RIGHT_SIDE : mark + SN_MARK_RIGHT_SIDE;
}

/* The recogniser's kinds are the plans that it was trained on, which anatomy/plan.c lists first, and then these. */
enum { SN_KNOWN_PLANS = 8, SN_KIND_NO_FIGURE = SN_KNOWN_PLANS, SN_KIND_SEVERAL_FIGURES, SN_KINDS };

#endif
