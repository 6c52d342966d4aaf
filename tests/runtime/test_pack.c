#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "pipeline/pack/packer.h"
#include "runtime/actor.h"
#include "runtime/clip.h"
#include "runtime/secondary/tissue.h"

static sinew_pack *pack_of(const sinew_model *model, float tolerance, sinew_pack_result *result) {
    sinew_pack_options options = SINEW_PACK_OPTIONS_INIT;
    options.tolerance = tolerance;
    assert_ok(sinew_model_save_pack(model, test_scratch("made.pack"), &options, result, test_report()));
    size_t count;
    const char *bytes = test_read(test_scratch("made.pack"), &count);
    sinew_pack *pack;
    assert_ok(sinew_pack_load(bytes, count, NULL, &pack, test_report()));
    return pack;
}

static float worst_error(const sinew_pack *pack, const sinew_model *model, int clip, int samples) {
    uint64_t seed = 3;
    float worst = 0, duration = sinew_clip_duration(sinew_pack_clip(pack, clip));
    for (int i = 0; i < samples; i++)
        worst = maxf(worst,
                     pack_error(pack, model, clip, i < 2 ? (float)i * duration : random_between(&seed, 0, duration)));
    return worst;
}

TEST(keys_play_as_gltf_prescribes) {
    sinew_model *model;
    assert_ok(actor_create(NULL, &model));
    sinew_pack *pack = pack_of(model, 0, NULL);
    assert_at_most(pack_error(pack, model, -1, 0), 1e-6);
    assert_at_most(worst_error(pack, model, 0, 100), 1e-5);
    assert_at_most(worst_error(pack, model, 1, 20), 1e-6);
    assert_at_most(worst_error(pack, model, 2, 100), 2e-4); /* 1e-4 radians, at up to 1.85 m. */
    sinew_pack_destroy(pack), sinew_model_destroy(model);
}

TEST(compression_keeps_its_bound_and_uses_it) {
    sinew_model *model;
    assert_ok(actor_create(NULL, &model));
    size_t finer = SIZE_MAX;
    const float tolerances[] = {3e-5f, 1e-4f, 1e-3f, 1e-2f};
    for (int i = 0; i < SN_COUNT(tolerances); i++) {
        sinew_pack_result result = SINEW_PACK_RESULT_INIT;
        sinew_pack *pack = pack_of(model, tolerances[i], &result);
        float error = worst_error(pack, model, 0, 500);
        assert_at_most(error, tolerances[i]);
        assert_true(error > tolerances[i] / 4 && result.error <= tolerances[i] && result.clip_byte_count < finer);
        finer = result.clip_byte_count;
        sinew_pack_destroy(pack);
    }
    sinew_pack_result result = SINEW_PACK_RESULT_INIT;
    sinew_pack_destroy(pack_of(model, 1e-9f, &result));
    assert_true(test_warned("keep their keys") && result.error <= 1e-9f);
    sinew_model_destroy(model);
}

TEST(a_clip_compresses_without_a_pack_and_keeps_its_jumps) {
    sinew_model *model;
    sinew_skeleton *skeleton;
    sinew_clip *plain, *small, *again;
    sinew_pose *pose;
    float error;
    assert_ok(actor_create(NULL, &model));
    assert_ok(sinew_model_to_skeleton(model, &skeleton, test_report()));
    assert_ok(sinew_model_to_clip(model, 1, skeleton, &plain, test_report()));
    assert_ok(sinew_clip_compress(plain, NULL, &small, &error, test_report()));
    assert_ok(sinew_clip_compress(small, &(sinew_compress_options){sizeof(sinew_compress_options), 1e-4f, model, 0.03f},
                                  &again, NULL, test_report()));
    assert_ok(sinew_pose_create(skeleton, &pose, test_report()));
    assert_at_most(error, 1e-4);
    for (int jumped = 0; jumped < 2; jumped++) {
        sinew_clip_sample(again, jumped ? 1 : 0.9999f, pose);
        assert_near(sinew_pose_get(pose, 0).translation.y, jumped, 2e-4);
    }
    assert_true(sinew_clip_byte_count(small) < sinew_clip_byte_count(plain));
    sinew_clip_destroy(plain), sinew_clip_destroy(small), sinew_clip_destroy(again);
    sinew_pose_destroy(pose), sinew_skeleton_destroy(skeleton), sinew_model_destroy(model);
}

enum { CHAIN_JOINTS = 6, CHAIN_KEYS = 40 };

/* A chain whose joints turn at random, and which starts at `distance` along X and Z. */
static sinew_clip *random_chain_clip(const sinew_skeleton *skeleton, uint64_t seed, float distance) {
    float times[CHAIN_KEYS];
    vec3 places[CHAIN_KEYS];
    quat rotations[CHAIN_JOINTS][CHAIN_KEYS];
    sinew_track tracks[CHAIN_JOINTS + 1] = {
        {sizeof *tracks, SINEW_TRANSLATION, 0, 1, SINEW_LINEAR, false, CHAIN_KEYS, times, &places->x}};
    for (int j = 0; j < CHAIN_JOINTS; j++)
        tracks[j + 1] = (sinew_track){sizeof *tracks, SINEW_ROTATION,  j, 1, SINEW_LINEAR, false, CHAIN_KEYS,
                                      times,          &rotations[j]->x};
    for (int k = 0; k < CHAIN_KEYS; k++) {
        times[k] = (float)k / 30;
        places[k] = v3(distance + random_between(&seed, 0, 0.04f), 1, distance + times[k]);
        for (int j = 0; j < CHAIN_JOINTS; j++) {
            float axis[3];
            for (int c = 0; c < 3; c++)
                axis[c] = random_between(&seed, -1, 1);
            quat change = quat_axis_angle(v3_unit(v3_load(axis)), random_between(&seed, 0, 0.1f));
            rotations[j][k] = k > 0 ? quat_mul(change, rotations[j][k - 1]) : change;
        }
    }
    sinew_clip_desc desc = SINEW_CLIP_DESC_INIT;
    desc.tracks = tracks;
    desc.track_count = SN_COUNT(tracks);
    sinew_clip *clip;
    assert_ok(sinew_clip_create(skeleton, &desc, &clip, test_report()));
    return clip;
}

/* At the corners of the last joint's box, and at many times between the keys. */
static float worst_chain_error(const sinew_clip *plain, const sinew_clip *coded, sinew_pose *pose) {
    enum { SAMPLES = 16 * CHAIN_KEYS };
    const float skin = 0.03f;
    float worst = 0;
    for (int i = 0; i < SAMPLES; i++) {
        affine matrices[2][CHAIN_JOINTS], change;
        for (int c = 0; c < 2; c++) {
            sinew_clip_sample(c ? coded : plain, sinew_clip_duration(plain) * (float)i / SAMPLES, pose);
            sinew_pose_to_matrices(pose, matrices[c]);
        }
        for (int m = 0; m < 12; m++)
            change.m[m / 4][m % 4] =
                matrices[0][CHAIN_JOINTS - 1].m[m / 4][m % 4] - matrices[1][CHAIN_JOINTS - 1].m[m / 4][m % 4];
        for (int corner = 0; corner < 8; corner++) {
            vec3 point = v3(corner & 1 ? skin : -skin, corner & 2 ? skin : -skin, corner & 4 ? skin : -skin);
            worst = maxf(worst, v3_length(affine_point(&change, point)));
        }
    }
    return worst;
}

TEST(the_bound_holds_between_keys_far_from_the_origin) {
    int parents[CHAIN_JOINTS];
    transform rest[CHAIN_JOINTS];
    for (int j = 0; j < CHAIN_JOINTS; j++) {
        parents[j] = j - 1;
        rest[j] = (transform){{0, 0.2f, 0}, quat_identity(), {1, 1, 1}};
    }
    sinew_skeleton *skeleton;
    sinew_pose *pose;
    assert_ok(sinew_skeleton_create(
        &(sinew_skeleton_desc){sizeof(sinew_skeleton_desc), CHAIN_JOINTS, parents, rest, NULL, NULL, 0, NULL},
        &skeleton, test_report()));
    assert_ok(sinew_pose_create(skeleton, &pose, test_report()));
    for (uint64_t seed = 1; seed <= 8; seed++) {
        sinew_clip *clips[2] = {random_chain_clip(skeleton, seed, 200)};
        assert_ok(sinew_clip_compress(clips[0], NULL, &clips[1], NULL, test_report()));
        assert_at_most(worst_chain_error(clips[0], clips[1], pose), 1e-4);
        sinew_clip_destroy(clips[0]);
        sinew_clip_destroy(clips[1]);
    }
    sinew_pose_destroy(pose);
    sinew_skeleton_destroy(skeleton);
}

TEST(values_at_the_end_of_a_float_are_refused_or_kept) {
    sinew_model *model;
    assert_ok(actor_create(NULL, &model));
    const float sizes[] = {3e38f, 1e30f, 1e-40f};
    for (int i = 0; i < SN_COUNT(sizes); i++) {
        const vec3 ends[] = {{-sizes[i], 0, 0}, {sizes[i], 0, 0}};
        sinew_model_channel channel = {
            sizeof channel, 1, i % 2 ? SINEW_SCALE : SINEW_TRANSLATION, SINEW_LINEAR, 2, (float[]){0, 1}, &ends->x};
        assert_ok(sinew_model_add_channel(model, 1, &channel, test_report()));
        sinew_pack_result result = SINEW_PACK_RESULT_INIT;
        sinew_pack_destroy(pack_of(model, 1e-4f, &result));
        assert_true(result.clip_count == 3 && result.compressed_count < 3 && result.error <= 1e-4f);
    }
    sinew_model_destroy(model);
}

static sinew_pack *load_pack(const char *path) {
    size_t count;
    const char *bytes = test_read(path, &count);
    sinew_pack *pack;
    assert_ok(sinew_pack_load(bytes, count, NULL, &pack, test_report()));
    return pack;
}

TEST(sorted_vertices_keep_their_faces_morphs_and_tissue) {
    sinew_model *model;
    assert_ok(actor_create(NULL, &model));
    sinew_pack *sorted = load_pack(test_fixture("actor-2.pack"));
    assert_at_most(worst_error(sorted, model, 0, 30), 1e-4);
    sinew_pack_destroy(sorted);
    sinew_model_destroy(model);

    const char *tube = test_fixture("fit/secondary-1.gltf");
    assert_int_equal(test_run("sinew pack %s -o kept.pack && sinew pack %s --sort-vertices -o sorted.pack", tube, tube),
                     0);
    sinew_pack *kept = load_pack(test_scratch("kept.pack"));
    sorted = load_pack(test_scratch("sorted.pack"));
    sinew_pack_part a = SINEW_PACK_PART_INIT, b = a;
    require(sinew_pack_get_part(kept, 0, &a) && sinew_pack_get_part(sorted, 0, &b));
    require(!a.original_vertices && b.original_vertices);
    int moved = 0;
    for (int i = 0; i < a.index_count; i++) {
        uint32_t before = a.indices[i], after = b.indices[i];
        moved += before != after;
        assert_int_equal(b.original_vertices[after], before);
        assert_memory_equal(a.colors + 4 * before, b.colors + 4 * after, 4 * sizeof(float));
        assert_memory_equal(sinew_pack_tissue(kept)->vertices + before, sinew_pack_tissue(sorted)->vertices + after,
                            sizeof(sn_tissue_vertex));
    }
    assert_true(moved > 0);
    assert_int_equal(sinew_skeleton_morph_count(sinew_pack_skeleton(kept)), b.vertices->target_count);
    const sinew_morph_target *targets[] = {a.vertices->targets, b.vertices->targets};
    for (int i = 0; i < targets[0]->count; i++)
        assert_int_equal(b.original_vertices[targets[1]->vertices[i]], targets[0]->vertices[i]);
    sinew_pack_destroy(kept);
    sinew_pack_destroy(sorted);
}

TEST(a_pack_of_version_1_still_opens) {
    size_t count;
    const char *bytes = test_read(test_fixture("actor-1.pack"), &count);
    sinew_pack *pack;
    sinew_model *model;
    assert_ok(sinew_pack_load(bytes, count, NULL, &pack, test_report()));
    assert_ok(actor_create(NULL, &model));
    for (int clip = 0; clip < 3; clip++)
        assert_at_most(worst_error(pack, model, clip, 30), clip < 2 ? 1e-4 : 3e-4);
    assert_int_equal(sinew_skeleton_find(sinew_pack_skeleton(pack), "Hand"), 2);
    const sinew_clip *wave = sinew_pack_find_clip(pack, "wave");
    require(wave && !sinew_pack_find_clip(pack, "dance") && !sinew_pack_clip(pack, 3));
    assert_int_equal(sinew_clip_event_count(wave), 2);
    assert_string_equal(sinew_clip_event(wave, 1)->name, "clap");
    assert_near(sinew_clip_event(wave, 1)->time, 1.5, 0);
    sinew_pack_part part = SINEW_PACK_PART_INIT;
    require(sinew_pack_get_part(pack, 0, &part) && !sinew_pack_get_part(pack, 2, &part));
    assert_string_equal(part.name, "Skin");
    assert_string_equal(part.material_name, "Cloth");
    assert_string_equal(part.target_names[0], "Bulge");
    assert_true(part.corner_count == 3 && part.index_count == 30 && part.indices[3] == 3 && !part.colors);
    assert_true(part.color[1] == 0.5f && part.uvs[23] == 1 && part.vertices->targets[0].count == 2);
    assert_true(part.image_byte_count == 8 && memcmp(part.image, "\x89PNG", 4) == 0 && part.vertices->centres.data);
    sinew_pack_destroy(pack), sinew_model_destroy(model);
}

TEST(compressed_clips_of_both_versions_keep_their_bound) {
    sinew_model *model;
    assert_ok(actor_create(NULL, &model));
    const char *fixtures[] = {"actor-1.pack", "actor-3.pack"};
    for (int i = 0; i < SN_COUNT(fixtures); i++) {
        sinew_pack *pack = load_pack(test_fixture(fixtures[i]));
        assert_true(clip_is_coded(sinew_pack_clip(pack, 0)));
        assert_at_most(worst_error(pack, model, 0, 500), 1e-4);
        sinew_pack_destroy(pack);
    }
    sinew_model_destroy(model);
}

TEST(a_clip_of_version_1_keeps_its_bound_far_from_the_origin) {
    sinew_model *model;
    sinew_pose *pose;
    assert_ok(sinew_model_load(test_fixture("far.bvh"), NULL, &model, test_report()));
    sinew_pack *keyed = pack_of(model, 0, NULL), *old = load_pack(test_fixture("far-1.pack"));
    require(sinew_skeleton_joint_count(sinew_pack_skeleton(old)) == CHAIN_JOINTS);
    assert_ok(sinew_pose_create(sinew_pack_skeleton(old), &pose, test_report()));
    assert_true(clip_is_coded(sinew_pack_clip(old, 0)));
    assert_at_most(worst_chain_error(sinew_pack_clip(keyed, 0), sinew_pack_clip(old, 0), pose), 1e-4);
    sinew_pose_destroy(pose);
    sinew_pack_destroy(old);
    sinew_pack_destroy(keyed);
    sinew_model_destroy(model);
}

static sinew_status try_bytes(const uint8_t *bytes, size_t count) {
    /* A block of the exact size, so that a sanitizer sees any overrun. */
    uint8_t *copy = malloc(count + !count);
    require(copy);
    memcpy(copy, bytes, count);
    sinew_pack *pack;
    sinew_status status = sinew_pack_load(copy, count, NULL, &pack, test_report());
    free(copy);
    sinew_pose *pose = NULL;
    if (status == SINEW_OK)
        assert_ok(sinew_pose_create(sinew_pack_skeleton(pack), &pose, test_report()));
    for (int i = 0; pose && i < 4 * sinew_pack_clip_count(pack); i++)
        sinew_clip_sample(sinew_pack_clip(pack, i / 4), (float)(i % 4), pose);
    sinew_pose_destroy(pose), sinew_pack_destroy(pack);
    return status;
}

static void reseal(uint8_t *bytes, size_t count) {
    sn_writer out = {NULL, bytes, count};
    sn_rewrite_u32(&out, 12, (uint32_t)count);
    sn_rewrite_u32(&out, 16, sn_crc32(bytes + SN_PACK_HEADER, count - SN_PACK_HEADER));
}

static size_t read_fixture(uint8_t bytes[8192]) {
    size_t count;
    const char *read = test_read(test_fixture("actor-1.pack"), &count);
    require(count < 8000);
    memcpy(bytes, read, count);
    return count;
}

TEST(a_damaged_or_newer_pack_is_refused) {
    uint8_t bytes[8192];
    size_t count = read_fixture(bytes);
    assert_int_equal(sn_crc32((const uint8_t *)"123456789", 9), 0xCBF43926);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(try_bytes(bytes, i), SINEW_ERROR_INPUT);
        bytes[i] ^= (uint8_t)(1 << i % 8);
        assert_int_not_equal(try_bytes(bytes, count), SINEW_OK);
        bytes[i] ^= (uint8_t)(1 << i % 8);
    }
    bytes[8]++;
    assert_fails(try_bytes(bytes, count), SINEW_ERROR_UNSUPPORTED, "version 2");
    bytes[8]--, bytes[SN_PACK_HEADER + 4]++;
    assert_fails(try_bytes(bytes, count), SINEW_ERROR_INPUT, "checksum");
    reseal(bytes, count);
    assert_fails(try_bytes(bytes, count), SINEW_ERROR_UNSUPPORTED, "section SKEL at byte 20: it is of version 2");
    bytes[SN_PACK_HEADER + 4]--;
    const uint8_t unknown[] = {'N', 'E', 'W', '!', 1, 0, 0, 0, 1, 0, 0, 0, 42};
    memcpy(bytes + count, unknown, sizeof unknown);
    reseal(bytes, count + sizeof unknown);
    assert_ok(try_bytes(bytes, count + sizeof unknown));
    assert_true(test_warned("skipped 1 sections"));
}

TEST(a_pack_that_lies_under_a_good_checksum_does_no_harm) {
    uint8_t bytes[8192], changed[8192];
    size_t count = read_fixture(bytes);
    int refused = 0;
    for (size_t i = SN_PACK_HEADER; i < count; i += getenv("SINEW_TEST_LONG") ? 1 : 3) {
        static const uint8_t masks[] = {0xFF, 0x01, 0x80, 0x40, 0x1F};
        memcpy(changed, bytes, count);
        reseal(changed, i);
        sinew_status cut = try_bytes(changed, i);
        require(cut == SINEW_ERROR_INPUT || cut == SINEW_OK); /* Between two sections, it is a smaller pack. */
        changed[i] ^= masks[i % 5];
        reseal(changed, count);
        sinew_status status = try_bytes(changed, count);
        require(status != SINEW_ERROR_MEMORY && status != SINEW_ERROR_ARGUMENT);
        refused += status != SINEW_OK;
    }
    assert_true(refused > 130);
}

TEST(a_clip_of_empty_runs_cannot_ask_for_any_amount_of_memory) {
    /* Enough segments of one track for just over the limit. Each has a width of 0, and so takes 5 bits. */
    const uint32_t segments = SN_MAX_NUMBERS / SN_MAX_SEGMENT, stream_bytes = (5 * (segments + 1) + 7) / 8;
    const uint32_t fields[] = {0, 0, 0, SN_CLIP_CODED, SN_MAX_NUMBERS + 1, 0, 0, 0, SN_MAX_SEGMENT, 0, 1, 0};
    uint8_t bytes[8192];
    sn_pool pool = sn_pool_make(NULL);
    sn_writer out = {&pool, NULL, 0};
    sn_write_array(&out, bytes, read_fixture(bytes), 1);
    size_t begun = sn_section_begin(&out, "CLIP", 2);
    sn_write_array(&out, fields, SN_COUNT(fields), sizeof *fields);
    sn_write_array(&out, &(uint16_t){0}, 1, sizeof(uint16_t));
    sn_write_f32(&out, 1);
    sn_write_u32(&out, stream_bytes);
    sn_write_array(&out, SN_NEW(&pool, uint8_t, stream_bytes), stream_bytes, 1);
    sn_section_end(&out, begun);
    reseal(out.bytes, out.count);
    assert_fails(try_bytes(out.bytes, out.count), SINEW_ERROR_LIMIT, "134 million");
    sn_pool_release(&pool);
}

static sinew_status pack_and_load(const sinew_allocator *allocator, void *context) {
    sinew_model *model = context;
    sinew_allocator own = model->pool.allocator;
    model->pool.allocator = *allocator;
    sinew_pack_options options = SINEW_PACK_OPTIONS_INIT;
    options.with_centres = true, options.clips = (int[]){1}, options.clip_count = 1;
    sn_pool pool = sn_pool_make(allocator);
    sn_writer out = {&pool, NULL, 0};
    sinew_status status = sn_model_pack(model, &options, &out, NULL, test_report());
    sn_pool_release(&pool);
    model->pool.allocator = own;
    return status;
}

static sinew_status load_and_play(const sinew_allocator *allocator, void *context) {
    uint8_t *bytes = context;
    sinew_pack *pack;
    SN_TRY(sinew_pack_load(bytes, read_fixture(bytes), allocator, &pack, test_report()));
    const sinew_clip *clip = sinew_pack_clip(pack, 0);
    sinew_animator *animator = NULL;
    sinew_mask *mask = NULL;
    sinew_pose *pose = NULL;
    sinew_blend_space *space = NULL;
    sinew_status status = sinew_animator_create(sinew_pack_skeleton(pack), NULL, &animator, test_report());
    status = status ? status : sinew_mask_create(sinew_pack_skeleton(pack), 1, &mask, test_report());
    status = status ? status : sinew_pose_create(sinew_pack_skeleton(pack), &pose, test_report());
    status =
        status
            ? status
            : sinew_blend_space_create(&(sinew_blend_space_desc){sizeof(sinew_blend_space_desc), 1, &clip, NULL, NULL},
                                       &space, test_report());
    sinew_animator_destroy(animator), sinew_mask_destroy(mask), sinew_pose_destroy(pose),
        sinew_blend_space_destroy(space);
    sinew_pack_destroy(pack);
    return status;
}

TEST(each_allocation_may_fail) {
    sinew_model *model;
    assert_ok(actor_create(NULL, &model));
    test_fail_each_allocation(pack_and_load, model);
    test_fail_each_allocation(load_and_play, (uint8_t[8192]){0});
    sinew_model_destroy(model);
}

TEST(the_command_gives_the_same_bytes_on_any_threads) {
    sinew_model *model;
    assert_ok(actor_create(NULL, &model));
    assert_ok(sinew_model_save(model, test_scratch("actor.glb"), NULL, test_report()));
    sinew_model_destroy(model);
    assert_int_equal(test_run("sinew pack actor.glb --centres --threads 1 -o one.pack && sinew pack actor.glb "
                              "--centres --threads 3 -o three.pack && cmp one.pack three.pack"),
                     0);
    require(strstr(test_output(), "joints 5, parts 2, clips 3"));
    assert_int_equal(test_run("sinew pack actor.glb --clip hop --no-meshes --error-mm 0 --json -o hop.pack"), 0);
    require(strstr(test_output(), "\"parts\": 0") && strstr(test_output(), "\"clips\": 1"));
    assert_int_equal(test_run("sinew pack actor.glb --error-mm -1 -o bad.pack"), 2);
    assert_int_equal(test_run("sinew pack missing.glb -o bad.pack"), 1);
    assert_int_equal(test_run("test -e bad.pack"), 1);
}

TEST(the_corpus_plays_as_gltf_prescribes) {
    const char *names[] = {"gltf/MorphStressTest.glb",
                           "gltf/InterpolationTest/InterpolationTest.gltf",
                           "gltf/BoxAnimated.gltf",
                           "gltf/SimpleSkin_multi_joint_set.gltf",
                           "characters/khronos_cesium_man.glb",
                           "characters/raylib_greenman.glb"};
    for (int i = 0; i < SN_COUNT(names); i++) {
        sinew_model *model;
        assert_ok(sinew_model_load(test_corpus(names[i]), NULL, &model, test_report()));
        sinew_pack *pack = pack_of(model, 0, NULL);
        for (int clip = 0; clip < sinew_model_clip_count(model); clip++)
            assert_at_most(worst_error(pack, model, clip, 12), i == 1 ? 1.2e-3 : 2e-5); /* Its splines go 11 m. */
        sinew_pack_destroy(pack), sinew_model_destroy(model);
    }
}

TEST(real_clips_take_under_160_bytes_a_joint_a_second) {
    const char *names[] = {"characters/godot_platformer_player.glb", "characters/sketchfab_lumberjack.glb"};
    for (int i = 0; i < SN_COUNT(names); i++) {
        sinew_model *model;
        assert_ok(sinew_model_load(test_corpus(names[i]), NULL, &model, test_report()));
        sinew_pack_result result = SINEW_PACK_RESULT_INIT;
        sinew_pack *pack = pack_of(model, 1e-4f, &result);
        assert_at_most((double)result.clip_byte_count / result.animated_joint_count / result.seconds, 160);
        for (int clip = 0; clip < result.clip_count; clip++)
            assert_at_most(worst_error(pack, model, clip, 10), 1e-4);
        sinew_pack_destroy(pack), sinew_model_destroy(model);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_play_as_gltf_prescribes),
        cmocka_unit_test(compression_keeps_its_bound_and_uses_it),
        cmocka_unit_test(a_clip_compresses_without_a_pack_and_keeps_its_jumps),
        cmocka_unit_test(the_bound_holds_between_keys_far_from_the_origin),
        cmocka_unit_test(values_at_the_end_of_a_float_are_refused_or_kept),
        cmocka_unit_test(sorted_vertices_keep_their_faces_morphs_and_tissue),
        cmocka_unit_test(a_pack_of_version_1_still_opens),
        cmocka_unit_test(compressed_clips_of_both_versions_keep_their_bound),
        cmocka_unit_test(a_clip_of_version_1_keeps_its_bound_far_from_the_origin),
        cmocka_unit_test(a_damaged_or_newer_pack_is_refused),
        cmocka_unit_test(a_pack_that_lies_under_a_good_checksum_does_no_harm),
        cmocka_unit_test(a_clip_of_empty_runs_cannot_ask_for_any_amount_of_memory),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(the_command_gives_the_same_bytes_on_any_threads),
        cmocka_unit_test(the_corpus_plays_as_gltf_prescribes),
        cmocka_unit_test(real_clips_take_under_160_bytes_a_joint_a_second),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
