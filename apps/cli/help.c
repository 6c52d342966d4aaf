/* A command's help, for a terminal of 100 columns. */
#include <string.h>

#include "private.h"

enum { WIDTH = 100, HELP_COLUMN = 30 };

/* Prints `text` from `column`, and starts each further line at `indent`. */
static void print_wrapped(const char *text, int column, int indent) {
    for (bool first = true; *text; first = false) {
        int length = (int)strcspn(text, " \n");
        if (!first && column > indent && column + 1 + length > WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        else if (!first && column > indent)
            column += printf(" ");
        column += printf("%.*s", length, text);
        text += length;
        if (*text == '\n' && text[1])
            column = printf("\n\n%*s", indent, "") - 2;
        text += *text != '\0';
    }
    putchar('\n');
}

static void print_options(const cli_option *options) {
    for (const cli_option *option = options; option && option->name; option++) {
        int column = printf("  %s--%s%s%s%s", strcmp(option->name, "output") == 0 ? "-o, " : "", option->name,
                            option->value ? " " : "", option->value ? option->value : "",
                            option->flags & CLI_REPEATS ? "..." : "");
        if (column + 2 > HELP_COLUMN) {
            putchar('\n');
            column = 0;
        }
        printf("%*s", HELP_COLUMN - column, "");
        print_wrapped(option->help, HELP_COLUMN, HELP_COLUMN);
    }
}

void cli_print_usage(FILE *stream, const cli_command *command) {
    fprintf(stream, "Usage: sinew %s %s", command->name, command->operands ? command->operands : "");
    for (const cli_option *option = command->options; option && option->name; option++)
        if (option->flags & CLI_REQUIRED) {
            bool output = strcmp(option->name, "output") == 0;
            fprintf(stream, " -%s%s %s%s", output ? "" : "-", output ? "o" : option->name, option->value,
                    option->flags & CLI_REPEATS ? "..." : "");
        }
    fputs(" [OPTIONS]\n", stream);
}

void cli_print_help(const cli_command *command) {
    cli_print_usage(stdout, command);
    putchar('\n');
    print_wrapped(command->description ? command->description : command->summary, 0, 0);
    puts("\nOptions:");
    print_options(command->options);
    print_options(cli_common_options);
    puts("\nExample:");
    for (const char *line = command->example; line && *line;) {
        int length = (int)strcspn(line, "\n");
        printf("  %.*s\n", length, line);
        line += length + (line[length] != '\0');
    }
}
