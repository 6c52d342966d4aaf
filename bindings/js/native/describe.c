/* What a model holds. */
#include <stdlib.h>
#include <string.h>

#include "call.h"

static json_t *matrix_by_columns(const sinew_matrix *matrix) {
    json_t *numbers = json_array();
    for (int column = 0; column < 4; column++)
        for (int row = 0; row < 4; row++)
            json_array_append_new(numbers, json_real(row < 3 ? matrix->m[row][column] : column == 3));
    return numbers;
}

/* A node's role, or NULL. `roles` may be NULL. */
static const char *role_of(const sinew_roles *roles, int node) {
    int count = 0;
    const sinew_role *list = sinew_roles_list(roles, &count);
    while (count > 0 && list[count - 1].joint != node)
        count--;
    return count > 0 ? list[count - 1].name : NULL;
}

sinew_status js_nodes(js_call *call) {
    int count = sinew_model_node_count(call->model);
    sinew_matrix *worlds = js_allocate(call, count, sizeof(sinew_matrix));
    bool *joints = js_allocate(call, count, sizeof(bool));
    if (call->out_of_memory)
        return SINEW_ERROR_MEMORY;
    JS_TRY(sinew_model_bind_pose(call->model, worlds, call->report));
    sinew_roles *roles = NULL; /* A model without a skeleton has none, and that is no failure. */
    sinew_roles_from_model(call->model, NULL, &roles, NULL);
    sinew_model_skin skin = SINEW_MODEL_SKIN_INIT;
    for (int s = 0; sinew_model_get_skin(call->model, s, &skin); s++)
        for (int j = 0; j < skin.joint_count; j++)
            joints[skin.joints[j]] = true;
    call->result = json_array();
    sinew_model_node node = SINEW_MODEL_NODE_INIT;
    for (int i = 0; sinew_model_get_node(call->model, i, &node); i++) {
        sinew_model_mesh mesh = SINEW_MODEL_MESH_INIT;
        sinew_model_get_mesh(call->model, node.mesh, &mesh);
        json_array_append_new(call->result, json_pack("{so si si sb so si so}", "name", js_from_text(node.name),
                                                      "parent", node.parent, "mesh", node.mesh, "isJoint", joints[i],
                                                      "role", js_from_text(role_of(roles, i)), "morphCount",
                                                      mesh.target_count, "bindMatrix", matrix_by_columns(&worlds[i])));
    }
    sinew_roles_destroy(roles);
    return SINEW_OK;
}

sinew_status js_clips(js_call *call) {
    call->result = json_array();
    sinew_model_clip clip = SINEW_MODEL_CLIP_INIT;
    for (int i = 0; sinew_model_get_clip(call->model, i, &clip); i++)
        json_array_append_new(call->result,
                              json_pack("{so sf}", "name", js_from_text(clip.name), "duration", (double)clip.duration));
    return SINEW_OK;
}

sinew_status js_bounds(js_call *call) {
    sinew_vec3 low, high;
    JS_TRY(sinew_model_bounds(call->model, &low, &high, call->report));
    call->result = json_pack("{so so}", "min", js_from_vector(low), "max", js_from_vector(high));
    return SINEW_OK;
}

/* The host pairs the arrays with the primitives by their order, so an absent one is given too, empty. */
static sinew_status output_array(const char *name, sinew_array array, int count, size_t size) {
    count = array.data ? count : 0;
    char *packed = malloc((size_t)count * size + 1); /* Never of no bytes, for which NULL would be no failure. */
    if (!packed)
        return SINEW_ERROR_MEMORY;
    for (size_t i = 0; i < (size_t)count; i++)
        memcpy(packed + i * size, (const char *)array.data + i * (array.stride ? array.stride : size), size);
    js_host_output(name, packed, (size_t)count * size);
    free(packed);
    return SINEW_OK;
}

static sinew_status output_primitive(const sinew_model_primitive *p) {
    size_t influences = (size_t)p->influence_count;
    int index_count = p->topology == SINEW_TRIANGLES ? p->index_count : 0;
    JS_TRY(output_array("positions", p->positions, p->vertex_count, sizeof(sinew_vec3)));
    JS_TRY(output_array("indices", (sinew_array){p->indices, 0}, index_count, sizeof(uint32_t)));
    JS_TRY(output_array("joints", p->joints, p->vertex_count, influences * sizeof(uint16_t)));
    return output_array("weights", p->weights, p->vertex_count, influences * sizeof(float));
}

/* The joints of the first skin that a mesh is shown with. */
static json_t *skin_joints(const sinew_model *model, int mesh) {
    json_t *joints = json_array();
    sinew_model_node node = SINEW_MODEL_NODE_INIT;
    sinew_model_skin skin = SINEW_MODEL_SKIN_INIT;
    for (int i = 0; sinew_model_get_node(model, i, &node); i++)
        if (node.mesh == mesh && sinew_model_get_skin(model, node.skin, &skin))
            break;
    for (int j = 0; j < skin.joint_count; j++)
        json_array_append_new(joints, json_integer(skin.joints[j]));
    return joints;
}

sinew_status js_primitives(js_call *call) {
    call->result = json_array();
    sinew_model_mesh mesh = SINEW_MODEL_MESH_INIT;
    sinew_model_primitive primitive = SINEW_MODEL_PRIMITIVE_INIT;
    for (int m = 0; sinew_model_get_mesh(call->model, m, &mesh); m++) {
        for (int p = 0; sinew_model_get_primitive(call->model, m, p, &primitive); p++) {
            sinew_model_material material = SINEW_MODEL_MATERIAL_INIT;
            sinew_model_get_material(call->model, primitive.material, &material);
            JS_TRY(output_primitive(&primitive));
            json_array_append_new(call->result,
                                  json_pack("{si so so si so}", "mesh", m, "name", js_from_text(mesh.name), "material",
                                            js_from_text(material.name), "influences", primitive.influence_count,
                                            "skin", skin_joints(call->model, m)));
        }
    }
    return SINEW_OK;
}

sinew_status js_parts(js_call *call) {
    int count = 0;
    sinew_model_primitive primitive = SINEW_MODEL_PRIMITIVE_INIT;
    for (int m = 0; m < sinew_model_mesh_count(call->model); m++)
        for (int p = 0; sinew_model_get_primitive(call->model, m, p, &primitive); p++)
            count += primitive.vertex_count;
    int *parts = js_allocate(call, count, sizeof(int));
    if (!parts)
        return SINEW_ERROR_MEMORY;
    JS_TRY(sinew_model_find_parts(call->model, parts, count, call->report));
    js_host_output("parts", parts, (size_t)count * sizeof *parts);
    return SINEW_OK;
}

sinew_status js_inside(js_call *call) {
    sinew_vec3 point = js_vector(call, "point");
    sinew_vec3 direction = js_vector(call, "direction");
    JS_TRY(js_check_options(call));
    JS_TRY(sinew_model_find_inside(call->model, direction, &point, call->report));
    call->result = js_from_vector(point);
    return SINEW_OK;
}

sinew_status js_symmetry(js_call *call) {
    int count = sinew_model_node_count(call->model);
    int *partners = js_allocate(call, count, sizeof(int));
    if (!partners)
        return SINEW_ERROR_MEMORY;
    sinew_plane plane;
    JS_TRY(sinew_model_symmetry(call->model, &plane, partners, call->report));
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, json_integer(partners[i]));
    call->result = json_pack("{so sf so}", "normal", js_from_vector(plane.normal), "offset", (double)plane.offset,
                             "partners", list);
    return SINEW_OK;
}
