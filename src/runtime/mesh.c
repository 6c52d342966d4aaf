/* Prepares a mesh's vertices and weights. mesh.h has the layout. */
#include "runtime/mesh.h"

#include "base/report.h"
#include "base/sized.h"
#include "runtime/kernels.h"

enum { MOST_TERMS = SN_MAX_LANES * SINEW_MESH_MAX_INFLUENCES, PAIR_SLOTS = 4 * SN_TILE_PAIRS };
_Static_assert((int)MOST_TERMS <= (int)SN_TILE_PAIRS, "a block must fit in an empty tile");

static sinew_array attribute_array(const sinew_mesh_desc *desc, int attribute) {
    const sinew_array arrays[SN_ATTRIBUTES] = {desc->positions, desc->normals, desc->tangents, desc->centres};
    return arrays[attribute];
}

sinew_status sn_mesh_check(const sinew_mesh_desc *desc, sinew_report *report) {
    static const char *const names[SN_ATTRIBUTES] = {"position", "normal", "tangent", "centre"};
    int slots = desc->influence_count;
    if (desc->vertex_count < 0 || (desc->vertex_count && !desc->positions.data))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "mesh: its positions are missing");
    if (desc->vertex_count > SN_MAX_VERTICES)
        return SN_FAIL(report, SINEW_ERROR_LIMIT, "mesh: it has more than %d vertices", SN_MAX_VERTICES);
    if (slots < 0 || slots > SINEW_MESH_MAX_INFLUENCES ||
        (slots && desc->vertex_count && (!desc->joints.data || !desc->weights.data)))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "mesh: it must have 0 to %d influences, with their joints and weights",
                       SINEW_MESH_MAX_INFLUENCES);
    for (int a = 0; a < SN_ATTRIBUTES; a++) {
        sinew_array array = attribute_array(desc, a);
        for (int v = 0, width = attribute_width(a); array.data && v < desc->vertex_count; v++)
            if (!sn_floats_are_finite(array_at(array, v, width * sizeof(float)), width))
                return SN_FAIL(report, SINEW_ERROR_INPUT, "mesh: vertex %d: its %s is not finite", v, names[a]);
    }
    for (int v = 0; slots && v < desc->vertex_count; v++) {
        const float *weights = array_at(desc->weights, v, slots * sizeof(float));
        for (int k = 0; k < slots; k++)
            if (!isfinite(weights[k]) || weights[k] < 0)
                return SN_FAIL(report, SINEW_ERROR_INPUT, "mesh: vertex %d: a weight is negative or not finite", v);
    }
    return SINEW_OK;
}

void sn_mesh_influences(const sinew_mesh_desc *desc, int vertex, sn_influences *found) {
    int slots = desc->influence_count;
    found->count = 1;
    found->joints[0] = 0;
    found->weights[0] = 1;
    if (slots == 0)
        return;
    const uint16_t *joints = array_at(desc->joints, vertex, slots * sizeof(uint16_t));
    const float *weights = array_at(desc->weights, vertex, slots * sizeof(float));
    double sum = 0;
    for (int k = 0; k < slots; k++)
        sum += weights[k];
    if (sum == 0)
        return;
    found->count = 0;
    for (int k = 0; k < slots; k++) {
        if (weights[k] == 0)
            continue;
        int i = 0;
        while (i < found->count && found->joints[i] != joints[k])
            i++;
        if (i == found->count) {
            found->joints[found->count++] = joints[k];
            found->weights[i] = 0;
        }
        found->weights[i] += (float)(weights[k] / sum);
    }
}

/* One block's terms, each known by a key: its joint, or its joint and pivot. */
typedef struct block_terms {
    int count;
    uint32_t keys[MOST_TERMS];
    uint16_t weights[MOST_TERMS][SN_MAX_LANES];
} block_terms;

typedef struct builder {
    sinew_mesh *mesh;
    block_terms linear, rigid, dual;
    int pair_count;
    int16_t pair_slots[PAIR_SLOTS]; /* A hash table of the last tile's pairs; -1 where empty. */
} builder;

static void add_weight(block_terms *terms, uint32_t key, int lane, int weight) {
    int t = terms->count - 1;
    while (t >= 0 && terms->keys[t] != key)
        t--;
    if (t < 0) {
        t = terms->count++;
        terms->keys[t] = key;
        memset(terms->weights[t], 0, sizeof terms->weights[t]);
    }
    terms->weights[t][lane] = (uint16_t)weight;
}

static void add_vertex(builder *b, const sn_influences *found, int lane) {
    /* Rounding the running sum keeps the total exact. */
    int heaviest = 0, given = 0;
    float sum = 0;
    for (int k = 0; k < found->count; k++) {
        sum += found->weights[k];
        int weight =
            (k + 1 < found->count ? mini((int)lrintf(sum * SN_WEIGHT_ONE), SN_WEIGHT_ONE) : SN_WEIGHT_ONE) - given;
        given += weight;
        heaviest = found->weights[k] > found->weights[heaviest] ? k : heaviest;
        b->mesh->joint_count = maxi(b->mesh->joint_count, found->joints[k] + 1);
        if (weight > 0) {
            add_weight(&b->linear, found->joints[k], lane, weight);
            add_weight(&b->dual, found->joints[k] | (uint32_t)found->joints[0] << 16, lane, weight);
        }
    }
    add_weight(&b->rigid, found->joints[heaviest], lane, SN_WEIGHT_ONE);
}

static int16_t *pair_slot(builder *b, uint32_t key) {
    const sinew_mesh *mesh = b->mesh;
    int first = mesh->tiles[mesh->tile_count - 1].first_pair;
    for (uint32_t at = key * 2654435761u >> 16;; at++) {
        int16_t *slot = &b->pair_slots[at % PAIR_SLOTS];
        if (*slot < 0 || (mesh->pair_joints[first + *slot] | (uint32_t)mesh->pair_pivots[first + *slot] << 16) == key)
            return slot;
    }
}

/* Turns the dual terms' keys into pairs of the last tile, or of a new one where that is full. */
static bool assign_pairs(builder *b, int block) {
    sinew_mesh *mesh = b->mesh;
    int needed = block ? b->pair_count - mesh->tiles[mesh->tile_count - 1].first_pair : SN_TILE_PAIRS + 1;
    for (int t = 0; block && t < b->dual.count; t++)
        needed += *pair_slot(b, b->dual.keys[t]) < 0;
    if (!SN_RESERVE(&mesh->pool, mesh->tiles, mesh->tile_count + 2) ||
        !SN_RESERVE(&mesh->pool, mesh->pair_joints, b->pair_count + b->dual.count) ||
        !SN_RESERVE(&mesh->pool, mesh->pair_pivots, b->pair_count + b->dual.count))
        return false;
    if (needed > SN_TILE_PAIRS) {
        mesh->tiles[mesh->tile_count++] = (sn_tile){block, b->pair_count};
        memset(b->pair_slots, 0xFF, sizeof b->pair_slots);
    }
    for (int t = 0; t < b->dual.count; t++) {
        int16_t *slot = pair_slot(b, b->dual.keys[t]);
        if (*slot < 0) {
            *slot = (int16_t)(b->pair_count - mesh->tiles[mesh->tile_count - 1].first_pair);
            mesh->pair_joints[b->pair_count] = (uint16_t)b->dual.keys[t];
            mesh->pair_pivots[b->pair_count++] = (uint16_t)(b->dual.keys[t] >> 16);
        }
        b->dual.keys[t] = (uint32_t)*slot;
    }
    mesh->tiles[mesh->tile_count] = (sn_tile){block + 1, b->pair_count};
    return true;
}

static bool append_terms(sinew_mesh *mesh, sn_terms *terms, int block, block_terms *found) {
    size_t first = terms->starts[block], end = first + found->count, lanes = mesh->kernels->lanes;
    if (!SN_RESERVE(&mesh->pool, terms->entries, end) || !SN_RESERVE(&mesh->pool, terms->weights, end * lanes))
        return false;
    for (int t = 0; t < found->count; t++) {
        terms->entries[first + t] = (uint16_t)found->keys[t];
        memcpy(terms->weights + (first + t) * lanes, found->weights[t], lanes * sizeof(uint16_t));
    }
    terms->starts[block + 1] = (uint32_t)end;
    found->count = 0;
    return true;
}

/* Gives back what growing by doubling left over. */
static void trim_terms(sinew_mesh *mesh, sn_terms *terms) {
    uint16_t *weights =
        SN_COPY(&mesh->pool, terms->weights, (size_t)terms->starts[mesh->block_count] * mesh->kernels->lanes);
    sn_pool_free(&mesh->pool, terms->weights);
    terms->weights = weights;
}

static bool build_terms(sinew_mesh *mesh, const sinew_mesh_desc *desc) {
    int lanes = mesh->kernels->lanes;
    builder *b = SN_NEW(&mesh->pool, builder, 1);
    sn_terms *all[] = {&mesh->linear, &mesh->rigid, &mesh->dual};
    for (int i = 0; i < SN_COUNT(all); i++)
        all[i]->starts = SN_NEW(&mesh->pool, uint32_t, mesh->block_count + 1);
    if (mesh->pool.failed)
        return false;
    b->mesh = mesh;
    for (int block = 0; block < mesh->block_count; block++) {
        /* Spare lanes repeat the last vertex, so that they compute nothing odd. */
        for (int lane = 0; lane < lanes; lane++) {
            sn_influences found;
            sn_mesh_influences(desc, mini(block * lanes + lane, desc->vertex_count - 1), &found);
            add_vertex(b, &found, lane);
        }
        if (!assign_pairs(b, block) || !append_terms(mesh, &mesh->linear, block, &b->linear) ||
            !append_terms(mesh, &mesh->rigid, block, &b->rigid) || !append_terms(mesh, &mesh->dual, block, &b->dual))
            return false;
    }
    sn_pool_free(&mesh->pool, b);
    for (int i = 0; i < SN_COUNT(all); i++)
        trim_terms(mesh, all[i]);
    return !mesh->pool.failed;
}

static bool copy_attribute(sinew_mesh *mesh, sinew_array array, int attribute) {
    size_t lanes = mesh->kernels->lanes, width = attribute_width(attribute);
    float *to = mesh->attributes[attribute] =
        SN_RAW(&mesh->pool, float, (mesh->block_count * lanes + SN_FETCH_AHEAD) * width);
    for (size_t block = 0; to && block < (size_t)mesh->block_count; block++, to += lanes * width)
        for (size_t lane = 0; lane < lanes; lane++) {
            const float *from =
                array_at(array, mini((int)(block * lanes + lane), mesh->vertex_count - 1), width * sizeof(float));
            for (size_t c = 0; c < width; c++)
                to[c * lanes + lane] = from[c];
        }
    return to != NULL;
}

static sinew_status fill(sinew_mesh *mesh, const sinew_mesh_desc *desc, sinew_report *report) {
    mesh->kernels = sn_kernels_choose();
    mesh->vertex_count = desc->vertex_count;
    mesh->block_count = (desc->vertex_count + mesh->kernels->lanes - 1) / mesh->kernels->lanes;
    for (int a = 0; a < SN_ATTRIBUTES; a++)
        if (attribute_array(desc, a).data && !copy_attribute(mesh, attribute_array(desc, a), a))
            return SN_NO_MEMORY(report);
    if (!build_terms(mesh, desc))
        return SN_NO_MEMORY(report);
    return desc->target_count ? sn_mesh_build_morphs(mesh, desc, report) : SINEW_OK;
}

sinew_status sinew_mesh_create(const sinew_mesh_desc *given, sinew_mesh **mesh, sinew_report *report) {
    if (!given || !mesh)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "sinew_mesh_create: an argument is NULL");
    *mesh = NULL;
    sinew_mesh_desc desc = SINEW_MESH_DESC_INIT;
    sized_copy(&desc, given);
    SN_TRY(sn_mesh_check(&desc, report));
    sn_pool pool = sn_pool_make(desc.allocator);
    sinew_mesh *made = SN_NEW(&pool, sinew_mesh, 1);
    if (!made)
        return SN_NO_MEMORY(report);
    made->pool = pool;
    sinew_status status = fill(made, &desc, report);
    if (status == SINEW_OK)
        *mesh = made;
    else
        sinew_mesh_destroy(made);
    return status;
}

void sinew_mesh_destroy(sinew_mesh *mesh) {
    if (mesh)
        sn_pool_release(&mesh->pool);
}

int sinew_mesh_vertex_count(const sinew_mesh *mesh) { return mesh->vertex_count; }
