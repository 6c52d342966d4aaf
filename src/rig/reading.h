/* All that is found out about a mesh before a skeleton is drawn in it. */
#ifndef SN_RIG_READING_H
#define SN_RIG_READING_H

#include "rig/armature.h"
#include "rig/creature.h"
#include "rig/debris.h"

typedef struct sn_reading {
    sinew_template kind; /* Never SINEW_TEMPLATE_AUTO. */
    sn_shape shape;
    sn_plane plane; /* Its best plane of symmetry. */
    sn_body body;
    const sn_sphere_graph *graph;
    vec3 up, forward;     /* In the body's frame. */
    sn_kept scene;        /* All but the debris. */
    sn_kept figure;       /* What the shape is made of: the same, or one of several figures. */
    bool no_figure;       /* One was looked for, and none was recognised. */
    bool several_figures; /* The hinted or the largest one is read, if a gap parts it from the others. */
    sn_prior prior;       /* This and `seen` are zero where the network was not asked. */
    sn_recognition seen;
    sn_found_creature creature; /* Where `kind` is a body plan. */
} sn_reading;

/* The options are whole and checked. The reading is a block of `pool`. Errors do not name the model. */
sinew_status sn_read_mesh(const sn_volume_input *mesh, sn_usual_up usual_up, const sinew_rig_options *options,
                          sn_pool *pool, sn_reading **result, sinew_report *report);

#endif
