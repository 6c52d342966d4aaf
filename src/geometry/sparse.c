#include "geometry/sparse.h"

#include <limits.h>
#include <string.h>

/* Turns counts, kept two places up, into starts kept one place up: filling then moves each to its own place. */
static void sum_counts(int *starts, int size) {
    for (int r = 0; r < size; r++)
        starts[r + 2] += starts[r + 1];
}

static void append(sn_sparse *matrix, int row, int column, double value) {
    int at = matrix->starts[row + 1]++;
    matrix->columns[at] = column;
    matrix->values[at] = value;
}

static void release_matrix(sn_pool *pool, const sn_sparse *matrix) {
    sn_pool_free(pool, matrix->starts);
    sn_pool_free(pool, matrix->columns);
    sn_pool_free(pool, matrix->values);
}

static bool allocate_matrix(int size, size_t total, sn_pool *pool, sn_sparse *matrix) {
    if (total > INT_MAX)
        return false;
    *matrix = (sn_sparse){size, SN_NEW(pool, int, size + 2), SN_RAW(pool, int, total), SN_RAW(pool, double, total)};
    return matrix->starts && matrix->columns && matrix->values;
}

/* Transposing a symmetric matrix sorts its rows, which brings repeats together. Releases `loose`. */
static bool sort_and_merge(const sn_sparse *loose, sn_pool *pool, sn_sparse *matrix) {
    int size = loose->size, *last_row = SN_NEW(pool, int, size);
    if (!last_row)
        return false;
    size_t total = 0;
    for (int r = 0; r < size; r++)
        for (int i = loose->starts[r]; i < loose->starts[r + 1]; i++) {
            total += last_row[loose->columns[i]] != r + 1;
            last_row[loose->columns[i]] = r + 1;
        }
    if (!allocate_matrix(size, total, pool, matrix))
        return false;
    memset(last_row, 0, (size_t)size * sizeof *last_row);
    for (int r = 0; r < size; r++)
        for (int i = loose->starts[r]; i < loose->starts[r + 1]; i++) {
            int column = loose->columns[i];
            matrix->starts[column + 2] += last_row[column] != r + 1;
            last_row[column] = r + 1;
        }
    sum_counts(matrix->starts, size);
    memset(last_row, 0, (size_t)size * sizeof *last_row);
    for (int r = 0; r < size; r++)
        for (int i = loose->starts[r]; i < loose->starts[r + 1]; i++) {
            int column = loose->columns[i];
            if (last_row[column] == r + 1)
                matrix->values[matrix->starts[column + 1] - 1] += loose->values[i];
            else
                append(matrix, column, r, loose->values[i]);
            last_row[column] = r + 1;
        }
    sn_pool_free(pool, last_row);
    release_matrix(pool, loose);
    return true;
}

bool sn_sparse_make(int size, const sn_entry *entries, size_t entry_count, sn_pool *pool, sn_sparse *matrix) {
    sn_sparse loose;
    if (!allocate_matrix(size, 2 * entry_count + (size_t)size, pool, &loose))
        return false;
    for (int r = 0; r < size; r++)
        loose.starts[r + 2] = 1;
    for (size_t i = 0; i < entry_count; i++)
        if (entries[i].row != entries[i].column) {
            loose.starts[entries[i].row + 2]++;
            loose.starts[entries[i].column + 2]++;
        }
    sum_counts(loose.starts, size);
    for (size_t i = 0; i < entry_count; i++)
        if (entries[i].row != entries[i].column) {
            append(&loose, entries[i].row, entries[i].column, entries[i].value);
            append(&loose, entries[i].column, entries[i].row, entries[i].value);
        }
    for (int r = 0; r < size; r++)
        append(&loose, r, r, 0);
    for (size_t i = 0; i < entry_count; i++)
        if (entries[i].row == entries[i].column)
            loose.values[loose.starts[entries[i].row + 1] - 1] += entries[i].value;
    return sort_and_merge(&loose, pool, matrix);
}

double *sn_sparse_at(const sn_sparse *matrix, int row, int column) {
    int low = matrix->starts[row], high = matrix->starts[row + 1];
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (matrix->columns[middle] < column)
            low = middle + 1;
        else
            high = middle;
    }
    return low < matrix->starts[row + 1] && matrix->columns[low] == column ? &matrix->values[low] : NULL;
}

bool sn_sparse_square(const sn_sparse *matrix, const double *middle, sn_pool *pool, sn_sparse *square) {
    const int size = matrix->size, *starts = matrix->starts, *columns = matrix->columns;
    int *last_row = SN_NEW(pool, int, size), *places = SN_RAW(pool, int, size);
    if (!last_row || !places)
        return false;
    size_t total = 0;
    for (int r = 0; r < size; r++)
        for (int i = starts[r]; i < starts[r + 1]; i++)
            for (int k = starts[columns[i]]; k < starts[columns[i] + 1]; k++) {
                total += last_row[columns[k]] != r + 1;
                last_row[columns[k]] = r + 1;
            }
    sn_sparse loose;
    if (!allocate_matrix(size, total, pool, &loose))
        return false;
    memset(places, -1, (size_t)size * sizeof *places);
    for (int r = 0; r < size; r++) {
        loose.starts[r + 1] = loose.starts[r];
        for (int i = starts[r]; i < starts[r + 1]; i++)
            for (int k = starts[columns[i]]; k < starts[columns[i] + 1]; k++) {
                if (places[columns[k]] < loose.starts[r]) {
                    places[columns[k]] = loose.starts[r + 1];
                    append(&loose, r, columns[k], 0);
                }
                loose.values[places[columns[k]]] += matrix->values[i] * matrix->values[k] * middle[columns[i]];
            }
    }
    sn_pool_free(pool, last_row);
    sn_pool_free(pool, places);
    return sort_and_merge(&loose, pool, square);
}
