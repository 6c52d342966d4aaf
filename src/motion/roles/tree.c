#include "motion/roles/tree.h"
#include "base/tree.h"

void sn_role_tree_link(sn_role_tree *a) {
    sn_role_bone *bones = a->bones;
    int count = 0;
    for (int i = 0; i < a->count; i++)
        bones[i].first_child = bones[i].next_sibling = -1;
    for (int i = a->count - 1; i >= 0; i--)
        if (bones[i].usable && bones[i].parent >= 0) {
            bones[i].next_sibling = bones[bones[i].parent].first_child;
            bones[bones[i].parent].first_child = i;
        }
    for (int i = 0; i < a->count; i++)
        if (bones[i].parent < 0 || !bones[i].usable) {
            a->order[count++] = i;
            bones[i].depth = 0;
        }
    for (int i = 0; i < count; i++)
        SN_EACH_CHILD(child, a, a->order[i]) {
            a->order[count++] = child;
            bones[child].depth = bones[a->order[i]].depth + 1;
        }

    for (int i = count - 1; i >= 0; i--) {
        int bone = a->order[i];
        bones[bone].live = bones[bone].usable && bones[bone].deforms;
        bones[bone].reach = sn_live_children(a, bone) > 0 ? 0 : v3_distance(bones[bone].tip, a->places[bone]);
        SN_EACH_CHILD(child, a, bone) {
            if (!bones[child].live)
                continue;
            bones[bone].live = true;
            bones[bone].reach =
                maxf(bones[bone].reach, bones[child].reach + v3_distance(a->places[child], a->places[bone]));
        }
    }
}

bool sn_bone_is_under(const sn_role_tree *a, int bone, int ancestor) {
    return tree_is_under(SN_PARENTS(a->bones), bone, ancestor);
}

int sn_common_ancestor(const sn_role_tree *a, int first, int second) {
    while (first >= 0 && second >= 0 && first != second) {
        if (a->bones[first].depth > a->bones[second].depth)
            first = a->bones[first].parent;
        else
            second = a->bones[second].parent;
    }
    return first == second ? first : -1;
}

int sn_live_children(const sn_role_tree *a, int bone) {
    int count = 0;
    SN_EACH_CHILD(child, a, bone)
    count += a->bones[child].live;
    return count;
}

int sn_main_path(const sn_role_tree *a, int bone, int path[SN_LONGEST_PATH]) {
    int count = 0;
    while (bone >= 0 && count < SN_LONGEST_PATH) {
        path[count++] = bone;
        int next = -1;
        float longest = -1;
        SN_EACH_CHILD(child, a, bone) {
            float length = a->bones[child].reach + v3_distance(a->places[child], a->places[bone]);
            if (a->bones[child].live ? length > longest : next < 0 && a->bones[bone].live) {
                next = child;
                longest = a->bones[child].live ? length : longest;
            }
        }
        bone = next;
    }
    return count;
}

vec3 sn_pair_centre(const sn_role_tree *a, const int *roles, int pair, int joint) {
    return v3_lerp(a->places[roles[role_limb(pair, joint)]], a->places[roles[role_limb(pair + 1, joint)]], 0.5f);
}

/* Whether `foot` hangs from the trunk or from controls, and is too short to be a limb of its own. */
static bool could_be_foot_of(const sn_role_tree *a, int foot, int shin, float leg_length) {
    const sn_role_bone *bones = a->bones;
    if (!bones[foot].live || (a->skinned && !bones[foot].deforms) || bones[foot].reach > 1.2f * leg_length ||
        sn_bone_is_under(a, shin, foot))
        return false;
    int holder = bones[foot].parent;
    while (holder >= 0 && !bones[holder].deforms)
        holder = bones[holder].parent;
    return holder < 0 || (sn_bone_is_under(a, shin, holder) && bones[holder].depth + 2 <= bones[shin].depth &&
                          v3_distance(a->places[holder], a->places[foot]) > 0.3f * leg_length);
}

/* The foot that lies on the shin's end marker or, where `marker` is -1, along the shin. */
static int find_foot(const sn_role_tree *a, int shin, int marker) {
    int thigh = a->bones[shin].parent;
    int best = -1;
    vec3 knee = a->places[shin];
    vec3 upper = v3_sub(knee, a->places[thigh]);
    vec3 along = quat_rotate(a->bones[shin].rotation, quat_unrotate(a->bones[thigh].rotation, upper));
    float least = 1;
    for (int foot = 0; foot < a->count; foot++) {
        vec3 lower = v3_sub(a->places[foot], knee);
        float ratio = v3_length(lower) / v3_length(upper);
        float miss = INFINITY;
        if (marker >= 0)
            miss = v3_distance(a->places[foot], a->places[marker]) / (0.3f * v3_distance(a->places[marker], knee));
        else if (ratio > 0.4f && ratio < 3)
            miss = v3_angle(lower, along) / radiansf(15);
        if (miss < least && foot != marker && could_be_foot_of(a, foot, shin, v3_length(upper) + v3_length(lower))) {
            least = miss;
            best = foot;
        }
    }
    return best;
}

void sn_reattach_feet(sn_role_tree *a) {
    enum { MOST_TRIES = 512 }; /* Each try reads every bone. */
    for (int shin = 0, tries = 0; shin < a->count && tries < MOST_TRIES; shin++) {
        const sn_role_bone *bone = &a->bones[shin];
        int marker = bone->first_child;
        if (!bone->live || bone->depth < 2 ||
            (marker >= 0 && (a->bones[marker].first_child >= 0 || a->bones[marker].next_sibling >= 0 ||
                             (a->skinned && a->bones[marker].live))))
            continue;
        tries++;
        int foot = marker >= 0 || a->skinned ? find_foot(a, shin, marker) : -1;
        /* Unreal's mannequin has corrective bones under the shin, beside the foot. */
        if (foot < 0 || (a->bones[foot].parent >= 0 && a->bones[a->bones[foot].parent].name.word == SN_WORD_SHIN))
            continue;
        if (marker >= 0)
            a->bones[marker].usable = false;
        a->bones[foot].parent = shin;
        sn_role_tree_link(a);
    }
}
