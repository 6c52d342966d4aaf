/* Finding a skeleton for a shape, editing it, and putting it into a model. */
#ifndef SINEW_RIG_H
#define SINEW_RIG_H

#include "io.h"
#include "job.h"
#include "model.h"
#include "rest_pose.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A skeleton that can be edited: named joints, placed in the world space of the model that it is for. */
typedef struct sinew_armature sinew_armature;

typedef enum sinew_template {
    SINEW_TEMPLATE_AUTO = 0, /* When fitting: whichever suits the shape. */
    SINEW_TEMPLATE_HUMANOID = 1,
    SINEW_TEMPLATE_QUADRUPED = 2,
    SINEW_TEMPLATE_CHAIN = 3,
    SINEW_TEMPLATE_SHAPE = 4,  /* No template: a chain of joints for each limb that the shape has. */
    SINEW_TEMPLATE_CUSTOM = 5, /* The caller's own. */
    SINEW_TEMPLATE_BIPED = 6,  /* Two legs under a level spine, as a theropod's. */
    SINEW_TEMPLATE_BIRD = 7,
    SINEW_TEMPLATE_DRAGON = 8,    /* Wings, with two legs or four. */
    SINEW_TEMPLATE_ARTHROPOD = 9, /* Three or more pairs of legs. */
    SINEW_TEMPLATE_FISH = 10,
    SINEW_TEMPLATE_SERPENT = 11
} sinew_template;

typedef enum sinew_naming {
    SINEW_NAMES_DEFAULT = 0, /* Godot's humanoid profile. */
    SINEW_NAMES_MIXAMO = 1,
    SINEW_NAMES_UNREAL = 2,
    SINEW_NAMES_VRM = 3
} sinew_naming;

typedef struct sinew_armature_joint {
    size_t size;
    const char *name;    /* UTF-8, not empty, and no other joint's. */
    int parent;          /* An earlier joint, or -1 for a root. */
    sinew_vec3 position; /* In world space, not the parent's. */
    float confidence;    /* 0 to 1. The least is the chance that the fit is good; under 0.7 it is doubted. */
    bool deforms;        /* False for a joint that carries no skin: the root, and the tip that ends a chain. */
} sinew_armature_joint;
#define SINEW_ARMATURE_JOINT_INIT \
    { sizeof(sinew_armature_joint), NULL, -1, {0, 0, 0}, 1, true }

typedef struct sinew_armature_info {
    size_t size;
    sinew_template kind; /* Never SINEW_TEMPLATE_AUTO. */
    int joint_count;
    sinew_vec3 up, forward; /* How the figure stands in the model: unit vectors at a right angle. */
    int doubtful_joint;     /* -1 where the fit is trusted. Otherwise the joint whose hint would help most. */
} sinew_armature_info;
#define SINEW_ARMATURE_INFO_INIT \
    { sizeof(sinew_armature_info), SINEW_TEMPLATE_CUSTOM, 0, {0, 1, 0}, {0, 0, 1}, -1 }

typedef enum sinew_rig_finish {
    /* Keeps the triangles. Default: fused limbs are cut free, and a base is cut off and left without a skin. */
    SINEW_RIG_NO_CUT = 1,
    SINEW_RIG_DROP_BASE = 2,  /* Removes the base. */
    SINEW_RIG_EXTRA_BONES = 4 /* Adds joints for hair, ears, skirts, capes, scarves and separate eyes. */
} sinew_rig_finish;

/* A call that takes one of these reads the fields of its own stages alone. */
typedef struct sinew_rig_options {
    size_t size;
    /* Fitting. Points and directions are in the model's world space. */
    sinew_template kind;          /* Default: SINEW_TEMPLATE_CUSTOM where `custom` is given, or else what suits. */
    const sinew_armature *custom; /* A skeleton of any size and proportions, to be fitted to this shape. */
    const sinew_armature *hints;  /* Each joint pins the fitted joint of its name; the parents are not read. */
    sinew_vec3 up, forward;       /* Default zero: found from the shape. */
    sinew_naming names;
    bool no_fingers;  /* Default: a chain for each finger that a hand has. */
    bool twist_bones; /* Adds a joint halfway along each arm's and leg's bones. */
    /* Attaching. */
    bool keep_placement; /* Default: the model is stood on the floor at the origin, facing +Z. */
    float height;        /* In metres. Default 0: the size is kept. */
    bool replace;        /* Drops the model's skins and their joints' motion. Default: a rigged model is refused. */
    /* Binding. */
    const struct sinew_bind_options *bind; /* Default: sinew_bind's defaults. */
    const char *const *rigid;              /* Materials, meshes or nodes, by name, whose pieces must not bend. */
    int rigid_count;
    sinew_job *job;
    /* Finishing, for sinew_rig alone. */
    sinew_rest_pose rest_pose; /* For a humanoid. Default: the stance of the mesh. */
    uint64_t finish;           /* Flags of sinew_rig_finish. */
} sinew_rig_options;
/* clang-format off */
#define SINEW_RIG_OPTIONS_INIT \
    {sizeof(sinew_rig_options), SINEW_TEMPLATE_AUTO, NULL, NULL, {0, 0, 0}, {0, 0, 0}, SINEW_NAMES_DEFAULT, false, \
     false, false, 0, false, NULL, NULL, 0, NULL, SINEW_REST_KEEP, 0}
/* clang-format on */

/* The whole job: fits a skeleton, attaches it and computes the weights. A doubtful fit is no failure: ask `fitted`,
 * which may be NULL, and whose joints are placed as the model stood before the call. */
SINEW_API sinew_status sinew_rig(sinew_model *model, const sinew_rig_options *options, sinew_armature **fitted,
                                 sinew_report *report);

/* Fits a skeleton to what the default scene shows. The meshes may be open, in many parts, and face any way. */
SINEW_API sinew_status sinew_armature_fit(const sinew_model *model, const sinew_rig_options *options,
                                          sinew_armature **armature, sinew_report *report);
/* Makes the armature the skin of every mesh in the default scene, with all the weight on one joint: call sinew_bind
 * next. Node transforms and the placement are baked into the meshes. On failure the model is unchanged. */
SINEW_API sinew_status sinew_armature_attach(const sinew_armature *armature, sinew_model *model,
                                             const sinew_rig_options *options, sinew_report *report);
/* A model that shows the spheres that the fit packed into the solid, as rings, and the graph of their centres. It is in
 * the space of the model that was fitted. An armature that was not fitted is refused. */
SINEW_API sinew_status sinew_armature_show_spheres(const sinew_armature *armature, sinew_model **model,
                                                   sinew_report *report);
/* Moves a joint of a rigged model to a point in world space, in the bind pose. The rest shape, the weights and the
 * other joints stay as they are, and the clips turn about the new point. */
SINEW_API sinew_status sinew_model_move_joint(sinew_model *model, int node, sinew_vec3 position, sinew_report *report);

/* An armature with no joints. */
SINEW_API sinew_status sinew_armature_create(const sinew_allocator *allocator, sinew_armature **armature,
                                             sinew_report *report);
/* The joints of a model's skins in the bind pose, with the nodes that link them and the tips below them. */
SINEW_API sinew_status sinew_armature_from_model(const sinew_model *model, sinew_armature **armature,
                                                 sinew_report *report);
/* From a skeleton file (.json), or from any rigged model that sinew_model_load reads. */
SINEW_API sinew_status sinew_armature_load(const char *path, const sinew_load_options *options,
                                           sinew_armature **armature, sinew_report *report);
/* As a skeleton file, which appears whole or not at all. */
SINEW_API sinew_status sinew_armature_save(const sinew_armature *armature, const char *path, sinew_report *report);
SINEW_API void sinew_armature_destroy(sinew_armature *armature);

SINEW_API void sinew_armature_get_info(const sinew_armature *armature, sinew_armature_info *info);
/* The joint of that name, or -1. */
SINEW_API int sinew_armature_find(const sinew_armature *armature, const char *name);
/* False for an index out of range. The name holds until the armature next changes. */
SINEW_API bool sinew_armature_get_joint(const sinew_armature *armature, int index, sinew_armature_joint *joint);
SINEW_API sinew_status sinew_armature_add_joint(sinew_armature *armature, const sinew_armature_joint *joint,
                                                sinew_report *report);
SINEW_API sinew_status sinew_armature_set_joint(sinew_armature *armature, int index, const sinew_armature_joint *joint,
                                                sinew_report *report);

/* The constant's last word in lower case, such as "humanoid"; "unknown" past the last template. */
SINEW_API const char *sinew_template_name(sinew_template kind);
/* The templates that are body plans, in turn; SINEW_TEMPLATE_AUTO past the last. */
SINEW_API sinew_template sinew_body_plan(int index);

#ifdef __cplusplus
}
#endif
#endif
