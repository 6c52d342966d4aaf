/* Writing glTF and GLB. Either is one file, with its buffer and its images inside. */
#include "base/strings.h"
#include "io/base64.h"
#include "io/gltf/writer.h"

static bool has_vertices(const sn_mesh *mesh) {
    for (int p = 0; p < mesh->primitive_count; p++)
        if (mesh->primitives[p].vertex_count > 0)
            return true;
    return false;
}

static void write_asset(gltf_writer *w) {
    json_t *asset = sn_gltf_member(w, w->root, "asset");
    gltf_set(w, asset, "version", json_string("2.0"));
    gltf_set(w, asset, "generator", json_sprintf("Sinew %s", sinew_version()));
}

/* In one order, whatever order the input had, and without the empty arrays that glTF forbids. */
static void arrange_root(gltf_writer *w) {
    static const char *const keys[] = {"asset",       "extensionsUsed", "extensionsRequired",
                                       "scene",       "scenes",         "nodes",
                                       "cameras",     "skins",          "meshes",
                                       "materials",   "textures",       "samplers",
                                       "images",      "animations",     "accessors",
                                       "bufferViews", "buffers"};
    for (int i = 0; i < SN_COUNT(keys); i++) {
        json_t *member = json_incref(json_object_get(w->root, keys[i]));
        json_object_del(w->root, keys[i]);
        if (member && (!json_is_array(member) || json_array_size(member) > 0))
            gltf_set(w, w->root, keys[i], json_incref(member));
        json_decref(member);
    }
}

static sinew_status build_document(gltf_writer *w) {
    const sinew_model *model = w->model;
    w->mesh_indices = SN_NEW(w->pool, int, model->mesh_count);
    w->skin_sizes = SN_NEW(w->pool, int, model->mesh_count);
    w->uv_sets = SN_NEW(w->pool, int, sinew_model_material_count(model));
    if (!w->mesh_indices || !w->skin_sizes || !w->uv_sets || !w->root)
        return SN_NO_MEMORY(w->report);
    for (int i = 0, kept = 0; i < model->mesh_count; i++) {
        w->mesh_indices[i] = has_vertices(&model->meshes[i]) ? kept++ : -1;
        if (w->mesh_indices[i] < 0)
            sn_warn_dropped(w->report, "%s: meshes without vertices are left out", w->path);
    }
    write_asset(w);
    sn_gltf_place_blobs(w);
    sn_gltf_write_appearance(w);
    sn_gltf_write_nodes(w);
    for (int i = 0; i < model->mesh_count; i++)
        if (w->mesh_indices[i] >= 0)
            sn_gltf_write_mesh(w, i);
    for (int i = 0; i < model->clip_count; i++)
        sn_gltf_write_clip(w, &model->clips[i]);
    sn_gltf_write_extension_lists(w);
    sn_gltf_finish_buffer(w);
    arrange_root(w);
    if (w->not_finite)
        return SN_FAIL(w->report, SINEW_ERROR_INPUT, "the model holds a number that is NaN or infinite");
    return w->failed || w->pool->failed ? SN_NO_MEMORY(w->report) : SINEW_OK;
}

static sinew_status put_glb(gltf_writer *w, sn_output *out) {
    size_t text_size;
    const char *text = sn_json_print(w->root, false, w->pool, &text_size);
    if (!text)
        return SN_NO_MEMORY(w->report);
    size_t padding = -text_size % 4, total = 20 + text_size + padding + (w->buffer_size ? 8 + w->buffer_size : 0);
    if (total > UINT32_MAX)
        return SN_FAIL(w->report, SINEW_ERROR_LIMIT, "the model takes %zu MiB, and a GLB holds 4096", total >> 20);
    sn_put_bytes(out, (uint32_t[]){GLB_MAGIC, 2, (uint32_t)total, (uint32_t)(text_size + padding), GLB_JSON}, 20);
    sn_put_bytes(out, text, text_size);
    sn_put_bytes(out, "   ", padding);
    if (w->buffer_size > 0)
        sn_put_bytes(out, (uint32_t[]){(uint32_t)w->buffer_size, GLB_BINARY}, 8);
    for (int i = 0; i < w->chunk_count; i++) {
        sn_put_bytes(out, w->chunks[i].bytes, w->chunks[i].size);
        sn_put_bytes(out, "\0\0\0", -w->chunks[i].size % 4);
    }
    return SINEW_OK;
}

static bool embed_buffer(gltf_writer *w) {
    static const char prefix[] = "data:application/octet-stream;base64,";
    uint8_t *bytes = SN_NEW(w->pool, uint8_t, w->buffer_size), *at = bytes;
    char *uri = SN_RAW(w->pool, char, sizeof prefix + (w->buffer_size + 2) / 3 * 4);
    if (!bytes || !uri)
        return false;
    for (int i = 0; i < w->chunk_count; i++) {
        memcpy(at, w->chunks[i].bytes, w->chunks[i].size);
        at += (w->chunks[i].size + 3) / 4 * 4;
    }
    sn_base64_encode(bytes, w->buffer_size, sn_append(uri, prefix));
    sn_pool_free(w->pool, bytes);
    gltf_set(w, json_array_get(json_object_get(w->root, "buffers"), 0), "uri", json_string_nocheck(uri));
    sn_pool_free(w->pool, uri);
    return !w->failed;
}

static sinew_status put_gltf(gltf_writer *w, sn_output *out) {
    size_t size;
    const char *text = w->buffer_size == 0 || embed_buffer(w) ? sn_json_print(w->root, true, w->pool, &size) : NULL;
    if (!text)
        return SN_NO_MEMORY(w->report);
    sn_put_bytes(out, text, size);
    return SINEW_OK;
}

static sinew_status write_as(const sinew_model *model, const sn_destination *to, bool binary, sinew_report *report) {
    gltf_writer w = {.model = model, .path = to->out->path, .pool = to->scratch, .report = report};
    w.root = json_deep_copy(carried_json(model->carried));
    w.accessors.items = json_array();
    w.views.items = json_array();
    w.known_arrays = json_object();
    sinew_status status = build_document(&w);
    if (status == SINEW_OK)
        status = binary ? put_glb(&w, to->out) : put_gltf(&w, to->out);
    json_decref(w.root);
    json_decref(w.accessors.items);
    json_decref(w.views.items);
    json_decref(w.known_arrays);
    return status;
}

sinew_status sn_gltf_write(const sinew_model *model, const sn_destination *to, sinew_report *report) {
    return write_as(model, to, false, report);
}

sinew_status sn_glb_write(const sinew_model *model, const sn_destination *to, sinew_report *report) {
    return write_as(model, to, true, report);
}
