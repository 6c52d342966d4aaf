/* A joint of a skeleton that is in no model yet, as the rigger makes it and the skeleton file holds it. */
#ifndef SN_MODEL_JOINT_H
#define SN_MODEL_JOINT_H

#include "base/vec.h"

enum { SN_MOST_ARMATURE_JOINTS = 4096 };

typedef struct sn_joint {
    char *name;
    int parent;
    vec3 position;
    quat rotation; /* In world space, where `oriented`. Otherwise attaching aims +Y along the bone. */
    float confidence;
    bool deforms, oriented;
    bool twists; /* It lies on its parent's bone, and takes its share of the twist at that bone's far end. */
} sn_joint;

#endif
