/* Geomview's Object File Format, as text: [ST][C][N]OFF. */
#include "io/dropped.h"
#include "io/format.h"
#include "io/mesh/flat.h"
#include "io/mesh/polygons.h"

typedef struct off_reader {
    sn_text text;
    sn_polygons mesh;
    const sn_source *source;
    sinew_report *report;
    sn_dropped dropped;
    bool has_uvs, has_normals, vertex_colors;
} off_reader;

static bool next_line(sn_text *text) {
    while (sn_text_next_line(text)) {
        sn_drop_comment(&text->line);
        if (sn_skip_spaces(&text->line))
            return true;
    }
    return false;
}

static bool take_prefix(sn_span *line, const char *prefix) {
    size_t length = strlen(prefix);
    bool found = sn_span_size(*line) >= length && sn_span_is((sn_span){line->at, line->at + length}, prefix);
    line->at += found ? length : 0;
    return found;
}

/* The keyword may be absent, and some data sets run it into the counts. */
static sinew_status read_header(off_reader *r, int64_t *vertices, int64_t *faces) {
    sn_span *line = &r->text.line;
    next_line(&r->text);
    sn_span start = *line;
    r->has_uvs = take_prefix(line, "ST");
    take_prefix(line, "C");
    r->has_normals = take_prefix(line, "N");
    take_prefix(line, "C");
    if (!take_prefix(line, "OFF"))
        *line = start;
    else if (!sn_skip_spaces(line))
        next_line(&r->text);
    if (take_prefix(line, "BINARY"))
        return SN_FAIL(r->report, SINEW_ERROR_UNSUPPORTED, "line %d: binary OFF is not supported", r->text.number);
    if (!sn_take_integer(line, vertices) || !sn_take_integer(line, faces) || *vertices < 0 || *faces < 0)
        return SN_EXPECTED(&r->text, "OFF and the counts of vertices and faces", r->report);
    return SINEW_OK;
}

static sinew_status read_vertex(off_reader *r) {
    float values[12];
    sn_span numbers = r->text.line;
    int count = sn_take_floats(&r->text.line, values, SN_COUNT(values));
    int before = r->has_normals ? 6 : 3, channels = count - before - (r->has_uvs ? 2 : 0);
    if (channels < 0 || sn_skip_spaces(&r->text.line))
        return SN_EXPECTED(&r->text, "a finite number", r->report);
    if (r->mesh.vertex_count == 0)
        r->vertex_colors = channels >= 3;
    if (channels > 4 || r->vertex_colors != (channels >= 3))
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: %d numbers do not make a vertex here", r->text.number,
                       count);
    sn_dropped_add_if(&r->dropped, channels == 1 || channels == 2, "the numbers after a vertex that make no colour");
    SN_TRY(sn_polygons_add_vertex(&r->mesh, sn_far_position(r->source, numbers, v3_load(values)), r->report));
    if (r->has_normals)
        SN_TRY(sn_layer_add_value(&r->mesh, SN_LAYER_NORMAL, (float[4]){values[3], values[4], values[5]}, r->report));
    if (r->has_uvs)
        SN_TRY(sn_layer_add_value(&r->mesh, SN_LAYER_UV, (float[4]){values[count - 2], values[count - 1]}, r->report));
    values[before + 3] = channels == 4 ? values[before + 3] : -1;
    return r->vertex_colors ? sn_layer_add_value(&r->mesh, SN_LAYER_COLOR, values + before, r->report) : SINEW_OK;
}

static sinew_status read_face(off_reader *r) {
    int first = r->mesh.corner_count;
    int64_t count, index;
    if (!sn_take_integer(&r->text.line, &count) || count < 1)
        return SN_EXPECTED(&r->text, "a face's count of corners", r->report);
    while (count-- > 0) {
        if (!sn_take_integer(&r->text.line, &index))
            return SN_EXPECTED(&r->text, "an index", r->report);
        if (index < 0 || index >= r->mesh.vertex_count)
            return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: index %lld is out of range: there are %d vertices",
                           r->text.number, (long long)index, r->mesh.vertex_count);
        SN_TRY(sn_polygons_add_corner(&r->mesh, (int)index, r->report));
    }
    float color[4] = {[3] = -1};
    int channels = sn_take_floats(&r->text.line, color, 4);
    sn_dropped_add_if(&r->dropped, channels > 0 && (channels < 3 || r->vertex_colors), "the colours of faces");
    if (channels >= 3 && !r->vertex_colors)
        SN_TRY(sn_polygons_paint(&r->mesh, first, color, r->report));
    return sn_polygons_close(&r->mesh, first, -1, r->report);
}

sinew_status sn_off_read(const sn_source *source, sinew_model *model, sinew_report *report) {
    off_reader r = {.mesh = {.pool = source->scratch, .can_shift = true}, .source = source, .report = report};
    int64_t vertices, faces;
    SN_TRY(sn_text_open(&r.text, source->bytes, source->size, source->scratch, report));
    SN_TRY(read_header(&r, &vertices, &faces));
    for (int64_t i = 0; i < vertices + faces; i++) {
        if (!next_line(&r.text))
            return SN_FAIL(report, SINEW_ERROR_INPUT,
                           "line %d: the file is cut short: it promises %lld vertices and %lld faces", r.text.number,
                           (long long)vertices, (long long)faces);
        SN_TRY(i < vertices ? read_vertex(&r) : read_face(&r));
    }
    /* A list of edges may follow, but a line that could be a face means that the counts are wrong. */
    int64_t corners;
    float rest[3];
    bool has_more = next_line(&r.text);
    if (has_more &&
        (!sn_take_integer(&r.text.line, &corners) || (corners >= 3 && sn_take_floats(&r.text.line, rest, 3) == 3)))
        return SN_FAIL(report, SINEW_ERROR_INPUT,
                       "line %d: there is more than the %lld vertices and %lld faces that the header counts",
                       r.text.number, (long long)vertices, (long long)faces);
    sn_dropped_add_if(&r.dropped, has_more, "the list of edges");
    sn_dropped_warn(&r.dropped, source->path, "dropped", report);
    sn_polygons_guess_color_range(&r.mesh);
    return sn_polygons_to_model(&r.mesh, source, model, report);
}

sinew_status sn_off_write(const sinew_model *model, const sn_destination *to, sinew_report *report) {
    sn_output *out = to->out;
    sn_flat flat;
    SN_TRY(sn_flatten(model, to, SN_HOLDS_COLORS | SN_HOLDS_ALPHA, &flat, report));
    sn_put_format(out, "%sOFF\n%d %d 0\n", flat.colors ? "C" : "", flat.surface.vertex_count,
                  flat.surface.triangle_count);
    for (int v = 0; v < flat.surface.vertex_count; v++) {
        vec3 p = flat.surface.positions[v];
        sn_put_float(out, p.x);
        sn_put_floats(out, (float[]){p.y, p.z}, 2);
        for (int c = 0; flat.colors && c < 4; c++)
            sn_put_floats(out, (float[]){sn_color_byte(flat.colors[v][c])}, 1);
        sn_put_char(out, '\n');
    }
    for (int t = 0; t < flat.surface.triangle_count; t++) {
        const uint32_t *corners = flat.surface.triangles[t];
        sn_put_format(out, "3 %u %u %u\n", corners[0], corners[1], corners[2]);
    }
    return SINEW_OK;
}
