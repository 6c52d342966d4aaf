/* Finding which joint plays which part, putting one model's clips on another, and the built-in clips. */
#ifndef SINEW_MOTION_H
#define SINEW_MOTION_H

#include "clip.h"
#include "io.h"
#include "job.h"
#include "model.h"
#include "retargeter.h"
#include "rig.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sinew_body { SINEW_BODY_OTHER = 0, SINEW_BODY_HUMANOID = 1, SINEW_BODY_QUADRUPED = 2 } sinew_body;

/* Which joint plays which role (retargeter.h lists them). Immutable, and independent of what it was found in. */
typedef struct sinew_roles sinew_roles;

typedef struct sinew_roles_options {
    size_t size;
    const sinew_role *given; /* Corrections, which win over what is found. A joint of -1 leaves the role empty. */
    int given_count;
    bool ignore_names; /* Goes by the skeleton's shape alone. */
} sinew_roles_options;
#define SINEW_ROLES_OPTIONS_INIT \
    { sizeof(sinew_roles_options), NULL, 0, false }

/* From the names and, where they say nothing, from the shape. A skeleton that is neither humanoid nor quadruped is no
 * failure: its body is SINEW_BODY_OTHER, with the roles that its names tell. A foot may be parented to the root, and
 * joints without a role may lie between those with one. */
SINEW_API sinew_status sinew_roles_from_model(const sinew_model *model, const sinew_roles_options *options,
                                              sinew_roles **roles, sinew_report *report);
/* `standing` is a pose to go by where the rest pose is no pose; or NULL. */
SINEW_API sinew_status sinew_roles_from_skeleton(const sinew_skeleton *skeleton, const sinew_pose *standing,
                                                 const sinew_roles_options *options, sinew_roles **roles,
                                                 sinew_report *report);
SINEW_API void sinew_roles_destroy(sinew_roles *roles);
SINEW_API sinew_body sinew_roles_body(const sinew_roles *roles);
/* The body plan, one of those that sinew_body_plan lists; SINEW_TEMPLATE_SHAPE where none fits. A body that is
 * SINEW_BODY_OTHER and has a plan plays that plan's roles, such as "LeftWing1" and "Tail3". */
SINEW_API sinew_template sinew_roles_plan(const sinew_roles *roles);
/* The node or joint that plays a role such as "LeftHand", in any case; or -1. */
SINEW_API int sinew_roles_joint(const sinew_roles *roles, const char *role);
/* For a finger's role, such as "LeftIndexDistal": 0 on the left hand and 1 on the right. -1 for any other. */
SINEW_API int sinew_role_finger_side(const char *role);
/* The roles that are played, trunk first. */
SINEW_API const sinew_role *sinew_roles_list(const sinew_roles *roles, int *count);

/* The node of that name, or else the one that plays that role, such as "LeftHand"; or -1. */
SINEW_API int sinew_model_find_joint(const sinew_model *model, const char *name);

/* A file of corrections to the roles of a motion's source and of its target. docs/motion.md has the format. */
typedef struct sinew_joint_map sinew_joint_map;
typedef enum sinew_map_side { SINEW_MAP_SOURCE = 0, SINEW_MAP_TARGET = 1 } sinew_map_side;

SINEW_API sinew_status sinew_joint_map_load(const char *path, const sinew_load_options *options, sinew_joint_map **map,
                                            sinew_report *report);
SINEW_API void sinew_joint_map_destroy(sinew_joint_map *map);
/* sinew_roles_from_model, with the corrections of one side of the map. `map` may be NULL. */
SINEW_API sinew_status sinew_joint_map_roles(const sinew_joint_map *map, sinew_map_side side, const sinew_model *model,
                                             sinew_roles **roles, sinew_report *report);
/* Writes the roles of two models as a joint map, for a user to correct. */
SINEW_API sinew_status sinew_joint_map_save(const sinew_model *source, const sinew_roles *source_roles,
                                            const sinew_model *target, const sinew_roles *target_roles,
                                            const char *path, sinew_report *report);

typedef struct sinew_retarget_options {
    size_t size;
    int clip;                                       /* The source's. Default 0. */
    const char *name;                               /* Default: the source clip's. */
    const sinew_roles *source_roles, *target_roles; /* Default: found here. */
    sinew_root_motion root_motion;
    float start, end; /* The seconds of the source to take. An end of 0, the default, is the clip's own. */
    float fps;        /* Keys a second, up to 1000. Default 0: the source's, and at least 24. */
    float arm_space;  /* Radians by which hanging arms are held out, for a wide body. Default 0. */
    /* The most radians added to that where an arm would pass through the mesh. The default, 0.13, stays near the
     * performance; for a built-in clip it means as much as the body needs. */
    float most_clearing;
    bool mirror;     /* Swaps left and right. */
    bool close_loop; /* Cuts where the clip best repeats, and makes its last pose its first. */
    bool free_feet;  /* Leaves the feet unlocked. Default: planted feet are held. */
    bool keep_start; /* Default: a capture that starts far off, or facing away, is moved to the model. */
    bool online;     /* Gives what sinew_retargeter_step would, calibrated on the first frame. Default: looks ahead. */
    sinew_job *job;  /* Progress and cancellation. */
    bool straighten; /* Turns the clip so that it travels along +Z. */
} sinew_retarget_options;
/* clang-format off */
#define SINEW_RETARGET_OPTIONS_INIT \
    {sizeof(sinew_retarget_options), 0, NULL, NULL, NULL, SINEW_TRAVEL_ON_HIPS, 0, 0, 0, 0, 0.13f, false, false, \
     false, false, false, NULL, false}
/* clang-format on */

typedef struct sinew_retarget_result {
    size_t size;
    int frame_count;
    float start, end;  /* The seconds of the source that were taken. */
    float scale;       /* The target's legs over the source's. */
    int contact_count; /* How often a foot was planted. */
    float drift;       /* How far a planted foot slid, on average, as a share of the leg's length. */
} sinew_retarget_result;
#define SINEW_RETARGET_RESULT_INIT \
    { sizeof(sinew_retarget_result), 0, 0, 0, 0, 0, 0 }

/* Appends one of the source's clips to the model, which may be the source itself. `result` may be NULL. Where the
 * bodies do not match, the error names the joints without a partner. On failure the model is unchanged. */
SINEW_API sinew_status sinew_retarget(sinew_model *model, const sinew_model *source,
                                      const sinew_retarget_options *options, sinew_retarget_result *result,
                                      sinew_report *report);

/* The names of the built-in clips for this body, for sinew_add_motion; NULL past the last. `loops` may be NULL. */
SINEW_API const char *sinew_roles_builtin_clip(const sinew_roles *roles, int index, bool *loops);
/* The same for the usual body of a plan. A dragon's has four legs, and an arthropod's no wings. */
SINEW_API const char *sinew_plan_builtin_clip(sinew_template plan, int index, bool *loops);
/* The same for any humanoid or quadruped. */
SINEW_API const char *sinew_builtin_clip_name(sinew_body body, int index);
/* A skeleton with that one clip, as a source for sinew_retarget. */
SINEW_API sinew_status sinew_builtin_clip_create(sinew_body body, const char *name, const sinew_allocator *allocator,
                                                 sinew_model **model, sinew_report *report);

/* A step of sinew_add_motion. Its pointers hold during the callback. */
typedef struct sinew_motion_event {
    size_t size;
    const sinew_model *model, *source;
    const sinew_roles *roles, *source_roles;
    /* NULL at first, when the joints are mapped and no work is done. Then, for each clip, how the model's last clip
     * came out. */
    const sinew_retarget_result *result;
} sinew_motion_event;
typedef void sinew_motion_fn(void *user, const sinew_motion_event *event);

typedef struct sinew_motion_options {
    size_t size;
    const sinew_model *source;      /* The clips' model. Default: what `motion` names. */
    const sinew_load_options *load; /* For a file. */
    int clip;                       /* The source's. Default -1: all. */
    const char *name;               /* For one clip. Default: the clip's own, or its file's where that says more. */
    bool loop;                      /* Marks the clips as loops, by the suffix "-loop" that Godot reads. */
    const sinew_joint_map *map;
    /* As in sinew_retarget_options. A closed loop is also marked. */
    sinew_root_motion root_motion;
    float start, end, fps, arm_space;
    bool exact_arm_space; /* Default: more is added to `arm_space` where an arm would pass through the mesh. */
    bool mirror, close_loop, free_feet, keep_start, online;
    sinew_job *job;
    sinew_motion_fn *listen; /* Called on the thread that made the call. */
    void *user;
    float speed; /* A factor on the pace, from 0.1 to 10. A built-in gait changes its stride too. 0 means 1. */
    bool straighten;
} sinew_motion_options;
/* clang-format off */
#define SINEW_MOTION_OPTIONS_INIT \
    {sizeof(sinew_motion_options), NULL, NULL, -1, NULL, false, NULL, SINEW_TRAVEL_ON_HIPS, 0, 0, 0, 0, false, \
     false, false, false, false, false, NULL, NULL, NULL, 0, false}
/* clang-format on */

/* The whole job: appends a built-in clip for the model's body, or the clips of a file, each under a name that no other
 * clip has. `motion` is as for sinew_motion_load, and is not read where the options give a source. "all" is the body's
 * whole move set, with its loops marked. On failure the model is unchanged. */
SINEW_API sinew_status sinew_add_motion(sinew_model *model, const char *motion, const sinew_motion_options *options,
                                        sinew_report *report);
/* Loads the file that `motion` names, which must have clips. A built-in clip's name means that clip in any folder (a
 * file is "./run"), and gives a NULL source, since the clip depends on the body. */
SINEW_API sinew_status sinew_motion_load(const char *motion, const sinew_load_options *options, sinew_model **source,
                                         sinew_report *report);

/* Editing a model's own clips; model.h removes one. A name that another clip has is refused. */
SINEW_API sinew_status sinew_model_rename_clip(sinew_model *model, int clip, const char *name, sinew_report *report);
/* Keeps these seconds, with their events, and starts them at 0. `end` may lie past the clip's. */
SINEW_API sinew_status sinew_model_trim_clip(sinew_model *model, int clip, float start, float end,
                                             sinew_report *report);
SINEW_API sinew_status sinew_model_add_event(sinew_model *model, int clip, float time, const char *name,
                                             sinew_report *report);
/* False past the last. The name holds until the model next changes. */
SINEW_API bool sinew_model_get_event(const sinew_model *model, int clip, int index, sinew_event *event);

/* Gives a capture with no mesh, and with Z up, a root that stands it on the floor. Other models stay as they are. */
SINEW_API sinew_status sinew_model_stand_upright(sinew_model *model, sinew_report *report);

#ifdef __cplusplus
}
#endif
#endif
