/* Fitting a skeleton to triangles. */
#ifndef SN_RIG_FIT_H
#define SN_RIG_FIT_H

#include "rig/armature.h"
#include "rig/recognise/recognise.h"

/* A fit is doubted where a joint's confidence is lower. Nearly one rig in three is then bad: too many to pass. */
#define SN_DOUBTED_CONFIDENCE 0.7f

typedef struct sn_fit_input {
    sn_volume_input mesh;
    sn_usual_up usual_up;
    const char *label; /* Names the model in warnings. */
} sn_fit_input;

/* Fills an empty armature by a built-in template, or by `options->custom` read as a bare tree. The options are whole
 * and checked. Errors do not name the model. */
sinew_status sn_rig_fit(const sn_fit_input *input, const sinew_rig_options *options, sinew_armature *armature,
                        sinew_report *report);

/* The joint whose hint would help most, or -1 where none is doubted. */
int sn_armature_doubt(const sinew_armature *armature);

/* Finishes a copy of `custom` in which the `anchored` joints have been placed: the others ride on those, and rotations
 * follow the bones. `turn` and `scale` take the template to the figure, roughly. False when out of memory. */
bool sn_armature_carry(const sinew_armature *custom, const bool *anchored, quat turn, float scale,
                       sinew_armature *armature);

#endif
