#include "weights/edit/skinned.h"

#include <string.h>

/* Each skin has a table with an entry a node. */
static const double MOST_SKINS_TIMES_NODES = 1e8;

static bool copy_skins(const sinew_model *model, sn_pool *pool, sn_skinned *s) {
    s->skins = SN_NEW(pool, sn_skin_table, model->skin_count);
    for (int i = 0; s->skins && i < model->skin_count; i++) {
        const sn_skin *skin = &model->skins[i];
        sn_skin_table *table = &s->skins[i];
        *table = (sn_skin_table){skin->joint_count, SN_COPY(pool, skin->joints, skin->joint_count),
                                 SN_RAW(pool, int, model->node_count)};
        if (pool->failed)
            return false;
        memset(table->joint_of, 0xFF, sizeof(int) * model->node_count);
        for (int j = 0; j < skin->joint_count; j++)
            table->joint_of[skin->joints[j]] = j;
    }
    return s->skins != NULL;
}

static bool find_points(sn_pool *pool, sn_skinned *s) {
    sn_trimesh mesh = {s->surface.vertex_count, s->surface.triangle_count, s->surface.positions, s->surface.triangles};
    if (!sn_weld_make(&mesh, SN_WELD_TOLERANCE * s->size, pool, &s->points) ||
        !trimesh_adjacency(&s->points.mesh, pool, &s->adjacency) ||
        !(s->first_twin = SN_RAW(pool, int, s->points.mesh.vertex_count)) ||
        !(s->next_twin = SN_RAW(pool, int, mesh.vertex_count)))
        return false;
    memset(s->first_twin, 0xFF, sizeof(int) * s->points.mesh.vertex_count);
    for (int v = mesh.vertex_count - 1; v >= 0; v--) {
        s->next_twin[v] = s->first_twin[s->points.remap[v]];
        s->first_twin[s->points.remap[v]] = v;
    }
    return true;
}

sinew_status sn_skinned_make(const sinew_model *model, sn_pool *pool, sn_skinned *skinned, sinew_report *report) {
    sn_skinned *s = skinned;
    *s = (sn_skinned){.node_count = model->node_count, .skin_count = model->skin_count, .slots = 8};
    if ((double)model->skin_count * model->node_count > MOST_SKINS_TIMES_NODES)
        return SN_FAIL(report, SINEW_ERROR_LIMIT,
                       "%s: its %d skins times its %d nodes are over the limit of %.0f million", sn_model_label(model),
                       model->skin_count, model->node_count, MOST_SKINS_TIMES_NODES / 1e6);
    if (!sn_frame_bind(model, pool, &s->frame))
        return SN_NO_MEMORY(report);
    SN_TRY(sn_surface_gather(model, &s->frame, SN_SURFACE_SKINNED, pool, &s->surface, report));
    if (s->surface.vertex_count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: it has no skinned mesh; `sinew rig` makes one",
                       sn_model_label(model));
    s->size = maxf(v3_largest(v3_sub(s->surface.high, s->surface.low)), 1e-20f);
    for (int i = 0; i < s->surface.part_count; i++)
        s->slots = maxi(s->slots, sn_part_primitive(model, &s->surface.parts[i])->influence_count);

    size_t count = s->surface.vertex_count;
    s->parents = SN_RAW(pool, int, model->node_count);
    s->vertex_skins = SN_RAW(pool, int, count);
    s->joints = SN_NEW(pool, uint16_t, (count * s->slots));
    s->weights = SN_NEW(pool, float, (count * s->slots));
    if (pool->failed || !copy_skins(model, pool, s) || !find_points(pool, s))
        return SN_NO_MEMORY(report);
    for (int i = 0; i < model->node_count; i++)
        s->parents[i] = model->nodes[i].parent;
    for (const sn_part *part = s->surface.parts; part != SN_PAST(s->surface.parts, s->surface.part_count); part++)
        for (int v = 0; v < part->vertex_count; v++)
            s->vertex_skins[part->first_vertex + v] = model->nodes[part->node].skin;
    sn_skinned_read(s, model);
    return SINEW_OK;
}

sinew_status sn_skinned_match(const sn_skinned *skinned, const sinew_model *model, sinew_report *report) {
    bool same = model && model->node_count == skinned->node_count && model->skin_count == skinned->skin_count;
    for (int i = 0; same && i < model->skin_count; i++)
        same = model->skins[i].joint_count == skinned->skins[i].joint_count;
    for (int i = 0; same && i < skinned->surface.part_count; i++) {
        const sn_part *part = &skinned->surface.parts[i];
        same = model->nodes[part->node].mesh == part->mesh && model->nodes[part->node].skin >= 0 &&
               part->primitive < model->meshes[part->mesh].primitive_count &&
               sn_part_primitive(model, part)->vertex_count == part->vertex_count;
    }
    return same ? SINEW_OK : SN_FAIL(report, SINEW_ERROR_ARGUMENT, "the model's meshes or skins are not the editor's");
}

void sn_skinned_read(sn_skinned *skinned, const sinew_model *model) {
    skinned->most_influences = 0;
    for (int i = 0; i < skinned->surface.part_count; i++) {
        const sn_part *part = &skinned->surface.parts[i];
        const sn_primitive *p = sn_part_primitive(model, part);
        int joint_count = model->skins[model->nodes[part->node].skin].joint_count;
        for (size_t v = 0; v < (size_t)part->vertex_count; v++) {
            size_t first = (part->first_vertex + v) * skinned->slots;
            int used = 0;
            for (size_t k = v * p->influence_count; k < (v + 1) * p->influence_count && used < skinned->slots; k++)
                if (p->weights[k] > 0 && p->joints[k] < joint_count) {
                    skinned->joints[first + used] = p->joints[k];
                    skinned->weights[first + used++] = p->weights[k];
                }
            skinned->most_influences = maxi(skinned->most_influences, used);
            for (; used < skinned->slots; used++) {
                skinned->joints[first + used] = 0;
                skinned->weights[first + used] = 0;
            }
        }
    }
}

static int slots_used(const sn_skinned *s, const sn_part *part) {
    int used = 1;
    for (size_t v = part->first_vertex; v < (size_t)part->first_vertex + part->vertex_count; v++)
        while (used < s->slots && s->weights[v * s->slots + used] > 0)
            used++;
    return used;
}

static void mend_inverse_binds(const sn_skinned *s, sinew_model *model) {
    for (int i = 0; i < model->skin_count; i++)
        for (int j = 0; j < model->skins[i].joint_count; j++)
            if (sn_is_placeholder(&model->skins[i].inverse_binds[j]))
                sn_mend_inverse_bind(model, &s->frame, i, j, s->size);
}

typedef struct staged {
    int slots;
    uint16_t *joints;
    float *weights;
} staged;

sinew_status sn_skinned_write(const sn_skinned *skinned, sinew_model *model, sinew_report *report) {
    sn_pool pool = sn_model_scratch(model);
    staged *all = SN_NEW(&pool, staged, skinned->surface.part_count);
    for (int i = 0; all && i < skinned->surface.part_count; i++) {
        const sn_part *part = &skinned->surface.parts[i];
        int slots = (slots_used(skinned, part) + 3) / 4 * 4;
        size_t count = (size_t)part->vertex_count * slots;
        all[i] = (staged){slots, SN_NEW(&pool, uint16_t, count), SN_NEW(&pool, float, count)};
    }
    bool ready = all && !pool.failed;

    /* Backwards, so that of the nodes that share a mesh the first has the last word. */
    for (int i = skinned->surface.part_count - 1; ready && i >= 0; i--) {
        const sn_part *part = &skinned->surface.parts[i];
        size_t slots = all[i].slots, copied = mini(all[i].slots, skinned->slots);
        for (size_t v = 0; v < (size_t)part->vertex_count; v++) {
            size_t first = (part->first_vertex + v) * skinned->slots;
            memcpy(all[i].joints + v * slots, skinned->joints + first, copied * sizeof(uint16_t));
            memcpy(all[i].weights + v * slots, skinned->weights + first, copied * sizeof(float));
        }
        sn_primitive *p = sn_part_primitive(model, part);
        sn_pool_free(&model->pool, p->joints);
        sn_pool_free(&model->pool, p->weights);
        sn_pool_move(&pool, &model->pool, p->joints = all[i].joints);
        sn_pool_move(&pool, &model->pool, p->weights = all[i].weights);
        p->influence_count = all[i].slots;
    }
    if (ready)
        mend_inverse_binds(skinned, model);
    sn_pool_release(&pool);
    return ready ? SINEW_OK : SN_NO_MEMORY(report);
}

void sn_skinned_add_vertex(const sn_skinned *skinned, int vertex, float share, sn_blend *blend) {
    size_t first = (size_t)vertex * skinned->slots;
    sn_blend_add_slots(blend, skinned->skins[skinned->vertex_skins[vertex]].nodes, skinned->joints + first,
                       skinned->weights + first, skinned->slots, share);
}

sn_blend sn_skinned_point(const sn_skinned *skinned, int point) {
    sn_blend blend = {0};
    int twins = 0;
    for (int v = skinned->first_twin[point]; v >= 0; v = skinned->next_twin[v], twins++)
        sn_skinned_add_vertex(skinned, v, 1, &blend);
    if (twins > 1)
        sn_blend_fit(&blend, SN_BLEND_CAPACITY, 1);
    return blend;
}

void sn_skinned_set_point(sn_skinned *skinned, int point, const sn_blend *blend) {
    for (int v = skinned->first_twin[point]; v >= 0; v = skinned->next_twin[v]) {
        size_t first = (size_t)v * skinned->slots;
        sn_blend_to_slots(blend, skinned->skins[skinned->vertex_skins[v]].joint_of, skinned->joints + first,
                          skinned->weights + first, skinned->slots);
    }
}

vec3 sn_skinned_pose_vertex(const sn_skinned *skinned, int vertex, const affine *moves) {
    const int *nodes = skinned->skins[skinned->vertex_skins[vertex]].nodes;
    size_t first = (size_t)vertex * skinned->slots;
    vec3 rest = skinned->surface.positions[vertex], posed = rest;
    for (size_t k = first; k < first + skinned->slots && skinned->weights[k] > 0; k++)
        posed =
            v3_madd(posed, v3_sub(affine_point(&moves[nodes[skinned->joints[k]]], rest), rest), skinned->weights[k]);
    return posed;
}
