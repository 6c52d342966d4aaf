/* A skeleton for a decomposition's bones. Le and Deng, "Robust and Accurate Skeletal Rigging from Mesh Sequences",
 * 2014: two bones are joined where some point moves alike under both and their weights meet. */
#include "base/dvec.h"
#include "fit/fit.h"

typedef struct joint {
    vec3 pivot;
    double gap; /* The mean squared distance between where the two bones put the pivot. */
} joint;

/* The point that two bones move most alike. A hinge leaves a line of them, so `guess` draws it by `pull`. */
static joint find_joint(const sn_fit *fit, int a, int b, vec3 guess, double pull) {
    lanes sums[3][4] = {0}, square = {0};
    for (int block = 0; block < fit->examples->blocks; block++) {
        const lane_affine *from = fit_bone(fit, a) + block, *to = fit_bone(fit, b) + block;
        lane_vec d[4] = {lv_sub(from->c[0], to->c[0]), lv_sub(from->c[1], to->c[1]), lv_sub(from->c[2], to->c[2]),
                         lv_sub(la_point(from, guess), la_point(to, guess))};
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 4; j++)
                sums[i][j] += lv_dot(d[i], d[j]);
        square += lv_dot(d[3], d[3]);
    }
    double m[3][4];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 4; j++)
            m[i][j] = lanes_sum(sums[i][j]);
    double damping = pull * (m[0][0] + m[1][1] + m[2][2]) + 1e-7 * fit->examples->frame_count;
    for (int i = 0; i < 3; i++)
        m[i][i] += damping;
    dvec3 x = d3_load(m[0]), y = d3_load(m[1]), z = d3_load(m[2]), slope = d3(m[0][3], m[1][3], m[2][3]);
    dvec3 step = d3(d3_dot(d3_cross(y, z), slope), d3_dot(d3_cross(z, x), slope), d3_dot(d3_cross(x, y), slope));
    step = d3_scale(step, -1 / d3_dot(x, d3_cross(y, z)));
    double gap = lanes_sum(square) + d3_dot(step, slope) - damping * d3_dot(step, step);
    return (joint){v3_add(guess, d3_to(step)), maxd(gap, 0) / fit->examples->frame_count};
}

/* For two bones, the sum of the product of their weights, after the last bones' step, and the middle of it. */
static double overlap(const sn_fit *fit, int a, int b, vec3 *middle) {
    const double *m = fit->moments[(size_t)mini(a, b) * (size_t)fit->bone_count + (size_t)maxi(a, b)];
    *middle = m[9] > 1e-9 ? d3_to(d3_scale(d3(m[3], m[6], m[8]), 1 / m[9])) : v3(0, 0, 0);
    return m[9];
}

/* How ill two bones would do as parent and child. */
static double joining_cost(const sn_fit *fit, int a, int b, joint *found) {
    vec3 middle, at_a, at_b;
    double shared = overlap(fit, a, b, &middle), own = overlap(fit, a, a, &at_a) * overlap(fit, b, b, &at_b);
    double closeness = shared / sqrt(own + 1e-18);
    vec3 guess = v3_lerp(v3_lerp(at_a, at_b, 0.5f), middle, (float)(closeness / (closeness + 1e-3)));
    *found = find_joint(fit, a, b, guess, 0.01);
    double spread = found->gap + fit->error + 1e-3 * v3_distance2(found->pivot, guess) + 1e-12;
    return spread / (closeness + 1e-5 / (v3_distance2(at_a, at_b) + 1e-3));
}

/* Prim's spanning tree, from the given root. */
static void span_tree(sn_fit *fit, int root, int *parents, double *costs, joint *joints) {
    for (int b = 0; b < fit->bone_count; b++) {
        costs[b] = INFINITY;
        parents[b] = b == root ? -1 : root;
    }
    for (int newest = root; newest >= 0;) {
        costs[newest] = -1;
        int next = -1;
        for (int b = 0; b < fit->bone_count; b++) {
            if (costs[b] < 0)
                continue;
            joint found;
            double cost = joining_cost(fit, newest, b, &found);
            if (cost < costs[b]) {
                costs[b] = cost;
                parents[b] = newest;
                joints[b] = found;
            }
            next = next < 0 || costs[b] < costs[next] ? b : next;
        }
        newest = next;
    }
}

/* The bone that leaves no more than half of the vertices in any branch. */
static int central_bone(const sn_fit *fit, const int *parents, double *masses) {
    double total = 0;
    for (int b = 0; b < fit->bone_count; b++)
        masses[b] = 0;
    for (int b = 0; b < fit->bone_count; b++) {
        vec3 middle;
        double mass = sqrt(overlap(fit, b, b, &middle)); /* The root, so that a dense head does not outweigh limbs. */
        total += mass;
        for (int above = b; above >= 0; above = parents[above])
            masses[above] += mass;
    }
    int best = 0;
    for (int b = 1; b < fit->bone_count; b++)
        best = masses[b] > total / 2 && masses[b] < masses[best] ? b : best;
    return best;
}

bool sn_fit_connect(sn_fit *fit, int *parents, sn_pool *pool) {
    double *costs = SN_NEW(pool, double, fit->bone_count);
    joint *joints = SN_NEW(pool, joint, fit->bone_count);
    sn_link *links = SN_NEW(pool, sn_link, fit->bone_count);
    if (pool->failed)
        return false;
    fit->links = NULL;
    sn_fit_refine(fit, 1, 1);
    span_tree(fit, 0, parents, costs, joints);
    span_tree(fit, central_bone(fit, parents, costs), parents, costs, joints);
    /* A part that flies free keeps its parent, but no joint could hold it. */
    double loose = 0.03 * 0.03 + 25 * fit->error;
    for (int b = 0; b < fit->bone_count; b++)
        links[b] = (sn_link){joints[b].gap < loose ? parents[b] : -1, joints[b].pivot};
    fit->links = links;
    return true;
}

void sn_fit_move_pivots(sn_fit *fit) {
    for (int b = 0; b < fit->bone_count; b++)
        if (fit->links[b].parent >= 0)
            fit->links[b].pivot = find_joint(fit, b, fit->links[b].parent, fit->links[b].pivot, 0.01).pivot;
}

void sn_fit_close_links(sn_fit *fit) {
    bool closed[FIT_MAX_BONES] = {0};
    for (int left = fit->bone_count; left > 0;)
        for (int b = 0; b < fit->bone_count; b++) {
            sn_link link = fit->links[b];
            if (closed[b] || (link.parent >= 0 && !closed[link.parent]))
                continue;
            closed[b] = true;
            left--;
            for (int block = 0; link.parent >= 0 && block < fit->examples->blocks; block++) {
                lane_affine *map = fit_bone(fit, b) + block;
                lane_vec wanted = la_point(fit_bone(fit, link.parent) + block, link.pivot);
                map->c[3] = lv_add(map->c[3], lv_sub(wanted, la_point(map, link.pivot)));
            }
        }
}
