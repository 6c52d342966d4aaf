/* What the files behind cli.h share. */
#ifndef SINEW_CLI_PRIVATE_H
#define SINEW_CLI_PRIVATE_H

#include <stdio.h>

#include "cli.h"

typedef struct cli_given {
    const cli_option *option;
    const char *value;
} cli_given;

typedef struct cli_kept {
    struct cli_kept *next;
    sinew_model *model;
    const char *path; /* Whence the model was loaded; or NULL. */
    max_align_t memory[];
} cli_kept;

struct cli_private {
    cli_given *given;
    int given_count;
    cli_kept *kept;
    json_t *warnings;
    bool json, quiet, progress_shown;
    double progress_due; /* Seconds: when the bar may next be drawn. */
    sinew_load_options load_options;
};

extern const cli_option cli_common_options[];

/* The command's own option of that name, or a common one, or NULL. */
const cli_option *cli_find_option(const cli_command *command, const char *name);
/* A copy with the library's lists in place of their marks. */
const cli_command *cli_fill_lists(cli_context *cli, const cli_command *command);
void cli_parse(cli_context *cli);
/* Starts to protect the inputs. Refuses an --output that is one of them, of the wrong kind, or in no folder. */
void cli_check_output(cli_context *cli);
/* How many letters must change to turn one word into the other. */
int cli_edit_distance(const char *a, const char *b);

void cli_flush_warnings(cli_context *cli);
void cli_print_json_report(cli_context *cli, int exit_code, const char *error);
bool cli_draw_progress(void *context, const char *stage, float fraction);
void cli_clear_progress(cli_context *cli);

void cli_print_usage(FILE *stream, const cli_command *command);
void cli_print_help(const cli_command *command);

#endif
