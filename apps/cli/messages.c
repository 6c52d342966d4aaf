/* All that a command prints: results, notes, warnings, errors, progress and the JSON report. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "private.h"

enum { LINE_BYTES = 4096, BAR_CELLS = 24 };

#define FORMAT_LINE(line, format)                      \
    do {                                               \
        va_list values;                                \
        va_start(values, format);                      \
        vsnprintf(line, sizeof(line), format, values); \
        va_end(values);                                \
    } while (0)

/* The code point at `c`, if it is one beyond ASCII that a terminal obeys: a C1 control, a line separator, or a mark
 * that changes the direction of text. Otherwise 0. */
static unsigned control_at(const unsigned char *c) {
    bool two = (c[0] & 0xE0) == 0xC0 && (c[1] & 0xC0) == 0x80;
    bool three = c[0] == 0xE2 && (c[1] & 0xC0) == 0x80 && (c[2] & 0xC0) == 0x80;
    unsigned code = two     ? (c[0] & 0x1Fu) << 6 | (c[1] & 0x3Fu)
                    : three ? 0x2000 | (c[1] & 0x3Fu) << 6 | (c[2] & 0x3Fu)
                            : 0;
    bool obeyed = (code >= 0x80 && code < 0xA0) || code == 0x61C || code == 0x200E || code == 0x200F ||
                  (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return obeyed ? code : 0;
}

/* Names come from files, so whatever a terminal would obey is escaped. */
static void print_line(cli_context *cli, FILE *stream, const char *prefix, const char *line) {
    cli_clear_progress(cli);
    fputs(prefix, stream);
    for (const unsigned char *c = (const unsigned char *)line; *c; c++) {
        unsigned control = control_at(c);
        if (control) {
            fprintf(stream, "\\u%04x", control);
            c += control < 0x800 ? 1 : 2;
        } else if (*c < ' ' || *c == 0x7F) {
            fprintf(stream, "\\x%02x", *c);
        } else {
            fputc(*c, stream);
        }
    }
    fputc('\n', stream);
}

json_t *cli_json_text(const char *text) {
    json_t *string = json_string(text);
    char *plain = string || !text ? NULL : malloc(strlen(text) + 1);
    if (plain)
        memcpy(plain, text, strlen(text) + 1);
    for (char *c = plain; c && *c; c++)
        if ((unsigned char)*c >= 0x80)
            *c = '?';
    if (plain)
        string = json_string(plain);
    free(plain);
    return string ? string : json_null();
}

void cli_say(cli_context *cli, const char *format, ...) {
    char line[LINE_BYTES];
    FORMAT_LINE(line, format);
    if (!cli->inner->json)
        print_line(cli, stdout, "", line);
}

void cli_note(cli_context *cli, const char *format, ...) {
    char line[LINE_BYTES];
    FORMAT_LINE(line, format);
    if (!cli->inner->quiet)
        print_line(cli, stderr, "", line);
}

void cli_warn(cli_context *cli, const char *format, ...) {
    char line[LINE_BYTES];
    FORMAT_LINE(line, format);
    json_array_append_new(cli->inner->warnings, cli_json_text(line));
    print_line(cli, stderr, "sinew: warning: ", line);
}

void cli_flush_warnings(cli_context *cli) {
    for (int i = 0; i < sinew_report_warning_count(cli->report); i++)
        cli_warn(cli, "%s", sinew_report_warning(cli->report, i));
    sinew_report_clear(cli->report);
}

void cli_print_json_report(cli_context *cli, int exit_code, const char *error) {
    static const char *const statuses[] = {"done", "failed", "usage", "partly"};
    if (!cli->inner->json)
        return;
    json_t *report = json_pack("{s:s, s:s}", "command", cli->command->name, "status", statuses[exit_code]);
    if (error)
        json_object_set_new(report, "error", cli_json_text(error));
    else
        json_object_update_missing(report, cli->result);
    json_object_set(report, "warnings", cli->inner->warnings);
    json_dumpf(report, stdout, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
    fputc('\n', stdout);
    json_decref(report);
}

void cli_fail(cli_context *cli, int exit_code, const char *format, ...) {
    char line[LINE_BYTES];
    FORMAT_LINE(line, format);
    /* A stage deep in the library does not know which file it works on. */
    if (strcmp(line, "out of memory") == 0 && cli->operand_count > 0)
        snprintf(line, sizeof line, "%s: out of memory", cli->operands[0]);
    cli_flush_warnings(cli);
    print_line(cli, stderr, "sinew: error: ", line);
    if (exit_code == CLI_USAGE) {
        cli_print_usage(stderr, cli->command);
        fprintf(stderr, "See: sinew %s --help\n", cli->command->name);
    }
    cli_print_json_report(cli, exit_code, line);
    sn_os_leave(exit_code); /* The command's own objects are still in use, so no leak check should run. */
}

void cli_check(cli_context *cli, sinew_status status) {
    if (status != SINEW_OK)
        cli_fail(cli, status == SINEW_ERROR_ARGUMENT ? CLI_USAGE : CLI_FAILED, "%s", sinew_report_error(cli->report));
    cli_flush_warnings(cli);
}

bool cli_draw_progress(void *context, const char *stage, float fraction) {
    struct cli_private *inner = ((cli_context *)context)->inner;
    double now = sn_os_seconds();

    /* Quick work shows no bar at all. */
    if (inner->progress_due == 0)
        inner->progress_due = now + 0.3;
    if (now < inner->progress_due || inner->quiet || !sn_os_errors_reach_terminal())
        return true;
    inner->progress_due = now + 0.08;
    inner->progress_shown = true;
    char bar[BAR_CELLS + 1] = {0};
    for (int i = 0; i < BAR_CELLS; i++)
        bar[i] = (float)i < fraction * BAR_CELLS ? '#' : '.';
    fprintf(stderr, "\r\033[K[%s] %3.0f%% %.44s", bar, 100 * fraction, stage);
    return true;
}

void cli_clear_progress(cli_context *cli) {
    if (cli->inner->progress_shown)
        fputs("\r\033[K", stderr);
    cli->inner->progress_shown = false;
}
