/* What a format's reader and writer are, and the table of formats. */
#ifndef SN_IO_FORMAT_H
#define SN_IO_FORMAT_H

#include "io/output.h"
#include "io/read_file.h"
#include "model/model.h"

enum {
    SN_READ_AS_PART = 1, /* A robot's link: keeps the file's axes, and may not be a robot itself. */
    SN_READ_POINTS = 2   /* Only the positions are wanted: a reader may skip the rest. */
};

/* A file in memory. */
typedef struct sn_source {
    const char *path;     /* For warnings, and for finding what it refers to. */
    const uint8_t *bytes; /* A NUL follows them. */
    size_t size;
    const sinew_load_options *options; /* Never NULL, and of this release's size. */
    int flags;
    sn_pool *scratch; /* Released after the read. */
    dvec3 origin;     /* To subtract from each vertex, in the file's coordinates: see io/far.h. Mostly zero. */
} sn_source;

/* Fills an empty model, which is destroyed on failure. An error says "place: cause", and the caller puts the path
 * before it. A warning names the path itself. */
typedef sinew_status sn_read_fn(const sn_source *source, sinew_model *model, sinew_report *report);

typedef struct sn_destination {
    sn_output *out; /* Open; the caller closes it. out->path is for warnings. */
    const sinew_save_options *options;
    sn_pool *scratch;
} sn_destination;

/* Errors and warnings as for a reader. */
typedef sinew_status sn_write_fn(const sinew_model *model, const sn_destination *to, sinew_report *report);

/* A row an extension: how its files begin, where that is certain; what they may hold; and its reader, its writer or
 * both, which the row declares. The first bytes count for more than the extension. */
#define SN_EACH_FORMAT(BOTH, READ, WRITE)                                                           \
    BOTH("glb", "glTF", SN_SCENES, sn_gltf_read, sn_glb_write)                                      \
    BOTH("gltf", NULL, SN_SCENES, sn_gltf_read, sn_gltf_write)                                      \
    BOTH("vrm", NULL, SN_SCENES, sn_gltf_read, sn_glb_write)                                        \
    BOTH("vrma", NULL, SN_SCENES | SINEW_FORMAT_ONE_CLIP, sn_gltf_read, sn_glb_write)               \
    BOTH("fbx", "Kaydara FBX Binary", SN_SCENES, sn_fbx_read, sn_fbx_write)                         \
    READ("dae", NULL, SN_SCENES, sn_collada_read)                                                   \
    BOTH("obj", NULL, SINEW_FORMAT_SURFACES, sn_obj_read, sn_obj_write)                             \
    BOTH("ply", "ply\n", SINEW_FORMAT_SURFACES, sn_ply_read, sn_ply_write)                          \
    BOTH("stl", NULL, SINEW_FORMAT_SURFACES, sn_stl_read, sn_stl_write)                             \
    BOTH("off", NULL, SINEW_FORMAT_SURFACES, sn_off_read, sn_off_write)                             \
    READ("msh", "$MeshFormat", 0, sn_msh_read)                                                      \
    READ("mesh", "MeshVersionFormatted", 0, sn_medit_read)                                          \
    BOTH("bvh", "HIERARCHY", SINEW_FORMAT_CLIPS | SINEW_FORMAT_ONE_CLIP, sn_bvh_read, sn_bvh_write) \
    READ("urdf", "<robot", 0, sn_urdf_read)                                                         \
    READ("xacro", NULL, 0, sn_urdf_read)                                                            \
    READ("csv", NULL, 0, sn_dh_read)                                                                \
    READ("tsv", NULL, 0, sn_dh_read)
#define SN_SCENES (SINEW_FORMAT_SURFACES | SINEW_FORMAT_CLIPS)

#define SN_DECLARE_READER(extension, signature, holds, reader) sn_read_fn reader;
#define SN_DECLARE_WRITER(extension, signature, holds, writer) sn_write_fn writer;
#define SN_DECLARE_BOTH(extension, signature, holds, reader, writer) \
    sn_read_fn reader;                                               \
    sn_write_fn writer;
/* NOLINTNEXTLINE(readability-redundant-declaration): some extensions share a function. */
SN_EACH_FORMAT(SN_DECLARE_BOTH, SN_DECLARE_READER, SN_DECLARE_WRITER)

/* sinew_model_load, with SN_READ flags. */
sinew_status sn_load_file(const char *path, const sinew_load_options *given, int flags, sinew_model **model,
                          sinew_report *report);
/* The same for bytes that are in memory, as if they were the file at source->path. */
sinew_status sn_load_source(const sn_source *source, sinew_model **model, sinew_report *report);
/* Writes the model as it is. `options` is not NULL, and of this release's size. */
sinew_status sn_save_file(const sinew_model *model, const char *path, const sinew_save_options *options,
                          sinew_report *report);

#endif
