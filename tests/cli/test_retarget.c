#include <string.h>

#include "support/test.h"

#define assert_printed(words) require(strstr(test_output(), words) || (print_error("%s\n", test_output()), false))

static int set_up(void **state) {
    (void)state;
    return test_run("sinew generate human --skeleton --detail 0.25 -o person.glb && "
                    "sinew generate dog --skeleton --detail 0.25 -o dog.glb && "
                    "sinew retarget person.glb --motion run -o take.bvh && "
                    "sinew retarget person.glb --motion walk run -o two.glb");
}

TEST(clips_are_named_and_marked_one_by_one) {
    assert_int_equal(
        test_run("sinew retarget two.glb --motion take.bvh --loop --motion walk --motion two.glb --clip 1 "
                 "--name dash --mirror --clip walk --trim 0,0.5 --name half --motion run --close-loop --name run_loop "
                 "--in-place --fps 20 -o out.glb && sinew info out.glb"),
        0);
    assert_printed("Clip 2 \"take-loop\": 0.733 s");
    assert_printed("Clip 3 \"walk_2\"");
    assert_printed("Clip 4 \"dash\": 0.733 s");
    assert_printed("Clip 5 \"half\": 0.500 s");
    assert_printed("Clip 6 \"run_loop\"");
    assert_int_equal(test_run("sinew retarget person.glb --loop --motion two.glb -o out.glb --json"), 0);
    assert_printed("\"walk-loop\"");
    assert_printed("\"run-loop\"");
}

TEST(a_format_of_one_clip_gets_the_new_one) {
    for (int i = 0; i < 2; i++) {
        const char *name = i ? "one.vrma" : "one.bvh";
        assert_int_equal(
            test_run("sinew retarget two.glb --motion run --trim 0,0.5 -o %s && sinew info %s", name, name), 0);
        assert_printed("0.500 s");
    }
}

TEST(the_map_is_printed_saved_and_corrected) {
    assert_int_equal(test_run("sed 's/LeftHand/lwrist/' take.bvh > other.bvh && "
                              "sinew retarget person.glb --motion other.bvh --save-map map.json -o a.glb"),
                     0);
    assert_printed("LeftHand         lwrist                       LeftHand");
    assert_int_equal(
        test_run("sinew retarget person.glb --motion other.bvh --map map.json -o b.glb && cmp a.glb b.glb"), 0);
    assert_int_equal(
        test_run("sinew retarget person.glb --motion take.bvh --map '%s' --save-map map.json -o b.glb >/dev/null && "
                 "grep -c '\"Neck\":' map.json && grep -c '\"LeftToes\":' map.json",
                 test_fixture("joint-map-1.json")),
        0);
    assert_string_equal(test_output(), "1\n1\n");
}

TEST(a_bad_map_is_refused_with_its_cause) {
    static const char *const cases[][2] = {{"{\"version\": 2}", "of version 2"},
                                           {"{\"source\": {\n\"Head\": }", "line 2"},
                                           {"{\"Head\": \"Neck\"}", "\"Head\": a joint map is"},
                                           {"{\"target\": {\"Head\": \"Skull\"}}", "no such joint as \"Skull\""},
                                           {"{\"source\": {\"Skull\": \"Head\"}}", "\"Skull\" is no role"},
                                           {"{\"target\": {\"LeftFoot\": null}}", "no joint was found for LeftFoot"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_write_text("bad.json", cases[i][0]);
        assert_int_equal(test_run("sinew retarget person.glb --motion take.bvh --map bad.json -o none.glb"), 1);
        assert_printed(cases[i][1]);
    }
}

TEST(a_quadruped_has_its_own_clips) {
    assert_int_equal(test_run("sinew retarget dog.glb --motion walk -o trot.glb"), 0);
    assert_int_equal(test_run("sinew retarget dog.glb --motion wave -o none.glb"), 1);
    assert_printed("idle, walk");
    assert_int_equal(test_run("sinew retarget person.glb --motion trot.glb -o none.glb"), 1);
    assert_printed("found no partner: LeftUpperArm");
}

TEST(mistakes_leave_no_output) {
    static const struct {
        const char *arguments;
        int code;
        const char *words;
    } cases[] = {{"person.glb --motion strut", 1, "the built-in clips are idle"},
                 {"person.glb --motion dog.glb", 1, "no clips"},
                 {"person.glb --motion two.glb --name a", 2, "needs a --clip"},
                 {"person.glb --motion walk --trim 2,1", 2, "a later end"},
                 {"person.glb --motion walk --in-place --root-motion", 2, "exclude"},
                 {"person.glb --motion walk --save-map person.glb", 2, "would replace"},
                 {"bare.obj --motion walk", 1, "rig it first"}};
    test_write_text("bare.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(test_run("sinew retarget %s -o none.glb", cases[i].arguments), cases[i].code);
        assert_printed(cases[i].words);
    }
    assert_int_equal(test_run("test -e none.glb"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clips_are_named_and_marked_one_by_one),
        cmocka_unit_test(a_format_of_one_clip_gets_the_new_one),
        cmocka_unit_test(the_map_is_printed_saved_and_corrected),
        cmocka_unit_test(a_bad_map_is_refused_with_its_cause),
        cmocka_unit_test(a_quadruped_has_its_own_clips),
        cmocka_unit_test(mistakes_leave_no_output),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
