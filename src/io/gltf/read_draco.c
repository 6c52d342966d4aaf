/* KHR_draco_mesh_compression. What sinew-import decodes becomes one more buffer view, and each compressed primitive
 * gets accessors into it, so that the rest of the reader sees a plain file. */
#include "io/gltf/reader.h"
#include "io/importer.h"

static const char extension_name[] = "KHR_draco_mesh_compression";

typedef struct exchange {
    sn_bytes request, answer;
    size_t used; /* Of the answer. */
} exchange;

typedef sinew_status primitive_fn(gltf_reader *r, json_t *primitive, json_t *extension, exchange *e);

static sinew_status append(gltf_reader *r, exchange *e, const void *bytes, size_t size) {
    SN_TRY(sn_gltf_spend(r, 2 * size));
    if (!SN_RESERVE(r->source->scratch, e->request.data, e->request.size + size))
        return SN_NO_MEMORY(r->report);
    memcpy(e->request.data + e->request.size, bytes, size);
    e->request.size += size;
    return SINEW_OK;
}

/* The accessor of an attribute, with its component type and width. */
static sinew_status layout_of(gltf_reader *r, const json_t *primitive, const char *name, int *accessor, int layout[2]) {
    SN_TRY(sn_gltf_needed_index(r, json_object_get(primitive, "attributes"), name, "accessors", accessor));
    const json_t *object = gltf_item(r, "accessors", *accessor);
    SN_TRY(sn_gltf_integer(r, object, "componentType", GLTF_REQUIRED, &layout[0]));
    layout[1] = sn_gltf_type_width(gltf_text(object, "type"));
    if (sn_gltf_component_size(layout[0]) == 0 || layout[1] == 0)
        return GLTF_BAD(r, "accessor %d: its \"type\" or \"componentType\" is unknown", *accessor);
    return SINEW_OK;
}

static sinew_status ask(gltf_reader *r, json_t *primitive, json_t *extension, exchange *e) {
    json_t *ids = json_object_get(extension, "attributes"), *unused;
    const char *name;
    int index;
    gltf_view view;
    SN_TRY(sn_gltf_needed_index(r, extension, "bufferView", "bufferViews", &index));
    SN_TRY(sn_gltf_view(r, index, &view));
    SN_TRY(append(r, e, (uint32_t[]){(uint32_t)index, (uint32_t)view.size}, 8));
    SN_TRY(append(r, e, view.data, view.size));
    SN_TRY(append(r, e, (uint32_t[]){(uint32_t)json_object_size(ids)}, 4));
    json_object_foreach (ids, name, unused) {
        int words[3];
        SN_TRY(sn_gltf_integer(r, ids, name, GLTF_REQUIRED, &words[0]));
        SN_TRY(layout_of(r, primitive, name, &index, words + 1));
        SN_TRY(append(r, e, words, sizeof words));
    }
    return SINEW_OK;
}

/* Takes over `accessor`, points it at the next stretch of the answer, and makes object[key] its index. */
static sinew_status add_accessor(gltf_reader *r, exchange *e, json_t *accessor, size_t count, size_t size,
                                 json_t *object, const char *key) {
    int index = gltf_count(r, "accessors");
    bool failed = json_array_append_new(json_object_get(r->root, "accessors"), accessor) != 0 ||
                  json_object_update_new(accessor, json_pack("{s:i,s:I,s:I}", "bufferView",
                                                             gltf_count(r, "bufferViews") - 1, "byteOffset",
                                                             (json_int_t)e->used, "count", (json_int_t)count)) != 0 ||
                  json_object_set_new(object, key, json_integer(index)) != 0;
    e->used += (count * size + 3) / 4 * 4;
    return failed ? SN_NO_MEMORY(r->report) : SINEW_OK;
}

static sinew_status rewire(gltf_reader *r, json_t *primitive, json_t *extension, exchange *e) {
    uint32_t counts[2];
    if (e->used + sizeof counts > e->answer.size)
        return GLTF_BAD(r, "the decoded Draco data is cut short");
    memcpy(counts, e->answer.data + e->used, sizeof counts);
    e->used += sizeof counts;
    if (!json_object_get(r->root, "accessors"))
        return GLTF_BAD(r, "its accessors are missing");
    json_t *indices = json_pack("{s:i,s:s}", "componentType", GLTF_UNSIGNED_INT, "type", "SCALAR"), *unused;
    SN_TRY(add_accessor(r, e, indices, counts[1], sizeof(uint32_t), primitive, "indices"));
    const char *name;
    json_object_foreach (json_object_get(extension, "attributes"), name, unused) {
        int index, layout[2];
        SN_TRY(layout_of(r, primitive, name, &index, layout));
        SN_TRY(add_accessor(r, e, json_copy(gltf_item(r, "accessors", index)), counts[0],
                            (size_t)sn_gltf_component_size(layout[0]) * layout[1],
                            json_object_get(primitive, "attributes"), name));
    }
    json_object_del(primitive, "mode");
    sn_json_drop_extension(primitive, extension_name);
    return SINEW_OK;
}

static sinew_status each_primitive(gltf_reader *r, primitive_fn *visit, exchange *e) {
    for (int m = 0; m < gltf_count(r, "meshes"); m++) {
        size_t p;
        json_t *primitive;
        json_array_foreach (json_object_get(gltf_item(r, "meshes", m), "primitives"), p, primitive) {
            json_t *extension = sn_json_extension(primitive, extension_name);
            if (extension)
                GLTF_AT(r, visit(r, primitive, extension, e), "mesh %d: primitive %zu: Draco", m, p);
        }
    }
    return SINEW_OK;
}

sinew_status sn_gltf_decode_draco(gltf_reader *r) {
    exchange e = {0};
    SN_TRY(each_primitive(r, ask, &e));
    if (e.request.size == 0)
        return SINEW_OK;
    SN_TRY(sn_run_importer(r->source, e.request.data, e.request.size, &e.answer, r->report));
    SN_TRY(sn_gltf_spend(r, e.answer.size));
    r->views[gltf_count(r, "bufferViews")] = (gltf_view){e.answer.data, e.answer.size, 0};
    if (json_array_append_new(json_object_get(r->root, "bufferViews"), json_object()) != 0)
        return SN_NO_MEMORY(r->report);
    return each_primitive(r, rewire, &e);
}
