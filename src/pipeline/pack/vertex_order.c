/* The runtime skins a block of vertices at the cost of all the joints that any of them uses, so this order makes those
 * few. Vertices with the same joints form a run, and fill as many blocks as they can by themselves. The remainders of
 * the runs are then packed greedily: each block takes next the remainder that adds the fewest joints. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "pipeline/pack/packer.h"

enum {
    WIDE_BLOCK = 16, /* Vertices in a block with AVX-512, */
    BLOCK = 8,       /* and with AVX2. */
    SET_WORDS = 4,
    LINEAR_COST = 2,       /* Against 1 for dual quaternions, which fewer games use. */
    MOST_CANDIDATES = 2048 /* Remainders that one choice looks at, so that the time stays linear. */
};

/* A bit for each joint. Joints that are 256 apart share one, which only makes the order a little worse. */
typedef struct joint_set {
    uint64_t words[SET_WORDS];
} joint_set;

typedef struct entry {
    joint_set joints;
    int joint_count;
    int pivot; /* Its first joint, by which dual quaternions choose their signs. */
    uint32_t vertex;
} entry;

typedef struct run {
    const entry *next, *end;
} run;

static int count_outside(const joint_set *set, const joint_set *held) {
    int count = 0;
    for (int w = 0; w < SET_WORDS; w++)
        for (uint64_t bits = set->words[w] & ~held->words[w]; bits; bits &= bits - 1)
            count++;
    return count;
}

static joint_set set_of(int joint) {
    joint_set set = {{0}};
    set.words[joint / 64 % SET_WORDS] = (uint64_t)1 << joint % 64;
    return set;
}

static void add_joints(joint_set *set, joint_set more) {
    for (int w = 0; w < SET_WORDS; w++)
        set->words[w] |= more.words[w];
}

static entry entry_of(const sn_primitive *primitive, size_t vertex) {
    size_t slots = (size_t)primitive->influence_count;
    entry e = {.vertex = (uint32_t)vertex};
    for (size_t k = (vertex + 1) * slots; k-- > vertex * slots;)
        if (primitive->weights[k] > 0) {
            e.pivot = primitive->joints[k];
            add_joints(&e.joints, set_of(e.pivot));
            e.joint_count++;
        }
    return e;
}

/* The most joints first: those are the hardest to place, and a processor predicts loops of one length. */
static int by_joints(const entry *a, const entry *b) {
    int order = b->joint_count - a->joint_count;
    for (int w = 0; w < SET_WORDS && order == 0; w++)
        order = (a->joints.words[w] > b->joints.words[w]) - (a->joints.words[w] < b->joints.words[w]);
    return order != 0 ? order : a->pivot - b->pivot;
}

static int by_joints_and_vertex(const void *left, const void *right) {
    const entry *a = left, *b = right;
    int order = by_joints(a, b);
    return order != 0 ? order : (a->vertex > b->vertex) - (a->vertex < b->vertex);
}

/* What the block in hand uses. */
typedef struct block {
    joint_set joints, wide_joints, pivots;
} block;

/* Linear blending pays for each joint that is new. Dual quaternions pay for all of a new pivot's joints again. */
static int cost_of(const entry *e, const block *b, bool is_empty) {
    int cost = LINEAR_COST * count_outside(&e->joints, &b->wide_joints);
    if (is_empty)
        return cost;
    joint_set pivot = set_of(e->pivot);
    return cost + LINEAR_COST * count_outside(&e->joints, &b->joints) +
           count_outside(&pivot, &b->pivots) * e->joint_count;
}

/* Of equals, the first, which has the most joints. */
static run *cheapest_run(run *runs, size_t count, const block *b, bool is_empty) {
    run *best = runs;
    int least = INT_MAX;
    for (size_t r = 0; r < count && r < MOST_CANDIDATES && least > 0; r++) {
        int cost = cost_of(runs[r].next, b, is_empty);
        if (cost < least) {
            least = cost;
            best = &runs[r];
        }
    }
    return best;
}

static void pack_remainders(run *runs, size_t count, uint32_t *order) {
    block b = {0};
    for (size_t placed = 0; count > 0;) {
        if (placed % BLOCK == 0)
            b = (block){.wide_joints = placed % WIDE_BLOCK == 0 ? runs->next->joints : b.wide_joints};
        run *chosen = cheapest_run(runs, count, &b, placed % BLOCK == 0);
        add_joints(&b.joints, chosen->next->joints);
        add_joints(&b.wide_joints, chosen->next->joints);
        add_joints(&b.pivots, set_of(chosen->next->pivot));
        do
            order[placed++] = chosen->next++->vertex;
        while (chosen->next < chosen->end && placed % BLOCK != 0);
        if (chosen->next == chosen->end) {
            memmove(runs + 1, runs, (size_t)(chosen - runs) * sizeof *runs);
            runs++;
            count--;
        }
    }
}

uint32_t *sn_order_by_joint(const sn_primitive *primitive, sn_pool *pool) {
    size_t count = (size_t)primitive->vertex_count, placed = 0, run_count = 0;
    entry *entries = SN_RAW(pool, entry, count);
    run *remainders = SN_RAW(pool, run, count);
    uint32_t *order = SN_RAW(pool, uint32_t, count);
    if (!entries || !remainders || !order)
        return NULL;
    for (size_t v = 0; v < count; v++)
        entries[v] = entry_of(primitive, v);
    qsort(entries, count, sizeof *entries, by_joints_and_vertex);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_joints(&entries[first], &entries[end]) == 0)
            end++;
        size_t rest = end - (end - first) % WIDE_BLOCK;
        for (size_t v = first; v < rest; v++)
            order[placed++] = entries[v].vertex;
        if (rest < end)
            remainders[run_count++] = (run){entries + rest, entries + end};
    }
    pack_remainders(remainders, run_count, order + placed);
    sn_pool_free(pool, entries);
    sn_pool_free(pool, remainders);
    return order;
}

void sn_write_in_order(sn_writer *out, const void *items, size_t count, size_t width, size_t number_size,
                       const uint32_t *order) {
    if (!order)
        sn_write_array(out, items, count * width, number_size);
    for (size_t i = 0; order && width > 0 && i < count; i++)
        sn_write_array(out, (const char *)items + order[i] * width * number_size, width, number_size);
}
