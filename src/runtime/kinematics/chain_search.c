/* The search for one target on a chain of hinges and slides: many short runs of damped least squares from random
 * starts. A run that stalls is dropped at once, as in Beeson and Ames, "TRAC-IK: An Open-Source Library for Improved
 * Solving of Generic Inverse Kinematics", 2015. Nothing has to be calm here, so the damping follows the error alone and
 * a 6 x 6 factorisation takes the place of the SVD. */
#include <string.h>

#include "runtime/kinematics/solver.h"

#if defined(__GNUC__)
#define UNROLLED _Pragma("GCC unroll 6")
#else
#define UNROLLED
#endif

static const double DAMPING = 0.05;        /* Times the cost. */
static const double PROGRESS = 0.7;        /* A run is idle until its cost falls to this share. */
static const double LEAST_DAMPING = 1e-14; /* Keeps the normal equations solvable where the cost is 0. */
static const double NEAR_COST = 1e-3;      /* Below it a run has nearly arrived, and gets two more idle steps. */
static const double TOLERANCE_MARGIN =
    0.999; /* Of a squared tolerance, so that what is reached here is so elsewhere. */

typedef struct search {
    sinew_ik *ik;
    int joint_count, column_count;
    const sn_task *task;
    double *values;   /* A column each. */
    dvec3 tip;        /* As last placed. */
    dvec3 spin;       /* The axis that is free, as last placed. */
    bool has_freedom; /* The task has a slide or a spin. */
    double error[6];  /* Weighted. */
    double chord;     /* Of the orientation's tolerance. */
    bool reached;
} search;

bool sn_chain_suits(const sinew_ik *ik) {
    const sn_task *task = ik->tasks;
    if (ik->task_count != 1 || ik->column_count == 0)
        return false;
    const sn_link_joint *joints = ik->mechanism->joints;
    int top = mechanism_common_joint(ik->mechanism, task->base.joint, task->tip.joint);
    for (int side = 0; side < 2; side++)
        for (int j = side ? task->tip.joint : task->base.joint; j != top; j = joints[j].parent)
            if (joint_value_count(joints[j].type) != 1)
                return false;
    return true;
}

static sn_chain_joint chain_joint(const sinew_ik *ik, const sn_link_joint *joint, rigid before, double sign,
                                  const double *values) {
    int column = ik->column_of[joint->value];
    sn_chain_joint link = {
        .before = before, .sliding = joint->type == SINEW_JOINT_PRISMATIC, .column = maxi(column, 0)};
    link.multiplier = column >= 0 ? sign * joint->multiplier : 0;
    link.shift = sign * (joint->shift + (column >= 0 ? 0 : joint->multiplier * values[joint->value]));
    return link;
}

/* Up from the base, through its joints backwards, then down to the tip. */
static void lay_chain(sinew_ik *ik, const double *values) {
    assert(ik->task_count == 1 && ik->column_count > 0);
    const sn_task *task = ik->tasks;
    const sn_link_joint *joints = ik->mechanism->joints;
    int top = mechanism_common_joint(ik->mechanism, task->base.joint, task->tip.joint), count = 0;
    rigid pending = rigid_invert(task->base.place);
    for (int j = task->base.joint; j != top; j = joints[j].parent) {
        ik->chain.joints[count++] = chain_joint(ik, &joints[j], pending, -1, values);
        pending = rigid_invert(joints[j].origin);
    }
    int first_down = count;
    for (int j = task->tip.joint; j != top; j = joints[j].parent)
        count++;
    ik->chain.joint_count = count;
    for (int j = task->tip.joint; j != top; j = joints[j].parent)
        ik->chain.joints[--count] = chain_joint(ik, &joints[j], joints[j].origin, 1, values);
    ik->chain.tail = task->tip.place;
    rigid *first = first_down < ik->chain.joint_count ? &ik->chain.joints[first_down].before : &ik->chain.tail;
    *first = rigid_mul(pending, *first);
}

/* Forward kinematics. Returns the cost. */
static double place_chain(search *s) {
    rigid at = s->ik->chain.joints->before;
    for (int j = 0; j < s->joint_count; j++) {
        sn_chain_joint *joint = &s->ik->chain.joints[j];
        double amount = joint->multiplier * s->values[joint->column] + joint->shift;
        joint->axis = dquat_z_axis(at.q);
        joint->anchor = at.p;
        if (joint->sliding)
            at.p = d3_madd(at.p, joint->axis, amount);
        else
            at.q = dquat_mul_z(at.q, z_turn_of(amount));
        at = rigid_mul(at, j + 1 < s->joint_count ? joint[1].before : s->ik->chain.tail);
    }
    s->tip = at.p;

    /* The chord 2 sin(angle / 2) stands for the angle: it needs no arc tangent. */
    const sn_task *task = s->task;
    dquat left = dquat_mul(task->wanted.q, dquat_conjugate(at.q));
    dvec3 shift = d3_sub(task->wanted.p, at.p), turn = d3_scale(dquat_xyz(left), copysign(2, left.w));
    if (s->has_freedom) {
        sn_task_difference(task, at, task->wanted, &shift, &turn);
        s->spin = dquat_rotate(at.q, task->spin);
    }
    double near = s->ik->options.position_tolerance, aligned = s->chord;
    s->reached = (task->position_scale == 0 || d3_dot(shift, shift) <= TOLERANCE_MARGIN * near * near) &&
                 (task->orientation_scale == 0 || d3_dot(turn, turn) <= TOLERANCE_MARGIN * aligned * aligned);
    shift = d3_scale(shift, task->position_scale);
    turn = d3_scale(turn, task->orientation_scale);
    d3_store(s->error, shift);
    d3_store(s->error + 3, turn);
    return d3_dot(shift, shift) + d3_dot(turn, turn);
}

static void fill_columns(const search *s, double cost) {
    sinew_ik *ik = s->ik;
    ik_free_columns(ik, cost);
    memset(ik->chain.columns, 0, (size_t)s->column_count * sizeof *ik->chain.columns);
    for (int j = 0; j < s->joint_count; j++) {
        const sn_chain_joint *joint = &ik->chain.joints[j];
        double *column = ik->chain.columns[joint->column], rate = joint->multiplier * ik->moving[joint->column];
        dvec3 linear = joint->sliding ? joint->axis : d3_cross(joint->axis, d3_sub(s->tip, joint->anchor));
        dvec3 angular = joint->axis;
        if (s->has_freedom) {
            linear = d3_madd(linear, s->task->slide, -d3_dot(linear, s->task->slide));
            angular = d3_madd(angular, s->spin, -d3_dot(angular, s->spin));
        }
        d3_store(column, d3_madd(d3_load(column), linear, rate * s->task->position_scale));
        if (!joint->sliding)
            d3_store(column + 3, d3_madd(d3_load(column + 3), angular, rate * s->task->orientation_scale));
    }
}

static inline double dot6(const double *a, const double *b) {
    return (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5]);
}

/* Solves (J J' + damping) x = error by LDL', over the columns that are moving. */
static void solve_normal(const search *s, double damping, double *restrict x) {
    double a[6][6] = {{0}}, inverse[6];
    for (int c = 0; c < s->column_count; c++) {
        const double *column = s->ik->chain.columns[c];
        UNROLLED for (int i = 0; i < 6; i++) {
            UNROLLED for (int k = 0; k <= (i | 1); k++) a[i][k] += column[i] * column[k];
        }
    }
    UNROLLED for (int i = 0; i < 6; i++) x[i] = s->error[i];
    UNROLLED for (int p = 0; p < 6; p++) {
        inverse[p] = 1 / (a[p][p] + damping);
        UNROLLED for (int i = p + 1; i < 6; i++) {
            double factor = a[i][p] * inverse[p];
            x[i] -= factor * x[p];
            UNROLLED for (int k = p + 1; k <= i; k++) a[i][k] -= factor * a[k][p];
        }
    }
    UNROLLED for (int p = 5; p >= 0; p--) {
        x[p] *= inverse[p];
        UNROLLED for (int i = 0; i < p; i++) x[i] -= a[p][i] * x[p];
    }
}

/* A value past its limit comes in from the other side if that is nearer, and otherwise stops. */
static double confine(const sinew_ik *ik, int column, double value, bool *stopped) {
    double lower = ik->lower[column], upper = ik->upper[column], inside = clampd(value, lower, upper);
    *stopped = inside != value;
    if (!*stopped)
        return inside;
    double period = ik->mechanism->ranges[ik->value_of[column]].period;
    double turned = value + (value < lower ? period : -period), turned_inside = clampd(turned, lower, upper);
    if (fabs(turned - turned_inside) >= fabs(value - inside))
        return inside;
    *stopped = false;
    return turned_inside;
}

/* A joint that meets a limit stops there and drops out, and the others make up for it. */
static void take_step(search *s, double cost) {
    sinew_ik *ik = s->ik;
    double *next = ik->direction, x[6];
    fill_columns(s, cost);
    for (int round = 0, again = true; again; round++) {
        solve_normal(s, DAMPING * cost + LEAST_DAMPING, x);
        again = false;
        for (int c = 0; c < s->column_count; c++) {
            double *column = ik->chain.columns[c];
            bool stopped;
            next[c] = confine(ik, c, s->values[c] + dot6(column, x) * ik->moving[c], &stopped);
            if (!stopped || round > 0)
                continue;
            double moved = (next[c] - s->values[c]) / ik->moving[c];
            for (int i = 0; i < 6; i++) {
                s->error[i] -= column[i] * moved;
                column[i] = 0;
            }
            s->values[c] = next[c];
            again = true;
        }
    }
    memcpy(s->values, next, (size_t)s->column_count * sizeof(double));
}

/* One run, which goes on while the cost falls fast enough. It keeps the best posture of all runs in `values`. */
static bool run(search *s, double *values, double *best, int patience, int max_iterations) {
    sinew_ik *ik = s->ik;
    int idle = 0;
    for (double mark = HUGE_VAL;; ik->iterations++) {
        double cost = place_chain(s);
        if (cost < *best || s->reached) {
            *best = cost;
            for (int c = 0; c < s->column_count; c++)
                values[ik->value_of[c]] = s->values[c];
        }
        if (s->reached)
            return true;
        if (cost < PROGRESS * mark) {
            mark = cost;
            idle = 0;
        }
        if (idle++ >= patience + (cost < NEAR_COST ? 2 : 0) || ik->iterations >= max_iterations)
            return false;
        take_step(s, cost);
    }
}

static search begin_search(sinew_ik *ik, const double *values) {
    const sn_task *task = ik->tasks;
    search s = {.ik = ik,
                .joint_count = ik->chain.joint_count,
                .column_count = ik->column_count,
                .task = task,
                .values = ik->step};
    s.chord = 2 * z_turn_of(mind(ik->options.orientation_tolerance, 3)).z;
    s.has_freedom = d3_dot(task->slide, task->slide) + d3_dot(task->spin, task->spin) > 0;
    for (int c = 0; c < s.column_count; c++)
        s.values[c] = values[ik->value_of[c]];
    return s;
}

void sn_ik_begin_runs(sinew_ik *ik, const double *values) {
    ik->chain.suits = sn_chain_suits(ik);
    if (ik->chain.suits)
        lay_chain(ik, values);
    sn_ik_thaw(ik);
}

bool sn_ik_run(sinew_ik *ik, double *values, int patience) {
    if (!ik->chain.suits)
        return sn_ik_descend(ik, values, SN_HASTY);
    search s = begin_search(ik, values);
    double best = HUGE_VAL;
    return run(&s, values, &best, patience, ik->options.max_iterations);
}

bool sn_chain_search(sinew_ik *ik, double *values, int max_iterations) {
    lay_chain(ik, values);
    sn_ik_thaw(ik);
    search s = begin_search(ik, values);
    for (double best = HUGE_VAL; !run(&s, values, &best, ik_search_patience(ik), max_iterations); ik->restarts++) {
        if (ik->restarts >= ik->options.max_restarts || ik->iterations >= max_iterations)
            return false;
        for (int c = 0; c < s.column_count; c++)
            s.values[c] = ik_random_column(ik, c);
    }
    return true;
}
