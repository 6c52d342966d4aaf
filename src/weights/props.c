/* A prop is carried by where it is held, not by what it happens to hang beside. One of separate pieces starts from the
 * piece in a hand, or from a long one on the trunk, and takes in the pieces that touch it. A fused one is a stretch of
 * surface that is far from every bone and grows out of a hand. */
#include <assert.h>
#include <string.h>

#include "weights/hard.h"

/* Of the size. */
#define TOUCHING 0.004f   /* Pieces this near to each other are one prop. */
#define LYING_ON 0.008f   /* A vertex this near to the body lies on it. */
#define LEAST_SLUNG 0.15f /* A shorter piece follows the place where it is fixed. */

#define MOST_LYING 0.25f /* Of a piece's area. With more on the body it is worn, not carried. */
#define ROD_WIDTH 0.3f   /* The most spread across a rod, against that along it. */

/* In lengths of the hand. */
#define LEAST_HELD 0.6f            /* A shorter piece is a nail or a ring. */
#define LEAST_HELD_ROUND_BONE 2.5f /* A shorter one that has the hand's bones in it is a glove. */
#define GRIP 0.55f                 /* From the palm to what it holds. */
#define GRIP_OF_WORN                                                                                 \
    0.25f /* The same for a piece that lies on the body too: a hand may hang just beside a scabbard. \
           */

#define LEAST_WORN 0.05f        /* Of a piece's area, for it to lie on the body at all. */
#define LEAST_ON_TRUNK 0.2f     /* Of a slung piece's weight. With less it is strapped to a limb. */
#define LEAST_FUSED_REACH 2.5f  /* In radii of the flesh. A claw is not as long, */
#define LONGEST_FUSED_ROOT 0.5f /* and, of the size, a bat's wing has a longer border. */

enum { FREE = -1 };

typedef struct piece {
    int first; /* Its vertices are a list, through `next`. */
    vec3 centre, axis;
    float length;
    float lying; /* The share of its area that lies on the body, hands apart. */
    bool loose;  /* No bone but a hand's runs through it. */
    bool rod, on_head;
    int carrier; /* A bone, or FREE. */
} piece;

typedef struct hand {
    int bone;
    vec3 palm;
    float length; /* From the wrist to the fingertips. */
} hand;

typedef struct prop_search {
    const sn_relief *relief;
    const sn_physique *physique;
    const sn_binding *binding;
    piece *pieces; /* A part each. */
    int *next;     /* A vertex each. */
    int *hands;    /* A bone each: the hand that it is, or is under; or -1. */
    int *queue;    /* Of parts. */
} prop_search;

static vec3 point_at(const prop_search *n, int vertex) { return n->binding->proxy.mesh.positions[vertex]; }

static float share_of(const prop_search *n, int vertex) {
    return (float)(n->physique->laplacian.masses[vertex] / n->physique->part_areas[n->physique->parts[vertex]]);
}

static int bone_beneath(const prop_search *n, int vertex) {
    return n->relief->owners[n->physique->anchors[vertex].at.vertices[0]];
}

static void measure_piece(const prop_search *n, piece *own) {
    float farthest = 0;
    float along = 0;
    float across = 0;
    float low = 0;
    float high = 0;
    for (int v = own->first; v >= 0; v = n->next[v])
        own->centre = v3_madd(own->centre, point_at(n, v), share_of(n, v));
    for (int v = own->first; v >= 0; v = n->next[v])
        if (v3_distance2(point_at(n, v), own->centre) > farthest) {
            farthest = v3_distance2(point_at(n, v), own->centre);
            own->axis = v3_unit(v3_sub(point_at(n, v), own->centre));
        }
    for (int v = own->first; v >= 0; v = n->next[v]) {
        vec3 out = v3_sub(point_at(n, v), own->centre);
        float gap = n->physique->anchors[v].gap;
        float place = v3_dot(out, own->axis);
        along += share_of(n, v) * squaref(place);
        across += share_of(n, v) * v3_length2(v3_reject(out, own->axis));
        low = minf(low, place);
        high = maxf(high, place);
        if (gap >= 0 && gap < LYING_ON && n->hands[bone_beneath(n, v)] < 0) {
            own->lying += share_of(n, v);
            own->on_head |= n->relief->meanings[bone_beneath(n, v)].word == SN_WORD_HEAD;
        }
    }
    own->length = high - low;
    own->rod = across < squaref(ROD_WIDTH) * along;
}

static void list_pieces(const prop_search *n) {
    const sn_physique *p = n->physique;
    const sn_binding *b = n->binding;
    for (int part = 0; part < p->part_count; part++)
        n->pieces[part] = (piece){.first = -1, .loose = p->roles[part] == SN_PART_PASSENGER, .carrier = FREE};
    for (int v = b->proxy.mesh.vertex_count - 1; v >= 0; v--) {
        n->next[v] = n->pieces[p->parts[v]].first;
        n->pieces[p->parts[v]].first = v;
    }
    /* A handle may go round a finger's bone. */
    for (int in_hand = 1; in_hand >= 0; in_hand--)
        for (int j = 0; j < b->bone_count; j++) {
            bool grips = n->hands[j] == j || (n->hands[j] >= 0 && sn_word_is_finger(n->relief->meanings[j].word));
            for (int i = 0; b->bones[j].active && grips == in_hand && i < SN_STATIONS * SN_WRAPS; i++) {
                int part = p->stations[j][i / SN_WRAPS].wraps[i % SN_WRAPS];
                if (part >= 0)
                    n->pieces[part].loose = in_hand;
            }
        }
    for (piece *own = n->pieces; own < n->pieces + p->part_count; own++)
        if (own->loose)
            measure_piece(n, own);
}

static hand measure_hand(const prop_search *n, int bone) {
    const sn_bone *bones = n->binding->bones;
    int forearm = sn_bone_before(n->binding, bone);
    assert(forearm >= 0);
    hand own = {bone, bones[bone].head, 0.5f * v3_distance(bones[forearm].head, bones[bone].head)};
    vec3 tip = bones[bone].tail;
    for (int j = bone; j < n->binding->bone_count; j++)
        if (n->hands[j] == bone && sn_word_is_finger(n->relief->meanings[j].word) &&
            v3_distance2(bones[j].tail, bones[bone].head) > v3_distance2(tip, bones[bone].head))
            tip = bones[j].tail;
    own.length = clampf(v3_distance(tip, bones[bone].head), own.length, 2 * own.length + 0.02f);
    own.palm = v3_madd(bones[bone].head, v3_unit(v3_sub(tip, bones[bone].head)), 0.5f * own.length);
    return own;
}

static bool may_join(const void *context, int triangle) {
    const prop_search *n = context;
    int part = physique_part_of(n->physique, triangle);
    const piece *own = &n->pieces[part];
    return own->carrier == FREE && n->physique->roles[part] == SN_PART_PASSENGER && !own->on_head &&
           (own->lying < MOST_LYING || own->rod);
}

/* Gives a piece, and all that hang together with it, to a bone. Returns their number; `queue` lists them. */
static int gather(const prop_search *n, int part, int carrier) {
    const sn_adjacency *graph = &n->relief->graph;
    const sn_rays *rays = &n->binding->proxy.rays;
    int count = 0;
    assert(carrier != FREE); /* So no part is queued twice. */
    n->queue[count++] = part;
    n->pieces[part].carrier = carrier;
    for (int at = 0; at < count; at++)
        for (int v = n->pieces[n->queue[at]].first; v >= 0; v = n->next[v])
            for (int i = graph->starts[v]; i < graph->starts[v + 1]; i++) {
                vec3 from = point_at(n, v);
                vec3 edge = v3_sub(point_at(n, graph->neighbors[i]), from);
                sn_hit hit;
                while ((i == graph->starts[v] && sn_rays_closest(rays, from, TOUCHING, may_join, n, &hit)) ||
                       (graph->neighbors[i] > v && sn_rays_cast(rays, from, edge, 0, 1, may_join, n, &hit))) {
                    int joined = physique_part_of(n->physique, hit.triangle);
                    n->queue[count++] = joined;
                    n->pieces[joined].carrier = carrier;
                }
            }
    return count;
}

typedef struct grasp {
    const prop_search *search;
    hand hand;
} grasp;

static bool may_be_held(const void *context, int triangle) {
    const grasp *g = context;
    int part = physique_part_of(g->search->physique, triangle);
    const piece *own = &g->search->pieces[part];
    bool passenger = g->search->physique->roles[part] == SN_PART_PASSENGER;
    return own->loose && own->carrier == FREE && (own->rod || own->lying < MOST_LYING / 2) &&
           own->length > (passenger ? LEAST_HELD : LEAST_HELD_ROUND_BONE) * g->hand.length;
}

/* How far the nearest piece that it may hold is from a palm, against how far it may be; infinite without one. */
static float find_held(const prop_search *n, int bone, int *part) {
    grasp g = {n, measure_hand(n, bone)};
    sn_hit hit;
    if (!sn_rays_closest(&n->binding->proxy.rays, g.hand.palm, g.hand.length, may_be_held, &g, &hit))
        return INFINITY;
    *part = physique_part_of(n->physique, hit.triangle);
    return hit.distance / ((n->pieces[*part].lying > LEAST_WORN ? GRIP_OF_WORN : GRIP) * g.hand.length);
}

static void take_if_prop(const prop_search *n, int part, int bone) {
    hand own = measure_hand(n, bone);
    int count = gather(n, part, bone);
    float reach = 0;
    for (int at = 0; at < count; at++)
        for (int v = n->pieces[n->queue[at]].first; v >= 0; v = n->next[v])
            reach = maxf(reach, v3_distance(point_at(n, v), own.palm));
    for (int at = 0; reach < own.length && at < count; at++) {
        n->pieces[n->queue[at]].carrier = FREE;
        n->pieces[n->queue[at]].loose = false;
    }
}

/* The firmest grip comes first, so that what two hands hold goes to one. */
static void find_held_props(const prop_search *n) {
    enum { MOST_TRIES = 8 };
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        float least = 1;
        int best_bone = -1;
        int best_part = -1;
        for (int j = 0, part = -1; j < n->binding->bone_count; j++) {
            float looseness = n->hands[j] == j ? find_held(n, j, &part) : INFINITY;
            if (looseness < least) {
                least = looseness;
                best_bone = j;
                best_part = part;
            }
        }
        if (best_bone < 0)
            return;
        take_if_prop(n, best_part, best_bone);
    }
}

/* The bone of the trunk that has most of a piece's weight; or FREE where the trunk has little. */
static int trunk_under(const prop_search *n, const piece *own) {
    const sn_binding *b = n->binding;
    int best = FREE;
    float most = 0;
    float total = 0;
    for (int j = 0; j < b->bone_count; j++) {
        sn_word word = n->relief->meanings[j].word;
        float sum = 0;
        for (int v = own->first; (word == SN_WORD_PELVIS || word == SN_WORD_SPINE) && v >= 0; v = n->next[v])
            sum += share_of(n, v) * binding_row(b, b->field, v)[j];
        total += sum;
        best = sum > most ? j : best;
        most = maxf(most, sum);
    }
    return total > LEAST_ON_TRUNK ? best : FREE;
}

static void find_slung_props(const prop_search *n) {
    for (int part = 0; part < n->physique->part_count; part++) {
        const piece *own = &n->pieces[part];
        bool slung = own->loose && own->carrier == FREE && own->rod && !own->on_head && own->length > LEAST_SLUNG &&
                     own->lying < 2 * MOST_LYING;
        int carrier = slung ? trunk_under(n, own) : FREE;
        if (carrier != FREE)
            gather(n, part, carrier);
    }
}

static void give_vertex(const sn_binding *b, int vertex, int bone) {
    float *row = binding_row(b, b->field, vertex);
    memset(row, 0, (size_t)b->bone_count * sizeof *row);
    row[bone] = 1;
}

/* An outgrowth's border with the skin. */
typedef struct root {
    float length, on_hand, reach;
    int hand;
} root;

static bool stiffen_fused_props(const prop_search *n, sn_pool *pool) {
    const sn_relief *r = n->relief;
    int *sets = sn_relief_outgrowths(r, pool);
    root *roots = SN_NEW(pool, root, r->graph.vertex_count);
    if (pool->failed)
        return false;
    for (int v = 0; v < r->graph.vertex_count; v++)
        for (int i = r->graph.starts[v]; sets[v] >= 0 && i < r->graph.starts[v + 1]; i++) {
            root *own = &roots[sets[v]];
            int other = r->graph.neighbors[i];
            int bone = n->hands[r->owners[other]];
            if (sets[other] >= 0)
                continue;
            own->length += r->widths[i];
            if (bone >= 0 && (own->on_hand == 0 || own->hand == bone)) {
                own->hand = bone;
                own->on_hand += r->widths[i];
            }
        }
    for (int v = 0; v < r->graph.vertex_count; v++)
        if (sets[v] >= 0)
            roots[sets[v]].reach = maxf(roots[sets[v]].reach, r->heights[v]);
    for (int v = 0; v < r->graph.vertex_count; v++) {
        const root *own = sets[v] >= 0 ? &roots[sets[v]] : NULL;
        if (own && own->on_hand > 0.5f * own->length && own->reach > LEAST_FUSED_REACH &&
            own->length < LONGEST_FUSED_ROOT)
            give_vertex(n->binding, v, own->hand);
    }
    return true;
}

sinew_status sn_props_stiffen(const sn_relief *r) {
    const sn_physique *p = r->physique;
    sn_binding *b = p->binding;
    prop_search n = {r,
                     p,
                     b,
                     SN_RAW(b->pool, piece, p->part_count),
                     SN_RAW(b->pool, int, b->proxy.mesh.vertex_count),
                     SN_RAW(b->pool, int, b->bone_count),
                     SN_RAW(b->pool, int, p->part_count)};
    if (b->pool->failed)
        return SN_NO_MEMORY(b->report);
    for (int j = 0; j < b->bone_count; j++) {
        int above = sn_bone_before(b, j);
        bool is_hand = b->bones[j].active && r->meanings[j].word == SN_WORD_HAND && !r->meanings[j].helper;
        n.hands[j] = above < 0 ? -1 : n.hands[above] < 0 && is_hand ? j : n.hands[above];
    }
    if (!stiffen_fused_props(&n, b->pool))
        return SN_NO_MEMORY(b->report);
    list_pieces(&n);
    find_held_props(&n);
    find_slung_props(&n);
    for (int v = 0; v < b->proxy.mesh.vertex_count; v++)
        if (n.pieces[p->parts[v]].carrier != FREE)
            give_vertex(b, v, n.pieces[p->parts[v]].carrier);
    return SINEW_OK;
}
