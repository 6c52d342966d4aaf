/* Surface nets (Gibson, "Constrained Elastic Surface Nets", 1998): a vertex in each cell that the surface crosses, and
 * a quad round each edge that it crosses. One slice of the field at a time, so memory grows with the surface alone. */
#include "pipeline/figure/contour.h"

#include <string.h>

typedef struct slices {
    const sn_anatomy *anatomy;
    float cell;
    vec3 origin;
    int nx, ny, nz;
    float *field[2]; /* The slices below and above the cells at hand. */
    int *vertex[2];  /* Each cell's vertex, in the layer before and in this one. */
} slices;

static float reach(const slices *s, const sn_figure_shape *shape) {
    return maxf(shape->radii[0], shape->radii[1]) + shape->melt + 0.06f + 2 * s->cell;
}

static void sample_slice(const slices *s, int z, float *field) {
    for (int i = 0; i < s->nx * s->ny; i++)
        field[i] = 1;
    for (int i = 0; i < s->anatomy->shape_count; i++) {
        /* Nothing may be thinner than the grid, or it would fall to pieces. */
        sn_figure_shape shape = s->anatomy->shapes[i];
        for (int end = 0; end < 2; end++)
            shape.radii[end] = maxf(shape.radii[end], 0.87f * s->cell);
        float margin = reach(s, &shape) / s->cell;
        vec3 low = v3_scale(v3_sub(v3_min(shape.ends[0], shape.ends[1]), s->origin), 1 / s->cell);
        vec3 high = v3_scale(v3_sub(v3_max(shape.ends[0], shape.ends[1]), s->origin), 1 / s->cell);
        if ((float)z < low.z - margin || (float)z > high.z + margin)
            continue;
        for (int y = maxi((int)(low.y - margin), 0); y < mini((int)(high.y + margin) + 1, s->ny); y++)
            for (int x = maxi((int)(low.x - margin), 0); x < mini((int)(high.x + margin) + 1, s->nx); x++) {
                float *value = &field[y * s->nx + x];
                float distance = shape_distance(&shape, v3_madd(s->origin, v3((float)x, (float)y, (float)z), s->cell));
                float overlap = maxf(shape.melt - fabsf(distance - *value), 0);
                *value = minf(distance, *value) - overlap * overlap / (4 * shape.melt);
            }
    }
}

static vec3 corner_offset(int corner) {
    return v3((float)(corner & 1), (float)(corner >> 1 & 1), (float)(corner >> 2));
}

/* The mean of the points at which the surface crosses the cell's edges, in cells from its low corner. */
static bool find_crossing(const float values[8], vec3 *point) {
    vec3 sum = v3(0, 0, 0);
    int count = 0;
    for (int a = 0; a < 8; a++)
        for (int bit = 1; bit < 8; bit *= 2)
            if (!(a & bit) && (values[a] < 0) != (values[a | bit] < 0)) {
                float t = values[a] / (values[a] - values[a | bit]);
                sum = v3_add(sum, v3_lerp(corner_offset(a), corner_offset(a | bit), t));
                count++;
            }
    *point = v3_scale(sum, 1 / (float)maxi(count, 1));
    return count > 0;
}

/* Split along the shorter diagonal, so that a symmetric shape gets symmetric triangles. */
static void add_quad(sn_trimesh *mesh, const int quad[4], bool reversed) {
    const vec3 *p = mesh->positions;
    int first = v3_distance2(p[quad[0]], p[quad[2]]) > v3_distance2(p[quad[1]], p[quad[3]]), step = reversed ? 3 : 1;
    for (int half = 0; half < 2; half++, mesh->triangle_count++)
        for (int k = 0; k < 3; k++)
            mesh->triangles[mesh->triangle_count][k] = quad[(first + 2 * half + k * step) % 4];
}

static bool contour_layer(slices *s, int z, sn_pool *pool, sn_trimesh *mesh) {
    const int nx = s->nx, *before = s->vertex[0];
    int *here = s->vertex[1];
    for (int y = 0; y + 1 < s->ny; y++)
        for (int x = 0, i = y * nx; x + 1 < nx; x++, i++) {
            float values[8];
            vec3 point;
            if (fabsf(s->field[0][i]) > 3 * s->cell)
                continue;
            for (int corner = 0; corner < 8; corner++)
                values[corner] = s->field[corner >> 2][i + (corner & 1) + (corner >> 1 & 1) * nx];
            if (!find_crossing(values, &point))
                continue;
            if (!SN_RESERVE(pool, mesh->positions, mesh->vertex_count + 1) ||
                !SN_RESERVE(pool, mesh->triangles, mesh->triangle_count + 6))
                return false;
            here[i] = mesh->vertex_count++;
            mesh->positions[here[i]] = v3_madd(s->origin, v3_add(point, v3((float)x, (float)y, (float)z)), s->cell);
            bool inside = values[0] < 0;
            if (inside != (values[1] < 0))
                add_quad(mesh, (int[]){here[i], here[i - nx], before[i - nx], before[i]}, !inside);
            if (inside != (values[2] < 0))
                add_quad(mesh, (int[]){here[i], before[i], before[i - 1], here[i - 1]}, !inside);
            if (inside != (values[4] < 0))
                add_quad(mesh, (int[]){here[i], here[i - 1], here[i - 1 - nx], here[i - nx]}, !inside);
        }
    return true;
}

bool sn_anatomy_contour(const sn_anatomy *anatomy, float cell, sn_pool *pool, sn_trimesh *mesh) {
    slices s = {.anatomy = anatomy, .cell = cell};
    vec3 low = v3(0, 0, 0), high = low;
    for (int i = 0; i < 2 * anatomy->shape_count; i++) {
        const sn_figure_shape *shape = &anatomy->shapes[i / 2];
        low = v3_min(low, v3_madd(shape->ends[i % 2], v3(1, 1, 1), -reach(&s, shape)));
        high = v3_max(high, v3_madd(shape->ends[i % 2], v3(1, 1, 1), reach(&s, shape)));
    }
    /* The grid is even about x = 0, as the figures are. */
    int half = (int)(high.x / cell) + 1;
    s.origin = v3(-(float)half * cell, low.y, low.z);
    s.nx = 2 * half + 1;
    s.ny = (int)((high.y - low.y) / cell) + 2;
    s.nz = (int)((high.z - low.z) / cell) + 2;
    for (int i = 0; i < 2; i++)
        if (!(s.field[i] = SN_NEW(pool, float, (size_t)s.nx *s.ny)) ||
            !(s.vertex[i] = SN_NEW(pool, int, (size_t)s.nx *s.ny)))
            return false;

    *mesh = (sn_trimesh){0};
    sample_slice(&s, 0, s.field[1]);
    for (int z = 0; z + 1 < s.nz; z++) {
        memcpy(s.field[0], s.field[1], sizeof(float) * s.nx * s.ny);
        memcpy(s.vertex[0], s.vertex[1], sizeof(int) * s.nx * s.ny);
        sample_slice(&s, z + 1, s.field[1]);
        if (!contour_layer(&s, z, pool, mesh))
            return false;
    }
    return true;
}
