#include "weights/limbs.h"

#include "geometry/min_cut.h"

#define GRIP_COST 2.5f /* Of a border on a hand, so that a prop is rather parted from whatever else it touches. */
#define FAR_BORDER_COST 20.0f /* Past the root of a limb that is taken to be free. */
/* Of the size: about how far a border goes out of its way, over a flat surface, to keep skin with its bone. */
#define BORDER_SLACK 0.005f
#define LONGEST_ROOT 1.2f /* Of the size. A limb with little skin is still worth a border this long. */
#define LEAST_SKIN 5e-3f  /* Of the size squared. With less, and no ring round it, an arm is hidden. */
#define NEAR_BODY 2.2f    /* In the radii of the trunk or of a leg. */

/* A limb should be free from 1.2 radii down its first bone. A border that reaches past 2.2 radii is more than its root.
 * Both are bounded in lengths of that bone, for limbs that are very thick or very thin. */
#define FREE_RADII 1.2f
#define EARLIEST_FREE 0.25f
#define LATEST_FREE 0.6f
#define ROOT_RADII 2.2f
#define SHORTEST_REACH 0.65f
#define LONGEST_REACH 1.2f
#define LOWEST_RING 1.3f  /* Of `least_reach`. An arm whose border runs lower is fused, and is left to the network. */
#define MOST_OUTSIDE 0.6f /* Of an arm's skin. With more outside the border, the cut has not found the arm. */

enum { MOST_ARMS = 4 };
_Static_assert(1 + 2 * MOST_ARMS <= 16, "the body has one bit of `bars`, and each arm two");

static void weigh_skin(void *context, int begin, int end, int worker) {
    (void)worker;
    const sn_limb *l = context;
    const sn_relief *r = l->relief;
    const sn_binding *b = r->physique->binding;
    for (int v = begin; v < end; v++) {
        bool owned = l->bones[r->owners[v]];
        float rival = 0;
        for (int j = 0; j < b->bone_count; j++)
            if (b->bones[j].active && l->bones[j] != owned)
                rival = maxf(rival, sn_skin_fit(r, v, j));
        l->gains[v] = (owned ? r->fits[v] - rival : rival - r->fits[v]) * (float)r->physique->laplacian.masses[v];
    }
}

bool sn_limb_divide(const sn_relief *r, int top, bool is_free, sn_pool *pool, sn_limb *l) {
    const sn_binding *b = r->physique->binding;
    const sn_adjacency *graph = &r->graph;
    sn_word word = r->meanings[top].word;
    float length = v3_distance(b->bones[top].head, b->bones[top].tail);
    float radius = r->flesh[top][3].radius;
    *l = (sn_limb){.relief = r,
                   .top = top,
                   .leg = word == SN_WORD_THIGH || word == SN_WORD_SHIN || word == SN_WORD_LEG,
                   .bones = SN_RAW(pool, bool, b->bone_count),
                   .start = clampf(FREE_RADII * radius, EARLIEST_FREE * length, LATEST_FREE * length),
                   .least_reach = maxf(SHORTEST_REACH * length, minf(ROOT_RADII * radius, LONGEST_REACH * length)),
                   .gains = SN_RAW(pool, float, graph->vertex_count),
                   .inside = SN_RAW(pool, bool, graph->vertex_count)};
    float *costs = SN_RAW(pool, float, graph->starts[graph->vertex_count]);
    float *factors = SN_RAW(pool, float, graph->vertex_count);
    if (pool->failed)
        return false;
    sn_flag_subtree(b, top, l->bones);
    sn_parallel_for(b->options->job, graph->vertex_count, 1024, weigh_skin, l);
    for (int v = 0; v < graph->vertex_count; v++)
        l->skin += maxf(l->gains[v], 0);
    float slack = minf(l->skin / LONGEST_ROOT, BORDER_SLACK);
    for (int v = 0; v < graph->vertex_count; v++)
        factors[v] = is_free && sn_limb_reach(l, v) > l->least_reach ? FAR_BORDER_COST : 1;
    for (int v = 0; v < graph->vertex_count; v++)
        for (int i = graph->starts[v]; i < graph->starts[v + 1]; i++) {
            bool grips = sn_word_is_hand(r->meanings[r->owners[v]].word) &&
                         sn_word_is_hand(r->meanings[r->owners[graph->neighbors[i]]].word);
            float factor = minf(factors[v], factors[graph->neighbors[i]]);
            costs[i] = slack * (factor > 1 ? factor * r->widths[i] : sn_border_cost(r, v, i) * (grips ? GRIP_COST : 1));
        }
    return sn_min_cut(graph, costs, l->gains, pool, l->inside);
}

int sn_limb_bone_beside(const sn_limb *l, vec3 point) {
    const sn_binding *b = l->relief->physique->binding;
    int best = l->top;
    float least = INFINITY;
    for (int j = best; j < b->bone_count; j++) {
        const sn_bone *bone = &b->bones[j];
        float distance = l->bones[j] && bone->active ? v3_distance2(point, bone_nearest(bone, point)) : INFINITY;
        if (distance < least) {
            least = distance;
            best = j;
        }
    }
    return best;
}

/* The first bone, or a twist bone on it. */
static bool is_topmost(const sn_limb *l, int bone) {
    return bone == l->top ||
           (l->relief->meanings[bone].helper && l->relief->physique->binding->bones[bone].parent == l->top);
}

float sn_limb_reach(const sn_limb *l, int vertex) {
    const sn_binding *b = l->relief->physique->binding;
    const sn_bone *top = &b->bones[l->top];
    vec3 point = b->proxy.mesh.positions[vertex];
    int bone = sn_limb_bone_beside(l, point);
    if (is_topmost(l, bone))
        return v3_dot(v3_sub(point, top->head), v3_unit(v3_sub(top->tail, top->head)));
    return v3_distance(top->head, top->tail) + v3_distance(top->tail, bone_nearest(&b->bones[bone], point));
}

static bool lies_against_body(const sn_relief *r, int top) {
    const sn_binding *b = r->physique->binding;
    int forearm = sn_bone_after(b, top);
    return forearm >= 0 && sn_bone_before(b, top) >= 0 &&
           minf(r->flesh[forearm][0].clearance, r->flesh[forearm][SN_STATIONS - 1].clearance) < NEAR_BODY;
}

/* Other parts are told apart by the bones that run through them. */
static int main_part(const sn_physique *p) {
    int largest = 0;
    for (int part = 1; part < p->part_count; part++)
        largest = p->part_areas[part] > p->part_areas[largest] ? part : largest;
    return largest;
}

static void bar_bones(const sn_limb *l, uint16_t upper, uint16_t lower, sn_physique *p) {
    const sn_adjacency *graph = &l->relief->graph;
    int body = main_part(p);
    float ring = l->start;
    float skin = 0;
    float outer_skin = 0;
    for (int v = 0; v < graph->vertex_count; v++) {
        for (int i = graph->starts[v]; p->parts[v] == body && l->inside[v] && i < graph->starts[v + 1]; i++)
            ring = l->inside[graph->neighbors[i]] ? ring : maxf(ring, sn_limb_reach(l, v));
        skin += p->parts[v] == body ? maxf(l->gains[v], 0) : 0;
        outer_skin += p->parts[v] == body && !l->inside[v] ? maxf(l->gains[v], 0) : 0;
    }
    bool parted = outer_skin < MOST_OUTSIDE * skin;
    if (ring > LOWEST_RING * l->least_reach || (!parted && skin > LEAST_SKIN))
        return;
    if (!parted && l->skin < LEAST_SKIN)
        sn_warn_doubtful(p->binding->report, "%s: the arm from %s down lies inside the body, so it moves no skin",
                         sn_model_label(p->binding->model),
                         p->binding->model->nodes[p->binding->bones[l->top].node].name);
    for (int j = 0; j < p->binding->bone_count; j++)
        p->bone_groups[j] = !l->bones[j] ? p->bone_groups[j] : is_topmost(l, j) ? upper : lower;
    for (int v = 0; v < graph->vertex_count; v++) {
        if (p->parts[v] != body)
            continue;
        bool beyond = sn_limb_reach(l, v) > ring;
        if (!l->inside[v])
            p->bars[v] |= (uint16_t)(lower | (beyond ? upper : 0));
        else if (beyond)
            p->bars[v] = (uint16_t) ~(upper | lower);
    }
}

bool sn_arms_keep_apart(const sn_relief *r, sn_physique *p) {
    sn_binding *b = p->binding;
    bool done = true;
    bool upright = sn_relief_is_upright(r);
    for (int j = 0, arms = 0; done && upright && j < b->bone_count && arms < MOST_ARMS; j++) {
        if (!b->bones[j].active || r->meanings[j].helper || !sn_word_is_upper_arm(r->meanings[j].word) ||
            p->bone_groups[j] != 1 || !lies_against_body(r, j))
            continue;
        sn_pool scratch = sn_model_scratch(b->model);
        sn_limb limb;
        done = sn_limb_divide(r, j, true, &scratch, &limb);
        if (done)
            bar_bones(&limb, (uint16_t)(2 << 2 * arms), (uint16_t)(4 << 2 * arms), p);
        sn_pool_release(&scratch);
        arms++;
    }
    return done;
}
