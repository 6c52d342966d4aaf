/* Which way is up, and which is forward. The candidates are the 24 ways to lie along the file's axes, and along the
 * axes of a plane of symmetry that lies askew. From any of them the network says how the figure really lies, so each
 * look scores all 24 of its family. The likeliest candidates are looked from in turn, until one is clearly best. */
#include <assert.h>
#include <string.h>

#include "geometry/dense.h"
#include "rig/recognise/looks.h"

enum { MOST_FAMILIES = 3, MOST_ROUNDS = 5, LOOKS_A_ROUND = 4 };
/* All of these are natural logarithms of odds. */
static const float CLEAR_LEAD = 6;
static const float LEAST_LIKELIHOOD = -7; /* One look cannot rule a candidate out by more. */
static const float RULED_OUT = 1000, ASKEW_PRIOR = -1;
static const float OBLIQUE_PENALTY = 8; /* On the file's axes, where the shape is symmetric about another plane. */
/* Shares of the surface. A plane that mirrors less than the first says nothing about the axes. */
static const float SYMMETRIC = 0.62f, CLEARLY_SYMMETRIC = 0.85f, SURELY_SYMMETRIC = 0.9f;

typedef struct candidate {
    affine frame;
    float prior;
    float likelihoods; /* Summed over the looks of its family. */
    int visits;
    float log_spreads; /* Of the trunk's landmarks; summed over its own visits, as are the kinds. */
    float kinds[SN_KINDS];
} candidate;

typedef struct search {
    candidate candidates[MOST_FAMILIES * SN_WAYS];
    int looks[MOST_FAMILIES], count;
    float least_log_spread; /* Of any candidate, on the mean of its visits. */
} search;

/* In the network's order: up is +Y, +Z, +X and then their opposites, and forward runs through the same list. */
static affine way_frame(int way) {
    static const vec3 axes[6] = {{0, 1, 0}, {0, 0, 1}, {1, 0, 0}, {0, -1, 0}, {0, 0, -1}, {-1, 0, 0}};
    int up = way / 4, forward = -1;
    for (int passed = 0; passed <= way % 4; passed += forward % 3 != up % 3)
        forward++;
    return sn_upright_frame(axes[up], axes[forward]);
}

/* How often the trainer showed each way. The network's answer is divided by that. */
static float trained_odds(int way) {
    static const float UPRIGHT[4] = {207, 6, 36, 6}, UPSIDE_DOWN[4] = {8, 3, 8, 3}, LYING = 1.5f;
    return way / 4 == 0 ? UPRIGHT[way] : way / 4 == 3 ? UPSIDE_DOWN[way % 4] : LYING;
}

/* The logarithm of the odds that a file of this format has its figure so. */
static float convention_prior(sn_usual_up usual, vec3 up, vec3 forward) {
    static const float Y_UP[] = {[SN_UP_USUALLY_Z] = -1.5f, [SN_UP_Y_OR_Z] = 0};
    static const float Z_UP[] = {[SN_UP_USUALLY_Y] = -2, [SN_UP_Y_OR_Z] = 0};
    static const float Y_UP_TURNED = -0.8f, Z_UP_TURNED = -0.4f, OTHER_UP = -3.5f;
    if (up.y > SN_SQUARE_COSINE)
        return Y_UP[usual] + (forward.z > SN_SQUARE_COSINE ? 0 : Y_UP_TURNED);
    if (up.z > SN_SQUARE_COSINE) /* Prints face any way. */
        return Z_UP[usual] + (forward.y < -SN_SQUARE_COSINE || usual == SN_UP_USUALLY_Z ? 0 : Z_UP_TURNED);
    return OTHER_UP;
}

/* A left hand or foot may cross the middle, but not by much. The same holds for the head below the feet. */
static float hint_prior(const sn_looker *looker, const affine *frame) {
    static const float CROSSING = 0.3f, PRICE = 30; /* In radii, and for each radius more. */
    const sn_prior *prior = looker->prior;
    float wrong = 0;
    for (int mark = SN_MARK_ARM; mark < SN_MARKS; mark++) {
        if (!prior->pinned[mark])
            continue;
        vec3 other = prior->pinned[mark_twin(mark)] ? prior->pins[mark_twin(mark)] : looker->survey.centre;
        float out = v3_dot(v3_sub(prior->pins[mark], other), affine_column(frame, 0)) * (mark_side(mark) ? -1.0f : 1);
        wrong += maxf(0, -out / looker->survey.radius - CROSSING);
        if (prior->pinned[SN_MARK_HEAD] && mark_chain_of(mark) == SN_MARKS_LEG) {
            float rise = v3_dot(v3_sub(prior->pins[SN_MARK_HEAD], prior->pins[mark]), affine_column(frame, 1));
            wrong += maxf(0, -rise / looker->survey.radius - CROSSING);
        }
    }
    return -PRICE * wrong;
}

static bool contradicts(vec3 given, vec3 axis) {
    static const float SAME_COSINE = 0.999f; /* 2.6 degrees. */
    return v3_length2(given) > 0 && v3_dot(v3_unit(given), axis) < SAME_COSINE;
}

static void add_family(search *s, const sn_looker *looker, affine base, float family_prior) {
    assert(s->count + SN_WAYS <= SN_COUNT(s->candidates));
    const sn_prior *prior = looker->prior;
    vec3 given_forward = v3_reject(prior->forward, v3_unit(prior->up));
    for (int way = 0; way < SN_WAYS; way++) {
        affine turn = way_frame(way), frame = affine_mul(&base, &turn);
        vec3 up = affine_column(&frame, 1), forward = affine_column(&frame, 2);
        bool ruled_out = contradicts(prior->up, up) || contradicts(given_forward, forward);
        s->candidates[s->count++] = (candidate){.frame = frame,
                                                .prior = family_prior + convention_prior(prior->usual_up, up, forward) +
                                                         hint_prior(looker, &frame) - (ruled_out ? RULED_OUT : 0)};
    }
}

/* The file's axes, turned as little as will bring them onto those that are given. */
static affine given_frame(const sn_prior *prior) {
    static const float TAKEN = 0.7f; /* The cosine of 45 degrees. The usual axis is too near the given one to serve. */
    vec3 up = v3_unit(prior->up), forward = v3_unit(prior->forward);
    if (v3_length2(up) == 0)
        up = fabsf(forward.y) < TAKEN ? v3_reject(v3(0, 1, 0), forward) : v3_reject(v3(0, 0, 1), forward);
    if (v3_length2(forward) == 0)
        forward = fabsf(up.z) < TAKEN ? v3(0, 0, 1) : v3(0, -1, 0);
    return sn_upright_frame(up, forward);
}

static void list_candidates(search *s, const sn_looker *looker, const sn_shape *shape, sn_plane plane) {
    const sn_prior *prior = looker->prior;
    affine base = given_frame(prior);
    add_family(s, looker, base, 0);
    vec3 normal = plane.normal, given = v3_unit_or(prior->up, v3_unit(prior->forward));
    float squareness = 0;
    for (int axis = 0; axis < 3; axis++)
        squareness = maxf(squareness, fabsf(v3_dot(normal, affine_column(&base, axis))));
    if (plane.symmetry < SYMMETRIC || (squareness > SN_SQUARE_COSINE && v3_length2(given) > 0))
        return;
    /* The plane holds the figure's up. That may be an axis of the file; or else the long axis is up or forward. */
    vec3 within = given;
    for (int k = 0; k < 3 && v3_length2(within) == 0; k++) {
        if (plane_contains_axis(plane, (k + 1) % 3))
            within = v3_axis((k + 1) % 3);
    }
    if (v3_length2(within) > 0 && squareness <= SN_SQUARE_COSINE)
        add_family(s, looker, sn_upright_frame(within, v3_cross(normal, within)), 0);
    if (v3_length2(within) > 0)
        return;
    /* A shape that is mirrored about an oblique plane was not made along the file's axes. */
    for (int way = 0; way < SN_WAYS; way++)
        s->candidates[way].prior -= OBLIQUE_PENALTY * smoothstepf(SYMMETRIC, SURELY_SYMMETRIC, plane.symmetry);
    vec3 along = sn_shape_long_axis(shape, normal), across = v3_cross(normal, along);
    add_family(s, looker, sn_upright_frame(along, across), 0);
    add_family(s, looker, sn_upright_frame(v3_add(along, across), across), ASKEW_PRIOR);
}

/* The network has learned landmarks on upright figures alone, so it is less sure of them on one that lies wrongly. */
static float score(const search *s, int index) {
    static const float SPREAD_NOISE = 0.1f, SPREAD_WEIGHT = 5; /* In logarithms of spreads, and for each one more. */
    const candidate *own = &s->candidates[index];
    int looks = s->looks[index / SN_WAYS];
    float excess = own->visits ? own->log_spreads / (float)own->visits - s->least_log_spread : 0;
    /* Until a family has been looked from, the best is hoped of it. */
    return own->prior + (looks ? own->likelihoods / (float)looks : 0) - SPREAD_WEIGHT * maxf(excess - SPREAD_NOISE, 0);
}

/* The best of those that have been looked from, or of the others; -1 for none. */
static int best_candidate(const search *s, bool visited) {
    int best = -1;
    for (int i = 0; i < s->count; i++) {
        if ((s->candidates[i].visits > 0) == visited && (best < 0 || score(s, i) > score(s, best)))
            best = i;
    }
    return best;
}

static float trunk_log_spread(sn_look *look) {
    float sum = 0;
    for (int mark = 0; mark <= SN_MARK_HEAD_TIP; mark++) {
        sn_log_softmax(look->output.patches.say[mark], SN_PATCHES);
        for (int p = 0; p < SN_PATCHES; p++)
            sum += expf(look->output.patches.say[mark][p]) * look->output.patches.log_spread[mark][p];
    }
    return sum / (SN_MARK_HEAD_TIP + 1);
}

static void learn_from(search *s, int index, sn_look *look) {
    static const float SAME_WAY = 1.5f; /* The sum of two cosines: 2 for the same way, and 1 at most for another. */
    candidate *own = &s->candidates[index], *family = &s->candidates[(ptrdiff_t)(index / SN_WAYS) * SN_WAYS];
    float *ways = look->output.figure.way, *kinds = look->output.figure.kind;
    for (int way = 0; way < SN_WAYS; way++)
        ways[way] -= logf(trained_odds(way));
    sn_log_softmax(ways, SN_WAYS);
    for (int way = 0; way < SN_WAYS; way++) {
        affine turn = way_frame(way);
        vec3 up = sn_look_vector(look, affine_column(&turn, 1));
        vec3 forward = sn_look_vector(look, affine_column(&turn, 2));
        for (candidate *c = family; c < family + SN_WAYS; c++) {
            if (v3_dot(up, affine_column(&c->frame, 1)) + v3_dot(forward, affine_column(&c->frame, 2)) > SAME_WAY)
                c->likelihoods += maxf(ways[way], LEAST_LIKELIHOOD);
        }
    }
    s->looks[index / SN_WAYS]++;
    sn_log_softmax(kinds, SN_KINDS);
    for (int kind = 0; kind < SN_KINDS; kind++)
        own->kinds[kind] += expf(kinds[kind]);
    own->log_spreads += trunk_log_spread(look);
    own->visits++;
}

/* The network is told the plan only where no other is possible. */
static int given_plan(const sn_prior *prior) {
    int plan = -1;
    for (int kind = 0; kind < SN_KINDS; kind++) {
        if (prior->possible[kind] && plan >= 0)
            return -1;
        plan = prior->possible[kind] ? kind : plan;
    }
    return plan;
}

static void visit(search *s, sn_looker *looker, int index) {
    for (int k = 0; k < LOOKS_A_ROUND; k++) {
        looker->looks[k].frame = s->candidates[index].frame;
        looker->looks[k].mirrored = k % 2 == 1;
        looker->looks[k].plan = given_plan(looker->prior);
    }
    sn_looker_look(looker, LOOKS_A_ROUND);
    for (int k = 0; k < LOOKS_A_ROUND; k++)
        learn_from(s, index, &looker->looks[k]);
    s->least_log_spread = minf(s->least_log_spread, s->candidates[index].log_spreads / LOOKS_A_ROUND);
}

/* Candidates of two families may be nearly the same one, and do not compete. */
static float chance_of(const search *s, int best) {
    static const float UP_COSINE = 0.9f, FORWARD_COSINE = 0.6f; /* Within 26 and 53 degrees, they are the same. */
    static const float MOST_LEAD = 20;                          /* It keeps the odds finite. */
    float own = 0, total = 0;
    for (int i = 0; i < s->count; i++) {
        const affine *a = &s->candidates[i].frame, *b = &s->candidates[best].frame;
        float odds = s->looks[i / SN_WAYS] ? expf(minf(score(s, i) - score(s, best), MOST_LEAD)) : 0;
        total += odds;
        if (v3_dot(affine_column(a, 1), affine_column(b, 1)) > UP_COSINE &&
            v3_dot(affine_column(a, 2), affine_column(b, 2)) > FORWARD_COSINE)
            own += odds;
    }
    return own / total;
}

/* Makes the plane of symmetry the frame's x = 0, if it is near that. */
static void adopt_plane(sn_plane plane, const sn_prior *prior, sn_recognition *recognition) {
    static const float EXACT_COSINE = 0.9999f, FARTHEST_COSINE = 0.8f; /* 0.8 and 37 degrees. */
    vec3 up = affine_column(&recognition->frame, 1), forward = affine_column(&recognition->frame, 2);
    float along = v3_dot(plane.normal, affine_column(&recognition->frame, 0));
    bool held = v3_length2(prior->forward) > 0;
    float least_cosine = held ? EXACT_COSINE : plane.symmetry > CLEARLY_SYMMETRIC ? FARTHEST_COSINE : SN_SQUARE_COSINE;
    if (plane.symmetry < SYMMETRIC || fabsf(along) < least_cosine)
        return;
    /* A weak symmetry does not tilt a figure off the file's own up. */
    if (plane.symmetry < CLEARLY_SYMMETRIC && fabsf(along) < EXACT_COSINE && nearest_axis_cosine(up) > EXACT_COSINE)
        return;
    affine frame = sn_upright_frame(v3_reject(up, plane.normal), v3_reject(forward, plane.normal));
    recognition->frame = affine_from_columns(affine_column(&frame, 0), affine_column(&frame, 1),
                                             affine_column(&frame, 2), v3_scale(plane.normal, plane.offset));
    recognition->symmetry = plane.symmetry;
}

void sn_find_orientation(sn_looker *looker, const sn_shape *shape, sn_plane plane, sn_recognition *recognition) {
    search s;
    memset(&s, 0, sizeof s);
    s.least_log_spread = INFINITY;
    list_candidates(&s, looker, shape, plane);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        int leader = best_candidate(&s, true), rival = best_candidate(&s, false);
        if (leader >= 0 && score(&s, leader) > score(&s, rival) + CLEAR_LEAD)
            break;
        visit(&s, looker, rival);
    }
    int best = best_candidate(&s, true);
    for (int kind = 0; kind < SN_KINDS; kind++)
        recognition->kinds[kind] = s.candidates[best].kinds[kind] / (float)s.candidates[best].visits;
    recognition->frame_chance = chance_of(&s, best);
    int looks = s.looks[best / SN_WAYS];
    recognition->frame_likelihood = expf(s.candidates[best].likelihoods / (float)looks);
    recognition->frame = s.candidates[best].frame;
    adopt_plane(plane, looker->prior, recognition);
}
