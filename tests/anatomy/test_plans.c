#include "anatomy/plan.h"
#include "anatomy/traits.h"
#include "rig/creature.h"
#include "support/test.h"

static void assert_name(sinew_template kind, sn_chain_kind chain, sn_plan_joint at, int count, const char *expected) {
    char name[SN_NAME_SIZE];
    sn_plan_joint_name(sn_body_plan_chain(sn_body_plan_of(kind), chain), at.side, at.repeat, at.index, count, name);
    assert_string_equal(name, expected);
}

static void joints_and_tips_are_named(void **state) {
    (void)state;
    assert_name(SINEW_TEMPLATE_ARTHROPOD, SN_CHAIN_LEG, (sn_plan_joint){NULL, SN_RIGHT, 1, 2}, 3, "RightLegB3");
    assert_name(SINEW_TEMPLATE_ARTHROPOD, SN_CHAIN_LEG, (sn_plan_joint){NULL, SN_LEFT, 3, 3}, 3, "LeftLegDEnd");
    assert_name(SINEW_TEMPLATE_ARTHROPOD, SN_CHAIN_SPINE, (sn_plan_joint){.index = 1}, 2, "Chest");
    assert_name(SINEW_TEMPLATE_SERPENT, SN_CHAIN_TAIL, (sn_plan_joint){.index = 23}, 24, "Tail24");
    assert_name(SINEW_TEMPLATE_DRAGON, SN_CHAIN_FORELEG, (sn_plan_joint){.index = 5}, 5, "LeftFrontToesEnd");
    assert_name(SINEW_TEMPLATE_BIPED, SN_CHAIN_ARM, (sn_plan_joint){.index = 4}, 4, "LeftHandEnd");
    assert_name(SINEW_TEMPLATE_BIRD, SN_CHAIN_NECK, (sn_plan_joint){.index = 1}, 3, "Neck2");
    assert_name(SINEW_TEMPLATE_FISH, SN_CHAIN_DORSAL_FIN, (sn_plan_joint){.index = 0}, 1, "DorsalFin1");
}

static void every_name_is_read_back(void **state) {
    (void)state;
    int count = 0;
    for (const sn_body_plan *plan; (plan = sn_body_plan_at(count)); count++) {
        sinew_template kind;
        assert_true(sn_template_find(plan->name, &kind) && kind == plan->kind);
        for (const sn_plan_chain *chain = plan->chains; chain < plan->chains + plan->chain_count; chain++) {
            assert_ptr_equal(sn_body_plan_chain(plan, chain->kind), chain);
            int side = chain->paired ? SN_RIGHT : SN_NO_SIDE;
            int repeat = maxi(chain->most_repeats - 1, 0);
            for (int index = 0; index <= chain->most; index++) {
                char name[SN_NAME_SIZE];
                sn_plan_joint joint;
                sn_plan_joint_name(chain, side, repeat, index, chain->most, name);
                assert_int_equal(sn_plan_find_joint(plan, name, &joint), index < chain->most);
                assert_true(index == chain->most || (joint.chain == chain && joint.side == side &&
                                                     joint.repeat == repeat && joint.index == index));
            }
        }
    }
    assert_true(count >= 8);
    assert_null(sn_body_plan_of(SINEW_TEMPLATE_SHAPE));
}

/* What the rigger and the moves take for granted, so that a slip in a new plan is found here. */
static void every_plan_is_sound(void **state) {
    (void)state;
    enum { OTHER_TEMPLATES = 4 }; /* auto, chain, shape and custom. */
    int count = 0;
    for (const sn_body_plan *plan; (plan = sn_body_plan_at(count)); count++) {
        assert_int_equal(sinew_body_plan(count), plan->kind);
        assert_ptr_equal(sn_body_plan_of(plan->kind), plan);
        assert_int_equal(plan->seen_as == plan->kind, count < SN_KNOWN_PLANS);
        const sn_body_plan *seen = sn_body_plan_of(plan->seen_as);
        const sn_body_plan *moved = sn_body_plan_of(plan->moves_as);
        require(seen && seen->seen_as == seen->kind && moved && moved->moves_as == moved->kind);
        assert_non_null(sinew_plan_builtin_clip(plan->kind, 0, NULL));
        assert_true(plan->chains[0].kind == SN_CHAIN_SPINE && plan->chains[0].most >= 2);
        for (const sn_plan_chain *chain = plan->chains; chain < plan->chains + plan->chain_count; chain++) {
            assert_in_range(chain->least, 1, chain->most);
            int marks = sn_marks_of_chain(chain);
            /* These have a joint at each landmark. An arm has its collar bone too. */
            if (marks == SN_MARKS_JAW || marks == SN_MARKS_DORSAL_FIN || marks == SN_MARKS_LEG || marks == SN_MARKS_ARM)
                assert_at_most(chain->most, mark_chain(marks).count - (marks != SN_MARKS_ARM));
        }
    }
    assert_int_equal(sinew_body_plan(count), SINEW_TEMPLATE_AUTO);
    assert_true(sn_template_is_known((sinew_template)(count + OTHER_TEMPLATES - 1)));
    assert_false(sn_template_is_known((sinew_template)(count + OTHER_TEMPLATES)));
}

static void fingers_and_the_bones_of_a_vrm_are_known(void **state) {
    (void)state;
    assert_int_equal(sinew_role_finger_side("LeftThumbMetacarpal"), SN_LEFT);
    assert_int_equal(sinew_role_finger_side("rightLittleDistal"), SN_RIGHT);
    assert_int_equal(sinew_role_finger_side("RightShoulder"), -1);
    assert_int_equal(sinew_role_finger_side("LeftToes"), -1);
    assert_int_equal(sinew_role_finger_side(NULL), -1);
    assert_string_equal(sn_joint_name_from_vrm("leftThumbProximal", true), "LeftThumbMetacarpal");
    assert_string_equal(sn_joint_name_from_vrm("leftThumbProximal", false), "LeftThumbProximal");
    assert_string_equal(sn_joint_name_from_vrm("jaw", false), "Jaw");
    assert_string_equal(sn_joint_name_from_vrm("rightEye", true), "RightEye");
    assert_null(sn_joint_name_from_vrm("halo", false));
}

static void names_tell_traits_and_sides(void **state) {
    (void)state;
    assert_true(sn_name_has_trait("heelIK.l", SN_TRAIT_IK_TARGET));
    assert_false(sn_name_has_trait("spike", SN_TRAIT_IK_TARGET));
    assert_true(sn_name_has_trait("FOOTCONTROL", SN_TRAIT_HANDLE));
    assert_false(sn_name_has_trait(NULL, SN_TRAIT_HANDLE));
    assert_int_equal(sn_names_mirror("arm.R_12", "arm.L_7"), -1);
    assert_int_equal(sn_names_mirror("LeftArm", "RightLeg"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(joints_and_tips_are_named),
                                       cmocka_unit_test(every_name_is_read_back), cmocka_unit_test(every_plan_is_sound),
                                       cmocka_unit_test(fingers_and_the_bones_of_a_vrm_are_known),
                                       cmocka_unit_test(names_tell_traits_and_sides)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
