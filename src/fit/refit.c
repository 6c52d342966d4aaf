/* Weights for a skeleton whose motion is known, and helper bones for what it cannot show.
 * Mukai, "Building Helper Bone Rigs from Examples", 2015. */
#include <string.h>

#include "fit/store.h"

typedef struct refit {
    sinew_model *model;
    sn_pool *pool;
    const sn_take *takes;
    int take_count;
    sn_frame bind, frame;
    sn_surface surface; /* The scene in the bind pose; then its skinned parts alone. */
    int *nodes;         /* A bone each. */
    int *bones;         /* A node each, or -1. */
    affine *binds;      /* A bone each: its world matrix in the bind pose. */
    sn_problem problem;
    sn_solution solution;
} refit;

static const sn_primitive *primitive_of(const refit *r, const sn_part *part) {
    return &r->model->meshes[r->model->nodes[part->node].mesh].primitives[part->primitive];
}

static sn_skin *skin_of(const refit *r, const sn_part *part) {
    return &r->model->skins[r->model->nodes[part->node].skin];
}

/* Leaves out the parts that have no skin, from the surface and from every shape. */
static bool keep_skinned_parts(refit *r, const vec3 *const *shapes) {
    sn_surface *surface = &r->surface;
    int *sources = SN_RAW(r->pool, int, surface->vertex_count), kept = 0, vertices = 0, triangles = 0;
    if (!sources)
        return false;
    for (int i = 0; i < surface->part_count; i++) {
        sn_part part = surface->parts[i];
        if (r->model->nodes[part.node].skin < 0 || skin_of(r, &part)->joint_count == 0)
            continue;
        for (int t = 0; t < part.triangle_count; t++, triangles++)
            for (int k = 0; k < 3; k++)
                surface->triangles[triangles][k] =
                    surface->triangles[part.first_triangle + t][k] - (uint32_t)(part.first_vertex - vertices);
        for (int v = 0; v < part.vertex_count; v++) {
            sources[vertices + v] = part.first_vertex + v;
            surface->positions[vertices + v] = surface->positions[part.first_vertex + v];
        }
        part.first_vertex = vertices, vertices += part.vertex_count;
        surface->parts[kept++] = part;
    }
    r->problem.rest = (sn_trimesh){vertices, triangles, surface->positions, surface->triangles};
    r->problem.frames = shapes;
    surface->part_count = kept;
    if (vertices == surface->vertex_count)
        return true;
    const vec3 **frames = SN_NEW(r->pool, const vec3 *, r->problem.frame_count);
    for (int f = 0; frames && f < r->problem.frame_count; f++) {
        vec3 *frame = SN_RAW(r->pool, vec3, vertices);
        for (int v = 0; frame && v < vertices; v++)
            frame[v] = shapes[f][sources[v]];
        frames[f] = frame;
    }
    r->problem.frames = frames;
    return !r->pool->failed;
}

static void list_bones(refit *r, bool weighted_only) {
    for (int i = 0; i < r->surface.part_count; i++) {
        const sn_primitive *primitive = primitive_of(r, &r->surface.parts[i]);
        const sn_skin *skin = skin_of(r, &r->surface.parts[i]);
        sn_flag_weighted_joints(r->model, &r->surface.parts[i], r->bones);
        for (int j = 0; j < skin->joint_count && (!weighted_only || primitive->influence_count == 0); j++)
            r->bones[skin->joints[j]] = 1;
    }
    for (int node = 0; node < r->model->node_count; node++) {
        int bone = r->bones[node] = r->bones[node] ? r->problem.given_count++ : -1;
        if (bone >= 0)
            r->nodes[bone] = node, r->binds[bone] = r->bind.worlds[node];
    }
}

/* The bone that runs nearest to a point, from its joint toward a child's. */
static int nearest_bone(const refit *r, vec3 point) {
    int best = 0;
    float least = INFINITY;
    for (int b = 0; b < r->problem.given_count; b++) {
        int parent = r->model->nodes[r->nodes[b]].parent,
            above = parent < 0 || r->bones[parent] < 0 ? b : r->bones[parent];
        vec3 head = affine_origin(&r->binds[above]), tail = affine_origin(&r->binds[b]);
        float along = segment_parameter(point, head, tail), distance = v3_distance2(point, v3_lerp(head, tail, along));
        if (distance < least)
            least = distance, best = along < 1 ? above : b;
    }
    return best;
}

static bool pose_problem(refit *r) {
    sn_problem *problem = &r->problem;
    sn_carriers *start = SN_RAW(r->pool, sn_carriers, problem->rest.vertex_count);
    affine *given = SN_RAW(r->pool, affine, (size_t)problem->frame_count * (size_t)problem->given_count);
    if (!start || !given)
        return false;
    problem->start = start, problem->given = given;
    for (const sn_part *part = r->surface.parts; part != SN_PAST(r->surface.parts, r->surface.part_count); part++)
        for (int v = 0; v < part->vertex_count; v++, start++) {
            *start = sn_read_carriers(r->model, part, v, r->bones);
            if (start->count == 0)
                *start =
                    (sn_carriers){1, {(uint16_t)nearest_bone(r, r->surface.positions[part->first_vertex + v])}, {1}};
        }
    for (const sn_take *take = r->takes; take < r->takes + r->take_count; take++)
        for (int f = 0; f < take->frame_count; f++) {
            sn_frame_sample(r->model, take->clip, take->times[f], &r->frame);
            for (int b = 0; b < problem->given_count; b++) {
                affine back;
                sn_affine_invert(&r->binds[b], &back);
                *given++ = affine_mul(&r->frame.worlds[r->nodes[b]], &back);
            }
        }
    return true;
}

/* The given bone that moves a helper's pivot most as the helper does. Under it, the helper is near right in any clip.
 */
static int helper_parent(const refit *r, int helper) {
    const sn_solution *solution = &r->solution;
    int best = 0;
    double least = INFINITY;
    for (int b = 0; b < r->problem.given_count; b++) {
        double sum = 0;
        for (int f = 0; f < r->problem.frame_count; f++) {
            const affine *maps = solution->bones + (size_t)f * (size_t)solution->bone_count;
            for (int axis = 0; axis < 3; axis++) {
                vec3 p = v3_madd(solution->links[helper].pivot, v3_axis(axis), 0.03f * (float)solution->size);
                sum += v3_distance2(affine_point(&maps[b], p), affine_point(&maps[helper], p));
            }
        }
        sum *= 1 + v3_distance(affine_origin(&r->binds[b]), solution->links[helper].pivot) / solution->size;
        if (sum < least)
            least = sum, best = b;
    }
    return best;
}

static bool add_helper(refit *r, int helper, int *number, transform *locals) {
    const sn_solution *solution = &r->solution;
    int parent = helper_parent(r, helper), node = r->nodes[helper] = r->model->node_count;
    affine back, *bind = &r->binds[helper];
    if (!sn_add_joint(r->model, "Helper", number, r->nodes[parent], &r->binds[parent], solution->links[helper].pivot,
                      bind))
        return false;

    const affine *maps = solution->bones;
    for (const sn_take *take = r->takes; take < r->takes + r->take_count; take++) {
        bool scales = false;
        for (int f = 0; f < take->frame_count; f++, maps += solution->bone_count) {
            affine above = affine_mul(&maps[parent], &r->binds[parent]), world = affine_mul(&maps[helper], bind);
            sn_affine_invert(&above, &back);
            world = affine_mul(&back, &world);
            locals[f] = sn_affine_to_transform(&world);
            scales |= v3_distance(locals[f].scale, v3(1, 1, 1)) > 1e-4f;
        }
        if (!sn_take_store(r->model, take, node, SINEW_TRANSLATION, locals) ||
            !sn_take_store(r->model, take, node, SINEW_ROTATION, locals) ||
            (scales && !sn_take_store(r->model, take, node, SINEW_SCALE, locals)))
            return false;
    }
    return true;
}

static bool store_solution(refit *r) {
    const sn_solution *solution = &r->solution;
    transform *locals = SN_RAW(r->pool, transform, r->problem.frame_count);
    int number = 0;
    if (!locals)
        return false;
    for (int helper = r->problem.given_count; helper < solution->bone_count; helper++)
        if (!add_helper(r, helper, &number, locals))
            return false;
    sn_bone_list list = {solution->bone_count, r->nodes, r->binds, r->bind.placements};
    return sn_store_skins(r->model, &r->surface, solution->skin, &list, r->pool);
}

static sinew_status run_refit(refit *r, const vec3 *const *shapes, bool weighted_only, sinew_report *report) {
    const char *label = sn_model_label(r->model);
    int most = r->model->node_count + r->problem.options.bone_count;
    r->nodes = SN_NEW(r->pool, int, most), r->bones = SN_NEW(r->pool, int, r->model->node_count);
    r->binds = SN_NEW(r->pool, affine, most);
    if (r->pool->failed || !sn_frame_bind(r->model, r->pool, &r->bind) || !sn_frame_make(r->model, r->pool, &r->frame))
        return SN_NO_MEMORY(report);
    SN_TRY(sn_surface_gather(r->model, &r->bind, SN_SURFACE_SCENE, r->pool, &r->surface, report));
    if (!keep_skinned_parts(r, shapes))
        return SN_NO_MEMORY(report);
    list_bones(r, weighted_only);
    if (r->problem.given_count == 0 || r->problem.rest.vertex_count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: its scene has no skinned mesh", label);
    if (r->problem.given_count + r->problem.options.bone_count > FIT_MAX_BONES)
        return SN_FAIL(report, SINEW_ERROR_LIMIT, "%s: its %d joints and %d helpers are over the limit of %d bones",
                       label, r->problem.given_count, r->problem.options.bone_count, FIT_MAX_BONES);
    if (!pose_problem(r))
        return SN_NO_MEMORY(report);
    SN_TRY(sn_solve(&r->problem, r->pool, &r->solution, report));
    return store_solution(r) ? SINEW_OK : SN_NO_MEMORY(report);
}

sinew_status sn_refit(sinew_model *model, const sn_take *takes, int take_count, const vec3 *const *shapes,
                      bool weighted_only, const sinew_decompose_options *options, sinew_fit_result *result,
                      sinew_report *report) {
    sn_pool pool = sn_model_scratch(model);
    refit r = {.model = model, .pool = &pool, .takes = takes, .take_count = take_count, .problem.options = *options};
    for (int i = 0; i < take_count; i++)
        r.problem.frame_count += takes[i].frame_count;
    sinew_status status = run_refit(&r, shapes, weighted_only, report);
    if (status == SINEW_OK)
        sn_fit_result_fill(&r.solution, r.solution.bone_count - r.problem.given_count, options->error, result);
    sn_pool_release(&pool);
    return status;
}
