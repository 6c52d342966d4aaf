#include "model/robot.h"

#include <string.h>

#include "model/json.h"

static const char EXTENSION[] = "SINEW_joint";
enum { VERSION = 1 };

const char *sn_joint_type_name(int type) {
    static const char *const names[] = {"fixed", "revolute", "continuous", "prismatic", "ball", "floating"};
    return type >= 0 && type < SN_COUNT(names) ? names[type] : NULL;
}

bool sn_node_is_link(const sinew_model *model, int node) {
    return node >= 0 && sn_extension_get(model->nodes[node].carried, EXTENSION);
}

bool sinew_model_is_robot(const sinew_model *model) {
    for (int node = 0; model && node < model->node_count; node++)
        if (sn_node_is_link(model, node))
            return true;
    return false;
}

/* JSON has no infinity, so an absent limit is null. */
static bool set_numbers(json_t *object, const char *key, const double *numbers, int count) {
    json_t *array = json_array();
    bool whole = json_object_set_new(object, key, array) == 0;
    for (int i = 0; whole && i < count; i++)
        whole = json_array_append_new(array, isfinite(numbers[i]) ? json_real(numbers[i]) : json_null()) == 0;
    return whole;
}

static bool set_rate(json_t *object, const char *key, double rate) {
    return rate == 0 || json_object_set_new(object, key, json_real(rate)) == 0;
}

bool sn_node_set_link(sinew_model *model, int node, const sinew_link *link) {
    int count = joint_value_count(link->type);
    char *name = sn_model_name(model, link->joint_name);
    json_t *joint =
        json_pack("{s:i, s:s*, s:s}", "version", VERSION, "name", name, "type", sn_joint_type_name(link->type));
    sn_pool_free(&model->pool, name);
    bool whole = joint && set_numbers(joint, "translation", link->origin.position, 3) &&
                 set_numbers(joint, "rotation", link->origin.rotation, 4) &&
                 (count != 1 || set_numbers(joint, "axis", link->axis, 3)) &&
                 (count == 0 ||
                  (set_numbers(joint, "lower", link->lower, count) && set_numbers(joint, "upper", link->upper, count)));
    whole =
        whole && set_rate(joint, "speed", link->max_speed) && set_rate(joint, "acceleration", link->max_acceleration);
    if (whole && link->mimic >= 0)
        whole = json_object_set_new(joint, "mimic",
                                    json_pack("{s:i, s:f, s:f}", "node", link->mimic, "multiplier", link->multiplier,
                                              "offset", link->shift)) == 0;
    if (!whole)
        json_decref(joint);
    return whole && sn_extension_set(&model->nodes[node].carried, EXTENSION, joint);
}

/* An absent array leaves the numbers as they are, and so does a null in it. */
static bool get_numbers(const json_t *object, const char *key, double *numbers, int count) {
    const json_t *array = json_object_get(object, key);
    if (array && (!json_is_array(array) || json_array_size(array) != (size_t)count))
        return false;
    for (int i = 0; array && i < count; i++) {
        const json_t *number = json_array_get(array, (size_t)i);
        if (json_is_number(number))
            numbers[i] = json_number_value(number);
        else if (!json_is_null(number))
            return false;
    }
    return true;
}

static sinew_status read_joint(const sinew_model *model, json_t *joint, sinew_link *link, sinew_report *report) {
    json_int_t version = json_integer_value(json_object_get(joint, "version"));
    if (version > VERSION)
        return SN_FAIL(report, SINEW_ERROR_UNSUPPORTED, "version %lld is newer than this release reads, which is %d",
                       (long long)version, VERSION);
    const char *type = json_string_value(json_object_get(joint, "type"));
    int found = 0;
    while (type && sn_joint_type_name(found) && strcmp(type, sn_joint_type_name(found)) != 0)
        found++;
    if (version < 1 || !type || !sn_joint_type_name(found))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "it needs a version and a known type");
    link->type = (sinew_joint_type)found;
    link->joint_name = json_string_value(json_object_get(joint, "name"));
    int count = joint_value_count(link->type);
    for (int k = 0; k < count; k++) {
        link->lower[k] = -HUGE_VAL;
        link->upper[k] = HUGE_VAL;
    }
    if (!get_numbers(joint, "translation", link->origin.position, 3) ||
        !get_numbers(joint, "rotation", link->origin.rotation, 4) || !get_numbers(joint, "axis", link->axis, 3) ||
        !get_numbers(joint, "lower", link->lower, count) || !get_numbers(joint, "upper", link->upper, count))
        return SN_FAIL(report, SINEW_ERROR_INPUT,
                       "its translation, rotation, axis or limits are not the right numbers");
    if (json_unpack(joint, "{s?F, s?F}", "speed", &link->max_speed, "acceleration", &link->max_acceleration) != 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its speed or its acceleration is not a number");
    json_t *mimic = json_object_get(joint, "mimic");
    json_int_t master = -1;
    if (mimic && (json_unpack(mimic, "{s:I, s?F, s?F}", "node", &master, "multiplier", &link->multiplier, "offset",
                              &link->shift) != 0 ||
                  master < 0 || master >= model->node_count || !sn_node_is_link(model, (int)master)))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its mimic does not name another link's node");
    link->mimic = (int)master;
    return SINEW_OK;
}

sinew_status sn_node_get_link(const sinew_model *model, int node, sinew_link *link, sinew_report *report) {
    *link = (sinew_link)SINEW_LINK_INIT;
    link->name = model->nodes[node].name;
    link->parent = model->nodes[node].parent;
    sinew_status status = read_joint(model, sn_extension_get(model->nodes[node].carried, EXTENSION), link, report);
    if (status != SINEW_OK)
        sn_report_prefix(report, "%s: node %d: %s", sn_model_label(model), node, EXTENSION);
    return status;
}

static void scale_link(sinew_link *link, double size) {
    d3_store(link->origin.position, d3_scale(d3_load(link->origin.position), size));
    if (link->type != SINEW_JOINT_PRISMATIC || size == 1 || size == 0)
        return;
    d3_store(link->axis, d3_scale(d3_load(link->axis), copysign(1, size)));
    link->lower[0] *= fabs(size);
    link->upper[0] *= fabs(size);
    link->shift *= fabs(size);
    link->max_speed *= fabs(size);
    link->max_acceleration *= fabs(size);
}

sinew_status sn_model_links(const sinew_model *model, sn_pool *pool, sinew_link **links, sinew_report *report) {
    int *order = sn_model_node_order(model, pool, NULL);
    double *sizes = SN_NEW(pool, double, model->node_count);
    *links = SN_NEW(pool, sinew_link, model->node_count);
    if (!order || !sizes || !*links)
        return SN_NO_MEMORY(report);
    if (model->node_count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: it has no nodes", sn_model_label(model));
    for (int n = 0; n < model->node_count; n++) {
        const sn_node *node = &model->nodes[order[n]];
        sinew_link *link = &(*links)[order[n]];
        if (sn_node_is_link(model, order[n]))
            SN_TRY(sn_node_get_link(model, order[n], link, report));
        else
            *link = (sinew_link)SINEW_LINK_INIT;
        /* The root link stands wherever its node has been put. */
        if (link->type == SINEW_JOINT_FIXED &&
            !(sn_node_is_link(model, order[n]) && sn_node_is_link(model, node->parent)))
            link->origin =
                rigid_store((rigid){d3_from(node->local.translation), dquat_unit(dquat_from(node->local.rotation))});
        link->name = node->name;
        link->parent = node->parent;
        link->offset = rigid_store(rigid_turn(scale_turn(node->local.scale)));
        double above = node->parent < 0 ? 1 : sizes[node->parent];
        scale_link(link, above);
        sizes[order[n]] = above * scale_size(node->local.scale);
    }
    return SINEW_OK;
}

sinew_status sn_model_mechanism(const sinew_model *model, sinew_mechanism **mechanism, sinew_report *report) {
    sn_pool scratch = sn_model_scratch(model);
    sinew_link *links;
    sinew_status status = sn_model_links(model, &scratch, &links, report);
    if (status == SINEW_OK) {
        status = sinew_mechanism_create(links, model->node_count, &model->pool.allocator, mechanism, report);
        if (status != SINEW_OK)
            sn_report_prefix(report, "%s", sn_model_label(model));
    }
    sn_pool_release(&scratch);
    return status;
}
