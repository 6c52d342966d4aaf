/* The extension SINEW_correctives, on a mesh. */
#ifndef SN_MODEL_DRIVERS_H
#define SN_MODEL_DRIVERS_H

#include <sinew/correct.h>

#include "model/frame.h"
#include "runtime/correctives.h"

bool sn_mesh_has_drivers(const sn_mesh *mesh);
/* Its morph targets stay. False where it had none. */
bool sn_mesh_drop_drivers(sn_mesh *mesh);
/* Appends a driver whose `morphs` are the mesh's own targets. False when out of memory. */
bool sn_mesh_add_driver(sn_mesh *mesh, const sn_driver *driver);

/* A frame's locals and morph weights to a pose of the model's skeleton, and back. */
void sn_frame_to_pose(const sinew_model *model, const sn_frame *frame, sinew_pose *pose);
void sn_frame_from_pose(const sinew_model *model, sinew_pose *pose, sn_frame *frame);

#endif
