#include "motion/travel.h"

#include "runtime/retarget/transfer.h"

#define SMOOTHING_TIME 0.45f /* The standard deviation: about a step. */
#define ON_THE_SPOT 0.15f    /* Legs. A clip that ends nearer to its start goes nowhere. */

#define SMOOTHING_RATE 30 /* Samples a second. More would only cost time. */
#define WANDERING 0.5f    /* Legs. The root follows the path of a clip that goes this far from its start. */
#define LEAST_TURN 30     /* Degrees. Less is the sway of the hips, and no turn of the root. */

/* A floor that moves under a clip on the spot. */
#define LEAST_FLOOR_SPEED 0.2f  /* Legs a second. Slower feet only shuffle. */
#define LEAST_FLOOR_PASSED 0.5f /* Legs in the whole clip: about one step. */
#define MOST_OWN_TRAVEL 0.2f    /* Of the floor's. A body that goes further is not on the spot. */
#define SAME_SPEED 0.5f         /* Of the floor's speed. A foot within this goes with the floor. */
#define SPEED_NOISE 0.02f       /* Legs a second. It bounds the weight of a foot that has exactly the median's speed. */

/* x and z are the place, y the heading. A line is fitted about each frame, so that the ends are not drawn in. */
static vec3 smoothed(const vec3 *path, int count, float step, int frame) {
    int stride = maxi((int)lroundf(1 / (SMOOTHING_RATE * step)), 1);
    int reach = maxi((int)lroundf(3 * SMOOTHING_TIME / step), 1) / stride;
    float weights = 0;
    float moment = 0;
    float inertia = 0;
    vec3 sum = v3(0, 0, 0);
    vec3 slope = sum;
    for (int k = -mini(reach, frame / stride); k <= reach && frame + k * stride < count; k++) {
        float x = (float)(k * stride) * step / SMOOTHING_TIME;
        float weight = expf(-x * x / 2);
        vec3 value = v3_sub(path[frame + k * stride], path[frame]);
        weights += weight;
        moment += weight * x;
        inertia += weight * x * x;
        sum = v3_madd(sum, value, weight);
        slope = v3_madd(slope, value, weight * x);
    }
    float determinant = weights * inertia - moment * moment;
    return v3_madd(path[frame], v3_madd(v3_scale(sum, inertia), slope, -moment),
                   determinant > 1e-6f ? 1 / determinant : 0);
}

bool sn_travel_smooth(sn_root_place *places, int count, float step, int first, int last, sn_pool *pool) {
    vec3 *path = SN_NEW(pool, vec3, count);
    vec3 *smooth = SN_NEW(pool, vec3, count);
    if (!path || !smooth)
        return false;
    for (int i = 0; i < count; i++) {
        float before = i > 0 ? path[i - 1].y : 0;
        path[i] = places[i].travel;
        path[i].y = before + remainderf(places[i].heading - before, 2 * SN_PIF);
    }
    float wandering = 0;
    float turning = 0;
    for (int i = first; i <= last; i++) {
        smooth[i] = smoothed(path, count, step, i);
        wandering = maxf(wandering, v3_length(level(v3_sub(smooth[i], smooth[first]))));
        turning = maxf(turning, fabsf(smooth[i].y - smooth[first].y));
    }

    /* A clip that stays on its spot, or keeps its heading, leaves that to the hips. One that ends as it started but
     * for a turn, as a turn on the spot does, gives the root exactly that turn. */
    vec3 net = level(v3_sub(path[last], path[first]));
    float net_turn = path[last].y - path[first].y;
    float smooth_turn = smooth[last].y - smooth[first].y;
    bool brief = (float)(last - first) * step < 6 * SMOOTHING_TIME;
    for (int i = first; i <= last; i++) {
        float share = (float)(i - first) / (float)maxi(last - first, 1);
        float heading = smooth[i].y - smooth[first].y + (brief ? share * (net_turn - smooth_turn) : 0);
        places[i].travel =
            wandering >= WANDERING ? level(smooth[i]) : v3_scale(net, v3_length(net) < ON_THE_SPOT ? 0 : share);
        places[i].heading =
            turning < radiansf(LEAST_TURN) || (brief && fabsf(net_turn) < radiansf(LEAST_TURN)) ? 0 : heading;
    }
    return true;
}

/* A game's walk stays on its spot, and its planted feet glide back at one speed. That speed is the median of the
 * supporting foot's, by Weiszfeld's iteration. */
vec3 sn_travel_floor_motion(const vec3 *moves, int count, float step, float seconds, float travel) {
    enum { PASSES = 12 };
    vec3 floor_motion = v3(0, 0, 0);
    int agreeing = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        vec3 sum = v3(0, 0, 0);
        float weights = 1e-20f;
        agreeing = 0;
        for (int i = 0; i < count; i++) {
            float weight = pass == 0 ? 1 : 1 / (v3_distance(moves[i], floor_motion) + SPEED_NOISE * step);
            sum = v3_madd(sum, moves[i], weight);
            weights += weight;
            agreeing += v3_distance(moves[i], floor_motion) < SAME_SPEED * v3_length(floor_motion);
        }
        floor_motion = v3_scale(sum, 1 / weights);
    }
    float passed = v3_length(floor_motion) * seconds / step;
    bool glides = v3_length(floor_motion) > LEAST_FLOOR_SPEED * step && 2 * agreeing > count &&
                  passed > LEAST_FLOOR_PASSED && travel < MOST_OWN_TRAVEL * passed;
    return glides ? floor_motion : v3(0, 0, 0);
}

float sn_travel_straightening(vec3 travel) {
    return v3_length(level(travel)) < ON_THE_SPOT ? 0 : -atan2f(travel.x, travel.z);
}
