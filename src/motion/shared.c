/* What two models share by name: a whole skeleton, whose clip is then copied as it is; or joints that have no role,
 * such as ears, and morph targets. */
#include <stdio.h>
#include <string.h>

#include "model/events.h"
#include "model/frame.h"
#include "motion/clips.h"
#include "motion/footfalls.h"
#include "motion/retarget.h"
#include "motion/roles/roles.h"

#define SAME_POSE 2e-3f    /* Radians, or shares of a bone: what exporters' rounding leaves. */
#define LEAST_MOTION 0.02f /* The same. Less is not worth a warning. */

enum { MOST_NAMED = 8 };

typedef struct left_out {
    char names[400];
    int count;
} left_out;

static void leave_out(left_out *list, const char *name) {
    size_t used = strlen(list->names);
    if (list->count++ < MOST_NAMED)
        snprintf(list->names + used, sizeof list->names - used, "%s%.40s", used ? ", " : "",
                 name && *name ? name : "(no name)");
}

static void warn_of(const sn_retargeting *job, const left_out *list, const char *what) {
    char more[40] = "";
    if (list->count > MOST_NAMED)
        snprintf(more, sizeof more, " and %d more", list->count - MOST_NAMED);
    if (list->count > 0)
        sn_warn_dropped(job->report, "%s: the motion of these %s was left out, as they have no partner in %s: %s%s",
                        sn_model_label(job->source), what, sn_model_label(job->model), list->names, more);
}

static bool same_name(const char *a, const char *b) { return strcmp(a ? a : "", b ? b : "") == 0; }
static const sn_animation *source_clip(const sn_retargeting *job) { return &job->source->clips[job->options.clip]; }
static sn_animation *new_clip(const sn_retargeting *job) { return &job->model->clips[job->model->clip_count - 1]; }
static bool moves_node(const sn_channel *channel) { return channel->property <= SINEW_SCALE && channel->key_count > 0; }

/* A quaternion and its negative are one rotation. Returns the factor of `b` that lies nearer to `a`. */
static float nearer_sign(const float *a, const float *b) {
    return copysignf(1, v3_dot(v3_load(a), v3_load(b)) + a[3] * b[3]);
}

/* Whether any key of the channel differs from its first. */
static bool changes(const sn_channel *channel, int component, int count) {
    size_t stride = (size_t)channel->width * (channel->interpolation == SINEW_CUBIC ? 3 : 1);
    const float *first = channel->values + (channel->interpolation == SINEW_CUBIC ? channel->width : 0) + component;
    float size = channel->property == SINEW_TRANSLATION ? 2 * v3_length(v3_load(first)) : 1;
    for (int k = 1; k < channel->key_count; k++) {
        const float *key = first + (size_t)k * stride;
        float sign = channel->property == SINEW_ROTATION ? nearer_sign(key, first) : 1;
        for (int i = 0; i < count; i++)
            if (fabsf(sign * key[i] - first[i]) > LEAST_MOTION / 2 * size)
                return true;
    }
    return false;
}

static bool same_place(const affine *a, const affine *b, float size) {
    for (int column = 0; column < 4; column++) {
        float scale = column < 3 ? v3_length(affine_column(a, column)) : size;
        if (!(v3_distance(affine_column(a, column), affine_column(b, column)) <= SAME_POSE * scale))
            return false;
    }
    return true;
}

/* The nodes that a clip's look depends on: those that play a role or carry skin, and all over them. */
static bool *find_body_nodes(sn_retargeting *job, const sinew_model *model, const sinew_roles *roles) {
    bool *in_body = SN_NEW(&job->pool, bool, model->node_count);
    for (int i = 0; in_body && i < roles->joint_count + roles->count; i++) {
        int node = i >= roles->joint_count ? roles->list[i - roles->joint_count].joint : roles->weighted[i] ? i : -1;
        for (; node >= 0 && !in_body[node]; node = model->nodes[node].parent)
            in_body[node] = true;
    }
    return in_body;
}

bool sn_is_same_skeleton(sn_retargeting *job, const int *partners) {
    const sinew_model *source = job->source;
    const sinew_roles *roles = job->options.source_roles;
    sn_frame theirs;
    sn_frame ours;
    bool *in_body = find_body_nodes(job, source, roles);
    if (!in_body || !sn_frame_bind(source, &job->pool, &theirs) || !sn_frame_bind(job->model, &job->pool, &ours))
        return false;
    for (int i = 0; i < roles->count; i++) { /* A joint map may pair them otherwise. */
        int own = sinew_roles_joint(job->options.target_roles, roles->list[i].name);
        if ((roles->corrected || job->options.target_roles->corrected) && own != partners[roles->list[i].joint])
            return false;
    }
    float size = 0;
    for (int node = 0; node < source->node_count; node++)
        size = maxf(size, v3_length(affine_origin(&theirs.worlds[node])));
    int matched = 0;
    const affine identity = affine_identity();
    for (int i = 0; i < source_clip(job)->channel_count; i++) {
        const sn_channel *channel = &source_clip(job)->channels[i];
        if (!moves_node(channel) || (partners[channel->node] < 0 && !in_body[channel->node]))
            continue;
        int own = partners[channel->node];
        if (own < 0 || !same_place(&theirs.worlds[channel->node], &ours.worlds[own], size))
            return false;
        int above = source->nodes[channel->node].parent;
        int own_above = job->model->nodes[own].parent;
        if (!same_place(above < 0 ? &identity : &theirs.worlds[above],
                        own_above < 0 ? &identity : &ours.worlds[own_above], size))
            return false;
        matched++;
    }
    /* A clip that moves only a joint or two does not show that the rest is alike. */
    for (int node = 0; node < source->node_count; node++)
        if (in_body[node] && partners[node] >= 0 &&
            !same_place(&theirs.worlds[node], &ours.worlds[partners[node]], size))
            return false;
    return matched > 0;
}

/* A value of the source at a frame of the new clip. A closed loop spreads what its ends differ by. */
static void sample_channel(const sn_retargeting *job, const sn_channel *channel, int frame, float *value,
                           float *spare) {
    float last = (float)(job->grid.count - 1);
    sn_channel_sample(channel, job->result.start + (float)frame * job->grid.step, value);
    for (int end = 0; job->options.close_loop && last > 0 && end < 2; end++) {
        sn_channel_sample(channel, job->result.start + (float)end * last * job->grid.step, spare);
        float sign = channel->property == SINEW_ROTATION ? nearer_sign(value, spare) : 1;
        for (int i = 0; i < channel->width; i++)
            value[i] += (end ? -sign : sign) * spare[i] * (float)frame / last;
    }
}

/* The source's morph target for one of the model's, or -1. Targets without names go by their place, on one node. */
static int find_target(const sn_retargeting *job, const sn_channel *channel, int node, int target,
                       const int *partners) {
    const sn_mesh *theirs = &job->source->meshes[job->source->nodes[channel->node].mesh];
    const sn_mesh *ours = &job->model->meshes[job->model->nodes[node].mesh];
    if (!theirs->target_names || !ours->target_names)
        return partners[channel->node] == node && theirs->target_count == ours->target_count ? target : -1;
    for (int k = 0; ours->target_names[target] && k < theirs->target_count; k++)
        if (same_name(theirs->target_names[k], ours->target_names[target]))
            return k;
    return -1;
}

/* The node's channel of weights, which starts from its defaults. NULL when out of memory. */
static sn_channel *open_weights(sn_retargeting *job, int node) {
    sn_channel *own = sn_clip_new_channel(job->model, new_clip(job), node, SINEW_MORPH_WEIGHTS, SINEW_LINEAR,
                                          grid_key_count(job->grid));
    const sn_node *shown = &job->model->nodes[node];
    const float *defaults =
        shown->morph_weights ? shown->morph_weights : job->model->meshes[shown->mesh].target_weights;
    for (int k = 0; own && k < own->key_count; k++) {
        own->times[k] = (float)((double)grid_key_frame(job->grid, k) * job->grid.step);
        if (defaults)
            memcpy(own->values + (size_t)k * (size_t)own->width, defaults, (size_t)own->width * sizeof *defaults);
    }
    return own;
}

/* `opened` has each node's channel of weights, plus one. */
static bool carry_weights(sn_retargeting *job, const sn_channel *channel, const int *partners, int *opened,
                          left_out *lost) {
    size_t width = (size_t)channel->width;
    size_t key_count = (size_t)grid_key_count(job->grid);
    float *values = SN_NEW(&job->pool, float, width *(key_count + 1));
    bool *found = SN_NEW(&job->pool, bool, width);
    if (!values || !found)
        return false;
    for (size_t k = 0; k < key_count; k++)
        sample_channel(job, channel, grid_key_frame(job->grid, (int)k), values + k * width, values + key_count * width);
    for (int node = 0; node < job->model->node_count; node++) {
        for (int target = 0; target < sn_node_target_count(job->model, node); target++) {
            int theirs = find_target(job, channel, node, target, partners);
            if (theirs < 0)
                continue;
            if (!opened[node] && !open_weights(job, node))
                return false;
            opened[node] = opened[node] ? opened[node] : new_clip(job)->channel_count;
            sn_channel *own = &new_clip(job)->channels[opened[node] - 1];
            for (size_t k = 0; k < key_count; k++)
                own->values[k * (size_t)own->width + (size_t)target] = values[k * width + (size_t)theirs];
            found[theirs] = true;
        }
    }
    const sn_mesh *mesh = &job->source->meshes[job->source->nodes[channel->node].mesh];
    for (int k = 0; k < channel->width; k++)
        if (!found[k] && changes(channel, k, 1))
            leave_out(lost, mesh->target_names ? mesh->target_names[k] : mesh->name);
    sn_pool_free(&job->pool, values);
    return true;
}

static bool carry_morphs(sn_retargeting *job, const int *partners) {
    int *opened = SN_NEW(&job->pool, int, job->model->node_count);
    left_out lost = {"", 0};
    for (int i = 0; opened && i < source_clip(job)->channel_count; i++) {
        const sn_channel *channel = &source_clip(job)->channels[i];
        bool fits = channel->property == SINEW_MORPH_WEIGHTS && channel->key_count > 0 && channel->width > 0 &&
                    channel->width == sn_node_target_count(job->source, channel->node);
        if (fits && !carry_weights(job, channel, partners, opened, &lost))
            return false;
        if (channel->property == SINEW_OTHER_PROPERTY)
            sn_warn_dropped(job->report, "%s: the animation of materials, cameras or lights was left out",
                            sn_model_label(job->source));
    }
    warn_of(job, &lost, "morph targets");
    return opened != NULL;
}

/* Footfalls that were found anew take the place of the source's. */
static bool carry_events(sn_retargeting *job) {
    bool marked = sn_clip_has_events(new_clip(job));
    float span = (float)(job->grid.count - 1) * job->grid.step;
    sinew_event event;
    for (size_t cursor = 0; sn_clip_next_event(source_clip(job), &cursor, &event);) {
        if (marked && sn_is_footfall(event.name))
            continue;
        float time = event.time - job->result.start;
        if (time >= 0 && time <= span + job->grid.step / 2 &&
            !sn_clip_add_event(new_clip(job), minf(time, span), event.name))
            return false;
    }
    return true;
}

sinew_status sn_copy_channels(sn_retargeting *job, const int *partners) {
    sinew_model *model = job->model;
    sn_animation copy = {0};
    sn_animation *clip = new_clip(job);
    for (; clip->channel_count > 0; clip->channel_count--) {
        sn_pool_free(&model->pool, clip->channels[clip->channel_count - 1].times);
        sn_pool_free(&model->pool, clip->channels[clip->channel_count - 1].values);
    }
    for (int i = 0; i < source_clip(job)->channel_count; i++) {
        const sn_channel *theirs = &source_clip(job)->channels[i];
        if (!moves_node(theirs) || partners[theirs->node] < 0)
            continue;
        sn_channel *own = sn_clip_new_channel(model, &copy, partners[theirs->node], theirs->property,
                                              theirs->interpolation, theirs->key_count);
        if (!own)
            return SN_NO_MEMORY(job->report);
        memcpy(own->times, theirs->times, (size_t)theirs->key_count * sizeof *own->times);
        memcpy(own->values, theirs->values,
               sn_channel_value_count(theirs) * (size_t)theirs->width * sizeof *own->values);
    }
    float span = (float)(job->grid.count - 1) * job->grid.step;
    if ((job->options.start > 0 || job->options.end > 0) &&
        !sn_clip_trim(model, &copy, job->result.start, job->result.start + span))
        return SN_NO_MEMORY(job->report);

    /* What the clip leaves alone stands as it does in the source's file. */
    bool *in_body = find_body_nodes(job, job->source, job->options.source_roles);
    for (int node = 0; in_body && node < job->source->node_count; node++)
        if (in_body[node] && partners[node] >= 0)
            sn_keys_add(model, partners[node], &job->source->nodes[node].local, true, job->grid, false, false);
    for (int i = 0; i < copy.channel_count; i++) {
        const sn_channel *theirs = &copy.channels[i];
        sn_channel *own = sn_clip_new_channel(model, clip, theirs->node, theirs->property, theirs->interpolation, 1);
        if (!own)
            return SN_NO_MEMORY(job->report);
        sn_pool_free(&model->pool, own->times);
        sn_pool_free(&model->pool, own->values);
        *own = *theirs;
    }
    sn_pool_free(&model->pool, copy.channels);
    return in_body && carry_morphs(job, partners) && carry_events(job) ? SINEW_OK : SN_NO_MEMORY(job->report);
}

/* The retargeter of four limbs leaves jaws and wings, which have partners whatever their names. */
static void pair_chains(const sn_retargeting *job, int *partners, bool *placed) {
    const sn_layout *theirs = job->options.source_roles->layout;
    for (const sn_joint_chain *chain = theirs->chains; chain < theirs->chains + theirs->chain_count; chain++) {
        const sn_joint_chain *own =
            sn_layout_chain(job->options.target_roles->layout, chain->kind, chain->side, chain->repeat);
        for (int k = 0;
             own && (chain->kind == SN_CHAIN_JAW || chain->kind == SN_CHAIN_WING) && k < mini(chain->count, own->count);
             k++) {
            partners[chain->joints[k]] = own->joints[k];
            placed[chain->joints[k]] = true;
        }
    }
}

static quat bound_rotation(const sn_frame *bind, int node) {
    return node < 0 ? quat_identity() : sn_affine_to_transform(&bind->worlds[node]).rotation;
}

/* The joint leaves its bind pose as the source's does, about the same axes of the world. */
static void carry_joint(sn_retargeting *job, const sn_channel *channel, int own, const sn_frame binds[2],
                        transform *frames) {
    const transform *theirs = &binds[0].locals[channel->node];
    const transform *ours = &binds[1].locals[own];
    quat across = quat_mul(quat_conjugate(bound_rotation(&binds[1], job->model->nodes[own].parent)),
                           bound_rotation(&binds[0], job->source->nodes[channel->node].parent));
    float their_length = v3_length(theirs->translation);
    for (int frame = 0; frame < job->grid.count; frame++) {
        float value[4] = {0};
        float spare[4] = {0};
        sample_channel(job, channel, frame, value, spare);
        if (channel->property == SINEW_ROTATION) {
            quat turn =
                quat_mul(quat_unit((quat){value[0], value[1], value[2], value[3]}), quat_conjugate(theirs->rotation));
            frames[frame].rotation =
                quat_unit(quat_mul(quat_mul(across, turn), quat_mul(quat_conjugate(across), ours->rotation)));
        } else if (channel->property == SINEW_TRANSLATION) {
            vec3 moved = quat_rotate(across, v3_sub(v3_load(value), theirs->translation));
            frames[frame].translation =
                v3_madd(ours->translation, moved, their_length > 0 ? v3_length(ours->translation) / their_length : 0);
        } else {
            frames[frame].scale = v3_mul(
                ours->scale, v3(value[0] / theirs->scale.x, value[1] / theirs->scale.y, value[2] / theirs->scale.z));
        }
    }
}

static void flag_ancestors(const sinew_model *model, bool *flags) {
    for (int node = 0; node < model->node_count; node++)
        for (int above = model->nodes[node].parent; flags[node] && above >= 0 && !flags[above];
             above = model->nodes[above].parent)
            flags[above] = true;
}

/* Its parent has a partner of the same name, or plays the same role as the partner's parent. */
static bool hangs_alike(const sn_retargeting *job, const int *partners, int node) {
    int above = job->source->nodes[node].parent;
    int own_above = job->model->nodes[partners[node]].parent;
    const sinew_roles *roles = job->options.source_roles;
    for (int i = 0; own_above >= 0 && i < roles->count; i++)
        if (roles->list[i].joint == above &&
            sinew_roles_joint(job->options.target_roles, roles->list[i].name) == own_above)
            return true;
    return above >= 0 && own_above >= 0 && partners[above] == own_above;
}

sinew_status sn_carry_shared(sn_retargeting *job, int *partners) {
    const sinew_model *source = job->source;
    sn_frame binds[2];
    bool *placed = SN_NEW(&job->pool, bool, source->node_count);
    bool *named = SN_NEW(&job->pool, bool, source->node_count);
    transform **frames = SN_NEW(&job->pool, transform *, job->model->node_count);
    bool *in_body = find_body_nodes(job, source, job->options.source_roles);
    if (job->pool.failed || !sn_frame_bind(source, &job->pool, &binds[0]) ||
        !sn_frame_bind(job->model, &job->pool, &binds[1]))
        return SN_NO_MEMORY(job->report);
    flag_ancestors(source, job->used);
    flag_ancestors(job->model, job->driven);
    pair_chains(job, partners, placed);
    left_out lost = {"", 0};
    for (int i = 0; i < source_clip(job)->channel_count; i++) {
        const sn_channel *channel = &source_clip(job)->channels[i];
        if (!moves_node(channel) || job->used[channel->node])
            continue;
        int node = channel->node;
        int own = partners[node];
        if (own >= 0 && job->driven[own])
            continue; /* The body moves it, as it does a twist bone. */
        if (own < 0 || job->options.mirror || !(placed[node] || hangs_alike(job, partners, node))) {
            if (!named[node] && (in_body[node] || source->mesh_count == 0) && changes(channel, 0, channel->width)) {
                leave_out(&lost, source->nodes[node].name);
                named[node] = true;
            }
            continue;
        }
        if (!frames[own]) {
            frames[own] = SN_RAW(&job->pool, transform, job->grid.count);
            if (!frames[own])
                return SN_NO_MEMORY(job->report);
            for (int frame = 0; frame < job->grid.count; frame++)
                frames[own][frame] = binds[1].locals[own];
        }
        carry_joint(job, channel, own, binds, frames[own]);
    }
    for (int own = 0; own < job->model->node_count; own++)
        if (frames[own] && sn_keys_are_finite(frames[own], (size_t)job->grid.count))
            sn_keys_add(job->model, own, frames[own], false, job->grid, false, false);
    warn_of(job, &lost, "joints");
    return carry_morphs(job, partners) && carry_events(job) ? SINEW_OK : SN_NO_MEMORY(job->report);
}
