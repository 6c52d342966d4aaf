#include <string.h>

#include "robot.h"

static double *default_posture(cli_context *cli, const sinew_model *model, const cli_robot *robot) {
    double *values = cli_allocate(cli, robot->value_count, sizeof *values);
    sinew_skeleton *skeleton;
    sinew_pose *pose;
    cli_check(cli, sinew_model_to_skeleton(model, &skeleton, cli->report));
    cli_check(cli, sinew_pose_create(skeleton, &pose, cli->report));
    sinew_mechanism_read_pose(robot->mechanism, pose, values);
    sinew_pose_destroy(pose);
    sinew_skeleton_destroy(skeleton);
    return values;
}

static const double *row_times(cli_context *cli, const cli_rows *rows) {
    double fps = cli_number(cli, "fps", 30, 1e-3, 1e6), *times = rows->times;
    if (!times || cli_flag(cli, "fps")) {
        times = cli_allocate(cli, rows->count, sizeof *times);
        for (int row = 0; row < rows->count; row++)
            times[row] = row / fps;
    }
    for (int row = 1; row < rows->count; row++)
        if (!(times[row] > times[row - 1]))
            cli_fail(cli, CLI_FAILED, "%s: line %d: its time is not later than the last row's; --fps sets times aside",
                     cli_text(cli, "joints"), rows->lines[row]);
    return times;
}

static void warn_of_unreached(cli_context *cli, const cli_rows *rows) {
    int count = 0;
    int first = 0;
    for (int row = 0; rows->reached && row < rows->count; row++)
        if (rows->reached[row] == 0 && count++ == 0)
            first = row;
    if (count > 0)
        cli_warn(cli, "%s: %d of %d rows did not reach their targets, the first on line %d", cli_text(cli, "joints"),
                 count, rows->count, rows->lines[first]);
}

static void add_clip(cli_context *cli, sinew_model *model, const cli_robot *robot) {
    const char *path = cli_text(cli, "joints"), *file = sn_os_path_name(path);
    const cli_field *fields = cli_joint_fields(cli, robot, default_posture(cli, model, robot));
    cli_rows rows = cli_read_rows(cli, path, fields, robot->value_count, NULL, 0);
    int absent = 0, first = 0;
    for (int v = robot->value_count - 1; v >= 0; v--)
        if (!rows.given[v]) {
            absent++;
            first = v;
        }
    if (absent == robot->value_count)
        cli_fail(cli, CLI_FAILED, "%s: the header names no joint of the robot, such as \"%s\"", path, robot->names[0]);
    if (absent > 0)
        cli_note(cli, "%s: joints without a column stay still: %d, such as \"%s\"", path, absent, robot->names[first]);

    int stem = (int)(strrchr(file, '.') ? strrchr(file, '.') - file : (ptrdiff_t)strlen(file));
    const char *name = cli_flag(cli, "name") ? cli_text(cli, "name") : cli_format(cli, "%.*s", stem, file);
    const double *times = row_times(cli, &rows);
    warn_of_unreached(cli, &rows);
    if (times == rows.times)
        sinew_mechanism_check_speeds(robot->mechanism, times, rows.numbers, rows.count, cli->report);
    cli_check(cli, sinew_model_add_trajectory(model, name, times, rows.numbers, rows.count, cli->report));
    json_object_set_new(cli->result, "clip", cli_json_text(name));
    json_object_set_new(cli->result, "duration", json_real(times[rows.count - 1] - times[0]));
}

static int run(cli_context *cli) {
    sinew_model *model = cli_load(cli, cli->operands[0]);
    if (!sinew_model_is_robot(model))
        cli_fail(cli, CLI_FAILED, "%s: not a robot; `sinew retarget` puts motion on a character", cli->operands[0]);
    sinew_mechanism *mechanism;
    cli_check(cli, sinew_model_to_mechanism(model, &mechanism, cli->report));
    cli_robot robot = cli_robot_of(cli, mechanism);
    if (robot.value_count == 0)
        cli_fail(cli, CLI_FAILED, "%s: no joint of the robot moves", cli->operands[0]);
    add_clip(cli, model, &robot);
    sinew_mechanism_destroy(mechanism);
    cli_save(cli, model);
    return CLI_DONE;
}

const cli_command command_animate = {
    .name = "animate",
    .summary = "Turn a robot's trajectory into a clip",
    .operands = "ROBOT",
    .least_operands = 1,
    .most_operands = 1,
    .description =
        "ROBOT is a URDF file, a Denavit-Hartenberg table, or a model made from one, which keeps its clips.\n"
        "The table has a column a joint, as `sinew ik` writes it, and may have a column \"time\" in seconds. "
        "Between rows each joint moves evenly, through whole turns too. Mimic joints follow their masters.",
    .example = "sinew animate ur5.urdf --joints joints.csv -o ur5.glb",
    .options =
        (const cli_option[]){
            {"joints", "FILE", "The table of joint values", CLI_REQUIRED},
            {"output", "FILE", "The model to write", CLI_REQUIRED | CLI_MODEL},
            {"fps", "N", "Rows a second, in place of the table's times; default 30 where it has none", 0},
            {"name", "NAME", "The clip's; default: the table's", 0},
            {"package-path", "FOLDER", "Where a URDF's packages lie", CLI_REPEATS},
            CLI_DH_OPTIONS,
            {0},
        },
    .run = run,
};
