/* For each way to stand, the skeleton's box is stretched to that of the body's branches, and the ends of its limbs are
 * paired with their tips. Costs are lengths. */
#include "rig/overlay.h"

#include <assert.h>

static void normalise(sn_unit_skeleton *s) {
    static const float HEADROOM = 4;        /* Positions are first divided by this, so that no sum overflows. */
    static const float LEAST_SIZE = 1e-20f; /* For joints that all lie in one place. */
    const sinew_armature *armature = s->armature;
    s->upright =
        quat_conjugate(sn_quat_from_axes(v3_cross(armature->up, armature->forward), armature->up, armature->forward));
    sn_bounds box = bounds_empty();
    for (int j = 0; j < armature->joint_count; j++) {
        s->points[j] = quat_rotate(s->upright, v3_scale(armature->joints[j].position, 1 / HEADROOM));
        box = bounds_add(box, s->points[j]);
    }
    float size = maxf(v3_largest(bounds_size(box)), LEAST_SIZE);
    for (int j = 0; j < armature->joint_count; j++)
        s->ends[j] = s->points[j] = v3_scale(v3_sub(s->points[j], box.low), 1 / size);
    s->size = HEADROOM * size;
}

static bool is_limb(const sn_unit_skeleton *s, int joint) {
    static const float SHORTEST_LIMB = 0.09f; /* Of the skeleton's size: more than a finger, and less than an arm. */
    return s->reaches[joint] > SHORTEST_LIMB;
}

static void measure_reaches(sn_unit_skeleton *s) {
    static const float LEAF_BONE = 0.6f; /* Of the bone before it. */
    const sn_joint *joints = s->armature->joints;
    for (int j = s->armature->joint_count - 1; j >= 0; j--) {
        int parent = joints[j].parent;
        assert(parent < j);
        if (parent < 0)
            continue;
        vec3 bone = v3_sub(s->points[j], s->points[parent]);
        if (s->reaches[j] == 0 && joints[j].deforms) {
            s->ends[j] = v3_madd(s->points[j], bone, LEAF_BONE);
            s->reaches[j] = LEAF_BONE * v3_length(bone);
        }
        s->reaches[j] += v3_length(bone);
        s->reaches[parent] = maxf(s->reaches[parent], s->reaches[j]);
        s->limb_counts[parent] += is_limb(s, j);
    }
}

/* Goes down by the child that reaches farthest. */
static int farthest_leaf(const sn_unit_skeleton *s, int joint) {
    for (;;) {
        int next = -1;
        for (int child = joint + 1; child < s->armature->joint_count; child++) {
            if (s->armature->joints[child].parent == joint && (next < 0 || s->reaches[child] > s->reaches[next]))
                next = child;
        }
        if (next < 0)
            return joint;
        joint = next;
    }
}

bool sn_unit_skeleton_make(const sinew_armature *armature, sn_pool *pool, sn_unit_skeleton *skeleton) {
    int count = armature->joint_count;
    *skeleton = (sn_unit_skeleton){.armature = armature,
                                   .points = SN_NEW(pool, vec3, count),
                                   .ends = SN_NEW(pool, vec3, count),
                                   .reaches = SN_NEW(pool, float, count),
                                   .limb_counts = SN_NEW(pool, int, count)};
    if (pool->failed)
        return false;
    normalise(skeleton);
    measure_reaches(skeleton);
    /* A limb ends at the farthest leaf below the last joint that reaches far, so fingers make one end. */
    for (int j = 0; j < count && skeleton->leaf_count < SN_MOST_LIMB_ENDS; j++) {
        if (is_limb(skeleton, j) && !skeleton->limb_counts[j])
            skeleton->leaves[skeleton->leaf_count++] = farthest_leaf(skeleton, j);
    }
    return true;
}

/* The branches that limbs are matched with. */
typedef struct tips {
    const sn_branch *branches;
    int count;
} tips;

static tips notable_tips(const sn_body *body) {
    static const float LEAST_PROMINENCE = 0.04f;
    tips found = {body->branches, 1};
    while (found.count < mini(body->branch_count, SN_MOST_LIMB_ENDS) &&
           body->branches[found.count].prominence > LEAST_PROMINENCE)
        found.count++;
    return found;
}

/* A root that does not deform may lie on the floor, or anywhere, and is left out. */
static sn_bounds skeleton_bounds(const sn_unit_skeleton *s) {
    sn_bounds box = bounds_empty();
    for (int j = 0; j < s->armature->joint_count; j++) {
        const sn_joint *joint = &s->armature->joints[j];
        if (joint->deforms || joint->parent >= 0 || s->armature->joint_count == 1)
            box = bounds_add(box, s->ends[j]);
    }
    return box;
}

/* Stretches the skeleton's box to the branches', but not so far along a flat axis as to bend it out of shape. */
static void fit_box(sn_bounds own, tips body, sn_overlay *overlay) {
    static const float THICKNESS = 0.05f;    /* A length that is added to each side, as either box may be flat. */
    static const float MOST_STRETCH = 2;     /* Along one axis, over the even scale, and either way. */
    static const float STRETCH_COST = 0.15f; /* For each axis, and each factor of e. */
    static const float LEAST_DIAGONAL = 1e-3f;
    sn_bounds wanted = bounds_empty();
    for (const sn_branch *branch = body.branches; branch < body.branches + body.count; branch++) {
        for (int k = 0; k < SN_CURVE_POINTS; k++)
            wanted = bounds_add(wanted, quat_unrotate(overlay->turn, branch->path.points[k]));
    }
    float even = v3_length(bounds_size(wanted)) / maxf(v3_length(bounds_size(own)), LEAST_DIAGONAL), scales[3];
    for (int axis = 0; axis < 3; axis++) {
        float stretch =
            (v3_at(bounds_size(wanted), axis) + THICKNESS) / (even * v3_at(bounds_size(own), axis) + THICKNESS);
        scales[axis] = even * clampf(stretch, 1 / MOST_STRETCH, MOST_STRETCH);
        overlay->cost += STRETCH_COST * fabsf(logf(stretch));
    }
    overlay->scales = v3_load(scales);
    overlay->from = bounds_middle(own);
    overlay->to = quat_rotate(overlay->turn, bounds_middle(wanted));
}

/* A greedy matching: it pairs the nearest leaf and tip, again and again, and adds their distances to the cost. */
static void match_ends(const sn_unit_skeleton *s, tips body, sn_overlay *overlay) {
    static const float UNMATCHED = 0.3f;   /* The distance that a leaf or a tip without a partner counts for. */
    static const float CLEAR_LIMB = 0.12f; /* A tip counts as farther by what its prominence lacks of this. */
    static const float BUMP = 0.1f, LONG_LIMB = 0.3f; /* Prominences: a tip left over costs from nothing to all. */
    bool taken[SN_MOST_LIMB_ENDS] = {false}, paired[SN_MOST_LIMB_ENDS] = {false};
    for (int round = 0; round < s->leaf_count; round++) {
        int leaf = -1, tip = -1;
        float least = UNMATCHED;
        for (int l = 0; l < s->leaf_count; l++) {
            vec3 end = overlay_point(overlay, s->ends[s->leaves[l]]);
            for (int t = 0; t < body.count && !paired[l]; t++) {
                const sn_branch *branch = &body.branches[t];
                float distance = v3_distance(end, branch->path.points[0]) + maxf(0, CLEAR_LIMB - branch->prominence);
                if (!taken[t] && distance < least) {
                    least = distance;
                    leaf = l;
                    tip = t;
                }
            }
        }
        overlay->cost += least / (float)s->leaf_count;
        if (leaf >= 0)
            paired[leaf] = taken[tip] = true;
    }
    for (int t = 0; t < body.count; t++) {
        if (!taken[t])
            overlay->cost +=
                UNMATCHED * smoothstepf(BUMP, LONG_LIMB, body.branches[t].prominence) / (float)(s->leaf_count + 1);
    }
}

static void keep_if_cheap(sn_overlay overlay, sn_overlay best[SN_BEST_OVERLAYS]) {
    for (int k = 0; k < SN_BEST_OVERLAYS; k++) {
        if (overlay.cost < best[k].cost) {
            sn_overlay displaced = best[k];
            best[k] = overlay;
            overlay = displaced;
        }
    }
}

/* Tries the 24 ways to stand along three axes. */
static void try_axes(const sn_unit_skeleton *s, const sn_sketch *sketch, const vec3 axes[3], float axes_cost,
                     sn_overlay best[SN_BEST_OVERLAYS]) {
    static const float UP_COST = 0.02f, FORWARD_COST = 0.01f; /* For a right angle or more from the sketch's. */
    static const float SAME_AXIS = 0.01f;                     /* One less the cosine of 8 degrees. */
    sn_bounds own = skeleton_bounds(s);
    tips body = notable_tips(sketch->body);
    for (int f = 0; f < 6; f++) {
        for (int u = 0; u < 6; u++) {
            vec3 up = v3_scale(axes[u % 3], u < 3 ? 1 : -1), forward = v3_scale(axes[f % 3], f < 3 ? 1 : -1);
            float off_up = 1 - v3_dot(up, sketch->up), off_forward = 1 - v3_dot(forward, sketch->forward);
            if (u % 3 == f % 3 || (off_up > SAME_AXIS && v3_length2(sketch->options->up) > 0) ||
                (off_forward > SAME_AXIS && v3_length2(sketch->options->forward) > 0))
                continue;
            sn_overlay overlay = {.turn = sn_quat_from_axes(v3_cross(up, forward), up, forward),
                                  .cost = UP_COST * minf(off_up, 1) + FORWARD_COST * minf(off_forward, 1) + axes_cost};
            fit_box(own, body, &overlay);
            match_ends(s, body, &overlay);
            keep_if_cheap(overlay, best);
        }
    }
}

void sn_find_overlays(const sn_unit_skeleton *skeleton, const sn_sketch *sketch, sn_overlay best[SN_BEST_OVERLAYS]) {
    static const float FRAME_COST = 0.03f; /* Of standing along the axes of the body's frame, and not the sketch's. */
    for (int k = 0; k < SN_BEST_OVERLAYS; k++)
        best[k] = (sn_overlay){.turn = quat_identity(), .cost = INFINITY};
    try_axes(skeleton, sketch, (vec3[]){v3_cross(sketch->up, sketch->forward), sketch->up, sketch->forward}, 0, best);
    try_axes(skeleton, sketch, (vec3[]){v3_axis(0), v3_axis(1), v3_axis(2)}, FRAME_COST, best);
}
