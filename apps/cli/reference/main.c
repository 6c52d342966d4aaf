/* Writes the man page, shell completion or the manual's page of commands, from the table that the help comes from. */
#include <string.h>

#include "commands.h"
#include "private.h"

/* cli_commands, with the library's lists filled in. */
static const cli_command **filled_commands;

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare. */
#define EACH_COMMAND(command) for (const cli_command *const *command = filled_commands; *(command); (command)++)
#define EACH_OPTION(option, table) for (const cli_option *option = table; (option) && (option)->name; (option)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Prints `text` with each character of `from` replaced by the entry of `to` at its position. */
static void print_replacing(const char *text, const char *from, const char *const *to) {
    for (; text && *text; text++) {
        const char *found = strchr(from, *text);
        if (found)
            fputs(to[found - from], stdout);
        else
            putchar(*text);
    }
}

static void print_roff(const char *text, const char *line_break) {
    fputs("\\&", stdout);
    print_replacing(text, "\\-\n", (const char *const[]){"\\e", "\\-", line_break});
    putchar('\n');
}

static void print_man_options(const cli_option *options) {
    EACH_OPTION (option, options) {
        printf(".TP\n\\fB%s\\-\\-", strcmp(option->name, "output") == 0 ? "\\-o, " : "");
        print_replacing(option->name, "-", (const char *const[]){"\\-"});
        printf("\\fR \\fI%s\\fR\n", option->value ? option->value : "");
        print_roff(option->help, " ");
    }
}

static void print_man_page(void) {
    printf(
        ".TH SINEW 1 \"\" \"Sinew %s\"\n.SH NAME\nsinew \\- rig, skin, animate and pose meshes, characters and robots\n"
        ".SH SYNOPSIS\n\\fBsinew\\fR \\fICOMMAND\\fR [\\fIARGUMENTS\\fR]\n.SH OPTIONS OF EVERY COMMAND\n",
        sinew_version());
    print_man_options(cli_common_options);
    puts(".SH COMMANDS");
    EACH_COMMAND (command) {
        printf(".SS sinew %s %s\n", (*command)->name, (*command)->operands);
        print_roff((*command)->description, "\n.PP\n\\&");
        print_man_options((*command)->options);
        puts(".PP\n.EX");
        print_roff((*command)->example, "\n\\&");
        puts(".EE");
    }
    puts(".SH EXIT STATUS\n0 done; 1 bad input or a failed write; 2 wrong usage; 3 written, but not all was reached.");
}

/* Words such as "a|b|c" are choices; capitals stand for a file or a number. */
static void print_choices(const cli_option *option, const char *listed_command) {
    for (const char *word = option->value; *word; word += *word == '|') {
        int length = (int)strcspn(word, "|");
        bool is_choice = strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789+-_") == (size_t)length;
        if (is_choice && listed_command)
            printf("choice %s --%s %.*s\n", listed_command, option->name, length, word);
        else if (is_choice)
            printf(" %.*s", length, word);
        word += length;
    }
}

static void print_bash_completion(void) {
    fputs("_sinew() {\n    local current=${COMP_WORDS[COMP_CWORD]} words=\n    if ((COMP_CWORD == 1)); then\n"
          "        words='--help --version",
          stdout);
    EACH_COMMAND (command)
        printf(" %s", (*command)->name);
    puts("'\n    elif [[ $current == -* ]]; then\n        case ${COMP_WORDS[1]} in");
    EACH_COMMAND (command) {
        printf("        %s) words='", (*command)->name);
        EACH_OPTION (option, (*command)->options)
            printf("--%s ", option->name);
        EACH_OPTION (option, cli_common_options)
            printf("--%s ", option->name);
        puts("' ;;");
    }
    puts("        esac\n    else\n        case \"${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD - 1]}\" in");
    EACH_COMMAND (command)
        EACH_OPTION (option, (*command)->options) {
            if (option->value && strchr(option->value, '|')) {
                printf("        '%s --%s') words='", (*command)->name, option->name);
                print_choices(option, NULL);
                puts("' ;;");
            }
        }
    puts("        esac\n    fi\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n}\n"
         "complete -o default -F _sinew sinew");
}

static void print_markdown_options(const cli_option *options) {
    static const char *const escapes[] = {"\\|", " "};
    puts("| Option | Meaning |\n|---|---|");
    EACH_OPTION (option, options) {
        printf("| `%s--%s%s", strcmp(option->name, "output") == 0 ? "-o`, `" : "", option->name,
               option->value ? " " : "");
        print_replacing(option->value, "|\n", escapes);
        printf("%s` | ", option->flags & CLI_REPEATS ? "..." : "");
        print_replacing(option->help, "|\n", escapes);
        puts(" |");
    }
}

static void print_markdown(void) {
    puts(
        "# Commands\n\n<!-- Written from apps/cli/commands by `make docs`. -->\n\n"
        "Results go to standard output; messages and progress go to standard error. An output appears whole or not at\n"
        "all, and an input is never changed. `--option=value` works too, and `--` ends the options.\n\n"
        "| Exit code | `status` in the JSON report | Meaning |\n|---|---|---|\n| 0 | `done` | Done |\n"
        "| 1 | `failed` | Bad input or a failed write; `error` has the message |\n| 2 | `usage` | Wrong usage |\n"
        "| 3 | `partly` | Written, but not all was reached |\n\n| Command | What it does |\n|---|---|");
    EACH_COMMAND (command)
        printf("| [`%s`](#%s) | %s |\n", (*command)->name, (*command)->name, (*command)->summary);
    puts("\nEvery command takes these:\n");
    print_markdown_options(cli_common_options);
    EACH_COMMAND (command) {
        printf("\n## %s\n\n    ", (*command)->name);
        cli_print_usage(stdout, *command);
        putchar('\n');
        print_replacing((*command)->description, "\n", (const char *const[]){"\n\n"});
        puts("\n");
        print_markdown_options((*command)->options);
        printf("\n```console\n%s\n```\n", (*command)->example);
    }
}

/* For the list of what has been released. */
static void print_list(void) {
    EACH_OPTION (option, cli_common_options)
        printf("option * --%s%s\n", option->name, option->value ? " VALUE" : "");
    EACH_COMMAND (command) {
        printf("command %s\n", (*command)->name);
        EACH_OPTION (option, (*command)->options) {
            printf("option %s --%s%s\n", (*command)->name, option->name, option->value ? " VALUE" : "");
            if (option->value && strchr(option->value, '|'))
                print_choices(option, (*command)->name);
        }
    }
}

static void fill_commands(void) {
    static struct cli_private inner; /* It holds the copies until the program ends. */
    cli_context cli = {.command = cli_commands[0], .inner = &inner};
    size_t count = 0;
    while (cli_commands[count])
        count++;
    filled_commands = cli_allocate(&cli, count + 1, sizeof(const cli_command *));
    for (size_t i = 0; i < count; i++)
        filled_commands[i] = cli_fill_lists(&cli, cli_commands[i]);
}

int main(int count, char **arguments) {
    fill_commands();
    const char *kind = count == 2 ? arguments[1] : "";
    if (strcmp(kind, "man") == 0)
        print_man_page();
    else if (strcmp(kind, "bash") == 0)
        print_bash_completion();
    else if (strcmp(kind, "markdown") == 0)
        print_markdown();
    else if (strcmp(kind, "list") == 0)
        print_list();
    else {
        fputs("Usage: sinew-reference man|bash|markdown|list\n", stderr);
        return CLI_USAGE;
    }
    return fflush(stdout) == 0 ? CLI_DONE : CLI_FAILED;
}
