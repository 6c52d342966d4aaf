/* The stages of a fit: leave out debris, recognise the shape, make its solid, pack that with spheres, embed the body
 * plan in them, and refine the landmarks. */
#include "rig/reading.h"

#include <string.h>

#include "job/job.h"
#include "rig/hints.h"
#include "rig/sketch.h"

static const float LEAST_PROMINENCE = 0.028f; /* Of a branch: less is a bump. */
static const float MOSTLY_SYMMETRIC = 0.5f;   /* A share of the surface. The core is then sought on the plane. */
static const float LIKELY = 0.5f;             /* A chance. */

static bool wants_recognition(const sinew_rig_options *options) {
    return options->kind != SINEW_TEMPLATE_CHAIN && options->kind != SINEW_TEMPLATE_SHAPE;
}

static sinew_status take_shape(const sn_volume_input *mesh, sn_pool *pool, sn_reading *reading, sinew_report *report) {
    sn_volume_input kept = *mesh;
    if (reading->figure.left_out) {
        uint32_t(*triangles)[3] = sn_pool_raw(pool, (size_t)mesh->triangle_count, sizeof *triangles);
        if (!triangles)
            return SN_NO_MEMORY(report);
        kept.triangles = (const uint32_t(*)[3])triangles;
        kept.triangle_count = 0;
        for (int t = 0; t < mesh->triangle_count; t++) {
            if (keeps_triangle(mesh, reading->figure.box, t))
                memcpy(triangles[kept.triangle_count++], mesh->triangles[t], sizeof *triangles);
        }
    }
    if (!sn_shape_sample(&kept, pool, &reading->shape))
        return SN_NO_MEMORY(report);
    if (reading->shape.area == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT,
                       "the scene has no triangles with any area, so there is nothing to rig");
    return SINEW_OK;
}

static sinew_status recognise_figure(const sn_volume_input *mesh, sn_usual_up usual_up,
                                     const sinew_rig_options *options, sn_pool *pool, sn_reading *reading,
                                     sinew_report *report) {
    SN_TRY(take_shape(mesh, pool, reading, report));
    SN_TRY(sn_progress(options->job, "fitting", 0.2f, report));
    reading->plane = sn_shape_plane(&reading->shape, options->up, options->forward);
    if (!wants_recognition(options))
        return SINEW_OK;
    reading->prior = sn_prior_from_options(options, usual_up, &reading->shape);
    sn_pool scratch = sn_pool_make(&pool->allocator);
    sinew_status status =
        sn_recognise(&reading->shape, reading->plane, &reading->prior, options->job, &scratch, &reading->seen, report);
    sn_pool_release(&scratch);
    return status;
}

/* One of two figures is about as tall as both, and stands off their middle. A head that floats over its body is not so
 * tall, and a trunk between two floating arms is in the middle. */
static bool stands_beside(sn_bounds piece, sn_bounds all, vec3 up) {
    static const float LEAST_HEIGHT = 0.85f; /* Of the height of all. */
    static const float LEAST_OFFSET = 0.05f; /* Of the longest side of all. */
    vec3 along = v3_max(up, v3_neg(up)), offset = v3_sub(bounds_middle(piece), bounds_middle(all));
    return v3_dot(bounds_size(piece), along) > LEAST_HEIGHT * v3_dot(bounds_size(all), along) &&
           v3_length(v3_reject(offset, up)) > LEAST_OFFSET * v3_largest(bounds_size(all));
}

static sinew_status recognise(const sn_volume_input *mesh, sn_usual_up usual_up, const sinew_rig_options *options,
                              sn_pool *pool, sn_reading *reading, sinew_report *report) {
    static const float SUSPECTED_PAIR = 0.05f; /* With this chance of several figures, a gap between them settles it. */
    reading->figure = reading->scene = sn_find_debris(mesh);
    SN_TRY(recognise_figure(mesh, usual_up, options, pool, reading, report));
    if (!wants_recognition(options))
        return SINEW_OK;
    bool hinted = options->hints && options->hints->joint_count;
    sn_kept piece = reading->scene;
    if (reading->scene.has_gaps)
        piece = sn_find_one_figure(mesh, hinted ? &options->hints->joints[0].position : NULL);
    float several = reading->seen.kinds[SN_KIND_SEVERAL_FIGURES];
    vec3 up = affine_column(&reading->seen.frame, 1);
    bool parted = piece.left_out > reading->scene.left_out &&
                  (several > SUSPECTED_PAIR || stands_beside(piece.box, reading->scene.box, up));
    reading->several_figures = parted || (several > LIKELY && !hinted);
    if (!parted)
        return SINEW_OK;
    reading->figure = piece;
    return recognise_figure(mesh, usual_up, options, pool, reading, report);
}

/* About the plane of symmetry, and along a file axis where the plane has one, as flat faces then give flat voxels. */
static affine frame_about(const sn_shape *shape, sn_plane plane) {
    vec3 x = plane.normal, y = sn_shape_long_axis(shape, x);
    for (int k = 0; k < 3; k++) {
        if (plane_contains_axis(plane, (k + 2) % 3))
            y = v3_unit(v3_reject(v3_axis((k + 2) % 3), x));
    }
    return affine_from_columns(x, y, v3_cross(x, y), v3_scale(x, plane.offset));
}

/* A shape that is no creature stands as the file has it, and faces along its plane of symmetry. */
static void stand_plainly(const sinew_rig_options *options, sn_plane plane, sn_reading *reading) {
    static const float TELLING_SYMMETRY = 0.8f; /* A share of the surface. */
    static const float UPRIGHT_SINE = 0.1f;     /* The plane is within 6 degrees of up. */
    static const float TIE_BREAK = 0.1f;        /* Where the file's +Z is across the plane, its +X picks the sense. */
    const affine *turn = &reading->body.from_shape;
    vec3 given_up = affine_vector(turn, options->up), given_forward = affine_vector(turn, v3_unit(options->forward));
    vec3 file_up = affine_column(turn, 1), forward = affine_column(turn, 2);
    reading->up = v3_unit_or(given_up, v3_unit_or(v3_reject(file_up, given_forward), forward));
    vec3 along = v3_unit(v3_cross(v3(1, 0, 0), reading->up));
    if (reading->kind == SINEW_TEMPLATE_SHAPE && plane.symmetry > TELLING_SYMMETRY &&
        fabsf(reading->up.x) < UPRIGHT_SINE)
        forward = v3_dot(along, v3_madd(forward, affine_column(turn, 0), TIE_BREAK)) < 0 ? v3_neg(along) : along;
    reading->forward =
        v3_unit_or(v3_reject(v3_unit_or(given_forward, forward), reading->up), v3_perpendicular(reading->up));
}

static bool make_solid(const affine *frame, bool symmetric, sn_pool *pool, sn_reading *reading) {
    sn_body *body = &reading->body;
    return sn_body_make(&reading->shape, frame, pool, body) &&
           sn_body_find_branches(body, sn_body_core(body, symmetric), LEAST_PROMINENCE, pool) &&
           (reading->graph = sn_pack_spheres(body, pool)) != NULL;
}

static bool find_creature(sn_pool *pool, sn_reading *reading) {
    sn_found_creature *creature = &reading->creature;
    creature->seen = &reading->seen;
    creature->body = &reading->body;
    creature->graph = reading->graph;
    creature->plan = sn_body_plan_of(reading->kind);
    if (!sn_creature_embed(creature, &reading->prior, pool))
        return false;
    sn_creature_refine(creature);
    return sn_creature_find_legs(creature, reading->prior.least_repeats, pool);
}

sinew_status sn_read_mesh(const sn_volume_input *mesh, sn_usual_up usual_up, const sinew_rig_options *options,
                          sn_pool *pool, sn_reading **result, sinew_report *report) {
    SN_TRY(sn_progress(options->job, "fitting", 0, report));
    sn_reading *reading = *result = SN_NEW(pool, sn_reading, 1);
    if (!reading)
        return SN_NO_MEMORY(report);
    SN_TRY(recognise(mesh, usual_up, options, pool, reading, report));
    sn_plane plane = reading->plane;
    SN_TRY(sn_progress(options->job, "fitting", 0.7f, report));
    const sn_recognition *seen = &reading->seen;
    bool recognised = wants_recognition(options) &&
                      (!reading->prior.possible[SN_KIND_NO_FIGURE] || seen->kinds[SN_KIND_NO_FIGURE] < LIKELY);
    affine frame = recognised ? seen->frame : frame_about(&reading->shape, plane);
    if (!make_solid(&frame, recognised ? seen->symmetry > 0 : plane.symmetry > MOSTLY_SYMMETRIC, pool, reading))
        return SN_NO_MEMORY(report);
    reading->kind = options->kind;
    if (options->kind == SINEW_TEMPLATE_AUTO && recognised)
        reading->kind = sn_known_plan(seen->plan);
    else if (options->kind == SINEW_TEMPLATE_AUTO)
        reading->kind = sn_body_is_chain(&reading->body) ? SINEW_TEMPLATE_CHAIN : SINEW_TEMPLATE_SHAPE;
    reading->no_figure = options->kind == SINEW_TEMPLATE_AUTO && reading->kind == SINEW_TEMPLATE_SHAPE;
    reading->up = v3(0, 1, 0);
    reading->forward = v3(0, 0, 1);
    if (!recognised)
        stand_plainly(options, plane, reading);
    if (sn_body_plan_of(reading->kind) && !find_creature(pool, reading))
        return SN_NO_MEMORY(report);
    return SINEW_OK;
}
