/* What setting up springs and tissue share. */
#ifndef SN_SIMULATE_SETUP_H
#define SN_SIMULATE_SETUP_H

#include <sinew/simulate.h>

#include "model/frame.h"

/* The skinned meshes in the bind pose. */
typedef struct sn_skinned_body {
    const sinew_model *model;
    sn_frame bind;
    sn_surface surface;
    bool *is_joint; /* A flag a node: whether some skin lists it. */
} sn_skinned_body;

sinew_status sn_skinned_body_make(const sinew_model *model, sn_pool *pool, sn_skinned_body *body, sinew_report *report);
/* Influence `slot` of a part's vertex: its weight, and its joint as a node. */
float sn_skinned_body_weight(const sn_skinned_body *body, const sn_part *part, int vertex, int slot, int *node);
static inline int skinned_body_slots(const sn_skinned_body *body, const sn_part *part) {
    return body->model->meshes[part->mesh].primitives[part->primitive].influence_count;
}

#endif
