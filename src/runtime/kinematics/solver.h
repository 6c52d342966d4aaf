/* The state of one IK solve, shared by its parts:
 *   setup.c         makes a solver, checks a call, and chooses the columns
 *   ik.c            solves from end to end, and decides on restarts
 *   chain_search.c  finds a posture for one target on a chain, fast
 *   descent.c       takes any targets downhill, a priority at a time
 *   step.c          computes one step of that descent
 *   branches.c      finds every distinct answer, and so the nearest and those that are clear
 *   singularity.c   tells by the Jacobian's rank whether joints are spare, and how near a singularity is
 *   follow.c        follows a path, on the way that beam.c finds for it */
#ifndef SN_RUNTIME_KINEMATICS_SOLVER_H
#define SN_RUNTIME_KINEMATICS_SOLVER_H

#include <sinew/ik.h>

#include "runtime/kinematics/mechanism.h"
#include "runtime/kinematics/svd.h"

typedef struct sn_task {
    sn_mount base, tip; /* The tip is the target's point. */
    rigid wanted;
    dvec3 slide, spin;                        /* Of unit length, or 0. */
    double position_scale, orientation_scale; /* From metres and radians to the solver's weighted units. */
    int priority, level;                      /* Level 0 has the highest priority. */
    /* As last measured. */
    rigid place;
    dvec3 shift, turn; /* What is left to go. */
    bool reached;
} sn_task;

/* The tasks of one role in a step, with their rows stacked. */
typedef struct sn_stack {
    int *tasks;
    int task_count, rows;
    double *jacobian; /* Weighted. */
    double *errors;   /* Weighted; a row each. */
    sn_svd svd;       /* Of the Jacobian in the space that is left to this stack. */
    double damping;
} sn_stack;

/* One joint of a chain: a fixed transform, then a turn about +Z or a slide along it. */
typedef struct sn_chain_joint {
    rigid before;
    double multiplier, shift;
    int column;
    bool sliding;
    dvec3 axis, anchor; /* As last placed. */
} sn_chain_joint;

/* One target's joints in a row, for chain_search.c. */
typedef struct sn_ik_chain {
    sn_chain_joint *joints;
    int joint_count;
    rigid tail;           /* From the last joint to the tip. */
    double (*columns)[6]; /* Of the Jacobian. */
    bool suits;           /* Whether the runs of this solve use it. */
} sn_ik_chain;

/* Postures for the callers of a solve to work in. The last is sn_ik_polish's and sn_ik_slide's. */
enum { SN_FIRST_POSTURE, SN_WORK_POSTURE, SN_LAST_POSTURE, SN_SPARE_POSTURE, SN_POSTURE_COUNT };

struct sinew_ik {
    sn_pool pool;
    const sinew_mechanism *mechanism;
    sinew_ik_options options;
    uint64_t random;
    int iterations, restarts;
    bool collides; /* As last judged. */

    int max_targets, task_count, level_count;
    sn_task *tasks;
    double length; /* Of the longest chain. */
    bool slides;   /* Whether a chain has a sliding joint, so that `length` does not bound its reach. */

    /* The values that move some target are the columns. The arrays after `value_of` have an entry a column. */
    int column_count, width;
    int *column_of; /* An entry a value: its column, or -1. */
    int *value_of;
    double *lower, *upper;
    double *mobility; /* Its units for one of the solver's: low for a stiff joint, and 0 for a frozen one. */
    double *moving;   /* The same, but 0 too while it rests on a limit. */
    double *step, *allowed, *direction;

    double *start, *trial, *best; /* Postures. */
    double *costs, *best_costs;   /* A level each. */
    sn_stack held, goal;          /* What is reached and must stay so, and what is being approached. */
    double *matrix, *task_rows;

    sn_ik_chain chain;

    double *postures[SN_POSTURE_COUNT];
    double *room; /* For a list of branches, or a beam of traces. */
    size_t room_size;
};

/* In the solver's units a radian counts as this share of the chain's length. */
#define SN_RADIAN 0.25

/* The share of the cost below which a step's gain counts as a stall: while searching, and for the final answer. */
#define SN_HASTY 1e-2
#define SN_THOROUGH 1e-6

/* Radians. Two postures that differ by no more in any joint count as one. */
#define SN_SAME_POSTURE 1e-3

/* Idle steps of a run along a path. Near a singularity its progress is slow. */
enum { SN_PATH_PATIENCE = 6 };

/* The doubles that `room` needs. */
size_t sn_ik_room_size(int value_count);

/* Checks a call, and sets up its tasks and columns. `values` is the start, and is brought within the limits. */
sinew_status sn_ik_prepare(sinew_ik *ik, const sinew_ik_target *targets, int target_count,
                           const sinew_ik_options *options, double *values, sinew_report *report);
/* The rest of sinew_ik_solve. It leaves the answer judged, and returns how many branches it left in `room`. */
int sn_ik_solve(sinew_ik *ik, double *values);
/* Measures each task, and checks for a collision: on the way from `before`, unless that is NULL. */
void sn_ik_judge(sinew_ik *ik, const double *values, const double *before);
/* Writes what was last judged to one of the caller's results, which may be NULL. The first has the size of all. */
void sn_ik_store_result(const sinew_ik *ik, sinew_ik_result *results, int index);

/* Sets the columns' bounds to their limits and the options' max_change, and to at most `change` from `middle`. */
void sn_ik_bound_columns(sinew_ik *ik, const double *middle, double change);
/* Moves each angle by whole periods as near to the start as the bounds allow. True if any moved. */
bool sn_ik_unwind(const sinew_ik *ik, double *values);

/* A run goes downhill from `values` with no restart, in the fastest way that suits the tasks, and returns whether they
 * are reached. Between runs, only the columns' values and bounds and the tasks' places may change.
 * `patience` is how many steps it takes without clear progress. */
void sn_ik_begin_runs(sinew_ik *ik, const double *values);
bool sn_ik_run(sinew_ik *ik, double *values, int patience);
/* A run that takes an answer as near to exact as it goes. An answer that was reached stays so. */
void sn_ik_polish(sinew_ik *ik, double *values);

/* Whether joints can move at this posture while the tasks stay as they are. */
bool sn_ik_has_spare(sinew_ik *ik, const double *values);
/* sn_ik_relax toward a posture, which stops short of a collision. */
void sn_ik_slide(sinew_ik *ik, double *values, const double *toward);
/* Given one answer, lists the distinct answers that are clear in `room`, the nearest first. Returns their count. */
int sn_ik_find_branches(sinew_ik *ik, const double *first);

static inline bool ik_is_clear(const sinew_ik *ik, const double *values) {
    return !ik->options.collision || sinew_collision_is_clear(ik->options.collision, values, NULL, NULL);
}

/* What counts as much as a radian. */
static inline double ik_column_unit(const sinew_ik *ik, int c) {
    return ik->slides && ik->mechanism->ranges[ik->value_of[c]].sliding ? ik->length : 1;
}

/* Some later runs are more patient: what the first ones miss lies near a singularity, where progress is slow. */
static inline int ik_search_patience(const sinew_ik *ik) {
    enum { USUAL = 2, MOST_EXTRA = 16 }; /* Idle steps. */
    enum { EVERY = 4 };                  /* Runs, of which the last is a patient one. */
    return USUAL + (ik->restarts % EVERY == EVERY - 1 ? mini(ik->restarts / EVERY, MOST_EXTRA) : 0);
}

/* Holds no task, and gives each column the mobility that its stiffness implies. */
void sn_ik_thaw(sinew_ik *ik);

/* Starts a step with every column moving. Damping bounds a step to about one unit, so the unit of a slide grows with
 * the error: a rail may be a thousand times as long as the arm on it. */
static inline void ik_free_columns(sinew_ik *ik, double cost) {
    double far = ik->slides && cost > 1 ? sqrt(cost) : 1;
    for (int c = 0; c < ik->width; c++)
        ik->moving[c] = ik->mobility[c];
    for (int c = 0; far > 1 && c < ik->column_count; c++)
        ik->moving[c] *= ik->mechanism->ranges[ik->value_of[c]].sliding ? far : 1;
}

/* The way from one place to another, without what the task leaves free. */
void sn_task_difference(const sn_task *task, rigid from, rigid to, dvec3 *shift, dvec3 *turn);
/* Fills what a task last measured. */
void sn_task_measure(const sinew_ik *ik, sn_task *task, const double *values);
double sn_task_cost(const sn_task *task);
/* Draws a value from [lower, upper], or from near `start` where that range is endless or so in all but name. */
double sn_ik_draw(sinew_ik *ik, int value, double lower, double upper, double start);
static inline double ik_random_column(sinew_ik *ik, int c) {
    return sn_ik_draw(ik, ik->value_of[c], ik->lower[c], ik->upper[c], ik->start[ik->value_of[c]]);
}

/* Whether sn_chain_search can take the solve. */
bool sn_chain_suits(const sinew_ik *ik);
/* Returns whether the target was reached; otherwise `values` is the nearest found, roughly. */
bool sn_chain_search(sinew_ik *ik, double *values, int max_iterations);

/* Descends until a step gains less than the share `patience` of the cost. Fills `costs`, with 0 for a level that is
 * reached, and returns whether all are. */
bool sn_ik_descend(sinew_ik *ik, double *values, double patience);
/* Moves toward the preferred posture, as far as that leaves every target as it is. */
void sn_ik_relax(sinew_ik *ik, double *values);

void sn_stack_clear(sn_stack *stack);
void sn_stack_add(const sinew_ik *ik, sn_stack *stack, int task);
/* Measures the tasks and fills the errors. Returns the cost; `reached` tells whether all are. */
double sn_stack_measure(sinew_ik *ik, sn_stack *stack, const double *values, bool *reached);
/* The tasks must have been measured at `values`. */
void sn_stack_linearise(sinew_ik *ik, sn_stack *stack, const double *values);

/* Fills `step`, within the limits: it mends the held stack's errors and, in its null space, goes toward the goal or,
 * where the goal is empty, the preferred posture. `caution` scales the damping. */
void sn_ik_step(sinew_ik *ik, const double *values, double caution);
/* Fills `step` to mend the held stack's errors alone, with the decomposition of the last sn_ik_step. */
void sn_ik_correction(sinew_ik *ik);

#endif
