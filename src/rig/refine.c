/* Continuous refinement. Each landmark is pulled to where the embedding left it, as firmly as the network was sure; to
 * the middle of its limb's section, where that is the limb's own; and so that paired bones are equally long. The sum of
 * those squares is lessened by Gauss-Seidel sweeps, and the sections are measured again between them. */
#include <string.h>

#include "rig/creature.h"

enum { ROUNDS = 3, SWEEPS = 12 };
/* Each weight is that of a landmark which is expected to be off by so much. */
static const float CENTRE_SPREAD = 0.006f, TWIN_SPREAD = 0.012f;
static const float CENTRE_REACH = 0.015f; /* How far a section's centre may be from the votes, and still pull. */

/* A hinted wrist or ankle may be nearer or farther than the network had it. The limb then keeps its proportions. */
static void follow_pins(sn_found_creature *creature) {
    static const float STRAIGHT = 0.3f, BENT = 0.8f; /* In radians. A clear bend shows where the middle joint is. */
    for (int mark = SN_MARK_ARM; mark < SN_MARKS; mark++) {
        if (!creature->pinned[mark] || mark_index(mark) != SN_LIMB_END || creature->pinned[mark - 1] ||
            mark_chain_of(mark) == SN_MARKS_WING)
            continue;
        vec3 *limb = &creature->marks[mark - SN_LIMB_END];
        sn_curve line = sn_curve_through(limb, SN_LIMB_END + 1);
        float bend = v3_angle(v3_sub(limb[1], limb[0]), v3_sub(limb[2], limb[1]));
        if (creature_is_person(creature))
            limb[1] = v3_lerp(sn_curve_point(&line, line.length / 2), limb[1], smoothstepf(STRAIGHT, BENT, bend));
    }
}

static vec3 bone_axis(const sn_found_creature *creature, int mark) {
    const vec3 *at = &creature->marks[mark];
    vec3 before = v3_unit(v3_sub(at[0], at[-1])), after = v3_unit(v3_sub(at[1], at[0]));
    bool ankle = mark_chain_of(mark) == SN_MARKS_LEG && mark_index(mark) == SN_LIMB_END;
    return v3_unit_or(ankle ? before : v3_add(before, after), v3(0, 1, 0));
}

/* The nearest place that has some solid round it, if that is not much farther than the landmark may be off. */
static vec3 into_the_solid(const sn_found_creature *creature, int mark) {
    enum { LEAST_REACH = 2, MOST_REACH = 8 }; /* In cells. */
    static const float REACH_SPREADS = 3;
    static const float SKIN_DEPTH = 0.3f, AMPLE_DEPTH = 1.5f; /* In cells. More depth than ample is no better. */
    static const float MOVE_COST = 0.12f;                     /* The depth that a unit of distance is worth. */
    const sn_body *body = creature->body;
    vec3 point = creature->marks[mark], best = point;
    float cell = body->volume.cell, most = body_depth(body, point);
    if (most >= cell)
        return point;
    int reach = clampi((int)(REACH_SPREADS * creature->spreads[mark] / cell), LEAST_REACH, MOST_REACH);
    for (int d = 0; d < cube_cells(reach); d++) {
        vec3 p = v3_madd(point, cube_offset(reach, d), cell);
        float depth = body_depth(body, p), merit = minf(depth, AMPLE_DEPTH * cell) - MOVE_COST * v3_distance(p, point);
        if (depth > SKIN_DEPTH * cell && merit > most) {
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
    static const float LEAST_DEPTH = 0.2f; /* In cells. A shallower landmark is outside, and has no section. */
    vec3 point = creature->marks[mark];
    *centre = point;
    if (!is_centred(mark) || body_depth(creature->body, point) < LEAST_DEPTH * creature->body->volume.cell)
        return 0;
    sn_section section = sn_body_section(creature->body, point, bone_axis(creature, mark));
    *centre = section.centre;
    float strayed = v3_distance(section.centre, anchor) / CENTRE_REACH;
    return sn_section_trust(section) * expf(-squaref(strayed)) / squaref(CENTRE_SPREAD);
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
            float total = creature_firmness(creature, mark) + pulls[mark];
            vec3 sum = v3_madd(v3_scale(anchors[mark], creature_firmness(creature, mark)), centred, pulls[mark]);
            const int neighbours[2] = {mark_parent(mark), mark + 1};
            for (int k = 0; k < (mark_is_tip(mark + 1) ? 1 : 2); k++) {
                sum = v3_madd(sum, at_twin_length(marks, mark, neighbours[k]), 1 / squaref(TWIN_SPREAD));
                total += 1 / squaref(TWIN_SPREAD);
            }
            marks[mark] = v3_scale(sum, 1 / total);
        }
    }
}

/* A knee that lies behind the line from hip to ankle would make a solver fold the leg backwards. */
static void shape_human_leg(sn_found_creature *creature, int hip) {
    /* Shares of the distance from hip to ankle. A knee far behind the line is believed, as on an animal's leg. */
    static const float KNEE_LEAD = 0.015f, REVERSED_KNEE = -0.08f, UPRIGHT_DROP = 0.8f;
    static const vec3 BALL = {0.62f, 0.85f, 0.62f}; /* Shares of the way from ankle to toe. It lies near the sole. */
    vec3 *leg = &creature->marks[hip];
    float length = v3_distance(leg[SN_LIMB_ROOT], leg[SN_LIMB_END]);
    float lead = leg[SN_LIMB_MIDDLE].z - segment_nearest(leg[SN_LIMB_MIDDLE], leg[SN_LIMB_ROOT], leg[SN_LIMB_END]).z;
    bool upright = leg[SN_LIMB_ROOT].y - leg[SN_LIMB_END].y > UPRIGHT_DROP * length;
    if (upright && lead > REVERSED_KNEE * length && !creature->pinned[hip + SN_LIMB_MIDDLE])
        leg[SN_LIMB_MIDDLE].z += maxf(0, KNEE_LEAD * length - lead);
    vec3 foot = v3_sub(leg[SN_LIMB_TIP], leg[SN_LIMB_END]);
    if (!creature->pinned[hip + SN_LIMB_BALL])
        leg[SN_LIMB_BALL] = v3_add(leg[SN_LIMB_END], v3_mul(foot, BALL));
}

/* A hand that lies against the body or inside it shows little. The more it is in doubt, the more it is made to go
 * straight on from the forearm, at a usual length. */
static void shape_human_hand(sn_found_creature *creature, int shoulder) {
    static const float USUAL_HAND = 0.65f, LONGEST_HAND = 1.5f; /* Of the forearm's length. */
    static const float ALLOWED_HAND = 0.1f; /* A length that a hand may have however short the forearm is. */
    static const float SURE_SPREAD = 0.035f, HOPELESS_SPREAD = 0.07f; /* Of the fingertip. */
    vec3 *arm = &creature->marks[shoulder], forearm = v3_sub(arm[SN_LIMB_END], arm[SN_LIMB_MIDDLE]);
    float doubt = smoothstepf(SURE_SPREAD, HOPELESS_SPREAD, creature->spreads[shoulder + SN_LIMB_TIP]);
    vec3 hand = v3_lerp(v3_sub(arm[SN_LIMB_TIP], arm[SN_LIMB_END]), v3_scale(forearm, USUAL_HAND), doubt);
    hand = v3_scale(v3_unit(hand), minf(v3_length(hand), maxf(LONGEST_HAND * v3_length(forearm), ALLOWED_HAND)));
    arm[SN_LIMB_TIP] = v3_add(arm[SN_LIMB_END], hand);
    arm[SN_LIMB_BALL] = v3_lerp(arm[SN_LIMB_BALL], v3_madd(arm[SN_LIMB_END], hand, 0.5f), doubt);
}

void sn_creature_refine(sn_found_creature *creature) {
    sn_creature_find_mirrored(creature);
    sn_creature_mirror(creature);
    follow_pins(creature);
    for (int mark = 0; mark < SN_MARKS; mark++) {
        if (creature_has(creature, mark) && !creature->pinned[mark] && !mark_is_tip(mark))
            creature->marks[mark] = into_the_solid(creature, mark);
    }
    relax(creature);
    sn_creature_reach_tips(creature);
    for (int side = 0; side < 2 && creature_is_person(creature); side++) {
        shape_human_hand(creature, mark_on_side(SN_MARK_ARM, side));
        shape_human_leg(creature, mark_on_side(SN_MARK_LEG, side));
    }
    sn_creature_mirror(creature);
    if (creature->has[SN_MARKS_TAIL])
        sn_creature_lay_tail(creature);
}
