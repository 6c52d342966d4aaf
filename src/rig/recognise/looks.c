#include "rig/recognise/looks.h"

#include <assert.h>

#include "job/job.h"

/* The landmarks whose hints the network reads, in its order. */
static const int HINTED[SN_SURVEY_HINTS] = {SN_MARK_HEAD, SN_MARK_ARM + SN_LIMB_END,
                                            SN_MARK_ARM + SN_LIMB_END + SN_MARK_RIGHT_SIDE, SN_MARK_LEG + SN_LIMB_END,
                                            SN_MARK_LEG + SN_LIMB_END + SN_MARK_RIGHT_SIDE};

sn_looker *sn_looker_make(const sn_shape *shape, const sn_prior *prior, const sinew_job *job, sn_pool *pool) {
    sn_looker *looker = SN_RAW(pool, sn_looker, 1);
    if (!looker)
        return NULL;
    looker->prior = prior;
    looker->job = job;
    looker->looks_taken = 0;
    looker->network = sn_recogniser_unpack(pool);
    for (int k = 0; k < SN_LOOKS_AT_ONCE; k++)
        looker->looks[k].scratch = sn_recogniser_scratch_make(pool);
    sn_volume_input mesh = sn_shape_voxel_input(shape, shape->positions);
    return !pool->failed && sn_survey_make(&mesh, pool, &looker->survey) ? looker : NULL;
}

affine sn_upright_frame(vec3 up, vec3 forward) {
    up = v3_unit_or(up, v3(0, 1, 0));
    forward = v3_unit_or(v3_reject(forward, up), v3_perpendicular(up));
    return affine_from_columns(v3_cross(up, forward), up, forward, v3(0, 0, 0));
}

vec3 sn_look_vector(const sn_look *look, vec3 vector) {
    return affine_vector(&look->frame, look->mirrored ? v3(-vector.x, vector.y, vector.z) : vector);
}

static void take_looks(void *context, int begin, int end, int worker) {
    (void)worker;
    sn_looker *looker = context;
    for (int k = begin; k < end; k++) {
        sn_look *look = &looker->looks[k];
        sn_view view = {.plan = look->plan};
        for (int axis = 0; axis < 3; axis++)
            v3_store(view.turn.m[axis], sn_look_vector(look, v3_axis(axis)));
        for (int h = 0; h < SN_SURVEY_HINTS; h++) {
            int mark = look->mirrored ? mark_twin(HINTED[h]) : HINTED[h];
            view.hinted[h] = looker->prior->pinned[mark];
            view.hints[h] = looker->prior->pins[mark];
        }
        sn_survey_spread(&looker->survey, looker->looks_taken + k, look->places);
        sn_survey_look(&looker->survey, look->places, &view, &look->patches);
        sn_recogniser_run(looker->network, &look->patches, look->scratch, &look->output);
    }
}

void sn_looker_look(sn_looker *looker, int count) {
    assert(count <= SN_LOOKS_AT_ONCE);
    sn_parallel_for(looker->job, count, 1, take_looks, looker);
    looker->looks_taken += count;
}
