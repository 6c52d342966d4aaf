#include "io/skeleton_file.h"

#include <string.h>

#include "anatomy/plan.h"
#include "io/json.h"

#define MOST_QUATERNION_SUM 100 /* Of its numbers' sizes. More is no rounded unit quaternion, but degrees. */
#define NEARLY_ONE 0.9f         /* For a unit vector's length, or its part along one axis. */

enum { VERSION = 1 };
static const char FORMAT[] = "sinew-skeleton";

static bool set_floats(json_t *object, const char *key, const void *values, int count) {
    float floats[4];
    memcpy(floats, values, (size_t)count * sizeof *floats);
    return json_object_set_new(object, key, sn_json_floats(floats, count)) == 0;
}

static json_t *joint_to_json(const sn_skeleton_file *file, const sn_joint *joint) {
    json_t *object = json_pack("{s:s, s:s?}", "name", joint->name, "parent",
                               joint->parent < 0 ? NULL : file->joints[joint->parent].name);
    if (set_floats(object, "position", &joint->position, 3) &&
        (!joint->oriented || set_floats(object, "rotation", &joint->rotation, 4)) &&
        (!joint->twists || !json_object_set_new(object, "twists", json_true())) &&
        (joint->deforms || !json_object_set_new(object, "deforms", json_false())) &&
        !json_object_set_new(object, "confidence", json_real(floorf(joint->confidence * 100) / 100.0)))
        return object;
    json_decref(object);
    return NULL;
}

sinew_status sn_skeleton_file_write(const sn_skeleton_file *file, const char *path, sn_pool *scratch,
                                    sinew_report *report) {
    json_t *root =
        json_pack("{s:s, s:i, s:s}", "format", FORMAT, "version", VERSION, "template", sn_template_name(file->kind));
    bool made = set_floats(root, "up", &file->up, 3) && set_floats(root, "forward", &file->forward, 3) &&
                !json_object_set_new(root, "joints", json_array());
    for (int j = 0; made && j < file->joint_count; j++)
        made = !json_array_append_new(json_object_get(root, "joints"), joint_to_json(file, &file->joints[j]));
    sinew_status status = made ? sn_json_save(root, path, scratch, report) : SN_NO_MEMORY(report);
    json_decref(root);
    return status;
}

/* Appends the joint, for which there is room. */
static sinew_status read_joint(const json_t *object, const char *name, int parent, sn_pool *pool,
                               sn_skeleton_file *file, sinew_report *report) {
    const json_t *deforms = json_object_get(object, "deforms");
    const json_t *confidence = json_object_get(object, "confidence");
    const json_t *rotation = json_object_get(object, "rotation");
    sn_joint joint = {.name = sn_pool_string(pool, name),
                      .parent = parent,
                      .confidence = confidence ? (float)fmin(fmax(json_number_value(confidence), 0), 1) : 1,
                      .deforms = !json_is_false(deforms),
                      .oriented = rotation != NULL,
                      .twists = json_is_true(json_object_get(object, "twists"))};
    float q[4] = {0, 0, 0, 1};
    if (!sn_read_vec3(json_object_get(object, "position"), &joint.position))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "joint \"%s\": \"position\" must be three numbers", name);
    if (rotation && !(sn_read_floats(rotation, q, 4) &&
                      fabsf(q[0]) + fabsf(q[1]) + fabsf(q[2]) + fabsf(q[3]) < MOST_QUATERNION_SUM))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "joint \"%s\": \"rotation\" must be a quaternion, xyzw", name);
    if ((deforms && !json_is_boolean(deforms)) || (confidence && !json_is_number(confidence)))
        return SN_FAIL(report, SINEW_ERROR_INPUT,
                       "joint \"%s\": \"deforms\" must be true or false, and \"confidence\" a number", name);
    joint.rotation = quat_unit((quat){q[0], q[1], q[2], q[3]});
    file->joints[file->joint_count++] = joint;
    return SINEW_OK;
}

/* Each joint's parent as an index into `joints`. */
static sinew_status find_parents(const json_t *joints, int count, const char **names, int *parents,
                                 sinew_report *report) {
    for (int j = 0; j < count; j++) {
        if (!(names[j] = json_string_value(json_object_get(json_array_get(joints, (size_t)j), "name"))))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "joint %d has no \"name\"", j);
    }
    for (int j = 0; j < count; j++) {
        const json_t *parent = json_object_get(json_array_get(joints, (size_t)j), "parent");
        parents[j] = -1;
        if (!parent || json_is_null(parent))
            continue;
        if (!json_is_string(parent))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "joint \"%s\": \"parent\" must be a name or null", names[j]);
        for (int k = 0; k < count && parents[j] < 0; k++)
            parents[j] = strcmp(names[k], json_string_value(parent)) ? -1 : k;
        if (parents[j] < 0)
            return SN_FAIL(report, SINEW_ERROR_INPUT, "joint \"%s\": its parent \"%s\" is not in the file", names[j],
                           json_string_value(parent));
    }
    return SINEW_OK;
}

/* The file may list a child before its parent. */
static sinew_status read_joints(const json_t *joints, sn_pool *pool, sn_skeleton_file *file, sinew_report *report) {
    if (json_array_size(joints) > SN_MOST_ARMATURE_JOINTS)
        return SN_FAIL(report, SINEW_ERROR_LIMIT, "a skeleton has at most %d joints", SN_MOST_ARMATURE_JOINTS);
    int count = (int)json_array_size(joints);
    if (!count)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "\"joints\" must be an array of one joint or more");
    const char **names = SN_NEW(pool, const char *, count);
    int *parents = SN_NEW(pool, int, count);
    int *places = SN_NEW(pool, int, count); /* From 1, once added. */
    file->joints = SN_NEW(pool, sn_joint, count);
    if (pool->failed)
        return SN_NO_MEMORY(report);
    SN_TRY(find_parents(joints, count, names, parents, report));
    for (int j = 0; j < count;) {
        int top = j;
        for (int steps = 0; parents[top] >= 0 && !places[parents[top]]; top = parents[top]) {
            if (++steps > count)
                return SN_FAIL(report, SINEW_ERROR_INPUT, "joint \"%s\" is its own ancestor", names[top]);
        }
        if (!places[top]) {
            int parent = parents[top] < 0 ? -1 : places[parents[top]] - 1;
            SN_TRY(read_joint(json_array_get(joints, (size_t)top), names[top], parent, pool, file, report));
            places[top] = file->joint_count;
        }
        j += top == j;
    }
    return SINEW_OK;
}

static sinew_status read_hints(json_t *root, sn_pool *pool, sn_skeleton_file *file, sinew_report *report) {
    file->joints = SN_NEW(pool, sn_joint, json_object_size(root));
    if (!file->joints)
        return SN_NO_MEMORY(report);
    const char *name;
    json_t *position;
    json_object_foreach (root, name, position) {
        if (!strcmp(name, "version") || !strcmp(name, "format"))
            continue;
        sn_joint *joint = &file->joints[file->joint_count++];
        *joint = (sn_joint){.name = sn_pool_string(pool, name),
                            .parent = -1,
                            .rotation = quat_identity(),
                            .confidence = 1,
                            .deforms = true};
        if (!sn_read_vec3(position, &joint->position))
            return SN_FAIL(report, SINEW_ERROR_INPUT,
                           "there is no \"joints\" array, and \"%s\" is not a joint's position of three numbers", name);
    }
    return file->joint_count ? SINEW_OK : SN_FAIL(report, SINEW_ERROR_INPUT, "it has no joints");
}

static sinew_status read_root(json_t *root, sn_pool *pool, sn_skeleton_file *file, sinew_report *report) {
    const json_t *version = json_object_get(root, "version");
    const json_t *format = json_object_get(root, "format");
    if (!json_is_object(root) || (format && !(json_is_string(format) && !strcmp(json_string_value(format), FORMAT))))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "it is not a skeleton file, which is an object of the format \"%s\"",
                       FORMAT);
    if (version && !(json_number_value(version) >= 1))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "\"version\" must be a number from 1");
    if (json_number_value(version) > VERSION)
        return SN_FAIL(report, SINEW_ERROR_UNSUPPORTED,
                       "it is of a newer version than %d, the latest that this release reads", VERSION);
    if (!json_object_get(root, "joints"))
        return read_hints(root, pool, file, report);

    const char *kind = json_string_value(json_object_get(root, "template"));
    sinew_template named;
    if (sn_template_find(kind, &named) && named != SINEW_TEMPLATE_AUTO)
        file->kind = named;
    const json_t *up = json_object_get(root, "up");
    const json_t *forward = json_object_get(root, "forward");
    bool read = (!up || sn_read_vec3(up, &file->up)) && (!forward || sn_read_vec3(forward, &file->forward));
    file->up = v3_unit(file->up);
    if (!forward && fabsf(file->up.z) > NEARLY_ONE)
        file->forward = v3(0, -file->up.z, 0);
    file->forward = v3_unit(v3_reject(file->forward, file->up));
    if (!read || !(v3_length(v3_cross(file->up, file->forward)) > NEARLY_ONE))
        return SN_FAIL(report, SINEW_ERROR_INPUT,
                       "\"up\" and \"forward\" must be two different directions of three numbers");
    return read_joints(json_object_get(root, "joints"), pool, file, report);
}

sinew_status sn_skeleton_file_read(const char *path, const sinew_load_options *options, sn_pool *pool,
                                   sn_skeleton_file *file, sinew_report *report) {
    json_t *root;
    SN_TRY(sn_json_load(path, options, pool, &root, report));
    sinew_status status = read_root(root, pool, file, report);
    json_decref(root);
    if (status == SINEW_OK && pool->failed)
        status = SN_NO_MEMORY(report);
    if (status != SINEW_OK)
        sn_report_prefix(report, "%s", path);
    return status;
}
