/* Putting an armature into a model: the scene is placed on the floor, its old rig goes, the joints become nodes, and
 * each mesh gets a skin that is yet to be weighted. */
#include "model/frame.h"
#include "model/helper.h"
#include "model/strip.h"
#include "rig/armature.h"
#include "rig/bake.h"

#include <stdio.h>
#include <string.h>

typedef struct attachment {
    const sinew_armature *armature;
    sinew_model *model;
    sn_pool *pool;
    sn_frame frame;
    transform placement; /* Its scale is even. */
    sinew_report *report;
} attachment;

static void warn_of_size(const attachment *a, float height) {
    static const float DOLL = 0.1f, GIANT = 12; /* In metres. A person outside these is likely in another unit. */
    if (!sn_template_is_person(a->armature->kind) || (height > DOLL && height < GIANT))
        return;
    /* In whole units, as a float would be spelt by the locale. */
    sn_warn_doubtful(a->report, "%s: the figure is about %d %s tall; rig it with a height in metres to scale it",
                     sn_model_label(a->model), (int)minf(height < 1 ? height * 1000 + 0.5f : height + 0.5f, 1e9f),
                     height < 1 ? "mm" : "m");
}

/* A skeleton from another file may be in another unit, or about another origin. */
static void warn_if_astray(const attachment *a, const sn_surface *surface) {
    static const float FAR_OUTSIDE = 0.5f; /* Of the diagonal of the scene's box, from that box. */
    float size = v3_distance(surface->low, surface->high);
    int count = 0, outside = 0;
    for (const sn_joint *joint = a->armature->joints; joint != SN_PAST(a->armature->joints, a->armature->joint_count);
         joint++) {
        vec3 nearest = v3_min(surface->high, v3_max(surface->low, joint->position));
        count += joint->deforms;
        outside += joint->deforms && v3_distance(nearest, joint->position) > FAR_OUTSIDE * size;
    }
    if (2 * outside > count)
        sn_warn_doubtful(a->report,
                         "%s: %d of the skeleton's %d joints lie far outside it; are they in one place, at one scale?",
                         sn_model_label(a->model), outside, count);
}

static sn_height_range measure_span(const sn_surface *surface, vec3 up) {
    sn_volume_input mesh = {.positions = surface->positions,
                            .triangles = (const uint32_t(*)[3])surface->triangles,
                            .vertex_count = surface->vertex_count,
                            .triangle_count = surface->triangle_count};
    sn_kept kept = sn_find_debris(&mesh);
    return sn_kept_span(&mesh, &kept, up);
}

static sinew_status find_placement(attachment *a, const sinew_rig_options *options, const sn_height_range *known) {
    const sinew_armature *armature = a->armature;
    sn_surface surface;
    SN_TRY(sn_surface_gather(a->model, &a->frame, SN_SURFACE_SCENE, a->pool, &surface, a->report));
    if (!surface.vertex_count)
        return SN_FAIL(a->report, SINEW_ERROR_INPUT, "%s: the scene has no mesh", sn_model_label(a->model));
    warn_if_astray(a, &surface);
    sn_height_range span = known ? *known : measure_span(&surface, armature->up);
    sn_pool_free(a->pool, surface.positions);
    sn_pool_free(a->pool, surface.triangles);
    float scale = options->height > 0 ? options->height / (span.top - span.floor) : 1;
    if (!isfinite(scale))
        return SN_FAIL(a->report, SINEW_ERROR_INPUT, "%s: it is flat, and cannot be given a height",
                       sn_model_label(a->model));
    if (options->height == 0)
        warn_of_size(a, span.top - span.floor);
    a->placement = (transform){{0, 0, 0}, quat_identity(), {scale, scale, scale}};
    if (!options->keep_placement) {
        vec3 root = armature->joints[0].position, left = v3_cross(armature->up, armature->forward);
        root = v3_madd(root, armature->up, span.floor - v3_dot(root, armature->up));
        a->placement.rotation = quat_conjugate(sn_quat_from_axes(left, armature->up, armature->forward));
        a->placement.translation = v3_neg(transform_point(a->placement, root));
    }
    return SINEW_OK;
}

/* A mesh named "Head" must not be taken for the joint. */
static bool rename_namesakes(attachment *a) {
    const char *old_name = NULL, *new_name = NULL;
    int count = 0;
    for (int i = 0; i < a->model->node_count; i++) {
        sn_node *node = &a->model->nodes[i];
        if (sinew_armature_find(a->armature, node->name) < 0)
            continue;
        size_t size = strlen(node->name) + sizeof "_mesh";
        char *name = SN_NEW(&a->model->pool, char, size);
        if (!name)
            return false;
        snprintf(name, size, "%s_%s", node->name, node->mesh >= 0 ? "mesh" : "old");
        if (count++ == 0) {
            old_name = node->name;
            new_name = name;
        }
        node->name = name;
    }
    if (count == 1)
        sn_warn_repaired(a->report, "%s: the node \"%s\" is renamed \"%s\", as a joint has its name",
                         sn_model_label(a->model), old_name, new_name);
    else if (count > 1)
        sn_warn_repaired(a->report, "%s: %d nodes are renamed, such as \"%s\" to \"%s\", as joints have their names",
                         sn_model_label(a->model), count, old_name, new_name);
    return true;
}

/* The skin has the joints that deform and all above them, so that an engine takes the root for a bone too. */
static bool add_joints(attachment *a, int *nodes, int *first_deforming) {
    const sinew_armature *armature = a->armature;
    int count = armature->joint_count, skinned = 0, roots = 0, holder = -1;
    bool *in_skin = SN_NEW(a->pool, bool, count);
    transform *worlds = SN_NEW(a->pool, transform, count);
    if (a->pool->failed)
        return false;
    for (int j = count - 1; j >= 0; j--) {
        const sn_joint *joint = &armature->joints[j];
        in_skin[j] |= joint->deforms;
        skinned += in_skin[j];
        roots += joint->parent < 0;
        if (joint->parent >= 0)
            in_skin[joint->parent] |= in_skin[j];
    }
    if (roots > 1) {
        holder = a->model->node_count;
        if (!sn_model_new_node(a->model, "Armature", -1))
            return false;
    }
    sn_skin *skin = sn_model_new_skin(a->model, "Armature", skinned);
    for (int j = 0, slot = 0; skin && j < count; j++) {
        const sn_joint *joint = &armature->joints[j];
        worlds[j] = (transform){transform_point(a->placement, joint->position),
                                quat_unit(quat_mul(a->placement.rotation, sn_armature_rotation(armature, j))),
                                {1, 1, 1}};
        nodes[j] = a->model->node_count;
        sn_node *node = sn_model_new_node(a->model, joint->name, joint->parent < 0 ? holder : nodes[joint->parent]);
        if (!node)
            return false;
        transform above = joint->parent < 0 ? transform_identity() : worlds[joint->parent];
        node->local.translation = quat_unrotate(above.rotation, v3_sub(worlds[j].translation, above.translation));
        node->local.rotation = quat_unit(quat_mul(quat_conjugate(above.rotation), worlds[j].rotation));
        if (joint->deforms && *first_deforming < 0)
            *first_deforming = slot;
        if (in_skin[j]) {
            affine world = affine_from_transform(worlds[j]);
            sn_affine_invert(&world, &skin->inverse_binds[slot]);
            skin->joints[slot++] = nodes[j];
        }
    }
    return skin != NULL;
}

/* One that has been moved off its bone, or turned on it, is an ordinary joint. */
static bool drive_twist_bones(const attachment *a, const int *nodes) {
    static const float MOST_OFFSET = 1e-3f, LEAST_SHARE = 0.01f, MOST_SHARE = 0.99f; /* Of the bone's length. */
    static const float MOST_TURN = 2e-3f;                                            /* In radians. */
    for (int j = 0; j < a->armature->joint_count; j++) {
        const sn_joint *joint = &a->armature->joints[j];
        int main_child = joint->twists && joint->parent >= 0 ? sn_armature_main_child(a->armature, joint->parent) : -1;
        if (main_child < 0)
            continue;
        transform own = a->model->nodes[nodes[j]].local, source = a->model->nodes[nodes[main_child]].local;
        sn_helper helper = {nodes[main_child], SN_HELPER_TWIST,
                            segment_parameter(own.translation, v3(0, 0, 0), source.translation), source.rotation};
        float off = v3_distance(own.translation, v3_scale(source.translation, helper.share));
        bool on_bone = off < MOST_OFFSET * v3_length(source.translation) && quat_angle(own.rotation) < MOST_TURN;
        if (on_bone && helper.share > LEAST_SHARE && helper.share < MOST_SHARE &&
            !sn_node_set_helper(a->model, nodes[j], &helper))
            return false;
    }
    return true;
}

static bool skin_meshes(attachment *a, int joint) {
    sinew_model *model = a->model;
    const bool *shown = sn_model_shown_nodes(model, a->pool);
    for (int i = 0; shown && i < model->node_count; i++) {
        if (model->nodes[i].mesh < 0 || !shown[i])
            continue;
        model->nodes[i].skin = 0;
        const sn_mesh *mesh = &model->meshes[model->nodes[i].mesh];
        for (sn_primitive *p = mesh->primitives; p != SN_PAST(mesh->primitives, mesh->primitive_count); p++) {
            p->joints = SN_RAW(&model->pool, uint16_t, p->vertex_count);
            p->weights = SN_RAW(&model->pool, float, p->vertex_count);
            if (!p->joints || !p->weights)
                return false;
            p->influence_count = 1;
            for (int v = 0; v < p->vertex_count; v++) {
                p->joints[v] = (uint16_t)joint;
                p->weights[v] = 1;
            }
        }
    }
    return shown != NULL;
}

static bool has_deforming_joint(const sinew_armature *armature) {
    for (int j = 0; j < armature->joint_count; j++) {
        if (armature->joints[j].deforms)
            return true;
    }
    return false;
}

static sinew_status attach(attachment *a, const sinew_rig_options *options, const sn_height_range *span, int *nodes) {
    sinew_model *model = a->model;
    if (!has_deforming_joint(a->armature))
        return SN_FAIL(a->report, SINEW_ERROR_INPUT, "the skeleton has no joint that deforms");
    bool *flattened = SN_NEW(a->pool, bool, model->node_count);
    nodes = nodes ? nodes : SN_NEW(a->pool, int, a->armature->joint_count);
    if (a->pool->failed || !sn_frame_bind(model, a->pool, &a->frame))
        return SN_NO_MEMORY(a->report);
    SN_TRY(find_placement(a, options, span));
    SN_TRY(sn_bake_transforms(model, &a->frame, a->placement, a->pool, flattened, a->report));
    if (model->skin_count)
        sn_model_drop_setups(model, a->report);
    const char **names = SN_NEW(a->pool, const char *, model->node_count);
    if (!names || !sn_model_strip_rig(model, flattened, a->pool))
        return SN_NO_MEMORY(a->report);
    sn_succession succession = {a->armature, nodes, names, model->node_count};
    for (int i = 0; i < model->node_count; i++)
        names[i] = model->nodes[i].name;
    int first_deforming = -1;
    if (!rename_namesakes(a) || !add_joints(a, nodes, &first_deforming) || !drive_twist_bones(a, nodes) ||
        !skin_meshes(a, first_deforming))
        return SN_NO_MEMORY(a->report);
    sn_vrm_follow(model, &succession, a->report);
    return SINEW_OK;
}

sinew_status sn_armature_attach(const sinew_armature *armature, sinew_model *draft, const sinew_rig_options *options,
                                const sn_height_range *span, int *nodes, sinew_report *report) {
    sn_pool pool = sn_model_scratch(draft);
    attachment a = {.armature = armature, .model = draft, .pool = &pool, .report = report};
    sinew_status status = attach(&a, options, span, nodes);
    sn_pool_release(&pool);
    return status;
}

sinew_status sinew_armature_attach(const sinew_armature *armature, sinew_model *model, const sinew_rig_options *given,
                                   sinew_report *report) {
    if (!armature || !model)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "an armature and a model are needed");
    sinew_rig_options options;
    SN_TRY(sn_rig_options_read(given, &options, report));
    SN_TRY(sn_rig_check_bare(model, &options, report));
    sinew_model *draft;
    SN_TRY(sinew_model_clone(model, &draft, report));
    return sn_model_commit(model, draft, sn_armature_attach(armature, draft, &options, NULL, NULL, report));
}
