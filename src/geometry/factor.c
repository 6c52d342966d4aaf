/* Left-looking sparse LDL^T, in AMD's order. George and Liu, "Computer Solution of Large Sparse Positive Definite
 * Systems", 1981; the elimination tree is from Liu, "The Role of Elimination Trees in Sparse Factorization", 1990
 * (doi.org/10.1137/0611010).
 *
 * Neighbouring columns of L often have the same rows. Up to four of them form a panel, which updates a later column in
 * one pass over those rows. */
#include "geometry/sparse.h"

#include <assert.h>
#include <limits.h>
#include <math.h>

#include <suitesparse/amd.h>

#include "base/report.h"

enum { PANEL = 4, NONE = -1, MOST_LANES = 8, FEW_LANES = 2 };

#if defined(__GNUC__)
#define UNROLLED _Pragma("GCC unroll 8")
#define INLINED __attribute__((always_inline))
#else
#define UNROLLED
#define INLINED
#endif

/* Row k of L has an entry in each column on the tree's paths from the matrix's own entries up to k. The first pass,
 * with no `rows` yet, grows the tree and counts them; the second lists them, rising. */
static void trace_rows(const sn_sparse *matrix, sn_factor *factor, int *parents, int *visited, int *ends) {
    for (int k = 0; k < factor->size; k++) {
        visited[k] = k;
        int row = factor->order[k];
        for (int i = matrix->starts[row]; i < matrix->starts[row + 1]; i++) {
            int column = factor->places[matrix->columns[i]];
            for (; column < k && visited[column] != k; column = parents[column]) {
                visited[column] = k;
                if (factor->rows)
                    factor->rows[ends[column]] = k;
                else if (ends[column] == 0)
                    parents[column] = k;
                ends[column]++;
            }
        }
    }
}

static void find_panels(sn_factor *factor, const int *parents) {
    const int *starts = factor->starts;
    for (int k = 0; k < factor->size; k++) {
        int count = starts[k + 1] - starts[k];
        bool joins =
            k > 0 && starts[k] - starts[k - 1] == count + 1 && parents[k - 1] == k && k - factor->panels[k - 1] < PANEL;
        factor->panels[k] = joins ? factor->panels[k - 1] : k;
    }
}

/* Finds where L has entries. It borrows the lists that factoring uses as scratch. */
static bool analyse(const sn_sparse *matrix, sn_pool *pool, sn_factor *factor) {
    int size = factor->size, *parents = factor->waiting, *visited = factor->links, *ends = factor->cursors;
    for (int k = 0; k < size; k++) {
        factor->places[factor->order[k]] = k;
        ends[k] = 0;
    }
    trace_rows(matrix, factor, parents, visited, ends);
    factor->starts[0] = 0;
    for (int k = 0; k < size; k++) {
        factor->starts[k + 1] = factor->starts[k] + ends[k];
        ends[k] = factor->starts[k];
    }
    if (!(factor->rows = SN_RAW(pool, int, factor->starts[size])))
        return false;
    trace_rows(matrix, factor, parents, visited, ends);
    find_panels(factor, parents);
    return true;
}

sinew_status sn_factor_make(const sn_sparse *matrix, sn_pool *pool, sn_factor *factor, sinew_report *report) {
    int size = matrix->size;
    *factor = (sn_factor){.size = size};
    int **lists[] = {&factor->order,   &factor->places, &factor->starts, &factor->panels,
                     &factor->waiting, &factor->links,  &factor->cursors};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        if (!(*lists[i] = SN_RAW(pool, int, size + 1)))
            return SN_NO_MEMORY(report);

    double info[AMD_INFO];
    int ordered = amd_order(size, matrix->starts, matrix->columns, factor->order, NULL, info);
    if (ordered == AMD_OUT_OF_MEMORY)
        return SN_NO_MEMORY(report);
    if (ordered == AMD_INVALID)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a sparse matrix is malformed");
    if (size > 0 && info[AMD_LNZ] > INT_MAX / 2)
        return SN_FAIL(report, SINEW_ERROR_LIMIT, "a system of %d unknowns is too large to factor", size);
    if (!analyse(matrix, pool, factor))
        return SN_NO_MEMORY(report);

    factor->values = SN_RAW(pool, double, factor->starts[size]);
    factor->diagonal = SN_RAW(pool, double, size);
    factor->column = SN_RAW(pool, double, size);
    if (!factor->values || !factor->diagonal || !factor->column)
        return SN_NO_MEMORY(report);
    return sn_factor_update(factor, matrix, report);
}

/* Takes what the columns from `first` to `last` of one panel contribute off the column in the making. That column's row
 * is at `cursor` in the last of them. */
static void subtract_panel(const sn_factor *factor, int first, int last, int cursor) {
    int count = factor->starts[last + 1] - cursor, width = last - first + 1;
    assert(count > 0 && width <= PANEL);
    const int *rows = factor->rows + cursor;
    const double *tails[PANEL];
    double scales[PANEL], *restrict column = factor->column;
    for (int lane = 0; lane < PANEL; lane++) {
        int source = lane < width ? first + lane : last;
        tails[lane] = factor->values + factor->starts[source + 1] - count;
        scales[lane] = lane < width ? tails[lane][0] * factor->diagonal[source] : 0;
    }
    if (width == 1) {
        for (int i = 0; i < count; i++)
            column[rows[i]] -= scales[0] * tails[0][i];
    } else {
        for (int i = 0; i < count; i++)
            column[rows[i]] -= (scales[0] * tails[0][i] + scales[1] * tails[1][i]) +
                               (scales[2] * tails[2][i] + scales[3] * tails[3][i]);
    }
}

/* Queues the panel that ends at `last` for the row at `cursor`, if it has one. */
static void wait_at(sn_factor *factor, int last, int cursor) {
    if (cursor == factor->starts[last + 1])
        return;
    factor->cursors[last] = cursor;
    factor->links[last] = factor->waiting[factor->rows[cursor]];
    factor->waiting[factor->rows[cursor]] = last;
}

/* Makes column k of L and its pivot, and leaves the scratch column zero. False where the pivot is not positive. */
static bool eliminate(sn_factor *factor, const sn_sparse *matrix, int k) {
    double *column = factor->column;
    int row = factor->order[k];
    for (int i = matrix->starts[row]; i < matrix->starts[row + 1]; i++)
        if (factor->places[matrix->columns[i]] >= k)
            column[factor->places[matrix->columns[i]]] = matrix->values[i];
    for (int last = factor->waiting[k], next; last != NONE; last = next) {
        next = factor->links[last];
        subtract_panel(factor, factor->panels[last], last, factor->cursors[last]);
        wait_at(factor, last, factor->cursors[last] + 1);
    }
    if (factor->panels[k] < k)
        subtract_panel(factor, factor->panels[k], k - 1, factor->starts[k - 1]);

    double pivot = factor->diagonal[k] = column[k];
    if (!(pivot > 0 && isfinite(pivot)))
        return false;
    column[k] = 0;
    for (int i = factor->starts[k]; i < factor->starts[k + 1]; i++) {
        factor->values[i] = column[factor->rows[i]] / pivot;
        column[factor->rows[i]] = 0;
    }
    if (k + 1 == factor->size || factor->panels[k + 1] != factor->panels[k])
        wait_at(factor, k, factor->starts[k]);
    return true;
}

sinew_status sn_factor_update(sn_factor *factor, const sn_sparse *matrix, sinew_report *report) {
    for (int k = 0; k < factor->size; k++) {
        factor->waiting[k] = NONE;
        factor->column[k] = 0;
    }
    for (int k = 0; k < factor->size; k++)
        if (!eliminate(factor, matrix, k))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "the mesh gives a singular system of equations");
    return SINEW_OK;
}

/* Solves for `lanes` neighbouring right-hand sides. With `lanes` a constant, a pivot's values stay in registers. */
static inline INLINED void solve_lanes(const sn_factor *factor, double *x, size_t stride, int lanes) {
    const int *order = factor->order, *rows = factor->rows, *starts = factor->starts;
    const double *values = factor->values;
    double pivot[MOST_LANES];
    for (int k = 0; k < factor->size; k++) {
        bool any = false;
        UNROLLED
        for (int lane = 0; lane < lanes; lane++) {
            pivot[lane] = x[order[k] * stride + lane];
            any |= pivot[lane] != 0;
        }
        for (int i = starts[k]; any && i < starts[k + 1]; i++) {
            double *row = x + order[rows[i]] * stride, value = values[i];
            UNROLLED
            for (int lane = 0; lane < lanes; lane++)
                row[lane] -= value * pivot[lane];
        }
    }
    for (int k = factor->size - 1; k >= 0; k--) {
        double *own = x + order[k] * stride, inverse = 1 / factor->diagonal[k];
        UNROLLED
        for (int lane = 0; lane < lanes; lane++)
            pivot[lane] = own[lane] * inverse;
        for (int i = starts[k]; i < starts[k + 1]; i++) {
            const double *row = x + order[rows[i]] * stride;
            UNROLLED
            for (int lane = 0; lane < lanes; lane++)
                pivot[lane] -= values[i] * row[lane];
        }
        UNROLLED
        for (int lane = 0; lane < lanes; lane++)
            own[lane] = pivot[lane];
    }
}

/* One right-hand side at a time would wait on memory. This takes several, and permutes as it goes. */
void sn_factor_solve(const sn_factor *factor, double *x, int width) {
    int done = 0;
    for (; width - done >= MOST_LANES; done += MOST_LANES)
        solve_lanes(factor, x + done, (size_t)width, MOST_LANES);
    for (; width - done >= FEW_LANES; done += FEW_LANES)
        solve_lanes(factor, x + done, (size_t)width, FEW_LANES);
    for (; done < width; done++)
        solve_lanes(factor, x + done, (size_t)width, 1);
}
