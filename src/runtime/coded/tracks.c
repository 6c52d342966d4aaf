#include "runtime/coded/tracks.h"

#include "base/bits.h"

bool sn_coded_tracks_allocate(sn_coded_tracks *tracks, sn_pool *pool) {
    tracks->slots = SN_NEW(pool, uint16_t, coded_track_count(tracks));
    tracks->steps = SN_NEW(pool, float, coded_track_count(tracks));
    tracks->numbers = sn_pool_raw(pool, (size_t)tracks->timeline.count,
                                  sizeof(int32_t) * (size_t)maxi(coded_component_count(tracks), 1));
    return !pool->failed;
}

void sn_project_rotations(float *values, size_t frames) {
    /* The projection is infinite at w = -1. A track keeps its sign down to this w, where |p| is 1.7, since a change of
     * sign costs wide residuals. */
    const float lowest_w = -0.5f;
    double sum_w = 0;
    quat last = quat_identity();
    for (size_t f = 0; f < frames; f++) {
        last = quat_align((quat){values[f], values[frames + f], values[2 * frames + f], values[3 * frames + f]}, last);
        sum_w += last.w;
    }
    for (size_t f = 0; f < frames; f++) {
        quat q = {values[f], values[frames + f], values[2 * frames + f], values[3 * frames + f]};
        last = quat_align(q, f > 0 ? last : (quat){0, 0, 0, sum_w < 0 ? -1.0f : 1.0f});
        if (last.w < lowest_w)
            last = quat_scale(last, -1);
        for (int c = 0; c < 3; c++)
            values[c * frames + f] = v3_at(quat_xyz(last), c) / (1 + last.w);
    }
}

void sn_quantise(const float *values, float step, int frames, int length, int32_t *numbers) {
    double scale = 1.0 / step;
    numbers[0] = (int32_t)lrint(values[0] * scale);
    for (int first = 0; first < frames - 1; first += length) {
        int last = mini(first + length, frames - 1);
        numbers[last] = (int32_t)lrint(values[last] * scale);
        double slope = (double)(numbers[last] - numbers[first]) / (last - first);
        for (int f = first + 1; f < last; f++)
            numbers[f] = (int32_t)lrint(values[f] * scale - (numbers[first] + slope * (f - first)));
    }
}

/* As long in bits as the number's two's complement. Zero takes none. */
static uint32_t extent(int32_t number) { return (uint32_t)(number < 0 ? ~number : number) << 1 | (number != 0); }

int sn_key_width(const int32_t *numbers, int frames, int length) {
    uint32_t all = extent(numbers[frames - 1]);
    for (int f = 0; f < frames; f += length)
        all |= extent(numbers[f]);
    return sn_bit_length(all);
}

int sn_residual_width(const int32_t *numbers, int frames, int length, int segment) {
    uint32_t all = 0;
    for (int f = 1, intervals = segment_intervals(frames, length, segment); f < intervals; f++)
        all |= extent(numbers[segment * length + f]);
    return sn_bit_length(all);
}
