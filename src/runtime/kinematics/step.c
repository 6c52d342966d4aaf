/* One step of prioritised damped least squares, by SVD.
 *
 * Damping that grows as the smallest singular value falls: Chiaverini, Siciliano and Egeland, "Review of the Damped
 * Least-Squares Inverse Kinematics with Experiments on an Industrial Robot Manipulator", 1994. It is scaled by the
 * error, so that it does not slow the last steps: Sugihara, "Solvability-Unconcerned Inverse Kinematics by the
 * Levenberg-Marquardt Method", 2011. Priorities and clamping: Baerlocher and Boulic, "An Inverse Kinematics
 * Architecture Enforcing an Arbitrary Number of Strict Priority Levels", 2004. */
#include <string.h>

#include "runtime/kinematics/solver.h"

enum { MAX_CLAMPING_ROUNDS = 64 };
static const double SINGULAR = 0.1;     /* A singular value below this brings more damping. */
static const double RANK_FLOOR = 1e-12; /* The square of one that counts as zero. */

void sn_task_difference(const sn_task *task, rigid from, rigid to, dvec3 *shift, dvec3 *turn) {
    *shift = *turn = d3(0, 0, 0);
    if (task->position_scale > 0) {
        dvec3 way = d3_sub(to.p, from.p);
        *shift = d3_madd(way, task->slide, -d3_dot(way, task->slide));
    }
    if (task->orientation_scale > 0 && d3_dot(task->spin, task->spin) > 0)
        *turn = d3_turn_between(dquat_rotate(from.q, task->spin), dquat_rotate(to.q, task->spin));
    else if (task->orientation_scale > 0)
        *turn = dquat_to_rotvec(dquat_mul(to.q, dquat_conjugate(from.q)));
}

void sn_task_measure(const sinew_ik *ik, sn_task *task, const double *values) {
    task->place = sn_mechanism_locate(ik->mechanism, values, &task->base, &task->tip);
    sn_task_difference(task, task->place, task->wanted, &task->shift, &task->turn);
    task->reached = d3_length(task->shift) <= ik->options.position_tolerance &&
                    d3_length(task->turn) <= ik->options.orientation_tolerance;
}

double sn_task_cost(const sn_task *task) {
    dvec3 shift = d3_scale(task->shift, task->position_scale), turn = d3_scale(task->turn, task->orientation_scale);
    return d3_dot(shift, shift) + d3_dot(turn, turn);
}

void sn_stack_clear(sn_stack *stack) { stack->task_count = stack->rows = stack->svd.rows = 0; }

void sn_stack_add(const sinew_ik *ik, sn_stack *stack, int task) {
    stack->tasks[stack->task_count++] = task;
    stack->rows += 3 * (ik->tasks[task].position_scale > 0) + 3 * (ik->tasks[task].orientation_scale > 0);
}

double sn_stack_measure(sinew_ik *ik, sn_stack *stack, const double *values, bool *reached) {
    double cost = 0, *errors = stack->errors;
    *reached = true;
    for (int i = 0; i < stack->task_count; i++) {
        sn_task *task = &ik->tasks[stack->tasks[i]];
        sn_task_measure(ik, task, values);
        if (task->position_scale > 0) {
            d3_store(errors, d3_scale(task->shift, task->position_scale));
            errors += 3;
        }
        if (task->orientation_scale > 0) {
            d3_store(errors, d3_scale(task->turn, task->orientation_scale));
            errors += 3;
        }
        cost += sn_task_cost(task);
        *reached &= task->reached;
    }
    return cost;
}

/* Appends three rows, weighted and without their part along `unheeded`. Returns where the next go. */
static double *append_rows(double *to, const double *from, int width, double scale, dvec3 unheeded) {
    if (scale == 0)
        return to;
    for (int c = 0; c < width; c++) {
        dvec3 column = d3(from[c], from[width + c], from[2 * width + c]);
        column = d3_scale(d3_madd(column, unheeded, -d3_dot(column, unheeded)), scale);
        to[c] = column.x;
        to[width + c] = column.y;
        to[2 * width + c] = column.z;
    }
    return to + row_at(3, width);
}

void sn_stack_linearise(sinew_ik *ik, sn_stack *stack, const double *values) {
    double *rows = stack->jacobian;
    for (int i = 0; i < stack->task_count; i++) {
        const sn_task *task = &ik->tasks[stack->tasks[i]];
        sn_mechanism_jacobian(ik->mechanism, values, &task->base, &task->tip, task->place,
                              &(sn_jacobian){ik->task_rows, ik->width, ik->column_of});
        rows = append_rows(rows, ik->task_rows, ik->width, task->position_scale, task->slide);
        rows = append_rows(rows, ik->task_rows + row_at(3, ik->width), ik->width, task->orientation_scale,
                           dquat_rotate(task->place.q, task->spin));
    }
}

/* Removes from a row all that would disturb the held tasks. */
static void keep_held(const sinew_ik *ik, double *row) {
    const sn_svd *svd = &ik->held.svd;
    for (int i = 0; i < svd->rows; i++) {
        const double *right = svd->right + row_at(i, ik->width);
        if (svd->squares[i] > RANK_FLOOR)
            row_madd(row, right, -row_dot(row, right, ik->width) / svd->squares[i], ik->width);
    }
}

static void decompose(sinew_ik *ik, sn_stack *stack) {
    if (stack->svd.rows != stack->rows || stack->svd.width != ik->width)
        sn_svd_reset(&stack->svd, stack->rows, ik->width);
    for (int r = 0; r < stack->rows; r++) {
        double *row = ik->matrix + row_at(r, ik->width);
        const double *from = stack->jacobian + row_at(r, ik->width);
        for (int c = 0; c < ik->width; c++)
            row[c] = from[c] * ik->moving[c];
        if (stack == &ik->goal)
            keep_held(ik, row);
    }
    if (stack == &ik->goal)
        sn_svd_compute(&stack->svd, ik->matrix);
    else
        sn_svd_orthogonalise(&stack->svd, ik->matrix, RANK_FLOOR);
}

static double stack_cost(const sn_stack *stack) {
    double cost = 0;
    for (int r = 0; r < stack->rows; r++)
        cost += stack->errors[r] * stack->errors[r];
    return cost;
}

/* Damping of the order of the squared error bounds the step, whatever the singular values are. */
static double choose_damping(const sn_stack *stack, double caution) {
    double cost = stack_cost(stack), smallest = SINGULAR * SINGULAR;
    for (int r = 0; r < stack->rows; r++)
        if (stack->svd.squares[r] > RANK_FLOOR)
            smallest = mind(smallest, stack->svd.squares[r]);
    double nearness = 1 - smallest / (SINGULAR * SINGULAR);
    return caution * mind(cost, sqrt(cost)) * (0.5 + 1.5 * nearness);
}

/* Adds to the step the damped solution for what the step leaves of the stack's errors. */
static void add_solution(sinew_ik *ik, const sn_stack *stack) {
    const sn_svd *svd = &stack->svd;
    double *left_over = ik->matrix;
    memset(left_over, 0, (size_t)row_width(svd->rows) * sizeof(double));
    memset(ik->direction, 0, (size_t)ik->width * sizeof(double));
    for (int r = 0; r < svd->rows; r++)
        left_over[r] = stack->errors[r] - row_dot(stack->jacobian + row_at(r, ik->width), ik->step, ik->width);
    for (int i = 0; i < svd->rows; i++) {
        if (!(svd->squares[i] > RANK_FLOOR))
            continue;
        double along = row_dot(svd->left + row_at(i, row_width(svd->rows)), left_over, row_width(svd->rows));
        row_madd(ik->direction, svd->right + row_at(i, ik->width), along / (svd->squares[i] + stack->damping),
                 ik->width);
    }
    for (int c = 0; c < ik->column_count; c++)
        ik->step[c] += ik->direction[c] * ik->moving[c];
}

static void add_posture(sinew_ik *ik, const double *values, double caution) {
    for (int c = 0; c < ik->column_count; c++) {
        int v = ik->value_of[c];
        ik->direction[c] = ik->moving[c] > 0 ? (ik->options.posture[v] - values[v]) / ik->moving[c] : 0;
    }
    keep_held(ik, ik->direction);
    for (int c = 0; c < ik->column_count; c++)
        ik->step[c] += ik->direction[c] * ik->moving[c] / (1 + caution);
}

/* Goes from the step that is allowed toward the one just solved for, as far as the first limit. Returns the column
 * that meets it, or -1. Stopping every column that overshoots would often leave too few to keep the held tasks. */
static int advance(sinew_ik *ik, const double *values) {
    int blocked = -1;
    double share = 1;
    for (int c = 0; c < ik->column_count; c++) {
        double now = values[ik->value_of[c]], inside = clampd(now + ik->step[c], ik->lower[c], ik->upper[c]);
        if (ik->moving[c] == 0 || inside == now + ik->step[c])
            continue;
        /* Of those that are on a limit already, the small term picks the one that pushes hardest. */
        double own = (fabs(inside - now - ik->allowed[c]) + 1e-14) / fabs(ik->step[c] - ik->allowed[c]);
        if (own < share) {
            share = own;
            blocked = c;
        }
    }
    for (int c = 0; c < ik->column_count; c++)
        ik->allowed[c] += share * (ik->step[c] - ik->allowed[c]);
    return blocked;
}

void sn_ik_step(sinew_ik *ik, const double *values, double caution) {
    size_t bytes = (size_t)ik->width * sizeof(double);
    ik_free_columns(ik, stack_cost(&ik->goal));
    memset(ik->allowed, 0, bytes);
    for (int round = 1;; round++) {
        for (int c = 0; c < ik->width; c++)
            ik->step[c] = ik->moving[c] > 0 ? 0 : ik->allowed[c];
        decompose(ik, &ik->held);
        ik->held.damping = 1e-8;
        add_solution(ik, &ik->held);
        if (ik->goal.task_count > 0) {
            decompose(ik, &ik->goal);
            ik->goal.damping = choose_damping(&ik->goal, caution);
            add_solution(ik, &ik->goal);
        } else {
            add_posture(ik, values, caution);
        }
        int blocked = advance(ik, values);
        if (blocked < 0 || round == MAX_CLAMPING_ROUNDS)
            break;
        ik->moving[blocked] = 0;
    }
    memcpy(ik->step, ik->allowed, bytes);
}

void sn_ik_correction(sinew_ik *ik) {
    memset(ik->step, 0, (size_t)ik->width * sizeof(double));
    add_solution(ik, &ik->held);
}
