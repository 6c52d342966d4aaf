/* A beam search for the way of the joints along a path.
 *
 * Early choices decide whether later places can be reached: the branch of the first answer, and where a spare joint
 * drifts. So a beam of traces walks the path side by side. At each stage every trace splits, by the way that it pushes
 * its spare joints, and those go on that have the smallest steps or stand farthest from the others. A trace remembers
 * only its first posture and its choices, so the memory does not grow with the path. The best is then walked again. */
#include <string.h>

#include "base/random.h"
#include "runtime/kinematics/follower.h"

enum { STAGES = 64, CHILDREN = 3 };
enum { CHOICE_PAIRS = 127 }; /* With choice 0, they fill a byte. */
/* The beam is narrower on a long path, so that it solves about this many places for each child. */
enum { WIDEST_BEAM = 64, AVOIDING_BEAM = 16, NARROWEST_BEAM = 4, PLACE_BUDGET = 100000 };
enum { ATTEMPTS = 4 }; /* Searches with other pushes, while the best trace misses a place or has a spike. */
/* Each run sets out from where the joints' speed would take them, so that it goes straight through a singularity.
 * Spare joints keep only this share of their speed, and so come to rest when nothing pushes them. */
static const double SPARE_COASTING = 0.7;
static const double PUSHES[] = {0.12, 0.3, 0.7}; /* On a spare joint at each place, beside the tip's own move. */
static const double LONGEST_PULL = 0.2;          /* Radians, toward a preferred posture at each place. */
static const double NEIGHBOURLY = 0.15;          /* Radians. Of two traces this near, the worse has little to add. */
static const double SPIKE = 1.5; /* The largest step of one joint, over the root mean square of all joints' steps. */
static const double WHOLE_TURN_SLACK = 1e-12; /* Periods. Rounding must not cost a trace a turn that just fits. */

/* A trace's rows: its first posture, its last two, and the range that each joint has covered. */
enum { FIRST, NOW, BEFORE, LOWEST, HIGHEST, TRACE_ROWS };

typedef struct trace {
    double peak, energy; /* The largest step of a joint, and the sum of the squares of all steps and their changes. */
    double isolation;    /* While the beam is chosen: the distance to the nearest trace in it. */
    int misses, jumps;
    bool rewinds; /* Its first posture may yet be moved by whole turns, so as to keep all of it within the limits. */
    uint8_t choices[STAGES];
    double rows[]; /* TRACE_ROWS, with an entry a column. */
} trace;

static size_t trace_size(int columns) { return sizeof(trace) / sizeof(double) + TRACE_ROWS * (size_t)columns; }

size_t sn_ik_room_size(int value_count) {
    enum { USUAL_COLUMNS = 8 };
    size_t usual = WIDEST_BEAM * trace_size(mini(value_count, USUAL_COLUMNS));
    size_t least = NARROWEST_BEAM * trace_size(value_count);
    return (CHILDREN + 1) * (usual > least ? usual : least) + trace_size(value_count);
}

/* The solver's room holds the beam, then its children, and then one trace that is kept between searches. */
static trace *parent_at(const sn_follower *p, int index) {
    assert(index >= 0 && (size_t)(index + 1) * p->trace_size <= p->ik->room_size);
    return (trace *)(p->ik->room + (size_t)index * p->trace_size);
}

static trace *child_at(const sn_follower *p, int index) { return parent_at(p, p->beam_width + index); }
static trace *kept_trace(const sn_follower *p) { return child_at(p, CHILDREN * p->beam_width); }
static double *row_of(const sn_follower *p, trace *t, int row) { return t->rows + row * p->ik->column_count; }

/* The whole periods by which a trace's column can be moved, with all of its past within the limits. */
static void find_turns(const sn_follower *p, trace *t, int c, double *fewest, double *most) {
    const sn_range *range = &p->ik->mechanism->ranges[p->ik->value_of[c]];
    bool turns = t->rewinds && range->period > 0;
    *fewest =
        turns ? range->period * ceil((range->lower - row_of(p, t, LOWEST)[c]) / range->period - WHOLE_TURN_SLACK) : 0;
    *most =
        turns ? range->period * floor((range->upper - row_of(p, t, HIGHEST)[c]) / range->period + WHOLE_TURN_SLACK) : 0;
}

/* Choices come in pairs that push opposite ways. Choice 0 does not push. */
static double push(const sn_follower *p, int stage, int choice, int c, double now, double way) {
    const sinew_ik *ik = p->ik;
    if (ik->options.posture) {
        double away = (ik->options.posture[ik->value_of[c]] - now) / ik_column_unit(ik, c);
        return clampd(away, -1, 1) * mind(way, LONGEST_PULL);
    }
    if (choice == 0 || !p->spare)
        return 0;
    /* The same push again when the trace is replayed. */
    uint64_t seed = random_mix(ik->options.seed) + (uint64_t)((stage * 256 + choice / 2) * 4096 + c);
    return (choice % 2 ? way : -way) * PUSHES[choice / 2 % SN_COUNT(PUSHES)] * (2 * random_unit(&seed) - 1);
}

/* Solves a place from the trace's last posture, into `work`. */
static bool reach(const sn_follower *p, trace *t, int index, int stage, double way, double last_way) {
    sinew_ik *ik = p->ik;
    const double *now = row_of(p, t, NOW);
    const double *before = row_of(p, t, BEFORE);
    int choice = t->choices[stage];
    /* With no joint to spare, the only choice is between going through a singularity and turning back at it. */
    double coasting = mind(way / above_zero(last_way), 1) * (p->spare ? SPARE_COASTING : choice == 0);
    double longest = follower_longest_step(p, way);
    for (int c = 0; c < ik->column_count; c++) {
        int v = ik->value_of[c];
        double fewest;
        double most;
        find_turns(p, t, c, &fewest, &most);
        ik->lower[c] = maxd(ik->mechanism->ranges[v].lower - most, now[c] - longest);
        ik->upper[c] = mind(ik->mechanism->ranges[v].upper - fewest, now[c] + longest);
        double step = coasting * (now[c] - before[c]) + push(p, stage, choice, c, now[c], way) * ik_column_unit(ik, c);
        p->work[v] = clampd(now[c] + step, ik->lower[c], ik->upper[c]);
        p->last[v] = now[c];
    }
    follower_aim(p, index);
    if (sn_ik_run(ik, p->work, SN_PATH_PATIENCE))
        return true;
    memcpy(p->work, p->last, p->width * sizeof *p->work);
    return sn_ik_run(ik, p->work, SN_PATH_PATIENCE);
}

static void advance(const sn_follower *p, trace *t, int index, int stage, double way, double last_way) {
    sinew_ik *ik = p->ik;
    bool reached = reach(p, t, index, stage, way, last_way);
    double *now = row_of(p, t, NOW);
    double *before = row_of(p, t, BEFORE);
    double largest = 0;
    for (int c = 0; c < ik->column_count; c++) {
        double next = p->work[ik->value_of[c]];
        double step = (next - now[c]) / ik_column_unit(ik, c);
        double change = step - (now[c] - before[c]) / ik_column_unit(ik, c);
        largest = maxd(largest, fabs(step));
        t->energy += step * step + change * change;
        before[c] = reached ? now[c] : next;
        now[c] = next;
        row_of(p, t, LOWEST)[c] = mind(row_of(p, t, LOWEST)[c], next);
        row_of(p, t, HIGHEST)[c] = maxd(row_of(p, t, HIGHEST)[c], next);
    }
    t->peak = maxd(t->peak, largest);
    t->jumps += largest > follower_longest_step(p, way) / 2;
    t->misses += !reached || (p->avoiding && !sinew_collision_is_clear(ik->options.collision, p->last, p->work, NULL));
}

static int stage_count(const sn_follower *p) { return mini(p->count - 1, STAGES); }
static int stage_start(const sn_follower *p, int stage) {
    return 1 + (int)((int64_t)(p->count - 1) * stage / stage_count(p));
}

static bool is_better(const sn_follower *p, const trace *a, const trace *b) {
    if (a->misses != b->misses)
        return a->misses < b->misses;
    return a->peak + sqrt(a->energy / p->count) < b->peak + sqrt(b->energy / p->count);
}

static double separation(const sn_follower *p, trace *a, trace *b) {
    double largest = 0;
    for (int c = 0; c < p->ik->column_count; c++) {
        const sn_range *range = &p->ik->mechanism->ranges[p->ik->value_of[c]];
        double from = row_of(p, a, NOW)[c];
        double to = row_of(p, b, NOW)[c];
        double apart = a->rewinds && b->rewinds ? range_distance(range, from, to) : fabs(from - to);
        largest = maxd(largest, apart / ik_column_unit(p->ik, c));
    }
    return largest;
}

/* By turns, the best child that has no chosen neighbour and the child that is farthest from all chosen. */
static void choose_beam(sn_follower *p) {
    for (int i = 0; i < p->child_count; i++)
        child_at(p, i)->isolation = HUGE_VAL;
    for (p->parent_count = 0; p->parent_count < p->beam_width; p->parent_count++) {
        trace *best = NULL;
        trace *farthest = NULL;
        for (int i = 0; i < p->child_count; i++) {
            trace *t = child_at(p, i);
            if (t->isolation > NEIGHBOURLY && (!best || is_better(p, t, best)))
                best = t;
            if (t->isolation > SN_SAME_POSTURE &&
                (!farthest || t->misses < farthest->misses ||
                 (t->misses == farthest->misses && t->isolation > farthest->isolation)))
                farthest = t;
        }
        if (!farthest)
            break;
        trace *chosen = best && p->parent_count % 2 == 0 && best->misses <= farthest->misses ? best : farthest;
        /* A trace that missed is of use only while there are few that did not. */
        if (p->parent_count >= NARROWEST_BEAM && parent_at(p, 0)->misses == 0 && chosen->misses > 0)
            break;
        memcpy(parent_at(p, p->parent_count), chosen, p->trace_size * sizeof(double));
        for (int i = 0; i < p->child_count; i++)
            child_at(p, i)->isolation = mind(child_at(p, i)->isolation, separation(p, child_at(p, i), chosen));
    }
    assert(p->parent_count > 0);
}

static void restart_trace(const sn_follower *p, trace *t) {
    for (int row = NOW; row < TRACE_ROWS; row++)
        memcpy(row_of(p, t, row), row_of(p, t, FIRST), (size_t)p->ik->column_count * sizeof(double));
}

/* Adds a child that starts at `work`, unless there is one already. */
static void add_seed(sn_follower *p, bool reached, bool rewinds) {
    assert(p->child_count < CHILDREN * p->beam_width);
    trace *t = child_at(p, p->child_count);
    *t = (trace){.misses = !reached || (p->avoiding && !ik_is_clear(p->ik, p->work)), .rewinds = rewinds};
    for (int c = 0; c < p->ik->column_count; c++)
        row_of(p, t, FIRST)[c] = p->work[p->ik->value_of[c]];
    restart_trace(p, t);
    for (int i = 0; i < p->child_count; i++)
        if (t->misses >= child_at(p, i)->misses &&
            separation(p, t, child_at(p, i)) < (p->spare ? NEIGHBOURLY : SN_SAME_POSTURE))
            return;
    p->child_count++;
}

/* The first children: the solver's own answer to the first place, and those of the restarts. */
static void seed_beam(sn_follower *p, bool reached, int restarts) {
    sinew_ik *ik = p->ik;
    p->child_count = 0;
    memcpy(p->work, ik->postures[SN_FIRST_POSTURE], p->width * sizeof *p->work);
    add_seed(p, reached, restarts > 0);
    sn_ik_bound_columns(ik, ik->start, HUGE_VAL);
    for (ik->restarts = 0; ik->restarts < restarts && p->child_count < CHILDREN * p->beam_width; ik->restarts++) {
        follower_aim(p, 0);
        for (int c = 0; c < ik->column_count; c++)
            p->work[ik->value_of[c]] = ik_random_column(ik, c);
        bool found = sn_ik_run(ik, p->work, ik_search_patience(ik));
        if (found && ik->options.posture)
            sn_ik_slide(ik, p->work, ik->options.posture);
        if (found || !reached)
            add_seed(p, found, true);
    }
}

/* Leaves the best trace as parent 0. */
static void search(sn_follower *p, bool first_reached, int restarts) {
    seed_beam(p, first_reached, restarts);
    choose_beam(p);
    int children = p->ik->options.posture ? 1 : p->spare ? CHILDREN : 2;
    for (int stage = 0; stage < stage_count(p); stage++) {
        p->child_count = 0;
        for (int i = 0; i < p->parent_count; i++) {
            int pair = 1 + random_below(&p->ik->random, CHOICE_PAIRS);
            for (int k = 0; k < children; k++) {
                trace *t = memcpy(child_at(p, p->child_count++), parent_at(p, i), p->trace_size * sizeof(double));
                t->choices[stage] = (uint8_t)(k > 0 ? 2 * pair + k - 1 : 0);
            }
        }
        for (int index = stage_start(p, stage); index < stage_start(p, stage + 1); index++) {
            double way = follower_tip_move(p, index);
            double last_way = follower_tip_move(p, index - 1);
            for (int i = 0; i < p->child_count; i++)
                advance(p, child_at(p, i), index, stage, way, last_way);
        }
        choose_beam(p);
    }
}

/* The pushes are random, so another search may pass where one did not. */
static void search_well(sn_follower *p, bool first_reached, int restarts) {
    size_t bytes = p->trace_size * sizeof(double);
    trace *best = parent_at(p, 0);
    int attempts = p->spare && first_reached && !p->ik->options.posture && !p->avoiding ? ATTEMPTS : 1;
    search(p, first_reached, restarts);
    while (--attempts > 0 && (best->misses > 0 || best->peak > SPIKE * sqrt(best->energy / p->count))) {
        memcpy(kept_trace(p), best, bytes);
        search(p, first_reached, restarts);
        if (is_better(p, kept_trace(p), best))
            memcpy(best, kept_trace(p), bytes);
    }
}

/* Walks the best trace again into the answers, moved by whole turns to within the limits and near to the start. */
static void replay(const sn_follower *p) {
    sinew_ik *ik = p->ik;
    trace *t = parent_at(p, 0);
    restart_trace(p, t);
    memcpy(p->values, ik->postures[SN_FIRST_POSTURE], p->width * sizeof *p->values);
    for (int stage = 0; stage < stage_count(p); stage++) {
        for (int index = stage_start(p, stage); index < stage_start(p, stage + 1); index++) {
            advance(p, t, index, stage, follower_tip_move(p, index), follower_tip_move(p, index - 1));
            memcpy(follower_answer_at(p, index), p->work, p->width * sizeof *p->work);
        }
    }
    for (int c = 0; c < ik->column_count; c++) {
        int v = ik->value_of[c];
        const sn_range *range = &ik->mechanism->ranges[v];
        double fewest;
        double most;
        find_turns(p, t, c, &fewest, &most);
        p->values[v] = row_of(p, t, FIRST)[c];
        double away = ik->start[v] - p->values[v];
        double shift = range->period > 0 ? clampd(range_whole_periods(range, away), fewest, most) : 0;
        for (int index = 0; index < p->count; index++)
            follower_answer_at(p, index)[v] =
                clampd(follower_answer_at(p, index)[v] + shift, range->lower, range->upper);
    }
}

void sn_beam_search(sn_follower *p, bool first_reached, bool from_start) {
    const sinew_ik *ik = p->ik;
    int restarts = ik->options.max_restarts;
    p->trace_size = trace_size(ik->column_count);
    p->beam_width = clampi(PLACE_BUDGET / p->count, NARROWEST_BEAM, p->avoiding ? AVOIDING_BEAM : WIDEST_BEAM);
    p->beam_width = mini(p->beam_width, (int)((ik->room_size / p->trace_size - 1) / (CHILDREN + 1)));
    assert(p->beam_width >= NARROWEST_BEAM);
    search_well(p, first_reached, from_start ? 0 : restarts);
    if (from_start && restarts > 0 && parent_at(p, 0)->misses + parent_at(p, 0)->jumps > 0)
        search_well(p, first_reached, restarts);
    replay(p);
}
