/* The sinew program: picks a command and runs it. */
#include <string.h>

#include "commands.h"
#include "private.h"

static void print_overview(FILE *stream) {
    fputs("Sinew rigs, skins, animates and poses meshes, characters and robots.\n\n"
          "Usage: sinew COMMAND [ARGUMENTS]\n\nCommands:\n",
          stream);
    for (const cli_command *const *command = cli_commands; *command; command++)
        fprintf(stream, "  %-11s%s\n", (*command)->name, (*command)->summary);
    fputs("\nExample:\n  sinew rig person.obj --motion walk -o person.glb\n  sinew render person.glb -o person.gif\n\n"
          "Exit codes: 0 done, 1 bad input or a failed write, 2 wrong usage, 3 written but not all was reached.\n"
          "See: sinew COMMAND --help\n",
          stream);
}

int main(int count, char **arguments) {
    arguments = sn_os_enter(&count, arguments);
    const char *name = count > 1 ? arguments[1] : "";
    bool help = strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0;
    if (count < 2 || (help && count == 2)) {
        print_overview(help ? stdout : stderr);
        return help ? CLI_DONE : CLI_USAGE;
    }
    if (strcmp(name, "--version") == 0) {
        printf("sinew %s\n", sinew_version());
        return CLI_DONE;
    }
    name = help ? arguments[2] : name;
    const char *similar = NULL;
    for (const cli_command *const *command = cli_commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return cli_run(*command, help ? (char *[]){"--help", NULL} : arguments + 2);
        if (cli_edit_distance(name, (*command)->name) <= 1 + (strlen(name) > 3))
            similar = (*command)->name;
    }
    fprintf(stderr, "sinew: error: there is no command \"%s\"\n", name);
    fprintf(stderr, "%s: sinew %s\n", similar ? "Did you mean" : "See", similar ? similar : "--help");
    return CLI_USAGE;
}
