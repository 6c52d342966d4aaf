#include "runtime/coded/unpack.h"

enum { MOST_FRAMES = 1 << 29, MOST_TRACKS = UINT16_MAX + 1 };

const uint8_t *sn_read_number_bytes(sn_reader *in, size_t *count) {
    *count = (size_t)sn_read_count(in, 1);
    uint8_t *bytes = SN_NEW(in->pool, uint8_t, *count + sizeof(uint32_t));
    if (bytes)
        sn_read_into(in, bytes, *count, 1);
    return in->failed ? NULL : bytes;
}

sinew_status sn_unpack_allocate(sn_coded_tracks *tracks, sn_pool *pool, sinew_report *report) {
    /* Integers of width 0 take no bits, so they may need 200 times the section's bytes. */
    if ((uint64_t)tracks->timeline.count * (uint64_t)coded_component_count(tracks) > SN_MAX_NUMBERS)
        return SN_FAIL(report, SINEW_ERROR_LIMIT, "its frames hold more than 134 million numbers");
    return sn_coded_tracks_allocate(tracks, pool) ? SINEW_OK : SN_NO_MEMORY(report);
}

static bool read_timeline(sn_reader *in, sn_timeline *timeline) {
    uint32_t count = sn_read_u32(in);
    if (count < 1 || count > MOST_FRAMES)
        return false;
    timeline->count = (int)count;
    timeline->first = sn_read_f32(in);
    timeline->rate = sn_read_f32(in);
    const float *times = timeline->times = sn_read_optional(in, count, sizeof(float));
    for (uint32_t f = 0; times && f < count; f++)
        if (!isfinite(times[f]) || (f ? times[f] < times[f - 1] : times[0] != timeline->first))
            return false;
    return isfinite(timeline->first) && isfinite(timeline->rate) && timeline->rate >= 0;
}

typedef struct bit_reader {
    const uint8_t *bytes;
    uint64_t bit, bit_count;
    bool failed;
} bit_reader;

static int32_t read_number(bit_reader *bits, int width) {
    bits->failed |= width > SN_MAX_WIDTH || (uint64_t)width > bits->bit_count - bits->bit;
    if (bits->failed)
        return 0;
    int32_t number = get_number(bits->bytes + bits->bit / 8, bits->bit % 8, width);
    bits->bit += (uint64_t)width;
    return number;
}

static int read_width(bit_reader *bits) {
    return (int)((uint32_t)read_number(bits, SN_WIDTH_BITS) % (1u << SN_WIDTH_BITS));
}

static void read_component(bit_reader *bits, int frames, int length, int32_t *numbers) {
    int width = read_width(bits);
    for (int key = 0; key <= segment_count(frames, length); key++)
        numbers[key_frame(frames, length, key)] = read_number(bits, width);
    for (int segment = 0; segment < segment_count(frames, length); segment++) {
        width = read_width(bits);
        for (int f = 1; f < segment_intervals(frames, length, segment); f++)
            numbers[segment * length + f] = read_number(bits, width);
    }
}

static sinew_status read_tracks(sn_reader *in, sn_coded_tracks *tracks, sinew_report *report) {
    const size_t track_bytes = sizeof *tracks->slots + sizeof *tracks->steps;
    int frames = tracks->timeline.count, length = tracks->segment_length = sn_read_i32(in);
    tracks->rotation_count = sn_read_count(in, track_bytes);
    tracks->line_count = sn_read_count(in, track_bytes);
    tracks->still_count = sn_read_count(in, track_bytes);
    if (length < 1 || length > SN_MAX_SEGMENT ||
        maxi(tracks->rotation_count, maxi(tracks->line_count, tracks->still_count)) > MOST_TRACKS)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "the length of its segments, or a count of tracks, is out of range");
    /* Each segment of each component has a width, so the section's size bounds the memory for the integers. */
    uint64_t least_bits = (uint64_t)segment_count(frames, length) * coded_component_count(tracks) * SN_WIDTH_BITS;
    if (least_bits / 8 > (uint64_t)(in->end - in->at) || (least_bits > 0) != (frames > 1))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its segments do not fit its bytes");
    SN_TRY(sn_unpack_allocate(tracks, in->pool, report));
    sn_read_into(in, tracks->slots, (size_t)coded_track_count(tracks), sizeof *tracks->slots);
    sn_read_into(in, tracks->steps, (size_t)coded_track_count(tracks), sizeof *tracks->steps);
    size_t byte_count;
    bit_reader bits = {.bytes = sn_read_number_bytes(in, &byte_count)};
    if (!bits.bytes)
        return SINEW_ERROR_INPUT;
    bits.bit_count = 8 * (uint64_t)byte_count;
    for (int c = 0; c < coded_component_count(tracks); c++)
        read_component(&bits, frames, length, tracks->numbers + (size_t)c * frames);
    if (bits.failed || (bits.bit + 7) / 8 != byte_count)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its segments do not fit its bytes");
    return SINEW_OK;
}

static bool tracks_are_sound(const sn_coded_tracks *tracks, const sinew_skeleton *skeleton) {
    for (int t = 0; t < coded_track_count(tracks); t++) {
        int slot = tracks->slots[t];
        bool starts_rotation = slot < skeleton->morphs_at && slot % SN_BLOCK - slot % SN_ROW == SN_ROTATION_AT;
        if (!isfinite(tracks->steps[t]) ||
            (t < tracks->rotation_count ? !starts_rotation : slot >= skeleton->float_count))
            return false;
    }
    return (coded_component_count(tracks) > 0) == (tracks->timeline.count > 1);
}

sinew_status sn_unpack_coded(sn_reader *in, uint32_t version, const sinew_skeleton *skeleton, sn_coded_tracks *tracks,
                             sinew_report *report) {
    *tracks = (sn_coded_tracks){0};
    if (!read_timeline(in, &tracks->timeline))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its times are out of range");
    SN_TRY(version == 1 ? sn_unpack_midpoints(in, tracks, report) : read_tracks(in, tracks, report));
    if (!tracks_are_sound(tracks, skeleton))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "the places or the steps of its tracks are out of range");
    return SINEW_OK;
}
