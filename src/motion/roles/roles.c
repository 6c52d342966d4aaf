/* Finding roles: by a VRM file's own table, by names, then by shape. The caller's corrections win over all. */
#include <assert.h>
#include <string.h>

#include "base/sized.h"
#include "model/frame.h"
#include "model/vrm.h"
#include "motion/roles/tree.h"
#include "runtime/skeleton.h"

#define UNSAID (-2)        /* A role that no correction speaks of. */
#define LEAST_WEIGHT 0.05f /* A joint deforms if it holds some vertex by more than this. */

typedef struct finder {
    sn_role_tree tree;
    int *parents; /* As in the file, where the tree's have the feet reattached. */
    int given[SN_ROLE_COUNT];
    sinew_roles_options options;
    bool ignore_names;
    sn_pool *pool;
} finder;

static bool has_limbs(const int *roles) {
    for (int role = SN_TRUNK_ROLES; role < SN_ROLE_COUNT; role++)
        if (sn_role_is_needed(role) && roles[role] < 0)
            return false;
    return true;
}

static void apply_given(const finder *f, int *roles) {
    for (int role = 0; role < SN_ROLE_COUNT; role++) {
        for (int other = 0; f->given[role] >= 0 && other < SN_ROLE_COUNT; other++)
            roles[other] = roles[other] == f->given[role] && f->given[other] == UNSAID ? -1 : roles[other];
        roles[role] = f->given[role] == UNSAID ? roles[role] : f->given[role];
    }
}

/* Upright, with the legs under the hips: not a zero pose whose bones all lie along one axis. */
static bool is_standing(const sn_role_tree *tree, const int *roles, vec3 *up) {
    vec3 hips = sn_pair_centre(tree, roles, SN_LEGS, SN_UPPER);
    vec3 legs = v3_sub(hips, sn_feet_centre(tree, roles));
    *up = sn_nearest_axis(legs);
    return v3_angle(legs, *up) < radiansf(35) &&
           v3_angle(v3_sub(sn_pair_centre(tree, roles, SN_ARMS, SN_UPPER), hips), *up) < radiansf(50);
}

static bool has_thumb(const sn_role_tree *tree) {
    for (int i = 0; i < tree->count; i++)
        if (tree->bones[i].name.word == SN_WORD_THUMB)
            return true;
    return false;
}

/* A rig whose sides are named as the viewer sees them has its toes behind it. */
static void correct_sides(const finder *f, vec3 up, int *roles) {
    const sn_role_tree *tree = &f->tree;
    if (!tree->skinned || f->given[role_limb(SN_LEGS, SN_UPPER)] != UNSAID ||
        sn_sides_evidence(tree, roles, up) > -0.35f)
        return;
    for (int role = SN_TRUNK_ROLES; role < SN_TRUNK_ROLES + SN_SIDE_ROLES; role++) {
        int left = roles[role];
        roles[role] = roles[role_mirror(role)];
        roles[role_mirror(role)] = left;
    }
}

/* An upright figure with too few joints for a humanoid keeps the roles that it has, and retargeting adds the rest. */
static bool find_stubs(const finder *f, int *roles) {
    int tried[SN_ROLE_COUNT];
    vec3 up;
    sn_stubs_by_name(&f->tree, memcpy(tried, roles, sizeof tried));
    apply_given(f, tried);
    for (int limb = 0; limb < SN_LIMBS; limb++)
        if (tried[role_limb(limb, SN_UPPER)] < 0)
            return false;
    if (!is_standing(&f->tree, tried, &up))
        return false;
    memcpy(roles, tried, sizeof tried);
    return true;
}

/* In the pose that the tree is in. Returns whether that pose can be trusted to show the body. */
static bool find_in_pose(finder *f, sinew_roles *found) {
    sn_role_tree *tree = &f->tree;
    int *roles = found->joints, shaped[SN_ROLE_COUNT];
    for (int role = 0; role < SN_ROLE_COUNT; role++)
        roles[role] = shaped[role] = -1;
    sn_role_tree_link(tree);
    sn_reattach_feet(tree);
    sn_limbs_by_name(tree, roles);
    apply_given(f, roles);

    vec3 up = v3(0, 1, 0);
    bool named = has_limbs(roles), trusted = true;
    if (named) {
        sn_find_digits(tree, SINEW_BODY_QUADRUPED, memcpy(shaped, roles, sizeof shaped));
        bool animal = (tree->skinned || !has_thumb(tree)) && sn_stands_on_all_fours(shaped, tree->places);
        found->body = animal ? SINEW_BODY_QUADRUPED : SINEW_BODY_HUMANOID;
        trusted = animal || is_standing(tree, roles, &up);
    } else {
        found->body = sn_limbs_by_shape(tree, shaped);
        trusted = found->body != SINEW_BODY_OTHER;
        if (trusted)
            memcpy(roles, shaped, sizeof shaped);
        apply_given(f, roles);
        found->body = has_limbs(roles) ? found->body : SINEW_BODY_OTHER;
    }
    bool stubs = found->body == SINEW_BODY_OTHER && tree->skinned && find_stubs(f, roles);
    found->simple = stubs;
    sn_find_trunk(tree, stubs ? SINEW_BODY_HUMANOID : found->body, roles);
    sn_find_digits(tree, found->body, roles);
    if (named && trusted && found->body == SINEW_BODY_HUMANOID)
        correct_sides(f, up, roles);
    apply_given(f, roles);
    found->body = roles[SN_HIPS] < 0 ? SINEW_BODY_OTHER : found->body;
    return trusted;
}

static void set_pose(finder *f, const affine *worlds) {
    for (int i = 0; i < f->tree.count; i++) {
        sn_role_bone *bone = &f->tree.bones[i];
        bone->parent = f->parents[i];
        bone->rotation = sn_affine_to_transform(&worlds[i]).rotation;
        bone->tip = f->tree.places[i] = affine_origin(&worlds[i]);
        bone->usable = true;
    }
}

/* Keeps the first answer, unless a later pose gives one that can be trusted. */
static bool try_pose(finder *f, const affine *worlds, bool first, sinew_roles *found) {
    sinew_roles tried = *found;
    set_pose(f, worlds);
    bool trusted = find_in_pose(f, &tried);
    if (trusted || first)
        *found = tried;
    return trusted;
}

static sinew_status start(finder *f, int count, const sinew_roles_options *given, sinew_report *report) {
    sinew_roles_options options = SINEW_ROLES_OPTIONS_INIT;
    sized_copy(&options, given);
    f->options = options;
    f->ignore_names = options.ignore_names;
    f->tree = (sn_role_tree){count, SN_NEW(f->pool, sn_role_bone, count), SN_NEW(f->pool, vec3, count),
                             SN_NEW(f->pool, int, count), false};
    f->parents = SN_NEW(f->pool, int, count);
    if (f->pool->failed)
        return SN_NO_MEMORY(report);
    for (int role = 0; role < SN_ROLE_COUNT; role++)
        f->given[role] = UNSAID;
    for (int i = 0; i < options.given_count; i++) {
        const sinew_role *pair = options.given ? &options.given[i] : NULL;
        int role = pair ? sn_role_find(pair->name) : -1;
        sn_plan_joint joint;
        if (role < 0 && !(pair && sn_layout_parse(pair->name, &joint)))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "\"%s\" is no role; those are Hips, LeftHand and the like",
                           pair && pair->name ? pair->name : "");
        if (pair->joint < -1 || pair->joint >= count)
            return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "%s: there is no joint %d", pair->name, pair->joint);
        if (role < 0)
            continue;
        for (int other = 0; pair->joint >= 0 && other < SN_ROLE_COUNT; other++)
            if (other != role && f->given[other] == pair->joint)
                return SN_FAIL(report, SINEW_ERROR_INPUT, "one joint cannot be both %s and %s", sn_role_name(other),
                               sn_role_name(role));
        f->given[role] = pair->joint;
    }
    return SINEW_OK;
}

static void set_joint(finder *f, int joint, int parent, const char *name) {
    sn_role_bone *bone = &f->tree.bones[joint];
    f->parents[joint] = parent;
    bone->text = f->ignore_names ? NULL : name;
    bone->name = sn_name_meaning(bone->text);
    bone->deforms = !bone->name.helper;
}

static void give_vrm_bone(void *context, const sn_vrm_bone *bone) {
    finder *f = context;
    int role = sn_role_find_vrm(bone->name, bone->version_0);
    if (role >= 0 && f->given[role] == UNSAID && bone->node >= 0)
        f->given[role] = bone->node;
}

/* A robot's parts hang from its joints, and few or none are skinned. Returns how many more joints that makes deform. */
static int weigh_rigid_parts(sn_role_tree *tree, const sinew_model *model, const sn_surface *scene, vec3 *moments,
                             bool *deforms) {
    int rigid = 0, added = 0;
    for (const sn_part *part = scene->parts; part != SN_PAST(scene->parts, scene->part_count); part++)
        rigid += model->nodes[part->node].skin < 0 ? part->vertex_count : 0;
    for (const sn_part *part = scene->parts;
         rigid > scene->vertex_count * 0.7 && part != SN_PAST(scene->parts, scene->part_count); part++) {
        int joint = model->nodes[part->node].parent;
        if (joint < 0 || model->nodes[part->node].skin >= 0 || part->vertex_count == 0)
            continue;
        for (int v = 0; v < part->vertex_count; v++)
            moments[joint] =
                v3_add(moments[joint], v3_sub(scene->positions[part->first_vertex + v], tree->places[joint]));
        tree->bones[joint].mass += (float)part->vertex_count;
        added += !deforms[joint];
        deforms[joint] = true;
    }
    return added;
}

/* Which joints deform, and where their flesh lies. */
static sinew_status weigh_bones(finder *f, const sinew_model *model, const sn_frame *bind, sinew_report *report) {
    sn_role_tree *tree = &f->tree;
    sn_surface surface, scene;
    SN_TRY(sn_surface_gather(model, bind, SN_SURFACE_SCENE, f->pool, &scene, report));
    SN_TRY(sn_surface_gather(model, bind, SN_SURFACE_SKINNED, f->pool, &surface, report));
    vec3 *moments = SN_NEW(f->pool, vec3, tree->count);
    bool *deforms = SN_NEW(f->pool, bool, tree->count);
    if (!moments || !deforms)
        return SN_NO_MEMORY(report);
    int deforming = weigh_rigid_parts(tree, model, &scene, moments, deforms);
    for (const sn_part *part = surface.parts; part != SN_PAST(surface.parts, surface.part_count); part++) {
        const sn_primitive *primitive = &model->meshes[part->mesh].primitives[part->primitive];
        const sn_skin *skin = &model->skins[model->nodes[part->node].skin];
        for (size_t k = 0; k < (size_t)part->vertex_count * (size_t)primitive->influence_count; k++) {
            if (!(primitive->weights[k] > LEAST_WEIGHT) || primitive->joints[k] >= skin->joint_count)
                continue;
            int joint = skin->joints[primitive->joints[k]];
            vec3 vertex = surface.positions[(size_t)part->first_vertex + k / (size_t)primitive->influence_count];
            moments[joint] = v3_madd(moments[joint], v3_sub(vertex, tree->places[joint]), primitive->weights[k]);
            tree->bones[joint].mass += primitive->weights[k];
            tree->bones[joint].depth_of_flesh += primitive->weights[k] * squaref(vertex.y - tree->places[joint].y);
            deforming += !deforms[joint];
            deforms[joint] = true;
        }
    }
    for (int i = 0; i < tree->count; i++) {
        float share = deforms[i] ? 1 / tree->bones[i].mass : 0;
        tree->bones[i].flesh = v3_scale(moments[i], share);
        tree->bones[i].depth_of_flesh = sqrtf(tree->bones[i].depth_of_flesh * share);
    }
    /* A skin that is bound to a joint or two is only a placeholder. */
    tree->skinned = deforming >= 6;
    for (int i = 0; tree->skinned && i < tree->count; i++) {
        tree->bones[i].deforms = deforms[i];
        tree->bones[i].tip = v3_madd(tree->places[i], moments[i], deforms[i] ? 2 / tree->bones[i].mass : 0);
    }
    return SINEW_OK;
}

static sinew_status search_model(finder *f, const sinew_model *model, sinew_roles *found, sinew_report *report) {
    sn_role_tree *tree = &f->tree;
    sn_frame frame;
    if (!sn_frame_bind(model, f->pool, &frame))
        return SN_NO_MEMORY(report);
    for (int i = 0; i < tree->count; i++)
        set_joint(f, i, model->nodes[i].parent, model->nodes[i].name);
    if (!f->ignore_names)
        sn_vrm_visit_bones(model, give_vrm_bone, f);
    set_pose(f, frame.worlds);
    if (model->skin_count > 0 && model->mesh_count > 0)
        SN_TRY(weigh_bones(f, model, &frame, report));

    /* Beside a skin, a mesh that holds no other node is a body or a prop, and no joint. */
    sn_role_tree_link(tree);
    for (int i = 0; model->skin_count > 0 && i < tree->count; i++)
        tree->bones[i].usable = model->nodes[i].mesh < 0 || tree->bones[i].first_child >= 0 || tree->bones[i].mass > 0;
    bool trusted = find_in_pose(f, found);
    trusted &= found->body != SINEW_BODY_QUADRUPED || found->joints[SN_TAIL] >= 0; /* A zero pose may look like one. */

    static const float moments[] = {0.02f, 0.5f, 0.98f, 0.25f, 0.75f};
    for (int i = 0; !trusted && !tree->skinned && model->clip_count > 0 && i < SN_COUNT(moments); i++) {
        sn_frame_sample(model, 0, moments[i] * sn_clip_duration(&model->clips[0]), &frame);
        trusted = try_pose(f, frame.worlds, false, found);
    }
    return SINEW_OK;
}

static sinew_status search_skeleton(finder *f, const sinew_skeleton *skeleton, const sinew_pose *standing,
                                    sinew_roles *found, sinew_report *report) {
    affine *worlds = SN_NEW(f->pool, affine, skeleton->joint_count);
    sinew_pose rest;
    if (!worlds || !sn_pose_init(&rest, skeleton, f->pool))
        return SN_NO_MEMORY(report);
    for (int i = 0; i < skeleton->joint_count; i++)
        set_joint(f, i, skeleton->parents[i], sinew_skeleton_name(skeleton, i));
    sinew_pose_to_matrices(&rest, worlds);
    bool trusted = try_pose(f, worlds, true, found);
    if (standing && (!trusted || found->body == SINEW_BODY_QUADRUPED)) {
        sinew_pose_to_matrices(standing, worlds);
        try_pose(f, worlds, false, found);
    }
    return SINEW_OK;
}

static bool find_plan(finder *f, sinew_roles *found) {
    bool simple = found->body == SINEW_BODY_OTHER && found->simple;
    sn_layout_clues clues = {&f->tree, found->joints, simple ? SINEW_BODY_HUMANOID : found->body, f->options.given,
                             f->options.given_count};
    found->layout = SN_NEW(&found->pool, sn_layout, 1);
    found->weighted = SN_NEW(&found->pool, bool, f->tree.count);
    if (found->pool.failed || !sn_find_layout(&clues, f->pool, found->layout))
        return false;
    for (int i = 0; i < f->tree.count; i++)
        found->weighted[i] = f->tree.bones[i].mass > 0;
    if (!found->layout->beyond_roles || found->layout->chain_count == 0 ||
        found->layout->plan == SINEW_TEMPLATE_HUMANOID)
        return true;
    /* What passed for four limbs is none. */
    for (int role = 0; (found->body != SINEW_BODY_OTHER || found->simple) && role < SN_ROLE_COUNT; role++)
        found->joints[role] = -1;
    found->body = SINEW_BODY_OTHER;
    found->simple = false;
    int above = f->parents[found->layout->chains[0].joints[0]];
    while (above >= 0 && found->weighted[above])
        above = f->parents[above];
    if (above >= 0 && f->tree.bones[above].name.word == SN_WORD_ROOT && f->given[SN_ROOT] == UNSAID)
        found->joints[SN_ROOT] = above;
    return true;
}

/* A body that the roles do not cover is listed by the names of its plan. */
static bool list_roles(sinew_roles *found) {
    const sn_layout *layout = found->layout;
    bool by_plan =
        found->body == SINEW_BODY_OTHER && layout->plan != SINEW_TEMPLATE_HUMANOID && layout->chain_count > 0;
    int most = SN_ROLE_COUNT;
    for (int c = 0; c < layout->chain_count; c++)
        most += layout->chains[c].count;
    found->list = SN_NEW(&found->pool, sinew_role, most);
    if (!found->list)
        return false;
    for (int role = 0; role < SN_ROLE_COUNT; role++) {
        if (found->joints[role] >= 0 && (!by_plan || role == SN_ROOT))
            found->list[found->count++] = (sinew_role){sn_role_name(role), found->joints[role]};
    }
    for (const sn_joint_chain *chain = layout->chains; by_plan && chain < layout->chains + layout->chain_count;
         chain++) {
        char name[SN_NAME_SIZE];
        for (int k = 0; k < chain->count && sn_layout_name(layout, chain, k, name); k++)
            found->list[found->count++] = (sinew_role){sn_pool_string(&found->pool, name), chain->joints[k]};
    }
    return !found->pool.failed;
}

static sinew_status finish(finder *f, sinew_status status, sinew_roles *found, sinew_roles **roles,
                           sinew_report *report) {
    found->pool = sn_pool_make(&f->pool->allocator);
    found->joint_count = f->tree.count;
    found->corrected = f->options.given_count > 0;
    if (status == SINEW_OK && find_plan(f, found) && list_roles(found))
        *roles = SN_NEW(&found->pool, sinew_roles, 1);
    sn_pool_release(f->pool);
    if (*roles) {
        **roles = *found;
        return SINEW_OK;
    }
    sn_pool_release(&found->pool);
    return status == SINEW_OK ? SN_NO_MEMORY(report) : status;
}

sinew_status sinew_roles_from_model(const sinew_model *model, const sinew_roles_options *options, sinew_roles **roles,
                                    sinew_report *report) {
    if (roles)
        *roles = NULL;
    if (!model || !roles)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "finding roles needs a model and a place for them");
    sn_pool pool = sn_model_scratch(model);
    finder f = {.pool = &pool};
    sinew_roles found = {.count = 0};
    sinew_status status = start(&f, model->node_count, options, report);
    return finish(&f, status == SINEW_OK ? search_model(&f, model, &found, report) : status, &found, roles, report);
}

sinew_status sinew_roles_from_skeleton(const sinew_skeleton *skeleton, const sinew_pose *standing,
                                       const sinew_roles_options *options, sinew_roles **roles, sinew_report *report) {
    if (roles)
        *roles = NULL;
    if (!skeleton || !roles || (standing && !skeletons_match(standing->skeleton, skeleton)))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "finding roles needs a skeleton, a place for them, and no pose but one of that skeleton");
    sn_pool pool = sn_pool_make(&skeleton->pool.allocator);
    finder f = {.pool = &pool};
    sinew_roles found = {.count = 0};
    sinew_status status = start(&f, skeleton->joint_count, options, report);
    if (status == SINEW_OK)
        status = search_skeleton(&f, skeleton, standing, &found, report);
    return finish(&f, status, &found, roles, report);
}

void sinew_roles_destroy(sinew_roles *roles) {
    if (roles)
        sn_pool_release(&roles->pool);
}

sinew_body sinew_roles_body(const sinew_roles *roles) { return roles ? roles->body : SINEW_BODY_OTHER; }

sinew_template sinew_roles_plan(const sinew_roles *roles) {
    return roles ? roles->layout->own_plan : SINEW_TEMPLATE_SHAPE;
}

int sinew_roles_joint(const sinew_roles *roles, const char *role) {
    for (int i = 0; roles && role && i < roles->count; i++)
        if (sn_names_match(role, roles->list[i].name))
            return roles->list[i].joint;
    return -1;
}

int sinew_role_finger_side(const char *role) { return role_finger_side(sn_role_find(role)); }

int sn_roles_joint(const sinew_roles *roles, int role) {
    assert(role >= 0 && role < SN_ROLE_COUNT);
    return sinew_roles_joint(roles, sn_role_name(role));
}

const sinew_role *sinew_roles_list(const sinew_roles *roles, int *count) {
    if (count)
        *count = roles ? roles->count : 0;
    return roles ? roles->list : NULL;
}
