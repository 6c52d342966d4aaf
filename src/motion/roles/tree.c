#include "motion/roles/tree.h"
#include "base/tree.h"

void sn_role_tree_link(sn_role_tree *tree) {
    sn_role_bone *bones = tree->bones;
    int count = 0;
    for (int i = 0; i < tree->count; i++)
        bones[i].first_child = bones[i].next_sibling = -1;
    for (int i = tree->count - 1; i >= 0; i--)
        if (bones[i].usable && bones[i].parent >= 0) {
            bones[i].next_sibling = bones[bones[i].parent].first_child;
            bones[bones[i].parent].first_child = i;
        }
    for (int i = 0; i < tree->count; i++)
        if (bones[i].parent < 0 || !bones[i].usable) {
            tree->order[count++] = i;
            bones[i].depth = 0;
        }
    for (int i = 0; i < count; i++)
        SN_EACH_CHILD(child, tree, tree->order[i]) {
            tree->order[count++] = child;
            bones[child].depth = bones[tree->order[i]].depth + 1;
        }

    for (int i = count - 1; i >= 0; i--) {
        int bone = tree->order[i];
        bones[bone].live = bones[bone].usable && bones[bone].deforms;
        bones[bone].reach = sn_live_children(tree, bone) > 0 ? 0 : v3_distance(bones[bone].tip, tree->places[bone]);
        SN_EACH_CHILD(child, tree, bone) {
            if (!bones[child].live)
                continue;
            bones[bone].live = true;
            bones[bone].reach =
                maxf(bones[bone].reach, bones[child].reach + v3_distance(tree->places[child], tree->places[bone]));
        }
    }
}

bool sn_bone_is_under(const sn_role_tree *tree, int bone, int ancestor) {
    return tree_is_under(SN_PARENTS(tree->bones), bone, ancestor);
}

int sn_common_ancestor(const sn_role_tree *tree, int first, int second) {
    while (first >= 0 && second >= 0 && first != second) {
        if (tree->bones[first].depth > tree->bones[second].depth)
            first = tree->bones[first].parent;
        else
            second = tree->bones[second].parent;
    }
    return first == second ? first : -1;
}

int sn_live_children(const sn_role_tree *tree, int bone) {
    int count = 0;
    SN_EACH_CHILD(child, tree, bone)
    count += tree->bones[child].live;
    return count;
}

int sn_main_path(const sn_role_tree *tree, int bone, int path[SN_LONGEST_PATH]) {
    int count = 0;
    while (bone >= 0 && count < SN_LONGEST_PATH) {
        path[count++] = bone;
        int next = -1;
        float longest = -1;
        SN_EACH_CHILD(child, tree, bone) {
            float length = tree->bones[child].reach + v3_distance(tree->places[child], tree->places[bone]);
            if (tree->bones[child].live ? length > longest : next < 0 && tree->bones[bone].live) {
                next = child;
                longest = tree->bones[child].live ? length : longest;
            }
        }
        bone = next;
    }
    return count;
}

vec3 sn_pair_centre(const sn_role_tree *tree, const int *roles, int pair, int joint) {
    return v3_lerp(tree->places[roles[role_limb(pair, joint)]], tree->places[roles[role_limb(pair + 1, joint)]], 0.5f);
}

/* Whether `foot` hangs from the trunk or from controls, and is too short to be a limb of its own. */
static bool could_be_foot_of(const sn_role_tree *tree, int foot, int shin, float leg_length) {
    const sn_role_bone *bones = tree->bones;
    if (!bones[foot].live || (tree->skinned && !bones[foot].deforms) || bones[foot].reach > 1.2f * leg_length ||
        sn_bone_is_under(tree, shin, foot))
        return false;
    int holder = bones[foot].parent;
    while (holder >= 0 && !bones[holder].deforms)
        holder = bones[holder].parent;
    return holder < 0 || (sn_bone_is_under(tree, shin, holder) && bones[holder].depth + 2 <= bones[shin].depth &&
                          v3_distance(tree->places[holder], tree->places[foot]) > 0.3f * leg_length);
}

/* The foot that lies on the shin's end marker or, where `marker` is -1, along the shin. */
static int find_foot(const sn_role_tree *tree, int shin, int marker) {
    int thigh = tree->bones[shin].parent;
    int best = -1;
    vec3 knee = tree->places[shin];
    vec3 upper = v3_sub(knee, tree->places[thigh]);
    vec3 along = quat_rotate(tree->bones[shin].rotation, quat_unrotate(tree->bones[thigh].rotation, upper));
    float least = 1;
    for (int foot = 0; foot < tree->count; foot++) {
        vec3 lower = v3_sub(tree->places[foot], knee);
        float ratio = v3_length(lower) / v3_length(upper);
        float miss = INFINITY;
        if (marker >= 0)
            miss = v3_distance(tree->places[foot], tree->places[marker]) /
                   (0.3f * v3_distance(tree->places[marker], knee));
        else if (ratio > 0.4f && ratio < 3)
            miss = v3_angle(lower, along) / radiansf(15);
        if (miss < least && foot != marker && could_be_foot_of(tree, foot, shin, v3_length(upper) + v3_length(lower))) {
            least = miss;
            best = foot;
        }
    }
    return best;
}

void sn_reattach_feet(sn_role_tree *tree) {
    enum { MOST_TRIES = 512 }; /* Each try reads every bone. */
    for (int shin = 0, tries = 0; shin < tree->count && tries < MOST_TRIES; shin++) {
        const sn_role_bone *bone = &tree->bones[shin];
        int marker = bone->first_child;
        if (!bone->live || bone->depth < 2 ||
            (marker >= 0 && (tree->bones[marker].first_child >= 0 || tree->bones[marker].next_sibling >= 0 ||
                             (tree->skinned && tree->bones[marker].live))))
            continue;
        tries++;
        int foot = marker >= 0 || tree->skinned ? find_foot(tree, shin, marker) : -1;
        /* Unreal's mannequin has corrective bones under the shin, beside the foot. */
        if (foot < 0 ||
            (tree->bones[foot].parent >= 0 && tree->bones[tree->bones[foot].parent].name.word == SN_WORD_SHIN))
            continue;
        if (marker >= 0)
            tree->bones[marker].usable = false;
        tree->bones[foot].parent = shin;
        sn_role_tree_link(tree);
    }
}
