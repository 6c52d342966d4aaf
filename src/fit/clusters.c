/* Rotation clusters: vertices with like weights turn alike. Position counts a little too, so that a part that one
 * joint carries alone is split where there are clusters to spare. */
#include <string.h>

#include "fit/weighted.h"

#define PLACE_SHARE 1.0f /* The cost of the model's whole size apart, squared, against 2 for different joints. */

typedef struct centre {
    vec3 place;
    float length2, area;
    float *weights; /* A bone each. */
} centre;

static float distance2(const sn_weighted *w, int v, const centre *c) {
    const sn_carriers *skin = &w->skin[v];
    float sum = c->length2 + PLACE_SHARE * v3_distance2(w->mesh.positions[v], c->place);
    for (int i = 0; i < skin->count; i++)
        sum += skin->weights[i] * (skin->weights[i] - 2 * c->weights[skin->bones[i]]);
    return sum;
}

static void move_centres(const sn_weighted *w, const double *areas, const int *labels, int step, centre *centres,
                         int count) {
    for (centre *c = centres; c < centres + count; c++) {
        *c = (centre){.weights = c->weights};
        memset(c->weights, 0, (size_t)w->bone_count * sizeof(float));
    }
    for (int v = 0; v < w->mesh.vertex_count; v += step) {
        centre *c = &centres[labels[v]];
        c->area += (float)areas[v];
        c->place = v3_madd(c->place, w->mesh.positions[v], (float)areas[v]);
        for (int i = 0; i < w->skin[v].count; i++)
            c->weights[w->skin[v].bones[i]] += (float)areas[v] * w->skin[v].weights[i];
    }
    for (centre *c = centres; c < centres + count; c++) {
        float share = c->area > 1e-30f ? 1 / c->area : 0;
        c->place = v3_scale(c->place, share);
        c->length2 = share > 0 ? 0 : INFINITY;
        for (int b = 0; b < w->bone_count; b++) {
            c->weights[b] *= share;
            c->length2 += squaref(c->weights[b]);
        }
    }
}

/* Returns the vertex that is farthest from its centre, counting one in a cluster of large area as farther. */
static int assign(const sn_weighted *w, const centre *centres, int count, int step, int *labels) {
    int farthest = 0;
    float most = -1;
    for (int v = 0; v < w->mesh.vertex_count; v += step) {
        float least = INFINITY;
        for (int c = 0; c < count; c++) {
            float d = distance2(w, v, &centres[c]);
            if (d < least) {
                least = d;
                labels[v] = c;
            }
        }
        if (least * centres[labels[v]].area > most) {
            most = least * centres[labels[v]].area;
            farthest = v;
        }
    }
    return farthest;
}

int *sn_cluster_vertices(const sn_weighted *weighted, const double *areas, int count, sn_pool *pool) {
    int *labels = SN_NEW(pool, int, weighted->mesh.vertex_count), step = weighted->mesh.vertex_count / 3000 | 1;
    centre *centres = SN_NEW(pool, centre, count);
    float *weights = SN_NEW(pool, float, count * weighted->bone_count);
    if (pool->failed)
        return NULL;
    for (int c = 0; c < count; c++)
        centres[c].weights = weights + c * weighted->bone_count;
    for (int round = 1; round < count + 10; round++) {
        int used = mini(round, count);
        move_centres(weighted, areas, labels, step, centres, used);
        int farthest = assign(weighted, centres, used, step, labels);
        if (used < count)
            labels[farthest] = used;
    }
    assign(weighted, centres, count, 1, labels);
    return labels;
}
