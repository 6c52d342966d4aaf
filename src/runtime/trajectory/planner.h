/* From waypoints to a trajectory:
 *   plan.c    checks the call, and ends the motion early where a waypoint cannot be reached
 *   route.c   chooses the branches, and lays the joints' path as a dense polyline
 *   lines.c   the part of that polyline on which the tool follows straight lines and their blends
 *   blends.c  rounds the corners beside joint moves
 *   pieces.c  turns the polyline into a smooth path of parabolas
 *   timing.c  times that path, and samples it */
#ifndef SN_RUNTIME_TRAJECTORY_PLANNER_H
#define SN_RUNTIME_TRAJECTORY_PLANNER_H

#include <string.h>

#include <sinew/trajectory.h>

#include "base/report.h"
#include "runtime/kinematics/solver.h"

/* Radians or metres between two vertices. Timing loses about this share of the speed. */
#define SN_JOINT_STEP 0.01
enum { SN_FEWEST_STEPS = 8 }; /* In a move, and in half a blend. */

/* A stretch of the path. Along it, the derivative of the posture by the length changes evenly. */
typedef struct sn_piece {
    double length;     /* In the space of the joints. With 0 it is a stop. */
    double time;       /* At its start. */
    double rate2;      /* The square of the length per second, at its start. */
    double wait;       /* Seconds, at a stop. */
    double most_rate2; /* What the tool's speed allows. */
    int waypoint;      /* That it leads to. */
} sn_piece;

enum { SN_PIECE_START, SN_PIECE_FIRST_SLOPE, SN_PIECE_LAST_SLOPE, SN_PIECE_ROWS };

struct sinew_trajectory {
    sn_pool pool;
    const sinew_mechanism *mechanism;
    sn_piece *pieces; /* The first and the last are stops. */
    double *rows;     /* SN_PIECE_ROWS a piece, with an entry a value. */
    int piece_count;
    int *arrivals; /* A piece for each of the caller's waypoints that is reached. */
    int arrival_count;
};

static inline double *piece_row(const sinew_trajectory *t, int piece, int row) {
    assert(piece >= 0 && piece < t->piece_count);
    return t->rows + row_at(SN_PIECE_ROWS * piece + row, t->mechanism->value_count);
}

/* Each waypoint has a vertex or more, and the last of them is where the path arrives at it. */
typedef struct sn_polyline {
    double *postures;
    int *waypoints; /* A vertex each: the one that it leads to. */
    int count;
} sn_polyline;

typedef enum sn_cause { SN_OUT_OF_REACH, SN_AT_LIMIT, SN_LINE_ENDS, SN_COLLIDES, SN_COLLIDES_ON_WAY } sn_cause;

/* Why a waypoint was not reached. */
typedef struct sn_fault {
    int waypoint; /* -1 for no fault. */
    double share; /* Of the way to it that was gone. */
    sn_cause cause;
    const char *names[2]; /* The joint at its limit, or the shapes that touch. */
    bool hopeless;        /* No posture gives the waypoint's pose, so no other branch need be tried. */
} sn_fault;

typedef struct sn_planner {
    sn_pool *pool;
    sinew_report *report;
    const sinew_mechanism *mechanism;
    int width; /* Of a posture. */
    sinew_ik *ik;
    sinew_ik_target tool;
    sinew_ik_options ik_options;
    const double *posture;     /* What the first is chosen by. */
    sinew_waypoint *waypoints; /* The start, if there is one, comes first. Where `blend` is 0 the robot stops. */
    int count;
    sn_polyline path;
    sn_fault fault;
    double *work[2];  /* Postures that no function keeps across a call to another file. */
    double *jacobian; /* Six rows, of an entry a value. */
} sn_planner;

static inline double *polyline_at(const sn_planner *p, const sn_polyline *line, int vertex) {
    assert(vertex >= 0 && vertex < line->count);
    return line->postures + row_at(vertex, p->width);
}
static inline double *path_end(const sn_planner *p) { return polyline_at(p, &p->path, p->path.count - 1); }
static inline void copy_posture(const sn_planner *p, double *to, const double *from) {
    memcpy(to, from, (size_t)p->width * sizeof *to);
}
static inline bool is_line(const sn_planner *p, int waypoint) {
    return waypoint > 0 && waypoint < p->count && !p->waypoints[waypoint].joint_move;
}

/* In the space of the joints. */
double sn_posture_distance(const sn_planner *p, const double *a, const double *b);
rigid sn_tool_place(const sn_planner *p, const double *posture);
/* Metres, where a turn counts as in the solver. `shift` and `turn` lack what the tool leaves free. */
double sn_tool_way(const sn_planner *p, rigid from, rigid to, dvec3 *shift, dvec3 *turn);
/* `posture` must not lie in the path. */
sinew_status sn_path_add(sn_planner *p, const double *posture, int waypoint);
/* The name of the joint that a value belongs to. */
const char *sn_value_name(const sinew_mechanism *mechanism, int value);

/* Each of these returns SINEW_OK where it meets a fault, and fills the planner's. */
sinew_status sn_lay_route(sn_planner *p);
/* From the end of the path, which is at waypoint `from`, through all the lines that follow. */
sinew_status sn_lay_lines(sn_planner *p, int from, bool look_ahead);
/* The first posture that serves those lines best, from any branch. */
sinew_status sn_suggest_line_start(sn_planner *p, int from, const double *near_to, double *posture, bool *found);
sinew_status sn_blend_joint_moves(sn_planner *p);
sinew_status sn_cut_pieces(sn_planner *p, sinew_trajectory *t);

/* Fills the pieces' times and rates. The limits have an entry a value. */
sinew_status sn_time_pieces(sinew_trajectory *t, const double *speeds, const double *accelerations, sn_pool *scratch,
                            sinew_report *report);

#endif
