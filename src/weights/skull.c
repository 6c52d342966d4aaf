/* A smooth field cannot tell a chin from the throat beside it. The skull is found by a minimum cut instead: the
 * shortest ring, by preference in a crease, that keeps most of the head's weight above it. */

#include "geometry/min_cut.h"

#include <assert.h>

#include "weights/hard.h"

/* Skin with more of the head's weight than this leans towards the skull. An animal's head runs on into its neck. */
#define PERSON_WEIGHT 0.4f
#define ANIMAL_WEIGHT 0.7f
#define BORDER_SLACK 0.02f /* Of the size: how far the ring goes out of its way to keep such skin. */
#define FADE 0.35f         /* How far down the neck the skull's hold reaches, against the neck's radius. */

#define THINNEST_NECK 0.01f /* Of the size. The bounds of that radius, which rays measure badly under a chin. */
#define THICKEST_NECK 0.05f
#define PINNED 1e8       /* Far stiffer than the Laplacian, so that the skull's vertices stay at 1. */
#define FAINT_HOLD 0.05f /* A hold below about this is none, so that it does not reach the whole body. */

static float weight_on(const sn_binding *b, const bool *bones, int vertex) {
    float sum = 0;
    for (int j = 0; j < b->bone_count; j++)
        sum += bones[j] ? binding_row(b, b->field, vertex)[j] : 0;
    return sum;
}

/* `holds` is 1 on the skull, and falls off along the surface round it. */
static sinew_status fade_out(const sn_relief *r, int head, const bool *skull, sn_pool *pool, double *holds) {
    const sn_physique *p = r->physique;
    sn_sparse system = p->laplacian.matrix;
    int neck = sn_bone_before(p->binding, head);
    assert(neck >= 0);
    float width = FADE * clampf(p->stations[neck][SN_STATIONS - 1].radius, THINNEST_NECK, THICKEST_NECK);
    if (!(system.values = SN_COPY(pool, system.values, system.starts[system.size])))
        return SN_NO_MEMORY(p->binding->report);
    for (int v = 0; v < system.size; v++) {
        holds[v] = skull[v] ? PINNED : 0;
        *sn_sparse_at(&system, v, v) += holds[v] + p->laplacian.masses[v] / squaref(width) + 1e-9;
    }
    sn_factor factor;
    SN_TRY(sn_factor_make(&system, pool, &factor, p->binding->report));
    sn_factor_solve(&factor, holds, 1);
    return SINEW_OK;
}

static sinew_status stiffen_skull(const sn_relief *r, int head, sn_pool *pool) {
    const sn_binding *b = r->physique->binding;
    int count = r->graph.vertex_count;
    bool *bones = SN_RAW(pool, bool, b->bone_count);
    bool *skull = SN_RAW(pool, bool, count);
    float *gains = SN_RAW(pool, float, count);
    float *costs = SN_RAW(pool, float, r->graph.starts[count]);
    double *holds = SN_RAW(pool, double, count);
    if (pool->failed)
        return SN_NO_MEMORY(b->report);
    float least = sn_relief_is_upright(r) ? PERSON_WEIGHT : ANIMAL_WEIGHT;
    sn_flag_subtree(b, head, bones);
    for (int v = 0; v < count; v++) {
        float lean = weight_on(b, bones, v) - least;
        gains[v] =
            lean / (lean > 0 ? 1 - least : least) * (float)r->physique->laplacian.masses[v] / BORDER_SLACK - 1e-8f;
        for (int i = r->graph.starts[v]; i < r->graph.starts[v + 1]; i++)
            costs[i] = sn_border_cost(r, v, i);
    }
    if (!sn_min_cut(&r->graph, costs, gains, pool, skull))
        return SN_NO_MEMORY(b->report);
    SN_TRY(fade_out(r, head, skull, pool, holds));
    for (int v = 0; v < count; v++) {
        float *row = binding_row(b, b->field, v);
        float hold = skull[v] ? 1 : clampf((1 + FAINT_HOLD) * (float)holds[v] - FAINT_HOLD, 0, 1);
        for (int j = 0; hold > 0 && j < b->bone_count; j++)
            if (!bones[j]) {
                row[head] += hold * row[j];
                row[j] *= 1 - hold;
            }
    }
    return SINEW_OK;
}

static bool is_head(const sn_relief *r, int bone) {
    const sn_binding *b = r->physique->binding;
    if (!b->bones[bone].active || r->meanings[bone].helper || r->meanings[bone].word != SN_WORD_HEAD)
        return false;
    int above = sn_bone_before(b, bone);
    for (int j = above; j >= 0; j = sn_bone_before(b, j))
        if (r->meanings[j].word == SN_WORD_HEAD)
            return false;
    return above >= 0;
}

sinew_status sn_skulls_stiffen(const sn_relief *r) {
    enum { MOST_HEADS = 12 }; /* Each costs a solve. */
    const sn_binding *b = r->physique->binding;
    sinew_status status = SINEW_OK;
    for (int j = 0, heads = 0; j < b->bone_count && heads < MOST_HEADS && status == SINEW_OK; j++) {
        if (!is_head(r, j))
            continue;
        sn_pool scratch = sn_model_scratch(b->model);
        status = stiffen_skull(r, j, &scratch);
        sn_pool_release(&scratch);
        heads++;
    }
    return status;
}
