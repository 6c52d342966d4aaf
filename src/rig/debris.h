/* Telling a figure from the stray specks around it, and from a second figure beside it. */
#ifndef SN_RIG_DEBRIS_H
#define SN_RIG_DEBRIS_H

#include "geometry/volume.h"

/* The triangles that count: those whose first corner lies in a box. */
typedef struct sn_kept {
    sn_bounds box;
    int left_out;  /* How many others there are. */
    bool has_gaps; /* Gaps may part large pieces. Where none does, sn_find_one_figure would keep the same. */
} sn_kept;

/* The lowest and the highest that something reaches along a direction. */
typedef struct sn_height_range {
    float floor, top;
} sn_height_range;

/* Leaves out the specks: pieces of little area that lie beyond the rest along one of the axes. */
sn_kept sn_find_debris(const sn_volume_input *mesh);
/* The same, and where gaps part large pieces, it keeps only the nearest to `near`, or for NULL the largest. */
sn_kept sn_find_one_figure(const sn_volume_input *mesh, const vec3 *near);
/* Of the kept triangles. A speck, or a vertex that no triangle uses, is neither a sole nor a crown. A mesh without any
 * triangles is measured by its vertices. */
sn_height_range sn_kept_span(const sn_volume_input *mesh, const sn_kept *kept, vec3 up);

static inline bool keeps_triangle(const sn_volume_input *mesh, sn_bounds box, int triangle) {
    return bounds_contain(box, mesh->positions[mesh->triangles[triangle][0]]);
}

#endif
