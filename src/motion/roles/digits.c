/* Toes and fingers. */
#include <string.h>

#include "motion/roles/tree.h"

enum { MOST_CHAINS = 12, LONGEST_CHAIN = 6 };

typedef struct chain {
    int bones[LONGEST_CHAIN], count;
    int finger; /* Or -1. */
} chain;

static int find_toes(const sn_role_tree *tree, int foot) {
    int toes = -1, named = 0, live = sn_live_children(tree, foot);
    int toe = -1, toe_count = 0;
    SN_EACH_CHILD(child, tree, foot) {
        const sn_role_bone *bone = &tree->bones[child];
        if (bone->name.word == SN_WORD_TOE && !bone->name.helper) {
            toe = child;
            toe_count++;
        }
        bool is_named = (bone->name.word == SN_WORD_TOE || bone->name.word == SN_WORD_FOOT) && !bone->name.helper;
        if (is_named ? named++ == 0
                     : named == 0 && live == 1 && bone->live && (tree->skinned || bone->first_child >= 0))
            toes = child;
    }
    /* No one of several separate toes stands for them all. */
    return named <= 2 ? toes : toe_count == 1 ? toe : -1;
}

static bool is_finger_word(sn_word word) { return word >= SN_WORD_THUMB && word <= SN_WORD_FINGER; }

/* The unbranched run of joints that ends at `leaf`, without its tip or its bone in the palm. */
static chain read_chain(const sn_role_tree *tree, int hand, int leaf) {
    chain c = {.finger = -1};
    int run[LONGEST_CHAIN] = {0}, count = 0;
    bool named = false;
    for (int bone = leaf; bone != hand && sn_live_children(tree, bone) < 2 && count < LONGEST_CHAIN;
         bone = tree->bones[bone].parent) {
        sn_meaning name = tree->bones[bone].name;
        bool tip = (name.helper && (count == 0 || !tree->bones[bone].deforms)) ||
                   (!tree->skinned && name.word == SN_WORD_NONE && bone == leaf);
        if (name.word >= SN_WORD_THUMB && name.word <= SN_WORD_LITTLE)
            c.finger = (int)(name.word - SN_WORD_THUMB);
        named |= is_finger_word(name.word);
        if (!tip && (name.word == SN_WORD_NONE || is_finger_word(name.word) || named))
            run[count++] = bone;
    }
    vec3 wrist = tree->places[hand];
    while (count > 1 && c.finger != SN_THUMB) {
        float share =
            v3_distance(tree->places[run[count - 1]], wrist) / v3_distance(tree->places[run[count - 2]], wrist);
        if (!(share < (count > 3 ? 0.5f : 0.05f)))
            break;
        count--;
    }
    for (; (named || count > 1) && c.count < mini(count, SN_FINGER_JOINTS); c.count++)
        c.bones[c.count] = run[count - 1 - c.count];
    return c;
}

/* The thumb starts nearest to the wrist, and the others follow it across the palm. */
static void order_unnamed(const sn_role_tree *tree, int hand, chain *chains, int count) {
    int thumb = -1, last = -1;
    for (int i = 0; i < count; i++)
        if (chains[i].finger > SN_THUMB)
            return;
        else if (chains[i].finger == SN_THUMB)
            thumb = i;
    for (int i = 0, known = thumb >= 0; !known && count > 1 && i < count; i++)
        if (thumb < 0 || v3_distance(tree->places[chains[i].bones[0]], tree->places[hand]) <
                             v3_distance(tree->places[chains[thumb].bones[0]], tree->places[hand]))
            thumb = i;
    vec3 along = v3(0, 0, 0);
    for (int i = 0; i < count; i++)
        along = i == thumb ? along : v3_add(along, v3_sub(tree->places[chains[i].bones[0]], tree->places[hand]));
    if (thumb >= 0) {
        chains[thumb].finger = SN_THUMB;
        last = chains[thumb].bones[chains[thumb].count - 1];
    }
    for (int finger = SN_INDEX; finger < SN_FINGERS; finger++) {
        int next = -1;
        float least = INFINITY;
        for (int i = 0; i < count; i++) {
            vec3 apart = last < 0 ? along : v3_sub(tree->places[chains[i].bones[0]], tree->places[last]);
            float across = v3_length(v3_reject(apart, v3_unit(along)));
            if (chains[i].finger < 0 && across < least) {
                least = across;
                next = i;
            }
        }
        if (next >= 0) {
            chains[next].finger = finger;
            last = chains[next].bones[0];
        }
    }
}

static void find_fingers(const sn_role_tree *tree, int side, int *roles) {
    int hand = roles[role_limb(SN_ARMS + side, SN_END)], count = 0;
    chain chains[MOST_CHAINS];
    for (int bone = 0; hand >= 0 && bone < tree->count && count < MOST_CHAINS; bone++) {
        if (!tree->bones[bone].live || bone == hand || sn_live_children(tree, bone) > 0 ||
            !sn_bone_is_under(tree, bone, hand))
            continue;
        chains[count] = read_chain(tree, hand, bone);
        count += chains[count].count > 0;
    }
    order_unnamed(tree, hand, chains, count);
    for (const chain *c = chains; c < chains + count; c++) {
        int first = c->finger == SN_THUMB && c->count == 2;
        if (c->finger >= 0 && roles[role_finger(side, c->finger, first)] < 0)
            memcpy(&roles[role_finger(side, c->finger, first)], c->bones, (size_t)c->count * sizeof *roles);
    }
}

void sn_find_digits(const sn_role_tree *tree, sinew_body body, int *roles) {
    for (int limb = 0; limb < SN_LIMBS; limb++) {
        int end = roles[role_limb(limb, SN_END)], *toes = &roles[role_limb(limb, SN_TOES)];
        if (limb >= SN_ARMS && body != SINEW_BODY_QUADRUPED)
            find_fingers(tree, limb & 1, roles);
        else if (end >= 0 && *toes < 0)
            *toes = find_toes(tree, end);
    }
}
