/* The text form: `Name: value, value { children }`. A list of values may run over lines, so it ends only at a brace or
 * at the next name. An array is `Name: *COUNT { a: value, value }`. */
#include "io/fbx/records.h"

static bool ends_word(char c) { return sn_is_space(c) || c == ',' || c == '"' || c == ';' || c == '{' || c == '}'; }

static const char *line_end(const char *at, const char *end) {
    while (at < end && *at != '\n' && *at != '\r')
        at++;
    return at;
}

static void skip_separators(sn_span *span) {
    while (span->at < span->end && (sn_is_space(*span->at) || *span->at == ',' || *span->at == ';'))
        span->at = *span->at == ';' ? line_end(span->at, span->end) : span->at + 1;
}

fbx_value sn_fbx_take_text(sn_span *values) {
    skip_separators(values);
    const char *start = values->at, *end = start;
    fbx_value value = {.kind = FBX_END, .text = {start, start}};
    if (start == values->end)
        return value;
    if (*start == '"') {
        end = memchr(start + 1, '"', (size_t)(values->end - start - 1));
        values->at = end ? end + 1 : values->end;
        return (fbx_value){.kind = FBX_TEXT, .text = {start + 1, end ? end : values->end}};
    }
    while (++end < values->end && !ends_word(*end))
        continue;
    values->at = end;
    value.text.end = end;
    value.kind = *start == '*' ? FBX_ARRAY : FBX_NUMBER;
    value.is_whole = sn_parse_integer(start + (*start == '*'), end, &value.whole) == end;
    if (value.is_whole)
        value.number = (double)value.whole;
    else if (sn_parse_double(start, end, '.', &value.number) == end)
        value.whole = 0;
    else if (end == start + 1) {
        value.kind = FBX_LETTER;
        value.number = *start == 'Y' || *start == 'T';
    } else
        value.number = NAN;
    return value;
}

typedef struct parser {
    fbx_file *file;
    sn_span rest;
    size_t line;
    char line_end;
} parser;

/* Moves to the next brace or colon outside strings and comments, and returns it; or 0 at the end. */
static char seek_mark(parser *p) {
    const char *at = p->rest.at, *end = p->rest.end;
    for (bool quoted = false; at < end; at++) {
        p->line += *at == p->line_end;
        if (*at == '"')
            quoted = !quoted;
        else if (!quoted && *at == ';')
            at = line_end(at, end) - 1;
        else if (!quoted && (*at == ':' || *at == '{' || *at == '}'))
            break;
    }
    p->rest.at = at;
    return at < end ? *at : '\0';
}

static sinew_status parse_block(parser *p, fbx_record *parent, int depth) {
    fbx_record **link = &parent->first, *open = NULL; /* The record whose values are being passed. */
    for (;;) {
        sn_span passed = {p->rest.at, NULL};
        char mark = seek_mark(p);
        passed.end = p->rest.at;
        while (mark == ':' && passed.end > passed.at && !ends_word(passed.end[-1]))
            passed.end--;
        if (open)
            open->values = passed;
        sn_span name = {passed.end, p->rest.at};
        if (!mark && depth > 0)
            return FBX_FAIL(p->file, SINEW_ERROR_INPUT, p->line, "the file is cut short within %.*s, from line %zu",
                            SN_SPAN_ARGUMENTS(parent->name), parent->place);
        if ((!open && (mark == '{' || sn_fbx_take_text(&passed).kind != FBX_END)) || (mark == '}' && depth == 0))
            return FBX_FAIL(p->file, SINEW_ERROR_INPUT, p->line, "expected a name and a colon");
        if (!mark)
            return SINEW_OK;
        p->rest.at++;
        if (mark == '}')
            return SINEW_OK;
        if (mark == '{') {
            SN_TRY(parse_block(p, open, depth + 1));
            open = NULL;
            continue;
        }
        SN_TRY(sn_fbx_add_record(p->file, p->line, depth, link));
        open = *link;
        link = &open->next;
        open->name = name;
    }
}

sinew_status sn_fbx_parse_text(fbx_file *file) {
    sn_text text;
    SN_TRY(sn_text_open(&text, file->source->bytes, file->source->size, file->pool, file->report));
    parser p = {file, text.rest, 1, text.line_end};
    SN_TRY(parse_block(&p, &file->root, 0));
    file->root.place = p.line;
    double version = sn_fbx_number(file, sn_fbx_child(&file->root, "FBXHeaderExtension"), "FBXVersion", 7400);
    file->version = maxi(fbx_index(version, INT32_MAX), 0);
    return SINEW_OK;
}
