/* A person's hands. Each is voxelised again, finely, to find its fingers. A length is a share of the hand's length,
 * from the wrist to the tips, unless it says otherwise. */
#include <stdio.h>

#include "rig/fingers.h"
#include "rig/sketch.h"

/* A hand that holds something, or whose very place is in doubt, has no fingers that can be told. */
static bool is_plain_to_see(const sn_found_creature *creature, int side) {
    static const float WIDEST_SPREAD = 0.035f; /* Of the shape's diameter: how far off the wrist may be expected. */
    int arm = mark_on_side(SN_MARK_ARM, side);
    return creature->spreads[arm + SN_LIMB_END] < WIDEST_SPREAD &&
           !creature_may_be_foreign(creature, creature->marks[arm + SN_LIMB_BALL]);
}

static sn_hand straight_mitten(const vec3 *arm) {
    static const float PLACES[SN_FINGER_POINTS] = {0.5f, 0.72f, 0.87f, 1};
    sn_hand hand = {.fingers = {{.digit = SN_MIDDLE}}, .count = 1};
    for (int k = 0; k < SN_FINGER_POINTS; k++)
        hand.fingers[0].joints[k] = v3_lerp(arm[SN_LIMB_END], arm[SN_LIMB_TIP], PLACES[k]);
    return hand;
}

/* A hand that is fused to a thigh or a hip goes on to the outermost cells at the sides of its box, past the wrist. */
static bool runs_into_body(const sn_body *piece, float length) {
    static const float PAST_WRIST = 0.2f;
    static const float LEAST_CONTACT = 0.08f; /* An area, in squares of the hand's length. A finger's is 0.01. */
    float cell = piece->volume.cell, contact = 0;
    for (const sn_voxel *voxel = piece->voxels; voxel < piece->voxels + piece->voxel_count; voxel++) {
        vec3 p = voxel->position;
        if (p.y > PAST_WRIST * length && maxf(fabsf(p.x), fabsf(p.z)) > 1 - cell / 2)
            contact += cell * cell;
    }
    return contact > LEAST_CONTACT * length * length;
}

/* Fingers that touch are one branch. They are tried again with the triangles between them counted as skin, which is
 * believed only where it shows most of a hand. `girth` is the radius at the knuckles. False when out of memory. */
static bool count_fingers(sn_body *piece, float length, float girth, sn_pool *pool, sn_hand *hand) {
    enum { LEAST_PARTED = 4 };
    static const float LEAST_PROMINENCE = 0.04f, LEAST_PARTED_PROMINENCE = 0.06f;
    static const float FIST_GIRTH = 0.45f; /* A hand as thick as this is not tried again. */
    const vec3 wrist = v3(0, 0, 0);
    if (!sn_body_find_branches(piece, wrist, LEAST_PROMINENCE * length, pool))
        return false;
    sn_find_fingers(piece, length, hand);
    if (hand->count == SN_FINGERS || girth >= FIST_GIRTH)
        return true;
    sn_body_count_inner_skin(piece);
    if (!sn_body_find_branches(piece, wrist, LEAST_PARTED_PROMINENCE * length, pool))
        return false;
    sn_hand parted;
    sn_find_fingers(piece, length, &parted);
    if (parted.count > hand->count && parted.count >= LEAST_PARTED)
        *hand = parted;
    return true;
}

/* Leaves the joints in the body's frame. False when out of memory.
 *
 * The unit of the hand's frame is half the width of its box, so a cell's size is always the very same number. Many
 * paths through a grid are equally long, and rounding picks among them. It must not depend on the last bits of a
 * landmark, which differ between maths libraries. */
static bool find_hand(const sn_sketch *sketch, const vec3 *arm, sn_pool *pool, sn_hand *hand) {
    enum { STOUT_RESOLUTION = 48, SLIM_RESOLUTION = 96 }; /* Cells along the box. Thick fingers need fewer. */
    static const float STOUT_GIRTH = 0.3f;                /* The radius at the knuckles. */
    static const float SHORTEST = 2;                      /* In the body's cells. A shorter hand is a stump. */
    /* The box starts behind the wrist, ends past the tips, and leaves room at the sides for a spread thumb. */
    static const float BOX_START = -0.2f, BOX_END = 1.2f, BOX_ROOM = 0.7f;
    vec3 wrist = arm[SN_LIMB_END];
    float reach = v3_distance(wrist, arm[SN_LIMB_TIP]);
    hand->count = 0;
    if (reach < SHORTEST * sketch->body->volume.cell)
        return true;
    vec3 y = v3_unit(v3_sub(arm[SN_LIMB_TIP], wrist));
    vec3 z = v3_unit_or(v3_reject(sketch->forward, y), v3_perpendicular(y));
    float girth = sn_body_section(sketch->body, arm[SN_LIMB_BALL], y).radius / reach;
    float length = 1 / (BOX_ROOM + minf(girth, STOUT_GIRTH)), unit = reach / length;
    affine to_body = affine_from_columns(v3_scale(v3_cross(y, z), unit), v3_scale(y, unit), v3_scale(z, unit), wrist);
    affine to_shape = affine_mul(&sketch->body->to_shape, &to_body);
    sn_bounds box = {{-1, BOX_START * length, -1}, {1, BOX_END * length, 1}};
    int resolution = girth > STOUT_GIRTH ? STOUT_RESOLUTION : SLIM_RESOLUTION;
    sn_body piece;
    if (!sn_body_make_piece(sketch->body->shape, &to_shape, box, resolution, pool, &piece))
        return false;
    if (runs_into_body(&piece, length)) {
        *hand = straight_mitten(arm);
        return true;
    }
    if (!count_fingers(&piece, length, girth, pool, hand))
        return false;
    if (hand->count == 0)
        return true;
    if (hand->count == 1)
        hand->fingers[0].line = sn_curve_line(v3(0, length, 0), v3(0, 0, 0));
    sn_name_fingers(length, hand);
    sn_place_finger_joints(&piece, hand);
    for (int i = 0; i < hand->count; i++) {
        for (int k = 0; k < SN_FINGER_POINTS; k++)
            hand->fingers[i].joints[k] = affine_point(&to_body, hand->fingers[i].joints[k]);
    }
    return true;
}

static void draw_hand(sn_sketch *sketch, int side, int wrist, const sn_hand *hand, bool mirror) {
    static const char *const DIGITS[SN_FINGERS] = {"Thumb", "Index", "Middle", "Ring", "Little"};
    static const char *const THUMB_PARTS[SN_FINGER_POINTS] = {"Metacarpal", "Proximal", "Distal", "End"};
    static const char *const FINGER_PARTS[SN_FINGER_POINTS] = {"Proximal", "Intermediate", "Distal", "End"};
    for (int i = 0; i < hand->count; i++) {
        /* The finger that carries the hand's direction comes first. */
        const sn_finger *finger = &hand->fingers[(i + hand->count / 2) % hand->count];
        const char *const *parts = finger->digit == SN_THUMB ? THUMB_PARTS : FINGER_PARTS;
        for (int k = 0, parent = wrist; k < SN_FINGER_POINTS; k++) {
            char name[SN_NAME_SIZE];
            snprintf(name, sizeof name, "%s%s", DIGITS[finger->digit], parts[k]);
            vec3 joint = finger->joints[k];
            parent = sn_sketch_add(sketch, side, name, parent, mirror ? mirrored(joint) : joint);
        }
    }
}

/* Where one hand holds something, the other may still show the fingers of both. */
void sn_draw_hands(sn_sketch *sketch, const sn_found_creature *creature, const int hands[2]) {
    sn_hand found[2] = {{.count = 0}, {.count = 0}};
    const vec3 *arms[2] = {creature->marks + SN_MARK_ARM, creature->marks + mark_twin(SN_MARK_ARM)};
    bool mirror = creature->mirrored[SN_MARKS_ARM];
    for (int side = 0; side < 2 && !sketch->options->no_fingers; side++) {
        sn_pool pool = sn_pool_make(&sketch->pool->allocator);
        bool known = side == 1 && mirror && (found[0].count == SN_FINGERS || creature_sides_match(creature));
        if (!is_plain_to_see(creature, side))
            found[side] = straight_mitten(arms[side]);
        else if (!known && !find_hand(sketch, arms[side], &pool, &found[side]))
            sketch->pool->failed = true;
        sn_pool_release(&pool);
    }
    sketch->mirrors = mirror;
    int clearer = found[1].count > found[0].count;
    for (int side = 0; side < 2 && !sketch->armature->pool.failed && !sketch->pool->failed; side++) {
        const sn_hand *hand = &found[mirror ? clearer : side];
        sketch->confidence = sketch->armature->joints[hands[side]].confidence;
        draw_hand(sketch, side, hands[side], hand, mirror && side != clearer);
        if (!hand->count)
            sn_sketch_add(sketch, side, "HandEnd", hands[side], arms[side][SN_LIMB_TIP]);
    }
}
