/* Plays a clip with the runtime alone: a two-joint arm, built from plain arrays, bends its elbow. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <sinew/runtime.h>

enum { JOINTS = 2, VERTICES = 3 };

static sinew_report *report;

static void check(sinew_status status) {
    if (status != SINEW_OK) {
        fprintf(stderr, "%s\n", sinew_report_error(report));
        exit(1);
    }
}

int main(void) {
    report = sinew_report_create(NULL);

    /* A shoulder at the origin, and an elbow 0.3 m along +X. */
    sinew_transform rest[JOINTS] = {SINEW_TRANSFORM_IDENTITY, SINEW_TRANSFORM_IDENTITY};
    rest[1].translation.x = 0.3f;
    sinew_skeleton_desc bones = SINEW_SKELETON_DESC_INIT;
    bones.joint_count = JOINTS;
    bones.parents = (const int[]){-1, 0};
    bones.rest = rest;
    sinew_skeleton *skeleton;
    check(sinew_skeleton_create(&bones, &skeleton, report));

    /* The elbow turns a quarter about +Z in a second. */
    sinew_track bend = SINEW_TRACK_INIT;
    bend.property = SINEW_ROTATION;
    bend.index = 1;
    bend.key_count = 2;
    bend.times = (const float[]){0, 1};
    bend.values = (const float[]){0, 0, 0, 1, 0, 0, 0.70710678f, 0.70710678f};
    sinew_clip_desc keys = SINEW_CLIP_DESC_INIT;
    keys.track_count = 1;
    keys.tracks = &bend;
    sinew_clip *clip;
    check(sinew_clip_create(skeleton, &keys, &clip, report));

    /* A vertex on the upper arm, one at the elbow and one at the wrist. */
    const sinew_matrix inverse_binds[JOINTS] = {{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
                                                {{{1, 0, 0, -0.3f}, {0, 1, 0, 0}, {0, 0, 1, 0}}}};
    sinew_skin_desc binding = SINEW_SKIN_DESC_INIT;
    binding.joint_count = JOINTS;
    binding.inverse_binds = inverse_binds;
    sinew_mesh_desc vertices = SINEW_MESH_DESC_INIT;
    vertices.vertex_count = VERTICES;
    vertices.positions.data = (const sinew_vec3[]){{0.1f, 0, 0}, {0.3f, -0.05f, 0}, {0.6f, 0, 0}};
    vertices.influence_count = 2;
    vertices.joints.data = (const uint16_t[]){0, 1, 0, 1, 0, 1};
    vertices.weights.data = (const float[]){1, 0, 0.5f, 0.5f, 0, 1};
    sinew_skin *skin;
    sinew_mesh *mesh;
    sinew_pose *pose;
    check(sinew_skin_create(&binding, &skin, report));
    check(sinew_mesh_create(&vertices, &mesh, report));
    check(sinew_pose_create(skeleton, &pose, report));

    /* From here on nothing is allocated. */
    sinew_matrix matrices[JOINTS], palette[JOINTS];
    sinew_vec3 moved[VERTICES];
    sinew_deform_desc deform = SINEW_DEFORM_DESC_INIT;
    deform.joint_count = JOINTS;
    deform.palette = palette;
    deform.positions.data = moved;
    for (int frame = 0; frame <= 4; frame++) {
        sinew_clip_sample(clip, (float)frame / 4, pose);
        sinew_pose_to_matrices(pose, matrices);
        sinew_skin_palette(skin, matrices, palette);
        check(sinew_mesh_deform(mesh, &deform, report));
        printf("%.2f s: the wrist is at %.3f %.3f\n", frame / 4.0, moved[2].x, moved[2].y);
    }

    sinew_pose_destroy(pose);
    sinew_mesh_destroy(mesh);
    sinew_skin_destroy(skin);
    sinew_clip_destroy(clip);
    sinew_skeleton_destroy(skeleton);
    sinew_report_destroy(report);
    return hypotf(moved[2].x - 0.3f, moved[2].y - 0.3f) < 1e-5f ? 0 : 1;
}
