/* A mesh for what each node shows. Its plain geometries make one mesh together; each that is skinned or morphed has a
 * mesh of its own, on a new child where the node's place is taken. */
#include "io/collada/reader.h"

/* Blender instances the geometry, or its skin, and leaves the morph to be found by its source. */
static void note_morphs(const dae_document *d) {
    DAE_EACH (library, d->root, "library_controllers") {
        DAE_EACH (controller, library, "controller") {
            sn_xml *morph = sn_xml_child(controller, "morph");
            sn_xml *geometry = sn_dae_find(d, "geometry", sn_xml_attribute(morph, "source"));
            if (geometry && !geometry->made)
                geometry->made = morph;
        }
    }
}

/* A skin may be of a morph, which is of a geometry. Leaves the geometry NULL where the file lacks it. */
static sinew_status resolve(dae_document *d, dae_instance *in) {
    const char *url = sn_xml_attribute(in->element, "url");
    bool controlled = sn_same_word(in->element->text, "instance_controller");
    SN_TRY(sn_dae_visit(d, in->element));
    for (int step = 0; step < 2 && !in->morph; step++) {
        bool is_geometry = (step > 0 || !controlled) && sn_dae_find(d, "geometry", url);
        const sn_xml *controller = is_geometry ? NULL : sn_dae_find(d, "controller", url);
        const sn_xml *skin = sn_xml_child(controller, "skin");
        SN_TRY(sn_dae_visit(d, controller));
        in->skin = in->skin ? in->skin : skin;
        in->morph = skin ? NULL : sn_xml_child(controller, "morph");
        url = controller ? sn_xml_attribute(skin ? skin : in->morph, "source") : url;
    }
    if (!(in->geometry = sn_dae_find(d, "geometry", url)))
        DAE_WARN(d, "an instance of a geometry that is not in the file is dropped");
    else if (!in->morph)
        in->morph = in->geometry->made;
    return SINEW_OK;
}

static sinew_status start_mesh(dae_reader *r, dae_instance *in) {
    sinew_model *model = r->model;
    const dae_source *targets = NULL;
    const sn_xml *listed = sn_xml_child(in->morph, "targets");
    if (in->morph && !listed)
        return DAE_BAD(&r->document, in->morph, "it has no <targets>");
    SN_TRY(sn_dae_visit(&r->document, listed));
    if (listed)
        SN_TRY(sn_dae_needed_source(&r->document, listed, "MORPH_TARGET", 0, &targets));
    if (targets && targets->count > SN_MOST_TARGETS)
        return DAE_FAIL(&r->document, SINEW_ERROR_LIMIT, in->morph, "it has more targets than the limit of %d",
                        SN_MOST_TARGETS);
    SN_TRY(sn_dae_spend(&r->document, in->geometry, sizeof(sn_mesh) + 2.0 * (double)sn_xml_tag_size(in->geometry)));
    if (model->nodes[in->node].mesh >= 0) {
        if (!sn_model_new_node(model, sn_dae_name(in->geometry), in->node))
            return SN_NO_MEMORY(r->document.report);
        in->node = model->node_count - 1;
    }
    sn_mesh *mesh = sn_model_new_mesh(model, sn_dae_name(in->geometry));
    if (!mesh)
        return SN_NO_MEMORY(r->document.report);
    mesh->target_count = targets ? targets->count : 0;
    model->nodes[in->node].mesh = model->mesh_count - 1;
    return SINEW_OK;
}

/* The primitives' materials are places among the symbols so far. */
static sinew_status bind_materials(dae_reader *r, const dae_instance *in, json_t *symbols, sn_pool *pool,
                                   sn_mesh *added) {
    int *materials = SN_NEW(pool, int, json_object_size(symbols) + 1);
    if (!materials)
        return SN_NO_MEMORY(r->document.report);
    const char *symbol;
    json_t *place;
    json_object_foreach (symbols, symbol, place)
        SN_TRY(sn_dae_material(r, in->element, symbol, &materials[json_integer_value(place)]));
    for (int p = 0; p < added->primitive_count; p++)
        added->primitives[p].material =
            added->primitives[p].material < 0 ? -1 : materials[added->primitives[p].material];
    return SINEW_OK;
}

static sinew_status add_instance(dae_reader *r, dae_instance *in, json_t *symbols, sn_pool *pool) {
    enum { PRIMITIVE_BYTES = 1000 };
    dae_document *d = &r->document;
    sn_polygons polygons = {.pool = pool};
    SN_TRY(sn_dae_read_polygons(d, in->geometry, symbols, &polygons));
    if ((in->vertex_count = polygons.vertex_count) == 0)
        return SINEW_OK;
    if (in->skin || in->morph || r->model->nodes[in->node].mesh < 0)
        SN_TRY(start_mesh(r, in));
    sn_mesh *mesh = &r->model->meshes[r->model->nodes[in->node].mesh];
    int first = mesh->primitive_count, symbol_count = (int)json_object_size(symbols);
    SN_TRY(sn_dae_spend(d, in->geometry,
                        (symbol_count + 1.0) * (PRIMITIVE_BYTES + 2.0 * mesh->target_count * sizeof(sn_target))));
    sn_polygon_target to = {r->model, mesh, symbol_count, r->effort, &in->origins};
    if (!sn_polygons_to_mesh(&polygons, &to))
        return SN_NO_MEMORY(d->report);
    r->effort = to.effort;
    sn_mesh added = {NULL, mesh->primitives + first, mesh->primitive_count - first, .target_count = mesh->target_count};
    SN_TRY(bind_materials(r, in, symbols, pool, &added));
    if (mesh->target_count > 0)
        SN_TRY(sn_dae_add_targets(r, in));

    /* A skin's bind shape matrix goes into its vertices. */
    float shape[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}, unit = (float)r->axes.unit;
    sn_dae_floats(sn_xml_child(in->skin, "bind_shape_matrix"), shape, SN_COUNT(shape));
    for (int i = 0; i < SN_COUNT(shape); i++)
        shape[i] *= unit;
    sn_mesh_transform(&added, (affine[]){sn_dae_matrix(shape)});
    if (!sn_mesh_is_finite(&added))
        return DAE_BAD(d, in->geometry, "in metres, and under its bind shape matrix, it is not finite");
    return in->skin ? sn_dae_add_skin(r, in, pool) : SINEW_OK;
}

static sinew_status add_instances(dae_reader *r, int node, const char *name, bool plain) {
    DAE_EACH (element, r->nodes[node].element, name) {
        dae_instance in = {.element = element, .node = node};
        SN_TRY(resolve(&r->document, &in));
        if (!in.geometry || plain != (!in.skin && !in.morph))
            continue;
        sn_pool pool = sn_model_scratch(r->model);
        json_t *symbols = json_object();
        sinew_status status = symbols ? add_instance(r, &in, symbols, &pool) : SN_NO_MEMORY(r->document.report);
        json_decref(symbols);
        sn_pool_release(&pool);
        SN_TRY(status);
    }
    return SINEW_OK;
}

static sinew_status append(dae_document *d, const sn_xml *element, const char *attribute, char **key, size_t *size) {
    const char *text = sn_xml_attribute(element, attribute);
    size_t more = text ? strlen(text) : 0;
    SN_TRY(sn_dae_spend(d, element, 2.0 * (double)sn_xml_tag_size(element)));
    if (!SN_RESERVE(d->pool, *key, *size + more + 2))
        return SN_NO_MEMORY(d->report);
    memcpy(*key + *size, text ? text : "", more);
    memcpy(*key + *size + more, "\n", 2);
    *size += more + 1;
    return SINEW_OK;
}

/* The node's geometries and their materials. NULL where it has none. */
static sinew_status describe(dae_document *d, const sn_xml *node, char **key) {
    size_t size = 0;
    DAE_EACH (instance, node, "instance_geometry") {
        SN_TRY(append(d, instance, "url", key, &size));
        DAE_EACH (bound, sn_dae_bindings(instance), "instance_material") {
            SN_TRY(append(d, bound, "symbol", key, &size));
            SN_TRY(append(d, bound, "target", key, &size));
        }
    }
    return SINEW_OK;
}

static sinew_status add_plain_mesh(dae_reader *r, int node) {
    char *key = NULL;
    SN_TRY(describe(&r->document, r->nodes[node].element, &key));
    const json_t *known = key ? json_object_get(r->meshes, key) : NULL;
    if (known) {
        r->model->nodes[node].mesh = (int)json_integer_value(known);
    } else if (key) {
        SN_TRY(add_instances(r, node, "instance_geometry", true));
        if (json_object_set_new_nocheck(r->meshes, key, json_integer(r->model->nodes[node].mesh)) != 0)
            return SN_NO_MEMORY(r->document.report);
    }
    sn_pool_free(r->document.pool, key);
    return SINEW_OK;
}

sinew_status sn_dae_add_meshes(dae_reader *r) {
    note_morphs(&r->document);
    for (int node = 0; node < r->node_count; node++) {
        SN_TRY(add_plain_mesh(r, node));
        SN_TRY(add_instances(r, node, "instance_geometry", false));
        SN_TRY(add_instances(r, node, "instance_controller", false));
    }
    return SINEW_OK;
}
