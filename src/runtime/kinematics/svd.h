/* The singular value decomposition of a small, wide matrix, in the caller's memory. */
#ifndef SN_RUNTIME_KINEMATICS_SVD_H
#define SN_RUNTIME_KINEMATICS_SVD_H

#include <stddef.h>

typedef struct sn_svd {
    int rows, width;
    double *right;   /* rows x width: each right singular vector times its singular value. */
    double *left;    /* rows x rows: a left singular vector a row. */
    double *squares; /* Of the singular values, in no order. */
} sn_svd;

/* Sets the size, and forgets the last decomposition. */
void sn_svd_reset(sn_svd *svd, int rows, int width);
/* Starts from the left vectors of the last call, so a matrix that has changed little takes a sweep or two. */
void sn_svd_compute(sn_svd *svd, const double *matrix);

/* The same form by Gram and Schmidt, for a tenth of the work: `right` is orthogonal and is `left` times the matrix, but
 * `left` is triangular. That serves for a null space and an undamped solution. A row whose square comes out below
 * `negligible` depends on those before it. */
void sn_svd_orthogonalise(sn_svd *svd, const double *matrix, double negligible);

/* Rows are padded with zeros to a multiple of this, so that the loops below become vector code with no tail. */
enum { SN_ROW_STEP = 4 };
static inline int row_width(int count) { return (count + SN_ROW_STEP - 1) / SN_ROW_STEP * SN_ROW_STEP; }
static inline size_t row_at(int row, int width) { return (size_t)row * (size_t)width; }

static inline double row_dot(const double *a, const double *b, int width) {
    double sums[SN_ROW_STEP] = {0};
    for (int i = 0; i < width; i += SN_ROW_STEP) {
        sums[0] += a[i] * b[i];
        sums[1] += a[i + 1] * b[i + 1];
        sums[2] += a[i + 2] * b[i + 2];
        sums[3] += a[i + 3] * b[i + 3];
    }
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

/* a += b * factor */
static inline void row_madd(double *restrict a, const double *restrict b, double factor, int width) {
    for (int i = 0; i < width; i += SN_ROW_STEP) {
        a[i] += b[i] * factor;
        a[i + 1] += b[i + 1] * factor;
        a[i + 2] += b[i + 2] * factor;
        a[i + 3] += b[i + 3] * factor;
    }
}

#endif
