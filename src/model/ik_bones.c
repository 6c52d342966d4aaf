#include "model/ik_bones.h"

#include "anatomy/naming.h"
#include "anatomy/role.h"
#include "model/rekey.h"

typedef struct ik_bones {
    const sinew_model *model;
    int nodes[SN_IK_BONE_COUNT], followed[SN_IK_BONE_COUNT];
    int count;
} ik_bones;

/* Parents first. Those that lie on the root hang from it, and need no keys. */
static ik_bones find_bones(const sinew_model *model) {
    ik_bones found = {.model = model};
    for (int i = 0; i < SN_IK_BONE_COUNT; i++) {
        sn_ik_bone bone = sn_unreal_ik_bone(i);
        int node = bone.role == SN_ROOT ? -1 : sinew_model_find_node(model, bone.name);
        if (node < 0)
            continue;
        char name[SN_NAME_SIZE];
        sn_joint_name(sn_role_name(bone.role), SINEW_NAMES_UNREAL, name);
        int followed = sinew_model_find_node(model, name);
        /* A bone that the foot hangs from is an animator's control. */
        if (followed < 0 || sn_node_is_under(model, followed, node))
            continue;
        found.nodes[found.count] = node;
        found.followed[found.count++] = followed;
    }
    return found;
}

static void follow(const void *context, sn_frame *frame, transform *locals) {
    const ik_bones *bones = context;
    for (int i = 0; i < bones->count; i++) {
        int node = bones->nodes[i];
        int parent = bones->model->nodes[node].parent;
        affine local = affine_identity();
        if (parent >= 0)
            sn_affine_invert(&frame->worlds[parent], &local);
        frame->worlds[node] = frame->worlds[bones->followed[i]];
        local = affine_mul(&local, &frame->worlds[node]);
        frame->locals[node] = sn_affine_to_transform(&local);
        locals[i] = frame->locals[node];
    }
}

void sn_ik_bones_follow(const sinew_model *model, sn_frame *frame) {
    ik_bones bones = find_bones(model);
    transform locals[SN_IK_BONE_COUNT];
    follow(&bones, frame, locals);
    sn_frame_update(model, frame);
}

sinew_status sn_ik_bones_drive(sinew_model *model, int clip, sinew_report *report) {
    ik_bones bones = find_bones(model);
    return sn_clip_rekey(model, clip, &(sn_rekeying){bones.nodes, bones.count, model, follow, &bones}, report);
}
