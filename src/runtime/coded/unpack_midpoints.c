/* Migrates the compressed clips of version 1, which were coded by midpoint subdivision. Their values are decoded, and
 * quantised again at a much finer step, so they play as they did and take more memory than a new pack's. */
#include <float.h>

#include "runtime/coded/unpack.h"

enum {
    OLD_SEGMENT = 32,
    LEVELS = 7, /* The first value, the change to the last, and five of midpoints. */
    /* The rounding then adds under 3% to a track's error, which is the margin that compression leaves. */
    REFINEMENT = 64,
    NEW_SEGMENT = 8 /* What most clips choose. */
};

/* Its tracks share a bit width for each level. A rotation's slots are in the order of its own projection. */
typedef struct group {
    int track_count, component_count;
    float steps[SN_GROUP];
    uint16_t slots[4][SN_GROUP];
} group;

typedef struct old_clip {
    int frames, segments, group_count;
    group *groups;
    const uint8_t *bytes;
    size_t byte_count;
    size_t *next_blocks; /* For each segment, where the block of the next group starts. */
} old_clip;

static int level_stride(int level) { return OLD_SEGMENT >> (level - 1); }
static size_t record_bytes(const group *g, int width) { return ((size_t)g->track_count * width + 7) / 8; }

/* A block is one component of a group in one segment: its levels' widths, then each level's records. */
static size_t block_bytes(const uint8_t *widths, const group *g, int intervals) {
    size_t bytes = LEVELS + record_bytes(g, widths[0]) + record_bytes(g, widths[1]);
    for (int level = 2; level < LEVELS; level++)
        bytes += (size_t)((intervals + level_stride(level) - 1) >> (LEVELS - level)) * record_bytes(g, widths[level]);
    return bytes;
}

static bool find_segments(old_clip *old) {
    size_t at = 0;
    for (int s = 0; s < old->segments; s++) {
        old->next_blocks[s] = at;
        for (const group *g = old->groups; g < old->groups + old->group_count; g++)
            for (int c = 0; c < g->component_count; c++) {
                if (at + LEVELS > old->byte_count)
                    return false;
                for (int level = 0; level < LEVELS; level++)
                    if (old->bytes[at + level] > SN_MAX_WIDTH)
                        return false;
                at += block_bytes(old->bytes + at, g, segment_intervals(old->frames, OLD_SEGMENT, s));
            }
    }
    return at == old->byte_count;
}

static void decode_block(const uint8_t *widths, const group *g, int lane, int intervals, float *values) {
    double numbers[OLD_SEGMENT + 1] = {0};
    const uint8_t *record = widths + LEVELS;
    for (int level = 0; level < 2; level++) {
        numbers[level * intervals] = numbers[0] + get_number(record, (size_t)lane * widths[level], widths[level]);
        record += record_bytes(g, widths[level]);
    }
    for (int level = 2; level < LEVELS; level++)
        for (int stride = level_stride(level), frame = stride; frame < intervals; frame += 2 * stride) {
            int low = frame - stride, high = mini(frame + stride, intervals);
            numbers[frame] = numbers[low] + (numbers[high] - numbers[low]) * stride / (high - low) +
                             get_number(record, (size_t)lane * widths[level], widths[level]);
            record += record_bytes(g, widths[level]);
        }
    for (int f = 0; f <= intervals; f++)
        values[f] = (float)numbers[f] * g->steps[lane];
}

/* Fills one component at every frame, then the next. The group's last lane moves on to the next group. */
static void decode_track(old_clip *old, const group *g, int lane, float *values) {
    for (int s = 0; s < old->segments; s++) {
        int intervals = segment_intervals(old->frames, OLD_SEGMENT, s);
        size_t at = old->next_blocks[s];
        for (int c = 0; c < g->component_count; c++) {
            decode_block(old->bytes + at, g, lane, intervals, values + (size_t)c * old->frames + s * OLD_SEGMENT);
            at += block_bytes(old->bytes + at, g, intervals);
        }
        if (lane == g->track_count - 1)
            old->next_blocks[s] = at;
    }
}

/* Projects a rotation from w, as all now are. Returns the slot of its x, or -1 unless its slots are of one rotation. */
static int project_again(const group *g, int lane, size_t frames, float *values) {
    int slot = mini(mini(g->slots[0][lane], g->slots[1][lane]), mini(g->slots[2][lane], g->slots[3][lane]));
    size_t rows[4];
    unsigned seen = 0;
    for (int c = 0; c < 4; c++) {
        int offset = g->slots[c][lane] - slot;
        rows[c] = (size_t)offset / SN_ROW;
        seen |= offset % SN_ROW == 0 && rows[c] < 4 ? 1u << rows[c] : 0;
    }
    if (seen != 0xF)
        return -1;
    for (size_t f = 0; f < frames; f++) {
        quat q = unprojected(v3(values[f], values[frames + f], values[2 * frames + f]));
        for (int c = 0; c < 4; c++)
            values[rows[c] * frames + f] = c < 3 ? v3_at(quat_xyz(q), c) : q.w;
    }
    sn_project_rotations(values, frames);
    return slot;
}

static bool migrate_track(old_clip *old, const group *g, int lane, float *values, sn_coded_tracks *tracks, int track) {
    size_t frames = (size_t)old->frames, count = frames * (size_t)g->component_count;
    decode_track(old, g, lane, values);
    int slot = g->component_count == 3 ? project_again(g, lane, frames, values) : g->slots[0][lane];
    if (slot < 0 || !isfinite(g->steps[lane]) || !sn_floats_are_finite(values, count))
        return false;
    float step = maxf(fabsf(g->steps[lane]) / REFINEMENT, FLT_MIN);
    for (size_t i = 0; i < count; i++)
        step = maxf(step, fabsf(values[i]) / SN_MAX_STEPS);
    tracks->slots[track] = (uint16_t)slot;
    tracks->steps[track] = step;
    for (size_t at = 0; at < count; at += frames)
        sn_quantise(values + at, step, old->frames, NEW_SEGMENT, coded_numbers(tracks, track) + at);
    return true;
}

/* Counts the tracks too. False where a group has none or too many. */
static bool read_groups(sn_reader *in, old_clip *old, sn_coded_tracks *tracks) {
    enum { LEAST_GROUP_BYTES = 7, MOST_GROUPS = UINT16_MAX + 1 };
    int rotation_groups = sn_read_i32(in);
    old->group_count = sn_read_count(in, LEAST_GROUP_BYTES);
    old->groups = SN_NEW(in->pool, group, old->group_count);
    if (!old->groups || rotation_groups < 0 || rotation_groups > old->group_count || old->group_count > MOST_GROUPS)
        return false;
    for (int i = 0; i < old->group_count; i++) {
        group *g = &old->groups[i];
        bool turns = i < rotation_groups;
        uint8_t count = 0;
        sn_read_into(in, &count, 1, 1);
        if (count < 1 || count > SN_GROUP)
            return false;
        g->track_count = count;
        g->component_count = turns ? 3 : 1;
        sn_read_into(in, g->steps, count, sizeof(float));
        for (int c = 0; c < (turns ? 4 : 1); c++)
            sn_read_into(in, g->slots[c], count, sizeof(uint16_t));
        *(turns ? &tracks->rotation_count : &tracks->line_count) += count;
    }
    return true;
}

sinew_status sn_unpack_midpoints(sn_reader *in, sn_coded_tracks *tracks, sinew_report *report) {
    old_clip old = {.frames = tracks->timeline.count, .segments = segment_count(tracks->timeline.count, OLD_SEGMENT)};
    tracks->segment_length = NEW_SEGMENT;
    tracks->still_count = sn_read_count(in, sizeof(uint16_t) + sizeof(float));
    const uint16_t *still_slots = sn_read_array(in, (size_t)tracks->still_count, sizeof(uint16_t));
    const float *still_values = sn_read_array(in, (size_t)tracks->still_count, sizeof(float));
    if (!read_groups(in, &old, tracks) || (old.group_count > 0) != (old.frames > 1))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its groups of tracks are out of range");
    old.bytes = sn_read_number_bytes(in, &old.byte_count);
    /* Each segment takes some bytes, so these bound the memory that follows. */
    if (old.bytes && (size_t)old.segments <= old.byte_count)
        old.next_blocks = SN_RAW(in->pool, size_t, old.segments);
    if (!old.next_blocks || !find_segments(&old))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its segments do not fit its bytes");
    SN_TRY(sn_unpack_allocate(tracks, in->pool, report));
    float *values = sn_pool_raw(in->pool, (size_t)old.frames, sizeof(quat));
    if (!values)
        return SN_NO_MEMORY(report);
    int track = 0;
    for (const group *g = old.groups; g < old.groups + old.group_count; g++)
        for (int lane = 0; lane < g->track_count; lane++)
            if (!migrate_track(&old, g, lane, values, tracks, track++))
                return SN_FAIL(report, SINEW_ERROR_INPUT, "the places or the values of its tracks are out of range");
    for (int i = 0; i < tracks->still_count; i++) {
        tracks->slots[track + i] = still_slots[i];
        tracks->steps[track + i] = still_values[i];
    }
    return SINEW_OK;
}
