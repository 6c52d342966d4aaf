/* A recognised figure with its landmarks in the solid, in the figure's space: +X left, +Y up, +Z forward. */
#ifndef SN_RIG_CREATURE_H
#define SN_RIG_CREATURE_H

#include "anatomy/plan.h"
#include "rig/embed/embed.h"
#include "rig/recognise/recognise.h"

enum { SN_MOST_LEG_PAIRS = 12 };

typedef struct sn_found_creature {
    const sn_recognition *seen;
    sn_body *body;
    const sn_sphere_graph *graph;
    const sn_body_plan *plan;
    bool has[SN_MARK_CHAINS];
    int least_joints[SN_CHAIN_KINDS];
    bool mirrored[SN_MARK_CHAINS]; /* The solid is the same on both sides there, and so are the landmarks. */
    vec3 marks[SN_MARKS];
    bool pinned[SN_MARKS];
    float spreads[SN_MARKS];       /* How far off the network expects to be. */
    float disagreements[SN_MARKS]; /* How far its looks are from the landmark, as a root mean square. */
    float penalty;                 /* The most that one joint added to the embedding. */
    sn_curve tail;                 /* From its root. */
    /* An arthropod's legs, from the front, left and right, each from its root. */
    sn_curve legs[SN_MOST_LEG_PAIRS][2];
    int leg_pairs;
} sn_found_creature;

/* The landmarks that a chain of a plan is drawn through, or -1 for legs that repeat. */
int sn_marks_of_chain(const sn_plan_chain *chain);

/* These are the stages, in order. The first four fields are set beforehand. Each is false when out of memory. */
bool sn_creature_embed(sn_found_creature *creature, const sn_prior *prior, sn_pool *pool);
void sn_creature_refine(sn_found_creature *creature);
bool sn_creature_find_legs(sn_found_creature *creature, int least_pairs, sn_pool *pool);

/* Steps of the refinement. */
/* Sets `mirrored`. */
void sn_creature_find_mirrored(sn_found_creature *creature);
/* Makes the landmarks of those chains symmetric. */
void sn_creature_mirror(sn_found_creature *creature);
/* Moves the tip of each chain to where the solid ends. */
void sn_creature_reach_tips(sn_found_creature *creature);
/* Sets `tail`, and lays a serpent's landmarks along its body. */
void sn_creature_lay_tail(sn_found_creature *creature);

/* The chance that the plan and the axes are right. */
float sn_creature_recognition_chance(const sn_found_creature *creature);
/* What the chance that the joints are right is judged from. train/rigger/calibrate.py fits a weight to each. */
enum { SN_EVIDENCE = 9 };
void sn_creature_evidence(const sn_found_creature *creature, float evidence[SN_EVIDENCE]);
/* The chance that the whole fit is good, shared out: the most doubtful chain has it, and the others more. */
void sn_creature_confidence(const sn_found_creature *creature, float confidences[SN_MARK_CHAINS][2]);

/* Whether the solid at a point has a fair chance of being a prop's or a base's. */
static inline bool creature_may_be_foreign(const sn_found_creature *creature, vec3 point) {
    const float fair_chance = 0.3f;
    float chances[SN_SURFACE_PARTS];
    sn_parts_at(creature->seen->samples, point, chances);
    return chances[SN_PART_PROP] + chances[SN_PART_BASE] >= fair_chance;
}
/* Whether so much of the surface is symmetric that what is found on the left serves the right. */
static inline bool creature_sides_match(const sn_found_creature *creature) {
    const float least_share = 0.95f;
    return creature->seen->symmetry > least_share;
}
static inline bool creature_has(const sn_found_creature *creature, int mark) {
    return creature->has[mark_chain_of(mark)];
}
/* The inverse of a landmark's variance. */
static inline float creature_firmness(const sn_found_creature *creature, int mark) {
    return 1 / (squaref(creature->spreads[mark]) + squaref(creature->disagreements[mark]));
}
static inline bool creature_is_person(const sn_found_creature *creature) {
    return creature->plan->seen_as == SINEW_TEMPLATE_HUMANOID;
}

#endif
