#include "runtime/adjust/parts.h"

#include <stdio.h>

#include "anatomy/plan.h"
#include "runtime/lod/lod.h"

/* A hand is a foot where it is less than this share of a leg above the hind foot. */
static const float STANDING_HAND = 0.35f;

int sn_find_role(const sn_role_list *list, const char *role) {
    const sinew_skeleton *skeleton = list->skeleton;
    if (!list->roles || list->role_count <= 0)
        return sinew_skeleton_find(skeleton, role);
    for (int i = 0; i < list->role_count; i++) {
        if (!list->roles[i].name || !sn_names_match(list->roles[i].name, role))
            continue;
        int joint = skeleton->lod ? sinew_lod_joint(skeleton->lod, list->roles[i].joint) : list->roles[i].joint;
        return joint >= 0 && joint < skeleton->joint_count ? joint : -1;
    }
    return -1;
}

affine sn_rest_matrix(const sinew_skeleton *skeleton, int joint) {
    return sinew_pose_attachment(&(sinew_pose){.floats = skeleton->rest, .skeleton = skeleton}, joint, NULL);
}

vec3 sn_rest_place(const sinew_skeleton *skeleton, int joint) {
    affine matrix = sn_rest_matrix(skeleton, joint);
    return affine_origin(&matrix);
}

int sn_furthest_child(const sinew_skeleton *skeleton, int joint) {
    int child = -1;
    float furthest = 0;
    for (int j = 0; joint >= 0 && j < skeleton->joint_count; j++) {
        float distance = skeleton->parents[j] == joint ? v3_length(sinew_skeleton_rest(skeleton, j).translation) : 0;
        if (distance > furthest) {
            furthest = distance;
            child = j;
        }
    }
    return child;
}

/* The left and the right limb whose roles are a side, `stem` and each of `ends`. Returns how many are whole. */
static int find_pair(const sn_role_list *list, const char *stem, const char *const ends[4], sinew_leg *legs) {
    int count = 0;
    for (int side = 0; side < 2; side++) {
        int joints[4];
        for (int i = 0; i < 4; i++) {
            char role[SN_NAME_SIZE];
            snprintf(role, sizeof role, "%s%s%s", side == SN_LEFT ? "Left" : "Right", stem, ends[i]);
            joints[i] = sn_find_role(list, role);
        }
        if (joints[2] < 0)
            joints[2] = sn_furthest_child(list->skeleton, joints[1]);
        if (joints[3] < 0 || !sn_joint_is_under(list->skeleton, joints[3], joints[2]))
            joints[3] = sn_furthest_child(list->skeleton, joints[2]);
        if (joints[0] >= 0 && joints[1] >= 0 && joints[2] >= 0)
            legs[count++] = (sinew_leg){joints[0], joints[1], joints[2], joints[3]};
    }
    return count;
}

static float lowest_point(const sinew_skeleton *skeleton, const sinew_leg *leg) {
    return minf(sn_rest_place(skeleton, leg->foot).y, sn_rest_place(skeleton, leg->toes < 0 ? leg->foot : leg->toes).y);
}

int sn_find_legs(const sn_role_list *list, sinew_leg legs[SINEW_FEET_MAX_LEGS]) {
    static const char *const hind[] = {"UpperLeg", "LowerLeg", "Foot", "Toes"};
    static const char *const front[] = {"UpperArm", "LowerArm", "Hand", "FrontToes"};
    static const char *const numbered[] = {"1", "2", "3", "End"};
    _Static_assert(4 + 2 * SN_MOST_REPEATS <= SINEW_FEET_MAX_LEGS, "every plan's legs must fit");
    int count = find_pair(list, "", hind, legs);
    int arms = count > 0 ? find_pair(list, "", front, legs + count) : 0;
    if (arms > 0) {
        float sole = lowest_point(list->skeleton, &legs[0]), hip = sn_rest_place(list->skeleton, legs[0].upper).y;
        count += lowest_point(list->skeleton, &legs[count]) - sole < STANDING_HAND * (hip - sole) ? arms : 0;
    }
    for (int repeat = 0; repeat < SN_MOST_REPEATS; repeat++)
        count += find_pair(list, (const char[]){'L', 'e', 'g', (char)('A' + repeat), '\0'}, numbered, legs + count);
    return count;
}
