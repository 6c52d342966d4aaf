#include <stdlib.h>
#include <string.h>

#include "anatomy/plan.h"
#include "base/random.h"
#include "dolls.h"
#include "rig/reading.h"
#include "rig/sketch.h"

static sinew_armature *skeleton_of(sinew_figure figure) {
    sinew_model *model = test_figure(figure, 0.25f, true);
    sinew_armature *armature = NULL;
    assert_ok(sinew_armature_from_model(model, &armature, test_report()));
    sinew_model_destroy(model);
    return armature;
}

static void add_hint(sinew_armature *hints, const char *name, vec3 position) {
    assert_ok(sinew_armature_add_joint(
        hints, &(sinew_armature_joint){sizeof(sinew_armature_joint), name, -1, position, 1, true}, test_report()));
}

TEST(a_person_gets_joints_where_it_was_built_round_them) {
    sinew_model *model = test_figure(SINEW_FIGURE_HUMAN, 1, false);
    sinew_armature *fitted = fit_model(model, NULL), *truth = skeleton_of(SINEW_FIGURE_HUMAN);
    require(fitted->kind == SINEW_TEMPLATE_HUMANOID && fitted->doubtful_joint == -1);
    require(fitted->up.y == 1 && fitted->forward.z == 1);
    assert_at_most(worst_limb_error(fitted, truth, transform_identity()), 0.035);
    assert_at_most(v3_distance(joint_at(fitted, "Head"), joint_at(truth, "Head")), 0.05);
    assert_at_most(v3_distance(joint_at(fitted, "LeftToes"), joint_at(truth, "LeftToes")), 0.04);
    static const char *const tips[] = {"LeftThumbDistal", "LeftIndexDistal", "LeftMiddleDistal", "RightRingDistal",
                                       "RightLittleDistal"};
    for (int k = 0; k < SN_COUNT(tips); k++)
        assert_at_most(v3_distance(joint_at(fitted, tips[k]), joint_at(truth, tips[k])), 0.015);
    vec3 left = joint_at(fitted, "LeftLowerArm"), right = joint_at(fitted, "RightLowerArm");
    require(left.x > 0 && v3_distance(left, v3(-right.x, right.y, right.z)) < 1e-6f);
    sinew_armature_destroy(fitted), sinew_armature_destroy(truth), sinew_model_destroy(model);
}

static sinew_armature *draw_hands(sn_reading *reading, const sinew_rig_options *options, sn_pool *pool) {
    sinew_armature *armature;
    assert_ok(sinew_armature_create(NULL, &armature, test_report()));
    sn_sketch sketch = {options, &reading->body, reading->graph, reading->up, reading->forward, armature, pool,
                        1,       false};
    int root = sn_sketch_root(&sketch, v3(0, 0, 0));
    sn_draw_hands(&sketch, &reading->creature, (int[]){root, root});
    return armature;
}

/* Another maths library gives such landmarks. */
TEST(fingers_do_not_depend_on_the_last_bits_of_a_landmark) {
    sinew_model *model = test_figure(SINEW_FIGURE_HUMAN, 0.6f, false);
    const sn_primitive *p = model->meshes[0].primitives;
    sn_volume_input mesh = {.positions = p->positions,
                            .triangles = (const uint32_t(*)[3])p->indices,
                            .vertex_count = p->vertex_count,
                            .triangle_count = p->index_count / 3};
    sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
    sn_pool pool = sn_pool_make(NULL);
    sn_reading *reading = NULL;
    assert_ok(sn_read_mesh(&mesh, SN_UP_USUALLY_Y, &options, &pool, &reading, test_report()));
    sinew_armature *first = draw_hands(reading, &options, &pool);
    require(sinew_armature_find(first, "LeftRingDistal") >= 0);
    for (int nudge = 0; nudge < 4; nudge++) {
        float *tip = &reading->creature.marks[SN_MARK_ARM + SN_LIMB_TIP].x;
        *tip = nextafterf(*tip, 1);
        sinew_armature *next = draw_hands(reading, &options, &pool);
        assert_int_equal(next->joint_count, first->joint_count);
        for (int j = 0; j < first->joint_count; j++)
            assert_at_most(v3_distance(joint_at(next, first->joints[j].name), first->joints[j].position), 1e-5);
        sinew_armature_destroy(next);
    }
    sinew_armature_destroy(first);
    sn_pool_release(&pool);
    sinew_model_destroy(model);
}

/* Drops a tenth of the faces and turns half of the rest over. */
static void damage(sinew_model *model) {
    sn_primitive *p = model->meshes[0].primitives;
    uint64_t random = 1;
    int kept = 0;
    for (int i = 0; i < p->index_count; i += 3) {
        int turned = random_below(&random, 2);
        uint32_t corners[3] = {p->indices[i], p->indices[i + 1 + turned], p->indices[i + 2 - turned]};
        if (random_unit(&random) > 0.1)
            memcpy(p->indices + kept, corners, sizeof corners), kept += 3;
    }
    p->index_count = kept;
}

TEST(a_damaged_figure_is_read_whichever_way_it_lies) {
    const transform placements[] = {{{5, -3, 2}, quat_from_rotvec(v3(0.7f, 1.9f, -1.2f)), {1000, 1000, 1000}},
                                    {{0, 0, 0}, quat_axis_angle(v3(0, 1, 0), SN_PIF), {0.001f, 0.001f, 0.001f}}};
    sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
    options.no_fingers = true;
    for (int i = 0; i < 4; i++) {
        sinew_figure figure = i < 2 ? SINEW_FIGURE_HUMAN : SINEW_FIGURE_DOG;
        sinew_model *model = test_figure(figure, 0.4f, false);
        transform by = placements[i % 2];
        damage(model), doll_transform(model, by);
        sinew_armature *fitted = fit_model(model, &options), *truth = skeleton_of(figure);
        assert_int_equal(fitted->kind, i < 2 ? SINEW_TEMPLATE_HUMANOID : SINEW_TEMPLATE_QUADRUPED);
        assert_int_equal(fitted->doubtful_joint, -1);
        assert_at_most(v3_angle(fitted->up, quat_rotate(by.rotation, v3(0, 1, 0))), radiansf(4));
        assert_at_most(v3_angle(fitted->forward, quat_rotate(by.rotation, v3(0, 0, 1))), radiansf(4));
        assert_at_most(worst_limb_error(fitted, truth, by), i < 2 ? 0.06 : 0.1);
        require(sinew_armature_find(fitted, "LeftIndexProximal") < 0 &&
                (sinew_armature_find(fitted, "Tail2") >= 0) == (i >= 2));
        sinew_armature_destroy(fitted), sinew_armature_destroy(truth), sinew_model_destroy(model);
    }
}

TEST(game_characters_of_many_parts_get_their_own_limbs_and_not_their_props) {
    static const doll dolls[] = {{.stout = 1, .ears = true},
                                 {.stout = 0.5f, .blocky = true, .lowered = 40},
                                 {.lowered = 70, .skirt = true},
                                 {.stout = 0.3f, .lowered = 30, .cape = true, .sword = true}};
    for (int i = 0; i < SN_COUNT(dolls); i++) {
        sinew_armature *truth;
        sinew_model *model = doll_create(dolls[i], &truth);
        transform by = {{0, 0, 0}, quat_axis_angle(v3(1, 0, 0), SN_PIF / 2 * (float)i), {1, 1, 1}};
        doll_transform(model, by);
        sinew_armature *fitted = fit_model(model, NULL);
        require(fitted->kind == SINEW_TEMPLATE_HUMANOID && fitted->doubtful_joint == -1);
        assert_at_most(worst_limb_error(fitted, truth, by), 0.085);
        /* A mitten gets one chain. */
        require(sinew_armature_find(fitted, "LeftMiddleDistal") >= 0 &&
                sinew_armature_find(fitted, "LeftIndexProximal") < 0);
        sinew_armature_destroy(fitted), sinew_armature_destroy(truth), sinew_model_destroy(model);
    }
}

TEST(a_blocky_thumb_gets_one_chain) {
    sinew_model *model;
    assert_ok(sinew_model_load(test_corpus("characters/gdquest_mannequiny.glb"), NULL, &model, test_report()));
    sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
    options.replace = true;
    sinew_armature *fitted = fit_model(model, &options);
    /* It has a thumb and three fingers, and the thumb stands far from them. */
    require(sinew_armature_find(fitted, "LeftRingDistal") >= 0 && sinew_armature_find(fitted, "LeftLittleDistal") < 0);
    vec3 index = joint_at(fitted, "LeftIndexDistal");
    assert_true(v3_distance(index, joint_at(fitted, "LeftThumbDistal")) >
                v3_distance(index, joint_at(fitted, "LeftRingDistal")));
    sinew_armature_destroy(fitted);
    sinew_model_destroy(model);
}

TEST(specks_count_for_neither_the_fit_nor_the_height) {
    sinew_armature *truth;
    sinew_model *model = doll_create((doll){.lowered = 20}, &truth);
    doll_add_part(model, v3(40, 9, 3), v3(40, 9, 3), 0.02f, 0.02f, 4);
    uint64_t random = 3;
    for (int k = 0; k < 200; k++) {
        vec3 at = v3(random_between(&random, -2, 2), random_between(&random, -2, 3), random_between(&random, -2, 2));
        doll_add_part(model, at, at, 0.0005f, 0.0005f, 4);
    }
    sinew_armature *fitted = fit_model(model, NULL);
    assert_at_most(worst_limb_error(fitted, truth, transform_identity()), 0.05);
    require(test_warned("stray triangles"));
    sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
    options.height = 2.5f; /* Twice the doll's own. */
    assert_ok(sinew_armature_attach(fitted, model, &options, test_report()));
    sinew_armature_destroy(fitted);
    assert_ok(sinew_armature_from_model(model, &fitted, test_report()));
    assert_near(joint_at(fitted, "LeftUpperArm").y, 2, 0.12);
    sinew_armature_destroy(fitted), sinew_armature_destroy(truth), sinew_model_destroy(model);
}

TEST(hints_pin_joints_and_the_rest_follows) {
    sinew_armature *truth, *hints;
    sinew_model *model = doll_create((doll){.stout = 0.2f}, &truth);
    sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
    assert_ok(sinew_armature_create(NULL, &hints, test_report()));
    /* On the side that the shape says is the right, and short of the wrist. */
    vec3 hand = v3(-0.42f, 1, 0);
    add_hint(hints, "hand_l", hand);
    options.hints = hints, options.names = SINEW_NAMES_UNREAL;
    sinew_armature *fitted = fit_model(model, &options);
    require(v3_distance(joint_at(fitted, "hand_l"), hand) == 0 && fitted->forward.z == -1);
    assert_near(joint_at(fitted, "lowerarm_l").x, (hand.x + joint_at(fitted, "upperarm_l").x) / 2, 0.015);
    assert_near(joint_at(fitted, "hand_r").x, -hand.x, 1e-4);
    sinew_armature_destroy(fitted);
    /* A hint asks for its chain, and for as many joints as it takes. */
    add_hint(hints, "Tail3", v3(0, 0.6f, 0.1f));
    fitted = fit_model(model, &options);
    require(sinew_armature_find(fitted, "Tail3") >= 0);
    sinew_armature_destroy(fitted);
    add_hint(hints, "LeftWing", hand);
    assert_fails(sinew_armature_fit(model, &options, &fitted, test_report()), SINEW_ERROR_INPUT,
                 "\"LeftWing\" names no joint");
    sinew_armature_destroy(hints), sinew_armature_destroy(truth), sinew_model_destroy(model);
}

TEST(a_hint_between_landmarks_keeps_its_chain_in_order_and_serves_the_other_side) {
    sinew_armature *truth, *hints;
    sinew_model *model = doll_create((doll){.stout = 0.2f}, &truth);
    assert_ok(sinew_armature_create(NULL, &hints, test_report()));
    add_hint(hints, "Spine", v3(0, 0.9f, 0));
    add_hint(hints, "LeftShoulder", v3(0.05f, 0.97f, 0.02f));
    sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
    options.hints = hints;
    sinew_armature *fitted = fit_model(model, &options);
    require(joint_at(fitted, "Chest").y > 0.9f && joint_at(fitted, "UpperChest").y > joint_at(fitted, "Chest").y);
    assert_at_most(v3_distance(joint_at(fitted, "RightShoulder"), v3(-0.05f, 0.97f, 0.02f)), 1e-3);
    sinew_armature_destroy(fitted);
    sinew_armature_destroy(hints);
    sinew_armature_destroy(truth);
    sinew_model_destroy(model);
}

TEST(given_axes_win_and_wrong_ones_or_a_wrong_template_are_doubted) {
    sinew_model *model = test_figure(SINEW_FIGURE_DOG, 0.4f, false);
    sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
    options.up = v3(0, 2, 0), options.forward = v3(0, 0, -1);
    sinew_armature *fitted = fit_model(model, &options);
    require(fitted->forward.z == -1 && joint_at(fitted, "LeftHand").x < 0 && fitted->doubtful_joint >= 0);
    sinew_armature_destroy(fitted);
    options.forward = v3(0, 0, 1);
    options.kind = SINEW_TEMPLATE_HUMANOID;
    fitted = fit_model(model, &options);
    require(fitted->doubtful_joint >= 0 && fitted->joints[fitted->doubtful_joint].confidence < 0.5f);
    sinew_armature_destroy(fitted);
    options.forward = v3(0, -1, 0);
    assert_fails(sinew_armature_fit(model, &options, &fitted, test_report()), SINEW_ERROR_ARGUMENT,
                 "differ in direction");
    sinew_model_destroy(model);
}

TEST(a_tube_gets_a_chain_along_its_axis) {
    sinew_model *model = test_figure(SINEW_FIGURE_TUBE, 0.5f, false);
    sinew_armature *fitted = fit_model(model, NULL);
    vec3 low, high;
    assert_ok(sinew_model_bounds(model, &low, &high, test_report()));
    require(fitted->kind == SINEW_TEMPLATE_CHAIN && fitted->doubtful_joint == -1);
    assert_near(joint_at(fitted, "Link1").y, low.y, 0.03 * high.y);
    assert_near(joint_at(fitted, "LinkEnd").y, high.y, 0.03 * high.y);
    for (int j = 1; j < fitted->joint_count; j++)
        assert_at_most(hypotf(fitted->joints[j].position.x, fitted->joints[j].position.z), 0.3 * high.x);
    sinew_armature_destroy(fitted), sinew_model_destroy(model);
}

static int count_near(const sinew_armature *armature, float x, float y, float reach) {
    int count = 0;
    for (int j = 0; j < armature->joint_count; j++)
        count += hypotf(fabsf(armature->joints[j].position.x) - x, armature->joints[j].position.y - y) < reach;
    return count;
}

TEST(a_spider_gets_a_chain_a_leg_which_then_fits_another_as_a_template) {
    sinew_model *model = doll_create_bug(4);
    sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
    options.kind = SINEW_TEMPLATE_SHAPE;
    sinew_armature *found = fit_model(model, &options);
    assert_int_equal(count_near(found, 0.8f, 0, 0.05f), 8);
    assert_int_equal(count_near(found, 0.45f, 0.5f, 0.05f), 8);

    options.kind = SINEW_TEMPLATE_AUTO;
    options.custom = found;
    transform by = {{1, 2, 3}, quat_axis_angle(v3(0, 1, 0), SN_PIF / 2), {3, 3.6f, 3}};
    doll_transform(model, by);
    sinew_armature *fitted = fit_model(model, &options);
    require(fitted->kind == SINEW_TEMPLATE_CUSTOM && fitted->joint_count == found->joint_count &&
            fitted->doubtful_joint == -1);
    for (int j = 1; j < found->joint_count; j++)
        assert_at_most(
            v3_distance(joint_at(fitted, found->joints[j].name), transform_point(by, found->joints[j].position)), 0.45);
    sinew_armature_destroy(found), sinew_armature_destroy(fitted), sinew_model_destroy(model);
}

TEST(an_arthropod_gets_as_many_legs_as_it_has) {
    for (int pairs = 3; pairs <= 5; pairs++) {
        sinew_model *model = doll_create_bug(pairs);
        sinew_armature *fitted = fit_model(model, NULL);
        assert_int_equal(fitted->kind, SINEW_TEMPLATE_ARTHROPOD);
        assert_int_equal(count_near(fitted, 0.8f, 0, 0.05f), 2 * pairs);
        assert_int_equal(count_near(fitted, 0.45f, 0.5f, 0.06f), 2 * pairs);
        require(v3_dot(v3_sub(joint_at(fitted, "LeftLegA2"), joint_at(fitted, "LeftLegB2")), fitted->forward) > 0);
        sinew_armature_destroy(fitted);
        sinew_model_destroy(model);
    }
}

TEST(two_figures_and_no_figure_are_said_to_be_so) {
    sinew_armature *truth;
    sinew_model *model = doll_create((doll){.lowered = 50}, &truth);
    for (int node = model->node_count - 1; node >= 0; node--) {
        sinew_model_node twin = SINEW_MODEL_NODE_INIT;
        twin.mesh = model->nodes[node].mesh;
        twin.local = (transform){{1.1f, 0, 0}, quat_identity(), {0.85f, 0.85f, 0.85f}};
        assert_ok(sinew_model_add_node(model, &twin, test_report()));
    }
    sinew_armature *fitted = fit_model(model, NULL);
    require(test_warned("several figures") && fitted->doubtful_joint >= 0);
    assert_at_most(worst_limb_error(fitted, truth, transform_identity()), 0.085);
    sinew_armature_destroy(fitted);
    sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
    sinew_armature *hints;
    assert_ok(sinew_armature_create(NULL, &hints, test_report()));
    add_hint(hints, "Head", v3(1.1f, 0.94f, 0));
    options.hints = hints;
    fitted = fit_model(model, &options);
    require(fitted->kind == SINEW_TEMPLATE_HUMANOID && fitted->doubtful_joint >= 0);
    assert_near(joint_at(fitted, "Hips").x, 1.1, 0.02);
    sinew_armature_destroy(hints);
    sinew_armature_destroy(fitted);
    sinew_armature_destroy(truth);
    sinew_model_destroy(model);

    assert_ok(sinew_model_create(NULL, &model, test_report()));
    doll_add_part(model, v3(0, 0, 0), v3(0, 0.2f, 0), 0.5f, 0.5f, 4);
    fitted = fit_model(model, NULL);
    require(test_warned("no person or animal") && fitted->kind == SINEW_TEMPLATE_SHAPE && fitted->doubtful_joint >= 0);
    sinew_armature_destroy(fitted);
    sinew_model_destroy(model);
}

TEST(the_packed_spheres_lie_inside_the_mesh_and_are_shown_there) {
    sinew_model *model = test_figure(SINEW_FIGURE_TUBE, 0.5f, false), *shown;
    sinew_armature *fitted = fit_model(model, NULL), *own = skeleton_of(SINEW_FIGURE_TUBE);
    vec3 low, high, shown_low, shown_high;
    assert_ok(sinew_armature_show_spheres(fitted, &shown, test_report()));
    assert_ok(sinew_model_bounds(model, &low, &high, test_report()));
    assert_ok(sinew_model_bounds(shown, &shown_low, &shown_high, test_report()));
    assert_at_most(v3_distance(low, shown_low) + v3_distance(high, shown_high), 0.15 * high.y);
    require(fitted->packing.edge_count >= fitted->packing.sphere_count - 1 && shown->mesh_count == 2);
    sinew_model_destroy(shown);
    assert_fails(sinew_armature_show_spheres(own, &shown, test_report()), SINEW_ERROR_ARGUMENT, "not fitted");
    sinew_armature_destroy(own);
    sinew_armature_destroy(fitted);
    sinew_model_destroy(model);
}

TEST(a_person_of_ones_own_is_fitted_to_other_proportions) {
    sinew_armature *truth, *custom = skeleton_of(SINEW_FIGURE_HUMAN);
    sinew_model *model = doll_create((doll){.stout = 0.7f}, &truth);
    vec3 forearm = v3_lerp(joint_at(custom, "LeftLowerArm"), joint_at(custom, "LeftHand"), 0.25f);
    sn_armature_append(custom, "Bracelet", sinew_armature_find(custom, "LeftLowerArm"), forearm, true);
    sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
    options.custom = custom;
    sinew_armature *fitted = fit_model(model, &options);
    assert_int_equal(fitted->joint_count, custom->joint_count);
    assert_at_most(worst_limb_error(fitted, truth, transform_identity()), 0.08);
    vec3 elbow = joint_at(fitted, "LeftLowerArm"), wrist = joint_at(fitted, "LeftHand");
    assert_at_most(v3_distance(joint_at(fitted, "Bracelet"), v3_lerp(elbow, wrist, 0.25f)), 1e-4);
    /* The bone runs along the same one of its own axes as in the template. */
    int joint = sinew_armature_find(custom, "LeftLowerArm");
    vec3 before = quat_unrotate(custom->joints[joint].rotation,
                                v3_sub(joint_at(custom, "LeftHand"), joint_at(custom, "LeftLowerArm")));
    assert_at_most(v3_angle(before, quat_unrotate(fitted->joints[joint].rotation, v3_sub(wrist, elbow))), 1e-3);
    sinew_armature_destroy(fitted), sinew_armature_destroy(custom), sinew_armature_destroy(truth),
        sinew_model_destroy(model);
}

static sinew_model *random_triangles(uint64_t *random, int count, vec3 extent) {
    vec3 positions[3 * 8];
    for (int v = 0; v < 3 * count; v++)
        positions[v] = v3_mul(
            extent, v3(random_between(random, -1, 1), random_between(random, -1, 1), random_between(random, -1, 1)));
    return doll_from_triangles(positions, 3 * count, NULL, count);
}

TEST(slivers_and_sheets_give_finite_joints_and_no_area_is_refused) {
    static const vec3 extents[] = {{1, 1e-4f, 1e-4f}, {1, 1, 0}, {1e-12f, 1e-12f, 1e-12f}, {1e15f, 1e15f, 1e14f}};
    uint64_t random = 5;
    sinew_armature *custom = skeleton_of(SINEW_FIGURE_TUBE), *fitted;
    for (int i = 0; i < (getenv("SINEW_TEST_LONG") ? 60 : 12); i++) {
        sinew_model *model = random_triangles(&random, 1 + i % 7, extents[i < 12 ? i % 2 : i / 12 % 4]);
        sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
        options.kind = (sinew_template)(i % 12), options.custom = i % 12 == SINEW_TEMPLATE_CUSTOM ? custom : NULL;
        fitted = fit_model(model, &options);
        for (int j = 0; j < fitted->joint_count; j++)
            require(v3_is_finite(fitted->joints[j].position) && fitted->joints[j].confidence >= 0 &&
                    fitted->joints[j].confidence <= 1);
        require(fitted->doubtful_joint >= 0 || !sn_body_plan_of(options.kind));
        sinew_armature_destroy(fitted), sinew_model_destroy(model);
    }
    sinew_model *sheet = random_triangles(&random, 8, v3(1, 1, 0));
    fitted = fit_model(sheet, NULL);
    require(fitted->doubtful_joint >= 0);
    sinew_armature_destroy(fitted), sinew_model_destroy(sheet);
    sinew_model *line = random_triangles(&random, 2, v3(1, 0, 0));
    assert_fails(sinew_armature_fit(line, NULL, &fitted, test_report()), SINEW_ERROR_INPUT,
                 "no triangles with any area");
    sinew_armature_destroy(custom), sinew_model_destroy(line);
}

static bool stop_early(void *user, const char *stage, float fraction) {
    *(const char **)user = stage;
    return fraction < 0.1f;
}

TEST(a_cancelled_rig_leaves_the_model_bare) {
    const char *stage = NULL;
    sinew_job_options job_options = SINEW_JOB_OPTIONS_INIT;
    job_options.progress = stop_early, job_options.user = &stage;
    sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
    assert_ok(sinew_job_create(&job_options, &options.job, test_report()));
    sinew_model *model = test_figure(SINEW_FIGURE_TUBE, 0.25f, false);
    sinew_armature *fitted;
    assert_int_equal(sinew_rig(model, &options, &fitted, test_report()), SINEW_ERROR_CANCELLED);
    require(!fitted && model->skin_count == 0 && stage && !strcmp(stage, "fitting"));
    sinew_job_destroy(options.job), sinew_model_destroy(model);
}

static sinew_status fit_figure(const sinew_allocator *allocator, void *context) {
    sinew_model *model = context;
    sinew_armature *fitted = NULL;
    /* The model's own blocks go back to malloc. */
    sinew_allocator own = model->pool.allocator;
    model->pool.allocator = *allocator;
    /* With its plan and axes given, a fit takes the fewest looks. */
    sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
    options.kind = SINEW_TEMPLATE_HUMANOID;
    options.up = v3(0, 1, 0);
    options.forward = v3(0, 0, 1);
    sinew_status status = sinew_armature_fit(model, &options, &fitted, test_report());
    model->pool.allocator = own;
    require((status == SINEW_OK) == (fitted != NULL));
    sinew_armature_destroy(fitted);
    return status;
}

TEST(each_allocation_may_fail) {
    sinew_model *model;
    assert_ok(sinew_model_create(NULL, &model, test_report()));
    doll_add_part(model, v3(0, 0, 0), v3(0, 1, 0), 0.01f, 0.01f, 4);
    test_fail_each_allocation(fit_figure, model);
    sinew_model_destroy(model);
    for (int figure = 0; figure < 2 && getenv("SINEW_TEST_LONG"); figure++) {
        test_fail_each_allocation(fit_figure, model = test_figure((sinew_figure)figure, 0.3f, false));
        sinew_model_destroy(model);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_person_gets_joints_where_it_was_built_round_them),
        cmocka_unit_test(fingers_do_not_depend_on_the_last_bits_of_a_landmark),
        cmocka_unit_test(a_damaged_figure_is_read_whichever_way_it_lies),
        cmocka_unit_test(game_characters_of_many_parts_get_their_own_limbs_and_not_their_props),
        cmocka_unit_test(a_blocky_thumb_gets_one_chain),
        cmocka_unit_test(specks_count_for_neither_the_fit_nor_the_height),
        cmocka_unit_test(hints_pin_joints_and_the_rest_follows),
        cmocka_unit_test(a_hint_between_landmarks_keeps_its_chain_in_order_and_serves_the_other_side),
        cmocka_unit_test(given_axes_win_and_wrong_ones_or_a_wrong_template_are_doubted),
        cmocka_unit_test(a_tube_gets_a_chain_along_its_axis),
        cmocka_unit_test(a_spider_gets_a_chain_a_leg_which_then_fits_another_as_a_template),
        cmocka_unit_test(an_arthropod_gets_as_many_legs_as_it_has),
        cmocka_unit_test(two_figures_and_no_figure_are_said_to_be_so),
        cmocka_unit_test(the_packed_spheres_lie_inside_the_mesh_and_are_shown_there),
        cmocka_unit_test(a_person_of_ones_own_is_fitted_to_other_proportions),
        cmocka_unit_test(slivers_and_sheets_give_finite_joints_and_no_area_is_refused),
        cmocka_unit_test(a_cancelled_rig_leaves_the_model_bare),
        cmocka_unit_test(each_allocation_may_fail),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
