/* The discrete embedding of Baran and Popović, "Automatic Rigging and Animation of 3D Characters", 2007, sections 3.2
 * to 3.4 (doi.org/10.1145/1276377.1276467). Joints go to spheres, and bone chains to the shortest paths between them.
 * The penalties are of the paper's kinds, with weights of our own, and add to each joint's own costs.
 *
 * The paper extends the best partial embedding first, which can take any time. This keeps a fixed number of the best
 * after each joint (a beam search), and tries a joint only at the spheres where its own cost is low. */
#include "rig/embed/embed.h"

#include <assert.h>
#include <string.h>

enum { BEAM = 48, MOST_TRIED = 40 };
static const float TRIED_COST = 9; /* Above a joint's least. */

/* The weights of the penalties. */
static const float SHORT_BONE = 8, LONG_BONE = 1.5f, WRONG_DIRECTION = 2.5f, UNEQUAL_TWINS = 2, SHARED_PATH = 4;
static const float RAISED_FOOT = 6, NOT_EXTREME = 2.5f, CLOSE_IN_GRAPH = 5, WRONG_ORDER = 0.6f;

static const float TINY_LENGTH = 0.01f; /* About a voxel. No shorter length is divided by. */

typedef struct partial {
    sn_embedding embedding;
    uint8_t used[SN_MOST_SPHERES / 8]; /* A bit for each sphere that a bone chain runs through. */
} partial;

typedef struct extension {
    int from, sphere;
    float penalty, total;
} extension;

typedef struct search {
    const sn_sphere_graph *graph;
    const sn_key_joint *joints;
    float apart[SN_MOST_KEY_JOINTS][SN_MOST_KEY_JOINTS]; /* Between two joints, along the bones. */
    partial beams[2][BEAM];
} search;

static bool is_used(const partial *p, int sphere) { return p->used[sphere / 8] >> sphere % 8 & 1; }

/* A joint may lie anywhere in its sphere, so two spheres leave this much play in a length. */
static float play(const sn_sphere_graph *graph, int a, int b) {
    static const float PLAY_RADII = 0.7f;
    return PLAY_RADII * (graph->spheres[a].radius + graph->spheres[b].radius) + TINY_LENGTH;
}

/* Bones that are too short or too long, or that point the wrong way; and twins of unequal length. */
static float bone_penalty(const search *s, const int16_t *spheres, int joint, int sphere) {
    /* Shares of the expected length. It is free between the first two, and no excess counts for more than the third. */
    static const float SHORTEST = 0.8f, LONGEST = 1.4f, MOST_EXCESS = 2;
    const sn_key_joint *own = &s->joints[joint];
    int above = spheres[own->parent];
    float length = s->graph->distances[above][sphere], slack = play(s->graph, above, sphere);
    float expected = maxf(own->length, TINY_LENGTH);
    float penalty = SHORT_BONE * squaref(maxf(0, SHORTEST - (length + slack) / expected)) +
                    LONG_BONE * minf(maxf(0, (length - slack) / expected - LONGEST), MOST_EXCESS);
    vec3 bone = v3_sub(s->graph->spheres[sphere].centre, s->graph->spheres[above].centre);
    float turn = 1 - v3_dot(v3_unit(bone), v3_unit(v3_sub(own->place, s->joints[own->parent].place)));
    penalty += WRONG_DIRECTION * own->firmness * turn * smoothstepf(0, 2 * slack, minf(v3_length(bone), expected));
    if (own->twin >= 0) {
        float other = s->graph->distances[spheres[s->joints[own->twin].parent]][spheres[own->twin]];
        penalty += UNEQUAL_TWINS * maxf(0, fabsf(length - other) - slack) / maxf(maxf(length, other), TINY_LENGTH);
    }
    return penalty;
}

/* The share of a chain that runs through spheres of other chains. Chains may leave a fork together. */
static float sharing_penalty(const search *s, const partial *p, int joint, int sphere) {
    /* Of the chain, or of the fork's sphere if that is more. */
    static const float FREE_SHARE = 0.4f, FREE_RADII = 1.5f;
    static const float LEAST_REST = 0.05f; /* The length that the rest of the chain counts for at least. */
    int above = p->embedding.spheres[s->joints[joint].parent];
    const float *from_fork = s->graph->distances[above];
    float exempt = maxf(FREE_SHARE * from_fork[sphere], FREE_RADII * s->graph->spheres[above].radius), shared = 0;
    for (int at = sphere; from_fork[at] > exempt; at = s->graph->next[at][above]) {
        if (is_used(p, at))
            shared += from_fork[at] - maxf(from_fork[s->graph->next[at][above]], exempt);
    }
    return SHARED_PATH * shared / maxf(from_fork[sphere] - exempt, LEAST_REST);
}

/* Joints that are far apart along the bones but close in the graph, or that lie the wrong way from each other. */
static float layout_penalty(const search *s, const int16_t *spheres, int joint, int sphere) {
    /* Two joints are too close under the lesser of these shares of their expected distances. */
    static const float ALONG_BONES = 0.5f, IN_SPACE = 0.7f;
    static const float MOST_DISORDER = 4; /* In joints that lie in quite the opposite direction. */
    const sn_key_joint *own = &s->joints[joint];
    float closest = 0, disorder = 0;
    for (int other = 0; other < joint; other++) {
        if (other == own->parent)
            continue;
        float slack = play(s->graph, spheres[other], sphere);
        vec3 expected = v3_sub(own->place, s->joints[other].place);
        /* Limbs that are expected side by side may well touch. */
        float least = minf(ALONG_BONES * s->apart[joint][other], IN_SPACE * v3_length(expected));
        closest = maxf(closest, 1 - (s->graph->distances[spheres[other]][sphere] + slack) / maxf(least, TINY_LENGTH));
        vec3 found = v3_sub(s->graph->spheres[sphere].centre, s->graph->spheres[spheres[other]].centre);
        disorder += maxf(0, -v3_dot(v3_unit(found), v3_unit(expected))) * smoothstepf(0, 2 * slack, v3_length(found));
    }
    return CLOSE_IN_GRAPH * closest + WRONG_ORDER * own->firmness * minf(disorder, MOST_DISORDER);
}

/* How far the solid goes on past a sphere, as seen from another: 0 at its end, to 1. */
static float onward_share(const sn_sphere_graph *graph, int from, int sphere) {
    static const float FAR_ON = 0.1f; /* The length at which the share is 1. */
    static const float ONWARD = 0.8f; /* A sphere lies past this one if so much of the path between them leads away. */
    const float *distances = graph->distances[from];
    float onward = 0;
    for (int s = 0; s < graph->count; s++) {
        float gain = distances[s] - distances[sphere];
        if (gain > onward && gain > ONWARD * graph->distances[sphere][s])
            onward = gain;
    }
    return minf(onward / FAR_ON, 1);
}

/* Lists the spheres to try, with the part of their penalty that depends on no other joint. */
static int list_spheres(const search *s, int joint, int root, int *tried, float *costs) {
    const sn_key_joint *own = &s->joints[joint];
    float all[SN_MOST_SPHERES] = {0};
    for (int k = 0; k < s->graph->count; k++) {
        const sn_sphere *sphere = &s->graph->spheres[k];
        all[k] = own->costs[k] + (own->foot ? RAISED_FOOT * (sphere->centre.y - sphere->radius - s->graph->floor) : 0);
        if (own->extremity && own->parent >= 0)
            all[k] += NOT_EXTREME * onward_share(s->graph, root, k);
    }
    int count = 0;
    for (; count < mini(MOST_TRIED, s->graph->count); count++) {
        int best = 0;
        for (int k = 1; k < s->graph->count; k++)
            best = all[k] < all[best] ? k : best;
        if (count && !(all[best] < costs[0] + TRIED_COST))
            break;
        tried[count] = best;
        costs[count] = all[best];
        all[best] = INFINITY;
    }
    return count;
}

/* Keeps the list in rising order of total. */
static void offer(extension *list, int *count, extension candidate) {
    int at = mini(*count, BEAM - 1);
    if (*count == BEAM && !(candidate.total < list[at].total))
        return;
    for (; at > 0 && candidate.total < list[at - 1].total; at--)
        list[at] = list[at - 1];
    list[at] = candidate;
    *count = mini(*count + 1, BEAM);
}

static void extend(const search *s, const partial *from, int joint, extension by, partial *to) {
    *to = *from;
    to->embedding.spheres[joint] = (int16_t)by.sphere;
    to->embedding.penalties[joint] = by.penalty;
    to->embedding.total = by.total;
    int parent = s->joints[joint].parent, above = parent < 0 ? by.sphere : from->embedding.spheres[parent];
    for (int at = by.sphere; at != above; at = s->graph->next[at][above])
        to->used[at / 8] |= (uint8_t)(1 << at % 8);
}

/* Returns the size of the next beam. */
static int place_joint(search *s, int joint, int size) {
    const partial *beam = s->beams[joint % 2];
    int tried[MOST_TRIED], kept = 0;
    float costs[MOST_TRIED];
    int count = list_spheres(s, joint, beam->embedding.spheres[0], tried, costs);
    extension best[BEAM];
    for (int b = 0; b < size; b++) {
        const sn_embedding *so_far = &beam[b].embedding;
        for (int k = 0; k < count && (kept < BEAM || so_far->total + costs[k] < best[BEAM - 1].total); k++) {
            float penalty = costs[k] + layout_penalty(s, so_far->spheres, joint, tried[k]);
            if (s->joints[joint].parent >= 0)
                penalty +=
                    bone_penalty(s, so_far->spheres, joint, tried[k]) + sharing_penalty(s, &beam[b], joint, tried[k]);
            offer(best, &kept, (extension){b, tried[k], penalty, so_far->total + penalty});
        }
    }
    for (int k = 0; k < kept; k++)
        extend(s, &beam[best[k].from], joint, best[k], &s->beams[(joint + 1) % 2][k]);
    return kept;
}

bool sn_embed(const sn_sphere_graph *graph, const sn_key_joint *joints, int count, sn_pool *pool,
              sn_embedding *embedding) {
    assert(count <= SN_MOST_KEY_JOINTS);
    search *s = SN_NEW(pool, search, 1);
    if (!s)
        return false;
    s->graph = graph;
    s->joints = joints;
    int size = 1;
    for (int j = 0; j < count; j++) {
        int parent = joints[j].parent;
        assert(parent < j && joints[j].twin < j);
        assert(joints[j].twin < 0 || joints[joints[j].twin].parent >= 0);
        for (int other = 0; other < j; other++)
            s->apart[j][other] = s->apart[other][j] = parent < 0 ? 1 : s->apart[parent][other] + joints[j].length;
        size = place_joint(s, j, size);
    }
    *embedding = s->beams[count % 2][0].embedding;
    sn_pool_free(pool, s);
    return true;
}
