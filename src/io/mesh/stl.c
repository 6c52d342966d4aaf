/* STL, binary and text. Corners at one place become one vertex, in the order in which they first appear. */
#include "base/strings.h"
#include "io/dropped.h"
#include "io/format.h"
#include "io/mesh/exact_index.h"
#include "io/mesh/flat.h"
#include "io/mesh/polygons.h"

enum { TITLE_BYTES = 80, HEADER_BYTES = 84, FACET_BYTES = 50 };

typedef struct stl_reader {
    sn_polygons mesh;
    const sn_source *source;
    sinew_report *report;
    sn_dropped dropped;
    sn_exact_index vertices;
    vec3 corner; /* The one that is being read. */
} stl_reader;

static bool is_at_corner(const void *context, int vertex) {
    const stl_reader *r = context;
    vec3 known = r->mesh.positions[vertex];
    return known.x == r->corner.x && known.y == r->corner.y && known.z == r->corner.z;
}

static sinew_status add_corner(stl_reader *r, vec3 position) {
    uint64_t hash = exact_hash_float(exact_hash_float(exact_hash_float(0, position.x), position.y), position.z);
    r->corner = position;
    int vertex = exact_index_enter(&r->vertices, hash, is_at_corner, r, r->mesh.vertex_count, r->mesh.pool);
    if (vertex < 0)
        return SN_NO_MEMORY(r->report);
    if (vertex == r->mesh.vertex_count)
        SN_TRY(sn_polygons_add_vertex(&r->mesh, position, r->report));
    return sn_polygons_add_corner(&r->mesh, vertex, r->report);
}

/* Five bits a channel. Magics, which names a default in the title, puts red first and clears the top bit for a facet's
 * own colour; VisCAM puts blue first and sets it. */
static bool facet_color(const uint8_t *magics, unsigned bits, float color[4]) {
    bool own = magics ? !(bits >> 15) : bits >> 15;
    for (int c = 0; c < 3; c++)
        color[c] = own ? (float)(bits >> 5 * (magics ? c : 2 - c) & 31) / 31 : magics ? (float)magics[6 + c] / 255 : 1;
    color[3] = 1;
    return own || magics;
}

static sinew_status read_binary(stl_reader *r, const uint8_t *bytes, uint32_t count) {
    const uint8_t *magics = sn_find_bytes(bytes, TITLE_BYTES - 4, "COLOR=", 6), *facet = bytes + HEADER_BYTES;
    /* Writers put "COLOR=" in the title and then leave every facet zero, which is not meant as black. */
    bool any_bits = false;
    for (size_t i = 0; i < count; i++)
        any_bits |= facet[i * FACET_BYTES + 48] || facet[i * FACET_BYTES + 49];
    for (uint32_t i = 0; i < count; i++, facet += FACET_BYTES) {
        int first = r->mesh.corner_count;
        vec3 corners[3];
        float color[4];
        memcpy(corners, facet + sizeof(vec3), sizeof corners);
        for (int c = 0; c < 3; c++) {
            if (!v3_is_finite(corners[c]))
                return SN_FAIL(r->report, SINEW_ERROR_INPUT, "triangle %u: a coordinate is NaN or infinite", i);
            SN_TRY(add_corner(r, sn_far_shift(r->source, d3_from(corners[c]))));
        }
        if (any_bits && facet_color(magics, facet[48] | facet[49] << 8, color))
            SN_TRY(sn_polygons_paint(&r->mesh, first, color, r->report));
        SN_TRY(sn_polygons_close(&r->mesh, first, -1, r->report));
    }
    return SINEW_OK;
}

static bool take_keyword(sn_text *text, const char *keyword) {
    sn_text_seek_word(text);
    sn_span line = text->line;
    if (!sn_span_is(sn_take_word(&line), keyword))
        return false;
    text->line = line;
    return true;
}

static sinew_status read_facet(stl_reader *r, sn_text *text) {
    int first = r->mesh.corner_count;
    /* The normal follows from the corners, and is often zero or NaN. */
    for (int skipped = take_keyword(text, "normal") ? 0 : 3; skipped < 3; skipped++)
        sn_take_word(&text->line);
    if (!take_keyword(text, "outer") || !take_keyword(text, "loop"))
        return SN_EXPECTED(text, "\"outer loop\"", r->report);
    while (take_keyword(text, "vertex")) {
        float position[3];
        sn_span numbers = text->line;
        if (sn_take_floats(&text->line, position, 3) < 3)
            return SN_EXPECTED(text, "a finite number", r->report);
        SN_TRY(add_corner(r, sn_far_position(r->source, numbers, v3_load(position))));
    }
    if (r->mesh.corner_count - first < 3)
        return SN_EXPECTED(text, "\"vertex\"", r->report);
    if (!take_keyword(text, "endloop") || !take_keyword(text, "endfacet"))
        return SN_EXPECTED(text, "\"endloop\" and \"endfacet\"", r->report);
    return sn_polygons_close(&r->mesh, first, -1, r->report);
}

/* Just past the first "solid". */
static sinew_status read_text(stl_reader *r, sn_text *text) {
    do {
        text->line.at = text->line.end;
        sn_dropped_add_if(&r->dropped, r->mesh.vertex_count > 0, "the division into solids");
        if (take_keyword(text, "color")) {
            sn_dropped_add(&r->dropped, "color");
            text->line.at = text->line.end;
        }
        while (take_keyword(text, "facet"))
            SN_TRY(read_facet(r, text));
        if (!take_keyword(text, "endsolid") && !take_keyword(text, "end"))
            return SN_EXPECTED(text, "\"facet\" or \"endsolid\"", r->report);
        text->line.at = text->line.end;
    } while (take_keyword(text, "solid"));
    return sn_text_seek_word(text) ? SN_EXPECTED(text, "\"solid\"", r->report) : SINEW_OK;
}

/* A binary file's title may begin with "solid" too, so its length decides. */
static sinew_status read_either(stl_reader *r, const sn_source *source) {
    uint32_t count = 0;
    if (source->size >= HEADER_BYTES)
        memcpy(&count, source->bytes + TITLE_BYTES, sizeof count);
    uint64_t size = HEADER_BYTES + (uint64_t)count * FACET_BYTES; /* It may pass a 32-bit size_t. */
    if (size != source->size) {
        sn_text text;
        sinew_status status = sn_text_open(&text, source->bytes, source->size, source->scratch, NULL);
        if (status == SINEW_ERROR_MEMORY)
            return SN_NO_MEMORY(r->report);
        if (status == SINEW_OK)
            return take_keyword(&text, "solid") ? read_text(r, &text) : SN_EXPECTED(&text, "\"solid\"", r->report);
    }
    if (source->size < size || source->size >= size + FACET_BYTES)
        return SN_FAIL(r->report, SINEW_ERROR_INPUT,
                       "byte 80: a count of %u triangles needs %llu bytes, but the file has %zu%s", count,
                       (unsigned long long)size, source->size, source->size < size ? ": it is cut short" : "");
    return read_binary(r, source->bytes, count);
}

sinew_status sn_stl_read(const sn_source *source, sinew_model *model, sinew_report *report) {
    stl_reader r = {.mesh = {.pool = source->scratch, .can_shift = true}, .source = source, .report = report};
    SN_TRY(read_either(&r, source));
    sn_dropped_warn(&r.dropped, source->path, "dropped", report);
    return sn_polygons_to_model(&r.mesh, source, model, report);
}

sinew_status sn_stl_write(const sinew_model *model, const sn_destination *to, sinew_report *report) {
    sn_flat flat;
    SN_TRY(sn_flatten(model, to, 0, &flat, report));
    uint32_t count = (uint32_t)flat.surface.triangle_count;
    if (count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "STL holds only triangles, and %s has none", sn_model_label(model));
    sn_put_bytes(to->out, (char[TITLE_BYTES]){"Sinew"}, TITLE_BYTES);
    sn_put_bytes(to->out, &count, sizeof count);
    for (uint32_t t = 0; t < count; t++) {
        vec3 facet[4];
        for (int c = 0; c < 3; c++)
            facet[c + 1] = flat.surface.positions[flat.surface.triangles[t][c]];
        facet[0] = v3_unit(v3_cross(v3_sub(facet[2], facet[1]), v3_sub(facet[3], facet[1])));
        sn_put_bytes(to->out, facet, sizeof facet);
        sn_put_bytes(to->out, "\0", 2);
    }
    return SINEW_OK;
}
