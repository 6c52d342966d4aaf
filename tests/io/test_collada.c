/* COLLADA. The expected places are worked out by hand from the fixtures' numbers. */
#include "samples.h"

TEST(collada_is_skinned_and_a_robots_part_keeps_its_axes) {
    sinew_model *model = sample_load(test_fixture("io/flag.dae"));
    sample_check_flag(model);
    sinew_model_material m = SINEW_MODEL_MATERIAL_INIT;
    require(sinew_model_get_material(model, 0, &m));
    assert_floats(m.color, 1, 0.5f, 0, 1);
    assert_ok(sn_load_file(test_fixture("io/flag.dae"), NULL, SN_READ_AS_PART, &model, test_report()));
    assert_floats(sample_posed(model, 0).positions + 2, 1, 0, 1);
    sinew_model_destroy(model);

    test_run("sed 's/name=\"Pole\"/name=\"Base\"/' '%s' >twins.dae", test_fixture("io/flag.dae"));
    assert_floats(sample_posed(sample_load(test_scratch("twins.dae")), 1).positions + 2, 1, 0.5f, 0.5f);
}

static const sinew_model *zoo(const char *script) {
    sample_copy("paint.tga");
    return sample_load_edited("zoo.dae", script);
}

TEST(every_kind_of_face_is_read_with_the_vertices_in_order) {
    const sinew_model *model = zoo("");
    assert_true(test_warned("holes") && test_warned("splines") && test_warned("cameras") &&
                test_warned("a geometry that is not") && test_warned("a node that is not"));
    assert_true(model->node_count == 6 && model->mesh_count == 2 && model->nodes[2].mesh == model->nodes[4].mesh);
    const sn_primitive *p = model->meshes[model->nodes[2].mesh].primitives;
    assert_floats(p->positions, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0);
    assert_indices(p, 3, 0, 1, 1, 2, 3, 0, 1, 2);
    assert_floats(sn_primitive_attribute(p, "TEXCOORD_0")->values, 0, 1, 1, 1, 1, 0, 0, 0);
    assert_floats(sn_primitive_attribute(p, "COLOR_0")->values + 4, 1, 0, 0, 1);
    assert_floats(p[1].positions, 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0);
    assert_indices(p + 1, 0, 1, 2, 2, 1, 3, 0, 1, 3, 0, 3, 2);
    assert_indices(p + 2, 0, 1, 1, 2, 2, 3);
    assert_floats((affine[]){sample_world(model, "right", -1, 0)}, 1, 0, 0, 2, 0, 1, 0, 0, 0, 0, 1, 0);
    sample_keep_for_validator(model);

    sinew_model_material m = SINEW_MODEL_MATERIAL_INIT;
    require(sinew_model_get_material(model, p[0].material, &m));
    assert_string_equal(m.name, "R&D");
    assert_true(model->images[m.color_image].bytes && model->images[m.emissive_image].byte_count == 69);
    assert_true(m.double_sided && m.alpha_mode == SINEW_ALPHA_MASK);
    require(sinew_model_get_material(model, p[1].material, &m));
    assert_floats(m.color, 0, 0.5f, 1, 0.25f);
    assert_int_equal(p[2].material, -1);
    assert_floats((affine[]){sample_world(zoo("s/Y_UP/X_UP/"), "left", -1, 0)}, 0, -1, 0, 0, 1, 0, 0, -2);
}

TEST(a_morph_is_found_by_its_controller_or_by_its_source) {
    const char *const scripts[] = {"", "s/instance_controller url=\"#morph/instance_geometry url=\"#flat/",
                                   "s/NORMALIZED/RELATIVE/; s/weights(0)/weights-array(0)/"};
    for (int i = 0; i < SN_COUNT(scripts); i++) {
        const sinew_model *model = zoo(scripts[i]);
        assert_string_equal(model->meshes[0].target_names[0], "Bent");
        assert_floats(model->meshes[0].target_weights, 0.25f);
        assert_floats(sample_posed(model, 1).positions, 0, 0, 2, i == 2 ? 2 : 1, 0, 0);
    }
    const sinew_model *model = zoo("s|<instance_controller url=\"#morph\"/>|&<instance_geometry url=\"#faces\"/>|");
    assert_true(model->node_count == 7 && model->nodes[6].parent == 0 && sn_node_target_count(model, 6) == 1);
}

static float mover_y(const char *script, float time) { return sample_world(zoo(script), "mover", 0, time).m[1][3]; }

TEST(curves_are_followed_on_every_frame) {
    /* Handles of a half: the Bezier's point at a fifth is at 0.248 of the time and 0.104 of the value. */
    assert_near(mover_y("", 0.248f), 0.104, 1e-3);
    assert_near(mover_y("s/BEZIER/LINEAR/g", 0.2f), 0.2, 1e-5);
    assert_near(mover_y("s/BEZIER/STEP/g", 0.99f), 0, 1e-6);
    assert_near(mover_y("s/BEZIER/HERMITE/g; s/0.5 0 1.5 1/1 0 1 0/; s/1.5 0 2.5 1/1 0 1 0/", 0.2f), 0.104, 1e-4);
    assert_near(mover_y("s/accessor stride=\"2\"/accessor/; s/0.5 0 1.5 1/0 1 0 0/; s/1.5 0 2.5 1/0 1 0 0/", 0.2f),
                0.104, 1e-4);

    const sinew_model *model = zoo("");
    assert_true(test_warned("channels of other things") && !strcmp(model->clips[1].name, "Spin"));
    assert_floats((affine[]){sample_world(model, "mover", 1, 1.25f)}, 0, -2, 0, 1, 2, 0, 0, 0);
    assert_near(sample_world(model, "left", 1, 1.5f).m[2][3], 180, 1e-3);
}

TEST(animations_play_together_until_one_drives_a_thing_again) {
    const sinew_model *model = zoo("/<animation_clip/d");
    assert_int_equal(model->clip_count, 1);
    assert_floats((affine[]){sample_world(model, "mover", 0, 1.5f)}, -2, 0, 0, 1, 0, -2, 0, 0.5f);
    model = zoo("/<animation_clip/d; s|mover/turn.ANGLE|mover/place.Y|");
    assert_true(model->clip_count == 2 && !strcmp(model->clips[1].name, "spin"));
}

TEST(each_instance_of_a_skin_takes_the_joints_under_its_skeleton) {
    const sinew_model *model = sample_load_edited(
        "flag.dae",
        "s|<node id=\"rig_Base\"|<node id=\"decoy\" sid=\"Pole\"/>&|; s|<v>0 0|<v>-1 0|\n"
        "s|<skin source=\"#square\">|&<bind_shape_matrix>1 0 0 100 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix>|");
    assert_true(test_warned("\"Unweighted\""));
    assert_floats(sample_posed(model, 1).positions, 1, 0, 0, 2, 0, 0, 2, 0.5f, 0.5f);
    model = sample_load_edited("flag.dae", "s|<node id=\"flag\" name=\"Flag\">|&<instance_controller url=\"#skin\"/>|");
    assert_true(model->mesh_count == 2 && model->skin_count == 1);
    sample_load_edited("flag.dae", "s/>Base Pole</>Base Other</");
    assert_true(test_warned("\"Other\" is not in the scene"));
}

TEST(damage_is_an_error_with_its_line) {
    static const struct {
        const char *name, *script, *message;
    } cases[] = {{"flag.dae", "s/<p>0 1/<p>0 9/", "line 20: <p>: corner 1: index 9 is out of range"},
                 {"flag.dae", "s/<p>0 1/<p>0 x/", "value 2 is not an index"},
                 {"flag.dae", "s/<vcount>4/<vcount>5/", "more corners than are left"},
                 {"flag.dae", "s/meter=\"0.01\"/meter=\"0\"/", "line 4: <unit>"},
                 {"flag.dae", "s/count=\"12\"/count=\"15\"/", "promises 15 values"},
                 {"flag.dae", "s/>0 0 0 100/>0 nan 0 100/", "vertex 0 is not finite"},
                 {"flag.dae", "s/count=\"4\" stride=\"3\"/count=\"4\"/", "a stride of 1"},
                 {"flag.dae", "s/source=\"#points\"/source=\"#joints\"/", "names, not numbers"},
                 {"flag.dae", "s/source=\"#points\"/source=\"#nowhere\"/", "no <source> \"#nowhere\""},
                 {"flag.dae", "s/semantic=\"VERTEX\"/semantic=\"OTHER\"/", "no input VERTEX"},
                 {"flag.dae", "s/count=\"2\" stride=\"16\"/count=\"1\" stride=\"16\"/", "1 matrices for 2 joints"},
                 {"flag.dae", "s/<v>0 0/<v>2 0/", "out of range"},
                 {"flag.dae", "s/<vcount>1 1 1 1/<vcount>1 1 1 2/", "more weights than are left"},
                 {"flag.dae", "s/<vcount>1 1 1 1/<vcount>1 1 1/", "weighs 3 vertices"},
                 {"flag.dae", "s/count=\"1\">1</count=\"1\">inf</", "a weight is not finite"},
                 {"flag.dae", "s/count=\"2\">0 1</count=\"2\">1 0</", "key 2"},
                 {"flag.dae", "s/\"transform\">1 0/\"transform\">/", "needs 16 numbers"},
                 {"flag.dae", "s/\"transform\">1 0/\"transform\">1 nan/", "its transform is not finite"},
                 {"flag.dae", "s/COLLADA/robots/g", "no COLLADA"},
                 {"flag.dae", "s/<node/<other/g; s/node>/other>/g", "its scene is empty"},
                 {"zoo.dae", "s/<p>0 3 0 0 0 1/<p>1 3 0 0 0 1/", "1 normals, UVs or colours"},
                 {"zoo.dae", "s/<p>0 3 0 0 0 1/<p>0 3 0 0 0/", "no whole corners"},
                 {"zoo.dae", "s/material=\"a\" count=\"1\"/count=\"2\"/", "promises 2 faces"},
                 {"zoo.dae", "s/>bent</>faces</", "has 4 vertices, and its mesh 3"},
                 {"zoo.dae", "s/>bent</>lost</", "no <geometry> \"lost\""},
                 {"zoo.dae", "s/count=\"2\">0 360/>0/", "2 times and 1 values"}};
    for (int i = 0; i < SN_COUNT(cases); i++)
        assert_fails(sample_try_edited(cases[i].name, cases[i].script), SINEW_ERROR_INPUT, cases[i].message);
    assert_fails(sample_try_text("blank.dae", " \n"), SINEW_ERROR_INPUT, "line 2: bad XML");
    assert_fails(sample_try_edited("zoo.dae", "s|<node id=\"the part\">|&<instance_node url=\"#the part\"/>|"),
                 SINEW_ERROR_LIMIT, "cycle");
}

TEST(xml_as_exporters_leave_it) {
    const sinew_model *model = sample_load_edited(
        "flag.dae",
        "s/name=\"Flag\"/name = \"<A\\&B;\\&amp;\\&#67;\x01>\" name='again' sid='it\"s'/; s/Z_UP/<![CDATA[&]]>/");
    assert_string_equal(model->nodes[2].name, "<A&B;&C >");
    sample_check_flag(model);
    model = sample_load_edited("flag.dae",
                               "s/^<COLLADA/<!DOCTYPE COLLADA [<!ENTITY up \"Z_UP\"><!ATTLIST node a CDATA \"b\">]>&/; "
                               "s/>Z_UP</>\\&up;</");
    sample_check_flag(model);
}

TEST(takes_may_nest_and_references_may_lead_nowhere) {
    const sinew_model *model = zoo("/<animation_clip/d; s|mover/turn.ANGLE|mover/place.Y|\n"
                                   "s|<library_animations>|&<animation>|; s|</library_animations>|</animation>&|");
    assert_true(model->clip_count == 2 && !strcmp(model->clips[1].name, "spin"));
    assert_int_equal(zoo("/<animation_clip/d; s|left/transform(3)(2)|mover/visibility|")->clip_count, 1);
    assert_int_equal(zoo("s/url=\"#spin/url=\"other.dae#spin/")->clip_count, 1);
    assert_near(mover_y("s/source=\"#kinds/source=\"#lost/", 0.2f), 0.2, 1e-5);
    assert_near(sn_clip_duration(zoo("s/start=\"1\" end=\"2\"/start=\"1.5\"/")->clips), 0.5, 1e-6);
    assert_fails(sample_try_edited("zoo.dae", "s|</*targets>||g"), SINEW_ERROR_INPUT, "no <targets>");
    /* The decoy's sid is the id of the true joint. */
    model = sample_load_edited("flag.dae", "s/Name_array/IDREF_array/g; s/>Base Pole</>rig_Base rig_Pole</\n"
                                           "s|<node id=\"flag\"|<node sid=\"rig_Pole\"/>&|");
    assert_floats(sample_posed(model, 1).positions + 2, 1, 0.5f, 0.5f);
}

TEST(the_validator_accepts_what_was_read) { sample_validate_all(); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(collada_is_skinned_and_a_robots_part_keeps_its_axes),
        cmocka_unit_test(every_kind_of_face_is_read_with_the_vertices_in_order),
        cmocka_unit_test(a_morph_is_found_by_its_controller_or_by_its_source),
        cmocka_unit_test(curves_are_followed_on_every_frame),
        cmocka_unit_test(animations_play_together_until_one_drives_a_thing_again),
        cmocka_unit_test(each_instance_of_a_skin_takes_the_joints_under_its_skeleton),
        cmocka_unit_test(damage_is_an_error_with_its_line),
        cmocka_unit_test(xml_as_exporters_leave_it),
        cmocka_unit_test(takes_may_nest_and_references_may_lead_nowhere),
        cmocka_unit_test(the_validator_accepts_what_was_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
