/* Spring bones in a model: choosing them, and fitting colliders. */
#include <sinew/to_runtime.h>
#include <string.h>

#include "anatomy/traits.h"
#include "base/sized.h"
#include "model/helper.h"
#include "model/secondary.h"
#include "simulate/setup.h"

#define TIP_REACH 1.5f           /* A last bone's length, over the distance to the centre of its flesh. */
#define SPRING_RADIUS_SHARE 0.5f /* Of the radius of its flesh. */
#define COLLIDER_GAP_SHARE 0.95f /* Of the distance to a spring's tip at rest, which a capsule may fill. */
#define THINNEST_COLLIDER 0.015f /* Of the body's size. A thinner capsule is left out. */

static sinew_status make_springs(const sinew_model *model, const sn_spring_set *set, sinew_springs **springs,
                                 sinew_report *report) {
    sinew_skeleton *skeleton;
    SN_TRY(sinew_model_to_skeleton(model, &skeleton, report));
    sinew_springs_desc desc = {sizeof desc,       set->spring_count,   set->collider_count,
                               {set->springs, 0}, {set->colliders, 0}, &model->pool.allocator};
    sinew_status status = sinew_springs_create(skeleton, &desc, springs, report);
    if (status == SINEW_ERROR_INPUT)
        sn_report_prefix(report, "%s: " SN_SPRINGS_EXTENSION, sn_model_label(model));
    sinew_skeleton_destroy(skeleton);
    return status;
}

sinew_status sinew_springs_from_model(const sinew_model *model, sinew_springs **springs, sinew_report *report) {
    if (!model || !springs)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model and a place for its springs are needed");
    *springs = NULL;
    sn_pool pool = sn_model_scratch(model);
    sn_spring_set set;
    sinew_status status = sn_springs_read(model, 0, &pool, &set, report);
    if (status == SINEW_OK && set.spring_count > 0)
        status = make_springs(model, &set, springs, report);
    sn_pool_release(&pool);
    return status;
}

/* The flesh that a joint carries, in the joint's space. */
typedef struct flesh {
    affine from_world;
    vec3 centre, tail;
    float mass, radius;
    int children;
} flesh;

static void add_flesh(const sn_skinned_body *body, flesh *fleshes, bool radii) {
    for (const sn_part *part = body->surface.parts; part != SN_PAST(body->surface.parts, body->surface.part_count);
         part++)
        for (int v = 0; v < part->vertex_count; v++)
            for (int slot = 0, node; slot < skinned_body_slots(body, part); slot++) {
                float weight = squaref(sn_skinned_body_weight(body, part, v, slot, &node));
                flesh *f = &fleshes[node];
                vec3 p = affine_point(&f->from_world, body->surface.positions[part->first_vertex + v]);
                if (!radii) {
                    f->centre = v3_madd(f->centre, p, weight);
                    f->mass += weight;
                } else if (weight > 0)
                    f->radius += weight / f->mass * v3_distance(p, segment_nearest(p, v3(0, 0, 0), f->tail));
            }
}

/* A bone runs to the middle of its children, or else through the middle of its flesh, or else on as it came. */
static void measure_flesh(const sn_skinned_body *body, flesh *fleshes) {
    const sinew_model *model = body->model;
    for (int node = 0; node < model->node_count; node++) {
        int parent = model->nodes[node].parent;
        sn_affine_invert(&body->bind.worlds[node], &fleshes[node].from_world);
        if (parent >= 0 && model->nodes[node].mesh < 0) {
            fleshes[parent].tail = v3_add(fleshes[parent].tail, body->bind.locals[node].translation);
            fleshes[parent].children++;
        }
    }
    add_flesh(body, fleshes, false);
    for (int node = 0; node < model->node_count; node++) {
        flesh *f = &fleshes[node];
        f->tail = v3_scale(f->tail, 1 / (float)maxi(f->children, 1));
        if (v3_length2(f->tail) == 0 && f->mass > 0)
            f->tail = v3_scale(f->centre, TIP_REACH / f->mass);
        if (v3_length2(f->tail) == 0 && f->children == 0 && model->nodes[node].mesh >= 0)
            f->tail = quat_unrotate(body->bind.locals[node].rotation, body->bind.locals[node].translation);
    }
    add_flesh(body, fleshes, true);
}

/* A capsule is made thinner where a spring would rest inside it. */
static void fit_colliders(const sn_skinned_body *body, const flesh *fleshes, const bool *swings, sn_spring_set *set) {
    float size = v3_largest(v3_sub(body->surface.high, body->surface.low));
    for (int node = 0; node < body->model->node_count; node++) {
        const flesh *f = &fleshes[node];
        const affine *world = &body->bind.worlds[node];
        float scale = cbrtf(fabsf(affine_determinant(world))), radius = f->radius;
        bool has_one = false;
        for (int i = 0; i < set->collider_count; i++)
            has_one |= set->colliders[i].joint == node;
        for (const sinew_spring *s = set->springs; s != SN_PAST(set->springs, set->spring_count); s++) {
            const affine *own = &body->bind.worlds[s->joint];
            vec3 p = affine_point(&f->from_world, affine_point(own, s->tail));
            float clearance = s->radius * cbrtf(fabsf(affine_determinant(own))) / scale;
            radius =
                minf(radius, COLLIDER_GAP_SHARE * v3_distance(p, segment_nearest(p, v3(0, 0, 0), f->tail)) - clearance);
        }
        if (!swings[node] && !has_one && f->mass > 0 && radius * scale > THINNEST_COLLIDER * size)
            set->colliders[set->collider_count++] = (sinew_collider){node, v3(0, 0, 0), f->tail, radius};
    }
}

static void choose_springs(const sn_skinned_body *body, const flesh *fleshes, const sinew_spring_options *options,
                           bool *chosen, sn_spring_set *set) {
    const sinew_model *model = body->model;
    for (int i = 0; i < options->chain_count; i++)
        chosen[options->chains[i]] = true;
    for (int i = 0; i < model->node_count; i++) {
        int node = body->bind.order[i], parent = model->nodes[node].parent, at = 0;
        const flesh *f = &fleshes[node];
        /* Some exporters call the tip of every bone its tail: those carry nothing. */
        if (options->chain_count == 0 && f->mass > 0)
            chosen[node] = sn_name_has_trait(model->nodes[node].name, SN_TRAIT_SWINGS);
        chosen[node] |= parent >= 0 && chosen[parent];
        if (!chosen[node] || sn_node_is_helper(model, node) || !(v3_length2(f->tail) > 0) || !v3_is_finite(f->tail))
            continue;
        while (at < set->spring_count && set->springs[at].joint != node)
            at++;
        set->spring_count = maxi(set->spring_count, at + 1);
        set->springs[at] = (sinew_spring){node,
                                          f->tail,
                                          options->frequency,
                                          options->damping,
                                          options->sag,
                                          SPRING_RADIUS_SHARE * f->radius,
                                          options->max_angle};
    }
}

static sinew_status add_springs(sinew_model *model, const sinew_spring_options *options, sn_pool *pool,
                                sinew_report *report) {
    sn_spring_set set;
    sn_skinned_body body;
    SN_TRY(sn_springs_read(model, model->node_count + options->collider_count, pool, &set, report));
    SN_TRY(sn_skinned_body_make(model, pool, &body, report));
    flesh *fleshes = SN_NEW(pool, flesh, model->node_count);
    bool *swings = SN_NEW(pool, bool, model->node_count);
    if (pool->failed)
        return SN_NO_MEMORY(report);
    measure_flesh(&body, fleshes);
    choose_springs(&body, fleshes, options, swings, &set);
    if (set.spring_count == 0 && options->chain_count > 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: the chains have no length, and move no vertex",
                       sn_model_label(model));
    if (set.spring_count == 0)
        return SINEW_OK;

    /* What swings now cannot be a collider any more: it would push itself. */
    int kept = 0;
    for (int i = 0; i < set.spring_count; i++)
        swings[set.springs[i].joint] = true;
    for (int i = 0; i < set.collider_count; i++)
        if (!swings[set.colliders[i].joint])
            set.colliders[kept++] = set.colliders[i];
    set.collider_count = kept;
    for (int i = 0; i < options->collider_count; i++)
        set.colliders[set.collider_count++] =
            *(const sinew_collider *)array_at(options->colliders, (size_t)i, sizeof(sinew_collider));
    if (options->fit_colliders)
        fit_colliders(&body, fleshes, swings, &set);

    sinew_springs *checked;
    SN_TRY(make_springs(model, &set, &checked, report));
    sinew_springs_destroy(checked);
    return sn_springs_write(model, &set, report);
}

sinew_status sinew_model_add_springs(sinew_model *model, const sinew_spring_options *options, sinew_report *report) {
    sinew_spring_options chosen = SINEW_SPRING_OPTIONS_INIT;
    sized_copy(&chosen, options);
    if (!model || chosen.chain_count < 0 || (chosen.chain_count > 0 && !chosen.chains) || chosen.collider_count < 0 ||
        (chosen.collider_count > 0 && !chosen.colliders.data))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model is needed, and an array for each count");
    for (int i = 0; i < chosen.chain_count; i++)
        if (chosen.chains[i] < 0 || chosen.chains[i] >= model->node_count)
            return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "chain %d: there is no node %d", i, chosen.chains[i]);
    sn_pool pool = sn_model_scratch(model);
    sinew_status status = add_springs(model, &chosen, &pool, report);
    sn_pool_release(&pool);
    return status;
}
