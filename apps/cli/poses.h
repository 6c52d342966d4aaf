/* Poses as the commands for robots take them: in tables, and in options. */
#ifndef SINEW_CLI_POSES_H
#define SINEW_CLI_POSES_H

#include "robot.h"

enum { CLI_POSE_COLUMNS = 10 };

typedef struct cli_poses {
    cli_rows rows; /* The poses' own columns, and then the extra ones. */
    sinew_rigid *places;
} cli_poses;

/* Reads x,y,z with a quaternion or with roll,pitch,yaw, and the extra columns that are asked for. The part of a pose
 * that the table lacks is left free in `tool`. */
cli_poses cli_read_poses(cli_context *cli, const char *path, const cli_field *extras, int extra_count,
                         sinew_ik_target *tool);
/* Reads X,Y,Z, then `size_count` sizes of at most 3, and then perhaps ROLL,PITCH,YAW in degrees. */
sinew_rigid cli_read_place(cli_context *cli, const char *option, const char *text, double *sizes, int size_count);
/* Reads --tool and --free-spin. */
void cli_read_tool(cli_context *cli, sinew_ik_target *tool);

#endif
