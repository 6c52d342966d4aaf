#include "model/json.h"

#include <float.h>

sn_carried *sn_carried_copy(const sn_carried *carried, sn_pool *pool) {
    json_t *copy = json_deep_copy(carried_json(carried));
    pool->failed |= carried && !copy;
    return carried_from(copy);
}

json_t *sn_json_extension(const json_t *object, const char *name) {
    return json_object_get(json_object_get(object, "extensions"), name);
}

bool sn_json_set_extension(json_t *object, const char *name, json_t *value) {
    return value && json_object_set_new(sn_json_need_object(object, "extensions"), name, value) == 0;
}

bool sn_json_drop_extension(json_t *object, const char *name) {
    json_t *extensions = json_object_get(object, "extensions");
    bool had = json_object_del(extensions, name) == 0;
    if (json_object_size(extensions) == 0)
        json_object_del(object, "extensions");
    return had;
}

json_t *sn_extension_get(const sn_carried *carried, const char *name) {
    return sn_json_extension(carried_json(carried), name);
}

bool sn_extension_set(sn_carried **carried, const char *name, json_t *value) {
    if (!*carried)
        *carried = carried_from(json_object());
    return sn_json_set_extension(carried_json(*carried), name, value);
}

bool sn_extension_drop(sn_carried *carried, const char *name) {
    return sn_extension_get(carried, name) && sn_json_drop_extension(carried_json(carried), name);
}

sinew_status sn_extension_open(const sinew_model *model, const sn_carried *carried, const char *name, int version,
                               json_t **extension, sinew_report *report) {
    if (!(*extension = sn_extension_get(carried, name)))
        return SINEW_OK;
    json_int_t found = json_integer_value(json_object_get(*extension, "version"));
    if (found < 1)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: %s has no version", sn_model_label(model), name);
    if (found > version)
        return SN_FAIL(report, SINEW_ERROR_UNSUPPORTED, "%s: %s is of version %lld, and this release reads up to %d",
                       sn_model_label(model), name, (long long)found, version);
    return SINEW_OK;
}

json_t *sn_json_need_object(json_t *object, const char *key) {
    if (!json_is_object(json_object_get(object, key)) && json_object_set_new(object, key, json_object()) != 0)
        return NULL;
    return json_object_get(object, key);
}

json_t *sn_json_need_array(json_t *object, const char *key) {
    if (!json_is_array(json_object_get(object, key)) && json_object_set_new(object, key, json_array()) != 0)
        return NULL;
    return json_object_get(object, key);
}

bool sn_read_float(const json_t *value, float *number) {
    if (!json_is_number(value) || fabs(json_number_value(value)) > FLT_MAX)
        return false;
    *number = (float)json_number_value(value);
    return true;
}

bool sn_read_floats(const json_t *array, float *numbers, int count) {
    bool good = json_is_array(array) && json_array_size(array) == (size_t)count;
    for (int i = 0; good && i < count; i++)
        good = sn_read_float(json_array_get(array, (size_t)i), &numbers[i]);
    return good;
}

bool sn_read_vec3(const json_t *array, vec3 *vector) {
    float xyz[3];
    if (!sn_read_floats(array, xyz, 3))
        return false;
    *vector = v3_load(xyz);
    return true;
}

bool sn_read_index(const json_t *value, int count, int *index) {
    if (!json_is_integer(value) || json_integer_value(value) < 0 || json_integer_value(value) >= count)
        return false;
    *index = (int)json_integer_value(value);
    return true;
}

json_t *sn_write_floats(const float *numbers, int count) {
    json_t *array = json_array();
    for (int i = 0; array && i < count; i++) {
        if (json_array_append_new(array, json_real(numbers[i])) != 0) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}
