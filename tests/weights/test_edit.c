#include <string.h>

#include "model/model.h"
#include "support/figures.h"

static const vec3 left_elbow = {0.425f, 1.22f, -0.03f};

static sinew_model *person(void) { return test_figure(SINEW_FIGURE_HUMAN, 0.35f, true); }
static sn_primitive *surface_of(const sinew_model *model) { return model->meshes[0].primitives; }

static int vertex_near(const sinew_model *model, vec3 point) {
    const sn_primitive *p = surface_of(model);
    int nearest = 0;
    for (int v = 0; v < p->vertex_count; v++)
        nearest = v3_distance2(p->positions[v], point) < v3_distance2(p->positions[nearest], point) ? v : nearest;
    return nearest;
}

static float weight_of(const sinew_model *model, int vertex, const char *joint) {
    const sn_primitive *p = surface_of(model);
    float weight = 0;
    for (int k = vertex * p->influence_count; k < (vertex + 1) * p->influence_count; k++)
        weight += strcmp(model->nodes[model->skins[0].joints[p->joints[k]]].name, joint) == 0 ? p->weights[k] : 0;
    return weight;
}

static void set_rigid(sinew_model *model, int vertex, const char *joint, float weight) {
    sn_primitive *p = surface_of(model);
    memset(p->weights + vertex * p->influence_count, 0, sizeof(float) * p->influence_count);
    p->joints[vertex * p->influence_count] = (uint16_t)sinew_model_find_node(model, joint);
    p->weights[vertex * p->influence_count] = weight;
}

static sinew_weight_edit edit_of(const sinew_model *model, sinew_weight_operation operation, const char *joint,
                                 float amount) {
    sinew_weight_edit edit = SINEW_WEIGHT_EDIT_INIT;
    edit.operation = operation, edit.joint = sinew_model_find_node(model, joint), edit.amount = amount;
    return edit;
}

static void apply(sinew_model *model, sinew_weight_edit edit, const char *locked) {
    sinew_weight_editor *editor;
    assert_ok(sinew_weight_editor_create(model, &editor, test_report()));
    sinew_weight_editor_lock(editor, sinew_model_find_node(model, locked), true);
    assert_ok(sinew_weight_editor_apply(editor, &edit, test_report()));
    assert_ok(sinew_weight_editor_store(editor, model, test_report()));
    sinew_weight_editor_destroy(editor);
    const sn_primitive *p = surface_of(model);
    assert_int_equal(p->influence_count, 4);
    for (const float *w = p->weights; w < p->weights + 4 * p->vertex_count; w += 4)
        assert_near(w[0] + w[1] + w[2] + w[3], 1, 1e-5);
}

static sinew_weight_check checked(const sinew_model *model) {
    sinew_weight_check check = SINEW_WEIGHT_CHECK_INIT;
    assert_ok(sinew_check_weights(model, &check, test_report()));
    return check;
}

TEST(symmetry_is_found_whichever_way_the_model_faces_and_without_names) {
    sinew_model *model = person();
    int left = sinew_model_find_node(model, "LeftRingDistal"), right = sinew_model_find_node(model, "RightRingDistal");
    int head = sinew_model_find_node(model, "Head"), partners[64];
    quat turn = quat_from_rotvec(v3(0.4f, 2.5f, 0.3f));
    model->nodes[0].local.rotation = turn;
    sinew_plane plane;
    for (int named = 1; named >= 0; named--) {
        assert_ok(sinew_model_symmetry(model, &plane, partners, test_report()));
        require(partners[left] == right && partners[right] == left && partners[head] == head);
        assert_near(v3_dot(plane.normal, quat_rotate(turn, v3(1, 0, 0))), named ? 1 : -1, 1e-4);
        for (int i = 0; i < model->node_count; i++)
            model->nodes[i].name = NULL;
    }
    sinew_model_destroy(model);
}

TEST(a_mirrored_dab_paints_both_sides_and_nothing_else) {
    sinew_model *model = person();
    int here = vertex_near(model, v3(0.3f, 1.37f, 0)), foot = vertex_near(model, v3(0.1f, 0, 0));
    sinew_weight_edit edit = edit_of(model, SINEW_WEIGHTS_ADD, "LeftHand", 0.3f);
    edit.center = surface_of(model)->positions[here], edit.radius = 0.08f, edit.mirrored = true;
    int there = vertex_near(model, v3_mul(edit.center, v3(-1, 1, 1)));
    apply(model, edit, NULL);
    assert_near(weight_of(model, here, "LeftHand"), 0.3, 1e-4);
    assert_near(weight_of(model, there, "RightHand"), 0.3, 1e-3);
    assert_near(weight_of(model, there, "LeftHand") + weight_of(model, foot, "LeftHand"), 0, 0);
    sinew_model_destroy(model);
}

TEST(a_lock_holds_and_a_lone_joint_has_recipients) {
    sinew_model *model = person();
    int elbow = vertex_near(model, left_elbow), shin = vertex_near(model, v3(0.125f, 0.28f, 0.05f));
    float upper = weight_of(model, elbow, "LeftUpperArm");
    require(upper > 0.05f && upper < 0.95f && weight_of(model, shin, "LeftLowerLeg") == 1);
    apply(model, edit_of(model, SINEW_WEIGHTS_SUBTRACT, "LeftLowerLeg", 0.25f), NULL);
    assert_near(weight_of(model, shin, "LeftUpperLeg"), 0.25, 1e-5);
    apply(model, edit_of(model, SINEW_WEIGHTS_ADD, "Head", 1), "LeftUpperArm");
    assert_near(weight_of(model, elbow, "LeftUpperArm"), upper, 1e-6);
    assert_near(weight_of(model, elbow, "Head"), 1 - upper, 1e-5);
    sinew_model_destroy(model);
}

TEST(limiting_roughens_and_blurring_smooths) {
    sinew_model *model = person();
    sinew_weight_edit limit = edit_of(model, SINEW_WEIGHTS_LIMIT, NULL, 1);
    limit.max_influences = 1;
    apply(model, limit, NULL);
    sinew_weight_check rigid = checked(model);
    assert_int_equal(rigid.most_influences, 1);
    for (int pass = 0; pass < 3; pass++)
        apply(model, edit_of(model, SINEW_WEIGHTS_BLUR, NULL, 1), NULL);
    int elbow = vertex_near(model, left_elbow);
    assert_near(weight_of(model, elbow, "LeftUpperArm"), 0.5, 0.35);
    apply(model, edit_of(model, SINEW_WEIGHTS_PRUNE, NULL, 0.2f), NULL);
    for (int k = 0; k < 4 * surface_of(model)->vertex_count; k++)
        require(surface_of(model)->weights[k] == 0 || surface_of(model)->weights[k] >= 0.2f);
    sinew_model_destroy(model);
}

TEST(the_check_finds_each_fault_and_the_edits_mend_them) {
    sinew_model *model = person();
    sinew_weight_check check = checked(model);
    assert_int_equal(check.unweighted_count + check.torn_count + check.distant_count, 0);
    int fused_edges = check.stretched_count; /* So coarse a grid joins the thighs. */
    assert_in_range(fused_edges, 0, 4);

    int thigh = vertex_near(model, v3(-0.18f, 0.8f, 0)), bare = vertex_near(model, v3(0.125f, 0.28f, 0.05f));
    set_rigid(model, thigh, "RightHand", 1);
    set_rigid(model, bare, "Root", 0);
    check = checked(model);
    require(check.unweighted_count == 1 && check.distant_count == 1 && check.stretched_count > fused_edges + 2);
    assert_int_equal(check.distant_joint, sinew_model_find_node(model, "RightHand"));
    apply(model, edit_of(model, SINEW_WEIGHTS_NORMALIZE, NULL, 1), NULL);
    assert_near(weight_of(model, bare, "LeftLowerLeg"), 1, 1e-5);
    apply(model, edit_of(model, SINEW_WEIGHTS_MIRROR, NULL, 1), NULL);
    require(weight_of(model, thigh, "RightUpperLeg") > 0.9f);

    surface_of(model)->positions[bare] = surface_of(model)->positions[thigh];
    assert_int_equal(checked(model).torn_count, 1);
    apply(model, edit_of(model, SINEW_WEIGHTS_NORMALIZE, NULL, 1), NULL);
    assert_int_equal(checked(model).torn_count, 0);
    sinew_model_destroy(model);
}

TEST(the_brush_meets_the_posed_surface_and_loading_undoes) {
    sinew_model *model = test_figure(SINEW_FIGURE_TUBE, 0.5f, true);
    sinew_weight_editor *editor;
    affine worlds[5];
    assert_ok(sinew_weight_editor_create(model, &editor, test_report()));
    assert_ok(sinew_model_bind_pose(model, worlds, test_report()));
    worlds[2].m[0][3] += 1;
    sinew_weight_editor_set_pose(editor, worlds);
    sinew_weight_edit edit = edit_of(model, SINEW_WEIGHTS_ADD, "Link1", 1);
    assert_false(sinew_weight_editor_pick(editor, v3(0, 1.1f, 2), v3(0, 0, -1), &edit.center));
    assert_true(sinew_weight_editor_pick(editor, v3(1, 1.1f, 2), v3(0, 0, -1), &edit.center));
    assert_near(edit.center.z, 0.07, 0.01);
    edit.radius = 0.1f;
    assert_ok(sinew_weight_editor_apply(editor, &edit, test_report()));

    sinew_model_primitive live = SINEW_MODEL_PRIMITIVE_INIT;
    require(sinew_weight_editor_get(editor, 0, 0, &live));
    const uint16_t *heaviest =
        (const uint16_t *)live.joints.data + live.influence_count * vertex_near(model, v3(0, 1.1f, 0.1f));
    assert_int_equal(*heaviest, 0);
    assert_ok(sinew_weight_editor_load(editor, model, test_report()));
    assert_int_equal(*heaviest, 2);
    sinew_weight_editor_destroy(editor);
    sinew_model_destroy(model);
}

TEST(clothes_take_the_weights_under_them_from_a_posed_body) {
    sinew_model *body = person(), *suit = test_figure(SINEW_FIGURE_HUMAN, 0.45f, false);
    sn_primitive *cloth = surface_of(suit);
    for (int v = 0; v < cloth->vertex_count; v++)
        cloth->positions[v] = v3_scale(v3_madd(cloth->positions[v], cloth->normals[v], 0.012f), 100);
    suit->nodes[0].local.scale = v3(0.01f, 0.01f, 0.01f);
    body->nodes[sinew_model_find_node(body, "LeftUpperArm")].local.rotation = quat_axis_angle(v3(0, 0, 1), 1);
    for (int has_skin = 0; has_skin < 2; has_skin++) {
        assert_ok(sinew_transfer_weights(suit, body, NULL, test_report()));
        require(suit->skin_count == 1 && checked(suit).unweighted_count == 0);
        require(weight_of(suit, vertex_near(suit, v3(0.5f, 1.2f, 0)), "LeftLowerArm") > 0.95f);
        require(weight_of(suit, vertex_near(suit, v3(-0.125f, 0.28f, 0.05f)), "RightLowerLeg") > 0.95f);
    }
    sinew_model *tube = test_figure(SINEW_FIGURE_TUBE, 0.25f, true);
    assert_fails(sinew_transfer_weights(tube, body, NULL, test_report()), SINEW_ERROR_INPUT, "none of its joints");
    sinew_model_destroy(tube);
    sinew_model_destroy(body);
    sinew_model_destroy(suit);
}

TEST(a_backup_undoes_and_redoes_exactly) {
    sinew_model *model = person(), *tube = test_figure(SINEW_FIGURE_TUBE, 0.25f, true);
    int vertex = vertex_near(model, left_elbow);
    float before = weight_of(model, vertex, "LeftLowerArm");
    sinew_weight_backup *backup;
    assert_ok(sinew_weight_backup_create(model, &backup, test_report()));
    apply(model, edit_of(model, SINEW_WEIGHTS_ADD, "Head", 1), "");
    assert_ok(sinew_weight_backup_swap(backup, model, test_report()));
    require(before > 0 && weight_of(model, vertex, "LeftLowerArm") == before);
    assert_ok(sinew_weight_backup_swap(backup, model, test_report()));
    assert_fails(sinew_weight_backup_swap(backup, tube, test_report()), SINEW_ERROR_ARGUMENT, "other meshes");
    sinew_weight_backup_destroy(backup);
    assert_near(weight_of(model, vertex, "Head"), 1, 0);
    sinew_model_destroy(model);
    sinew_model_destroy(tube);
}

static sinew_status use_every_tool(const sinew_allocator *allocator, void *source) {
    sinew_model *model;
    sinew_weight_editor *editor = NULL;
    sinew_weight_backup *backup = NULL;
    sinew_weight_check check = SINEW_WEIGHT_CHECK_INIT;
    sinew_figure_options options = {sizeof options, SINEW_FIGURE_TUBE, 0.25f, false, allocator};
    SN_TRY(sinew_figure_create(&options, &model, test_report()));
    model->nodes[0].local.scale = v3(2, 1, 1);
    sinew_status status = sinew_transfer_weights(model, source, NULL, test_report());
    assert_int_equal(model->skin_count, status == SINEW_OK);
    status = status ? status : sinew_weight_editor_create(model, &editor, test_report());
    status = status ? status : sinew_weight_editor_store(editor, model, test_report());
    status = status ? status : sinew_check_weights(model, &check, test_report());
    status = status ? status : sinew_weight_backup_create(model, &backup, test_report());
    sinew_weight_backup_destroy(backup);
    sinew_weight_editor_destroy(editor);
    sinew_model_destroy(model);
    return status;
}

TEST(each_allocation_may_fail) {
    sinew_model *source = test_figure(SINEW_FIGURE_TUBE, 0.25f, true);
    test_fail_each_allocation(use_every_tool, source);
    sinew_model_destroy(source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symmetry_is_found_whichever_way_the_model_faces_and_without_names),
        cmocka_unit_test(a_mirrored_dab_paints_both_sides_and_nothing_else),
        cmocka_unit_test(a_lock_holds_and_a_lone_joint_has_recipients),
        cmocka_unit_test(limiting_roughens_and_blurring_smooths),
        cmocka_unit_test(the_check_finds_each_fault_and_the_edits_mend_them),
        cmocka_unit_test(the_brush_meets_the_posed_surface_and_loading_undoes),
        cmocka_unit_test(clothes_take_the_weights_under_them_from_a_posed_body),
        cmocka_unit_test(a_backup_undoes_and_redoes_exactly),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
