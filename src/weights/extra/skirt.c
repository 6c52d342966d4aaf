/* A skirt is what lies both before and behind the gap between the legs. Its chains hang from the thighs, and below the
 * knees from the shins, so that the legs stay inside it even where nothing simulates the springs. */
#include <string.h>

#include "anatomy/role.h"
#include "weights/extra/outfit.h"

#define CROTCH 0.45f /* Of the thigh: down to here the trunk may fill the gap. */
#define WIDEST 0.3f  /* Of the size: from the gap to the cloth. */

#define HEM_BLEND 0.06f  /* Of the size: from the hem up to where the chains carry all of the cloth. */
#define LEAST_DROP 0.05f /* Of the size. A shorter panel is a belt. */
#define UPRIGHT 45       /* Degrees from up, for both the thighs and the trunk. */
#define FOOT_FIT 0.8f    /* Skin that is this like a foot's is the foot, and not cloth beside it. */

enum { STEPS = 32 }; /* From the hips to the ankles. */

typedef struct legs {
    int joints[2][3]; /* For each side, the thigh, the shin and the foot. */
    vec3 middles[3];
    bool *arms; /* A flag a bone. */
} legs;

static bool find_legs(const sn_outfit *o, legs *l) {
    static const sn_word words[] = {SN_WORD_THIGH, SN_WORD_SHIN, SN_WORD_FOOT};
    for (int k = 0; k < 3; k++) {
        for (int side = 0; side < 2; side++) {
            int bone = sn_outfit_find(o, words[k], side);
            if ((l->joints[side][k] = bone < 0 && k == 1 ? sn_outfit_find(o, SN_WORD_LEG, side) : bone) < 0)
                return false;
        }
        l->middles[k] = v3_lerp(o->binding->bones[l->joints[0][k]].head, o->binding->bones[l->joints[1][k]].head, 0.5f);
    }
    /* Only a standing person's skirt hangs round the legs. */
    vec3 trunk = o->head < 0 ? o->up : v3_sub(o->binding->bones[o->head].head, l->middles[0]);
    return v3_angle(v3_sub(l->middles[0], l->middles[1]), o->up) < radiansf(UPRIGHT) &&
           v3_angle(trunk, o->up) < radiansf(UPRIGHT);
}

static bool may_be_skirt(const sn_outfit *o, const legs *l, int vertex) {
    float on_arms = 0;
    for (int j = 0; j < o->binding->bone_count; j++)
        on_arms += l->arms[j] ? binding_row(o->binding, o->binding->field, vertex)[j] : 0;
    return o->claims[vertex].count == 0 && on_arms < 0.5f && outfit_level(o, vertex) < v3_dot(l->middles[0], o->up);
}

/* Lists a vertex of the cloth for each ray that meets it, and returns their number. */
static int probe(const sn_outfit *o, const legs *l, int *seeds, float *hem) {
    const sn_proxy *proxy = &o->binding->proxy;
    int count = 0;
    for (int step = (int)(CROTCH * STEPS / 2); step < STEPS; step++) {
        float place = 2 * (float)step / STEPS;
        vec3 from =
            v3_madd(v3_lerp(l->middles[(int)place], l->middles[(int)place + 1], place - floorf(place)), o->left, 1e-4f);
        sn_hit hits[2];
        if (!sn_rays_cast(&proxy->rays, from, o->forward, 0, WIDEST, NULL, NULL, &hits[0]) ||
            !sn_rays_cast(&proxy->rays, from, v3_neg(o->forward), 0, WIDEST, NULL, NULL, &hits[1]))
            break;
        for (int k = 0; k < 6; k++) {
            int v = (int)proxy->mesh.triangles[hits[k / 3].triangle][k % 3];
            if (may_be_skirt(o, l, v))
                seeds[count++] = v;
        }
        *hem = v3_dot(from, o->up) - v3_distance(l->middles[0], l->middles[2]) / STEPS;
    }
    return count;
}

/* Spreads from the seeds, down to `lowest`. Returns whether that reaches a foot. */
static bool flood(const sn_outfit *o, const legs *l, const int *seeds, int seed_count, float lowest, int *queue,
                  float *holds) {
    const sn_adjacency *graph = &o->relief->graph;
    int count = 0;
    bool on_foot = false;
    memset(holds, 0, (size_t)graph->vertex_count * sizeof *holds);
    for (int i = 0; i < seed_count; i++)
        if (holds[seeds[i]] == 0) {
            holds[seeds[i]] = 1;
            queue[count++] = seeds[i];
        }
    for (int at = 0; at < count; at++) {
        int v = queue[at];
        on_foot |= o->relief->meanings[o->relief->owners[v]].word == SN_WORD_FOOT && o->relief->fits[v] > FOOT_FIT;
        for (int i = graph->starts[v]; i < graph->starts[v + 1]; i++) {
            int other = graph->neighbors[i];
            if (holds[other] == 0 && outfit_level(o, other) > lowest && may_be_skirt(o, l, other)) {
                holds[other] = 1;
                queue[count++] = other;
            }
        }
    }
    return on_foot;
}

/* Where the legs grow out of the skirt's underside, the cloth near them stays with them. */
static void ease_at_legs(const sn_outfit *o, float hem, float *holds) {
    for (int v = 0; v < o->relief->graph.vertex_count; v++)
        holds[v] *= smoothstepf(hem, hem + HEM_BLEND, outfit_level(o, v));
}

bool sn_outfit_add_skirt(sn_outfit *o) {
    sn_binding *b = o->binding;
    legs l = {.arms = SN_NEW(b->pool, bool, b->bone_count)};
    int *queue = SN_RAW(b->pool, int, b->proxy.mesh.vertex_count);
    int seeds[6 * STEPS];
    float *holds = SN_RAW(b->pool, float, b->proxy.mesh.vertex_count);
    float hem = 0;
    if (b->pool->failed)
        return false;
    if (!find_legs(o, &l))
        return true;
    for (int j = 0; j < b->bone_count; j++) {
        sn_word word = o->relief->meanings[j].word;
        l.arms[j] = sn_word_is_upper_arm(word) || (b->bones[j].parent >= 0 && l.arms[b->bones[j].parent]);
    }
    int seed_count = probe(o, &l, seeds, &hem);
    if (seed_count == 0)
        return true;
    if (flood(o, &l, seeds, seed_count, -INFINITY, queue, holds)) {
        flood(o, &l, seeds, seed_count, hem, queue, holds);
        ease_at_legs(o, hem, holds);
    }
    const int *left = l.joints[SN_LEFT];
    const int *right = l.joints[SN_RIGHT];
    sn_curtain skirt = {holds,
                        l.middles[0],
                        v3_dot(l.middles[0], o->up),
                        v3_dot(l.middles[1], o->up),
                        LEAST_DROP,
                        {{"RightSkirtBack", -160, right[0], right[1]},
                         {"RightSkirtSide", -90, right[0], right[1]},
                         {"RightSkirtFront", -20, right[0], right[1]},
                         {"LeftSkirtFront", 20, left[0], left[1]},
                         {"LeftSkirtSide", 90, left[0], left[1]},
                         {"LeftSkirtBack", 160, left[0], left[1]}}};
    return sn_outfit_add_curtain(o, &skirt);
}
