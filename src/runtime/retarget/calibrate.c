/* What a rest pose leaves unsaid is learned from poses: which way an elbow bends, when a sole is flat, where the floor
 * is, and, for a zero pose that is no pose, how each joint of the trunk stands when the body is upright. */
#include <stdlib.h>

#include "runtime/retarget/body.h"

enum { MANY_SAMPLES = 8 }; /* Enough to hope that each foot is flat in one. */

static sn_poses reference_poses(const sn_character *body, sn_poses samples) {
    return body->rest_is_pose ? (sn_poses){body->rest, 1, 0} : samples;
}

static vec3 in_joint(const sn_placed *pose, int joint, vec3 v) { return quat_unrotate(pose[joint].rotation, v); }

static int by_value(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static float quantile(float *values, int count, float share) {
    qsort(values, (size_t)count, sizeof *values, by_value);
    return values[(int)(share * (float)count)];
}

/* On average the trunk is straight. Skeletons of this kind have their joints' axes along the body's, so snap to those.
 */
static void calibrate_spine_joint(sn_character *body, sn_poses samples, int joint, float share) {
    vec3 up = v3(0, 0, 0), left = up;
    for (int s = 0; s < samples.count; s++) {
        const sn_placed *pose = poses_at(samples, s);
        vec3 trunk = v3_sub(body_centre(body, pose, SN_ARMS), body_centre(body, pose, SN_LEGS));
        vec3 across = v3_lerp(body_across(body, pose, SN_LEGS), body_across(body, pose, SN_ARMS), share);
        up = v3_add(up, in_joint(pose, joint, trunk));
        left = v3_add(left, in_joint(pose, joint, across));
    }
    left = sn_snap_to_axis(left, 30);
    body->neutral[joint] = upright_frame(
        sn_snap_to_axis(v3_reject(up, left), samples.count < MANY_SAMPLES || joint == body->roles[SN_HEAD] ? 25 : 12),
        left);
}

/* On average a joint turns as its carrier does. */
static void calibrate_follower(sn_character *body, sn_poses samples, int joint, int carrier) {
    quat sum = {0, 0, 0, 0};
    for (int s = 0; joint >= 0 && s < samples.count; s++) {
        const sn_placed *pose = poses_at(samples, s);
        sum = quat_add(sum,
                       quat_align(quat_mul(quat_conjugate(pose[joint].rotation), body_turn(body, pose, carrier)), sum));
    }
    if (joint >= 0)
        body->neutral[joint] = quat_unit(sum);
}

void sn_calibrate_trunk(sn_character *body, sn_poses samples) {
    const sn_chain *spine = &body->chains[SN_SPINE_CHAIN], *neck = &body->chains[SN_NECK_CHAIN];
    const sn_chain *tail = &body->chains[SN_TAIL_CHAIN];
    for (int i = 0; i < spine->count; i++)
        calibrate_spine_joint(body, samples, spine->joints[i], spine->shares[i]);
    for (int i = 1; i < neck->count; i++)
        calibrate_spine_joint(body, samples, neck->joints[i], 1);
    for (int i = 1; i < tail->count; i++)
        calibrate_follower(body, samples, tail->joints[i], body_pelvis(body));
    for (int side = 0; side < 2; side++)
        calibrate_follower(body, samples, body->roles[role_shoulder(side)], body_chest(body));
}

/* At rest an elbow bends forward and a knee back, unless the limb is bent and shows otherwise. */
static vec3 rest_hinge(const sn_character *body, int l) {
    const sn_body_limb *limb = &body->limbs[l];
    vec3 upper = limb_direction(limb, body->rest, 0), bend = v3_cross(upper, limb_direction(limb, body->rest, 1));
    vec3 hinge = v3_unit_or(v3_cross(upper, l < SN_ARMS ? v3(0, 0, -1) : v3(0, 0.2f, 1)), SN_LEFTWARD);
    if (body->quadruped) {
        /* The middle joint of a foreleg of two bones may be an elbow or, lower down, a wrist. */
        bool wrist = l >= SN_ARMS && limb->bone_count == 2 && limb->lengths[0] > 1.25f * limb->lengths[1];
        if (fabsf(bend.x) > 0.1f ? bend.x * hinge.x < 0 : wrist)
            hinge = v3_neg(hinge);
    }
    float trust = smoothstepf(0.2f, 0.5f, v3_length(bend)) * smoothstepf(0, 0.5f, v3_dot(v3_unit(bend), hinge));
    return v3_unit(v3_lerp(hinge, v3_unit(bend), trust));
}

/* Toward the fingers, if there are any; otherwise bones keep to one axis of their joints. */
static vec3 handless_forearm(const sn_character *body, const sn_body_limb *limb) {
    int lower = limb->joints[SN_LOWER];
    vec3 sum = v3(0, 0, 0), upper = limb_direction(limb, body->rest, 0);
    for (int j = 0; j < body->skeleton->joint_count; j++)
        if (body->skeleton->parents[j] == lower)
            sum = v3_add(sum, v3_sub(body->rest[j].position, body->rest[lower].position));
    if (v3_length(sum) > 0.3f * limb->lengths[0])
        return v3_unit(in_joint(body->rest, lower, sum));
    return in_joint(body->rest, limb->joints[SN_UPPER], upper);
}

static void calibrate_hinge(sn_character *body, int l, sn_poses samples) {
    sn_body_limb *limb = &body->limbs[l];
    int upper = limb->joints[SN_UPPER], lower = limb->joints[SN_LOWER], above = body->skeleton->parents[lower];
    limb->hinge_joint = sn_joint_is_under(body->skeleton, above, upper) ? above : upper;
    if (limb->joints[SN_END] < 0)
        limb->forearm = handless_forearm(body, limb);

    /* The rest pose counts as much as a slight bend throughout. */
    float prior = body->rest_is_pose ? 0.01f : 1e-6f;
    vec3 sum =
        v3_scale(in_joint(body->rest, limb->hinge_joint, rest_hinge(body, l)), prior * (float)maxi(samples.count, 1));
    for (int s = 0; !body->quadruped && s < samples.count; s++) {
        const sn_placed *pose = poses_at(samples, s);
        vec3 bend = v3_cross(limb_direction(limb, pose, 0), limb_direction(limb, pose, 1));
        sum = v3_madd(sum, in_joint(pose, limb->hinge_joint, bend), v3_length2(bend));
    }
    limb->hinge = v3_unit_or(sum, SN_LEFTWARD);
}

static vec3 limb_hinge(const sn_body_limb *limb, const sn_placed *pose) {
    return quat_rotate(pose[limb->hinge_joint].rotation, limb->hinge);
}

/* The hand runs to the knuckles, and its thumb's side is the index finger's. Without fingers it is as a T pose's. */
static void calibrate_hand(sn_character *body, int side, sn_poses poses) {
    sn_body_limb *limb = &body->limbs[SN_ARMS + side];
    int hand = limb->joints[SN_END], child = sn_body_furthest_child(body, hand), first = -1, last = -1;
    int thumb = body->roles[role_finger(side, SN_THUMB, 1)];
    vec3 zero = v3(0, 0, 0), forearm = zero, usual = zero, knuckles = zero, across = zero, tip = zero, to_thumb = zero;
    for (int s = 0; s < poses.count; s++) {
        const sn_placed *pose = poses_at(poses, s);
        vec3 wrist = pose[hand].position, upper = limb_direction(limb, pose, 0), lower = limb_direction(limb, pose, 1);
        vec3 hinge = quat_rotate(quat_between(upper, lower), limb_hinge(limb, pose));
        forearm = v3_add(forearm, in_joint(pose, hand, lower));
        usual = v3_add(usual, in_joint(pose, hand, v3_cross(hinge, lower)));
        for (int finger = SN_INDEX; finger < SN_FINGERS; finger++) {
            int knuckle = body->roles[role_finger(side, finger, 0)];
            if (knuckle >= 0) {
                knuckles = v3_add(knuckles, in_joint(pose, hand, v3_sub(pose[knuckle].position, wrist)));
                first = first < 0 ? knuckle : first;
                last = knuckle;
            }
        }
        if (first != last)
            across = v3_add(across, in_joint(pose, hand, v3_sub(pose[first].position, pose[last].position)));
        if (child >= 0)
            tip = v3_add(tip, in_joint(pose, hand, v3_sub(pose[child].position, wrist)));
        if (thumb >= 0)
            to_thumb = v3_add(to_thumb, in_joint(pose, hand, v3_sub(pose[thumb].position, wrist)));
    }
    float least = 0.005f * (float)poses.count;
    bool has_tip = v3_length(tip) > least && !body->rest_is_pose && v3_angle(tip, forearm) < radiansf(45);
    vec3 along = v3_unit(v3_length(knuckles) > least ? knuckles : has_tip ? tip : forearm);
    usual = v3_reject(usual, along);
    across = v3_reject(across, along);
    to_thumb = v3_reject(to_thumb, along);
    if (v3_length(across) > least)
        usual = across;
    else if (v3_length(to_thumb) > least && (!body->rest_is_pose || v3_angle(to_thumb, usual) > radiansf(75)))
        usual = to_thumb;
    limb->hand_frame = bone_frame(along, v3_cross(along, usual));
}

/* From the ankle to the ball of the foot in the foot's space, or zero. */
static vec3 ball_offset(const sn_character *body, const sn_body_limb *limb) {
    int foot = limb_foot(limb), ball = limb->bone_count == 2 ? limb->joints[SN_TOES] : -1;
    vec3 ankle = body->rest[foot].position;
    ball = ball >= 0 ? ball : sn_body_furthest_child(body, foot);
    if (ball < 0)
        return v3(0, 0, 0);
    /* Some put the toes' joint right under the ankle. */
    int tip = sn_body_furthest_child(body, ball);
    vec3 offset = v3_sub(body->rest[ball].position, ankle);
    if (tip >= 0 && v3_length(offset) < 0.5f * v3_distance(body->rest[tip].position, body->rest[ball].position))
        offset = v3_lerp(offset, v3_sub(body->rest[tip].position, ankle), 0.65f);
    return in_joint(body->rest, foot, offset);
}

/* The world's up in the foot's space, over the samples in which its ankle is lowest. Zero if it never comes down. */
static vec3 flat_up(const sn_character *body, int l, sn_poses samples, float *heights) {
    int foot = limb_foot(&body->limbs[l]), other = limb_foot(&body->limbs[l ^ 1]);
    vec3 up = v3(0, 0, 0);
    for (int s = 0; s < samples.count; s++)
        heights[s] = poses_at(samples, s)[foot].position.y;
    float low = quantile(heights, samples.count, 0.2f);
    for (int s = 0; s < samples.count; s++) {
        const sn_placed *pose = poses_at(samples, s);
        bool standing = pose[foot].position.y < pose[other].position.y + 0.03f &&
                        body_centre(body, pose, SN_LEGS).y > pose[foot].position.y + 0.5f;
        float weight = standing ? 1 - smoothstepf(0, 0.02f, pose[foot].position.y - low) : 0;
        up = v3_madd(up, in_joint(pose, foot, SN_UPWARD), weight);
    }
    return v3_unit(up);
}

/* Without a rest pose or a flat foot to go by: the knee's hinge is to the left, and the ball lies 25 degrees down. */
static vec3 guessed_up(const sn_body_limb *limb, sn_poses samples, vec3 ball, vec3 *left) {
    vec3 shin = *left = v3(0, 0, 0);
    for (int s = 0; s < samples.count; s++) {
        *left = v3_add(*left, in_joint(poses_at(samples, s), limb_foot(limb), limb_hinge(limb, poses_at(samples, s))));
        shin = v3_add(shin,
                      in_joint(poses_at(samples, s), limb_foot(limb), limb_direction(limb, poses_at(samples, s), 1)));
    }
    *left = sn_snap_to_axis(*left, 25);
    return v3_unit(v3_length(ball) > 0.02f ? quat_rotate(quat_axis_angle(*left, radiansf(-115)), ball) : v3_neg(shin));
}

static void calibrate_foot(sn_character *body, int l, sn_poses samples, bool stands, float *scratch) {
    sn_body_limb *limb = &body->limbs[l];
    int foot = limb_foot(limb);
    vec3 ball = ball_offset(body, limb), left = in_joint(body->rest, foot, SN_LEFTWARD);
    vec3 up = in_joint(body->rest, foot, SN_UPWARD), shin = limb_direction(limb, body->rest, 1);
    if (!body->rest_is_pose)
        up = guessed_up(limb, samples, ball, &left);
    else if (!stands && !body->quadruped && fabsf(shin.x) > 0.2f) /* A capture's splayed leg rolls its foot. */
        up = in_joint(body->rest, foot, v3_unit(v3(-shin.x, -shin.y, 0)));

    if (!stands && !body->quadruped && samples.count > 0 && (samples.count >= MANY_SAMPLES || !body->rest_is_pose)) {
        vec3 seen = flat_up(body, l, samples, scratch);
        if (v3_length2(seen) > 0) /* Only so far: it may be on tiptoe throughout. */
            up = v3_unit(v3_lerp(up, seen, minf(radiansf(body->rest_is_pose ? 20 : 32) / v3_angle(seen, up), 1)));
    }
    vec3 toed = v3_cross(up, ball);
    if (!body->quadruped && v3_length(toed) > 0.04f && v3_angle(toed, left) < radiansf(40))
        left = toed;
    body->neutral[foot] = upright_frame(up, left);
    limb->ball = quat_unrotate(body->neutral[foot], ball);
    if (limb->bone_count == 2 && limb->joints[SN_TOES] >= 0)
        calibrate_follower(body, stands || samples.count == 0 ? (sn_poses){body->rest, 1, 0} : samples,
                           limb->joints[SN_TOES], foot);
}

void sn_calibrate_limbs(sn_character *body, sn_poses samples, bool stands, float *scratch) {
    for (int l = 0; l < SN_LIMBS; l++) {
        calibrate_hinge(body, l, samples);
        if (l < body->foot_count)
            calibrate_foot(body, l, samples, stands, scratch);
        else if (body->limbs[l].joints[SN_END] >= 0)
            calibrate_hand(body, l & 1, reference_poses(body, samples));
    }
}

static int nearest_foot(const sn_character *body, vec3 point, float *distance) {
    int nearest = 0;
    *distance = INFINITY;
    for (int l = 0; l < body->foot_count; l++) {
        float apart = v3_length(v3_reject(v3_sub(point, body->rest[limb_foot(&body->limbs[l])].position), SN_UPWARD));
        if (apart < *distance) {
            *distance = apart;
            nearest = l;
        }
    }
    return nearest;
}

/* Under the feet's flesh; or at the world's origin, if the feet are just above it; or a little under the toes. */
static float rest_floor(const sn_character *body, const sn_body_desc *desc) {
    float joints = INFINITY, flesh = INFINITY, distance;
    for (const sn_body_limb *limb = body->limbs; limb < body->limbs + body->foot_count; limb++)
        joints = minf(joints, body->rest[limb_foot(limb)].position.y + minf(limb->ball.y, 0));
    for (int i = 0; i < desc->surface_count; i++) {
        vec3 point = placed_point(&body->rest_space, desc->surface[i]);
        if (point.y < flesh && nearest_foot(body, point, &distance) >= 0 && distance < 0.3f)
            flesh = point.y;
    }
    if (flesh > joints - 1 && flesh < joints + 0.15f)
        return flesh;
    return joints > -0.03f && joints < (desc->stands ? 0.7f : 0.15f) ? 0 : joints - 0.025f;
}

/* Each sole's length, from the vertices near the floor. A foot without toes rolls over its tip. */
static void fit_soles(sn_character *body, const sn_body_desc *desc) {
    float backs[SN_LIMBS] = {0}, fronts[SN_LIMBS] = {0}, distance;
    for (int i = 0; i < desc->surface_count; i++) {
        vec3 point = placed_point(&body->rest_space, desc->surface[i]);
        if (point.y > 0.05f)
            continue;
        int l = nearest_foot(body, point, &distance);
        float ahead = point.z - body->rest[limb_foot(&body->limbs[l])].position.z;
        if (distance < (body->quadruped ? 0.3f : 1.2f)) {
            backs[l] = minf(backs[l], ahead);
            fronts[l] = maxf(fronts[l], ahead);
        }
    }
    for (int l = 0; l < body->foot_count; l++) {
        sn_body_limb *limb = &body->limbs[l];
        if (fronts[l] > 0)
            limb->ball.z = limb->joints[SN_TOES] < 0 || body->quadruped ? 0.85f * fronts[l]
                                                                        : maxf(limb->ball.z, 0.65f * fronts[l]);
        if (backs[l] < 0)
            limb->heel.z = maxf(0.7f * backs[l], -0.6f * limb->ball.z);
    }
}

static bool is_in_mid_stride(const sn_character *body) {
    vec3 left = body->rest[limb_foot(&body->limbs[SN_LEFT])].position;
    vec3 right = body->rest[limb_foot(&body->limbs[SN_RIGHT])].position;
    return hypotf(left.y - right.y, left.z - right.z) > 0.08f;
}

/* A foot that was bound in mid-stride is tilted. Its sole is the flat side of its flesh that lies nearest to its
 * middle, so of all pitches, the one that gives the foot the least depth lays it flat. */
static void level_sole(sn_character *body, const sn_body_desc *desc, int l) {
    enum { MOST_PITCH = 60, PITCHES = MOST_PITCH + 1 }; /* Degrees either way, in steps of two. */
    sn_body_limb *limb = &body->limbs[l];
    int foot = limb_foot(limb);
    vec3 ankle = body->rest[foot].position;
    vec3 other = body->rest[limb_foot(&body->limbs[l ^ 1])].position;
    vec3 ball = quat_rotate(body->rest[foot].rotation, ball_offset(body, limb));
    quat heading = body_turn(body, body->rest, foot);
    float depths[PITCHES] = {0};
    vec3 downs[PITCHES];
    for (int k = 0; k < PITCHES; k++)
        downs[k] = quat_rotate(quat_mul(heading, quat_axis_angle(SN_LEFTWARD, radiansf((float)(2 * k - MOST_PITCH)))),
                               v3(0, -1, 0));
    for (int i = 0; i < desc->surface_count; i++) {
        vec3 point = placed_point(&body->rest_space, desc->surface[i]);
        float distance = v3_distance(point, v3_madd(ankle, ball, 0.5f));
        if (distance > maxf(0.25f, 1.5f * v3_length(ball)) || distance > v3_distance(point, v3_madd(other, ball, 0.5f)))
            continue;
        for (int k = 0; k < PITCHES; k++)
            depths[k] = maxf(depths[k], v3_dot(v3_sub(point, ankle), downs[k]));
    }
    int best = MOST_PITCH / 2;
    for (int k = 0; k < PITCHES; k++)
        best = depths[k] - 0.35f * v3_dot(ball, downs[k]) < depths[best] - 0.35f * v3_dot(ball, downs[best]) ? k : best;
    if (depths[best] <= 0 || best == 0 || best == PITCHES - 1 || v3_length(ball) < 0.04f)
        return;
    body->neutral[foot] =
        quat_mul(body->neutral[foot], quat_axis_angle(SN_LEFTWARD, radiansf((float)(2 * best - MOST_PITCH))));
    if (limb->joints[SN_TOES] >= 0)
        calibrate_follower(body, (sn_poses){body->rest, 1, 0}, limb->joints[SN_TOES], foot);
    float length = maxf(quat_unrotate(body_turn(body, body->rest, foot), ball).z, 0.04f);
    limb->heel = v3(0, -depths[best], -0.3f * length);
    limb->ball = v3(0, -depths[best], length);
}

static float lowest_sole(const sn_character *body, const sn_placed *pose) {
    float lowest = INFINITY;
    for (const sn_body_limb *limb = body->limbs; limb < body->limbs + body->foot_count; limb++)
        lowest =
            minf(lowest, pose[limb_foot(limb)].position.y - sole_lift(limb, body_turn(body, pose, limb_foot(limb))));
    return lowest;
}

void sn_calibrate_floor(sn_character *body, const sn_body_desc *desc, sn_poses samples, float *scratch) {
    bool stands = desc->stands && body->rest_is_pose;
    float floor = rest_floor(body, desc);
    body->rest_space.position.y -= floor;
    for (int j = 0; j < body->skeleton->joint_count; j++)
        body->rest[j].position.y -= floor;
    for (sn_body_limb *limb = body->limbs; limb < body->limbs + body->foot_count; limb++) {
        float height = body->quadruped ? minf(body->rest[limb_foot(limb)].position.y,
                                              body->rest[limb_foot(&body->limbs[(limb - body->limbs) ^ 1])].position.y)
                       : stands        ? body->rest[limb_foot(limb)].position.y
                                       : maxf(0.025f - limb->ball.y, 0.05f);
        float length = limb->ball.z > 0.04f ? limb->ball.z : body->quadruped ? 0.04f : 0.16f;
        limb->heel = v3(0, -height, -0.3f * length);
        limb->ball = v3(0, -height, length);
    }
    fit_soles(body, desc);
    for (int l = 0; stands && !body->quadruped && is_in_mid_stride(body) && l < body->foot_count; l++)
        level_sole(body, desc, l);

    if (samples.count > 0 && !stands) {
        for (int s = 0; s < samples.count; s++)
            scratch[s] = lowest_sole(body, poses_at(samples, s));
        body->space.position.y -= quantile(scratch, samples.count, 0.15f);
    } else if (v3_dot(quat_rotate(quat_mul(body->space.rotation, quat_conjugate(body->rest_space.rotation)), SN_UPWARD),
                      SN_UPWARD) > 0.999f) {
        /* A capture's rest pose often hangs from hips at the origin, while its motion stands there. */
        body->space.position.y -= (stands ? !desc->displaced : floor > -0.5f) ? floor : 0;
    }
}
