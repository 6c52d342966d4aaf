/* Materials stay glTF JSON, so that nothing of them is lost. This reads and writes the part that Sinew shows. */
#include "model/material.h"

#include "base/sized.h"
#include "model/json.h"

enum { GL_NEAREST = 9728, GL_CLAMP_TO_EDGE = 33071, GL_MIRRORED_REPEAT = 33648, GL_REPEAT = 10497 };

static const char *const alpha_modes[] = {"OPAQUE", "MASK", "BLEND"};

int sinew_model_material_count(const sinew_model *model) {
    return model ? (int)json_array_size(carried_member(model->carried, "materials")) : 0;
}

static void read_number(const json_t *object, const char *key, float *number) {
    if (json_is_number(json_object_get(object, key)))
        *number = (float)json_number_value(json_object_get(object, key));
}

static void read_numbers(const json_t *object, const char *key, float *numbers, size_t count) {
    const json_t *array = json_object_get(object, key);
    for (size_t i = 0; json_array_size(array) == count && i < count; i++)
        numbers[i] = (float)json_number_value(json_array_get(array, i));
}

/* The element of one of the root's arrays that `object[key]` is the index of. */
static const json_t *referred(const sinew_model *model, const char *table, const json_t *object, const char *key) {
    const json_t *index = json_object_get(object, key);
    return json_is_integer(index) ? json_array_get(carried_member(model->carried, table), json_integer_value(index))
                                  : NULL;
}

/* A texture's PNG or JPEG, or else the image that an extension gives in its place. */
static int image_of(const sinew_model *model, const json_t *texture_info) {
    static const char *const extensions[] = {"EXT_texture_webp", "EXT_texture_avif", "KHR_texture_basisu",
                                             "MSFT_texture_dds"};
    const json_t *texture = referred(model, "textures", texture_info, "index");
    const json_t *source = json_object_get(texture, "source");
    for (int i = 0; !source && i < SN_COUNT(extensions); i++)
        source = json_object_get(sn_json_extension(texture, extensions[i]), "source");
    json_int_t image = json_is_integer(source) ? json_integer_value(source) : -1;
    return image >= 0 && image < model->image_count ? (int)image : -1;
}

static void read_color_texture(const sinew_model *model, const json_t *info, sinew_model_material *m) {
    const json_t *placing = sn_json_extension(info, "KHR_texture_transform");
    const json_t *set = json_object_get(json_object_get(placing, "texCoord") ? placing : info, "texCoord");
    const json_t *sampler = referred(model, "samplers", referred(model, "textures", info, "index"), "sampler");
    m->color_image = image_of(model, info);
    m->uv_set = json_integer_value(set) == 1;
    read_numbers(placing, "offset", m->uv_offset, 2);
    read_numbers(placing, "scale", m->uv_scale, 2);
    read_number(placing, "rotation", &m->uv_rotation);
    m->nearest = json_integer_value(json_object_get(sampler, "magFilter")) == GL_NEAREST;
    for (int i = 0; i < 2; i++) {
        json_int_t wrap = json_integer_value(json_object_get(sampler, i == 0 ? "wrapS" : "wrapT"));
        m->wrap[i] = wrap == GL_CLAMP_TO_EDGE     ? SINEW_WRAP_CLAMP
                     : wrap == GL_MIRRORED_REPEAT ? SINEW_WRAP_MIRROR
                                                  : SINEW_WRAP_REPEAT;
    }
}

bool sinew_model_get_material(const sinew_model *model, int index, sinew_model_material *material) {
    if (index < 0 || index >= sinew_model_material_count(model))
        return false;
    const json_t *source = json_array_get(carried_member(model->carried, "materials"), index);
    const json_t *metal = json_object_get(source, "pbrMetallicRoughness");
    const json_t *glossy = sn_json_extension(source, "KHR_materials_pbrSpecularGlossiness");
    const char *name = json_string_value(json_object_get(source, "name"));
    const char *alpha_mode = json_string_value(json_object_get(source, "alphaMode"));

    sinew_model_material m = SINEW_MODEL_MATERIAL_INIT;
    m.name = name ? name : "";
    m.metallic = glossy ? 0 : 1;
    m.roughness = 1;
    read_number(metal, "metallicFactor", &m.metallic);
    read_number(metal, "roughnessFactor", &m.roughness);
    read_numbers(glossy ? glossy : metal, glossy ? "diffuseFactor" : "baseColorFactor", m.color, 4);
    read_color_texture(
        model, glossy ? json_object_get(glossy, "diffuseTexture") : json_object_get(metal, "baseColorTexture"), &m);
    read_numbers(source, "emissiveFactor", m.emissive, 3);
    read_number(source, "alphaCutoff", &m.alpha_cutoff);
    for (int i = 0; alpha_mode && i < SN_COUNT(alpha_modes); i++)
        if (strcmp(alpha_mode, alpha_modes[i]) == 0)
            m.alpha_mode = (sinew_alpha_mode)i;
    m.double_sided = json_is_true(json_object_get(source, "doubleSided"));
    m.normal_image = image_of(model, json_object_get(source, "normalTexture"));
    m.emissive_image = image_of(model, json_object_get(source, "emissiveTexture"));
    sized_copy(material, &m);
    return true;
}

static bool append_to_table(sinew_model *model, const char *table, json_t *element) {
    if (!json_is_array(carried_member(model->carried, table)))
        json_object_set_new(carried_json(model->carried), table, json_array());
    return json_array_append_new(carried_member(model->carried, table), element) == 0;
}

static bool set_sampler(sinew_model *model, json_t *texture, const sinew_wrap wrap[2]) {
    static const int modes[] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    if (wrap[0] == SINEW_WRAP_REPEAT && wrap[1] == SINEW_WRAP_REPEAT)
        return true;
    json_int_t index = (json_int_t)json_array_size(carried_member(model->carried, "samplers"));
    json_t *sampler = json_pack("{s:i, s:i}", "wrapS", modes[wrap[0]], "wrapT", modes[wrap[1]]);
    return append_to_table(model, "samplers", sampler) &&
           json_object_set_new(texture, "sampler", json_integer(index)) == 0;
}

static double finite_or(float value, double fallback) { return isfinite(value) ? value : fallback; }

static bool set_transform(json_t *info, const sn_texture_placement *placement) {
    double scale[2], offset[2];
    for (int i = 0; i < 2; i++) {
        scale[i] = finite_or(placement->scale[i], 1);
        offset[i] = finite_or(placement->offset[i], 0);
    }
    if (scale[0] == 1 && scale[1] == 1 && offset[0] == 0 && offset[1] == 0)
        return true;
    /* glTF's V runs down from the top. */
    json_t *extension =
        json_pack("{s:[ff], s:[ff]}", "offset", offset[0], 1 - scale[1] - offset[1], "scale", scale[0], scale[1]);
    return extension && sn_json_set_extension(info, "KHR_texture_transform", extension);
}

static bool set_texture(sinew_model *model, json_t *object, const char *key, int image,
                        const sn_texture_placement *placement) {
    if (image < 0)
        return true;
    json_t *info = json_pack("{s:i}", "index", (int)json_array_size(carried_member(model->carried, "textures")));
    json_t *texture = json_pack("{s:i}", "source", image);
    double strength = strcmp(key, "normalTexture") == 0 ? finite_or(placement->strength, 1) : 1;
    bool whole =
        info && texture && set_sampler(model, texture, placement->wrap) && set_transform(info, placement) &&
        (placement->uv_set == 0 || json_object_set_new(info, "texCoord", json_integer(placement->uv_set)) == 0) &&
        (strength == 1 || json_object_set_new(info, "scale", json_real(strength)) == 0) &&
        append_to_table(model, "textures", json_incref(texture)) && json_object_set(object, key, info) == 0;
    json_decref(info);
    json_decref(texture);
    return whole;
}

static double share(float value) { return clampf(value, 0, 1); }

sinew_status sinew_model_add_material(sinew_model *model, const sinew_model_material *material, sinew_report *report) {
    const sn_texture_placement plain[] = {sn_plain_placement(), sn_plain_placement(), sn_plain_placement()};
    return sn_model_add_placed_material(model, material, plain, report);
}

sinew_status sn_model_add_placed_material(sinew_model *model, const sinew_model_material *material,
                                          const sn_texture_placement placements[SN_TEXTURE_SLOTS],
                                          sinew_report *report) {
    sinew_model_material m = SINEW_MODEL_MATERIAL_INIT;
    sized_copy(&m, material);
    if (!model || (unsigned)m.alpha_mode > SINEW_ALPHA_BLEND)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a material needs a model and a known alpha mode");
    int last_image = maxi(m.color_image, maxi(m.normal_image, m.emissive_image));
    if (last_image >= model->image_count)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "material %d: there is no image %d",
                       sinew_model_material_count(model), last_image);

    char *name = sn_model_name(model, m.name);
    json_t *made = json_pack(
        "{s:s*, s:{s:[ffff], s:f, s:f}, s:[fff], s:s, s:b}", "name", name, "pbrMetallicRoughness", "baseColorFactor",
        share(m.color[0]), share(m.color[1]), share(m.color[2]), share(m.color[3]), "metallicFactor", share(m.metallic),
        "roughnessFactor", share(m.roughness), "emissiveFactor", share(m.emissive[0]), share(m.emissive[1]),
        share(m.emissive[2]), "alphaMode", alpha_modes[m.alpha_mode], "doubleSided", m.double_sided);
    bool whole = made && (name || !m.name) &&
                 (m.alpha_mode != SINEW_ALPHA_MASK ||
                  json_object_set_new(made, "alphaCutoff", json_real(share(m.alpha_cutoff))) == 0) &&
                 set_texture(model, json_object_get(made, "pbrMetallicRoughness"), "baseColorTexture", m.color_image,
                             &placements[SN_COLOR_TEXTURE]) &&
                 set_texture(model, made, "normalTexture", m.normal_image, &placements[SN_NORMAL_TEXTURE]) &&
                 set_texture(model, made, "emissiveTexture", m.emissive_image, &placements[SN_EMISSIVE_TEXTURE]) &&
                 append_to_table(model, "materials", json_incref(made));
    json_decref(made);
    sn_pool_free(&model->pool, name);
    return whole ? SINEW_OK : SN_NO_MEMORY(report);
}
