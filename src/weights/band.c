/* After Salih Rashid Majeed and Klaus D. Kuhnert, "Automatic skinning of the simulated manipulator robot arm", IJCGA
 * 6(1), 2016, doi:10.5121/ijcga.2016.6101.
 *
 * A vertex is projected onto its bone, from t = 0 at the joint to t = 1 at the next. From 1/5 to 4/5 the bone has it
 * alone. In the band at either end, the literal rule gives the bone 1/R, for R rotating joints, and the rest goes to
 * the bone beyond that end; the ramp runs from 1 at the band's edge to 1/2 at the joint. */
#include "weights/binding.h"

#define BAND 0.2f

sn_band sn_band_at(const sn_binding *b, vec3 point, float width) {
    int own = sn_nearest_bone(b, point, NULL);
    float t = segment_parameter(point, b->bones[own].head, b->bones[own].tail), claim = minf(t, 1 - t) / width;
    int neighbor = claim >= 1 ? -1 : t < 0.5f ? sn_bone_before(b, own) : sn_bone_after(b, own);
    if (neighbor < 0)
        return (sn_band){own, -1, 1};
    /* Inside a bend a vertex lies beside both bones. Setting their claims against each other gives the same weights
     * whichever is the nearer, and on a straight limb the other's claim is zero. */
    float other = segment_parameter(point, b->bones[neighbor].head, b->bones[neighbor].tail);
    float rival = minf((t < 0.5f ? 1 - other : other) / width, 1);
    if (rival == 1) /* A limb that sprouts from the side of its parent. */
        return (sn_band){own, neighbor, claim};
    return (sn_band){own, neighbor, 0.5f + 0.5f * (claim - rival) / (1 - minf(claim, rival))};
}

static void weigh_band(const sn_binding *b, int vertex, float *row) {
    sn_band band = sn_band_at(b, b->mesh.positions[vertex], BAND);
    row[band.own] = band.neighbor >= 0 && b->options->literal_band ? 1 / (float)*(const int *)b->state : band.ramp;
    if (band.neighbor >= 0)
        row[band.neighbor] = 1 - row[band.own];
}

sinew_status sn_bind_band(sn_binding *b) {
    int *rotating = SN_NEW(b->pool, int, 1);
    if (!rotating)
        return SN_NO_MEMORY(b->report);
    for (int j = 0; j < b->bone_count; j++)
        *rotating += b->bones[j].active;
    b->state = rotating;
    b->weigh = weigh_band;
    return SINEW_OK;
}
