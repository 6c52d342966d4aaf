#include "model/json.h"
#include "support/scene.h"

/* Bakes dual quaternions, and checks the reported error by playing both. */
static sinew_fit_result bake_tube(sinew_bake_form form, int count, float error) {
    sinew_model *source = scene_bending_tube(0.6f), *model = scene_bending_tube(0.6f);
    sinew_bake_options options = SINEW_BAKE_OPTIONS_INIT;
    options.form = form, options.deformer = SINEW_DEFORM_DUAL_QUAT, options.count = count, options.error = error;
    options.fps = 5;
    sinew_fit_result result = SINEW_FIT_RESULT_INIT;
    assert_ok(sinew_bake(model, &options, &result, test_report()));
    scene_save(model, "baked.glb");
    sinew_model *loaded = scene_load(test_scratch("baked.glb"));
    sn_pool pool = sn_pool_make(NULL);
    float farthest = 0;
    for (int f = 0; f <= 15; f++) {
        sn_surface wanted = scene_deformed(source, 0, (float)f / 5, SINEW_DEFORM_DUAL_QUAT, &pool);
        sn_surface got = scene_surface(loaded, 0, (float)f / 5, &pool);
        farthest = maxf(farthest, scene_farthest(&got, &wanted));
    }
    assert_near(result.max_error, farthest, 1e-5);
    sn_surface before = scene_surface(source, -1, 0, &pool), after = scene_surface(loaded, -1, 0, &pool);
    assert_at_most(scene_farthest(&before, &after), 1e-5);
    assert_int_equal(loaded->node_count, source->node_count + result.bone_count);
    assert_int_equal(loaded->meshes[0].target_count, result.target_count);
    sinew_model_destroy(source), sinew_model_destroy(model), sinew_model_destroy(loaded), sn_pool_release(&pool);
    return result;
}

TEST(dual_quaternions_become_bones_or_morphs) {
    float linear = bake_tube(SINEW_BAKE_MORPHS, 0, 0).rms_error;
    assert_at_most(bake_tube(SINEW_BAKE_BONES, 8, 0).rms_error, 0.1 * linear);
    assert_at_most(bake_tube(SINEW_BAKE_MORPHS, 8, 0).rms_error, 0.05 * linear);
    assert_at_most(bake_tube(SINEW_BAKE_MORPHS, 16, 0).max_error, 1e-5); /* As many as there are frames. */
}

TEST(an_error_picks_the_count) {
    for (int form = 0; form < 2; form++) {
        sinew_fit_result result = bake_tube((sinew_bake_form)form, 100, 2e-4f);
        assert_true(result.reached);
        assert_in_range(result.bone_count + result.target_count, 2, 12);
        assert_false(bake_tube((sinew_bake_form)form, 1, 2e-4f).reached);
    }
}

static sinew_fit_result bake_with(sinew_model *model, sinew_bake_form form, int count, float fps) {
    sinew_bake_options options = SINEW_BAKE_OPTIONS_INIT;
    options.form = form;
    options.deformer = SINEW_DEFORM_DUAL_QUAT;
    options.count = count;
    options.fps = fps;
    sinew_fit_result result = SINEW_FIT_RESULT_INIT;
    assert_ok(sinew_bake(model, &options, &result, test_report()));
    sinew_model_destroy(model);
    return result;
}

TEST(long_footage_is_fitted_on_a_sample_as_well_as_short_footage) {
    for (int form = 0; form < 2; form++) {
        float few = bake_with(scene_bending_tube(0.3f), (sinew_bake_form)form, 4, 30).rms_error;
        assert_at_most(bake_with(scene_bending_tube(0.3f), (sinew_bake_form)form, 4, 250).rms_error, 1.3 * few);
    }
}

static sinew_model *scaled_tube(vec3 scale) {
    sinew_model *tube = scene_bending_tube(0.3f);
    int top = tube->node_count;
    sn_node *added = sn_model_new_node(tube, "Scale", -1);
    require(added);
    added->local.scale = scale;
    for (int i = 0; i < top; i++)
        if (tube->nodes[i].parent < 0 && tube->nodes[i].mesh < 0)
            tube->nodes[i].parent = top;
    return tube;
}

TEST(a_rig_under_an_uneven_scale_bakes_as_bones) {
    const vec3 scales[] = {{1, 2, 0.5f}, {-3, 1, 1}};
    for (int i = 0; i < SN_COUNT(scales); i++) {
        float linear = bake_with(scaled_tube(scales[i]), SINEW_BAKE_MORPHS, 0, 5).rms_error;
        assert_at_most(bake_with(scaled_tube(scales[i]), SINEW_BAKE_BONES, 8, 5).rms_error, 0.5 * linear);
    }
}

static sinew_status attempt(const sinew_allocator *allocator, void *context) {
    sinew_model *model, **source = context;
    SN_TRY(scene_copy(*source, allocator, &model));
    sinew_bake_options options = SINEW_BAKE_OPTIONS_INIT;
    options.form = source[1] ? SINEW_BAKE_MORPHS : SINEW_BAKE_BONES, options.deformer = SINEW_DEFORM_DUAL_QUAT;
    options.count = 1, options.fps = 1;
    sinew_status status = sinew_bake(model, &options, NULL, NULL);
    assert_true(!sn_extension_get(model->carried, "SINEW_springs") == (status == SINEW_OK));
    sinew_model_destroy(model);
    return status;
}

TEST(each_allocation_may_fail) {
    sinew_model *tube = scene_load(test_fixture("fit/secondary-1.gltf"));
    sn_extension_drop(tube->carried, "SINEW_tissue");
    test_fail_each_allocation(attempt, (sinew_model *[]){tube, NULL});
    test_fail_each_allocation(attempt, (sinew_model *[]){tube, tube});
    sinew_model_destroy(tube);
}

TEST(the_commands) {
    sinew_model *tube = scene_bending_tube(0.5f);
    scene_save(tube, "tube.glb");
    assert_int_equal(
        test_run("sinew simulate tube.glb --chain Link3 --tissue --cells 200 -o soft.glb && for n in 1 3; do "
                 "sinew bake soft.glb --as morphs --count 4 --threads $n -o $n.glb; done && cmp 1.glb 3.glb"),
        0);
    sinew_model *baked = scene_load(test_scratch("1.glb"));
    assert_null(carried_member(baked->carried, "extensions"));
    sn_pool pool = sn_pool_make(NULL);
    sn_surface rest = scene_surface(tube, -1, 0, &pool), bent = scene_surface(baked, 0, 1, &pool),
               linear = scene_surface(tube, 0, 1, &pool);
    assert_at_most(fabs(scene_volume(&bent) - scene_volume(&rest)),
                   0.5 * (scene_volume(&rest) - scene_volume(&linear)));
    sinew_model_destroy(baked), sinew_model_destroy(tube), sn_pool_release(&pool);

    assert_int_equal(test_run("sinew bake soft.glb --deformer dual-quat -o x.glb"), 1);
    assert_int_equal(test_run("sinew bake tube.glb --deformer centres --count 1 --error 1e-6 -o x.glb"), 3);
    assert_int_equal(test_run("sinew simulate tube.glb --springs -o y.glb"), 1);
    assert_int_equal(
        test_run("sinew generate tube --skeleton --detail 0.3 -o still.glb && sinew bake still.glb -o y.glb"), 1);
    require(strstr(test_output(), "no clip"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dual_quaternions_become_bones_or_morphs),
        cmocka_unit_test(an_error_picks_the_count),
        cmocka_unit_test(long_footage_is_fitted_on_a_sample_as_well_as_short_footage),
        cmocka_unit_test(a_rig_under_an_uneven_scale_bakes_as_bones),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(the_commands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
