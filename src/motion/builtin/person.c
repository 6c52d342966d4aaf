/* What a move's controls mean for a person. Each limb is posed as the left one, and mirrored for the right. */
#include <assert.h>

#include "motion/builtin/puppet.h"

/* Seconds by which these trail what carries them, which gives every action its follow-through. */
#define WRIST_LAG 0.06f
#define HEAD_LAG 0.04f

/* Degrees by which each joint bends in a closed fist. */
#define THUMB_BASE_CURL 22.0f
#define THUMB_CURL 30.0f
#define FINGER_MIDDLE_CURL 95.0f
#define FINGER_CURL 70.0f
#define THUMB_BASE_YAW_SHARE 0.6f /* Of its curl. The thumb's other joints yaw by all of theirs. */
#define CURL_SPREAD 0.17f         /* The share by which each finger of an open hand curls more than the last. */

/* The shoulder goes forward by this share of the arm's angle, up to that many degrees of the arm. */
#define SHOULDER_SHARE 0.14f
#define SHOULDER_RANGE 100.0f

/* From the ankle, in metres: the points that the foot rolls over. */
static const vec3 HEEL = {0, -0.08f, -0.045f};
static const vec3 BALL = {0, -0.08f, 0.135f};

static quat degrees(float pitch, float yaw, float roll) { return sn_turn_from_degrees(v3(pitch, yaw, roll)); }

static void set_fingers(sn_puppet *p, int side, float grip) {
    for (int k = 0; k < SN_FINGER_JOINTS; k++) {
        float thumb = grip * (k == 0 ? THUMB_BASE_CURL : THUMB_CURL);
        p->turns[role_finger(side, SN_THUMB, k)] =
            sided(degrees(0, thumb * (k == 0 ? THUMB_BASE_YAW_SHARE : 1), -thumb), side);
        for (int finger = SN_INDEX; finger < SN_FINGERS; finger++) {
            float curl = grip * (1 + CURL_SPREAD * (float)(finger - SN_MIDDLE) * (1 - grip));
            p->turns[role_finger(side, finger, k)] =
                sided(degrees(0, 0, -curl * (k == 1 ? FINGER_MIDDLE_CURL : FINGER_CURL)), side);
        }
    }
}

/* From hanging straight, with the palm to the thigh. */
static void set_arm(sn_puppet *p, const sn_move *move, int side, float phase) {
    sn_control_value arm = sn_move_read(move, SN_CONTROL_ARM, side, phase);
    sn_control_value late = sn_move_read(move, SN_CONTROL_ARM, side, phase - WRIST_LAG / move->seconds);
    float forward = arm.at[SN_ARM_FORWARD];
    quat shoulder = degrees(0, -SHOULDER_SHARE * minf(forward, SHOULDER_RANGE), arm.at[SN_ARM_SHRUG]);
    quat upper = quat_mul(degrees(-forward, 0, arm.at[SN_ARM_OUTWARD] - 90), degrees(arm.at[SN_ARM_TWIST], 0, 0));
    p->turns[role_shoulder(side)] = sided(shoulder, side);
    p->turns[role_limb(SN_ARMS + side, SN_UPPER)] = sided(quat_mul(quat_conjugate(shoulder), upper), side);
    p->turns[role_limb(SN_ARMS + side, SN_LOWER)] = sided(degrees(0, -arm.at[SN_ARM_ELBOW], 0), side);
    p->turns[role_limb(SN_ARMS + side, SN_END)] = sided(degrees(late.at[SN_ARM_PALM], 0, -late.at[SN_ARM_WRIST]), side);
    set_fingers(p, side, arm.at[SN_ARM_GRIP]);
}

/* The pelvis, the chest and the head are turned in world space, and the joints between share the difference. */
static void set_trunk(sn_puppet *p, const sn_move *move, float phase) {
    /* Of the way from the pelvis to the chest, and from the chest to the head. */
    static const float shares[] = {
        [SN_HIPS] = 0, [SN_SPINE] = 0.3f, [SN_CHEST] = 0.7f, [SN_UPPER_CHEST] = 1, [SN_NECK] = 0.45f, [SN_HEAD] = 1};
    vec3 pelvis = control_vector(sn_move_read(move, SN_CONTROL_BODY, 0, phase));
    vec3 chest = control_vector(sn_move_read(move, SN_CONTROL_CHEST, 0, phase));
    vec3 head = control_vector(sn_move_read(move, SN_CONTROL_HEAD, 0, phase - HEAD_LAG / move->seconds));
    quat above = quat_identity();
    for (int role = SN_HIPS; role <= SN_HEAD; role++) {
        float share = shares[role];
        quat turn = sn_turn_from_degrees(role < SN_NECK ? v3_lerp(pelvis, chest, share) : v3_lerp(chest, head, share));
        p->turns[role] = quat_mul(quat_conjugate(above), turn);
        above = turn;
    }
}

static void set_foot(sn_puppet *p, const sn_move *move, int side, float phase) {
    sn_control_value foot = sn_move_read(move, SN_CONTROL_FOOT, side, phase);
    sn_gait gait = move->gait;
    gait.way = sided_point(gait.way, move->mirrored);
    gait.toe_out = radiansf(side == SN_LEFT ? foot.at[SN_FOOT_YAW] : -foot.at[SN_FOOT_YAW]);
    gait.heel = HEEL;
    gait.ball = BALL;
    float pitch = foot.at[SN_FOOT_PITCH];
    float carried = foot.at[SN_FOOT_CARRIED];
    vec3 place = v3_add(p->rest[role_limb(side, SN_END)], sided_point(control_vector(foot), side));
    place = v3_madd(place, sn_gait_roll(&gait, pitch), 1 - carried);
    if (move->has_gait) {
        float landing = sn_move_landing(move, false, side, 0, 1);
        place = v3_madd(v3_add(place, sn_gait_foot(&gait, phase - landing)), gait.way, landing * gait.stride);
        pitch += sn_gait_pitch(&gait, phase - landing);
    }
    quat turn = sided(degrees(pitch, foot.at[SN_FOOT_YAW], 0), side);
    vec3 with_hips =
        v3_add(v3_add(p->rest[SN_HIPS], p->hips), quat_rotate(p->turns[SN_HIPS], v3_sub(place, p->rest[SN_HIPS])));
    sn_puppet_reach(p, side, v3_lerp(place, with_hips, carried),
                    quat_slerp(turn, quat_mul(p->turns[SN_HIPS], turn), carried));
}

void sn_person_pose(sn_puppet *p, const sn_move *move, float phase) {
    assert(move->seconds > 0);
    for (int joint = 0; joint < SN_PUPPET_JOINTS; joint++)
        p->turns[joint] = quat_identity();
    p->hips = v3_madd(control_vector(sn_move_read(move, SN_CONTROL_HIPS, 0, phase)),
                      sided_point(move->gait.way, move->mirrored), (move->gait.stride + move->travel) * phase);
    set_trunk(p, move, phase);
    for (int side = 0; side < 2; side++) {
        set_foot(p, move, side, phase);
        set_arm(p, move, side, phase);
    }
}
