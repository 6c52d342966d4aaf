/* Names what a glTF holds that Sinew drops, or keeps without applying. */
#include "io/dropped.h"
#include "io/gltf/reader.h"

/* Extensions that are applied, or that leave the geometry, the nodes and the clips as they are. By prefix. */
static bool is_understood(const char *name) {
    static const char *const known[] = {"KHR_draco_mesh_compression",
                                        "EXT_meshopt_compression",
                                        "KHR_meshopt_compression",
                                        "KHR_mesh_quantization",
                                        "KHR_texture_transform",
                                        "KHR_texture_basisu",
                                        "EXT_texture_webp",
                                        "EXT_texture_avif",
                                        "MSFT_texture_dds",
                                        "KHR_materials_",
                                        "KHR_lights_punctual",
                                        "EXT_lights_",
                                        "KHR_xmp",
                                        "KHR_animation_pointer",
                                        "EXT_mesh_gpu_instancing",
                                        "KHR_node_visibility",
                                        "VRM",
                                        "SINEW_"};
    for (int i = 0; i < SN_COUNT(known); i++)
        if (strncmp(name, known[i], strlen(known[i])) == 0)
            return true;
    return false;
}

const char *sn_gltf_unknown_requirement(const gltf_reader *r) {
    size_t i;
    json_t *name;
    json_array_foreach (json_object_get(r->root, "extensionsRequired"), i, name)
        if (json_is_string(name) && !is_understood(json_string_value(name)))
            return json_string_value(name);
    return NULL;
}

static void note_losses(gltf_reader *r, sn_dropped *dropped) {
    static const char *const named[] = {"nodes", "meshes", "skins", "animations", "images"};
    static const char *const rebuilt[] = {"accessors", "bufferViews", "buffers"};
    for (int t = 0; t < SN_COUNT(named); t++) {
        for (int i = 0; i < gltf_count(r, named[t]); i++) {
            const json_t *name = json_object_get(gltf_item(r, named[t], i), "name");
            sn_dropped_add_if(dropped,
                              json_is_string(name) && strlen(json_string_value(name)) < json_string_length(name),
                              "the rest of a name after \\u0000");
            sn_dropped_add_if(dropped, name && !json_is_string(name) && !json_is_null(name), "names that are not text");
        }
    }
    for (int t = 0; t < SN_COUNT(rebuilt); t++) {
        for (int i = 0; i < gltf_count(r, rebuilt[t]); i++) {
            const json_t *element = gltf_item(r, rebuilt[t], i);
            if (json_object_get(element, "extras"))
                sn_dropped_add(dropped, "the extras of %s", rebuilt[t]);
            const char *name;
            json_t *unused;
            json_object_foreach (json_object_get(element, "extensions"), name, unused)
                if (!is_understood(name))
                    sn_dropped_add(dropped, "%s on %s", name, rebuilt[t]);
        }
    }
}

static void note_unapplied(gltf_reader *r, sn_dropped *unapplied) {
    /* Each changes what is shown wherever it is used. */
    static const char *const showing[] = {"KHR_gaussian_splatting", "KHR_interactivity", "CESIUM_RTC",
                                          "KHR_techniques_webgl", "WEB3D_quantized_attributes"};
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(r->root, "extensionsUsed"), i, item)
        for (int s = 0; json_is_string(item) && s < SN_COUNT(showing); s++)
            sn_dropped_add_if(unapplied, strcmp(json_string_value(item), showing[s]) == 0, showing[s]);
    json_array_foreach (json_object_get(r->root, "extensionsRequired"), i, item)
        if (json_is_string(item) && !is_understood(json_string_value(item)))
            sn_dropped_add(unapplied, "%.60s (which the file requires)", json_string_value(item));
    json_array_foreach (json_object_get(r->root, "nodes"), i, item) {
        sn_dropped_add_if(unapplied, sn_json_extension(item, "EXT_mesh_gpu_instancing"),
                          "EXT_mesh_gpu_instancing (each mesh is shown once)");
        sn_dropped_add_if(unapplied,
                          json_is_false(json_object_get(sn_json_extension(item, "KHR_node_visibility"), "visible")),
                          "KHR_node_visibility (hidden meshes are shown)");
        sn_dropped_add_if(unapplied, sn_json_extension(item, "VRMC_node_constraint"), "VRMC_node_constraint");
    }
}

void sn_gltf_warn_of_unapplied(gltf_reader *r) {
    sn_dropped dropped = {0};
    sn_dropped unapplied = {0};
    note_losses(r, &dropped);
    note_unapplied(r, &unapplied);
    sn_dropped_warn(&dropped, r->source->path, "dropped", r->report);
    sn_dropped_warn(
        &unapplied, r->source->path,
        "these extensions are kept in a glTF output, but are not applied to poses, pictures or other formats",
        r->report);
}
