/* Baking transforms into vertices. glTF ignores the transform of a skinned mesh's node, so before a mesh is skinned,
 * every transform above it goes into its vertices, and those nodes become identities. */
#ifndef SN_RIG_BAKE_H
#define SN_RIG_BAKE_H

#include "model/frame.h"

/* Bakes the shown meshes as they lie in `frame`, and moves the whole scene by `placement`. `flattened` has a flag a
 * node, all clear, and takes the nodes that became identities. The model may be left broken on failure. */
sinew_status sn_bake_transforms(sinew_model *model, const sn_frame *frame, transform placement, sn_pool *pool,
                                bool *flattened, sinew_report *report);

#endif
