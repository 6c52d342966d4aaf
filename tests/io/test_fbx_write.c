/* The FBX writer, through Sinew's own reader. tests/web/fbx.sh has Autodesk's SDK and three.js read the same files. */
#include <string.h>

#include "samples.h"

static void assert_same_motion(const sinew_model *got, const sinew_model *wanted, float tolerance) {
    for (int step = 0; step <= 24; step++) {
        sn_surface a = sample_posed(got, 0.093f * (float)step), b = sample_posed(wanted, 0.093f * (float)step);
        assert_int_equal(a.vertex_count, b.vertex_count);
        for (int v = 0; v < a.vertex_count; v++)
            assert_at_most(v3_distance(a.positions[v], b.positions[v]), tolerance);
    }
}

/* A cubic translation, a half turn and a stepped morph, on a skin that is not saved in its bind pose. */
TEST(a_model_comes_back_as_it_moves) {
    sinew_model *model = sample_load(sample_gltf("")), *back = sample_round_trip(model, "rich.fbx");
    assert_same_motion(back, model, 2e-3f);
    assert_string_equal(back->clips[0].name, "Kick");
    assert_near(sn_clip_duration(back->clips), 2, 1e-6);
    assert_string_equal(back->meshes[0].target_names[0], "Bulge");
    assert_floats(back->meshes[0].target_weights, 0.5f);
    require(sinew_model_find_node(back, "Knée") >= 0);
}

TEST(its_appearance_comes_back) {
    sinew_model *model = sample_load(sample_gltf("")), *back = sample_round_trip(model, "rich.fbx");
    const sn_primitive *p = back->meshes[0].primitives;
    assert_floats(p->normals, 0, 0, 1);
    assert_floats(sn_primitive_attribute(p, "TEXCOORD_0")->values, 0.5f, 0, 2.5f, 0, 2.5f, 1, 0.5f, 0.2f);
    assert_floats(sn_primitive_attribute(p, "COLOR_0")->values + 8, 0, 0, 1, 1, 0.5f, 0.5f, 0.5f, 1);
    sinew_model_material m = SINEW_MODEL_MATERIAL_INIT;
    require(sinew_model_get_material(back, p->material, &m) && m.color_image == 0);
    assert_string_equal(m.name, "Skin tone");
    assert_floats(m.emissive, 0, 0, 0.5f);
    assert_int_equal(back->images[0].byte_count, model->images[0].byte_count);
    assert_memory_equal(back->images[0].bytes, model->images[0].bytes, model->images[0].byte_count);
}

TEST(what_is_left_out_is_named) {
    sinew_model *model =
        sample_load(sample_gltf("'materials/0/occlusionTexture': {'index': 0}, 'scenes/0/nodes': [0, 1, 3]"));
    assert_ok(sinew_model_save(model, test_scratch("lossy.fbx"), NULL, test_report()));
    const char *const losses[] = {"_HEAT", "EXT_unknown", "extras", "cameras", "occlusion", "animation of materials"};
    for (int i = 0; i < SN_COUNT(losses); i++)
        require(test_warned(losses[i]));
    model = sample_load_text("wire.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nl 1 2\n");
    assert_ok(sinew_model_save(model, test_scratch("wire.fbx"), NULL, test_report()));
    require(test_warned("lines and points"));
}

TEST(the_tangents_of_a_morph_target_are_named) {
    sinew_model *model = sample_load(sample_gltf(""));
    sn_target *target = &model->meshes[0].primitives[0].targets[0];
    target->tangents = SN_NEW(&model->pool, vec3, model->meshes[0].primitives[0].vertex_count);
    assert_ok(sinew_model_save(model, test_scratch("lossy.fbx"), NULL, test_report()));
    require(test_warned("attributes of morph targets, which are left out: TANGENT"));
}

TEST(a_unit_scale_goes_into_the_lengths) {
    sinew_model *model = sample_load(sample_gltf("'nodes/1/scale': [100, 100, 100]"));
    sinew_model *back = sample_round_trip(model, "scaled.fbx");
    assert_floats(&back->nodes[sinew_model_find_node(back, "Hip")].local.scale, 1, 1, 1);
    assert_same_motion(back, model, 0.2f);
}

TEST(a_mirrored_skin_keeps_its_outside) {
    sinew_model *model = sample_load(sample_gltf("'nodes/1/scale': [-1, 1, 1]"));
    sinew_model *back = sample_round_trip(model, "mirrored.fbx");
    assert_same_motion(back, model, 2e-3f);
    sn_surface got = sample_posed(back, 0), wanted = sample_posed(model, 0);
    assert_memory_equal(got.triangles, wanted.triangles, 2 * sizeof *got.triangles);
}

/* Euler angles are at their worst where the middle one passes 90 degrees. */
TEST(a_turn_through_gimbal_lock_is_followed) {
    sinew_model *model =
        sample_load(sample_gltf("'nodes/2/scale': [1, 1, 1], 'animations/0/samplers/0/input/data': [0, 0.5, 1, 2],"
                                "'animations/0/samplers/0/output': {'type': 'VEC4', 'data': [0,0,0,1, "
                                "0.02,0.8,0,0.5997, 0,0.9,0.1,-0.4243, 0.6,0,0,0.8]}"));
    assert_same_motion(sample_round_trip(model, "gimbal.fbx"), model, 3e-3f);
}

TEST(a_joint_with_a_mesh_and_namesakes_stay_apart) {
    sinew_model *model = sample_load(sample_gltf("'nodes/0/name': 'Hip', 'nodes/2/mesh': 0"));
    assert_ok(sinew_model_save(model, test_scratch("named.fbx"), NULL, test_report()));
    require(test_warned("repeated names"));
    sinew_model *back = sample_load(test_scratch("named.fbx"));
    require(back->nodes[sinew_model_find_node(back, "Hip")].mesh < 0);
    require(back->nodes[sinew_model_find_node(back, "Hip_2")].skin >= 0);
    assert_int_equal(back->nodes[sinew_model_find_node(back, "Knée_mesh")].parent, sinew_model_find_node(back, "Knée"));
}

TEST(numbers_that_fbx_cannot_hold_are_refused) {
    sinew_model *model = sample_load_text("vast.obj", "v 0 0 0\nv 1e37 0 0\nv 0 1 0\nf 1 2 3\n");
    assert_fails(sinew_model_save(model, test_scratch("vast.fbx"), NULL, test_report()), SINEW_ERROR_INPUT, "infinite");
    model = sample_load(sample_gltf("'animations/0/samplers/0/input/data': [0, 1e9]"));
    assert_fails(sinew_model_save(model, test_scratch("long.fbx"), NULL, test_report()), SINEW_ERROR_LIMIT, "too long");
}

TEST(events_and_a_normal_map_with_its_own_uvs_are_named) {
    sinew_model *model = sample_load(sample_gltf("'materials/0/normalTexture': {'index': 0, 'texCoord': 1}, "
                                                 "'meshes/0/primitives/0/extensions': {'EXT_of_a_primitive': {}}"));
    assert_ok(sinew_model_add_event(model, 0, 1, "kick", test_report()));
    assert_ok(sinew_model_save(model, test_scratch("lossy.fbx"), NULL, test_report()));
    require(test_warned("events") && test_warned("own transform or set of UVs") && test_warned("EXT_of_a_primitive"));
    sinew_report_clear(test_report());
    assert_ok(sinew_model_save(model, test_scratch("lossy.bvh"), NULL, test_report()));
    require(test_warned("events"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_comes_back_as_it_moves),
        cmocka_unit_test(its_appearance_comes_back),
        cmocka_unit_test(what_is_left_out_is_named),
        cmocka_unit_test(the_tangents_of_a_morph_target_are_named),
        cmocka_unit_test(a_unit_scale_goes_into_the_lengths),
        cmocka_unit_test(a_mirrored_skin_keeps_its_outside),
        cmocka_unit_test(a_turn_through_gimbal_lock_is_followed),
        cmocka_unit_test(a_joint_with_a_mesh_and_namesakes_stay_apart),
        cmocka_unit_test(numbers_that_fbx_cannot_hold_are_refused),
        cmocka_unit_test(events_and_a_normal_map_with_its_own_uvs_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
