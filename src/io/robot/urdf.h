/* What the parts of the URDF reader share. */
#ifndef SN_IO_ROBOT_URDF_H
#define SN_IO_ROBOT_URDF_H

#include <jansson.h>

#include "io/robot/robot.h"
#include "io/xml.h"

typedef struct sn_urdf {
    const sn_source *source;
    sn_robot *robot;
    sinew_report *report;
    json_t *links, *joints, *materials; /* From a name to a link, to a joint's child link, to an entry of `palette`. */
    sn_visual *palette;
    int palette_count;
    int shared_count; /* The first entries of the palette, which stand at the top level of the file. */
    sn_urdf_shapes shapes;
} sn_urdf;

/* An absent or empty attribute leaves the numbers as they are. `element` may be NULL. */
sinew_status sn_urdf_numbers(const sn_urdf *r, const sn_xml *element, const char *name, double *numbers, int count);

/* Fills the link's range, speed and acceleration from its <joint>. A continuous joint may become revolute. */
sinew_status sn_urdf_limits(const sn_urdf *r, const sn_xml *joint, sinew_link *link);
/* Narrows each master's range, so that the joints that mimic it stay within their own. */
void sn_urdf_limit_masters(const sn_urdf *r);

#endif
