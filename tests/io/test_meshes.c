/* OBJ, PLY, STL and OFF. */
#include <stb/stb_image_write.h>
#include <stdio.h>

#include "model/json.h"
#include "samples.h"

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
#define TENT 0, 0, 0, 1, 0, 0, 1, 0, 1, 0, 0, 1, 0.5f, 1, 0.5f
#define GREY 0.2158605f /* sRGB 128. */

static const sn_primitive *first(const sinew_model *model) { return model->meshes[0].primitives; }
static const float *values(const sn_primitive *p, const char *name) {
    return sn_primitive_attribute(p, name) ? sn_primitive_attribute(p, name)->values : NULL;
}

TEST(obj_keeps_its_vertices_first_and_in_order) {
    const sinew_model *model = sample_load(test_fixture("io/tent.obj"));
    const sn_primitive *p = first(model);
    assert_int_equal(sinew_report_warning_count(test_report()), 0);
    assert_int_equal(model->meshes[0].primitive_count, 3);
    assert_int_equal(p->vertex_count, 7);
    assert_floats(p->positions, TENT, 0, 0, 0, 1, 0, 0);
    assert_indices(p, 0, 1, 2, 0, 2, 3, 5, 4, 6);
    assert_floats(values(p, "TEXCOORD_0"), 0, 1, 1, 1, 1, 0, 0, 0.75f, 1, 0);
    assert_floats(values(p, "COLOR_0") + 8, 0, 0, 1, 1, 0.21404114f);
    assert_floats(p->normals + 3, 0, -1, 0, 0, 0.6f, -0.8f);
    assert_floats(p[1].positions, 1, 0, 0, 0.5f, 1, 0.5f, 1, 0, 1);
    assert_int_equal(p[2].topology, SINEW_LINES);
    assert_indices(&p[2], 0, 1, 1, 2);
    sample_keep_for_validator(model);

    for (int trip = 0; trip < 2; trip++, model = sample_round_trip(model, "my tent.OBJ")) {
        sinew_model_material canvas = SINEW_MODEL_MATERIAL_INIT, rope = canvas;
        require(sinew_model_get_material(model, 0, &canvas) && sinew_model_get_material(model, 1, &rope));
        assert_floats(canvas.color, 1, 1, 1, 1);
        assert_near(canvas.roughness, 0.5, 1e-6);
        assert_memory_equal(model->images[canvas.color_image].bytes, "\x89PNG", 4);
        assert_string_equal(rope.name, "rope");
        assert_floats(rope.color, 0.25f, 0.5f, 0.75f, 0.5f, 0.125f, 0.125f, 0.125f, 1, 0.3f);
        assert_int_equal(rope.alpha_mode, SINEW_ALPHA_BLEND);
        assert_floats(first(model)->positions, TENT, 0, 0, 0, 1, 0, 0);
        assert_floats(values(first(model), "TEXCOORD_0"), 0, 1, 1, 1, 1, 0, 0, 0.75f, 1, 0);
    }
}

TEST(obj_materials_with_their_own_vertices_need_no_copies) {
    const sinew_model *model =
        sample_load_text("a.obj", TRIANGLE "usemtl a\nf 1 2 3\nv 9 9 9\n" TRIANGLE "usemtl\nf -1 -2 -3\n");
    assert_int_equal(first(model)[0].vertex_count, 4);
    assert_int_equal(first(model)[1].vertex_count, 3);
    assert_int_equal(first(model)[1].material, -1);
    assert_indices(&first(model)[1], 2, 1, 0);
    assert_int_equal(sample_round_trip(model, "b.obj")->meshes[0].primitive_count, 2);
}

TEST(obj_as_people_save_it) {
    const char *const spellings[] = {
        "\xef\xbb\xbfV\t0 0 0\r\n\r\n  V 1,5 0 0 1\r\nV 0 1 0 # top\r\nG a b\r\nF 1 2 3#end",
        "f 1 2 3\rv 0 0 0\rv 1.5 0 0\rv 0 1 0\r",
        "v 0 0 0\nv 15e-1 \\\n 0 0\nv 0 +1. 0\nf 1/1/1 2/2/2\\\n 3/3/3\ncurv 0 1 1 2\n",
        "v 0 0 0\nv 1.5 0 0\nv 0 1 0\nvn -nan -nan -nan\nvn 0 0 5\nvt 0\nf 1/0/1 2//2 3/\n"};
    for (int i = 0; i < SN_COUNT(spellings); i++) {
        const sn_primitive *p = first(sample_load_text("名 前.Obj", spellings[i]));
        assert_floats(p->positions, 0, 0, 0, 1.5f, 0, 0, 0, 1, 0);
        assert_indices(p, 0, 1, 2);
        if (i == 3)
            assert_floats(p->normals, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    }
    const sn_primitive *cloud = first(sample_load_text("a.obj", "v 0 0 0\nv 1 0 0 128 0 255\nv 2 0 0\n"));
    assert_int_equal(cloud->topology, SINEW_POINTS);
    assert_floats(values(cloud, "COLOR_0"), 1, 1, 1, 1, GREY, 0, 1, 1, 1, 1, 1, 1);
}

TEST(obj_finds_its_libraries_and_textures) {
    sample_copy("paint.tga");
    assert_int_equal(
        test_run("mkdir -p lib/maps Textures && cp paint.tga 'lib/maps/a b.tga' && cp paint.tga Textures/n.tga"), 0);
    test_write_text(
        "lib/one.mtl",
        "NEWMTL a\r\nMAP_KD -o 0 0 \"maps\\a b.tga\"\r\nmap_Ke maps\\a b.tga\nmap_d x\nTr 0.25\nmap_Ks s.png\n");
    test_write_text(
        "two.mtl",
        "newmtl unused\nKd 1\nnewmtl b\nnorm D:\\work\\n.tga\nmap_Kd absent.png\nKd 1 0 0\nmap_Ke two.mtl\nmap_Kd\n");
    const sinew_model *model =
        sample_load_text("a.obj", "mtllib lib\\one.mtl two.mtl\n" TRIANGLE "usemtl a\nf 1 2 3\nusemtl b\nf 1 2 3\n");
    assert_true(test_warned("a texture is missing: cannot find \"absent.png\""));
    assert_true(test_warned("\"two.mtl\" is left out"));
    assert_true(test_warned("map_Ks"));
    sinew_model_material a = SINEW_MODEL_MATERIAL_INIT, b = a;
    require(sinew_model_get_material(model, 0, &a) && sinew_model_get_material(model, 1, &b));
    assert_true(model->image_count == 2 && a.color_image == 0 && a.emissive_image == 0 && b.normal_image == 1);
    assert_floats(a.color, 1, 1, 1, 0.75f);
    assert_floats(b.color, 1, 0, 0, 1);
    sample_keep_for_validator(model);

    assert_int_equal(sample_load_text("two.obj", "mtllib old name.mtl\n" TRIANGLE "usemtl b\nf 1 2 3\n")->image_count,
                     1);
    sample_load_text("lib/three.obj", "mtllib ../two.mtl\n" TRIANGLE "usemtl b\nf 1 2 3\n");
    assert_true(test_warned("the materials are missing: \"../two.mtl\" lies outside"));
    test_write("bad.mtl", "newmtl a\nK\0d", 12);
    assert_fails(sample_try_text("a.obj", "mtllib bad.mtl\n" TRIANGLE "usemtl a\n"), SINEW_ERROR_INPUT,
                 "bad.mtl: line 2");
}

static const sinew_model *textured_with(const char *name) {
    test_run("mkdir -p own; printf 'newmtl a\\nmap_Kd ../%s\\n' >own/t.mtl", name);
    const char *allowed[] = {test_scratch("nowhere"), test_scratch("store")};
    sinew_load_options options = SINEW_LOAD_OPTIONS_INIT;
    options.allowed_paths = allowed;
    options.allowed_path_count = SN_COUNT(allowed);
    sinew_model *model;
    const char *path = test_write_text("own/t.obj", "mtllib t.mtl\n" TRIANGLE "vt 0 0\nusemtl a\nf 1/1 2/1 3/1\n");
    assert_ok(sinew_model_load(path, &options, &model, test_report()));
    const sinew_model *kept = sample_round_trip(model, "t.glb");
    sinew_model_destroy(model);
    sample_keep_for_validator(kept);
    return kept;
}

TEST(images_of_each_kind_are_found_in_an_allowed_folder) {
    test_run("mkdir -p store");
    require(stbi_write_jpg(test_scratch("store/a.jpg"), 1, 1, 3, "abc", 90) &&
            stbi_write_bmp(test_scratch("store/a.bmp"), 1, 1, 3, "abc"));
    test_write_text("store/cut.jpg", "\xff\xd8\xff\xe0");
    test_write_text("store/vast.ppm", "P6 9000 9000 255 abc");
    test_write_text("store/a.dds", "DDS |");
    const sinew_model *model = textured_with("a.jpg");
    assert_string_equal(model->images[0].mime_type, "image/jpeg");
    sample_round_trip(model, "jpeg.obj");
    assert_int_equal(test_run("cmp jpeg_image0.jpg store/a.jpg"), 0);
    assert_string_equal(textured_with("a.bmp")->images[0].mime_type, "image/png");
    assert_int_equal(textured_with("cut.jpg")->image_count + textured_with("vast.ppm")->image_count, 0);
    assert_null(
        sample_at(carried_json(textured_with("a.dds")->carried), "materials/0/pbrMetallicRoughness/baseColorTexture"));
    assert_true(test_warned("cannot hold an image of type image/vnd-ms.dds"));
}

/* A star's area is known, and only a right cut covers it with triangles that all face one way. */
TEST(concave_faces_are_cut_within_their_outline) {
    for (int points = 2; points < 40; points++) {
        char text[8192], *at = text;
        for (int i = 0; i < 2 * points; i++) {
            double angle = SN_PI * i / points, radius = i % 2 ? 0.3 : 1;
            at += sprintf(at, "v %.7f 2 %.7f\n", radius * sin(angle), radius * cos(angle));
        }
        at += sprintf(at, "f");
        for (int i = 0; i < 2 * points; i++)
            at += sprintf(at, " %d", i + 1);
        const sn_primitive *p = first(sample_load_text("star.obj", text));
        double area = 0;
        assert_int_equal(p->index_count, 3 * (2 * points - 2));
        for (const uint32_t *c = p->indices; c < p->indices + p->index_count; c += 3)
            area += fabsf(v3_cross(v3_sub(p->positions[c[1]], p->positions[c[0]]),
                                   v3_sub(p->positions[c[2]], p->positions[c[0]]))
                              .y) /
                    2;
        assert_near(area, points * 0.3 * sin(SN_PI / points), 1e-5);
    }
    assert_int_equal(first(sample_load_text("knot.obj", TRIANGLE "f 1 1 2 2 1 3 3\n"))->index_count, 15);
}

TEST(ply_off_and_stl_agree_and_survive_each_other) {
    const char *const fixtures[] = {"io/tent.ply", "io/tent.off", "io/tent.stl"}, *const copies[] = {"a.ply", "a.off",
                                                                                                     "a.obj", "a.glb",
                                                                                                     "a.stl"};
    for (int i = 0; i < SN_COUNT(fixtures); i++) {
        const sinew_model *model = sample_load(test_fixture(fixtures[i]));
        sample_keep_for_validator(model);
        for (int c = -1; c < SN_COUNT(copies); c++) {
            const sn_primitive *p = first(c < 0 ? model : sample_round_trip(model, copies[c]));
            assert_int_equal(p->vertex_count, 5);
            assert_floats(p->positions, TENT);
            assert_indices(p, 0, 1, 2, 0, 2, 3, 0, 4, 1);
            if (i < 2 && c < 4)
                assert_floats(values(p, "COLOR_0"), 1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1, GREY, GREY, GREY, 1);
            if (i == 0 && c != 1 && c < 4)
                assert_floats(values(p, "TEXCOORD_0"), 0, 1, 1, 1, 1, 0, 0, 0.75f);
        }
        assert_int_equal(test_warned("cannot hold them: "), i < 2);
    }
}

TEST(ply_dialects) {
    static const char big[] =
        "ply\r\nFORMAT binary_big_endian 1.0\r\nelement camera 1\r\nproperty list uint8 int16 k\r\nelement vertex 4\r\n"
        "property int16 x\r\nproperty double y\r\nproperty char z\r\nproperty ushort r\r\n"
        "element tristrips 1\r\nproperty list int char vertex_indices\r\nend_header\r\n"
        "\1\0\7"
        "\xff\xfe\x3f\xf8\0\0\0\0\0\0\xff\xff\xff"
        "\0\1\0\0\0\0\0\0\0\0\0\0\0"
        "\0\2\0\0\0\0\0\0\0\0\1\0\0"
        "\0\3\0\0\0\0\0\0\0\0\0\0\0"
        "\0\0\0\x09\0\1\2\3\xff\3\3\2\1";
    const sn_primitive *p = first(sample_load(test_write("big.ply", big, sizeof big - 1)));
    assert_true(test_warned("\"camera\" is dropped"));
    assert_floats(p->positions, -2, 1.5f, -1, 1, 0, 0);
    assert_floats(values(p, "COLOR_0"), 1, 0, 0, 1);
    assert_indices(p, 0, 1, 2, 2, 1, 3, 2, 3, 1);

    sample_copy("paint.tga");
    const sinew_model *model = sample_load_text(
        "faces.ply",
        "ply\nformat ascii 1.0\ncomment TextureFile paint.tga\nelement face 2\nproperty list uchar int vertex_index\n"
        "property list uchar float texcoord\nproperty float red\nelement vertex 3\nproperty float z\nproperty float y\n"
        "property float x\nend_header\n3 0 1 2 6 0 0 1 0 0 1 1\n\n3 2 1 0 6 0 1 1 0 0,5 0,5 0\n3 2 1\n0 0 0\n0 1 0\n");
    p = first(model);
    assert_true(p->material == 0 && model->images[0].bytes && p->vertex_count == 6);
    assert_floats(p->positions, 1, 2, 3);
    assert_floats(values(p, "TEXCOORD_0"), 0, 1, 1, 1, 0, 0, 0, 0, 1, 1, 0.5f, 0.5f);
    assert_floats(values(p, "COLOR_0") + 8, 1, 0, 0, 1, 0, 0, 0, 1);
}

TEST(off_and_stl_dialects) {
    const sn_primitive *p =
        first(sample_load_text("a.off", "OFF3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2 1.0 0.0 0.0 0.5\n0 1\n"));
    assert_floats(values(p, "COLOR_0"), 1, 0, 0, 0.5f);
    p = first(sample_load_text("a.off", "stcnoff\n1 0 0\n1 2 3 0 0 1 0 1 0 0.25 0.5\n"));
    assert_floats(p->normals, 0, 0, 1);
    assert_floats(values(p, "COLOR_0"), 0, 1, 0, 1);
    assert_floats(values(p, "TEXCOORD_0"), 0.25f, 0.5f);
    assert_floats(first(sample_load_text("a.off", "1 0 0\n1 2 3\n"))->positions, 1, 2, 3);

#define FACET "FACET NORMAL nan nan nan\nOUTER LOOP VERTEX 0 0 0\nVERTEX 1 0 0\nVERTEX -0 1 0\nENDLOOP\nENDFACET\n"
    assert_indices(
        first(sample_load_text("a.stl", "SOLID a b\ncolor 1 0 0\n" FACET "ENDSOLID a\nsolid\n" FACET "end solid")), 0,
        1, 2, 0, 1, 2);
    uint8_t binary[134] = "solid, though binary";
    binary[80] = 1;
    memcpy(binary + 96, (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, 36);
    memcpy(binary + 132, "\x1f\x80", 2);
    assert_floats(values(first(sample_load(test_write("b.stl", binary, sizeof binary))), "COLOR_0"), 0, 0, 1, 1);
    memcpy(binary + 30, "COLOR=\0\xff\0\xff", 10);
    assert_floats(values(first(sample_load(test_write("b.stl", binary, sizeof binary))), "COLOR_0"), 0, 1, 0, 1);
    binary[133] = 0;
    assert_floats(values(first(sample_load(test_write("b.stl", binary, sizeof binary))), "COLOR_0"), 1, 0, 0, 1);
    assert_fails(sample_try(test_write("b.stl", binary, 120)), SINEW_ERROR_INPUT,
                 "needs 134 bytes, but the file has 120");
    memcpy(binary + 100, (float[]){NAN}, 4);
    assert_fails(sample_try(test_write("b.stl", binary, sizeof binary)), SINEW_ERROR_INPUT,
                 "triangle 0: a coordinate is NaN");
}

#define PLY "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z\n"
#define PLY_FACE PLY "element face 1\nproperty list int int vertex_indices\nend_header\n0 0 0\n"

TEST(bad_files_name_the_place_and_the_cause) {
    static const char *const cases[][3] = {
        {"a.obj", "# nothing\n", "a.obj: the file has no vertices"},
        {"a.obj", "v 0 0 0\nv 1 nan 0\n", "line 2: expected a finite number, but found \"nan\""},
        {"a.obj", "v 1e39 0 0\n", "line 1: expected a finite number"},
        {"a.obj", "v 0 0", "but the file ends"},
        {"a.obj", TRIANGLE "f 1 2 4\n", "line 4: index 4 is out of range: there are 3 vertices"},
        {"a.obj", TRIANGLE "f 0 1 2\n", "line 4: index 0"},
        {"a.obj", TRIANGLE "f -4 1 2\n", "line 4: index -4"},
        {"a.obj", TRIANGLE "f 1 2 4294967299\n", "index 4294967299"},
        {"a.obj", TRIANGLE "vt 0 0\nf 1/1 2/2 3/1\n", "there are 1 UVs"},
        {"a.obj", TRIANGLE "f 1 2\n\n", "line 4: expected another corner, but the line ends"},
        {"a.obj", TRIANGLE "f 1 2 3.5\n", "expected an index"},
        {"a.off", "OFF\nx\n", "line 2: expected OFF and the counts"},
        {"a.off", "OFF\n2000000000 0 0\n0 0 0\n", "cut short"},
        {"a.off", "OFF\n1 1 0\n0 0 0\n3 0 0 1\n", "line 4: index 1 is out of range"},
        {"a.off", "OFF\n1 1 0\n0 0 0\n3 0 0\n", "expected an index"},
        {"a.off", "OFF\n1 1 0\n0 0 0\n0.5 0 0\n", "count of corners"},
        {"a.off", "OFF\n1 0 0\n0 0 0\n3 0 0 0\n", "there is more than"},
        {"a.off", "OFF\n1 0 0\n0 inf 0\n", "finite"},
        {"a.off", "OFF\n2 0 0\n0 0 0 1 1 1\n0 0 0\n", "3 numbers do not make a vertex"},
        {"a.stl", "solid\n" FACET, "expected \"facet\" or \"endsolid\", but the file ends"},
        {"a.stl", "solid\nfacet normal 0 0 1\nvertex", "line 3: expected \"outer loop\""},
        {"a.stl", "solid\nfacet\nouter loop\nvertex 0 0 0\nendloop", "expected \"vertex\""},
        {"a.stl", "solid\n" FACET "endsolid\nmore", "expected \"solid\""},
        {"a.ply", "plywood", "expected \"ply\""},
        {"a.ply", PLY, "end_header"},
        {"a.ply", "ply\nformat rot13\n", "line 2: expected a format"},
        {"a.ply", "ply\nproperty float x\n", "before any element"},
        {"a.ply", "ply\nelement vertex -1\n", "expected a count"},
        {"a.ply", PLY "property list real int i\n", "expected a type"},
        {"a.ply", "ply\nelement vertex 1\nproperty float x\nend_header\n0\n", "lack x, y or z"},
        {"a.ply", PLY "element face 1\nproperty int i\nend_header\n0 0 0\n0\n", "lack the list"},
        {"a.ply", PLY "end_header\n0 nan 0\n", "line 8: vertex 1 of 1: a coordinate is NaN"},
        {"a.ply", PLY "end_header\n0 0 0 0\n", "more numbers"},
        {"a.ply", PLY "end_header\n0 0\n0\n", "too few numbers"},
        {"a.ply", PLY "end_header\n0 0 0\n0 0 0\n", "more data than the header counts"},
        {"a.ply", PLY_FACE, "face 1 of 1: the file is cut short"},
        {"a.ply", PLY_FACE "3 0 0 1\n", "index 1 is out of range"},
        {"a.ply", PLY_FACE "-3 0 0 0\n", "negative"},
    };
    for (int i = 0; i < SN_COUNT(cases); i++)
        assert_fails(sample_try_text(cases[i][0], cases[i][1]), SINEW_ERROR_INPUT, cases[i][2]);
    assert_fails(sample_try_text("a.off", "OFF BINARY\n"), SINEW_ERROR_UNSUPPORTED, "binary OFF");
    const char *const repeated[][3] = {{"a.ply", "element e 0", "65"},
                                       {"a.ply", "property int p", "1025"},
                                       {"a.ply", "comment TextureFile ", "65"},
                                       {"a.obj", "usemtl ", "65537"},
                                       {"a.obj", "mtllib ", "65"}};
    for (int i = 0; i < SN_COUNT(repeated); i++) {
        test_run("{ printf 'ply\\nelement e 0\\nusemtl a\\n'; seq -f '%s%%g' %s; } >%s", repeated[i][1], repeated[i][2],
                 repeated[i][0]);
        assert_int_equal(rename(test_scratch(repeated[i][0]), test_scratch("many")), 0);
        test_run("tail -n +%d many >%s", i < 3 ? 1 : 2, repeated[i][0]);
        assert_fails(sample_try(test_scratch(repeated[i][0])), SINEW_ERROR_LIMIT, "limit");
    }
}

TEST(mesh_formats_get_the_scene_posed_and_in_world_space) {
    const sinew_model *model = sample_load(sample_gltf(""));
    const sn_primitive *p = first(sample_round_trip(model, "posed.obj"));
    assert_true(test_warned("left out, as the format cannot hold them: skins, clips, morph targets"));
    /* Vertex 2 is morphed by half of 4 along z, then follows the knee, which doubles y and turns by 73.7 degrees. */
    assert_floats(p->positions + 2, 0.28f, 1.96f, 2);
    vec3 normal = v3_unit(v3(-0.96f * 0.25f, 0.28f * 0.25f, 1));
    assert_floats(p->normals + 2, normal.x, normal.y, normal.z);
    assert_floats(values(p, "TEXCOORD_0"), 0.5f, 0, 2.5f, 0);

    model = sample_load(sample_gltf("'scene': 1"));
    assert_fails(sinew_model_save(model, test_scratch("none.ply"), NULL, test_report()), SINEW_ERROR_INPUT, "has none");
    model = sample_load_text("dot.obj", "v 0 0 0\n");
    assert_fails(sinew_model_save(model, test_scratch("none.stl"), NULL, test_report()), SINEW_ERROR_INPUT,
                 "only triangles");
    assert_int_equal(test_run("ls none.*"), 2);
}

TEST(obj_warns_of_merged_parts_and_may_end_in_a_nul) {
    static const char zbrush[] = "o a\ng a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\ng a\nf 3 2 1\n\n\0\n";
    assert_int_equal(sample_load(test_write("zbrush.obj", zbrush, sizeof zbrush - 1))->meshes->primitives->index_count,
                     6);
    assert_int_equal(sinew_report_warning_count(test_report()), 0);
    sample_load_text("parts.obj", "o a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\no b\nf 3 2 1\n");
    assert_true(test_warned("become one mesh"));
}

TEST(after_many_missing_textures_only_exact_paths_are_followed) {
    sample_copy("paint.tga");
    test_run(
        "{ seq -f 'newmtl m%%g' 1000 | awk '{ print; print \"map_Kd \" $2 \".png\" }'; "
        "printf 'newmtl x\\nmap_Kd PAINT.tga\\nnewmtl y\\nmap_Kd paint.tga\\n'; } >many.mtl; "
        "{ echo mtllib many.mtl; echo v 0 0 0; grep newmtl many.mtl | sed 's/newmtl/usemtl/; a f 1 1 1'; } >many.obj");
    const sinew_model *model = sample_load(test_scratch("many.obj"));
    sinew_model_material m = SINEW_MODEL_MATERIAL_INIT;
    require(sinew_model_get_material(model, 1000, &m));
    assert_true(m.color_image < 0 || !model->images[m.color_image].bytes);
    require(sinew_model_get_material(model, 1001, &m));
    assert_true(m.color_image >= 0 && model->images[m.color_image].bytes);
}

TEST(the_validator_accepts_them_as_gltf) { sample_validate_all(); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(obj_keeps_its_vertices_first_and_in_order),
        cmocka_unit_test(obj_materials_with_their_own_vertices_need_no_copies),
        cmocka_unit_test(obj_as_people_save_it),
        cmocka_unit_test(obj_finds_its_libraries_and_textures),
        cmocka_unit_test(images_of_each_kind_are_found_in_an_allowed_folder),
        cmocka_unit_test(concave_faces_are_cut_within_their_outline),
        cmocka_unit_test(ply_off_and_stl_agree_and_survive_each_other),
        cmocka_unit_test(ply_dialects),
        cmocka_unit_test(off_and_stl_dialects),
        cmocka_unit_test(bad_files_name_the_place_and_the_cause),
        cmocka_unit_test(mesh_formats_get_the_scene_posed_and_in_world_space),
        cmocka_unit_test(obj_warns_of_merged_parts_and_may_end_in_a_nul),
        cmocka_unit_test(after_many_missing_textures_only_exact_paths_are_followed),
        cmocka_unit_test(the_validator_accepts_them_as_gltf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
