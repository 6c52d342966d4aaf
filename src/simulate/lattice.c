/* The lattice of soft tissue: cubes that fill the body, skinned as the surface near them is. */
#include "simulate/lattice.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "geometry/rays.h"
#include "geometry/volume.h"
#include "job/job.h"
#include "runtime/secondary/drive.h"

/* The grid's resolution is found by trial, from the count of cubes that the last one gave. */
enum { FIRST_RESOLUTION = 24, LEAST_RESOLUTION = 4, MOST_RESOLUTION = 256, RESOLUTION_TRIALS = 3 };
#define COUNT_EXPONENT 2.7f /* The count is taken to grow as this power of the resolution. */

enum { INSIDE_MARK = 16 }; /* What an inner cube adds to each corner. Eight cubes of the surface add less. */
enum { DIFFUSION_ROUNDS = 12 };
#define JOINED_WEIGHT 0.5f /* Two nodes that share more of their weights are one flesh, */
#define JOINT_REACH 1.5f   /* as are a parent's and a child's within this many girths of their joint. */

#define SOFT_OMEGA 3.0f /* The root of a stiffness. Only softer nodes count toward the body's depth. */
/* Shares of the body's depth. */
#define SHALLOWEST 0.2f  /* Flesh that is nearer to its bone swings no faster. */
#define SHEAR_DEPTH 0.3f /* The distance over which the neighbours' pull equals that of the bone. */
/* How far a node may move: this share of its own depth, and this share of a cube's edge. */
#define REACH_OF_DEPTH 0.7f
#define REACH_OF_EDGE 0.2f
/* Of the substep rate squared. A step is stable while the neighbours' pull stays under it. */
#define STABLE_SHEAR 0.2f

typedef struct builder {
    const sn_skinned_body *body;
    const sinew_tissue_options *options;
    sinew_tissue *tissue;
    sn_pool *pool;
    sn_volume volume;
    sn_rays rays;
    int *node_at; /* A cell of the volume each: the node at its lowest corner, or -1. */
    int *bone_of; /* A node of the model each, or -1. */
    int *above;   /* A bone each: the nearest bone among its ancestors, or -1. */
    float *girth; /* A bone each: from its joint to the surface. */
    bool *inner;  /* A node each: whether no triangle touches a cube of its. */
} builder;

static int corner_step(const sn_volume *volume, int corner) {
    return volume_index(volume, corner & 1, corner >> 1 & 1, corner >> 2);
}

static bool make_volume(builder *b) {
    const sn_surface *surface = &b->body->surface;
    sn_volume_input input = {.positions = surface->positions,
                             .triangles = (const uint32_t(*)[3])surface->triangles,
                             .vertex_count = surface->vertex_count,
                             .triangle_count = surface->triangle_count,
                             .resolution = FIRST_RESOLUTION};
    for (int attempt = 0; attempt < RESOLUTION_TRIALS; attempt++) {
        sn_pool_free(b->pool, b->volume.cells);
        if (!sn_volume_make(&input, b->pool, &b->volume))
            return false;
        int solid = 1;
        for (int cell = 0; cell < b->volume.count; cell++)
            solid += b->volume.cells[cell] != SN_CELL_OUTSIDE;
        float growth = powf((float)b->options->cell_count / (float)solid, 1 / COUNT_EXPONENT);
        input.resolution = clampi((int)((float)input.resolution * growth + 0.5f), LEAST_RESOLUTION, MOST_RESOLUTION);
    }
    return true;
}

static bool make_nodes(builder *b) {
    const sn_volume *volume = &b->volume;
    sinew_tissue *tissue = b->tissue;
    if (!(b->node_at = SN_NEW(b->pool, int, volume->count)))
        return false;
    for (int cell = 0; cell < volume->count; cell++)
        for (int corner = 0; volume->cells[cell] && corner < 8; corner++)
            b->node_at[cell + corner_step(volume, corner)] += volume->cells[cell] == SN_CELL_INSIDE ? INSIDE_MARK : 1;
    for (int cell = 0; cell < volume->count; cell++)
        tissue->node_count += b->node_at[cell] > 0;
    tissue->nodes = SN_NEW(&tissue->pool, sn_tissue_node, tissue->node_count);
    b->inner = SN_NEW(b->pool, bool, tissue->node_count);
    if (!tissue->nodes || !b->inner)
        return false;
    for (int cell = 0, count = 0; cell < volume->count; cell++) {
        int around = b->node_at[cell];
        b->node_at[cell] = around ? count++ : -1;
        if (around) {
            tissue->nodes[count - 1].rest = v3_madd(volume_centre(volume, cell), v3(1, 1, 1), -0.5f * volume->cell);
            b->inner[count - 1] = around == 8 * INSIDE_MARK;
        }
    }
    for (int cell = 0; cell < volume->count; cell++)
        for (int k = 0, node = b->node_at[cell]; node >= 0 && k < 6; k++) {
            int other = cell + (k & 1 ? 1 : -1) * corner_step(volume, 1 << k / 2);
            assert(other >= 0); /* The volume has a margin of empty cells. */
            tissue->nodes[node].neighbors[k] =
                other < volume->count && b->node_at[other] >= 0 ? b->node_at[other] : node;
        }
    return true;
}

static bool list_bones(builder *b) {
    const sn_skinned_body *body = b->body;
    const sinew_model *model = body->model;
    sinew_tissue *tissue = b->tissue;
    b->bone_of = SN_NEW(b->pool, int, model->node_count);
    b->above = SN_NEW(b->pool, int, model->node_count);
    b->girth = SN_NEW(b->pool, float, model->node_count);
    int *nearest = SN_NEW(b->pool, int, model->node_count);
    tissue->bones = SN_NEW(&tissue->pool, sn_tissue_bone, model->node_count);
    if (b->pool->failed || !tissue->bones)
        return false;
    for (const sn_part *part = body->surface.parts; part != SN_PAST(body->surface.parts, body->surface.part_count);
         part++)
        for (int v = 0; v < part->vertex_count; v++)
            for (int slot = 0, node; slot < skinned_body_slots(body, part); slot++)
                if (sn_skinned_body_weight(body, part, v, slot, &node) > 0)
                    b->bone_of[node] = 1;
    for (int i = 0; i < model->node_count; i++) {
        int node = body->bind.order[i], parent = model->nodes[node].parent, above = parent < 0 ? -1 : nearest[parent];
        int bone = b->bone_of[node] = b->bone_of[node] ? tissue->bone_count++ : -1;
        nearest[node] = bone < 0 ? above : bone;
        if (bone < 0)
            continue;
        sn_hit hit = {0};
        sn_rays_closest(&b->rays, affine_origin(&body->bind.worlds[node]), INFINITY, NULL, NULL, &hit);
        tissue->bones[bone].joint = node;
        b->above[bone] = above;
        b->girth[bone] = hit.distance;
        sn_affine_invert(&body->bind.worlds[node], &tissue->bones[bone].inverse_bind);
    }
    return true;
}

/* Keeps the four heaviest, in falling order. */
static void add_influence(sn_tissue_node *node, int bone, float weight) {
    int at = 0;
    while (at < 3 && node->bones[at] != bone)
        at++;
    weight += node->bones[at] == bone ? node->weights[at] : 0;
    if (weight <= node->weights[at])
        return;
    for (; at > 0 && node->weights[at - 1] < weight; at--) {
        node->bones[at] = node->bones[at - 1];
        node->weights[at] = node->weights[at - 1];
    }
    node->bones[at] = bone;
    node->weights[at] = weight;
}

static float influence_of(const sn_tissue_node *node, int bone) {
    float weight = 0;
    for (int k = 0; k < 4; k++)
        weight += node->bones[k] == bone ? node->weights[k] : 0;
    return weight;
}

static void normalise(sn_tissue_node *node) {
    float sum = node->weights[0] + node->weights[1] + node->weights[2] + node->weights[3];
    for (int k = 0; k < 4; k++)
        node->weights[k] = sum > 0 ? node->weights[k] / sum : (float)(k == 0);
}

static void weigh_from_surface(void *context, int begin, int end, int worker) {
    const builder *b = context;
    const sn_surface *surface = &b->body->surface;
    (void)worker;
    for (sn_tissue_node *node = b->tissue->nodes + begin; node < b->tissue->nodes + end; node++) {
        sn_hit hit = {0};
        sn_rays_closest(&b->rays, node->rest, INFINITY, NULL, NULL, &hit);
        const sn_part *part = surface->parts;
        while (hit.triangle >= part->first_triangle + part->triangle_count)
            part++;
        for (int slot = 0; slot < skinned_body_slots(b->body, part); slot++)
            for (int corner = 0, joint; corner < 3; corner++) {
                int vertex = (int)surface->triangles[hit.triangle][corner] - part->first_vertex;
                float weight = sn_skinned_body_weight(b->body, part, vertex, slot, &joint) * hit.corners[corner];
                if (weight > 0)
                    add_influence(node, b->bone_of[joint], weight);
            }
        normalise(node);
    }
}

/* The nearest surface changes abruptly down the middle of a body; diffusion evens that out. */
static void smooth_inner_weights(builder *b) {
    sn_tissue_node *nodes = b->tissue->nodes;
    for (int round = 0; round < DIFFUSION_ROUNDS; round++)
        for (int i = 0; i < b->tissue->node_count; i++) {
            if (!b->inner[i])
                continue;
            sn_tissue_node mean = {0};
            for (int slot = 0; slot < 4; slot++)
                for (int k = 0; k < 6; k++) {
                    const sn_tissue_node *other = &nodes[nodes[i].neighbors[k]];
                    if (other->weights[slot] > 0)
                        add_influence(&mean, other->bones[slot], other->weights[slot]);
                }
            normalise(&mean);
            memcpy(nodes[i].bones, mean.bones, sizeof mean.bones);
            memcpy(nodes[i].weights, mean.weights, sizeof mean.weights);
        }
}

/* Whether two nodes are one flesh, and not two limbs that happen to lie within a cube of each other. */
static bool are_joined(const builder *b, const sn_tissue_node *p, const sn_tissue_node *q) {
    float shared = 0;
    for (int k = 0; k < 4; k++)
        shared += minf(p->weights[k], influence_of(q, p->bones[k]));
    int child = maxi(p->bones[0], q->bones[0]);
    if (shared > JOINED_WEIGHT || p->bones[0] == q->bones[0])
        return true;
    vec3 joint = affine_origin(&b->body->bind.worlds[b->tissue->bones[child].joint]);
    return b->above[child] == mini(p->bones[0], q->bones[0]) &&
           v3_distance(p->rest, joint) < JOINT_REACH * (b->girth[child] + b->tissue->edge);
}

static bool make_cells(builder *b) {
    sinew_tissue *tissue = b->tissue;
    for (int i = 0; i < tissue->node_count; i++)
        for (int k = 1; k < 6; k += 2) {
            sn_tissue_node *node = &tissue->nodes[i], *other = &tissue->nodes[node->neighbors[k]];
            if (!are_joined(b, node, other)) {
                other->neighbors[k - 1] = node->neighbors[k];
                node->neighbors[k] = i;
            }
        }
    if (!(tissue->cells = SN_NEW(&tissue->pool, sn_tissue_cell, tissue->node_count)))
        return false;
    /* In eight interleaved grids, whose cubes share no corner: the processor overlaps their work. */
    const int *size = b->volume.size;
    for (int grid = 0; grid < 8; grid++)
        for (int cell = 0; cell < b->volume.count; cell++) {
            int x = cell % size[0], y = cell / size[0] % size[1], z = cell / size[0] / size[1];
            if (!b->volume.cells[cell] || (x & 1) + 2 * (y & 1) + 4 * (z & 1) != grid)
                continue;
            int32_t *corners = tissue->cells[tissue->cell_count].corners;
            bool whole = true;
            for (int corner = 0; corner < 8; corner++) {
                corners[corner] = b->node_at[cell + corner_step(&b->volume, corner)];
                for (int axis = 0; axis < 3; axis++)
                    whole &=
                        corner >> axis & 1 || tissue->nodes[corners[corner]].neighbors[2 * axis + 1] != corners[corner];
            }
            tissue->cell_count += whole;
        }
    return true;
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* How far a node is from the bones that move it. A bone runs from its joint to each child's. */
static float depth_of(const builder *b, const sn_tissue_node *node, const int *first_child, const int *next_child) {
    const affine *worlds = b->body->bind.worlds;
    float depth = INFINITY;
    for (int k = 0; k < 4 && node->weights[k] > 0; k++) {
        int joint = b->tissue->bones[node->bones[k]].joint;
        vec3 head = affine_origin(&worlds[joint]);
        depth = minf(depth, v3_distance(node->rest, head));
        for (int child = first_child[joint]; child >= 0; child = next_child[child])
            depth =
                minf(depth, v3_distance(node->rest, segment_nearest(node->rest, head, affine_origin(&worlds[child]))));
    }
    return depth;
}

/* Flesh on a bone swings the slower the deeper it is, as a layer of any elastic stuff does. */
static bool set_stiffness(builder *b) {
    const sinew_model *model = b->body->model;
    sinew_tissue *tissue = b->tissue;
    int *first_child = SN_NEW(b->pool, int, model->node_count), *next_child = SN_NEW(b->pool, int, model->node_count);
    float *soft_depths = SN_NEW(b->pool, float, tissue->node_count);
    if (b->pool->failed)
        return false;
    memset(first_child, -1, (size_t)model->node_count * sizeof(int));
    for (int node = 0; node < model->node_count; node++)
        if (model->nodes[node].parent >= 0 && model->nodes[node].mesh < 0) {
            next_child[node] = first_child[model->nodes[node].parent];
            first_child[model->nodes[node].parent] = node;
        }

    int soft_count = 0;
    for (sn_tissue_node *node = tissue->nodes; node < tissue->nodes + tissue->node_count; node++) {
        float log_stiffness = 0;
        for (int k = 0; k < 4; k++)
            log_stiffness += node->weights[k] * logf(b->options->stiffness[tissue->bones[node->bones[k]].joint]);
        node->omega = expf(0.5f * log_stiffness);
        node->reach = depth_of(b, node, first_child, next_child);
        if (node->omega < SOFT_OMEGA)
            soft_depths[soft_count++] = node->reach;
    }
    qsort(soft_depths, (size_t)soft_count, sizeof(float), compare_floats);
    /* The body's depth is the 95th percentile. */
    float deepest = maxf(soft_depths[soft_count * 19 / 20], tissue->edge);
    float omega = 2 * SN_PIF * b->options->frequency;
    for (sn_tissue_node *node = tissue->nodes; node < tissue->nodes + tissue->node_count; node++) {
        node->omega *= omega * deepest / clampf(node->reach, SHALLOWEST * deepest, deepest);
        node->reach = REACH_OF_DEPTH * minf(node->reach, deepest) + REACH_OF_EDGE * tissue->edge;
    }
    tissue->shear =
        minf(squaref(omega * SHEAR_DEPTH * deepest / tissue->edge), STABLE_SHEAR * SN_SUBSTEP_RATE * SN_SUBSTEP_RATE);
    return true;
}

/* The tetrahedron of a point runs from corner 0 to corner 7, along the axes in the order of its coordinates. */
static sn_tissue_vertex embed(const builder *b, vec3 point) {
    int cell = volume_cell_at(&b->volume, point), axes[3] = {0, 1, 2};
    vec3 in_cell = v3_scale(v3_sub(point, volume_centre(&b->volume, cell)), 1 / b->volume.cell);
    for (int pass = 0; pass < 3; pass++) {
        int i = pass & 1, first = axes[i];
        if (v3_at(in_cell, first) < v3_at(in_cell, axes[i + 1])) {
            axes[i] = axes[i + 1];
            axes[i + 1] = first;
        }
    }
    sn_tissue_vertex vertex;
    float before = 1;
    for (int k = 0; k < 4; k++) {
        float next = k < 3 ? clampf(v3_at(in_cell, axes[k]) + 0.5f, 0, 1) : 0;
        int node = cell < b->volume.count ? b->node_at[cell] : -1; /* A stray point may lie outside the lattice. */
        vertex.nodes[k] = maxi(node, 0);
        vertex.weights[k] = node < 0 ? 0 : before - next;
        before = next;
        cell += k < 3 ? corner_step(&b->volume, 1 << axes[k]) : 0;
    }
    return vertex;
}

static bool embed_surface(builder *b) {
    const sn_surface *surface = &b->body->surface;
    sinew_tissue *tissue = b->tissue;
    tissue->vertices = SN_NEW(&tissue->pool, sn_tissue_vertex, tissue->vertex_count = surface->vertex_count);
    tissue->parts = SN_NEW(&tissue->pool, sn_tissue_part, tissue->part_count = surface->part_count);
    if (tissue->pool.failed)
        return false;
    for (int i = 0; i < surface->part_count; i++) {
        sn_part part = surface->parts[i];
        tissue->parts[i] = (sn_tissue_part){part.node, part.primitive, part.first_vertex, part.vertex_count};
    }
    for (int v = 0; v < surface->vertex_count; v++)
        tissue->vertices[v] = embed(b, surface->positions[v]);
    return true;
}

static sinew_status build(builder *b, const sinew_job *job, sinew_report *report) {
    sinew_tissue *tissue = b->tissue;
    if (!list_bones(b) || !make_volume(b) || !make_nodes(b))
        return SN_NO_MEMORY(report);
    if (tissue->bone_count == 0 || tissue->node_count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: soft tissue needs a mesh with weights",
                       sn_model_label(b->body->model));
    tissue->edge = b->volume.cell;
    tissue->damping = b->options->damping;
    SN_TRY(sn_progress(job, "building tissue", 0.3f, report));
    sn_parallel_for(job, tissue->node_count, 1024, weigh_from_surface, b);
    smooth_inner_weights(b);
    return make_cells(b) && set_stiffness(b) && embed_surface(b) ? SINEW_OK : SN_NO_MEMORY(report);
}

sinew_status sn_lattice_build(const sn_skinned_body *body, const sinew_tissue_options *options, const sinew_job *job,
                              sn_pool *scratch, sinew_tissue *tissue, sinew_report *report) {
    const sn_surface *surface = &body->surface;
    tissue->size = v3_largest(v3_sub(surface->high, surface->low));
    if (!(tissue->size > 1e-12f && tissue->size < 1e12f))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: its size of %g is unfit for soft tissue",
                       sn_model_label(body->model), tissue->size);
    builder b = {.body = body, .options = options, .tissue = tissue, .pool = scratch};
    sn_trimesh mesh = {surface->vertex_count, surface->triangle_count, surface->positions, surface->triangles};
    SN_TRY(sn_rays_make(&mesh, &scratch->allocator, &b.rays, report));
    sinew_status status = build(&b, job, report);
    sn_rays_release(&b.rays);
    return status;
}
