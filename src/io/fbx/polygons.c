/* A Geometry's vertices, faces and layers of attributes. */
#include <float.h>

#include "io/fbx/reader.h"

typedef enum mapping { BY_CORNER, BY_VERTEX, BY_POLYGON, ALL_SAME, UNKNOWN_MAPPING } mapping;

typedef struct geometry_reader {
    fbx_file *file;
    const fbx_record *record;
    sn_polygons *mesh;
    int *faces; /* A corner each: its polygon as the file counts them, those of one corner too. */
} geometry_reader;

static sinew_status read_vertices(const geometry_reader *g, const char *name) {
    sn_polygons *mesh = g->mesh;
    const fbx_record *record = sn_fbx_child(g->record, name);
    fbx_array numbers;
    SN_TRY(sn_fbx_numbers(g->file, g->record, name, &numbers));
    if (numbers.count % 3 != 0)
        return FBX_BAD(g->file, record, "%d numbers make no whole vertices", numbers.count);
    if (numbers.count / 3 > SN_MOST_VERTICES)
        return FBX_FAIL(g->file, SINEW_ERROR_LIMIT, record->place, "there are more vertices than the limit of %d",
                        SN_MOST_VERTICES);
    mesh->vertex_count = numbers.count / 3;
    if (!(mesh->positions = SN_RAW(mesh->pool, vec3, mesh->vertex_count)))
        return SN_NO_MEMORY(g->file->report);
    for (int v = 0; v < mesh->vertex_count; v++)
        if (!v3_is_finite(mesh->positions[v] = sn_far_shift(g->file->source, d3_load(numbers.values + 3 * (size_t)v))))
            return FBX_BAD(g->file, record, "vertex %d is not finite", v);
    sn_pool_free(g->file->pool, numbers.values);
    return SINEW_OK;
}

/* A negative index ends its polygon or its line, and stands for its complement. */
static sinew_status read_corners(geometry_reader *g, const char *name, bool lines) {
    /* What a corner takes on its way into the model, with a vertex of its own. */
    enum { CORNER_BYTES = 96 };
    sn_polygons *mesh = g->mesh;
    const fbx_record *record = sn_fbx_child(g->record, name);
    fbx_array indices;
    SN_TRY(sn_fbx_numbers(g->file, g->record, name, &indices));
    SN_TRY(sn_fbx_spend(g->file, g->record, (double)maxi(indices.count, mesh->vertex_count) * CORNER_BYTES));
    mesh->corners = SN_RAW(mesh->pool, int, indices.count);
    g->faces = SN_RAW(mesh->pool, int, indices.count);
    if (mesh->pool->failed)
        return SN_NO_MEMORY(g->file->report);
    for (int c = 0, first = 0, face = 0; c < indices.count; c++) {
        double index = indices.values[c];
        if ((mesh->corners[c] = fbx_index(index < 0 ? -index - 1 : index, mesh->vertex_count)) < 0)
            return FBX_BAD(g->file, record, "corner %d: index %.0f is out of range: there are %d vertices", c,
                           index < 0 ? -index - 1 : index, mesh->vertex_count);
        mesh->corner_count = c + 1;
        g->faces[c] = face;
        bool ends = index < 0 || c + 1 == indices.count;
        if (lines || ends)
            SN_TRY(sn_polygons_close(mesh, lines ? maxi(c - 1, first) : first, 0, g->file->report));
        if (ends) {
            first = c + 1;
            face++;
        }
    }
    sn_pool_free(g->file->pool, indices.values);
    return SINEW_OK;
}

static mapping mapping_of(const geometry_reader *g, const fbx_record *layer, int count) {
    static const struct {
        const char *name;
        mapping kind;
    } known[] = {{"ByPolygonVertex", BY_CORNER}, {"ByVertice", BY_VERTEX},  {"ByVertex", BY_VERTEX},
                 {"ByControlPoint", BY_VERTEX},  {"ByPolygon", BY_POLYGON}, {"AllSame", ALL_SAME}};
    sn_span name = sn_fbx_text(g->file, layer, "MappingInformationType");
    for (int i = 0; i < SN_COUNT(known); i++)
        if (sn_span_is(name, known[i].name))
            /* Some writers say "by polygon" of what they give by corner. */
            return known[i].kind == BY_POLYGON && count == g->mesh->corner_count ? BY_CORNER : known[i].kind;
    return count == g->mesh->corner_count ? BY_CORNER : count == g->mesh->vertex_count ? BY_VERTEX : UNKNOWN_MAPPING;
}

static int place_of(const geometry_reader *g, mapping kind, int corner) {
    return kind == BY_CORNER    ? corner
           : kind == BY_VERTEX  ? g->mesh->corners[corner]
           : kind == BY_POLYGON ? g->faces[corner]
                                : 0;
}

typedef struct layer_kind {
    const char *element, *values, *indices;
    int width, layer;
} layer_kind;

static sinew_status read_layer(const geometry_reader *g, const fbx_record *record, const layer_kind *kind) {
    sn_polygons *mesh = g->mesh;
    fbx_array numbers, indices = {0};
    SN_TRY(sn_fbx_numbers(g->file, record, kind->values, &numbers));
    if (!sn_span_is(sn_fbx_text(g->file, record, "ReferenceInformationType"), "Direct"))
        SN_TRY(sn_fbx_numbers(g->file, record, kind->indices, &indices));
    int count = numbers.count / kind->width;
    mapping by = mapping_of(g, record, indices.count ? indices.count : count);
    if (count == 0 || by == UNKNOWN_MAPPING)
        return SINEW_OK;
    sn_layer *layer = &mesh->layers[kind->layer];
    *layer = (sn_layer){sn_pool_new(mesh->pool, (size_t)count, sizeof *layer->values), count,
                        SN_RAW(mesh->pool, int, mesh->corner_count), mesh->corner_count};
    if (!layer->values || !layer->corners)
        return SN_NO_MEMORY(g->file->report);
    bool faulty = false;
    for (int i = 0; i < count * kind->width; i++) {
        bool finite = fabs(numbers.values[i]) <= FLT_MAX;
        layer->values[i / kind->width][i % kind->width] = finite ? (float)numbers.values[i] : 0;
        faulty |= !finite;
    }
    for (int c = 0; c < mesh->corner_count; c++) {
        int place = place_of(g, by, c);
        double index = indices.count == 0 ? place : place < indices.count ? indices.values[place] : count;
        layer->corners[c] = fbx_index(index, count);
        faulty |= layer->corners[c] < 0 && index != -1;
    }
    if (faulty)
        sn_warn_repaired(g->file->report, "%s: some corners' %s are missing or not finite, and get a default",
                         g->file->source->path, kind->values);
    sn_pool_free(g->file->pool, numbers.values);
    sn_pool_free(g->file->pool, indices.values);
    return SINEW_OK;
}

static sinew_status read_layers(const geometry_reader *g) {
    static const layer_kind kinds[] = {{"LayerElementNormal", "Normals", "NormalsIndex", 3, SN_LAYER_NORMAL},
                                       {"LayerElementColor", "Colors", "ColorIndex", 4, SN_LAYER_COLOR},
                                       {"LayerElementUV", "UV", "UVIndex", 2, SN_LAYER_UV},
                                       {"LayerElementUV", "UV", "UVIndex", 2, SN_LAYER_SECOND_UV}};
    const fbx_record *record = NULL;
    for (const layer_kind *kind = kinds; kind < kinds + SN_COUNT(kinds); kind++) {
        bool second = kind->layer == SN_LAYER_SECOND_UV;
        record = sn_fbx_find(!second ? g->record->first : record ? record->next : NULL, kind->element);
        if (record)
            SN_TRY(read_layer(g, record, kind));
    }
    const fbx_record *colors = sn_fbx_child(g->record, "LayerElementColor");
    if ((record && sn_fbx_find(record->next, "LayerElementUV")) ||
        (colors && sn_fbx_find(colors->next, "LayerElementColor")))
        FBX_WARN(g->file, "a mesh keeps only its first two sets of UVs and its first of colours");
    return SINEW_OK;
}

/* A face whose slot the node lacks takes the first, as editors show it. */
static sinew_status read_slots(const geometry_reader *g, int slot_count) {
    const fbx_record *record = sn_fbx_child(g->record, "LayerElementMaterial");
    bool all_same = sn_span_is(sn_fbx_text(g->file, record, "MappingInformationType"), "AllSame");
    fbx_array slots;
    SN_TRY(sn_fbx_numbers(g->file, record, "Materials", &slots));
    for (int i = 0; slots.count > 0 && i < g->mesh->polygon_count; i++) {
        sn_polygon *polygon = &g->mesh->polygons[i];
        int face = all_same ? 0 : mini(g->faces[polygon->first_corner], slots.count - 1);
        polygon->material = maxi(fbx_index(slots.values[face], slot_count), 0);
    }
    sn_pool_free(g->file->pool, slots.values);
    return SINEW_OK;
}

sinew_status sn_fbx_read_polygons(fbx_file *file, const fbx_object *geometry, int slot_count, sn_polygons *mesh) {
    geometry_reader g = {file, geometry->record, mesh, NULL};
    bool lines = sn_span_is(geometry->subtype, "Line");
    SN_TRY(read_vertices(&g, lines ? "Points" : "Vertices"));
    SN_TRY(read_corners(&g, lines ? "PointsIndex" : "PolygonVertexIndex", lines));
    if (lines || mesh->corner_count == 0)
        return SINEW_OK;
    SN_TRY(read_layers(&g));
    return read_slots(&g, slot_count);
}
