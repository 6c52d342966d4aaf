/* A skeleton that follows the shape alone: a joint at the core, and a chain along each branch. */
#include "rig/sketch.h"

#include <assert.h>
#include <stdio.h>

enum { MOST_LIMBS = 20 }; /* Each is named by a letter. A pair counts as one. */
enum { BODY_JOINT = 1 };  /* It follows the root, and all limbs grow from it. */
static const float SHORTEST_LIMB = 0.06f;
static const float MIDPLANE_REACH = 0.04f; /* What is nearer to x = 0 lies on the midplane. */

bool sn_branch_is_limb(const sn_body *body, const sn_branch *branch) {
    static const float BASE = 0.75f;       /* Of the prominence: where the radius is taken, short of the trunk. */
    static const float LEAST_RADII = 2.7f; /* The prominence in those radii. A cube's corner has about 2.3. */
    float radius = body_depth(body, sn_curve_point(&branch->path, BASE * branch->prominence));
    return branch->prominence > SHORTEST_LIMB && branch->prominence > LEAST_RADII * radius;
}

typedef struct nearest {
    int joint;
    float distance;
} nearest;

/* The joint whose bone passes nearest to a point. */
static nearest nearest_bone(const sinew_armature *armature, vec3 point) {
    assert(armature->joint_count > BODY_JOINT);
    nearest best = {BODY_JOINT, v3_distance(armature->joints[BODY_JOINT].position, point)};
    for (int j = BODY_JOINT + 1; j < armature->joint_count; j++) {
        const sn_joint *joint = &armature->joints[j];
        vec3 from = armature->joints[joint->parent].position;
        float distance = v3_distance(point, segment_nearest(point, from, joint->position));
        if (distance < best.distance)
            best = (nearest){joint->parent, distance};
    }
    return best;
}

/* The part of a branch that the skeleton does not reach yet, from there to its tip. */
static sn_curve unreached_part(const sn_sketch *sketch, const sn_curve *path, int *parent) {
    static const float REACH_RADII = 0.7f; /* A bone reaches this far, and a cell more, in the radii round it. */
    int k = 1;
    for (; k < SN_CURVE_POINTS - 1; k++) {
        nearest bone = nearest_bone(sketch->armature, path->points[k]);
        *parent = bone.joint;
        vec3 inner = sn_curve_point(path, curve_place(path, k) + bone.distance);
        if (bone.distance < REACH_RADII * body_depth(sketch->body, inner) + sketch->body->volume.cell)
            break;
    }
    return sn_curve_part(path, curve_place(path, k), 0);
}

/* A flat branch that ends near a bone off the midplane. A wing needs no chain for each of these. */
static bool is_feather(const sn_sketch *sketch, const sn_curve *limb) {
    static const float SECTION_PLACE = 0.6f; /* Of the limb's length. */
    static const float FLATNESS = 3;         /* Its width over its thickness. */
    static const float LONGEST = 0.16f;      /* From its tip to that bone. */
    nearest bone = nearest_bone(sketch->armature, curve_end(limb));
    sn_section section = sn_body_section_at(sketch->body, limb, SECTION_PLACE * limb->length);
    return section.wide > FLATNESS * section.narrow &&
           fabsf(sketch->armature->joints[bone.joint].position.x) > MIDPLANE_REACH && bone.distance < LONGEST;
}

/* Whether nine tenths of a limb's mirror image lie in the solid. */
static bool has_mirror_image(const sn_body *body, const sn_curve *limb) {
    int inside = 0;
    for (int k = 0; k < SN_CURVE_POINTS; k++)
        inside += body_depth(body, mirrored(limb->points[k])) > 0;
    return inside > SN_CURVE_POINTS * 9 / 10;
}

static int link_count(float length, float radius) {
    enum { MOST_LINKS = 8 };
    static const float SHORTEST_LINK = 0.09f; /* A link is also no shorter than the limb is thick. */
    static const float ROUNDING = 0.7f;       /* Three tenths of a link earn a joint. */
    return clampi((int)(length / maxf(SHORTEST_LINK, 2 * radius) + ROUNDING), 1, MOST_LINKS);
}

/* Draws a limb, or a pair of them. False where the branch needs none. */
static bool draw_branch(sn_sketch *sketch, const sn_curve *path, char letter) {
    static const float PULL_RADII = 3; /* A limb that is its own mirror image is drawn to the midplane from this far. */
    const sn_body *body = sketch->body;
    int parent = BODY_JOINT;
    sn_curve limb = unreached_part(sketch, path, &parent);
    if (limb.length < SHORTEST_LIMB || is_feather(sketch, &limb))
        return false;
    float radius = sn_body_mean_depth(body, &limb, 0, 1), mean_x = 0;
    for (int k = 0; k < SN_CURVE_POINTS; k++)
        mean_x += limb.points[k].x / SN_CURVE_POINTS;
    bool symmetric = has_mirror_image(body, &limb);
    bool paired = symmetric && fabsf(mean_x) > maxf(radius, body->volume.cell);
    for (int k = 0; symmetric && !paired && k < SN_CURVE_POINTS; k++)
        limb.points[k].x *= smoothstepf(0, PULL_RADII * radius, fabsf(limb.points[k].x));
    char stem[SN_NAME_SIZE];
    snprintf(stem, sizeof stem, "Limb%c", letter);
    int count = link_count(limb.length, radius), side = mean_x < 0;
    sn_sketch_links(sketch, paired ? side : SN_NO_SIDE, stem, parent, &limb, count);
    if (paired && !sketch->armature->pool.failed) {
        limb = sn_curve_mirror(&limb);
        sn_sketch_links(sketch, !side, stem, nearest_bone(sketch->armature, limb.points[0]).joint, &limb, count);
    }
    return true;
}

/* Draws the branches whose tips lie on the midplane, or those whose tips do not. Returns the new count of limbs. */
static int draw_branches(sn_sketch *sketch, bool central, int limb_count) {
    /* The prominence at which a branch that is not slender gets a chain: a head or a rump, and a lump at the side. */
    static const float CENTRAL_LUMP = 0.08f, SIDE_LUMP = 0.15f;
    const sn_body *body = sketch->body;
    for (int b = 0; b < body->branch_count && limb_count < MOST_LIMBS && !sketch->armature->pool.failed; b++) {
        const sn_branch *branch = &body->branches[b];
        if (central != (fabsf(branch->path.points[0].x) < MIDPLANE_REACH))
            continue;
        bool slender = sn_branch_is_limb(body, branch);
        if (b > 0 && !slender && branch->prominence <= (central ? CENTRAL_LUMP : SIDE_LUMP))
            continue;
        sn_curve path = branch->path;
        sn_body_centre_curve(body, &path);
        if (!slender)
            path = sn_body_centre_tip(body, &path);
        limb_count += draw_branch(sketch, &path, (char)('A' + limb_count));
    }
    return limb_count;
}

/* A skeleton suits a shape that has some thickness, and most of its volume near a bone. */
static float judge_shape(const sn_body *body, const sinew_armature *armature) {
    enum { VOXEL_STRIDE = 31 };
    static const float NEAR_LENGTH = 0.1f, NEAR_RADII = 1.8f; /* A voxel within either of these is near its bone. */
    static const float POOR_SHARE = 0.4f, GOOD_SHARE = 0.9f;  /* Of the voxels. */
    static const float SHEET_DEPTH = 1, SOLID_DEPTH = 2.5f;   /* In cells. */
    int near = 0, all = 0;
    for (int v = 0; v < body->voxel_count; v += VOXEL_STRIDE) {
        nearest bone = nearest_bone(armature, body->voxels[v].position);
        near += bone.distance < maxf(NEAR_LENGTH, NEAR_RADII * body_depth(body, armature->joints[bone.joint].position));
        all++;
    }
    return smoothstepf(POOR_SHARE, GOOD_SHARE, (float)near / (float)all) *
           smoothstepf(SHEET_DEPTH, SOLID_DEPTH, sn_body_greatest_depth(body) / body->volume.cell);
}

void sn_draw_shape(sn_sketch *sketch) {
    sinew_armature *armature = sketch->armature;
    vec3 core = curve_end(&sketch->body->branches[0].path);
    sketch->confidence = 1;
    sn_sketch_add(sketch, SN_NO_SIDE, "Body", sn_sketch_root(sketch, core), core);
    /* What lies along the midplane comes first, as limbs grow from that. */
    int central_limbs = draw_branches(sketch, true, 0);
    draw_branches(sketch, false, central_limbs);
    if (armature->pool.failed)
        return;
    float confidence = judge_shape(sketch->body, armature);
    for (int j = 0; j < armature->joint_count; j++)
        armature->joints[j].confidence = confidence;
}
