#include <string.h>

#include "pins.h"

static void read_ranges(cli_context *cli, const sinew_model *model, sinew_bind_options *options) {
    int count = cli_count(cli, "range"), total = count + cli_count(cli, "spine");
    sinew_bind_range *ranges = cli_allocate(cli, (size_t)total, sizeof *ranges);
    for (int i = 0; i < count; i++) {
        const char *joint = NULL, *text = cli_text_at(cli, "range", i);
        double numbers[3];
        cli_numbers(cli, "range", strchr(text, '=') ? cli_pair(cli, "range", text, &joint) : text, numbers, 3);
        ranges[i] = (sinew_bind_range){sizeof *ranges,
                                       joint ? cli_node(cli, model, joint) : -1,
                                       (float)(numbers[0] * CLI_DEGREE),
                                       (float)(numbers[1] * CLI_DEGREE),
                                       (float)numbers[2],
                                       false};
    }
    for (int i = count; i < total; i++) {
        int joint = cli_node(cli, model, cli_text_at(cli, "spine", i - count));
        ranges[i] = (sinew_bind_range)SINEW_BIND_RANGE_INIT;
        for (int k = 0; k < count; k++)
            if (ranges[k].joint == joint || ranges[k].joint < 0)
                ranges[i] = ranges[k];
        ranges[i].joint = joint;
        ranges[i].spine = true;
    }
    options->ranges = ranges;
    options->range_count = total;
}

static void attach_skeleton(cli_context *cli, sinew_model *model) {
    sinew_armature *armature;
    sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
    options.keep_placement = options.replace = true;
    cli_check(cli, sinew_armature_load(cli_text(cli, "skeleton"), cli_load_options(cli), &armature, cli->report));
    sinew_status status = sinew_armature_attach(armature, model, &options, cli->report);
    sinew_armature_destroy(armature);
    cli_check(cli, status);
}

static void check_method_flags(cli_context *cli, sinew_bind_method method) {
    static const char *const owners[][2] = {
        {"whole-parts", "rigid"}, {"literal-band", "band"}, {"point-handles", "biharmonic"},
        {"move-joints", "arap"},  {"range", "arap"},        {"spine", "arap"}};
    for (size_t i = 0; i < sizeof owners / sizeof *owners; i++)
        if (cli_count(cli, owners[i][0]) && strcmp(sinew_bind_method_name(method), owners[i][1]) != 0)
            cli_fail(cli, CLI_USAGE, "--%s needs --method %s", owners[i][0], owners[i][1]);
}

static int run(cli_context *cli) {
    sinew_bind_options options = SINEW_BIND_OPTIONS_INIT;
    options.method = (sinew_bind_method)cli_choice(cli, "method", SINEW_BIND_AUTO);
    options.max_influences = cli_integer(cli, "max-influences", options.max_influences, 1, 8);
    options.job = cli->job;
    options.weight_controls = cli_flag(cli, "weight-controls");
    options.whole_parts = cli_flag(cli, "whole-parts");
    options.literal_band = cli_flag(cli, "literal-band");
    options.point_handles = cli_flag(cli, "point-handles");
    options.move_joints = cli_flag(cli, "move-joints");
    options.cut = cli_flag(cli, "cut") ? SINEW_CUT_BRIDGES : SINEW_CUT_NOTHING;
    check_method_flags(cli, options.method);
    if (cli_flag(cli, "skeleton") && cli_flag(cli, "lock"))
        cli_fail(cli, CLI_USAGE, "--lock keeps weights that --skeleton throws away");
    if (cli_flag(cli, "skeleton") && options.method == SINEW_BIND_KEEP)
        cli_fail(cli, CLI_USAGE, "--method keep keeps weights that --skeleton throws away");

    sinew_model *model = cli_load(cli, cli->operands[0]);
    if (cli_flag(cli, "skeleton"))
        attach_skeleton(cli, model);
    if (sinew_model_skin_count(model) == 0)
        cli_fail(cli, CLI_FAILED, "%s: it has no skeleton: give one with --skeleton, or let `sinew rig` find one",
                 cli->operands[0]);
    cli_read_pins(cli, model, &options);
    read_ranges(cli, model, &options);
    options.excluded_joints = cli_read_joints(cli, model, "exclude", &options.excluded_joint_count);

    int node_count = sinew_model_node_count(model);
    cli_check(cli, sinew_bind(model, &options, cli->report));
    cli_save(cli, model);
    json_object_set_new(cli->result, "method", json_string(sinew_bind_method_name(options.method)));
    json_object_set_new(cli->result, "helper_bones_added", json_integer(sinew_model_node_count(model) - node_count));
    return CLI_DONE;
}

const cli_command command_skin = {
    .name = "skin",
    .summary = "Compute skin weights for a skeleton",
    .operands = "MODEL",
    .least_operands = 1,
    .most_operands = 1,
    .description =
        "Replaces the weights of every skinned mesh, and keeps the joints and their names. The surface may have holes, "
        "cracks, turned faces and many parts.\n" CLI_PIN_HELP,
    .example = "sinew skin person.glb -o skinned.glb\n"
               "sinew skin knight.glb --rigid Steel --pin RightHand=Sword -o skinned.glb",
    .options =
        (const cli_option[]){
            {"output", "OUT.glb", "The model with its new weights.", CLI_REQUIRED | CLI_MODEL},
            {"skeleton", "FILE",
             "Bind to this one: a file from `sinew skeleton`, or a rigged model, lying where MODEL lies.", 0},
            {"method", CLI_METHODS, "Default auto, the best. With keep, only the pins change the present weights.", 0},
            {"max-influences", "N", "The most joints a vertex, from 1 to 8. Default 4.", 0},
            CLI_PIN_OPTIONS,
            {"lock", "JOINT", "Keep this joint's present weights.", CLI_REPEATS},
            {"exclude", "JOINT", "Give this joint no weight.", CLI_REPEATS},
            {"cut", NULL, "Cut limbs free where they are fused to the body, as `sinew rig` does.", 0},
            {"weight-controls", NULL, "Also weight a root on the floor, IK targets and poles.", 0},
            {"whole-parts", NULL, "For rigid: one bone for each connected part.", 0},
            {"literal-band", NULL, "For band: the published step to 1/R, not a ramp.", 0},
            {"point-handles", NULL, "For biharmonic: the joints' points are the handles, not their bones.", 0},
            {"move-joints", NULL, "For arap: optimise where the joints are, too.", 0},
            {"range", "[JOINT=]SWING,TWIST,STRETCH",
             "For arap: how far poses go, in degrees and as a share of the length.", CLI_REPEATS},
            {"spine", "JOINT", "For arap: this joint's bone bends along its length, through helper bones.",
             CLI_REPEATS},
            {0}},
    .run = run,
};
