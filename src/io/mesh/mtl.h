/* OBJ's libraries of materials. */
#ifndef SN_IO_MESH_MTL_H
#define SN_IO_MESH_MTL_H

#include <jansson.h>

#include "io/format.h"
#include "io/text.h"

/* Adds the materials of `names`, an object whose keys they are, to the model in that order. Each takes what the
 * libraries, a `mtllib` line each, say of it. A missing library is a warning. */
sinew_status sn_mtl_read(const sn_source *source, const json_t *libraries, json_t *names, sinew_model *model,
                         sinew_report *report);

/* Writes `path` and the textures beside it. They appear only once all of them, and `obj`, are written in full. */
sinew_status sn_mtl_write(const sinew_model *model, const char *path, char *const *names, sn_output *obj, sn_pool *pool,
                          sinew_report *report);

/* Where an OBJ's library goes. Never over an input, or over one that another program wrote. */
const char *sn_mtl_path(const char *folder, const char *stem, sn_pool *pool, sinew_report *report);

#endif
