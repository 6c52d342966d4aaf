/* Limbs are sibling branches of equal bone lengths. The pair that reaches lowest is the legs; a second pair on the
 * floor makes a quadruped, and one above the hips a humanoid. */
#include <string.h>

#include "motion/roles/tree.h"

enum { MOST_PAIRS = 48, MOST_SIBLINGS = 32 };

typedef struct pair {
    int paths[2][SN_LONGEST_PATH], count; /* The joints that both sides have. */
    float reach;
    vec3 top;        /* The rest are for one up axis. */
    float low, drop; /* The lowest joint's height, and how far that is under `top`. */
} pair;

typedef struct search {
    const sn_role_tree *tree;
    pair pairs[MOST_PAIRS];
    int count;
    vec3 up;
} search;

static vec3 place(const search *s, const pair *p, int side, int i) { return s->tree->places[p->paths[side][i]]; }
static vec3 centre(const search *s, const pair *p, int i) {
    return v3_lerp(place(s, p, 0, i), place(s, p, 1, i), 0.5f);
}
static vec3 bone(const search *s, const pair *p, int side, int from, int to) {
    return v3_sub(place(s, p, side, to), place(s, p, side, from));
}

/* How unlike two branches are, by their bones' lengths, which no pose changes. */
static float mismatch(const search *s, int first, int second, pair *p) {
    const sn_role_tree *tree = s->tree;
    int counts[2] = {sn_main_path(tree, first, p->paths[0]), sn_main_path(tree, second, p->paths[1])};
    p->count = mini(counts[0], counts[1]);
    p->reach = minf(tree->bones[first].reach, tree->bones[second].reach);
    if (p->count < 2 || maxi(counts[0], counts[1]) > p->count + 2 || !(p->reach > 0))
        return INFINITY;
    vec3 fork = tree->places[tree->bones[first].parent];
    float apart = fabsf(v3_distance(fork, tree->places[first]) - v3_distance(fork, tree->places[second])), total = 0;
    for (int i = 1; i < mini(p->count, 5); i++) {
        float lengths[2] = {v3_length(bone(s, p, 0, i - 1, i)), v3_length(bone(s, p, 1, i - 1, i))};
        apart += fabsf(lengths[0] - lengths[1]);
        total += lengths[0];
    }
    /* Of four equal legs, partners are the nearer. */
    return (apart + 0.01f * v3_distance(tree->places[first], tree->places[second])) / total;
}

static void keep_pair(search *s, const pair *p) {
    int slot = s->count < MOST_PAIRS ? s->count++ : -1;
    for (int i = 0, full = slot < 0; full && i < MOST_PAIRS; i++)
        if (s->pairs[i].reach < (slot < 0 ? p->reach : s->pairs[slot].reach))
            slot = i;
    if (slot >= 0)
        s->pairs[slot] = *p;
}

static void pair_children(search *s, int fork) {
    int children[MOST_SIBLINGS], count = 0;
    SN_EACH_CHILD(child, s->tree, fork) {
        const sn_role_bone *b = &s->tree->bones[child];
        if (b->live && b->first_child >= 0 && b->name.word != SN_WORD_ORNAMENT && count < MOST_SIBLINGS)
            children[count++] = child;
    }
    while (count >= 2) {
        int first = -1, second = -1;
        float least = 0.16f;
        pair p;
        for (int i = 0; i < count; i++) {
            for (int j = i + 1; j < count; j++) {
                float unlike = mismatch(s, children[i], children[j], &p);
                if (unlike < least) {
                    least = unlike;
                    first = i;
                    second = j;
                }
            }
        }
        if (first < 0)
            return;
        mismatch(s, children[first], children[second], &p);
        keep_pair(s, &p);
        children[second] = children[--count];
        children[first] = children[--count];
    }
}

static void measure_heights(search *s, vec3 up) {
    s->up = up;
    for (pair *p = s->pairs; p < s->pairs + s->count; p++) {
        p->top = centre(s, p, 0);
        p->low = INFINITY;
        for (int i = 0; i < p->count; i++) {
            p->low = minf(p->low, minf(v3_dot(place(s, p, 0, i), up), v3_dot(place(s, p, 1, i), up)));
            /* A limb may start with a bone from the spine. */
            if (i == 1 && p->count > 3 && v3_dot(v3_unit(v3_sub(centre(s, p, 1), p->top)), up) > -0.7f)
                p->top = centre(s, p, 1);
        }
        p->drop = v3_dot(p->top, up) - p->low;
    }
}

static bool is_within(const search *s, const pair *inner, const pair *outer) {
    return sn_bone_is_under(s->tree, inner->paths[0][0], outer->paths[0][0]) ||
           sn_bone_is_under(s->tree, inner->paths[0][0], outer->paths[1][0]);
}

static bool hangs(const search *s, const pair *p) {
    return p->count >= 3 && p->drop > 0.45f * v3_distance(p->top, centre(s, p, p->count - 1)) &&
           p->drop > 0.3f * p->reach;
}

/* Whether a joint halves a straight bone, as a twist joint does. */
static bool is_midpoint(const search *s, const pair *p, int side, int i) {
    if (i < 1 || i + 1 >= p->count)
        return false;
    vec3 before = bone(s, p, side, i - 1, i), after = bone(s, p, side, i, i + 1);
    return v3_distance(before, after) < 0.12f * v3_length(before);
}

static float bend_at(const search *s, const pair *p, int side, int i) {
    vec3 next = i + 1 < p->count ? place(s, p, side, i + 1) : s->tree->bones[p->paths[side][i]].tip;
    return v3_angle(bone(s, p, side, i - 1, i), v3_sub(next, place(s, p, side, i)));
}

/* A limb's two bones are long, about equal, and pass over few joints. */
static float triple_score(const search *s, const pair *p, int side, const int at[3], bool leg) {
    const sn_role_tree *tree = s->tree;
    vec3 upper = bone(s, p, side, at[0], at[1]);
    float first = v3_length(upper), second = v3_length(bone(s, p, side, at[1], at[2]));
    if (!(first > 0 && second > 0))
        return -INFINITY;
    float score = (first + second) / p->reach - 0.4f * fabsf(logf(first / second));
    for (int i = at[0] + 1; i < at[2]; i++) {
        if (i != at[1])
            score -= 0.2f + 1.5f * bend_at(s, p, side, i);
        score -= sn_live_children(tree, p->paths[side][i]) > 3 ? 0.5f : 0;
    }
    if (at[1] == at[0] + 2 && at[2] == at[1] + 2 && is_midpoint(s, p, side, at[0] + 1) &&
        is_midpoint(s, p, side, at[1] + 1))
        score += 0.9f;
    for (int k = 0; k < 3; k++) {
        const sn_role_bone *b = &tree->bones[p->paths[side][at[k]]];
        score -= (tree->skinned ? !b->deforms : b->first_child < 0) ? 0.25f : 0;
    }
    /* A collar bone starts near its partner. */
    if (v3_distance(place(s, p, 0, at[0]), place(s, p, 1, at[0])) < (leg ? 0.05f : 0.22f) * (first + second))
        score -= 0.3f;
    if (leg)
        return score + 0.25f * minf(bend_at(s, p, side, at[2]), 1) -
               0.3f * (v3_angle(upper, v3_neg(s->up)) + v3_angle(bone(s, p, side, at[1], at[2]), v3_neg(s->up))) -
               0.5f * maxf(-v3_dot(bone(s, p, side, 0, at[0]), s->up), 0) / p->reach;
    return score + (sn_live_children(tree, p->paths[side][at[2]]) > 1 ? 0.2f : 0);
}

static void set_limbs(const pair *p, int limbs, const int *at, int count, int *roles) {
    for (int side = 0; side < 2; side++)
        for (int k = 0; k < count; k++)
            roles[role_limb(limbs + side, k)] = p->paths[side][at[k]];
}

static void choose_joints(const search *s, const pair *p, int limbs, int *roles) {
    int best[3] = {0, 1, 2}, at[3], count = mini(p->count, 14);
    float highest = -INFINITY;
    for (at[0] = 0; at[0] < count; at[0]++) {
        for (at[1] = at[0] + 1; at[1] < count; at[1]++) {
            for (at[2] = at[1] + 1; at[2] < count; at[2]++) {
                float score = triple_score(s, p, 0, at, limbs == SN_LEGS) + triple_score(s, p, 1, at, limbs == SN_LEGS);
                if (score > highest) {
                    highest = score;
                    memcpy(best, at, sizeof at);
                }
            }
        }
    }
    /* Fingers may hang from a forearm, with no hand between: then the "hand" is half-way down the arm. */
    bool handless =
        limbs == SN_ARMS && best[0] == 0 && best[2] == 2 && count > 3 &&
        v3_length(bone(s, p, 0, 2, 3)) > 1.2f * v3_length(bone(s, p, 0, 0, 1)) &&
        v3_distance(place(s, p, 0, 0), place(s, p, 1, 0)) < 0.6f * v3_distance(place(s, p, 0, 1), place(s, p, 1, 1));
    set_limbs(p, limbs, best + handless, mini(count, 3) - handless, roles);
}

/* The paw is the first joint near the floor. Above it count up to three bones that run downward. */
static void choose_animal_joints(const search *s, const pair *p, int limbs, int *roles) {
    int paw = 2, top = 0;
    while (paw + 1 < p->count && v3_dot(centre(s, p, paw), s->up) > p->low + 0.17f * p->drop &&
           (s->tree->bones[p->paths[0][paw + 1]].live || !s->tree->skinned))
        paw++;
    for (; top + 2 < paw; top++) {
        float width = v3_distance(place(s, p, 0, top), place(s, p, 1, top));
        if (paw - top <= 3 && v3_angle(bone(s, p, 0, top, top + 1), v3_neg(s->up)) < radiansf(65) &&
            width > 0.65f * v3_distance(place(s, p, 0, top + 1), place(s, p, 1, top + 1)))
            break;
    }
    set_limbs(p, limbs, (const int[]){top, top + 1, top + 2, top + 3}, paw - top + 1, roles);
}

static void swap_sides(int *roles, int limbs) {
    for (int k = 0; k < SN_LIMB_JOINTS; k++) {
        int left = roles[role_limb(limbs, k)];
        roles[role_limb(limbs, k)] = roles[role_limb(limbs + 1, k)];
        roles[role_limb(limbs + 1, k)] = left;
    }
}

static vec3 leftward(const sn_role_tree *tree, const int *roles, int limbs) {
    return v3_sub(tree->places[roles[role_limb(limbs, SN_UPPER)]], tree->places[roles[role_limb(limbs + 1, SN_UPPER)]]);
}

static vec3 toe_direction(const sn_role_tree *tree, int ankle) {
    int path[SN_LONGEST_PATH], last = path[0] = ankle;
    last = path[sn_main_path(tree, last, path) - 1];
    return v3_unit(
        v3_sub(tree->bones[tree->bones[ankle].deforms && !tree->bones[last].live && tree->skinned ? ankle : last].tip,
               tree->places[ankle]));
}

float sn_sides_evidence(const sn_role_tree *tree, const int *roles, vec3 up) {
    vec3 forward = v3_unit(v3_cross(leftward(tree, roles, SN_LEGS), up));
    float evidence = 0;
    for (int leg = 0; leg < 2; leg++) {
        const int *joints = &roles[role_limb(leg, SN_UPPER)];
        vec3 thigh = v3_unit(v3_sub(tree->places[joints[SN_LOWER]], tree->places[joints[SN_UPPER]]));
        vec3 shin = v3_unit(v3_sub(tree->places[joints[SN_END]], tree->places[joints[SN_LOWER]]));
        evidence += 0.4f * v3_dot(forward, toe_direction(tree, joints[SN_END])) +
                    0.1f * clampf(5 * v3_dot(forward, v3_sub(thigh, shin)), -1, 1);
    }
    return evidence;
}

/* glTF's models face +Z, and those with +Z up mostly -Y. */
static vec3 usual_forward(vec3 up) { return up.z != 0 ? v3(0, -up.z, 0) : v3(0, 0, 1); }

/* Positive where `front` is the pair nearer to the head. */
static float front_evidence(const search *s, const pair *front, const pair *hind) {
    const sn_role_tree *tree = s->tree;
    vec3 forward = v3_unit(v3_reject(v3_sub(front->top, hind->top), s->up)),
         middle = v3_lerp(front->top, hind->top, 0.5f);
    float evidence = 0.5f * v3_dot(forward, usual_forward(s->up));
    for (int i = 0; i < tree->count; i++) {
        sn_meaning name = tree->bones[i].name;
        int says = name.word == SN_WORD_HEAD || name.word == SN_WORD_NECK || (name.front && name.side >= 0)
                       ? 1
                       : -(name.word == SN_WORD_TAIL || (name.hind && name.side >= 0));
        evidence +=
            tree->bones[i].live ? (float)says * copysignf(1, v3_dot(v3_sub(tree->places[i], middle), forward)) : 0;
    }
    /* Trees grow from the hips, and paws point ahead. */
    int depths = tree->bones[front->paths[0][0]].depth - tree->bones[hind->paths[0][0]].depth;
    return evidence + 0.4f * (float)clampi(depths, -1, 1) +
           0.4f * v3_dot(forward, v3_add(toe_direction(tree, front->paths[0][front->count - 2]),
                                         toe_direction(tree, hind->paths[0][hind->count - 2])));
}

static void settle_quadruped(const search *s, const pair *hind, const pair *front, int *roles) {
    if (front_evidence(s, front, hind) < 0) {
        const pair *other = hind;
        hind = front;
        front = other;
    }
    choose_animal_joints(s, hind, SN_LEGS, roles);
    choose_animal_joints(s, front, SN_ARMS, roles);
    vec3 left = v3_cross(s->up, v3_sub(front->top, hind->top));
    for (int limbs = 0; limbs < SN_LIMBS; limbs += 2)
        if (v3_dot(leftward(s->tree, roles, limbs), left) < 0)
            swap_sides(roles, limbs);
}

static const pair *find_arms(const search *s, const pair *legs) {
    const sn_role_tree *tree = s->tree;
    const pair *arms = NULL;
    float best = 0.25f * legs->drop;
    for (const pair *p = s->pairs; p < s->pairs + s->count; p++) {
        if (p == legs || is_within(s, p, legs) || is_within(s, legs, p) ||
            v3_angle(v3_sub(p->top, legs->top), s->up) > radiansf(50) ||
            v3_dot(v3_sub(p->top, legs->top), s->up) < 0.2f * legs->drop)
            continue;
        float score = p->reach * (p->count > 2 ? 1 : 0.6f);
        for (int i = 2; i < p->count; i++)
            score *= sn_live_children(tree, p->paths[0][i]) > 2 ? 1.5f : 1;
        /* Trees grow from the hips; and ears and hair fork above the arms. */
        int fork = tree->bones[p->paths[0][0]].parent, hips = tree->bones[legs->paths[0][0]].parent;
        if (tree->bones[hips].depth > tree->bones[fork].depth + 1 && sn_bone_is_under(tree, hips, fork))
            continue;
        for (const pair *q = s->pairs; q < s->pairs + s->count; q++)
            if (q != legs && q->count > 2 && q->reach > 0.4f * p->reach &&
                v3_dot(q->top, s->up) > v3_dot(legs->top, s->up) &&
                sn_bone_is_under(tree, tree->bones[fork].parent, tree->bones[q->paths[0][0]].parent))
                score *= 0.4f;
        if (score > best) {
            best = score;
            arms = p;
        }
    }
    return arms;
}

/* The pair that best stands beside `legs`. `count` takes how many surely do. */
static const pair *find_second_legs(const search *s, const pair *legs, int *count) {
    const pair *best = NULL;
    vec3 feet = centre(s, legs, legs->count - 1);
    float least = radiansf(30);
    *count = 0;
    for (const pair *p = s->pairs; p < s->pairs + s->count; p++) {
        vec3 ends = centre(s, p, p->count - 1);
        if (p == legs || !hangs(s, p) || is_within(s, p, legs) || is_within(s, legs, p) ||
            p->drop < 0.35f * legs->drop || v3_distance(ends, feet) < 0.15f * legs->drop)
            continue;
        float tilt = sn_four_legged_tilt(legs->top, feet, p->top, ends);
        *count += tilt < INFINITY && fabsf(p->low - legs->low) < 0.15f * legs->drop;
        if (tilt < least) {
            least = tilt;
            best = p;
        }
    }
    return best;
}

static sinew_body stand_on(search *s, vec3 up, int *roles) {
    measure_heights(s, up);
    const pair *legs = NULL;
    for (const pair *p = s->pairs; p < s->pairs + s->count; p++)
        if (hangs(s, p) && (!legs || p->low - 0.1f * p->drop < legs->low - 0.1f * legs->drop))
            legs = p;
    if (!legs)
        return SINEW_BODY_OTHER;
    int standing;
    const pair *second = find_second_legs(s, legs, &standing);
    if (standing > 1)
        return SINEW_BODY_OTHER;
    if (second) {
        /* Its bind pose need not be level. */
        vec3 feet = v3_unit(v3_sub(centre(s, second, second->count - 1), centre(s, legs, legs->count - 1)));
        measure_heights(s, sn_snap_to_axis(v3_reject(up, feet), 12));
        settle_quadruped(s, legs, second, roles);
        return SINEW_BODY_QUADRUPED;
    }

    const pair *arms = find_arms(s, legs);
    if (!arms)
        return SINEW_BODY_OTHER;
    choose_joints(s, legs, SN_LEGS, roles);
    choose_joints(s, arms, SN_ARMS, roles);
    vec3 forward = v3_unit(v3_cross(leftward(s->tree, roles, SN_LEGS), up));
    if (sn_sides_evidence(s->tree, roles, up) + 0.15f * v3_dot(forward, usual_forward(up)) < 0)
        swap_sides(roles, SN_LEGS);
    if (v3_dot(leftward(s->tree, roles, SN_ARMS), leftward(s->tree, roles, SN_LEGS)) < 0)
        swap_sides(roles, SN_ARMS);
    return SINEW_BODY_HUMANOID;
}

sinew_body sn_limbs_by_shape(const sn_role_tree *tree, int *roles) {
    static const vec3 ups[] = {{0, 1, 0}, {0, 0, 1}, {0, 0, -1}, {1, 0, 0}, {-1, 0, 0}, {0, -1, 0}};
    search s = {.tree = tree};
    for (int i = 0; i < tree->count; i++)
        pair_children(&s, i);
    /* A mesh that is not upright in glTF has come from a tool with +Z up. */
    for (int i = 0; i < (tree->skinned ? 3 : SN_COUNT(ups)); i++) {
        sinew_body body = stand_on(&s, ups[i], roles);
        if (body != SINEW_BODY_OTHER)
            return body;
    }
    return SINEW_BODY_OTHER;
}
