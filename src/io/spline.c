#include "io/spline.h"

#include "base/dvec.h"

static double bezier(double start, double first, double second, double end, double t) {
    double s = 1 - t;
    return s * s * (s * start + 3 * t * first) + t * t * (3 * s * second + t * end);
}

static double within_segment(const sn_spline_key *key, double time) {
    enum { MOST_STEPS = 30 };
    double span = key[1].time - key->time, share = (time - key->time) / span, from = key->value, to = key[1].value;
    if (key->segment == SN_SEGMENT_HOLD || share <= 0)
        return from;
    if (key->segment != SN_SEGMENT_CUBIC)
        return key->segment == SN_SEGMENT_HOLD_NEXT ? to : from + (to - from) * share;

    /* With handles of a third, the curve's parameter is the time itself. */
    double out = key->weights[0], in = key->weights[1], t = share;
    if (fabs(out - 1.0 / 3) + fabs(in - 1.0 / 3) > 1e-4) {
        /* Newton's steps, and a halving where one would leave the bracket. */
        double low = 0, high = 1, miss;
        for (int i = 0; i < MOST_STEPS && fabs(miss = bezier(0, out, 1 - in, 1, t) - share) > 1e-8; i++) {
            *(miss < 0 ? &low : &high) = t;
            double s = 1 - t, next = t - miss / (3 * (s * s * out + 2 * s * t * (1 - in - out) + t * t * in));
            t = next > low && next < high ? next : (low + high) / 2;
        }
    }
    return bezier(from, from + key->slopes[0] * out * span, to - key->slopes[1] * in * span, to, t);
}

static double within_keys(sn_spline *curve, double time) {
    const sn_spline_key *keys = curve->keys;
    int last = curve->key_count - 1, low = curve->latest;
    if (!(time > keys[0].time) || time >= keys[last].time)
        return keys[time >= keys[last].time ? last : 0].value;
    low += keys[low + 1].time <= time;
    if (keys[low].time > time || keys[low + 1].time <= time) {
        low = 0;
        for (int high = last; high - low > 1;)
            *(keys[(low + high) / 2].time <= time ? &low : &high) = (low + high) / 2;
    }
    curve->latest = low;
    return within_segment(&keys[low], time);
}

static double end_slope(const sn_spline *curve, bool after) {
    const sn_spline_key *key = &curve->keys[after ? curve->key_count - 2 : 0];
    return key->segment == SN_SEGMENT_CUBIC    ? key->slopes[after]
           : key->segment == SN_SEGMENT_LINEAR ? (key[1].value - key->value) / (key[1].time - key->time)
                                               : 0;
}

double sn_spline_at(sn_spline *curve, double time) {
    const sn_spline_key *first = curve->keys, *last = first + curve->key_count - 1;
    bool after = time > last->time;
    sn_extrapolation beyond = after ? curve->after : curve->before;
    if (first == last || beyond.type == 'C' || (!after && time >= first->time))
        return within_keys(curve, time);
    if (beyond.type == 'K')
        return (after ? last : first)->value + end_slope(curve, after) * (time - (after ? last : first)->time);

    double span = last->time - first->time;
    double turns = clampd((time - first->time) / span, -beyond.count, beyond.count + 1);
    double whole = after ? ceil(turns) - 1 : floor(turns), share = turns - whole;
    share = beyond.type == 'M' && fmod(whole, 2) != 0 ? 1 - share : share;
    return within_keys(curve, first->time + share * span) +
           (beyond.type == 'A' ? whole * (last->value - first->value) : 0);
}
