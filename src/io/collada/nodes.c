/* The tree of nodes, with each <instance_node> expanded. */
#include "io/collada/reader.h"

static sinew_status add_children(dae_reader *r, const sn_xml *element, int parent, int depth);

static sinew_status add_node(dae_reader *r, sn_xml *element, int parent, int depth) {
    enum { NODE_BYTES = 400 };
    dae_document *d = &r->document;
    if (depth >= SN_MOST_DEPTH - 2)
        return DAE_FAIL(d, SINEW_ERROR_LIMIT, element, "the nodes form a cycle, or nest past the limit of %d levels",
                        SN_MOST_DEPTH);
    if (r->node_count == SN_MOST_ELEMENTS)
        return DAE_FAIL(d, SINEW_ERROR_LIMIT, element, "there are more nodes than the limit of %d", SN_MOST_ELEMENTS);
    SN_TRY(sn_dae_spend(d, element, NODE_BYTES + 4.0 * (double)sn_xml_tag_size(element)));
    SN_TRY(sn_dae_visit(d, element));
    SN_TRY(sn_dae_read_transforms(d, element));
    if (!SN_RESERVE(d->pool, r->nodes, r->node_count + 1) || !sn_model_new_node(r->model, NULL, parent))
        return SN_NO_MEMORY(d->report);
    int index = r->node_count++;
    r->nodes[index] = (dae_node){element, 0, -1};
    if (!(d->source->flags & SN_READ_AS_PART) &&
        (sn_xml_child(element, "instance_camera") || sn_xml_child(element, "instance_light")))
        DAE_WARN(d, "cameras and lights are dropped");
    SN_TRY(add_children(r, element, index, depth + 1));
    r->nodes[index].end = r->node_count;
    return SINEW_OK;
}

static sinew_status add_children(dae_reader *r, const sn_xml *element, int parent, int depth) {
    DAE_EACH (child, element, "node")
        SN_TRY(add_node(r, child, parent, depth));
    DAE_EACH (instance, element, "instance_node") {
        sn_xml *shown = sn_dae_find(&r->document, "node", sn_xml_attribute(instance, "url"));
        if (shown)
            SN_TRY(add_node(r, shown, parent, depth));
        else
            DAE_WARN(&r->document, "an instance of a node that is not in the file is dropped");
    }
    return SINEW_OK;
}

/* *node is the one that has the key now, or -1. With an `owner` that is not -1, the key becomes that node's. */
static sinew_status use_key(dae_reader *r, char kind, const char *text, int owner, int *node) {
    char *key = text ? sn_format(r->document.pool, "%c%s", kind, text) : NULL;
    const json_t *found = key ? json_object_get(r->node_keys, key) : NULL;
    *node = found ? (int)json_integer_value(found) : -1;
    bool done =
        !text || (key && (owner < 0 || json_object_set_new_nocheck(r->node_keys, key, json_integer(owner)) == 0));
    sn_pool_free(r->document.pool, key);
    return done ? SINEW_OK : SN_NO_MEMORY(r->document.report);
}

/* Nodes are known by their names, so where those repeat, all go by their ids. */
static sinew_status name_nodes(dae_reader *r) {
    bool distinct = true;
    for (int node = r->node_count, other; node-- > 0;) {
        const sn_xml *element = r->nodes[node].element;
        SN_TRY(use_key(r, 's', sn_xml_attribute(element, "sid"), node, &r->nodes[node].next_of_sid));
        SN_TRY(use_key(r, 'i', sn_xml_attribute(element, "id"), node, &other));
        SN_TRY(use_key(r, 'n', sn_xml_attribute(element, "name"), node, &other));
        distinct &= other < 0;
    }
    for (int node = 0; node < r->node_count; node++) {
        const sn_xml *element = r->nodes[node].element;
        const char *name = distinct ? NULL : sn_xml_attribute(element, "id");
        name = name ? name : sn_dae_name(element);
        r->model->nodes[node].name = sn_model_name(r->model, name ? name : sn_xml_attribute(element, "sid"));
    }
    return r->model->pool.failed ? SN_NO_MEMORY(r->document.report) : SINEW_OK;
}

static bool loses_shear(const affine *matrix) {
    transform parts = sn_affine_to_transform(matrix);
    affine rebuilt = affine_from_transform(parts);
    for (int c = 0; c < 3; c++)
        if (v3_distance(affine_column(matrix, c), affine_column(&rebuilt, c)) > 2e-3f * v3_length(parts.scale))
            return true;
    return false;
}

static sinew_status set_rest(dae_reader *r) {
    for (int node = 0; node < r->node_count; node = r->nodes[node].end) {
        const sn_xml *element = r->nodes[node].element;
        affine matrix = sn_dae_node_matrix(r, node, 0);
        if (r->nodes[node].end > node + 1 || sn_xml_child(element, "instance_geometry") ||
            sn_xml_child(element, "instance_controller"))
            sn_axes_cancel_unit(&r->axes, v3_length(affine_column(&matrix, 0)));
    }
    for (int node = 0; node < r->node_count; node++) {
        affine matrix = sn_dae_node_matrix(r, node, 0);
        affine local = affine_from_transform(r->model->nodes[node].local = sn_dae_node_transform(r, node, 0));
        if (!sn_affine_is_finite(&matrix) || !sn_affine_is_finite(&local))
            return DAE_BAD(&r->document, r->nodes[node].element, "its transform is not finite");
        if (loses_shear(&matrix))
            DAE_WARN(&r->document, "the shear in the transforms of nodes is dropped");
    }
    return SINEW_OK;
}

sinew_status sn_dae_add_nodes(dae_reader *r) {
    dae_document *d = &r->document;
    const sn_xml *chosen = sn_xml_child(sn_xml_child(d->root, "scene"), "instance_visual_scene");
    const sn_xml *scene = sn_dae_find(d, "visual_scene", sn_xml_attribute(chosen, "url"));
    scene = scene ? scene : sn_xml_child(sn_xml_child(d->root, "library_visual_scenes"), "visual_scene");
    SN_TRY(add_children(r, scene, -1, 0));
    if (r->node_count == 0)
        return DAE_BAD(d, scene ? scene : d->root, "its scene is empty");
    SN_TRY(name_nodes(r));
    return set_rest(r);
}

sinew_status sn_dae_find_joint(dae_reader *r, const sn_xml *instance, const char *name, bool is_id, int *node) {
    SN_TRY(use_key(r, 'i', is_id ? name : NULL, -1, node));
    if (*node >= 0)
        return SINEW_OK;
    SN_TRY(use_key(r, 's', name, -1, node));
    bool ambiguous = *node >= 0 && r->nodes[*node].next_of_sid >= 0;
    DAE_EACH (skeleton, ambiguous ? instance : NULL, "skeleton") {
        int root;
        SN_TRY(use_key(r, 'i', skeleton->content + (*skeleton->content == '#'), -1, &root));
        SN_TRY(sn_dae_spend(&r->document, skeleton, (double)(sizeof *skeleton + strlen(skeleton->content))));
        for (int other = *node; root >= 0 && other >= 0; other = r->nodes[other].next_of_sid) {
            SN_TRY(sn_dae_spend(&r->document, skeleton, 1));
            if (other >= root && other < r->nodes[root].end) {
                *node = other;
                return SINEW_OK;
            }
        }
    }
    for (const char *kind = "in"; *kind && *node < 0; kind++)
        SN_TRY(use_key(r, *kind, name, -1, node));
    return SINEW_OK;
}
