/* A VRM file says which node is which part of the body. With a new skeleton, it must say so of the new joints. */
#include "rig/armature.h"

#include "model/vrm.h"

/* The joint with the old node's name, or else with the bone's own name in any convention; -1 for none. */
static int find_successor(const sinew_armature *armature, const char *old_name, const sn_vrm_bone *bone) {
    static const sinew_naming namings[] = {SINEW_NAMES_DEFAULT, SINEW_NAMES_VRM, SINEW_NAMES_MIXAMO,
                                           SINEW_NAMES_UNREAL};
    const char *ours = sn_joint_name_from_vrm(bone->name, bone->version_0);
    int joint = sinew_armature_find(armature, old_name);
    for (int n = 0; ours && joint < 0 && n < SN_COUNT(namings); n++) {
        char renamed[SN_NAME_SIZE];
        sn_joint_name(ours, namings[n], renamed);
        joint = sinew_armature_find(armature, renamed);
    }
    return joint;
}

static int new_node(const void *context, const sn_vrm_bone *bone) {
    const sn_succession *s = context;
    if (bone->node < 0 || bone->node >= s->old_count)
        return -1;
    int joint = find_successor(s->armature, s->old_names[bone->node], bone);
    return joint >= 0 ? s->nodes[joint] : -1;
}

void sn_vrm_follow(sinew_model *model, const sn_succession *succession, sinew_report *report) {
    int dropped = sn_vrm_move_bones(model, new_node, succession);
    if (dropped < 0)
        return;
    sn_warn_dropped(
        report,
        "%s: its VRM humanoid now names the new joints, and loses %d bones; VRM springs and constraints stay on the "
        "old nodes, which move nothing",
        sn_model_label(model), dropped);
}
