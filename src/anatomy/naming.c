#include "anatomy/naming.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "anatomy/role.h"
#include "base/vec.h"

typedef struct row {
    const char *ours, *mixamo, *unreal;
} row;

static const row JOINTS[] = {
    {"Root", "Root", "root"},
    {"Hips", "Hips", "pelvis"},
    {"Spine", "Spine", "spine_01"},
    {"Chest", "Spine1", "spine_02"},
    {"UpperChest", "Spine2", "spine_03"},
    {"Neck", "Neck", "neck_01"},
    {"Neck2", "Neck1", "neck_02"},
    {"Neck3", "Neck2", "neck_03"},
    {"Neck4", "Neck3", "neck_04"},
    {"Head", "Head", "head"},
    {"HeadEnd", "HeadTop_End", "head_end"},
    {"Shoulder", "Shoulder", "clavicle"},
    {"UpperArm", "Arm", "upperarm"},
    {"LowerArm", "ForeArm", "lowerarm"},
    {"Hand", "Hand", "hand"},
    {"HandEnd", "Hand_End", "hand_end"},
    {"UpperLeg", "UpLeg", "thigh"},
    {"LowerLeg", "Leg", "calf"},
    {"Foot", "Foot", "foot"},
    {"Toes", "ToeBase", "ball"},
    {"ToesEnd", "Toe_End", "ball_end"},
    {"FrontToes", "FrontToeBase", "front_ball"},
    {"FrontToesEnd", "FrontToe_End", "front_ball_end"},
    {"UpperArmTwist", "ArmTwist", "upperarm_twist_01"},
    {"LowerArmTwist", "ForeArmTwist", "lowerarm_twist_01"},
    {"UpperLegTwist", "UpLegTwist", "thigh_twist_01"},
    {"LowerLegTwist", "LegTwist", "calf_twist_01"},
};

static const row FINGERS[] = {{"Thumb", "HandThumb", "thumb"},
                              {"Index", "HandIndex", "index"},
                              {"Middle", "HandMiddle", "middle"},
                              {"Ring", "HandRing", "ring"},
                              {"Little", "HandPinky", "pinky"}};

/* Writes the name without its side; false for a joint that the convention does not know. */
static bool translate(const char *stem, bool mixamo, char *out, size_t size) {
    for (int i = 0; i < SN_COUNT(JOINTS); i++) {
        if (!strcmp(stem, JOINTS[i].ours))
            return snprintf(out, size, "%s", mixamo ? JOINTS[i].mixamo : JOINTS[i].unreal) > 0;
    }
    for (int i = 0; i < SN_COUNT(FINGERS); i++) {
        size_t length = strlen(FINGERS[i].ours);
        if (strncmp(stem, FINGERS[i].ours, length) != 0)
            continue;
        char part = stem[length]; /* Metacarpal, Proximal, Intermediate, Distal or End. */
        int number = part == 'E' ? 4 : part == 'D' ? 3 : part == 'I' || (part == 'P' && i == 0) ? 2 : 1;
        if (mixamo)
            return snprintf(out, size, "%s%d", FINGERS[i].mixamo, number) > 0;
        return snprintf(out, size, "%s_%s", FINGERS[i].unreal, (const char *[]){"01", "02", "03", "end"}[number - 1]) >
               0;
    }
    return false;
}

void sn_joint_name(const char *name, sinew_naming naming, char renamed[SN_NAME_SIZE]) {
    snprintf(renamed, SN_NAME_SIZE, "%s", name);
    if (naming == SINEW_NAMES_VRM && name[0] >= 'A' && name[0] <= 'Z')
        renamed[0] = (char)(name[0] - 'A' + 'a');
    if (naming != SINEW_NAMES_MIXAMO && naming != SINEW_NAMES_UNREAL)
        return;
    const char *side = !strncmp(name, "Left", 4) ? "Left" : !strncmp(name, "Right", 5) ? "Right" : "";
    char stem[SN_NAME_SIZE / 2];
    if (!translate(name + strlen(side), naming == SINEW_NAMES_MIXAMO, stem, sizeof stem))
        return;
    if (naming == SINEW_NAMES_UNREAL)
        snprintf(renamed, SN_NAME_SIZE, "%s%s", stem, !side[0] ? "" : side[0] == 'L' ? "_l" : "_r");
    else if (strcmp(name, "Root") != 0)
        snprintf(renamed, SN_NAME_SIZE, "mixamorig:%s%s", side, stem);
}

static int lower(int letter) { return letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter; }

bool sn_names_match(const char *first, const char *second) {
    int at = 0;
    while (first[at] && lower(first[at]) == lower(second[at]))
        at++;
    return first[at] == second[at];
}

sn_ik_bone sn_unreal_ik_bone(int index) {
    enum { ROOT = -1, FOOT_ROOT = 0, HAND_ROOT = 3, GUN = 4 };
    const sn_ik_bone bones[SN_IK_BONE_COUNT] = {
        [FOOT_ROOT] = {"ik_foot_root", ROOT, SN_ROOT},
        {"ik_foot_l", FOOT_ROOT, role_limb(SN_LEGS + SN_LEFT, SN_END)},
        {"ik_foot_r", FOOT_ROOT, role_limb(SN_LEGS + SN_RIGHT, SN_END)},
        [HAND_ROOT] = {"ik_hand_root", ROOT, SN_ROOT},
        [GUN] = {"ik_hand_gun", HAND_ROOT, role_limb(SN_ARMS + SN_RIGHT, SN_END)},
        {"ik_hand_l", GUN, role_limb(SN_ARMS + SN_LEFT, SN_END)},
        {"ik_hand_r", GUN, role_limb(SN_ARMS + SN_RIGHT, SN_END)}};
    assert(index >= 0 && index < SN_IK_BONE_COUNT);
    return bones[index];
}
