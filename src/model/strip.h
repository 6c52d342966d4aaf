/* Taking an old rig out of a model. */
#ifndef SN_MODEL_STRIP_H
#define SN_MODEL_STRIP_H

#include "model/model.h"

/* Takes out the skins, the weights, the old joints where nothing can refer to them, and the motion of those and of the
 * `stilled` nodes. False when out of memory. */
bool sn_model_strip_rig(sinew_model *model, const bool *stilled, sn_pool *scratch);
/* Takes out the skins alone. The meshes keep their weights. */
void sn_model_drop_skins(sinew_model *model);
/* Takes out what was set up for a skeleton that is going: springs, soft tissue, the drivers of correctives and the
 * marks of helper bones. It warns where any but the last were there. */
void sn_model_drop_setups(sinew_model *model, sinew_report *report);
/* Leaves the skeleton and its clips. The model may have no morph targets, and no image. */
void sn_model_drop_meshes(sinew_model *model);

#endif
