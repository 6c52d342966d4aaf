/* Saving as .vrm and .vrma. tests/web/vrm.sh has three-vrm load and play the same kinds of file. */
#include <stdlib.h>
#include <string.h>

#include "model/json.h"
#include "model/vrm.h"
#include "people.h"
#include "support/changes.h"

static sinew_model *saved_as(const sinew_model *model, const char *name, const sinew_save_options *options) {
    sinew_model *back;
    sinew_report_clear(test_report());
    assert_ok(sinew_model_save(model, test_scratch(name), options, test_report()));
    assert_ok(sinew_model_load(test_scratch(name), NULL, &back, test_report()));
    return back;
}

/* A member of an extension, by a path such as "VRMC_vrm/meta/authors/0"; or NULL. */
static json_t *at(const sinew_model *model, const char *path) {
    json_t *value = carried_member(model->carried, "extensions");
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        value = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
                                     : json_object_getn(value, path, length);
    }
    return value;
}

static void add_bone(sinew_model *model, const char *name, const char *parent, vec3 offset) {
    sn_node *node = sn_model_new_node(model, name, joint_named(model, parent));
    require(node);
    node->local.translation = offset;
}

/* A humanoid of the fewest bones, with one triangle, eyes, two morph targets, a swinging braid and a clip. */
static sinew_model *doll(void) {
    sinew_model *model;
    assert_ok(sinew_model_load(test_fixture("io/doll.gltf"), NULL, &model, test_report()));
    return model;
}

TEST(a_humanoid_becomes_an_avatar_in_a_t_pose) {
    sinew_model *person = walking_person();
    sinew_save_options options = SINEW_SAVE_OPTIONS_INIT;
    options.author = "Zoë";
    sinew_model *avatar = saved_as(person, "Ada.vrm", &options);
    assert_int_equal(sinew_report_warning_count(test_report()), 0);
    assert_string_equal(json_string_value(at(avatar, "VRMC_vrm/meta/name")), "Ada");
    assert_string_equal(json_string_value(at(avatar, "VRMC_vrm/meta/authors/0")), "Zoë");
    require(json_is_false(at(avatar, "VRMC_vrm/meta/allowRedistribution")));
    assert_int_equal(json_object_size(at(avatar, "VRMC_vrm/humanoid/humanBones")), 51);
    assert_int_equal(sn_vrm_find_bone(avatar, "leftThumbMetacarpal"), joint_named(avatar, "LeftThumbMetacarpal"));
    assert_at_most(degrees_between(avatar, "RightUpperArm", "RightHand", v3(-1, 0, 0)), 0.1);
    assert_at_most(degrees_between(avatar, "LeftLittleProximal", "LeftLittleDistal", v3(1, 0, 0)), 0.1);
    require(!at(avatar, "VRMC_vrm/lookAt") && !at(avatar, "VRMC_vrm/expressions") && !at(avatar, "VRMC_springBone"));
    sinew_model_destroy(avatar);
    sinew_model_destroy(person);
}

TEST(a_face_and_springs_come_along_and_saving_again_changes_nothing) {
    sinew_model *model = doll();
    sinew_model *avatar = saved_as(model, "doll.vrm", NULL);
    require(test_warned("Unknown"));
    assert_string_equal(json_string_value(at(avatar, "VRMC_vrm/lookAt/type")), "bone");
    assert_near(json_number_value(at(avatar, "VRMC_vrm/lookAt/offsetFromHeadBone/2")), 0.08, 1e-4);
    assert_int_equal(json_array_size(at(avatar, "VRMC_vrm/expressions/preset/blink/morphTargetBinds")), 2);
    assert_int_equal(json_integer_value(at(avatar, "VRMC_vrm/expressions/preset/blinkRight/morphTargetBinds/0/index")),
                     1);
    require(at(avatar, "VRMC_vrm/expressions/custom/eyeBlinkLeft"));
    /* The braid's last bone was turned, and its tail must still hang below it. */
    int tail = (int)json_integer_value(at(avatar, "VRMC_springBone/springs/0/joints/2/node"));
    assert_at_most(v3_distance(avatar->nodes[tail].local.translation, v3(0, -0.2f, 0)), 1e-4);
    require(at(avatar, "VRMC_springBone/colliders/0/shape/capsule/radius"));

    sinew_model_destroy(saved_as(avatar, "again.vrm", NULL));
    assert_int_equal(sinew_report_warning_count(test_report()), 0);
    assert_int_equal(test_run("cmp doll.vrm again.vrm"), 0);
    sinew_model_destroy(avatar);
    sinew_model_destroy(model);
}

TEST(an_avatar_whose_rules_a_command_broke_is_repaired_or_named) {
    sinew_model *model = doll(), *avatar = saved_as(model, "doll.vrm", NULL);
    assert_ok(sinew_model_set_rest_pose(
        avatar, &(sinew_rest_pose_options){sizeof(sinew_rest_pose_options), SINEW_REST_A, NULL}, test_report()));
    sinew_model_destroy(saved_as(avatar, "broken.glb", NULL));
    require(test_warned("no valid VRM, as it must stand in a T pose"));
    sinew_model *repaired = saved_as(avatar, "repaired.vrm", NULL);
    require(test_warned("brought back"));
    assert_at_most(degrees_between(repaired, "LeftUpperArm", "LeftHand", v3(1, 0, 0)), 0.1);
    assert_string_equal(json_string_value(at(repaired, "VRMC_vrm/meta/name")), "doll");

    for (int j = 0; j < repaired->skins[0].joint_count; j++) {
        repaired->skins[0].joints[j] = repaired->node_count;
        require(sn_model_new_node(repaired, NULL, -1));
    }
    sinew_model_destroy(saved_as(repaired, "detached.vrm", NULL));
    require(test_warned("no longer moves any skin"));
    sinew_model_destroy(repaired);
    sinew_model_destroy(avatar);
    sinew_model_destroy(model);
}

TEST(a_vrm_0_keeps_its_version_and_faces_back) {
    sinew_model *model = walking_person();
    add_bone(model, "OldHead", "Root", v3(0, 1, 0));
    require(sn_extension_set(&model->carried, "VRM",
                             json_pack("{s{si} s{s[{ss si sb}]}}", "firstPerson", "firstPersonBone",
                                       model->node_count - 1, "humanoid", "humanBones", "bone", "hips", "node",
                                       joint_named(model, "Hips"), "useDefaultValues", true)));
    sinew_model *avatar = saved_as(model, "old.vrm", NULL);
    require(!at(avatar, "VRMC_vrm") && json_is_true(at(avatar, "VRM/humanoid/humanBones/0/useDefaultValues")));
    assert_int_equal(json_integer_value(at(avatar, "VRM/firstPerson/firstPersonBone")), joint_named(avatar, "Head"));
    assert_int_equal(sn_vrm_find_bone(avatar, "leftThumbIntermediate"), joint_named(avatar, "LeftThumbProximal"));
    assert_at_most(degrees_between(avatar, "LeftUpperArm", "LeftHand", v3(-1, 0, 0)), 0.1);
    for (int node = 0; node < avatar->node_count; node++)
        assert_at_most(quat_angle(avatar->nodes[node].local.rotation), 0);
    vec3 before = place_at(model, "LeftHand", 0, key_time(model));
    assert_at_most(v3_distance(place_at(avatar, "LeftHand", 0, key_time(model)), v3(-before.x, before.y, -before.z)),
                   1e-3);
    sinew_model_destroy(avatar);
    sinew_model_destroy(model);
}

TEST(an_animation_holds_the_humanoid_alone_and_is_read_by_its_table) {
    sinew_model *person = walking_person(), *animation = saved_as(person, "walk.vrma", NULL);
    assert_int_equal(sinew_report_warning_count(test_report()), 0);
    require(animation->mesh_count == 0 && animation->node_count == 51 && !at(animation, "VRMC_vrm"));
    for (const sn_channel *c = animation->clips->channels;
         c < animation->clips->channels + animation->clips->channel_count; c++)
        require(c->property == SINEW_ROTATION || c->node == sn_vrm_find_bone(animation, "hips"));
    float time = key_time(person);
    assert_at_most(v3_distance(place_at(animation, "rightHand", 0, time), place_at(person, "RightHand", 0, time)),
                   1e-3);

    int thumb = joint_named(animation, "leftThumbDistal");
    require(sn_vrm_set_bone(animation, "leftIndexDistal", thumb));
    require(sn_vrm_set_bone(animation, "leftThumbDistal", joint_named(animation, "leftIndexDistal")));
    assert_int_equal(sinew_model_find_joint(animation, "LeftIndexDistal"), thumb);
    sinew_model_destroy(animation);
    sinew_model_destroy(person);
}

TEST(a_capture_without_a_mesh_is_an_animation_and_no_avatar) {
    sinew_model *person = walking_person(), *capture = saved_as(person, "walk.bvh", NULL);
    sinew_model *animation = saved_as(capture, "capture.vrma", NULL);
    float time = key_time(person);
    assert_near(place_at(animation, "leftFoot", 0, time).y, place_at(person, "LeftFoot", 0, time).y, 0.03);
    assert_fails(sinew_model_save(capture, test_scratch("no.vrm"), NULL, test_report()), SINEW_ERROR_INPUT, ".vrma");
    sinew_model_destroy(animation);
    sinew_model_destroy(capture);
    sinew_model_destroy(person);
}

TEST(what_cannot_be_a_vrm_is_refused) {
    sinew_model *dog = test_figure(SINEW_FIGURE_DOG, 0.25f, true);
    assert_fails(sinew_model_save(dog, test_scratch("dog.vrm"), NULL, test_report()), SINEW_ERROR_INPUT,
                 "only a humanoid");
    assert_fails(sinew_model_save(dog, test_scratch("dog.vrma"), NULL, test_report()), SINEW_ERROR_INPUT, "no clip");
    assert_int_not_equal(test_run("ls dog.vrm"), 0);
    sinew_model_destroy(dog);
}

static bool discard(void *user, const char *path, const void *bytes, size_t count) {
    (void)user;
    (void)path;
    return bytes && count > 0;
}

static sinew_status save_nowhere(const sinew_model *model, const char *name) {
    sinew_save_options options = SINEW_SAVE_OPTIONS_INIT;
    options.write_file = discard;
    sinew_report_clear(test_report());
    return sinew_model_save(model, name, &options, test_report());
}

static sinew_status save_avatar(sinew_model *model) { return save_nowhere(model, "a.vrm"); }
static sinew_status save_animation(sinew_model *model) { return save_nowhere(model, "a.vrma"); }

TEST(each_allocation_may_fail) {
    sinew_model *model = doll();
    test_change_without_memory(model, save_avatar);
    test_change_without_memory(model, save_animation);
    sinew_model_destroy(model);
}

/* Whatever loads of a damaged file gives an avatar and an animation, or an error that is no crash. */
TEST(cut_and_changed_files_give_a_result_or_an_error) {
    sinew_model *model = doll();
    const char *const names[] = {"damaged.vrm", "damaged.vrma"};
    uint64_t seed = 11;
    int saved = 0;
    for (int i = 0; i < SN_COUNT(names); i++) {
        sinew_model_destroy(saved_as(model, names[i], NULL));
        size_t size;
        char *bytes = (char *)test_read(test_scratch(names[i]), &size);
        sinew_model *read;
        require(size > 50);
        for (size_t cut = 0; cut < size; cut += size / 50)
            assert_int_equal(sinew_model_load_memory(bytes, cut, names[i], NULL, &read, NULL), SINEW_ERROR_INPUT);
        for (int left = getenv("SINEW_TEST_LONG") ? 5000 : 120; left > 0;) {
            seed = seed * 6364136223846793005u + 1442695040888963407u;
            char *digit = &bytes[(seed >> 20) % size], old = *digit;
            if (old < '0' || old > '9')
                continue;
            *digit = (char)('0' + (seed >> 56) % 10);
            if (sinew_model_load_memory(bytes, size, names[i], NULL, &read, NULL) == SINEW_OK)
                saved += (save_avatar(read) == SINEW_OK) + (save_animation(read) == SINEW_OK);
            sinew_model_destroy(read);
            *digit = old;
            left--;
        }
    }
    assert_in_range(saved, 50, INT32_MAX);
    sinew_model_destroy(model);
}

TEST(a_new_height_reaches_the_spring_bones_of_both_versions) {
    sinew_model *model = doll();
    int head = joint_named(model, "Head");
    json_t *old = json_pack("{s{si s{sf sf sf}} s{s[{si s[{s{sf sf sf} sf}]}] s[{s[i] sf}]}}", "firstPerson",
                            "firstPersonBone", head, "firstPersonBoneOffset", "x", 0.0, "y", 0.06, "z", 0.0,
                            "secondaryAnimation", "colliderGroups", "node", head, "colliders", "offset", "x", 0.0, "y",
                            0.1, "z", -0.02, "radius", 0.09, "boneGroups", "bones", head, "hitRadius", 0.02);
    require(sn_extension_set(&model->carried, "VRM", old));
    require(sn_extension_set(&model->carried, "VRMC_springBone",
                             json_pack("{s[{s[{si sf}]}]}", "springs", "joints", "node", head, "hitRadius", 0.02)));
    float before = place_at(model, "Head", -1, 0).y;
    sinew_conform_options options = SINEW_CONFORM_OPTIONS_INIT;
    options.engine = SINEW_FOR_NONE;
    options.height = 10;
    assert_ok(sinew_model_conform(model, &options, test_report()));
    double scale = place_at(model, "Head", -1, 0).y / before;
    require(scale > 2);
    static const struct {
        const char *path;
        double value;
    } lengths[] = {{"VRM/firstPerson/firstPersonBoneOffset/y", 0.06},
                   {"VRM/secondaryAnimation/colliderGroups/0/colliders/0/offset/z", -0.02},
                   {"VRM/secondaryAnimation/colliderGroups/0/colliders/0/radius", 0.09},
                   {"VRM/secondaryAnimation/boneGroups/0/hitRadius", 0.02},
                   {"VRMC_springBone/springs/0/joints/0/hitRadius", 0.02}};
    for (int i = 0; i < SN_COUNT(lengths); i++)
        assert_near(json_number_value(at(model, lengths[i].path)) / scale, lengths[i].value, 1e-5);
    sinew_model_destroy(model);
}

TEST(a_vrm_0_keeps_its_colliders_in_place_when_its_bones_lose_their_rotations) {
    sinew_model *model = walking_person();
    /* Its +Z, which is glTF's -Z, points along the world's -X. */
    add_bone(model, "Pin", "Head", v3(0, 0, 0));
    int pin = model->node_count - 1;
    model->nodes[pin].local.rotation = quat_axis_angle(v3(0, 1, 0), SN_PIF / 2);
    require(sn_extension_set(&model->carried, "VRM",
                             json_pack("{s{s[{si s[{s{sf sf sf}}]}]}}", "secondaryAnimation", "colliderGroups", "node",
                                       pin, "colliders", "offset", "x", 0.0, "y", 0.0, "z", 0.1)));
    sinew_model *avatar = saved_as(model, "old.vrm", NULL);
    /* The avatar has turned to face -Z. */
    assert_near(json_number_value(at(avatar, "VRM/secondaryAnimation/colliderGroups/0/colliders/0/offset/x")), 0.1,
                1e-3);
    sinew_model_destroy(avatar);
    sinew_model_destroy(model);
}

TEST(an_animation_keeps_its_events) {
    sinew_model *person = walking_person();
    assert_ok(sinew_model_add_event(person, 0, 0, "wink", test_report()));
    sinew_model *animation = saved_as(person, "walk.vrma", NULL);
    sinew_event event;
    bool found = false;
    for (int i = 0; sinew_model_get_event(animation, 0, i, &event); i++)
        found |= strcmp(event.name, "wink") == 0;
    require(found);
    sinew_model_destroy(animation);
    sinew_model_destroy(person);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_humanoid_becomes_an_avatar_in_a_t_pose),
        cmocka_unit_test(a_face_and_springs_come_along_and_saving_again_changes_nothing),
        cmocka_unit_test(an_avatar_whose_rules_a_command_broke_is_repaired_or_named),
        cmocka_unit_test(a_vrm_0_keeps_its_version_and_faces_back),
        cmocka_unit_test(an_animation_holds_the_humanoid_alone_and_is_read_by_its_table),
        cmocka_unit_test(a_capture_without_a_mesh_is_an_animation_and_no_avatar),
        cmocka_unit_test(what_cannot_be_a_vrm_is_refused),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(cut_and_changed_files_give_a_result_or_an_error),
        cmocka_unit_test(a_new_height_reaches_the_spring_bones_of_both_versions),
        cmocka_unit_test(a_vrm_0_keeps_its_colliders_in_place_when_its_bones_lose_their_rotations),
        cmocka_unit_test(an_animation_keeps_its_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
