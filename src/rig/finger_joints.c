/* Where the joints lie along each finger's line. */
#include "rig/fingers.h"

/* A path ends at a corner of the fingertip, and the bone should end on the axis. */
static sn_curve with_centred_tip(const sn_body *piece, sn_curve line) {
    enum { SMOOTHINGS = 8 };
    static const float CUT_RADII = 2.2f; /* The stretch that is replaced, in the finger's radii. */
    /* Shares of the line: where that radius is taken, the most that is replaced, and what gives the axis. */
    static const float RADIUS_PLACE = 0.13f, LONGEST_CUT = 0.2f, AXIS_REACH = 0.15f;
    float radius = body_depth(piece, sn_curve_point(&line, RADIUS_PLACE * line.length));
    float cut = minf(CUT_RADII * radius, LONGEST_CUT * line.length);
    sn_curve_smooth(&line, SMOOTHINGS);
    sn_curve rest = sn_curve_part(&line, line.length, cut);
    vec3 end = curve_end(&rest), axis = sn_curve_direction(&rest, rest.length, AXIS_REACH * rest.length);
    rest = sn_curve_extend(&rest, v3_madd(end, axis, v3_dot(v3_sub(line.points[0], end), axis)));
    return sn_curve_reverse(&rest);
}

/* From the tip to the knuckle, which lies in the palm: a little past the web, on the finger's own axis. */
static sn_curve up_to_knuckle(const sn_curve *line, float free_length, bool mitten) {
    static const float NEAREST_WEB = 0.3f, MITTEN_WEB = 0.4f, FARTHEST_WEB = 0.45f; /* Of the line, from the tip. */
    static const float AXIS_REACH = 0.6f, PAST_WEB = 0.25f;                         /* Of the length up to the web. */
    float whole = line->length;
    float web = mitten ? MITTEN_WEB * whole : clampf(free_length, NEAREST_WEB * whole, FARTHEST_WEB * whole);
    sn_curve outer = sn_curve_part(line, 0, web);
    vec3 axis = sn_curve_direction(&outer, web, AXIS_REACH * web);
    return sn_curve_extend(&outer, v3_madd(curve_end(&outer), axis, PAST_WEB * web));
}

static void place_joints(const sn_body *piece, bool mitten, sn_finger *finger) {
    /* From the tip. A thumb's are shares of the line to the wrist, and a finger's of the line to its knuckle. */
    static const float THUMB_PLACES[SN_FINGER_POINTS] = {0.76f, 0.47f, 0.23f, 0};
    static const float FINGER_PLACES[SN_FINGER_POINTS] = {1, 0.56f, 0.27f, 0};
    bool thumb = finger->digit == SN_THUMB;
    sn_curve line = with_centred_tip(piece, finger->line);
    if (!thumb)
        line = up_to_knuckle(&line, finger->free_length, mitten);
    for (int k = 0; k < SN_FINGER_POINTS; k++)
        finger->joints[k] = sn_curve_point(&line, (thumb ? THUMB_PLACES : FINGER_PLACES)[k] * line.length);
}

/* The path to a mitten's tip ends at a corner, and its chain should run down the middle. */
static void centre_mitten(const sn_body *piece, vec3 joints[SN_FINGER_POINTS]) {
    enum { TIP = SN_FINGER_POINTS - 1 };
    static const float PULL = 0.8f; /* Of the way to the section's centre. */
    vec3 axis = v3_unit_or(joints[1], v3(0, 1, 0));
    for (int k = 0; k < TIP; k++)
        joints[k] = v3_lerp(joints[k], sn_body_section(piece, joints[k], axis).centre, PULL);
    axis = v3_unit_or(v3_sub(joints[TIP - 1], joints[0]), axis);
    joints[TIP] = v3_madd(joints[TIP - 1], axis, maxf(sn_body_ray(piece, joints[TIP - 1], axis), piece->volume.cell));
}

void sn_place_finger_joints(const sn_body *piece, sn_hand *hand) {
    bool mitten = hand->count == 1 || (hand->count == 2 && hand->fingers[0].digit == SN_THUMB);
    for (int i = 0; i < hand->count; i++)
        place_joints(piece, mitten, &hand->fingers[i]);
    if (mitten)
        centre_mitten(piece, hand->fingers[hand->count - 1].joints);
}
