/* What a person wears and carries: hard things, extra bones, attached items, and the check of them. */
#include <string.h>

#include "geometry/rays.h"
#include "model/json.h"
#include "people.h"
#include "pipeline/rig_finish.h"

static const person clean = {.wrist_x = 0.5f, .ankle_x = 0.13f};

static void require_carried(const sinew_model *model, int primitive, const char *joint) {
    for (int v = 0; v < primitive_of(model, primitive)->vertex_count; v++)
        assert_near(weight_on(model, primitive, v, joint_named(model, joint)), 1, 1e-5);
}

static void give(sinew_model *model, int primitive, int vertex, const char *first, const char *second) {
    sn_primitive *p = primitive_of(model, primitive);
    for (int j = 0; j < model->skins[0].joint_count; j++)
        for (int k = 0; k < 2; k++)
            if (model->skins[0].joints[j] == joint_named(model, k ? second : first))
                p->joints[4 * vertex + k] = (uint16_t)j;
    memcpy(p->weights + 4 * (size_t)vertex, (const float[]){0.5f, 0.5f, 0, 0}, 4 * sizeof(float));
}

TEST(a_face_and_props_are_rigid_and_check_tells_where_they_are_not) {
    sinew_model *model = person_mesh(clean);
    int shaft = add_box(model, v3(-0.54f, 0.5f, 0.02f), v3(0.015f, 0.42f, 0.015f));
    int blade = add_box(model, v3(-0.38f, 0.12f, 0.02f), v3(0.17f, 0.06f, 0.005f));
    int scabbard = add_box(model, v3(0.05f, 1.05f, -0.165f), v3(0.02f, 0.4f, 0.015f));
    assert_ok(person_rig(model, clean, 0, NULL));
    require_carried(model, shaft, "RightHand");
    require_carried(model, blade, "RightHand");
    for (int v = 0; v < 8; v++)
        assert_at_most(weights_apart(primitive_of(model, scabbard), v, primitive_of(model, scabbard), 0), 1e-6);
    assert_near(primitive_of(model, scabbard)->weights[0], 1, 1e-6);
    const sn_primitive *body = primitive_of(model, 0);
    int head = joint_named(model, "Head");
    assert_near(weight_on(model, 0, nearest_vertex(body, v3(0, 1.53f, 0.11f)), head), 1, 0.01); /* The chin. */
    assert_at_most(checked(model).bending_face, 0.01);
    assert_int_equal(checked(model).split_prop_count, 0);

    for (int v = 0; v < body->vertex_count; v++)
        if (body->positions[v].y > 1.52f && body->positions[v].y < 1.63f && body->positions[v].z > 0.05f)
            give(model, 0, v, "Head", "Neck");
    for (int v = 0; v < 8; v++)
        give(model, shaft, v, "RightHand", "RightToes");
    sinew_weight_check check = checked(model);
    require(check.bending_face > SINEW_MOST_BENDING_FACE && test_warned("of the head bends"));
    require(check.split_prop_count == 1 && test_warned("1 piece is carried"));
    sinew_model_destroy(model);
}

static int add_ball(sinew_model *model, vec3 centre, float radius) {
    assert_ok(add_sleeve(model, 0, v3(0, -1, 0), 1, 2, 9));
    int index = model->meshes[0].primitive_count - 1;
    sn_primitive *p = primitive_of(model, index);
    for (vec3 *point = p->positions; point < p->positions + p->vertex_count; point++) {
        float latitude = point->y * SN_PIF / 2;
        *point = v3_madd(centre, v3(point->x * cosf(latitude), sinf(latitude), point->z * cosf(latitude)), radius);
    }
    return index;
}

/* A strip of a tube's rings, pressed flat behind the body. */
static int add_sheet(sinew_model *model, vec3 bottom, float half_width, float height) {
    assert_ok(add_sleeve(model, 0, bottom, half_width, height, 12));
    int index = model->meshes[0].primitive_count - 1;
    sn_primitive *p = primitive_of(model, index);
    for (vec3 *point = p->positions; point < p->positions + p->vertex_count; point++)
        point->z = bottom.z + 0.02f * (point->z - bottom.z);
    return index;
}

static float weight_on_word(const sinew_model *model, int primitive, vec3 point, const char *word) {
    float sum = 0;
    for (int node = 0; node < model->node_count; node++)
        if (strstr(model->nodes[node].name, word))
            sum += weight_on(model, primitive, nearest_vertex(primitive_of(model, primitive), point), node);
    return sum;
}

TEST(extra_bones_carry_what_swings_and_the_eyes) {
    person build = clean;
    build.ears = true;
    sinew_model *model = person_mesh(build);
    int eye = add_ball(model, v3(0.04f, 1.66f, 0.09f), 0.015f);
    add_ball(model, v3(-0.04f, 1.66f, 0.09f), 0.015f);
    int hair = add_sheet(model, v3(0, 1.35f, -0.095f), 0.03f, 0.35f);
    int cape = add_sheet(model, v3(0, 0.7f, -0.17f), 0.22f, 0.75f);
    assert_ok(person_rig(model, build, SINEW_RIG_EXTRA_BONES, NULL));
    require_carried(model, eye, "LeftEye");
    assert_at_most(v3_distance(joint_place(model, joint_named(model, "LeftEye")), v3(0.04f, 1.66f, 0.09f)), 0.002);
    assert_near(weight_on_word(model, 0, v3(-0.13f, 1.97f, 0), "RightEar"), 1, 0.01);
    assert_near(weight_on_word(model, hair, v3(0, 1.35f, -0.1f), "Hair"), 1, 0.1);
    assert_near(weight_on_word(model, cape, v3(0.1f, 0.7f, -0.17f), "Cape"), 1, 0.01);
    assert_near(weight_on_word(model, 0, v3(0, 1.53f, 0.11f), "Head"), 1, 0.01);
    assert_int_equal(sinew_model_find_node(model, "LeftSkirtFront1"), -1);
    sinew_springs *springs;
    assert_ok(sinew_model_add_springs(model, NULL, test_report()));
    assert_ok(sinew_springs_from_model(model, &springs, test_report()));
    require(springs);
    sinew_springs_destroy(springs);
    sinew_model_destroy(model);
}

static sinew_model *dressed_person(person build) {
    sinew_model *model = person_mesh(build);
    add_ball(model, v3(0.04f, 1.66f, 0.09f), 0.015f);
    add_ball(model, v3(-0.04f, 1.66f, 0.09f), 0.015f);
    add_sheet(model, v3(0, 0.7f, -0.17f), 0.22f, 0.75f);
    return model;
}

TEST(a_skeleton_keeps_the_extra_bones_that_it_has) {
    person build = clean;
    build.ears = true;
    sinew_model *first = dressed_person(build);
    sinew_model *second = dressed_person(build);
    assert_ok(person_rig(first, build, SINEW_RIG_EXTRA_BONES, NULL));
    sinew_armature *armature;
    assert_ok(sinew_armature_from_model(first, &armature, test_report()));
    sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
    options.keep_placement = true;
    options.finish = SINEW_RIG_EXTRA_BONES;
    sn_pool pool = sn_model_scratch(second);
    sinew_report_clear(test_report());
    assert_ok(sn_rig_finish(armature, second, &options, &pool, test_report()));
    assert_false(test_warned("is renamed"));
    require(sinew_model_find_node(second, "LeftEye") >= 0 && sinew_model_find_node(second, "RightEar1") >= 0);
    assert_int_equal(second->node_count, first->node_count);
    sn_pool_release(&pool);
    sinew_armature_destroy(armature);
    sinew_model_destroy(first);
    sinew_model_destroy(second);
}

TEST(a_pin_may_name_a_new_joint_by_its_role) {
    sinew_model *model = person_mesh(clean);
    sinew_bind_pin pin = SINEW_BIND_PIN_INIT;
    pin.mesh = 0;
    pin.primitive = add_box(model, v3(0, 1, 0.3f), v3(0.02f, 0.02f, 0.02f));
    pin.joint_name = "righthand"; /* No node has this name. */
    sinew_bind_options bind = SINEW_BIND_OPTIONS_INIT;
    bind.pins = &pin;
    bind.pin_count = 1;
    assert_ok(person_rig(model, clean, 0, &bind));
    require_carried(model, pin.primitive, "RightHand");
    sinew_model_destroy(model);
}

/* How many of the legs' edges pass through the skirt, over twelve moments of the last clip. */
static int count_piercings(const sinew_model *model, int skirt) {
    const sn_primitive *body = primitive_of(model, 0);
    sn_pool pool = sn_pool_make(NULL);
    sn_frame frame;
    sn_surface surface;
    int count = 0;
    require(sn_frame_make(model, &pool, &frame));
    for (int moment = 0; moment < 12; moment++) {
        int clip = model->clip_count - 1;
        sn_frame_sample(model, clip, sn_clip_duration(&model->clips[clip]) * (float)moment / 12, &frame);
        assert_ok(sn_surface_gather(model, &frame, SN_SURFACE_SKINNED, &pool, &surface, test_report()));
        const sn_part *part = &surface.parts[skirt];
        sn_trimesh cloth = {surface.vertex_count, part->triangle_count, surface.positions,
                            surface.triangles + part->first_triangle};
        sn_rays rays;
        assert_ok(sn_rays_make(&cloth, NULL, &rays, test_report()));
        for (int i = 0; i < body->index_count; i++) {
            uint32_t from = body->indices[i], to = body->indices[i - i % 3 + (i + 1) % 3];
            if (body->positions[from].y < 0.9f && fabsf(body->positions[from].x) < 0.25f)
                count += sn_rays_blocked(&rays, surface.positions[from],
                                         v3_sub(surface.positions[to], surface.positions[from]), 0, 1, NULL, NULL);
        }
        sn_rays_release(&rays);
    }
    sn_pool_release(&pool);
    return count;
}

TEST(legs_stay_inside_a_skirt_in_the_walk) {
    sinew_model *model = person_mesh(clean);
    assert_ok(add_sleeve(model, 0, v3(0, 0.3f, 0), 1, 0.72f, 16));
    sn_primitive *skirt = primitive_of(model, 1);
    for (vec3 *point = skirt->positions; point < skirt->positions + skirt->vertex_count; point++) {
        float radius = lerpf(0.27f, 0.18f, (point->y - 0.3f) / 0.72f);
        *point = v3(point->x * radius, point->y, point->z * radius * 0.9f);
    }
    assert_ok(person_rig(model, clean, SINEW_RIG_EXTRA_BONES, NULL));
    assert_near(weight_on_word(model, 1, v3(0.3f, 0.3f, 0), "LeftSkirtSide"), 1, 0.01);
    assert_near(weight_on_word(model, 0, v3(0.13f, 0.6f, 0.1f), "Skirt"), 0, 0);
    assert_ok(sinew_add_motion(model, "walk", NULL, test_report()));
    assert_int_equal(count_piercings(model, 1), 0);
    sinew_model_destroy(model);
}

/* A box with a texture of its own. */
static sinew_model *make_item(vec3 centre, vec3 half, const char *name) {
    sinew_model *item;
    assert_ok(sinew_model_create(NULL, &item, test_report()));
    assert_ok(sinew_model_add_mesh(item, &(sinew_model_mesh)SINEW_MODEL_MESH_INIT, test_report()));
    primitive_of(item, add_box(item, centre, half))->material = 0;
    sn_node *node = sn_model_new_node(item, name, -1);
    require(node && sn_model_new_image(item, name));
    node->mesh = 0;
    node->carried = carried_from(json_pack("{si}", "camera", 0));
    json_object_update_new(carried_json(item->carried),
                           json_pack("{s:[{s:s,s:{s:i}}],s:[{s:i,s:i}],s:[{}]}", "materials", "name", name,
                                     "normalTexture", "index", 0, "textures", "source", 0, "sampler", 0, "samplers"));
    return item;
}

/* The middle of the last node's mesh, at time 1 of the last clip or in the default pose. */
static vec3 item_centre(const sinew_model *model) {
    sn_pool pool = sn_pool_make(NULL);
    sn_frame frame;
    sn_surface surface;
    require(sn_frame_make(model, &pool, &frame));
    sn_frame_sample(model, model->clip_count - 1, 1, &frame);
    assert_ok(sn_surface_gather(model, &frame, SN_SURFACE_SCENE, &pool, &surface, test_report()));
    vec3 centre =
        v3_lerp(surface.positions[surface.vertex_count - 8], surface.positions[surface.vertex_count - 1], 0.5f);
    sn_pool_release(&pool);
    return centre;
}

static vec3 attach(sinew_model *model, vec3 centre, vec3 half, const char *name, const char *joint) {
    sinew_attach_options options = SINEW_ATTACH_OPTIONS_INIT;
    sinew_model *item = make_item(centre, half, name);
    options.joint = joint;
    assert_ok(sinew_model_attach(model, item, &options, test_report()));
    require(test_warned("cameras and lights are left out"));
    options.joint = "Tentacle";
    assert_fails(sinew_model_attach(model, item, &options, test_report()), SINEW_ERROR_INPUT, "Tentacle");
    sinew_model_destroy(item);
    return item_centre(model);
}

TEST(items_go_to_their_joints_and_clothes_take_the_weights) {
    sinew_model *model = person_mesh(clean);
    assert_ok(person_rig(model, clean, 0, NULL));
    vec3 sword = attach(model, v3(0, 0.3f, 0), v3(0.02f, 0.4f, 0.02f), "Sword", "RightHand");
    assert_at_most(v3_distance(sword, v3(-0.54f, 0.8f, 0.3f)), 0.05);
    assert_int_equal(model->nodes[model->node_count - 1].parent, joint_named(model, "RightHand"));
    assert_at_most(v3_distance(attach(model, v3(1, 0, 0), v3(0.12f, 0.06f, 0.12f), "Hat", "Head"), v3(0, 1.75f, 0.01f)),
                   0.03);
    assert_at_most(
        v3_distance(attach(model, v3(0, 1.65f, 0.1f), v3(0.08f, 0.02f, 0.02f), "Visor", "Head"), v3(0, 1.65f, 0.1f)),
        1e-5);

    vec3 shin = v3(0.12f, 0.3f, 0), knee = joint_place(model, joint_named(model, "LeftLowerLeg"));
    assert_at_most(v3_distance(attach(model, shin, v3(0.05f, 0.05f, 0.05f), "Gaiter", NULL), shin), 1e-5);
    assert_int_equal(model->skin_count, 1);
    add_turn(model, joint_named(model, "LeftLowerLeg"), quat_axis_angle(v3(1, 0, 0), 1.5f));
    require(v3_distance(item_centre(model), shin) > 0.2f);
    assert_near(v3_distance(item_centre(model), knee), v3_distance(shin, knee), 0.01);

    const json_t *material = json_array_get(carried_member(model->carried, "materials"),
                                            (size_t)model->meshes[model->mesh_count - 1].primitives[0].material);
    json_int_t index = json_integer_value(json_object_get(json_object_get(material, "normalTexture"), "index"));
    const json_t *texture = json_array_get(carried_member(model->carried, "textures"), (size_t)index);
    assert_string_equal(model->images[json_integer_value(json_object_get(texture, "source"))].name, "Gaiter");
    assert_int_equal(json_integer_value(json_object_get(texture, "sampler")), 3);
    sinew_model_destroy(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_face_and_props_are_rigid_and_check_tells_where_they_are_not),
                                       cmocka_unit_test(extra_bones_carry_what_swings_and_the_eyes),
                                       cmocka_unit_test(a_skeleton_keeps_the_extra_bones_that_it_has),
                                       cmocka_unit_test(a_pin_may_name_a_new_joint_by_its_role),
                                       cmocka_unit_test(legs_stay_inside_a_skirt_in_the_walk),
                                       cmocka_unit_test(items_go_to_their_joints_and_clothes_take_the_weights)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
