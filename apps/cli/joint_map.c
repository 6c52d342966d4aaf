#include "joint_map.h"

#include <string.h>

json_t *cli_map_side(const sinew_model *model, const sinew_roles *roles) {
    json_t *side = json_object();
    int count;
    const sinew_role *list = sinew_roles_list(roles, &count);
    for (int i = 0; i < count; i++) {
        sinew_model_node node = SINEW_MODEL_NODE_INIT;
        sinew_model_get_node(model, list[i].joint, &node);
        bool named = node.name && *node.name && sinew_model_find_node(model, node.name) == list[i].joint;
        json_object_set_new(side, list[i].name, named ? json_string(node.name) : json_integer(list[i].joint));
    }
    return side;
}

static const char *joint_text(cli_context *cli, const json_t *joint) {
    return !joint                  ? "-"
           : json_is_string(joint) ? json_string_value(joint)
                                   : cli_format(cli, "node %d", (int)json_integer_value(joint));
}

/* How many of a hand's finger joints play a role. */
static int count_finger_joints(const json_t *map, int side) {
    int count = 0;
    const char *role;
    json_t *joint;
    json_object_foreach ((json_t *)map, role, joint)
        count += sinew_role_finger_side(role) == side;
    return count;
}

static bool bears_role_names(const json_t *map) {
    const char *role;
    json_t *joint;
    json_object_foreach ((json_t *)map, role, joint)
        if (!json_is_string(joint) || strncmp(json_string_value(joint), role, strlen(role)) != 0)
            return false;
    return json_object_size(map) > 0;
}

static void print_row(cli_context *cli, const char *role, const char *source, const char *target) {
    cli_say(cli, "  %-16s %-28s %s", role, source, target);
}

void cli_map_print(cli_context *cli, const json_t *source, const json_t *target) {
    if (bears_role_names(source) && bears_role_names(target)) {
        cli_say(cli, "joints: both skeletons bear the roles' own names");
        return;
    }
    print_row(cli, "role", "source", "target");
    for (int pass = 0; pass < 2; pass++) {
        const json_t *map = pass == 0 ? target : source;
        const char *role;
        json_t *joint;
        json_object_foreach ((json_t *)map, role, joint)
            if ((pass == 0 || !json_object_get(target, role)) && sinew_role_finger_side(role) < 0)
                print_row(cli, role, joint_text(cli, json_object_get(source, role)),
                          joint_text(cli, json_object_get(target, role)));
    }
    for (int side = 0; side < 2; side++) {
        int theirs = count_finger_joints(source, side);
        int ours = count_finger_joints(target, side);
        if (theirs + ours > 0)
            print_row(cli, side == 0 ? "Left fingers" : "Right fingers", cli_format(cli, "%d joints", theirs),
                      cli_format(cli, "%d joints", ours));
    }
}
