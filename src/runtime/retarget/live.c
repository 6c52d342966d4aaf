/* A foot is held from the moment that the source's comes to rest. On release its stray dies away as a critically damped
 * spring's does (Bollo, "Inertialization: High-Performance Animation Transitions in Gears of War", GDC 2018). */
#include "runtime/retarget/live.h"

#include "runtime/damping.h"

/* Speeds in legs a second. */
#define PLANT_SPEED 0.5f
#define RELEASE_SPEED 0.6f
#define HOVER_SPEED 0.27f /* Above the floor a foot must be stiller, */
#define HOVER_TIME 0.07f  /* and for longer than at the top of a jump. */

static float easing(float seconds, float time) { return seconds / (seconds + time); }

static bool is_still(sn_live_foot *state, const sn_footing *foot, float seconds) {
    for (int m = 0; m < SN_MARKS; m++) {
        vec3 velocity = v3_scale(v3_sub(foot->marks[m], state->marks[m]), 1 / seconds);
        state->velocities[m] = v3_lerp(state->velocities[m], velocity, easing(seconds, 0.012f));
        state->marks[m] = foot->marks[m];
    }
    int lowest = foot->marks[SN_HEEL].y < foot->marks[SN_BALL].y ? SN_HEEL : SN_BALL;
    float speed = sqrtf(minf(v3_length2(state->velocities[SN_ANKLE]), v3_length2(state->velocities[lowest])));
    state->calm = speed < HOVER_SPEED ? state->calm + seconds : 0;
    if (foot->clearance < SN_GROUNDED)
        return speed < (state->planted ? RELEASE_SPEED : PLANT_SPEED);
    return state->planted ? speed < 1.3f * HOVER_SPEED : state->calm > HOVER_TIME;
}

static void step_foot(sn_live_foot *state, const sn_body_limb *limb, const sn_footing *foot, float seconds) {
    bool was_planted = state->planted;
    state->planted = is_still(state, foot, seconds);
    if (state->planted && was_planted) {
        if (state->height < SN_GROUNDED)
            state->height *= 1 - easing(seconds, 0.03f);
        vec3 held = v3_add(state->ankle, sn_foot_roll(limb, state->turn, foot->turn));
        vec3 offset = v3_sub(v3(held.x, foot->lift + state->height, held.z), foot->ankle);
        offset = v3_scale(offset, minf(SN_MOST_STRAY / v3_length(offset), 1));
        state->offset_velocity = v3_scale(v3_sub(offset, state->offset), 1 / seconds);
        state->offset = offset;
    } else {
        damp_vector(&state->offset, &state->offset_velocity, 16, seconds);
    }
    state->ankle = v3_add(foot->ankle, state->offset);
    state->turn = foot->turn;
    state->ankle.y = maxf(state->ankle.y, foot->lift);
    state->height = state->ankle.y - foot->lift;
}

static void start(sn_live *live, const sn_character *target, const sn_pose_goal *stance) {
    live->started = true;
    live->travel = level(stance->centre);
    live->heading = heading_of(stance->across);
    for (int l = 0; l < target->foot_count; l++) {
        sn_live_foot *state = &live->feet[l];
        state->ankle = stance->feet[l].ankle;
        state->turn = stance->feet[l].turn;
        for (int m = 0; m < SN_MARKS; m++)
            state->marks[m] = stance->feet[l].marks[m];
        live->drop = maxf(live->drop, sn_needed_drop(&stance->feet[l], state->ankle, 0));
    }
}

/* The hips start down before they must, so that they seldom have to jump. */
static void lower_hips(sn_live *live, const sn_character *target, const sn_pose_goal *stance, float seconds) {
    float needed = 0, wanted = 0;
    for (int l = 0; l < target->foot_count; l++) {
        const sn_live_foot *state = &live->feet[l];
        float weight = state->planted ? 1 : 1 - smoothstepf(0, 0.06f, state->height);
        wanted = maxf(wanted, weight * sn_needed_drop(&stance->feet[l], state->ankle, 0.004f));
        needed = state->planted ? maxf(needed, sn_needed_drop(&stance->feet[l], state->ankle, 0)) : needed;
    }
    float excess = live->drop - wanted;
    damp(&excess, &live->drop_velocity, excess < 0 ? 40 : 10, seconds);
    live->drop = maxf(wanted + excess, needed);
}

/* The root moves at the hips' mean velocity and is drawn under them, so that their sway stays out of it. */
static void follow_hips(sn_live *live, const sn_pose_goal *stance, float seconds) {
    vec3 expected = v3_madd(live->travel, live->travel_velocity, seconds),
         miss = v3_sub(level(stance->centre), expected);
    float pull = easing(seconds, 0.1f);
    live->travel = v3_madd(expected, miss, pull);
    live->travel_velocity = v3_madd(live->travel_velocity, miss, pull / maxf(0.4f, seconds));
    float lag = remainderf(live->heading - heading_of(stance->across), 2 * SN_PIF), before = lag;
    damp(&lag, &live->heading_velocity, 5, seconds);
    live->heading += lag - before;
}

/* A capture's floor is seldom level: it is where the lowest planted foot is. */
static void follow_ground(sn_live *live, const sn_character *target, const sn_pose_goal *stance, float seconds) {
    float lowest = INFINITY;
    for (int l = 0; l < target->foot_count; l++)
        if (live->feet[l].planted || stance->feet[l].clearance < 0)
            lowest = minf(lowest, stance->feet[l].clearance);
    if (lowest < SN_GROUNDED)
        live->bias.ground += lowest * easing(seconds, 0.15f);
}

void sn_live_place(sn_live *live, const sn_character *target, const sn_pose_goal *stance, float seconds, bool free_feet,
                   sn_placement *placement) {
    if (!live->started) {
        start(live, target, stance);
    } else if (seconds > 1e-6f) {
        seconds = minf(seconds, 1e3f);
        for (int l = 0; l < target->foot_count; l++) {
            if (free_feet) {
                live->feet[l].ankle = stance->feet[l].ankle;
                live->feet[l].height = stance->feet[l].clearance;
            } else
                step_foot(&live->feet[l], &target->limbs[l], &stance->feet[l], seconds);
        }
        lower_hips(live, target, stance, seconds);
        follow_hips(live, stance, seconds);
        follow_ground(live, target, stance, seconds);
        float swivel = 3 * sn_excess_width(target) * swivel_toward(stance, live->feet[0].offset, live->feet[1].offset);
        live->bias.swivel =
            lerpf(live->bias.swivel, clampf(swivel, -SN_MOST_SWIVEL, SN_MOST_SWIVEL), easing(seconds, 0.25f));
    }
    for (int l = 0; l < target->foot_count; l++) {
        placement->ankles[l] = live->feet[l].ankle;
        placement->turns[l] = stance->feet[l].turn;
    }
    placement->shift = v3(0, -live->drop, 0);
    placement->travel = live->travel;
    placement->heading = live->heading;
}
