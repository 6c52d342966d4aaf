#include "weights/cut/incision.h"

#include <assert.h>

#include "geometry/cap.h"
#include "model/tetrahedra.h"
#include "model/vertices.h"

/* Of the size. */
#define GAP 1e-4f        /* From the line to each side's rim: far over the tolerance of welding, and not to be seen. */
#define OPEN_GAP 1.5e-3f /* The same at an open edge, where a narrower gap would be taken for a crack and mended. */
#define CAP_SPACING 0.009f /* Between a cap's vertices: enough for it to bend with a joint. */

#define LEAST_MARGIN 0.01f /* Of an edge, between the line and either end, so that the split leaves no sliver. */

enum { SIDES = 2 }; /* Side 0 is the positive one. */

enum { MOST_LINKS = 4 };

typedef struct link {
    int to;   /* A crossing. */
    int wind; /* 1 where side 0's cap runs this way, and else -1. */
} link;

/* Where the line crosses an edge of the welded mesh. */
typedef struct crossing {
    int points[SIDES];
    bool shared; /* The cut ends here, so both sides have the one vertex. */
    /* Along the line: two, or one at an open edge of the mesh, or four where four triangles share the edge. */
    link links[MOST_LINKS];
    int link_count;
    int untraced; /* The first so many links are in no cap yet. */
    /* The edge in the primitive that last met it, and its new vertices there. `part` is -1 before. */
    int part, ends[SIDES], vertices[SIDES];
} crossing;

typedef struct cutter {
    const sn_incision *in;
    sn_pool *pool;
    sn_adjacency graph;
    int *edge_crossings; /* For each entry of the graph from side 0 to side 1: its crossing plus one, or 0. */
    crossing *crossings;
    int crossing_count;
    int *users;
    affine *to_local; /* A part each: from `mesh` to its primitive. */
    int added;
} cutter;

static int side_of(const cutter *s, int point) { return !(s->in->sides[point] > 0); }

static sn_mesh *mesh_of(const cutter *s, int part) {
    return &s->in->model->meshes[s->in->model->nodes[s->in->parts[part].node].mesh];
}

static sn_primitive *primitive_of(const cutter *s, int part) {
    return &mesh_of(s, part)->primitives[s->in->parts[part].primitive];
}

static int point_of(const cutter *s, int part, uint32_t vertex) {
    return s->in->remap[s->in->parts[part].first_vertex + (int)vertex];
}

static float share_along(const cutter *s, const crossing *c) {
    assert(side_of(s, c->points[0]) == 0 && side_of(s, c->points[1]) == 1);
    float from = s->in->sides[c->points[0]];
    float to = s->in->sides[c->points[1]];
    /* A rim must not land on the edge's end. */
    float length = v3_distance(s->in->mesh->positions[c->points[0]], s->in->mesh->positions[c->points[1]]);
    float margin = clampf(3 * GAP / length, LEAST_MARGIN, 0.5f);
    return clampf(from / (from - to), margin, 1 - margin);
}

static vec3 rim_shift(const cutter *s, const crossing *c, int side) {
    const vec3 *points = s->in->mesh->positions;
    float gap = c->link_count % 2 ? OPEN_GAP : GAP;
    return v3_scale(v3_unit(v3_sub(points[c->points[side]], points[c->points[!side]])), c->shared ? 0 : gap);
}

static vec3 line_point(const cutter *s, const crossing *c) {
    return v3_lerp(s->in->mesh->positions[c->points[0]], s->in->mesh->positions[c->points[1]], share_along(s, c));
}

static bool list_crossings(cutter *s) {
    const sn_adjacency *graph = &s->graph;
    for (int v = 0; v < graph->vertex_count; v++)
        for (int i = graph->starts[v]; side_of(s, v) == 0 && i < graph->starts[v + 1]; i++) {
            int other = graph->neighbors[i];
            if (side_of(s, other) == 0 || !(s->in->severed[v] || s->in->severed[other]))
                continue;
            if (!SN_RESERVE(s->pool, s->crossings, s->crossing_count + 1))
                return false;
            s->crossings[s->crossing_count++] = (crossing){.points = {v, other}, .part = -1};
            s->edge_crossings[i] = s->crossing_count;
        }
    return true;
}

/* A triangle that the line meets. The apex is alone on its side, and the other corners follow it as they wind. */
typedef struct cut_triangle {
    uint32_t apex, corners[2];
    int side;               /* The apex's. */
    crossing *crossings[2]; /* Between the apex and each corner; one may be NULL. */
} cut_triangle;

static bool find_cut_triangle(const cutter *s, int part, int triangle, cut_triangle *w) {
    const uint32_t *corners = primitive_of(s, part)->indices + 3 * (size_t)triangle;
    int sides[3];
    for (int c = 0; c < 3; c++)
        sides[c] = side_of(s, point_of(s, part, corners[c]));
    if (sides[0] == sides[1] && sides[1] == sides[2])
        return false;
    int apex = sides[1] == sides[2] ? 0 : sides[0] == sides[2] ? 1 : 2;
    *w = (cut_triangle){corners[apex], {corners[(apex + 1) % 3], corners[(apex + 2) % 3]}, sides[apex], {NULL, NULL}};
    for (int k = 0; k < 2; k++) {
        int ends[2] = {point_of(s, part, w->apex), point_of(s, part, w->corners[k])};
        int entry = sn_adjacency_find(&s->graph, ends[w->side], ends[!w->side]);
        if (entry >= 0 && s->edge_crossings[entry])
            w->crossings[k] = &s->crossings[s->edge_crossings[entry] - 1];
    }
    return w->crossings[0] || w->crossings[1];
}

static int find_link(const crossing *from, int to) {
    int k = from->untraced - 1;
    while (k >= 0 && from->links[k].to != to)
        k--;
    return k;
}

static void link_crossings(cutter *s, int part, const cut_triangle *w) {
    crossing *a = w->crossings[0];
    crossing *b = w->crossings[1];
    if (!a || !b) {
        (a ? a : b)->shared = true;
        return;
    }
    if (a == b || a->link_count == MOST_LINKS || b->link_count == MOST_LINKS ||
        find_link(a, (int)(b - s->crossings)) >= 0)
        return;
    /* The apex's piece runs from a to b, so its cap runs back. */
    int wind = (w->side == 0) == (affine_determinant(&s->to_local[part]) > 0) ? -1 : 1;
    a->links[a->link_count++] = (link){(int)(b - s->crossings), wind};
    b->links[b->link_count++] = (link){(int)(a - s->crossings), -wind};
    a->untraced++;
    b->untraced++;
}

/* Sets the crossing's vertices for the edge from the apex to a corner. */
static bool split_edge(cutter *s, int part, const cut_triangle *w, int k) {
    crossing *c = w->crossings[k];
    int ends[SIDES];
    ends[w->side] = (int)w->apex;
    ends[!w->side] = (int)w->corners[k];
    if (c->part == part && c->ends[0] == ends[0] && c->ends[1] == ends[1])
        return true;
    sn_primitive *p = primitive_of(s, part);
    c->part = part;
    for (int side = 0; side < SIDES; side++) {
        c->ends[side] = ends[side];
        c->vertices[side] = side && c->shared ? c->vertices[0]
                                              : sn_primitive_add_vertex(s->in->model, p, mesh_of(s, part)->target_count,
                                                                        ends[0], ends[1], share_along(s, c));
        if (c->vertices[side] < 0)
            return false;
        p->positions[c->vertices[side]] =
            affine_point(&s->to_local[part], v3_add(line_point(s, c), rim_shift(s, c, side)));
    }
    return true;
}

static bool add_triangle(cutter *s, int part, int a, int b, int c) {
    s->added++;
    return sn_primitive_add_triangle(s->in->model, primitive_of(s, part), a, b, c);
}

static bool split_triangle(cutter *s, int part, int triangle, const cut_triangle *w) {
    if (sn_node_own_mesh(s->in->model, s->in->parts[part].node, s->users) < 0)
        return false;
    int near[2], far[2]; /* On each edge from the apex: the vertex of the apex's side, and that of the other. */
    for (int k = 0; k < 2; k++) {
        if (w->crossings[k] && !split_edge(s, part, w, k))
            return false;
        near[k] = w->crossings[k] ? w->crossings[k]->vertices[w->side] : (int)w->corners[k];
        far[k] = w->crossings[k] ? w->crossings[k]->vertices[!w->side] : (int)w->corners[k];
    }
    uint32_t *corners = primitive_of(s, part)->indices + 3 * (size_t)triangle;
    corners[0] = w->apex;
    corners[1] = (uint32_t)near[0];
    corners[2] = (uint32_t)near[1];
    return (!w->crossings[0] || add_triangle(s, part, far[0], (int)w->corners[0], (int)w->corners[1])) &&
           (!w->crossings[1] || add_triangle(s, part, far[0], (int)w->corners[1], far[1]));
}

/* One run of the line, and the cap that closes one of its sides. */
typedef struct rim_cap {
    int *rim, rim_count; /* Crossings. */
    int side;
    sn_trimesh cap; /* On the line itself, and wound for side 0. */
    /* A vertex of the cap each. */
    vec3 *normals;
    int *nearest;              /* Its nearest place on the rim. */
    int *vertices, *made_from; /* The last vertex that was made for it, and the place on the rim that it copies. */
} rim_cap;

/* A vertex of the cap, with the attributes of the surface beside the rim at `copied`; -1 when out of memory. */
static int cap_vertex(cutter *s, rim_cap *c, int v, int copied) {
    if (c->made_from[v] == copied)
        return c->vertices[v];
    const crossing *source = &s->crossings[c->rim[copied]];
    const crossing *own = &s->crossings[c->rim[c->nearest[v]]];
    const affine *to_local = &s->to_local[source->part];
    const sn_mesh *mesh = mesh_of(s, source->part);
    sn_primitive *p = primitive_of(s, source->part);
    int beside = source->ends[c->side];
    int made = sn_primitive_add_vertex(s->in->model, p, mesh->target_count, beside, beside, 0);
    if (made < 0)
        return -1;
    vec3 normal = v3_scale(c->normals[v], c->side ? -1 : 1);
    vec3 shift = v < c->rim_count ? rim_shift(s, own, c->side) : v3_scale(normal, -GAP);
    p->positions[made] = affine_point(to_local, v3_add(c->cap.positions[v], shift));
    /* It morphs as the rim does, so that no crack opens. */
    if (mesh_of(s, own->part) == mesh) {
        const sn_primitive *rim = primitive_of(s, own->part);
        for (int t = 0; t < mesh->target_count; t++)
            if (p->targets[t].positions && rim->targets[t].positions)
                p->targets[t].positions[made] = rim->targets[t].positions[own->vertices[c->side]];
    }
    if (p->normals)
        p->normals[made] = v3_unit_or(sn_affine_normal(to_local, normal), p->normals[made]);
    if (p->normals && p->tangents)
        v3_store(p->tangents[made], v3_unit_or(v3_reject(v3_load(p->tangents[made]), p->normals[made]),
                                               v3_unit(v3_perpendicular(p->normals[made]))));
    c->made_from[v] = copied;
    return c->vertices[v] = made;
}

/* Texture coordinates cannot be blended across the seams of an atlas, so a textured triangle copies one place. */
static bool close_side(cutter *s, rim_cap *c) {
    for (int v = 0; v < c->cap.vertex_count; v++)
        c->made_from[v] = -1;
    for (int t = 0; t < c->cap.triangle_count; t++) {
        const uint32_t *corners = c->cap.triangles[t];
        int copied = mini(c->nearest[corners[0]], mini(c->nearest[corners[1]], c->nearest[corners[2]]));
        int made[3];
        int part = s->crossings[c->rim[copied]].part;
        bool textured = sn_primitive_attribute(primitive_of(s, part), "TEXCOORD_0") != NULL;
        for (int k = 0; k < 3; k++) {
            int own = c->nearest[corners[k]];
            made[k] =
                cap_vertex(s, c, (int)corners[k], textured || s->crossings[c->rim[own]].part != part ? copied : own);
            if (made[k] < 0)
                return false;
        }
        bool turned = (c->side == 1) == (affine_determinant(&s->to_local[part]) > 0);
        if (!add_triangle(s, part, made[0], made[1 + turned], made[2 - turned]))
            return false;
    }
    return true;
}

/* Lists the crossings from `first` on, to an end or back to it, in the order that side 0's cap winds. */
static void trace_rim(cutter *s, int first, rim_cap *c) {
    int wind = 0;
    int at = first;
    do {
        crossing *here = &s->crossings[at];
        c->rim[c->rim_count++] = at;
        if (here->untraced == 0)
            break;
        int k = here->untraced - 1;
        while (k > 0 && here->links[k].wind * wind < 0)
            k--;
        link way = here->links[k];
        crossing *next = &s->crossings[way.to];
        int back = find_link(next, at);
        assert(back >= 0); /* Links are made and used up in pairs. */
        here->links[k] = here->links[--here->untraced];
        next->links[back] = next->links[--next->untraced];
        wind += way.wind;
        at = way.to;
    } while (at != first || s->crossings[at].untraced % 2);
    for (int i = 0; wind < 0 && i < c->rim_count / 2; i++) {
        int swapped = c->rim[i];
        c->rim[i] = c->rim[c->rim_count - 1 - i];
        c->rim[c->rim_count - 1 - i] = swapped;
    }
}

static bool close_run(cutter *s, rim_cap *c, sn_pool *pool) {
    vec3 *loop = SN_RAW(pool, vec3, c->rim_count);
    for (int i = 0; loop && i < c->rim_count; i++)
        loop[i] = line_point(s, &s->crossings[c->rim[i]]);
    if (!loop || !sn_cap_make(loop, c->rim_count, CAP_SPACING, pool, &c->cap))
        return false;
    int count = c->cap.vertex_count;
    c->normals = SN_NEW(pool, vec3, count);
    c->nearest = SN_NEW(pool, int, count);
    c->vertices = SN_RAW(pool, int, count);
    c->made_from = SN_RAW(pool, int, count);
    if (pool->failed)
        return false;
    for (int i = 0; i < 3 * c->cap.triangle_count; i++) {
        vec3 *normal = &c->normals[c->cap.triangles[i / 3][i % 3]];
        *normal = v3_add(*normal, trimesh_cross(&c->cap, i / 3));
    }
    for (int v = 0; v < count; v++) {
        c->normals[v] = v3_unit(c->normals[v]);
        c->nearest[v] = v < c->rim_count ? v : 0;
        for (int i = 0; v >= c->rim_count && i < c->rim_count; i++)
            if (v3_distance2(c->cap.positions[v], loop[i]) < v3_distance2(c->cap.positions[v], loop[c->nearest[v]]))
                c->nearest[v] = i;
    }
    for (c->side = 0; c->side < SIDES; c->side++)
        if (!close_side(s, c))
            return false;
    return true;
}

/* Runs with ends come first, so that each is traced from an end. A chord closes them. */
static bool close_runs(cutter *s) {
    int *rim = SN_RAW(s->pool, int, (size_t)s->crossing_count *MOST_LINKS / 2 + 1);
    bool done = rim != NULL;
    for (int loops = 0; loops < 2; loops++)
        for (int i = 0; done && i < s->crossing_count; i += s->crossings[i].untraced == 0 || !loops) {
            if (s->crossings[i].untraced == 0 || (!loops && s->crossings[i].untraced % 2 == 0))
                continue;
            rim_cap c = {.rim = rim};
            sn_pool scratch = sn_model_scratch(s->in->model);
            trace_rim(s, i, &c);
            done = c.rim_count < 3 || close_run(s, &c, &scratch);
            sn_pool_release(&scratch);
        }
    return done;
}

bool sn_incise(const sn_incision *in, sn_pool *pool, int *added) {
    cutter s = {.in = in, .pool = pool, .users = sn_model_mesh_users(in->model, pool)};
    if (!s.users || !trimesh_adjacency(in->mesh, pool, &s.graph))
        return false;
    s.edge_crossings = SN_NEW(pool, int, s.graph.starts[s.graph.vertex_count]);
    s.to_local = SN_RAW(pool, affine, in->part_count);
    if (pool->failed || !list_crossings(&s))
        return false;
    affine to_world = affine_from_transform((transform){in->origin, quat_identity(), v3(in->size, in->size, in->size)});
    for (int part = 0; part < in->part_count; part++) {
        int node = in->parts[part].node;
        int skin = in->model->nodes[node].skin;
        affine inverse;
        sn_affine_invert(skin >= 0 ? &in->frame->placements[skin] : &in->frame->worlds[node], &inverse);
        s.to_local[part] = affine_mul(&inverse, &to_world);
    }
    cut_triangle w;
    for (int part = 0; part < in->part_count; part++)
        for (int t = 0; t < in->parts[part].triangle_count; t++)
            if (find_cut_triangle(&s, part, t, &w))
                link_crossings(&s, part, &w);
    for (int part = 0; part < in->part_count; part++)
        for (int t = 0; t < in->parts[part].triangle_count; t++)
            if (find_cut_triangle(&s, part, t, &w) && !split_triangle(&s, part, t, &w))
                return false;
    bool done = close_runs(&s);
    *added += s.added;
    return done;
}

bool sn_parts_can_be_cut(const sinew_model *model, const sn_part *parts, int part_count) {
    for (int i = 0; i < part_count; i++)
        if (sn_primitive_has_tetrahedra(sn_part_primitive(model, &parts[i])))
            return false;
    return true;
}
