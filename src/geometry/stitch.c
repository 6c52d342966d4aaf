/* Open edges are matched as wholes, which tells the two lips of a crack from a layer of cloth that lies just as near.
 */
#include <stdlib.h>

#include "base/random.h"
#include "geometry/mend.h"

enum {
    MATCHES_A_SIDE = 3,
    MOST_VISITS = 256 /* Of one bucket, so that a heap of edges in one place costs no more than linear time. */
};

typedef struct match {
    float cost;
    int side, other;
    bool crossed; /* The start of one goes with the end of the other, as between triangles that agree. */
} match;

typedef struct open_side {
    vec3 start, end;
    int side;
} open_side;

typedef struct stitching {
    const sn_trimesh *mesh;
    float width;
    open_side *listed;  /* By the bucket of their middle. */
    int *starts, *ends; /* Each bucket's stretch of `listed`, as far as it is filled. */
    uint32_t mask;
    vec3 low;
    int *groups;      /* Disjoint sets of vertices. */
    vec3 (*boxes)[2]; /* Of each set. */
} stitching;

static open_side side_at(const sn_trimesh *mesh, int side) {
    return (open_side){mesh->positions[side_start(mesh, side)], mesh->positions[side_end(mesh, side)], side};
}

static vec3 middle_of(open_side side) { return v3_lerp(side.start, side.end, 0.5f); }

/* Cells are two widths wide, so all within one width of a point lies in its own cell, or in the next on the nearer
 * side along the axes whose bits are set in `corner`. `gap2` takes the squared distance to that cell. */
static uint32_t bucket_near(const stitching *s, vec3 point, int corner, float *gap2) {
    uint64_t key = 0;
    *gap2 = 0;
    for (int axis = 0; axis < 3; axis++) {
        float place = clampf(v3_at(v3_sub(point, s->low), axis) / (2 * s->width) + 1, 1, 2e6f);
        int cell = (int)place;
        float within = place - (float)cell;
        if (corner >> axis & 1) {
            cell += within < 0.5f ? -1 : 1;
            *gap2 += squaref(2 * s->width * minf(within, 1 - within));
        }
        key = key << 21 ^ (uint64_t)cell;
    }
    return (uint32_t)random_mix(key) & s->mask;
}

static uint32_t bucket_of(const stitching *s, open_side side) {
    return bucket_near(s, middle_of(side), 0, &(float){0});
}

static match compare_sides(const open_side *a, const open_side *b) {
    float along = maxf(v3_distance2(a->start, b->start), v3_distance2(a->end, b->end));
    float crossed = maxf(v3_distance2(a->start, b->end), v3_distance2(a->end, b->start));
    return (match){minf(along, crossed), a->side, b->side, crossed <= along};
}

static int compare_matches(const void *first, const void *second) {
    const match *a = first, *b = second;
    return a->cost != b->cost   ? (a->cost < b->cost ? -1 : 1)
           : a->side != b->side ? a->side - b->side
                                : a->other - b->other;
}

/* Writes the best few partners of a side, and returns how many. */
static int find_matches(const stitching *s, const open_side *own, match *best) {
    int count = 0;
    float limit = squaref(s->width);
    for (int corner = 0; corner < 8; corner++) {
        float gap2;
        uint32_t bucket = bucket_near(s, middle_of(*own), corner, &gap2);
        if (gap2 > limit)
            continue;
        for (int i = maxi(s->starts[bucket], s->ends[bucket] - MOST_VISITS); i < s->ends[bucket]; i++) {
            match found = compare_sides(own, &s->listed[i]);
            if (found.cost > limit || found.other / 3 == own->side / 3)
                continue;
            int at = count;
            for (; at > 0 && compare_matches(&found, &best[at - 1]) < 0; at--)
                if (at < MATCHES_A_SIDE)
                    best[at] = best[at - 1];
            if (at < MATCHES_A_SIDE)
                best[at] = found;
            count = mini(count + 1, MATCHES_A_SIDE);
            limit = count == MATCHES_A_SIDE ? best[count - 1].cost : limit;
        }
    }
    return count;
}

/* A set stays small, or a fine open border would roll up into one point. */
static bool may_join(const stitching *s, int a, int b) {
    const vec3 *first = s->boxes[set_find(s->groups, a)], *second = s->boxes[set_find(s->groups, b)];
    return v3_largest(v3_sub(v3_max(first[1], second[1]), v3_min(first[0], second[0]))) <= 1.25f * s->width;
}

static void join(const stitching *s, int a, int b) {
    a = set_find(s->groups, a);
    b = set_find(s->groups, b);
    vec3 *kept = s->boxes[mini(a, b)], *gone = s->boxes[maxi(a, b)];
    kept[0] = v3_min(kept[0], gone[0]);
    kept[1] = v3_max(kept[1], gone[1]);
    set_join(s->groups, a, b);
}

static void sew(const stitching *s, const match *matches, size_t count, int *twins) {
    for (const match *m = matches; m != SN_PAST(matches, count); m++) {
        int a = side_start(s->mesh, m->side), b = side_end(s->mesh, m->side);
        int c = m->crossed ? side_end(s->mesh, m->other) : side_start(s->mesh, m->other);
        int d = m->crossed ? side_start(s->mesh, m->other) : side_end(s->mesh, m->other);
        /* Two sides that follow each other along a border are no crack. */
        if ((twins[m->side] != SN_SIDE_OPEN && twins[m->other] != SN_SIDE_OPEN) || a == d || b == c)
            continue;
        if (!may_join(s, a, c) || !may_join(s, b, d))
            continue;
        join(s, a, c);
        join(s, b, d);
        twins[m->side] = m->other;
        twins[m->other] = m->side;
    }
}

static bool group_vertices(stitching *s, sn_pool *pool) {
    const sn_trimesh *mesh = s->mesh;
    int *twins = sn_trimesh_twins(mesh, pool), side_count = 3 * mesh->triangle_count, open_count = 0;
    if (!twins)
        return false;
    for (int side = 0; side < side_count; side++)
        open_count += twins[side] == SN_SIDE_OPEN;
    if (open_count == 0)
        return true;

    while (s->mask < (uint32_t)open_count / 2)
        s->mask = 2 * s->mask + 1;
    s->starts = SN_NEW(pool, int, (size_t)s->mask + 2);
    s->ends = SN_RAW(pool, int, (size_t)s->mask + 1);
    s->listed = SN_RAW(pool, open_side, open_count);
    s->boxes = sn_pool_raw(pool, (size_t)mesh->vertex_count, sizeof *s->boxes);
    match *matches = SN_RAW(pool, match, (size_t)open_count * MATCHES_A_SIDE);
    if (pool->failed)
        return false;
    sn_points_extent(mesh->positions, mesh->vertex_count, &s->low, NULL);
    for (int v = 0; v < mesh->vertex_count; v++)
        s->boxes[v][0] = s->boxes[v][1] = mesh->positions[v];

    for (int side = 0; side < side_count; side++)
        if (twins[side] == SN_SIDE_OPEN)
            s->starts[bucket_of(s, side_at(mesh, side)) + 1]++;
    for (uint32_t bucket = 0; bucket <= s->mask; bucket++)
        s->starts[bucket + 1] += s->ends[bucket] = s->starts[bucket];

    /* Each side looks among the earlier ones, so that a pair is found once. */
    size_t count = 0;
    for (int side = 0; side < side_count; side++) {
        if (twins[side] != SN_SIDE_OPEN)
            continue;
        open_side own = side_at(mesh, side);
        count += (size_t)find_matches(s, &own, matches + count);
        s->listed[s->ends[bucket_of(s, own)]++] = own;
    }
    qsort(matches, count, sizeof *matches, compare_matches);
    sew(s, matches, count, twins);
    return true;
}

bool sn_trimesh_stitch(const sn_trimesh *mesh, float width, sn_pool *pool, sn_weld *stitched) {
    stitching s = {.mesh = mesh, .width = width, .groups = sn_sets_make(mesh->vertex_count, pool)};
    sn_pool scratch = sn_pool_make(&pool->allocator);
    bool grouped = s.groups && group_vertices(&s, &scratch);
    sn_pool_release(&scratch);
    if (!grouped)
        return false;
    int count = sn_sets_number(s.groups, mesh->vertex_count);
    *stitched = (sn_weld){*mesh, s.groups};
    return count == mesh->vertex_count || sn_weld_groups(mesh, s.groups, count, pool, stitched);
}
