#include "runtime/retarget/body.h"

#include <string.h>

int sn_body_furthest_child(const sn_character *body, int joint) {
    int child = -1;
    float furthest = -1;
    for (int j = 0; j < body->skeleton->joint_count; j++) {
        if (body->skeleton->parents[j] != joint)
            continue;
        float distance = v3_distance(body->rest[j].position, body->rest[joint].position);
        if (distance > furthest) {
            furthest = distance;
            child = j;
        }
    }
    return child;
}

void sn_body_place(const sn_character *body, const sn_placed *space, const float *pose_floats, sn_placed *joints) {
    for (int i = 0; i < body->placed_count; i++) {
        int joint = body->moving[i], parent = body->skeleton->parents[joint];
        sn_placed local = placed_from(rows_get_joint(pose_floats, joint));
        joints[joint] = placed_mul(parent < 0 ? space : &joints[parent], &local);
    }
    for (int i = body->placed_count; i < body->moving_count; i++) {
        int joint = body->moving[i];
        sn_placed local = placed_from(rows_get_joint(pose_floats, joint));
        joints[joint].rotation = quat_mul(joints[body->skeleton->parents[joint]].rotation, local.rotation);
    }
}

static void move_all(sn_placed *joints, size_t count, const sn_placed *by) {
    for (size_t i = 0; i < count; i++) {
        joints[i] = placed_mul(by, &joints[i]);
        joints[i].rotation = quat_unit(joints[i].rotation);
    }
}

/* Adds a role's joint, after any joints without a role that lead to it from the chain's end. */
static void extend_chain(const sn_character *body, sn_chain *chain, int joint) {
    if (joint < 0 || chain->count == SN_LONGEST_CHAIN)
        return;
    int last = chain->joints[chain->count - 1], steps = 0;
    for (int j = joint; j >= 0 && j != last; j = body->skeleton->parents[j])
        steps++;
    if (!sn_joint_is_under(body->skeleton, joint, last) || chain->count + steps > SN_LONGEST_CHAIN - 3)
        steps = 1;
    for (int i = steps - 1; i >= 0; i--, joint = body->skeleton->parents[joint])
        chain->joints[chain->count + i] = joint;
    chain->count += steps;
}

static void find_chains(sn_character *body) {
    sn_chain *spine = &body->chains[SN_SPINE_CHAIN], *neck = &body->chains[SN_NECK_CHAIN];
    sn_chain *tail = &body->chains[SN_TAIL_CHAIN];
    spine->joints[spine->count++] = tail->joints[tail->count++] = body->roles[SN_HIPS];
    for (int role = SN_SPINE; role <= SN_UPPER_CHEST; role++)
        extend_chain(body, spine, body->roles[role]);
    neck->joints[neck->count++] = spine->joints[spine->count - 1];
    if (body->roles[SN_NECK] >= 0)
        neck->joints[neck->count++] = body->roles[SN_NECK];
    extend_chain(body, neck, body->roles[SN_HEAD]);
    for (int j = body->roles[SN_TAIL]; j >= 0 && tail->count < SN_LONGEST_CHAIN; j = sn_body_furthest_child(body, j))
        tail->joints[tail->count++] = j;
    for (sn_chain *chain = neck; chain <= tail; chain++)
        for (int i = 1; i < chain->count; i++)
            chain->shares[i] = (float)i / (float)(chain->count - 1);

    /* A bone of the spine stands for its middle. */
    float before = 0, along = 0;
    for (int i = 0; i < spine->count; i++) {
        vec3 from = body->rest[spine->joints[i]].position;
        float length = v3_distance(from, i + 1 < spine->count ? body->rest[spine->joints[i + 1]].position
                                                              : body_centre(body, body->rest, SN_ARMS));
        along += i > 0 ? (before + length) / 2 + 1e-4f * body->leg : 0;
        spine->shares[i] = along;
        before = length;
    }
    for (int i = 1; i < spine->count; i++)
        spine->shares[i] /= along;
}

/* Where the legs fork beside the spine and not above it, that fork is the pelvis of a source. */
static void find_pelvis(sn_character *body) {
    const sinew_skeleton *skeleton = body->skeleton;
    int fork = body->limbs[0].joints[SN_UPPER];
    while (fork >= 0 && !sn_joint_is_under(skeleton, body->limbs[1].joints[SN_UPPER], fork))
        fork = skeleton->parents[fork];
    if (fork >= 0 && sn_joint_is_under(skeleton, fork, body->roles[SN_HIPS]) &&
        !sn_joint_is_under(skeleton, body_chest(body), fork))
        body->chains[SN_SPINE_CHAIN].joints[0] = fork;
}

static void mark_with_ancestors(const sinew_skeleton *skeleton, int joint, bool *marks) {
    for (; joint >= 0 && !marks[joint]; joint = skeleton->parents[joint])
        marks[joint] = true;
}

/* The roles' joints, the chains and all above them; the fingers last. `marks` has two flags a joint. */
static void find_moving(sn_character *body, bool *marks) {
    const sinew_skeleton *skeleton = body->skeleton;
    bool *placed = marks, *turned = marks + skeleton->joint_count;
    for (int role = SN_HIPS; role < SN_ROLE_COUNT; role++) {
        bool finger = mini(role, role_mirror(role)) >= role_finger(SN_LEFT, SN_THUMB, 0);
        mark_with_ancestors(skeleton, body->roles[role], finger ? turned : placed);
    }
    for (const sn_chain *chain = body->chains; chain < body->chains + SN_CHAINS; chain++)
        for (int i = 0; i < chain->count; i++)
            mark_with_ancestors(skeleton, chain->joints[i], placed);
    body->moving_count = 0;
    for (int i = 0; i < skeleton->joint_count; i++) {
        int joint = skeleton->order[i];
        placed[joint] |= turned[joint] && skeleton->parents[joint] < 0;
        if (placed[joint])
            body->moving[body->moving_count++] = joint;
    }
    body->placed_count = body->moving_count;
    for (int i = 0; i < skeleton->joint_count; i++)
        if (turned[skeleton->order[i]] && !placed[skeleton->order[i]])
            body->moving[body->moving_count++] = skeleton->order[i];
}

static bool on_all_fours(const sn_character *body, const sn_placed *joints, vec3 *places) {
    for (int role = 0; role < SN_ROLE_COUNT; role++)
        if (body->roles[role] >= 0)
            places[body->roles[role]] = joints[body->roles[role]].position;
    return body->roles[role_finger(SN_LEFT, SN_THUMB, 1)] < 0 && sn_stands_on_all_fours(body->roles, places);
}

/* The mean of the samples on all fours, each carried by its hips to the first's. */
static void average_stance(sn_character *body, sn_poses samples, vec3 *places) {
    int hips = body->roles[SN_HIPS], count = 0;
    sn_placed first = placed_identity();
    for (int s = 0; s < samples.count; s++) {
        const sn_placed *pose = poses_at(samples, s);
        if (!on_all_fours(body, pose, places))
            continue;
        first = count++ == 0 ? pose[hips] : first;
        sn_placed back = placed_inverse(&pose[hips]), carry = placed_mul(&first, &back);
        for (int j = 0; j < samples.stride; j++) {
            sn_placed joint = placed_mul(&carry, &pose[j]), *mean = &body->rest[j];
            mean->position = v3_lerp(mean->position, joint.position, 1 / (float)count);
            mean->rotation = quat_nlerp(mean->rotation, joint.rotation, 1 / (float)count);
        }
    }
}

/* A zero pose may look like an animal by chance, or hide one, and a person may crawl. */
static void find_kind(sn_character *body, sn_poses samples, bool stands, vec3 *places) {
    bool at_rest = body->quadruped = on_all_fours(body, body->rest, places);
    if (stands || samples.count == 0)
        return;
    int count = 0;
    for (int s = 0; s < samples.count; s++)
        count += on_all_fours(body, poses_at(samples, s), places);
    bool mostly = 2 * count > samples.count;
    body->quadruped = body->roles[SN_TAIL] >= 0 ? at_rest || mostly : at_rest && mostly;
    if (body->quadruped && !at_rest)
        average_stance(body, samples, places);
}

/* In the skeleton's own unit, from a pose in which detached feet are where they belong. */
static sinew_status measure_limbs(sn_character *body, const sn_placed *joints, const char *label,
                                  sinew_report *report) {
    body->foot_count = body->quadruped ? 4 : 2;
    for (int l = 0; l < SN_LIMBS; l++) {
        sn_body_limb *limb = &body->limbs[l];
        const int *j = limb->joints;
        for (int b = 0; b < 3; b++)
            limb->lengths[b] = v3_distance(joints[maxi(j[b], 0)].position, joints[maxi(j[b + 1], 0)].position);
        if (j[SN_END] < 0)
            limb->lengths[1] = limb->lengths[0];
        limb->length = limb->lengths[0] + limb->lengths[1];
        limb->bone_count = 2;
        if (!(minf(limb->lengths[0], limb->lengths[1]) > 1e-3f * limb->length) ||
            !isfinite(limb->length * limb->length))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: the limb from %s on has a bone of no usable length", label,
                           sn_role_name(role_limb(l, SN_UPPER)));
        if (body->quadruped && j[SN_TOES] >= 0) {
            vec3 down = v3_unit(v3_sub(joints[j[SN_TOES]].position, joints[j[SN_UPPER]].position));
            if (v3_dot(v3_sub(joints[j[SN_TOES]].position, joints[j[SN_END]].position), down) > 0.2f * limb->length) {
                limb->bone_count = 3;
                limb->length += limb->lengths[2];
            }
        }
        /* An animal's legs are never straight, so its size is how high they hold it. */
        if (l < body->foot_count)
            body->leg += (body->quadruped ? v3_distance(joints[j[0]].position, joints[limb_foot(limb)].position)
                                          : limb->length) /
                         (float)body->foot_count;
    }
    for (sn_body_limb *limb = body->limbs; limb < body->limbs + SN_LIMBS; limb++) {
        v3_store(limb->lengths, v3_scale(v3_load(limb->lengths), 1 / body->leg));
        limb->length /= body->leg;
    }
    return SINEW_OK;
}

static vec3 feet_centre(const sn_character *body, const sn_placed *joints, int pair) {
    return v3_lerp(joints[limb_foot(&body->limbs[pair])].position, joints[limb_foot(&body->limbs[pair + 1])].position,
                   0.5f);
}

/* From the feet to the shoulders, or out of the plane of four feet. */
static vec3 rise(const sn_character *body, const sn_placed *joints) {
    vec3 feet = feet_centre(body, joints, SN_LEGS);
    if (body->quadruped)
        return v3_unit(v3_cross(v3_sub(feet_centre(body, joints, SN_ARMS), feet), body_across(body, joints, SN_LEGS)));
    return v3_unit(v3_sub(body_centre(body, joints, SN_ARMS), feet));
}

/* Upright and alike on both sides. */
static bool is_pose(const sn_character *body, vec3 up, vec3 left, bool stands) {
    const sn_placed *rest = body->rest;
    vec3 hips = body_centre(body, rest, SN_LEGS);
    if (body->quadruped)
        return true;
    if (v3_angle(v3_sub(hips, feet_centre(body, rest, SN_LEGS)), up) > radiansf(stands ? 60 : 30) ||
        v3_angle(v3_sub(body_centre(body, rest, SN_ARMS), hips), up) > radiansf(stands ? 70 : 30))
        return false;
    for (int pair = 0; !stands && pair < SN_LIMBS; pair += 2) {
        for (int bone = 0;
             bone < 2 && body->limbs[pair].joints[bone + 1] >= 0 && body->limbs[pair + 1].joints[bone + 1] >= 0;
             bone++) {
            vec3 along = limb_direction(&body->limbs[pair], rest, bone);
            vec3 mirrored = v3_madd(along, left, -2 * v3_dot(along, left));
            if (v3_angle(mirrored, limb_direction(&body->limbs[pair + 1], rest, bone)) > radiansf(20))
                return false;
        }
    }
    return true;
}

/* A capture's up axis need not be its rest pose's; but one that lies down throughout keeps the rest pose's. */
static vec3 motion_up(const sn_character *body, sn_poses samples, vec3 rest_up) {
    vec3 sum = v3(0, 0, 0);
    int upright = 0;
    for (int s = 0; s < samples.count; s++) {
        sum = v3_add(sum, rise(body, poses_at(samples, s)));
        upright += v3_dot(rise(body, poses_at(samples, s)), rest_up) > 0.8f;
    }
    if (samples.count == 0 || 10 * upright > samples.count)
        return rest_up;
    vec3 up = sn_nearest_axis(sum);
    float lowest = INFINITY, lowest_before = INFINITY;
    for (int s = 0; s < samples.count; s++) {
        lowest = minf(lowest, v3_dot(feet_centre(body, poses_at(samples, s), SN_LEGS), up) / body->leg);
        lowest_before =
            minf(lowest_before, v3_dot(body_centre(body, poses_at(samples, s), SN_LEGS), rest_up) / body->leg);
    }
    bool lies = fabsf(lowest) > 0.35f && lowest_before > 0 && lowest_before < 0.7f;
    return lies && up.y < 1 ? rest_up : up;
}

static sn_placed space_of(quat axes, vec3 origin, float leg) { return placed_inverse(&(sn_placed){axes, origin, leg}); }

/* The floor is left at the world's origin, until sn_calibrate_floor finds it. */
static void find_spaces(sn_character *body, sn_poses samples, bool stands) {
    vec3 leaning = rise(body, body->rest), up = sn_snap_to_axis(leaning, body->quadruped ? 12 : 35);
    vec3 across = v3_add(body_across(body, body->rest, SN_LEGS), body_across(body, body->rest, SN_ARMS));
    vec3 left = sn_snap_to_axis(v3_unit(v3_reject(across, up)), 8), hips = body_centre(body, body->rest, SN_LEGS);
    body->rest_is_pose = is_pose(body, up, left, stands);
    body->rest_space = space_of(upright_frame(up, left), v3_reject(hips, up), body->leg);

    vec3 usual = body->rest_is_pose ? sn_snap_to_axis(up, 35) : SN_UPWARD,
         moving = stands && body->rest_is_pose ? usual : motion_up(body, samples, usual);
    if (body->rest_is_pose && v3_dot(moving, usual) > 0.99f)
        body->space = space_of(upright_frame(moving, left), stands ? v3_reject(hips, moving) : v3(0, 0, 0), body->leg);
    else
        body->space = space_of(quat_between(SN_UPWARD, moving), v3(0, 0, 0), body->leg);
}

static sinew_status measure(const sn_body_desc *desc, sn_pool *scratch, sn_character *body, sinew_report *report) {
    int count = desc->skeleton->joint_count;
    size_t entries = (size_t)desc->sample_count * (size_t)count;
    sn_placed *sampled = SN_NEW(scratch, sn_placed, entries), world = placed_identity();
    vec3 *places = SN_NEW(scratch, vec3, count);
    bool *moving = SN_NEW(scratch, bool, 2 * count);
    float *numbers = SN_NEW(scratch, float, desc->sample_count);
    if (scratch->failed)
        return SN_NO_MEMORY(report);
    sn_poses samples = {sampled, desc->sample_count, count};
    sn_body_place(body, &world, desc->skeleton->rest, body->rest);
    for (int s = 0; s < samples.count; s++)
        sn_body_place(body, &world, desc->samples[s]->floats, sampled + (size_t)s * (size_t)count);

    find_kind(body, samples, desc->stands, places);
    SN_TRY(measure_limbs(body, desc->stands || samples.count == 0 ? body->rest : sampled, desc->label, report));
    find_chains(body);
    find_moving(body, moving);
    if (samples.count > 0)
        find_pelvis(body);
    find_spaces(body, samples, desc->stands);
    if (!body->rest_is_pose && samples.count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT,
                       "%s: its rest pose does not stand upright, and there is no other pose to go by", desc->label);

    move_all(body->rest, (size_t)count, &body->rest_space);
    move_all(sampled, entries, &body->space);
    for (int j = 0; j < count; j++)
        body->neutral[j] = quat_conjugate(body->rest[j].rotation);
    if (!body->rest_is_pose)
        sn_calibrate_trunk(body, samples);
    sn_calibrate_limbs(body, samples, desc->stands && body->rest_is_pose, numbers);
    sn_calibrate_floor(body, desc, samples, numbers);
    return SINEW_OK;
}

sinew_status sn_body_measure(const sn_body_desc *desc, sn_pool *pool, sn_character *body, sinew_report *report) {
    int count = desc->skeleton->joint_count;
    *body = (sn_character){.skeleton = desc->skeleton, .moving_count = count, .placed_count = count};
    memcpy(body->roles, desc->roles, sizeof body->roles);
    for (int l = 0; l < SN_LIMBS; l++)
        memcpy(body->limbs[l].joints, &desc->roles[role_limb(l, SN_UPPER)], sizeof body->limbs[l].joints);
    body->rest = SN_NEW(pool, sn_placed, count);
    body->neutral = SN_NEW(pool, quat, count);
    body->moving = SN_COPY(pool, desc->skeleton->order, count);
    if (pool->failed)
        return SN_NO_MEMORY(report);
    sn_pool scratch = sn_pool_make(&pool->allocator);
    sinew_status status = measure(desc, &scratch, body, report);
    sn_pool_release(&scratch);
    return status;
}
