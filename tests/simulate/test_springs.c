#include "model/json.h"
#include "support/scene.h"

enum { LINKS = 6 };

/* A root, and a chain of length `scale` along +X. */
typedef struct rig {
    sinew_skeleton *skeleton;
    sinew_pose *pose;
    sinew_springs *springs;
    sinew_spring_state *instance;
    float scale;
} rig;

static rig make_rig(float scale, float damping, float sag, const sinew_collider *collider) {
    int parents[LINKS + 1];
    transform rest[LINKS + 1];
    sinew_spring springs[LINKS];
    for (int j = 0; j <= LINKS; j++) {
        parents[j] = j - 1, rest[j] = transform_identity(), rest[j].translation.x = j > 1 ? scale / LINKS : 0;
        if (j > 0)
            springs[LINKS - j] = (sinew_spring){j, {scale / LINKS, 0, 0}, 2, damping, sag, 0, 1.2f};
    }
    rig r = {.scale = scale};
    sinew_skeleton_desc skeleton = SINEW_SKELETON_DESC_INIT;
    skeleton.joint_count = LINKS + 1, skeleton.parents = parents, skeleton.rest = rest;
    sinew_springs_desc desc = {sizeof desc, LINKS, collider != NULL, {springs, 0}, {collider, 0}, NULL};
    assert_ok(sinew_skeleton_create(&skeleton, &r.skeleton, test_report()));
    assert_ok(sinew_pose_create(r.skeleton, &r.pose, test_report()));
    assert_ok(sinew_springs_create(r.skeleton, &desc, &r.springs, test_report()));
    assert_ok(sinew_spring_state_create(r.springs, &r.instance, test_report()));
    return r;
}

static void destroy_rig(rig *r) {
    sinew_spring_state_destroy(r->instance), sinew_springs_destroy(r->springs);
    sinew_pose_destroy(r->pose), sinew_skeleton_destroy(r->skeleton);
}

/* Returns the tip from the root, in lengths of the chain. */
static vec3 step(rig *r, vec3 place, float seconds) {
    affine placement = affine_from_columns(v3_axis(0), v3_axis(1), v3_axis(2), v3_scale(place, r->scale)),
           worlds[LINKS + 1];
    sinew_pose_reset(r->pose);
    sinew_spring_state_step(r->instance, r->pose, &placement, seconds);
    sinew_pose_to_matrices(r->pose, worlds);
    return v3_scale(affine_point(&worlds[LINKS], v3(r->scale / LINKS, 0, 0)), 1 / r->scale);
}

/* A hop of the root in the first half second. */
static vec3 hop(float time) { return v3(0, 0.1f * powf(sinf(minf(time, 0.5f) * 2 * SN_PIF), 4), 0); }

TEST(a_chain_swings_at_its_frequency_and_dies_down) {
    rig r = make_rig(1, 0.1f, 0, NULL);
    float before = 0, first = 0, last = 0, peak = 0;
    int crossings = 0;
    for (int f = 0; f < 480; f++) {
        float time = (float)f / 120, y = step(&r, hop(time), 1 / 120.0f).y;
        if (time > 1 && before < 0 && y >= 0)
            first = crossings++ ? first : time, last = time;
        before = y, peak = maxf(peak, fabsf(y));
    }
    assert_near((float)(crossings - 1) / (last - first), 2, 0.06);
    require(peak > 0.05f);
    assert_at_most(fabsf(before), 0.02 * peak);
    destroy_rig(&r);
}

TEST(alike_at_any_frame_rate_and_scale) {
    rig slow = make_rig(1, 0.25f, 0.1f, NULL), fast = make_rig(1, 0.25f, 0.1f, NULL),
        huge = make_rig(1000, 0.25f, 0.1f, NULL);
    rig tiny = make_rig(0.001f, 0.25f, 0.1f, NULL);
    for (int f = 0; f < 240; f++) {
        vec3 place = hop((float)f / 120), tip = step(&fast, place, 1 / 120.0f);
        assert_at_most(v3_distance(step(&huge, place, 1 / 120.0f), tip), 1e-4);
        assert_at_most(v3_distance(step(&tiny, place, 1 / 120.0f), tip), 1e-4);
        if (f % 4 == 0)
            assert_at_most(v3_distance(step(&slow, place, 1 / 30.0f), tip), 0.005); /* Of a swing of 0.1. */
    }
    destroy_rig(&slow), destroy_rig(&fast), destroy_rig(&huge), destroy_rig(&tiny);
}

TEST(teleports_steady_travel_and_bad_frames_stir_nothing) {
    rig r = make_rig(1, 0.25f, 0, NULL);
    for (int f = 0; f < 60; f++) {
        vec3 place = v3(0, (float)f * 0.5f, f < 20 ? 0 : 500);
        if (f == 40)
            step(&r, v3(NAN, 0, 0), 1 / 60.0f);
        assert_at_most(v3_distance(step(&r, place, f == 50 ? 100 : 1 / 60.0f), v3(1, 0, 0)), 1e-3);
    }
    destroy_rig(&r);
}

TEST(gravity_sags_a_chain_onto_a_collider) {
    rig r = make_rig(1, 0.25f, 0.1f, NULL);
    for (int f = 0; f < 30; f++)
        assert_near(step(&r, v3(0, 0, 0), 1 / 30.0f).y, -0.1, 0.005);
    destroy_rig(&r);
    sinew_collider rail = {0, {0.2f, -0.35f, 0}, {2, -0.35f, 0}, 0.3f};
    r = make_rig(1, 0.25f, 0.4f, &rail);
    float y = 0;
    for (int f = 0; f < 120; f++)
        require((y = step(&r, hop((float)f / 60), 1 / 60.0f).y) > -0.0505f);
    assert_near(y, -0.05, 0.003);
    destroy_rig(&r);
}

TEST(a_dog_gets_a_tail_that_rests_as_it_was_modelled) {
    sinew_model *dog = test_figure(SINEW_FIGURE_DOG, 0.35f, true);
    sinew_springs *springs;
    assert_ok(sinew_springs_from_model(dog, &springs, test_report()));
    assert_null(springs);
    assert_ok(sinew_model_add_springs(dog, NULL, test_report()));
    assert_ok(sinew_model_add_springs(dog, NULL, test_report()));
    scene_save(dog, "dog.glb");
    assert_int_equal(test_run("sinew pack dog.glb -o dog.pack"), 0);
    size_t size;
    const char *bytes = test_read(test_scratch("dog.pack"), &size);
    sinew_pack *pack;
    assert_ok(sinew_pack_load(bytes, size, NULL, &pack, test_report()));
    sinew_pose *pose;
    sinew_spring_state *instance;
    assert_ok(sinew_pose_create(sinew_pack_skeleton(pack), &pose, test_report()));
    assert_ok(sinew_spring_state_create(sinew_pack_springs(pack), &instance, test_report()));
    sinew_spring_state_step(instance, pose, NULL, 0.1f);
    sinew_spring spring;
    int count = 0;
    for (; sinew_springs_get(sinew_pack_springs(pack), count, &spring); count++) {
        require(strstr(dog->nodes[spring.joint].name, "Tail"));
        assert_at_most(quat_angle(sinew_pose_get(pose, spring.joint).rotation), 1e-4);
    }
    require(count >= 2);
    require(json_array_size(json_object_get(sn_extension_get(dog->carried, "SINEW_springs"), "colliders")) >= 5);
    sinew_spring_state_destroy(instance), sinew_pose_destroy(pose), sinew_pack_destroy(pack), sinew_model_destroy(dog);
}

TEST(the_first_version_of_the_extension_opens) {
    sinew_model *model = scene_load(test_fixture("fit/secondary-1.gltf"));
    sinew_springs *springs;
    sinew_spring spring;
    assert_ok(sinew_springs_from_model(model, &springs, test_report()));
    require(sinew_springs_get(springs, 0, &spring));
    assert_int_equal(spring.joint, scene_node(model, "Link3"));
    assert_near(spring.frequency, 3, 0);
    sinew_springs_destroy(springs);
    json_t *extension = sn_extension_get(model->carried, "SINEW_springs");
    json_object_set_new(json_array_get(json_object_get(extension, "springs"), 0), "damping", json_real(-1));
    assert_fails(sinew_springs_from_model(model, &springs, test_report()), SINEW_ERROR_INPUT, "spring 0");
    json_object_set_new(extension, "version", json_integer(2));
    assert_fails(sinew_springs_from_model(model, &springs, test_report()), SINEW_ERROR_UNSUPPORTED, "version 2");
    sinew_model_destroy(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_swings_at_its_frequency_and_dies_down),
        cmocka_unit_test(alike_at_any_frame_rate_and_scale),
        cmocka_unit_test(teleports_steady_travel_and_bad_frames_stir_nothing),
        cmocka_unit_test(gravity_sags_a_chain_onto_a_collider),
        cmocka_unit_test(a_dog_gets_a_tail_that_rests_as_it_was_modelled),
        cmocka_unit_test(the_first_version_of_the_extension_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
