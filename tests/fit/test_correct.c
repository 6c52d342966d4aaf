#include "model/json.h"
#include "support/scene.h"

/* The model in a pose, with a swelling round the vertices that rest near `place`. */
static sn_surface sculpt(const sinew_model *model, int clip, float time, vec3 place, float height, sn_pool *pool) {
    sn_surface surface = scene_surface(model, clip, time, pool), rest = scene_surface(model, -1, 0, pool);
    for (int v = 0; v < surface.vertex_count; v++)
        surface.positions[v].z += height * smoothstepf(0.15f, 0, v3_distance(rest.positions[v], place));
    return surface;
}

static sinew_status correct(sinew_model *model, const sn_surface *surfaces, const sinew_sculpt *sculpts, int count,
                            sinew_fit_result *result) {
    sinew_shapes *shapes;
    sinew_correct_options options = SINEW_CORRECT_OPTIONS_INIT;
    options.sculpts.data = sculpts;
    sinew_status status = sinew_shapes_create(model, &shapes, test_report());
    for (int i = 0; i < count && status == SINEW_OK; i++)
        status =
            sinew_shapes_add(shapes, (sinew_array){surfaces[i].positions, 0}, surfaces[i].vertex_count, test_report());
    if (status == SINEW_OK)
        status = sinew_correct(model, shapes, &options, result, test_report());
    sinew_shapes_destroy(shapes);
    return status;
}

static float miss(const sinew_model *model, int clip, float time, const sn_surface *wanted, sn_pool *pool) {
    sn_surface got = scene_deformed(model, clip, time, SINEW_DEFORM_LINEAR, pool);
    return scene_farthest(&got, wanted);
}

static const vec3 elbow = {0, 0.47f, 0.07f}, wrist = {0, 0.87f, 0.07f};

TEST(each_sculpt_is_met_and_the_rest_pose_is_untouched) {
    sn_pool pool = sn_pool_make(NULL);
    sinew_model *model = scene_bending_tube(0.6f);
    sinew_sculpt sculpts[] = {{"a", 0, 0.5f}, {"b", 0, 1}, {"c", 0, 2}, {"d", 0, 3}, {"e", 0, 2.5f}};
    sn_surface surfaces[5], rest = scene_surface(model, -1, 0, &pool);
    for (int i = 0; i < 5; i++)
        surfaces[i] = sculpt(model, 0, sculpts[i].time, i < 3 ? elbow : wrist, 0.01f * (float)(i + 1), &pool);
    surfaces[4] = sculpt(model, 0, 2.5f, v3(0, 0.67f, 0), 0.05f, &pool);
    sinew_fit_result result = SINEW_FIT_RESULT_INIT;
    assert_ok(correct(model, surfaces, sculpts, 5, &result));
    assert_true(result.reached);
    assert_int_equal(result.target_count, 5);

    scene_save(model, "corrected.glb");
    sinew_model *loaded = scene_load(test_scratch("corrected.glb"));
    for (int i = 0; i < 5; i++)
        assert_at_most(miss(loaded, 0, sculpts[i].time, &surfaces[i], &pool), 1e-5 * 1.34);
    assert_at_most(miss(loaded, -1, 0, &rest, &pool), 1e-6);

    /* Baked, the clip shows them with no driver. */
    assert_ok(sinew_bake(loaded, NULL, &result, test_report()));
    assert_at_most(result.max_error, 1e-6);
    for (int i = 0; i < 5; i++) {
        sn_surface plain = scene_surface(loaded, 0, sculpts[i].time, &pool);
        assert_at_most(scene_farthest(&plain, &surfaces[i]), 1e-5 * 1.34);
    }
    sinew_model_destroy(loaded), sinew_model_destroy(model), sn_pool_release(&pool);
}

static float weight_at(const sinew_correctives *correctives, const sinew_skeleton *skeleton, const char *joint,
                       float angle) {
    sinew_pose *pose;
    assert_ok(sinew_pose_create(skeleton, &pose, test_report()));
    transform local = sinew_pose_get(pose, sinew_skeleton_find(skeleton, joint));
    local.rotation = quat_axis_angle(v3(0, 0, 1), angle);
    sinew_pose_set(pose, sinew_skeleton_find(skeleton, joint), &local);
    sinew_correctives_apply(correctives, pose);
    float weight = sinew_pose_morphs(pose)[0];
    sinew_pose_destroy(pose);
    return weight;
}

/* One sculpt at 1.5 radians of Link2, with the default width. */
static void check_driver(const sinew_correctives *correctives, const sinew_skeleton *skeleton) {
    double chord = 2 * sin(0.75), width = 0.65 * chord, far = exp(-chord * chord / (2 * width * width));
    for (int step = -3; step <= 8; step++) {
        double angle = 0.25 * step, own = exp(-pow(2 * sin((angle - 1.5) / 2) / width, 2) / 2);
        double rest = exp(-pow(2 * sin(angle / 2) / width, 2) / 2);
        assert_near(weight_at(correctives, skeleton, "Link2", (float)angle), (own - far * rest) / (1 - far * far),
                    1e-5);
    }
    assert_near(weight_at(correctives, skeleton, "Link2", 0.75f), 0.5, 0.1);
    assert_near(weight_at(correctives, skeleton, "Link3", 1), 0, 0);
}

TEST(a_driver_follows_its_own_joint_alone_and_survives_a_pack) {
    sn_pool pool = sn_pool_make(NULL);
    sinew_model *model = scene_bending_tube(0.4f);
    sn_surface shape = sculpt(model, 0, 1, elbow, 0.03f, &pool);
    assert_ok(correct(model, &shape, &(sinew_sculpt){"bent", 0, 1}, 1, NULL));
    scene_save(model, "one.glb");
    assert_int_equal(test_run("sinew pack one.glb -o one.pack"), 0);
    size_t count;
    const char *bytes = test_read(test_scratch("one.pack"), &count);
    sinew_pack *pack;
    assert_ok(sinew_pack_load(bytes, count, NULL, &pack, test_report()));
    check_driver(sinew_pack_correctives(pack), sinew_pack_skeleton(pack));

    /* A later sculpt leaves the earlier one exact. */
    sn_surface later = sculpt(model, 0, 0.4f, elbow, -0.02f, &pool);
    assert_ok(correct(model, &later, &(sinew_sculpt){"half", 0, 0.4f}, 1, NULL));
    assert_at_most(miss(model, 0, 1, &shape, &pool), 1e-5);
    assert_at_most(miss(model, 0, 0.4f, &later, &pool), 1e-5);
    sinew_pack_destroy(pack), sinew_model_destroy(model), sn_pool_release(&pool);
}

TEST(what_cannot_be_learnt_is_named) {
    sn_pool pool = sn_pool_make(NULL);
    sinew_model *model = scene_bending_tube(0.4f);
    sn_surface shapes[] = {sculpt(model, 0, 1, elbow, 0.03f, &pool), sculpt(model, 0, 1, elbow, 0.01f, &pool),
                           sculpt(model, 0, 0, elbow, 0.01f, &pool)};
    assert_fails(correct(model, shapes, (sinew_sculpt[]){{"a", 0, 1}, {"b", 0, 1}}, 2, NULL), SINEW_ERROR_INPUT,
                 "a and b");
    assert_fails(correct(model, shapes + 2, &(sinew_sculpt){"c", 0, 0}, 1, NULL), SINEW_ERROR_INPUT, "c: in its pose");
    assert_fails(correct(model, shapes, &(sinew_sculpt){"d", 4, 0}, 1, NULL), SINEW_ERROR_ARGUMENT, "no clip 4");
    assert_int_equal(model->meshes[0].target_count, 0);
    sinew_model_destroy(model), sn_pool_release(&pool);
}

TEST(the_first_version_of_the_extension_opens) {
    sinew_model *model = scene_load(test_fixture("fit/secondary-1.gltf"));
    sinew_skeleton *skeleton;
    sinew_correctives *correctives;
    assert_ok(sinew_model_to_skeleton(model, &skeleton, test_report()));
    assert_ok(sinew_correctives_from_model(model, &correctives, test_report()));
    check_driver(correctives, skeleton);
    sinew_correctives_destroy(correctives), sinew_skeleton_destroy(skeleton);

    json_t *extension = sn_extension_get(model->meshes[0].carried, "SINEW_correctives");
    json_t *driver = json_array_get(json_object_get(extension, "drivers"), 0);
    json_object_set_new(json_array_get(json_object_get(driver, "samples"), 0), "target", json_integer(9));
    assert_fails(sinew_correctives_from_model(model, &correctives, test_report()), SINEW_ERROR_INPUT, "mesh 0");
    json_object_set_new(extension, "version", json_integer(2));
    assert_fails(sinew_correctives_from_model(model, &correctives, test_report()), SINEW_ERROR_UNSUPPORTED,
                 "version 2");
    sinew_model_destroy(model);
}

static sinew_status attempt(const sinew_allocator *allocator, void *context) {
    sinew_model *model;
    SN_TRY(scene_copy(context, allocator, &model));
    sn_pool pool = sn_pool_make(NULL);
    sn_surface shape = sculpt(context, 0, 1, elbow, 0.03f, &pool);
    sinew_status status = correct(model, &shape, &(sinew_sculpt){NULL, 0, 1}, 1, NULL);
    assert_int_equal(model->meshes[0].target_count, status == SINEW_OK);
    sinew_model_destroy(model), sn_pool_release(&pool);
    return status;
}

TEST(each_allocation_may_fail) {
    sinew_model *tube = scene_bending_tube(0.25f);
    test_fail_each_allocation(attempt, tube);
    sinew_model_destroy(tube);
}

TEST(the_command) {
    sinew_model *tube = scene_bending_tube(0.4f);
    scene_save(tube, "tube.glb");
    sinew_model_destroy(tube);
    assert_int_equal(test_run("sinew pose tube.glb --time 1 --deformer dual-quat -o round.obj && "
                              "sinew correct tube.glb round.obj --at moves:1 -o driven.glb && "
                              "sinew pose driven.glb --time 1 -o driven.obj && "
                              "sinew correct tube.glb round.obj -o blend.glb && "
                              "sinew pose blend.glb --morph round=1 -o blend.obj"),
                     0);
    sn_pool pool = sn_pool_make(NULL);
    sn_surface surfaces[3];
    for (int i = 0; i < 3; i++) {
        sinew_model *model = scene_load(test_scratch(((const char *[]){"round.obj", "driven.obj", "blend.obj"})[i]));
        surfaces[i] = scene_surface(model, -1, 0, &pool);
        assert_at_most(scene_farthest(&surfaces[i], &surfaces[0]), 1.34e-5);
        sinew_model_destroy(model);
    }
    sn_pool_release(&pool);
    assert_int_equal(test_run("sinew correct tube.glb round.obj driven.obj --at 1 -o x.glb"), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_sculpt_is_met_and_the_rest_pose_is_untouched),
        cmocka_unit_test(a_driver_follows_its_own_joint_alone_and_survives_a_pack),
        cmocka_unit_test(what_cannot_be_learnt_is_named),
        cmocka_unit_test(the_first_version_of_the_extension_opens),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(the_command),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
