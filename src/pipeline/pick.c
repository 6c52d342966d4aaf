/* A marker's depth, and the part under a click. Neither trusts a normal or needs a closed surface. */
#include <sinew/pick.h>

#include "geometry/rays.h"
#include "geometry/weld.h"
#include "model/frame.h"

enum {
    MOST_CROSSINGS = 256, /* Of the line with the surface. Fur and hair have more, and the rest are passed over. */
    SAMPLES_A_SPAN = 16,  /* Even, so that the middle between two crossings is one. */
    MOST_OPEN_WAYS = 4    /* Of 26 rays from a point inside, so that a hole does not make it outside. */
};

/* The clearance that a point must gain for each length that it slides. At 0, a wrist that is seen from the side would
 * slide along its arm into the chest. At 1, nothing would move. */
static const float SLIDE_COST = 0.3f;
/* How far past a crossing the search for the next one starts, as a share of the model's size. */
static const float CROSSING_GAP = 1e-4f;

static sinew_status gather(const sinew_model *model, sn_pool *pool, sn_surface *surface, sn_trimesh *mesh,
                           sinew_report *report) {
    sn_frame frame;
    if (!sn_frame_bind(model, pool, &frame))
        return SN_NO_MEMORY(report);
    SN_TRY(sn_surface_gather(model, &frame, SN_SURFACE_SCENE, pool, surface, report));
    *mesh = (sn_trimesh){surface->vertex_count, surface->triangle_count, surface->positions, surface->triangles};
    return SINEW_OK;
}

static bool is_inside(const sn_rays *rays, vec3 point) {
    int open = 0;
    for (int way = 0; way < 27 && open <= MOST_OPEN_WAYS; way++) {
        const int steps[3] = {way % 3 - 1, way / 3 % 3 - 1, way / 9 - 1};
        vec3 direction = v3((float)steps[0], (float)steps[1], (float)steps[2]);
        open += v3_length2(direction) > 0 && !sn_rays_blocked(rays, point, direction, 0, INFINITY, NULL, NULL);
    }
    return open <= MOST_OPEN_WAYS;
}

/* Tries points between each two crossings, and keeps the one inside with the most clearance for its slide. */
static vec3 slide(const sn_rays *rays, const sn_surface *surface, vec3 point, vec3 direction) {
    float size = v3_distance(surface->low, surface->high);
    vec3 middle = v3_lerp(surface->low, surface->high, 0.5f);
    vec3 origin = v3_madd(point, direction, v3_dot(v3_sub(middle, point), direction) - size);
    vec3 best = point;
    float best_score = -INFINITY;
    sn_hit entry, leaving, nearest;
    if (!sn_rays_cast(rays, origin, direction, 0, INFINITY, NULL, NULL, &entry))
        return point;
    for (int i = 0; i < MOST_CROSSINGS; i++) {
        if (!sn_rays_cast(rays, origin, direction, entry.distance + CROSSING_GAP * size, INFINITY, NULL, NULL,
                          &leaving))
            break;
        for (int k = 0; k < SAMPLES_A_SPAN; k++) {
            /* The first is the point itself, which stays where no sample is worth the slide. */
            vec3 sample = k ? v3_lerp(entry.point, leaving.point, (float)k / SAMPLES_A_SPAN) : point;
            if (!sn_rays_closest(rays, sample, INFINITY, NULL, NULL, &nearest))
                continue;
            float score = nearest.distance - SLIDE_COST * v3_distance(sample, point);
            if (score > best_score && is_inside(rays, sample)) {
                best_score = score;
                best = sample;
            }
        }
        entry = leaving;
    }
    return best;
}

static sinew_status find_inside(const sinew_model *model, vec3 direction, vec3 *point, sn_pool *pool,
                                sinew_report *report) {
    sn_surface surface;
    sn_trimesh mesh;
    sn_rays rays;
    SN_TRY(gather(model, pool, &surface, &mesh, report));
    if (mesh.triangle_count == 0)
        return SINEW_OK;
    SN_TRY(sn_rays_make(&mesh, &pool->allocator, &rays, report));
    *point = slide(&rays, &surface, *point, direction);
    sn_rays_release(&rays);
    return SINEW_OK;
}

sinew_status sinew_model_find_inside(const sinew_model *model, sinew_vec3 direction, sinew_vec3 *point,
                                     sinew_report *report) {
    if (!model || !point || !v3_is_finite(*point) || !isnormal(v3_length2(direction)))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model, a finite point and a direction are needed");
    sn_pool pool = sn_model_scratch(model);
    sinew_status status = find_inside(model, v3_unit(direction), point, &pool, report);
    sn_pool_release(&pool);
    return status;
}

/* The number of a primitive's first vertex, from the numbers of each mesh's first. */
static int first_number(const sinew_model *model, const int *mesh_starts, const sn_part *part) {
    int number = mesh_starts[part->mesh];
    for (int p = 0; p < part->primitive; p++)
        number += model->meshes[part->mesh].primitives[p].vertex_count;
    return number;
}

static sinew_status find_parts(const sinew_model *model, int *parts, int vertex_count, sn_pool *pool,
                               sinew_report *report) {
    int *mesh_starts = SN_NEW(pool, int, model->mesh_count);
    if (!mesh_starts)
        return SN_NO_MEMORY(report);
    long long total = 0;
    for (int m = 0; m < model->mesh_count; m++) {
        mesh_starts[m] = (int)total;
        for (int p = 0; p < model->meshes[m].primitive_count; p++)
            total += model->meshes[m].primitives[p].vertex_count;
    }
    if (total != vertex_count)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "the meshes have %lld vertices, not %d", total, vertex_count);

    sn_surface surface;
    sn_trimesh mesh;
    sn_weld weld;
    SN_TRY(gather(model, pool, &surface, &mesh, report));
    if (!sn_weld_make(&mesh, SN_WELD_TOLERANCE * sn_points_extent(mesh.positions, mesh.vertex_count, NULL, NULL), pool,
                      &weld))
        return SN_NO_MEMORY(report);
    int part_count = 0;
    const int *welded_parts = sn_trimesh_parts(&weld.mesh, pool, &part_count);
    int *lowest = SN_RAW(pool, int, part_count);
    if (pool->failed)
        return SN_NO_MEMORY(report);

    for (int v = 0; v < vertex_count; v++)
        parts[v] = -1;
    for (int i = 0; i < surface.part_count; i++) {
        const sn_part *shown = &surface.parts[i];
        int first = first_number(model, mesh_starts, shown);
        for (int v = 0; v < shown->vertex_count; v++)
            parts[first + v] = welded_parts[weld.remap[shown->first_vertex + v]];
    }
    for (int v = vertex_count - 1; v >= 0; v--)
        if (parts[v] >= 0)
            lowest[parts[v]] = v;
    for (int v = 0; v < vertex_count; v++)
        parts[v] = parts[v] < 0 ? -1 : lowest[parts[v]];
    return SINEW_OK;
}

sinew_status sinew_model_find_parts(const sinew_model *model, int *parts, int vertex_count, sinew_report *report) {
    if (!model || !parts)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model and a place for its parts are needed");
    sn_pool pool = sn_model_scratch(model);
    sinew_status status = find_parts(model, parts, vertex_count, &pool, report);
    sn_pool_release(&pool);
    return status;
}
