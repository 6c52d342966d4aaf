#include "model/tetrahedra.h"

#include "model/json.h"

static const char EXTENSION[] = "SINEW_tetrahedra";

enum { VERSION = 1 };

bool sn_primitive_has_tetrahedra(const sn_primitive *primitive) {
    return sn_extension_get(primitive->carried, EXTENSION) != NULL;
}

bool sn_primitive_set_tetrahedra(sn_primitive *primitive, const uint32_t *corners, int count) {
    json_t *object = json_pack("{s:i, s:[]}", "version", VERSION, "indices");
    for (int i = 0; object && i < 4 * count; i++)
        if (json_array_append_new(json_object_get(object, "indices"), json_integer(corners[i])) != 0) {
            json_decref(object);
            return false;
        }
    return sn_extension_set(&primitive->carried, EXTENSION, object);
}

sinew_status sn_primitive_get_tetrahedra(const sn_primitive *primitive, sn_pool *pool, uint32_t **corners, int *count,
                                         sinew_report *report) {
    json_t *object = sn_extension_get(primitive->carried, EXTENSION), *indices = json_object_get(object, "indices");
    size_t size = json_array_size(indices);
    if (json_number_value(json_object_get(object, "version")) > VERSION)
        return SN_FAIL(report, SINEW_ERROR_UNSUPPORTED, "a mesh's %s is of a version newer than %d", EXTENSION,
                       VERSION);
    if (object && (!json_is_array(indices) || size % 4 != 0 || size / 4 > SN_MOST_TETRAHEDRA))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: it needs four indices for each of at most %d tetrahedra",
                       EXTENSION, SN_MOST_TETRAHEDRA);
    if (!(*corners = SN_RAW(pool, uint32_t, size)))
        return SN_NO_MEMORY(report);
    for (size_t i = 0; i < size; i++) {
        json_t *item = json_array_get(indices, i);
        double index = json_is_number(item) ? json_number_value(item) : -1;
        if (index < 0 || index >= primitive->vertex_count)
            return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: index %zu is not one of the %d vertices", EXTENSION, i,
                           primitive->vertex_count);
        (*corners)[i] = (uint32_t)index;
    }
    *count = (int)(size / 4);
    return SINEW_OK;
}
