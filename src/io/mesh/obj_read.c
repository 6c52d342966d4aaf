/* Wavefront OBJ. Objects and groups become one mesh, as they share one list of vertices. */
#include "base/strings.h"
#include "io/dropped.h"
#include "io/format.h"
#include "io/mesh/mtl.h"
#include "io/mesh/polygons.h"

enum { MOST_MATERIALS = 65536 };

/* A face may use what comes later in the file, so the range is checked at the end, on the highest index. */
typedef struct highest_index {
    int64_t index;
    int line;
} highest_index;

typedef struct obj_reader {
    const sn_source *source;
    sinew_report *report;
    sn_text text;
    sn_polygons mesh;
    json_t *libraries, *materials;
    int material;
    sn_span part_names[2]; /* Of the latest object, and the latest group. */
    bool has_parts, has_smoothing, has_points;
    sn_dropped dropped;
    highest_index highest[3]; /* Of vertices, UVs and normals. */
} obj_reader;

static sinew_status at_line(obj_reader *r, sinew_status status) {
    if (status != SINEW_OK)
        sn_report_prefix(r->report, "line %d", r->text.number);
    return status;
}

static bool at_end(sn_span *line) { return !sn_skip_spaces(line) || *line->at == '#'; }

/* True if a backslash carries the statement over to the next line, which then becomes the current one. */
static bool continues(obj_reader *r) {
    sn_span rest = sn_span_trim(r->text.line);
    return sn_span_size(rest) == 1 && *rest.at == '\\' && sn_text_next_line(&r->text);
}

static sinew_status read_numbers(obj_reader *r, float *values, int least, int most, int *count) {
    *count = 0;
    do
        *count += sn_take_floats(&r->text.line, values + *count, most - *count);
    while (!at_end(&r->text.line) && continues(r));
    if (*count < least || (*count < most && !at_end(&r->text.line)))
        return SN_EXPECTED(&r->text, "a finite number", r->report);
    return SINEW_OK;
}

static sinew_status read_vertex(obj_reader *r) {
    float values[7] = {[6] = -1};
    int count;
    sn_span numbers = r->text.line;
    SN_TRY(read_numbers(r, values, 3, 7, &count));
    vec3 position = sn_far_position(r->source, numbers, v3_load(values));
    SN_TRY(at_line(r, sn_polygons_add_vertex(&r->mesh, position, r->report)));
    const sn_layer *colors = &r->mesh.layers[SN_LAYER_COLOR];
    while (count >= 6 && colors->count < r->mesh.vertex_count)
        SN_TRY(sn_layer_add_value(
            &r->mesh, SN_LAYER_COLOR,
            colors->count + 1 == r->mesh.vertex_count ? values + 3 : (const float[]){-1, -1, -1, -1}, r->report));
    return SINEW_OK;
}

static sinew_status read_layer_value(obj_reader *r, int layer) {
    float values[4] = {0};
    int count;
    /* Exporters write "nan" for the normal of a face without area. Such a normal is made anew. */
    if (layer == SN_LAYER_NORMAL && sn_skip_spaces(&r->text.line) &&
        (sn_find_bytes(r->text.line.at, sn_span_size(r->text.line), "nan", 3) ||
         sn_find_bytes(r->text.line.at, sn_span_size(r->text.line), ".#", 2)))
        sn_warn_repaired(r->report, "%s: normals that are NaN are made anew from the faces", r->source->path);
    else
        SN_TRY(read_numbers(r, values, layer == SN_LAYER_UV ? 1 : 3, 3, &count));
    values[2] = layer == SN_LAYER_UV ? 0 : values[2];
    return at_line(r, sn_layer_add_value(&r->mesh, layer, values, r->report));
}

/* Reads an index from 1, or a negative one that counts back from the `count` so far, and gives it from 0. */
static sinew_status read_index(obj_reader *r, int kind, int count, int *index) {
    sn_span *line = &r->text.line;
    int64_t number;
    const char *end = sn_parse_integer(line->at, line->end, &number);
    if (!end || (end < line->end && !sn_is_space(*end) && *end != '/' && *end != '#' && *end != '\\'))
        return SN_EXPECTED(&r->text, "an index", r->report);
    line->at = end;
    if ((number == 0 && kind == 0) || number < -count)
        return SN_FAIL(r->report, SINEW_ERROR_INPUT,
                       "line %d: index %lld is out of range: indices count from 1, or back from -1", r->text.number,
                       (long long)number);
    if (number > r->highest[kind].index)
        r->highest[kind] = (highest_index){number, r->text.number};
    *index = (int)(number < 0 ? count + number : (number - 1) % INT32_MAX);
    return SINEW_OK;
}

static sinew_status read_corner(obj_reader *r) {
    static const int layers[] = {0, SN_LAYER_UV, SN_LAYER_NORMAL};
    sn_span *line = &r->text.line;
    int index;
    SN_TRY(read_index(r, 0, r->mesh.vertex_count, &index));
    SN_TRY(at_line(r, sn_polygons_add_corner(&r->mesh, index, r->report)));
    for (int kind = 1; kind < 3 && line->at < line->end && *line->at == '/'; kind++) {
        if (++line->at == line->end || *line->at == '/' || sn_is_space(*line->at))
            continue;
        SN_TRY(read_index(r, kind, r->mesh.layers[layers[kind]].count, &index));
        SN_TRY(sn_layer_set_corner(&r->mesh, layers[kind], r->mesh.corner_count - 1, index, r->report));
    }
    return SINEW_OK;
}

static sinew_status read_corners(obj_reader *r, int least) {
    int first = r->mesh.corner_count;
    while (!at_end(&r->text.line))
        if (*r->text.line.at != '\\' || !continues(r))
            SN_TRY(read_corner(r));
    return r->mesh.corner_count - first < least ? SN_EXPECTED(&r->text, "another corner", r->report) : SINEW_OK;
}

static sinew_status read_face(obj_reader *r) {
    int first = r->mesh.corner_count;
    SN_TRY(read_corners(r, 3));
    return sn_polygons_close(&r->mesh, first, r->material, r->report);
}

static sinew_status read_polyline(obj_reader *r) {
    int first = r->mesh.corner_count;
    SN_TRY(read_corners(r, 2));
    for (int corner = first; corner + 1 < r->mesh.corner_count; corner++) {
        SN_TRY(sn_polygons_close(&r->mesh, corner, r->material, r->report));
        r->mesh.polygons[r->mesh.polygon_count - 1].corner_count = 2;
    }
    return SINEW_OK;
}

/* Gives a name the next number, unless it has one. */
static sinew_status enrol(obj_reader *r, json_t *names, int *number) {
    sn_span name = sn_span_trim(r->text.line);
    const json_t *known = json_object_getn(names, name.at, sn_span_size(name));
    *number = known ? (int)json_integer_value(known) : name.at == name.end ? -1 : (int)json_object_size(names);
    if (*number >= MOST_MATERIALS)
        return at_line(
            r, SN_FAIL(r->report, SINEW_ERROR_LIMIT, "there are more materials than the limit of %d", MOST_MATERIALS));
    if (!known && *number >= 0 &&
        json_object_setn_new_nocheck(names, name.at, sn_span_size(name), json_integer(*number)) != 0)
        return SN_NO_MEMORY(r->report);
    return SINEW_OK;
}

/* A new name after the first faces makes a second part. */
static void note_part(obj_reader *r, sn_span *latest) {
    sn_span name = sn_span_trim(r->text.line);
    bool same = latest->at && sn_spans_match(name, *latest);
    if (!same && r->mesh.polygon_count > 0 && name.at < name.end && !r->has_parts) {
        sn_warn_dropped(r->report, "%s: its objects and groups become one mesh, and their names are dropped",
                        r->source->path);
        r->has_parts = true;
    }
    *latest = name;
}

static sinew_status read_statement(obj_reader *r) {
    sn_span word = sn_take_word(&r->text.line);
    int unused;
    if (sn_span_size(word) == 1 && (*word.at | 32) == 'v')
        return read_vertex(r);
    if (r->source->flags & SN_READ_POINTS)
        return SINEW_OK;
    if (sn_span_size(word) == 1 && (*word.at | 32) == 'f')
        return read_face(r);
    if (sn_span_is(word, "vt") || sn_span_is(word, "vn"))
        return read_layer_value(r, (word.at[1] | 32) == 't' ? SN_LAYER_UV : SN_LAYER_NORMAL);
    if (sn_span_is(word, "l"))
        return read_polyline(r);
    if (sn_span_is(word, "usemtl"))
        return enrol(r, r->materials, &r->material);
    if (sn_span_is(word, "mtllib"))
        return enrol(r, r->libraries, &unused);
    sn_span rest = sn_span_trim(r->text.line);
    bool is_off = sn_span_is(rest, "off") || sn_span_is(rest, "0");
    if (sn_span_is(word, "o") || sn_span_is(word, "g"))
        note_part(r, &r->part_names[sn_span_is(word, "g")]);
    else if (sn_span_is(word, "s"))
        r->has_smoothing |= !is_off;
    else if (sn_span_is(word, "p"))
        r->has_points = true;
    else if (!is_off)
        sn_dropped_add_span(&r->dropped, word);
    return SINEW_OK;
}

static sinew_status check_indices(obj_reader *r) {
    static const char *const nouns[] = {"vertices", "UVs", "normals"};
    sn_layer *layers[] = {NULL, &r->mesh.layers[SN_LAYER_UV], &r->mesh.layers[SN_LAYER_NORMAL]};
    for (int kind = 0; kind < 3; kind++) {
        int count = kind == 0 ? r->mesh.vertex_count : layers[kind]->count;
        /* Tools that strip UVs or normals often leave their indices in the faces. */
        if (r->highest[kind].index > count && (kind == 0 || count > 0))
            return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: index %lld is out of range: there are %d %s",
                           r->highest[kind].line, (long long)r->highest[kind].index, count, nouns[kind]);
        if (kind > 0 && !layers[kind]->corners && count != r->mesh.vertex_count)
            layers[kind]->count = 0;
    }
    return SINEW_OK;
}

static sinew_status read_file(obj_reader *r, sinew_model *model) {
    SN_TRY(sn_text_open(&r->text, r->source->bytes, r->source->size, r->source->scratch, r->report));
    while (sn_text_next_line(&r->text))
        if (!at_end(&r->text.line))
            SN_TRY(read_statement(r));
    SN_TRY(check_indices(r));
    sn_dropped_add_if(&r->dropped, r->has_smoothing && r->mesh.layers[SN_LAYER_NORMAL].count == 0,
                      "s (smoothing groups, in a file without normals)");
    sn_dropped_add_if(&r->dropped, r->has_points && r->mesh.polygon_count > 0, "p (points, in a file with faces)");
    sn_dropped_warn(&r->dropped, r->source->path, "these statements are skipped", r->report);
    sn_polygons_guess_color_range(&r->mesh);
    SN_TRY(sn_mtl_read(r->source, r->libraries, r->materials, model, r->report));
    return sn_polygons_to_model(&r->mesh, r->source, model, r->report);
}

sinew_status sn_obj_read(const sn_source *source, sinew_model *model, sinew_report *report) {
    obj_reader r = {source,
                    report,
                    .mesh = {.pool = source->scratch, .can_shift = true},
                    .libraries = json_object(),
                    .materials = json_object(),
                    .material = -1};
    sinew_status status = r.libraries && r.materials ? read_file(&r, model) : SN_NO_MEMORY(report);
    json_decref(r.libraries);
    json_decref(r.materials);
    return status;
}
