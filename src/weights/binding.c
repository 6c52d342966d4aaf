/* Preparing a character's surface for the methods. */
#include "weights/binding.h"

#include <string.h>

#include "geometry/mend.h"
#include "geometry/volume.h"

#define CRACK_WIDTH 2.5e-3f /* Of the size. */

enum {
    LONGEST_HOLE = 6,         /* Edges. A longer rim is more likely a cuff or a collar. */
    MOST_UNSIMPLIFIED = 4000, /* Vertices. */
};

static bool gather_parts(sn_binding *b, const sn_surface *surface, sn_pool *scratch, sn_trimesh *raw) {
    if (!(b->parts = SN_RAW(b->pool, sn_part, surface->part_count)))
        return false;
    for (int pass = 0; pass < 2; pass++) {
        raw->vertex_count = raw->triangle_count = b->part_count = 0;
        for (const sn_part *from = surface->parts; from != SN_PAST(surface->parts, surface->part_count); from++) {
            if (!b->skins[b->model->nodes[from->node].skin])
                continue;
            sn_part *to = &b->parts[b->part_count++];
            *to = *from;
            to->first_vertex = raw->vertex_count;
            to->first_triangle = raw->triangle_count;
            raw->vertex_count += from->vertex_count;
            raw->triangle_count += from->triangle_count;
            for (int v = 0; pass == 1 && v < from->vertex_count; v++)
                raw->positions[to->first_vertex + v] = surface->positions[from->first_vertex + v];
            for (int t = 0; pass == 1 && t < from->triangle_count; t++)
                for (int c = 0; c < 3; c++)
                    raw->triangles[to->first_triangle + t][c] = surface->triangles[from->first_triangle + t][c] -
                                                                (uint32_t)(from->first_vertex - to->first_vertex);
        }
        if (pass == 0) {
            raw->positions = SN_RAW(scratch, vec3, raw->vertex_count);
            raw->triangles = sn_pool_raw(scratch, (size_t)raw->triangle_count, sizeof *raw->triangles);
        }
        if (scratch->failed)
            return false;
    }
    return true;
}

/* Measures the size without the outermost hundredth of the area, so that a far speck does not shrink the character. */
static float body_size(const sn_trimesh *mesh, vec3 low, float extent) {
    enum { BINS = 4096 };
    float bins[3][BINS] = {{0}}, total = 0, core = 0;
    for (int t = 0; t < mesh->triangle_count; t += 1 + mesh->triangle_count / 50000) {
        vec3 corners[3];
        for (int c = 0; c < 3; c++)
            corners[c] = v3_scale(v3_sub(mesh->positions[mesh->triangles[t][c]], low), 1 / extent);
        float area = v3_length(v3_cross(v3_sub(corners[1], corners[0]), v3_sub(corners[2], corners[0])));
        for (int i = 0; i < 9; i++)
            bins[i % 3][clampi((int)(v3_at(corners[i / 3], i % 3) * BINS), 0, BINS - 1)] += area;
        total += 3 * area;
    }
    for (int axis = 0; axis < 3; axis++) {
        float below = 0, span = 0;
        for (int i = 0; i < BINS; i++) {
            span += (float)(below + bins[axis][i] > 0.005f * total && below < 0.995f * total);
            below += bins[axis][i];
        }
        core = maxf(core, span / BINS);
    }
    return core > 0 ? extent * minf(1, 1.5f * core) : extent;
}

static sinew_status mend(sn_binding *b, const sn_surface *surface, sn_pool *scratch) {
    sn_trimesh raw = {0};
    if (!gather_parts(b, surface, scratch, &raw))
        return SN_NO_MEMORY(b->report);
    vec3 low, high;
    float extent = sn_points_extent(raw.positions, raw.vertex_count, &low, &high);
    bool finite = extent < 1e30f;
    for (int v = 0; v < raw.vertex_count; v++)
        finite &= v3_is_finite(raw.positions[v]);
    if (!finite)
        return SN_FAIL(b->report, SINEW_ERROR_INPUT, "a skinned vertex is not finite in the bind pose");
    b->size = extent > 1e-30f ? body_size(&raw, low, extent) : 1;
    b->origin = b->size < extent && raw.triangle_count ? raw.positions[raw.triangles[raw.triangle_count / 2][0]]
                                                       : v3_lerp(low, high, 0.5f);
    for (int v = 0; v < raw.vertex_count; v++)
        raw.positions[v] = binding_point(b, raw.positions[v]);

    sn_weld welded, stitched;
    if (!sn_weld_make(&raw, SN_WELD_TOLERANCE, scratch, &welded))
        return SN_NO_MEMORY(b->report);
    sn_pool_free(scratch, raw.positions);
    sn_pool_free(scratch, raw.triangles);
    if (!sn_trimesh_stitch(&welded.mesh, CRACK_WIDTH, scratch, &stitched))
        return SN_NO_MEMORY(b->report);

    b->mesh = stitched.mesh;
    b->own_triangle_count = b->mesh.triangle_count;
    sn_volume_input holed = {.positions = b->mesh.positions,
                             .triangles = (const uint32_t(*)[3])b->mesh.triangles,
                             .vertex_count = b->mesh.vertex_count,
                             .triangle_count = b->mesh.triangle_count,
                             .longest_rim = LONGEST_HOLE};
    b->mesh.triangles = sn_patch_holes(&holed, b->pool, &b->mesh.triangle_count);
    b->mesh.positions = SN_COPY(b->pool, b->mesh.positions, b->mesh.vertex_count);
    b->remap = SN_RAW(b->pool, int, raw.vertex_count);
    if (b->pool->failed)
        return SN_NO_MEMORY(b->report);
    for (int v = 0; v < raw.vertex_count; v++)
        b->remap[v] = stitched.remap[welded.remap[v]];
    return SINEW_OK;
}

sinew_status sn_binding_gather(sn_binding *b, const sn_surface *surface) {
    sn_pool scratch = sn_model_scratch(b->model);
    sinew_status status = mend(b, surface, &scratch);
    sn_pool_release(&scratch);
    return status;
}

int sn_nearest_bone(const sn_binding *b, vec3 point, float *distance) {
    int best = -1;
    float least = INFINITY;
    for (int j = 0; j < b->bone_count; j++) {
        const sn_bone *bone = &b->bones[j];
        if (!bone->active || v3_distance2(point, bone_nearest(bone, point)) > least)
            continue;
        /* Drawing the ends in a little parts the ties round a joint along the bisecting plane. */
        vec3 inset = v3_scale(v3_sub(bone->tail, bone->head), 1e-3f / maxf(v3_distance(bone->tail, bone->head), 4e-3f));
        float distance2 =
            v3_distance2(point, segment_nearest(point, v3_add(bone->head, inset), v3_sub(bone->tail, inset)));
        if (best < 0 || distance2 < least) {
            least = distance2;
            best = j;
        }
    }
    if (distance)
        *distance = sqrtf(least);
    return best;
}

static vec3 core_near(void *context, vec3 point) {
    const sn_binding *b = context;
    return bone_nearest(&b->bones[sn_nearest_bone(b, point, NULL)], point);
}

/* Weights vary on the scale of a limb's thickness, so a finger needs more vertices than a belly. */
static float spacing_near(void *context, vec3 point) {
    float distance;
    sn_nearest_bone(context, point, &distance);
    return clampf(0.3f * distance, 0.003f, 0.012f + 0.03f * distance);
}

sinew_status sn_binding_simplify(sn_binding *b) {
    if (!sn_trimesh_orient(&b->mesh, b->own_triangle_count, core_near, b, b->pool))
        return SN_NO_MEMORY(b->report);
    sn_proxy_input input = {&b->mesh, b->mesh.vertex_count > MOST_UNSIMPLIFIED ? spacing_near : NULL, b, b->pin_groups,
                            b->options->job};
    return sn_proxy_make(&input, b->pool, &b->proxy, b->report);
}

sinew_status sn_field_make(sn_binding *b, float **field) {
    size_t cells = (size_t)b->proxy.mesh.vertex_count * (size_t)b->bone_count;
    if (cells > SN_MOST_FIELD_CELLS)
        return SN_FAIL(b->report, SINEW_ERROR_LIMIT,
                       "%d joints on a surface that needs %d vertices are more than can be solved at once",
                       b->bone_count, b->proxy.mesh.vertex_count);
    return (*field = SN_NEW(b->pool, float, cells)) ? SINEW_OK : SN_NO_MEMORY(b->report);
}

void sn_field_sample(const sn_binding *b, float *field, int vertex, float *row) {
    const sn_proxy_blend *blend = &b->proxy.blends[vertex];
    const float *first = binding_row(b, field, blend->vertices[0]), *second = binding_row(b, field, blend->vertices[1]);
    const float *third = binding_row(b, field, blend->vertices[2]), *shares = blend->shares;
    for (int j = 0; j < b->bone_count; j++)
        row[j] += first[j] * shares[0] + second[j] * shares[1] + third[j] * shares[2];
}

bool sn_row_normalize(float *row, int count) {
    float sum = 0;
    for (int j = 0; j < count; j++)
        sum += maxf(row[j], 0);
    if (!(sum > 1e-30f && sum < INFINITY))
        return false;
    float scale = 1 / sum;
    for (int j = 0; j < count; j++)
        row[j] = maxf(row[j], 0) * scale;
    return true;
}

void sn_binding_weigh(const sn_binding *b, int vertex, float *row) {
    memset(row, 0, (size_t)b->bone_count * sizeof *row);
    if (b->weigh)
        b->weigh(b, vertex, row);
    else
        sn_field_sample(b, b->field, vertex, row);
    sn_twin_sample(b, vertex, row);
    if (!sn_row_normalize(row, b->bone_count)) {
        memset(row, 0, (size_t)b->bone_count * sizeof *row);
        row[sn_nearest_bone(b, b->mesh.positions[vertex], NULL)] = 1;
    }
}
