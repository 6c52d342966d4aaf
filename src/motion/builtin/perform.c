/* What a move's controls mean for a creature. The body tells the rest: its legs set the stride and the pace, its span
 * the wings' beat, and its flesh how low it can go. Lengths in a move are in the creature's unit. */
#include "motion/builtin/builtin.h"
#include "motion/creature/record.h"

#define RATE 30.0
#define USUAL_UNIT 0.45f /* Metres: the legs for which the moves are timed, and the wing. */
#define USUAL_WING 0.8f
#define TAIL_LAG 0.22f /* Shares of a cycle, or of a second if that is shorter, by which a tip trails its base. */
#define WING_LAG 0.16f
#define SHORTEST_STRIDE 0.07f /* Of the body's length or span. */
#define FULL_REACH 0.985f     /* Of a leg's length. */

#define MOST_TILT_SINE 0.85f /* Of the trunk, from the heights of its two ends. */
#define LINKS_A_WAVE 7       /* Fewer would show a wave as a zigzag. */
#define FLUKE_SHARE 0.7f     /* Of the tail's length: the skin behind this is its fin. */
#define FLUKE_WIDTH 1.2f     /* Times its height. A wider fin is a pair of flukes. */
#define STEP_ROOM 0.42f      /* Of the distance to the next foot, each way, so that neighbours do not cross. */
#define LEAST_STEP 0.65f     /* Of the move's own step, however close the feet stand. */
#define HOVER 0.02f          /* Of the body's length, between the floor and a body that flies or swims. */
#define ABLE_WING 0.5f       /* The mobility from which a wing can carry a body that has no use of its legs. */
#define RUNNING_STANCE 0.5f  /* A gait whose feet are down for less of the cycle has a moment of flight. */
#define RUNNING_FLIGHT 1.5f  /* Times as fast as the flight that stands for a walk. */
#define PLANTED_CARRY 0.02f  /* Without a gait, a foot is planted if it goes with the body by less than this share, */
#define PLANTED_HEIGHT 0.04f /* and is within this many units of its stance's height. */

typedef struct performer {
    sn_creature body;
    sn_move *move;
    sn_gait gaits[SN_MOST_CHAINS]; /* A leg each. */
    vec3 stances[SN_MOST_CHAINS];
    sn_foot_goal goals[SN_MOST_CHAINS];
    int pair_count;
    float travel;                              /* In a cycle. */
    float hind_height, fore_height, wheelbase; /* Of the legs' tops, and between them. */
    float stoop;                               /* Degrees of pitch that bring the trunk level. */
    float neck_rise;                           /* Degrees by which the neck points up. */
    bool flukes;                               /* Its tail lies flat, as a whale's, and beats up and down. */
    float hover;
} performer;

static sn_control_value read_control(const performer *p, sn_control control, float phase) {
    return sn_move_read(p->move, control, SN_LEFT, phase);
}
static vec3 read_vector(const performer *p, sn_control control, float phase) {
    return control_vector(read_control(p, control, phase));
}
static float read_number(const performer *p, sn_control control, float phase) {
    return read_control(p, control, phase).at[0];
}
static float lag(const performer *p, float share) { return share * minf(1 / p->move->seconds, 1); }
static float elevation(vec3 v) { return atan2f(v.y, v3_length(level(v))) * (180 / SN_PIF); }

/* The turn that the move gives the whole body. The trunk adds the pitch between its two ends' heights. */
static quat body_attitude(const performer *p, float phase) {
    return sn_turn_from_degrees(read_vector(p, SN_CONTROL_BODY, phase));
}

static quat trunk_turn(const performer *p, float share, float phase) {
    sn_control_value hips = read_control(p, SN_CONTROL_HIPS, phase);
    float pitch = p->stoop * read_number(p, SN_CONTROL_LEVEL, phase);
    if (p->wheelbase > 0) {
        float drop = hips.at[1] * p->hind_height - hips.at[SN_HIPS_FORE_RISE] * p->fore_height;
        pitch += asinf(clampf(drop / p->wheelbase, -MOST_TILT_SINE, MOST_TILT_SINE)) * (180 / SN_PIF);
    }
    vec3 bend = v3_scale(read_vector(p, SN_CONTROL_CHEST, phase), p->wheelbase > 0 ? share - 0.5f : share);
    return quat_mul(body_attitude(p, phase), sn_turn_from_degrees(v3_add(bend, v3(pitch, 0, 0))));
}

static quat axial_turn(const performer *p, sn_chain_kind kind, float share, float phase) {
    float graze = read_number(p, SN_CONTROL_GRAZE, phase);
    vec3 angles;
    switch (kind) {
    case SN_CHAIN_SPINE: return trunk_turn(p, share, phase);
    case SN_CHAIN_NECK:
        angles = read_vector(p, SN_CONTROL_NECK, phase);
        angles.x += graze * minf(p->neck_rise + 55, 105) +
                    read_number(p, SN_CONTROL_LEVEL, phase) * 0.6f * maxf(p->neck_rise - 15, 0);
        return quat_slerp(trunk_turn(p, 1, phase), quat_mul(body_attitude(p, phase), sn_turn_from_degrees(angles)),
                          minf(0.55f + 0.8f * share, 1));
    case SN_CHAIN_HEAD:
        angles = v3_add(read_vector(p, SN_CONTROL_HEAD, phase), v3(55 * graze, 0, 0));
        return quat_mul(body_attitude(p, phase), sn_turn_from_degrees(angles));
    default:
        phase -= lag(p, TAIL_LAG) * share;
        angles = v3_scale(read_vector(p, SN_CONTROL_TAIL, phase), 0.3f + 1.1f * share);
        /* A tail takes only some of the pitch of the hips, as it is there to balance them. */
        return quat_mul(quat_slerp(trunk_turn(p, 0, phase), body_attitude(p, phase), 0.6f * share),
                        sn_turn_from_degrees(angles));
    }
}

/* A serpent's neck and chest are stretches of its length, wherever its rig has them. */
static quat serpent_turn(const performer *p, float back, float phase) {
    vec3 angles = v3_scale(read_vector(p, SN_CONTROL_NECK, phase),
                           smoothstepf(-0.05f, 0.1f, back) * (1 - smoothstepf(0.1f, 0.26f, back)));
    angles = v3_madd(angles, read_vector(p, SN_CONTROL_CHEST, phase),
                     smoothstepf(0.1f, 0.24f, back) * (1 - smoothstepf(0.24f, 0.38f, back)));
    angles = v3_madd(angles, read_vector(p, SN_CONTROL_TAIL, phase - lag(p, TAIL_LAG) * back),
                     2 * smoothstepf(0.7f, 1, back));
    return quat_mul(body_attitude(p, phase), sn_turn_from_degrees(angles));
}

/* A body of few joints can show only few waves. */
static float wave_count(const performer *p, float phase) {
    int links = 0;
    for (const sn_link_chain *chain = p->body.chains; chain < p->body.chains + p->body.chain_count; chain++)
        links += chain_kind_is_axial(chain->kind) ? chain->end - chain->first : 0;
    return minf(read_control(p, SN_CONTROL_UNDULATE, phase).at[SN_UNDULATE_WAVES],
                maxf((float)links / LINKS_A_WAVE, 0.6f));
}

/* A wave of headings runs from head to tail. At an even strength that is Hirose's serpenoid curve, along which each
 * part follows the track of the one before it. */
static quat undulation(const performer *p, const sn_link_chain *chain, int link, float phase) {
    sn_control_value wave = read_control(p, SN_CONTROL_UNDULATE, phase);
    float back = sn_creature_way_back(&p->body, chain, link);
    float strength =
        lerpf(wave.at[SN_UNDULATE_HEAD_SHARE], 1, back * back) * lerpf(0.35f, 1, smoothstepf(0, 0.15f, back));
    float cycles =
        wave.at[SN_UNDULATE_PHASE] + (p->move->loops && (p->move->travel > 0 || p->move->airborne) ? phase : 0);
    float angle = wave.at[SN_UNDULATE_ANGLE] * strength * sinf(2 * SN_PIF * (cycles - wave_count(p, phase) * back));
    return quat_axis_angle(p->flukes ? SN_LEFTWARD : SN_UPWARD, radiansf(angle));
}

static quat wing_turn(const performer *p, const sn_link_chain *chain, int link, quat carrier, float phase) {
    const sn_link_shape *shape = &p->body.shapes[link];
    float share = chain->end - chain->first > 1 ? shape->share : 0.3f;
    sn_control_value wing = sn_move_read(p->move, SN_CONTROL_WING, chain->side, phase - lag(p, WING_LAG) * share);
    vec3 angles = v3(wing.at[SN_WING_TWIST] * (0.4f + share), wing.at[SN_WING_SWEEP] * (0.3f + 1.4f * share),
                     wing.at[SN_WING_FLAP] + wing.at[SN_WING_CURL] * share);
    quat stroke =
        sided(quat_mul(sn_turn_from_degrees(v3(0, 0, angles.z)), sn_turn_from_degrees(v3(angles.x, angles.y, 0))),
              chain->side);
    if (chain->kind == SN_CHAIN_FIN)
        return quat_mul(quat_mul(carrier, stroke), shape->neutral);
    float spread = clampf(wing.at[SN_WING_SPREAD], 0, 1);
    /* The spread wing is level when the trunk is, whatever the pitch that it was bound with. */
    quat frame = quat_slerp(
        carrier, quat_mul(carrier, sn_turn_from_degrees(v3(-p->stoop * read_number(p, SN_CONTROL_LEVEL, phase), 0, 0))),
        spread);
    return quat_mul(quat_mul(frame, stroke), quat_slerp(shape->folded, shape->neutral, spread));
}

static quat arm_turn(const performer *p, const sn_link_chain *chain, int link, float phase) {
    sn_control_value arm =
        sn_move_read(p->move, SN_CONTROL_ARM, chain->side, phase - lag(p, 0.1f) * p->body.shapes[link].share);
    float forward = arm.at[SN_ARM_FORWARD] + (link > chain->first ? arm.at[SN_ARM_ELBOW] : 0);
    return sided(sn_turn_from_degrees(v3(-forward, 0, arm.at[SN_ARM_OUTWARD])), chain->side);
}

static void turn_links(performer *p, float phase) {
    sn_creature *c = &p->body;
    for (const sn_link_chain *chain = c->chains; chain < c->chains + c->chain_count; chain++) {
        quat carrier = creature_turn(c, c->hull.links[chain->first].anchor);
        for (int link = chain->first; link < chain->end; link++) {
            quat turn = carrier;
            if (chain_kind_is_axial(chain->kind) && c->plan == SINEW_TEMPLATE_SERPENT && chain->kind != SN_CHAIN_HEAD)
                turn = quat_mul(undulation(p, chain, link, phase),
                                serpent_turn(p, sn_creature_way_back(c, chain, link), phase));
            else if (chain_kind_is_axial(chain->kind))
                turn = quat_mul(undulation(p, chain, link, phase),
                                axial_turn(p, chain->kind, c->shapes[link].share, phase));
            else if (chain->kind == SN_CHAIN_JAW)
                turn = quat_mul(carrier, sn_turn_from_degrees(v3(read_number(p, SN_CONTROL_JAW, phase), 0, 0)));
            else if (chain->kind == SN_CHAIN_ARM)
                turn = quat_mul(carrier, arm_turn(p, chain, link, phase));
            bool flaps = chain->kind == SN_CHAIN_WING || chain->kind == SN_CHAIN_FIN;
            c->hull.links[link].turn =
                flaps ? wing_turn(p, chain, link, carrier, phase) : quat_mul(turn, c->shapes[link].neutral);
        }
    }
}

static void place_trunk(performer *p, float phase) {
    sn_creature *c = &p->body;
    sn_control_value hips = read_control(p, SN_CONTROL_HIPS, phase);
    vec3 shift = v3_scale(control_vector(hips), c->unit);
    if (p->wheelbase > 0)
        shift.y = (hips.at[1] * p->hind_height + hips.at[SN_HIPS_FORE_RISE] * p->fore_height) / 2;
    else if (c->leg_count > 0)
        shift.y = hips.at[1] * p->hind_height;
    turn_links(p, phase);
    sn_creature_place(c, v3_add(v3_add(v3_add(c->centre, c->settle), shift), v3(0, p->hover, p->travel * phase)));
}

static float landing_of(const performer *p, const sn_leg *leg) {
    return sn_move_landing(p->move, leg->chain->kind == SN_CHAIN_FORELEG, leg->chain->side, leg->chain->repeat,
                           p->pair_count);
}

static sn_foot_goal foot_goal(const performer *p, int index, float phase) {
    const sn_creature *c = &p->body;
    const sn_leg *leg = &c->legs[index];
    const sn_gait *gait = &p->gaits[index];
    const sn_driven_link *top = &c->hull.links[leg->chain->first];
    sn_control_value foot =
        sn_move_read(p->move, leg->front ? SN_CONTROL_FOREFOOT : SN_CONTROL_FOOT, leg->chain->side, phase);
    float pitch = foot.at[SN_FOOT_PITCH];
    sn_foot_goal goal = {.curl = radiansf(maxf(pitch, 0)), .carried = clampf(foot.at[SN_FOOT_CARRIED], 0, 1)};
    vec3 shift = v3_scale(sided_point(control_vector(foot), leg->chain->side), c->unit);
    vec3 ankle = v3_add(p->stances[index], shift);
    if (leg->sprawls) { /* Outward is along the leg. */
        vec3 outward = v3_cross(leg->hinge, SN_UPWARD);
        ankle = v3_madd(v3(p->stances[index].x, ankle.y, ankle.z), outward, foot.at[0] * leg->length);
    }
    /* A carried foot keeps its place against the top of its leg. */
    quat carrier = c->hull.links[top->anchor].turn;
    carrier = quat_slerp(carrier, body_attitude(p, phase), read_number(p, SN_CONTROL_LEVEL, phase));
    vec3 with_body = v3_add(top->position, quat_rotate(carrier, v3_sub(ankle, v3_add(top->rest, c->settle))));
    if (p->move->has_gait) {
        float landing = landing_of(p, leg);
        ankle = v3_madd(v3_add(ankle, sn_gait_foot(gait, phase - landing)), gait->way, landing * gait->stride);
        pitch += sn_gait_pitch(gait, phase - landing);
        goal.curl += radiansf(gait->curl) * sn_gait_swing(gait, phase - landing);
    } else {
        ankle = v3_add(ankle, sn_gait_roll(gait, pitch));
    }
    goal.ankle = v3_lerp(ankle, with_body, goal.carried);
    goal.turn = sided(sn_turn_from_degrees(v3(pitch, foot.at[SN_FOOT_YAW], 0)), leg->chain->side);
    goal.turn = quat_slerp(goal.turn, quat_mul(carrier, goal.turn), goal.carried);
    return goal;
}

static void pose_at(performer *p, float phase) {
    place_trunk(p, phase);
    for (int i = 0; i < p->body.leg_count; i++)
        p->goals[i] = foot_goal(p, i, phase);
    sn_creature_settle(&p->body, p->goals, clampf(read_number(p, SN_CONTROL_REST, phase), 0, 1));
}

static void measure_trunk(performer *p) {
    const sn_creature *c = &p->body;
    vec3 tops[2] = {{0, 0, 0}, {0, 0, 0}};
    float counts[2] = {0, 0};
    for (const sn_leg *leg = c->legs; leg < c->legs + c->leg_count; leg++) {
        bool fore = leg->chain->kind == SN_CHAIN_FORELEG;
        tops[fore] = v3_lerp(tops[fore], v3_add(c->hull.links[leg->chain->first].rest, c->settle), 1 / ++counts[fore]);
        p->pair_count = maxi(p->pair_count, leg->chain->repeat + 1);
    }
    p->hind_height = c->plan == SINEW_TEMPLATE_ARTHROPOD ? c->unit : tops[0].y;
    p->fore_height = tops[1].y;
    p->wheelbase = counts[0] > 0 && counts[1] > 0 ? maxf(tops[1].z - tops[0].z, 0.5f * c->unit) : 0;
    vec3 trunk = v3_sub(c->shapes[c->chains[0].end - 1].end, c->hull.links[SN_HIPS_LINK].rest);
    p->stoop = clampf(elevation(trunk) - 10, 0, 60);
    const sn_link_chain *neck = sn_creature_chain(c, SN_CHAIN_NECK, SN_NO_SIDE, 0);
    if (neck)
        p->neck_rise = elevation(v3_sub(c->shapes[neck->end - 1].end, c->hull.links[neck->first].rest));
    const sn_link_chain *tail = sn_creature_chain(c, SN_CHAIN_TAIL, SN_NO_SIDE, 0);
    if (!tail || c->plan != SINEW_TEMPLATE_FISH)
        return;
    vec3 low = v3(INFINITY, INFINITY, INFINITY);
    vec3 high = v3_neg(low);
    for (int link = tail->first; link < tail->end; link++) {
        for (int i = 0; (c->shapes[link].share > FLUKE_SHARE || link == tail->end - 1) && i < c->hull.flesh[link].count;
             i++) {
            vec3 point = quat_rotate(c->shapes[link].neutral,
                                     v3_sub(c->hull.flesh[link].points[i].rest, c->hull.links[link].rest));
            low = v3_min(low, point);
            high = v3_max(high, point);
        }
    }
    p->flukes = high.x - low.x > FLUKE_WIDTH * (high.y - low.y);
}

/* The mean distance between a foot and the next one behind it, in a body with many; else infinite. */
static float foot_spacing(const sn_creature *c) {
    float sum = 0;
    int count = 0;
    for (const sn_leg *leg = c->legs; leg < c->legs + c->leg_count; leg++) {
        for (const sn_leg *next = c->legs; next < c->legs + c->leg_count; next++) {
            bool follows = next->chain->side == leg->chain->side && next->chain->repeat == leg->chain->repeat + 1;
            sum += follows ? v3_distance(leg->stance, next->stance) : 0;
            count += follows;
        }
    }
    return count > 0 ? sum / (float)count : INFINITY;
}

/* The longest stride, up to the move's own, that every leg can cover. Each foot's track slides to where it fits. */
static void fit_gait(performer *p) {
    const sn_creature *c = &p->body;
    const sn_gait *gait = &p->move->gait;
    float crouch = p->move->curves[SN_CONTROL_HIPS][SN_LEFT].keys[0].at[1] * c->unit;
    float half = gait->stride * gait->stance * c->unit / 2;
    half = clampf(STEP_ROOM * foot_spacing(c), LEAST_STEP * half, half);
    float reaches[SN_MOST_CHAINS] = {0};
    for (int i = 0; i < c->leg_count; i++) {
        const sn_leg *leg = &c->legs[i];
        vec3 chord = v3_sub(v3_add(c->hull.links[leg->chain->first].rest, c->settle), leg->stance);
        float length = FULL_REACH * leg->length + (leg->sprawls ? 0 : 0.25f * leg->toe.z);
        reaches[i] =
            sqrtf(maxf(length * length - squaref(chord.y + crouch) - chord.x * chord.x, squaref(0.2f * length)));
        half = minf(half, reaches[i]);
    }
    p->travel = p->move->has_gait ? 2 * half / gait->stance : p->move->travel * c->length;
    for (int i = 0; i < c->leg_count; i++) {
        const sn_leg *leg = &c->legs[i];
        float top = c->hull.links[leg->chain->first].rest.z;
        p->stances[i] = leg->stance;
        if (p->move->has_gait)
            p->stances[i].z = clampf(leg->stance.z, top - reaches[i] + half, top + reaches[i] - half);
        p->gaits[i] = *gait;
        p->gaits[i].stride = p->travel;
        p->gaits[i].ahead = half * (1 + gait->ahead);
        p->gaits[i].lift *= minf(c->unit, leg->length);
        p->gaits[i].heel = leg->heel;
        p->gaits[i].ball = leg->toe;
        /* A long foot that tilted as far would lift the whole leg. */
        for (int k = 0; k < gait->pitch_count; k++)
            p->gaits[i].pitches[k] *= clampf(0.25f * leg->length / maxf(leg->toe.z, 1e-9f), 0.35f, 1);
    }
    /* A serpent goes one wavelength in a cycle, less what its curves take up: the mean cosine of its headings. */
    if (c->plan == SINEW_TEMPLATE_SERPENT && p->travel > 0) {
        float angle = radiansf(read_number(p, SN_CONTROL_UNDULATE, 0));
        p->travel *= (1 - angle * angle / 4 + squaref(angle * angle) / 64) / wave_count(p, 0);
    }
}

/* One height for the whole clip, at which nothing touches the floor. */
static void find_hover(performer *p) {
    enum { SAMPLES = 24 };
    float lowest = INFINITY;
    for (int i = 0; i < SAMPLES; i++) {
        place_trunk(p, (float)i / SAMPLES);
        for (int leg = 0; leg < p->body.leg_count; leg++) {
            sn_foot_goal goal = foot_goal(p, leg, (float)i / SAMPLES);
            sn_leg_reach(&p->body, &p->body.legs[leg], &goal);
        }
        lowest = minf(lowest, sn_hull_lowest(&p->body.hull, SN_HIPS_LINK, p->body.hull.link_count).y);
    }
    p->hover = maxf(HOVER * p->body.length - lowest, 0);
}

static void set_pace(performer *p, float speed) {
    const sn_link_chain *wing = sn_creature_chain(&p->body, SN_CHAIN_WING, SN_LEFT, 0);
    float pace = p->move->beats && wing ? sn_pendulum_pace(wing->length, USUAL_WING)
                                        : sn_pendulum_pace(p->body.unit, USUAL_UNIT);
    p->move->seconds *= p->move->has_gait || p->move->travel > 0 || p->move->beats ? pace : sqrtf(pace);
    fit_gait(p);
    float usual = p->travel / p->move->seconds;
    sn_move_hasten(p->move, speed);
    fit_gait(p);
    if (usual > 0) /* The legs may not allow the stride that the speed asks for. */
        p->move->seconds = p->travel / (usual * speed);
}

/* Wings, with legs that are far too short to reach the floor, or to take a step that would show. */
static bool only_flies(const performer *p) {
    const sn_creature *c = &p->body;
    const sn_link_chain *wing = sn_creature_chain(c, SN_CHAIN_WING, SN_LEFT, 0);
    return wing && wing->mobility > ABLE_WING &&
           (-c->settle.y > c->unit || p->travel < SHORTEST_STRIDE * maxf(c->length, 2 * wing->length));
}

static bool take_flight(performer *p, float speed) {
    bool mirrored = p->move->mirrored;
    bool runs = p->move->gait.stance < RUNNING_STANCE;
    if (!sn_move_load(p->body.plan == SINEW_TEMPLATE_ARTHROPOD ? SN_MOVES_INSECT_WINGS : SN_MOVES_WINGS, "fly",
                      p->move))
        return false;
    p->move->mirrored = mirrored;
    set_pace(p, runs ? RUNNING_FLIGHT * speed : speed);
    return true;
}

sinew_status sn_creature_perform(sn_retargeting *job, sn_move *move, float speed) {
    performer *p = SN_NEW(&job->pool, performer, 1);
    if (!p)
        return SN_NO_MEMORY(job->report);
    p->move = move;
    SN_TRY(sn_creature_measure(&p->body, job->model, job->options.target_roles, job->root, &job->pool, job->report));
    measure_trunk(p);
    fit_gait(p);
    if (!move->has_gait || !only_flies(p))
        set_pace(p, speed);
    else if (!take_flight(p, speed))
        return SN_NO_MEMORY(job->report);
    if (move->airborne)
        find_hover(p);
    double steps = fmax(round(move->seconds * RATE), SN_FEWEST_STEPS);
    move->seconds = (float)(steps > SN_FEWEST_STEPS ? steps / RATE : move->seconds);
    SN_TRY(sn_retargeting_choose_frames(job, move->seconds, steps / move->seconds));

    sn_recording recording;
    if (!sn_recording_start(&recording, &p->body, job))
        return SN_NO_MEMORY(job->report);
    for (int frame = 0; frame < job->grid.count; frame++) {
        float phase = (job->result.start + (float)frame * job->grid.step) / move->seconds;
        pose_at(p, phase);
        for (int i = 0; i < p->body.leg_count; i++) {
            float own = phase - landing_of(p, &p->body.legs[i]) + 1e-4f;
            bool planted = move->has_gait ? own - floorf(own) <= move->gait.stance
                                          : p->goals[i].carried < PLANTED_CARRY &&
                                                p->goals[i].ankle.y - p->stances[i].y < PLANTED_HEIGHT * p->body.unit;
            sn_recording_note_foot(&recording, frame, i, planted, p->goals[i].ankle);
        }
        sn_recording_add(&recording, frame, (sn_root_place){v3(0, 0, p->travel * phase), 0});
    }
    job->result.scale = 1;
    return sn_recording_finish(&recording, move->loops && job->options.start == 0 && job->options.end == 0);
}
