/* A mechanism's shapes, and the pairs of them that are checked:
 *   shapes.c  checks the call, and makes each shape convex
 *   pairs.c   chooses the pairs
 *   check.c   answers for a posture or a motion */
#ifndef SN_RUNTIME_COLLISION_COLLISION_H
#define SN_RUNTIME_COLLISION_COLLISION_H

#include <sinew/collision.h>

#include "base/report.h"
#include "runtime/collision/convex.h"
#include "runtime/kinematics/mechanism.h"

enum { SN_MOST_SHAPES = 2000 };

typedef struct sn_collision_solid {
    const char *name;
    sinew_collision_role role;
    int link;
    sn_mount mount;
    sn_convex convex;
    rigid world;  /* As last placed, */
    dvec3 centre; /* with the centre of its sphere. */
} sn_collision_solid;

typedef struct sn_solid_pair {
    const sn_collision_solid *a, *b; /* Only `b` may be an obstacle. */
} sn_solid_pair;

static inline bool pair_is_of_links(const sn_solid_pair *pair) {
    return pair->a->role == SINEW_COLLISION_LINK && pair->b->role == SINEW_COLLISION_LINK;
}

struct sinew_collision {
    sn_pool pool;
    const sinew_mechanism *mechanism;
    double clearance;
    sn_collision_solid *solids;
    sn_solid_pair *pairs;
    int solid_count, pair_count;
    rigid *frames;   /* A joint each. */
    double *between; /* A posture. */
};

/* What is wrong with a shape of this release's size, or NULL. */
const char *sn_collision_shape_fault(const sinew_collision_shape *shape, int link_count);

sinew_status sn_collision_choose_pairs(sinew_collision *c, const sinew_collision_options *options, sn_pool *scratch,
                                       sinew_report *report);

/* sinew_collision_is_clear, for a motion that may leave its straight way by as much as `swerved` differs from `values`.
 * `swerved` may be NULL. */
bool sn_collision_is_clear(sinew_collision *collision, const double *values, const double *next, const double *swerved,
                           const char *names[2]);

void sn_collision_place(sinew_collision *c, const double *values);
/* sn_convex_gap, for a pair as last placed. */
double sn_collision_gap(const sn_solid_pair *pair, double enough);

#endif
