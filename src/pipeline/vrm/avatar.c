/* A humanoid as a VRM 1.0 avatar, and the repair of a VRM of either version. */
#include "io/file.h"
#include "pipeline/engines/conform.h"
#include "pipeline/vrm/vrm.h"

/* A gaze of up to 90 degrees turns the eyes by up to 10, as in the specification's example. */
#define WIDEST_GAZE 90.0f
#define EYE_TURN 10.0f
/* Without eye bones, the viewpoint lies this far above the head's joint, as a share of that joint's height. */
#define EYE_LEVEL 0.04f

static bool write_table(sinew_model *model, const sn_slots *slots, const sn_convention *convention) {
    for (const sn_slot *slot = slots->items; slot < slots->items + slots->count; slot++) {
        char name[SN_NAME_SIZE];
        sn_convention_name(convention, slot->stem, slot->side, name);
        if (slot->kind != SN_SLOT_ROOT && slot->kind != SN_SLOT_TIP && !sn_vrm_set_bone(model, name, slot->node))
            return false;
    }
    return true;
}

static sinew_status conform(sinew_model *draft, sn_vrm_kind kind, sn_slots *slots, sinew_report *report) {
    sn_convention convention = sn_convention_of(SINEW_FOR_VRM);
    convention.label = "the skeleton of a VRM avatar";
    convention.keeps_names = true;
    /* Version 1 allows rest rotations, and its constraints may rely on them. */
    convention.keeps_axes = kind == SN_VRM_1;
    convention.clears_rotations = kind != SN_VRM_1;
    convention.needs_chest = kind == SN_VRM_0;
    convention.faces_back = kind == SN_VRM_0;
    SN_TRY(sn_conform(draft, &convention, NULL, 0, slots, report));
    if (kind == SN_VRM_NONE && !sn_vrm_start(draft, SN_VRM_1))
        return SN_NO_MEMORY(report);
    return write_table(draft, slots, &convention) ? SINEW_OK : SN_NO_MEMORY(report);
}

/* The eyes' bones move the gaze, or else the expressions that look aside do. */
static bool add_look_at(sinew_model *model, sn_pool *pool) {
    int eyes[2] = {sn_vrm_find_bone(model, "leftEye"), sn_vrm_find_bone(model, "rightEye")};
    bool by_bones = eyes[0] >= 0 && eyes[1] >= 0;
    if (!by_bones && !sn_vrm_has_preset(model, "lookLeft"))
        return true;
    sn_frame frame;
    if (!sn_frame_make(model, pool, &frame))
        return false;
    vec3 head = affine_origin(&frame.worlds[sn_vrm_find_bone(model, "head")]);
    sn_vrm_look_at look_at = {by_bones, v3(0, EYE_LEVEL * head.y, 0), WIDEST_GAZE, by_bones ? EYE_TURN : 1};
    if (by_bones) {
        vec3 between = v3_lerp(affine_origin(&frame.worlds[eyes[0]]), affine_origin(&frame.worlds[eyes[1]]), 0.5f);
        look_at.offset = v3_sub(between, head);
    }
    return sn_vrm_set_look_at(model, &look_at);
}

static sinew_status create(sinew_model *draft, const char *path, sn_pool *pool, sinew_report *report) {
    if (draft->mesh_count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: a VRM avatar needs a mesh; motion alone is saved as .vrma",
                       sn_model_label(draft));
    sn_slots slots;
    SN_TRY(conform(draft, SN_VRM_NONE, &slots, report));
    const char *title = sn_model_name(draft, sn_path_stem(pool, path));
    if (!title || !sn_vrm_add_meta(draft, *title ? title : "Avatar") || !sn_vrm_add_expressions(draft, pool) ||
        !add_look_at(draft, pool))
        return SN_NO_MEMORY(report);
    return SINEW_OK;
}

/* As after `sinew decompose`, whose new bones are no humanoid's. Nothing can repair that. */
static bool has_lost_its_skin(const sinew_model *model) {
    int hips = sn_vrm_find_bone(model, "hips");
    for (const sn_skin *skin = model->skins; skin != SN_PAST(model->skins, model->skin_count); skin++)
        for (int j = 0; j < skin->joint_count; j++)
            if (sn_node_is_under(model, skin->joints[j], hips))
                return false;
    return hips >= 0 && model->skin_count > 0;
}

static sinew_status repair(sinew_model *draft, sn_vrm_kind kind, const char *path, sinew_report *report) {
    if (has_lost_its_skin(draft))
        sn_warn_doubtful(report, "%s: its VRM humanoid no longer moves any skin, so it is of no use as an avatar",
                         path);
    const char *fault;
    SN_TRY(sn_vrm_find_fault(draft, &fault, report));
    if (!fault)
        return SINEW_OK;
    sn_slots slots;
    SN_TRY(conform(draft, kind, &slots, report));
    sn_warn_repaired(report, "%s: its skeleton is brought back to VRM's rules, as %s", path, fault);
    int head = sn_vrm_find_bone(draft, "head");
    int viewpoint = sn_vrm_viewpoint(draft);
    if (viewpoint >= 0 && !sn_node_is_under(draft, viewpoint, head) && !sn_vrm_set_viewpoint(draft, head))
        return SN_NO_MEMORY(report);
    return SINEW_OK;
}

static sinew_status make_avatar(sinew_model *draft, const char *path, const sinew_save_options *options, sn_pool *pool,
                                sinew_report *report) {
    sn_vrm_kind kind = sn_vrm_kind_of(draft);
    bool is_new = kind != SN_VRM_0 && kind != SN_VRM_1;
    SN_TRY(is_new ? create(draft, path, pool, report) : repair(draft, kind, path, report));
    const char *title = sn_model_name(draft, options->title);
    const char *author = sn_model_name(draft, options->author);
    if (draft->pool.failed || !sn_vrm_set_credits(draft, title, author))
        return SN_NO_MEMORY(report);
    if (is_new && !options->author)
        sn_warn_missing(report, "%s: a VRM names its author, and this one says \"Unknown\"; --author gives one", path);
    if (kind != SN_VRM_0)
        return sn_vrm_add_spring_bones(draft, path, pool, report);
    if (sn_model_has_springs(draft))
        sn_warn_dropped(report, "%s: it stays a VRM 0.x, so other programs do not see Sinew's springs", path);
    return SINEW_OK;
}

sinew_status sn_vrm_make_avatar(sinew_model *draft, const char *path, const sinew_save_options *options,
                                sinew_report *report) {
    if ((options->title && !*options->title) || (options->author && !*options->author))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "%s: a VRM's title and author cannot be empty", path);
    sn_pool pool = sn_model_scratch(draft);
    sinew_status status = make_avatar(draft, path, options, &pool, report);
    sn_pool_release(&pool);
    return status;
}
