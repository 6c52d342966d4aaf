#include "motion/retarget.h"

#include <string.h>

#include "base/sized.h"
#include "model/frame.h"
#include "model/helper.h"
#include "model/merge.h"
#include "model/timing.h"
#include "motion/roles/roles.h"

#define MOST_JOINT_FRAMES 1.5e7 /* Frames times the source's nodes and the target's roles. */
#define LEAST_RATE 24.0         /* Contacts cannot be told at fewer frames a second. */
#define BUILT_IN_CLEARING 0.8f  /* Radians: enough for a hanging arm to pass the widest belly. */
#define MOST_RATE 1000          /* Keys a second. */

sinew_status sn_retargeting_choose_frames(sn_retargeting *job, float duration, double own_rate) {
    const sinew_retarget_options *o = &job->options;
    const sinew_model *source = job->source ? job->source : job->model;
    const char *label = job->source ? sn_model_label(source) : o->name;
    float end = o->end > 0 ? minf(o->end, duration) : duration;
    if (o->start > 0 && o->start >= end)
        return SN_FAIL(job->report, SINEW_ERROR_INPUT, "%s: the clip lasts %.3g s, so nothing is left from %.3g s on",
                       label, duration, o->start);
    double rate = o->fps > 0 ? o->fps : own_rate;
    double span = (double)end - o->start;
    double keys = span > 0 ? fmax(round(span * rate), 1) : 0;
    double every = keys > 0 ? ceil(0.99 * LEAST_RATE * span / keys) : 1;
    if ((keys * every + 1) * (source->node_count + SN_ROLE_COUNT) > MOST_JOINT_FRAMES)
        return SN_FAIL(job->report, SINEW_ERROR_LIMIT,
                       "%s: %.0f frames are too many for one clip; trim it, or lower its rate", label,
                       keys * every + 1);
    job->grid =
        (sn_frame_grid){(int)(keys * every) + 1, (float)(keys > 0 ? span / (keys * every) : 1 / rate), (int)every};
    job->result.start = o->start;
    return SINEW_OK;
}

static int hips_of(const sinew_roles *roles) {
    return roles->layout->chain_count == 0 ? roles->joints[SN_HIPS] : roles->layout->chains[0].joints[0];
}

static int top_of(const sinew_model *model, int node) {
    while (node >= 0 && model->nodes[node].parent >= 0)
        node = model->nodes[node].parent;
    return node;
}

static bool is_in_chain(const sn_layout *layout, int node) {
    for (const sn_joint_chain *chain = layout->chains; chain < layout->chains + layout->chain_count; chain++)
        for (int k = 0; k < chain->count; k++)
            if (chain->joints[k] == node)
                return true;
    return false;
}

/* The Root, or else the nearest node over the hips that is no part of the body; or -1. */
static int find_root(const sinew_model *model, const sinew_roles *roles) {
    int root = roles->joints[SN_ROOT] >= 0 ? roles->joints[SN_ROOT] : model->nodes[hips_of(roles)].parent;
    while (root >= 0 && root < roles->joint_count &&
           (is_in_chain(roles->layout, root) || (roles->weighted[root] && root != roles->joints[SN_ROOT])))
        root = model->nodes[root].parent;
    return root;
}

/* Puts a Root over the trees that hold the body. Engines take root motion from a bone, so it joins their skins. */
static bool add_root(sn_retargeting *job) {
    sinew_model *model = job->model;
    const sinew_roles *roles = job->options.target_roles;
    sn_frame bind;
    bool strays = model->skin_count == 1; /* With more skins, another tree may be another character. */
    job->root = model->node_count;
    if (!sn_frame_bind(model, &job->pool, &bind) ||
        !sn_model_new_node(model, sinew_model_find_node(model, "Root") < 0 ? "Root" : "RootMotion", -1))
        return false;
    for (int i = 0; i < roles->count + roles->joint_count; i++) {
        int node = i - roles->count;
        int top = node < 0                          ? top_of(model, roles->list[i].joint)
                  : roles->weighted[node] && strays ? top_of(model, node)
                                                    : job->root;
        if (top != job->root)
            model->nodes[top].parent = job->root;
    }
    for (int s = 0; s < model->skin_count; s++) {
        sn_skin *skin = &model->skins[s];
        if (skin->joint_count == 0 || top_of(model, skin->joints[0]) != job->root)
            continue;
        if (!sn_skin_add_root(model, skin, job->root, &bind.placements[s]))
            return false;
    }
    return true;
}

static sinew_status run_work(sn_retargeting *job, sn_retargeting_fn *work, const void *argument) {
    sinew_model *model = job->model;
    int count = model->clip_count;
    job->used = SN_NEW(&job->pool, bool, job->source ? job->source->node_count : 0);
    job->driven = SN_NEW(&job->pool, bool, model->node_count);
    model->pool.failed = false;
    sinew_status status = job->pool.failed ? SN_NO_MEMORY(job->report) : work(job, argument);
    if (status == SINEW_OK)
        status = model->pool.failed ? SN_NO_MEMORY(job->report) : sn_helpers_drive(model, count, job->report);
    if (status != SINEW_OK && model->clip_count > count)
        sinew_model_remove_clip(model, count, NULL);
    job->result.frame_count = grid_key_count(job->grid);
    job->result.end = job->result.start + (float)(job->grid.count - 1) * job->grid.step;
    return status;
}

static sinew_status run_with_root(sn_retargeting *job, sn_retargeting_fn *work, const void *argument) {
    sinew_model *model = job->model;
    const sinew_roles *roles = job->options.target_roles;
    if (job->options.root_motion != SINEW_TRAVEL_ON_ROOT || hips_of(roles) < 0)
        return run_work(job, work, argument);
    job->root = find_root(model, roles);
    if (job->root >= 0)
        return run_work(job, work, argument);
    SN_TRY(sinew_model_clone(model, &job->model, job->report));
    return sn_model_commit(model, job->model,
                           add_root(job) ? run_work(job, work, argument) : SN_NO_MEMORY(job->report));
}

static sinew_status find_roles(const sinew_model *model, const sinew_roles **roles, sinew_roles **own,
                               sinew_report *report) {
    if (!*roles) {
        SN_TRY(sinew_roles_from_model(model, NULL, own, report));
        *roles = *own;
    }
    if ((*roles)->joint_count > model->node_count)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "%s: the roles are another model's", sn_model_label(model));
    return SINEW_OK;
}

sinew_status sn_retargeting_run(sinew_model *model, const sinew_model *source, const sinew_retarget_options *options,
                                sn_retargeting_fn *work, const void *argument, sinew_retarget_result *result,
                                sinew_report *report) {
    sn_retargeting job = {model,     source, *options, SINEW_RETARGET_RESULT_INIT, -1,
                          {1, 0, 1}, NULL,   NULL,     sn_model_scratch(model),    report};
    const sinew_retarget_options *o = options;
    if (!(o->start >= 0) || !(o->end == 0 || o->end > o->start) || !(o->fps >= 0 && o->fps <= MOST_RATE) ||
        !(fabsf(o->arm_space) <= SN_PIF / 2) || !(o->most_clearing >= 0 && o->most_clearing <= 1) ||
        (unsigned)o->root_motion > SINEW_TRAVEL_REMOVED)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "start, end, fps, arm_space, most_clearing or root_motion is out of range");
    if (o->online && o->close_loop)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a loop cannot be closed without looking ahead");
    sinew_roles *own[2] = {NULL, NULL};
    sinew_status status = find_roles(model, &job.options.target_roles, &own[0], report);
    if (status == SINEW_OK && source)
        status = find_roles(source, &job.options.source_roles, &own[1], report);
    if (status == SINEW_OK)
        status = run_with_root(&job, work, argument);
    sinew_roles_destroy(own[0]);
    sinew_roles_destroy(own[1]);
    sn_pool_release(&job.pool);
    if (status == SINEW_OK)
        sized_copy(result, &job.result);
    return status;
}

static bool stands_on_legs(sinew_template plan) {
    return plan == SINEW_TEMPLATE_QUADRUPED || (plan >= SINEW_TEMPLATE_BIPED && plan <= SINEW_TEMPLATE_DRAGON);
}
static bool is_legless(sinew_template plan) { return plan == SINEW_TEMPLATE_FISH || plan == SINEW_TEMPLATE_SERPENT; }
static bool has_four_limbs(sinew_template plan) {
    return plan == SINEW_TEMPLATE_HUMANOID || plan == SINEW_TEMPLATE_QUADRUPED;
}

static sinew_status retarget_bodies(sn_retargeting *job) {
    const sinew_roles *from = job->options.source_roles;
    const sinew_roles *to = job->options.target_roles;
    sinew_template theirs = from->layout->plan;
    sinew_template ours = to->layout->plan;
    /* The other way takes the bind pose for a stance, which a capture's need not be. */
    bool captured = job->source->skin_count == 0 && from->body != SINEW_BODY_OTHER && from->body == to->body;
    bool planless = theirs == SINEW_TEMPLATE_SHAPE || ours == SINEW_TEMPLATE_SHAPE;
    /* An animal's clip keeps more of its character by chains, which needs the skins of both. */
    bool skinned = job->source->mesh_count > 0 && job->model->mesh_count > 0 && !job->options.online;
    bool by_chains = theirs == SINEW_TEMPLATE_QUADRUPED && ours == theirs &&
                     (skinned || from->body != SINEW_BODY_QUADRUPED || to->body != from->body);
    if (captured || planless || (has_four_limbs(theirs) && has_four_limbs(ours) && !by_chains) ||
        (theirs == SINEW_TEMPLATE_HUMANOID && (ours == SINEW_TEMPLATE_BIPED || to->body == SINEW_BODY_HUMANOID)))
        return sn_retarget_four_limbs(job);
    bool kin = theirs == ours || (stands_on_legs(theirs) && stands_on_legs(ours)) ||
               (is_legless(theirs) && is_legless(ours)) ||
               (theirs == SINEW_TEMPLATE_BIPED && ours == SINEW_TEMPLATE_HUMANOID);
    if (!kin)
        return SN_FAIL(
            job->report, SINEW_ERROR_INPUT,
            "%s: its body plan is %s and that of %s is %s, so its joints found no partner; a joint map can name them",
            sn_model_label(job->source), sn_template_name(from->layout->own_plan), sn_model_label(job->model),
            sn_template_name(to->layout->own_plan));
    if (job->options.online && from->body != SINEW_BODY_OTHER && from->body == to->body)
        return sn_retarget_four_limbs(job);
    if (job->options.online)
        return SN_FAIL(job->report, SINEW_ERROR_INPUT,
                       "%s: only humanoids and quadrupeds can be retargeted without looking ahead",
                       sn_model_label(job->model));
    return sn_retarget_creature(job);
}

static bool asks_for_change(const sinew_retarget_options *o) {
    return o->root_motion != SINEW_TRAVEL_ON_HIPS || o->fps > 0 || o->arm_space != 0 || o->mirror || o->close_loop ||
           o->online || o->straighten;
}

/* The clip is still retargeted where it can be, since that finds its footfalls. */
static sinew_status copy_clip(sn_retargeting *job, const int *partners) {
    int count = job->model->clip_count;
    const sn_animation *clip = &job->source->clips[job->options.clip];
    SN_TRY(sn_retargeting_choose_frames(job, sn_clip_duration(clip), sn_clip_frame_rate(clip)));
    sinew_report *report = job->report;
    job->report = NULL;
    sinew_status status = retarget_bodies(job);
    job->report = report;
    if (status == SINEW_ERROR_CANCELLED)
        return SN_FAIL(report, status, "cancelled");
    if (status == SINEW_ERROR_MEMORY ||
        (job->model->clip_count == count && !sn_model_new_clip(job->model, job->options.name)))
        return SN_NO_MEMORY(report);
    job->result.scale = 1;
    job->result.drift = 0;
    return sn_copy_channels(job, partners);
}

static sinew_status retarget(sn_retargeting *job, const void *unused) {
    (void)unused;
    if (job->source->built_in)
        return retarget_bodies(job);
    int *partners = sn_model_match_nodes(job->model, job->source, &job->pool);
    bool same = partners && !asks_for_change(&job->options) && sn_is_same_skeleton(job, partners);
    if (job->pool.failed)
        return SN_NO_MEMORY(job->report);
    if (same)
        return copy_clip(job, partners);
    SN_TRY(retarget_bodies(job));
    return sn_carry_shared(job, partners);
}

sinew_status sinew_retarget(sinew_model *model, const sinew_model *source, const sinew_retarget_options *given,
                            sinew_retarget_result *result, sinew_report *report) {
    const sinew_retarget_options defaults = SINEW_RETARGET_OPTIONS_INIT;
    sinew_retarget_options options = defaults;
    sized_copy(&options, given);
    if (!model || !source)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "retargeting needs a model and a source");
    if (source->clip_count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: it has no clips", sn_model_label(source));
    if (options.clip < 0 || options.clip >= source->clip_count)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "%s: there is no clip %d", sn_model_label(source), options.clip);
    if (source->built_in && options.most_clearing == defaults.most_clearing)
        options.most_clearing = BUILT_IN_CLEARING;
    if (!options.name)
        options.name = source->clips[options.clip].name;
    return sn_retargeting_run(model, source, &options, retarget, NULL, result, report);
}
