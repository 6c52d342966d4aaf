/* The packing of spheres as a model: three rings for each sphere, and a rod for each edge of the graph. Both are thin
 * tubes, which any viewer shows, and which hide neither each other nor a mesh that is laid over them. */
#include "rig/armature.h"

enum { SIDES = 4, RING_SEGMENTS = 16 };
static const float RING_THICKNESS = 0.0006f, ROD_THICKNESS = 0.0022f; /* Of the packing's size. */

typedef struct tubes {
    sn_pool *pool;
    vec3 *positions, *normals;
    uint32_t *indices;
    int count;
} tubes;

static void add_tube(tubes *t, vec3 from, vec3 to, float radius) {
    int first = 2 * SIDES * t->count, corner = 6 * SIDES * t->count;
    if (!SN_RESERVE(t->pool, t->positions, first + 2 * SIDES) || !SN_RESERVE(t->pool, t->normals, first + 2 * SIDES) ||
        !SN_RESERVE(t->pool, t->indices, corner + 6 * SIDES))
        return;
    vec3 axis = v3_unit_or(v3_sub(to, from), v3(0, 1, 0)), out = v3_perpendicular(axis);
    for (int k = 0; k < SIDES; k++) {
        int own = first + 2 * k, next = first + 2 * ((k + 1) % SIDES);
        t->positions[own] = v3_madd(from, out, radius);
        t->positions[own + 1] = v3_madd(to, out, radius);
        t->normals[own] = t->normals[own + 1] = out;
        const int quad[6] = {own, next, next + 1, own, next + 1, own + 1};
        for (int i = 0; i < 6; i++)
            t->indices[corner++] = (uint32_t)quad[i];
        out = v3_cross(axis, out); /* A quarter turn. */
    }
    t->count++;
}

static void add_rings(tubes *t, vec3 centre, float radius, float thickness) {
    for (int k = 0; k < 3 * RING_SEGMENTS; k++) {
        vec3 u = v3_axis(k % 3), v = v3_axis((k + 1) % 3), ends[2];
        for (int end = 0; end < 2; end++) {
            int segment = k / 3 + end;
            float angle = 2 * SN_PIF * (float)segment / RING_SEGMENTS;
            ends[end] = v3_madd(v3_madd(centre, u, radius * cosf(angle)), v, radius * sinf(angle));
        }
        add_tube(t, ends[0], ends[1], thickness);
    }
}

static sinew_status add_object(sinew_model *model, const char *name, vec3 color, const tubes *t, sinew_report *report) {
    if (t->pool->failed)
        return SN_NO_MEMORY(report);
    if (!t->count)
        return SINEW_OK;
    sinew_model_material material = SINEW_MODEL_MATERIAL_INIT;
    sinew_model_mesh mesh = SINEW_MODEL_MESH_INIT;
    sinew_model_primitive primitive = SINEW_MODEL_PRIMITIVE_INIT;
    sinew_model_node node = SINEW_MODEL_NODE_INIT;
    material.name = mesh.name = node.name = name;
    material.metallic = 0;
    v3_store(material.color, color);
    primitive.material = node.mesh = model->mesh_count;
    primitive.vertex_count = 2 * SIDES * t->count;
    primitive.index_count = 6 * SIDES * t->count;
    primitive.indices = t->indices;
    primitive.positions.data = t->positions;
    primitive.normals.data = t->normals;
    SN_TRY(sinew_model_add_material(model, &material, report));
    SN_TRY(sinew_model_add_mesh(model, &mesh, report));
    SN_TRY(sinew_model_add_primitive(model, node.mesh, &primitive, report));
    return sinew_model_add_node(model, &node, report);
}

static sinew_status show(const sn_packing *packing, sn_pool *pool, sinew_model *model, sinew_report *report) {
    float size = 0;
    for (int s = 0; s < packing->sphere_count; s++)
        size = maxf(size, 2 * (v3_distance(packing->centres[s], packing->centres[0]) + packing->radii[s]));
    tubes rings = {.pool = pool}, rods = {.pool = pool};
    for (int s = 0; s < packing->sphere_count; s++)
        add_rings(&rings, packing->centres[s], packing->radii[s], RING_THICKNESS * size);
    for (int e = 0; e < packing->edge_count; e++)
        add_tube(&rods, packing->centres[packing->edges[e][0]], packing->centres[packing->edges[e][1]],
                 ROD_THICKNESS * size);
    SN_TRY(add_object(model, "Spheres", v3(0.1f, 0.3f, 0.8f), &rings, report));
    return add_object(model, "Graph", v3(0.9f, 0.2f, 0.05f), &rods, report);
}

sinew_status sinew_armature_show_spheres(const sinew_armature *armature, sinew_model **model, sinew_report *report) {
    if (!armature || !model)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "an armature and a place for the model are needed");
    *model = NULL;
    if (!armature->packing.sphere_count)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "the skeleton was not fitted to a mesh, so it has no spheres");
    SN_TRY(sinew_model_create(&armature->pool.allocator, model, report));
    sn_pool pool = sn_model_scratch(*model);
    sinew_status status = show(&armature->packing, &pool, *model, report);
    sn_pool_release(&pool);
    if (status != SINEW_OK) {
        sinew_model_destroy(*model);
        *model = NULL;
    }
    return status;
}
