/* Computing skin weights: how much each joint carries each vertex. docs/weights.md describes the methods. */
#ifndef SINEW_WEIGHTS_H
#define SINEW_WEIGHTS_H

#include "job.h"
#include "model.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sinew_bind_method {
    SINEW_BIND_AUTO = 0,       /* The best that Sinew has, for any surface. Its results may improve with a release. */
    SINEW_BIND_RIGID = 1,      /* One bone a vertex. */
    SINEW_BIND_DISTANCE = 2,   /* The two joints that a vertex lies between, each by the distance to the other. */
    SINEW_BIND_BAND = 3,       /* Rigid along the middle three fifths of a bone, blended in a band at each end. */
    SINEW_BIND_BERNSTEIN = 4,  /* Four bones across a joint. Adds two helper bones a joint, driven in every clip. */
    SINEW_BIND_HEAT = 5,       /* Diffusion equilibrium on the surface. */
    SINEW_BIND_GEODESIC = 6,   /* Distances through the voxelised volume. */
    SINEW_BIND_BIHARMONIC = 7, /* Bounded biharmonic weights. */
    SINEW_BIND_ARAP = 8,       /* Optimised so that sampled poses are as rigid as possible. */
    SINEW_BIND_KEEP = 9        /* The weights that the model has, to work pins into. */
} sinew_bind_method;

/* The constant's last word in lower case, such as "heat"; NULL past the last method. */
SINEW_API const char *sinew_bind_method_name(sinew_bind_method method);

/* Vertices that one joint carries alone; the other weights are solved around them. A vertex is chosen where it meets
 * every condition given, and so is any vertex at the same place. */
typedef struct sinew_bind_pin {
    size_t size;
    int joint;                /* A node. Default -1, rigid: each connected piece takes the joint that suits it. */
    int mesh, primitive;      /* Default -1: any. */
    int material;             /* Default -1: any. */
    const uint32_t *vertices; /* Within the primitive. Default NULL: all. */
    int vertex_count;
    bool whole_parts; /* Also all that is connected to the chosen vertices. */
    /* In place of the mesh, primitive, material and vertices: the name of a material, a mesh or a mesh's node; or
     * "vertices:0-99,120", numbered from 0 through all meshes in order; or "part:120", for all that is connected. */
    const char *selection;
    const char *joint_name; /* In place of `joint`. So sinew_rig can pin to a joint that it has yet to make. */
} sinew_bind_pin;
#define SINEW_BIND_PIN_INIT \
    { sizeof(sinew_bind_pin), -1, -1, -1, -1, NULL, 0, false, NULL, NULL }

/* How far SINEW_BIND_ARAP moves a joint in the poses that it samples. */
typedef struct sinew_bind_range {
    size_t size;
    int joint;     /* A node. Default -1: every joint. */
    float swing;   /* Radians that the bone may lean from rest. Default 0.8. */
    float twist;   /* Radians that it may turn about itself, each way. Default 0.5. */
    float stretch; /* The share of its length by which it may grow or shrink, below 1. Default 0. */
    bool spine;    /* The bone bends and twists along its length, not at its joint. Adds helper bones to show it. */
} sinew_bind_range;
#define SINEW_BIND_RANGE_INIT \
    { sizeof(sinew_bind_range), -1, 0.8f, 0.5f, 0, false }

/* A cut is closed on both sides, and told in a warning. Each primitive's new vertices follow its own. */
typedef enum sinew_cut {
    SINEW_CUT_NOTHING = 0,
    SINEW_CUT_BRIDGES = 1 /* Where a limb is fused to the body or to another limb. It goes by the joints' names. */
} sinew_cut;

typedef struct sinew_bind_options {
    size_t size;
    sinew_bind_method method;
    int max_influences; /* Joints a vertex, 1 to 8. Default 4, the most that many engines read. */
    sinew_job *job;     /* Threads, progress and cancellation. Default: every core. */
    /* A later pin overrides an earlier one. Each has the size of the first. */
    const sinew_bind_pin *pins;
    int pin_count;
    /* Nodes whose present weights stay, outside the pins; the other joints share what is left. */
    const int *locked_joints;
    int locked_joint_count;
    /* Nodes that get no weight. */
    const int *excluded_joints;
    int excluded_joint_count;
    bool weight_controls; /* Also weights what plainly is a control: a root on the floor, an IK target, a pole. */
    /* Each of these is read by one method. */
    bool whole_parts;   /* SINEW_BIND_RIGID: one bone for each connected part. */
    bool literal_band;  /* SINEW_BIND_BAND: the published step to 1/R. Default: a continuous ramp. */
    bool point_handles; /* SINEW_BIND_BIHARMONIC: the handles are the joints' points. Default: their bones. */
    bool move_joints;   /* SINEW_BIND_ARAP: optimises where the joints are, too. */
    const sinew_bind_range *ranges; /* SINEW_BIND_ARAP: a later one overrides. Each has the size of the first. */
    int range_count;
    uint64_t cut; /* Flags of sinew_cut. Default: the triangles are kept. */
} sinew_bind_options;
/* clang-format off */
#define SINEW_BIND_OPTIONS_INIT \
    {sizeof(sinew_bind_options), SINEW_BIND_AUTO, 4, NULL, NULL, 0, NULL, 0, NULL, 0, false, false, false, false, \
     false, NULL, 0, SINEW_CUT_NOTHING}
/* clang-format on */

/* Replaces the weights of every skinned mesh, in the bind pose, with weights on its skin's joints. The old weights may
 * be absent; only a lock and SINEW_BIND_KEEP read them. On failure the model is unchanged. */
SINEW_API sinew_status sinew_bind(sinew_model *model, const sinew_bind_options *options, sinew_report *report);

#ifdef __cplusplus
}
#endif
#endif
