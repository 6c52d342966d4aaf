#include "pack_info.h"
#include "robot.h"

static void describe_meshes(cli_context *cli, const sinew_model *model) {
    json_t *meshes = json_array();
    sinew_model_mesh mesh = SINEW_MODEL_MESH_INIT;
    sinew_model_primitive primitive = SINEW_MODEL_PRIMITIVE_INIT;
    for (int m = 0; sinew_model_get_mesh(model, m, &mesh); m++) {
        json_int_t vertices = 0, triangles = 0;
        for (int p = 0; sinew_model_get_primitive(model, m, p, &primitive); p++) {
            vertices += primitive.vertex_count;
            triangles += primitive.topology == SINEW_TRIANGLES ? primitive.index_count / 3 : 0;
        }
        cli_say(cli, "Mesh %d \"%s\": %lld vertices, %lld triangles, %d primitives, %d morph targets", m, mesh.name,
                vertices, triangles, mesh.primitive_count, mesh.target_count);
        json_array_append_new(meshes, json_pack("{s:s, s:I, s:I, s:i, s:i}", "name", mesh.name, "vertices", vertices,
                                                "triangles", triangles, "primitives", mesh.primitive_count,
                                                "morph_targets", mesh.target_count));
    }
    json_object_set_new(cli->result, "meshes", meshes);
}

static void describe_skins_and_clips(cli_context *cli, const sinew_model *model) {
    json_t *skins = json_array(), *clips = json_array();
    sinew_model_skin skin = SINEW_MODEL_SKIN_INIT;
    for (int s = 0; sinew_model_get_skin(model, s, &skin); s++) {
        json_t *joints = json_array();
        for (int j = 0; j < skin.joint_count; j++)
            json_array_append_new(joints, json_integer(skin.joints[j]));
        cli_say(cli, "Skin %d \"%s\": %d joints", s, skin.name, skin.joint_count);
        json_array_append_new(skins, json_pack("{s:s, s:o}", "name", skin.name, "joints", joints));
    }
    sinew_model_clip clip = SINEW_MODEL_CLIP_INIT;
    for (int c = 0; sinew_model_get_clip(model, c, &clip); c++) {
        cli_say(cli, "Clip %d \"%s\": %.3f s, %d channels", c, clip.name, clip.duration, clip.channel_count);
        json_array_append_new(clips, json_pack("{s:s, s:f, s:i}", "name", clip.name, "duration", clip.duration,
                                               "channels", clip.channel_count));
    }
    json_object_set_new(cli->result, "skins", skins);
    json_object_set_new(cli->result, "clips", clips);
}

static json_t *json_point(sinew_vec3 p) { return json_pack("[fff]", p.x, p.y, p.z); }

static void describe_nodes(cli_context *cli, const sinew_model *model) {
    sinew_matrix *worlds = cli_allocate(cli, sinew_model_node_count(model), sizeof *worlds);
    cli_check(cli, sinew_model_bind_pose(model, worlds, cli->report));
    json_t *nodes = json_array();
    sinew_model_node node = SINEW_MODEL_NODE_INIT, parent = SINEW_MODEL_NODE_INIT;
    for (int i = 0; sinew_model_get_node(model, i, &node); i++) {
        sinew_vec3 at = {worlds[i].m[0][3], worlds[i].m[1][3], worlds[i].m[2][3]};
        json_array_append_new(
            nodes, json_pack("{s:s, s:i, s:o?}", "name", node.name, "parent", node.parent, "position", json_point(at)));
        if (!cli_flag(cli, "joints"))
            continue;
        bool is_child = sinew_model_get_node(model, node.parent, &parent);
        cli_say(cli, "Node %d \"%s\" at %.4g, %.4g, %.4g%s", i, node.name, at.x, at.y, at.z,
                is_child ? cli_format(cli, ", under %d \"%s\"", node.parent, parent.name) : "");
    }
    json_object_set_new(cli->result, "nodes", nodes);
}

static int run(cli_context *cli) {
    if (cli_describe_pack(cli, cli->operands[0]))
        return CLI_DONE;
    const sinew_model *model = cli_load(cli, cli->operands[0]);
    int materials = sinew_model_material_count(model), images = sinew_model_image_count(model);
    cli_say(cli, "%s: %d nodes, %d meshes, %d skins, %d clips, %d materials, %d images", cli->operands[0],
            sinew_model_node_count(model), sinew_model_mesh_count(model), sinew_model_skin_count(model),
            sinew_model_clip_count(model), materials, images);
    json_object_set_new(cli->result, "materials", json_integer(materials));
    json_object_set_new(cli->result, "images", json_integer(images));

    sinew_vec3 low, high;
    cli_check(cli, sinew_model_bounds(model, &low, &high, cli->report));
    if (sinew_model_mesh_count(model) > 0)
        cli_say(cli, "Size: %.4g x %.4g x %.4g m, from y = %.4g", high.x - low.x, high.y - low.y, high.z - low.z,
                low.y);
    json_object_set_new(cli->result, "bounds", json_pack("[oo]", json_point(low), json_point(high)));
    describe_meshes(cli, model);
    describe_skins_and_clips(cli, model);
    if (sinew_model_is_robot(model))
        cli_describe_robot(cli, model);
    describe_nodes(cli, model);
    return CLI_DONE;
}

const cli_command command_info = {
    .name = "info",
    .summary = "Say what a file holds",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .description = "Lists the size, meshes, skins and clips of any model, motion, robot or pack that Sinew reads.",
    .example = "sinew info person.glb --joints",
    .options =
        (const cli_option[]){{"joints", NULL, "Also list every joint and node, where it is in the bind pose.", 0},
                             {"package-path", "FOLDER", "Where a URDF's packages lie.", CLI_REPEATS},
                             CLI_DH_OPTIONS,
                             {0}},
    .run = run,
};
