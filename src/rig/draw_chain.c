/* The skeleton of a rope, a tube or a worm: one chain along the longest central path. */
#include "rig/sketch.h"

/* Greatest depths. Up to the first a shape is slender enough for a chain, and at the second it is a lump. */
static const float SLENDER_DEPTH = 0.17f, LUMP_DEPTH = 0.3f;

bool sn_body_is_chain(const sn_body *body) {
    static const float NOTABLE_LIMB = 0.1f; /* A prominence. A chain has two such limbs at most: its ends. */
    static const float LEAST_RADII = 4;     /* The length of the first branch, in its own radii. */
    static const float TIP_SHARE = 0.3f;    /* Of that branch, which tapers and is left out of its radius. */
    int limbs = 0;
    for (int b = 0; b < body->branch_count; b++)
        limbs += sn_branch_is_limb(body, &body->branches[b]) && body->branches[b].prominence > NOTABLE_LIMB;
    const sn_curve *first = &body->branches[0].path;
    return limbs <= 2 && sn_body_greatest_depth(body) < SLENDER_DEPTH &&
           first->length > LEAST_RADII * sn_body_mean_depth(body, first, TIP_SHARE, 1);
}

/* The share of the solid that lies along a curve. */
static float share_along(const sn_body *body, const sn_curve *curve) {
    enum { VOXEL_STRIDE = 7 };
    /* A voxel counts within the sum of these, which takes in the corners of a square bar. */
    static const float REACH_RADII = 1.9f, REACH_CELLS = 2;
    float reaches[SN_CURVE_POINTS];
    for (int k = 0; k < SN_CURVE_POINTS; k++)
        reaches[k] = REACH_RADII * body_depth(body, curve->points[k]) + REACH_CELLS * body->volume.cell +
                     curve_place(curve, 1) / 2;
    int near = 0, all = 0;
    for (int v = 0; v < body->voxel_count; v += VOXEL_STRIDE) {
        int k = 0;
        while (k < SN_CURVE_POINTS && v3_distance2(body->voxels[v].position, curve->points[k]) > squaref(reaches[k]))
            k++;
        near += k < SN_CURVE_POINTS;
        all++;
    }
    return (float)near / (float)all;
}

/* A chain starts at the hint, else at the thicker end, else at the lower. */
static bool runs_backwards(const sn_sketch *sketch, const sn_curve *path) {
    static const float FIRST_END = 0.35f, LAST_END = 0.65f; /* Shares of the path that bound its two ends. */
    /* The logarithm of the ratio of thicknesses that a unit of height is worth. */
    static const float RISE_WEIGHT = 0.3f;
    vec3 hint;
    if (sn_sketch_hint(sketch, "Link1", &hint))
        return sn_curve_nearest(path, hint) > path->length / 2;
    float taper =
        sn_body_mean_depth(sketch->body, path, 0, FIRST_END) / sn_body_mean_depth(sketch->body, path, LAST_END, 1);
    return logf(taper) + RISE_WEIGHT * v3_dot(v3_sub(curve_end(path), path->points[0]), sketch->up) < 0;
}

void sn_draw_chain(sn_sketch *sketch) {
    enum { LEAST_LINKS = 3 };
    static const float LINK_RADII = 3;     /* The length of a link, in the chain's mean radii. */
    static const float LEAST_SHARE = 0.7f; /* Of the solid. With no more along the chain, its confidence is 0. */
    sn_body *body = sketch->body;
    sn_curve path = sn_body_longest_path(body, body->branches[0].path.points[0]);
    for (int end = 0; end < 2; end++) {
        path = sn_body_centre_tip(body, &path);
        path = sn_curve_reverse(&path);
    }
    if (runs_backwards(sketch, &path))
        path = sn_curve_reverse(&path);
    sketch->confidence = smoothstepf(LEAST_SHARE, 1, share_along(body, &path)) *
                         (1 - smoothstepf(SLENDER_DEPTH, LUMP_DEPTH, sn_body_greatest_depth(body)));
    float links = path.length / (LINK_RADII * sn_body_mean_depth(body, &path, 0, 1));
    int count = clampi((int)(links + 0.5f), LEAST_LINKS, SN_MOST_DIVISIONS);
    sn_sketch_links(sketch, SN_NO_SIDE, "Link", sn_sketch_root(sketch, path.points[0]), &path, count);
}
