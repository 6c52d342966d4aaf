#include <math.h>
#include <string.h>

#include "obstacles.h"
#include "poses.h"

enum { BLEND, TOOL_SPEED, WAIT, JOINT_MOVE, EXTRA_COUNT };
enum { MOST_NUMBERS = 50000000 }; /* As many as a table may have when it is read again. */

typedef struct plan {
    cli_robot robot;
    const char *path;
    cli_rows rows;
    cli_field extras[EXTRA_COUNT];
    int first_extra; /* The column of `rows` at which the extras begin. */
    sinew_waypoint *waypoints;
    const double *start; /* The middle of the ranges where none is given. */
    bool *moving;        /* A value each, */
    bool *written;       /* and whether the result has its column. */
} plan;

static void read_start(cli_context *cli, plan *p) {
    cli_rows starts = cli_read_postures(cli, &p->robot, "start");
    if (starts.count != 1)
        cli_fail(cli, CLI_FAILED, "%s: it has %d rows; --start takes one", cli_text(cli, "start"), starts.count);
    p->start = starts.numbers;
    p->moving = cli_allocate(cli, p->robot.value_count, sizeof *p->moving);
    p->written = cli_allocate(cli, p->robot.value_count, sizeof *p->written);
    for (int v = 0; v < p->robot.value_count; v++) {
        if (p->robot.on_chain[v] && !starts.given[v])
            cli_fail(cli, CLI_FAILED, "%s: the header has no column for the joint \"%s\", which moves the tip",
                     cli_text(cli, "start"), p->robot.names[v]);
        p->moving[v] = p->robot.on_chain[v];
        p->written[v] = starts.given[v];
    }
}

static void read_postures(cli_context *cli, plan *p) {
    int width = p->first_extra = p->robot.value_count;
    p->rows = cli_read_rows(cli, p->path, cli_joint_fields(cli, &p->robot, p->start), width, p->extras, EXTRA_COUNT);
    for (int v = 0; v < width; v++) {
        if (p->robot.on_chain[v] && !p->rows.given[v] && !cli_flag(cli, "start"))
            cli_fail(cli, CLI_FAILED, "%s: the joint \"%s\" has no column, and there is no --start to give its value",
                     p->path, p->robot.names[v]);
        p->moving[v] |= p->rows.given[v];
        p->written[v] |= p->rows.given[v];
    }
}

static void read_waypoint(cli_context *cli, const plan *p, int row, const sinew_rigid *places) {
    const double *numbers = p->rows.numbers + (size_t)row * (p->first_extra + EXTRA_COUNT);
    const double *extra = numbers + p->first_extra;
    int line = p->rows.lines[row];
    for (int c = 0; c < EXTRA_COUNT; c++)
        if (extra[c] < 0)
            cli_fail(cli, CLI_FAILED, "%s: line %d: \"%s\" is negative", p->path, line, p->extras[c].name);
    if (extra[JOINT_MOVE] != 1 && (extra[JOINT_MOVE] != 0 || !places))
        cli_fail(cli, CLI_FAILED, "%s: line %d: \"joint_move\" must be %s", p->path, line,
                 places ? "0 or 1" : "1 in a table of joint values");
    if (p->rows.reached && p->rows.reached[row] == 0)
        cli_fail(cli, CLI_FAILED, "%s: line %d: this row did not reach its target", p->path, line);
    sinew_waypoint *waypoint = &p->waypoints[row];
    *waypoint = (sinew_waypoint)SINEW_WAYPOINT_INIT;
    if (places)
        waypoint->place = places[row];
    else
        waypoint->posture = numbers;
    waypoint->blend = extra[BLEND];
    waypoint->tool_speed = extra[TOOL_SPEED];
    waypoint->wait = extra[WAIT];
    waypoint->joint_move = extra[JOINT_MOVE] != 0;
}

static void read_waypoints(cli_context *cli, plan *p) {
    bool of_joints = cli_flag(cli, "joints");
    if (of_joints == cli_flag(cli, "waypoints"))
        cli_fail(cli, CLI_USAGE, "it needs either --waypoints FILE, with poses, or --joints FILE, with joint values");
    p->extras[BLEND] = (cli_field){"blend", SINEW_QUANTITY_LENGTH, cli_number(cli, "blend", 0, 0, 1e6)};
    p->extras[TOOL_SPEED] =
        (cli_field){"tool_speed", SINEW_QUANTITY_SPEED, cli_number(cli, "tool-speed", 0, 1e-6, 1e6)};
    p->extras[WAIT] = (cli_field){"wait", SINEW_QUANTITY_TIME, 0};
    p->extras[JOINT_MOVE] = (cli_field){"joint_move", SINEW_QUANTITY_NONE, of_joints || cli_flag(cli, "joint-moves")};
    cli_poses poses = {.places = NULL};
    p->path = cli_text(cli, of_joints ? "joints" : "waypoints");
    if (of_joints) {
        read_postures(cli, p);
    } else {
        poses = cli_read_poses(cli, p->path, p->extras, EXTRA_COUNT, &p->robot.tool);
        p->rows = poses.rows;
        p->first_extra = CLI_POSE_COLUMNS;
    }
    if (p->rows.times)
        cli_warn(cli, "%s: its times are not used, since the limits decide them", p->path);
    p->waypoints = cli_allocate(cli, p->rows.count, sizeof *p->waypoints);
    for (int row = 0; row < p->rows.count; row++)
        read_waypoint(cli, p, row, poses.places);
}

/* One number for all joints, or one for each joint of the result. */
static const double *read_limits(cli_context *cli, const plan *p, const char *option) {
    if (!cli_flag(cli, option))
        return NULL;
    bool is_list = strchr(cli_text(cli, option), ',');
    double *limits = cli_allocate(cli, p->robot.value_count, sizeof *limits);
    if (is_list)
        cli_read_values(cli, &p->robot, option, p->written, limits);
    for (int v = 0; v < p->robot.value_count; v++) {
        if (!is_list)
            limits[v] = cli_number(cli, option, 0, 1e-6, 1e9);
        if (p->written[v] && !(limits[v] > 0))
            cli_fail(cli, CLI_USAGE, "--%s takes numbers above 0", option);
    }
    return limits;
}

/* The last row is the first at or after the end, so that all rows are evenly spaced. */
static void write_samples(cli_context *cli, const plan *p, const sinew_trajectory *trajectory, double rate) {
    int width = p->robot.value_count;
    double count = ceil(sinew_trajectory_duration(trajectory) * rate) + 1;
    if (count * (2 * width + 2) > MOST_NUMBERS)
        cli_fail(cli, CLI_FAILED, "the motion takes %g s, which is too many rows at --rate %g",
                 sinew_trajectory_duration(trajectory), rate);
    cli_columns table = {.row_count = (int)count};
    double *times = cli_allocate(cli, table.row_count, sizeof *times);
    double *values = cli_allocate(cli, (size_t)table.row_count * width, sizeof *values);
    double *speeds = cli_allocate(cli, (size_t)table.row_count * width, sizeof *speeds);
    for (int row = 0; row < table.row_count; row++) {
        times[row] = row / rate;
        sinew_trajectory_sample(trajectory, times[row], values + (size_t)row * width, speeds + (size_t)row * width);
    }
    for (int v = 0; v < width; v++)
        if (p->written[v])
            cli_copy_column(cli, &table, p->robot.names[v], values + v, width);
    for (int v = 0; v < width && cli_flag(cli, "velocities"); v++)
        if (p->written[v])
            cli_copy_column(cli, &table, cli_format(cli, "%s_velocity", p->robot.names[v]), speeds + v, width);
    if (cli_flag(cli, "conditioning"))
        cli_copy_column(cli, &table, "conditioning", cli_conditioning(cli, &p->robot, values, table.row_count), 1);
    cli_write_columns(cli, &table, times);
}

static int summarise(cli_context *cli, const plan *p, const sinew_trajectory *trajectory) {
    int reached = sinew_trajectory_waypoint_count(trajectory);
    json_t *arrivals = json_array();
    for (int i = 0; i < reached; i++)
        json_array_append_new(arrivals, json_real(sinew_trajectory_arrival(trajectory, i)));
    json_object_set_new(cli->result, "duration", json_real(sinew_trajectory_duration(trajectory)));
    json_object_set_new(cli->result, "reached_waypoints", json_integer(reached));
    json_object_set_new(cli->result, "arrivals", arrivals);
    cli_note(cli, "The motion takes %.3f s, and ends at waypoint %d of %d, which is on line %d",
             sinew_trajectory_duration(trajectory), reached, p->rows.count, p->rows.lines[reached - 1]);
    return reached < p->rows.count ? CLI_PARTLY : CLI_DONE;
}

static int run(cli_context *cli) {
    plan p = {.robot = cli_robot_chain(cli)};
    double rate = cli_number(cli, "rate", 100, 1e-3, 1e6);
    read_start(cli, &p);
    read_waypoints(cli, &p);
    sinew_trajectory_options options = SINEW_TRAJECTORY_OPTIONS_INIT;
    options.start = cli_flag(cli, "start") ? p.start : NULL;
    options.max_speeds = read_limits(cli, &p, "speed");
    options.max_accelerations = read_limits(cli, &p, "acceleration");
    options.collision = cli_load_collision(cli, &p.robot, p.moving, p.start);
    options.seed = (uint64_t)cli_integer(cli, "seed", 0, 0, 2000000000);
    sinew_trajectory *trajectory;
    cli_check(cli, sinew_trajectory_create(p.robot.mechanism, &p.robot.tool, p.waypoints, p.rows.count, &options,
                                           &trajectory, cli->report));
    write_samples(cli, &p, trajectory, rate);
    int exit_code = summarise(cli, &p, trajectory);
    sinew_trajectory_destroy(trajectory);
    sinew_collision_destroy(options.collision);
    sinew_mechanism_destroy(p.robot.mechanism);
    return exit_code;
}

const cli_command command_move = {
    .name = "move",
    .summary = "Turn a robot's waypoints into a timed trajectory of its joints",
    .operands = "ROBOT",
    .least_operands = 1,
    .most_operands = 1,
    .description =
        "ROBOT is a URDF file, a Denavit-Hartenberg table, or a model made from one. The tool goes from waypoint to "
        "waypoint along straight lines or by joint moves, as fast as the joints' speeds and accelerations allow. The "
        "result has a column \"time\" and a column for each joint, and `sinew animate` plays it.\n"
        "The waypoints are poses, as for `sinew ik`, or joint values. The optional columns blend, tool_speed and "
        "joint_move (1 or 0) replace the options of those names for one row. A column wait gives the seconds to stand "
        "there.\n"
        "Where a waypoint cannot be reached, the motion ends at rest at the one before, and the exit code is 3. No way "
        "round an obstacle is searched for.",
    .example = "sinew move ur5.urdf --tip tool0 --waypoints poses.csv --blend 0.05 --acceleration 5 -o joints.csv\n"
               "sinew move ur5.urdf --tip tool0 --joints postures.csv --plane 0,0,0,0,0,1 -o joints.csv",
    .options =
        (const cli_option[]){
            {"waypoints", "FILE", "The table of poses", 0},
            {"joints", "FILE", "A table of joint values instead, which are reached by joint moves", 0},
            {"output", "FILE", "The table of times and joint values to write", CLI_REQUIRED | CLI_NO_MODEL},
            CLI_CHAIN_OPTIONS,
            {"start", "POSTURE", "Where the robot stands; default: the motion begins at the first waypoint", 0},
            {"joint-moves", NULL, "Move the joints in proportion between poses, instead of the tool in a line", 0},
            {"blend", "METRES", "Round each corner from this far before it; default 0: stop at each waypoint", 0},
            {"speed", "LIMIT[,...]", "Lower the speed limits, of all joints or of each; rad/s or m/s", 0},
            {"acceleration", "LIMIT[,...]", "The same for accelerations; default 1 where the robot states none", 0},
            {"tool-speed", "SPEED", "The most that the tool may have, in m/s", 0},
            {"rate", "N", "Rows a second; default 100", 0},
            {"velocities", NULL, "Add a column NAME_velocity for each joint", 0},
            CLI_SPIN_OPTION,
            CLI_CONDITIONING_OPTION,
            CLI_COLLISION_OPTIONS,
            {"seed", "NUMBER", "Of the search for branches; default 0", 0},
            CLI_DH_OPTIONS,
            {0},
        },
    .run = run,
};
