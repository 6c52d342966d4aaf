/* Top-down, cutting at the middle of the centroids' longest side. A mesh is asked only a few questions a vertex, so the
 * quick build is worth more than the better tree of a surface area heuristic. Wald, Benthin and Boulos, "Getting Rid of
 * Packets: Efficient SIMD Single-Ray Traversal using Multi-branching BVHs", 2008 (doi.org/10.1109/RT.2008.4634620). */
#include "geometry/box_tree.h"

#include <assert.h>

#include "geometry/bounds.h"

/* Below this depth runs are halved by count, which quarters them a level: 16 levels then hold any int. */
enum { MOST_SPATIAL_DEPTH = SN_BOX_DEPTH - 17 };

typedef struct item {
    float centroid[3];
    int triangle;
} item;

typedef struct run {
    item *items;
    int count;
} run;

typedef struct builder {
    const sn_trimesh *mesh;
    sn_pool *pool;
    sn_box_tree *tree;
} builder;

/* Moves the items on the low side to the front, and returns how many they are: at least one, and not all. */
static int partition(run whole) {
    sn_bounds centroids = bounds_empty();
    for (int i = 0; i < whole.count; i++)
        centroids = bounds_add(centroids, v3_load(whole.items[i].centroid));
    vec3 size = bounds_size(centroids);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    float middle = v3_at(centroids.low, axis) + v3_at(size, axis) / 2;
    int below = 0;
    /* Every item is swapped, as a branch here would be a guess. */
    for (int i = 0; i < whole.count; i++) {
        item moved = whole.items[i];
        whole.items[i] = whole.items[below];
        whole.items[below] = moved;
        below += moved.centroid[axis] < middle;
    }
    return below > 0 && below < whole.count ? below : whole.count / 2;
}

/* Cuts the largest part in two until there are four, or each fits a leaf. Returns how many there are. */
static int split(run whole, int depth, run parts[SN_BOX_WIDTH]) {
    int count = whole.count > 0;
    parts[0] = whole;
    while (count < SN_BOX_WIDTH) {
        run *largest = parts;
        for (int i = 1; i < count; i++)
            largest = parts[i].count > largest->count ? &parts[i] : largest;
        if (largest->count <= SN_BOX_WIDTH)
            break;
        int below = depth < MOST_SPATIAL_DEPTH ? partition(*largest) : largest->count / 2;
        parts[count++] = (run){largest->items + below, largest->count - below};
        largest->count = below;
    }
    return count;
}

static bool add_leaf(const builder *b, run whole, int *child, sn_bounds *bounds) {
    sn_box_tree *tree = b->tree;
    if (!SN_RESERVE(b->pool, tree->leaves, tree->leaf_count + 1))
        return false;
    *child = ~tree->leaf_count;
    sn_box_leaf *leaf = &tree->leaves[tree->leaf_count++];
    leaf->count = whole.count;
    sn_bounds all = bounds_empty();
    for (int lane = 0; lane < SN_BOX_WIDTH; lane++) {
        int triangle = whole.items[mini(lane, whole.count - 1)].triangle;
        leaf->triangles[lane] = triangle;
        for (int corner = 0; corner < 3; corner++) {
            vec3 point = b->mesh->positions[b->mesh->triangles[triangle][corner]];
            leaf->corners[corner][0][lane] = point.x;
            leaf->corners[corner][1][lane] = point.y;
            leaf->corners[corner][2][lane] = point.z;
            all = bounds_add(all, point);
        }
    }
    *bounds = all;
    return true;
}

static bool add_node(const builder *b, run whole, int depth, int *child, sn_bounds *bounds) {
    assert(depth < SN_BOX_DEPTH);
    sn_box_tree *tree = b->tree;
    if (!SN_RESERVE(b->pool, tree->nodes, tree->node_count + 1))
        return false;
    *child = tree->node_count++;
    run parts[SN_BOX_WIDTH];
    sn_box_node node = {.child_count = split(whole, depth, parts)};
    *bounds = bounds_empty();
    for (int i = 0; i < SN_BOX_WIDTH; i++) {
        sn_bounds own = bounds_empty();
        if (i < node.child_count &&
            !(parts[i].count > SN_BOX_WIDTH ? add_node(b, parts[i], depth + 1, &node.children[i], &own)
                                            : add_leaf(b, parts[i], &node.children[i], &own)))
            return false;
        for (int axis = 0; axis < 3; axis++) {
            node.sides[0][axis][i] = v3_at(own.low, axis);
            node.sides[1][axis][i] = v3_at(own.high, axis);
        }
        *bounds = bounds_join(*bounds, own);
    }
    tree->nodes[*child] = node;
    return true;
}

bool sn_box_tree_make(const sn_trimesh *mesh, sn_pool *pool, sn_box_tree *tree) {
    *tree = (sn_box_tree){0};
    int count = mesh->triangle_count;
    item *items = SN_RAW(pool, item, count);
    /* The room that an even mesh takes, at three triangles a leaf, so that the arrays seldom grow. */
    tree->leaves = SN_RAW(pool, sn_box_leaf, count / 5 * 2 + 1);
    tree->nodes = SN_RAW(pool, sn_box_node, count / 5 + 1);
    if (!items || !tree->leaves || !tree->nodes)
        return false;
    for (int t = 0; t < count; t++) {
        vec3 centroid = v3(0, 0, 0);
        for (int corner = 0; corner < 3; corner++)
            centroid = v3_madd(centroid, mesh->positions[mesh->triangles[t][corner]], 1 / 3.f);
        items[t] = (item){{centroid.x, centroid.y, centroid.z}, t};
    }
    int root;
    sn_bounds bounds;
    bool made = add_node(&(builder){mesh, pool, tree}, (run){items, count}, 0, &root, &bounds);
    sn_pool_free(pool, items);
    return made;
}
