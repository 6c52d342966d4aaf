/* A node's new space is fixed in its old one by a constant map C, so that in any frame
 *
 *     new world = placement * old world * C.
 *
 * The inverse of C carries all that was measured in the old space: inverse bind matrices, rigid meshes and colliders.
 */
#include "model/reframe.h"

#include "model/drivers.h"
#include "model/json.h"
#include "model/rekey.h"

#define SAME_MAP 1e-6f /* In each column. A node whose space changes by less keeps its channels. */

typedef struct reframer {
    sinew_model old; /* The draft as it was: it has its own nodes, and shares the rest. */
    const sn_reframing *to;
    affine *new_to_old, *old_to_new; /* C and its inverse, a node each. */
    int *rekeyed, rekeyed_count;
} reframer;

static bool is_identity(const affine *map) {
    affine identity = affine_identity();
    for (int c = 0; c < 4; c++)
        if (v3_distance(affine_column(map, c), affine_column(&identity, c)) > SAME_MAP)
            return false;
    return true;
}

static bool keeps_moving_parent(const reframer *r, int node) {
    int parent = r->to->parents[node];
    return parent >= 0 && parent == r->old.nodes[node].parent && !r->to->fixed[parent];
}

/* Under the same parent no world matrix is inverted, so a node that is hidden by a scale of zero keeps its place. */
static transform new_local(const reframer *r, const sn_frame *frame, const affine *placement, int node) {
    int parent = r->to->parents[node];
    affine own = frame->worlds[node];
    affine above = *placement;
    if (keeps_moving_parent(r, node)) {
        own = affine_from_transform(frame->locals[node]);
        above = r->old_to_new[parent];
    } else if (parent >= 0) {
        bool fixed = r->to->fixed[parent];
        affine world = fixed ? affine_from_transform(r->to->worlds[parent]) : frame->worlds[parent];
        sn_affine_invert(&world, &above);
        above = fixed ? affine_mul(&above, placement) : affine_mul(&r->old_to_new[parent], &above);
    }
    own = affine_mul(&own, &r->new_to_old[node]);
    own = affine_mul(&above, &own);
    return sn_affine_to_transform(&own);
}

static transform rigid_local(const sn_reframing *to, int node) {
    transform above = to->parents[node] < 0 ? transform_identity() : to->worlds[to->parents[node]];
    transform own = to->worlds[node];
    return (transform){quat_unrotate(above.rotation, v3_sub(own.translation, above.translation)),
                       quat_unit(quat_mul(quat_conjugate(above.rotation), own.rotation)),
                       {1, 1, 1}};
}

/* A node with a scale of zero keeps its space. */
static void set_nodes(reframer *r, sinew_model *draft, const sn_frame *bind) {
    for (int i = 0; i < draft->node_count; i++) {
        int node = bind->order[i];
        affine old = affine_mul(&r->to->placement, &bind->worlds[node]);
        affine world = affine_from_transform(r->to->worlds[node]);
        bool regular = sn_affine_invert(&old, &r->new_to_old[node]);
        if (regular)
            r->new_to_old[node] = affine_mul(&r->new_to_old[node], &world);
        sn_affine_invert(&r->new_to_old[node], &r->old_to_new[node]);
        draft->nodes[node].parent = r->to->parents[node];
        draft->nodes[node].local = regular ? rigid_local(r->to, node) : new_local(r, bind, &r->to->placement, node);
    }
}

static bool move_meshes(const reframer *r, sinew_model *draft, const sn_frame *bind, sn_pool *pool) {
    int *users = sn_model_mesh_users(draft, pool);
    for (int node = 0; users && node < draft->node_count; node++) {
        int skin = draft->nodes[node].skin;
        affine map = skin < 0 ? r->old_to_new[node] : affine_mul(&r->to->placement, &bind->placements[skin]);
        if (draft->nodes[node].mesh < 0 || is_identity(&map))
            continue;
        int mesh = sn_node_own_mesh(draft, node, users);
        if (mesh < 0)
            return false;
        sn_mesh_transform(&draft->meshes[mesh], &map);
    }
    for (int s = 0; s < draft->skin_count; s++) {
        sn_skin *skin = &draft->skins[s];
        affine map = affine_mul(&r->to->placement, &bind->placements[s]);
        affine unmap;
        sn_affine_invert(&map, &unmap);
        for (int j = 0; j < skin->joint_count; j++) {
            affine inverse_bind = affine_mul(&skin->inverse_binds[j], &unmap);
            skin->inverse_binds[j] = affine_mul(&r->old_to_new[skin->joints[j]], &inverse_bind);
        }
    }
    return users != NULL;
}

static void compute_keys(const void *context, sn_frame *frame, transform *locals) {
    const reframer *r = context;
    for (int i = 0; i < r->rekeyed_count; i++) {
        int node = r->rekeyed[i];
        locals[i] = r->to->fixed[node] ? rigid_local(r->to, node) : new_local(r, frame, &r->to->clip_placement, node);
    }
}

/* A tree that has lost its parent stays in the default scene. The glTF writer drops repeats from the list. */
static bool list_new_roots(const reframer *r, sinew_model *draft, const bool *shown) {
    size_t chosen = (size_t)json_integer_value(carried_member(draft->carried, "scene"));
    json_t *listed = json_object_get(json_array_get(carried_member(draft->carried, "scenes"), chosen), "nodes");
    for (int node = 0; listed && node < draft->node_count; node++)
        if (shown[node] && r->to->parents[node] < 0 && json_array_append_new(listed, json_integer(node)) != 0)
            return false;
    return true;
}

static void leave_fitted_setups(sinew_model *model, sinew_report *report) {
    for (sn_mesh *mesh = model->meshes; mesh != SN_PAST(model->meshes, model->mesh_count); mesh++)
        if (sn_mesh_drop_drivers(mesh))
            sn_warn_dropped(report,
                            "%s: its correctives were fitted to the old rest pose, and become plain morph targets",
                            sn_model_label(model));
    for (int node = 0; node < model->node_count; node++)
        if (sn_extension_get(model->nodes[node].carried, "VRMC_node_constraint"))
            sn_warn_doubtful(report, "%s: its VRM node constraints were made for the old rest pose, and may now be off",
                             sn_model_label(model));
}

sinew_status sn_model_reframe(sinew_model *draft, const sn_frame *bind, const sn_reframing *to, sn_pool *pool,
                              sinew_report *report) {
    reframer r = {.old = *draft, .to = to};
    r.old.nodes = SN_COPY(pool, draft->nodes, draft->node_count);
    r.new_to_old = SN_RAW(pool, affine, draft->node_count);
    r.old_to_new = SN_RAW(pool, affine, draft->node_count);
    r.rekeyed = SN_RAW(pool, int, draft->node_count);
    const bool *shown = sn_model_shown_nodes(draft, pool);
    if (pool->failed)
        return SN_NO_MEMORY(report);
    set_nodes(&r, draft, bind);
    for (int node = 0; node < draft->node_count; node++) {
        if (!sn_affine_is_finite(&r.new_to_old[node]) || !sn_affine_is_finite(&r.old_to_new[node]))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: node %d is past the range of a float", sn_model_label(draft),
                           node);
        if (!keeps_moving_parent(&r, node) || !is_identity(&r.new_to_old[node]) ||
            !is_identity(&r.new_to_old[to->parents[node]]))
            r.rekeyed[r.rekeyed_count++] = node;
    }
    /* Before the meshes, whose copies would move the array that the old model shares. */
    for (int clip = 0; clip < draft->clip_count; clip++)
        SN_TRY(
            sn_clip_rekey(draft, clip, &(sn_rekeying){r.rekeyed, r.rekeyed_count, &r.old, compute_keys, &r}, report));
    if (!move_meshes(&r, draft, bind, pool) || !list_new_roots(&r, draft, shown) ||
        !sn_extensions_reframe(draft, r.old_to_new))
        return SN_NO_MEMORY(report);
    leave_fitted_setups(draft, report);
    return SINEW_OK;
}
