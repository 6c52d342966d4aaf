/* The named methods, each against its own rule. */
#include <stdio.h>
#include <string.h>

#include "model/helper.h"
#include "model/json.h"
#include "model/tetrahedra.h"
#include "scenes.h"

static float at(const sinew_model *model, float height, int node) {
    return weight_on(model, 0, limb_vertex(height), node);
}

/* How thick the limb stays, at its thinnest ring, when B twists by two radians. */
static float twisted_radius(sinew_model *model) {
    sn_pool pool = sn_pool_make(NULL);
    const vec3 *posed = posed_points(model, &pool);
    float least = INFINITY;
    for (int v = 0; v < LIMB_AROUND * LIMB_RINGS; v++)
        least = minf(least, hypotf(posed[v].x, posed[v].z));
    sn_pool_release(&pool);
    return least / 0.05f;
}

TEST(rigid_takes_one_bone_a_vertex_or_a_part) {
    sinew_model *model = limb_model(NULL);
    int plate = add_box(model, v3(0.1f, 0.6f, 0), v3(0.01f, 0.15f, 0.01f));
    primitive_of(model, plate)->positions[0].y = 0.55f;
    bind_by(model, SINEW_BIND_RIGID);
    assert_near(at(model, 0.475f, 0) * at(model, 0.525f, 1) * at(model, 1.4f, 2), 1, 0);
    assert_near(weight_on(model, plate, 1, 0), 1, 0);
    sinew_bind_options options = SINEW_BIND_OPTIONS_INIT;
    options.method = SINEW_BIND_RIGID, options.whole_parts = true;
    bind_soundly(model, &options);
    assert_near(weight_on(model, plate, 1, 1), 1, 0);
    sinew_model_destroy(model);
}

TEST(distance_weights_each_joint_by_the_way_to_the_other) {
    sinew_model *model = limb_model(NULL);
    bind_by(model, SINEW_BIND_DISTANCE);
    float to_b = hypotf(0.1f, 0.05f), to_c = hypotf(0.4f, 0.05f);
    assert_near(at(model, 0.6f, 1), to_c / (to_b + to_c), 1e-5);
    assert_near(at(model, 0.6f, 2), to_b / (to_b + to_c), 1e-5);
    assert_near(at(model, 1.2f, 2), 1, 0);
    sinew_model_destroy(model);
}

TEST(band_has_both_readings) {
    sinew_model *model = limb_model(NULL);
    bind_by(model, SINEW_BIND_BAND);
    const float ramp[][2] = {{0.375f, 0}, {0.45f, 0.25f}, {0.5f, 0.5f},  {0.55f, 0.75f},
                             {0.625f, 1}, {0.875f, 1},    {0.95f, 0.75f}};
    for (int i = 0; i < SN_COUNT(ramp); i++)
        assert_near(at(model, ramp[i][0], 1), ramp[i][1], 1e-5);
    sinew_bind_options options = SINEW_BIND_OPTIONS_INIT;
    options.method = SINEW_BIND_BAND, options.literal_band = true;
    bind_soundly(model, &options);
    assert_near(at(model, 0.55f, 1), 1 / 3.0, 1e-6);
    assert_near(at(model, 0.55f, 0), 2 / 3.0, 1e-6);
    assert_near(at(model, 0.95f, 2), 2 / 3.0, 1e-6);
    assert_near(at(model, 0.75f, 1) * at(model, 0.05f, 0), 1, 0);
    sinew_model_destroy(model);
}

TEST(bernstein_adds_and_drives_helpers) {
    sinew_model *model = limb_model(NULL);
    add_turn(model, 1, quat_axis_angle(v3(0, 1, 0), 2));
    bind_by(model, SINEW_BIND_BAND);
    assert_near(twisted_radius(model), cos(1), 1e-3);
    for (int again = 0; again < 2; again++) {
        bind_by(model, SINEW_BIND_BERNSTEIN);
        assert_int_equal(model->skins[0].joint_count, 7);
        assert_near(at(model, 0.5f, 0), 1 / 8.0, 1e-5);
        assert_near(at(model, 0.5f, joint_named(model, "B_blend33")), 3 / 8.0, 1e-5);
        assert_near(at(model, 0.55f, joint_named(model, "B_blend67")), 3 * 0.25 * 0.75 * 0.75, 1e-5);
        assert_near(twisted_radius(model), pow(cos(1 / 3.0), 3), 1e-3);
    }
    bind_by(model, SINEW_BIND_AUTO);
    assert_near(greatest_weight(model, joint_named(model, "B_blend33")), 0, 0);
    sinew_model_destroy(model);
}

TEST(heat_decays_as_the_equation_says) {
    sinew_model *model = limb_model(NULL);
    bind_by(model, SINEW_BIND_HEAT);
    /* On a cylinder of radius r, w'' = (w - p) / r^2, so w = exp(-x / r) / 2 beyond the joint. */
    assert_near(at(model, 0.5f, 0), 0.5, 1e-3);
    assert_near(at(model, 0.55f, 0), exp(-1) / 2, 0.015);
    assert_near(at(model, 0.6f, 0), exp(-2) / 2, 0.01);
    sinew_model_destroy(model);
}

/* Folds the limb into a hairpin, so that A and C lie side by side with a narrow gap between their skins. */
static sinew_model *hairpin(void) {
    sinew_model *model = limb_model(NULL);
    sn_primitive *p = primitive_of(model, 0);
    p->vertex_count = limb_vertex(0.5f) + LIMB_AROUND, p->index_count = 6 * limb_vertex(0.5f);
    assert_ok(add_sleeve(model, 0, v3(0.12f, 0, 0), 0.05f, 0.5f, 21));
    add_box(model, v3(0.06f, 0.52f, 0), v3(0.11f, 0.05f, 0.05f));
    model->nodes[2].local.translation = v3(0.12f, 0, 0), model->nodes[3].local.translation = v3(0, -0.5f, 0);
    model->skins[0].inverse_binds[2].m[0][3] = -0.12f, model->skins[0].inverse_binds[2].m[1][3] = -0.5f;
    return model;
}

TEST(geodesic_does_not_cross_a_gap) {
    sinew_model *model = hairpin();
    add_box(model, v3(90, 0, 0), v3(0.001f, 0.001f, 0.001f)); /* Nor may a far speck coarsen the voxels. */
    bind_by(model, SINEW_BIND_GEODESIC);
    int facing = limb_vertex(0.1f) + LIMB_AROUND / 4; /* 0.05 from A, and 0.07 from C through the air. */
    assert_at_most(weight_on(model, 0, facing, 2), 0.03);
    require(weight_on(model, 0, facing, 0) > 0.9f);
    require(at(model, 0.45f, 1) > 0.1f);
    sinew_model_destroy(model);
}

/* A square bar in place of the limb's mesh, 5 by 5 by 31 vertices. */
static sinew_model *solid_bar(void) {
    static const int paths[6][2] = {{1, 5}, {1, 25}, {5, 1}, {5, 25}, {25, 1}, {25, 5}};
    static char text[1 << 17];
    char *end = text + sprintf(text, "MeshVersionFormatted 2\nDimension 3\nVertices %d\n", 25 * 31);
    for (int v = 0; v < 25 * 31; v++) {
        int x = v % 5 - 2, z = v / 5 % 5 - 2, y = v / 25;
        end += sprintf(end, "%de-2 %de-2 %de-2 0\n", 4 * x, 5 * y, 4 * z);
    }
    end += sprintf(end, "Tetrahedra %d\n", 6 * 16 * 30);
    for (int v = 0; v < 25 * 30; v++)
        for (int k = 0; k < 6 && v % 5 < 4 && v / 5 % 5 < 4; k++)
            end +=
                sprintf(end, "%d %d %d %d 0\n", v + 1, v + 1 + paths[k][0], v + 1 + paths[k][0] + paths[k][1], v + 32);
    sinew_model *bar, *limb = limb_model(NULL);
    assert_ok(sinew_model_load(test_write_text("bar.mesh", text), NULL, &bar, test_report()));
    sn_primitive *from = primitive_of(bar, 0), *to = primitive_of(limb, 0);
    to->positions = SN_COPY(&limb->pool, from->positions, to->vertex_count = from->vertex_count);
    to->indices = SN_COPY(&limb->pool, from->indices, to->index_count = from->index_count);
    to->carried = carried_from(json_incref(carried_json(from->carried)));
    sinew_model_destroy(bar);
    return limb;
}

static int bar_vertex(float height, bool inner) { return 25 * (int)(height * 20 + 0.5f) + (inner ? 11 : 10); }

TEST(biharmonic_is_smooth_and_bounded) {
    sinew_model *model = solid_bar();
    sinew_bind_options options = SINEW_BIND_OPTIONS_INIT;
    options.method = SINEW_BIND_BIHARMONIC, options.point_handles = true;
    bind_soundly(model, &options);
    /* Between two points in a thin bar, the least squared second derivative is the cubic 3 t^2 - 2 t^3. */
    for (int step = 0; step <= 10; step++)
        assert_near(weight_on(model, 0, bar_vertex(0.5f + 0.05f * (float)step, true), 2),
                    smoothstepf(0, 10, (float)step), 0.06);
    bind_by(model, SINEW_BIND_BIHARMONIC);
    assert_near(weight_on(model, 0, bar_vertex(0.75f, true), 1), 1, 0.01);
    assert_near(weight_on(model, 0, bar_vertex(0.5f, true), 1), 0.5, 0.1);
    sinew_model_destroy(model);

    model = hairpin();
    bind_by(model, SINEW_BIND_BIHARMONIC);
    assert_near(weight_on(model, 0, limb_vertex(0.1f) + LIMB_AROUND / 4, 0), 1, 1e-3);
    sinew_model_destroy(model);
}

/* The sum of the squared changes in the lengths of the tetrahedra's edges, under a bend of B. */
static double strain(sinew_model *model) {
    sn_pool pool = sn_pool_make(NULL);
    uint32_t *corners;
    int count;
    assert_ok(sn_primitive_get_tetrahedra(primitive_of(model, 0), &pool, &corners, &count, test_report()));
    double sum = 0;
    for (int way = 0; way < 4; way++) {
        add_turn(model, 1, quat_axis_angle(v3_axis(way % 2 * 2), way < 2 ? 0.6f : -0.6f));
        const vec3 *posed = posed_points(model, &pool), *rest = primitive_of(model, 0)->positions;
        for (int i = 0; i < 4 * count; i++) {
            uint32_t a = corners[i], b = corners[i - i % 4 + (i + 1) % 4];
            sum += squaref(v3_distance(posed[a], posed[b]) - v3_distance(rest[a], rest[b]));
        }
    }
    sn_pool_release(&pool);
    return sum;
}

TEST(arap_lowers_the_strain_and_centres_a_joint) {
    sinew_model *first = solid_bar(), *model = solid_bar();
    bind_by(first, SINEW_BIND_BIHARMONIC);
    bind_by(model, SINEW_BIND_ARAP);
    assert_at_most(strain(model), 0.9 * strain(first));

    assert_ok(sinew_model_move_joint(first, 1, v3(0.05f, 0.5f, 0), test_report()));
    sinew_bind_options options = SINEW_BIND_OPTIONS_INIT;
    options.method = SINEW_BIND_ARAP, options.move_joints = true;
    bind_soundly(first, &options);
    assert_near(joint_place(first, 1).x, 0, 0.015);
    assert_near(joint_place(first, 1).y, 0.5, 0.06);
    sinew_model_destroy(first);
    sinew_model_destroy(model);
}

TEST(arap_heeds_ranges_and_bends_a_spine) {
    sinew_model *model = solid_bar();
    sinew_bind_range ranges[] = {SINEW_BIND_RANGE_INIT, SINEW_BIND_RANGE_INIT};
    sinew_bind_options options = SINEW_BIND_OPTIONS_INIT;
    options.method = SINEW_BIND_ARAP, options.ranges = ranges, options.range_count = 1;
    float spread[2];
    for (int twists = 0; twists < 2; twists++) {
        ranges[0].swing = twists ? 0 : 1.5f, ranges[0].twist = twists ? 1 : 0;
        bind_soundly(model, &options);
        spread[twists] = weight_on(model, 0, bar_vertex(0.6f, false), 0);
    }
    require(fabsf(spread[0] - spread[1]) > 0.02f);

    ranges[1].joint = 1, ranges[1].spine = true, ranges[1].stretch = 0.2f, options.range_count = 2;
    add_turn(model, 2, quat_axis_angle(v3(0, 0, 1), 0.6f));
    bind_soundly(model, &options);
    require(greatest_weight(model, joint_named(model, "C_curve67")) > 0.9f);
    sn_pool pool = sn_pool_make(NULL);
    /* Two thirds along, the curve has swung out by 4/27 of the length times the sine. */
    assert_near(posed_points(model, &pool)[bar_vertex(0.85f, true) + 1].x, 0.5 * sin(0.6) * 4 / 27, 0.01);
    sn_pool_release(&pool);

    ranges[1].stretch = 1;
    assert_fails(sinew_bind(model, &options, test_report()), SINEW_ERROR_ARGUMENT, "range 1");
    sinew_model_destroy(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rigid_takes_one_bone_a_vertex_or_a_part),
                                       cmocka_unit_test(distance_weights_each_joint_by_the_way_to_the_other),
                                       cmocka_unit_test(band_has_both_readings),
                                       cmocka_unit_test(bernstein_adds_and_drives_helpers),
                                       cmocka_unit_test(heat_decays_as_the_equation_says),
                                       cmocka_unit_test(geodesic_does_not_cross_a_gap),
                                       cmocka_unit_test(biharmonic_is_smooth_and_bounded),
                                       cmocka_unit_test(arap_lowers_the_strain_and_centres_a_joint),
                                       cmocka_unit_test(arap_heeds_ranges_and_bends_a_spine)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
