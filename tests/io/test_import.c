/* Draco, through sinew-import. */
#include <stdio.h>

#include "io/importer.h"
#include "samples.h"

TEST(draco_keeps_the_rest_of_its_file) {
    const sinew_model *model = sample_load(test_fixture("io/draco.gltf"));
    const sn_primitive *p = model->meshes[0].primitives;
    assert_true(p->vertex_count == 4 && p->index_count == 6);
    for (int v = 0; v < 4; v++)
        assert_near(sn_primitive_attribute(p, "_HEAT")->values[v], 10 * p->positions[v].x + 100 * p->positions[v].y - 7,
                    1e-3);
    const json_t *root = sample_written(model);
    assert_json(sample_at(root, "meshes/0/primitives/0/extras"), "{'kept': true}");
    assert_true(sample_at(root, "extras") && !sample_at(root, "extensionsRequired") &&
                !sample_at(root, "extensionsUsed"));
}

TEST(damage_is_an_error) {
    assert_fails(sample_try_edited("draco.gltf", "s/base64,RFJB/base64,AAAA/"), SINEW_ERROR_INPUT,
                 "Draco data is damaged");
    assert_fails(sample_try_edited("draco.gltf", "s/\"_HEAT\": 1}}}/\"_HEAT\": 5}}}/"), SINEW_ERROR_INPUT,
                 "no attribute 5");
    assert_fails(sample_try_edited("draco.gltf", "s/5122/1/"), SINEW_ERROR_INPUT, "primitive 0: Draco: accessor 1");
}

/* A copy of the program and its library, beside a stand-in for the importer. */
static void convert_with(const char *importer, const char *message) {
    test_write_text("importer", importer);
    assert_int_equal(test_run("mkdir -p moved/bin moved/lib && cp \"$SINEW_BIN/sinew\" moved/bin && cp -P "
                              "\"$SINEW_BIN\"/../lib/libsinew.so* moved/lib"),
                     0);
    test_run(*importer ? "install importer moved/bin/sinew-import" : "rm -f moved/bin/sinew-import");
    assert_int_equal(
        test_run("PATH=/nowhere moved/bin/sinew convert '%s' -o moved/a.glb", test_fixture("io/draco.gltf")), 1);
    if (!strstr(test_output(), message))
        fail_msg("%s", test_output());
    assert_int_equal(test_run("test -e moved/a.glb"), 1);
}

TEST(a_crash_of_the_importer_is_only_an_error) {
    convert_with("#!/bin/sh\nprintf glTF; ulimit -c 0; kill -SEGV $$\n", "it is damaged or cut short");
    convert_with("#!/bin/sh\necho 'limit: too slow' >&2\n", "too slow");
    convert_with("#!/bin/sh\necho no library >&2; exit 127\n", "cannot start sinew-import: no library");
    convert_with("", "cannot start sinew-import");
    assert_int_equal(test_run("sinew-import </dev/null"), 2);
}

TEST(importing_works_with_the_standard_files_closed) {
    assert_int_equal(test_run("sinew convert '%s' -o closed.glb <&- >&- 2>&-", test_fixture("io/draco.gltf")), 0);
    assert_int_equal(sample_load(test_scratch("closed.glb"))->meshes[0].primitives[0].index_count, 6);
}

TEST(convert_keeps_one_clip_on_request) {
    assert_int_equal(test_run("sinew convert '%s' --clip Kick -o kick.glb",
                              sample_gltf("'animations/1': {'name': 'Other', 'channels': []}")),
                     0);
    assert_string_equal(test_output(), "");
    assert_int_equal(sample_load(test_scratch("kick.glb"))->clip_count, 1);
    assert_int_equal(test_run("sinew convert kick.glb -o kick.max"), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draco_keeps_the_rest_of_its_file),
        cmocka_unit_test(damage_is_an_error),
        cmocka_unit_test(a_crash_of_the_importer_is_only_an_error),
        cmocka_unit_test(importing_works_with_the_standard_files_closed),
        cmocka_unit_test(convert_keeps_one_clip_on_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
