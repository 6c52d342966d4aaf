#include "model/drivers.h"

#include "model/json.h"
#include "model/to_runtime.h"

#define EXTENSION "SINEW_correctives"

bool sn_mesh_has_drivers(const sn_mesh *mesh) { return sn_extension_get(mesh->carried, EXTENSION) != NULL; }

bool sn_mesh_drop_drivers(sn_mesh *mesh) { return sn_extension_drop(mesh->carried, EXTENSION); }

bool sn_mesh_add_driver(sn_mesh *mesh, const sn_driver *driver) {
    json_t *nodes = json_array();
    json_t *samples = json_array();
    int failed = 0;
    for (int j = 0; j < driver->joint_count; j++)
        failed |= json_array_append_new(nodes, json_integer(driver->joints[j]));
    for (int i = 0; i < driver->sample_count; i++) {
        const quat *rotations = driver->rotations + (size_t)i * (size_t)driver->joint_count;
        json_t *sample = json_pack("{so}", "rotations", sn_write_floats(&rotations->x, 4 * driver->joint_count));
        if (driver->morphs[i] >= 0)
            failed |= json_object_set_new(sample, "target", json_integer(driver->morphs[i]));
        failed |= json_array_append_new(samples, sample);
    }
    json_t *written = json_pack("{sosfso}", "nodes", nodes, "width", driver->width, "samples", samples);
    if (!sn_mesh_has_drivers(mesh))
        failed |= !sn_extension_set(&mesh->carried, EXTENSION, json_pack("{sis[]}", "version", 1, "drivers"));
    json_t *drivers = json_object_get(sn_extension_get(mesh->carried, EXTENSION), "drivers");
    return json_array_append_new(drivers, written) == 0 && !failed;
}

static sinew_status read_driver(const json_t *written, int first_morph, int target_count,
                                sinew_correctives *correctives, sn_driver *driver, sinew_report *report) {
    const json_t *nodes = json_object_get(written, "nodes");
    const json_t *samples = json_object_get(written, "samples");
    size_t joints = json_array_size(nodes);
    size_t count = json_array_size(samples);
    bool good = count <= SN_MOST_SAMPLES && sn_read_float(json_object_get(written, "width"), &driver->width);
    for (size_t i = 0; i < count; i++)
        good &= json_array_size(json_object_get(json_array_get(samples, i), "rotations")) == 4 * joints;
    if (good) {
        driver->joint_count = (int)joints;
        driver->sample_count = (int)count;
        driver->joints = SN_NEW(&correctives->pool, int, joints);
        driver->morphs = SN_NEW(&correctives->pool, int, count);
        driver->rotations = SN_NEW(&correctives->pool, quat, joints * count);
        if (correctives->pool.failed)
            return SN_NO_MEMORY(report);
    }
    for (size_t j = 0; good && j < joints; j++)
        good = sn_read_index(json_array_get(nodes, j), correctives->joint_count, &driver->joints[j]);
    for (size_t i = 0; good && i < count; i++) {
        const json_t *sample = json_array_get(samples, i);
        const json_t *target = json_object_get(sample, "target");
        good = (!target || sn_read_index(target, target_count, &driver->morphs[i])) &&
               sn_read_floats(json_object_get(sample, "rotations"), (float *)(driver->rotations + i * joints),
                              4 * (int)joints);
        driver->morphs[i] = target ? first_morph + driver->morphs[i] : -1;
    }
    if (!good)
        return SN_FAIL(report, SINEW_ERROR_INPUT,
                       "a driver needs nodes, a width and up to %d samples, each with a "
                       "rotation for each node and any target in range",
                       SN_MOST_SAMPLES);
    return sn_driver_prepare(correctives, driver, report);
}

static const json_t *drivers_of(const sinew_model *model, int node) {
    int mesh = model->nodes[node].mesh;
    const json_t *extension = mesh < 0 ? NULL : sn_extension_get(model->meshes[mesh].carried, EXTENSION);
    return json_object_get(extension, "drivers");
}

static sinew_status read_drivers(const sinew_model *model, sinew_correctives *correctives, sinew_report *report) {
    sn_driver *driver = correctives->drivers;
    for (int node = 0, first = 0; node < model->node_count; first += sn_node_target_count(model, node++))
        for (size_t d = 0; d < json_array_size(drivers_of(model, node)); d++) {
            sinew_status status = read_driver(json_array_get(drivers_of(model, node), d), first,
                                              sn_node_target_count(model, node), correctives, driver++, report);
            if (status != SINEW_OK) {
                sn_report_prefix(report, "%s: mesh %d: " EXTENSION, sn_model_label(model), model->nodes[node].mesh);
                return status;
            }
        }
    return SINEW_OK;
}

sinew_status sinew_correctives_from_model(const sinew_model *model, sinew_correctives **correctives,
                                          sinew_report *report) {
    if (!model || !correctives)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model and a place for its correctives are needed");
    *correctives = NULL;
    for (int mesh = 0; mesh < model->mesh_count; mesh++) {
        json_t *extension;
        SN_TRY(sn_extension_open(model, model->meshes[mesh].carried, EXTENSION, 1, &extension, report));
        if (extension && !json_is_array(json_object_get(extension, "drivers")))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: mesh %d: " EXTENSION " has no drivers",
                           sn_model_label(model), mesh);
    }
    size_t driver_count = 0;
    size_t morph_count = 0;
    for (int node = 0; node < model->node_count; node++) {
        driver_count += json_array_size(drivers_of(model, node));
        morph_count += (size_t)sn_node_target_count(model, node);
    }
    if (driver_count == 0)
        return SINEW_OK;
    if (driver_count > 10000 || morph_count > INT32_MAX)
        return SN_FAIL(report, SINEW_ERROR_LIMIT, "%s: it has over 10000 drivers of correctives",
                       sn_model_label(model));
    *correctives = sn_correctives_new(&model->pool.allocator, model->node_count, (int)morph_count, (int)driver_count);
    sinew_status status = *correctives ? read_drivers(model, *correctives, report) : SN_NO_MEMORY(report);
    if (status != SINEW_OK) {
        sinew_correctives_destroy(*correctives);
        *correctives = NULL;
    }
    return status;
}

void sn_frame_to_pose(const sinew_model *model, const sn_frame *frame, sinew_pose *pose) {
    float *morphs = sinew_pose_morphs(pose);
    for (int node = 0; node < model->node_count; node++) {
        sinew_pose_set(pose, node, &frame->locals[node]);
        for (int t = 0; t < sn_node_target_count(model, node); t++)
            *morphs++ = frame->morph_weights[node][t];
    }
}

void sn_frame_from_pose(const sinew_model *model, sinew_pose *pose, sn_frame *frame) {
    const float *morphs = sinew_pose_morphs(pose);
    for (int node = 0; node < model->node_count; node++) {
        frame->locals[node] = sinew_pose_get(pose, node);
        for (int t = 0; t < sn_node_target_count(model, node); t++)
            frame->morph_weights[node][t] = *morphs++;
    }
    sn_frame_update(model, frame);
}
