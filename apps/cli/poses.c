#include "poses.h"

#include <math.h>
#include <string.h>

enum { POSITION = 0, QUATERNION = 3, ANGLES = 7 };
static const cli_field columns[CLI_POSE_COLUMNS] = {
    {"x", SINEW_QUANTITY_LENGTH, 0}, {"y", SINEW_QUANTITY_LENGTH, 0},   {"z", SINEW_QUANTITY_LENGTH, 0},
    {"qx", SINEW_QUANTITY_NONE, 0},  {"qy", SINEW_QUANTITY_NONE, 0},    {"qz", SINEW_QUANTITY_NONE, 0},
    {"qw", SINEW_QUANTITY_NONE, 1},  {"roll", SINEW_QUANTITY_ANGLE, 0}, {"pitch", SINEW_QUANTITY_ANGLE, 0},
    {"yaw", SINEW_QUANTITY_ANGLE, 0}};

/* Whether the table has all of a group of columns; having only some is an error. */
static bool has_group(cli_context *cli, const char *path, const cli_rows *rows, int first, int end) {
    for (int c = first + 1; c < end; c++)
        if (rows->given[c] != rows->given[first])
            cli_fail(cli, CLI_FAILED, "%s: the header has \"%s\" but not \"%s\"", path,
                     columns[rows->given[c] ? c : first].name, columns[rows->given[c] ? first : c].name);
    return rows->given[first];
}

cli_poses cli_read_poses(cli_context *cli, const char *path, const cli_field *extras, int extra_count,
                         sinew_ik_target *tool) {
    cli_rows rows = cli_read_rows(cli, path, columns, CLI_POSE_COLUMNS, extras, extra_count);
    bool has_position = has_group(cli, path, &rows, POSITION, QUATERNION);
    bool has_quaternion = has_group(cli, path, &rows, QUATERNION, ANGLES);
    bool has_angles = !has_quaternion && has_group(cli, path, &rows, ANGLES, CLI_POSE_COLUMNS);
    if (has_quaternion && (rows.given[ANGLES] || rows.given[ANGLES + 1] || rows.given[ANGLES + 2]))
        cli_warn(cli, "%s: roll, pitch and yaw are not read, as the table has a quaternion", path);
    if (!has_position && !has_quaternion && !has_angles)
        cli_fail(cli, CLI_FAILED, "%s: the header has none of x,y,z or qx,qy,qz,qw or roll,pitch,yaw", path);
    tool->position_weight = has_position;
    tool->orientation_weight = has_quaternion || has_angles;
    if (tool->orientation_weight == 0 && cli_flag(cli, "free-spin"))
        cli_fail(cli, CLI_FAILED, "%s: --free-spin needs an orientation, which tells where that axis points", path);
    if (!has_position || tool->orientation_weight == 0)
        cli_note(cli, "%s has no %s, so that is left free", path, has_position ? "qx,qy,qz,qw" : "x,y,z");

    sinew_rigid *places = cli_allocate(cli, rows.count, sizeof *places);
    for (int row = 0; row < rows.count; row++) {
        const double *n = rows.numbers + (size_t)row * (CLI_POSE_COLUMNS + extra_count);
        const double *q = n + QUATERNION;
        places[row] = (sinew_rigid){{n[0], n[1], n[2]}, {q[0], q[1], q[2], q[3]}};
        if (has_angles)
            cli_quaternion_from_angles(n + ANGLES, 1, places[row].rotation);
        double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
        if (!(length > 1e-6 && length < 1e6) || !(fabs(n[0]) + fabs(n[1]) + fabs(n[2]) < 1e100))
            cli_fail(cli, CLI_FAILED, "%s: line %d: the quaternion is zero, or a number is far too large", path,
                     rows.lines[row]);
    }
    return (cli_poses){rows, places};
}

sinew_rigid cli_read_place(cli_context *cli, const char *option, const char *text, double *sizes, int size_count) {
    double numbers[9] = {0};
    int count = 1;
    for (const char *at = text; *at; at++)
        count += *at == ',';
    cli_numbers(cli, option, text, numbers, size_count + (count > size_count + 3 ? 6 : 3));
    sinew_rigid place = {{numbers[0], numbers[1], numbers[2]}, {0}};
    for (int k = 0; k < size_count; k++)
        sizes[k] = numbers[3 + k];
    cli_quaternion_from_angles(numbers + 3 + size_count, CLI_DEGREE, place.rotation);
    return place;
}

void cli_read_tool(cli_context *cli, sinew_ik_target *tool) {
    if (cli_flag(cli, "tool")) {
        sinew_rigid place = cli_read_place(cli, "tool", cli_text(cli, "tool"), NULL, 0);
        memcpy(tool->point, place.position, sizeof tool->point);
        memcpy(tool->tool_rotation, place.rotation, sizeof tool->tool_rotation);
    }
    const char *axis = cli_text(cli, "free-spin");
    if (!axis)
        return;
    static const char letters[] = "xyzXYZ";
    if (strlen(axis) == 1 && strchr(letters, *axis))
        tool->spin[(strchr(letters, *axis) - letters) % 3] = 1;
    else if (strchr(axis, ','))
        cli_numbers(cli, "free-spin", axis, tool->spin, 3);
    if (tool->spin[0] == 0 && tool->spin[1] == 0 && tool->spin[2] == 0)
        cli_fail(cli, CLI_USAGE, "--free-spin takes x, y, z or a direction such as 0,1,1, not \"%s\"", axis);
}
