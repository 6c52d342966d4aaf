/* One word names different joints in different conventions: LeftShoulder is a collar bone to Mixamo and an upper arm to
 * SMPL. So a limb's three joints are chosen together, by their words, their places in the tree and their lengths. */
#include "motion/roles/tree.h"

enum { MOST_CANDIDATES = 24 };

/* How well a word suits a joint of a limb; 0 for not at all. */
static float word_score(int limb, int joint, sn_word word) {
    static const struct {
        sn_word word;
        float score;
    } suits[2][3][3] = {{{{SN_WORD_THIGH, 4}, {SN_WORD_HIP, 2.5f}, {SN_WORD_LEG, 2.5f}},
                         {{SN_WORD_SHIN, 4}, {SN_WORD_LEG, 2}},
                         {{SN_WORD_FOOT, 4}, {SN_WORD_LEG, 0.5f}}},
                        {{{SN_WORD_UPPER_ARM, 4}, {SN_WORD_ARM, 3.5f}, {SN_WORD_SHOULDER, 2}},
                         {{SN_WORD_FOREARM, 4}, {SN_WORD_ARM, 1}},
                         {{SN_WORD_HAND, 4}, {SN_WORD_ARM, 0.5f}}}};
    for (int i = 0; i < 3; i++)
        if (suits[limb / 2][joint][i].word == word)
            return suits[limb / 2][joint][i].score;
    return 0;
}

typedef struct candidates {
    int bones[MOST_CANDIDATES], count;
    float scores[MOST_CANDIDATES];
} candidates;

static candidates gather(const sn_role_tree *tree, int limb, int joint) {
    candidates found = {.count = 0};
    for (int i = 0; i < tree->count; i++) {
        const sn_role_bone *bone = &tree->bones[tree->order[i]],
                           *parent = bone->parent < 0 ? NULL : &tree->bones[bone->parent];
        float score = word_score(limb, joint, bone->name.word);
        if (!bone->usable || score == 0 || bone->name.side != (limb & 1) || bone->name.front)
            continue;
        /* The first of a run is the joint: the wrist before the hand, the thigh before its second half. */
        bool vague = bone->name.word == SN_WORD_HIP || bone->name.word == SN_WORD_LEG || bone->name.word == SN_WORD_ARM;
        if (parent && parent->name.word == bone->name.word && !parent->name.helper && !vague)
            score -= parent->deforms || joint == SN_END ? 2.5f : 0.5f;
        score += (tree->skinned && bone->deforms ? 2 : 0) - (bone->name.helper ? 3 : 0);

        int slot = found.count < MOST_CANDIDATES ? found.count++ : -1;
        for (int k = 0; slot < 0 && k < MOST_CANDIDATES; k++)
            slot = found.scores[k] < score ? k : slot;
        if (slot >= 0) {
            found.bones[slot] = tree->order[i];
            found.scores[slot] = score;
        }
    }
    return found;
}

/* What the tree and the lengths add to the words' scores. `end` is -1 for an arm without a hand. */
static float limb_score(const sn_role_tree *tree, int upper, int lower, int end) {
    float first = v3_distance(tree->places[upper], tree->places[lower]);
    if (!(first > 0) || sn_bone_is_under(tree, upper, lower))
        return -INFINITY;
    float score = sn_bone_is_under(tree, lower, upper) ? 3 : 0;
    if (end < 0)
        return score - 1;
    float second = v3_distance(tree->places[lower], tree->places[end]);
    if (!(second > 0) || sn_bone_is_under(tree, lower, end) || sn_bone_is_under(tree, upper, end))
        return -INFINITY;
    /* The end's own parent wins even where, as on Unreal's mannequin, only corrective bones beside it have weights. */
    score += tree->bones[end].parent == lower ? 0.5f : 0;
    return score + (sn_bone_is_under(tree, end, lower) ? 2 : 0) - 1.5f * fabsf(logf(first / second));
}

void sn_limbs_by_name(const sn_role_tree *tree, int *roles) {
    for (int limb = 0; limb < SN_LIMBS; limb++) {
        candidates uppers = gather(tree, limb, SN_UPPER), lowers = gather(tree, limb, SN_LOWER);
        candidates ends = gather(tree, limb, SN_END);
        float best = -INFINITY;
        for (int u = 0; u < uppers.count; u++) {
            for (int l = 0; l < lowers.count; l++) {
                bool handless = limb >= SN_ARMS && tree->bones[lowers.bones[l]].name.word == SN_WORD_FOREARM;
                for (int e = handless ? -1 : 0; e < ends.count; e++) {
                    int upper = uppers.bones[u], lower = lowers.bones[l], end = e < 0 ? -1 : ends.bones[e];
                    float score = uppers.scores[u] + lowers.scores[l] + (e < 0 ? 0 : ends.scores[e]) +
                                  limb_score(tree, upper, lower, end);
                    if (score > best) {
                        best = score;
                        roles[role_limb(limb, SN_UPPER)] = upper;
                        roles[role_limb(limb, SN_LOWER)] = lower;
                        roles[role_limb(limb, SN_END)] = end;
                    }
                }
            }
        }
    }
}
