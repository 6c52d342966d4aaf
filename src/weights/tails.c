/* Where each bone ends, which glTF does not store. */
#include "weights/bones.h"

#define SHORTEST 1e-3f /* A child nearer than this marks no direction. */

enum { MOST_SPOKES = 32 };

typedef struct family {
    int *first_children, *next_siblings; /* One more than a node; 0 ends a list. */
} family;

/* The ways from a joint to its children, and through any child at the same place to that one's. */
typedef struct spokes {
    vec3 ways[MOST_SPOKES];
    int count;
} spokes;

static void add_spokes(const sn_binding *b, const family *tree, int node, vec3 head, int depth, spokes *found) {
    for (int child = tree->first_children[node] - 1; child >= 0; child = tree->next_siblings[child] - 1) {
        int bone = b->node_bones[child];
        if (bone >= 0 ? b->bones[bone].helper || (b->bones[bone].control && b->bones[bone].leaf)
                      : b->model->nodes[child].mesh >= 0)
            continue;
        vec3 way = v3_sub(binding_point(b, affine_origin(&b->frame->worlds[child])), head);
        if (v3_length(way) > SHORTEST && v3_length(way) < 4 && found->count < MOST_SPOKES)
            found->ways[found->count++] = way;
        else if (v3_length(way) <= SHORTEST && depth < 4)
            add_spokes(b, tree, child, head, depth + 1, found);
    }
}

static spokes spokes_of(const sn_binding *b, const family *tree, const sn_bone *bone) {
    spokes found = {.count = 0};
    add_spokes(b, tree, bone->node, bone->head, 0, &found);

    return found;
}

static vec3 bone_axis(const sn_binding *b, const sn_bone *bone, int axis) {
    return v3_unit_or(affine_column(&b->frame->worlds[bone->node], axis), v3_axis(axis));
}

/* The local axis that this rig's bones run along, or -1. Frames that all face one way tell nothing. */
static int vote_axis(const sn_binding *b, const family *tree) {
    int votes[3] = {0}, voters = 0, best = 0;
    bool turned = false;
    for (const sn_bone *bone = b->bones; bone != SN_PAST(b->bones, b->bone_count); bone++) {
        spokes own = spokes_of(b, tree, bone);
        voters += own.count == 1;
        for (int axis = 0; axis < 3; axis++) {
            votes[axis] += own.count == 1 && fabsf(v3_dot(bone_axis(b, bone, axis), v3_unit(own.ways[0]))) > 0.97f;
            turned |= v3_dot(bone_axis(b, bone, axis), bone_axis(b, &b->bones[b->bone_count - 1], axis)) < 0.999f &&
                      bone->parent >= 0;
        }
    }
    for (int axis = 1; axis < 3; axis++)
        best = votes[axis] > votes[best] ? axis : best;
    return turned && votes[best] > 0 && 10 * votes[best] >= 7 * voters ? best : -1;
}

/* The farthest of the spokes that run along the axis, since a twist bone sits halfway; or -1. */
static int spoke_along(const spokes *own, vec3 axis) {
    int best = -1;
    float best_score = 0;
    for (int i = 0; i < own->count; i++) {
        float fit = v3_dot(v3_unit(own->ways[i]), axis), score = fit > 0.9995f ? 1 + v3_length(own->ways[i]) : fit;
        if (fit > (own->count == 1 ? 0.7f : 0.9f) && score > best_score) {
            best = i;
            best_score = score;
        }
    }
    return best;
}

/* The mean of the spokes, without pairs of a length that point apart: the legs off a pelvis, the eyes in a head. */
static vec3 middle_spoke(const spokes *own) {
    vec3 sum = v3(0, 0, 0), all = sum;
    int count = 0;
    for (int i = 0; i < own->count; i++) {
        bool paired = false, passed = false;
        for (int k = 0; k < own->count; k++) {
            float ratio = v3_length(own->ways[k]) / v3_length(own->ways[i]),
                  angle = v3_angle(own->ways[i], own->ways[k]);
            paired |= fabsf(ratio - 1) < 0.01f && angle > 0.3f;
            passed |= ratio > 1.01f && angle < 0.05f;
        }
        all = v3_add(all, own->ways[i]);
        if (!paired && !passed) {
            sum = v3_add(sum, own->ways[i]);
            count++;
        }
    }
    return count ? v3_scale(sum, 1 / (float)count) : v3_scale(all, 1 / (float)maxi(own->count, 1));
}

static void place_tail(const sn_binding *b, const family *tree, int axis, float *signs, int j) {
    sn_bone *bone = &b->bones[j];
    spokes own = spokes_of(b, tree, bone);
    vec3 way = v3(0, 0, 0), before = v3(0, 0.1f, 0);
    for (int k = bone->parent; k >= 0; k = b->bones[k].parent)
        if (v3_distance(bone->head, b->bones[k].head) > SHORTEST) {
            before = v3_sub(bone->head, b->bones[k].head);
            break;
        }
    vec3 direction = v3_unit(before);
    if (axis >= 0) {
        /* Some rigs mirror a limb by running its bones down the axis. */
        signs[j] = bone->parent >= 0 ? signs[bone->parent] : 1;
        direction = v3_scale(bone_axis(b, bone, axis), signs[j]);
        if (own.count == 1 && v3_dot(v3_unit(own.ways[0]), direction) < -0.99f) {
            signs[j] = -signs[j];
            direction = v3_neg(direction);
        }
        int along = spoke_along(&own, direction);
        way = along >= 0 ? own.ways[along] : way;
        for (int i = 0; along < 0 && i < own.count; i++)
            before = i == 0 || v3_length(own.ways[i]) < v3_length(before) ? own.ways[i] : before;
    } else {
        way = middle_spoke(&own);
    }
    bone->aimed = axis >= 0;
    bone->leaf = v3_length(way) <= SHORTEST;
    bone->branches = own.count > 0;
    if (bone->leaf)
        way = v3_scale(direction, clampf(v3_length(before), 0.005f, own.count ? 1 : 0.12f));
    bone->tail = v3_add(bone->head, way);
}

bool sn_tails_from_skeleton(sn_binding *b) {
    family tree = {SN_NEW(b->pool, int, b->node_count), SN_NEW(b->pool, int, b->node_count)};
    float *signs = SN_RAW(b->pool, float, b->bone_count);
    if (b->pool->failed)
        return false;
    for (int node = b->node_count - 1; node >= 0; node--) {
        int parent = b->model->nodes[node].parent;
        if (parent >= 0) {
            tree.next_siblings[node] = tree.first_children[parent];
            tree.first_children[parent] = node + 1;
        }
    }
    int axis = vote_axis(b, &tree);

    for (int j = 0; j < b->bone_count; j++)
        place_tail(b, &tree, axis, signs, j);
    return true;
}

/* How far the flesh goes on from a point, through parts that overlap or all but touch; 0 from a point in the air. */
static float depth_ahead(const sn_binding *b, vec3 from, vec3 direction) {
    /* Off centre, since a ray along a symmetric limb would meet a vertex and could slip through. */
    from = v3_add(from, v3(1.3e-5f, 0.7e-5f, 2.1e-5f));
    sn_hit hit = {.distance = 0};
    float depth = 0;
    for (int step = 0, inside = sn_point_is_inside(b, from);
         step < 16 && sn_rays_cast(&b->proxy.rays, from, direction, hit.distance + 1e-5f, INFINITY, NULL, NULL, &hit);
         step++) {
        bool leaves = v3_dot(trimesh_cross(&b->proxy.mesh, hit.triangle), direction) > 0;
        if (!leaves && inside == 0 && hit.distance > depth + 0.015f)
            break;
        inside = leaves ? maxi(inside - 1, 0) : inside + 1;
        depth = leaves ? hit.distance : depth;
    }
    return depth;
}

/* How far it is to the next joint that lies in the way, as a foot that hangs from the root does for a shin. */
static float room_ahead(const sn_binding *b, const sn_bone *bone, vec3 direction, float slope, bool detached) {
    float room = INFINITY;
    for (const sn_bone *other = b->bones; other != SN_PAST(b->bones, b->bone_count); other++) {
        vec3 way = v3_sub(other->head, bone->head);
        float along = v3_dot(way, direction);
        if (!other->control && (!detached || sn_bone_before(b, (int)(other - b->bones)) < 0) && along > 0.01f &&
            v3_length(v3_reject(way, direction)) < slope * along &&
            !sn_node_is_under(b->model, other->node, bone->node))
            room = minf(room, along);
    }
    return room;
}

/* Past the length of the bone before it, a leaf grows only into flesh that is nearer to it than to any other limb. */
static float free_length(const sn_binding *b, const sn_bone *bone, vec3 direction, float start, float wanted) {
    enum { STEPS = 12 };
    for (int step = 1; wanted > start && step <= STEPS; step++) {
        float beyond = (wanted - start) * (float)step / STEPS;
        vec3 point = v3_madd(bone->head, direction, start + beyond);
        for (const sn_bone *other = b->bones; other != SN_PAST(b->bones, b->bone_count); other++)
            if (!other->control &&
                v3_distance(point, other->leaf ? other->head : bone_nearest(other, point)) < beyond &&
                !sn_node_is_under(b->model, other->node, bone->node))
                return start + (wanted - start) * (float)(step - 1) / STEPS;
    }
    return wanted;
}

static void fit_leaf(const sn_binding *b, sn_bone *bone, vec3 direction, float guess) {
    float depth = depth_ahead(b, bone->head, direction), room = room_ahead(b, bone, direction, 0.5f, false);
    float next = room_ahead(b, bone, direction, 0.25f, true), length = guess;
    if (!bone->branches)
        length = next < 2.5f * guess ? next : maxf(guess, free_length(b, bone, direction, guess, 0.95f * depth));
    bone->tail = v3_madd(bone->head, direction, minf(length, room));
}

/* For each bone, the way from its head to the middle of the skin that is nearest to it, times that skin's area. */
static void find_flesh(const sn_binding *b, vec3 *ways) {
    const sn_trimesh *mesh = &b->proxy.mesh;
    for (int j = 0; j < b->bone_count; j++)
        ways[j] = v3(0, 0, 0);
    for (int t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *corners = mesh->triangles[t];
        vec3 middle = v3_lerp(v3_lerp(mesh->positions[corners[0]], mesh->positions[corners[1]], 0.5f),
                              mesh->positions[corners[2]], 1 / 3.0f);
        int j = sn_nearest_bone(b, middle, NULL);
        ways[j] = v3_madd(ways[j], v3_sub(middle, b->bones[j].head), v3_length(trimesh_cross(mesh, t)));
    }
}

bool sn_tails_from_shape(sn_binding *b) {
    vec3 *guesses = SN_RAW(b->pool, vec3, b->bone_count), *flesh = SN_NEW(b->pool, vec3, b->bone_count);
    if (!guesses || !flesh)
        return false;
    bool aimed = b->bones[0].aimed;
    for (int j = 0; j < b->bone_count; j++) {
        sn_bone *bone = &b->bones[j];
        guesses[j] = v3_sub(bone->tail, bone->head);
        if (bone->leaf && !aimed)
            bone->tail = bone->head;
    }
    /* With no axes to go by, the leaves and their skin are settled in turn. */
    for (int round = 0; round < (aimed ? 1 : 2); round++) {
        if (!aimed)
            find_flesh(b, flesh);
        for (int j = 0; j < b->bone_count; j++)
            if (b->bones[j].leaf)
                fit_leaf(b, &b->bones[j], v3_unit_or(flesh[j], v3_unit(guesses[j])), v3_length(guesses[j]));
    }
    return true;
}
