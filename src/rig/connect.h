/* Making one connected solid of voxels that lie in several components. */
#ifndef SN_RIG_CONNECT_H
#define SN_RIG_CONNECT_H

#include "geometry/volume.h"

/* Each keeps one component, bridges the gaps to those near it, and clears the rest. At least one solid cell is left,
 * and every solid cell touches another by a face, an edge or a corner. False when out of memory. */

/* Keeps the largest component. A floating hand is joined to it; a speck, or a prop that lies apart, is not. */
bool sn_connect_to_largest(sn_volume *volume, sn_pool *pool);
/* Keeps the large component that is nearest to the origin, and bridges only cracks. */
bool sn_connect_to_origin(sn_volume *volume, sn_pool *pool);

#endif
