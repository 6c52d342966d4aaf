/* What the parts of the FBX writer share.
 *
 * The file is in centimetres with +Y up, which is FBX's own default, so no importer has a reason to scale a node.
 * A step that runs out of memory returns early, and write.c finds the failure in the pool. */
#ifndef SN_IO_FBX_WRITER_H
#define SN_IO_FBX_WRITER_H

#include <jansson.h>

#include "base/dvec.h"
#include "io/fbx/encoder.h"
#include "io/format.h"
#include "model/frame.h"

#define FBX_CENTIMETRES 100.0f  /* In a metre. */
#define FBX_TICKS 46186158000.0 /* In a second. */
#define FBX_LOSS(w, text) sn_warn_dropped((w)->report, "%s: FBX does not hold " text, (w)->path)

/* The types of object that are written. */
typedef enum fbx_type {
    FBX_MODEL,
    FBX_NODE_ATTRIBUTE,
    FBX_GEOMETRY,
    FBX_MATERIAL,
    FBX_TEXTURE,
    FBX_VIDEO,
    FBX_DEFORMER,
    FBX_POSE,
    FBX_STACK,
    FBX_LAYER,
    FBX_CURVE_NODE,
    FBX_CURVE,
    FBX_TYPE_COUNT
} fbx_type;

/* What a node becomes. An id of 0 means that there is no such object. */
typedef struct fbx_place {
    const char *name;
    bool written; /* As a Model in the tree. */
    bool is_bone;
    bool shows_mesh;
    /* The mesh has a Model of its own: at the scene's root if it is skinned, or else under its bone. */
    bool mesh_apart;
    float folded_scale; /* An even scale that has gone from the node into the lengths under it; else 1. */
    float unit;         /* Centimetres for a length of 1 in the node's space. */
    dquat pre_rotation; /* A bone's rotation in the bind pose, so that its Euler angles start from zero. */
    int64_t id, mesh_id;
    int64_t *morph_ids; /* A blend shape channel for each of the mesh's targets. */
} fbx_place;

typedef struct fbx_connection {
    int64_t child, parent;
    const char *property; /* Of the parent; or NULL. */
} fbx_connection;

typedef struct fbx_writer {
    const sinew_model *model;
    const char *path;
    sn_pool *pool;
    sinew_report *report;
    fbx_encoder *out;
    sn_frame rest, bind;               /* The default pose and the bind pose. */
    fbx_place *places;                 /* One a node. */
    int64_t *material_ids, *video_ids; /* One a material and a last for the default; one an image. */
    const char **clip_names;
    fbx_connection *connections;
    int connection_count;
    int type_counts[FBX_TYPE_COUNT];
    int64_t last_id;
} fbx_writer;

/* A node's triangles as one mesh, which is what a Geometry holds. */
typedef struct fbx_shape {
    int node;
    const sn_mesh *mesh;
    int *first_vertices; /* One a primitive; -1 for one that is left out. */
    int vertex_count, triangle_count;
    affine map; /* From the mesh's space to the file's. */
    sn_pool *pool;
} fbx_shape;

/* write.c. Opens an object's record, for the caller to fill and close. */
int64_t sn_fbx_open_object(fbx_writer *w, fbx_type type, const char *name, const char *kind, const char *subtype);
/* A parent of 0 is the scene's root. `property` must outlast the write. */
void sn_fbx_connect(fbx_writer *w, int64_t child, int64_t parent, const char *property);
/* `wanted`, or else `fallback` and the index, with a number added if `taken` has it. NULL when out of memory. */
const char *sn_fbx_unique_name(fbx_writer *w, json_t *taken, const char *wanted, const char *fallback, int index);
/* Properties, within a Properties70 record. */
void sn_fbx_put_integer(fbx_writer *w, const char *name, const char *type, int value);
void sn_fbx_put_number(fbx_writer *w, const char *name, double value);
void sn_fbx_put_vector(fbx_writer *w, const char *name, const char *type, dvec3 value);
void sn_fbx_put_time(fbx_writer *w, const char *name, int64_t ticks);

/* write_nodes.c */
bool sn_fbx_place_nodes(fbx_writer *w);
void sn_fbx_write_nodes(fbx_writer *w);
/* The node's skin, or NULL unless it deforms the node's mesh. */
const sn_skin *sn_fbx_skin_of(const sinew_model *model, int node);
/* The three numbers of Lcl Translation, Lcl Rotation or Lcl Scaling for a value of glTF's. Of the Euler angles that
 * give a rotation, they are the nearest to `near`. */
dvec3 sn_fbx_local_value(const fbx_writer *w, int node, sinew_property property, const float *value, dvec3 near);
const char *sn_fbx_local_name(sinew_property property);

/* write_mesh.c */
void sn_fbx_write_meshes(fbx_writer *w);
/* write_deformers.c */
void sn_fbx_write_skin(fbx_writer *w, const fbx_shape *shape, int64_t geometry);
void sn_fbx_write_morphs(fbx_writer *w, const fbx_shape *shape, int64_t geometry);
void sn_fbx_write_bind_pose(fbx_writer *w);
/* write_material.c. The material's id; it is written when first asked for. -1 is glTF's default material. */
int64_t sn_fbx_material_id(fbx_writer *w, int material);

/* write_clips.c */
bool sn_fbx_name_clips(fbx_writer *w);
void sn_fbx_write_clips(fbx_writer *w);
void sn_fbx_write_takes(fbx_writer *w);
int64_t sn_fbx_clip_ticks(const sn_animation *clip);

#endif
