/* Holding timed postures against a mechanism's speeds and accelerations. */
#include "base/report.h"
#include "runtime/kinematics/mechanism.h"

/* A table that was timed at the limit, and printed with six digits, comes out this much over it. */
static const double ROUNDING = 1.001;
/* Radians or metres. A pose that a table repeats may be solved this differently, which is no move. */
static const double STILL = 1e-4;

typedef struct excess {
    double worst;
    int row, count;
} excess;

/* The rows at which one value breaks each of its limits. */
typedef struct excesses {
    excess speed, acceleration;
    excess jump; /* A move that takes no time, or that is not a number. */
} excesses;

static void note(excess *e, double amount, int row) {
    if (e->count++ == 0 || fabs(amount) > e->worst)
        *e = (excess){fabs(amount), row, e->count};
}

/* Speeds are means from one row to the next, so the true peaks are no lower. */
static excesses find_excesses(const sn_range *range, const double *times, const double *column, size_t width,
                              int count) {
    excesses found = {0};
    bool is_limited = is_finite(range->max_speed) || is_finite(range->max_acceleration);
    double last_speed = NAN;
    for (int row = 1; row < count; row++) {
        double step = column[(size_t)row * width] - column[(size_t)(row - 1) * width];
        double speed = times[row] > times[row - 1] ? step / (times[row] - times[row - 1]) : NAN;
        double acceleration = row > 1 ? 2 * (speed - last_speed) / (times[row] - times[row - 2]) : NAN;
        if (is_limited && !is_finite(speed) && !(fabs(step) <= STILL))
            note(&found.jump, step, row);
        if (fabs(speed) > ROUNDING * range->max_speed)
            note(&found.speed, speed, row);
        if (fabs(acceleration) > ROUNDING * range->max_acceleration)
            note(&found.acceleration, acceleration, row - 1);
        last_speed = speed;
    }
    return found;
}

static void warn(const sinew_link *link, const excess *e, double limit, const char *unit, sinew_report *report) {
    if (e->count > 0)
        sn_warn_doubtful(report, "row %d: joint \"%s\" needs %.4g %s, and its limit is %.4g; rows over that limit: %d",
                         e->row + 1, link->joint_name, e->worst, unit, limit, e->count);
}

bool sinew_mechanism_check_speeds(const sinew_mechanism *mechanism, const double *times, const double *values,
                                  int count, sinew_report *report) {
    bool within = true;
    for (const sinew_link *link = mechanism->links; link < mechanism->links + mechanism->link_count; link++) {
        for (int v = link->first_value; v < link->first_value + link->value_count; v++) {
            const sn_range *range = &mechanism->ranges[v];
            excesses found = find_excesses(range, times, values + v, (size_t)mechanism->value_count, count);
            warn(link, &found.speed, range->max_speed, range->sliding ? "m/s" : "rad/s", report);
            warn(link, &found.acceleration, range->max_acceleration, range->sliding ? "m/s^2" : "rad/s^2", report);
            if (found.jump.count > 0)
                sn_warn_doubtful(report,
                                 "row %d: joint \"%s\" moves by %.4g %s while the time does not advance; such rows: %d",
                                 found.jump.row + 1, link->joint_name, found.jump.worst, range->sliding ? "m" : "rad",
                                 found.jump.count);
            within &= found.speed.count + found.acceleration.count + found.jump.count == 0;
        }
    }
    return within;
}
