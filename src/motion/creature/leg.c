/* Legs of any count of bones. All joints of a leg fold together, from straight through the bind pose to tightly bent,
 * so it keeps its own zigzag. Bisection finds the fold that spans the distance, and the leg then swings to its goal. */
#include "motion/creature/creature.h"
#include "runtime/kinematics/limb.h"

#define BIND_FOLD 0.3f     /* Where the bind pose lies between straight, at 0, and tightly bent, at 1. */
#define TIGHTEST 150.0f    /* Degrees at one joint. */
#define CLEAR_BEND 12.0f   /* Degrees. A joint that is bent less does not show which way it folds. */
#define SOLE_HEIGHT 0.2f   /* Of the leg's height: a joint under this is part of the foot. */
#define SPRAWL_REACH 0.85f /* Of its length. A sprawling leg that stood further out could take no step. */

/* A leg sprawls if it goes this far out for each length that it goes down. An arthropod's nearly always does. */
#define SPRAWL_SLOPE 1.1f
#define ARTHROPOD_SPRAWL_SLOPE 0.4f
#define STEEP_COSINE 0.8f /* With straight down. Such a bone is part of the leg, and not of the foot. */
#define BALL_SHARE 0.8f   /* Of the way to the tip of the toes: where a foot rolls off. */
#define NEAR_FLOOR 0.1f   /* Of the body's length. Without a skin, a leg that ends this low stands on Y = 0. */
#define NO_LEG 1e-4f      /* Of the body's length. */

/* Shares of the leg's length. */
#define LIFTED_FOOT 0.04f    /* A sole this far over its partner's was modelled in mid-stride. */
#define MOST_BEHIND 0.3f     /* How far a standing foot may be behind the top of its leg, */
#define MOST_AHEAD 0.35f     /* and ahead of it. */
#define DEEPEST_CROUCH 0.45f /* The least height of that top over the ankle. */
#define LEAST_UNIT 0.55f     /* A body on sprawling legs is low, and still moves at their scale. */
#define SHORT_CANNON 0.55f   /* In a foreleg of two bones, a shorter lower one hangs from a wrist and not an elbow. */

enum { BISECTIONS = 18 };

static vec3 leg_top(const sn_creature *c, const sn_leg *leg) { return c->hull.links[leg->chain->first].rest; }

static float lowest_point(const sn_creature *c, const sn_link_chain *chain) {
    float lowest = sn_hull_lowest(&c->hull, chain->first, chain->end).y;
    if (isfinite(lowest))
        return lowest;
    for (int link = chain->first; link < chain->end; link++)
        lowest = minf(lowest, c->hull.links[link].rest.y);
    return c->hull.any || lowest > NEAR_FLOOR * c->length ? lowest : 0;
}

static void measure_leg(const sn_creature *c, const sn_link_chain *chain, sn_leg *leg) {
    const sn_driven_link *links = c->hull.links;
    *leg = (sn_leg){.chain = chain, .ankle = chain->end, .hinge = SN_LEFTWARD};
    float sole = lowest_point(c, chain);
    vec3 chord = v3_sub(c->shapes[chain->end - 1].end, leg_top(c, leg));
    leg->sprawls = c->plan == SINEW_TEMPLATE_ARTHROPOD
                       ? v3_length(level(chord)) > -ARTHROPOD_SPRAWL_SLOPE * chord.y
                       : fabsf(chord.x) > -SPRAWL_SLOPE * chord.y && fabsf(chord.x) > fabsf(chord.z);
    for (int link = chain->end - 1; c->plan != SINEW_TEMPLATE_ARTHROPOD && link >= chain->first + 2; link--) {
        bool low = links[link].rest.y - sole < SOLE_HEIGHT * (leg_top(c, leg).y - sole);
        bool steep = creature_bone(c, link).y < -STEEP_COSINE * v3_length(creature_bone(c, link));
        if (link == chain->end - 1 ? low || !steep || link > chain->first + 2 : low && !steep)
            leg->ankle = link;
        else
            break;
    }
    for (int link = chain->first; link < leg->ankle; link++)
        leg->length += v3_length(creature_bone(c, link));
    if (leg->sprawls)
        leg->hinge = v3_unit_or(v3_cross(SN_UPWARD, chord), SN_LEFTWARD);
    vec3 ankle = leg_rest_ankle(c, leg);
    leg->stance = v3(ankle.x, maxf(ankle.y - sole, 0), ankle.z);
    leg->heel = leg->toe = v3(0, -leg->stance.y, 0);
    for (int link = leg->ankle; link < chain->end; link++)
        leg->toe.z = maxf(leg->toe.z, BALL_SHARE * sn_hull_extent(&c->hull, link, ankle, SN_FORWARD));
}

/* A body that was modelled in mid-stride stands as the mean of its two sides. A lifted foot lies as its partner. */
static void square_pair(sn_creature *c, sn_leg *left, sn_leg *right) {
    float left_sole = lowest_point(c, left->chain);
    float right_sole = lowest_point(c, right->chain);
    const sn_leg *planted = left_sole <= right_sole ? left : right;
    sn_leg *lifted = planted == left ? right : left;
    vec3 out =
        v3_lerp(v3_sub(left->stance, leg_top(c, left)), mirrored_point(v3_sub(right->stance, leg_top(c, right))), 0.5f);
    left->stance = v3(leg_top(c, left).x + out.x, left->stance.y, leg_top(c, left).z + out.z);
    right->stance = v3(leg_top(c, right).x - out.x, right->stance.y, leg_top(c, right).z + out.z);
    bool alike = left->chain->end - left->ankle == right->chain->end - right->ankle;
    if (!alike || fabsf(left_sole - right_sole) < LIFTED_FOOT * left->length)
        return;
    lifted->stance.y = planted->stance.y;
    lifted->heel = planted->heel;
    lifted->toe = planted->toe;
    for (int k = 0; lifted->ankle + k < lifted->chain->end; k++)
        c->shapes[lifted->ankle + k].neutral =
            quat_between(creature_bone(c, lifted->ankle + k), mirrored_point(creature_bone(c, planted->ankle + k)));
}

/* Legs that trail or are tucked up, as in flight, come under the body, and the body comes to their height. */
static void stand_up(sn_creature *c) {
    float rise = 0;
    for (sn_leg *leg = c->legs; leg < c->legs + c->leg_count; leg++) {
        vec3 top = leg_top(c, leg);
        if (!leg->sprawls)
            leg->stance.z = top.z + clampf(leg->stance.z - top.z, -MOST_BEHIND * leg->length, MOST_AHEAD * leg->length);
        float aside = v3_length(level(v3_sub(leg->stance, top)));
        float widest =
            sqrtf(maxf(squaref(SPRAWL_REACH * leg->length) - squaref(top.y - leg->stance.y), 0.25f * aside * aside));
        if (leg->sprawls && aside > widest) {
            leg->stance = v3_madd(leg->stance, level(v3_sub(top, leg->stance)), 1 - widest / aside);
            aside = widest;
        }
        float tallest = leg->stance.y + sqrtf(maxf(squaref(leg->length) - aside * aside, 0));
        float lowest = leg->sprawls ? -INFINITY : leg->stance.y + DEEPEST_CROUCH * leg->length;
        rise += (clampf(top.y, minf(lowest, tallest), tallest) - top.y) / (float)c->leg_count;
    }
    c->settle = v3(0, rise, 0);
}

/* An arthropod may hold a pair up, as a crab does its claws. It walks on the rest, if two pairs are left. */
static bool is_held_up(const sn_creature *c, const sn_link_chain *chain) {
    int grounded = 0;
    bool pair_is_down = false;
    for (const sn_link_chain *other = c->chains; other < c->chains + c->chain_count; other++) {
        bool down = other->kind == SN_CHAIN_LEG && lowest_point(c, other) < 0.5f * c->hull.links[other->first].rest.y;
        grounded += down;
        pair_is_down |= down && other->repeat == chain->repeat;
    }
    return c->plan == SINEW_TEMPLATE_ARTHROPOD && !pair_is_down && grounded >= 4;
}

void sn_creature_measure_legs(sn_creature *c) {
    for (const sn_link_chain *chain = c->chains; chain < c->chains + c->chain_count; chain++) {
        if (!chain_kind_is_leg(chain->kind) || is_held_up(c, chain))
            continue;
        measure_leg(c, chain, &c->legs[c->leg_count]);
        c->leg_count += c->legs[c->leg_count].length > NO_LEG * c->length;
    }
    if (c->leg_count == 0)
        return;
    for (sn_leg *left = c->legs; left < c->legs + c->leg_count; left++)
        for (sn_leg *right = c->legs; left->chain->side == SN_LEFT && right < c->legs + c->leg_count; right++)
            if (right->chain == sn_creature_chain(c, left->chain->kind, SN_RIGHT, left->chain->repeat))
                square_pair(c, left, right);
    stand_up(c);
    c->unit = 0;
    for (sn_leg *leg = c->legs; leg < c->legs + c->leg_count; leg++) {
        leg->front =
            leg->chain->kind == SN_CHAIN_FORELEG || (c->plan == SINEW_TEMPLATE_ARTHROPOD && leg->chain->repeat == 0);
        float height = maxf(leg_top(c, leg).y + c->settle.y, LEAST_UNIT * leg->length);
        c->unit += height / (float)c->leg_count;
    }
}

/* The bend at the top of a link's bone, about the hinge. */
static float rest_bend(const sn_creature *c, const sn_leg *leg, int link) {
    vec3 above = v3_reject(creature_bone(c, link - 1), leg->hinge);
    vec3 below = v3_reject(creature_bone(c, link), leg->hinge);
    return atan2f(v3_dot(v3_cross(above, below), leg->hinge), v3_dot(above, below));
}

/* 1 for a joint that folds the bone under it backward, as a knee and a wrist do; -1 for an elbow and a hock. */
static float fold_way(const sn_creature *c, const sn_leg *leg, int link, float bend) {
    bool fore = leg->chain->kind == SN_CHAIN_FORELEG;
    int bones = leg->ankle - leg->chain->first;
    if (fore && !leg->sprawls && bones > 2 && link == leg->ankle - 1 && bend > -radiansf(2 * CLEAR_BEND))
        return 1;
    if (fabsf(bend) > radiansf(CLEAR_BEND))
        return copysignf(1, bend);
    if (leg->sprawls)
        return 1;
    if (bones == 2)
        return !fore || v3_length(creature_bone(c, link)) < SHORT_CANNON * leg->length ? 1 : -1;
    return fore == ((leg->ankle - link) % 2 == 1) ? 1 : -1;
}

/* For each joint of a leg under its top, the turn that it adds to the bind pose at three folds. */
typedef struct folding {
    float straight, bound, tight;
} folding;

static void find_foldings(const sn_creature *c, const sn_leg *leg, float curl, folding *joints) {
    int bones = leg->ankle - leg->chain->first;
    joints[0] = (folding){0, 0, 0};
    for (int k = 1; k < bones; k++) {
        float bend = rest_bend(c, leg, leg->chain->first + k);
        float way = fold_way(c, leg, leg->chain->first + k, bend);
        float bound = way * maxf(way * bend, 0);
        float tight =
            way * maxf(radiansf(TIGHTEST) / (leg->sprawls ? maxf(0.55f * (float)(bones - 1), 1) : 1), way * bend);
        /* A wrist that bears weight stays straight, and folds only when it is lifted. */
        bool wrist = leg->chain->kind == SN_CHAIN_FORELEG && !leg->sprawls && bones > 2 && k == bones - 1 && way > 0;
        if (wrist)
            joints[k] = (folding){-bend, curl, curl};
        else
            joints[k] = (folding){-bend, bound - bend, tight - bend};
    }
}

/* From the top to the ankle. `angles` takes each bone's turn about the hinge. */
static vec3 fold_leg(const sn_creature *c, const sn_leg *leg, const folding *joints, float fold, float *angles) {
    vec3 chord = v3(0, 0, 0);
    float angle = 0;
    for (int k = 0; k < leg->ankle - leg->chain->first; k++) {
        angle += fold < BIND_FOLD ? lerpf(joints[k].straight, joints[k].bound, fold / BIND_FOLD)
                                  : lerpf(joints[k].bound, joints[k].tight, (fold - BIND_FOLD) / (1 - BIND_FOLD));
        angles[k] = angle;
        chord = v3_add(chord, quat_rotate(quat_axis_angle(leg->hinge, angle), creature_bone(c, leg->chain->first + k)));
    }
    return chord;
}

void sn_leg_reach(sn_creature *c, const sn_leg *leg, const sn_foot_goal *goal) {
    sn_driven_link *links = c->hull.links;
    const sn_driven_link *carrier = &links[links[leg->chain->first].anchor];
    vec3 wanted = quat_unrotate(carrier->turn, v3_sub(goal->ankle, link_carry(carrier, leg_top(c, leg))));
    folding joints[SN_MOST_CHAIN_JOINTS];
    float angles[SN_MOST_CHAIN_JOINTS] = {0};
    find_foldings(c, leg, goal->curl, joints);
    float straighter = 0;
    float tighter = 1;
    vec3 chord = wanted;
    for (int i = 0; i < BISECTIONS; i++) {
        float fold = (straighter + tighter) / 2;
        chord = fold_leg(c, leg, joints, fold, angles);
        *(v3_length2(chord) > v3_length2(wanted) ? &straighter : &tighter) = fold;
    }

    /* First in the leg's own plane, so that a deep fold does not twist it. A sprawling leg's plane turns about the
     * vertical. */
    quat heading = quat_identity();
    if (leg->sprawls)
        heading = quat_slerp(heading, sn_turn_about(SN_UPWARD, v3_cross(leg->hinge, SN_UPWARD), wanted),
                             smoothstepf(0, 0.3f, v3_dot(v3_unit(wanted), v3_cross(leg->hinge, SN_UPWARD))));
    quat swing = quat_mul(heading, sn_turn_about(leg->hinge, chord, quat_unrotate(heading, wanted)));
    swing = quat_mul(carrier->turn, quat_mul(quat_between(quat_rotate(swing, chord), wanted), swing));
    for (int link = leg->chain->first; link < leg->chain->end; link++) {
        links[link].turn = link < leg->ankle
                               ? quat_mul(swing, quat_axis_angle(leg->hinge, angles[link - leg->chain->first]))
                               : quat_mul(goal->turn, c->shapes[link].neutral);
        links[link].position = link_carry(&links[links[link].anchor], links[link].rest);
    }
}
