/* The lists that the library keeps: binding methods, body plans and formats. The command line has no copy of them. */
#include <string.h>

#include "private.h"

/* "a", "a or b", "a, b or c", one word at a time. */
static const char *list_with(cli_context *cli, const char *list, const char *word, bool last) {
    return cli_format(cli, "%s%s%s", list, !*list ? "" : last ? " or " : ", ", word);
}

static const char *list_methods(cli_context *cli) {
    const char *list = "";
    for (sinew_bind_method method = SINEW_BIND_AUTO; sinew_bind_method_name(method); method++)
        list = cli_format(cli, "%s%s%s", list, *list ? "|" : "", sinew_bind_method_name(method));
    return list;
}

const char *cli_list_plans(cli_context *cli) {
    const char *list = "";
    for (int i = 0; sinew_body_plan(i) != SINEW_TEMPLATE_AUTO; i++)
        list = list_with(cli, list, sinew_template_name(sinew_body_plan(i)),
                         sinew_body_plan(i + 1) == SINEW_TEMPLATE_AUTO);
    return list;
}

const char *cli_next_format(int *index, int wanted) {
    const char *extension;
    int traits;
    while ((extension = sinew_format_extension((*index)++, &traits)))
        if ((traits & wanted) == wanted)
            return extension;
    return NULL;
}

bool cli_format_has(const char *path, int wanted) {
    const char *dot = strrchr(path, '.');
    const char *extension;
    for (int i = 0; dot && (extension = cli_next_format(&i, wanted));)
        if (sn_os_same_word(dot + 1, extension))
            return true;
    return false;
}

const char *cli_list_formats(cli_context *cli, int wanted) {
    const char *list = "";
    const char *extension;
    for (int i = 0; (extension = cli_next_format(&i, wanted));)
        list = list_with(cli, list, cli_format(cli, ".%s", extension), !cli_next_format(&(int){i}, wanted));
    return list;
}

static const char *replace_mark(cli_context *cli, const char *text, const char *mark, const char *list) {
    const char *at = text ? strstr(text, mark) : NULL;
    return at ? cli_format(cli, "%.*s%s%s", (int)(at - text), text, list, at + strlen(mark)) : text;
}

const cli_command *cli_fill_lists(cli_context *cli, const cli_command *command) {
    size_t count = 0;
    while (command->options && command->options[count].name)
        count++;
    cli_command *filled = cli_allocate(cli, 1, sizeof *filled);
    cli_option *options = cli_allocate(cli, count + 1, sizeof *options);
    *filled = *command;
    filled->options = options;
    for (size_t i = 0; i < count; i++)
        options[i] = command->options[i];

    const char *const lists[][2] = {{CLI_METHODS, list_methods(cli)},
                                    {CLI_PLANS, cli_list_plans(cli)},
                                    {CLI_READ_FORMATS, cli_list_formats(cli, SINEW_FORMAT_READ)},
                                    {CLI_WRITTEN_FORMATS, cli_list_formats(cli, SINEW_FORMAT_WRITTEN)}};
    for (size_t k = 0; k < sizeof lists / sizeof *lists; k++) {
        filled->description = replace_mark(cli, filled->description, lists[k][0], lists[k][1]);
        for (cli_option *option = options; option->name; option++) {
            option->value = replace_mark(cli, option->value, lists[k][0], lists[k][1]);
            option->help = replace_mark(cli, option->help, lists[k][0], lists[k][1]);
        }
    }
    return filled;
}
