/* glTF meshes: attributes, joint sets, indices and morph targets. */
#include <stdio.h>

#include "io/gltf/reader.h"

enum { MOST_JOINT_SETS = 64 };

static sinew_status read_vectors(gltf_reader *r, const json_t *index, int width, int count, void *array) {
    gltf_accessor a;
    float *values;
    SN_TRY(sn_gltf_open(r, index, width, count, &a));
    SN_TRY(sn_gltf_floats(r, &a, &r->model->pool, &values));
    memcpy(array, &values, sizeof values);
    return SINEW_OK;
}

static sinew_status add_alpha(gltf_reader *r, sn_attribute *color, size_t count) {
    if (color->width == 4)
        return SINEW_OK;
    if (color->width != 3)
        return GLTF_BAD(r, "a colour needs 3 or 4 components");
    float *wide = SN_RAW(&r->model->pool, float, 4 * count);
    if (!wide)
        return SN_NO_MEMORY(r->report);
    for (size_t v = 0; v < count; v++) {
        memcpy(wide + 4 * v, color->values + 3 * v, 3 * sizeof *wide);
        wide[4 * v + 3] = 1;
    }
    sn_pool_free(&r->model->pool, color->values);
    color->values = wide;
    color->width = 4;
    color->without_alpha = true;
    return SINEW_OK;
}

static sinew_status read_other(gltf_reader *r, const char *name, const json_t *index, int vertex_count,
                               sn_attribute **table, int *count) {
    enum { MOST_ATTRIBUTES = 256 };
    sn_pool *pool = &r->model->pool;
    gltf_accessor a;
    if (*count == MOST_ATTRIBUTES)
        return SN_FAIL(r->report, SINEW_ERROR_LIMIT, "there are more attributes than the limit of %d", MOST_ATTRIBUTES);
    SN_TRY(sn_gltf_open(r, index, strncmp(name, "TEXCOORD_", 9) == 0 ? 2 : 0, vertex_count, &a));
    sn_attribute made = {.name = sn_pool_string(pool, name), .width = a.width, .normalized = a.normalized};
    made.component_type = a.component == GLTF_FLOAT ? 0 : a.component;
    SN_TRY(sn_gltf_floats(r, &a, pool, &made.values));
    if (!made.name || !SN_RESERVE(pool, *table, *count + 1))
        return SN_NO_MEMORY(r->report);
    (*table)[(*count)++] = made;
    return SINEW_OK;
}

static bool is_skinning(const char *name) {
    return strncmp(name, "JOINTS_", 7) == 0 || strncmp(name, "WEIGHTS_", 8) == 0;
}

static sinew_status read_attribute(gltf_reader *r, const char *name, const json_t *index, sn_primitive *p) {
    if (strcmp(name, "POSITION") == 0 || is_skinning(name))
        return SINEW_OK;
    if (strcmp(name, "NORMAL") == 0)
        return read_vectors(r, index, 3, p->vertex_count, &p->normals);
    if (strcmp(name, "TANGENT") == 0)
        return read_vectors(r, index, 4, p->vertex_count, &p->tangents);
    SN_TRY(read_other(r, name, index, p->vertex_count, &p->attributes, &p->attribute_count));
    if (strcmp(name, "COLOR_0") == 0)
        return add_alpha(r, &p->attributes[p->attribute_count - 1], (size_t)p->vertex_count);
    return SINEW_OK;
}

static const json_t *set_member(const json_t *attributes, const char *kind, int set) {
    char name[32];
    snprintf(name, sizeof name, "%s_%d", kind, set);
    return json_object_get(attributes, name);
}

static sinew_status read_joint_set(gltf_reader *r, const json_t *attributes, int set, sn_primitive *p) {
    sn_pool *scratch = r->source->scratch;
    gltf_accessor a;
    uint32_t *joints;
    float *weights;
    GLTF_AT(r, sn_gltf_open(r, set_member(attributes, "JOINTS", set), 4, p->vertex_count, &a), "JOINTS_%d", set);
    SN_TRY(sn_gltf_integers(r, &a, scratch, &joints));
    GLTF_AT(r, sn_gltf_open(r, set_member(attributes, "WEIGHTS", set), 4, p->vertex_count, &a), "WEIGHTS_%d", set);
    SN_TRY(sn_gltf_floats(r, &a, scratch, &weights));
    for (size_t i = 0; i < 4 * (size_t)p->vertex_count; i++) {
        size_t slot = i / 4 * p->influence_count + 4 * set + i % 4;
        p->joints[slot] = joints[i] > UINT16_MAX ? UINT16_MAX : (uint16_t)joints[i];
        p->weights[slot] = weights[i];
    }
    sn_pool_free(scratch, joints);
    sn_pool_free(scratch, weights);
    return SINEW_OK;
}

static sinew_status read_influences(gltf_reader *r, const json_t *attributes, sn_primitive *p) {
    int sets = 0;
    while (set_member(attributes, "JOINTS", sets) && set_member(attributes, "WEIGHTS", sets))
        sets++;
    if (set_member(attributes, "JOINTS", sets) || set_member(attributes, "WEIGHTS", sets))
        sn_warn_dropped(r->report, "%s: mesh %d: joint set %d lacks its joints or its weights, and is dropped",
                        r->source->path, r->model->mesh_count - 1, sets);
    if (sets == 0)
        return SINEW_OK;
    if (sets > MOST_JOINT_SETS)
        return SN_FAIL(r->report, SINEW_ERROR_LIMIT, "there are more joint sets than the limit of %d", MOST_JOINT_SETS);
    size_t slots = 4 * (size_t)sets * p->vertex_count;
    SN_TRY(sn_gltf_spend(r, slots * (sizeof *p->joints + sizeof *p->weights)));
    p->influence_count = 4 * sets;
    p->joints = SN_RAW(&r->model->pool, uint16_t, slots);
    p->weights = SN_RAW(&r->model->pool, float, slots);
    if (!p->joints || !p->weights)
        return SN_NO_MEMORY(r->report);
    for (int set = 0; set < sets; set++)
        SN_TRY(read_joint_set(r, attributes, set, p));
    for (size_t slot = 0; slot < slots; slot += p->influence_count)
        r->repaired_weights += sn_gltf_tidy_weights(p->joints + slot, p->weights + slot, p->influence_count);
    return SINEW_OK;
}

/* Turns a strip, a loop or a fan into a list. */
static sinew_status unroll(gltf_reader *r, int mode, sn_primitive *p) {
    bool lines = p->topology == SINEW_LINES;
    int corners = lines ? 2 : 3;
    int count = p->index_count < corners ? 0 : p->index_count - (corners - 1) + (mode == GLTF_LINE_LOOP);
    if (count > SN_MOST_INDICES / corners)
        return SN_FAIL(r->report, SINEW_ERROR_LIMIT, "there are more indices than the limit of %d", SN_MOST_INDICES);
    SN_TRY(sn_gltf_spend(r, (size_t)count * corners * sizeof(uint32_t)));
    uint32_t *from = p->indices, *to = p->indices = SN_RAW(&r->model->pool, uint32_t, count * corners);
    if (!to)
        return SN_NO_MEMORY(r->report);
    for (int i = 0; i < count; i++) {
        int odd = mode == GLTF_TRIANGLE_STRIP ? i % 2 : 0;
        *to++ = from[mode == GLTF_TRIANGLE_FAN ? 0 : i];
        *to++ = from[(i + 1 + odd) % p->index_count];
        if (!lines)
            *to++ = from[i + 2 - odd];
    }
    sn_pool_free(&r->model->pool, from);
    p->index_count = count * corners;
    return SINEW_OK;
}

static sinew_status read_indices(gltf_reader *r, const json_t *index, sn_primitive *p) {
    if (!index) {
        SN_TRY(sn_gltf_spend(r, (size_t)p->vertex_count * sizeof *p->indices));
        p->index_count = p->vertex_count;
        if (!(p->indices = SN_RAW(&r->model->pool, uint32_t, p->index_count)))
            return SN_NO_MEMORY(r->report);
        for (int i = 0; i < p->index_count; i++)
            p->indices[i] = (uint32_t)i;
        return SINEW_OK;
    }
    gltf_accessor a;
    SN_TRY(sn_gltf_open(r, index, 1, 0, &a));
    if (a.count > SN_MOST_INDICES)
        return SN_FAIL(r->report, SINEW_ERROR_LIMIT, "there are more than the limit of %d", SN_MOST_INDICES);
    SN_TRY(sn_gltf_integers(r, &a, &r->model->pool, &p->indices));
    p->index_count = a.count;
    for (int i = 0; i < p->index_count; i++)
        if (p->indices[i] >= (uint32_t)p->vertex_count)
            return GLTF_BAD(r, "accessor %d: element %d: index %u is out of range: there are %d vertices", a.index, i,
                            p->indices[i], p->vertex_count);
    return SINEW_OK;
}

static sinew_status read_topology(gltf_reader *r, const json_t *object, sn_primitive *p) {
    int mode;
    SN_TRY(sn_gltf_integer(r, object, "mode", GLTF_TRIANGLES, &mode));
    if (mode > GLTF_TRIANGLE_FAN)
        return GLTF_BAD(r, "there is no mode %d", mode);
    p->topology = mode == GLTF_POINTS ? SINEW_POINTS : mode < GLTF_TRIANGLES ? SINEW_LINES : SINEW_TRIANGLES;
    GLTF_AT(r, read_indices(r, json_object_get(object, "indices"), p), "indices");
    if (mode != GLTF_POINTS && mode != GLTF_LINES && mode != GLTF_TRIANGLES)
        return unroll(r, mode, p);
    int spare = p->index_count % (mode == GLTF_TRIANGLES ? 3 : mode == GLTF_LINES ? 2 : 1);
    if (spare)
        sn_warn_dropped(r->report, "%s: mesh %d: an unfinished triangle or line is dropped", r->source->path,
                        r->model->mesh_count - 1);
    p->index_count -= spare;
    return SINEW_OK;
}

static sinew_status read_target(gltf_reader *r, json_t *object, int vertex_count, sn_target *target) {
    const char *name;
    json_t *index;
    json_object_foreach (object, name, index) {
        vec3 **offsets = strcmp(name, "POSITION") == 0  ? &target->positions
                         : strcmp(name, "NORMAL") == 0  ? &target->normals
                         : strcmp(name, "TANGENT") == 0 ? &target->tangents
                                                        : NULL;
        /* Old VRM exporters put -1, and the target's name under "extra", among the accessors. */
        if (!json_is_number(index) || json_number_value(index) == -1)
            continue;
        GLTF_AT(r,
                offsets ? read_vectors(r, index, 3, vertex_count, offsets)
                        : read_other(r, name, index, vertex_count, &target->attributes, &target->attribute_count),
                "%s", name);
    }
    return SINEW_OK;
}

static sinew_status read_primitive(gltf_reader *r, json_t *object, sn_mesh *mesh) {
    json_t *attributes = json_object_get(object, "attributes"), *index = json_object_get(attributes, "POSITION");
    gltf_accessor a = {0};
    if (!json_is_object(attributes))
        return GLTF_BAD(r, "\"attributes\" is missing");
    if (index)
        GLTF_AT(r, sn_gltf_open(r, index, 3, 0, &a), "POSITION");
    const json_t *accessor = a.count > 0 ? gltf_item(r, "accessors", a.index) : NULL;
    if (accessor && r->unknown_requirement && !json_object_get(accessor, "bufferView") &&
        !json_object_get(accessor, "sparse") && json_object_size(json_object_get(object, "extensions")) > 0)
        return SN_FAIL(r->report, SINEW_ERROR_UNSUPPORTED,
                       "its vertices need the extension %.100s, which Sinew does not read", r->unknown_requirement);
    if (a.count == 0) {
        sn_warn_dropped(r->report, "%s: mesh %d: a primitive without vertices is dropped", r->source->path,
                        r->model->mesh_count - 1);
        return SINEW_OK;
    }
    if (a.count > SN_MOST_VERTICES)
        return SN_FAIL(r->report, SINEW_ERROR_LIMIT, "there are more vertices than the limit of %d", SN_MOST_VERTICES);
    SN_TRY(sn_gltf_spend(r, (size_t)mesh->target_count * sizeof(sn_target)));
    sn_primitive *p = sn_mesh_new_primitive(r->model, mesh);
    if (!p)
        return SN_NO_MEMORY(r->report);
    float *positions;
    GLTF_AT(r, sn_gltf_floats(r, &a, &r->model->pool, &positions), "POSITION");
    p->positions = (vec3 *)positions;
    p->vertex_count = a.count;

    const char *name;
    json_object_foreach (attributes, name, index)
        GLTF_AT(r, read_attribute(r, name, index, p), "%s", name);
    SN_TRY(read_influences(r, attributes, p));
    SN_TRY(read_topology(r, object, p));
    SN_TRY(sn_gltf_index(r, json_object_get(object, "material"), "materials", &p->material));
    SN_TRY(sn_gltf_check_table(r, object, "targets"));
    const json_t *targets = json_object_get(object, "targets");
    for (size_t t = 0; t < json_array_size(targets); t++)
        GLTF_AT(r, read_target(r, json_array_get(targets, t), p->vertex_count, &p->targets[t]), "target %zu", t);
    p->carried = carried_from(sn_gltf_remainder(object, "attributes indices mode material targets"));
    return SINEW_OK;
}

static sinew_status read_target_defaults(gltf_reader *r, json_t *object, sn_mesh *mesh) {
    sn_pool *pool = &r->model->pool;
    size_t count = (size_t)mesh->target_count;
    const json_t *weights = json_object_get(object, "weights");
    if (json_array_size(weights) > 0 && json_array_size(weights) != count) {
        sn_warn_dropped(r->report,
                        "%s: mesh %d: its %zu default weights do not fit its %zu morph targets, and are dropped",
                        r->source->path, r->model->mesh_count - 1, json_array_size(weights), count);
    } else if (json_array_size(weights) > 0) {
        if (!(mesh->target_weights = SN_NEW(pool, float, count)))
            return SN_NO_MEMORY(r->report);
        SN_TRY(sn_gltf_numbers(r, object, "weights", mesh->target_weights, mesh->target_count));
    }

    /* Old VRM exporters name the targets on the primitives. */
    json_t *extras = json_object_get(object, "extras"), *names = json_object_get(extras, "targetNames");
    if (!names && mesh->primitive_count > 0)
        names = json_object_get(carried_member(mesh->primitives[0].carried, "extras"), "targetNames");
    if (count == 0 || json_array_size(names) != count)
        return SINEW_OK;
    mesh->target_names = SN_NEW(pool, char *, count);
    for (size_t t = 0; mesh->target_names && t < count; t++)
        mesh->target_names[t] = sn_model_name(r->model, json_string_value(json_array_get(names, t)));
    if (json_object_del(extras, "targetNames") == 0 && json_object_size(extras) == 0)
        json_object_del(object, "extras");
    return pool->failed ? SN_NO_MEMORY(r->report) : SINEW_OK;
}

sinew_status sn_gltf_read_mesh(gltf_reader *r, json_t *object) {
    sn_mesh *mesh = sn_model_new_mesh(r->model, gltf_text(object, "name"));
    if (!mesh)
        return SN_NO_MEMORY(r->report);
    SN_TRY(sn_gltf_check_table(r, object, "primitives"));
    const json_t *primitives = json_object_get(object, "primitives");
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        size_t targets = json_array_size(json_object_get(json_array_get(primitives, i), "targets"));
        if (targets > SN_MOST_TARGETS)
            return SN_FAIL(r->report, SINEW_ERROR_LIMIT, "there are more morph targets than the limit of %d",
                           SN_MOST_TARGETS);
        mesh->target_count = maxi(mesh->target_count, (int)targets);
    }
    for (size_t i = 0; i < json_array_size(primitives); i++)
        GLTF_AT(r, read_primitive(r, json_array_get(primitives, i), mesh), "primitive %zu", i);
    SN_TRY(read_target_defaults(r, object, mesh));
    mesh->carried = carried_from(sn_gltf_remainder(object, "name primitives weights"));
    return SINEW_OK;
}
