/* Our joints under the names that other tools look for. */
#ifndef SN_ANATOMY_NAMING_H
#define SN_ANATOMY_NAMING_H

#include <sinew/rig.h>

enum { SN_NAME_SIZE = 64 };

/* What another convention calls one of our joints. */
void sn_joint_name(const char *name, sinew_naming naming, char renamed[SN_NAME_SIZE]);
/* Whether two names are the same but for the case of their ASCII letters. */
bool sn_names_match(const char *first, const char *second);

/* One of the ik_ bones of Unreal's mannequin, which carry no skin and lie on a hand, a foot or the root. */
typedef struct sn_ik_bone {
    const char *name;
    int parent; /* An earlier one of these, or -1 for the root joint. */
    int role;   /* Of the joint that it lies on. */
} sn_ik_bone;

enum { SN_IK_BONE_COUNT = 7 };

sn_ik_bone sn_unreal_ik_bone(int index);

#endif
