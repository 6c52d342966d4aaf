/* Accessors of every component type, strided or sparse, to plain arrays. */
#include "io/gltf/reader.h"

static size_t element_size(const gltf_accessor *a) { return (size_t)a->width * sn_gltf_component_size(a->component); }

/* Points `a` at its elements, in the view that `object` names. */
static sinew_status attach(gltf_reader *r, const json_t *object, gltf_accessor *a) {
    int index, offset;
    gltf_view view;
    SN_TRY(sn_gltf_needed_index(r, object, "bufferView", "bufferViews", &index));
    SN_TRY(sn_gltf_integer(r, object, "byteOffset", 0, &offset));
    SN_TRY(sn_gltf_view(r, index, &view));
    a->stride = view.stride ? view.stride : element_size(a);
    if (a->stride < element_size(a))
        return GLTF_BAD(r, "its elements are wider than the stride of buffer view %d", index);
    size_t end = (size_t)offset + (a->count > 0 ? (size_t)(a->count - 1) * a->stride + element_size(a) : 0);
    if (end > view.size)
        return GLTF_BAD(r, "its %d elements need %zu bytes, but buffer view %d has %zu", a->count, end, index,
                        view.size);
    a->data = view.data + offset;
    return SINEW_OK;
}

static inline uint32_t load_unsigned(const uint8_t *at, int size) {
    uint16_t half;
    uint32_t word;
    if (size == 1)
        return *at;
    if (size == 2) {
        memcpy(&half, at, sizeof half);
        return half;
    }
    memcpy(&word, at, sizeof word);
    return word;
}

static bool is_unsigned(int component) {
    return component == GLTF_UNSIGNED_BYTE || component == GLTF_UNSIGNED_SHORT || component == GLTF_UNSIGNED_INT;
}

static sinew_status apply_sparse(gltf_reader *r, const json_t *sparse, const gltf_accessor *a) {
    gltf_accessor rows = {.width = 1}, values = *a;
    SN_TRY(sn_gltf_integer(r, sparse, "count", GLTF_REQUIRED, &rows.count));
    SN_TRY(sn_gltf_integer(r, json_object_get(sparse, "indices"), "componentType", GLTF_REQUIRED, &rows.component));
    if (!is_unsigned(rows.component) || rows.count > a->count)
        return GLTF_BAD(r, "the indices are not unsigned integers, or outnumber the elements");
    values.count = rows.count;
    SN_TRY(attach(r, json_object_get(sparse, "indices"), &rows));
    SN_TRY(attach(r, json_object_get(sparse, "values"), &values));
    size_t size = element_size(a);
    for (size_t i = 0; i < (size_t)rows.count; i++) {
        uint32_t row = load_unsigned(rows.data + i * rows.stride, sn_gltf_component_size(rows.component));
        if (row >= (uint32_t)a->count)
            return GLTF_BAD(r, "index %u is out of range: there are %d elements", row, a->count);
        memcpy((uint8_t *)a->scratch + row * size, values.data + i * values.stride, size);
    }
    return SINEW_OK;
}

static sinew_status open_object(gltf_reader *r, const json_t *object, int width, int count, gltf_accessor *a) {
    const char *type = gltf_text(object, "type");
    SN_TRY(sn_gltf_integer(r, object, "count", GLTF_REQUIRED, &a->count));
    SN_TRY(sn_gltf_integer(r, object, "componentType", GLTF_REQUIRED, &a->component));
    a->width = sn_gltf_type_width(type);
    a->normalized = json_is_true(json_object_get(object, "normalized")) && sn_gltf_component_unit(a->component) > 1;
    size_t size = element_size(a);
    if (size == 0)
        return GLTF_BAD(r, "its \"type\" or \"componentType\" is unknown");
    if (*type == 'M' && a->width < 16 && a->component != GLTF_FLOAT)
        return SN_FAIL(r->report, SINEW_ERROR_UNSUPPORTED, "a %s of integers is not supported", type);
    if (width && a->width != width)
        return GLTF_BAD(r, "it is a %s, where a %s is needed", type, sn_gltf_type_name(width));
    if (count && a->count != count)
        return GLTF_BAD(r, "it has %d elements, where %d are needed", a->count, count);
    if (json_object_get(object, "bufferView"))
        SN_TRY(attach(r, object, a));
    SN_TRY(sn_gltf_spend(r, (size_t)a->count * a->width * sizeof(float)));

    const json_t *sparse = json_object_get(object, "sparse");
    if (a->data && !sparse)
        return SINEW_OK;
    /* The dense copy lives beside the result for a while. */
    SN_TRY(sn_gltf_spend(r, a->count * size));
    r->allowance += a->count * size;
    if (!(a->scratch = sn_pool_new(r->source->scratch, (size_t)a->count, size)))
        return SN_NO_MEMORY(r->report);
    for (size_t i = 0; a->data && i < (size_t)a->count; i++)
        memcpy((uint8_t *)a->scratch + i * size, a->data + i * a->stride, size);
    a->data = a->scratch;
    a->stride = size;
    if (sparse)
        GLTF_AT(r, apply_sparse(r, sparse, a), "sparse");
    return SINEW_OK;
}

sinew_status sn_gltf_open(gltf_reader *r, const json_t *index, int width, int count, gltf_accessor *a) {
    *a = (gltf_accessor){0};
    SN_TRY(sn_gltf_index(r, index, "accessors", &a->index));
    if (a->index < 0)
        return GLTF_BAD(r, "its accessor is missing");
    r->used_accessors[a->index] = true;
    GLTF_AT(r, open_object(r, gltf_item(r, "accessors", a->index), width, count, a), "accessor %d", a->index);
    return SINEW_OK;
}

static void convert_integers(const gltf_accessor *a, float *out) {
    int size = sn_gltf_component_size(a->component);
    int64_t sign = is_unsigned(a->component) ? 0 : 1 << (8 * size - 1);
    float unit = sn_gltf_component_unit(a->component);
    for (size_t i = 0; i < (size_t)a->count; i++) {
        for (int c = 0; c < a->width; c++) {
            float value = (float)((load_unsigned(a->data + i * a->stride + c * size, size) ^ sign) - sign);
            *out++ = a->normalized ? maxf(value / unit, -1) : value;
        }
    }
}

sinew_status sn_gltf_floats(gltf_reader *r, gltf_accessor *a, sn_pool *pool, float **values) {
    size_t total = (size_t)a->count * a->width, size = element_size(a);
    float *out = *values = SN_RAW(pool, float, total);
    if (!out)
        return SN_NO_MEMORY(r->report);
    if (a->component != GLTF_FLOAT)
        convert_integers(a, out);
    else if (a->stride == size)
        memcpy(out, a->data, total * sizeof *out);
    else
        for (size_t i = 0; i < (size_t)a->count; i++)
            memcpy(out + i * a->width, a->data + i * a->stride, size);
    sn_pool_free(r->source->scratch, a->scratch);
    for (size_t i = 0; i < total; i++)
        if (!isfinite(out[i]))
            return GLTF_BAD(r, "accessor %d: element %zu is NaN or infinite", a->index, i / a->width);
    return SINEW_OK;
}

sinew_status sn_gltf_integers(gltf_reader *r, gltf_accessor *a, sn_pool *pool, uint32_t **values) {
    uint32_t *out = *values = SN_RAW(pool, uint32_t, (size_t)a->count * a->width);
    if (!out)
        return SN_NO_MEMORY(r->report);
    int size = sn_gltf_component_size(a->component);
    for (size_t i = 0; i < (size_t)a->count; i++)
        for (int c = 0; c < a->width; c++)
            *out++ = load_unsigned(a->data + i * a->stride + c * size, size);
    sn_pool_free(r->source->scratch, a->scratch);

    /* Early exporters stored joints as floats. */
    for (uint32_t *at = *values; a->component == GLTF_FLOAT && at < out; at++) {
        float value;
        memcpy(&value, at, sizeof value);
        if (!(value >= 0 && value < 1e9f && value == floorf(value)))
            return GLTF_BAD(r, "accessor %d: it holds indices, but not as whole numbers", a->index);
        *at = (uint32_t)value;
    }
    return SINEW_OK;
}
