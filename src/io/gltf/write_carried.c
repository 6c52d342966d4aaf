/* Images, the materials that show them, and the lists of extensions. */
#include "io/gltf/writer.h"
#include "io/image.h"

static bool is_core_image(const sn_image *image) {
    const char *type = image->bytes ? sn_image_type(image->bytes, image->byte_count) : NULL;
    return type && (strcmp(type, "image/png") == 0 || strcmp(type, "image/jpeg") == 0);
}

/* A missing image keeps its place as one pixel, as extensions may refer to those after it. */
static void write_image(gltf_writer *w, const sn_image *image, bool is_core_source) {
    json_t *object = sn_gltf_element(w, w->root, "images", image->name, image->carried);
    const char *type = image->bytes ? sn_image_type(image->bytes, image->byte_count) : NULL;
    /* Beyond PNG and JPEG, a kind is valid only where an extension refers to it. */
    bool has_extensions = json_object_get(w->root, "extensionsUsed") || json_object_get(w->root, "extensionsRequired");
    if (type && !is_core_image(image) && (is_core_source || !has_extensions)) {
        sn_warn_dropped(w->report, "%s: glTF cannot hold an image of type %s, which is left out", w->path, type);
        type = NULL;
    }
    if (!type && !w->blank.data)
        w->failed |= !sn_image_blank(w->pool, &w->blank);
    sn_bytes bytes = type ? (sn_bytes){image->bytes, image->byte_count} : w->blank;
    gltf_set(w, object, "mimeType", json_string(type ? type : "image/png"));
    gltf_set_integer(w, object, "bufferView", sn_gltf_add_view(w, bytes.data, bytes.size, 0, GLTF_PLAIN));
}

static bool texture_is_missing(const gltf_writer *w, const json_t *info) {
    size_t index = (size_t)json_integer_value(json_object_get(info, "index"));
    const json_t *texture = json_array_get(json_object_get(w->root, "textures"), index);
    const json_t *source = json_object_get(texture, "source");
    size_t image = (size_t)json_integer_value(source);
    if (!source || json_object_get(texture, "extensions"))
        return !texture;
    return image >= (size_t)w->model->image_count || !is_core_image(&w->model->images[image]);
}

/* Takes missing textures off a material, and returns how many sets of UVs the others need. */
static int settle_textures(gltf_writer *w, json_t *object) {
    const char *key;
    json_t *member;
    void *next;
    int sets = 0;
    json_object_foreach_safe(object, next, key, member) {
        if (!sn_gltf_is_texture_info(key, member)) {
            sets = maxi(sets, strcmp(key, "extras") == 0 ? 0 : settle_textures(w, member));
        } else if (texture_is_missing(w, member)) {
            json_object_del(object, key);
        } else {
            const json_t *placing = sn_json_extension(member, "KHR_texture_transform");
            sets = maxi(sets, 1 + (uint8_t)json_integer_value(json_object_get(member, "texCoord")));
            sets = maxi(sets, 1 + (uint8_t)json_integer_value(json_object_get(placing, "texCoord")));
        }
    }
    return sets;
}

static void clamp_factor(gltf_writer *w, json_t *object, const char *key) {
    json_t *factor = json_object_get(object, key);
    for (size_t i = 0; i < (json_is_array(factor) ? json_array_size(factor) : 1); i++) {
        json_t *number = json_is_array(factor) ? json_array_get(factor, i) : factor;
        double value = json_number_value(number);
        if (value >= 0 && value <= 1)
            continue;
        json_real_set(number, value > 0);
        json_integer_set(number, value > 0);
        sn_warn_repaired(w->report, "%s: a material's %s lay outside 0 to 1, and is clamped", w->path, key);
    }
}

/* Other formats name a WebP as any other image, and glTF does so through an extension. True if the source moved. */
static bool move_source_to_extension(gltf_writer *w, json_t *texture, const sn_image *image) {
    const char *type = image->bytes ? sn_image_type(image->bytes, image->byte_count) : "";
    const char *name = !type                             ? NULL
                       : strcmp(type, "image/webp") == 0 ? "EXT_texture_webp"
                       : strcmp(type, "image/avif") == 0 ? "EXT_texture_avif"
                                                         : NULL;
    if (!name)
        return false;
    json_t *extension = json_pack("{s:O}", "source", json_object_get(texture, "source"));
    w->failed |= !extension || !sn_json_set_extension(texture, name, extension);
    json_object_del(texture, "source");
    json_t *required = json_object_get(w->root, "extensionsRequired");
    required = json_is_array(required) ? required : gltf_set(w, w->root, "extensionsRequired", json_array());
    gltf_append(w, required, json_string(name));
    return true;
}

void sn_gltf_write_appearance(gltf_writer *w) {
    bool *core_sources = SN_NEW(w->pool, bool, w->model->image_count);
    if (!core_sources)
        return;
    size_t i;
    json_t *material, *texture;
    json_array_foreach (json_object_get(w->root, "textures"), i, texture) {
        const json_t *source = json_object_get(texture, "source");
        size_t image = json_is_integer(source) ? (size_t)json_integer_value(source) : SIZE_MAX;
        if (image < (size_t)w->model->image_count && !move_source_to_extension(w, texture, &w->model->images[image]))
            core_sources[image] = true;
    }
    for (int image = 0; image < w->model->image_count; image++)
        write_image(w, &w->model->images[image], core_sources[image]);
    json_array_foreach (json_object_get(w->root, "materials"), i, material) {
        json_t *metal = json_object_get(material, "pbrMetallicRoughness");
        w->uv_sets[i] = settle_textures(w, material);
        clamp_factor(w, material, "emissiveFactor");
        clamp_factor(w, metal, "baseColorFactor");
        clamp_factor(w, metal, "metallicFactor");
        clamp_factor(w, metal, "roughnessFactor");
    }
}

/* `names` is an object, for a set that keeps its order. */
static void gather_extensions(gltf_writer *w, json_t *value, json_t *names) {
    const char *key, *name;
    json_t *member, *extension;
    size_t i;
    json_array_foreach (value, i, member)
        gather_extensions(w, member, names);
    json_object_foreach (value, key, member) {
        if (strcmp(key, "extensions") == 0)
            json_object_foreach (member, name, extension)
                gltf_set(w, names, name, json_true());
        if (strcmp(key, "extras") != 0)
            gather_extensions(w, member, names);
    }
}

static void gather_listed(gltf_writer *w, const char *list, json_t *names) {
    size_t i;
    json_t *name;
    json_array_foreach (json_object_get(w->root, list), i, name) {
        if (json_is_string(name))
            gltf_set(w, names, json_string_value(name), json_true());
    }
}

static void write_list(gltf_writer *w, const char *key, json_t *names) {

    json_t *list = gltf_set(w, w->root, key, json_array()), *unused;
    const char *name;
    json_object_foreach (names, name, unused)
        gltf_append(w, list, json_string(name));
}

void sn_gltf_write_extension_lists(gltf_writer *w) {
    json_t *names = json_object();
    gather_listed(w, "extensionsRequired", names);
    write_list(w, "extensionsRequired", names);
    json_object_clear(names);
    gather_listed(w, "extensionsUsed", names);
    gather_listed(w, "extensionsRequired", names);
    gather_extensions(w, w->root, names);
    write_list(w, "extensionsUsed", names);
    json_decref(names);
}
