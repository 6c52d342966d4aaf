/* Robots and their tables. sinew_model_load reads URDF files and Denavit-Hartenberg tables as rigged models. */
#ifndef SINEW_ROBOT_H
#define SINEW_ROBOT_H

#include "collision.h"
#include "io.h"
#include "mechanism.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A robot's links alone, from a URDF file, a DH table or a model that was made from one. No mesh is opened.
 * Its world is the root link's frame, with the file's own axes. */
SINEW_API sinew_status sinew_mechanism_load(const char *path, const sinew_load_options *options,
                                            sinew_mechanism **mechanism, sinew_report *report);

typedef struct sinew_collision_files {
    size_t size;
    const char *urdf; /* Its <collision> shapes go on the links of the same names. A mesh counts as its convex hull. */
    const char *srdf; /* The pairs of links to skip, besides those of the options. Default: none. */
    const sinew_load_options *load_options;
    const sinew_collision_shape *shapes; /* More shapes, such as obstacles. */
    int shape_count;
} sinew_collision_files;
#define SINEW_COLLISION_FILES_INIT \
    { sizeof(sinew_collision_files), NULL, NULL, NULL, NULL, 0 }

/* sinew_collision_create, with a robot's own shapes. A collision mesh that is missing is an error. */
SINEW_API sinew_status sinew_collision_load(const sinew_mechanism *mechanism, const sinew_collision_files *files,
                                            const sinew_collision_options *options, sinew_collision **collision,
                                            sinew_report *report);

/* Whether some node has a robot's joint. */
SINEW_API bool sinew_model_is_robot(const sinew_model *model);

/* Appends a clip to a robot: `count` postures of sinew_model_to_mechanism's, at rising times in seconds, between which
 * each value runs linearly. The clip starts at the first time. On failure the model is unchanged. */
SINEW_API sinew_status sinew_model_add_trajectory(sinew_model *model, const char *name, const double *times,
                                                  const double *values, int count, sinew_report *report);

/* Columns of numbers from a CSV file. */
typedef struct sinew_table sinew_table;

/* Reads the columns that bear these names, in any order or case; the header is the line that has most of them.
 * A unit after a name, as in "elbow_deg" or "x (mm)", is turned into radians, metres or seconds. The usual spellings of
 * x, qx and time are understood, such as "pos_x" and "orientation.x". Any other column is named in a warning. */
SINEW_API sinew_status sinew_table_load(const char *path, const char *const *names, int name_count,
                                        const sinew_allocator *allocator, sinew_table **table, sinew_report *report);
SINEW_API void sinew_table_destroy(sinew_table *table);
SINEW_API int sinew_table_row_count(const sinew_table *table);
/* A value a row, for one of the names that were asked for; NULL where the file has no such column. */
SINEW_API const double *sinew_table_column(const sinew_table *table, int index);

typedef enum sinew_quantity {
    SINEW_QUANTITY_NONE = 0, /* A plain number, such as a part of a quaternion. */
    SINEW_QUANTITY_ANGLE = 1,
    SINEW_QUANTITY_LENGTH = 2,
    SINEW_QUANTITY_TIME = 3,
    SINEW_QUANTITY_SPEED = 4 /* Along a line. Its unit may leave out the "/s". */
} sinew_quantity;

/* Only the caller knows what a column measures. This is SINEW_ERROR_INPUT, with the column's heading, where that has a
 * unit of another kind, as "x_deg" has for a length. A column that is absent or has no unit passes. */
SINEW_API sinew_status sinew_table_check_unit(const sinew_table *table, int index, sinew_quantity quantity,
                                              sinew_report *report);

/* The line of the file that a row came from, for messages; 0 for a row out of range. */
SINEW_API int sinew_table_line(const sinew_table *table, int row);

/* Writes rows of `column_count` doubles with every digit, whole or not at all. A name that a spreadsheet would run as a
 * formula gets an apostrophe before it, which sinew_table_load sees through. */
SINEW_API sinew_status sinew_table_save(const char *path, const char *const *names, int column_count,
                                        const double *rows, int row_count, const sinew_allocator *allocator,
                                        sinew_report *report);

#ifdef __cplusplus
}
#endif
#endif
