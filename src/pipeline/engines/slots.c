/* Choosing a node for each joint of the engine's skeleton, chain by chain. */
#include <assert.h>
#include <stdio.h>

#include "anatomy/traits.h"
#include "anatomy/words.h"
#include "model/helper.h"
#include "model/vrm.h"
#include "pipeline/engines/conform.h"

/* Of the hips' height. A node above the hips that is farther from the floor is part of the body, and no root. */
#define ROOT_HEIGHT 0.25f
/* A collar bone or a bone of the palm starts this share of the way to the joint that it carries. */
#define BRANCH_START 0.35f

/* In place of a node: the joint is to be added if a later one of its chain exists; or it is not wanted. */
enum { MISSING = -1, LEFT_OUT = -2 };
enum { MOST_SPINE = 5, LONGEST_PATH = 32 };

typedef struct filler {
    sinew_model *model;
    const sn_frame *bind;
    const sinew_roles *roles;
    const sn_convention *convention;
    sn_slots *slots;
    affine worlds[SN_MOST_SLOTS]; /* A slot each, in the bind pose. */
    bool failed;
} filler;

typedef struct link {
    const char *stem;
    int node;
    sn_slot_kind kind;
} link;

static int role(const filler *f, int which) { return sn_roles_joint(f->roles, which); }

static int optional_role(const filler *f, int which) {
    int node = role(f, which);
    return node >= 0 || f->convention->plays_by_name ? node : LEFT_OUT;
}

/* The role must have its slot already. */
static int slot_of_role(const filler *f, int which) {
    int node = role(f, which);
    int slot = 0;
    while (slot < f->slots->count && f->slots->items[slot].node != node)
        slot++;
    assert(slot < f->slots->count);
    return slot;
}

/* Whether a node is free to take a slot that is no role's. */
static bool is_spare(const filler *f, int node) {
    for (int which = SN_HIPS; which < SN_ROLE_COUNT; which++)
        if (f->roles->joints[which] == node)
            return false;
    for (int i = 0; i < f->slots->count; i++)
        if (f->slots->items[i].node == node)
            return false;
    return node >= 0 && !sn_node_is_helper(f->model, node);
}

/* A missing node is made at `place`, in world space, under the node of the slot `carrier`. */
static int add_slot(filler *f, link joint, int side, int parent, int carrier, vec3 place) {
    assert(f->slots->count < SN_MOST_SLOTS);
    int index = f->slots->count++;
    f->worlds[index] = carrier < 0 ? affine_identity() : f->worlds[carrier];
    if (joint.node >= 0) {
        f->worlds[index] = f->bind->worlds[joint.node];
    } else {
        affine inverse;
        sn_affine_invert(&f->worlds[index], &inverse);
        sn_node *node = sn_model_new_node(f->model, NULL, carrier < 0 ? -1 : f->slots->items[carrier].node);
        f->failed |= !node;
        if (node)
            node->local.translation = affine_point(&inverse, place);
        joint.node = f->model->node_count - 1;
        for (int axis = 0; axis < 3; axis++)
            f->worlds[index].m[axis][3] = v3_at(place, axis);
    }
    sn_slot *slot = &f->slots->items[index];
    *slot =
        (sn_slot){.side = side, .kind = joint.kind, .node = joint.node, .parent = parent, .next = -1, .follows = -1};
    snprintf(slot->stem, sizeof slot->stem, "%.*s", SN_STEM_SIZE - 1, joint.stem);
    return index;
}

/* Missing joints are spread evenly between their neighbours. Returns the last slot, or `parent` if there is none. */
static int add_chain(filler *f, const link *chain, int count, int side, int parent) {
    int first = f->slots->count;
    for (int i = 0; i < count; i++) {
        int later = i;
        int gaps = 1;
        for (; later < count && chain[later].node < 0; later++)
            gaps += chain[later].node == MISSING;
        if (chain[i].node == LEFT_OUT || later == count)
            continue;
        vec3 place = affine_origin(&f->bind->worlds[chain[later].node]);
        if (later > i)
            place = v3_lerp(affine_origin(&f->worlds[parent]), place, i == 0 ? BRANCH_START : 1 / (float)gaps);
        int slot = add_slot(f, chain[i], side, parent, parent, place);
        if (parent >= first)
            f->slots->items[parent].next = slot;
        parent = slot;
    }
    return parent;
}

/* The leaf that marks where a bone ends: its only child, or else the one with such a name. */
static int find_tip(const filler *f, int node, bool named_only) {
    int tip = LEFT_OUT;
    int count = 0;
    for (int child = 0; node >= 0 && child < f->slots->old_node_count; child++) {
        if (f->model->nodes[child].parent != node || f->model->nodes[child].mesh >= 0 || !is_spare(f, child))
            continue;
        bool named = sn_name_has_trait(f->model->nodes[child].name, SN_TRAIT_END);
        count += named ? 1 : !named_only;
        tip = named || !named_only ? child : tip;
    }
    for (int child = 0; child < f->slots->old_node_count; child++)
        count += f->model->nodes[child].parent == tip;
    return count == 1 ? tip : LEFT_OUT;
}

static int add_root(filler *f, const sn_standing *standing) {
    if (!f->convention->has_root)
        return -1;
    int node = role(f, SN_ROOT);
    bool usable = node >= 0 && f->model->nodes[node].mesh < 0 &&
                  fabsf(transform_point(standing->bind, affine_origin(&f->bind->worlds[node])).y) <
                      ROOT_HEIGHT * standing->hips_height;
    return add_slot(f, (link){"Root", usable ? node : MISSING, SN_SLOT_ROOT}, -1, -1, -1, v3(0, 0, 0));
}

/* The spine's joints from the hips up: its roles, and for the mannequin all that lie between them. */
static int list_spine(const filler *f, int nodes[LONGEST_PATH]) {
    static const int spine[] = {SN_SPINE, SN_CHEST, SN_UPPER_CHEST};
    int count = 0;
    for (int i = 0; i < SN_COUNT(spine); i++) {
        int node = role(f, spine[i]);
        if (node < 0)
            continue;
        int path[LONGEST_PATH / SN_COUNT(spine)];
        int length = 0;
        if (f->convention->mannequin && count > 0 && sn_node_is_under(f->model, node, nodes[count - 1]))
            for (int above = f->model->nodes[node].parent; is_spare(f, above) && length < SN_COUNT(path) - 1;
                 above = f->model->nodes[above].parent)
                path[length++] = above;
        while (length > 0)
            nodes[count++] = path[--length];
        nodes[count++] = node;
    }
    return count;
}

/* The lowest joint takes the lowest slot and the highest the highest, since that one carries the arms. */
static int choose_spine(const filler *f, link *chain) {
    static const char *const three[] = {"Spine", "Chest", "UpperChest"};
    static const char *const five[MOST_SPINE] = {"Spine", "Waist", "Chest", "Ribs", "UpperChest"};
    int nodes[LONGEST_PATH];
    int count = list_spine(f, nodes);
    int wanted = f->convention->mannequin       ? MOST_SPINE
                 : f->convention->plays_by_name ? 3
                                                : clampi(count, 1 + f->convention->needs_chest, 3);
    for (int i = 0; i < wanted; i++)
        chain[i] = (link){f->convention->mannequin ? five[i] : three[i], MISSING, SN_SLOT_BODY};
    int taken = mini(count, wanted);
    for (int i = 0; i < taken; i++) {
        float share = taken == 1 ? 1 : (float)i / (float)(taken - 1);
        chain[lroundf(share * (float)(wanted - 1))].node = nodes[lroundf(share * (float)(count - 1))];
    }
    return wanted;
}

/* The joint that a VRM's own table gives, or else the highest under the head whose name has the trait. */
static int find_feature(const filler *f, sn_trait trait, int side, const char *vrm_name) {
    int given = sn_vrm_find_bone(f->model, vrm_name);
    int head = role(f, SN_HEAD);
    for (int i = 0; i < f->slots->old_node_count; i++) {
        int node = f->bind->order[i];
        const sn_node *own = &f->model->nodes[node];
        bool fits = sn_name_has_trait(own->name, trait) && sn_name_meaning(own->name).side == side;
        fits &= side < 0 || !sn_name_has_trait(own->name, SN_TRAIT_NEAR_EYE);
        if (given >= 0)
            fits = given == node;
        if (fits && own->skin < 0 && sn_node_is_under(f->model, node, head) && is_spare(f, node))
            return node;
    }
    return LEFT_OUT;
}

/* Returns the slot that carries the arms. */
static int add_trunk(filler *f, int root) {
    link chain[MOST_SPINE + 5] = {{"Hips", role(f, SN_HIPS), SN_SLOT_BODY}};
    int count = 1 + choose_spine(f, chain + 1);
    f->slots->hips = f->slots->count;
    int chest = f->slots->hips + count - 1; /* Each of these joints gets a slot, as the head comes after them. */
    int head = role(f, SN_HEAD);
    int neck = role(f, SN_NECK);
    int upper_neck = f->model->nodes[head].parent;
    bool two_necks = neck >= 0 && sn_node_is_under(f->model, upper_neck, neck) && is_spare(f, upper_neck);
    chain[count++] = (link){"Neck", f->convention->needs_chest ? neck : optional_role(f, SN_NECK), SN_SLOT_BODY};
    chain[count++] = (link){"Neck2",
                            !f->convention->mannequin ? LEFT_OUT
                            : two_necks               ? upper_neck
                                                      : MISSING,
                            SN_SLOT_BODY};
    chain[count++] = (link){"Head", head, SN_SLOT_BODY};
    chain[count++] = (link){"HeadEnd", find_tip(f, head, true), SN_SLOT_TIP};
    add_chain(f, chain, count, -1, root);

    int parent = slot_of_role(f, SN_HEAD);
    if (f->convention->has_face) {
        add_chain(f, &(link){"Eye", find_feature(f, SN_TRAIT_EYE, SN_LEFT, "leftEye"), SN_SLOT_FACE}, 1, SN_LEFT,
                  parent);
        add_chain(f, &(link){"Eye", find_feature(f, SN_TRAIT_EYE, SN_RIGHT, "rightEye"), SN_SLOT_FACE}, 1, SN_RIGHT,
                  parent);
        add_chain(f, &(link){"Jaw", find_feature(f, SN_TRAIT_JAW_BONE, -1, "jaw"), SN_SLOT_FACE}, 1, -1, parent);
    }
    return chest;
}

/* A joint between the wrist and this knuckle alone. */
static int find_metacarpal(const filler *f, int knuckle, int hand) {
    int node = knuckle < 0 ? -1 : f->model->nodes[knuckle].parent;
    if (!is_spare(f, node) || !sn_node_is_under(f->model, node, hand))
        return MISSING;
    for (int other = 0; other < f->slots->old_node_count; other++)
        if (other != knuckle && f->model->nodes[other].parent == node && f->model->nodes[other].mesh < 0)
            return MISSING;
    return node;
}

static void add_finger(filler *f, int finger, int side, int hand) {
    static const char *const fingers[] = {"Thumb", "Index", "Middle", "Ring", "Little"};
    static const char *const parts[] = {"Metacarpal", "Proximal", "Intermediate", "Distal", "End"};
    enum { METACARPAL, PROXIMAL, INTERMEDIATE, DISTAL, END, PARTS };
    char stems[PARTS][SN_STEM_SIZE];
    link chain[PARTS];
    for (int part = 0; part < PARTS; part++) {
        snprintf(stems[part], sizeof stems[part], "%s%s", fingers[finger], parts[part]);
        chain[part] = (link){stems[part], LEFT_OUT, finger == SN_THUMB ? SN_SLOT_THUMB : SN_SLOT_FINGER};
    }
    chain[finger == SN_THUMB ? METACARPAL : PROXIMAL].node = role(f, role_finger(side, finger, 0));
    chain[finger == SN_THUMB ? PROXIMAL : INTERMEDIATE].node = role(f, role_finger(side, finger, 1));
    chain[DISTAL].node = role(f, role_finger(side, finger, 2));
    chain[END] = (link){stems[END], find_tip(f, chain[DISTAL].node, false), SN_SLOT_TIP};
    if (finger != SN_THUMB && f->convention->mannequin) {
        int found = find_metacarpal(f, chain[PROXIMAL].node, f->slots->items[hand].node);
        chain[METACARPAL] = (link){stems[METACARPAL], found, SN_SLOT_BODY};
    }
    add_chain(f, chain, PARTS, side, hand);
}

static void add_limbs(filler *f, int side, int chest) {
    const link arm[] = {{"Shoulder", optional_role(f, role_shoulder(side)), SN_SLOT_BODY},
                        {"UpperArm", role(f, role_limb(SN_ARMS + side, SN_UPPER)), SN_SLOT_BODY},
                        {"LowerArm", role(f, role_limb(SN_ARMS + side, SN_LOWER)), SN_SLOT_BODY},
                        {"Hand", role(f, role_limb(SN_ARMS + side, SN_END)), SN_SLOT_BODY}};
    int hand = add_chain(f, arm, SN_COUNT(arm), side, chest);
    for (int finger = 0; finger < SN_FINGERS; finger++)
        add_finger(f, finger, side, hand);
    const link leg[] = {{"UpperLeg", role(f, role_limb(SN_LEGS + side, SN_UPPER)), SN_SLOT_BODY},
                        {"LowerLeg", role(f, role_limb(SN_LEGS + side, SN_LOWER)), SN_SLOT_BODY},
                        {"Foot", role(f, role_limb(SN_LEGS + side, SN_END)), SN_SLOT_BODY},
                        {"Toes", role(f, role_limb(SN_LEGS + side, SN_TOES)), SN_SLOT_BODY},
                        {"ToesEnd", find_tip(f, role(f, role_limb(SN_LEGS + side, SN_TOES)), false), SN_SLOT_TIP}};
    add_chain(f, leg, SN_COUNT(leg), side, f->slots->hips);
}

static int add_ik_bone(filler *f, const char *name, int parent, int follows) {
    int node = sinew_model_find_node(f->model, name);
    link joint = {name, is_spare(f, node) ? node : MISSING, SN_SLOT_IK};
    int slot = add_slot(f, joint, -1, parent, follows, affine_origin(&f->worlds[follows]));
    f->slots->items[slot].follows = follows;
    return slot;
}

static void add_ik_bones(filler *f, int root) {
    int slots[SN_IK_BONE_COUNT];
    for (int i = 0; i < SN_IK_BONE_COUNT; i++) {
        sn_ik_bone bone = sn_unreal_ik_bone(i);
        assert(bone.parent < i);
        slots[i] = add_ik_bone(f, bone.name, bone.parent < 0 ? root : slots[bone.parent],
                               bone.role == SN_ROOT ? root : slot_of_role(f, bone.role));
    }
}

bool sn_slots_fill(sinew_model *draft, const sn_frame *bind, const sinew_roles *roles, const sn_convention *convention,
                   const sn_standing *standing, sn_slots *slots) {
    filler f = {.model = draft, .bind = bind, .roles = roles, .convention = convention, .slots = slots};
    assert(roles->body == SINEW_BODY_HUMANOID);
    slots->old_node_count = draft->node_count;
    slots->count = 0;
    int root = add_root(&f, standing);
    int chest = add_trunk(&f, root);
    add_limbs(&f, SN_LEFT, chest);
    add_limbs(&f, SN_RIGHT, chest);
    if (convention->mannequin)
        add_ik_bones(&f, root);
    return !f.failed;
}
