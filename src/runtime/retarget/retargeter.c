#include <string.h>

#include "base/sized.h"
#include "runtime/retarget/live.h"

struct sinew_retargeter {
    sn_pool pool;
    sn_transfer transfer;
    sn_live live;
    sn_placed *source;
    bool free_feet;
};

static sinew_status read_roles(const sinew_skeleton *skeleton, const sinew_role *given, int count, int *roles,
                               sinew_report *report) {
    for (int role = 0; role < SN_ROLE_COUNT; role++)
        roles[role] = given ? -1 : sinew_skeleton_find(skeleton, sn_role_name(role));
    for (int i = 0; given && i < count; i++) {
        int role = sn_role_find(given[i].name);
        if (role < 0 || given[i].joint < -1 || given[i].joint >= skeleton->joint_count)
            return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "role %d names no role, or no joint of its skeleton", i);
        roles[role] = given[i].joint;
    }
    return SINEW_OK;
}

static sinew_status check(const sinew_retargeter_desc *desc, sinew_report *report) {
    if (!desc->source || !desc->target)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a retargeter needs a source and a target skeleton");
    if ((unsigned)desc->root_motion > SINEW_TRAVEL_REMOVED || !(fabsf(desc->arm_space) <= SN_PIF / 2) ||
        desc->sample_count < 0)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "root_motion, arm_space or sample_count is out of range");
    for (int s = 0; s < desc->sample_count; s++)
        if (!desc->samples || !desc->samples[s] || !skeletons_match(desc->samples[s]->skeleton, desc->source) ||
            !sn_floats_are_finite(desc->samples[s]->floats, (size_t)desc->source->float_count))
            return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "sample %d is no finite pose of the source", s);
    return SINEW_OK;
}

static sinew_status prepare(sinew_retargeter *r, const sinew_retargeter_desc *desc, sinew_report *report) {
    int source_roles[SN_ROLE_COUNT], target_roles[SN_ROLE_COUNT];
    SN_TRY(read_roles(desc->source, desc->source_roles, desc->source_role_count, source_roles, report));
    SN_TRY(read_roles(desc->target, desc->target_roles, desc->target_role_count, target_roles, report));
    r->free_feet = desc->free_feet;
    r->transfer.root_motion = desc->root_motion;
    r->transfer.arm_space = desc->arm_space;
    r->source = SN_NEW(&r->pool, sn_placed, desc->source->joint_count);
    if (!r->source)
        return SN_NO_MEMORY(report);
    sn_body_desc source = {.skeleton = desc->source, .roles = source_roles, .label = "the source"};
    source.samples = desc->samples;
    source.sample_count = desc->sample_count;
    sn_body_desc target = {.skeleton = desc->target, .roles = target_roles, .label = "the target", .stands = true};
    return sn_transfer_prepare(&r->transfer, &source, &target, &r->pool, report);
}

sinew_status sinew_retargeter_create(const sinew_retargeter_desc *given, sinew_retargeter **retargeter,
                                     sinew_report *report) {
    sinew_retargeter_desc desc = SINEW_RETARGETER_DESC_INIT;
    sized_copy(&desc, given);
    if (!retargeter)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "there is no place for the retargeter");
    *retargeter = NULL;
    SN_TRY(check(&desc, report));
    sn_pool pool = sn_pool_make(desc.allocator);
    sinew_retargeter *r = SN_NEW(&pool, sinew_retargeter, 1);
    if (!r)
        return SN_NO_MEMORY(report);
    r->pool = pool;
    sinew_status status = prepare(r, &desc, report);
    if (status != SINEW_OK)
        sinew_retargeter_destroy(r);
    else
        *retargeter = r;
    return status;
}

void sinew_retargeter_destroy(sinew_retargeter *retargeter) {
    if (retargeter)
        sn_pool_release(&retargeter->pool);
}

void sinew_retargeter_reset(sinew_retargeter *retargeter) { memset(&retargeter->live, 0, sizeof retargeter->live); }

void sinew_retargeter_step(sinew_retargeter *r, const sinew_pose *source, float seconds, sinew_pose *target) {
    sn_transfer *t = &r->transfer;
    if (!skeletons_match(source->skeleton, t->source.skeleton) ||
        !skeletons_match(target->skeleton, t->target.skeleton))
        return;
    sn_body_place(&t->source, &t->source.space, source->floats, r->source);

    /* A live capture drops frames, and one NaN must not spoil all that follow. */
    float sum = 0;
    for (int i = 0; i < t->source.moving_count; i++)
        sum += r->source[t->source.moving[i]].position.y + r->source[t->source.moving[i]].rotation.w;
    if (!isfinite(sum))
        return;
    sn_pose_goal stance;
    sn_placement placement;
    sn_transfer_read(t, r->source, r->live.bias, &stance);
    sn_live_place(&r->live, &t->target, &stance, seconds, r->free_feet, &placement);
    sn_transfer_write(t, r->source, &stance, &placement, target->floats);
}

bool sinew_retargeter_is_planted(const sinew_retargeter *retargeter, const char *role) {
    for (int l = 0, wanted = sn_role_find(role); l < SN_LIMBS; l++)
        if (wanted == role_limb(l, SN_END))
            return retargeter->live.feet[l].planted;
    return false;
}
