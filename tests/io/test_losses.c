/* Whatever a reader or a writer passes over is named, and numbers keep their meaning. */
#include <stdio.h>

#include "model/json.h"
#include "samples.h"

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n"
#define WALL "mtllib wall.mtl\n" TRIANGLE "usemtl brick\nf 1/1 2/2 3/3\n"
#define ASSET "{\"asset\":{\"version\":\"2.0\"},"

static sinew_model *load_wall(const char *library) {
    sample_copy("paint.tga");
    test_write_text("wall.mtl", library);
    return sample_load_text("wall.obj", WALL);
}

static sinew_model_material first_material(const sinew_model *model) {
    sinew_model_material material = SINEW_MODEL_MATERIAL_INIT;
    require(sinew_model_get_material(model, 0, &material));
    return material;
}

static void save(const sinew_model *model, const char *name) {
    sinew_report_clear(test_report());
    assert_ok(sinew_model_save(model, test_scratch(name), NULL, test_report()));
}

TEST(mtl_tiling_survives_in_gltf_and_in_obj) {
    const sinew_model *model =
        load_wall("newmtl brick\nmap_Kd -s 4 2 1 -o 0.5 0.25 -clamp on paint.tga\nnorm -bm 0.5 paint.tga\n");
    assert_int_equal(sinew_report_warning_count(test_report()), 0);
    sinew_model_material m = first_material(model);
    assert_floats(m.uv_scale, 4, 2);
    assert_floats(m.uv_offset, 0.5f, -1.25f);
    assert_true(m.wrap[0] == SINEW_WRAP_CLAMP && m.wrap[1] == SINEW_WRAP_CLAMP);
    assert_json(sample_at(sample_written(model), "materials/0/normalTexture/scale"), "0.5");
    sample_keep_for_validator(model);
    save(model, "again.obj");
    assert_true(test_warned("a texture's own transform"));
    require(strstr(test_read(test_scratch("again.obj"), NULL), "vt 0.5 0.25\nvt 4.5 0.25\nvt 0.5 2.25\n"));
    require(strstr(test_read(test_scratch("again.mtl"), NULL), "map_Kd -clamp on "));
}

TEST(mtl_settings_that_are_dropped_are_named_unless_they_are_neutral) {
    load_wall("newmtl brick\n# Blender's\nNs 250\nKa 1 1 1\nKs 0.5 0.5 0.5\nKe 0 0 0\nNi 1.45\nd 1\nillum 2\n");
    assert_int_equal(sinew_report_warning_count(test_report()), 0);
    load_wall("newmtl brick\nKs 1 0 0\nNi 2.4\nPc 1\nKd spectral a.rfl\nmap_Kd -mm 0 2 paint.tga\nmap_d mask.png\n");
    assert_true(test_warned("dropped: Ks, Ni, Pc, Kd, the texture option -mm, map_d"));
    load_wall("newmtl stone\n");
    assert_true(test_warned("no library defines these materials, so they are plain: brick"));
}

TEST(webp_textures_pass_between_gltf_and_obj) {
    static const char webp[] = "RIFF\x1a\0\0\0WEBPVP8L\x0d\0\0\0\x2f\0\0\0\x10\x07\x10\x11\x11\x88\x88\xfe\x07\0";
    test_write("tile.webp", webp, sizeof webp - 1);
    const sinew_model *model = sample_round_trip(load_wall("newmtl brick\nmap_Kd tile.webp\n"), "wall.glb");
    assert_json(sample_at(carried_json(model->carried), "textures/0"),
                "{'extensions': {'EXT_texture_webp': {'source': 0}}}");
    assert_json(sample_at(carried_json(model->carried), "extensionsRequired"), "['EXT_texture_webp']");
    sample_keep_for_validator(model);
    model = sample_round_trip(model, "back.obj");
    assert_int_equal(first_material(model).color_image, 0);
    assert_memory_equal(model->images[0].bytes, webp, sizeof webp - 1);
}

TEST(fbx_and_collada_keep_their_tiling) {
    sinew_model_material m = SINEW_MODEL_MATERIAL_INIT;
    const sinew_model *puppet = sample_load_edited("puppet.fbx", "");
    bool tiled = false;
    for (int i = 0; sinew_model_get_material(puppet, i, &m); i++)
        tiled |= m.uv_scale[0] == 2;
    assert_true(tiled);
    sample_load_edited("puppet.fbx", "s/Geometry::Half.*{/& Normals: *3 { a: 0,0.5,0 }/");
    assert_true(test_warned("the normals of blend shapes"));
    m = first_material(sample_load_edited(
        "zoo.dae", "s|\\(<diffuse><texture [^>]*\\)/>|\\1><extra><repeatU>3</repeatU><mirrorV>TRUE</mirrorV>"
                   "<rotateUV>1</rotateUV></extra></texture>|"));
    assert_floats(m.uv_scale, 3, 1);
    assert_true(m.wrap[1] == SINEW_WRAP_MIRROR && test_warned("rotateUV"));
}

TEST(mesh_formats_name_what_they_skip) {
    sample_load_text("a.obj", TRIANGLE "s 1\ncstype bezier\np 1\nf 1 2 3\n");
    assert_true(test_warned("skipped: cstype, s (smoothing groups") && test_warned("p (points"));
    sample_load_text("a.ply", "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
                              "property float z\nproperty float quality\nelement face 1\n"
                              "property list uchar int vertex_indices\nproperty float nx\nend_header\n"
                              "0 0 0 1\n1 0 0 1\n0 1 0 1\n3 0 1 2 1\n");
    assert_true(test_warned("of its vertices are dropped: quality") && test_warned("of its faces are dropped: nx"));
    sample_load_text("a.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2 7\n");
    assert_true(test_warned("the colours of faces"));
    save(sample_load(sample_gltf("'meshes/0/extensions': {'EXT_unknown': {}}")), "rich.obj");
    assert_true(test_warned("EXT_unknown") && test_warned("extras") && test_warned("the vertex attribute"));
}

TEST(gltf_names_the_extensions_that_it_does_not_apply) {
    sample_load_text("a.gltf", ASSET "\"extensionsRequired\":[\"ACME_warp\",\"KHR_materials_unlit\"],\"nodes\":[{"
                                     "\"extensions\":{\"EXT_mesh_gpu_instancing\":{},"
                                     "\"KHR_node_visibility\":{\"visible\":false}}}]}");
    assert_true(test_warned("ACME_warp") && test_warned("EXT_mesh_gpu_instancing") &&
                test_warned("KHR_node_visibility"));
    assert_false(test_warned("unlit"));
    assert_fails(sample_try_text("a.gltf",
                                 ASSET "\"extensionsRequired\":[\"ACME_packed\"],\"accessors\":[{\"count\":3,"
                                       "\"componentType\":5126,\"type\":\"VEC3\"}],\"meshes\":[{\"primitives\""
                                       ":[{\"attributes\":{\"POSITION\":0},\"extensions\":{\"ACME_packed\":{}}}]}]}"),
                 SINEW_ERROR_UNSUPPORTED, "ACME_packed");
}

TEST(extras_pass_through_digit_for_digit) {
    const char *extras = "[18446744073709551615, -9223372036854775809, 9007199254740993, \"a\\u0000b\", 1e+30]";
    char text[512];
    snprintf(text, sizeof text,
             ASSET "\"nodes\":[{\"scale\":[100000000000000000000,1,1],\"extras\":%s}],\"a\":1,\"a\":2}", extras);
    const sinew_model *model = sample_load_text("a.gltf", text);
    assert_true(test_warned("a.gltf: line 1: duplicate object key"));
    assert_true(model->nodes[0].local.scale.x == 1e20f);
    save(model, "b.gltf");
    require(strstr(test_read(test_scratch("b.gltf"), NULL),
                   "[18446744073709551615, -9223372036854775809, 9007199254740993, \"a\\u0000b\", 1e"));
}

#define FAR_0 "500000.0 4100000.0 120"
#define FAR_1 "500000.1 4100000.0 120"
#define FAR_2 "500000.0 4100000.1 120.01"

TEST(a_scan_in_map_coordinates_keeps_its_shape) {
    static const char *const files[][2] = {
        {"far.obj", "v " FAR_0 "\nv " FAR_1 "\nv " FAR_2 "\nf 1 2 3\n"},
        {"far.off", "OFF\n3 1 0\n" FAR_0 "\n" FAR_1 "\n" FAR_2 "\n3 0 1 2\n"},
        {"far.stl",
         "solid\nfacet outer loop\nvertex " FAR_0 "\nvertex " FAR_1 "\nvertex " FAR_2 "\nendloop endfacet\nendsolid\n"},
        {"far.ply", "ply\nformat ascii 1.0\nelement vertex 3\nproperty double x\nproperty double y\nproperty double z\n"
                    "end_header\n" FAR_0 "\n" FAR_1 "\n" FAR_2 "\n"},
        {"far.fbx",
         "; FBX 7.4.0 project file\nGlobalSettings: { Properties70: { P: \"UnitScaleFactor\",\"\",\"\",\"\",100\n} }\n"
         "Objects: {\nModel: 1, \"Model::a\", \"Mesh\" {\n}\nGeometry: 2, \"Geometry::a\", \"Mesh\" {\n"
         "Vertices: *9 { a: 500000,4100000,120,500000.1,4100000,120,500000,4100000.1,120.01\n}\n"
         "PolygonVertexIndex: *3 { a: 0,1,-3\n}\n}\n}\nConnections: {\nC: \"OO\",1,0\nC: \"OO\",2,1\n}\n"},
        {"far.dae", "<COLLADA><library_geometries><geometry id='g'><mesh><source id='s'><float_array>" FAR_0 " " FAR_1
                    " " FAR_2 "</float_array><technique_common><accessor stride='3'/></technique_common></source>"
                    "<vertices><input semantic='POSITION' source='#s'/></vertices></mesh></geometry>"
                    "</library_geometries><library_visual_scenes><visual_scene><node><instance_geometry url='#g'/>"
                    "</node></visual_scene></library_visual_scenes></COLLADA>"}};
    for (int i = 0; i < SN_COUNT(files); i++) {
        const sinew_model *model = sample_load_text(files[i][0], files[i][1]);
        assert_true(test_warned("(500000, 4100000, 120) is subtracted"));
        assert_floats(model->meshes[0].primitives->positions, 0, 0, 0, 0.1f, 0, 0, 0, 0.1f, 0.01f);
    }
    sample_load_text("near.obj", "v 0 1700 0\nv 5 1700 0\nv 0 1705 0\nf 1 2 3\n");
    assert_int_equal(sinew_report_warning_count(test_report()), 0);
    assert_int_equal(test_run("sinew convert near.obj -o near.gltf && "
                              "sed -i 's/\"mesh\": 0/&, \"translation\": [4100000.1, 0, 0]/' near.gltf"),
                     0);
    sample_load(test_scratch("near.gltf"));
    assert_true(test_warned("floats round its positions to steps of 0.25"));
}

TEST(an_fbx_chooses_its_clock_only_from_header_1004_on) {
    static const struct {
        int version, header, definition;
        const char *second;
    } cases[] = {{7700, 1004, 0, "141120000"},
                 {7700, 1004, 127, "46186158000"},
                 {7700, 1003, 0, "46186158000"},
                 {7700, 1004, 64, "141120000"},
                 {8000, 1003, 127, "141120000"}};
    for (int i = 0; i < SN_COUNT(cases); i++) {
        char text[1024];
        snprintf(
            text, sizeof text,
            "; FBX\nFBXHeaderExtension: {\nFBXHeaderVersion: %d\nFBXVersion: %d\nOtherFlags: {\nTCDefinition: "
            "%d\n}\n}\n"
            "Objects: {\nModel: 1, \"Model::a\", \"Null\" {\n}\nAnimationStack: 2, \"AnimStack::a\", \"\" {\n}\n"
            "AnimationLayer: 3, \"AnimLayer::a\", \"\" {\n}\nAnimationCurveNode: 4, \"AnimCurveNode::T\", \"\" {\n}\n"
            "AnimationCurve: 5, \"AnimCurve::\", \"\" {\nKeyTime: *2 {\na: 0,%s\n}\nKeyValueFloat: *2 {\na: 0,1\n}\n}\n"
            "Constraint: 6, \"Constraint::a\", \"Aim\" {\n}\n}\nConnections: {\nC: \"OO\",1,0\nC: \"OO\",3,2\n"
            "C: \"OO\",4,3\nC: \"OP\",4,1,\"Lcl Translation\"\nC: \"OP\",4,1,\"Visibility\"\nC: "
            "\"OP\",5,4,\"d|X\"\n}\n",
            cases[i].header, cases[i].version, cases[i].definition, cases[i].second);
        assert_near(sn_clip_duration(sample_load_text("clock.fbx", text)->clips), 1, 1e-6);
        assert_true(test_warned("dropped: the animation of Visibility, constraints"));
    }
}

TEST(a_bvh_starts_where_a_late_clip_starts) {
    sinew_model *model = sample_load_text("late.gltf", ASSET "\"nodes\":[{\"name\":\"a\"}]}");
    sinew_model_channel channel = SINEW_MODEL_CHANNEL_INIT;
    channel.node = 0;
    channel.key_count = 2;
    channel.times = (const float[]){36000, 36001};
    channel.values = (const float[]){1, 1, 1, 2, 2, 2};
    assert_ok(sinew_model_add_clip(model, &(sinew_model_clip)SINEW_MODEL_CLIP_INIT, test_report()));
    assert_ok(sinew_model_add_channel(model, 0, &channel, test_report()));
    channel.property = SINEW_SCALE;
    assert_ok(sinew_model_add_channel(model, 0, &channel, test_report()));
    save(model, "late.bvh");
    assert_true(test_warned("its first 36000 seconds") && test_warned("the animation of: scale"));
    require(strstr(test_read(test_scratch("late.bvh"), NULL), "Frames: 31\n"));
}

TEST(all_that_was_written_is_valid) { sample_validate_all(); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mtl_tiling_survives_in_gltf_and_in_obj),
        cmocka_unit_test(mtl_settings_that_are_dropped_are_named_unless_they_are_neutral),
        cmocka_unit_test(webp_textures_pass_between_gltf_and_obj),
        cmocka_unit_test(fbx_and_collada_keep_their_tiling),
        cmocka_unit_test(mesh_formats_name_what_they_skip),
        cmocka_unit_test(gltf_names_the_extensions_that_it_does_not_apply),
        cmocka_unit_test(extras_pass_through_digit_for_digit),
        cmocka_unit_test(a_scan_in_map_coordinates_keeps_its_shape),
        cmocka_unit_test(an_fbx_chooses_its_clock_only_from_header_1004_on),
        cmocka_unit_test(a_bvh_starts_where_a_late_clip_starts),
        cmocka_unit_test(all_that_was_written_is_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
