/* Trajectories, judged by their samples: the limits, the lines, and the time against closed forms. */
#include <string.h>

#include "mechanisms.h"

enum { MOST_WAYPOINTS = 4, MOST_VALUES = 7 };
static const double BENT[MOST_VALUES] = {0.2, -1.2, 1.6, -0.6, 1.3, 0.1};

typedef struct job {
    sinew_mechanism *m;
    sinew_ik_target tool;
    sinew_waypoint waypoints[MOST_WAYPOINTS];
    sinew_trajectory_options options;
    sinew_trajectory *t;
} job;

static job open_job(sinew_mechanism *m, const double *start) {
    job j = {.m = m, .tool = SINEW_IK_TARGET_INIT, .options = SINEW_TRAJECTORY_OPTIONS_INIT};
    j.tool.link = sinew_mechanism_link_count(m) - 1;
    j.options.start = start;
    for (int i = 0; i < MOST_WAYPOINTS; i++) {
        j.waypoints[i] = (sinew_waypoint)SINEW_WAYPOINT_INIT;
        sinew_ik_locate(m, &j.tool, start, &j.waypoints[i].place);
    }
    return j;
}

static void close_job(job *j) {
    sinew_trajectory_destroy(j->t);
    sinew_collision_destroy(j->options.collision);
    sinew_mechanism_destroy(j->m);
}

static void shift(sinew_waypoint *waypoint, double x, double y, double z) {
    d3_store(waypoint->place.position, d3_add(d3_load(waypoint->place.position), d3(x, y, z)));
}

static rigid tool_at(const job *j, double time) {
    double values[MOST_VALUES];
    sinew_trajectory_sample(j->t, time, values, NULL);
    return place_of(j->m, values, -1, j->tool.link);
}

/* Plans, checks the samples against 3 rad/s and 5 rad/s^2, and returns the share of the time spent at such a limit. */
static double plan(job *j, int count) {
    static const double TICK = 0.002;
    sinew_trajectory_destroy(j->t);
    assert_ok(sinew_trajectory_create(j->m, &j->tool, j->waypoints, count, &j->options, &j->t, test_report()));
    double rows[3][MOST_VALUES];
    double speeds[MOST_VALUES];
    int ticks = (int)(sinew_trajectory_duration(j->t) / TICK) + 2;
    int saturated = 0;
    for (int tick = 0; tick < ticks; tick++) {
        for (int k = 0; k < 3; k++)
            sinew_trajectory_sample(j->t, (tick + k - 1) * TICK, rows[k], k == 1 ? speeds : NULL);
        assert_within_limits(j->m, rows[1]);
        require(!j->options.collision || sinew_collision_is_clear(j->options.collision, rows[1], NULL, NULL));
        double use = 0;
        for (int v = 0; v < sinew_mechanism_value_count(j->m); v++) {
            assert_near(speeds[v], (rows[2][v] - rows[0][v]) / (2 * TICK), 5 * TICK);
            use = maxd(use, fabs(speeds[v]) / 3);
            use = maxd(use, fabs(rows[0][v] - 2 * rows[1][v] + rows[2][v]) / (TICK * TICK) / 5);
        }
        assert_at_most(use, 1 + 1e-5);
        saturated += use > 0.9;
    }
    return (double)saturated / ticks;
}

static double off_segment(dvec3 point, const sinew_waypoint *from, const sinew_waypoint *to) {
    dvec3 way = d3_sub(d3_load(to->place.position), d3_load(from->place.position));
    dvec3 away = d3_sub(point, d3_load(from->place.position));
    return d3_length(d3_madd(away, way, -clampd(d3_dot(away, way) / d3_dot(way, way), 0, 1)));
}

TEST(a_joint_move_takes_the_time_of_a_trapezoid) {
    job j = open_job(six_hinges(), BENT);
    double goal[6] = {4.2, -1, 1, 0, 1, 0};
    j.waypoints[0].posture = goal;
    j.waypoints[0].wait = 0.25;
    plan(&j, 1);
    assert_near(sinew_trajectory_arrival(j.t, 0), 4.0 / 3 + 3.0 / 5, 1e-4);
    assert_near(sinew_trajectory_duration(j.t), sinew_trajectory_arrival(j.t, 0) + 0.25, 1e-12);
    assert_at_most(rigid_gap(tool_at(&j, 99), place_of(j.m, goal, -1, 6)), 1e-12);
    assert_at_most(rigid_gap(tool_at(&j, -1), place_of(j.m, BENT, -1, 6)), 1e-12);
    j.options.max_accelerations = (const double[6]){1, 9};
    plan(&j, 1);
    assert_near(sinew_trajectory_arrival(j.t, 0), 4, 1e-4);
    close_job(&j);
}

TEST(lines_are_straight_and_a_blend_saves_time) {
    job j = open_job(six_hinges(), BENT);
    shift(&j.waypoints[1], 0, -0.4, 0);
    shift(&j.waypoints[2], -0.1, -0.4, -0.3);
    double durations[2];
    for (int blended = 0; blended < 2; blended++) {
        j.waypoints[1].blend = 0.1 * blended;
        assert_true(plan(&j, 3) > 0.9);
        durations[blended] = sinew_trajectory_duration(j.t);
        for (int i = 0; i <= 500; i++) {
            rigid at = tool_at(&j, durations[blended] * i / 500);
            double off = mind(off_segment(at.p, j.waypoints, j.waypoints + 1),
                              off_segment(at.p, j.waypoints + 1, j.waypoints + 2));
            bool in_blend = d3_length(d3_sub(at.p, d3_load(j.waypoints[1].place.position))) < j.waypoints[1].blend;
            assert_at_most(off, in_blend ? 0.0251 : 1e-4);
            assert_at_most(rigid_gap(rigid_turn(at.q), rigid_turn(rigid_load(&j.waypoints[0].place).q)), 1e-3);
        }
        assert_at_most(rigid_gap(tool_at(&j, 99), rigid_load(&j.waypoints[2].place)), 1e-9);
    }
    assert_at_most(durations[1], 0.9 * durations[0]);

    j.waypoints[1].blend = 0;
    j.waypoints[1].tool_speed = 0.05;
    plan(&j, 2);
    assert_near(sinew_trajectory_duration(j.t), 0.4 / 0.05, 0.1);
    close_job(&j);
}

TEST(joint_moves_blend_with_lines_and_with_each_other) {
    job j = open_job(six_hinges(), BENT);
    for (int i = 0; i < 4; i++) {
        shift(&j.waypoints[i], -0.1 * (i % 2), -0.15 * (i + 1), i < 2 ? 0 : -0.2);
        j.waypoints[i].joint_move = i != 2;
    }
    plan(&j, 4);
    double stopping = sinew_trajectory_duration(j.t);
    for (int power = -6; power <= 0; power++) {
        double blend = pow(10, power);
        for (int i = 0; i < 4; i++)
            j.waypoints[i].blend = blend;
        plan(&j, 4);
        assert_at_most(sinew_trajectory_duration(j.t), (blend < 0.05 ? 1.02 : 0.9) * stopping);
        rigid passed = tool_at(&j, sinew_trajectory_arrival(j.t, 1));
        assert_at_most(d3_length(d3_sub(passed.p, d3_load(j.waypoints[1].place.position))), blend);
    }
    close_job(&j);
}

TEST(a_line_past_a_singularity_slows_down) {
    const double start[6] = {-0.15, -1.2, 1.5, -0.295, 0.15, 0.3};
    job j = open_job(six_hinges(), start);
    shift(j.waypoints, 0, 0.2, 0);
    plan(&j, 1);
    double end[6];
    sinew_trajectory_sample(j.t, 99, end, NULL);
    assert_true(fabs(end[5] - start[5]) > 2.5);
    assert_at_most(rigid_gap(tool_at(&j, 99), rigid_load(&j.waypoints[0].place)), 1e-9);
    close_job(&j);
}

/* In a blend that nearly turns back, the tool is much faster at the ends of each step than on the whole of it. */
TEST(the_tool_keeps_to_its_speed_where_it_turns_back) {
    enum { SAMPLES = 20000 };
    static const double SPEED = 0.01;
    const sinew_link links[] = {link_of(-1, SINEW_JOINT_PRISMATIC, d3(0, 0, 0), d3(1, 0, 0), 1),
                                link_of(0, SINEW_JOINT_PRISMATIC, d3(0, 0, 0), d3(0, 1, 0), 1)};
    job j = open_job(mechanism_of(links, 2), (const double[]){0, 0});
    j.waypoints[0].posture = (const double[]){0.1, 0};
    j.waypoints[1].posture = (const double[]){0.06, 0.006};
    j.waypoints[0].blend = 0.05;
    j.waypoints[0].tool_speed = j.waypoints[1].tool_speed = SPEED;
    plan(&j, 2);
    double tick = sinew_trajectory_duration(j.t) / SAMPLES;
    double fastest = 0;
    for (int i = 0; i < SAMPLES; i++)
        fastest = maxd(fastest, d3_length(d3_sub(tool_at(&j, (i + 1) * tick).p, tool_at(&j, i * tick).p)) / tick);
    assert_at_most(fastest, 1.001 * SPEED);
    assert_true(fastest > 0.9 * SPEED);
    close_job(&j);
}

TEST(a_spare_joint_follows_a_line_too) {
    const double start[7] = {0.3, 0.5, -0.2, 1.4, 0.4, 0.9, 0};
    job j = open_job(seven_hinges(2.2), start);
    j.options.max_speeds = (const double[7]){3, 3, 3, 3, 3, 3, 3};
    j.options.max_accelerations = (const double[7]){5, 5, 5, 5, 5, 5, 5};
    shift(&j.waypoints[1], -0.1, -0.5, 0);
    assert_true(plan(&j, 2) > 0.9);
    for (int i = 0; i <= 100; i++)
        assert_at_most(off_segment(tool_at(&j, 0.02 * i).p, j.waypoints, j.waypoints + 1), 1e-4);
    close_job(&j);
}

TEST(the_motion_ends_at_rest_before_a_waypoint_that_is_not_reached) {
    job j = open_job(six_hinges(), BENT);
    shift(&j.waypoints[0], 0, -0.2, 0);
    shift(&j.waypoints[1], 3, 0, 0);
    j.waypoints[0].blend = 0.05;
    plan(&j, 3);
    assert_true(test_warned("waypoint 2 is not reached") && test_warned("leaves the robot's reach"));
    assert_int_equal(sinew_trajectory_waypoint_count(j.t), 1);
    assert_near(sinew_trajectory_arrival(j.t, 1), -1, 0);
    assert_at_most(rigid_gap(tool_at(&j, 99), rigid_load(&j.waypoints[0].place)), 1e-9);

    sinew_trajectory *none;
    j.waypoints[1].joint_move = true;
    assert_fails(sinew_trajectory_create(j.m, &j.tool, j.waypoints + 1, 1, &j.options, &none, test_report()),
                 SINEW_ERROR_INPUT, "no posture within the limits");
    j.waypoints[0].blend = NAN;
    assert_fails(sinew_trajectory_create(j.m, &j.tool, j.waypoints, 1, NULL, &none, test_report()),
                 SINEW_ERROR_ARGUMENT, "waypoint 1: its blend");
    close_job(&j);
}

/* The obstacle stands inside the corner, where only the blend goes. */
TEST(a_blend_is_checked_for_collisions) {
    for (int joint_moves = 0; joint_moves < 2; joint_moves++) {
        job j = open_job(six_hinges(), BENT);
        shift(&j.waypoints[0], 0, -0.3, 0);
        shift(&j.waypoints[1], 0, -0.3, -0.3);
        j.waypoints[0].blend = 0.1;
        j.waypoints[0].joint_move = j.waypoints[1].joint_move = joint_moves;
        plan(&j, 2);
        sinew_collision_shape shapes[2] = {SINEW_COLLISION_SHAPE_INIT, SINEW_COLLISION_SHAPE_INIT};
        shapes[0].role = SINEW_COLLISION_PAYLOAD;
        shapes[0].link = 6;
        shapes[1].radius = 0.002;
        d3_store(shapes[1].place.position, tool_at(&j, sinew_trajectory_arrival(j.t, 0)).p);
        assert_ok(sinew_collision_create(j.m, shapes, 2, NULL, &j.options.collision, test_report()));
        plan(&j, 2);
        assert_int_equal(sinew_trajectory_waypoint_count(j.t), 1);
        assert_true(test_warned("\"payload\" would touch \"obstacle\""));
        j.waypoints[0].blend = 0;
        plan(&j, 2);
        assert_int_equal(sinew_trajectory_waypoint_count(j.t), 2);
        close_job(&j);
    }
}

static sinew_status plan_with(const sinew_allocator *allocator, void *context) {
    (void)context;
    sinew_link links[] = {link_of(-1, SINEW_JOINT_PRISMATIC, d3(0, 0, 0), d3(1, 0, 0), 1),
                          link_of(0, SINEW_JOINT_PRISMATIC, d3(0, 0, 0), d3(0, 1, 0), 1)};
    sinew_collision_shape shapes[2] = {SINEW_COLLISION_SHAPE_INIT, SINEW_COLLISION_SHAPE_INIT};
    shapes[0].role = SINEW_COLLISION_LINK;
    shapes[0].link = 1;
    shapes[1].place.position[2] = 1;
    sinew_mechanism *m;
    sinew_status status = sinew_mechanism_create(links, 2, allocator, &m, NULL);
    if (status != SINEW_OK)
        return status;
    job j = open_job(m, (const double[2]){0, 0});
    for (int i = 0; i < 3; i++) {
        shift(&j.waypoints[i], 0.02 * i * i, 0.02, 0);
        j.waypoints[i].blend = 0.01;
    }
    j.waypoints[0].joint_move = true;
    status = sinew_collision_create(m, shapes, 2, NULL, &j.options.collision, NULL);
    if (status == SINEW_OK)
        status = sinew_trajectory_create(m, &j.tool, j.waypoints, 3, &j.options, &j.t, NULL);
    close_job(&j);
    return status;
}

TEST(every_allocation_may_fail) { test_fail_each_allocation(plan_with, NULL); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_joint_move_takes_the_time_of_a_trapezoid),
        cmocka_unit_test(lines_are_straight_and_a_blend_saves_time),
        cmocka_unit_test(joint_moves_blend_with_lines_and_with_each_other),
        cmocka_unit_test(a_line_past_a_singularity_slows_down),
        cmocka_unit_test(the_tool_keeps_to_its_speed_where_it_turns_back),
        cmocka_unit_test(a_spare_joint_follows_a_line_too),
        cmocka_unit_test(the_motion_ends_at_rest_before_a_waypoint_that_is_not_reached),
        cmocka_unit_test(a_blend_is_checked_for_collisions),
        cmocka_unit_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
