/* Making VRM avatars and animations (https://github.com/vrm-c/vrm-specification). `path` is for messages. */
#ifndef SN_PIPELINE_VRM_VRM_H
#define SN_PIPELINE_VRM_VRM_H

#include <sinew/io.h>

#include "model/vrm_avatar.h"

/* avatar.c. A model that is a VRM already keeps its version. */
sinew_status sn_vrm_make_avatar(sinew_model *draft, const char *path, const sinew_save_options *options,
                                sinew_report *report);
/* animation.c. Leaves only the humanoid's bones, and one clip. */
sinew_status sn_vrm_make_animation(sinew_model *draft, const char *path, int clip, sinew_report *report);

/* rules.c. The first rule of its own version that a VRM breaks, as a clause; NULL for none, or for no VRM. */
sinew_status sn_vrm_find_fault(const sinew_model *model, const char **fault, sinew_report *report);

/* expressions.c. Adds the expressions that the morph targets' names suggest. False when out of memory. */
bool sn_vrm_add_expressions(sinew_model *model, sn_pool *pool);
/* spring_bones.c. Writes Sinew's springs as VRMC_springBone, in place of those that it wrote before. */
sinew_status sn_vrm_add_spring_bones(sinew_model *draft, const char *path, sn_pool *pool, sinew_report *report);

#endif
