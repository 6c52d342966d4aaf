/* Checking a posture or a motion. A motion is clear for a pair where the gap at its middle is more than either shape
 * can travel in half of it; otherwise each half is checked, so nothing thin is stepped over. */
#include <string.h>

#include "runtime/collision/collision.h"

static const double GRAZE = 2e-5; /* Metres. A motion that comes this near counts as touching. */
enum { MOST_HALVINGS = 1000000 }; /* For one pair. A motion that needs more is not called clear. */

typedef struct motion {
    sinew_collision *c;
    const double *from, *to;
    const sn_solid_pair *pair;
    double needed, travel; /* Metres: the gap to keep, and the most that the pair's gap changes over the motion. */
    int halvings;
} motion;

void sn_collision_place(sinew_collision *c, const double *values) {
    sn_mechanism_frames(c->mechanism, values, c->frames);
    for (sn_collision_solid *solid = c->solids; solid < c->solids + c->solid_count; solid++) {
        int joint = solid->mount.joint;
        solid->world = joint < 0 ? solid->mount.place : rigid_mul(c->frames[joint], solid->mount.place);
        solid->centre = rigid_point(solid->world, solid->convex.centre);
    }
}

double sn_collision_gap(const sn_solid_pair *pair, double enough) {
    const sn_collision_solid *a = pair->a;
    const sn_collision_solid *b = pair->b;
    assert(a->role != SINEW_COLLISION_OBSTACLE);
    dvec3 apart = d3_sub(a->centre, b->centre);
    double along = b->convex.point_count > 0 ? d3_length(apart) : d3_dot(apart, dquat_z_axis(b->world.q));
    double rough = along - a->convex.bound - b->convex.bound;
    return rough > enough ? rough : sn_convex_gap(&a->convex, &b->convex, rigid_relative(b->world, a->world), enough);
}

/* The most that a point travels through the joints up to `top`. `arm` is its distance from the first of those, at
 * most, and becomes that from `top`. */
static double side_travel(const motion *m, int first, int top, double *arm) {
    const sn_link_joint *joints = m->c->mechanism->joints;
    double travel = 0;
    for (int j = first; j != top; j = joints[j].parent) {
        const sn_link_joint *joint = &joints[j];
        double slid = 0;
        for (int v = joint->value; v < joint->value + joint_value_count(joint->type); v++) {
            double from = joint->multiplier * m->from[v] + joint->shift;
            double to = joint->multiplier * m->to[v] + joint->shift;
            bool slides = joint_value_slides(joint->type, v - joint->value);
            travel += fabs(to - from) * (slides ? 1 : *arm);
            slid += slides ? maxd(fabs(from), fabs(to)) : 0;
        }
        *arm += slid + d3_length(joint->origin.p);
    }
    return travel;
}

/* The farthest that a point of the solid is from its joint. */
static double solid_arm(const sn_collision_solid *solid) {
    return d3_length(rigid_point(solid->mount.place, solid->convex.centre)) + solid->convex.bound;
}

/* An upper bound, in metres, on how much the pair's gap changes over the motion. */
static double pair_travel(const motion *m) {
    const sn_collision_solid *a = m->pair->a;
    const sn_collision_solid *b = m->pair->b;
    int top = mechanism_common_joint(m->c->mechanism, a->mount.joint, b->mount.joint);
    double arm_a = solid_arm(a);
    double arm_b = solid_arm(b);
    double travel = side_travel(m, a->mount.joint, top, &arm_a);
    /* A plane is endless, so its joints count by how they move the other shape, which is at most both arms away. */
    if (b->convex.point_count == 0) {
        side_travel(m, b->mount.joint, top, &arm_b);
        arm_b += arm_a;
    }
    return travel + side_travel(m, b->mount.joint, top, &arm_b);
}

static const double *posture_at(const motion *m, double share) {
    for (int v = 0; v < m->c->mechanism->value_count; v++)
        m->c->between[v] = m->from[v] + share * (m->to[v] - m->from[v]);
    return m->c->between;
}

/* `gap` is the pair's at the share `middle` of the motion, and `half` is the share to either side of that. */
static bool stays_clear(motion *m, double middle, double half, double gap) {
    if (gap > m->needed + m->travel * half)
        return true;
    if (!(gap > m->needed) || m->travel * half < GRAZE || m->halvings++ > MOST_HALVINGS)
        return false;
    const sn_solid_pair *pair = m->pair;
    for (int side = -1; side <= 1; side += 2) {
        double share = middle + side * half / 2;
        rigid place = sn_mechanism_locate(m->c->mechanism, posture_at(m, share), &pair->b->mount, &pair->a->mount);
        double enough = m->needed + m->travel * half / 2;
        if (!stays_clear(m, share, half / 2, sn_convex_gap(&pair->a->convex, &pair->b->convex, place, enough)))
            return false;
    }
    return true;
}

bool sn_collision_is_clear(sinew_collision *collision, const double *values, const double *next, const double *swerved,
                           const char *names[2]) {
    assert(next || !swerved);
    motion m = {.c = collision, .from = values, .to = next};
    sn_collision_place(collision, next ? posture_at(&m, 0.5) : values);
    for (int i = 0; i < collision->pair_count; i++) {
        m.pair = &collision->pairs[i];
        m.needed = m.pair->b->role == SINEW_COLLISION_OBSTACLE ? collision->clearance : 0;
        if (swerved)
            m.needed += pair_travel(&(motion){.c = collision, .from = values, .to = swerved, .pair = m.pair});
        m.travel = next ? pair_travel(&m) : 0;
        m.halvings = 0;
        if (is_finite(m.travel) && stays_clear(&m, 0.5, 0.5, sn_collision_gap(m.pair, m.needed + m.travel / 2)))
            continue;
        if (names) {
            names[0] = m.pair->a->name;
            names[1] = m.pair->b->name;
        }
        return false;
    }
    return true;
}

bool sinew_collision_is_clear(sinew_collision *collision, const double *values, const double *next,
                              const char *names[2]) {
    return sn_collision_is_clear(collision, values, next, NULL, names);
}

double sinew_collision_distance(sinew_collision *collision, const double *values, const char *name) {
    sn_collision_place(collision, values);
    double least = HUGE_VAL;
    for (int i = 0; i < collision->pair_count; i++) {
        const sn_solid_pair *pair = &collision->pairs[i];
        if (name ? strcmp(pair->a->name, name) == 0 || strcmp(pair->b->name, name) == 0 : pair_is_of_links(pair))
            least = mind(least, maxd(sn_collision_gap(pair, least), 0));
    }
    return least;
}
