#include <string.h>

#include "model/frame.h"
#include "model/json.h"
#include "support/figures.h"

static const float corners[] = {0, 0, 0, 1, 0, 0, 0, 2, 0};

/* A triangle with one morph target, under a node that two keys move. */
static sinew_status build_triangle(sinew_model *model, sinew_report *report) {
    static const float lift[] = {0, 0, 0, 0, 0, 0, 0, 0, 4}, times[] = {1, 3}, places[] = {0, 0, 0, 10, 0, 0};
    sinew_model_image image = {sizeof image, "dot", "image/png", "bytes", 5};
    sinew_model_material material = SINEW_MODEL_MATERIAL_INIT;
    material.name = "caf\xe9", material.color[1] = 0.25f, material.color_image = 0;
    sinew_model_mesh mesh = {sizeof mesh, "triangle", 0, 1, (const char *[]){"lift"}, (float[]){0.5f}};
    sinew_model_primitive primitive = SINEW_MODEL_PRIMITIVE_INIT;
    primitive.vertex_count = 3, primitive.positions.data = corners, primitive.material = 0;
    primitive.uvs[0] = (sinew_array){corners, 3 * sizeof(float)};
    sinew_model_target target = SINEW_MODEL_TARGET_INIT;
    target.positions.data = lift;
    sinew_model_node node = SINEW_MODEL_NODE_INIT;
    node.name = "shape", node.mesh = 0;
    sinew_model_channel channel = {sizeof channel, 0, SINEW_TRANSLATION, SINEW_LINEAR, 2, times, places};
    SN_TRY(sinew_model_add_image(model, &image, report));
    SN_TRY(sinew_model_add_material(model, &material, report));
    SN_TRY(sinew_model_add_mesh(model, &mesh, report));
    SN_TRY(sinew_model_add_primitive(model, 0, &primitive, report));
    SN_TRY(sinew_model_set_target(model, 0, 0, 0, &target, report));
    SN_TRY(sinew_model_add_node(model, &node, report));
    SN_TRY(sinew_model_add_clip(model, &(sinew_model_clip){sizeof(sinew_model_clip), "slide", 0, 0}, report));
    return sinew_model_add_channel(model, 0, &channel, report);
}

static sinew_model *triangle(void) {
    sinew_model *model;
    assert_ok(sinew_model_create(NULL, &model, test_report()));
    assert_ok(build_triangle(model, test_report()));
    return model;
}

static vec3 vertex_at(const sinew_model *model, int clip, float time, int vertex) {
    sn_pool pool = sn_pool_make(NULL);
    sn_frame frame;
    sn_surface surface;
    require(sn_frame_make(model, &pool, &frame));
    sn_frame_sample(model, clip, time, &frame);
    assert_ok(sn_surface_gather(model, &frame, SN_SURFACE_SCENE, &pool, &surface, test_report()));
    vec3 position = surface.positions[vertex];
    sn_pool_release(&pool);
    return position;
}

TEST(a_clone_outlives_its_source_and_gives_back_what_was_added) {
    sinew_model *source = triangle(), *model;
    assert_ok(sinew_model_clone(source, &model, test_report()));
    sinew_model_destroy(source);
    sinew_model_material material = SINEW_MODEL_MATERIAL_INIT;
    require(sinew_model_get_material(model, 0, &material));
    assert_string_equal(material.name, "caf\xc3\xa9");
    require(material.color[1] == 0.25f && material.color_image == 0 && material.normal_image == -1);
    sinew_model_primitive primitive = SINEW_MODEL_PRIMITIVE_INIT;
    require(sinew_model_get_primitive(model, 0, 0, &primitive) && !sinew_model_get_primitive(model, 0, 1, &primitive));
    assert_memory_equal(primitive.uvs[0].data, ((float[]){0, 0, 1, 0, 0, 2}), 6 * sizeof(float));
    assert_int_equal(sinew_model_find_clip(model, "slide"), 0);
    assert_at_most(v3_distance(vertex_at(model, 0, 1.5f, 2), v3(2.5f, 2, 2)), 1e-6);
    assert_near(vertex_at(model, 0, 0, 0).x, 0, 0);
    assert_near(vertex_at(model, 0, 9, 0).x, 10, 0);
    assert_ok(sinew_model_remove_clip(model, 0, test_report()));
    assert_int_equal(sinew_model_clip_count(model), 0);
    sinew_model_destroy(model);
}

TEST(wrong_elements_are_refused_with_their_cause) {
    sinew_model *model = triangle();
    sinew_report *report = test_report();
    sinew_model_primitive primitive = SINEW_MODEL_PRIMITIVE_INIT;
    primitive.vertex_count = 3, primitive.positions.data = corners;
    primitive.index_count = 3, primitive.indices = (uint32_t[]){0, 1, 3};
    assert_fails(sinew_model_add_primitive(model, 0, &primitive, report), SINEW_ERROR_ARGUMENT, "index 2 is 3");
    sinew_model_node node = SINEW_MODEL_NODE_INIT;
    node.parent = 0;
    assert_fails(sinew_model_set_node(model, 0, &node, report), SINEW_ERROR_ARGUMENT, "own ancestor");
    node.local.scale.y = NAN;
    assert_fails(sinew_model_add_node(model, &node, report), SINEW_ERROR_ARGUMENT, "not finite");
    sinew_model_channel channel = {sizeof channel, 0, SINEW_SCALE, SINEW_STEP, 2, (float[]){1, 1}, corners};
    assert_fails(sinew_model_add_channel(model, 0, &channel, report), SINEW_ERROR_ARGUMENT, "must rise");
    sinew_model_skin skin = {sizeof skin, NULL, 2, (int[]){0, 0}, NULL};
    assert_fails(sinew_model_add_skin(model, &skin, report), SINEW_ERROR_ARGUMENT, "twice");
    require(model->node_count == 1 && model->meshes[0].primitive_count == 1 && model->clips[0].channel_count == 1);
    sinew_model_destroy(model);
}

TEST(cubic_keys_follow_their_tangents) {
    /* x = t * t from t = 1 to 3, which a cubic reproduces. */
    sn_channel channel = {0,   SINEW_MORPH_WEIGHTS, SINEW_CUBIC, 2, 1, (float[]){1, 3}, (float[]){0, 1, 2, 6, 9, 0},
                          NULL};
    float value;
    sn_channel_sample(&channel, 1.5f, &value);
    assert_near(value, 2.25, 1e-6);
}

TEST(a_new_morph_target_widens_the_channels_that_drive_its_mesh) {
    sinew_model *model = triangle();
    sinew_model_channel channel = {sizeof channel, 0, SINEW_MORPH_WEIGHTS, SINEW_LINEAR, 2, (float[]){0, 1},
                                   (float[]){0, 1}};
    assert_ok(sinew_model_add_channel(model, 0, &channel, test_report()));
    require(sn_mesh_new_target(model, 0, "more"));
    assert_memory_equal(model->clips[0].channels[1].values, ((float[]){0, 0, 1, 0}), 4 * sizeof(float));
    assert_near(vertex_at(model, 0, 0.25f, 2).z, 1, 1e-6);
    sinew_model_destroy(model);
}

TEST(mirroring_a_mesh_keeps_its_outside_out) {
    sinew_model *model = test_figure(SINEW_FIGURE_TUBE, 0.5f, false);
    affine mirror = affine_from_columns(v3(-2, 0, 0), v3(0, 1, 0), v3(0, 0, 1), v3(5, 0, 0));
    sn_mesh_transform(&model->meshes[0], &mirror);
    const sn_primitive *p = model->meshes[0].primitives;
    for (const uint32_t *i = p->indices; i < p->indices + p->index_count; i += 3) {
        vec3 face =
            v3_cross(v3_sub(p->positions[i[1]], p->positions[i[0]]), v3_sub(p->positions[i[2]], p->positions[i[0]]));
        require(v3_dot(face, p->normals[i[0]]) > 0);
    }
    sinew_model_destroy(model);
}

TEST(the_default_scene_shows_its_trees_and_new_ones) {
    sinew_model *model = triangle();
    for (int i = 0; i < 4; i++)
        require(sn_model_new_node(model, NULL, i == 2 ? 1 : -1));
    model->read_node_count = 4;
    json_object_set_new(carried_json(model->carried), "scenes",
                        json_pack("[{s:[i]}, {s:[i]}]", "nodes", 0, "nodes", 3));
    json_object_set_new(carried_json(model->carried), "scene", json_integer(1));
    bool shown[5];
    assert_ok(sinew_model_shown_nodes(model, shown, test_report()));
    assert_memory_equal(shown, ((bool[]){false, true, false, true, true}), sizeof shown);
    sinew_model_destroy(model);
}

TEST(the_bind_pose_is_recovered_from_a_file_saved_mid_stride) {
    sinew_model *model = test_figure(SINEW_FIGURE_HUMAN, 0.25f, true);
    affine wanted[64], got[64];
    assert_ok(sinew_model_bind_pose(model, wanted, test_report()));
    model->nodes[sinew_model_find_node(model, "Hips")].local.rotation = quat_axis_angle(v3(0, 1, 0), 0.3f);
    model->nodes[sinew_model_find_node(model, "LeftUpperLeg")].local.rotation = quat_axis_angle(v3(1, 0, 0), 0.9f);
    /* A joint without weight, whose matrix is a placeholder. */
    int tip = model->node_count, head = sinew_model_find_node(model, "Head");
    sn_skin *skin = model->skins;
    require(sn_model_new_node(model, "Tip", head) && SN_RESERVE(&model->pool, skin->joints, skin->joint_count + 1) &&
            SN_RESERVE(&model->pool, skin->inverse_binds, skin->joint_count + 1));
    skin->joints[skin->joint_count] = tip, skin->inverse_binds[skin->joint_count++] = affine_identity();
    wanted[tip] = wanted[head];

    assert_ok(sinew_model_bind_pose(model, got, test_report()));
    for (int i = 0; i < model->node_count; i++)
        assert_at_most(v3_distance(affine_point(&got[i], v3(1, 1, 1)), affine_point(&wanted[i], v3(1, 1, 1))), 1e-5);
    sinew_model_destroy(model);
}

static sinew_status build_and_edit(const sinew_allocator *allocator, void *context) {
    (void)context;
    sinew_model *model, *draft;
    vec3 low, high;
    SN_TRY(sinew_model_create(allocator, &model, test_report()));
    sinew_status status = build_triangle(model, test_report());
    if (status == SINEW_OK && (status = sinew_model_clone(model, &draft, test_report())) == SINEW_OK) {
        status = sn_model_commit(model, draft, sn_model_copy_mesh(draft, 0) < 0 ? SINEW_ERROR_MEMORY : SINEW_OK);
        assert_int_equal(model->mesh_count, status == SINEW_OK ? 2 : 1);
    }
    if (status == SINEW_OK && (status = sinew_model_bounds(model, &low, &high, test_report())) == SINEW_OK)
        assert_near(high.z, 2, 0);
    sinew_model_destroy(model);
    return status;
}

TEST(each_allocation_may_fail) { test_fail_each_allocation(build_and_edit, NULL); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clone_outlives_its_source_and_gives_back_what_was_added),
        cmocka_unit_test(wrong_elements_are_refused_with_their_cause),
        cmocka_unit_test(cubic_keys_follow_their_tangents),
        cmocka_unit_test(a_new_morph_target_widens_the_channels_that_drive_its_mesh),
        cmocka_unit_test(mirroring_a_mesh_keeps_its_outside_out),
        cmocka_unit_test(the_default_scene_shows_its_trees_and_new_ones),
        cmocka_unit_test(the_bind_pose_is_recovered_from_a_file_saved_mid_stride),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
