/* Drives a character from a stream of poses, as a live capture would: here, the built-in walk. */
#include <stdio.h>
#include <stdlib.h>

#include <sinew/sinew.h>

static sinew_report *report;

static void check(sinew_status status) {
    if (status != SINEW_OK) {
        fprintf(stderr, "%s\n", sinew_report_error(report));
        exit(1);
    }
}

int main(int count, char **arguments) {
    report = sinew_report_create(NULL);
    sinew_model *actor, *character;
    sinew_figure_options figure = SINEW_FIGURE_OPTIONS_INIT;
    figure.skeleton = true;
    figure.detail = 0.25f;
    check(sinew_builtin_clip_create(SINEW_BODY_HUMANOID, "walk", NULL, &actor, report));
    check(count > 1 ? sinew_model_load(arguments[1], NULL, &character, report)
                    : sinew_figure_create(&figure, &character, report));

    /* The actor's joints bear the roles' own names. The character's roles are found. */
    sinew_skeleton *from, *to;
    sinew_roles *roles;
    check(sinew_model_to_skeleton(actor, &from, report));
    check(sinew_model_to_skeleton(character, &to, report));
    check(sinew_roles_from_model(character, NULL, &roles, report));
    sinew_retargeter_desc desc = SINEW_RETARGETER_DESC_INIT;
    desc.source = from;
    desc.target = to;
    desc.target_roles = sinew_roles_list(roles, &desc.target_role_count);
    sinew_retargeter *retargeter;
    check(sinew_retargeter_create(&desc, &retargeter, report));

    sinew_clip *stream;
    sinew_pose *captured, *pose;
    check(sinew_model_to_clip(actor, 0, from, &stream, report));
    check(sinew_pose_create(from, &captured, report));
    check(sinew_pose_create(to, &pose, report));

    /* From here on the runtime alone is used, and nothing is allocated. */
    int footfalls = 0;
    bool was_planted = false;
    for (int frame = 0; frame < 64; frame++) {
        sinew_clip_sample(stream, (float)frame / 60, captured);
        sinew_retargeter_step(retargeter, captured, 1 / 60.0f, pose);
        bool planted = sinew_retargeter_is_planted(retargeter, "RightFoot");
        if (planted != was_planted)
            printf("%.2f s: the right foot %s\n", frame / 60.0, planted ? "is planted" : "lifts");
        footfalls += planted && !was_planted;
        was_planted = planted;
    }

    sinew_retargeter_destroy(retargeter);
    sinew_roles_destroy(roles);
    sinew_clip_destroy(stream);
    sinew_pose_destroy(captured);
    sinew_pose_destroy(pose);
    sinew_skeleton_destroy(from);
    sinew_skeleton_destroy(to);
    sinew_model_destroy(actor);
    sinew_model_destroy(character);
    sinew_report_destroy(report);
    return footfalls > 0 ? 0 : 1;
}
