/* A whole clip between bodies of four limbs: sample the source, plan the feet and the root with all of it in view, then
 * write the target's keys. */
#include <stdio.h>

#include "job/job.h"
#include "model/timing.h"
#include "motion/cast.h"
#include "motion/footfalls.h"
#include "motion/retarget.h"
#include "motion/stubs.h"
#include "motion/take.h"
#include "motion/touch.h"
#include "motion/travel.h"

enum { MOST_SAMPLES = 200, PROGRESS_FRAMES = 1024, SWIVEL_PASSES = 3 };

#define SAMPLE_RATE 30           /* Poses a second from which the source's body is learned. */
#define MOST_SAMPLED_JOINTS 1e6f /* In all those poses, which bounds their memory. */
#define FACING_AHEAD 60          /* Degrees. A clip that starts within this of +Z is not turned. */
#define AT_HOME 0.4f             /* Legs. One that starts this near to the origin is not moved. */
#define FARTHEST_JOINT 1e7f      /* Legs. From there on, a float cannot tell one foot from the other. */
#define LOOP_LEAD 3              /* Seconds of a loop's neighbours, before and after it: longer than any smoothing. */

typedef struct job {
    sn_retargeting *whole;
    sinew_retarget_options options;
    sinew_report *report;
    sn_pool pool;
    sn_cast source, target;
    sn_stubs stubs;
    sn_transfer transfer;
    sn_touch touch;
    sn_source_take take;
    sn_footwork plan;
    int lead; /* Frames of the plan before the take's first: a loop is planned with its neighbours. */
    float first_moment;
    sinew_pose from, to;
    sn_placed *placed;
    transform *keys; /* For each write, its frames. */
} job;

static sinew_status choose_frames(job *j) {
    const sn_animation *clip = &j->source.model->clips[j->options.clip];
    double own = sn_clip_frame_rate(clip);
    SN_TRY(sn_retargeting_choose_frames(j->whole, sn_clip_duration(clip), own));
    j->take.count = j->whole->grid.count;
    j->take.step = j->whole->grid.step;
    sinew_pose spare;
    if (!sn_pose_init(&j->from, j->source.skeleton, &j->pool) || !sn_pose_init(&spare, j->source.skeleton, &j->pool) ||
        !sn_pose_init(&j->to, j->target.skeleton, &j->pool))
        return SN_NO_MEMORY(j->report);
    j->first_moment = sn_cast_first_moment(&j->source, j->options.clip, (float)(1 / own), &j->from, &spare);
    return SINEW_OK;
}

static void sample_source(job *j, float time, sinew_pose *pose) {
    sn_cast_sample(&j->source, j->options.clip, maxf(time, j->first_moment), pose);
}

/* The whole clip teaches more than the part that is taken. */
static sinew_status prepare_transfer(job *j) {
    float duration = sn_clip_duration(&j->source.model->clips[j->options.clip]);
    int count = j->options.online ? 1
                                  : 1 + (int)minf(minf(duration * SAMPLE_RATE, MOST_SAMPLES),
                                                  MOST_SAMPLED_JOINTS / (float)j->source.model->node_count);
    sinew_pose *poses = SN_NEW(&j->pool, sinew_pose, count);
    const sinew_pose **samples = SN_NEW(&j->pool, const sinew_pose *, count);
    for (int s = 0; s < count; s++) {
        if (!poses || !samples || !sn_pose_init(&poses[s], j->source.skeleton, &j->pool))
            return SN_NO_MEMORY(j->report);
        sample_source(j, count > 1 ? duration * (float)s / (float)(count - 1) : j->options.start, &poses[s]);
        samples[s] = &poses[s];
    }
    j->source.desc.samples = samples;
    j->source.desc.sample_count = count;
    j->target.desc.stands = true;
    j->transfer.root_motion = j->options.root_motion;
    j->transfer.arm_space = j->options.arm_space;
    SN_TRY(sn_transfer_prepare(&j->transfer, &j->source.desc, &j->target.desc, &j->pool, j->report));
    if (j->options.online || j->options.most_clearing == 0)
        return SINEW_OK;

    /* A source as wide as the target has made room already. */
    float ours = sn_cast_girth(&j->target, &j->transfer.target, &j->pool);
    float theirs = sn_cast_girth(&j->source, &j->transfer.source, &j->pool);
    j->transfer.girth = ours;
    j->transfer.most_clearing = clampf(2 * (ours - theirs), 0, j->options.most_clearing);
    return ours < 0 || theirs < 0 ? SN_NO_MEMORY(j->report) : SINEW_OK;
}

static void move_take(sn_source_take *take, sn_placed by) {
    for (sn_placed *joint = take->joints; joint < take_at(take, take->count); joint++)
        *joint = placed_mul(&by, joint);
}

/* Only by quarter turns, and only from afar, so that a clip that was made to start as it does is left alone. */
static void bring_home(sn_source_take *take) {
    const sn_character *body = take->body;
    const sn_placed *first = take_at(take, 0);
    vec3 centre = level(body_centre(body, first, SN_LEGS));
    float heading = heading_of(v3_add(body_across(body, first, SN_LEGS), body_across(body, first, SN_ARMS)));
    float turn = fabsf(heading) < radiansf(FACING_AHEAD) ? 0 : -roundf(heading / (SN_PIF / 2)) * (SN_PIF / 2);
    sn_placed home = {quat_axis_angle(SN_UPWARD, turn), {0, 0, 0}, 1};
    if (v3_length(centre) > AT_HOME)
        home.position = v3_neg(quat_rotate(home.rotation, centre));
    move_take(take, home);
}

static void straighten(sn_source_take *take) {
    vec3 start = level(body_centre(take->body, take_at(take, 0), SN_LEGS));
    vec3 end = body_centre(take->body, take_at(take, take->count - 1), SN_LEGS);
    quat turn = quat_axis_angle(SN_UPWARD, sn_travel_straightening(v3_sub(end, start)));
    move_take(take, (sn_placed){turn, v3_sub(start, quat_rotate(turn, start)), 1});
}

static sinew_status sample_take(job *j) {
    sn_character *body = &j->transfer.source;
    sn_source_take *take = &j->take;
    take->body = body;
    take->joints = SN_NEW(&j->pool, sn_placed, (size_t)take->count * (size_t)body->skeleton->joint_count);
    j->placed = SN_NEW(&j->pool, sn_placed, body->skeleton->joint_count);
    if (j->pool.failed)
        return SN_NO_MEMORY(j->report);
    for (int f = 0; f < take->count; f++) {
        if (f % PROGRESS_FRAMES == 0)
            SN_TRY(sn_progress(j->options.job, "retargeting", (float)f / (float)take->count, j->report));
        sample_source(j, (float)(j->options.start + (double)f * take->step), &j->from);
        sn_body_place(body, &body->space, j->from.floats, take_at(take, f));
        for (int i = 0; i < body->moving_count; i++)
            if (!(v3_length(take_at(take, f)[body->moving[i]].position) < FARTHEST_JOINT))
                return SN_FAIL(j->report, SINEW_ERROR_INPUT, "%s: frame %d: a joint is too far from the origin",
                               j->source.desc.label, f);
    }
    if (j->options.close_loop) {
        j->whole->result.start += (float)sn_take_cut_to_loop(take) * take->step;
        sn_take_close(take);
    }
    if (!j->options.keep_start && (!j->source.desc.stands || j->whole->result.start > 0))
        bring_home(take);
    if (j->options.straighten)
        straighten(take);
    sn_take_find_cycle(take);
    take->repeats &= !j->options.online;
    j->whole->grid.count = take->count;
    return SINEW_OK;
}

/* Reads a frame of the plan, which may lie in a cycle before or after the take's own. */
static const sn_placed *read_frame(job *j, int frame) {
    const sn_source_take *take = &j->take;
    int period = take->count - 1;
    int own = frame - j->lead;
    const sn_placed *pose = j->placed;
    if (own >= 0 && own <= period) {
        pose = take_at(take, own);
    } else {
        sn_placed moved = placed_identity();
        sn_placed back = placed_inverse(&take->cycle);
        for (; own < 0 || own > period; own += own < 0 ? period : -period)
            moved = placed_mul(own < 0 ? &back : &take->cycle, &moved);
        for (int i = 0; i < take->body->moving_count; i++)
            j->placed[take->body->moving[i]] = placed_mul(&moved, &take_at(take, own)[take->body->moving[i]]);
    }
    sn_transfer_read(&j->transfer, pose, (sn_bias){j->plan.grounds[frame], j->plan.swivels[frame]},
                     &j->plan.stances[frame]);
    return pose;
}

static bool read_frames(job *j) {
    for (int f = 0; f < j->plan.count; f++)
        read_frame(j, f);
    return sn_footwork_contacts(&j->plan, &j->pool);
}

/* A contact that outlasts the loop leaves its ends a little apart. */
static void join_placements(job *j) {
    int period = j->take.count - 1;
    sn_placement *first = &j->plan.placements[j->lead];
    sn_placement last = first[period];
    for (int f = 1; f <= period; f++) {
        float share = (float)f / (float)period;
        first[f].shift =
            v3_madd(first[f].shift, v3_sub(quat_rotate(j->take.cycle.rotation, first->shift), last.shift), share);
        for (int l = 0; l < j->plan.target->foot_count; l++) {
            quat wanted = quat_mul(j->take.cycle.rotation, first->turns[l]);
            first[f].turns[l] = quat_mul(
                quat_slerp(quat_identity(), quat_mul(wanted, quat_conjugate(last.turns[l])), share), first[f].turns[l]);
            first[f].ankles[l] = v3_madd(first[f].ankles[l],
                                         v3_sub(placed_point(&j->take.cycle, first->ankles[l]), last.ankles[l]), share);
        }
    }
}

static bool plan_travel(job *j) {
    sn_footwork *plan = &j->plan;
    sn_root_place *path = SN_NEW(&j->pool, sn_root_place, plan->count);
    for (int f = 0; path && f < plan->count; f++)
        path[f] = (sn_root_place){plan->stances[f].centre, heading_of(plan->stances[f].across)};
    if (!path || !sn_travel_smooth(path, plan->count, plan->step, j->lead, j->lead + j->take.count - 1, &j->pool))
        return false;
    for (int f = j->lead; f < j->lead + j->take.count; f++) {
        plan->placements[f].travel = path[f].travel;
        plan->placements[f].heading = path[f].heading;
    }
    return true;
}

static bool make_plan(job *j) {
    sn_footwork *plan = &j->plan;
    *plan = (sn_footwork){.target = &j->transfer.target, .step = j->take.step, .exact = j->source.model->built_in};
    j->lead = j->take.repeats ? plan_frames(plan, LOOP_LEAD) : 0;
    plan->count = j->take.count + 2 * j->lead;
    plan->stances = SN_NEW(&j->pool, sn_pose_goal, plan->count);
    plan->grounds = SN_NEW(&j->pool, float, plan->count);
    plan->placements = SN_NEW(&j->pool, sn_placement, plan->count);
    plan->swivels = SN_NEW(&j->pool, float, plan->count);
    if (j->pool.failed || !read_frames(j))
        return false;
    if (j->options.online)
        return true;
    if (!sn_footwork_ground(plan, !j->source.desc.stands, &j->pool) || !read_frames(j))
        return false;
    for (int pass = 0; pass < SWIVEL_PASSES && !j->options.free_feet && sn_excess_width(plan->target) > 0; pass++)
        if (!sn_footwork_swivel(plan, &j->pool) || !read_frames(j))
            return false;
    if (!sn_footwork_feet(plan, j->options.free_feet, &j->pool))
        return false;
    if (j->take.repeats)
        join_placements(j);
    return j->options.root_motion == SINEW_TRAVEL_ON_HIPS || plan_travel(j);
}

/* What only a whole clip with its skin can be given: contact with the world, and the travel that its feet imply. */
static void refine_frame(job *j, const sn_placed *pose, int frame) {
    sn_transfer *t = &j->transfer;
    sn_touch_apply(&j->touch, pose, j->plan.grounds[frame]);
    if (j->options.root_motion == SINEW_TRAVEL_ON_ROOT)
        for (int link = SN_ROOT_LINK; link < t->link_count; link++)
            t->links[link].position = v3_madd(t->links[link].position, j->plan.floor_motion, (float)(j->lead - frame));
    sn_transfer_store(t, j->to.floats);
}

static bool solve_frames(job *j) {
    sn_transfer *t = &j->transfer;
    size_t count = (size_t)j->take.count;
    sn_live live = {0};
    j->keys = SN_RAW(&j->pool, transform, count * (size_t)t->write_count);
    for (int f = j->lead; j->keys && f < j->lead + j->take.count; f++) {
        if (j->options.online) {
            j->plan.grounds[f] = live.bias.ground;
            j->plan.swivels[f] = live.bias.swivel;
        }
        const sn_placed *pose = read_frame(j, f);
        if (j->options.online)
            sn_live_place(&live, &t->target, &j->plan.stances[f], j->take.step, j->options.free_feet,
                          &j->plan.placements[f]);
        sn_transfer_write(t, pose, &j->plan.stances[f], &j->plan.placements[f], j->to.floats);
        if (j->stubs.any)
            sn_stubs_fold(&j->stubs, t, &j->plan.placements[f], j->to.floats);
        if (!j->options.online)
            refine_frame(j, pose, f);
        for (int w = 0; w < t->write_count; w++)
            j->keys[(size_t)w * count + (size_t)(f - j->lead)] = rows_get_joint(j->to.floats, t->writes[w].joint);
    }
    return j->keys != NULL;
}

/* Joints that the clip does not drive are put in the bind pose, where the file was saved in another. */
static bool add_channels(job *j, sinew_model *model) {
    const sn_transfer *t = &j->transfer;
    for (int node = 0, w = 0; node < model->node_count; node++) {
        const sn_write *write = w < t->write_count && t->writes[w].joint == node ? &t->writes[w] : NULL;
        transform rest = rows_get_joint(j->target.skeleton->rest, node);
        const transform *frames = write ? j->keys + (size_t)w++ * (size_t)j->take.count : &rest;
        j->whole->driven[node] = write && write->turns;
        if (!sn_keys_add(model, node, frames, !write, j->whole->grid, write && write->turns, write && write->slides))
            return false;
    }
    return true;
}

static bool add_footfalls(job *j, sinew_model *model) {
    size_t count = (size_t)j->take.count;
    bool *planted = SN_NEW(&j->pool, bool, SN_LIMBS *count);
    if (!planted)
        return false;
    sn_footfalls feet[SN_LIMBS];
    for (int l = 0; l < SN_LIMBS; l++) {
        feet[l] = (sn_footfalls){.planted = planted + (size_t)l * count, .leads = l == SN_LEGS + SN_LEFT};
        snprintf(feet[l].name, sizeof feet[l].name, "%s", sn_role_name(role_limb(l, SN_END)));
    }
    for (const sn_contact *c = j->plan.contacts; c != SN_PAST(j->plan.contacts, j->plan.contact_count); c++)
        for (int f = maxi(c->first - j->lead, 0); f <= c->last - j->lead && f < j->take.count; f++)
            planted[(size_t)c->foot * count + (size_t)f] = true;
    return sn_footfalls_mark(model, feet, j->plan.target->foot_count, j->whole->grid, j->take.repeats);
}

/* Fingers and a tail count only where the target has them. */
static void note_used(const job *j) {
    const sn_transfer *t = &j->transfer;
    for (int role = 0; role < SN_ROLE_COUNT; role++) {
        bool finger = mini(role, role_mirror(role)) >= role_finger(SN_LEFT, SN_THUMB, 0);
        if (t->source.roles[role] >= 0 && role != SN_TAIL && (!finger || t->pointer_count > 0))
            j->whole->used[t->source.roles[role]] = true;
    }
    for (int i = 0; t->tail_length > 0 && i < t->source.chains[SN_TAIL_CHAIN].count; i++)
        j->whole->used[t->source.chains[SN_TAIL_CHAIN].joints[i]] = true;
}

/* A second character in the file is not moved. */
static void warn_of_still_skins(const job *j, const sinew_model *model) {
    int still = 0;
    int hips = j->target.roles[SN_HIPS];
    for (const sn_skin *skin = model->skins; skin != SN_PAST(model->skins, model->skin_count); skin++) {
        bool moves = false;
        for (int k = 0; k < skin->joint_count && !moves; k++)
            moves = sn_node_is_under(model, skin->joints[k], hips);
        for (int w = 0; w < j->transfer.write_count && !moves; w++)
            for (int k = 0; k < skin->joint_count; k++)
                moves |= skin->joints[k] == j->transfer.writes[w].joint;
        still += !moves;
    }
    if (still)
        sn_warn_doubtful(j->report,
                         "%s: %d of its %d skins are no part of the body that was found; a joint map can name another",
                         sn_model_label(model), still, model->skin_count);
}

static sinew_status run(job *j, sinew_model *model, const sinew_model *source) {
    SN_TRY(sn_cast_make(&j->target, model, j->options.target_roles, false, &j->pool, j->report));
    if (j->whole->root >= 0)
        j->target.roles[SN_ROOT] = j->whole->root;
    SN_TRY(sn_cast_make(&j->source, source, j->options.source_roles, j->options.mirror, &j->pool, j->report));
    if (!sn_cast_heed_clip(&j->source, j->options.clip, &j->pool))
        return SN_NO_MEMORY(j->report);
    SN_TRY(sn_stubs_complete(&j->stubs, &j->target, &j->pool, j->report));
    SN_TRY(choose_frames(j));
    SN_TRY(prepare_transfer(j));
    SN_TRY(sn_touch_prepare(&j->touch, &j->transfer, &j->target, &j->pool, j->report));
    j->touch.clears_head = source->built_in && j->options.most_clearing > 0;
    SN_TRY(sample_take(j));
    if (!make_plan(j) || !solve_frames(j))
        return SN_NO_MEMORY(j->report);
    if (!sn_keys_are_finite(j->keys, (size_t)j->take.count * (size_t)j->transfer.write_count))
        return SN_FAIL(j->report, SINEW_ERROR_INPUT,
                       "%s: it cannot be put on %s: a joint has no scale, or one too large", j->source.desc.label,
                       j->target.desc.label);
    SN_TRY(sn_progress(j->options.job, "retargeting", 1, j->report));
    j->whole->result.scale = j->transfer.target.leg / j->transfer.source.leg;
    j->whole->result.drift =
        sn_footwork_drift(&j->plan, j->lead, j->lead + j->take.count - 1, &j->whole->result.contact_count);
    warn_of_still_skins(j, model);
    note_used(j);
    bool added = sn_model_new_clip(model, j->options.name) && add_channels(j, model) && add_footfalls(j, model);
    return added ? SINEW_OK : SN_NO_MEMORY(j->report);
}

sinew_status sn_retarget_four_limbs(sn_retargeting *whole) {
    job j = {
        .whole = whole, .options = whole->options, .report = whole->report, .pool = sn_model_scratch(whole->model)};
    sinew_status status = run(&j, whole->model, whole->source);
    sinew_skeleton_destroy(j.source.skeleton);
    sinew_skeleton_destroy(j.target.skeleton);
    sn_pool_release(&j.pool);
    return status;
}
