/* Weights for a skeleton whose motion is known, and helper bones for what it cannot show.
 * Mukai, "Building Helper Bone Rigs from Examples", 2015.
 *
 * The weights come from a sample of the frames. The helpers then follow all frames, a batch at a time, so that long
 * footage costs time in proportion and no memory. */
#include "fit/refit.h"

#include <string.h>

enum { BATCH_FRAMES = 64 };

typedef struct refit {
    sinew_model *model;
    sn_pool *pool;
    const sn_footage *footage;
    int frame_count; /* Of all the takes. */
    sn_frame bind, frame;
    sn_surface surface; /* The scene in the bind pose; then its skinned parts alone. */
    int *nodes;         /* A bone each. */
    int *bones;         /* A node each, or -1. */
    affine *binds;      /* A bone each: its world matrix in the bind pose. */
    int *sources;       /* For each skinned vertex, its place in the scene's surface. */
    /* The fit's space, in which the joints move rigidly even if the whole rig is under an uneven scale. */
    bool is_uneven;
    affine to_even, from_even;
    affine *to_bones; /* A given bone each: from the fit's space to the bone's, in the bind pose. */
    int *parents;     /* A helper each: its given bone. */
    transform *keys;  /* [helper][frame] */
    sn_problem problem;
    sn_solution solution;
} refit;

static const sn_primitive *primitive_of(const refit *r, const sn_part *part) {
    return &r->model->meshes[r->model->nodes[part->node].mesh].primitives[part->primitive];
}

static sn_skin *skin_of(const refit *r, const sn_part *part) {
    return &r->model->skins[r->model->nodes[part->node].skin];
}

/* Leaves the parts that have no skin out of the surface. */
static bool keep_skinned_parts(refit *r) {
    sn_surface *surface = &r->surface;
    int *sources = r->sources = SN_RAW(r->pool, int, surface->vertex_count);
    int kept = 0;
    int vertices = 0;
    int triangles = 0;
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
        part.first_vertex = vertices;
        vertices += part.vertex_count;
        surface->parts[kept++] = part;
    }
    r->problem.rest = (sn_trimesh){vertices, triangles, surface->positions, surface->triangles};
    surface->part_count = kept;
    return true;
}

static void choose_space(refit *r) {
    const float rounding = 1e-3f;
    affine outer = r->binds[0];
    float size = cbrtf(fabsf(affine_determinant(&outer)));
    for (int k = 0; k < 3 && size > 0; k++) {
        vec3 axis = v3_scale(affine_column(&outer, k), 1 / size);
        r->is_uneven |= fabsf(v3_length(axis) - 1) > rounding ||
                        fabsf(v3_dot(axis, affine_column(&outer, (k + 1) % 3))) > rounding * size;
    }
    r->to_even = r->from_even = affine_identity();
    if (!r->is_uneven)
        return;
    r->from_even =
        affine_from_columns(v3_scale(affine_column(&outer, 0), 1 / size), v3_scale(affine_column(&outer, 1), 1 / size),
                            v3_scale(affine_column(&outer, 2), 1 / size), v3(0, 0, 0));
    sn_affine_invert(&r->from_even, &r->to_even);
}

/* From a shape of the scene's surface to one of the problem. The two may be the same array. */
static void take_shape(const refit *r, const vec3 *shape, vec3 *taken) {
    for (int v = 0; v < r->problem.rest.vertex_count; v++)
        taken[v] = affine_vector(&r->to_even, shape[r->sources[v]]);
}

static bool take_samples(refit *r) {
    sn_problem *problem = &r->problem;
    int count = problem->rest.vertex_count;
    problem->frames = r->footage->shapes;
    if (count == r->surface.vertex_count && !r->is_uneven)
        return true;
    const vec3 **frames = SN_NEW(r->pool, const vec3 *, problem->frame_count);
    vec3 *rest = SN_RAW(r->pool, vec3, count);
    if (!frames || !rest)
        return false;
    for (int v = 0; v < count; v++)
        rest[v] = affine_vector(&r->to_even, r->surface.positions[v]);
    problem->rest.positions = rest;
    problem->frames = frames;
    for (int f = 0; f < problem->frame_count; f++) {
        vec3 *frame = SN_RAW(r->pool, vec3, count);
        if (!frame)
            return false;
        take_shape(r, r->footage->shapes[f], frame);
        frames[f] = frame;
    }
    return true;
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
        if (bone >= 0) {
            r->nodes[bone] = node;
            r->binds[bone] = r->bind.worlds[node];
        }
    }
}

/* The bone that runs nearest to a point, from its joint toward a child's. */
static int nearest_bone(const refit *r, vec3 point) {
    int best = 0;
    float least = INFINITY;
    for (int b = 0; b < r->problem.given_count; b++) {
        int parent = r->model->nodes[r->nodes[b]].parent;
        int above = parent < 0 || r->bones[parent] < 0 ? b : r->bones[parent];
        vec3 head = affine_origin(&r->binds[above]);
        vec3 tail = affine_origin(&r->binds[b]);
        float along = segment_parameter(point, head, tail);
        float distance = v3_distance2(point, v3_lerp(head, tail, along));
        if (distance < least) {
            least = distance;
            best = along < 1 ? above : b;
        }
    }
    return best;
}

/* How the given bones move the rest shape in one frame. */
static void pose_bones(refit *r, const sn_take *take, int index, affine *maps) {
    sn_frame_sample(r->model, take->clip, take->times[index], &r->frame);
    for (int b = 0; b < r->problem.given_count; b++) {
        affine moved = affine_mul(&r->frame.worlds[r->nodes[b]], &r->to_bones[b]);
        maps[b] = affine_mul(&r->to_even, &moved);
    }
}

static bool pose_problem(refit *r) {
    const sn_footage *footage = r->footage;
    sn_problem *problem = &r->problem;
    sn_carriers *start = SN_RAW(r->pool, sn_carriers, problem->rest.vertex_count);
    affine *given = SN_RAW(r->pool, affine, (size_t)problem->frame_count * (size_t)problem->given_count);
    r->to_bones = SN_RAW(r->pool, affine, problem->given_count);
    if (!start || !given || !r->to_bones)
        return false;
    problem->start = start;
    problem->given = given;
    for (const sn_part *part = r->surface.parts; part != SN_PAST(r->surface.parts, r->surface.part_count); part++)
        for (int v = 0; v < part->vertex_count; v++, start++) {
            *start = sn_read_carriers(r->model, part, v, r->bones);
            if (start->count == 0)
                *start =
                    (sn_carriers){1, {(uint16_t)nearest_bone(r, r->surface.positions[part->first_vertex + v])}, {1}};
        }
    for (int b = 0; b < problem->given_count; b++) {
        affine back;
        sn_affine_invert(&r->binds[b], &back);
        r->to_bones[b] = affine_mul(&back, &r->from_even);
    }
    int frame = 0;
    int sample = 0;
    for (const sn_take *take = footage->takes; take < footage->takes + footage->take_count; take++)
        for (int f = 0; f < take->frame_count && sample < problem->frame_count; f++, frame++)
            if (!footage->sample_frames || footage->sample_frames[sample] == frame)
                pose_bones(r, take, f, given + (size_t)sample++ * (size_t)problem->given_count);
    return true;
}

/* The solver measured its error in the fit's space, and the caller wants it in the scene's. */
static void measure_in_scene(refit *r) {
    sn_solution *solution = &r->solution;
    const sn_trimesh *rest = &r->problem.rest;
    double sum = 0;
    double worst = 0;
    for (int f = 0; f < r->problem.frame_count; f++) {
        const affine *maps = solution->bones + (size_t)f * (size_t)solution->bone_count;
        for (int v = 0; v < rest->vertex_count; v++) {
            const sn_carriers *skin = &solution->skin[v];
            vec3 gap = r->problem.frames[f][v];
            for (int i = 0; i < skin->count; i++)
                gap = v3_madd(gap, affine_point(&maps[skin->bones[i]], rest->positions[v]), -skin->weights[i]);
            double square = v3_length2(affine_vector(&r->from_even, gap));
            sum += square;
            worst = fmax(worst, square);
        }
    }
    vec3 low, high;
    sn_points_extent(r->surface.positions, rest->vertex_count, &low, &high);
    solution->size = v3_distance(low, high);
    solution->rms_error = sqrt(sum / rest->vertex_count / r->problem.frame_count);
    solution->max_error = sqrt(worst);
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
        vec3 joint = affine_vector(&r->to_even, affine_origin(&r->binds[b]));
        sum *= 1 + v3_distance(joint, solution->links[helper].pivot) / solution->size;
        if (sum < least) {
            least = sum;
            best = b;
        }
    }
    return best;
}

static int helper_count(const refit *r) { return r->solution.bone_count - r->problem.given_count; }

/* Each helper's place in the bind pose, under its parent. The nodes come later, as the frames still have none. */
static bool place_helpers(refit *r) {
    r->parents = SN_RAW(r->pool, int, helper_count(r));
    r->keys = SN_RAW(r->pool, transform, (size_t)helper_count(r) * (size_t)r->frame_count);
    for (int h = 0; r->parents && h < helper_count(r); h++) {
        int helper = r->problem.given_count + h;
        r->parents[h] = helper_parent(r, helper);
        const affine *above = &r->binds[r->parents[h]];
        r->binds[helper] =
            affine_from_columns(affine_column(above, 0), affine_column(above, 1), affine_column(above, 2),
                                affine_vector(&r->from_even, r->solution.links[helper].pivot));
    }
    return r->parents && r->keys;
}

/* `maps` has every bone, for `count` frames from `first` on. */
static void key_helpers(refit *r, const affine *maps, int first, int count) {
    for (int h = 0; h < helper_count(r); h++) {
        int helper = r->problem.given_count + h;
        int parent = r->parents[h];
        affine own_bind = affine_mul(&r->to_even, &r->binds[helper]);
        affine parent_bind = affine_mul(&r->to_even, &r->binds[parent]);
        for (int f = 0; f < count; f++) {
            const affine *bones = maps + (size_t)f * (size_t)r->solution.bone_count;
            affine above = affine_mul(&bones[parent], &parent_bind);
            affine world = affine_mul(&bones[helper], &own_bind);
            affine back;
            sn_affine_invert(&above, &back);
            affine local = affine_mul(&back, &world);
            r->keys[(size_t)h * (size_t)r->frame_count + (size_t)(first + f)] = sn_affine_to_transform(&local);
        }
    }
}

/* Solves the helpers in every frame, with the weights held. Each starts from where its parent is. */
static sinew_status follow_footage(refit *r, sinew_report *report) {
    const sn_footage *footage = r->footage;
    size_t bone_count = (size_t)r->solution.bone_count;
    size_t width = (size_t)r->surface.vertex_count;
    vec3 *shapes = SN_RAW(r->pool, vec3, BATCH_FRAMES * width);
    affine *maps = SN_RAW(r->pool, affine, BATCH_FRAMES * bone_count);
    if (!shapes || !maps)
        return SN_NO_MEMORY(report);
    const vec3 *frames[BATCH_FRAMES];
    sn_problem batch = {r->problem.rest, 0, frames, (int)bone_count, maps, r->solution.skin, r->problem.options};
    int done = 0;
    for (const sn_take *take = footage->takes; take < footage->takes + footage->take_count; take++)
        for (int f = 0; f < take->frame_count; f++) {
            vec3 *shape = shapes + (size_t)batch.frame_count * width;
            affine *bones = maps + (size_t)batch.frame_count * bone_count;
            SN_TRY(footage->play(footage->context, take, f, shape, report));
            take_shape(r, shape, shape);
            pose_bones(r, take, f, bones);
            for (int h = 0; h < helper_count(r); h++)
                bones[r->problem.given_count + h] = bones[r->parents[h]];
            frames[batch.frame_count++] = shape;
            if (batch.frame_count < BATCH_FRAMES && done + batch.frame_count < r->frame_count)
                continue;
            SN_TRY(sn_progress(batch.options.job, "keying helpers", (float)done / (float)r->frame_count, report));
            if (!sn_solve_motion(&batch, r->problem.given_count, &r->pool->allocator, maps))
                return SN_NO_MEMORY(report);
            key_helpers(r, maps, done, batch.frame_count);
            done += batch.frame_count;
            batch.frame_count = 0;
        }
    return SINEW_OK;
}

static bool add_helper(refit *r, int h, int *number) {
    const float rounding = 1e-4f; /* Of a scale. */
    int helper = r->problem.given_count + h;
    int parent = r->parents[h];
    int node = r->nodes[helper] = r->model->node_count;
    if (!sn_add_joint(r->model, "Helper", number, r->nodes[parent], &r->binds[parent], affine_origin(&r->binds[helper]),
                      &r->binds[helper]))
        return false;
    const transform *keys = r->keys + (size_t)h * (size_t)r->frame_count;
    for (const sn_take *take = r->footage->takes; take < r->footage->takes + r->footage->take_count; take++) {
        bool scales = false;
        for (int f = 0; f < take->frame_count; f++)
            scales |= v3_distance(keys[f].scale, v3(1, 1, 1)) > rounding;
        if (!sn_take_store(r->model, take, node, SINEW_TRANSLATION, keys) ||
            !sn_take_store(r->model, take, node, SINEW_ROTATION, keys) ||
            (scales && !sn_take_store(r->model, take, node, SINEW_SCALE, keys)))
            return false;
        keys += take->frame_count;
    }
    return true;
}

static sinew_status store_solution(refit *r, sinew_report *report) {
    if (!place_helpers(r))
        return SN_NO_MEMORY(report);
    if (r->footage->sample_frames && helper_count(r) > 0)
        SN_TRY(follow_footage(r, report));
    else
        key_helpers(r, r->solution.bones, 0, r->problem.frame_count);
    for (int h = 0, number = 0; h < helper_count(r); h++)
        if (!add_helper(r, h, &number))
            return SN_NO_MEMORY(report);
    sn_bone_list list = {r->solution.bone_count, r->nodes, r->binds, r->bind.placements};
    return sn_store_skins(r->model, &r->surface, r->solution.skin, &list, r->pool) ? SINEW_OK : SN_NO_MEMORY(report);
}

static sinew_status run_refit(refit *r, bool weighted_only, sinew_report *report) {
    const char *label = sn_model_label(r->model);
    int most = r->model->node_count + r->problem.options.bone_count;
    r->nodes = SN_NEW(r->pool, int, most);
    r->bones = SN_NEW(r->pool, int, r->model->node_count);
    r->binds = SN_NEW(r->pool, affine, most);
    if (r->pool->failed || !sn_frame_bind(r->model, r->pool, &r->bind) || !sn_frame_make(r->model, r->pool, &r->frame))
        return SN_NO_MEMORY(report);
    SN_TRY(sn_surface_gather(r->model, &r->bind, SN_SURFACE_SCENE, r->pool, &r->surface, report));
    if (!keep_skinned_parts(r))
        return SN_NO_MEMORY(report);
    list_bones(r, weighted_only);
    if (r->problem.given_count == 0 || r->problem.rest.vertex_count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: its scene has no skinned mesh", label);
    if (r->problem.given_count + r->problem.options.bone_count > FIT_MAX_BONES)
        return SN_FAIL(report, SINEW_ERROR_LIMIT, "%s: its %d joints and %d helpers are over the limit of %d bones",
                       label, r->problem.given_count, r->problem.options.bone_count, FIT_MAX_BONES);
    choose_space(r);
    if (!take_samples(r) || !pose_problem(r))
        return SN_NO_MEMORY(report);
    SN_TRY(sn_solve(&r->problem, r->pool, &r->solution, report));
    SN_TRY(store_solution(r, report));
    if (r->is_uneven)
        measure_in_scene(r);
    return SINEW_OK;
}

sinew_status sn_refit(sinew_model *model, const sn_footage *footage, bool weighted_only,
                      const sinew_decompose_options *options, sinew_fit_result *result, sinew_report *report) {
    sn_pool pool = sn_model_scratch(model);
    refit r = {.model = model,
               .pool = &pool,
               .footage = footage,
               .problem = {.frame_count = footage->sample_count, .options = *options}};
    for (int i = 0; i < footage->take_count; i++)
        r.frame_count += footage->takes[i].frame_count;
    sinew_status status = run_refit(&r, weighted_only, report);
    if (status == SINEW_OK)
        sn_fit_result_fill(&r.solution, r.solution.bone_count - r.problem.given_count, options->error, result);
    sn_pool_release(&pool);
    return status;
}
