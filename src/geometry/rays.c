/* Boxes are met as in Ize, "Robust BVH Ray Traversal", 2013 (jcgt.org/published/0002/02/02). Triangles are met by the
 * sign of a Pluecker product an edge, which two neighbours compute alike, so no ray slips between them. */
#include "geometry/rays.h"

#include <assert.h>
#include <float.h>

#include "base/dvec.h"
#include "base/report.h"

/* A ratio: boxes count as this much nearer than computed, so that rounding never hides a triangle. */
static const float BOX_SLACK = 1 + 4 * FLT_EPSILON;
/* The same for closest points, on squared distances. It is wider, so that triangles at equal distances are all seen. */
static const float RADIUS_SLACK = 1.0002f;
/* A direction's smaller components count as this, so that their inverses are finite. */
static const float LEAST_COMPONENT = 1e-30f;

sinew_status sn_rays_make(const sn_trimesh *mesh, const sinew_allocator *allocator, sn_rays *rays,
                          sinew_report *report) {
    *rays = (sn_rays){.pool = sn_pool_make(allocator), .mesh = *mesh};
    if (sn_box_tree_make(mesh, &rays->pool, &rays->tree))
        return SINEW_OK;
    sn_rays_release(rays);
    return SN_NO_MEMORY(report);
}

void sn_rays_release(sn_rays *rays) {
    sn_pool_release(&rays->pool);
    *rays = (sn_rays){0};
}

/* A box that is still to be opened, and the least distance that anything in it can have. */
typedef struct pending {
    int child;
    float distance;
} pending;

/* Stacks the children within `reach`, with the nearest on top. Returns the new height. */
static inline int push_in_order(pending *stack, int height, const sn_box_node *node, const float *distances,
                                float reach) {
    assert(height + SN_BOX_WIDTH <= SN_BOX_STACK);
    int floor = height;
    for (int i = 0; i < node->child_count; i++) {
        if (!(distances[i] <= reach))
            continue;
        int at = height++;
        for (; at > floor && stack[at - 1].distance < distances[i]; at--)
            stack[at] = stack[at - 1];
        stack[at] = (pending){node->children[i], distances[i]};
    }
    return height;
}

typedef struct ray {
    vec3 origin, direction, inverse;
    int entries[3]; /* By axis, the side by which the ray enters a box. */
    float near, far;
    sn_triangle_filter *filter;
    const void *context;
} ray;

static inline float finite_inverse(float x) { return 1 / copysignf(maxf(fabsf(x), LEAST_COMPONENT), x); }

static inline ray make_ray(vec3 origin, vec3 direction, float near, float far, sn_triangle_filter *filter,
                           const void *context) {
    vec3 inverse = v3(finite_inverse(direction.x), finite_inverse(direction.y), finite_inverse(direction.z));
    return (ray){.origin = origin,
                 .direction = direction,
                 .inverse = inverse,
                 .entries = {inverse.x < 0, inverse.y < 0, inverse.z < 0},
                 .near = near,
                 .far = minf(far, FLT_MAX),
                 .filter = filter,
                 .context = context};
}

/* Where the ray enters each child's box, or INFINITY where it misses. */
static inline void meet_boxes(const ray *r, const sn_box_node *node, float *restrict distances) {
    const float *in_x = node->sides[r->entries[0]][0], *out_x = node->sides[1 - r->entries[0]][0];
    const float *in_y = node->sides[r->entries[1]][1], *out_y = node->sides[1 - r->entries[1]][1];
    const float *in_z = node->sides[r->entries[2]][2], *out_z = node->sides[1 - r->entries[2]][2];
    for (int i = 0; i < SN_BOX_WIDTH; i++) {
        float in = maxf(maxf((in_x[i] - r->origin.x) * r->inverse.x, (in_y[i] - r->origin.y) * r->inverse.y),
                        maxf((in_z[i] - r->origin.z) * r->inverse.z, r->near));
        float out = minf(minf((out_x[i] - r->origin.x) * r->inverse.x, (out_y[i] - r->origin.y) * r->inverse.y),
                         minf((out_z[i] - r->origin.z) * r->inverse.z, r->far));
        in = minf(in * BOX_SLACK, in * (2 - BOX_SLACK));
        distances[i] = in <= out ? in : INFINITY;
    }
}

static inline vec3 leaf_corner(const sn_box_leaf *leaf, int corner, int lane) {
    return v3(leaf->corners[corner][0][lane], leaf->corners[corner][1][lane], leaf->corners[corner][2][lane]);
}

/* On which side of the edge a ray from zero passes. It changes sign exactly when the ends are swapped. */
static inline float edge_side(vec3 from, vec3 to, vec3 direction) {
    return v3_dot(v3_cross(v3_sub(to, from), v3_add(to, from)), direction);
}

/* Shortens the ray to the nearest triangle of the leaf that it meets, if any. */
static inline bool meet_leaf(ray *r, const sn_box_leaf *leaf, sn_hit *hit) {
    float shares[3][SN_BOX_WIDTH], distances[SN_BOX_WIDTH];
    int crossed[SN_BOX_WIDTH];
    for (int i = 0; i < SN_BOX_WIDTH; i++) {
        vec3 a = v3_sub(leaf_corner(leaf, 0, i), r->origin);
        vec3 b = v3_sub(leaf_corner(leaf, 1, i), r->origin);
        vec3 c = v3_sub(leaf_corner(leaf, 2, i), r->origin);
        float u = shares[0][i] = edge_side(b, c, r->direction);
        float v = shares[1][i] = edge_side(c, a, r->direction);
        float w = shares[2][i] = edge_side(a, b, r->direction);
        float whole = u + v + w, margin = maxf(minf(minf(u, v), w), -maxf(maxf(u, v), w));
        /* A triangle that is degenerate, or seen edge on, gives no number, and fails the comparisons. */
        vec3 normal = v3_cross(v3_sub(c, b), v3_sub(b, a));
        float distance = distances[i] = v3_dot(normal, a) / v3_dot(normal, r->direction);
        crossed[i] =
            (margin >= -FLT_EPSILON * fabsf(whole)) & (whole != 0) & (distance >= r->near) & (distance <= r->far);
    }
    if (!(crossed[0] | crossed[1] | crossed[2] | crossed[3]))
        return false;
    bool met = false;
    for (int i = 0; i < leaf->count; i++) {
        if (!crossed[i] || distances[i] > r->far || (r->filter && !r->filter(r->context, leaf->triangles[i])))
            continue;
        float whole = shares[0][i] + shares[1][i] + shares[2][i];
        r->far = distances[i];
        *hit = (sn_hit){leaf->triangles[i],
                        r->far,
                        {shares[0][i] / whole, shares[1][i] / whole, shares[2][i] / whole},
                        v3_madd(r->origin, r->direction, r->far)};
        met = true;
    }
    return met;
}

bool sn_rays_cast(const sn_rays *rays, vec3 origin, vec3 direction, float near, float far, sn_triangle_filter *filter,
                  const void *context, sn_hit *hit) {
    ray r = make_ray(origin, direction, near, far, filter, context);
    pending stack[SN_BOX_STACK];
    stack[0] = (pending){0, near};
    bool met = false;
    for (int height = 1; height > 0;) {
        pending top = stack[--height];
        if (top.distance > r.far)
            continue;
        if (top.child < 0) {
            met |= meet_leaf(&r, &rays->tree.leaves[~top.child], hit);
            continue;
        }
        const sn_box_node *node = &rays->tree.nodes[top.child];
        float distances[SN_BOX_WIDTH];
        meet_boxes(&r, node, distances);
        height = push_in_order(stack, height, node, distances, r.far);
    }
    return met;
}

bool sn_rays_blocked(const sn_rays *rays, vec3 origin, vec3 direction, float near, float far,
                     sn_triangle_filter *filter, const void *context) {
    if (!(far > near))
        return false;
    ray r = make_ray(origin, direction, near, far, filter, context);
    int stack[SN_BOX_STACK];
    stack[0] = 0;
    for (int height = 1; height > 0;) {
        int child = stack[--height];
        if (child < 0) {
            sn_hit hit;
            if (meet_leaf(&r, &rays->tree.leaves[~child], &hit))
                return true;
            continue;
        }
        const sn_box_node *node = &rays->tree.nodes[child];
        float distances[SN_BOX_WIDTH];
        meet_boxes(&r, node, distances);
        assert(height + SN_BOX_WIDTH <= SN_BOX_STACK);
        /* Always four, since a varying count is a branch that the processor guesses wrong. No ray meets a spare box. */
        for (int i = 0; i < SN_BOX_WIDTH; i++) {
            stack[height] = node->children[i];
            height += distances[i] <= r.far;
        }
    }
    return false;
}

vec3 sn_triangle_closest(vec3 point, vec3 a, vec3 b, vec3 c, float corners[3]) {
    static const double THINNEST = 1e-12; /* The squared sine of the angle at `a`. A thinner triangle is its edges. */
    /* In doubles, since the determinant is a fourth power of length and cancels on slivers. */
    dvec3 ab = d3_from(v3_sub(b, a)), ac = d3_from(v3_sub(c, a)), ap = d3_from(v3_sub(point, a));
    double bb = d3_dot(ab, ab), bc = d3_dot(ab, ac), cc = d3_dot(ac, ac), pb = d3_dot(ap, ab), pc = d3_dot(ap, ac);
    double whole = bb * cc - bc * bc, u = cc * pb - bc * pc, v = bb * pc - bc * pb;
    if (whole > THINNEST * bb * cc && u >= 0 && v >= 0 && u + v <= whole) {
        corners[1] = (float)(u / whole);
        corners[2] = (float)(v / whole);
        corners[0] = maxf(1 - corners[1] - corners[2], 0);
        return v3_madd(v3_madd(a, d3_to(ab), corners[1]), d3_to(ac), corners[2]);
    }
    vec3 ends[4] = {a, b, c, a}, best = a;
    float least = INFINITY;
    for (int side = 0; side < 3; side++) {
        float t = segment_parameter(point, ends[side], ends[side + 1]);
        vec3 nearest = v3_lerp(ends[side], ends[side + 1], t);
        float distance2 = v3_distance2(point, nearest);
        if (side == 0 || distance2 < least) {
            least = distance2;
            best = nearest;
            corners[side] = 1 - t;
            corners[(side + 1) % 3] = t;
            corners[(side + 2) % 3] = 0;
        }
    }
    return best;
}

/* How far `x` lies outside an interval, with a sign. */
static inline float excess(float x, float low, float high) { return x - clampf(x, low, high); }

/* The squared distances to the children's boxes. */
static inline void reach_boxes(vec3 point, const sn_box_node *node, float *restrict distances2) {
    for (int i = 0; i < SN_BOX_WIDTH; i++)
        distances2[i] = squaref(excess(point.x, node->sides[0][0][i], node->sides[1][0][i])) +
                        squaref(excess(point.y, node->sides[0][1][i], node->sides[1][1][i])) +
                        squaref(excess(point.z, node->sides[0][2][i], node->sides[1][2][i]));
}

/* The same for each triangle's own box, which spares most triangles the exact test. */
static inline void reach_triangles(vec3 point, const sn_box_leaf *leaf, float *restrict distances2) {
    for (int i = 0; i < SN_BOX_WIDTH; i++) {
        vec3 a = leaf_corner(leaf, 0, i), b = leaf_corner(leaf, 1, i), c = leaf_corner(leaf, 2, i);
        vec3 low = v3_min(v3_min(a, b), c), high = v3_max(v3_max(a, b), c);
        distances2[i] = squaref(excess(point.x, low.x, high.x)) + squaref(excess(point.y, low.y, high.y)) +
                        squaref(excess(point.z, low.z, high.z));
    }
}

static float reach_of(const sn_hit *best) { return squaref(best->distance) * RADIUS_SLACK; }

static void improve(vec3 point, const sn_box_leaf *leaf, sn_triangle_filter *filter, const void *context,
                    sn_hit *best) {
    float distances2[SN_BOX_WIDTH];
    reach_triangles(point, leaf, distances2);
    for (int i = 0; i < leaf->count; i++) {
        sn_hit hit = {.triangle = leaf->triangles[i]};
        if (distances2[i] > reach_of(best) || (filter && !filter(context, hit.triangle)))
            continue;
        hit.point = sn_triangle_closest(point, leaf_corner(leaf, 0, i), leaf_corner(leaf, 1, i),
                                        leaf_corner(leaf, 2, i), hit.corners);
        hit.distance = v3_distance(point, hit.point);
        bool first_of_equals = best->triangle < 0 || hit.triangle < best->triangle;
        if (hit.distance < best->distance || (hit.distance == best->distance && first_of_equals))
            *best = hit;
    }
}

static bool find_closest(const sn_rays *rays, vec3 point, float radius, sn_triangle_filter *filter, const void *context,
                         int most_leaves, sn_hit *hit) {
    sn_hit best = {.triangle = -1, .distance = radius};
    pending stack[SN_BOX_STACK];
    stack[0] = (pending){0, 0};
    for (int height = 1; height > 0 && most_leaves > 0;) {
        pending top = stack[--height];
        if (top.distance > reach_of(&best))
            continue;
        if (top.child < 0) {
            improve(point, &rays->tree.leaves[~top.child], filter, context, &best);
            most_leaves -= best.triangle >= 0;
            continue;
        }
        const sn_box_node *node = &rays->tree.nodes[top.child];
        float distances2[SN_BOX_WIDTH];
        reach_boxes(point, node, distances2);
        height = push_in_order(stack, height, node, distances2, reach_of(&best));
    }
    if (best.triangle >= 0)
        *hit = best;
    return best.triangle >= 0;
}

bool sn_rays_closest(const sn_rays *rays, vec3 point, float radius, sn_triangle_filter *filter, const void *context,
                     sn_hit *hit) {
    return find_closest(rays, point, radius, filter, context, INT32_MAX, hit);
}

bool sn_rays_close(const sn_rays *rays, vec3 point, float radius, sn_hit *hit) {
    enum { MOST_LEAVES = 48 }; /* On an ordinary surface the search ends after a few. */
    return find_closest(rays, point, radius, NULL, NULL, MOST_LEAVES, hit);
}
