/* The steps that give a humanoid an engine's skeleton. */
#ifndef SN_PIPELINE_ENGINES_CONFORM_H
#define SN_PIPELINE_ENGINES_CONFORM_H

#include "model/reframe.h"
#include "motion/roles/roles.h"
#include "pipeline/engines/convention.h"

enum { SN_MOST_SLOTS = 96, SN_STEM_SIZE = 24 };

typedef enum sn_slot_kind {
    SN_SLOT_ROOT,
    SN_SLOT_BODY,
    SN_SLOT_FACE,
    SN_SLOT_FINGER,
    SN_SLOT_THUMB,
    SN_SLOT_TIP, /* Marks where a chain ends. */
    SN_SLOT_IK
} sn_slot_kind;

/* A joint of the engine's skeleton, and the node that fills it. */
typedef struct sn_slot {
    char stem[SN_STEM_SIZE]; /* Its key in a convention's tables, which also have joints that are no role. */
    int side;                /* SN_LEFT, SN_RIGHT or SN_NO_SIDE. */
    sn_slot_kind kind;
    int node;
    int parent, next; /* Slots, or -1. `next` is the next in its chain. */
    int follows;      /* For an ik_ bone: the slot that it lies on. */
    quat rotation;    /* In world space, in the engine's rest pose. */
} sn_slot;

/* Parents come first. */
typedef struct sn_slots {
    sn_slot items[SN_MOST_SLOTS];
    int old_node_count; /* The nodes from here on were added for slots. */
    int count;
    int hips; /* A slot. */
} sn_slots;

/* How a model in a T pose comes to stand at the origin, in metres, with +Y up and facing +Z. */
typedef struct sn_standing {
    transform bind, clips; /* Their scale is even. */
    float hips_height;     /* In metres. */
} sn_standing;

/* conform.c. `roles` may be NULL, and `height` 0. On failure the draft may be left half changed. */
sinew_status sn_conform(sinew_model *draft, const sn_convention *convention, const sinew_roles *roles, float height,
                        sn_slots *slots, sinew_report *report);

/* standing.c */
sinew_status sn_find_standing(const sinew_model *model, const sn_frame *bind, const sinew_roles *roles, float height,
                              sn_pool *pool, sn_standing *standing, sinew_report *report);

/* slots.c. Adds the nodes that are missing, each fixed to the node above it. False when out of memory. */
bool sn_slots_fill(sinew_model *draft, const sn_frame *bind, const sinew_roles *roles, const sn_convention *convention,
                   const sn_standing *standing, sn_slots *slots);

/* hierarchy.c. Gives the slots their parents, axes and names, and finds every other node a place among them. */
sinew_status sn_slots_apply(sinew_model *draft, const sn_slots *slots, const sn_convention *convention,
                            const sn_standing *standing, sn_pool *pool, sinew_report *report);

#endif
