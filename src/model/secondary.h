/* The settings of springs and of soft tissue, which a model keeps in glTF extensions of Sinew's own. */
#ifndef SN_MODEL_SECONDARY_H
#define SN_MODEL_SECONDARY_H

#include <sinew/simulate.h>

#include "model/model.h"

#define SN_SPRINGS_EXTENSION "SINEW_springs"
#define SN_TISSUE_RANGES "cells (100 to 200000), frequency (0.5 to 30), damping (0 to 10) or a stiffness (0 to 10000)"

typedef struct sn_spring_set {
    sinew_spring *springs;
    sinew_collider *colliders;
    int spring_count, collider_count;
} sn_spring_set;

bool sn_model_has_springs(const sinew_model *model);
/* With room for `spare` more of each. A model without springs gives an empty set. */
sinew_status sn_springs_read(const sinew_model *model, int spare, sn_pool *pool, sn_spring_set *set,
                             sinew_report *report);
sinew_status sn_springs_write(sinew_model *model, const sn_spring_set *set, sinew_report *report);
/* False where it had none. */
bool sn_model_drop_springs(sinew_model *model);

bool sn_model_has_tissue(const sinew_model *model);
bool sn_tissue_in_range(const sinew_tissue_options *options, int node_count);
/* `stiffness` has a zero for each node, and becomes the options' array. */
sinew_status sn_tissue_read(const sinew_model *model, float *stiffness, sinew_tissue_options *options,
                            sinew_report *report);
sinew_status sn_tissue_write(sinew_model *model, const sinew_tissue_options *options, sinew_report *report);
bool sn_model_drop_tissue(sinew_model *model);

#endif
