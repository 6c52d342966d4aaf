/* A template that is a person or a four-legged animal, by its names or its shape, is fitted through the built-in one,
 * which knows where an elbow belongs. Any other is embedded as a bare tree. */
#include "pipeline/rig_custom.h"

#include "base/strings.h"
#include "motion/roles/roles.h"
#include "rig/curve.h"

/* In a skeleton that Sinew drew, whose joints bear their roles' names. */
static int find_drawn(const sinew_armature *built_in, int role) {
    return sinew_armature_find(built_in, sn_role_name(role));
}

static sinew_status find_roles(const sinew_armature *custom, sn_pool *pool, sinew_roles **roles, sinew_report *report) {
    int count = custom->joint_count;
    int *parents = SN_NEW(pool, int, count);
    transform *rest = SN_NEW(pool, transform, count);
    const char **names = SN_NEW(pool, const char *, count);
    if (pool->failed)
        return SN_NO_MEMORY(report);
    quat stance = sn_quat_from_axes(v3_cross(custom->up, custom->forward), custom->up, custom->forward);
    for (int j = 0; j < count; j++) {
        const sn_joint *joint = &custom->joints[j];
        parents[j] = joint->parent;
        names[j] = joint->name;
        rest[j] = transform_identity();
        vec3 above = joint->parent < 0 ? v3(0, 0, 0) : custom->joints[joint->parent].position;
        rest[j].translation = quat_unrotate(stance, v3_sub(joint->position, above));
    }
    sinew_skeleton_desc desc = SINEW_SKELETON_DESC_INIT;
    desc.joint_count = count;
    desc.parents = parents;
    desc.rest = rest;
    desc.names = names;
    desc.allocator = &pool->allocator;
    sinew_skeleton *skeleton;
    SN_TRY(sinew_skeleton_create(&desc, &skeleton, report));
    sinew_status status = sinew_roles_from_skeleton(skeleton, NULL, NULL, roles, report);
    sinew_skeleton_destroy(skeleton);
    return status;
}

/* Where the feet and the shoulders of a skeleton are, each side's. */
typedef struct frame_points {
    vec3 shoulders[2], hips[2], feet[2];
} frame_points;

/* `roles` is NULL for a skeleton that Sinew drew. */
static bool get_point(const sinew_armature *armature, const sinew_roles *roles, int role, vec3 *point) {
    int joint = roles ? roles->joints[role] : find_drawn(armature, role);
    if (joint >= 0)
        *point = armature->joints[joint].position;
    return joint >= 0;
}

static bool get_points(const sinew_armature *armature, const sinew_roles *roles, frame_points *points) {
    bool found = true;
    for (int side = SN_LEFT; side <= SN_RIGHT; side++) {
        found &= get_point(armature, roles, role_limb(SN_ARMS + side, SN_UPPER), &points->shoulders[side]);
        found &= get_point(armature, roles, role_limb(SN_LEGS + side, SN_UPPER), &points->hips[side]);
        found &= get_point(armature, roles, role_limb(SN_LEGS + side, SN_END), &points->feet[side]);
    }
    return found;
}

/* Axes and a size that the template and the figure can both be measured by. */
static quat trunk_frame(const frame_points *p, float *size) {
    vec3 top = v3_lerp(p->shoulders[0], p->shoulders[1], 0.5f);
    vec3 hips = v3_lerp(p->hips[0], p->hips[1], 0.5f);
    vec3 x = v3_unit_or(v3_add(v3_sub(p->shoulders[0], p->shoulders[1]), v3_sub(p->hips[0], p->hips[1])), v3(1, 0, 0));
    vec3 y = v3_unit_or(v3_reject(v3_sub(top, hips), x), v3_perpendicular(x));
    *size = maxf(v3_distance(top, hips) + v3_distance(p->hips[0], p->feet[0]), 1e-20f);
    return sn_quat_from_axes(x, y, v3_cross(x, y));
}

static int find_hinted(const sinew_armature *custom, const sinew_roles *roles, const char *name) {
    for (int j = 0; j < custom->joint_count; j++) {
        if (sn_same_word(custom->joints[j].name, name))
            return j;
    }
    return sinew_roles_joint(roles, name);
}

static bool takes_hints(int role) {
    for (int limb = 0; limb < SN_LIMBS; limb++)
        if (role >= role_limb(limb, SN_UPPER) && role <= role_limb(limb, SN_END))
            return true;
    return role == SN_HIPS || role == SN_NECK || role == SN_HEAD;
}

/* The hints that the built-in template can follow, by its names. */
static sinew_status translate_hints(const sinew_rig_options *options, const sinew_roles *roles, sinew_armature *hints,
                                    sinew_report *report) {
    for (int h = 0; options->hints && h < options->hints->joint_count; h++) {
        const sn_joint *hint = &options->hints->joints[h];
        int joint = find_hinted(options->custom, roles, hint->name);
        if (joint < 0)
            return SN_FAIL(report, SINEW_ERROR_INPUT, "the hint \"%s\" names no joint of the template", hint->name);
        for (int role = 0; role < SN_ROLE_COUNT; role++) {
            if (roles->joints[role] == joint && takes_hints(role))
                sn_armature_append(hints, sn_role_name(role), -1, hint->position, true);
        }
    }
    return hints->pool.failed ? SN_NO_MEMORY(report) : SINEW_OK;
}

/* The joints of a chain, from `first` down its main children, as one curve. Returns how many there are, up to a curve's
 * points.
 */
static int trace_chain(const sinew_armature *armature, int first, int *joints, sn_curve *curve) {
    vec3 points[SN_CURVE_POINTS];
    int count = 0;
    for (int j = first; j >= 0 && count < SN_CURVE_POINTS; j = sn_armature_main_child(armature, j)) {
        joints[count] = j;
        points[count++] = armature->joints[j].position;
    }
    if (count)
        *curve = sn_curve_through(points, count);
    return count;
}

/* A tail of any number of joints is laid along the one that was found. */
static void follow_tail(const sinew_armature *custom, const sinew_roles *roles, const sinew_armature *built_in,
                        bool *anchored, sinew_armature *armature) {
    int joints[SN_CURVE_POINTS];
    sn_curve own, found;
    int count = trace_chain(built_in, sinew_armature_find(built_in, "Tail1"), joints, &found);
    count = count ? trace_chain(custom, roles->joints[SN_TAIL], joints, &own) : 0;
    float whole =
        count > 1 ? own.length * (custom->joints[joints[count - 1]].deforms ? 1 + 0.7f / (float)count : 1) : 0;
    float passed = 0;
    for (int k = 0; k < count && whole > 0; k++) {
        passed += k ? v3_distance(custom->joints[joints[k]].position, custom->joints[joints[k - 1]].position) : 0;
        armature->joints[joints[k]].position = sn_curve_point(&found, found.length * passed / whole);
        anchored[joints[k]] = true;
    }
}

/* Artists do not agree which of an animal's joints is its foot, so each keeps its height on the leg instead. */
static void follow_leg(const sinew_armature *custom, const sinew_roles *roles, const sinew_armature *built_in, int top,
                       vec3 up, bool *anchored, sinew_armature *armature) {
    int found[SN_CURVE_POINTS], joints[2 * SN_CURVE_POINTS];
    sn_curve leg, own;
    int found_count = trace_chain(built_in, find_drawn(built_in, top), found, &leg);
    int count = trace_chain(custom, roles->joints[top], joints, &own);
    /* A foot may hang from the root. */
    for (int k = 1; k < found_count; k++)
        joints[count++] = sinew_roles_joint(roles, built_in->joints[found[k]].name);
    float floor = INFINITY;
    float ground = v3_dot(built_in->joints[0].position, built_in->up);
    for (int j = 0; j < custom->joint_count; j++)
        floor = minf(floor, v3_dot(custom->joints[j].position, up));
    float whole = v3_dot(own.points[0], up) - floor;
    for (int k = 1; k < count && whole > 0; k++) {
        if (joints[k] < 0)
            continue;
        float share = (v3_dot(custom->joints[joints[k]].position, up) - floor) / whole;
        float place = 0;
        float height = lerpf(ground, v3_dot(leg.points[0], built_in->up), lerpf(0.05f, 1, share));
        for (int step = 0; step < 500 && v3_dot(sn_curve_point(&leg, place), built_in->up) > height; step++)
            place += leg.length / 500;
        armature->joints[joints[k]].position = sn_curve_point(&leg, place);
        anchored[joints[k]] = true;
    }
}

static sinew_status follow(const sinew_rig_options *options, const sinew_roles *roles, const sinew_armature *built_in,
                           sn_pool *pool, sinew_armature *armature, sinew_report *report) {
    const sinew_armature *custom = options->custom;
    bool *anchored = SN_NEW(pool, bool, custom->joint_count);
    if (!anchored || !sn_armature_copy_joints(custom, armature))
        return SN_NO_MEMORY(report);
    if (!sn_armature_copy_observations(built_in, armature))
        return SN_NO_MEMORY(report);
    armature->up = built_in->up;
    armature->forward = built_in->forward;
    for (int j = 0; j < built_in->joint_count; j++) {
        const sn_joint *fitted = &built_in->joints[j];
        int joint = sinew_roles_joint(roles, fitted->name);
        if (joint >= 0 && fitted->deforms) {
            armature->joints[joint].position = fitted->position;
            armature->joints[joint].confidence = fitted->confidence;
            anchored[joint] = true;
        }
    }
    frame_points before = {0};
    frame_points after = {0};
    float sizes[2];
    get_points(custom, roles, &before);
    get_points(built_in, NULL, &after);
    quat turn = quat_mul(trunk_frame(&after, &sizes[1]), quat_conjugate(trunk_frame(&before, &sizes[0])));
    follow_tail(custom, roles, built_in, anchored, armature);
    static const int forelegs_first[SN_LIMBS] = {SN_ARMS, SN_ARMS + 1, SN_LEGS, SN_LEGS + 1};
    for (int k = 0; k < SN_LIMBS && built_in->kind == SINEW_TEMPLATE_QUADRUPED; k++)
        follow_leg(custom, roles, built_in, role_limb(forelegs_first[k], SN_UPPER), quat_unrotate(turn, built_in->up),
                   anchored, armature);
    for (int h = 0; options->hints && h < options->hints->joint_count; h++) {
        int joint = find_hinted(custom, roles, options->hints->joints[h].name);
        armature->joints[joint].position = options->hints->joints[h].position;
        armature->joints[joint].confidence = 1;
        anchored[joint] = true;
    }
    if (!sn_armature_carry(custom, anchored, turn, sizes[1] / sizes[0], armature))
        return SN_NO_MEMORY(report);
    /* A root that lay well below the hips belongs on the floor. */
    if (!anchored[0] && v3_distance(custom->joints[0].position, before.hips[0]) > 0.3f * sizes[0])
        armature->joints[0].position = built_in->joints[0].position;
    if (built_in->doubtful_joint >= 0) {
        int joint = sinew_roles_joint(roles, built_in->joints[built_in->doubtful_joint].name);
        armature->doubtful_joint = joint >= 0 ? joint : sn_armature_doubt(armature);
    }
    return SINEW_OK;
}

static sinew_status fit_by_roles(const sn_fit_input *input, const sinew_rig_options *options, const sinew_roles *roles,
                                 sn_pool *pool, sinew_armature *armature, sinew_report *report) {
    sinew_armature *hints = NULL;
    sinew_armature *built_in = NULL;
    sinew_status status = sinew_armature_create(&pool->allocator, &hints, report);
    status = status ? status : sinew_armature_create(&pool->allocator, &built_in, report);
    status = status ? status : translate_hints(options, roles, hints, report);
    sinew_rig_options plain = *options;
    plain.kind = sinew_roles_body(roles) == SINEW_BODY_HUMANOID ? SINEW_TEMPLATE_HUMANOID : SINEW_TEMPLATE_QUADRUPED;
    plain.custom = NULL;
    plain.hints = hints;
    plain.names = SINEW_NAMES_DEFAULT;
    plain.twist_bones = false;
    status = status ? status : sn_rig_fit(input, &plain, built_in, report);
    status = status ? status : follow(options, roles, built_in, pool, armature, report);
    sinew_armature_destroy(hints);
    sinew_armature_destroy(built_in);
    return status;
}

static bool is_limb_role(int role) { return role == SN_TAIL || role >= SN_TRUNK_ROLES; }

/* A spider has what passes for arms and legs, and more legs than that: chains of three bones or more, with no role,
 * that come down as far as the feet. */
static bool has_more_legs(const sinew_armature *custom, const sinew_roles *roles, const frame_points *points,
                          sn_pool *pool) {
    enum { IN_LIMB = 1000000 };
    int *depths = SN_NEW(pool, int, custom->joint_count); /* Bones below the nearest role. */
    int more = 0;
    vec3 foot = points->feet[0];
    vec3 leg = v3_sub(points->hips[0], foot);
    for (int j = 0; depths && j < custom->joint_count; j++) {
        const sn_joint *joint = &custom->joints[j];
        depths[j] = joint->parent < 0 ? 0 : depths[joint->parent] + 1;
        for (int role = 0; role < SN_ROLE_COUNT; role++)
            if (roles->joints[role] == j)
                depths[j] = is_limb_role(role) ? IN_LIMB : 0;
        float rise = v3_dot(v3_sub(joint->position, foot), custom->up);
        more += depths[j] > 3 && depths[j] < IN_LIMB && rise < 0.1f * v3_length(leg) &&
                sn_armature_main_child(custom, j) < 0 && v3_distance(joint->position, foot) > 0.3f * v3_length(leg) &&
                v3_distance(joint->position, points->feet[1]) > 0.3f * v3_length(leg);
    }
    return more >= (sinew_roles_body(roles) == SINEW_BODY_QUADRUPED ? 2 : 4);
}

sinew_status sn_rig_fit_custom(const sn_fit_input *input, const sinew_rig_options *options, sn_pool *pool,
                               sinew_armature *armature, sinew_report *report) {
    if (options->names != SINEW_NAMES_DEFAULT || options->twist_bones || options->no_fingers)
        sn_warn(report, "a template of your own keeps its joints and their names");
    sinew_roles *roles = NULL;
    frame_points points;
    SN_TRY(find_roles(options->custom, pool, &roles, report));
    bool known = sinew_roles_body(roles) != SINEW_BODY_OTHER && get_points(options->custom, roles, &points) &&
                 !has_more_legs(options->custom, roles, &points, pool);
    sinew_status status = known ? fit_by_roles(input, options, roles, pool, armature, report)
                                : sn_rig_fit(input, options, armature, report);
    sinew_roles_destroy(roles);
    return status;
}
