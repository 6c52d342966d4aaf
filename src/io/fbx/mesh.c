/* A mesh for each node that shows a Geometry. Nodes that show one alike share their mesh. */
#include "io/fbx/reader.h"

static bool show_alike(const fbx_reader *r, const fbx_node *a, const fbx_node *b) {
    affine maps[] = {sn_fbx_geometric_map(r, a), sn_fbx_geometric_map(r, b)};
    bool alike = r->model->nodes[a->index].skin < 0;
    for (int c = 0; c < 4; c++)
        alike &= v3_distance2(affine_column(&maps[0], c), affine_column(&maps[1], c)) == 0;
    const fbx_link *x = sn_fbx_seek(a->object->sources, "Material", NULL);
    const fbx_link *y = sn_fbx_seek(b->object->sources, "Material", NULL);
    while (x && y && x->object == y->object) {
        x = sn_fbx_seek(x->next, "Material", NULL);
        y = sn_fbx_seek(y->next, "Material", NULL);
    }
    return alike && !x && !y;
}

static fbx_object **list_materials(const fbx_node *node, sn_pool *pool, int *count) {
    *count = 0;
    FBX_EACH (link, node->object->sources, "Material", NULL)
        ++*count;
    fbx_object **materials = SN_NEW(pool, fbx_object *, *count + 1), **next = materials;
    FBX_EACH (link, materials ? node->object->sources : NULL, "Material", NULL)
        *next++ = link->object;
    return materials;
}

static sinew_status add_mesh(fbx_reader *r, const fbx_node *node, sn_pool *pool) {
    fbx_file *file = &r->file;
    const fbx_object *geometry = node->geometry->object;
    int slot_count, **origins;
    fbx_object **materials = list_materials(node, pool, &slot_count);
    affine map = sn_fbx_geometric_map(r, node);
    float unit = (float)r->axes.unit;
    sn_polygons polygons = {.pool = pool,
                            .can_shift = map.m[0][0] == unit && map.m[1][1] == unit && map.m[2][2] == unit};
    if (!materials)
        return SN_NO_MEMORY(file->report);
    SN_TRY(sn_fbx_read_polygons(file, geometry, slot_count, &polygons));
    if (polygons.vertex_count == 0)
        return SINEW_OK;

    const char *name = sn_fbx_string(file, sn_span_size(geometry->name) ? geometry->name : node->object->name);
    sn_mesh *mesh = name ? sn_model_new_mesh(r->model, name) : NULL;
    if (!mesh)
        return SN_NO_MEMORY(file->report);
    r->model->nodes[node->index].mesh = r->model->mesh_count - 1;
    mesh->target_count = node->geometry->shape_count;
    SN_TRY(sn_fbx_spend(file, geometry->record, (slot_count + 1.0) * mesh->target_count * 2 * sizeof(sn_target)));
    sn_polygon_target to = {r->model, mesh, maxi(slot_count, 1), r->effort, &origins};
    if (!sn_polygons_to_mesh(&polygons, &to))
        return SN_NO_MEMORY(file->report);
    r->effort = to.effort;
    for (sn_primitive *p = mesh->primitives; p < mesh->primitives + mesh->primitive_count; p++)
        SN_TRY(sn_fbx_material(r, node, materials[maxi(p->material, 0)], maxi(p->material, 0), &p->material));
    SN_TRY(sn_fbx_add_shapes(r, node, &polygons, origins));

    sn_mesh_transform(mesh, &map);
    if (!sn_mesh_is_finite(mesh))
        return FBX_BAD(file, node->object->record, "under its geometric transform, the mesh is not finite");
    return sn_fbx_add_skin(r, node, &polygons, origins);
}

static sinew_status find_alike(fbx_reader *r, const fbx_node *node, const fbx_node **alike) {
    for (*alike = node->geometry->builder; *alike; *alike = (*alike)->earlier_builder) {
        SN_TRY(sn_fbx_spend(&r->file, node->object->record,
                            sn_fbx_search_bytes((*alike)->object) + sn_fbx_search_bytes(node->object)));
        if (show_alike(r, *alike, node))
            return SINEW_OK;
    }
    return sn_fbx_spend(&r->file, node->object->record, sn_fbx_search_bytes(node->geometry->object));
}

sinew_status sn_fbx_add_meshes(fbx_reader *r) {
    for (fbx_node *node = r->nodes; node < r->nodes + r->node_count; node++) {
        const fbx_node *alike = NULL;
        if (node->geometry)
            SN_TRY(find_alike(r, node, &alike));
        if (alike)
            r->model->nodes[node->index].mesh = r->model->nodes[alike->index].mesh;
        if (alike || !node->geometry)
            continue;
        node->earlier_builder = node->geometry->builder;
        node->geometry->builder = node;
        sn_pool pool = sn_model_scratch(r->model);
        sinew_status status = add_mesh(r, node, &pool);
        sn_pool_release(&pool);
        SN_TRY(status);
    }
    return SINEW_OK;
}
