#include "model/vertices.h"

#include <string.h>

/* One of a primitive's arrays that have an item a vertex. */
typedef struct column {
    void *address; /* Of the array's pointer. */
    size_t item_size;
    bool blends; /* It holds floats that may be interpolated. */
} column;

typedef bool column_fn(column each, void *context);

static char *items_of(column each) {
    char *items;
    memcpy((void *)&items, each.address, sizeof items);
    return items;
}

static bool visit(column each, column_fn *act, void *context) {
    return !items_of(each) || each.item_size == 0 || act(each, context);
}

static bool visit_attributes(sn_attribute *attributes, int count, column_fn *act, void *context) {
    bool done = true;
    for (sn_attribute *a = attributes; done && a != SN_PAST(attributes, count); a++)
        done = visit((column){(void *)&a->values, (size_t)a->width * sizeof(float),
                              !a->component_type || a->normalized || strncmp(a->name, "TEXCOORD", 8) == 0},
                     act, context);
    return done;
}

static bool visit_columns(sn_primitive *p, int target_count, column_fn *act, void *context) {
    size_t slots = (size_t)p->influence_count;
    bool done = visit((column){(void *)&p->positions, sizeof(vec3), true}, act, context) &&
                visit((column){(void *)&p->normals, sizeof(vec3), true}, act, context) &&
                visit((column){(void *)&p->tangents, sizeof *p->tangents, false}, act, context) &&
                visit((column){(void *)&p->joints, slots * sizeof *p->joints, false}, act, context) &&
                visit((column){(void *)&p->weights, slots * sizeof *p->weights, false}, act, context) &&
                visit_attributes(p->attributes, p->attribute_count, act, context);
    for (sn_target *t = p->targets; done && t != SN_PAST(p->targets, target_count); t++)
        done = visit((column){(void *)&t->positions, sizeof(vec3), true}, act, context) &&
               visit((column){(void *)&t->normals, sizeof(vec3), true}, act, context) &&
               visit((column){(void *)&t->tangents, sizeof(vec3), false}, act, context) &&
               visit_attributes(t->attributes, t->attribute_count, act, context);
    return done;
}

typedef struct blending {
    sn_pool *pool;
    size_t from, to, added;
    float t;
} blending;

static bool append_blend(column each, void *context) {
    const blending *b = context;
    if (!sn_pool_reserve(b->pool, each.address, b->added + 1, each.item_size))
        return false;
    char *items = items_of(each);
    memcpy(items + b->added * each.item_size, items + b->from * each.item_size, each.item_size);
    float *floats = (void *)items;
    for (size_t k = 0, width = each.item_size / sizeof(float); each.blends && k < width; k++)
        floats[b->added * width + k] = lerpf(floats[b->from * width + k], floats[b->to * width + k], b->t);
    return true;
}

int sn_primitive_add_vertex(sinew_model *model, sn_primitive *p, int target_count, int from, int to, float t) {
    blending b = {&model->pool, (size_t)from, (size_t)to, (size_t)p->vertex_count, t};
    if (!visit_columns(p, target_count, append_blend, &b))
        return -1;
    if (p->normals)
        p->normals[b.added] = v3_unit_or(p->normals[b.added], p->normals[from]);
    return p->vertex_count++;
}

bool sn_primitive_add_triangle(sinew_model *model, sn_primitive *p, int a, int b, int c) {
    if (!SN_RESERVE(&model->pool, p->indices, p->index_count + 3))
        return false;
    p->indices[p->index_count++] = (uint32_t)a;
    p->indices[p->index_count++] = (uint32_t)b;
    p->indices[p->index_count++] = (uint32_t)c;
    return true;
}

typedef struct packing {
    const int *places; /* For each vertex, one more than where it goes; 0 for nowhere. */
    size_t count;
} packing;

static bool pack(column each, void *context) {
    const packing *p = context;
    char *items = items_of(each);
    for (size_t v = 0; v < p->count; v++)
        if (p->places[v])
            memmove(items + (size_t)(p->places[v] - 1) * each.item_size, items + v * each.item_size, each.item_size);
    return true;
}

bool sn_primitive_drop_unused(sn_primitive *p, int target_count, sn_pool *scratch) {
    int *places = SN_NEW(scratch, int, p->vertex_count);
    int kept = 0;
    if (!places)
        return false;
    for (int i = 0; i < p->index_count; i++)
        places[p->indices[i]] = 1;
    for (int v = 0; v < p->vertex_count; v++)
        places[v] = places[v] ? ++kept : 0;
    for (int i = 0; i < p->index_count; i++)
        p->indices[i] = (uint32_t)places[p->indices[i]] - 1;
    visit_columns(p, target_count, pack, &(packing){places, (size_t)p->vertex_count});
    p->vertex_count = kept;
    sn_pool_free(scratch, places);
    return true;
}
