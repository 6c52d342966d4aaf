/* Seen from a little above the floor, a base is a convex patch of ground that lies round the figure on every side. */
#include "weights/cut/base.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "geometry/weld.h"
#include "model/vertices.h"
#include "weights/cut/incision.h"

/* Of the figure's height. */
#define FOOT_OF_BASE 0.02f    /* What is this near to the floor gives the base's outline. */
#define LEAST_WIDTH 0.2f      /* Anything narrower is a pair of feet. */
#define ROUGHNESS 0.02f       /* Ground lies this near to its median height. */
#define CLEARANCE 0.002f      /* The cut runs this far over the ground. */
#define TALLEST_CLUTTER 0.06f /* Lettering and pebbles go with the base. */

/* Shares of the cells. */
#define LEAST_GROUND 0.5f /* Of the covered ones, the ground. The figure hides the rest. */
#define LEAST_RIM 0.85f   /* Of those on the outline, the ground. The heels of big feet are none. */
#define LEAST_FILL 0.93f  /* Of those within the outline, the covered. */

#define NOTHING_SEEN (-0.5f) /* An empty cell's height is -1, and a covered one's about 0 or more. */
#define LOWEST_BEVEL 0.3f    /* Of the ground's median height. A lower rim is a hem that reaches the floor. */
#define LOWEST_GROUND 0.5f   /* The same for the ground itself, on a base that is thinner than its roughness. */
#define EDGE_SLACK 1e-4f /* Of a triangle's size, so that a ray along a shared edge meets one of its two triangles. */

enum { GRID = 48, CELLS = GRID * GRID };
enum { LEAST_BASE_CELLS = CELLS / 8 }; /* A part that is the ground in fewer cells only stands there. */

/* The scene, welded. Its positions are (across, height, along), in units of its height, from the floor. */
typedef struct terrain {
    sn_frame frame;
    sn_surface surface;
    sn_weld weld;
    vec3 *places;         /* A vertex of the weld each. */
    float floor, height;  /* In the world's units. */
    vec3 low, cell;       /* The grid's corner and step; their heights are not used. */
    float grounds[CELLS]; /* The height of what is first seen from above; negative for nothing. */
    int triangles[CELLS];
} terrain;

static sinew_status measure_terrain(const sinew_model *model, vec3 up, sn_pool *pool, terrain *t,
                                    sinew_report *report) {
    if (!sn_frame_bind(model, pool, &t->frame))
        return SN_NO_MEMORY(report);
    SN_TRY(sn_surface_gather(model, &t->frame, SN_SURFACE_SCENE, pool, &t->surface, report));
    const sn_surface *s = &t->surface;
    float floor = INFINITY;
    float top = -INFINITY;
    for (size_t i = 0; i < 3 * (size_t)s->triangle_count; i++) {
        floor = minf(floor, v3_dot(s->positions[s->triangles[i / 3][i % 3]], up));
        top = maxf(top, v3_dot(s->positions[s->triangles[i / 3][i % 3]], up));
    }
    t->floor = floor;
    t->height = top - floor > 1e-20f ? top - floor : 1;
    vec3 across = v3_unit(v3_perpendicular(up));
    vec3 along = v3_cross(across, up);
    if (!(t->places = SN_RAW(pool, vec3, s->vertex_count)))
        return SN_NO_MEMORY(report);
    for (int v = 0; v < s->vertex_count; v++) {
        vec3 p = s->positions[v];
        t->places[v] = v3_scale(v3(v3_dot(p, across), v3_dot(p, up) - floor, v3_dot(p, along)), 1 / t->height);
        s->positions[v] = v3_scale(v3_sub(p, s->low), 1 / t->height);
    }
    return SINEW_OK;
}

static bool weld_terrain(terrain *t, sn_pool *pool) {
    const sn_surface *s = &t->surface;
    sn_trimesh raw = {s->vertex_count, s->triangle_count, s->positions, s->triangles};
    return sn_weld_make(&raw, SN_WELD_TOLERANCE, pool, &t->weld);
}

/* False where what touches the floor is too narrow for a base. */
static bool lay_grid(terrain *t) {
    vec3 low = v3(INFINITY, 0, INFINITY);
    vec3 high = v3_neg(low);
    for (size_t i = 0; i < 3 * (size_t)t->surface.triangle_count; i++) {
        vec3 place = t->places[t->surface.triangles[i / 3][i % 3]];
        low = place.y < FOOT_OF_BASE ? v3_min(low, place) : low;
        high = place.y < FOOT_OF_BASE ? v3_max(high, place) : high;
    }
    t->low = low;
    t->cell = v3_scale(v3_sub(high, low), 1.0f / GRID);
    return minf(high.x - low.x, high.z - low.z) > LEAST_WIDTH;
}

static vec3 in_cells(const terrain *t, int vertex) {
    vec3 place = t->places[vertex];
    return v3((place.x - t->low.x) / t->cell.x - 0.5f, place.y, (place.z - t->low.z) / t->cell.z - 0.5f);
}

static void look_down(terrain *t, float from) {
    for (int i = 0; i < CELLS; i++)
        t->grounds[i] = -1;
    for (int triangle = 0; triangle < t->surface.triangle_count; triangle++) {
        const uint32_t *corners = t->surface.triangles[triangle];
        vec3 a = in_cells(t, (int)corners[0]);
        vec3 b = in_cells(t, (int)corners[1]);
        vec3 c = in_cells(t, (int)corners[2]);
        vec3 low = v3_min(a, v3_min(b, c));
        vec3 high = v3_max(a, v3_max(b, c));
        float area = (b.x - a.x) * (c.z - a.z) - (b.z - a.z) * (c.x - a.x);
        if (low.y > from || area == 0)
            continue;
        for (int z = (int)ceilf(clampf(low.z, 0, GRID)); z < GRID && (float)z <= high.z; z++)
            for (int x = (int)ceilf(clampf(low.x, 0, GRID)); x < GRID && (float)x <= high.x; x++) {
                float u = (((float)x - a.x) * (c.z - a.z) - ((float)z - a.z) * (c.x - a.x)) / area;
                float v = ((b.x - a.x) * ((float)z - a.z) - (b.z - a.z) * ((float)x - a.x)) / area;
                float level = a.y + u * (b.y - a.y) + v * (c.y - a.y);
                bool inside = u > -EDGE_SLACK && v > -EDGE_SLACK && u + v < 1 + EDGE_SLACK;
                if (inside && level <= from && level > t->grounds[z * GRID + x]) {
                    t->grounds[z * GRID + x] = level;
                    t->triangles[z * GRID + x] = triangle;
                }
            }
    }
}

static int compare_levels(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Along rows and columns, from the first covered cell to the last. A bevel may lie under the ground's level. */
static bool ground_surrounds(const terrain *t, float median) {
    int spanned = 0;
    int covered = 0;
    int ends = 0;
    int low_ends = 0;
    for (int line = 0; line < 2 * GRID; line++) {
        const float *cells = line < GRID ? t->grounds + (size_t)line * GRID : t->grounds + line - GRID;
        size_t step = line < GRID ? 1 : GRID;
        int first = GRID;
        int last = -1;
        for (int i = 0; i < GRID; i++)
            if (cells[i * step] > NOTHING_SEEN) {
                first = mini(first, i);
                last = i;
                covered++;
            }
        if (last < first + 2)
            continue;
        spanned += last - first + 1;
        ends += 2;
        for (int k = 0; k < 2; k++) {
            float level = cells[(k ? last - 1 : first + 1) * step];
            low_ends += level > LOWEST_BEVEL * median && level < median + ROUGHNESS;
        }
    }
    return ends > 2 * GRID && (float)covered > LEAST_FILL * (float)spanned && (float)low_ends > LEAST_RIM * (float)ends;
}

/* The height at which to cut; 0 where what is seen is no base. */
static float find_ground(const terrain *t) {
    float levels[CELLS];
    int count = 0;
    int first = 0;
    int last = 0;
    for (int i = 0; i < CELLS; i++)
        if (t->grounds[i] > NOTHING_SEEN)
            levels[count++] = t->grounds[i];
    if (count < CELLS / 2)
        return 0;
    qsort(levels, (size_t)count, sizeof *levels, compare_levels);
    float median = levels[count / 2];
    for (int i = 0; i < count; i++) {
        first += levels[i] < maxf(median - ROUGHNESS, LOWEST_GROUND * median);
        last += levels[i] < median + ROUGHNESS;
    }
    /* At the floor's own level it is the underside of a robe or of a belly, seen from within. */
    if (median < 2 * CLEARANCE || (float)(last - first) < LEAST_GROUND * (float)count || !ground_surrounds(t, median))
        return 0;
    assert(first < last && last <= count);
    /* Four fifths of the ground lie below the cut. */
    return levels[first + 4 * (last - first - 1) / 5] + CLEARANCE;
}

static int cell_of(const terrain *t, int vertex, int shift) {
    vec3 at = in_cells(t, vertex);
    return (int)clampf(at.z + (float)(shift > 1), 0, GRID - 1) * GRID +
           (int)clampf(at.x + (float)(shift % 2), 0, GRID - 1);
}

/* Writes each welded vertex's height over the cut. A part that only stands on the base, or in it, is not cut. */
static bool measure_sides(const terrain *t, float level, sn_pool *pool, float *sides) {
    int part_count;
    int *parts = sn_trimesh_parts(&t->weld.mesh, pool, &part_count);
    int *seen = parts ? SN_NEW(pool, int, part_count) : NULL;
    float *tops = parts ? SN_NEW(pool, float, part_count) : NULL;
    if (!seen || !tops)
        return false;
    for (int i = 0; i < CELLS; i++)
        if (t->grounds[i] > level - 2 * ROUGHNESS && t->grounds[i] > 0 && t->grounds[i] < level)
            seen[parts[t->weld.remap[t->surface.triangles[t->triangles[i]][0]]]]++;
    for (int v = 0; v < t->surface.vertex_count; v++)
        tops[parts[t->weld.remap[v]]] = maxf(tops[parts[t->weld.remap[v]]], t->places[v].y);
    for (int v = 0; v < t->surface.vertex_count; v++) {
        int part = parts[t->weld.remap[v]];
        sides[t->weld.remap[v]] = seen[part] > LEAST_BASE_CELLS ? t->places[v].y - level : tops[part] - level;
    }
    return true;
}

/* Gives the base each low piece that is beside no tall one, as a separate shoe is beside its leg. */
static bool sweep_clutter(const terrain *t, float level, sn_pool *pool, float *sides) {
    const sn_trimesh *mesh = &t->weld.mesh;
    int *pieces = sn_sets_make(mesh->vertex_count, pool);
    int *remap = t->weld.remap;
    bool *tall = SN_NEW(pool, bool, mesh->vertex_count);
    bool *kept = SN_NEW(pool, bool, mesh->vertex_count);
    bool stood_on[CELLS] = {false};
    if (pool->failed)
        return false;
    for (int i = 0; i < 3 * mesh->triangle_count; i++) {
        int from = (int)mesh->triangles[i / 3][i % 3];
        int to = (int)mesh->triangles[i / 3][(i + 1) % 3];
        if (sides[from] > 0 && sides[to] > 0)
            set_join(pieces, from, to);
    }
    for (int v = 0; v < t->surface.vertex_count; v++)
        tall[set_find(pieces, remap[v])] |= t->places[v].y > level + TALLEST_CLUTTER;
    for (int v = 0; v < t->surface.vertex_count; v++)
        if (tall[set_find(pieces, remap[v])] && t->places[v].y < level + TALLEST_CLUTTER)
            for (int shift = 0; shift < 4; shift++)
                stood_on[cell_of(t, v, shift)] = true;
    for (int v = 0; v < t->surface.vertex_count; v++)
        for (int shift = 0; shift < 4; shift++)
            kept[set_find(pieces, remap[v])] |= tall[set_find(pieces, remap[v])] || stood_on[cell_of(t, v, shift)];
    for (int v = 0; v < mesh->vertex_count; v++)
        sides[v] = kept[set_find(pieces, v)] ? sides[v] : -fabsf(sides[v]);
    return true;
}

/* Keeps the triangles whose first corner has the wanted flag. Lines and points stay with the figure. */
static void keep_triangles(sn_primitive *p, const bool *in_base, bool wanted) {
    int kept = 0;
    for (int i = 0; p->topology == SINEW_TRIANGLES && i + 2 < p->index_count; i += 3)
        if (in_base[p->indices[i]] == wanted) {
            memmove(p->indices + kept, p->indices + i, 3 * sizeof *p->indices);
            kept += 3;
        }
    p->index_count = p->topology == SINEW_TRIANGLES || wanted ? kept : p->index_count;
}

/* `parts` are those of one node, and `in_base` has a flag for each vertex of the surface. */
static bool split_node(sinew_model *model, const sn_part *parts, const bool *in_base, sn_pool *pool, sn_base *base) {
    sn_base_mesh made = {model->nodes[parts->node].mesh, parts->node, parts->node, true};
    int count = model->meshes[made.mesh].primitive_count;
    bool any = false;
    for (const sn_part *part = parts; part < parts + count; part++) {
        const sn_primitive *p = sn_part_primitive(model, part);
        for (int i = 0; i < p->index_count; i++) {
            bool taken = p->topology == SINEW_TRIANGLES && in_base[part->first_vertex + (int)p->indices[i]];
            any |= taken;
            made.whole &= taken;
        }
    }
    if (!any || (made.whole && model->meshes[made.mesh].target_count > 0)) /* A clip may morph it. */
        return true;
    if (made.whole) {
        model->nodes[made.node].mesh = -1;
    } else {
        int own = sn_node_own_mesh(model, made.node, NULL);
        if (own < 0 || (made.mesh = sn_model_copy_mesh(model, own)) < 0)
            return false;
        for (int p = 0; p < count; p++) {
            keep_triangles(&model->meshes[own].primitives[p], in_base + parts[p].first_vertex, false);
            keep_triangles(&model->meshes[made.mesh].primitives[p], in_base + parts[p].first_vertex, true);
        }
        model->meshes[made.mesh].name = sn_model_name(model, "Base");
    }
    if (!SN_RESERVE(pool, base->meshes, base->mesh_count + 1))
        return false;
    base->meshes[base->mesh_count++] = made;
    return made.whole || sn_mesh_drop_unused(&model->meshes[made.mesh], pool);
}

/* After the cut, each connected part lies on one side, which its older vertices tell. */
static bool split_meshes(sinew_model *model, const terrain *before, const float *sides, terrain *after, sn_pool *pool,
                         sn_base *base) {
    int part_count;
    int *parts = weld_terrain(after, pool) ? sn_trimesh_parts(&after->weld.mesh, pool, &part_count) : NULL;
    int *votes = parts ? SN_NEW(pool, int, part_count) : NULL;
    bool *in_base = SN_RAW(pool, bool, after->surface.vertex_count);
    if (!votes || !in_base)
        return false;
    for (int i = 0; i < before->surface.part_count; i++)
        for (int v = 0; v < before->surface.parts[i].vertex_count; v++)
            votes[parts[after->weld.remap[after->surface.parts[i].first_vertex + v]]] +=
                sides[before->weld.remap[before->surface.parts[i].first_vertex + v]] > 0 ? -1 : 1;
    for (int v = 0; v < after->surface.vertex_count; v++)
        in_base[v] = votes[parts[after->weld.remap[v]]] > 0;
    for (int i = 0; i < after->surface.part_count; i++)
        if (after->surface.parts[i].primitive == 0 && !split_node(model, &after->surface.parts[i], in_base, pool, base))
            return false;
    return true;
}

sinew_status sn_base_take_out(sinew_model *draft, vec3 up, sn_pool *pool, sn_base *base, sinew_report *report) {
    static const float viewpoints[] = {0.1f, 0.18f,
                                       0.3f}; /* Of the height. The lowest that is over the base sees most. */
    terrain *t = SN_RAW(pool, terrain, 2);
    *base = (sn_base){0};
    if (!t)
        return SN_NO_MEMORY(report);
    SN_TRY(measure_terrain(draft, up, pool, t, report));
    if (!lay_grid(t) || !sn_parts_can_be_cut(draft, t->surface.parts, t->surface.part_count))
        return SINEW_OK;
    float level = 0;
    for (int i = 0; i < SN_COUNT(viewpoints) && level == 0; i++) {
        look_down(t, viewpoints[i]);
        level = find_ground(t);
    }
    if (level == 0)
        return SINEW_OK;
    base->top = t->floor + level * t->height;

    float *sides = weld_terrain(t, pool) ? SN_NEW(pool, float, t->weld.mesh.vertex_count) : NULL;
    bool *severed = sides ? SN_RAW(pool, bool, t->weld.mesh.vertex_count) : NULL;
    if (!severed || !measure_sides(t, level, pool, sides) || !sweep_clutter(t, level, pool, sides))
        return SN_NO_MEMORY(report);
    memset(severed, true, (size_t)t->weld.mesh.vertex_count);
    sn_incision cut = {draft,         &t->frame,     t->surface.parts, t->surface.part_count,
                       t->weld.remap, &t->weld.mesh, t->surface.low,   t->height,
                       sides,         severed};
    int added = 0;
    if (!sn_incise(&cut, pool, &added))
        return SN_NO_MEMORY(report);
    SN_TRY(measure_terrain(draft, up, pool, t + 1, report));
    return split_meshes(draft, t, sides, t + 1, pool, base) ? SINEW_OK : SN_NO_MEMORY(report);
}

bool sn_base_show(sinew_model *draft, sn_base *base) {
    for (sn_base_mesh *each = base->meshes; each != SN_PAST(base->meshes, base->mesh_count); each++) {
        if (!each->whole) {
            sn_node source = draft->nodes[each->node];
            sn_node *node = sn_model_new_node(draft, "Base", source.parent);
            if (!node)
                return false;
            node->local = source.local;
            node->skin = source.skin;
            each->node = draft->node_count - 1;
        }
        draft->nodes[each->node].mesh = each->mesh;
    }
    return true;
}

bool sn_mesh_drop_unused(sn_mesh *mesh, sn_pool *scratch) {
    for (int p = 0; p < mesh->primitive_count; p++)
        if (!sn_primitive_drop_unused(&mesh->primitives[p], mesh->target_count, scratch))
            return false;
    sn_mesh_drop_empty_primitives(mesh);
    return true;
}
