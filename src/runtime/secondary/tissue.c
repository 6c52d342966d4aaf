/* Soft tissue in motion, by position-based dynamics in small steps: Macklin et al., "Small Steps in Physics
 * Simulation", 2019. The elastic forces act on each node's offset from its skinned place, so the artist's skin is the
 * state of rest. Volume is kept for a cube's six tetrahedra together, since keeping each one's would lock the lattice.
 */
#include "runtime/secondary/tissue.h"

#include <string.h>

#include "base/report.h"
#include "base/sized.h"
#include "runtime/secondary/drive.h"

enum { SETTLING_STEPS = 80, VOLUME_ROUNDS = 2 };

typedef struct particle {
    vec3 position; /* From `origin`. */
    float freedom; /* How far a unit of force moves it in a substep, against its springs. */
} particle;

struct sinew_tissue_state {
    sn_pool pool;
    const sinew_tissue *tissue;
    sn_drive drive;
    affine *palette;
    float *bone_volumes, *node_volumes; /* How the joints' scales change a volume. */
    particle *particles;
    vec3 *guesses;
    vec3 *displacements; /* The offsets in the model's space. */
    vec3 origin;         /* Near the body, so that volumes keep their digits far from the world's origin. */
    float scale;
};

void sinew_tissue_destroy(sinew_tissue *tissue) {
    if (tissue)
        sn_pool_release(&tissue->pool);
}

sinew_status sinew_tissue_state_create(const sinew_tissue *tissue, sinew_tissue_state **state, sinew_report *report) {
    if (!tissue || !state)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a tissue and a place for its state are needed");
    sn_pool pool = sn_pool_make(&tissue->pool.allocator);
    sinew_tissue_state made = {.tissue = tissue};
    made.palette = SN_NEW(&pool, affine, tissue->bone_count);
    made.bone_volumes = SN_NEW(&pool, float, tissue->bone_count);
    made.node_volumes = SN_NEW(&pool, float, tissue->node_count);
    made.particles = SN_NEW(&pool, particle, tissue->node_count);
    made.guesses = SN_NEW(&pool, vec3, tissue->node_count);
    made.displacements = SN_NEW(&pool, vec3, tissue->node_count);
    *state = SN_NEW(&pool, sinew_tissue_state, 1);
    if (!sn_drive_init(&made.drive, tissue->node_count, &pool)) {
        sn_pool_release(&pool);
        *state = NULL;
        return SN_NO_MEMORY(report);
    }
    made.pool = pool;
    **state = made;
    return SINEW_OK;
}

void sinew_tissue_state_destroy(sinew_tissue_state *state) {
    if (state)
        sn_pool_release(&state->pool);
}

void sinew_tissue_state_reset(sinew_tissue_state *state) { state->drive.started = false; }

static void skin_nodes(sinew_tissue_state *state, const affine *matrices, const affine *placement) {
    const sinew_tissue *tissue = state->tissue;
    float scale = 0;
    for (int b = 0; b < tissue->bone_count; b++) {
        affine map = affine_mul(&matrices[tissue->bones[b].joint], &tissue->bones[b].inverse_bind);
        state->palette[b] = affine_mul(placement, &map);
        state->bone_volumes[b] = affine_determinant(&state->palette[b]);
        scale += affine_mean_scale(&state->palette[b]);
    }
    vec3 *now = sn_drive_next(&state->drive);
    for (int i = 0; i < tissue->node_count; i++) {
        const sn_tissue_node *node = &tissue->nodes[i];
        vec3 first = affine_point(&state->palette[node->bones[0]], node->rest), shift = v3(0, 0, 0);
        float volume = node->weights[0] * state->bone_volumes[node->bones[0]];
        for (int k = 1; k < 4 && node->weights[k] > 0; k++) {
            shift = v3_madd(shift, v3_sub(affine_point(&state->palette[node->bones[k]], node->rest), first),
                            node->weights[k]);
            volume += node->weights[k] * state->bone_volumes[node->bones[k]];
        }
        now[i] = v3_add(first, shift);
        state->node_volumes[i] = volume;
    }
    state->origin = now[0];
    state->scale = scale / (float)tissue->bone_count;
}

/* Where the skin puts a node at `share` of the way through the frame, from the origin. */
static inline vec3 skinned(const sinew_tissue_state *state, int i, float share) {
    vec3 now = v3_sub(state->drive.now[i], state->origin);
    return share < 1 ? v3_madd(now, v3_sub(state->drive.before[i], state->drive.now[i]), 1 - share) : now;
}

static void keep_volume(particle *particles, const int32_t *corners, float wanted) {
    /* The six corners off the diagonal form a ring, and the volume is the ring's area along the diagonal. */
    static const int ring_corners[6] = {1, 3, 2, 6, 4, 5};
    particle *low = &particles[corners[0]], *high = &particles[corners[7]], *ring[6];
    for (int k = 0; k < 6; k++)
        ring[k] = &particles[corners[ring_corners[k]]];
    vec3 diagonal = v3_sub(high->position, low->position);
    vec3 a = v3_sub(ring[2]->position, ring[0]->position), b = v3_sub(ring[3]->position, ring[1]->position);
    vec3 c = v3_sub(ring[4]->position, ring[2]->position), d = v3_sub(ring[5]->position, ring[3]->position);
    vec3 area = v3_add(v3_cross(a, b), v3_cross(v3_add(a, c), d));

    vec3 slopes[6];
    slopes[1] = v3_cross(a, diagonal);
    slopes[2] = v3_cross(b, diagonal);
    slopes[3] = v3_cross(c, diagonal);
    slopes[4] = v3_cross(d, diagonal);
    slopes[5] = v3_neg(v3_add(slopes[1], slopes[3]));
    slopes[0] = v3_neg(v3_add(slopes[2], slopes[4]));
    float resistance = (low->freedom + high->freedom) * v3_length2(area) + 1e-3f;
    for (int k = 0; k < 6; k++)
        resistance += ring[k]->freedom * v3_length2(slopes[k]);
    float push = (6 * wanted - v3_dot(area, diagonal)) / resistance;
    high->position = v3_madd(high->position, area, push * high->freedom);
    low->position = v3_madd(low->position, area, -push * low->freedom);
    for (int k = 0; k < 6; k++)
        ring[k]->position = v3_madd(ring[k]->position, slopes[k], push * ring[k]->freedom);
}

static void substep(sinew_tissue_state *state, float h, float share, float damping) {
    const sinew_tissue *tissue = state->tissue;
    vec3 *offsets = state->drive.offsets, *rates = state->drive.rates;
    float edge = tissue->edge * state->scale, per_edge = 1 / edge, shear = h * h * tissue->shear;
    for (int i = 0; i < tissue->node_count; i++)
        state->guesses[i] = v3_madd(offsets[i], rates[i], h / (1 + 2 * damping * tissue->nodes[i].omega * h));

    /* The springs, to the skin and to the neighbours. Particles are in lengths of an edge. */
    for (int i = 0; i < tissue->node_count; i++) {
        const sn_tissue_node *node = &tissue->nodes[i];
        vec3 around = state->guesses[node->neighbors[0]];
        for (int k = 1; k < 6; k++)
            around = v3_add(around, state->guesses[node->neighbors[k]]);
        float freedom = 1 / (1 + squaref(h * node->omega) + 6 * shear);
        vec3 position = v3_madd(skinned(state, i, share), v3_madd(state->guesses[i], around, shear), freedom);
        state->particles[i] = (particle){v3_scale(position, per_edge), freedom};
    }

    float per_volume = 1 / (state->scale * state->scale * state->scale);
    for (int round = 0; round < VOLUME_ROUNDS; round++)
        for (const sn_tissue_cell *cell = tissue->cells; cell < tissue->cells + tissue->cell_count; cell++)
            keep_volume(state->particles, cell->corners, state->node_volumes[cell->corners[0]] * per_volume);

    for (int i = 0; i < tissue->node_count; i++) {
        vec3 offset = v3_sub(v3_scale(state->particles[i].position, edge), skinned(state, i, share));
        float reach = tissue->nodes[i].reach * state->scale, length2 = v3_length2(offset);
        if (length2 > reach * reach)
            offset = v3_scale(offset, reach / sqrtf(length2));
        rates[i] = v3_scale(v3_sub(offset, offsets[i]), 1 / h);
        offsets[i] = offset;
    }
}

void sinew_tissue_state_step(sinew_tissue_state *state, const sinew_matrix *matrices, const sinew_matrix *placement,
                             float seconds) {
    const sinew_tissue *tissue = state->tissue;
    affine world = placement ? *placement : affine_identity(), back;
    skin_nodes(state, matrices, &world);
    sn_substeps steps = sn_drive_stir(&state->drive, tissue->size * state->scale, seconds);
    if (steps.settle) {
        for (int i = 0; i < SETTLING_STEPS; i++) {
            substep(state, 1.0f / SN_SUBSTEP_RATE, 1, 1);
            if (i < 4 || i == SETTLING_STEPS - 1) /* The first steps only restore the volume: that is no motion. */
                memset(state->drive.rates, 0, (size_t)tissue->node_count * sizeof(vec3));
        }
    }
    for (int i = 1; i <= steps.count; i++)
        substep(state, steps.seconds, steps.jumped ? 1 : (float)i / (float)steps.count, tissue->damping);
    sn_drive_check(&state->drive);
    sn_affine_invert(&world, &back);
    for (int i = 0; i < tissue->node_count; i++)
        state->displacements[i] = state->drive.started ? affine_vector(&back, state->drive.offsets[i]) : v3(0, 0, 0);
}

bool sinew_tissue_state_displace(const sinew_tissue_state *state, int node, int primitive, int first, int count,
                                 sinew_out_array positions) {
    const sinew_tissue *tissue = state->tissue;
    const sn_tissue_part *part = tissue->parts, *end = part + tissue->part_count;
    while (part < end && (part->node != node || part->primitive != primitive))
        part++;
    if (part == end || !positions.data || first < 0 || count < 0 || count > part->vertex_count - first)
        return false;
    for (int v = first; v < first + count; v++) {
        const sn_tissue_vertex *vertex = &tissue->vertices[part->first_vertex + v];
        float *position = out_array_at(positions, (size_t)v, sizeof(vec3));
        vec3 moved = v3(0, 0, 0);
        for (int k = 0; k < 4; k++)
            moved = v3_madd(moved, state->displacements[vertex->nodes[k]], vertex->weights[k]);
        v3_store(position, v3_add(v3_load(position), moved));
    }
    return true;
}
