/* The character of the animation examples: the generated human with three built-in clips, as runtime objects. A game
 * would get the same objects from sinew_pack_load, and link the runtime alone. */
#ifndef EXAMPLES_CHARACTER_H
#define EXAMPLES_CHARACTER_H

#include <stdio.h>
#include <stdlib.h>

#include <sinew/sinew.h>

enum { WALK, RUN, WAVE, CLIP_COUNT };

typedef struct character {
    sinew_skeleton *skeleton;
    sinew_clip *clips[CLIP_COUNT];
    sinew_skin *skin;
} character;

static sinew_report *report;

static inline void check(sinew_status status) {
    if (status != SINEW_OK) {
        fprintf(stderr, "%s\n", sinew_report_error(report));
        exit(1);
    }
}

static inline character character_create(void) {
    report = sinew_report_create(NULL);
    sinew_figure_options figure = SINEW_FIGURE_OPTIONS_INIT;
    figure.skeleton = true;
    figure.detail = 0.25f;
    sinew_model *model, *source;
    check(sinew_figure_create(&figure, &model, report));
    const char *names[CLIP_COUNT] = {"walk", "run", "wave"};
    for (int c = 0; c < CLIP_COUNT; c++) {
        check(sinew_builtin_clip_create(SINEW_BODY_HUMANOID, names[c], NULL, &source, report));
        check(sinew_retarget(model, source, NULL, NULL, report));
        sinew_model_destroy(source);
    }

    character made = {0};
    check(sinew_model_to_skeleton(model, &made.skeleton, report));
    for (int c = 0; c < CLIP_COUNT; c++)
        check(sinew_model_to_clip(model, c, made.skeleton, &made.clips[c], report));
    sinew_model_node node = SINEW_MODEL_NODE_INIT;
    for (int n = 0; !made.skin && sinew_model_get_node(model, n, &node); n++)
        if (node.skin >= 0)
            check(sinew_model_to_skin(model, n, &made.skin, report));
    sinew_model_destroy(model);
    return made;
}

static inline void character_destroy(character *c) {
    for (int i = 0; i < CLIP_COUNT; i++)
        sinew_clip_destroy(c->clips[i]);
    sinew_skin_destroy(c->skin);
    sinew_skeleton_destroy(c->skeleton);
    sinew_report_destroy(report);
}

/* How high a joint stands, in metres. */
static inline float height_of(const character *c, const sinew_pose *pose, const char *joint) {
    return sinew_pose_attachment(pose, sinew_skeleton_find(c->skeleton, joint), NULL).m[1][3];
}

#endif
