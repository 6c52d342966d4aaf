/* Body plans, as data: the chains of joints that each kind of creature has, how they hang together, and their names.
 * A plan is one file in anatomy/plans and one row of the table in plan.c. Everything hangs from a Root. */
#ifndef SN_ANATOMY_PLAN_H
#define SN_ANATOMY_PLAN_H

#include "anatomy/naming.h"
#include "anatomy/role.h"

typedef enum sn_chain_kind {
    SN_CHAIN_SPINE, /* From the hips toward the head. */
    SN_CHAIN_NECK,
    SN_CHAIN_HEAD,
    SN_CHAIN_JAW,
    SN_CHAIN_TAIL, /* From the hips backward. An arthropod's abdomen is one. */
    SN_CHAIN_LEG,
    SN_CHAIN_FORELEG,
    SN_CHAIN_ARM,
    SN_CHAIN_WING,
    SN_CHAIN_FIN,
    SN_CHAIN_DORSAL_FIN,
    SN_CHAIN_KINDS
} sn_chain_kind;

/* The joint that a chain hangs from. Where the neck has no joints, its end is the spine's. */
typedef enum sn_attachment { SN_ON_ROOT, SN_ON_HIPS, SN_ON_SPINE_END, SN_ON_NECK_END, SN_ON_HEAD } sn_attachment;

typedef struct sn_plan_chain {
    sn_chain_kind kind;
    sn_attachment attachment;
    const char *const *names; /* A name for each of `most` joints, without the side; or NULL, and then */
    const char *stem;         /* the joints are numbered from 1 after this. */
    int least, most;          /* Joints, without the tip, in a body that has the chain. */
    bool paired;              /* There is a left one and a right one. */
    bool optional;
    bool has_tip;                    /* It ends in a node that gives the last bone its length and carries no skin. */
    int least_repeats, most_repeats; /* Of a pair that repeats, lettered from the front; else both 0. */
} sn_plan_chain;

typedef struct sn_body_plan {
    sinew_template kind; /* The templates are numbered with no gap. */
    const char *name;
    /* The plan that the rigger's network takes this body for. It is `kind` where the network was trained on this plan,
     * and only then can the rigger choose the plan without being told. */
    sinew_template seen_as;
    /* The plan whose built-in clips it plays, and whose rules of posing and retargeting it follows. */
    sinew_template moves_as;
    const sn_plan_chain *chains; /* Each comes after the one that it hangs from. No kind comes twice. */
    int chain_count;
} sn_body_plan;

enum {
    SN_NO_SIDE = -1,
    SN_MOST_REPEATS = 26 /* One for each letter. */
};

/* One joint of a plan. */
typedef struct sn_plan_joint {
    const sn_plan_chain *chain;
    int side;   /* SN_LEFT or SN_RIGHT in a paired chain; else SN_NO_SIDE. */
    int repeat; /* From 0, at the front. */
    int index;  /* From 0, at the trunk. */
} sn_plan_joint;

/* The plans in turn; NULL past the last. */
const sn_body_plan *sn_body_plan_at(int index);
/* NULL for a template that is no plan: auto, chain, shape and custom. */
const sn_body_plan *sn_body_plan_of(sinew_template kind);
/* NULL where the plan has no chain of that kind. */
const sn_plan_chain *sn_body_plan_chain(const sn_body_plan *plan, sn_chain_kind kind);

/* Names joint `index` of a chain of `count` joints: LeftLegB2, Tail7, Neck2. An index of `count` is the tip:
 * LeftLegBEnd, TailEnd, LeftToesEnd. The side and the repeat are not read where the chain has none. */
void sn_plan_joint_name(const sn_plan_chain *chain, int side, int repeat, int index, int count,
                        char name[SN_NAME_SIZE]);
/* The joint that has exactly this name in a plan. False for any other name, and for a tip. */
bool sn_plan_find_joint(const sn_body_plan *plan, const char *name, sn_plan_joint *joint);

/* Whether the rigger takes the template for a person. */
bool sn_template_is_person(sinew_template kind);
/* What sinew_template_name returns. */
const char *sn_template_name(sinew_template kind);
/* The template that is called so, in any case. False for none. */
bool sn_template_find(const char *name, sinew_template *kind);
/* Whether this release knows the value. */
bool sn_template_is_known(sinew_template kind);

#endif
