#include "runtime/coded/coded.h"

#include <assert.h>

static int whole_groups(int tracks) { return SN_GROUP * group_count(tracks); }
static int column_count(const sn_coded_clip *coded) {
    return 3 * whole_groups(coded->rotation_count) + whole_groups(coded->line_count);
}
static int component_count(const sn_coded_clip *coded, int track) { return track < coded->rotation_count ? 3 : 1; }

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
    assert(track < coded->rotation_count + coded->line_count && component < component_count(coded, track));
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

/* Lists where each column's integers lie among the tracks'. A spare lane has NULL. */
static int32_t **list_columns(const sn_coded_clip *coded, const sn_coded_tracks *tracks, sn_pool *pool) {
    int32_t **columns = SN_NEW(pool, int32_t *, column_count(coded));
    for (int t = 0; columns && t < coded->rotation_count + coded->line_count; t++)
        for (int c = 0; c < component_count(coded, t); c++)
            columns[sn_coded_column(coded, t, c)] = coded_numbers(tracks, t) + (size_t)c * coded->timeline.count;
    return columns;
}

static int width_of(const sn_coded_clip *coded, const int32_t *numbers, int table) {
    int frames = coded->timeline.count, length = coded->segment_length;
    if (!numbers)
        return 0;
    return table == 0 ? sn_key_width(numbers, frames, length) : sn_residual_width(numbers, frames, length, table - 1);
}

static size_t row_bytes(const sn_coded_clip *coded, int32_t *const *columns, int table) {
    size_t bits = 1;
    for (int c = 0; c < column_count(coded); c++)
        bits += (size_t)width_of(coded, columns[c], table);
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

static void put_table(sn_coded_clip *coded, int32_t *const *columns, int index, sn_coded_table *table) {
    table_frames frames = frames_of(coded, index);
    size_t last_bit = 0, window_bit = 0;
    for (int c = 0; c < column_count(coded); c++) {
        int width = width_of(coded, columns[c], index);
        assert(width <= SN_MAX_WIDTH);
        if (c % SN_WINDOW == 0)
            window_bit = last_bit / 8 * 8;
        for (int row = 0; width > 0 && row < frames.row_count; row++)
            put_number(coded->bytes + table->rows_at + (size_t)row * table->row_bytes, last_bit + 1, width,
                       columns[c][frame_of(frames, row)]);
        last_bit += (size_t)width;
        table->marks[SN_WINDOW + c] = (uint8_t)((last_bit - window_bit) | (width > 0 ? SN_MARK_FILLED : 0));
    }
}

static bool build(const sn_coded_tracks *tracks, sn_pool *pool, sn_pool *scratch, sn_coded_clip *coded) {
    int32_t **columns = list_columns(coded, tracks, scratch);
    size_t *strides = SN_RAW(scratch, size_t, table_count(coded));
    if (scratch->failed)
        return false;
    int groups = group_count(coded->rotation_count) + group_count(coded->line_count) + group_count(coded->still_count);
    coded->tables_at = (uint32_t)(groups * sizeof(sn_coded_group));
    coded->table_bytes = (uint32_t)(sizeof(sn_coded_table) + SN_WINDOW + column_count(coded));
    uint64_t rows_at = coded->tables_at + (uint64_t)table_count(coded) * coded->table_bytes;
    uint64_t byte_count = rows_at + SN_CODED_PADDING;
    for (int t = 0; t < table_count(coded); t++) {
        strides[t] = row_bytes(coded, columns, t);
        byte_count += (uint64_t)strides[t] * (uint64_t)frames_of(coded, t).row_count;
    }
    coded->byte_count = (uint32_t)byte_count;
    coded->timeline.times = SN_COPY(pool, tracks->timeline.times, tracks->timeline.count);
    coded->bytes = byte_count <= UINT32_MAX ? SN_NEW(pool, uint8_t, byte_count) : NULL;
    if (!coded->bytes || pool->failed)
        return false;
    put_groups(tracks, coded);
    for (int t = 0; t < table_count(coded); t++) {
        sn_coded_table *table = (void *)(coded->bytes + coded->tables_at + (size_t)t * coded->table_bytes);
        table->rows_at = (uint32_t)rows_at;
        table->row_bytes = (uint32_t)strides[t];
        put_table(coded, columns, t, table);
        rows_at += strides[t] * (size_t)frames_of(coded, t).row_count;
    }
    return true;
}

bool sn_coded_build(const sn_coded_tracks *tracks, sn_pool *pool, sn_coded_clip *coded) {
    assert(tracks->segment_length >= 1 && tracks->segment_length <= SN_MAX_SEGMENT);
    assert((coded_component_count(tracks) > 0) == (tracks->timeline.count > 1));
    *coded = (sn_coded_clip){.timeline = tracks->timeline,
                             .segment_length = tracks->segment_length,
                             .rotation_count = tracks->rotation_count,
                             .line_count = tracks->line_count,
                             .still_count = tracks->still_count};
    sn_pool scratch = sn_pool_make(&pool->allocator);
    bool done = build(tracks, pool, &scratch, coded);
    sn_pool_release(&scratch);
    return done;
}

static void read_table(const sn_coded_clip *coded, int index, int32_t *const *columns) {
    const sn_coded_table *table = index == 0 ? key_table(coded) : residual_table(coded, index - 1);
    table_frames frames = frames_of(coded, index);
    size_t bit = 1;
    for (int c = 0; c < column_count(coded); c++) {
        int width = window_field(table_marks(table) + c - c % SN_WINDOW, c % SN_WINDOW).width;
        for (int row = 0; columns[c] && row < frames.row_count; row++)
            columns[c][frame_of(frames, row)] = get_number(table_row(coded, table, row), bit, width);
        bit += (size_t)width;
    }
}

bool sn_coded_expand(const sn_coded_clip *coded, sn_pool *pool, sn_coded_tracks *tracks) {
    *tracks = (sn_coded_tracks){.timeline = coded->timeline,
                                .segment_length = coded->segment_length,
                                .rotation_count = coded->rotation_count,
                                .line_count = coded->line_count,
                                .still_count = coded->still_count};
    int32_t **columns = sn_coded_tracks_allocate(tracks, pool) ? list_columns(coded, tracks, pool) : NULL;
    if (!columns)
        return false;
    for (int t = 0; t < coded_track_count(tracks); t++) {
        tracks->slots[t] = sn_coded_slot(coded, t);
        tracks->steps[t] = sn_coded_step(coded, t);
    }
    for (int t = 0; t < table_count(coded); t++)
        read_table(coded, t, columns);
    return true;
}
