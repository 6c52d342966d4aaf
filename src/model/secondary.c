#include "model/secondary.h"

#include "model/json.h"

#define TISSUE_EXTENSION "SINEW_tissue"

/* Takes `extension`, which is NULL or `incomplete` where memory ran out. */
static sinew_status store(sinew_model *model, const char *name, json_t *extension, bool incomplete,
                          sinew_report *report) {
    if (incomplete || !extension) {
        json_decref(extension);
        return SN_NO_MEMORY(report);
    }
    return sn_extension_set(&model->carried, name, extension) ? SINEW_OK : SN_NO_MEMORY(report);
}

static bool read_member(const json_t *object, const char *key, float *number) {
    return sn_read_float(json_object_get(object, key), number);
}

static bool read_point(const json_t *object, const char *key, vec3 *point) {
    return sn_read_vec3(json_object_get(object, key), point);
}

bool sn_model_has_springs(const sinew_model *model) {
    return sn_extension_get(model->carried, SN_SPRINGS_EXTENSION) != NULL;
}

bool sn_model_drop_springs(sinew_model *model) { return sn_extension_drop(model->carried, SN_SPRINGS_EXTENSION); }

sinew_status sn_springs_read(const sinew_model *model, int spare, sn_pool *pool, sn_spring_set *set,
                             sinew_report *report) {
    json_t *extension;
    SN_TRY(sn_extension_open(model, model->carried, SN_SPRINGS_EXTENSION, 1, &extension, report));
    const json_t *springs = json_object_get(extension, "springs");
    const json_t *colliders = json_object_get(extension, "colliders");
    set->spring_count = (int)json_array_size(springs);
    set->collider_count = (int)json_array_size(colliders);
    set->springs = SN_NEW(pool, sinew_spring, (size_t)set->spring_count + (size_t)spare);
    set->colliders = SN_NEW(pool, sinew_collider, (size_t)set->collider_count + (size_t)spare);
    if (pool->failed)
        return SN_NO_MEMORY(report);
    for (int i = 0; i < set->spring_count; i++) {
        const json_t *item = json_array_get(springs, (size_t)i);
        sinew_spring *s = &set->springs[i];
        if (!sn_read_index(json_object_get(item, "node"), model->node_count, &s->joint) ||
            !read_point(item, "tail", &s->tail) || !read_member(item, "frequency", &s->frequency) ||
            !read_member(item, "damping", &s->damping) || !read_member(item, "sag", &s->sag) ||
            !read_member(item, "radius", &s->radius) || !read_member(item, "maxAngle", &s->max_angle))
            return SN_FAIL(report, SINEW_ERROR_INPUT,
                           "%s: " SN_SPRINGS_EXTENSION
                           ": spring %d needs a node, tail, frequency, damping, sag, radius and maxAngle",
                           sn_model_label(model), i);
    }
    for (int i = 0; i < set->collider_count; i++) {
        const json_t *item = json_array_get(colliders, (size_t)i);
        sinew_collider *c = &set->colliders[i];
        if (!sn_read_index(json_object_get(item, "node"), model->node_count, &c->joint) ||
            !read_point(item, "start", &c->start) || !read_point(item, "end", &c->end) ||
            !read_member(item, "radius", &c->radius))
            return SN_FAIL(report, SINEW_ERROR_INPUT,
                           "%s: " SN_SPRINGS_EXTENSION ": collider %d needs a node, start, end and radius",
                           sn_model_label(model), i);
    }
    return SINEW_OK;
}

sinew_status sn_springs_write(sinew_model *model, const sn_spring_set *set, sinew_report *report) {
    json_t *springs = json_array();
    json_t *colliders = json_array();
    int failed = 0;
    for (const sinew_spring *s = set->springs; s != SN_PAST(set->springs, set->spring_count); s++)
        failed |= json_array_append_new(springs, json_pack("{sis[fff]sfsfsfsfsf}", "node", s->joint, "tail", s->tail.x,
                                                           s->tail.y, s->tail.z, "frequency", s->frequency, "damping",
                                                           s->damping, "sag", s->sag, "radius", s->radius, "maxAngle",
                                                           s->max_angle));
    for (const sinew_collider *c = set->colliders; c != SN_PAST(set->colliders, set->collider_count); c++)
        failed |= json_array_append_new(colliders, json_pack("{sis[fff]s[fff]sf}", "node", c->joint, "start",
                                                             c->start.x, c->start.y, c->start.z, "end", c->end.x,
                                                             c->end.y, c->end.z, "radius", c->radius));
    json_t *extension = json_pack("{sisoso}", "version", 1, "springs", springs, "colliders", colliders);
    return store(model, SN_SPRINGS_EXTENSION, extension, failed, report);
}

bool sn_model_has_tissue(const sinew_model *model) {
    return sn_extension_get(model->carried, TISSUE_EXTENSION) != NULL;
}

bool sn_model_drop_tissue(sinew_model *model) { return sn_extension_drop(model->carried, TISSUE_EXTENSION); }

bool sn_tissue_in_range(const sinew_tissue_options *options, int node_count) {
    bool good = options->cell_count >= 100 && options->cell_count <= 200000 && options->frequency >= 0.5f &&
                options->frequency <= 30 && options->damping >= 0 && options->damping <= 10;
    for (int node = 0; options->stiffness && node < node_count; node++)
        good &= options->stiffness[node] >= 0 && options->stiffness[node] <= 10000;
    return good;
}

sinew_status sn_tissue_read(const sinew_model *model, float *stiffness, sinew_tissue_options *options,
                            sinew_report *report) {
    json_t *extension;
    SN_TRY(sn_extension_open(model, model->carried, TISSUE_EXTENSION, 1, &extension, report));
    *options = (sinew_tissue_options)SINEW_TISSUE_OPTIONS_INIT;
    options->stiffness = stiffness;
    const json_t *regions = json_object_get(extension, "regions");
    bool good = sn_read_index(json_object_get(extension, "cells"), INT32_MAX, &options->cell_count) &&
                read_member(extension, "frequency", &options->frequency) &&
                read_member(extension, "damping", &options->damping);
    for (size_t i = 0; good && i < json_array_size(regions); i++) {
        const json_t *region = json_array_get(regions, i);
        int node;
        good = sn_read_index(json_object_get(region, "node"), model->node_count, &node) &&
               read_member(region, "stiffness", &stiffness[node]);
    }
    if (!good || !sn_tissue_in_range(options, model->node_count))
        return SN_FAIL(report, SINEW_ERROR_INPUT,
                       "%s: " TISSUE_EXTENSION ": a region's node, or the " SN_TISSUE_RANGES
                       ", is missing or out of range",
                       sn_model_label(model));
    return SINEW_OK;
}

sinew_status sn_tissue_write(sinew_model *model, const sinew_tissue_options *options, sinew_report *report) {
    json_t *regions = json_array();
    int failed = 0;
    for (int node = 0; options->stiffness && node < model->node_count; node++)
        if (options->stiffness[node] > 0)
            failed |= json_array_append_new(regions,
                                            json_pack("{sisf}", "node", node, "stiffness", options->stiffness[node]));
    json_t *extension = json_pack("{sisisfsfso}", "version", 1, "cells", options->cell_count, "frequency",
                                  options->frequency, "damping", options->damping, "regions", regions);
    return store(model, TISSUE_EXTENSION, extension, failed, report);
}
