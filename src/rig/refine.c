/* Continuous refinement. Each landmark is pulled to where the embedding left it, as firmly as the network was sure; to
 * the middle of its limb's section, where that is the limb's own; and so that paired bones are equally long. The sum of
 * those squares is lessened by Gauss-Seidel sweeps, and the sections are measured again between them. */
#include <string.h>

#include "rig/creature.h"

enum { ROUNDS = 3, SWEEPS = 12 };
/* Each weight is that of a landmark which is expected to be off by so much. */
static const float CENTRE_SPREAD = 0.006f, TWIN_SPREAD = 0.012f;
static const float CENTRE_REACH = 0.015f;     /* How far a section's centre may be from the votes, and still pull. */
static const float WIDEST_REACH = 0.06f;      /* How far a tip may move for the doubt in its votes alone. */
static const float SKIN_CELLS = 0.7f;         /* By which the voxels stand out past the mesh. */
static const float WHOLLY_SYMMETRIC = 0.985f; /* A share of the surface that leaves no room for an odd limb. */
static const float KNEE_LEAD = 0.015f;        /* Of a straight leg's length. */

/* Whether the solid is the same on the other side, all along a chain. */
static bool is_symmetric_along(const sn_found_creature *creature, int first, int count) {
    enum { STEPS = 4 };
    float difference = 0, allowed = 0;
    for (int k = 0; k < STEPS * (count - 1); k++) {
        const vec3 *bone = &creature->marks[first + k / STEPS];
        vec3 p = v3_lerp(bone[0], bone[1], (float)(k % STEPS) / STEPS);
        float own = body_depth(creature->body, p), other = body_depth(creature->body, mirrored(p));
        difference += fabsf(own - other) / (own + other + creature->body->volume.cell);
        allowed += 0.05f;
    }
    return difference < allowed;
}

static void find_mirrored_chains(sn_found_creature *creature) {
    for (int id = 0; id < SN_MARK_CHAINS && creature->seen->symmetry > 0; id++) {
        sn_mark_chain chain = mark_chain(id);
        bool alike = true;
        for (int side = 0; side < chain.sides && creature->seen->symmetry < WHOLLY_SYMMETRIC; side++)
            alike &= is_symmetric_along(creature, mark_on_side(chain.first, side), chain.count);
        for (int mark = chain.first; mark < chain.first + chain.count; mark++) {
            /* A hint that is not in the solid serves only its own side. Two that are not mirror images are believed. */
            int hinted = creature->pinned[mark] ? mark : mark_twin(mark);
            if (creature->pinned[hinted])
                alike &= body_depth(creature->body, mirrored(creature->marks[hinted])) > 0;
            if (creature->pinned[mark] && creature->pinned[mark_twin(mark)])
                alike &= v3_distance(creature->marks[mark], mirrored(creature->marks[mark_twin(mark)])) < 0.01f;
        }
        creature->mirrored[id] = alike;
    }
}

static float firmness(const sn_found_creature *creature, int mark) {
    return 1 / (squaref(creature->spreads[mark]) + squaref(creature->disagreements[mark]));
}

/* A hint on one side serves the other. Otherwise the surer side counts for more. */
static void mirror_marks(sn_found_creature *creature) {
    for (int mark = 0; mark < SN_MARK_ARM + SN_MARK_RIGHT_SIDE; mark++) {
        int twin = mark_twin(mark);
        if (!creature->mirrored[mark_chain_of(mark)] || (creature->pinned[mark] && creature->pinned[twin]))
            continue;
        float own = squaref(firmness(creature, mark)), other = squaref(firmness(creature, twin));
        float share = creature->pinned[mark] ? 0 : creature->pinned[twin] ? 1 : other / (own + other);
        vec3 left = v3_lerp(creature->marks[mark], mirrored(creature->marks[twin]), share);
        creature->marks[mark] = twin == mark ? on_midplane(left) : left;
        creature->marks[twin] = twin == mark ? on_midplane(left) : mirrored(left);
        creature->pinned[mark] = creature->pinned[twin] = creature->pinned[mark] || creature->pinned[twin];
    }
}

/* A hinted wrist or ankle may be nearer or farther than the network had it. The limb then keeps its proportions. */
static void follow_pins(sn_found_creature *creature) {
    for (int mark = SN_MARK_ARM; mark < SN_MARKS; mark++) {
        if (!creature->pinned[mark] || mark_index(mark) != SN_LIMB_END || creature->pinned[mark - 1] ||
            mark_chain_of(mark) == SN_MARKS_WING)
            continue;
        vec3 *limb = &creature->marks[mark - SN_LIMB_END];
        sn_curve line = sn_curve_through(limb, SN_LIMB_END + 1);
        float bend = v3_angle(v3_sub(limb[1], limb[0]), v3_sub(limb[2], limb[1]));
        if (creature_is_person(creature))
            limb[1] = v3_lerp(sn_curve_point(&line, line.length / 2), limb[1], smoothstepf(0.3f, 0.8f, bend));
    }
}

static vec3 bone_axis(const sn_found_creature *creature, int mark) {
    const vec3 *at = &creature->marks[mark];
    vec3 before = v3_unit(v3_sub(at[0], at[-1])), after = v3_unit(v3_sub(at[1], at[0]));
    bool ankle = mark_chain_of(mark) == SN_MARKS_LEG && mark_index(mark) == SN_LIMB_END;
    return v3_unit_or(ankle ? before : v3_add(before, after), v3(0, 1, 0));
}

/* The nearest place that has some flesh round it, if that is not much farther than the landmark may be off. */
static vec3 into_the_solid(const sn_found_creature *creature, int mark) {
    const sn_body *body = creature->body;
    vec3 point = creature->marks[mark], best = point;
    float cell = body->volume.cell, most = body_depth(body, point);
    int reach = clampi((int)(3 * creature->spreads[mark] / cell), 2, 8), side = 2 * reach + 1;
    for (int d = 0; d < side * side * side && body_depth(body, point) < cell; d++) {
        int x = d % side - reach, y = d / side % side - reach, z = d / (side * side) - reach;
        vec3 p = v3_madd(point, v3((float)x, (float)y, (float)z), cell);
        float depth = body_depth(body, p), merit = minf(depth, 1.5f * cell) - 0.12f * v3_distance(p, point);
        if (depth > 0.3f * cell && merit > most) {
            most = merit;
            best = p;
        }
    }
    return best;
}

static bool is_centred(int mark) {
    switch (mark_chain_of(mark)) {
    case SN_MARKS_ARM: return mark_index(mark) > SN_LIMB_ROOT && !mark_is_tip(mark);
    case SN_MARKS_LEG: return mark_index(mark) == SN_LIMB_MIDDLE || mark_index(mark) == SN_LIMB_END;
    default: return false;
    }
}

/* Returns the weight of the pull. A long ray has run into the trunk or along a foot, and a far centre is a skirt's. */
static float find_centre(const sn_found_creature *creature, int mark, vec3 anchor, vec3 *centre) {
    vec3 point = creature->marks[mark];
    *centre = point;
    if (!is_centred(mark) || body_depth(creature->body, point) < 0.2f * creature->body->volume.cell)
        return 0;
    sn_section section = sn_body_section(creature->body, point, bone_axis(creature, mark));
    *centre = section.centre;
    float strayed = v3_distance(section.centre, anchor) / CENTRE_REACH;
    return (1 - smoothstepf(2, 3.2f, section.longest / section.narrow)) * expf(-squaref(strayed)) /
           squaref(CENTRE_SPREAD);
}

/* Where `mark` would lie if the bone between it and `other` were as long as the mean of that and its twin. */
static vec3 at_twin_length(const vec3 *marks, int mark, int other) {
    float length =
        v3_distance(marks[mark], marks[other]) + v3_distance(marks[mark_twin(mark)], marks[mark_twin(other)]);
    return v3_madd(marks[other], v3_unit(v3_sub(marks[mark], marks[other])), length / 2);
}

static void relax(sn_found_creature *creature) {
    vec3 anchors[SN_MARKS], centres[SN_MARKS], *marks = creature->marks;
    float pulls[SN_MARKS];
    memcpy(anchors, marks, sizeof anchors);
    for (int step = 0; step < ROUNDS * SWEEPS; step++) {
        for (int mark = SN_MARK_ARM; mark < SN_MARKS; mark++) {
            if (!creature_has(creature, mark) || creature->pinned[mark] || mark_is_tip(mark))
                continue;
            if (step % SWEEPS == 0)
                pulls[mark] = find_centre(creature, mark, anchors[mark], &centres[mark]);
            /* The section holds a landmark across its bone, and leaves it free along it. */
            vec3 axis = bone_axis(creature, mark);
            vec3 centred = v3_add(marks[mark], v3_reject(v3_sub(centres[mark], marks[mark]), axis));
            float total = firmness(creature, mark) + pulls[mark];
            vec3 sum = v3_madd(v3_scale(anchors[mark], firmness(creature, mark)), centred, pulls[mark]);
            const int neighbours[2] = {mark_parent(mark), mark + 1};
            for (int k = 0; k < (mark_is_tip(mark + 1) ? 1 : 2); k++) {
                sum = v3_madd(sum, at_twin_length(marks, mark, neighbours[k]), 1 / squaref(TWIN_SPREAD));
                total += 1 / squaref(TWIN_SPREAD);
            }
            marks[mark] = v3_scale(sum, 1 / total);
        }
    }
}

/* The farthest that the solid goes in a narrow cone, which passes the gaps between fingers. */
static float reach_in_cone(const sn_body *body, vec3 from, vec3 axis) {
    enum { RAYS = 8 };
    vec3 u = v3_perpendicular(axis), v = v3_cross(axis, u);
    float reach = sn_body_ray(body, from, axis);
    for (int k = 0; k < RAYS; k++) {
        float angle = 2 * SN_PIF * (float)k / RAYS;
        vec3 direction = v3_unit(v3_madd(v3_madd(axis, u, 0.2f * cosf(angle)), v, 0.2f * sinf(angle)));
        reach = maxf(reach, sn_body_ray(body, from, direction) * v3_dot(direction, axis));
    }
    return reach;
}

/* A chain ends where the solid does, if that is near and not in a prop or a base. A tail or a wing may curl there; a
 * hand goes on straight. */
static void reach_tip(sn_found_creature *creature, int mark) {
    vec3 *at = &creature->marks[mark];
    int id = mark_chain_of(mark);
    float reach = minf(2.5f * creature->spreads[mark], WIDEST_REACH) + 0.35f * v3_distance(at[0], at[-1]);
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
    if (creature_foreign_chance(creature, end) < 0.3f && v3_distance(end, *at) < reach &&
        v3_distance(end, at[-1]) > creature->body->volume.cell)
        *at = end;
}

/* The central way from one landmark to a later one, if it passes those between. Otherwise the line through them. */
static sn_curve way_through(const sn_found_creature *creature, int first, int last) {
    const vec3 *marks = creature->marks;
    sn_curve line = sn_curve_through(marks + first, last - first + 1);
    sn_body_spread(creature->body, marks[first]);
    sn_curve way = sn_body_way(creature->body, marks[last]);
    bool passes = way.length < 1.7f * line.length && way.length > 0.8f * line.length;
    for (int mark = first + 1; mark < last; mark++)
        passes &= curve_distance(&way, marks[mark]) < 3 * creature->spreads[mark] + 0.1f * line.length;
    return passes ? sn_curve_part(&way, way.length, 0) : line;
}

/* A serpent is the central way from its head to the farthest end of its solid, however it winds. */
static void lay_serpent(sn_found_creature *creature) {
    static const float SHARES[] = {0.21f, 0.15f, 0.085f, 0.04f}, TAIL_SHARE = 0.3f; /* Of the way, from the head. */
    vec3 *marks = creature->marks;
    sn_curve way = sn_body_longest_way(creature->body, marks[SN_MARK_HEAD]);
    way = sn_curve_part(&way, way.length, 0);
    for (int mark = 0; mark < SN_COUNT(SHARES); mark++) {
        if (!creature->pinned[mark])
            marks[mark] = sn_curve_point(&way, SHARES[mark] * way.length);
    }
    float hips = sn_curve_nearest(&way, marks[SN_MARK_PELVIS]);
    creature->tail = sn_curve_part(&way, hips + (TAIL_SHARE - SHARES[0]) * way.length, way.length);
    for (int k = 0; k < 4; k++)
        marks[SN_MARK_TAIL + k] = sn_curve_point(&creature->tail, creature->tail.length * (float)k / 3);
}

static void lay_tail(sn_found_creature *creature) {
    /* A fish's tail ends between the lobes of its fin, and not at the tip of one. */
    if (creature->plan->seen_as == SINEW_TEMPLATE_FISH)
        creature->tail = sn_curve_through(creature->marks + SN_MARK_TAIL, 4);
    else if (creature->plan->seen_as == SINEW_TEMPLATE_SERPENT)
        lay_serpent(creature);
    else
        creature->tail = way_through(creature, SN_MARK_TAIL, SN_MARK_TAIL + 3);
    for (int k = 0; k < SN_CURVE_POINTS && creature->mirrored[SN_MARKS_TAIL]; k++)
        creature->tail.points[k].x = 0;
}

/* A knee that lies behind the line from hip to ankle would make a solver fold the leg backwards. */
static void shape_human_leg(sn_found_creature *creature, int hip) {
    vec3 *leg = &creature->marks[hip];
    float length = v3_distance(leg[SN_LIMB_ROOT], leg[SN_LIMB_END]);
    float lead = leg[SN_LIMB_MIDDLE].z - segment_nearest(leg[SN_LIMB_MIDDLE], leg[SN_LIMB_ROOT], leg[SN_LIMB_END]).z;
    bool upright = leg[SN_LIMB_ROOT].y - leg[SN_LIMB_END].y > 0.8f * length;
    if (upright && lead > -0.08f * length && !creature->pinned[hip + SN_LIMB_MIDDLE])
        leg[SN_LIMB_MIDDLE].z += maxf(0, KNEE_LEAD * length - lead);
    vec3 foot = v3_sub(leg[SN_LIMB_TIP], leg[SN_LIMB_END]);
    if (!creature->pinned[hip + SN_LIMB_BALL])
        leg[SN_LIMB_BALL] = v3_add(leg[SN_LIMB_END], v3_mul(foot, v3(0.62f, 0.85f, 0.62f)));
}

/* A hand that lies against the body or inside it shows little. The more it is in doubt, the more it is made to go
 * straight on from the forearm, at a usual length. */
static void shape_human_hand(sn_found_creature *creature, int shoulder) {
    static const float USUAL_HAND = 0.65f, LONGEST_HAND = 1.5f; /* Of the forearm's length. */
    vec3 *arm = &creature->marks[shoulder], forearm = v3_sub(arm[SN_LIMB_END], arm[SN_LIMB_MIDDLE]);
    float doubt = smoothstepf(0.035f, 0.07f, creature->spreads[shoulder + SN_LIMB_TIP]);
    vec3 hand = v3_lerp(v3_sub(arm[SN_LIMB_TIP], arm[SN_LIMB_END]), v3_scale(forearm, USUAL_HAND), doubt);
    hand = v3_scale(v3_unit(hand), minf(v3_length(hand), maxf(LONGEST_HAND * v3_length(forearm), 0.1f)));
    arm[SN_LIMB_TIP] = v3_add(arm[SN_LIMB_END], hand);
    arm[SN_LIMB_BALL] = v3_lerp(arm[SN_LIMB_BALL], v3_madd(arm[SN_LIMB_END], hand, 0.5f), doubt);
}

void sn_creature_refine(sn_found_creature *creature) {
    find_mirrored_chains(creature);
    mirror_marks(creature);
    follow_pins(creature);
    for (int mark = 0; mark < SN_MARKS; mark++) {
        if (creature_has(creature, mark) && !creature->pinned[mark] && !mark_is_tip(mark))
            creature->marks[mark] = into_the_solid(creature, mark);
    }
    relax(creature);
    for (int mark = 0; mark < SN_MARKS; mark++) {
        bool fluke = creature->plan->seen_as == SINEW_TEMPLATE_FISH && mark_chain_of(mark) == SN_MARKS_TAIL;
        if (creature_has(creature, mark) && mark_is_tip(mark) && !fluke)
            reach_tip(creature, mark);
    }
    for (int side = 0; side < 2 && creature_is_person(creature); side++) {
        shape_human_hand(creature, mark_on_side(SN_MARK_ARM, side));
        shape_human_leg(creature, mark_on_side(SN_MARK_LEG, side));
    }
    mirror_marks(creature);
    if (creature->has[SN_MARKS_TAIL])
        lay_tail(creature);
}
