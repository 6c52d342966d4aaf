/* What can be known of --output before the work starts, so that a slip of the hand costs no minutes. */
#include <string.h>

#include "private.h"

static void check_folder(cli_context *cli, const char *path) {
    int folder_length = (int)(sn_os_path_name(path) - path);
    int error = folder_length ? sn_os_describe(cli_format(cli, "%.*s", folder_length, path), &(sn_file_info){0}) : 0;
    if (error)
        cli_fail(cli, CLI_FAILED, "%s: cannot write it: %s", path, sn_os_error_text(error));
}

static bool is_written(const cli_option *option) {
    return strcmp(option->name, "output") == 0 || (option->flags & CLI_WRITTEN);
}

/* The library adds each file that it reads. Those on the command line are added now, to refuse before the work. */
static void protect_inputs(cli_context *cli) {
    cli_check(cli, sinew_report_protect_inputs(cli->report, cli->operands, cli->operand_count));
    for (int i = 0; i < cli->inner->given_count; i++) {
        const cli_given *given = &cli->inner->given[i];
        if (given->value && !is_written(given->option)) {
            const char *equals = strrchr(given->value, '=');
            const char *paths[] = {given->value, equals ? equals + 1 : NULL};
            cli_check(cli, sinew_report_protect_inputs(cli->report, paths, 2));
        }
    }
}

void cli_check_output(cli_context *cli) {
    const char *path = cli_text(cli, "output");
    protect_inputs(cli);
    for (int i = 0; i < cli->inner->given_count; i++) {
        const cli_given *given = &cli->inner->given[i];
        if (is_written(given->option))
            cli_check(cli, sinew_report_check_output(cli->report, given->value));
        if ((given->option->flags & CLI_WRITTEN) && path && strcmp(given->value, path) == 0)
            cli_fail(cli, CLI_USAGE, "%s: --%s and --output name the same file", path, given->option->name);
    }
    if (!path)
        return;
    int flags = cli_find_option(cli->command, "output")->flags;
    bool names_model = cli_format_has(path, SINEW_FORMAT_WRITTEN);
    if ((flags & CLI_MODEL) && !names_model)
        cli_fail(cli, CLI_USAGE, "%s: not a format that Sinew writes; those are %s", path,
                 cli_list_formats(cli, SINEW_FORMAT_WRITTEN));
    if ((flags & CLI_NO_MODEL) && names_model)
        cli_fail(cli, CLI_USAGE, "%s: this is a model's name, and `sinew %s` writes no model", path,
                 cli->command->name);
    if (flags & (CLI_MODEL | CLI_NO_MODEL))
        check_folder(cli, path);
}
