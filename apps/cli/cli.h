/* What a command is, and what it may ask of the program.
 *
 * commands/NAME.c defines `const cli_command command_NAME`, and the build lists it. Help, the man page and shell
 * completion are made from that table. A function here that meets an error prints it and ends the program with the
 * right exit code, so a command reads from top to bottom. */
#ifndef SINEW_CLI_H
#define SINEW_CLI_H

#include <jansson.h>
#include <sinew/sinew.h>
#include <string.h>

#include "os/files.h"
#include "os/program.h"

/* MinGW checks formats by the rules of another C library. */
#if defined(__GNUC__) && !defined(_WIN32)
#define CLI_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#else
#define CLI_PRINTF(format_at)
#endif

#define CLI_PI 3.14159265358979323846
#define CLI_DEGREE (CLI_PI / 180)

enum { CLI_DONE = 0, CLI_FAILED = 1, CLI_USAGE = 2, CLI_PARTLY = 3 };
/* Once the operands are complete, an option that repeats also takes the bare words after it: --motion *.bvh */
enum { CLI_REQUIRED = 1, CLI_REPEATS = 2 };
/* For "output": a file in a model's format, or one that must not be named as if it were. */
enum { CLI_MODEL = 4, CLI_NO_MODEL = 8 };
/* For any other option that names a file to write. Without it, the file counts as an input. */
enum { CLI_WRITTEN = 1 << 10 };
enum { CLI_ANY_NUMBER = 1 << 30 };

/* In a description, or in an option's value or help, each of these marks stands for one of the library's lists. */
#define CLI_METHODS "{methods}"
#define CLI_PLANS "{plans}"
#define CLI_READ_FORMATS "{read formats}"
#define CLI_WRITTEN_FORMATS "{written formats}"

typedef struct cli_option {
    const char *name;  /* Without dashes. "output" is also -o. */
    const char *value; /* What it takes, as "FILE" or "rigid|heat"; NULL for a switch. */
    const char *help;
    int flags;
} cli_option;

typedef struct cli_context cli_context;

/* Every command also takes --help, --json, --quiet, --threads and --allow-path. */
typedef struct cli_command {
    const char *name, *summary;
    const char *operands; /* As "REST FRAME...". */
    int least_operands, most_operands;
    const char *description;      /* Paragraphs apart by "\n"; the help wraps them. */
    const char *example;          /* One command a line. */
    const cli_option *options;    /* Ends with {0}. */
    int (*run)(cli_context *cli); /* Returns CLI_DONE or CLI_PARTLY. */
} cli_command;

struct cli_context {
    const cli_command *command;
    char **arguments; /* All that follows the command's name, ending in NULL. */
    const char **operands;
    int operand_count;
    sinew_report *report;
    sinew_job *job; /* Heeds --threads, and draws progress on a terminal. */
    json_t *result; /* An object for the command to fill; --json prints it, with the status and the warnings. */
    struct cli_private *inner;
};

/* Parses `arguments` (all after the command's name), runs the command and returns the exit code. */
int cli_run(const cli_command *command, char **arguments);

/* Options, by name. cli_text gives NULL, and the others leave the fallback, where one was not given. */
int cli_count(const cli_context *cli, const char *name);
bool cli_flag(const cli_context *cli, const char *name);
const char *cli_text(const cli_context *cli, const char *name);
const char *cli_text_at(const cli_context *cli, const char *name, int index);
double cli_number(cli_context *cli, const char *name, double fallback, double least, double most);
int cli_integer(cli_context *cli, const char *name, int fallback, int least, int most);
/* Given and bounded in degrees; the fallback and the result are in radians. */
double cli_angle(cli_context *cli, const char *name, double fallback, double least, double most);
/* As in URDF: about the fixed X, then Y, then Z. `unit` is 1 for radians, or CLI_DEGREE. */
void cli_quaternion_from_angles(const double angles[3], double unit, double q[4]);
/* The position of the given word among the option's "a|b|c". */
int cli_choice(cli_context *cli, const char *name, int fallback);
/* Reads `count` numbers apart by commas from `text`, which came with the option `name`. */
void cli_numbers(cli_context *cli, const char *name, const char *text, double *numbers, int count);
/* Splits "KEY=VALUE" at its last "=". Returns the value; the key lasts as long as the command. */
const char *cli_pair(cli_context *cli, const char *name, const char *text, const char **key);

/* Prints the report's new warnings. On an error, prints that and exits with 1, or 2 for SINEW_ERROR_ARGUMENT. */
void cli_check(cli_context *cli, sinew_status status);
_Noreturn void cli_fail(cli_context *cli, int exit_code, const char *format, ...) CLI_PRINTF(3);
/* One line, with control characters escaped: a result on standard output, unless --json is given; */
void cli_say(cli_context *cli, const char *format, ...) CLI_PRINTF(2);
/* a message on standard error, unless --quiet is given; */
void cli_note(cli_context *cli, const char *format, ...) CLI_PRINTF(2);
/* and a warning, which the JSON report has too. */
void cli_warn(cli_context *cli, const char *format, ...) CLI_PRINTF(2);

/* Zeroed memory, and text, that last as long as the command. */
void *cli_allocate(cli_context *cli, size_t count, size_t item_size);
const char *cli_format(cli_context *cli, const char *format, ...) CLI_PRINTF(2);
/* A JSON string of any bytes; those that are not UTF-8 become '?'. */
json_t *cli_json_text(const char *text);
/* The options that --allow-path and --package-path ask for. */
const sinew_load_options *cli_load_options(cli_context *cli);
/* Models that last as long as the command. */
sinew_model *cli_keep(cli_context *cli, sinew_model *model);
sinew_model *cli_load(cli_context *cli, const char *path);
/* Writes to --output. An output that is one of the command's inputs is refused. */
void cli_save(cli_context *cli, const sinew_model *model);
/* A node by name or by the part that it plays, such as LeftHand; or a clip by name or index. Where there is none, the
 * error lists what there is. */
int cli_node(cli_context *cli, const sinew_model *model, const char *name);
int cli_clip(cli_context *cli, const sinew_model *model, const char *name);
/* Formats that have all of the `wanted` flags of sinew_format_trait: the extension of the next from *index on, or NULL;
 * whether a path names one; and all of them in words, as ".glb, .fbx or .obj". */
const char *cli_next_format(int *index, int wanted);
bool cli_format_has(const char *path, int wanted);
const char *cli_list_formats(cli_context *cli, int wanted);
const char *cli_list_plans(cli_context *cli);
/* The path of one of Sinew's programs: they lie side by side. */
const char *cli_program(cli_context *cli, const char *program);
/* Becomes sinew-view, with this command's name and all its arguments. */
_Noreturn void cli_become_viewer(cli_context *cli);

#endif
