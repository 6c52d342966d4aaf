#include "io/mesh/flat.h"

#include "io/dropped.h"

void sn_put_floats(sn_output *out, const float *values, int count) {
    for (int i = 0; i < count; i++) {
        sn_put_char(out, ' ');
        sn_put_float(out, values[i]);
    }
}

static affine blend_joints(const sn_primitive *p, size_t v, const affine *palette, int joint_count) {
    affine sum = {0};
    bool any = false;
    for (size_t slot = v * p->influence_count; slot < (v + 1) * p->influence_count; slot++) {
        if (p->weights[slot] == 0 || p->joints[slot] >= joint_count)
            continue;
        any = true;
        for (int row = 0; row < 3; row++)
            for (int c = 0; c < 3; c++)
                sum.m[row][c] += p->weights[slot] * palette[p->joints[slot]].m[row][c];
    }
    return any ? sum : palette[0];
}

static bool place_normals(const sinew_model *model, const sn_frame *frame, const sn_part *part, sn_pool *pool,
                          vec3 *normals) {
    const sn_primitive *p = sn_part_primitive(model, part);
    int index = model->nodes[part->node].skin;
    const sn_skin *skin =
        index >= 0 && p->influence_count > 0 && model->skins[index].joint_count > 0 ? &model->skins[index] : NULL;
    affine *palette = SN_RAW(pool, affine, skin ? skin->joint_count : 0);
    if (!palette)
        return false;
    for (int j = 0; skin && j < skin->joint_count; j++)
        palette[j] = affine_mul(&frame->worlds[skin->joints[j]], &skin->inverse_binds[j]);
    for (size_t v = 0; v < (size_t)p->vertex_count; v++) {
        vec3 normal = p->normals[v];
        for (int t = 0; t < model->meshes[part->mesh].target_count; t++)
            if (p->targets[t].normals)
                normal = v3_madd(normal, p->targets[t].normals[v], frame->morph_weights[part->node][t]);
        affine map = skin ? blend_joints(p, v, palette, skin->joint_count) : frame->worlds[part->node];
        normal = sn_affine_normal(&map, normal);
        normals[v] = v3_is_finite(normal) ? normal : v3(0, 0, 0);
    }
    sn_pool_free(pool, palette);
    return true;
}

void sn_place_uvs(const sinew_model *model, const sn_primitive *p, float (*uvs)[2]) {
    sinew_model_material m = SINEW_MODEL_MATERIAL_INIT;
    sinew_model_get_material(model, p->material, &m);
    const sn_attribute *set = sn_primitive_attribute(p, m.uv_set == 1 ? "TEXCOORD_1" : "TEXCOORD_0");
    float cosine = cosf(m.uv_rotation), sine = sinf(m.uv_rotation);
    for (size_t v = 0; set && set->width == 2 && v < (size_t)p->vertex_count; v++) {
        float x = set->values[2 * v] * m.uv_scale[0], y = set->values[2 * v + 1] * m.uv_scale[1];
        uvs[v][0] = clampf(m.uv_offset[0] + cosine * x + sine * y, -1e30f, 1e30f);
        uvs[v][1] = clampf(1 - (m.uv_offset[1] + cosine * y - sine * x), -1e30f, 1e30f);
    }
}

static float srgb_from_linear(float value) {
    return value >= 1 ? 1 : value <= 0.0031308f ? value * 12.92f : 1.055f * powf(value, 1 / 2.4f) - 0.055f;
}

void sn_place_colors(const sn_primitive *p, float (*colors)[4]) {
    const sn_attribute *given = sn_primitive_attribute(p, "COLOR_0");
    for (size_t v = 0; v < (size_t)p->vertex_count; v++) {
        for (int c = 0; c < 4; c++) {
            float value = given ? clampf(given->values[4 * v + c], 0, 1) : 1;
            colors[v][c] = c < 3 ? srgb_from_linear(value) : value;
        }
    }
}

static bool is_placed_alike(const json_t *info, const json_t *color) {
    const json_t *own = sn_json_extension(info, "KHR_texture_transform");
    const json_t *baked = sn_json_extension(color, "KHR_texture_transform");
    json_int_t own_set = json_integer_value(json_object_get(info, "texCoord"));
    json_int_t baked_set = json_integer_value(json_object_get(color, "texCoord"));
    return !info || ((own == baked || json_equal(own, baked)) && own_set == baked_set);
}

bool sn_textures_share_uvs(const json_t *material) {
    const json_t *color = json_object_get(json_object_get(material, "pbrMetallicRoughness"), "baseColorTexture");
    return is_placed_alike(json_object_get(material, "normalTexture"), color) &&
           is_placed_alike(json_object_get(material, "emissiveTexture"), color);
}

static void note_carried(sn_dropped *dropped, const sn_carried *carried) {
    const char *name;
    json_t *unused;
    json_object_foreach (carried_member(carried, "extensions"), name, unused)
        sn_dropped_add(dropped, "%s", name);
    sn_dropped_add_if(dropped, carried_member(carried, "camera"), "cameras");
    sn_dropped_add_if(dropped, carried_member(carried, "extras"), "extras");
}

/* Returns the SN_HOLDS flags of what the primitive has, and names what no such format holds. */
static int survey_primitive(const sinew_model *model, const sn_primitive *p, int holds, sn_dropped *dropped) {
    sinew_model_material m = SINEW_MODEL_MATERIAL_INIT;
    sinew_model_get_material(model, p->material, &m);
    int has = (p->normals ? SN_HOLDS_NORMALS : 0) | (p->material >= 0 ? SN_HOLDS_MATERIALS : 0) |
              (p->topology == SINEW_LINES ? SN_HOLDS_LINES : 0);
    for (int i = 0; i < p->attribute_count; i++) {
        const sn_attribute *attribute = &p->attributes[i];
        if (strcmp(attribute->name, m.uv_set == 1 ? "TEXCOORD_1" : "TEXCOORD_0") == 0)
            has |= SN_HOLDS_UVS;
        else if (strcmp(attribute->name, "COLOR_0") == 0)
            has |= SN_HOLDS_COLORS;
        else
            sn_dropped_add(dropped, "the vertex attribute %s", attribute->name);
    }
    const sn_attribute *colors = holds & SN_HOLDS_COLORS ? sn_primitive_attribute(p, "COLOR_0") : NULL;
    for (size_t v = 0; colors && !(has & SN_HOLDS_ALPHA) && v < (size_t)p->vertex_count; v++)
        has |= colors->values[4 * v + 3] < 1 ? SN_HOLDS_ALPHA : 0;
    sn_dropped_add_if(dropped, p->tangents, "tangents");
    note_carried(dropped, p->carried);
    return has;
}

/* Returns the SN_HOLDS flags of what the scene has. */
static int warn_of_losses(const sinew_model *model, const sn_surface *surface, int holds, const char *path,
                          sinew_report *report) {
    sn_dropped dropped = {0};
    sn_dropped_add_if(&dropped, model->skin_count > 0, "skins");
    sn_dropped_add_if(&dropped, model->clip_count > 0, "clips");
    for (int i = 0; i < surface->part_count; i++)
        sn_dropped_add_if(&dropped, model->meshes[surface->parts[i].mesh].target_count > 0, "morph targets");
    int has = 0, hidden_parts = -surface->part_count;
    for (int i = 0; i < surface->part_count; i++) {
        has |= survey_primitive(model, sn_part_primitive(model, &surface->parts[i]), holds, &dropped);
        note_carried(&dropped, model->meshes[surface->parts[i].mesh].carried);
    }
    int lost = has & ~holds;
    sn_dropped_add_if(&dropped, lost & SN_HOLDS_MATERIALS, "materials");
    sn_dropped_add_if(&dropped, lost & SN_HOLDS_UVS, "UVs");
    sn_dropped_add_if(&dropped, lost & SN_HOLDS_COLORS, "vertex colours");
    sn_dropped_add_if(&dropped, lost & SN_HOLDS_ALPHA, "the alpha of vertex colours");
    sn_dropped_add_if(&dropped, lost & SN_HOLDS_NORMALS, "vertex normals");
    sn_dropped_add_if(&dropped, lost & SN_HOLDS_LINES, "lines");
    for (int i = 0; i < model->node_count; i++) {
        note_carried(&dropped, model->nodes[i].carried);
        if (model->nodes[i].mesh >= 0 && hidden_parts <= 0)
            hidden_parts += model->meshes[model->nodes[i].mesh].primitive_count;
    }
    sn_dropped_add_if(&dropped, hidden_parts > 0, "meshes that the default scene does not show");
    note_carried(&dropped, model->carried);
    sn_dropped_warn(&dropped, path, "left out, as the format cannot hold them", report);
    return has;
}

sinew_status sn_flatten(const sinew_model *model, const sn_destination *to, int holds, sn_flat *flat,
                        sinew_report *report) {
    sn_pool *pool = to->scratch;
    sn_frame frame;
    *flat = (sn_flat){0};
    if (!sn_frame_make(model, pool, &frame))
        return SN_NO_MEMORY(report);
    SN_TRY(sn_surface_gather(model, &frame, SN_SURFACE_SCENE, pool, &flat->surface, report));
    const sn_surface *surface = &flat->surface;
    if (surface->vertex_count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "the format holds only a mesh, and the scene of %s has none",
                       sn_model_label(model));

    int has = warn_of_losses(model, surface, holds, to->out->path, report);
    size_t count = (size_t)surface->vertex_count;
    flat->normals = has & holds & SN_HOLDS_NORMALS ? SN_NEW(pool, vec3, count) : NULL;
    flat->uvs = has & holds & SN_HOLDS_UVS ? sn_pool_new(pool, count, sizeof *flat->uvs) : NULL;
    flat->colors = has & holds & SN_HOLDS_COLORS ? sn_pool_new(pool, count, sizeof *flat->colors) : NULL;
    for (const sn_part *part = surface->parts; part != SN_PAST(surface->parts, surface->part_count); part++) {
        const sn_primitive *p = sn_part_primitive(model, part);
        if (flat->normals && p->normals &&
            !place_normals(model, &frame, part, pool, flat->normals + part->first_vertex))
            break;
        if (flat->uvs)
            sn_place_uvs(model, p, flat->uvs + part->first_vertex);
        if (flat->colors)
            sn_place_colors(p, flat->colors + part->first_vertex);
    }
    return pool->failed ? SN_NO_MEMORY(report) : SINEW_OK;
}
