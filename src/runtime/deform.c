/* Cuts a range of vertices into runs of whole blocks, each within one tile and one chunk, for the kernels. */
#include "base/report.h"
#include "base/sized.h"
#include "runtime/kernels.h"

typedef struct deformation {
    const sinew_mesh *mesh;
    const sinew_deform_desc *desc;
    void (*kernel)(const sn_deform_run *run);
    const sn_terms *terms;
    sn_deform_run run; /* With the results at vertex 0. */
    int tile;          /* Whose pairs are signed, or -1. */
    _Alignas(64) sinew_dual_quat pairs[SN_TILE_PAIRS];
    float stage[10 * SN_CHUNK + 4 * SN_FETCH_AHEAD];
} deformation;

/* Returns the block at which the tile ends. */
static int enter_tile(deformation *d, int block) {
    const sinew_mesh *mesh = d->mesh;
    if (d->tile >= 0 && block < mesh->tiles[d->tile + 1].first_block)
        return mesh->tiles[d->tile + 1].first_block;
    d->tile = 0;
    for (int count = mesh->tile_count; count > 1; count -= count / 2)
        d->tile += mesh->tiles[d->tile + count / 2].first_block <= block ? count / 2 : 0;
    const sn_tile *tile = &mesh->tiles[d->tile];
    const uint16_t *joints = mesh->pair_joints + tile->first_pair, *pivots = mesh->pair_pivots + tile->first_pair;
    const sinew_dual_quat *given = d->desc->dual_quats;
    for (int p = 0; p < tile[1].first_pair - tile->first_pair; p++) {
        sinew_dual_quat q = given[joints[p]];
        float sign = copysignf(1, quat_dot(q.real, given[pivots[p]].real));
        d->pairs[p] = (sinew_dual_quat){quat_scale(q.real, sign), quat_scale(q.dual, sign)};
    }
    d->run.pairs = d->pairs;
    d->run.pair_joints = joints;
    return tile[1].first_block;
}

/* Morphs a chunk on the stage. False, with nothing done, where no target that has weight touches it. */
static bool stage_chunk(deformation *d, int chunk) {
    const sinew_mesh *mesh = d->mesh;
    int count = mini(SN_CHUNK, mesh->block_count * mesh->kernels->lanes - chunk * SN_CHUNK);
    bool staged = false;
    for (int p = mesh->patch_starts[chunk]; p < mesh->patch_starts[chunk + 1]; p++) {
        float weight = d->desc->morph_weights[mesh->patches[p].target];
        if (weight == 0)
            continue;
        for (int a = 0; !staged && a < SN_CENTRE; a++)
            if (mesh->attributes[a])
                memcpy(d->stage + stage_start(a), mesh->attributes[a] + (size_t)chunk * SN_CHUNK * attribute_width(a),
                       count * attribute_width(a) * sizeof(float));
        staged = true;
        mesh->kernels->morph(mesh, &mesh->patches[p], weight, d->stage);
    }
    return staged;
}

/* Deforms from `first` on, as far toward `end` as one run goes, and returns where it stopped. */
static int deform_run(deformation *d, int first, int end) {
    const sinew_mesh *mesh = d->mesh;
    int lanes = mesh->kernels->lanes, block = first / lanes, start = block * lanes;
    if (d->terms == &mesh->dual)
        end = mini(end, enter_tile(d, block) * lanes);
    bool staged = false;
    if (mesh->patch_starts && d->desc->morph_weights) {
        end = mini(end, (first / SN_CHUNK + 1) * SN_CHUNK);
        staged = stage_chunk(d, first / SN_CHUNK);
    }
    sn_deform_run run = d->run;
    run.terms = (sn_terms){d->terms->starts + block, d->terms->entries, d->terms->weights};
    for (int a = 0; a < SN_ATTRIBUTES; a++) {
        if (run.attributes[a] && staged && a != SN_CENTRE)
            run.attributes[a] = d->stage + stage_start(a) + start % SN_CHUNK * attribute_width(a);
        else if (run.attributes[a])
            run.attributes[a] += (size_t)start * attribute_width(a);
    }

    /* A block that is only partly in the range goes through a buffer, with no gaps. */
    bool whole = first == start && end - first >= lanes;
    float buffer[SN_CENTRE][4 * SN_MAX_LANES];
    run.block_count = whole ? (end - first) / lanes : 1;
    for (int a = 0; a < SN_CENTRE; a++) {
        if (!run.results[a])
            continue;
        run.results[a] = whole ? run.results[a] + (size_t)first * run.strides[a] : (char *)buffer[a];
        run.strides[a] = whole ? run.strides[a] : attribute_width(a) * sizeof(float);
    }
    d->kernel(&run);
    end = mini(end, start + run.block_count * lanes);
    for (int a = 0; !whole && a < SN_CENTRE; a++)
        for (int v = first; run.results[a] && v < end; v++) {
            char *to = d->run.results[a] + (size_t)v * d->run.strides[a];
            /* Sizes that are constants need no call. */
            if (a == SN_TANGENT)
                memcpy(to, buffer[a] + 4 * (v - start), 4 * sizeof(float));
            else
                memcpy(to, buffer[a] + 3 * (v - start), 3 * sizeof(float));
        }
    return end;
}

static sinew_status check(const sinew_mesh *mesh, const sinew_deform_desc *desc, sinew_report *report) {
    bool dual = desc->deformer == SINEW_DEFORM_DUAL_QUAT, centres = desc->deformer == SINEW_DEFORM_CENTRES;
    const char *fault = NULL;
    if ((unsigned)desc->deformer > SINEW_DEFORM_CENTRES)
        fault = "the deformer is unknown";
    else if (!(desc->linear_share >= 0 && desc->linear_share <= 1))
        fault = "linear_share is not from 0 to 1";
    else if (!desc->palette && (!dual || desc->linear_share > 0))
        fault = "this deformer needs the palette";
    else if (!desc->dual_quats && (dual || centres))
        fault = "this deformer needs the dual quaternions";
    else if (centres && !mesh->attributes[SN_CENTRE] && mesh->vertex_count)
        fault = "the mesh was made without centres of rotation";
    else if (desc->first_vertex < 0 || desc->first_vertex > mesh->vertex_count || desc->vertex_count < -1 ||
             desc->vertex_count > mesh->vertex_count - desc->first_vertex)
        fault = "the range is not within the mesh";
    else if (desc->joint_count < mesh->joint_count)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "sinew_mesh_deform: joint_count is %d, and the mesh uses %d joints", desc->joint_count,
                       mesh->joint_count);
    return fault ? SN_FAIL(report, SINEW_ERROR_ARGUMENT, "sinew_mesh_deform: %s", fault) : SINEW_OK;
}

sinew_status sinew_mesh_deform(const sinew_mesh *mesh, const sinew_deform_desc *given, sinew_report *report) {
    if (!mesh || !given)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "sinew_mesh_deform: an argument is NULL");
    sinew_deform_desc desc = SINEW_DEFORM_DESC_INIT;
    sized_copy(&desc, given);
    SN_TRY(check(mesh, &desc, report));

    deformation d; /* Not zeroed: its buffers are large. */
    d.mesh = mesh;
    d.desc = &desc;
    d.tile = -1;
    d.run = (sn_deform_run){.palette = desc.palette,
                            .stretches = desc.stretches,
                            .linear_share = desc.linear_share,
                            .fast_normals = desc.fast_normals};
    const sinew_out_array results[SN_CENTRE] = {desc.positions, desc.normals, desc.tangents};
    for (int a = 0; a < SN_CENTRE; a++) {
        d.run.attributes[a] = mesh->attributes[a];
        d.run.results[a] = mesh->attributes[a] ? results[a].data : NULL;
        d.run.strides[a] = results[a].stride ? results[a].stride : attribute_width(a) * sizeof(float);
    }
    d.terms = &mesh->dual;
    d.kernel = mesh->kernels->deform_mixed;
    if (desc.deformer == SINEW_DEFORM_CENTRES) {
        d.run.attributes[SN_CENTRE] = mesh->attributes[SN_CENTRE];
    } else if (desc.deformer != SINEW_DEFORM_DUAL_QUAT) {
        d.terms = desc.deformer == SINEW_DEFORM_RIGID ? &mesh->rigid : &mesh->linear;
        d.kernel = mesh->kernels->deform_linear;
    } else if (desc.linear_share == 0) {
        d.run.palette = NULL;
        d.kernel = desc.stretches ? mesh->kernels->deform_mixed : mesh->kernels->deform_dual;
    }
    int end = desc.vertex_count < 0 ? mesh->vertex_count : desc.first_vertex + desc.vertex_count;
    for (int first = desc.first_vertex; first < end;)
        first = deform_run(&d, first, end);
    return SINEW_OK;
}
