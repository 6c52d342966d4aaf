#include <stdio.h>
#include <string.h>

#include "bodies.h"
#include "model/json.h"
#include "model/model.h"

static sinew_roles *find(const sinew_model *model, bool ignore_names) {
    sinew_roles_options options = SINEW_ROLES_OPTIONS_INIT;
    options.ignore_names = ignore_names;
    sinew_roles *roles;
    assert_ok(sinew_roles_from_model(model, &options, &roles, test_report()));
    return roles;
}

static bool is_limb(const char *role) {
    return strstr(role, "Arm") || strstr(role, "Leg") || strstr(role, "Hand") || strstr(role, "Foot");
}

/* Returns how many roles went to another joint. */
static int count_misses(const char *title, const body *b, bool ignore_names) {
    sinew_roles *roles = find(b->model, ignore_names);
    int misses = sinew_roles_body(roles) != SINEW_BODY_HUMANOID;
    for (int node = 0; node < b->model->node_count; node++) {
        int found = sinew_roles_joint(roles, b->roles[node]);
        if (*b->roles[node] && (!ignore_names || is_limb(b->roles[node])) && found != node) {
            print_error("%s: %s went to %s\n", title, b->roles[node], found < 0 ? "none" : b->model->nodes[found].name);
            misses++;
        }
    }
    sinew_roles_destroy(roles);
    return misses;
}

TEST(every_convention_is_read_from_its_names) {
    int misses = 0;
    for (int i = 0; i < convention_count; i++) {
        body b = body_make(&conventions[i], NULL);
        misses += count_misses(conventions[i].title, &b, false);
        for (int node = 0; node < b.model->node_count; node++)
            for (char *c = b.model->nodes[node].name; *c; c++)
                *c = (char)(*c == '_' ? ' ' : *c >= 'A' && *c <= 'Z' ? *c + 32 : *c);
        misses += count_misses(conventions[i].title, &b, false);
        sinew_model_destroy(b.model);
    }
    assert_int_equal(misses, 0);
}

TEST(without_names_the_shape_tells_the_limbs_whatever_the_axes) {
    const quat ups[] = {quat_identity(), quat_axis_angle(v3(1, 0, 0), SN_PIF / 2), quat_axis_angle(v3(0, 1, 0), 2.5f)};
    int misses = 0;
    for (int i = 0; i < convention_count; i++) {
        for (int u = 0; u < SN_COUNT(ups); u++) {
            body b = body_make(&conventions[i], NULL);
            scramble_axes(b.model, (uint64_t)u);
            put_under(b.model, (transform){{1, 2, 3}, ups[u], {100, 100, 100}});
            misses += count_misses(conventions[i].title, &b, true);
            sinew_model_destroy(b.model);
        }
    }
    assert_int_equal(misses, 0);
}

TEST(a_quadruped_is_told_with_names_and_without) {
    sinew_model *dog = builtin(SINEW_BODY_QUADRUPED, "walk");
    for (int ignore = 0; ignore < 2; ignore++) {
        sinew_roles *roles = find(dog, ignore);
        assert_int_equal(sinew_roles_body(roles), SINEW_BODY_QUADRUPED);
        const char *const names[] = {"Hips",          "Tail",          "LeftUpperArm", "RightHand",
                                     "LeftFrontToes", "RightLowerLeg", "LeftToes"};
        for (int i = 0; i < SN_COUNT(names); i++)
            assert_int_equal(sinew_roles_joint(roles, names[i]), sinew_model_find_node(dog, names[i]));
        sinew_roles_destroy(roles);
    }
    sinew_model_destroy(dog);
}

TEST(what_is_no_body_keeps_the_roles_that_its_names_tell) {
    body b = body_make(&(convention){"bird", "L", "R",
                                     "hips 0 30 0, -head 0 34 20, -thigh_% 4 28 0, --shin_% 4 15 -3, ---foot_% 4 2 0"},
                       NULL);
    sinew_roles *roles = find(b.model, false);
    assert_int_equal(sinew_roles_body(roles), SINEW_BODY_OTHER);
    assert_int_equal(sinew_roles_joint(roles, "leftfoot"), sinew_model_find_node(b.model, "foot_L"));
    assert_int_equal(sinew_roles_joint(roles, "LeftHand"), -1);
    assert_int_equal(sinew_roles_joint(roles, "Wing"), -1);
    sinew_roles_destroy(roles);
    sinew_model_destroy(b.model);
}

TEST(corrections_win_and_are_checked) {
    body b = body_named("smpl");
    int hand = sinew_model_find_node(b.model, "left_hand");
    sinew_roles_options options = SINEW_ROLES_OPTIONS_INIT;
    options.given = (const sinew_role[]){{"LeftHand", hand}, {"Neck", -1}}, options.given_count = 2;
    sinew_roles *roles;
    assert_ok(sinew_roles_from_model(b.model, &options, &roles, test_report()));
    assert_int_equal(sinew_roles_joint(roles, "LeftHand"), hand);
    assert_int_equal(sinew_roles_joint(roles, "Neck"), -1);
    assert_int_equal(sinew_roles_joint(roles, "RightHand"), sinew_model_find_node(b.model, "right_wrist"));
    sinew_roles_destroy(roles);

    options.given = (const sinew_role[]){{"LeftHand", hand}, {"Paw", 1}};
    assert_fails(sinew_roles_from_model(b.model, &options, &roles, test_report()), SINEW_ERROR_INPUT,
                 "\"Paw\" is no role");
    options.given = (const sinew_role[]){{"LeftHand", hand}, {"Head", hand}};
    assert_fails(sinew_roles_from_model(b.model, &options, &roles, test_report()), SINEW_ERROR_INPUT, "cannot be both");
    options.given = (const sinew_role[]){{"LeftHand", hand}, {"Head", 999}};
    assert_fails(sinew_roles_from_model(b.model, &options, &roles, test_report()), SINEW_ERROR_ARGUMENT,
                 "no joint 999");
    assert_null(roles);
    sinew_model_destroy(b.model);
}

TEST(a_vrm_file_names_its_own_bones) {
    body b = body_named("vrm");
    int bust = sinew_model_find_node(b.model, "J_Sec_L_Bust1");
    for (int version = 0; version < 2; version++) {
        json_t *bones = version ? json_pack("{s{si}}", "leftThumbProximal", "node", bust)
                                : json_pack("[{sssi}]", "bone", "leftThumbIntermediate", "node", bust);
        sn_extension_drop(b.model->carried, "VRM");
        require(sn_extension_set(&b.model->carried, version ? "VRMC_vrm" : "VRM",
                                 json_pack("{s{so}}", "humanoid", "humanBones", bones)));
        sinew_roles *roles = find(b.model, false);
        assert_int_equal(sinew_roles_joint(roles, "LeftThumbProximal"), bust);
        sinew_roles_destroy(roles);
    }
    sinew_model_destroy(b.model);
}

/* The limbs that the names give must be those that the shape gives. */
TEST(the_corpus_has_the_same_limbs_without_its_names) {
    static const struct {
        const char *file;
        sinew_body body;
        const char *left_foot;
    } cases[] = {{"characters/kaykit_barbarian.glb", SINEW_BODY_HUMANOID, "foot.l"},
                 {"characters/quaternius_platformer.glb", SINEW_BODY_HUMANOID, "Foot.L"},
                 {"characters/sketchfab_lumberjack.glb", SINEW_BODY_HUMANOID, "DEF-foot.L_027"},
                 {"characters/m2m_human_bunny.glb", SINEW_BODY_HUMANOID, "foot_l"},
                 {"characters/quaternius_triceratops.glb", SINEW_BODY_QUADRUPED, "BackFoot.L"},
                 {"characters/quaternius_wolf.glb", SINEW_BODY_QUADRUPED, "BackLowerLeg.L"},
                 {"characters/khronos_fox.glb", SINEW_BODY_QUADRUPED, "b_LeftFoot01_017"},
                 {"motion/rokoko_dance.bvh", SINEW_BODY_HUMANOID, "LeftFoot"},
                 {"motion/cmu_jumping_jacks.bvh", SINEW_BODY_HUMANOID, "LeftAnkle"},
                 {"motion/fair_zombie_walk.bvh", SINEW_BODY_HUMANOID, "LeftFoot"}};
    for (int i = 0; i < SN_COUNT(cases); i++) {
        sinew_model *model;
        assert_ok(sinew_model_load(test_corpus(cases[i].file), NULL, &model, test_report()));
        sinew_roles *named = find(model, false), *shaped = find(model, true);
        assert_int_equal(sinew_roles_body(shaped), cases[i].body);
        assert_int_equal(sinew_roles_joint(named, "LeftFoot"), sinew_model_find_node(model, cases[i].left_foot));
        int count;
        const sinew_role *list = sinew_roles_list(named, &count);
        for (int k = 0; k < count; k++)
            require(!is_limb(list[k].name) || sinew_roles_joint(shaped, list[k].name) == list[k].joint);
        sinew_roles_destroy(named), sinew_roles_destroy(shaped), sinew_model_destroy(model);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_convention_is_read_from_its_names),
        cmocka_unit_test(without_names_the_shape_tells_the_limbs_whatever_the_axes),
        cmocka_unit_test(a_quadruped_is_told_with_names_and_without),
        cmocka_unit_test(what_is_no_body_keeps_the_roles_that_its_names_tell),
        cmocka_unit_test(corrections_win_and_are_checked),
        cmocka_unit_test(a_vrm_file_names_its_own_bones),
        cmocka_unit_test(the_corpus_has_the_same_limbs_without_its_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
