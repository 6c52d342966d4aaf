/* The body plan of a skeleton, and its chains: by the plans' own names, by the roles of four limbs, or else by its
 * structure. The caller's corrections win over all. */
#include <string.h>

#include "anatomy/traits.h"
#include "motion/roles/tree.h"

#define UPRIGHT_TILT 50.0f /* Degrees from the vertical. A trunk that leans more is level, as a theropod's. */
#define LONG_TAIL 1.7f     /* Legs. Such a tail balances the body, as no person's and no bird's does. */
#define SLENDER 0.055f     /* A serpent's flesh lies within this share of its length from its spine. */
#define UP_COSINE 0.4f     /* Legs that rise along +Y by this much stand on glTF's floor, however they sprawl. */
#define SHORTEST_LEG 0.12f /* Of the skeleton's size. A shorter one is a toe or a fin. */
#define LONGEST_ARM 2.5f   /* Legs. A longer one is a wing. */
/* Of the hips' height. Forelegs that end higher are arms. With our own names they would have had toes, so less will do.
 */
#define FREE_ARM 0.3f
#define OWN_FREE_ARM 0.1f

static bool is_paired(sn_chain_kind kind) { return kind >= SN_CHAIN_LEG && kind != SN_CHAIN_DORSAL_FIN; }

const sn_joint_chain *sn_layout_chain(const sn_layout *layout, sn_chain_kind kind, int side, int repeat) {
    for (const sn_joint_chain *chain = layout->chains; chain < layout->chains + layout->chain_count; chain++)
        if (chain->kind == kind && (!is_paired(kind) || (chain->side == side && chain->repeat == repeat)))
            return chain;
    return NULL;
}

sn_joint_chain *sn_layout_open(sn_layout *layout, sn_chain_kind kind, int side, int repeat) {
    const sn_joint_chain *found = sn_layout_chain(layout, kind, side, repeat);
    if (found)
        return &layout->chains[found - layout->chains];
    if (layout->chain_count == SN_MOST_CHAINS)
        return NULL;
    int at = layout->chain_count++;
    for (; at > 0 && layout->chains[at - 1].kind > kind; at--)
        layout->chains[at] = layout->chains[at - 1];
    layout->chains[at] = (sn_joint_chain){.kind = kind, .side = is_paired(kind) ? side : SN_NO_SIDE, .repeat = repeat};
    return &layout->chains[at];
}

/* The quadruped is asked first, so that the arms' names mean a foreleg, which has one joint more. */
bool sn_layout_parse(const char *name, sn_plan_joint *joint) {
    if (sn_plan_find_joint(sn_body_plan_of(SINEW_TEMPLATE_QUADRUPED), name, joint))
        return true;
    for (int i = 0; sn_body_plan_at(i); i++)
        if (sn_plan_find_joint(sn_body_plan_at(i), name, joint))
            return true;
    return false;
}

static bool has_collar_bone(sn_chain_kind kind) { return kind == SN_CHAIN_ARM || kind == SN_CHAIN_FORELEG; }

bool sn_layout_name(const sn_layout *layout, const sn_joint_chain *chain, int index, char name[SN_NAME_SIZE]) {
    const sn_plan_chain *named = sn_body_plan_chain(sn_body_plan_of(layout->own_plan), chain->kind);
    for (int i = 0; !named && sn_body_plan_at(i); i++)
        named = sn_body_plan_chain(sn_body_plan_at(i), chain->kind);
    index += has_collar_bone(chain->kind);
    if (!named || index >= named->most || chain->repeat >= maxi(named->most_repeats, 1))
        return false;
    sn_plan_joint_name(named, chain->side, chain->repeat, index, named->most, name);
    return true;
}

/* Leaves gaps of -1, for close_gaps. */
static void put_joint(sn_layout *layout, const sn_plan_joint *named, bool on_all_fours, int joint) {
    sn_chain_kind kind = named->chain->kind;
    int index = named->index - has_collar_bone(kind);
    kind = !has_collar_bone(kind) ? kind : on_all_fours ? SN_CHAIN_FORELEG : SN_CHAIN_ARM;
    sn_joint_chain *chain = index < 0 ? NULL : sn_layout_open(layout, kind, named->side, named->repeat);
    while (chain && chain->count <= index)
        chain->joints[chain->count++] = -1;
    if (chain)
        chain->joints[index] = joint;
}

/* No joint is left in two chains, and no chain is left empty. `taken` has a cleared flag a joint. */
static void close_gaps(sn_layout *layout, bool *taken) {
    int kept = 0;
    for (int c = 0; c < layout->chain_count; c++) {
        sn_joint_chain chain = layout->chains[c];
        int count = chain.count;
        chain.count = 0;
        for (int k = 0; k < count; k++) {
            if (chain.joints[k] < 0 || taken[chain.joints[k]])
                continue;
            taken[chain.joints[k]] = true;
            chain.joints[chain.count++] = chain.joints[k];
        }
        if (chain.count > 0)
            layout->chains[kept++] = chain;
    }
    layout->chain_count = kept;
}

static bool bears_own_names(const sn_role_tree *tree) {
    int named = 0;
    int deforming = 0;
    int ends = 0;
    for (const sn_role_bone *bone = tree->bones; bone < tree->bones + tree->count; bone++) {
        sn_plan_joint joint;
        bool known = bone->usable && sn_layout_parse(bone->text, &joint);
        ends +=
            known && joint.index == 0 && (joint.chain->kind == SN_CHAIN_SPINE || joint.chain->kind == SN_CHAIN_HEAD);
        named += known && bone->deforms;
        deforming += bone->usable && bone->deforms && bone->name.word < SN_WORD_THUMB;
    }
    return ends == 2 && named > 0 && 4 * named >= 3 * deforming;
}

static bool has_front_toes(const sn_role_tree *tree) {
    for (int i = 0; i < tree->count; i++)
        if (sn_role_find(tree->bones[i].text) == role_limb(SN_ARMS, SN_TOES))
            return true;
    return false;
}

static void chains_by_name(const sn_layout_clues *clues, sn_layout *layout) {
    const sn_role_tree *tree = clues->tree;
    bool on_all_fours = (clues->body == SINEW_BODY_QUADRUPED && !layout->beyond_roles) || has_front_toes(tree);
    for (int i = 0; i < tree->count; i++) {
        sn_plan_joint joint;
        if (tree->bones[i].usable && sn_layout_parse(tree->bones[i].text, &joint))
            put_joint(layout, &joint, on_all_fours, i);
    }
}

static void append_joint(sn_layout *layout, sn_chain_kind kind, int side, int joint) {
    sn_joint_chain *chain = joint < 0 ? NULL : sn_layout_open(layout, kind, side, 0);
    if (chain && chain->count < SN_MOST_CHAIN_JOINTS)
        chain->joints[chain->count++] = joint;
}

static void chains_by_roles(const sn_layout_clues *clues, sn_layout *layout) {
    const sn_role_tree *tree = clues->tree;
    const int *roles = clues->roles;
    int path[SN_LONGEST_PATH];
    for (int role = SN_HIPS; role <= SN_UPPER_CHEST; role++)
        append_joint(layout, SN_CHAIN_SPINE, SN_NO_SIDE, roles[role]);
    int count = 0;
    if (roles[SN_NECK] >= 0 && roles[SN_HEAD] >= 0 && sn_bone_is_under(tree, roles[SN_HEAD], roles[SN_NECK]))
        for (int i = tree->bones[roles[SN_HEAD]].parent; i >= 0 && i != roles[SN_NECK] && count < SN_LONGEST_PATH;
             i = tree->bones[i].parent)
            path[count++] = i;
    append_joint(layout, SN_CHAIN_NECK, SN_NO_SIDE, roles[SN_NECK]);
    while (count > 0)
        append_joint(layout, SN_CHAIN_NECK, SN_NO_SIDE, path[--count]);
    append_joint(layout, SN_CHAIN_HEAD, SN_NO_SIDE, roles[SN_HEAD]);
    count = roles[SN_TAIL] < 0 ? 0 : sn_main_path(tree, roles[SN_TAIL], path);
    for (int k = 0; k < count && tree->bones[path[k]].live; k++)
        append_joint(layout, SN_CHAIN_TAIL, SN_NO_SIDE, path[k]);
    sn_chain_kind front = clues->body == SINEW_BODY_QUADRUPED ? SN_CHAIN_FORELEG : SN_CHAIN_ARM;
    for (int limb = 0; limb < SN_LIMBS; limb++)
        for (int k = 0; k < SN_LIMB_JOINTS; k++)
            append_joint(layout, limb < SN_ARMS ? SN_CHAIN_LEG : front, limb & 1, roles[role_limb(limb, k)]);
}

static bool chain_holds(const sn_joint_chain *chain, int joint) {
    for (int k = 0; chain && k < chain->count; k++)
        if (chain->joints[k] == joint)
            return true;
    return false;
}

static bool is_named_as(const sn_role_tree *tree, const sn_joint_chain *chain, sn_trait trait) {
    for (int k = 0; chain && k < chain->count; k++)
        if (sn_name_has_trait(tree->bones[chain->joints[k]].text, trait))
            return true;
    return false;
}

static bool is_many_legged(const sn_layout *layout) {
    return sn_layout_chain(layout, SN_CHAIN_LEG, SN_LEFT, 2) && sn_layout_chain(layout, SN_CHAIN_LEG, SN_RIGHT, 2);
}

static vec3 first_place(const sn_role_tree *tree, const sn_joint_chain *chain) {
    return tree->places[chain->joints[0]];
}

/* From the hips to the shoulders, or else to the neck or the head. */
static bool is_upright(const sn_role_tree *tree, const sn_layout *layout) {
    const sn_joint_chain *spine = &layout->chains[0];
    const sn_joint_chain *top = sn_layout_chain(layout, SN_CHAIN_NECK, SN_NO_SIDE, 0);
    top = top ? top : sn_layout_chain(layout, SN_CHAIN_HEAD, SN_NO_SIDE, 0);
    vec3 to = top ? first_place(tree, top) : tree->places[spine->joints[spine->count - 1]];
    return v3_angle(v3_sub(to, first_place(tree, spine)), layout->up) < radiansf(UPRIGHT_TILT);
}

/* Four limbs tell the up axis. Any other body has +Y up. */
static vec3 find_up(const sn_layout_clues *clues) {
    const sn_role_tree *tree = clues->tree;
    if (clues->body == SINEW_BODY_OTHER)
        return v3(0, 1, 0);
    vec3 rise = v3_sub(sn_pair_centre(tree, clues->roles, SN_LEGS, SN_UPPER), sn_feet_centre(tree, clues->roles));
    return v3_unit(rise).y > UP_COSINE ? v3(0, 1, 0) : sn_nearest_axis(rise);
}

static float limb_length(const sn_layout_clues *clues, int limb) {
    const int *joints = &clues->roles[role_limb(limb, SN_UPPER)];
    float length = 0;
    for (int k = 1; k < SN_LIMB_JOINTS && joints[k] >= 0; k++)
        length += v3_distance(clues->tree->places[joints[k]], clues->tree->places[joints[k - 1]]);
    return length;
}

static float skeleton_size(const sn_role_tree *tree) {
    vec3 low = v3(INFINITY, INFINITY, INFINITY);
    vec3 high = v3_neg(low);
    for (int i = 0; i < tree->count; i++) {
        low = tree->bones[i].mass > 0 ? v3_min(low, tree->bones[i].tip) : low;
        high = tree->bones[i].mass > 0 ? v3_max(high, tree->bones[i].tip) : high;
    }
    return v3_largest(v3_sub(high, low));
}

/* Wings, fins, toes and a spider's legs can pass for four limbs, and an animal for a person. */
static bool roles_mistake_limbs(const sn_layout_clues *clues, const sn_layout *shaped) {
    const sn_role_tree *tree = clues->tree;
    if (shaped->chain_count == 0)
        return false;
    const sn_joint_chain *wing = sn_layout_chain(shaped, SN_CHAIN_WING, SN_LEFT, 0);
    int shoulder = clues->roles[role_limb(SN_ARMS, SN_UPPER)];
    sn_word word = tree->bones[shoulder].name.word;
    bool arms_named = word >= SN_WORD_SHOULDER && word <= SN_WORD_HAND;
    bool upright = is_upright(tree, shaped);
    bool wings_as_arms = chain_holds(wing, shoulder) || chain_holds(wing, clues->roles[role_limb(SN_ARMS, SN_LOWER)]);
    if (wings_as_arms && (is_named_as(tree, wing, SN_TRAIT_WING) || (!upright && !arms_named)))
        return true;
    if (is_many_legged(shaped))
        return !(arms_named && upright);
    if (clues->body == SINEW_BODY_HUMANOID && !upright && layout_has(shaped, SN_CHAIN_FORELEG) && find_up(clues).y > 0)
        return true;
    word = tree->bones[clues->roles[role_limb(SN_LEGS, SN_UPPER)]].name.word;
    if (arms_named || (word >= SN_WORD_HIP && word <= SN_WORD_SHIN && clues->roles[SN_HEAD] >= 0) ||
        (upright && find_up(clues).y > 0 && clues->body == SINEW_BODY_HUMANOID))
        return false;
    float leg = limb_length(clues, SN_LEGS);
    return clues->roles[SN_HEAD] < 0 || leg < SHORTEST_LEG * skeleton_size(tree) ||
           limb_length(clues, SN_ARMS) > LONGEST_ARM * leg ||
           is_named_as(tree, sn_layout_chain(shaped, SN_CHAIN_FIN, SN_LEFT, 0), SN_TRAIT_FIN);
}

/* A theropod's arms hang as forelegs do, but both end high over the floor. */
static void free_arms(const sn_role_tree *tree, float least_share, sn_layout *layout) {
    float lows[2] = {INFINITY, INFINITY};
    float hip = -INFINITY;
    for (const sn_joint_chain *chain = layout->chains; chain < layout->chains + layout->chain_count; chain++) {
        bool fore = chain->kind == SN_CHAIN_FORELEG;
        for (int k = 0; chain_kind_is_leg(chain->kind) && k < chain->count; k++) {
            float height = v3_dot(tree->places[chain->joints[k]], layout->up);
            lows[fore] = minf(lows[fore], minf(height, v3_dot(tree->bones[chain->joints[k]].tip, layout->up)));
            hip = fore ? hip : maxf(hip, height);
        }
    }
    for (sn_joint_chain *chain = layout->chains; chain < layout->chains + layout->chain_count; chain++)
        if (chain->kind == SN_CHAIN_FORELEG && lows[1] > lerpf(lows[0], hip, least_share))
            chain->kind = SN_CHAIN_ARM;
}

/* The roles have no wings and no jaw. */
static void adopt_chains(const sn_layout_clues *clues, const sn_layout *shaped, sn_layout *layout) {
    for (const sn_joint_chain *chain = shaped->chains; chain < shaped->chains + shaped->chain_count; chain++) {
        bool wing = chain->kind == SN_CHAIN_WING && chain->repeat == 0 &&
                    (clues->body == SINEW_BODY_QUADRUPED || is_named_as(clues->tree, chain, SN_TRAIT_WING));
        for (int role = SN_HIPS; wing && role < SN_ROLE_COUNT; role++)
            wing = !chain_holds(chain, clues->roles[role]);
        for (int k = 0; (wing || chain->kind == SN_CHAIN_JAW) && k < chain->count; k++)
            append_joint(layout, chain->kind, chain->side, chain->joints[k]);
    }
}

static float chain_length(const sn_role_tree *tree, const sn_joint_chain *chain) {
    float length = chain ? 2 * v3_length(tree->bones[chain->joints[chain->count - 1]].flesh) : 0;
    for (int k = 1; chain && k < chain->count; k++)
        length += v3_distance(tree->places[chain->joints[k]], tree->places[chain->joints[k - 1]]);
    return length;
}

/* By the pairs of limbs; or else by a body that lies straight; or else glTF's +Z. */
static vec3 find_forward(const sn_role_tree *tree, const sn_layout *layout) {
    vec3 left = v3(0, 0, 0);
    for (const sn_joint_chain *chain = layout->chains; chain < layout->chains + layout->chain_count; chain++) {
        const sn_joint_chain *other = sn_layout_chain(layout, chain->kind, SN_RIGHT, chain->repeat);
        for (int k = 0; chain->side == SN_LEFT && other && k < mini(2, mini(chain->count, other->count)); k++)
            left = v3_add(left, v3_sub(tree->places[chain->joints[k]], tree->places[other->joints[k]]));
    }
    vec3 forward = v3_cross(left, layout->up);
    const sn_joint_chain *head = sn_layout_chain(layout, SN_CHAIN_HEAD, SN_NO_SIDE, 0);
    const sn_joint_chain *tail = sn_layout_chain(layout, SN_CHAIN_TAIL, SN_NO_SIDE, 0);
    if (v3_length2(forward) == 0 && head && tail) {
        vec3 chord =
            v3_reject(v3_sub(first_place(tree, head), tree->places[tail->joints[tail->count - 1]]), layout->up);
        forward = v3_length(chord) > chain_length(tree, tail) ? chord : forward;
    }
    return v3_length2(forward) > 0 ? sn_nearest_axis(forward) : v3_cross(v3(1, 0, 0), layout->up);
}

static sinew_template legless_plan(const sn_role_tree *tree, const sn_layout *layout) {
    if (layout_has(layout, SN_CHAIN_WING))
        return SINEW_TEMPLATE_BIRD;
    float length = 0;
    float depth = 0;
    for (const sn_joint_chain *chain = layout->chains; chain < layout->chains + layout->chain_count; chain++) {
        if (!chain_kind_is_axial(chain->kind))
            continue;
        length += chain_length(tree, chain);
        if (chain->kind == SN_CHAIN_SPINE)
            depth = tree->bones[chain->joints[0]].depth_of_flesh;
    }
    bool finned = layout_has(layout, SN_CHAIN_FIN) || layout_has(layout, SN_CHAIN_DORSAL_FIN);
    return finned || depth > SLENDER * length ? SINEW_TEMPLATE_FISH : SINEW_TEMPLATE_SERPENT;
}

static sinew_template choose_plan(const sn_layout_clues *clues, const sn_layout *layout, bool own_names) {
    const sn_role_tree *tree = clues->tree;
    bool winged = layout_has(layout, SN_CHAIN_WING);
    if (!layout_has(layout, SN_CHAIN_LEG) && own_names && !winged && !layout_has(layout, SN_CHAIN_FIN))
        return layout_has(layout, SN_CHAIN_NECK) ? SINEW_TEMPLATE_SERPENT : SINEW_TEMPLATE_FISH;
    if (!layout_has(layout, SN_CHAIN_LEG))
        return legless_plan(tree, layout);
    if (sn_layout_chain(layout, SN_CHAIN_LEG, SN_LEFT, 1))
        return SINEW_TEMPLATE_ARTHROPOD;
    if (layout_has(layout, SN_CHAIN_FORELEG))
        return winged ? SINEW_TEMPLATE_DRAGON : SINEW_TEMPLATE_QUADRUPED;
    const sn_joint_chain *tail = sn_layout_chain(layout, SN_CHAIN_TAIL, SN_NO_SIDE, 0);
    bool armed = layout_has(layout, SN_CHAIN_ARM);
    for (int side = 0; side < 2 && (clues->body == SINEW_BODY_OTHER || !layout->beyond_roles); side++)
        armed |= clues->roles[role_limb(SN_ARMS + side, SN_UPPER)] >= 0; /* A person who lacks a joint is still one. */
    float tail_in_legs =
        chain_length(tree, tail) / chain_length(tree, sn_layout_chain(layout, SN_CHAIN_LEG, SN_LEFT, 0));
    if (winged && !(layout_has(layout, SN_CHAIN_ARM) && is_upright(tree, layout)))
        return tail && tail->count > 3 && tail_in_legs > LONG_TAIL ? SINEW_TEMPLATE_DRAGON : SINEW_TEMPLATE_BIRD;
    /* Without a skin the rest pose may be no pose, and then its tilt says nothing. */
    bool stoops = tree->skinned && tail && (!is_upright(tree, layout) || tail_in_legs > LONG_TAIL);
    return armed && !stoops ? SINEW_TEMPLATE_HUMANOID : SINEW_TEMPLATE_BIPED;
}

/* Whether the skeleton has each chain that the plan needs, and no joint that only other plans have. */
static bool names_fit(const sn_role_tree *tree, const sn_body_plan *plan) {
    int counts[SN_CHAIN_KINDS] = {0};
    for (const sn_role_bone *bone = tree->bones; bone < tree->bones + tree->count; bone++) {
        sn_plan_joint joint;
        if (bone->usable && sn_plan_find_joint(plan, bone->text, &joint))
            counts[joint.chain->kind]++;
        else if (bone->usable && sn_layout_parse(bone->text, &joint))
            return false;
    }
    for (const sn_plan_chain *chain = plan->chains; chain < plan->chains + plan->chain_count; chain++) {
        int copies = (chain->paired ? 2 : 1) * maxi(chain->least_repeats, 1);
        if (!chain->optional && counts[chain->kind] < copies * chain->least)
            return false;
    }
    return true;
}

/* The shape tells only the plans that have ways of moving of their own. Any other is known by its joints' names. */
static const sn_body_plan *plan_by_names(const sn_role_tree *tree, sinew_template shaped_as) {
    const sn_body_plan *usual = sn_body_plan_of(shaped_as);
    const sn_body_plan *plan;
    for (int i = 0; (plan = sn_body_plan_at(i)); i++)
        if (plan->moves_as != plan->kind && names_fit(tree, plan) && !names_fit(tree, usual))
            return plan;
    return usual;
}

static void apply_given(const sn_layout_clues *clues, sn_layout *layout) {
    bool on_all_fours = layout_has(layout, SN_CHAIN_FORELEG);
    for (int i = 0; i < clues->given_count; i++) {
        const sinew_role *given = &clues->given[i];
        sn_plan_joint named;
        if (!sn_layout_parse(given->name, &named))
            continue;
        for (sn_joint_chain *chain = layout->chains; chain < layout->chains + layout->chain_count; chain++)
            for (int k = 0; k < chain->count; k++)
                chain->joints[k] = chain->joints[k] == given->joint ? -1 : chain->joints[k];
        put_joint(layout, &named, on_all_fours, given->joint);
    }
}

bool sn_find_layout(const sn_layout_clues *clues, sn_pool *pool, sn_layout *layout) {
    const sn_role_tree *tree = clues->tree;
    sn_layout *shaped = SN_NEW(pool, sn_layout, 1);
    bool *taken = SN_NEW(pool, bool, tree->count);
    if (pool->failed)
        return false;
    bool own_names = bears_own_names(tree);
    vec3 up = find_up(clues);
    if (!own_names && (up.y > 0 || tree->skinned) && !sn_layout_by_structure(tree, pool, shaped))
        return false;
    bool by_structure =
        !own_names && (clues->body == SINEW_BODY_OTHER || (tree->skinned && roles_mistake_limbs(clues, shaped)));
    int shoulder = clues->roles[role_limb(SN_ARMS, SN_UPPER)];
    bool found_by_shape = shoulder < 0 || sn_role_find(tree->bones[shoulder].text) < 0;
    if (by_structure)
        *layout = *shaped;
    layout->beyond_roles =
        by_structure || (own_names && (clues->body == SINEW_BODY_OTHER || (found_by_shape && clues->given_count == 0)));
    if (own_names) {
        chains_by_name(clues, layout);
    } else if (!by_structure) {
        chains_by_roles(clues, layout);
        if (up.y > 0)
            adopt_chains(clues, shaped, layout);
    }
    apply_given(clues, layout);
    close_gaps(layout, taken);
    layout->up = layout->beyond_roles ? v3(0, 1, 0) : up;
    layout->plan = layout->own_plan = SINEW_TEMPLATE_SHAPE;
    if (layout->chain_count < 2 || layout->chains[0].kind != SN_CHAIN_SPINE) {
        layout->chain_count = 0;
        return true;
    }
    if (!by_structure || shaped->chain_count == 0)
        layout->forward = find_forward(tree, layout);
    if (tree->skinned && !(own_names && has_front_toes(tree)))
        free_arms(tree, own_names ? OWN_FREE_ARM : FREE_ARM, layout);
    sinew_template shaped_as = choose_plan(clues, layout, own_names);
    const sn_body_plan *plan = own_names ? plan_by_names(tree, shaped_as) : sn_body_plan_of(shaped_as);
    layout->own_plan = plan->kind;
    layout->plan = plan->moves_as;
    return true;
}
