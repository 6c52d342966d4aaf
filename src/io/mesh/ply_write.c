/* Stanford PLY, binary and little-endian. */
#include "io/format.h"
#include "io/mesh/flat.h"

sinew_status sn_ply_write(const sinew_model *model, const sn_destination *to, sinew_report *report) {
    sn_output *out = to->out;
    sn_flat flat;
    SN_TRY(sn_flatten(model, to, SN_HOLDS_NORMALS | SN_HOLDS_UVS | SN_HOLDS_COLORS | SN_HOLDS_ALPHA, &flat, report));
    sn_put_format(out, "ply\nformat binary_little_endian 1.0\nelement vertex %d\n", flat.surface.vertex_count);
    sn_put_text(out, "property float x\nproperty float y\nproperty float z\n");
    sn_put_text(out, flat.normals ? "property float nx\nproperty float ny\nproperty float nz\n" : "");
    sn_put_text(out, flat.uvs ? "property float s\nproperty float t\n" : "");
    sn_put_text(out, flat.colors
                         ? "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\n"
                         : "");
    sn_put_format(out, "element face %d\nproperty list uchar int vertex_indices\nend_header\n",
                  flat.surface.triangle_count);
    for (int v = 0; v < flat.surface.vertex_count; v++) {
        sn_put_bytes(out, &flat.surface.positions[v], sizeof(vec3));
        if (flat.normals)
            sn_put_bytes(out, &flat.normals[v], sizeof(vec3));
        if (flat.uvs)
            sn_put_bytes(out, flat.uvs[v], sizeof *flat.uvs);
        for (int c = 0; flat.colors && c < 4; c++)
            sn_put_char(out, (char)sn_color_byte(flat.colors[v][c]));
    }
    for (int t = 0; t < flat.surface.triangle_count; t++) {
        sn_put_char(out, 3);
        sn_put_bytes(out, flat.surface.triangles[t], sizeof *flat.surface.triangles);
    }
    return SINEW_OK;
}
