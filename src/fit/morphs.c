#include "fit/morphs.h"

#include "base/dvec.h"
#include "fit/store.h"

/* The least-squares solution of map * x = offset, damped just enough to bound it where the map is singular. */
static vec3 undo_map(const vec3 columns[3], vec3 offset) {
    dvec3 c[3] = {d3_from(columns[0]), d3_from(columns[1]), d3_from(columns[2])}, rows[3], b = d3_from(offset);
    for (int k = 0; k < 3; k++)
        rows[k] = d3(d3_dot(c[k], c[0]), d3_dot(c[k], c[1]), d3_dot(c[k], c[2]));
    double damping = 1e-8 * (rows[0].x + rows[1].y + rows[2].z);
    rows[0].x += damping;
    rows[1].y += damping;
    rows[2].z += damping;
    dvec3 x = d3_cross(rows[1], rows[2]), y = d3_cross(rows[2], rows[0]), z = d3_cross(rows[0], rows[1]);
    double determinant = d3_dot(rows[0], x);
    b = d3(d3_dot(c[0], b), d3_dot(c[1], b), d3_dot(c[2], b));
    return determinant > 0 ? d3_to(d3_scale(d3(d3_dot(x, b), d3_dot(y, b), d3_dot(z, b)), 1 / determinant))
                           : v3(0, 0, 0);
}

static void unskin_part(const sn_primitive *primitive, const affine *palette, int joint_count, vec3 *offsets) {
    for (size_t v = 0; v < (size_t)primitive->vertex_count; v++) {
        if (v3_length2(offsets[v]) == 0)
            continue;
        vec3 columns[3] = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
        float total = 0;
        for (size_t at = v * (size_t)primitive->influence_count; at < (v + 1) * (size_t)primitive->influence_count;
             at++) {
            for (int c = 0; c < 3 && primitive->joints[at] < joint_count; c++)
                columns[c] =
                    v3_madd(columns[c], affine_column(&palette[primitive->joints[at]], c), primitive->weights[at]);
            total += primitive->joints[at] < joint_count ? primitive->weights[at] : 0;
        }
        for (int c = 0; c < 3; c++)
            columns[c] = total > 0 ? v3_scale(columns[c], 1 / total) : affine_column(palette, c);
        offsets[v] = undo_map(columns, offsets[v]);
    }
}

bool sn_unskin_offsets(const sinew_model *model, const sn_frame *frame, const sn_surface *surface, vec3 *offsets) {
    sn_pool pool = sn_model_scratch(model);
    affine *palette = NULL;
    bool made = true;
    for (const sn_part *part = surface->parts; made && part != SN_PAST(surface->parts, surface->part_count); part++) {
        const sn_node *node = &model->nodes[part->node];
        const sn_primitive *primitive = &model->meshes[node->mesh].primitives[part->primitive];
        int joint_count = node->skin >= 0 && primitive->influence_count > 0 ? model->skins[node->skin].joint_count : 0;
        if (!(made = SN_RESERVE(&pool, palette, joint_count + 1)))
            break;
        palette[0] = frame->worlds[part->node];
        for (int j = 0; j < joint_count; j++)
            palette[j] = affine_mul(&frame->worlds[model->skins[node->skin].joints[j]],
                                    &model->skins[node->skin].inverse_binds[j]);
        unskin_part(primitive, palette, joint_count, offsets + part->first_vertex);
    }
    sn_pool_release(&pool);
    return made;
}

bool sn_node_is_offset(const sn_surface *surface, int node, const vec3 *offsets) {
    for (const sn_part *part = surface->parts; part != SN_PAST(surface->parts, surface->part_count); part++)
        for (int v = 0; part->node == node && v < part->vertex_count; v++)
            if (v3_length2(offsets[part->first_vertex + v]) > 0)
                return true;
    return false;
}

static bool turn_normals(sinew_model *model, const sn_primitive *primitive, sn_target *target) {
    sn_pool pool = sn_model_scratch(model);
    vec3 *before = SN_NEW(&pool, vec3, primitive->vertex_count);
    vec3 *after = before ? SN_NEW(&model->pool, vec3, primitive->vertex_count) : NULL;
    for (int i = 0; after && i + 2 < primitive->index_count; i += 3) {
        const uint32_t *corners = primitive->indices + i;
        vec3 p[3], q[3];
        for (int k = 0; k < 3; k++) {
            p[k] = primitive->positions[corners[k]];
            q[k] = v3_add(p[k], target->positions[corners[k]]);
        }
        for (int k = 0; k < 3; k++) {
            before[corners[k]] = v3_add(before[corners[k]], v3_cross(v3_sub(p[1], p[0]), v3_sub(p[2], p[0])));
            after[corners[k]] = v3_add(after[corners[k]], v3_cross(v3_sub(q[1], q[0]), v3_sub(q[2], q[0])));
        }
    }
    for (int v = 0; after && v < primitive->vertex_count; v++) {
        vec3 normal = primitive->normals[v];
        bool turns = v3_distance2(before[v], after[v]) > 0;
        after[v] = turns ? v3_sub(quat_rotate(quat_between(before[v], after[v]), normal), normal) : v3(0, 0, 0);
    }
    sn_pool_release(&pool);
    return (target->normals = after) != NULL;
}

bool sn_add_target(sinew_model *model, const sn_surface *surface, int node, const char *name, const vec3 *offsets) {
    int index = sn_node_own_mesh(model, node, NULL);
    if (index < 0 || !sn_mesh_new_target(model, index, name))
        return false;
    const sn_mesh *mesh = &model->meshes[index];
    for (const sn_part *part = surface->parts; part != SN_PAST(surface->parts, surface->part_count); part++) {
        if (part->node != node)
            continue;
        const sn_primitive *primitive = &mesh->primitives[part->primitive];
        sn_target *target = &primitive->targets[mesh->target_count - 1];
        if (!(target->positions = SN_COPY(&model->pool, offsets + part->first_vertex, part->vertex_count)) ||
            (primitive->normals && primitive->topology == SINEW_TRIANGLES && !turn_normals(model, primitive, target)))
            return false;
    }
    return true;
}
