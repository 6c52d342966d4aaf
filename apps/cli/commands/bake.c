#include "fitting.h"

static void keep_clips(cli_context *cli, sinew_model *model) {
    bool *kept = cli_allocate(cli, sinew_model_clip_count(model), sizeof *kept);
    for (int i = 0; i < cli_count(cli, "clip"); i++)
        kept[cli_clip(cli, model, cli_text_at(cli, "clip", i))] = true;
    for (int clip = sinew_model_clip_count(model) - 1; cli_flag(cli, "clip") && clip >= 0; clip--)
        if (!kept[clip])
            cli_check(cli, sinew_model_remove_clip(model, clip, cli->report));
}

static int run(cli_context *cli) {
    sinew_bake_options options = SINEW_BAKE_OPTIONS_INIT;
    options.form = (sinew_bake_form)cli_choice(cli, "as", SINEW_BAKE_BONES);
    options.deformer = (sinew_deformer)cli_choice(cli, "deformer", SINEW_DEFORM_LINEAR);
    options.linear_share = (float)cli_number(cli, "linear-share", 0, 0, 1);
    options.error = (float)cli_number(cli, "error", 0, 1e-7, 1);
    options.count = cli_integer(cli, "count", options.error > 0 ? 200 : options.count, 0, 1000);
    options.max_influences = cli_integer(cli, "max-influences", options.max_influences, 1, 8);
    options.fps = (float)cli_number(cli, "fps", 0, 0.001, 10000);
    options.loop = cli_flag(cli, "loop");
    options.job = cli->job;

    sinew_model *model = cli_load(cli, cli->operands[0]);
    keep_clips(cli, model);
    sinew_fit_result result = SINEW_FIT_RESULT_INIT;
    cli_check(cli, sinew_bake(model, &options, &result, cli->report));
    cli_save(cli, model);
    return cli_report_fit(cli, &result);
}

const cli_command command_bake = {
    .name = "bake",
    .summary = "Turn a deformer, springs, soft tissue or correctives into plain glTF",
    .operands = "MODEL",
    .least_operands = 1,
    .most_operands = 1,
    .description = "Plays every clip with all that the model has set up, and stores the result so that an engine that "
                   "knows only linear blending shows it. Springs become keys of their joints, and correctives keys of "
                   "their targets. Another deformer, or soft tissue, is fitted as helper bones with new weights, or as "
                   "morph targets. It prints how far the baked model is from what was played.\n"
                   "Exits with 3 where --error is not reached.",
    .example = "sinew bake person.glb --deformer dual-quat --count 12 -o plain.glb\n"
               "sinew bake soft.glb --as morphs --error 0.0002 --loop -o plain.glb",
    .options =
        (const cli_option[]){
            {"output", "OUT.glb", "The model to write.", CLI_REQUIRED | CLI_MODEL},
            {"as", "bones|morphs", "What to fit. Default bones.", 0},
            {"deformer", "linear|rigid|dual-quat|centres", "The deformer to imitate. Default linear.", 0},
            {"linear-share", "SHARE", "For dual-quat: from 0 to 1, toward linear blending.", 0},
            {"count", "N", "The most bones or targets to add. Default 16, or with --error 200.", 0},
            {"error", "SHARE", "Add the fewest that reach this RMS error, over the box's diagonal.", 0},
            {"max-influences", "N", "Bones a vertex, 1 to 8. Default 4.", 0},
            {"clip", "NAME|INDEX", "Keep and bake this clip, and drop those not named. Default: all.", CLI_REPEATS},
            {"fps", "N", "Keys a second. Default: each clip's own rate, or 30.", 0},
            {"loop", NULL, "The clips repeat, so secondary motion begins as it ends.", 0},
            {0},
        },
    .run = run,
};
