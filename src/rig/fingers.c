/* Which branches of a hand are fingers, and which finger each is. A branch is kept where a gap or a groove parts it
 * from the others. A length is a share of the hand's length unless it says otherwise. */
#include "rig/fingers.h"

#include <assert.h>

static const float THINNEST_DIGIT = 0.02f; /* Half a thickness. What is thinner is a sheet, such as a sleeve. */

/* Whether the solid ends or thins on the line between two points. `radius` is the lesser of their depths. */
static bool is_parted(const sn_body *piece, vec3 a, vec3 b, float radius) {
    enum { STEPS = 8 };
    static const float GROOVE_DEPTH = 0.7f; /* Of the radius: the most that is left under a groove. */
    static const float DEPTH_NOISE = 0.1f;  /* In cells. */
    float thinnest = INFINITY;
    for (int i = 1; i < STEPS; i++)
        thinnest = minf(thinnest, body_depth(piece, v3_lerp(a, b, (float)i / STEPS)));
    return thinnest <= 0 || thinnest < GROOVE_DEPTH * radius - DEPTH_NOISE * piece->volume.cell;
}

/* How far from its tip a line stays apart from another. */
static float length_apart(const sn_body *piece, const sn_curve *line, const sn_curve *other) {
    static const float TIP_REACH = 2;     /* In cells. */
    static const float LONGEST_TOUCH = 4; /* In cells. Two fingers may touch for this far, and part again. */
    float apart = 0, cell = piece->volume.cell;
    for (int k = 1; k < SN_CURVE_POINTS; k++) {
        vec3 p = line->points[k], q = sn_curve_point(other, sn_curve_nearest(other, p));
        float radius = minf(body_depth(piece, p), body_depth(piece, q));
        /* Past the other's tip there is nothing to be apart from, and a path that still runs along the skin has no
         * radius to compare with. */
        bool undecided = v3_distance(q, other->points[0]) < TIP_REACH * cell || radius < cell;
        if (is_parted(piece, p, q, radius))
            apart = curve_place(line, k);
        else if (!undecided && curve_place(line, k) > apart + LONGEST_TOUCH * cell)
            break;
    }
    return apart;
}

/* Lowers a finger's free length to how far it is apart from each of the hand's other fingers. */
static void measure_free_length(const sn_body *piece, const sn_hand *hand, sn_finger *finger) {
    for (const sn_finger *other = hand->fingers; other < hand->fingers + hand->count; other++) {
        if (other != finger)
            finger->free_length = minf(finger->free_length, length_apart(piece, &finger->line, &other->line));
    }
}

/* Takes the branch whose tip is farthest from the wrist, among those not yet taken. NULL where none is left. */
static const sn_branch *take_farthest(const sn_body *piece, bool *taken) {
    int next = -1;
    for (int b = 0; b < piece->branch_count; b++) {
        if (!taken[b] && (next < 0 || v3_length2(piece->branches[b].path.points[0]) >
                                          v3_length2(piece->branches[next].path.points[0])))
            next = b;
    }
    if (next < 0)
        return NULL;
    taken[next] = true;
    return &piece->branches[next];
}

/* A cuff's corner ends by the wrist, and a path that winds far is not within the hand. */
static bool could_be_finger(const sn_curve *line, float length) {
    static const float LOWEST_TIP = 0.1f, SHORTEST_LINE = 0.35f, LONGEST_LINE = 1.7f;
    return line->points[0].y >= LOWEST_TIP * length && line->length >= SHORTEST_LINE * length &&
           line->length <= LONGEST_LINE * length;
}

/* A digit is thin one way at least, where a corner of a fist or of a cuff is not. */
static bool is_digit(const sn_body *piece, const sn_finger *finger, float length) {
    static const float SHORTEST_FREE = 0.12f;
    static const float LEAST_FREE_RADII = 1.6f; /* The free length, in the finger's radii. Less is a bump. */
    static const float THICKEST = 0.19f;        /* Half a thickness. */
    static const float SECTION_SHARE = 0.6f;    /* Of the free length: where the thickness is taken. */
    static const float FARTHEST_PROBE = 0.15f;  /* From the tip, for the thickness and the radius. */
    float free_length = finger->free_length, farthest = FARTHEST_PROBE * length;
    sn_section section = sn_body_section_at(piece, &finger->line, minf(SECTION_SHARE * free_length, farthest));
    float radius = body_depth(piece, sn_curve_point(&finger->line, minf(free_length / 2, farthest)));
    return free_length > SHORTEST_FREE * length && free_length > LEAST_FREE_RADII * radius &&
           section.narrow < THICKEST * length && section.narrow > THINNEST_DIGIT * length;
}

/* A thumb may stand straight out from the palm, with no finger beside it to be apart from. It is then known by being
 * slender all round, which the corner of a mitten is not. */
static bool is_splayed_thumb(const sn_body *piece, const sn_branch *branch, float length) {
    static const float HIGHEST_TIP = 0.7f, LEAST_PROMINENCE = 0.2f;
    static const float WIDEST = 0.15f;                              /* Half a width. */
    static const float SECTION_SHARE = 0.55f, WIDEST_SHARE = 0.45f; /* Of its prominence. */
    sn_section section = sn_body_section_at(piece, &branch->path, SECTION_SHARE * branch->prominence);
    return branch->path.points[0].y < HIGHEST_TIP * length && branch->prominence > LEAST_PROMINENCE * length &&
           section.wide < minf(WIDEST * length, WIDEST_SHARE * branch->prominence) &&
           section.narrow > THINNEST_DIGIT * length;
}

/* Whether a tip is another corner of a digit that the hand has already. */
static bool ends_known_digit(const sn_hand *hand, vec3 tip, float length) {
    static const float WIDEST_TIP = 0.2f; /* A splayed thumb stands out by at least this much. */
    for (int i = 0; i < hand->count; i++)
        if (v3_distance(hand->fingers[i].line.points[0], tip) < WIDEST_TIP * length)
            return true;
    return false;
}

void sn_find_fingers(const sn_body *piece, float length, sn_hand *hand) {
    static const float THUMB_TIP = 0.5f; /* Only a thumb ends nearer to the wrist, so one branch at most may. */
    bool taken[SN_MOST_BRANCHES] = {false}, has_thumb = false;
    hand->count = 0;
    while (hand->count < SN_FINGERS) {
        const sn_branch *branch = take_farthest(piece, taken);
        if (!branch)
            break;
        if (!could_be_finger(&branch->path, length))
            continue;
        sn_finger finger = {.line = branch->path, .free_length = INFINITY};
        measure_free_length(piece, hand, &finger);
        bool low = finger.line.points[0].y < THUMB_TIP * length;
        bool splayed = hand->count > 0 && !has_thumb && !ends_known_digit(hand, finger.line.points[0], length) &&
                       is_splayed_thumb(piece, branch, length);
        if (hand->count == 0 || splayed || (!(low && has_thumb) && is_digit(piece, &finger, length))) {
            hand->fingers[hand->count++] = finger;
            has_thumb |= low || splayed;
        }
    }
    for (int i = 0; i < hand->count; i++)
        measure_free_length(piece, hand, &hand->fingers[i]);
}

/* The thumb is the digit that leaves the palm well before the others. Of five, one must be. Returns -1 for none. */
static int find_thumb(const sn_hand *hand, float length) {
    static const float LEAST_LEAD = 0.3f; /* In the sum of the heights of its tip and of its web. */
    int thumb = 0;
    float heights[SN_FINGERS], others = 0;
    for (int i = 0; i < hand->count; i++) {
        const sn_finger *finger = &hand->fingers[i];
        /* Two digits share their one web, so it tells nothing. */
        vec3 tip = finger->line.points[0];
        vec3 web = hand->count > 2 ? sn_curve_point(&finger->line, finger->free_length) : tip;
        heights[i] = tip.y + web.y;
        thumb = heights[i] < heights[thumb] ? i : thumb;
    }
    for (int i = 0; i < hand->count; i++)
        others += i == thumb ? 0 : heights[i] / (float)(hand->count - 1);
    bool leads = hand->count > 1 && heights[thumb] < others - LEAST_LEAD * length;
    return hand->count == SN_FINGERS || leads ? thumb : -1;
}

/* The point that stands for a finger in the row of fingers. */
static vec3 row_point(const sn_finger *finger, float length) {
    static const float FROM_TIP = 0.25f;
    return sn_curve_point(&finger->line, FROM_TIP * length);
}

/* Along the row of fingers, away from the thumb, or without one towards the back. The row itself gives the line, which
 * is surer than the direction from a thumb that may lie under the palm. */
static vec3 row_direction(const sn_hand *hand, int thumb, float length) {
    const vec3 along = v3(0, 1, 0);
    int row_count = hand->count - (thumb >= 0);
    vec3 mean = v3(0, 0, 0), widest = v3(0, 0, 0);
    for (int i = 0; i < hand->count; i++) {
        if (i != thumb)
            mean = v3_madd(mean, row_point(&hand->fingers[i], length), 1 / (float)row_count);
    }
    for (int i = 0; i < hand->count; i++) {
        vec3 away = v3_reject(v3_sub(row_point(&hand->fingers[i], length), mean), along);
        if (i != thumb && v3_length2(away) > v3_length2(widest))
            widest = away;
    }
    vec3 sense = thumb < 0 ? v3(0, 0, -1) : v3_reject(v3_sub(mean, hand->fingers[thumb].line.points[0]), along);
    return v3_dot(widest, sense) < 0 ? v3_neg(widest) : widest;
}

void sn_name_fingers(float length, sn_hand *hand) {
    assert(hand->count > 0);
    int thumb = find_thumb(hand, length), row_count = hand->count - (thumb >= 0);
    assert(row_count >= 1 && row_count < SN_FINGERS);
    vec3 row = row_direction(hand, thumb, length);
    float keys[SN_FINGERS];
    for (int i = 0; i < hand->count; i++) {
        sn_finger finger = hand->fingers[i];
        float key = i == thumb ? -INFINITY : v3_dot(row_point(&finger, length), row);
        int at = i;
        for (; at > 0 && keys[at - 1] > key; at--) {
            keys[at] = keys[at - 1];
            hand->fingers[at] = hand->fingers[at - 1];
        }
        keys[at] = key;
        hand->fingers[at] = finger;
    }
    /* A row of one is a mitten, which takes the middle finger's name. */
    for (int i = 0; i < hand->count; i++) {
        int place = i - (thumb >= 0);
        hand->fingers[i].digit = place < 0 ? SN_THUMB : row_count == 1 ? SN_MIDDLE : SN_INDEX + place;
    }
}
