#include "anatomy/plan.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "anatomy/plans/chains.h"

/* A row a plan. The first rows are the classes of the rigger's network, in its order, so a new one comes last. */
#define EACH_PLAN(ROW)     \
    ROW(sn_humanoid_plan)  \
    ROW(sn_quadruped_plan) \
    ROW(sn_biped_plan)     \
    ROW(sn_bird_plan)      \
    ROW(sn_dragon_plan)    \
    ROW(sn_arthropod_plan) \
    ROW(sn_fish_plan)      \
    ROW(sn_serpent_plan)

#define DECLARE(plan) extern const sn_body_plan plan;
#define POINT_AT(plan) &(plan),
EACH_PLAN(DECLARE)
static const sn_body_plan *const plans[] = {EACH_PLAN(POINT_AT) NULL};

const char *const sn_spine_names[] = {"Hips", "Spine", "Chest", "UpperChest"};
const char *const sn_neck_names[] = {"Neck", "Neck2", "Neck3", "Neck4"};
const char *const sn_head_names[] = {"Head"};
const char *const sn_jaw_names[] = {"Jaw"};
const char *const sn_leg_names[] = {"UpperLeg", "LowerLeg", "Foot", "Toes"};
const char *const sn_arm_names[] = {"Shoulder", "UpperArm", "LowerArm", "Hand", "FrontToes"};

const sn_body_plan *sn_body_plan_at(int index) {
    return index >= 0 && index < (int)(sizeof plans / sizeof(void *)) ? plans[index] : NULL;
}

const sn_body_plan *sn_body_plan_of(sinew_template kind) {
    const sn_body_plan *const *plan = plans;
    while (*plan && (*plan)->kind != kind)
        plan++;
    return *plan;
}

const sn_plan_chain *sn_body_plan_chain(const sn_body_plan *plan, sn_chain_kind kind) {
    for (int i = 0; i < plan->chain_count; i++)
        if (plan->chains[i].kind == kind)
            return &plan->chains[i];
    return NULL;
}

void sn_plan_joint_name(const sn_plan_chain *chain, int side, int repeat, int index, int count,
                        char name[SN_NAME_SIZE]) {
    assert(count >= 1 && index >= 0 && index <= count);
    assert(!chain->names || count <= chain->most);
    assert(!chain->most_repeats || (repeat >= 0 && repeat < SN_MOST_REPEATS));
    const char *prefix = !chain->paired ? "" : side == SN_LEFT ? "Left" : "Right";
    const char letter[] = {(char)(chain->most_repeats ? 'A' + repeat : 0), 0};
    if (index == count)
        snprintf(name, SN_NAME_SIZE, "%s%s%sEnd", prefix, chain->names ? chain->names[count - 1] : chain->stem, letter);
    else if (chain->names)
        snprintf(name, SN_NAME_SIZE, "%s%s", prefix, chain->names[index]);
    else
        snprintf(name, SN_NAME_SIZE, "%s%s%s%d", prefix, chain->stem, letter, index + 1);
}

/* Steps over `prefix`, if the text starts with it. */
static bool skip(const char **text, const char *prefix) {
    size_t length = strlen(prefix);
    bool found = strncmp(*text, prefix, length) == 0;
    *text += found ? length : 0;
    return found;
}

static bool find_in_chain(const sn_plan_chain *chain, const char *name, sn_plan_joint *joint) {
    *joint = (sn_plan_joint){chain, SN_NO_SIDE, 0, 0};
    if (chain->paired) {
        joint->side = skip(&name, "Left") ? SN_LEFT : skip(&name, "Right") ? SN_RIGHT : SN_NO_SIDE;
        if (joint->side == SN_NO_SIDE)
            return false;
    }
    if (chain->names) {
        while (joint->index < chain->most && strcmp(name, chain->names[joint->index]) != 0)
            joint->index++;
        return joint->index < chain->most;
    }
    if (!skip(&name, chain->stem))
        return false;
    if (chain->most_repeats) {
        joint->repeat = *name - 'A';
        if (joint->repeat < 0 || joint->repeat >= chain->most_repeats)
            return false;
        name++;
    }
    int number = 0;
    for (; *name >= '0' && *name <= '9' && number <= chain->most; name++)
        number = 10 * number + (*name - '0');
    joint->index = number - 1;
    return !*name && number >= 1 && number <= chain->most;
}

bool sn_plan_find_joint(const sn_body_plan *plan, const char *name, sn_plan_joint *joint) {
    for (int i = 0; name && i < plan->chain_count; i++)
        if (find_in_chain(&plan->chains[i], name, joint))
            return true;
    return false;
}

bool sn_template_is_person(sinew_template kind) {
    const sn_body_plan *plan = sn_body_plan_of(kind);
    return plan && plan->seen_as == SINEW_TEMPLATE_HUMANOID;
}

const char *sn_template_name(sinew_template kind) {
    const sn_body_plan *plan = sn_body_plan_of(kind);
    switch (kind) {
    case SINEW_TEMPLATE_AUTO: return "auto";
    case SINEW_TEMPLATE_CHAIN: return "chain";
    case SINEW_TEMPLATE_SHAPE: return "shape";
    case SINEW_TEMPLATE_CUSTOM: return "custom";
    default: return plan ? plan->name : "unknown";
    }
}

bool sn_template_is_known(sinew_template kind) {
    return (unsigned)kind <= SINEW_TEMPLATE_CUSTOM || sn_body_plan_of(kind) != NULL;
}

bool sn_template_find(const char *name, sinew_template *kind) {
    for (sinew_template tried = SINEW_TEMPLATE_AUTO; name && sn_template_is_known(tried); tried++) {
        if (sn_names_match(name, sn_template_name(tried))) {
            *kind = tried;
            return true;
        }
    }
    return false;
}
