/* fk, ik, animate, pose --target and pack, as a user runs them. */
#include "support/test.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define assert_exits(code, words, ...)                                         \
    do {                                                                       \
        int got_ = test_run(__VA_ARGS__);                                      \
        if (got_ != (code) || !strstr(test_output(), words))                   \
            test_fail(__FILE__, __LINE__, "exit %d: %s", got_, test_output()); \
    } while (0)

static const char *arm(void) { return test_fixture("robots/arm.urdf"); }

static double cell(const char *file, const char *column, int row) {
    sinew_table *table;
    assert_ok(sinew_table_load(test_scratch(file), &column, 1, NULL, &table, test_report()));
    require(row < sinew_table_row_count(table));
    double value = sinew_table_column(table, 0)[row];
    sinew_table_destroy(table);
    return value;
}

TEST(fk_and_ik_undo_each_other) {
    test_write_text("joints.csv", "Grip;elbow_deg;t;shoulder;lift\n0,02;90;0;0;0,1\n0;30;0,5;2;0,4\n");
    assert_exits(0, "", "sinew fk %s --tip right --joints joints.csv -o poses.csv", arm());
    assert_non_null(strstr(test_read(test_scratch("poses.csv"), NULL), "time,x,y,z,qx,qy,qz,qw\n"));
    assert_near(cell("poses.csv", "x", 0), 0.4, 1e-15);
    assert_near(cell("poses.csv", "y", 0), 0.3, 1e-15);
    assert_near(cell("poses.csv", "z", 0), 0.37, 1e-15);
    assert_exits(0, "\"reached_rows\": 2",
                 "sinew ik %s --tip right --targets poses.csv --tolerance 1e-10 -o back.csv --json", arm());
    assert_non_null(strstr(test_read(test_scratch("back.csv"), NULL),
                           "time,lift,shoulder,elbow,grip,position_error,orientation_error,reached\n"));
    assert_near(cell("back.csv", "shoulder", 1), 2, 1e-9);
    assert_near(cell("back.csv", "lift", 1) - cell("back.csv", "grip", 1), 0.4, 1e-9);

    /* One finger as the other sees it needs the one joint between them. */
    test_write_text("grip.csv", "grip\n0,03\n");
    assert_exits(0, "", "sinew fk %s --base right --tip left --joints grip.csv -o gap.csv", arm());
    assert_near(cell("gap.csv", "y", 0), 0.07, 1e-15);
    assert_exits(0, "", "sinew ik %s --base right --tip left --targets gap.csv -o grip2.csv", arm());
    assert_near(cell("grip2.csv", "grip", 0), 0.03, 1e-5);
}

TEST(an_unreached_target_gets_the_nearest_answer_and_exit_3) {
    test_write_text("far.csv", "x,y,z\n0.4,0,0.5\n0,2,0.5\n");
    assert_exits(3, "1 of 2 targets were not reached, the first on line 3",
                 "sinew ik %s --tip lower --targets far.csv -o near.csv", arm());
    assert_near(cell("near.csv", "reached", 0), 1, 0);
    assert_near(cell("near.csv", "reached", 1), 0, 0);
    assert_near(cell("near.csv", "position_error", 1), 1.6, 1e-6);
    assert_near(cell("near.csv", "shoulder", 1), acos(0), 2e-3);
    assert_exits(0, "1 of 2 rows did not reach their targets", "sinew animate %s --joints near.csv -o near.glb", arm());
    assert_null(strstr(test_output(), "not read"));
    assert_exits(0, "", "sinew ik %s --tip lower --targets far.csv --tolerance 2 -o near.csv", arm());
}

TEST(a_path_winds_on_from_its_start_and_becomes_a_clip) {
    test_write_text("yaw.csv", "roll,pitch,yaw_deg\n0,0,0\n0,0,120\n0,0,240\n0,0,0\n0,0,120\n");
    assert_exits(0, "", "sinew ik %s --tip upper --targets yaw.csv --path --start 0.1,6 -o turns.csv", arm());
    assert_near(cell("turns.csv", "shoulder", 4), (2 + 8.0 / 3) * 2 * acos(0), 1e-4);
    assert_near(cell("turns.csv", "lift", 4), 0.1, 0);
    assert_exits(3, "", "sinew ik %s --tip upper --targets yaw.csv --path --max-change 0.5 --restarts 0 -o slow.csv",
                 arm());
    assert_near(cell("slow.csv", "shoulder", 1), 0.5, 1e-12);

    assert_exits(0, "stay still: 2", "sinew animate %s --joints turns.csv --fps 2 -o arm.glb", arm());
    assert_exits(0, "\"turns\": 2.000 s", "sinew info arm.glb");
    assert_non_null(strstr(test_output(), "Joint \"elbow\" of link \"lower\": revolute, 0.2 to 2.8"));
    assert_exits(0, "", "sinew fk arm.glb --tip upper --joints turns.csv -o again.csv");
    assert_near(cell("again.csv", "z", 2), 0.4, 1e-15);
}

TEST(a_path_that_is_too_fast_is_named_and_exits_3) {
    test_write_text("rise.csv", "time,x,y,z\n0,0,0,0.1\n1,0,0,0.2\n1.1,0,0,0.5\n2,0,0,0.6\n");
    assert_exits(0, "", "sinew convert %s -o lift.glb", arm());
    assert_exits(3, "row 3: joint \"lift\" needs 3 m/s, and its limit is 1",
                 "sinew ik lift.glb --tip column --targets rise.csv --path --tolerance 1e-9 -o fast.csv");
    assert_exits(0, "needs 3 m/s", "sinew animate lift.glb --joints fast.csv -o fast.glb");
}

TEST(a_geared_joint_is_searched_over_its_whole_period) {
    test_write_text("gear.urdf",
                    "<robot><link name='base'/><link name='a'/><link name='b'/>"
                    "<joint name='j1' type='continuous'><parent link='base'/><child link='a'/></joint>"
                    "<joint name='j2' type='continuous'><parent link='a'/><child link='b'/><origin xyz='0 1 0'/>"
                    "<mimic joint='j1' multiplier='0.15'/></joint></robot>");
    test_write_text("wound.csv", "j1\n-55\n30\n170\n");
    assert_exits(0, "", "sinew fk gear.urdf --joints wound.csv -o geared.csv");
    assert_exits(0, "", "sinew ik gear.urdf --targets geared.csv -o unwound.csv");
    assert_near(cell("unwound.csv", "j1", 0), -55, 1e-4);
    assert_near(cell("unwound.csv", "j1", 2), 170 - 80 * acos(0), 1e-4);
}

static const char *planar_arm(void) { return test_fixture("robots/planar.urdf"); }

TEST(the_nearest_answer_and_all_answers) {
    test_write_text("spot.csv", "x,y,z\n0.4,0.4,0\n");
    assert_exits(0, "", "sinew ik %s --tip hand --targets spot.csv --all --start 1,-1,0 --conditioning -o all.csv",
                 planar_arm());
    assert_near(cell("all.csv", "elbow", 0), -acos(0), 1e-9);
    assert_near(cell("all.csv", "elbow", 1), acos(0), 1e-9);
    assert_near(cell("all.csv", "target_row", 1), 1, 0);
    assert_near(cell("all.csv", "conditioning", 0), 0, 1e-6); /* The third joint does not move its own origin. */
    assert_exits(0, "\"rows\": 2", "sinew fk %s --joints all.csv -o spots.csv --json", planar_arm());
    assert_null(strstr(test_output(), "not read"));
    assert_exits(0, "", "sinew ik %s --tip hand --targets spot.csv --nearest --start -1,1,0 -o one.csv", planar_arm());
    assert_near(cell("one.csv", "elbow", 0), acos(0), 1e-9);
    assert_exits(2, "--path", "sinew ik %s --targets spot.csv --all --path -o no.csv", planar_arm());
}

TEST(a_tool_has_its_own_frame_and_may_spin) {
    test_write_text("bent.csv", "shoulder_deg,elbow,wrist_joint\n90,0,0\n");
    assert_exits(0, "", "sinew fk %s --joints bent.csv --tool 0.1,0,0.2,90,0,0 -o tool.csv", planar_arm());
    assert_near(cell("tool.csv", "y", 0), 1.2, 1e-12);
    assert_near(cell("tool.csv", "z", 0), 0.2, 1e-12);
    assert_near(cell("tool.csv", "qy", 0), 0.5, 1e-12);
    /* The tool's Y axis is upright. At full stretch the hand cannot also point backward. */
    test_write_text("back.csv", "x,y,z,roll_deg,pitch,yaw_deg\n1.19,0,0.2,90,0,180\n");
    assert_exits(3, "not reached", "sinew ik %s --targets back.csv --tool 0.1,0,0.2,90,0,0 -o j.csv", planar_arm());
    assert_exits(0, "", "sinew ik %s --targets back.csv --tool 0.1,0,0.2,90,0,0 --free-spin y -o j.csv", planar_arm());
    assert_exits(2, "takes x, y, z", "sinew ik %s --targets back.csv --free-spin up -o no.csv", planar_arm());
}

#define IK_WITH "sinew ik %s --tip hand --targets spot.csv --start 0,1,0 %s -o clear.csv"

TEST(answers_avoid_obstacles_and_the_robot_itself) {
    test_write_text("spot.csv", "x,y,z\n0.4,0.4,0\n");
    assert_exits(0, "", IK_WITH, planar_arm(), "--sphere 0.4,0,0,0.05");
    assert_near(cell("clear.csv", "elbow", 0), -acos(0), 1e-5);
    assert_exits(0, "", IK_WITH, planar_arm(), "--box 0.3,-0.1,0,0.02,0.3,0.1,0,0,90");
    assert_near(cell("clear.csv", "elbow", 0), acos(0), 1e-4);
    assert_exits(0, "", IK_WITH, planar_arm(), "--box 0.3,-0.1,0,0.02,0.3,0.1,0,0,90 --clearance 0.08");
    assert_near(cell("clear.csv", "elbow", 0), -acos(0), 1e-5);
    assert_exits(3, "touches \"plane 1\"", IK_WITH, planar_arm(), "--plane 0,0,0.01,0,0,-1");
    assert_near(cell("clear.csv", "collides", 0), 1, 0);
    assert_near(cell("clear.csv", "reached", 0), 0, 0);

    /* The hand lies across the upper arm. */
    test_write_text("fold.csv", "shoulder,elbow,wrist_joint\n0,2.6,2.2\n");
    test_write_text("skip.srdf", "<robot><disable_collisions link1='upper' link2='hand'/>"
                                 "<disable_collisions link1='upper' link2='fore'/>"
                                 "<disable_collisions link1='fore' link2='hand'/></robot>");
    assert_exits(1, "\"upper\" would touch \"hand\"", "sinew move %s --joints fold.csv --avoid-collisions -o no.csv",
                 planar_arm());
    assert_exits(0, "", "sinew move %s --joints fold.csv --srdf skip.srdf -o folded.csv", planar_arm());
    assert_exits(1, "read from a URDF file",
                 "sinew convert %s -o p.glb && sinew move p.glb --joints fold.csv "
                 "--avoid-collisions -o no.csv",
                 planar_arm());
}

/* The arm's ball swings through the place of the gate's, unless the gate is lifted. `geometry` is the arm's. */
static void write_gate(const char *geometry) {
    char text[1000];
    snprintf(text, sizeof text,
             "<robot name='r'><link name='base'/>"
             "<link name='arm'><collision><origin xyz='0.5 0 0'/>%s</collision></link>"
             "<link name='gate'><collision><geometry><sphere radius='0.1'/></geometry></collision></link>"
             "<joint name='turn' type='revolute'><parent link='base'/><child link='arm'/><axis xyz='0 0 1'/>"
             "<limit lower='-2' upper='2' velocity='1'/></joint>"
             "<joint name='lift' type='prismatic'><parent link='base'/><child link='gate'/><origin xyz='0.5 0 0'/>"
             "<axis xyz='0 0 1'/><limit lower='0' upper='2' velocity='1'/></joint></robot>",
             geometry);
    test_write_text("gate.urdf", text);
    test_write_text("ahead.csv", "roll,pitch,yaw\n0,0,0\n");
}

#define IK_AT_GATE "sinew ik gate.urdf --tip arm --targets ahead.csv -o gate.csv "

TEST(a_preferred_posture_leaves_the_other_joints_at_the_start) {
    write_gate("<geometry><sphere radius='0.1'/></geometry>");
    test_write_text("shut.csv", "turn,lift\n1,0\n");
    assert_exits(0, "", IK_AT_GATE "--avoid-collisions --posture 0");
    assert_exits(3, "\"arm\" touches \"gate\"", IK_AT_GATE "--avoid-collisions --posture 0 --start shut.csv");
    assert_exits(3, "\"arm\" touches \"gate\"", IK_AT_GATE "--avoid-collisions --posture 0 --start shut.csv --path");
}

TEST(no_collision_shape_is_passed_over) {
    write_gate("<geometry><sphere raduis='0.1'/></geometry>");
    assert_exits(1, "a <sphere> has no radius", IK_AT_GATE "--sphere 0.5,0.05,0,0.01");
    write_gate("<geometry><cylinder radius='0.1'/></geometry>");
    assert_exits(1, "a <cylinder> has no length", IK_AT_GATE "--sphere 0.5,0.05,0,0.01");
    write_gate("<geometry><sphere radius='0.01'/></geometry><geometry><box size='0.2 0.2 0.2'/></geometry>");
    assert_exits(3, "\"arm\" touches \"sphere 1\"", IK_AT_GATE "--sphere 0.5,0.05,0,0.01");
    assert_exits(0, "only one is shown", "sinew convert gate.urdf -o gate.glb");
}

TEST(a_move_in_no_time_is_too_fast) {
    write_gate("<geometry><sphere radius='0.1'/></geometry>");
    test_write_text("ahead.csv", "time,roll,pitch,yaw\n0,0,0,0\n1,0,0,0.1\n1,0,0,0.1\n2,0,0,0.2\n");
    assert_exits(0, "", IK_AT_GATE "--path");
    test_write_text("ahead.csv", "time,roll,pitch,yaw\n0,0,0,0\n1,0,0,0.1\n1,0,0,1.6\n2,0,0,1.7\n");
    assert_exits(3, "row 3: joint \"turn\" moves by 1.5 rad while the time does not advance", IK_AT_GATE "--path");
}

TEST(a_unit_of_the_wrong_kind_is_an_error) {
    static const char *const cases[][3] = {
        {"ik --targets", "x_deg,y,z\n1,1,1\n", "line 1: the unit of \"x_deg\" is not one of length"},
        {"ik --targets", "x (mm/s),y,z\n1,1,1\n", "\"x (mm/s)\" is not one of length"},
        {"ik --targets", "qx_deg,qy,qz,qw\n1,1,1,1\n", "\"qx_deg\" does not apply"},
        {"fk --joints", "lift,shoulder_mm,elbow\n1,1,1\n", "\"shoulder_mm\" is not one of angle"},
        {"fk --joints", "lift,shoulder,elbow_rpm\n1,1,1\n", "\"elbow_rpm\" is not one of angle"},
        {"fk --joints", "lift_deg,shoulder,elbow\n1,1,1\n", "\"lift_deg\" is not one of length"},
        {"move --waypoints", "x,y,z,tool_speed_ms\n1,1,1,1\n", "\"tool_speed_ms\" is not one of speed"},
        {"move --joints", "lift,shoulder,elbow,wait_m\n1,1,1,1\n", "\"wait_m\" is not one of time"}};
    for (int i = 0; i < (int)(sizeof cases / sizeof *cases); i++) {
        test_write_text("units.csv", cases[i][1]);
        assert_exits(1, cases[i][2], "sinew %s units.csv %s --tip lower -o no.csv", cases[i][0], arm());
    }
    test_write_text("links.csv", "a,alpha,d_deg\n1,0,90\n");
    assert_exits(1, "\"d_deg\" is not one of length", "sinew info links.csv");
    /* What a column measures follows from its joint, and not from its name. */
    test_write_text("links.csv", "joint,a,alpha,d\nx,1,0,0\n");
    test_write_text("units.csv", "x_deg\n90\n");
    assert_exits(0, "", "sinew fk links.csv --joints units.csv -o turned.csv");
    assert_near(cell("turned.csv", "y", 0), 1, 1e-12);
}

TEST(move_times_the_waypoints_and_animate_plays_them) {
    test_write_text("turn.csv", "shoulder,wait\n2,0.5\n");
    assert_exits(0, "takes 3.000 s",
                 "sinew move %s --joints turn.csv --start 0,1,0 --speed 1 --acceleration 2 "
                 "--velocities --rate 10 -o timed.csv",
                 planar_arm());
    assert_near(cell("timed.csv", "shoulder", 5), 0.25, 1e-4);
    assert_near(cell("timed.csv", "shoulder_velocity", 12), 1, 1e-9);
    assert_near(cell("timed.csv", "elbow", 30), 1, 0);

    test_write_text("way.csv", "x,y,z,blend_mm,tool_speed (mm/s)\n0.6,-0.3,0,0,0\n0.6,0.3,0,50,100\n0.3,0.5,0,0,0\n"
                               "3,0,0,0,0\n");
    assert_exits(3, "waypoint 4 is not reached", "sinew move %s --waypoints way.csv -o way-j.csv", planar_arm());
    assert_non_null(strstr(test_output(), "no limit of acceleration"));
    assert_exits(0, "", "sinew fk %s --joints way-j.csv -o way-p.csv", planar_arm());
    assert_near(cell("way-p.csv", "x", 300), 0.6, 1e-4);
    assert_near(cell("way-p.csv", "y", 300) - cell("way-p.csv", "y", 200), 0.1, 1e-3);
    assert_exits(0, "", "sinew animate %s --joints way-j.csv -o way.glb", planar_arm());
    assert_null(strstr(test_output(), "warning"));
    assert_exits(2, "either --waypoints", "sinew move %s -o no.csv", planar_arm());
    assert_exits(1, "cannot stand at the start", "sinew move %s --joints turn.csv --start 0,4,0 -o no.csv",
                 planar_arm());
}

TEST(mistakes_are_named_and_nothing_is_written) {
    test_write_text("some.csv", "lift,x,y,z,qx\n0,0,0,0,0\n");
    test_write_text("zero.csv", "qx,qy,qz,qw\n0,0,0,1\n\n0,0,0,0\n");
    test_write_text("late.csv", "time,lift\n1,0\n1,0\n");
    assert_exits(2, "several ends: left, right", "sinew fk %s --joints some.csv -o no.csv", arm());
    assert_exits(1, "nearest name is \"lower\"", "sinew fk %s --tip lowr --joints some.csv -o no.csv", arm());
    assert_exits(1, "no column for the joint \"shoulder\"", "sinew fk %s --tip lower --joints some.csv -o no.csv",
                 arm());
    assert_exits(1, "has \"qx\" but not \"qy\"", "sinew ik %s --tip lower --targets some.csv -o no.csv", arm());
    assert_exits(1, "line 4: the quaternion is zero", "sinew ik %s --tip lower --targets zero.csv -o no.csv", arm());
    assert_exits(1, "line 3: its time is not later", "sinew animate %s --joints late.csv -o no.glb", arm());
    assert_exits(1, "", "test -e no.csv -o -e no.glb");
}

TEST(pose_reaches_for_a_target) {
    assert_exits(0, "", "sinew generate human --skeleton --detail 0.25 -o person.glb");
    assert_exits(0, "\"reached\": true", "sinew pose person.glb --target LeftHand=0.2,0.05,0.4 -o low.obj --json");
    assert_exits(0, "", "awk '$1 == \"v\" && $3 > 1.65 { exit 1 }' low.obj");
    assert_exits(3, "out of reach", "sinew pose person.glb --target LeftHand=0,5,0 -o high.obj");
    assert_exits(0, "", "awk '$1 == \"v\" && $3 > 2 { n++ } END { exit !n }' high.obj");
    assert_exits(1, "no joint or node", "sinew pose person.glb --target Tail=0,0,0 -o no.obj");
    assert_exits(0, "",
                 "sinew pose %s --joint lift=0.5 -o lifted.obj && awk '$1 == \"v\" && $3 > 0.86 { n++ } END { exit !n "
                 "}' lifted.obj",
                 arm());
}

static void assert_pack_controls_the_arm(const char *path, double speed) {
    size_t size;
    const char *bytes = test_read(path, &size);
    sinew_pack *pack;
    sinew_ik *ik;
    assert_ok(sinew_pack_load(bytes, size, NULL, &pack, test_report()));
    const sinew_mechanism *m = sinew_pack_mechanism(pack);
    require(m && sinew_mechanism_value_count(m) == 4);
    sinew_link lift = SINEW_LINK_INIT;
    require(sinew_mechanism_get_link(m, sinew_mechanism_find(m, "lift"), &lift) && lift.max_speed == speed);
    assert_ok(sinew_ik_create(m, 1, &ik, test_report()));
    sinew_ik_target target = SINEW_IK_TARGET_INIT;
    target.base = sinew_mechanism_find(m, "base"), target.link = sinew_mechanism_find(m, "grip_mirror");
    target.place = (sinew_rigid){{0.4, 0.3, 1}, {0.5, 0.5, 0.5, 0.5}};
    double values[4] = {0};
    sinew_ik_result result = SINEW_IK_RESULT_INIT;
    assert_ok(sinew_ik_solve(ik, &target, 1, NULL, values, &result, test_report()));
    assert_near(result.position_error, 0.21, 1e-6); /* The lift stops at 0.5. */
    assert_near(values[2], acos(0), 1e-2);
    sinew_ik_destroy(ik);
    sinew_pack_destroy(pack);
}

TEST(a_robot_fits_in_a_pack) {
    assert_exits(0, "", "sinew pack %s -o arm.pack", arm());
    assert_pack_controls_the_arm(test_scratch("arm.pack"), 1);
    assert_pack_controls_the_arm(test_fixture("robots/mechanism-v1.pack"), 0);
    assert_pack_controls_the_arm(test_fixture("robots/mechanism-v2.pack"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fk_and_ik_undo_each_other),
        cmocka_unit_test(an_unreached_target_gets_the_nearest_answer_and_exit_3),
        cmocka_unit_test(a_path_winds_on_from_its_start_and_becomes_a_clip),
        cmocka_unit_test(a_path_that_is_too_fast_is_named_and_exits_3),
        cmocka_unit_test(a_geared_joint_is_searched_over_its_whole_period),
        cmocka_unit_test(the_nearest_answer_and_all_answers),
        cmocka_unit_test(a_tool_has_its_own_frame_and_may_spin),
        cmocka_unit_test(answers_avoid_obstacles_and_the_robot_itself),
        cmocka_unit_test(a_preferred_posture_leaves_the_other_joints_at_the_start),
        cmocka_unit_test(no_collision_shape_is_passed_over),
        cmocka_unit_test(a_move_in_no_time_is_too_fast),
        cmocka_unit_test(a_unit_of_the_wrong_kind_is_an_error),
        cmocka_unit_test(move_times_the_waypoints_and_animate_plays_them),
        cmocka_unit_test(mistakes_are_named_and_nothing_is_written),
        cmocka_unit_test(pose_reaches_for_a_target),
        cmocka_unit_test(a_robot_fits_in_a_pack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
