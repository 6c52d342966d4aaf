/* Wavefront OBJ, with an object for each node. Every vertex has one index for its position, UV and normal. */
#include "io/format.h"
#include "io/mesh/flat.h"
#include "io/mesh/mtl.h"

/* Many readers end a name at a space or a '#', and join lines at a backslash. */
static char *one_word(char *text) {
    for (char *at = text; at && *at; at++)
        if (sn_is_space(*at) || *at == '#' || *at == '\\' || *at == 0x7f)
            *at = '_';
    return text;
}

/* A name for each material that the scene shows, and NULL for the others. No two are alike. */
static char **name_materials(const sinew_model *model, const sn_surface *surface, sn_pool *pool, bool *any) {
    char **names = SN_NEW(pool, char *, sinew_model_material_count(model));
    json_t *taken = json_object();
    for (int i = 0; names && i < surface->part_count; i++) {
        int index = sn_part_primitive(model, &surface->parts[i])->material;
        sinew_model_material m = SINEW_MODEL_MATERIAL_INIT;
        if (!sinew_model_get_material(model, index, &m) || names[index])
            continue;
        char *name = one_word(sn_pool_string(pool, *m.name ? m.name : "material"));
        while (name && json_object_get(taken, name))
            name = sn_format(pool, "%s_%d", name, index);
        pool->failed |= !name || json_object_set_new(taken, name, json_true()) != 0;
        names[index] = name;
        *any = true;
    }
    json_decref(taken);
    return pool->failed ? NULL : names;
}

static void put_vertices(sn_output *out, const sn_flat *flat, const sn_part *part) {
    int end = part->first_vertex + part->vertex_count;
    for (int v = part->first_vertex; v < end; v++) {
        vec3 p = flat->surface.positions[v];
        sn_put_char(out, 'v');
        sn_put_floats(out, (float[]){p.x, p.y, p.z}, 3);
        if (flat->colors)
            sn_put_floats(out, flat->colors[v], 3);
        sn_put_char(out, '\n');
    }
    for (int v = part->first_vertex; flat->uvs && v < end; v++) {
        sn_put_text(out, "vt");
        sn_put_floats(out, flat->uvs[v], 2);
        sn_put_char(out, '\n');
    }
    for (int v = part->first_vertex; flat->normals && v < end; v++) {
        vec3 n = flat->normals[v];
        sn_put_text(out, "vn");
        sn_put_floats(out, (float[]){n.x, n.y, n.z}, 3);
        sn_put_char(out, '\n');
    }
}

static void put_faces(sn_output *out, const sn_flat *flat, const sn_part *part, const sn_primitive *p) {
    for (int t = part->first_triangle; t < part->first_triangle + part->triangle_count; t++) {
        sn_put_char(out, 'f');
        for (int c = 0; c < 3; c++) {
            int64_t index = flat->surface.triangles[t][c] + 1;
            sn_put_char(out, ' ');
            sn_put_integer(out, index);
            if (flat->uvs || p->normals)
                sn_put_char(out, '/');
            if (flat->uvs)
                sn_put_integer(out, index);
            if (p->normals) {
                sn_put_char(out, '/');
                sn_put_integer(out, index);
            }
        }
        sn_put_char(out, '\n');
    }
    for (int i = 0; p->topology == SINEW_LINES && i + 1 < p->index_count; i += 2)
        sn_put_format(out, "l %u %u\n", part->first_vertex + p->indices[i] + 1,
                      part->first_vertex + p->indices[i + 1] + 1);
}

static void put_named(sn_output *out, const char *statement, const char *name) {
    sn_put_text(out, statement);
    sn_put_text(out, name ? name : "");
    sn_put_char(out, '\n');
}

sinew_status sn_obj_write(const sinew_model *model, const sn_destination *to, sinew_report *report) {
    sn_output *out = to->out;
    sn_pool *pool = to->scratch;
    sn_flat flat;
    bool has_folder = *out->draft.target || out->sink, any = false;
    int holds =
        SN_HOLDS_NORMALS | SN_HOLDS_UVS | SN_HOLDS_COLORS | SN_HOLDS_LINES | (has_folder ? SN_HOLDS_MATERIALS : 0);
    SN_TRY(sn_flatten(model, to, holds, &flat, report));
    char **materials = name_materials(model, &flat.surface, pool, &any);
    const char *stem = one_word(sn_path_stem(pool, out->path)), *folder = sn_path_folder(pool, out->path);
    const char *library = NULL;
    if (stem && out->sink)
        library = sn_format(pool, "%.*s%s.mtl", (int)(sn_path_name(out->path) - out->path), out->path, stem);
    else if (stem && folder)
        library = sn_mtl_path(folder, stem, pool, report);
    if (!materials || !library)
        return SN_NO_MEMORY(report);

    any &= has_folder;
    if (any)
        put_named(out, "mtllib ", sn_path_name(library));
    for (int i = 0, node = -1, material = -1; i < flat.surface.part_count; i++) {
        const sn_part *part = &flat.surface.parts[i];
        const sn_primitive *p = sn_part_primitive(model, part);
        const char *name = model->nodes[part->node].name;
        if (part->node != node)
            put_named(out, "o ",
                      one_word(name && *name ? sn_pool_string(pool, name) : sn_format(pool, "node%d", part->node)));
        put_vertices(out, &flat, part);
        if (any && (p->material >= 0 || material >= 0))
            put_named(out, "usemtl ", p->material >= 0 ? materials[p->material] : "(null)");
        put_faces(out, &flat, part, p);
        node = part->node;
        material = p->material;
    }
    if (pool->failed)
        return SN_NO_MEMORY(report);
    return any ? sn_mtl_write(model, library, materials, out, pool, report) : SINEW_OK;
}
