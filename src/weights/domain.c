#include "weights/domain.h"

#include <string.h>

#include "model/tetrahedra.h"
#include "weights/diffusion.h"

enum { VOXELS = 80000, SAMPLES = 9 };

/* The ends stay free, so that the weights may blend across a joint. */
static vec3 handle_point(const sn_bone *bone, bool point_handles, int sample) {
    /* From the middle outwards, so that a short bone's one node is central. */
    int step = (sample + 1) / 2 * (sample % 2 ? 1 : -1);
    return point_handles ? bone->head : v3_lerp(bone->head, bone->tail, 0.5f + 0.7f * (float)step / (SAMPLES - 1));
}

/* Sets `exact` where every primitive has tetrahedra. */
static sinew_status use_tetrahedra(sn_binding *b, sn_domain *domain) {
    uint32_t *all = NULL;
    int total = 0, bare = 0;
    for (const sn_part *part = b->parts; part != SN_PAST(b->parts, b->part_count); part++) {
        uint32_t *corners;
        int count;
        SN_TRY(sn_primitive_get_tetrahedra(&b->model->meshes[part->mesh].primitives[part->primitive], b->pool, &corners,
                                           &count, b->report));
        if (total + count > 8 * SN_MOST_TETRAHEDRA)
            return SN_FAIL(b->report, SINEW_ERROR_LIMIT, "a character has more than %d tetrahedra",
                           8 * SN_MOST_TETRAHEDRA);
        if (!SN_RESERVE(b->pool, all, 4 * (total + count) + 1))
            return SN_NO_MEMORY(b->report);
        for (int i = 0; i < 4 * count; i++)
            all[4 * total + i] = (uint32_t)b->remap[part->first_vertex + (int)corners[i]];
        total += count;
        bare += count == 0;
    }
    if (total > 0 && bare > 0)
        sn_warn(b->report, "only some meshes have tetrahedra, so voxels are used for all");
    if (bare > 0)
        return SINEW_OK;
    *domain = (sn_domain){.count = b->mesh.vertex_count, .positions = b->mesh.positions, .exact = true};
    return sn_laplacian_of_tetrahedra(domain->positions, domain->count, all, total, b->pool, &domain->laplacian)
               ? SINEW_OK
               : SN_NO_MEMORY(b->report);
}

typedef struct grading {
    const sn_binding *binding;
    const sn_volume *volume;
} grading;

/* Depth and the distance to the bone add up to about the limb's radius. */
static float cell_spacing(void *context, vec3 point) {
    const grading *g = context;
    float distance;
    sn_nearest_bone(g->binding, point, &distance);
    float radius = distance + g->volume->depth[volume_cell_at(g->volume, point)];
    return clampf(0.4f * radius, 1.5f * g->volume->cell, 4.5f * g->volume->cell);
}

/* The pairs of voxels that share a face. */
static uint32_t *list_faces(const sn_voxels *voxels, sn_pool *pool, int *count) {
    uint32_t *pairs = SN_RAW(pool, uint32_t, 6 * (size_t)voxels->count), *next = pairs;
    for (int i = 0; pairs && i < voxels->count; i++)
        for (int axis = 0; axis < 3; axis++) {
            int other =
                voxels->numbers[voxels->cells[i] + volume_index(&voxels->volume, axis == 0, axis == 1, axis == 2)];
            if (other >= 0) {
                *next++ = (uint32_t)i;
                *next++ = (uint32_t)other;
                ++*count;
            }
        }
    return pairs;
}

/* Finite volumes: two cells conduct by the area that they share, seen along the line between them, over its length. */
static bool conduct(const sn_voxels *voxels, const uint32_t *faces, int face_count, const int *owners, sn_pool *pool,
                    sn_domain *domain) {
    sn_entry *entries = SN_RAW(pool, sn_entry, 3 * (size_t)face_count);
    domain->laplacian.masses = SN_NEW(pool, double, domain->count);
    if (pool->failed)
        return false;
    size_t count = 0;
    double cell = voxels->volume.cell;
    for (const uint32_t *face = faces; face < faces + 2 * (size_t)face_count; face += 2) {
        int a = owners[face[0]], c = owners[face[1]];
        if (a == c)
            continue;
        vec3 line = v3_sub(domain->positions[c], domain->positions[a]);
        float facing = v3_dot(v3_unit(line), v3_unit(v3_sub(voxels->centres[face[1]], voxels->centres[face[0]])));
        double conductance = cell * cell * maxf(facing, 0.05f) / v3_length(line);
        entries[count++] = (sn_entry){a, c, -conductance};
        entries[count++] = (sn_entry){a, a, conductance};
        entries[count++] = (sn_entry){c, c, conductance};
    }
    for (int i = 0; i < voxels->count; i++)
        domain->laplacian.masses[owners[i]] += cell * cell * cell;
    return sn_sparse_make(domain->count, entries, count, pool, &domain->laplacian.matrix);
}

static sinew_status use_voxels(sn_binding *b, bool point_handles, sn_domain *domain) {
    sn_voxels voxels;
    sn_adjacency adjacency;
    int face_count = 0, first_count = 0;
    SN_TRY(sn_voxels_make(b, VOXELS, &voxels));
    uint32_t *faces = list_faces(&voxels, b->pool, &face_count);
    int *firsts = SN_RAW(b->pool, int, b->bone_count *SAMPLES);
    if (!faces || !firsts || !sn_volume_measure(&voxels.volume, b->pool) ||
        !sn_adjacency_make(voxels.count, faces, face_count, 2, b->pool, &adjacency))
        return SN_NO_MEMORY(b->report);
    /* The first cells are centred on the bones. */
    for (int sample = 0; sample < SAMPLES; sample++)
        for (int j = 0; j < b->bone_count; j++)
            if (b->bones[j].active)
                firsts[first_count++] = sn_voxel_near(&voxels, handle_point(&b->bones[j], point_handles, sample));

    grading grade = {b, &voxels.volume};
    sn_cells cells;
    sn_cells_input input = {voxels.centres, &adjacency, cell_spacing, &grade, NULL, firsts, first_count};
    if (!sn_cells_grow(&input, b->pool, &cells))
        return SN_NO_MEMORY(b->report);
    *domain = (sn_domain){.count = cells.count,
                          .positions = SN_RAW(b->pool, vec3, cells.count),
                          .homes = SN_RAW(b->pool, int, b->proxy.mesh.vertex_count)};
    if (b->pool->failed)
        return SN_NO_MEMORY(b->report);
    for (int i = 0; i < cells.count; i++)
        domain->positions[i] = voxels.centres[cells.seeds[i]];
    for (int v = 0; v < b->proxy.mesh.vertex_count; v++)
        domain->homes[v] = cells.owners[sn_voxel_near(&voxels, b->proxy.mesh.positions[v])];
    return conduct(&voxels, faces, face_count, cells.owners, b->pool, domain) ? SINEW_OK : SN_NO_MEMORY(b->report);
}

static void hold_handles(const sn_binding *b, bool point_handles, sn_domain *domain) {
    const int *starts = domain->laplacian.matrix.starts;
    for (int sample = 0; sample < (point_handles ? 1 : SAMPLES); sample++)
        for (int j = 0; j < b->bone_count; j++) {
            vec3 point = handle_point(&b->bones[j], point_handles, sample);
            int best = -1;
            float least = INFINITY;
            /* A bone's first node is the nearest that is still free, so that every bone has one. */
            for (int i = 0; b->bones[j].active && i < domain->count; i++) {
                float distance2 = v3_distance2(domain->positions[i], point);
                if (distance2 < least && (sample > 0 || domain->handles[i] < 0) && starts[i + 1] - starts[i] > 1) {
                    least = distance2;
                    best = i;
                }
            }
            if (best >= 0 && domain->handles[best] < 0 &&
                (sample == 0 || sn_nearest_bone(b, domain->positions[best], NULL) == j))
                domain->handles[best] = j;
        }
}

/* A part with no handle is held, at its node nearest a bone, by that bone. */
static bool hold_loose_parts(const sn_binding *b, sn_domain *domain) {
    const sn_sparse *matrix = &domain->laplacian.matrix;
    int *parts = sn_sets_make(domain->count, b->pool), *nearest = SN_RAW(b->pool, int, domain->count);
    float *gaps = SN_RAW(b->pool, float, domain->count);
    if (b->pool->failed)
        return false;
    for (int i = 0; i < domain->count; i++)
        for (int k = matrix->starts[i]; k < matrix->starts[i + 1]; k++)
            set_join(parts, i, matrix->columns[k]);
    for (int i = 0; i < domain->count; i++) {
        int part = set_find(parts, i);
        float gap = -1;
        if (domain->handles[i] < 0)
            sn_nearest_bone(b, domain->positions[i], &gap);
        if (part == i || gap < gaps[part]) {
            gaps[part] = gap;
            nearest[part] = i;
        }
    }
    for (int i = 0; i < domain->count; i++)
        if (parts[i] == i && gaps[i] >= 0)
            domain->handles[nearest[i]] = sn_nearest_bone(b, domain->positions[nearest[i]], NULL);
    return true;
}

sinew_status sn_domain_make(sn_binding *b, bool point_handles, sn_domain *domain) {
    *domain = (sn_domain){0};
    SN_TRY(use_tetrahedra(b, domain));
    if (!domain->exact)
        SN_TRY(use_voxels(b, point_handles, domain));
    if ((size_t)domain->count * (size_t)b->bone_count > SN_MOST_FIELD_CELLS)
        return SN_FAIL(b->report, SINEW_ERROR_LIMIT,
                       "%d joints on %d inner vertices are more than can be solved at once", b->bone_count,
                       domain->count);
    domain->handles = SN_RAW(b->pool, int, domain->count);
    domain->weights = SN_NEW(b->pool, float, (size_t)domain->count *(size_t)b->bone_count);
    if (b->pool->failed)
        return SN_NO_MEMORY(b->report);
    memset(domain->handles, -1, (size_t)domain->count * sizeof *domain->handles);
    hold_handles(b, point_handles, domain);
    return hold_loose_parts(b, domain) ? SINEW_OK : SN_NO_MEMORY(b->report);
}

static void weigh_node(const sn_binding *b, int vertex, float *row) {
    const sn_domain *domain = b->state;
    const int *starts = domain->laplacian.matrix.starts;
    const sn_proxy_blend *blend = &b->proxy.blends[vertex];
    /* A vertex in no tetrahedron, such as a second-order node, follows the nearest surface. */
    bool loose = starts[vertex + 1] - starts[vertex] == 1;
    for (int c = 0; c < (loose ? 3 : 1); c++) {
        const float *from = binding_row(b, domain->weights, loose ? b->proxy.sources[blend->vertices[c]] : vertex);
        for (int j = 0; j < b->bone_count; j++)
            row[j] += (loose ? blend->shares[c] : 1) * from[j];
    }
}

sinew_status sn_domain_finish(sn_binding *b, const sn_domain *domain) {
    if (domain->exact) {
        b->state = SN_COPY(b->pool, domain, 1);
        b->weigh = weigh_node;
        return b->state ? SINEW_OK : SN_NO_MEMORY(b->report);
    }
    const sn_trimesh *mesh = &b->proxy.mesh;
    const sn_sparse *matrix = &domain->laplacian.matrix;
    float *widths = SN_RAW(b->pool, float, mesh->vertex_count);
    if (!widths)
        return SN_NO_MEMORY(b->report);
    SN_TRY(sn_field_make(b, &b->field));
    /* A vertex blends the nodes round its cell, and a little diffusion takes out the cells' borders. */
    for (int v = 0; v < mesh->vertex_count; v++) {
        int home = domain->homes[v];
        float *row = binding_row(b, b->field, v), width2 = squaref(cbrtf((float)domain->laplacian.masses[home]));
        for (int k = matrix->starts[home]; k < matrix->starts[home + 1]; k++) {
            int node = matrix->columns[k];
            float share = 1 / squaref(squaref(1 + v3_distance2(domain->positions[node], mesh->positions[v]) / width2));
            for (int j = 0; j < b->bone_count; j++)
                row[j] += share * binding_row(b, domain->weights, node)[j];
        }
        sn_row_normalize(row, b->bone_count);
        widths[v] = 0.4f * sqrtf(width2);
    }
    return sn_field_blur(b, widths, 0);
}
