/* Fits any tree of joints to a body. For the likeliest overlays, the tree's forks and ends are embedded in the graph of
 * spheres. The joints between them go along central paths, spaced as the tree spaces them. */
#include "rig/fit.h"
#include "rig/overlay.h"

typedef struct tree_fit {
    sn_sketch *sketch;
    sn_unit_skeleton unit;
    bool *anchored;                          /* A flag a joint: it has been placed in the body. */
    int keys[SN_MOST_KEY_JOINTS], key_count; /* The joints that are embedded, parents first. */
} tree_fit;

static bool ends_limb(const sn_unit_skeleton *unit, int joint) {
    for (int i = 0; i < unit->leaf_count; i++) {
        if (unit->leaves[i] == joint)
            return true;
    }
    return false;
}

static bool is_topmost(const sinew_armature *custom, int joint) {
    return custom->joints[joint].deforms && armature_starts_tree(custom, joint);
}

static void choose_keys(tree_fit *fit) {
    const sinew_armature *custom = fit->unit.armature;
    for (int j = 0; j < custom->joint_count && fit->key_count < SN_MOST_KEY_JOINTS; j++) {
        bool forks = fit->unit.limb_counts[j] > 1 && custom->joints[j].deforms;
        vec3 hint;
        if (is_topmost(custom, j) || ends_limb(&fit->unit, j) || forks ||
            sn_sketch_hint(fit->sketch, custom->joints[j].name, &hint))
            fit->keys[fit->key_count++] = j;
    }
}

/* A limb's last joint stands for the end of its bone. */
static vec3 key_point(const tree_fit *fit, int key) {
    int joint = fit->keys[key];
    return ends_limb(&fit->unit, joint) ? fit->unit.ends[joint] : fit->unit.points[joint];
}

/* Sets the key joint's parent, the length of its chain and its twin. */
static void link_key(const tree_fit *fit, const sn_overlay *overlay, int key, sn_key_joint *joints) {
    static const float TWIN_TOLERANCE = 0.01f; /* Of the skeleton's size, from the mirror image. */
    const sn_joint *tree = fit->unit.armature->joints;
    sn_key_joint *own = &joints[key];
    vec3 below = own->place, point = key_point(fit, key);
    own->parent = own->twin = -1;
    own->length = 0;
    for (int j = tree[fit->keys[key]].parent; j >= 0 && own->parent < 0; j = tree[j].parent) {
        vec3 above = overlay_point(overlay, fit->unit.points[j]);
        own->length += v3_distance(below, above);
        below = above;
        for (int k = 0; k < key; k++)
            own->parent = fit->keys[k] == j ? k : own->parent;
    }
    vec3 image = v3(2 * overlay->from.x - point.x, point.y, point.z);
    for (int k = 0; k < key && own->parent >= 0; k++) {
        if (joints[k].parent >= 0 && v3_distance(key_point(fit, k), image) < TWIN_TOLERANCE)
            own->twin = k;
    }
}

/* The overlay is only a rough guide to where a joint lies. A fork belongs in the thick of the body. */
static void describe_keys(const tree_fit *fit, const sn_overlay *overlay, sn_key_joint *joints) {
    /* For each unit of length: from the overlay, from a hint, and by which a sphere is thinner than the largest. */
    static const float STRAY_COST = 25, HINT_COST = 300, THIN_COST = 25;
    const sn_sphere_graph *graph = fit->sketch->graph;
    for (int key = 0; key < fit->key_count; key++) {
        int j = fit->keys[key];
        sn_key_joint *own = &joints[key];
        own->place = overlay_point(overlay, key_point(fit, key));
        link_key(fit, overlay, key, joints);
        bool hinted = sn_sketch_hint(fit->sketch, fit->unit.armature->joints[j].name, &own->place);
        own->firmness = 1;
        own->extremity = ends_limb(&fit->unit, j) && !hinted;
        for (int s = 0; s < graph->count; s++) {
            sn_sphere sphere = graph->spheres[s];
            own->costs[s] = (hinted ? HINT_COST : STRAY_COST) * v3_distance(sphere.centre, own->place);
            if (!hinted && !own->extremity)
                own->costs[s] += THIN_COST * (graph->spheres[0].radius - sphere.radius);
        }
    }
}

/* False when out of memory. */
static bool embed_best_overlay(const tree_fit *fit, sn_overlay *chosen, sn_embedding *embedding) {
    static const float OVERLAY_COST = 25; /* For each key joint, and each unit of the overlay's own cost. */
    sn_key_joint *joints = SN_NEW(fit->sketch->pool, sn_key_joint, fit->key_count);
    if (!joints)
        return false;
    sn_overlay overlays[SN_BEST_OVERLAYS];
    sn_find_overlays(&fit->unit, fit->sketch, overlays);
    float least = INFINITY;
    for (int k = 0; k < SN_BEST_OVERLAYS && (k == 0 || isfinite(overlays[k].cost)); k++) {
        sn_embedding tried;
        describe_keys(fit, &overlays[k], joints);
        if (!sn_embed(fit->sketch->graph, joints, fit->key_count, fit->sketch->pool, &tried))
            return false;
        float total = tried.total + OVERLAY_COST * (float)fit->key_count * overlays[k].cost;
        if (k == 0 || total < least) {
            least = total;
            *chosen = overlays[k];
            *embedding = tried;
        }
    }
    return true;
}

/* Spaces the joints from `last` up to the next anchor along the path there from `end`. That is where `last` lies if it
 * is `pinned`, and otherwise where its bone ends. */
static void lay_chain(tree_fit *fit, int last, vec3 end, bool pinned) {
    sn_joint *joints = fit->sketch->armature->joints;
    const vec3 *points = fit->unit.points;
    float length = pinned ? 0 : v3_distance(fit->unit.ends[last], points[last]), passed = length;
    int top = last;
    do {
        if (joints[top].parent < 0)
            return;
        length += v3_distance(points[top], points[joints[top].parent]);
        top = joints[top].parent;
    } while (!fit->anchored[top]);
    sn_body_find_paths(fit->sketch->body, joints[top].position);
    sn_curve path = sn_body_path(fit->sketch->body, end);
    for (int j = last; j != top && length > 0; j = joints[j].parent) {
        if (j != last || !pinned)
            joints[j].position = sn_curve_point(&path, path.length * passed / length);
        joints[j].confidence = joints[last].confidence;
        fit->anchored[j] = true;
        passed += v3_distance(points[j], points[joints[j].parent]);
    }
}

static void place_joints(tree_fit *fit, const sn_overlay *overlay, const sn_embedding *embedding) {
    /* The confidence falls by a share between two costs of the overlay, and to 0 between two penalties of a joint. */
    static const float SURE_COST = 0.1f, HOPELESS_COST = 0.5f, MOST_LOSS = 0.9f;
    static const float SURE_PENALTY = 8, HOPELESS_PENALTY = 22;
    sn_sketch *sketch = fit->sketch;
    sn_joint *joints = sketch->armature->joints;
    for (int j = 0; j < sketch->armature->joint_count; j++) {
        joints[j].position = overlay_point(overlay, fit->unit.points[j]);
        joints[j].confidence = 1 - MOST_LOSS * smoothstepf(SURE_COST, HOPELESS_COST, overlay->cost);
    }
    for (int key = 0; key < fit->key_count; key++) {
        int j = fit->keys[key];
        sn_sphere sphere = sketch->graph->spheres[embedding->spheres[key]];
        joints[j].position = sphere.centre;
        bool hinted = sn_sketch_hint(sketch, joints[j].name, &joints[j].position);
        bool reaches_tip = ends_limb(&fit->unit, j) && !hinted;
        if (!hinted)
            joints[j].confidence *= 1 - smoothstepf(SURE_PENALTY, HOPELESS_PENALTY, embedding->penalties[key]);
        if (!is_topmost(fit->unit.armature, j))
            lay_chain(fit, j, reaches_tip ? sn_tip_by_sphere(sketch->body, sphere) : joints[j].position, !reaches_tip);
        fit->anchored[j] = true;
    }
}

void sn_draw_custom(sn_sketch *sketch, const sinew_armature *custom) {
    tree_fit fit = {.sketch = sketch, .anchored = SN_NEW(sketch->pool, bool, custom->joint_count)};
    if (!sn_unit_skeleton_make(custom, sketch->pool, &fit.unit) || !sn_armature_copy_joints(custom, sketch->armature))
        return;
    choose_keys(&fit);
    sn_overlay overlay;
    sn_embedding embedding;
    if (!embed_best_overlay(&fit, &overlay, &embedding))
        return;
    place_joints(&fit, &overlay, &embedding);
    sketch->up = quat_rotate(overlay.turn, v3(0, 1, 0));
    sketch->forward = quat_rotate(overlay.turn, v3(0, 0, 1));
    float scale = v3_length(overlay.scales) / sqrtf(3) / fit.unit.size;
    sn_armature_carry(custom, fit.anchored, quat_mul(overlay.turn, fit.unit.upright), scale, sketch->armature);
}
