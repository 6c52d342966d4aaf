/* Simple game figures have one or two bones a limb. So few have no shape to go by, and the names must tell. */
#include "motion/roles/tree.h"

/* A limb's top, by the most telling word that it has. A lone hand or foot is all of its limb. */
static int find_top(const sn_role_tree *tree, int limb) {
    static const sn_word words[2][4] = {{SN_WORD_THIGH, SN_WORD_LEG, SN_WORD_HIP, SN_WORD_FOOT},
                                        {SN_WORD_UPPER_ARM, SN_WORD_ARM, SN_WORD_SHOULDER, SN_WORD_HAND}};
    for (int w = 0; w < 4; w++) {
        for (int i = 0; i < tree->count; i++) {
            const sn_role_bone *bone = &tree->bones[tree->order[i]];
            if (bone->usable && bone->deforms && bone->name.word == words[limb / 2][w] &&
                bone->name.side == (limb & 1) && !bone->name.front && !bone->name.hind)
                return tree->order[i];
        }
    }
    return -1;
}

void sn_stubs_by_name(const sn_role_tree *tree, int *roles) {
    for (int limb = 0; limb < SN_LIMBS; limb++) {
        int *joints = &roles[role_limb(limb, SN_UPPER)], path[SN_LONGEST_PATH], count = 0;
        if (joints[SN_LOWER] >= 0)
            continue;
        int length = sn_main_path(tree, joints[SN_UPPER] >= 0 ? joints[SN_UPPER] : find_top(tree, limb), path);
        while (count < length && tree->bones[path[count]].live)
            count++;
        sn_word second = count > 1 ? tree->bones[path[1]].name.word : SN_WORD_NONE;
        bool ends = second == SN_WORD_HAND || second == SN_WORD_FOOT;
        /* A longer limb whose joints were not understood is left for a joint map, rather than held stiff. */
        if (count == 0 || (count > 2 && !ends))
            continue;
        joints[SN_UPPER] = path[0];
        if (count > 1)
            joints[ends ? SN_END : SN_LOWER] = path[1];
    }
}

vec3 sn_feet_centre(const sn_role_tree *tree, const int *roles) {
    vec3 feet[2];
    for (int side = 0; side < 2; side++) {
        const int *joints = &roles[role_limb(SN_LEGS + side, SN_UPPER)];
        feet[side] = joints[SN_END] >= 0 ? tree->places[joints[SN_END]]
                                         : tree->bones[joints[joints[SN_LOWER] >= 0 ? SN_LOWER : SN_UPPER]].tip;
    }
    return v3_lerp(feet[0], feet[1], 0.5f);
}
