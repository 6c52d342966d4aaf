#include "motion.h"

#include <string.h>

#include "joint_map.h"
#include "private.h"

/* One --motion, with the options that follow it. */
typedef struct motion {
    const char *path;
    sinew_model *model; /* NULL for a built-in clip. */
    const char *clip, *name;
    double trim[2];
    double speed;
    sinew_root_motion root_motion;
    bool loop, close_loop, mirror, straighten;
} motion;

struct cli_motions {
    motion *motions;
    int count;
    sinew_joint_map *map;
    sinew_motion_options options; /* What holds for every clip. */
};

static void load(cli_context *cli, motion *m) {
    cli_check(cli, sinew_motion_load(m->path, cli_load_options(cli), &m->model, cli->report));
    if (!m->model)
        return;
    cli_keep(cli, m->model);
    cli->inner->kept->path = m->path;
    if (m->clip)
        cli_clip(cli, m->model, m->clip);
    if (m->name && !m->clip && sinew_model_clip_count(m->model) > 1)
        cli_fail(cli, CLI_USAGE, "%s has %d clips, so --name needs a --clip", m->path,
                 sinew_model_clip_count(m->model));
}

/* --root-motion or --in-place alone holds for every clip. Where both are given, each holds for the clip before it. */
static void read_travel(cli_context *cli, const char *option, const motion *common, motion *m) {
    sinew_root_motion wanted = strcmp(option, "in-place") == 0      ? SINEW_TRAVEL_REMOVED
                               : strcmp(option, "root-motion") == 0 ? SINEW_TRAVEL_ON_ROOT
                                                                    : m->root_motion;
    sinew_root_motion inherited = m == common ? SINEW_TRAVEL_ON_HIPS : common->root_motion;
    if (m->root_motion != inherited && m->root_motion != wanted)
        cli_fail(cli, CLI_USAGE, "--root-motion and --in-place exclude each other, for one clip");
    m->root_motion = wanted;
}

/* Options before the first --motion hold for all. A second --clip takes the same file again. */
static void read_motions(cli_context *cli, cli_motions *all) {
    motion common = {0};
    motion *m = &common;
    all->motions = cli_allocate(cli, (size_t)cli->inner->given_count, sizeof *all->motions);
    for (const cli_given *given = cli->inner->given; given < cli->inner->given + cli->inner->given_count; given++) {
        const char *option = given->option->name;
        bool is_clip = strcmp(option, "clip") == 0;
        if (strcmp(option, "motion") == 0 || (is_clip && m != &common && m->clip != common.clip)) {
            const char *path = is_clip ? m->path : given->value;
            m = &all->motions[all->count++];
            *m = common;
            m->path = path;
        }
        m->clip = is_clip ? given->value : m->clip;
        m->name = strcmp(option, "name") == 0 ? given->value : m->name;
        m->close_loop |= strcmp(option, "close-loop") == 0;
        m->loop |= m->close_loop || strcmp(option, "loop") == 0;
        m->mirror |= strcmp(option, "mirror") == 0;
        m->straighten |= strcmp(option, "straighten") == 0;
        read_travel(cli, option, &common, m);
        if (strcmp(option, "speed") == 0) {
            cli_numbers(cli, option, given->value, &m->speed, 1);
            if (m->speed < 0.1 || m->speed > 10)
                cli_fail(cli, CLI_USAGE, "--speed takes a factor from 0.1 to 10, not %s", given->value);
        }
        if (strcmp(option, "trim") == 0) {
            cli_numbers(cli, option, given->value, m->trim, 2);
            if (m->trim[0] < 0 || m->trim[1] <= m->trim[0] || m->trim[1] > 1e9)
                cli_fail(cli, CLI_USAGE, "--trim takes a start of 0 or more and a later end, not %s", given->value);
        }
    }
}

/* A map may be saved over the map that was read, but over no other input. */
static void protect_inputs(cli_context *cli, const cli_motions *all, const char *path) {
    sn_file_info saved, input;
    for (int i = -1; sn_os_describe(path, &saved) == 0 && i < all->count; i++) {
        const char *name = i < 0 ? cli->operands[0] : all->motions[i].path;
        if (sn_os_describe(name, &input) == 0 && sn_os_same_file(&input, &saved))
            cli_fail(cli, CLI_USAGE, "%s: the map would replace this input; give it another name", name);
    }
}

cli_motions *cli_motions_load(cli_context *cli) {
    static const cli_option options[] = {CLI_MOTION_OPTIONS(0)};
    if (!cli_flag(cli, "motion")) {
        for (size_t i = 0; i < sizeof options / sizeof *options; i++)
            if (cli_flag(cli, options[i].name))
                cli_fail(cli, CLI_USAGE, "--%s needs a --motion", options[i].name);
        return NULL;
    }
    cli_motions *all = cli_allocate(cli, 1, sizeof *all);
    sinew_motion_options *o = &all->options;
    *o = (sinew_motion_options)SINEW_MOTION_OPTIONS_INIT;
    o->root_motion = cli_flag(cli, "in-place")      ? SINEW_TRAVEL_REMOVED
                     : cli_flag(cli, "root-motion") ? SINEW_TRAVEL_ON_ROOT
                                                    : SINEW_TRAVEL_ON_HIPS;
    o->fps = (float)cli_number(cli, "fps", 0, 1, 1000);
    o->arm_space = (float)cli_angle(cli, "arm-space", 0, -45, 89);
    o->exact_arm_space = cli_flag(cli, "arm-space");
    o->free_feet = cli_flag(cli, "free-feet");
    o->keep_start = cli_flag(cli, "keep-start");
    o->online = cli_flag(cli, "online");
    o->job = cli->job;
    read_motions(cli, all);
    for (motion *m = all->motions; m < all->motions + all->count; m++)
        load(cli, m);
    if (cli_flag(cli, "save-map"))
        protect_inputs(cli, all, cli_text(cli, "save-map"));
    if (cli_flag(cli, "map"))
        cli_check(cli, sinew_joint_map_load(cli_text(cli, "map"), NULL, &all->map, cli->report));
    return all;
}

typedef struct listener {
    cli_context *cli;
    const motion *motion;
    json_t *map; /* The latest motion's. */
} listener;

/* Before the work, so that a map that fails can be seen and corrected. */
static void show_map(listener *l, const sinew_motion_event *event) {
    cli_context *cli = l->cli;
    json_t *source = cli_map_side(event->source, event->source_roles);
    json_t *target = cli_map_side(event->model, event->roles);
    bool detailed = cli_find_option(cli->command, "save-map") != NULL; /* The command is about the map. */
    bool shown = json_equal(source, json_object_get(l->map, "source"));
    if (detailed && !shown && event->source != event->model && !cli->inner->quiet &&
        sinew_model_node_count(event->model) > 1)
        cli_map_print(cli, source, target);
    bool first = !l->map;
    json_decref(l->map);
    l->map = json_pack("{so so}", "source", source, "target", target);
    if (first && cli_flag(cli, "save-map"))
        cli_check(cli, sinew_joint_map_save(event->source, event->source_roles, event->model, event->roles,
                                            cli_text(cli, "save-map"), cli->report));
}

static void show_clip(const listener *l, const sinew_model *model, const sinew_retarget_result *result) {
    int index = sinew_model_clip_count(model) - 1;
    sinew_model_clip clip = SINEW_MODEL_CLIP_INIT;
    sinew_model_get_clip(model, index, &clip);
    cli_check(l->cli, SINEW_OK);
    cli_say(l->cli, "clip \"%s\": %.2f s from %.2f s of %s, %d keys, %d foot plants that drift %.2f%% of a leg",
            clip.name, clip.duration, result->start, l->motion->path, result->frame_count, result->contact_count,
            100 * result->drift);
    json_array_append_new(json_object_get(l->cli->result, "clips"),
                          json_pack("{ss si sf sf sf si sf si sf sO}", "name", clip.name, "index", index, "duration",
                                    (double)clip.duration, "start", (double)result->start, "end", (double)result->end,
                                    "frames", result->frame_count, "scale", (double)result->scale, "contacts",
                                    result->contact_count, "drift", (double)result->drift, "map", l->map));
}

static void show_event(void *user, const sinew_motion_event *event) {
    if (event->result)
        show_clip(user, event->model, event->result);
    else
        show_map(user, event);
}

void cli_motions_apply(cli_context *cli, cli_motions *all, sinew_model *model) {
    if (!all)
        return;
    listener l = {.cli = cli};
    sinew_motion_options options = all->options;
    options.map = all->map;
    options.listen = show_event;
    options.user = &l;
    json_object_set_new(cli->result, "clips", json_array());
    for (const motion *m = all->motions; m < all->motions + all->count; m++) {
        l.motion = m;
        options.source = m->model;
        options.clip = m->model && m->clip ? cli_clip(cli, m->model, m->clip) : -1;
        options.name = m->name;
        options.start = (float)m->trim[0];
        options.end = (float)m->trim[1];
        options.loop = m->loop;
        options.close_loop = m->close_loop;
        options.mirror = m->mirror;
        options.straighten = m->straighten;
        options.speed = (float)m->speed;
        if (cli_flag(cli, "root-motion") && cli_flag(cli, "in-place"))
            options.root_motion = m->root_motion;
        if (!m->model && m->clip && strcmp(m->clip, m->path) != 0 && strcmp(m->clip, "0") != 0)
            cli_fail(cli, CLI_FAILED, "%s is one built-in clip, and has no clip \"%s\"", m->path, m->clip);
        cli_check(cli, sinew_add_motion(model, m->path, &options, cli->report));
    }
    json_decref(l.map);
    sinew_joint_map_destroy(all->map);
    all->map = NULL;
}
