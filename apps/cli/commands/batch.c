/* Each file gets a process of its own, so that not even the kernel's killing one for its memory stops the rest. */
#include <stdlib.h>
#include <string.h>

#include "batch_files.h"
#include "os/process.h"
#include "os/threads.h"
#include "private.h"

typedef struct worker {
    sn_process *process;
    char *printed; /* Its standard output so far. */
    size_t printed_size;
    const batch_file *file;
    json_t *recipe;
} worker;

typedef struct batch {
    cli_context *cli;
    const char *const *passed; /* What followed "--". */
    int passed_count, file_count;
    int finished, skipped, failed, partly;
} batch;

/* The words that decide the result, with room for more. */
static char **command_line(const batch *b, const char *input, int *count) {
    cli_context *cli = b->cli;
    int allowed = cli_count(cli, "allow-path");
    int n = 0;
    const char **words = cli_allocate(cli, b->passed_count + 2 * allowed + 16, sizeof *words);
    words[n++] = "sinew";
    words[n++] = cli->operands[0];
    if (cli_flag(cli, "model")) {
        words[n++] = cli_text(cli, "model");
        words[n++] = "--motion";
    }
    /* With a slash, a clip named "walk.bvh" or "-a.obj" can only be a file. */
    words[n++] = sn_os_path_name(input) != input && input[0] != '-' ? input : cli_format(cli, "./%s", input);
    for (int i = 0; i < b->passed_count; i++)
        words[n++] = b->passed[i];
    for (int i = 0; i < allowed; i++) {
        words[n++] = "--allow-path";
        words[n++] = cli_text_at(cli, "allow-path", i);
    }
    *count = n;
    return (char **)words;
}

static void spawn(cli_context *cli, char **words, bool shares_errors, worker *w) {
    char self[SN_PATH_BYTES];
    int error = sn_os_program_path(self);
    words[0] = (char *)cli_format(cli, "%s", error ? "" : self);
    fflush(NULL);
    if (!error)
        error = sn_os_spawn(&(sn_launch){(const char *const *)words, NULL, 0, shares_errors}, w->process);
    if (error)
        cli_fail(cli, CLI_FAILED, "cannot start a process: %s", sn_os_error_text(error));
}

/* Takes what the worker has printed, and waits for it where there is nothing yet. False at its end. */
static bool read_output(cli_context *cli, worker *w) {
    enum { STEP = 1 << 16 };
    char *larger = realloc(w->printed, w->printed_size + STEP);
    if (!larger)
        cli_fail(cli, CLI_FAILED, "out of memory");
    size_t count;
    sn_os_read(w->process->output, larger + w->printed_size, STEP, &count);
    w->printed = larger;
    w->printed_size += count;
    return count > 0;
}

/* A misspelt option should be said once, not for every file. */
static void check_passed_options(const batch *b) {
    int count;
    char **words = command_line(b, "FILE", &count);
    words[count] = "--help";
    worker trial = {.process = &(sn_process){0}};
    spawn(b->cli, words, true, &trial);
    while (read_output(b->cli, &trial))
        continue;
    free(trial.printed);
    if (sn_os_finish(trial.process, false, NULL, 0).exit_code != CLI_DONE)
        cli_fail(b->cli, CLI_USAGE, "the options after -- do not suit `sinew %s`", b->cli->operands[0]);
}

/* Prints the file's line, and takes over `report`. */
static void tell(batch *b, const batch_file *file, json_t *report, bool skipped) {
    const char *status = json_string_value(json_object_get(report, "status"));
    bool partly = status && strcmp(status, "partly") == 0;
    bool failed = !partly && !(status && strcmp(status, "done") == 0);
    b->finished++;
    b->skipped += skipped;
    b->partly += partly;
    b->failed += failed;
    json_t *line = json_pack("{s:o, s:b}", "input", cli_json_text(file->input), "skipped", skipped);
    json_object_update_missing(line, report);
    cli_clear_progress(b->cli);
    json_dumpf(line, stdout, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
    putchar('\n');
    fflush(stdout);
    if (failed)
        cli_note(b->cli, "failed: %s", json_string_value(json_object_get(report, "error")));
    cli_draw_progress(b->cli, cli_format(b->cli, "%d of %d files", b->finished, b->file_count),
                      (float)b->finished / (float)b->file_count);
    json_decref(line);
    json_decref(report);
}

static json_t *failure(cli_context *cli, const char *path, const char *cause) {
    return json_pack("{s:s, s:s, s:o, s:[]}", "command", cli->operands[0], "status", "failed", "error",
                     cli_json_text(cli_format(cli, "%s: %s", path, cause)), "warnings");
}

static void start(batch *b, worker *w, const batch_file *file, int threads) {
    cli_context *cli = b->cli;
    int count;
    char **words = command_line(b, file->input, &count);
    json_t *recipe = batch_recipe(words);
    json_t *earlier = cli_flag(cli, "force") ? NULL : batch_read_receipt(file, recipe);
    int error = earlier ? 0 : batch_make_folders(cli, file->output);
    if (earlier || error) {
        tell(b, file, earlier ? earlier : failure(cli, file->output, sn_os_error_text(error)), earlier != NULL);
        json_decref(recipe);
        return;
    }
    const char *more[] = {"-o", file->output, "--json", "--threads", cli_format(cli, "%d", threads)};
    memcpy(words + count, more, sizeof more);
    *w = (worker){.process = w->process, .file = file, .recipe = recipe};
    spawn(cli, words, false, w);
}

static void finish(batch *b, worker *w) {
    sn_ending ending = sn_os_finish(w->process, false, NULL, 0);
    json_t *report = ending.crash ? NULL : json_loadb(w->printed, w->printed_size, 0, NULL);
    free(w->printed);
    if (!report)
        report = failure(b->cli, w->file->input, ending.crash ? ending.crash : "it gave no report");
    else if (ending.exit_code == CLI_DONE || ending.exit_code == CLI_PARTLY)
        batch_write_receipt(b->cli, w->file, w->recipe, report);
    tell(b, w->file, report, false);
    json_decref(w->recipe);
}

static void work_through(batch *b, batch_files list) {
    int cores = cli_integer(b->cli, "threads", sn_os_core_count(), 1, 4096);
    int count = cores < list.count ? cores : list.count;
    int next = 0;
    worker *workers = cli_allocate(b->cli, count, sizeof *workers);
    sn_process *processes = cli_allocate(b->cli, count, sizeof *processes);
    for (int i = 0; i < count; i++)
        workers[i].process = &processes[i];
    for (;;) {
        for (int i = 0; i < count; i++)
            while (!processes[i].running && next < list.count)
                start(b, &workers[i], &list.files[next++], cores / count);
        if (b->finished == list.count)
            return;
        int ready;
        int error = sn_os_wait(processes, count, -1, &ready);
        if (error)
            cli_fail(b->cli, CLI_FAILED, "lost track of a process: %s", sn_os_error_text(error));
        if (!read_output(b->cli, &workers[ready]))
            finish(b, &workers[ready]);
    }
}

static int run(cli_context *cli) {
    batch b = {.cli = cli};
    for (char **word = cli->arguments; *word; word++)
        if (strcmp(*word, "--") == 0) {
            while (word[b.passed_count + 1])
                b.passed_count++;
            break;
        }
    int path_count = cli->operand_count - b.passed_count - 1;
    if (path_count < 1)
        cli_fail(cli, CLI_USAGE, "it needs a command and a folder or files, before any --");
    b.passed = cli->operands + 1 + path_count;
    const char *name = cli->operands[0];
    if (!strstr("|rig|retarget|skin|convert|", cli_format(cli, "|%s|", name)))
        cli_fail(cli, CLI_USAGE, "it runs rig, retarget, skin or convert, not \"%s\"", name);
    if (cli_flag(cli, "model") && strcmp(name, "retarget") != 0)
        cli_fail(cli, CLI_USAGE, "--model is for retarget");
    check_passed_options(&b);

    batch_files list = batch_list_files(cli, cli->operands + 1, path_count, cli_flag(cli, "model"));
    b.file_count = list.count;
    work_through(&b, list);
    cli_note(cli, "%d files: %d done, %d partly, %d failed; %d were up to date", list.count,
             list.count - b.partly - b.failed, b.partly, b.failed, b.skipped);
    json_object_update_new(cli->result, json_pack("{s:i, s:i, s:i, s:i}", "files", list.count, "partly", b.partly,
                                                  "failed", b.failed, "skipped", b.skipped));
    return b.failed == list.count ? CLI_FAILED : b.failed + b.partly > 0 ? CLI_PARTLY : CLI_DONE;
}

const cli_command command_batch = {
    .name = "batch",
    .summary = "Rig, retarget, skin or convert a folder",
    .operands = "rig|retarget|skin|convert FOLDER|FILE...",
    .least_operands = 2,
    .most_operands = CLI_ANY_NUMBER,
    .description =
        "Runs the command on every model under the folders, a file to a core, and prints one line of JSON a file. The "
        "command's own options go last, after --.\n"
        "A bad file does not stop the rest: the exit code is then 3, or 1 where every file failed. A second run skips "
        "each result whose input, options and clips have not changed.",
    .example = "sinew batch rig meshes -o rigged -- --height 1.8 --motion walk\n"
               "sinew batch retarget captures --model person.glb -o clips",
    .options =
        (const cli_option[]){{"output", "FOLDER", "Takes a GLB for each file, in the same subfolders.", CLI_REQUIRED},
                             {"model", "MODEL", "For retarget: the files are clips, and each is put on this model.", 0},
                             {"force", NULL, "Do again what is up to date.", 0},
                             {0}},
    .run = run,
};
