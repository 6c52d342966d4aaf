/* The binary buffer, with its views and accessors. */
#include <stdio.h>

#include "io/gltf/writer.h"

json_t *sn_gltf_list(gltf_writer *w, json_t *object, const char *key) {
    json_t *list = json_object_get(object, key);
    return json_is_array(list) ? list : gltf_set(w, object, key, json_array());
}

json_t *sn_gltf_member(gltf_writer *w, json_t *object, const char *key) {
    json_t *member = json_object_get(object, key);
    return json_is_object(member) ? member : gltf_set(w, object, key, json_object());
}

json_t *sn_gltf_element(gltf_writer *w, json_t *object, const char *key, const char *name, const sn_carried *carried) {
    json_t *element =
        gltf_append(w, sn_gltf_list(w, object, key), carried ? json_deep_copy(carried_json(carried)) : json_object());
    if (name)
        gltf_set(w, element, "name", json_string(name));
    return element;
}

static bool all_finite(const float *values, size_t count) {
    bool finite = true;
    for (size_t i = 0; i < count; i++)
        finite &= isfinite(values[i]);
    return finite;
}

void sn_gltf_set_floats(gltf_writer *w, json_t *object, const char *key, const float *values, int count) {
    w->not_finite |= !all_finite(values, (size_t)count);
    gltf_set(w, object, key, sn_json_floats(values, count));
}

static void put_at(gltf_writer *w, gltf_table *table, size_t index, json_t *item) {
    while (!w->failed && json_array_size(table->items) <= index)
        gltf_append(w, table->items, json_null());
    w->failed |= json_array_set_new(table->items, index, item) != 0;
}

static int put_next(gltf_writer *w, gltf_table *table, json_t *item) {
    while (json_is_object(json_array_get(table->items, table->next)))
        table->next++;
    put_at(w, table, table->next, item);
    return (int)table->next;
}

/* Appends the bytes to the buffer, and makes `view` show them. */
static json_t *fill_view(gltf_writer *w, json_t *view, const void *bytes, size_t size) {
    gltf_set_integer(w, view, "buffer", 0);
    gltf_set_integer(w, view, "byteOffset", (json_int_t)w->buffer_size);
    gltf_set_integer(w, view, "byteLength", (json_int_t)size);
    if (bytes && SN_RESERVE(w->pool, w->chunks, w->chunk_count + 1))
        w->chunks[w->chunk_count++] = (gltf_chunk){bytes, size};
    w->buffer_size += (size + 3) / 4 * 4;
    return view;
}

int sn_gltf_add_view(gltf_writer *w, const void *bytes, size_t size, size_t stride, gltf_use use) {
    json_t *view = fill_view(w, json_object(), bytes, size);
    if (stride)
        gltf_set_integer(w, view, "byteStride", (json_int_t)stride);
    if (use != GLTF_PLAIN)
        gltf_set_integer(w, view, "target", use);
    return put_next(w, &w->views, view);
}

static size_t packed_size(const gltf_array *array) {
    return (size_t)array->width * sn_gltf_component_size(array->component);
}

static size_t stride_of(const gltf_array *array) {
    return array->use == GLTF_VERTICES ? (packed_size(array) + 3) / 4 * 4 : packed_size(array);
}

static void set_bounds(gltf_writer *w, json_t *accessor, const float *values, int count, int width, bool with_zero) {
    float low[3], high[3];
    for (int c = 0; c < width; c++) {
        float least = with_zero ? 0 : values[c], most = least;
        for (size_t i = 0; i < (size_t)count; i++) {
            least = minf(values[i * width + c], least);
            most = maxf(values[i * width + c], most);
        }
        low[c] = least;
        high[c] = most;
    }
    sn_gltf_set_floats(w, accessor, "min", low, width);
    sn_gltf_set_floats(w, accessor, "max", high, width);
}

static json_t *describe(const gltf_array *array) {
    return json_pack("{s:i,s:i,s:s,s:o*}", "componentType", array->component, "count", array->count, "type",
                     sn_gltf_type_name(array->width), "normalized", array->normalized ? json_true() : NULL);
}

/* Of a few hundred bytes spread over the array: arrays whose hashes agree are compared in full. */
static uint64_t sample_hash(const uint8_t *bytes, size_t size) {
    uint64_t hash = 14695981039346656037u;
    for (size_t i = 0, step = size / 509 | 1; i < size; i += step)
        hash = (hash ^ bytes[i]) * 1099511628211u;
    return hash;
}

int sn_gltf_add_array(gltf_writer *w, gltf_array array) {
    if (!array.data || w->failed || w->pool->failed)
        return -1;
    size_t stride = stride_of(&array), size = stride * array.count;
    char key[96];
    snprintf(key, sizeof key, "%llx %d %d %d %d %d %d", (unsigned long long)sample_hash(array.data, size), array.count,
             array.width, array.component, array.normalized, array.bounded, array.use);
    int index, chunk;
    const json_t *known = json_object_get(w->known_arrays, key);
    if (known) {
        index = (int)json_integer_value(json_array_get(known, 0));
        chunk = (int)json_integer_value(json_array_get(known, 1));
        if (memcmp(w->chunks[chunk].bytes, array.data, size) == 0)
            return index;
    }

    if (array.component == GLTF_FLOAT)
        w->not_finite |= !all_finite(array.data, size / sizeof(float));
    json_t *accessor = describe(&array);
    chunk = w->chunk_count;
    gltf_set_integer(w, accessor, "bufferView",
                     sn_gltf_add_view(w, array.data, size, stride == packed_size(&array) ? 0 : stride, array.use));
    if (array.bounded)
        set_bounds(w, accessor, array.data, array.count, array.width, false);
    index = put_next(w, &w->accessors, accessor);
    gltf_set(w, w->known_arrays, key, json_pack("[ii]", index, chunk));
    return index;
}

int sn_gltf_add_floats(gltf_writer *w, gltf_array array) {
    if (array.component == GLTF_FLOAT || !array.data)
        return sn_gltf_add_array(w, array);
    size_t stride = stride_of(&array), size = (size_t)sn_gltf_component_size(array.component);
    const float *values = array.data;
    uint8_t *packed = sn_pool_new(w->pool, (size_t)array.count, stride);
    float unit = sn_gltf_component_unit(array.component);
    bool is_signed = array.component == GLTF_BYTE || array.component == GLTF_SHORT;
    float most = array.component == GLTF_UNSIGNED_INT ? 4294967040.0f : unit, least = is_signed ? -most - 1 : 0;
    for (size_t i = 0; packed && i < (size_t)array.count; i++) {
        for (int c = 0; c < array.width; c++) {
            int64_t number = llrintf(clampf(*values++ * (array.normalized ? unit : 1), least, most));
            memcpy(packed + i * stride + c * size, &number, size);
        }
    }
    array.data = packed;
    return sn_gltf_add_array(w, array);
}

static bool moves(vec3 offset) { return offset.x != 0 || offset.y != 0 || offset.z != 0; }

int sn_gltf_add_offsets(gltf_writer *w, const vec3 *offsets, int count, bool bounded) {
    gltf_array array = {offsets, count, 3, GLTF_FLOAT, false, bounded, GLTF_VERTICES};
    int moved = 0;
    for (int v = 0; offsets && v < count; v++)
        moved += moves(offsets[v]);
    if (moved > count / 2)
        return sn_gltf_add_array(w, array);

    /* Not every reader takes an accessor without data, so one of zeros lists a zero. */
    int listed = maxi(moved, 1);
    uint32_t *rows = SN_NEW(w->pool, uint32_t, listed);
    vec3 *values = SN_NEW(w->pool, vec3, listed);
    if (!rows || !values)
        return -1;
    for (int v = 0, found = 0; found < moved; v++) {
        if (moves(offsets[v])) {
            rows[found] = (uint32_t)v;
            values[found++] = offsets[v];
        }
    }
    w->not_finite |= !all_finite(&values->x, 3 * (size_t)listed);
    json_t *accessor = describe(&array);
    int row_view = sn_gltf_add_view(w, rows, listed * sizeof *rows, 0, GLTF_PLAIN);
    int value_view = sn_gltf_add_view(w, values, listed * sizeof *values, 0, GLTF_PLAIN);
    gltf_set(w, accessor, "sparse",
             json_pack("{s:i,s:{s:i,s:i},s:{s:i}}", "count", listed, "indices", "bufferView", row_view, "componentType",
                       GLTF_UNSIGNED_INT, "values", "bufferView", value_view));
    if (bounded)
        set_bounds(w, accessor, &values->x, listed, 3, listed < count);
    return put_next(w, &w->accessors, accessor);
}

void sn_gltf_place_blobs(gltf_writer *w) {
    /* Views first, as the accessors take views of their own. */
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < w->model->blob_count; i++) {
            const sn_blob *blob = &w->model->blobs[i];
            const json_t *index = carried_member(blob->carried, pass == 0 ? "bufferView" : "accessor");
            if (!index)
                continue;
            json_t *object = json_deep_copy(carried_member(blob->carried, "object"));
            if (pass == 0)
                fill_view(w, object, blob->bytes, blob->byte_count);
            else
                gltf_set_integer(w, object, "bufferView",
                                 sn_gltf_add_view(w, blob->bytes, blob->byte_count, 0, GLTF_PLAIN));
            put_at(w, pass == 0 ? &w->views : &w->accessors, (size_t)json_integer_value(index), object);
        }
    }
}

void sn_gltf_finish_buffer(gltf_writer *w) {
    /* Places before a blob's that nothing new has taken get the least that is valid. */
    size_t i;
    json_t *item;
    json_array_foreach (w->accessors.items, i, item) {
        if (json_is_null(item))
            put_at(w, &w->accessors, i, describe(&(gltf_array){.count = 1, .width = 1, .component = GLTF_FLOAT}));
    }
    json_array_foreach (w->views.items, i, item) {
        if (json_is_null(item))
            put_at(w, &w->views, i, json_pack("{s:i,s:i}", "buffer", 0, "byteLength", 1));
    }
    gltf_set(w, w->root, "accessors", json_incref(w->accessors.items));
    gltf_set(w, w->root, "bufferViews", json_incref(w->views.items));
    if (w->buffer_size > 0)
        gltf_set(w, w->root, "buffers", json_pack("[{s:I}]", "byteLength", (json_int_t)w->buffer_size));
}
