#include "io/json.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "io/read_file.h"
#include "io/text.h"

/* Jansson 2.14 writes past its buffer when that cannot grow to hold a string. So before it meets a long one, such as a
 * data URI, all the memory that it will want is asked for and given back untouched. */
static bool has_room(size_t text_bytes, size_t longest_string, int values) {
    enum { SHORT_STRING = 1 << 16, VALUE_BYTES = 100 };
    if (longest_string < SHORT_STRING)
        return true;
    void *volatile room = malloc(text_bytes + 3 * longest_string + (size_t)values * VALUE_BYTES);
    bool found = room != NULL;
    free(room);
    return found;
}

/* Jansson takes about 100 bytes a value and recurses, so both are bounded before it starts. */
static sinew_status check_limits(sn_span text, sinew_report *report) {
    int depth = 0, line = 1, values = 0;
    size_t longest = 0;
    for (const char *at = text.at; at < text.end; at++) {
        if (*at == '"') {
            const char *start = at;
            for (at++; at < text.end - 1 && *at != '"'; at++)
                at += *at == '\\';
            longest = (size_t)(at - start) > longest ? (size_t)(at - start) : longest;
            if (at >= text.end)
                break;
            continue;
        }
        line += *at == '\n';
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        values += *at == ',' || *at == '[' || *at == '{';
        if (depth > SN_MOST_JSON_DEPTH)
            return SN_FAIL(report, SINEW_ERROR_LIMIT, "line %d: JSON nests past the limit of %d levels", line,
                           SN_MOST_JSON_DEPTH);
        if (values > SN_MOST_JSON_VALUES)
            return SN_FAIL(report, SINEW_ERROR_LIMIT, "line %d: JSON has more than the limit of %d values", line,
                           SN_MOST_JSON_VALUES);
    }
    return has_room(sn_span_size(text), longest, values) ? SINEW_OK : SN_NO_MEMORY(report);
}

/* Old exporters write names in the system's code page. */
static bool latin1_to_utf8(sn_span *text, sn_pool *pool) {
    char *start = SN_RAW(pool, char, 2 * sn_span_size(*text)), *out = start;
    if (!start)
        return false;
    for (const char *at = text->at; at < text->end; at++) {
        uint8_t c = (uint8_t)*at;
        if (c >= 0x80)
            *out++ = (char)(0xc0 | c >> 6);
        *out++ = (char)(c >= 0x80 ? 0x80 | (c & 0x3f) : c);
    }
    *text = (sn_span){start, out};
    return true;
}

/* JSON sets no bound on a whole number, and tools put 64-bit hashes in extras. One that Jansson cannot hold is kept as
 * a string of its digits behind this mark, and printed as a number again. */
#define DIGITS_MARK "digits:"
enum { MARK_BYTES = sizeof DIGITS_MARK }; /* With the NUL that comes before it. */

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

/* The number that a marked string stands for; or NULL. */
static const char *marked_digits(const json_t *value) {
    const char *text = json_string_value(value);
    if (json_string_length(value) <= MARK_BYTES || memcmp(text, "\0" DIGITS_MARK, MARK_BYTES) != 0)
        return NULL;
    const char *digits = text + MARK_BYTES, *first = digits + (*digits == '-');
    bool whole = first + strspn(first, "0123456789") == text + json_string_length(value);
    return whole && *first >= '1' ? digits : NULL;
}

/* The end of the string, number or single character that starts at `at`. */
static const char *skip_token(const char *at, const char *end) {
    if (*at == '"') {
        for (at++; at < end && *at != '"'; at++)
            at += *at == '\\' && at + 1 < end;
        return at + (at < end);
    }
    if (*at != '-' && !is_digit(*at))
        return at + 1;
    while (at < end && (is_digit(*at) || *at == '-' || *at == '+' || *at == '.' || *at == 'e' || *at == 'E'))
        at++;
    return at;
}

static bool is_huge_integer(sn_span token) {
    sn_span digits = {token.at + (*token.at == '-'), token.end};
    for (const char *at = digits.at; at < digits.end; at++)
        if (!is_digit(*at))
            return false;
    const char *most = *token.at == '-' ? "9223372036854775808" : "9223372036854775807";
    size_t count = sn_span_size(digits);
    return count > strlen(most) || (count == strlen(most) && memcmp(digits.at, most, count) > 0);
}

static bool mark_huge_integers(sn_span *text, sn_pool *pool) {
    static const char opening[] = "\"\\u0000" DIGITS_MARK;
    /* The mark is shorter than the digits that it goes before. */
    char *start = SN_RAW(pool, char, 2 * sn_span_size(*text)), *out = start;
    if (!start)
        return false;
    for (sn_span token = {text->at, text->at}; token.end < text->end;) {
        token = (sn_span){token.end, skip_token(token.end, text->end)};
        bool huge = is_huge_integer(token);
        if (huge) {
            memcpy(out, opening, sizeof opening - 1);
            out += sizeof opening - 1;
        }
        memcpy(out, token.at, sn_span_size(token));
        out += sn_span_size(token);
        if (huge)
            *out++ = '"';
    }
    *text = (sn_span){start, out};
    return true;
}

/* Where Sinew reads a number itself, it wants a real. Returns one to take the place of `value`, or NULL. */
static json_t *unmark(json_t *value, bool is_carried) {
    const char *key;
    json_t *member, *real;
    size_t i;
    json_array_foreach (value, i, member)
        if ((real = unmark(member, is_carried)))
            json_array_set_new(value, i, real);
    json_object_foreach (value, key, member) {
        bool carried = strcmp(key, "extras") == 0 || strcmp(key, "extensions") == 0 ||
                       (is_carried && strncmp(key, "SINEW_", strlen("SINEW_")) != 0);
        if ((real = unmark(member, carried)))
            json_object_set_new(value, key, real);
    }
    const char *digits = is_carried ? NULL : marked_digits(value);
    double number;
    return digits && sn_parse_double(digits, digits + strlen(digits), '.', &number) ? json_real(number) : NULL;
}

static bool failed_with(const json_t *root, const json_error_t *error, enum json_error_code code) {
    return !root && error->text[0] && json_error_code(error) == code;
}

/* With no `path` to warn of, a key that comes twice is an error. */
static sinew_status parse(const char *path, const void *bytes, size_t size, sn_pool *scratch, json_t **root,
                          sinew_report *report) {
    sn_text text;
    json_error_t error;
    *root = NULL;
    SN_TRY(sn_text_open(&text, bytes, size, scratch, report));
    SN_TRY(check_limits(text.rest, report));
    /* Each fault that can be mended is mended once, and the text is then parsed again. */
    size_t flags = JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES;
    bool recoded = false, marked = false, enough_memory = true;
    while (enough_memory) {
        *root = json_loadb(text.rest.at, sn_span_size(text.rest), flags, &error);
        if (!recoded && failed_with(*root, &error, json_error_invalid_utf8)) {
            recoded = true;
            enough_memory = latin1_to_utf8(&text.rest, scratch);
        } else if (!marked && failed_with(*root, &error, json_error_numeric_overflow)) {
            marked = true;
            enough_memory = mark_huge_integers(&text.rest, scratch);
        } else if (path && failed_with(*root, &error, json_error_duplicate_key)) {
            sn_warn_dropped(report, "%s: line %d: %s; of two members with one name, the first is dropped", path,
                            error.line, error.text);
            flags = JSON_ALLOW_NUL;
        } else {
            break;
        }
    }
    if (!enough_memory)
        return SN_NO_MEMORY(report);
    if (marked)
        unmark(*root, false);
    if (*root)
        return SINEW_OK;
    if (!error.text[0] || json_error_code(&error) == json_error_out_of_memory)
        return SN_NO_MEMORY(report);
    return SN_FAIL(report, SINEW_ERROR_INPUT, "line %d, column %d: bad JSON: %s", error.line, error.column, error.text);
}

sinew_status sn_json_parse(const void *bytes, size_t size, sn_pool *scratch, json_t **root, sinew_report *report) {
    return parse("JSON", bytes, size, scratch, root, report);
}

sinew_status sn_json_parse_file(const char *path, const void *bytes, size_t size, sn_pool *scratch, json_t **root,
                                sinew_report *report) {
    return parse(path, bytes, size, scratch, root, report);
}

sinew_status sn_json_parse_unique(const void *bytes, size_t size, sn_pool *scratch, json_t **root,
                                  sinew_report *report) {
    return parse(NULL, bytes, size, scratch, root, report);
}

sinew_status sn_json_load(const char *path, const sinew_load_options *options, sn_pool *scratch, json_t **root,
                          sinew_report *report) {
    sn_bytes bytes;
    *root = NULL;
    SN_TRY(sn_input_read(path, options, scratch, &bytes, report));
    sinew_status status = sn_json_parse_file(path, bytes.data, bytes.size, scratch, root, report);
    if (status != SINEW_OK)
        sn_report_prefix(report, "%s", path);
    return status;
}

/* Jansson's own printer gives every real 17 digits, and consults the locale. */
typedef struct printer {
    sn_pool *pool;
    char *text;
    size_t size;
    bool indented, failed;
} printer;

static void put(printer *p, const char *text, size_t count) {
    p->failed = p->failed || !SN_RESERVE(p->pool, p->text, p->size + count + 1);
    if (!p->failed) {
        memcpy(p->text + p->size, text, count);
        p->size += count;
    }
}

static void put_text(printer *p, const char *text) { put(p, text, strlen(text)); }

/* A NUL follows the text, which may hold others. */
static void put_string(printer *p, const char *text, size_t length) {
    const char *end = text + length;
    put_text(p, "\"");
    for (const char *plain = text;; text++) {
        uint8_t c = (uint8_t)*text;
        if (c >= ' ' && c != '"' && c != '\\' && c != 0x7f)
            continue;
        put(p, plain, (size_t)(text - plain));
        if (text == end)
            break;
        char escape[] = {'\\', 'u', '0', '0', (char)('0' + c / 16), "0123456789abcdef"[c % 16], 0};
        put_text(p, c == '"' ? "\\\"" : c == '\\' ? "\\\\" : c == '\n' ? "\\n" : escape);
        plain = text + 1;
    }
    put_text(p, "\"");
}

static void put_number(printer *p, const json_t *value) {
    char text[SN_NUMBER_BYTES];
    if (json_is_integer(value))
        sn_print_integer(text, json_integer_value(value));
    else
        sn_print_double(text, json_real_value(value));
    put_text(p, text);
}

static void put_break(printer *p, int depth) {
    if (!p->indented)
        return;
    put_text(p, "\n");
    for (int i = 0; i < depth; i++)
        put_text(p, "  ");
}

static void put_value(printer *p, const json_t *value, int depth) {
    const char *key;
    json_t *member;
    size_t count = 0;
    if (json_is_object(value)) {
        put_text(p, "{");
        json_object_foreach ((json_t *)value, key, member) {
            put_text(p, count++ ? "," : "");
            put_break(p, depth + 1);
            put_string(p, key, strlen(key));
            put_text(p, p->indented ? ": " : ":");
            put_value(p, member, depth + 1);
        }
        if (count > 0)
            put_break(p, depth);
        put_text(p, "}");
    } else if (json_is_array(value)) {
        bool nested = json_is_object(json_array_get(value, 0)) || json_is_array(json_array_get(value, 0));
        put_text(p, "[");
        json_array_foreach (value, count, member) {
            put_text(p, count == 0 ? "" : p->indented && !nested ? ", " : ",");
            if (nested)
                put_break(p, depth + 1);
            put_value(p, member, depth + 1);
        }
        if (nested)
            put_break(p, depth);
        put_text(p, "]");
    } else if (marked_digits(value)) {
        put_text(p, marked_digits(value));
    } else if (json_is_string(value)) {
        put_string(p, json_string_value(value), json_string_length(value));
    } else if (json_is_number(value)) {
        put_number(p, value);
    } else {
        put_text(p, json_is_true(value) ? "true" : json_is_false(value) ? "false" : "null");
    }
}

char *sn_json_print(const json_t *value, bool indented, sn_pool *pool, size_t *size) {
    printer p = {.pool = pool, .indented = indented};
    put_value(&p, value, 0);
    put_break(&p, 0);
    *size = p.size;
    return p.failed ? NULL : p.text;
}

sinew_status sn_json_save(const json_t *value, const char *path, sn_pool *scratch, sinew_report *report) {
    size_t size;
    char *text = sn_json_print(value, true, scratch, &size);
    if (!text)
        return SN_NO_MEMORY(report);
    sn_output out;
    SN_TRY(sn_output_open(&out, path, scratch, report));
    sn_put_bytes(&out, text, size);
    return sn_output_close(&out, SINEW_OK, report);
}

/* The double with the fewest digits that stands for the float. */
static json_t *short_real(float value) {
    char text[SN_NUMBER_BYTES];
    double real;
    const char *end = sn_print_float(text, value);
    if (!sn_parse_double(text, end, '.', &real))
        return NULL;
    return json_real(fabs(real) <= FLT_MAX && (float)real == value ? real : value);
}

json_t *sn_json_floats(const float *values, int count) {
    json_t *array = json_array();
    for (int i = 0; array && i < count; i++) {
        if (json_array_append_new(array, short_real(values[i])) != 0) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}
