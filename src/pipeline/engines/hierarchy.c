/* Building the engine's tree. Each slot hangs directly from its parent slot. Any other node keeps its parent, so a
 * joint that lay between two slots becomes a leaf: the model's own clips still move it, and others leave it with its
 * parent. */
#include <stdio.h>
#include <string.h>

#include "io/file.h"
#include "model/helper.h"
#include "pipeline/engines/conform.h"

typedef struct builder {
    sinew_model *model;
    const sn_slots *slots;
    const sn_convention *convention;
    sn_frame bind;
    sn_reframing to;
    int *slot_of; /* A node each; -1 for none. */
    /* Flags, a node each. */
    bool *is_joint;    /* Of a skin of this body, and stays one. */
    bool *is_holder;   /* It is, or lies above, the hips or a skinned mesh. */
    bool *in_skeleton; /* It is, or lies under, a slot in the new tree. */
    sn_pool *pool;
} builder;

static bool is_bodys_skin(const builder *b, const sn_skin *skin) {
    for (int j = 0; j < skin->joint_count; j++)
        if (b->slot_of[skin->joints[j]] >= 0)
            return true;
    return false;
}

static void mark_holders(builder *b, int node) {
    for (; node >= 0 && !b->is_holder[node]; node = b->model->nodes[node].parent)
        b->is_holder[node] = true;
}

static void mark_weighted(const sinew_model *model, const sn_node *node, bool *flags) {
    const sn_skin *skin = &model->skins[node->skin];
    const sn_mesh *mesh = &model->meshes[node->mesh];
    for (const sn_primitive *p = mesh->primitives; p != SN_PAST(mesh->primitives, mesh->primitive_count); p++)
        for (size_t k = 0; k < (size_t)p->vertex_count * p->influence_count; k++)
            if (p->weights[k] > 0 && p->joints[k] < skin->joint_count)
                flags[skin->joints[p->joints[k]]] = true;
}

/* A joint above the hips that has no slot and no weight leaves the skin, so that the engine's root is the top. */
static void mark_joints(builder *b) {
    const sinew_model *model = b->model;
    mark_holders(b, b->slots->items[b->slots->hips].node);
    for (const sn_skin *skin = model->skins; skin != SN_PAST(model->skins, model->skin_count); skin++)
        for (int j = 0, count = is_bodys_skin(b, skin) ? skin->joint_count : 0; j < count; j++)
            b->is_joint[skin->joints[j]] = !b->is_holder[skin->joints[j]] || b->slot_of[skin->joints[j]] >= 0;
    for (int node = 0; node < model->node_count; node++) {
        const sn_node *own = &model->nodes[node];
        if (own->mesh < 0 || own->skin < 0)
            continue;
        mark_holders(b, node);
        if (is_bodys_skin(b, &model->skins[own->skin]))
            mark_weighted(model, own, b->is_joint);
    }
}

static void place_slots(builder *b) {
    for (int i = 0; i < b->slots->count; i++) {
        const sn_slot *slot = &b->slots->items[i];
        transform *world = &b->to.worlds[slot->node];
        b->to.parents[slot->node] = slot->parent < 0 ? -1 : b->slots->items[slot->parent].node;
        if (!b->convention->keeps_axes)
            world->rotation = slot->rotation;
        if (slot->follows >= 0)
            *world = b->to.worlds[b->slots->items[slot->follows].node];
        if (slot->kind == SN_SLOT_ROOT) {
            world->translation = v3(0, 0, 0);
            b->to.fixed[slot->node] = slot->node >= b->slots->old_node_count;
        }
    }
}

static void place_other(builder *b, int node) {
    const sn_node *own = &b->model->nodes[node];
    bool aims = sn_node_has_camera_or_light(own);
    b->in_skeleton[node] = own->parent >= 0 && b->in_skeleton[own->parent];
    if (b->is_joint[node] && !b->in_skeleton[node]) {
        b->to.parents[node] = b->slots->items[0].node;
        b->in_skeleton[node] = true;
    }
    /* glTF ignores the place of a skinned mesh's node, and not every importer does. At the top it means one thing. */
    if (own->skin >= 0 && !b->is_joint[node] && b->in_skeleton[node]) {
        b->to.parents[node] = -1;
        b->in_skeleton[node] = false;
    }
    int parent = b->to.parents[node];
    b->to.fixed[node] = b->is_holder[node] && !b->in_skeleton[node] && (parent < 0 || b->to.fixed[parent]) &&
                        (own->mesh < 0 || own->skin >= 0) && !aims;
    if (b->to.fixed[node])
        b->to.worlds[node] = transform_identity();
    else if (b->convention->clears_rotations && !aims)
        b->to.worlds[node].rotation = quat_identity();
}

/* A helper stays its source's sibling, and starts again from the source's new rest. */
static sinew_status place_helper(builder *b, int node, sinew_report *report) {
    sn_helper helper;
    SN_TRY(sn_node_get_helper(b->model, node, &helper, report));
    int parent = b->to.parents[helper.source];
    if (parent < 0 || b->slot_of[node] >= 0 || parent == node || sn_node_is_under(b->model, parent, node)) {
        sn_node_drop_helper(b->model, node);
        sn_warn_dropped(report, "%s: a helper bone beside the top joint becomes a plain joint",
                        sn_model_label(b->model));
        return SINEW_OK;
    }
    transform above = b->to.worlds[parent];
    transform source = b->to.worlds[helper.source];
    helper.rest = quat_unit(quat_mul(quat_conjugate(above.rotation), source.rotation));
    vec3 offset = quat_unrotate(above.rotation, v3_sub(source.translation, above.translation));
    transform local = sn_helper_pose(&helper, (transform){offset, helper.rest, {1, 1, 1}});
    b->to.parents[node] = parent;
    b->to.worlds[node].translation = transform_point(above, local.translation);
    b->to.worlds[node].rotation = quat_unit(quat_mul(above.rotation, local.rotation));
    return sn_node_set_helper(b->model, node, &helper) ? SINEW_OK : SN_NO_MEMORY(report);
}

static sinew_status place_nodes(builder *b, const sn_standing *standing, sinew_report *report) {
    const sinew_model *model = b->model;
    affine about_face = affine_from_columns(v3(-1, 0, 0), v3(0, 1, 0), v3(0, 0, -1), v3(0, 0, 0));
    b->to.placement = affine_from_transform(standing->bind);
    b->to.clip_placement = affine_from_transform(standing->clips);
    if (b->convention->faces_back) {
        b->to.placement = affine_mul(&about_face, &b->to.placement);
        b->to.clip_placement = affine_mul(&about_face, &b->to.clip_placement);
    }
    for (int node = 0; node < model->node_count; node++) {
        affine world = affine_mul(&b->to.placement, &b->bind.worlds[node]);
        b->to.parents[node] = model->nodes[node].parent;
        b->to.worlds[node] = (transform){affine_origin(&world), sn_affine_to_transform(&world).rotation, {1, 1, 1}};
        b->in_skeleton[node] = b->slot_of[node] >= 0;
    }
    place_slots(b);
    for (int i = 0; i < model->node_count; i++)
        if (b->slot_of[b->bind.order[i]] < 0)
            place_other(b, b->bind.order[i]);
    for (int node = 0; node < model->node_count; node++)
        if (sn_node_is_helper(model, node))
            SN_TRY(place_helper(b, node, report));
    return SINEW_OK;
}

static void renumber_joints(sinew_model *model, int skin, const int *numbers) {
    for (const sn_node *node = model->nodes; node != model->nodes + model->node_count; node++) {
        const sn_mesh *mesh = node->skin == skin && node->mesh >= 0 ? &model->meshes[node->mesh] : NULL;
        for (int p = 0; mesh && p < mesh->primitive_count; p++) {
            uint16_t *joints = mesh->primitives[p].joints;
            for (size_t k = 0; k < (size_t)mesh->primitives[p].vertex_count * mesh->primitives[p].influence_count; k++)
                joints[k] = joints[k] < model->skins[skin].joint_count ? (uint16_t)numbers[joints[k]] : 0;
        }
    }
}

/* Importers make bones of a skin's joints, so every slot but the tips is one. Rebinding has left each skinned node a
 * mesh of its own. */
static bool update_skin(const builder *b, int index) {
    sn_skin *skin = &b->model->skins[index];
    int *numbers = SN_NEW(b->pool, int, skin->joint_count);
    int room = skin->joint_count + b->slots->count;
    if (!numbers || !SN_RESERVE(&b->model->pool, skin->joints, room) ||
        !SN_RESERVE(&b->model->pool, skin->inverse_binds, room))
        return false;
    bool listed[SN_MOST_SLOTS] = {false};
    int count = 0;
    for (int j = 0; j < skin->joint_count; j++) {
        int node = skin->joints[j];
        if (!b->is_joint[node])
            continue;
        if (b->slot_of[node] >= 0)
            listed[b->slot_of[node]] = true;
        numbers[j] = count;
        skin->joints[count] = node;
        skin->inverse_binds[count++] = skin->inverse_binds[j];
    }
    renumber_joints(b->model, index, numbers);
    for (int i = 0; i < b->slots->count; i++) {
        const sn_slot *slot = &b->slots->items[i];
        affine world = affine_from_transform(b->to.worlds[slot->node]);
        if (listed[i] || slot->kind == SN_SLOT_TIP)
            continue;
        skin->joints[count] = slot->node;
        sn_affine_invert(&world, &skin->inverse_binds[count++]);
    }
    skin->joint_count = count;
    return true;
}

/* Engines match names in any case, so a node that has the same one gives way. */
static bool give_name(const builder *b, int node, const char *stem, int side, sinew_report *report) {
    sinew_model *model = b->model;
    char name[SN_NAME_SIZE];
    sn_convention_name(b->convention, stem, side, name);
    for (int other = 0; other < model->node_count; other++) {
        sn_node *own = &model->nodes[other];
        bool stays = b->slot_of[other] < 0 || b->convention->keeps_names;
        if (other == node || !stays || !own->name || !sn_names_match(own->name, name))
            continue;
        own->name = sn_format(&model->pool, "%s_%s", own->name, own->mesh >= 0 ? "mesh" : "old");
        if (!own->name)
            return false;
        sn_warn_repaired(report, "%s: nodes that have a joint's new name get the suffix _mesh or _old",
                         sn_model_label(model));
    }
    model->nodes[node].name = sn_model_name(model, name);
    return model->nodes[node].name != NULL;
}

static bool name_nodes(const builder *b, sinew_report *report) {
    bool named = true;
    for (const sn_slot *slot = b->slots->items; named && slot < b->slots->items + b->slots->count; slot++)
        if (!b->convention->keeps_names || slot->node >= b->slots->old_node_count)
            named = give_name(b, slot->node, slot->stem, slot->side, report);
    for (int node = 0; named && !b->convention->keeps_names && node < b->model->node_count; node++) {
        sn_helper helper;
        int parent = b->model->nodes[node].parent;
        if (!sn_node_is_helper(b->model, node) || sn_node_get_helper(b->model, node, &helper, NULL) != SINEW_OK ||
            helper.kind != SN_HELPER_TWIST || b->slot_of[parent] < 0)
            continue;
        const sn_slot *bone = &b->slots->items[b->slot_of[parent]];
        char stem[SN_STEM_SIZE + sizeof "Twist"];
        snprintf(stem, sizeof stem, "%sTwist", bone->stem);
        named = give_name(b, node, stem, bone->side, report);
    }
    return named;
}

sinew_status sn_slots_apply(sinew_model *draft, const sn_slots *slots, const sn_convention *convention,
                            const sn_standing *standing, sn_pool *pool, sinew_report *report) {
    builder b = {.model = draft, .slots = slots, .convention = convention, .pool = pool};
    int count = draft->node_count;
    b.to.parents = SN_RAW(pool, int, count);
    b.to.worlds = SN_RAW(pool, transform, count);
    b.to.fixed = SN_NEW(pool, bool, count);
    b.slot_of = SN_RAW(pool, int, count);
    b.is_joint = SN_NEW(pool, bool, count);
    b.is_holder = SN_NEW(pool, bool, count);
    b.in_skeleton = SN_NEW(pool, bool, count);
    if (pool->failed || !sn_frame_bind(draft, pool, &b.bind))
        return SN_NO_MEMORY(report);
    for (int node = 0; node < count; node++)
        b.slot_of[node] = -1;
    for (int i = 0; i < slots->count; i++)
        b.slot_of[slots->items[i].node] = i;
    mark_joints(&b);
    SN_TRY(place_nodes(&b, standing, report));
    SN_TRY(sn_model_reframe(draft, &b.bind, &b.to, pool, report));
    for (int skin = 0; skin < draft->skin_count; skin++)
        if (is_bodys_skin(&b, &draft->skins[skin]) && !update_skin(&b, skin))
            return SN_NO_MEMORY(report);
    return name_nodes(&b, report) ? SINEW_OK : SN_NO_MEMORY(report);
}
