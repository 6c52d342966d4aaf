#include "batch_files.h"

#include <stdlib.h>
#include <string.h>

typedef struct listing {
    cli_context *cli;
    int traits; /* Of the formats that are taken. */
    sn_file_info output_folder;
    batch_files list;
    int room;
    bool holds_output_folder; /* It lies inside one of the input folders. */
} listing;

static const char *extension_of(const char *name) {
    const char *dot = strrchr(sn_os_path_name(name), '.');
    return dot ? dot : name + strlen(name);
}

/* Where the disk ignores letter case, "a.obj" is there but is "a.OBJ" itself. */
static bool is_another_file(const char *path, const char *other) {
    sn_file_info own, info;
    sn_os_describe(path, &own);
    return sn_os_describe(other, &info) == 0 && !(sn_os_same_word(path, other) && sn_os_same_file(&own, &info));
}

/* Asks the disk, not the list, so that a file gets the same name whichever worker takes it. */
static bool shares_its_stem(const listing *l, const char *path) {
    int stem = (int)(extension_of(path) - path);
    const char *extension;
    for (int i = 0; (extension = cli_next_format(&i, l->traits));)
        if (is_another_file(path, cli_format(l->cli, "%.*s.%s", stem, path, extension)))
            return true;
    return false;
}

static void add_file(listing *l, const char *path, const char *relative) {
    if (l->list.count == l->room) {
        batch_file *larger = cli_allocate(l->cli, l->room = 2 * l->room + 16, sizeof *larger);
        for (int i = 0; i < l->list.count; i++)
            larger[i] = l->list.files[i];
        l->list.files = larger;
    }
    const char *folder = cli_text(l->cli, "output");
    int kept = (int)(shares_its_stem(l, path) ? strlen(relative) : (size_t)(extension_of(relative) - relative));
    l->list.files[l->list.count++] = (batch_file){path, cli_format(l->cli, "%s/%.*s.glb", folder, kept, relative),
                                                  cli_format(l->cli, "%s/.sinew/%.*s.json", folder, kept, relative)};
}

/* A folder that is being listed, and those above it up to the one that was named. */
typedef struct place {
    listing *listing;
    const char *folder;
    size_t prefix_length; /* Of the one that was named. */
    sn_file_info info;
    const struct place *parent;
} place;

static bool is_ancestor(const place *at, const sn_file_info *info) {
    while (at && !sn_os_same_file(&at->info, info))
        at = at->parent;
    return at != NULL;
}

static void add_folder(place *at);

/* Links are followed, except those that lead back up. */
static void add_entry(void *context, const char *name) {
    const place *at = context;
    listing *l = at->listing;
    if (name[0] == '.')
        return;
    const char *path = cli_format(l->cli, "%s/%s", at->folder, name);
    sn_file_info info;
    int error = sn_os_describe(path, &info);
    if (cli_format_has(path, l->traits) && info.kind != SN_FILE_FOLDER)
        add_file(l, path, path + at->prefix_length);
    else if (error)
        cli_warn(l->cli, "%s is passed over: %s", path, sn_os_error_text(error));
    else if (sn_os_same_file(&info, &l->output_folder))
        l->holds_output_folder = true;
    else if (is_ancestor(at, &info))
        cli_warn(l->cli, "%s is passed over: it is a link to a folder above it", path);
    else if (info.kind == SN_FILE_FOLDER)
        add_folder(&(place){l, path, at->prefix_length, info, at});
}

static void add_folder(place *at) {
    int error = sn_os_list(at->folder, add_entry, at);
    if (error)
        cli_fail(at->listing->cli, CLI_FAILED, "%s: cannot list it: %s", at->folder, sn_os_error_text(error));
}

/* Each process guards only what it reads itself, so one file's result could still land on another's input. */
static void protect_inputs(const listing *l) {
    cli_context *cli = l->cli;
    for (int i = 0; i < l->list.count; i++)
        cli_check(cli, sinew_report_protect_inputs(cli->report, &l->list.files[i].input, 1));
    for (int i = 0; i < l->list.count; i++) {
        const batch_file *file = &l->list.files[i];
        cli_check(cli, sinew_report_check_output(cli->report, file->output));
        if (l->holds_output_folder && sn_os_kind(file->output) != SN_FILE_ABSENT &&
            sn_os_kind(file->receipt) == SN_FILE_ABSENT)
            cli_fail(cli, CLI_USAGE,
                     "%s: the output would replace this model, which lies among the inputs and which no batch wrote; "
                     "give the results a folder of their own",
                     file->output);
    }
}

static int by_output(const void *a, const void *b) {
    return strcmp(((const batch_file *)a)->output, ((const batch_file *)b)->output);
}

batch_files batch_list_files(cli_context *cli, const char *const *paths, int path_count, bool clips) {
    listing l = {.cli = cli, .traits = SINEW_FORMAT_READ | (clips ? SINEW_FORMAT_CLIPS : SINEW_FORMAT_SURFACES)};
    sn_os_describe(cli_text(cli, "output"), &l.output_folder);
    for (int i = 0; i < path_count; i++) {
        sn_file_info info;
        bool is_folder = sn_os_kind(paths[i]) == SN_FILE_FOLDER;
        const char *name = sn_os_path_name(paths[i]);
        const char *home = is_folder ? paths[i] : cli_format(cli, "%.*s.", (int)(name - paths[i]), paths[i]);
        if (sn_os_describe(home, &info) == 0 && sn_os_same_file(&info, &l.output_folder))
            cli_fail(cli, CLI_USAGE, "%s: the results would lie among the inputs; give them a folder of their own",
                     paths[i]);
        int length = (int)strlen(paths[i]);
        while (length > 1 && sn_os_is_separator(paths[i][length - 1]))
            length--;
        if (is_folder)
            add_folder(&(place){&l, cli_format(cli, "%.*s", length, paths[i]), (size_t)length + 1, info, NULL});
        else
            add_file(&l, paths[i], name);
    }
    if (!l.list.files)
        cli_fail(cli, CLI_FAILED, "%s: it holds no %s that Sinew reads", paths[0], clips ? "clip" : "model");
    qsort(l.list.files, l.list.count, sizeof *l.list.files, by_output);
    for (int i = 1; i < l.list.count; i++)
        if (by_output(&l.list.files[i - 1], &l.list.files[i]) == 0)
            cli_fail(cli, CLI_USAGE, "%s and %s would both become %s; name the folder above them instead",
                     l.list.files[i - 1].input, l.list.files[i].input, l.list.files[i].output);
    protect_inputs(&l);
    return l.list;
}

int batch_make_folders(cli_context *cli, const char *path) {
    int error = 0;
    for (const char *at = path + sn_os_root_length(path); *at && !error; at++)
        if (sn_os_is_separator(*at))
            error = sn_os_make_folder(cli_format(cli, "%.*s", (int)(at - path), path));
    return error;
}

static json_t *file_state(const char *path) {
    sn_file_info info;
    if (sn_os_describe(path, &info) != 0 || info.kind != SN_FILE_REGULAR)
        return json_null();
    return json_pack("[III]", (json_int_t)info.size, (json_int_t)info.seconds, (json_int_t)info.nanoseconds);
}

/* Jansson's own json_load_file does not take a UTF-8 path on Windows. */
static json_t *load_json(const char *path) {
    sn_file_info info;
    char *text = sn_os_describe(path, &info) == 0 ? malloc((size_t)info.size + 1) : NULL;
    json_t *root = text ? json_loadb(text, sn_os_read_start(path, text, (size_t)info.size), 0, NULL) : NULL;
    free(text);
    return root;
}

json_t *batch_recipe(char *const *words) {
    json_t *recipe = json_pack("[s]", sinew_version());
    for (; *words; words++) {
        const char *equals = strrchr(*words, '=');
        json_array_append_new(recipe, json_pack("[ooo]", cli_json_text(*words), file_state(*words),
                                                file_state(equals ? equals + 1 : "")));
    }
    return recipe;
}

json_t *batch_read_receipt(const batch_file *file, const json_t *recipe) {
    json_t *receipt = load_json(file->receipt);
    json_t *output = file_state(file->output);
    bool holds = json_equal(json_object_get(receipt, "recipe"), recipe) && json_is_array(output) &&
                 json_equal(json_object_get(receipt, "output"), output);
    json_t *report = holds ? json_incref(json_object_get(receipt, "report")) : NULL;
    json_decref(output);
    json_decref(receipt);
    return report;
}

void batch_write_receipt(cli_context *cli, const batch_file *file, json_t *recipe, json_t *report) {
    json_t *receipt =
        json_pack("{s:O, s:o, s:O}", "recipe", recipe, "output", file_state(file->output), "report", report);
    char *text = json_dumps(receipt, JSON_COMPACT);
    if (!text || batch_make_folders(cli, file->receipt) != 0 ||
        sinew_file_write(file->receipt, text, strlen(text), NULL))
        cli_warn(cli, "%s: cannot write it, so the next run will do %s again", file->receipt, file->input);
    free(text);
    json_decref(receipt);
}
