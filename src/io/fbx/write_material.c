/* Materials, as the Phong model that every importer reads, and their images, which go inside the file. */
#include <ctype.h>

#include "io/fbx/writer.h"
#include "io/image.h"
#include "io/mesh/flat.h"
#include "model/json.h"

enum { MOST_NAME_BYTES = 48 };

/* Importers unpack an image to a file of this name, so it is plain and no other image's. NULL for a kind of image that
 * they do not read. */
static const char *image_file(fbx_writer *w, int index) {
    const sn_image *image = &w->model->images[index];
    const char *type = image->bytes ? sn_image_type(image->bytes, image->byte_count) : NULL;
    bool png = type && strcmp(type, "image/png") == 0;
    if (!png && !(type && strcmp(type, "image/jpeg") == 0)) {
        FBX_LOSS(w, "images that are missing, or other than PNG and JPEG, so those textures are left out");
        return NULL;
    }
    char *stem = sn_path_stem(w->pool, image->name && *image->name ? image->name : sn_path_name(w->path));
    for (char *c = stem; c && *c; c++)
        *c = (char)((unsigned char)*c < 0x80 && (isalnum(*c) || *c == '-') ? *c : '_');
    return stem ? sn_format(w->pool, "%.*s_%d.%s", MOST_NAME_BYTES, stem, index, png ? "png" : "jpg") : NULL;
}

static int64_t video_id(fbx_writer *w, int index, const char *file) {
    if (w->video_ids[index])
        return w->video_ids[index];
    const sn_image *image = &w->model->images[index];
    fbx_encoder *out = w->out;
    w->video_ids[index] = sn_fbx_open_object(w, FBX_VIDEO, file, NULL, "Clip");
    sn_fbx_put(out, "Type", "S", "Clip");
    sn_fbx_open(out, "Properties70", "");
    sn_fbx_put(out, "P", "SSSSS", "Path", "KString", "XRefUrl", "", file);
    sn_fbx_close(out);
    sn_fbx_put(out, "UseMipMap", "I", 0);
    sn_fbx_put(out, "Filename", "S", file);
    sn_fbx_put(out, "RelativeFilename", "S", file);
    sn_fbx_put(out, "Content", "R", image->bytes, image->byte_count);
    sn_fbx_close(out);
    return w->video_ids[index];
}

/* Returns the texture, or 0 where there is none. */
static int64_t write_texture(fbx_writer *w, int64_t material, const char *property, int image, const sinew_wrap *wrap) {
    const char *file = image >= 0 ? image_file(w, image) : NULL;
    if (!file)
        return 0;
    fbx_encoder *out = w->out;
    int64_t video = video_id(w, image, file);
    int64_t texture = sn_fbx_open_object(w, FBX_TEXTURE, file, NULL, "");
    sn_fbx_put(out, "Type", "S", "TextureVideoClip");
    sn_fbx_put(out, "Version", "I", 202);
    sn_fbx_put(out, "TextureName", "N", file, "Texture");
    sn_fbx_open(out, "Properties70", "");
    sn_fbx_put(out, "P", "SSSSS", "UVSet", "KString", "", "", "UV0");
    sn_fbx_put_integer(w, "UseMaterial", "bool", 1);
    sn_fbx_put_integer(w, "WrapModeU", "enum", wrap[0] == SINEW_WRAP_CLAMP);
    sn_fbx_put_integer(w, "WrapModeV", "enum", wrap[1] == SINEW_WRAP_CLAMP);
    sn_fbx_close(out);
    sn_fbx_put(out, "Media", "N", file, "Video");
    sn_fbx_put(out, "FileName", "S", file);
    sn_fbx_put(out, "RelativeFilename", "S", file);
    sn_fbx_close(out);
    sn_fbx_connect(w, video, texture, NULL);
    sn_fbx_connect(w, texture, material, property);
    if (wrap[0] == SINEW_WRAP_MIRROR || wrap[1] == SINEW_WRAP_MIRROR)
        FBX_LOSS(w, "mirrored tiling, so such textures repeat plainly");
    return texture;
}

/* Blender's conventions for the two physical factors, which other importers approach: shininess is
 * (10 (1 - roughness))^2, and the reflection factor is the metalness. */
static void write_factors(fbx_writer *w, const sinew_model_material *m) {
    const double specular = 0.25; /* Blender's reading of it gives a reflectance of 4%, as glTF's dielectrics have. */
    double opacity = m->alpha_mode == SINEW_ALPHA_BLEND ? m->color[3] : 1;
    double shininess = squaref(10 * (1 - clampf(m->roughness, 0, 1)));
    sn_fbx_open(w->out, "Properties70", "");
    sn_fbx_put_vector(w, "DiffuseColor", "Color", d3_from(v3_load(m->color)));
    sn_fbx_put_number(w, "DiffuseFactor", 1);
    sn_fbx_put_vector(w, "EmissiveColor", "Color", d3_from(v3_load(m->emissive)));
    sn_fbx_put_number(w, "EmissiveFactor", 1);
    sn_fbx_put_vector(w, "AmbientColor", "Color", d3(0, 0, 0));
    sn_fbx_put_vector(w, "TransparentColor", "Color", d3(1, 1, 1));
    sn_fbx_put_number(w, "TransparencyFactor", 1 - opacity);
    sn_fbx_put(w->out, "P", "SSSSD", "Opacity", "double", "Number", "", opacity);
    sn_fbx_put_vector(w, "SpecularColor", "Color", d3(specular, specular, specular));
    sn_fbx_put_number(w, "SpecularFactor", specular);
    sn_fbx_put_number(w, "ShininessExponent", shininess);
    sn_fbx_put(w->out, "P", "SSSSD", "Shininess", "double", "Number", "", shininess);
    sn_fbx_put_number(w, "ReflectionFactor", m->metallic);
    sn_fbx_close(w->out);
}

static void warn_of_losses(fbx_writer *w, int index, const sinew_model_material *m) {
    const json_t *material = json_array_get(carried_member(w->model->carried, "materials"), (size_t)index);
    if (json_object_get(json_object_get(material, "pbrMetallicRoughness"), "metallicRoughnessTexture"))
        FBX_LOSS(w, "textures of metalness and roughness, which are left out");
    if (json_object_get(material, "occlusionTexture"))
        FBX_LOSS(w, "occlusion textures, which are left out");
    if (!sn_textures_share_uvs(material))
        FBX_LOSS(w, "a texture's own transform or set of UVs, so every texture takes those of the colour");
    if (m->double_sided)
        FBX_LOSS(w, "whether a material is double-sided; set that in the engine");
    const char *name;
    json_t *extension;
    json_object_foreach (json_object_get(material, "extensions"), name, extension)
        sn_warn_dropped(w->report, "%s: FBX does not hold the glTF extension %s, which is left out", w->path, name);
}

int64_t sn_fbx_material_id(fbx_writer *w, int material) {
    int64_t *id = &w->material_ids[material < 0 ? sinew_model_material_count(w->model) : material];
    if (*id)
        return *id;
    sinew_model_material m = SINEW_MODEL_MATERIAL_INIT;
    if (sinew_model_get_material(w->model, material, &m))
        warn_of_losses(w, material, &m);
    const char *name = material < 0 ? "DefaultMaterial" : *m.name ? m.name : sn_format(w->pool, "Material%d", material);
    *id = sn_fbx_open_object(w, FBX_MATERIAL, name, NULL, "");
    sn_fbx_put(w->out, "Version", "I", 102);
    sn_fbx_put(w->out, "ShadingModel", "S", "phong");
    sn_fbx_put(w->out, "MultiLayer", "I", 0);
    write_factors(w, &m);
    sn_fbx_close(w->out);
    int64_t color = write_texture(w, *id, "DiffuseColor", m.color_image, m.wrap);
    if (color && m.alpha_mode != SINEW_ALPHA_OPAQUE)
        sn_fbx_connect(w, color, *id, "TransparencyFactor");
    write_texture(w, *id, "NormalMap", m.normal_image, m.wrap);
    write_texture(w, *id, "EmissiveColor", m.emissive_image, m.wrap);
    return *id;
}
