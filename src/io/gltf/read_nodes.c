/* glTF nodes and skins. */
#include "base/dvec.h"
#include "io/gltf/reader.h"

/* False unless the last row is (0, 0, 0, 1). */
static bool affine_from_gltf(const float *columns, affine *map) {
    *map = affine_from_columns(v3_load(columns), v3_load(columns + 4), v3_load(columns + 8), v3_load(columns + 12));
    return fabsf(columns[3]) + fabsf(columns[7]) + fabsf(columns[11]) + fabsf(columns[15] - 1) < 1e-3f;
}

/* Finds the rotation that leaves the map's columns at right angles, by one-sided Jacobi steps (Hestenes, 1958), so that
 * the map is what is left of it times that rotation. */
static quat remove_shear(affine *map) {
    dvec3 columns[3];
    dquat turn = dquat_identity();
    for (int c = 0; c < 3; c++)
        columns[c] = d3_from(affine_column(map, c));
    for (int step = 0; step < 30; step++) {
        dvec3 *a = &columns[(step + 1) % 3], *b = &columns[(step + 2) % 3], old = *a;
        double across = d3_dot(*a, *b),
               angle = across == 0 ? 0 : atan2(2 * across, d3_dot(*a, *a) - d3_dot(*b, *b)) / 2;
        angle -= fabs(angle) > SN_PI / 4 ? copysign(SN_PI / 2, angle) : 0;
        *a = d3_madd(d3_scale(old, cos(angle)), *b, sin(angle));
        *b = d3_madd(d3_scale(*b, cos(angle)), old, -sin(angle));
        turn = dquat_mul(turn, dquat_axis_angle(d3_from(v3_axis(step % 3)), angle));
    }
    *map = affine_from_columns(d3_to(columns[0]), d3_to(columns[1]), d3_to(columns[2]), affine_origin(map));
    return dquat_to(dquat_conjugate(turn));
}

static bool is_sheared(const affine *map) {
    for (int c = 0; c < 3; c++)
        if (fabsf(v3_dot(v3_unit(affine_column(map, c)), v3_unit(affine_column(map, (c + 1) % 3)))) > 5e-5f)
            return true;
    return false;
}

/* No translation, rotation and scale makes a shear, but two in a row do. */
static sinew_status read_matrix(gltf_reader *r, const json_t *object, int index, bool animated) {
    sinew_model *model = r->model;
    float columns[16] = {0};
    affine map;
    SN_TRY(sn_gltf_numbers(r, object, "matrix", columns, 16));
    if (!affine_from_gltf(columns, &map))
        return GLTF_BAD(r, "its matrix does not end in the row 0, 0, 0, 1");
    if (!v3_is_finite(sn_affine_to_transform(&map).scale))
        return GLTF_BAD(r, "its matrix scales past the range of a float");
    if (is_sheared(&map) && animated) {
        sn_warn_dropped(r->report, "%s: the shear in the matrix of an animated node is dropped", r->source->path);
    } else if (is_sheared(&map)) {
        const char *name = model->nodes[index].name;
        if (!sn_model_new_node(model, sn_format(r->source->scratch, "%s_shear", name ? name : "node"),
                               model->nodes[index].parent))
            return SN_NO_MEMORY(r->report);
        model->nodes[index].local.rotation = remove_shear(&map);
        index = model->nodes[index].parent = model->node_count - 1;
        sn_warn_repaired(r->report,
                         "%s: glTF allows no shear in a node's matrix; a new parent node makes up each shear exactly",
                         r->source->path);
    }
    model->nodes[index].local = sn_affine_to_transform(&map);
    return SINEW_OK;
}

static sinew_status read_transform(gltf_reader *r, const json_t *object, transform *local) {
    float t[3] = {0, 0, 0}, q[4] = {0, 0, 0, 1}, s[3] = {1, 1, 1};
    SN_TRY(sn_gltf_numbers(r, object, "translation", t, 3));
    SN_TRY(sn_gltf_numbers(r, object, "rotation", q, 4));
    SN_TRY(sn_gltf_numbers(r, object, "scale", s, 3));
    quat rotation = {q[0], q[1], q[2], q[3]};
    float length2 = quat_dot(rotation, rotation);
    if (!(length2 > 1e-12f && length2 < 1e30f))
        return GLTF_BAD(r, "its rotation is no unit quaternion, and cannot be made one");
    if (fabsf(length2 - 1) > 0.01f)
        sn_warn_repaired(r->report, "%s: rotations of nodes were not unit quaternions, and are normalised",
                         r->source->path);
    *local = (transform){v3_load(t), fabsf(length2 - 1) > 1e-6f ? quat_unit(rotation) : rotation, v3_load(s)};
    return SINEW_OK;
}

static sinew_status read_node(gltf_reader *r, json_t *object, int index, bool animated) {
    sn_node *node = &r->model->nodes[index];
    int camera;
    SN_TRY(sn_gltf_index(r, json_object_get(object, "mesh"), "meshes", &node->mesh));
    SN_TRY(sn_gltf_index(r, json_object_get(object, "skin"), "skins", &node->skin));
    SN_TRY(sn_gltf_index(r, json_object_get(object, "camera"), "cameras", &camera));
    if (camera < 0)
        json_object_del(object, "camera");
    size_t weights = json_array_size(json_object_get(object, "weights"));
    if (weights > 0 && weights != (size_t)sn_node_target_count(r->model, index)) {
        sn_warn_dropped(r->report, "%s: node %d: its weights do not fit its morph targets, and are dropped",
                        r->source->path, index);
    } else if (weights > 0) {
        if (!(node->morph_weights = SN_NEW(&r->model->pool, float, weights)))
            return SN_NO_MEMORY(r->report);
        SN_TRY(sn_gltf_numbers(r, object, "weights", node->morph_weights, (int)weights));
    }
    SN_TRY(json_object_get(object, "matrix") ? read_matrix(r, object, index, animated)
                                             : read_transform(r, object, &node->local));
    r->model->nodes[index].carried =
        carried_from(sn_gltf_remainder(object, "name children mesh skin weights matrix translation rotation scale"));
    return SINEW_OK;
}

static sinew_status link_children(gltf_reader *r, int parent) {
    const json_t *children = json_object_get(gltf_item(r, "nodes", parent), "children");
    if (children && !json_is_array(children))
        return GLTF_BAD(r, "\"children\" is not an array");
    for (size_t i = 0; i < json_array_size(children); i++) {
        int child;
        SN_TRY(sn_gltf_index(r, json_array_get(children, i), "nodes", &child));
        if (child < 0)
            return GLTF_BAD(r, "a child is null");
        int *slot = &r->model->nodes[child].parent;
        if (*slot >= 0 && *slot != parent)
            return GLTF_BAD(r, "its child %d is also a child of node %d, so the nodes form a cycle or no tree", child,
                            *slot);
        *slot = parent;
    }
    return SINEW_OK;
}

static sinew_status check_tree(gltf_reader *r) {
    const sinew_model *model = r->model;
    int reached, *order = sn_model_node_order(model, r->source->scratch, &reached);
    int *depths = SN_NEW(r->source->scratch, int, model->node_count);
    if (!order || !depths)
        return SN_NO_MEMORY(r->report);
    for (int i = 0; i < reached; i++) {
        int node = order[i], parent = model->nodes[node].parent;
        depths[node] = parent < 0 ? 1 : depths[parent] + 1;
        if (depths[node] > SN_MOST_DEPTH)
            return SN_FAIL(r->report, SINEW_ERROR_LIMIT, "node %d: the nodes nest past the limit of %d levels", node,
                           SN_MOST_DEPTH);
    }
    for (int node = 0; node < model->node_count; node++)
        if (depths[node] == 0)
            return GLTF_BAD(r, "node %d: its ancestors form a cycle", node);
    return SINEW_OK;
}

static void mark_animated(const gltf_reader *r, bool *animated) {
    for (int c = 0; c < gltf_count(r, "animations"); c++) {
        const json_t *channels = json_object_get(gltf_item(r, "animations", c), "channels");
        for (size_t i = 0; i < json_array_size(channels); i++) {
            const json_t *node = json_object_get(json_object_get(json_array_get(channels, i), "target"), "node");
            if (json_is_integer(node) && (size_t)json_integer_value(node) < (size_t)gltf_count(r, "nodes"))
                animated[json_integer_value(node)] = true;
        }
    }
}

sinew_status sn_gltf_read_nodes(gltf_reader *r) {
    int count = gltf_count(r, "nodes");
    bool *animated = SN_NEW(r->source->scratch, bool, count);
    if (!animated)
        return SN_NO_MEMORY(r->report);
    mark_animated(r, animated);
    for (int i = 0; i < count; i++)
        if (!sn_model_new_node(r->model, gltf_text(gltf_item(r, "nodes", i), "name"), -1))
            return SN_NO_MEMORY(r->report);
    for (int i = 0; i < count; i++)
        GLTF_AT(r, link_children(r, i), "node %d", i);
    SN_TRY(check_tree(r));
    for (int i = 0; i < count; i++)
        GLTF_AT(r, read_node(r, gltf_item(r, "nodes", i), i, animated[i]), "node %d", i);
    r->model->read_node_count = r->model->node_count;
    return SINEW_OK;
}

static sinew_status read_inverse_binds(gltf_reader *r, const json_t *index, sn_skin *skin) {
    gltf_accessor a;
    float *columns;
    SN_TRY(sn_gltf_open(r, index, 16, 0, &a));
    if (a.count < skin->joint_count)
        return GLTF_BAD(r, "there are %d for %d joints", a.count, skin->joint_count);
    SN_TRY(sn_gltf_floats(r, &a, r->source->scratch, &columns));
    int singular = 0;
    for (int j = 0; j < skin->joint_count; j++) {
        affine inverse;
        if (!affine_from_gltf(columns + 16 * j, &skin->inverse_binds[j]))
            sn_warn_repaired(r->report,
                             "%s: skin %d: inverse bind matrices did not end in the row 0, 0, 0, 1, and now do",
                             r->source->path, r->model->skin_count - 1);
        singular += !sn_affine_invert(&skin->inverse_binds[j], &inverse);
    }
    sn_pool_free(r->source->scratch, columns);
    return singular == skin->joint_count ? GLTF_BAD(r, "every matrix is singular") : SINEW_OK;
}

sinew_status sn_gltf_read_skin(gltf_reader *r, json_t *object) {
    const json_t *joints = json_object_get(object, "joints"), *binds = json_object_get(object, "inverseBindMatrices");
    if (json_array_size(joints) == 0)
        return GLTF_BAD(r, "it has no joints");
    if (json_array_size(joints) > SN_MOST_JOINTS)
        return SN_FAIL(r->report, SINEW_ERROR_LIMIT, "there are more joints than the limit of %d", SN_MOST_JOINTS);
    sn_skin *skin = sn_model_new_skin(r->model, gltf_text(object, "name"), (int)json_array_size(joints));
    if (!skin)
        return SN_NO_MEMORY(r->report);
    for (int j = 0; j < skin->joint_count; j++) {
        GLTF_AT(r, sn_gltf_index(r, json_array_get(joints, (size_t)j), "nodes", &skin->joints[j]), "joint %d", j);
        if (skin->joints[j] < 0)
            return GLTF_BAD(r, "joint %d is null", j);
    }
    if (binds)
        GLTF_AT(r, read_inverse_binds(r, binds, skin), "inverse bind matrices");
    skin->carried = carried_from(sn_gltf_remainder(object, "name joints inverseBindMatrices"));
    return SINEW_OK;
}

/* A singular matrix is harmless on a joint that moves no vertex, and exporters do write such. */
static sinew_status check_joints(gltf_reader *r, const sn_primitive *p, const sn_skin *skin, bool *regular) {
    SN_TRY(sn_gltf_spend(r, (size_t)p->vertex_count * p->influence_count));
    for (size_t slot = 0; slot < (size_t)p->vertex_count * p->influence_count; slot++) {
        int joint = p->joints[slot];
        affine inverse;
        if (joint >= skin->joint_count)
            return GLTF_BAD(r, "vertex %zu: joint %d is out of range: the skin has %d joints",
                            slot / p->influence_count, joint, skin->joint_count);
        if (p->weights[slot] == 0 || regular[joint])
            continue;
        if (!sn_affine_invert(&skin->inverse_binds[joint], &inverse))
            return GLTF_BAD(r, "vertex %zu: the inverse bind matrix of its joint %d is singular",
                            slot / p->influence_count, joint);
        regular[joint] = true;
    }
    return SINEW_OK;
}

sinew_status sn_gltf_check_skinning(gltf_reader *r) {
    const sinew_model *model = r->model;
    for (int i = 0; i < model->node_count; i++) {
        sn_node *node = &model->nodes[i];
        if (node->mesh < 0)
            node->skin = -1;
        if (node->skin < 0)
            continue;
        const sn_skin *skin = &model->skins[node->skin];
        const sn_mesh *mesh = &model->meshes[node->mesh];
        SN_TRY(sn_gltf_spend(r, (size_t)skin->joint_count + (size_t)mesh->primitive_count));
        bool *regular = SN_NEW(r->source->scratch, bool, skin->joint_count);
        if (!regular)
            return SN_NO_MEMORY(r->report);
        for (int p = 0; p < mesh->primitive_count; p++)
            GLTF_AT(r, check_joints(r, &mesh->primitives[p], skin, regular), "mesh %d with skin %d: primitive %d",
                    node->mesh, node->skin, p);
        sn_pool_free(r->source->scratch, regular);
    }
    if (r->repaired_weights > 0)
        sn_warn_repaired(
            r->report,
            "%s: the weights of %d vertices are repaired: they were negative, named a joint twice or did not sum to 1",
            r->source->path, r->repaired_weights);
    return SINEW_OK;
}
