/* Helper bones: joints whose motion follows from another's. Each is a sibling of its source, marked with the glTF
 * extension SINEW_helper, and its motion is baked into the clips, so that any engine shows it. */
#ifndef SN_MODEL_HELPER_H
#define SN_MODEL_HELPER_H

#include "model/model.h"

typedef enum sn_helper_kind {
    SN_HELPER_BLEND, /* It sits at the source, and turns by a share of the source's turn. */
    SN_HELPER_CURVE, /* It sits a share of the way to the source, on a curve that arrives as the source is turned. */
    SN_HELPER_TWIST  /* It sits a share of the way to the source, takes that share of its twist, and is bound as any
                        joint. */
} sn_helper_kind;

typedef struct sn_helper {
    int source; /* A node. */
    sn_helper_kind kind;
    float share;
    quat rest; /* The source's rotation in the bind pose. */
} sn_helper;

bool sn_node_is_helper(const sinew_model *model, int node);
/* The node must be a helper. */
sinew_status sn_node_get_helper(const sinew_model *model, int node, sn_helper *helper, sinew_report *report);
/* Appends a helper node, with no motion yet. Returns it, or -1 when out of memory. */
int sn_model_add_helper(sinew_model *model, const sn_helper *helper);

/* Makes a helper of a node that exists. False when out of memory. */
bool sn_node_set_helper(sinew_model *model, int node, const sn_helper *helper);
/* Makes it a plain joint. */
void sn_node_drop_helper(sinew_model *model, int node);

/* The helper's local transform, given its source's. */
transform sn_helper_pose(const sn_helper *helper, transform source);
/* Gives every helper its channels in the clip. */
sinew_status sn_helpers_key(sinew_model *model, int clip, sinew_report *report);
/* The same, and for Unreal's ik_ bones too. Whatever adds or changes a clip calls it. */
sinew_status sn_helpers_drive(sinew_model *model, int clip, sinew_report *report);

#endif
