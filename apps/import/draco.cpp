// Decodes Draco streams with Draco's own library.
#include <cstdio>
#include <cstring>
#include <vector>

#include <draco/compression/decode.h>

#include "import.h"

namespace {

struct Request {
    const char *at, *end;

    const char *take(size_t size) {
        if (size > static_cast<size_t>(end - at))
            import_fail("the request is cut short");
        at += size;
        return at - size;
    }

    uint32_t word() {
        uint32_t value = 0;
        std::memcpy(&value, take(sizeof value), sizeof value);
        return value;
    }
};

void put(const void *bytes, size_t size) {
    std::fwrite(bytes, 1, size, stdout);
    std::fwrite("\0\0\0", 1, -size % 4, stdout);
}

template <typename T> void put_values(const draco::PointAttribute &attribute, uint32_t count, uint32_t width) {
    std::vector<T> values(static_cast<size_t>(count) * width);
    for (uint32_t v = 0; v < count; v++)
        if (!attribute.ConvertValue<T>(attribute.mapped_index(draco::PointIndex(v)), static_cast<int8_t>(width),
                                       &values[static_cast<size_t>(v) * width]))
            import_fail("Draco attribute %u does not fit its accessor's component type", attribute.unique_id());
    put(values.data(), values.size() * sizeof(T));
}

void put_attribute(const draco::Mesh &mesh, Request &request) {
    uint32_t id = request.word(), component = request.word(), width = request.word();
    const draco::PointAttribute *attribute = mesh.GetAttributeByUniqueId(id);
    if (!attribute)
        import_fail("the Draco data has no attribute %u", id);
    switch (component) {
    case 5120: return put_values<int8_t>(*attribute, mesh.num_points(), width);
    case 5121: return put_values<uint8_t>(*attribute, mesh.num_points(), width);
    case 5122: return put_values<int16_t>(*attribute, mesh.num_points(), width);
    case 5123: return put_values<uint16_t>(*attribute, mesh.num_points(), width);
    case 5125: return put_values<uint32_t>(*attribute, mesh.num_points(), width);
    default: return put_values<float>(*attribute, mesh.num_points(), width);
    }
}

void decode(Request &request) {
    uint32_t view = request.word(), size = request.word();
    draco::DecoderBuffer buffer;
    buffer.Init(request.take(size), size);
    draco::Mesh mesh;
    draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, &mesh);
    if (!status.ok())
        import_fail("buffer view %u: the Draco data is damaged: %s", view, status.error_msg());

    std::vector<uint32_t> words{mesh.num_points(), 3 * mesh.num_faces()};
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face)
        for (draco::PointIndex corner : mesh.face(face))
            words.push_back(corner.value());
    put(words.data(), words.size() * sizeof(uint32_t));
    for (uint32_t left = request.word(); left > 0; left--)
        put_attribute(mesh, request);
}

} // namespace

void import_draco(const char *bytes, size_t size) {
    try {
        for (Request request{bytes, bytes + size}; request.at < request.end;)
            decode(request);
    } catch (const std::exception &) {
        import_out_of_memory();
    }
}
