#include "pipeline/rig_finish.h"

#include <sinew/motion.h>

#include "base/sized.h"
#include "weights/cut/base.h"
#include "weights/edit/shape_faults.h"
#include "weights/extra/extra_bones.h"
#include "weights/pin_names.h"

typedef struct pin_list {
    sinew_bind_pin *pins;
    int count;
} pin_list;

static void add_pin(pin_list *list, sn_pool *pool, const sinew_bind_pin *given, const char *selection) {
    sinew_bind_pin pin = SINEW_BIND_PIN_INIT;
    pin.selection = selection;
    sized_copy(&pin, given);
    if (SN_RESERVE(pool, list->pins, list->count + 1))
        list->pins[list->count++] = pin;
}

/* Vertices that are pinned by number are found before any cut changes the numbers. */
static sinew_status read_bind_options(const sinew_model *model, const sinew_rig_options *options, sn_pool *pool,
                                      sinew_bind_options *bind, sinew_report *report) {
    *bind = (sinew_bind_options)SINEW_BIND_OPTIONS_INIT;
    sized_copy(bind, options->bind);
    if (bind->locked_joint_count || bind->excluded_joint_count)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "joints that do not exist yet cannot be locked or excluded");
    bind->job = bind->job ? bind->job : options->job;
    bind->cut = options->finish & SINEW_RIG_NO_CUT ? SINEW_CUT_NOTHING : SINEW_CUT_BRIDGES;
    pin_list list = {NULL, 0};
    for (int i = 0; i < options->rigid_count; i++)
        add_pin(&list, pool, NULL, options->rigid[i] ? options->rigid[i] : "");
    for (int i = 0; bind->pins && i < bind->pin_count; i++)
        add_pin(&list, pool, (const sinew_bind_pin *)((const char *)bind->pins + (size_t)i * bind->pins->size), NULL);
    bind->pins = list.pins;
    bind->pin_count = list.count;
    return pool->failed ? SN_NO_MEMORY(report) : sn_pins_resolve_numbers(model, bind, pool, report);
}

/* Two wide, flat feet that touch have the shape of a base. The rigger's network, where it has looked, knows better. */
static bool may_have_base(const sinew_armature *armature) {
    static const float LEAST_BASE = 0.02f; /* A share of the surface. */
    float share = 0;
    for (int s = 0; armature->part_samples && s < SN_PART_SAMPLES; s++)
        share += armature->part_samples[s].chances[SN_PART_BASE] / SN_PART_SAMPLES;
    return !armature->part_samples || share > LEAST_BASE;
}

/* The foot of a lamp or of a plant is part of it. */
static sinew_status cut_base(sinew_armature *armature, sinew_model *draft, const sinew_rig_options *options,
                             sn_pool *pool, sn_base *base, sinew_report *report) {
    bool drops = options->finish & SINEW_RIG_DROP_BASE;
    bool creature = armature->kind != SINEW_TEMPLATE_SHAPE && armature->kind != SINEW_TEMPLATE_CHAIN;
    if (drops || (creature && may_have_base(armature) && !(options->finish & SINEW_RIG_NO_CUT)))
        SN_TRY(sn_base_take_out(draft, armature->up, pool, base, report));
    if (base->mesh_count == 0) {
        if (drops)
            sn_warn_missing(report, "%s: no base is dropped, as none was found", sn_model_label(draft));
        return SINEW_OK;
    }
    if (!drops) {
        sn_warn_repaired(report, "%s: the base that it stands on is cut off, and left without a skin",
                         sn_model_label(draft));
        return sn_base_show(draft, base) ? SINEW_OK : SN_NO_MEMORY(report);
    }
    sn_warn_dropped(report, "%s: the base that it stands on is removed", sn_model_label(draft));
    vec3 *root = &armature->joints[0].position;
    if (!armature->joints[0].deforms)
        *root = v3_madd(*root, armature->up, maxf(base->top - v3_dot(*root, armature->up), 0));
    return SINEW_OK;
}

static void unskin_base(sinew_model *draft, const sn_base *base) {
    for (const sn_base_mesh *each = base->meshes; each != SN_PAST(base->meshes, base->mesh_count); each++) {
        sn_node *node = &draft->nodes[each->node];
        node->skin = -1;
        sn_mesh_drop_weights(&draft->meshes[node->mesh]);
    }
}

typedef struct axes {
    vec3 up, forward;
} axes;

static sinew_status bind_with_extra_bones(sn_binding *binding, void *context) {
    const axes *stance = context;
    SN_TRY(sn_bind_by_method(binding, NULL));
    return sn_add_extra_bones(binding, stance->up, stance->forward);
}

/* A pin may name its joint by the role that it plays, whatever names the skeleton was given. */
static sinew_status find_pinned_joints(const sinew_model *draft, sn_pool *pool, sinew_bind_options *bind,
                                       sinew_report *report) {
    pin_list list = {NULL, 0};
    for (int i = 0; i < bind->pin_count; i++) {
        sinew_bind_pin pin = bind->pins[i];
        int node = pin.joint_name ? sinew_model_find_joint(draft, pin.joint_name) : -1;
        if (node >= 0) {
            pin.joint = node;
            pin.joint_name = NULL;
        }
        add_pin(&list, pool, &pin, NULL);
    }
    bind->pins = list.pins;
    return pool->failed ? SN_NO_MEMORY(report) : SINEW_OK;
}

/* `nodes` has each joint's node, and is used up. */
static sinew_status bind_skin(const sinew_armature *armature, sinew_model *draft, const sinew_rig_options *options,
                              sinew_bind_options *bind, int *nodes, sinew_report *report) {
    bind->excluded_joints = nodes;
    for (int j = 0; j < armature->joint_count; j++)
        if (!armature->joints[j].deforms && sn_armature_main_child(armature, j) >= 0)
            nodes[bind->excluded_joint_count++] = nodes[j];
    axes stance = options->keep_placement ? (axes){armature->up, armature->forward} : (axes){{0, 1, 0}, {0, 0, 1}};
    return sn_bind_with(draft, bind,
                        options->finish & SINEW_RIG_EXTRA_BONES ? bind_with_extra_bones : sn_bind_by_method, &stance,
                        report);
}

/* A rig that cannot take the pose is still of use, so that is only a warning. */
static sinew_status take_rest_pose(const sinew_armature *armature, sinew_model *draft, const sinew_rig_options *options,
                                   sinew_report *report) {
    sinew_rest_pose_options rest = SINEW_REST_POSE_OPTIONS_INIT;
    rest.pose = options->rest_pose;
    bool person = sn_template_is_person(armature->kind) || armature->kind == SINEW_TEMPLATE_CUSTOM;
    if (rest.pose == SINEW_REST_KEEP)
        return SINEW_OK;
    sinew_status status = person ? sinew_model_set_rest_pose(draft, &rest, report) : SINEW_ERROR_INPUT;
    if (status != SINEW_ERROR_INPUT)
        return status;
    sn_warn(report, "%s: it keeps its stance, as only a humanoid has a T pose or an A pose", sn_model_label(draft));
    return SINEW_OK;
}

sinew_status sn_rig_finish(sinew_armature *armature, sinew_model *draft, const sinew_rig_options *options,
                           sn_pool *pool, sinew_report *report) {
    uint64_t both = SINEW_RIG_NO_CUT | SINEW_RIG_DROP_BASE;
    if (options->finish > (both | SINEW_RIG_EXTRA_BONES) || (options->finish & both) == both)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "a finishing flag is unknown, or a base is to be dropped without a cut");
    sinew_bind_options bind;
    sn_base base = {0};
    int *nodes = SN_NEW(pool, int, armature->joint_count);
    SN_TRY(read_bind_options(draft, options, pool, &bind, report));
    SN_TRY(cut_base(armature, draft, options, pool, &base, report));
    /* The fit has measured this very scene, unless a base has been cut off since. */
    const sn_height_range *span = armature->has_span && base.mesh_count == 0 ? &armature->span : NULL;
    SN_TRY(sn_armature_attach(armature, draft, options, span, nodes, report));
    if (!(options->finish & SINEW_RIG_DROP_BASE))
        unskin_base(draft, &base);
    SN_TRY(find_pinned_joints(draft, pool, &bind, report));
    SN_TRY(bind_skin(armature, draft, options, &bind, nodes, report));
    for (const sn_base_mesh *each = base.meshes; each != SN_PAST(base.meshes, base.mesh_count); each++)
        if (!each->whole && !sn_mesh_drop_unused(&draft->meshes[draft->nodes[each->source].mesh], pool))
            return SN_NO_MEMORY(report);
    SN_TRY(sn_warn_of_shape_faults(draft, report));
    return take_rest_pose(armature, draft, options, report);
}
