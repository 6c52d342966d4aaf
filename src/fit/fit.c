/* The alternating solver. Momentum on the bones follows Ang and Gillis, "Accelerating Nonnegative Matrix Factorization
 * Algorithms Using Extrapolation", 2019. */
#include "fit/simplex.h"

#include <string.h>

bool sn_fit_make(const sn_examples *examples, int capacity, int max_influences, const sinew_job *job, sn_pool *pool,
                 sn_fit *fit) {
    enum { BONES_AT_ONCE = LANES > 4 ? LANES : 4 }; /* The weights' step reads whole lanes of bones, and fours. */
    size_t padded = ((size_t)capacity + BONES_AT_ONCE - 1) / BONES_AT_ONCE * BONES_AT_ONCE;
    size_t blocks = (size_t)examples->blocks;
    *fit = (sn_fit){.examples = examples, .job = job, .capacity = capacity, .max_influences = max_influences};
    fit->bones = SN_NEW(pool, lane_affine, padded * blocks);
    fit->earlier_bones = SN_NEW(pool, lane_affine, padded * blocks);
    fit->gradients = SN_RAW(pool, lane_affine, padded * blocks);
    fit->skin = SN_NEW(pool, sn_carriers, examples->vertex_count);
    fit->earlier_skin = SN_RAW(pool, sn_carriers, examples->vertex_count);
    fit->errors = SN_NEW(pool, float, examples->vertex_count);
    fit->gaps = SN_NEW(pool, lanes, padded * padded / LANES * 10);
    fit->moments = sn_pool_new(pool, padded * padded, sizeof *fit->moments);
    fit->work_size = blocks * 12 + padded / LANES * SIMPLEX_POOL;
    fit->work = SN_RAW(pool, lanes, (size_t)sn_job_workers(job) * fit->work_size);
    return !pool->failed;
}

void sn_fit_copy(sn_fit *to, const sn_fit *from) {
    const sn_examples *examples = from->examples;
    to->bone_count = from->bone_count;
    to->fixed_count = from->fixed_count;
    to->error = from->error;
    memcpy(to->bones, from->bones, (size_t)from->bone_count * (size_t)examples->blocks * sizeof *to->bones);
    memcpy(to->skin, from->skin, (size_t)examples->vertex_count * sizeof *to->skin);
    memcpy(to->errors, from->errors, (size_t)examples->vertex_count * sizeof *to->errors);
}

int sn_fit_grain(const sn_fit *fit, int count, int grain) {
    bool worth_threads = (size_t)fit->examples->vertex_count * (size_t)(fit->examples->blocks + 4) > 50000;
    return worth_threads ? grain : maxi(count, 1);
}

void sn_fit_refine(sn_fit *fit, int iterations, int scan_period) {
    double before = INFINITY;
    float streak = 0;
    for (int i = 0; i < iterations; i++) {
        bool last = i == iterations - 1;
        sn_fit_bones(fit, fit->links ? 24 : 3);
        sn_fit_extrapolate(fit, last || i == 0 ? 0 : minf(streak / (streak + 1.5f), 0.92f));
        sn_fit_weights(fit, i % scan_period == 0);
        streak = fit->error > before && !fit->links && !fit->neighbors ? 0 : streak + 1;
        before = fit->error;
    }
}
