/* Tables as people and spreadsheets save them: any of the usual separators, quotes, decimal commas, titles, comments.
 */
#ifndef SN_IO_CSV_H
#define SN_IO_CSV_H

#include <sinew/robot.h>

#include "io/headings.h"

typedef struct sn_csv_column {
    const char *name;
    int field;       /* Its place in a row, or -1 where the file lacks it. */
    sn_span heading; /* As the file writes it. */
    sn_unit unit;
} sn_csv_column;

typedef struct sn_csv {
    sn_pool *pool;
    sn_span rest, title, header; /* The title is all above the header. */
    char separator, line_end;    /* A space stands for any run of blanks. */
    int line, next_line;
    sn_span *fields; /* Of the current row, trimmed and without their quotes. */
    int field_count, header_count;
    sn_span *headings;      /* The header's fields, */
    bool *is_read;          /* and whether each is one of `columns`. */
    sn_csv_column *columns; /* One for each name that was asked for. */
    int column_count;
    int point_line, comma_line; /* Where each decimal mark was first seen, or 0. */
} sn_csv;

/* Finds the header: the line that has most of `names`. Errors say "line 7: ...", without the path. */
sinew_status sn_csv_open(sn_csv *csv, const void *bytes, size_t size, const char *const *names, int name_count,
                         sn_pool *pool, sinew_report *report);
/* Names the header's other columns in one warning, which ends with `advice`. */
void sn_csv_warn_unread(const sn_csv *csv, const char *path, const char *advice, sinew_report *report);
/* Moves to the next row that is neither blank nor a comment. */
sinew_status sn_csv_next(sn_csv *csv, bool *more, sinew_report *report);
/* Empty where the file lacks the column, or the row is short. */
sn_span sn_csv_text(const sn_csv *csv, int column);
/* A finite number as it is written, with no unit applied. `text` is the column's, or a part of it. */
sinew_status sn_csv_number(sn_csv *csv, int column, sn_span text, double *value, sinew_report *report);

/* sinew_table_load, for bytes in memory. */
sinew_status sn_table_parse(const char *path, const void *bytes, size_t size, const char *const *names, int name_count,
                            const sinew_allocator *allocator, sinew_table **table, sinew_report *report);

#endif
