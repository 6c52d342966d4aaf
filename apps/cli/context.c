/* Running one command: what it is given, what it keeps, and its files. */
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "os/process.h"
#include "private.h"

void *cli_allocate(cli_context *cli, size_t count, size_t item_size) {
    bool fits = item_size == 0 || count < SIZE_MAX / 2 / item_size;
    cli_kept *kept = fits ? calloc(1, sizeof *kept + count * item_size) : NULL;
    if (!kept)
        cli_fail(cli, CLI_FAILED, "out of memory");
    kept->next = cli->inner->kept;
    cli->inner->kept = kept;
    return kept->memory;
}

const char *cli_format(cli_context *cli, const char *format, ...) {
    va_list values;
    va_start(values, format);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, values) + 1;
    va_end(values);
    char *text = cli_allocate(cli, bytes, 1);
    va_start(values, format);
    vsnprintf(text, bytes, format, values);
    va_end(values);
    return text;
}

const sinew_load_options *cli_load_options(cli_context *cli) {
    int allowed = cli_count(cli, "allow-path"), count = allowed + cli_count(cli, "package-path");
    const char **paths = cli_allocate(cli, count, sizeof *paths);
    for (int i = 0; i < count; i++)
        paths[i] = i < allowed ? cli_text_at(cli, "allow-path", i) : cli_text_at(cli, "package-path", i - allowed);
    sinew_load_options *options = &cli->inner->load_options;
    *options = (sinew_load_options)SINEW_LOAD_OPTIONS_INIT;
    options->allowed_paths = paths;
    options->allowed_path_count = count;
    options->dh_modified = cli_choice(cli, "dh", 0) == 1;
    options->dh_degrees = cli_flag(cli, "dh-degrees");
    return options;
}

sinew_model *cli_keep(cli_context *cli, sinew_model *model) {
    cli_allocate(cli, 0, 0);
    return cli->inner->kept->model = model;
}

sinew_model *cli_load(cli_context *cli, const char *path) {
    sinew_model *model = NULL;
    cli_check(cli, sinew_model_load(path, cli_load_options(cli), &model, cli->report));
    cli_keep(cli, model);
    cli->inner->kept->path = path;
    cli_check(cli, sinew_report_check_output(cli->report, cli_text(cli, "output")));
    return model;
}

/* What a message calls the model. */
static const char *label(const cli_context *cli, const sinew_model *model) {
    const cli_kept *kept = cli->inner->kept;
    while (kept && kept->model != model)
        kept = kept->next;
    return kept && kept->path ? kept->path : "the model";
}

void cli_save(cli_context *cli, const sinew_model *model) {
    sinew_save_options options = SINEW_SAVE_OPTIONS_INIT;
    options.title = cli_text(cli, "title");
    options.author = cli_text(cli, "author");
    cli_check(cli, sinew_model_save(model, cli_text(cli, "output"), &options, cli->report));
}

int cli_node(cli_context *cli, const sinew_model *model, const char *name) {
    int found = sinew_model_find_joint(model, name), nearest_distance = INT_MAX;
    if (found >= 0)
        return found;
    const char *nearest = "";
    sinew_model_node node = SINEW_MODEL_NODE_INIT;
    for (int i = 0; sinew_model_get_node(model, i, &node); i++) {
        int distance = sn_os_find_word(node.name, name) ? 0 : cli_edit_distance(name, node.name);
        if (node.name[0] && distance < nearest_distance) {
            nearest_distance = distance;
            nearest = node.name;
        }
    }
    cli_fail(cli, CLI_FAILED, "%s has no joint or node \"%s\"%s; `sinew info --joints` lists them", label(cli, model),
             name, nearest[0] ? cli_format(cli, " (the nearest name is \"%s\")", nearest) : "");
}

int cli_clip(cli_context *cli, const sinew_model *model, const char *name) {
    int found = sinew_model_find_clip(model, name), count = sinew_model_clip_count(model);
    if (found >= 0)
        return found;
    char *end;
    long index = strtol(name, &end, 10);
    if (end != name && !*end && index >= 0 && index < count)
        return (int)index;
    const char *names = count ? "" : " none";
    sinew_model_clip clip = SINEW_MODEL_CLIP_INIT;
    for (int i = 0; i < 40 && sinew_model_get_clip(model, i, &clip); i++)
        names = cli_format(cli, "%s%s %d \"%s\"", names, i ? "," : "", i, clip.name);
    cli_fail(cli, CLI_FAILED, "%s has no clip \"%s\"; it has%s%s", label(cli, model), name, names,
             count > 40 ? " and more" : "");
}

const char *cli_program(cli_context *cli, const char *program) {
    char self[SN_PATH_BYTES];
    int error = sn_os_program_path(self);
    if (error)
        cli_fail(cli, CLI_FAILED, "cannot tell which folder this program is in: %s", sn_os_error_text(error));
    return cli_format(cli, "%.*s%s%s", (int)(sn_os_path_name(self) - self), self, program, sn_os_program_suffix);
}

void cli_become_viewer(cli_context *cli) {
    size_t count = 0;
    while (cli->arguments[count])
        count++;
    char **words = cli_allocate(cli, count + 3, sizeof *words);
    words[0] = (char *)cli_program(cli, "sinew-view");
    words[1] = (char *)cli->command->name;
    memcpy(words + 2, cli->arguments, count * sizeof *words);
    if (sn_os_kind(words[0]) == SN_FILE_ABSENT)
        cli_fail(cli, CLI_FAILED,
                 "this build of Sinew has no viewer, so it cannot %s. Open the model in Sinew's web studio, or in any "
                 "glTF viewer",
                 cli->command->name);
    cli_fail(cli, CLI_FAILED, "%s: cannot start it: %s", words[0], sn_os_error_text(sn_os_become(words)));
}

static int run_parsed(cli_context *cli) {
    cli_check_output(cli);
    sinew_job_options job = SINEW_JOB_OPTIONS_INIT;
    job.thread_count = cli_integer(cli, "threads", 0, 1, 4096);
    job.progress = cli_draw_progress;
    job.user = cli;
    cli_check(cli, sinew_job_create(&job, &cli->job, cli->report));
    if (cli_flag(cli, "output"))
        json_object_set_new(cli->result, "output", cli_json_text(cli_text(cli, "output")));

    int exit_code = cli->command->run(cli);
    cli_clear_progress(cli);
    cli_flush_warnings(cli);
    cli_print_json_report(cli, exit_code, NULL);
    if (fflush(stdout) != 0 || ferror(stdout))
        cli_fail(cli, CLI_FAILED, "standard output: cannot write: %s", sn_os_error_text(errno));
    return exit_code;
}

int cli_run(const cli_command *command, char **arguments) {
    struct cli_private inner = {.warnings = json_array()};
    cli_context cli = {.command = command, .arguments = arguments, .inner = &inner};
    cli.report = sinew_report_create(NULL);
    cli.result = json_object();
    /* Looked for first, so that wrong usage is reported as JSON too. */
    for (char **word = arguments; *word && strcmp(*word, "--") != 0; word++)
        inner.json |= strcmp(*word, "--json") == 0;
    if (!cli.report || !cli.result || !inner.warnings)
        cli_fail(&cli, CLI_FAILED, "out of memory");
    cli.command = cli_fill_lists(&cli, command);
    cli_parse(&cli);
    inner.quiet = cli_flag(&cli, "quiet");

    int exit_code = CLI_DONE;
    if (cli_flag(&cli, "help"))
        cli_print_help(cli.command);
    else
        exit_code = run_parsed(&cli);

    for (cli_kept *kept = inner.kept, *next; kept; kept = next) {
        next = kept->next;
        sinew_model_destroy(kept->model);
        free(kept);
    }
    sinew_job_destroy(cli.job);
    sinew_report_destroy(cli.report);
    json_decref(cli.result);
    json_decref(inner.warnings);
    return exit_code;
}
