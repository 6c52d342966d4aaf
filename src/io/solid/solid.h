/* Tetrahedral meshes: Gmsh's MSH and Medit's MESH. One becomes a primitive that has all the file's vertices, in order,
 * its boundary as triangles, and the tetrahedra as an extension. */
#ifndef SN_IO_SOLID_H
#define SN_IO_SOLID_H

#include "io/format.h"
#include "io/text.h"

typedef struct sn_solid {
    const sn_source *source;
    sinew_report *report;
    const char *start;
    sn_span rest;
    bool binary; /* Whether numbers now come as bytes, in this machine's order. */
    vec3 *positions;
    uint32_t *tetrahedra, *triangles; /* The triangles are used where there is no tetrahedron. */
    int vertex_count, tetrahedron_count, triangle_count;
    int dropped_count; /* Solid elements of other shapes. */
} sn_solid;

/* Puts the line or byte that the reader has reached before the error. */
void sn_solid_locate(const sn_solid *solid);
#define SN_SOLID_FAIL(solid, ...) \
    (sn_report_set_error((solid)->report, __VA_ARGS__), sn_solid_locate(solid), SINEW_ERROR_INPUT)

/* `bytes`, 4 or 8, is its size in a binary file. */
sinew_status sn_solid_integer(sn_solid *solid, int bytes, int64_t *value);
/* An integer that the rest of the file is long enough to be a count for. */
sinew_status sn_solid_count(sn_solid *solid, int bytes, int64_t *count);
sinew_status sn_solid_real(sn_solid *solid, double *value);
/* Reads `dimension` coordinates, and appends the vertex. */
sinew_status sn_solid_vertex(sn_solid *solid, int dimension);
/* Appends a triangle or a tetrahedron, by its count of corners. */
sinew_status sn_solid_add(sn_solid *solid, const uint32_t *corners, int corner_count);
sinew_status sn_solid_to_model(sn_solid *solid, sinew_model *model);

#endif
