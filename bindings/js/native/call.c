#include "call.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct js_block {
    struct js_block *next;
    max_align_t memory[];
} js_block;

static const struct {
    const char *name;
    js_operation *run;
} operations[] = {
    {"load", js_load},
    {"save", js_save},
    {"formats", js_formats},
    {"generate", js_generate},
    {"clone", js_clone},
    {"fromArrays", js_from_arrays},
    {"nodes", js_nodes},
    {"clips", js_clips},
    {"bounds", js_bounds},
    {"primitives", js_primitives},
    {"parts", js_parts},
    {"findInside", js_inside},
    {"symmetry", js_symmetry},
    {"rig", js_rig},
    {"moveJoint", js_move_joint},
    {"conform", js_conform},
    {"setRestPose", js_set_rest_pose},
    {"skin", js_skin},
    {"copyWeights", js_copy_weights},
    {"setWeights", js_set_weights},
    {"attach", js_attach},
    {"bodyPlan", js_body_plan},
    {"bodyPlans", js_body_plans},
    {"builtinClips", js_builtin_clips},
    {"addMotion", js_add_motion},
    {"renameClip", js_rename_clip},
    {"trimClip", js_trim_clip},
    {"removeClip", js_remove_clip},
    {"sample", js_sample},
    {"pose", js_pose},
    {"decompose", js_decompose},
};

void *js_allocate(js_call *call, size_t count, size_t item_size) {
    bool fits = item_size == 0 || count <= (SIZE_MAX - sizeof(js_block)) / item_size;
    js_block *block = fits ? calloc(1, sizeof *block + count * item_size) : NULL;
    if (!block) {
        call->out_of_memory = true;
        return NULL;
    }
    block->next = call->blocks;
    call->blocks = block;
    return block->memory;
}

sinew_status js_refuse(js_call *call, const char *format, ...) {
    if (!*call->refusal) {
        va_list values;
        va_start(values, format);
        vsnprintf(call->refusal, sizeof call->refusal, format, values);
        va_end(values);
    }
    return SINEW_ERROR_ARGUMENT;
}

/* A message may quote bytes that are not UTF-8. The host's decoder replaces them, but Jansson would refuse them, so
 * texts travel beside the JSON. */
static void output_text(const char *name, const char *text) { js_host_output(name, text, strlen(text)); }

json_t *js_from_text(const char *text) { return text ? json_string(text) : json_null(); }

json_t *js_from_vector(sinew_vec3 v) { return json_pack("[fff]", (double)v.x, (double)v.y, (double)v.z); }

void js_return_model(js_call *call, sinew_model *model) { call->result = json_integer((json_int_t)(uintptr_t)model); }

static bool tell_progress(void *user, const char *stage, float fraction) {
    (void)user;
    return js_host_progress(stage, fraction);
}

static sinew_status dispatch(const char *name, js_call *call) {
    sinew_job_options job = SINEW_JOB_OPTIONS_INIT;
    job.thread_count = 1;
    job.progress = tell_progress;
    JS_TRY(sinew_job_create(&job, &call->job, call->report));
    if (!json_is_object(call->options))
        return js_refuse(call, "the options must be an object, and its texts valid Unicode");
    if (!call->unread)
        return SINEW_ERROR_MEMORY;
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++)
        if (strcmp(name, operations[i].name) == 0)
            return operations[i].run(call);
    return js_refuse(call, "there is no operation %s", name);
}

char *js_run(const char *name, sinew_model *model, const sinew_model *other, const char *options) {
    js_call call = {.model = model, .other = other, .report = sinew_report_create(NULL)};
    if (!call.report)
        return NULL;
    call.options = json_loads(options, JSON_DECODE_INT_AS_REAL, NULL);
    call.unread = json_copy(call.options);
    sinew_status status = dispatch(name, &call);

    json_t *kinds = json_array();
    for (int i = 0; i < sinew_report_warning_count(call.report); i++) {
        json_array_append_new(kinds, json_integer(sinew_report_warning_kind(call.report, i)));
        output_text(":warning", sinew_report_warning(call.report, i));
    }
    const char *error = *call.refusal ? call.refusal : sinew_report_error(call.report);
    output_text(":error", !*error && status == SINEW_ERROR_MEMORY ? "out of memory" : error);
    json_t *answer =
        json_pack("{ss so so?}", "status", sinew_status_name(status), "kinds", kinds, "result", call.result);
    char *text = json_dumps(answer, JSON_COMPACT | JSON_REAL_PRECISION(9));

    json_decref(answer);
    json_decref(call.unread);
    json_decref(call.options);
    sinew_job_destroy(call.job);
    sinew_report_destroy(call.report);
    for (js_block *block = call.blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    return text;
}

void js_destroy(sinew_model *model) { sinew_model_destroy(model); }
