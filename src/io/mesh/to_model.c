/* Polygons to a model's primitives, with as few copies of vertices as glTF's one index a corner allows. */
#include "io/mesh/exact_index.h"
#include "io/mesh/polygons.h"
#include "io/normals.h"

/* The polygons of one material and one topology, as a stretch of `order`. */
typedef struct group {
    int first, count, material;
    bool lines;
    int lowest, highest; /* Of the vertices that it uses. */
    size_t index_count;
} group;

/* A vertex as one corner sees it; the corner is -1 for a vertex that no polygon uses. */
typedef struct variant {
    int vertex, corner;
} variant;

typedef struct builder {
    const sn_polygons *mesh;
    sn_pool *pool;
    group *groups;
    int group_count, *order;
    int *first_corners; /* A vertex each. */
    bool has_seams;
    sn_polygon_target *to;
    int *outline, (*triangles)[3]; /* For the largest polygon. */

    /* The primitive in hand, whose first variants are the vertices from `own_start` to `own_end`. */
    variant *variants;
    int variant_count, own_start, own_end;
    sn_exact_index others; /* Of the other variants. */
    variant wanted;        /* The one that is being looked for. */
} builder;

static const float *value_at(const sn_polygons *mesh, int layer, variant v) {
    static const float absent[SN_LAYER_COUNT][4] = {{0}, {0, 1}, {1, 1, 1, 1}, {0, 1}};
    const sn_layer *l = &mesh->layers[layer];
    int index = !l->corners ? v.vertex : v.corner >= 0 && v.corner < l->corner_count ? l->corners[v.corner] : -1;
    return index >= 0 && index < l->count ? l->values[index] : absent[layer];
}

static bool alike(const sn_polygons *mesh, variant a, variant b) {
    for (int layer = 0; layer < SN_LAYER_COUNT && a.vertex == b.vertex; layer++) {
        if (!mesh->layers[layer].corners)
            continue;
        const float *x = value_at(mesh, layer, a), *y = value_at(mesh, layer, b);
        if (x[0] != y[0] || x[1] != y[1] || x[2] != y[2] || x[3] != y[3])
            return false;
    }
    return a.vertex == b.vertex;
}

static uint64_t hash_of(const sn_polygons *mesh, variant v) {
    uint64_t hash = exact_hash_bits(0, (uint32_t)v.vertex);
    for (int layer = 0; layer < SN_LAYER_COUNT; layer++)
        for (int c = 0; mesh->layers[layer].corners && c < 4; c++)
            hash = exact_hash_float(hash, value_at(mesh, layer, v)[c]);
    return hash;
}

static bool is_wanted(const void *context, int index) {
    const builder *b = context;
    return alike(b->mesh, b->variants[index], b->wanted);
}

/* The primitive's vertex for a corner; 0 when out of memory. */
static uint32_t vertex_for(builder *b, int corner) {
    variant v = {b->mesh->corners[corner], corner};
    if (v.vertex >= b->own_start && v.vertex < b->own_end &&
        (!b->has_seams || alike(b->mesh, v, b->variants[v.vertex - b->own_start])))
        return (uint32_t)(v.vertex - b->own_start);
    if (b->pool->failed || !SN_RESERVE(b->pool, b->variants, b->variant_count + 1))
        return 0;
    b->wanted = v;
    int index = exact_index_enter(&b->others, hash_of(b->mesh, v), is_wanted, b, b->variant_count, b->pool);
    if (index == b->variant_count)
        b->variants[b->variant_count++] = v;
    return (uint32_t)maxi(index, 0);
}

static int key_of(const sn_polygon *polygon) { return 2 * (polygon->material + 1) + (polygon->corner_count == 2); }

/* Groups come in the order of their first polygons. */
static bool sort_into_groups(builder *b, int material_count) {
    const sn_polygons *mesh = b->mesh;
    int *by_key = SN_NEW(b->pool, int, 2 * (material_count + 1)), largest = 0;
    b->groups = SN_NEW(b->pool, group, 2 * (material_count + 1));
    b->order = SN_RAW(b->pool, int, mesh->polygon_count);
    if (!by_key || !b->groups || !b->order)
        return false;
    for (int i = 0; i < mesh->polygon_count; i++) {
        const sn_polygon *polygon = &mesh->polygons[i];
        int *known = &by_key[key_of(polygon)];
        if (!*known) {
            b->groups[b->group_count] =
                (group){.material = polygon->material, .lines = polygon->corner_count == 2, .lowest = INT32_MAX};
            *known = ++b->group_count;
        }
        b->groups[*known - 1].count++;
        b->groups[*known - 1].index_count += polygon->corner_count == 2 ? 2 : 3 * (size_t)(polygon->corner_count - 2);
        largest = maxi(largest, polygon->corner_count);
    }
    for (int g = 0, first = 0; g < b->group_count; g++) {
        b->groups[g].first = first;
        first += b->groups[g].count;
        b->groups[g].count = 0;
    }
    for (int i = 0; i < mesh->polygon_count; i++) {
        group *g = &b->groups[by_key[key_of(&mesh->polygons[i])] - 1];
        b->order[g->first + g->count++] = i;
    }
    b->outline = SN_RAW(b->pool, int, 2 * (size_t)largest);
    b->triangles = sn_pool_raw(b->pool, (size_t)largest, sizeof *b->triangles);
    return b->outline && b->triangles;
}

static bool find_first_corners(builder *b) {
    const sn_polygons *mesh = b->mesh;
    if (!(b->first_corners = SN_RAW(b->pool, int, mesh->vertex_count)))
        return false;
    memset(b->first_corners, -1, (size_t)mesh->vertex_count * sizeof *b->first_corners);
    for (group *g = b->groups; g != SN_PAST(b->groups, b->group_count); g++) {
        for (int i = g->first; i < g->first + g->count; i++) {
            const sn_polygon *polygon = &mesh->polygons[b->order[i]];
            for (int c = polygon->first_corner; c < polygon->first_corner + polygon->corner_count; c++) {
                int v = mesh->corners[c];
                if (b->first_corners[v] < 0)
                    b->first_corners[v] = c;
                b->has_seams = b->has_seams || !alike(mesh, (variant){v, c}, (variant){v, b->first_corners[v]});
                g->lowest = mini(g->lowest, v);
                g->highest = maxi(g->highest, v);
            }
        }
    }
    return true;
}

static void fill_indices(builder *b, const group *g, uint32_t *out) {
    for (int i = g->first; i < g->first + g->count; i++) {
        const sn_polygon *polygon = &b->mesh->polygons[b->order[i]];
        int first = polygon->first_corner, count = polygon->corner_count;
        for (int c = 0; count <= 3 && c < count; c++)
            *out++ = vertex_for(b, first + c);
        if (count <= 3)
            continue;
        sn_triangulate(b->mesh->positions, b->mesh->corners + first, count, b->outline, &b->to->effort, b->triangles);
        for (int t = 0; t < count - 2; t++)
            for (int c = 0; c < 3; c++)
                *out++ = vertex_for(b, first + b->triangles[t][c]);
    }
}

static float linear_from_srgb(float value) {
    value = clampf(value, 0, 1);
    return value <= 0.04045f ? value / 12.92f : minf(powf((value + 0.055f) / 1.055f, 2.4f), 1);
}

static bool fill_normals(const builder *b, sinew_model *model, sn_primitive *p) {
    vec3 *given = p->normals = SN_RAW(b->pool, vec3, p->vertex_count);
    if (!given)
        return false;
    bool any = false;
    for (int v = 0; v < p->vertex_count; v++) {
        given[v] = v3_load(value_at(b->mesh, SN_LAYER_NORMAL, b->variants[v]));
        any |= !sn_is_void(given[v]);
    }
    p->normals = any ? sn_unit_normals(p, &model->pool) : NULL;
    sn_pool_free(b->pool, given);
    return p->normals || !any;
}

static bool fill_attributes(const builder *b, sinew_model *model, sn_primitive *p) {
    const sn_layer *layers = b->mesh->layers;
    for (int set = 0; set < 2 && layers[set ? SN_LAYER_SECOND_UV : SN_LAYER_UV].count > 0; set++) {
        sn_attribute *uvs = sn_primitive_new_attribute(model, p, set ? "TEXCOORD_1" : "TEXCOORD_0", 2);
        for (size_t v = 0; uvs && v < (size_t)p->vertex_count; v++) {
            const float *uv = value_at(b->mesh, set ? SN_LAYER_SECOND_UV : SN_LAYER_UV, b->variants[v]);
            uvs->values[2 * v] = uv[0];
            uvs->values[2 * v + 1] = 1 - uv[1];
        }
    }
    sn_attribute *colors = layers[SN_LAYER_COLOR].count > 0 ? sn_primitive_new_attribute(model, p, "COLOR_0", 4) : NULL;
    bool opaque = true;
    for (size_t v = 0; colors && v < (size_t)p->vertex_count; v++) {
        const float *color = value_at(b->mesh, SN_LAYER_COLOR, b->variants[v]);
        for (int c = 0; c < 4; c++)
            colors->values[4 * v + c] = c < 3 ? linear_from_srgb(color[c]) : clampf(color[c], 0, 1);
        colors->without_alpha = opaque &= color[3] >= 1;
    }
    return !model->pool.failed && (layers[SN_LAYER_NORMAL].count == 0 || fill_normals(b, model, p));
}

/* Without a group, the vertices become points. */
static bool build_primitive(builder *b, const group *g) {
    sinew_model *model = b->to->model;
    sn_primitive *p = sn_mesh_new_primitive(model, b->to->mesh);
    b->variant_count = b->own_end - b->own_start;
    sn_pool_free(b->pool, b->others.slots);
    b->others = (sn_exact_index){0};
    if (!p || !SN_RESERVE(b->pool, b->variants, b->variant_count))
        return false;
    for (int i = 0; i < b->variant_count; i++)
        b->variants[i] = (variant){b->own_start + i, b->first_corners[b->own_start + i]};
    p->topology = !g ? SINEW_POINTS : g->lines ? SINEW_LINES : SINEW_TRIANGLES;
    p->material = g ? g->material : -1;
    p->index_count = g ? (int)g->index_count : b->variant_count;
    if (!(p->indices = SN_RAW(&model->pool, uint32_t, p->index_count)))
        return false;
    for (int i = 0; !g && i < p->index_count; i++)
        p->indices[i] = (uint32_t)i;
    if (g)
        fill_indices(b, g, p->indices);
    p->vertex_count = b->variant_count;
    if (b->pool->failed || !(p->positions = SN_RAW(&model->pool, vec3, p->vertex_count)))
        return false;
    for (int v = 0; v < p->vertex_count; v++)
        p->positions[v] = b->mesh->positions[b->variants[v].vertex];
    return fill_attributes(b, model, p);
}

static int *list_origins(const builder *b) {
    int *origins = SN_RAW(b->pool, int, b->variant_count);
    for (int v = 0; origins && v < b->variant_count; v++)
        origins[v] = b->variants[v].vertex;
    return origins;
}

bool sn_polygons_to_mesh(const sn_polygons *mesh, sn_polygon_target *to) {
    builder b = {.mesh = mesh, .pool = mesh->pool, .to = to};
    if (!sort_into_groups(&b, to->material_count) || !find_first_corners(&b) ||
        (to->origins && !(*to->origins = SN_NEW(b.pool, int *, b.group_count + 1))))
        return false;

    sn_far_note(to->model, mesh->positions, mesh->vertex_count);
    to->model->read_box_is_partial |= !mesh->can_shift;

    /* Where each material has a stretch of the vertices to itself, they keep their order without a copy. */
    bool apart = !b.has_seams;
    for (int g = 1; g < b.group_count; g++)
        apart &= b.groups[g].lowest > b.groups[g - 1].highest;
    for (int g = 0; g < maxi(b.group_count, 1); g++) {
        b.own_start = b.own_end;
        b.own_end = apart && g + 1 < b.group_count ? b.groups[g + 1].lowest : mesh->vertex_count;
        if (!build_primitive(&b, b.group_count ? &b.groups[g] : NULL) ||
            (to->origins && !((*to->origins)[g] = list_origins(&b))))
            return false;
    }
    return true;
}

int64_t sn_polygons_effort(const sn_source *source) { return 50000000 + 10 * (int64_t)source->size; }

void sn_polygons_check_effort(int64_t effort, const sn_source *source, sinew_report *report) {
    if (effort <= 0)
        sn_warn_repaired(report, "%s: concave faces of very many corners are cut as fans, which may overlap",
                         source->path);
}

sinew_status sn_polygons_to_model(sn_polygons *mesh, const sn_source *source, sinew_model *model,
                                  sinew_report *report) {
    if (mesh->vertex_count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "the file has no vertices");
    const char *name = sn_path_stem(mesh->pool, source->path);
    sn_polygon_target to = {model, sn_model_new_mesh(model, name), sinew_model_material_count(model),
                            sn_polygons_effort(source), NULL};
    sn_node *node = to.mesh ? sn_model_new_node(model, name, -1) : NULL;
    if (!name || !node || !sn_polygons_to_mesh(mesh, &to))
        return SN_NO_MEMORY(report);
    node->mesh = 0;
    sn_polygons_check_effort(to.effort, source, report);
    return SINEW_OK;
}
