#include <meshoptimizer.h>
#include <stdio.h>

#include "io/gltf/gltf.h"
#include "model/frame.h"
#include "samples.h"

#define PRIMITIVE "meshes/0/primitives/0/"
#define ATTRIBUTE PRIMITIVE "attributes/"
#define SAMPLER "animations/0/samplers/"

static const sn_primitive *primitive_with(const char *edits) {
    const sinew_model *model = sample_load(sample_gltf(edits));
    sample_keep_for_validator(model);
    return model->meshes[0].primitives;
}

static void check_rich(const sinew_model *model) {
    const sn_primitive *p = model->meshes[0].primitives;
    assert_indices(p, 0, 1, 2, 0, 2, 3);
    assert_floats(p->positions, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0);
    assert_floats(p->tangents[3], 1, 0, 0, -1);
    assert_floats(sn_primitive_attribute(p, "TEXCOORD_0")->values + 4, 1, 1, 0, 0.2f);
    assert_floats(sn_primitive_attribute(p, "COLOR_0")->values + 12, 0.5f, 0.5f, 0.5f, 1);
    assert_floats(sn_primitive_attribute(p, "_HEAT")->values, -3, 0, 5, 300);
    assert_floats(p->weights + 4, 0.25f, 0.75f, 0, 0);
    assert_int_equal(p->joints[5], 1);
    assert_floats(p->targets[0].positions, 0, 0, 0, 0, 0, 0, 0, 0, 4, 0, 0, 0);
    assert_floats(p->targets[0].attributes[0].values + 4, 0.5f, 0);
    assert_string_equal(model->meshes[0].target_names[0], "Bulge");
    assert_floats(model->meshes[0].target_weights, 0.25f);
    assert_floats(model->nodes[0].morph_weights, 0.5f);
    assert_string_equal(model->nodes[2].name, "Knée");
    assert_int_equal(model->nodes[2].parent, 1);
    assert_floats(&model->nodes[3].local, 1, 2, 3, 0, 0, sqrtf(0.5f), sqrtf(0.5f), 2, 2, 2);
    assert_floats(model->skins[0].inverse_binds[1].m[1], 0, 1, 0, -1);

    const sn_channel *channels = model->clips[0].channels;
    assert_floats(channels[0].values, 0, 0, 0, 1, 0, 0, -1, 0);
    assert_true(channels[1].interpolation == SINEW_CUBIC && channels[2].interpolation == SINEW_STEP);
    assert_floats(channels[1].values + 9, 0, 0, 1, 0, 2, 0);
    assert_true(channels[3].property == SINEW_OTHER_PROPERTY && channels[3].width == 3);
    assert_floats(channels[3].values + 3, 1, 0.5f, 0);
    assert_int_equal(sinew_report_warning_count(test_report()), 0);
}

TEST(every_part_is_read_and_read_again) {
    const sinew_model *model = sample_load(sample_gltf(""));
    check_rich(model);
    check_rich(sample_round_trip(model, "again.gltf"));
    check_rich(sample_round_trip(model, "again.GLB"));
    check_rich(sample_load(test_fixture("io/rich.glb")));
}

TEST(interleaved_and_quantised_attributes) {
    const sn_primitive *p = primitive_with(
        "'extensionsRequired': ['KHR_mesh_quantization'], '" ATTRIBUTE
        "POSITION': {'type': 'VEC3', 'componentType': 5120,"
        "'normalized': true, 'count': 4, 'byteOffset': 1, 'view': {'byteStride': 4}, 'data': [9,0,0,-128, 9,127,0,0, "
        "9,0,127,0, 9,0,0,0]},"
        "'" ATTRIBUTE "NORMAL': {'type': 'VEC3', 'count': 4.0, 'view': {'byteStride': 16}, 'data': [0,0,1,9, 0,1,0,9, "
        "1,0,0,9, 0,0,1]},"
        "'" ATTRIBUTE "TEXCOORD_0': {'type': 'VEC2', 'componentType': 5122, 'data': [0,0, 1,0, -2,3, 0,0],"
        "  'sparse': {'count': 1, 'indices': {'componentType': 5125, 'bytes': [1]}, 'values': {'componentType': 5122, "
        "'bytes': [7, 8]}}},"
        "'" ATTRIBUTE "JOINTS_0': {'type': 'VEC4', 'data': [1,0,0,0, 0,1,0,0, 1,0,0,0, 1,0,0,0]}");
    assert_floats(p->positions, 0, 0, -1, 1, 0, 0, 0, 1, 0);
    assert_floats(p->normals, 0, 0, 1, 0, 1, 0, 1, 0, 0);
    assert_floats(sn_primitive_attribute(p, "TEXCOORD_0")->values, 0, 0, 7, 8, -2, 3);
    assert_int_equal(p->joints[0], 1);
}

TEST(strips_fans_and_loops_become_lists) {
#define IN_MODE(mode) primitive_with("'" PRIMITIVE "indices': null, '" PRIMITIVE "mode': " #mode)
    const sn_primitive *strip = IN_MODE(5), *fan = IN_MODE(6), *loop = IN_MODE(2), *line = IN_MODE(3),
                       *dots = IN_MODE(0), *list = IN_MODE(4);
    assert_true(test_warned("unfinished triangle"));
    assert_indices(strip, 0, 1, 2, 1, 3, 2);
    assert_indices(fan, 0, 1, 2, 0, 2, 3);
    assert_indices(loop, 0, 1, 1, 2, 2, 3, 3, 0);
    assert_indices(line, 0, 1, 1, 2, 2, 3);
    assert_indices(list, 0, 1, 2);
    assert_true(line->topology == SINEW_LINES && dots->topology == SINEW_POINTS);
}

TEST(weights_are_repaired_with_a_warning) {
    const sn_primitive *p = primitive_with(
        "'" ATTRIBUTE
        "JOINTS_1': {'type': 'VEC4', 'componentType': 5123, 'data': [1,9,0,0, 0,0,0,0, 1,0,0,0, 0,0,0,0]},"
        "'" ATTRIBUTE "WEIGHTS_1': {'type': 'VEC4', 'data': [3,0,0,0, -1,0,0,0, 1,0,0,0, 0,0,0,0]}, '" ATTRIBUTE
        "JOINTS_2': 0");
    assert_true(test_warned("the weights of 3 vertices are repaired"));
    assert_true(test_warned("joint set 2 lacks"));
    assert_floats(p->weights, 0.25f, 0, 0, 0, 0.75f, 0, 0, 0, 0.25f, 0.75f, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0);
    assert_int_equal(p->joints[5], 0);
}

TEST(a_sheared_matrix_is_kept_exactly) {
    for (int i = 0; i < 30; i++) {
        float m[9];
        char edits[512];
        for (int k = 0; k < 9; k++)
            m[k] = roundf(200 * sinf((float)(i * 37 + k * k * 11 + i * k))) / 100;
        snprintf(edits, sizeof edits, "'nodes/3/matrix': [%g,%g,%g,0, %g,%g,%g,0, %g,%g,%g,0, 1,2,3,1]", m[0], m[1],
                 m[2], m[3], m[4], m[5], m[6], m[7], m[8]);
        const sinew_model *model = sample_load(sample_gltf(edits));
        assert_true(test_warned("shear"));
        model = sample_round_trip(model, "sheared.glb");
        sn_pool pool = sn_pool_make(NULL);
        sn_frame frame;
        require(sn_frame_make(model, &pool, &frame));
        assert_floats(&frame.worlds[3], m[0], m[3], m[6], 1, m[1], m[4], m[7], 2, m[2], m[5], m[8], 3);
        assert_json(sample_at(carried_json(model->carried), "scenes/1/nodes"), "[4]");
        sn_pool_release(&pool);
    }
}

TEST(lesser_faults_are_repaired_with_a_warning) {
    static const char *const cases[][2] = {
        {"'nodes/2/rotation': [0, 0, 0, 2]", "not unit quaternions"},
        {"'nodes/2/matrix': [1,0,0,0, 1,1,0,0, 0,0,1,0, 0,0,0,1]", "animated node is dropped"},
        {"'nodes/0/weights': [1, 2]", "node 0: its weights do not fit"},
        {"'meshes/0/weights': [1, 2]", "default weights do not fit"},
        {"'meshes/0/primitives/1': {'attributes': {}}", "without vertices"},
        {"'skins/0/inverseBindMatrices/data/15': 0", "did not end in the row"},
        {"'" SAMPLER "0/input/data': [-1, 1]", "started before time 0"},
        {"'" SAMPLER "0/input/data': [0, 0]", "shared a time"},
        {"'" SAMPLER "0/output/data/3': 100", "rotation keys were not unit"},
        {"'animations/0/channels/2/target/node': 1", "without morph targets"},
        {"'animations/0/channels/2/target/path': 'colour'", "unknown path"},
        {"'animations/0/channels/4': {'sampler': 3, 'target': {'node': 1, 'path': 'translation'}}", "two channels"},
        {"'images/0/uri': 'no%20such.png'", "cannot find \"no such.png\""},
        {"'images/0/uri': 'https://example.invalid/a.png'", "nothing is read from the network"},
        {"'images/0': {'bytes': [1, 2]}", "\"0\" is left out"},
        {"'images/0/uri': 'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAE='", "damaged"},
        {"'materials/0/alphaMode': 7", "material 0"},
        {"'materials/0/pbrMetallicRoughness/baseColorFactor': [1, 1]", "material 0"},
        {"'materials/0/normalTexture': {'scale': 2}", "normalTexture"},
        {"'samplers/0/magFilter': 0", "magFilter"},
        {"'scenes/0/name': 42", "scene 0"},
    };
    for (int i = 0; i < SN_COUNT(cases); i++) {
        primitive_with(cases[i][0]);
        if (!test_warned(cases[i][1]))
            fail_msg("%s gave no warning of \"%s\"", cases[i][0], cases[i][1]);
    }
}

TEST(old_vrm_habits_and_pointers_to_nodes) {
    const sinew_model *model = sample_load(sample_gltf(
        "'meshes/0/extras': null, '" PRIMITIVE "extras': {'targetNames': ['A']}, '" PRIMITIVE "targets/0/NORMAL': -1,"
        "'" PRIMITIVE "targets/0/extra': {'name': 'A'}, 'materials/0/normalTexture': {'index': -1}, 'nodes/1/skin': 0,"
        "'animations/0/channels/3/target/extensions/KHR_animation_pointer/pointer': '/nodes/2/scale'"));
    assert_string_equal(model->meshes[0].target_names[0], "A");
    assert_null(model->meshes[0].primitives[0].targets[0].normals);
    assert_true(model->clips[0].channels[3].node == 2 && model->clips[0].channels[3].property == SINEW_SCALE);
    assert_json(sample_at(sample_written(model), "animations/0/channels/3/target"), "{'node': 2, 'path': 'scale'}");
}

static sinew_status try_meshopt(const void *packed, size_t size, const char *layout, const char *use,
                                const sn_primitive **p) {
    static char edits[1024];
    test_write("packed data.bin", packed, size);
    snprintf(
        edits, sizeof edits,
        "'extensionsRequired': ['EXT_meshopt_compression'], %s, 'then': {'buffers/1': {'uri': 'packed%%20data.bin',"
        "'byteLength': %zu}, 'buffers/2': {'byteLength': 99}, 'bufferViews/0': {'buffer': 2, 'byteLength': 99, "
        "'extensions': {"
        "'EXT_meshopt_compression': {'buffer': 1, 'byteLength': %zu, %s}}}}",
        use, size, size, layout);
    SN_TRY(sample_try(sample_gltf(edits)));
    *p = primitive_with(edits);
    return SINEW_OK;
}

TEST(meshopt_streams_and_filters) {
    uint8_t packed[1024], filtered[64];
    const sn_primitive *p = NULL;
    const unsigned indices[] = {0, 1, 2, 2, 1, 3};
    const char *as_indices = "'" PRIMITIVE "indices/componentType': 5123";
    size_t size = meshopt_encodeIndexBuffer(packed, sizeof packed, indices, 6);
    assert_ok(try_meshopt(packed, size, "'mode': 'TRIANGLES', 'count': 6, 'byteStride': 2", as_indices, &p));
    assert_indices(p, 0, 1, 2, 2, 1, 3);
    assert_fails(try_meshopt(packed, size - 1, "'mode': 'TRIANGLES', 'count': 6, 'byteStride': 2", as_indices, &p),
                 SINEW_ERROR_INPUT, "damaged");
    assert_fails(try_meshopt(packed, size, "'mode': 'TRIANGLES', 'count': 5, 'byteStride': 3", as_indices, &p),
                 SINEW_ERROR_INPUT, "damaged");
    assert_fails(try_meshopt(packed, size, "'mode': 'TRIANGLES', 'count': 6", as_indices, &p), SINEW_ERROR_INPUT,
                 "stride");
    assert_fails(
        try_meshopt(packed, size, "'mode': 'ATTRIBUTES', 'count': 2000000000, 'byteStride': 256", as_indices, &p),
        SINEW_ERROR_LIMIT, "expand");
    assert_fails(try_meshopt("\xa1", 1, "'mode': 'ATTRIBUTES', 'count': 1, 'byteStride': 4", as_indices, &p),
                 SINEW_ERROR_UNSUPPORTED, "KHR_meshopt");
    static const char *const misfits[] = {"'mode': 'ATTRIBUTES', 'byteStride': 2",
                                          "'mode': 'INDICES', 'byteStride': 8",
                                          "'mode': 'OTHER', 'byteStride': 4",
                                          "'mode': 'TRIANGLES', 'byteStride': 2, 'filter': 'OCTAHEDRAL'",
                                          "'mode': 'TRIANGLES', 'byteStride': 4, 'filter': 'QUATERNION'",
                                          "'mode': 'TRIANGLES', 'byteStride': 2, 'filter': 'EXPONENTIAL'",
                                          "'mode': 'TRIANGLES', 'byteStride': 260"};
    for (int i = 0; i < SN_COUNT(misfits); i++) {
        char layout[128];
        snprintf(layout, sizeof layout, "'count': 6, %s", misfits[i]);
        assert_fails(try_meshopt(packed, size, layout, as_indices, &p), SINEW_ERROR_INPUT, "stride");
    }
    p = primitive_with("'" PRIMITIVE "indices/view': {'extensions': {'KHR_meshopt_compression': {}}}");
    assert_indices(p, 0, 1, 2, 0, 2, 3);
    size = meshopt_encodeIndexSequence(packed, sizeof packed, indices, 6);
    assert_ok(try_meshopt(packed, size, "'mode': 'INDICES', 'count': 6, 'byteStride': 2", as_indices, &p));
    assert_indices(p, 0, 1, 2, 2, 1, 3);

    const float units[16] = {0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0},
                directions[16] = {0, 0, 1, 1, 0, 1, 0, 0, 0, 0, 1, 0, 1};
    const char *as_shorts =
        "'" PRIMITIVE "indices': null, '" PRIMITIVE "mode': 5, '" ATTRIBUTE
        "_PACKED': {'type': 'VEC4', 'componentType': 5122, 'normalized': true, 'count': 4, 'bufferView': 0},"
        "'" ATTRIBUTE "POSITION': {'type': 'VEC3', 'count': 4}";
    meshopt_encodeFilterQuat(filtered, 4, 8, 12, units);
    size = meshopt_encodeVertexBuffer(packed, sizeof packed, filtered, 4, 8);
    char use[1024];
    snprintf(use, sizeof use, "%s, 'extras': {'bytes': [0]}", as_shorts);
    assert_ok(try_meshopt(packed, size, "'mode': 'ATTRIBUTES', 'count': 4, 'byteStride': 8, 'filter': 'QUATERNION'",
                          use, &p));
    assert_floats(sn_primitive_attribute(p, "_PACKED")->values, 0, 0, 0, 1, 0, 1, 0, 0);
    meshopt_encodeFilterOct(filtered, 4, 8, 12, directions);
    size = meshopt_encodeVertexBuffer(packed, sizeof packed, filtered, 4, 8);
    assert_ok(try_meshopt(packed, size, "'mode': 'ATTRIBUTES', 'count': 4, 'byteStride': 8, 'filter': 'OCTAHEDRAL'",
                          use, &p));
    assert_floats(sn_primitive_attribute(p, "_PACKED")->values, 0, 0, 1, 1, 0, 1, 0, 0);
    meshopt_encodeFilterExp(filtered, 4, 12, 15, units);
    size = meshopt_encodeVertexBuffer(packed, sizeof packed, filtered, 4, 12);
    assert_ok(try_meshopt(packed, size, "'mode': 'ATTRIBUTES', 'count': 4, 'byteStride': 12, 'filter': 'EXPONENTIAL'",
                          "'" PRIMITIVE "indices': null", &p));
    assert_floats(p->positions, 0, 0, 0, 1, 0, 1);
}

TEST(bad_documents_name_the_place_and_the_cause) {
    static const char *const cases[][2] = {
        {"'asset': null", "no asset.version"},
        {"'nodes': {}", "\"nodes\" is not an array"},
        {"'meshes/0': 3", "meshes[0] is not an object"},
        {"'nodes/2/children': [1]", "cycle"},
        {"'nodes/0/children': [2]", "node 1: its child 2 is also a child of node 0"},
        {"'nodes/0/children': [4]", "node 0: index 4 is out of range: there are 4 nodes"},
        {"'nodes/0/children': 4", "not an array"},
        {"'nodes/0/children': [null]", "null"},
        {"'nodes/0/mesh': 0.5", "no whole number"},
        {"'nodes/0/skin': 1", "there are 1 skins"},
        {"'nodes/3/camera': 1", "cameras"},
        {"'nodes/1/translation': [0, 1e39, 0]", "node 1: \"translation\" is not an array of 3 finite numbers"},
        {"'nodes/1/rotation': [0, 0, 0, 0]", "no unit quaternion"},
        {"'nodes/3/matrix/3': 1", "does not end in the row"},
        {"'nodes/3/matrix/0': 1e30", "range of a float"},
        {"'scene': 2", "there are 2 scenes"},
        {"'scenes/0/nodes': [9]", "scene 0: index 9"},
        {"'scenes/0/nodes': [null]", "null"},
        {"'textures/0/source': 1", "texture 0: source: index 1"},
        {"'materials/0/pbrMetallicRoughness/baseColorTexture/index': 1", "material 0: baseColorTexture"},
        {"'images/0/uri': 'data:image/png,abc'", "image 0: the data URI is not in base64"},
        {"'images/0/uri': 'data:;base64,a*'", "not base64"},
        {"'images/0/uri': null", "\"bufferView\" is missing"},
        {"'skins/0/joints': []", "skin 0: it has no joints"},
        {"'skins/0/joints': [1, 7]", "joint 1: index 7"},
        {"'skins/0/joints': [1, null]", "joint 1 is null"},
        {"'skins/0/joints': [1]", "vertex 1: joint 1 is out of range"},
        {"'skins/0/joints': [1, 2, 3]", "there are 2 for 3 joints"},
        {"'skins/0/inverseBindMatrices/data/16': 0", "its joint 1 is singular"},
        {"'skins/0/inverseBindMatrices': {'type': 'MAT4', 'count': 2}", "every matrix is singular"},
        {"'" PRIMITIVE "attributes': null", "\"attributes\" is missing"},
        {"'" PRIMITIVE "mode': 7", "no mode 7"},
        {"'" PRIMITIVE "material': 1", "there are 1 materials"},
        {"'" PRIMITIVE "indices/data/4': 4",
         "mesh 0: primitive 0: indices: accessor 0: element 4: index 4 is out of range"},
        {"'" PRIMITIVE "indices': {'type': 'SCALAR', 'data': [0, 0.5, 1]}", "not as whole numbers"},
        {"'" PRIMITIVE "targets/0/POSITION/sparse/indices/bytes': [4]", "sparse: index 4 is out of range"},
        {"'" PRIMITIVE "targets/0/POSITION/sparse/count': 5", "outnumber"},
        {"'" ATTRIBUTE "POSITION/data/4': 'NaN'", "POSITION: accessor 1: element 1 is NaN"},
        {"'" ATTRIBUTE "POSITION/count': 2000000000", "need 24000000000 bytes, but buffer view 1 has 48"},
        {"'" ATTRIBUTE "POSITION/count': -1", "not a whole number"},
        {"'" ATTRIBUTE "POSITION/type': 'VEC2'", "it is a VEC2, where a VEC3 is needed"},
        {"'" ATTRIBUTE "POSITION/type': 'VEC9'", "unknown"},
        {"'" ATTRIBUTE "POSITION/view': {'byteStride': 8}", "wider than the stride"},
        {"'" ATTRIBUTE "POSITION/view': {'byteOffset': 9999}", "run past the end of buffer 0"},
        {"'" ATTRIBUTE "NORMAL/count': 3", "it has 3 elements, where 4 are needed"},
        {"'" ATTRIBUTE "COLOR_0': {'type': 'VEC2', 'count': 4}", "3 or 4 components"},
        {"'" SAMPLER "0/input/data': [1, 0]", "animation 0: channel 0: input: accessor 14: key 1 comes before key 0"},
        {"'" SAMPLER "0/input/count': 0", "no keys"},
        {"'" SAMPLER "0/input/data': [-3e38, 3e38]", "range of a float"},
        {"'" SAMPLER "0/output': null", "its accessor is missing"},
        {"'" SAMPLER "0/output/data/3': 0", "key 0 is no unit quaternion"},
        {"'" SAMPLER "1/interpolation': 'LINEAR'", "6 elements, which does not fit 2 keys"},
        {"'" SAMPLER "1/interpolation': 'BEZIER'", "\"BEZIER\" is unknown"},
        {"'animations/0/channels/0/sampler': 4", "there are 4 samplers"},
        {"'animations/0/channels/0/target': null", "no \"path\""},
        {"'then': {'buffers/0/byteLength': 99999}", "buffer 0: it is cut short"},
        {"'then': {'buffers/0/uri': null}", "no binary chunk"},
        {"'then': {'buffers/0/uri': '/bin/sh'}", "outside the model's folder"},
    };
    for (int i = 0; i < SN_COUNT(cases); i++)
        assert_fails(sample_try(sample_gltf(cases[i][0])), SINEW_ERROR_INPUT, cases[i][1]);
    assert_fails(sample_try(sample_gltf("'asset/version': '1.0'")), SINEW_ERROR_UNSUPPORTED, "glTF 1.0");
    assert_fails(sample_try(sample_gltf("'asset/minVersion': '2.1'")), SINEW_ERROR_UNSUPPORTED, "glTF 2.1");
    assert_fails(sample_try(sample_gltf("'" ATTRIBUTE "_M': {'type': 'MAT2', 'componentType': 5121, 'count': 4}")),
                 SINEW_ERROR_UNSUPPORTED, "MAT2");
    assert_fails(sample_try(sample_gltf("'" ATTRIBUTE "POSITION': {'type': 'VEC3', 'count': 1000000000}")),
                 SINEW_ERROR_LIMIT, "expand");
    assert_fails(sample_try(test_write("a.glb", "glTF\1\0\0\0\24\0\0\0\0\0\0\0JSON", 20)), SINEW_ERROR_UNSUPPORTED,
                 "version 1");
    assert_fails(sample_try(test_write("a.glb", "glTF\2\0\0\0\24\0\0\0\1\0\0\0JSON", 20)), SINEW_ERROR_INPUT,
                 "byte 12: a chunk");
    assert_fails(sample_try(test_write("a.glb", "glTF\2\0\0\0\24\0\0\0\0\0\0\0BIN", 20)), SINEW_ERROR_INPUT,
                 "no JSON chunk");
}

static sinew_status try_repeating(const char *before, const char *each, int count, const char *after) {
    test_run("{ echo '{\"asset\": {\"version\": \"2.0\"}, %s'; seq %d | sed 's/.*/%s,/'; echo '%s}'; } >many.gltf",
             before, count, each, after);
    return sample_try(test_scratch("many.gltf"));
}

TEST(counts_and_nesting_have_limits) {
    assert_ok(try_repeating("\"nodes\": [", "{\"children\": [&]}", SN_MOST_DEPTH - 1, "{}]"));
    assert_fails(try_repeating("\"nodes\": [", "{\"children\": [&]}", SN_MOST_DEPTH, "{}]"), SINEW_ERROR_LIMIT,
                 "4096 levels");
    assert_fails(try_repeating("\"skins\": [{\"joints\": [", "0", SN_MOST_JOINTS, "0]}]"), SINEW_ERROR_LIMIT, "joints");
    assert_fails(try_repeating("\"meshes\": [{\"primitives\": [{\"targets\": [", "{}", SN_MOST_TARGETS, "{}]}]}]"),
                 SINEW_ERROR_LIMIT, "targets");
}

TEST(the_validator_accepts_what_was_repaired) { sample_validate_all(); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_part_is_read_and_read_again),
        cmocka_unit_test(interleaved_and_quantised_attributes),
        cmocka_unit_test(strips_fans_and_loops_become_lists),
        cmocka_unit_test(weights_are_repaired_with_a_warning),
        cmocka_unit_test(a_sheared_matrix_is_kept_exactly),
        cmocka_unit_test(lesser_faults_are_repaired_with_a_warning),
        cmocka_unit_test(old_vrm_habits_and_pointers_to_nodes),
        cmocka_unit_test(meshopt_streams_and_filters),
        cmocka_unit_test(bad_documents_name_the_place_and_the_cause),
        cmocka_unit_test(counts_and_nesting_have_limits),
        cmocka_unit_test(the_validator_accepts_what_was_repaired),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
