/* The command line takes each row of the library's tables, whatever rows there are. */
#include <string.h>

#include "support/test.h"

static int set_up(void **state) {
    (void)state;
    return test_run("sinew generate tube --skeleton --detail 0.25 -o tube.glb");
}

TEST(the_methods_are_named_in_the_order_of_their_constants) {
    static const char *const names[] = {
        [SINEW_BIND_AUTO] = "auto",         [SINEW_BIND_RIGID] = "rigid",           [SINEW_BIND_DISTANCE] = "distance",
        [SINEW_BIND_BAND] = "band",         [SINEW_BIND_BERNSTEIN] = "bernstein",   [SINEW_BIND_HEAT] = "heat",
        [SINEW_BIND_GEODESIC] = "geodesic", [SINEW_BIND_BIHARMONIC] = "biharmonic", [SINEW_BIND_ARAP] = "arap",
        [SINEW_BIND_KEEP] = "keep"};
    for (sinew_bind_method method = SINEW_BIND_AUTO; method <= SINEW_BIND_KEEP; method++)
        assert_string_equal(sinew_bind_method_name(method), names[method]);
    assert_null(sinew_bind_method_name((sinew_bind_method)-1));
}

/* A wrong name gives 2. The 1 for a missing model, or for one that has a rig, shows with no work that it was taken. */
TEST(every_method_and_plan_is_taken_and_listed) {
    const char *name;
    for (sinew_bind_method method = SINEW_BIND_AUTO; (name = sinew_bind_method_name(method)); method++) {
        assert_int_equal(test_run("sinew skin absent.glb --method %s -o out.glb", name), 1);
        assert_int_equal(test_run("sinew skin --help | grep -e --method | grep -qw %s", name), 0);
    }
    for (int i = 0; sinew_body_plan(i) != SINEW_TEMPLATE_AUTO; i++) {
        name = sinew_template_name(sinew_body_plan(i));
        assert_int_equal(test_run("sinew rig tube.glb --template %s -o out.glb", name), 1);
        assert_int_equal(test_run("sinew rig --help | grep -qw %s && sinew clips | grep -q 'in, %s:'", name, name), 0);
    }
    assert_int_equal(test_run("sinew skin absent.glb --method none -o out.glb"), 2);
    assert_int_equal(test_run("sinew rig tube.glb --template none -o out.glb"), 2);
    require(strstr(test_output(), "(humanoid, quadruped, "));
    assert_int_equal(test_run("sinew skin tube.glb --method KEEP -o out.glb --json"), 0);
    require(strstr(test_output(), "\"keep\""));
    assert_int_equal(test_run("sinew skin tube.glb --method keep --skeleton tube.glb -o out.glb"), 2);
}

TEST(an_output_is_taken_where_its_format_is_written) {
    const char *extension;
    int traits;
    int count = 0;
    for (; (extension = sinew_format_extension(count, &traits)); count++) {
        assert_int_equal(test_run("sinew convert absent.glb -o out.%s", extension),
                         traits & SINEW_FORMAT_WRITTEN ? 1 : 2);
        assert_int_equal(test_run("sinew convert --help | grep -qwF .%s", extension), 0);
    }
    assert_true(count >= 17);
    assert_int_equal(traits, 0);
    assert_null(sinew_format_extension(-1, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_methods_are_named_in_the_order_of_their_constants),
        cmocka_unit_test(every_method_and_plan_is_taken_and_listed),
        cmocka_unit_test(an_output_is_taken_where_its_format_is_written),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
