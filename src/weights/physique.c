/* Measuring a character: its parts and the seams between them, and how thick it is round each bone. */
#include <stdlib.h>

#include "geometry/mend.h"
#include "weights/auto.h"

#define SEAM_WIDTH 3e-3f
#define SEAM_STIFFNESS 30.0 /* An edge of the mesh has about 1. */

enum { RING_RAYS = 16, MOST_LAYERS = 6 };

typedef struct rim_query {
    const sn_trimesh *mesh;
    const int *twins;
    uint32_t vertex;
} rim_query;

static bool is_other_rim(const void *context, int triangle) {
    const rim_query *query = context;
    bool open = false;
    for (int c = 0; c < 3; c++) {
        if (query->mesh->triangles[triangle][c] == query->vertex)
            return false;
        open |= query->twins[3 * triangle + c] == SN_SIDE_OPEN;
    }
    return open;
}

typedef struct rim_tally {
    int vertices, linked, partner;
} rim_tally;

/* Rims that meet without sharing vertices, as a head's and a neck's do, are tied together. Returns the new count. */
static size_t link_rims(sn_physique *p, const int *twins, rim_tally *tallies, sn_entry *entries, size_t count) {
    const sn_proxy *proxy = &p->binding->proxy;
    for (int side = 0; side < 3 * proxy->mesh.triangle_count; side++) {
        if (twins[side] != SN_SIDE_OPEN)
            continue;
        int v = side_start(&proxy->mesh, side);
        rim_query query = {&proxy->mesh, twins, (uint32_t)v};
        rim_tally *tally = &tallies[p->parts[v]];
        sn_hit hit;
        tally->vertices++;
        if (!sn_rays_closest(&proxy->rays, proxy->mesh.positions[v], SEAM_WIDTH, is_other_rim, &query, &hit))
            continue;
        bool on_rim = false;
        for (int c = 0; c < 3; c++)
            on_rim |= twins[3 * hit.triangle + c] == SN_SIDE_OPEN && hit.corners[(c + 2) % 3] < 0.1f;
        for (int c = 0; on_rim && c < 3; c++)
            entries[count++] =
                (sn_entry){v, (int)proxy->mesh.triangles[hit.triangle][c], -SEAM_STIFFNESS * hit.corners[c]};
        if (on_rim && physique_part_of(p, hit.triangle) != p->parts[v]) {
            tally->linked++;
            tally->partner = physique_part_of(p, hit.triangle);
        }
    }
    return count;
}

static bool join_seams(sn_physique *p) {
    sn_binding *b = p->binding;
    sn_sparse *matrix = &p->laplacian.matrix;
    int *twins = sn_trimesh_twins(&b->proxy.mesh, b->pool), *sets = sn_sets_make(p->part_count, b->pool), open = 0;
    for (int side = 0; twins && side < 3 * b->proxy.mesh.triangle_count; side++)
        open += twins[side] == SN_SIDE_OPEN;
    rim_tally *tallies = SN_NEW(b->pool, rim_tally, p->part_count);
    sn_entry *entries = SN_RAW(b->pool, sn_entry, (size_t)matrix->starts[matrix->size] + 3 * (size_t)open);
    if (b->pool->failed)
        return false;
    size_t count = link_rims(p, twins, tallies, entries, 0);
    if (count == 0)
        return true;

    for (int part = 0; part < p->part_count; part++)
        if (tallies[part].linked >= 3 && 4 * tallies[part].linked > tallies[part].vertices)
            set_join(sets, part, tallies[part].partner);
    p->part_count = sn_sets_number(sets, p->part_count);
    for (int v = 0; v < matrix->size; v++) {
        p->parts[v] = sets[p->parts[v]];
        for (int i = matrix->starts[v]; matrix->columns[i] < v; i++)
            entries[count++] = (sn_entry){v, matrix->columns[i], matrix->values[i]};
    }
    if (!sn_sparse_make(matrix->size, entries, count, b->pool, matrix))
        return false;
    for (int v = 0; v < matrix->size; v++) {
        double sum = 0;
        for (int i = matrix->starts[v]; i < matrix->starts[v + 1]; i++)
            sum -= matrix->values[i];
        *sn_sparse_at(matrix, v, v) = sum;
    }
    return true;
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Lists the parts that a ray meets, and returns how far it goes before it first leaves one, or 0. */
static float trace_exits(const sn_physique *p, vec3 from, vec3 direction, int *parts) {
    const sn_proxy *proxy = &p->binding->proxy;
    int met[MOST_LAYERS], exit_count = 0;
    float first = 0;
    sn_hit hit = {.distance = 0};
    for (int layer = 0; layer < MOST_LAYERS && sn_rays_cast(&proxy->rays, from, direction,
                                                            hit.distance * 1.001f + 1e-6f, 0.6f, NULL, NULL, &hit);
         layer++) {
        int earlier = 0;
        met[layer] = physique_part_of(p, hit.triangle);
        while (met[earlier] != met[layer])
            earlier++;
        bool leaves = v3_dot(trimesh_cross(&proxy->mesh, hit.triangle), direction) > 0;
        /* A thick sleeve is entered from within, so a part counts for going round whichever way it faces. */
        if (earlier == layer)
            parts[exit_count++] = met[layer];
        if (leaves && first == 0)
            first = hit.distance;
    }
    return first;
}

static sn_station measure_station(const sn_physique *p, vec3 at, vec3 axis) {
    /* The ring's frame is its own mirror image across X, like most characters. */
    vec3 side = v3_unit_or(v3_reject(v3(0, 0.6f, 0.8f), axis), v3(1, 0, 0)), up = v3_cross(axis, side);
    int parts[RING_RAYS * MOST_LAYERS], count = 0, wrap_count = 0;
    float radii[RING_RAYS];
    for (int i = 0; i < SN_COUNT(parts); i++)
        parts[i] = -1;
    for (int i = 0; i < RING_RAYS; i++) {
        float turn = 2 * SN_PIF * ((float)i + 0.5f) / RING_RAYS;
        radii[count] = trace_exits(p, at, v3_madd(v3_scale(side, cosf(turn)), up, sinf(turn)), parts + i * MOST_LAYERS);
        count += radii[count] > 0;
    }
    sn_station station = {0, 0, 0, {-1, -1, -1, -1}};
    for (int i = 0; i < SN_COUNT(parts) / 2 && wrap_count < SN_WRAPS; i++) {
        int part = parts[i], rays = 0;
        for (int k = i; part >= 0 && k < SN_COUNT(parts); k++)
            if (parts[k] == part) {
                rays++;
                parts[k] = -1;
            }
        if (8 * rays >= 5 * RING_RAYS)
            station.wraps[wrap_count++] = part;
    }

    /* Without the longest rays, which run off into other limbs. */
    sn_hit hit = {.distance = 0};
    qsort(radii, (size_t)count, sizeof *radii, compare_floats);
    int used = 3 * count / 4;
    if (2 * count > RING_RAYS)
        for (int i = 0; i < used; i++)
            station.girth += radii[i] / (float)used;
    else if (sn_rays_closest(&p->binding->proxy.rays, at, INFINITY, NULL, NULL, &hit))
        station.girth = minf(hit.distance, 0.02f);
    station.girth = maxf(station.girth, 0.004f);
    station.radius = 2 * count > RING_RAYS ? maxf(radii[2 * count / 5], 0.004f) : station.girth;
    station.thinnest = 2 * count > RING_RAYS ? maxf(radii[count / 5], 0.004f) : station.girth;
    return station;
}

static void measure_bones(void *context, int begin, int end, int worker) {
    (void)worker;
    const sn_physique *p = context;
    for (int j = begin; j < end; j++) {
        const sn_bone *bone = &p->binding->bones[j];
        vec3 axis = v3_unit_or(v3_sub(bone->tail, bone->head), v3(0, 1, 0));
        for (int i = 0; i < SN_STATIONS; i++)
            p->stations[j][i] =
                measure_station(p, v3_lerp(bone->head, bone->tail, ((float)i + 0.5f) / SN_STATIONS), axis);
    }
}

sinew_status sn_physique_measure(sn_binding *b, sn_physique *p) {
    const sn_trimesh *mesh = &b->proxy.mesh;
    *p = (sn_physique){.binding = b, .normals = sn_proxy_normals(b)};
    p->parts = sn_trimesh_parts(mesh, b->pool, &p->part_count);
    p->stations = sn_pool_raw(b->pool, (size_t)b->bone_count, sizeof *p->stations);
    p->part_areas = SN_NEW(b->pool, double, p->part_count);
    p->bone_groups = SN_RAW(b->pool, uint16_t, b->bone_count);
    p->bars = SN_NEW(b->pool, uint16_t, mesh->vertex_count);
    if (b->pool->failed || !sn_laplacian_make(mesh, b->pool, &p->laplacian) || !join_seams(p))
        return SN_NO_MEMORY(b->report);
    for (int v = 0; v < mesh->vertex_count; v++)
        p->part_areas[p->parts[v]] += p->laplacian.masses[v];
    for (int j = 0; j < b->bone_count; j++)
        p->bone_groups[j] = 1;
    sn_parallel_for(b->options->job, b->bone_count, 16, measure_bones, p);
    return sn_layers_find(p);
}

float *sn_part_means(const sn_physique *p, float *field) {
    const sn_binding *b = p->binding;
    float *means = SN_NEW(b->pool, float, (size_t)p->part_count *(size_t)b->bone_count);
    for (int v = 0; means && v < b->proxy.mesh.vertex_count; v++) {
        float share = (float)(p->laplacian.masses[v] / p->part_areas[p->parts[v]]);
        for (int j = 0; j < b->bone_count; j++)
            binding_row(b, means, p->parts[v])[j] += share * binding_row(b, field, v)[j];
    }
    return means;
}

float sn_wrapped_share(const sn_physique *p, int bone, int part) {
    int count = 0;
    for (int i = 0; i < SN_STATIONS; i++)
        for (int k = 0; k < SN_WRAPS; k++)
            count += p->stations[bone][i].wraps[k] == part;
    return (float)count / SN_STATIONS;
}

bool sn_bone_is_foreign(const sn_physique *p, int bone, int part) {
    if (p->part_count == 1 || p->roles[part] == SN_PART_PASSENGER)
        return false;
    int housed = 0;
    for (int i = 0; i < SN_STATIONS; i++)
        housed += p->stations[bone][i].wraps[0] >= 0;
    return 2 * housed > SN_STATIONS && sn_wrapped_share(p, bone, part) == 0;
}
