/* The chance that a fit is good is the product of three: that the plan is right, that the axes are, and that the joints
 * then are. The network gives the first two. The third is a logistic regression on a few measures of doubt, which
 * train/rigger/calibrate.py fits on figures whose makers the network never learned from. */
#include "rig/creature.h"

static const float WEIGHTS[SN_EVIDENCE] = {
#include "rig/calibration.inc"
};

/* The joints that a fit is judged by. Artists do not agree on tips, jaws or fins. */
static bool counts(const sn_found_creature *creature, int mark) {
    int id = mark_chain_of(mark);
    if (!creature->has[id] || creature->pinned[mark] || id == SN_MARKS_JAW || id == SN_MARKS_DORSAL_FIN)
        return false;
    if (id == SN_MARKS_ARM || id == SN_MARKS_LEG)
        return mark_index(mark) <= SN_LIMB_END;
    return !mark_is_tip(mark) && (id == SN_MARKS_TRUNK || !creature_is_person(creature));
}

/* The share of the bones' length that lies outside the solid. */
static float share_outside(const sn_found_creature *creature) {
    enum { STEPS = 6 };
    float outside = 0, all = 1e-6f;
    for (int mark = 1; mark < SN_MARKS; mark++) {
        vec3 from = creature->marks[mark_parent(mark)], to = creature->marks[mark];
        for (int k = 0; k < STEPS && counts(creature, mark); k++) {
            all += v3_distance(from, to);
            if (body_depth(creature->body, v3_lerp(from, to, ((float)k + 0.5f) / STEPS)) <= 0)
                outside += v3_distance(from, to);
        }
    }
    return outside / all;
}

/* How unsure the network is of the parts, on the mean. A shape unlike all that it learned from shows here. */
static float part_doubt(const sn_recognition *seen) {
    float doubt = 0;
    for (const sn_part_sample *sample = seen->samples; sample < seen->samples + SN_PART_SAMPLES; sample++) {
        float most = 0;
        for (int part = 0; part < SN_SURFACE_PARTS; part++)
            most = maxf(most, sample->chances[part]);
        doubt += (1 - most) / SN_PART_SAMPLES;
    }
    return doubt;
}

void sn_creature_evidence(const sn_found_creature *creature, float evidence[SN_EVIDENCE]) {
    /* What a plain figure has, by which each measure is scaled. The weights were fitted to these scales. */
    static const float LEAST_SPREAD = 0.01f, MEAN_SPREAD = 0.015f, WIDEST_SPREAD = 0.02f, DISAGREEMENT = 0.02f;
    static const float PENALTY = 4, SHARE_SCALE = 10, LEAST_SYMMETRY = 0.6f;
    float widest = LEAST_SPREAD, spreads = LEAST_SPREAD, count = 1, most_disagreement = 0;
    for (int mark = 0; mark < SN_MARKS; mark++) {
        if (!counts(creature, mark))
            continue;
        widest = maxf(widest, creature->spreads[mark]);
        spreads += creature->spreads[mark];
        most_disagreement = maxf(most_disagreement, creature->disagreements[mark]);
        count++;
    }
    const sn_recognition *seen = creature->seen;
    /* Each but the first two is about 0 for a plain figure, and grows with doubt. */
    const float measures[SN_EVIDENCE] = {1,
                                         creature_is_person(creature),
                                         logf(widest / WIDEST_SPREAD),
                                         logf(spreads / count / MEAN_SPREAD),
                                         logf(1 + most_disagreement / DISAGREEMENT),
                                         logf(1 + maxf(creature->penalty, 0) / PENALTY),
                                         SHARE_SCALE * share_outside(creature),
                                         SHARE_SCALE * part_doubt(seen),
                                         1 - smoothstepf(LEAST_SYMMETRY, 1, seen->symmetry)};
    for (int k = 0; k < SN_EVIDENCE; k++)
        evidence[k] = measures[k];
}

float sn_creature_recognition_chance(const sn_found_creature *creature) {
    static const float RULED_OUT = 0.002f, PLAUSIBLE = 0.03f; /* Chances. */
    const sn_recognition *seen = creature->seen;
    /* A plan or axes that were given are believed, unless the network all but rules them out and few hints agree. */
    int hints = 0;
    for (int mark = 0; mark < SN_MARKS; mark++)
        hints += creature->pinned[mark];
    float belief = smoothstepf(RULED_OUT, PLAUSIBLE, minf(seen->kinds[seen->plan], seen->frame_likelihood));
    return seen->plan_chance * seen->frame_chance * (hints >= SN_SURVEY_HINTS ? 1 : belief);
}

void sn_creature_confidence(const sn_found_creature *creature, float confidences[SN_MARK_CHAINS][2]) {
    static const float LEAST_POWER = 0.5f; /* The surest chain gets the square root of the chance. */
    float evidence[SN_EVIDENCE], odds = 0, doubts[SN_MARK_CHAINS][2] = {{0}}, most = 1e-6f;
    sn_creature_evidence(creature, evidence);
    for (int k = 0; k < SN_EVIDENCE; k++)
        odds += WEIGHTS[k] * evidence[k];
    float chance = sn_creature_recognition_chance(creature) / (1 + expf(-odds));
    for (int mark = 0; mark < SN_MARKS; mark++) {
        float *doubt = &doubts[mark_chain_of(mark)][mark_side(mark)];
        *doubt = maxf(*doubt, counts(creature, mark) ? creature->spreads[mark] + creature->disagreements[mark] : 0);
        most = maxf(most, *doubt);
    }
    for (int k = 0; k < 2 * SN_MARK_CHAINS; k++)
        confidences[k / 2][k % 2] = powf(chance, maxf(doubts[k / 2][k % 2] / most, LEAST_POWER));
}
