/* The meshes are posed once with dual quaternions (Kavan et al. 2008), which keep the volume that linear blending loses
 * at a raised shoulder. A clip holds local transforms, so it plays as before under the new inverse bind matrices, once
 * it has a channel for everything that it used to leave at the old default. */
#include "model/rebind.h"

#include <string.h>

#include "model/helper.h"
#include "model/ik_bones.h"
#include "model/property.h"

#define SAME_TRANSFORM 1e-5f /* Radians, or a share of a length: below it, a clip needs no channel. */

typedef struct dual_quat {
    quat real, dual;
} dual_quat;

static bool same_move(const transform *a, const transform *b) {
    quat p = a->rotation;
    quat q = b->rotation;
    return v3_distance2(a->translation, b->translation) == 0 && p.x == q.x && p.y == q.y && p.z == q.z && p.w == q.w;
}

/* A node keeps its scale, even a mirroring one, since a clip may key the scale apart from the rotation. */
static transform local_for(const affine *above, const affine *world, vec3 scale) {
    affine local;
    sn_affine_invert(above, &local);
    local = affine_mul(&local, world);
    affine unsigned_local =
        affine_from_columns(v3_scale(affine_column(&local, 0), copysignf(1, scale.x)),
                            v3_scale(affine_column(&local, 1), copysignf(1, scale.y)),
                            v3_scale(affine_column(&local, 2), copysignf(1, scale.z)), affine_origin(&local));
    transform result = sn_affine_to_transform(&unsigned_local);
    result.scale = scale;
    return result;
}

static sinew_status pose_nodes(const sinew_model *model, const sn_frame *bind, const transform *moves, sn_frame *posed,
                               sinew_report *report) {
    const transform still = transform_identity();
    for (int i = 0; i < model->node_count; i++) {
        int node = bind->order[i];
        int parent = model->nodes[node].parent;
        affine above = parent < 0 ? affine_identity() : posed->worlds[parent];
        posed->locals[node] = bind->locals[node];
        if (!same_move(&moves[node], parent < 0 ? &still : &moves[parent])) {
            affine move = affine_from_transform(moves[node]);
            affine world = affine_mul(&move, &bind->worlds[node]);
            posed->locals[node] = local_for(&above, &world, bind->locals[node].scale);
        }
        affine local = affine_from_transform(posed->locals[node]);
        posed->worlds[node] = affine_mul(&above, &local);
    }
    for (int node = 0; node < model->node_count; node++) {
        sn_helper helper;
        if (!sn_node_is_helper(model, node))
            continue;
        SN_TRY(sn_node_get_helper(model, node, &helper, report));
        posed->locals[node] = sn_helper_pose(&helper, posed->locals[helper.source]);
    }
    sn_frame_update(model, posed);
    sn_ik_bones_follow(model, posed);
    return SINEW_OK;
}

static dual_quat motion_between(const affine *from, const affine *to) {
    affine move;
    if (sn_affine_invert(from, &move))
        move = affine_mul(to, &move);
    quat turn = sn_affine_to_transform(&move).rotation;
    vec3 shift = v3_sub(affine_origin(to), quat_rotate(turn, affine_origin(from)));
    return (dual_quat){turn, quat_scale(quat_mul((quat){shift.x, shift.y, shift.z, 0}, turn), 0.5f)};
}

/* A vertex without weights follows the first joint, as viewers show it. */
static affine blend_motions(const sn_primitive *primitive, int vertex, const sn_skin *skin, const dual_quat *motions) {
    dual_quat sum = {{0, 0, 0, 0}, {0, 0, 0, 0}};
    size_t first = (size_t)vertex * (size_t)primitive->influence_count;
    for (size_t k = first; k < first + (size_t)primitive->influence_count; k++) {
        if (primitive->joints[k] >= skin->joint_count)
            continue;
        const dual_quat *motion = &motions[skin->joints[primitive->joints[k]]];
        float weight = quat_dot(motion->real, sum.real) < 0 ? -primitive->weights[k] : primitive->weights[k];
        sum.real = quat_add(sum.real, quat_scale(motion->real, weight));
        sum.dual = quat_add(sum.dual, quat_scale(motion->dual, weight));
    }
    if (quat_dot(sum.real, sum.real) < 1e-12f)
        sum = motions[skin->joints[0]];
    vec3 shift = quat_xyz(quat_mul(sum.dual, quat_conjugate(sum.real)));
    return affine_from_transform(
        (transform){v3_scale(shift, 2 / quat_dot(sum.real, sum.real)), quat_unit(sum.real), {1, 1, 1}});
}

static void pose_mesh(sn_mesh *mesh, const sn_skin *skin, const affine *placement, const dual_quat *motions) {
    affine unplace;
    if (skin->joint_count == 0 || !sn_affine_invert(placement, &unplace))
        return;
    for (sn_primitive *p = mesh->primitives; p != SN_PAST(mesh->primitives, mesh->primitive_count); p++) {
        for (int v = 0; v < p->vertex_count; v++) {
            affine map = blend_motions(p, v, skin, motions);
            map = affine_mul(&map, placement);
            map = affine_mul(&unplace, &map);
            sn_vertex_transform(p, mesh->target_count, v, &map);
        }
    }
}

static bool pose_meshes(sinew_model *model, const sn_frame *bind, const sn_frame *posed, sn_pool *pool) {
    dual_quat *motions = SN_RAW(pool, dual_quat, model->node_count);
    int *users = sn_model_mesh_users(model, pool);
    if (!motions || !users)
        return false;
    for (int node = 0; node < model->node_count; node++)
        motions[node] = motion_between(&bind->worlds[node], &posed->worlds[node]);
    for (int node = 0; node < model->node_count; node++) {
        int skin = model->nodes[node].skin;
        if (skin < 0 || model->nodes[node].mesh < 0)
            continue;
        int mesh = sn_node_own_mesh(model, node, users);
        if (mesh < 0)
            return false;
        pose_mesh(&model->meshes[mesh], &model->skins[skin], &bind->placements[skin], motions);
    }
    for (int s = 0; s < model->skin_count; s++) {
        sn_skin *skin = &model->skins[s];
        for (int j = 0; j < skin->joint_count; j++) {
            affine inverse;
            if (sn_affine_invert(&posed->worlds[skin->joints[j]], &inverse))
                skin->inverse_binds[j] = affine_mul(&inverse, &bind->placements[s]);
        }
    }
    return true;
}

/* `keyed` is scratch, with a bit a property for each node. */
static bool hold_old_defaults(sinew_model *model, sn_animation *clip, const sn_frame *posed, uint8_t *keyed) {
    static const sinew_property properties[] = {SINEW_TRANSLATION, SINEW_ROTATION, SINEW_SCALE};
    memset(keyed, 0, (size_t)model->node_count);
    for (int i = 0; i < clip->channel_count; i++)
        if (clip->channels[i].property <= SINEW_SCALE)
            keyed[clip->channels[i].node] |= (uint8_t)(1 << clip->channels[i].property);
    for (int node = 0; node < model->node_count; node++) {
        const transform *old = &model->nodes[node].local;
        for (int i = 0; i < SN_COUNT(properties); i++) {
            sinew_property property = properties[i];
            if (keyed[node] & 1 << property || property_agrees(old, &posed->locals[node], property, SAME_TRANSFORM, 0))
                continue;
            sn_channel *channel = sn_clip_append_channel(model, clip, node, property, SINEW_LINEAR, 1);
            if (!channel)
                return false;
            channel_set_value(channel, 0, old);
        }
    }
    return true;
}

sinew_status sn_model_rebind(sinew_model *draft, const sn_frame *bind, const transform *moves, sn_pool *pool,
                             sinew_report *report) {
    sn_frame posed;
    uint8_t *keyed = SN_RAW(pool, uint8_t, draft->node_count);
    if (!keyed || !sn_frame_make(draft, pool, &posed))
        return SN_NO_MEMORY(report);
    SN_TRY(pose_nodes(draft, bind, moves, &posed, report));
    for (int node = 0; node < draft->node_count; node++)
        if (!sn_affine_is_finite(&posed.worlds[node]))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: node %d is past the range of a float", sn_model_label(draft),
                           node);
    if (!pose_meshes(draft, bind, &posed, pool))
        return SN_NO_MEMORY(report);
    for (int clip = 0; clip < draft->clip_count; clip++)
        if (!hold_old_defaults(draft, &draft->clips[clip], &posed, keyed))
            return SN_NO_MEMORY(report);
    for (int node = 0; node < draft->node_count; node++)
        draft->nodes[node].local = posed.locals[node];
    return SINEW_OK;
}
