/* Mixing, forward kinematics, palettes and sampling. */
#include "check.h"
#include "runtime/clip.h"

enum { MOST_JOINTS = 67, MORPHS = 19, KEYS = 6 };

static double at(quat q, int c) { return c < 3 ? v3_at(quat_xyz(q), c) : q.w; }

static dquat mixed(quat a, double of_a, quat b, double of_b) {
    dquat q = {a.x * of_a + b.x * of_b, a.y * of_a + b.y * of_b, a.z * of_a + b.z * of_b, a.w * of_a + b.w * of_b};
    double length = sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    return (dquat){q.x / length, q.y / length, q.z / length, q.w / length};
}

static dquat slerp(quat a, quat b, double t) {
    b = quat_align(b, a);
    double apart = 0, together = 0;
    for (int c = 0; c < 4; c++)
        apart += pow(at(a, c) - at(b, c), 2), together += pow(at(a, c) + at(b, c), 2);
    double angle = 2 * atan2(sqrt(apart), sqrt(together)) + 1e-12;
    return mixed(a, sin((1 - t) * angle), b, sin(t * angle));
}

static void expect_rotation(const char *what, quat got, dquat wanted, double tolerance) {
    got = quat_align(got, dquat_to(wanted));
    expect_vec3(what, quat_xyz(got), dquat_xyz(wanted), tolerance), expect(what, got.w, wanted.w, tolerance);
}

static dvec3 between(vec3 a, vec3 b, double t) { return d3_madd(d3_from(a), d3_sub(d3_from(b), d3_from(a)), t); }

/* Parents follow their children, and there are several roots. */
static sinew_skeleton *any_skeleton(int count) {
    int parents[MOST_JOINTS];
    transform rest[MOST_JOINTS];
    for (int j = 0; j < count; j++) {
        int parent = j + 1 + random_below(&seed, 12);
        parents[j] = parent < count ? parent : -1, rest[j] = any_transform();
    }
    sinew_skeleton *skeleton;
    must(sinew_skeleton_create(
        &(sinew_skeleton_desc){sizeof(sinew_skeleton_desc), count, parents, rest, NULL, NULL, MORPHS, NULL}, &skeleton,
        NULL));
    return skeleton;
}

static sinew_pose *any_pose(const sinew_skeleton *skeleton) {
    sinew_pose *pose;
    must(sinew_pose_create(skeleton, &pose, NULL));
    for (int j = 0; j < skeleton->joint_count; j++) {
        transform local = any_transform();
        sinew_pose_set(pose, j, &local);
    }
    for (int i = 0; i < MORPHS; i++)
        sinew_pose_morphs(pose)[i] = any(-1, 1);
    return pose;
}

static void check_mixing(const sinew_skeleton *skeleton, bool masked) {
    sinew_pose *a = any_pose(skeleton), *b = any_pose(skeleton), *c = any_pose(skeleton), *blend = any_pose(skeleton),
               *sum = any_pose(skeleton);
    sinew_mask *mask = NULL;
    if (masked)
        must(sinew_mask_create(skeleton, 0, &mask, NULL));
    for (int j = 0; masked && j < MOST_JOINTS; j++)
        sinew_mask_set_joint(mask, j, (float)(j % 5) / 4), sinew_mask_set_morph(mask, j, (float)(j % 3) / 2);
    sinew_pose_copy(blend, a), sinew_pose_copy(sum, a);
    sinew_pose_blend(blend, blend, b, 0.7f, mask);
    sinew_pose_add(sum, sum, b, c, 0.7f, mask);
    for (int j = 0; j < skeleton->joint_count; j++) {
        double w = masked ? 0.7 * (j % 5) / 4 : 0.7;
        transform x = sinew_pose_get(a, j), y = sinew_pose_get(b, j), z = sinew_pose_get(c, j),
                  got = sinew_pose_get(blend, j);
        expect_vec3("blended translation", got.translation, between(x.translation, y.translation, w), 1e-6);
        expect_vec3("blended scale", got.scale, between(x.scale, y.scale, w), 1e-6);
        expect_rotation("blended rotation", got.rotation,
                        mixed(x.rotation, 1 - w, quat_align(y.rotation, x.rotation), w), 1e-6);
        got = sinew_pose_get(sum, j);
        quat turn = quat_align(quat_mul(quat_conjugate(z.rotation), y.rotation), quat_identity());
        expect_vec3("added translation", got.translation,
                    d3_madd(d3_from(x.translation), d3_from(v3_sub(y.translation, z.translation)), w), 1e-6);
        expect("added scale", got.scale.y, x.scale.y * (1 - w + w * y.scale.y / z.scale.y), 1e-6);
        expect_rotation("added rotation", got.rotation,
                        dquat_from(quat_mul(x.rotation, dquat_to(mixed(quat_identity(), 1 - w, turn, w)))), 1e-6);
    }
    for (int i = 0; i < MORPHS; i++) {
        double w = masked ? 0.7 * (i % 3) / 2 : 0.7, x = sinew_pose_morphs(a)[i], y = sinew_pose_morphs(b)[i];
        expect("blended morph", sinew_pose_morphs(blend)[i], x + (y - x) * w, 1e-6);
        expect("added morph", sinew_pose_morphs(sum)[i], x + (y - sinew_pose_morphs(c)[i]) * w, 1e-6);
    }
    sinew_mask_destroy(mask);
    sinew_pose_destroy(a), sinew_pose_destroy(b), sinew_pose_destroy(c), sinew_pose_destroy(blend),
        sinew_pose_destroy(sum);
}

static vec3 carried(const sinew_pose *pose, int joint, vec3 point) {
    for (; joint >= 0; joint = pose->skeleton->parents[joint])
        point = transform_point(sinew_pose_get(pose, joint), point);
    return point;
}

static void check_matrices(const sinew_skeleton *skeleton) {
    int count = skeleton->joint_count, joints[MOST_JOINTS];
    sinew_pose *pose = any_pose(skeleton);
    affine matrices[MOST_JOINTS + 1] = {0}, palette[MOST_JOINTS + 1] = {0}, inverse_binds[MOST_JOINTS];
    for (int j = 0; j < count; j++)
        joints[j] = random_below(&seed, count), inverse_binds[j] = affine_from_transform(any_transform());
    sinew_skin *skin;
    must(sinew_skin_create(&(sinew_skin_desc){sizeof(sinew_skin_desc), count, joints, inverse_binds, NULL}, &skin,
                           NULL));
    sinew_pose_to_matrices(pose, matrices);
    sinew_skin_palette(skin, matrices, palette);
    for (int j = 0; j < count; j++) {
        vec3 p = any_vec3(-1, 1);
        expect_vec3("joint matrix", affine_point(&matrices[j], p), d3_from(carried(pose, j, p)), 2e-5);
        expect_vec3("palette", affine_point(&palette[j], p),
                    d3_from(carried(pose, joints[j], affine_point(&inverse_binds[j], p))), 2e-5);
    }
    expect("past the matrices", matrices[count].m[0][0], 0, 0),
        expect("past the palette", palette[count].m[0][0], 0, 0);
    sinew_skin_destroy(skin), sinew_pose_destroy(pose);
}

/* With half turns about each axis and between them, where the quaternion's w is zero. */
static void check_dual_quats(int count) {
    affine palette[MOST_JOINTS], stretches[MOST_JOINTS];
    transform motions[MOST_JOINTS];
    sinew_dual_quat got[MOST_JOINTS + 1] = {0};
    for (int j = 0; j < count; j++) {
        motions[j] = any_transform(), motions[j].scale = v3(1, 1, 1);
        if (j < 27)
            motions[j].rotation = quat_unit((quat){(float)(j % 3 - 1), (float)(j / 3 % 3 - 1),
                                                   j < 9    ? -1
                                                   : j < 18 ? 0
                                                            : 1,
                                                   0});
        palette[j] = affine_from_transform(motions[j]);
    }
    sinew_skin *skin;
    must(sinew_skin_create(&(sinew_skin_desc){sizeof(sinew_skin_desc), count, NULL, NULL, NULL}, &skin, NULL));
    expect("nothing stretches", sinew_skin_dual_quats(skin, palette, got, stretches), false, 0);
    for (int j = 0; j < count; j++) {
        expect_rotation("real part", got[j].real, dquat_from(motions[j].rotation), 1e-6);
        expect_vec3("dual part", quat_xyz(quat_mul(got[j].dual, quat_conjugate(got[j].real))),
                    d3_scale(d3_from(motions[j].translation), 0.5), 1e-6);
        expect("stretch", stretches[j].m[1][1], 1, 0);
    }
    expect("past the dual quaternions", got[count].real.x, 0, 0);
    for (int c = 0; c < 3; c++)
        palette[count - 1].m[c][0] *= -1;
    expect("the last joint mirrors", sinew_skin_dual_quats(skin, palette, got, NULL), true, 0);
    sinew_skin_destroy(skin);
}

void check_poses(void) {
    static const int counts[] = {1, 7, 16, 29, MOST_JOINTS};
    for (int i = 0; i < SN_COUNT(counts); i++) {
        sinew_skeleton *skeleton = any_skeleton(counts[i]);
        check_mixing(skeleton, false), check_mixing(skeleton, true);
        check_matrices(skeleton), check_dual_quats(counts[i]);
        sinew_skeleton_destroy(skeleton);
    }
}

/* Keys that are far apart, with every third joint left at rest. */
static void check_plain_clip(const sinew_skeleton *skeleton) {
    static const float times[KEYS] = {0, 0.5f, 0.6f, 2, 2.5f, 4};
    static quat turns[MOST_JOINTS][KEYS];
    static vec3 places[MOST_JOINTS][KEYS];
    sinew_track tracks[2 * MOST_JOINTS];
    sinew_clip_desc desc = SINEW_CLIP_DESC_INIT;
    desc.tracks = tracks;
    for (int j = 0; j < MOST_JOINTS; j++) {
        for (int k = 0; k < KEYS; k++)
            turns[j][k] = any_quat(), places[j][k] = any_vec3(-1, 1);
        if (j % 3 == 0)
            continue;
        tracks[desc.track_count++] =
            (sinew_track){sizeof *tracks, SINEW_ROTATION, j, 1, SINEW_LINEAR, false, KEYS, times, &turns[j]->x};
        tracks[desc.track_count++] =
            (sinew_track){sizeof *tracks, SINEW_TRANSLATION, j, 1, SINEW_LINEAR, false, KEYS, times, &places[j]->x};
    }
    sinew_clip *clip;
    must(sinew_clip_create(skeleton, &desc, &clip, NULL));
    sinew_pose *pose = any_pose(skeleton);
    for (int i = 0; i < 100; i++) {
        int k = i % (KEYS - 1);
        float time = any(times[k], times[k + 1]);
        double t = ((double)time - times[k]) / ((double)times[k + 1] - times[k]);
        sinew_clip_sample(clip, time, pose);
        for (int j = 0; j < MOST_JOINTS; j++) {
            transform got = sinew_pose_get(pose, j), rest = sinew_skeleton_rest(skeleton, j);
            expect_rotation("sampled rotation", got.rotation,
                            j % 3 ? slerp(turns[j][k], turns[j][k + 1], t) : dquat_from(rest.rotation), 2e-6);
            expect_vec3("sampled translation", got.translation,
                        j % 3 ? between(places[j][k], places[j][k + 1], t) : d3_from(rest.translation), 1e-6);
            expect_vec3("unkeyed scale", got.scale, d3_from(rest.scale), 0);
        }
    }
    sinew_pose_destroy(pose), sinew_clip_destroy(clip);
}

/* Random integers, each component at widths of its own up to `width`, and their values at every frame. */
static void any_component(const sn_coded_tracks *tracks, int width, int32_t *numbers, double *values) {
    int frames = tracks->timeline.count, length = tracks->segment_length;
    for (int f = 0; f < frames; f++) {
        bool is_key = f % length == 0 || f == frames - 1;
        int bits = maxi(width - (int)((size_t)(numbers - tracks->numbers) / frames + (is_key ? 0 : f / length)) % 3, 0);
        numbers[f] = bits ? random_below(&seed, 1 << bits) - (1 << (bits - 1)) : 0;
    }
    for (int f = 0; f < frames; f++) {
        int first = f - f % length, last = mini(first + length, frames - 1);
        values[f] = numbers[f];
        if (first < f && f < last)
            values[f] += numbers[first] + (double)(numbers[last] - numbers[first]) * (f - first) / (last - first);
    }
}

static quat rotation_at(const double *values, int frames, double step) {
    dvec3 p = d3_scale(d3(values[0], values[frames], values[2 * frames]), step);
    double square = d3_dot(p, p), scale = 2 / (1 + square);
    return dquat_to((dquat){p.x * scale, p.y * scale, p.z * scale, (1 - square) / (1 + square)});
}

/* `count` rotations, as many translations along y, and a still morph weight. The last joint stays at rest. */
static void check_coded_clip(const sinew_skeleton *skeleton, int width, int count, int length, int frames) {
    sn_pool pool = sn_pool_make(NULL);
    sn_coded_tracks tracks = {{frames, NULL, 0, 1}, length, count, count, 1, NULL, NULL, NULL}, again;
    double *values = SN_RAW(&pool, double, 4 * count * frames);
    must(sn_coded_tracks_allocate(&tracks, &pool) ? SINEW_OK : SINEW_ERROR_MEMORY);
    float step = ldexpf(1, -width);
    for (int t = 0; t < 2 * count; t++) {
        tracks.slots[t] = (uint16_t)(joint_slot(t % count) + (t < count ? SN_ROTATION_AT : SN_ROW));
        tracks.steps[t] = step;
    }
    tracks.slots[2 * count] = (uint16_t)(skeleton->morphs_at + 1);
    tracks.steps[2 * count] = 0.75f;
    for (int c = 0; c < 4 * count; c++)
        any_component(&tracks, width, tracks.numbers + c * frames, values + c * frames);
    sinew_clip clip = {.skeleton = skeleton};
    size_t byte_count = sn_coded_byte_count(&tracks);
    sn_coded_build(&tracks, SN_NEW(&pool, uint8_t, byte_count), &clip.coded);
    expect("bytes used", clip.coded.byte_count, (double)byte_count, 0);
    must(sn_coded_expand(&clip.coded, &pool, &again) ? SINEW_OK : SINEW_ERROR_MEMORY);
    expect("integers read back", memcmp(again.numbers, tracks.numbers, sizeof(int32_t) * 4 * count * frames) == 0, true,
           0);

    sinew_pose *pose = any_pose(skeleton);
    for (int f = 0; f < frames - 1; f++) {
        sinew_clip_sample(&clip, (float)f + 0.25f, pose);
        for (int j = 0; j < count; j++) {
            const double *turn = values + 3 * j * frames + f, *line = values + (3 * count + j) * frames + f;
            transform got = sinew_pose_get(pose, j);
            expect("decoded float", got.translation.y, step * (0.75 * line[0] + 0.25 * line[1]), 1e-6);
            expect("float at rest", got.translation.x, sinew_skeleton_rest(skeleton, j).translation.x, 0);
            expect_rotation("decoded rotation", got.rotation,
                            slerp(rotation_at(turn, frames, step), rotation_at(turn + 1, frames, step), 0.25), 3e-6);
        }
        expect("still morph", sinew_pose_morphs(pose)[1], 0.75, 0);
        expect("morph at rest", sinew_pose_morphs(pose)[MORPHS - 1], 0, 0);
        expect_rotation("joint at rest", sinew_pose_get(pose, MOST_JOINTS - 1).rotation,
                        dquat_from(sinew_skeleton_rest(skeleton, MOST_JOINTS - 1).rotation), 0);
    }
    sinew_pose_destroy(pose);
    sn_pool_release(&pool);
}

void check_clips(void) {
    sinew_skeleton *skeleton = any_skeleton(MOST_JOINTS);
    check_plain_clip(skeleton);
    for (int width = 0; width <= SN_MAX_WIDTH; width++)
        check_coded_clip(skeleton, width, 2 * SN_GROUP, 6, 21);
    for (int length = 1; length <= SN_MAX_SEGMENT; length++)
        check_coded_clip(skeleton, 3 + length % 23, 1 + length % 11, length, 35);
    check_coded_clip(skeleton, 12, MOST_JOINTS - 1, 4, 2); /* More groups than one batch. */
    sinew_skeleton_destroy(skeleton);
}
