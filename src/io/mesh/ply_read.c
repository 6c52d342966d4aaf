/* Stanford PLY: text, or binary of either byte order. */
#include <float.h>

#include "io/dropped.h"
#include "io/format.h"
#include "io/image.h"
#include "io/mesh/polygons.h"

enum { MOST_ELEMENTS = 64, MOST_PROPERTIES = 1024 };

typedef struct ply_type {
    const char *name, *alias;
    int size;
    char kind; /* 'i', 'u' or 'f'. */
} ply_type;

static const ply_type types[] = {{"char", "int8", 1, 'i'},     {"uchar", "uint8", 1, 'u'},   {"short", "int16", 2, 'i'},
                                 {"ushort", "uint16", 2, 'u'}, {"int", "int32", 4, 'i'},     {"uint", "uint32", 4, 'u'},
                                 {"float", "float32", 4, 'f'}, {"double", "float64", 8, 'f'}};

/* The scalars are places in a record. */
typedef enum ply_role {
    X,
    Y,
    Z,
    NX,
    NY,
    NZ,
    S,
    T,
    RED,
    GREEN,
    BLUE,
    ALPHA,
    TEXTURE,
    UNUSED,
    INDICES,
    CORNER_UVS
} ply_role;

static const struct {
    const char *name;
    ply_role role;
} roles[] = {{"x", X},
             {"y", Y},
             {"z", Z},
             {"nx", NX},
             {"ny", NY},
             {"nz", NZ},
             {"s", S},
             {"t", T},
             {"u", S},
             {"v", T},
             {"texture_u", S},
             {"texture_v", T},
             {"texture_s", S},
             {"texture_t", T},
             {"red", RED},
             {"green", GREEN},
             {"blue", BLUE},
             {"alpha", ALPHA},
             {"r", RED},
             {"g", GREEN},
             {"b", BLUE},
             {"a", ALPHA},
             {"diffuse_red", RED},
             {"diffuse_green", GREEN},
             {"diffuse_blue", BLUE},
             {"texnumber", TEXTURE},
             {"vertex_indices", INDICES},
             {"vertex_index", INDICES},
             {"texcoord", CORNER_UVS}};

typedef struct ply_property {
    const ply_type *type, *count_type; /* The latter for a list. */
    ply_role role;
    sn_span name;
} ply_property;

typedef struct ply_element {
    sn_span name;
    int64_t count;
    int first_property, property_count;
    unsigned roles; /* A bit each. */
    bool vertices, faces, strips;
} ply_element;

typedef struct ply_reader {
    const sn_source *source;
    sinew_model *model;
    sinew_report *report;
    sn_text text;
    const uint8_t *at; /* In a binary file. */
    bool binary, big_endian, vertex_colors;
    ply_element elements[MOST_ELEMENTS];
    ply_property properties[MOST_PROPERTIES];
    int element_count, property_count;
    int64_t vertex_count;
    sn_polygons mesh;
} ply_reader;

static const ply_type *take_type(sn_span *line) {
    sn_span rest = *line, word = sn_take_word(&rest);
    for (int i = 0; i < SN_COUNT(types); i++) {
        if (sn_span_is(word, types[i].name) || sn_span_is(word, types[i].alias)) {
            *line = rest;
            return &types[i];
        }
    }
    return NULL;
}

static sinew_status refuse_header(ply_reader *r) {
    return SN_FAIL(r->report, SINEW_ERROR_LIMIT,
                   "line %d: the header is past the limit of %d elements or textures, or %d properties", r->text.number,
                   MOST_ELEMENTS, MOST_PROPERTIES);
}

static sinew_status declare_element(ply_reader *r) {
    if (r->element_count == MOST_ELEMENTS)
        return refuse_header(r);
    ply_element *e = &r->elements[r->element_count++];
    *e = (ply_element){.name = sn_take_word(&r->text.line), .first_property = r->property_count};
    if (!sn_take_integer(&r->text.line, &e->count) || e->count < 0)
        return SN_EXPECTED(&r->text, "a count", r->report);
    e->vertices = sn_span_is(e->name, "vertex") && r->vertex_count == 0;
    e->faces = sn_span_is(e->name, "face");
    e->strips = sn_span_is(e->name, "tristrips");
    r->vertex_count = e->vertices ? e->count : r->vertex_count;
    return SINEW_OK;
}

static sinew_status declare_property(ply_reader *r) {
    if (r->element_count == 0)
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: a property comes before any element", r->text.number);
    if (r->property_count == MOST_PROPERTIES)
        return refuse_header(r);
    sn_span *line = &r->text.line, rest = *line;
    ply_element *e = &r->elements[r->element_count - 1];
    ply_property *p = &r->properties[r->property_count++];
    bool list = sn_span_is(sn_take_word(&rest), "list");
    *line = list ? rest : *line;
    p->count_type = list ? take_type(line) : NULL;
    p->type = take_type(line);
    if (!p->type || (list && !p->count_type))
        return SN_EXPECTED(&r->text, "a type, such as float", r->report);
    sn_span name = sn_take_word(line);
    p->name = name;
    p->role = UNUSED;
    for (int i = 0; i < SN_COUNT(roles); i++)
        if (sn_span_is(name, roles[i].name) && list == (roles[i].role > UNUSED) && !(e->roles >> roles[i].role & 1))
            p->role = roles[i].role;
    if (!e->faces && !e->strips && (list || !e->vertices))
        p->role = UNUSED;
    e->roles |= 1u << p->role;
    e->property_count++;
    r->vertex_colors |= e->vertices && p->role == RED;
    return SINEW_OK;
}

/* MeshLab names textures in comments. Each becomes a material. */
static sinew_status read_comment(ply_reader *r) {
    if (!sn_span_is(sn_take_word(&r->text.line), "TextureFile"))
        return SINEW_OK;
    if (r->model->image_count == MOST_ELEMENTS)
        return refuse_header(r);
    const char *path = sn_span_copy(r->source->scratch, sn_span_trim(r->text.line));
    sn_image *image = path ? sn_model_new_image(r->model, sn_path_stem(r->source->scratch, path)) : NULL;
    if (!image)
        return SN_NO_MEMORY(r->report);
    SN_TRY(sn_image_load(r->source, path, r->model, image, r->report));
    sinew_model_material material = SINEW_MODEL_MATERIAL_INIT;
    material.name = image->name;
    material.color_image = r->model->image_count - 1;
    return sinew_model_add_material(r->model, &material, r->report);
}

static sinew_status read_format(ply_reader *r) {
    sn_span rest = r->text.line, word = sn_take_word(&rest);
    r->big_endian = sn_span_is(word, "binary_big_endian");
    r->binary = r->big_endian || sn_span_is(word, "binary_little_endian");
    return r->binary || sn_span_is(word, "ascii") ? SINEW_OK
                                                  : SN_EXPECTED(&r->text, "a format, such as ascii", r->report);
}

static sinew_status read_header(ply_reader *r) {
    sn_text_seek_word(&r->text);
    if (!sn_span_is(sn_span_trim(r->text.line), "ply"))
        return SN_EXPECTED(&r->text, "\"ply\"", r->report);
    while (sn_text_next_line(&r->text)) {
        sn_span word = sn_take_word(&r->text.line);
        if (sn_span_is(word, "end_header"))
            return SINEW_OK;
        if (sn_span_is(word, "format"))
            SN_TRY(read_format(r));
        else if (sn_span_is(word, "element"))
            SN_TRY(declare_element(r));
        else if (sn_span_is(word, "property"))
            SN_TRY(declare_property(r));
        else if (sn_span_is(word, "comment"))
            SN_TRY(read_comment(r));
    }
    return SN_EXPECTED(&r->text, "\"end_header\"", r->report);
}

static double decode(const ply_type *type, const uint8_t *bytes, bool big_endian) {
    uint64_t bits = 0;
    for (int i = 0; i < type->size; i++)
        bits = bits << 8 | bytes[big_endian ? i : type->size - 1 - i];
    if (type->kind != 'f') {
        int64_t sign = type->kind == 'i' ? (int64_t)1 << (8 * type->size - 1) : 0;
        return (double)(((int64_t)bits ^ sign) - sign);
    }
    float single;
    double value;
    memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
    memcpy(&value, &bits, sizeof value);
    return type->size == sizeof single ? single : value;
}

/* What is no number comes as NaN, since it matters only in some properties. */
static sinew_status read_value(ply_reader *r, const ply_type *type, double *value) {
    if (r->binary) {
        if (r->source->bytes + r->source->size - r->at < type->size)
            return SN_FAIL(r->report, SINEW_ERROR_INPUT, "the file is cut short");
        *value = decode(type, r->at, r->big_endian);
        r->at += type->size;
        return SINEW_OK;
    }
    sn_span word = sn_take_word(&r->text.line);
    if (word.at == word.end)
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "%s",
                       r->text.rest.at == r->text.rest.end ? "the file is cut short" : "the line has too few numbers");
    if (sn_parse_double(word.at, word.end, '.', value) != word.end &&
        sn_parse_double(word.at, word.end, ',', value) != word.end)
        *value = NAN;
    return SINEW_OK;
}

static sinew_status add_index(ply_reader *r, double value) {
    if (!(value >= 0 && value < (double)r->vertex_count && value < SN_MOST_VERTICES && value == floor(value)))
        return SN_FAIL(r->report, SINEW_ERROR_INPUT,
                       "index %lld is out of range, or no whole number: there are %lld vertices",
                       fabs(value) < 1e18 ? (long long)value : -1, (long long)r->vertex_count);
    return sn_polygons_add_corner(&r->mesh, (int)value, r->report);
}

/* `run` counts the strip's vertices so far; -1 starts another strip. */
static sinew_status extend_strip(ply_reader *r, double value, double last[2], int64_t *run) {
    *run = value == -1 ? 0 : *run + 1;
    if (*run >= 3 && last[0] != last[1] && last[0] != value && last[1] != value) {
        SN_TRY(add_index(r, last[*run % 2 == 0]));
        SN_TRY(add_index(r, last[*run % 2 != 0]));
        SN_TRY(add_index(r, value));
        SN_TRY(sn_polygons_close(&r->mesh, r->mesh.corner_count - 3, -1, r->report));
    }
    last[0] = last[1];
    last[1] = value;
    return SINEW_OK;
}

static sinew_status read_list(ply_reader *r, const ply_element *e, const ply_property *p, int first_corner) {
    double count, value, last[2] = {0, 0};
    SN_TRY(read_value(r, p->count_type, &count));
    if (!(count >= 0 && count <= INT32_MAX && count == floor(count)))
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "a list's length is negative, or no whole number");
    for (int64_t i = 0, run = 0; i < (int64_t)count; i++) {
        SN_TRY(read_value(r, p->type, &value));
        if (p->role == INDICES)
            SN_TRY(e->strips ? extend_strip(r, value, last, &run) : add_index(r, value));
        if (p->role != CORNER_UVS || e->strips)
            continue;
        last[i % 2] = fabs(value) <= FLT_MAX ? value : 0;
        if (i % 2 == 1) {
            SN_TRY(sn_layer_add_value(&r->mesh, SN_LAYER_UV, (float[4]){(float)last[0], (float)last[1]}, r->report));
            SN_TRY(sn_layer_set_corner(&r->mesh, SN_LAYER_UV, first_corner + (int)(i / 2),
                                       r->mesh.layers[SN_LAYER_UV].count - 1, r->report));
        }
    }
    return SINEW_OK;
}

static sinew_status read_scalar(ply_reader *r, const ply_element *e, const ply_property *p, float *record) {
    double value;
    SN_TRY(read_value(r, p->type, &value));
    bool finite = fabs(value) <= FLT_MAX;
    if (!finite && p->role <= Z && e->vertices)
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "a coordinate is NaN, infinite or no number");
    if (p->role <= Z && e->vertices)
        value -= p->role == X ? r->source->origin.x : p->role == Y ? r->source->origin.y : r->source->origin.z;
    if (p->role >= RED && p->role <= ALPHA && p->type->kind != 'f')
        value /= p->type->size == 2 && p->type->kind == 'u' ? 65535 : 255;
    record[p->role] = finite ? (float)value : 0;
    return SINEW_OK;
}

static sinew_status keep_vertex(ply_reader *r, const ply_element *e, const float *record) {
    SN_TRY(sn_polygons_add_vertex(&r->mesh, v3_load(record), r->report));
    if (e->roles & 1 << NX)
        SN_TRY(sn_layer_add_value(&r->mesh, SN_LAYER_NORMAL, record + NX, r->report));
    if (e->roles & 1 << S)
        SN_TRY(sn_layer_add_value(&r->mesh, SN_LAYER_UV, (float[4]){record[S], record[T]}, r->report));
    return e->roles & 1 << RED ? sn_layer_add_value(&r->mesh, SN_LAYER_COLOR, record + RED, r->report) : SINEW_OK;
}

static sinew_status read_record(ply_reader *r, const ply_element *e) {
    float record[UNUSED + 1] = {[ALPHA] = 1};
    int first_corner = r->mesh.corner_count;
    if (!r->binary)
        sn_text_seek_word(&r->text);
    for (const ply_property *p = r->properties + e->first_property;
         p < r->properties + e->first_property + e->property_count; p++)
        SN_TRY(p->count_type ? read_list(r, e, p, first_corner) : read_scalar(r, e, p, record));
    if (!r->binary && sn_skip_spaces(&r->text.line))
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "the line has more numbers than the header declares");
    if (!e->faces)
        return e->vertices ? keep_vertex(r, e, record) : SINEW_OK;
    if (e->roles & 1 << RED && !r->vertex_colors)
        SN_TRY(sn_polygons_paint(&r->mesh, first_corner, record + RED, r->report));
    bool textured = record[TEXTURE] >= 0 && record[TEXTURE] < (float)r->model->image_count;
    return sn_polygons_close(&r->mesh, first_corner, textured ? (int)record[TEXTURE] : -1, r->report);
}

static bool is_used(const ply_reader *r, const ply_element *e, ply_role role) {
    bool is_color = role >= RED && role <= ALPHA;
    if (role == UNUSED || (is_color && !(e->roles & 1 << RED)))
        return false;
    if (e->vertices)
        return role != TEXTURE && (role < NX || role > NZ || e->roles & 1 << NX) && (role != T || e->roles & 1 << S);
    return role == INDICES || (e->faces && (role >= TEXTURE || (is_color && !r->vertex_colors)));
}

static void warn_of_unused(const ply_reader *r, const ply_element *e) {
    sn_dropped dropped = {0};
    for (int i = e->first_property; i < e->first_property + e->property_count; i++)
        if (!is_used(r, e, r->properties[i].role))
            sn_dropped_add_span(&dropped, r->properties[i].name);
    sn_dropped_warn(&dropped, r->source->path,
                    e->vertices ? "these properties of its vertices are dropped"
                                : "these properties of its faces are dropped",
                    r->report);
}

static sinew_status read_element(ply_reader *r, const ply_element *e) {
    if (e->vertices && e->count > 0 && (e->roles & 7) != 7)
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "header: the vertices lack x, y or z");
    if (e->faces && e->count > 0 && !(e->roles & 1 << INDICES))
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "header: the faces lack the list vertex_indices");
    if (e->count > 0 && !e->vertices && !e->faces && !e->strips)
        sn_warn_dropped(r->report, "%s: the element \"%.*s\" is dropped", r->source->path, SN_SPAN_ARGUMENTS(e->name));
    else if (e->count > 0)
        warn_of_unused(r, e);
    for (int64_t i = 0; i < e->count && e->property_count > 0; i++) {
        sinew_status status = read_record(r, e);
        if (status != SINEW_OK) {
            sn_report_prefix(r->report, "%s %td: %.*s %lld of %lld", r->binary ? "byte" : "line",
                             r->binary ? r->at - r->source->bytes : r->text.number, SN_SPAN_ARGUMENTS(e->name),
                             (long long)i + 1, (long long)e->count);
            return status;
        }
    }
    return SINEW_OK;
}

static sinew_status check_end(ply_reader *r) {
    enum { PADDING = 4 };
    sn_span rest = {(const char *)r->at, (const char *)r->source->bytes + r->source->size};
    if (r->binary ? sn_span_size(rest) > PADDING && sn_skip_spaces(&rest) : sn_text_seek_word(&r->text))
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "%s %td: there is more data than the header counts",
                       r->binary ? "byte" : "line", r->binary ? r->at - r->source->bytes : r->text.number);
    return SINEW_OK;
}

sinew_status sn_ply_read(const sn_source *source, sinew_model *model, sinew_report *report) {
    ply_reader *r = SN_NEW(source->scratch, ply_reader, 1);
    if (!r)
        return SN_NO_MEMORY(report);
    r->source = source;
    r->model = model;
    r->report = report;
    r->mesh = (sn_polygons){.pool = source->scratch, .can_shift = true};
    /* The header is text even where what follows is not. */
    sinew_status as_text = sn_text_open(&r->text, source->bytes, source->size, source->scratch, NULL);
    if (as_text == SINEW_ERROR_MEMORY)
        return SN_NO_MEMORY(report);
    SN_TRY(read_header(r));
    r->text.line.at = r->text.line.end;
    bool recoded = (uintptr_t)r->text.rest.at - (uintptr_t)source->bytes > source->size;
    if (r->binary && recoded)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "header: it is in UTF-16, so the binary data has been mangled");
    if (!r->binary && as_text != SINEW_OK)
        return sn_text_open(&r->text, source->bytes, source->size, source->scratch, report);
    r->at = r->binary ? (const uint8_t *)r->text.rest.at : source->bytes;
    for (int i = 0; i < r->element_count; i++)
        SN_TRY(read_element(r, &r->elements[i]));
    SN_TRY(check_end(r));
    sn_polygons_guess_color_range(&r->mesh);
    return sn_polygons_to_model(&r->mesh, source, model, report);
}
