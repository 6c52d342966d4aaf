/* Pham and Pham, "A New Approach to Time-Optimal Path Parameterization Based on Reachability Analysis" (TOPP-RA), IEEE
 * Transactions on Robotics 34(3), 2018, doi:10.1109/TRO.2018.2819195.
 *
 * The unknowns are the squares of the path's rate at the ends of the pieces. A pass backward finds the greatest at each
 * from which the robot can still stop in time, and a pass forward takes the greatest that it can reach. Along a
 * parabola a joint's acceleration is linear, so limits that hold at both ends of a piece hold all through it. */
#include "runtime/trajectory/planner.h"

/* One acceleration limit, as |end - slope * start| <= width for the squared rates at a piece's two ends. */
typedef struct band {
    double slope, width;
} band;

typedef struct bounds {
    band *bands;
    int count;
    double most; /* At either end. */
} bounds;

/* The acceleration is of_start * start + of_end * end. */
static void add_limit(bounds *b, double of_start, double of_end, double limit) {
    static const double FLAT = 1e-12; /* Of `of_start`. A smaller `of_end` counts as 0, and is not divided by. */
    /* Where a joint turns back, both rates push one way, and the greatest start would force a stop at the end. A cap
     * on both costs a little speed there, and keeps the passes from stalling. */
    if (of_start * of_end >= 0 || fabs(of_end) < FLAT * fabs(of_start))
        b->most = mind(b->most, limit / above_zero(fabs(of_start) + fabs(of_end)));
    else
        b->bands[b->count++] = (band){-of_start / of_end, limit / fabs(of_end)};
}

static void bound_piece(const sinew_trajectory *t, int index, const double *speeds, const double *accelerations,
                        bounds *b) {
    const sn_piece *piece = &t->pieces[index];
    b->count = 0;
    b->most = piece->length > 0 ? piece->most_rate2 : 0;
    for (int v = 0; piece->length > 0 && v < t->mechanism->value_count; v++) {
        double first = piece_row(t, index, SN_PIECE_FIRST_SLOPE)[v];
        double last = piece_row(t, index, SN_PIECE_LAST_SLOPE)[v];
        double steepest = maxd(fabs(first), fabs(last));
        if (steepest == 0)
            continue;
        double bend = (last - first) / piece->length;
        double gain = 1 / (2 * piece->length); /* The path's acceleration is gain * (end - start). */
        b->most = mind(b->most, (speeds[v] / steepest) * (speeds[v] / steepest));
        add_limit(b, bend - first * gain, first * gain, accelerations[v]);
        add_limit(b, -last * gain, bend + last * gain, accelerations[v]);
    }
}

/* The linear program in two unknowns, by eliminating the end: each of its lower bounds must lie under each upper. */
static double greatest_start(const bounds *b, double most_end) {
    double most = b->most;
    for (const band *low = b->bands; low < b->bands + b->count; low++) {
        most = mind(most, (most_end + low->width) / low->slope);
        for (const band *high = b->bands; high < b->bands + b->count; high++)
            if (low->slope > high->slope)
                most = mind(most, (low->width + high->width) / (low->slope - high->slope));
    }
    return most;
}

sinew_status sn_time_pieces(sinew_trajectory *t, const double *speeds, const double *accelerations, sn_pool *scratch,
                            sinew_report *report) {
    assert(t->piece_count > 0 && t->pieces[0].length == 0 && t->pieces[t->piece_count - 1].length == 0);
    bounds b = {.bands = SN_NEW(scratch, band, 2 * t->mechanism->value_count)};
    if (!b.bands)
        return SN_NO_MEMORY(report);
    for (int i = t->piece_count - 2; i >= 0; i--) {
        sn_piece *piece = &t->pieces[i];
        bound_piece(t, i, speeds, accelerations, &b);
        piece[1].rate2 = mind(piece[1].rate2, b.most);
        piece->rate2 = greatest_start(&b, piece[1].rate2);
    }
    for (int i = 0; i + 1 < t->piece_count; i++) {
        sn_piece *piece = &t->pieces[i];
        bound_piece(t, i, speeds, accelerations, &b);
        for (int k = 0; k < b.count; k++)
            piece[1].rate2 = mind(piece[1].rate2, b.bands[k].slope * piece->rate2 + b.bands[k].width);
        double mean_rate = (sqrt(piece->rate2) + sqrt(piece[1].rate2)) / 2;
        piece[1].time = piece->time + (piece->length > 0 ? piece->length / mean_rate : piece->wait);
    }
    if (!is_finite(sinew_trajectory_duration(t)))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "a speed or an acceleration is so low that the motion never ends");
    return SINEW_OK;
}

double sinew_trajectory_duration(const sinew_trajectory *trajectory) {
    const sn_piece *last = &trajectory->pieces[trajectory->piece_count - 1];
    return last->time + last->wait;
}

int sinew_trajectory_waypoint_count(const sinew_trajectory *trajectory) { return trajectory->arrival_count; }

double sinew_trajectory_arrival(const sinew_trajectory *trajectory, int waypoint) {
    bool reached = waypoint >= 0 && waypoint < trajectory->arrival_count;
    return reached ? trajectory->pieces[trajectory->arrivals[waypoint]].time : -1;
}

/* The last that starts no later than `time`, or else the first. */
static int find_piece(const sinew_trajectory *t, double time) {
    int low = 0;
    for (int high = t->piece_count; high - low > 1;) {
        int middle = low + (high - low) / 2;
        if (t->pieces[middle].time <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

void sinew_trajectory_sample(const sinew_trajectory *trajectory, double time, double *values, double *speeds) {
    int index = find_piece(trajectory, time);
    const sn_piece *piece = &trajectory->pieces[index];
    double rate = 0;
    double gone = 0;
    double share = 0;
    if (piece->length > 0) {
        double elapsed = time - piece->time;
        double first_rate = sqrt(piece->rate2);
        rate = first_rate + (sqrt(piece[1].rate2) - first_rate) * elapsed / (piece[1].time - piece->time);
        gone = (first_rate + rate) / 2 * elapsed;
        share = mind(gone / piece->length, 1);
    }
    for (int v = 0; v < trajectory->mechanism->value_count; v++) {
        const sn_range *range = &trajectory->mechanism->ranges[v];
        double first = piece_row(trajectory, index, SN_PIECE_FIRST_SLOPE)[v];
        double slope = first + (piece_row(trajectory, index, SN_PIECE_LAST_SLOPE)[v] - first) * share;
        double value = piece_row(trajectory, index, SN_PIECE_START)[v] + (first + slope) / 2 * gone;
        values[v] = clampd(value, range->lower, range->upper);
        if (speeds)
            speeds[v] = slope * rate;
    }
}
