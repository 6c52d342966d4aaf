#include <limits.h>
#include <math.h>
#include <string.h>

#include "obstacles.h"
#include "poses.h"

enum { MOST_BRANCHES = 64 };

typedef struct problem {
    cli_robot robot;
    sinew_ik *ik;
    sinew_ik_options options;
    cli_poses targets;
    cli_rows starts;
    double *preferred; /* The options' posture, or NULL. */
    /* A row of the result each. With --all a target has several. */
    double *values;
    sinew_ik_result *results;
    int *target_rows;
    int count, capacity;
} problem;

static void read_options(cli_context *cli, problem *p) {
    sinew_ik_options *o = &p->options;
    const char *tolerance = cli_text(cli, "tolerance");
    double tolerances[2] = {o->position_tolerance, o->orientation_tolerance};
    if (tolerance)
        cli_numbers(cli, "tolerance", tolerance, tolerances, strchr(tolerance, ',') ? 2 : 1);
    o->position_tolerance = tolerances[0];
    o->orientation_tolerance = tolerances[!tolerance || strchr(tolerance, ',')];
    o->max_restarts = cli_integer(cli, "restarts", o->max_restarts, 0, 100000000);
    o->max_iterations = cli_integer(cli, "iterations", o->max_iterations, 0, 1000000000);
    o->seed = (uint64_t)cli_integer(cli, "seed", 0, 0, 2000000000);
    o->max_change = cli_number(cli, "max-change", 0, 0, 1e9);
    o->nearest = cli_flag(cli, "nearest");
    if (cli_flag(cli, "all") && cli_flag(cli, "path"))
        cli_fail(cli, CLI_USAGE, "--all lists the answers to each target alone, so it does not go with --path");
    if (cli_flag(cli, "posture") && (o->nearest || cli_flag(cli, "all")))
        cli_fail(cli, CLI_USAGE, "--nearest and --all measure from --start, so they do not go with --posture");
    if (cli_flag(cli, "posture"))
        o->posture = p->preferred = cli_read_postures(cli, &p->robot, "posture").numbers;
    p->starts = cli_read_postures(cli, &p->robot, "start");
    if (p->starts.count != 1 && p->starts.count != p->targets.rows.count)
        cli_fail(cli, CLI_FAILED, "%s: it has %d rows; --start takes one, or one for each of the %d targets",
                 cli_text(cli, "start"), p->starts.count, p->targets.rows.count);
}

static void *grown(cli_context *cli, const problem *p, const void *rows, size_t row_size) {
    void *room = cli_allocate(cli, p->capacity, row_size);
    return rows ? memcpy(room, rows, p->count * row_size) : room;
}

static void make_room(cli_context *cli, problem *p, int more) {
    if (more <= p->capacity - p->count)
        return;
    if (p->capacity > (INT_MAX - more) / 2)
        cli_fail(cli, CLI_FAILED, "%s: the answers are too many for one table", cli_text(cli, "targets"));
    p->capacity = 2 * p->capacity + more;
    p->values = grown(cli, p, p->values, p->robot.value_count * sizeof *p->values);
    p->results = grown(cli, p, p->results, sizeof *p->results);
    p->target_rows = grown(cli, p, p->target_rows, sizeof *p->target_rows);
}

/* Writes a target's answers after those so far, and returns their count. */
static int solve_row(cli_context *cli, problem *p, int row, const sinew_ik_options *options, bool all) {
    make_room(cli, p, all ? MOST_BRANCHES : 1);
    size_t width = (size_t)p->robot.value_count;
    const double *start = p->starts.numbers + (p->starts.count > 1 ? row * width : 0);
    double *values = memcpy(p->values + p->count * width, start, width * sizeof *start);
    /* The result has only the chain's joints, so collisions are checked with the others where the start has them. */
    for (size_t v = 0; p->preferred && v < width; v++)
        if (!p->robot.on_chain[v])
            p->preferred[v] = start[v];
    sinew_ik_result *results = p->results + p->count;
    sinew_ik_target target = p->robot.tool;
    int count = 0;
    target.place = p->targets.places[row];
    *results = (sinew_ik_result)SINEW_IK_RESULT_INIT;
    sinew_status status =
        all ? sinew_ik_solve_all(p->ik, &target, 1, options, start, values, results, MOST_BRANCHES, &count, cli->report)
            : sinew_ik_solve(p->ik, &target, 1, options, values, results, cli->report);
    if (status != SINEW_OK)
        cli_check(cli, status);
    return count > 0 ? count : 1;
}

static void solve_rows(cli_context *cli, problem *p) {
    bool all = cli_flag(cli, "all");
    for (int row = 0; row < p->targets.rows.count; row++)
        for (int count = solve_row(cli, p, row, &p->options, all); count > 0; count--)
            p->target_rows[p->count++] = row;
}

/* A start that the user gave is where the robot stands, so the path keeps its branch if that reaches the first pose. */
static void follow(cli_context *cli, problem *p) {
    bool has_start = cli_flag(cli, "start") || p->options.nearest;
    sinew_ik_options direct = p->options;
    direct.max_restarts = 0;
    direct.max_change = 0;
    solve_row(cli, p, 0, &direct, false);
    if (cli_flag(cli, "start") && !p->options.nearest && p->results[0].reached)
        p->options.max_restarts = 0;
    cli_check(cli, sinew_ik_follow(p->ik, &p->robot.tool, p->targets.places, p->targets.rows.count, &p->options,
                                   has_start ? p->starts.numbers : NULL, p->values, p->results, cli->report));
    for (; p->count < p->targets.rows.count; p->count++)
        p->target_rows[p->count] = p->count;
    double largest = 0;
    for (size_t i = p->robot.value_count; i < (size_t)p->count * p->robot.value_count; i++)
        largest = fmax(largest, fabs(p->values[i] - p->values[i - p->robot.value_count]));
    json_object_set_new(cli->result, "largest_change", json_real(largest));
}

static void write_answers(cli_context *cli, const problem *p) {
    cli_columns table = {.row_count = p->count};
    double *numbers = cli_flag(cli, "all") ? cli_add_column(cli, &table, "target_row") : NULL;
    for (int v = 0; v < p->robot.value_count; v++)
        if (p->robot.on_chain[v])
            cli_copy_column(cli, &table, p->robot.names[v], p->values + v, p->robot.value_count);
    double *position = cli_add_column(cli, &table, "position_error");
    double *orientation = cli_add_column(cli, &table, "orientation_error");
    double *reached = cli_add_column(cli, &table, "reached");
    double *collides = p->options.collision ? cli_add_column(cli, &table, "collides") : NULL;
    double *times = p->targets.rows.times ? cli_allocate(cli, p->count, sizeof *times) : NULL;
    for (int row = 0; row < p->count; row++) {
        position[row] = p->results[row].position_error;
        orientation[row] = p->results[row].orientation_error;
        reached[row] = p->results[row].reached;
        if (numbers)
            numbers[row] = p->target_rows[row] + 1;
        if (collides)
            collides[row] = p->results[row].collides;
        if (times)
            times[row] = p->targets.rows.times[p->target_rows[row]];
    }
    if (cli_flag(cli, "conditioning"))
        cli_copy_column(cli, &table, "conditioning", cli_conditioning(cli, &p->robot, p->values, p->count), 1);
    cli_write_columns(cli, &table, times);
}

static void warn_of_collisions(cli_context *cli, const problem *p) {
    int count = 0;
    int first = 0;
    for (int row = 0; row < p->count; row++)
        if (p->results[row].collides && count++ == 0)
            first = row;
    json_object_set_new(cli->result, "colliding_rows", json_integer(count));
    if (count == 0)
        return;
    const char *names[2] = {"", ""};
    const double *values = p->values + (size_t)first * p->robot.value_count;
    const double *before = cli_flag(cli, "path") && first > 0 ? values - p->robot.value_count : NULL;
    sinew_collision_is_clear(p->options.collision, values, before, names);
    cli_warn(cli, "%d of %d targets have no answer that is clear, the first on line %d, where \"%s\" touches \"%s\"",
             count, p->targets.rows.count, p->targets.rows.lines[p->target_rows[first]], names[0], names[1]);
}

/* Returns whether every target was reached. */
static bool summarise(cli_context *cli, const problem *p) {
    int failed = 0;
    int missed = 0;
    int first = 0;
    double position = 0;
    double orientation = 0;
    for (int row = 0; row < p->count; row++) {
        const sinew_ik_result *result = &p->results[row];
        bool is_on_target = result->position_error <= p->options.position_tolerance &&
                            result->orientation_error <= p->options.orientation_tolerance;
        failed += !result->reached;
        if (!result->reached && !(result->collides && is_on_target) && missed++ == 0)
            first = p->target_rows[row];
        position = fmax(position, result->position_error);
        orientation = fmax(orientation, result->orientation_error);
    }
    json_object_set_new(cli->result, "reached_rows", json_integer(p->count - failed));
    json_object_set_new(cli->result, "position_error", json_real(position));
    json_object_set_new(cli->result, "orientation_error", json_real(orientation));
    if (missed)
        cli_warn(cli,
                 "%d of %d targets were not reached, the first on line %d; the nearest answers are off by up to "
                 "%.3g m and %.3g rad",
                 missed, p->targets.rows.count, p->targets.rows.lines[first], position, orientation);
    if (p->options.collision)
        warn_of_collisions(cli, p);
    return failed == 0;
}

static int run(cli_context *cli) {
    problem p = {.robot = cli_robot_chain(cli), .options = SINEW_IK_OPTIONS_INIT};
    p.targets = cli_read_poses(cli, cli_text(cli, "targets"), NULL, 0, &p.robot.tool);
    read_options(cli, &p);
    /* A joint off the chain may move too, where each target has its own start. */
    bool *moving = cli_allocate(cli, p.robot.value_count, sizeof *moving);
    for (int v = 0; v < p.robot.value_count; v++)
        moving[v] = p.robot.on_chain[v] || (p.starts.count > 1 && p.starts.given[v]);
    p.options.collision = cli_load_collision(cli, &p.robot, moving, p.starts.numbers);
    make_room(cli, &p, p.targets.rows.count);
    cli_check(cli, sinew_ik_create(p.robot.mechanism, 1, &p.ik, cli->report));
    if (cli_flag(cli, "path"))
        follow(cli, &p);
    else
        solve_rows(cli, &p);
    write_answers(cli, &p);
    const double *times = cli_flag(cli, "path") ? p.targets.rows.times : NULL;
    bool too_fast = times && !sinew_mechanism_check_speeds(p.robot.mechanism, times, p.values, p.count, cli->report);
    cli_check(cli, SINEW_OK);
    bool reached = summarise(cli, &p);
    sinew_ik_destroy(p.ik);
    sinew_collision_destroy(p.options.collision);
    sinew_mechanism_destroy(p.robot.mechanism);
    return reached && !too_fast ? CLI_DONE : CLI_PARTLY;
}

const cli_command command_ik = {
    .name = "ik",
    .summary = "Find a robot's joint values, for a table of poses",
    .operands = "ROBOT",
    .least_operands = 1,
    .most_operands = 1,
    .description =
        "ROBOT is a URDF file, a Denavit-Hartenberg table, or a model made from one. No mesh is opened.\n"
        "The targets have the columns x,y,z, or qx,qy,qz,qw (or roll,pitch,yaw), or both. The result has a row for "
        "each: the chain's joints, always within their limits, then position_error, orientation_error and reached (1 "
        "or 0). A target that is not reached gets the nearest answer, and the exit code is 3. So it is where an answer "
        "collides, or where a path with a column \"time\" is too fast for a joint.\n"
        "A POSTURE is the chain's joint values in the result's order, separated by commas, or a table's file.",
    .example = "sinew ik ur5.urdf --tip tool0 --targets poses.csv -o joints.csv\n"
               "sinew ik ur5.urdf --tip tool0 --targets line.csv --path --start 0,-1.5,1.5,0,1.5,0 -o joints.csv",
    .options =
        (const cli_option[]){
            {"targets", "FILE", "The table of poses", CLI_REQUIRED},
            {"output", "FILE", "The table of joint values to write", CLI_REQUIRED | CLI_NO_MODEL},
            CLI_CHAIN_OPTIONS,
            {"start", "POSTURE", "Where each search starts, or a table with a row a target; default: mid-range", 0},
            {"tolerance", "METRES[,RADIANS]", "What counts as reached; default 1e-5", 0},
            {"nearest", NULL, "Give the answer that is nearest to the start, not the first that is found", 0},
            {"all", NULL, "List every distinct answer, the nearest first, with its target's row", 0},
            {"path", NULL, "Follow the targets in order, with the smallest steps of the joints", 0},
            CLI_SPIN_OPTION,
            CLI_CONDITIONING_OPTION,
            CLI_COLLISION_OPTIONS,
            {"max-change", "AMOUNT", "The most that a joint moves from the start or, on a path, between rows", 0},
            {"posture", "POSTURE", "The posture to prefer, as far as the target allows", 0},
            {"restarts", "COUNT", "The most fresh starts for a target; default 1000", 0},
            {"iterations", "COUNT", "The most iterations for a target; default 20000", 0},
            {"seed", "NUMBER", "Of the restarts; default 0", 0},
            CLI_DH_OPTIONS,
            {0},
        },
    .run = run,
};
