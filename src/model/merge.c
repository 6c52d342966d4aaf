#include "model/merge.h"

#include <assert.h>
#include <string.h>

#include "model/json.h"

static json_int_t table_size(const sinew_model *model, const char *name) {
    return (json_int_t)json_array_size(carried_member(model->carried, name));
}

static void shift_index(json_t *object, const char *key, json_int_t by) {
    json_t *index = json_object_get(object, key);
    if (json_is_integer(index))
        json_integer_set(index, json_integer_value(index) + by);
}

/* In a material and in its extensions alike, the name of a reference to a texture ends in "Texture". */
static void shift_textures(json_t *object, json_int_t by) {
    const char *key;
    json_t *member;
    json_object_foreach (object, key, member) {
        size_t length = strlen(key);
        if (length >= 7 && strcmp(key + length - 7, "Texture") == 0)
            shift_index(member, "index", by);
        else if (strcmp(key, "extras") != 0)
            shift_textures(member, by);
    }
}

static void shift_images(json_t *texture, json_int_t by) {
    const char *key;
    json_t *extension;
    shift_index(texture, "source", by);
    json_object_foreach (json_object_get(texture, "extensions"), key, extension)
        shift_index(extension, "source", by);
}

static bool append_table(sinew_model *model, const char *name, json_t *entries) {
    json_t *table = carried_member(model->carried, name);
    return json_array_size(entries) == 0 || (table ? json_array_extend(table, entries)
                                                   : json_object_set(carried_json(model->carried), name, entries)) == 0;
}

static bool lists(const json_t *list, const json_t *name) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), name))
            return true;
    return false;
}

static bool list_extensions(sinew_model *model, const sinew_model *other, const char *list) {
    json_t *added = json_array();
    json_t *name;
    size_t i;
    bool done = added != NULL;
    json_array_foreach (carried_member(other->carried, list), i, name) {
        const char *text = json_is_string(name) ? json_string_value(name) : "";
        bool of_looks = (strstr(text, "_materials_") || strstr(text, "_texture_")) && !strstr(text, "_variants");
        if (done && of_looks && !lists(carried_member(model->carried, list), name))
            done = json_array_append_new(added, json_deep_copy(name)) == 0;
    }
    done = done && append_table(model, list, added);
    json_decref(added);
    return done;
}

static bool import_images(sinew_model *model, const sinew_model *other) {
    for (const sn_image *image = other->images; image != SN_PAST(other->images, other->image_count); image++) {
        sn_image *copy = sn_model_new_image(model, image->name);
        if (!copy)
            return false;
        copy->mime_type = sn_pool_string(&model->pool, image->mime_type);
        copy->bytes = SN_COPY(&model->pool, image->bytes, image->byte_count);
        copy->byte_count = image->byte_count;
        copy->carried = sn_carried_copy(image->carried, &model->pool);
    }
    return !model->pool.failed;
}

bool sn_model_copy_materials(sinew_model *empty, const sinew_model *other) {
    static const char *const tables[] = {"asset", "materials", "textures", "samplers", "extensionsUsed"};
    assert(empty->image_count == 0);
    for (int i = 0; i < SN_COUNT(tables); i++) {
        const json_t *table = carried_member(other->carried, tables[i]);
        if (table && json_object_set_new(carried_json(empty->carried), tables[i], json_deep_copy(table)) != 0)
            return false;
    }
    return import_images(empty, other);
}

int sn_model_import_materials(sinew_model *model, const sinew_model *other) {
    static const char *const names[] = {"materials", "textures", "samplers"};
    json_t *tables[SN_COUNT(names)], *entry;
    bool done = true;
    for (int k = 0; k < SN_COUNT(names); k++) {
        tables[k] = json_deep_copy(carried_member(other->carried, names[k]));
        done &= tables[k] || table_size(other, names[k]) == 0;
    }
    size_t i;
    json_array_foreach (tables[0], i, entry)
        shift_textures(entry, table_size(model, "textures"));
    json_array_foreach (tables[1], i, entry) {
        shift_images(entry, model->image_count);
        shift_index(entry, "sampler", table_size(model, "samplers"));
    }
    int first = (int)table_size(model, "materials");
    for (int k = 0; k < SN_COUNT(names); k++) {
        done = done && append_table(model, names[k], tables[k]);
        json_decref(tables[k]);
    }
    done = done && import_images(model, other) && list_extensions(model, other, "extensionsUsed") &&
           list_extensions(model, other, "extensionsRequired");
    return done ? first : -1;
}

int sn_model_import_mesh(sinew_model *model, const sinew_model *other, int mesh, int first_material, bool *dropped) {
    int index = sn_model_add_mesh_copy(model, other->meshes[mesh]);
    if (index < 0)
        return -1;
    sn_mesh *copy = &model->meshes[index];
    *dropped |= json_object_del(carried_json(copy->carried), "extensions") == 0;
    for (sn_primitive *p = copy->primitives; p != SN_PAST(copy->primitives, copy->primitive_count); p++) {
        p->material += p->material >= 0 ? first_material : 0;
        *dropped |= json_object_del(carried_json(p->carried), "extensions") == 0;
    }
    return index;
}

static bool same_name(const char *a, const char *b) { return strcmp(a ? a : "", b ? b : "") == 0; }

int *sn_model_match_nodes(const sinew_model *model, const sinew_model *other, sn_pool *pool) {
    int *matches = SN_NEW(pool, int, other->node_count);
    json_t *by_name = json_object();
    for (int node = model->node_count - 1; node >= 0; node--) {
        const sn_node *own = &model->nodes[node];
        if (own->name && (own->mesh < 0 || !json_object_get(by_name, own->name)))
            pool->failed |= json_object_set_new(by_name, own->name, json_integer(node)) != 0;
    }
    for (int node = 0; matches && node < other->node_count; node++) {
        const char *name = other->nodes[node].name;
        const json_t *found = name ? json_object_get(by_name, name) : NULL;
        bool in_place = node < model->node_count && same_name(name, model->nodes[node].name);
        matches[node] = in_place ? node : found ? (int)json_integer_value(found) : -1;
    }
    json_decref(by_name);
    return pool->failed ? NULL : matches;
}
