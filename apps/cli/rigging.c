#include "rigging.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static sinew_vec3 read_point(cli_context *cli, const char *name, const char *text) {
    double numbers[3];
    cli_numbers(cli, name, text, numbers, 3);
    return (sinew_vec3){(float)numbers[0], (float)numbers[1], (float)numbers[2]};
}

static sinew_vec3 read_axis(cli_context *cli, const char *name) {
    const char *text = cli_text(cli, name);
    if (!text)
        return (sinew_vec3){0, 0, 0};
    const char *letter = text + (text[0] == '+' || text[0] == '-');
    int axis = tolower((unsigned char)letter[0]) - 'x';
    float sign = text[0] == '-' ? -1 : 1;
    if (axis >= 0 && axis < 3 && !letter[1])
        return (sinew_vec3){axis == 0 ? sign : 0, axis == 1 ? sign : 0, axis == 2 ? sign : 0};
    sinew_vec3 direction = strchr(text, ',') ? read_point(cli, name, text) : (sinew_vec3){0, 0, 0};
    if (direction.x == 0 && direction.y == 0 && direction.z == 0)
        cli_fail(cli, CLI_USAGE, "--%s takes an axis such as y or -z, or a direction X,Y,Z, not \"%s\"", name, text);
    return direction;
}

static void read_template(cli_context *cli, sinew_rig_options *options) {
    const char *text = cli_text(cli, "template");
    if (!text)
        return;
    for (sinew_template kind = SINEW_TEMPLATE_AUTO; strcmp(sinew_template_name(kind), "unknown") != 0; kind++) {
        if (kind != SINEW_TEMPLATE_CUSTOM && sn_os_same_word(text, sinew_template_name(kind))) {
            options->kind = kind;
            return;
        }
    }
    if (!strpbrk(text, "./") && sn_os_kind(text) == SN_FILE_ABSENT)
        cli_fail(cli, CLI_USAGE, "--template takes a body plan (%s), chain, shape or a file, not \"%s\"",
                 cli_list_plans(cli), text);
    sinew_armature *custom = NULL;
    cli_check(cli, sinew_armature_load(text, cli_load_options(cli), &custom, cli->report));
    options->custom = custom;
}

/* A --hint overrides the file's. */
static void read_hints(cli_context *cli, sinew_rig_options *options) {
    sinew_armature *hints = NULL;
    if (cli_text(cli, "hints"))
        cli_check(cli, sinew_armature_load(cli_text(cli, "hints"), cli_load_options(cli), &hints, cli->report));
    else if (cli_count(cli, "hint"))
        cli_check(cli, sinew_armature_create(NULL, &hints, cli->report));
    options->hints = hints;
    for (int i = 0; i < cli_count(cli, "hint"); i++) {
        sinew_armature_joint joint = SINEW_ARMATURE_JOINT_INIT;
        joint.position = read_point(cli, "hint", cli_pair(cli, "hint", cli_text_at(cli, "hint", i), &joint.name));
        int known = sinew_armature_find(hints, joint.name);
        cli_check(cli, known < 0 ? sinew_armature_add_joint(hints, &joint, cli->report)
                                 : sinew_armature_set_joint(hints, known, &joint, cli->report));
    }
}

sinew_rig_options cli_rigging_options(cli_context *cli) {
    sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
    options.up = read_axis(cli, "up");
    options.forward = read_axis(cli, "forward");
    options.names = (sinew_naming)cli_choice(cli, "names", SINEW_NAMES_DEFAULT);
    options.no_fingers = cli_flag(cli, "no-fingers");
    options.twist_bones = cli_flag(cli, "twist-bones");
    options.job = cli->job;
    read_template(cli, &options);
    read_hints(cli, &options);
    return options;
}

void cli_rigging_release(const sinew_rig_options *options) {
    sinew_armature_destroy((sinew_armature *)options->custom);
    sinew_armature_destroy((sinew_armature *)options->hints);
}

static json_t *vector_json(sinew_vec3 v) { return json_pack("[f,f,f]", (double)v.x, (double)v.y, (double)v.z); }

static const char *axis_text(sinew_vec3 v, char text[32]) {
    const float parts[3] = {v.x, v.y, v.z};
    snprintf(text, 32, "%.2f,%.2f,%.2f", v.x, v.y, v.z);
    for (int axis = 0; axis < 3; axis++) {
        if (fabsf(parts[axis]) > 0.9999f)
            snprintf(text, 32, "%c%c", parts[axis] < 0 ? '-' : '+', 'X' + axis);
    }
    return text;
}

int cli_rigging_tell(cli_context *cli, const sinew_armature *armature) {
    sinew_armature_info info = SINEW_ARMATURE_INFO_INIT;
    sinew_armature_joint joint = SINEW_ARMATURE_JOINT_INIT;
    sinew_armature_get_info(armature, &info);
    json_t *joints = json_array();
    float least = 1;
    int deforming = 0;
    for (int j = 0; sinew_armature_get_joint(armature, j, &joint); j++) {
        json_array_append_new(joints, json_pack("{s:o, s:o, s:f}", "name", cli_json_text(joint.name), "position",
                                                vector_json(joint.position), "confidence",
                                                floorf(100 * joint.confidence) / 100.0));
        least = joint.deforms ? fminf(least, joint.confidence) : least;
        deforming += joint.deforms;
    }
    least = floorf(100 * least);
    json_object_set_new(cli->result, "template", json_string(sinew_template_name(info.kind)));
    json_object_set_new(cli->result, "up", vector_json(info.up));
    json_object_set_new(cli->result, "forward", vector_json(info.forward));
    json_object_set_new(cli->result, "confidence", json_real(least / 100.0));
    json_object_set_new(cli->result, "joints", joints);
    char up[32], forward[32];
    cli_say(cli, "%s: %d joints, up %s, forward %s, confidence %.2f", sinew_template_name(info.kind), deforming,
            axis_text(info.up, up), axis_text(info.forward, forward), least / 100);
    if (!sinew_armature_get_joint(armature, info.doubtful_joint, &joint))
        return CLI_DONE;
    json_object_set_new(cli->result, "hint", cli_json_text(joint.name));
    cli_warn(cli,
             "the fit is doubtful. If it is wrong, say where a joint belongs with --hint %s=X,Y,Z (it is now at "
             "%.3g,%.3g,%.3g), or give --up, --forward or another --template",
             joint.name, joint.position.x, joint.position.y, joint.position.z);
    return CLI_PARTLY;
}
