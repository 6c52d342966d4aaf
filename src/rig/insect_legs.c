/* An arthropod's legs, however many. Feet are embedded in the graph of spheres, one more pair at a time. Once the legs
 * run out, a new foot must share a leg or take a feeler, and the penalty jumps. */
#include <assert.h>

#include "rig/creature.h"

static const float PAIR_PENALTY = 11;                     /* The most that a true pair adds. */
static const float SHORTEST_LEG = 0.65f;                  /* Of the mean. */
static const float NO_LEG_COST = 6, WRONG_SIDE_COST = 10; /* Of a sphere, for a foot. */
static const float SIDE_WIDTH = 0.04f; /* From the middle. A sphere that is farther out is wholly on its side. */
static const float THORAX_COST = 1000; /* For each unit of length from the waist, which holds the thorax there. */

/* How like a leg each sphere looks. Returns the usual length of a leg, from the thorax. */
static float find_leg_chances(const sn_found_creature *creature, int thorax, float *chances) {
    static const float LIKELY = 0.5f;                           /* A chance. */
    static const float LEAST_LENGTH = 0.1f, USUAL_SHARE = 0.7f; /* The usual leg is this share of the longest. */
    float longest = LEAST_LENGTH;
    for (int s = 0; s < creature->graph->count; s++) {
        float parts[SN_SURFACE_PARTS];
        sn_parts_at(creature->seen->samples, creature->graph->spheres[s].centre, parts);
        chances[s] = parts[SN_PART_INSECT_LEG];
        if (chances[s] > LIKELY)
            longest = maxf(longest, creature->graph->distances[thorax][s]);
    }
    return USUAL_SHARE * longest;
}

static void describe_feet(const sn_found_creature *creature, sn_key_joint *joints) {
    const sn_sphere_graph *graph = creature->graph;
    vec3 middle = creature->marks[SN_MARK_WAIST];
    int thorax = 0;
    joints[0].parent = joints[0].twin = -1;
    joints[0].place = middle;
    for (int s = 0; s < graph->count; s++) {
        joints[0].costs[s] = THORAX_COST * (v3_distance(graph->spheres[s].centre, middle) - graph->spheres[s].radius);
        thorax = joints[0].costs[s] < joints[0].costs[thorax] ? s : thorax;
    }
    float chances[SN_MOST_SPHERES], length = find_leg_chances(creature, thorax, chances);
    for (int k = 0; k < 2 * SN_MOST_LEG_PAIRS; k++) {
        sn_key_joint *foot = &joints[1 + k];
        float side = k % 2 ? -1 : 1;
        foot->parent = 0;
        foot->twin = k % 2 ? k : -1;
        foot->length = length;
        foot->foot = foot->extremity = true;
        for (int s = 0; s < graph->count; s++) {
            float out = side * (graph->spheres[s].centre.x - middle.x);
            foot->costs[s] =
                NO_LEG_COST * squaref(1 - chances[s]) + WRONG_SIDE_COST * (1 - smoothstepf(0, SIDE_WIDTH, out));
        }
    }
}

/* In a fan, from the front. */
static void expect_feet(const sn_found_creature *creature, int pairs, sn_key_joint *joints) {
    static const float HALF_FAN = 1; /* In radians. */
    static const float DROP = 0.3f;  /* Of a leg's length. */
    assert(pairs > 1);
    for (int k = 0; k < 2 * pairs; k++) {
        int pair = k / 2;
        float angle = HALF_FAN * (1 - 2 * (float)pair / (float)(pairs - 1));
        vec3 out = v3((k % 2 ? -1.0f : 1) * cosf(angle), -DROP, sinf(angle));
        joints[1 + k].place = v3_madd(creature->marks[SN_MARK_WAIST], out, joints[1 + k].length);
    }
}

/* Two feet that are nearer to each other than to the thorax are two bumps on one leg. A short one is a palp. */
static bool legs_are_distinct(const sn_sphere_graph *graph, const sn_embedding *embedding, int feet) {
    const int16_t *spheres = embedding->spheres;
    const float *from_thorax = graph->distances[spheres[0]];
    float shortest = 0;
    for (int a = 1; a <= feet; a++)
        shortest += SHORTEST_LEG * from_thorax[spheres[a]] / (float)feet;
    for (int a = 1; a <= feet; a++) {
        if (from_thorax[spheres[a]] < shortest)
            return false;
        for (int b = 1; b < a; b++) {
            if (graph->distances[spheres[a]][spheres[b]] < minf(from_thorax[spheres[a]], from_thorax[spheres[b]]))
                return false;
        }
    }
    return true;
}

/* From where it leaves the trunk to its tip. */
static sn_curve trace_leg(const sn_found_creature *creature, sn_sphere foot) {
    /* Of the depth at the spine. Past halfway, a path so deep is in the trunk. */
    static const float TRUNK_DEPTH = 0.7f;
    const sn_body *body = creature->body;
    sn_curve path = sn_body_path(body, sn_tip_by_sphere(body, foot));
    sn_curve trunk = sn_curve_through(creature->marks, SN_MARK_HEAD + 1);
    int k = SN_CURVE_POINTS / 3;
    for (; k < SN_CURVE_POINTS - 1; k++) {
        vec3 axis = sn_curve_point(&trunk, sn_curve_nearest(&trunk, path.points[k]));
        float girth = body_depth(body, axis);
        if (v3_distance(axis, path.points[k]) < girth ||
            (k > SN_CURVE_POINTS / 2 && body_depth(body, path.points[k]) > TRUNK_DEPTH * girth))
            break;
    }
    return sn_curve_part(&path, curve_place(&path, k), 0);
}

/* Legs may fan out from one spot, or run side by side. Halfway along, either kind is in order. */
static float lead(const sn_curve *leg) { return leg->points[0].z + leg->points[SN_CURVE_POINTS / 2].z; }

static void insert_leg(sn_found_creature *creature, int side, int count, sn_curve leg) {
    for (; count > 0 && lead(&creature->legs[count - 1][side]) < lead(&leg); count--)
        creature->legs[count][side] = creature->legs[count - 1][side];
    creature->legs[count][side] = leg;
}

bool sn_creature_find_legs(sn_found_creature *creature, int least_pairs, sn_pool *pool) {
    const sn_plan_chain *legs = sn_body_plan_chain(creature->plan, SN_CHAIN_LEG);
    if (!legs || !legs->most_repeats)
        return true;
    assert(legs->least_repeats >= 2 && legs->least_repeats <= SN_MOST_LEG_PAIRS);
    sn_key_joint *joints = SN_NEW(pool, sn_key_joint, 1 + 2 * SN_MOST_LEG_PAIRS);
    if (!joints)
        return false;
    describe_feet(creature, joints);
    sn_embedding best = {.total = 0}, next;
    for (int pairs = legs->least_repeats; pairs <= mini(legs->most_repeats, SN_MOST_LEG_PAIRS); pairs++) {
        expect_feet(creature, pairs, joints);
        if (!sn_embed(creature->graph, joints, 1 + 2 * pairs, pool, &next))
            return false;
        if (pairs > maxi(legs->least_repeats, least_pairs) &&
            (next.total > best.total + PAIR_PENALTY || !legs_are_distinct(creature->graph, &next, 2 * pairs)))
            break;
        best = next;
        creature->leg_pairs = pairs;
    }
    sn_body_find_paths(creature->body, creature->marks[SN_MARK_WAIST]);
    for (int k = 0; k < 2 * creature->leg_pairs; k++) {
        insert_leg(creature, k % 2, k / 2, trace_leg(creature, creature->graph->spheres[best.spheres[1 + k]]));
        creature->penalty = maxf(creature->penalty, best.penalties[1 + k] - PAIR_PENALTY / 4);
    }
    for (int pair = 0; pair < creature->leg_pairs && creature_sides_match(creature); pair++)
        creature->legs[pair][1] = sn_curve_mirror(&creature->legs[pair][0]);
    sn_pool_free(pool, joints);
    return true;
}
