/* What the names of a robot's links say. URDF has no other way to mark a foot or a tool. */
#ifndef SN_ANATOMY_ROBOT_NAMES_H
#define SN_ANATOMY_ROBOT_NAMES_H

#include <stdbool.h>

typedef enum sn_robot_part { SN_ROBOT_FOOT, SN_ROBOT_TOOL } sn_robot_part;

/* Each part has this many words. Try them from 0 on, since a robot may have an ankle's link beside its foot's. */
enum { SN_ROBOT_PART_WORDS = 3 };

/* Whether the name has that word for the part anywhere in it, in any case. Takes NULL. */
bool sn_link_name_has(const char *name, sn_robot_part part, int word);

#endif
