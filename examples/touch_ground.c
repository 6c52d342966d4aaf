/* Whole-body IK: one hand is sent to the ground, and the back and the knees bend while the feet stay planted.
 * A body that is solved a chain at a time cannot do this, as the arm alone is too short.
 *
 *     example-touch_ground [CHARACTER [OUT.obj]] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <sinew/sinew.h>

static sinew_report *report;

static void check(sinew_status status) {
    if (status == SINEW_OK)
        return;
    fprintf(stderr, "%s\n", sinew_report_error(report));
    exit(1);
}

static double moved(const sinew_matrix *before, const sinew_matrix *after, int node) {
    double squares = 0;
    for (int axis = 0; axis < 3; axis++)
        squares += pow(after[node].m[axis][3] - before[node].m[axis][3], 2);
    return sqrt(squares);
}

int main(int count, char **arguments) {
    report = sinew_report_create(NULL);
    sinew_model *model;
    sinew_figure_options figure = SINEW_FIGURE_OPTIONS_INIT;
    figure.skeleton = true;
    figure.detail = 0.4f;
    check(count > 1 ? sinew_model_load(arguments[1], NULL, &model, report)
                    : sinew_figure_create(&figure, &model, report));

    sinew_skeleton *skeleton;
    sinew_pose *pose;
    sinew_poser *poser;
    check(sinew_model_to_skeleton(model, &skeleton, report));
    check(sinew_pose_create(skeleton, &pose, report));
    check(sinew_poser_create(model, NULL, &poser, report));
    int hand = sinew_poser_find(poser, "LeftHand"), hips = sinew_poser_find(poser, "Hips");
    int left = sinew_poser_find(poser, "LeftFoot"), right = sinew_poser_find(poser, "RightFoot");
    if (hand < 0 || hips < 0 || left < 0 || right < 0) {
        fputs("the model is not a humanoid\n", stderr);
        exit(1);
    }
    size_t nodes = (size_t)sinew_model_node_count(model);
    sinew_matrix *before = calloc(2 * nodes, sizeof *before);
    if (!before)
        exit(1);
    sinew_matrix *after = before + nodes;
    sinew_pose_to_matrices(pose, before);

    /* The wrist goes down to the height of the ankle, a little ahead of the left foot. */
    float leg = before[hips].m[1][3] - before[left].m[1][3];
    sinew_ik_target target = SINEW_IK_TARGET_INIT;
    target.link = hand;
    target.orientation_weight = 0;
    for (int axis = 0; axis < 3; axis++)
        target.place.position[axis] = before[left].m[axis][3] + (axis == 2 ? 0.5 * leg : 0);
    sinew_ik_result result = SINEW_IK_RESULT_INIT;
    check(sinew_poser_solve(poser, &target, 1, pose, &result, report));

    sinew_pose_to_matrices(pose, after);
    printf("The hand moved %.2f m and is %.3f mm off; the hips moved %.2f m, and the feet %.3f and %.3f mm.\n",
           moved(before, after, hand), 1000 * result.position_error, moved(before, after, hips),
           1000 * moved(before, after, left), 1000 * moved(before, after, right));
    if (count > 2) {
        sinew_model *snapshot;
        check(sinew_model_snapshot(model, pose, NULL, &snapshot, report));
        check(sinew_model_save(snapshot, arguments[2], NULL, report));
        sinew_model_destroy(snapshot);
    }
    free(before);
    sinew_poser_destroy(poser);
    sinew_pose_destroy(pose);
    sinew_skeleton_destroy(skeleton);
    sinew_model_destroy(model);
    sinew_report_destroy(report);
    return result.reached ? 0 : 1;
}
