/* Which joints of a skeleton form the chains of a body plan. */
#ifndef SN_MOTION_ROLES_LAYOUT_H
#define SN_MOTION_ROLES_LAYOUT_H

#include "anatomy/plan.h"

enum { SN_MOST_CHAIN_JOINTS = 48, SN_MOST_CHAINS = 64 };

/* From the trunk outward, whichever way the file's tree runs. An arm or a foreleg starts below its collar bone. */
typedef struct sn_joint_chain {
    sn_chain_kind kind;
    int side, repeat; /* As in sn_plan_joint. */
    int count, joints[SN_MOST_CHAIN_JOINTS];
} sn_joint_chain;

typedef struct sn_layout {
    sinew_template plan; /* The one that it moves as. SINEW_TEMPLATE_SHAPE where none fits: it then has no chains. */
    sinew_template own_plan; /* The same, or a plan that moves as that one. It names the joints. */
    vec3 up, forward;        /* In the bind pose's world. */
    bool beyond_roles;       /* The roles of four limbs were not found, or were mistaken. */
    int chain_count;
    sn_joint_chain chains[SN_MOST_CHAINS]; /* In the order of their kinds, so the spine is first. */
} sn_layout;

/* NULL where the body has none. Any side and repeat will do for a chain that is not paired. */
const sn_joint_chain *sn_layout_chain(const sn_layout *layout, sn_chain_kind kind, int side, int repeat);
/* The same, made empty if it is not there yet. NULL when the layout is full. */
sn_joint_chain *sn_layout_open(sn_layout *layout, sn_chain_kind kind, int side, int repeat);
/* The joint that a name of any plan means, in any case of its first letter. */
bool sn_layout_parse(const char *name, sn_plan_joint *joint);
/* False for a joint that the plan has no name for, such as the fifth of a spine. */
bool sn_layout_name(const sn_layout *layout, const sn_joint_chain *chain, int index, char name[SN_NAME_SIZE]);

static inline bool layout_has(const sn_layout *layout, sn_chain_kind kind) {
    return sn_layout_chain(layout, kind, SN_LEFT, 0) != NULL;
}
static inline bool chain_kind_is_axial(sn_chain_kind kind) { return kind <= SN_CHAIN_TAIL && kind != SN_CHAIN_JAW; }
static inline bool chain_kind_is_leg(sn_chain_kind kind) { return kind == SN_CHAIN_LEG || kind == SN_CHAIN_FORELEG; }

#endif
