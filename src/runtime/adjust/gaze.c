/* The line of sight is a yaw about +Y and a pitch, so the head never rolls. Each joint from the spine to the head takes
 * its share of both. A yaw has no meaning where the clip looks straight up or down, so a head that is far from upright
 * takes the least turn instead. */
#include <sinew/gaze.h>

#include <assert.h>

#include "base/sized.h"
#include "runtime/adjust/parts.h"
#include "runtime/damping.h"
#include "runtime/model_space.h"

enum { MOST_JOINTS = 32, PARALLAX_ROUNDS = 3 };
static const float NINE_TENTHS = 3.9f; /* A critically damped spring's rate times the time to that much of its way. */
static const float LONGEST_STEP = 10, SHORTEST_TIME = 1e-4f; /* Seconds. */
/* The Y of the head's up axis, at tilts of 84 and 60 degrees. Between them, the least turn becomes yaw and pitch. */
static const float TIPPED_HEAD = 0.1f, UPRIGHT_HEAD = 0.5f;
/* The same for the body, whose yaw has no meaning when it is upside down: tilts of 148 and 107 degrees. */
static const float TIPPED_BODY = -0.85f, UPRIGHT_BODY = -0.3f;

struct sinew_gaze {
    sn_pool pool;
    sinew_gaze_desc desc;
    int count, joints[MOST_JOINTS]; /* From the head down. */
    float shares[MOST_JOINTS + 1];  /* Of the turn, taken by each joint and those below it together. */
    int base;                       /* The joint that the limits go with, or -1 for the model. */
    affine to_base;                 /* From the model's space at rest. */
    vec3 forward, up, eye;          /* In the head's space. */
    sn_damped yaw, pitch, weight;
};

typedef struct angles {
    float yaw, pitch;
} angles;

static void find_chain(sinew_gaze *gaze, const sn_role_list *list, int head) {
    const sinew_skeleton *skeleton = list->skeleton;
    sinew_leg legs[SINEW_FEET_MAX_LEGS];
    int leg_count = sn_find_legs(list, legs), hips = sn_find_role(list, "Hips"), neck = sn_find_role(list, "Neck");
    int spine = sn_find_role(list, "Spine"), neck_count = 0;
    int last = spine >= 0 && sn_joint_is_under(skeleton, head, spine) ? spine
               : neck >= 0 && sn_joint_is_under(skeleton, head, neck) ? neck
                                                                      : head;
    for (int joint = head; gaze->count < MOST_JOINTS; joint = skeleton->parents[joint]) {
        bool carries_legs = joint == hips;
        for (int i = 0; i < leg_count; i++)
            carries_legs |= sn_joint_is_under(skeleton, legs[i].upper, joint);
        if (carries_legs && joint != head)
            break;
        neck_count += joint != head && sn_joint_is_under(skeleton, joint, neck);
        gaze->joints[gaze->count++] = joint;
        if (joint == last)
            break;
    }
    assert(gaze->count >= 1 && gaze->joints[0] == head);
    gaze->base = skeleton->parents[gaze->joints[gaze->count - 1]];
    int spine_count = gaze->count - 1 - neck_count;
    for (int i = gaze->count - 1; i > 0; i--)
        gaze->shares[i] = gaze->shares[i + 1] + (i > neck_count ? gaze->desc.spine_share / (float)spine_count
                                                                : gaze->desc.neck_share / (float)neck_count);
    gaze->shares[0] = 1;
}

sinew_status sinew_gaze_create(const sinew_gaze_desc *given, sinew_gaze **gaze, sinew_report *report) {
    sinew_gaze_desc desc = SINEW_GAZE_DESC_INIT;
    sized_copy(&desc, given);
    if (gaze)
        *gaze = NULL;
    if (!gaze || !desc.skeleton)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "gaze: a skeleton and a place for it are needed");
    if (!(desc.max_yaw >= 0 && desc.max_pitch >= 0 && desc.spine_share >= 0 && desc.neck_share >= 0 &&
          desc.spine_share + desc.neck_share <= 1 && desc.time >= 0 && isfinite(desc.time)) ||
        !v3_is_finite(desc.eye))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "gaze: a limit, a share, the time or the eye is out of range");
    sn_role_list list = {desc.skeleton, desc.roles, desc.role_count};
    int head = sn_find_role(&list, "Head");
    if (head < 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "gaze: no joint plays the role Head");
    sn_pool pool = sn_pool_make(&desc.skeleton->pool.allocator);
    sinew_gaze *made = *gaze = SN_NEW(&pool, sinew_gaze, 1);
    if (!made)
        return SN_NO_MEMORY(report);
    *made = (sinew_gaze){.pool = pool, .desc = desc};
    find_chain(made, &list, head);
    affine head_rest = sn_rest_matrix(desc.skeleton, head), base_rest = sn_rest_matrix(desc.skeleton, made->base);
    affine to_head;
    sn_affine_invert(&head_rest, &to_head);
    sn_affine_invert(&base_rest, &made->to_base);
    made->forward = affine_vector(&to_head, v3(0, 0, 1));
    made->up = affine_vector(&to_head, v3(0, 1, 0));
    made->eye = affine_vector(&to_head, desc.eye);
    return SINEW_OK;
}

void sinew_gaze_destroy(sinew_gaze *gaze) {
    if (gaze)
        sn_pool_release(&gaze->pool);
}

void sinew_gaze_reset(sinew_gaze *gaze) { gaze->weight = (sn_damped){0, 0}; }

static float nearest_angle(float angle, float reference) {
    return reference + remainderf(angle - reference, 2 * SN_PIF);
}

static angles angles_of(vec3 direction, float near_yaw) {
    return (angles){nearest_angle(atan2f(direction.x, direction.z), near_yaw),
                    atan2f(direction.y, hypotf(direction.x, direction.z))};
}

/* Takes +Z to that line of sight. */
static quat turn_of(angles a) {
    return quat_mul(quat_axis_angle(v3(0, 1, 0), a.yaw), quat_axis_angle(v3(1, 0, 0), -a.pitch));
}

/* The clip's pose, in the model's space. */
typedef struct bearing {
    quat body;      /* The base's turn from rest. */
    float body_yaw; /* Every yaw is kept within a half turn of this, so the head passes in front of the body. */
    float body_up;  /* The Y of its up axis. */
    angles sight;
    float upright;                /* From 1 down to 0, where the head or the body has tipped over. */
    vec3 places[MOST_JOINTS + 1]; /* The eye, and then the joints. */
} bearing;

static void read_bearing(const sinew_gaze *gaze, const sinew_pose *pose, bearing *b) {
    affine base = sinew_pose_attachment(pose, gaze->base, NULL), moved = affine_mul(&base, &gaze->to_base);
    b->body = sn_affine_to_transform(&moved).rotation;
    b->body_yaw = 2 * atan2f(b->body.y, b->body.w);
    b->body_up = quat_rotate(b->body, v3(0, 1, 0)).y;
    affine matrix = base;
    for (int i = gaze->count - 1; i >= 0; i--) {
        affine local = affine_from_transform(sinew_pose_get(pose, gaze->joints[i]));
        matrix = affine_mul(&matrix, &local);
        b->places[i + 1] = affine_origin(&matrix);
    }
    b->places[0] = affine_point(&matrix, gaze->eye);
    b->sight = angles_of(affine_vector(&matrix, gaze->forward), b->body_yaw);
    b->upright = smoothstepf(TIPPED_HEAD, UPRIGHT_HEAD, v3_unit(affine_vector(&matrix, gaze->up)).y) *
                 smoothstepf(TIPPED_BODY, UPRIGHT_BODY, b->body_up);
}

/* A share of the way from the clip's line of sight to another. */
static quat partial_turn(const bearing *b, angles to, float share) {
    angles between = {lerpf(b->sight.yaw, to.yaw, share), lerpf(b->sight.pitch, to.pitch, share)};
    quat from = turn_of(b->sight), level = quat_mul(turn_of(between), quat_conjugate(from));
    if (b->upright == 1)
        return level;
    quat least = quat_between(quat_rotate(from, v3(0, 0, 1)), quat_rotate(turn_of(to), v3(0, 0, 1)));
    least = quat_slerp(quat_identity(), least, share);
    /* Both grow from the identity with the share. To choose the nearer sign here would make the head jump. */
    return quat_unit(quat_add(quat_scale(level, b->upright), quat_scale(least, 1 - b->upright)));
}

/* The turn carries the eye along, which changes the way to a near target. */
static bool aim(const sinew_gaze *gaze, const bearing *b, vec3 target, angles *goal) {
    bool within = true;
    *goal = b->sight;
    for (int round = 0; round < PARALLAX_ROUNDS; round++) {
        vec3 eye = b->places[gaze->count];
        for (int i = 0; i < gaze->count; i++)
            eye = v3_add(eye,
                         quat_rotate(partial_turn(b, *goal, gaze->shares[i]), v3_sub(b->places[i], b->places[i + 1])));
        angles own = angles_of(quat_unrotate(b->body, v3_sub(target, eye)), 0);
        within = fabsf(own.yaw) <= gaze->desc.max_yaw && fabsf(own.pitch) <= gaze->desc.max_pitch;
        own.yaw = clampf(own.yaw, -gaze->desc.max_yaw, gaze->desc.max_yaw);
        own.pitch = clampf(own.pitch, -gaze->desc.max_pitch, gaze->desc.max_pitch);
        *goal = angles_of(quat_rotate(quat_mul(b->body, turn_of(own)), v3(0, 0, 1)), b->body_yaw + own.yaw);
    }
    return within;
}

static void follow(const sinew_gaze *gaze, sn_damped *damped, float goal, float seconds) {
    if (gaze->desc.time > SHORTEST_TIME)
        damp_toward(damped, goal, NINE_TENTHS / gaze->desc.time, clampf(seconds, 0, LONGEST_STEP));
    else
        *damped = (sn_damped){goal, 0};
}

bool sinew_gaze_step(sinew_gaze *gaze, sinew_pose *pose, const sinew_vec3 *target, float seconds) {
    const float faded = 1e-4f; /* A weight that turns the head by a fiftieth of a degree at most. */
    bool is_idle = gaze->weight.value < faded && gaze->weight.velocity <= 0;
    if (!skeletons_are_alike(pose->skeleton, gaze->desc.skeleton) || !isfinite(seconds) ||
        (target ? !v3_is_finite(*target) : is_idle))
        return false;
    bearing b = {0};
    read_bearing(gaze, pose, &b);
    if (!v3_is_finite(b.places[0]))
        return false;
    gaze->yaw.value = nearest_angle(gaze->yaw.value, b.body_yaw);
    angles goal = {gaze->yaw.value, gaze->pitch.value};
    bool within = target && aim(gaze, &b, *target, &goal);
    if (b.body_up < TIPPED_BODY)
        goal.yaw = nearest_angle(goal.yaw, gaze->yaw.value);
    if (is_idle) {
        gaze->yaw = (sn_damped){goal.yaw, 0};
        gaze->pitch = (sn_damped){goal.pitch, 0};
    }
    follow(gaze, &gaze->yaw, goal.yaw, seconds);
    follow(gaze, &gaze->pitch, goal.pitch, seconds);
    follow(gaze, &gaze->weight, target ? 1 : 0, seconds);

    angles sight = {gaze->yaw.value, gaze->pitch.value};
    quat below = quat_identity();
    for (int i = gaze->count - 1; i >= 0; i--) {
        quat turn = partial_turn(&b, sight, gaze->weight.value * gaze->shares[i]);
        sn_pose_move(pose, gaze->joints[i], quat_mul(turn, quat_conjugate(below)), v3(0, 0, 0));
        below = turn;
    }
    return within;
}
