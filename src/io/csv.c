#include "io/csv.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "base/vec.h"
#include "io/limits.h"

enum { MOST_TITLE_LINES = 100, MOST_NAME_BYTES = 1024 };

static bool starts_with(sn_span span, const char *text) {
    return sn_span_size(span) >= strlen(text) && memcmp(span.at, text, strlen(text)) == 0;
}

/* Also of no-break spaces, which come with text that is copied from a page. */
static sn_span trim(sn_span span) {
    for (;;) {
        span = sn_span_trim(span);
        if (sn_span_size(span) >= 2 && span.at[0] == '\xc2' && span.at[1] == '\xa0')
            span.at += 2;
        else if (sn_span_size(span) >= 2 && span.end[-2] == '\xc2' && span.end[-1] == '\xa0')
            span.end -= 2;
        else
            return span;
    }
}

static bool ends_field(const sn_csv *csv, char c) {
    return c == csv->separator || c == csv->line_end || (csv->separator == ' ' && c == '\t');
}

static const char *skip_blanks(const sn_csv *csv, const char *at) {
    while (at < csv->rest.end && sn_is_space(*at) && *at != csv->line_end &&
           (*at != csv->separator || csv->separator == ' '))
        at++;
    return at;
}

/* Leaves `rest` at what ends the field. False for a quote that is never closed. */
static bool take_field(sn_csv *csv, sn_span *field) {
    const char *at = skip_blanks(csv, csv->rest.at), *start = at, *end = csv->rest.end, *closing = NULL;
    if (at < end && *at == '"') {
        for (at++; at < end && (*at != '"' || (at + 1 < end && at[1] == '"')); at += *at == '"' ? 2 : 1)
            csv->next_line += *at == csv->line_end;
        if (at >= end)
            return false;
        closing = at;
    }
    const char *stop = at;
    while (stop < end && !ends_field(csv, *stop))
        stop++;
    bool quoted = closing && sn_span_size(trim((sn_span){closing + 1, stop})) == 0;
    *field = trim(quoted ? (sn_span){start + 1, closing} : (sn_span){start, stop});
    csv->rest.at = stop;
    return true;
}

static sinew_status take_row(sn_csv *csv, sinew_report *report) {
    csv->line = csv->next_line++;
    csv->field_count = 0;
    for (bool more = true; more; csv->field_count++) {
        if (csv->field_count >= SN_MOST_ELEMENTS)
            return SN_FAIL(report, SINEW_ERROR_LIMIT, "line %d: over %d columns", csv->line, SN_MOST_ELEMENTS);
        if (csv->field_count >= csv->header_count && !SN_RESERVE(csv->pool, csv->fields, csv->field_count + 1))
            return SN_NO_MEMORY(report);
        if (!take_field(csv, &csv->fields[csv->field_count]))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "line %d: a quote is never closed", csv->line);
        more = csv->rest.at < csv->rest.end && *csv->rest.at++ != csv->line_end;
    }
    while (csv->field_count > 0 && sn_span_size(csv->fields[csv->field_count - 1]) == 0)
        csv->field_count--;
    return SINEW_OK;
}

static sn_span take_line(sn_span *rest, char line_end) {
    const char *end = memchr(rest->at, line_end, sn_span_size(*rest));
    sn_span line = {rest->at, end ? end : rest->end};
    rest->at = end ? end + 1 : rest->end;
    return line;
}

/* Names are looked up as they are, and else loosely. An entry of -1 marks a loose key that two names share. */
typedef struct name_index {
    json_t *exact, *loose;
} name_index;

/* A doubled quote counts once. The loose key is in lower case, with '_' for a space or a dash. */
static void make_key(sn_span name, bool is_field, bool loose, char key[MOST_NAME_BYTES]) {
    int count = 0;
    for (const char *at = name.at; at < name.end && count < MOST_NAME_BYTES - 1; at++) {
        at += is_field && *at == '"' && at + 1 < name.end && at[1] == '"';
        char c = *at;
        if (loose)
            c = sn_is_space(c) || c == '-' ? '_' : c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
        key[count++] = c;
    }
    key[count] = 0;
}

static bool index_names(name_index *index, const sn_csv *csv) {
    for (int i = 0; i < csv->column_count; i++) {
        for (int loose = 0; loose < 2; loose++) {
            char key[MOST_NAME_BYTES];
            json_t *map = loose ? index->loose : index->exact;
            make_key(sn_span_trim(sn_span_of(csv->columns[i].name)), false, loose, key);
            bool taken = json_object_get(map, key);
            if ((!taken || loose) && json_object_set_new_nocheck(map, key, json_integer(taken ? -1 : i)) != 0)
                return false;
        }
    }
    return true;
}

static int find_name(const name_index *index, sn_span name) {
    for (int attempt = 0; attempt < 4 && sn_span_size(name) > 0; attempt++) {
        char key[MOST_NAME_BYTES];
        bool loose = attempt & 1, unescaped = attempt & 2;
        if (unescaped && *name.at != '\'')
            break;
        make_key(sn_span_trim((sn_span){name.at + unescaped, name.end}), true, loose, key);
        const json_t *found = json_object_get(loose ? index->loose : index->exact, key);
        if (found)
            return (int)json_integer_value(found);
    }
    return -1;
}

static int find_spelling(const name_index *index, sn_span heading, bool respelt) {
    char name[SN_MOST_SPELLING_BYTES];
    if (!respelt)
        return find_name(index, heading);
    return sn_heading_usual_name(heading, name) ? find_name(index, sn_span_of(name)) : -1;
}

/* The column that a header's field names, or -1: by the column's own name, or else by another spelling of it. */
static int match_field(const name_index *index, sn_span field, bool respelt, sn_unit *unit) {
    int column = find_spelling(index, field, respelt);
    *unit = sn_no_unit();
    return column >= 0 || !sn_heading_take_unit(&field, unit) ? column : find_spelling(index, trim(field), respelt);
}

/* Splits one line into csv->fields, which stay empty where it has an open quote. numpy puts "# " before a header. */
static sinew_status split_line(sn_csv *csv, sn_span line, char separator, sinew_report *report) {
    line.at +=
        starts_with(line, "# ") && !(separator != ' ' && line.at + 2 < line.end && line.at[2] == separator) ? 2 : 0;
    csv->rest = line;
    csv->separator = separator;
    sinew_status status = take_row(csv, NULL);
    csv->field_count = status == SINEW_OK ? csv->field_count : 0;
    return status == SINEW_ERROR_MEMORY ? SN_NO_MEMORY(report) : SINEW_OK;
}

/* Names count for most. Among equals, the line with fewer strangers is the header, and a line of prose is not. */
static double score_line(const sn_csv *csv, const name_index *index) {
    int found = 0;
    sn_unit unit;
    for (int i = 0; i < csv->field_count; i++)
        found += match_field(index, csv->fields[i], false, &unit) >= 0 ||
                 match_field(index, csv->fields[i], true, &unit) >= 0;
    if (found == 0 || (csv->separator == ' ' && 2 * found < csv->field_count))
        return 0;
    return found + 0.5 * found / csv->field_count;
}

/* A column's own name counts for more than another spelling, which is then left unread. */
static sinew_status bind_columns(sn_csv *csv, const name_index *index, sinew_report *report) {
    bool *by_own_name = SN_NEW(csv->pool, bool, csv->column_count);
    csv->is_read = SN_NEW(csv->pool, bool, csv->field_count);
    csv->headings = SN_COPY(csv->pool, csv->fields, csv->field_count);
    if (!by_own_name || !csv->is_read || !csv->headings)
        return SN_NO_MEMORY(report);
    for (int respelt = 0; respelt < 2; respelt++) {
        for (int i = 0; i < csv->field_count; i++) {
            sn_unit unit;
            int found = csv->is_read[i] ? -1 : match_field(index, csv->fields[i], respelt, &unit);
            if (found < 0 || (respelt && by_own_name[found]))
                continue;
            sn_csv_column *column = &csv->columns[found];
            if (column->field >= 0)
                return SN_FAIL(report, SINEW_ERROR_INPUT, "line %d: columns %d and %d are both \"%s\"", csv->line,
                               column->field + 1, i + 1, column->name);
            *column = (sn_csv_column){column->name, i, csv->fields[i], unit};
            by_own_name[found] = !respelt;
            csv->is_read[i] = true;
        }
    }
    return SINEW_OK;
}

static sinew_status find_header(sn_csv *csv, sn_span text, const name_index *index, sinew_report *report) {
    sn_span rest = text, body = text;
    double best = 0;
    char separator = ',';
    int header_line = 0;
    for (int number = 1; number <= MOST_TITLE_LINES && sn_span_size(rest) > 0; number++) {
        sn_span line = take_line(&rest, csv->line_end);
        for (const char *tried = ",;\t| "; *tried; tried++) {
            SN_TRY(split_line(csv, line, *tried, report));
            double score = score_line(csv, index);
            if (score > best) {
                best = score;
                separator = *tried;
                header_line = number;
                csv->header = line;
                body = rest;
            }
        }
    }
    if (best == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "no line is a header that names a column such as \"%s\"",
                       csv->column_count ? csv->columns[0].name : "");
    SN_TRY(split_line(csv, csv->header, separator, report));
    /* A table of one column has no separator, so a comma in it is a decimal mark. */
    if (csv->field_count == 1 && !memchr(csv->header.at, separator, sn_span_size(csv->header)))
        csv->separator = ';';
    csv->title = (sn_span){text.at, csv->header.at};
    csv->rest = body;
    csv->line = header_line;
    csv->next_line = header_line + 1;
    csv->header_count = csv->field_count;
    return bind_columns(csv, index, report);
}

sinew_status sn_csv_open(sn_csv *csv, const void *bytes, size_t size, const char *const *names, int name_count,
                         sn_pool *pool, sinew_report *report) {
    sn_text text;
    SN_TRY(sn_text_open(&text, bytes, size, pool, report));
    *csv = (sn_csv){.pool = pool, .line_end = text.line_end, .column_count = name_count};
    csv->columns = SN_NEW(pool, sn_csv_column, name_count);
    if (!csv->columns)
        return SN_NO_MEMORY(report);
    for (int i = 0; i < name_count; i++)
        csv->columns[i] = (sn_csv_column){.name = names[i], .field = -1, .unit = sn_no_unit()};
    name_index index = {json_object(), json_object()};
    sinew_status status = index.exact && index.loose && index_names(&index, csv)
                              ? find_header(csv, text.rest, &index, report)
                              : SN_NO_MEMORY(report);
    json_decref(index.exact);
    json_decref(index.loose);
    return status;
}

void sn_csv_warn_unread(const sn_csv *csv, const char *path, const char *advice, sinew_report *report) {
    enum { MOST_NAMED = 12, LIST_BYTES = MOST_NAMED * 72 };
    char list[LIST_BYTES] = "";
    int count = 0;
    for (int i = 0; i < csv->header_count; i++) {
        if (csv->is_read[i] || count++ >= MOST_NAMED)
            continue;
        size_t used = strlen(list);
        if (sn_span_size(csv->headings[i]) > 0)
            snprintf(list + used, sizeof list - used, "%s\"%.*s\"", used ? ", " : "",
                     SN_SPAN_ARGUMENTS(csv->headings[i]));
        else
            snprintf(list + used, sizeof list - used, "%s%d (no name)", used ? ", " : "", i + 1);
    }
    if (count > MOST_NAMED)
        sn_warn_dropped(report, "%s: the columns %s and %d more are not read%s", path, list, count - MOST_NAMED,
                        advice);
    else if (count > 0)
        sn_warn_dropped(report, "%s: the column%s %s %s not read%s", path, count > 1 ? "s" : "", list,
                        count > 1 ? "are" : "is", advice);
}

sinew_status sn_csv_next(sn_csv *csv, bool *more, sinew_report *report) {
    sn_span header = sn_span_trim(csv->header);
    for (*more = false; !*more && sn_span_size(csv->rest) > 0;) {
        /* Files that were joined end to end repeat their header. */
        sn_span after = csv->rest, line = sn_span_trim(take_line(&after, csv->line_end));
        bool repeats = sn_span_size(line) == sn_span_size(header) && !memcmp(line.at, header.at, sn_span_size(line));
        bool comment =
            starts_with(line, "#") && !starts_with(line, "#N/A") && !memchr(line.at, '!', sn_span_size(line));
        if (repeats || comment || starts_with(line, "# ")) {
            csv->rest = after;
            csv->next_line++;
            continue;
        }
        SN_TRY(take_row(csv, report));
        *more = csv->field_count > 0;
    }
    if (*more && csv->field_count > csv->header_count)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "line %d: %d values under a header of %d%s", csv->line,
                       csv->field_count, csv->header_count,
                       csv->separator == ',' ? "; decimal commas need quotes, or semicolons between the columns" : "");
    return SINEW_OK;
}

sn_span sn_csv_text(const sn_csv *csv, int column) {
    int field = csv->columns[column].field;
    return field >= 0 && field < csv->field_count ? csv->fields[field] : sn_span_of("");
}

sinew_status sn_csv_number(sn_csv *csv, int column, sn_span text, double *value, sinew_report *report) {
    const char *name = csv->columns[column].name;
    if (sn_span_size(text) == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "line %d: \"%s\" has no value", csv->line, name);
    bool long_minus = starts_with(text, "\xe2\x88\x92"), comma = memchr(text.at, ',', sn_span_size(text));
    if (sn_parse_double(text.at + (long_minus ? 3 : 0), text.end, comma ? ',' : '.', value) != text.end)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "line %d: \"%s\" is \"%.*s\", which is not a finite number",
                       csv->line, name, SN_SPAN_ARGUMENTS(text));
    *value = long_minus ? -*value : *value;
    if (comma && !csv->comma_line)
        csv->comma_line = csv->line;
    if (!csv->point_line && memchr(text.at, '.', sn_span_size(text)))
        csv->point_line = csv->line;
    if (csv->comma_line && csv->point_line)
        return SN_FAIL(report, SINEW_ERROR_INPUT,
                       "line %d: \"%s\" is \"%.*s\", but line %d has the other decimal mark, so one of them may group "
                       "thousands; use one mark and no grouping",
                       csv->line, name, SN_SPAN_ARGUMENTS(text), mini(csv->comma_line, csv->point_line));
    return SINEW_OK;
}
