/* Built-in clips and retargeting on every body plan, measured on the skinned vertices of the generated figures. */
#include <string.h>

#include "bodies.h"
#include "model/frame.h"
#include "model/strip.h"
#include "support/figures.h"

static const struct {
    sinew_figure figure;
    sinew_template plan;
    int clip_count;
} FIGURES[] = {{SINEW_FIGURE_HUMAN, SINEW_TEMPLATE_HUMANOID, 24}, {SINEW_FIGURE_DOG, SINEW_TEMPLATE_QUADRUPED, 10},
               {SINEW_FIGURE_BIRD, SINEW_TEMPLATE_BIRD, 8},       {SINEW_FIGURE_SPIDER, SINEW_TEMPLATE_ARTHROPOD, 6},
               {SINEW_FIGURE_FISH, SINEW_TEMPLATE_FISH, 7},       {SINEW_FIGURE_SNAKE, SINEW_TEMPLATE_SERPENT, 7}};

static sinew_model *figure(sinew_figure kind) {
    return test_figure(kind, kind <= SINEW_FIGURE_DOG ? 0.25f : 0.4f, true);
}

static sinew_template plan_of(const sinew_model *model) {
    sinew_roles *roles;
    assert_ok(sinew_roles_from_model(model, NULL, &roles, test_report()));
    sinew_template plan = sinew_roles_plan(roles);
    sinew_roles_destroy(roles);
    return plan;
}

static void add(sinew_model *model, const char *motion) {
    assert_ok(sinew_add_motion(model, motion, NULL, test_report()));
}

static void borrow(sinew_model *model, const sinew_model *source, sinew_root_motion root_motion) {
    sinew_motion_options options = SINEW_MOTION_OPTIONS_INIT;
    options.source = source;
    options.clip = source->clip_count - 1;
    options.root_motion = root_motion;
    assert_ok(sinew_add_motion(model, NULL, &options, test_report()));
}

static sn_surface surface_at(const sinew_model *model, int clip, float share, sn_pool *pool) {
    sn_frame frame;
    sn_surface surface;
    require(sn_frame_make(model, pool, &frame));
    sn_frame_sample(model, clip, clip < 0 ? 0 : share * sn_clip_duration(&model->clips[clip]), &frame);
    assert_ok(sn_surface_gather(model, &frame, SN_SURFACE_SKINNED, pool, &surface, test_report()));
    return surface;
}

/* The furthest that a vertex of one lies from the other's, with the first vertex's shift taken out. */
static float bend_between(const sn_surface *a, const sn_surface *b) {
    float most = 0;
    for (int v = 0; v < a->vertex_count; v++)
        most =
            maxf(most, v3_distance(v3_sub(a->positions[v], a->positions[0]), v3_sub(b->positions[v], b->positions[0])));
    return most;
}

static vec3 travel_of(const sinew_model *model, const char *role) {
    return v3_sub(place_at(model, role, last_duration(model)), place_at(model, role, 0));
}

static int count_events(const sinew_model *model, const char *start, float *first) {
    sinew_event event;
    int count = 0;
    for (int e = 0; sinew_model_get_event(model, model->clip_count - 1, e, &event); e++)
        if (strncmp(event.name, start, strlen(start)) == 0 && count++ == 0)
            *first = event.time;
    return count;
}

static void scale_joints(sinew_model *model, float factor) {
    put_under(model, (transform){{0, 0, 0}, quat_identity(), {factor, factor, factor}});
}

TEST(every_move_of_every_figure_bends_it_and_stays_over_the_floor) {
    for (int i = 0; i < SN_COUNT(FIGURES); i++) {
        sinew_model *model = figure(FIGURES[i].figure);
        assert_int_equal(plan_of(model), FIGURES[i].plan);
        add(model, "all");
        assert_int_equal(model->clip_count, FIGURES[i].clip_count);
        for (int clip = 0; clip < model->clip_count; clip++) {
            sn_pool pool = sn_pool_make(NULL);
            sn_surface first = surface_at(model, clip, 0, &pool);
            sn_surface now = first;
            float size = v3_largest(v3_sub(first.high, first.low));
            float bend = 0;
            for (int k = 1; k <= 5; k++) {
                now = surface_at(model, clip, (float)k / 5, &pool);
                bend = maxf(bend, bend_between(&first, &now));
                assert_at_most(-now.low.y, 0.015 * size);
            }
            assert_at_most(0.02 * size, bend);
            if (strstr(model->clips[clip].name, "-loop"))
                assert_at_most(bend_between(&first, &now), 0.004 * size);
            if (strcmp(model->clips[clip].name, "die") == 0 && FIGURES[i].plan != SINEW_TEMPLATE_FISH)
                assert_at_most(now.low.y, 0.015 * size);
            sn_pool_release(&pool);
        }
        sinew_model_destroy(model);
    }
}

TEST(every_figure_walks_ahead_and_speed_sets_its_pace) {
    for (int i = 0; i < SN_COUNT(FIGURES); i++) {
        sinew_model *model = figure(FIGURES[i].figure);
        add(model, "walk");
        vec3 travel = travel_of(model, "Hips");
        float usual = travel.z / last_duration(model);
        assert_at_most(0.2, travel.z);
        assert_at_most(fabsf(travel.x) + fabsf(travel.y), 0.002);
        sinew_motion_options options = SINEW_MOTION_OPTIONS_INIT;
        options.speed = 0.6f;
        options.root_motion = SINEW_TRAVEL_ON_ROOT;
        assert_ok(sinew_add_motion(model, "walk", &options, test_report()));
        assert_near(travel_of(model, "Root").z / last_duration(model) / usual, 0.6, 0.1);
        options.root_motion = SINEW_TRAVEL_REMOVED;
        assert_ok(sinew_add_motion(model, "walk", &options, test_report()));
        assert_at_most(v3_length(travel_of(model, "Hips")), 0.002);
        sinew_model_destroy(model);
    }
}

TEST(a_bird_without_wings_is_a_biped_and_has_its_moves) {
    sinew_model *model = figure(SINEW_FIGURE_BIRD);
    for (int node = 0; node < model->node_count; node++) {
        char *wing = strstr(model->nodes[node].name, "Wing");
        for (int k = 0; wing && k < 4; k++)
            wing[k] = "Hair"[k];
    }
    assert_int_equal(plan_of(model), SINEW_TEMPLATE_BIPED);
    add(model, "all");
    assert_int_equal(model->clip_count, 6);
    assert_fails(sinew_add_motion(model, "fly", NULL, test_report()), SINEW_ERROR_INPUT,
                 "is a biped, whose built-in clips are idle, walk");
    sinew_model_destroy(model);
}

TEST(plans_are_found_without_names) {
    for (int i = 2; i < SN_COUNT(FIGURES); i++) {
        sinew_model *model = figure(FIGURES[i].figure);
        sinew_roles_options options = SINEW_ROLES_OPTIONS_INIT;
        options.ignore_names = true;
        sinew_roles *roles;
        assert_ok(sinew_roles_from_model(model, &options, &roles, test_report()));
        assert_int_equal(sinew_roles_plan(roles), FIGURES[i].plan);
        sinew_roles_destroy(roles);
        sinew_model_destroy(model);
    }
}

static void assert_paw_stays(const sinew_model *model, const char *paw, const char *event) {
    float landing = 0;
    assert_int_equal(count_events(model, event, &landing), 1);
    float cycle = last_duration(model);
    landing = landing > 0.6f * cycle ? -0.1f * cycle : landing;
    assert_at_most(
        v3_distance(place_at(model, paw, landing + 0.1f * cycle), place_at(model, paw, landing + 0.33f * cycle)),
        0.002);
}

TEST(a_planted_foot_stays_and_its_landing_is_marked) {
    sinew_model *bird = figure(SINEW_FIGURE_BIRD);
    add(bird, "walk");
    assert_paw_stays(bird, "LeftToes", "footfall.LeftFoot");
    assert_paw_stays(bird, "RightToes", "footfall.RightFoot");
    sinew_model *other = figure(SINEW_FIGURE_BIRD);
    scale_joints(other, 2);
    borrow(other, bird, SINEW_TRAVEL_ON_HIPS);
    assert_paw_stays(other, "LeftToes", "sync");
    assert_near(travel_of(other, "Hips").z, 2 * travel_of(bird, "Hips").z, 0.01);

    sinew_model *spider = figure(SINEW_FIGURE_SPIDER);
    float time = 0;
    add(spider, "walk");
    assert_int_equal(count_events(spider, "footfall.", &time), 8);
    sinew_model *person = figure(SINEW_FIGURE_HUMAN);
    for (int i = 0; i < 3; i++) {
        add(person, (const char *[]){"walk", "run", "sprint"}[i]);
        assert_int_equal(count_events(person, "footfall.", &time), 2);
        assert_int_equal(count_events(person, "sync", &time), 1);
        assert_at_most(fabsf(remainderf(time, last_duration(person))), 0.05);
    }
    sinew_model_destroy(person);
    sinew_model_destroy(spider);
    sinew_model_destroy(other);
    sinew_model_destroy(bird);
}

TEST(a_clip_goes_to_a_larger_body) {
    const char *const clips[] = {"attack", "fly", "attack", "swim", "walk"};
    for (int i = 1; i < SN_COUNT(FIGURES); i++) {
        sinew_model *source = figure(FIGURES[i].figure);
        sinew_model *model = figure(FIGURES[i].figure);
        add(source, clips[i - 1]);
        scale_joints(model, 3);
        borrow(model, source, SINEW_TRAVEL_ON_HIPS);
        sn_pool pool = sn_pool_make(NULL);
        sn_surface wanted = surface_at(source, 0, 0.4f, &pool);
        sn_surface got = surface_at(model, 0, 0.4f, &pool);
        for (int v = 0; v < got.vertex_count; v++)
            got.positions[v] = v3_scale(got.positions[v], 1.0f / 3);
        assert_at_most(bend_between(&wanted, &got), 0.05);
        sn_pool_release(&pool);
        sinew_model_destroy(model);
        sinew_model_destroy(source);
    }
}

TEST(a_walk_on_the_spot_gains_its_travel_from_its_feet) {
    for (int i = 0; i < 4; i++) {
        sinew_model *source = figure(FIGURES[i].figure);
        sinew_model *model = figure(FIGURES[i].figure);
        add(source, "walk");
        float wanted = travel_of(source, "Hips").z;
        sinew_motion_options options = SINEW_MOTION_OPTIONS_INIT;
        options.root_motion = SINEW_TRAVEL_REMOVED;
        assert_ok(sinew_add_motion(source, "walk", &options, test_report()));
        borrow(model, source, SINEW_TRAVEL_ON_ROOT);
        assert_near(travel_of(model, "Root").z, wanted, 0.08 * wanted);
        sinew_model_destroy(model);
        sinew_model_destroy(source);
    }
}

TEST(a_clip_on_its_own_skeleton_is_unchanged_and_another_plans_is_refused) {
    sinew_model *source = figure(SINEW_FIGURE_SPIDER);
    sinew_model *model = figure(SINEW_FIGURE_SPIDER);
    add(source, "die");
    borrow(model, source, SINEW_TRAVEL_ON_HIPS);
    sn_pool pool = sn_pool_make(NULL);
    sn_surface wanted = surface_at(source, 0, 0.37f, &pool);
    sn_surface got = surface_at(model, 0, 0.37f, &pool);
    assert_memory_equal(wanted.positions, got.positions, (size_t)got.vertex_count * sizeof *got.positions);
    sn_pool_release(&pool);
    sinew_model *fish = figure(SINEW_FIGURE_FISH);
    assert_fails(sinew_retarget(fish, source, NULL, NULL, test_report()), SINEW_ERROR_INPUT, "body plan is arthropod");
    assert_int_equal(fish->clip_count, 0);
    sinew_model_destroy(fish);
    sinew_model_destroy(model);
    sinew_model_destroy(source);
}

static void animate(sinew_model *model, int node, sinew_property property, const float *values) {
    const float times[] = {0, last_duration(model)};
    sinew_model_channel channel = {sizeof channel, node, property, SINEW_LINEAR, 2, times, values};
    assert_ok(sinew_model_add_channel(model, model->clip_count - 1, &channel, test_report()));
}

TEST(hands_that_meet_in_the_source_meet_on_wider_shoulders) {
    sinew_model *source = builtin(SINEW_BODY_HUMANOID, "swim");
    sinew_model *model = builtin(SINEW_BODY_HUMANOID, "idle");
    for (int side = 0; side < 2; side++) {
        int node = sinew_model_find_node(model, side ? "RightUpperArm" : "LeftUpperArm");
        model->nodes[node].local.translation.x *= 2;
    }
    sinew_model_skin skin = {sizeof skin, "Wide", model->skins[0].joint_count, model->skins[0].joints, NULL};
    assert_ok(sinew_model_add_skin(model, &skin, test_report()));
    memcpy(model->skins[0].inverse_binds, model->skins[1].inverse_binds, (size_t)skin.joint_count * sizeof(affine));
    const float times[] = {0, 1};
    for (int side = 0; side < 2; side++) {
        quat inward = quat_axis_angle(v3(0, 1, 0), radiansf(side ? 104 : -104));
        const float turns[] = {0, inward.y, 0, inward.w, 0, inward.y, 0, inward.w};
        const float straight[] = {0, 0, 0, 1, 0, 0, 0, 1};
        const char *const names[2][4] = {{"LeftUpperArm", "LeftShoulder", "LeftLowerArm", "LeftHand"},
                                         {"RightUpperArm", "RightShoulder", "RightLowerArm", "RightHand"}};
        for (int k = 0; k < 4; k++) {
            sinew_model_channel channel = {sizeof channel,
                                           sinew_model_find_node(source, names[side][k]),
                                           SINEW_ROTATION,
                                           SINEW_LINEAR,
                                           2,
                                           times,
                                           k == 0 ? turns : straight};
            assert_ok(sinew_model_add_channel(source, 0, &channel, test_report()));
        }
    }
    borrow(model, source, SINEW_TRAVEL_ON_HIPS);
    float theirs = v3_distance(place_at(source, "LeftHand", 0.2f), place_at(source, "RightHand", 0.2f));
    assert_at_most(theirs, 0.12);
    assert_near(v3_distance(place_at(model, "LeftHand", 0.2f), place_at(model, "RightHand", 0.2f)), theirs, 0.07);
    sinew_model_destroy(model);
    sinew_model_destroy(source);
}

TEST(a_diagonal_walk_is_straightened) {
    for (int i = 0; i < 4; i += 3) {
        sinew_model *source = figure(FIGURES[i].figure);
        sinew_model *model = figure(FIGURES[i].figure);
        add(source, "walk");
        quat turn = quat_axis_angle(v3(0, 1, 0), 0.5f);
        animate(source, sinew_model_find_node(source, "Root"), SINEW_ROTATION,
                (const float[]){0, turn.y, 0, turn.w, 0, turn.y, 0, turn.w});
        sinew_motion_options options = SINEW_MOTION_OPTIONS_INIT;
        options.source = source;
        options.straighten = true;
        assert_ok(sinew_add_motion(model, NULL, &options, test_report()));
        assert_at_most(degrees_between(travel_of(model, "Hips"), v3(0, 0, 1)), 1);
        sinew_model_destroy(model);
        sinew_model_destroy(source);
    }
}

static int add_ear(sinew_model *model, const char *name) {
    sinew_model_node node = SINEW_MODEL_NODE_INIT;
    node.name = name;
    node.parent = sinew_model_find_node(model, "Head");
    node.local.translation = v3(0.05f, 0.1f, 0);
    assert_ok(sinew_model_add_node(model, &node, test_report()));
    return model->node_count - 1;
}

TEST(shared_joints_morphs_and_events_are_carried_and_the_rest_is_named) {
    sinew_model *source = figure(SINEW_FIGURE_BIRD);
    sinew_model *model = figure(SINEW_FIGURE_BIRD);
    int mesh_node = source->node_count - 1;
    require(sn_mesh_new_target(source, 0, "blink") && sn_mesh_new_target(source, 0, "puff"));
    require(sn_mesh_new_target(model, 0, "other") && sn_mesh_new_target(model, 0, "blink"));
    add(source, "idle");
    const float nod[] = {0, 0, 0, 1, 0.6f, 0, 0, 0.8f};
    animate(source, add_ear(source, "Ear"), SINEW_ROTATION, nod);
    animate(source, mesh_node, SINEW_MORPH_WEIGHTS, (const float[]){0, 0, 1, 1});
    assert_ok(sinew_model_add_event(source, 0, 1, "chirp", test_report()));
    int ear = add_ear(model, "Ear");
    scale_joints(model, 2);
    borrow(model, source, SINEW_TRAVEL_ON_HIPS);
    require(test_warned("morph targets was left out") && test_warned("puff"));

    sn_pool pool = sn_pool_make(NULL);
    sn_frame frame;
    require(sn_frame_make(model, &pool, &frame));
    sn_frame_sample(model, 0, last_duration(model), &frame);
    assert_near(frame.locals[ear].rotation.x, 0.6, 1e-4);
    assert_near(frame.morph_weights[mesh_node][0], 0, 1e-6);
    assert_near(frame.morph_weights[mesh_node][1], 1, 1e-4);
    float time = 0;
    assert_int_equal(count_events(model, "chirp", &time), 1);
    sn_pool_release(&pool);

    sinew_model *dog = figure(SINEW_FIGURE_DOG);
    borrow(dog, source, SINEW_TRAVEL_ON_HIPS);
    require(test_warned("LeftWing1"));
    sinew_model_destroy(dog);
    sinew_model_destroy(model);
    sinew_model_destroy(source);
}

static sinew_status move_and_borrow(const sinew_allocator *allocator, void *context) {
    (void)context;
    const convention bug = {"", "Left", "Right",
                            "Hips 0 20 0, -Head 0 20 15, -%LegA1 5 20 5, --%LegA2 20 30 15, ---%LegA3 30 10 20, "
                            "-%LegB1 5 20 -5, --%LegB2 20 30 -15, ---%LegB3 30 10 -20"};
    sinew_model *model = NULL;
    body made = body_make(&bug, NULL);
    sinew_status status = sinew_model_create(allocator, &model, test_report());
    for (int i = 0; status == SINEW_OK && i < made.model->node_count; i++) {
        sinew_model_node node = SINEW_MODEL_NODE_INIT;
        sinew_model_get_node(made.model, i, &node);
        status = sinew_model_add_node(model, &node, test_report());
    }
    sinew_model_destroy(made.model);
    sinew_motion_options options = SINEW_MOTION_OPTIONS_INIT;
    options.root_motion = SINEW_TRAVEL_ON_ROOT;
    status = status ? status : sinew_add_motion(model, "run", &options, test_report());
    sinew_retarget_options mirrored = SINEW_RETARGET_OPTIONS_INIT;
    mirrored.mirror = true;
    status = status ? status : sinew_retarget(model, model, &mirrored, NULL, test_report());
    status = status ? status : sinew_retarget(model, model, NULL, NULL, test_report());
    sinew_model_destroy(model);
    return status;
}

TEST(each_allocation_may_fail) { test_fail_each_allocation(move_and_borrow, NULL); }

TEST(a_lost_joint_that_swings_evenly_about_its_rest_is_named) {
    sinew_model *source = figure(SINEW_FIGURE_BIRD);
    sinew_model *model = figure(SINEW_FIGURE_BIRD);
    add(source, "idle");
    const float swing[] = {-0.6f, 0, 0, 0.8f, 0.6f, 0, 0, 0.8f};
    const float still[] = {0.6f, 0, 0, 0.8f, -0.6f, 0, 0, -0.8f};
    animate(source, add_ear(source, "Swinging"), SINEW_ROTATION, swing);
    animate(source, add_ear(source, "Still"), SINEW_ROTATION, still);
    sn_model_drop_meshes(source); /* In a file of motion alone, every joint counts. */
    scale_joints(model, 2);
    borrow(model, source, SINEW_TRAVEL_ON_HIPS);
    require(test_warned("Swinging") && !test_warned("Still"));
    sinew_model_destroy(model);
    sinew_model_destroy(source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_move_of_every_figure_bends_it_and_stays_over_the_floor),
        cmocka_unit_test(every_figure_walks_ahead_and_speed_sets_its_pace),
        cmocka_unit_test(a_bird_without_wings_is_a_biped_and_has_its_moves),
        cmocka_unit_test(plans_are_found_without_names),
        cmocka_unit_test(a_planted_foot_stays_and_its_landing_is_marked),
        cmocka_unit_test(a_clip_goes_to_a_larger_body),
        cmocka_unit_test(a_walk_on_the_spot_gains_its_travel_from_its_feet),
        cmocka_unit_test(a_clip_on_its_own_skeleton_is_unchanged_and_another_plans_is_refused),
        cmocka_unit_test(shared_joints_morphs_and_events_are_carried_and_the_rest_is_named),
        cmocka_unit_test(hands_that_meet_in_the_source_meet_on_wider_shoulders),
        cmocka_unit_test(a_diagonal_walk_is_straightened),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(a_lost_joint_that_swings_evenly_about_its_rest_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
