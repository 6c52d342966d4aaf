#include <stdio.h>
#include <string.h>

#include "io/dropped.h"
#include "io/image.h"
#include "io/inputs.h"
#include "io/mesh/flat.h"
#include "io/mesh/mtl.h"
#include "model/json.h"
#include "model/material.h"

static const char signature[] = "# Written by Sinew\n";

static bool may_replace(const char *path) {
    char line[sizeof signature] = "";
    sn_os_read_start(path, line, sizeof line - 1);
    return sn_os_kind(path) != SN_FILE_REGULAR || strcmp(line, signature) == 0;
}

const char *sn_mtl_path(const char *folder, const char *stem, sn_pool *pool, sinew_report *report) {
    const char *path = sn_format(pool, "%s/%s.mtl", folder, stem);
    for (int number = 2; path && (!may_replace(path) || sn_inputs_find(report, path)); number++)
        path = sn_format(pool, "%s/%s_%d.mtl", folder, stem, number);
    return path;
}

typedef struct library_writer {
    const sinew_model *model;
    const char *path;
    sn_pool *pool;
    sinew_report *report;
    sn_output *files; /* The library, then its textures. */
    int file_count;
    const char **image_paths;
    sn_dropped dropped;
} library_writer;

/* Beside the library, and never on an input. NULL when out of memory. */
static const char *image_path(const library_writer *w, int index, const char *type) {
    const char *extension = strrchr(type, '.') ? strrchr(type, '.') + 1 : strchr(type, '/') + 1;
    extension = strcmp(extension, "jpeg") == 0 ? "jpg" : extension;
    int stem = (int)(strlen(w->path) - strlen(".mtl"));
    const char *path = sn_format(w->pool, "%.*s_image%d.%s", stem, w->path, index, extension);
    for (int number = 2; path && sn_inputs_find(w->report, path); number++)
        path = sn_format(w->pool, "%.*s_image%d_%d.%s", stem, w->path, index, number, extension);
    return path;
}

static sinew_status put_texture(library_writer *w, const char *statement, const char *options, int index) {
    const sn_image *image = index >= 0 ? &w->model->images[index] : NULL;
    const char *type = image && image->bytes ? sn_image_type(image->bytes, image->byte_count) : NULL;
    if (!type)
        return SINEW_OK;
    if (!w->image_paths[index]) {
        w->image_paths[index] = image_path(w, index, type);
        if (!w->image_paths[index])
            return SN_NO_MEMORY(w->report);
        SN_TRY(sn_output_open_to(&w->files[w->file_count], w->image_paths[index], w->files->sink, w->pool, w->report));
        sn_put_bytes(&w->files[w->file_count++], image->bytes, image->byte_count);
    }
    sn_put_format(w->files, "%s %s%s\n", statement, options, sn_path_name(w->image_paths[index]));
    if (strcmp(type, "image/png") != 0 && strcmp(type, "image/jpeg") != 0 && strcmp(type, "image/webp") != 0)
        sn_warn_doubtful(w->report, "%s: a texture is written as %s, which few programs read with an OBJ", w->path,
                         type);
    return SINEW_OK;
}

static void put_numbers(sn_output *out, const char *statement, const float *values, int count) {
    sn_put_text(out, statement);
    sn_put_floats(out, values, count);
    sn_put_char(out, '\n');
}

static void note_losses(library_writer *w, const json_t *material, const sinew_model_material *m) {
    const json_t *metal = json_object_get(material, "pbrMetallicRoughness");
    sn_dropped *dropped = &w->dropped;
    sn_dropped_add_if(dropped, json_object_get(metal, "metallicRoughnessTexture"), "metallicRoughnessTexture");
    sn_dropped_add_if(dropped, json_object_get(material, "occlusionTexture"), "occlusionTexture");
    sn_dropped_add_if(dropped, m->double_sided, "doubleSided");
    sn_dropped_add_if(dropped, m->alpha_mode == SINEW_ALPHA_MASK && m->alpha_cutoff != 0.5f, "alphaCutoff");
    sn_dropped_add_if(dropped, m->nearest, "nearest filtering");
    sn_dropped_add_if(dropped, m->wrap[0] != m->wrap[1] || m->wrap[0] == SINEW_WRAP_MIRROR,
                      "mirrored or mixed wrapping");
    sn_dropped_add_if(dropped, !sn_textures_share_uvs(material), "a texture's own transform or set of UVs");
    const char *name;
    json_t *unused;
    json_object_foreach (json_object_get(material, "extensions"), name, unused)
        sn_dropped_add(dropped, "%s", name);
}

static sinew_status put_textures(library_writer *w, const json_t *material, const sinew_model_material *m) {
    const char *clamp = m->wrap[0] == SINEW_WRAP_CLAMP && m->wrap[1] == SINEW_WRAP_CLAMP ? "-clamp on " : "";
    const json_t *strength = json_object_get(json_object_get(material, "normalTexture"), "scale");
    char number[SN_NUMBER_BYTES];
    sn_print_double(number, json_number_value(strength));
    const char *bump = strength && json_number_value(strength) != 1 ? sn_format(w->pool, "-bm %s ", number) : "";
    if (!bump)
        return SN_NO_MEMORY(w->report);
    SN_TRY(put_texture(w, "map_Kd", clamp, m->color_image));
    SN_TRY(put_texture(w, "map_d", clamp, m->alpha_mode == SINEW_ALPHA_OPAQUE ? -1 : m->color_image));
    SN_TRY(put_texture(w, "map_Ke", "", m->emissive_image));
    return put_texture(w, "norm", bump, m->normal_image);
}

static sinew_status put_materials(library_writer *w, char *const *names) {
    sn_output *out = w->files;
    sn_put_text(out, signature);
    sinew_model_material m = SINEW_MODEL_MATERIAL_INIT;
    for (int i = 0; sinew_model_get_material(w->model, i, &m); i++) {
        if (!names[i])
            continue;
        sn_put_text(out, "newmtl ");
        sn_put_text(out, names[i]);
        sn_put_char(out, '\n');
        put_numbers(out, "Kd", m.color, 3);
        put_numbers(out, "Ke", m.emissive, 3);
        put_numbers(out, "d", (float[]){m.alpha_mode == SINEW_ALPHA_BLEND ? m.color[3] : 1}, 1);
        put_numbers(out, "Ns", (float[]){sn_shininess_of(m.roughness)}, 1);
        put_numbers(out, "Pr", &m.roughness, 1);
        put_numbers(out, "Pm", &m.metallic, 1);
        const json_t *material = json_array_get(carried_member(w->model->carried, "materials"), (size_t)i);
        note_losses(w, material, &m);
        SN_TRY(put_textures(w, material, &m));
        sn_put_char(out, '\n');
    }
    sn_dropped_warn(&w->dropped, w->path, "left out of the materials, as MTL cannot hold them", w->report);
    return SINEW_OK;
}

sinew_status sn_mtl_write(const sinew_model *model, const char *path, char *const *names, sn_output *obj, sn_pool *pool,
                          sinew_report *report) {
    library_writer w = {.model = model,
                        .path = path,
                        .pool = pool,
                        .report = report,
                        .files = SN_NEW(pool, sn_output, model->image_count + 1),
                        .file_count = 1,
                        .image_paths = SN_NEW(pool, const char *, model->image_count)};
    if (!w.files || !w.image_paths)
        return SN_NO_MEMORY(report);
    SN_TRY(sn_output_flush(obj, report));
    SN_TRY(sn_output_open_to(w.files, path, obj->sink, pool, report));
    sinew_status status = put_materials(&w, names);
    for (int i = 0; status == SINEW_OK && i < w.file_count; i++)
        status = sn_output_flush(&w.files[i], report);
    while (w.file_count > 0)
        status = sn_output_close(&w.files[--w.file_count], status, report);
    return status;
}
