/* Jacobson, Baran, Popovic and Sorkine, "Bounded biharmonic weights for real-time deformation", ACM TOG 30(4), 2011.
 *
 * Each bone's weight minimises the squared Laplacian over the volume, between 0 and 1, with 1 on its own handle and 0
 * on the others. As in the paper, the bones are solved apart and the weights then normalised. The solver is an active
 * set; most nodes rest at 0, so each system is small. */
#include <string.h>

#include "weights/domain.h"

enum { MOST_ROUNDS = 60, FIRST_RINGS = 2 };
enum { AT_ZERO, AT_ONE, FREE, HELD };

typedef struct solving {
    const sn_binding *binding;
    sn_domain *domain;
    sn_sparse energy;
    int *regions; /* For each node, the bone whose handle is the fewest edges away. */
    sinew_status *statuses;
    int first; /* The bone that the present batch starts at. */
} solving;

typedef struct one_bone {
    uint8_t *states;
    double *x;
    int *numbers; /* Each free node's row in the system, or -1. */
} one_bone;

static sinew_status solve_free_nodes(const sn_sparse *energy, const one_bone *own, sn_pool *pool) {
    int count = 0, entries = 0;
    for (int i = 0; i < energy->size; i++) {
        own->numbers[i] = own->states[i] == FREE ? count++ : -1;
        entries += own->states[i] == FREE ? energy->starts[i + 1] - energy->starts[i] : 0;
    }
    sn_sparse system = {count, SN_NEW(pool, int, count + 1), SN_RAW(pool, int, entries), SN_RAW(pool, double, entries)};
    double *x = SN_NEW(pool, double, count);
    if (pool->failed)
        return SINEW_ERROR_MEMORY;
    for (int i = 0, at = 0; i < energy->size; i++) {
        int row = own->numbers[i];
        for (int k = energy->starts[i]; row >= 0 && k < energy->starts[i + 1]; k++) {
            int column = own->numbers[energy->columns[k]];
            if (column < 0)
                x[row] -= energy->values[k] * own->x[energy->columns[k]];
            else {
                system.columns[at] = column;
                system.values[at++] = energy->values[k] * (column == row ? 1 + 1e-12 : 1) + (column == row ? 1e-20 : 0);
            }
            system.starts[row + 1] = at;
        }
    }
    sn_factor factor;
    SN_TRY(sn_factor_make(&system, pool, &factor, NULL));
    sn_factor_solve(&factor, x, 1);
    for (int i = 0; i < energy->size; i++)
        own->x[i] = own->numbers[i] >= 0 ? x[own->numbers[i]] : own->x[i];
    return SINEW_OK;
}

/* Frees the nodes that their bound holds back, binds those that passed one, and returns how far any wants to move. */
static double update_states(const sn_sparse *energy, const one_bone *own) {
    double most = 0;
    for (int i = 0; i < energy->size; i++) {
        if (own->states[i] == FREE || own->states[i] == HELD)
            continue;
        double slope = 0;
        for (int k = energy->starts[i]; k < energy->starts[i + 1]; k++)
            slope += energy->values[k] * own->x[energy->columns[k]];
        double inward = slope == 0 ? 0 : (own->states[i] == AT_ZERO ? -slope : slope) / *sn_sparse_at(energy, i, i);
        if (inward > 1e-6) {
            own->states[i] = FREE;
            most = fmax(most, inward);
        }
    }
    for (int i = 0; i < energy->size; i++)
        if (own->x[i] < 0 || own->x[i] > 1) {
            most = fmax(most, fmax(-own->x[i], own->x[i] - 1));
            own->states[i] = own->x[i] < 0 ? AT_ZERO : AT_ONE;
            own->x[i] = own->x[i] > 1;
        }
    return most;
}

static sinew_status solve_bone(const solving *s, int bone, sn_pool *pool) {
    const sn_domain *domain = s->domain;
    const sn_sparse *graph = &domain->laplacian.matrix;
    one_bone own = {SN_NEW(pool, uint8_t, domain->count), SN_NEW(pool, double, domain->count),
                    SN_NEW(pool, int, domain->count)};
    if (pool->failed)
        return SINEW_ERROR_MEMORY;
    int *rings = own.numbers;
    for (int ring = 1; ring <= FIRST_RINGS + 1; ring++)
        for (int i = 0; i < domain->count; i++)
            for (int k = graph->starts[i];
                 (ring == 1 ? s->regions[i] == bone : rings[i] == ring - 1) && k < graph->starts[i + 1]; k++)
                if (!rings[graph->columns[k]])
                    rings[graph->columns[k]] = ring;
    for (int i = 0; i < domain->count; i++) {
        own.states[i] = domain->handles[i] >= 0 ? HELD : rings[i] ? FREE : AT_ZERO;
        own.x[i] = domain->handles[i] == bone;
    }

    for (int round = 0; round < MOST_ROUNDS; round++) {
        sn_pool scratch = sn_pool_make(&pool->allocator);
        sinew_status status = solve_free_nodes(&s->energy, &own, &scratch);
        sn_pool_release(&scratch);
        SN_TRY(status);
        if (update_states(&s->energy, &own) < 2e-4)
            break;
    }
    for (int i = 0; i < domain->count; i++)
        binding_row(s->binding, domain->weights, i)[bone] = own.x[i] > 1e-9 ? (float)own.x[i] : 0;
    return SINEW_OK;
}

static void solve_bones(void *context, int begin, int end, int worker) {
    (void)worker;
    const solving *s = context;
    for (int j = s->first + begin; j < s->first + end; j++) {
        sn_pool pool = sn_model_scratch(s->binding->model);
        s->statuses[j] = s->binding->bones[j].active ? solve_bone(s, j, &pool) : SINEW_OK;
        sn_pool_release(&pool);
    }
}

static void find_regions(const sn_domain *domain, int *regions, int *queue) {
    const sn_sparse *graph = &domain->laplacian.matrix;
    int count = 0;
    for (int i = 0; i < domain->count; i++)
        if ((regions[i] = domain->handles[i]) >= 0)
            queue[count++] = i;
    for (int next = 0; next < count; next++)
        for (int k = graph->starts[queue[next]]; k < graph->starts[queue[next] + 1]; k++)
            if (regions[graph->columns[k]] < 0) {
                regions[graph->columns[k]] = regions[queue[next]];
                queue[count++] = graph->columns[k];
            }
}

sinew_status sn_biharmonic_solve(sn_binding *b, sn_domain *domain) {
    solving s = {b, domain, {0}, SN_RAW(b->pool, int, domain->count), SN_NEW(b->pool, sinew_status, b->bone_count), 0};
    double *inverse_masses = SN_RAW(b->pool, double, domain->count);
    int *queue = SN_RAW(b->pool, int, domain->count);
    if (b->pool->failed)
        return SN_NO_MEMORY(b->report);
    for (int i = 0; i < domain->count; i++)
        inverse_masses[i] = 1 / domain->laplacian.masses[i];
    if (!sn_sparse_square(&domain->laplacian.matrix, inverse_masses, b->pool, &s.energy))
        return SN_NO_MEMORY(b->report);
    find_regions(domain, s.regions, queue);

    for (int batch = 2 * sn_job_workers(b->options->job); s.first < b->bone_count; s.first += batch) {
        SN_TRY(sn_progress(b->options->job, "solving for weights", 0.9f * (float)s.first / (float)b->bone_count,
                           b->report));
        sn_parallel_for(b->options->job, mini(batch, b->bone_count - s.first), 1, solve_bones, &s);
    }
    for (int j = 0; j < b->bone_count; j++)
        if (s.statuses[j] != SINEW_OK)
            return s.statuses[j] == SINEW_ERROR_MEMORY
                       ? SN_NO_MEMORY(b->report)
                       : SN_FAIL(b->report, s.statuses[j],
                                 "the volume is too large or too degenerate for biharmonic weights");
    for (int i = 0; i < domain->count; i++)
        if (!sn_row_normalize(binding_row(b, domain->weights, i), b->bone_count))
            binding_row(b, domain->weights, i)[s.regions[i]] = 1;
    return SINEW_OK;
}

sinew_status sn_bind_biharmonic(sn_binding *b) {
    sn_domain domain;
    SN_TRY(sn_domain_make(b, b->options->point_handles, &domain));
    SN_TRY(sn_biharmonic_solve(b, &domain));
    return sn_domain_finish(b, &domain);
}
