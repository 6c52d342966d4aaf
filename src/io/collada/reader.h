/* What the parts of the COLLADA reader share. */
#ifndef SN_IO_COLLADA_READER_H
#define SN_IO_COLLADA_READER_H

#include <jansson.h>

#include "io/axes.h"
#include "io/collada/document.h"
#include "io/mesh/polygons.h"
#include "io/skinning.h"
#include "io/spline.h"

/* Numbers that a clip may drive: those of a <matrix>, a <rotate> and so on, or a morph's weights. */
typedef struct dae_values {
    const sn_xml *element;
    int kind, count;
    const float *rest;
    sn_spline **curves; /* A number each, which count while `clip` is the one in hand. NULL until one is driven. */
    int clip;
    struct dae_values *next;
} dae_values;

typedef struct dae_node {
    const sn_xml *element; /* Several nodes have one where it is instanced. Its `made` is its first dae_values. */
    int end;               /* Just past the last node under it. */
    int next_of_sid;       /* The next node with the same sid; or -1. */
} dae_node;

/* A node whose mesh has morph targets. */
typedef struct dae_morphed {
    int node;
    const dae_values *weights;
} dae_morphed;

typedef struct dae_reader {
    dae_document document;
    sinew_model *model;
    sn_axes axes;
    dae_node *nodes; /* By their index in the model, which may have more after them. */
    dae_morphed *morphed;
    int node_count, morphed_count;
    json_t *node_keys; /* From "s", "i" or "n" and a node's sid, id or name, to the first such node. */
    json_t *meshes;    /* From what a node shows to the mesh, so that nodes that show the same share one. */
    sn_skin_set skins;
    int64_t effort; /* For triangulation. */
    int clip;       /* The one in hand, counted from 1; or 0. */
} dae_reader;

static inline bool dae_is_driven(const dae_reader *r, const dae_values *values) {
    return r->clip > 0 && values->clip == r->clip;
}

/* transform.c */
sinew_status sn_dae_read_transforms(dae_document *document, sn_xml *node);
void sn_dae_values_at(const dae_reader *r, const dae_values *values, double time, float *numbers);
/* In the file's own axes and unit. */
affine sn_dae_node_matrix(const dae_reader *r, int node, double time);
/* In the model's. */
transform sn_dae_node_transform(const dae_reader *r, int node, double time);
/* From 16 numbers, row by row. */
affine sn_dae_matrix(const float *numbers);

/* nodes.c */
sinew_status sn_dae_add_nodes(dae_reader *r);
/* The node that a skin's joint names, by preference under the instance's <skeleton>s; or -1. */
sinew_status sn_dae_find_joint(dae_reader *r, const sn_xml *instance, const char *name, bool is_id, int *node);

/* polygons.c. The polygons' materials are places in `symbols`, a JSON object that it fills in that order. */
sinew_status sn_dae_read_positions(dae_document *document, const sn_xml *geometry, const dae_source **positions);
sinew_status sn_dae_read_polygons(dae_document *document, const sn_xml *geometry, json_t *symbols, sn_polygons *mesh);
/* mesh.c */
sinew_status sn_dae_add_meshes(dae_reader *r);
/* material.c. What holds an instance's <instance_material>s; or NULL. */
sn_xml *sn_dae_bindings(const sn_xml *instance);
/* The model's material that the instance binds to a symbol; or -1. */
sinew_status sn_dae_material(dae_reader *r, const sn_xml *instance, const char *symbol, int *index);

/* controller.c. Each takes the mesh in the file's own unit. */
typedef struct dae_instance {
    sn_xml *element, *geometry;
    const sn_xml *skin; /* Or NULL. */
    sn_xml *morph;      /* Or NULL. */
    int node, vertex_count, **origins;
} dae_instance;
sinew_status sn_dae_add_targets(dae_reader *r, const dae_instance *instance);
sinew_status sn_dae_add_skin(dae_reader *r, const dae_instance *instance, sn_pool *pool);

/* curves.c. Whether a <channel> targets anything that is read. */
sinew_status sn_dae_channel_drives(dae_document *document, const sn_xml *channel, bool *drives);
/* Makes that follow it in the clip in hand, and widens `span`, two times, to hold its keys. */
sinew_status sn_dae_bind_channel(dae_reader *r, const sn_xml *channel, sn_pool *pool, double *span);
/* clips.c */
sinew_status sn_dae_add_clips(dae_reader *r);

#endif
