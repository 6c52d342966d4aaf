/* Takes the ends of a creature's chains to the ends of its solid: each tip, and the whole of a tail. */
#include "rig/creature.h"

enum { TAIL_MARKS = 4 };

/* The farthest that the solid goes in a narrow cone, which passes the gaps between fingers. */
static float reach_in_cone(const sn_body *body, vec3 from, vec3 axis) {
    enum { RAYS = 8 };
    static const float SLOPE = 0.2f; /* The tangent of the cone's half angle, 11 degrees. */
    vec3 u = v3_perpendicular(axis), v = v3_cross(axis, u);
    float reach = sn_body_ray(body, from, axis);
    for (int k = 0; k < RAYS; k++) {
        float angle = 2 * SN_PIF * (float)k / RAYS;
        vec3 direction = v3_unit(v3_madd(v3_madd(axis, u, SLOPE * cosf(angle)), v, SLOPE * sinf(angle)));
        reach = maxf(reach, sn_body_ray(body, from, direction) * v3_dot(direction, axis));
    }
    return reach;
}

/* A chain ends where the solid does, if that is near and not in a prop or a base. A tail or a wing may curl there; a
 * hand goes on straight. */
static void reach_tip(sn_found_creature *creature, int mark) {
    /* A tip may move by some of its spreads, up to a length, and by a share of its bone more. */
    static const float REACH_SPREADS = 2.5f, WIDEST_REACH = 0.06f, REACH_SHARE = 0.35f;
    static const float SKIN_CELLS = 0.7f; /* By which the voxels stand out past the mesh. */
    vec3 *at = &creature->marks[mark];
    int id = mark_chain_of(mark);
    float reach =
        minf(REACH_SPREADS * creature->spreads[mark], WIDEST_REACH) + REACH_SHARE * v3_distance(at[0], at[-1]);
    const vec3 *tip = sn_body_tip_near(creature->body, *at, reach);
    if (tip && (id == SN_MARKS_TAIL || id == SN_MARKS_WING || id == SN_MARKS_DORSAL_FIN)) {
        *at = *tip;
        return;
    }
    bool hand = id == SN_MARKS_ARM && creature_is_person(creature);
    vec3 axis = v3_unit_or(v3_sub(at[0], at[hand ? -2 : -1]), v3(0, 0, 1));
    vec3 from = v3_lerp(at[-1], at[0], id == SN_MARKS_TRUNK ? 0.5f : 0);
    vec3 end =
        v3_madd(from, axis, reach_in_cone(creature->body, from, axis) - SKIN_CELLS * creature->body->volume.cell);
    if (tip && hand && v3_dot(v3_sub(*tip, end), axis) > -creature->body->volume.cell)
        end = v3_lerp(*tip, v3_madd(from, axis, v3_dot(v3_sub(*tip, from), axis)), 0.5f);
    if (!creature_may_be_foreign(creature, end) && v3_distance(end, *at) < reach &&
        v3_distance(end, at[-1]) > creature->body->volume.cell)
        *at = end;
}

void sn_creature_reach_tips(sn_found_creature *creature) {
    for (int mark = 0; mark < SN_MARKS; mark++) {
        bool fluke = creature->plan->seen_as == SINEW_TEMPLATE_FISH && mark_chain_of(mark) == SN_MARKS_TAIL;
        if (creature_has(creature, mark) && mark_is_tip(mark) && !fluke)
            reach_tip(creature, mark);
    }
}

/* The central path from one landmark to a later one, if it passes those between. Otherwise the line through them. */
static sn_curve path_through(const sn_found_creature *creature, int first, int last) {
    static const float SHORTEST = 0.8f, LONGEST = 1.7f; /* The path's length, over the line's. */
    /* It may miss a landmark by its spreads and the line's length times these. */
    static const float MISS_SPREADS = 3, MISS_SHARE = 0.1f;
    const vec3 *marks = creature->marks;
    sn_curve line = sn_curve_through(marks + first, last - first + 1);
    sn_body_find_paths(creature->body, marks[first]);
    sn_curve path = sn_body_path(creature->body, marks[last]);
    bool passes = path.length < LONGEST * line.length && path.length > SHORTEST * line.length;
    for (int mark = first + 1; mark < last; mark++)
        passes &=
            curve_distance(&path, marks[mark]) < MISS_SPREADS * creature->spreads[mark] + MISS_SHARE * line.length;
    return passes ? sn_curve_reverse(&path) : line;
}

/* A serpent is the central path from its head to the farthest end of its solid, however it winds. */
static void lay_serpent(sn_found_creature *creature) {
    static const float SHARES[] = {0.21f, 0.15f, 0.085f, 0.04f}, TAIL_SHARE = 0.3f; /* Of the path, from the head. */
    vec3 *marks = creature->marks;
    sn_curve path = sn_body_longest_path(creature->body, marks[SN_MARK_HEAD]);
    path = sn_curve_reverse(&path);
    for (int mark = 0; mark < SN_COUNT(SHARES); mark++) {
        if (!creature->pinned[mark])
            marks[mark] = sn_curve_point(&path, SHARES[mark] * path.length);
    }
    float hips = sn_curve_nearest(&path, marks[SN_MARK_PELVIS]);
    creature->tail = sn_curve_part(&path, hips + (TAIL_SHARE - SHARES[0]) * path.length, path.length);
    for (int k = 0; k < TAIL_MARKS; k++)
        marks[SN_MARK_TAIL + k] = sn_curve_point(&creature->tail, creature->tail.length * (float)k / (TAIL_MARKS - 1));
}

void sn_creature_lay_tail(sn_found_creature *creature) {
    /* A fish's tail ends between the lobes of its fin, and not at the tip of one. */
    if (creature->plan->seen_as == SINEW_TEMPLATE_FISH)
        creature->tail = sn_curve_through(creature->marks + SN_MARK_TAIL, TAIL_MARKS);
    else if (creature->plan->seen_as == SINEW_TEMPLATE_SERPENT)
        lay_serpent(creature);
    else
        creature->tail = path_through(creature, SN_MARK_TAIL, SN_MARK_TAIL + TAIL_MARKS - 1);
    for (int k = 0; k < SN_CURVE_POINTS && creature->mirrored[SN_MARKS_TAIL]; k++)
        creature->tail.points[k].x = 0;
}
