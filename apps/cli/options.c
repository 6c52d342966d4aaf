/* Parsing a command's arguments, and reading their values. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "private.h"

const cli_option cli_common_options[] = {
    {"json", NULL, "Print a report for scripts, as one line of JSON.", 0},
    {"quiet", NULL, "Print no notes and no progress. Warnings and errors still show.", 0},
    {"threads", "N", "Use at most this many threads. The result is the same. Default: every core.", 0},
    {"allow-path", "FOLDER", "Let a model refer to files under this folder, besides its own.", CLI_REPEATS},
    {"help", NULL, "Show the command's help.", 0},
    {0}};

const cli_option *cli_find_option(const cli_command *command, const char *name) {
    const cli_option *tables[] = {command->options, cli_common_options};
    for (int t = 0; t < 2; t++)
        for (const cli_option *option = tables[t]; option && option->name; option++)
            if (strcmp(option->name, name) == 0)
                return option;
    return NULL;
}

int cli_edit_distance(const char *a, const char *b) {
    enum { LONGEST = 64 };
    int row[LONGEST + 1];
    int width = strlen(b) < LONGEST ? (int)strlen(b) : LONGEST;
    for (int j = 0; j <= width; j++)
        row[j] = j;
    for (int i = 0; a[i]; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= width; j++) {
            int changed = diagonal + (a[i] != b[j - 1]), gapped = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = changed < gapped ? changed : gapped;
        }
    }
    return row[width];
}

static _Noreturn void refuse_option(cli_context *cli, const char *word, const char *name) {
    const cli_option *tables[] = {cli->command->options, cli_common_options};
    for (int t = 0; t < 2; t++)
        for (const cli_option *option = tables[t]; option && option->name; option++)
            if (strlen(name) > 2 && cli_edit_distance(name, option->name) <= 2)
                cli_fail(cli, CLI_USAGE, "there is no option %s; did you mean --%s?", word, option->name);
    cli_fail(cli, CLI_USAGE, "there is no option %s", word);
}

/* Reads the option at **next, and moves past its value. */
static const cli_option *parse_option(cli_context *cli, char ***next) {
    const char *word = **next, *equals = strchr(word, '='), *value = equals ? equals + 1 : NULL;
    const char *name = strcmp(word, "-o") == 0   ? "output"
                       : strcmp(word, "-h") == 0 ? "help"
                       : word[1] == '-'          ? cli_format(cli, "%.*s", (int)strcspn(word + 2, "="), word + 2)
                                                 : word;
    const cli_option *option = cli_find_option(cli->command, name);
    if (!option)
        refuse_option(cli, word, name);
    if (value && !option->value)
        cli_fail(cli, CLI_USAGE, "--%s takes no value", name);
    const char *following = (*next)[1];
    bool is_option = following && !strncmp(following, "--", 2) && cli_find_option(cli->command, following + 2);
    if (option->value && !value && (is_option || !(value = *++*next)))
        cli_fail(cli, CLI_USAGE, "--%s needs a value: %s", name, option->value);
    if (option->value && !(option->flags & CLI_REPEATS) && cli_flag(cli, name))
        cli_fail(cli, CLI_USAGE, "--%s was given twice", name);
    cli->inner->given[cli->inner->given_count++] = (cli_given){option, value};
    return option;
}

void cli_parse(cli_context *cli) {
    size_t count = 0;
    while (cli->arguments[count])
        count++;
    cli->operands = cli_allocate(cli, count + 1, sizeof *cli->operands);
    cli->inner->given = cli_allocate(cli, count + 1, sizeof *cli->inner->given);

    const cli_command *command = cli->command;
    const cli_option *latest = NULL;
    bool options_ended = false;
    for (char **next = cli->arguments; *next; next++) {
        if (!options_ended && strcmp(*next, "--") == 0) {
            options_ended = true;
            latest = NULL;
        } else if (!options_ended && (*next)[0] == '-' && (*next)[1])
            latest = parse_option(cli, &next);
        else if (cli->operand_count < command->most_operands) {
            cli->operands[cli->operand_count++] = *next;
            latest = NULL;
        } else if (latest && latest->value && (latest->flags & CLI_REPEATS))
            cli->inner->given[cli->inner->given_count++] = (cli_given){latest, *next};
        else
            cli_fail(cli, CLI_USAGE, "one argument too many: %s", *next);
    }
    if (cli_flag(cli, "help"))
        return;
    if (cli->operand_count < command->least_operands)
        cli_fail(cli, CLI_USAGE, "it needs %s", command->operands);
    for (const cli_option *option = command->options; option && option->name; option++)
        if ((option->flags & CLI_REQUIRED) && !cli_flag(cli, option->name))
            cli_fail(cli, CLI_USAGE, "it needs --%s %s", option->name, option->value ? option->value : "");
}

int cli_count(const cli_context *cli, const char *name) {
    int count = 0;
    for (int i = 0; i < cli->inner->given_count; i++)
        count += strcmp(cli->inner->given[i].option->name, name) == 0;
    return count;
}

bool cli_flag(const cli_context *cli, const char *name) { return cli_count(cli, name) > 0; }

const char *cli_text_at(const cli_context *cli, const char *name, int index) {
    for (int i = 0; i < cli->inner->given_count; i++)
        if (strcmp(cli->inner->given[i].option->name, name) == 0 && index-- == 0)
            return cli->inner->given[i].value;
    return NULL;
}

const char *cli_text(const cli_context *cli, const char *name) { return cli_text_at(cli, name, 0); }

void cli_numbers(cli_context *cli, const char *name, const char *text, double *numbers, int count) {
    const char *at = text;
    for (int i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtod(at, &end);
        bool read = end != at && isfinite(numbers[i]);
        end += strspn(end, " ");
        if (!read || *end != (i + 1 < count ? ',' : '\0')) {
            if (count == 1)
                cli_fail(cli, CLI_USAGE, "--%s takes a number such as 1.5, not \"%s\"", name, text);
            cli_fail(cli, CLI_USAGE, "--%s takes %d numbers apart by commas, not \"%s\"", name, count, text);
        }
        at = end + 1;
    }
}

double cli_number(cli_context *cli, const char *name, double fallback, double least, double most) {
    const char *text = cli_text(cli, name);
    if (!text)
        return fallback;
    double number;
    cli_numbers(cli, name, text, &number, 1);
    if (number < least || number > most)
        cli_fail(cli, CLI_USAGE, "--%s must be from %g to %g, not %s", name, least, most, text);
    return number;
}

int cli_integer(cli_context *cli, const char *name, int fallback, int least, int most) {
    double number = cli_number(cli, name, fallback, least, most);
    if (number != floor(number))
        cli_fail(cli, CLI_USAGE, "--%s takes a whole number, not %s", name, cli_text(cli, name));
    return (int)number;
}

double cli_angle(cli_context *cli, const char *name, double fallback, double least, double most) {
    return cli_flag(cli, name) ? cli_number(cli, name, 0, least, most) * CLI_PI / 180 : fallback;
}

void cli_quaternion_from_angles(const double angles[3], double unit, double q[4]) {
    double s[3];
    double c[3];
    for (int k = 0; k < 3; k++) {
        s[k] = sin(angles[k] * unit / 2);
        c[k] = cos(angles[k] * unit / 2);
    }
    q[0] = s[0] * c[1] * c[2] - c[0] * s[1] * s[2];
    q[1] = c[0] * s[1] * c[2] + s[0] * c[1] * s[2];
    q[2] = c[0] * c[1] * s[2] - s[0] * s[1] * c[2];
    q[3] = c[0] * c[1] * c[2] + s[0] * s[1] * s[2];
}

int cli_choice(cli_context *cli, const char *name, int fallback) {
    const char *text = cli_text(cli, name);
    if (!text)
        return fallback;
    const char *choices = cli_find_option(cli->command, name)->value, *word = choices;
    for (int index = 0;; index++) {
        size_t length = strcspn(word, "|");
        if (sn_os_same_word(text, cli_format(cli, "%.*s", (int)length, word)))
            return index;
        if (!word[length])
            cli_fail(cli, CLI_USAGE, "--%s takes one of %s, not \"%s\"", name, choices, text);
        word += length + 1;
    }
}

const char *cli_pair(cli_context *cli, const char *name, const char *text, const char **key) {
    const char *equals = strrchr(text, '=');
    if (!equals || equals == text)
        cli_fail(cli, CLI_USAGE, "--%s takes %s, not \"%s\"", name, cli_find_option(cli->command, name)->value, text);
    *key = cli_format(cli, "%.*s", (int)(equals - text), text);
    return equals + 1;
}
