/* Choosing the few frames and vertices on which bones are searched for. */
#include <string.h>

#include "base/heap.h"
#include "base/random.h"
#include "fit/fit.h"

enum { SKETCH_FRAMES = 8, SKETCH_WIDTH = 3 * SKETCH_FRAMES, PROBES = 256 };

bool sn_examples_make(int vertex_count, int frame_count, sn_pool *pool, sn_examples *examples) {
    *examples = (sn_examples){vertex_count, frame_count, lane_blocks(frame_count), NULL, NULL, NULL, vertex_count};
    examples->rest = SN_NEW(pool, vec3, vertex_count);
    examples->masses = SN_NEW(pool, float, vertex_count);
    examples->shapes = SN_NEW(pool, lane_vec, (size_t)vertex_count * (size_t)examples->blocks);
    return !pool->failed;
}

static vec3 shape_at(const sn_examples *examples, int vertex, int frame) {
    return lv_get(examples_shape(examples, vertex) + frame / LANES, frame % LANES);
}

/* Each next frame is the farthest from those taken, as seen on `probes` of the vertices. */
static bool choose_frames(const sn_examples *all, int count, sn_pool *pool, sn_sample *sample) {
    lanes *distances = SN_NEW(pool, lanes, all->blocks);
    float *nearest = SN_NEW(pool, float, all->frame_count);
    if (pool->failed)
        return false;
    int probes = mini(all->vertex_count, PROBES);
    for (int taken = 0, frame = 0; taken < count; taken++) {
        sample->frames[taken] = frame = count == all->frame_count ? taken : frame;
        memset(distances, 0, (size_t)all->blocks * sizeof *distances);
        for (int probe = 0; count < all->frame_count && probe < probes; probe++) {
            int vertex = (int)((int64_t)probe * all->vertex_count / probes);
            vec3 p = shape_at(all, vertex, frame);
            for (int block = 0; block < all->blocks; block++) {
                lane_vec d = examples_shape(all, vertex)[block];
                d.x -= p.x;
                d.y -= p.y;
                d.z -= p.z;
                distances[block] += lv_dot(d, d);
            }
        }
        for (int f = 0; f < all->frame_count; f++)
            if (taken == 0 || lanes_get(distances, f) < nearest[f]) {
                nearest[f] = lanes_get(distances, f);
                sample->nearest_frames[f] = taken;
            }
        nearest[frame] = -1;
        sample->nearest_frames[frame] = taken;
        for (int f = 0; f < all->frame_count; f++)
            frame = nearest[f] > nearest[frame] ? f : frame;
    }
    return true;
}

/* A vertex's place at rest and in a few frames: vertices that are near here move alike. */
typedef struct sketch {
    float at[SKETCH_WIDTH];
} sketch;

typedef struct cluster {
    int first, count, axis, representative;
    float middle;
    double spread;
} cluster;

static cluster measure_cluster(const sketch *sketches, const float *masses, const int *order, int first, int count) {
    const float *origin = sketches[order[first]].at;
    float sums[SKETCH_WIDTH] = {0}, squares[SKETCH_WIDTH] = {0}, mass = 0;
    for (int i = first; i < first + count; i++) {
        float m = masses[order[i]];
        mass += m;
        for (int k = 0; k < SKETCH_WIDTH; k++) {
            float d = sketches[order[i]].at[k] - origin[k];
            sums[k] += m * d;
            squares[k] += m * d * d;
        }
    }
    cluster c = {first, count, 0, order[first], 0, 0};
    for (int k = 0; k < SKETCH_WIDTH; k++) {
        squares[k] -= sums[k] * sums[k] / mass;
        c.spread += squares[k];
        c.axis = squares[k] > squares[c.axis] ? k : c.axis;
    }
    c.middle = origin[c.axis] + sums[c.axis] / mass;
    return c;
}

/* The clusters so far. Those that may yet be halved are in the heap, the most spread first. */
typedef struct clustering {
    cluster *clusters;
    float *keys;
    sn_heap heap;
} clustering;

static void set_cluster(clustering *all, int index, cluster c) {
    all->clusters[index] = c;
    all->keys[index] = (float)-c.spread;
    if (c.spread > 0)
        sn_heap_push(&all->heap, index);
}

/* Halves the most spread cluster until there are `most`, and returns how many there are. */
static int split_clusters(const sketch *sketches, const sn_examples *all, int *order, int most, clustering *made) {
    int count = 1;
    set_cluster(made, 0, measure_cluster(sketches, all->masses, order, 0, all->vertex_count));
    while (count < most && made->heap.count > 0) {
        int index = sn_heap_pop(&made->heap);
        cluster c = made->clusters[index];
        int split = c.first;
        for (int i = c.first; i < c.first + c.count; i++)
            if (sketches[order[i]].at[c.axis] < c.middle) {
                int vertex = order[i];
                order[i] = order[split];
                order[split++] = vertex;
            }
        if (split == c.first || split == c.first + c.count)
            continue;
        set_cluster(made, index, measure_cluster(sketches, all->masses, order, c.first, split - c.first));
        set_cluster(made, count++, measure_cluster(sketches, all->masses, order, split, c.first + c.count - split));
    }
    return count;
}

bool sn_sample_make(const sn_examples *all, int most_vertices, int most_frames, sn_pool *pool, sn_sample *sample) {
    int frame_count = mini(most_frames, all->frame_count), most = mini(most_vertices, all->vertex_count);
    sample->frames = SN_NEW(pool, int, frame_count);
    sample->nearest_frames = SN_NEW(pool, int, all->frame_count);
    sample->nearest_vertices = SN_NEW(pool, int, all->vertex_count);
    sketch *sketches = SN_RAW(pool, sketch, all->vertex_count);
    cluster *clusters = SN_RAW(pool, cluster, most);
    float *keys = SN_RAW(pool, float, most);
    clustering made = {clusters, keys, sn_heap_make(keys, most, pool)};
    int *order = sn_sets_make(all->vertex_count, pool);
    if (pool->failed || !choose_frames(all, frame_count, pool, sample))
        return false;
    for (int v = 0; v < all->vertex_count; v++) {
        v3_store(sketches[v].at, all->rest[v]);
        for (int k = 1; k < SKETCH_FRAMES; k++)
            v3_store(sketches[v].at + 3 * k, shape_at(all, v, sample->frames[k * frame_count / SKETCH_FRAMES]));
    }
    int count = split_clusters(sketches, all, order, most, &made);
    sn_examples *few = &sample->examples;
    if (!sn_examples_make(count, frame_count, pool, few))
        return false;
    few->total_mass = all->total_mass;

    /* In the order of the splits, so that neighbours in memory have the same bones. */
    int *starts = (int *)sketches;
    memset(starts, -1, (size_t)all->vertex_count * sizeof *starts);
    for (int c = 0; c < count; c++)
        starts[clusters[c].first] = c;
    uint64_t random = 1;
    for (int first = 0, taken = 0; taken < count; first += clusters[starts[first]].count, taken++) {
        cluster c = clusters[starts[first]];
        int vertex = order[first + random_below(&random, c.count)];
        for (int i = first; i < first + c.count; i++) {
            sample->nearest_vertices[order[i]] = taken;
            few->masses[taken] += all->masses[order[i]];
        }
        few->rest[taken] = all->rest[vertex];
        for (int f = 0; f < frame_count; f++)
            lv_set(examples_shape(few, taken) + f / LANES, f % LANES, shape_at(all, vertex, sample->frames[f]));
    }
    sn_pool_free(pool, sketches);
    return true;
}
