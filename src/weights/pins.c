/* Pinned and rigid pieces. A piece holds its bone's weight at one, which fades along the surface round it as heat does,
 * over a distance like the limb's thickness. The method's weights fill the rest, so this serves every method. */
#include <string.h>

#include "base/sized.h"
#include "weights/diffusion.h"

static sinew_bind_pin pin_at(const sinew_bind_options *options, int index) {
    sinew_bind_pin pin = SINEW_BIND_PIN_INIT;
    sized_copy(&pin, (const char *)options->pins + (size_t)index * options->pins->size);
    return pin;
}

static bool pin_covers(const sinew_bind_pin *pin, const sinew_model *model, int mesh, int primitive) {
    return (pin->mesh < 0 || pin->mesh == mesh) && (pin->primitive < 0 || pin->primitive == primitive) &&
           (pin->material < 0 || pin->material == model->meshes[mesh].primitives[primitive].material);
}

static sinew_status check_pin(const sinew_model *model, const sinew_bind_pin *pin, sinew_report *report) {
    if (pin->joint != -1)
        SN_TRY(sn_check_joint(model, pin->joint, "pinned", report));
    bool any = false;
    for (const sn_node *node = model->nodes; node != SN_PAST(model->nodes, model->node_count); node++)
        for (int p = 0; node->mesh >= 0 && node->skin >= 0 && p < model->meshes[node->mesh].primitive_count; p++) {
            if (!pin_covers(pin, model, node->mesh, p))
                continue;
            int count = model->meshes[node->mesh].primitives[p].vertex_count;
            for (int i = 0; pin->vertices && i < pin->vertex_count; i++)
                if (pin->vertices[i] >= (uint32_t)count)
                    return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                                   "mesh %d, primitive %d has %d vertices, so no vertex %u", node->mesh, p, count,
                                   pin->vertices[i]);
            any = true;
        }
    return any ? SINEW_OK : SN_FAIL(report, SINEW_ERROR_ARGUMENT, "it matches no skinned primitive");
}

sinew_status sn_pins_check(const sinew_model *model, const sinew_bind_options *options, sinew_report *report) {
    for (int i = 0; i < options->pin_count; i++) {
        sinew_bind_pin pin = pin_at(options, i);
        sinew_status status = check_pin(model, &pin, report);
        if (status != SINEW_OK) {
            sn_report_prefix(report, "pin %d", i);
            return status;
        }
    }
    return SINEW_OK;
}

static void choose_vertices(const sn_binding *b, const sinew_bind_pin *pin, bool *chosen) {
    for (const sn_part *part = b->parts; part != SN_PAST(b->parts, b->part_count); part++) {
        if (!pin_covers(pin, b->model, part->mesh, part->primitive))
            continue;
        /* A material is where it shows: a primitive may hold vertices that only others draw. */
        const sn_primitive *primitive = &b->model->meshes[part->mesh].primitives[part->primitive];
        const uint32_t *list = pin->vertices ? pin->vertices : pin->material >= 0 ? primitive->indices : NULL;
        int count = pin->vertices ? pin->vertex_count : list ? primitive->index_count : part->vertex_count;
        for (int i = 0; i < count; i++)
            chosen[b->remap[part->first_vertex + (list ? (int)list[i] : i)]] = true;
    }
}

static void widen_to_parts(const sn_binding *b, const int *parts, bool *touched, bool *chosen) {
    memset(touched, 0, (size_t)b->mesh.vertex_count);
    for (int v = 0; v < b->mesh.vertex_count; v++)
        touched[parts[v]] |= chosen[v];
    for (int v = 0; v < b->mesh.vertex_count; v++)
        chosen[v] = touched[parts[v]];
}

/* Splits the pinned vertices, each marked with its pin, into connected pieces. */
static bool number_pieces(sn_binding *b, int *pins) {
    const sn_trimesh *mesh = &b->mesh;
    int *sets = sn_sets_make(mesh->vertex_count, b->pool);
    b->pin_groups = SN_RAW(b->pool, int, mesh->vertex_count);
    b->pin_bones = SN_RAW(b->pool, int, mesh->vertex_count);
    if (b->pool->failed)
        return false;
    for (int t = 0; t < mesh->triangle_count; t++)
        for (int c = 0; c < 3; c++)
            if (pins[mesh->triangles[t][c]] == pins[mesh->triangles[t][(c + 1) % 3]])
                set_join(sets, (int)mesh->triangles[t][c], (int)mesh->triangles[t][(c + 1) % 3]);
    for (int v = 0; v < mesh->vertex_count; v++) {
        int first = set_find(sets, v), joint = pins[v] ? pin_at(b->options, pins[v] - 1).joint : -1;
        b->pin_groups[v] = !pins[v] ? SN_NO_PIN : first < v ? b->pin_groups[first] : b->pin_group_count++;
        if (pins[v])
            b->pin_bones[b->pin_groups[v]] = joint < 0 ? -1 : b->node_bones[joint];
    }
    return true;
}

sinew_status sn_pins_mark(sn_binding *b) {
    if (b->options->pin_count == 0)
        return SINEW_OK;
    int count = b->mesh.vertex_count, part_count, *parts = sn_trimesh_parts(&b->mesh, b->pool, &part_count);
    int *pins = SN_NEW(b->pool, int, count); /* One more than the last pin on each vertex. */
    bool *chosen = SN_RAW(b->pool, bool, count), *touched = SN_RAW(b->pool, bool, count);
    if (b->pool->failed)
        return SN_NO_MEMORY(b->report);
    for (int i = 0; i < b->options->pin_count; i++) {
        sinew_bind_pin pin = pin_at(b->options, i);
        if (pin.joint >= 0 && b->node_bones[pin.joint] < 0)
            continue; /* Another character's. */
        memset(chosen, 0, (size_t)count);
        choose_vertices(b, &pin, chosen);
        if (pin.whole_parts)
            widen_to_parts(b, parts, touched, chosen);
        for (int v = 0; v < count; v++)
            pins[v] = chosen[v] ? i + 1 : pins[v];
    }
    return number_pieces(b, pins) ? SINEW_OK : SN_NO_MEMORY(b->report);
}

bool sn_choose_carriers(const sn_binding *b, const int *groups, int group_count, int *carriers) {
    const sn_trimesh *mesh = &b->mesh;
    int *firsts = SN_NEW(b->pool, int, group_count), *next = SN_RAW(b->pool, int, mesh->vertex_count);
    float *areas = SN_NEW(b->pool, float, mesh->vertex_count), *row = SN_RAW(b->pool, float, b->bone_count);
    double *sums = SN_RAW(b->pool, double, b->bone_count);
    if (b->pool->failed)
        return false;
    for (int t = 0; t < mesh->triangle_count; t++)
        for (int c = 0; c < 3; c++)
            areas[mesh->triangles[t][c]] += v3_length(trimesh_cross(mesh, t));
    for (int v = 0; v < mesh->vertex_count; v++)
        if (groups[v] >= 0) {
            next[v] = firsts[groups[v]];
            firsts[groups[v]] = v + 1;
        }
    for (int group = 0; group < group_count; group++) {
        if (carriers[group] >= 0)
            continue;
        memset(sums, 0, (size_t)b->bone_count * sizeof *sums);
        for (int v = firsts[group] - 1; v >= 0; v = next[v] - 1) {
            sn_binding_weigh(b, v, row);
            for (int j = 0; j < b->bone_count; j++)
                sums[j] += row[j] * (areas[v] + 1e-15);
        }
        carriers[group] = 0;
        for (int j = 1; j < b->bone_count; j++)
            carriers[group] = sums[j] > sums[carriers[group]] ? j : carriers[group];
    }
    return true;
}

sinew_status sn_pins_solve(sn_binding *b) {
    if (b->pin_group_count == 0)
        return SINEW_OK;
    if (!sn_choose_carriers(b, b->pin_groups, b->pin_group_count, b->pin_bones))
        return SN_NO_MEMORY(b->report);
    if (b->options->method == SINEW_BIND_RIGID || b->proxy.mesh.triangle_count == 0)
        return SINEW_OK;

    const sn_trimesh *mesh = &b->proxy.mesh;
    sn_laplacian laplacian;
    double *pulls = SN_RAW(b->pool, double, mesh->vertex_count);
    if (!pulls || !sn_laplacian_make(mesh, b->pool, &laplacian))
        return SN_NO_MEMORY(b->report);
    SN_TRY(sn_field_make(b, &b->pin_field));
    for (int v = 0; v < mesh->vertex_count; v++) {
        int group = b->pin_groups[b->proxy.sources[v]];
        float thickness;
        sn_nearest_bone(b, mesh->positions[v], &thickness);
        pulls[v] = group == SN_NO_PIN ? laplacian.masses[v] / squaref(0.7f * clampf(thickness, 2e-3f, 0.1f)) : 1e8;
        if (group != SN_NO_PIN)
            binding_row(b, b->pin_field, v)[b->pin_bones[group]] = 1;
    }
    return sn_diffuse(b, &laplacian.matrix, pulls, b->pin_field);
}

void sn_pins_blend(const sn_binding *b, int vertex, float *row) {
    const sn_proxy_blend *blend = &b->proxy.blends[vertex];
    float taken = 0;
    for (int c = 0; c < 3; c++)
        for (int j = 0; j < b->bone_count; j++)
            taken += blend->shares[c] * binding_row(b, b->pin_field, blend->vertices[c])[j];
    for (int j = 0; j < b->bone_count; j++)
        row[j] *= maxf(1 - taken, 1e-6f);
    sn_field_sample(b, b->pin_field, vertex, row);
    for (int j = 0; j < b->bone_count; j++)
        row[j] = b->bones[j].locked ? 0 : row[j];
}
