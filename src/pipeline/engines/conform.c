/* A clip made for another skeleton holds each joint's rotation against its parent. It plays right on ours when the
 * joints have the same names and parents, and when, in one and the same pose, they have the same axes. So the figure is
 * first posed as the engine's own skeleton stands, and then each joint is given that skeleton's axes. The trunk, the
 * collar bones and the feet are not aimed: their shape is the figure's build, which every clip then keeps. */
#include "pipeline/engines/conform.h"

#include <assert.h>
#include <sinew/figure.h>
#include <sinew/rest_pose.h>

#include "base/sized.h"
#include "model/ik_bones.h"
#include "model/rebind.h"
#include "model/resize.h"
#include "model/strip.h"

#define LEAST_DETAIL 0.25f /* Of the generated person, whose mesh only shows retargeting where the soles are. */

static sinew_status check_humanoid(const sinew_model *model, const sinew_roles *roles, const sn_convention *convention,
                                   sinew_report *report) {
    static const int pairs[] = {SN_ARMS, SN_LEGS};
    const char *label = sn_model_label(model);
    if (sinew_roles_body(roles) != SINEW_BODY_HUMANOID)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: only a humanoid can have %s, and %s", label, convention->label,
                       model->skin_count == 0 ? "this has no rig; `sinew rig` makes one"
                                              : "this has no upright trunk with two arms and two legs");
    if (sn_roles_joint(roles, SN_HEAD) < 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: %s needs a Head, and no joint is that", label,
                       convention->label);
    for (int i = 0; i < SN_COUNT(pairs); i++) {
        for (int joint = SN_UPPER; joint <= SN_END; joint++) {
            for (int side = 0; side < 2; side++) {
                int role = role_limb(pairs[i] + side, joint);
                if (sn_roles_joint(roles, role) < 0)
                    return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: %s needs a %s, and no joint is that", label,
                                   convention->label, sn_role_name(role));
            }
        }
    }
    int count;
    const sinew_role *list = sinew_roles_list(roles, &count);
    for (int i = 0; i < count; i++)
        for (int k = 0; k < i; k++)
            if (list[i].joint == list[k].joint)
                return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: one joint cannot be both %s and %s", label, list[k].name,
                               list[i].name);
    return SINEW_OK;
}

/* The turn that points a finger's bone as the engine's points, after `turn`. Both are in the standing figure's axes. */
static quat aim_finger(const sn_slots *slots, const sn_slot *slot, const sn_frame *bind, quat standing, vec3 aim,
                       quat turn) {
    vec3 from = affine_origin(&bind->worlds[slot->node]);
    vec3 bone = quat_rotate(standing, v3_sub(affine_origin(&bind->worlds[slots->items[slot->next].node]), from));
    return v3_length2(bone) > 0 ? quat_mul(quat_between(quat_rotate(turn, bone), aim), turn) : turn;
}

/* Finds each slot's axes, and its rigid move from the T pose into the engine's rest pose. */
static void pose_slots(sn_slots *slots, const sn_convention *convention, const sn_frame *bind, quat standing,
                       transform *moves) {
    /* A slot each: its axes in the T pose, the engine's turn from there, and that turn with a finger's aim. */
    struct posing {
        quat axes, lowering, turn;
    } posings[SN_MOST_SLOTS];
    for (int i = 0; i < slots->count; i++) {
        sn_slot *slot = &slots->items[i];
        int above = slot->follows >= 0 ? slot->follows : slot->parent;
        struct posing own = above < 0 ? (struct posing){{0, 0, 0, 1}, {0, 0, 0, 1}, {0, 0, 0, 1}} : posings[above];
        quat rest;
        sn_convention_axes(convention, convention->t_pose, slot->stem, slot->side, &own.axes);
        if (sn_convention_axes(convention, convention->rest_pose, slot->stem, slot->side, &rest)) {
            own.lowering = quat_mul(rest, quat_conjugate(own.axes));
            own.turn = own.lowering;
        }
        if ((slot->kind == SN_SLOT_FINGER || slot->kind == SN_SLOT_THUMB) && slot->next >= 0) {
            vec3 aim = slot->kind == SN_SLOT_THUMB ? convention->thumb : v3(1, 0, 0);
            aim.x *= slot->side == SN_RIGHT ? -1 : 1;
            own.turn = aim_finger(slots, slot, bind, standing, quat_rotate(own.lowering, aim), own.turn);
        }
        posings[i] = own;
        slot->rotation = quat_unit(quat_mul(own.lowering, own.axes));

        vec3 place = affine_origin(&bind->worlds[slot->node]);
        vec3 pivot = above < 0 ? place : transform_point(moves[slots->items[above].node], place);
        quat turn = quat_unit(quat_mul(quat_conjugate(standing), quat_mul(own.turn, standing)));
        moves[slot->node] = (transform){v3_sub(pivot, quat_rotate(turn, place)), turn, {1, 1, 1}};
    }
}

static sinew_status take_rest_pose(sinew_model *draft, sn_slots *slots, const sn_convention *convention, quat standing,
                                   sn_pool *pool, sinew_report *report) {
    sn_frame bind;
    transform *moves = SN_NEW(pool, transform, draft->node_count);
    bool *in_slot = SN_NEW(pool, bool, draft->node_count);
    if (pool->failed || !sn_frame_bind(draft, pool, &bind))
        return SN_NO_MEMORY(report);
    pose_slots(slots, convention, &bind, standing, moves);
    for (int i = 0; i < slots->count; i++)
        in_slot[slots->items[i].node] = true;
    for (int i = 0; i < draft->node_count; i++) {
        int node = bind.order[i];
        int parent = draft->nodes[node].parent;
        if (!in_slot[node])
            moves[node] = parent < 0 ? transform_identity() : moves[parent];
    }
    return sn_model_rebind(draft, &bind, moves, pool, report);
}

static sinew_status conform_body(sinew_model *draft, const sn_convention *convention, const sinew_roles *roles,
                                 float height, sn_slots *slots, sn_pool *pool, sinew_report *report) {
    SN_TRY(check_humanoid(draft, roles, convention, report));
    sinew_rest_pose_options t_pose = SINEW_REST_POSE_OPTIONS_INIT;
    t_pose.roles = roles;
    SN_TRY(sinew_model_set_rest_pose(draft, &t_pose, report));
    sn_frame bind;
    sn_standing standing;
    if (!sn_frame_bind(draft, pool, &bind))
        return SN_NO_MEMORY(report);
    SN_TRY(sn_find_standing(draft, &bind, roles, height, pool, &standing, report));
    if (!sn_slots_fill(draft, &bind, roles, convention, &standing, slots))
        return SN_NO_MEMORY(report);
    SN_TRY(take_rest_pose(draft, slots, convention, standing.bind.rotation, pool, report));
    SN_TRY(sn_slots_apply(draft, slots, convention, &standing, pool, report));
    for (int clip = 0; convention->mannequin && clip < draft->clip_count; clip++)
        SN_TRY(sn_ik_bones_drive(draft, clip, report));
    return SINEW_OK;
}

static sinew_status retarget_clips(sinew_model *person, const sinew_model *motion, const sinew_roles *roles,
                                   sinew_report *report) {
    sinew_retarget_options options = SINEW_RETARGET_OPTIONS_INIT;
    options.source_roles = roles;
    options.most_clearing = 0;
    person->origin = sn_pool_string(&person->pool, sn_model_label(motion));
    if (!person->origin)
        return SN_NO_MEMORY(report);
    for (options.clip = 0; options.clip < motion->clip_count; options.clip++)
        SN_TRY(sinew_retarget(person, motion, &options, NULL, report));
    /* The mesh, whose node is the last, has done its work. */
    assert(person->nodes[person->node_count - 1].mesh >= 0);
    sn_model_drop_meshes(person);
    person->node_count--;
    return SINEW_OK;
}

/* A capture's rest pose may be no pose, in any unit and with other axes than its frames. Retargeting knows them all. */
static sinew_status become_person(sinew_model *draft, const sinew_roles *roles, sinew_report *report) {
    sinew_figure_options options = {sizeof options, SINEW_FIGURE_HUMAN, LEAST_DETAIL, true, &draft->pool.allocator};
    sinew_model *person;
    SN_TRY(sinew_figure_create(&options, &person, report));
    return sn_model_commit(draft, person, retarget_clips(person, draft, roles, report));
}

sinew_status sn_conform(sinew_model *draft, const sn_convention *convention, const sinew_roles *roles, float height,
                        sn_slots *slots, sinew_report *report) {
    if (draft->mesh_count == 0 && draft->clip_count > 0) {
        SN_TRY(become_person(draft, roles, report));
        roles = NULL;
    }
    sinew_roles *found = NULL;
    if (!roles)
        SN_TRY(sinew_roles_from_model(draft, NULL, &found, report));
    sn_pool pool = sn_model_scratch(draft);
    sinew_status status = conform_body(draft, convention, found ? found : roles, height, slots, &pool, report);
    sn_pool_release(&pool);
    sinew_roles_destroy(found);
    return status;
}

static sinew_status conform_or_resize(sinew_model *draft, const sinew_conform_options *options, sinew_report *report) {
    if (options->engine != SINEW_FOR_NONE) {
        sn_convention convention = sn_convention_of(options->engine);
        sn_slots slots;
        return sn_conform(draft, &convention, options->roles, options->height, &slots, report);
    }
    sn_pool pool = sn_model_scratch(draft);
    sinew_status status = sn_model_resize(draft, options->height, &pool, report);
    sn_pool_release(&pool);
    return status;
}

sinew_status sinew_model_conform(sinew_model *model, const sinew_conform_options *given, sinew_report *report) {
    sinew_conform_options options = SINEW_CONFORM_OPTIONS_INIT;
    sized_copy(&options, given);
    if (!model || (unsigned)options.engine > SINEW_FOR_VRM || !(options.height >= 0) || !isfinite(options.height))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "a model, an engine that this release knows and a height of 0 or more are needed");
    if (options.engine == SINEW_FOR_NONE && options.height == 0)
        return SINEW_OK;
    sinew_model *draft;
    SN_TRY(sinew_model_clone(model, &draft, report));
    return sn_model_commit(model, draft, conform_or_resize(draft, &options, report));
}
