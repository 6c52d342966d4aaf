/* The default method: a network shares each vertex out among the bones near it.
 *
 * Its cues come from heat diffusion (Baran and Popovic 2007), from the thickness of the flesh and from the mesh's
 * parts. A short diffusion then makes the weights smooth, whatever the network said, the layers follow the body, and
 * what is hard is made rigid. */
#include "weights/cues.h"
#include "weights/hard.h"
#include "weights/limbs.h"

#define SMOOTHING 0.25f /* The width of the last diffusion, as a share of the distance to the bone. */
#define FAINT 0.02f     /* Of a vertex's heaviest weight: what is less fades out. */

typedef struct network_task {
    const sn_heat_survey *survey;
    float *codes;
    float *scratch; /* For each worker. */
} network_task;

static void trim(float *row, int bone_count) {
    float heaviest = 0;
    for (int j = 0; j < bone_count; j++)
        heaviest = maxf(heaviest, row[j]);
    for (int j = 0; j < bone_count; j++)
        row[j] = clampf(3 * (row[j] - FAINT * heaviest), 0, row[j]);
    sn_row_normalize(row, bone_count);
}

static void run_network_range(void *context, int begin, int end, int worker) {
    const network_task *d = context;
    const sn_binding *b = d->survey->physique->binding;
    for (int v = begin; v < end; v++) {
        sn_candidates candidates;
        float shares[SN_CANDIDATES];
        sn_cues_describe(d->survey, v, d->scratch + (size_t)worker * cues_scratch_size(b), &candidates);
        sn_network_share(sn_trained_network(), d->codes, &candidates, shares);
        for (int k = 0; k < candidates.count; k++)
            binding_row(b, b->field, v)[candidates.bones[k]] = shares[k];
    }
}

static sinew_status run_network(const sn_physique *physique) {
    sn_binding *b = physique->binding;
    const sinew_job *job = b->options->job;
    int count = b->proxy.mesh.vertex_count;
    sn_heat_survey survey;
    SN_TRY(sn_heat_survey_make(physique, &survey));
    SN_TRY(sn_progress(job, "solving for weights", 0.4f, b->report));
    SN_TRY(sn_field_make(b, &b->field));
    network_task d = {&survey, sn_survey_codes(&survey),
                      SN_RAW(b->pool, float, (size_t)sn_job_workers(job) * cues_scratch_size(b))};
    double *pulls = SN_RAW(b->pool, double, count);
    if (b->pool->failed)
        return SN_NO_MEMORY(b->report);
    sn_parallel_for(job, count, 512, run_network_range, &d);
    sn_pool_free(b->pool, survey.sharp);
    sn_pool_free(b->pool, survey.broad);
    for (int v = 0; v < count; v++)
        pulls[v] = physique->laplacian.masses[v] / squaref(SMOOTHING * clampf(survey.nearest[v], 0.002f, 0.15f));
    return sn_diffuse(b, &physique->laplacian.matrix, pulls, b->field);
}

sinew_status sn_bind_auto(sn_binding *b) {
    SN_TRY(sn_binding_relief(b));
    if (!sn_arms_keep_apart(b->relief, b->relief->physique))
        return SN_NO_MEMORY(b->report);
    SN_TRY(run_network(b->relief->physique));
    SN_TRY(sn_layers_follow(b->relief->physique));
    SN_TRY(sn_skulls_stiffen(b->relief));
    SN_TRY(sn_props_stiffen(b->relief));
    SN_TRY(sn_split_parts_mend(b->relief));
    for (int v = 0; v < b->proxy.mesh.vertex_count; v++)
        trim(binding_row(b, b->field, v), b->bone_count);
    return SINEW_OK;
}
