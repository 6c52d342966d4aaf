/* When each foot of the source is planted, and on what floor. */
#include "motion/curve.h"
#include "motion/take.h"
#include "motion/travel.h"

/* Speeds in legs a second. */
#define PLANT_SPEED 0.45f

static vec3 mark_move(const sn_footwork *plan, int foot, int mark, int from, int to) {
    vec3 move = v3_sub(plan->stances[to].feet[foot].marks[mark], plan->stances[from].feet[foot].marks[mark]);
    return v3_madd(move, plan->floor_motion, (float)(from - to));
}

float sn_footwork_speed(const sn_footwork *plan, int foot, int frame, int mark) {
    int span = plan_frames(plan, 1 / 30.0f), from = maxi(frame - span, 0), to = mini(frame + span, plan->count - 1);
    float distance = v3_length(mark_move(plan, foot, mark, from, to));
    return to > from ? distance / ((float)(to - from) * plan->step) : 0;
}

static bool is_still(const sn_footwork *plan, int foot, int frame) {
    const sn_footing *f = &plan->stances[frame].feet[foot];
    int lowest = f->marks[SN_HEEL].y < f->marks[SN_BALL].y ? SN_HEEL : SN_BALL;
    float speed = minf(sn_footwork_speed(plan, foot, frame, SN_ANKLE), sn_footwork_speed(plan, foot, frame, lowest));
    /* A sprinter's foot is down for too few frames to be told by a mean over its neighbours. */
    for (int from = maxi(frame - 1, 0);
         plan->exact && f->clearance < SN_GROUNDED / 4 && from <= frame && from + 1 < plan->count; from++)
        speed = minf(speed, v3_length(mark_move(plan, foot, lowest, from, from + 1)) / plan->step * 4);
    return speed < (f->clearance < SN_GROUNDED ? PLANT_SPEED : SN_RESTING_SPEED);
}

float sn_footwork_clearance(const sn_footwork *plan, const sn_contact *c) {
    double sum = 0;
    for (int i = c->first; i <= c->last; i++)
        sum += plan->stances[i].feet[c->foot].clearance;
    return (float)(sum / (c->last - c->first + 1));
}

/* A jolt that leaves the foot where it was does not end a contact. */
static bool goes_on(const sn_footwork *plan, const sn_contact *c, int frame) {
    return frame == c->last + 1 || (frame - c->last <= plan_frames(plan, 0.1f) &&
                                    minf(v3_length(mark_move(plan, c->foot, SN_BALL, c->last, frame)),
                                         v3_length(mark_move(plan, c->foot, SN_HEEL, c->last, frame))) < 0.035f);
}

bool sn_footwork_contacts(sn_footwork *plan, sn_pool *pool) {
    plan->contact_count = 0;
    for (int foot = 0; foot < plan->target->foot_count; foot++) {
        sn_contact c = {foot, -1, -1};
        for (int i = 0; i <= plan->count; i++) {
            if (i < plan->count && !is_still(plan, foot, i))
                continue;
            if (c.first >= 0 && i < plan->count && goes_on(plan, &c, i)) {
                c.last = i;
                continue;
            }
            /* A foot is also still for a moment where it turns back, and at the top of a jump. */
            if (c.first >= 0 &&
                (float)(c.last - c.first + 1) * plan->step > (sn_footwork_clearance(plan, &c) >= 0.05f ? 0.15f
                                                              : plan->exact ? 1.5f * plan->step
                                                                            : 0.07f)) {
                if (!SN_RESERVE(pool, plan->contacts, plan->contact_count + 1))
                    return false;
                plan->contacts[plan->contact_count++] = c;
            }
            c.first = c.last = i;
        }
    }
    return true;
}

/* The move to the next frame of the lowest point of the lowest foot; false while all are in the air. */
static bool support_move(const sn_footwork *plan, int frame, vec3 *move) {
    const sn_footing *feet = plan->stances[frame].feet;
    int low = 0;
    for (int l = 1; l < plan->target->foot_count; l++)
        low = feet[l].clearance < feet[low].clearance ? l : low;
    int mark = feet[low].marks[SN_HEEL].y < feet[low].marks[SN_BALL].y ? SN_HEEL : SN_BALL;
    *move = level(mark_move(plan, low, mark, frame, frame + 1));
    return feet[low].clearance < 0.06f;
}

static bool find_floor_motion(sn_footwork *plan, sn_pool *pool) {
    vec3 *moves = SN_NEW(pool, vec3, plan->count);
    if (!moves)
        return false;
    int count = 0;
    for (int i = 0; i + 1 < plan->count; i++)
        count += support_move(plan, i, &moves[count]);
    float travel = v3_length(level(v3_sub(plan->stances[plan->count - 1].centre, plan->stances[0].centre)));
    plan->floor_motion = sn_travel_floor_motion(moves, count, plan->step, (float)plan->count * plan->step, travel);
    sn_pool_free(pool, moves);
    return true;
}

/* No one stays in the air for a second. So unless a capture climbs, or stands with one foot on a step, the lowest sole
 * of each second is on the floor, however the capture's own floor wanders. */
static bool trace_floor(sn_footwork *plan, float *spare) {
    int stepped = 0;
    for (int i = 0; i < plan->count; i++) {
        const sn_footing *feet = plan->stances[i].feet;
        plan->grounds[i] = INFINITY;
        for (int l = 0; l < plan->target->foot_count; l++)
            plan->grounds[i] = minf(plan->grounds[i], feet[l].clearance);
        stepped += fabsf(feet[0].clearance - feet[1].clearance) > 0.14f && is_still(plan, 0, i) &&
                   is_still(plan, 1, i) && fabsf(feet[0].clearance - feet[1].clearance) < 0.4f;
    }
    sn_curve_least(plan->grounds, spare, plan->count, plan_frames(plan, 0.5f));
    sn_curve_most(plan->grounds, spare, plan->count, plan_frames(plan, 0.5f));
    for (int i = 0; i < plan->count; i++)
        if (fabsf(plan->grounds[i]) > (stepped > plan_frames(plan, 0.15f) ? SN_GROUNDED : 0.4f))
            return false;
    return true;
}

/* The floor is where the lowest planted foot is, and between contacts runs straight. */
bool sn_footwork_ground(sn_footwork *plan, bool captured, sn_pool *pool) {
    float *grounds = plan->grounds, *spare = SN_NEW(pool, float, plan->count);
    if (!spare || !find_floor_motion(plan, pool))
        return false;
    if (captured && trace_floor(plan, spare)) {
        sn_curve_blur(grounds, spare, plan->count, plan_frames(plan, 0.1f));
        return true;
    }
    for (int i = 0; i < plan->count; i++)
        grounds[i] = INFINITY;
    for (const sn_contact *c = plan->contacts; c != SN_PAST(plan->contacts, plan->contact_count); c++)
        for (int i = c->first, low = sn_footwork_clearance(plan, c) < SN_GROUNDED; low && i <= c->last; i++)
            grounds[i] = minf(grounds[i], plan->stances[i].feet[c->foot].clearance);
    for (int i = 0, known = -1; i <= plan->count; i++) {
        if (i < plan->count && isinf(grounds[i]))
            continue;
        float to = i < plan->count ? grounds[i]
                   : known < 0     ? 0
                                   : grounds[known],
              from = known < 0 ? to : grounds[known];
        for (int k = known + 1; k < i; k++)
            grounds[k] = lerpf(from, to, (float)(k - known) / (float)(i - known));
        known = i;
    }
    sn_curve_blur(grounds, spare, plan->count, plan_frames(plan, 0.2f));
    return true;
}
