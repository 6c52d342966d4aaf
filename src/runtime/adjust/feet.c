/* Each foot finds its place (foot.c). The body then tilts to the plane through them and sinks with the lowest, and
 * two-bone IK joins each leg to its foot again. */
#include "base/sized.h"
#include "runtime/adjust/foot.h"
#include "runtime/kinematics/limb.h"
#include "runtime/model_space.h"

enum { MOST_SOLES = 4 };                /* A body with more legs is an arthropod, which walks on their tips. */
static const float BODY_RATE = 14;      /* Of the body's springs, in 1 / seconds. */
static const float ROLL_SHARE = 0.5f;   /* Animals pitch with a slope, but lean little across it. */
static const float MOST_REACH = 0.995f; /* Of a leg's length, so that the knee does not snap straight. */
static const float CLEAR_BEND = 0.25f;  /* The sine of a knee's angle that shows on which side it bends. */
static const float FOLDED_BEND = 0.01f; /* The same near a full fold, where a slight error moves the knee far. */
static const float LEAST_SPAN = 0.35f;  /* From the hip to a swinging ankle, in legs: a knee bent by 140 degrees. */
static const float LONGEST_STEP = 10;   /* Seconds. By then every spring is at rest. */

/* A leg before the body moves, in the model's space. */
typedef struct limb {
    vec3 hip, ankle;
    vec3 ankle_in_shin; /* In the lower joint's space. */
    float length;       /* From the hip to the knee to the ankle. */
    vec3 target;        /* For the ankle. */
    quat turn;          /* For the sole. */
} limb;

struct sinew_feet {
    sn_pool pool;
    sinew_feet_desc desc;
    int count, pelvis;
    sn_foot *feet;
    limb *limbs;
    float leg, weight;
    bool started;
    transform placement;
    sn_damped rise; /* Of the body, in the world's units. */
    sn_tilt tilt;
};

static bool is_leg(const sinew_skeleton *skeleton, sinew_leg leg) {
    int count = skeleton->joint_count;
    return leg.upper >= 0 && leg.lower >= 0 && leg.lower < count && leg.foot >= 0 && leg.foot < count &&
           leg.toes >= -1 && leg.toes < count && leg.upper != leg.lower &&
           sn_joint_is_under(skeleton, leg.lower, leg.upper) && !sn_joint_is_under(skeleton, leg.lower, leg.foot) &&
           (leg.toes < 0 || sn_joint_is_under(skeleton, leg.toes, leg.foot));
}

static sinew_status fill(sinew_feet *feet, sinew_report *report) {
    const sinew_feet_desc *desc = &feet->desc;
    const sinew_skeleton *skeleton = desc->skeleton;
    sn_role_list list = {skeleton, desc->roles, desc->role_count};
    sinew_leg found[SINEW_FEET_MAX_LEGS];
    const sinew_leg *legs = desc->legs ? desc->legs : found;
    feet->count = desc->legs ? desc->leg_count : sn_find_legs(&list, found);
    if (feet->count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT,
                       "feet: no joints play the roles of a leg; give the roles or the legs");
    feet->feet = SN_NEW(&feet->pool, sn_foot, feet->count);
    feet->limbs = SN_NEW(&feet->pool, limb, feet->count);
    if (feet->pool.failed)
        return SN_NO_MEMORY(report);
    feet->pelvis = sn_find_role(&list, "Hips");
    for (int i = 0; i < feet->count; i++) {
        if (!is_leg(skeleton, legs[i]) || !sn_foot_measure(skeleton, legs[i], feet->count > MOST_SOLES, &feet->feet[i]))
            return SN_FAIL(report, SINEW_ERROR_INPUT,
                           "feet: leg %d: its joints do not exist, are not in line or have no distance", i);
        feet->leg += feet->feet[i].length / (float)feet->count;
        int above = skeleton->parents[legs[i].upper];
        feet->pelvis = i == 0 && feet->pelvis < 0 ? above : feet->pelvis;
        while (feet->pelvis >= 0 && !sn_joint_is_under(skeleton, above, feet->pelvis))
            feet->pelvis = skeleton->parents[feet->pelvis];
        if (feet->pelvis < 0)
            return SN_FAIL(report, SINEW_ERROR_INPUT, "feet: the legs do not all hang from one joint");
    }
    return SINEW_OK;
}

sinew_status sinew_feet_create(const sinew_feet_desc *given, sinew_feet **feet, sinew_report *report) {
    sinew_feet_desc desc = SINEW_FEET_DESC_INIT;
    sized_copy(&desc, given);
    if (feet)
        *feet = NULL;
    if (!feet || !desc.skeleton || !desc.ground)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "feet: a skeleton, a ground query and a place for them are needed");
    if ((desc.legs && (desc.leg_count < 1 || desc.leg_count > SINEW_FEET_MAX_LEGS)) ||
        !(desc.max_step > 0 && desc.max_tilt >= 0 && desc.max_stray >= 0 && desc.body_tilt >= 0) ||
        !isfinite(desc.max_step + desc.max_tilt + desc.max_stray + desc.body_tilt))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "feet: the count of legs, a limit or the body's tilt is out of range");
    sn_pool pool = sn_pool_make(&desc.skeleton->pool.allocator);
    sinew_feet *made = SN_NEW(&pool, sinew_feet, 1);
    if (!made)
        return SN_NO_MEMORY(report);
    *made = (sinew_feet){.pool = pool, .desc = desc, .weight = 1};
    sinew_status status = fill(made, report);
    if (status == SINEW_OK)
        *feet = made;
    else
        sinew_feet_destroy(made);
    return status;
}

void sinew_feet_destroy(sinew_feet *feet) {
    if (feet)
        sn_pool_release(&feet->pool);
}

void sinew_feet_reset(sinew_feet *feet) { feet->started = false; }
void sinew_feet_set_weight(sinew_feet *feet, float weight) { feet->weight = clampf(weight, 0, 1); }

const sinew_leg *sinew_feet_leg(const sinew_feet *feet, int index) {
    return index >= 0 && index < feet->count ? &feet->feet[index].leg : NULL;
}

bool sinew_feet_is_planted(const sinew_feet *feet, int index) {
    return feet->started && index >= 0 && index < feet->count && feet->feet[index].planted;
}

static vec3 place_of(const sinew_pose *pose, int joint) {
    affine matrix = sinew_pose_attachment(pose, joint, NULL);
    return affine_origin(&matrix);
}

/* A turn of stance space, in the model's space and at the feet's weight. */
static quat model_turn(const sinew_feet *feet, quat turn) {
    vec3 axis = quat_unrotate(feet->placement.rotation, quat_xyz(turn));
    return quat_nlerp(quat_identity(), (quat){axis.x, axis.y, axis.z, turn.w}, feet->weight);
}

static vec3 model_shift(const sinew_feet *feet, vec3 shift) {
    return v3_scale(quat_unrotate(feet->placement.rotation, shift), feet->weight / feet->placement.scale.y);
}

static limb read_limb(const sinew_feet *feet, sn_foot *foot, const sinew_pose *pose) {
    affine lower = sinew_pose_attachment(pose, foot->leg.lower, NULL), inward;
    sn_affine_invert(&lower, &inward);
    limb l = {.hip = place_of(pose, foot->leg.upper), .ankle = place_of(pose, foot->leg.foot)};
    vec3 thigh = v3_sub(affine_origin(&lower), l.hip), shin = v3_sub(l.ankle, affine_origin(&lower));
    vec3 bend = v3_cross(v3_unit(thigh), v3_unit(shin));
    if (v3_length(bend) > (v3_dot(thigh, shin) < 0 ? FOLDED_BEND : CLEAR_BEND))
        foot->hinge = carry_axis(&inward, bend);
    l.ankle_in_shin = affine_point(&inward, l.ankle);
    l.length = v3_length(thigh) + v3_length(shin);
    l.target = v3_add(l.ankle, model_shift(feet, foot->shift));
    l.turn = model_turn(feet, foot->turn);
    return l;
}

/* Of the plane that fits the feet's lifts best, with less of it across the body. */
static vec3 body_slope(const sinew_feet *feet, const sn_stance *stance) {
    vec3 mean = v3(0, 0, 0);
    for (int i = 0; i < feet->count; i++)
        mean = v3_madd(mean, feet->feet[i].place, 1 / (float)feet->count);
    /* Feet in one line leave the slope across it open, and this keeps that at 0. */
    const float least_spread = 0.03f; /* In legs. */
    float xx = squaref(least_spread * stance->leg), zz = xx, xz = 0, xy = 0, zy = 0;
    for (const sn_foot *foot = feet->feet; foot < feet->feet + feet->count; foot++) {
        vec3 p = quat_unrotate(feet->placement.rotation, v3_sub(foot->place, mean));
        xx += p.x * p.x;
        xz += p.x * p.z;
        zz += p.z * p.z;
        xy += p.x * foot->shift.y;
        zy += p.z * foot->shift.y;
    }
    vec3 slope = v3(ROLL_SHARE * (xy * zz - zy * xz), 0, zy * xx - xy * xz);
    return quat_rotate(feet->placement.rotation, v3_scale(slope, 1 / (xx * zz - xz * xz)));
}

/* How far a hip must sink for its leg to reach the target. */
static float needed_drop(const limb *l, vec3 hip) {
    const float most_leverage = 3; /* Sinking helps little where a leg lies nearly level. */
    float reach = maxf(v3_distance(l->hip, l->ankle), MOST_REACH * l->length);
    vec3 span = v3_sub(hip, l->target);
    float drop = span.y - sqrtf(maxf(squaref(reach) - squaref(span.x) - squaref(span.z), 0));
    return maxf(minf(drop, most_leverage * (v3_length(span) - reach)), 0);
}

/* The body's rise in the model's space, after it has turned about `centre`. */
static float follow_feet(sinew_feet *feet, const sn_stance *stance, vec3 centre, quat turn) {
    float scale = feet->placement.scale.y, goal = INFINITY, ledge = stance->moved.y;
    bool has_ground = false;
    for (int i = 0; i < feet->count; i++) {
        limb *l = &feet->limbs[i];
        vec3 hip = v3_add(centre, quat_rotate(turn, v3_sub(l->hip, centre)));
        goal = minf(goal, (l->target.y - l->ankle.y - (hip.y - l->hip.y)) * scale);
        ledge -= v3_dot(feet->feet[i].slope, stance->moved) / (float)feet->count;
        has_ground |= feet->feet[i].has_ground;
    }
    /* Where the placement jumps onto a stair, the body stays where it was in the world, and then follows. */
    if (stance->is_first)
        feet->rise = (sn_damped){goal, 0};
    else if (has_ground && fabsf(ledge) > SN_LEDGE * stance->leg)
        feet->rise.value -= feet->weight * ledge;
    damp_toward(&feet->rise, goal, BODY_RATE, stance->seconds);
    float most = feet->desc.max_step * stance->leg, rise = clampf(feet->rise.value, -most, most) / scale, drop = 0;
    for (int i = 0; i < feet->count; i++) {
        vec3 hip = v3_add(centre, quat_rotate(turn, v3_sub(feet->limbs[i].hip, centre)));
        drop = maxf(drop, feet->feet[i].closeness * needed_drop(&feet->limbs[i], v3(hip.x, hip.y + rise, hip.z)));
    }
    feet->rise.value = maxf((rise - drop) * scale, -most);
    return feet->rise.value / scale;
}

/* Returns the turn that the body took. */
static quat move_body(sinew_feet *feet, sinew_pose *pose, const sn_stance *stance) {
    vec3 centre = v3(0, 0, 0);
    for (int i = 0; i < feet->count; i++)
        centre = v3_madd(centre, feet->limbs[i].hip, 1 / (float)feet->count);
    quat turn = quat_identity();
    if (feet->count > 2)
        turn = model_turn(
            feet, sn_tilt_follow(&feet->tilt, body_slope(feet, stance), feet->desc.body_tilt, BODY_RATE, stance));
    vec3 arm = v3_sub(place_of(pose, feet->pelvis), centre), shift = v3_sub(quat_rotate(turn, arm), arm);
    shift.y += follow_feet(feet, stance, centre, turn);
    sn_pose_move(pose, feet->pelvis, turn, shift);
    return turn;
}

/* A hip that sinks and a foot that rises can meet in a high step, and the knee would then whip round. So a foot that is
 * clear of the ground gives way, along the line that it has from the hip in the clip. */
static vec3 unfolded_target(const sn_foot *foot, const limb *l, vec3 hip) {
    vec3 span = v3_sub(l->ankle, l->hip), along = v3_unit(span);
    float missing = minf(v3_length(span), LEAST_SPAN * l->length) - v3_dot(v3_sub(l->target, hip), along);
    return v3_madd(l->target, along, (1 - foot->closeness) * maxf(missing, 0));
}

static void reach(const sinew_feet *feet, const sn_foot *foot, const limb *l, quat body_turn, sinew_pose *pose) {
    const vec3 no_shift = {0, 0, 0};
    sinew_leg leg = foot->leg;
    affine lower = sinew_pose_attachment(pose, leg.lower, NULL);
    vec3 hip = place_of(pose, leg.upper);
    sn_limb_goal points = {.upper = hip,
                           .middle = affine_origin(&lower),
                           .end = affine_point(&lower, l->ankle_in_shin),
                           .target = unfolded_target(foot, l, hip),
                           .hinge = carry_axis(&lower, foot->hinge)};
    sn_limb_turns turns = sn_limb_solve(&points);
    sn_pose_move(pose, leg.lower, turns.bend, no_shift);
    sn_pose_move(pose, leg.upper, turns.swing, no_shift);

    /* The foot undoes whatever turns it inherited, and goes to the end of the shin if it does not hang there. */
    bool on_shin = sn_joint_is_under(pose->skeleton, leg.foot, leg.lower);
    quat inherited = sn_joint_is_under(pose->skeleton, leg.foot, feet->pelvis) ? body_turn : quat_identity();
    if (sn_joint_is_under(pose->skeleton, leg.foot, leg.upper))
        inherited = quat_mul(on_shin ? quat_mul(turns.swing, turns.bend) : turns.swing, inherited);
    vec3 shift = no_shift;
    if (!on_shin) {
        lower = sinew_pose_attachment(pose, leg.lower, NULL);
        shift = v3_sub(affine_point(&lower, l->ankle_in_shin), place_of(pose, leg.foot));
    }
    quat wanted = foot->sole == leg.foot ? l->turn : quat_identity();
    sn_pose_move(pose, leg.foot, quat_mul(wanted, quat_conjugate(inherited)), shift);
    if (foot->sole != leg.foot)
        sn_pose_move(pose, foot->sole, l->turn, no_shift);
}

/* A number that is not finite would stay in the springs for good. */
static bool legs_are_finite(const sinew_feet *feet, const sinew_pose *pose) {
    for (const sn_foot *foot = feet->feet; foot < feet->feet + feet->count; foot++) {
        affine shin = sinew_pose_attachment(pose, foot->leg.lower, NULL);
        affine tip = sinew_pose_attachment(pose, foot->point_joints[SN_SOLE_TIP], NULL);
        if (!sn_affine_is_finite(&shin) || !sn_affine_is_finite(&tip))
            return false;
    }
    return true;
}

bool sinew_feet_step(sinew_feet *feet, sinew_pose *pose, const sinew_transform *placement, float seconds) {
    transform now = placement ? *placement : transform_identity();
    affine matrix = affine_from_transform(now);
    if (!skeletons_are_alike(pose->skeleton, feet->desc.skeleton) || !sn_affine_is_finite(&matrix) ||
        !(now.scale.y > 0) || !isfinite(seconds))
        return false;
    if (feet->weight == 0) {
        sinew_feet_reset(feet);
        return true;
    }
    if (!legs_are_finite(feet, pose))
        return false;
    now.rotation = quat_unit(now.rotation);
    transform before = feet->started ? feet->placement : now;
    sn_stance stance = {.desc = &feet->desc,
                        .from_model = affine_from_transform((transform){{0, 0, 0}, now.rotation, now.scale}),
                        .origin = now.translation,
                        .moved = v3_sub(now.translation, before.translation),
                        .leg = feet->leg * now.scale.y,
                        .seconds = clampf(seconds, 0, LONGEST_STEP),
                        .is_first = !feet->started};
    feet->placement = now;
    for (int i = 0; i < feet->count; i++) {
        sn_foot_step(&feet->feet[i], pose, &stance);
        feet->limbs[i] = read_limb(feet, &feet->feet[i], pose);
    }
    quat body_turn = move_body(feet, pose, &stance);
    for (int i = 0; i < feet->count; i++)
        reach(feet, &feet->feet[i], &feet->limbs[i], body_turn, pose);
    feet->started = true;
    return true;
}
