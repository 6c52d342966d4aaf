#include <string.h>

#include "base/dvec.h"
#include "geometry/mend.h"

int *sn_trimesh_twins(const sn_trimesh *mesh, sn_pool *pool) {
    int side_count = 3 * mesh->triangle_count;
    int *twins = SN_RAW(pool, int, side_count), *sorted = SN_RAW(pool, int, side_count);
    int *starts = SN_NEW(pool, int, mesh->vertex_count + 2), *firsts = SN_NEW(pool, int, mesh->vertex_count);
    if (!twins || !sorted || !starts || !firsts)
        return NULL;

    /* Sort the sides by their lesser end. Among those of one vertex, the greater end tells the edge. */
    for (int side = 0; side < side_count; side++)
        starts[mini(side_start(mesh, side), side_end(mesh, side)) + 2]++;
    for (int v = 0; v < mesh->vertex_count; v++)
        starts[v + 2] += starts[v + 1];
    for (int side = 0; side < side_count; side++)
        sorted[starts[mini(side_start(mesh, side), side_end(mesh, side)) + 1]++] = side;
    for (int v = 0; v < mesh->vertex_count; v++)
        for (int i = starts[v]; i < starts[v + 1]; i++) {
            int side = sorted[i], *place = &firsts[maxi(side_start(mesh, side), side_end(mesh, side))];
            if (*place <= starts[v]) {
                *place = i + 1;
                twins[side] = SN_SIDE_OPEN;
                continue;
            }
            int first = sorted[*place - 1];
            if (twins[first] == SN_SIDE_OPEN) {
                twins[first] = side;
                twins[side] = first;
                continue;
            }
            if (twins[first] >= 0)
                twins[twins[first]] = SN_SIDE_CROWDED;
            twins[first] = twins[side] = SN_SIDE_CROWDED;
        }
    sn_pool_free(pool, sorted);
    sn_pool_free(pool, starts);
    sn_pool_free(pool, firsts);
    return twins;
}

enum { UNSEEN, KEPT, TURNED };

typedef struct orienting {
    sn_trimesh *mesh;
    const int *twins;
    uint8_t *states; /* A triangle each. */
    int *queue;
    bool trusted; /* The winding is nearly consistent, so a patch ends where it changes. */
    sn_core_fn *core;
    void *context;
    int own_count;
} orienting;

static bool sides_agree(const sn_trimesh *mesh, int side, int twin) {
    return side_start(mesh, side) != side_start(mesh, twin);
}

/* Lists the patch round `seed` in the queue, each triangle kept or turned to agree with the seed. */
static int grow_patch(const orienting *o, int seed, bool *closed) {
    int count = 1;
    o->queue[0] = seed;
    o->states[seed] = KEPT;
    *closed = true;
    for (int next = 0; next < count; next++)
        for (int t = o->queue[next], side = 3 * t; side < 3 * t + 3; side++) {
            int twin = o->twins[side];
            bool agrees = twin >= 0 && sides_agree(o->mesh, side, twin);
            bool to_own = twin / 3 < o->own_count, from_own = t < o->own_count;
            if (twin < 0 || (o->trusted && !agrees && to_own && from_own)) {
                *closed = false;
            } else if (o->states[twin / 3] == UNSEEN && (from_own || !to_own)) {
                o->states[twin / 3] = agrees == (o->states[t] == KEPT) ? KEPT : TURNED;
                o->queue[count++] = twin / 3;
            }
        }
    return count;
}

/* The flux of the field that points away from the core: for a closed patch about any one point, its volume. */
static double outward_flux(const orienting *o, int count, bool closed) {
    const sn_trimesh *mesh = o->mesh;
    vec3 anchor = mesh->positions[mesh->triangles[o->queue[0]][0]];
    double flux = 0;
    for (int i = 0; i < count; i += closed ? 1 : 1 + count / 4096) {
        int t = o->queue[i];
        const uint32_t *corners = mesh->triangles[t];
        vec3 middle = v3_lerp(v3_lerp(mesh->positions[corners[0]], mesh->positions[corners[1]], 0.5f),
                              mesh->positions[corners[2]], 1 / 3.0f);
        vec3 away = v3_sub(middle, closed ? anchor : o->core(o->context, middle));
        flux += d3_dot(d3_from(trimesh_cross(mesh, t)), d3_from(away)) * (o->states[t] == KEPT ? 1 : -1);
    }
    return flux;
}

bool sn_trimesh_orient(sn_trimesh *mesh, int own_count, sn_core_fn *core, void *context, sn_pool *pool) {
    int count = mesh->triangle_count, shared = 0, clashing = 0;
    orienting o = {mesh,
                   sn_trimesh_twins(mesh, pool),
                   SN_NEW(pool, uint8_t, count),
                   SN_RAW(pool, int, count),
                   false,
                   core,
                   context,
                   own_count};
    if (!o.twins || !o.states || !o.queue)
        return false;
    for (int side = 0; side < 3 * own_count; side++)
        if (o.twins[side] >= 0 && o.twins[side] < 3 * own_count) {
            shared++;
            clashing += !sides_agree(mesh, side, o.twins[side]);
        }
    o.trusted = clashing <= shared / 20;

    for (int seed = 0; seed < count; seed++) {
        if (o.states[seed] != UNSEEN)
            continue;
        bool closed;
        int size = grow_patch(&o, seed, &closed);
        if (outward_flux(&o, size, closed) < 0)
            for (int i = 0; i < size; i++)
                o.states[o.queue[i]] = o.states[o.queue[i]] == KEPT ? TURNED : KEPT;
    }
    for (int t = 0; t < count; t++)
        if (o.states[t] == TURNED) {
            uint32_t *corners = mesh->triangles[t], second = corners[1];
            corners[1] = corners[2];
            corners[2] = second;
        }
    sn_pool_free(pool, o.twins);
    sn_pool_free(pool, o.states);
    sn_pool_free(pool, o.queue);
    return true;
}
