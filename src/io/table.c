/* Tables of numbers, to and from CSV files. */
#include <math.h>

#include "io/csv.h"
#include "io/file.h"
#include "io/output.h"

enum { MOST_CELLS = 50000000 };

typedef struct heading {
    const char *text;
    sn_unit unit;
} heading;

struct sinew_table {
    sn_pool pool;
    const char *path;
    int header_line;
    heading *headings; /* A column each. */
    int row_count, column_count;
    double **columns;
    int *lines;
};

static sinew_status read_rows(sinew_table *table, sn_csv *csv, sinew_report *report) {
    int *present = SN_NEW(csv->pool, int, table->column_count), count = 0;
    table->columns = SN_NEW(&table->pool, double *, table->column_count);
    if (!present || !table->columns)
        return SN_NO_MEMORY(report);
    for (int c = 0; c < table->column_count; c++)
        if (csv->columns[c].field >= 0)
            present[count++] = c;
    for (int row = 0;; row = ++table->row_count) {
        for (int i = 0; i < count; i++)
            if (!SN_RESERVE(&table->pool, table->columns[present[i]], row + 1))
                return SN_NO_MEMORY(report);
        bool more;
        SN_TRY(sn_csv_next(csv, &more, report));
        if (!more)
            return SINEW_OK;
        if ((int64_t)(row + 1) * count > MOST_CELLS)
            return SN_FAIL(report, SINEW_ERROR_LIMIT, "line %d: over %d numbers in a table", csv->line, MOST_CELLS);
        if (!SN_RESERVE(&table->pool, table->lines, row + 1))
            return SN_NO_MEMORY(report);
        table->lines[row] = csv->line;
        for (int i = 0; i < count; i++) {
            double *value = &table->columns[present[i]][row];
            SN_TRY(sn_csv_number(csv, present[i], sn_csv_text(csv, present[i]), value, report));
            *value *= csv->columns[present[i]].unit.size;
        }
    }
}

static sinew_status check_usual_units(const sn_csv *csv, sinew_report *report) {
    for (const sn_csv_column *column = csv->columns; column < csv->columns + csv->column_count; column++) {
        sinew_quantity wanted = sn_heading_quantity(column->name);
        if (wanted != SINEW_QUANTITY_NONE)
            SN_TRY(sn_heading_check_unit(column->heading, csv->line, column->unit, wanted, report));
    }
    return SINEW_OK;
}

/* For sinew_table_check_unit, which is called when the file's text is gone. */
static sinew_status keep_header(sinew_table *table, const sn_csv *csv, const char *path, sinew_report *report) {
    table->path = sn_pool_string(&table->pool, path);
    table->header_line = csv->line;
    table->headings = SN_NEW(&table->pool, heading, table->column_count);
    for (int c = 0; table->headings && c < table->column_count; c++) {
        const sn_csv_column *column = &csv->columns[c];
        table->headings[c].text = column->field >= 0 ? sn_span_copy(&table->pool, column->heading) : "";
        table->headings[c].unit = column->unit;
    }
    return table->pool.failed ? SN_NO_MEMORY(report) : SINEW_OK;
}

sinew_status sn_table_parse(const char *path, const void *bytes, size_t size, const char *const *names, int name_count,
                            const sinew_allocator *allocator, sinew_table **table, sinew_report *report) {
    sn_pool pool = sn_pool_make(allocator), scratch = sn_pool_make(allocator);
    sinew_table *made = *table = SN_NEW(&pool, sinew_table, 1);
    if (!made)
        return SN_NO_MEMORY(report);
    *made = (sinew_table){.pool = pool, .column_count = name_count};
    sn_csv csv;
    sinew_status status = sn_csv_open(&csv, bytes, size, names, name_count, &scratch, report);
    if (status == SINEW_OK)
        status = check_usual_units(&csv, report);
    if (status == SINEW_OK)
        status = keep_header(made, &csv, path, report);
    if (status == SINEW_OK)
        status = read_rows(made, &csv, report);
    if (status == SINEW_OK)
        sn_csv_warn_unread(&csv, path, "", report);
    sn_pool_release(&scratch);
    if (status != SINEW_OK) {
        sinew_table_destroy(made);
        *table = NULL;
    }
    return status;
}

static bool are_names(const char *const *names, int count) {
    for (int i = 0; names && i < count; i++)
        if (!names[i])
            return false;
    return names && count > 0;
}

sinew_status sinew_table_load(const char *path, const char *const *names, int name_count,
                              const sinew_allocator *allocator, sinew_table **table, sinew_report *report) {
    if (table)
        *table = NULL;
    if (!path || !table || !are_names(names, name_count))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a table needs a path, a name or more, and a place for it");
    sn_pool scratch = sn_pool_make(allocator);
    sn_bytes bytes;
    sinew_status status = sn_file_read(path, &scratch, &bytes, report);
    if (status == SINEW_OK) {
        status = sn_table_parse(path, bytes.data, bytes.size, names, name_count, allocator, table, report);
        if (status != SINEW_OK)
            sn_report_prefix(report, "%s", path);
    }
    sn_pool_release(&scratch);
    return status;
}

void sinew_table_destroy(sinew_table *table) {
    if (table)
        sn_pool_release(&table->pool);
}

int sinew_table_row_count(const sinew_table *table) { return table->row_count; }

const double *sinew_table_column(const sinew_table *table, int index) {
    return index >= 0 && index < table->column_count ? table->columns[index] : NULL;
}

sinew_status sinew_table_check_unit(const sinew_table *table, int index, sinew_quantity quantity,
                                    sinew_report *report) {
    if (!table || index < 0 || index >= table->column_count || (unsigned)quantity > SINEW_QUANTITY_SPEED)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "checking a unit needs a table, one of its columns and a quantity");
    const heading *own = &table->headings[index];
    sinew_status status = sn_heading_check_unit(sn_span_of(own->text), table->header_line, own->unit, quantity, report);
    if (status != SINEW_OK)
        sn_report_prefix(report, "%s", table->path);
    return status;
}

int sinew_table_line(const sinew_table *table, int row) {
    return row >= 0 && row < table->row_count ? table->lines[row] : 0;
}

/* A control character would break the header's line, or drive a terminal, so it becomes a space. */
static void put_name(sn_output *out, const char *name) {
    const char *first = name;
    while (*first && sn_is_space(*first))
        first++;
    bool quoted = strpbrk(name, ",;|\"") || *first == '#';
    sn_put_text(out, quoted ? "\"" : "");
    sn_put_text(out, *first && strchr("=+-@", *first) ? "'" : "");
    for (const char *at = name; *at; at++) {
        sn_put_text(out, *at == '"' ? "\"" : "");
        sn_put_char(out, sn_is_space(*at) ? ' ' : *at);
    }
    sn_put_text(out, quoted ? "\"" : "");
}

sinew_status sinew_table_save(const char *path, const char *const *names, int column_count, const double *rows,
                              int row_count, const sinew_allocator *allocator, sinew_report *report) {
    if (!path || !are_names(names, column_count) || row_count < 0 || (row_count > 0 && !rows))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a table needs a path, a name a column, and its rows");
    for (size_t i = 0; i < (size_t)row_count * (size_t)column_count; i++)
        if (!isfinite(rows[i]))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: row %zu: \"%s\" is not finite", path,
                           i / (size_t)column_count + 1, names[i % (size_t)column_count]);
    sn_pool scratch = sn_pool_make(allocator);
    sn_output out;
    sinew_status status = sn_output_open(&out, path, &scratch, report);
    if (status == SINEW_OK) {
        for (int row = -1; row < row_count; row++) {
            for (int c = 0; c < column_count; c++) {
                if (row < 0)
                    put_name(&out, names[c]);
                else
                    sn_put_double(&out, *rows++ + 0.0); /* The sum turns -0 into 0. */
                sn_put_char(&out, c + 1 < column_count ? ',' : '\n');
            }
        }
        status = sn_output_close(&out, SINEW_OK, report);
    }
    sn_pool_release(&scratch);
    return status;
}
