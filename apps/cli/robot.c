#include "robot.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "poses.h"
#include "private.h"

static sinew_link link_at(const cli_robot *robot, int index) {
    sinew_link link = SINEW_LINK_INIT;
    sinew_mechanism_get_link(robot->mechanism, index, &link);
    return link;
}

cli_robot cli_robot_of(cli_context *cli, sinew_mechanism *mechanism) {
    static const char *const parts[] = {"x", "y", "z", "rx", "ry", "rz"};
    cli_robot robot = {mechanism, sinew_mechanism_value_count(mechanism), NULL, SINEW_IK_TARGET_INIT, NULL};
    robot.names = cli_allocate(cli, robot.value_count, sizeof *robot.names);
    for (int i = 0; i < sinew_mechanism_link_count(mechanism); i++) {
        sinew_link link = link_at(&robot, i);
        for (int k = 0; k < link.value_count; k++)
            robot.names[link.first_value + k] =
                link.value_count == 1 ? link.joint_name
                                      : cli_format(cli, "%s_%s", link.joint_name, parts[6 - link.value_count + k]);
    }
    return robot;
}

/* The links that carry no other, as text; `only` gets the one where there is one, and else -1. */
static const char *list_ends(cli_context *cli, const cli_robot *robot, int *only) {
    int link_count = sinew_mechanism_link_count(robot->mechanism);
    int count = 0;
    bool *carries = cli_allocate(cli, link_count + 1, sizeof *carries);
    for (int i = 0; i < link_count; i++)
        carries[link_at(robot, i).parent + 1] = true;
    const char *text = "";
    for (int i = 0; i < link_count; i++) {
        if (carries[i + 1])
            continue;
        *only = count++ == 0 ? i : -1;
        if (count <= 21)
            text = cli_format(cli, "%s%s%s", text, count > 1 ? ", " : "", count > 20 ? "..." : link_at(robot, i).name);
    }
    return text;
}

static int find_link(cli_context *cli, const cli_robot *robot, const char *name) {
    int found = sinew_mechanism_find(robot->mechanism, name);
    int nearest = 0;
    int least = INT_MAX;
    int only;
    if (found >= 0)
        return found;
    for (int i = 0; i < sinew_mechanism_link_count(robot->mechanism); i++) {
        int distance =
            sn_os_find_word(link_at(robot, i).name, name) ? 0 : cli_edit_distance(name, link_at(robot, i).name);
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    cli_fail(cli, CLI_FAILED, "%s: there is no link \"%s\" (the nearest name is \"%s\"); the chains end in %s",
             cli->operands[0], name, link_at(robot, nearest).name, list_ends(cli, robot, &only));
}

cli_robot cli_robot_chain(cli_context *cli) {
    sinew_mechanism *mechanism;
    cli_check(cli, sinew_mechanism_load(cli->operands[0], cli_load_options(cli), &mechanism, cli->report));
    cli_robot robot = cli_robot_of(cli, mechanism);
    if (cli_flag(cli, "base"))
        robot.tool.base = find_link(cli, &robot, cli_text(cli, "base"));
    if (cli_flag(cli, "tip")) {
        robot.tool.link = find_link(cli, &robot, cli_text(cli, "tip"));
    } else {
        const char *ends = list_ends(cli, &robot, &robot.tool.link);
        if (robot.tool.link < 0)
            cli_fail(cli, CLI_USAGE, "it needs --tip LINK, as the robot has several ends: %s", ends);
    }

    cli_read_tool(cli, &robot.tool);

    /* A joint that carries both ends moves neither against the other. A mimic brings its master in. */
    int link_count = sinew_mechanism_link_count(mechanism);
    bool *between = cli_allocate(cli, link_count, sizeof *between);
    for (int side = 0; side < 2; side++)
        for (int i = side ? robot.tool.link : robot.tool.base; i >= 0; i = link_at(&robot, i).parent)
            between[i] = !between[i];
    robot.on_chain = cli_allocate(cli, robot.value_count, sizeof *robot.on_chain);
    for (int i = 0; i < link_count; i++)
        for (int mimic = i, master; between[mimic] && (master = link_at(&robot, mimic).mimic) >= 0 && !between[master];
             mimic = master)
            between[master] = true;
    for (int i = 0; i < link_count; i++) {
        sinew_link link = link_at(&robot, i);
        for (int k = 0; k < link.value_count; k++)
            robot.on_chain[link.first_value + k] = between[i];
    }
    return robot;
}

void cli_read_values(cli_context *cli, const cli_robot *robot, const char *option, const bool *chosen, double *values) {
    double *listed = cli_allocate(cli, robot->value_count, sizeof *listed);
    int count = 0;
    for (int v = 0; v < robot->value_count; v++)
        count += chosen[v];
    cli_numbers(cli, option, cli_text(cli, option), listed, count);
    for (int v = 0; v < robot->value_count; v++)
        if (chosen[v])
            values[v] = *listed++;
}

cli_rows cli_read_postures(cli_context *cli, const cli_robot *robot, const char *option) {
    const char *text = cli_text(cli, option);
    double *middle = cli_allocate(cli, robot->value_count, sizeof *middle);
    sinew_mechanism_middle(robot->mechanism, middle);
    if (text && (sn_os_kind(text) != SN_FILE_ABSENT || text[strspn(text, "0123456789+-.,eE ")]))
        return cli_read_rows(cli, text, cli_joint_fields(cli, robot, middle), robot->value_count, NULL, 0);
    if (text)
        cli_read_values(cli, robot, option, robot->on_chain, middle);
    return (cli_rows){.count = 1, .numbers = middle, .given = robot->on_chain};
}

double *cli_conditioning(cli_context *cli, const cli_robot *robot, const double *postures, int count) {
    double *measures = cli_allocate(cli, count, sizeof *measures);
    double least = 1;
    sinew_ik *ik;
    cli_check(cli, sinew_ik_create(robot->mechanism, 1, &ik, cli->report));
    for (int row = 0; row < count; row++) {
        const double *posture = postures + (size_t)row * robot->value_count;
        cli_check(cli, sinew_ik_conditioning(ik, &robot->tool, posture, &measures[row], cli->report));
        least = fmin(least, measures[row]);
    }
    sinew_ik_destroy(ik);
    json_object_set_new(cli->result, "least_conditioning", json_real(least));
    return measures;
}

void cli_describe_robot(cli_context *cli, const sinew_model *model) {
    static const char *const types[] = {"fixed", "revolute", "continuous", "prismatic", "ball", "floating"};
    sinew_mechanism *mechanism;
    cli_check(cli, sinew_model_to_mechanism(model, &mechanism, cli->report));
    json_t *joints = json_array();
    sinew_link link = SINEW_LINK_INIT;
    sinew_link master = SINEW_LINK_INIT;
    for (int i = 0; sinew_mechanism_get_link(mechanism, i, &link); i++) {
        if (link.type == SINEW_JOINT_FIXED)
            continue;
        bool mimics = sinew_mechanism_get_link(mechanism, link.mimic, &master);
        bool limited = link.value_count == 1 && link.type != SINEW_JOINT_CONTINUOUS;
        const char *detail = limited ? cli_format(cli, ", %g to %g", link.lower[0], link.upper[0]) : "";
        if (link.max_speed > 0)
            detail = cli_format(cli, "%s, at most %g a second", detail, link.max_speed);
        cli_say(cli, "Joint \"%s\" of link \"%s\": %s%s", link.joint_name, link.name, types[link.type],
                mimics ? cli_format(cli, ", mimics \"%s\"", master.joint_name) : detail);
        /* An endless limit has no JSON number, and is left out. */
        json_array_append_new(
            joints, json_pack("{s:s, s:i, s:s, s:o*, s:o*, s:s*, s:o*, s:o*}", "name", link.joint_name, "node", i,
                              "type", types[link.type], "lower", limited ? json_real(link.lower[0]) : NULL, "upper",
                              limited ? json_real(link.upper[0]) : NULL, "mimics", mimics ? master.joint_name : NULL,
                              "speed", link.max_speed > 0 ? json_real(link.max_speed) : NULL, "acceleration",
                              link.max_acceleration > 0 ? json_real(link.max_acceleration) : NULL));
    }
    json_object_set_new(cli->result, "robot_joints", joints);
    sinew_mechanism_destroy(mechanism);
}

static bool has_name(const char *const *names, int count, const char *name) {
    for (int i = 0; i < count; i++)
        if (sn_os_same_word(names[i], name))
            return true;
    return false;
}

static double *read_column(cli_context *cli, const sinew_table *table, int index) {
    size_t count = (size_t)sinew_table_row_count(table);
    const double *column = sinew_table_column(table, index);
    return column ? memcpy(cli_allocate(cli, count, sizeof *column), column, count * sizeof *column) : NULL;
}

cli_field *cli_joint_fields(cli_context *cli, const cli_robot *robot, const double *fallbacks) {
    cli_field *fields = cli_allocate(cli, robot->value_count, sizeof *fields);
    for (int i = 0; i < sinew_mechanism_link_count(robot->mechanism); i++) {
        sinew_link link = link_at(robot, i);
        for (int k = 0; k < link.value_count; k++) {
            int v = link.first_value + k;
            bool slides = link.type == SINEW_JOINT_PRISMATIC || (link.type == SINEW_JOINT_FLOATING && k < 3);
            fields[v] = (cli_field){robot->names[v], slides ? SINEW_QUANTITY_LENGTH : SINEW_QUANTITY_ANGLE,
                                    fallbacks ? fallbacks[v] : 0};
        }
    }
    return fields;
}

cli_rows cli_read_rows(cli_context *cli, const char *path, const cli_field *fields, int field_count,
                       const cli_field *extras, int extra_count) {
    /* What Sinew's own commands write beside joints and poses is known, and draws no warning. */
    enum { TIME, REACHED, OWN_COUNT = 7 };
    static const char *const own[OWN_COUNT] = {"time",     "reached",      "position_error", "orientation_error",
                                               "collides", "conditioning", "target_row"};
    int name_count = field_count + extra_count;
    const char **asked = cli_allocate(cli, name_count + OWN_COUNT, sizeof *asked);
    int asked_count = name_count;
    int index_of[OWN_COUNT];
    for (int c = 0; c < name_count; c++)
        asked[c] = c < field_count ? fields[c].name : extras[c - field_count].name;
    for (int i = 0; i < OWN_COUNT; i++) {
        index_of[i] = has_name(asked, name_count, own[i]) ? -1 : asked_count++;
        if (index_of[i] >= 0)
            asked[index_of[i]] = own[i];
    }
    sinew_table *table;
    cli_check(cli, sinew_table_load(path, asked, asked_count, NULL, &table, cli->report));

    cli_rows rows = {.count = sinew_table_row_count(table)};
    rows.numbers = cli_allocate(cli, (size_t)rows.count * name_count, sizeof *rows.numbers);
    rows.lines = cli_allocate(cli, rows.count, sizeof *rows.lines);
    rows.given = cli_allocate(cli, name_count, sizeof *rows.given);
    rows.times = read_column(cli, table, index_of[TIME]);
    rows.reached = read_column(cli, table, index_of[REACHED]);
    for (int c = 0; c < name_count; c++) {
        const cli_field *field = c < field_count ? &fields[c] : &extras[c - field_count];
        cli_check(cli, sinew_table_check_unit(table, c, field->quantity, cli->report));
        const double *column = sinew_table_column(table, c);
        rows.given[c] = column;
        for (int row = 0; row < rows.count; row++)
            rows.numbers[(size_t)row * name_count + c] = column ? column[row] : field->fallback;
    }
    for (int row = 0; row < rows.count; row++)
        rows.lines[row] = sinew_table_line(table, row);
    sinew_table_destroy(table);
    if (rows.count == 0)
        cli_fail(cli, CLI_FAILED, "%s: the table has a header but no rows", path);
    return rows;
}

double *cli_add_column(cli_context *cli, cli_columns *table, const char *name) {
    /* The lists double whenever their count is a power of two. */
    if ((table->count & (table->count - 1)) == 0) {
        cli_columns old = *table;
        table->names = cli_allocate(cli, 2 * (size_t)old.count + 1, sizeof *table->names);
        table->numbers = cli_allocate(cli, 2 * (size_t)old.count + 1, sizeof *table->numbers);
        for (int c = 0; c < old.count; c++) {
            table->names[c] = old.names[c];
            table->numbers[c] = old.numbers[c];
        }
    }
    table->names[table->count] = name;
    return table->numbers[table->count++] = cli_allocate(cli, table->row_count, sizeof(double));
}

void cli_copy_column(cli_context *cli, cli_columns *table, const char *name, const double *numbers, int stride) {
    double *column = cli_add_column(cli, table, name);
    for (int row = 0; row < table->row_count; row++)
        column[row] = numbers[(size_t)row * stride];
}

void cli_write_columns(cli_context *cli, const cli_columns *table, const double *times) {
    int first = times && !has_name(table->names, table->count, "time");
    int count = first + table->count;
    const char **names = cli_allocate(cli, count, sizeof *names);
    double *numbers = cli_allocate(cli, (size_t)table->row_count * count, sizeof *numbers);
    for (int c = 0; c < count; c++) {
        const double *column = c < first ? times : table->numbers[c - first];
        names[c] = c < first ? "time" : table->names[c - first];
        for (int row = 0; row < table->row_count; row++)
            numbers[(size_t)row * count + c] = column[row];
    }
    const char *path = cli_text(cli, "output");
    cli_check(cli, sinew_table_save(path, names, count, numbers, table->row_count, NULL, cli->report));
    json_object_set_new(cli->result, "rows", json_integer(table->row_count));
}
