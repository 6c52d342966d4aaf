#include "robot.h"

static int run(cli_context *cli) {
    static const char *const columns[] = {"x", "y", "z", "qx", "qy", "qz", "qw"};
    cli_robot robot = cli_robot_chain(cli);
    const char *path = cli_text(cli, "joints");
    cli_rows rows = cli_read_rows(cli, path, cli_joint_fields(cli, &robot, NULL), robot.value_count, NULL, 0);
    for (int v = 0; v < robot.value_count; v++)
        if (robot.on_chain[v] && !rows.given[v])
            cli_fail(cli, CLI_FAILED, "%s: the header has no column for the joint \"%s\", which moves the tip", path,
                     robot.names[v]);

    cli_columns table = {.row_count = rows.count};
    double *poses[7];
    for (int k = 0; k < 7; k++)
        poses[k] = cli_add_column(cli, &table, columns[k]);
    for (int row = 0; row < rows.count; row++) {
        sinew_rigid place;
        sinew_ik_locate(robot.mechanism, &robot.tool, rows.numbers + (size_t)row * robot.value_count, &place);
        for (int k = 0; k < 3; k++)
            poses[k][row] = place.position[k];
        for (int k = 0; k < 4; k++)
            poses[3 + k][row] = place.rotation[3] < 0 ? -place.rotation[k] : place.rotation[k];
    }
    if (cli_flag(cli, "conditioning"))
        cli_copy_column(cli, &table, "conditioning", cli_conditioning(cli, &robot, rows.numbers, rows.count), 1);
    cli_write_columns(cli, &table, rows.times);
    sinew_mechanism_destroy(robot.mechanism);
    return CLI_DONE;
}

const cli_command command_fk = {
    .name = "fk",
    .summary = "Find where a robot's link stands, for a table of joint values",
    .operands = "ROBOT",
    .least_operands = 1,
    .most_operands = 1,
    .description = "ROBOT is a URDF file, a Denavit-Hartenberg table, or a model made from one. No mesh is opened.\n"
                   "The table has a column for each joint that moves the tip, named as the joint is, in radians or "
                   "metres; a name such as elbow_deg says otherwise. A mimic joint follows its master's column. Limits "
                   "are not applied. The result has x,y,z,qx,qy,qz,qw for each row, after its time if it has one.",
    .example = "sinew fk ur5.urdf --tip tool0 --joints joints.csv -o poses.csv",
    .options =
        (const cli_option[]){
            {"joints", "FILE", "The table of joint values", CLI_REQUIRED},
            {"output", "FILE", "The table of poses to write", CLI_REQUIRED | CLI_NO_MODEL},
            CLI_CHAIN_OPTIONS,
            CLI_CONDITIONING_OPTION,
            CLI_DH_OPTIONS,
            {0},
        },
    .run = run,
};
