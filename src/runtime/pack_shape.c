/* Reads a pack's skins, images, meshes and parts. */
#include "runtime/mesh.h"
#include "runtime/pack.h"
#include "runtime/skeleton.h"

typedef struct image {
    const void *bytes;
    size_t byte_count;
} image;

typedef struct unpacked_mesh {
    sinew_mesh *mesh;
    sinew_mesh_desc vertices;
    int slot_limit;       /* One past the highest joint of any slot, even one without weight: a shader may read it. */
    sinew_pack_part part; /* What its parts share. */
} unpacked_mesh;

sinew_status sn_unpack_skin(sn_pack_section *section, void **object, sinew_report *report) {
    sn_reader *in = &section->in;
    sinew_skin_desc desc = SINEW_SKIN_DESC_INIT;
    desc.allocator = section->allocator;
    desc.joint_count = sn_read_count(in, 52);
    desc.joints = sn_read_array(in, (size_t)desc.joint_count, sizeof(int32_t));
    desc.inverse_binds = sn_read_array(in, 12 * (size_t)desc.joint_count, sizeof(float));
    if (in->failed)
        return SINEW_ERROR_INPUT;
    for (int j = 0; j < desc.joint_count; j++)
        if (desc.joints[j] >= sinew_pack_skeleton(section->pack)->joint_count)
            return SN_FAIL(report, SINEW_ERROR_INPUT, "entry %d: its joint %d does not exist", j, desc.joints[j]);
    sinew_skin *skin;
    SN_TRY(sinew_skin_create(&desc, &skin, report));
    *object = skin;
    return SINEW_OK;
}

sinew_status sn_unpack_image(sn_pack_section *section, void **object, sinew_report *report) {
    section->in.pool = section->lasting;
    image *made = *object = SN_NEW(section->lasting, image, 1);
    if (!made)
        return SN_NO_MEMORY(report);
    made->byte_count = (size_t)sn_read_count(&section->in, 1);
    made->bytes = sn_read_array(&section->in, made->byte_count, 1);
    return SINEW_OK;
}

static void read_vertices(sn_reader *in, unpacked_mesh *made) {
    sinew_mesh_desc *desc = &made->vertices;
    desc->vertex_count = sn_read_count(in, sizeof(vec3));
    size_t count = (size_t)desc->vertex_count;
    desc->positions.data = sn_read_array(in, 3 * count, sizeof(float));
    desc->normals.data = sn_read_optional(in, 3 * count, sizeof(float));
    desc->tangents.data = sn_read_optional(in, 4 * count, sizeof(float));
    desc->centres.data = sn_read_optional(in, 3 * count, sizeof(float));
    made->part.uvs = sn_read_optional(in, 2 * count, sizeof(float));
    made->part.colors = sn_read_optional(in, 4 * count, sizeof(float));
    desc->influence_count = sn_read_count(in, 6 * count + !count);
    const uint16_t *joints = desc->joints.data = sn_read_array(in, count * desc->influence_count, sizeof(uint16_t));
    desc->weights.data = sn_read_array(in, count * desc->influence_count, sizeof(float));
    for (size_t i = 0; joints && i < count * desc->influence_count; i++)
        made->slot_limit = maxi(made->slot_limit, joints[i] + 1);
}

static void read_targets(sn_reader *in, unpacked_mesh *made) {
    int count = made->vertices.target_count = sn_read_count(in, 20);
    sinew_morph_target *targets = SN_NEW(in->pool, sinew_morph_target, count);
    const char **names = SN_NEW(in->pool, const char *, count);
    for (int t = 0; targets && names && t < count; t++) {
        names[t] = sn_read_string(in);
        targets[t].size = sizeof *targets;
        targets[t].count = sn_read_count(in, sizeof(uint32_t));
        targets[t].vertices = sn_read_array(in, (size_t)targets[t].count, sizeof(uint32_t));
        targets[t].positions.data = sn_read_optional(in, 3 * (size_t)targets[t].count, sizeof(float));
        targets[t].normals.data = sn_read_optional(in, 3 * (size_t)targets[t].count, sizeof(float));
        targets[t].tangents.data = sn_read_optional(in, 3 * (size_t)targets[t].count, sizeof(float));
    }
    made->vertices.targets = targets;
    made->part.target_names = names;
}

static sinew_status check_faces(const unpacked_mesh *made, sinew_report *report) {
    const sinew_pack_part *part = &made->part;
    if (part->corner_count < 1 || part->corner_count > 3 || part->index_count % part->corner_count)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its indices are not whole points, lines or triangles");
    for (int i = 0; i < part->index_count; i++)
        if (part->indices[i] >= (uint32_t)made->vertices.vertex_count)
            return SN_FAIL(report, SINEW_ERROR_INPUT, "index %d: its vertex does not exist", i);
    for (int v = 0; part->original_vertices && v < made->vertices.vertex_count; v++)
        if (part->original_vertices[v] >= (uint32_t)made->vertices.vertex_count)
            return SN_FAIL(report, SINEW_ERROR_INPUT, "vertex %d: its original does not exist", v);
    for (const sinew_morph_target *t = made->vertices.targets;
         t != SN_PAST(made->vertices.targets, made->vertices.target_count); t++)
        for (int i = 0; i < t->count; i++)
            if (t->vertices[i] >= (uint32_t)made->vertices.vertex_count)
                return SN_FAIL(report, SINEW_ERROR_INPUT, "a morph target moves a vertex that does not exist");
    return SINEW_OK;
}

sinew_status sn_unpack_mesh(sn_pack_section *section, void **object, sinew_report *report) {
    sn_reader *in = &section->in;
    in->pool = section->lasting;
    unpacked_mesh *made = *object = SN_NEW(in->pool, unpacked_mesh, 1);
    if (!made)
        return SN_NO_MEMORY(report);
    sinew_pack_part *part = &made->part;
    part->size = sizeof *part;
    part->vertices = &made->vertices;
    made->vertices.size = sizeof made->vertices;
    made->vertices.allocator = section->allocator;
    read_vertices(in, made);
    read_targets(in, made);
    part->corner_count = sn_read_i32(in);
    part->index_count = sn_read_count(in, sizeof(uint32_t));
    part->indices = sn_read_array(in, (size_t)part->index_count, sizeof(uint32_t));
    part->material_name = sn_read_string(in);
    sn_read_into(in, part->color, 4, sizeof(float));
    int image_index = sn_read_i32(in);
    if (section->version >= 2)
        part->original_vertices = sn_read_array(in, (size_t)made->vertices.vertex_count, sizeof(uint32_t));
    if (in->failed || in->pool->failed)
        return SINEW_ERROR_INPUT;
    const image *picture = sn_pack_object(section->pack, "IMAG", image_index);
    if (picture) {
        part->image = picture->bytes;
        part->image_byte_count = picture->byte_count;
    } else if (image_index != -1)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its image %d does not exist", image_index);
    SN_TRY(check_faces(made, report));
    SN_TRY(sinew_mesh_create(&made->vertices, &made->mesh, report));
    part->mesh = made->mesh;
    return SINEW_OK;
}

void sn_unpacked_mesh_destroy(void *object) { sinew_mesh_destroy(((unpacked_mesh *)object)->mesh); }

sinew_status sn_unpack_part(sn_pack_section *section, void **object, sinew_report *report) {
    sn_reader *in = &section->in;
    in->pool = section->lasting;
    const sinew_skeleton *skeleton = sinew_pack_skeleton(section->pack);
    const unpacked_mesh *mesh = sn_pack_object(section->pack, "MESH", sn_read_i32(in));
    const sinew_skin *skin = sn_pack_object(section->pack, "SKIN", sn_read_i32(in));
    int joint = sn_read_i32(in), first_morph = sn_read_i32(in);
    const char *name = sn_read_string(in);
    if (!mesh || !skin || joint < 0 || joint >= skeleton->joint_count)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its mesh, its skin or its joint does not exist");
    if (mesh->slot_limit > skin->joint_count || first_morph < 0 ||
        mesh->vertices.target_count > skeleton->morph_count - first_morph)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its mesh uses joints or morph weights that do not exist");
    sinew_pack_part *part = *object = SN_COPY(in->pool, &mesh->part, 1);
    if (!part)
        return SN_NO_MEMORY(report);
    part->name = name;
    part->joint = joint;
    part->first_morph = first_morph;
    part->skin = skin;
    return SINEW_OK;
}
