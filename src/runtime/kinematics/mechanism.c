/* Checking a tree of links, and folding it into the form that is computed with. */
#include "runtime/kinematics/mechanism.h"

#include "base/report.h"
#include "base/sized.h"

static sinew_status check_limits(sinew_link *link, sinew_report *report) {
    for (int k = 0; k < 6; k++) {
        if (k >= joint_value_count(link->type))
            link->lower[k] = link->upper[k] = 0;
        else if (link->type == SINEW_JOINT_CONTINUOUS) {
            link->lower[k] = -HUGE_VAL;
            link->upper[k] = HUGE_VAL;
        } else if (!(link->lower[k] <= link->upper[k]) || link->lower[k] == HUGE_VAL || link->upper[k] == -HUGE_VAL)
            return SN_FAIL(report, SINEW_ERROR_INPUT, "its lower limit is above its upper limit, or is not a number");
    }
    return SINEW_OK;
}

/* Also brings the rotations and the axis to unit length. */
static sinew_status check_link(sinew_link *link, int link_count, sinew_report *report) {
    if ((int)link->type < SINEW_JOINT_FIXED || link->type > SINEW_JOINT_FLOATING)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its type %d is unknown", (int)link->type);
    if (link->parent < -1 || link->parent >= link_count || link->mimic < -1 || link->mimic >= link_count)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its parent, or the link that it mimics, does not exist");
    rigid origin = rigid_load(&link->origin), offset = rigid_load(&link->offset);
    if (!rigid_is_valid(origin) || !rigid_is_valid(offset))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its origin or offset is not finite, or has a zero quaternion");
    link->origin = rigid_store(rigid_unit(origin));
    link->offset = rigid_store(rigid_unit(offset));

    double length = d3_length(d3_load(link->axis));
    bool has_axis = is_finite(length) && length > 0;
    if (!has_axis && joint_value_count(link->type) == 1)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its axis is zero or not finite");
    d3_store(link->axis, has_axis ? d3_unit(d3_load(link->axis)) : d3(0, 0, 1));
    if (!(link->stiffness > 0) || !is_finite(link->stiffness + link->multiplier + link->shift))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its stiffness is not positive, or its mimic rule is not finite");
    if (!(link->max_speed >= 0 && link->max_acceleration >= 0) || !is_finite(link->max_speed + link->max_acceleration))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its speed or its acceleration is negative or not finite");
    if (link->mimic >= 0 && joint_value_count(link->type) != 1)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "only a revolute, continuous or prismatic joint can mimic another");
    return check_limits(link, report);
}

static sinew_status copy_links(sinew_mechanism *m, const sinew_link *links, sinew_report *report) {
    for (int i = 0; i < m->link_count; i++) {
        sinew_link *link = &m->links[i];
        *link = (sinew_link)SINEW_LINK_INIT;
        sized_copy(link, (const char *)links + (size_t)i * links->size);
        link->name = sn_pool_string(&m->pool, link->name ? link->name : "");
        link->joint_name = link->joint_name ? sn_pool_string(&m->pool, link->joint_name) : link->name;
        if (m->pool.failed)
            return SN_NO_MEMORY(report);
        sinew_status status = check_link(link, m->link_count, report);
        if (status != SINEW_OK) {
            sn_report_prefix(report, "joint \"%s\"", link->joint_name);
            return status;
        }
        link->first_value = m->value_count;
        link->value_count = link->mimic < 0 ? joint_value_count(link->type) : 0;
        m->value_count += link->value_count;
        m->joint_count += link->type != SINEW_JOINT_FIXED;
    }
    return SINEW_OK;
}

/* Lists the links so that each follows its parent, or else its master. Returns a link on a cycle, or -1. */
static int order_links(const sinew_mechanism *m, bool by_master, int *order, int *marks) {
    memset(marks, 0, (size_t)m->link_count * sizeof *marks);
    for (int i = 0, count = 0; i < m->link_count; i++) {
        int first = count, link = i;
        for (; link >= 0 && !marks[link]; link = by_master ? m->links[link].mimic : m->links[link].parent)
            marks[order[count++] = link] = i + 1;
        if (link >= 0 && marks[link] == i + 1)
            return link;
        for (int last = count - 1; first < last; first++, last--) {
            int upper = order[last];
            order[last] = order[first];
            order[first] = upper;
        }
    }
    return -1;
}

static double rate_limit(double given) { return given > 0 ? given : HUGE_VAL; }

static void fold_links(sinew_mechanism *m) {
    for (int n = 0, count = 0; n < m->link_count; n++) {
        const sinew_link *link = &m->links[m->order[n]];
        sn_mount above = mechanism_mount(m, link->parent);
        rigid origin = rigid_mul(above.place, rigid_load(&link->origin)), offset = rigid_load(&link->offset);
        if (link->type == SINEW_JOINT_FIXED) {
            m->mounts[m->order[n]] = (sn_mount){rigid_mul(origin, offset), above.joint};
            continue;
        }
        bool has_axis = joint_value_count(link->type) == 1;
        rigid to_axis = rigid_turn(dquat_between(d3(0, 0, 1), has_axis ? d3_load(link->axis) : d3(0, 0, 1)));
        sinew_joint_type type = link->type == SINEW_JOINT_CONTINUOUS ? SINEW_JOINT_REVOLUTE : link->type;
        m->joints[count] = (sn_link_joint){rigid_mul(origin, to_axis), 1, 0, type, above.joint, link->first_value};
        m->mounts[m->order[n]] = (sn_mount){rigid_relative(to_axis, offset), count++};
        for (int k = 0; k < link->value_count; k++) {
            bool sliding = joint_value_slides(type, k);
            m->ranges[link->first_value + k] = (sn_range){.lower = link->lower[k],
                                                          .upper = link->upper[k],
                                                          .stiffness = link->stiffness,
                                                          .max_speed = rate_limit(link->max_speed),
                                                          .max_acceleration = rate_limit(link->max_acceleration),
                                                          .period = type == SINEW_JOINT_REVOLUTE ? SN_TURN : 0,
                                                          .sweep = SN_TURN,
                                                          .sliding = sliding};
        }
    }
}

/* Works a mimic joint into its master's range. With a gear of 1:4, the master's period is four turns. */
static void gear_range(sn_range *range, const sn_link_joint *joint, const sinew_link *link) {
    enum { MOST_TURNS = 1000 };              /* Of the master, in a period. A gear that needs more has none. */
    static const double WHOLE = 1e-9;        /* Turns. A mimic this near to a whole turn is back where it began. */
    static const double SLOWEST_GEAR = 1e-6; /* A lower ratio widens the search no further. */
    /* Where there is no period, a search spans this many turns of the slowest joint, or metres of a slide. */
    enum { OPEN_SWEEP = 8 };
    double ratio = fabs(joint->multiplier);
    if (ratio == 0)
        return;
    range->max_speed = mind(range->max_speed, rate_limit(link->max_speed) / ratio);
    range->max_acceleration = mind(range->max_acceleration, rate_limit(link->max_acceleration) / ratio);
    bool turning = joint->type == SINEW_JOINT_REVOLUTE;
    int step = turning ? (int)(range->period / SN_TURN + 0.5) : 0;
    range->period = 0;
    for (int turns = step; step > 0 && turns <= MOST_TURNS && range->period == 0; turns += step)
        if (fabs(remainder(turns * ratio, 1)) < WHOLE)
            range->period = turns * SN_TURN;
    double open = OPEN_SWEEP * (turning ? SN_TURN : 1) / clampd(ratio, SLOWEST_GEAR, 1);
    range->sweep = range->period > 0 ? range->period : maxd(range->sweep, open);
}

/* `order` has masters first, so a mimic of a mimic ends on the value that drives both. */
static sinew_status bind_mimics(sinew_mechanism *m, const int *order, sinew_report *report) {
    for (int n = 0; n < m->link_count; n++) {
        const sinew_link *link = &m->links[order[n]];
        if (link->mimic < 0)
            continue;
        if (joint_value_count(m->links[link->mimic].type) != 1)
            return SN_FAIL(report, SINEW_ERROR_INPUT, "joint \"%s\": it mimics \"%s\", which has no single value",
                           link->joint_name, m->links[link->mimic].joint_name);
        const sn_link_joint *master = &m->joints[m->mounts[link->mimic].joint];
        sn_link_joint *joint = &m->joints[m->mounts[order[n]].joint];
        joint->value = master->value;
        joint->multiplier = link->multiplier * master->multiplier;
        joint->shift = link->multiplier * master->shift + link->shift;
        if (!is_finite(joint->multiplier + joint->shift))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "joint \"%s\": its mimic rule overflows", link->joint_name);
        gear_range(&m->ranges[joint->value], joint, link);
    }
    return SINEW_OK;
}

static sinew_status build(sinew_mechanism *m, const sinew_link *links, sinew_report *report) {
    m->links = SN_RAW(&m->pool, sinew_link, m->link_count);
    m->mounts = SN_NEW(&m->pool, sn_mount, m->link_count);
    m->order = SN_NEW(&m->pool, int, m->link_count);
    int *masters_first = SN_NEW(&m->pool, int, 2 * m->link_count);
    if (m->pool.failed)
        return SN_NO_MEMORY(report);
    SN_TRY(copy_links(m, links, report));
    m->joints = SN_NEW(&m->pool, sn_link_joint, m->joint_count);
    m->ranges = SN_NEW(&m->pool, sn_range, m->value_count);
    if (m->pool.failed)
        return SN_NO_MEMORY(report);

    int *marks = masters_first + m->link_count, looped = order_links(m, false, m->order, marks);
    if (looped >= 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "link \"%s\": it is its own ancestor", m->links[looped].name);
    looped = order_links(m, true, masters_first, marks);
    if (looped >= 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "joint \"%s\": it mimics itself", m->links[looped].joint_name);
    fold_links(m);
    SN_TRY(bind_mimics(m, masters_first, report));
    sn_pool_free(&m->pool, masters_first);
    return SINEW_OK;
}

sinew_status sinew_mechanism_create(const sinew_link *links, int link_count, const sinew_allocator *allocator,
                                    sinew_mechanism **mechanism, sinew_report *report) {
    if (mechanism)
        *mechanism = NULL;
    if (!mechanism || !links || link_count < 1 || links->size < sizeof(size_t))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a mechanism needs a link or more, made with SINEW_LINK_INIT");
    if (link_count > SN_MAX_LINKS)
        return SN_FAIL(report, SINEW_ERROR_LIMIT, "%d links are more than the limit of %d", link_count, SN_MAX_LINKS);
    sn_pool pool = sn_pool_make(allocator);
    sinew_mechanism *m = SN_NEW(&pool, sinew_mechanism, 1);
    if (!m)
        return SN_NO_MEMORY(report);
    m->pool = pool;
    m->link_count = link_count;
    sinew_status status = build(m, links, report);
    if (status == SINEW_OK)
        *mechanism = m;
    else
        sinew_mechanism_destroy(m);
    return status;
}

void sinew_mechanism_destroy(sinew_mechanism *mechanism) {
    if (mechanism)
        sn_pool_release(&mechanism->pool);
}

int sinew_mechanism_link_count(const sinew_mechanism *mechanism) { return mechanism->link_count; }
int sinew_mechanism_value_count(const sinew_mechanism *mechanism) { return mechanism->value_count; }

bool sinew_mechanism_get_link(const sinew_mechanism *mechanism, int index, sinew_link *link) {
    if (index < 0 || index >= mechanism->link_count)
        return false;
    sized_copy(link, &mechanism->links[index]);
    return true;
}

int sinew_mechanism_find(const sinew_mechanism *mechanism, const char *name) {
    int by_joint = -1;
    for (int i = 0; name && i < mechanism->link_count; i++) {
        if (!strcmp(mechanism->links[i].name, name))
            return i;
        if (by_joint < 0 && !strcmp(mechanism->links[i].joint_name, name))
            by_joint = i;
    }
    return by_joint;
}

void sinew_mechanism_middle(const sinew_mechanism *mechanism, double *values) {
    for (int i = 0; i < mechanism->value_count; i++) {
        const sn_range *range = &mechanism->ranges[i];
        double middle = range->lower / 2 + range->upper / 2;
        values[i] = is_finite(middle) ? middle : clampd(0, range->lower, range->upper);
    }
}
