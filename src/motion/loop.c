/* Loops. Poses are compared as in Kovar, Gleicher and Pighin, "Motion Graphs" (2002): as points, with the place and the
 * heading taken out. */
#include "motion/take.h"

enum { MOST_TRIED = 400 }; /* Frames that are tried as a loop's ends, in the first pass. */

static sn_placed footing(const sn_source_take *take, int frame) {
    const sn_placed *pose = take_at(take, frame);
    return (sn_placed){quat_axis_angle(SN_UPWARD, heading_of(body_across(take->body, pose, SN_LEGS))),
                       level(body_centre(take->body, pose, SN_LEGS)), 1};
}

static sn_placed cycle_between(const sn_source_take *take, int first, int last) {
    sn_placed from = footing(take, first), to = footing(take, last), back = placed_inverse(&from);
    return placed_mul(&to, &back);
}

/* The root mean square distance of the limbs' joints, in legs. */
static float difference(const sn_source_take *take, int first, int last) {
    sn_placed cycle = cycle_between(take, first, last);
    float sum = 0;
    for (const sn_body_limb *limb = take->body->limbs; limb < take->body->limbs + SN_LIMBS; limb++)
        for (int k = 0; k <= SN_END && limb->joints[k] >= 0; k++)
            sum += v3_distance2(placed_point(&cycle, take_at(take, first)[limb->joints[k]].position),
                                take_at(take, last)[limb->joints[k]].position);
    return sqrtf(sum / (SN_LIMBS * 3));
}

void sn_take_find_cycle(sn_source_take *take) {
    take->cycle = cycle_between(take, 0, take->count - 1);
    take->repeats = take->count > 3 && difference(take, 0, take->count - 1) < 0.002f;
}

/* The ends must also be going the same way, and a longer loop is worth a little more. */
static float loop_cost(const sn_source_take *take, int first, int last) {
    int lead = maxi((int)(0.1f / take->step), 1), before = mini(lead, first),
        after = mini(lead, take->count - 1 - last);
    float nearby = maxf(difference(take, first - before, last - before), difference(take, first + after, last + after));
    float share = (float)(last - first) / (float)(take->count - 1);
    return (difference(take, first, last) + nearby + 0.02f) * (1.5f - 0.5f * share);
}

int sn_take_cut_to_loop(sn_source_take *take) {
    int end = take->count - 1, shortest = maxi(mini(end / 3 + 1, end), mini((int)(0.4f / take->step), end));
    if (end < 4 || difference(take, 0, end) < 0.03f)
        return 0;
    int first = 0, last = end, stride = end / MOST_TRIED + 1;
    float least = loop_cost(take, 0, end);
    for (int pass = 0; pass < 2; pass++) {
        int first_low = pass ? maxi(first - stride, 0) : 0, first_high = pass ? first + stride : end;
        int last_low = pass ? last - stride : 0, last_high = pass ? mini(last + stride, end) : end;
        int step = pass ? stride / MOST_TRIED + 1 : stride;
        for (int i = first_low; i <= first_high; i += step) {
            for (int j = maxi(i + shortest, last_low); j <= last_high; j += step) {
                float cost = loop_cost(take, i, j);
                if (cost < least) {
                    least = cost;
                    first = i;
                    last = j;
                }
            }
        }
    }
    take->joints = take_at(take, first);
    take->count = last - first + 1;
    return first;
}

void sn_take_close(sn_source_take *take) {
    int last = take->count - 1;
    if (last < 1)
        return;
    /* A loop that nearly goes straight, or nearly stays, is made to. */
    sn_placed *cycle = &take->cycle;
    *cycle = cycle_between(take, 0, last);
    if (quat_angle(cycle->rotation) < radiansf(25)) {
        vec3 travel = v3_sub(footing(take, last).position, footing(take, 0).position);
        *cycle = (sn_placed){quat_identity(), v3_length(travel) < 0.15f ? v3(0, 0, 0) : travel, 1};
    }
    for (int i = 0; i < take->body->moving_count; i++) {
        int joint = take->body->moving[i];
        sn_placed wanted = placed_mul(cycle, &take_at(take, 0)[joint]), found = take_at(take, last)[joint];
        vec3 shift = v3_sub(wanted.position, found.position);
        vec3 turn = quat_to_rotvec(quat_mul(quat_conjugate(found.rotation), wanted.rotation));
        for (int f = 1; f <= last; f++) {
            sn_placed *placed = &take_at(take, f)[joint];
            float share = (float)f / (float)last;
            placed->position = v3_madd(placed->position, shift, share);
            placed->rotation = quat_mul(placed->rotation, quat_from_rotvec(v3_scale(turn, share)));
        }
    }
    take->repeats = true;
}
