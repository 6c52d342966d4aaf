/* Weights from one model to another, after Abdrashitov et al., "Robust Skin Weights Transfer via Weight Inpainting",
 * 2023. A point that lies along the source copies it. The rest, such as a skirt between the legs, is filled in smoothly
 * from those that do, with the nearest surface as only a faint pull, so that a piece with no match is weighted too. */
#include <sinew/weights_edit.h>

#include "base/sized.h"
#include "geometry/laplacian.h"
#include "geometry/rays.h"
#include "job/job.h"
#include "weights/edit/adopt.h"

/* In shares of the source's size. */
#define TOUCHING 0.004f  /* So near that it matches whichever way it faces. */
#define ALONGSIDE 0.025f /* Near enough if it faces the same way. */
#define FILL_REACH 0.25f /* How far a match outweighs the nearest surface. */
#define SAME_PLACE 0.02f /* Between two joints. */
#define ELSEWHERE 0.05f  /* Between two joints of one name. */
#define SAME_WAY 0.82f   /* The cosine of 35 degrees. */

typedef struct transfer {
    sn_skinned from, to;
    int *partners; /* For each node of the source, the model's joint that takes its weight, or -1. */
    sn_rays rays;
    /* An entry a point of the model. */
    vec3 *normals;
    sn_blend *blends;
    float *gaps;
    bool *matched;
} transfer;

static bool is_joint(const sn_skinned *skinned, int node) {
    for (int s = 0; node >= 0 && s < skinned->skin_count; s++)
        if (skinned->skins[s].joint_of[node] >= 0)
            return true;
    return false;
}

static float joint_gap(const transfer *t, int source_node, int node) {
    return v3_distance(affine_origin(&t->from.frame.worlds[source_node]), affine_origin(&t->to.frame.worlds[node])) /
           t->from.size;
}

/* Names such as Bone.004 mean different things in different rigs. A namesake that stands elsewhere gives way to a joint
 * that stands in the right place, and is refused if it also hangs from another part of the tree. */
static int check_namesake(const sinew_model *model, const transfer *t, int node, int namesake, int above) {
    if (joint_gap(t, node, namesake) < ELSEWHERE)
        return namesake;
    int nearest = -1;
    for (int i = 0; i < model->node_count; i++) {
        int other = t->to.frame.order[i];
        if (joint_gap(t, node, other) < (nearest < 0 ? SAME_PLACE : joint_gap(t, node, nearest)) &&
            is_joint(&t->to, other))
            nearest = other;
    }
    return nearest >= 0 ? nearest : above < 0 || sn_node_is_under(model, namesake, above) ? namesake : -1;
}

/* A joint that the model lacks hands its weight to its nearest ancestor. */
static sinew_status pair_by_name(const sinew_model *model, const sinew_model *source, transfer *t,
                                 sinew_report *report) {
    enum { MISPLACED, LACKING }; /* Joints with a false namesake, and with none. */
    int paired = 0;
    int counts[2] = {0, 0};
    const char *examples[2] = {"", ""};
    for (int i = 0; i < source->node_count; i++) {
        int node = t->from.frame.order[i];
        int parent = source->nodes[node].parent;
        int above = parent < 0 ? -1 : t->partners[parent];
        int namesake = sinew_model_find_node(model, source->nodes[node].name);
        namesake = is_joint(&t->to, namesake) ? namesake : -1;
        int partner = namesake < 0 ? -1 : check_namesake(model, t, node, namesake, above);
        t->partners[node] = partner >= 0 ? partner : above;
        paired += namesake >= 0;
        int fault = namesake < 0 ? LACKING : MISPLACED;
        if ((namesake < 0 || partner != namesake) && is_joint(&t->from, node) && counts[fault]++ == 0)
            examples[fault] = source->nodes[node].name ? source->nodes[node].name : "";
    }
    if (counts[MISPLACED] > 0)
        sn_warn_repaired(
            report,
            "%s: %d joints, such as \"%s\", are in another place than those of the same name in %s, and are paired "
            "by their places instead",
            sn_model_label(model), counts[MISPLACED], examples[MISPLACED], sn_model_label(source));
    if (counts[LACKING] > 0 && paired > 0)
        sn_warn_dropped(report, "%s: it lacks %d joints of %s, such as \"%s\"; their weights go to their parents",
                        sn_model_label(model), counts[LACKING], sn_model_label(source), examples[LACKING]);
    if (paired == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: none of its joints bears the name of one of %s",
                       sn_model_label(model), sn_model_label(source));
    return SINEW_OK;
}

static void copy_nearest(void *context, int begin, int end, int worker) {
    (void)worker;
    transfer *t = context;
    const sn_trimesh *source = &t->from.points.mesh;
    for (int p = begin; p < end; p++) {
        sn_hit hit;
        sn_blend found = {0};
        if (!sn_rays_closest(&t->rays, t->to.points.mesh.positions[p], INFINITY, NULL, NULL, &hit))
            continue;
        for (int k = 0; k < 3; k++)
            sn_skinned_add_vertex(&t->from, t->from.first_twin[source->triangles[hit.triangle][k]], hit.corners[k],
                                  &found);
        for (int i = 0; i < found.count; i++)
            if (t->partners[found.nodes[i]] >= 0)
                sn_blend_add(&t->blends[p], t->partners[found.nodes[i]], found.weights[i]);
        sn_blend_fit(&t->blends[p], SN_BLEND_CAPACITY, 1);
        float facing = fabsf(v3_dot(v3_unit(t->normals[p]), v3_unit(trimesh_cross(source, hit.triangle))));
        t->gaps[p] = hit.distance / t->from.size;
        t->matched[p] = t->blends[p].count > 0 && t->gaps[p] < (facing > SAME_WAY ? ALONGSIDE : TOUCHING);
    }
}

/* Solves (L + pull) w = pull * nearest for each joint, where a match pulls so hard that it stays. */
static sinew_status fill_in(transfer *t, sn_pool *pool, sinew_report *report) {
    enum { BATCH = 8 };
    int count = t->to.points.mesh.vertex_count;
    int nodes = t->to.node_count;
    sn_laplacian laplacian;
    sn_factor factor;
    double *pulls = SN_NEW(pool, double, count);
    double *values = SN_NEW(pool, double, ((size_t)count * BATCH));
    sn_blend *filled = SN_NEW(pool, sn_blend, count);
    if (pool->failed || !sn_laplacian_make(&t->to.points.mesh, pool, &laplacian))
        return SN_NO_MEMORY(report);
    for (int p = 0; p < count; p++) {
        pulls[p] = t->matched[p] ? 1e6 : 1e-9 + laplacian.masses[p] / squaref(FILL_REACH * t->from.size);
        *sn_sparse_at(&laplacian.matrix, p, p) += pulls[p];
    }
    SN_TRY(sn_factor_make(&laplacian.matrix, pool, &factor, report));
    for (int first = 0; first < nodes; first += BATCH) {
        bool any = false;
        for (size_t p = 0; p < (size_t)count; p++)
            for (int k = 0; k < BATCH; k++)
                any |= (values[p * BATCH + k] = pulls[p] * sn_blend_weight(&t->blends[p], first + k)) > 0;
        if (any)
            sn_factor_solve(&factor, values, BATCH);
        for (size_t p = 0; any && p < (size_t)count; p++)
            for (int k = 0; k < BATCH; k++)
                sn_blend_add(&filled[p], first + k, (float)values[p * BATCH + k]);
    }
    for (int p = 0; p < count; p++)
        t->blends[p] = t->matched[p] ? t->blends[p] : filled[p];
    return SINEW_OK;
}

static sinew_status transfer_points(transfer *t, const sinew_transfer_options *options, sn_pool *pool, float *mean_gap,
                                    sinew_report *report) {
    const sn_trimesh *mesh = &t->to.points.mesh;
    t->normals = SN_NEW(pool, vec3, mesh->vertex_count);
    t->blends = SN_NEW(pool, sn_blend, mesh->vertex_count);
    t->gaps = SN_NEW(pool, float, mesh->vertex_count);
    t->matched = SN_NEW(pool, bool, mesh->vertex_count);
    if (pool->failed)
        return SN_NO_MEMORY(report);
    for (int i = 0; i < 3 * mesh->triangle_count; i++) {
        vec3 *normal = &t->normals[mesh->triangles[i / 3][i % 3]];
        vec3 face = trimesh_cross(mesh, i / 3);
        *normal = v3_madd(*normal, face, v3_dot(*normal, face) < 0 ? -1 : 1); /* Faces may be wound either way. */
    }
    SN_TRY(sn_rays_make(&t->from.points.mesh, &pool->allocator, &t->rays, report));
    sn_parallel_for(options->job, mesh->vertex_count, 2048, copy_nearest, t);
    sn_rays_release(&t->rays);
    SN_TRY(sn_progress(options->job, "transferring weights", 0.5f, report));

    bool all_matched = true;
    for (int p = 0; p < mesh->vertex_count; p++) {
        all_matched &= t->matched[p];
        *mean_gap += t->gaps[p] / (float)mesh->vertex_count;
    }
    if (!all_matched)
        SN_TRY(fill_in(t, pool, report));
    for (int p = 0; p < mesh->vertex_count; p++) {
        sn_blend_fit(&t->blends[p], options->max_influences, 1);
        sn_skinned_set_point(&t->to, p, &t->blends[p]);
    }
    return SINEW_OK;
}

static sinew_status transfer_model(sinew_model *model, const sinew_model *source, const sinew_transfer_options *options,
                                   sn_pool *pool, sinew_report *report) {
    transfer t = {.partners = SN_NEW(pool, int, source->node_count)};
    if (!t.partners)
        return SN_NO_MEMORY(report);
    SN_TRY(sn_skinned_make(source, pool, &t.from, report));
    if (t.from.points.mesh.triangle_count == 0 || t.from.most_influences == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: it has no weighted triangle to copy from",
                       sn_model_label(source));
    bool adopts = model->skin_count == 0;
    if (adopts)
        SN_TRY(sn_adopt_skeleton(model, source, &t.from.frame, t.partners, pool, report));
    SN_TRY(sn_skinned_make(model, pool, &t.to, report));
    if (adopts) {
        /* Its meshes were baked into the source's bind space, whichever way the copied default pose would stand them.
         */
        t.to.frame.placements[0] = affine_identity();
        for (int i = 0; i < source->node_count; i++)
            if (t.partners[i] >= 0)
                t.to.frame.worlds[t.partners[i]] = t.from.frame.worlds[i];
        if (!sn_surface_update(model, &t.to.frame, &t.to.surface))
            return SN_NO_MEMORY(report);
        for (int p = 0; p < t.to.points.mesh.vertex_count; p++)
            t.to.points.mesh.positions[p] = t.to.surface.positions[t.to.first_twin[p]];
    } else {
        SN_TRY(pair_by_name(model, source, &t, report));
    }

    float mean_gap = 0;
    SN_TRY(transfer_points(&t, options, pool, &mean_gap, report));
    if (mean_gap > 0.1f)
        sn_warn_doubtful(report,
                         "%s: it lies %.0f%% of the size away from %s on average; are they in one place, at one scale?",
                         sn_model_label(model), 100 * mean_gap, sn_model_label(source));
    return sn_skinned_write(&t.to, model, report);
}

sinew_status sinew_transfer_weights(sinew_model *model, const sinew_model *source,
                                    const sinew_transfer_options *options, sinew_report *report) {
    sinew_transfer_options chosen = SINEW_TRANSFER_OPTIONS_INIT;
    sized_copy(&chosen, options);
    if (!source || chosen.max_influences < 1 || chosen.max_influences > 8)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a transfer needs a source and 1 to 8 influences");
    sinew_model *draft;
    SN_TRY(sinew_model_clone(model, &draft, report));
    sn_pool pool = sn_model_scratch(model);
    sinew_status status = transfer_model(draft, source, &chosen, &pool, report);
    sn_pool_release(&pool);
    return sn_model_commit(model, draft, status);
}
