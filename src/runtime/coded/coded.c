#include "runtime/coded/coded.h"

#include <assert.h>
#include <string.h>

static int whole_groups(int tracks) { return SN_GROUP * group_count(tracks); }
static int column_count(const sn_coded_clip *coded) {
    return 3 * whole_groups(coded->rotation_count) + whole_groups(coded->line_count);
}

/* Counted through all the groups. Each kind of track starts a new one. */
static int lane_of(const sn_coded_clip *coded, int track) {
    int line = track - coded->rotation_count, still = line - coded->line_count;
    if (line < 0)
        return track;
    return whole_groups(coded->rotation_count) + (still < 0 ? line : whole_groups(coded->line_count) + still);
}

uint16_t sn_coded_slot(const sn_coded_clip *coded, int track) {
    int lane = lane_of(coded, track);
    return coded_groups(coded)[lane / SN_GROUP].slots[lane % SN_GROUP];
}

float sn_coded_step(const sn_coded_clip *coded, int track) {
    int lane = lane_of(coded, track);
    return coded_groups(coded)[lane / SN_GROUP].steps[lane % SN_GROUP];
}

int sn_coded_column(const sn_coded_clip *coded, int track, int component) {
    assert(track < coded->rotation_count + coded->line_count && component < (track < coded->rotation_count ? 3 : 1));
    if (track < coded->rotation_count)
        return (3 * (track / SN_GROUP) + component) * SN_GROUP + track % SN_GROUP;
    return 3 * whole_groups(coded->rotation_count) + track - coded->rotation_count;
}

sn_field sn_coded_field(const sn_coded_table *table, int column) {
    const uint8_t *marks = table_marks(table);
    size_t bytes = 0;
    for (; column >= SN_WINDOW; column -= SN_WINDOW, marks += SN_WINDOW)
        bytes += window_bytes(marks[SN_WINDOW - 1]);
    sn_field field = window_field(marks, column);
    return (sn_field){8 * bytes + field.bit, field.width};
}

/* One table's place among the frames. Table 0 is the keys'. */
typedef struct table_frames {
    int row_count, first, stride, last;
} table_frames;

static table_frames frames_of(const sn_coded_clip *coded, int table) {
    int frames = coded->timeline.count, length = coded->segment_length;
    if (table == 0)
        return (table_frames){segment_count(frames, length) + 1, 0, length, frames - 1};
    return (table_frames){segment_intervals(frames, length, table - 1) - 1, (table - 1) * length + 1, 1, frames - 1};
}
static int frame_of(table_frames frames, int row) { return mini(frames.first + row * frames.stride, frames.last); }
static int table_count(const sn_coded_clip *coded) {
    return 1 + segment_count(coded->timeline.count, coded->segment_length);
}

/* Where a column's integers lie among the tracks'. NULL for a spare lane. */
static int32_t *numbers_of(const sn_coded_tracks *tracks, int column) {
    int line = column - 3 * whole_groups(tracks->rotation_count);
    if (line >= 0)
        return line < tracks->line_count ? coded_numbers(tracks, tracks->rotation_count + line) : NULL;
    int track = column / (3 * SN_GROUP) * SN_GROUP + column % SN_GROUP, component = column / SN_GROUP % 3;
    return track < tracks->rotation_count ? coded_numbers(tracks, track) + (size_t)component * tracks->timeline.count
                                          : NULL;
}

static int width_of(const sn_coded_clip *coded, const int32_t *numbers, int table) {
    int frames = coded->timeline.count, length = coded->segment_length;
    if (!numbers)
        return 0;
    return table == 0 ? sn_key_width(numbers, frames, length) : sn_residual_width(numbers, frames, length, table - 1);
}

static size_t row_bytes(const sn_coded_clip *coded, const sn_coded_tracks *tracks, int table) {
    size_t bits = 1;
    for (int c = 0; c < column_count(coded); c++)
        bits += (size_t)width_of(coded, numbers_of(tracks, c), table);
    return (bits + 7) / 8;
}

static void put_groups(const sn_coded_tracks *tracks, sn_coded_clip *coded) {
    sn_coded_group *groups = (void *)coded->bytes;
    for (int t = 0; t < coded_track_count(tracks); t++) {
        int lane = lane_of(coded, t) % SN_GROUP;
        sn_coded_group *group = &groups[lane_of(coded, t) / SN_GROUP];
        group->steps[lane] = tracks->steps[t];
        for (int k = lane; k < (lane == 0 ? SN_GROUP : lane + 1); k++)
            group->slots[k] = tracks->slots[t];
    }
}

static int column_width(const sn_coded_table *table, int column) {
    return window_field(table_marks(table) + column - column % SN_WINDOW, column % SN_WINDOW).width;
}

/* Sets the size of its rows too. */
static void put_marks(const sn_coded_clip *coded, const sn_coded_tracks *tracks, int index, sn_coded_table *table) {
    size_t last_bit = 0, window_bit = 0;
    for (int c = 0; c < column_count(coded); c++) {
        int width = width_of(coded, numbers_of(tracks, c), index);
        assert(width <= SN_MAX_WIDTH);
        if (c % SN_WINDOW == 0)
            window_bit = last_bit / 8 * 8;
        last_bit += (size_t)width;
        table->marks[SN_WINDOW + c] = (uint8_t)((last_bit - window_bit) | (width > 0 ? SN_MARK_FILLED : 0));
    }
    table->row_bytes = (uint32_t)(last_bit / 8 + 1);
}

static void put_rows(sn_coded_clip *coded, const sn_coded_tracks *tracks, int index, const sn_coded_table *table) {
    table_frames frames = frames_of(coded, index);
    size_t bit = 1;
    for (int c = 0; c < column_count(coded); c++) {
        int width = column_width(table, c);
        const int32_t *numbers = numbers_of(tracks, c);
        for (int row = 0; numbers && width > 0 && row < frames.row_count; row++)
            put_number(coded->bytes + table->rows_at + (size_t)row * table->row_bytes, bit, width,
                       numbers[frame_of(frames, row)]);
        bit += (size_t)width;
    }
}

/* All but the bytes. `byte_count` is that of the groups and the tables. */
static sn_coded_clip outline(const sn_coded_tracks *tracks) {
    assert(tracks->segment_length >= 1 && tracks->segment_length <= SN_MAX_SEGMENT);
    assert((coded_component_count(tracks) > 0) == (tracks->timeline.count > 1));
    /* So every offset fits 32 bits. The worst is one float with a key at each frame, at 28 bytes a frame. */
    assert((uint64_t)tracks->timeline.count * (uint64_t)coded_component_count(tracks) <= SN_MAX_NUMBERS);
    sn_coded_clip coded = {.timeline = tracks->timeline,
                           .segment_length = tracks->segment_length,
                           .rotation_count = tracks->rotation_count,
                           .line_count = tracks->line_count,
                           .still_count = tracks->still_count};
    int groups = group_count(coded.rotation_count) + group_count(coded.line_count) + group_count(coded.still_count);
    coded.tables_at = (uint32_t)(groups * sizeof(sn_coded_group));
    coded.table_bytes = (uint32_t)(sizeof(sn_coded_table) + SN_WINDOW + column_count(&coded));
    coded.byte_count = coded.tables_at + (uint32_t)table_count(&coded) * coded.table_bytes;
    return coded;
}

size_t sn_coded_byte_count(const sn_coded_tracks *tracks) {
    sn_coded_clip coded = outline(tracks);
    size_t count = coded.byte_count + sn_timeline_bytes(&coded.timeline) + SN_CODED_PADDING;
    for (int t = 0; t < table_count(&coded); t++)
        count += row_bytes(&coded, tracks, t) * (size_t)frames_of(&coded, t).row_count;
    return count;
}

void sn_coded_build(const sn_coded_tracks *tracks, uint8_t *bytes, sn_coded_clip *coded) {
    *coded = outline(tracks);
    coded->bytes = bytes;
    put_groups(tracks, coded);
    size_t time_bytes = sn_timeline_bytes(&coded->timeline);
    if (time_bytes > 0)
        coded->timeline.times = memcpy(bytes + coded->byte_count, tracks->timeline.times, time_bytes);
    coded->byte_count += (uint32_t)time_bytes;
    for (int t = 0; t < table_count(coded); t++) {
        sn_coded_table *table = (void *)(bytes + coded->tables_at + (size_t)t * coded->table_bytes);
        table->rows_at = coded->byte_count;
        put_marks(coded, tracks, t, table);
        put_rows(coded, tracks, t, table);
        coded->byte_count += table->row_bytes * (uint32_t)frames_of(coded, t).row_count;
    }
    coded->byte_count += SN_CODED_PADDING;
}

static void read_table(const sn_coded_clip *coded, int index, const sn_coded_tracks *tracks) {
    const sn_coded_table *table = index == 0 ? key_table(coded) : residual_table(coded, index - 1);
    table_frames frames = frames_of(coded, index);
    size_t bit = 1;
    for (int c = 0; c < column_count(coded); c++) {
        int width = column_width(table, c);
        int32_t *numbers = numbers_of(tracks, c);
        for (int row = 0; numbers && row < frames.row_count; row++)
            numbers[frame_of(frames, row)] = get_number(table_row(coded, table, row), bit, width);
        bit += (size_t)width;
    }
}

bool sn_coded_expand(const sn_coded_clip *coded, sn_pool *pool, sn_coded_tracks *tracks) {
    *tracks = (sn_coded_tracks){.timeline = coded->timeline,
                                .segment_length = coded->segment_length,
                                .rotation_count = coded->rotation_count,
                                .line_count = coded->line_count,
                                .still_count = coded->still_count};
    if (!sn_coded_tracks_allocate(tracks, pool))
        return false;
    for (int t = 0; t < coded_track_count(tracks); t++) {
        tracks->slots[t] = sn_coded_slot(coded, t);
        tracks->steps[t] = sn_coded_step(coded, t);
    }
    for (int t = 0; t < table_count(coded); t++)
        read_table(coded, t, tracks);
    return true;
}
