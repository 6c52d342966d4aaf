/* A robot as a URDF file or a DH table describes it, on its way to a mechanism or a model. */
#ifndef SN_IO_ROBOT_ROBOT_H
#define SN_IO_ROBOT_ROBOT_H

#include "io/format.h"
#include "model/robot.h"

enum { SN_MOST_LINKS = 30000 };

typedef enum sn_visual_form {
    SN_SHAPE_MESH,
    SN_SHAPE_BOX,
    SN_SHAPE_CYLINDER,
    SN_SHAPE_SPHERE,
    SN_SHAPE_CAPSULE
} sn_visual_form;

typedef struct sn_visual {
    int link, line;
    rigid origin; /* In the link's space. */
    sn_visual_form shape;
    dvec3 size;                          /* A mesh's scale, a box's edges, or else the radius and the length along Z. */
    const char *file;                    /* A mesh's, as written. */
    const char *material_name, *texture; /* Or NULL. */
    double color[4];                     /* sRGB. */
    bool has_color;
} sn_visual;

/* In the source's scratch pool. */
typedef struct sn_robot {
    const char *name;
    sinew_link *links;
    sn_visual *visuals;
    int link_count, visual_count;
} sn_robot;

/* Which shapes become the robot's `visuals`. A file with none of the one kind gives those of the other. */
typedef enum sn_urdf_shapes { SN_URDF_NO_SHAPES, SN_URDF_VISUALS, SN_URDF_COLLISIONS } sn_urdf_shapes;

bool sn_is_urdf(const sn_source *source);
sinew_status sn_urdf_parse(const sn_source *source, sn_urdf_shapes shapes, sn_robot *robot, sinew_report *report);
sinew_status sn_dh_parse(const sn_source *source, sn_robot *robot, sinew_report *report);

/* Adds the file's pairs to those of `options`, in the source's scratch pool. */
sinew_status sn_srdf_parse(const sn_source *source, const sinew_mechanism *mechanism, sinew_collision_options *options,
                           sinew_report *report);
/* The link of that name, or -1. A joint's name does not count. */
int sn_link_named(const sinew_mechanism *mechanism, const char *name);

/* sn_file_resolve, for what a URDF file refers to: it knows package:// paths, and allows the robot's package.
 * `widened` gets the source's options with that package allowed, for reading what the file refers to in turn. */
sinew_status sn_package_resolve(const sn_source *source, const char *reference, char **path,
                                sinew_load_options *widened, sinew_report *report);

/* From the axes of a mesh's file to the robot's. As in RViz, a glTF file is +Y up, and any other is taken as it is. */
affine sn_part_axes(const char *path);

/* Gives the model's mesh 0 its primitives. `worlds` has where each link stands; link i is the skin's joint i. */
sinew_status sn_robot_add_visuals(const sn_source *source, const sn_robot *robot, const rigid *worlds,
                                  sinew_model *model, sinew_report *report);

/* Fills an empty primitive with a closed shape about the origin, with normals. False when out of memory. */
bool sn_shape_make(sn_pool *pool, sn_visual_form shape, dvec3 size, sn_primitive *primitive);

#endif
