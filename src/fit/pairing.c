/* Editors keep the order of the vertices inside an object, but may sort the objects, copy vertices at seams and cut
 * polygons into other triangles. So a pairing holds if each vertex keeps two of its edges, as every corner of a polygon
 * does. Where the file's own order fails that test, the objects are placed one after another, each where its edges and
 * positions agree best, and the result is tested again. */
#include "fit/pairing.h"

#include <assert.h>
#include <string.h>

#include "geometry/weld.h"

enum { MOST_OBJECTS = 2048, SAMPLES = 64 };                         /* Placing costs objects squared times samples. */
static const float TWIN_DISTANCE = 1e-7f, UNMOVED_DISTANCE = 1e-5f; /* In shares of the extent. */

int *sn_find_twins(vec3 *positions, int count, sn_pool *pool, int *original_count) {
    sn_pool scratch = sn_pool_make(&pool->allocator);
    sn_weld weld;
    int *twins = SN_NEW(pool, int, count);
    int *firsts = SN_NEW(&scratch, int, count);
    float tolerance = TWIN_DISTANCE * sn_points_extent(positions, count, NULL, NULL);
    bool made = twins && firsts && sn_weld_make(&(sn_trimesh){count, 0, positions, NULL}, tolerance, &scratch, &weld);
    for (int v = 0, found = 0; made && v < count; v++) {
        if (weld.remap[v] == found) {
            firsts[found++] = v;
            *original_count = v + 1;
        }
        twins[v] = firsts[weld.remap[v]];
    }
    sn_pool_release(&scratch);
    return made ? twins : NULL;
}

/* The mesh's edges, with each vertex from `kept` on replaced by its first twin. */
static bool fold_edges(const sn_trimesh *mesh, const int *twins, int kept, sn_pool *pool, sn_adjacency *adjacency) {
    size_t count = 3 * (size_t)mesh->triangle_count;
    uint32_t *corners = SN_RAW(pool, uint32_t, count);
    for (size_t i = 0; corners && i < count; i++) {
        uint32_t v = mesh->triangles[i / 3][i % 3];
        corners[i] = v < (uint32_t)kept ? v : (uint32_t)twins[v];
    }
    bool made = corners && sn_adjacency_make(mesh->vertex_count, corners, mesh->triangle_count, 3, pool, adjacency);
    sn_pool_free(pool, corners);
    return made;
}

static void list_objects(const sn_surface *surface, sn_rest_shape *rest) {
    for (int i = 0; i < surface->part_count; i++)
        if (i == 0 || surface->parts[i].node != surface->parts[i - 1].node)
            rest->object_starts[rest->object_count++] = surface->parts[i].first_vertex;
    rest->has_nodes = rest->object_count > 1;
    for (int v = 0, reach = 0; !rest->has_nodes && v < rest->original_count; v++) {
        if (v > reach && rest->twins[v] == v)
            rest->object_starts[rest->object_count++] = v;
        int end = rest->adjacency.starts[v + 1];
        reach = maxi(reach, end > rest->adjacency.starts[v] ? rest->adjacency.neighbors[end - 1] : v + 1);
    }
    rest->object_starts[rest->object_count] = surface->vertex_count;
}

bool sn_rest_shape_make(const sn_surface *surface, sn_pool *pool, sn_rest_shape *rest) {
    *rest = (sn_rest_shape){{surface->vertex_count, surface->triangle_count, surface->positions, surface->triangles},
                            .extent = v3_largest(v3_sub(surface->high, surface->low))};
    rest->twins = sn_find_twins(surface->positions, surface->vertex_count, pool, &rest->original_count);
    rest->object_starts = SN_NEW(pool, int, (size_t)surface->vertex_count + (size_t)surface->part_count + 1);
    if (!rest->twins || !rest->object_starts || !fold_edges(&rest->mesh, rest->twins, 0, pool, &rest->adjacency))
        return false;
    list_objects(surface, rest);
    return true;
}

/* One attempt, on the first `count` vertices of both shapes. The others are copies. */
typedef struct attempt {
    const sn_rest_shape *rest;
    const sn_trimesh *shape;
    const int *twins; /* The shape's. */
    sn_adjacency adjacency;
    int count;
} attempt;

static bool is_edge(const sn_rest_shape *rest, int a, int b) {
    return rest->twins[a] == rest->twins[b] || sn_adjacency_find(&rest->adjacency, rest->twins[a], rest->twins[b]) >= 0;
}

static bool is_unmoved(const attempt *a, int vertex, int rest_vertex) {
    return v3_distance(a->shape->positions[vertex], a->rest->mesh.positions[rest_vertex]) <=
           UNMOVED_DISTANCE * a->rest->extent;
}

/* `targets` has the rest shape's vertex for each of the shape's. `places` is scratch, an int a vertex. */
static bool pairing_holds(const attempt *a, const int *targets, int *places) {
    int edges = 0;
    int kept_edges = 0;
    int twins = 0;
    int parted = 0;
    int joined = 0;
    memset(places, -1, (size_t)a->count * sizeof *places);
    for (int v = 0; v < a->count; v++) {
        int first = a->adjacency.starts[v];
        int degree = a->adjacency.starts[v + 1] - first;
        int kept = 0;
        for (int i = first; i < first + degree; i++)
            kept += is_edge(a->rest, targets[v], targets[a->adjacency.neighbors[i]]);
        if (kept < mini(degree, 2))
            return false;
        edges += degree;
        kept_edges += kept;
        int *place = &places[a->rest->twins[targets[v]]];
        twins += *place >= 0;
        parted += *place >= 0 && *place != a->twins[v];
        joined += a->rest->twins[targets[v]] != a->rest->twins[targets[a->twins[v]]];
        *place = *place < 0 ? a->twins[v] : *place;
    }
    /* Loose triangles agree in any order, so there the vertices that coincide must tell. */
    bool reshuffled = parted > twins / 4 && joined > parted / 2;
    return !reshuffled && kept_edges >= edges / 2;
}

static int count_unmoved(const attempt *a, const int *targets) {
    int count = 0;
    for (int v = 0; v < a->count; v++)
        count += is_unmoved(a, v, targets[v]);
    return count;
}

/* How well the `size` vertices of the rest shape from `start` on fit the shape's from `place` on: from 0 to 2. */
static float fit_of(const attempt *a, int start, int size, int place) {
    int samples = mini(size, SAMPLES);
    int edges = 0;
    int kept = 0;
    int unmoved = 0;
    for (int s = 0; s < samples; s++) {
        int offset = samples > 1 ? (int)((int64_t)s * (size - 1) / (samples - 1)) : 0;
        int v = place + offset;
        int first = a->adjacency.starts[v];
        int end = mini(a->adjacency.starts[v + 1], first + SAMPLES);
        unmoved += is_unmoved(a, v, start + offset);
        edges += end - first;
        for (int i = first; i < end; i++) {
            int other = a->adjacency.neighbors[i] - place;
            kept += other >= 0 && other < size && is_edge(a->rest, start + offset, start + other);
        }
    }
    return (edges ? (float)kept / (float)edges : 1) + (float)unmoved / (float)samples;
}

static int object_size(const attempt *a, int object) {
    const int *starts = a->rest->object_starts;
    return mini(starts[object + 1], a->count) - mini(starts[object], a->count);
}

static void place_objects(const attempt *a, bool *placed, int *targets) {
    for (int place = 0; place < a->count;) {
        int best = 0;
        float best_fit = -1;
        for (int object = 0; object < a->rest->object_count; object++) {
            int size = object_size(a, object);
            float fit = placed[object] || size == 0 ? -1 : fit_of(a, a->rest->object_starts[object], size, place);
            if (fit > best_fit) {
                best = object;
                best_fit = fit;
            }
        }
        assert(best_fit >= 0); /* The objects' sizes add up to the count, so one is left. */
        placed[best] = true;
        for (int i = 0; i < object_size(a, best); i++)
            targets[place++] = a->rest->object_starts[best] + i;
    }
}

static bool try_pairing(attempt *a, sn_pool *pool, int *sources, sn_pairing *outcome) {
    const sn_rest_shape *rest = a->rest;
    int *in_order = sn_sets_make(a->count, pool);
    int *by_object = SN_NEW(pool, int, a->count);
    int *places = SN_RAW(pool, int, a->count);
    bool *placed = SN_NEW(pool, bool, rest->object_count);
    if (pool->failed || !fold_edges(a->shape, a->twins, a->count, pool, &a->adjacency))
        return false;
    bool has_faces = a->shape->triangle_count > 0 && rest->mesh.triangle_count > 0;
    bool holds = !has_faces || pairing_holds(a, in_order, places);
    *outcome = holds ? SN_PAIRED_IN_ORDER : SN_NOT_PAIRED;
    /* Objects with the same faces, such as two eyes, can change places and still pass the test. */
    if (has_faces && rest->object_count <= MOST_OBJECTS && (!holds || rest->has_nodes)) {
        place_objects(a, placed, by_object);
        if ((!holds || count_unmoved(a, by_object) > count_unmoved(a, in_order)) && pairing_holds(a, by_object, places))
            *outcome = SN_PAIRED_BY_OBJECT;
    }
    const int *targets = *outcome == SN_PAIRED_BY_OBJECT ? by_object : in_order;
    for (int v = 0; v < a->count; v++)
        sources[targets[v]] = v;
    for (int v = a->count; v < rest->mesh.vertex_count; v++)
        sources[v] = sources[rest->twins[v]];
    return true;
}

bool sn_pair_vertices(const sn_rest_shape *rest, const sn_trimesh *shape, sn_pool *scratch, int *sources,
                      sn_pairing *outcome) {
    int original_count = 0;
    int all = rest->mesh.vertex_count;
    attempt a = {rest, shape, sn_find_twins(shape->positions, shape->vertex_count, scratch, &original_count), {0}, 0};
    *outcome = SN_COUNTS_DIFFER;
    if (!a.twins)
        return false;
    /* Without the copies at their ends, or with them. Where the counts differ, the copies are in no common order. */
    bool same_count = shape->vertex_count == all;
    const int counts[] = {same_count ? all : rest->original_count, same_count ? rest->original_count : all};
    for (int i = 0; i < (counts[0] == counts[1] ? 1 : 2) && *outcome >= SN_NOT_PAIRED; i++) {
        a.count = counts[i];
        bool fits = a.count == rest->original_count && a.count < all
                        ? original_count == a.count
                        : original_count <= a.count && a.count <= shape->vertex_count &&
                              (same_count || original_count == rest->original_count || shape->triangle_count > 0);
        if (fits && !try_pairing(&a, scratch, sources, outcome))
            return false;
    }
    return true;
}

bool sn_looks_in_order(const sn_rest_shape *rest, const vec3 *positions, int count) {
    /* An edge may grow to this many times its length, and by this share of the extent besides. */
    const float most_stretch = 3;
    const float slack = 0.02f;
    for (int t = 0; count == rest->mesh.vertex_count && t < rest->mesh.triangle_count; t++) {
        for (int c = 0; c < 3; c++) {
            uint32_t from = rest->mesh.triangles[t][c];
            uint32_t to = rest->mesh.triangles[t][(c + 1) % 3];
            float before = v3_distance2(rest->mesh.positions[from], rest->mesh.positions[to]);
            if (v3_distance2(positions[from], positions[to]) >
                squaref(most_stretch) * before + squaref(slack * rest->extent))
                return false;
        }
    }
    return count == rest->mesh.vertex_count;
}
