/* The editable skeleton. Parents come before their children. */
#ifndef SN_RIG_ARMATURE_H
#define SN_RIG_ARMATURE_H

#include <sinew/rig.h>

#include "anatomy/plan.h"
#include "model/joint.h"
#include "model/model.h"
#include "rig/debris.h"
#include "rig/recognise/parts.h"

/* Spheres inside the solid, and the graph of their centres. */
typedef struct sn_packing {
    vec3 *centres;
    float *radii;
    int (*edges)[2];
    int sphere_count, edge_count;
} sn_packing;

struct sinew_armature {
    sn_pool pool;
    sn_joint *joints;
    int joint_count;
    sinew_template kind;
    vec3 up, forward;
    int doubtful_joint;
    /* What the fit saw, in world space. A skeleton that was not fitted has none of it. */
    bool has_span;
    sn_height_range span; /* Of the scene along `up`. */
    sn_packing packing;
    sn_part_sample *part_samples; /* SN_PART_SAMPLES of them, for a creature; else NULL. */
};

/* Appends a joint unchecked, and returns its index. Out of memory it returns `parent`, and the pool has failed. */
int sn_armature_append(sinew_armature *armature, const char *name, int parent, vec3 position, bool deforms);
/* The child that a joint's bone runs to, or -1 for a leaf. */
int sn_armature_main_child(const sinew_armature *armature, int joint);

/* Whether nothing is above a joint, or only a root that does not deform. */
static inline bool armature_starts_tree(const sinew_armature *armature, int joint) {
    int parent = armature->joints[joint].parent;
    return parent < 0 || (armature->joints[parent].parent < 0 && !armature->joints[parent].deforms);
}
/* Appends a copy of each of `source`'s joints. False when out of memory. */
bool sn_armature_copy_joints(const sinew_armature *source, sinew_armature *armature);
/* Copies what the fit saw. False when out of memory. */
bool sn_armature_copy_observations(const sinew_armature *fitted, sinew_armature *armature);

/* A joint's rotation in world space: its own, or else +Y along its bone and +Z as near forward as can be. */
quat sn_armature_rotation(const sinew_armature *armature, int joint);

/* The caller's options over the defaults, checked. */
sinew_status sn_rig_options_read(const sinew_rig_options *given, sinew_rig_options *options, sinew_report *report);
/* Refuses a model that has a skin, unless it is to be replaced. */
sinew_status sn_rig_check_bare(const sinew_model *model, const sinew_rig_options *options, sinew_report *report);
/* Attaches in place, and may leave the model broken on failure. `span` is the scene's along the armature's up, or NULL
 * where it is yet to be measured. `nodes`, unless NULL, takes each joint's node. */
sinew_status sn_armature_attach(const sinew_armature *armature, sinew_model *draft, const sinew_rig_options *options,
                                const sn_height_range *span, int *nodes, sinew_report *report);

/* A new skeleton in a model, and the nodes that were there before it. */
typedef struct sn_succession {
    const sinew_armature *armature;
    const int *nodes;       /* A node a joint. */
    const char **old_names; /* A name a node, before any gave way to a joint's. */
    int old_count;
} sn_succession;

/* Points a VRM humanoid's bones at the new joints, and drops those that have none. */
void sn_vrm_follow(sinew_model *model, const sn_succession *succession, sinew_report *report);

#endif
