/* The stages of a decomposition: search on a sample, then refine on everything. */
#include "fit/solve.h"

#include <string.h>

#include "base/dvec.h"
#include "base/rotation.h"
#include "fit/fit.h"
#include "geometry/weld.h"

typedef struct solver {
    const sn_problem *problem;
    const sinew_decompose_options *options;
    sn_pool *pool;
    affine to_unit, from_unit; /* Between the caller's rest space and the fit's. */
    affine *to_frames;         /* From each of the fit's frames to the caller's. */
    float size, search_effort;
    int *remap; /* For each of the caller's vertices, the one of `all` that has its place and motion. */
    sn_examples all;
    sn_sample sample;
    sn_fit few, fit; /* Of the sample, and of all. */
    sn_adjacency neighbors;
    int *parents;
} solver;

/* The rigid motion, with the scale, that takes the unit rest shape nearest to a frame. It need not be exact. */
static affine overall_motion(const solver *s, const vec3 *frame) {
    const sn_trimesh *rest = &s->problem->rest;
    int step = rest->vertex_count / 256 + 1;
    float count = 0;
    vec3 from = v3(0, 0, 0), to = from, columns[3] = {from, from, from};
    for (int v = 0; v < rest->vertex_count; v += step, count++) {
        vec3 p = affine_point(&s->to_unit, rest->positions[v]), q = v3_scale(v3_sub(frame[v], frame[0]), 1 / s->size);
        from = v3_add(from, p);
        to = v3_add(to, q);
        for (int k = 0; k < 3; k++)
            columns[k] = v3_madd(columns[k], q, v3_at(p, k));
    }
    from = v3_scale(from, 1 / count);
    for (int k = 0; k < 3; k++)
        columns[k] = v3_madd(columns[k], to, -v3_at(from, k));
    quat turn = sn_nearest_rotation(columns);
    vec3 shift = v3_madd(frame[0], v3_sub(v3_scale(to, 1 / count), quat_rotate(turn, from)), s->size);
    return affine_from_transform((transform){shift, turn, v3(s->size, s->size, s->size)});
}

static bool move_alike(const solver *s, int a, int b) {
    for (int f = 0; f < s->problem->frame_count; f++)
        if (v3_distance2(s->problem->frames[f][a], s->problem->frames[f][b]) > squaref(1e-5f * s->size))
            return false;
    return true;
}

/* Vertices that are together at rest and in every frame become one, so that no seam can open. Returns how many. */
static int merge_twins(solver *s) {
    sn_trimesh points = {s->problem->rest.vertex_count, 0, s->problem->rest.positions, NULL};
    sn_weld weld;
    int *latest = SN_NEW(s->pool, int, points.vertex_count), *earlier = SN_NEW(s->pool, int, points.vertex_count);
    s->remap = SN_NEW(s->pool, int, points.vertex_count);
    if (s->pool->failed || !sn_weld_make(&points, 1e-6f * s->size, s->pool, &weld))
        return -1;
    int count = 0;
    for (int v = 0; v < points.vertex_count; v++) {
        /* Both lists hold a vertex plus one, so that zero ends them. */
        int twin = latest[weld.remap[v]];
        for (int tries = 0; twin && !move_alike(s, v, twin - 1); tries++)
            twin = tries < 16 ? earlier[twin - 1] : 0;
        s->remap[v] = twin ? s->remap[twin - 1] : count++;
        if (!twin) {
            earlier[v] = latest[weld.remap[v]];
            latest[weld.remap[v]] = v + 1;
        }
    }
    return count;
}

static bool make_examples(solver *s) {
    const sn_problem *problem = s->problem;
    vec3 low, high;
    sn_points_extent(problem->rest.positions, problem->rest.vertex_count, &low, &high);
    s->size = (float)d3_length(d3_sub(d3_from(high), d3_from(low)));
    s->size = s->size > 0 ? s->size : 1;
    vec3 centre = v3_lerp(low, high, 0.5f), scale = v3(s->size, s->size, s->size);
    s->from_unit = affine_from_transform((transform){centre, quat_identity(), scale});
    sn_affine_invert(&s->from_unit, &s->to_unit);

    int count = merge_twins(s);
    s->to_frames = SN_NEW(s->pool, affine, problem->frame_count);
    if (count < 0 || !sn_examples_make(count, problem->frame_count, s->pool, &s->all))
        return false;
    s->all.total_mass = problem->rest.vertex_count;
    for (int v = 0; v < problem->rest.vertex_count; v++) {
        s->all.rest[s->remap[v]] = v3_scale(v3_sub(problem->rest.positions[v], centre), 1 / s->size);
        s->all.masses[s->remap[v]] += 1;
    }
    for (int f = 0; f < problem->frame_count; f++) {
        affine back;
        s->to_frames[f] = overall_motion(s, problem->frames[f]);
        sn_affine_invert(&s->to_frames[f], &back);
        vec3 origin = affine_origin(&s->to_frames[f]);
        for (int v = 0; v < problem->rest.vertex_count; v++)
            lv_set(examples_shape(&s->all, s->remap[v]) + f / LANES, f % LANES,
                   affine_vector(&back, v3_sub(problem->frames[f][v], origin)));
    }
    return true;
}

/* The given bones and weights; or else one bone, which the overall motion has put in place already. */
static void start_fit(solver *s) {
    const sn_problem *problem = s->problem;
    sn_fit *fit = &s->fit;
    fit->fixed_count = problem->given_count;
    fit->bone_count = maxi(problem->given_count, 1);
    for (int f = 0; f < problem->frame_count; f++) {
        affine back, map = affine_identity();
        sn_affine_invert(&s->to_frames[f], &back);
        for (int b = 0; b < fit->bone_count; b++) {
            if (problem->given_count) {
                map = affine_mul(&problem->given[(size_t)f * (size_t)fit->bone_count + (size_t)b], &s->from_unit);
                map = affine_mul(&back, &map);
            }
            la_set(fit_bone(fit, b), f, &map);
        }
    }
    for (int v = 0; v < problem->rest.vertex_count; v++)
        fit->skin[s->remap[v]] = problem->given_count ? problem->start[v] : (sn_carriers){1, {0}, {1}};
}

/* Bone by bone, frame f of `to` becomes frame frames[f] of `from`. */
static void carry_bones(sn_fit *to, const sn_fit *from, const int *frames, int first_bone) {
    to->bone_count = from->bone_count;
    to->fixed_count = from->fixed_count;
    for (int b = first_bone; b < from->bone_count; b++)
        for (int f = 0; f < to->examples->frame_count; f++) {
            affine map = la_get(fit_bone(from, b), frames[f]);
            la_set(fit_bone(to, b), f, &map);
        }
}

static int steps(const solver *s, float count) { return maxi(2, (int)(count * sqrtf(s->options->effort))); }

/* From the sample's solution to the whole's. */
static void spread_solution(solver *s) {
    carry_bones(&s->fit, &s->few, s->sample.nearest_frames, s->few.fixed_count);
    for (int v = 0; v < s->all.vertex_count; v++) {
        const sn_carriers *near = &s->few.skin[s->sample.nearest_vertices[v]];
        /* Given bones that move alike cannot be told apart by the shapes, so a vertex keeps its own where it can. */
        bool has_new_bone = s->few.fixed_count == 0;
        for (int i = 0; i < near->count; i++)
            has_new_bone |= near->bones[i] >= s->few.fixed_count;
        if (has_new_bone)
            s->fit.skin[v] = *near;
    }
    if (s->sample.examples.frame_count < s->all.frame_count)
        sn_fit_bones(&s->fit, 12);
    sn_fit_weights(&s->fit, true);
}

static sinew_status refine(sn_fit *fit, int iterations, sinew_report *report) {
    enum { AT_ONCE = 24 };
    for (int done = 0; done < iterations; done += AT_ONCE) {
        SN_TRY(sn_progress(fit->job, "refining", (float)done / (float)iterations, report));
        sn_fit_refine(fit, mini(AT_ONCE, iterations - done), 4);
    }
    return SINEW_OK;
}

/* Draws the bones together at their joints, harder each round. */
static sinew_status tighten(solver *s, sn_fit *fit, float from, float to, int rounds, sinew_report *report) {
    for (int round = 0; round < rounds; round++) {
        SN_TRY(sn_progress(fit->job, "joining bones", (float)round / (float)rounds, report));
        float strength = from * powf(to / from, (float)round / (float)(rounds - 1));
        fit->link_mass = strength * (float)s->all.total_mass / (float)fit->bone_count;
        sn_fit_move_pivots(fit);
        sn_fit_refine(fit, steps(s, 5), 2);
    }
    return SINEW_OK;
}

/* From rigid clusters to a free blend by stages, searching in each: a search among blends alone finds far less. */
static sinew_status find_bones(solver *s, sinew_report *report) {
    const struct { float locality, cycles; } stages[] = {{0, 3}, {0.03f, 4}, {0.003f, 1}, {0, 2}};
    const sinew_decompose_options *options = s->options;
    sn_fit *few = &s->few;
    /* Bones that are to be limbs, or to hold in new poses, stay more local. */
    int end = options->hierarchy ? 2 : options->smoothing > 0 ? 3 : SN_COUNT(stages);
    for (int k = few->fixed_count ? 2 : 0; k < end; k++) {
        few->max_influences = k == 0 ? 1 : options->max_influences;
        few->locality = few->fixed_count ? 0 : stages[k].locality;
        sn_fit_weights(few, true);
        int cycles = (int)((few->fixed_count ? 3 : stages[k].cycles) * s->search_effort + 0.5f);
        SN_TRY(sn_fit_search(few, few->fixed_count + options->bone_count, cycles, s->pool, report));
    }
    if (options->hierarchy) {
        for (int round = 0; round < 2; round++) {
            if (!sn_fit_connect(few, s->parents, s->pool))
                return SN_NO_MEMORY(report);
            SN_TRY(tighten(s, few, 0.01f, round ? 1 : 0.1f, 4, report));
        }
        s->fit.links = few->links;
        s->fit.link_mass = few->link_mass;
    } else {
        SN_TRY(refine(few, steps(s, 4), report));
    }
    s->fit.locality = options->hierarchy ? 0.001f : options->smoothing > 0 ? few->locality : 0;
    spread_solution(s);
    return SINEW_OK;
}

static sinew_status finish(solver *s, sinew_report *report) {
    sn_fit *fit = &s->fit;
    SN_TRY(refine(fit, steps(s, 18), report));
    if (s->options->smoothing > 0) {
        /* The cost of a rough weight is measured against the error, and against a mesh of a thousand vertices. */
        float fineness = (float)s->all.vertex_count / 1000;
        fit->neighbors = &s->neighbors;
        fit->smoothing = s->options->smoothing * 15 * ((float)fit->error + 1e-7f) * fineness;
        SN_TRY(refine(fit, steps(s, 24), report));
    }
    if (fit->links) {
        SN_TRY(tighten(s, fit, 1, 20, 4, report));
        sn_fit_close_links(fit);
        sn_fit_weights(fit, true);
    }
    fit->neighbors = NULL;
    return SINEW_OK;
}

static bool make_neighbors(solver *s) {
    const sn_trimesh *rest = &s->problem->rest;
    uint32_t *corners = SN_RAW(s->pool, uint32_t, 3 * (size_t)rest->triangle_count);
    if (!corners)
        return false;
    for (size_t i = 0; i < 3 * (size_t)rest->triangle_count; i++)
        corners[i] = (uint32_t)s->remap[rest->triangles[i / 3][i % 3]];
    return sn_adjacency_make(s->all.vertex_count, corners, rest->triangle_count, 3, s->pool, &s->neighbors);
}

static sinew_status run_stages(solver *s, sinew_report *report) {
    const sinew_decompose_options *options = s->options;
    int most = s->problem->given_count + options->bone_count;
    int capacity = mini(most + options->bone_count / 3 + 1, FIT_MAX_BONES);
    /* The search's cost does not grow with the input, so a large one can afford more of it. */
    float bulk = (float)s->problem->rest.vertex_count * (float)mini(s->problem->frame_count, 64) / 1e5f;
    s->search_effort = options->effort * clampf(sqrtf(bulk), 1, 3);
    int sample_vertices = (int)(sqrtf(s->search_effort) * (float)(200 + 14 * most));
    int sample_frames = s->search_effort >= 8 ? 48 : s->search_effort >= 1.5f ? 24 : 16; /* They fill whole lanes. */
    s->parents = SN_NEW(s->pool, int, capacity);
    if (!make_examples(s) || !sn_sample_make(&s->all, sample_vertices, sample_frames, s->pool, &s->sample) ||
        !sn_fit_make(&s->all, most, options->max_influences, options->job, s->pool, &s->fit) ||
        !sn_fit_make(&s->sample.examples, capacity, options->max_influences, options->job, s->pool, &s->few) ||
        (options->smoothing > 0 && !make_neighbors(s)))
        return SN_NO_MEMORY(report);
    start_fit(s);
    if (options->bone_count == 0)
        return finish(s, report);

    carry_bones(&s->few, &s->fit, s->sample.frames, 0);
    for (int v = 0; v < s->all.vertex_count; v++)
        s->few.skin[s->sample.nearest_vertices[v]] = s->fit.skin[v];
    sn_fit_refine(&s->few, s->problem->given_count ? 4 : 2, 1);

    SN_TRY(find_bones(s, report));
    return finish(s, report);
}

/* Each new bone's pivot, in the caller's space. */
static void place_pivots(const solver *s, double (*sums)[4], sn_solution *solution) {
    const sn_fit *fit = &s->fit;
    for (int v = 0; v < s->all.vertex_count; v++)
        for (int i = 0; i < fit->skin[v].count; i++) {
            double *sum = sums[fit->skin[v].bones[i]], share = s->all.masses[v] * squaref(fit->skin[v].weights[i]);
            d3_store(sum, d3_madd(d3_load(sum), d3_from(s->all.rest[v]), share));
            sum[3] += share;
        }
    for (int b = 0; b < fit->bone_count; b++) {
        vec3 middle = d3_to(d3_scale(d3_load(sums[b]), 1 / maxd(sums[b][3], 1e-30)));
        solution->pinned[b] = fit->links && fit->links[b].parent >= 0;
        solution->links[b].parent = fit->links ? s->parents[b] : -1;
        solution->links[b].pivot = affine_point(&s->from_unit, solution->pinned[b] ? fit->links[b].pivot : middle);
    }
}

static void measure(const solver *s, sn_solution *solution) {
    double sum = 0;
    lanes worst = {0};
    for (int v = 0; v < s->all.vertex_count; v++) {
        lanes squares = {0};
        for (int block = 0; block < s->all.blocks; block++) {
            lane_vec r = fit_residual(&s->fit, &s->fit.skin[v], v, block);
            squares += lv_dot(r, r);
            worst = lanes_max(worst, lv_dot(r, r));
        }
        sum += (double)lanes_sum(squares) * s->all.masses[v];
    }
    solution->size = s->size;
    solution->max_error = 0;
    solution->rms_error = s->size * sqrt(sum / (s->all.total_mass * s->all.frame_count));
    for (int lane = 0; lane < LANES; lane++)
        solution->max_error = maxd(solution->max_error, s->size * sqrtf(lanes_get(&worst, lane)));
}

/* [frame][bone], in the caller's space. */
static void read_bones(const solver *s, affine *bones) {
    for (int f = 0; f < s->all.frame_count; f++)
        for (int b = 0; b < s->fit.bone_count; b++) {
            affine map = la_get(fit_bone(&s->fit, b), f);
            map = affine_mul(&s->to_frames[f], &map);
            *bones++ = affine_mul(&map, &s->to_unit);
        }
}

static sinew_status solve(solver *s, sn_pool *pool, sn_solution *solution, sinew_report *report) {
    SN_TRY(run_stages(s, report));
    size_t bone_count = (size_t)(solution->bone_count = s->fit.bone_count);
    solution->bones = SN_RAW(pool, affine, bone_count * (size_t)s->all.frame_count);
    solution->skin = SN_RAW(pool, sn_carriers, s->problem->rest.vertex_count);
    solution->links = SN_NEW(pool, sn_link, bone_count);
    solution->pinned = SN_NEW(pool, bool, bone_count);
    double(*sums)[4] = sn_pool_new(pool, bone_count, sizeof *sums);
    if (pool->failed)
        return SN_NO_MEMORY(report);
    measure(s, solution);
    if (!isfinite(solution->rms_error))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "the shapes are too far from the rest shape in size to be fitted");
    place_pivots(s, sums, solution);
    for (int v = 0; v < s->problem->rest.vertex_count; v++)
        solution->skin[v] = s->fit.skin[s->remap[v]];
    read_bones(s, solution->bones);
    return SINEW_OK;
}

bool sn_solve_motion(const sn_problem *problem, int fixed_count, const sinew_allocator *allocator, affine *bones) {
    enum { SWEEPS = 64 }; /* They cost nothing a vertex. */
    sn_pool pool = sn_pool_make(allocator);
    solver s = {.problem = problem, .options = &problem->options, .pool = &pool};
    bool made = make_examples(&s) &&
                sn_fit_make(&s.all, problem->given_count, FIT_MAX_INFLUENCES, problem->options.job, &pool, &s.fit);
    if (made) {
        start_fit(&s);
        s.fit.fixed_count = fixed_count;
        sn_fit_bones(&s.fit, SWEEPS);
        read_bones(&s, bones);
    }
    sn_pool_release(&pool);
    return made;
}

static sinew_status solve_with(const sn_problem *problem, int bone_count, sn_pool *pool, sn_solution *solution,
                               sinew_report *report) {
    sn_pool scratch = sn_pool_make(&pool->allocator);
    sinew_decompose_options options = problem->options;
    options.bone_count = bone_count;
    solver s = {.problem = problem, .options = &options, .pool = &scratch};
    sinew_status status = solve(&s, pool, solution, report);
    sn_pool_release(&scratch);
    return status;
}

static void free_solution(sn_pool *pool, const sn_solution *solution) {
    sn_pool_free(pool, solution->bones);
    sn_pool_free(pool, solution->skin);
}

sinew_status sn_solve(const sn_problem *problem, sn_pool *pool, sn_solution *solution, sinew_report *report) {
    int most = problem->options.bone_count;
    if (problem->options.error == 0)
        return solve_with(problem, most, pool, solution, report);

    /* Close in on the fewest bones that do, guessing that the error falls with their number to the power of 1.5. */
    int failing = problem->given_count ? -1 : 0, passing = most + 1, count = problem->given_count ? 0 : mini(4, most);
    *solution = (sn_solution){0};
    while (passing - failing > 1 + (passing <= most ? passing / 25 : 0)) {
        sn_solution attempt;
        SN_TRY(solve_with(problem, count, pool, &attempt, report));
        double excess = attempt.rms_error / (problem->options.error * attempt.size);
        bool keep = excess <= 1 || passing > most;
        free_solution(pool, keep ? solution : &attempt);
        if (keep)
            *solution = attempt;
        *(excess <= 1 ? &passing : &failing) = count;
        int guess = (int)ceil(maxi(count, 2) * clampd(pow(excess, 1 / 1.5), 0.25, 4));
        int margin = passing > most ? 1 + failing / 8 : 1 + (passing - failing - 1) / 4;
        count = clampi(guess, failing + margin, passing > most ? most : passing - margin);
    }
    return SINEW_OK;
}
