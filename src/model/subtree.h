/* How much of a skinned surface some of its joints carry. */
#ifndef SN_MODEL_SUBTREE_H
#define SN_MODEL_SUBTREE_H

#include "model/frame.h"

/* Flags, in an array with an entry a node, everything that lies under a node that is flagged already. */
void sn_flag_descendants(const sinew_model *model, const sn_frame *frame, bool *flags);

/* Writes each vertex's weight on the flagged nodes; 0 for a vertex without a skin. */
void sn_surface_carried(const sinew_model *model, const sn_surface *surface, const bool *flags, float *shares);

#endif
