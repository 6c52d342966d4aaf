#include "model/json.h"
#include "samples.h"

static sinew_model *rich(void) { return sample_load(sample_gltf("")); }

TEST(what_sinew_does_not_understand_survives) {
    const json_t *before = json_load_file(test_fixture("io/rich.json"), 0, NULL), *after = sample_written(rich());
    static const char *const paths[] = {"asset/copyright",
                                        "extensions",
                                        "extensionsUsed",
                                        "extras",
                                        "scene",
                                        "scenes",
                                        "cameras",
                                        "materials",
                                        "textures",
                                        "samplers",
                                        "nodes/0",
                                        "nodes/1",
                                        "nodes/2",
                                        "nodes/3/camera",
                                        "meshes/0/extras",
                                        "meshes/0/weights",
                                        "meshes/0/primitives/0/extras",
                                        "skins/0/skeleton",
                                        "images/0/extras",
                                        "images/0/name",
                                        "animations/0/extras",
                                        "animations/0/channels",
                                        "animations/0/samplers/0/extras"};
    for (int i = 0; i < SN_COUNT(paths); i++)
        if (!json_equal(sample_at(before, paths[i]), sample_at(after, paths[i])))
            fail_msg("%s has changed", paths[i]);
    json_decref((json_t *)before);
}

static const json_t *accessor_of(const json_t *root, const char *path) {
    require(json_is_integer(sample_at(root, path)));
    return json_array_get(json_object_get(root, "accessors"), (size_t)json_integer_value(sample_at(root, path)));
}

TEST(arrays_keep_their_types_and_share_what_is_alike) {
    const json_t *root = sample_written(rich());
    assert_json(json_object_get(accessor_of(root, "meshes/0/primitives/0/attributes/TEXCOORD_0"), "componentType"),
                "5123");
    assert_json(json_object_get(accessor_of(root, "meshes/0/primitives/0/attributes/COLOR_0"), "type"), "'VEC3'");
    assert_json(sample_at(accessor_of(root, "meshes/0/primitives/0/targets/0/POSITION"), "sparse/count"), "1");
    assert_json(sample_at(accessor_of(root, "meshes/0/primitives/0/targets/0/POSITION"), "max"), "[0, 0, 4]");
    assert_ptr_equal(accessor_of(root, "animations/0/samplers/0/input"),
                     accessor_of(root, "animations/0/samplers/2/input"));
}

TEST(writing_what_was_written_changes_no_byte) {
    sample_round_trip(sample_round_trip(rich(), "once.glb"), "twice.glb");
    assert_int_equal(test_run("cmp once.glb twice.glb"), 0);
}

static const sn_blob *blob_of(const sinew_model *model, const char *kind, const json_t *index) {
    for (int i = 0; i < model->blob_count; i++)
        if (json_equal(carried_member(model->blobs[i].carried, kind), index))
            return &model->blobs[i];
    test_fail(__FILE__, __LINE__, "the %s was not kept", kind);
}

TEST(the_binary_data_of_unknown_extensions_survives) {
    sinew_model *model = sample_load(
        sample_gltf("'meshes/1': {'primitives': [{'attributes': {'POSITION': 1}}]}, 'nodes/4': {'mesh': 1},"
                    "'textures/0/extensions': {'EXT_unknown': {'table': {'type': 'VEC2', 'data': [1, 2, 3, 4]}, 'raw': "
                    "{'bytes': [5]}}},"
                    "'then': {'nodes/4/extensions': {'EXT_mesh_gpu_instancing': {'attributes': {'TRANSLATION': 1}}}}"));
    for (int trip = 0; trip < 3; trip++) {
        const json_t *own = sample_at(carried_json(model->carried), "textures/0/extensions/EXT_unknown");
        assert_floats(blob_of(model, "accessor", sample_at(own, "table"))->bytes, 1, 2, 3, 4);
        assert_floats(blob_of(model, "bufferView", sample_at(own, "raw/bufferView"))->bytes, 5);
        assert_floats(blob_of(model, "accessor", sample_json("1"))->bytes, 0, 0, 0, 1, 0, 0, 1, 1, 0);
        sample_keep_for_validator(model);
        sinew_model_remove_clip(model, 0, NULL);
        model = sample_round_trip(model, "blobs.glb");
    }
}

TEST(attributes_are_repaired) {
    sinew_model *model = rich();
    sn_primitive *p = model->meshes[0].primitives;
    p->normals[0] = v3(0, 0, 0), p->normals[1] = v3(0, 3, 0);
    memcpy(p->tangents, (float[]){0, 0, 0, 0, 0, 0, 5, -2}, 2 * sizeof *p->tangents);
    memcpy(p->weights, (float[]){0, 0, 0, 0, 2, 2, NAN, -1}, 8 * sizeof *p->weights);
    p->joints[8] = 40;
    p->attributes[0].name[9] = '1';
    ((sn_attribute *)sn_primitive_attribute(p, "COLOR_0"))->values[0] = 7;
    require(sn_primitive_new_attribute(model, p, "COLOR_2", 4) && sn_primitive_new_attribute(model, p, "heat", 1));
    sample_keep_for_validator(model);
    p = sample_round_trip(model, "repaired.glb")->meshes[0].primitives;
    assert_true(test_warned("normals") && test_warned("tangents") && test_warned("clamped") &&
                test_warned("TEXCOORD_0"));
    assert_true(test_warned("2 vertices had no weights"));
    assert_floats(p->normals, 0, 0, 1, 0, 1, 0);
    assert_floats(p->tangents[1], 0, 0, 1, -1);
    assert_floats(p->weights, 1, 0, 0, 0, 0.5f, 0.5f, 0, 0);
    assert_floats(sn_primitive_attribute(p, "COLOR_1")->values, 1, 1, 1);
    assert_non_null(sn_primitive_attribute(p, "_heat"));
}

TEST(skins_get_a_common_root_in_their_scene) {
    sinew_model *model = rich();
    model->nodes[2].parent = -1;
    const json_t *root = sample_written(model);
    assert_true(test_warned("no common root"));
    assert_json(sample_at(root, "nodes/4/children"), "[1, 2]");
    assert_json(sample_at(root, "scenes/0/nodes"), "[0, 4]");
    assert_null(sample_at(root, "skins/0/skeleton"));

    root = sample_written(sample_load(sample_gltf("'scenes/0/nodes': [0, 0], 'skins/0/joints': [2, 2]")));
    assert_true(test_warned("listed a joint twice"));
    assert_json(sample_at(root, "scenes/0/nodes"), "[0, 1]");
    assert_json(sample_at(root, "skins/0/joints"), "[2, 4]");
}

TEST(scenes_list_roots_and_new_trees) {
    sinew_model *model = rich();
    require(sn_model_new_node(model, "Above", -1) && sn_model_new_node(model, "Beside", -1));
    model->nodes[1].parent = 4;
    assert_json(sample_at(sample_written(model), "scenes"), "[{'name': 'Main', 'nodes': [0, 4, 5]}, {'nodes': [3]}]");
    assert_json(sample_at(sample_written(sample_load(sample_gltf("'scenes': [], 'scene': null"))), "scenes"),
                "[{'nodes': [0, 1, 3]}]");
}

TEST(what_is_empty_is_left_out) {
    sinew_model *model;
    assert_ok(sinew_model_create(NULL, &model, test_report()));
    assert_json(sample_at(sample_written(model), "scenes"), "[{}]");
    require(sn_model_new_mesh(model, "None") && sn_model_new_clip(model, "Still") && sn_model_new_skin(model, NULL, 0));
    sn_model_new_node(model, NULL, -1)->mesh = 0;
    const json_t *root = sample_written(model);
    assert_true(test_warned("meshes without vertices") && test_warned("\"Still\" moves nothing"));
    assert_json(sample_at(root, "nodes"), "[{}]");
    assert_true(!sample_at(root, "meshes") && !sample_at(root, "skins") && !sample_at(root, "animations"));
    sinew_model_destroy(model);

    model = rich();
    model->meshes[0].primitives[0].index_count = 0;
    model->meshes[0].primitives[0].influence_count = 0;
    root = sample_written(model);
    assert_true(test_warned("a mesh without weights"));
    assert_json(sample_at(root, "meshes/0/primitives/0/mode"), "0");
    assert_null(sample_at(root, "nodes/0/skin"));
}

TEST(channels_are_repaired) {
    sinew_model *model = rich();
    sn_channel *channels = model->clips[0].channels;
    channels[0].times[0] = -1, channels[0].times[1] = 0, channels[0].values[3] = 3;
    channels[1].key_count = 1;
    require(sn_mesh_new_target(model, 0, NULL));
    sample_keep_for_validator(model);
    channels = sample_round_trip(model, "clip.glb")->clips[0].channels;
    assert_true(channels[0].times[0] == 0 && channels[0].times[1] > 0 && channels[1].interpolation == SINEW_STEP);
    assert_floats(channels[0].values, 0, 0, 0, 1);
    assert_floats(channels[1].values, 0, 1, 0);
}

TEST(materials_lose_missing_images_and_list_their_extensions) {
    sinew_model *model = sample_load(
        sample_gltf("'images/0/uri': 'absent.png', 'materials/0/emissiveFactor': [2, -1, 0.5],"
                    "'materials/0/pbrMetallicRoughness/metallicFactor': 1.5, 'extensionsRequired': ['EXT_needed']"));
    require(sn_extension_set(&model->nodes[1].carried, "SINEW_test", json_object()));
    const json_t *root = sample_written(model);
    assert_null(sample_at(root, "materials/0/pbrMetallicRoughness/baseColorTexture"));
    assert_json(sample_at(root, "materials/0/emissiveFactor"), "[1, 0, 0.5]");
    assert_json(sample_at(root, "extensionsUsed"),
                "['EXT_unknown', 'KHR_animation_pointer', 'KHR_texture_transform', 'EXT_needed', 'SINEW_test']");
}

TEST(many_vertices_and_joints_get_wide_indices) {
    sinew_model *model = rich();
    enum { VERTICES = 65536, JOINTS = 300 };
    sn_skin *skin = sn_model_new_skin(model, NULL, JOINTS);
    for (int j = 0; j < JOINTS; j++) {
        skin->joints[j] = model->node_count;
        require(sn_model_new_node(model, NULL, 1));
    }
    sn_primitive *p = sn_mesh_new_primitive(model, sn_model_new_mesh(model, NULL));
    p->vertex_count = VERTICES, p->index_count = 3, p->influence_count = 1;
    p->positions = SN_NEW(&model->pool, vec3, VERTICES);
    p->indices = SN_COPY(&model->pool, ((uint32_t[]){0, 1, VERTICES - 1}), 3);
    p->joints = SN_NEW(&model->pool, uint16_t, VERTICES);
    p->weights = SN_NEW(&model->pool, float, VERTICES);
    p->joints[0] = JOINTS - 1, p->weights[0] = 1;
    model->nodes[3].mesh = model->nodes[3].skin = 1;
    sample_keep_for_validator(model);
    p = sample_round_trip(model, "wide.glb")->meshes[1].primitives;
    assert_indices(p, 0, 1, VERTICES - 1);
    assert_int_equal(p->joints[0], JOINTS - 1);
}

TEST(nan_is_never_written) {
    for (int place = 0; place < 4; place++) {
        sinew_model *model = rich();
        float *const places[] = {&model->nodes[1].local.scale.x, &model->meshes[0].primitives[0].positions[1].y,
                                 &model->meshes[0].primitives[0].targets[0].positions[2].x,
                                 model->clips[0].channels[1].values};
        *places[place] = NAN;
        assert_fails(sinew_model_save(model, test_scratch("nan.glb"), NULL, test_report()), SINEW_ERROR_INPUT,
                     "nan.glb: the model holds a number that is NaN");
        assert_int_equal(test_run("test -e nan.glb"), 1);
    }
}

TEST(the_validator_accepts_all_of_that) { sample_validate_all(); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_sinew_does_not_understand_survives),
        cmocka_unit_test(arrays_keep_their_types_and_share_what_is_alike),
        cmocka_unit_test(writing_what_was_written_changes_no_byte),
        cmocka_unit_test(the_binary_data_of_unknown_extensions_survives),
        cmocka_unit_test(attributes_are_repaired),
        cmocka_unit_test(skins_get_a_common_root_in_their_scene),
        cmocka_unit_test(scenes_list_roots_and_new_trees),
        cmocka_unit_test(what_is_empty_is_left_out),
        cmocka_unit_test(channels_are_repaired),
        cmocka_unit_test(materials_lose_missing_images_and_list_their_extensions),
        cmocka_unit_test(many_vertices_and_joints_get_wide_indices),
        cmocka_unit_test(nan_is_never_written),
        cmocka_unit_test(the_validator_accepts_all_of_that),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
