/* Fitting a user's own skeleton: once some joints are placed, each other one keeps its place on its bone. */
#include "rig/fit.h"

typedef struct carrier {
    int anchor; /* The joint itself, or its nearest anchored ancestor; -1 for none. */
    int lead;   /* The anchored descendant that its bone points to; -1 for none. */
    quat turn;
    float scale;
} carrier;

static void find_leads(const sinew_armature *custom, const bool *anchored, carrier *carriers) {
    for (int j = custom->joint_count - 1; j >= 0; j--) {
        int main_child = sn_armature_main_child(custom, j);
        carriers[j].lead = main_child < 0 ? -1 : anchored[main_child] ? main_child : carriers[main_child].lead;
        /* A joint between anchors follows them even where its own line leads elsewhere. */
        for (int child = j + 1; !anchored[j] && carriers[j].lead < 0 && child < custom->joint_count; child++) {
            if (custom->joints[child].parent == j)
                carriers[j].lead = anchored[child] ? child : carriers[child].lead;
        }
    }
}

bool sn_armature_carry(const sinew_armature *custom, const bool *anchored, quat turn, float scale,
                       sinew_armature *armature) {
    static const float SHORTEST_BONE = 1e-3f; /* Of what it has become. A bone that was shorter gives no direction. */
    static const float MOST_STRETCH = 2;      /* Either way over `scale`, for joints past the last anchor. */
    carrier *carriers = SN_NEW(&armature->pool, carrier, custom->joint_count);
    if (!carriers)
        return false;
    find_leads(custom, anchored, carriers);
    int first = 0;
    while (first + 1 < custom->joint_count && !anchored[first])
        first++;
    const sn_joint *old = custom->joints;
    sn_joint *joints = armature->joints;
    for (int j = 0; j < custom->joint_count; j++) {
        carrier *c = &carriers[j], above = old[j].parent < 0 ? (carrier){-1, -1, turn, scale} : carriers[old[j].parent];
        c->anchor = anchored[j] ? j : above.anchor;
        c->turn = above.turn;
        c->scale = anchored[j] ? scale : above.scale;
        int from = c->anchor < 0 ? first : c->anchor;
        if (c->anchor >= 0 && c->lead >= 0) {
            vec3 before = v3_sub(old[c->lead].position, old[from].position);
            vec3 after = v3_sub(joints[c->lead].position, joints[from].position);
            if (v3_length(before) * scale > SHORTEST_BONE * v3_length(after) && v3_length2(after) > 0) {
                c->turn = quat_unit(quat_mul(quat_between(quat_rotate(above.turn, before), after), above.turn));
                c->scale = v3_length(after) / v3_length(before);
            }
        }
        if (!anchored[j]) {
            vec3 offset = quat_rotate(c->turn, v3_sub(old[j].position, old[from].position));
            float by = c->lead >= 0 ? c->scale : clampf(c->scale, scale / MOST_STRETCH, scale * MOST_STRETCH);
            joints[j].position = v3_madd(joints[from].position, offset, by);
            joints[j].confidence = joints[from].confidence;
        }
        joints[j].rotation = quat_unit(quat_mul(c->turn, old[j].rotation));
    }
    sn_pool_free(&armature->pool, carriers);
    return true;
}
