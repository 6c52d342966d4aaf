/* Buffers and buffer views, each loaded when it is first used, and EXT_meshopt_compression. */
#include <meshoptimizer.h>

#include "io/base64.h"
#include "io/gltf/reader.h"

sinew_status sn_gltf_data_uri(gltf_reader *r, const char *uri, gltf_view *bytes) {
    const char *text = strchr(uri, ',');
    if (!text || text - uri < 7 || strncmp(text - 7, ";base64", 7) != 0)
        return GLTF_BAD(r, "the data URI is not in base64");
    uint8_t *data = SN_RAW(r->source->scratch, uint8_t, strlen(text) / 4 * 3 + 3);
    if (!data)
        return SN_NO_MEMORY(r->report);
    ptrdiff_t size = sn_base64_decode(text + 1, data);
    *bytes = (gltf_view){data, (size_t)size, 0};
    return size < 0 ? GLTF_BAD(r, "the data URI has a character that is not base64") : SINEW_OK;
}

sinew_status sn_gltf_count_file(gltf_reader *r, const char *name, size_t size) {
    if (!json_object_get(r->seen_files, name)) {
        if (json_object_set_new_nocheck(r->seen_files, name, json_true()) != 0)
            return SN_NO_MEMORY(r->report);
        r->allowance += SN_MOST_EXPANSION * size;
    }
    return sn_gltf_spend(r, size);
}

static sinew_status read_buffer_file(gltf_reader *r, const char *uri, gltf_view *buffer) {
    const sn_source *source = r->source;
    const char *reference = sn_uri_decode(source->scratch, uri);
    if (!reference)
        return SN_NO_MEMORY(r->report);
    char *path;
    sn_bytes file;
    SN_TRY(sn_input_resolve(source->path, reference, source->options, source->scratch, &path, r->report));
    SN_TRY(sn_input_read(path, source->options, source->scratch, &file, r->report));
    *buffer = (gltf_view){file.data, file.size, 0};
    return sn_gltf_count_file(r, path, file.size);
}

static sinew_status load_buffer(gltf_reader *r, int index) {
    const json_t *object = gltf_item(r, "buffers", index);
    const char *uri = gltf_text(object, "uri");
    gltf_view buffer = r->binary_chunk;
    int length;
    SN_TRY(sn_gltf_integer(r, object, "byteLength", GLTF_REQUIRED, &length));
    if (uri)
        SN_TRY(strncmp(uri, "data:", 5) == 0 ? sn_gltf_data_uri(r, uri, &buffer) : read_buffer_file(r, uri, &buffer));
    else if (index > 0 || !buffer.data)
        return GLTF_BAD(r, "it has no \"uri\", and the file has no binary chunk for it");
    if (buffer.size < (size_t)length)
        return GLTF_BAD(r, "it is cut short: %zu of its %d bytes are there", buffer.size, length);
    r->buffers[index] = buffer;
    return SINEW_OK;
}

/* The stretch of a buffer that `object` names. */
static sinew_status locate(gltf_reader *r, const json_t *object, gltf_view *view) {
    int buffer, offset, length, stride;
    SN_TRY(sn_gltf_needed_index(r, object, "buffer", "buffers", &buffer));
    SN_TRY(sn_gltf_integer(r, object, "byteOffset", 0, &offset));
    SN_TRY(sn_gltf_integer(r, object, "byteLength", GLTF_REQUIRED, &length));
    SN_TRY(sn_gltf_integer(r, object, "byteStride", 0, &stride));
    if (!r->buffers[buffer].data)
        GLTF_AT(r, load_buffer(r, buffer), "buffer %d", buffer);
    if ((size_t)offset + (size_t)length > r->buffers[buffer].size)
        return GLTF_BAD(r, "%d bytes from byte %d run past the end of buffer %d, which has %zu", length, offset, buffer,
                        r->buffers[buffer].size);
    *view = (gltf_view){r->buffers[buffer].data + offset, (size_t)length, (size_t)stride};
    return SINEW_OK;
}

static bool is(const char *text, const char *word) { return text && strcmp(text, word) == 0; }

/* meshoptimizer asserts what its caller must see to, so each stride is checked first. */
static bool decode_stream(const char *mode, gltf_view packed, size_t count, uint8_t *data) {
    size_t stride = packed.stride;
    bool indices = stride == 2 || stride == 4;
    if (is(mode, "ATTRIBUTES") && stride % 4 == 0)
        return meshopt_decodeVertexBuffer(data, count, stride, packed.data, packed.size) == 0;
    if (is(mode, "TRIANGLES") && indices && count % 3 == 0)
        return meshopt_decodeIndexBuffer(data, count, stride, packed.data, packed.size) == 0;
    return is(mode, "INDICES") && indices &&
           meshopt_decodeIndexSequence(data, count, stride, packed.data, packed.size) == 0;
}

static bool undo_filter(const char *filter, size_t count, size_t stride, uint8_t *data) {
    if (is(filter, "OCTAHEDRAL") && (stride == 4 || stride == 8))
        meshopt_decodeFilterOct(data, count, stride);
    else if (is(filter, "QUATERNION") && stride == 8)
        meshopt_decodeFilterQuat(data, count, stride);
    else if (is(filter, "EXPONENTIAL") && stride % 4 == 0)
        meshopt_decodeFilterExp(data, count, stride);
    else
        return !filter || is(filter, "NONE");
    return true;
}

static sinew_status decode_meshopt(gltf_reader *r, const json_t *object, const json_t *extension, gltf_view *view) {
    enum { VERTEX_CODEC_1 = 0xa1, MOST_STRIDE = 256 };
    const char *mode = gltf_text(extension, "mode"), *filter = gltf_text(extension, "filter");
    gltf_view packed;
    int count, stride;
    SN_TRY(locate(r, extension, &packed));
    SN_TRY(sn_gltf_integer(r, extension, "count", GLTF_REQUIRED, &count));
    SN_TRY(sn_gltf_integer(r, object, "byteStride", 0, &stride));
    if (packed.stride == 0 || packed.stride > MOST_STRIDE || packed.size == 0)
        return GLTF_BAD(r, "its meshopt data is empty, or has a stride outside 1 to %d", MOST_STRIDE);
    if (is(filter, "COLOR") || (is(mode, "ATTRIBUTES") && packed.data[0] == VERTEX_CODEC_1))
        return SN_FAIL(r->report, SINEW_ERROR_UNSUPPORTED,
                       "KHR_meshopt_compression cannot be decoded; export with EXT_meshopt_compression, or with none");
    size_t size = (size_t)count * packed.stride;
    SN_TRY(sn_gltf_spend(r, size));
    uint8_t *data = SN_RAW(r->source->scratch, uint8_t, size);
    if (!data)
        return SN_NO_MEMORY(r->report);
    if (!decode_stream(mode, packed, (size_t)count, data) || !undo_filter(filter, (size_t)count, packed.stride, data))
        return GLTF_BAD(r, "its meshopt data is damaged, or does not fit its mode, filter, count and stride");
    *view = (gltf_view){data, size, (size_t)stride};
    return SINEW_OK;
}

/* The newer extension is tried only where the file has no plain copy of the data. */
static const json_t *packing_of(const gltf_reader *r, const json_t *view) {
    const json_t *packing = sn_json_extension(view, "EXT_meshopt_compression");
    const json_t *buffer = gltf_item(r, "buffers", (int)json_integer_value(json_object_get(view, "buffer")));
    return packing || gltf_text(buffer, "uri") ? packing : sn_json_extension(view, "KHR_meshopt_compression");
}

sinew_status sn_gltf_view(gltf_reader *r, int index, gltf_view *view) {
    if (!r->views[index].data) {
        const json_t *object = gltf_item(r, "bufferViews", index), *packing = packing_of(r, object);
        GLTF_AT(r, packing ? decode_meshopt(r, object, packing, view) : locate(r, object, view), "buffer view %d",
                index);
        r->views[index] = *view;
    }
    *view = r->views[index];
    return SINEW_OK;
}
