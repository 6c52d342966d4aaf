/* The components are found by flood fill. Prim's method then grows a spanning tree over the gaps between them. */
#include "rig/connect.h"

#include <assert.h>
#include <stdlib.h>

enum { MOST_COMPONENTS = 64 }; /* The largest ones, that may be joined. It bounds a quadratic search. */

typedef struct component {
    const int *cells;
    int count;
    bool joined;
} component;

typedef struct gap {
    vec3 ends[2];
    float width;
} gap;

static int compare_components(const void *a, const void *b) {
    const component *p = a, *q = b;
    return p->count != q->count ? q->count - p->count : (int)(p->cells - q->cells);
}

/* Returns how many components there are, and lists them with the largest first. */
static int find_components(const sn_volume *volume, sn_pool *pool, component **components) {
    uint8_t *seen = SN_NEW(pool, uint8_t, volume->count);
    int *queue = SN_RAW(pool, int, volume->count);
    if (!seen || !queue)
        return 0;
    sn_neighbourhood around = sn_volume_neighbourhood(volume);
    int count = 0, end = 0;
    for (int seed = 0; seed < volume->count; seed++) {
        if (!volume->cells[seed] || seen[seed])
            continue;
        int first = end;
        seen[seed] = true;
        queue[end++] = seed;
        for (int head = first; head < end; head++) {
            for (int d = 0; d < SN_NEIGHBOURHOOD; d++) {
                int next = queue[head] + around.steps[d];
                if (volume->cells[next] && !seen[next]) {
                    seen[next] = true;
                    queue[end++] = next;
                }
            }
        }
        if (!SN_RESERVE(pool, *components, count + 1))
            return 0;
        (*components)[count++] = (component){queue + first, end - first, false};
    }
    if (count)
        qsort(*components, (size_t)count, sizeof **components, compare_components);
    return count;
}

/* The centre of the nearest among every `stride`th cell. */
static vec3 nearest_centre(const sn_volume *volume, component among, int stride, vec3 to) {
    int best = among.cells[0];
    float least = INFINITY;
    for (int i = 0; i < among.count; i += stride) {
        float distance2 = v3_distance2(volume_centre(volume, among.cells[i]), to);
        if (distance2 < least) {
            least = distance2;
            best = among.cells[i];
        }
    }
    return volume_centre(volume, best);
}

/* Walks back and forth between two components, which ends at a pair of cells that face each other. */
static gap gap_between(const sn_volume *volume, component loose, component joined) {
    enum { ROUNDS = 2, LOOSE_PROBES = 600, JOINED_PROBES = 4800 }; /* A step reads at most so many cells. */
    vec3 near = v3(0, 0, 0), far = near;
    for (int i = 0; i < loose.count; i++)
        near = v3_madd(near, volume_centre(volume, loose.cells[i]), 1 / (float)loose.count);
    for (int round = 0; round < ROUNDS; round++) {
        far = nearest_centre(volume, joined, 1 + joined.count / JOINED_PROBES, near);
        near = nearest_centre(volume, loose, 1 + loose.count / LOOSE_PROBES, far);
    }
    return (gap){{near, far}, v3_distance(near, far)};
}

/* A bar three cells thick, which leaves the volume's margin empty. */
static void draw_bridge(sn_volume *volume, gap across) {
    int steps = 1 + (int)(2 * across.width / volume->cell);
    float margin = SN_VOLUME_MARGIN * volume->cell;
    vec3 low = v3_add(volume->origin, v3(margin, margin, margin));
    vec3 high = v3_sub(volume_centre(volume, volume->count - 1), v3(margin, margin, margin));
    for (int i = 0; i <= steps; i++) {
        vec3 middle = v3_lerp(across.ends[0], across.ends[1], (float)i / (float)steps);
        for (int d = 0; d < SN_NEIGHBOURHOOD; d++) {
            vec3 p = v3_madd(middle, cube_offset(1, d), volume->cell);
            volume->cells[volume_cell_at(volume, v3_min(high, v3_max(low, p)))] = SN_CELL_INSIDE;
        }
    }
}

/* How wide a gap is bridged to a component that has this share of the main one's cells. */
static float reach_for(const sn_volume *volume, float share, float widest_gap) {
    static const float CRACK = 3;       /* In cells. So narrow a gap is always bridged. */
    static const float REACH_RATE = 50; /* The reach grows with the share, and is whole at a fiftieth. */
    return maxf(CRACK * volume->cell, widest_gap * minf(1, share * REACH_RATE));
}

static void join_components(sn_volume *volume, component *components, int count, int main, float widest_gap) {
    static const float SPECK = 0.002f; /* Of the main component's cells. A smaller one is never joined. */
    int considered = mini(count, MOST_COMPONENTS);
    assert(main < considered);
    gap gaps[MOST_COMPONENTS];
    for (int i = 0; i < considered; i++)
        gaps[i] = (gap){.width = INFINITY};
    for (int latest = main; latest >= 0;) {
        components[latest].joined = true;
        int next = -1;
        for (int i = 0; i < considered; i++) {
            float share = (float)components[i].count / (float)components[main].count;
            if (components[i].joined || share < SPECK)
                continue;
            gap found = gap_between(volume, components[i], components[latest]);
            if (found.width < gaps[i].width && found.width < reach_for(volume, share, widest_gap))
                gaps[i] = found;
            if (gaps[i].width < (next < 0 ? INFINITY : gaps[next].width))
                next = i;
        }
        latest = next;
    }
    for (int i = 0; i < count; i++) {
        for (int k = 0; !components[i].joined && k < components[i].count; k++)
            volume->cells[components[i].cells[k]] = SN_CELL_OUTSIDE;
    }
    for (int i = 0; i < considered; i++) {
        if (components[i].joined && i != main)
            draw_bridge(volume, gaps[i]);
    }
}

static int nearest_to_origin(const sn_volume *volume, const component *components, int count) {
    /* Only the largest few count, and none with under an eighth of the cells. */
    enum { CANDIDATES = 4, SIZE_RATIO = 8 };
    int nearest = 0;
    float least = INFINITY;
    for (int i = 0; i < mini(count, CANDIDATES) && components[i].count * SIZE_RATIO > components[0].count; i++) {
        float distance = v3_length(nearest_centre(volume, components[i], 1, v3(0, 0, 0)));
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

static bool connect_cells(sn_volume *volume, bool to_origin, float widest_gap, sn_pool *pool) {
    sn_pool scratch = sn_pool_make(&pool->allocator);
    component *components = NULL;
    int count = find_components(volume, &scratch, &components);
    if (count)
        join_components(volume, components, count, to_origin ? nearest_to_origin(volume, components, count) : 0,
                        widest_gap);
    else
        volume->cells[volume->count / 2] = SN_CELL_INSIDE;
    pool->failed |= scratch.failed;
    sn_pool_release(&scratch);
    return !pool->failed;
}

bool sn_connect_to_largest(sn_volume *volume, sn_pool *pool) {
    static const float WIDEST_GAP = 0.2f; /* Of the shape's diameter. */
    return connect_cells(volume, false, WIDEST_GAP, pool);
}

bool sn_connect_to_origin(sn_volume *volume, sn_pool *pool) { return connect_cells(volume, true, 0, pool); }
