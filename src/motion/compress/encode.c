/* Quantises signals at their steps, with the length of segment that takes the fewest bytes. */
#include "motion/compress/compress.h"

enum { ROTATIONS, LINES, STILLS, AT_REST };

static int kind_of(const sn_signal *signal) {
    if (signal->off_first > signal->step / 2)
        return signal->property == SINEW_ROTATION ? ROTATIONS : LINES;
    return signal->off_rest > signal->step / 4 ? STILLS : AT_REST;
}

static void count_tracks(const sn_signals *signals, sn_coded_tracks *tracks) {
    int counts[AT_REST + 1] = {0};
    for (const sn_signal *signal = signals->items; signal != SN_PAST(signals->items, signals->count); signal++)
        counts[kind_of(signal)] += kind_of(signal) == STILLS ? slot_count(signal) : 1;
    *tracks = (sn_coded_tracks){.timeline = {.count = 1},
                                .segment_length = 1,
                                .rotation_count = counts[ROTATIONS],
                                .line_count = counts[LINES],
                                .still_count = counts[STILLS]};
    if (coded_component_count(tracks) > 0)
        tracks->timeline = signals->timeline;
    if (signals->even)
        tracks->timeline.times = NULL;
}

static void fill_tracks(const sn_signals *signals, sn_coded_tracks *tracks) {
    int frames = tracks->timeline.count;
    int next[] = {0, tracks->rotation_count, tracks->rotation_count + tracks->line_count};
    for (const sn_signal *signal = signals->items; signal != SN_PAST(signals->items, signals->count); signal++) {
        int kind = kind_of(signal);
        for (int c = 0; kind == STILLS && c < slot_count(signal); c++) {
            tracks->slots[next[kind]] = (uint16_t)(signal->slot + c * SN_ROW);
            tracks->steps[next[kind]++] = signal->first[c];
        }
        if (kind > LINES)
            continue;
        int track = next[kind]++;
        tracks->slots[track] = (uint16_t)signal->slot;
        tracks->steps[track] = signal->step;
        for (size_t c = 0; c < (size_t)signal_width(signal); c++)
            sn_quantise(signal->values + c * frames, signal->step, frames, tracks->segment_length,
                        coded_numbers(tracks, track) + c * frames);
    }
}

/* Short segments follow the motion closely, and long ones have fewer keys and marks. */
static int best_segment_length(const sn_signals *signals, sn_coded_tracks *tracks) {
    int best = 1;
    size_t fewest = SIZE_MAX;
    for (int length = 2; length <= SN_MAX_SEGMENT && length < tracks->timeline.count; length += 1 + length / 12) {
        tracks->segment_length = length;
        fill_tracks(signals, tracks);
        size_t bytes = sn_coded_byte_count(tracks);
        if (bytes < fewest) {
            fewest = bytes;
            best = length;
        }
    }
    return best;
}

bool sn_signals_encode(const sn_signals *signals, int *segment_length, sn_pool *pool, sn_coded_tracks *tracks) {
    count_tracks(signals, tracks);
    if (!sn_coded_tracks_allocate(tracks, pool))
        return false;
    if (*segment_length == 0)
        *segment_length = best_segment_length(signals, tracks);
    tracks->segment_length = *segment_length;
    fill_tracks(signals, tracks);
    return true;
}
