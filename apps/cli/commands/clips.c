#include <string.h>

#include "cli.h"
#include "private.h"

static void add_event(cli_context *cli, sinew_model *model, const char *text) {
    const char *clip;
    const char *event = cli_pair(cli, "event", text, &clip);
    const char *comma = strchr(event, ',');
    if (!comma)
        cli_fail(cli, CLI_USAGE, "--event takes CLIP=SECONDS,NAME, not %s", text);
    double time;
    cli_numbers(cli, "event", cli_format(cli, "%.*s", (int)(comma - event), event), &time, 1);
    cli_check(cli, sinew_model_add_event(model, cli_clip(cli, model, clip), (float)time, comma + 1, cli->report));
}

/* In the order of the command line. */
static void edit(cli_context *cli, sinew_model *model, const cli_given *given) {
    const char *option = given->option->name;
    const char *clip;
    if (strcmp(option, "remove") == 0) {
        cli_check(cli, sinew_model_remove_clip(model, cli_clip(cli, model, given->value), cli->report));
    } else if (strcmp(option, "rename") == 0) {
        const char *name = cli_pair(cli, option, given->value, &clip);
        cli_check(cli, sinew_model_rename_clip(model, cli_clip(cli, model, clip), name, cli->report));
    } else if (strcmp(option, "trim") == 0) {
        double span[2];
        cli_numbers(cli, option, cli_pair(cli, option, given->value, &clip), span, 2);
        cli_check(
            cli, sinew_model_trim_clip(model, cli_clip(cli, model, clip), (float)span[0], (float)span[1], cli->report));
    } else if (strcmp(option, "event") == 0) {
        add_event(cli, model, given->value);
    }
}

static void list_own(cli_context *cli, const sinew_model *model) {
    enum { MOST_SHOWN = 12 }; /* Events a clip, in the text. */
    json_t *clips = json_array();
    json_object_set_new(cli->result, "clips", clips);
    sinew_model_clip clip = SINEW_MODEL_CLIP_INIT;
    for (int i = 0; sinew_model_get_clip(model, i, &clip); i++) {
        json_t *events = json_array();
        cli_say(cli, "clip %d \"%s\": %.2f s, %d channels", i, clip.name, clip.duration, clip.channel_count);
        sinew_event event;
        for (int e = 0; sinew_model_get_event(model, i, e, &event); e++) {
            json_array_append_new(events, json_pack("{sf ss}", "time", (double)event.time, "name", event.name));
            if (e < MOST_SHOWN)
                cli_say(cli, "  %6.2f s  %s", event.time, event.name);
        }
        if (json_array_size(events) > MOST_SHOWN)
            cli_say(cli, "  and %d more events", (int)json_array_size(events) - MOST_SHOWN);
        json_array_append_new(clips, json_pack("{ss si sf so}", "name", clip.name, "index", i, "duration",
                                               (double)clip.duration, "events", events));
    }
    if (json_array_size(clips) == 0)
        cli_say(cli, "the model has no clips");
}

static void list_built_in(cli_context *cli, sinew_template plan, const sinew_roles *roles, json_t *clips) {
    const char *text = "";
    const char *name;
    bool loops;
    for (int i = 0;
         (name = roles ? sinew_roles_builtin_clip(roles, i, &loops) : sinew_plan_builtin_clip(plan, i, &loops)); i++) {
        json_array_append_new(clips,
                              json_pack("{ss ss sb}", "name", name, "plan", sinew_template_name(plan), "loops", loops));
        text = cli_format(cli, "%s %s%s", text, name, loops ? "*" : "");
    }
    if (*text)
        cli_say(cli, "built in, %s:%s", sinew_template_name(plan), text);
}

static int run(cli_context *cli) {
    sinew_model *model = cli->operand_count > 0 ? cli_load(cli, cli->operands[0]) : NULL;
    bool edits = cli_flag(cli, "rename") || cli_flag(cli, "trim") || cli_flag(cli, "remove") || cli_flag(cli, "event");
    if ((edits || cli_flag(cli, "output")) && !model)
        cli_fail(cli, CLI_USAGE, "changing clips needs a MODEL");
    if (edits && !cli_flag(cli, "output"))
        cli_fail(cli, CLI_USAGE, "changing clips needs an --output");
    for (int i = 0; edits && i < cli->inner->given_count; i++)
        edit(cli, model, &cli->inner->given[i]);
    if (model)
        list_own(cli, model);
    if (cli_flag(cli, "output")) {
        cli_save(cli, model);
        return CLI_DONE;
    }

    json_t *clips = json_array();
    json_object_set_new(cli->result, "built_in", clips);
    sinew_roles *roles = NULL;
    if (model) {
        cli_check(cli, sinew_roles_from_model(model, NULL, &roles, cli->report));
        list_built_in(cli, sinew_roles_plan(roles), roles, clips);
    }
    for (int i = 0; !model && sinew_body_plan(i) != SINEW_TEMPLATE_AUTO; i++)
        list_built_in(cli, sinew_body_plan(i), NULL, clips);
    sinew_roles_destroy(roles);
    if (json_array_size(clips) > 0)
        cli_say(cli, "* is a loop. Add one with: sinew retarget MODEL --motion NAME");
    return CLI_DONE;
}

const cli_command command_clips = {
    .name = "clips",
    .summary = "List the built-in clips; or list, rename, trim and remove a model's",
    .operands = "[MODEL]",
    .least_operands = 0,
    .most_operands = 1,
    .description =
        "With no model, lists the built-in clips of each body plan. With a model, lists its own clips with their "
        "events, and the built-in clips that its body can play.\n"
        "The options change the model's clips, in the order in which they are given. A CLIP is a name or an index.",
    .example =
        "sinew clips hero.glb\n"
        "sinew clips hero.glb --rename Take1=wave --trim wave=0.5,2 --event wave=0.8,greet --remove Take2 -o game.glb",
    .options = (const cli_option[]){{"output", "OUT", "The model with its changed clips.", CLI_MODEL},
                                    {"rename", "CLIP=NAME", "Give a clip another name.", CLI_REPEATS},
                                    {"trim", "CLIP=START,END", "Keep these seconds of a clip.", CLI_REPEATS},
                                    {"remove", "CLIP", "Remove a clip. The later ones move down by one.", CLI_REPEATS},
                                    {"event", "CLIP=SECONDS,NAME", "Add an event to a clip.", CLI_REPEATS},
                                    {0}},
    .run = run,
};
