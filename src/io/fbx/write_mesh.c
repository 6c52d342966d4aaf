/* Geometry. A mesh's primitives become one mesh with a material for each face, and its vertices keep their order. */
#include <assert.h>

#include "io/fbx/writer.h"
#include "io/mesh/flat.h"
#include "io/normals.h"

enum { MOST_LAYER_ELEMENTS = 16, MOST_UV_SETS = 8 };

/* The layer elements that have been written, which the Geometry then lists by layer. */
typedef struct geometry_writer {
    fbx_writer *w;
    const fbx_shape *shape;
    int32_t *corners; /* A vertex for each corner of each triangle. */
    double *numbers;  /* Room for 4 a vertex. */
    struct {
        const char *type;
        int layer;
    } elements[MOST_LAYER_ELEMENTS];
    int element_count;
} geometry_writer;

/* NOLINTBEGIN(bugprone-macro-parentheses): the names are declared. */
#define EACH(p, first, shape)                                       \
    for (int p = 0, first; p < (shape)->mesh->primitive_count; p++) \
        if ((first = (shape)->first_vertices[p]) >= 0)
/* NOLINTEND(bugprone-macro-parentheses) */

static void open_element(geometry_writer *g, const char *type, int layer, const char *name, const char *mapping,
                         bool indexed) {
    fbx_encoder *out = g->w->out;
    assert(g->element_count < MOST_LAYER_ELEMENTS);
    g->elements[g->element_count].type = type;
    g->elements[g->element_count++].layer = layer;
    sn_fbx_open(out, type, "I", layer);
    sn_fbx_put(out, "Version", "I", 101);
    sn_fbx_put(out, "Name", "S", name);
    sn_fbx_put(out, "MappingInformationType", "S", mapping);
    sn_fbx_put(out, "ReferenceInformationType", "S", indexed ? "IndexToDirect" : "Direct");
}

static void write_directions(geometry_writer *g, const char *type, const char *array) {
    open_element(g, type, 0, "", "ByVertice", false);
    sn_fbx_put_array(g->w->out, array, 'd', g->numbers, 3 * (size_t)g->shape->vertex_count);
    sn_fbx_close(g->w->out);
}

/* UVs and colours go by corner, which is the one mapping that every importer reads. */
static void write_by_corner(geometry_writer *g, const char *type, int layer, const char *name, const char *array,
                            const char *index_array, size_t width) {
    open_element(g, type, layer, name, "ByPolygonVertex", true);
    sn_fbx_put_array(g->w->out, array, 'd', g->numbers, width * g->shape->vertex_count);
    sn_fbx_put_array(g->w->out, index_array, 'i', g->corners, 3 * (size_t)g->shape->triangle_count);
    sn_fbx_close(g->w->out);
}

static void write_faces(geometry_writer *g) {
    const fbx_shape *shape = g->shape;
    int turned = affine_determinant(&shape->map) < 0;
    int32_t *corner = g->corners;
    EACH (p, first, shape) {
        const sn_primitive *primitive = &shape->mesh->primitives[p];
        for (int v = 0; v < primitive->vertex_count; v++)
            d3_store(g->numbers + 3 * ((size_t)first + v), d3_from(affine_point(&shape->map, primitive->positions[v])));
        for (int i = 0; i + 2 < primitive->index_count; i += 3) {
            *corner++ = first + (int32_t)primitive->indices[i];
            *corner++ = first + (int32_t)primitive->indices[i + 1 + turned];
            *corner++ = ~(first + (int32_t)primitive->indices[i + 2 - turned]); /* The complement ends a face. */
        }
    }
    size_t corner_count = 3 * (size_t)shape->triangle_count;
    sn_fbx_put_array(g->w->out, "Vertices", 'd', g->numbers, 3 * (size_t)shape->vertex_count);
    sn_fbx_put_array(g->w->out, "PolygonVertexIndex", 'i', g->corners, corner_count);
    for (size_t i = 2; i < corner_count; i += 3)
        g->corners[i] = ~g->corners[i];
}

/* Importers shade a mesh without normals black, or warn of it, so one that has none gets smooth ones. */
static void write_normals(geometry_writer *g) {
    const fbx_shape *shape = g->shape;
    EACH (p, first, shape) {
        const sn_primitive *primitive = &shape->mesh->primitives[p];
        vec3 *normals = sn_unit_normals(primitive, shape->pool);
        for (int v = 0; normals && v < primitive->vertex_count; v++)
            d3_store(g->numbers + 3 * ((size_t)first + v), d3_from(sn_affine_normal(&shape->map, normals[v])));
        sn_pool_free(shape->pool, normals);
    }
    write_directions(g, "LayerElementNormal", "Normals");
}

static void write_tangents(geometry_writer *g, bool binormals) {
    const fbx_shape *shape = g->shape;
    EACH (p, first, shape) {
        const sn_primitive *primitive = &shape->mesh->primitives[p];
        if (!primitive->tangents || !primitive->normals)
            return;
        for (int v = 0; v < primitive->vertex_count; v++) {
            vec3 along = v3_load(primitive->tangents[v]);
            if (binormals)
                along = v3_scale(v3_cross(primitive->normals[v], along), primitive->tangents[v][3]);
            d3_store(g->numbers + 3 * ((size_t)first + v), d3_unit(d3_from(affine_vector(&shape->map, along))));
        }
    }
    write_directions(g, binormals ? "LayerElementBinormal" : "LayerElementTangent",
                     binormals ? "Binormals" : "Tangents");
}

static bool has_attribute(const fbx_shape *shape, const char *name) {
    EACH (p, first, shape)
        if (sn_primitive_attribute(&shape->mesh->primitives[p], name))
            return true;
    return false;
}

static void widen(geometry_writer *g, const float *values, size_t width) {
    for (size_t i = 0; i < width * g->shape->vertex_count; i++)
        g->numbers[i] = values[i];
}

static void write_colors(geometry_writer *g) {
    const fbx_shape *shape = g->shape;
    float(*colors)[4] =
        has_attribute(shape, "COLOR_0") ? sn_pool_new(shape->pool, (size_t)shape->vertex_count, sizeof *colors) : NULL;
    if (!colors)
        return;
    EACH (p, first, shape)
        sn_place_colors(&shape->mesh->primitives[p], colors + first);
    widen(g, (const float *)colors, 4);
    write_by_corner(g, "LayerElementColor", 0, "Color", "Colors", "ColorIndex", 4);
}

/* Engines draw with the first set, and ignore a texture's own transform. So the first set is the one that the colour
 * texture uses, with that transform applied. */
static void gather_uvs(const sinew_model *model, const sn_primitive *primitive, int set, float (*uvs)[2]) {
    if (set == 0) {
        sn_place_uvs(model, primitive, uvs);
        return;
    }
    sinew_model_material material = SINEW_MODEL_MATERIAL_INIT;
    sinew_model_get_material(model, primitive->material, &material);
    char name[] = "TEXCOORD_0";
    name[strlen(name) - 1] = (char)('0' + (set == material.uv_set ? 0 : set));
    const sn_attribute *given = sn_primitive_attribute(primitive, name);
    for (size_t v = 0; given && given->width == 2 && v < (size_t)primitive->vertex_count; v++) {
        uvs[v][0] = given->values[2 * v];
        uvs[v][1] = 1 - given->values[2 * v + 1];
    }
}

/* Returns how many sets there are. */
static int write_uvs(geometry_writer *g) {
    const fbx_shape *shape = g->shape;
    char attribute[] = "TEXCOORD_0";
    char name[] = "UV0";
    int set = 0;
    for (; set < MOST_UV_SETS; set++) {
        attribute[strlen(attribute) - 1] = name[strlen(name) - 1] = (char)('0' + set);
        float(*uvs)[2] =
            has_attribute(shape, attribute) ? sn_pool_new(shape->pool, (size_t)shape->vertex_count, sizeof *uvs) : NULL;
        if (!uvs)
            break;
        EACH (p, first, shape)
            gather_uvs(g->w->model, &shape->mesh->primitives[p], set, uvs + first);
        widen(g, (const float *)uvs, 2);
        write_by_corner(g, "LayerElementUV", set, name, "UV", "UVIndex", 2);
        sn_pool_free(shape->pool, uvs);
    }
    return set;
}

static void warn_of_attributes(const geometry_writer *g, int uv_sets) {
    EACH (p, first, g->shape) {
        const sn_primitive *primitive = &g->shape->mesh->primitives[p];
        for (int i = 0; i < primitive->attribute_count; i++) {
            const char *name = primitive->attributes[i].name;
            bool is_uv = strncmp(name, "TEXCOORD_", 9) == 0 && name[9] >= '0' && name[9] < '0' + uv_sets && !name[10];
            if (!is_uv && strcmp(name, "COLOR_0") != 0)
                sn_warn_dropped(g->w->report, "%s: the vertex attribute %s is left out", g->w->path, name);
        }
    }
}

/* The slot of a primitive's material: slots are numbered in the order of first use. `slots` has one for each material
 * and one before them, all -1 at first. */
static int slot_of(const sn_primitive *primitive, int *slots, int *count) {
    int *slot = &slots[primitive->material + 1];
    if (*slot < 0)
        *slot = (*count)++;
    return *slot;
}

static void clear_slots(const fbx_shape *shape, int *slots) {
    EACH (p, first, shape)
        slots[shape->mesh->primitives[p].material + 1] = -1;
}

/* It takes the place of the corners. */
static void write_by_face(geometry_writer *g, int *slots) {
    const fbx_shape *shape = g->shape;
    /* The normals say where the edges are hard. Unreal warns of a mesh without a smoothing group all the same. */
    for (int t = 0; t < shape->triangle_count; t++)
        g->corners[t] = 1;
    open_element(g, "LayerElementSmoothing", 0, "", "ByPolygon", false);
    sn_fbx_put_array(g->w->out, "Smoothing", 'i', g->corners, (size_t)shape->triangle_count);
    sn_fbx_close(g->w->out);

    int count = 0;
    int face = 0;
    clear_slots(shape, slots);
    EACH (p, first, shape)
        for (int t = 0; t < shape->mesh->primitives[p].index_count / 3; t++)
            g->corners[face++] = slot_of(&shape->mesh->primitives[p], slots, &count);
    open_element(g, "LayerElementMaterial", 0, "", count > 1 ? "ByPolygon" : "AllSame", true);
    sn_fbx_put_array(g->w->out, "Materials", 'i', g->corners, count > 1 ? (size_t)face : 1);
    sn_fbx_close(g->w->out);
}

static void list_layers(const geometry_writer *g, int layer_count) {
    fbx_encoder *out = g->w->out;
    for (int layer = 0; layer < layer_count; layer++) {
        sn_fbx_open(out, "Layer", "I", layer);
        sn_fbx_put(out, "Version", "I", 100);
        for (int i = 0; i < g->element_count; i++) {
            if (g->elements[i].layer != layer)
                continue;
            sn_fbx_open(out, "LayerElement", "");
            sn_fbx_put(out, "Type", "S", g->elements[i].type);
            sn_fbx_put(out, "TypedIndex", "I", layer);
            sn_fbx_close(out);
        }
        sn_fbx_close(out);
    }
}

static int64_t write_geometry(fbx_writer *w, const fbx_shape *shape, int *slots) {
    geometry_writer g = {.w = w,
                         .shape = shape,
                         .corners = SN_NEW(shape->pool, int32_t, 3 * (size_t)shape->triangle_count),
                         .numbers = SN_NEW(shape->pool, double, 4 * (size_t)shape->vertex_count)};
    if (!g.corners || !g.numbers)
        return 0;
    const char *name = shape->mesh->name ? shape->mesh->name : w->places[shape->node].name;
    int64_t id = sn_fbx_open_object(w, FBX_GEOMETRY, name, NULL, "Mesh");
    write_faces(&g);
    sn_fbx_put(w->out, "GeometryVersion", "I", 124);
    write_normals(&g);
    write_tangents(&g, true);
    write_tangents(&g, false);
    write_colors(&g);
    int uv_sets = write_uvs(&g);
    write_by_face(&g, slots);
    list_layers(&g, maxi(uv_sets, 1));
    sn_fbx_close(w->out);
    warn_of_attributes(&g, uv_sets);
    sn_fbx_write_skin(w, shape, id);
    sn_fbx_write_morphs(w, shape, id);
    return id;
}

/* A skinned mesh is written where it stands in the bind pose. */
static bool make_shape(fbx_writer *w, int node, sn_pool *pool, fbx_shape *shape) {
    const sn_node *own = &w->model->nodes[node];
    const sn_mesh *mesh = &w->model->meshes[own->mesh];
    bool skinned = sn_fbx_skin_of(w->model, node) != NULL;
    affine scale = affine_even_scale(skinned ? FBX_CENTIMETRES : w->places[node].unit);
    *shape = (fbx_shape){.node = node,
                         .mesh = mesh,
                         .first_vertices = SN_NEW(pool, int, mesh->primitive_count),
                         .map = skinned ? affine_mul(&scale, &w->bind.placements[own->skin]) : scale,
                         .pool = pool};
    for (int p = 0; shape->first_vertices && p < mesh->primitive_count; p++) {
        const sn_primitive *primitive = &mesh->primitives[p];
        shape->first_vertices[p] = primitive->topology == SINEW_TRIANGLES ? shape->vertex_count : -1;
        if (primitive->topology != SINEW_TRIANGLES)
            continue;
        if (primitive->vertex_count > SN_MOST_VERTICES - shape->vertex_count ||
            primitive->index_count > SN_MOST_INDICES - 3 * shape->triangle_count) {
            w->out->status = SINEW_ERROR_LIMIT;
            return false;
        }
        shape->vertex_count += primitive->vertex_count;
        shape->triangle_count += primitive->index_count / 3;
    }
    return shape->first_vertices != NULL;
}

static void connect_materials(fbx_writer *w, const fbx_shape *shape, int *slots) {
    int count = 0;
    clear_slots(shape, slots);
    EACH (p, first, shape) {
        const sn_primitive *primitive = &shape->mesh->primitives[p];
        int known = count;
        if (primitive->index_count >= 3 && slot_of(primitive, slots, &count) == known)
            sn_fbx_connect(w, sn_fbx_material_id(w, primitive->material), w->places[shape->node].mesh_id, NULL);
    }
}

/* A Geometry that further nodes may show: one without deformers, which belong to a node in glTF. */
typedef struct instance {
    int64_t id;
    float unit;
} instance;

static void write_mesh(fbx_writer *w, const fbx_shape *shape, instance *earlier, int *slots) {
    const fbx_place *place = &w->places[shape->node];
    bool plain = !sn_fbx_skin_of(w->model, shape->node) && shape->mesh->target_count == 0;
    int64_t id = plain && earlier->id && earlier->unit == place->unit ? earlier->id : write_geometry(w, shape, slots);
    if (plain)
        *earlier = (instance){id, place->unit};
    sn_fbx_connect(w, id, place->mesh_id, NULL);
    connect_materials(w, shape, slots);
}

void sn_fbx_write_meshes(fbx_writer *w) {
    const sinew_model *model = w->model;
    instance *instances = SN_NEW(w->pool, instance, model->mesh_count);
    int *slots = SN_NEW(w->pool, int, sinew_model_material_count(model) + 1);
    for (int node = 0; node < model->node_count && !w->pool->failed && w->out->status == SINEW_OK; node++) {
        sn_pool pool = sn_model_scratch(model);
        fbx_shape shape;
        if (w->places[node].shows_mesh && make_shape(w, node, &pool, &shape))
            write_mesh(w, &shape, &instances[model->nodes[node].mesh], slots);
        w->pool->failed |= pool.failed;
        sn_pool_release(&pool);
    }
}
