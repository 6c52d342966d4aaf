/* Skeletons and weights. */
#include <math.h>
#include <string.h>

#include "call.h"

static const char *const rest_poses[] = {"keep", "t", "a", NULL};

/* The library refuses "custom" without a skeleton. */
static const char *template_name(int kind) {
    const char *name = sinew_template_name((sinew_template)kind);
    return strcmp(name, "unknown") == 0 ? NULL : name;
}

static const char *method_name(int method) { return sinew_bind_method_name((sinew_bind_method)method); }

/* Where the model `has_joints`, a pin's is found now, by its name or its role. sinew_rig does that for its new ones. */
static void read_pins(js_call *call, bool has_joints, sinew_bind_options *bind) {
    int rigid_count = 0;
    const char *const *rigid = js_texts(call, "rigid", &rigid_count);
    const json_t *pinned = js_value(call, "pins", JSON_ARRAY);
    int count = rigid_count + (int)json_array_size(pinned);
    sinew_bind_pin *pins = js_allocate(call, count, sizeof(sinew_bind_pin));
    for (int i = 0; pins && i < count; i++) {
        pins[i] = (sinew_bind_pin)SINEW_BIND_PIN_INIT;
        if (i < rigid_count)
            pins[i].selection = rigid[i];
        else if (json_unpack(json_array_get(pinned, (size_t)(i - rigid_count)), "{ss ss !}", "joint",
                             &pins[i].joint_name, "selection", &pins[i].selection) != 0)
            js_misuse(call, "pins", "an array of { joint, selection }");
        if (has_joints && pins[i].joint_name) {
            pins[i].joint = sinew_model_find_joint(call->model, pins[i].joint_name);
            pins[i].joint_name = pins[i].joint < 0 ? pins[i].joint_name : NULL;
        }
    }
    bind->pins = pins;
    bind->pin_count = pins ? count : 0;
}

static sinew_bind_options read_bind_options(js_call *call, bool has_joints) {
    sinew_bind_options bind = SINEW_BIND_OPTIONS_INIT;
    bind.max_influences = js_integer(call, "maxInfluences", bind.max_influences);
    bind.job = call->job;
    read_pins(call, has_joints, &bind);
    return bind;
}

static sinew_status read_hints(js_call *call, sinew_armature **hints) {
    json_t *given = js_value(call, "hints", JSON_OBJECT);
    if (json_object_size(given) == 0)
        return SINEW_OK;
    JS_TRY(sinew_armature_create(NULL, hints, call->report));
    sinew_armature_joint joint = SINEW_ARMATURE_JOINT_INIT;
    const json_t *position;
    json_object_foreach (given, joint.name, position) {
        joint.position = js_to_vector(call, "a hint", position);
        JS_TRY(sinew_armature_add_joint(*hints, &joint, call->report));
    }
    return SINEW_OK;
}

static json_t *describe_fit(const sinew_armature *armature) {
    sinew_armature_info info = SINEW_ARMATURE_INFO_INIT;
    sinew_armature_joint joint = SINEW_ARMATURE_JOINT_INIT;
    sinew_armature_get_info(armature, &info);
    json_t *joints = json_array();
    float least = 1;
    for (int j = 0; sinew_armature_get_joint(armature, j, &joint); j++) {
        json_array_append_new(joints, json_pack("{so si so sf}", "name", js_from_text(joint.name), "parent",
                                                joint.parent, "position", js_from_vector(joint.position), "confidence",
                                                (double)joint.confidence));
        least = joint.deforms ? fminf(least, joint.confidence) : least;
    }
    bool doubted = sinew_armature_get_joint(armature, info.doubtful_joint, &joint);
    return json_pack("{ss so so sf so so}", "template", sinew_template_name(info.kind), "up", js_from_vector(info.up),
                     "forward", js_from_vector(info.forward), "confidence", (double)least, "doubtfulJoint",
                     js_from_text(doubted ? joint.name : NULL), "joints", joints);
}

/* The armatures are the caller's to destroy, whatever the status. */
static sinew_status rig(js_call *call, sinew_armature **custom, sinew_armature **hints, sinew_armature **fitted) {
    static const char *const namings[] = {"default", "mixamo", "unreal", "vrm", NULL};
    sinew_bind_options bind = read_bind_options(call, false);
    sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
    options.kind = (sinew_template)js_table_choice(call, "template", template_name, SINEW_TEMPLATE_AUTO);
    options.up = js_vector(call, "up");
    options.forward = js_vector(call, "forward");
    options.names = (sinew_naming)js_choice(call, "names", namings, SINEW_NAMES_DEFAULT);
    options.no_fingers = js_flag(call, "noFingers");
    options.twist_bones = js_flag(call, "twistBones");
    options.keep_placement = js_flag(call, "keepPlacement");
    options.height = (float)js_number(call, "height", 0);
    options.replace = js_flag(call, "replace");
    options.rest_pose = (sinew_rest_pose)js_choice(call, "restPose", rest_poses, SINEW_REST_KEEP);
    options.finish = (js_flag(call, "noCut") ? SINEW_RIG_NO_CUT : 0U) |
                     (js_flag(call, "dropBase") ? SINEW_RIG_DROP_BASE : 0U) |
                     (js_flag(call, "extraBones") ? SINEW_RIG_EXTRA_BONES : 0U);
    options.bind = &bind;
    options.job = call->job;
    JS_TRY(read_hints(call, hints));
    JS_TRY(js_check_options(call));
    if (call->other)
        JS_TRY(sinew_armature_from_model(call->other, custom, call->report));
    options.custom = *custom;
    options.hints = *hints;
    JS_TRY(sinew_rig(call->model, &options, fitted, call->report));
    call->result = describe_fit(*fitted);
    return SINEW_OK;
}

sinew_status js_rig(js_call *call) {
    sinew_armature *custom = NULL;
    sinew_armature *hints = NULL;
    sinew_armature *fitted = NULL;
    sinew_status status = rig(call, &custom, &hints, &fitted);
    sinew_armature_destroy(custom);
    sinew_armature_destroy(hints);
    sinew_armature_destroy(fitted);
    return status;
}

sinew_status js_move_joint(js_call *call) {
    int node = js_joint(call, js_text(call, "joint"));
    sinew_vec3 position = js_vector(call, "position");
    JS_TRY(js_check_options(call));
    return sinew_model_move_joint(call->model, node, position, call->report);
}

sinew_status js_conform(js_call *call) {
    static const char *const engines[] = {"none", "godot", "unity", "unreal", "mixamo", "vrm", NULL};
    sinew_conform_options options = SINEW_CONFORM_OPTIONS_INIT;
    options.engine = (sinew_engine)js_choice(call, "engine", engines, SINEW_FOR_NONE);
    options.height = (float)js_number(call, "height", 0);
    JS_TRY(js_check_options(call));
    return sinew_model_conform(call->model, &options, call->report);
}

sinew_status js_set_rest_pose(js_call *call) {
    sinew_rest_pose_options options = SINEW_REST_POSE_OPTIONS_INIT;
    options.pose = (sinew_rest_pose)js_choice(call, "pose", rest_poses, options.pose);
    JS_TRY(js_check_options(call));
    return sinew_model_set_rest_pose(call->model, &options, call->report);
}

sinew_status js_skin(js_call *call) {
    sinew_bind_options bind = read_bind_options(call, true);
    bind.method = (sinew_bind_method)js_table_choice(call, "method", method_name, SINEW_BIND_AUTO);
    JS_TRY(js_check_options(call));
    return sinew_bind(call->model, &bind, call->report);
}

sinew_status js_copy_weights(js_call *call) {
    sinew_transfer_options options = SINEW_TRANSFER_OPTIONS_INIT;
    options.max_influences = js_integer(call, "maxInfluences", options.max_influences);
    options.job = call->job;
    JS_TRY(js_check_options(call));
    return sinew_transfer_weights(call->model, call->other, &options, call->report);
}

sinew_status js_attach(js_call *call) {
    sinew_attach_options options = SINEW_ATTACH_OPTIONS_INIT;
    options.joint = js_text(call, "joint");
    options.keep_placement = js_flag(call, "keepPlacement");
    options.scale = (float)js_number(call, "scale", options.scale);
    options.offset = js_vector(call, "offset");
    options.job = call->job;
    JS_TRY(js_check_options(call));
    return sinew_model_attach(call->model, call->other, &options, call->report);
}

sinew_status js_set_weights(js_call *call) {
    int index = js_integer(call, "primitive", -1);
    JS_TRY(js_check_options(call));
    int mesh = 0;
    sinew_model_mesh each = SINEW_MODEL_MESH_INIT;
    for (; sinew_model_get_mesh(call->model, mesh, &each) && index >= each.primitive_count; mesh++)
        index -= each.primitive_count;
    sinew_model_primitive primitive = SINEW_MODEL_PRIMITIVE_INIT;
    if (!sinew_model_get_primitive(call->model, mesh, index, &primitive))
        return js_refuse(call, "the model has no primitive of that index");

    size_t joint_bytes = 0;
    size_t weight_bytes = 0;
    primitive.joints = (sinew_array){js_host_input("joints", &joint_bytes), 0};
    primitive.weights = (sinew_array){js_host_input("weights", &weight_bytes), 0};
    size_t count = weight_bytes / sizeof(float);
    if (count != joint_bytes / sizeof(uint16_t) || primitive.vertex_count == 0 ||
        count % (size_t)primitive.vertex_count)
        return js_refuse(call,
                         "joints and weights must be equally long, with the same number for each of the %d vertices",
                         primitive.vertex_count);
    primitive.influence_count = (int)(count / (size_t)primitive.vertex_count);
    return sinew_model_set_weights(call->model, mesh, index, &primitive, call->report);
}
