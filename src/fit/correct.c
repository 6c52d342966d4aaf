/* Learning corrections from sculpts. Lewis, Cordner and Fong, "Pose Space Deformation", 2000.
 *
 * Sculpts that the same joints drive form a driver. Drivers are learnt from the fewest joints to the most: each takes
 * what those before it left, and is silent in their poses, so that every sculpt is met exactly. */
#include <sinew/to_runtime.h>
#include <stdio.h>
#include <string.h>

#include "base/sized.h"
#include "fit/morphs.h"
#include "fit/shapes.h"
#include "model/drivers.h"

#define TURNED (0.02 * 0.02) /* Squared radians, under which two poses count as one. */
#define APART (0.15 * 0.15)  /* Poses nearer than this, with one correction between them, would make it ring. */

typedef struct example {
    sinew_sculpt sculpt;
    const vec3 *shape;
    quat *rotations; /* A node each. */
    bool *drives;    /* A node each. */
    int drive_count;
    bool learnt;
    vec3 *offsets; /* While its driver is learnt. */
} example;

typedef struct learner {
    sinew_model *model;
    const sinew_correct_options *options;
    sn_pool *pool;
    example *examples;
    int count, target_count;
    sn_frame bind, frame;
    sn_surface surface;
    float diagonal;
    /* The model as it is so far, ready to pose. */
    sinew_skeleton *skeleton;
    sinew_pose *pose;
    sinew_correctives *correctives;
} learner;

static void forget_model(learner *l) {
    sinew_correctives_destroy(l->correctives);
    sinew_pose_destroy(l->pose);
    sinew_skeleton_destroy(l->skeleton);
    l->correctives = NULL;
    l->pose = NULL;
    l->skeleton = NULL;
}

static sinew_status read_model(learner *l, sinew_report *report) {
    forget_model(l);
    if (!sn_frame_make(l->model, l->pool, &l->frame))
        return SN_NO_MEMORY(report);
    for (int i = 0; i < l->surface.part_count; i++)
        l->surface.parts[i].mesh = l->model->nodes[l->surface.parts[i].node].mesh;
    SN_TRY(sinew_model_to_skeleton(l->model, &l->skeleton, report));
    SN_TRY(sinew_pose_create(l->skeleton, &l->pose, report));
    return sinew_correctives_from_model(l->model, &l->correctives, report);
}

/* From the model in an example's pose to its shape, in world space. What is only rounding becomes zero. */
static bool find_offsets(learner *l, const example *e, vec3 *offsets) {
    sn_frame_sample(l->model, e->sculpt.clip, e->sculpt.time, &l->frame);
    sn_frame_to_pose(l->model, &l->frame, l->pose);
    sinew_correctives_apply(l->correctives, l->pose);
    sn_frame_from_pose(l->model, l->pose, &l->frame);
    if (!sn_surface_update(l->model, &l->frame, &l->surface))
        return false;
    for (int v = 0; v < l->surface.vertex_count; v++) {
        vec3 offset = v3_sub(e->shape[v], l->surface.positions[v]);
        offsets[v] = v3_length2(offset) > squaref(3e-6f * l->diagonal) ? offset : v3(0, 0, 0);
    }
    return true;
}

/* For each node, the share of the sculpted region that it moves itself. */
static void weigh_region(const learner *l, const vec3 *offsets, double *shares) {
    double total = 1e-300;
    for (const sn_part *part = l->surface.parts; part != SN_PAST(l->surface.parts, l->surface.part_count); part++) {
        const sn_primitive *primitive = &l->model->meshes[part->mesh].primitives[part->primitive];
        int index = l->model->nodes[part->node].skin;
        const sn_skin *skin = index < 0 ? NULL : &l->model->skins[index];
        for (size_t v = 0, at = 0; v < (size_t)part->vertex_count; v++) {
            double size = v3_length2(offsets[(size_t)part->first_vertex + v]);
            total += size;
            shares[part->node] += skin ? 0 : size;
            for (int k = 0; skin && k < primitive->influence_count; k++, at++)
                if (primitive->joints[at] < skin->joint_count)
                    shares[skin->joints[primitive->joints[at]]] += size * primitive->weights[at];
        }
    }
    for (int node = 0; node < l->model->node_count; node++)
        shares[node] /= total;
}

static bool is_turned(const learner *l, const example *e, int node) {
    return rotation_distance2(e->rotations[node], l->bind.locals[node].rotation) > TURNED;
}

/* The turned joints that bend the sculpted region; or else those at its far end, as an elbow is to a biceps; or else
 * any that are turned. */
static void choose_joints(const learner *l, example *e, const double *own, double *below) {
    const sinew_model *model = l->model;
    memcpy(below, own, (size_t)model->node_count * sizeof *own);
    for (int i = model->node_count - 1; i >= 0; i--)
        if (model->nodes[l->bind.order[i]].parent >= 0)
            below[model->nodes[l->bind.order[i]].parent] += below[l->bind.order[i]];
    for (int rule = 0; rule < 3 && e->drive_count == 0; rule++)
        for (int node = 0; node < model->node_count; node++) {
            int parent = model->nodes[node].parent;
            bool bends = below[node] > 0.05 && below[node] < 0.95, ends = parent >= 0 && own[parent] > 0.2;
            e->drive_count += e->drives[node] = is_turned(l, e, node) && (rule == 0 ? bends : rule == 2 || ends);
        }
}

static sinew_status study_example(learner *l, example *e, vec3 *offsets, double *shares, sinew_report *report) {
    int node_count = l->model->node_count;
    e->rotations = SN_NEW(l->pool, quat, node_count);
    e->drives = SN_NEW(l->pool, bool, node_count);
    if (l->pool->failed || !find_offsets(l, e, offsets))
        return SN_NO_MEMORY(report);
    if (e->sculpt.clip < 0)
        return SINEW_OK;
    for (int node = 0; node < node_count; node++)
        e->rotations[node] = l->frame.locals[node].rotation;
    for (int i = 0; i < l->options->joint_count; i++) {
        e->drive_count += !e->drives[l->options->joints[i]];
        e->drives[l->options->joints[i]] = true;
    }
    memset(shares, 0, (size_t)node_count * sizeof *shares);
    weigh_region(l, offsets, shares);
    choose_joints(l, e, shares, shares + node_count);
    bool turned = false;
    for (int node = 0; node < node_count; node++)
        turned |= e->drives[node] && is_turned(l, e, node);
    if (!turned)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: in its pose no driving joint is turned from the bind pose",
                       e->sculpt.name);
    return SINEW_OK;
}

static bool same_joints(const learner *l, const example *a, const example *b) {
    return memcmp(a->drives, b->drives, (size_t)l->model->node_count) == 0;
}

/* Between two poses, as the joints that drive `a` see it. */
static double pose_distance2(const learner *l, const example *a, const example *b) {
    double sum = 0;
    for (int node = 0; node < l->model->node_count; node++)
        sum += a->drives[node] ? rotation_distance2(a->rotations[node], b->rotations[node]) : 0;
    return sum;
}

/* Where an example's joints cannot tell its pose from another's, it takes those in which the two differ most. */
static sinew_status tell_apart(learner *l, sinew_report *report) {
    for (bool changed = true; changed;) {
        changed = false;
        for (example *a = l->examples; a < l->examples + l->count; a++)
            for (const example *b = l->examples; b < l->examples + l->count; b++) {
                if (a == b || b->drive_count == 0 || a->drive_count < b->drive_count ||
                    (a->drive_count == b->drive_count && a < b) ||
                    pose_distance2(l, a, b) > (same_joints(l, a, b) ? TURNED : APART))
                    continue;
                int best = -1;
                double farthest = TURNED;
                for (int node = 0; node < l->model->node_count && l->options->joint_count == 0; node++)
                    if (!a->drives[node] && rotation_distance2(a->rotations[node], b->rotations[node]) > farthest) {
                        best = node;
                        farthest = rotation_distance2(a->rotations[node], b->rotations[node]);
                    }
                if (best >= 0) {
                    a->drives[best] = changed = true;
                    a->drive_count++;
                } else if (pose_distance2(l, a, b) <= TURNED)
                    return SN_FAIL(report, SINEW_ERROR_INPUT,
                                   "%s and %s: the driving joints are turned alike in both; make them one sculpt",
                                   b->sculpt.name, a->sculpt.name);
            }
    }
    return SINEW_OK;
}

/* To the nearest other sample. */
static double sample_gap2(const sn_driver *driver, int sample, int count) {
    double least = INFINITY;
    for (int other = 0; other < count; other++) {
        double sum = other == sample ? INFINITY : 0;
        for (int j = 0; j < driver->joint_count; j++)
            sum += rotation_distance2(driver->rotations[sample * driver->joint_count + j],
                                      driver->rotations[other * driver->joint_count + j]);
        least = fmin(least, sum);
    }
    return least;
}

/* Keeps the sample that was written past the last, unless there is one at that pose. */
static void keep_silence(sn_driver *driver) {
    if (driver->sample_count < SN_MOST_SAMPLES &&
        sample_gap2(driver, driver->sample_count, driver->sample_count) > 1e-12)
        driver->morphs[driver->sample_count++] = -1;
}

static void write_sample(sn_driver *driver, const quat *rotations, const transform *locals) {
    for (int j = 0; j < driver->joint_count; j++)
        driver->rotations[driver->sample_count * driver->joint_count + j] =
            rotations ? rotations[driver->joints[j]] : locals[driver->joints[j]].rotation;
}

/* The members' poses first; then the bind pose, and the poses that are met already. */
static bool make_driver(learner *l, example *const *members, int count, sn_driver *driver) {
    size_t joints = (size_t)members[0]->drive_count;
    *driver = (sn_driver){.joints = SN_NEW(l->pool, int, joints), .width = l->options->width};
    driver->rotations = SN_NEW(l->pool, quat, joints * (SN_MOST_SAMPLES + 1));
    driver->morphs = SN_NEW(l->pool, int, SN_MOST_SAMPLES);
    if (l->pool->failed)
        return false;
    for (int node = 0; node < l->model->node_count; node++)
        if (members[0]->drives[node])
            driver->joints[driver->joint_count++] = node;
    for (; driver->sample_count < count; driver->sample_count++)
        write_sample(driver, members[driver->sample_count]->rotations, NULL);
    write_sample(driver, NULL, l->bind.locals);
    keep_silence(driver);
    for (int i = 0; l->options->width == 0 && i < driver->sample_count; i++)
        driver->width += (float)(0.65 * sqrt(sample_gap2(driver, i, driver->sample_count)) / driver->sample_count);

    /* A silent pose right beside a sample would make the system singular; so near, the leak is as small. */
    double apart = squaref(0.01f * driver->width);
    for (const example *e = l->examples; e < l->examples + l->count; e++)
        if (e->learnt && e->drive_count > 0) {
            write_sample(driver, e->rotations, NULL);
            if (sample_gap2(driver, driver->sample_count, driver->sample_count) > apart)
                keep_silence(driver);
        }
    for (int d = 0; l->correctives && d < l->correctives->driver_count; d++) {
        const sn_driver *old = &l->correctives->drivers[d];
        bool same =
            old->joint_count == driver->joint_count && !memcmp(old->joints, driver->joints, joints * sizeof(int));
        for (size_t i = 0; same && i < (size_t)old->sample_count; i++) {
            memcpy(driver->rotations + (size_t)driver->sample_count * joints, old->rotations + i * joints,
                   joints * sizeof(quat));
            if (sample_gap2(driver, driver->sample_count, driver->sample_count) > TURNED)
                keep_silence(driver);
        }
    }
    return true;
}

static sinew_status learn_group(learner *l, example *const *members, int count, sinew_report *report) {
    sn_driver driver = {0};
    bool driven = members[0]->drive_count > 0;
    if (driven && !make_driver(l, members, count, &driver))
        return SN_NO_MEMORY(report);
    for (int i = 0; i < count; i++) {
        vec3 *offsets = members[i]->offsets = SN_RAW(l->pool, vec3, l->surface.vertex_count);
        if (!offsets || !find_offsets(l, members[i], offsets) ||
            !sn_unskin_offsets(l->model, &l->frame, &l->surface, offsets))
            return SN_NO_MEMORY(report);
    }
    int before = l->target_count;
    for (const sn_part *part = l->surface.parts; part != SN_PAST(l->surface.parts, l->surface.part_count); part++) {
        int added = 0;
        for (int i = 0; part->primitive == 0 && i < count; i++) {
            bool moves = sn_node_is_offset(&l->surface, part->node, members[i]->offsets);
            if (driven)
                driver.morphs[i] = moves ? sn_node_target_count(l->model, part->node) : -1;
            if (moves &&
                !sn_add_target(l->model, &l->surface, part->node, members[i]->sculpt.name, members[i]->offsets))
                return SN_NO_MEMORY(report);
            added += moves;
        }
        if (added && driven && !sn_mesh_add_driver(&l->model->meshes[l->model->nodes[part->node].mesh], &driver))
            return SN_NO_MEMORY(report);
        l->target_count += added;
    }
    if (l->target_count == before)
        sn_warn_doubtful(report, "%s: it does not differ from the model, so it gets no morph target",
                         members[0]->sculpt.name);
    for (int i = 0; i < count; i++) {
        members[i]->learnt = true;
        sn_pool_free(l->pool, members[i]->offsets);
    }
    return read_model(l, report);
}

static sinew_status learn_all(learner *l, sinew_report *report) {
    example *members[SN_MOST_SAMPLES];
    for (int left = l->count, count; left > 0; left -= count) {
        example *first = l->examples;
        for (example *e = l->examples; e < l->examples + l->count; e++)
            first = !e->learnt && (first->learnt || e->drive_count < first->drive_count) ? e : first;
        members[0] = first;
        count = 1;
        for (example *e = first + 1; first->drive_count > 0 && e < l->examples + l->count; e++)
            if (!e->learnt && same_joints(l, e, first))
                members[count++] = e;
        SN_TRY(learn_group(l, members, count, report));
    }
    return SINEW_OK;
}

/* Plain blend shapes are not driven, so only the others can be checked by posing the model. */
static bool measure(learner *l, vec3 *offsets, sinew_fit_result *result) {
    sinew_fit_result filled = SINEW_FIT_RESULT_INIT;
    double sum = 0, count = 0;
    for (const example *e = l->examples; e < l->examples + l->count; e++) {
        if (e->sculpt.clip >= 0 && !find_offsets(l, e, offsets))
            return false;
        for (int v = 0; e->sculpt.clip >= 0 && v < l->surface.vertex_count; v++, count++) {
            float distance = v3_distance(e->shape[v], l->surface.positions[v]);
            sum += squaref(distance);
            filled.max_error = maxf(filled.max_error, distance);
        }
    }
    filled.rms_error = (float)sqrt(sum / fmax(count, 1));
    filled.diagonal = l->diagonal;
    filled.target_count = l->target_count;
    filled.reached = filled.max_error <= 1e-5f * l->diagonal;
    sized_copy(result, &filled);
    return true;
}

static sinew_status list_examples(learner *l, const sinew_shapes *shapes, sinew_report *report) {
    int posed = 0;
    for (int i = 0; i < l->count; i++) {
        example *e = &l->examples[i];
        e->shape = shapes->shapes[i];
        e->sculpt.clip = -1;
        if (l->options->sculpts.data)
            e->sculpt = *(const sinew_sculpt *)array_at(l->options->sculpts, (size_t)i, sizeof e->sculpt);
        char name[32];
        snprintf(name, sizeof name, "shape%d", i);
        if (!e->sculpt.name && !(e->sculpt.name = sn_pool_string(l->pool, name)))
            return SN_NO_MEMORY(report);
        if (e->sculpt.clip < -1 || e->sculpt.clip >= l->model->clip_count || !isfinite(e->sculpt.time))
            return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "%s: there is no clip %d, or its time is not finite",
                           e->sculpt.name, e->sculpt.clip);
        if ((posed += e->sculpt.clip >= 0) >= SN_MOST_SAMPLES)
            return SN_FAIL(report, SINEW_ERROR_LIMIT, "there are over %d posed sculpts", SN_MOST_SAMPLES - 1);
    }
    return SINEW_OK;
}

static sinew_status correct(learner *l, const sinew_shapes *shapes, sinew_fit_result *result, sinew_report *report) {
    if (!sn_frame_bind(l->model, l->pool, &l->bind))
        return SN_NO_MEMORY(report);
    SN_TRY(sn_surface_gather(l->model, &l->bind, SN_SURFACE_SCENE, l->pool, &l->surface, report));
    SN_TRY(sn_shapes_check(shapes, l->model, &l->surface, report));
    l->diagonal = v3_distance(l->surface.low, l->surface.high);
    l->count = shapes->count;
    l->examples = SN_NEW(l->pool, example, l->count);
    vec3 *offsets = SN_RAW(l->pool, vec3, l->surface.vertex_count);
    double *shares = SN_NEW(l->pool, double, 2 * l->model->node_count);
    if (l->pool->failed)
        return SN_NO_MEMORY(report);
    SN_TRY(list_examples(l, shapes, report));
    SN_TRY(read_model(l, report));
    for (int i = 0; i < l->count; i++)
        SN_TRY(study_example(l, &l->examples[i], offsets, shares, report));
    SN_TRY(tell_apart(l, report));
    SN_TRY(learn_all(l, report));
    return measure(l, offsets, result) ? SINEW_OK : SN_NO_MEMORY(report);
}

sinew_status sinew_correct(sinew_model *model, const sinew_shapes *shapes, const sinew_correct_options *options,
                           sinew_fit_result *result, sinew_report *report) {
    sinew_correct_options chosen = SINEW_CORRECT_OPTIONS_INIT;
    sized_copy(&chosen, options);
    if (!model || !shapes || chosen.joint_count < 0 || (chosen.joint_count > 0 && !chosen.joints))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model, its shapes and an array for any joints are needed");
    if (chosen.width != 0 && !(chosen.width >= 1e-3f && chosen.width <= 10))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "the width must be from 0.001 to 10 radians");
    for (int i = 0; i < chosen.joint_count; i++)
        if (chosen.joints[i] < 0 || chosen.joints[i] >= model->node_count)
            return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "there is no node %d", chosen.joints[i]);
    sn_pool pool = sn_model_scratch(model);
    learner l = {.options = &chosen, .pool = &pool};
    SN_TRY(sinew_model_clone(model, &l.model, report));
    sinew_status status = correct(&l, shapes, result, report);
    forget_model(&l);
    sn_pool_release(&pool);
    return sn_model_commit(model, l.model, status);
}
