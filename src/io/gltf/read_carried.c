/* What the model merely carries: images, materials, scenes, and the binary data of unknown extensions. */
#include "io/gltf/reader.h"
#include "io/image.h"

static sinew_status load_image(gltf_reader *r, const json_t *object, sn_image *image) {
    const char *uri = gltf_text(object, "uri");
    if (uri && strncmp(uri, "data:", 5) != 0) {
        const char *path = sn_uri_decode(r->source->scratch, uri);
        if (!path || (!image->name && !(image->name = sn_model_name(r->model, sn_path_stem(r->source->scratch, path)))))
            return SN_NO_MEMORY(r->report);
        SN_TRY(sn_image_load(r->source, path, r->model, image, r->report));
        return sn_gltf_count_file(r, sn_path_name(path), image->byte_count);
    }
    gltf_view bytes;
    int view;
    if (uri) {
        SN_TRY(sn_gltf_data_uri(r, uri, &bytes));
    } else {
        SN_TRY(sn_gltf_needed_index(r, object, "bufferView", "bufferViews", &view));
        SN_TRY(sn_gltf_view(r, view, &bytes));
    }
    /* Converting another kind of image to PNG costs far more than copying one. */
    SN_TRY(sn_gltf_spend(r, bytes.size * (sn_image_type(bytes.data, bytes.size) ? 1 : SN_MOST_EXPANSION)));
    const char *label = image->name ? image->name : sn_format(r->source->scratch, "%d", r->model->image_count - 1);
    return label ? sn_image_take(r->source, label, bytes.data, bytes.size, r->model, image, r->report)
                 : SN_NO_MEMORY(r->report);
}

sinew_status sn_gltf_read_image(gltf_reader *r, json_t *object) {
    sn_image *image = sn_model_new_image(r->model, gltf_text(object, "name"));
    if (!image)
        return SN_NO_MEMORY(r->report);
    SN_TRY(load_image(r, object, image));
    image->carried = carried_from(sn_gltf_remainder(object, "name uri bufferView mimeType"));
    return SINEW_OK;
}

/* Checks an index that stays JSON, and stores it as an integer, which is how the model reads it. */
static sinew_status check_member(gltf_reader *r, json_t *object, const char *key, const char *table) {
    int index;
    GLTF_AT(r, sn_gltf_index(r, json_object_get(object, key), table, &index), "%s", key);
    if (index < 0)
        json_object_del(object, key);
    else if (json_object_set_new(object, key, json_integer(index)) != 0)
        return SN_NO_MEMORY(r->report);
    return SINEW_OK;
}

static sinew_status check_texture_infos(gltf_reader *r, json_t *object) {
    const char *key;
    json_t *member;
    void *next;
    json_object_foreach_safe(object, next, key, member) {
        /* Old VRM exporters write -1 for no texture. */
        if (sn_gltf_is_texture_info(key, member) && json_number_value(json_object_get(member, "index")) == -1)
            json_object_del(object, key);
        else if (sn_gltf_is_texture_info(key, member))
            GLTF_AT(r, check_member(r, member, "index", "textures"), "%s", key);
        else if (strcmp(key, "extras") != 0)
            SN_TRY(check_texture_infos(r, member));
    }
    return SINEW_OK;
}

static sinew_status check_scene(gltf_reader *r, const json_t *scene) {
    json_t *nodes = json_object_get(scene, "nodes");
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        int node;
        SN_TRY(sn_gltf_index(r, json_array_get(nodes, i), "nodes", &node));
        if (node < 0)
            return GLTF_BAD(r, "a node is null");
        if (json_array_set_new(nodes, i, json_integer(node)) != 0)
            return SN_NO_MEMORY(r->report);
    }
    return SINEW_OK;
}

sinew_status sn_gltf_check_carried(gltf_reader *r) {
    SN_TRY(check_member(r, r->root, "scene", "scenes"));
    for (int i = 0; i < gltf_count(r, "scenes"); i++)
        GLTF_AT(r, check_scene(r, gltf_item(r, "scenes", i)), "scene %d", i);
    for (int i = 0; i < gltf_count(r, "materials"); i++)
        GLTF_AT(r, check_texture_infos(r, gltf_item(r, "materials", i)), "material %d", i);
    for (int i = 0; i < gltf_count(r, "textures"); i++) {
        GLTF_AT(r, check_member(r, gltf_item(r, "textures", i), "source", "images"), "texture %d", i);
        GLTF_AT(r, check_member(r, gltf_item(r, "textures", i), "sampler", "samplers"), "texture %d", i);
    }
    return SINEW_OK;
}

/* Whether an extension is one that might refer to accessors or buffer views. */
static bool may_hold_data(const char *name) {
    static const char *const plain[] = {"KHR_materials_",
                                        "KHR_texture_",
                                        "EXT_texture_",
                                        "KHR_lights_punctual",
                                        "KHR_mesh_quant",
                                        "KHR_draco_",
                                        "EXT_meshopt_",
                                        "KHR_meshopt_",
                                        "KHR_xmp",
                                        "KHR_animation_pointer",
                                        "VRM",
                                        "SINEW_"};
    for (int i = 0; i < SN_COUNT(plain); i++)
        if (strncmp(name, plain[i], strlen(plain[i])) == 0)
            return false;
    return true;
}

typedef struct references {
    bool *accessors, *views;
    size_t accessor_count, view_count;
    bool unknown; /* An extension that might refer to any of them was met. */
} references;

static void mark(bool *marks, size_t count, const json_t *index) {
    if (json_is_integer(index) && (size_t)json_integer_value(index) < count)
        marks[json_integer_value(index)] = true;
}

/* Marks what the names of members show to be references. `within` is the name of the member that `value` is. */
static void find_references(references *found, json_t *value, const char *within) {
    const char *key;
    json_t *member;
    size_t i;
    json_array_foreach (value, i, member)
        find_references(found, member, within);
    json_object_foreach (value, key, member) {
        found->unknown |= strcmp(within, "extensions") == 0 && may_hold_data(key);
        find_references(found, member, strcmp(within, "attributes") == 0 ? "accessor" : key);
    }
    if (strstr(within, "ccessor") || strcmp(within, "indices") == 0)
        mark(found->accessors, found->accessor_count, value);
    if (strstr(within, "ufferView"))
        mark(found->views, found->view_count, value);
}

static void search_model(references *found, const gltf_reader *r) {
    static const char *const decoded[] = {"accessors", "bufferViews", "buffers"};
    const char *key;
    json_t *member;
    /* The elements have given up all but what is carried, though primitives and channels have left their parents. */
    json_object_foreach (r->root, key, member) {
        bool skip = false;
        for (int i = 0; i < SN_COUNT(decoded); i++)
            skip |= strcmp(key, decoded[i]) == 0;
        if (!skip)
            find_references(found, member, key);
    }
    for (const sn_mesh *mesh = r->model->meshes; mesh != SN_PAST(r->model->meshes, r->model->mesh_count); mesh++)
        for (int p = 0; p < mesh->primitive_count; p++)
            find_references(found, carried_json(mesh->primitives[p].carried), "");
    for (const sn_animation *clip = r->model->clips; clip != SN_PAST(r->model->clips, r->model->clip_count); clip++)
        for (int c = 0; c < clip->channel_count; c++)
            find_references(found, carried_json(clip->channels[c].carried), "");
}

/* Its carried JSON is {"accessor" or "bufferView": its index, "object": the rest of it}. The writer keeps the index. */
static sinew_status add_blob(gltf_reader *r, const char *kind, int index, json_t *object, uint8_t *bytes, size_t size) {
    sinew_model *model = r->model;
    if (!bytes || !SN_RESERVE(&model->pool, model->blobs, model->blob_count + 1))
        return SN_NO_MEMORY(r->report);
    sn_carried *carried = carried_from(json_pack("{s:i,s:O}", kind, index, "object", object));
    model->blobs[model->blob_count++] = (sn_blob){bytes, size, carried};
    return carried ? SINEW_OK : SN_NO_MEMORY(r->report);
}

static sinew_status keep_accessor(gltf_reader *r, int index) {
    json_t *object = gltf_item(r, "accessors", index), *reference = json_integer(index);
    gltf_accessor a;
    sinew_status status = reference ? sn_gltf_open(r, reference, 0, 0, &a) : SN_NO_MEMORY(r->report);
    json_decref(reference);
    if (status != SINEW_OK || a.count == 0)
        return status;
    size_t size = (size_t)a.width * sn_gltf_component_size(a.component);
    uint8_t *bytes = sn_pool_raw(&r->model->pool, (size_t)a.count, size);
    for (size_t i = 0; bytes && i < (size_t)a.count; i++)
        memcpy(bytes + i * size, a.data + i * a.stride, size);
    sn_pool_free(r->source->scratch, a.scratch);
    json_decref(sn_gltf_remainder(object, "bufferView byteOffset sparse"));
    return add_blob(r, "accessor", index, object, bytes, a.count * size);
}

static sinew_status keep_view(gltf_reader *r, int index) {
    json_t *object = gltf_item(r, "bufferViews", index);
    gltf_view view;
    SN_TRY(sn_gltf_view(r, index, &view));
    SN_TRY(sn_gltf_spend(r, view.size));
    if (view.size == 0)
        return SINEW_OK;
    sn_json_drop_extension(object, "EXT_meshopt_compression");
    sn_json_drop_extension(object, "KHR_meshopt_compression");
    json_decref(sn_gltf_remainder(object, "buffer byteOffset byteLength"));
    return add_blob(r, "bufferView", index, object, SN_COPY(&r->model->pool, view.data, view.size), view.size);
}

static bool has_data(const json_t *accessor) {
    return json_object_get(accessor, "bufferView") || json_object_get(accessor, "sparse");
}

/* No one can tell which of an unknown extension's numbers are indices. So the data that nothing else uses is kept, and
 * whatever a member's name points to, each under its old index. */
sinew_status sn_gltf_keep_blobs(gltf_reader *r) {
    references found = {.accessor_count = (size_t)gltf_count(r, "accessors"),
                        .view_count = (size_t)gltf_count(r, "bufferViews")};
    found.accessors = SN_NEW(r->source->scratch, bool, found.accessor_count);
    found.views = SN_NEW(r->source->scratch, bool, found.view_count);
    if (!found.accessors || !found.views)
        return SN_NO_MEMORY(r->report);
    search_model(&found, r);
    for (size_t i = 0; found.unknown && i < found.accessor_count; i++)
        if (found.accessors[i] || (!r->used_accessors[i] && has_data(gltf_item(r, "accessors", (int)i))))
            SN_TRY(keep_accessor(r, (int)i));
    for (size_t i = 0; found.unknown && i < found.view_count; i++)
        if (found.views[i] || !r->views[i].data)
            SN_TRY(keep_view(r, (int)i));
    return SINEW_OK;
}
