/* Jacobson, Baran, Kavan, Popovic and Sorkine, "Fast Automatic Skinning Transformations", 2012: the set-up.
 *
 * The unknowns are the bones' maps, four numbers a bone for each world axis. Every term of the energy asks that some
 * combination of them equal some combination of the inputs, which are the clusters' axes and the handles' points. */
#include "runtime/subspace.h"

#include <string.h>

#include <sinew/handles.h>

#include "base/cholesky.h"
#include "base/sized.h"
#include "fit/weighted.h"
#include "geometry/laplacian.h"
#include "runtime/kernels.h"

#define HANDLE_STIFFNESS 1e7 /* Against a surface whose edges weigh about 1 each. */
#define JOINT_STIFFNESS 1.0

typedef struct equations {
    const sinew_model *model;
    sn_weighted weighted;
    sinew_subspace *subspace;
    int size;        /* Unknowns. */
    double *matrix;  /* [unknown][unknown] */
    double *sources; /* [input][unknown]; after the solve, `solved` has the maps that each input gives. */
    double *solved;
} equations;

/* A sparse combination of the unknowns. */
typedef struct combination {
    int count, bones[2 * FIT_MAX_INFLUENCES];
    double factors[2 * FIT_MAX_INFLUENCES][4];
} combination;

static void combine(combination *c, int bone, vec3 point, double w, double weight) {
    int at = 0;
    while (at < c->count && c->bones[at] != bone)
        at++;
    if (at == c->count) {
        c->count++;
        c->bones[at] = bone;
        memset(c->factors[at], 0, sizeof c->factors[at]);
    }
    c->factors[at][0] += weight * point.x;
    c->factors[at][1] += weight * point.y;
    c->factors[at][2] += weight * point.z;
    c->factors[at][3] += weight * w;
}

static void add_to_row(double *row, const combination *c, double weight) {
    for (int i = 0; i < c->count; i++)
        for (int k = 0; k < 4; k++)
            row[4 * c->bones[i] + k] += weight * c->factors[i][k];
}

static void add_square(equations *s, const combination *c, double weight) {
    for (int i = 0; i < c->count; i++)
        for (int k = 0; k < 4; k++)
            add_to_row(s->matrix + (4 * c->bones[i] + k) * s->size, c, weight * c->factors[i][k]);
}

/* The combination should be `edge`, turned by the cluster. */
static void add_turned(equations *s, const combination *c, int cluster, vec3 edge, double weight) {
    for (int a = 0; a < 3; a++)
        add_to_row(s->sources + (a * s->subspace->width + cluster) * s->size, c, weight * v3_at(edge, a));
}

static void add_edges(equations *s, const sn_sparse *laplacian, const int *clusters) {
    const sn_weighted *w = &s->weighted;
    for (int v = 0; v < laplacian->size; v++)
        for (int at = laplacian->starts[v]; at < laplacian->starts[v + 1] && laplacian->columns[at] < v; at++) {
            int other = laplacian->columns[at];
            if (w->skin[v].count == 0 || w->skin[other].count == 0)
                continue;
            combination c;
            c.count = 0;
            for (int i = 0; i < w->skin[v].count; i++)
                combine(&c, w->skin[v].bones[i], w->mesh.positions[v], 1, w->skin[v].weights[i]);
            for (int i = 0; i < w->skin[other].count; i++)
                combine(&c, w->skin[other].bones[i], w->mesh.positions[other], 1, -w->skin[other].weights[i]);
            vec3 edge = v3_sub(w->mesh.positions[v], w->mesh.positions[other]);
            double weight = fmin(-laplacian->values[at], 100);
            add_square(s, &c, weight);
            add_turned(s, &c, clusters[v], edge, weight / 2);
            add_turned(s, &c, clusters[other], edge, weight / 2);
        }
}

static vec3 unit_origin(const equations *s, int node) {
    return affine_point(&s->weighted.to_unit, affine_origin(&s->weighted.bind.worlds[node]));
}

/* The bone that a handle acts through: its own, or the nearest above it, or else the first under it. */
static int handle_bone(const equations *s, int node) {
    for (int bone = 0; s->weighted.carriers[node] < 0 && bone < s->weighted.bone_count; bone++)
        if (sn_node_is_under(s->model, s->weighted.nodes[bone], node))
            return bone;
    return s->weighted.carriers[node];
}

static int parent_bone(const equations *s, int bone) {
    int parent = s->model->nodes[s->weighted.nodes[bone]].parent;
    return parent < 0 ? -1 : s->weighted.carriers[parent];
}

/* What the surface leaves open: a flat part's thickness, and where a part goes that touches no other. `shares` has, for
 * each bone, the area of each cluster that it carries. */
static void add_anchors(equations *s, const double *shares, int cluster_count, int held_bone) {
    float peaks[FIT_MAX_BONES] = {0};
    for (const sn_carriers *skin = s->weighted.skin; skin < s->weighted.skin + s->weighted.mesh.vertex_count; skin++)
        for (int i = 0; i < skin->count; i++)
            peaks[skin->bones[i]] = maxf(peaks[skin->bones[i]], skin->weights[i]);
    for (int bone = 0; bone < s->weighted.bone_count; bone++) {
        const double *own = shares + bone * cluster_count;
        int cluster = 0, parent = parent_bone(s, bone);
        for (int g = 1; g < cluster_count; g++)
            cluster = own[g] > own[cluster] ? g : cluster;
        for (int a = 0; a < 3; a++) {
            combination c = {0};
            combine(&c, bone, v3_axis(a), 0, 1);
            add_square(s, &c, 0.01 * own[cluster] + 1e-9);
            add_turned(s, &c, cluster, v3_axis(a), 0.01 * own[cluster] + 1e-9);
        }
        /* A faint weight's joint has to stray from its parent to be of use. */
        combination c = {0};
        vec3 joint = unit_origin(s, s->weighted.nodes[bone]);
        combine(&c, bone, joint, 1, 1);
        combine(&c, parent >= 0 ? parent : held_bone, joint, 1, -1);
        add_square(s, &c, parent >= 0 && peaks[bone] > 0.25f ? JOINT_STIFFNESS : 1e-6);
    }
}

static void add_handles(equations *s, const sinew_handle *handles) {
    const sinew_subspace *subspace = s->subspace;
    for (int i = 0; i < subspace->point_count; i++) {
        const sn_subspace_point *point = &subspace->points[i];
        int node = handles[point->handle].joint, bone = handle_bone(s, node);
        /* The skin at a joint is carried by the bones on both sides of it, so both must bring it there. */
        int parent = s->weighted.nodes[bone] == node && v3_length2(point->local) == 0 ? parent_bone(s, bone) : -1;
        for (int side = 0; side < 1 + (parent >= 0); side++) {
            combination c = {0};
            double weight = side ? 30 * JOINT_STIFFNESS : HANDLE_STIFFNESS;
            combine(&c, side ? parent : bone, point->rest, 1, 1);
            add_square(s, &c, weight);
            add_to_row(s->sources + (3 * subspace->width + i) * s->size, &c, weight);
        }
    }
}

static double dot(const double *a, const double *b, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The matrix is packed in place, and becomes its factor. */
static bool solve_equations(equations *s) {
    int n = s->size;
    for (int i = 0; i < n; i++)
        memmove(s->matrix + sn_triangle_start(i), s->matrix + i * n, ((size_t)i + 1) * sizeof *s->matrix);
    if (!sn_cholesky_factor(s->matrix, n, 0))
        return false;
    for (int input = 0; input < s->subspace->input_count; input++) {
        memcpy(s->solved + input * n, s->sources + input * n, (size_t)n * sizeof *s->solved);
        sn_cholesky_solve(s->matrix, n, s->solved + input * n);
    }
    return true;
}

static void store_products(const equations *s) {
    sinew_subspace *subspace = s->subspace;
    for (int input = 0; input < subspace->input_count; input++) {
        const double *maps = s->solved + input * s->size;
        for (int m = 0; m < 3 * subspace->width; m++) {
            double value = dot(s->sources + m * s->size, maps, s->size);
            /* Subnormal floats would slow every solve. */
            subspace->to_covariances[input * 3 * subspace->width + m] = fabs(value) > 1e-18 ? (float)value : 0;
        }
        for (int k = 0; k < s->size; k++)
            subspace->to_maps[input * subspace->map_width + k] = fabs(maps[k]) > 1e-18 ? (float)maps[k] : 0;
    }
}

static sinew_status list_points(equations *s, const sinew_handle *handles, int count, sinew_report *report) {
    const sn_weighted *w = &s->weighted;
    sinew_subspace *subspace = s->subspace;
    for (int i = 0; i < count; i++) {
        int node = handles[i].joint;
        if (node < 0 || node >= s->model->node_count || (unsigned)handles[i].kind > SINEW_HANDLE_TRANSFORM)
            return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "handle %d: there is no node %d, or no such kind", i, node);
        if (handle_bone(s, node) < 0)
            return SN_FAIL(report, SINEW_ERROR_INPUT,
                           "%s: handle %d: neither \"%s\" nor a joint above or under it carries a vertex",
                           sn_model_label(s->model), i, s->model->nodes[node].name ? s->model->nodes[node].name : "");
        affine bind = affine_mul(&w->to_unit, &w->bind.worlds[node]);
        float reach = 0.25f / maxf(cbrtf(fabsf(affine_determinant(&bind))), 1e-12f);
        for (int k = 0; k < (handles[i].kind == SINEW_HANDLE_TRANSFORM ? 4 : 1); k++) {
            vec3 local = k == 0 ? v3(0, 0, 0) : v3_scale(v3_axis(k - 1), reach);
            subspace->points[subspace->point_count++] = (sn_subspace_point){i, local, affine_point(&bind, local)};
        }
    }
    for (int node = 0; node < s->model->node_count; node++)
        if (w->carriers[node] >= 0)
            subspace->joints[subspace->joint_count++] =
                (sn_subspace_joint){node, w->carriers[node], affine_mul(&w->to_unit, &w->bind.worlds[node])};
    return SINEW_OK;
}

static sinew_status set_up(equations *s, const sinew_subspace_options *options, sn_pool *pool, sinew_report *report) {
    const sn_weighted *w = &s->weighted;
    sinew_subspace *subspace = s->subspace;
    SN_TRY(sn_weighted_make(s->model, pool, &s->weighted, report));
    sinew_handle *handles = SN_NEW(pool, sinew_handle, options->handle_count);
    subspace->points = SN_NEW(&subspace->pool, sn_subspace_point, 4 * options->handle_count);
    subspace->joints = SN_NEW(&subspace->pool, sn_subspace_joint, s->model->node_count);
    if (!handles || subspace->pool.failed)
        return SN_NO_MEMORY(report);
    for (int i = 0; i < options->handle_count; i++)
        handles[i] = *(const sinew_handle *)array_at(options->handles, (size_t)i, sizeof *handles);
    SN_TRY(list_points(s, handles, options->handle_count, report));

    int cluster_count = options->cluster_count ? options->cluster_count : clampi(2 * w->bone_count, 16, 32);
    s->size = 4 * w->bone_count;
    subspace->size = w->size;
    subspace->kernels = sn_kernels_choose();
    subspace->width = whole_rows(cluster_count) * SN_ROW;
    subspace->input_count = 3 * subspace->width + subspace->point_count;
    subspace->map_width = (s->size + SN_SUBSPACE_BLOCK - 1) / SN_SUBSPACE_BLOCK * SN_SUBSPACE_BLOCK;
    subspace->to_covariances = SN_NEW(&subspace->pool, float, subspace->input_count * 3 * subspace->width);
    subspace->to_maps = SN_NEW(&subspace->pool, float, subspace->input_count * subspace->map_width);
    s->matrix = SN_NEW(pool, double, s->size * s->size);
    s->sources = SN_NEW(pool, double, subspace->input_count * s->size);
    s->solved = SN_NEW(pool, double, subspace->input_count * s->size);
    double *shares = SN_NEW(pool, double, w->bone_count *cluster_count);
    sn_laplacian laplacian;
    const int *clusters;
    if (pool->failed || subspace->pool.failed || !sn_laplacian_make(&w->mesh, pool, &laplacian) ||
        !(clusters = sn_cluster_vertices(w, laplacian.masses, cluster_count, pool)))
        return SN_NO_MEMORY(report);
    SN_TRY(sn_progress(options->job, "reducing the energy", 0.3f, report));
    for (int v = 0; v < w->mesh.vertex_count; v++)
        for (int i = 0; i < w->skin[v].count; i++)
            shares[w->skin[v].bones[i] * cluster_count + clusters[v]] +=
                laplacian.masses[v] * squaref(w->skin[v].weights[i]);
    add_edges(s, &laplacian.matrix, clusters);
    add_anchors(s, shares, cluster_count, handle_bone(s, handles[0].joint));
    add_handles(s, handles);
    SN_TRY(sn_progress(options->job, "reducing the energy", 0.7f, report));
    if (!solve_equations(s))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: its weights leave the joints' motion open",
                       sn_model_label(s->model));
    store_products(s);
    return SINEW_OK;
}

sinew_status sinew_subspace_from_model(const sinew_model *model, const sinew_subspace_options *options,
                                       sinew_subspace **subspace, sinew_report *report) {
    sinew_subspace_options chosen = SINEW_SUBSPACE_OPTIONS_INIT;
    sized_copy(&chosen, options);
    if (subspace)
        *subspace = NULL;
    if (!model || !subspace || !chosen.handles.data || chosen.handle_count < 1 || chosen.handle_count > 512 ||
        chosen.cluster_count < 0 || chosen.cluster_count > 256)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "a model, 1 to 512 handles, up to 256 clusters and a place are needed");
    sn_pool pool = sn_model_scratch(model), scratch = pool;
    equations s = {.model = model, .subspace = SN_NEW(&pool, sinew_subspace, 1)};
    if (!s.subspace)
        return SN_NO_MEMORY(report);
    s.subspace->pool = pool;
    sinew_status status = set_up(&s, &chosen, &scratch, report);
    sn_pool_release(&scratch);
    if (status == SINEW_OK)
        *subspace = s.subspace;
    else
        sinew_subspace_destroy(s.subspace);
    return status;
}
