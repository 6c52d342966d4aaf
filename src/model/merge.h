/* Bringing the meshes of one model into another, and finding the nodes that two models share. */
#ifndef SN_MODEL_MERGE_H
#define SN_MODEL_MERGE_H

#include "model/model.h"

/* Appends all the other model's materials, with their textures and images. Returns the index of the first, or -1 when
 * out of memory. */
int sn_model_import_materials(sinew_model *model, const sinew_model *other);
/* Gives a model that has none the other's materials, images and copyright. False when out of memory. */
bool sn_model_copy_materials(sinew_model *empty, const sinew_model *other);
/* Appends a copy of the other model's mesh, and returns its index; -1 when out of memory. Extensions of the mesh, which
 * may name the other model's data, are left behind: `dropped` is set where there was one. */
int sn_model_import_mesh(sinew_model *model, const sinew_model *other, int mesh, int first_material, bool *dropped);
/* For each of the other model's nodes, the model's node of the same name, or -1. Among several, the one with the same
 * index wins, and then the first that shows no mesh. NULL when out of memory. */
int *sn_model_match_nodes(const sinew_model *model, const sinew_model *other, sn_pool *pool);

#endif
