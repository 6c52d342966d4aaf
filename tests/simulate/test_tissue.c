#include <stdio.h>

#include "base/random.h"
#include "model/json.h"
#include "runtime/bytes.h"
#include "support/scene.h"

typedef struct body {
    sinew_model *model;
    sinew_tissue *tissue;
    sinew_tissue_state *instance;
    sn_pool pool;
    sn_frame frame;
    sn_surface skinned;
    vec3 *offsets;
} body;

static body make_body(sinew_model *model, int cell_count, const float *stiffness) {
    body b = {model, .pool = sn_pool_make(NULL)};
    sinew_tissue_options options = SINEW_TISSUE_OPTIONS_INIT;
    options.cell_count = cell_count, options.stiffness = stiffness;
    assert_ok(sinew_model_set_tissue(model, &options, test_report()));
    assert_ok(sinew_tissue_from_model(model, NULL, &b.tissue, test_report()));
    assert_ok(sinew_tissue_state_create(b.tissue, &b.instance, test_report()));
    require(sn_frame_make(model, &b.pool, &b.frame));
    b.skinned = scene_surface(model, -1, 0, &b.pool), b.offsets = SN_NEW(&b.pool, vec3, b.skinned.vertex_count);
    return b;
}

static void destroy_body(body *b) {
    sinew_tissue_state_destroy(b->instance), sinew_tissue_destroy(b->tissue), sinew_model_destroy(b->model);
    sn_pool_release(&b->pool);
}

/* Returns the largest offset. */
static float step(body *b, vec3 place, float seconds) {
    affine placement = affine_from_columns(v3_axis(0), v3_axis(1), v3_axis(2), place);
    sinew_tissue_state_step(b->instance, b->frame.worlds, &placement, seconds);
    memset(b->offsets, 0, (size_t)b->skinned.vertex_count * sizeof(vec3));
    require(sinew_tissue_state_displace(b->instance, b->skinned.parts->node, 0, 0, b->skinned.vertex_count,
                                        (sinew_out_array){b->offsets, 0}));
    float largest = 0;
    for (int v = 0; v < b->skinned.vertex_count; v++) {
        require(v3_is_finite(b->offsets[v]));
        largest = maxf(largest, v3_length(b->offsets[v]));
    }
    return largest;
}

/* Bends a joint over half a second, holds it, and compares the volume lost with that of a length of limb as long as it
 * is thick, on each side of the joint: the whole body's volume would hide any loss. */
static void check_elbow(body *b, const char *joint, vec3 turn, double radius) {
    sn_frame_sample(b->model, -1, 0, &b->frame);
    require(sn_surface_update(b->model, &b->frame, &b->skinned));
    sinew_tissue_state_reset(b->instance);
    double rest = scene_volume(&b->skinned), elbow = SN_PI * radius * radius * 4 * radius;
    for (int f = 0; f <= 40; f++) {
        b->frame.locals[scene_node(b->model, joint)].rotation =
            quat_from_rotvec(v3_scale(turn, smoothstepf(0, 15, (float)f)));
        sn_frame_update(b->model, &b->frame);
        step(b, v3(0, 0, 0), 1 / 30.0f);
    }
    require(sn_surface_update(b->model, &b->frame, &b->skinned));
    double linear = (scene_volume(&b->skinned) - rest) / elbow;
    for (int v = 0; v < b->skinned.vertex_count; v++)
        b->skinned.positions[v] = v3_add(b->skinned.positions[v], b->offsets[v]);
    double soft = (scene_volume(&b->skinned) - rest) / elbow;
    printf("%s bent by %.0f degrees changes its volume by %.1f%% when linear, and by %.1f%% with tissue\n", joint,
           v3_length(turn) * 180 / SN_PI, 100 * linear, 100 * soft);
    require(linear < -0.04);
    assert_near(soft, 0, 0.02);
}

TEST(a_bent_tube_keeps_its_volume) {
    for (int degrees = 90; degrees <= 120; degrees += 30) {
        body b = make_body(test_figure(SINEW_FIGURE_TUBE, 1.5f, true), 4000, NULL);
        assert_at_most(step(&b, v3(0, 0, 0), 0), 1e-5);
        check_elbow(&b, "Link2", v3(0, 0, radiansf((float)degrees)), 0.07);
        destroy_body(&b);
    }
}

TEST(a_bent_elbow_keeps_its_volume) {
    body b = make_body(test_figure(SINEW_FIGURE_HUMAN, 1, true), 4000, NULL);
    vec3 arm = v3_unit(b.frame.locals[scene_node(b.model, "LeftHand")].translation);
    vec3 axis = v3_unit(v3_cross(arm, v3(0, 0, 1)));
    check_elbow(&b, "LeftLowerArm", v3_scale(axis, radiansf(90)), 0.04);
    check_elbow(&b, "LeftLowerArm", v3_scale(axis, radiansf(120)), 0.04);
    check_elbow(&b, "LeftLowerLeg", v3(radiansf(90), 0, 0), 0.055);
    destroy_body(&b);
}

static vec3 hop(float time, float scale) {
    return v3(0, 0.1f * scale * powf(sinf(minf(time, 0.5f) * 2 * SN_PIF), 4), 0);
}

static int vertex_near(const body *b, vec3 place) {
    int best = 0;
    for (int v = 0; v < b->skinned.vertex_count; v++)
        best =
            v3_distance2(b->skinned.positions[v], place) < v3_distance2(b->skinned.positions[best], place) ? v : best;
    return best;
}

static body make_person(float scale, float stiffness) {
    sinew_model *model = test_figure(SINEW_FIGURE_HUMAN, 0.35f, true);
    model->nodes[scene_node(model, "Root")].local.scale = v3(scale, scale, scale);
    float factors[64] = {0};
    factors[scene_node(model, "Hips")] = factors[scene_node(model, "Spine")] = factors[scene_node(model, "Chest")] =
        stiffness;
    return make_body(model, 1000, factors);
}

TEST(a_belly_jiggles_and_comes_to_rest_alike_at_any_rate_and_scale) {
    body fast = make_person(1, 1), slow = make_person(1, 1), huge = make_person(128, 1), firm = make_person(1, 25);
    int belly = vertex_near(&fast, v3(0, 1.08f, 0.3f)), head = vertex_near(&fast, v3(0, 1.65f, 0.3f)), reversals = 0;
    float peak = 0, firm_peak = 0, head_peak = 0, apart = 0, last = 0, before = 0;
    for (int f = 0; f <= 240; f++) {
        float time = (float)f / 120;
        last = step(&fast, hop(time, 1), 1 / 120.0f);
        float y = fast.offsets[belly].y;
        reversals += time > 0.5f && y * before < 0, before = y;
        peak = maxf(peak, fabsf(y)), head_peak = maxf(head_peak, v3_length(fast.offsets[head]));
        if (f % 4 || f > 120)
            continue;
        step(&slow, hop(time, 1), 1 / 30.0f), step(&huge, hop(time, 128), 1 / 30.0f),
            step(&firm, hop(time, 1), 1 / 30.0f);
        apart = maxf(apart, v3_distance(slow.offsets[belly], fast.offsets[belly]));
        firm_peak = maxf(firm_peak, fabsf(firm.offsets[belly].y));
        assert_at_most(v3_distance(v3_scale(huge.offsets[belly], 1 / 128.0f), slow.offsets[belly]), 2e-4);
    }
    printf("the belly swings by %.1f mm, and by %.1f mm otherwise at 30 frames a second than at 120\n", 1000 * peak,
           1000 * apart);
    require(peak > 0.01f && reversals >= 4);
    assert_at_most(apart, 0.15 * peak);
    assert_at_most(last, 0.01 * peak);
    assert_at_most(head_peak, 0.1 * peak);
    assert_at_most(firm_peak, 0.25 * peak);

    for (int f = 0; f < 8; f++)
        assert_at_most(step(&fast, v3(f < 2 ? 0 : 300, 0, 0), f == 6 ? 50 : 1 / 60.0f), 0.02 * peak);
    step(&fast, v3(NAN, 0, 0), 1 / 60.0f);
    assert_at_most(step(&fast, v3(0, 0, 0), 1 / 60.0f), 1e-4);
    destroy_body(&fast), destroy_body(&slow), destroy_body(&huge), destroy_body(&firm);
}

static sinew_status attempt(const sinew_allocator *allocator, void *context) {
    sinew_model *model;
    sinew_tissue *tissue = NULL;
    sinew_tissue_state *instance = NULL;
    SN_TRY(scene_copy(context, allocator, &model));
    sinew_status status = sinew_model_add_springs(model, NULL, NULL);
    if (status == SINEW_OK)
        status = sinew_tissue_from_model(model, NULL, &tissue, NULL);
    if (status == SINEW_OK)
        status = sinew_tissue_state_create(tissue, &instance, NULL);
    sinew_tissue_state_destroy(instance), sinew_tissue_destroy(tissue), sinew_model_destroy(model);
    return status;
}

TEST(the_first_version_of_the_extension_opens_and_each_allocation_may_fail) {
    sinew_model *model = scene_load(test_fixture("fit/secondary-1.gltf"));
    test_fail_each_allocation(attempt, model);
    sinew_tissue *tissue;
    json_t *extension = sn_extension_get(model->carried, "SINEW_tissue");
    json_object_set_new(extension, "cells", json_integer(1));
    assert_fails(sinew_tissue_from_model(model, NULL, &tissue, test_report()), SINEW_ERROR_INPUT, "out of range");
    json_object_set_new(extension, "version", json_integer(2));
    assert_fails(sinew_tissue_from_model(model, NULL, &tissue, test_report()), SINEW_ERROR_UNSUPPORTED, "version 2");
    sinew_model_destroy(model);
}

TEST(the_first_version_of_the_sections_plays_as_its_model_does) {
    size_t size;
    const char *bytes = test_read(test_fixture("fit/secondary-1.pack"), &size);
    sinew_pack *pack;
    assert_ok(sinew_pack_load(bytes, size, NULL, &pack, test_report()));
    require(sinew_pack_springs(pack) && sinew_pack_correctives(pack) && sinew_pack_tissue(pack));
    body own = make_body(scene_load(test_fixture("fit/secondary-1.gltf")), 100, NULL), packed = own;
    assert_ok(sinew_tissue_state_create(sinew_pack_tissue(pack), &packed.instance, test_report()));
    float own_peak = 0, packed_peak = 0;
    for (int f = 0; f < 20; f++) {
        own_peak = maxf(own_peak, step(&own, hop((float)f / 30, 1), 1 / 30.0f));
        packed_peak = maxf(packed_peak, step(&packed, hop((float)f / 30, 1), 1 / 30.0f));
    }
    require(own_peak > 0.005f);
    assert_near(packed_peak, own_peak, 0.3 * own_peak);
    sinew_tissue_state_destroy(packed.instance), destroy_body(&own), sinew_pack_destroy(pack);
}

/* A damaged pack whose checksum is right is refused, or else plays without touching memory that is not its own. */
TEST(damaged_sections_are_refused_or_harmless) {
    size_t size;
    const char *sound = test_read(test_fixture("fit/secondary-1.pack"), &size);
    sn_pool pool = sn_pool_make(NULL);
    uint8_t *bytes = SN_RAW(&pool, uint8_t, size);
    size_t springs = (size_t)((const char *)memmem(sound, size, "SPRG", 4) - sound);
    uint64_t random = 1;
    int refused = 0;
    for (int round = 0; round < 300; round++) {
        memcpy(bytes, sound, size);
        /* The three sections come last, and the small ones at both ends get a third of the damage each. */
        size_t from = round % 3 == 2 ? size - 100 : springs, span = round % 3 == 1 ? 400 : size - from;
        uint32_t word = ((uint32_t[]){0, 7, 0x7fffffff, 0xffffffff, 0x7f000000, 100000})[random_below(&random, 6)];
        memcpy(bytes + from + 4 * (size_t)random_below(&random, (int)span / 4), &word, 4);
        word = sn_crc32(bytes + 20, size - 20), memcpy(bytes + 16, &word, 4);
        sinew_pack *pack;
        if (sinew_pack_load(bytes, size, NULL, &pack, NULL) != SINEW_OK) {
            refused++;
            continue;
        }
        sinew_pose *pose;
        sinew_spring_state *swings = NULL;
        sinew_tissue_state *flesh = NULL;
        affine matrices[8];
        assert_ok(sinew_pose_create(sinew_pack_skeleton(pack), &pose, test_report()));
        if (sinew_spring_state_create(sinew_pack_springs(pack), &swings, NULL) == SINEW_OK)
            sinew_spring_state_step(swings, pose, NULL, 0.01f);
        sinew_correctives_apply(sinew_pack_correctives(pack), pose);
        sinew_pose_to_matrices(pose, matrices);
        if (sinew_tissue_state_create(sinew_pack_tissue(pack), &flesh, NULL) == SINEW_OK)
            sinew_tissue_state_step(flesh, matrices, NULL, 0.01f);
        sinew_tissue_state_destroy(flesh), sinew_spring_state_destroy(swings);
        sinew_pose_destroy(pose), sinew_pack_destroy(pack);
    }
    assert_in_range(refused, 60, 270);
    sn_pool_release(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bent_tube_keeps_its_volume),
        cmocka_unit_test(a_bent_elbow_keeps_its_volume),
        cmocka_unit_test(a_belly_jiggles_and_comes_to_rest_alike_at_any_rate_and_scale),
        cmocka_unit_test(the_first_version_of_the_extension_opens_and_each_allocation_may_fail),
        cmocka_unit_test(the_first_version_of_the_sections_plays_as_its_model_does),
        cmocka_unit_test(damaged_sections_are_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
