/* Voxels by visibility. A cell is inside where hardly any straight line leads from it to the open, after Nooruddin and
 * Turk, "Simplification and Repair of Polygonal Models Using Volumetric Techniques", 2003
 * (doi.org/10.1109/TVCG.2003.1196006). Distances are by Felzenszwalb and Huttenlocher, "Distance Transforms of
 * Sampled Functions", 2012 (doi.org/10.4086/toc.2012.v008a019). */
#include "geometry/volume.h"

#include <string.h>

enum { MOST_RESOLUTION = 512, MOST_SIDE = MOST_RESOLUTION + 2 * SN_VOLUME_MARGIN + 4 };
/* Of the 26 directions, the floor of a slot between two limbs sees the open along five; a cell behind a hole, fewer. */
enum { OPEN_DIRECTIONS = 5 };

sn_bounds sn_triangle_bounds(const sn_volume_input *input) {
    sn_bounds bounds = bounds_empty();
    for (int t = 0; t < input->triangle_count; t++) {
        for (int k = 0; k < 3; k++)
            bounds = bounds_add(bounds, input->positions[input->triangles[t][k]]);
    }
    return bounds;
}

sn_neighbourhood sn_volume_neighbourhood(const sn_volume *volume) {
    sn_neighbourhood around;
    for (int d = 0; d < SN_NEIGHBOURHOOD; d++) {
        vec3 offset = cube_offset(1, d);
        around.steps[d] = volume_index(volume, (int)offset.x, (int)offset.y, (int)offset.z);
        around.distances[d] = v3_length(offset);
    }
    return around;
}

static void place_grid(const sn_volume_input *input, sn_volume *volume) {
    sn_bounds box = {input->low, input->high};
    if (!input->cropped)
        box = input->triangle_count ? sn_triangle_bounds(input) : (sn_bounds){{0, 0, 0}, {0, 0, 0}};
    vec3 half = v3_sub(v3_scale(box.high, 0.5f), v3_scale(box.low, 0.5f)), middle = v3_add(box.low, half);
    int resolution = clampi(input->resolution, 4, MOST_RESOLUTION);
    volume->cell = v3_largest(half) / (float)resolution * 2;
    if (!(volume->cell > 1e-30f))
        volume->cell = 1;
    /* Odd sides put a plane of cells on the box's middle, so a symmetric mesh gives symmetric voxels. */
    float origin[3];
    for (int axis = 0; axis < 3; axis++) {
        int reach = (int)(v3_at(half, axis) / volume->cell + 0.51f) + SN_VOLUME_MARGIN;
        volume->size[axis] = 2 * reach + 1;
        origin[axis] = v3_at(middle, axis) - (float)reach * volume->cell;
    }
    volume->origin = v3_load(origin);
    volume->count = volume->size[0] * volume->size[1] * volume->size[2];
}

/* Marks the cells that a triangle touches, column by column along its normal's main axis. Corners are in cells. */
static void mark_columns(sn_volume *volume, const vec3 corners[3], const int first[3], const int last[3]) {
    vec3 normal = v3_cross(v3_sub(corners[1], corners[0]), v3_sub(corners[2], corners[0]));
    float n[3] = {normal.x, normal.y, normal.z}, p[3][3], edges[3][3][3];
    for (int k = 0; k < 3; k++)
        v3_store(p[k], corners[k]);
    /* Seen along each axis, each edge gives a line that a touched cell's centre cannot lie beyond. */
    for (int axis = 0; axis < 3; axis++) {
        int u = (axis + 1) % 3, v = (axis + 2) % 3;
        float sign = n[axis] < 0 ? -1.0f : 1.0f;
        for (int k = 0; k < 3; k++) {
            float a = -sign * (p[(k + 1) % 3][v] - p[k][v]), b = sign * (p[(k + 1) % 3][u] - p[k][u]);
            edges[axis][k][0] = a;
            edges[axis][k][1] = b;
            edges[axis][k][2] = 0.501f * (fabsf(a) + fabsf(b)) - a * p[k][u] - b * p[k][v];
        }
    }
    int w = fabsf(n[0]) > fabsf(n[1]) ? 0 : 1, at[3];
    w = fabsf(n[2]) > fabsf(n[w]) ? 2 : w;
    int u = (w + 1) % 3, v = (w + 2) % 3;
    bool flat = fabsf(n[w]) > 1e-6f;
    float slope_u = flat ? -n[u] / n[w] : 0, slope_v = flat ? -n[v] / n[w] : 0;
    float reach = flat ? 0.501f * (1 + fabsf(slope_u) + fabsf(slope_v)) : MOST_SIDE;
    for (at[v] = first[v]; at[v] <= last[v]; at[v]++) {
        for (at[u] = first[u]; at[u] <= last[u]; at[u]++) {
            float height = p[0][w] + slope_u * ((float)at[u] - p[0][u]) + slope_v * ((float)at[v] - p[0][v]);
            int top = (int)clampf(height + reach, 0, (float)last[w]);
            for (at[w] = (int)clampf(height - reach + 1, (float)first[w], MOST_SIDE); at[w] <= top; at[w]++) {
                bool touches = true;
                for (int i = 0; i < 9 && touches; i++) {
                    int axis = (w + i / 3) % 3;
                    const float *edge = edges[axis][i % 3];
                    touches = edge[0] * (float)at[(axis + 1) % 3] + edge[1] * (float)at[(axis + 2) % 3] + edge[2] >= 0;
                }
                if (touches)
                    volume->cells[volume_index(volume, at[0], at[1], at[2])] = SN_CELL_SURFACE;
            }
        }
    }
}

static void mark_triangle(sn_volume *volume, const vec3 *positions, const uint32_t triangle[3]) {
    vec3 corners[3];
    for (int k = 0; k < 3; k++)
        corners[k] = v3_scale(v3_sub(positions[triangle[k]], volume->origin), 1 / volume->cell);
    vec3 low = v3_min(corners[0], v3_min(corners[1], corners[2]));
    vec3 high = v3_max(corners[0], v3_max(corners[1], corners[2]));
    int first[3], last[3], long_axes = 0;
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = (int)clampf(v3_at(low, axis) + 0.5f, SN_VOLUME_MARGIN, MOST_SIDE);
        last[axis] = (int)clampf(v3_at(high, axis) + 0.5f, 0, (float)(volume->size[axis] - 1 - SN_VOLUME_MARGIN));
        if (first[axis] > last[axis])
            return;
        long_axes += (last[axis] > first[axis]) + 2 * (v3_at(high, axis) - v3_at(low, axis) > 1);
    }
    if (long_axes > 1) {
        mark_columns(volume, corners, first, last);
        return;
    }
    /* Most triangles of a dense mesh lie in one cell or two. */
    volume->cells[volume_index(volume, first[0], first[1], first[2])] = SN_CELL_SURFACE;
    volume->cells[volume_index(volume, last[0], last[1], last[2])] = SN_CELL_SURFACE;
}

/* Adds one to `votes` for each cell from which the steps (dx, dy, dz) reach the border without meeting the surface. */
static void vote(const sn_volume *volume, int dx, int dy, int dz, uint8_t *blocked, uint8_t *votes) {
    /* A step off one side of the grid lands on the other, so the borders are kept open. */
    int width = volume->size[0], step = volume_index(volume, dx, dy, dz);
    for (int k = 1; k < volume->size[2] - 1; k++) {
        for (int j = 1; j < volume->size[1] - 1; j++) {
            int row =
                volume_index(volume, 0, dy > 0 ? volume->size[1] - 1 - j : j, dz > 0 ? volume->size[2] - 1 - k : k);
            int x = 1;
            for (; (dy || dz) && x + 8 < width; x += 8) {
                uint64_t next, here, sum;
                memcpy(&next, blocked + row + x + step, 8);
                memcpy(&here, volume->cells + row + x, 8);
                memcpy(&sum, votes + row + x, 8);
                next |= here;
                sum += next ^ 0x0101010101010101u;
                memcpy(blocked + row + x, &next, 8);
                memcpy(votes + row + x, &sum, 8);
            }
            for (int rest = x; x < width - 1; x++) {
                int i = row + (dx > 0 ? width - 2 - (x - rest) : x);
                blocked[i] = blocked[i + step] | volume->cells[i];
                votes[i] += !blocked[i];
            }
        }
    }
}

/* Leaves outside only the open cells that join the border through others, so that no bubble stays behind a hole. */
static void keep_connected(sn_volume *volume, uint8_t *open, int *stack) {
    int width = volume->size[0], rows[2] = {width, width * volume->size[1]}, count = 0;
    for (int i = 0; i < volume->count; i++)
        volume->cells[i] = volume->cells[i] ? SN_CELL_SURFACE : SN_CELL_INSIDE;
    stack[count++] = 0;
    open[0] = 0;
    while (count) {
        int first = stack[--count], last = first;
        while (first > 0 && open[first - 1])
            open[--first] = 0;
        while (last + 1 < volume->count && open[last + 1])
            open[++last] = 0;
        memset(volume->cells + first, SN_CELL_OUTSIDE, (size_t)(last - first) + 1);
        for (int side = 0; side < 4; side++) {
            int step = side & 1 ? rows[side / 2] : -rows[side / 2], end = mini(last + step, volume->count - 1);
            bool in_run = false;
            for (int i = maxi(first + step, 0); i <= end; i++) {
                bool was_open = open[i];
                if (was_open && !in_run)
                    open[stack[count++] = i] = 0;
                in_run = was_open;
            }
        }
    }
}

static bool fill(sn_volume *volume, sn_pool *scratch) {
    uint8_t *blocked = SN_NEW(scratch, uint8_t, volume->count), *votes = SN_NEW(scratch, uint8_t, volume->count);
    int *stack = SN_RAW(scratch, int, volume->count);
    if (scratch->failed)
        return false;
    for (int d = 0; d < SN_NEIGHBOURHOOD; d++) {
        vec3 step = cube_offset(1, d);
        if (d != SN_OWN_CELL)
            vote(volume, (int)step.x, (int)step.y, (int)step.z, blocked, votes);
    }
    for (int z = 0, i = 0; z < volume->size[2]; z++) {
        for (int y = 0; y < volume->size[1]; y++) {
            bool rim = z == 0 || y == 0 || z == volume->size[2] - 1 || y == volume->size[1] - 1;
            for (int x = 0; x < volume->size[0]; x++, i++)
                votes[i] = rim || x == 0 || x == volume->size[0] - 1 || votes[i] >= OPEN_DIRECTIONS;
        }
    }
    keep_connected(volume, votes, stack);
    return true;
}

bool sn_volume_make(const sn_volume_input *input, sn_pool *pool, sn_volume *volume) {
    *volume = (sn_volume){0};
    place_grid(input, volume);
    volume->cells = SN_NEW(pool, uint8_t, volume->count);
    sn_pool scratch = sn_pool_make(&pool->allocator);
    int count = input->triangle_count;
    const uint32_t(*triangles)[3] = input->triangles;
    if (!input->no_patches)
        triangles = (const uint32_t(*)[3])sn_patch_holes(input, &scratch, &count);
    bool done = volume->cells && !scratch.failed;
    for (int t = 0; done && t < count; t++)
        mark_triangle(volume, input->positions, triangles[t]);
    done = done && fill(volume, &scratch);
    sn_pool_release(&scratch);
    pool->failed |= !done;
    return done;
}

/* The lower envelope of the parabolas that stand on one line of cells. */
static void spread_line(float *line, int count, int stride) {
    float heights[MOST_SIDE], starts[MOST_SIDE];
    int sites[MOST_SIDE], top = -1;
    for (int i = 0; i < count; i++) {
        float value = line[i * stride], start = 0;
        /* A source between two others adds nothing, and most of a grid is such. */
        if (value >= SN_VOLUME_FAR ||
            (value == 0 && i > 0 && i + 1 < count && line[(i - 1) * stride] == 0 && line[(i + 1) * stride] == 0))
            continue;
        for (value += (float)(i * i); top >= 0; top--) {
            start = (value - heights[top]) / (float)(2 * (i - sites[top]));
            if (start > starts[top])
                break;
        }
        top++;
        sites[top] = i;
        heights[top] = value;
        starts[top] = top ? start : -SN_VOLUME_FAR;
    }
    for (int i = 0, k = 0; top >= 0 && i < count; i++) {
        while (k < top && starts[k + 1] < (float)i)
            k++;
        if (line[i * stride] != 0)
            line[i * stride] = heights[k] + (float)(i * (i - 2 * sites[k]));
    }
}

void sn_volume_spread(const sn_volume *volume, float *squares) {
    int width = volume->size[0], layer = width * volume->size[1];
    for (int row = 0; row < volume->count; row += width)
        spread_line(squares + row, width, 1);
    for (int z = 0; z < volume->size[2]; z++) {
        for (int x = 0; x < width; x++)
            spread_line(squares + z * layer + x, volume->size[1], width);
    }
    for (int i = 0; i < layer; i++)
        spread_line(squares + i, volume->size[2], layer);
}

bool sn_volume_measure(sn_volume *volume, sn_pool *pool) {
    float *depth = volume->depth = SN_RAW(pool, float, volume->count);
    if (!depth)
        return false;
    for (int i = 0; i < volume->count; i++)
        depth[i] = volume->cells[i] ? SN_VOLUME_FAR : 0;
    sn_volume_spread(volume, depth);
    /* The surface runs through the outermost solid cells, on average a little beyond their centres. */
    for (int i = 0; i < volume->count; i++) {
        if (volume->cells[i])
            depth[i] = (sqrtf(depth[i]) - 0.75f) * volume->cell;
    }
    return true;
}

float sn_volume_sample(const sn_volume *volume, const float *field, vec3 point) {
    vec3 p = v3_scale(v3_sub(point, volume->origin), 1 / volume->cell);
    float x = clampf(p.x, 0, (float)volume->size[0] - 1.001f), y = clampf(p.y, 0, (float)volume->size[1] - 1.001f);
    float z = clampf(p.z, 0, (float)volume->size[2] - 1.001f);
    const float *f = field + volume_index(volume, (int)x, (int)y, (int)z);
    int row = volume->size[0], layer = row * volume->size[1];
    x -= (float)(int)x;
    y -= (float)(int)y;
    z -= (float)(int)z;
    float near = lerpf(lerpf(f[0], f[1], x), lerpf(f[row], f[row + 1], x), y);
    f += layer;
    return lerpf(near, lerpf(lerpf(f[0], f[1], x), lerpf(f[row], f[row + 1], x), y), z);
}
