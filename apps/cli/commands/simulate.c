#include <string.h>

#include "fitting.h"

static sinew_collider read_collider(cli_context *cli, const sinew_model *model, const char *setting) {
    const char *name, *text = cli_pair(cli, "collider", setting, &name);
    int count = 1;
    for (const char *at = text; *at; at++)
        count += *at == ',';
    double n[7] = {0};
    cli_numbers(cli, "collider", text, n, count > 4 ? 7 : count > 1 ? 4 : 1);
    const double *end = count > 4 ? n + 4 : n + 1;
    return (sinew_collider){cli_node(cli, model, name),
                            {(float)n[1], (float)n[2], (float)n[3]},
                            {(float)end[0], (float)end[1], (float)end[2]},
                            (float)n[0]};
}

static bool add_springs(cli_context *cli, sinew_model *model) {
    sinew_spring_options options = SINEW_SPRING_OPTIONS_INIT;
    int *chains = cli_allocate(cli, cli_count(cli, "chain"), sizeof *chains);
    sinew_collider *colliders = cli_allocate(cli, cli_count(cli, "collider"), sizeof *colliders);
    for (; options.chain_count < cli_count(cli, "chain"); options.chain_count++)
        chains[options.chain_count] = cli_node(cli, model, cli_text_at(cli, "chain", options.chain_count));
    for (int i = 0; i < cli_count(cli, "collider"); i++)
        colliders[options.collider_count++] = read_collider(cli, model, cli_text_at(cli, "collider", i));
    options.chains = chains;
    options.colliders.data = colliders;
    options.frequency = (float)cli_number(cli, "frequency", options.frequency, 0.01, 30);
    options.damping = (float)cli_number(cli, "damping", options.damping, 0, 10);
    options.sag = (float)cli_number(cli, "sag", options.sag, 0, 100);
    options.max_angle = (float)cli_angle(cli, "max-angle", options.max_angle, 0, 180);
    options.fit_colliders = !cli_flag(cli, "no-body-colliders");
    cli_check(cli, sinew_model_add_springs(model, &options, cli->report));

    sinew_springs *springs;
    cli_check(cli, sinew_springs_from_model(model, &springs, cli->report));
    sinew_spring spring;
    sinew_model_node node = SINEW_MODEL_NODE_INIT;
    json_t *names = json_array();
    int count = 0;
    for (; sinew_springs_get(springs, count, &spring) && sinew_model_get_node(model, spring.joint, &node); count++)
        json_array_append_new(names, cli_json_text(node.name ? node.name : ""));
    json_object_set_new(cli->result, "springs", names);
    sinew_springs_destroy(springs);
    if (count > 0)
        cli_say(cli, "springs on %d of its joints", count);
    return count > 0;
}

static void add_tissue(cli_context *cli, sinew_model *model) {
    sinew_tissue_options options = SINEW_TISSUE_OPTIONS_INIT;
    float *stiffness = cli_allocate(cli, sinew_model_node_count(model), sizeof *stiffness);
    for (int i = 0; i < cli_count(cli, "stiffness"); i++) {
        const char *name;
        double factor;
        cli_numbers(cli, "stiffness", cli_pair(cli, "stiffness", cli_text_at(cli, "stiffness", i), &name), &factor, 1);
        if (!(factor > 0))
            cli_fail(cli, CLI_USAGE, "--stiffness: the factor for \"%s\" must be over 0", name);
        stiffness[cli_node(cli, model, name)] = (float)factor;
    }
    options.stiffness = stiffness;
    options.cell_count = cli_integer(cli, "cells", options.cell_count, 100, 200000);
    options.frequency = (float)cli_number(cli, "tissue-frequency", options.frequency, 0.5, 30);
    options.damping = (float)cli_number(cli, "tissue-damping", options.damping, 0, 10);
    cli_check(cli, sinew_model_set_tissue(model, &options, cli->report));
    cli_say(cli, "soft tissue of about %d cubes", options.cell_count);
}

static bool any_flag(cli_context *cli, const char *const *names) {
    while (*names && !cli_flag(cli, *names))
        names++;
    return *names != NULL;
}

static int run(cli_context *cli) {
    bool springs = any_flag(cli, (const char *[]){"springs", "chain", "frequency", "damping", "sag", "max-angle",
                                                  "collider", "no-body-colliders", NULL});
    bool tissue =
        any_flag(cli, (const char *[]){"tissue", "stiffness", "cells", "tissue-frequency", "tissue-damping", NULL});
    sinew_bake_options bake = SINEW_BAKE_OPTIONS_INIT;
    bake.form = (sinew_bake_form)cli_choice(cli, "as", SINEW_BAKE_BONES);
    bake.loop = cli_flag(cli, "loop");
    bake.job = cli->job;
    if ((bake.loop || cli_flag(cli, "as")) && !cli_flag(cli, "bake"))
        cli_fail(cli, CLI_USAGE, "--as and --loop go with --bake");

    sinew_model *model = cli_load(cli, cli->operands[0]);
    if ((springs || !tissue) && !add_springs(cli, model) && springs)
        cli_fail(cli, CLI_FAILED, "%s: no joint is named as a tail, an ear or hair is; name one with --chain",
                 cli->operands[0]);
    if (tissue || !springs)
        add_tissue(cli, model);
    json_object_set_new(cli->result, "tissue", json_boolean(tissue || !springs));
    sinew_fit_result result = SINEW_FIT_RESULT_INIT;
    if (cli_flag(cli, "bake"))
        cli_check(cli, sinew_bake(model, &bake, &result, cli->report));
    cli_save(cli, model);
    if (cli_flag(cli, "bake"))
        return cli_report_fit(cli, &result);
    cli_note(cli, "Sinew's viewer and runtime play this; for any other program, add --bake or run sinew bake");
    return CLI_DONE;
}

const cli_command command_simulate = {
    .name = "simulate",
    .summary = "Give a rigged model spring bones and soft tissue",
    .operands = "MODEL",
    .least_operands = 1,
    .most_operands = 1,
    .description = "Spring bones let tails, ears and hair swing, and keep them out of the body. Soft tissue keeps the "
                   "volume at bent joints and lets deep flesh jiggle. An option of one kind sets up that kind alone; "
                   "with none, both are set up. The set-up is stored in the model; with --bake, the motion is stored "
                   "in its clips instead.",
    .example = "sinew simulate dog.glb --springs --bake --loop -o wagging.glb\n"
               "sinew simulate person.glb --stiffness Spine=0.5 -o soft.glb",
    .options =
        (const cli_option[]){
            {"output", "OUT.glb", "The model to write.", CLI_REQUIRED | CLI_MODEL},
            {"springs", NULL, "Set up springs on joints named as a tail, an ear, hair or the like.", 0},
            {"chain", "JOINT", "Set them up on this joint and all under it, instead.", CLI_REPEATS},
            {"frequency", "HZ", "Of a chain's swing. Default 2.", 0},
            {"damping", "RATIO", "0 swings on; 1 does not overshoot. Default 0.25.", 0},
            {"sag", "SHARE", "How far gravity pulls a chain's tip, over its length. Default 0.", 0},
            {"max-angle", "DEGREES", "Of a bone from its animated direction. Default 69.", 0},
            {"collider", "JOINT=RADIUS[,X,Y,Z[,X,Y,Z]]", "A sphere or a capsule, in the joint's space.", CLI_REPEATS},
            {"no-body-colliders", NULL, "Fit no capsules into the body.", 0},
            {"tissue", NULL, "Set up soft tissue.", 0},
            {"stiffness", "JOINT=FACTOR", "Of the flesh that a joint moves. Default 1; head, hands and feet 100.",
             CLI_REPEATS},
            {"tissue-frequency", "HZ", "Of the deepest flesh. Default 4.", 0},
            {"tissue-damping", "RATIO", "Default 0.2.", 0},
            {"cells", "N", "About how many cubes fill the body. Default 4000.", 0},
            {"bake", NULL, "Store the motion in the clips, as `sinew bake` does.", 0},
            {"as", "bones|morphs", "With --bake: what to fit to soft tissue. Default bones.", 0},
            {"loop", NULL, "With --bake: the clips repeat, so the motion begins as it ends.", 0},
            {0},
        },
    .run = run,
};
