/* A recognised figure with its landmarks in the solid. Its body is in the figure's space: +X left, +Y up, +Z forward.
 */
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

/* The chance that the plan and the axes are right. */
float sn_creature_recognition_chance(const sn_found_creature *creature);
/* What the chance that the joints are right is judged from. train/rigger/calibrate.py fits a weight to each. */
enum { SN_EVIDENCE = 9 };
void sn_creature_evidence(const sn_found_creature *creature, float evidence[SN_EVIDENCE]);
/* The chance that the whole fit is good, shared out: the most doubtful chain has it, and the others more. */
void sn_creature_confidence(const sn_found_creature *creature, float confidences[SN_MARK_CHAINS][2]);

/* The chance that the solid at a point is a prop's or a base's. */
static inline float creature_foreign_chance(const sn_found_creature *creature, vec3 point) {
    float chances[SN_SURFACE_PARTS];
    sn_parts_at(creature->seen->samples, point, chances);
    return chances[SN_PART_PROP] + chances[SN_PART_BASE];
}
static inline bool creature_has(const sn_found_creature *creature, int mark) {
    return creature->has[mark_chain_of(mark)];
}
static inline bool creature_is_person(const sn_found_creature *creature) {
    return creature->plan->seen_as == SINEW_TEMPLATE_HUMANOID;
}

#endif
