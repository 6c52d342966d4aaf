/* Wavefront MTL, with the physically based statements that Blender and tinyobjloader share. */
#include "io/dropped.h"
#include "io/image.h"
#include "io/mesh/mtl.h"
#include "io/mesh/polygons.h"
#include "model/material.h"

enum { MOST_LIBRARIES = 64 };

typedef struct mtl_material {
    sinew_model_material shown;
    sn_texture_placement placements[SN_TEXTURE_SLOTS];
    const char *color_file, *mask_file; /* Of map_Kd and map_d; or NULL. */
    bool defined;
} mtl_material;

typedef struct library_reader {
    const sn_source *source;
    sinew_model *model;
    sinew_report *report;
    json_t *names, *images; /* Each from a name to an index. */
    mtl_material *materials;
    size_t allowance;
    sn_dropped dropped;
    bool any_library;
} library_reader;

/* `numbers` has `count` values, or with none the option takes `word`. */
static void apply_option(library_reader *r, sn_span option, const float *numbers, int count, sn_span word,
                         sn_texture_placement *placement) {
    bool on = sn_span_is(word, "on"), off = sn_span_is(word, "off");
    if (count > 0 && (sn_span_is(option, "-s") || sn_span_is(option, "-o"))) {
        float *pair = sn_span_is(option, "-s") ? placement->scale : placement->offset;
        memcpy(pair, numbers, (size_t)mini(count, 2) * sizeof *pair);
    } else if (count > 0 && sn_span_is(option, "-bm")) {
        placement->strength = numbers[0];
    } else if (sn_span_is(option, "-clamp") && (on || off)) {
        placement->wrap[0] = placement->wrap[1] = on ? SINEW_WRAP_CLAMP : SINEW_WRAP_REPEAT;
    } else {
        bool is_default = ((sn_span_is(option, "-blendu") || sn_span_is(option, "-blendv")) && on) ||
                          (sn_span_is(option, "-cc") && off) ||
                          (sn_span_is(option, "-mm") && count == 2 && numbers[0] == 0 && numbers[1] == 1) ||
                          (sn_span_is(option, "-t") && count > 0 && v3_length2(v3_load(numbers)) == 0);
        if (!is_default)
            sn_dropped_add(&r->dropped, "the texture option %.*s", SN_SPAN_ARGUMENTS(option));
    }
}

/* Reads the likes of "-s 4 4 1" and "-clamp on". The file's name is the rest, and may hold spaces. */
static sn_span read_options(library_reader *r, sn_span line, sn_texture_placement *placement) {
    *placement = sn_plain_placement();
    while (sn_skip_spaces(&line) && *line.at == '-') {
        sn_span rest = line, option = sn_take_word(&rest), word = {rest.at, rest.at};
        float numbers[3] = {0};
        int count = sn_take_floats(&rest, numbers, 3);
        if (count == 0)
            word = sn_take_word(&rest);
        if (!sn_skip_spaces(&rest))
            break;
        apply_option(r, option, numbers, count, word, placement);
        line = rest;
    }
    line = sn_span_trim(line);
    bool quoted = sn_span_size(line) > 2 && *line.at == '"' && line.end[-1] == '"';
    return (sn_span){line.at + quoted, line.end - quoted};
}

/* `folder` leads from the OBJ to its library, to which a texture's path is relative. *reference is NULL for none. */
static sinew_status read_reference(library_reader *r, sn_span folder, sn_span line, sn_texture_placement *placement,
                                   const char **reference) {
    sn_span name = read_options(r, line, placement);
    *reference = NULL;
    if (name.at == name.end)
        return SINEW_OK;
    *reference = sn_format(r->source->scratch, "%.*s%.*s", sn_os_root_length(name.at) ? 0 : (int)sn_span_size(folder),
                           folder.at, (int)sn_span_size(name), name.at);
    return *reference ? SINEW_OK : SN_NO_MEMORY(r->report);
}

static sinew_status load_texture(library_reader *r, const char *reference, int *index) {
    const json_t *known = json_object_get(r->images, reference);
    if (known) {
        *index = (int)json_integer_value(known);
        return SINEW_OK;
    }
    sn_image loaded = {0};
    SN_TRY(sn_image_load(r->source, reference, r->model, &loaded, r->report));
    if (loaded.byte_count > r->allowance)
        return SN_FAIL(r->report, SINEW_ERROR_LIMIT, "the textures are over the limit of %d MiB",
                       SN_FREE_EXPANSION >> 20);
    r->allowance -= loaded.byte_count;
    *index = loaded.bytes ? r->model->image_count : -1;
    if (loaded.bytes) {
        sn_image *image = sn_model_new_image(r->model, sn_path_stem(r->source->scratch, reference));
        if (!image)
            return SN_NO_MEMORY(r->report);
        loaded.name = image->name;
        *image = loaded;
    }
    return json_object_set_new_nocheck(r->images, reference, json_integer(*index)) ? SN_NO_MEMORY(r->report) : SINEW_OK;
}

static sinew_status read_texture(library_reader *r, sn_span folder, sn_span word, sn_span line, mtl_material *m) {
    sn_texture_placement placement;
    const char *reference;
    SN_TRY(read_reference(r, folder, line, &placement, &reference));
    if (!reference)
        return SINEW_OK;
    if (sn_span_is(word, "map_Kd")) {
        m->placements[SN_COLOR_TEXTURE] = placement;
        m->color_file = reference;
        return load_texture(r, reference, &m->shown.color_image);
    }
    if (sn_span_is(word, "map_Ke")) {
        m->placements[SN_EMISSIVE_TEXTURE] = placement;
        return load_texture(r, reference, &m->shown.emissive_image);
    }
    if (sn_span_is(word, "norm") || sn_span_is(word, "map_Bump")) {
        m->placements[SN_NORMAL_TEXTURE] = placement;
        return load_texture(r, reference, &m->shown.normal_image);
    }
    if (sn_span_is(word, "map_d"))
        m->mask_file = reference;
    else
        sn_dropped_add_span(&r->dropped, word);
    return sn_image_pass_over(r->source, reference, r->report);
}

static bool names_texture(sn_span word) {
    return sn_span_is(word, "norm") || sn_span_is(word, "bump") || sn_span_is(word, "disp") ||
           sn_span_is(word, "decal") || sn_span_is(word, "refl") ||
           (sn_span_size(word) > 4 && sn_span_is((sn_span){word.at, word.at + 4}, "map_"));
}

/* Whether a statement that is not read has a value that exporters write for an ordinary, untouched material. */
static bool is_neutral(sn_span word, const float values[3]) {
    static const struct {
        const char *word;
        float least, most;
    } ranges[] = {{"Ka", 0, 1}, {"Ks", 0, 0}, {"Ks", 0.5f, 0.5f}, {"Ni", 1, 1.5f}, {"Tf", 1, 1},    {"illum", 1, 2},
                  {"Ps", 0, 0}, {"Pc", 0, 0}, {"Pcr", 0, 1},      {"aniso", 0, 0}, {"anisor", 0, 1}};
    bool grey = values[0] == values[1] && values[0] == values[2];
    for (int i = 0; grey && i < SN_COUNT(ranges); i++)
        if (sn_span_is(word, ranges[i].word) && values[0] >= ranges[i].least && values[0] <= ranges[i].most)
            return true;
    return false;
}

static void read_setting(library_reader *r, sn_span word, sn_span line, sinew_model_material *m) {
    float values[3] = {0};
    int count = sn_take_floats(&line, values, 3);
    if (count == 1)
        values[1] = values[2] = values[0];
    if (count == 0 || count == 2) { /* Such as "Kd spectral FILE" and "d -halo 0.5". */
        sn_dropped_add_span(&r->dropped, word);
        return;
    }
    if (sn_span_is(word, "Kd"))
        memcpy(m->color, values, sizeof values);
    else if (sn_span_is(word, "Ke"))
        memcpy(m->emissive, values, sizeof values);
    else if (sn_span_is(word, "d"))
        m->color[3] = values[0];
    else if (sn_span_is(word, "Tr")) /* Some writers mean "opaque" by 1. */
        m->color[3] = values[0] < 1 ? minf(m->color[3], 1 - values[0]) : m->color[3];
    else if (sn_span_is(word, "Ns")) /* Blender's mapping. */
        m->roughness = sn_roughness_of(values[0]);
    else if (sn_span_is(word, "Pr"))
        m->roughness = values[0];
    else if (sn_span_is(word, "Pm"))
        m->metallic = values[0];
    else if (!is_neutral(word, values))
        sn_dropped_add_span(&r->dropped, word);
}

static sinew_status read_library(library_reader *r, const char *reference, const char *path) {
    sn_pool *pool = r->source->scratch;
    sn_bytes file;
    sn_text text;
    SN_TRY(sn_input_read(path, r->source->options, pool, &file, r->report));
    sinew_status status = sn_text_open(&text, file.data, file.size, pool, r->report);
    mtl_material *current = NULL;
    r->any_library = true;
    while (status == SINEW_OK && sn_text_next_line(&text)) {
        sn_span word = sn_take_word(&text.line), name = sn_span_trim(text.line);
        if (sn_span_is(word, "newmtl")) {
            const json_t *index = json_object_getn(r->names, name.at, sn_span_size(name));
            current = index ? &r->materials[json_integer_value(index)] : NULL;
            if (current)
                current->defined = true;
        } else if (current && names_texture(word)) {
            status = read_texture(r, (sn_span){reference, sn_path_name(reference)}, word, text.line, current);
        } else if (current && word.at < word.end && *word.at != '#') {
            read_setting(r, word, text.line, &current->shown);
        }
    }
    sn_pool_free(pool, file.data);
    if (status != SINEW_OK)
        sn_report_prefix(r->report, "%s", reference);
    return status;
}

/* A line names one library, whose name may hold spaces, or several. Files are often renamed along with their OBJ. */
static sinew_status read_libraries(library_reader *r, const char *line, sinew_report *cause) {
    const sn_source *source = r->source;
    char *path;
    if (sn_input_resolve(source->path, line, source->options, source->scratch, &path, cause) == SINEW_OK)
        return read_library(r, line, path);
    const char *stem = sn_path_stem(source->scratch, source->path);
    bool found = false;
    sn_span rest = sn_span_of(line);
    for (int i = 0; i < MOST_LIBRARIES && sn_skip_spaces(&rest); i++) {
        const char *word = sn_span_copy(source->scratch, sn_take_word(&rest));
        if (word && sn_input_resolve(source->path, word, source->options, source->scratch, &path, NULL) == SINEW_OK) {
            found = true;
            SN_TRY(read_library(r, word, path));
        }
    }
    const char *guesses[] = {sn_path_name(line), stem ? sn_format(source->scratch, "%s.mtl", stem) : NULL};
    for (int i = 0; i < SN_COUNT(guesses) && !found && guesses[i]; i++)
        if (sn_input_resolve(source->path, guesses[i], source->options, source->scratch, &path, NULL) == SINEW_OK)
            return read_library(r, guesses[i], path);
    if (!found)
        sn_warn_missing(r->report, "%s: the materials are missing: %s", source->path, sinew_report_error(cause));
    return source->scratch->failed ? SN_NO_MEMORY(r->report) : SINEW_OK;
}

/* In the programs that write MTL, a texture takes the place of its colour. */
static void settle(library_reader *r, mtl_material *material) {
    sinew_model_material *m = &material->shown;
    if (material->mask_file) {
        /* glTF has opacity only in the colour texture's alpha. */
        bool apart = !material->color_file || strcmp(material->mask_file, material->color_file) != 0;
        sn_dropped_add_if(&r->dropped, apart, "map_d (where it is another file than map_Kd)");
        m->alpha_mode = SINEW_ALPHA_MASK;
    }
    sn_dropped_add_if(&r->dropped, v3_largest(v3_load(m->color)) > 1, "Kd over 1");
    sn_dropped_add_if(&r->dropped, m->emissive_image < 0 && v3_largest(v3_load(m->emissive)) > 1, "Ke over 1");
    if (m->color_image >= 0)
        v3_store(m->color, v3(1, 1, 1));
    if (m->emissive_image >= 0)
        v3_store(m->emissive, v3(1, 1, 1));
    if (m->color[3] < 1)
        m->alpha_mode = SINEW_ALPHA_BLEND;
}

static sinew_status read_all(library_reader *r, const json_t *libraries, sinew_report *cause) {
    const char *key;
    json_t *value;
    if (json_object_size(libraries) > MOST_LIBRARIES)
        return SN_FAIL(r->report, SINEW_ERROR_LIMIT, "there are more material libraries than the limit of %d",
                       MOST_LIBRARIES);
    json_object_foreach (r->names, key, value) {
        mtl_material *m = &r->materials[json_integer_value(value)];
        m->shown = (sinew_model_material)SINEW_MODEL_MATERIAL_INIT;
        m->shown.name = key;
    }
    json_object_foreach ((json_t *)libraries, key, value)
        SN_TRY(read_libraries(r, key, cause));
    sn_dropped undefined = {0};
    for (size_t i = 0; i < json_object_size(r->names); i++) {
        mtl_material *m = &r->materials[i];
        sn_dropped_add_if(&undefined, r->any_library && !m->defined && strcmp(m->shown.name, "(null)") != 0,
                          m->shown.name);
        settle(r, m);
        SN_TRY(sn_model_add_placed_material(r->model, &m->shown, m->placements, r->report));
    }
    sn_dropped_warn(&undefined, r->source->path, "no library defines these materials, so they are plain", r->report);
    sn_dropped_warn(&r->dropped, r->source->path, "these settings of its materials are dropped", r->report);
    return SINEW_OK;
}

sinew_status sn_mtl_read(const sn_source *source, const json_t *libraries, json_t *names, sinew_model *model,
                         sinew_report *report) {
    if (json_object_size(names) == 0)
        return SINEW_OK;
    library_reader r = {.source = source,
                        .model = model,
                        .report = report,
                        .names = names,
                        .images = json_object(),
                        .materials = SN_NEW(source->scratch, mtl_material, json_object_size(names)),
                        .allowance = SN_FREE_EXPANSION};
    sinew_report *cause = sinew_report_create(&source->scratch->allocator);
    sinew_status status = r.images && r.materials && cause ? read_all(&r, libraries, cause) : SN_NO_MEMORY(report);
    sinew_report_destroy(cause);
    json_decref(r.images);
    return status;
}
