#include "motion/cast.h"

#include <string.h>

#include "motion/roles/roles.h"

#define UPRIGHT_COSINE 0.8f

enum { SAMPLES = 16 }; /* Moments at which a clip is looked at. */

static transform reflect(transform t) {
    t.translation.x = -t.translation.x;
    t.rotation.y = -t.rotation.y;
    t.rotation.z = -t.rotation.z;
    return t;
}

static sinew_status make_skeleton(sn_cast *cast, sn_pool *pool, sinew_report *report) {
    const sinew_model *model = cast->model;
    int *parents = SN_NEW(pool, int, model->node_count);
    const char **names = SN_NEW(pool, const char *, model->node_count);
    transform *rest = SN_NEW(pool, transform, model->node_count);
    if (pool->failed)
        return SN_NO_MEMORY(report);
    for (int i = 0; i < model->node_count; i++) {
        parents[i] = model->nodes[i].parent;
        names[i] = model->nodes[i].name ? model->nodes[i].name : "";
        rest[i] = cast->mirrored ? reflect(cast->frame.locals[i]) : cast->frame.locals[i];
    }
    sinew_skeleton_desc desc = SINEW_SKELETON_DESC_INIT;
    desc.joint_count = model->node_count;
    desc.parents = parents;
    desc.names = names;
    desc.rest = rest;
    desc.allocator = &pool->allocator;
    return sinew_skeleton_create(&desc, &cast->skeleton, report);
}

static bool *find_weighted(const sinew_model *model, const sn_surface *surface, sn_pool *pool) {
    bool *weighted = SN_NEW(pool, bool, model->node_count);
    for (int p = 0; weighted && model->skin_count > 0 && p < surface->part_count; p++) {
        const sn_part *part = &surface->parts[p];
        const sn_primitive *primitive = &model->meshes[part->mesh].primitives[part->primitive];
        const sn_skin *skin = &model->skins[model->nodes[part->node].skin];
        for (size_t k = 0; k < (size_t)primitive->vertex_count * (size_t)primitive->influence_count; k++)
            if (primitive->weights[k] > 0 && primitive->joints[k] < skin->joint_count)
                weighted[skin->joints[primitive->joints[k]]] = true;
    }
    return weighted;
}

/* A bind pose has its meshes' origin, which may be anywhere. Whether it is far off the floor that the file's own pose
 * stands on. */
static bool is_displaced(const sn_cast *cast, const sn_frame *saved) {
    int foot = cast->roles[role_limb(SN_LEGS, SN_END)], hip = cast->roles[role_limb(SN_LEGS, SN_UPPER)];
    if (foot < 0 || hip < 0)
        return false;
    vec3 bound = affine_origin(&cast->frame.worlds[foot]);
    float leg = v3_distance(bound, affine_origin(&cast->frame.worlds[hip])),
          height = affine_origin(&saved->worlds[foot]).y;
    bool sunk = bound.y < -0.25f * leg;
    bool lifted = bound.y > height && height < 0.3f * leg;
    return fabsf(height - bound.y) > 0.5f * leg && (sunk || lifted) && height > -0.1f * leg;
}

sinew_status sn_cast_make(sn_cast *cast, const sinew_model *model, const sinew_roles *roles, bool mirrored,
                          sn_pool *pool, sinew_report *report) {
    *cast = (sn_cast){.model = model, .mirrored = mirrored};
    int bare = 0;
    for (int i = 0; i < model->node_count; i++)
        bare += model->nodes[i].mesh < 0;
    if (model->node_count == 0 || (model->skin_count == 0 && bare < 4 && model->node_count < 11))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: it has no skeleton; rig it first", sn_model_label(model));
    for (int role = 0; role < SN_ROLE_COUNT; role++)
        cast->roles[mirrored ? role_mirror(role) : role] = roles->joints[role];
    sn_frame saved;
    if (!sn_frame_bind(model, pool, &cast->frame) || !sn_frame_make(model, pool, &saved))
        return SN_NO_MEMORY(report);
    SN_TRY(make_skeleton(cast, pool, report));
    sn_surface surface = {0};
    if (model->mesh_count > 0)
        SN_TRY(sn_surface_gather(model, &cast->frame, model->skin_count > 0 ? SN_SURFACE_SKINNED : SN_SURFACE_SCENE,
                                 pool, &surface, report));
    for (int i = 0; mirrored && i < surface.vertex_count; i++)
        surface.positions[i].x = -surface.positions[i].x;
    cast->surface = surface;
    cast->desc = (sn_body_desc){.skeleton = cast->skeleton,
                                .roles = cast->roles,
                                .label = sn_model_label(model),
                                .stands = model->skin_count > 0,
                                .displaced = is_displaced(cast, &saved),
                                .surface = surface.positions,
                                .surface_count = surface.vertex_count,
                                .weighted = find_weighted(model, &surface, pool)};
    return cast->desc.weighted ? SINEW_OK : SN_NO_MEMORY(report);
}

/* A glTF file has +Y up, so a bare skeleton that stands on the floor there is bound as a skinned one is. Only a clip
 * that never stands up needs this said: another shows its up axis, and its own floor, better. */
static bool heed_lying(sn_cast *cast, int clip, sn_pool *pool) {
    int foot = cast->roles[role_limb(SN_LEGS, SN_END)];
    int hip = cast->roles[role_limb(SN_LEGS, SN_UPPER)];
    int shoulder = cast->roles[role_limb(SN_ARMS, SN_UPPER)];
    sn_frame frame;
    if (foot < 0 || hip < 0 || shoulder < 0 || cast->model->read_node_count == 0)
        return true;
    if (!sn_frame_make(cast->model, pool, &frame))
        return false;
    vec3 ankle = affine_origin(&frame.worlds[foot]);
    vec3 rise = v3_sub(affine_origin(&frame.worlds[shoulder]), ankle);
    bool lies = v3_unit(rise).y > UPRIGHT_COSINE && fabsf(ankle.y) < 0.15f * rise.y;
    float duration = sn_clip_duration(&cast->model->clips[clip]);
    for (int i = 0; lies && i < SAMPLES; i++) {
        sn_frame_sample(cast->model, clip, duration * ((float)i + 0.5f) / SAMPLES, &frame);
        lies = v3_unit(v3_sub(affine_origin(&frame.worlds[shoulder]), affine_origin(&frame.worlds[foot]))).y <
               UPRIGHT_COSINE;
    }
    cast->desc.stands = lies;
    return true;
}

bool sn_cast_heed_clip(sn_cast *cast, int clip, sn_pool *pool) {
    if (!cast->desc.stands)
        return heed_lying(cast, clip, pool);
    int foot = cast->roles[role_limb(SN_LEGS, SN_END)], hip = cast->roles[role_limb(SN_LEGS, SN_UPPER)];
    if (foot < 0 || hip < 0)
        return true;
    vec3 bound = affine_origin(&cast->frame.worlds[foot]);
    float leg = v3_distance(bound, affine_origin(&cast->frame.worlds[hip])), lowest = INFINITY;
    sn_frame frame;
    if (!(bound.y < -0.6f * leg))
        return true;
    if (!sn_frame_make(cast->model, pool, &frame))
        return false;
    float duration = sn_clip_duration(&cast->model->clips[clip]);
    for (int i = 0; i < SAMPLES; i++) {
        sn_frame_sample(cast->model, clip, duration * ((float)i + 0.5f) / SAMPLES, &frame);
        lowest = minf(lowest, affine_origin(&frame.worlds[foot]).y);
    }
    cast->desc.displaced |= lowest > -0.1f * leg && lowest < 0.3f * leg;
    return true;
}

float sn_part_weight(const sinew_model *model, const sn_part *part, int vertex, const bool *flags) {
    const sn_primitive *primitive = &model->meshes[part->mesh].primitives[part->primitive];
    const sn_skin *skin = &model->skins[model->nodes[part->node].skin];
    size_t first = (size_t)vertex * (size_t)primitive->influence_count;
    float sum = 0;
    for (size_t k = first; k < first + (size_t)primitive->influence_count; k++)
        sum += primitive->joints[k] < skin->joint_count && flags[skin->joints[primitive->joints[k]]]
                   ? primitive->weights[k]
                   : 0;
    return sum;
}

float sn_cast_girth(const sn_cast *cast, const sn_character *body, sn_pool *pool) {
    const sinew_model *model = cast->model;
    bool *in_arm = SN_NEW(pool, bool, model->node_count);
    if (!in_arm)
        return -1;
    for (int i = 0; i < model->node_count; i++) {
        int node = cast->frame.order[i], parent = model->nodes[node].parent;
        in_arm[node] = parent >= 0 && in_arm[parent];
        for (int l = SN_ARMS; l < SN_LIMBS; l++)
            for (int k = 0; k <= SN_END; k++)
                in_arm[node] |= node == body->limbs[l].joints[k];
    }
    /* The slimmer side counts, so that a sword or a bag does not. */
    float sines[2] = {0, 0};
    for (int p = 0; model->skin_count > 0 && !body->quadruped && p < cast->surface.part_count; p++) {
        const sn_part *part = &cast->surface.parts[p];
        for (int v = 0; v < part->vertex_count; v++) {
            vec3 point = placed_point(&body->rest_space, cast->surface.positions[part->first_vertex + v]);
            int side = point.x < 0;
            const sn_body_limb *arm = &body->limbs[SN_ARMS + side];
            vec3 at = v3_scale(v3_sub(point, body->rest[arm->joints[SN_UPPER]].position), 1 / arm->length);
            float out = (side ? -at.x : at.x) + 0.09f, distance = hypotf(out, at.y);
            if (at.y < -0.55f && distance < 1.25f && fabsf(at.z) < 0.35f && out / distance > sines[side] &&
                sn_part_weight(model, part, v, in_arm) < 0.05f)
                sines[side] = out / distance;
        }
    }
    return minf(sines[0], sines[1]);
}

void sn_cast_sample(sn_cast *cast, int clip, float time, sinew_pose *pose) {
    sn_frame_sample(cast->model, clip, time, &cast->frame);
    for (int i = 0; i < cast->model->node_count; i++) {
        transform local = cast->mirrored ? reflect(cast->frame.locals[i]) : cast->frame.locals[i];
        local.rotation = quat_unit(local.rotation);
        rows_set_joint(pose->floats, i, &local);
    }
}

/* The sum of the angles by which the limbs' joints turn. */
static float change(const sn_cast *cast, const sinew_pose *from, const sinew_pose *to) {
    float sum = 0;
    for (int role = SN_HIPS; role < SN_ROLE_COUNT; role++)
        if (sn_role_is_needed(role) && cast->roles[role] >= 0)
            sum += quat_angle(quat_mul(quat_conjugate(rows_get_joint(from->floats, cast->roles[role]).rotation),
                                       rows_get_joint(to->floats, cast->roles[role]).rotation));
    return sum;
}

float sn_cast_first_moment(sn_cast *cast, int clip, float step, sinew_pose *first, sinew_pose *second) {
    if (sn_clip_duration(&cast->model->clips[clip]) < 3 * step)
        return 0;
    sn_cast_sample(cast, clip, 0, first);
    sn_cast_sample(cast, clip, step, second);
    float jump = change(cast, first, second);
    sn_cast_sample(cast, clip, 2 * step, first);
    return jump > radiansf(60) && jump > 4 * change(cast, first, second) && !cast->desc.stands ? step : 0;
}
