#include "runtime/actor.h"

#include "model/frame.h"
#include "model/json.h"

enum { WAVE_KEYS = 70 };

static sinew_status add_mesh(sinew_model *model) {
    vec3 positions[ACTOR_VERTICES], normals[ACTOR_VERTICES],
        bulge[ACTOR_VERTICES] = {[4] = {-0.2f, 0, 0}, [5] = {0.2f, 0, 0}};
    uint16_t joints[ACTOR_VERTICES][2];
    float weights[ACTOR_VERTICES][2], uvs[ACTOR_VERTICES][2];
    uint32_t indices[ACTOR_VERTICES - 2][3];
    for (int v = 0; v < ACTOR_VERTICES; v++) {
        int row = v / 2;
        positions[v] = v3(v % 2 ? 0.1f : -0.1f, 0.25f * (float)row, 0), normals[v] = v3(0, 0, 1);
        joints[v][0] = (uint16_t)(row / 2), joints[v][1] = (uint16_t)mini(row / 2 + 1, 2);
        weights[v][0] = row % 2 ? 0.6f : 1, weights[v][1] = 1 - weights[v][0];
        uvs[v][0] = (float)(v % 2), uvs[v][1] = (float)row / 5;
        for (int c = 0; c < 3 && v < ACTOR_VERTICES - 2; c++)
            indices[v][c] = (uint32_t)(v + (v % 2 ? 2 - c : c));
    }
    sinew_model_material material = SINEW_MODEL_MATERIAL_INIT;
    material.name = "Cloth", material.color[1] = 0.5f, material.color_image = 0;
    SN_TRY(sinew_model_add_image(
        model, &(sinew_model_image){sizeof(sinew_model_image), NULL, "image/png", "\x89PNG\r\n\x1a\n", 8},
        test_report()));
    SN_TRY(sinew_model_add_material(model, &material, test_report()));
    SN_TRY(sinew_model_add_mesh(
        model,
        &(sinew_model_mesh){sizeof(sinew_model_mesh), "Strip", 0, 1, (const char *[]){"Bulge"}, (float[]){0.25f}},
        test_report()));
    sinew_model_primitive primitive = SINEW_MODEL_PRIMITIVE_INIT;
    primitive.material = 0, primitive.vertex_count = ACTOR_VERTICES, primitive.index_count = 3 * (ACTOR_VERTICES - 2);
    primitive.indices = (const uint32_t *)indices, primitive.positions.data = positions,
    primitive.normals.data = normals;
    primitive.uvs[0].data = uvs, primitive.influence_count = 2, primitive.joints.data = joints,
    primitive.weights.data = weights;
    SN_TRY(sinew_model_add_primitive(model, 0, &primitive, test_report()));
    return sinew_model_set_target(model, 0, 0, 0,
                                  &(sinew_model_target){.size = sizeof(sinew_model_target), .positions = {bulge, 0}},
                                  test_report());
}

static sinew_status add_node(sinew_model *model, const char *name, int parent, float y, int mesh, int skin) {
    sinew_model_node node = SINEW_MODEL_NODE_INIT;
    node.name = name, node.parent = parent, node.local.translation.y = y, node.mesh = mesh, node.skin = skin;
    return sinew_model_add_node(model, &node, test_report());
}

static sinew_status add_clip(sinew_model *model, const char *name) {
    return sinew_model_add_clip(model, &(sinew_model_clip){sizeof(sinew_model_clip), name, 0, 0}, test_report());
}

static sinew_status add_channel(sinew_model *model, int node, sinew_property property,
                                sinew_interpolation interpolation, int keys, const float *times, const void *values) {
    sinew_model_channel channel = {sizeof channel, node, property, interpolation, keys, times, values};
    return sinew_model_add_channel(model, model->clip_count - 1, &channel, test_report());
}

static sinew_status add_clips(sinew_model *model) {
    float times[WAVE_KEYS], bulge[WAVE_KEYS];
    quat spin[WAVE_KEYS], wave[WAVE_KEYS];
    vec3 places[WAVE_KEYS], scales[WAVE_KEYS];
    for (int k = 0; k < WAVE_KEYS; k++) {
        float t = times[k] = (float)k / 30;
        spin[k] = quat_axis_angle(v3(0, 1, 0), 6 * t),
        wave[k] = quat_from_rotvec(v3(0.3f * cosf(9 * t), 0.1f, sinf(5 * t)));
        places[k] = v3(0, 0.05f * sinf(7 * t), t), scales[k] = v3(1, 1 + 0.2f * sinf(3 * t), 1),
        bulge[k] = squaref(sinf(2 * t));
    }
    SN_TRY(add_clip(model, "wave"));
    SN_TRY(add_channel(model, 0, SINEW_TRANSLATION, SINEW_LINEAR, WAVE_KEYS, times, places));
    SN_TRY(add_channel(model, 0, SINEW_ROTATION, SINEW_LINEAR, WAVE_KEYS, times, spin));
    SN_TRY(add_channel(model, 1, SINEW_ROTATION, SINEW_LINEAR, WAVE_KEYS, times, wave));
    SN_TRY(add_channel(model, 2, SINEW_ROTATION, SINEW_LINEAR, 1, times, wave));
    SN_TRY(add_channel(model, 2, SINEW_SCALE, SINEW_LINEAR, WAVE_KEYS, times, scales));
    SN_TRY(add_channel(model, 3, SINEW_MORPH_WEIGHTS, SINEW_LINEAR, WAVE_KEYS, times, bulge));
    model->clips[0].carried = carried_from(json_pack("{s{s[{sfss}{sfss}s]}}", "extras", "events", "time", 1.5, "name",
                                                     "clap", "time", 0.5, "name", "step", "another tool's"));
    SN_TRY(add_clip(model, "hop"));
    SN_TRY(add_channel(model, 0, SINEW_TRANSLATION, SINEW_STEP, 2, (float[]){0, 1}, (vec3[]){{0, 0, 0}, {0, 1, 0}}));
    SN_TRY(add_clip(model, "swing"));
    const quat cubic[] = {{0, 0, 0, 0}, {0, 0, 0, 1}, {0, 0, 1, 0}, {0.5f, 0, 0, 0}, {0.6f, 0, 0, 0.8f}, {0, 0, 0, 0}};
    return add_channel(model, 1, SINEW_ROTATION, SINEW_CUBIC, 2, (float[]){0.25f, 2}, cubic);
}

static sinew_status fill(sinew_model *model) {
    SN_TRY(add_mesh(model));
    SN_TRY(add_node(model, "Hips", -1, 0, -1, -1));
    SN_TRY(add_node(model, "Arm", 0, 0.5f, -1, -1));
    SN_TRY(add_node(model, "Hand", 1, 0.5f, -1, -1));
    SN_TRY(sinew_model_add_skin(model, &(sinew_model_skin){sizeof(sinew_model_skin), NULL, 3, (int[]){0, 1, 2}, NULL},
                                test_report()));
    SN_TRY(add_node(model, "Skin", -1, 7, 0, 0));
    SN_TRY(add_node(model, "Prop", 2, 0.1f, 0, -1));
    return add_clips(model);
}

sinew_status actor_create(const sinew_allocator *allocator, sinew_model **model) {
    SN_TRY(sinew_model_create(allocator, model, test_report()));
    sinew_status status = fill(*model);
    if (status != SINEW_OK)
        sinew_model_destroy(*model), *model = NULL;
    return status;
}

float pack_error(const sinew_pack *pack, const sinew_model *model, int clip, float time) {
    sn_pool pool = sn_pool_make(NULL);
    sn_frame frame;
    sn_surface surface;
    require(sn_frame_make(model, &pool, &frame));
    sn_frame_sample(model, clip, time, &frame);
    assert_ok(sn_surface_gather(model, &frame, SN_SURFACE_SCENE, &pool, &surface, test_report()));
    assert_int_equal(sinew_pack_part_count(pack), surface.part_count);

    sinew_pose *pose;
    assert_ok(sinew_pose_create(sinew_pack_skeleton(pack), &pose, test_report()));
    if (clip >= 0)
        sinew_clip_sample(sinew_pack_clip(pack, clip), time, pose);
    affine *matrices = SN_RAW(&pool, affine, model->node_count),
           *palette = SN_RAW(&pool, affine, model->node_count + 1);
    vec3 *positions = SN_RAW(&pool, vec3, surface.vertex_count);
    require(matrices && palette && positions);
    sinew_pose_to_matrices(pose, matrices);
    float worst = 0;
    sinew_pack_part part = SINEW_PACK_PART_INIT;
    for (int p = 0; sinew_pack_get_part(pack, p, &part); p++) {
        sinew_skin_palette(part.skin, matrices, palette);
        sinew_deform_desc desc = SINEW_DEFORM_DESC_INIT;
        desc.joint_count = sinew_skin_joint_count(part.skin), desc.palette = palette, desc.positions.data = positions;
        desc.morph_weights = sinew_pose_morphs(pose) + part.first_morph;
        assert_ok(sinew_mesh_deform(part.mesh, &desc, test_report()));
        assert_int_equal(part.joint, surface.parts[p].node);
        for (int v = 0; v < surface.parts[p].vertex_count; v++) {
            require(v3_is_finite(positions[v]));
            int original = part.original_vertices ? (int)part.original_vertices[v] : v;
            worst = maxf(worst, v3_distance(positions[v], surface.positions[surface.parts[p].first_vertex + original]));
        }
    }
    sinew_pose_destroy(pose);
    sn_pool_release(&pool);
    return worst;
}
