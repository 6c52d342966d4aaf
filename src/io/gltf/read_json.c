/* Checked access to a glTF document's members. */
#include <limits.h>

#include "io/gltf/reader.h"

/* JSON does not tell 3.0 from 3, and some writers give the former. */
static bool whole_number(const json_t *value, int *number) {
    double real = json_number_value(value);
    if (!json_is_number(value) || real < 0 || real > INT_MAX || real != floor(real))
        return false;
    *number = (int)real;
    return true;
}

sinew_status sn_gltf_integer(gltf_reader *r, const json_t *object, const char *key, int fallback, int *value) {
    const json_t *member = json_object_get(object, key);
    *value = fallback;
    if (!member)
        return fallback == GLTF_REQUIRED ? GLTF_BAD(r, "\"%s\" is missing", key) : SINEW_OK;
    return whole_number(member, value) ? SINEW_OK
                                       : GLTF_BAD(r, "\"%s\" is not a whole number from 0 to %d", key, INT_MAX);
}

sinew_status sn_gltf_index(gltf_reader *r, const json_t *value, const char *table, int *index) {
    *index = -1;
    if (!value || json_is_null(value))
        return SINEW_OK;
    if (!whole_number(value, index))
        return GLTF_BAD(r, "an index into \"%s\" is out of range, or no whole number", table);
    if (*index >= gltf_count(r, table))
        return GLTF_BAD(r, "index %d is out of range: there are %d %s", *index, gltf_count(r, table), table);
    return SINEW_OK;
}

sinew_status sn_gltf_needed_index(gltf_reader *r, const json_t *object, const char *key, const char *table,
                                  int *index) {
    SN_TRY(sn_gltf_index(r, json_object_get(object, key), table, index));
    return *index < 0 ? GLTF_BAD(r, "\"%s\" is missing", key) : SINEW_OK;
}

sinew_status sn_gltf_check_table(gltf_reader *r, const json_t *object, const char *key) {
    const json_t *table = json_object_get(object, key);
    if (table && !json_is_array(table))
        return GLTF_BAD(r, "\"%s\" is not an array", key);
    if (json_array_size(table) > SN_MOST_ELEMENTS)
        return SN_FAIL(r->report, SINEW_ERROR_LIMIT, "there are more %s than the limit of %d", key, SN_MOST_ELEMENTS);
    for (size_t i = 0; i < json_array_size(table); i++)
        if (!json_is_object(json_array_get(table, i)))
            return GLTF_BAD(r, "%s[%zu] is not an object", key, i);
    return SINEW_OK;
}

sinew_status sn_gltf_numbers(gltf_reader *r, const json_t *object, const char *key, float *values, int count) {
    const json_t *array = json_object_get(object, key);
    if (array && !sn_read_floats(array, values, count))
        return GLTF_BAD(r, "\"%s\" is not an array of %d finite numbers", key, count);
    return SINEW_OK;
}

json_t *sn_gltf_remainder(json_t *object, const char *keys) {
    while (*keys) {
        size_t length = strcspn(keys, " ");
        json_object_deln(object, keys, length);
        keys += length + (keys[length] == ' ');
    }
    return json_object_size(object) > 0 ? json_incref(object) : NULL;
}

sinew_status sn_gltf_spend(gltf_reader *r, size_t bytes) { return sn_spend(&r->allowance, (double)bytes, r->report); }
