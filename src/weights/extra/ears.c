/* Ears are a mirrored pair of long, thin outgrowths of the head. */
#include "weights/extra/outfit.h"

/* Of the skull's radius. */
#define MIRROR_SLACK 0.6f
#define LEAST_EAR 0.6f /* From its root to its tip. */
#define THICKEST_EAR 0.45f
#define OUTSIDE_SKULL 1.25f /* From its middle. A skull is no ball, so nearer skin is still its own. */
#define EAR_BORDER 1.7f     /* An ear starts nearer than this and ends farther, as a person's does not. */
#define LOWEST_ROOT 0.4f    /* Below the middle. What starts lower is a tusk or a beard. */

#define LATEST_START 0.3f /* Of the way from an ear's middle to its tip, so that some of it can move. */

enum { EAR_BONES = 2 };

typedef struct feature {
    float area, thin_area;
    vec3 centre, root, tip;
} feature;

static feature *measure_features(const sn_outfit *o, const int *numbers, int count) {
    feature *all = SN_NEW(o->binding->pool, feature, count);
    for (int v = 0; all && v < count; v++) {
        if (numbers[v] < 0)
            continue;
        feature *f = &all[numbers[v]];
        vec3 point = outfit_point(o, v);
        float area = outfit_area(o, v);
        float distance = v3_distance(point, o->skull);
        f->root = f->area == 0 || distance < v3_distance(f->root, o->skull) ? point : f->root;
        f->tip = f->area == 0 || distance > v3_distance(f->tip, o->skull) ? point : f->tip;
        f->area += area;
        f->centre = v3_lerp(f->centre, point, area / f->area);
        f->thin_area += sn_outfit_is_thin(o, v, THICKEST_EAR * o->skull_radius) ? area : 0;
    }
    return all;
}

/* A horn or a bun of hair is thicker. */
static bool is_ear(const sn_outfit *o, const feature *f) {
    return v3_distance(f->root, f->tip) > LEAST_EAR * o->skull_radius && f->thin_area > 0.5f * f->area &&
           v3_distance(f->tip, o->skull) > EAR_BORDER * o->skull_radius &&
           v3_distance(f->root, o->skull) < EAR_BORDER * o->skull_radius &&
           v3_dot(v3_sub(f->root, o->skull), o->up) > -LOWEST_ROOT * o->skull_radius;
}

/* Numbers the connected stretches of the head's skin that lie outside the skull; -1 for the rest. */
static int *find_protrusions(const sn_outfit *o) {
    const sn_adjacency *graph = &o->relief->graph;
    int *sets = sn_sets_make(graph->vertex_count, o->binding->pool);
    bool *out = SN_RAW(o->binding->pool, bool, graph->vertex_count);
    if (!sets || !out)
        return NULL;
    for (int v = 0; v < graph->vertex_count; v++)
        out[v] = o->on_head[v] > 0.5f && v3_distance(outfit_point(o, v), o->skull) > OUTSIDE_SKULL * o->skull_radius;
    for (int v = 0; v < graph->vertex_count; v++)
        for (int i = graph->starts[v]; out[v] && i < graph->starts[v + 1]; i++)
            if (out[graph->neighbors[i]])
                set_join(sets, v, graph->neighbors[i]);
    for (int v = 0; v < graph->vertex_count; v++)
        sets[v] = out[v] ? set_find(sets, v) : -1;
    return sets;
}

bool sn_outfit_add_ears(sn_outfit *o) {
    if (sn_outfit_has_bone(o, "LeftEar", 1) || sn_outfit_has_bone(o, "RightEar", 1))
        return true;
    int count = o->binding->proxy.mesh.vertex_count;
    int *numbers = find_protrusions(o);
    const feature *features = numbers ? measure_features(o, numbers, count) : NULL;
    if (!features)
        return false;
    sn_pair found = {{-1, -1}, {0, 0}, {{0, 0, 0}}};
    for (int i = 0; i < count; i++)
        if (features[i].area > 0 && is_ear(o, &features[i]))
            sn_pair_offer(o, &found, i, features[i].area, features[i].centre);
    if (!sn_pair_is_mirrored(o, &found, MIRROR_SLACK))
        return true;
    const int *pair = found.members;
    for (int side = 0; side < 2; side++) {
        const feature *ear = &features[pair[side]];
        vec3 way = v3_unit(v3_sub(ear->tip, ear->centre));
        float start = -INFINITY;
        float length = v3_distance(ear->tip, ear->centre);
        /* It starts beyond all of its border with the skull, so that none of that moves. */
        for (int v = 0; v < count; v++)
            for (int i = o->relief->graph.starts[v]; numbers[v] == pair[side] && i < o->relief->graph.starts[v + 1];
                 i++)
                if (numbers[o->relief->graph.neighbors[i]] < 0)
                    start =
                        maxf(start, v3_dot(v3_sub(outfit_point(o, o->relief->graph.neighbors[i]), ear->centre), way));
        start = clampf(start, -length, LATEST_START * length);
        int bone = o->head;
        for (int k = 0; k < EAR_BONES; k++) {
            vec3 head = v3_madd(ear->centre, way, lerpf(start, length, (float)k / EAR_BONES));
            if ((bone = sn_outfit_add_bone(o, side ? "RightEar" : "LeftEar", k + 1, bone, head)) < 0)
                return false;
        }
        for (int v = 0; v < count; v++)
            if (numbers[v] == pair[side])
                sn_outfit_claim(o, v, bone + 1 - EAR_BONES, EAR_BONES,
                                EAR_BONES * (v3_dot(v3_sub(outfit_point(o, v), ear->centre), way) - start) /
                                    (length - start + 1e-9f),
                                1);
    }
    return true;
}
