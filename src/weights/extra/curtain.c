/* Chains round an upright axis. A vertex is shared between the two chains beside it, and along each by its level. */
#include "weights/extra/outfit.h"

#include <assert.h>

#define BONE_LENGTH 0.09f /* Of the size, about. */
#define LEAST_PANEL 0.03f /* Of the curtain's area. */

#define PANEL_CORE 0.15f /* Of the way to the next panel: so far a vertex is this panel's alone, */
#define PANEL_EDGE 0.85f /* and from here on the next one's. */
#define LEAST_SHARE 0.1f /* A vertex with less of a panel does not tell how low that hangs. */

enum { MOST_LINKS = 4 };

typedef struct chain {
    float area, bottom;
    int count, first_bone;
    float levels[MOST_LINKS + 1]; /* Of its joints, and of its end. */
    vec3 sums[MOST_LINKS];        /* Of the vertices near each joint's level, by `masses`. */
    float masses[MOST_LINKS];
} chain;

/* The vertex's share of a panel, which fades out on the way to the next. */
static float panel_share(const sn_outfit *o, const sn_curtain *c, int vertex, int panel) {
    vec3 out = v3_sub(outfit_point(o, vertex), c->axis);
    float own = c->panels[panel].azimuth;
    float azimuth = atan2f(v3_dot(out, o->left), v3_dot(out, o->forward)) * 180 / SN_PIF;
    float away = remainderf(azimuth - own, 360);
    float next = c->panels[(panel + (away > 0 ? 1 : SN_MOST_PANELS - 1)) % SN_MOST_PANELS].azimuth;
    return c->holds[vertex] * (1 - smoothstepf(PANEL_CORE, PANEL_EDGE, away / remainderf(next - own, 360)));
}

static void space_joints(const sn_curtain *c, const sn_panel *panel, chain *own) {
    bool splits = panel->lower_parent >= 0 && own->bottom < c->knee - BONE_LENGTH / 2;
    own->count =
        splits ? MOST_LINKS
               : clampi((int)((c->top - own->bottom) / BONE_LENGTH + 0.5f), 2, MOST_LINKS - (panel->lower_parent >= 0));
    assert(own->count >= 2 && own->count <= MOST_LINKS);
    for (int i = 0; i <= own->count; i++)
        own->levels[i] = !splits  ? lerpf(c->top, own->bottom, (float)i / (float)own->count)
                         : i <= 2 ? lerpf(c->top, c->knee, (float)i / 2)
                                  : lerpf(c->knee, own->bottom, (float)(i - 2) / 2);
}

/* How many bones down the chain a level lies. */
static float place_along(const chain *own, float level) {
    int i = 0;
    while (i < own->count - 1 && level < own->levels[i + 1])
        i++;
    return (float)i + (own->levels[i] - level) / (own->levels[i] - own->levels[i + 1]);
}

static bool add_chain(sn_outfit *o, const sn_curtain *c, int index, chain *own) {
    const sn_panel *panel = &c->panels[index];
    int count = o->binding->proxy.mesh.vertex_count;
    space_joints(c, panel, own);
    for (int v = 0; v < count; v++)
        for (int i = 0; c->holds[v] > 0 && i < own->count; i++) {
            float nearness = 1 / squaref(0.1f + squaref(place_along(own, outfit_level(o, v)) - (float)i));
            float mass = nearness * outfit_area(o, v) * panel_share(o, c, v, index);
            own->sums[i] = v3_madd(own->sums[i], outfit_point(o, v), mass);
            own->masses[i] += mass;
        }
    for (int i = 0, bone = panel->parent; i < own->count; i++) {
        vec3 head = v3_madd(v3_reject(v3_scale(own->sums[i], 1 / own->masses[i]), o->up), o->up, own->levels[i]);
        bool at_knee = i == 2 && own->count == MOST_LINKS && panel->lower_parent >= 0;
        if ((bone = sn_outfit_add_bone(o, panel->name, i + 1, at_knee ? panel->lower_parent : bone, head)) < 0)
            return false;
        own->first_bone = bone - i;
    }
    for (int v = 0; v < count; v++)
        if (c->holds[v] > 0)
            sn_outfit_claim(o, v, own->first_bone, own->count, place_along(own, outfit_level(o, v)),
                            panel_share(o, c, v, index));
    return true;
}

bool sn_outfit_add_curtain(sn_outfit *o, const sn_curtain *c) {
    chain chains[SN_MOST_PANELS] = {{0}};
    float area = 0;
    for (int k = 0; k < SN_MOST_PANELS; k++)
        if (sn_outfit_has_bone(o, c->panels[k].name, 1))
            return true;
    for (int k = 0; k < SN_MOST_PANELS; k++) {
        chains[k].bottom = c->top;
        for (int v = 0; v < o->binding->proxy.mesh.vertex_count; v++) {
            float share = c->holds[v] > 0 && outfit_level(o, v) < c->top ? panel_share(o, c, v, k) : 0;
            chains[k].area += share * outfit_area(o, v);
            chains[k].bottom = share > LEAST_SHARE ? minf(chains[k].bottom, outfit_level(o, v)) : chains[k].bottom;
        }
        area += chains[k].area;
    }
    for (int k = 0; k < SN_MOST_PANELS; k++)
        if (chains[k].area > LEAST_PANEL * area && c->top - chains[k].bottom > c->least_drop &&
            !add_chain(o, c, k, &chains[k]))
            return false;
    return true;
}
