/* Reading and writing models. The format follows from the file's content and its extension. */
#ifndef SINEW_IO_H
#define SINEW_IO_H

#include "model.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Gives the bytes of the file at `path`, or returns false where there is none. They must last until the next call, or
 * until the load returns. A file may be asked for more than once. */
typedef bool sinew_read_file_fn(void *user, const char *path, const void **bytes, size_t *byte_count);
/* Takes a whole file, whose bytes last for this call alone. Returns false for a failure. */
typedef bool sinew_write_file_fn(void *user, const char *path, const void *bytes, size_t byte_count);

typedef struct sinew_load_options {
    size_t size;
    const sinew_allocator *allocator;
    /* A file that the model refers to is read only from under the model's folder, or from under one of these.
     * A URDF's package:// paths are looked for in them too. */
    const char *const *allowed_paths;
    int allowed_path_count;
    /* For a Denavit-Hartenberg table whose header does not say: it follows Craig's convention, and is in degrees. */
    bool dh_modified, dh_degrees;
    /* Takes the place of the disk, for every call that takes these options. The path of a file that the model refers to
     * is the model's folder and the reference, with forward slashes, and with ".." only at its start. The callback
     * alone decides what may be read. */
    sinew_read_file_fn *read_file;
    void *user;
} sinew_load_options;
#define SINEW_LOAD_OPTIONS_INIT \
    { sizeof(sinew_load_options), NULL, NULL, 0, false, false, NULL, NULL }

typedef struct sinew_save_options {
    size_t size;
    int clip;           /* For a format that holds one clip. Default 0. */
    const char *format; /* An extension without its dot, such as "glb". Default: the path's. */
    /* Takes the place of the disk. An OBJ's materials and textures come first, each in a call of its own. */
    sinew_write_file_fn *write_file;
    void *user;
    const char *title, *author; /* Of a VRM avatar. Default: what it has, or else the file's name and "Unknown". */
} sinew_save_options;
#define SINEW_SAVE_OPTIONS_INIT \
    { sizeof(sinew_save_options), 0, NULL, NULL, NULL, NULL, NULL }

typedef enum sinew_format_trait {
    SINEW_FORMAT_READ = 1,
    SINEW_FORMAT_WRITTEN = 2,
    SINEW_FORMAT_SURFACES = 4, /* Its files may hold a surface to rig. Robots and solids do not count. */
    SINEW_FORMAT_CLIPS = 8,    /* They may hold clips. */
    SINEW_FORMAT_ONE_CLIP = 16 /* It is made for one clip, which the options' `clip` chooses. */
} sinew_format_trait;

/* The formats in turn, each by its extension without the dot; NULL past the last. `traits`, unless NULL, takes flags of
 * sinew_format_trait. A later release may change the order. */
SINEW_API const char *sinew_format_extension(int index, int *traits);

SINEW_API sinew_status sinew_model_load(const char *path, const sinew_load_options *options, sinew_model **model,
                                        sinew_report *report);
/* As if the bytes were the file at `name`. The disk is not read: what the file refers to comes from the options'
 * `read_file`, or is missing. */
SINEW_API sinew_status sinew_model_load_memory(const void *bytes, size_t byte_count, const char *name,
                                               const sinew_load_options *options, sinew_model **model,
                                               sinew_report *report);
/* The file appears whole or not at all. What its format cannot hold is named in a warning. A .vrm is a VRM avatar and
 * a .vrma a VRM animation, made from a copy of the model: SINEW_ERROR_INPUT where that is no humanoid. */
SINEW_API sinew_status sinew_model_save(const sinew_model *model, const char *path, const sinew_save_options *options,
                                        sinew_report *report);
/* Any bytes, with the same promise. */
SINEW_API sinew_status sinew_file_write(const char *path, const void *bytes, size_t byte_count, sinew_report *report);

/* From now on, the report remembers these files and each one that a call reads with it: models, buffers, textures,
 * tables. A call that would write over one of them, by any name or link, fails with SINEW_ERROR_ARGUMENT. Clearing the
 * report does not end this. `paths` may be NULL; what is not a regular file is passed over. */
SINEW_API sinew_status sinew_report_protect_inputs(sinew_report *report, const char *const *paths, int path_count);
/* The same check without writing, to refuse an output before long work. */
SINEW_API sinew_status sinew_report_check_output(sinew_report *report, const char *path);

#ifdef __cplusplus
}
#endif
#endif
