/* Draws the skeleton that a reading of the mesh calls for, and puts it into the model's space. */
#include "rig/fit.h"

#include "job/job.h"
#include "rig/hints.h"
#include "rig/reading.h"
#include "rig/sketch.h"

static const float UNRECOGNISED_CONFIDENCE = 0.4f; /* The most that a fit to no figure, or to several, can have. */
static const float HINT_REACH = 0.05f;             /* A hint farther from the solid is in another space. */

/* A direction that is nearly one of the file's axes was meant to be that axis. Adding zero turns -0 into 0. */
static vec3 straightened(vec3 direction, float least_cosine) {
    for (int axis = 0; axis < 3; axis++) {
        if (fabsf(v3_at(direction, axis)) > least_cosine)
            return v3_add(v3_scale(v3_axis(axis), copysignf(1, v3_at(direction, axis))), v3(0, 0, 0));
    }
    return direction;
}

static void set_axes(const sn_sketch *sketch) {
    static const float UP_COSINE = 0.995f, FORWARD_COSINE = 0.999f; /* 5.7 and 2.6 degrees. */
    sinew_armature *armature = sketch->armature;
    const affine *to_shape = &sketch->body->to_shape;
    armature->up = v3_unit_or(sketch->options->up, straightened(affine_vector(to_shape, sketch->up), UP_COSINE));
    vec3 forward =
        v3_unit_or(sketch->options->forward, straightened(affine_vector(to_shape, sketch->forward), FORWARD_COSINE));
    armature->forward = v3_unit_or(v3_reject(forward, armature->up), v3_perpendicular(armature->up));
}

/* A shape as degenerate as one sliver can leave a measure at zero over zero. */
static bool is_sound(const sn_joint *joint) {
    static const float FARTHEST = 10; /* In the shape's diameters. No hint is left so far off. */
    return v3_length(joint->position) < FARTHEST && joint->confidence >= 0 &&
           isfinite(quat_dot(joint->rotation, joint->rotation));
}

static void place_in_model(const sn_reading *reading, sinew_armature *armature) {
    const sn_body *body = &reading->body;
    quat turn = sn_affine_to_transform(&body->to_shape).rotation;
    float most = reading->no_figure || reading->several_figures ? UNRECOGNISED_CONFIDENCE : 1;
    for (sn_joint *joint = armature->joints; joint != SN_PAST(armature->joints, armature->joint_count); joint++) {
        if (!is_sound(joint)) {
            joint->position = body->centroid;
            joint->rotation = quat_identity();
            joint->confidence = 0;
        }
        joint->position = model_point(body, joint->position);
        joint->rotation = quat_mul(turn, joint->rotation);
        joint->confidence = minf(joint->confidence, most);
    }
}

/* The root stands on the figure's very floor, not on the voxels'. A user's own root stays where its tree has it. */
static void stand_on_floor(const sn_volume_input *mesh, const sn_reading *reading, sinew_armature *armature) {
    armature->span = sn_kept_span(mesh, &reading->scene, armature->up);
    armature->has_span = true;
    if (armature->kind == SINEW_TEMPLATE_CUSTOM)
        return;
    float floor = reading->figure.left_out > reading->scene.left_out
                      ? sn_kept_span(mesh, &reading->figure, armature->up).floor
                      : armature->span.floor;
    vec3 *root = &armature->joints[0].position;
    *root = v3_madd(*root, armature->up, floor - v3_dot(*root, armature->up));
}

/* A hint at the end of a limb settles the whole limb, and which side it is on. */
int sn_armature_doubt(const sinew_armature *armature) {
    static const char *const keys[] = {"LeftHand", "RightHand", "LeftFoot", "RightFoot", "Head", "Link1"};
    int worst = -1, key = -1;
    for (int j = 0; j < armature->joint_count; j++) {
        if (armature->joints[j].deforms &&
            armature->joints[j].confidence < (worst < 0 ? SN_DOUBTED_CONFIDENCE : armature->joints[worst].confidence))
            worst = j;
    }
    for (int k = 0; k < SN_COUNT(keys) && worst >= 0; k++) {
        int j = sinew_armature_find(armature, keys[k]);
        if (j >= 0 &&
            armature->joints[j].confidence < (key < 0 ? SN_DOUBTED_CONFIDENCE : armature->joints[key].confidence))
            key = j;
    }
    return key >= 0 ? key : worst;
}

static sinew_status pin_hints(const sn_body *body, const sinew_rig_options *options, sinew_armature *armature,
                              sinew_report *report) {
    for (int h = 0; options->hints && h < options->hints->joint_count; h++) {
        const sn_joint *hint = &options->hints->joints[h];
        int j = 0;
        while (j < armature->joint_count && !sn_hint_names(hint->name, armature->joints[j].name, options->names))
            j++;
        if (j == armature->joint_count)
            return SN_FAIL(report, SINEW_ERROR_INPUT, "the hint \"%s\" names no joint of the %s skeleton", hint->name,
                           sinew_template_name(armature->kind));
        vec3 point = body_point(body, hint->position);
        if (armature->joints[j].deforms &&
            v3_distance(body->voxels[sn_body_nearest(body, point)].position, point) > HINT_REACH)
            sn_warn_doubtful(report, "the hint \"%s\" lies outside the mesh; hints are in the input's own coordinates",
                             hint->name);
        armature->joints[j].position = hint->position;
        armature->joints[j].confidence = 1;
    }
    return SINEW_OK;
}

static void rename_joints(sinew_naming naming, sinew_armature *armature) {
    for (int j = 0; j < armature->joint_count && !armature->pool.failed; j++) {
        char renamed[SN_NAME_SIZE];
        sn_joint_name(armature->joints[j].name, naming, renamed);
        armature->joints[j].name = sn_pool_string(&armature->pool, renamed);
    }
}

static void keep_packing(const sn_reading *reading, sinew_armature *armature) {
    const sn_sphere_graph *graph = reading->graph;
    sn_packing *packing = &armature->packing;
    packing->centres = SN_RAW(&armature->pool, vec3, graph->count);
    packing->radii = SN_RAW(&armature->pool, float, graph->count);
    for (int a = 0; a < graph->count && !armature->pool.failed; a++) {
        packing->centres[a] = model_point(&reading->body, graph->spheres[a].centre);
        packing->radii[packing->sphere_count++] = graph->spheres[a].radius * reading->shape.size;
        for (int b = 0; b < a; b++) {
            if (spheres_are_joined(graph, a, b) &&
                SN_RESERVE(&armature->pool, packing->edges, packing->edge_count + 1)) {
                packing->edges[packing->edge_count][0] = a;
                packing->edges[packing->edge_count++][1] = b;
            }
        }
    }
}

static void keep_parts(const sn_reading *reading, sinew_armature *armature) {
    armature->part_samples = SN_COPY(&armature->pool, reading->seen.samples, SN_PART_SAMPLES);
    for (int s = 0; armature->part_samples && s < SN_PART_SAMPLES; s++)
        armature->part_samples[s].place = model_point(&reading->body, armature->part_samples[s].place);
}

static void warn_of_reading(const sn_reading *reading, const char *label, sinew_report *report) {
    if (reading->several_figures)
        sn_warn_doubtful(report,
                         "%s: it seems to hold several figures, and one skeleton fits only one; put each in a "
                         "file of its own",
                         label);
    else if (reading->scene.left_out)
        sn_warn_doubtful(report,
                         "%s: %d stray triangles lie apart from the figure; they are kept, but count for "
                         "neither the fit nor the height",
                         label, reading->scene.left_out);
    if (reading->no_figure)
        sn_warn_doubtful(
            report, "%s: no person or animal was recognised in it, so its skeleton follows its shape alone", label);
}

static sinew_status fit(const sn_fit_input *input, const sinew_rig_options *options, sn_pool *pool,
                        sinew_armature *armature, sinew_report *report) {
    sn_reading *reading = NULL;
    SN_TRY(sn_read_mesh(&input->mesh, input->usual_up, options, pool, &reading, report));
    SN_TRY(sn_progress(options->job, "fitting", 0.85f, report));
    sn_sketch sketch = {.options = options,
                        .body = &reading->body,
                        .graph = reading->graph,
                        .up = reading->up,
                        .forward = reading->forward,
                        .armature = armature,
                        .pool = pool,
                        .confidence = 1,
                        .mirrors = true};
    armature->kind = reading->kind;
    switch (reading->kind) {
    case SINEW_TEMPLATE_CHAIN: sn_draw_chain(&sketch); break;
    case SINEW_TEMPLATE_SHAPE: sn_draw_shape(&sketch); break;
    case SINEW_TEMPLATE_CUSTOM: sn_draw_custom(&sketch, options->custom); break;
    default: sn_draw_creature(&sketch, &reading->creature);
    }
    if (reading->creature.plan)
        keep_parts(reading, armature);
    keep_packing(reading, armature);
    if (pool->failed || armature->pool.failed)
        return SN_NO_MEMORY(report);
    set_axes(&sketch);
    place_in_model(reading, armature);
    stand_on_floor(&input->mesh, reading, armature);
    SN_TRY(pin_hints(&reading->body, options, armature, report));
    armature->doubtful_joint = sn_armature_doubt(armature);
    if (options->names != SINEW_NAMES_DEFAULT && armature->kind != SINEW_TEMPLATE_CUSTOM)
        rename_joints(options->names, armature);
    if (armature->pool.failed)
        return SN_NO_MEMORY(report);
    warn_of_reading(reading, input->label, report);
    return sn_progress(options->job, "fitting", 1, report);
}

sinew_status sn_rig_fit(const sn_fit_input *input, const sinew_rig_options *options, sinew_armature *armature,
                        sinew_report *report) {
    sn_pool pool = sn_pool_make(&armature->pool.allocator);
    sinew_status status = fit(input, options, &pool, armature, report);
    sn_pool_release(&pool);
    return status;
}
