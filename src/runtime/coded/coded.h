/* A compressed clip as it plays: the integers of tracks.h, laid out so that a moment reads four short rows of them.
 *
 * Eight tracks form a group, and each of its components is eight columns, which unpack as one vector. A table is rows
 * of all the columns, packed bit by bit, each column at a width of its own. The first table has a row for each key.
 * Each segment then has a table with a row for each frame between its keys. */
#ifndef SN_RUNTIME_CODED_CODED_H
#define SN_RUNTIME_CODED_CODED_H

#include "runtime/coded/tracks.h"

enum {
    SN_GROUP = 8,
    SN_WINDOW = 4,        /* Columns that are read by one load of 16 bytes. */
    SN_CODED_PADDING = 16 /* Bytes after the last row, which such a load may touch. */
};

/* A spare lane has the slot of lane 0, so lanes are written from the last to the first. */
typedef struct sn_coded_group {
    float steps[SN_GROUP]; /* Or the values, of still floats. */
    uint16_t slots[SN_GROUP];
} sn_coded_group;

/* A column's mark is the place of its last bit in its window, with SN_MARK_FILLED unless its width is zero. The next
 * window starts with the byte that holds the last bit of this one. So a vector of marks gives the shuffles and shifts
 * that unpack its columns, with no sum across lanes. A row's first bit is not used. */
enum { SN_MARK_FILLED = 0x80, SN_MARK_BIT = 0x7F };

typedef struct sn_coded_table {
    uint32_t rows_at, row_bytes; /* The first is from the clip's `bytes`. */
    uint8_t marks[];             /* A window of zeros leads, so column c has marks[SN_WINDOW + c]. */
} sn_coded_table;

typedef struct sn_coded_clip {
    uint8_t *bytes; /* The groups, in the order of tracks.h; the tables; the times; the rows. Or NULL. */
    sn_timeline timeline;
    int segment_length;
    int rotation_count, line_count, still_count;
    uint32_t tables_at, table_bytes, byte_count;
} sn_coded_clip;

static inline int group_count(int tracks) { return (int)((unsigned)(tracks + SN_GROUP - 1) / SN_GROUP); }
static inline const sn_coded_group *coded_groups(const sn_coded_clip *coded) { return (const void *)coded->bytes; }
static inline const sn_coded_table *key_table(const sn_coded_clip *coded) {
    return (const void *)(coded->bytes + coded->tables_at);
}
static inline const sn_coded_table *residual_table(const sn_coded_clip *coded, int segment) {
    return (const void *)(coded->bytes + coded->tables_at + (size_t)(segment + 1) * coded->table_bytes);
}
static inline const uint8_t *table_marks(const sn_coded_table *table) { return table->marks + SN_WINDOW; }
static inline const uint8_t *table_row(const sn_coded_clip *coded, const sn_coded_table *table, int row) {
    return coded->bytes + table->rows_at + (size_t)row * table->row_bytes;
}
/* From a window's start to that of the next, by its last mark. */
static inline size_t window_bytes(uint8_t mark) { return (size_t)(mark & SN_MARK_BIT) / 8; }

/* Where a column lies in a row or a window, in bits. */
typedef struct sn_field {
    size_t bit;
    int width;
} sn_field;

/* `marks` are those of a window, and the mark before them is read too. */
static inline sn_field window_field(const uint8_t *marks, int column) {
    int before = marks[column - 1] & (column > 0 ? SN_MARK_BIT : 7);
    return (sn_field){(size_t)before + 1, (marks[column] & SN_MARK_BIT) - before};
}

/* A track is counted as in tracks.h. */
uint16_t sn_coded_slot(const sn_coded_clip *coded, int track);
float sn_coded_step(const sn_coded_clip *coded, int track);
int sn_coded_column(const sn_coded_clip *coded, int track, int component);
sn_field sn_coded_field(const sn_coded_table *table, int column);

/* The size of the `bytes` that these tracks need. */
size_t sn_coded_byte_count(const sn_coded_tracks *tracks);
/* Lays the tracks out in that many bytes, which are zero before. */
void sn_coded_build(const sn_coded_tracks *tracks, uint8_t *bytes, sn_coded_clip *coded);
/* The reverse. The tracks share the clip's times. False when out of memory. */
bool sn_coded_expand(const sn_coded_clip *coded, sn_pool *pool, sn_coded_tracks *tracks);

#endif
