/* The inside of a primitive, as tetrahedra over its vertices, kept in the glTF extension SINEW_tetrahedra. */
#ifndef SN_MODEL_TETRAHEDRA_H
#define SN_MODEL_TETRAHEDRA_H

#include "model/model.h"

enum { SN_MOST_TETRAHEDRA = 1000000 };

bool sn_primitive_has_tetrahedra(const sn_primitive *primitive);
/* False when out of memory. */
bool sn_primitive_set_tetrahedra(sn_primitive *primitive, const uint32_t *corners, int count);
/* Four corners each, in `pool`. The count is 0 where the primitive has none. */
sinew_status sn_primitive_get_tetrahedra(const sn_primitive *primitive, sn_pool *pool, uint32_t **corners, int *count,
                                         sinew_report *report);

#endif
