/* Sparse symmetric matrices, and direct solves in the order that SuiteSparse's AMD finds. AMD's own scratch memory does
 * not come from the caller's allocator. Functions that return bool give false when out of memory. */
#ifndef SN_GEOMETRY_SPARSE_H
#define SN_GEOMETRY_SPARSE_H

#include "base/pool.h"

/* Row r has the entries from starts[r] to starts[r + 1] - 1, with rising columns. Both halves and the whole diagonal
 * are stored. */
typedef struct sn_sparse {
    int size;
    int *starts, *columns;
    double *values;
} sn_sparse;

/* Stands for both (row, column) and (column, row). */
typedef struct sn_entry {
    int row, column;
    double value;
} sn_entry;

/* Entries at the same place add up. */
bool sn_sparse_make(int size, const sn_entry *entries, size_t entry_count, sn_pool *pool, sn_sparse *matrix);
/* The entry, or NULL where it is not stored. */
double *sn_sparse_at(const sn_sparse *matrix, int row, int column);
/* matrix * diag(middle) * matrix: with a Laplacian and inverse masses, the bi-Laplacian. */
bool sn_sparse_square(const sn_sparse *matrix, const double *middle, sn_pool *pool, sn_sparse *square);

typedef struct sn_factor {
    int size;
    int *order, *places; /* Pivot k is row order[k]; places is the inverse. */
    int *starts, *rows;  /* The columns of L, below its unit diagonal. */
    int *panels;         /* The first column of each column's panel. */
    double *values, *diagonal;
    /* Scratch for factoring: a list for each row of the panels that reach it next, and where they do. */
    int *waiting, *links, *cursors;
    double *column;
} sn_factor;

/* Factors a positive definite matrix. SINEW_ERROR_INPUT where it is not, SINEW_ERROR_LIMIT where L is too large. */
sinew_status sn_factor_make(const sn_sparse *matrix, sn_pool *pool, sn_factor *factor, sinew_report *report);
/* Factors new values of the same pattern. */
sinew_status sn_factor_update(sn_factor *factor, const sn_sparse *matrix, sinew_report *report);
/* Solves in place for `width` right-hand sides; `x` holds `width` values a row. Several at once cost much less than
 * each alone. Threads may share a factor. */
void sn_factor_solve(const sn_factor *factor, double *x, int width);

#endif
