/* Materials of the common profile, and their images. Each goes into the model when a mesh first uses it. */
#include "model/material.h"
#include "io/collada/reader.h"
#include "io/image.h"

sn_xml *sn_dae_bindings(const sn_xml *instance) {
    return sn_xml_child(sn_xml_child(instance, "bind_material"), "technique_common");
}

/* The first of that name, at any depth. */
static const sn_xml *descendant(const sn_xml *element, const char *name) {
    for (const sn_xml *at = element; at; at = sn_xml_walk(at, element))
        if (at != element && sn_same_word(at->text, name))
            return at;
    return NULL;
}

static const sn_xml *parameter(const sn_xml *effect, const char *sid) {
    for (const sn_xml *at = sid ? effect : NULL; at; at = sn_xml_walk(at, effect))
        if (sn_same_word(at->text, "newparam") && sn_dae_says(at, "sid", sid))
            return at;
    return NULL;
}

/* A texture names a sampler. In 1.4 that names a surface, which names the image; in 1.5 it names the image. Many files
 * name the image at once. */
static sn_xml *find_image(const dae_document *d, const sn_xml *effect, const sn_xml *texture) {
    const char *name = sn_xml_attribute(texture, "texture");
    for (int step = 0; step < 2; step++) {
        const sn_xml *held = parameter(effect, name), *next = descendant(held, "source");
        next = next ? next : descendant(held, "init_from");
        const char *url = sn_xml_attribute(descendant(held, "instance_image"), "url");
        name = url ? url : next ? next->content : name;
    }
    return sn_dae_find(d, "image", name);
}

static sinew_status take_hex(dae_reader *r, const sn_xml *hex, sn_image *image) {
    dae_document *d = &r->document;
    uint8_t *bytes = SN_NEW(d->pool, uint8_t, strlen(hex->content) / 2 + 1);
    size_t digits = 0;
    if (!bytes)
        return SN_NO_MEMORY(d->report);
    for (const char *at = hex->content; *at; at++) {
        if (sn_is_space(*at))
            continue;
        bytes[digits / 2] = (uint8_t)(bytes[digits / 2] << 4 | ((*at > '9' ? *at + 9 : *at) & 15));
        digits++;
    }
    return sn_image_take(d->source, image->name ? image->name : "", bytes, digits / 2, r->model, image, d->report);
}

static sinew_status add_image(dae_reader *r, const sn_xml *element) {
    dae_document *d = &r->document;
    const sn_xml *from = sn_xml_child(element, "init_from"), *hex = descendant(element, "hex");
    hex = hex ? hex : sn_xml_child(element, "data");
    from = sn_xml_child(from, "ref") ? sn_xml_child(from, "ref") : from;
    const char *path = sn_uri_decode(d->pool, from && !hex ? from->content : "");
    const char *name = hex || !path ? sn_dae_name(element) : sn_path_stem(d->pool, path);
    sn_image *image = d->pool->failed ? NULL : sn_model_new_image(r->model, name);
    if (!image)
        return SN_NO_MEMORY(d->report);
    return hex ? take_hex(r, hex, image) : sn_image_load(d->source, path, r->model, image, d->report);
}

/* Keeps with the element the index that `count` is about to give it. False when out of memory. */
static bool remember(dae_document *d, sn_xml *element, int count) {
    return (element->made = SN_COPY(d->pool, &count, 1)) != NULL;
}

static sinew_status image_of(dae_reader *r, const sn_xml *effect, const sn_xml *holder, int *index) {
    const sn_xml *texture = sn_xml_child(holder, "texture");
    sn_xml *image = texture ? find_image(&r->document, effect, texture) : NULL;
    if (texture && !image)
        sn_warn_missing(r->document.report, "%s: a texture is missing: its <image> is not in the file",
                        r->document.source->path);
    if (image && !image->made) {
        if (!remember(&r->document, image, r->model->image_count))
            return SN_NO_MEMORY(r->document.report);
        SN_TRY(add_image(r, image));
    }
    *index = image ? *(const int *)image->made : -1;
    return SINEW_OK;
}

/* A colour or a number, given in place or by a parameter. */
static void read_numbers(const sn_xml *effect, const sn_xml *holder, float *numbers, int count) {
    const sn_xml *given = holder ? holder->first : NULL;
    if (given && sn_same_word(given->text, "param")) {
        const sn_xml *held = parameter(effect, sn_xml_attribute(given, "ref"));
        given = held ? held->last : NULL;
    }
    sn_dae_floats(given, numbers, count);
}

/* Exporters disagree on which way it runs, and none means a wholly clear material. */
static float opacity_of(const sn_xml *effect, const sn_xml *shading) {
    const sn_xml *transparent = sn_xml_child(shading, "transparent");
    float color[4] = {0, 0, 0, 1}, share = 1;
    read_numbers(effect, transparent, color, 4);
    read_numbers(effect, sn_xml_child(shading, "transparency"), &share, 1);
    bool by_color = sn_dae_says(transparent, "opaque", "RGB_ZERO") || sn_dae_says(transparent, "opaque", "RGB_ONE");
    bool inverted = sn_dae_says(transparent, "opaque", "RGB_ZERO") || sn_dae_says(transparent, "opaque", "A_ZERO");
    share *= by_color ? v3_dot(v3_load(color), v3(0.212671f, 0.715160f, 0.072169f)) : color[3];
    float opacity = inverted ? 1 - share : share;
    return transparent && opacity > 0 && opacity < 1 ? opacity : 1;
}

static float number_in(const sn_xml *holder, const char *name, float fallback) {
    sn_dae_floats(descendant(holder, name), &fallback, 1);
    return fallback;
}

static bool is_true(const sn_xml *element) {
    return element && (!strcmp(element->content, "1") || sn_same_word(element->content, "true"));
}

/* Tiling is in the <extra> that Maya's and 3ds Max's exporters share. `binding` is the <instance_material>, or NULL. */
static sinew_status place_texture(dae_document *d, const sn_xml *effect, const sn_xml *holder, const sn_xml *binding,
                                  sn_texture_placement *placement) {
    static const struct {
        const char *repeat, *offset, *mode, *wraps, *mirror;
    } tags[] = {{"repeatU", "offsetU", "wrap_s", "wrapU", "mirrorU"},
                {"repeatV", "offsetV", "wrap_t", "wrapV", "mirrorV"}};
    const sn_xml *texture = sn_xml_child(holder, "texture");
    const sn_xml *sampler = parameter(effect, sn_xml_attribute(texture, "texture"));
    *placement = sn_plain_placement();
    for (int axis = 0; texture && axis < 2; axis++) {
        const sn_xml *mode = descendant(sampler, tags[axis].mode);
        const sn_xml *wraps = descendant(texture, tags[axis].wraps);
        placement->scale[axis] = number_in(texture, tags[axis].repeat, 1);
        placement->offset[axis] = number_in(texture, tags[axis].offset, 0);
        if ((mode && sn_same_word(mode->content, "MIRROR")) || is_true(descendant(texture, tags[axis].mirror)))
            placement->wrap[axis] = SINEW_WRAP_MIRROR;
        else if ((mode && (sn_same_word(mode->content, "CLAMP") || sn_same_word(mode->content, "BORDER"))) ||
                 (wraps && !is_true(wraps)))
            placement->wrap[axis] = SINEW_WRAP_CLAMP;
    }
    sn_dropped_add_if(&d->dropped_settings, number_in(texture, "rotateUV", 0) != 0, "rotateUV");
    const char *channel = sn_xml_attribute(texture, "texcoord");
    DAE_EACH (input, channel && d->second_uv_set >= 0 ? binding : NULL, "bind_vertex_input") {
        SN_TRY(sn_dae_spend(d, input, (double)sn_xml_tag_size(input)));
        if (sn_dae_says(input, "semantic", channel))
            placement->uv_set = sn_dae_count(input, "input_set", -1) == d->second_uv_set;
    }
    return SINEW_OK;
}

static void note_unread_settings(dae_document *d, const sn_xml *effect, const sn_xml *shading) {
    const char *colors = sn_xml_attribute(sn_xml_child(sn_xml_child(shading, "diffuse"), "texture"), "texture");
    for (const sn_xml *part = shading ? shading->first : NULL; part; part = part->next) {
        const sn_xml *texture = sn_xml_child(part, "texture");
        if (texture && !sn_same_word(part->text, "emission") && !(colors && sn_dae_says(texture, "texture", colors)))
            sn_dropped_add(&d->dropped_settings, "the texture of <%s>", part->text);
    }
    float specular[3] = {0}, reflective[3] = {0}, reflectivity = 0;
    read_numbers(effect, sn_xml_child(shading, "specular"), specular, 3);
    read_numbers(effect, sn_xml_child(shading, "reflective"), reflective, 3);
    read_numbers(effect, sn_xml_child(shading, "reflectivity"), &reflectivity, 1);
    /* A grey highlight is what glTF shows anyway. */
    sn_dropped_add_if(&d->dropped_settings, specular[0] != specular[1] || specular[0] != specular[2], "<specular>");
    sn_dropped_add_if(&d->dropped_settings, reflectivity * v3_largest(v3_load(reflective)) > 0, "<reflective>");
    sn_dropped_add_if(&d->dropped_settings, effect && !shading, "effects that are not of the common profile");
}

static sinew_status add_material(dae_reader *r, const sn_xml *element, const sn_xml *binding) {
    static const char *const shadings[] = {"phong", "blinn", "lambert", "constant"};
    enum { LOOKS = 48 }; /* Searches of the effect that are charged to the reader's allowance. */
    dae_document *d = &r->document;
    const sn_xml *effect = sn_dae_find(d, "effect", sn_xml_attribute(sn_xml_child(element, "instance_effect"), "url"));
    for (const sn_xml *at = effect; at; at = sn_xml_walk(at, effect))
        SN_TRY(sn_dae_spend(d, effect, LOOKS * sizeof(void *) + (double)(sn_xml_tag_size(at) + strlen(at->content))));
    const sn_xml *technique = sn_xml_child(sn_xml_child(effect, "profile_COMMON"), "technique"), *shading = NULL;
    for (int i = 0; i < SN_COUNT(shadings) && !shading; i++)
        shading = sn_xml_child(technique, shadings[i]);

    sinew_model_material m = SINEW_MODEL_MATERIAL_INIT;
    m.name = sn_dae_name(element);
    SN_TRY(image_of(r, effect, sn_xml_child(shading, "diffuse"), &m.color_image));
    SN_TRY(image_of(r, effect, descendant(effect, "bump"), &m.normal_image));
    SN_TRY(image_of(r, effect, sn_xml_child(shading, "emission"), &m.emissive_image));
    sn_texture_placement placements[SN_TEXTURE_SLOTS];
    SN_TRY(place_texture(d, effect, sn_xml_child(shading, "diffuse"), binding, &placements[SN_COLOR_TEXTURE]));
    SN_TRY(place_texture(d, effect, descendant(effect, "bump"), binding, &placements[SN_NORMAL_TEXTURE]));
    SN_TRY(place_texture(d, effect, sn_xml_child(shading, "emission"), binding, &placements[SN_EMISSIVE_TEXTURE]));
    note_unread_settings(d, effect, shading);
    float shininess = -1;
    read_numbers(effect, sn_xml_child(shading, "shininess"), &shininess, 1);
    if (shininess > 1)
        m.roughness = sn_roughness_of(shininess);
    /* A texture takes the place of its colour. */
    v3_store(m.color, m.color_image < 0 ? v3(0.6f, 0.6f, 0.6f) : v3(1, 1, 1));
    v3_store(m.emissive, m.emissive_image < 0 ? v3(0, 0, 0) : v3(1, 1, 1));
    read_numbers(effect, sn_xml_child(shading, "diffuse"), m.color, 3);
    read_numbers(effect, sn_xml_child(shading, "emission"), m.emissive, 3);
    m.color[3] = opacity_of(effect, shading);
    bool masked = sn_xml_child(sn_xml_child(shading, "transparent"), "texture");
    m.alpha_mode = m.color[3] < 1 ? SINEW_ALPHA_BLEND : masked ? SINEW_ALPHA_MASK : SINEW_ALPHA_OPAQUE;
    m.double_sided = is_true(descendant(effect, "double_sided"));
    return sn_model_add_placed_material(r->model, &m, placements, d->report);
}

/* A symbol that nothing binds may be the material's own id. A lone binding serves any symbol. */
sinew_status sn_dae_material(dae_reader *r, const sn_xml *instance, const char *symbol, int *index) {
    dae_document *d = &r->document;
    const sn_xml *first = sn_xml_child(sn_dae_bindings(instance), "instance_material"), *bound = first;
    for (; bound; bound = sn_xml_next(bound)) {
        const char *own = sn_xml_attribute(bound, "symbol");
        SN_TRY(sn_dae_spend(d, bound, sizeof(void *)));
        if (own && !strcmp(own, symbol))
            break;
    }
    sn_xml *material = sn_dae_find(d, "material", bound ? sn_xml_attribute(bound, "target") : symbol);
    if (!material && !sn_xml_next(first))
        material = sn_dae_find(d, "material", sn_xml_attribute(first, "target"));
    if (material && !material->made) {
        if (!remember(d, material, sinew_model_material_count(r->model)))
            return SN_NO_MEMORY(d->report);
        SN_TRY(add_material(r, material, bound));
    }
    *index = material ? *(const int *)material->made : -1;
    return SINEW_OK;
}
