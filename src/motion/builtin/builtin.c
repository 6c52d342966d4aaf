#include "motion/builtin/builtin.h"

#include <string.h>

#include "model/frame.h"
#include "motion/builtin/puppet.h"
#include "motion/keys.h"
#include "motion/roles/roles.h"

#define RATE 30.0f

/* Metres. Beyond these sizes of a limb, the model's unit is likely no metre. */
#define SHORTEST_LIMB 0.02f
#define LONGEST_LIMB 8
/* Times the move's own duration. Beyond these bounds a clip is hard to follow. */
#define QUICKEST_PACE 0.65f
#define SLOWEST_PACE 1.6f
#define SAME_PACE 0.08f /* A pace this near to 1 is 1, so that bodies of nearly one size keep in step. */

/* The moves of a body: its plan's, and what its wings add or change. */
typedef struct repertoire {
    sn_move_set own, wings;
} repertoire;

static repertoire repertoire_for(sinew_template plan, bool legs, bool forelegs, bool wings) {
    sn_move_set walker = forelegs && plan != SINEW_TEMPLATE_BIPED ? SN_MOVES_QUADRUPED : SN_MOVES_BIPED;
    switch (plan) {
    case SINEW_TEMPLATE_HUMANOID: return (repertoire){SN_MOVES_HUMANOID, SN_MOVE_SETS};
    case SINEW_TEMPLATE_QUADRUPED:
    case SINEW_TEMPLATE_BIPED: return (repertoire){walker, SN_MOVE_SETS};
    case SINEW_TEMPLATE_DRAGON: return (repertoire){walker, SN_MOVES_WINGS};
    case SINEW_TEMPLATE_BIRD: return (repertoire){legs ? SN_MOVES_BIRD : SN_MOVES_LEGLESS_BIRD, SN_MOVES_WINGS};
    case SINEW_TEMPLATE_ARTHROPOD:
        return (repertoire){SN_MOVES_ARTHROPOD, wings ? SN_MOVES_INSECT_WINGS : SN_MOVE_SETS};
    case SINEW_TEMPLATE_FISH: return (repertoire){SN_MOVES_FISH, SN_MOVE_SETS};
    case SINEW_TEMPLATE_SERPENT: return (repertoire){SN_MOVES_SERPENT, SN_MOVE_SETS};
    default: return (repertoire){SN_MOVE_SETS, SN_MOVE_SETS};
    }
}

static repertoire repertoire_of(const sinew_roles *roles) {
    const sn_layout *layout = roles->layout;
    return repertoire_for(layout->plan, layout_has(layout, SN_CHAIN_LEG), layout_has(layout, SN_CHAIN_FORELEG),
                          layout_has(layout, SN_CHAIN_WING));
}

static bool set_has(sn_move_set set, const char *name) {
    const char *listed;
    for (int i = 0; set < SN_MOVE_SETS && (listed = sn_move_name(set, i, NULL)); i++)
        if (strcmp(listed, name) == 0)
            return true;
    return false;
}

/* SN_MOVE_SETS for none. A body without a plan is tried as a person, and retargeting names the joints that it lacks. */
static sn_move_set set_with(const sinew_roles *roles, const char *name) {
    repertoire moves = repertoire_of(roles);
    if (set_has(moves.wings, name))
        return moves.wings;
    if (set_has(moves.own, name))
        return moves.own;
    bool person = roles->body == SINEW_BODY_HUMANOID || roles->simple || moves.own == SN_MOVE_SETS;
    return person && set_has(SN_MOVES_HUMANOID, name) ? SN_MOVES_HUMANOID : SN_MOVE_SETS;
}

bool sn_builtin_suits(const sinew_roles *roles, const char *name) { return set_with(roles, name) < SN_MOVE_SETS; }

bool sn_builtin_exists(const char *name) {
    for (int set = 0; set < SN_MOVE_SETS; set++)
        if (set_has((sn_move_set)set, name))
            return true;
    return false;
}

static const char *name_at(repertoire moves, int index, bool *loops) {
    const char *name;
    for (int i = 0; moves.own < SN_MOVE_SETS && (name = sn_move_name(moves.own, i, loops)); i++)
        if (index-- == 0)
            return name;
    for (int i = 0; moves.wings < SN_MOVE_SETS && (name = sn_move_name(moves.wings, i, loops)); i++)
        if (!set_has(moves.own, name) && index-- == 0)
            return name;
    return NULL;
}

const char *sinew_roles_builtin_clip(const sinew_roles *roles, int index, bool *loops) {
    return roles ? name_at(repertoire_of(roles), index, loops) : NULL;
}

const char *sinew_plan_builtin_clip(sinew_template plan, int index, bool *loops) {
    const sn_body_plan *found = sn_body_plan_of(plan);
    return found ? name_at(repertoire_for(found->moves_as, true, true, false), index, loops) : NULL;
}

static sn_move_set set_of_body(sinew_body body) {
    return body == SINEW_BODY_HUMANOID    ? SN_MOVES_HUMANOID
           : body == SINEW_BODY_QUADRUPED ? SN_MOVES_QUADRUPED
                                          : SN_MOVE_SETS;
}

const char *sinew_builtin_clip_name(sinew_body body, int index) {
    return set_of_body(body) < SN_MOVE_SETS ? sn_move_name(set_of_body(body), index, NULL) : NULL;
}

float sn_pendulum_pace(float length, float usual) {
    bool in_metres = length > SHORTEST_LIMB && length < LONGEST_LIMB;
    float pace = in_metres ? clampf(sqrtf(length / usual), QUICKEST_PACE, SLOWEST_PACE) : 1;
    return fabsf(pace - 1) < SAME_PACE ? 1 : pace;
}

static bool perform_person(const char *name, float speed, float pace, sn_move *move, sinew_model *model) {
    sn_puppet puppet = {0};
    int nodes[SN_PUPPET_JOINTS];
    sn_puppet_build_person(&puppet);
    if (!sn_move_load(SN_MOVES_HUMANOID, name, move) || !sn_puppet_add_to(&puppet, model, nodes))
        return false;
    sn_move_hasten(move, speed);
    move->seconds *= move->has_gait ? pace : 1;
    int steps = (int)lroundf(move->seconds * RATE);
    float step = steps < SN_FEWEST_STEPS ? move->seconds / SN_FEWEST_STEPS : 1 / RATE;
    steps = maxi(steps, SN_FEWEST_STEPS);
    sn_animation *clip = sn_model_new_clip(model, name);
    for (int node = 0; clip && node < model->node_count; node++)
        sn_clip_new_channel(model, clip, node, SINEW_ROTATION, SINEW_LINEAR, steps + 1);
    if (model->pool.failed || !clip ||
        !sn_clip_new_channel(model, clip, nodes[SN_HIPS], SINEW_TRANSLATION, SINEW_LINEAR, steps + 1))
        return false;
    sn_channel *travel = &clip->channels[model->node_count];
    for (int key = 0; key <= steps; key++) {
        sn_person_pose(&puppet, move, (float)key / (float)steps);
        travel->times[key] = (float)((double)key * step);
        v3_store(travel->values + 3 * (size_t)key, v3_add(puppet.rest[SN_HIPS], puppet.hips));
        for (int joint = 0; joint < SN_PUPPET_JOINTS; joint++) {
            if (nodes[joint] < 0)
                continue;
            quat turn = quat_align(quat_unit(puppet.turns[joint]), quat_identity());
            clip->channels[nodes[joint]].times[key] = travel->times[key];
            memcpy(clip->channels[nodes[joint]].values + 4 * (size_t)key, &turn, sizeof turn);
        }
    }
    return true;
}

static sinew_status make_person(const char *name, float speed, float pace, sinew_model *model, sinew_report *report) {
    sn_move *move = SN_RAW(&model->pool, sn_move, 1);
    bool made = move && perform_person(name, speed, pace, move, model);
    sn_pool_free(&model->pool, move);
    return made ? SINEW_OK : SN_NO_MEMORY(report);
}

static sinew_status make_dog(const char *name, sinew_model *model, sinew_report *report) {
    sn_puppet puppet = {0};
    int nodes[SN_PUPPET_JOINTS];
    sn_puppet_build_dog(&puppet);
    if (!sn_puppet_add_to(&puppet, model, nodes))
        return SN_NO_MEMORY(report);
    sinew_roles *roles;
    SN_TRY(sinew_roles_from_model(model, NULL, &roles, report));
    sinew_retarget_options options = SINEW_RETARGET_OPTIONS_INIT;
    options.name = name;
    options.target_roles = roles;
    sinew_status status = sn_builtin_perform(model, name, 1, &options, NULL, report);
    sinew_roles_destroy(roles);
    return status;
}

static sinew_status make_puppet(sinew_body body, const char *name, float speed, float pace,
                                const sinew_allocator *allocator, sinew_model **model, sinew_report *report) {
    SN_TRY(sinew_model_create(allocator, model, report));
    (*model)->built_in = true;
    (*model)->origin = sn_pool_string(&(*model)->pool, name);
    sinew_status status = !(*model)->origin             ? SN_NO_MEMORY(report)
                          : body == SINEW_BODY_HUMANOID ? make_person(name, speed, pace, *model, report)
                                                        : make_dog(name, *model, report);
    if (status != SINEW_OK) {
        sinew_model_destroy(*model);
        *model = NULL;
    }
    return status;
}

sinew_status sinew_builtin_clip_create(sinew_body body, const char *name, const sinew_allocator *allocator,
                                       sinew_model **model, sinew_report *report) {
    if (model)
        *model = NULL;
    if (!name || !model)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a built-in clip needs a name and a place for the model");
    if (!set_has(set_of_body(body), name))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "there is no built-in clip \"%s\" for this body", name);
    return make_puppet(body, name, 1, 1, allocator, model, report);
}

sinew_status sn_builtin_source(const sinew_model *model, const sinew_roles *roles, const char *name, float speed,
                               sinew_model **source, sinew_report *report) {
    *source = NULL;
    if (set_with(roles, name) != SN_MOVES_HUMANOID)
        return SINEW_OK;
    sn_pool pool = sn_model_scratch(model);
    sn_frame bind;
    bool made = sn_frame_bind(model, &pool, &bind);
    const int *leg = &roles->joints[role_limb(SN_LEGS, SN_UPPER)];
    float length = 0;
    for (int k = SN_UPPER; made && k < SN_END && leg[k] >= 0 && leg[k + 1] >= 0; k++)
        length += v3_distance(affine_origin(&bind.worlds[leg[k]]), affine_origin(&bind.worlds[leg[k + 1]]));
    sn_pool_release(&pool);
    if (!made)
        return SN_NO_MEMORY(report);
    return make_puppet(SINEW_BODY_HUMANOID, name, speed, sn_pendulum_pace(length, SN_PUPPET_LEG),
                       &model->pool.allocator, source, report);
}

typedef struct performance {
    const char *name;
    float speed;
} performance;

static sinew_status perform(sn_retargeting *job, const void *given) {
    const performance *wanted = given;
    sn_move *move = SN_RAW(&job->pool, sn_move, 1);
    if (!move || !sn_move_load(set_with(job->options.target_roles, wanted->name), wanted->name, move))
        return SN_NO_MEMORY(job->report);
    move->mirrored ^= job->options.mirror;
    return sn_creature_perform(job, move, wanted->speed);
}

sinew_status sn_builtin_perform(sinew_model *model, const char *name, float speed,
                                const sinew_retarget_options *options, sinew_retarget_result *result,
                                sinew_report *report) {
    performance wanted = {name, speed};
    return sn_retargeting_run(model, NULL, options, perform, &wanted, result, report);
}
