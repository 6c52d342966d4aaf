/* The state of one write of a glTF document.
 *
 * Running out of memory only sets `failed` or the pool's flag, and every function here takes the NULLs that follow. */
#ifndef SN_IO_GLTF_WRITER_H
#define SN_IO_GLTF_WRITER_H

#include "io/gltf/gltf.h"

/* A stretch of the binary buffer. The bytes are the model's or the pool's, and are not copied. */
typedef struct gltf_chunk {
    const void *bytes;
    size_t size;
} gltf_chunk;

/* Accessors or buffer views. New ones flow round the places that blobs hold. */
typedef struct gltf_table {
    json_t *items;
    size_t next;
} gltf_table;

typedef struct gltf_writer {
    const sinew_model *model;
    const char *path;
    sn_pool *pool;
    sinew_report *report;
    json_t *root;
    gltf_table accessors, views;
    gltf_chunk *chunks;
    int chunk_count;
    size_t buffer_size;
    json_t *known_arrays; /* From an array's hash and layout to its accessor and its first chunk. */
    int *mesh_indices;    /* As written; -1 for an empty mesh. */
    int *skin_sizes;      /* A mesh each: the joints of the smallest skin that it is written with, or 0. */
    int *uv_sets;         /* A material each: how many it needs. */
    sn_bytes blank;       /* The PNG that stands in for each missing image, once one is met. */
    bool failed, not_finite;
} gltf_writer;

typedef enum gltf_use { GLTF_PLAIN = 0, GLTF_VERTICES = 34962, GLTF_INDICES = 34963 } gltf_use;

typedef struct gltf_array {
    const void *data; /* Packed, except that vertices are padded to 4 bytes. */
    int count, width, component;
    bool normalized, bounded; /* Bounded floats get a min and a max. */
    gltf_use use;
} gltf_array;

/* Both take over `value`, and return it, or NULL. */
static inline json_t *gltf_set(gltf_writer *w, json_t *object, const char *key, json_t *value) {
    bool done = json_object_set_new(object, key, value) == 0;
    w->failed |= !done;
    return done ? value : NULL;
}
static inline json_t *gltf_append(gltf_writer *w, json_t *array, json_t *value) {
    bool done = json_array_append_new(array, value) == 0;
    w->failed |= !done;
    return done ? value : NULL;
}
static inline void gltf_set_integer(gltf_writer *w, json_t *object, const char *key, json_int_t value) {
    gltf_set(w, object, key, json_integer(value));
}

/* write_buffer.c */
/* The array or the object `key`, made if it is absent. */
json_t *sn_gltf_list(gltf_writer *w, json_t *object, const char *key);
json_t *sn_gltf_member(gltf_writer *w, json_t *object, const char *key);
/* Appends an element with a name and a copy of what is carried to the array `key`. */
json_t *sn_gltf_element(gltf_writer *w, json_t *object, const char *key, const char *name, const sn_carried *carried);
void sn_gltf_set_floats(gltf_writer *w, json_t *object, const char *key, const float *values, int count);
/* Each returns the new index. Arrays that are alike share one accessor. */
int sn_gltf_add_view(gltf_writer *w, const void *bytes, size_t size, size_t stride, gltf_use use);
int sn_gltf_add_array(gltf_writer *w, gltf_array array);
/* Floats, stored as array.component. */
int sn_gltf_add_floats(gltf_writer *w, gltf_array array);
/* A morph target's offsets, sparse where most are zero. NULL means all are. */
int sn_gltf_add_offsets(gltf_writer *w, const vec3 *offsets, int count, bool bounded);
void sn_gltf_place_blobs(gltf_writer *w);
void sn_gltf_finish_buffer(gltf_writer *w);

void sn_gltf_write_appearance(gltf_writer *w);
void sn_gltf_write_extension_lists(gltf_writer *w);
void sn_gltf_write_nodes(gltf_writer *w);
void sn_gltf_write_mesh(gltf_writer *w, int index);
void sn_gltf_write_clip(gltf_writer *w, const sn_animation *clip);

#endif
