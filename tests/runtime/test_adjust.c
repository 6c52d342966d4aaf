/* Feet on uneven ground, and the gaze. */
#include <stdio.h>

#include "runtime/walker.h"

/* A plane, with waves on it, a step up to the left of X = 0, and stairs along Z. */
typedef struct terrain {
    vec3 slope;
    float waves, step, stairs;
} terrain;

static float height_at(const terrain *t, vec3 p) {
    return v3_dot(t->slope, p) + t->waves * sinf(0.9f * p.z) * cosf(0.5f * p.x) + (p.x > 0 ? t->step : 0) +
           t->stairs * floorf(p.z / 0.6f);
}

static bool find_ground(void *user, vec3 from, float *height, vec3 *normal) {
    const terrain *t = user;
    *height = height_at(t, from);
    *normal = v3(-t->slope.x + 0.5f * t->waves * sinf(0.9f * from.z) * sinf(0.5f * from.x), 1,
                 -t->slope.z - 0.9f * t->waves * cosf(0.9f * from.z) * cosf(0.5f * from.x));
    return true;
}

static sinew_feet *make_feet(const sinew_skeleton *skeleton, const sinew_pack *pack, terrain *t) {
    sinew_feet_desc desc = SINEW_FEET_DESC_INIT;
    desc.skeleton = skeleton;
    desc.ground = find_ground;
    desc.user = t;
    desc.roles = pack ? sinew_pack_roles(pack, &desc.role_count) : NULL;
    sinew_feet *feet;
    assert_ok(sinew_feet_create(&desc, &feet, test_report()));
    return feet;
}

static quat turn_of(const walker *w, const char *role) {
    return sinew_pose_get_in_model(w->pose, sinew_pack_find_joint(w->pack, role)).rotation;
}

static float angle_between(quat a, quat b) { return quat_angle(quat_mul(a, quat_conjugate(b))); }

TEST(a_foot_stands_flat_on_a_step_and_lies_on_a_slope) {
    walker w = walker_create("human-1.pack");
    vec3 left = walker_place(&w, "LeftToes"), right = walker_place(&w, "RightToes"), hips = walker_place(&w, "Hips");
    quat flat = turn_of(&w, "LeftFoot");
    terrain t = {.step = 0.2f};
    sinew_feet *feet = make_feet(w.skeleton, w.pack, &t);
    for (int up = 0; up < 2; up++) {
        w.placement.translation.y = 0.2f * (float)up;
        sinew_pose_reset(w.pose);
        sinew_feet_reset(feet);
        require(sinew_feet_step(feet, w.pose, &w.placement, 0));
        assert_at_most(v3_distance(walker_place(&w, "LeftToes"), v3_add(left, v3(0, 0.2f, 0))), 1e-4);
        assert_at_most(v3_distance(walker_place(&w, "RightToes"), right), 1e-4);
        assert_at_most(v3_distance(walker_place(&w, "Hips"), hips), 1e-4);
        assert_at_most(angle_between(turn_of(&w, "LeftFoot"), flat), 1e-3);
    }
    t = (terrain){.slope = {0, 0, 0.4f}};
    sinew_pose_reset(w.pose);
    sinew_feet_reset(feet);
    require(sinew_feet_step(feet, w.pose, NULL, 0));
    assert_at_most(angle_between(turn_of(&w, "LeftFoot"), quat_mul(quat_axis_angle(v3(1, 0, 0), -atanf(0.4f)), flat)),
                   1e-3);
    assert_true(sinew_feet_is_planted(feet, 0) && !sinew_feet_leg(feet, 2));
    assert_false(sinew_feet_step(feet, w.pose, NULL, NAN));
    sinew_feet_destroy(feet);
    walker_destroy(&w);
}

typedef struct journey {
    float height_error; /* The most that a planted toe's height over the ground differs from the clip's. */
    float depth;        /* The most that any toe joint is under the ground, beyond the clip's own sinking. */
    float slide;        /* The mean speed of a planted toe that the clip holds still. */
    float hips_jump;    /* The most that the hips rise or fall in a frame. */
    float planted_share;
} journey;

static vec3 last_joint(const walker *w, const sinew_leg *leg) {
    return sinew_pose_get_in_model(w->pose, leg->toes < 0 ? leg->foot : leg->toes).translation;
}

/* Walks, then runs if it has two legs, and turns all the while. `slip` is a level speed that the clips know nothing of.
 */
static journey travel(const char *fixture, terrain t, float turning, float slip) {
    enum { FRAMES = 360, MOST_LEGS = 4 };
    const float seconds = 1 / 60.0f;
    walker w = walker_create(fixture);
    sinew_feet *feet = make_feet(w.skeleton, w.pack, &t);
    journey j = {0};
    vec3 played[MOST_LEGS] = {0}, placed[MOST_LEGS] = {0};
    float hips = 0;
    int slides = 0, count = 0, planted[MOST_LEGS] = {0};
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame == 2 * FRAMES / 3 && t.stairs == 0 && !sinew_feet_leg(feet, 2))
            walker_play(&w, 0, w.run, 0.3f);
        walker_step(&w, seconds);
        transform back = sinew_transform_invert(sinew_animator_root_motion(w.animator));
        w.placement = sinew_transform_multiply(w.placement, sinew_transform_turn(turning * seconds));
        w.placement.translation.x += slip * seconds;
        w.placement.translation.y = height_at(&t, w.placement.translation);
        bool still[MOST_LEGS] = {0};
        for (int l = 0; sinew_feet_leg(feet, l); l++) {
            vec3 toes = last_joint(&w, sinew_feet_leg(feet, l));
            still[l] = v3_distance(toes, sinew_transform_point(back, played[l])) < 0.05f * seconds;
            played[l] = toes;
        }
        require(sinew_feet_step(feet, w.pose, &w.placement, seconds));
        for (int l = 0; sinew_feet_leg(feet, l); l++, count++) {
            vec3 toes = last_joint(&w, sinew_feet_leg(feet, l));
            toes = sinew_transform_point(w.placement, toes);
            planted[l] = sinew_feet_is_planted(feet, l) ? planted[l] + 1 : 0;
            j.depth = maxf(j.depth, height_at(&t, toes) - toes.y + minf(played[l].y, 0));
            j.planted_share += planted[l] > 0;
            if (planted[l] > 1 && still[l]) {
                j.height_error = maxf(j.height_error, fabsf(toes.y - height_at(&t, toes) - played[l].y));
                j.slide += v3_distance(toes, placed[l]) / seconds;
                slides++;
            }
            placed[l] = toes;
        }
        j.hips_jump = frame ? maxf(j.hips_jump, fabsf(walker_place(&w, "Hips").y - hips)) : 0;
        hips = walker_place(&w, "Hips").y;
    }
    require(slides > FRAMES / 4);
    j.slide /= (float)slides;
    j.planted_share /= (float)count;
    printf("%s: toes %.1f mm off, %.1f deep, sliding %.1f mm/s; hips %.1f mm a frame; planted %.2f\n", fixture,
           1000 * j.height_error, 1000 * j.depth, 1000 * j.slide, 1000 * j.hips_jump, j.planted_share);
    sinew_feet_destroy(feet);
    walker_destroy(&w);
    return j;
}

TEST(planted_feet_hold_on_hills_while_the_body_turns_and_slips) {
    for (int dog = 0; dog < 2; dog++) {
        journey j = travel(dog ? "dog-1.pack" : "human-1.pack", (terrain){.waves = 0.4f}, 0.4f, 0.1f);
        assert_at_most(j.height_error, 0.015);
        assert_at_most(j.depth, 0.005);
        assert_at_most(j.slide, 0.03);
        assert_true(j.planted_share > 0.3f && j.planted_share < 0.8f);
    }
}

TEST(the_hips_do_not_jump_with_the_placement_on_stairs) {
    for (int down = 0; down < 2; down++) {
        journey j = travel("human-1.pack", (terrain){.stairs = down ? -0.15f : 0.15f}, 0, 0);
        assert_at_most(j.hips_jump, 0.05);
        assert_at_most(j.depth, 0.05);
    }
}

TEST(six_legs_stand_on_a_slope) {
    enum { JOINTS = 1 + 6 * 4 };
    int parents[JOINTS] = {-1};
    transform rest[JOINTS] = {{{0, 0.3f, 0}, {0, 0, 0, 1}, {1, 1, 1}}};
    char texts[JOINTS][16] = {"Hips"};
    const char *names[JOINTS] = {"Hips"};
    for (int j = 1; j < JOINTS; j++) {
        int pair = (j - 1) / 8, part = (j - 1) % 4;
        float side = (j - 1) % 8 < 4 ? 1 : -1;
        const vec3 bones[] = {
            {0.1f, 0, 0.3f * (float)(1 - pair)}, {0.2f, 0.15f, 0}, {0.15f, -0.25f, 0}, {0.02f, -0.2f, 0}};
        parents[j] = part ? j - 1 : 0;
        rest[j] = (transform){v3_mul(bones[part], v3(side, 1, 1)), quat_identity(), {1, 1, 1}};
        snprintf(texts[j], sizeof texts[j], "%sLeg%c%s", side > 0 ? "Left" : "Right", 'A' + pair,
                 (const char *[]){"1", "2", "3", "End"}[part]);
        names[j] = texts[j];
    }
    sinew_skeleton *skeleton;
    sinew_pose *pose;
    assert_ok(sinew_skeleton_create(
        &(sinew_skeleton_desc){sizeof(sinew_skeleton_desc), JOINTS, parents, rest, names, NULL, 0, NULL}, &skeleton,
        test_report()));
    assert_ok(sinew_pose_create(skeleton, &pose, test_report()));
    terrain t = {.slope = {0.2f, 0, 0.4f}};
    sinew_feet *feet = make_feet(skeleton, NULL, &t);
    transform placement = {{0, 0, 0}, quat_axis_angle(v3(0, 1, 0), 0.5f), {2, 2, 2}};
    require(sinew_feet_step(feet, pose, &placement, 0));
    for (int l = 0; l < 6; l++) {
        vec3 tip = transform_point(placement, sinew_pose_get_in_model(pose, 4 + 4 * l).translation);
        assert_near(tip.y, height_at(&t, tip), 1e-3);
    }
    assert_true(quat_rotate(sinew_pose_get(pose, 0).rotation, v3(0, 0, 1)).y > 0.35f);
    sinew_feet_destroy(feet);
    sinew_pose_destroy(pose);
    sinew_skeleton_destroy(skeleton);
}

TEST(a_gaze_is_shared_along_the_spine_and_keeps_its_limits) {
    walker w = walker_create("human-1.pack");
    sinew_gaze_desc desc = SINEW_GAZE_DESC_INIT;
    desc.skeleton = w.skeleton;
    desc.roles = sinew_pack_roles(w.pack, &desc.role_count);
    sinew_gaze *gaze;
    assert_ok(sinew_gaze_create(&desc, &gaze, test_report()));
    quat head = turn_of(&w, "Head"), chest = turn_of(&w, "Chest"), hips = turn_of(&w, "Hips"), before = head;
    const vec3 targets[] = {{1, 2, 1}, {0.5f, 1.6f, -3}, {-0.5f, 1.6f, -3}};
    for (int i = 0; i <= SN_COUNT(targets); i++) {
        const vec3 *target = i < SN_COUNT(targets) ? &targets[i] : NULL;
        for (int frame = 0; frame < 90; frame++) {
            sinew_pose_reset(w.pose);
            assert_true(sinew_gaze_step(gaze, w.pose, target, 1 / 60.0f) == (i == 0));
            assert_at_most(angle_between(turn_of(&w, "Head"), before), 0.3);
            before = turn_of(&w, "Head");
        }
        vec3 sight = quat_rotate(quat_mul(before, quat_conjugate(head)), v3(0, 0, 1));
        if (i == 0)
            assert_at_most(v3_angle(sight, v3_sub(targets[0], walker_place(&w, "Head"))), 2e-3);
        else
            assert_near(atan2f(sight.x, sight.z), i == 1 ? desc.max_yaw : i == 2 ? -desc.max_yaw : 0, 1e-3);
        assert_near(angle_between(turn_of(&w, "Chest"), chest), 0.25f * angle_between(before, head), 0.01);
        assert_at_most(angle_between(turn_of(&w, "Hips"), hips), 1e-6);
    }
    sinew_gaze_destroy(gaze);
    desc.role_count = 1;
    assert_fails(sinew_gaze_create(&desc, &gaze, test_report()), SINEW_ERROR_INPUT, "Head");
    walker_destroy(&w);
}

static void turn_joint(walker *w, const char *role, vec3 axis, float angle) {
    int joint = sinew_pack_find_joint(w->pack, role);
    transform place = sinew_pose_get_in_model(w->pose, joint);
    place.rotation = quat_mul(quat_axis_angle(axis, angle), place.rotation);
    require(sinew_pose_set_in_model(w->pose, joint, &place));
}

TEST(a_high_step_onto_a_rise_does_not_whip_the_knee_round) {
    walker w = walker_create("human-1.pack");
    terrain t = {0};
    sinew_feet *feet = make_feet(w.skeleton, w.pack, &t);
    vec3 knee = {0};
    for (int millimetres = 0; millimetres < 450; millimetres += 5) {
        sinew_pose_reset(w.pose);
        turn_joint(&w, "LeftUpperLeg", v3(1, 0, 0), -1.1f);
        turn_joint(&w, "LeftLowerLeg", v3(1, 0, 0), 2.2f);
        t.step = (float)millimetres / 1000;
        sinew_feet_reset(feet);
        require(sinew_feet_step(feet, w.pose, NULL, 0));
        if (millimetres > 0)
            assert_at_most(v3_distance(walker_place(&w, "LeftLowerLeg"), knee), 0.01);
        knee = walker_place(&w, "LeftLowerLeg");
        assert_true(v3_distance(walker_place(&w, "LeftUpperLeg"), walker_place(&w, "LeftFoot")) > 0.25f);
    }
    sinew_feet_destroy(feet);
    walker_destroy(&w);
}

TEST(flat_ground_leaves_a_tightly_folded_leg_alone) {
    walker w = walker_create("human-1.pack");
    sinew_feet *feet = make_feet(w.skeleton, w.pack, &(terrain){0});
    turn_joint(&w, "LeftLowerLeg", v3(1, 0, 0), -3.1f); /* As the foreleg of a horse that lies down. */
    vec3 knee = walker_place(&w, "LeftLowerLeg");
    require(sinew_feet_step(feet, w.pose, NULL, 0));
    assert_at_most(v3_distance(walker_place(&w, "LeftLowerLeg"), knee), 1e-3);
    sinew_feet_destroy(feet);
    walker_destroy(&w);
}

static sinew_gaze *make_gaze(const walker *w) {
    sinew_gaze_desc desc = SINEW_GAZE_DESC_INIT;
    desc.skeleton = w->skeleton;
    desc.roles = sinew_pack_roles(w->pack, &desc.role_count);
    sinew_gaze *gaze;
    assert_ok(sinew_gaze_create(&desc, &gaze, test_report()));
    return gaze;
}

TEST(a_gaze_does_not_snap_the_head_round_in_a_somersault) {
    enum { SETTLING = 60, FRAMES = 1000 };
    walker w = walker_create("human-1.pack");
    sinew_gaze *gaze = make_gaze(&w);
    quat before = quat_identity();
    for (int frame = -SETTLING; frame <= FRAMES; frame++) {
        sinew_pose_reset(w.pose);
        turn_joint(&w, "Hips", v3_unit(v3(1, 0.02f, 0.03f)), 2 * SN_PIF * (float)maxi(frame, 0) / FRAMES);
        turn_joint(&w, "Neck", v3(1, 0, 0), 0.8f);
        sinew_gaze_step(gaze, w.pose, &(vec3){2, 1.5f, 3}, 1 / 60.0f);
        if (frame > 0)
            assert_at_most(angle_between(turn_of(&w, "Head"), before), 0.1);
        before = turn_of(&w, "Head");
    }
    sinew_gaze_destroy(gaze);
    walker_destroy(&w);
}

TEST(a_pose_that_is_not_finite_leaves_no_trace) {
    walker w = walker_create("human-1.pack");
    sinew_feet *feet = make_feet(w.skeleton, w.pack, &(terrain){.waves = 0.2f});
    sinew_gaze *gaze = make_gaze(&w);
    for (int frame = 0; frame < 5; frame++) {
        bool is_sound = frame != 2;
        sinew_pose_reset(w.pose);
        if (!is_sound)
            sinew_pose_set(w.pose, sinew_pack_find_joint(w.pack, "Hips"),
                           &(transform){{NAN, 1, 0}, {0, 0, 0, 1}, {1, 1, 1}});
        assert_true(sinew_feet_step(feet, w.pose, NULL, 1 / 60.0f) == is_sound);
        assert_true(sinew_gaze_step(gaze, w.pose, &(vec3){1, 2, 3}, 1 / 60.0f) == is_sound);
    }
    assert_true(v3_is_finite(walker_place(&w, "LeftToes")) && v3_is_finite(walker_place(&w, "Head")));
    sinew_gaze_destroy(gaze);
    sinew_feet_destroy(feet);
    walker_destroy(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_foot_stands_flat_on_a_step_and_lies_on_a_slope),
        cmocka_unit_test(planted_feet_hold_on_hills_while_the_body_turns_and_slips),
        cmocka_unit_test(the_hips_do_not_jump_with_the_placement_on_stairs),
        cmocka_unit_test(six_legs_stand_on_a_slope),
        cmocka_unit_test(a_gaze_is_shared_along_the_spine_and_keeps_its_limits),
        cmocka_unit_test(a_high_step_onto_a_rise_does_not_whip_the_knee_round),
        cmocka_unit_test(flat_ground_leaves_a_tightly_folded_leg_alone),
        cmocka_unit_test(a_gaze_does_not_snap_the_head_round_in_a_somersault),
        cmocka_unit_test(a_pose_that_is_not_finite_leaves_no_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
