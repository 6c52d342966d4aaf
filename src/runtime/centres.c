/* Le and Hodgins, "Real-time Skeletal Skinning with Optimized Centers of Rotation", 2016.
 *
 * A vertex's centre is the mean of the surface, weighted by area and by the similarity of the skin weights there to its
 * own: the sum, over pairs of joints, of a b u v exp(-(a v - b u)^2 / sigma^2), for its weights (a, b) and the
 * surface's (u, v). The paper clusters and searches to avoid vertices times triangles. Here each pair of joints is
 * summed apart: its term depends on two weights alone, so the surface is gathered on a small grid of (u, v), and the
 * sum is read from a grid of (a, b). Time grows in step with the mesh. */
#include <stdlib.h>

#include "base/dvec.h"
#include "base/report.h"
#include "base/sized.h"
#include "runtime/mesh.h"

enum { STEPS = 32, NODES = (STEPS + 1) * (STEPS + 1) };
#define SIGMA 0.1
/* The paper's bound on how far the weights may change across a piece of a triangle. */
#define PIECE 0.1f

typedef struct mass {
    dvec3 moment;
    double amount;
} mass;

/* A triangle of a patch that a pair of joints touches; or, with patch -1, a wanted vertex that has both. */
typedef struct use {
    uint32_t pair;
    int patch, index;
} use;

typedef struct finder {
    const sn_skin_patch *patches, *wanted;
    sn_pool *pool;
    use *uses;
    size_t use_count;
    mass *sums; /* A wanted vertex each. */
    mass surface[NODES], similar[NODES];
    bool known[NODES];
    bool needed[UINT16_MAX + 1]; /* The joints of the wanted vertices. */
    int filled[NODES], filled_count;
    double falloff[STEPS * STEPS + 1];
} finder;

static void add_mass(mass *to, mass from, double factor) {
    to->moment = d3_madd(to->moment, from.moment, factor);
    to->amount += from.amount * factor;
}

static bool list_pairs(finder *f, const sinew_mesh_desc *mesh, const uint32_t *vertices, int vertex_count, int patch,
                       int index) {
    uint16_t joints[3 * SINEW_MESH_MAX_INFLUENCES];
    int count = 0;
    for (int v = 0; v < vertex_count; v++) {
        sn_influences found;
        sn_mesh_influences(mesh, (int)vertices[v], &found);
        for (int k = 0; k < found.count; k++) {
            int i = 0;
            while (i < count && joints[i] != found.joints[k])
                i++;
            f->needed[found.joints[k]] |= patch < 0;
            if (i == count && f->needed[found.joints[k]])
                joints[count++] = found.joints[k];
        }
    }
    if (!SN_RESERVE(f->pool, f->uses, f->use_count + (size_t)count * count / 2 + 1))
        return false;
    for (int i = 0; i < count; i++)
        for (int k = 0; k < count; k++)
            if (joints[i] < joints[k])
                f->uses[f->use_count++] = (use){(uint32_t)joints[i] << 16 | joints[k], patch, index};
    return true;
}

/* Within a pair the triangles come first, and in a fixed order, so that sums are reproducible. */
static int by_pair(const void *left, const void *right) {
    const use *a = left, *b = right;
    return a->pair != b->pair     ? (a->pair > b->pair ? 1 : -1)
           : a->patch != b->patch ? b->patch - a->patch
                                  : a->index - b->index;
}

/* A vertex's weights for the pair's two joints, in x and y. */
static vec3 pair_weights(const sinew_mesh_desc *mesh, int vertex, uint32_t pair) {
    sn_influences found;
    sn_mesh_influences(mesh, vertex, &found);
    vec3 weights = v3(0, 0, 0);
    for (int k = 0; k < found.count; k++) {
        weights.x += found.joints[k] == pair >> 16 ? found.weights[k] : 0;
        weights.y += found.joints[k] == (pair & 0xFFFF) ? found.weights[k] : 0;
    }
    return weights;
}

/* The four nodes about a point of the grid, with their bilinear shares. */
static void cell_of(vec3 weights, int nodes[4], double shares[4]) {
    int i = clampi((int)(weights.x * STEPS), 0, STEPS - 1), k = clampi((int)(weights.y * STEPS), 0, STEPS - 1);
    double s = clampf(weights.x * STEPS - (float)i, 0, 1), t = clampf(weights.y * STEPS - (float)k, 0, 1);
    for (int c = 0; c < 4; c++) {
        nodes[c] = (i + c / 2) * (STEPS + 1) + k + c % 2;
        shares[c] = (c / 2 ? s : 1 - s) * (c % 2 ? t : 1 - t);
    }
}

static void gather_piece(finder *f, const vec3 points[3], const vec3 weights[3], float s, float t, double area) {
    vec3 point = v3_madd(v3_lerp(points[0], points[1], s), v3_sub(points[2], points[0]), t);
    vec3 here = v3_madd(v3_lerp(weights[0], weights[1], s), v3_sub(weights[2], weights[0]), t);
    int nodes[4];
    double shares[4];
    cell_of(here, nodes, shares);
    for (int c = 0; c < 4; c++) {
        double amount = area * here.x * here.y * shares[c];
        if (!(amount > 0))
            continue;
        if (f->surface[nodes[c]].amount == 0)
            f->filled[f->filled_count++] = nodes[c];
        add_mass(&f->surface[nodes[c]], (mass){d3_from(point), 1}, amount);
    }
}

static void gather_triangle(finder *f, const use *triangle) {
    const sn_skin_patch *patch = &f->patches[triangle->patch];
    vec3 points[3], weights[3];
    for (int c = 0; c < 3; c++) {
        uint32_t vertex = patch->indices[3 * (size_t)triangle->index + c];
        points[c] = v3_load(array_at(patch->mesh.positions, vertex, sizeof(vec3)));
        weights[c] = pair_weights(&patch->mesh, (int)vertex, triangle->pair);
    }
    float longest = 0;
    for (int c = 0; c < 3; c++)
        longest = maxf(longest, v3_distance(weights[c], weights[(c + 1) % 3]));
    int cuts = 1 + (int)(longest / PIECE);
    dvec3 origin = d3_from(points[0]);
    double area =
        d3_length(d3_cross(d3_sub(d3_from(points[1]), origin), d3_sub(d3_from(points[2]), origin))) / (cuts * cuts);
    for (int i = 0; i < cuts; i++)
        for (int k = 0; i + k < cuts; k++)
            for (int third = 1; third <= (i + k + 1 < cuts ? 2 : 1); third++)
                gather_piece(f, points, weights, (float)(3 * i + third) / (float)(3 * cuts),
                             (float)(3 * k + third) / (float)(3 * cuts), area);
}

static mass similar_at(finder *f, int node) {
    if (!f->known[node]) {
        int a = node / (STEPS + 1), b = node % (STEPS + 1);
        mass sum = {{0, 0, 0}, 0};
        for (int i = 0; i < f->filled_count; i++) {
            int other = f->filled[i], u = other / (STEPS + 1), v = other % (STEPS + 1);
            add_mass(&sum, f->surface[other], f->falloff[abs(a * v - b * u)]);
        }
        f->similar[node] = sum;
        f->known[node] = true;
    }
    return f->similar[node];
}

static void sum_pairs(finder *f) {
    for (size_t i = 0; i < f->use_count; i++) {
        const use *at = &f->uses[i];
        if (i > 0 && at->pair != at[-1].pair) {
            while (f->filled_count > 0)
                f->surface[f->filled[--f->filled_count]] = (mass){{0, 0, 0}, 0};
            memset(f->known, 0, sizeof f->known);
        }
        if (at->patch >= 0) {
            gather_triangle(f, at);
            continue;
        }
        vec3 weights = pair_weights(&f->wanted->mesh, at->index, at->pair);
        int nodes[4];
        double shares[4];
        cell_of(weights, nodes, shares);
        for (int c = 0; c < 4; c++)
            add_mass(&f->sums[at->index], similar_at(f, nodes[c]), shares[c] * weights.x * weights.y);
    }
}

bool sn_find_centres(const sn_skin_patch *patches, int patch_count, int wanted, sn_pool *pool, vec3 *centres) {
    const sinew_mesh_desc *mesh = &patches[wanted].mesh;
    finder *f = SN_NEW(pool, finder, 1);
    mass *sums = SN_NEW(pool, mass, mesh->vertex_count);
    if (!f || !sums)
        return false;
    f->patches = patches;
    f->wanted = &patches[wanted];
    f->pool = pool;
    f->sums = sums;
    for (int i = 0; i < SN_COUNT(f->falloff); i++)
        f->falloff[i] = exp(-pow(i / (SIGMA * STEPS * STEPS), 2));
    for (uint32_t v = 0; v < (uint32_t)mesh->vertex_count; v++)
        if (!list_pairs(f, mesh, &v, 1, -1, (int)v))
            return false;
    for (int p = 0; p < patch_count; p++)
        for (int t = 0; t < patches[p].triangle_count; t++)
            if (!list_pairs(f, &patches[p].mesh, patches[p].indices + 3 * (size_t)t, 3, p, t))
                return false;
    if (f->use_count)
        qsort(f->uses, f->use_count, sizeof *f->uses, by_pair);
    sum_pairs(f);

    /* A vertex of one joint moves the same about any centre. */
    for (int v = 0; v < mesh->vertex_count; v++)
        centres[v] = sums[v].amount > 1e-200 ? d3_to(d3_scale(sums[v].moment, 1 / sums[v].amount))
                                             : v3_load(array_at(mesh->positions, v, sizeof(vec3)));
    sn_pool_free(pool, f->uses);
    sn_pool_free(pool, sums);
    sn_pool_free(pool, f);
    return true;
}

sinew_status sinew_mesh_find_centres(const sinew_mesh_desc *desc, const uint32_t *indices, int index_count,
                                     sinew_vec3 *centres, sinew_report *report) {
    if (!desc || !centres || index_count < 0 || index_count % 3 || (index_count && !indices))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "sinew_mesh_find_centres: an argument is NULL, or the indices are not in threes");
    sn_skin_patch patch = {SINEW_MESH_DESC_INIT, indices, index_count / 3};
    sized_copy(&patch.mesh, desc);
    patch.mesh.centres.data = NULL; /* They may be the array that is about to be filled. */
    SN_TRY(sn_mesh_check(&patch.mesh, report));
    for (int i = 0; i < index_count; i++)
        if (indices[i] >= (uint32_t)patch.mesh.vertex_count)
            return SN_FAIL(report, SINEW_ERROR_INPUT, "mesh: triangle %d: its vertex %u does not exist", i / 3,
                           (unsigned)indices[i]);
    sn_pool pool = sn_pool_make(patch.mesh.allocator);
    bool found = sn_find_centres(&patch, 1, 0, &pool, centres);
    sn_pool_release(&pool);
    return found ? SINEW_OK : SN_NO_MEMORY(report);
}
