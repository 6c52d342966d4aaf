/* One-sided Jacobi: pairs of rows are turned until all are orthogonal.
 * Hestenes, "Inversion of Matrices by Biorthogonalization and Related Results", 1958. */
#include "runtime/kinematics/svd.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { MAX_SWEEPS = 30 };

void sn_svd_reset(sn_svd *svd, int rows, int width) {
    svd->rows = rows;
    svd->width = width;
    memset(svd->left, 0, row_at(rows, row_width(rows)) * sizeof(double));
    for (int i = 0; i < rows; i++)
        svd->left[row_at(i, row_width(rows)) + (size_t)i] = 1;
}

static void turn_rows(double *restrict a, double *restrict b, int width, double cosine, double sine) {
    for (int i = 0; i < width; i += 2) {
        double a0 = a[i], a1 = a[i + 1], b0 = b[i], b1 = b[i + 1];
        a[i] = cosine * a0 - sine * b0;
        a[i + 1] = cosine * a1 - sine * b1;
        b[i] = sine * a0 + cosine * b0;
        b[i + 1] = sine * a1 + cosine * b1;
    }
}

/* Returns whether another sweep is needed. Convergence is quadratic, so small turns leave next to nothing. */
static bool sweep(sn_svd *svd, double negligible) {
    int width = svd->width, left_width = row_width(svd->rows);
    double *squares = svd->squares;
    bool again = false;
    for (int gap = 1; gap < svd->rows; gap++) {
        for (int i = 0, k = gap; k < svd->rows; i++, k++) {
            if (squares[i] <= negligible || squares[k] <= negligible)
                continue;
            double *a = svd->right + row_at(i, width), *b = svd->right + row_at(k, width);
            double dot = row_dot(a, b, width), both = squares[i] * squares[k];
            if (!(dot * dot > 1e-14 * both))
                continue;
            again |= dot * dot > 1e-7 * both;
            double half = (squares[k] - squares[i]) / 2;
            double tangent = dot / (half + copysign(sqrt(half * half + dot * dot), half));
            double cosine = 1 / sqrt(1 + tangent * tangent);
            turn_rows(a, b, width, cosine, cosine * tangent);
            turn_rows(svd->left + row_at(i, left_width), svd->left + row_at(k, left_width), left_width, cosine,
                      cosine * tangent);
            squares[i] -= tangent * dot;
            squares[k] += tangent * dot;
        }
    }
    return again;
}

/* Afresh, as the running values cancel badly in a row that shrinks to nothing. Returns their sum. */
static double measure_rows(sn_svd *svd) {
    double total = 0;
    for (int i = 0; i < svd->rows; i++) {
        const double *row = svd->right + row_at(i, svd->width);
        total += svd->squares[i] = row_dot(row, row, svd->width);
    }
    return total;
}

void sn_svd_compute(sn_svd *svd, const double *matrix) {
    int width = svd->width;
    memset(svd->right, 0, row_at(svd->rows, width) * sizeof(double));
    for (int i = 0; i < svd->rows; i++) {
        const double *left = svd->left + row_at(i, row_width(svd->rows));
        for (int k = 0; k < svd->rows; k++)
            if (left[k] != 0)
                row_madd(svd->right + row_at(i, width), matrix + row_at(k, width), left[k], width);
    }
    double negligible = 1e-22 * measure_rows(svd);
    for (int n = 0, again = true; n < MAX_SWEEPS && again; n++) {
        again = sweep(svd, negligible);
        measure_rows(svd);
    }
}

void sn_svd_orthogonalise(sn_svd *svd, const double *matrix, double negligible) {
    int width = svd->width, left_width = row_width(svd->rows);
    sn_svd_reset(svd, svd->rows, width);
    memcpy(svd->right, matrix, row_at(svd->rows, width) * sizeof(double));
    for (int i = 0; i < svd->rows; i++) {
        const double *done = svd->right + row_at(i, width);
        svd->squares[i] = row_dot(done, done, width);
        double inverse = svd->squares[i] > negligible ? 1 / svd->squares[i] : 0;
        for (int k = i + 1; k < svd->rows && inverse > 0; k++) {
            double *row = svd->right + row_at(k, width), share = row_dot(row, done, width) * inverse;
            row_madd(row, done, -share, width);
            row_madd(svd->left + row_at(k, left_width), svd->left + row_at(i, left_width), -share, row_width(i + 1));
        }
    }
}
