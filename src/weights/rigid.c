/* One bone a vertex, or a connected part. */
#include "weights/binding.h"

typedef struct carried_parts {
    int *parts, *carriers;
} carried_parts;

static void weigh_nearest(const sn_binding *b, int vertex, float *row) {
    row[sn_nearest_bone(b, b->mesh.positions[vertex], NULL)] = 1;
}

static void weigh_part(const sn_binding *b, int vertex, float *row) {
    const carried_parts *state = b->state;
    row[state->carriers[state->parts[vertex]]] = 1;
}

sinew_status sn_bind_rigid(sn_binding *b) {
    b->weigh = weigh_nearest;
    if (!b->options->whole_parts)
        return SINEW_OK;
    int count = 0;
    carried_parts *state = SN_NEW(b->pool, carried_parts, 1);
    if (!state || !(state->parts = sn_trimesh_parts(&b->mesh, b->pool, &count)) ||
        !(state->carriers = SN_RAW(b->pool, int, count)))
        return SN_NO_MEMORY(b->report);
    for (int part = 0; part < count; part++)
        state->carriers[part] = -1;
    if (!sn_choose_carriers(b, state->parts, count, state->carriers))
        return SN_NO_MEMORY(b->report);
    b->state = state;
    b->weigh = weigh_part;
    return SINEW_OK;
}
