/* An item on a rigged model: a child of one joint, or clothing with the body's weights. */
#include <sinew/attach.h>
#include <sinew/motion.h>
#include <sinew/weights_edit.h>

#include "base/sized.h"
#include "model/merge.h"
#include "model/strip.h"
#include "model/subtree.h"
#include "motion/roles/roles.h"

/* Of the model's size. */
#define AT_JOINT 0.06f   /* An item this near to its joint may have been modelled there. */
#define OFF_ORIGIN 0.02f /* One that is this far from its own origin was. */
#define LARGEST_ITEM 3   /* Times as large, and times as small. Past these, the item's unit is likely another. */
#define SMALLEST_ITEM 300

/* Where a hand closes round a grip, in lengths of the hand. */
#define GRIP_ALONG 0.5f
#define GRIP_OFF_PALM 0.15f

#define HAT_DEPTH 0.35f /* How far a hat comes down over the crown, against the head's width. */

typedef struct dressing {
    sinew_model *model; /* A draft. */
    sinew_model *item;  /* A copy, whose shown meshes are moved into the model's world space. */
    const sinew_attach_options *options;
    sn_frame bind;
    sn_surface body;
    sinew_roles *roles;
    bool *shown; /* A flag a node of the item: it shows a mesh. */
    sn_pool *pool;
    sinew_report *report;
} dressing;

static int role(const dressing *d, int which) { return sn_roles_joint(d->roles, which); }
static vec3 place_of(const dressing *d, int node) { return affine_origin(&d->bind.worlds[node]); }

static void move_item(const dressing *d, transform by) {
    affine map = affine_from_transform(by);
    for (int i = 0; i < d->item->node_count; i++)
        if (d->shown[i])
            sn_mesh_transform(&d->item->meshes[d->item->nodes[i].mesh], &map);
}

/* Bakes the item's transforms into its meshes, and takes its rig away. */
static sinew_status flatten_item(dressing *d) {
    sinew_model *item = d->item;
    sn_frame frame;
    int *users = sn_model_mesh_users(item, d->pool);
    int count = 0;
    d->shown = sn_model_shown_nodes(item, d->pool);
    if (!users || !d->shown || !sn_frame_bind(item, d->pool, &frame))
        return SN_NO_MEMORY(d->report);
    if (item->skin_count > 0 || item->clip_count > 0)
        sn_warn_dropped(d->report, "%s: its own skeleton and clips are left out", sn_model_label(item));
    for (int i = 0; i < item->node_count; i++) {
        sn_node *node = &item->nodes[i];
        const affine *map = node->skin >= 0 ? &frame.placements[node->skin] : &frame.worlds[i];
        node->local = transform_identity();
        if (d->shown[i] && sn_node_has_camera_or_light(node))
            sn_warn_dropped(d->report, "%s: its cameras and lights are left out", sn_model_label(item));
        if (!(d->shown[i] &= node->mesh >= 0))
            continue;
        if (sn_node_own_mesh(item, i, users) < 0)
            return SN_NO_MEMORY(d->report);
        sn_mesh *mesh = &item->meshes[node->mesh];
        sn_mesh_transform(mesh, map);
        sn_mesh_drop_weights(mesh);
        count++;
    }
    sn_model_drop_skins(item);
    return count > 0 ? SINEW_OK
                     : SN_FAIL(d->report, SINEW_ERROR_INPUT, "%s: it has no mesh to attach", sn_model_label(item));
}

/* How the figure stands, as a turn from +Y up and +Z forward. */
static quat find_facing(const dressing *d) {
    int left = role(d, role_limb(SN_LEGS + SN_LEFT, SN_UPPER));
    int right = role(d, role_limb(SN_LEGS + SN_RIGHT, SN_UPPER));
    vec3 up = v3(0, 1, 0);
    vec3 across = v3(1, 0, 0);
    if (left >= 0 && right >= 0)
        across = v3_unit_or(v3_reject(v3_sub(place_of(d, left), place_of(d, right)), up), across);
    return sn_quat_from_axes(across, up, v3_cross(across, up));
}

/* The box of the skin that a joint and those below it carry, in the axes of `turn`, about the joint. */
static bool measure_flesh(const dressing *d, int joint, quat turn, vec3 *low, vec3 *high) {
    bool *flags = SN_NEW(d->pool, bool, d->model->node_count);
    float *shares = SN_RAW(d->pool, float, d->body.vertex_count);
    *low = *high = v3(0, 0, 0);
    if (!flags || !shares)
        return false;
    flags[joint] = true;
    sn_flag_descendants(d->model, &d->bind, flags);
    sn_surface_carried(d->model, &d->body, flags, shares);
    for (int v = 0; v < d->body.vertex_count; v++) {
        vec3 point = quat_unrotate(turn, v3_sub(d->body.positions[v], place_of(d, joint)));
        *low = shares[v] > 0.5f ? v3_min(*low, point) : *low;
        *high = shares[v] > 0.5f ? v3_max(*high, point) : *high;
    }
    return true;
}

/* A grip's +Y runs from the little finger to the thumb, and its +Z along the fingers, where a blade's edge points. */
static bool find_grip(const dressing *d, int hand, int side, transform *grip) {
    int index = role(d, role_finger(side, SN_INDEX, 0));
    int middle = role(d, role_finger(side, SN_MIDDLE, 0));
    int little = role(d, role_finger(side, SN_LITTLE, 0));
    int forearm = role(d, role_limb(SN_ARMS + side, SN_LOWER));
    vec3 wrist = place_of(d, hand);
    vec3 forward = quat_rotate(grip->rotation, v3(0, 0, 1));
    vec3 along = v3_unit_or(middle >= 0 ? v3_sub(place_of(d, middle), wrist)
                                        : v3_sub(wrist, place_of(d, forearm < 0 ? hand : forearm)),
                            v3(0, -1, 0));
    vec3 thumb = index >= 0 && little >= 0 ? v3_sub(place_of(d, index), place_of(d, little)) : forward;
    thumb = v3_unit_or(v3_reject(v3_madd(v3_unit(thumb), v3(0, 1, 0), 0.01f), along), v3_unit(v3_perpendicular(along)));
    grip->rotation = sn_quat_from_axes(v3_cross(thumb, along), thumb, along);
    vec3 low, high;
    if (!measure_flesh(d, hand, grip->rotation, &low, &high))
        return false;
    /* The palm of a left hand faces the grip's -X. */
    grip->translation =
        v3_add(wrist, quat_rotate(grip->rotation, v3((side == SN_LEFT ? -GRIP_OFF_PALM : GRIP_OFF_PALM) * high.z, 0,
                                                     GRIP_ALONG * high.z)));
    return true;
}

static float distance_to_box(vec3 point, const sn_surface *box) {
    return v3_distance(point, v3_max(box->low, v3_min(box->high, point)));
}

static sinew_status bring_to_joint(const dressing *d, int joint) {
    sn_frame frame;
    sn_surface item;
    if (!sn_frame_bind(d->item, d->pool, &frame))
        return SN_NO_MEMORY(d->report);
    SN_TRY(sn_surface_gather(d->item, &frame, SN_SURFACE_SCENE, d->pool, &item, d->report));
    float size = v3_largest(v3_sub(d->body.high, d->body.low));
    float length = v3_largest(v3_sub(item.high, item.low));
    if (length > LARGEST_ITEM * size || length < size / SMALLEST_ITEM)
        sn_warn_doubtful(d->report, "%s: it is %s than %s; if its unit differs, give it a scale",
                         sn_model_label(d->item), length > size ? "far larger" : "far smaller",
                         sn_model_label(d->model));
    transform seat = {place_of(d, joint), find_facing(d), {1, 1, 1}};
    vec3 low;
    vec3 high;
    vec3 origin = v3(0, 0, 0);
    for (int side = 0; side < 2; side++)
        if (joint == role(d, role_limb(SN_ARMS + side, SN_END)) && !find_grip(d, joint, side, &seat))
            return SN_NO_MEMORY(d->report);
    if (joint == role(d, SN_HEAD)) {
        if (!measure_flesh(d, joint, seat.rotation, &low, &high))
            return SN_NO_MEMORY(d->report);
        origin = v3((item.low.x + item.high.x) / 2, item.low.y, (item.low.z + item.high.z) / 2);
        float sunk = minf(HAT_DEPTH * (high.x - low.x), 0.5f * (item.high.y - item.low.y));
        seat.translation = transform_point(seat, v3((low.x + high.x) / 2, high.y - sunk, (low.z + high.z) / 2));
    }
    float gap = minf(distance_to_box(seat.translation, &item), distance_to_box(place_of(d, joint), &item));
    if (gap < AT_JOINT * size && distance_to_box(v3(0, 0, 0), &item) > OFF_ORIGIN * size)
        return SINEW_OK;
    seat.translation = transform_point(seat, v3_neg(origin));
    move_item(d, seat);
    return SINEW_OK;
}

/* The model's joint for each of those that the transfer copied into the item, which follow the bind frame's order. */
static int *list_joints(const dressing *d, int *count) {
    bool *is_joint = SN_NEW(d->pool, bool, d->model->node_count);
    int *joints = SN_RAW(d->pool, int, d->model->node_count);
    if (!is_joint || !joints)
        return NULL;
    for (const sn_skin *skin = d->model->skins; skin != SN_PAST(d->model->skins, d->model->skin_count); skin++)
        for (int j = 0; j < skin->joint_count; j++)
            is_joint[skin->joints[j]] = true;
    *count = 0;
    for (int i = 0; i < d->model->node_count; i++)
        if (is_joint[d->bind.order[i]])
            joints[(*count)++] = d->bind.order[i];
    return joints;
}

/* Moves the item's weights to a skin of the model that has every joint, or to a new one. Returns it, or -1. */
static int share_skin(const dressing *d, affine *to_mesh) {
    sinew_model *model = d->model;
    int count;
    int *joints = list_joints(d, &count);
    int *slots = SN_NEW(d->pool, int, model->node_count);
    int chosen = 0;
    if (!joints || !slots)
        return -1;
    while (chosen < model->skin_count && model->skins[chosen].joint_count != count)
        chosen++;
    *to_mesh = affine_identity();
    if (chosen < model->skin_count)
        sn_affine_invert(&d->bind.placements[chosen], to_mesh);
    else if (!sn_model_new_skin(model, model->skins[0].name, count))
        return -1;
    else
        for (int j = 0; j < count; j++) {
            model->skins[chosen].joints[j] = joints[j];
            model->skins[chosen].inverse_binds[j] = d->item->skins[0].inverse_binds[j];
        }
    for (int j = 0; j < count; j++)
        slots[model->skins[chosen].joints[j]] = j;
    for (int i = 0; i < d->item->node_count; i++) {
        const sn_mesh *mesh = d->item->nodes[i].skin >= 0 ? &d->item->meshes[d->item->nodes[i].mesh] : NULL;
        for (int p = 0; mesh && p < mesh->primitive_count; p++) {
            const sn_primitive *own = &mesh->primitives[p];
            for (size_t k = 0; k < (size_t)own->vertex_count * (size_t)own->influence_count; k++)
                own->joints[k] = own->weights[k] > 0 ? (uint16_t)slots[joints[own->joints[k]]] : 0;
        }
    }
    return chosen;
}

/* `node_count` is the item's, before the transfer added joints to it. */
static sinew_status add_meshes(const dressing *d, int node_count, int parent, int skin, const affine *to_mesh) {
    int first_material = sn_model_import_materials(d->model, d->item);
    bool dropped = false;
    for (int i = 0; i < node_count; i++) {
        const sn_node *source = &d->item->nodes[i];
        if (!d->shown[i])
            continue;
        int mesh =
            first_material < 0 ? -1 : sn_model_import_mesh(d->model, d->item, source->mesh, first_material, &dropped);
        const char *name = source->name && sinew_model_find_node(d->model, source->name) < 0 ? source->name : "Item";
        sn_node *node = mesh < 0 ? NULL : sn_model_new_node(d->model, name, parent);
        if (!node)
            return SN_NO_MEMORY(d->report);
        node->mesh = mesh;
        node->skin = skin;
        node->morph_weights = SN_COPY(&d->model->pool, source->morph_weights, d->model->meshes[mesh].target_count);
        sn_mesh_transform(&d->model->meshes[mesh], to_mesh);
        if (!sn_mesh_is_finite(&d->model->meshes[mesh]))
            return SN_FAIL(d->report, SINEW_ERROR_INPUT, "%s: its placement takes it past the range of a float",
                           sn_model_label(d->item));
    }
    if (dropped)
        sn_warn_dropped(d->report, "%s: the extensions of its meshes are left out", sn_model_label(d->item));
    return d->model->pool.failed ? SN_NO_MEMORY(d->report) : SINEW_OK;
}

static sinew_status attach_item(dressing *d) {
    const sinew_attach_options *options = d->options;
    int joint = options->joint ? sinew_model_find_joint(d->model, options->joint) : -1;
    int node_count = d->item->node_count;
    int skin = -1;
    if (options->joint && joint < 0)
        return SN_FAIL(d->report, SINEW_ERROR_INPUT, "%s: no joint is named \"%s\", or plays that part",
                       sn_model_label(d->model), options->joint);
    if (!sn_frame_bind(d->model, d->pool, &d->bind))
        return SN_NO_MEMORY(d->report);
    SN_TRY(sn_surface_gather(d->model, &d->bind, SN_SURFACE_SCENE, d->pool, &d->body, d->report));
    SN_TRY(flatten_item(d));
    move_item(d,
              (transform){{0, 0, 0}, quat_unit(options->rotation), v3(options->scale, options->scale, options->scale)});
    if (joint >= 0 && !options->keep_placement) {
        SN_TRY(sinew_roles_from_model(d->model, NULL, &d->roles, d->report));
        SN_TRY(bring_to_joint(d, joint));
    }
    move_item(d, (transform){options->offset, quat_identity(), {1, 1, 1}});
    affine to_mesh;
    if (joint >= 0 && !sn_affine_invert(&d->bind.worlds[joint], &to_mesh))
        return SN_FAIL(d->report, SINEW_ERROR_INPUT, "%s: the joint \"%s\" is scaled to nothing",
                       sn_model_label(d->model), options->joint);
    if (joint < 0) {
        sinew_transfer_options transfer = {sizeof transfer, options->max_influences, options->job};
        SN_TRY(sinew_transfer_weights(d->item, d->model, &transfer, d->report));
        if ((skin = share_skin(d, &to_mesh)) < 0)
            return SN_NO_MEMORY(d->report);
    }
    return add_meshes(d, node_count, joint, skin, &to_mesh);
}

sinew_status sinew_model_attach(sinew_model *model, const sinew_model *item, const sinew_attach_options *given,
                                sinew_report *report) {
    sinew_attach_options options = SINEW_ATTACH_OPTIONS_INIT;
    sized_copy(&options, given);
    if (!model || !item)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model and an item are needed");
    float norm = quat_dot(options.rotation, options.rotation);
    if (!(options.scale > 0 && isfinite(options.scale) && norm > 0 && isfinite(norm) && v3_is_finite(options.offset)))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "the scale must be over 0, and the rotation and the offset finite");
    sn_pool pool = sn_model_scratch(model);
    dressing d = {.options = &options, .pool = &pool, .report = report};
    sinew_status status = sinew_model_clone(item, &d.item, report);
    if (status == SINEW_OK)
        status = sinew_model_clone(model, &d.model, report);
    if (status == SINEW_OK)
        status = sn_model_commit(model, d.model, attach_item(&d));
    sinew_roles_destroy(d.roles);
    sinew_model_destroy(d.item);
    sn_pool_release(&pool);
    return status;
}
