/* The pack's sections for springs (SPRG), soft tissue (TISS) and correctives (CORR). */
#include "runtime/correctives.h"
#include "runtime/pack.h"
#include "runtime/secondary/tissue.h"
#include "runtime/skeleton.h"

sinew_status sn_unpack_springs(sn_pack_section *section, void **object, sinew_report *report) {
    sinew_springs_desc desc = SINEW_SPRINGS_DESC_INIT;
    desc.allocator = section->allocator;
    desc.springs.data = sn_read_records(&section->in, &desc.spring_count, sizeof(sinew_spring));
    desc.colliders.data = sn_read_records(&section->in, &desc.collider_count, sizeof(sinew_collider));
    if (section->in.failed || desc.spring_count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "it has no springs");
    /* Each takes memory for every joint, so a file may not repeat the section. */
    if (sn_pack_count(section->pack, "SPRG") > 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "a pack has one section of springs");
    sinew_springs *springs;
    SN_TRY(sinew_springs_create(sinew_pack_skeleton(section->pack), &desc, &springs, report));
    *object = springs;
    return SINEW_OK;
}

static bool all_below(const int32_t *indices, int count, int limit) {
    bool good = true;
    for (int i = 0; i < count; i++)
        good &= indices[i] >= 0 && indices[i] < limit;
    return good;
}

static bool is_sound(const sinew_tissue *t, int joint_count) {
    bool good =
        t->bone_count > 0 && t->node_count > 0 && t->size > 0 && t->edge > 0 && t->shear >= 0 && t->damping >= 0;
    for (int i = 0; i < t->bone_count; i++)
        good &= all_below(&t->bones[i].joint, 1, joint_count) && sn_affine_is_finite(&t->bones[i].inverse_bind);
    for (int i = 0; i < t->node_count; i++)
        good &= all_below(t->nodes[i].bones, 4, t->bone_count) && all_below(t->nodes[i].neighbors, 6, t->node_count);
    for (int i = 0; i < t->cell_count; i++)
        good &= all_below(t->cells[i].corners, 8, t->node_count);
    for (int i = 0; i < t->vertex_count; i++)
        good &= all_below(t->vertices[i].nodes, 4, t->node_count) && sn_floats_are_finite(t->vertices[i].weights, 4);
    for (const sn_tissue_part *part = t->parts; part != SN_PAST(t->parts, t->part_count); part++)
        good &= part->first_vertex >= 0 && part->vertex_count >= 0 &&
                part->vertex_count <= t->vertex_count - part->first_vertex;
    return good;
}

sinew_status sn_unpack_tissue(sn_pack_section *section, void **object, sinew_report *report) {
    sn_reader *in = &section->in;
    in->pool = section->lasting;
    sinew_tissue *t = *object = SN_NEW(section->lasting, sinew_tissue, 1);
    if (!t)
        return SN_NO_MEMORY(report);
    t->pool = sn_pool_make(section->allocator);
    t->size = sn_read_f32(in);
    t->edge = sn_read_f32(in);
    t->shear = sn_read_f32(in);
    t->damping = sn_read_f32(in);
    t->bones = sn_read_records(in, &t->bone_count, sizeof *t->bones);
    t->nodes = sn_read_records(in, &t->node_count, sizeof *t->nodes);
    t->cells = sn_read_records(in, &t->cell_count, sizeof *t->cells);
    t->vertices = sn_read_records(in, &t->vertex_count, sizeof *t->vertices);
    t->parts = sn_read_records(in, &t->part_count, sizeof *t->parts);
    if (in->failed || !is_sound(t, sinew_pack_skeleton(section->pack)->joint_count))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "an index or a number of the tissue is out of range");
    return SINEW_OK;
}

sinew_status sn_unpack_correctives(sn_pack_section *section, void **object, sinew_report *report) {
    sn_reader *in = &section->in;
    const sinew_skeleton *skeleton = sinew_pack_skeleton(section->pack);
    sinew_correctives *c = *object =
        sn_correctives_new(section->allocator, skeleton->joint_count, skeleton->morph_count, sn_read_count(in, 36));
    if (!c)
        return SN_NO_MEMORY(report);
    for (sn_driver *driver = c->drivers; driver != SN_PAST(c->drivers, c->driver_count); driver++) {
        sn_reader kept = {in->at, in->end, &c->pool, false};
        driver->width = sn_read_f32(&kept);
        driver->joints = sn_read_records(&kept, &driver->joint_count, 4);
        driver->morphs = sn_read_records(&kept, &driver->sample_count, 4);
        driver->rotations = sn_read_array(&kept, 4 * (size_t)driver->joint_count * (size_t)driver->sample_count, 4);
        in->at = kept.at;
        if (kept.failed)
            return c->pool.failed ? SN_NO_MEMORY(report) : SN_FAIL(report, SINEW_ERROR_INPUT, "a driver is cut short");
        SN_TRY(sn_driver_prepare(c, driver, report));
    }
    return SINEW_OK;
}

void sn_unpacked_springs_destroy(void *object) { sinew_springs_destroy(object); }
void sn_unpacked_correctives_destroy(void *object) { sinew_correctives_destroy(object); }

const sinew_springs *sinew_pack_springs(const sinew_pack *pack) { return sn_pack_object(pack, "SPRG", 0); }
const sinew_tissue *sinew_pack_tissue(const sinew_pack *pack) { return sn_pack_object(pack, "TISS", 0); }
const sinew_correctives *sinew_pack_correctives(const sinew_pack *pack) { return sn_pack_object(pack, "CORR", 0); }
