/* The skeleton file: joints by name, with positions in the model's world space. A hints file may be shorter: an object
 * that maps names to positions. */
#ifndef SN_IO_SKELETON_FILE_H
#define SN_IO_SKELETON_FILE_H

#include <sinew/io.h>
#include <sinew/rig.h>

#include "base/pool.h"
#include "model/joint.h"

typedef struct sn_skeleton_file {
    sinew_template kind;
    vec3 up, forward; /* Of unit length, and square to each other. */
    sn_joint *joints; /* Parents come before their children. Names may be empty, or come twice. */
    int joint_count;
} sn_skeleton_file;

/* `file` comes with no joints, and with the kind and the axes that hold where the file gives none. The joints and their
 * names are in `pool`. The error names the path. */
sinew_status sn_skeleton_file_read(const char *path, const sinew_load_options *options, sn_pool *pool,
                                   sn_skeleton_file *file, sinew_report *report);
sinew_status sn_skeleton_file_write(const sn_skeleton_file *file, const char *path, sn_pool *scratch,
                                    sinew_report *report);

#endif
