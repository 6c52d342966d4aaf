#include "anatomy/plan.h"
#include "base/sized.h"
#include "rig/armature.h"

static const float MOST_SQUARE = 1e30f;                      /* Of a direction's length, well within a float. */
static const float ALIKE_COSINE = 0.9f;                      /* Up and forward must be 26 degrees apart at least. */
static const float LEAST_HEIGHT = 1e-6f, MOST_HEIGHT = 1e6f; /* In metres. */

static bool is_direction(vec3 v) { return v3_is_finite(v) && v3_length2(v) < MOST_SQUARE; }

sinew_status sn_rig_options_read(const sinew_rig_options *given, sinew_rig_options *options, sinew_report *report) {
    *options = (sinew_rig_options)SINEW_RIG_OPTIONS_INIT;
    sized_copy(options, given);
    if (options->kind == SINEW_TEMPLATE_AUTO && options->custom)
        options->kind = SINEW_TEMPLATE_CUSTOM;
    if (!sn_template_is_known(options->kind) || (int)options->names < 0 || options->names > SINEW_NAMES_VRM)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "the template or the naming is not one that this release knows");
    if ((options->kind == SINEW_TEMPLATE_CUSTOM) != (options->custom && options->custom->joint_count))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "a custom template needs a skeleton with joints, and no other takes one");
    if (!is_direction(options->up) || !is_direction(options->forward) ||
        fabsf(v3_dot(v3_unit(options->up), v3_unit(options->forward))) > ALIKE_COSINE)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "up and forward must be finite, and differ in direction");
    if (!(options->height == 0 || (options->height >= LEAST_HEIGHT && options->height <= MOST_HEIGHT)))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "the height must be from a micrometre to 1000 km, or 0");
    if (options->rigid_count < 0 || (options->rigid_count && !options->rigid))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "the rigid names and their count do not agree");
    return SINEW_OK;
}

sinew_status sn_rig_check_bare(const sinew_model *model, const sinew_rig_options *options, sinew_report *report) {
    if (model->skin_count && !options->replace)
        return SN_FAIL(report, SINEW_ERROR_INPUT,
                       "%s: it already has a rig: `sinew skin` computes new weights for that skeleton, and --replace "
                       "drops it for a new one",
                       sn_model_label(model));
    return SINEW_OK;
}

sinew_template sinew_body_plan(int index) {
    const sn_body_plan *plan = sn_body_plan_at(index);
    return plan ? plan->kind : SINEW_TEMPLATE_AUTO;
}

const char *sinew_template_name(sinew_template kind) { return sn_template_name(kind); }
