/* A folded wing is often one surface with the flank, and a bird may have been modelled with no wings at all. Such a
 * wing may move only as far as its skin allows. */
#include "model/subtree.h"
#include "motion/creature/creature.h"

#define TORN_STRETCH 3.5f /* An edge that grows this many times as long is torn. */
#define MOST_TORN 0.008f  /* Of the body's surface, for each wing. */
#define SLACK 0.004f /* Of the body's length. An edge may grow by this besides, so that a tiny one does not count. */

/* The area, once turned, of the triangles that tear when the wing turns as a whole about `pivot`. */
static float torn_area(const sn_surface *surface, const float *shares, vec3 pivot, quat turn, float slack) {
    float area = 0;
    for (int t = 0; t < surface->triangle_count; t++) {
        const uint32_t *corners = surface->triangles[t];
        if (shares[corners[0]] == shares[corners[1]] && shares[corners[0]] == shares[corners[2]])
            continue;
        vec3 moved[3];
        for (int k = 0; k < 3; k++) {
            vec3 rest = surface->positions[corners[k]];
            moved[k] = v3_lerp(rest, v3_add(pivot, quat_rotate(turn, v3_sub(rest, pivot))), shares[corners[k]]);
        }
        bool torn = false;
        for (int k = 0; k < 3; k++) {
            float length = v3_distance(surface->positions[corners[k]], surface->positions[corners[(k + 1) % 3]]);
            torn |= v3_distance(moved[k], moved[(k + 1) % 3]) > TORN_STRETCH * length + slack;
        }
        area += torn ? v3_length(v3_cross(v3_sub(moved[1], moved[0]), v3_sub(moved[2], moved[0]))) / 2 : 0;
    }
    return area;
}

/* The largest share of a full beat, up and down, that tears little. */
static float find_mobility(const sn_creature *c, const sn_link_chain *wing, const sn_surface *surface,
                           const float *shares, float area) {
    enum { STEPS = 16 };
    static const float flaps[] = {65, -55}; /* Degrees. */
    for (int step = STEPS; step > 1; step--) {
        float worst = 0;
        for (int i = 0; i < SN_COUNT(flaps); i++) {
            quat flap = quat_axis_angle(SN_FORWARD, radiansf(wing->side == SN_LEFT ? flaps[i] : -flaps[i]));
            quat turn =
                quat_slerp(quat_identity(), quat_mul(flap, c->shapes[wing->first].neutral), (float)step / STEPS);
            worst = maxf(worst, torn_area(surface, shares, c->hull.links[wing->first].rest, turn, SLACK * c->length));
        }
        if (worst <= MOST_TORN * area)
            return (float)step / STEPS;
    }
    return 1.0f / STEPS;
}

sinew_status sn_creature_limit_wings(sn_creature *c, sn_pool *pool, sinew_report *report) {
    if (!c->hull.any || c->model->skin_count == 0 || !sn_creature_chain(c, SN_CHAIN_WING, SN_LEFT, 0))
        return SINEW_OK;
    sn_surface surface;
    SN_TRY(sn_surface_gather(c->model, &c->bind, SN_SURFACE_SKINNED, pool, &surface, report));
    bool *flags = SN_NEW(pool, bool, c->model->node_count);
    float *shares = SN_NEW(pool, float, surface.vertex_count);
    if (!flags || !shares)
        return SN_NO_MEMORY(report);
    for (int v = 0; v < surface.vertex_count; v++)
        surface.positions[v] = placed_point(&c->space, surface.positions[v]);
    float area = 0;
    for (int t = 0; t < surface.triangle_count; t++) {
        vec3 corner = surface.positions[surface.triangles[t][0]];
        area += v3_length(v3_cross(v3_sub(surface.positions[surface.triangles[t][1]], corner),
                                   v3_sub(surface.positions[surface.triangles[t][2]], corner))) /
                2;
    }
    for (sn_link_chain *wing = c->chains; wing < c->chains + c->chain_count; wing++) {
        if (wing->kind != SN_CHAIN_WING)
            continue;
        for (int node = 0; node < c->model->node_count; node++)
            flags[node] = c->carriers[node] >= wing->first && c->carriers[node] < wing->end;
        sn_surface_carried(c->model, &surface, flags, shares);
        wing->mobility = find_mobility(c, wing, &surface, shares, area);
    }
    /* Both wings of a pair beat alike. */
    for (sn_link_chain *wing = c->chains; wing < c->chains + c->chain_count; wing++) {
        const sn_link_chain *other =
            wing->kind == SN_CHAIN_WING ? sn_creature_chain(c, wing->kind, wing->side ^ 1, wing->repeat) : NULL;
        wing->mobility = other ? minf(wing->mobility, other->mobility) : wing->mobility;
    }
    return SINEW_OK;
}
