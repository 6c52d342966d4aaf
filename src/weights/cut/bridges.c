/* A minimum cut divides the surface between a limb and the rest of the body. On a clean character the border is a ring
 * at the shoulder or the hip. A run of border further down is a bridge if it lies in a crease and keeps to one side
 * of the limb, as a cuff or a hem does not. Between legs the surface must also dip, as that of a skirt does not. */
#include "weights/cut/bridges.h"

#include "weights/cut/incision.h"
#include "weights/limbs.h"

#define LEAST_CREASE 0.15f   /* The mean along a bridge. */
#define LEAST_ONE_SIDED 0.4f /* The length of the mean direction from the bone to the border: 0 for a ring. */
#define MOST_WAIST 0.85f     /* A bridge between legs is at most this thick, against the leg. */
#define LONGEST_MISSED 0.25f /* Of the size. After a cut, a longer border runs round its cap, and is no bridge. */
#define LEAST_SKIN 0.1f      /* Of a limb's skin: a piece with less, such as a lock of hair on the arm, is not cut. */

#define ON_NEIGHBOR 2.0f /* In another bone's radii. A border this near lies on that bone's skin, not on a garment. */
#define THICKEST_WAIST 1.5f /* Against the leg. It keeps one ray that ends early from spoiling the mean. */
#define LEAST_MARGIN 0.02f  /* Of the size: between a limb's root and the start of a cut, however thin the limb. */
#define LOWEST_ROOT 1.5f    /* Of the limb's `least_reach`. */
#define SQUARE_CREASE 0.7f  /* The crease of a right angle. */
#define CREASE_PULL \
    0.05f                /* At such a crease, the line passes this far from the vertex, against the edge's other end. */
#define SPECK_SIDE 1e-3f /* Barely over the line, so that a speck hardly moves it. */
#define FOLDED_LIMB 70   /* Degrees. A knee or an elbow that is bent further may have fused its two halves. */

enum { MOST_TRIES = 2 }; /* A limb that was cut is looked at again, for what the proxy of the fused mesh hid. */

/* Means along one connected run of border, while they are sums by length. */
typedef struct border_run {
    float length, crease, waist, on_skin;
    vec3 outward;
    float reach;
    int inner, outer; /* A vertex on each side of it, where it reaches furthest, */
    int neighbor;     /* and the bone that it meets there. */
} border_run;

typedef struct limb_border {
    const sn_relief *relief;
    const sn_binding *binding;
    sn_limb limb;
    sn_pool *pool;
    /* A vertex of the proxy each. */
    bool *severed;
    int *runs;    /* Sets of the vertices beside the border. */
    int *pieces;  /* Sets of the vertices that the border leaves connected. */
    float *skins; /* For the first of a piece: the sum of its gains. */
} limb_border;

static bool is_upper(sn_word word) { return word == SN_WORD_UPPER_ARM || word == SN_WORD_ARM || word == SN_WORD_THIGH; }

static bool is_lower(sn_word word) { return word == SN_WORD_FOREARM || word == SN_WORD_SHIN || word == SN_WORD_LEG; }

/* How thick the bridge is at a point of its border, against the limb in the same direction. */
static float waist_at(const limb_border *d, vec3 point, vec3 core, int neighbor) {
    const sn_binding *b = d->binding;
    vec3 across = v3_unit(v3_sub(bone_nearest(&b->bones[neighbor], core), core));
    vec3 rise = v3_reject(v3_sub(point, core), across);
    sn_hit hit;
    if (!sn_rays_cast(&b->proxy.rays, core, v3_unit_or(rise, v3(0, 1, 0)), 0, 1, NULL, NULL, &hit))
        return 1;
    return minf(v3_length(rise) / (hit.distance + 1e-6f), THICKEST_WAIST);
}

static void add_crossing(const limb_border *d, int inner, int entry, border_run *s) {
    const sn_relief *r = d->relief;
    const sn_binding *b = d->binding;
    int outer = r->graph.neighbors[entry];
    vec3 point = v3_lerp(b->proxy.mesh.positions[inner], b->proxy.mesh.positions[outer], 0.5f);
    int bone = sn_limb_bone_beside(&d->limb, point);
    int neighbor = b->bones[d->limb.top].parent;
    vec3 core = bone_nearest(&b->bones[bone], point);
    float width = r->widths[entry];
    float reach = sn_limb_reach(&d->limb, inner);
    float least = INFINITY;
    for (int j = 0; j < b->bone_count; j++) {
        float radii = v3_distance(point, bone_nearest(&b->bones[j], point)) / sn_radius_near(r, j, point);
        if (b->bones[j].active && !d->limb.bones[j] && radii < least) {
            least = radii;
            neighbor = j;
        }
    }
    if (s->length == 0 || reach > s->reach) {
        s->reach = reach;
        s->inner = inner;
        s->outer = outer;
        s->neighbor = neighbor;
    }
    s->length += width;
    s->crease += width * maxf(r->creases[inner], r->creases[outer]);
    s->outward = v3_madd(s->outward, v3_unit(v3_sub(point, core)), width);
    s->waist += width * (d->limb.leg ? waist_at(d, point, core, neighbor) : 1);
    s->on_skin += least < ON_NEIGHBOR ? width : 0;
}

static bool joins_bodies(const limb_border *d, const border_run *s) {
    return s->length > 0 && d->skins[set_find(d->pieces, s->inner)] > LEAST_SKIN * d->limb.skin &&
           d->skins[set_find(d->pieces, s->outer)] < -LEAST_SKIN * d->limb.skin;
}

static bool is_bridge(const limb_border *d, const border_run *s) {
    bool beside = v3_length(s->outward) > LEAST_ONE_SIDED * s->length;
    bool on_body = s->on_skin > 0.5f * s->length;
    if (s->reach < d->limb.least_reach || s->crease < LEAST_CREASE * s->length)
        return false;
    /* An arm that sinks into the body has a ring round it there. */
    return d->limb.leg ? beside && on_body && s->waist < MOST_WAIST * s->length : beside || on_body;
}

/* Where a cut may start: so far below the top of the border that the limb stays on, even if that is the hem of a
 * sleeve. */
static float start_of_cut(const limb_border *d) {
    const sn_adjacency *graph = &d->relief->graph;
    float top = INFINITY;
    float margin = maxf(d->relief->flesh[d->limb.top][3].radius, LEAST_MARGIN);
    for (int v = 0; v < graph->vertex_count; v++)
        for (int i = graph->starts[v]; d->limb.inside[v] && i < graph->starts[v + 1]; i++)
            if (!d->limb.inside[graph->neighbors[i]])
                top = minf(top, sn_limb_reach(&d->limb, v));
    /* A border that starts lower is no root: the limb is a part of its own, fused to another. */
    return top < LOWEST_ROOT * d->limb.least_reach ? maxf(d->limb.start, top + margin) : d->limb.start;
}

/* Flags the vertices beside the border, below the limb's root, and joins them into runs. */
static void trace_border(limb_border *d, float start) {
    const sn_adjacency *graph = &d->relief->graph;
    for (int v = 0; v < graph->vertex_count; v++)
        for (int i = graph->starts[v]; i < graph->starts[v + 1]; i++) {
            int other = graph->neighbors[i];
            if (d->limb.inside[v] == d->limb.inside[other]) {
                set_join(d->pieces, v, other);
            } else if (d->limb.inside[v] && sn_limb_reach(&d->limb, v) > start) {
                d->severed[v] = d->severed[other] = true;
                set_join(d->runs, v, other);
            }
        }
    for (int v = 0; v < graph->vertex_count; v++)
        d->skins[set_find(d->pieces, v)] += d->limb.gains[v];
}

/* Leaves `severed` set beside the bridges alone, and returns the longest; one of no length where there is none. */
static border_run choose_bridges(limb_border *d, border_run *runs) {
    const sn_adjacency *graph = &d->relief->graph;
    float start = start_of_cut(d);
    trace_border(d, start);
    border_run longest = {0};
    for (int v = 0; v < graph->vertex_count; v++)
        for (int i = graph->starts[v]; d->severed[v] && d->limb.inside[v] && i < graph->starts[v + 1]; i++)
            if (!d->limb.inside[graph->neighbors[i]])
                add_crossing(d, v, i, &runs[set_find(d->runs, v)]);
    for (const border_run *s = runs; s < runs + graph->vertex_count; s++)
        if (joins_bodies(d, s) && s->length > longest.length && is_bridge(d, s))
            longest = *s;
    /* No garment is lost by freeing the rest of an arm that is fused. A set's first member decides for the others. */
    for (int v = 0; longest.length > 0 && v < graph->vertex_count; v++) {
        int first = set_find(d->runs, v);
        d->severed[v] =
            first < v ? d->severed[first] : joins_bodies(d, &runs[v]) && (!d->limb.leg || is_bridge(d, &runs[v]));
    }
    /* The proxy may lack a thin bridge that the mesh has. */
    for (int v = 0; longest.length > 0 && !d->limb.leg && v < graph->vertex_count; v++)
        d->severed[v] |= d->limb.inside[v] && set_find(d->pieces, v) == set_find(d->pieces, longest.inner) &&
                         sn_limb_reach(&d->limb, v) > maxf(d->limb.least_reach, start);
    return longest;
}

/* A speck of the mesh that the proxy puts on the wrong side would be cut out as an island. */
static bool remove_specks(const sn_binding *b, float *sides, sn_pool *pool) {
    int *sets = sn_sets_make(b->mesh.vertex_count, pool);
    bool *anchored = SN_NEW(pool, bool, b->mesh.vertex_count);
    if (pool->failed)
        return false;
    for (int i = 0; i < 3 * b->mesh.triangle_count; i++) {
        int from = (int)b->mesh.triangles[i / 3][i % 3];
        int to = (int)b->mesh.triangles[i / 3][(i + 1) % 3];
        if ((sides[from] > 0) == (sides[to] > 0))
            set_join(sets, from, to);
    }
    for (int v = 0; v < b->proxy.mesh.vertex_count; v++)
        anchored[set_find(sets, b->proxy.sources[v])] = true;
    for (int v = 0; v < b->mesh.vertex_count; v++)
        if (!anchored[set_find(sets, v)])
            sides[v] = sides[v] > 0 ? -SPECK_SIDE : SPECK_SIDE;
    return true;
}

/* The line runs nearer to whichever end of an edge lies deeper in the crease. */
static bool cut_along_border(const limb_border *d, int *added) {
    const sn_binding *b = d->binding;
    float *sides = SN_NEW(d->pool, float, b->mesh.vertex_count);
    bool *severed = SN_NEW(d->pool, bool, b->mesh.vertex_count);
    if (d->pool->failed)
        return false;
    for (int v = 0; v < b->mesh.vertex_count; v++)
        for (int c = 0; c < 3; c++) {
            int corner = b->proxy.blends[v].vertices[c];
            float share = b->proxy.blends[v].shares[c];
            float clearance = lerpf(1, CREASE_PULL, smoothstepf(0, SQUARE_CREASE, d->relief->creases[corner]));
            sides[v] += share * (d->limb.inside[corner] ? clearance : -clearance);
            severed[v] |= share > 0 && d->severed[corner];
        }
    sn_incision cut = {b->model, b->frame,  b->parts, b->part_count, b->remap,
                       &b->mesh, b->origin, b->size,  sides,         severed};
    return remove_specks(b, sides, d->pool) && sn_incise(&cut, d->pool, added);
}

static const char *bone_name(const sn_binding *b, int bone) {
    const char *name = b->model->nodes[b->bones[bone].node].name;
    return name ? name : "the body";
}

static bool cut_limb(const sn_relief *r, int top, bool again, sn_pool *pool) {
    sn_binding *b = r->physique->binding;
    int count = b->proxy.mesh.vertex_count;
    int added = 0;
    limb_border d = {.relief = r,
                     .binding = b,
                     .pool = pool,
                     .severed = SN_NEW(pool, bool, count),
                     .runs = sn_sets_make(count, pool),
                     .pieces = sn_sets_make(count, pool),
                     .skins = SN_NEW(pool, float, count)};
    border_run *runs = SN_NEW(pool, border_run, count);
    if (pool->failed)
        return false;
    if (!sn_limb_divide(r, top, again, pool, &d.limb))
        return false;
    border_run longest = choose_bridges(&d, runs);
    if (longest.length > 0 && !(again && longest.length > LONGEST_MISSED) && !cut_along_border(&d, &added))
        return false;
    b->reshaped = added > 0;
    if (b->reshaped)
        sn_warn_repaired(b->report,
                         "%s: the limb from %s down was fused to %s; it is cut free and closed, with %d new triangles",
                         sn_model_label(b->model), bone_name(b, top), bone_name(b, longest.neighbor), added);
    return true;
}

/* A lower limb is looked at alone where it may be fused to its upper one, or where that one was not. */
static bool is_limb(const sn_relief *r, int bone, bool upright) {
    const sn_binding *b = r->physique->binding;
    const sn_bone *own = &b->bones[bone];
    sn_word word = r->meanings[bone].word;
    if (!own->active || own->parent < 0 || r->meanings[bone].helper ||
        (r->meanings[own->parent].word == word && b->bones[own->parent].active))
        return false;
    if (!upright)
        return is_lower(word);
    const sn_bone *above = &b->bones[own->parent];
    return is_upper(word) || (is_lower(word) && v3_angle(v3_sub(own->tail, own->head), v3_sub(own->head, above->head)) >
                                                    radiansf(FOLDED_LIMB));
}

sinew_status sn_cut_next_limb(const sn_relief *r, uint8_t *tries) {
    sn_binding *b = r->physique->binding;
    bool upright = sn_relief_is_upright(r);
    bool done = true;
    if (!sn_parts_can_be_cut(b->model, b->parts, b->part_count))
        return SINEW_OK;
    for (int j = 0; j < b->bone_count && done && !b->reshaped; j++) {
        if (!is_limb(r, j, upright) || tries[b->bones[j].node] >= MOST_TRIES)
            continue;
        sn_pool scratch = sn_model_scratch(b->model);
        done = cut_limb(r, j, tries[b->bones[j].node] > 0, &scratch);
        tries[b->bones[j].node] = b->reshaped ? tries[b->bones[j].node] + 1 : MOST_TRIES;
        sn_pool_release(&scratch);
    }
    return done ? SINEW_OK : SN_NO_MEMORY(b->report);
}
