/* Seeds are spread over the mesh as Poisson discs; the proxy is the dual of their Voronoi cells. */
#include "geometry/proxy.h"

#include <string.h>

#include "base/report.h"
#include "geometry/weld.h"

typedef struct clustering {
    const sn_proxy_input *input;
    sn_proxy *proxy;
    sn_cells cells;
    int *kept;              /* For each cell, its vertex of the proxy, or -1 where it is in no triangle. */
    int *starts, *incident; /* The triangles round each vertex of the proxy. */
} clustering;

bool sn_cells_grow(const sn_cells_input *input, sn_pool *pool, sn_cells *cells) {
    const sn_adjacency *graph = input->adjacency;
    int total = graph->vertex_count, *queue = SN_RAW(pool, int, total);
    float *nearest = SN_RAW(pool, float, total); /* The squared distance to the owner's seed. */
    *cells = (sn_cells){0, SN_RAW(pool, int, total), SN_RAW(pool, int, total)};
    if (!queue || !nearest || !cells->owners || !cells->seeds)
        return false;
    for (int v = 0; v < total; v++)
        nearest[v] = INFINITY;

    for (int turn = -input->first_count; turn < total; turn++) {
        int seed = turn < 0 ? input->firsts[input->first_count + turn] : turn;
        if (nearest[seed] < INFINITY)
            continue;
        vec3 centre = input->positions[seed];
        int cell = cells->count++, count = 1;
        bool loose = graph->starts[seed] == graph->starts[seed + 1];
        float reach2 = loose ? 0 : squaref(input->spacing(input->context, centre));
        cells->seeds[cell] = queue[0] = seed;
        cells->owners[seed] = cell;
        nearest[seed] = 0;
        for (int next = 0; next < count; next++)
            for (int i = graph->starts[queue[next]]; i < graph->starts[queue[next] + 1]; i++) {
                int v = graph->neighbors[i];
                float distance2 = v3_distance2(input->positions[v], centre);
                if (distance2 < minf(reach2, nearest[v]) &&
                    (!input->labels || input->labels[v] == input->labels[seed])) {
                    nearest[v] = distance2;
                    cells->owners[v] = cell;
                    queue[count++] = v;
                }
            }
    }
    sn_pool_free(pool, queue);
    sn_pool_free(pool, nearest);
    return true;
}

static bool find_cells(clustering *c, sn_pool *pool) {
    const sn_proxy_input *input = c->input;
    if (!input->spacing) {
        int *each = sn_sets_make(input->mesh->vertex_count, pool);
        c->cells = (sn_cells){input->mesh->vertex_count, each, each};
        return each != NULL;
    }
    sn_adjacency adjacency;
    sn_cells_input spread = {
        input->mesh->positions, &adjacency, input->spacing, input->context, input->labels, NULL, 0};
    return trimesh_adjacency(input->mesh, pool, &adjacency) && sn_cells_grow(&spread, pool, &c->cells);
}

/* Keeps the triangles that span three cells, and the cells that they use. */
static bool make_dual(clustering *c, sn_pool *scratch, sn_pool *pool) {
    sn_weld dual;
    c->kept = SN_NEW(scratch, int, c->cells.count);
    if (!c->kept || !sn_weld_groups(c->input->mesh, c->cells.owners, c->cells.count, scratch, &dual))
        return false;
    sn_trimesh *mesh = &c->proxy->mesh;
    for (int t = 0; t < dual.mesh.triangle_count; t++)
        for (int corner = 0; corner < 3; corner++)
            c->kept[dual.mesh.triangles[t][corner]] = 1;
    for (int cell = 0; cell < c->cells.count; cell++)
        c->kept[cell] = c->kept[cell] ? mesh->vertex_count++ : -1;

    mesh->triangle_count = dual.mesh.triangle_count;
    mesh->triangles = SN_COPY(pool, dual.mesh.triangles, mesh->triangle_count);
    mesh->positions = SN_RAW(pool, vec3, mesh->vertex_count);
    c->proxy->sources = SN_RAW(pool, int, mesh->vertex_count);
    c->starts = SN_NEW(scratch, int, mesh->vertex_count + 2);
    c->incident = SN_RAW(scratch, int, 3 * (size_t)mesh->triangle_count);
    if (pool->failed || scratch->failed)
        return false;
    for (int cell = 0; cell < c->cells.count; cell++)
        if (c->kept[cell] >= 0) {
            c->proxy->sources[c->kept[cell]] = c->cells.seeds[cell];
            mesh->positions[c->kept[cell]] = c->input->mesh->positions[c->cells.seeds[cell]];
        }
    for (int t = 0; t < mesh->triangle_count; t++)
        for (uint32_t *corner = mesh->triangles[t]; corner < mesh->triangles[t] + 3; corner++) {
            *corner = (uint32_t)c->kept[*corner];
            c->starts[*corner + 2]++;
        }
    for (int v = 0; v < mesh->vertex_count; v++)
        c->starts[v + 2] += c->starts[v + 1];
    for (int t = 0; t < mesh->triangle_count; t++)
        for (int corner = 0; corner < 3; corner++)
            c->incident[c->starts[mesh->triangles[t][corner] + 1]++] = t;
    return true;
}

static sn_proxy_blend blend_at(const sn_trimesh *mesh, int triangle, const float shares[3]) {
    const uint32_t *corners = mesh->triangles[triangle];
    return (sn_proxy_blend){{(int)corners[0], (int)corners[1], (int)corners[2]}, {shares[0], shares[1], shares[2]}};
}

static sn_proxy_blend locate(const clustering *c, int v) {
    const sn_trimesh *mesh = &c->proxy->mesh;
    int cell = c->cells.owners[v], own = c->kept[cell];
    sn_hit hit;
    /* A speck that became one cell moves as one with the nearest surface. */
    if (own < 0 &&
        sn_rays_closest(&c->proxy->rays, c->input->mesh->positions[c->cells.seeds[cell]], INFINITY, NULL, NULL, &hit))
        return blend_at(mesh, hit.triangle, hit.corners);
    own = maxi(own, 0);
    sn_proxy_blend best = {{own, own, own}, {1, 0, 0}};
    vec3 point = c->input->mesh->positions[v];
    float least = v3_distance2(point, mesh->positions[own]), shares[3];
    for (int i = c->starts[own]; least > 0 && i < mini(c->starts[own + 1], c->starts[own] + 64); i++) {
        const uint32_t *corners = mesh->triangles[c->incident[i]];
        float distance2 =
            v3_distance2(point, sn_triangle_closest(point, mesh->positions[corners[0]], mesh->positions[corners[1]],
                                                    mesh->positions[corners[2]], shares));
        if (distance2 < least) {
            least = distance2;
            best = blend_at(mesh, c->incident[i], shares);
        }
    }
    return best;
}

static void locate_range(void *context, int begin, int end, int worker) {
    (void)worker;
    const clustering *c = context;
    for (int v = begin; v < end; v++)
        c->proxy->blends[v] = locate(c, v);
}

static sinew_status build(clustering *c, sn_pool *scratch, sn_pool *pool, sinew_report *report) {
    const sn_trimesh *source = c->input->mesh;
    if (!find_cells(c, scratch) || !make_dual(c, scratch, pool))
        return SN_NO_MEMORY(report);
    if (c->proxy->mesh.triangle_count == 0)
        return SINEW_OK;
    SN_TRY(sn_rays_make(&c->proxy->mesh, &pool->allocator, &c->proxy->rays, report));
    if (!(c->proxy->blends = SN_RAW(pool, sn_proxy_blend, source->vertex_count)))
        return SN_NO_MEMORY(report);
    sn_parallel_for(c->input->job, source->vertex_count, 8192, locate_range, c);
    return SINEW_OK;
}

sinew_status sn_proxy_make(const sn_proxy_input *input, sn_pool *pool, sn_proxy *proxy, sinew_report *report) {
    *proxy = (sn_proxy){0};
    clustering c = {.input = input, .proxy = proxy};
    sn_pool scratch = sn_pool_make(&pool->allocator);
    sinew_status status = build(&c, &scratch, pool, report);
    sn_pool_release(&scratch);
    return status;
}
