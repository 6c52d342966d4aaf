/* What the commands for robots share: a mechanism with a name for each value, and tables of postures. */
#ifndef SINEW_CLI_ROBOT_H
#define SINEW_CLI_ROBOT_H

#include "cli.h"

/* clang-format off */
#define CLI_DH_OPTIONS                                                                                 \
    {"dh", "standard|modified", "The convention of a DH table whose header does not say; default standard", 0}, \
    {"dh-degrees", NULL, "A DH table's angles are in degrees", 0}
#define CLI_CHAIN_OPTIONS                                                                \
    {"tip", "LINK", "The link at the chain's end; needed unless the robot has only one end", 0}, \
    {"base", "LINK", "The link in whose frame poses are; default: the root link", 0}, \
    {"tool", "X,Y,Z[,ROLL,PITCH,YAW]", "Poses are those of a tool at this place in the tip's frame; metres, degrees", 0}
#define CLI_SPIN_OPTION \
    {"free-spin", "AXIS", "Leave the turn about this axis of the tool free: x, y, z or X,Y,Z", 0}
#define CLI_CONDITIONING_OPTION \
    {"conditioning", NULL, "Add a column that is 0 at a singularity, and up to 1 far from one", 0}
/* clang-format on */

typedef struct cli_robot {
    sinew_mechanism *mechanism; /* The command's to destroy. */
    int value_count;
    const char **names;   /* The values' columns. */
    sinew_ik_target tool; /* Of a chain: its link, its base, the tool's place on it and what is left free. */
    bool *on_chain;       /* A value each: whether it moves the tip against the base. */
} cli_robot;

/* A column that a command reads. */
typedef struct cli_field {
    const char *name;
    sinew_quantity quantity;
    double fallback; /* For a table that lacks it. */
} cli_field;

/* Numbers by rows, with the times of the table's column "time" or "t" where it has one. */
typedef struct cli_rows {
    int count;
    double *numbers, *times;
    double *reached; /* The column that `sinew ik` writes, or NULL. */
    int *lines;
    bool *given; /* A field each: whether the table has that column. */
} cli_rows;

cli_robot cli_robot_of(cli_context *cli, sinew_mechanism *mechanism);
/* Loads the first operand, and finds the chain that --tip and --base name. */
cli_robot cli_robot_chain(cli_context *cli);

/* The postures of an option: a table's file, or the chain's values in order. What is not given is in the middle of its
 * range. Without the option there is one row, all of which is. */
cli_rows cli_read_postures(cli_context *cli, const cli_robot *robot, const char *option);
/* Reads a number for each of the values that `chosen` marks, from the option's list. The others stay as they are. */
void cli_read_values(cli_context *cli, const cli_robot *robot, const char *option, const bool *chosen, double *values);
/* sinew_ik_conditioning for each of `count` postures, with the least in the JSON report. */
double *cli_conditioning(cli_context *cli, const cli_robot *robot, const double *postures, int count);

/* Lists the joints that move, with their limits, as text and in the JSON report. */
void cli_describe_robot(cli_context *cli, const sinew_model *model);

/* A row has a number for each of `fields`, and then for each of `extras`. */
cli_rows cli_read_rows(cli_context *cli, const char *path, const cli_field *fields, int field_count,
                       const cli_field *extras, int extra_count);
/* A field for each of the robot's values. `fallbacks` may be NULL, for zeros. */
cli_field *cli_joint_fields(cli_context *cli, const cli_robot *robot, const double *fallbacks);

/* A table on its way to --output. */
typedef struct cli_columns {
    int row_count, count;
    const char **names;
    double **numbers;
} cli_columns;

/* Adds a column of zeros, and returns it to be filled. */
double *cli_add_column(cli_context *cli, cli_columns *table, const char *name);
/* Adds a column from every `stride`th number. */
void cli_copy_column(cli_context *cli, cli_columns *table, const char *name, const double *numbers, int stride);
/* Writes the table, with a first column "time" unless `times` is NULL. */
void cli_write_columns(cli_context *cli, const cli_columns *table, const double *times);

#endif
