/* What a binding method works on: one character's surface, mended and scaled to a size of 1, and its bones. */
#ifndef SN_WEIGHTS_BINDING_H
#define SN_WEIGHTS_BINDING_H

#include <sinew/weights.h>
#include <sinew/weights_edit.h>

#include "geometry/proxy.h"
#include "model/frame.h"

enum { SN_MOST_INFLUENCES = 8, SN_NO_PIN = -1, SN_MOST_FIELD_CELLS = 1 << 28 };

typedef struct sn_bone {
    int node;
    int parent; /* The nearest bone above, or -1. Parents come first. */
    vec3 head, tail;
    bool leaf;   /* No child marks the tail, so it was found from the shape. */
    bool active; /* May get weight from the method: not a control, nor locked, nor excluded. */
    bool control, helper, locked, excluded;
    bool aimed;    /* The rig's axes tell which way it runs. */
    bool branches; /* It has children, though they may lie off to the side. */
} sn_bone;

typedef struct sn_origin {
    int part, vertex;
} sn_origin;

typedef struct sn_binding sn_binding;

/* Adds a vertex's weights, in any proportion, to `row`, which comes zeroed and has a float a bone. */
typedef void sn_weigh_fn(const sn_binding *binding, int vertex, float *row);

/* The whole model's mirror plane and each node's partner, which its characters share until nodes are added. */
typedef struct sn_symmetry {
    sn_pool *pool;
    int node_count; /* When they were found; 0 before. */
    sinew_plane plane;
    int *partners;
} sn_symmetry;

struct sn_binding {
    sinew_model *model; /* A draft. */
    const sinew_bind_options *options;
    const sn_frame *frame; /* The bind pose. */
    int node_count;        /* Of `frame`: helper bones come after these. */
    sn_pool *pool;
    sinew_report *report;
    sn_symmetry *symmetry;

    /* The character: skins that share joints, and the primitives that they deform. */
    const bool *skins; /* A flag a skin of the model. */
    sn_part *parts;    /* Their vertices are numbered as in `remap`. */
    int part_count;
    int *remap;         /* For each vertex of the parts, its vertex of `mesh`. */
    sn_origin *origins; /* For each vertex of `mesh`, one that it came from. NULL until asked for. */
    vec3 origin;        /* A point p here is at origin + p * size in the world. */
    float size;

    sn_trimesh mesh;        /* Welded, with cracks and small holes closed, facing outwards. */
    int own_triangle_count; /* The rest close the holes. */
    sn_proxy proxy;
    sn_bone *bones;
    int bone_count;
    int *node_bones; /* For each node of `frame`, its bone or -1. */
    int *pin_groups; /* For each vertex of `mesh`, the pinned piece that it is in, or SN_NO_PIN. NULL without pins. */
    int *pin_bones;  /* For each pinned piece, its bone; -1 for a rigid one until the method has run. */
    int pin_group_count;

    const struct sn_relief *relief; /* Kept by sn_binding_relief. */
    bool reshaped;                  /* The model's surface was cut, so the binding must start again. */

    /* A method's result: it sets `field`, or else `weigh`. */
    float *field; /* A row for each vertex of the proxy. */
    sn_weigh_fn *weigh;
    void *state;      /* For `weigh`. */
    float *pin_field; /* A row for each vertex of the proxy: the share that the pins take from the method. */
    int *twin_bones, *twin_vertices; /* Mirror images, or -1 for a vertex with none. NULL without symmetry. */
    vec3 *moved_heads;               /* Set by a method that moves the joints: a point a bone. */
};

static inline vec3 binding_point(const sn_binding *binding, vec3 world) {
    return v3_scale(v3_sub(world, binding->origin), 1 / binding->size);
}
static inline vec3 bone_nearest(const sn_bone *bone, vec3 point) {
    return segment_nearest(point, bone->head, bone->tail);
}
static inline float *binding_row(const sn_binding *binding, float *field, int vertex) {
    return field + (size_t)vertex * (size_t)binding->bone_count;
}

/* sinew_bind, with the caller's own method for each character. */
typedef sinew_status sn_method_fn(sn_binding *binding, void *context);
sinew_status sn_bind_with(sinew_model *model, const sinew_bind_options *given, sn_method_fn *method, void *context,
                          sinew_report *report);
/* The method that the options name. It takes no context. */
sinew_status sn_bind_by_method(sn_binding *binding, void *context);

/* Each fails with SINEW_ERROR_ARGUMENT. `what` is a word such as "locked". */
sinew_status sn_check_joint(const sinew_model *model, int node, const char *what, sinew_report *report);
sinew_status sn_ranges_check(const sinew_model *model, const sinew_bind_options *options, sinew_report *report);
sinew_status sn_pins_check(const sinew_model *model, const sinew_bind_options *options, sinew_report *report);

/* The stages, in order. */
sinew_status sn_binding_gather(sn_binding *binding, const sn_surface *surface); /* Sets `parts` to `mesh`. */
sinew_status sn_bones_list(sn_binding *binding);
sinew_status sn_pins_mark(sn_binding *binding);
sinew_status sn_binding_simplify(sn_binding *binding); /* Orients `mesh` and sets `proxy`. */
sinew_status sn_bones_settle(sn_binding *binding);     /* Finds the controls and the leaves' tails. */

/* A row a method, in the order of sinew_bind_method: its name, the function that the row declares, and whether it needs
 * triangles, as those that set `field` do. */
#define SN_EACH_METHOD(ROW)                     \
    ROW("auto", sn_bind_auto, true)             \
    ROW("rigid", sn_bind_rigid, false)          \
    ROW("distance", sn_bind_distance, false)    \
    ROW("band", sn_bind_band, false)            \
    ROW("bernstein", sn_bind_bernstein, false)  \
    ROW("heat", sn_bind_heat, true)             \
    ROW("geodesic", sn_bind_geodesic, true)     \
    ROW("biharmonic", sn_bind_biharmonic, true) \
    ROW("arap", sn_bind_arap, true)             \
    ROW("keep", sn_bind_keep, false)

#define SN_DECLARE_METHOD(name, function, needs_surface) sinew_status function(sn_binding *binding);
SN_EACH_METHOD(SN_DECLARE_METHOD)
sinew_status sn_bind_nearness(sn_binding *binding); /* Stands in for those, on bare points and lines. */

sinew_status sn_twins_find(sn_binding *binding);
sinew_status sn_pins_solve(sn_binding *binding); /* Chooses the rigid pieces' bones and sets `pin_field`. */
sinew_status sn_binding_store(sn_binding *binding);

/* Mixes `pin_field` into the method's weights for a vertex of `mesh`. */
void sn_pins_blend(const sn_binding *binding, int vertex, float *row);

/* The method's weights for a vertex of `mesh`, summing to one. */
void sn_binding_weigh(const sn_binding *binding, int vertex, float *row);
/* Adds `field`, at the place of a vertex of `mesh`, to `row`. */
void sn_field_sample(const sn_binding *binding, float *field, int vertex, float *row);
/* Adds `field` at the place of its twin, if it has one, with the sides swapped. */
void sn_twin_sample(const sn_binding *binding, int vertex, float *row);
/* A zeroed row for each vertex of the proxy. */
sinew_status sn_field_make(sn_binding *binding, float **field);
/* Scales a row to a sum of one. False, and no change, where it has no weight. */
bool sn_row_normalize(float *row, int count);

/* For each group of the vertices of `mesh` whose carrier is -1, the bone to which the method gave most of its area.
 * A vertex of group -1 is in none. False when out of memory. */
bool sn_choose_carriers(const sn_binding *binding, const int *groups, int group_count, int *carriers);

/* Sets `origins`. False when out of memory. */
bool sn_binding_find_origins(sn_binding *binding);
/* Adds the weights that a vertex of `mesh` has in the model, on the locked bones or on the others, to `row`. */
void sn_present_weights(const sn_binding *binding, int vertex, bool locked, float *row);
/* The bone of a joint of the character's skins, be it a new helper. */
int sn_bone_of(const sn_binding *binding, int node);

/* The nearest active bone; where several are as near, the one that `point` lies most squarely beside. */
int sn_nearest_bone(const sn_binding *binding, vec3 point, float *distance);
/* The active bone above this one, and the active child that starts at its tail, or else nearest to it; or -1. */
int sn_bone_before(const sn_binding *binding, int bone);
int sn_bone_after(const sn_binding *binding, int bone);

/* The bone nearest a point, and where the point is within `width` of its length from an end, the bone beyond. */
typedef struct sn_band {
    int own, neighbor; /* The neighbour is -1 outside the bands. */
    float ramp;        /* From 1/2 at the joint to 1 at the band's edge. */
} sn_band;
sn_band sn_band_at(const sn_binding *binding, vec3 point, float width);

#endif
