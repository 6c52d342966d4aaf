#include "geometry/weld.h"

#include <string.h>

#include "base/random.h"

/* Kept vertices, chained by the hash of their cell. */
typedef struct cell_table {
    vec3 low;
    float cells_per_unit, tolerance;
    uint32_t mask;
    int *heads, *next; /* One more than a kept vertex's number; 0 ends a chain. */
    vec3 *kept;
} cell_table;

static uint32_t bucket_of(const cell_table *table, int x, int y, int z) {
    return (uint32_t)random_mix((uint64_t)x << 42 ^ (uint64_t)y << 21 ^ (uint64_t)z) & table->mask;
}

static void cell_of(const cell_table *table, vec3 point, float shift, int cell[3]) {
    vec3 offset = v3_sub(point, table->low);
    for (int axis = 0; axis < 3; axis++) /* Half a cell in, since many vertices lie on the box. */
        cell[axis] = (int)clampf((v3_at(offset, axis) + shift) * table->cells_per_unit + 0.5f, 0, 1e6f);
}

static int find_near(const cell_table *table, vec3 point) {
    int from[3], to[3], found = -1;
    cell_of(table, point, -table->tolerance, from);
    cell_of(table, point, table->tolerance, to);
    for (int x = from[0]; x <= to[0]; x++)
        for (int y = from[1]; y <= to[1]; y++)
            for (int z = from[2]; z <= to[2]; z++)
                for (int k = table->heads[bucket_of(table, x, y, z)] - 1; k >= 0; k = table->next[k] - 1) {
                    vec3 apart = v3_scale(v3_sub(table->kept[k], point), table->cells_per_unit);
                    if (v3_length2(apart) <= squaref(table->tolerance * table->cells_per_unit) &&
                        (found < 0 || k < found))
                        found = k;
                }
    return found;
}

static uint32_t table_mask(int count) {
    uint32_t size = 16;
    while (size < (uint32_t)count + (uint32_t)count / 2 && size < 1u << 31)
        size *= 2;
    return size - 1;
}

static void sort_corners(const uint32_t corners[3], uint32_t sorted[3]) {
    sorted[0] = (uint32_t)mini((int)corners[0], mini((int)corners[1], (int)corners[2]));
    sorted[2] = (uint32_t)maxi((int)corners[0], maxi((int)corners[1], (int)corners[2]));
    sorted[1] = corners[0] ^ corners[1] ^ corners[2] ^ sorted[0] ^ sorted[2];
}

static bool keep_triangles(const sn_trimesh *source, sn_pool *pool, sn_weld *weld) {
    uint32_t mask = table_mask(source->triangle_count);
    uint32_t(*kept)[3] = sn_pool_raw(pool, (size_t)source->triangle_count, sizeof *kept);
    int *heads = SN_NEW(pool, int, (size_t)mask + 1), *next = SN_RAW(pool, int, source->triangle_count), count = 0;
    if (!kept || !heads || !next)
        return false;
    for (int t = 0; t < source->triangle_count; t++) {
        uint32_t key[3], other[3];
        for (int c = 0; c < 3; c++)
            kept[count][c] = (uint32_t)weld->remap[source->triangles[t][c]];
        sort_corners(kept[count], key);
        if (key[0] == key[1] || key[1] == key[2])
            continue;
        /* Triangles that share their last vertex land close together, which spares the cache. */
        int *head = &heads[(key[2] * 2 + (random_mix((uint64_t)key[0] << 32 | key[1]) & 1023)) & mask], same = *head;
        for (; same; same = next[same - 1]) {
            sort_corners(kept[same - 1], other);
            if (!memcmp(key, other, sizeof key))
                break;
        }
        if (!same) {
            next[count] = *head;
            *head = ++count;
        }
    }
    sn_pool_free(pool, heads);
    sn_pool_free(pool, next);
    weld->mesh.triangles = kept;
    weld->mesh.triangle_count = count;
    return true;
}

bool sn_weld_make(const sn_trimesh *source, float tolerance, sn_pool *pool, sn_weld *weld) {
    int count = source->vertex_count, kept_count = 0;
    cell_table table = {.tolerance = tolerance, .mask = table_mask(count)};
    float extent = sn_points_extent(source->positions, count, &table.low, NULL);
    table.cells_per_unit = 1 / maxf(maxf(4 * tolerance, 1e-4f * extent), 1e-30f);
    table.heads = SN_NEW(pool, int, (size_t)table.mask + 1);
    table.next = SN_RAW(pool, int, count);
    table.kept = SN_RAW(pool, vec3, count);
    int *remap = SN_RAW(pool, int, count);
    if (!table.heads || !table.next || !table.kept || !remap)
        return false;

    for (int v = 0; v < count; v++) {
        remap[v] = find_near(&table, source->positions[v]);
        if (remap[v] >= 0)
            continue;
        int cell[3];
        cell_of(&table, source->positions[v], 0, cell);
        int *head = &table.heads[bucket_of(&table, cell[0], cell[1], cell[2])];
        table.kept[kept_count] = source->positions[v];
        table.next[kept_count] = *head;
        remap[v] = kept_count++;
        *head = kept_count;
    }
    sn_pool_free(pool, table.heads);
    sn_pool_free(pool, table.next);
    *weld = (sn_weld){{kept_count, 0, table.kept, NULL}, remap};
    return keep_triangles(source, pool, weld);
}

bool sn_weld_groups(const sn_trimesh *source, int *remap, int group_count, sn_pool *pool, sn_weld *weld) {
    vec3 *means = SN_NEW(pool, vec3, group_count);
    int *sizes = SN_NEW(pool, int, group_count);
    if (!means || !sizes)
        return false;
    for (int v = 0; v < source->vertex_count; v++) {
        int group = remap[v];
        means[group] = v3_lerp(means[group], source->positions[v], 1 / (float)++sizes[group]);
    }
    sn_pool_free(pool, sizes);
    *weld = (sn_weld){{group_count, 0, means, NULL}, remap};
    return keep_triangles(source, pool, weld);
}
