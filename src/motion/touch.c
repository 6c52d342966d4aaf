/* Lengths are in legs. Every correction fades in with a distance of the source, so none starts with a jump. */
#include "motion/touch.h"

#include "runtime/kinematics/limb.h"

#define SINKING 0.012f        /* How far skin may lie under the floor: a sole's own give. */
#define LARGE_FOOT_GIVE 0.15f /* And this share of what a foot is longer than usual. */
#define HEM_HEIGHT 0.2f       /* Skin of the trunk that hangs lower than this is a garment's. */

/* A person's measures, for a source, which may have no mesh. */
#define USUAL_PALM 0.09f
#define USUAL_FOOT 0.18f /* From the ankle to the ball. */
#define HAND_RADIUS 0.035f
#define TRUNK_RADIUS 0.16f
#define HEAD_RADIUS 0.12f
#define SKULL_OFFSET v3(0, 0.09f, 0.02f) /* From the head's joint to its middle. */
#define LONGEST_TRUNK 0.9f               /* From the hips to the shoulders. With more, the source is no person. */

/* Each of these is a range, over which a state fades from 1 to 0. */
#define FOOT_DOWN 0.08f, 0.3f      /* The height of the heel. */
#define LYING 0.3f, 0.5f           /* The height of the hips or the shoulders, whichever is higher. */
#define SITTING 0.18f, 0.3f        /* The height of the hips. */
#define KNEELING 0.15f, 0.3f       /* The height of the knee. */
#define HAND_DOWN 0.05f, 0.25f     /* The height of the palm. */
#define TOUCHING 0.02f, 0.09f      /* The gap between a hand and the body. */
#define HANDS_TOGETHER 0.12f, 0.3f /* The distance between the palms. */

/* Radians by which a joint may lift its part off the floor. */
#define MOST_NECK_RAISE 0.4f
#define MOST_TAIL_RAISE 1.5f

static int limb_start(const sn_touch *touch, int limb) { return touch->transfer->limbs[limb].links[SN_UPPER]; }
static int limb_link(const sn_touch *touch, int limb, int joint) { return touch->transfer->limbs[limb].links[joint]; }

/* Along the fingers, in the hand's space. */
static vec3 hand_axis(const sn_body_limb *arm) { return quat_rotate(arm->hand_frame, SN_LEFTWARD); }

static vec3 rest_hand_axis(const sn_touch *touch, int limb) {
    const sn_character *body = &touch->transfer->target;
    return quat_rotate(body->rest[body->limbs[limb].joints[SN_END]].rotation, hand_axis(&body->limbs[limb]));
}

sinew_status sn_touch_prepare(sn_touch *touch, sn_transfer *t, const sn_cast *target, sn_pool *pool,
                              sinew_report *report) {
    const sinew_model *model = target->model;
    *touch = (sn_touch){.transfer = t, .hull = {t->links, NULL, t->link_count, false}};
    touch->bends = t->target.skeleton->joint_count == model->node_count;
    int *carriers = SN_NEW(pool, int, model->node_count);
    if (!carriers)
        return SN_NO_MEMORY(report);
    for (int w = 0; w < t->write_count; w++)
        if (t->writes[w].joint < model->node_count)
            carriers[t->writes[w].joint] = t->writes[w].link;
    for (int i = 0; i < model->node_count; i++) {
        int node = target->frame.order[i];
        if (carriers[node] == SN_WORLD_LINK && model->nodes[node].parent >= 0)
            carriers[node] = carriers[model->nodes[node].parent];
    }
    SN_TRY(sn_hull_gather(&touch->hull, model, &target->frame, &t->target.rest_space, carriers, pool, report));
    t->fingers_slide |= touch->hull.any; /* Their places are needed now. */
    for (int l = 0; l < SN_LIMBS; l++) {
        int next = l + 1 < SN_LIMBS ? limb_start(touch, l + 1) : t->link_count;
        bool shoulder = l + 1 < SN_LIMBS && t->links[next].anchor > limb_start(touch, l);
        touch->limb_ends[l] = next - shoulder;
    }
    float lowest = sn_hull_lowest(&touch->hull, SN_HIPS_LINK, t->chest_link + 1).y;
    touch->hem = lowest < HEM_HEIGHT ? 1 : 0;
    for (int l = SN_ARMS; l < SN_LIMBS && !t->target.quadruped; l++) {
        int hand = limb_link(touch, l, SN_END);
        float reach = 0;
        for (int link = hand; hand >= 0 && link < touch->limb_ends[l]; link++)
            reach = maxf(reach, sn_hull_extent(&touch->hull, link, t->links[hand].rest, rest_hand_axis(touch, l)));
        touch->palms[l & 1] = reach > 0 ? minf(0.45f * reach, 0.4f * t->target.limbs[l].length) : USUAL_PALM;
    }
    return SINEW_OK;
}

/* Moves a foot or a hand, which keeps its turn, by the two bones over it. */
static void move_end(const sn_touch *touch, int limb, vec3 shift) {
    sn_driven_link *links = touch->hull.links;
    int upper = limb_link(touch, limb, SN_UPPER);
    int lower = limb_link(touch, limb, SN_LOWER);
    int end = limb_link(touch, limb, SN_END);
    if (end < 0 || !touch->bends || v3_length2(shift) < 1e-12f)
        return;
    sn_limb_goal bones = {links[upper].position, links[lower].position, links[end].position,
                          v3_add(links[end].position, shift),
                          .hinge = quat_rotate(links[upper].turn, touch->transfer->limbs[limb].hinge)};
    /* It does not snap straight, unless it is so already. */
    float length = v3_distance(bones.upper, bones.middle) + v3_distance(bones.middle, bones.end);
    float span = v3_distance(bones.upper, bones.end);
    float wanted = v3_distance(bones.upper, bones.target);
    if (wanted > span && length - span > 1e-6f) {
        float slack = 0.8f * (length - span);
        bones.target = v3_lerp(bones.upper, bones.target, (span + slack * tanhf((wanted - span) / slack)) / wanted);
    }
    sn_limb_turns turns = sn_limb_solve(&bones);
    sn_hull_turn(&touch->hull, lower, turns.bend);
    sn_hull_turn(&touch->hull, upper, turns.swing);
    sn_hull_turn(&touch->hull, end, quat_conjugate(quat_mul(turns.swing, turns.bend)));
}

static float lowest_of(const sn_touch *touch, int first, int end) {
    return first < 0 ? INFINITY : sn_hull_lowest(&touch->hull, first, end).y;
}

/* The feet that are on the floor stay there. */
static void raise_body(const sn_touch *touch, float rise) {
    const sn_transfer *t = touch->transfer;
    float planted[SN_LIMBS] = {0};
    for (int l = 0; l < t->target.foot_count; l++) {
        const sn_body_limb *limb = &t->target.limbs[l];
        planted[l] =
            1 - smoothstepf(FOOT_DOWN, t->links[limb_link(touch, l, limb->bone_count)].position.y + limb->heel.y);
    }
    sn_hull_shift(&touch->hull, v3(0, rise, 0));
    for (int l = 0; l < t->target.foot_count; l++)
        move_end(touch, l, v3(0, -planted[l] * rise, 0));
}

static void settle_trunk(const sn_touch *touch, const sn_placed *source, float ground, float upright) {
    const sn_transfer *t = touch->transfer;
    float hips = body_centre(&t->source, source, SN_LEGS).y - ground;
    float shoulders = body_centre(&t->source, source, SN_ARMS).y - ground;
    float resting = maxf(1 - smoothstepf(LYING, maxf(hips, shoulders)), 1 - smoothstepf(SITTING, hips));
    float clearance = lowest_of(touch, SN_HIPS_LINK, t->chest_link + 1);
    if (!isfinite(clearance))
        return;
    clearance = lerpf(clearance, maxf(clearance, 0), touch->hem * upright);
    float rise = lerpf(maxf(-clearance, 0), -clearance, resting);
    if (rise != 0)
        raise_body(touch, rise);

    /* A thick knee that kneels holds the body higher. */
    rise = 0;
    for (int l = 0; l < t->target.foot_count; l++) {
        float kneeling = 1 - smoothstepf(KNEELING, source[t->source.limbs[l].joints[SN_LOWER]].position.y - ground);
        if (kneeling > 0)
            rise = maxf(rise, kneeling * (-SINKING -
                                          lowest_of(touch, limb_start(touch, l), limb_link(touch, l, SN_LOWER) + 1)));
    }
    if (rise > 0)
        raise_body(touch, rise);
}

static vec3 source_palm(const sn_touch *touch, const sn_placed *source, int limb) {
    const sn_body_limb *arm = &touch->transfer->source.limbs[limb];
    const sn_placed *hand = &source[arm->joints[SN_END]];
    return v3_madd(hand->position, quat_rotate(hand->rotation, hand_axis(arm)), USUAL_PALM);
}

static vec3 target_palm(const sn_touch *touch, int limb) {
    const sn_driven_link *hand = &touch->hull.links[limb_link(touch, limb, SN_END)];
    return v3_madd(hand->position, quat_rotate(hand->turn, rest_hand_axis(touch, limb)), touch->palms[limb & 1]);
}

/* Where the target's palm touches the part of it that the links from `first` to `last` carry. `origin` is inside. */
static vec3 on_surface(const sn_touch *touch, int first, int last, vec3 origin, vec3 outward, float gap) {
    const sn_driven_link *links = touch->hull.links;
    int nearest = first;
    for (int link = first + 1; link <= last; link++)
        nearest =
            v3_dot(v3_sub(origin, links[link].position), quat_rotate(links[link].turn, SN_UPWARD)) > 0 ? link : nearest;
    vec3 rest =
        v3_add(links[nearest].rest, quat_unrotate(links[nearest].turn, v3_sub(origin, links[nearest].position)));
    float extent = sn_hull_extent(&touch->hull, nearest, rest, quat_unrotate(links[nearest].turn, outward));
    return v3_madd(origin, outward, (extent > 0 ? extent : TRUNK_RADIUS) + HAND_RADIUS + maxf(gap, 0));
}

static float nearness(float gap) { return 1 - smoothstepf(TOUCHING, gap); }

/* The middle of the head's flesh, as it is posed. */
static vec3 skull_centre(const sn_touch *touch, int head) {
    const sn_driven_link *link = &touch->hull.links[head];
    float centre[3];
    for (int axis = 0; axis < 3; axis++)
        centre[axis] = (sn_hull_extent(&touch->hull, head, link->rest, v3_axis(axis)) -
                        sn_hull_extent(&touch->hull, head, link->rest, v3_neg(v3_axis(axis)))) /
                       2;
    return link_carry(link, v3_add(link->rest, v3_load(centre)));
}

/* The shift that brings a hand to where the source's lies on its trunk or its head. */
static vec3 toward_body(const sn_touch *touch, const sn_placed *source, int limb) {
    const sn_transfer *t = touch->transfer;
    vec3 palm = source_palm(touch, source, limb);
    vec3 hips = body_centre(&t->source, source, SN_LEGS);
    vec3 shoulders = body_centre(&t->source, source, SN_ARMS);
    float along = v3_dot(v3_sub(palm, hips), v3_sub(shoulders, hips)) / v3_distance2(shoulders, hips);
    vec3 outward = v3_sub(palm, v3_lerp(hips, shoulders, along));
    float gap = v3_length(outward) - TRUNK_RADIUS - HAND_RADIUS;
    /* An arm that hangs past the hips touches nothing. */
    float weight = nearness(gap) * smoothstepf(0, 0.2f, along) * (1 - smoothstepf(0.9f, 1.1f, along));
    vec3 shift = v3(0, 0, 0);
    if (weight > 0) {
        vec3 origin =
            v3_lerp(link_carry(&t->links[SN_HIPS_LINK], body_centre(&t->target, t->target.rest, SN_LEGS)),
                    link_carry(&t->links[t->chest_link], body_centre(&t->target, t->target.rest, SN_ARMS)), along);
        vec3 goal = on_surface(touch, SN_HIPS_LINK, t->chest_link, origin, v3_unit(outward), gap);
        shift = v3_scale(v3_sub(goal, target_palm(touch, limb)), weight);
    }
    int head = t->source.roles[SN_HEAD];
    if (head < 0 || t->target.roles[SN_HEAD] < 0)
        return shift;
    vec3 skull = v3_add(source[head].position, quat_rotate(body_turn(&t->source, source, head), SKULL_OFFSET));
    gap = v3_distance(palm, skull) - HEAD_RADIUS - HAND_RADIUS;
    if (nearness(gap) <= 0)
        return shift;
    int own = t->tail_link - 1;
    vec3 goal = on_surface(touch, own, own, skull_centre(touch, own), v3_unit(v3_sub(palm, skull)), gap);
    return v3_lerp(shift, v3_sub(goal, target_palm(touch, limb)), nearness(gap));
}

static void place_hands(const sn_touch *touch, const sn_placed *source, float ground) {
    const sn_transfer *t = touch->transfer;
    vec3 shifts[2] = {{0, 0, 0}, {0, 0, 0}};
    for (int l = SN_ARMS; l < SN_LIMBS; l++)
        if (t->source.limbs[l].joints[SN_END] < 0 || limb_link(touch, l, SN_END) < 0)
            return;
    /* The person's measures fit only a source with a person's proportions. */
    float trunk = v3_distance(body_centre(&t->source, source, SN_LEGS), body_centre(&t->source, source, SN_ARMS));
    for (int side = 0; touch->hull.any && trunk < LONGEST_TRUNK && side < 2; side++)
        shifts[side] = toward_body(touch, source, SN_ARMS + side);

    vec3 apart = v3_sub(source_palm(touch, source, SN_ARMS), source_palm(touch, source, SN_ARMS + 1));
    float together = 1 - smoothstepf(HANDS_TOGETHER, v3_length(apart));
    vec3 ours =
        v3_sub(v3_add(target_palm(touch, SN_ARMS), shifts[0]), v3_add(target_palm(touch, SN_ARMS + 1), shifts[1]));
    vec3 closing =
        v3_scale(v3_madd(ours, apart, -(touch->palms[0] + touch->palms[1]) / (2 * USUAL_PALM)), together / 2);
    for (int side = 0; side < 2; side++) {
        int l = SN_ARMS + side;
        vec3 shift = v3_madd(shifts[side], closing, side == SN_LEFT ? -1 : 1);
        float height = source_palm(touch, source, l).y - ground - HAND_RADIUS;
        float lowest = lowest_of(touch, limb_link(touch, l, SN_END), touch->limb_ends[l]);
        lowest = isfinite(lowest) ? lowest : target_palm(touch, l).y - HAND_RADIUS;
        float down = 1 - smoothstepf(HAND_DOWN, height);
        shift.y = maxf(lerpf(shift.y, maxf(height - 0.03f, 0) - lowest, down), -lowest);
        move_end(touch, l, shift);
    }
}

/* Turns the arm sideways, by about the least angle that takes its palm out of the ellipsoid round the head. */
static void clear_head(const sn_touch *touch, int limb) {
    enum { STEPS = 24 };
    const float most = radiansf(limb & 1 ? 75 : -75);
    const sn_transfer *t = touch->transfer;
    int head = t->tail_link - 1;
    if (t->target.roles[SN_HEAD] < 0 || touch->hull.flesh[head].count == 0 || limb_link(touch, limb, SN_END) < 0)
        return;
    float radii[3];
    for (int axis = 0; axis < 3; axis++)
        radii[axis] = HAND_RADIUS + (sn_hull_extent(&touch->hull, head, t->links[head].rest, v3_axis(axis)) +
                                     sn_hull_extent(&touch->hull, head, t->links[head].rest, v3_neg(v3_axis(axis)))) /
                                        2;
    vec3 centre = skull_centre(touch, head);
    vec3 shoulder = t->links[limb_start(touch, limb)].position;
    vec3 arm = v3_sub(target_palm(touch, limb), shoulder);
    vec3 forward = quat_rotate(t->links[t->chest_link].turn, SN_FORWARD);
    float angle = 0;
    for (int step = 0; step < STEPS; step++) {
        vec3 palm = v3_add(shoulder, quat_rotate(quat_axis_angle(forward, angle), arm));
        vec3 inside = v3_mul(quat_unrotate(t->links[head].turn, v3_sub(palm, centre)),
                             v3(1 / radii[0], 1 / radii[1], 1 / radii[2]));
        angle += most / STEPS * (1 - smoothstepf(0.95f, 1.15f, v3_length(inside)));
    }
    /* Only an arm that is raised passes beside the head. */
    float raised =
        smoothstepf(0.2f, 0.6f, quat_unrotate(t->links[t->chest_link].turn, arm).y / t->target.limbs[limb].length);
    sn_hull_turn(&touch->hull, limb_start(touch, limb), quat_axis_angle(forward, raised * angle));
}

void sn_touch_apply(const sn_touch *touch, const sn_placed *source, float ground) {
    const sn_transfer *t = touch->transfer;
    const sn_hull *hull = &touch->hull;
    float upright =
        t->target.quadruped ? 0 : smoothstepf(0.3f, 0.6f, quat_rotate(t->links[SN_HIPS_LINK].turn, SN_UPWARD).y);
    if (hull->any)
        settle_trunk(touch, source, ground, upright);
    if (!t->target.quadruped && touch->bends)
        place_hands(touch, source, ground);
    if (!hull->any)
        return;
    for (int l = 0; l < SN_LIMBS; l++) {
        int end = touch->limb_ends[l];
        if (l >= t->target.foot_count) {
            if (touch->clears_head)
                clear_head(touch, l);
            sn_hull_raise(hull, limb_start(touch, l), limb_start(touch, l), end, 0, 1);
            continue;
        }
        /* A large foot that were lifted for the last of its toe would be seen to leave its place as it rolls. */
        float give = SINKING + LARGE_FOOT_GIVE * maxf(t->target.limbs[l].ball.z - USUAL_FOOT, 0);
        float depth = -give - lowest_of(touch, limb_link(touch, l, SN_END), end);
        if (depth > 0)
            move_end(touch, l, v3(0, depth, 0));
    }
    for (int link = t->chest_link + 1; link < t->tail_link + t->tail_length; link++)
        sn_hull_raise(hull, link, link, link < t->tail_link ? t->tail_link : link + 1, -SINKING,
                      link < t->tail_link ? MOST_NECK_RAISE : MOST_TAIL_RAISE);

    /* What is still under the floor lifts the whole body, unless that stands on its feet. */
    float depth = -SINKING - lowest_of(touch, SN_HIPS_LINK, hull->link_count);
    float standing =
        t->target.quadruped ? smoothstepf(0.5f, 0.7f, body_centre(&t->source, source, SN_LEGS).y - ground) : upright;
    if (depth > 0)
        sn_hull_shift(hull, v3(0, depth * (1 - standing), 0));
}
