#include "engine.h"
#include "motion.h"
#include "rigging.h"

/* A rig that is no humanoid's is still of use. An explicit rest pose wins over the engine's. */
static void conform(cli_context *cli, sinew_model *model, sinew_template kind) {
    sinew_conform_options options = SINEW_CONFORM_OPTIONS_INIT;
    options.engine = cli_engine(cli);
    if (options.engine == SINEW_FOR_NONE)
        return;
    if (kind != SINEW_TEMPLATE_HUMANOID && kind != SINEW_TEMPLATE_CUSTOM) {
        cli_warn(cli, "%s: it keeps its %s skeleton, as --for is for a humanoid", cli->operands[0],
                 sinew_template_name(kind));
        return;
    }
    sinew_rest_pose_options rest = SINEW_REST_POSE_OPTIONS_INIT;
    rest.pose = (sinew_rest_pose)cli_choice(cli, "rest-pose", SINEW_REST_KEEP);
    options.height = (float)cli_number(cli, "height", 0, 1e-6, 1e6);
    cli_check(cli, sinew_model_conform(model, &options, cli->report));
    cli_check(cli, sinew_model_set_rest_pose(model, &rest, cli->report));
}

static int run(cli_context *cli) {
    if (cli_engine(cli) != SINEW_FOR_NONE && (cli_flag(cli, "names") || cli_flag(cli, "keep-placement")))
        cli_fail(cli, CLI_USAGE,
                 "--for chooses the names and the placement, so --names and --keep-placement cannot go with it");
    sinew_bind_options bind = SINEW_BIND_OPTIONS_INIT;
    bind.max_influences = cli_integer(cli, "max-influences", bind.max_influences, 1, 8);
    float height = (float)cli_number(cli, "height", 0, 1e-6, 1e6);
    const char **rigid = cli_allocate(cli, (size_t)cli_count(cli, "rigid") + 1, sizeof *rigid);
    for (int i = 0; i < cli_count(cli, "rigid"); i++)
        rigid[i] = cli_text_at(cli, "rigid", i);
    bind.pin_count = cli_count(cli, "pin");
    sinew_bind_pin *pins = cli_allocate(cli, (size_t)bind.pin_count + 1, sizeof *pins);
    for (int i = 0; i < bind.pin_count; i++) {
        pins[i] = (sinew_bind_pin)SINEW_BIND_PIN_INIT;
        pins[i].selection = cli_pair(cli, "pin", cli_text_at(cli, "pin", i), &pins[i].joint_name);
    }
    bind.pins = pins;
    if (cli_flag(cli, "no-cut") && cli_flag(cli, "drop-base"))
        cli_fail(cli, CLI_USAGE, "--no-cut keeps the triangles that --drop-base removes");
    cli_motions *motions = cli_motions_load(cli);
    sinew_model *model = cli_load(cli, cli->operands[0]);

    sinew_rig_options options = cli_rigging_options(cli);
    options.height = height;
    options.keep_placement = cli_flag(cli, "keep-placement");
    options.replace = cli_flag(cli, "replace");
    options.rest_pose = (sinew_rest_pose)cli_choice(cli, "rest-pose", SINEW_REST_KEEP);
    options.finish = (cli_flag(cli, "no-cut") ? SINEW_RIG_NO_CUT : 0U) |
                     (cli_flag(cli, "drop-base") ? SINEW_RIG_DROP_BASE : 0U) |
                     (cli_flag(cli, "extra-bones") ? SINEW_RIG_EXTRA_BONES : 0U);
    options.bind = &bind;
    options.rigid = rigid;
    options.rigid_count = cli_count(cli, "rigid");
    sinew_armature *armature = NULL;
    sinew_status status = sinew_rig(model, &options, &armature, cli->report);
    cli_rigging_release(&options);
    cli_check(cli, status);
    int outcome = cli_rigging_tell(cli, armature);
    sinew_armature_info info = SINEW_ARMATURE_INFO_INIT;
    sinew_armature_get_info(armature, &info);
    sinew_armature_destroy(armature);
    if (motions && info.kind == SINEW_TEMPLATE_CHAIN)
        cli_fail(
            cli, CLI_FAILED,
            "%s: it is rigged as a chain, and only a creature takes --motion; if it is one, say which with --template",
            cli->operands[0]);
    conform(cli, model, info.kind);
    cli_motions_apply(cli, motions, model);
    cli_save(cli, model);
    return outcome;
}

const cli_command command_rig = {
    .name = "rig",
    .summary = "Find a skeleton for a mesh, skin it, and put motion on it",
    .operands = "MESH",
    .least_operands = 1,
    .most_operands = 1,
    .description = "Needs no markers. The mesh may be open, in many parts, of any size, and face any way. The result "
                   "stands on the floor at the origin and faces +Z.\n"
                   "A doubtful fit is written, names the hint that would help, and exits with 3.",
    .example = "sinew rig person.obj --motion walk -o person.glb\n"
               "sinew rig knight.glb --height 1.8 --rigid Armour --for unreal -o rigged.fbx",
    .options =
        (const cli_option[]){
            {"output", "OUT.glb", "The rigged model.", CLI_REQUIRED | CLI_MODEL},
            CLI_RIGGING_OPTIONS,
            {"height", "METRES", "Scale the result to this height. Default: keep the size.", 0},
            {"keep-placement", NULL, "Leave the model where it is, facing as it does.", 0},
            {"replace", NULL, "Drop a rig that the model already has.", 0},
            {"rest-pose", "keep|t|a", "Bind a humanoid in a T pose or an A pose. Default: keep its stance.", 0},
            CLI_ENGINE_OPTIONS,
            {"rigid", "NAME", "A material, mesh or node whose pieces must not bend.", CLI_REPEATS},
            {"pin", "JOINT=WHAT", "Give a prop to this joint alone. WHAT is as for `sinew skin`.", CLI_REPEATS},
            {"no-cut", NULL, "Keep the triangles. Default: fused limbs are cut free, and a base is cut off.", 0},
            {"drop-base", NULL, "Remove a base that the figure stands on. Default: it stays, without a skin.", 0},
            {"extra-bones", NULL, "Add joints for hair, ears, skirts, capes, scarves and separate eyes.", 0},
            {"max-influences", "N", "Joints a vertex, 1 to 8. Default 4.", 0},
            CLI_MOTION_OPTIONS(0),
            {0}},
    .run = run,
};
