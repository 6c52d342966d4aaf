/* Four bones across a joint: the two that meet there, and two helpers that take a third and two thirds of its turn.
 * Blending them by the cubic Bernstein polynomials sweeps the skin round the joint on a Bezier curve, close to the arc,
 * where two bones would cut across it and pinch. */
#include "weights/helpers.h"

#define BAND 0.2f /* The share of each bone that the blend runs over. */

static void weigh_across(const sn_binding *b, int vertex, float *row) {
    const int(*helpers)[2] = (const int(*)[2])b->state;
    sn_band band = sn_band_at(b, b->mesh.positions[vertex], BAND);
    if (band.neighbor < 0) {
        row[band.own] = 1;
        return;
    }
    int parent = mini(band.own, band.neighbor), child = maxi(band.own, band.neighbor);
    float s = child == band.own ? band.ramp : 1 - band.ramp, r = 1 - s;
    row[parent] = r * r * r;
    row[helpers[child][0]] = 3 * r * r * s;
    row[helpers[child][1]] = 3 * r * s * s;
    row[child] = s * s * s;
}

sinew_status sn_bind_bernstein(sn_binding *b) {
    int count = b->bone_count, (*helpers)[2] = sn_pool_new(b->pool, (size_t)count, sizeof *helpers);
    if (!helpers)
        return SN_NO_MEMORY(b->report);
    for (int j = 0; j < count; j++)
        for (int k = 0; k < 2 && b->bones[j].active && sn_bone_before(b, j) >= 0; k++)
            SN_TRY(sn_binding_add_helper(b, j, SN_HELPER_BLEND, (float)(k + 1) / 3, &helpers[j][k]));
    b->state = helpers;
    b->weigh = weigh_across;
    return SINEW_OK;
}
