/* A robot's collision shapes and its SRDF, cut short and with each allocation failed. */
#include <string.h>

#include "base/report.h"
#include "samples.h"

static const char robot[] =
    "<robot><link name='base'><collision><geometry><sphere radius='1'/></geometry></collision></link>"
    "<link name='arm'><collision><geometry><box size='1 1 1'/></geometry></collision></link>"
    "<link name='tool'><collision><geometry><mesh filename='tent.obj'/></geometry></collision></link>"
    "<joint name='a' type='continuous'><parent link='base'/><child link='arm'/></joint>"
    "<joint name='b' type='continuous'><parent link='arm'/><child link='tool'/></joint></robot>";
static const char pairs[] = "<robot><disable_collisions link1='base' link2='tool'/></robot>";

static sinew_collision_files write_files(size_t srdf_size) {
    sinew_collision_files files = SINEW_COLLISION_FILES_INIT;
    sample_copy("tent.obj");
    files.urdf = test_write_text("robot.urdf", robot);
    files.srdf = test_write("robot.srdf", pairs, srdf_size);
    return files;
}

static sinew_status load(const sinew_allocator *allocator, void *context) {
    sinew_load_options options = SINEW_LOAD_OPTIONS_INIT;
    options.allocator = allocator;
    sinew_collision_files files = *(const sinew_collision_files *)context;
    files.load_options = &options;
    sinew_mechanism *mechanism;
    sinew_collision *collision = NULL;
    SN_TRY(sinew_mechanism_load(files.urdf, &options, &mechanism, test_report()));
    sinew_status status = sinew_collision_load(mechanism, &files, NULL, &collision, test_report());
    sinew_collision_destroy(collision);
    sinew_mechanism_destroy(mechanism);
    return status;
}

TEST(a_cut_srdf_is_an_error) {
    for (size_t size = 0; size < strlen(pairs); size++) {
        sinew_collision_files files = write_files(size);
        assert_fails(load(NULL, &files), SINEW_ERROR_INPUT, "robot.srdf");
    }
}

TEST(each_allocation_may_fail) {
    sinew_collision_files files = write_files(strlen(pairs));
    assert_ok(load(NULL, &files));
    test_fail_each_allocation(load, &files);
}

static bool read_from_memory(void *user, const char *path, const void **bytes, size_t *size) {
    (void)user;
    const char *text = strcmp(path, "memory/robot.urdf") == 0   ? robot
                       : strcmp(path, "memory/robot.srdf") == 0 ? pairs
                       : strcmp(path, "memory/tent.obj") == 0 ? "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 2 4\n"
                                                              : NULL;
    *bytes = text;
    *size = text ? strlen(text) : 0;
    return text != NULL;
}

TEST(the_callback_takes_the_place_of_the_disk) {
    sinew_load_options options = SINEW_LOAD_OPTIONS_INIT;
    options.read_file = read_from_memory;
    sinew_collision_files files = {sizeof files, "memory/robot.urdf", "memory/robot.srdf", &options, NULL, 0};
    sinew_mechanism *mechanism;
    sinew_collision *collision;
    assert_ok(sinew_mechanism_load(files.urdf, &options, &mechanism, test_report()));
    assert_ok(sinew_collision_load(mechanism, &files, NULL, &collision, test_report()));
    sinew_collision_destroy(collision);
    sinew_mechanism_destroy(mechanism);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_srdf_is_an_error),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(the_callback_takes_the_place_of_the_disk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
