/* From landmarks to the joints of a body plan. The plan says which chains there are, what they hang from and what their
 * joints are called. This says where on the landmarks each kind of chain lies, and how many joints it gets. */
#include <assert.h>
#include <stdio.h>

#include "rig/sketch.h"

enum { MOST_CHAIN_JOINTS = 24 };
static const float NECK_BONE = 0.075f, TAIL_BONE = 0.06f, SHORT_WING = 0.12f; /* Usual lengths. */

/* The joints of one chain, and then its tip. */
typedef struct line {
    vec3 points[MOST_CHAIN_JOINTS + 1];
    int count;
} line;

static line along_curve(const sn_curve *curve, float from, float to, int count) {
    assert(count >= 1 && count <= MOST_CHAIN_JOINTS);
    line result = {.count = count};
    for (int k = 0; k <= count; k++)
        result.points[k] = sn_curve_point(curve, lerpf(from, to, (float)k / (float)count));
    return result;
}

static line through_marks(const vec3 *marks, int count) {
    line result = {.count = count};
    for (int k = 0; k <= count; k++)
        result.points[k] = marks[k];
    return result;
}

static int joint_count(const sn_found_creature *creature, const sn_plan_chain *chain, float bones) {
    int count = maxi((int)(minf(bones, MOST_CHAIN_JOINTS) + 0.5f), creature->least_joints[chain->kind]);
    return mini(count, mini(chain->most, MOST_CHAIN_JOINTS));
}

/* A person's spine runs from just over the hips to the neck. An animal's ends between the shoulders. */
static line spine_line(const sn_found_creature *creature, const sn_plan_chain *chain) {
    static const float PERSON_START = 0.08f, PERSON_END = 0.7f, ANIMAL_END = 0.92f; /* Shares of the curve. */
    bool person = creature_is_person(creature);
    sn_curve curve = sn_curve_through(creature->marks, person ? SN_MARK_NECK + 1 : SN_MARK_CHEST + 1);
    float start = person && !creature->pinned[SN_MARK_PELVIS] ? PERSON_START : 0,
          end = person ? PERSON_END : ANIMAL_END;
    line result = along_curve(&curve, start * curve.length, end * curve.length, chain->most - 1);
    result.count = chain->most;
    result.points[result.count] = creature->marks[SN_MARK_NECK];
    return result;
}

static line neck_line(const sn_found_creature *creature, const sn_plan_chain *chain) {
    static const float START = 0.3f; /* Of the way from the chest to the head. */
    if (creature_is_person(creature))
        return through_marks(creature->marks + SN_MARK_NECK, 1);
    sn_curve curve = sn_curve_through(creature->marks + SN_MARK_CHEST, 3);
    float start =
        creature->pinned[SN_MARK_NECK] ? sn_curve_nearest(&curve, creature->marks[SN_MARK_NECK]) : START * curve.length;
    return along_curve(&curve, start, curve.length, joint_count(creature, chain, (curve.length - start) / NECK_BONE));
}

/* It starts with a collar bone, or a shoulder blade. A hand that walks on nothing has no joint at its knuckles. */
static line arm_line(const sn_found_creature *creature, const sn_plan_chain *chain, int side) {
    /* Shares of the way from the chest to the neck, and from there to the shoulder. */
    static const float COLLAR_RISE = 0.25f, COLLAR_OUT = 0.25f, BLADE_OUT = 0.5f;
    const vec3 *marks = creature->marks, *arm = marks + mark_on_side(SN_MARK_ARM, side);
    line result = {.count = chain->most};
    result.points[0] =
        creature_is_person(creature)
            ? v3_lerp(v3_lerp(marks[SN_MARK_CHEST], marks[SN_MARK_NECK], COLLAR_RISE), arm[0], COLLAR_OUT)
            : v3_lerp(marks[SN_MARK_CHEST], arm[0], BLADE_OUT);
    for (int k = 1; k < result.count; k++)
        result.points[k] = arm[k - 1];
    result.points[result.count] = arm[SN_LIMB_TIP];
    return result;
}

static line insect_leg_line(const sn_found_creature *creature, const sn_plan_chain *chain, int side, int pair) {
    static const float LEG_RADIUS = 0.015f;
    const sn_curve *leg = &creature->legs[pair][side];
    float places[MOST_CHAIN_JOINTS + 1];
    line result = {.count = chain->most};
    sn_curve_divide(leg, LEG_RADIUS, result.count, places);
    for (int k = 0; k <= result.count; k++)
        result.points[k] = sn_curve_point(leg, places[k]);
    return result;
}

static line wing_line(const sn_found_creature *creature, const sn_plan_chain *chain, int side) {
    const vec3 *marks = creature->marks, *wing = marks + mark_on_side(SN_MARK_WING, side);
    float span = sn_curve_through(marks + SN_MARK_WING, 4).length;
    span = (span + sn_curve_through(marks + mark_twin(SN_MARK_WING), 4).length) / 2;
    int count = joint_count(creature, chain, (float)(chain->most - (span < SHORT_WING)));
    sn_curve curve = sn_curve_through(wing, 4);
    return count == 3 ? through_marks(wing, 3) : along_curve(&curve, 0, curve.length, count);
}

static line chain_line(const sn_found_creature *creature, const sn_plan_chain *chain, int side, int pair) {
    const sn_curve *tail = &creature->tail;
    switch (chain->kind) {
    case SN_CHAIN_SPINE: return spine_line(creature, chain);
    case SN_CHAIN_NECK: return neck_line(creature, chain);
    case SN_CHAIN_HEAD: return through_marks(creature->marks + SN_MARK_HEAD, 1);
    case SN_CHAIN_TAIL:
        return along_curve(tail, 0, tail->length, joint_count(creature, chain, tail->length / TAIL_BONE));
    case SN_CHAIN_ARM:
    case SN_CHAIN_FORELEG: return arm_line(creature, chain, side);
    case SN_CHAIN_WING:
    case SN_CHAIN_FIN: return wing_line(creature, chain, side);
    default:
        if (chain->most_repeats)
            return insect_leg_line(creature, chain, side, pair);
        return through_marks(creature->marks + mark_on_side(mark_chain(sn_marks_of_chain(chain)).first, side),
                             chain->most);
    }
}

/* A hinted joint slides along its chain. Those between it and the next hint, or the chain's end, keep their shares. */
static void respace_between_hints(const sn_sketch *sketch, const sn_plan_chain *chain, line *joints) {
    sn_curve curve = sn_curve_through(joints->points, joints->count + 1);
    float places[MOST_CHAIN_JOINTS + 1] = {0}, start = 0;
    for (int k = 1; k <= joints->count; k++)
        places[k] = places[k - 1] + v3_distance(joints->points[k - 1], joints->points[k]);
    bool moved = false;
    for (int k = 0, previous = 0; k <= joints->count; k++) {
        char name[SN_NAME_SIZE];
        sn_plan_joint_name(chain, SN_NO_SIDE, 0, k, joints->count, name);
        vec3 hint;
        bool hinted = k < joints->count && sn_sketch_hint(sketch, name, &hint);
        moved |= hinted;
        if (!hinted && !(moved && k == joints->count))
            continue;
        float end = hinted ? sn_curve_nearest(&curve, hint) : curve.length;
        for (int between = previous + 1; between < k; between++) {
            float share = (places[between] - places[previous]) / maxf(places[k] - places[previous], 1e-6f);
            joints->points[between] = sn_curve_point(&curve, lerpf(start, end, share));
        }
        previous = k;
        start = end;
    }
}

/* A twist bone is a side branch, as engines expect, so that the limb's own chain stays as it is. */
static void add_twist_bones(sn_sketch *sketch, int upper) {
    for (int joint = upper; joint < upper + 2 && !sketch->armature->pool.failed; joint++) {
        const sn_joint *bone = &sketch->armature->joints[joint];
        char name[SN_NAME_SIZE];
        snprintf(name, sizeof name, "%sTwist", bone->name);
        int twist = sn_sketch_add(sketch, SN_NO_SIDE, name, joint, v3_lerp(bone[0].position, bone[1].position, 0.5f));
        if (twist != joint)
            sketch->armature->joints[twist].twists = true;
    }
}

/* Returns the chain's last joint. Its joints follow each other in the armature. */
static int draw_chain(sn_sketch *sketch, const sn_found_creature *creature, sn_plan_joint which, int parent) {
    const sn_plan_chain *chain = which.chain;
    line joints = chain_line(creature, chain, which.side == SN_RIGHT, which.repeat);
    if (!chain->paired)
        respace_between_hints(sketch, chain, &joints);
    bool fingered = chain->kind == SN_CHAIN_ARM && creature_is_person(creature);
    int first = sketch->armature->joint_count;
    for (int k = 0; k < joints.count + (chain->has_tip && !fingered); k++) {
        char name[SN_NAME_SIZE];
        sn_plan_joint_name(chain, which.side, which.repeat, k, joints.count, name);
        int joint = sn_sketch_add(sketch, SN_NO_SIDE, name, parent, joints.points[k]);
        parent = k < joints.count ? joint : parent;
    }
    int id = sn_marks_of_chain(chain);
    if (sketch->options->twist_bones && (id == SN_MARKS_ARM || id == SN_MARKS_LEG))
        add_twist_bones(sketch, first + (id == SN_MARKS_ARM));
    return parent;
}

void sn_draw_creature(sn_sketch *sketch, const sn_found_creature *creature) {
    float confidences[SN_MARK_CHAINS][2];
    sn_creature_confidence(creature, confidences);
    sketch->confidence = confidences[SN_MARKS_TRUNK][0];
    bool on_fours = creature->has[SN_MARKS_ARM] && sn_body_plan_chain(creature->plan, SN_CHAIN_FORELEG);
    int root = sn_sketch_root(sketch, creature->marks[on_fours ? SN_MARK_WAIST : SN_MARK_PELVIS]);
    int attachments[SN_ON_HEAD + 1] = {[SN_ON_ROOT] = root, [SN_ON_HIPS] = root + 1}, hands[2] = {0, 0};
    for (int c = 0; c < creature->plan->chain_count; c++) {
        const sn_plan_chain *chain = &creature->plan->chains[c];
        int id = sn_marks_of_chain(chain), sides = chain->paired ? 2 : 1;
        for (int k = 0; k < sides * (id < 0 ? creature->leg_pairs : creature->has[id]); k++) {
            sketch->confidence = confidences[maxi(id, SN_MARKS_TRUNK)][k % sides];
            sketch->mirrors = creature->mirrored[maxi(id, SN_MARKS_TRUNK)];
            sn_plan_joint which = {chain, k % sides ? SN_RIGHT : SN_LEFT, k / sides, 0};
            int last = draw_chain(sketch, creature, which, attachments[chain->attachment]);
            if (sketch->armature->pool.failed)
                return;
            if (chain->kind == SN_CHAIN_SPINE)
                attachments[SN_ON_SPINE_END] = last;
            if (chain->kind == SN_CHAIN_SPINE || chain->kind == SN_CHAIN_NECK)
                attachments[SN_ON_NECK_END] = last;
            if (chain->kind == SN_CHAIN_HEAD)
                attachments[SN_ON_HEAD] = last;
            if (chain->kind == SN_CHAIN_ARM)
                hands[k] = last;
        }
    }
    if (creature_is_person(creature))
        sn_draw_hands(sketch, creature, hands);
}
