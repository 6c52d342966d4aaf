/* Symmetry. A proxy, voxels and the diagonals of quads are all a little lopsided, so where the skeleton and a
 * part of the mesh are mirror images, each vertex takes the mean of its own weights and its twin's. */
#include <sinew/weights_edit.h>

#include "geometry/weld.h"
#include "weights/binding.h"

#define BONE_TOLERANCE 1e-3f
#define VERTEX_TOLERANCE 1.5e-4f
#define STRAY_TOLERANCE 3e-3f

enum { MOST_STRAYS = 4096 };

static vec3 reflect(sinew_plane plane, vec3 point) {
    return v3_madd(point, plane.normal, 2 * (plane.offset - v3_dot(plane.normal, point)));
}

/* False unless every bone that may get weight has a mirror image. */
static bool pair_bones(const sn_binding *b, sinew_plane plane, const int *partners, int *twins) {
    for (int j = 0; j < b->bone_count; j++) {
        const sn_bone *bone = &b->bones[j];
        int partner = partners[bone->node];
        twins[j] = !bone->active ? j : partner < b->node_count ? b->node_bones[partner] : -1;
        if (!bone->active)
            continue;
        const sn_bone *twin = twins[j] >= 0 ? &b->bones[twins[j]] : NULL;
        if (!twin || !twin->active || v3_distance(reflect(plane, bone->head), twin->head) > BONE_TOLERANCE)
            return false;
    }
    return true;
}

/* The few vertices of a symmetric part that lie a little off pair up among themselves, or they would stand out. */
static void pair_strays(const sn_binding *b, sinew_plane plane, const int *strays, int count, int *twins) {
    for (int i = 0; i < count; i++) {
        vec3 image = reflect(plane, b->mesh.positions[strays[i]]);
        float least = squaref(STRAY_TOLERANCE);
        for (int k = 0; k < count; k++) {
            float distance2 = v3_distance2(image, b->mesh.positions[strays[k]]);
            if (distance2 < least) {
                least = distance2;
                twins[strays[i]] = strays[k];
            }
        }
    }
}

/* Welding the vertices together with their reflections brings each pair to one place. */
static bool pair_vertices(const sn_binding *b, sinew_plane plane, sn_pool *scratch, int *twins) {
    int count = b->mesh.vertex_count, part_count, *parts = sn_trimesh_parts(&b->mesh, scratch, &part_count);
    sn_trimesh both = {2 * count, 0, SN_RAW(scratch, vec3, 2 * (size_t)count), NULL};
    int *firsts = SN_RAW(scratch, int, count);
    int64_t *misses = SN_NEW(scratch, int64_t, count); /* A part each: over 0 once one vertex in 200 has no twin. */
    if (scratch->failed)
        return false;
    for (int v = 0; v < count; v++) {
        both.positions[v] = b->mesh.positions[v];
        both.positions[count + v] = reflect(plane, b->mesh.positions[v]);
    }
    sn_weld weld;
    if (!sn_weld_make(&both, VERTEX_TOLERANCE, scratch, &weld))
        return false;
    int places = 0;
    for (int v = 0; v < count; v++)
        if (weld.remap[v] == places)
            firsts[places++] = v;
    for (int v = 0; v < count; v++) {
        twins[v] = weld.remap[count + v] < places ? firsts[weld.remap[count + v]] : -1;
        misses[parts[v]] += twins[v] < 0 ? 199 : -1;
    }
    /* A part that is lopsided in places is left as it is, or there would be a step where the twins end. */
    int *strays = firsts, stray_count = 0;
    for (int v = 0; v < count; v++) {
        if (twins[v] < 0 && misses[parts[v]] <= 0 && stray_count < MOST_STRAYS)
            strays[stray_count++] = v;
        if (twins[v] >= 0 && (misses[parts[v]] > 0 || misses[parts[twins[v]]] > 0))
            twins[v] = -1;
    }
    pair_strays(b, plane, strays, stray_count, twins);
    return true;
}

sinew_status sn_twins_find(sn_binding *b) {
    if (!b->field || b->options->range_count > 0 || b->options->move_joints)
        return SINEW_OK;
    sn_symmetry *known = b->symmetry;
    int *bones = SN_RAW(b->pool, int, b->bone_count), *vertices = SN_RAW(b->pool, int, b->mesh.vertex_count);
    if (b->pool->failed || !SN_RESERVE(known->pool, known->partners, b->model->node_count))
        return SN_NO_MEMORY(b->report);
    if (known->node_count != b->model->node_count)
        SN_TRY(sinew_model_symmetry(b->model, &known->plane, known->partners, b->report));
    known->node_count = b->model->node_count;
    sinew_plane plane = known->plane;
    plane.offset = (plane.offset - v3_dot(plane.normal, b->origin)) / b->size;
    if (!pair_bones(b, plane, known->partners, bones))
        return SINEW_OK;

    sn_pool scratch = sn_model_scratch(b->model);
    bool paired = pair_vertices(b, plane, &scratch, vertices);
    sn_pool_release(&scratch);
    b->twin_bones = bones;
    b->twin_vertices = vertices;
    return paired ? SINEW_OK : SN_NO_MEMORY(b->report);
}

void sn_twin_sample(const sn_binding *b, int vertex, float *row) {
    if (!b->twin_vertices || b->twin_vertices[vertex] < 0)
        return;
    const sn_proxy_blend *blend = &b->proxy.blends[b->twin_vertices[vertex]];
    for (int c = 0; c < 3; c++) {
        const float *from = binding_row(b, b->field, blend->vertices[c]);
        for (int j = 0; blend->shares[c] > 0 && j < b->bone_count; j++)
            row[j] += blend->shares[c] * from[b->twin_bones[j]];
    }
}
