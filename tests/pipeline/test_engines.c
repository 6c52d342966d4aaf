/* sinew_model_conform. tests/godot has Godot itself compare the axes with its profile. */
#include <string.h>

#include "model/helper.h"
#include "people.h"
#include "support/scene.h"

static sinew_model *conformed(const sinew_model *model, sinew_engine engine) {
    sinew_model *copy;
    sinew_conform_options options = {sizeof options, engine, 0, NULL};
    assert_ok(sinew_model_clone(model, &copy, test_report()));
    assert_ok(sinew_model_conform(copy, &options, test_report()));
    return copy;
}

/* Skin that several joints share moves a little when the rest pose changes. */
static void assert_same_walk(const sinew_model *got, const sinew_model *wanted, float scale) {
    sn_pool pool = sn_pool_make(NULL);
    sn_surface a = scene_surface(got, 0, key_time(wanted), &pool),
               b = scene_surface(wanted, 0, key_time(wanted), &pool);
    assert_int_equal(a.vertex_count, b.vertex_count);
    int exact = 0;
    for (int v = 0; v < a.vertex_count; v++) {
        float gap = v3_distance(a.positions[v], v3_scale(b.positions[v], scale));
        assert_at_most(gap, 0.04);
        exact += gap < 1e-3f;
    }
    require(exact > a.vertex_count * 0.7);
    assert_near(sn_clip_duration(got->clips), sn_clip_duration(wanted->clips), 1e-6);
    sn_pool_release(&pool);
}

static void assert_chain(const sinew_model *model, const char *const *names) {
    assert_int_equal(model->nodes[joint_named(model, names[0])].parent, -1);
    for (; names[1]; names++)
        assert_int_equal(model->nodes[joint_named(model, names[1])].parent, joint_named(model, names[0]));
}

TEST(clips_move_the_skin_as_before_and_a_second_time_changes_nothing) {
    sinew_model *person = walking_person();
    for (sinew_engine engine = SINEW_FOR_GODOT; engine <= SINEW_FOR_VRM; engine++) {
        sinew_model *once = conformed(person, engine), *twice = conformed(once, engine);
        assert_same_walk(once, person, 1);
        assert_int_equal(twice->node_count, once->node_count);
        for (int node = 0; node < once->node_count; node++) {
            transform a = once->nodes[node].local, b = twice->nodes[node].local;
            assert_string_equal(twice->nodes[node].name, once->nodes[node].name);
            assert_at_most(quat_angle(quat_mul(quat_conjugate(a.rotation), b.rotation)), 2e-3);
            assert_at_most(v3_distance(a.translation, b.translation), 2e-3);
        }
        sinew_model_destroy(once);
        sinew_model_destroy(twice);
    }
    sinew_model_destroy(person);
}

TEST(each_engine_gets_its_tree) {
    sinew_model *person = walking_person(), *unreal = conformed(person, SINEW_FOR_UNREAL);
    assert_chain(unreal, (const char *[]){"root", "pelvis", "spine_01", "spine_02", "spine_03", "spine_04", "spine_05",
                                          "clavicle_r", "upperarm_r", "lowerarm_r", "hand_r", "pinky_metacarpal_r",
                                          "pinky_01_r", NULL});
    assert_chain(unreal, (const char *[]){"root", "ik_hand_root", "ik_hand_gun", "ik_hand_l", NULL});
    sinew_model *mixamo = conformed(unreal, SINEW_FOR_MIXAMO), *unity = conformed(mixamo, SINEW_FOR_UNITY);
    assert_chain(mixamo, (const char *[]){"mixamorig:Hips", "mixamorig:Spine", "mixamorig:Spine1", "mixamorig:Spine2",
                                          "mixamorig:Neck", "mixamorig:Head", NULL});
    for (int j = 0; j < mixamo->skins[0].joint_count; j++)
        require(sn_node_is_under(mixamo, mixamo->skins[0].joints[j], joint_named(mixamo, "mixamorig:Hips")));
    assert_chain(unity, (const char *[]){"Root", "Hips", "Spine", "Chest", "UpperChest", "LeftShoulder", "LeftUpperArm",
                                         "LeftLowerArm", "LeftHand", "LeftThumbProximal", "LeftThumbIntermediate",
                                         "LeftThumbDistal", NULL});
    assert_same_walk(unity, person, 1);
    sinew_model *models[] = {person, unreal, mixamo, unity};
    for (int i = 0; i < SN_COUNT(models); i++)
        sinew_model_destroy(models[i]);
}

/* As a clip of the engine's does, it sets a joint's local rotation outright. */
TEST(a_local_rotation_bends_a_joint_the_engines_way) {
    static const struct {
        sinew_engine engine;
        const char *joint, *end;
        vec3 axis, wanted;
    } bends[] = {{SINEW_FOR_MIXAMO, "mixamorig:LeftForeArm", "mixamorig:LeftHand", {0, 0, 1}, {0, 0, 1}},
                 {SINEW_FOR_MIXAMO, "mixamorig:RightArm", "mixamorig:RightHand", {1, 0, 0}, {0, -1, 0}},
                 {SINEW_FOR_MIXAMO, "mixamorig:RightLeg", "mixamorig:RightFoot", {-1, 0, 0}, {0, 0, -1}},
                 {SINEW_FOR_UNREAL, "calf_l", "foot_l", {0, 0, -1}, {0, 0, -1}},
                 {SINEW_FOR_UNREAL, "calf_r", "foot_r", {0, 0, -1}, {0, 0, -1}},
                 {SINEW_FOR_VRM, "leftThumbProximal", "leftThumbDistal", {0, -1, 0}, {-1, 0, 1}}};
    sinew_model *person = test_figure(SINEW_FIGURE_HUMAN, 0.25f, true);
    for (int i = 0; i < SN_COUNT(bends); i++) {
        sinew_model *model = conformed(person, bends[i].engine);
        model->nodes[joint_named(model, bends[i].joint)].local.rotation = quat_axis_angle(bends[i].axis, SN_PIF / 2);
        assert_at_most(degrees_between(model, bends[i].joint, bends[i].end, bends[i].wanted), 2);
        sinew_model_destroy(model);
    }
    sinew_model_destroy(person);
}

TEST(ik_bones_follow_in_old_and_new_clips_and_in_a_new_rest_pose) {
    sinew_model *person = walking_person(), *model = conformed(person, SINEW_FOR_UNREAL);
    assert_at_most(degrees_between(model, "upperarm_r", "lowerarm_r", v3(-0.576f, -0.817f, 0.023f)), 0.2);
    assert_ok(sinew_add_motion(model, "run", NULL, test_report()));
    assert_ok(sinew_model_set_rest_pose(model, NULL, test_report()));
    const char *const pairs[][2] = {{"ik_foot_l", "foot_l"}, {"ik_hand_gun", "hand_r"}, {"ik_hand_l", "hand_l"}};
    for (int clip = -1; clip < 2; clip++) {
        for (int i = 0; i < SN_COUNT(pairs); i++) {
            affine bone = world_at(model, joint_named(model, pairs[i][0]), clip, key_time(model));
            affine followed = world_at(model, joint_named(model, pairs[i][1]), clip, key_time(model));
            for (int c = 0; c < 4; c++)
                assert_at_most(v3_distance(affine_column(&bone, c), affine_column(&followed, c)), 0.02);
        }
    }
    sinew_model_destroy(model);
    sinew_model_destroy(person);
}

TEST(a_figure_in_centimetres_with_z_up_is_stood_up_with_its_props) {
    sinew_model *person = walking_person(), *lying;
    int prop = person->node_count;
    require(sn_model_new_node(person, "Head", joint_named(person, "LeftHand")));
    person->nodes[prop].mesh = sn_model_copy_mesh(person, 0);
    person->nodes[prop].local.scale = v3(0.01f, 0.02f, -0.01f);
    assert_ok(sinew_model_clone(person, &lying, test_report()));
    lying->nodes[joint_named(lying, "Root")].parent = lying->node_count;
    sn_model_new_node(lying, "Armature", -1)->local =
        (transform){{500, 0, 0}, quat_axis_angle(v3(1, 0, 0), SN_PIF / 2), {100, 100, 100}};
    sinew_model *model = conformed(lying, SINEW_FOR_GODOT);
    require(test_warned("scaled by 1e-2"));
    assert_string_equal(model->nodes[prop].name, "Head_mesh");
    assert_same_walk(model, person, 1);
    for (int node = 0; node < model->node_count; node++)
        assert_at_most(v3_distance(model->nodes[node].local.scale, v3(1, 1, 1)), 0);
    sinew_model_destroy(model);
    sinew_model_destroy(lying);
    sinew_model_destroy(person);
}

TEST(a_height_alone_scales_any_model) {
    sinew_model *person = walking_person(), *model;
    vec3 low, high;
    assert_ok(sinew_model_bounds(person, &low, &high, test_report()));
    assert_ok(sinew_model_clone(person, &model, test_report()));
    sinew_conform_options options = {sizeof options, SINEW_FOR_NONE, 2 * (high.y - low.y), NULL};
    assert_ok(sinew_model_conform(model, &options, test_report()));
    assert_same_walk(model, person, 2);
    sinew_model_destroy(model);
    sinew_model_destroy(person);
}

TEST(a_twist_bone_gets_its_name_and_goes_on_twisting) {
    sinew_model *person = test_figure(SINEW_FIGURE_HUMAN, 0.25f, true);
    int twist =
        sn_model_add_helper(person, &(sn_helper){joint_named(person, "LeftHand"), SN_HELPER_TWIST, 0.5f, {0, 0, 0, 1}});
    sinew_model *model = conformed(person, SINEW_FOR_UNREAL);
    assert_string_equal(model->nodes[twist].name, "lowerarm_twist_01_l");
    sn_helper helper;
    assert_ok(sn_node_get_helper(model, twist, &helper, test_report()));
    transform hand = model->nodes[helper.source].local;
    assert_at_most(quat_angle(model->nodes[twist].local.rotation), 1e-4);
    hand.rotation = quat_mul(quat_axis_angle(v3(1, 0, 0), 1), hand.rotation);
    assert_near(quat_angle(sn_helper_pose(&helper, hand).rotation), 0.5, 1e-3);
    sinew_model_destroy(model);
    sinew_model_destroy(person);
}

/* A new joint near `parent`, which takes over the weights of the joint `weighted`. */
static void add_corrective(sinew_model *model, const char *name, const char *parent, const char *weighted,
                           vec3 offset) {
    int old = joint_named(model, weighted), node = model->node_count;
    sn_model_new_node(model, name, joint_named(model, parent))->local.translation = offset;
    affine world = world_at(model, node, -1, 0);
    for (int j = 0; j < model->skins[0].joint_count; j++) {
        if (model->skins[0].joints[j] == old) {
            model->skins[0].joints[j] = node;
            sn_affine_invert(&world, &model->skins[0].inverse_binds[j]);
        }
    }
}

/* On the real mannequin the thigh and the calf have no weights of their own. */
TEST(the_mannequins_corrective_bones_are_not_taken_for_its_leg) {
    sinew_model *person = test_figure(SINEW_FIGURE_HUMAN, 0.25f, true), *model = conformed(person, SINEW_FOR_UNREAL);
    add_corrective(model, "thigh_twist_01_l", "thigh_l", "thigh_l", v3(-0.15f, 0, 0));
    add_corrective(model, "calf_correctiveRoot_l", "calf_l", "ik_foot_l", v3(0, 0, 0));
    add_corrective(model, "calf_kneeBack_l", "calf_correctiveRoot_l", "calf_l", v3(0.002f, 0.05f, 0));
    add_corrective(model, "ankle_bck_l", "foot_l", "ik_foot_r", v3(0, 0.03f, 0));
    add_corrective(model, "ankle_fwd_l", "foot_l", "ik_hand_l", v3(0, -0.04f, 0));
    assert_int_equal(sinew_model_find_joint(model, "LeftLowerLeg"), joint_named(model, "calf_l"));
    assert_int_equal(sinew_model_find_joint(model, "LeftToes"), joint_named(model, "ball_l"));
    sinew_model_destroy(model);
    sinew_model_destroy(person);
}

static sinew_status conform_to_unreal(sinew_model *model) {
    return sinew_model_conform(
        model, &(sinew_conform_options){sizeof(sinew_conform_options), SINEW_FOR_UNREAL, 0, NULL}, test_report());
}

TEST(what_is_no_humanoid_is_refused) {
    sinew_model *dog = test_figure(SINEW_FIGURE_DOG, 0.25f, true),
                *bare = test_figure(SINEW_FIGURE_HUMAN, 0.25f, false);
    assert_fails(conform_to_unreal(dog), SINEW_ERROR_INPUT, "only a humanoid");
    assert_fails(conform_to_unreal(bare), SINEW_ERROR_INPUT, "has no rig");
    sinew_conform_options options = {sizeof options, (sinew_engine)99, 0, NULL};
    assert_fails(sinew_model_conform(dog, &options, test_report()), SINEW_ERROR_ARGUMENT, "an engine");
    sinew_model_destroy(dog);
    sinew_model_destroy(bare);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clips_move_the_skin_as_before_and_a_second_time_changes_nothing),
        cmocka_unit_test(each_engine_gets_its_tree),
        cmocka_unit_test(a_local_rotation_bends_a_joint_the_engines_way),
        cmocka_unit_test(ik_bones_follow_in_old_and_new_clips_and_in_a_new_rest_pose),
        cmocka_unit_test(a_figure_in_centimetres_with_z_up_is_stood_up_with_its_props),
        cmocka_unit_test(a_height_alone_scales_any_model),
        cmocka_unit_test(a_twist_bone_gets_its_name_and_goes_on_twisting),
        cmocka_unit_test(the_mannequins_corrective_bones_are_not_taken_for_its_leg),
        cmocka_unit_test(what_is_no_humanoid_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
