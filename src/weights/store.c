/* From a method's weights to the primitives: pins, locks, each skin's own joints, and the cut to a few influences. */
#include <string.h>

#include "weights/binding.h"

#define FAINTEST 0.004f

typedef struct influence {
    int bone;
    float weight;
} influence;

typedef struct storing {
    const sn_binding *binding;
    int width;             /* Influences a vertex. */
    influence *influences; /* For each vertex of the mesh, heaviest first. */
    float *rows;           /* A row a worker. */
    /* A table sends each bone to the nearest that a set of skins all have. The first are the model's skins'. */
    int **tables, table_count;
    int *vertex_tables;
} storing;

static int *make_table(const sn_binding *b, const bool *allowed) {
    int *table = SN_RAW(b->pool, int, b->bone_count);
    for (int j = 0; table && j < b->bone_count; j++) {
        int parent = b->bones[j].parent;
        table[j] = allowed[j]                                                                 ? j
                   : parent >= 0 && b->bones[table[parent]].active && table[parent] <= parent ? table[parent]
                                                                                              : -1;
        if (table[j] >= 0)
            continue;
        float least = INFINITY;
        for (int k = 0; k < b->bone_count; k++) {
            float distance = v3_distance(b->bones[j].head, b->bones[k].head) + (b->bones[k].active ? 0 : 1e6f);
            if (allowed[k] && (table[j] < 0 || distance < least)) {
                least = distance;
                table[j] = k;
            }
        }
    }
    return table;
}

/* The table for a vertex that two tables apply to, or -1 when out of memory. */
static int shared_table(storing *s, int first, int second, bool *allowed) {
    const sn_binding *b = s->binding;
    bool any = false;
    for (int j = 0; j < b->bone_count; j++)
        any |= allowed[j] = s->tables[first][j] == j && s->tables[second][j] == j;
    for (int t = 0; t < s->table_count && any; t++) {
        int j = 0;
        while (s->tables[t] && j < b->bone_count && allowed[j] == (s->tables[t][j] == j))
            j++;
        if (j == b->bone_count)
            return t;
    }
    if (!any)
        return first;
    if (!SN_RESERVE(b->pool, s->tables, s->table_count + 1) || !(s->tables[s->table_count] = make_table(b, allowed)))
        return -1;
    return s->table_count++;
}

static bool assign_tables(storing *s) {
    const sn_binding *b = s->binding;
    const sinew_model *model = b->model;
    bool *allowed = SN_RAW(b->pool, bool, b->bone_count);
    s->tables = SN_NEW(b->pool, int *, s->table_count = model->skin_count);
    s->vertex_tables = SN_RAW(b->pool, int, b->mesh.vertex_count);
    if (b->pool->failed)
        return false;
    memset(s->vertex_tables, -1, (size_t)b->mesh.vertex_count * sizeof *s->vertex_tables);
    for (const sn_part *part = b->parts; part != SN_PAST(b->parts, b->part_count); part++) {
        int skin = model->nodes[part->node].skin;
        if (!s->tables[skin]) {
            memset(allowed, 0, (size_t)b->bone_count);
            for (int j = 0; j < model->skins[skin].joint_count; j++)
                allowed[sn_bone_of(b, model->skins[skin].joints[j])] = true;
            if (!(s->tables[skin] = make_table(b, allowed)))
                return false;
        }
        for (int v = 0; v < part->vertex_count; v++) {
            int *table = &s->vertex_tables[b->remap[part->first_vertex + v]];
            if ((*table = *table < 0 || *table == skin ? skin : shared_table(s, *table, skin, allowed)) < 0)
                return false;
        }
    }
    return true;
}

static void insert(influence *list, int length, influence entry) {
    int at = length;
    for (; at > 0 && entry.weight > list[at - 1].weight; at--)
        if (at < length)
            list[at] = list[at - 1];
    if (at < length)
        list[at] = entry;
}

/* Keeps the `count` heaviest, scaled to `total`. A weight fades out as it sinks to the heaviest that is dropped, so
 * there is no step where the two change places. */
static void cut_row(const float *row, int bone_count, int count, float total, influence *out) {
    influence top[SN_MOST_INFLUENCES + 1] = {{0}};
    for (int j = 0; j < bone_count; j++)
        if (row[j] > top[count].weight)
            insert(top, count + 1, (influence){j, row[j]});
    float floor = maxf(top[count].weight, FAINTEST * top[0].weight), sum = 0, kept[SN_MOST_INFLUENCES];
    for (int k = 0; k < count; k++)
        sum += kept[k] = clampf(2 * (top[k].weight - floor), 0, top[k].weight) + (k == 0 ? 1e-12f : 0);
    for (int k = 0; k < count; k++)
        out[k] = (influence){top[k].bone, kept[k] / sum * total};
}

/* Lists the vertex's present weights on locked joints, and returns their sum. */
static float read_locked(const storing *s, int vertex, float *row, influence *out, int *count) {
    const sn_binding *b = s->binding;
    memset(row, 0, (size_t)b->bone_count * sizeof *row);
    sn_present_weights(b, vertex, true, row);
    for (int j = 0; j < b->bone_count; j++)
        insert(out, s->width, (influence){j, row[j]});
    float sum = 0;
    for (*count = 0; *count < s->width && out[*count].weight > 0; ++*count)
        sum += out[*count].weight;
    return sum;
}

static void settle_vertex(const storing *s, int vertex, float *row, influence *out) {
    const sn_binding *b = s->binding;
    const int *table = s->tables[s->vertex_tables[vertex]];
    if (b->pin_groups && b->pin_groups[vertex] != SN_NO_PIN) {
        out[0] = (influence){table[b->pin_bones[b->pin_groups[vertex]]], 1};
        return;
    }
    int locked_count = 0;
    float locked = b->options->locked_joint_count ? read_locked(s, vertex, row, out, &locked_count) : 0;
    if (locked_count == s->width || locked > 1 - 1e-6f) {
        for (int k = 0; k < locked_count; k++)
            out[k].weight /= locked;
        return;
    }
    sn_binding_weigh(b, vertex, row);
    if (b->pin_field)
        sn_pins_blend(b, vertex, row);
    for (int j = 0; j < b->bone_count; j++) {
        if (table[j] != j) {
            row[table[j]] += row[j];
            row[j] = 0;
        }
    }
    influence rest[SN_MOST_INFLUENCES];
    cut_row(row, b->bone_count, s->width - locked_count, 1 - locked, rest);
    for (int k = 0; k < s->width - locked_count; k++)
        insert(out, s->width, rest[k]);
}

static void settle_range(void *context, int begin, int end, int worker) {
    const storing *s = context;
    for (int v = begin; v < end; v++)
        settle_vertex(s, v, s->rows + (size_t)worker * (size_t)(s->binding->bone_count + 16),
                      s->influences + (size_t)v * (size_t)s->width);
}

static bool write_part(const storing *s, const sn_part *part, int *slots, bool *used) {
    const sn_binding *b = s->binding;
    sinew_model *model = b->model;
    const sn_node *node = &model->nodes[part->node];
    const sn_skin *skin = &model->skins[node->skin];
    sn_primitive *primitive = &model->meshes[node->mesh].primitives[part->primitive];
    int width = s->width <= 4 ? 4 : 8;
    sn_pool_free(&model->pool, primitive->joints);
    sn_pool_free(&model->pool, primitive->weights);
    primitive->influence_count = width;
    primitive->joints = SN_NEW(&model->pool, uint16_t, (size_t)part->vertex_count * (size_t)width);
    primitive->weights = SN_NEW(&model->pool, float, (size_t)part->vertex_count *(size_t)width);
    if (!primitive->joints || !primitive->weights)
        return false;

    for (int j = skin->joint_count - 1; j >= 0; j--)
        slots[sn_bone_of(b, skin->joints[j])] = j;
    memset(used, 0, (size_t)b->bone_count);
    for (int v = 0; v < part->vertex_count; v++) {
        const influence *from = s->influences + (size_t)b->remap[part->first_vertex + v] * (size_t)s->width;
        uint16_t *joints = primitive->joints + (size_t)v * (size_t)width;
        float *weights = primitive->weights + (size_t)v * (size_t)width;
        for (int k = 0, count = 0; k < s->width && from[k].weight > 0; k++) {
            int bone = s->tables[node->skin][from[k].bone], at = 0;
            while (at < count && joints[at] != slots[bone])
                at++;
            joints[at] = (uint16_t)slots[bone];
            weights[at] += from[k].weight;
            used[bone] = true;
            count = maxi(count, at + 1);
        }
    }
    for (int j = 0; j < b->bone_count; j++)
        if (used[j] && b->model->skins[node->skin].joints[slots[j]] < b->node_count)
            sn_mend_inverse_bind(b->model, b->frame, node->skin, slots[j], b->size);
    return true;
}

sinew_status sn_binding_store(sn_binding *b) {
    storing s = {.binding = b, .width = b->options->max_influences};
    s.influences = SN_NEW(b->pool, influence, (size_t)b->mesh.vertex_count * (size_t)s.width);
    s.rows = SN_RAW(b->pool, float, (size_t)sn_job_workers(b->options->job) * (size_t)(b->bone_count + 16));
    int *slots = SN_RAW(b->pool, int, b->bone_count);
    bool *used = SN_RAW(b->pool, bool, b->bone_count);
    if (b->pool->failed || (b->options->locked_joint_count > 0 && !sn_binding_find_origins(b)) || !assign_tables(&s))
        return SN_NO_MEMORY(b->report);

    sn_parallel_for(b->options->job, b->mesh.vertex_count, 4096, settle_range, &s);
    for (int p = 0; p < b->part_count; p++)
        if (!write_part(&s, &b->parts[p], slots, used))
            return SN_NO_MEMORY(b->report);
    return SINEW_OK;
}
