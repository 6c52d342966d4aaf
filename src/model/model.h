/* The document in memory.
 *
 * Every array is a block of the model's pool: grow one with SN_RESERVE. Every element's `carried` is the rest of its
 * glTF object (extensions, extras, a camera), owned by the element, or NULL.
 * Nodes, meshes, materials and images are never removed or reordered, as carried JSON refers to them by index. */
#ifndef SN_MODEL_MODEL_H
#define SN_MODEL_MODEL_H

#include <sinew/model.h>

#include "base/dvec.h"
#include "base/pool.h"
#include "base/report.h"
#include "base/vec.h"

/* JSON that only src/model and src/io can look into, through model/json.h. */
typedef struct sn_carried sn_carried;

typedef struct sn_node {
    char *name;             /* Names are valid UTF-8, or NULL. */
    int parent, mesh, skin; /* -1 for none. */
    transform local;
    float *morph_weights; /* Overrides the mesh's defaults; or NULL. */
    sn_carried *carried;
} sn_node;

/* A vertex attribute that Sinew does not deform: TEXCOORD_n, COLOR_n, _CUSTOM. */
typedef struct sn_attribute {
    char *name;
    int width;          /* Floats a vertex. COLOR_0 always has 4. */
    int component_type; /* The glTF type to store it as; 0 means float. */
    bool normalized;
    bool without_alpha; /* A COLOR_0 that came with 3 floats, and is stored so again. */
    float *values;
} sn_attribute;

/* Offsets, a vertex each. Any array may be NULL. */
typedef struct sn_target {
    vec3 *positions, *normals, *tangents;
    sn_attribute *attributes;
    int attribute_count;
} sn_target;

typedef struct sn_primitive {
    sinew_topology topology; /* Strips, fans and loops become lists on reading. */
    int material;            /* -1 for none. */
    int vertex_count, index_count;
    uint32_t *indices; /* Never NULL. */
    vec3 *positions;   /* Never NULL. */
    vec3 *normals;
    float (*tangents)[4];
    sn_attribute *attributes;
    int attribute_count;
    int influence_count; /* Slots a vertex, of any number; 0 without weights. Unused slots have weight 0. */
    uint16_t *joints;    /* Indices into the skin's joints. */
    float *weights;      /* They sum to one, or to zero where a file left a vertex unweighted. */
    sn_target *targets;  /* The mesh's target_count of them. */
    sn_carried *carried;
} sn_primitive;

typedef struct sn_mesh {
    char *name;
    sn_primitive *primitives;
    int primitive_count, target_count;
    float *target_weights; /* NULL means zeros. */
    char **target_names;   /* glTF's extras.targetNames; or NULL. */
    sn_carried *carried;
} sn_mesh;

typedef struct sn_skin {
    char *name;
    int joint_count;
    int *joints;           /* Nodes. */
    affine *inverse_binds; /* Never NULL. */
    sn_carried *carried;
} sn_skin;

typedef struct sn_channel {
    int node; /* -1 for SINEW_OTHER_PROPERTY. */
    sinew_property property;
    sinew_interpolation interpolation;
    int key_count, width; /* `width` floats a value; a cubic key has three values. */
    float *times, *values;
    sn_carried *carried;
} sn_channel;

typedef struct sn_animation {
    char *name;
    sn_channel *channels;
    int channel_count;
    sn_carried *carried;
} sn_animation;

typedef struct sn_image {
    char *name, *mime_type;
    uint8_t *bytes; /* NULL where the file was missing. */
    size_t byte_count;
    sn_carried *carried;
} sn_image;

/* Binary data that only carried JSON refers to. */
typedef struct sn_blob {
    uint8_t *bytes;
    size_t byte_count;
    sn_carried *carried;
} sn_blob;

typedef struct sn_box {
    vec3 low, high;
    bool filled;
} sn_box;

struct sinew_model {
    sn_pool pool;
    char *origin; /* The path that it was read from, for messages; or NULL. */
    sn_node *nodes;
    sn_mesh *meshes;
    sn_skin *skins;
    sn_animation *clips;
    sn_image *images;
    sn_blob *blobs;
    int node_count, mesh_count, skin_count, clip_count, image_count, blob_count;
    /* The rest of the glTF root, never NULL: asset, scenes, materials, textures, samplers, cameras, extensions.
     * A scene shows the whole tree of each node that it lists. A tree that no scene lists is shown by the default scene
     * if it has a node from index `read_node_count` on, or if there is no scene. */
    sn_carried *carried;
    bool built_in; /* One of the built-in clips, which have no performance to stay true to. */
    int read_node_count;
    /* For io/far.c: the box round the vertices in the file's own coordinates, whether a mesh cannot be shifted, and
     * what was subtracted from them. */
    sn_box read_box;
    bool read_box_is_partial;
    dvec3 shift;
    int missing_image_count; /* For readers: the files that were looked for in vain. */
};

/* A change in several steps works on a clone, so that a failure leaves the model unchanged:
 *
 *     sinew_model *draft;
 *     SN_TRY(sinew_model_clone(model, &draft, report));
 *     return sn_model_commit(model, draft, work(draft, report));
 *
 * On SINEW_OK the model becomes the draft. Either way the draft's handle is gone, and `status` is returned. */
sinew_status sn_model_commit(sinew_model *model, sinew_model *draft, sinew_status status);

/* An empty pool on the model's allocator, for a call's scratch memory. */
static inline sn_pool sn_model_scratch(const sinew_model *model) { return sn_pool_make(&model->pool.allocator); }
/* What to call the model in a message. */
static inline const char *sn_model_label(const sinew_model *model) { return model->origin ? model->origin : "model"; }

bool sn_is_utf8(const char *text);
/* A copy in the model's pool, with bytes that are not UTF-8 read as Latin-1. NULL gives NULL. */
char *sn_model_name(sinew_model *model, const char *text);

/* Each appends an empty element and returns it, or NULL when out of memory. It moves the others of its kind. */
sn_node *sn_model_new_node(sinew_model *model, const char *name, int parent);
sn_mesh *sn_model_new_mesh(sinew_model *model, const char *name);
sn_primitive *sn_mesh_new_primitive(sinew_model *model, sn_mesh *mesh); /* With empty targets. */
sn_attribute *sn_primitive_new_attribute(sinew_model *model, sn_primitive *primitive, const char *name, int width);
sn_skin *sn_model_new_skin(sinew_model *model, const char *name, int joint_count); /* With identity inverse binds. */
sn_animation *sn_model_new_clip(sinew_model *model, const char *name);
sn_image *sn_model_new_image(sinew_model *model, const char *name);
/* With zeroed times and values. It takes the place of a channel for the same node and property. */
sn_channel *sn_clip_new_channel(sinew_model *model, sn_animation *clip, int node, sinew_property property,
                                sinew_interpolation interpolation, int key_count);
/* The same for a channel that the clip cannot have yet, which spares a look through the others. */
sn_channel *sn_clip_append_channel(sinew_model *model, sn_animation *clip, int node, sinew_property property,
                                   sinew_interpolation interpolation, int key_count);
/* Appends a joint that lies above all the skin's others. False when out of memory. */
bool sn_skin_add_root(sinew_model *model, sn_skin *skin, int node, const affine *inverse_bind);
/* Appends a morph target that moves nothing, of weight 0, to the mesh and to its nodes' weights and channels. */
bool sn_mesh_new_target(sinew_model *model, int index, const char *name);
/* Appends a copy of a mesh and returns its index, or -1. */
int sn_model_copy_mesh(sinew_model *model, int mesh);
int sn_model_add_mesh_copy(sinew_model *model, sn_mesh copy); /* Of any model's mesh. */
/* The node's mesh, copied first if another node shows it too; -1 when out of memory. `users` may be NULL; for many
 * calls, one from sn_model_mesh_users spares each a look at every node. */
int sn_node_own_mesh(sinew_model *model, int node, int *users);
/* How many nodes show each mesh, for sn_node_own_mesh. NULL when out of memory. */
int *sn_model_mesh_users(const sinew_model *model, sn_pool *pool);

/* NULL where there is none. */
const sn_attribute *sn_primitive_attribute(const sn_primitive *primitive, const char *name);
/* Reverses the winding of its triangles. */
void sn_primitive_turn_over(sn_primitive *primitive);
/* Moves the vertices, normals, tangents and targets; a mirror also turns the triangles over. */
void sn_mesh_transform(sn_mesh *mesh, const affine *map);
/* The same for one vertex, by a map that does not mirror. */
void sn_vertex_transform(sn_primitive *primitive, int target_count, int vertex, const affine *map);
/* Takes out the primitives that have no vertex. */
void sn_mesh_drop_empty_primitives(sn_mesh *mesh);
/* Leaves it with no joints and weights. Their memory stays with the model. */
void sn_mesh_drop_weights(sn_mesh *mesh);
/* Of its positions, its normals and its targets' positions. */
bool sn_mesh_is_finite(const sn_mesh *mesh);

static inline int sn_node_target_count(const sinew_model *model, int node) {
    return model->nodes[node].mesh < 0 ? 0 : model->meshes[model->nodes[node].mesh].target_count;
}
static inline size_t sn_channel_value_count(const sn_channel *channel) {
    return (size_t)channel->key_count * (channel->interpolation == SINEW_CUBIC ? 3 : 1);
}
/* Floats a value; 0 for SINEW_OTHER_PROPERTY. */
int sn_property_width(const sinew_model *model, int node, sinew_property property);
float sn_clip_duration(const sn_animation *clip);
/* Nodes with each parent before its children, or NULL when out of memory. A node on a cycle never comes: `count`, where
 * given, tells a reader how many did. */
int *sn_model_node_order(const sinew_model *model, sn_pool *pool, int *count);
/* A flag a node: whether the default scene shows it. NULL when out of memory. */
bool *sn_model_shown_nodes(const sinew_model *model, sn_pool *pool);
/* True for the node itself too. */
bool sn_node_is_under(const sinew_model *model, int node, int ancestor);
bool sn_node_has_camera_or_light(const sn_node *node);

#endif
