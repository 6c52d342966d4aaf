#include "motion.h"

static int run(cli_context *cli) {
    cli_motions *motions = cli_motions_load(cli);
    sinew_model *model = cli_load(cli, cli->operands[0]);
    int own_clips = sinew_model_clip_count(model);
    cli_motions_apply(cli, motions, model);

    /* Where the format holds one clip, the one that is wanted is the new one. */
    for (; cli_format_has(cli_text(cli, "output"), SINEW_FORMAT_ONE_CLIP) && own_clips > 0; own_clips--)
        cli_check(cli, sinew_model_remove_clip(model, 0, cli->report));
    cli_save(cli, model);
    return CLI_DONE;
}

const cli_command command_retarget = {
    .name = "retarget",
    .summary = "Put motion on a rigged model, with its feet planted",
    .operands = "MODEL",
    .least_operands = 1,
    .most_operands = 1,
    .description =
        "Appends clips to a rigged model of any body plan. The joints are mapped from their names or from the "
        "skeleton's shape, and the map is printed. Rest poses, units and axes need not match. \"sinew clips MODEL\" "
        "lists the model's built-in clips.\n"
        "--clip, --name, --loop, --close-loop, --trim, --mirror, --speed and --straighten hold for the --motion before "
        "them, or for "
        "every clip where they come before the first. So do --root-motion and --in-place where both are given; one "
        "alone holds for every clip.",
    .example = "sinew retarget hero.glb --motion walk.bvh -o walking.glb\n"
               "sinew retarget hero.glb --motion idle --loop --motion take3.fbx --name run --close-loop --in-place -o "
               "game.glb",
    .options =
        (const cli_option[]){
            {"output", "OUT", "The model with its new clips: GLB or glTF, or BVH or VRMA for one clip.",
             CLI_REQUIRED | CLI_MODEL},
            CLI_MOTION_OPTIONS(CLI_REQUIRED),
            {"save-map", "FILE", "Write the first motion's joint map, to correct and give to --map.", CLI_WRITTEN},
            {"online", NULL, "Do not look ahead: give what the runtime gives live.", 0},
            {0}},
    .run = run,
};
