/* The trunk takes the source's turns, and the limbs its directions, so that neither rest pose matters to them. */
#include "runtime/retarget/transfer.h"
#include "runtime/kinematics/limb.h"

#define STRAIGHTEST 0.997f /* Of a leg's length. Past it, the least change of reach would throw the knee. */
#define USUAL_FOOT 0.2f    /* From the ankle to the ball. A longer foot is tilted less, or it would lift the leg. */
#define USUAL_HIPS 0.3f    /* From hip to hip. A wider pelvis is rolled less, for the same reason. */

static inline void set_link(sn_transfer *t, int index, quat turn) {
    sn_driven_link *link = &t->links[index];
    link->turn = turn;
    link->position = link_carry(&t->links[link->anchor], link->rest);
}

/* The least turn between unit vectors. */
static inline quat swing(vec3 from, vec3 to) {
    vec3 axis = v3_cross(from, to);
    float w = 1 + v3_dot(from, to);
    return w > 1e-5f ? quat_unit((quat){axis.x, axis.y, axis.z, w}) : quat_between(from, to);
}

/* The calibrated hinge, drawn to the plane in which the limb really bends where that is clear. */
static vec3 source_hinge(const sn_body_limb *limb, const sn_placed *source, vec3 upper, vec3 lower) {
    vec3 hinge = quat_rotate(source[limb->hinge_joint].rotation, limb->hinge), bend = v3_cross(upper, lower);
    float agreement = v3_dot(bend, hinge);
    return v3_madd(hinge, bend, 4 * smoothstepf(0.1f, 0.7f, agreement));
}

float sn_excess_width(const sn_character *body) {
    float width =
        fabsf(body->rest[body->limbs[0].joints[0]].position.x - body->rest[body->limbs[1].joints[0]].position.x);
    return body->quadruped ? 0 : 1 - USUAL_HIPS / maxf(width, USUAL_HIPS);
}

static quat pelvis_turn(const sn_transfer *t, const sn_placed *source, float swivel) {
    quat turn = body_turn(&t->source, source, body_pelvis(&t->source));
    if (t->source.rest_is_pose && !t->source.quadruped) /* The legs may hang from joints of their own. */
        turn = quat_mul(swing(quat_rotate(turn, body_across(&t->source, t->source.rest, SN_LEGS)),
                              body_across(&t->source, source, SN_LEGS)),
                        turn);
    float excess = sn_excess_width(&t->target);
    if (excess <= 0)
        return turn;
    turn = quat_mul(quat_axis_angle(SN_UPWARD, swivel), turn);
    vec3 left = quat_rotate(turn, SN_LEFTWARD), flat = v3_unit_or(level(left), left);
    float calm = excess * smoothstepf(0.5f, 0.85f, quat_rotate(turn, SN_UPWARD).y);
    return quat_mul(swing(left, v3_unit(v3_lerp(left, flat, calm))), turn);
}

static inline quat blended_turn(const sn_character *body, const sn_placed *source, const sn_turn_blend *b) {
    return quat_nlerp(body_turn(body, source, b->from), body_turn(body, source, b->to), b->share);
}

/* Spines of other proportions bend to other places. Bring the line from hips to shoulders to the source's. */
static void match_lean(sn_transfer *t, const sn_placed *source, const sn_pose_goal *stance) {
    const sn_character *from = &t->source;
    int chest = body_chest(from);
    vec3 theirs = body_centre(from, source, SN_ARMS);
    if (from->rest_is_pose) /* As if unshrugged. */
        theirs = v3_add(source[chest].position,
                        quat_rotate(body_turn(from, source, chest),
                                    v3_sub(body_centre(from, from->rest, SN_ARMS), from->rest[chest].position)));
    theirs = v3_unit(v3_sub(theirs, body_centre(from, source, SN_LEGS)));
    theirs = v3_unit(v3_madd(theirs, v3_cross(stance->across, theirs), t->own_lean));
    vec3 ours =
        v3_sub(link_carry(&t->links[t->chest_link], body_centre(&t->target, t->target.rest, SN_ARMS)), stance->centre);
    quat correction = swing(v3_unit(ours), theirs);
    for (int link = SN_HIPS_LINK + 1; link <= t->chest_link; link++)
        set_link(t, link, quat_mul(correction, t->links[link].turn));
}

static void read_trunk(sn_transfer *t, const sn_placed *source, sn_bias bias, sn_pose_goal *stance) {
    const sn_character *from = &t->source, *to = &t->target;
    sn_driven_link *hips = &t->links[SN_HIPS_LINK];
    vec3 rest = body_centre(to, to->rest, SN_LEGS);
    stance->centre = body_centre(from, source, SN_LEGS);
    stance->centre.y -= bias.ground;
    if (to->quadruped)
        stance->centre.y *= rest.y / maxf(body_centre(from, from->rest, SN_LEGS).y, 0.1f);
    else
        stance->centre.y += from->limbs[0].heel.y - to->limbs[0].heel.y;
    hips->turn = pelvis_turn(t, source, bias.swivel);
    hips->position = v3_add(stance->centre, quat_rotate(hips->turn, v3_sub(hips->rest, rest)));
    stance->across = quat_rotate(hips->turn, SN_LEFTWARD);
    const sn_turn_blend *b = t->blends;
    for (; b < t->blends + t->blend_count && b->link <= t->chest_link; b++)
        set_link(t, b->link, blended_turn(from, source, b));
    if (!to->quadruped)
        match_lean(t, source, stance);
    for (; b < t->blends + t->blend_count; b++)
        set_link(t, b->link, blended_turn(from, source, b));
}

/* Near zero this is nearly zero, and far from it the angle itself. */
static float deaden(float angle, float band) { return angle * angle * angle / (angle * angle + band * band); }

/* Near the floor a sole that is nearly flat is laid flat. */
static quat settle_foot(const sn_body_limb *limb, quat turn, float nearness) {
    nearness *= smoothstepf(0.25f, 0.5f, turn.w * turn.w + turn.y * turn.y); /* Not when it is upside down. */
    if (nearness <= 0)
        return turn;
    quat heading = quat_twist(turn, SN_UPWARD);
    vec3 tilt = quat_to_rotvec(quat_mul(quat_conjugate(heading), turn));
    float size = maxf(limb->ball.z, -limb->ball.y), excess = maxf(size / USUAL_FOOT, 1);
    float gain = (0.85f + 0.15f / (excess * excess)) / excess;
    vec3 settled = v3(gain * deaden(tilt.x, radiansf(5 + 20 * (1 - gain))), 0, gain * deaden(tilt.z, radiansf(25)));
    return quat_mul(heading, quat_from_rotvec(v3_lerp(tilt, settled, nearness)));
}

/* From an animal's hip to its foot when it stands square, though it was bound in mid-stride. */
static vec3 square_stance(const sn_character *body, int l) {
    vec3 chords[2];
    for (int k = 0; k < 2; k++) {
        const sn_body_limb *limb = &body->limbs[l ^ k];
        chords[k] = v3_sub(body->rest[limb_foot(limb)].position, body->rest[limb->joints[SN_UPPER]].position);
    }
    return v3((chords[0].x - chords[1].x) / 2, minf(chords[0].y, chords[1].y), (chords[0].z + chords[1].z) / 2);
}

static void read_foot(const sn_transfer *t, const sn_placed *source, int l, float ground, sn_footing *foot) {
    const sn_body_limb *theirs = &t->source.limbs[l], *ours = &t->target.limbs[l];
    const sn_driven_link *top = &t->links[t->limbs[l].links[SN_UPPER]];
    int joint = limb_foot(theirs);
    quat turn = body_turn(&t->source, source, joint);
    foot->marks[SN_ANKLE] = source[joint].position;
    foot->marks[SN_HEEL] = v3_add(source[joint].position, quat_rotate(turn, theirs->heel));
    foot->marks[SN_BALL] = v3_add(source[joint].position, quat_rotate(turn, theirs->ball));
    foot->clearance = minf(foot->marks[SN_HEEL].y, foot->marks[SN_BALL].y) - ground;
    float nearness = 1 - smoothstepf(0.1f, 0.45f, foot->clearance);
    foot->turn = settle_foot(ours, turn, nearness);
    foot->lift = sole_lift(ours, foot->turn);

    /* A person's leg keeps its direction and its share of full length; an animal's, its stray from where it stands. */
    vec3 chord = v3_sub(source[joint].position, source[theirs->joints[SN_UPPER]].position);
    float extension = minf(v3_length(chord) / theirs->length, STRAIGHTEST);
    foot->hip = link_carry(&t->links[top->anchor], top->rest);
    foot->reach = ours->length * lerpf(extension, STRAIGHTEST, 0.6f);
    if (t->target.quadruped) {
        vec3 stands = square_stance(&t->target, l);
        vec3 stood = square_stance(&t->source, l);
        chord = v3_add(chord, quat_rotate(t->links[top->anchor].turn, v3_sub(stands, stood)));
        foot->reach = maxf(STRAIGHTEST * ours->length, v3_length(stands));
    } else {
        chord = v3_scale(chord, ours->length / theirs->length);
    }
    foot->ankle = v3_add(foot->hip, chord);
    float height = foot->lift + deaden(maxf(foot->clearance, 0), 0.015f);
    foot->ankle.y = maxf(lerpf(foot->ankle.y, height, nearness), foot->lift);
}

void sn_transfer_read(sn_transfer *t, const sn_placed *source, sn_bias bias, sn_pose_goal *stance) {
    read_trunk(t, source, bias, stance);
    for (int l = 0; l < t->target.foot_count; l++)
        read_foot(t, source, l, bias.ground, &stance->feet[l]);
}

vec3 sn_foot_roll(const sn_body_limb *limb, quat from, quat to) {
    float pitch = -(quat_rotate(from, SN_FORWARD).y + quat_rotate(to, SN_FORWARD).y) / 2;
    vec3 pivot = v3_lerp(limb->heel, limb->ball, smoothstepf(-0.01f, 0.01f, pitch));
    return level(v3_sub(quat_rotate(from, pivot), quat_rotate(to, pivot)));
}

float sn_needed_drop(const sn_footing *foot, vec3 ankle, float slack) {
    vec3 chord = v3_sub(foot->hip, ankle);
    float reach = foot->reach - slack;
    return clampf(chord.y - sqrtf(maxf(reach * reach - v3_length2(level(chord)), 0.3f * reach * reach)), 0, 0.35f);
}

/* The bone under an animal's hock turns as the source's lowest does, and straightens where the leg must stretch. */
static vec3 cannon_bone(const sn_transfer *t, const sn_placed *source, int l, vec3 chord, quat *turn) {
    const sn_body_limb *theirs = &t->source.limbs[l], *ours = &t->target.limbs[l];
    *turn = body_turn(&t->source, source, theirs->joints[theirs->bone_count - 1]);
    vec3 bone = v3_scale(quat_rotate(*turn, limb_direction(ours, t->target.rest, 2)), ours->lengths[2]);
    float above = STRAIGHTEST * (ours->lengths[0] + ours->lengths[1]);
    if (v3_distance(chord, bone) <= above)
        return bone;
    vec3 straighter = sn_limb_first_bone(chord, v3_cross(bone, chord), ours->lengths[2], above);
    *turn = quat_mul(quat_between(bone, straighter), *turn);
    return straighter;
}

/* On the floor the toes stay flat as the heel rises; in the air they are the source's. */
static void write_toes(sn_transfer *t, const sn_placed *source, int l, quat foot) {
    const sn_body_limb *theirs = &t->source.limbs[l], *ours = &t->target.limbs[l];
    const sn_driven_link *ankle = &t->links[t->limbs[l].links[SN_END]];
    quat bend = quat_identity();
    if (theirs->joints[SN_TOES] >= 0)
        bend = quat_mul(quat_conjugate(body_turn(&t->source, source, theirs->joints[SN_END])),
                        body_turn(&t->source, source, theirs->joints[SN_TOES]));
    float sine = clampf(-quat_rotate(foot, SN_FORWARD).y, 0, 0.9f);
    float nearness = 1 - smoothstepf(0, 0.5f * ours->ball.z, ankle->position.y + quat_rotate(foot, ours->ball).y);
    bend = quat_nlerp(bend, quat_unit((quat){-sine, 0, 0, 1 + sqrtf(1 - sine * sine)}), nearness);
    set_link(t, t->limbs[l].links[SN_TOES],
             quat_mul(quat_mul(foot, bend), quat_mul(quat_conjugate(foot), ankle->turn)));
}

static vec3 write_leg(sn_transfer *t, const sn_placed *source, int l, float reach, vec3 ankle, quat turn) {
    const sn_body_limb *theirs = &t->source.limbs[l], *ours = &t->target.limbs[l];
    const sn_target_limb *limb = &t->limbs[l];
    const sn_driven_link *top = &t->links[limb->links[SN_UPPER]], *carrier = &t->links[top->anchor];
    vec3 chord = v3_sub(ankle, link_carry(carrier, top->rest)), hinge, aimed;
    chord = v3_scale(chord, minf(reach / v3_length(chord), 1));
    quat cannon = quat_identity();
    if (ours->bone_count == 3)
        chord = v3_sub(chord, cannon_bone(t, source, l, chord, &cannon));
    if (t->target.quadruped) {
        hinge = quat_rotate(carrier->turn, limb->hinge);
    } else {
        vec3 upper = limb_direction(theirs, source, 0), lower = limb_direction(theirs, source, 1);
        aimed = v3_unit_or(v3_madd(v3_scale(upper, theirs->lengths[0]), lower, theirs->lengths[1]), upper);
        hinge = quat_rotate(swing(aimed, v3_unit_or(chord, aimed)), source_hinge(theirs, source, upper, lower));
    }
    vec3 thigh = sn_limb_first_bone(chord, hinge, ours->lengths[0], ours->lengths[1]);
    hinge = v3_reject(hinge, v3_unit(chord));
    set_link(t, limb->links[SN_UPPER], quat_mul(bone_frame(v3_unit(thigh), hinge), limb->unrest[0]));
    set_link(t, limb->links[SN_LOWER],
             quat_mul(bone_frame(v3_unit_or(v3_sub(chord, thigh), v3(0, -1, 0)), hinge), limb->unrest[1]));
    if (ours->bone_count == 3)
        set_link(t, limb->links[SN_END], cannon);

    /* The foot's turn is from pointing straight ahead, which at rest it may not. */
    int joint = limb_foot(ours), link = limb->links[ours->bone_count];
    set_link(t, link, quat_mul(turn, quat_conjugate(body_turn(&t->target, t->target.rest, joint))));
    if (ours->bone_count == 2 && limb->links[SN_TOES] >= 0)
        write_toes(t, source, l, turn);
    return t->links[link].position;
}

static inline quat about_x(float angle) { return (quat){sinf(angle / 2), 0, 0, cosf(angle / 2)}; }

/* Each bone of a finger swings the least from its parent's turn. No one asks where it then is, unless it slides. */
static void point_fingers(sn_transfer *t, const sn_placed *source, const sn_target_limb *limb, quat outward) {
    for (const sn_pointer *p = t->pointers + limb->first_pointer, *end = p + limb->pointer_count; p < end; p++) {
        sn_driven_link *link = &t->links[p->link];
        quat above = t->links[link->anchor].turn;
        vec3 wanted = quat_rotate(source[p->source].rotation, p->source_axis);
        wanted = outward.w < 1 ? quat_rotate(outward, wanted) : wanted;
        link->turn = quat_mul(above, swing(p->rest_axis, quat_unrotate(above, wanted)));
        if (t->fingers_slide)
            set_link(t, p->link, link->turn);
    }
}

static void write_hand(sn_transfer *t, const sn_placed *source, int l, quat forearm, quat outward) {
    const sn_body_limb *theirs = &t->source.limbs[l];
    const sn_target_limb *limb = &t->limbs[l];
    quat hand = forearm;
    if (theirs->joints[SN_END] >= 0)
        hand = quat_mul(outward, quat_mul(source[theirs->joints[SN_END]].rotation, theirs->hand_frame));

    /* Toward a half turn the forearm gives its share back, so that it does not jump where the angle wraps. */
    quat wrist = quat_mul(quat_conjugate(forearm), hand);
    float twist = 2 * atan2f(wrist.w < 0 ? -wrist.x : wrist.x, fabsf(wrist.w)) - limb->rest_twist;
    twist += twist > SN_PIF ? -2 * SN_PIF : twist < -SN_PIF ? 2 * SN_PIF : 0;
    twist *= 1 - smoothstepf(0.7f * SN_PIF, SN_PIF, fabsf(twist));
    set_link(t, limb->links[SN_LOWER],
             quat_mul(quat_mul(forearm, about_x(twist * limb->forearm_share)), limb->unrest[1]));
    for (int i = 0; i < limb->twist_count; i++)
        set_link(t, limb->twists[i],
                 quat_mul(quat_mul(forearm, about_x(twist * limb->twist_shares[i])), limb->unrest[1]));
    set_link(t, limb->links[SN_END], quat_mul(hand, limb->unrest[2]));

    point_fingers(t, source, limb, outward);
}

/* The space that was asked for, and what an arm that hangs beside the body needs to clear it. */
static quat arm_outward(const sn_transfer *t, int l, vec3 upper, vec3 lower) {
    quat chest = t->links[t->chest_link].turn;
    float sign = l & 1 ? -1 : 1, hanging = smoothstepf(0, 0.9f, -quat_unrotate(chest, upper).y);
    vec3 arm = v3_unit(quat_unrotate(chest, v3_madd(upper, lower, 0.5f)));
    float lack = t->girth - sign * arm.x, soft = (lack + sqrtf(lack * lack + 0.001f)) / 2;
    float clearing = soft * t->most_clearing / sqrtf(soft * soft + squaref(t->most_clearing) + 1e-12f);
    clearing *= 1 - smoothstepf(0.45f, 0.9f, fabsf(arm.z));
    return quat_axis_angle(quat_rotate(chest, SN_FORWARD), sign * hanging * (t->arm_space + clearing));
}

static void write_arm(sn_transfer *t, const sn_placed *source, int l) {
    const sn_body_limb *theirs = &t->source.limbs[l];
    const sn_target_limb *limb = &t->limbs[l];
    vec3 upper = limb_direction(theirs, source, 0), lower = limb_direction(theirs, source, 1);
    quat frame = bone_frame(upper, source_hinge(theirs, source, upper, lower)), outward = quat_identity();
    quat forearm = quat_mul(swing(upper, lower), frame);
    if (t->arm_space != 0 || t->most_clearing > 0) {
        outward = arm_outward(t, l, upper, lower);
        frame = quat_mul(outward, frame);
        forearm = quat_mul(outward, forearm);
    }
    set_link(t, limb->links[SN_UPPER], quat_mul(frame, limb->unrest[0]));
    if (limb->links[SN_END] >= 0)
        write_hand(t, source, l, forearm, outward);
    else
        set_link(t, limb->links[SN_LOWER], quat_mul(forearm, limb->unrest[1]));
}

/* A long tail lies on the floor, rather than go through it. */
static void lift_tail(sn_transfer *t) {
    for (int i = t->tail_link; i < t->tail_link + t->tail_length; i++) {
        sn_driven_link *link = &t->links[i];
        set_link(t, i, link->turn);
        vec3 end =
            i + 1 < t->tail_link + t->tail_length ? link[1].rest : v3_lerp(t->links[link->anchor].rest, link->rest, 2);
        vec3 bone = v3_sub(link_carry(link, end), link->position);
        float least = minf(end.y, 0.04f) - link->position.y, length2 = v3_length2(bone);
        if (bone.y < least && least * least < length2) {
            vec3 lifted = v3_scale(v3_unit_or(level(bone), v3(0, 0, -1)), sqrtf(length2 - least * least));
            link->turn = quat_mul(quat_between(bone, v3(lifted.x, least, lifted.z)), link->turn);
        }
    }
}

/* The world's link stands for all that does not move. Moving it with the root takes the travel out. */
static void place_root(sn_transfer *t, const sn_placement *placement) {
    sn_placed ground = placed_identity(), into_skeleton = placed_inverse(&t->target.rest_space);
    sn_placed world = placed_mul(&t->target.space, &into_skeleton);
    if (t->root_motion != SINEW_TRAVEL_ON_HIPS)
        ground = (sn_placed){quat_axis_angle(SN_UPWARD, placement->heading), placement->travel, 1};
    ground = placed_mul(&ground, &world);
    world = t->root_motion == SINEW_TRAVEL_REMOVED ? ground : world;
    sn_driven_link *root = &t->links[SN_ROOT_LINK];
    t->links[SN_WORLD_LINK].turn = world.rotation;
    t->links[SN_WORLD_LINK].position = world.position;
    root->turn = ground.rotation;
    root->position = placed_point(&ground, root->rest);
}

/* Leaves each write's local rotation in its lane's `turn`. */
static void localise_turns(sn_transfer *t) {
    for (unsigned i = 0; i < (unsigned)t->write_count; i++) {
        lane_set(&t->lanes[i / SN_LANES].parent, (int)(i % SN_LANES), t->links[t->writes[i].parent_link].turn);
        lane_set(&t->lanes[i / SN_LANES].turn, (int)(i % SN_LANES), t->links[t->writes[i].link].turn);
    }
    for (sn_write_lanes *lanes = t->lanes; lanes < t->lanes + (t->write_count + SN_LANES - 1) / SN_LANES; lanes++) {
        for (int i = 0; i < SN_LANES; i++) {
            quat q = quat_mul(quat_mul(lane_get(&lanes->before, i), quat_conjugate(lane_get(&lanes->parent, i))),
                              quat_mul(lane_get(&lanes->turn, i), lane_get(&lanes->after, i)));
            lane_set(&lanes->turn, i, quat_scale(q, 1 / sqrtf(quat_dot(q, q) + 1e-30f)));
        }
    }
}

void sn_transfer_store(sn_transfer *t, float *pose_floats) {
    localise_turns(t);
    for (unsigned i = 0; i < (unsigned)t->write_count; i++) {
        const sn_write *w = &t->writes[i];
        const float *rest = t->target.skeleton->rest + joint_slot(w->joint);
        float *at = pose_floats + joint_slot(w->joint);
        vec3 translation = rows_get_vec3(rest);
        if (w->slides) {
            const sn_driven_link *link = &t->links[w->link], *parent = &t->links[w->parent_link];
            vec3 offset = v3_sub(link_carry(link, t->target.rest[w->joint].position), parent->position);
            translation = placed_point(&w->into_parent, v3_add(parent->rest, quat_unrotate(parent->turn, offset)));
        }
        rows_set_vec3(at, translation);
        rows_set_quat(at + SN_ROTATION_AT, w->turns ? lane_get(&t->lanes[i / SN_LANES].turn, (int)(i % SN_LANES))
                                                    : rows_get_quat(rest + SN_ROTATION_AT));
    }
}

void sn_transfer_write(sn_transfer *t, const sn_placed *source, const sn_pose_goal *stance, sn_placement *placement,
                       float *pose_floats) {
    t->links[SN_HIPS_LINK].position = v3_add(t->links[SN_HIPS_LINK].position, placement->shift);
    for (const sn_turn_blend *b = t->blends; b < t->blends + t->blend_count; b++)
        t->links[b->link].position = v3_add(t->links[b->link].position, placement->shift);
    for (int l = 0; l < SN_LIMBS; l++) {
        if (l < t->target.foot_count)
            placement->ankles[l] =
                write_leg(t, source, l, stance->feet[l].reach, placement->ankles[l], placement->turns[l]);
        else
            write_arm(t, source, l);
    }
    lift_tail(t);
    place_root(t, placement);
    sn_transfer_store(t, pose_floats);
}
