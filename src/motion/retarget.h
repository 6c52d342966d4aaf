/* Adding one clip to a model. People, and captures of animals on four legs, go through the runtime's retargeter
 * (four_limbs.c). Every other clip goes by the chains of its plan (creature/). What neither moves is carried by name
 * (shared.c). */
#ifndef SN_MOTION_RETARGET_H
#define SN_MOTION_RETARGET_H

#include <sinew/motion.h>

#include "motion/keys.h"

typedef struct sn_retargeting {
    sinew_model *model;
    const sinew_model *source;      /* NULL for a built-in clip that the model performs itself. */
    sinew_retarget_options options; /* With the name and the roles filled in. */
    sinew_retarget_result result;
    int root; /* The node that is to carry the travel, or -1. */
    sn_frame_grid grid;
    bool *used;   /* A flag a node of the source: its motion has been put on the model. */
    bool *driven; /* A flag a node of the model: the new clip moves it. */
    sn_pool pool;
    sinew_report *report;
} sn_retargeting;

/* Appends one clip to the job's model. After a failure the caller removes it. */
typedef sinew_status sn_retargeting_fn(sn_retargeting *job, const void *argument);

/* Checks the options, finds the roles and the root, and runs `work`. On failure the model is unchanged. */
sinew_status sn_retargeting_run(sinew_model *model, const sinew_model *source, const sinew_retarget_options *options,
                                sn_retargeting_fn *work, const void *argument, sinew_retarget_result *result,
                                sinew_report *report);
/* Sets the grid and the result's start, for the part of a clip that the options ask for. */
sinew_status sn_retargeting_choose_frames(sn_retargeting *job, float duration, double own_rate);

sinew_status sn_retarget_four_limbs(sn_retargeting *whole);
sinew_status sn_retarget_creature(sn_retargeting *job);

/* Whether the source's clip would play on the model as it is. `partners` comes from sn_model_match_nodes. Sets the
 * pool's `failed` when out of memory. */
bool sn_is_same_skeleton(sn_retargeting *job, const int *partners);
/* Puts the source's own channels in the place of those of the model's last clip. */
sinew_status sn_copy_channels(sn_retargeting *job, const int *partners);
/* Adds to that clip the joints without a role that both skeletons have, and the morph targets and the events. It warns
 * of the motion that is left. */
sinew_status sn_carry_shared(sn_retargeting *job, int *partners);

#endif
