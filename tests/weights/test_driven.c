/* Helper bones follow their sources in every clip, whenever it is added. */
#include "model/helper.h"
#include "model/json.h"
#include "scenes.h"

static void sample(const sinew_model *model, float time, sn_pool *pool, sn_frame *frame) {
    require(sn_frame_make(model, pool, frame));
    sn_frame_sample(model, model->clip_count - 1, time, frame);
}

TEST(the_first_version_of_the_extension_opens_and_a_newer_is_refused) {
    sinew_model *model;
    assert_ok(sinew_model_load(test_fixture("weights/helper-1.gltf"), NULL, &model, test_report()));
    add_turn(model, 1, quat_axis_angle(v3(0, 0, 1), SN_PIF / 2));
    assert_ok(sn_helpers_drive(model, 0, test_report()));
    sn_pool pool = sn_pool_make(NULL);
    sn_frame frame;
    sample(model, 0.3f, &pool, &frame);
    assert_near(quat_angle(frame.locals[2].rotation), 0.3 * 0.25 * SN_PI / 2, 1e-4);
    sample(model, 1, &pool, &frame);
    assert_near(v3_distance(frame.locals[3].translation, v3(0.125f, 0.625f, 0)), 0, 1e-5);

    json_t *extension = sn_extension_get(model->nodes[2].carried, "SINEW_helper");
    json_object_set_new(extension, "source", json_integer(9));
    assert_fails(sn_helpers_drive(model, 0, test_report()), SINEW_ERROR_INPUT, "node 2");
    json_object_set_new(extension, "version", json_integer(2));
    assert_fails(sn_helpers_drive(model, 0, test_report()), SINEW_ERROR_UNSUPPORTED, "newer");
    sn_pool_release(&pool);
    sinew_model_destroy(model);
}

TEST(a_clip_retargeted_later_drives_them) {
    assert_int_equal(
        test_run(
            "sinew generate human --skeleton --detail 0.3 -o a.glb && sinew skin a.glb --method bernstein -o b.glb && "
            "sinew retarget b.glb --motion wave -o c.glb"),
        0);
    sinew_model *model;
    assert_ok(sinew_model_load(test_scratch("c.glb"), NULL, &model, test_report()));
    sn_pool pool = sn_pool_make(NULL);
    sn_frame frame;
    sample(model, 1, &pool, &frame);
    float turn = quat_angle(frame.locals[joint_named(model, "RightLowerArm")].rotation);
    require(turn > 0.3f);
    assert_near(quat_angle(frame.locals[joint_named(model, "RightLowerArm_blend33")].rotation), turn / 3, 1e-3);
    sn_pool_release(&pool);
    sinew_model_destroy(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_version_of_the_extension_opens_and_a_newer_is_refused),
        cmocka_unit_test(a_clip_retargeted_later_drives_them)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
