/* From votes to landmarks. The plan's main joints are embedded in the graph of spheres, where each sphere costs what
 * the votes say of it. That keeps two limbs out of one, and settles a vote that is split between them. Each landmark
 * then goes to the mean of the votes near its sphere. */
#include "rig/creature.h"

static const float LEAST_SPREAD = 0.01f;  /* About a voxel. */
static const float UNVOTED_COST = 9;      /* Of a sphere that no vote is near. */
static const float SPHERE_MARGIN = 0.03f; /* Spheres do not fill the solid's corners. */

int sn_marks_of_chain(const sn_plan_chain *chain) {
    static const int marks[SN_CHAIN_KINDS] = {[SN_CHAIN_SPINE] = SN_MARKS_TRUNK,
                                              [SN_CHAIN_NECK] = SN_MARKS_TRUNK,
                                              [SN_CHAIN_HEAD] = SN_MARKS_TRUNK,
                                              [SN_CHAIN_JAW] = SN_MARKS_JAW,
                                              [SN_CHAIN_TAIL] = SN_MARKS_TAIL,
                                              [SN_CHAIN_LEG] = SN_MARKS_LEG,
                                              [SN_CHAIN_FORELEG] = SN_MARKS_ARM,
                                              [SN_CHAIN_ARM] = SN_MARKS_ARM,
                                              [SN_CHAIN_WING] = SN_MARKS_WING,
                                              [SN_CHAIN_FIN] = SN_MARKS_WING,
                                              [SN_CHAIN_DORSAL_FIN] = SN_MARKS_DORSAL_FIN};
    return chain->most_repeats ? -1 : marks[chain->kind];
}

static void choose_chains(sn_found_creature *creature, const sn_prior *prior) {
    /* The chance at which an optional chain is drawn. A person seldom has more than the four limbs, and a chain that is
     * not there takes skin from one that is. */
    static const float PERSON_CHANCE = 0.8f, ANIMAL_CHANCE = 0.5f;
    float least_chance = creature_is_person(creature) ? PERSON_CHANCE : ANIMAL_CHANCE;
    for (int k = 0; k < creature->plan->chain_count; k++) {
        const sn_plan_chain *chain = &creature->plan->chains[k];
        int id = sn_marks_of_chain(chain);
        if (id < 0)
            continue;
        creature->has[id] = !chain->optional || creature->seen->chains[id] > least_chance;
        creature->has[id] |= prior->least_joints[chain->kind] > 0;
        creature->least_joints[chain->kind] = maxi(chain->least, prior->least_joints[chain->kind]);
    }
}

static void average_votes(sn_found_creature *creature, const sn_prior *prior) {
    for (int mark = 0; mark < SN_MARKS; mark++) {
        const sn_vote *votes = creature->seen->votes[mark];
        creature->marks[mark] = sn_weighted_votes(votes, SN_VOTES);
        for (const sn_vote *vote = votes; vote < votes + SN_VOTES; vote++)
            creature->spreads[mark] += vote->share * vote->spread;
        creature->spreads[mark] = maxf(creature->spreads[mark], LEAST_SPREAD);
        creature->pinned[mark] = prior->pinned[mark];
        if (prior->pinned[mark])
            creature->marks[mark] = affine_point(&creature->body->from_shape, prior->pins[mark]);
    }
}

static float sphere_cost(const sn_found_creature *creature, int mark, sn_sphere sphere) {
    static const float HINT_SPREAD = 0.3f; /* Of the least spread of a vote. */
    static const float FADING = 1.5f;      /* The cost of each of a vote's spreads between it and the sphere. */
    static const float GAP_COST = 10;      /* For each unit of length. It orders the spheres that no vote is near. */
    float gap = maxf(v3_distance(creature->marks[mark], sphere.centre) - sphere.radius, 0), chance = 0;
    if (creature->pinned[mark])
        return gap / (HINT_SPREAD * LEAST_SPREAD);
    const sn_vote *votes = creature->seen->votes[mark];
    for (const sn_vote *vote = votes; vote < votes + SN_VOTES; vote++) {
        float spreads = (v3_distance(vote->place, sphere.centre) - sphere.radius) / maxf(vote->spread, LEAST_SPREAD);
        chance += spreads < UNVOTED_COST ? vote->share * expf(-FADING * maxf(spreads, 0)) : 0;
    }
    return minf(-logf(chance + 1e-30f), UNVOTED_COST + GAP_COST * gap);
}

/* The reduced skeleton. Shoulders and hips lie inside the trunk's large spheres, which say nothing of them. */
static bool is_key(int mark) {
    switch (mark_chain_of(mark)) {
    case SN_MARKS_TRUNK: return mark == SN_MARK_PELVIS || mark == SN_MARK_CHEST || mark == SN_MARK_HEAD;
    case SN_MARKS_ARM:
    case SN_MARKS_LEG: return mark_index(mark) == SN_LIMB_MIDDLE || mark_index(mark) == SN_LIMB_END;
    case SN_MARKS_TAIL:
    case SN_MARKS_WING: return mark_index(mark) >= 2;
    default: return false;
    }
}

/* Fills `keys` with each landmark's key joint, or -1. Returns how many there are. */
static int list_key_joints(const sn_found_creature *creature, sn_key_joint *joints, int keys[SN_MARKS]) {
    static const float DIRECTION_FIRMNESS = 0.5f; /* The expected directions come from the same votes as the costs. */
    int count = 0;
    for (int mark = 0; mark < SN_MARKS; mark++) {
        keys[mark] = creature_has(creature, mark) && is_key(mark) ? count++ : -1;
        if (keys[mark] < 0)
            continue;
        sn_key_joint *joint = &joints[keys[mark]];
        joint->parent = -1;
        for (int below = mark; mark_parent(below) >= 0 && joint->parent < 0; below = mark_parent(below)) {
            joint->length += v3_distance(creature->marks[below], creature->marks[mark_parent(below)]);
            joint->parent = keys[mark_parent(below)];
        }
        joint->twin = mark_side(mark) ? keys[mark_twin(mark)] : -1;
        joint->place = creature->marks[mark];
        joint->firmness = DIRECTION_FIRMNESS;
        joint->extremity = mark_is_tip(mark);
        for (int s = 0; s < creature->graph->count; s++)
            joint->costs[s] = sphere_cost(creature, mark, creature->graph->spheres[s]);
    }
    return count;
}

static vec3 clamp_to(sn_sphere sphere, vec3 point) {
    float distance = v3_distance(point, sphere.centre), reach = sphere.radius + SPHERE_MARGIN;
    return distance > reach ? v3_lerp(sphere.centre, point, reach / distance) : point;
}

/* A few steps of the mean shift. */
static vec3 mean_of_votes_near(const sn_found_creature *creature, int mark, vec3 point) {
    enum { STEPS = 3 };
    static const float LEAST_BANDWIDTH = 0.04f, BANDWIDTH_SPREADS = 2; /* The Gaussian kernel's is the greater. */
    static const float OWN_SHARE = 1e-3f; /* The point's own weight, which holds it where no vote is near. */
    const sn_vote *votes = creature->seen->votes[mark];
    float reach = maxf(LEAST_BANDWIDTH, BANDWIDTH_SPREADS * creature->spreads[mark]);
    for (int step = 0; step < STEPS; step++) {
        float total = OWN_SHARE;
        vec3 sum = v3_scale(point, total);
        for (const sn_vote *vote = votes; vote < votes + SN_VOTES; vote++) {
            float weight = vote->share * expf(-0.5f * v3_distance2(vote->place, point) / squaref(reach));
            sum = v3_madd(sum, vote->place, weight);
            total += weight;
        }
        point = v3_scale(sum, 1 / total);
    }
    return point;
}

static float disagreement(const sn_found_creature *creature, int mark) {
    float squares = 0;
    for (ptrdiff_t view = 0; view < SN_FINAL_VIEWS; view++) {
        const sn_vote *votes = creature->seen->votes[mark] + view * SN_VOTES_A_VIEW;
        vec3 mean = v3_scale(sn_weighted_votes(votes, SN_VOTES_A_VIEW), SN_FINAL_VIEWS);
        squares += v3_distance2(mean, creature->marks[mark]) / SN_FINAL_VIEWS;
    }
    return sqrtf(squares);
}

static void settle_marks(sn_found_creature *creature, const int keys[SN_MARKS], const sn_embedding *embedding) {
    vec3 shift = v3(0, 0, 0);
    for (int mark = 0; mark < SN_MARKS; mark++) {
        vec3 mean = creature->marks[mark], *place = &creature->marks[mark];
        if (keys[mark] >= 0 && !creature->pinned[mark]) {
            sn_sphere sphere = creature->graph->spheres[embedding->spheres[keys[mark]]];
            *place = clamp_to(sphere, mean_of_votes_near(creature, mark, clamp_to(sphere, mean)));
            creature->penalty = maxf(creature->penalty, embedding->penalties[keys[mark]]);
        } else if (!creature->pinned[mark]) {
            /* A hand or a foot goes where its wrist or its ankle went. */
            *place = mean_of_votes_near(creature, mark, mark_index(mark) > SN_LIMB_END ? v3_add(mean, shift) : mean);
        }
        shift = v3_sub(*place, mean);
        creature->disagreements[mark] = disagreement(creature, mark);
    }
}

bool sn_creature_embed(sn_found_creature *creature, const sn_prior *prior, sn_pool *pool) {
    choose_chains(creature, prior);
    average_votes(creature, prior);
    sn_key_joint *joints = SN_NEW(pool, sn_key_joint, SN_MARKS);
    if (!joints)
        return false;
    int keys[SN_MARKS];
    sn_embedding embedding;
    if (!sn_embed(creature->graph, joints, list_key_joints(creature, joints, keys), pool, &embedding))
        return false;
    settle_marks(creature, keys, &embedding);
    sn_pool_free(pool, joints);
    return true;
}
