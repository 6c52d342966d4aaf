/* Where the solid is the same on both sides, the landmarks are made so too. */
#include "rig/creature.h"

/* Whether the solid is the same on the other side, all along a chain. */
static bool is_symmetric_along(const sn_found_creature *creature, int first, int count) {
    enum { STEPS = 4 };                         /* Samples a bone. */
    static const float MOST_DIFFERENCE = 0.05f; /* Between the two depths, over their sum, on the mean. */
    float difference = 0, allowed = 0;
    for (int k = 0; k < STEPS * (count - 1); k++) {
        const vec3 *bone = &creature->marks[first + k / STEPS];
        vec3 p = v3_lerp(bone[0], bone[1], (float)(k % STEPS) / STEPS);
        float own = body_depth(creature->body, p), other = body_depth(creature->body, mirrored(p));
        difference += fabsf(own - other) / (own + other + creature->body->volume.cell);
        allowed += MOST_DIFFERENCE;
    }
    return difference < allowed;
}

void sn_creature_find_mirrored(sn_found_creature *creature) {
    static const float WHOLLY_SYMMETRIC = 0.985f; /* A share of the surface that leaves no room for an odd limb. */
    static const float HINT_TOLERANCE = 0.01f;    /* A length between one hint and the other's mirror image. */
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
                alike &=
                    v3_distance(creature->marks[mark], mirrored(creature->marks[mark_twin(mark)])) < HINT_TOLERANCE;
        }
        creature->mirrored[id] = alike;
    }
}

/* A hint on one side serves the other. Otherwise the surer side counts for more. */
void sn_creature_mirror(sn_found_creature *creature) {
    for (int mark = 0; mark < SN_MARK_ARM + SN_MARK_RIGHT_SIDE; mark++) {
        int twin = mark_twin(mark);
        if (!creature->mirrored[mark_chain_of(mark)] || (creature->pinned[mark] && creature->pinned[twin]))
            continue;
        float own = squaref(creature_firmness(creature, mark)), other = squaref(creature_firmness(creature, twin));
        float share = creature->pinned[mark] ? 0 : creature->pinned[twin] ? 1 : other / (own + other);
        vec3 left = v3_lerp(creature->marks[mark], mirrored(creature->marks[twin]), share);
        creature->marks[mark] = twin == mark ? on_midplane(left) : left;
        creature->marks[twin] = twin == mark ? on_midplane(left) : mirrored(left);
        creature->pinned[mark] = creature->pinned[twin] = creature->pinned[mark] || creature->pinned[twin];
    }
}
