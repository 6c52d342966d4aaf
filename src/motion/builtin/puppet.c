#include "motion/builtin/puppet.h"

#include "runtime/kinematics/limb.h"

static void add_joint(sn_puppet *p, int joint, int parent, vec3 place) {
    p->present[joint] = true;
    p->parents[joint] = parent;
    p->rest[joint] = place;
    if (joint >= SN_TRUNK_ROLES && joint < SN_ROLE_COUNT) {
        int other = role_mirror(joint);
        p->present[other] = true;
        p->parents[other] = role_mirror(parent);
        p->rest[other] = v3(-place.x, place.y, place.z);
    }
}

void sn_puppet_build_person(sn_puppet *p) {
    static const float heights[] = {0, 0.96f, 1.07f, 1.2f, 1.33f, 1.49f, 1.58f};
    static const vec3 arm[] = {{0.18f, 1.44f, 0}, {0.47f, 1.44f, 0}, {0.73f, 1.44f, 0}};
    static const vec3 leg[] = {{0.09f, 0.92f, 0}, {0.09f, 0.5f, 0}, {0.09f, 0.08f, 0}, {0.09f, 0.025f, 0.135f}};
    for (int role = SN_ROOT; role <= SN_HEAD; role++)
        add_joint(p, role, role - 1, v3(0, heights[role], 0));
    add_joint(p, role_shoulder(SN_LEFT), SN_UPPER_CHEST, v3(0.03f, 1.44f, 0));
    for (int k = 0; k < SN_COUNT(arm); k++)
        add_joint(p, role_limb(SN_ARMS, k), role_limb(SN_ARMS, k) - 1, arm[k]);
    for (int k = 0; k < SN_COUNT(leg); k++)
        add_joint(p, role_limb(SN_LEGS, k), k == 0 ? SN_HIPS : role_limb(SN_LEGS, k - 1), leg[k]);
    for (int finger = 0; finger < SN_FINGERS; finger++) {
        float across = 2.5f - (float)finger;
        vec3 base = finger == SN_THUMB ? v3(0.755f, 1.43f, 0.025f) : v3(0.82f, 1.44f, 0.02f * across);
        vec3 bone = finger == SN_THUMB ? v3(0.026f, -0.012f, 0.02f) : v3(0.03f, 0, 0.0012f * across);
        for (int k = 0; k < SN_FINGER_JOINTS; k++)
            add_joint(p, role_finger(SN_LEFT, finger, k),
                      k == 0 ? role_limb(SN_ARMS, SN_END) : role_finger(SN_LEFT, finger, k - 1),
                      v3_madd(base, bone, (float)k));
    }
}

void sn_puppet_build_dog(sn_puppet *p) {
    static const vec3 trunk[] = {{0, 0, 0},         {0, 0.49f, -0.25f}, {0, 0.5f, -0.12f}, {0, 0.49f, 0.02f},
                                 {0, 0.48f, 0.15f}, {0, 0.53f, 0.27f},  {0, 0.66f, 0.38f}};
    static const vec3 fore[] = {
        {0.07f, 0.43f, 0.23f}, {0.07f, 0.27f, 0.16f}, {0.07f, 0.1f, 0.19f}, {0.07f, 0.02f, 0.205f}};
    static const vec3 hind[] = {
        {0.07f, 0.46f, -0.26f}, {0.07f, 0.29f, -0.19f}, {0.07f, 0.14f, -0.3f}, {0.07f, 0.02f, -0.28f}};
    for (int role = SN_ROOT; role <= SN_HEAD; role++)
        add_joint(p, role, role - 1, trunk[role]);
    for (int k = 0; k < SN_LIMB_JOINTS; k++) {
        add_joint(p, role_limb(SN_ARMS, k), k == 0 ? SN_UPPER_CHEST : role_limb(SN_ARMS, k - 1), fore[k]);
        add_joint(p, role_limb(SN_LEGS, k), k == 0 ? SN_HIPS : role_limb(SN_LEGS, k - 1), hind[k]);
    }
    add_joint(p, SN_TAIL, SN_HIPS, v3(0, 0.5f, -0.33f));
    add_joint(p, SN_TAIL_MIDDLE, SN_TAIL, v3(0, 0.49f, -0.43f));
    add_joint(p, SN_TAIL_END, SN_TAIL_MIDDLE, v3(0, 0.46f, -0.53f));
}

static vec3 place_of(const sn_puppet *p, int joint, quat *turn) {
    vec3 place = v3(0, 0, 0);
    *turn = quat_identity();
    for (; joint != SN_ROOT; joint = p->parents[joint]) {
        place = v3_add(quat_rotate(p->turns[joint], place), v3_sub(p->rest[joint], p->rest[p->parents[joint]]));
        *turn = quat_mul(p->turns[joint], *turn);
    }
    return v3_add(place, p->hips);
}

void sn_puppet_reach(sn_puppet *p, int limb, vec3 place, quat turn) {
    int upper = role_limb(limb, SN_UPPER), lower = role_limb(limb, SN_LOWER), end = role_limb(limb, SN_END);
    quat carrier;
    sn_limb_goal leg = {.target = place, .softness = 0.004f};
    leg.end = place_of(p, end, &carrier);
    leg.middle = place_of(p, lower, &carrier);
    leg.upper = place_of(p, upper, &carrier);
    leg.hinge = quat_rotate(carrier, v3(1, 0, 0));
    sn_limb_turns turns = sn_limb_solve(&leg);

    /* Then the knee is turned to point as the foot does. */
    vec3 along = v3_unit(v3_sub(place, leg.upper));
    quat swing = quat_mul(
        sn_turn_about(along, quat_rotate(quat_mul(turns.swing, carrier), v3(1, 0, 0)), quat_rotate(turn, v3(1, 0, 0))),
        turns.swing);
    quat thigh = quat_mul(swing, carrier), shin = quat_mul(swing, quat_mul(turns.bend, carrier));
    p->turns[upper] = quat_mul(quat_conjugate(carrier), thigh);
    p->turns[lower] = quat_mul(quat_conjugate(thigh), shin);
    p->turns[end] = quat_mul(quat_conjugate(shin), turn);
}

bool sn_puppet_add_to(const sn_puppet *p, sinew_model *model, int nodes[SN_PUPPET_JOINTS]) {
    for (int joint = 0; joint < SN_PUPPET_JOINTS; joint++) {
        nodes[joint] = p->present[joint] ? model->node_count : -1;
        if (!p->present[joint])
            continue;
        int parent = p->parents[joint];
        const char *name = joint < SN_ROLE_COUNT ? sn_role_name(joint) : joint == SN_TAIL_MIDDLE ? "Tail2" : "Tail3";
        sn_node *node = sn_model_new_node(model, name, parent < 0 ? -1 : nodes[parent]);
        if (!node)
            return false;
        node->local.translation = v3_sub(p->rest[joint], p->rest[maxi(parent, 0)]);
    }
    sn_skin *skin = sn_model_new_skin(model, "Skeleton", model->node_count);
    for (int joint = 0; skin && joint < SN_PUPPET_JOINTS; joint++) {
        if (!p->present[joint])
            continue;
        skin->joints[nodes[joint]] = nodes[joint];
        skin->inverse_binds[nodes[joint]] =
            affine_from_columns(v3_axis(0), v3_axis(1), v3_axis(2), v3_neg(p->rest[joint]));
    }
    return skin != NULL;
}
