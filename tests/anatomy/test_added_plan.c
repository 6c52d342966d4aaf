/* A plan that is only this data and one row of the table is rigged, known again, and moves. tests.cmake adds the row.
 */
#include "anatomy/plans/chains.h"
#include "support/test.h"

#define PADDLER ((sinew_template)100) /* Clear of the library's own numbers. */

static const sn_plan_chain chains[] = {{SN_SPINE_OF(4)},
                                       {SN_NECK_OF(2)},
                                       {SN_ONE_HEAD},
                                       {SN_TAIL_OF(6)},
                                       {SN_LIMB_PAIR(SN_CHAIN_FIN, SN_ON_SPINE_END), SN_NUMBERED("Paddle", 2, 2)}};

const sn_body_plan test_added_plan = {.kind = PADDLER,
                                      .name = "paddler",
                                      .seen_as = SINEW_TEMPLATE_FISH,
                                      .moves_as = SINEW_TEMPLATE_FISH,
                                      .chains = chains,
                                      .chain_count = SN_COUNT(chains)};

static sinew_model *make_fish(bool skeleton) {
    sinew_figure_options options = SINEW_FIGURE_OPTIONS_INIT;
    options.figure = SINEW_FIGURE_FISH;
    options.detail = 0.25f;
    options.skeleton = skeleton;
    sinew_model *model;
    assert_ok(sinew_figure_create(&options, &model, test_report()));
    return model;
}

static void assert_plan(const sinew_model *model, sinew_template plan, const char *role) {
    sinew_roles *roles;
    assert_ok(sinew_roles_from_model(model, NULL, &roles, test_report()));
    assert_int_equal(sinew_roles_plan(roles), plan);
    assert_true(sinew_roles_joint(roles, role) >= 0);
    sinew_roles_destroy(roles);
}

TEST(an_added_plan_is_rigged_known_and_moved) {
    sinew_model *model = make_fish(false);
    sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
    options.kind = PADDLER;
    assert_ok(sinew_rig(model, &options, NULL, test_report()));
    assert_plan(model, PADDLER, "RightPaddle2");
    assert_string_equal(sinew_template_name(PADDLER), "paddler");
    assert_ok(sinew_add_motion(model, "swim", NULL, test_report()));
    assert_int_equal(sinew_model_find_clip(model, "swim"), 0);
    sinew_model_destroy(model);
}

TEST(an_older_plan_keeps_its_skeletons) {
    sinew_model *model = make_fish(true);
    assert_plan(model, SINEW_TEMPLATE_FISH, "RightFin1");
    sinew_model_destroy(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_added_plan_is_rigged_known_and_moved),
                                       cmocka_unit_test(an_older_plan_keeps_its_skeletons)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
