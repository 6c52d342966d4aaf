/* Finding a body's legs and head by their roles. */
#ifndef SN_RUNTIME_ADJUST_PARTS_H
#define SN_RUNTIME_ADJUST_PARTS_H

#include <sinew/feet.h>

#include "base/report.h"
#include "runtime/skeleton.h"

typedef struct sn_role_list {
    const sinew_skeleton *skeleton;
    const sinew_role *roles; /* With none, the joints' names are their roles. */
    int role_count;
} sn_role_list;

/* The joint that plays a role, or -1. */
int sn_find_role(const sn_role_list *list, const char *role);
/* Returns how many there are. Arms count where they stand on the floor at rest. */
int sn_find_legs(const sn_role_list *list, sinew_leg legs[SINEW_FEET_MAX_LEGS]);

/* A joint's matrix in the rest pose. */
affine sn_rest_matrix(const sinew_skeleton *skeleton, int joint);
vec3 sn_rest_place(const sinew_skeleton *skeleton, int joint);
/* The child that lies furthest from a joint at rest, or -1. */
int sn_furthest_child(const sinew_skeleton *skeleton, int joint);

#endif
