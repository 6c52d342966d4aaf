#include "geometry/min_cut.h"

#include <assert.h>
#include <limits.h>

static const float STEPS = 1e9f;     /* In a unit of cost. Whole numbers make the flow exact, so that it ends. */
static const float MOST_COST = 1e6f; /* In units of cost. Thousands of such edges at a vertex still fit 63 bits. */

enum { CUT_OFF = INT_MAX };

typedef struct flow {
    const sn_adjacency *graph;
    int64_t *residuals; /* For each entry of the graph: how much more may flow along it. */
    int64_t *excess;    /* Negative where a vertex can still drain. */
    int *reverses;      /* For each entry, the one that runs back. */
    int *heights;       /* At most the number of edges to a drain; or CUT_OFF. */
    int *queue;         /* A ring, in which no vertex is twice. */
    int first, length;
} flow;

static void enqueue(flow *f, int vertex) {
    assert(f->length < f->graph->vertex_count);
    f->queue[(f->first + f->length) % f->graph->vertex_count] = vertex;
    f->length++;
}

static int dequeue(flow *f) {
    int vertex = f->queue[f->first];
    f->first = (f->first + 1) % f->graph->vertex_count;
    f->length--;
    return vertex;
}

/* Makes the heights exact, and queues the vertices whose excess can still drain. */
static void measure_heights(flow *f) {
    const sn_adjacency *graph = f->graph;
    f->length = 0;
    for (int v = 0; v < graph->vertex_count; v++) {
        f->heights[v] = f->excess[v] < 0 ? 0 : CUT_OFF;
        if (f->excess[v] < 0)
            enqueue(f, v);
    }
    while (f->length > 0) {
        int v = dequeue(f);
        for (int i = graph->starts[v]; i < graph->starts[v + 1]; i++) {
            int other = graph->neighbors[i];
            if (f->heights[other] == CUT_OFF && f->residuals[f->reverses[i]] > 0) {
                f->heights[other] = f->heights[v] + 1;
                enqueue(f, other);
            }
        }
    }
    for (int v = 0; v < graph->vertex_count; v++)
        if (f->excess[v] > 0 && f->heights[v] != CUT_OFF)
            enqueue(f, v);
}

/* Pushes a vertex's excess downhill, and lifts the vertex if some is left. */
static void discharge(flow *f, int v) {
    const sn_adjacency *graph = f->graph;
    int lowest = CUT_OFF;
    for (int i = graph->starts[v]; i < graph->starts[v + 1] && f->excess[v] > 0; i++) {
        int other = graph->neighbors[i];
        if (f->residuals[i] > 0 && f->heights[other] < f->heights[v]) {
            int64_t pushed = f->residuals[i] < f->excess[v] ? f->residuals[i] : f->excess[v];
            if (f->excess[other] <= 0 && f->excess[other] + pushed > 0)
                enqueue(f, other);
            f->residuals[i] -= pushed;
            f->residuals[f->reverses[i]] += pushed;
            f->excess[v] -= pushed;
            f->excess[other] += pushed;
        } else if (f->residuals[i] > 0) {
            lowest = mini(lowest, f->heights[other]);
        }
    }
    if (f->excess[v] == 0)
        return;
    f->heights[v] = lowest < graph->vertex_count ? lowest + 1 : CUT_OFF;
    if (f->heights[v] != CUT_OFF)
        enqueue(f, v);
}

static int64_t in_steps(float cost) { return (int64_t)(clampf(cost, -MOST_COST, MOST_COST) * STEPS); }

static bool cut(const sn_adjacency *graph, const float *costs, const float *gains, sn_pool *pool, bool *chosen) {
    int count = graph->vertex_count, entries = graph->starts[count];
    flow f = {.graph = graph,
              .residuals = SN_RAW(pool, int64_t, entries),
              .excess = SN_RAW(pool, int64_t, count),
              .reverses = SN_RAW(pool, int, entries),
              .heights = SN_RAW(pool, int, count),
              .queue = SN_RAW(pool, int, count)};
    if (pool->failed)
        return false;
    for (int v = 0; v < count; v++) {
        f.excess[v] = in_steps(gains[v]);
        for (int i = graph->starts[v]; i < graph->starts[v + 1]; i++) {
            f.residuals[i] = in_steps(costs[i]);
            f.reverses[i] = sn_adjacency_find(graph, graph->neighbors[i], v);
            assert(f.reverses[i] >= 0); /* The graph is undirected. */
        }
    }
    for (measure_heights(&f); f.length > 0; measure_heights(&f))
        for (int step = 0; step < count && f.length > 0; step++)
            discharge(&f, dequeue(&f));
    for (int v = 0; v < count; v++)
        chosen[v] = f.heights[v] == CUT_OFF;
    return true;
}

bool sn_min_cut(const sn_adjacency *graph, const float *costs, const float *gains, sn_pool *pool, bool *chosen) {
    sn_pool scratch = sn_pool_make(&pool->allocator);
    bool done = cut(graph, costs, gains, &scratch, chosen);
    sn_pool_release(&scratch);
    return done;
}
