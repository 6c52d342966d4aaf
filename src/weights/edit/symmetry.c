/* Which joints mirror each other. Every pair of like siblings proposes a plane, and the one that pairs most joints
 * wins. Shape decides; names only vouch for a pair that is a little uneven, and tell left from right. */
#include <sinew/weights_edit.h>
#include <string.h>

#include "anatomy/traits.h"
#include "model/frame.h"

enum { MOST_PLANES = 48, MOST_SIBLINGS = 64 };

typedef struct skeleton {
    const sinew_model *model;
    const sn_frame *frame;
    int *first_child, *next_sibling; /* Over joints and their ancestors. Entry node_count holds the roots. */
    float size;
} skeleton;

static vec3 place(const skeleton *s, int node) { return affine_origin(&s->frame->worlds[node]); }

static int side_of(const skeleton *s, int a, int b) {
    return sn_names_mirror(s->model->nodes[a].name, s->model->nodes[b].name);
}

/* Pairs joints from the top down, each among the children of its parent's partner. Returns how well they fit. */
static float pair_up(const skeleton *s, sinew_plane plane, int *partners) {
    int count = s->model->node_count;
    float score = 0;
    for (int i = 0; i < count; i++) {
        int node = s->frame->order[i], parent = s->model->nodes[node].parent, seen = 0;
        vec3 image = v3_madd(place(s, node), plane.normal, 2 * (plane.offset - v3_dot(plane.normal, place(s, node))));
        float least = 1;
        partners[node] = node;
        for (int other = s->first_child[parent < 0 ? count : partners[parent]]; other >= 0 && seen++ < MOST_SIBLINGS;
             other = s->next_sibling[other]) {
            float miss = v3_distance(image, place(s, other)) / (0.03f * s->size);
            miss = side_of(s, node, other) != 0 ? miss / 8 : miss + (other == node ? 0.01f : 0.02f);
            if (miss < least && s->next_sibling[node] != node) {
                least = miss;
                partners[node] = other;
            }
        }
        score += partners[node] != node ? 1 - least : 0.1f * (1 - least);
    }
    for (int node = 0; node < count; node++)
        partners[node] = partners[partners[node]] == node ? partners[node] : node;
    return score;
}

static bool link_joints(skeleton *s, sn_pool *pool, vec3 *middle) {
    const sinew_model *model = s->model;
    int count = model->node_count;
    bool *counts = SN_NEW(pool, bool, count);
    s->first_child = SN_RAW(pool, int, count + 1);
    s->next_sibling = SN_RAW(pool, int, count);
    if (pool->failed)
        return false;
    for (int k = 0; k < model->skin_count; k++)
        for (int j = 0; j < model->skins[k].joint_count; j++)
            for (int node = model->skins[k].joints[j]; node >= 0 && !counts[node]; node = model->nodes[node].parent)
                counts[node] = true;
    memset(s->first_child, 0xFF, sizeof(int) * (count + 1));
    vec3 low = v3(INFINITY, INFINITY, INFINITY), high = v3_neg(low);
    for (int node = count - 1; node >= 0; node--) {
        int *first = &s->first_child[model->nodes[node].parent < 0 ? count : model->nodes[node].parent];
        s->next_sibling[node] = node; /* Marks one that is no joint. */
        if (counts[node] || model->skin_count == 0) {
            s->next_sibling[node] = *first;
            *first = node;
            low = v3_min(low, place(s, node));
            high = v3_max(high, place(s, node));
        }
    }
    s->size = maxf(v3_largest(v3_sub(high, low)), 1e-20f);
    *middle = low.x <= high.x ? v3_lerp(low, high, 0.5f) : v3(0, 0, 0);
    return true;
}

/* Siblings that start at one point, as collarbones may, part at their first children. */
static bool propose(const skeleton *s, int a, int b, sinew_plane *plane) {
    while (a >= 0 && b >= 0 && v3_distance(place(s, a), place(s, b)) < 0.01f * s->size) {
        a = s->first_child[a];
        b = s->first_child[b];
    }
    if (a < 0 || b < 0 || (s->first_child[a] < 0) != (s->first_child[b] < 0))
        return false;
    plane->normal = v3_unit(v3_sub(place(s, a), place(s, b)));
    plane->offset = v3_dot(plane->normal, v3_lerp(place(s, a), place(s, b), 0.5f));
    return true;
}

static sinew_plane best_plane(const skeleton *s, vec3 middle, int *partners) {
    sinew_plane best = {{1, 0, 0}, middle.x}, plane;
    float best_score = pair_up(s, best, partners);
    for (int named = 1; named >= 0; named--)
        for (int i = 0, tried = 0; i < s->model->node_count && tried < MOST_PLANES; i++) {
            int a = s->frame->order[i], seen = 0;
            for (int b = s->next_sibling[a]; b >= 0 && b != a && seen++ < MOST_SIBLINGS && tried < MOST_PLANES;
                 b = s->next_sibling[b]) {
                if ((side_of(s, a, b) != 0) != named || !propose(s, a, b, &plane))
                    continue;
                float score = pair_up(s, plane, partners);
                if (score > best_score + 1e-3f) {
                    best_score = score;
                    best = plane;
                }
                tried++;
            }
        }

    pair_up(s, best, partners);
    float leftward = 1e-6f * s->size * best.normal.x;
    for (int node = 0; node < s->model->node_count; node++)
        leftward += (float)side_of(s, node, partners[node]) * (v3_dot(best.normal, place(s, node)) - best.offset);
    return leftward < 0 ? (sinew_plane){v3_neg(best.normal), -best.offset} : best;
}

sinew_status sinew_model_symmetry(const sinew_model *model, sinew_plane *plane, int *partners, sinew_report *report) {
    if (!model)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "no model was given");
    sn_pool pool = sn_model_scratch(model);
    sn_frame frame;
    skeleton s = {.model = model, .frame = &frame};
    vec3 middle;
    int *pairs = partners ? partners : SN_NEW(&pool, int, model->node_count);
    bool ready = pairs && sn_frame_bind(model, &pool, &frame) && link_joints(&s, &pool, &middle);
    if (ready) {
        sinew_plane found = best_plane(&s, middle, pairs);
        if (plane)
            *plane = found;
    }
    sn_pool_release(&pool);
    return ready ? SINEW_OK : SN_NO_MEMORY(report);
}
