/* Soft tissue in a model: its settings, in the extension SINEW_tissue. The lattice is built from them when wanted, so
 * that it never lags behind an edit of the mesh or the weights. */
#include "anatomy/traits.h"
#include "base/sized.h"
#include "model/secondary.h"
#include "simulate/lattice.h"

#define BONY_STIFFNESS 100.0f /* Times that of flesh, for a head, a hand or a foot. It swings ten times as fast. */

static bool has_weighted_triangles(const sinew_model *model) {
    for (const sn_node *node = model->nodes; node != SN_PAST(model->nodes, model->node_count); node++)
        for (int p = 0; node->mesh >= 0 && node->skin >= 0 && p < model->meshes[node->mesh].primitive_count; p++) {
            const sn_primitive *primitive = &model->meshes[node->mesh].primitives[p];
            if (primitive->topology == SINEW_TRIANGLES && primitive->index_count > 0 && primitive->influence_count > 0)
                return true;
        }
    return false;
}

static sinew_status check_model(const sinew_model *model, sinew_report *report) {
    if (!has_weighted_triangles(model))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: soft tissue needs a skinned mesh", sn_model_label(model));
    return SINEW_OK;
}

sinew_status sinew_model_set_tissue(sinew_model *model, const sinew_tissue_options *options, sinew_report *report) {
    sinew_tissue_options chosen = SINEW_TISSUE_OPTIONS_INIT;
    sized_copy(&chosen, options);
    if (!model || !sn_tissue_in_range(&chosen, model->node_count))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "no model is given, or the tissue's " SN_TISSUE_RANGES " is out of range");
    SN_TRY(check_model(model, report));
    return sn_tissue_write(model, &chosen, report);
}

static sinew_status make_tissue(const sinew_model *model, const sinew_job *job, sn_pool *pool, sinew_tissue *tissue,
                                sinew_report *report) {
    sinew_tissue_options options;
    float *stiffness = SN_NEW(pool, float, model->node_count);
    bool *bony = SN_NEW(pool, bool, model->node_count);
    if (pool->failed)
        return SN_NO_MEMORY(report);
    SN_TRY(sn_tissue_read(model, stiffness, &options, report));
    SN_TRY(check_model(model, report));

    sn_skinned_body body;
    SN_TRY(sn_skinned_body_make(model, pool, &body, report));
    for (int i = 0; i < model->node_count; i++) {
        int node = body.bind.order[i], parent = model->nodes[node].parent;
        bony[node] = body.is_joint[node] &&
                     ((parent >= 0 && bony[parent]) || sn_name_has_trait(model->nodes[node].name, SN_TRAIT_BONY));
        if (stiffness[node] == 0)
            stiffness[node] = bony[node] ? BONY_STIFFNESS : 1;
    }
    return sn_lattice_build(&body, &options, job, pool, tissue, report);
}

sinew_status sinew_tissue_from_model(const sinew_model *model, const sinew_job *job, sinew_tissue **tissue,
                                     sinew_report *report) {
    if (!model || !tissue)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model and a place for its tissue are needed");
    *tissue = NULL;
    if (!sn_model_has_tissue(model))
        return SINEW_OK;
    sn_pool pool = sn_model_scratch(model), scratch = pool;
    if (!(*tissue = SN_NEW(&pool, sinew_tissue, 1)))
        return SN_NO_MEMORY(report);
    (*tissue)->pool = pool;
    sinew_status status = make_tissue(model, job, &scratch, *tissue, report);
    sn_pool_release(&scratch);
    if (status != SINEW_OK) {
        sinew_tissue_destroy(*tissue);
        *tissue = NULL;
    }
    return status;
}
