/* Gmsh's MSH, versions 2.2 and 4.1, as text or little-endian binary. */
#include <stdlib.h>
#include <string.h>

#include "io/solid/solid.h"

typedef struct tagged {
    int64_t tag;
    uint32_t vertex;
} tagged;

typedef struct msh_reader {
    sn_solid solid;
    bool binary, in_blocks; /* Version 4 groups nodes and elements in blocks. */
    int size_bytes;
    tagged *tags; /* Sorted once the nodes are read. */
    int tag_count;
} msh_reader;

/* Gmsh's element types: how many nodes each has, and whether it is a Triangle, a tEtrahedron or another Solid. */
static const uint8_t NODE_COUNTS[] = {0, 2,  3,  4,  4, 8,  6,  5,  3,  6,  9, 10, 27, 18, 14, 1,
                                      8, 20, 15, 13, 9, 10, 12, 15, 15, 21, 4, 5,  6,  20, 35, 56};
static const char SHAPES[] = "..T.ESSS.T.ESSS..SSSTTTTTT...EEE";

static int compare_tags(const void *a, const void *b) {
    return (((const tagged *)a)->tag > ((const tagged *)b)->tag) -
           (((const tagged *)a)->tag < ((const tagged *)b)->tag);
}

/* Binary data starts after the end of the line that announces it. */
static void start_data(msh_reader *r) {
    sn_span *rest = &r->solid.rest;
    while (r->binary && rest->at < rest->end && *rest->at++ != '\n')
        continue;
    r->solid.binary = r->binary;
}

static sinew_status skip_integers(sn_solid *s, int bytes, int64_t count) {
    for (int64_t ignored; count > 0; count--)
        SN_TRY(sn_solid_integer(s, bytes, &ignored));
    return SINEW_OK;
}

static sinew_status read_format(msh_reader *r) {
    sn_solid *s = &r->solid;
    double version;
    int64_t type, size, one;
    SN_TRY(sn_solid_real(s, &version));
    SN_TRY(sn_solid_integer(s, 0, &type));
    SN_TRY(sn_solid_integer(s, 0, &size));
    if (!(version >= 2 && version < 3) && version != 4.1)
        return SN_FAIL(s->report, SINEW_ERROR_UNSUPPORTED, "line 2: of MSH's versions, 2.2 and 4.1 are read");
    r->in_blocks = version > 4;
    r->binary = type != 0;
    r->size_bytes = r->in_blocks && size == 8 ? 8 : 4;
    if (!r->binary)
        return SINEW_OK;
    start_data(r);
    SN_TRY(sn_solid_integer(s, 4, &one));
    if (one != 1 || (size != 8 && !(r->in_blocks && size == 4)))
        return SN_FAIL(s->report, SINEW_ERROR_UNSUPPORTED, "line 3: binary MSH must be little-endian, with doubles");
    return SINEW_OK;
}

static sinew_status read_tag(msh_reader *r) {
    if (!SN_RESERVE(r->solid.source->scratch, r->tags, r->tag_count + 1))
        return SN_NO_MEMORY(r->solid.report);
    r->tags[r->tag_count].vertex = (uint32_t)r->tag_count;
    return sn_solid_integer(&r->solid, r->size_bytes, &r->tags[r->tag_count++].tag);
}

/* A block's dimension, entity, kind and count. */
static sinew_status read_block_header(msh_reader *r, int64_t header[4]) {
    for (int i = 0; i < 3; i++)
        SN_TRY(sn_solid_integer(&r->solid, 4, &header[i]));
    return sn_solid_count(&r->solid, r->size_bytes, &header[3]);
}

/* The count of blocks, or in version 2 of the items themselves. */
static sinew_status read_section_count(msh_reader *r, int64_t *count) {
    if (r->in_blocks)
        start_data(r);
    SN_TRY(sn_solid_count(&r->solid, r->size_bytes, count));
    if (!r->in_blocks)
        start_data(r);
    return skip_integers(&r->solid, r->size_bytes, r->in_blocks ? 3 : 0);
}

static sinew_status read_nodes(msh_reader *r) {
    sn_solid *s = &r->solid;
    int64_t count;
    double parameter;
    if (s->vertex_count > 0)
        return SN_SOLID_FAIL(s, "there is a second $Nodes");
    SN_TRY(read_section_count(r, &count));
    while (count-- > 0) {
        int64_t header[4] = {0, 0, 0, 1};
        if (r->in_blocks)
            SN_TRY(read_block_header(r, header));
        for (int64_t i = 0; i < header[3]; i++)
            SN_TRY(read_tag(r));
        for (int64_t i = 0; i < header[3]; i++) {
            SN_TRY(sn_solid_vertex(s, 3));
            for (int64_t k = 0; header[2] && k < header[0]; k++)
                SN_TRY(sn_solid_real(s, &parameter));
        }
    }
    if (r->tags)
        qsort(r->tags, (size_t)r->tag_count, sizeof *r->tags, compare_tags);
    for (int i = 1; r->tags && i < r->tag_count; i++)
        if (r->tags[i].tag == r->tags[i - 1].tag)
            return SN_SOLID_FAIL(s, "two nodes have the tag %lld", (long long)r->tags[i].tag);
    return SINEW_OK;
}

static sinew_status read_element(msh_reader *r, int64_t type) {
    sn_solid *s = &r->solid;
    if (type < 1 || type >= SN_COUNT(NODE_COUNTS))
        return SN_SOLID_FAIL(s, "element type %lld is not one that Sinew knows", (long long)type);
    uint32_t corners[4] = {0};
    for (int i = 0; i < NODE_COUNTS[type]; i++) {
        tagged wanted;
        SN_TRY(sn_solid_integer(s, r->size_bytes, &wanted.tag));
        const tagged *found =
            r->tags ? bsearch(&wanted, r->tags, (size_t)r->tag_count, sizeof wanted, compare_tags) : NULL;
        if (!found)
            return SN_SOLID_FAIL(s, "no node has the tag %lld", (long long)wanted.tag);
        if (i < 4)
            corners[i] = found->vertex;
    }
    s->dropped_count += SHAPES[type] == 'S';
    return SHAPES[type] == 'T' || SHAPES[type] == 'E' ? sn_solid_add(s, corners, SHAPES[type] == 'T' ? 3 : 4)
                                                      : SINEW_OK;
}

static sinew_status read_elements(msh_reader *r) {
    sn_solid *s = &r->solid;
    int64_t left;
    SN_TRY(read_section_count(r, &left));
    while (left > 0) {
        /* Each form gives a type, a run of elements, and the integers before each one's nodes. */
        int64_t header[4] = {0, 0, 0, 1}, *type = &header[2], *run = &header[3], labels = 0;
        if (r->in_blocks) {
            SN_TRY(read_block_header(r, header));
        } else {
            SN_TRY(skip_integers(s, 4, !r->binary));
            SN_TRY(sn_solid_integer(s, 4, type));
            SN_TRY(r->binary ? sn_solid_count(s, 4, run) : SINEW_OK);
            SN_TRY(sn_solid_count(s, 4, &labels));
        }
        left -= r->in_blocks ? 1 : *run;
        for (int64_t i = 0; i < *run; i++) {
            SN_TRY(skip_integers(s, r->size_bytes, labels + (r->in_blocks || r->binary)));
            SN_TRY(read_element(r, *type));
        }
    }
    return SINEW_OK;
}

static sinew_status read_section(msh_reader *r, sn_span name) {
    sn_solid *s = &r->solid;
    bool known = sn_span_is(name, "$Nodes") || sn_span_is(name, "$Elements") || sn_span_is(name, "$MeshFormat");
    if (*name.at != '$')
        return SN_SOLID_FAIL(s, "expected a section, but found \"%.*s\"", SN_SPAN_ARGUMENTS(name));
    if (known)
        SN_TRY(sn_span_is(name, "$Nodes")      ? read_nodes(r)
               : sn_span_is(name, "$Elements") ? read_elements(r)
                                               : read_format(r));
    sn_skip_spaces(&s->rest);
    const char *end = s->rest.at;
    while (end + 4 <= s->rest.end && !sn_span_is((sn_span){end, end + 4}, "$End"))
        end++;
    if (end + 4 > s->rest.end)
        return SN_SOLID_FAIL(s, "the file is cut short: %.*s has no end", SN_SPAN_ARGUMENTS(name));
    if (known && end != s->rest.at)
        return SN_SOLID_FAIL(s, "%.*s has more than its count says", SN_SPAN_ARGUMENTS(name));
    s->rest.at = end;
    s->binary = false;
    sn_take_word(&s->rest);
    return SINEW_OK;
}

sinew_status sn_msh_read(const sn_source *source, sinew_model *model, sinew_report *report) {
    sn_text text = {.rest = {(const char *)source->bytes, (const char *)source->bytes + source->size}};
    if (source->bytes[0] >= 0x80) /* A byte-order mark, so it is text. */
        SN_TRY(sn_text_open(&text, source->bytes, source->size, source->scratch, report));
    msh_reader r = {.solid = {.source = source, .report = report, .start = text.rest.at, .rest = text.rest}};
    if (!sn_span_is(sn_take_word(&text.rest), "$MeshFormat"))
        return SN_SOLID_FAIL(&r.solid, "expected $MeshFormat, with which Gmsh's format begins");
    for (sn_span name; sn_span_size(name = sn_take_word(&r.solid.rest)) > 0;)
        SN_TRY(read_section(&r, name));
    return sn_solid_to_model(&r.solid, model);
}
