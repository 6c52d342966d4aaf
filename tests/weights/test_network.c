/* The library finds the cues that its network was trained on, and computes what the trainer does from them.
 * Where this fails after a change to the cues, train again: see train/weights. */
#include <jansson.h>

#include "support/test.h"
#include "weights/cues.h"

static void compare(const json_t *probe, const char *key, const float *got, int count, double tolerance) {
    const json_t *wanted = json_object_get(probe, key);
    assert_int_equal(json_array_size(wanted), count);
    for (int i = 0; i < count; i++)
        if (!(fabs(got[i] - json_number_value(json_array_get(wanted, (size_t)i))) <= tolerance))
            test_fail(__FILE__, __LINE__, "%s[%d] is %g, and was %g in training", key, i, got[i],
                      json_number_value(json_array_get(wanted, (size_t)i)));
}

static sinew_status compare_probes(sn_binding *b, void *context) {
    const json_t *probes = context;
    sn_physique physique;
    sn_heat_survey survey;
    SN_TRY(sn_physique_measure(b, &physique));
    SN_TRY(sn_heat_survey_make(&physique, &survey));
    float *codes = sn_survey_codes(&survey), *scratch = SN_NEW(b->pool, float, cues_scratch_size(b));
    require(codes && scratch && json_array_size(probes) > 20);
    for (size_t i = 0; i < json_array_size(probes); i++) {
        const json_t *probe = json_array_get(probes, i);
        sn_candidates candidates;
        float bones[SN_CANDIDATES] = {0}, shares[SN_CANDIDATES];
        sn_cues_describe(&survey, (int)json_integer_value(json_object_get(probe, "vertex")), scratch, &candidates);
        for (int k = 0; k < candidates.count; k++)
            bones[k] = (float)candidates.bones[k];
        compare(probe, "bones", bones, candidates.count, 0);
        compare(probe, "cues", candidates.cues[0], SN_PAIR_CUES, 0.005);
        compare(probe, "bone_cues", survey.bones[candidates.bones[0]].cues, SN_BONE_CUES, 0.005);
        sn_network_share(sn_trained_network(), codes, &candidates, shares);
        compare(probe, "shares", shares, candidates.count, 0.002);
    }
    return SINEW_ERROR_CANCELLED;
}

TEST(cues_and_shares_are_the_trainers) {
    sinew_model *model;
    json_t *probes = json_loads(test_read(test_fixture("weights-probe.json"), NULL), 0, NULL);
    assert_ok(sinew_model_load(test_fixture("weights-probe.glb"), NULL, &model, test_report()));
    assert_int_equal(sn_bind_with(model, NULL, compare_probes, probes, test_report()), SINEW_ERROR_CANCELLED);
    sinew_model_destroy(model);
    json_decref(probes);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(cues_and_shares_are_the_trainers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
