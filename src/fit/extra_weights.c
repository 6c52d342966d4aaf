/* Extra weights (Jacobson et al. 2012): smooth bumps round points of weight space, where the skin blends. Here the
 * other weights give way to them, so that the skin stays an ordinary one whose weights sum to one. */
#include <sinew/handles.h>
#include <string.h>

#include "fit/store.h"
#include "fit/weighted.h"

#define HEIGHT 0.1f /* Small, so that clips, which leave the extra joints on their parents, look as they did. */
enum { MOST_A_VERTEX = 4 };

typedef struct bumps {
    sn_weighted weighted;
    int count, *seeds;
    float radius2;
} bumps;

static int heaviest(const sn_carriers *skin) { return argmaxf(skin->weights, skin->count); }

static float blending(const sn_carriers *skin) { return skin->count ? 1 - skin->weights[heaviest(skin)] : 0; }

/* Position counts too, so that the two sides of a limb can bulge apart. */
static float distance2(const sn_weighted *w, int a, int b) {
    return carriers_distance2(&w->skin[a], &w->skin[b]) + 8 * v3_distance2(w->mesh.positions[a], w->mesh.positions[b]);
}

static void choose_seeds(bumps *b, int most, float *gaps) {
    const sn_weighted *w = &b->weighted;
    for (int v = 0; v < w->mesh.vertex_count; v++)
        gaps[v] = 2 * squaref(blending(&w->skin[v]));
    while (b->count < most) {
        int seed = 0;
        for (int v = 1; v < w->mesh.vertex_count; v++)
            seed = gaps[v] > gaps[seed] ? v : seed;
        if (gaps[seed] < 1e-3f)
            return;
        b->seeds[b->count++] = seed;
        b->radius2 = 6 * gaps[seed];
        for (int v = 0; v < w->mesh.vertex_count; v++)
            gaps[v] = minf(gaps[v], distance2(w, v, seed));
    }
}

/* The highest bumps, each less the next one down, so that one fades to nothing before it is dropped. */
static void add_bumps(const bumps *b, int vertex, sn_carriers *skin) {
    const sn_weighted *w = &b->weighted;
    int room = mini(FIT_MAX_INFLUENCES - skin->count, MOST_A_VERTEX), which[MOST_A_VERTEX + 1] = {0}, own = skin->count;
    float heights[MOST_A_VERTEX + 1] = {0}, fade = HEIGHT * smoothstepf(0, 0.3f, blending(&w->skin[vertex])), sum = 0;
    for (int k = 0; fade > 0 && k < b->count; k++) {
        float height = squaref(maxf(1 - distance2(w, vertex, b->seeds[k]) / b->radius2, 0));
        int at = room + 1;
        for (; at > 0 && heights[at - 1] < height; at--)
            if (at <= room) {
                heights[at] = heights[at - 1];
                which[at] = which[at - 1];
            }
        if (at <= room) {
            heights[at] = height;
            which[at] = k;
        }
    }
    for (int i = 0; i < room && heights[i] > heights[room]; i++) {
        skin->bones[skin->count] = (uint16_t)(w->bone_count + which[i]);
        sum += skin->weights[skin->count++] = fade * (heights[i] - heights[room]);
    }
    for (int i = 0; i < own; i++)
        skin->weights[i] *= 1 - sum;
}

static sinew_status add_extra_weights(sinew_model *model, int count, sn_pool *pool, sinew_report *report) {
    bumps b = {.seeds = SN_NEW(pool, int, count)};
    const sn_weighted *w = &b.weighted;
    SN_TRY(sn_weighted_make(model, pool, &b.weighted, report));
    float *gaps = SN_RAW(pool, float, w->mesh.vertex_count);
    sn_carriers *skin = SN_RAW(pool, sn_carriers, w->surface.vertex_count);
    int *nodes = SN_NEW(pool, int, w->bone_count + count), number = 0;
    affine *binds = SN_NEW(pool, affine, w->bone_count + count), from_unit;
    if (pool->failed)
        return SN_NO_MEMORY(report);
    choose_seeds(&b, count, gaps);
    sn_affine_invert(&w->to_unit, &from_unit);
    for (int bone = 0; bone < w->bone_count; bone++) {
        nodes[bone] = w->nodes[bone];
        binds[bone] = w->bind.worlds[nodes[bone]];
    }
    for (int k = 0; k < b.count; k++) {
        const sn_carriers *seed = &w->skin[b.seeds[k]];
        int parent = seed->bones[heaviest(seed)], bone = w->bone_count + k;
        vec3 place = affine_point(&from_unit, w->mesh.positions[b.seeds[k]]);
        nodes[bone] = model->node_count;
        if (!sn_add_joint(model, "Extra", &number, nodes[parent], &binds[parent], place, &binds[bone]))
            return SN_NO_MEMORY(report);
    }
    for (const sn_part *part = w->surface.parts; part != SN_PAST(w->surface.parts, w->surface.part_count); part++)
        for (int v = part->first_vertex; v < part->first_vertex + part->vertex_count; v++) {
            skin[v] = sn_read_carriers(model, part, v - part->first_vertex, w->carriers);
            add_bumps(&b, w->remap[v], &skin[v]);
        }
    sn_bone_list list = {w->bone_count + b.count, nodes, binds, w->bind.placements};
    return sn_store_skins(model, &w->surface, skin, &list, pool) ? SINEW_OK : SN_NO_MEMORY(report);
}

sinew_status sinew_model_add_extra_weights(sinew_model *model, int count, sinew_report *report) {
    if (!model || count < 0 || count > 256)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model and a count of up to 256 are needed");
    sinew_model *draft;
    SN_TRY(sinew_model_clone(model, &draft, report));
    sn_pool pool = sn_model_scratch(model);
    sinew_status status = add_extra_weights(draft, count, &pool, report);
    sn_pool_release(&pool);
    return sn_model_commit(model, draft, status);
}
