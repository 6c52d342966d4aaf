/* What the parts of the FBX reader share. */
#ifndef SN_IO_FBX_READER_H
#define SN_IO_FBX_READER_H

#include <jansson.h>

#include "io/axes.h"
#include "io/dropped.h"
#include "io/fbx/objects.h"
#include "io/fbx/track.h"
#include "io/mesh/polygons.h"
#include "io/skinning.h"

/* A node's transform is, from the parent down: the translation, the rotation's offset and pivot, the pre-rotation, the
 * rotation, the post-rotation undone, that pivot undone, the scaling's offset and pivot, the scaling, its pivot undone.
 */
enum {
    FBX_TRANSLATION,
    FBX_ROTATION_OFFSET,
    FBX_ROTATION_PIVOT,
    FBX_SCALING_OFFSET,
    FBX_SCALING_PIVOT,
    FBX_PRE_ROTATION,
    FBX_ROTATION,
    FBX_POST_ROTATION,
    FBX_SCALING,
    FBX_TRACK_COUNT
};

/* How a node takes its parent's scale, in the order of InheritType. */
typedef enum fbx_inheritance {
    FBX_INHERIT_AXISWISE, /* Along its own axes, so without shear. */
    FBX_INHERIT_WHOLE,    /* As in glTF. */
    FBX_INHERIT_NONE      /* Only its position does, as with Maya's joints. */
} fbx_inheritance;

/* A blend shape channel: a percentage, which runs through one morph target or several in turn. */
typedef struct fbx_morph {
    fbx_track percent;
    sn_span name;
    int first_target, target_count;
    double *full_at;             /* A target each: the percentage at which it is whole. They rise. */
    const fbx_record *masked_by; /* A channel of Blender's, whose FullWeights are a percentage a vertex; or NULL. */
    struct fbx_morph *next;
} fbx_morph;

/* What was made of a Geometry, or in FBX 6 of the Model that holds its own. */
typedef struct fbx_geometry {
    const fbx_object *object;
    const struct fbx_node *builder; /* The latest node that had a mesh built of it, which others may share. */
    fbx_morph *morphs;
    const fbx_object **shapes; /* A morph target each. */
    int shape_count;
} fbx_geometry;

typedef struct fbx_node {
    fbx_object *object;
    struct fbx_node *parent;
    fbx_geometry *geometry;                 /* Or NULL. */
    const struct fbx_node *earlier_builder; /* Of its geometry. */
    int index;                              /* In the model. */
    int unscaler;                           /* A node above it that undoes its parent's uneven scale; or -1. */
    fbx_track tracks[FBX_TRACK_COUNT];
    int order;
    fbx_inheritance inheritance;
    bool uneven;  /* Its scale, with what it carries, differs between axes at rest or in some clip. */
    bool carries; /* It takes some ancestor's scale along its own axes. */
} fbx_node;

typedef struct fbx_clip {
    sn_span name;
    const fbx_object *stack; /* In FBX 7. */
    const fbx_record *record;
    double start, stop; /* Seconds. Where the file gives none, the stop is not after the start. */
} fbx_clip;

typedef struct fbx_reader {
    fbx_file file;
    fbx_scene scene;
    sinew_model *model;
    double ticks_a_second, frames_a_second;
    sn_axes axes;
    fbx_node *nodes; /* Parents first. */
    fbx_clip *clips;
    int node_count, clip_count;
    sn_skin_set skins;
    json_t *images, *videos;              /* By a file's name: the model's image, and the Video that holds its bytes. */
    sn_dropped dropped, dropped_settings; /* Of the scene, and of its materials. */
    int default_material;
    int64_t effort; /* For triangulation. */
} fbx_reader;

/* nodes.c. The tree is listed first, and goes into the model once the clips have told which scales are uneven. */
sinew_status sn_fbx_list_nodes(fbx_reader *r);
sinew_status sn_fbx_add_nodes(fbx_reader *r);
/* The track of a property's name; or -1. */
int sn_fbx_node_track(sn_span property);

/* transform.c. In the model's terms. With an unscaler, the translation is that node's. */
dvec3 sn_fbx_node_translation(const fbx_reader *r, const fbx_node *node, double time);
dquat sn_fbx_node_rotation(const fbx_reader *r, const fbx_node *node, double time);
dvec3 sn_fbx_node_scale(const fbx_reader *r, const fbx_node *node, double time);
dvec3 sn_fbx_unscaler_scale(const fbx_node *node, double time);
/* Whether a turn or a scale moves the node too. */
bool sn_fbx_has_lever(const fbx_node *node);
/* From the vertices as the file has them to the node's space. */
affine sn_fbx_geometric_map(const fbx_reader *r, const fbx_node *node);

/* polygons.c. The polygons' materials are slots of the node's, of which there are `slot_count`. */
sinew_status sn_fbx_read_polygons(fbx_file *file, const fbx_object *geometry, int slot_count, sn_polygons *mesh);
/* mesh.c */
sinew_status sn_fbx_add_meshes(fbx_reader *r);
/* material.c. `material` may be NULL. */
sinew_status sn_fbx_material(fbx_reader *r, const fbx_node *node, fbx_object *material, int slot, int *index);
/* skin.c */
sinew_status sn_fbx_add_skin(fbx_reader *r, const fbx_node *node, const sn_polygons *mesh, int **origins);
/* shapes.c */
sinew_status sn_fbx_list_shapes(fbx_reader *r, fbx_geometry *geometry);
sinew_status sn_fbx_add_shapes(fbx_reader *r, const fbx_node *node, const sn_polygons *polygons, int **origins);
void sn_fbx_morph_weights(const fbx_geometry *geometry, double time, float *weights);

/* unread.c. Notes a curve, or in FBX 6 a Channel, of a property that is not read, if it changes at all. */
sinew_status sn_fbx_pass_over_curve(fbx_reader *r, const fbx_record *curve, sn_span property);
void sn_fbx_warn_of_unread(fbx_reader *r);

/* keys.c. From an AnimationCurve of FBX 7, or a Channel of FBX 6. *curve is NULL where it has no keys. */
sinew_status sn_fbx_read_curve(fbx_file *file, const fbx_record *record, double ticks_a_second, sn_spline **curve);
/* layers.c. Binding makes every track follow the clip, with memory from `pool`; NULL leaves them all at rest. */
sinew_status sn_fbx_list_clips(fbx_reader *r);
sinew_status sn_fbx_bind_clip(fbx_reader *r, const fbx_clip *clip, sn_pool *pool);
/* clips.c */
sinew_status sn_fbx_find_uneven_scales(fbx_reader *r);
sinew_status sn_fbx_add_clips(fbx_reader *r);

#endif
