#include "engine.h"
#include "robot.h"

static int run(cli_context *cli) {
    sinew_rest_pose_options rest = SINEW_REST_POSE_OPTIONS_INIT;
    rest.pose = (sinew_rest_pose)cli_choice(cli, "rest-pose", SINEW_REST_KEEP);
    sinew_conform_options conform = SINEW_CONFORM_OPTIONS_INIT;
    conform.engine = cli_engine(cli);
    conform.height = (float)cli_number(cli, "height", 0, 1e-6, 1e6);
    sinew_model *model = cli_load(cli, cli->operands[0]);
    if (cli_flag(cli, "clip")) {
        int kept = cli_clip(cli, model, cli_text(cli, "clip"));
        for (int clip = sinew_model_clip_count(model) - 1; clip >= 0; clip--)
            if (clip != kept)
                cli_check(cli, sinew_model_remove_clip(model, clip, cli->report));
    }
    cli_check(cli, sinew_model_conform(model, &conform, cli->report));
    cli_check(cli, sinew_model_set_rest_pose(model, &rest, cli->report));
    cli_save(cli, model);
    return CLI_DONE;
}

const cli_command command_convert = {
    .name = "convert",
    .summary = "Write a model in another format",
    .operands = "MODEL",
    .least_operands = 1,
    .most_operands = 1,
    .description = "Reads a model from a " CLI_READ_FORMATS
                   " file, and writes the format that the output's extension names: " CLI_WRITTEN_FORMATS ".\n"
                   "A format for meshes alone gets the scene in world space, in its default pose. A warning names "
                   "whatever the format cannot hold, and whatever was repaired.",
    .example = "sinew convert hero.fbx -o hero.glb\n"
               "sinew convert hero.glb --for unreal -o mannequin.fbx\n"
               "sinew convert hero.glb --clip Run -o run.bvh\n"
               "sinew convert arm.urdf --package-path ~/ros/src -o arm.glb",
    .options =
        (const cli_option[]){
            {"output", "FILE", "The file to write", CLI_REQUIRED | CLI_MODEL},
            {"clip", "NAME|INDEX", "Keep this clip alone", 0},
            {"rest-pose", "keep|t|a", "Make a T pose or an A pose the bind pose of a rigged humanoid", 0},
            {"height", "METRES", "Scale the model to this height", 0},
            CLI_ENGINE_OPTIONS,
            {"package-path", "FOLDER", "Where a URDF's packages lie", CLI_REPEATS},
            CLI_DH_OPTIONS,
            {0},
        },
    .run = run,
};
