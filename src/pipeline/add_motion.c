/* What a user means by "add this motion": find the clip or the file, map the joints, name each clip and retarget it. */
#include <sinew/motion.h>

#include "base/sized.h"
#include "io/file.h"
#include "io/text.h"
#include "motion/builtin/builtin.h"
#include "motion/clips.h"

/* Times the clip's own speed. */
#define LEAST_SPEED 0.1f
#define MOST_SPEED 10

typedef struct motion_request {
    sinew_motion_options options;
    const char *motion;
    const sinew_model *source;
    sinew_model *own_source; /* Where it was loaded or made here. */
    sinew_roles *source_roles, *target_roles;
    bool built_in, loops;
    sn_pool pool;
    sinew_report *report;
} motion_request;

static const char ALL[] = "all";
static const char SKIN_TEST[] = "range-of-motion"; /* No part of a game's move set. */

/* Of a body, or with NULL of a person. For a message, so running out of memory only shortens it. */
static const char *list_built_in(const sinew_roles *roles, sn_pool *pool) {
    const char *names = "";
    const char *name;
    for (int i = 0; names && (name = roles ? sinew_roles_builtin_clip(roles, i, NULL)
                                           : sinew_builtin_clip_name(SINEW_BODY_HUMANOID, i));
         i++)
        names = sn_format(pool, "%s%s%s", names, i ? ", " : "", name);
    return names ? names : "others";
}

sinew_status sinew_motion_load(const char *motion, const sinew_load_options *options, sinew_model **source,
                               sinew_report *report) {
    if (source)
        *source = NULL;
    if (!motion || !source)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a motion and a place for its model are needed");
    if (sn_builtin_exists(motion) || strcmp(motion, ALL) == 0)
        return SINEW_OK;
    sinew_status status = sinew_model_load(motion, options, source, report);
    if (status == SINEW_ERROR_FILE && !strpbrk(motion, "./\\")) {
        sinew_load_options load = SINEW_LOAD_OPTIONS_INIT;
        sized_copy(&load, options);
        sn_pool pool = sn_pool_make(load.allocator);
        sn_report_set_error(report, "%s: there is no such file, and the built-in clips are %s", motion,
                            list_built_in(NULL, &pool));
        sn_pool_release(&pool);
    }
    if (status != SINEW_OK || (*source)->clip_count > 0)
        return status;
    sinew_model_destroy(*source);
    *source = NULL;
    return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: it has no clips", motion);
}

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && sn_same_word(text + strlen(text) - strlen(end), end);
}

static bool is_exporters_name(const char *name) {
    return strstr(name, "mixamo.com") || strstr(name, "Take 0") || ends_with(name, "Unreal Take");
}

/* A file's only clip often bears its exporter's name, and then the file's says more. NULL when out of memory. */
static const char *source_clip_name(motion_request *r, int index) {
    const char *name = r->source->clips[index].name;
    bool only = r->source->clip_count == 1;
    if (name && *name && !(only && is_exporters_name(name)))
        return name;
    const char *stem = r->source->origin ? sn_path_stem(&r->pool, r->source->origin) : "clip";
    return only || !stem ? stem : sn_format(&r->pool, "%s_%d", stem, index);
}

/* Godot's importer loops a clip whose name ends in "-loop". Engines look clips up by name, so no two share one. */
static const char *new_clip_name(motion_request *r, int index, const sinew_model *model) {
    const char *base = r->options.name ? r->options.name : r->built_in ? r->motion : source_clip_name(r, index);
    if (!base)
        return NULL;
    const char *suffix = r->loops ? "-loop" : "";
    int length = (int)strlen(base);
    if (ends_with(base, "-loop") || ends_with(base, "_loop")) {
        length -= (int)strlen("-loop");
        suffix = base + length;
    }
    const char *name = sn_format(&r->pool, "%.*s%s", length, base, suffix);
    for (int copy = 2; name && sinew_model_find_clip(model, name) >= 0; copy++)
        name = sn_format(&r->pool, "%.*s_%d%s", length, base, copy, suffix);
    return name;
}

static sinew_retarget_options retarget_options(const motion_request *r) {
    const sinew_motion_options *given = &r->options;
    sinew_retarget_options options = SINEW_RETARGET_OPTIONS_INIT;
    options.source_roles = r->source_roles;
    options.target_roles = r->target_roles;
    options.root_motion = given->root_motion;
    options.start = given->start;
    options.end = given->end;
    options.fps = given->fps;
    options.arm_space = given->arm_space;
    if (given->exact_arm_space)
        options.most_clearing = 0;
    options.mirror = given->mirror;
    options.close_loop = given->close_loop;
    options.free_feet = given->free_feet;
    options.keep_start = given->keep_start;
    options.online = given->online;
    options.job = given->job;
    options.straighten = given->straighten;
    return options;
}

static void tell(const motion_request *r, const sinew_model *model, const sinew_retarget_result *result) {
    sinew_motion_event event = {sizeof event, model, r->source, r->target_roles, r->source_roles, result};
    if (!r->source) { /* The body performs the clip itself. */
        event.source = model;
        event.source_roles = r->target_roles;
    }
    if (r->options.listen)
        r->options.listen(r->options.user, &event);
}

static sinew_status add_clips(motion_request *r, int first, int count, sinew_model *model) {
    sinew_retarget_options options = retarget_options(r);
    for (options.clip = first; options.clip < first + count; options.clip++) {
        options.name = new_clip_name(r, options.clip, model);
        if (!options.name)
            return SN_NO_MEMORY(r->report);
        sinew_retarget_result result = SINEW_RETARGET_RESULT_INIT;
        if (r->source)
            SN_TRY(sinew_retarget(model, r->source, &options, &result, r->report));
        else
            SN_TRY(sn_builtin_perform(model, r->motion, r->options.speed, &options, &result, r->report));
        if (!r->built_in && r->options.speed != 1 &&
            !sn_clip_stretch(&model->clips[model->clip_count - 1], 1 / r->options.speed))
            return SN_NO_MEMORY(r->report);
        tell(r, model, &result);
    }
    return SINEW_OK;
}

static sinew_status add_built_in(motion_request *r, sinew_model *model) {
    sinew_template plan = sinew_roles_plan(r->target_roles);
    if (!sn_builtin_suits(r->target_roles, r->motion) && plan == SINEW_TEMPLATE_SHAPE)
        return SN_FAIL(r->report, SINEW_ERROR_INPUT,
                       "%s: %s has no skeleton of a known body plan; rig it, or name its joints in a joint map",
                       r->motion, sn_model_label(model));
    if (!sn_builtin_suits(r->target_roles, r->motion))
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "%s: the model is %s %s, whose built-in clips are %s", r->motion,
                       strchr("aeiou", *sinew_template_name(plan)) ? "an" : "a", sinew_template_name(plan),
                       list_built_in(r->target_roles, &r->pool));
    if (r->options.clip > 0)
        return SN_FAIL(r->report, SINEW_ERROR_ARGUMENT, "%s: there is no clip %d", r->motion, r->options.clip);
    sinew_model_destroy(r->own_source);
    sinew_roles_destroy(r->source_roles);
    r->source_roles = NULL;
    SN_TRY(sn_builtin_source(model, r->target_roles, r->motion, r->options.speed, &r->own_source, r->report));
    r->source = r->own_source;
    if (r->source)
        SN_TRY(sinew_roles_from_model(r->source, NULL, &r->source_roles, r->report));
    tell(r, model, NULL);
    return add_clips(r, 0, 1, model);
}

static sinew_status add_move_set(motion_request *r, sinew_model *model) {
    const char *name;
    for (int i = 0; (name = sinew_roles_builtin_clip(r->target_roles, i, &r->loops)); i++) {
        r->motion = name;
        if (strcmp(name, SKIN_TEST) != 0)
            SN_TRY(add_built_in(r, model));
    }
    return r->motion == ALL ? add_built_in(r, model) : SINEW_OK; /* Which says why there is none. */
}

static sinew_status add_all(motion_request *r, sinew_model *model) {
    if (r->options.name || r->options.close_loop || r->options.start > 0 || r->options.end > 0)
        return SN_FAIL(r->report, SINEW_ERROR_ARGUMENT,
                       "all: these are several clips, so they cannot be named, trimmed or closed as one");
    r->motion = ALL;
    sinew_model *draft;
    SN_TRY(sinew_model_clone(model, &draft, r->report));
    return sn_model_commit(model, draft, add_move_set(r, draft));
}

static sinew_status add_motion(motion_request *r, sinew_model *model) {
    const sinew_motion_options *options = &r->options;
    SN_TRY(sinew_joint_map_roles(options->map, SINEW_MAP_TARGET, model, &r->target_roles, r->report));
    r->loops = options->loop || options->close_loop;
    if (!options->source)
        SN_TRY(sinew_motion_load(r->motion, options->load, &r->own_source, r->report));
    r->source = options->source ? options->source : r->own_source;
    r->built_in = !r->source;
    if (r->built_in)
        return strcmp(r->motion, ALL) == 0 ? add_all(r, model) : add_built_in(r, model);
    const char *label = sn_model_label(r->source);
    int count = options->clip < 0 ? r->source->clip_count : 1;
    if (r->source->clip_count == 0)
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "%s: it has no clips", label);
    if (options->clip >= r->source->clip_count)
        return SN_FAIL(r->report, SINEW_ERROR_ARGUMENT, "%s: there is no clip %d", label, options->clip);
    if (options->name && count > 1)
        return SN_FAIL(r->report, SINEW_ERROR_ARGUMENT, "%s has %d clips, so a name needs one of them to be chosen",
                       label, count);
    SN_TRY(sinew_joint_map_roles(options->map, SINEW_MAP_SOURCE, r->source, &r->source_roles, r->report));
    tell(r, model, NULL);
    if (count == 1)
        return add_clips(r, maxi(options->clip, 0), 1, model);
    sinew_model *draft;
    SN_TRY(sinew_model_clone(model, &draft, r->report));
    return sn_model_commit(model, draft, add_clips(r, 0, count, draft));
}

sinew_status sinew_add_motion(sinew_model *model, const char *motion, const sinew_motion_options *options,
                              sinew_report *report) {
    motion_request r = {.options = SINEW_MOTION_OPTIONS_INIT, .motion = motion, .report = report};
    sized_copy(&r.options, options);
    if (!model || (!motion && !r.options.source))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "adding motion needs a model, and a motion or a source");
    r.options.speed = r.options.speed == 0 ? 1 : r.options.speed;
    if (!(r.options.speed >= LEAST_SPEED && r.options.speed <= MOST_SPEED))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a motion's speed must be from 0.1 to 10");
    r.pool = sn_model_scratch(model);
    sinew_status status = add_motion(&r, model);
    sinew_roles_destroy(r.source_roles);
    sinew_roles_destroy(r.target_roles);
    sinew_model_destroy(r.own_source);
    sn_pool_release(&r.pool);
    return status;
}
