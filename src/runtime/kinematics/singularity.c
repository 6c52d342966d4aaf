/* What the singular values of the tasks' Jacobian tell: whether joints are spare, and how near a singularity is. */
#include <string.h>

#include "base/report.h"
#include "runtime/kinematics/solver.h"

static const double RANK_FLOOR = 1e-10; /* The square of a singular value that counts as zero. */

/* Leaves the singular values of all tasks' Jacobian in the goal stack. */
static const sn_svd *decompose_tasks(sinew_ik *ik, const double *values) {
    bool reached;
    sn_stack_clear(&ik->goal);
    for (int t = 0; t < ik->task_count; t++)
        sn_stack_add(ik, &ik->goal, t);
    sn_stack_measure(ik, &ik->goal, values, &reached);
    sn_stack_linearise(ik, &ik->goal, values);
    for (int r = 0; r < ik->goal.rows; r++)
        for (int c = 0; c < ik->column_count; c++)
            ik->goal.jacobian[row_at(r, ik->width) + (size_t)c] *= ik_column_unit(ik, c);
    sn_svd_reset(&ik->goal.svd, ik->goal.rows, ik->width);
    sn_svd_compute(&ik->goal.svd, ik->goal.jacobian);
    return &ik->goal.svd;
}

static int count_freedoms(const sinew_ik *ik) {
    int count = 0;
    for (const sn_task *task = ik->tasks; task < ik->tasks + ik->task_count; task++)
        count += (task->position_scale > 0 ? 3 - (d3_length(task->slide) > 0) : 0) +
                 (task->orientation_scale > 0 ? 3 - (d3_length(task->spin) > 0) : 0);
    return count;
}

bool sn_ik_has_spare(sinew_ik *ik, const double *values) {
    if (ik->column_count > count_freedoms(ik))
        return true;
    const sn_svd *svd = decompose_tasks(ik, values);
    int rank = 0;
    for (int r = 0; r < svd->rows; r++)
        rank += svd->squares[r] > RANK_FLOOR;
    return rank < ik->column_count;
}

sinew_status sinew_ik_conditioning(sinew_ik *ik, const sinew_ik_target *target, const double *values,
                                   double *conditioning, sinew_report *report) {
    if (!ik || !values || !conditioning)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a measure needs a solver, values, and a place for the result");
    double *copy = ik->postures[SN_FIRST_POSTURE];
    memcpy(copy, values, (size_t)ik->mechanism->value_count * sizeof *copy);
    SN_TRY(sn_ik_prepare(ik, target, 1, NULL, copy, report));
    const sn_svd *svd = decompose_tasks(ik, values);
    /* The rows of a free direction, and those beyond the count of joints, always have zeros. */
    int wanted = mini(count_freedoms(ik), ik->column_count);
    double largest = 0;
    double smallest = 0;
    for (int r = 0; r < svd->rows; r++) {
        int larger = 0;
        for (int other = 0; other < svd->rows; other++)
            larger += svd->squares[other] > svd->squares[r] || (svd->squares[other] == svd->squares[r] && other < r);
        largest = maxd(largest, svd->squares[r]);
        smallest = larger == wanted - 1 ? svd->squares[r] : smallest;
    }
    *conditioning = largest > 0 ? sqrt(smallest / largest) : 0;
    return SINEW_OK;
}
