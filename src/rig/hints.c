#include "rig/hints.h"

#include "base/strings.h"
#include "rig/creature.h"

bool sn_hint_names(const char *hint, const char *joint, sinew_naming naming) {
    char renamed[SN_NAME_SIZE];
    sn_joint_name(joint, naming, renamed);
    return sn_same_word(hint, joint) || sn_same_word(hint, renamed);
}

static bool find_hinted_joint(const sn_body_plan *plan, const char *hint, sinew_naming naming, sn_plan_joint *joint) {
    for (const sn_plan_chain *chain = plan->chains; chain < plan->chains + plan->chain_count; chain++) {
        for (int k = 0; k < chain->most * (chain->paired ? 2 : 1); k++) {
            char name[SN_NAME_SIZE];
            *joint = (sn_plan_joint){chain, k < chain->most ? SN_LEFT : SN_RIGHT, 0, k % chain->most};
            sn_plan_joint_name(chain, joint->side, 0, joint->index, chain->most, name);
            if (sn_hint_names(hint, name, naming))
                return true;
        }
    }
    return sn_plan_find_joint(plan, hint, joint);
}

/* The landmark that a joint lies on, or -1. */
static int mark_of(sn_plan_joint joint) {
    int id = sn_marks_of_chain(joint.chain), side = joint.side == SN_RIGHT;
    switch (joint.chain->kind) {
    case SN_CHAIN_SPINE: return joint.index == 0 ? SN_MARK_PELVIS : -1;
    case SN_CHAIN_NECK: return joint.index == 0 ? SN_MARK_NECK : -1;
    case SN_CHAIN_HEAD: return SN_MARK_HEAD;
    case SN_CHAIN_ARM:
    case SN_CHAIN_FORELEG: return joint.index == 0 ? -1 : mark_on_side(SN_MARK_ARM, side) + joint.index - 1;
    case SN_CHAIN_LEG:
    case SN_CHAIN_WING: return id < 0 ? -1 : mark_on_side(mark_chain(id).first, side) + joint.index;
    default: return joint.index == 0 ? mark_on_side(mark_chain(id).first, side) : -1;
    }
}

/* Such a hint is in another unit or space. It pins its own joint, with a warning, and must not drag the rest along. */
static bool is_far_off(const sn_shape *shape, vec3 point) {
    static const float FARTHEST = 0.3f; /* From the surface. */
    int s = 0;
    while (s < SN_SHAPE_SAMPLES && v3_distance2(shape->samples[s], point) > squaref(FARTHEST))
        s++;
    return s == SN_SHAPE_SAMPLES;
}

static void read_hint(const sn_joint *hint, const sinew_rig_options *options, const sn_shape *shape, sn_prior *prior) {
    const sn_body_plan *given = sn_body_plan_of(options->kind);
    bool has_joint[SN_KINDS] = {false}, known = false;
    for (int plan = 0; plan < SN_KNOWN_PLANS; plan++) {
        sn_plan_joint joint;
        if (!prior->possible[plan] ||
            !find_hinted_joint(given ? given : sn_body_plan_at(plan), hint->name, options->names, &joint))
            continue;
        known = has_joint[plan] = true;
        prior->least_joints[joint.chain->kind] = maxi(prior->least_joints[joint.chain->kind], joint.index + 1);
        prior->least_repeats = maxi(prior->least_repeats, joint.repeat + 1);
        int mark = mark_of(joint);
        if (mark >= 0 && !is_far_off(shape, sn_shape_point(shape, hint->position))) {
            prior->pinned[mark] = true;
            prior->pins[mark] = sn_shape_point(shape, hint->position);
        }
    }
    for (int kind = 0; kind < SN_KINDS && known; kind++)
        prior->possible[kind] = has_joint[kind];
}

sn_prior sn_prior_from_options(const sinew_rig_options *options, sn_usual_up usual_up, const sn_shape *shape) {
    sn_prior prior = {.usual_up = usual_up, .up = v3_unit(options->up), .forward = v3_unit(options->forward)};
    const sn_body_plan *given = sn_body_plan_of(options->kind);
    for (int kind = 0; kind < SN_KINDS; kind++)
        prior.possible[kind] = !given || (kind < SN_KNOWN_PLANS && sn_known_plan(kind) == given->seen_as);
    for (int j = 0; options->hints && !options->custom && j < options->hints->joint_count; j++)
        read_hint(&options->hints->joints[j], options, shape, &prior);
    return prior;
}
