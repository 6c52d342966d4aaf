#include "weights/domain.h"

static int count_solid(const sn_volume *volume) {
    int count = 0;
    for (int cell = 0; cell < volume->count; cell++)
        count += volume->cells[cell] != SN_CELL_OUTSIDE;
    return count;
}

sinew_status sn_voxels_make(sn_binding *b, int wanted, sn_voxels *voxels) {
    const sn_trimesh *mesh = &b->proxy.mesh;
    sn_volume *volume = &voxels->volume;
    sn_volume_input input = {.positions = mesh->positions,
                             .triangles = (const uint32_t(*)[3])mesh->triangles,
                             .vertex_count = mesh->vertex_count,
                             .triangle_count = mesh->triangle_count,
                             .resolution = 48};
    /* The body has a size of 1, so what lies farther is a speck, which must not coarsen the grid. */
    input.cropped = sn_points_extent(mesh->positions, mesh->vertex_count, &input.low, &input.high) > 2;
    input.low = v3_max(input.low, v3(-1, -1, -1));
    input.high = v3_min(input.high, v3(1, 1, 1));
    if (!sn_volume_make(&input, b->pool, volume))
        return SN_NO_MEMORY(b->report);
    input.resolution = (int)clampf(54 * cbrtf((float)wanted / (float)maxi(count_solid(volume), 1)), 24, 224);
    if (!sn_volume_make(&input, b->pool, volume))
        return SN_NO_MEMORY(b->report);

    voxels->count = count_solid(volume);
    voxels->cells = SN_RAW(b->pool, int, voxels->count);
    voxels->centres = SN_RAW(b->pool, vec3, voxels->count);
    voxels->numbers = SN_RAW(b->pool, int, volume->count);
    if (b->pool->failed)
        return SN_NO_MEMORY(b->report);
    if (voxels->count == 0)
        return SN_FAIL(b->report, SINEW_ERROR_INPUT, "a skinned mesh fills no voxel");
    for (int cell = 0, count = 0; cell < volume->count; cell++) {
        voxels->numbers[cell] = volume->cells[cell] != SN_CELL_OUTSIDE ? count : -1;
        if (voxels->numbers[cell] >= 0) {
            voxels->cells[count] = cell;
            voxels->centres[count++] = volume_centre(volume, cell);
        }
    }
    return SINEW_OK;
}

int sn_voxel_near(const sn_voxels *voxels, vec3 point) {
    int best = voxels->numbers[volume_cell_at(&voxels->volume, point)];
    if (best >= 0)
        return best;
    float least = INFINITY;
    for (int i = 0; i < voxels->count; i++) {
        float distance2 = v3_distance2(voxels->centres[i], point);
        if (best < 0 || distance2 < least) {
            least = distance2;
            best = i;
        }
    }
    return best;
}
