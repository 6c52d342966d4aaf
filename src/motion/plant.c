/* Planting feet with the whole clip in view, after Kovar, Schreiner and Gleicher, "Footskate Cleanup for Motion Capture
 * Editing" (2002). A planted foot rolls over heel and ball without slipping, at the place where it is least offset
 * from the source's; the offset fades on either side, and the hips come down where a leg could not reach. */

#include <assert.h>
#include <string.h>

#include "motion/curve.h"
#include "motion/take.h"

/* Seconds. */
#define EASING_TIME 0.3f       /* Over which a held foot's offset fades. */
#define SLOPE_TIME (1 / 30.0f) /* Over which the offset's velocity is measured. */
#define SHORTEST_REST 0.16f    /* Of an ankle. A briefer one does not count. */
#define LONGEST_STIR 0.1f      /* An ankle that moves for no longer is still at rest. */
#define STEADYING_TIME 0.22f   /* Over which a steadied foot's turn fades. */
#define SWIVEL_BLUR 0.03f
#define LASTING_SWIVEL_BLUR 2.0f /* What is left after this blur is a lasting swivel. */
#define SWAY_BLUR 0.07f
#define DROP_BLUR 0.04f
#define HIP_SAMPLE_TIME (1 / 6.0f) /* Between the places at which the hips' path is measured. */
enum { HIP_SAMPLES = 36 };         /* In one stretch of that path. */

/* Lengths of the leg. */
#define SMALL_FOOT 0.19f   /* Up to this size, a foot is not steadied, */
#define LARGE_FOOT 0.26f   /* and from this size it is steadied in full. */
#define ON_FLOOR 0.06f     /* A contact with less clearance is held on the floor, and any other at its own height. */
#define LIFTED 0.1f        /* A free foot this high no longer pulls the hips down. */
#define MOST_SLACK 0.012f  /* By which a leg stays short of straight. */
#define SWIVEL_OFFSET 2.0f /* The most offset of a foot while the swivel is found. */
#define SHORTEST_HIP_PATH 0.8f /* The hips' own path over a stretch counts as at least this. */
#define PLAIN_DROP 0.1f        /* A mean drop of the hips that is plain to see. */

/* Lengths of the leg a second. */
#define SWING_SPEED 1.6f  /* An ankle this fast is not steadied at all. */
#define FASTEST_DROP 0.5f /* Of the hips. */

#define MOST_ANKLE_TWIST 20.0f   /* Degrees, by which steadying turns a foot. */
#define BALL_REACH_SHARE 0.75f   /* Of how far the ball is ahead of the ankle, in a foot's size. */
#define SWIVEL_GAIN 0.6f         /* The share of the wanted swivel that one step adds. */
#define SWAY_SHARE 0.5f          /* Of the feet's mean offset, which the hips follow. */
#define SLACK_SHARE 0.12f        /* Of a foot's offset. */
#define PLAIN_ADDED_MOTION 0.25f /* The share of the hips' own path that is plain to see when added to it. */
#define GOOD_COST 0.6f           /* Of try_smoothing. No longer smoothing is tried after one that costs no more. */

/* The rotation vector from one turn to another, as far as an ankle will twist. */
static vec3 limited_turn(quat from, quat to) {
    vec3 turn = quat_to_rotvec(quat_mul(to, quat_conjugate(from)));
    return v3_scale(turn, minf(radiansf(MOST_ANKLE_TWIST) / v3_length(turn), 1));
}

/* The next span from `frame` on in which the source's ankle rests; past the end where there is none. */
static sn_contact next_rest(const sn_footwork *plan, int l, int frame) {
    sn_contact rest = {l, frame, frame - 1};
    for (int i = frame; i < plan->count; i++) {
        if (sn_footwork_speed(plan, l, i, SN_ANKLE) < SN_RESTING_SPEED)
            rest.last = i;
        else if (rest.last - rest.first + 1 < plan_frames(plan, SHORTEST_REST)) {
            rest.first = i + 1;
            rest.last = i;
        } else if (i - rest.last > plan_frames(plan, LONGEST_STIR))
            break;
    }
    return rest.last > rest.first ? rest : (sn_contact){l, 2 * plan->count, 2 * plan->count};
}

/* Fades over `before` and `after` frames. */
static void steady(sn_footwork *plan, sn_contact rest, int before, int after, float firmness) {
    assert(before > 0 && after > 0);
    quat sum = {0, 0, 0, 0};
    for (int i = rest.first; i <= rest.last; i++)
        sum = quat_add(sum, quat_align(plan->stances[i].feet[rest.foot].turn, sum));
    for (int i = maxi(rest.first - before, 0); i <= mini(rest.last + after, plan->count - 1); i++) {
        quat *turn = &plan->placements[i].turns[rest.foot];
        float outside =
            i < rest.first ? (float)(rest.first - i) / (float)before : (float)(i - rest.last) / (float)after;
        float hurry = outside > 0
                          ? smoothstepf(SN_RESTING_SPEED, SWING_SPEED, sn_footwork_speed(plan, rest.foot, i, SN_ANKLE))
                          : 0;
        float weight = firmness * (1 - smoothstepf(0, 1, outside)) * (1 - hurry);
        vec3 toward = limited_turn(*turn, quat_unit(sum));
        *turn = quat_mul(quat_from_rotvec(v3_scale(toward, weight)), *turn);
    }
}

/* A foot far larger than the source's would magnify its wobble. While the source's ankle rests, it keeps one turn. */
static void steady_feet(sn_footwork *plan, int l) {
    const sn_body_limb *limb = &plan->target->limbs[l];
    float firmness = smoothstepf(SMALL_FOOT, LARGE_FOOT, maxf(BALL_REACH_SHARE * limb->ball.z, -limb->ball.y));
    if (firmness <= 0)
        return;
    int fade = plan_frames(plan, STEADYING_TIME);
    int before = fade;
    for (sn_contact rest = next_rest(plan, l, 0), next; rest.first < plan->count; rest = next) {
        next = next_rest(plan, l, rest.last + 1);
        int after = mini(fade, next.first - rest.last);
        steady(plan, rest, before, after, firmness);
        before = after;
    }
    for (int i = 0; i < plan->count; i++) {
        sn_footing *foot = &plan->stances[i].feet[l];
        float lift = sole_lift(limb, plan->placements[i].turns[l]);
        foot->ankle.y += lift - foot->lift;
        foot->lift = lift;
        foot->turn = plan->placements[i].turns[l];
    }
}

static vec3 ankle_offset(const sn_footwork *plan, int foot, int frame) {
    return v3_sub(plan->placements[frame].ankles[foot], plan->stances[frame].feet[foot].ankle);
}

static void hold(sn_footwork *plan, const sn_contact *c, float most_offset) {
    assert(c->first >= 0 && c->first <= c->last && c->last < plan->count);
    const sn_body_limb *limb = &plan->target->limbs[c->foot];
    vec3 rolled = level(plan->stances[c->first].feet[c->foot].ankle);
    vec3 low = v3(INFINITY, INFINITY, INFINITY);
    vec3 high = v3_neg(low);
    for (int i = c->first; i <= c->last; i++) {
        const sn_footing *foot = &plan->stances[i].feet[c->foot];
        if (i > c->first)
            rolled = v3_add(v3_add(rolled, plan->floor_motion),
                            sn_foot_roll(limb, plan->stances[i - 1].feet[c->foot].turn, foot->turn));
        plan->placements[i].ankles[c->foot] = v3(rolled.x, foot->lift, rolled.z);
        low = v3_min(low, ankle_offset(plan, c->foot, i));
        high = v3_max(high, ankle_offset(plan, c->foot, i));
    }
    vec3 shift = v3_neg(v3_lerp(low, high, 0.5f));
    shift.y = sn_footwork_clearance(plan, c) < ON_FLOOR ? 0 : shift.y;
    for (int i = c->first; i <= c->last; i++) {
        vec3 offset = v3_add(ankle_offset(plan, c->foot, i), shift);
        plan->placements[i].ankles[c->foot] =
            v3_madd(plan->stances[i].feet[c->foot].ankle, offset, minf(most_offset / v3_length(offset), 1));
    }
}

/* Carries the offset at a contact's edge into the `gap` frames beyond it, with its velocity, as a Hermite curve. */
static void ease(sn_footwork *plan, const sn_contact *c, int direction, int gap, bool open) {
    int edge = direction > 0 ? c->last : c->first;
    int inside = mini(plan_frames(plan, SLOPE_TIME), c->last - c->first);
    vec3 offset = ankle_offset(plan, c->foot, edge);
    vec3 slope =
        v3_scale(v3_sub(offset, ankle_offset(plan, c->foot, edge - direction * inside)), 1 / (float)maxi(inside, 1));
    int length = open ? plan_frames(plan, EASING_TIME) : mini(gap + 1, plan_frames(plan, EASING_TIME));
    float coasting = (float)mini(length, plan_frames(plan, EASING_TIME / 2));
    for (int k = 1; k < mini(length, gap + 1); k++) {
        vec3 *ankle = &plan->placements[edge + direction * k].ankles[c->foot];
        *ankle = v3_madd(*ankle, offset, 1 - smoothstepf(0, (float)length, (float)k));
        *ankle = v3_madd(*ankle, slope, (float)k * squaref(maxf(1 - (float)k / coasting, 0)));
    }
}

/* Holds the first `count` contacts. */
static void place_ankles(sn_footwork *plan, int count, float most_offset) {
    for (int i = 0; i < plan->count; i++)
        for (int l = 0; l < plan->target->foot_count; l++)
            plan->placements[i].ankles[l] = plan->stances[i].feet[l].ankle;
    for (int k = 0; k < count; k++) {
        const sn_contact *c = &plan->contacts[k];
        bool first = k == 0 || c[-1].foot != c->foot, last = k + 1 == count || c[1].foot != c->foot;
        hold(plan, c, most_offset);
        ease(plan, c, -1, first ? c->first : c->first - c[-1].last - 1, first);
        ease(plan, c, 1, last ? plan->count - 1 - c->last : c[1].first - c->last - 1, last);
    }
}

bool sn_footwork_swivel(sn_footwork *plan, sn_pool *pool) {
    float *spare = SN_NEW(pool, float, plan->count), *lasting = SN_NEW(pool, float, plan->count);
    float excess = sn_excess_width(plan->target);
    if (!spare || !lasting)
        return false;
    place_ankles(plan, plan->contact_count, SWIVEL_OFFSET);
    for (int i = 0; i < plan->count; i++) {
        float wanted = swivel_toward(&plan->stances[i], ankle_offset(plan, 0, i), ankle_offset(plan, 1, i));
        plan->swivels[i] = clampf(plan->swivels[i] + SWIVEL_GAIN * excess * wanted, -SN_MOST_SWIVEL, SN_MOST_SWIVEL);
    }
    sn_curve_blur(plan->swivels, spare, plan->count, plan_frames(plan, SWIVEL_BLUR));

    /* A lasting swivel gains nothing, as the feet can be put elsewhere. */
    memcpy(lasting, plan->swivels, (size_t)plan->count * sizeof *lasting);
    sn_curve_blur(lasting, spare, plan->count, plan_frames(plan, LASTING_SWIVEL_BLUR));
    for (int i = 0; i < plan->count; i++)
        plan->swivels[i] -= lasting[i];
    sn_pool_free(pool, lasting);
    sn_pool_free(pool, spare);
    return true;
}

/* The hips go some way toward where the feet were moved to, as when a wide body turns round a planted foot. */
static void sway_hips(sn_footwork *plan, float smoothing, float *values, float *spare) {
    int feet = plan->target->foot_count;
    for (int axis = 0; axis <= 2; axis += 2) {
        for (int i = 0; i < plan->count; i++) {
            values[i] = 0;
            for (int l = 0; l < feet; l++)
                values[i] += v3_at(ankle_offset(plan, l, i), axis) * (SWAY_SHARE / (float)feet) / (1 + 2 * smoothing);
        }
        sn_curve_blur(values, spare, plan->count, plan_frames(plan, SWAY_BLUR + smoothing));
        for (int i = 0; i < plan->count; i++)
            *(axis == 0 ? &plan->placements[i].shift.x : &plan->placements[i].shift.z) = values[i];
    }
}

static float needed_drop(const sn_footwork *plan, int foot, int frame) {
    const sn_placement *placement = &plan->placements[frame];
    /* A leg that is pulled about stays bent. */
    float slack = minf(SLACK_SHARE * v3_length(ankle_offset(plan, foot, frame)), MOST_SLACK);
    return sn_needed_drop(&plan->stances[frame].feet[foot], v3_sub(placement->ankles[foot], level(placement->shift)),
                          slack);
}

/* By the least smooth curve that lets every leg reach, and that does not rise for less than twice `smoothing`. */
static void lower_hips(sn_footwork *plan, int contact_count, float smoothing, float *needs, float *spare) {
    for (int i = 0; i < plan->count; i++) {
        needs[i] = 0;
        for (int l = 0; l < plan->target->foot_count; l++) {
            float lift = plan->stances[i].feet[l].lift, *height = &plan->placements[i].ankles[l].y;
            *height = maxf(*height, lift);
            needs[i] = maxf(needs[i], needed_drop(plan, l, i) * (1 - smoothstepf(0, LIFTED, *height - lift)));
        }
    }
    for (const sn_contact *c = plan->contacts; c != SN_PAST(plan->contacts, contact_count); c++)
        for (int i = c->first; i <= c->last; i++)
            needs[i] = maxf(needs[i], needed_drop(plan, c->foot, i));
    sn_curve_limit_slope(needs, plan->count, FASTEST_DROP * plan->step);
    int radius = plan_frames(plan, DROP_BLUR);
    int wait = (int)(smoothing / plan->step);
    sn_curve_most(needs, spare, plan->count, 2 * radius + wait);
    sn_curve_least(needs, spare, plan->count, wait);
    sn_curve_blur(needs, spare, plan->count, radius);
    for (int i = 0; i < plan->count; i++)
        plan->placements[i].shift.y = -needs[i];
}

/* The most, over stretches of some seconds, that the plan adds to the hips' path, as a share of that path. */
static float added_hip_motion(const sn_footwork *plan) {
    int stride = plan_frames(plan, HIP_SAMPLE_TIME);
    int stretch = HIP_SAMPLES * stride;
    float worst = 0;
    for (int first = 0; first == 0 || first + stretch / 2 < plan->count; first += stretch / 2) {
        float own = 0, added = 0;
        for (int i = first; i < first + stretch && i + stride < plan->count; i += stride) {
            vec3 moved = v3_sub(plan->placements[i + stride].shift, plan->placements[i].shift);
            moved.y -= plan->grounds[i + stride] - plan->grounds[i];
            own += v3_distance(plan->stances[i + stride].centre, plan->stances[i].centre);
            added += v3_length(moved);
        }
        worst = maxf(worst, added / maxf(own, SHORTEST_HIP_PATH));
    }
    return worst;
}

/* Hips that bobbed with every shuffle would add a motion of their own, and hips that stayed down would bend the knees.
 * The cost is the worse of the two, where 1 is plain to see. */
static float try_smoothing(sn_footwork *plan, int contact_count, float smoothing, float *values, float *spare) {
    sway_hips(plan, smoothing, values, spare);
    lower_hips(plan, contact_count, smoothing, values, spare);
    double drop = 0;
    for (int i = 0; i < plan->count; i++)
        drop -= plan->placements[i].shift.y;
    return maxf(added_hip_motion(plan) / PLAIN_ADDED_MOTION, (float)(drop / plan->count) / PLAIN_DROP);
}

static void move_hips(sn_footwork *plan, int contact_count, float *values, float *spare) {
    static const float smoothings[] = {0, 0.15f, 0.3f, 0.6f, 1.2f, 2.4f}; /* Seconds. */
    float least = INFINITY, best = 0;
    for (int k = 0; k < SN_COUNT(smoothings) && least > GOOD_COST; k++) {
        float cost = try_smoothing(plan, contact_count, smoothings[k], values, spare);
        if (cost < least) {
            least = cost;
            best = smoothings[k];
        }
    }
    if (least > GOOD_COST)
        try_smoothing(plan, contact_count, best, values, spare);
}

bool sn_footwork_feet(sn_footwork *plan, bool free_feet, sn_pool *pool) {
    int count = free_feet ? 0 : plan->contact_count;
    float *values = SN_NEW(pool, float, plan->count), *spare = SN_NEW(pool, float, plan->count);
    if (!values || !spare)
        return false;
    for (int l = 0; l < plan->target->foot_count; l++) {
        for (int i = 0; i < plan->count; i++)
            plan->placements[i].turns[l] = plan->stances[i].feet[l].turn;
        if (!free_feet)
            steady_feet(plan, l);
    }
    place_ankles(plan, count, SN_MOST_STRAY * (1 + sn_excess_width(plan->target)));

    move_hips(plan, count, values, spare);
    return true;
}

float sn_footwork_drift(const sn_footwork *plan, int first, int last, int *contact_count) {
    float sum = 0;
    *contact_count = 0;
    for (const sn_contact *c = plan->contacts; c != SN_PAST(plan->contacts, plan->contact_count); c++) {
        if (c->last < first || c->first > last)
            continue;
        vec3 slid = v3(0, 0, 0), low = slid, high = slid;
        for (int i = maxi(c->first, first) + 1; i <= mini(c->last, last); i++) {
            const sn_body_limb *limb = &plan->target->limbs[c->foot];
            quat from = plan->placements[i - 1].turns[c->foot], to = plan->placements[i].turns[c->foot];
            vec3 rolled = v3_add(sn_foot_roll(limb, from, to), plan->floor_motion);
            rolled.y = sole_lift(limb, to) - sole_lift(limb, from);
            slid = v3_add(
                slid,
                v3_sub(v3_sub(plan->placements[i].ankles[c->foot], plan->placements[i - 1].ankles[c->foot]), rolled));
            low = v3_min(low, slid);
            high = v3_max(high, slid);
        }
        sum += v3_distance(low, high);
        ++*contact_count;
    }
    return sum / (float)maxi(*contact_count, 1);
}
