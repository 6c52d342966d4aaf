/* Reading glTF and GLB: the container, the root, and the order of the rest. */
#include "io/gltf/reader.h"

enum { GLB_HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8 };

static uint32_t word_at(const uint8_t *bytes, size_t at) {
    uint32_t word;
    memcpy(&word, bytes + at, sizeof word);
    return word;
}

static sinew_status split_glb(gltf_reader *r, gltf_view *text) {
    const uint8_t *bytes = r->source->bytes;
    if (r->source->size < GLB_HEADER_BYTES + CHUNK_HEADER_BYTES)
        return GLTF_BAD(r, "byte %zu: the file is cut short within its header", r->source->size);
    if (word_at(bytes, 4) != 2)
        return SN_FAIL(r->report, SINEW_ERROR_UNSUPPORTED, "byte 4: this is GLB version %u; only 2 is read",
                       word_at(bytes, 4));
    size_t size = word_at(bytes, 8);
    if (size > r->source->size)
        return GLTF_BAD(r, "byte %zu: the file is cut short; its header gives %zu bytes", r->source->size, size);
    *text = (gltf_view){0};
    for (size_t at = GLB_HEADER_BYTES; at + CHUNK_HEADER_BYTES <= size;) {
        gltf_view chunk = {bytes + at + CHUNK_HEADER_BYTES, word_at(bytes, at), 0};
        if (chunk.size > size - at - CHUNK_HEADER_BYTES)
            return GLTF_BAD(r, "byte %zu: a chunk of %zu bytes runs past the end of the file", at, chunk.size);
        if (word_at(bytes, at + 4) == GLB_JSON && !text->data)
            *text = chunk;
        else if (word_at(bytes, at + 4) == GLB_BINARY && !r->binary_chunk.data)
            r->binary_chunk = chunk;
        else if (chunk.size > 0)
            sn_warn_dropped(r->report, "%s: chunks besides the JSON and the binary one are dropped", r->source->path);
        at += CHUNK_HEADER_BYTES + chunk.size;
    }
    /* Some writers pad the text with zeros, not spaces. */
    while (text->size > 0 && text->data[text->size - 1] == 0)
        text->size--;
    return text->data ? SINEW_OK : GLTF_BAD(r, "byte 12: there is no JSON chunk");
}

static sinew_status parse_root(gltf_reader *r) {
    static const char *const tables[] = {"accessors", "animations", "buffers", "bufferViews", "cameras",
                                         "images",    "materials",  "meshes",  "nodes",       "samplers",
                                         "scenes",    "skins",      "textures"};
    gltf_view text = {r->source->bytes, r->source->size, 0};
    if (text.size >= 4 && word_at(text.data, 0) == GLB_MAGIC)
        SN_TRY(split_glb(r, &text));
    SN_TRY(sn_json_parse_file(r->source->path, text.data, text.size, r->source->scratch, &r->root, r->report));
    carried_release(r->model->carried);
    r->model->carried = carried_from(r->root);

    const json_t *asset = json_object_get(r->root, "asset");
    const char *version = gltf_text(asset, "version"), *least = gltf_text(asset, "minVersion");
    if (!version)
        return GLTF_BAD(r, "this JSON is no glTF: it has no asset.version");
    if (version[0] != '2' || (version[1] && version[1] != '.') || (least && strcmp(least, "2.0") != 0))
        return SN_FAIL(r->report, SINEW_ERROR_UNSUPPORTED, "asset: it needs glTF %s; only 2.0 is read",
                       least ? least : version);
    for (int i = 0; i < SN_COUNT(tables); i++)
        SN_TRY(sn_gltf_check_table(r, r->root, tables[i]));
    return SINEW_OK;
}

static sinew_status read_table(gltf_reader *r, const char *table, const char *noun,
                               sinew_status (*read)(gltf_reader *, json_t *)) {
    for (int i = 0; i < gltf_count(r, table); i++)
        GLTF_AT(r, read(r, gltf_item(r, table, i)), "%s %d", noun, i);
    return SINEW_OK;
}

static void forget_decoded_extensions(json_t *names) {
    static const char *const decoded[] = {"KHR_draco_mesh_compression", "EXT_meshopt_compression",
                                          "KHR_meshopt_compression", "KHR_mesh_quantization"};
    for (size_t i = json_array_size(names); i-- > 0;) {
        const char *name = json_string_value(json_array_get(names, i));
        bool drop = !name;
        for (int d = 0; !drop && d < SN_COUNT(decoded); d++)
            drop = strcmp(name, decoded[d]) == 0;
        if (drop)
            json_array_remove(names, i);
    }
}

static sinew_status read_document(gltf_reader *r) {
    sn_pool *scratch = r->source->scratch;
    SN_TRY(parse_root(r));
    r->buffers = SN_NEW(scratch, gltf_view, gltf_count(r, "buffers"));
    r->views = SN_NEW(scratch, gltf_view, gltf_count(r, "bufferViews") + 1);
    if (!r->buffers || !r->views || !r->seen_files)
        return SN_NO_MEMORY(r->report);
    sn_gltf_drop_mistyped(r);
    sn_gltf_warn_of_unapplied(r);
    r->unknown_requirement = sn_gltf_unknown_requirement(r);
    SN_TRY(sn_gltf_check_carried(r));
    SN_TRY(sn_gltf_decode_draco(r));
    if (!(r->used_accessors = SN_NEW(scratch, bool, gltf_count(r, "accessors"))))
        return SN_NO_MEMORY(r->report);
    SN_TRY(read_table(r, "meshes", "mesh", sn_gltf_read_mesh));
    SN_TRY(sn_gltf_read_nodes(r));
    SN_TRY(read_table(r, "skins", "skin", sn_gltf_read_skin));
    SN_TRY(sn_gltf_check_skinning(r));
    SN_TRY(read_table(r, "animations", "animation", sn_gltf_read_clip));
    SN_TRY(read_table(r, "images", "image", sn_gltf_read_image));
    SN_TRY(sn_gltf_keep_blobs(r));
    forget_decoded_extensions(json_object_get(r->root, "extensionsUsed"));
    forget_decoded_extensions(json_object_get(r->root, "extensionsRequired"));
    json_decref(sn_gltf_remainder(r->root, "accessors animations buffers bufferViews images meshes nodes skins"));
    return scratch->failed ? SN_NO_MEMORY(r->report) : SINEW_OK;
}

sinew_status sn_gltf_read(const sn_source *source, sinew_model *model, sinew_report *report) {
    gltf_reader r = {.source = source, .model = model, .report = report, .seen_files = json_object()};
    r.allowance = sn_allowance_of(source);
    sinew_status status = read_document(&r);
    json_decref(r.seen_files);
    return status;
}
