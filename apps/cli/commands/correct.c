#include <string.h>

#include "fitting.h"

/* The file's name without its folder and extension. */
static const char *stem(cli_context *cli, const char *path) {
    const char *name = sn_os_path_name(path), *dot = strrchr(name, '.');
    return cli_format(cli, "%.*s", (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name);
}

static sinew_sculpt read_sculpt(cli_context *cli, const sinew_model *model, int index) {
    sinew_sculpt sculpt = {stem(cli, cli->operands[1 + index]), -1, 0};
    const char *at = cli_count(cli, "at") ? cli_text_at(cli, "at", index) : NULL, *colon = at ? strrchr(at, ':') : NULL;
    if (!at)
        return sculpt;
    double time;
    cli_numbers(cli, "at", colon ? colon + 1 : at, &time, 1);
    sculpt.clip = cli_clip(cli, model, colon ? cli_format(cli, "%.*s", (int)(colon - at), at) : "0");
    sculpt.time = (float)time;
    return sculpt;
}

static int run(cli_context *cli) {
    int count = cli->operand_count - 1;
    if (cli_count(cli, "at") && cli_count(cli, "at") != count)
        cli_fail(cli, CLI_USAGE, "there are %d sculpts, so give --at as many times, not %d", count,
                 cli_count(cli, "at"));
    if (!cli_count(cli, "at") && (cli_flag(cli, "joint") || cli_flag(cli, "width") || cli_flag(cli, "bake")))
        cli_fail(cli, CLI_USAGE, "--joint, --width and --bake go with --at");
    sinew_model *model = cli_load(cli, cli->operands[0]);
    sinew_correct_options options = SINEW_CORRECT_OPTIONS_INIT;
    sinew_sculpt *sculpts = cli_allocate(cli, count, sizeof *sculpts);
    int *joints = cli_allocate(cli, cli_count(cli, "joint"), sizeof *joints);
    for (int i = 0; i < count; i++)
        sculpts[i] = read_sculpt(cli, model, i);
    for (; options.joint_count < cli_count(cli, "joint"); options.joint_count++)
        joints[options.joint_count] = cli_node(cli, model, cli_text_at(cli, "joint", options.joint_count));
    options.sculpts.data = sculpts;
    options.joints = joints;
    options.width = (float)cli_angle(cli, "width", 0, 0.1, 540);

    sinew_fit_result result = SINEW_FIT_RESULT_INIT;
    sinew_shapes *shapes = cli_load_shapes(cli, model);
    cli_finish_shapes(cli, shapes, sinew_correct(model, shapes, &options, &result, cli->report));
    if (cli_flag(cli, "bake")) {
        sinew_bake_options bake = SINEW_BAKE_OPTIONS_INIT;
        bake.form = SINEW_BAKE_MORPHS;
        bake.job = cli->job;
        cli_check(cli, sinew_bake(model, &bake, NULL, cli->report));
    }
    cli_save(cli, model);
    return cli_report_fit(cli, &result);
}

const cli_command command_correct = {
    .name = "correct",
    .summary = "Make blend shapes, or corrections that joints drive, from sculpted meshes",
    .operands = "MODEL SCULPT...",
    .least_operands = 2,
    .most_operands = CLI_ANY_NUMBER,
    .description = "Each SCULPT is the model as `sinew pose` writes it, with some vertices moved, and becomes a morph "
                   "target named after its file. Without --at they are plain blend shapes of the default pose. With "
                   "--at, each was sculpted in that pose, and the joints drive it: it is whole there, fades away "
                   "from there, and is absent in the bind pose.\n"
                   "Exits with 3 where a sculpt cannot be met, as where the skin has collapsed to a point.",
    .example = "sinew correct head.glb smile.obj frown.obj -o face.glb\n"
               "sinew correct person.glb half.obj bent.obj --at curl:0.5 --at curl:1 --bake -o muscles.glb",
    .options =
        (const cli_option[]){
            {"output", "OUT.glb", "The model to write.", CLI_REQUIRED | CLI_MODEL},
            {"at", "[CLIP:]SECONDS", "A sculpt's pose: give it once for each, in order. Default clip: the first.",
             CLI_REPEATS},
            {"joint", "NAME", "A joint that drives them. Default: those that bend where each is sculpted.",
             CLI_REPEATS},
            {"width", "DEGREES", "How far from its pose a correction reaches. Default: by the poses' spacing.", 0},
            {"bake", NULL, "Also bake the clips, as `sinew bake --as morphs` does, for any glTF viewer.", 0},
            {0},
        },
    .run = run,
};
