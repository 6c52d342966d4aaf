/* Denavit-Hartenberg tables. A row stands for
 *   standard   Rz(theta) Tz(d) Tx(a) Rx(alpha)   Denavit and Hartenberg, 1955
 *   modified   Rx(alpha) Tx(a) Rz(theta) Tz(d)   Craig, "Introduction to Robotics", 1986
 * with sign * q added to theta, or to d in a prismatic joint. */
#include "io/csv.h"
#include "io/robot/robot.h"

enum { A, ALPHA, D, THETA, LOWER, UPPER, SIGN, SPEED, ACCELERATION, JOINT, TYPE, COLUMN_COUNT };

/* Each column's usual name comes first. */
static const struct {
    const char *name;
    int column;
    bool modified; /* Only the modified convention counts these from the link before. */
} headings[] = {{"a", A, false},
                {"alpha", ALPHA, false},
                {"d", D, false},
                {"theta", THETA, false},
                {"min", LOWER, false},
                {"max", UPPER, false},
                {"sign", SIGN, false},
                {"speed", SPEED, false},
                {"acceleration", ACCELERATION, false},
                {"joint", JOINT, false},
                {"type", TYPE, false},
                {"r", A, false},
                {"a_i", A, false},
                {"a_prev", A, true},
                {"a_i-1", A, true},
                {"a(i-1)", A, true},
                {"\xce\xb1", ALPHA, false},
                {"alpha_i", ALPHA, false},
                {"alpha_prev", ALPHA, true},
                {"alpha_i-1", ALPHA, true},
                {"alpha(i-1)", ALPHA, true},
                {"d_i", D, false},
                {"\xce\xb8", THETA, false},
                {"theta_i", THETA, false},
                {"theta_offset", THETA, false},
                {"offset", THETA, false},
                {"lower", LOWER, false},
                {"q_min", LOWER, false},
                {"qmin", LOWER, false},
                {"upper", UPPER, false},
                {"q_max", UPPER, false},
                {"qmax", UPPER, false},
                {"velocity", SPEED, false},
                {"max_speed", SPEED, false},
                {"max_velocity", SPEED, false},
                {"vmax", SPEED, false},
                {"max_acceleration", ACCELERATION, false},
                {"amax", ACCELERATION, false},
                {"name", JOINT, false},
                {"joint_name", JOINT, false},
                {"joint_type", TYPE, false}};

typedef struct reader {
    const sn_source *source;
    sinew_report *report;
    sn_csv csv;
    int heading[COLUMN_COUNT];
    bool modified, some_degrees;
} reader;

static bool mentions(sn_span text, const char *word) {
    for (size_t length = strlen(word); sn_span_size(text) >= length; text.at++)
        if (sn_span_is((sn_span){text.at, text.at + length}, word))
            return true;
    return false;
}

static sinew_status read_header(reader *r) {
    const char *names[SN_COUNT(headings)];
    for (int i = 0; i < SN_COUNT(headings); i++)
        names[i] = headings[i].name;
    SN_TRY(
        sn_csv_open(&r->csv, r->source->bytes, r->source->size, names, SN_COUNT(names), r->source->scratch, r->report));
    r->modified = r->source->options->dh_modified;
    for (int i = 0; i < SN_COUNT(headings); i++) {
        int *chosen = &r->heading[headings[i].column];
        const sn_csv_column *column = &r->csv.columns[i];
        if (i >= COLUMN_COUNT && column->field >= 0 && r->csv.columns[*chosen].field >= 0 &&
            headings[i].column != JOINT)
            return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: \"%s\" and \"%s\" mean the same; keep one",
                           r->csv.line, names[*chosen], names[i]);
        *chosen = i < COLUMN_COUNT || column->field >= 0 ? i : *chosen;
        r->modified |= column->field >= 0 && headings[i].modified;
        r->some_degrees |= column->unit.quantity == SINEW_QUANTITY_ANGLE && column->unit.size != 1;
    }
    for (int c = A; c <= D; c++)
        if (r->csv.columns[r->heading[c]].field < 0)
            return SN_FAIL(r->report, SINEW_ERROR_INPUT,
                           "line %d: there is no column \"%s\"; a Denavit-Hartenberg table has a, alpha and d",
                           r->csv.line, names[c]);
    /* The other columns are in each joint's own unit, which may differ from row to row. */
    for (int c = A; c <= THETA; c++) {
        const sn_csv_column *column = &r->csv.columns[r->heading[c]];
        sinew_quantity wanted = c == A || c == D ? SINEW_QUANTITY_LENGTH : SINEW_QUANTITY_ANGLE;
        SN_TRY(sn_heading_check_unit(column->heading, r->csv.line, column->unit, wanted, r->report));
    }
    sn_csv_warn_unread(
        &r->csv, r->source->path,
        "; those of a DH table are joint, type, a, alpha, d, theta, min, max, sign, speed and acceleration", r->report);
    /* A title is prose ("last modified in May"), so it decides nothing, but it is worth a word. */
    if (!r->modified && (mentions(r->csv.title, "modified d") || mentions(r->csv.title, "craig")))
        sn_warn_doubtful(r->report,
                         "%s: read as a standard table, whatever its title says; --dh modified or a column named "
                         "alpha_prev makes it a modified one",
                         r->source->path);
    return SINEW_OK;
}

/* Takes "pi", "-pi/2", "3*pi/4" and "0.5pi" too. */
static sinew_status read_multiple(reader *r, int heading, sn_span text, double *value, bool *has_pi) {
    const char *pi = text.at;
    while (pi + 2 <= text.end && !sn_span_is((sn_span){pi, pi + 2}, "pi") &&
           !sn_span_is((sn_span){pi, pi + 2}, "\xcf\x80"))
        pi++;
    *has_pi = pi + 2 <= text.end;
    if (!*has_pi)
        return sn_csv_number(&r->csv, heading, text, value, r->report);
    sn_span before = sn_span_trim((sn_span){text.at, pi}), after = sn_span_trim((sn_span){pi + 2, text.end});
    double factor = sn_span_is(before, "-") ? -1 : 1, divisor = 1;
    before.end -= sn_span_size(before) > 1 && before.end[-1] == '*';
    if (factor > 0 && sn_span_size(before) > 0 && !sn_span_is(before, "+"))
        SN_TRY(sn_csv_number(&r->csv, heading, sn_span_trim(before), &factor, r->report));
    if (sn_span_size(after) > 0)
        SN_TRY(sn_csv_number(&r->csv, heading,
                             *after.at == '/' ? sn_span_trim((sn_span){after.at + 1, after.end}) : text, &divisor,
                             r->report));
    *value = factor * SN_PI / divisor;
    return isfinite(*value) ? SINEW_OK : sn_csv_number(&r->csv, heading, text, value, r->report);
}

/* An absent column, or an empty limit or sign, leaves the value as it is. */
static sinew_status read_value(reader *r, int column, sinew_quantity quantity, double *value) {
    const sn_csv_column *heading = &r->csv.columns[r->heading[column]];
    sn_span text = sn_csv_text(&r->csv, r->heading[column]);
    bool is_limit = column == LOWER || column == UPPER, has_pi;
    if (heading->field < 0 || (column >= LOWER && sn_span_size(text) == 0))
        return SINEW_OK;
    sn_span word = {text.at + (sn_span_size(text) > 0 && *text.at == (column == LOWER ? '-' : '+')), text.end};
    if (is_limit && (column == UPPER || word.at > text.at) && (sn_span_is(word, "inf") || sn_span_is(word, "infinity")))
        return SINEW_OK;
    SN_TRY(read_multiple(r, r->heading[column], text, value, &has_pi));
    if (heading->unit.quantity == quantity && !has_pi) {
        *value *= heading->unit.size;
    } else if (quantity == SINEW_QUANTITY_ANGLE && !has_pi && r->source->options->dh_degrees) {
        *value *= SN_PI / 180;
    } else if (quantity == SINEW_QUANTITY_ANGLE && column < SPEED &&
               fabs(*value) > (is_limit ? 2 : 1) * SN_TURN + 0.01) {
        if (!is_limit || r->some_degrees)
            return SN_FAIL(r->report, SINEW_ERROR_INPUT,
                           "line %d: \"%s\" is %.*s, which looks like degrees; name the "
                           "column %s_deg, or pass --dh-degrees",
                           r->csv.line, heading->name, SN_SPAN_ARGUMENTS(text), heading->name);
        sn_warn_doubtful(r->report, "%s: a limit is over two turns; if it is in degrees, pass --dh-degrees",
                         r->source->path);
    }
    return SINEW_OK;
}

static sinew_status read_type(const reader *r, sinew_joint_type *type) {
    sn_span text = sn_csv_text(&r->csv, r->heading[TYPE]);
    *type = SINEW_JOINT_REVOLUTE;
    for (int t = SINEW_JOINT_FIXED; t <= SINEW_JOINT_PRISMATIC; t++) {
        const char initial[] = {*sn_joint_type_name(t), 0};
        if (sn_span_is(text, sn_joint_type_name(t)) || sn_span_is(text, initial)) {
            *type = (sinew_joint_type)t;
            return SINEW_OK;
        }
    }
    if (sn_span_size(text) == 0)
        return SINEW_OK;
    return SN_FAIL(r->report, SINEW_ERROR_INPUT,
                   "line %d: the type \"%.*s\" is not revolute, continuous, prismatic or fixed", r->csv.line,
                   SN_SPAN_ARGUMENTS(text));
}

static sinew_status read_row(reader *r, int number, sinew_link *link) {
    SN_TRY(read_type(r, &link->type));
    sinew_quantity moved = link->type == SINEW_JOINT_PRISMATIC ? SINEW_QUANTITY_LENGTH : SINEW_QUANTITY_ANGLE;
    const sinew_quantity quantities[] = {SINEW_QUANTITY_LENGTH,
                                         SINEW_QUANTITY_ANGLE,
                                         SINEW_QUANTITY_LENGTH,
                                         SINEW_QUANTITY_ANGLE,
                                         moved,
                                         moved,
                                         SINEW_QUANTITY_NONE,
                                         moved,
                                         moved};
    double v[] = {0, 0, 0, 0, -HUGE_VAL, HUGE_VAL, 1, 0, 0};
    for (int c = A; c <= ACCELERATION; c++)
        SN_TRY(read_value(r, c, quantities[c], &v[c]));
    if (fabs(v[SIGN]) != 1 || v[LOWER] > v[UPPER])
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: %s", r->csv.line,
                       fabs(v[SIGN]) != 1 ? "the sign is neither 1 nor -1" : "min is above max");
    rigid turn = rigid_turn(dquat_axis_angle(d3(0, 0, 1), v[THETA])), rise = {d3(0, 0, v[D]), dquat_identity()};
    rigid across = {d3(v[A], 0, 0), dquat_axis_angle(d3(1, 0, 0), v[ALPHA])};
    link->origin = rigid_store(r->modified ? rigid_mul(across, rigid_mul(turn, rise)) : turn);
    link->offset = rigid_store(r->modified ? rigid_identity() : rigid_mul(rise, across));
    link->axis[2] = v[SIGN];
    link->lower[0] = v[LOWER];
    link->upper[0] = v[UPPER];
    link->max_speed = v[SPEED];
    link->max_acceleration = v[ACCELERATION];
    sn_span name = sn_csv_text(&r->csv, r->heading[JOINT]);
    sn_pool *pool = r->source->scratch;
    link->joint_name = sn_span_size(name) > 0 ? sn_span_copy(pool, name) : sn_format(pool, "q%d", number);
    link->name = sn_format(pool, "link%d", number);
    return pool->failed ? SN_NO_MEMORY(r->report) : SINEW_OK;
}

sinew_status sn_dh_parse(const sn_source *source, sn_robot *robot, sinew_report *report) {
    reader r = {.source = source, .report = report};
    *robot = (sn_robot){0};
    SN_TRY(read_header(&r));
    for (bool more = true; more;) {
        int index = robot->link_count++;
        if (index >= SN_MOST_DEPTH / 4)
            return SN_FAIL(report, SINEW_ERROR_LIMIT, "line %d: over %d rows", r.csv.line, SN_MOST_DEPTH / 4 - 2);
        if (!SN_RESERVE(source->scratch, robot->links, index + 1))
            return SN_NO_MEMORY(report);
        sinew_link *link = &robot->links[index];
        *link = (sinew_link)SINEW_LINK_INIT;
        link->name = index ? "tip" : "base";
        link->parent = index - 1;
        if (index > 0)
            SN_TRY(sn_csv_next(&r.csv, &more, report));
        if (index > 0 && more)
            SN_TRY(read_row(&r, index, link));
        for (int i = 1; more && i < index; i++)
            if (strcmp(robot->links[i].joint_name, link->joint_name) == 0)
                return SN_FAIL(report, SINEW_ERROR_INPUT, "line %d: a second joint is named \"%s\"", r.csv.line,
                               link->joint_name);
    }
    return robot->link_count > 2 ? SINEW_OK
                                 : SN_FAIL(report, SINEW_ERROR_INPUT, "line %d: the table has no rows", r.csv.line);
}
