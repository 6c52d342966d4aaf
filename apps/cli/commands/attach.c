#include "cli.h"

static int run(cli_context *cli) {
    sinew_attach_options options = SINEW_ATTACH_OPTIONS_INIT;
    double degrees[3] = {0};
    double offset[3] = {0};
    if (cli_flag(cli, "rotate"))
        cli_numbers(cli, "rotate", cli_text(cli, "rotate"), degrees, 3);
    if (cli_flag(cli, "offset"))
        cli_numbers(cli, "offset", cli_text(cli, "offset"), offset, 3);
    options.joint = cli_text(cli, "to");
    options.keep_placement = cli_flag(cli, "keep-placement");
    options.scale = (float)cli_number(cli, "scale", 1, 1e-6, 1e6);
    double q[4];
    cli_quaternion_from_angles(degrees, CLI_DEGREE, q);
    options.rotation = (sinew_quat){(float)q[0], (float)q[1], (float)q[2], (float)q[3]};
    options.offset = (sinew_vec3){(float)offset[0], (float)offset[1], (float)offset[2]};
    options.max_influences = cli_integer(cli, "max-influences", options.max_influences, 1, 8);
    options.job = cli->job;
    sinew_model *model = cli_load(cli, cli->operands[0]);
    cli_check(cli, sinew_model_attach(model, cli_load(cli, cli->operands[1]), &options, cli->report));
    cli_save(cli, model);
    return CLI_DONE;
}

const cli_command command_attach = {
    .name = "attach",
    .summary = "Put a prop or clothes on a rigged model",
    .operands = "MODEL ITEM",
    .least_operands = 2,
    .most_operands = 2,
    .description =
        "With --to, the item moves with that joint as one piece. A hand takes the item's origin in its palm, "
        "and a head wears it on top. An item that already lies at the joint stays there.\n"
        "Without --to, the item is clothing that lies on the body in its bind pose, and takes the body's "
        "weights. The result is one file with one skeleton.",
    .example = "sinew attach knight.glb sword.glb --to RightHand -o armed.glb\n"
               "sinew attach person.glb coat.obj -o dressed.glb",
    .options =
        (const cli_option[]){
            {"output", "OUT.glb", "The model with the item.", CLI_REQUIRED | CLI_MODEL},
            {"to", "JOINT", "A node's name, or a part of the body such as RightHand or Head.", 0},
            {"keep-placement", NULL, "Do not bring the item to the joint.", 0},
            {"scale", "FACTOR", "Scale the item about its origin. Default 1.", 0},
            {"rotate", "X,Y,Z", "Turn the item about its own axes, in that order, in degrees.", 0},
            {"offset", "X,Y,Z", "Then move it along the model's axes, in metres.", 0},
            {"max-influences", "N", "For clothes: the most joints a vertex, from 1 to 8. Default 4.", 0},
            {0}},
    .run = run,
};
