/* Materials and their images. Each goes into the model when a mesh first uses it. */
#include "model/material.h"
#include "io/base64.h"
#include "io/fbx/reader.h"
#include "io/image.h"

enum { COLOR, NORMAL, EMISSIVE, OPACITY, ROLE_COUNT, MOST_NAMES = 8 };

/* The properties that a texture of each role hangs on: FBX's own, and those of Maya's and 3ds Max's physical materials,
 * without what precedes their last "|". In FBX 6 a layer of the mesh chooses the texture instead. */
static const struct {
    const char *layer, *properties[MOST_NAMES];
} roles[ROLE_COUNT] = {
    {"LayerElementTexture", {"DiffuseColor", "baseColor", "TEX_color_map", "base_color_map", "baseColorMap"}},
    {"LayerElementNormalMapTextures", {"NormalMap", "normalCamera", "TEX_normal_map", "norm_map", "normalMap"}},
    {"LayerElementEmissive_Textures",
     {"EmissiveColor", "EmissiveFactor", "emissionColor", "TEX_emissive_map", "emit_color_map", "emissionMap"}},
    {"LayerElementTransparentTextures", {"TransparentColor", "TransparencyFactor", "opacity_map", "opacity"}}};

static int role_of(sn_span property) {
    const char *bar = NULL;
    for (const char *at = property.at; at < property.end; at++)
        bar = *at == '|' ? at : bar;
    property.at = bar ? bar + 1 : property.at;
    for (int role = 0; role < ROLE_COUNT; role++)
        for (const char *const *name = roles[role].properties; *name; name++)
            if (sn_span_is(property, *name))
                return role;
    return -1;
}

/* As the file spells it; empty where there is none. */
static char *path_of(const fbx_file *file, const fbx_object *object) {
    sn_span path = sn_fbx_text(file, object->record, "RelativeFilename");
    return sn_fbx_string(file, sn_span_size(path) ? path : sn_fbx_text(file, object->record, "FileName"));
}

static bool has_content(const fbx_file *file, const fbx_object *video) {
    return sn_span_size(sn_fbx_text(file, video->record, "Content")) > 0;
}

/* Of several Videos of one file, only one holds its bytes. */
static sinew_status list_videos(fbx_reader *r) {
    if (!(r->videos = json_object()))
        return SN_NO_MEMORY(r->file.report);
    for (int i = 0; i < r->scene.count; i++) {
        if (!sn_fbx_is(&r->scene.objects[i], "Video", NULL) || !has_content(&r->file, &r->scene.objects[i]))
            continue;
        const char *path = path_of(&r->file, &r->scene.objects[i]);
        if (!path || json_object_set_new_nocheck(r->videos, path, json_integer(i)) != 0)
            return SN_NO_MEMORY(r->file.report);
    }
    return SINEW_OK;
}

/* A text has the bytes in base64, in one string or several. */
static sinew_status take_content(fbx_reader *r, const fbx_object *video, const char *label, sn_image *image) {
    fbx_file *file = &r->file;
    const fbx_record *record = sn_fbx_child(video->record, "Content");
    sn_span values = record->values, content = sn_fbx_value(file, record, 0).text;
    uint8_t *decoded = file->binary ? NULL : SN_RAW(file->pool, uint8_t, sn_span_size(values));
    size_t size = file->binary ? sn_span_size(content) : 0;
    for (fbx_value value; decoded && (value = fbx_take(file, &values)).kind == FBX_TEXT;) {
        char *digits = sn_span_copy(file->pool, value.text);
        ptrdiff_t more = digits ? sn_base64_decode(digits, decoded + size) : 0;
        size += more > 0 ? (size_t)more : 0;
        sn_pool_free(file->pool, digits);
    }
    if (file->pool->failed)
        return SN_NO_MEMORY(file->report);
    const uint8_t *bytes = decoded ? decoded : (const uint8_t *)content.at;
    /* Converting another kind of image to PNG costs far more than copying one. */
    SN_TRY(sn_fbx_spend(file, record, (double)size * (sn_image_type(bytes, size) ? 1 : SN_MOST_EXPANSION / 2)));
    SN_TRY(sn_image_take(file->source, label, bytes, size, r->model, image, file->report));
    sn_pool_free(file->pool, decoded);
    return SINEW_OK;
}

static sinew_status add_image(fbx_reader *r, const fbx_object *texture, const char *path) {
    fbx_file *file = &r->file;
    if (!r->videos)
        SN_TRY(list_videos(r));
    const fbx_link *own = sn_fbx_seek(texture->sources, "Video", NULL);
    json_int_t named = json_integer_value(json_object_get(r->videos, path));
    const fbx_object *video = own && has_content(file, own->object) ? own->object
                              : named                               ? &r->scene.objects[named]
                                                                    : NULL;
    const char *name = video ? sn_path_name(path) : sn_path_stem(file->pool, path);
    sn_image *image = name ? sn_model_new_image(r->model, name) : NULL;
    if (!image || json_object_set_new_nocheck(r->images, path, json_integer(r->model->image_count - 1)) != 0)
        return SN_NO_MEMORY(file->report);
    return video ? take_content(r, video, name, image)
                 : sn_image_load(file->source, path, r->model, image, file->report);
}

static sinew_status place_texture(fbx_reader *r, const fbx_node *node, const fbx_object *texture,
                                  sn_texture_placement *placement) {
    fbx_file *file = &r->file;
    dvec3 scale = sn_fbx_vector(file, texture, "Scaling", d3(1, 1, 1));
    dvec3 offset = sn_fbx_vector(file, texture, "Translation", d3(0, 0, 0));
    dvec3 rotation = sn_fbx_vector(file, texture, "Rotation", d3(0, 0, 0));
    const double most = 1e30; /* Within a float's range. */
    *placement = (sn_texture_placement){
        .scale = {(float)clampd(scale.x, -most, most), (float)clampd(scale.y, -most, most)},
        .offset = {(float)clampd(offset.x, -most, most), (float)clampd(offset.y, -most, most)},
        .wrap = {sn_fbx_scalar(file, texture, "WrapModeU", 0) == 1 ? SINEW_WRAP_CLAMP : SINEW_WRAP_REPEAT,
                 sn_fbx_scalar(file, texture, "WrapModeV", 0) == 1 ? SINEW_WRAP_CLAMP : SINEW_WRAP_REPEAT},
        .strength = 1};
    sn_dropped_add_if(&r->dropped_settings, d3_length(rotation) != 0, "a texture's Rotation");
    sn_dropped_add_if(&r->dropped_settings, sn_fbx_scalar(file, texture, "UVSwap", 0) != 0, "a texture's UVSwap");

    SN_TRY(sn_fbx_spend(file, texture->record, sn_fbx_search_bytes(node->geometry->object)));
    const fbx_record *first = sn_fbx_child(node->geometry->object->record, "LayerElementUV");
    const fbx_record *second = first ? sn_fbx_find(first->next, "LayerElementUV") : NULL;
    sn_span set = sn_fbx_string_property(file, texture, "UVSet");
    placement->uv_set = second && sn_span_size(set) > 0 && sn_spans_match(set, sn_fbx_text(file, second, "Name"));
    return SINEW_OK;
}

/* Layered textures, and 3ds Max's maps that filter another, give the first picture under them. */
static sinew_status image_of(fbx_reader *r, const fbx_node *node, const fbx_object *texture, int *index,
                             sn_texture_placement *placement) {
    enum { MOST_FILTERS = 4 };
    *index = -1;
    for (int depth = 0; texture && depth < MOST_FILTERS; depth++) {
        SN_TRY(sn_fbx_spend(&r->file, texture->record, sn_fbx_search_bytes(texture)));
        const char *path = path_of(&r->file, texture);
        if (!path)
            return SN_NO_MEMORY(r->file.report);
        SN_TRY(sn_fbx_spend(&r->file, texture->record, (double)strlen(path)));
        if (*path && !json_object_get(r->images, path))
            SN_TRY(add_image(r, texture, path));
        if (*path) {
            *index = (int)json_integer_value(json_object_get(r->images, path));
            return place_texture(r, node, texture, placement);
        }
        const fbx_link *inner = sn_fbx_seek(texture->sources, "Texture", NULL);
        sn_dropped_add_if(&r->dropped_settings, inner && sn_fbx_seek(inner->next, "Texture", NULL),
                          "all layers of a texture but the first");
        sn_dropped_add_if(&r->dropped_settings, !inner, "procedural textures");
        texture = inner ? inner->object : NULL;
    }
    return SINEW_OK;
}

/* In FBX 6: the texture of the first face that has the material. */
static sinew_status texture_by_layer(fbx_file *file, const fbx_node *node, int role, int slot,
                                     const fbx_object **texture) {
    const fbx_record *geometry = node->geometry->object->record;
    fbx_array textures, slots;
    SN_TRY(sn_fbx_spend(file, geometry, sn_fbx_search_bytes(node->object)));
    SN_TRY(sn_fbx_numbers(file, sn_fbx_child(geometry, roles[role].layer), "TextureId", &textures));
    SN_TRY(sn_fbx_numbers(file, textures.count ? sn_fbx_child(geometry, "LayerElementMaterial") : NULL, "Materials",
                          &slots));
    int face = 0;
    while (face + 1 < mini(slots.count, textures.count) && slots.values[face] != slot)
        face++;
    int wanted = textures.count ? fbx_index(textures.values[face], INT32_MAX) : -1;
    FBX_EACH (link, node->object->sources, "Texture", NULL)
        *texture = wanted-- == 0 ? link->object : *texture;
    sn_pool_free(file->pool, textures.values);
    sn_pool_free(file->pool, slots.values);
    return SINEW_OK;
}

static sinew_status pass_over_texture(fbx_reader *r, const fbx_object *texture, sn_span property) {
    sn_dropped_add(&r->dropped_settings, "the texture of %.*s", SN_SPAN_ARGUMENTS(property));
    SN_TRY(sn_fbx_spend(&r->file, texture->record, sn_fbx_search_bytes(texture)));
    char *path = path_of(&r->file, texture);
    sinew_status status =
        path ? sn_image_pass_over(r->file.source, path, r->file.report) : SN_NO_MEMORY(r->file.report);
    sn_pool_free(r->file.pool, path);
    return status;
}

static sinew_status find_textures(fbx_reader *r, const fbx_node *node, const fbx_object *material, int slot,
                                  const fbx_object **textures) {
    fbx_file *file = &r->file;
    for (const fbx_link *link = material->sources; link; link = link->next) {
        if (!sn_fbx_is(link->object, "Texture", NULL) && !sn_fbx_is(link->object, "LayeredTexture", NULL))
            continue;
        int role = role_of(link->property);
        if (role < 0)
            SN_TRY(pass_over_texture(r, link->object, link->property));
        else if (!textures[role])
            textures[role] = link->object;
    }
    for (int role = 0; role < ROLE_COUNT && file->version < 7000; role++)
        if (!textures[role])
            SN_TRY(texture_by_layer(file, node, role, slot, &textures[role]));
    return SINEW_OK;
}

static dvec3 color_of(const fbx_file *file, const fbx_object *material, const char *name, const char *factor,
                      dvec3 fallback) {
    return d3_scale(sn_fbx_vector(file, material, name, fallback), sn_fbx_scalar(file, material, factor, 1));
}

static double first_scalar(const fbx_file *file, const fbx_object *material, const char *const *names,
                           double fallback) {
    while (*names && !sn_fbx_property(file, material, *names, &fallback, 1))
        names++;
    return fallback;
}

static void read_factors(const fbx_file *file, const fbx_object *material, sinew_model_material *m) {
    static const char *const metallic[] = {"Maya|metallic", "Maya|metalness", "3dsMax|Parameters|metalness",
                                           "3dsMax|main|metalness", NULL};
    static const char *const rough[] = {"Maya|roughness", "Maya|specularRoughness", "3dsMax|Parameters|roughness",
                                        "3dsMax|main|roughness", NULL};
    /* A texture takes the place of its colour. */
    if (m->color_image < 0)
        v3_store(m->color, d3_to(color_of(file, material, "DiffuseColor", "DiffuseFactor", d3(0.8, 0.8, 0.8))));
    v3_store(m->emissive, m->emissive_image >= 0
                              ? v3(1, 1, 1)
                              : d3_to(color_of(file, material, "EmissiveColor", "EmissiveFactor", d3(0, 0, 0))));
    double shininess = sn_fbx_scalar(file, material, "ShininessExponent", 4);
    m->metallic = (float)first_scalar(file, material, metallic, 0);
    m->roughness = (float)first_scalar(file, material, rough, 1 - sqrt(clampd(shininess, 0, 100)) / 10);

    /* Exporters disagree on which way opacity runs, and none means a wholly clear material. */
    dvec3 clear = color_of(file, material, "TransparentColor", "TransparencyFactor", d3(0, 0, 0));
    double opacity = sn_fbx_scalar(file, material, "Opacity", 1 - (clear.x + clear.y + clear.z) / 3);
    m->color[3] = opacity > 0 ? (float)opacity : 1;
}

static sinew_status add_material(fbx_reader *r, const fbx_node *node, const fbx_object *material, int slot) {
    const fbx_object *textures[ROLE_COUNT] = {0};
    sinew_model_material m = SINEW_MODEL_MATERIAL_INIT;
    if (!(m.name = sn_fbx_string(&r->file, material->name)))
        return SN_NO_MEMORY(r->file.report);
    SN_TRY(find_textures(r, node, material, slot, textures));
    sn_texture_placement placements[SN_TEXTURE_SLOTS] = {0};
    SN_TRY(image_of(r, node, textures[COLOR], &m.color_image, &placements[SN_COLOR_TEXTURE]));
    SN_TRY(image_of(r, node, textures[NORMAL], &m.normal_image, &placements[SN_NORMAL_TEXTURE]));
    SN_TRY(image_of(r, node, textures[EMISSIVE], &m.emissive_image, &placements[SN_EMISSIVE_TEXTURE]));
    bool apart = textures[OPACITY] && textures[OPACITY] != textures[COLOR];
    const char *path = apart ? path_of(&r->file, textures[OPACITY]) : NULL;
    int mask =
        path && json_object_get(r->images, path) ? (int)json_integer_value(json_object_get(r->images, path)) : -1;
    if (apart && (mask < 0 || mask != m.color_image))
        SN_TRY(pass_over_texture(r, textures[OPACITY], sn_span_of("opacity")));
    read_factors(&r->file, material, &m);
    m.alpha_mode = m.color[3] < 1 ? SINEW_ALPHA_BLEND : textures[OPACITY] ? SINEW_ALPHA_MASK : SINEW_ALPHA_OPAQUE;
    dvec3 highlight = color_of(&r->file, material, "SpecularColor", "SpecularFactor", d3(0, 0, 0));
    dvec3 diffuse = sn_fbx_vector(&r->file, material, "DiffuseColor", d3(0, 0, 0));
    static const double SAME_HUE = 1e-3; /* Of a colour's full scale. */
    /* A grey highlight is what glTF shows anyway, and Blender writes the diffuse colour there. */
    bool tinted = fabs(highlight.x - highlight.y) + fabs(highlight.x - highlight.z) > SAME_HUE &&
                  d3_length(d3_cross(highlight, diffuse)) >= SAME_HUE * d3_length(diffuse);
    sn_dropped_add_if(&r->dropped_settings, tinted, "SpecularColor");
    sn_dropped_add_if(&r->dropped_settings, v3_largest(v3_load(m.emissive)) > 1, "emission over 1");
    return sn_model_add_placed_material(r->model, &m, placements, r->file.report);
}

sinew_status sn_fbx_material(fbx_reader *r, const fbx_node *node, fbx_object *material, int slot, int *index) {
    if (material && !material->made) {
        int *made = material->made = SN_NEW(r->file.pool, int, 1);
        if (!made)
            return SN_NO_MEMORY(r->file.report);
        *made = sinew_model_material_count(r->model);
        SN_TRY(add_material(r, node, material, slot));
    } else if (!material && r->default_material < 0) {
        fbx_object plain = sn_fbx_lone_object(&r->file.root);
        plain.name = sn_span_of("DefaultMaterial");
        r->default_material = sinew_model_material_count(r->model);
        SN_TRY(add_material(r, node, &plain, slot));
    }
    *index = material ? *(const int *)material->made : r->default_material;
    return SINEW_OK;
}
