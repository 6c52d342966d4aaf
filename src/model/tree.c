/* Questions about the tree of nodes. */
#include <string.h>

#include "base/tree.h"
#include "model/json.h"
#include "model/model.h"

int *sn_model_node_order(const sinew_model *model, sn_pool *pool, int *count) {
    int nodes = model->node_count, found = 0;
    int *order = SN_NEW(pool, int, nodes), *first_child = SN_RAW(pool, int, 2 * (size_t)nodes);
    if (!order || !first_child)
        return NULL;
    int *next_sibling = first_child + nodes;
    for (int i = 0; i < nodes; i++)
        first_child[i] = -1;
    for (int i = nodes - 1; i >= 0; i--) {
        int parent = model->nodes[i].parent;
        next_sibling[i] = parent < 0 ? -1 : first_child[parent];
        if (parent >= 0)
            first_child[parent] = i;
    }

    /* Depth first, without a stack: down to a child, else up to the nearest sibling. */
    for (int root = 0; root < nodes; root++)
        for (int node = model->nodes[root].parent < 0 ? root : -1; node >= 0;) {
            order[found++] = node;
            int next = first_child[node];
            for (; next < 0 && node >= 0; node = model->nodes[node].parent)
                next = next_sibling[node];
            node = next;
        }
    sn_pool_free(pool, first_child);
    if (count)
        *count = found;
    return order;
}

bool sn_node_is_under(const sinew_model *model, int node, int ancestor) {
    return tree_is_under(SN_PARENTS(model->nodes), node, ancestor);
}

bool *sn_model_shown_nodes(const sinew_model *model, sn_pool *pool) {
    enum { IN_DEFAULT = 1, IN_OTHER = 2, HAS_NEW_NODE = 4 };
    int count = model->node_count, *order = sn_model_node_order(model, pool, NULL);
    uint8_t *marks = SN_NEW(pool, uint8_t, count);
    bool *shown = SN_NEW(pool, bool, count);
    if (!order || !marks || !shown)
        return NULL;

    const json_t *scenes = carried_member(model->carried, "scenes");
    size_t chosen = (size_t)json_integer_value(carried_member(model->carried, "scene"));
    for (size_t s = 0; s < json_array_size(scenes); s++) {
        const json_t *listed = json_object_get(json_array_get(scenes, s), "nodes");
        for (size_t i = 0; i < json_array_size(listed); i++) {
            json_int_t node = json_integer_value(json_array_get(listed, i));
            if (node >= 0 && node < count)
                marks[node] |= s == chosen ? IN_DEFAULT : IN_OTHER;
        }
    }

    /* Gather each tree's marks at its root, then hand the root's answer down. */
    for (int i = count - 1; i >= 0; i--) {
        int node = order[i], parent = model->nodes[node].parent;
        if (node >= model->read_node_count || json_array_size(scenes) == 0)
            marks[node] |= HAS_NEW_NODE;
        if (parent >= 0)
            marks[parent] |= marks[node];
    }
    for (int i = 0; i < count; i++) {
        int node = order[i], parent = model->nodes[node].parent;
        shown[node] = parent >= 0 ? shown[parent] : (marks[node] & IN_DEFAULT) || marks[node] == HAS_NEW_NODE;
    }
    sn_pool_free(pool, order);
    sn_pool_free(pool, marks);
    return shown;
}

sinew_status sinew_model_shown_nodes(const sinew_model *model, bool *shown, sinew_report *report) {
    if (!model || !shown)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model and an array for its nodes are needed");
    sn_pool pool = sn_model_scratch(model);
    const bool *found = sn_model_shown_nodes(model, &pool);
    if (found)
        memcpy(shown, found, (size_t)model->node_count * sizeof *shown);
    sn_pool_release(&pool);
    return found ? SINEW_OK : SN_NO_MEMORY(report);
}

static bool is_named(const char *own, const char *name) { return own && name && strcmp(own, name) == 0; }

int sinew_model_find_node(const sinew_model *model, const char *name) {
    for (int s = 0; s < sinew_model_skin_count(model); s++)
        for (int j = 0; j < model->skins[s].joint_count; j++)
            if (is_named(model->nodes[model->skins[s].joints[j]].name, name))
                return model->skins[s].joints[j];
    for (int i = 0; i < sinew_model_node_count(model); i++)
        if (is_named(model->nodes[i].name, name))
            return i;
    return -1;
}

int sinew_model_find_clip(const sinew_model *model, const char *name) {
    for (int i = 0; i < sinew_model_clip_count(model); i++)
        if (is_named(model->clips[i].name, name))
            return i;
    return -1;
}
