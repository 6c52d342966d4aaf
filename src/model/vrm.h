/* The table in which a VRM file says which node is which part of the body. */
#ifndef SN_MODEL_VRM_H
#define SN_MODEL_VRM_H

#include "model/model.h"

typedef struct sn_vrm_bone {
    const char *name; /* As the file has it, such as "leftHand"; or NULL. */
    int node;         /* -1 where the file gives no node of the model. */
    bool version_0;   /* That version counts the thumb's bones as a finger's. */
} sn_vrm_bone;

typedef void sn_vrm_visit_fn(void *context, const sn_vrm_bone *bone);
/* Returns the bone's new node, or -1 to take it out of the table. */
typedef int sn_vrm_move_fn(const void *context, const sn_vrm_bone *bone);

/* The bones of version 1, or of a VRM animation, come before version 0's. */
void sn_vrm_visit_bones(const sinew_model *model, sn_vrm_visit_fn *visit, void *context);
/* Returns how many bones were taken out, or -1 where the model has no such table. */
int sn_vrm_move_bones(sinew_model *model, sn_vrm_move_fn *move, const void *context);

typedef enum sn_vrm_kind { SN_VRM_NONE, SN_VRM_0, SN_VRM_1, SN_VRM_ANIMATION } sn_vrm_kind;

sn_vrm_kind sn_vrm_kind_of(const sinew_model *model);
/* Gives the model an extension of version 1.0 with nothing in it yet. False when out of memory. */
bool sn_vrm_start(sinew_model *model, sn_vrm_kind kind);
/* The node of the bone that has this name in the file's own version, or -1. */
int sn_vrm_find_bone(const sinew_model *model, const char *name);
/* `name` is version 1's. The model must have a VRM extension. False when out of memory. */
bool sn_vrm_set_bone(sinew_model *model, const char *name, int node);

#endif
