/* Clips and poses. */
#include <string.h>

#include "call.h"

sinew_status js_body_plan(js_call *call) {
    sinew_roles *roles;
    JS_TRY(sinew_roles_from_model(call->model, NULL, &roles, call->report));
    call->result = json_string(sinew_template_name(sinew_roles_plan(roles)));
    sinew_roles_destroy(roles);
    return SINEW_OK;
}

sinew_status js_body_plans(js_call *call) {
    call->result = json_array();
    for (int i = 0; sinew_body_plan(i) != SINEW_TEMPLATE_AUTO; i++)
        json_array_append_new(call->result, json_string(sinew_template_name(sinew_body_plan(i))));
    return SINEW_OK;
}

sinew_status js_builtin_clips(js_call *call) {
    sinew_roles *roles;
    JS_TRY(sinew_roles_from_model(call->model, NULL, &roles, call->report));
    call->result = json_array();
    bool loops = false;
    const char *name;
    for (int i = 0; (name = sinew_roles_builtin_clip(roles, i, &loops)); i++)
        json_array_append_new(call->result, json_pack("{ss sb}", "name", name, "loops", loops));
    sinew_roles_destroy(roles);
    return SINEW_OK;
}

sinew_status js_add_motion(js_call *call) {
    static const char *const travels[] = {
        [SINEW_TRAVEL_ON_HIPS] = "hips", [SINEW_TRAVEL_ON_ROOT] = "root", [SINEW_TRAVEL_REMOVED] = "none", NULL};
    sinew_motion_options options = SINEW_MOTION_OPTIONS_INIT;
    const char *built_in = js_text(call, "motion");
    options.source = call->other;
    options.clip = call->other ? js_clip(call, "clip", call->other) : -1;
    options.name = js_text(call, "name");
    options.loop = js_flag(call, "loop");
    options.close_loop = js_flag(call, "closeLoop");
    options.mirror = js_flag(call, "mirror");
    options.root_motion = (sinew_root_motion)js_choice(call, "travel", travels, SINEW_TRAVEL_ON_HIPS);
    options.start = (float)js_number(call, "start", 0);
    options.end = (float)js_number(call, "end", 0);
    options.fps = (float)js_number(call, "fps", 0);
    options.speed = (float)js_number(call, "speed", 0);
    options.job = call->job;
    /* A name that is no built-in clip's is a missing file, and the library then lists the built-in clips. */
    sinew_load_options load = SINEW_LOAD_OPTIONS_INIT;
    load.read_file = js_read_file;
    options.load = &load;
    JS_TRY(js_check_options(call));
    return sinew_add_motion(call->model, built_in, &options, call->report);
}

sinew_status js_rename_clip(js_call *call) {
    int clip = js_clip(call, "clip", call->model);
    const char *name = js_text(call, "name");
    JS_TRY(js_check_options(call));
    return sinew_model_rename_clip(call->model, clip, name, call->report);
}

sinew_status js_trim_clip(js_call *call) {
    int clip = js_clip(call, "clip", call->model);
    float start = (float)js_number(call, "start", 0);
    float end = (float)js_number(call, "end", 0);
    JS_TRY(js_check_options(call));
    return sinew_model_trim_clip(call->model, clip, start, end, call->report);
}

sinew_status js_remove_clip(js_call *call) {
    int clip = js_clip(call, "clip", call->model);
    JS_TRY(js_check_options(call));
    return sinew_model_remove_clip(call->model, clip, call->report);
}

typedef sinew_status pose_fn(js_call *call, int clip, sinew_pose *pose, int morph_count);

static sinew_status with_pose(js_call *call, pose_fn *work) {
    int clip = js_clip(call, "clip", call->model);
    sinew_skeleton *skeleton;
    sinew_pose *pose;
    JS_TRY(sinew_model_to_skeleton(call->model, &skeleton, call->report));
    sinew_status status = sinew_pose_create(skeleton, &pose, call->report);
    if (status == SINEW_OK) {
        status = work(call, clip, pose, sinew_skeleton_morph_count(skeleton));
        sinew_pose_destroy(pose);
    }
    sinew_skeleton_destroy(skeleton);
    return status;
}

static sinew_status sample(js_call *call, int clip, sinew_pose *pose, int morph_count) {
    JS_TRY(js_check_options(call));
    size_t time_bytes = 0;
    const float *times = js_host_input("times", &time_bytes);
    size_t count = time_bytes / sizeof *times;
    size_t nodes = (size_t)sinew_model_node_count(call->model);
    size_t morph_bytes = (size_t)morph_count * sizeof(float);
    sinew_transform *transforms = js_allocate(call, count, nodes * sizeof *transforms);
    char *morphs = js_allocate(call, count, morph_bytes);
    if (call->out_of_memory)
        return SINEW_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        JS_TRY(sinew_model_sample(call->model, clip, times[i], pose, call->report));
        sinew_pose_get_all(pose, transforms + i * nodes);
        memcpy(morphs + i * morph_bytes, sinew_pose_morphs(pose), morph_bytes);
    }
    js_host_output("transforms", transforms, count * nodes * sizeof *transforms);
    js_host_output("morphWeights", morphs, count * morph_bytes);
    return SINEW_OK;
}

sinew_status js_sample(js_call *call) { return with_pose(call, sample); }

static sinew_status snapshot(js_call *call, int clip, sinew_pose *pose, int morph_count) {
    (void)morph_count;
    float time = (float)js_number(call, "time", 0);
    JS_TRY(js_check_options(call));
    JS_TRY(sinew_model_sample(call->model, clip, time, pose, call->report));
    size_t bytes = 0;
    const sinew_transform *transforms = js_host_input("transforms", &bytes);
    if (transforms && bytes != (size_t)sinew_model_node_count(call->model) * sizeof *transforms)
        return js_refuse(call, "transforms must have ten numbers for each of the %d nodes",
                         sinew_model_node_count(call->model));
    if (transforms)
        sinew_pose_set_all(pose, transforms);
    sinew_model *posed;
    JS_TRY(sinew_model_snapshot(call->model, pose, NULL, &posed, call->report));
    js_return_model(call, posed);
    return SINEW_OK;
}

sinew_status js_pose(js_call *call) { return with_pose(call, snapshot); }

static sinew_status decompose(js_call *call, sinew_shapes *shapes) {
    sinew_decompose_options options = SINEW_DECOMPOSE_OPTIONS_INIT;
    options.bone_count = js_integer(call, "bones", options.bone_count);
    options.max_influences = js_integer(call, "maxInfluences", options.max_influences);
    options.hierarchy = js_flag(call, "hierarchy");
    options.fps = (float)js_number(call, "fps", options.fps);
    options.job = call->job;
    JS_TRY(js_check_options(call));
    size_t bytes = 0;
    for (const void *frame; (frame = js_host_input("frames", &bytes));) {
        if (bytes % sizeof(sinew_vec3) != 0)
            return js_refuse(call, "a frame must have three numbers for each vertex");
        JS_TRY(sinew_shapes_add(shapes, (sinew_array){frame, 0}, (int)(bytes / sizeof(sinew_vec3)), call->report));
    }
    sinew_fit_result fit = SINEW_FIT_RESULT_INIT;
    JS_TRY(sinew_decompose(call->model, shapes, &options, &fit, call->report));
    call->result = json_pack("{si sf sf}", "bones", fit.bone_count, "rmsError", (double)fit.rms_error, "maxError",
                             (double)fit.max_error);
    return SINEW_OK;
}

sinew_status js_decompose(js_call *call) {
    sinew_shapes *shapes;
    JS_TRY(sinew_shapes_create(call->model, &shapes, call->report));
    sinew_status status = decompose(call, shapes);
    sinew_shapes_destroy(shapes);
    return status;
}
