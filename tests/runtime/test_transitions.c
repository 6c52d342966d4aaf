/* Transitions, root motion and levels of detail, on whole characters. */
#include "base/report.h"
#include "runtime/walker.h"

static void assert_same_place(vec3 a, vec3 b, float tolerance) { assert_at_most(v3_distance(a, b), tolerance); }

TEST(a_fifth_fade_moves_nothing) {
    walker w = walker_create("human-1.pack");
    for (int i = 0; i < 40; i++) {
        walker_step(&w, 0.05f);
        vec3 before = walker_place(&w, "LeftHand");
        walker_play(&w, 0, i % 2 ? w.walk : w.run, 0.5f);
        walker_step(&w, 0);
        assert_same_place(walker_place(&w, "LeftHand"), before, 1e-5f);
    }
    walker_destroy(&w);
}

TEST(inertialization_keeps_place_and_velocity_and_ends_on_the_new_clip) {
    const float moment = 0.002f;
    walker smooth = walker_create("human-1.pack"), old = walker_create("human-1.pack");
    walker cut = walker_create("human-1.pack");
    walker *all[] = {&smooth, &old, &cut};
    for (int step = 0; step < 21; step++)
        for (int i = 0; i < 3; i++)
            walker_step(all[i], 0.01f);
    assert_false(sinew_animator_inertialize(smooth.animator, NAN));
    require(sinew_animator_inertialize(smooth.animator, 0.3f));
    walker_play(&smooth, 0, smooth.run, 0);
    walker_play(&cut, 0, cut.run, 0);
    for (int i = 0; i < 3; i++)
        walker_step(all[i], moment);
    /* Within 0.1 m/s of the old motion, where a cut jumps. */
    assert_same_place(walker_place(&smooth, "LeftHand"), walker_place(&old, "LeftHand"), 0.1f * moment);
    assert_true(v3_distance(walker_place(&cut, "LeftHand"), walker_place(&old, "LeftHand")) > 0.05f);
    walker_step(&smooth, 0.3f);
    walker_step(&cut, 0.3f);
    assert_true(smooth.placement.translation.z < cut.placement.translation.z - 0.05f);
    smooth.placement = cut.placement;
    assert_same_place(walker_place(&smooth, "LeftHand"), walker_place(&cut, "LeftHand"), 1e-6f);
    for (int i = 0; i < 3; i++)
        walker_destroy(all[i]);
}

static bool plays_on(const char *const *names, const int *parents) {
    sinew_skeleton *skeletons[2];
    sinew_skeleton_desc desc = SINEW_SKELETON_DESC_INIT;
    desc.joint_count = 3;
    for (int i = 0; i < 2; i++) {
        desc.names = i ? names : (const char *const[]){"a", "b", "c"};
        desc.parents = i ? parents : (const int[]){-1, 0, 1};
        assert_ok(sinew_skeleton_create(&desc, &skeletons[i], test_report()));
    }
    sinew_clip *clip;
    sinew_animator *animator;
    assert_ok(sinew_clip_create(skeletons[0], &(sinew_clip_desc)SINEW_CLIP_DESC_INIT, &clip, test_report()));
    assert_ok(sinew_animator_create(skeletons[1], NULL, &animator, test_report()));
    sinew_play_options options = SINEW_PLAY_OPTIONS_INIT;
    options.clip = clip;
    bool plays = sinew_animator_play(animator, 0, &options);
    sinew_animator_destroy(animator);
    sinew_clip_destroy(clip);
    sinew_skeleton_destroy(skeletons[0]);
    sinew_skeleton_destroy(skeletons[1]);
    return plays;
}

TEST(a_clip_plays_only_where_names_and_parents_match) {
    assert_true(plays_on((const char *const[]){"a", "b", "c"}, (const int[]){-1, 0, 1}));
    assert_false(plays_on((const char *const[]){"a", "c", "b"}, (const int[]){-1, 0, 1}));
    assert_false(plays_on((const char *const[]){"a", "b", "c"}, (const int[]){-1, 0, 0}));
}

/* A root that swerves and rolls for 80 frames under a parent and a grandparent, with a child. `mover` is one of
 * those two that also moves, or -1. */
static float root_motion_error(vec3 parent_scale, int mover, bool compressed) {
    enum { KEYS = 80 };
    transform rest[] = {{{1, 0, 2}, quat_axis_angle(v3(0.6f, 0, 0.8f), 1), parent_scale},
                        transform_identity(),
                        {{0.3f, 0.2f, 0.1f}, {0, 0, 0, 1}, {1, 1, 1}},
                        {{0, 0.5f, -1}, quat_axis_angle(v3(0, 0.6f, 0.8f), 0.3f), {0.5f, 0.5f, 0.5f}}};
    sinew_skeleton_desc desc = {sizeof desc, 4, (const int[]){3, 0, 1, -1}, rest, NULL, NULL, 0, NULL};
    sinew_skeleton *skeleton;
    assert_ok(sinew_skeleton_create(&desc, &skeleton, test_report()));
    float times[KEYS];
    vec3 places[KEYS];
    quat turns[KEYS];
    for (int k = 0; k < KEYS; k++) {
        float t = times[k] = (float)k / 30;
        places[k] = v3(sinf(2 * t), 0.1f * t, t);
        turns[k] = quat_from_rotvec(v3(0.2f * sinf(5 * t), 0.5f * t, 0.3f));
    }
    const sinew_track tracks[] = {
        {sizeof *tracks, SINEW_TRANSLATION, 1, 1, SINEW_LINEAR, false, KEYS, times, (const float *)places},
        {sizeof *tracks, SINEW_ROTATION, 1, 1, SINEW_LINEAR, false, KEYS, times, (const float *)turns},
        {sizeof *tracks, SINEW_ROTATION, mover, 1, SINEW_LINEAR, false, KEYS, times, (const float *)turns}};
    sinew_clip *plain, *small;
    sinew_clip_desc clip_desc = {sizeof clip_desc, NULL, mover >= 0 ? 3 : 2, tracks, 0, NULL, 0, 1e-4f};
    assert_ok(sinew_clip_create(skeleton, &clip_desc, &plain, test_report()));
    assert_ok(sinew_clip_compress(plain, NULL, &small, NULL, test_report()));
    walker w = {.walk = compressed ? small : plain, .placement = SINEW_TRANSFORM_IDENTITY};
    assert_ok(sinew_animator_create(skeleton, &(sinew_animator_options){sizeof(sinew_animator_options), 1, 1, true},
                                    &w.animator, test_report()));
    assert_ok(sinew_pose_create(skeleton, &w.pose, test_report()));
    walker_play(&w, 0, w.walk, 0);
    walker_step(&w, 0);
    vec3 start = sinew_pose_get_in_model(w.pose, 1).translation;
    float worst = 0;
    for (int step = 1; step <= 200; step++) {
        walker_step(&w, 0.013f);
        vec3 held = sinew_pose_get_in_model(w.pose, 1).translation;
        assert_same_place(v3(held.x, start.y, held.z), start, 1e-5f);
        vec3 got = sinew_transform_point(w.placement, sinew_pose_get_in_model(w.pose, 2).translation);
        sinew_clip_sample(w.walk, 0.013f * (float)step, w.pose);
        worst = maxf(worst, v3_distance(got, sinew_pose_get_in_model(w.pose, 2).translation));
    }
    walker_destroy(&w);
    sinew_clip_destroy(plain);
    sinew_clip_destroy(small);
    sinew_skeleton_destroy(skeleton);
    return worst;
}

TEST(root_motion_gives_back_any_clip) {
    const int movers[] = {-1, 0, 3};
    for (int kind = 0; kind < 4 * SN_COUNT(movers); kind++)
        assert_at_most(root_motion_error(kind & 1 ? v3(2, -2, 2) : v3(1, 1, 1), movers[kind / 4], kind & 2), 1e-4);
}

TEST(a_joint_is_set_in_the_models_space) {
    walker w = walker_create("human-1.pack");
    int hand = sinew_pack_find_joint(w.pack, "LeftHand"), arm = sinew_pack_find_joint(w.pack, "LeftUpperArm");
    transform local = sinew_pose_get(w.pose, arm),
              wanted = {{1, 2, 3}, quat_axis_angle(v3(0, 0.6f, 0.8f), 2), {2, 2, 2}};
    local.scale = v3(3, 3, -3);
    sinew_pose_set(w.pose, arm, &local);
    require(sinew_pose_set_in_model(w.pose, hand, &wanted));
    affine got = sinew_pose_attachment(w.pose, hand, NULL), matrix = sinew_transform_to_matrix(wanted);
    assert_same_place(affine_point(&got, v3(1, 2, -1)), affine_point(&matrix, v3(1, 2, -1)), 1e-5f);
    transform none = sinew_transform_multiply(sinew_transform_invert(wanted), wanted);
    assert_same_place(sinew_transform_point(none, v3(1, 2, 3)), v3(1, 2, 3), 1e-5f);
    assert_same_place(sinew_transform_point(sinew_transform_turn(SN_PIF / 2), v3(0, 0, 1)), v3(1, 0, 0), 1e-6f);
    assert_false(sinew_pose_set_in_model(w.pose, -1, &wanted));
    walker_destroy(&w);
}

static sinew_mask *mask_without_hands(const sinew_skeleton *skeleton) {
    sinew_mask *mask;
    assert_ok(sinew_mask_create(skeleton, 1, &mask, test_report()));
    sinew_mask_set_branch(mask, sinew_skeleton_find(skeleton, "LeftHand"), 0);
    sinew_mask_set_branch(mask, sinew_skeleton_find(skeleton, "RightLowerArm"), 0);
    return mask;
}

static void assert_same_joints(const sinew_lod *lod, const sinew_pose *reduced, const walker *w) {
    for (int j = 0; j < sinew_skeleton_joint_count(w->skeleton); j++)
        if (sinew_lod_joint(lod, j) >= 0) {
            affine a = sinew_pose_attachment(reduced, sinew_lod_joint(lod, j), NULL);
            affine b = sinew_pose_attachment(w->pose, j, NULL);
            assert_same_place(affine_point(&a, v3(1, 1, 1)), affine_point(&b, v3(1, 1, 1)), 2e-5f);
        }
}

TEST(a_level_of_detail_plays_what_the_whole_skeleton_does) {
    walker w = walker_create("human-1.pack");
    sinew_mask *mask = mask_without_hands(w.skeleton), *arm;
    assert_ok(sinew_mask_create(w.skeleton, 0, &arm, test_report()));
    sinew_mask_set_branch(arm, sinew_pack_find_joint(w.pack, "RightUpperArm"), 0.7f);
    const float times[] = {0, 0.2f, 0.2f, 1};
    const vec3 places[] = {{0, 0, 0}, {0.1f, 0, 0}, {0, 0.2f, 0}, {0, 0, 0.3f}};
    const quat turns[] = {{0, 0, 0, 1}, {0.6f, 0, 0, 0.8f}};
    int knee = sinew_pack_find_joint(w.pack, "RightLowerLeg");
    const sinew_track tracks[] = {
        {sizeof *tracks, SINEW_TRANSLATION, knee, 1, SINEW_LINEAR, false, 4, times, (const float *)places},
        {sizeof *tracks, SINEW_ROTATION, knee, 1, SINEW_LINEAR, false, 2, times + 2, (const float *)turns}};
    sinew_clip *plain;
    assert_ok(sinew_clip_create(w.skeleton,
                                &(sinew_clip_desc){sizeof(sinew_clip_desc), NULL, 2, tracks, 0, NULL, 0, 1e-4f}, &plain,
                                test_report()));
    sinew_lod *lod;
    sinew_pose *reduced, *rest;
    assert_ok(
        sinew_lod_create(&(sinew_lod_desc){sizeof(sinew_lod_desc), mask, 2, (const sinew_clip *[]){w.walk, plain}},
                         &lod, test_report()));
    assert_ok(sinew_pose_create(sinew_lod_skeleton(lod), &reduced, test_report()));
    assert_ok(sinew_pose_create(w.skeleton, &rest, test_report()));
    assert_true(2 * sinew_skeleton_joint_count(sinew_lod_skeleton(lod)) < sinew_skeleton_joint_count(w.skeleton));
    assert_true(sinew_clip_byte_count(sinew_lod_clip(lod, w.walk)) < sinew_clip_byte_count(w.walk));
    assert_null(sinew_lod_clip(lod, w.run));

    require(sinew_animator_set_layer(w.animator, 1,
                                     &(sinew_layer_options){sizeof(sinew_layer_options), 1, arm, false, NULL}));
    require(sinew_animator_set_layer(w.animator, 2,
                                     &(sinew_layer_options){sizeof(sinew_layer_options), 1, NULL, true, rest}));
    walker_play(&w, 1, w.run, 0.2f);
    for (int step = 0; step < 60; step++) {
        if (step == 20) {
            require(sinew_animator_inertialize(w.animator, 0.3f));
            walker_play(&w, 2, plain, 0);
        }
        walker_step(&w, 0.03f);
        sinew_animator_evaluate(w.animator, reduced);
        assert_same_joints(lod, reduced, &w);
    }

    /* With the hands at rest on their arms, both skins give one palette. */
    enum { ROOM = 128 };
    affine matrices[ROOM], palette[ROOM];
    sinew_skin *skin, *small_skin;
    int count = sinew_skeleton_joint_count(w.skeleton);
    require(count <= ROOM);
    assert_ok(
        sinew_skin_create(&(sinew_skin_desc){sizeof(sinew_skin_desc), count, NULL, NULL, NULL}, &skin, test_report()));
    assert_ok(sinew_lod_skin_create(lod, skin, &small_skin, test_report()));
    sinew_pose_to_matrices(reduced, matrices);
    sinew_skin_palette(small_skin, matrices, palette);
    for (int j = 0; j < count; j++)
        if (sinew_lod_joint(lod, j) < 0)
            sinew_pose_set(w.pose, j, (transform[]){sinew_skeleton_rest(w.skeleton, j)});
    for (int j = 0; j < count; j++)
        assert_same_place(affine_origin(&palette[j]), sinew_pose_get_in_model(w.pose, j).translation, 2e-5f);
    sinew_skin_destroy(skin);
    sinew_skin_destroy(small_skin);
    sinew_pose_destroy(reduced);
    sinew_pose_destroy(rest);
    sinew_lod_destroy(lod);
    sinew_clip_destroy(plain);
    sinew_mask_destroy(mask);
    sinew_mask_destroy(arm);
    walker_destroy(&w);
}

static bool no_ground(void *user, vec3 from, float *height, vec3 *normal) {
    (void)user;
    *height = from.y;
    *normal = from;
    return false;
}

static sinew_status attempt(const sinew_allocator *allocator, void *context) {
    const walker *source = context;
    size_t count;
    const char *bytes = test_read(test_fixture("dog-1.pack"), &count);
    sinew_pack *pack;
    SN_TRY(sinew_pack_load(bytes, count, allocator, &pack, NULL));
    const sinew_skeleton *skeleton = sinew_pack_skeleton(pack);
    sinew_mask *mask = NULL;
    sinew_clip *plain = NULL;
    sinew_lod *lod = NULL;
    sinew_feet *feet = NULL;
    sinew_gaze *gaze = NULL;
    sinew_animator *animator = NULL;
    sinew_feet_desc feet_desc = SINEW_FEET_DESC_INIT;
    sinew_gaze_desc gaze_desc = SINEW_GAZE_DESC_INIT;
    feet_desc.skeleton = gaze_desc.skeleton = skeleton;
    feet_desc.ground = no_ground;
    sinew_status status = sinew_mask_create(skeleton, 0, &mask, NULL);
    if (status == SINEW_OK) {
        sinew_mask_set_joint(mask, sinew_pack_find_joint(pack, "Hips"), 1);
        status = sinew_clip_create(skeleton, &(sinew_clip_desc)SINEW_CLIP_DESC_INIT, &plain, NULL);
    }
    if (status == SINEW_OK)
        status = sinew_lod_create(
            &(sinew_lod_desc){sizeof(sinew_lod_desc), mask, 2, (const sinew_clip *[]){source->walk, plain}}, &lod,
            NULL);
    if (status == SINEW_OK)
        status = sinew_feet_create(&feet_desc, &feet, NULL);
    if (status == SINEW_OK)
        status = sinew_gaze_create(&gaze_desc, &gaze, NULL);
    if (status == SINEW_OK)
        status = sinew_animator_create(skeleton, &(sinew_animator_options){sizeof(sinew_animator_options), 1, 0, true},
                                       &animator, NULL);
    sinew_animator_destroy(animator);
    sinew_gaze_destroy(gaze);
    sinew_feet_destroy(feet);
    sinew_lod_destroy(lod);
    sinew_clip_destroy(plain);
    sinew_mask_destroy(mask);
    sinew_pack_destroy(pack);
    return status;
}

TEST(each_allocation_may_fail) {
    walker w = walker_create("dog-1.pack");
    test_fail_each_allocation(attempt, &w);
    walker_destroy(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fifth_fade_moves_nothing),
        cmocka_unit_test(inertialization_keeps_place_and_velocity_and_ends_on_the_new_clip),
        cmocka_unit_test(a_clip_plays_only_where_names_and_parents_match),
        cmocka_unit_test(root_motion_gives_back_any_clip),
        cmocka_unit_test(a_joint_is_set_in_the_models_space),
        cmocka_unit_test(a_level_of_detail_plays_what_the_whole_skeleton_does),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
