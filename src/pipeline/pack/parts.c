/* Writes what the scene shows: a part for each primitive of each node, and each skin, mesh and image once. */
#include "base/sized.h"
#include "pipeline/pack/packer.h"

/* The sections that were written for things of the model, as their index plus one. */
typedef struct written {
    int *skins, *images, *meshes;
    int *mesh_skins; /* The skin that each mesh was written for. */
    int skin_count, image_count, mesh_count;
} written;

static sinew_status write_skin(sn_packer *packer, written *w, int node, int *index, sinew_report *report) {
    const sinew_model *model = packer->model;
    sn_writer *out = &packer->out;
    sinew_skin_desc desc;
    if (!sn_model_skin_desc(model, node, out->pool, &desc))
        return SN_NO_MEMORY(report);
    int skin = model->nodes[node].skin, own = 0;
    int *known = skin >= 0 && desc.joints == model->skins[skin].joints ? &w->skins[skin] : &own;
    if (!*known) {
        size_t begun = sn_section_begin(out, "SKIN", 1);
        sn_write_i32(out, desc.joint_count);
        sn_write_array(out, desc.joints, (size_t)desc.joint_count, sizeof(int32_t));
        sn_write_array(out, desc.inverse_binds, 12 * (size_t)desc.joint_count, sizeof(float));
        sn_section_end(out, begun);
        *known = ++w->skin_count;
    }
    *index = *known - 1;
    return SINEW_OK;
}

static int write_image(sn_packer *packer, written *w, int index) {
    if (index < 0 || index >= packer->model->image_count || !packer->model->images[index].bytes)
        return -1;
    if (!w->images[index]) {
        const sn_image *image = &packer->model->images[index];
        size_t begun = sn_section_begin(&packer->out, "IMAG", 1);
        sn_write_u32(&packer->out, (uint32_t)image->byte_count);
        sn_write_array(&packer->out, image->bytes, image->byte_count, 1);
        sn_section_end(&packer->out, begun);
        w->images[index] = ++w->image_count;
    }
    return w->images[index] - 1;
}

/* Both are NULL where the vertices keep their order. */
typedef struct ordering {
    const uint32_t *originals; /* For each place in the pack, the model's vertex. */
    uint32_t *places;
} ordering;

static bool choose_order(const sn_packer *packer, const sn_primitive *primitive, sn_pool *pool, ordering *order) {
    *order = (ordering){0};
    if (packer->options.vertex_order == SINEW_VERTICES_KEPT)
        return true;
    order->originals = sn_order_by_joint(primitive, pool);
    order->places = SN_RAW(pool, uint32_t, primitive->vertex_count);
    for (int v = 0; order->originals && order->places && v < primitive->vertex_count; v++)
        order->places[order->originals[v]] = (uint32_t)v;
    return order->originals && order->places;
}

static void write_indices(sn_writer *out, const uint32_t *vertices, size_t count, const ordering *order) {
    sn_write_u32(out, (uint32_t)count);
    if (order->places)
        sn_write_in_order(out, order->places, count, 1, sizeof *vertices, vertices);
    else
        sn_write_array(out, vertices, count, sizeof *vertices);
}

static void write_attribute(sn_writer *out, const void *floats, size_t count, size_t width, const ordering *order) {
    sn_write_u32(out, floats != NULL);
    if (floats)
        sn_write_in_order(out, floats, count, width, sizeof(float), order->originals);
}

/* Only the vertices that it moves. */
static void write_target(sn_writer *out, const sn_target *target, int vertex_count, const ordering *order,
                         uint32_t *moved) {
    const vec3 *arrays[] = {target->positions, target->normals, target->tangents};
    size_t count = 0;
    for (int v = 0; v < vertex_count; v++) {
        bool moves = false;
        for (int a = 0; a < 3; a++)
            moves |= arrays[a] && (arrays[a][v].x != 0 || arrays[a][v].y != 0 || arrays[a][v].z != 0);
        if (moves)
            moved[count++] = (uint32_t)v;
    }
    write_indices(out, moved, count, order);
    for (int a = 0; a < 3; a++) {
        sn_write_u32(out, arrays[a] != NULL);
        for (size_t i = 0; arrays[a] && i < count; i++)
            sn_write_array(out, &arrays[a][moved[i]], 3, sizeof(float));
    }
}

/* With the material's transform applied, as a pack has no other place for it. */
static void write_uvs(sn_writer *out, const sinew_model_primitive *primitive, const sinew_model_material *material,
                      const ordering *order) {
    sinew_array uvs = primitive->uvs[material->uv_set == 1];
    float sine = sinf(material->uv_rotation), cosine = cosf(material->uv_rotation);
    sn_write_u32(out, uvs.data != NULL);
    for (int i = 0; uvs.data && i < primitive->vertex_count; i++) {
        const float *given = array_at(uvs, order->originals ? order->originals[i] : (size_t)i, 2 * sizeof(float));
        float u = given[0] * material->uv_scale[0], v = given[1] * material->uv_scale[1];
        sn_write_f32(out, material->uv_offset[0] + cosine * u + sine * v);
        sn_write_f32(out, material->uv_offset[1] - sine * u + cosine * v);
    }
}

static sinew_status write_mesh(sn_packer *packer, written *w, int node, int index, sn_pool *scratch,
                               sinew_report *report) {
    const sinew_model *model = packer->model;
    const sn_mesh *mesh = &model->meshes[model->nodes[node].mesh];
    sinew_model_primitive primitive = SINEW_MODEL_PRIMITIVE_INIT;
    sinew_model_material material = SINEW_MODEL_MATERIAL_INIT;
    sinew_model_get_primitive(model, model->nodes[node].mesh, index, &primitive);
    sinew_model_get_material(model, primitive.material, &material);
    size_t count = (size_t)primitive.vertex_count;
    sinew_mesh_desc desc;
    uint32_t *moved = SN_RAW(scratch, uint32_t, count);
    vec3 *centres = packer->options.with_centres ? SN_RAW(scratch, vec3, count) : NULL;
    ordering order;
    if (!sn_model_mesh_desc(model, node, index, scratch, &desc) ||
        !choose_order(packer, &mesh->primitives[index], scratch, &order) || scratch->failed)
        return SN_NO_MEMORY(report);
    if (centres)
        SN_TRY(sinew_model_find_centres(model, node, index, centres, report));

    sn_writer *out = &packer->out;
    int image = write_image(packer, w, material.color_image);
    size_t begun = sn_section_begin(out, "MESH", order.originals ? 2 : 1);
    sn_write_i32(out, desc.vertex_count);
    sn_write_in_order(out, desc.positions.data, count, 3, sizeof(float), order.originals);
    write_attribute(out, desc.normals.data, count, 3, &order);
    write_attribute(out, desc.tangents.data, count, 4, &order);
    write_attribute(out, centres, count, 3, &order);
    write_uvs(out, &primitive, &material, &order);
    write_attribute(out, primitive.colors.data, count, 4, &order);
    sn_write_i32(out, desc.influence_count);
    sn_write_in_order(out, desc.joints.data, count, (size_t)desc.influence_count, sizeof(uint16_t), order.originals);
    sn_write_in_order(out, desc.weights.data, count, (size_t)desc.influence_count, sizeof(float), order.originals);
    sn_write_i32(out, mesh->target_count);
    for (int t = 0; t < mesh->target_count; t++) {
        sn_write_string(out, mesh->target_names ? mesh->target_names[t] : NULL);
        write_target(out, &mesh->primitives[index].targets[t], desc.vertex_count, &order, moved);
    }
    sn_write_i32(out, primitive.topology == SINEW_TRIANGLES ? 3 : primitive.topology == SINEW_LINES ? 2 : 1);
    write_indices(out, primitive.indices, (size_t)primitive.index_count, &order);
    sn_write_string(out, material.name);
    sn_write_array(out, material.color, 4, sizeof(float));
    sn_write_i32(out, image);
    if (order.originals)
        sn_write_array(out, order.originals, count, sizeof(uint32_t));
    sn_section_end(out, begun);
    w->mesh_count++;
    return SINEW_OK;
}

static sinew_status write_node(sn_packer *packer, written *w, int index, int first_morph, sinew_report *report) {
    const sn_node *node = &packer->model->nodes[index];
    const sn_mesh *mesh = &packer->model->meshes[node->mesh];
    int skin;
    SN_TRY(write_skin(packer, w, index, &skin, report));
    if (!w->meshes[node->mesh] || w->mesh_skins[node->mesh] != node->skin) {
        w->meshes[node->mesh] = w->mesh_count + 1;
        w->mesh_skins[node->mesh] = node->skin;
        for (int p = 0; p < mesh->primitive_count; p++) {
            sn_pool scratch = sn_model_scratch(packer->model);
            sinew_status status = write_mesh(packer, w, index, p, &scratch, report);
            sn_pool_release(&scratch);
            SN_TRY(status);
        }
    }
    for (int p = 0; p < mesh->primitive_count; p++, packer->result.part_count++) {
        const int32_t fields[] = {w->meshes[node->mesh] - 1 + p, skin, index, first_morph};
        size_t begun = sn_section_begin(&packer->out, "PART", 1);
        sn_write_array(&packer->out, fields, SN_COUNT(fields), sizeof *fields);
        sn_write_string(&packer->out, node->name ? node->name : mesh->name);
        sn_section_end(&packer->out, begun);
    }
    return SINEW_OK;
}

sinew_status sn_pack_parts(sn_packer *packer, sinew_report *report) {
    const sinew_model *model = packer->model;
    sn_pool *pool = packer->out.pool;
    written w = {SN_NEW(pool, int, model->skin_count),
                 SN_NEW(pool, int, model->image_count),
                 SN_NEW(pool, int, model->mesh_count),
                 SN_NEW(pool, int, model->mesh_count),
                 0,
                 0,
                 0};
    const bool *shown = sn_model_shown_nodes(model, pool);
    const int *morph_starts = sn_model_morph_starts(model, pool);
    if (pool->failed)
        return SN_NO_MEMORY(report);
    for (int n = 0; n < model->node_count && !packer->options.without_meshes; n++)
        if (shown[n] && model->nodes[n].mesh >= 0)
            SN_TRY(write_node(packer, &w, n, morph_starts[n], report));
    return SINEW_OK;
}
